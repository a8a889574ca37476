#include "pipeline/thumbnails.h"

#include "base/interrupts.h"
#include "base/os/os.h"
#include "base/os/process.h"
#include "base/outputs.h"
#include "base/path.h"

#define REPORT_SIZE "160x120"
#define SITE_SIZE "480x360"
#define LIMIT_S 300

// Returns false if the player crashes or hangs.
static bool run_player(sb_arena *arena, const char *player, bool for_site, const sb_names *packages) {
    const char *flags[] = {player, "--at", "0", "--size", for_site ? SITE_SIZE : REPORT_SIZE, "--screenshots"};
    sb_arena *scope = sb_arena_child(arena); // freeing it kills a player that hangs
    const char **command = SB_NEW(scope, const char *, SB_COUNT(flags) + packages->count + 1);
    memcpy(command, flags, sizeof flags);
    memcpy(command + SB_COUNT(flags), packages->at, packages->count * sizeof *command);
    sb_process *process;
    const char *fault =
        sb_os_start(scope, command, (sb_process_options){.capture_output = true, .hide_errors = true}, &process);
    bool has_ended = fault || sb_os_wait(process, LIMIT_S).state == SB_PROCESS_EXITED;
    sb_arena_free(scope);
    return has_ended;
}

static const char *picture_of(sb_arena *arena, const char *package) {
    return sb_sprintf(arena, "%s.png", package);
}

// The package after the last picture is taken for the one that stopped the player, which goes on with the rest.
static void render(sb_arena *arena, const char *player, bool for_site, sb_names left) {
    while (left.count && !run_player(arena, player, for_site, &left) && !sb_interrupted()) {
        uint32_t passed = left.count - 1;
        while (passed && sb_os_stat(picture_of(arena, left.at[passed - 1])).kind == SB_FILE_MISSING)
            passed--;
        left = (sb_names){.at = left.at + passed + 1, .count = left.count - passed - 1};
    }
}

void sb_render_thumbnails(sb_arena *arena, const char *player, bool for_site, sb_bytes *files, uint32_t count) {
    const char *folder;
    sb_names packages = {0};
    bool written = !sb_os_temporary_folder(arena, &folder);
    for (uint32_t i = 0; written && i < count; i++) {
        SB_PUSH(arena, &packages, sb_path_join(arena, folder, sb_sprintf(arena, "%u.sbpk", i)));
        written = sb_write_file(arena, SB_LAST(packages), files[i], NULL);
    }
    if (written)
        render(arena, player, for_site, packages);
    for (uint32_t i = 0; i < count; i++)
        if (!written || sb_os_read(arena, picture_of(arena, packages.at[i]), &files[i]))
            files[i] = (sb_bytes){0};
}
