// What each kind of formula becomes, and that a baked scene plays like its source.
#include "support/support.h"

#include "analysis/cost.h"
#include "analysis/dependencies.h"
#include "analysis/expressions.h"
#include "base/hash.h"

#define TOLERANCE_M 1e-4

static const sb_vec3 x_axis = {1, 0, 0};

static sb_scene *baked(fixture *f, const sb_scene *scene, bool for_package) {
    sb_scene *copy = sb_scene_copy(f->arena, scene);
    sb_bake(copy, &(sb_bake_plan){.formulas = true, .merge = for_package, .tolerance_m = TOLERANCE_M}, f->diags);
    const char *problem = sb_scene_validate(f->arena, copy);
    assert_string_equal(problem ? problem : "", "");
    return copy;
}

static uint32_t add_driver(sb_builder *b, uint32_t node, sb_channel channel, uint32_t group, const char *text) {
    uint32_t d = sb_add_driver(b, node, channel, x_axis, sb_formula_of(b, "%s", text));
    b->asset.drivers.at[d].group = group;
    b->asset.drivers.at[d].text = text;
    return d;
}

// As OpenBVE has it: a node with three states, each with a tip a metre out. `state` may be NULL.
static uint32_t add_object(sb_builder *b, const char *state, double refresh_s, uint32_t *group) {
    uint32_t node = sb_add_node(b, "object", SB_NONE);
    *group = SB_PUSH(b->arena, &b->asset.groups, (sb_group){refresh_s, state ? 3 : 0});
    for (uint32_t s = 0; s < 3; s++) {
        uint32_t child = sb_add_node(b, sb_sprintf(b->arena, "state%u", s), node);
        b->asset.nodes.at[child].state = state ? s : SB_NONE;
        b->asset.nodes.at[child].rest.origin = (sb_vec3){0, 1, 0};
    }
    if (state)
        add_driver(b, node, SB_CHANNEL_STATE, *group, state);
    return node;
}

// `formula` may be NULL.
static sb_scene *one_object(fixture *f, const char *state, double refresh_s, sb_channel channel, const char *formula) {
    sb_builder b = sb_builder_begin(sb_scene_new(f->arena), "test");
    uint32_t group, node = add_object(&b, state, refresh_s, &group);
    if (formula)
        add_driver(&b, node, channel, group, formula);
    return finish_scene(f, &b);
}

static const sb_asset *bake_one(fixture *f, sb_channel channel, const char *formula) {
    bool is_state = channel == SB_CHANNEL_STATE;
    return sb_scene_main(
        baked(f, one_object(f, is_state ? formula : NULL, 0, channel, is_state ? NULL : formula), false));
}

static const sb_baked *finding(const sb_asset *asset) {
    return asset->drivers.count ? &SB_LAST(asset->drivers).baked : &SB_LAST(asset->folded).baked;
}

static double described(const sb_asset *asset, const sb_baked *baked, double x) {
    return baked->offset + baked->rate * x +
           (baked->curve == SB_NONE ? 0 : sb_curve_at(&asset->curves.at[baked->curve], x));
}

