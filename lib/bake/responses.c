// Functions of one input. They are played as they are, and described by a line or a curve. Steps over the camera's
// distance are levels of detail.
#include "bake/passes.h"

#include "base/number.h"

#define UNKNOWN_RANGE 1024.0 // either side of 0, for an input that has none
#define FURTHEST_M 1e9

static void describe_line(sb_driver_analysis *analysis, const sb_function *function, double from, double to) {
    sb_baked *baked = &analysis->driver->baked;
    baked->offset = sb_function_at(function, 0);
    baked->rate = (sb_function_at(function, 0x1p20) - baked->offset) * 0x1p-20;
    sb_add_measured_error(analysis, fabs(baked->offset + baked->rate * from - sb_function_at(function, from)));
    sb_add_measured_error(analysis, fabs(baked->offset + baked->rate * to - sb_function_at(function, to)));
}

// If the formula is a curve of a linear function of the input, as for a clip, its keys only need rescaling along x.
static bool describe_keys(sb_driver_analysis *analysis, sb_function pace) {
    const sb_op *last = &pace.formula.at[--pace.formula.count];
    if (last->code != SB_OP_CURVE || sb_function_over(&pace, -1e30, 1e30).continuity != SB_CONTINUITY_STRAIGHT)
        return false;
    sb_curve curve = pace.asset->curves.at[last->index];
    double start = sb_function_at(&pace, 0), rate = (sb_function_at(&pace, 0x1p20) - start) * 0x1p-20;
    if (start == 0 && rate == 1) {
        analysis->driver->baked.curve = last->index;
        return true;
    }
    if (!(rate > 0) || curve.period > 0)
        return false;
    SB_UNSHARE(analysis->scratch, &curve.keys);
    SB_EACH (sb_key, key, curve.keys) {
        key->x = (key->x - start) / rate;
        key->slope_in *= rate;
        key->slope_out *= rate;
        if (!isfinite(key->x + key->slope_in + key->slope_out))
            return false;
    }
    sb_set_baked_curve(analysis, &curve);
    return true;
}

void sb_classify_response(sb_driver_analysis *analysis) {
    sb_baked *baked = &analysis->driver->baked;
    baked->of = SB_OF_SIGNAL;
    baked->signal = analysis->signals.at[0];
    const sb_signal *input = &analysis->baker->asset->signals.at[baked->signal];
    sb_function function = sb_function_of(analysis->scratch, analysis->baker->asset, &analysis->formula);
    sb_table_plan plan = {.from = -UNKNOWN_RANGE, .to = UNKNOWN_RANGE, .slack = analysis->slack};
    if (input->min < input->max)
        plan = (sb_table_plan){.from = input->min, .to = input->max, .slack = analysis->slack};

    sb_table table;
    if (sb_function_over(&function, fmin(plan.from, -1e30), fmax(plan.to, 1e30)).continuity == SB_CONTINUITY_STRAIGHT) {
        describe_line(analysis, &function, plan.from, plan.to);
        sb_set_class(analysis, SB_BAKED_RESPONSE, "it follows %s in a straight line", input->name);
    } else if (describe_keys(analysis, function)) {
        sb_set_class(analysis, SB_BAKED_RESPONSE, "it follows %s along its own keys", input->name);
    } else if (sb_tabulate(analysis->scratch, &function, plan, &table)) {
        sb_set_baked_curve(analysis, &table.curve);
        sb_add_measured_error(analysis, table.error);
        sb_set_class(analysis, SB_BAKED_RESPONSE, "it follows %s %s", input->name,
                     table.stepped ? "in steps" : "along a curve");
    } else {
        baked->formula_only = true;
        sb_set_class(analysis, SB_BAKED_RESPONSE, "it follows %s, in a way that no table of %u keys can hold",
                     input->name, SB_TABLE_KEYS);
    }
}

static bool tabulate_steps(sb_arena *arena, const sb_asset *asset, const sb_formula *formula, sb_curve *steps) {
    sb_function function = sb_function_of(arena, asset, formula);
    sb_table table;
    if (sb_function_over(&function, FURTHEST_M / 2, FURTHEST_M).continuity != SB_CONTINUITY_FLAT ||
        !sb_tabulate(arena, &function, (sb_table_plan){.to = FURTHEST_M, .slack = INFINITY}, &table))
        return false;
    *steps = table.curve;
    return table.stepped && steps->keys.count <= SB_MOST_RANGES;
}

bool sb_distance_picks(sb_arena *arena, const sb_asset *asset, const sb_driver *driver, sb_curve *picks) {
    sb_formula shown = sb_formula_outcome(arena, asset, driver, driver->formula);
    return tabulate_steps(arena, asset, &shown, picks);
}

// Distances are listed to the millimetre, since a test such as `> 0` or `== 100` switches at the very next number.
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

void sb_classify_distance(sb_driver_analysis *analysis) {
    sb_formula shown = analysis->formula;
    if (sb_channels[analysis->driver->channel].kind == SB_AFFECTS_VISIBILITY)
        shown = sb_formula_outcome(analysis->scratch, analysis->baker->asset, analysis->driver, shown);
    sb_curve steps;
    if (!tabulate_steps(analysis->scratch, analysis->baker->asset, &shown, &steps)) {
        sb_classify_response(analysis);
        return;
    }
    analysis->driver->baked.of = SB_OF_SIGNAL;
    analysis->driver->baked.signal = analysis->signals.at[0];
    sb_set_baked_curve(analysis, &steps);

    sb_set_class(analysis, SB_BAKED_LOD, "it switches at %s from the camera", list_switches(analysis->scratch, &steps));
}
