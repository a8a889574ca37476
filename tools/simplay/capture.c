#include "simplay/modes.h"

#include "simbake/base/ownership.h"
#include "simbake/base/path.h"
#include "simplay/panel.h"

#define DEFAULT_FPS 25

// With --frames, `run.png` gives `run-0001.png` and so on.
static const char *frame_path(sb_arena *arena, const player_options *options, uint32_t frame) {
    const char *path = sb_path_name(options->screenshot);
    if (!options->frames)
        return path;
    int stem = (int)(strlen(path) - strlen(".png"));
    return sb_sprintf(arena, "%.*s-%04u%s", stem, path, frame + 1, path + stem);
}

// The user named none of these files, so each replaces only an earlier frame.
static bool save_frame(player *p, const surface *picture, sb_destination *frames, uint32_t frame) {
    sb_arena *scratch = sb_arena_child(p->arena);
    sb_output file = {.path = frame_path(scratch, p->options, frame), .bytes = player_picture_png(p, scratch, picture)};
    bool saved = sb_destination_put(frames, &(sb_outputs){.at = &file, .count = 1}, p->now.playback->diags);
    sb_arena_free(scratch);
    return saved;
}

static void pick(player *p, sb_vec3 pixel) {
    sb_vec3 point;
    double x = pixel.x - (p->panel ? PANEL_WIDTH : 0);
    bool inside = x >= 0 && x < p->picture.width && pixel.y < p->picture.height;
    player_draw(p); // only what is loaded can be picked
    player_select(p, inside ? player_pick(p, x, pixel.y, &point) : SB_NONE);
    if (p->selected == SB_NONE)
        puts("nothing is there");
}

// `frames` is NULL for a screenshot that the user has named.
static bool capture(player *p, sb_destination *frames) {
    const player_options *options = p->options;
    double fps = options->fps > 0 ? options->fps : DEFAULT_FPS, first_yaw_rad = p->camera.yaw_rad;
    panel *side = p->panel ? panel_new(p, NULL) : NULL;
    surface whole = side ? gl_surface(p->surfaces, &p->screen->gl, p->picture.width + PANEL_WIDTH, p->picture.height,
                                      GL_RGBA8, 0, false)
                         : p->picture;
    if (options->pick.given)
        pick(p, options->pick.value);

    for (uint32_t frame = 0; frame < SB_MAX(options->frames, 1); frame++) {
        p->camera.yaw_rad = first_yaw_rad + options->spin_deg_s.value * SB_DEGREE * frame / fps;
        if (!player_run_until(p, options->play.at_s + frame / fps))
            return false;
        player_draw(p);
        if (side) {
            gl_copy(&p->screen->gl, &p->picture, &whole);
            panel_draw(side, &whole, 1);
        }
        player_report(p);
        if (p->failed || p->counts.missing ||
            !(frames ? save_frame(p, &whole, frames, frame) : player_save_picture(p, &whole, options->screenshot)))
            return false;
        if (p->stats)
            puts(counts_text(p->arena, &p->counts));
    }
    return true;
}

bool run_capture(player *p) {
    const char *path = p->options->screenshot;
    if (!p->options->frames && !p->options->screenshots)
        return capture(p, NULL);
    sb_destination frames =
        sb_destination_open(p->arena, sb_path_folder(p->arena, path), sb_path_name(path), NULL, p->options->force);
    bool captured = capture(p, &frames);
    return sb_destination_close(&frames, p->now.playback->diags) && captured;
}
