// Static batching: nodes that never move against each other, and always show together, merge their meshes into the
// first one's. Every node keeps its name and transform, and the first lists the others in the metadata `joined`.
#include "bake/draw_batches.h"
#include "bake/passes.h"
#include "base/hash.h"
#include "builder/mesh.h"
#include "builder/vertices.h"
#include "scene/clicks.h"
#include "scene/roles.h"

// The most triangles of one asset that merging examines, with a mesh counted as often as it is used.
#define MOST_TRIANGLES 4000000U
#define LARGE_MESH_VERTICES 64U
#define MOST_SOURCES_NAMED 3U

// Nodes with equal keys are rigid against each other, and are shown, tinted and shifted alike.
typedef struct merge_key {
    double near_m, far_m;
    uint32_t anchor; // the nearest node, from here up, that can move or be hidden on its own; or SB_NONE
    uint32_t inside_out;
} merge_key;

typedef struct placed {
    merge_key key;
    sb_affine in_anchor, at_rest;
    bool driven, mesh_driven, hoverable;
} placed;

typedef struct batch {
    uint32_t target;
    uint32_t sources; // once there is one, the target's mesh is its own to add to
    const char *source_names;
} batch;

typedef struct merger {
    sb_scene *scene;
    const bool *blended; // by material
    uint32_t *uses;      // by mesh
    double tolerance_m;
} merger;

// The player sets the input `hover.NODE` by the mesh under the pointer, so such a node's mesh is not merged with
// others.
static void find_hoverable(sb_arena *scratch, const sb_asset *asset, placed *nodes) {
    sb_map names = {.arena = scratch, .ignore_case = true};
    SB_EACH (const sb_signal, signal, asset->signals)
        if (signal->role == SB_ROLE_HOVER)
            sb_map_put(&names, sb_role_target(sb_str_of(signal->name)), 1);
    for (uint32_t n = 0; names.count && n < asset->nodes.count; n++)
        nodes[n].hoverable = sb_map_get(&names, sb_str_of(asset->nodes.at[n].name)) != SB_NONE;
}

static placed *place_nodes(sb_arena *scratch, const sb_asset *asset) {
    placed *nodes = SB_NEW(scratch, placed, asset->nodes.count);
    find_hoverable(scratch, asset, nodes);
    SB_EACH (const sb_driver, driver, asset->drivers) {
        const sb_channel_info *channel = &sb_channels[driver->channel];
        if (channel->inherited)
            nodes[driver->node].driven = true;
        else if (channel->kind != SB_AFFECTS_SOUND && channel->kind != SB_AFFECTS_SIGNAL)
            nodes[driver->node].mesh_driven = true;
    }
    for (uint32_t n = 0; n < asset->nodes.count; n++)
        SB_EACH (const sb_click, click, asset->nodes.at[n].clicks)
            nodes[n].hoverable |= !sb_click_has_area(click);
    const placed root = {{.far_m = INFINITY, .anchor = SB_NONE}, SB_AFFINE_IDENTITY, SB_AFFINE_IDENTITY};
    for (uint32_t n = 0; n < asset->nodes.count; n++) {
        const sb_node *node = &asset->nodes.at[n];
        const placed *parent = node->parent == SB_NONE ? &root : &nodes[node->parent];
        placed *p = &nodes[n];
        p->at_rest = sb_affine_mul(&parent->at_rest, &node->rest);
        p->in_anchor = sb_affine_mul(&parent->in_anchor, &node->rest);
        p->key = (merge_key){fmax(parent->key.near_m, node->near_m),
                             fmin(parent->key.far_m, node->far_m > 0 ? node->far_m : INFINITY), parent->key.anchor,
                             node->inside_out};
        if (p->driven || p->hoverable || node->hidden || node->state != SB_NONE || node->own_distance || node->facing) {
            p->key = (merge_key){0, INFINITY, n, node->inside_out};
            p->in_anchor = SB_AFFINE_IDENTITY;
        }
    }
    return nodes;
}

// A mesh that is used twice takes less room unmerged, and blended meshes are sorted by their own positions.
static bool may_merge(const merger *m, const sb_node *node, const placed *p) {
    if (node->mesh == SB_NONE || m->uses[node->mesh] > 1 || p->mesh_driven)
        return false;
    const sb_mesh *mesh = &m->scene->meshes.at[node->mesh];
    SB_EACH (const sb_part, part, mesh->parts) {
        if (m->blended[part->material] || part->primitive != SB_TRIANGLES)
            return false;
    }
    return !sb_mesh_has_vertex_alpha(mesh) && !sb_mesh_deforms(mesh);
}

// The transform from a node to its target. Returns false if it mirrors, or goes too far for floats to hold the result.
static bool transform_to_target(const merger *m, const placed *node, const sb_mesh *mesh, const placed *target,
                                double target_stretch, sb_affine *transform) {
    sb_affine inverse;
    if (!sb_affine_invert(&target->in_anchor, &inverse))
        return false;
    *transform = sb_affine_mul(&inverse, &node->in_anchor);
    double furthest_m =
        (sb_length(transform->origin) + sb_affine_stretch(transform) * sb_mesh_radius(mesh)) * target_stretch;
    return sb_affine_determinant(transform) > 0 && furthest_m * 0x1p-24 <= m->tolerance_m / 8;
}