static void clocks_are_found_however_they_are_spelled(void **state) {
    static const struct {
        sb_channel channel;
        sb_timebase of;
        const char *formula;
        double period, x, value;
    } cases[] = {
        {SB_CHANNEL_TURN, SB_OF_TIME, "time/60*2*pi", 60, 15, SB_PI / 2},
        {SB_CHANNEL_TURN, SB_OF_TIME, "-(pi - time*pi/30) + pi", 60, 15, SB_PI / 2},
        {SB_CHANNEL_TURN, SB_OF_TIME, "floor[mod[time,60]]*0.10472", 60, 864003.5, 3 * 0.10472},
        {SB_CHANNEL_TURN, SB_OF_TIME, "floor[time] * 0.10471975511966", 60, 75.5, 2.5 * SB_PI},
        {SB_CHANNEL_TURN, SB_OF_TIME, "floor[time * 0.000277777777777778] * 0.523598775598298", 43200, 11000,
         SB_PI / 2},
        {SB_CHANNEL_TURN, SB_OF_TIME, "(minute + second / 60) * pi / 30", 3600, 4530.5, 15.5 * SB_PI / 30},
        {SB_CHANNEL_TURN, SB_OF_ELAPSED, "value + delta*0.5", 4 * SB_PI, 3, 1.5},
        {SB_CHANNEL_TURN, SB_OF_ELAPSED, "(2*value - delta) / 2", 4 * SB_PI, 3, -1.5},
        {SB_CHANNEL_MOVE, SB_OF_ELAPSED, "mod[value + 2*delta, 5]", 2.5, 3, 1},
        {SB_CHANNEL_MOVE, SB_OF_ELAPSED, "min[2, value + delta]", 0, 7, 2},
        {SB_CHANNEL_MOVE, SB_OF_UPDATES, "value + 0.05", 0, 9, 0.5},
        {SB_CHANNEL_MOVE, SB_OF_UPDATES, "if[value < 0.5, value + 0.25, 0]", 3, 4, 0.5},
        {SB_CHANNEL_MOVE, SB_OF_TIME, "time - floor[time]", 1, 7.25, 0.25},
        {SB_CHANNEL_MOVE, SB_OF_TIME, "sin[time*2] + cos[time*3]", 2 * SB_PI, 1000 * SB_PI, 1},
        {SB_CHANNEL_MOVE, SB_OF_TIME, "power[1 - abs[cos[time]], 2] * 2", 2 * SB_PI, SB_PI / 3, 0.5},
        {SB_CHANNEL_MOVE, SB_OF_TIME, "time > 37800", 0, 37801, 1},
        {SB_CHANNEL_STATE, SB_OF_UPDATES, "value == 0", 2, 10, 1},
        {SB_CHANNEL_STATE, SB_OF_UPDATES, "if[currentState == 2, 0, currentState + 1]", 3, 4, 2},
        {SB_CHANNEL_STATE, SB_OF_TIME, "sin[time * pi] > 0", 2, 2.5, 1},
    };
    for (size_t i = 0; i < SB_COUNT(cases); i++) {
        const sb_asset *asset = bake_one(*state, cases[i].channel, cases[i].formula);
        const sb_baked *clock = finding(asset);
        if (clock->kind != SB_BAKED_CLOCK || clock->formula_only || clock->of != cases[i].of)
            fail_msg("%s: %s", cases[i].formula, clock->why);
        assert_near(clock->period, cases[i].period, 1e-6);
        assert_near(described(asset, clock, cases[i].x), cases[i].value, 1e-5);
        assert_true(clock->error_m <= TOLERANCE_M);
    }
}

static void a_clock_too_fine_for_a_table_keeps_its_period(void **state) {
    const sb_baked *clock = finding(bake_one(*state, SB_CHANNEL_MOVE, "floor[mod[time, 43200]]"));
    assert_int_equal(clock->kind, SB_BAKED_CLOCK);
    assert_true(clock->formula_only);
    assert_near(clock->period, 43200, 0);
}

static void texture_shifts_become_scrolls_and_frames(void **state) {
    static const char *const scrolls[] = {"0.05 * time", "mod[time / 20, 1]", "value + delta / 20"};
    for (size_t i = 0; i < SB_COUNT(scrolls); i++) {
        const sb_baked *scroll = finding(bake_one(*state, SB_CHANNEL_TEXTURE_SHIFT, scrolls[i]));
        assert_int_equal(scroll->kind, SB_BAKED_TEXTURE_SHIFT);
        assert_int_equal(scroll->curve, SB_NONE);
        assert_near(scroll->rate, 0.05, 1e-15);
        assert_near(scroll->period, 20, 1e-12);
    }
    const sb_asset *asset = bake_one(*state, SB_CHANNEL_TEXTURE_SHIFT, "0.1 * floor[time * 0.0166666666666667]");
    assert_near(finding(asset)->period, 600, 1e-9);
    assert_int_equal(asset->curves.at[finding(asset)->curve].keys.count, 10);

    asset = bake_one(*state, SB_CHANNEL_TEXTURE_SHIFT, "value + 1");
    assert_int_equal(asset->drivers.count, 0);
    assert_int_equal(finding(asset)->kind, SB_BAKED_CONSTANT);
}

