#include "simbake/base/files.h"
#include "simbake/base/interrupts.h"
#include "simbake/base/path.h"
#include "simbake/common/terminal.h"
#include "simplay/modes.h"
#include "simplay/os/desktop.h"

#include <SDL.h>

static bool read_drive(sb_arena *arena, const char *path, const sb_drive **drive, sb_diags *diags) {
    sb_files files = sb_files_on(arena, NULL);
    sb_drive *parsed = SB_NEW(arena, sb_drive, 1);
    sb_bytes bytes;
    *drive = parsed;
    return sb_files_read(&files, arena, path, &bytes, diags, SB_ERROR, sb_in_file(path)) &&
           sb_drive_parse(arena, path, bytes, NULL, parsed, diags);
}

static const flag source_flags[] = {
    {"--pass", 0, "WORD", "hand one more word to the simbake that bakes and exports a source", flag_texts, 0},
    {0},
};

static const flag batch_flags[] = {
    {"--screenshots", 0, NULL, "take any number of FILEs, and render each to FILE.png", flag_switch, 0},
    {0},
};

// With no console to read, a user must be told in another way why no window came.
static bool open_window(player *p, bool has_console, sb_diags *diags) {
    if (player_open_display(p, diags))
        return true;
    if (!has_console)
        SDL_ShowSimpleMessageBox(SDL_MESSAGEBOX_ERROR, "simplay", sb_diags_get(diags, 0)->message, NULL);
    return false;
}

// A package that cannot be played, and a source that is not there, are refused before a window is opened.
static bool run(session *s, const request *asked, sb_diags *diags) {
    player *p = s->player;
    bool has_console = p->options->screenshot || !desktop_close_console();
    if (!has_console) // the working folder is then one that the user has not chosen
        p->save_folder = export_home(s->arena);
    s->needs_first = asked->path && has_console;
    if (asked->path)
        session_open(s, asked);
    if (p->options->screenshot)
        return session_wait(s) && run_capture(p);
    if (s->needs_first && (!s->coming->bake || sb_os_stat(asked->path).kind == SB_FILE_MISSING) && !session_wait(s))
        return false;
    return (p->screen || open_window(p, has_console, diags)) && run_window(s);
}

// `screen` is NULL unless a display is open already.
static bool play(sb_arena *arena, const player_options *options, const request *asked, display *screen,
                 sb_diags *diags) {
    const char *read[] = {asked->path ? asked->path : "", options->play.drive};
    if (!player_outputs_spare(arena, options, &(sb_names){.at = read, .count = read[1] ? 2 : 1}, diags))
        return false;
    player *p = player_new(arena, options, NULL);
    p->screen = screen;
    if (options->play.drive && !read_drive(arena, options->play.drive, &p->play.drive, diags))
        return false;
    bool played = run(session_new(arena, p), asked, diags);
    player_report(p);
    played = player_stop_recording(p) && played && !p->failed;
    sb_arena_free(p->arena); // before the session removes the package
    return played;
}

// Starting a graphics driver and compiling shaders take far longer than a small picture, so all share one display. A
// file that fails does not stop the others.
static bool shoot_each(sb_arena *arena, player_options options, request asked, sb_names files, sb_diags *diags) {
    player *host = player_new(arena, &options, NULL);
    bool all_done = player_open_display(host, diags);
    for (uint32_t i = 0; host->screen && i < files.count && !sb_interrupted(); i++) {
        sb_arena *scratch = sb_arena_child(arena);
        asked.path = files.at[i];
        options.screenshot = sb_sprintf(scratch, "%s.png", sb_path_normal(scratch, asked.path));
        all_done &= play(scratch, &options, &asked, host->screen, diags);
        sb_arena_free(scratch);
    }
    return all_done && !sb_interrupted();
}

static int simplay(sb_arena *arena, sb_diags *diags, char **arguments) {
    player_options *options = SB_NEW(arena, player_options, 1);
    request asked = {0};
    const usage help = {
        .command = "simplay",
        .operands = "[FILE [ASSET]]",
        .least = 0,
        .most = SB_NONE,
        .about = "Plays a package in a window, where `?` shows the keys; or renders it with no display. Any other\n"
                 "file, folder or archive, named here or dropped on the window, is first baked by simbake.",
        .examples = "  simplay station.sbpk\n"
                    "  simplay Tram.zip\n"
                    "  simplay cab.sbpk --set darkness=1 --set speed=20 --screenshot cab.png\n"
                    "  simplay crossing.sbpk --showcase --frames 100 --screenshot frames/crossing.png",
        .groups = (const flag_group[]){PLAYER_FLAG_GROUPS(*options),
                                       {"Sources", source_flags, &asked.flags},
                                       {"Many files", batch_flags, &options->screenshots},
                                       {0}},
    };
    if (arguments[0] && strcmp(arguments[0], "--version") == 0) {
        puts("simplay " SB_VERSION);
        return EXIT_DONE;
    }
    sb_names operands = {0};
    int status;
    if (!flags_parse(arena, &help, arguments, &operands, &status))
        return status;
    bool each = options->screenshots;
    if (each && (options->screenshot || options->record))
        return usage_error(&help, "--screenshots names its own files, and cannot go with --screenshot or --record");
    if (!each && operands.count > 2)
        return usage_error(&help, "unexpected '%s'", operands.at[2]);
    options->screenshot = each ? "FILE.png" : options->screenshot;
    const char *conflict = player_options_conflict(options);
    if (conflict)
        return usage_error(&help, "%s", conflict);
    if (options->screenshot && !operands.count)
        return usage_error(&help, "%s needs a FILE to show", each ? "--screenshots" : "--screenshot");
    if (options->screenshot) // a window leaves that to SDL, which closes it in the usual way
        sb_interrupts_catch();
    if (each)
        return shoot_each(arena, *options, asked, operands, diags) ? EXIT_DONE : EXIT_FAILED;
    asked.path = operands.count > 0 ? operands.at[0] : NULL;
    asked.asset = operands.count > 1 ? operands.at[1] : NULL;
    return play(arena, options, &asked, NULL, diags) ? EXIT_DONE : EXIT_FAILED;
}

int main(int argc, char **argv) {
    (void)argc;
    return run_program(argv, simplay);
}
