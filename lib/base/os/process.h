// This program and others: starting and waiting, arguments, and temporary folders.
//
// As in os.h, a function that can fail returns NULL on success, and otherwise the reason as a constant phrase.
#pragma once

#include "base/str.h"

// ---- Processes

#ifdef _WIN32
#define SB_PROGRAM_SUFFIX ".exe"
#else
#define SB_PROGRAM_SUFFIX ""
#endif

typedef struct sb_process sb_process;

// Zero means the default.
typedef struct sb_process_options {
    bool capture_output; // collect its standard output; otherwise it shares ours
    bool hide_errors;    // discard its standard error; otherwise it shares ours
    bool capture_errors; // with `capture_output`: collect its standard error too, in the same stream
} sb_process_options;

typedef enum sb_process_state {
    SB_PROCESS_RUNNING,
    SB_PROCESS_EXITED,  // with `code` as its exit status
    SB_PROCESS_CRASHED, // or was killed, with `code` as the signal, or Windows' exception
    SB_PROCESS_FLOODED, // it wrote more than SB_LIMIT_FILE_BYTES, and has been ended
} sb_process_state;

typedef struct sb_process_result {
    sb_process_state state;
    int code;
    sb_bytes output; // so far, if it is captured; it holds until the next wait, or the arena's death
} sb_process_result;

// `arguments` ends at a NULL. The first is the program, which is looked for on the PATH unless it has a slash. No shell
// sees them, and the process reads no input. If it still runs when `arena` dies, it is killed.
const char *sb_os_start(sb_arena *arena, const char *const *arguments, sb_process_options options,
                        sb_process **process);
// Waits for the process to end, but no longer than `limit_s` or until this one is interrupted.
sb_process_result sb_os_wait(sb_process *process, double limit_s);
// Asks the process to finish, as Ctrl+C would.
void sb_os_interrupt(sb_process *process);

// ---- This process

// The arguments after the program's name, as UTF-8 and ending at a NULL. `argv` is main()'s.
SB_NEVER_NULL char **sb_os_arguments(sb_arena *arena, char **argv);
// An environment variable's value, or NULL if it is unset or empty.
const char *sb_os_variable(sb_arena *arena, const char *name);
// Until `arena` dies, standard output and error pass bytes unchanged, and a terminal takes them for UTF-8.
void sb_os_prepare_output(sb_arena *arena);

// The file of the running program, or NULL if the system does not tell.
const char *sb_os_own_path(sb_arena *arena);
// The file of the program of that name in the same folder, or NULL.
const char *sb_os_program_beside(sb_arena *arena, const char *name);

// ---- Temporary folders

// A new folder that only this user can read. It goes, with everything in it, when `arena` dies.
// Ctrl+C waits for that (see interrupts.h), so keep it briefly, or ask sb_interrupted() meanwhile.
const char *sb_os_temporary_folder(sb_arena *arena, const char **folder);
