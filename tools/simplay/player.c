#include "simplay/player.h"

#include "simbake/base/number.h"
#include "simbake/base/outputs.h"
#include "simbake/base/path.h"
#include "simbake/base/unicode.h"
#include "simbake/common/terminal.h"
#include "simbake/media.h"
#include "simbake/play/genre.h"
#include "simbake/play/inspect.h"
#include "simplay/audio.h"
#include "simplay/framing.h"
#include "simplay/levels.h"
#include "simplay/variants.h"

#define STEPPING_BUDGET_S 0.05 // of a frame: a run that cannot keep up slows down, and the window stays alive
#define LEAST_UPLOAD_S 0.004   // of a frame; where frames are slow anyway, half of one
#define DEFAULT_MEMORY_MB 1024

// ---- Telling the user

static notice *new_notice(player *p, bool alarming) {
    memmove(p->notices, p->notices + 1, sizeof p->notices - sizeof *p->notices);
    notice *latest = &p->notices[SB_COUNT(p->notices) - 1];
    *latest = (notice){.at_s = sb_os_now(), .alarming = alarming};
    return latest;
}

void player_say(player *p, const char *format, ...) {
    notice *latest = new_notice(p, false);
    va_list args;
    va_start(args, format);
    vsnprintf(latest->text, sizeof latest->text, format, args);
    va_end(args);
    sb_disarm_controls(latest->text);
    if (!p->options->screenshot) {
        puts(latest->text);
        fflush(stdout);
    }
}

static void tell(player *p, const sb_diags *diags, uint32_t *told) {
    print_diags(diags, *told);
    for (; *told < sb_diags_count(diags); ++*told) {
        notice *latest = new_notice(p, true);
        sb_diag_format(sb_diags_get(diags, *told), latest->text, sizeof latest->text);
    }
}

void player_tell(player *p, const sb_diags *diags) {
    tell(p, diags, &(uint32_t){0});
}

void player_report(player *p) {
    if (!p->now.playback)
        return;
    const sb_diags *diags = p->now.playback->diags;
    for (uint32_t i = p->now.diags_told; i < sb_diags_count(diags); i++)
        if (sb_diag_is(sb_diags_get(diags, i), SB_DIAG_NO_GRAPHICS))
            p->done = p->failed = true;
    tell(p, diags, &p->now.diags_told);
}

// ---- The camera

double player_aspect(const player *p) {
    return (double)p->picture.width / p->picture.height;
}

view player_view(const player *p) {
    return camera_view(&p->camera, p->now.playback->run.instance, player_aspect(p));
}

static bool has_camera(const player *p) {
    return p->camera.fov_y_rad > 0;
}

// Whether the run asks where the camera is, or may move it to another seat.
static bool depends_on_camera(const playback *s) {
    return s->measures || (sb_model_describe(s->model).has_machines && sb_model_view(s->model, 1, &(sb_viewpoint){0}));
}

static void show_camera_to_model(player *p) {
    sb_instance_set_camera(p->now.playback->run.instance, player_view(p).eye);
}

bool player_frame(player *p, const camera_options *asked) {
    return frame_as_asked(p->arena, &p->camera, p->now.playback->world, asked, player_aspect(p),
                          p->now.playback->diags);
}

void player_reset_camera(player *p) {
    player_frame(p, p->now.first_camera);
}

void player_next_view(player *p) {
    const sb_model *model = p->now.playback->model;
    camera seat;
    uint32_t next = 0;
    if (p->camera.seated)
        while (take_seat(&seat, model, next++) && seat.anchor != p->camera.anchor)
            continue;
    if (!take_seat(&p->camera, model, next))
        player_frame(p, &(camera_options){.view = "outside"});
}

// ---- Variants

void player_next_variant(player *p) {
    p->now.variant = variant_after(p->now.playback->model, p->now.variant);
    player_say(p, "variant: %s", p->now.variant ? p->now.variant : "none");
}

static bool choose_variant(player *p, const char *name) {
    const playback *s = p->now.playback;
    p->now.variant = name ? variant_named(s->arena, s->model, name, s->diags) : NULL;
    return p->now.variant || !name;
}

// ---- Running

// The content may move a seated viewer to another of its views.
static void change_seat(player *p, uint32_t node) {
    camera seat;
    for (uint32_t i = 0; take_seat(&seat, p->now.playback->model, i); i++)
        if (seat.anchor == node)
            p->camera = seat;
}

