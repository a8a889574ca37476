#include "simbake-assimp/curves.h"

#include "analysis/key_reduction.h"
#include "base/geometry.h"

#define LINEAR_TOLERANCE 1e-6
#define ANGLE_TOLERANCE_DEG 5e-4 // what floats leave of a steady turn
#define MOST_TURN_DEG 90         // between two keys: importers take the shorter way round

static void add_key(sb_arena *arena, curve *c, double time_s, double value) {
    SB_PUSH(arena, &c->times_s, time_s);
    SB_PUSH(arena, &c->values, (float)value);
}

// `values` has three numbers for each key.
static curve reduce(sb_arena *arena, const double *times_s, const double *values, size_t count, bool angles) {
    curve kept = {0};
    sb_slope_cone cone = SB_OPEN_CONE;
    for (size_t key = 0, from = 0; key < count; key++) {
        if (key && key + 1 < count) {
            sb_key_offset skipped = {.run = times_s[key] - times_s[from], .rise = values[3 * key] - values[3 * from]};
            sb_key_offset end = {.run = times_s[key + 1] - times_s[from],
                                 .rise = values[3 * key + 3] - values[3 * from]};
            if (!(angles && fabs(end.rise) > MOST_TURN_DEG + 1) &&
                sb_cone_extend(&cone, skipped, end, angles ? ANGLE_TOLERANCE_DEG : LINEAR_TOLERANCE))
                continue;
        }
        add_key(arena, &kept, times_s[key], values[3 * key]);
        from = key;
        cone = SB_OPEN_CONE;
    }
    return kept;
}

static void add_vector_curves(sb_arena *arena, const struct aiVectorKey *keys, size_t count, curve out[3]) {
    double *times_s = SB_NEW(arena, double, count), *values = SB_NEW(arena, double, 3 * count);
    for (size_t k = 0; k < count; k++) {
        times_s[k] = keys[k].mTime;
        memcpy(values + 3 * k, (const double[]){keys[k].mValue.x, keys[k].mValue.y, keys[k].mValue.z},
               sizeof(double[3]));
    }
    for (size_t axis = 0; axis < 3; axis++)
        out[axis] = reduce(arena, times_s, values + axis, count, false);
}

// Two triples of Euler angles give each rotation. This takes the one, and the whole turns, that are nearest the last.
static void continue_angles(struct aiQuaternion q, const double last[3], double now[3]) {
    sb_affine m = sb_affine_compose((sb_vec3){0}, sb_quat_unit((sb_quat){q.x, q.y, q.z, q.w}), (sb_vec3){1, 1, 1});
    double level = hypot(m.x.x, m.x.y);
    now[1] = atan2(-m.x.z, level) / SB_DEGREE;
    // With y at a right angle, x and z turn about one axis; x then stays as it was.
    now[0] = level < 1e-6 ? last[0] : atan2(m.y.z, m.z.z) / SB_DEGREE;
    now[2] = level < 1e-6 ? atan2(-m.y.x, m.y.y) / SB_DEGREE + (now[1] > 0 ? last[0] : -last[0])
                          : atan2(m.x.y, m.x.x) / SB_DEGREE;
    double twin[] = {now[0] + 180, 180 - now[1], now[2] + 180}, gain = 0;
    for (size_t i = 0; i < 3; i++)
        gain += fabs(remainder(now[i] - last[i], 360)) - fabs(remainder(twin[i] - last[i], 360));
    for (size_t i = 0; i < 3; i++)
        now[i] = last[i] + remainder((gain > 0 ? twin : now)[i] - last[i], 360);
}

static void add_rotation_curves(sb_arena *arena, const struct aiQuatKey *keys, size_t count, curve out[3]) {
    double *times_s = SB_NEW(arena, double, count), *angles = SB_NEW(arena, double, 3 * (count + 1));
    for (size_t k = 0; k < count; k++) {
        times_s[k] = keys[k].mTime;
        continue_angles(keys[k].mValue, angles + 3 * k, angles + 3 * k + 3);
    }
    for (size_t axis = 0; axis < 3; axis++)
        out[axis] = reduce(arena, times_s, angles + 3 + axis, count, true);
}

node_curves curves_of(sb_arena *arena, const struct aiNodeAnim *channel) {
    node_curves all;
    add_vector_curves(arena, channel->mPositionKeys, channel->mNumPositionKeys, all.at + TRANSLATION_CURVES);
    add_rotation_curves(arena, channel->mRotationKeys, channel->mNumRotationKeys, all.at + ROTATION_CURVES);
    add_vector_curves(arena, channel->mScalingKeys, channel->mNumScalingKeys, all.at + SCALE_CURVES);
    return all;
}
