// Key reduction, sampled clips, and the show.
#include "support/support.h"

#include "base/hash.h"
#include "play/showcase.h"
#include "sample/clips.h"

#define STEP_S (1.0 / 64)

static const sb_vec3 along_x = {1, 0, 0}, along_z = {0, 0, 1};

// ---- Series

static sb_keys keys_of(fixture *f, const double *samples, size_t count, double tolerance) {
    sb_series series = sb_series_begin(f->arena, 1, tolerance);
    for (size_t i = 0; i < count; i++)
        sb_series_add(&series, &samples[i]);
    return sb_series_finish(&series, f->arena, STEP_S);
}

static double value_at(const sb_keys *keys, double t_s) {
    uint32_t key = 0;
    while (key + 1 < keys->times.count && keys->times.at[key + 1] <= t_s)
        key++;
    const double *t = &keys->times.at[key], *v = &keys->values.at[key];
    return keys->stepped || key + 1 == keys->times.count ? *v : v[0] + (v[1] - v[0]) * (t_s - t[0]) / (t[1] - t[0]);
}

static void every_sample_stays_within_the_tolerance(void **state) {
    fixture *f = *state;
    for (uint64_t seed = 0; seed < 200; seed++) {
        uint64_t random = seed;
        double samples[300], value = 0, slope = 0, tolerance = seed % 5 ? pow(10, -(double)(seed % 5)) : 0;
        for (size_t i = 0; i < SB_COUNT(samples); i++) {
            double change = sb_random_unit(&random) - 0.5;
            switch (sb_random_next(&random) % 16) {
            case 0: value += change; break;
            case 1: value += change * tolerance * 4; break;
            case 2: slope += change / 50; break;
            case 3: slope = 0; break;
            default: break;
            }
            samples[i] = value += slope;
        }
        sb_keys keys = keys_of(f, samples, SB_COUNT(samples), tolerance);
        for (size_t i = 0; i < SB_COUNT(samples); i++)
            assert_near(value_at(&keys, (double)i * STEP_S), samples[i], tolerance + 1e-12);
        assert_near(SB_LAST(keys.times), 299 * STEP_S, 0);
    }
}

static void a_straight_line_takes_two_keys(void **state) {
    sb_keys keys = keys_of(*state, (double[]){0, 0.1, 0.2, 0.3, 0.4}, 5, 1e-6);
    assert_int_equal(keys.times.count, 2);
    assert_false(keys.stepped);
}

static void what_only_jumps_is_stepped(void **state) {
    sb_keys keys = keys_of(*state, (double[]){0, 0, 0, 1, 1, 1, 2, 2, 2}, 9, 1e-6);
    assert_true(keys.stepped);
    assert_int_equal(keys.times.count, 4);
}

static void a_sawtooth_does_not_travel_back(void **state) {
    sb_keys keys = keys_of(*state, (double[]){0, 0.2, 0.4, 0.6, 0.8, 0, 0.2, 0.4}, 8, 1e-6);
    assert_near(value_at(&keys, 4.5 * STEP_S), 0.9, 1e-9);
    assert_near(value_at(&keys, 5 * STEP_S), 0, 0);
}

// ---- Clips

static uint32_t add_part(sb_builder *builder, const char *name, uint32_t parent, sb_channel channel, sb_vec3 axis,
                         const char *formula) {
    uint32_t node = sb_add_node(builder, name, parent);
    sb_add_driver(builder, node, channel, axis, sb_formula_of(builder, "%s", formula));
    return node;
}

static void declare(sb_builder *builder, const char *name, sb_control control, double min, double max) {
    sb_declare(builder, (sb_signal){.name = name, .control = control, .min = min, .max = max});
}

static const sb_model *model_of(fixture *f, sb_builder *builder) {
    const sb_scene *scene = sb_baked_copy(f->arena, finish_scene(f, builder), SB_BAKE_FORMULAS, NULL, f->diags);
    return sb_model_new(f->arena, scene, scene->entries.at[0].asset, f->diags);
}

static const sb_recording *sample(fixture *f, sb_builder *builder, double duration_s) {
    sb_clip_plan plan = {.duration_s = duration_s, .named = true, .tolerance_m = 1e-4};
    return sb_sample_clips(f->arena, model_of(f, builder), &plan, f->diags);
}

static const sb_sampled_clip *find_clip(const sb_recording *recording, const char *name) {
    SB_EACH (const sb_sampled_clip, clip, recording->clips)
        if (strcmp(clip->name, name) == 0)
            return clip;
    return NULL;
}