static void move_track(track *t, const sb_run *run) {
    t->speed_m_s = sb_instance_get(run->instance, sb_instance_find(run->instance, "speed"));
    t->travelled_m = run->steps > 1 ? t->travelled_m + t->speed_m_s / run->rate_hz : 0;
}

void player_step(player *p) {
    playback *s = p->now.playback;
    bool dry_run = !has_camera(p) && depends_on_camera(s); // its events will come again; see begin()
    if (s->measures && has_camera(p))
        show_camera_to_model(p);
    playback_step(s);
    if (p->now.track)
        move_track(p->now.track, &s->run);
    const sb_event *event;
    for (uint32_t i = 0; !dry_run && (event = sb_instance_event(s->run.instance, i)); i++) {
        player_say(p, "%.2f s: %s %s%s%s%s%s", sb_run_time(&s->run), event->kind, event->name,
                   *event->detail ? " " : "", event->detail, event->value != 0 ? " = " : "",
                   event->value != 0 ? sb_number_digits(event->value, 6).at : "");
        if (s->run.steps == 1 && strcmp(event->kind, "state") == 0) // a ship sets dozens, which would hide it
            p->notices[SB_COUNT(p->notices) - 1] = (notice){0};
        p->done |= strcmp(event->kind, "quit") == 0;
        if (strcmp(event->kind, "view") == 0 && p->camera.seated)
            change_seat(p, event->node);
    }
}

bool player_run_until(player *p, double t_s) {
    const sb_run *run = &p->now.playback->run;
    uint64_t steps = sb_run_steps_until(run, t_s);
    while (run->steps < steps)
        player_step(p);
    return steps > 0;
}

void player_restart(player *p) {
    playback_restart(p->now.playback);
    player_step(p);
}

void player_advance(player *p, double frame_s) {
    playback *s = p->now.playback;
    sb_vec3 eye = player_view(p).eye;
    if (p->paused && (s->inputs_moved || (s->measures && sb_length(sb_sub(eye, p->eye)) > 0))) {
        sb_instance_set_camera(s->run.instance, eye);
        playback_refresh(s);
    }
    p->eye = eye;

    double step_s = 1 / s->run.rate_hz, deadline_s = sb_os_now() + STEPPING_BUDGET_S;
    p->owed_s += p->paused ? 0 : frame_s * p->speed;
    while (p->owed_s >= step_s && !p->done && sb_os_now() < deadline_s) {
        player_step(p);
        p->owed_s -= step_s;
    }
    p->owed_s = fmod(p->owed_s, step_s);
    if (p->showcase && !s->recorded && sb_run_time(&s->run) > sb_drive_length(s->run.drive) &&
        s->run.drive->columns.count)
        player_restart(p);

    view listener = player_view(p);
    if (p->now.audio)
        audio_update(p->now.audio, s->run.instance, &listener, !p->paused && !p->muted);
}

static const sb_drive *drive_for(const player *p, playback *s) {
    return p->showcase ? playback_showcase(s) : p->play.drive;
}

void player_set_showcase(player *p, bool on) {
    player_stop_recording(p);
    p->showcase = on;
    p->now.playback->play.drive = drive_for(p, p->now.playback);
    player_restart(p);
}

// ---- Recording

const char *player_unused_path(const player *p, sb_arena *arena, const char *stem, const char *extension) {
    for (unsigned number = 1;; number++) {
        const char *path = sb_path_join(arena, p->save_folder, sb_sprintf(arena, "%s-%u.%s", stem, number, extension));
        if (sb_os_stat(path).kind == SB_FILE_MISSING)
            return path;
    }
}

void player_start_recording(player *p) {
    p->now.playback->records = true;
    player_restart(p);
    player_say(p, "recording from the start");
}

bool player_stop_recording(player *p) {
    playback *s = p->now.playback;
    if (!s || !s->recorded)
        return true;
    const char *path = p->options->record ? p->options->record : player_unused_path(p, s->run_arena, "drive", "csv");
    bool saved =
        sb_write_file(s->run_arena, path, recording_csv(s->recorded, s->run_arena, sb_run_time(&s->run)), s->diags);
    if (saved)
        player_say(p, "saved the recording: --drive %s --clock %s", path,
                   sb_number_digits(sb_instance_time(s->run.instance) - sb_run_time(&s->run), 10).at);
    s->records = false;
    s->recorded = NULL;
    player_report(p);
    return saved;
}

