#include "simplay/playback.h"

#include "simbake/base/geometry.h"
#include "simbake/play/showcase.h"
#include "simplay/package_file.h"

// Longer than a tick of any machine that has a rate of its own.
#define SHORTEST_PRESS_S 0.04

// ---- Opening

static uint32_t find_asset(const sb_package *package, const char *name, const char *path, sb_diags *diags) {
    if (!sb_package_asset_count(package)) {
        sb_fail(diags, SB_DIAG_NOT_AN_ASSET, sb_in_file(path), "the package holds no asset");
        return SB_NONE;
    }
    uint32_t asset = name ? sb_package_find_asset(package, name) : 0;
    if (asset != SB_NONE)
        return asset;
    sb_suggestion best = {0};
    for (uint32_t i = 0; i < sb_package_asset_count(package); i++)
        sb_suggest(&best, sb_str_of(name), sb_package_asset_name(package, i));
    sb_fail(diags, SB_DIAG_UNKNOWN_NAME, sb_in_file(path), "the package has no asset '%s'; %s '%s'", name,
            best.word ? "the nearest is" : "its first is", best.word ? best.word : sb_package_asset_name(package, 0));
    return SB_NONE;
}

static void close_world(void *world) {
    sb_world_close(world);
}

playback *playback_open(sb_arena *arena, const char *path, const char *asset, sb_diags *diags) {
    playback *s = SB_NEW(arena, playback, 1);
    *s = (playback){.arena = arena, .diags = diags, .held_names = {.arena = arena, .ignore_case = true}};
    s->package = read_package(arena, path, diags);
    s->asset = s->package ? find_asset(s->package, asset, path, diags) : SB_NONE;
    s->darkness_name = "darkness";
    s->world = s->asset != SB_NONE ? sb_world_open(s->package, s->asset, 0, diags) : NULL;
    if (!s->world)
        return NULL;
    sb_defer(arena, close_world, s->world);
    s->model = sb_world_model(s->world);
    s->measures = sb_model_describe(s->model).measures_camera;
    return s;
}

const char *playback_name(const playback *s) {
    return sb_package_asset_name(s->package, s->asset);
}

static bool is_among_settings(const sb_play *play, const char *input) {
    for (size_t i = 0; i < play->setting_count; i++)
        if (sb_str_is_nocase(sb_str_of(play->settings[i].name), input))
            return true;
    return false;
}

const sb_drive *playback_showcase(playback *s) {
    sb_drive *drive = &s->showcase;
    if (drive->times.count)
        return drive;
    *drive = sb_showcase(s->arena, s->model, s->play.rate_hz > 0 ? s->play.rate_hz : SB_DEFAULT_RATE_HZ);
    for (uint32_t column = 0; column < drive->columns.count; column++) {
        const char *input = drive->columns.at[column];
        if (sb_str_is_nocase(sb_str_of(input), s->darkness_name) || is_among_settings(&s->play, input))
            for (size_t row = 0; row < drive->times.count; row++)
                drive->cells.at[row * drive->columns.count + column] = NAN;
    }
    return drive;
}

// ---- Inputs

static void connect_drive(playback *s) {
    const sb_drive *drive = s->run.drive;
    for (uint32_t i = 0; drive && i < drive->columns.count; i++) {
        const char *input = drive->columns.at[i];
        s->run.slots[i] = playback_holds(s, input) ? SB_NONE : sb_instance_find(s->run.instance, input);
    }
}

static void record(playback *s, const char *input, double value) {
    if (s->recorded && sb_instance_find(s->run.instance, input) != SB_NONE)
        recording_add(s->recorded, (double)s->run.steps / s->run.rate_hz, input, value);
}

static void apply(playback *s, const char *input, double value) {
    sb_instance_set(s->run.instance, sb_instance_find(s->run.instance, input), value);
    record(s, input, value);
    s->inputs_moved = true;
}

// With the reverser in neutral, the first handle that a newcomer tries would do nothing.
static void start_driving(playback *s) {
    if (!s->drives || is_among_settings(&s->play, "driving") || sb_instance_find(s->run.instance, "driving") == SB_NONE)
        return;
    apply(s, "driving", 1);
    if (!is_among_settings(&s->play, "reverserNotch") && !playback_holds(s, "reverserNotch"))
        apply(s, "reverserNotch", 1);
}

static held_input *hold(playback *s, const char *input) {
    uint32_t *index = sb_map_slot(&s->held_names, sb_str_of(input));
    if (*index == SB_NONE)
        *index = SB_PUSH(s->arena, &s->held, (held_input){.name = sb_copy(s->arena, input), .released = true});
    held_input *held = &s->held.at[*index];
    if (held->released) {
        held->released = false;
        connect_drive(s);
    }
    return held;
}

