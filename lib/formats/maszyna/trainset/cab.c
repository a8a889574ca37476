// The driver's cab: its handles, gauges, lamps and clock.
#include "formats/maszyna/trainset/cab.h"

#include "formats/spelling.h"

enum { STEPS = 6 }; // in which a control's range is tried, so that a needle turns by less than half a turn in each
#define NOTICED_SHARE 0.05 // of a control's travel

// The simulator moves a control in proportion to its value, which is `factor` times the input.
typedef struct control {
    const char *keys[2]; // a second part that follows the value needs a second key
    const char *inputs;
    double from, to, factor;
    bool is_whole;
    const char *held; // optional: inputs that would follow, and are held at 0
} control;

// A lamp changes with `inputs`, and not with `unless`.
typedef struct lamp {
    const char *key;
    sb_trial_setting inputs;
    const char *unless; // optional
} lamp;

static const lamp lamps[] = {
    {"i-door_left", {"leftDoors leftDoorsTarget doors", 1}, "rightDoors rightDoorsTarget doors"},
    {"i-door_right", {"rightDoors rightDoorsTarget doors", 1}, "leftDoors leftDoorsTarget doors"},
    {"i-doors", {"leftDoors leftDoorsTarget rightDoors rightDoorsTarget doors", 1}},
    {"i-forward", {"reverserNotch", 1}},
    {"i-backward", {"reverserNotch", -1}},
    {"i-braking", {"brakeCylinder", 3e5}},
    {"i-slippery", {"wheelSlip", 1}},
    {"i-compressor", {"compressor", 1}},
    {"i-upperlight", {"headlights", 1}},
};

// How a part follows a control.
typedef struct travel {
    sb_screw way;         // its direction
    double scale, offset; // in turns or metres
    bool is_uneven;
} travel;

// ---- Controls

static double extent_along(const sb_screw *way, const sb_screw *step) {
    return way->angle_rad > 0 ? step->angle_rad * sb_dot(step->axis, way->axis) / (2 * SB_PI)
                              : sb_dot(step->slide, sb_unit_or(way->slide, way->slide));
}

// The direction is that of the last step that moves the part, since a handle may leave its rest with a jolt.
static travel travel_of(const sb_mz_cab_builder *b, uint32_t node, const sb_pose *const *trials, const double *values) {
    travel t = {0};
    sb_screw steps[STEPS + 1];
    for (int i = 0; i <= STEPS; i++) {
        steps[i] = sb_mz_motion_between(&b->rigger, node, i ? trials[i - 1] : b->shop.rest, trials[i]);
        t.way = sb_screw_moves(&steps[i]) ? steps[i] : t.way;
    }
    double reached[STEPS + 1];
    for (int i = 0; i <= STEPS; i++)
        reached[i] = (i ? reached[i - 1] : 0) + extent_along(&t.way, &steps[i]);
    t.scale = (reached[STEPS] - reached[0]) / (values[STEPS] - values[0]);
    t.offset = reached[0] - t.scale * values[0];
    for (int i = 0; i <= STEPS; i++)
        t.is_uneven |=
            fabs(t.scale * values[i] + t.offset - reached[i]) > NOTICED_SHARE * fabs(reached[STEPS] - reached[0]);
    return t;
}

void sb_mz_print_control(sb_mz_cab_builder *b, const char *key, const char *motion, double scale, double offset) {
    double lag_s = strcmp(motion, "dgt") == 0 ? 0 : 0.1;
    sb_print(b->mmd, "%s: %s %s ", key, key, motion);
    sb_put_decimals(b->mmd, (double[]){(float)scale, rint(offset * 1e6) / 1e6, lag_s}, 3, " ");
    sb_put_text(b->mmd, "\r\n");
}

static bool are_alike(const travel *a, const travel *b) {
    const sb_screw *x = &a->way, *y = &b->way;
    return fabs(a->scale - b->scale) < 1e-3 * fabs(a->scale) && sb_length(sb_sub(x->axis, y->axis)) +
                                                                        sb_length(sb_sub(x->pivot, y->pivot)) +
                                                                        sb_length(sb_sub(x->slide, y->slide)) <
                                                                    1e-3;
}

