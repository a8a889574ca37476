#include "formats/formation/trials.h"

#include "analysis/dependencies.h"

#define LEAST_TURN_RAD 1e-4
#define LEAST_SLIDE_M 1e-4
#define HIGHEST_AXLE_M 1.3

static bool set(sb_instance *instance, sb_arena *arena, sb_trial_setting setting) {
    bool is_used = strcmp(setting.names, "time") == 0;
    if (is_used)
        sb_instance_set_time(instance, setting.value - SB_TRIAL_S);
    for (sb_str rest = sb_str_of(setting.names), name; rest.size;) {
        sb_str_cut(&rest, ' ', &name);
        uint32_t slot = sb_instance_find(instance, sb_str_copy(arena, name));
        sb_instance_set(instance, slot, setting.value);
        is_used |= slot != SB_NONE;
    }
    return is_used;
}

static bool remembers(const sb_scene *scene) {
    SB_EACH (const sb_asset, asset, scene->assets)
        SB_EACH (const sb_driver, driver, asset->drivers)
            if (sb_channels[driver->channel].kind != SB_AFFECTS_SOUND &&
                sb_formula_sources(&driver->formula) & SB_READS_HISTORY)
                return true;
    return false;
}

// A train from OpenBVE knows the number of its notches already.
static void count_notches(sb_instance *instance, sb_arena *arena, const sb_formation *formation) {
    const sb_performance *performance = &formation->performance;
    if (formation->train_dat)
        return;
    set(instance, arena, (sb_trial_setting){"powerNotches", performance->traction.count});
    set(instance, arena, (sb_trial_setting){"brakeNotches", performance->brake_notches});
    set(instance, arena, (sb_trial_setting){"brakeNotchesLinear", performance->brake_notches + 1});
}

const sb_pose *sb_trial_poses(sb_arena *arena, const sb_formation *formation, const sb_trial_setting *settings) {
    enum { FEW_STEPS = 2, MANY_STEPS = 250 };
    sb_arena *scratch = sb_arena_child(arena);
    sb_instance *instance = sb_run_start(scratch, formation->model, &formation->play, NULL).instance;
    if (formation->focus.count)
        sb_instance_focus(instance, &formation->focus);
    count_notches(instance, scratch, formation);
    bool is_used = !settings->names;
    for (; settings->names; settings++)
        is_used |= set(instance, scratch, *settings);
    sb_pose *poses = NULL;
    if (is_used) {
        int steps = remembers(formation->scene) ? MANY_STEPS : FEW_STEPS;
        for (int step = 0; step <= steps; step++) {
            if (step == steps)
                sb_instance_settle(instance);
            sb_instance_step(instance, step ? SB_TRIAL_S / steps : 0);
        }
        poses = SB_NEW(arena, sb_pose, sb_model_node_count(formation->model));
        for (uint32_t id = 0; id < sb_model_node_count(formation->model); id++)
            poses[id] = *sb_instance_pose(instance, id);
    }
    sb_arena_free(scratch);
    return poses;
}

// ---- Motions

sb_screw sb_screw_between(const sb_affine *from, const sb_affine *to) {
    sb_affine back;
    if (!sb_affine_is_bounded(from) || !sb_affine_is_bounded(to) || !sb_affine_invert(from, &back))
        return (sb_screw){0};
    sb_affine motion = sb_affine_mul(to, &back);
    sb_vec3 shift, scale;
    sb_quat q;
    if (!sb_affine_is_bounded(&motion) || !sb_affine_decompose(&motion, &shift, &q, &scale) ||
        sb_length(sb_sub(scale, (sb_vec3){1, 1, 1})) > 0.01)
        return (sb_screw){0};
    sb_vec3 sine = sb_scale((sb_vec3){q.x, q.y, q.z}, q.w < 0 ? -1 : 1);
    double angle_rad = 2 * atan2(sb_length(sine), fabs(q.w));
    if (angle_rad < LEAST_TURN_RAD)
        return (sb_screw){.slide = sb_sub(to->origin, from->origin)};
    sb_vec3 axis = sb_unit_or(sine, (sb_vec3){1, 0, 0}), along = sb_scale(axis, sb_dot(shift, axis));
    sb_vec3 across = sb_sub(shift, along);
    sb_vec3 pivot = sb_scale(sb_add(across, sb_scale(sb_cross(axis, across), 1 / tan(angle_rad / 2))), 0.5);
    return (sb_screw){.angle_rad = angle_rad, .axis = axis, .pivot = pivot, .slide = along};
}

bool sb_screw_moves(const sb_screw *screw) {
    return screw->angle_rad > 0 || sb_length(screw->slide) > LEAST_SLIDE_M;
}

bool sb_screw_rolls(const sb_screw *screw) {
    return screw->angle_rad > 0 && fabs(screw->axis.x) > 0.99 && screw->pivot.y < HIGHEST_AXLE_M;
}
