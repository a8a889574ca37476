#include "builder/split_tracks.h"

#include "builder/formula_build.h"
#include "builder/scene_build.h"

#define MAX_BLEND_RAD (4 * SB_DEGREE) // between quaternion keys, where blending components is slerp to 2e-6 rad
#define UNMOVED 1e-6

typedef struct splitter {
    sb_arena *arena;
    sb_asset *asset;
    const sb_keyframes *track;
    uint32_t component;
} splitter;

// The keys that a formula can reach, and what it adds to its operand to reach them.
typedef struct key_range {
    uint32_t first, last;
    double shift;
} key_range;

static sb_quat quat_at(const sb_keyframes *track, size_t key) {
    const float *q = track->values.at + 4 * key;
    return sb_quat_unit((sb_quat){q[0], q[1], q[2], q[3]});
}

static void add_keys_between(const splitter *s, sb_curve *curve, uint32_t key, double shift) {
    sb_quat a = quat_at(s->track, key), b = quat_at(s->track, key + 1);
    double cosine = a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
    double from = s->track->times.at[key], span = s->track->times.at[key + 1] - from;
    uint32_t pieces = (uint32_t)ceil(2 * acos(sb_clamp(fabs(cosine), 0, 1)) / MAX_BLEND_RAD);
    for (uint32_t piece = 1; piece < pieces; piece++) {
        double share = (double)piece / pieces;
        sb_quat q = sb_quat_slerp(a, b, share);
        const double components[] = {q.x, q.y, q.z, q.w};
        SB_PUSH(s->arena, &curve->keys,
                (sb_key){.x = from + span * share - shift, .y = components[s->component], .interpolation = SB_LINEAR});
    }
}

static uint32_t add_curve(const splitter *s, key_range range) {
    const sb_keyframes *track = s->track;
    size_t width = sb_keyframes_width(track);
    sb_curve curve = {0};
    for (uint32_t key = range.first; key <= range.last; key++) {
        const float *slopes = track->slopes.count ? track->slopes.at + 2 * width * key + s->component : NULL;
        sb_key added = {.x = track->times.at[key] - range.shift,
                        .y = track->values.at[key * width + s->component],
                        .interpolation = track->interpolations.at[key],
                        .slope_in = slopes ? slopes[0] : 0,
                        .slope_out = slopes ? slopes[width] : 0};
        SB_PUSH(s->arena, &curve.keys, added);
        if (width == 4 && added.interpolation == SB_LINEAR && key < range.last)
            add_keys_between(s, &curve, key, range.shift);
    }
    return SB_PUSH(s->arena, &s->asset->curves, curve);
}

// Takes `code` with a number as its last operand off the end of a formula, if that is how it ends.
static bool peel(sb_formula *formula, sb_opcode code, double *number) {
    if (formula->count < 3 || SB_LAST(*formula).code != code || formula->at[formula->count - 2].code != SB_OP_NUMBER)
        return false;
    formula->count -= 2;
    *number = formula->at[formula->count].number;
    return true;
}

// Several clips lie one after another in a track, and the time in one is min(max(x + shift, first), last). Where keys
// lie at both ends, a curve of only those keys needs x alone.
static key_range narrow(const sb_keyframes *track, sb_formula *time) {
    const key_range all = {.last = track->times.count - 1};
    key_range range = all;
    sb_formula x = *time;
    double low, high;
    if (!peel(&x, SB_OP_MIN, &high) || !peel(&x, SB_OP_MAX, &low) || !peel(&x, SB_OP_ADD, &range.shift))
        return all;
    while (range.first < range.last && track->times.at[range.first] < low)
        range.first++;
    while (range.last > range.first && track->times.at[range.last] > high)
        range.last--;
    if (track->times.at[range.first] != low || track->times.at[range.last] != high || !(fabs(range.shift) < 1e30))
        return all;
    *time = x;
    return range;
}

