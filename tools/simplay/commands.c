#include "simplay/commands.h"

#include "simbake/play/inspect.h"
#include "simplay/framing.h"

// ---- The camera

// The node of an object in a cell is hidden, and stands for all its copies.
static void frame_selected(player *p) {
    sb_box cells = sb_world_extent(p->now.playback->world);
    bool has_cells = !sb_box_is_empty(&cells);
    if (has_cells && p->selected != SB_NONE && !sb_instance_pose(p->now.playback->run.instance, p->selected)->visible)
        camera_look_at(&p->camera, player_view(p).eye, p->clicked);
    else
        frame_node(p->arena, &p->camera, p->now.playback->world, p->selected, player_aspect(p));
}

static void say_camera(player *p) {
    view seen = player_view(p);
    sb_vec3 eye = seen.eye, target = sb_sub(eye, sb_scale(seen.back, p->camera.seated ? 1 : p->camera.distance_m));
    player_say(p, "camera: --eye %.3f,%.3f,%.3f --target %.3f,%.3f,%.3f --fov %.4g", eye.x, eye.y, eye.z, target.x,
               target.y, target.z, p->camera.fov_y_rad / SB_DEGREE);
}

// ---- Time

static void toggle_pause(player *p) {
    p->paused = !p->paused;
    player_say(p, "%s at %g s", p->paused ? "paused" : "playing", sb_run_time(&p->now.playback->run));
}

static void step_once(player *p) {
    p->paused = true;
    player_step(p);
}

static void slow_down(player *p) {
    p->speed = SB_MAX(p->speed / 2, 1.0 / 16);
}

static void speed_up(player *p) {
    p->speed = SB_MIN(p->speed * 2, 1024);
}

static void restart(player *p) {
    player_stop_recording(p);
    player_restart(p);
}

// ---- Inputs

static void toggle_night(player *p) {
    playback_set(p->now.playback, p->now.playback->darkness_name, playback_darkness(p->now.playback) < 0.5);
}

static void cycle_selected(player *p) {
    if (p->selected == SB_NONE)
        return;
    playback *s = p->now.playback;
    sb_arena *scratch = sb_arena_child(p->arena);
    sb_part_report report = sb_inspect_part(scratch, s->run.instance, p->selected);
    SB_EACH (const sb_input, input, report.controls) {
        if (input->control == SB_CONTROL_STEPS || input->control == SB_CONTROL_TOGGLE) {
            double next = floor(sb_instance_get(s->run.instance, input->slot)) + 1;
            next = next > SB_MAX(input->max, input->min + 1) ? input->min : next;
            playback_set(s, input->name, next);
            player_say(p, "%s = %g", input->name, next);
            break;
        }
    }
    sb_arena_free(scratch);
}

static void toggle_showcase(player *p) {
    player_set_showcase(p, !p->showcase);
    player_say(p, "showcase %s", p->showcase ? "on" : "off");
}

static void toggle_recording(player *p) {
    if (p->now.playback->recorded)
        player_stop_recording(p);
    else
        player_start_recording(p);
}

// ---- Files

static void next_asset(player *p) {
    player_open(p, (p->now.playback->asset + 1) % sb_package_asset_count(p->now.playback->package));
}

static void previous_asset(player *p) {
    uint32_t count = sb_package_asset_count(p->now.playback->package);
    player_open(p, (p->now.playback->asset + count - 1) % count);
}

static void save_screenshot(player *p) {
    const char *path = player_unused_path(p, p->now.arena, "screenshot", "png");
    p->now.must_wait = true;
    player_draw(p);
    if (player_save_picture(p, &p->picture, path))
        player_say(p, "saved %s", path);
}

// ---- The window

static void toggle_full_screen(player *p) {
    Uint32 flags = SDL_GetWindowFlags(p->screen->window);
    SDL_SetWindowFullscreen(p->screen->window, flags & SDL_WINDOW_FULLSCREEN ? 0 : SDL_WINDOW_FULLSCREEN_DESKTOP);
}

static void back_out(player *p) {
    if (p->help)
        p->help = false;
    else if (p->selected != SB_NONE)
        p->selected = SB_NONE;
    else
        p->done = true;
}

// ---- The table

