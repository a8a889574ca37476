// Handles and gauges that change their picture, as most of a 2D panel's do.
//
// The simulator cannot swap pictures, but a `dgt` control turns a drum by a tenth for each digit of its value. So the
// pictures go round a drum so large that only its top is in the cab, and the rest is under the ground.
#include "formats/maszyna/trainset/cab.h"

#define RADIUS_M 16.0
enum { FACES = 10, PLACES = 3 };

// ---- Drums

// A drum that rides on another is smaller, so that all of it leaves the cab as the other turns.
static sb_affine axle_of(const sb_mz_cab_builder *b, uint32_t parent) {
    sb_vec3 below = {0, parent == SB_MZ_ROOT ? RADIUS_M : RADIUS_M / 2, 0};
    return sb_mz_frame_along(1, (sb_vec3){0, 0, 1}, sb_sub(b->shop.formation.eye, below));
}

static bool has_control(const sb_mz_cab_builder *b, const char *key) {
    return sb_map_get(&b->rigger.holders, sb_str_of(key)) != SB_NONE;
}

// The holder that is on top while the control's value has that digit. A drum's name begins with its decimal place.
static uint32_t face_of(sb_mz_cab_builder *b, const char *key, uint32_t parent, int place, int digit) {
    sb_mz_rigger *rigger = &b->rigger;
    sb_affine on_top = axle_of(b, parent), turn = sb_affine_rotation((sb_vec3){0, 1, 0}, 2 * SB_PI * digit / FACES);
    uint32_t control = sb_mz_holder(rigger, key, parent, on_top);
    uint32_t drum = sb_mz_holder(rigger, sb_sprintf(rigger->arena, "%d_%s", place, key), control, on_top);
    const char *name = sb_sprintf(rigger->arena, "%s_%d_%d", key, place, digit);
    uint32_t face = sb_mz_holder(rigger, name, drum, sb_affine_mul(&on_top, &turn));
    rigger->frames.at[face] = on_top; // what hangs from it is modelled where it will be seen
    return face;
}

static void hang_on_face(sb_mz_cab_builder *b, uint32_t index, const sb_pose *poses, uint32_t face) {
    uint32_t node = b->rigger.nodes.at[index];
    sb_mz_hang(&b->rigger, node, poses, face, NULL);
    sb_mz_keep(&b->rigger, node, SB_AFFECTS_VISIBILITY);
    sb_mz_keep(&b->rigger, node, SB_AFFECTS_MATERIAL);
    b->poses[index] = NULL;
}

// ---- A speed in figures

// Two speeds with the same digit in one place differ in both other places, and none has a leading zero in the tens.
static const int tried_speeds[2][FACES] = {{12, 123, 234, 345, 456, 567, 678, 789, 890, 901},
                                           {97, 108, 219, 320, 431, 542, 653, 764, 875, 986}};

typedef struct speed_trials {
    const sb_pose *by_digit[2][PLACES][FACES];
} speed_trials;

static const sb_pose *at_speed(sb_arena *arena, const sb_mz_cab_builder *b, double km_h) {
    return sb_mz_try(arena, &b->shop, (sb_trial_setting[]){{"speed speedometer", km_h / 3.6}, {0}});
}

static speed_trials try_speeds(sb_arena *arena, const sb_mz_cab_builder *b, double unit_km_h) {
    speed_trials trials;
    for (int series = 0; series < 2; series++) {
        for (int i = 0; i < FACES; i++) {
            int speed = tried_speeds[series][i];
            const sb_pose *poses = at_speed(arena, b, (speed + 0.25) * unit_km_h);
            for (int place = 0; place < PLACES; place++, speed /= FACES)
                trials.by_digit[series][place][speed % FACES] = poses;
        }
    }
    return trials;
}

// Whether the node's look changes with the digit in that place, and with no other.
static bool shows_place(const speed_trials *trials, uint32_t node, int place) {
    const sb_pose *const *first = trials->by_digit[0][place], *const *second = trials->by_digit[1][place];
    bool changes = false;
    for (int digit = 0; digit < FACES; digit++) {
        if (sb_mz_looks_differ(node, first[digit], second[digit]))
            return false;
        changes |= sb_mz_looks_differ(node, first[0], first[digit]);
    }
    return changes;
}

// A drum cannot tell 5 from 105, so the blank that stands for a leading zero in the tens is left out.
static void hang_figures(sb_mz_cab_builder *b, const speed_trials *trials, const sb_pose *crawling) {
    for (uint32_t i = 0; i < b->rigger.nodes.count; i++) {
        uint32_t node = b->rigger.nodes.at[i];
        for (int place = 0; place < PLACES && sb_mz_is_loose(b, i); place++) {
            const sb_pose *const *faces = trials->by_digit[0][place];
            for (int digit = 0; digit < FACES && shows_place(trials, node, place); digit++)
                hang_on_face(b, i, faces[digit], face_of(b, "tachometerd", SB_MZ_ROOT, place, digit));
        }
        if (sb_mz_is_loose(b, i) && crawling[node].visible && !trials->by_digit[0][PLACES - 1][0][node].visible)
            b->poses[i] = NULL;
    }
}

static bool add_figures(sb_mz_cab_builder *b, double unit_km_h) {
    sb_arena *scratch = sb_arena_child(b->rigger.arena);
    speed_trials trials = try_speeds(scratch, b, unit_km_h);
    bool has_units = false;
    for (uint32_t i = 0; i < b->rigger.nodes.count; i++)
        has_units |= sb_mz_is_loose(b, i) && shows_place(&trials, b->rigger.nodes.at[i], 0);
    if (has_units) {
        hang_figures(b, &trials, at_speed(scratch, b, 9.25 * unit_km_h));
        sb_mz_print_control(b, "tachometerd", "dgt", 1 / unit_km_h, 0);
    }
    sb_arena_free(scratch);
    return has_units;
}