static void a_table_is_played_only_where_it_is_cheaper(void **state) {
    static const struct {
        sb_channel channel;
        bool replaced;
        const char *formula;
    } cases[] = {
        {SB_CHANNEL_STATE, true, "if[mod[time, 90] < 40, 0, if[mod[time, 90] <= 45, 1, 2]]"},
        {SB_CHANNEL_MOVE, true, "power[cos[time + 0.7], 8] * 0.1"},
        {SB_CHANNEL_TURN, true, "value + 0.8 * delta"},
        {SB_CHANNEL_TURN, false, "floor[time] * 0.1"},
        {SB_CHANNEL_STATE, false, "value == 0"},
    };
    for (size_t i = 0; i < SB_COUNT(cases); i++) {
        const sb_asset *asset = bake_one(*state, cases[i].channel, cases[i].formula);
        const sb_driver *driver = &asset->drivers.at[0];
        assert_int_equal(driver->baked.source.count > 0, cases[i].replaced);
        if (cases[i].replaced)
            assert_true(sb_formula_cost(asset, &driver->formula) < sb_formula_cost(asset, &driver->baked.source));
    }
}

static void a_counter_that_can_freeze_stays_live(void **state) {
    const sb_baked *hidden = finding(
        sb_scene_main(baked(*state, one_object(*state, "section", 0, SB_CHANNEL_TURN, "value + delta"), false)));
    assert_int_equal(hidden->kind, SB_BAKED_LIVE);
    assert_contains(hidden->why, "while its object is hidden");

    static const char *const never_hidden[] = {"section > 0", "mod[value + 1, 3]", "floor[mod[time * 1.5, 3]]"};
    for (size_t i = 0; i < SB_COUNT(never_hidden); i++) {
        sb_scene *scene = one_object(*state, never_hidden[i], 0, SB_CHANNEL_TURN, "value + delta");
        assert_int_equal(finding(sb_scene_main(baked(*state, scene, false)))->kind, SB_BAKED_CLOCK);
    }
}

static void constants_become_the_rest_pose(void **state) {
    const sb_asset *asset = bake_one(*state, SB_CHANNEL_MOVE, "if[1 < 2, 3, speed] + 0 * time");
    assert_int_equal(asset->drivers.count, 0);
    assert_vec3(asset->nodes.at[0].rest.origin, 3, 0, 0, 0);
    assert_int_equal(finding(asset)->kind, SB_BAKED_CONSTANT);

    sb_scene *damped = one_object(*state, NULL, 0, SB_CHANNEL_TURN, "1");
    damped->assets.at[0].drivers.at[0].damper = (sb_damper){2, 0.5};
    asset = sb_scene_main(baked(*state, damped, false));
    assert_int_equal(asset->drivers.count, 1);
    assert_contains(finding(asset)->why, "damper");
}

static void tests_on_distance_become_ranges_to_the_last_bit(void **state) {
    const sb_asset *asset = bake_one(*state, SB_CHANNEL_STATE, "(cameraDistance > 50) + 2 * (cameraDistance >= 250)");
    assert_int_equal(asset->drivers.count, 0);
    assert_int_equal(finding(asset)->kind, SB_BAKED_LOD);
    assert_true(asset->nodes.at[1].near_m == 0 && asset->nodes.at[1].far_m == nextafter(50, 51));
    assert_true(asset->nodes.at[2].near_m == nextafter(50, 51) && asset->nodes.at[2].far_m == 250);
    assert_true(asset->nodes.at[3].hidden);

    asset = sb_scene_main(baked(*state, one_object(*state, "cameraDistance > 50", 1, 0, NULL), false));
    assert_int_equal(asset->drivers.count, 1);
    assert_int_equal(finding(asset)->kind, SB_BAKED_LOD);
    assert_contains(finding(asset)->why, "refreshed");
}

