// Constant folding of drivers: a constant becomes the rest pose, and a test on the camera's distance becomes its nodes'
// ranges. A driver that cannot be folded records why.
#include "bake/passes.h"
#include "builder/mesh.h"

typedef struct node_notes {
    bool pivots;          // a remaining driver turns or scales it, so later ones cannot join the rest pose
    bool slides;          // a driver that stays moves it, so only a later move can go into the rest pose
    bool own_range;       // it has a range that is measured to the node, not to the asset
    bool own_range_below; // one of its states has such a range
    sb_curve picks;       // the states by distance, if its state driver has been folded; otherwise it has no keys
} node_notes;

typedef struct group_notes {
    uint32_t drivers;   // how many of them have an effect
    bool state_matters; // a sound or a formula reads its state
} group_notes;

typedef struct folder {
    sb_baker *baker;
    sb_asset *asset;
    node_notes *nodes;
    group_notes *groups;
    uint32_t distance; // the signal that distance ranges use
} folder;

static bool changes_nothing(const sb_driver *driver) {
    if (driver->baked.kind != SB_BAKED_CONSTANT)
        return false;
    double value = driver->baked.offset;
    switch (driver->channel) {
    case SB_CHANNEL_MOVE:
    case SB_CHANNEL_TURN: return value == 0;
    case SB_CHANNEL_TEXTURE_SHIFT: return value == 0 || (value == floor(value) && driver->damper.frequency_rad_s == 0);
    default: return false;
    }
}

static void take_notes(folder *f) {
    const sb_asset *asset = f->asset;
    for (uint32_t n = 0; n < asset->nodes.count; n++) {
        const sb_node *node = &asset->nodes.at[n];
        f->nodes[n].own_range = node->own_distance;
        if (node->own_distance && node->state != SB_NONE && node->parent != SB_NONE)
            f->nodes[node->parent].own_range_below = true;
    }
    SB_EACH (const sb_driver, driver, asset->drivers) {
        if (driver->group == SB_NONE)
            continue;
        f->groups[driver->group].drivers += !changes_nothing(driver);
        if (driver->channel != SB_CHANNEL_STATE && sb_formula_sources(&driver->formula) & SB_READS(STATE))
            f->groups[driver->group].state_matters = true;
    }
    SB_EACH (const sb_emitter, emitter, asset->emitters) {
        if (emitter->group != SB_NONE)
            f->groups[emitter->group].state_matters = true;
    }
    for (uint32_t s = asset->signals.count; s--;) {
        if (asset->signals.at[s].measure == SB_MEASURE_DISTANCE)
            f->distance = s;
    }
}

static bool freezes(const folder *f, const sb_driver *driver) {
    return driver->group != SB_NONE && driver->channel != SB_CHANNEL_STATE && f->baker->freezes[driver->group];
}

// Restricts a node's range to where `picks` has this value, which it has over at most one interval.
static void confine(sb_node *node, const sb_curve *picks, double pick) {
    uint32_t k = 0;
    while (k < picks->keys.count && picks->keys.at[k].y != pick)
        k++;
    if (k == picks->keys.count) {
        node->hidden = true;
        return;
    }
    double near_m = fmax(node->near_m, picks->keys.at[k].x), far_m = node->far_m > 0 ? node->far_m : INFINITY;
    if (k + 1 < picks->keys.count)
        far_m = fmin(far_m, picks->keys.at[k + 1].x);
    if (near_m >= far_m) {
        node->hidden = true;
        return;
    }
    node->near_m = near_m;
    node->far_m = isinf(far_m) ? 0 : far_m;
}

// Whether a pick between `first` and `last` is made over two separate stretches of distance.
static bool is_picked_twice(const sb_curve *picks, double first, double last) {
    for (uint32_t i = 0; i < picks->keys.count; i++) {
        for (uint32_t j = 0; j < i && picks->keys.at[i].y >= first && picks->keys.at[i].y <= last; j++) {
            if (picks->keys.at[i].y == picks->keys.at[j].y)
                return true;
        }
    }
    return false;
}

// Each of the functions below folds a driver and returns NULL, or returns why it must stay.

static const char *fold_switch(folder *f, const sb_driver *driver) {
    node_notes *notes = &f->nodes[driver->node];
    bool is_state = driver->channel == SB_CHANNEL_STATE, ranged = driver->baked.kind == SB_BAKED_LOD;
    sb_group *group = driver->group != SB_NONE ? &f->asset->groups.at[driver->group] : NULL;
    sb_curve picks;
    if (!sb_distance_picks(f->baker->scratch, f->asset, driver, &picks))
        return "it switches too often";
    if (ranged && group && group->refresh_s > 0)
        return "it switches only when its object is refreshed";
    if (ranged && (driver->baked.signal != f->distance || (is_state ? notes->own_range_below : notes->own_range)))
        return "the part has a range that is measured otherwise";
    if (!is_state) {
        if (is_picked_twice(&picks, 1, 1))
            return "the part shows at two separate distances";
        confine(&f->asset->nodes.at[driver->node], &picks, 1);
        return NULL;
    }
    assert(group);
    if (f->groups[driver->group].state_matters)
        return "a sound or a formula depends on the state";
    if (f->baker->freezes[driver->group] && f->groups[driver->group].drivers > 1)
        return "hiding the object also pauses its other formulas";
    if (is_picked_twice(&picks, 0, group->state_count - 1.0))
        return "one state shows at two separate distances";
    SB_EACH (sb_key, key, picks.keys)
        key->y = key->y < group->state_count ? key->y : -1;
    notes->picks = picks;
    group->state_count = 0;
    return NULL;
}