static const sb_keys *only_keys(const sb_recording *recording, const char *name) {
    const sb_sampled_clip *clip = find_clip(recording, name);
    assert_non_null(clip);
    assert_int_equal(clip->tracks.count, 1);
    return &clip->tracks.at[0].keys;
}

static void the_tolerance_holds_at_the_end_of_an_arm_that_extends(void **state) {
    fixture *f = *state;
    sb_builder builder = sb_builder_begin(sb_scene_new(f->arena), "crane");
    uint32_t jib = add_part(&builder, "jib", SB_NONE, SB_CHANNEL_TURN, along_z, "0.01 * sin[elapsed]");
    add_part(&builder, "hook", jib, SB_CHANNEL_MOVE, along_x, "elapsed * 10");
    const sb_keys *angles = &sample(f, &builder, 10)->clips.at[0].tracks.at[0].keys;
    for (int step = 0; step <= 640; step++)
        assert_near(100 * value_at(angles, step * STEP_S), sin(step * STEP_S), 1e-4);
    assert_true(angles->times.count < 640);
}

static void an_angle_that_wraps_keeps_turning(void **state) {
    fixture *f = *state;
    sb_builder builder = sb_builder_begin(sb_scene_new(f->arena), "fan");
    add_part(&builder, "fan", SB_NONE, SB_CHANNEL_TURN, along_z, "mod[elapsed * 5, 2 * pi]");
    const sb_keys *keys = only_keys(sample(f, &builder, 4), "drive");
    assert_int_equal(keys->times.count, 2);
    assert_near(SB_LAST(keys->values), 20, 1e-4);
}

static void an_input_is_swept_alone_and_memory_is_left_out(void **state) {
    fixture *f = *state;
    sb_builder builder = sb_builder_begin(sb_scene_new(f->arena), "cab");
    declare(&builder, "notch", SB_CONTROL_STEPS, 0, 4);
    add_part(&builder, "handle", SB_NONE, SB_CHANNEL_MOVE, along_x, "notch * 0.1");
    add_part(&builder, "counter", SB_NONE, SB_CHANNEL_MOVE, along_x, "value + notch");
    add_part(&builder, "pendulum", SB_NONE, SB_CHANNEL_MOVE, along_x, "sin[time]");
    builder.asset.drivers.at[0].damper = (sb_damper){1, 1};
    const sb_keys *keys = only_keys(sample(f, &builder, 1), "notch");
    assert_true(keys->stepped);
    for (int notch = 0; notch <= 4; notch++)
        assert_near(value_at(keys, notch / 4.0), notch * 0.1, 1e-12);
}

static void a_part_that_starts_late_in_a_sweep_has_stood_still_before(void **state) {
    fixture *f = *state;
    sb_builder builder = sb_builder_begin(sb_scene_new(f->arena), "door");
    declare(&builder, "open", SB_CONTROL_SLIDER, 0, 1);
    add_part(&builder, "plug", SB_NONE, SB_CHANNEL_MOVE, along_x, "min[open, 0.25]");
    add_part(&builder, "leaf", SB_NONE, SB_CHANNEL_MOVE, along_z, "1 + max[open - 0.5, 0]");
    const sb_sampled_clip *sweep = find_clip(sample(f, &builder, 0), "open");
    assert_int_equal(sweep->tracks.count, 2);
    for (int step = 0; step <= 16; step++) {
        double open = step / 16.0;
        assert_near(value_at(&sweep->tracks.at[0].keys, open), fmin(open, 0.25), 1e-4);
        assert_near(value_at(&sweep->tracks.at[1].keys, open), 1 + fmax(open - 0.5, 0), 1e-4);
    }
}

static void a_cycle_is_one_period_from_midnight(void **state) {
    fixture *f = *state;
    sb_builder builder = sb_builder_begin(sb_scene_new(f->arena), "clock");
    builder.asset.clock_s = 12345;
    declare(&builder, "speed", SB_CONTROL_SLIDER, 0, 40);
    add_part(&builder, "hour", SB_NONE, SB_CHANNEL_TURN, along_z, "floor[time / 3600] * pi / 6");
    add_part(&builder, "wheel", SB_NONE, SB_CHANNEL_TURN, along_x, "value + delta * speed / 0.43");
    add_part(&builder, "door", SB_NONE, SB_CHANNEL_TURN, along_x, "min[value + delta * speed, 1.5]");
    const sb_recording *recording = sample(f, &builder, 1);

    const sb_keys *hour = only_keys(recording, "hour_cycle"), *wheel = only_keys(recording, "wheel_cycle");
    assert_near(find_clip(recording, "hour_cycle")->period_s, 43200, 1e-3);
    assert_int_equal(hour->times.count, 13);
    assert_near(value_at(hour, 15), SB_PI / 2, 1e-6);
    assert_near(SB_LAST(hour->times), 60, 1e-9);
    assert_near(SB_LAST(wheel->values) - wheel->values.at[0], 2 * SB_PI, 1e-6);
    assert_null(find_clip(recording, "door_cycle"));
}

