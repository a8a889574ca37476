// Dependencies, recurrences, and the values that an input is worth trying at.
#include "support/support.h"

#include "analysis/dependencies.h"
#include "analysis/input_effect.h"
#include "analysis/recurrence.h"
#include "play/run.h"

static const sb_vec3 x_axis = {1, 0, 0};

static sb_builder begin(fixture *f) {
    return sb_builder_begin(sb_scene_new(f->arena), "test");
}

static uint32_t declare(sb_builder *b, const char *name, sb_control control, double max) {
    return sb_declare(b, (sb_signal){.name = name, .control = control, .max = max});
}

static uint32_t add_part(sb_builder *b, sb_channel channel, const char *formula) {
    return sb_add_driver(b, sb_add_node(b, "part", SB_NONE), channel, x_axis, sb_formula_of(b, "%s", formula));
}

static void add_variable(sb_builder *b, const char *name, const char *formula) {
    uint32_t signal = sb_declare(b, (sb_signal){.name = name, .kind = SB_SIGNAL_VARIABLE});
    if (!formula)
        return;
    uint32_t driver = sb_add_driver(b, SB_NONE, SB_CHANNEL_SIGNAL, x_axis, sb_formula_of(b, "%s", formula));
    b->asset.drivers.at[driver].signal = signal;
}

// ---- Dependencies

static void dependencies_pass_through_variables(void **state) {
    fixture *f = *state;
    sb_builder b = begin(f);
    uint32_t speed = declare(&b, "speed", SB_CONTROL_SLIDER, 40);
    declare(&b, "unread", SB_CONTROL_SLIDER, 1);
    add_variable(&b, "scripted", NULL);
    add_variable(&b, "travelled", "value + speed * delta");
    uint32_t wheel = add_part(&b, SB_CHANNEL_TURN, "travelled * travelled");
    uint32_t flap = add_part(&b, SB_CHANNEL_TURN, "scripted + time");

    const uint32_t *sources = sb_driver_sources(f->arena, &b.asset);
    assert_int_equal(sources[wheel], SB_READS(SIGNAL) | SB_READS(VALUE) | SB_READS(DELTA));
    assert_int_equal(sources[flap], SB_READS(SIGNAL) | SB_READS(TIME) | SB_READS_MACHINE);
    sb_indices signals = sb_driver_signals(f->arena, &b.asset, sb_signal_writers(f->arena, &b.asset),
                                           &(sb_indices){.at = &wheel, .count = 1});
    assert_int_equal(signals.count, 2);
    assert_int_equal(signals.at[1], speed);
}

// ---- Recurrences

#define ACCUMULATOR SB_RECURRENCE_ACCUMULATOR
#define APPROACH SB_RECURRENCE_APPROACH

// The rates are with `x` at 2, and at 64 updates a second.
static const struct {
    const char *formula;
    sb_recurrence_kind kind;
    double rate, target;
} recurrences[] = {
    {"value + delta * x / 0.5", ACCUMULATOR, 4},
    {"(x * delta) / -0.5 + value", ACCUMULATOR, -4},
    {"mod[value + delta * x * 3, 100]", ACCUMULATOR, 6},
    {"value + mod[x * delta, 4] / 4 * 2 * pi", ACCUMULATOR, SB_PI},
    {"if[x > 0, value + 0.25, 0]", ACCUMULATOR, 16},
    {"if[x == 0, max[value - delta * 0.4, 0], min[value + delta * 0.4, 0.8]]", APPROACH, 0.4, 0.8},
    {"if[x == 0, min[value + delta, 0], max[value - delta * 0.6 / 2, -0.6]]", APPROACH, -0.3, -0.6},
    {"if[x == 0, max[-0.6 * x, -0.6], max[value - delta, -0.6]]", APPROACH, -1, -0.6},
    {"if[x == 2, if[value < 0.5, value + 0.125, 0.5], if[value > 0, value - 0.125, 0]]", APPROACH, 8, 0.5},
    {"max[0, min[1, value + if[x, delta, -delta] / 4]]", APPROACH, 0.25, 1},
    {"min[value + 2 * delta, 3] * (x == 2)", APPROACH, 2, 3},
    {"min[min[value + delta, 0.7], x == 2]", APPROACH, 1, 0.7},
    {"value + (x * 3 - value) * delta * 5", APPROACH, 5, 6},
    {"0.5 * value + x", APPROACH, 44.361419555836, 4},
};

static sb_formula formula_of_x(sb_builder *b, const char *text) {
    declare(b, "x", SB_CONTROL_SLIDER, 2);
    return sb_formula_of(b, "%s", text);
}

static void recurrences_are_found_however_they_are_spelled(void **state) {
    for (size_t i = 0; i < SB_COUNT(recurrences); i++) {
        sb_builder b = begin(*state);
        sb_formula formula = formula_of_x(&b, recurrences[i].formula);
        sb_recurrence found = sb_recurrence_at(&formula, &(sb_scope){.signals = (const double[]){2}});
        if (sb_recurrence_of(&formula).kind != recurrences[i].kind || found.kind != recurrences[i].kind)
            fail_msg("%s is of another kind", recurrences[i].formula);
        assert_near(sb_recurrence_rate(&found, 64), recurrences[i].rate, 1e-9);
        assert_near(found.target, recurrences[i].target, 1e-12);
    }
}

