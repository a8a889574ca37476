// Starting other programs, and waiting for them.
#include "base/os/process.h"

#include "base/bytes.h"
#include "base/interrupts.h"
#include "base/os/os.h"
#include "base/os/win32.h"

struct sb_process {
    sb_arena *arena;
    HANDLE job;    // kills the process when it is closed, also by our own death
    HANDLE handle; // NULL once it has been waited for
    HANDLE output; // our end of its pipe, or NULL
    sb_process_result result;
};

static void close_handle(HANDLE *handle) {
    if (*handle && *handle != INVALID_HANDLE_VALUE)
        CloseHandle(*handle);
    *handle = NULL;
}

static void end_process(void *context) {
    sb_process *process = context;
    close_handle(&process->output);
    if (process->handle) {
        TerminateProcess(process->handle, STATUS_CONTROL_C_EXIT);
        WaitForSingleObject(process->handle, INFINITE);
    }
    close_handle(&process->handle);
    close_handle(&process->job);
}

// ---- Starting

// Quotes a word for the C library's parser: backslashes are doubled only where a quote follows them.
static void put_quoted(sb_writer *line, const char *word) {
    sb_put_text(line, line->bytes.count ? " \"" : "\"");
    for (const char *c = word; *c; c++) {
        char after_backslashes = c[strspn(c, "\\")];
        if (after_backslashes == '"' || !after_backslashes)
            sb_put_u8(line, '\\');
        sb_put(line, c, 1);
    }
    sb_put_u8(line, '"');
}

static wchar_t *command_line(sb_arena *arena, const char *const *arguments) {
    sb_writer line = {.arena = arena};
    for (; *arguments; arguments++)
        put_quoted(&line, *arguments);
    return sb_win32_widen(arena, sb_writer_text(&line));
}

// Left to itself, Windows would look in the current folder, which may be an add-on's, and give scripts to a shell.
static bool find_program(sb_arena *arena, const char *name, sb_wide_path *path) {
    if (!sb_str_ends_nocase(sb_str_of(name), SB_PROGRAM_SUFFIX))
        name = sb_sprintf(arena, "%s" SB_PROGRAM_SUFFIX, name);
    const char *folders = sb_os_variable(arena, "PATH");
    const wchar_t *wide = sb_win32_widen(arena, name);
    DWORD units = 0;
    if (wide && strpbrk(name, "/\\"))
        units = GetFullPathNameW(wide, SB_COUNT(path->at), path->at, NULL);
    else if (wide && folders)
        units = SearchPathW(sb_win32_widen(arena, folders), wide, NULL, SB_COUNT(path->at), path->at, NULL);
    return units && units < SB_COUNT(path->at);
}

// A duplicate of the handle that a child can inherit, or else a handle to NUL.
static HANDLE inheritable(HANDLE handle) {
    HANDLE copy, self = GetCurrentProcess();
    if (handle && handle != INVALID_HANDLE_VALUE &&
        DuplicateHandle(self, handle, self, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS))
        return copy;
    SECURITY_ATTRIBUTES inherit = {sizeof inherit, NULL, TRUE};
    return CreateFileW(L"NUL", GENERIC_READ | GENERIC_WRITE, SB_SHARE_ALL, &inherit, OPEN_EXISTING, 0, NULL);
}

// A job object that kills its processes when it is closed, and shows no dialog if they crash.
static HANDLE new_job(void) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {0};
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    HANDLE job = CreateJobObjectW(NULL, NULL);
    if (job)
        SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    return job;
}

// Returns 0 or an error. The child inherits `streams` alone, and not those that other threads are handing to theirs.
static DWORD spawn(sb_process *child, const wchar_t *program, wchar_t *line, HANDLE streams[3]) {
    void *room[32];
    SIZE_T room_bytes = sizeof room;
    STARTUPINFOEXW start = {
        {sizeof start, .dwFlags = STARTF_USESTDHANDLES, .hStdInput = streams[0], .hStdOutput = streams[1],
         .hStdError = streams[2]},
        (void *)room,
    };
    if (!InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &room_bytes))
        return GetLastError();
    // A program that was started from Explorer has no console, and its child must not open one.
    DWORD how = CREATE_SUSPENDED | EXTENDED_STARTUPINFO_PRESENT | (GetConsoleCP() ? 0 : CREATE_NO_WINDOW);
    PROCESS_INFORMATION made;
    bool started = UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, streams,
                                             3 * sizeof *streams, NULL, NULL) &&
                   CreateProcessW(program, line, NULL, NULL, TRUE, how, NULL, NULL, &start.StartupInfo, &made);
    DWORD error = started ? 0 : GetLastError();
    DeleteProcThreadAttributeList(start.lpAttributeList);
    if (!started)
        return error;
    child->handle = made.hProcess;
    child->job = new_job();
    AssignProcessToJobObject(child->job, child->handle);
    ResumeThread(made.hThread);
    CloseHandle(made.hThread);
    return 0;
}

