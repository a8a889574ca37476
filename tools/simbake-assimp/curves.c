#include "simbake-assimp/curves.h"

#include "analysis/key_reduction.h"
#include "base/geometry.h"

#define LINEAR_TOLERANCE 1e-6
#define ANGLE_TOLERANCE_DEG 5e-4 // what floats leave of a steady turn
#define STEP_S 0.001             // that a part takes to appear or vanish
#define MOST_TURN_DEG 90         // between two keys: importers take the shorter way round

typedef struct key {
    double time_s, values[3];
} key;
typedef SB_ARRAY(key) key_list;

typedef struct taker {
    sb_arena *arena;
    double ticks_per_s;
    key_list keys; // of the property in hand
} taker;

static curve reduce(const taker *t, size_t axis, bool angles) {
    curve kept = {0};
    sb_slope_cone cone = SB_OPEN_CONE;
    const key *from = t->keys.at;
    SB_EACH (const key, k, t->keys) {
        if (k != t->keys.at && k != &SB_LAST(t->keys)) {
            sb_key_offset skipped = {.run = k->time_s - from->time_s, .rise = k->values[axis] - from->values[axis]};
            sb_key_offset end = {.run = k[1].time_s - from->time_s, .rise = k[1].values[axis] - from->values[axis]};
            if (!(angles && fabs(end.rise) > MOST_TURN_DEG + 1) &&
                sb_cone_extend(&cone, skipped, end, angles ? ANGLE_TOLERANCE_DEG : LINEAR_TOLERANCE))
                continue;
        }
        SB_PUSH(t->arena, &kept.times_s, k->time_s);
        SB_PUSH(t->arena, &kept.values, (float)k->values[axis]);
        from = k;
        cone = SB_OPEN_CONE;
    }
    return kept;
}

static void finish_curves(taker *t, bool angles, curve out[3]) {
    for (size_t axis = 0; axis < 3; axis++)
        out[axis] = reduce(t, axis, angles);
    t->keys.count = 0;
}

static bool is_zero(const key *k) {
    return k->values[0] == 0 && k->values[1] == 0 && k->values[2] == 0;
}

// Assimp's glTF importer forgets which keys were steps. Those of a scale that hides a part are put back.
static void take_vectors(taker *t, const struct aiVectorKey *keys, size_t count, bool hides, curve out[3]) {
    for (const struct aiVectorKey *k = keys; k < keys + count; k++) {
        key next = {k->mTime / t->ticks_per_s, {k->mValue.x, k->mValue.y, k->mValue.z}};
        key held = k > keys ? SB_LAST(t->keys) : next;
        if (hides && is_zero(&next) != is_zero(&held) && next.time_s - STEP_S > held.time_s) {
            held.time_s = next.time_s - STEP_S;
            SB_PUSH(t->arena, &t->keys, held);
        }
        SB_PUSH(t->arena, &t->keys, next);
    }
    finish_curves(t, false, out);
}

// The same angle within half a turn of 0.
static double shorter_way(double degrees) {
    return degrees - 360 * nearbyint(degrees / 360);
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
        gain += fabs(shorter_way(now[i] - last[i])) - fabs(shorter_way(twin[i] - last[i]));
    for (size_t i = 0; i < 3; i++)
        now[i] = last[i] + shorter_way((gain > 0 ? twin : now)[i] - last[i]);
}

static void take_rotations(taker *t, const struct aiQuatKey *keys, size_t count, curve out[3]) {
    key last = {0};
    for (const struct aiQuatKey *k = keys; k < keys + count; k++) {
        key next = {.time_s = k->mTime / t->ticks_per_s};
        continue_angles(k->mValue, last.values, next.values);
        SB_PUSH(t->arena, &t->keys, next);
        last = next;
    }
    finish_curves(t, true, out);
}

static node_curves take_channel(taker *t, struct aiNodeAnim *channel) {
    node_curves all;
    take_vectors(t, channel->mPositionKeys, channel->mNumPositionKeys, false, all.at + TRANSLATION_CURVES);
    take_rotations(t, channel->mRotationKeys, channel->mNumRotationKeys, all.at + ROTATION_CURVES);
    take_vectors(t, channel->mScalingKeys, channel->mNumScalingKeys, true, all.at + SCALE_CURVES);
    channel->mNumPositionKeys = SB_MIN(channel->mNumPositionKeys, 1);
    channel->mNumRotationKeys = SB_MIN(channel->mNumRotationKeys, 1);
    channel->mNumScalingKeys = SB_MIN(channel->mNumScalingKeys, 1);
    return all;
}

scene_curves take_curves(sb_arena *arena, const struct aiScene *scene) {
    scene_curves all = {.by_node.arena = arena};
    if (!scene->mNumAnimations)
        return all;
    struct aiAnimation *animation = scene->mAnimations[0];
    taker t = {arena, animation->mTicksPerSecond};
    for (unsigned c = 0; c < animation->mNumChannels; c++) {
        SB_PUSH(arena, &all.nodes, take_channel(&t, animation->mChannels[c]));
        sb_map_put(&all.by_node, sb_str_of(animation->mChannels[c]->mNodeName.data), c);
    }
    // The FBX exporter takes ticks for seconds, and rounds the duration down.
    animation->mDuration = ceil(animation->mDuration / t.ticks_per_s);
    animation->mTicksPerSecond = 1;
    return all;
}
