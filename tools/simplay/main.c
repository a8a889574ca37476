#include "simbake/base/files.h"
#include "simbake/base/interrupts.h"
#include "simbake/common/terminal.h"
#include "simplay/modes.h"

static bool read_drive(sb_arena *arena, const char *path, const sb_drive **drive, sb_diags *diags) {
    sb_files files = sb_files_on(arena, NULL);
    sb_drive *parsed = SB_NEW(arena, sb_drive, 1);
    sb_bytes bytes;
    *drive = parsed;
    return sb_files_read(&files, arena, path, &bytes, diags, SB_ERROR, sb_in_file(path)) &&
           sb_drive_parse(arena, path, bytes, NULL, parsed, diags);
}

static bool play(sb_arena *arena, const player_options *options, const sb_names *operands, sb_diags *diags) {
    const sb_options *flags = &options->play;
    player *p = player_new(arena, options, operands->at[0]);
    if (flags->drive && !read_drive(arena, flags->drive, &p->play.drive, diags))
        return false;
    if (!player_start(p, operands->count > 1 ? operands->at[1] : NULL))
        return false;
    bool played = options->screenshot ? run_capture(p) : run_window(p);
    player_report(p);
    return player_stop_recording(p) && played && !p->failed;
}

static int simplay(sb_arena *arena, sb_diags *diags, char **arguments) {
    player_options *options = SB_NEW(arena, player_options, 1);
    const usage help = {
        .command = "simplay",
        .operands = "PACK.sbpk [ASSET]",
        .least = 1,
        .most = 2,
        .about = "Plays an asset of a package in a window, where `?` shows the keys; or renders it with no display.",
        .examples = "  simplay station.sbpk\n"
                    "  simplay cab.sbpk --set darkness=1 --set speed=20 --screenshot cab.png\n"
                    "  simplay crossing.sbpk --showcase --frames 100 --screenshot frames/crossing.png",
        .groups = (const flag_group[]){PLAYER_FLAG_GROUPS(*options), {0}},
    };
    if (arguments[0] && strcmp(arguments[0], "--version") == 0) {
        puts("simplay " SB_VERSION);
        return EXIT_DONE;
    }
    sb_names operands = {0};
    int status;
    if (!flags_parse(arena, &help, arguments, &operands, &status))
        return status;
    const char *conflict = player_options_conflict(options);
    if (conflict)
        return usage_error(&help, "%s", conflict);
    const char *read[] = {operands.at[0], options->play.drive};
    if (!player_outputs_spare(arena, options, &(sb_names){.at = read, .count = read[1] ? 2 : 1}, diags))
        return EXIT_FAILED;
    if (options->screenshot) // a window leaves that to SDL, which closes it in the usual way
        sb_interrupts_catch();
    return play(arena, options, &operands, diags) ? EXIT_DONE : EXIT_FAILED;
}

int main(int argc, char **argv) {
    (void)argc;
    return run_program(argv, simplay);
}