static void merge_into(merger *m, sb_asset *asset, batch *to, uint32_t node, const sb_affine *transform) {
    sb_scene *scene = m->scene;
    sb_mesh *whole = &scene->meshes.at[asset->nodes.at[to->target].mesh];
    if (!to->sources) {
        sb_mesh first = *whole;
        *whole = (sb_mesh){.name = first.name};
        sb_mesh_append(scene->arena, whole, &first, &SB_AFFINE_IDENTITY);
    }
    sb_mesh_append(scene->arena, whole, &scene->meshes.at[asset->nodes.at[node].mesh], transform);
    asset->nodes.at[node].mesh = SB_NONE;
    const char *name = asset->nodes.at[node].name;
    if (++to->sources <= MOST_SOURCES_NAMED)
        to->source_names = to->source_names ? sb_sprintf(scene->arena, "%s, %s", to->source_names, name) : name;
}

static void note_sources(sb_arena *arena, sb_node *target, const batch *joined) {
    const char *names = joined->source_names;
    if (joined->sources > MOST_SOURCES_NAMED)
        names = sb_sprintf(arena, "%s and %u more", names, joined->sources - MOST_SOURCES_NAMED);
    SB_UNSHARE(arena, &target->metadata);
    sb_metadata_add(arena, &target->metadata, "joined", names);
}

// Finds the range of nodes, from `first` to `last`, that can merge or are drawn between two that can. Returns false if
// there are none.
static bool find_span(sb_arena *scratch, const bool *mergeable, const placed *nodes, uint32_t count, uint32_t *first,
                      uint32_t *last) {
    sb_map firsts = {.arena = scratch};
    *first = SB_NONE;
    for (uint32_t n = 0; n < count; n++) {
        if (!mergeable[n])
            continue;
        uint32_t *slot = sb_map_slot(&firsts, SB_KEY(nodes[n].key));
        if (*slot == SB_NONE) {
            *slot = n;
        } else {
            *first = SB_MIN(*first, *slot);
            *last = n;
        }
    }
    return *first != SB_NONE;
}

static void merge_asset(merger *m, sb_arena *scratch, sb_asset *asset, const sb_node_bounds *bounds) {
    const placed *nodes = place_nodes(scratch, asset);
    bool *mergeable = SB_NEW(scratch, bool, asset->nodes.count);
    for (uint32_t n = 0; n < asset->nodes.count; n++)
        mergeable[n] = may_merge(m, &asset->nodes.at[n], &nodes[n]);
    uint32_t first, last = 0;
    if (!find_span(scratch, mergeable, nodes, asset->nodes.count, &first, &last))
        return;

    sb_draw_batches order = sb_draw_batches_begin(scratch);
    order.keeps_layers_apart = true;
    SB_ARRAY(batch) batches = {0};
    uint64_t triangles = 0;
    for (uint32_t n = first; n <= last && triangles < MOST_TRIANGLES; n++) {
        if (asset->nodes.at[n].mesh == SB_NONE)
            continue;
        const sb_mesh *mesh = &m->scene->meshes.at[asset->nodes.at[n].mesh];
        triangles += mesh->parts.count + mesh->indices.count / 3;
        sb_str kind = mergeable[n] ? SB_KEY(nodes[n].key) : SB_STR("");
        uint32_t b = sb_draw_batches_add(&order, kind, mesh, mesh->parts.at, mesh->parts.count, &nodes[n].at_rest);
        sb_affine transform;
        if (b < batches.count) {
            uint32_t target = batches.at[b].target;
            if (transform_to_target(m, &nodes[n], mesh, &nodes[target], bounds[target].stretch, &transform)) {
                merge_into(m, asset, &batches.at[b], n, &transform);
                continue;
            }
            sb_draw_batches_add(&order, SB_STR(""), mesh, mesh->parts.at, mesh->parts.count, &nodes[n].at_rest);
        }
        SB_PUSH(scratch, &batches, (batch){.target = n});
    }
    SB_EACH (const batch, joined, batches)
        if (joined->sources)
            note_sources(m->scene->arena, &asset->nodes.at[joined->target], joined);
}

// A package stores equal vertices once, so a large mesh with a duplicate counts as used twice.
static uint32_t *count_uses(sb_arena *scratch, const sb_scene *scene) {
    uint32_t *uses = SB_NEW(scratch, uint32_t, scene->meshes.count);
    SB_EACH (const sb_asset, asset, scene->assets) {
        SB_EACH (const sb_node, node, asset->nodes) {
            if (node->mesh != SB_NONE)
                uses[node->mesh]++;
        }
    }
    sb_map firsts = {.arena = scratch};
    for (uint32_t m = 0; m < scene->meshes.count; m++) {
        const sb_mesh *mesh = &scene->meshes.at[m];
        if (mesh->vertices.count < LARGE_MESH_VERTICES)
            continue;
        sb_digest digest = sb_digest_of(mesh->vertices.at, mesh->vertices.count * sizeof(sb_vertex));
        uint32_t *first = sb_map_slot(&firsts, SB_KEY(digest));
        if (*first == SB_NONE)
            *first = m;
        else
            uses[m] = uses[*first] = 2;
    }
    return uses;
}

void sb_merge_nodes(sb_scene *scene, sb_node_bounds *const *bounds, double tolerance_m) {
    sb_arena *scratch = sb_arena_child(scene->arena);
    merger m = {scene, sb_blended_materials(scratch, scene), count_uses(scratch, scene), tolerance_m};
    for (uint32_t a = 0; a < scene->assets.count; a++) {
        sb_arena *own = sb_arena_child(scratch);
        merge_asset(&m, own, &scene->assets.at[a], bounds[a]);
        sb_arena_free(own);
    }
    sb_arena_free(scratch);
}