// A part that follows two controls, as a single handle does, hangs from one holder inside the other.
static void follow(sb_mz_cab_builder *b, const control *c, travel *known, uint32_t index, const travel *t) {
    sb_mz_rigger *rigger = &b->rigger;
    uint32_t node = rigger->nodes.at[index];
    for (size_t k = 0; k < SB_COUNT(c->keys) && c->keys[k]; k++) {
        uint32_t holder = sb_map_get(&rigger->holders, sb_str_of(c->keys[k]));
        if (holder == SB_NONE) {
            sb_vec3 pivot = sb_mz_pivot_of(rigger, node, &t->way);
            sb_affine frame = t->way.angle_rad > 0 ? sb_mz_frame_along(1, t->way.axis, pivot)
                                                   : sb_mz_frame_along(2, t->way.slide, pivot);
            holder = sb_mz_holder(rigger, c->keys[k], b->holders[index], frame);
            known[k] = *t;
            sb_mz_print_control(b, c->keys[k], t->way.angle_rad > 0 ? "rot" : "mov", t->scale, t->offset);
        } else if (!are_alike(&known[k], t) || rigger->writer.submodels.list.at[holder].parent != b->holders[index]) {
            continue;
        }
        b->holders[index] = holder;
        sb_mz_keep(rigger, node, SB_AFFECTS_TRANSFORM);
        if (t->is_uneven)
            SB_MZ_RIGGER_LOSE(rigger, SB_DIAG_APPROXIMATED, node, "control",
                              "MaSzyna moves it evenly between the ends of its range");
        return;
    }
}

static void add_control(sb_mz_cab_builder *b, const control *c) {
    sb_arena *scratch = sb_arena_child(b->rigger.arena);
    const sb_pose *trials[STEPS + 1];
    double values[STEPS + 1];
    for (int i = 0; i <= STEPS; i++) {
        double input = c->from + (c->to - c->from) * i / STEPS;
        input = c->is_whole ? round(input) : input;
        values[i] = input * c->factor;
        trials[i] = i && values[i] == values[i - 1]
                        ? trials[i - 1]
                        : sb_mz_try(scratch, &b->shop, (sb_trial_setting[]){{c->inputs, input}, {c->held, 0}, {0}});
    }
    travel known[2] = {0};
    for (uint32_t i = 0; i < b->rigger.nodes.count; i++) {
        travel t = travel_of(b, b->rigger.nodes.at[i], trials, values);
        if (fabs(t.scale * (values[STEPS] - values[0])) > 1e-4)
            follow(b, c, known, i, &t);
    }
    sb_arena_free(scratch);
}

static void add_controls(sb_mz_cab_builder *b) {
    const sb_performance *performance = &b->shop.formation.performance;
    double brake_notches = performance->brake_notches;
    const control controls[] = {
        {{"mainctrl"}, "powerNotch", 0, performance->traction.count, 1, true},
        {{"brakectrl"}, "brakeNotch brakeNotchLinear", 0, brake_notches, SB_MZ_FULL_SERVICE / brake_notches, true},
        {{"dirkey"}, "reverserNotch", -1, 1, 1, true},
        {{"tachometern", "tachometerb"}, "speed speedometer", 0, 20, 3.6},
        {{"brakepress", "brakepressb"}, "brakeCylinder", 0, 4e5, 1e-6},
        {{"pipepress", "pipepressb"}, "brakePipe", 0, 5e5, 1e-6},
        {{"limpipepress"}, "equalizingReservoir", 0, 5e5, 1e-6},
        {{"compressor", "compressorb"}, "mainReservoir", 0, 8e5, 1e-6},
        {{"hvoltage"}, "overheadVolts", 0, 3000, 1},
        {{"hvcurrent", "hvcurrentb"}, "amps", 0, 500, 1},
        {{"door_left_sw"}, "leftDoorsTarget", 0, 1, 1, true, "leftDoors"},
        {{"door_right_sw"}, "rightDoorsTarget", 0, 1, 1, true, "rightDoors"},
        {{"hornlow_bt"}, "primaryKlaxon klaxon", 0, 1, 1, true},
        {{"hornhigh_bt"}, "secondaryKlaxon", 0, 1, 1, true},
        {{"whistle_bt"}, "musicKlaxon", 0, 1, 1, true},
        {{"sand_bt"}, "sanders", 0, 1, 1, true},
    };
    for (size_t i = 0; i < SB_COUNT(controls); i++)
        add_control(b, &controls[i]);
}

// The simulator ignores the key of a door or a horn whose switch the cab lacks.
static void add_unseen_switches(sb_mz_cab_builder *b) {
    static const char *const keys[] = {"door_left_sw", "door_right_sw", "hornlow_bt", "hornhigh_bt", "whistle_bt"};
    for (size_t i = 0; i < SB_COUNT(keys); i++) {
        if (sb_map_get(&b->rigger.holders, sb_str_of(keys[i])) != SB_NONE)
            continue;
        sb_mz_holder(&b->rigger, keys[i], SB_MZ_ROOT, SB_MZ_UPRIGHT);
        sb_mz_print_control(b, keys[i], "mov", 0.01, 0);
    }
}

// ---- The clock and the lamps

