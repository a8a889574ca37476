// Starting other programs, and waiting for them.
#include "base/os/process.h"

#include "base/interrupts.h"
#include "base/os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

struct sb_process {
    sb_arena *arena;
    pid_t id;   // 0 once it has been waited for
    int output; // our end of its pipe, or -1
    sb_process_result result;
};

static void close_output(sb_process *process) {
    if (process->output >= 0)
        close(process->output);
    process->output = -1;
}

static void end_process(void *context) {
    sb_process *process = context;
    close_output(process);
    if (process->id > 0) {
        kill(process->id, SIGKILL);
        while (waitpid(process->id, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    process->id = 0;
}

// Returns 0 or an errno. `output` is the descriptor to write to, or -1.
static int spawn(const char *const *arguments, int output, sb_process_options options, pid_t *id) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    if (posix_spawn_file_actions_init(&files) != 0)
        return ENOMEM;
    int error = posix_spawnattr_init(&attributes);
    if (!error) {
        sigset_t none; // a host of the library may have blocked some
        sigemptyset(&none);
        bool ready =
            !posix_spawnattr_setsigmask(&attributes, &none) &&
            !posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK) &&
            !(output >= 0 && posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO)) &&
            !posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0) &&
            !(options.capture_errors && posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO)) &&
            !(options.hide_errors && posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0));
        error = ready ? posix_spawnp(id, arguments[0], &files, &attributes, (char *const *)arguments, environ) : ENOMEM;
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&files);
    return error;
}

const char *sb_os_start(sb_arena *arena, const char *const *arguments, sb_process_options options,
                        sb_process **process) {
    sb_process *child = *process = SB_NEW(arena, sb_process, 1);
    *child = (sb_process){.arena = arena, .output = -1};
    sb_defer(arena, end_process, child);

    int ends[2] = {-1, -1};
    if (options.capture_output) {
        if (pipe(ends) != 0)
            return "too many open files";
        fcntl(ends[0], F_SETFD, FD_CLOEXEC);
        fcntl(ends[1], F_SETFD, FD_CLOEXEC);
        child->output = ends[0];
    }
    pid_t id = 0;
    int error = spawn(arguments, ends[1], options, &id);
    if (options.capture_output)
        close(ends[1]);
    child->id = error ? 0 : id;
    switch (error) {
    case 0: return NULL;
    case ENOENT: return "no such program";
    case EACCES: return "permission denied";
    case ENOEXEC: return "it is not a program";
    default: return "the system cannot start another program";
    }
}

// Returns whether any output arrived within `limit_ms`. If the output is not captured, this only sleeps.
static bool read_output(sb_process *process, int limit_ms) {
    enum { PIECE = 65536 };
    struct pollfd pipe_end = {.fd = process->output, .events = POLLIN};
    if (poll(&pipe_end, 1, limit_ms) <= 0)
        return false;
    sb_bytes *bytes = &process->result.output;
    SB_RESERVE(process->arena, bytes, PIECE);
    ssize_t got = read(process->output, bytes->at + bytes->count, PIECE);
    if (got == 0 || (got < 0 && errno != EINTR))
        close_output(process);
    bytes->count += (uint32_t)SB_MAX(got, 0);
    if (bytes->count > SB_LIMIT_FILE_BYTES) {
        end_process(process);
        process->result.state = SB_PROCESS_FLOODED;
    }
    return got > 0;
}

static void look_for_end(sb_process *process) {
    int status = 0;
    pid_t ended = waitpid(process->id, &status, WNOHANG);
    if (ended == 0 || (ended < 0 && errno == EINTR))
        return;
    process->id = 0;
    process->result.state = WIFSIGNALED(status) ? SB_PROCESS_CRASHED : SB_PROCESS_EXITED;
    process->result.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    while (read_output(process, 0))
        continue;
}

// POSIX cannot wait for a process with a time limit, so this polls, at growing intervals.
sb_process_result sb_os_wait(sb_process *process, double limit_s) {
    double deadline = sb_os_now() + limit_s;
    for (int pause_ms = 0; process->id; pause_ms = SB_MIN(pause_ms + 1, 20)) {
        if (read_output(process, pause_ms))
            pause_ms = 0;
        if (process->id)
            look_for_end(process);
        if (sb_os_now() >= deadline || sb_interrupted())
            break;
    }
    return process->result;
}

void sb_os_interrupt(sb_process *process) {
    if (process->id > 0)
        kill(process->id, SIGTERM);
}