// Appends the component's value at `time`. A choice between times becomes a choice between curves.
static void append_value(const splitter *s, sb_formula *out, sb_formula time, const uint32_t *starts) {
    uint32_t first = 0, end = time.count, choices = 0;
    for (; time.at[end - 1].code == SB_OP_IF; end--, choices++) {
        uint32_t otherwise = starts[end - 2], then = starts[otherwise - 1];
        sb_formula chosen = sb_formula_part(&time, then, otherwise - 1);
        key_range range = narrow(s->track, &chosen);
        memcpy(SB_EXTEND(s->arena, out, then - first), time.at + first, (then - first) * sizeof(sb_op));
        memcpy(SB_EXTEND(s->arena, out, chosen.count), chosen.at, chosen.count * sizeof(sb_op));
        SB_PUSH(s->arena, out, (sb_op){.code = SB_OP_CURVE, .index = add_curve(s, range)});
        first = otherwise;
    }
    sb_formula rest = sb_formula_part(&time, first, end - 1);
    key_range range = narrow(s->track, &rest);
    memcpy(SB_EXTEND(s->arena, out, rest.count), rest.at, rest.count * sizeof(sb_op));
    SB_PUSH(s->arena, out, (sb_op){.code = SB_OP_CURVE, .index = add_curve(s, range)});
    while (choices--)
        SB_PUSH(s->arena, out, (sb_op){.code = SB_OP_IF});
}

static bool moves_along(const sb_keyframes *track, size_t axis) {
    for (size_t i = axis; i < track->values.count; i += 3)
        if (fabsf(track->values.at[i]) > UNMOVED)
            return true;
    for (size_t i = axis; i < track->slopes.count; i += 3)
        if (fabsf(track->slopes.at[i]) > UNMOVED)
            return true;
    return false;
}

static void split_driver(sb_arena *arena, sb_asset *asset, const sb_driver *keyed) {
    const sb_formula *time = sb_driver_source(keyed);
    const uint32_t *starts = sb_formula_starts(arena, time);
    bool turns = keyed->channel == SB_CHANNEL_KEYED_TURN;
    for (uint32_t i = 0; i < sb_keyframes_width(&keyed->keyframes); i++) {
        if (!turns && !moves_along(&keyed->keyframes, i))
            continue;
        sb_driver driver = {.node = keyed->node,
                            .channel = turns ? (sb_channel)(SB_CHANNEL_QUAT_X + i) : SB_CHANNEL_MOVE,
                            .axis = {!turns && i == 0, !turns && i == 1, !turns && i == 2},
                            .signal = SB_NONE,
                            .group = keyed->group,
                            .baked = {.signal = SB_NONE, .curve = SB_NONE}};
        const splitter s = {.arena = arena, .asset = asset, .track = &keyed->keyframes, .component = i};
        append_value(&s, &driver.formula, *time, starts);
        SB_PUSH(arena, &asset->drivers, driver);
    }
}

static bool has_tracks(const sb_asset *asset) {
    SB_EACH (const sb_driver, driver, asset->drivers)
        if (sb_channels[driver->channel].key_width)
            return true;
    return false;
}

const sb_scene *sb_split_tracks(sb_arena *arena, const sb_scene *scene) {
    bool any = false;
    SB_EACH (const sb_asset, asset, scene->assets)
        any |= has_tracks(asset);
    if (!any)
        return scene;
    sb_scene *copy = sb_scene_copy(arena, scene);
    SB_EACH (sb_asset, asset, copy->assets) {
        const sb_asset whole = *asset;
        memset(&asset->drivers, 0, sizeof asset->drivers);
        SB_EACH (const sb_driver, driver, whole.drivers) {
            if (sb_channels[driver->channel].key_width)
                split_driver(copy->arena, asset, driver);
            else
                SB_PUSH(copy->arena, &asset->drivers, *driver);
        }
    }
    return copy;
}