static void responses_have_their_curve(void **state) {
    const sb_asset *asset = bake_one(*state, SB_CHANNEL_MOVE, "0.5 * if[doors > 0.8, 1, doors * 1.25]");
    const sb_baked *response = finding(asset);
    assert_int_equal(response->kind, SB_BAKED_RESPONSE);
    assert_string_equal(asset->signals.at[response->signal].name, "doors");
    assert_near(described(asset, response, 0.4), 0.25, 1e-9);
    assert_near(described(asset, response, 0.9), 0.5, 1e-9);

    assert_contains(finding(bake_one(*state, SB_CHANNEL_MOVE, "speed * doors"))->why, "both speed and doors");
}

static void keyframes_keep_a_curve_whatever_runs_through_them(void **state) {
    static const sb_key keys[] = {
        {0, 0, SB_LINEAR}, {0.5, 1, SB_CUBIC, 0, 4}, {1, 0.5, SB_STEP, -3}, {1.5, 2, SB_LINEAR}, {2, -1}};
    static const char *const operands[] = {"doors * 2", "2 - doors * 3", "min[doors * 2.5, 2]", "doors * doors * 2",
                                           "doors * 7 - 1"};
    fixture *f = *state;
    for (size_t i = 0; i < 2 * SB_COUNT(operands); i++) {
        sb_builder b = sb_builder_begin(sb_scene_new(f->arena), "test");
        sb_curve curve = {.keys = {(sb_key *)keys, SB_COUNT(keys)}, .period = i % 2 ? 2.5 : 0};
        SB_PUSH(b.arena, &b.asset.curves, curve);
        add_driver(&b, sb_add_node(&b, "door", SB_NONE), SB_CHANNEL_MOVE, SB_NONE,
                   sb_sprintf(b.arena, "curve[0, %s]", operands[i / 2]));
        b.asset.signals.at[0].max = 1;
        const sb_asset *asset = sb_scene_main(baked(f, finish_scene(f, &b), false));
        const sb_baked *response = finding(asset);
        assert_contains(response->why, i ? "it follows doors along" : "along its own keys");
        for (int step = 0; step <= 997; step++) {
            double doors = step / 997.0;
            sb_scope scope = {.signals = &doors, .curves = asset->curves.at};
            assert_near(described(asset, response, doors), sb_formula_eval(&asset->drivers.at[0].formula, &scope),
                        TOLERANCE_M);
        }
    }
}

static void what_many_drivers_compute_is_computed_once(void **state) {
    fixture *f = *state;
    sb_builder b = sb_builder_begin(sb_scene_new(f->arena), "test");
    for (int i = 0; i < 6; i++)
        add_driver(&b, sb_add_node(&b, sb_sprintf(b.arena, "n%d", i), SB_NONE), SB_CHANNEL_MOVE, SB_NONE,
                   sb_sprintf(b.arena, "sin[speed * doors] + %d", i + 1));
    sb_scene *once = baked(f, finish_scene(f, &b), true), *twice = baked(f, once, true);
    const sb_asset *asset = sb_scene_main(twice);
    assert_int_equal(asset->drivers.count, 7);
    assert_int_equal(asset->signals.count, sb_scene_main(once)->signals.count);
    assert_true(sb_driver_is_shared(asset, &asset->drivers.at[0]));
    assert_int_equal(asset->drivers.at[6].formula.count, 3);
    assert_int_equal(sb_scene_main(baked(f, once, false))->drivers.count, 6);

    sb_run run = start_run(f, twice);
    set_input(&run, "speed", 2);
    set_input(&run, "doors", 0.5);
    sb_run_step(&run);
    assert_near(get_pose(&run, "n5")->world.origin.x, sin(1) + 6, 0);
}