bool playback_holds(const playback *s, const char *input) {
    uint32_t index = sb_map_get(&s->held_names, sb_str_of(input));
    return index != SB_NONE && !s->held.at[index].released;
}

void playback_set(playback *s, const char *input, double value) {
    hold(s, input)->value = value;
    apply(s, input, value);
}

void playback_release(playback *s, const char *input) {
    if (!playback_holds(s, input))
        return;
    held_input *held = hold(s, input);
    *held = (held_input){.name = held->name, .released = true};
    s->inputs_moved = true;
    connect_drive(s);

    // A drive cannot release an input, so while one is recorded the input is set to its default instead.
    sb_instance_release(s->run.instance, sb_instance_find(s->run.instance, input));
    const sb_input *offered;
    for (uint32_t i = 0; (offered = sb_model_input(s->model, i)); i++)
        if (s->recorded && sb_str_is_nocase(sb_str_of(offered->name), input))
            apply(s, input, offered->initial);
    for (size_t i = 0; i < s->play.setting_count; i++)
        if (sb_str_is_nocase(sb_str_of(s->play.settings[i].name), input))
            apply(s, input, s->play.settings[i].value);
    if (sb_str_is_nocase(sb_str_of(input), "driving"))
        start_driving(s);
}

void playback_press(playback *s, const char *input, double value) {
    if (sb_instance_find(s->run.instance, input) == SB_NONE)
        return;
    held_input *held = hold(s, input);
    bool will_be_down = (held->value != 0) != (held->flips % 2 == 1);
    held->flips += (value != 0) != will_be_down;
    if (value != 0)
        held->pressed_value = value;
}

// `reset` takes the ride back there if `position` holds that value already.
void playback_ride_from(playback *s, double position_m) {
    playback_set(s, "position", position_m);
    playback_set(s, "autopilot", 1);
    playback_press(s, "reset", true);
    playback_press(s, "reset", false);
}

void playback_hold_as(playback *s, const playback *other) {
    SB_EACH (const held_input, held, other->held)
        if (!held->released && !held->flips)
            hold(s, held->name)->value = held->value;
}

double playback_darkness(const playback *s) {
    return sb_clamp(sb_instance_get(s->run.instance, s->darkness), 0, 1);
}

void playback_set_clock(playback *s, double time_s) {
    sb_instance_set_time(s->run.instance, time_s);
    s->play.has_clock = true;
    s->play.clock_s = time_s;
    s->inputs_moved = true;
}

// ---- Running

void playback_restart(playback *s) {
    sb_arena_free(s->run_arena);
    s->run_arena = sb_arena_child(s->arena);
    sb_world_restart(s->world, s->play.seed);
    s->run = sb_run_start_on(s->run_arena, sb_world_instance(s->world), &s->play, s->diags);
    s->darkness = sb_instance_find(s->run.instance, s->darkness_name);
    connect_drive(s);
    s->recorded = s->records ? recording_new(s->run_arena) : NULL;
    for (size_t i = 0; i < s->play.setting_count; i++)
        record(s, s->play.settings[i].name, s->play.settings[i].value);
    start_driving(s);
    SB_EACH (held_input, held, s->held) {
        held->flip_step = 0;
        if (!held->released)
            apply(s, held->name, held->value);
    }
}

static void flip_buttons(playback *s) {
    SB_EACH (held_input, held, s->held) {
        if (held->flips && s->run.steps >= held->flip_step) {
            held->flips--;
            held->flip_step = s->run.steps + (uint64_t)ceil(SHORTEST_PRESS_S * s->run.rate_hz);
            held->value = held->value == 0 ? held->pressed_value : 0;
            apply(s, held->name, held->value);
        }
    }
}

static void record_rows(playback *s, uint32_t first, uint32_t end) {
    const sb_drive *drive = s->run.drive;
    for (size_t row = first; row < end; row++) {
        for (uint32_t column = 0; column < drive->columns.count; column++) {
            double cell = drive->cells.at[row * drive->columns.count + column];
            if (!isnan(cell) && s->run.slots[column] != SB_NONE)
                recording_add(s->recorded, sb_run_time(&s->run), drive->columns.at[column], cell);
        }
    }
}

void playback_step(playback *s) {
    flip_buttons(s);
    uint32_t first_row = s->run.next_row;
    sb_run_step(&s->run);
    if (s->recorded)
        record_rows(s, first_row, s->run.next_row);
    s->inputs_moved = false;
}

void playback_refresh(playback *s) {
    if (s->recorded)
        return; // a replay of the recording would not have this step
    sb_run_refresh(&s->run);
    s->inputs_moved = false;
}
