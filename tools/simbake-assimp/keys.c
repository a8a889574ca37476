// Assimp's glTF importer forgets which keys were steps, and counts in its own ticks. Here a node's position, rotation
// and scale each get a key, in seconds, at every time that any of them has one or must step.
#include "simbake-assimp/assimp.h"

#include "base/geometry.h"

#include <stdlib.h>

typedef SB_ARRAY(double) time_list;

static bool is_zero(struct aiVector3D v) {
    return v.x == 0 && v.y == 0 && v.z == 0;
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static time_list all_times(sb_arena *arena, const struct aiNodeAnim *channel) {
    time_list times = {0};
    SB_PUSH(arena, &times, 0);
    for (unsigned k = 0; k < channel->mNumPositionKeys; k++)
        SB_PUSH(arena, &times, channel->mPositionKeys[k].mTime);
    for (unsigned k = 0; k < channel->mNumRotationKeys; k++)
        SB_PUSH(arena, &times, channel->mRotationKeys[k].mTime);
    for (unsigned k = 0; k < channel->mNumScalingKeys; k++) {
        const struct aiVectorKey *key = &channel->mScalingKeys[k];
        SB_PUSH(arena, &times, key->mTime);
        if (k && is_zero(key->mValue) != is_zero(key[-1].mValue)) // a millisecond before a part appears or vanishes
            SB_PUSH(arena, &times, SB_MAX(key->mTime - 0.001, key[-1].mTime));
    }
    qsort(times.at, times.count, sizeof *times.at, compare_times);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < times.count; i++)
        if (times.at[i] > times.at[kept - 1])
            times.at[kept++] = times.at[i];
    times.count = kept;
    return times;
}

static double share_between(double from, double to, double time) {
    return to > from ? sb_clamp((time - from) / (to - from), 0, 1) : 0;
}

static void resample_vectors(sb_arena *arena, struct aiVectorKey **keys, unsigned *count, const time_list *times,
                             bool switches) {
    if (!*count)
        return;
    struct aiVectorKey *dense = SB_NEW(arena, struct aiVectorKey, times->count), *from = *keys,
                       *last = from + *count - 1;
    for (uint32_t i = 0; i < times->count; i++) {
        while (from < last && from[1].mTime <= times->at[i])
            from++;
        struct aiVectorKey a = *from, b = from[from < last];
        bool holds = switches && (is_zero(a.mValue) || is_zero(b.mValue));
        sb_vec3 v =
            sb_lerp((sb_vec3){a.mValue.x, a.mValue.y, a.mValue.z}, (sb_vec3){b.mValue.x, b.mValue.y, b.mValue.z},
                    holds ? 0 : share_between(a.mTime, b.mTime, times->at[i]));
        dense[i] = (struct aiVectorKey){times->at[i], {(float)v.x, (float)v.y, (float)v.z}};
    }
    *keys = dense;
    *count = times->count;
}

static sb_quat quat_of(struct aiQuaternion q) {
    return (sb_quat){q.x, q.y, q.z, q.w};
}

static void resample_rotations(sb_arena *arena, struct aiNodeAnim *channel, const time_list *times) {
    if (!channel->mNumRotationKeys)
        return;
    struct aiQuatKey *dense = SB_NEW(arena, struct aiQuatKey, times->count), *from = channel->mRotationKeys;
    const struct aiQuatKey *last = from + channel->mNumRotationKeys - 1;
    for (uint32_t i = 0; i < times->count; i++) {
        while (from < last && from[1].mTime <= times->at[i])
            from++;
        struct aiQuatKey a = *from, b = from[from < last];
        sb_quat q = sb_quat_slerp(quat_of(a.mValue), quat_of(b.mValue), share_between(a.mTime, b.mTime, times->at[i]));
        dense[i] =
            (struct aiQuatKey){times->at[i], {.w = (float)q.w, .x = (float)q.x, .y = (float)q.y, .z = (float)q.z}};
    }
    channel->mRotationKeys = dense;
    channel->mNumRotationKeys = times->count;
}

static void align_channel(sb_arena *arena, struct aiNodeAnim *channel) {
    time_list times = all_times(arena, channel);
    resample_vectors(arena, &channel->mPositionKeys, &channel->mNumPositionKeys, &times, false);
    resample_vectors(arena, &channel->mScalingKeys, &channel->mNumScalingKeys, &times, true);
    resample_rotations(arena, channel, &times);
}

// The FBX exporter takes ticks for seconds, and rounds the duration down.
static void count_in_seconds(struct aiNodeAnim *channel, double ticks_per_s) {
    for (unsigned k = 0; k < channel->mNumPositionKeys; k++)
        channel->mPositionKeys[k].mTime /= ticks_per_s;
    for (unsigned k = 0; k < channel->mNumRotationKeys; k++)
        channel->mRotationKeys[k].mTime /= ticks_per_s;
    for (unsigned k = 0; k < channel->mNumScalingKeys; k++)
        channel->mScalingKeys[k].mTime /= ticks_per_s;
}

void align_keys(sb_arena *arena, struct aiAnimation *animation) {
    for (unsigned c = 0; c < animation->mNumChannels; c++) {
        count_in_seconds(animation->mChannels[c], animation->mTicksPerSecond);
        align_channel(arena, animation->mChannels[c]);
    }
    animation->mDuration = ceil(animation->mDuration / animation->mTicksPerSecond);
    animation->mTicksPerSecond = 1;
}