// ---- Random scenes

typedef struct dice {
    sb_arena *arena;
    uint64_t state;
} dice;

static uint32_t roll(dice *d, size_t sides) {
    return (uint32_t)(sb_random_next(&d->state) % sides);
}
#define ONE_OF(d, array) (array)[roll(d, SB_COUNT(array))]

// In a template, # is a number, @ a smaller formula and $ one of the variables.
static const char *expand(dice *d, const char *template, const char *const variables[2], uint32_t depth) {
    static const char *const numbers[] = {"0",   "1",    "2",   "3", "0.5",  "0.1",
                                          "1.5", "0.25", "0.3", "7", "(-1)", "(-0.4)"};
    static const char *const leaves[] = {"$", "$", "$", "#", "mod[$, 2]"};
    static const char *const forms[] = {
        "(@ + @)",   "(@ - @)",   "(@ * #)",    "(# * @)",       "(@ / #)",        "(@ * @)",     "mod[@, #]",
        "mod[@, #]", "floor[@]",  "ceiling[@]", "round[@]",      "quotient[@, #]", "abs[@]",      "sign[@]",
        "min[@, @]", "max[@, #]", "sin[@]",     "cos[@ * #]",    "sqrt[@]",        "arctan[@]",   "power[sin[@], 2]",
        "(@ > #)",   "(@ <= @)",  "(@ == #)",   "(@ & @)",       "(!@)",           "(-@)",        "if[@ < #, @, @]",
        "(# / @)",   "log[@]",    "tan[@]",     "(@ | (@ ^ @))", "power[@, #]",    "exp[cos[@]]",
    };
    const char *text = "";
    for (const char *c = template; *c; c++) {
        const char *part = *c == '#'   ? ONE_OF(d, numbers)
                           : *c == '$' ? variables[roll(d, 2)]
                           : *c == '@' ? expand(d, depth && roll(d, 5) ? ONE_OF(d, forms) : ONE_OF(d, leaves),
                                                variables, depth ? depth - 1 : 0)
                                       : sb_str_copy(d->arena, (sb_str){c, 1});
        text = sb_sprintf(d->arena, "%s%s", text, part);
    }
    return text;
}

static const char *random_formula(dice *d) {
    static const char *const variables[][2] = {
        {"time", "time"},
        {"time", "time"},
        {"time", "time"},
        {"value", "value"},
        {"value", "currentState"},
        {"value", "delta"},
        {"speed", "speed"},
        {"speed", "doors"},
        {"doors", "time"},
        {"1", "2"},
        {"(cameraDistance / 50)", "(cameraDistance > 100)"},
        {"random[0, 1]", "0"},
    };
    static const char *const templates[] = {
        "@",
        "@",
        "@",
        "@",
        "@",
        "@",
        "@",
        "@",
        "value + # * delta",
        "mod[value + # * delta, #]",
        "mod[value + #, #]",
        "min[value + # * delta, #]",
        "if[value < #, value + #, #]",
        "(cameraDistance > 50 * #) + (cameraDistance >= 100)",
        "if[mod[time * #, 3] < #, #, if[mod[time, 3] <= #, #, #]]",
        "sin[speed * doors] * #",
        "value + speed * delta * #",
        "if[doors, min[value + delta, #], max[value - delta, 0]]",
    };
    const char *template = ONE_OF(d, templates);
    return expand(d, template, ONE_OF(d, variables), 1 + roll(d, 3));
}

