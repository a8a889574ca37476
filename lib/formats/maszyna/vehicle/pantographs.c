// A pantograph is a chain of a lower arm, an upper arm and a head, modelled lowered, with two rods beside the arms.
// As the lower arm rises, the upper one turns so that the head stays level and goes straight up.
#include "formats/maszyna/vehicle/rig.h"

#define LIFT_M 1.35 // from the lower arm's pivot to the head's; the simulator's where there is no wire
#define RISING_S "6"

typedef struct arms {
    double lower_m, upper_m;
    double lower_rad; // above the horizontal, when lowered
    double reach_m;   // along the vehicle, from the lower arm's pivot to the head's
} arms;

// The simulator's figures for a model that has no such chain.
static const arms usual_arms = {.lower_m = 1.22, .upper_m = 1.755, .lower_rad = 0.05, .reach_m = 0.535};

// How far the lower rod turns for each degree of the lower arm, by the start of the .fiz's `PantType`.
static const struct {
    const char *type;
    double ratio;
} rod_ratios[] = {{"WBL85", 1.2}, {"EC", 0.85}, {"DSA", 1.025}, {"", 1}};

static arms measure(const sb_mz_rig *rig, uint32_t lower) {
    uint32_t upper = sb_mz_rig_child(rig, lower), head = sb_mz_rig_child(rig, upper);
    if (head == SB_NONE)
        return usual_arms;
    sb_vec3 knee = rig->whole->nodes.at[upper].rest.origin, top = rig->whole->nodes.at[head].rest.origin;
    arms measured = {.lower_m = hypot(knee.y, knee.z),
                     .upper_m = hypot(top.y, top.z),
                     .lower_rad = atan2(fabs(knee.z), fabs(knee.y)),
                     .reach_m = fabs(top.y) - fabs(knee.y)};
    return fmin(measured.lower_m, measured.upper_m) > 1e-3 ? measured : usual_arms;
}

static double upper_angle_rad(const arms *a, double lower_rad) {
    return acos(sb_clamp((a->lower_m * cos(lower_rad) + a->reach_m) / a->upper_m, -1, 1));
}

// The lower arm's angle at LIFT_M, by bisection. Arms that are too short for that stop at 60 degrees.
static double raised_angle_rad(const arms *a) {
    double low = a->lower_rad, high = fmax(60 * SB_DEGREE, low);
    for (int i = 0; i < 40; i++) {
        double middle = (low + high) / 2;
        if (a->lower_m * sin(middle) + a->upper_m * sin(upper_angle_rad(a, middle)) < LIFT_M)
            low = middle;
        else
            high = middle;
    }
    return low;
}

// The upper arm's turn from rest, over the share of the lift.
static uint32_t add_upper_curve(sb_builder *builder, const arms *a, double lower_turn_rad) {
    enum { SPANS = 8 };
    sb_curve curve = {0};
    for (int i = 0; i <= SPANS; i++) {
        sb_key key = {.x = (double)i / SPANS, .interpolation = SB_LINEAR};
        key.y = upper_angle_rad(a, a->lower_rad + key.x * lower_turn_rad) - upper_angle_rad(a, a->lower_rad);
        SB_PUSH(builder->arena, &curve.keys, key);
    }
    return SB_PUSH(builder->arena, &builder->asset.curves, curve);
}

// A vehicle raises its pantographs as `driving` comes on, unless it is told otherwise.
static void raise_while_driving(sb_mz_rig *rig) {
    sb_builder *builder = &rig->builder;
    uint32_t state = sb_find_signal(builder, SB_STR("pantographState"));
    if (state == SB_NONE || !rig->use->performance.traction.count)
        return;
    sb_add_computed(builder, "pantograph.lift",
                    sb_mz_rig_formula(rig, "if[driving, min[value + delta / " RISING_S ", 1], 0]"));
    sb_formula tie = sb_mz_rig_formula(rig, "pantograph.lift");
    builder->asset.signals.at[state].tie = tie;
}

static double rod_ratio(const sb_mz_fiz *fiz) {
    size_t i = 0;
    while (!sb_str_starts_nocase(sb_str_of(fiz->pantograph_type), rod_ratios[i].type))
        i++;
    return rod_ratios[i].ratio;
}

enum { LOWER_ARM, LOWER_ROD, UPPER_ARM, UPPER_ROD, HEAD, PARTS };

static void add_pantograph(sb_mz_rig *rig, const uint32_t nodes[PARTS]) {
    arms a = measure(rig, nodes[LOWER_ARM]);
    double turn_rad = raised_angle_rad(&a) - a.lower_rad;
    const char *lower = sb_sprintf(rig->arena, "min[pantographState, 1] * %s", sb_number_text(turn_rad).at);
    const char *upper =
        sb_sprintf(rig->arena, "curve[%u, pantographState]", add_upper_curve(&rig->builder, &a, turn_rad));
    const char *knee = sb_sprintf(rig->arena, "%s + %s", lower, upper);
    sb_mz_rig_turn(rig, nodes[LOWER_ARM], SB_MZ_OWN_X, lower, -1);
    sb_mz_rig_turn(rig, nodes[LOWER_ROD], SB_MZ_OWN_X, lower, rod_ratio(&rig->type->fiz));
    sb_mz_rig_turn(rig, nodes[UPPER_ARM], SB_MZ_OWN_X, knee, 1);
    sb_mz_rig_turn(rig, nodes[UPPER_ROD], SB_MZ_OWN_X, knee, -1);
    sb_mz_rig_turn(rig, nodes[HEAD], SB_MZ_OWN_X, upper, -1);
}

void sb_mz_rig_pantographs(sb_mz_rig *rig) {
    const sb_mz_statement *const prefixes[PARTS] = {
        [LOWER_ARM] = sb_mz_rig_statement(rig, "animpantrd1prefix"),
        [LOWER_ROD] = sb_mz_rig_statement(rig, "animpantrd2prefix"),
        [UPPER_ARM] = sb_mz_rig_statement(rig, "animpantrg1prefix"),
        [UPPER_ROD] = sb_mz_rig_statement(rig, "animpantrg2prefix"),
        [HEAD] = sb_mz_rig_statement(rig, "animpantslprefix"),
    };
    uint32_t count = prefixes[LOWER_ARM] ? sb_mz_rig_count(rig, SB_MZ_PANTOGRAPHS) : 0;
    for (uint32_t number = 1; number <= count; number++) {
        uint32_t nodes[PARTS];
        for (size_t i = 0; i < PARTS; i++)
            nodes[i] = sb_mz_rig_part(rig, prefixes[i], number, "");
        if (nodes[LOWER_ARM] != SB_NONE)
            add_pantograph(rig, nodes);
    }
    raise_while_driving(rig);
}