// ---- Loading

static void free_diags(void *diags) {
    sb_diags_free(diags);
}

// Loads an asset into `next`, without replacing the one that is playing.
static bool load(player *p, const char *path, const char *asset, loaded *next) {
    static const camera_options no_flags = {0};
    *next = (loaded){.arena = sb_arena_child(p->arena), .first_camera = &no_flags};
    sb_diags *diags = sb_diags_new();
    if (!diags)
        sb_out_of_memory(p->arena);
    sb_defer(next->arena, free_diags, diags);
    next->playback = playback_open(next->arena, path, asset, diags);
    if (!next->playback) {
        tell(p, diags, &next->diags_told);
        sb_arena_free(next->arena);
        return false;
    }
    p->path = path;
    next->playback->play = p->play;
    next->playback->drives = !p->options->screenshot;
    next->playback->play.drive = drive_for(p, next->playback);
    return true;
}

static size_t budget_bytes(const player_options *options) {
    return (size_t)SB_MIN((uint64_t)(options->memory_mb ? options->memory_mb : DEFAULT_MEMORY_MB) << 20, SIZE_MAX / 2);
}

static void replace(player *p, const loaded *next) {
    player_stop_recording(p);
    sb_arena_free(p->now.arena);
    p->now = *next;
    p->loads++;
    p->selected = SB_NONE;
    playback *s = p->now.playback;
    p->now.renderer = renderer_new(p->now.arena, &p->screen->gl, s->world, budget_bytes(p->options), p->path, s->diags);
    p->now.must_wait = true;
    if (sb_model_genre(s->model) == SB_GENRE_TRAIN && !p->options->background.given)
        p->now.track = track_new(p->now.arena, &p->screen->gl, s->diags);
    if (!p->options->screenshot)
        p->now.audio = audio_open(p->now.arena, s->model, p->path, s->diags);
    const char *title = sb_sprintf(p->now.arena, "%s - simplay", printable(p->now.arena, playback_name(s)));
    display_set_title(p->screen, title);
}

// The camera frames the scene as it stands at `at_s`, so a run that depends on the camera is made a second time.
static bool begin(player *p, double at_s) {
    p->camera = (camera){.anchor = SB_NONE};
    playback_restart(p->now.playback);
    if (!player_run_until(p, at_s) || !player_frame(p, p->now.first_camera))
        return false;
    sb_vec3 back = player_view(p).back;
    p->sun_yaw_rad = atan2(back.x, back.z) - 50 * SB_DEGREE; // over the viewer's left shoulder, where it then stays
    if (!depends_on_camera(p->now.playback))
        return true;
    playback_restart(p->now.playback);
    return player_run_until(p, at_s);
}

static display_options wanted_display(const player_options *options) {
    return (display_options){.width = options->size.given ? (int)options->size.value.x : 1280,
                             .height = options->size.given ? (int)options->size.value.y : 720,
                             .may_shrink = !options->size.given,
                             .headless = options->screenshot,
                             .one_frame = options->screenshot && !options->frames,
                             .desktop_gl = options->desktop_gl};
}

bool player_open_display(player *p, sb_diags *diags) {
    display_options wanted = wanted_display(p->options);
    p->screen = display_open(p->arena, &wanted, diags);
    if (p->screen)
        p->screen->gl.has_s3tc &= !p->options->decode_textures;
    return p->screen;
}

static bool open_picture(player *p) {
    if (!p->screen && !player_open_display(p, p->now.playback->diags))
        return false;
    display_options wanted = wanted_display(p->options);
    return p->picture.width || player_resize(p, wanted.width - (p->panel ? PANEL_WIDTH : 0), wanted.height);
}

player *player_new(sb_arena *arena, const player_options *options, const char *path) {
    const sb_options *flags = &options->play;
    player *p = SB_NEW(arena, player, 1);
    *p = (player){
        .arena = sb_arena_child(arena),
        .options = options,
        .path = path,
        .save_folder = "",
        .play = {flags->settings, flags->setting_count, .has_clock = flags->has_clock, .clock_s = flags->clock_s,
                 .rate_hz = flags->rate_hz, .settled = true},
        .selected = SB_NONE,
        .speed = 1,
        .paused = options->paused,
        .showcase = options->showcase,
        .muted = options->mute,
        .shadows = options->shadows,
        .wireframe = options->wireframe,
        .levels = options->levels,
        .stats = options->stats,
        .panel = options->panel || !options->screenshot,
    };
    return p;
}