static sb_scene *random_scene(fixture *f, dice *d) {
    static const sb_channel channels[] = {SB_CHANNEL_MOVE, SB_CHANNEL_TURN, SB_CHANNEL_TURN, SB_CHANNEL_TEXTURE_SHIFT,
                                          SB_CHANNEL_VISIBLE};
    static const sb_vec3 axes[] = {{1, 0, 0}, {0, 0, 1}};
    sb_builder b = sb_builder_begin(sb_scene_new(f->arena), "random");
    for (int object = 0; object < 4; object++) {
        const char *state = roll(d, 2) ? random_formula(d) : NULL;
        uint32_t group, node = add_object(&b, state, roll(d, 3) ? 0 : 0.1, &group);
        for (uint32_t left = roll(d, 3); left; left--) {
            sb_channel channel = ONE_OF(d, channels);
            uint32_t added = add_driver(&b, node, channel, group, random_formula(d));
            if (channel != SB_CHANNEL_TURN)
                continue;
            b.asset.drivers.at[added].axis = ONE_OF(d, axes);
            b.asset.drivers.at[added].damper = roll(d, 3) ? (sb_damper){0} : (sb_damper){20, 0.4};
        }
    }
    return finish_scene(f, &b);
}

static void assert_same_poses(const sb_scene *scene, sb_run *source, sb_run *copy) {
    const sb_asset *asset = sb_scene_main(scene);
    for (uint32_t n = 0; n < asset->nodes.count; n++) {
        const sb_pose *a = sb_instance_pose(source->instance, n), *b = sb_instance_pose(copy->instance, n);
        double gap = sb_length(sb_sub(a->world.origin, b->world.origin));
        if (a->visible == b->visible && a->uv_offset[0] == b->uv_offset[0] &&
            !(gap > TOLERANCE_M + 1e-12 * sb_length(a->world.origin)))
            continue;
        SB_EACH (const sb_driver, driver, asset->drivers) {
            if (driver->node == n || driver->node == asset->nodes.at[n].parent)
                print_message("%s = %s\n", sb_channel_name(driver->channel), driver->text);
        }
        fail_msg("node %u differs by %g m at %g s, %g Hz", n, gap, sb_instance_time(source->instance), source->rate_hz);
    }
}

static void play_both(fixture *f, dice *d, const sb_scene *scene, const sb_scene *copy) {
    static const char *const inputs[] = {"speed", "doors", "cameraDistance"};
    static const double values[] = {0, 0.5, 1, 2, 3.7, 50, 75, 100, 150, 400};
    sb_run runs[] = {start_run(f, scene), start_run(f, copy)};
    for (int step = 0; step < 120; step++) {
        const char *input = ONE_OF(d, inputs);
        double value = ONE_OF(d, values);
        for (int i = 0; i < 2; i++) {
            if (step % 4 == 3)
                sb_instance_set(runs[i].instance, sb_instance_find(runs[i].instance, input), value);
            sb_run_step(&runs[i]);
        }
        assert_same_poses(scene, &runs[0], &runs[1]);
    }
}

static void a_baked_scene_plays_like_its_source(void **state) {
    static const double rates_hz[] = {64, 60, 10, 7.3}, clocks_s[] = {0, 37799, 86399.5, 9 * 86400.0};
    fixture *f = *state;
    uint32_t counts[SB_BAKED_COUNT] = {0}, replaced = 0;
    for (uint64_t seed = 0; seed < 250; seed++) {
        dice d = {f->arena, seed};
        sb_scene *scene = random_scene(f, &d), *once = baked(f, scene, seed % 2), *twice = baked(f, once, seed % 2);
        const sb_asset *asset = sb_scene_main(once);
        SB_EACH (const sb_driver, driver, asset->drivers) {
            counts[driver->baked.kind]++;
            replaced += driver->baked.source.count > 0;
        }
        SB_EACH (const sb_driver, driver, asset->folded)
            counts[driver->baked.kind]++;
        assert_int_equal(sb_scene_main(twice)->folded.count, asset->folded.count);
        for (size_t r = 0; r < SB_COUNT(rates_hz); r++) {
            f->options = (sb_options){.rate_hz = rates_hz[r], .has_clock = true, .clock_s = ONE_OF(&d, clocks_s)};
            play_both(f, &d, scene, r % 2 ? twice : once);
        }
    }
    for (int kind = 0; kind < SB_BAKED_COUNT; kind++)
        assert_true(counts[kind] >= 20);
    assert_true(replaced >= 200);
}

