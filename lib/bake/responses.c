// Functions of one input. They stay live, and writers get their curve. Steps over the camera's distance are levels of
// detail.
#include "bake/passes.h"

#include "base/number.h"
#include "builder/formula_build.h"

#define UNKNOWN_RANGE 1024.0 // either side of 0, for an input that has none
#define FURTHEST_M 1e9

static void describe_line(sb_study *study, const sb_function *function, double from, double to) {
    sb_baked *baked = &study->driver->baked;
    baked->offset = sb_function_at(function, 0);
    baked->rate = (sb_function_at(function, 0x1p20) - baked->offset) * 0x1p-20;
    sb_study_measured(study, fabs(baked->offset + baked->rate * from - sb_function_at(function, from)));
    sb_study_measured(study, fabs(baked->offset + baked->rate * to - sb_function_at(function, to)));
}

// Keyframes that the input runs through at a steady pace, as it does through a clip, need only be moved along x.
static bool describe_keys(sb_study *study, sb_function pace) {
    const sb_op *last = &pace.formula.at[--pace.formula.count];
    if (last->code != SB_OP_CURVE || sb_function_over(&pace, -1e30, 1e30).continuity != SB_CONTINUITY_STRAIGHT)
        return false;
    sb_curve curve = pace.asset->curves.at[last->index];
    double start = sb_function_at(&pace, 0), rate = (sb_function_at(&pace, 0x1p20) - start) * 0x1p-20;
    if (start == 0 && rate == 1) {
        study->driver->baked.curve = last->index;
        return true;
    }
    if (!(rate > 0) || curve.period > 0)
        return false;
    SB_UNSHARE(study->scratch, &curve.keys);
    SB_EACH (sb_key, key, curve.keys) {
        key->x = (key->x - start) / rate;
        key->slope_in *= rate;
        key->slope_out *= rate;
        if (!isfinite(key->x + key->slope_in + key->slope_out))
            return false;
    }
    sb_study_describe(study, &curve);
    return true;
}

void sb_study_response(sb_study *study) {
    sb_baked *baked = &study->driver->baked;
    baked->of = SB_OF_SIGNAL;
    baked->signal = study->reads.signals[0];
    const sb_signal *input = &study->baker->asset->signals.at[baked->signal];
    sb_function function = sb_function_of(study->scratch, study->baker->asset, &study->formula);
    sb_table_plan plan = {-UNKNOWN_RANGE, UNKNOWN_RANGE, study->slack};
    if (input->min < input->max)
        plan = (sb_table_plan){input->min, input->max, study->slack};

    sb_table table;
    if (sb_function_over(&function, fmin(plan.from, -1e30), fmax(plan.to, 1e30)).continuity == SB_CONTINUITY_STRAIGHT) {
        describe_line(study, &function, plan.from, plan.to);
        sb_study_conclude(study, SB_BAKED_RESPONSE, "it follows %s in a straight line", input->name);
    } else if (describe_keys(study, function)) {
        sb_study_conclude(study, SB_BAKED_RESPONSE, "it follows %s along its own keys", input->name);
    } else if (sb_tabulate(study->scratch, &function, plan, &table)) {
        sb_study_describe(study, &table.curve);
        sb_study_measured(study, table.error);
        sb_study_conclude(study, SB_BAKED_RESPONSE, "it follows %s %s", input->name,
                          table.stepped ? "in steps" : "along a curve");
    } else {
        baked->formula_only = true;
        sb_study_conclude(study, SB_BAKED_RESPONSE, "it follows %s, in a way that no table of %u keys can hold",
                          input->name, SB_TABLE_KEYS);
    }
}

// What the channel makes of the value: the state that it picks, with all that hide as one; or whether it shows.
static sb_formula as_shown(sb_arena *arena, const sb_asset *asset, const sb_driver *driver, sb_formula formula) {
    if (driver->channel == SB_CHANNEL_VISIBLE)
        return sb_formula_binary(arena, formula, SB_OP_UNEQUAL, sb_formula_number(arena, 0));
    if (driver->channel != SB_CHANNEL_STATE)
        return formula;
    sb_formula state = sb_formula_unary(arena, SB_OP_ROUND, formula);
    state = sb_formula_binary(arena, state, SB_OP_MAX, sb_formula_number(arena, -1));
    return sb_formula_binary(arena, state, SB_OP_MIN,
                             sb_formula_number(arena, asset->groups.at[driver->group].state_count));
}

static bool tabulate_steps(sb_arena *arena, const sb_asset *asset, const sb_formula *formula, sb_curve *steps) {
    sb_function function = sb_function_of(arena, asset, formula);
    sb_table table;
    if (sb_function_over(&function, FURTHEST_M / 2, FURTHEST_M).continuity != SB_CONTINUITY_FLAT ||
        !sb_tabulate(arena, &function, (sb_table_plan){0, FURTHEST_M, INFINITY}, &table))
        return false;
    *steps = table.curve;
    return table.stepped && steps->keys.count <= SB_MOST_RANGES;
}

bool sb_distance_picks(sb_arena *arena, const sb_asset *asset, const sb_driver *driver, sb_curve *picks) {
    sb_formula shown = as_shown(arena, asset, driver, driver->formula);
    return tabulate_steps(arena, asset, &shown, picks);
}

// To the millimetre, since a test such as `> 0` or `== 100` switches at the very next number.
static const char *list_switches(sb_arena *arena, const sb_curve *steps) {
    const char *list = NULL;
    double listed_m = -1;
    for (uint32_t k = 1; k < steps->keys.count; k++) {
        double at_m = round(steps->keys.at[k].x * 1000) / 1000;
        if (at_m != listed_m)
            list = sb_sprintf(arena, "%s%s%s m", list ? list : "", list ? ", " : "", sb_number_digits(at_m, 6).at);
        listed_m = at_m;
    }
    return list ? list : "no distance";
}

void sb_study_distance(sb_study *study) {
    sb_formula shown = as_shown(study->scratch, study->baker->asset, study->driver, study->formula);
    sb_curve steps;
    if (!tabulate_steps(study->scratch, study->baker->asset, &shown, &steps)) {
        sb_study_response(study);
        return;
    }
    study->driver->baked.of = SB_OF_SIGNAL;
    study->driver->baked.signal = study->reads.signals[0];
    sb_study_describe(study, &steps);

    sb_study_conclude(study, SB_BAKED_LOD, "it switches at %s from the camera", list_switches(study->scratch, &steps));
}