// ---- A picture for each position

// The faces of the drum divide the control's range evenly. Its value is `factor` times the input.
typedef struct indicator {
    const char *key, *inputs;
    double from, to, factor;
    uint32_t notches; // 0 for a gauge
    bool is_brake;    // it also has positions before release, and an emergency position beyond its last notch
} indicator;

static const sb_pose *try_position(sb_arena *arena, const sb_mz_cab_builder *b, const indicator *shown, double input) {
    double notch = sb_clamp(ceil(input - 1e-9), shown->is_brake ? 0 : shown->from, shown->notches);
    sb_trial_setting settings[] = {
        {shown->inputs, shown->notches ? notch : input},
        {shown->is_brake ? "emergencyBrake" : NULL, input * shown->factor > SB_MZ_FULL_SERVICE + 1.5},
        {0}};
    return sb_mz_try(arena, &b->shop, settings);
}

static int count_changes(const sb_mz_cab_builder *b, const sb_pose *const *faces, int count) {
    int changes = 0;
    for (int digit = 1; digit < count; digit++) {
        bool differs = false;
        for (uint32_t i = 0; i < b->rigger.nodes.count && !differs; i++)
            differs = sb_mz_is_loose(b, i) && sb_mz_looks_differ(b->rigger.nodes.at[i], faces[digit - 1], faces[digit]);
        changes += differs;
    }
    return changes;
}

// The pictures of a single handle change with the brake too, so that drum rides on the first face of this one. `braked`
// is optional. Returns the holder for the brake's drum.
static uint32_t hang_pictures(sb_mz_cab_builder *b, const char *key, uint32_t parent, const sb_pose *const *faces,
                              int count, const sb_pose *braked) {
    uint32_t for_brake = SB_MZ_ROOT;
    for (uint32_t i = 0; i < b->rigger.nodes.count; i++) {
        uint32_t node = b->rigger.nodes.at[i];
        bool changes = false, is_shared = braked && sb_mz_looks_differ(node, faces[0], braked);
        for (int digit = 1; digit < count; digit++)
            changes |= sb_mz_looks_differ(node, faces[0], faces[digit]);
        if (!changes || !sb_mz_is_loose(b, i))
            continue;
        for (int digit = is_shared; digit < count; digit++)
            hang_on_face(b, i, faces[digit], face_of(b, key, parent, 0, digit));
        if (is_shared) {
            b->poses[i] = b->shop.rest;
            for_brake = face_of(b, key, parent, 0, 0);
        }
    }
    return for_brake;
}

// What has only two looks is left to the lamps.
static uint32_t add_indicator(sb_mz_cab_builder *b, const indicator *shown, uint32_t parent, const sb_pose *braked) {
    if (has_control(b, shown->key))
        return SB_MZ_ROOT;
    sb_arena *scratch = sb_arena_child(b->rigger.arena);
    double range = shown->to - shown->from;
    int count = shown->notches && !shown->is_brake ? (int)fmin(range + 1, FACES) : FACES;
    const sb_pose *faces[FACES] = {0};
    for (int digit = 0; digit < count; digit++)
        faces[digit] = try_position(scratch, b, shown, shown->from + range * digit / (count - 1));
    uint32_t for_brake = SB_MZ_ROOT;
    if (count_changes(b, faces, count) >= 2 || parent != SB_MZ_ROOT) {
        for_brake = hang_pictures(b, shown->key, parent, faces, count, braked);
        double per_input = (count - 1) / range;
        sb_mz_print_control(b, shown->key, "dgt", per_input / shown->factor, 0.5 - shown->from * per_input);
    }
    sb_arena_free(scratch);
    return for_brake;
}

void sb_mz_add_drums(sb_mz_cab_builder *b) {
    const sb_performance *performance = &b->shop.formation.performance;
    uint32_t powers = performance->traction.count, brakes = performance->brake_notches;
    double position = brakes / SB_MZ_FULL_SERVICE; // in notches
    const indicator power = {"mainctrl", "powerNotch", 0, powers, 1, powers};
    const indicator brake = {"brakectrl", "brakeNotch", -2 * position, 7 * position, 1 / position, brakes, true};
    const indicator others[] = {
        {"dirkey", "reverserNotch", -1, 1, 1, 1},
        {"brakepress", "brakeCylinder", 0, 4.5e5, 1e-6},
        {"pipepress", "brakePipe", 0, 5.4e5, 1e-6},
        {"compressor", "mainReservoir", 0, 9.9e5, 1e-6},
    };
    const sb_pose *braked = has_control(b, brake.key) ? NULL : try_position(b->rigger.arena, b, &brake, brakes);
    add_indicator(b, &brake, add_indicator(b, &power, SB_MZ_ROOT, braked), NULL);
    for (size_t i = 0; i < SB_COUNT(others); i++)
        add_indicator(b, &others[i], SB_MZ_ROOT, NULL);
    double top_m_s = sb_mz_top_speed_km_h(&b->shop.formation) / 3.6;
    if (!add_figures(b, 1) && !add_figures(b, 1.609344))
        add_indicator(b, &(indicator){"tachometern", "speed speedometer", 0, 1.1 * top_m_s, 3.6}, SB_MZ_ROOT, NULL);
}