static void a_cue_lasts_until_its_part_is_still(void **state) {
    fixture *f = *state;
    sb_builder builder = sb_builder_begin(sb_scene_new(f->arena), "gate");
    declare(&builder, "go", SB_CONTROL_BUTTON, 0, 1);
    add_part(&builder, "gate", SB_NONE, SB_CHANNEL_MOVE, along_x, "min[value + delta * go, 3]");
    add_part(&builder, "pendulum", SB_NONE, SB_CHANNEL_MOVE, along_x, "sin[time]");
    SB_PUSH(f->arena, &builder.asset.curves, (sb_curve){.keys = {&(sb_key){0, 1}, 1}});
    sb_clip cue = {.name = "open", .tracks = {&(sb_track){0, 0}, 1}, .cue = true};
    SB_PUSH(f->arena, &builder.asset.clips, cue);
    const sb_keys *keys = only_keys(sample(f, &builder, 1), "open");
    assert_near(SB_LAST(keys->times), 3, 2 * STEP_S);
    assert_near(SB_LAST(keys->values), 3, 0);
}

static void a_fast_wheel_turns_the_right_way_at_any_rate(void **state) {
    static const char *const spellings[] = {
        "value + delta * speed / 0.4",
        "mod[value + delta * speed / 0.4, 2 * pi]",
        "value + mod[speed * delta, 0.8 * pi] / 0.4",
        "if[speed > 0, value + delta * speed / 0.4, value]",
        "elapsed * speed / 0.4",
        "mod[(elapsed * speed / 0.4) * (180 / pi), 360] * pi / 180",
    };
    static const double rates_hz[] = {1, 7, 30, 64, 1000};
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(spellings) * SB_COUNT(rates_hz); i++) {
        sb_builder builder = sb_builder_begin(sb_scene_new(f->arena), "bogie");
        add_part(&builder, "wheel", SB_NONE, SB_CHANNEL_TURN, along_x, spellings[i % SB_COUNT(spellings)]);
        sb_setting speed = {.name = "speed", .value = 83.3};
        sb_play play = {.settings = &speed, .setting_count = 1, .rate_hz = rates_hz[i / SB_COUNT(spellings)]};
        sb_clip_plan plan = {.play = play, .duration_s = 2, .tolerance_m = 1e-4};
        const sb_keys *keys = only_keys(sb_sample_clips(f->arena, model_of(f, &builder), &plan, f->diags), "drive");
        assert_near(SB_LAST(keys->values), 2 * 83.3 / 0.4, 1e-6);
        assert_int_equal(keys->times.count, 2);
    }
}

static void a_door_that_approaches_a_target_has_a_clip_from_where_it_rests(void **state) {
    fixture *f = *state;
    sb_builder builder = sb_builder_begin(sb_scene_new(f->arena), "car");
    declare(&builder, "open", SB_CONTROL_TOGGLE, 0, 1);
    add_part(&builder, "door", SB_NONE, SB_CHANNEL_MOVE, along_x,
             "if[open == 0, max[value - delta, -0.5], min[value + delta * 0.25, 0.5]]");
    add_part(&builder, "pendulum", SB_NONE, SB_CHANNEL_MOVE, along_x, "sin[time]");
    const sb_keys *keys = only_keys(sample(f, &builder, 1), "open_to_1");
    assert_near(keys->values.at[0], -0.5, 0);
    assert_near(value_at(keys, 2), 0, 1e-4);
    assert_near(SB_LAST(keys->values), 0.5, 1e-9);
    assert_near(SB_LAST(keys->times), 4, 2 * STEP_S);
}

// ---- The show

typedef struct seen {
    double low, high, fastest;
} seen;