typedef struct command {
    SDL_Keycode key, other_key; // a row without keys is only help; window.c handles it
    key_help help;              // a row without help shares that of the row before
    void (*run)(player *p);
    size_t switches; // without `run`: the offset of a bool in the player
    bool repeats;
} command;

#define SWITCHES(field) .switches = offsetof(player, field)

static const command commands[] = {
    {0, 0, {"drag, arrows", "orbit; in a seat, look round"}},
    {0, 0, {"right or middle drag", "pan"}},
    {0, 0, {"wheel", "zoom"}},
    {0, 0, {"W A S D, Q E", "fly; faster with Shift"}},
    {0, 0, {"click, double click", "name a part; circle that point"}},
    {SDLK_f, 0, {"F", "frame and follow the part, or frame all"}, frame_selected},
    {SDLK_v, 0, {"V", "the next seat, then the view from outside"}, player_next_view},
    {SDLK_HOME, 0, {"Home", "the camera as it was on opening"}, player_reset_camera},
    {SDLK_c, 0, {"C", "print the camera as flags"}, say_camera},
    {SDLK_SPACE, 0, {"Space, full stop", "pause; take one step"}, toggle_pause},
    {SDLK_PERIOD, 0, {0}, step_once, .repeats = true},
    {SDLK_MINUS, SDLK_KP_MINUS, {"− +", "slower, faster"}, slow_down},
    {SDLK_PLUS, SDLK_KP_PLUS, {0}, speed_up},
    {SDLK_EQUALS, 0, {0}, speed_up},
    {SDLK_BACKSPACE, 0, {"Backspace", "start the run again"}, restart},
    {SDLK_n, 0, {"N, H, B", "day or night; shadows; the next livery"}, toggle_night},
    {SDLK_h, 0, {0}, SWITCHES(shadows)},
    {SDLK_b, 0, {0}, player_next_variant},
    {SDLK_RETURN, SDLK_KP_ENTER, {"Enter", "move the part's switch on"}, cycle_selected},
    {0, 0, {"right click on an input", "let go of it"}},
    {SDLK_g, 0, {"G", "showcase: every input through its range"}, toggle_showcase},
    {SDLK_r, 0, {"R", "record a drive; again, to save it"}, toggle_recording},
    {SDLK_PAGEUP, 0, {"Page Up, Page Down", "the previous asset, the next"}, previous_asset},
    {SDLK_PAGEDOWN, 0, {0}, next_asset},
    {SDLK_x, 0, {"X, L, T", "wireframe; levels of detail; frame time"}, SWITCHES(wireframe)},
    {SDLK_l, 0, {0}, SWITCHES(levels)},
    {SDLK_t, 0, {0}, SWITCHES(stats)},
    {SDLK_TAB, 0, {"Tab, M", "the panel; sound"}, SWITCHES(panel)},
    {SDLK_m, 0, {0}, SWITCHES(muted)},
    {0, 0, {"F2, F3, F4", "export; search; findings"}},
    {SDLK_F11, 0, {"F5, F11, F12", "reload; full screen; screenshot"}, toggle_full_screen},
    {SDLK_F12, 0, {0}, save_screenshot},
    {SDLK_QUESTION, SDLK_F1, {"?", "this list"}, SWITCHES(help)},
    {SDLK_ESCAPE, 0, {"Esc", "close this, or a card, or the player"}, back_out},
    {0, 0, {"Ctrl with a key", "its use here, if the asset takes that key"}},
};

static const command *find_command(SDL_Keycode key) {
    for (size_t i = 0; key && i < SB_COUNT(commands); i++)
        if (commands[i].key == key || commands[i].other_key == key)
            return &commands[i];
    return NULL;
}

bool run_command(player *p, SDL_Keycode key) {
    const command *found = find_command(key);
    if (found && found->run)
        found->run(p);
    else if (found)
        *((bool *)p + found->switches) ^= true;
    return found;
}

bool command_repeats(SDL_Keycode key) {
    const command *found = find_command(key);
    return found && found->repeats;
}

const key_help *command_help(size_t index) {
    for (size_t i = 0; i < SB_COUNT(commands); i++)
        if (commands[i].help.keys && index-- == 0)
            return &commands[i].help;
    return NULL;
}