bool player_start(player *p, const char *asset) {
    loaded first;
    if (!load(p, p->path, asset, &first))
        return false;
    first.first_camera = &p->options->camera;
    p->now = first;
    bool opened = open_picture(p);
    if (opened) {
        p->now = (loaded){0};
        replace(p, &first);
        p->now.playback->records = p->options->record;
    }
    bool begun = opened && choose_variant(p, p->options->variant) && begin(p, p->options->play.at_s);
    player_report(p);
    return begun && !p->failed;
}

bool player_open_file(player *p, const char *path, const char *asset) {
    if (!p->now.playback) {
        p->path = path;
        bool started = player_start(p, asset);
        p->failed |= !started && p->now.playback; // it has loaded, but the flags do not fit it
        return started;
    }
    loaded next;
    if (!load(p, path, asset, &next))
        return false;
    p->showcase = false;
    p->paused = p->options->paused;
    p->speed = 1;
    p->play = next.playback->play = (sb_play){.rate_hz = p->play.rate_hz, .settled = true};
    replace(p, &next);
    begin(p, 0);
    player_say(p, "opened %s", playback_name(p->now.playback));
    return true;
}

void player_open(player *p, uint32_t asset) {
    loaded next;
    if (!load(p, p->path, sb_package_asset_name(p->now.playback->package, asset), &next))
        return;
    if (playback_holds(p->now.playback, p->now.playback->darkness_name)) {
        playback_restart(next.playback);
        playback_set(next.playback, next.playback->darkness_name, playback_darkness(p->now.playback));
    }
    replace(p, &next);
    begin(p, 0);
    player_say(p, "opened %s", playback_name(p->now.playback));
}

// Finds a node again by name after a reload, which may have renumbered the nodes.
static uint32_t same_node(const sb_model *from, uint32_t node, const sb_model *to) {
    if (node == SB_NONE)
        return SB_NONE;
    char name[400], other[400] = "";
    sb_model_node_name(from, node, name, sizeof name);
    if (node < sb_model_node_count(to))
        sb_model_node_name(to, node, other, sizeof other);
    return strcmp(name, other) == 0 ? node : sb_model_find_node(to, name);
}

bool player_reload(player *p, const char *path) {
    const playback *old = p->now.playback;
    loaded next;
    if (!load(p, path, sb_package_asset_count(old->package) > 1 ? playback_name(old) : NULL, &next))
        return false;
    next.first_camera = p->now.first_camera;
    next.variant = p->now.variant ? variant_named(next.arena, next.playback->model, p->now.variant, NULL) : NULL;
    playback_hold_as(next.playback, old);
    next.playback->play.has_clock = true;
    next.playback->play.clock_s = sb_instance_time(old->run.instance);

    uint32_t anchor = same_node(old->model, p->camera.anchor, next.playback->model);
    if (p->camera.anchor != SB_NONE && anchor == SB_NONE) {
        view seen = player_view(p);
        camera_look_at(&p->camera, seen.eye, sb_sub(seen.eye, sb_scale(seen.back, SB_MAX(p->camera.distance_m, 1))));
    }
    p->camera.anchor = anchor;
    uint32_t selected = same_node(old->model, p->selected, next.playback->model);
    replace(p, &next);
    p->selected = selected;
    player_restart(p);
    player_say(p, "reloaded %s", playback_name(p->now.playback));
    return true;
}

// ---- The picture

bool player_resize(player *p, int width, int height) {
    const opengl *gl = &p->screen->gl;
    width = SB_MAX(width, 1);
    height = SB_MAX(height, 1);
    if (width == p->picture.width && height == p->picture.height)
        return true;
    sb_arena_free(p->surfaces);
    p->surfaces = sb_arena_child(p->arena);
    p->samples = gl_surface(p->surfaces, gl, width, height, GL_RGBA8, gl->samples, true);
    p->picture = gl_surface(p->surfaces, gl, width, height, GL_RGBA8, 0, false);
    if (p->samples.framebuffer && p->picture.framebuffer)
        return true;
    sb_diags *diags = sb_diags_in(p->surfaces);
    sb_fail(diags, SB_DIAG_NO_GRAPHICS, SB_NOWHERE, "the GPU has no room for a picture of %d x %d pixels", width,
            height);
    player_tell(p, diags);
    p->done = p->failed = true;
    return false;
}