static void a_recurrence_plays_as_it_is_described(void **state) {
    for (size_t i = 0; i < SB_COUNT(recurrences); i++) {
        sb_builder b = begin(*state);
        sb_formula formula = formula_of_x(&b, recurrences[i].formula);
        sb_scope scope = {.signals = (const double[]){2}, .delta_s = 1.0 / 64};
        sb_recurrence found = sb_recurrence_at(&formula, &scope);
        int steps = found.kind == APPROACH ? (int)ceil(64 * sb_approach_duration(&found, 0, 64)) : 64;
        for (int step = 0; step < steps; step++)
            scope.value = sb_formula_eval(&formula, &scope);
        double expected = found.kind == APPROACH ? found.target : sb_recurrence_rate(&found, 64);
        assert_near(scope.value, expected, found.exponential ? fabs(expected) / 1000 : 1e-9);
    }
}

static void other_memory_is_not_mistaken_for_a_recurrence(void **state) {
    static const char *const others[] = {
        "x * delta",
        "if[x, 1, value]",
        "value * value + x * delta",
        "2 * value + x",
        "value + random[0, x]",
        "sin[value] + x * delta",
        "value + x * delta * delta",
        "value * x + delta",
    };
    for (size_t i = 0; i < SB_COUNT(others); i++) {
        sb_builder b = begin(*state);
        sb_formula formula = formula_of_x(&b, others[i]);
        if (sb_recurrence_of(&formula).kind != SB_RECURRENCE_OTHER)
            fail_msg("%s is taken for a recurrence", others[i]);
    }
}

// ---- An input's effect

// The effect of the model's first input on all its drivers that act on a node.
static sb_input_effect effect_of(fixture *f, sb_builder *b) {
    const sb_scene *scene = finish_scene(f, b);
    const sb_model *model = sb_model_new(f->arena, scene, scene->entries.at[0].asset, f->diags);
    sb_run run = sb_run_start(f->arena, model, &(sb_play){0}, f->diags);
    sb_run_step(&run);
    sb_traced_drivers drivers = {0};
    for (sb_placed_node at = {0}; sb_model_next_node(model, &at);)
        for (const sb_driver *driver = NULL; sb_node_next_driver(&at, &driver);)
            SB_PUSH(f->arena, &drivers, (sb_traced_driver){.owner = at.owner, .driver = driver});
    return sb_input_effect_of(f->arena, run.instance, sb_model_inputs(model)->at, false, &drivers);
}

static bool has_value(const sb_input_effect *effect, double wanted) {
    SB_EACH (const sb_input_value, value, effect->values)
        if (value->value == wanted)
            return true;
    return false;
}

static void a_single_whole_number_is_found_in_a_wide_range(void **state) {
    sb_builder b = begin(*state);
    declare(&b, "code", SB_CONTROL_STEPS, 1e6);
    add_part(&b, SB_CHANNEL_VISIBLE, "code == 76543");
    sb_input_effect effect = effect_of(*state, &b);
    assert_int_equal(effect.values.count, 3);
    assert_true(has_value(&effect, 76543));
    assert_false(effect.takes_time);
}

static void a_narrow_band_is_found_through_a_binding_a_variable_and_a_blinker(void **state) {
    fixture *f = *state;
    sb_builder lamp = begin(f);
    uint32_t level = declare(&lamp, "level", SB_CONTROL_SLIDER, 1);
    add_variable(&lamp, "offset", "abs[level - 20.4]");
    add_part(&lamp, SB_CHANNEL_VISIBLE, "offset < 0.01 & mod[time, 1] < 0.5");
    uint32_t asset = sb_builder_finish(&lamp);

    sb_builder b = sb_builder_begin(lamp.scene, "train");
    declare(&b, "speed", SB_CONTROL_SLIDER, 40);
    sb_binding binding = {.signal = level, .formula = sb_formula_of(&b, "speed * 2")};
    sb_placement placement = {
        .name = "lamp", .node = sb_add_node(&b, "lamp", SB_NONE), .asset = asset, .bindings = {&binding, 1}};
    SB_PUSH(f->arena, &b.asset.placements, placement);
    sb_input_effect effect = effect_of(f, &b);
    assert_true(has_value(&effect, 10.2));
    assert_true(effect.takes_time);
}

static void an_input_that_another_at_rest_shuts_out_has_no_values(void **state) {
    sb_builder b = begin(*state);
    declare(&b, "speed", SB_CONTROL_SLIDER, 40);
    declare(&b, "key", SB_CONTROL_TOGGLE, 1);
    add_part(&b, SB_CHANNEL_TURN, "if[key, speed, sin[time]]");
    assert_int_equal(effect_of(*state, &b).values.count, 0);
}

static void variables_that_double_at_every_step_are_traced_within_bounds(void **state) {
    fixture *f = *state;
    sb_builder b = begin(f);
    declare(&b, "v0", SB_CONTROL_SLIDER, 1);
    for (int i = 1; i <= 300; i++)
        add_variable(&b, sb_sprintf(f->arena, "v%d", i), sb_sprintf(f->arena, "(v%d + v%d) / 2", i - 1, i - 1));
    add_part(&b, SB_CHANNEL_VISIBLE, "v150 > 0.5");
    add_part(&b, SB_CHANNEL_VISIBLE, "v300 > 0.5");
    sb_input_effect effect = effect_of(f, &b);
    assert_true(has_value(&effect, 0) && has_value(&effect, 1));
    assert_true(effect.work < 1e6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(dependencies_pass_through_variables),
        TEST(recurrences_are_found_however_they_are_spelled),
        TEST(a_recurrence_plays_as_it_is_described),
        TEST(other_memory_is_not_mistaken_for_a_recurrence),
        TEST(a_single_whole_number_is_found_in_a_wide_range),
        TEST(a_narrow_band_is_found_through_a_binding_a_variable_and_a_blinker),
        TEST(an_input_that_another_at_rest_shuts_out_has_no_values),
        TEST(variables_that_double_at_every_step_are_traced_within_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
