#include "private/transform.h"

// ---- Sines

#define LARGEST_ANGLE 1e8 // past which the C library takes over

static inline double nearest_whole(double x) {
    return (x + 0x1.8p52) - 0x1.8p52;
}

// The sum of terms[i] * x^i, in four chains that do not wait for each other.
static inline double series(const double terms[10], double x) {
    double x2 = x * x, x4 = x2 * x2;
    double low = (terms[0] + terms[1] * x) + (terms[2] + terms[3] * x) * x2;
    double middle = (terms[4] + terms[5] * x) + (terms[6] + terms[7] * x) * x2;
    return low + (middle + (terms[8] + terms[9] * x) * x4) * x4;
}

// Taylor's series, after taking off whole half turns. There is no branch, so that it becomes vector instructions.
static inline void sine_and_cosine(double angle_rad, double *sine, double *cosine) {
    // clang-format off
    static const double odd[] = {-1 / 6., 1 / 120., -1 / 5040., 1 / 362880., -1 / 39916800., 1 / 6227020800.,
        -1 / 1307674368000., 1 / 355687428096000., -1 / 121645100408832000., 1 / 51090942171709440000.};
    static const double even[] = {-1 / 2., 1 / 24., -1 / 720., 1 / 40320., -1 / 3628800., 1 / 479001600.,
        -1 / 87178291200., 1 / 20922789888000., -1 / 6402373705728000., 1 / 2432902008176640000.};
    // clang-format on
    double halves = nearest_whole(angle_rad * (1 / SB_PI));
    double sign = 1 - 2 * fabs(halves - 2 * nearest_whole(halves / 2));
    // Pi in three parts, the first two so short that their products are exact.
    double x = angle_rad - halves * 0x1.921fb5p+1 - halves * 0x1.110b46p-25 - halves * 0x1.1a62633145c07p-53;
    *sine = sign * (x + x * (x * x) * series(odd, x * x));
    *cosine = sign * (1 + x * x * series(even, x * x));
}

static SB_NOINLINE void work_out_turns(sb_placer *p, uint32_t first) {
    uint32_t count = SB_MIN(p->turn_cells->count - first, SB_TURNS_AT_ONCE);
    double angles[SB_TURNS_AT_ONCE + 1], largest = 0;
    for (uint32_t i = 0; i < count; i++) {
        angles[i] = p->cells[p->turn_cells->at[first + i]];
        largest = SB_MAX(largest, fabs(angles[i]));
    }
    angles[count] = 0;
#pragma omp simd
    for (size_t i = 0; i < (count + 1) / 2 * 2; i++)
        sine_and_cosine(angles[i], &p->sines[i], &p->cosines[i]);
    for (uint32_t i = 0; i < count && largest > LARGEST_ANGLE; i++) {
        if (fabs(angles[i]) <= LARGEST_ANGLE)
            continue;
        p->sines[i] = sin(angles[i]);
        p->cosines[i] = cos(angles[i]);
    }
    p->first_turn = first;
    p->turn_count = count;
}

// ---- Motions

// A turn about one of the axes moves only the other two.
static inline void turn(sb_placer *p, const sb_act *act, const sb_affine *from, sb_affine *to) {
    if (act->turn - p->first_turn >= p->turn_count)
        work_out_turns(p, act->turn);
    double sine = p->sines[act->turn - p->first_turn], cosine = p->cosines[act->turn - p->first_turn];
    sb_vec3 a = *(const sb_vec3 *)((const char *)from + act->plane[0]);
    sb_vec3 b = *(const sb_vec3 *)((const char *)from + act->plane[1]);
    *(sb_vec3 *)((char *)to + act->plane[0]) = sb_add(sb_scale(a, cosine), sb_scale(b, sine));
    *(sb_vec3 *)((char *)to + act->plane[1]) = sb_sub(sb_scale(b, cosine), sb_scale(a, sine));
}

static SB_NOINLINE void multiply(sb_affine *product, const sb_affine *outer, const sb_affine *inner) {
    *product = sb_affine_mul(outer, inner);
}

// Any motions, one after another.
static SB_NOINLINE void follow(sb_placer *p, const sb_act *act, const sb_act *end, sb_affine *world) {
    for (; act < end; act++) {
        if (act->turn != SB_NONE) {
            turn(p, act, world, world);
            continue;
        }
        double values[4] = {p->cells[act->cell]};
        sb_driver driver = {.channel = act->channel, .axis = act->axis};
        for (int i = 1; i < sb_channels[driver.channel].width; i++)
            values[i] = p->cells[(++act)->cell];
        sb_affine motion = sb_driver_transform(&driver, values);
        multiply(world, world, &motion);
    }
}

// Most joints only move, and then perhaps turn about one of their axes.
void sb_joint_place(sb_placer *placer, const sb_joint *joint, const sb_affine *parent, sb_affine *world) {
    if (joint->turned) {
        multiply(world, parent, &joint->node->rest);
        follow(placer, joint->motions, joint->switches, world);
        return;
    }
    const sb_act *act = joint->motions, *end = joint->switches;
    sb_vec3 shift = joint->shift;
    for (; act < end && act->channel == SB_CHANNEL_MOVE; act++)
        shift = sb_add(shift, sb_scale(act->axis, placer->cells[act->cell]));
    sb_vec3 origin = sb_affine_point(parent, shift);
    memcpy(world, parent, offsetof(sb_affine, origin));
    world->origin = origin;
    if (act < end && act->turn != SB_NONE)
        turn(placer, act++, parent, world);
    if (act < end)
        follow(placer, act, end, world);
}

sb_affine sb_instance_local(const sb_instance *instance, uint32_t node) {
    const sb_unit *unit = &instance->model->units.at[sb_model_unit_of(instance->model, node)];
    sb_placer placer;
    sb_affine local;
    sb_placer_begin(&placer, instance, unit);
    sb_joint_place(&placer, &unit->program->joints[node - unit->first_node], &SB_AFFINE_IDENTITY, &local);
    return local;
}
