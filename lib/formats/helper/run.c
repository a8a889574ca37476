#include "formats/helper/run.h"

#include "base/number.h"
#include "base/os/process.h"
#include "base/path.h"
#include "formats/helper/protocol.h"

// Assimp reads tens of megabytes a second, so this leaves room for a slow and busy machine.
#define BASE_LIMIT_S 30.0
#define SLOWEST_BYTES_PER_S 2e5

SB_PRINTF(2, 3) static bool fail(sb_assimp_job *job, const char *format, ...) {
    va_list args;
    va_start(args, format);
    job->problem = sb_vsprintf(job->arena, format, args);
    va_end(args);
    return false;
}

bool sb_assimp_begin(sb_assimp_job *job, sb_arena *parent, const sb_options *options) {
    *job = (sb_assimp_job){
        .arena = sb_arena_child(parent), .options = options, .code = SB_DIAG_CANNOT_READ, .library = "Assimp"};
    const char *error = sb_os_temporary_folder(job->arena, &job->folder);
    return !error || fail(job, "cannot make a temporary folder for " SB_ASSIMP_HELPER ": %s", error);
}

const char *sb_assimp_give(sb_assimp_job *job, const char *name, sb_bytes bytes) {
    const char *path = sb_path_join(job->arena, job->folder, name);
    job->bytes += bytes.count;
    return sb_write_file(job->arena, path, bytes, NULL) || fail(job, "cannot write in '%s'", job->folder) ? path : NULL;
}

// Beside the running program, or else on the PATH.
static const char *helper_path(sb_arena *arena) {
    const char *beside = sb_os_program_beside(arena, SB_ASSIMP_HELPER);
    return beside ? beside : SB_ASSIMP_HELPER;
}

static double time_limit_s(const sb_assimp_job *job) {
    const char *given = sb_option_get(job->options, "assimp-timeout");
    double limit_s;
    if (given && sb_number_parse(sb_str_of(given), &limit_s) && limit_s > 0)
        return limit_s;
    return ceil(BASE_LIMIT_S + (double)job->bytes / SLOWEST_BYTES_PER_S);
}

// Only what the library says of the file makes it damaged: a crash, or a want of time or memory, does not.
static sb_code code_of(const char *said) {
    if (strstr(said, "unsupported") || strstr(said, "not supported"))
        return SB_DIAG_UNSUPPORTED;
    return !*said || strstr(said, "bad_alloc") ? SB_DIAG_CANNOT_READ : SB_DIAG_DAMAGED;
}

static bool judge(sb_assimp_job *job, sb_process_result result) {
    const char *said = sb_str_copy(job->arena, sb_str_first(sb_str_of_bytes(result.output), 1024));
    if (result.state == SB_PROCESS_RUNNING)
        return fail(job, "%s was stopped after %s s; --option assimp-timeout=SECONDS allows more", job->library,
                    sb_number_text(time_limit_s(job)).at);
    if (result.state != SB_PROCESS_EXITED)
        return fail(job, "%s crashed on this file", job->library);
    job->losses = sb_str_copy(job->arena, sb_str_of_bytes(result.output));
    if (result.code == SB_ASSIMP_WANTS_FILE)
        job->wanted = said;
    else if (result.code != SB_ASSIMP_DONE)
        job->code = code_of(said);
    return result.code == SB_ASSIMP_DONE ||
           fail(job, "%s says: %s", job->library, *said ? said : "nothing, but failed");
}

bool sb_assimp_run(sb_assimp_job *job, const sb_names *arguments) {
    sb_arena *scope = sb_arena_child(job->arena); // freeing it kills a helper that hangs
    const char **command = SB_NEW(scope, const char *, (size_t)arguments->count + 2);
    command[0] = helper_path(scope);
    memcpy(command + 1, arguments->at, arguments->count * sizeof *command);

    sb_process *process;
    job->wanted = job->problem = NULL;
    const char *error =
        sb_os_start(scope, command, (sb_process_options){.capture_output = true, .hide_errors = true}, &process);
    bool done = error ? fail(job, "cannot start " SB_ASSIMP_HELPER ", which belongs beside simbake: %s", error)
                      : judge(job, sb_os_wait(process, time_limit_s(job)));
    sb_arena_free(scope);
    return done;
}