// What each driver does in the show.
static const seen *watch_show(fixture *f, const sb_model *model) {
    sb_drive drive = sb_showcase(f->arena, model, 64);
    sb_run run = sb_run_start(f->arena, model, &(sb_play){.drive = &drive, .settled = true}, f->diags);
    sb_placed_asset root = sb_model_placed_asset(model, 0);
    seen *drivers = SB_NEW(f->arena, seen, sb_model_count(model).drivers);
    double *last = SB_NEW(f->arena, double, sb_model_count(model).drivers);
    while (run.steps < sb_run_steps_until(&run, sb_drive_length(&drive))) {
        sb_run_step(&run);
        for (uint32_t i = 0; i < sb_model_count(model).drivers; i++) {
            double value = sb_instance_shown(run.instance, &root, &root.asset->drivers.at[i]);
            drivers[i] = (seen){fmin(drivers[i].low, value), fmax(drivers[i].high, value),
                                fmax(drivers[i].fastest, fabs(value - last[i]) / STEP_S)};
            last[i] = value;
        }
    }
    SB_EACH (const sb_input, input, *sb_model_inputs(model))
        assert_near(sb_instance_get(run.instance, input->slot), input->initial, 0);
    return drivers;
}

static void the_show_moves_parts_whichever_way_they_are_enabled(void **state) {
    fixture *f = *state;
    sb_builder builder = sb_builder_begin(sb_scene_new(f->arena), "cab");
    declare(&builder, "key", SB_CONTROL_TOGGLE, 0, 1);
    declare(&builder, "handle", SB_CONTROL_SLIDER, -1, 2);
    add_part(&builder, "with", SB_NONE, SB_CHANNEL_MOVE, along_x, "if[key, handle, 0]");
    add_part(&builder, "without", SB_NONE, SB_CHANNEL_MOVE, along_x, "if[key, 0, handle]");
    add_part(&builder, "far", SB_NONE, SB_CHANNEL_MOVE, along_x, "cameraDistance");
    const seen *drivers = watch_show(f, model_of(f, &builder));
    assert_near(drivers[0].high, 2, 0);
    assert_near(drivers[1].high, 2, 0);
    assert_near(drivers[1].low, -1, 0);
    assert_near(drivers[2].high, 0, 0);
}

static void the_show_turns_wheels_slowly_and_waits_for_barriers(void **state) {
    fixture *f = *state;
    sb_builder builder = sb_builder_begin(sb_scene_new(f->arena), "crossing");
    declare(&builder, "speed", SB_CONTROL_SLIDER, 0, 40);
    declare(&builder, "distance", SB_CONTROL_SLIDER, -300, 300);
    add_part(&builder, "wheel", SB_NONE, SB_CHANNEL_TURN, along_x, "value + delta * speed / 0.43");
    add_part(&builder, "barrier", SB_NONE, SB_CHANNEL_TURN, along_x, "abs[distance] > 150");
    builder.asset.drivers.at[1].damper = (sb_damper){1, 2};
    const seen *drivers = watch_show(f, model_of(f, &builder));
    assert_true(drivers[0].high > 4 * SB_PI && drivers[0].fastest < 8);
    assert_true(drivers[1].high > 0.9);
}

static void the_show_waits_for_a_slow_door(void **state) {
    fixture *f = *state;
    sb_builder builder = sb_builder_begin(sb_scene_new(f->arena), "shed");
    declare(&builder, "open", SB_CONTROL_TOGGLE, 0, 1);
    add_part(&builder, "door", SB_NONE, SB_CHANNEL_MOVE, along_x,
             "if[open, min[value + delta / 4, 5], max[value - delta, 0]]");
    assert_near(watch_show(f, model_of(f, &builder))[0].high, 5, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_sample_stays_within_the_tolerance),
        TEST(a_straight_line_takes_two_keys),
        TEST(what_only_jumps_is_stepped),
        TEST(a_sawtooth_does_not_travel_back),
        TEST(the_tolerance_holds_at_the_end_of_an_arm_that_extends),
        TEST(an_angle_that_wraps_keeps_turning),
        TEST(an_input_is_swept_alone_and_memory_is_left_out),
        TEST(a_part_that_starts_late_in_a_sweep_has_stood_still_before),
        TEST(a_cycle_is_one_period_from_midnight),
        TEST(a_cue_lasts_until_its_part_is_still),
        TEST(a_fast_wheel_turns_the_right_way_at_any_rate),
        TEST(a_door_that_approaches_a_target_has_a_clip_from_where_it_rests),
        TEST(the_show_waits_for_a_slow_door),
        TEST(the_show_moves_parts_whichever_way_they_are_enabled),
        TEST(the_show_turns_wheels_slowly_and_waits_for_barriers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