const char *sb_os_start(sb_arena *arena, const char *const *arguments, sb_process_options options,
                        sb_process **process) {
    enum { PIPE_BYTES = 1 << 20 };
    sb_process *child = *process = SB_NEW(arena, sb_process, 1);
    child->arena = arena;
    sb_defer(arena, end_process, child);
    sb_wide_path program;
    wchar_t *line = command_line(arena, arguments);
    if (!find_program(arena, arguments[0], &program))
        return "no such program";
    if (!line)
        return "an argument is not UTF-8";

    HANDLE far_end = NULL;
    if (options.capture_output && !CreatePipe(&child->output, &far_end, NULL, PIPE_BYTES))
        return "too many open files";
    HANDLE errors = options.capture_errors ? far_end : GetStdHandle(STD_ERROR_HANDLE);
    HANDLE streams[] = {inheritable(NULL), inheritable(far_end ? far_end : GetStdHandle(STD_OUTPUT_HANDLE)),
                        inheritable(options.hide_errors ? NULL : errors)};
    DWORD error = spawn(child, program.at, line, streams);
    close_handle(&far_end);
    for (size_t i = 0; i < SB_COUNT(streams); i++)
        close_handle(&streams[i]);
    switch (error) {
    case 0: return NULL;
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND: return "no such program";
    case ERROR_ACCESS_DENIED: return "permission denied";
    case ERROR_BAD_EXE_FORMAT:
    case ERROR_EXE_MACHINE_TYPE_MISMATCH: return "it is not a program";
    default: return "the system cannot start another program";
    }
}

// ---- Waiting

// Takes what the pipe holds, and returns whether that was anything.
static bool read_output(sb_process *process) {
    DWORD waiting, got;
    if (!process->output || !PeekNamedPipe(process->output, NULL, 0, NULL, &waiting, NULL) || !waiting)
        return false;
    sb_bytes *bytes = &process->result.output;
    SB_RESERVE(process->arena, bytes, waiting);
    if (!ReadFile(process->output, bytes->at + bytes->count, waiting, &got, NULL))
        return false;
    bytes->count += got;
    if (bytes->count > SB_LIMIT_FILE_BYTES) {
        end_process(process);
        process->result.state = SB_PROCESS_FLOODED;
    }
    return true;
}

// A crash leaves the exception's code as the status, and all such codes have the top bit set.
static void note_end(sb_process *process) {
    DWORD status = 0;
    GetExitCodeProcess(process->handle, &status);
    close_handle(&process->handle);
    process->result.state = status >> 31 ? SB_PROCESS_CRASHED : SB_PROCESS_EXITED;
    process->result.code = (int)status;
    while (read_output(process))
        continue;
}

// A plain pipe cannot be waited for, so this polls, at growing intervals.
sb_process_result sb_os_wait(sb_process *process, double limit_s) {
    double deadline = sb_os_now() + limit_s;
    for (DWORD pause_ms = 0; process->handle; pause_ms = SB_MIN(pause_ms + 1, 20)) {
        if (read_output(process))
            pause_ms = 0;
        if (process->handle && WaitForSingleObject(process->handle, pause_ms) != WAIT_TIMEOUT)
            note_end(process);
        if (sb_os_now() >= deadline || sb_interrupted())
            break;
    }
    return process->result;
}

typedef struct closing {
    DWORD process_id;
    bool asked;
} closing;

static BOOL CALLBACK ask_to_close(HWND window, LPARAM context) {
    closing *c = (closing *)context; // NOLINT(performance-no-int-to-ptr): Windows passes contexts so
    DWORD owner = 0;
    GetWindowThreadProcessId(window, &owner);
    if (owner == c->process_id && IsWindowVisible(window))
        c->asked |= PostMessageW(window, WM_CLOSE, 0, 0) != 0;
    return TRUE;
}

// Ctrl+C can be sent only to a whole console, so a process without a window is terminated instead.
void sb_os_interrupt(sb_process *process) {
    if (!process->handle)
        return;
    closing c = {GetProcessId(process->handle)};
    EnumWindows(ask_to_close, (LPARAM)&c);
    if (!c.asked)
        TerminateProcess(process->handle, STATUS_CONTROL_C_EXIT);
}
