#include "pipeline/thumbnails.h"

#include "base/os/os.h"
#include "base/os/process.h"
#include "base/outputs.h"
#include "base/path.h"

#define REPORT_SIZE "160x120"
#define SITE_SIZE "480x360"
#define LIMIT_S 300

static void run_player(sb_arena *arena, const char *player, bool for_site, const sb_names *packages) {
    const char *flags[] = {player, "--at", "0", "--size", for_site ? SITE_SIZE : REPORT_SIZE, "--screenshots"};
    sb_arena *scope = sb_arena_child(arena); // freeing it kills a player that hangs
    const char **command = SB_NEW(scope, const char *, SB_COUNT(flags) + packages->count + 1);
    memcpy(command, flags, sizeof flags);
    memcpy(command + SB_COUNT(flags), packages->at, packages->count * sizeof *command);
    sb_process *process;
    if (!sb_os_start(scope, command, (sb_process_options){.capture_output = true, .hide_errors = true}, &process))
        sb_os_wait(process, LIMIT_S);
    sb_arena_free(scope);
}

void sb_render_thumbnails(sb_arena *arena, const char *player, bool for_site, sb_bytes *files, uint32_t count) {
    const char *folder;
    sb_names packages = {0};
    bool written = count && !sb_os_temporary_folder(arena, &folder);
    for (uint32_t i = 0; written && i < count; i++) {
        SB_PUSH(arena, &packages, sb_path_join(arena, folder, sb_sprintf(arena, "%u.sbpk", i)));
        written = sb_write_file(arena, SB_LAST(packages), files[i], NULL);
    }
    if (written)
        run_player(arena, player, for_site, &packages);
    for (uint32_t i = 0; i < count; i++)
        if (!written || sb_os_read(arena, sb_sprintf(arena, "%s.png", packages.at[i]), &files[i]))
            files[i] = (sb_bytes){0};
}