void player_draw(player *p) {
    const playback *s = p->now.playback;
    if (p->levels && !p->now.tints)
        p->now.tints = level_tints(p->now.arena, s->model);
    show_camera_to_model(p);
    view seen = player_view(p);
    double reach_m = p->camera.seated ? 4 : p->camera.distance_m;
    look style = {
        .darkness = playback_darkness(s),
        .sun_yaw_rad = p->sun_yaw_rad,
        .shadow_centre = sb_sub(seen.eye, sb_scale(seen.back, p->camera.distance_m)),
        .shadow_radius_m = p->shadows ? reach_m : 0,
        .background = p->options->background.given ? &p->options->background.value : NULL,
        .track = p->now.track,
        .tints = p->levels ? p->now.tints : NULL,
        .selected = p->selected,
        .variant = p->now.variant,
        .wireframe = p->wireframe,
        .waits = p->now.must_wait,
        .upload_s = sb_clamp(p->frame_s / 2, LEAST_UPLOAD_S, STEPPING_BUDGET_S),
    };
    p->counts = renderer_draw(p->now.renderer, &seen, &style, &p->samples);
    p->now.must_wait &= p->counts.missing || p->options->screenshot;
    gl_copy(&p->screen->gl, &p->samples, &p->picture);
}

const char *counts_text(sb_arena *arena, const frame_counts *counts) {
    return sb_sprintf(arena, "%llu triangles, %u meshes, %u culled, %u draw calls, %u textures, %u compressed, %zu MB",
                      (unsigned long long)counts->triangles, counts->meshes, counts->culled, counts->draw_calls,
                      counts->textures, counts->compressed_textures, counts->bytes >> 20);
}

uint32_t player_pick(player *p, double x, double y, sb_vec3 *point) {
    show_camera_to_model(p);
    view whole = player_view(p);
    double width = 1.0 / p->picture.width, height = 1.0 / p->picture.height;
    view pixel = view_crop(&whole, floor(x) * width, floor(y) * height, width, height);
    return renderer_pick(p->now.renderer, &pixel, playback_darkness(p->now.playback), point);
}

void player_select(player *p, uint32_t node) {
    p->selected = node;
    if (node == SB_NONE)
        return;
    sb_arena *scratch = sb_arena_child(p->arena);
    sb_part_report report = sb_inspect_part(scratch, p->now.playback->run.instance, node);
    printf("part %s\n", printable(scratch, report.name));
    for (uint32_t i = 0; i < report.lines.count; i++)
        printf("    %s\n", printable(scratch, report.lines.at[i]));
    fflush(stdout);
    sb_arena_free(scratch);
}

static void free_png(void *png) {
    sb_png_free(png);
}

sb_bytes player_picture_png(player *p, sb_arena *scratch, const surface *picture) {
    size_t width = (size_t)picture->width, height = (size_t)picture->height;
    sb_rgba *from_bottom = SB_NEW(scratch, sb_rgba, width * height);
    p->screen->gl.BindFramebuffer(GL_FRAMEBUFFER, picture->framebuffer);
    p->screen->gl.ReadPixels(0, 0, picture->width, picture->height, GL_RGBA, GL_UNSIGNED_BYTE, from_bottom);

    sb_rgba *upright = SB_NEW(scratch, sb_rgba, width * height);
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++) {
            sb_rgba texel = from_bottom[(height - 1 - y) * width + x];
            upright[y * width + x] = (sb_rgba){texel.r, texel.g, texel.b, 255};
        }
    }
    sb_bytes *png = sb_png_new(upright, (uint32_t)width, (uint32_t)height, NULL);
    if (!png)
        sb_out_of_memory(scratch);
    sb_defer(scratch, free_png, png);
    return *png;
}

bool player_save_picture(player *p, const surface *picture, const char *path) {
    sb_arena *scratch = sb_arena_child(p->arena);
    bool saved = sb_write_file(scratch, path, player_picture_png(p, scratch, picture), p->now.playback->diags);
    sb_arena_free(scratch);
    return saved;
}