// A hand is the part that makes a quarter turn in the first quarter of its period.
static void add_clock(sb_mz_cab_builder *b) {
    static const struct {
        const char *name;
        double quarter_s;
    } hands[] = {{"clockshand", 15}, {"clockmhand", 900}, {"clockhhand", 10800}};
    const double noon_s = 43200.01;
    sb_mz_rigger *rigger = &b->rigger;
    const sb_pose *noon = sb_mz_try(rigger->arena, &b->shop, (sb_trial_setting[]){{"time", noon_s}, {0}});
    bool has_clock = false;
    for (size_t h = 0; h < SB_COUNT(hands); h++) {
        sb_trial_setting later[] = {{"time", noon_s + hands[h].quarter_s}, {0}};
        const sb_pose *quarter = sb_mz_try(rigger->arena, &b->shop, later);
        for (uint32_t i = 0; i < rigger->nodes.count; i++) {
            uint32_t node = rigger->nodes.at[i];
            sb_screw turn = sb_mz_motion_between(rigger, node, noon, quarter);
            if (fabs(turn.angle_rad - SB_PI / 2) > 0.02 || b->holders[i] != SB_MZ_ROOT)
                continue;
            sb_affine frame = sb_mz_frame_along(1, turn.axis, sb_mz_pivot_of(rigger, node, &turn));
            uint32_t holder = sb_mz_holder(rigger, hands[h].name, SB_MZ_ROOT, frame);
            if (sb_length(sb_cross(sb_sub(rigger->frames.at[holder].origin, frame.origin), turn.axis)) > 1e-3)
                continue; // a second clock
            b->holders[i] = holder;
            b->poses[i] = noon;
            sb_mz_keep(rigger, node, SB_AFFECTS_TRANSFORM);
            has_clock = true;
        }
    }
    if (has_clock)
        sb_put_text(b->mmd, "clock: analog\r\n");
}

static void add_lamp(sb_mz_cab_builder *b, const lamp *l) {
    sb_mz_rigger *rigger = &b->rigger;
    const sb_pose *rest = b->shop.rest, *lit = sb_mz_try(rigger->arena, &b->shop, (sb_trial_setting[]){l->inputs, {0}});
    const sb_pose *other =
        l->unless ? sb_mz_try(rigger->arena, &b->shop, (sb_trial_setting[]){{l->unless, 1}, {0}}) : rest;
    bool is_used = false;
    for (uint32_t i = 0; i < rigger->nodes.count; i++) {
        uint32_t node = rigger->nodes.at[i];
        if (!sb_mz_is_loose(b, i) || !sb_mz_looks_differ(node, rest, lit) || sb_mz_looks_differ(node, rest, other))
            continue;
        sb_mz_hang_lamp(rigger, node, lit, rest, SB_MZ_ROOT, l->key);
        b->poses[i] = NULL;
        is_used = true;
    }
    if (is_used)
        sb_print(b->mmd, "%s: %s\r\n", l->key, l->key);
}

// ---- The whole

static sb_indices assets_of_cab(const sb_mz_rigger *rigger) {
    const sb_model *model = rigger->shop->formation.model;
    uint32_t count = sb_model_count(model).placed_assets;
    bool *is_needed = SB_NEW(rigger->arena, bool, count);
    SB_EACH (const uint32_t, node, rigger->nodes)
        for (uint32_t id = sb_model_placed_node(model, *node).owner.id; id != SB_NONE && !is_needed[id];
             id = sb_model_placed_asset(model, id).parent)
            is_needed[id] = true;
    sb_indices needed = {0};
    for (uint32_t id = 0; id < count; id++)
        if (is_needed[id])
            SB_PUSH(rigger->arena, &needed, id);
    return needed;
}

// Random numbers fall otherwise with only the cab playing, so it has a rest of its own.
static void hang_parts(sb_mz_cab_builder *b) {
    sb_mz_rigger *rigger = &b->rigger;
    b->shop.rest = sb_mz_try(rigger->arena, &b->shop, (sb_trial_setting[]){{0}});
    for (uint32_t i = 0; i < rigger->nodes.count; i++)
        b->poses[i] = b->shop.rest;
    add_controls(b);
    add_clock(b);
    sb_mz_add_drums(b);
    for (size_t i = 0; i < SB_COUNT(lamps); i++)
        add_lamp(b, &lamps[i]);
    for (uint32_t i = 0; i < rigger->nodes.count; i++)
        if (b->poses[i])
            sb_mz_hang(rigger, rigger->nodes.at[i], b->poses[i], b->holders[i], NULL);
}

sb_bytes sb_mz_write_cab(sb_mz_workshop *shop, sb_writer *mmd) {
    const sb_vehicle *driven = &shop->formation.vehicles.at[shop->formation.driven];
    sb_mz_cab_builder b = {.rigger = sb_mz_rigger_begin(shop, driven, false, true), .shop = *shop, .mmd = mmd};
    sb_mz_rigger *rigger = &b.rigger;
    b.shop.formation.focus = assets_of_cab(rigger);
    b.holders = SB_NEW(rigger->arena, uint32_t, rigger->nodes.count);
    b.poses = SB_NEW(rigger->arena, const sb_pose *, rigger->nodes.count);
    if (rigger->nodes.count)
        hang_parts(&b);
    add_unseen_switches(&b);
    return sb_mz_rigger_finish(rigger);
}
