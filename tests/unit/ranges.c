// The ranges that inputs get from the formulas which use them.
#include "support/support.h"

#define FORM "%s: control %d, %g to %g"

typedef struct row {
    const char *keys; // of an object with three states
    const char *input;
    sb_control control;
    double min, max;
} row;

static void check_rows(fixture *f, const row *rows, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *path = sb_sprintf(f->arena, "%zu.animated", i);
        add_file(f, path, sb_sprintf(f->arena, "[Object]\nStates = null, null, null\n%s\n", rows[i].keys));
        const sb_asset *asset = sb_scene_main(import_file(f, path));
        const char *found = "none";
        SB_EACH (const sb_signal, signal, asset->signals) {
            if (strcmp(signal->name, rows[i].input) == 0)
                found = sb_sprintf(f->arena, FORM, rows[i].keys, signal->control, signal->min, signal->max);
        }
        assert_string_equal(found, sb_sprintf(f->arena, FORM, rows[i].keys, rows[i].control, rows[i].min, rows[i].max));
    }
    assert_quiet(f);
}

static void unknown_ranges_are_inferred(void **state) {
    static const row rows[] = {
        {"StateFunction = !pluginState[1]", "pluginState[1]", SB_CONTROL_TOGGLE, 0, 1},
        {"StateFunction = pluginState[1]", "pluginState[1]", SB_CONTROL_STEPS, 0, 2},
        {"StateFunction = pluginState[1] + 1", "pluginState[1]", SB_CONTROL_STEPS, -1, 1},
        {"StateFunction = 4 < pluginState[1]", "pluginState[1]", SB_CONTROL_STEPS, 0, 5},
        {"StateFunction = mod[floor[pluginState[1] / 10], 10]", "pluginState[1]", SB_CONTROL_STEPS, 0, 99},
        {"RotateXFunction = 2 - pluginState[1] * pi / 200", "pluginState[1]", SB_CONTROL_STEPS, 0, 300},
        {"RotateXFunction = pluginState[1] * 0.5", "pluginState[1]", SB_CONTROL_STEPS, 0, 3},
        {"RotateXFunction = min[pluginState[1], 80] / 100", "pluginState[1]", SB_CONTROL_STEPS, 0, 80},
        {"TranslateYFunction = pluginState[1] * 0.003", "pluginState[1]", SB_CONTROL_TOGGLE, 0, 1},
        {"TextureShiftYFunction = pluginState[1] * 0.25", "pluginState[1]", SB_CONTROL_STEPS, 0, 3},
        {"TextureShiftYFunction = pluginState[1] * 0.333", "pluginState[1]", SB_CONTROL_STEPS, 0, 2},
        {"StateFunction = fuelLevel < 150", "fuelLevel", SB_CONTROL_SLIDER, 0, 300},
    };
    check_rows(*state, rows, SB_COUNT(rows));
}

static void broad_ranges_are_fitted(void **state) {
    static const row rows[] = {
        {"StateFunction = section", "section", SB_CONTROL_STEPS, 0, 2},
        {"StateFunction = if[section <= 5, 0, 1]", "section", SB_CONTROL_STEPS, 0, 6},
        {"StateFunction = abs[trackDistance] > 100", "trackDistance", SB_CONTROL_SLIDER, -200, 200},
        {"StateFunction = cameraDistance > 800", "cameraDistance", SB_CONTROL_SLIDER, 0, 1600},
        {"RotateXFunction = speed * pi / 10", "speed", SB_CONTROL_SLIDER, 0, 15},
    };
    check_rows(*state, rows, SB_COUNT(rows));
}

static void known_ranges_are_not_spoilt(void **state) {
    static const row rows[] = {
        {"StateFunction = doors > 0.9", "doors", SB_CONTROL_SLIDER, 0, 1},
        {"StateFunction = speed != 0", "speed", SB_CONTROL_SLIDER, 0, 30},
        {"StateFunction = speed * 3.6 / 100", "speed", SB_CONTROL_SLIDER, 0, 30},
        {"StateFunction = speed > 1\nRotateXFunction = value + delta * speed", "speed", SB_CONTROL_SLIDER, 0, 30},
        {"RotateXFunction = acceleration / 100", "acceleration", SB_CONTROL_SLIDER, -1.5, 1.5},
        {"RotateXFunction = powerNotch * 0.1", "powerNotch", SB_CONTROL_STEPS, 0, 5},
        {"StateFunction = speed * 0", "speed", SB_CONTROL_SLIDER, 0, 30},
    };
    check_rows(*state, rows, SB_COUNT(rows));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(unknown_ranges_are_inferred),
        TEST(broad_ranges_are_fitted),
        TEST(known_ranges_are_not_spoilt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