// What writers are told must be what the formula gives, and a period must bring the same look.
static void assert_described(const sb_asset *asset, const sb_driver *driver, dice *d) {
    const sb_baked *baked = &driver->baked;
    const sb_formula *source = baked->source.count ? &baked->source : &driver->formula;
    double cycle = driver->channel == SB_CHANNEL_TURN ? 2 * SB_PI : driver->channel == SB_CHANNEL_TEXTURE_SHIFT;
    for (int i = 0; i < 40; i++) {
        double x = sb_random_unit(&d->state) * (i % 2 || baked->of == SB_OF_SIGNAL ? 20 : 3 * 86400);
        sb_scope scope = {.signals = (double[]){x, x, x}, .time_s = x};
        double value = sb_formula_eval(source, &scope), gap = described(asset, baked, x) - value;
        scope.time_s += baked->period;
        double drift = sb_formula_eval(source, &scope) - value;
        gap = driver->channel == SB_CHANNEL_TEXTURE_SHIFT ? remainder(gap, 1) : gap;
        if (fabs(gap) > TOLERANCE_M || fabs(cycle > 0 ? remainder(drift, cycle) : drift) > TOLERANCE_M)
            fail_msg("%s: off by %g at %.17g, and by %g a period on", driver->text, gap, x, drift);
    }
}

static void descriptions_give_what_the_formula_gives(void **state) {
    static const sb_channel channels[] = {SB_CHANNEL_MOVE, SB_CHANNEL_TURN, SB_CHANNEL_TEXTURE_SHIFT};
    static const char *const variables[][2] = {{"time", "time"}, {"time", "mod[time, 7]"}, {"speed", "speed"}};
    fixture *f = *state;
    uint32_t checked = 0;
    for (uint64_t seed = 0; seed < 600; seed++) {
        dice d = {f->arena, seed};
        const char *const *names = ONE_OF(&d, variables);
        const char *formula = expand(&d, "@", names, 1 + roll(&d, 3));
        const sb_asset *asset = bake_one(f, ONE_OF(&d, channels), formula);
        const sb_baked *baked = finding(asset);
        if (baked->kind == SB_BAKED_LIVE || baked->kind == SB_BAKED_CONSTANT || baked->formula_only)
            continue;
        assert_described(asset, &asset->drivers.at[0], &d);
        checked++;
    }
    assert_true(checked >= 300);
}

static void numbers_at_the_ends_of_the_range_leave_a_valid_scene(void **state) {
    static const char *const variables[][2] = {{"time", "1e300"},  {"time", "1e-300"}, {"(time * 1e17)", "1e-17"},
                                               {"speed", "1e300"}, {"value", "1e308"}, {"cameraDistance", "1e-320"}};
    fixture *f = *state;
    for (uint64_t seed = 0; seed < 300; seed++) {
        dice d = {f->arena, seed};
        const char *const *names = ONE_OF(&d, variables);
        const char *formula = expand(&d, "@", names, 3);
        assert_non_null(finding(bake_one(f, (sb_channel)roll(&d, SB_CHANNEL_QUAT_X), formula))->why);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(clocks_are_found_however_they_are_spelled),
        TEST(a_clock_too_fine_for_a_table_keeps_its_period),
        TEST(texture_shifts_become_scrolls_and_frames),
        TEST(a_table_is_played_only_where_it_is_cheaper),
        TEST(a_counter_that_can_freeze_stays_live),
        TEST(constants_become_the_rest_pose),
        TEST(tests_on_distance_become_ranges_to_the_last_bit),
        TEST(responses_have_their_curve),
        TEST(keyframes_keep_a_curve_whatever_runs_through_them),
        TEST(what_many_drivers_compute_is_computed_once),
        TEST(a_baked_scene_plays_like_its_source),
        TEST(descriptions_give_what_the_formula_gives),
        TEST(numbers_at_the_ends_of_the_range_leave_a_valid_scene),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