// `count` is 4 for a quaternion.
static const char *fold_motion(folder *f, const sb_driver *driver, uint32_t count) {
    double values[4];
    for (uint32_t i = 0; i < count; i++) {
        if (driver[i].baked.kind != SB_BAKED_CONSTANT || driver[i].damper.frequency_rad_s > 0)
            return "another part of its rotation changes";
        values[i] = driver[i].baked.offset;
    }
    const node_notes *notes = &f->nodes[driver->node];
    if (notes->pivots || (notes->slides && driver->channel != SB_CHANNEL_MOVE))
        return "it acts inside a motion that changes";

    sb_node *node = &f->asset->nodes.at[driver->node];
    sb_affine motion = sb_driver_transform(driver, values), rest = sb_affine_mul(&node->rest, &motion);
    sb_vec3 translation, scale;
    sb_quat rotation;
    bool plain = driver->channel == SB_CHANNEL_MOVE ||
                 (sb_affine_decompose(&rest, &translation, &rotation, &scale) && sb_affine_determinant(&motion) > 0);
    if (!plain || !(sb_length(rest.origin) + sb_affine_stretch(&rest) < 1e30))
        return "few formats can hold such a rest pose";
    node->rest = rest;
    return NULL;
}

static const char *fold(folder *f, const sb_driver *driver, uint32_t count) {
    bool constant = driver->baked.kind == SB_BAKED_CONSTANT;
    if (changes_nothing(driver))
        return NULL;
    if (driver->damper.frequency_rad_s > 0)
        return "its damper has to swing there";
    if (freezes(f, driver))
        return "it takes effect only while its object is shown";
    if (driver->channel == SB_CHANNEL_STATE || driver->channel == SB_CHANNEL_VISIBLE)
        return fold_switch(f, driver);
    if (constant && sb_channel_moves(driver->channel))
        return fold_motion(f, driver, count);
    return constant ? "a rest pose cannot hold this" : "a range can only show or hide";
}

// Returns whether the driver, with the rest of its quaternion, was folded away.
static bool try_to_fold(folder *f, sb_driver *driver, uint32_t count) {
    sb_arena *arena = f->baker->arena;
    bool candidate = driver->baked.kind == SB_BAKED_CONSTANT || driver->baked.kind == SB_BAKED_LOD;
    const char *stays = candidate ? fold(f, driver, count) : "";
    if (!stays) {
        for (uint32_t i = 0; i < count; i++) {
            const char *into =
                driver->baked.kind == SB_BAKED_LOD ? "is now a range of distance" : "is now the rest pose";
            sb_driver gone = driver[i];
            gone.group = SB_NONE;
            gone.baked.why = sb_sprintf(arena, "%s, and %s", gone.baked.why, into);
            SB_PUSH(arena, &f->asset->folded, gone);
        }
        return true;
    }
    if (candidate)
        driver->baked.why = sb_sprintf(arena, "%s; it still runs, since %s", driver->baked.why, stays);
    if (driver->channel == SB_CHANNEL_MOVE)
        f->nodes[driver->node].slides = true;
    else if (sb_channel_moves(driver->channel))
        f->nodes[driver->node].pivots = true;
    return false;
}

void sb_fold_drivers(sb_baker *baker) {
    sb_asset *asset = baker->asset;
    folder f = {.baker = baker,
                .asset = asset,
                .nodes = SB_NEW(baker->scratch, node_notes, asset->nodes.count),
                .groups = SB_NEW(baker->scratch, group_notes, asset->groups.count),
                .distance = SB_NONE};
    take_notes(&f);

    uint32_t kept = 0;
    for (uint32_t d = 0, count; d < asset->drivers.count; d += count) {
        sb_driver *driver = &asset->drivers.at[d];
        count = sb_channels[driver->channel].width - sb_channels[driver->channel].component;
        if (try_to_fold(&f, driver, count))
            continue;
        memmove(&asset->drivers.at[kept], driver, count * sizeof *driver);
        kept += count;
    }
    asset->drivers.count = kept;

    SB_EACH (sb_node, node, asset->nodes) {
        if (node->state != SB_NONE && node->parent != SB_NONE && f.nodes[node->parent].picks.keys.count) {
            confine(node, &f.nodes[node->parent].picks, node->state);
            node->state = SB_NONE;
        }
    }
}
