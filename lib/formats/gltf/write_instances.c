// EXT_mesh_gpu_instancing. Nodes and placements that do nothing but repeat a mesh are not written. Their meshes are
// gathered into batches, each below the nearest node that is written.
#include "formats/gltf/writer.h"

#include "scene/roles.h"

// A batch stays within a cube of this side, so that a viewer can cull it, and floats hold its translations well.
#define BATCH_SPAN_M 512

// ---- What is batched

// Every use of an asset gets the same nodes, since the extras describe only the first.
typedef struct asset_plan {
    bool *kept;   // by node; NULL if the model does not use the asset
    bool batched; // its placements are not written
} asset_plan;

static uint32_t asset_index(const gltf_writer *w, const sb_placed_asset *placed) {
    return (uint32_t)(placed->asset - w->scene->assets.at);
}

static bool has_plain_look(const gltf_writer *w, const sb_placed_node *at) {
    return !at->node->inside_out || sb_look_of(w->recording->rest, at->id).at[SB_LOOK_INSIDE_OUT] == 0;
}

// Keeps the nodes that have a track or a turned mesh in any of their uses, and counts the uses of each mesh.
static void keep_tracked(const gltf_writer *w, sb_arena *arena, asset_plan *plans, uint32_t *uses) {
    for (sb_placed_asset placed = {0}; sb_model_next_asset(w->model, &placed);) {
        asset_plan *plan = &plans[asset_index(w, &placed)];
        plan->kept = plan->kept ? plan->kept : SB_NEW(arena, bool, placed.asset->nodes.count + 1);
        for (uint32_t n = 0; n < placed.asset->nodes.count; n++) {
            sb_placed_node at = sb_asset_placed_node(&placed, n);
            const uint32_t *tracks = &w->recording->first_track[at.id];
            plan->kept[n] |= tracks[0] != tracks[1] || !has_plain_look(w, &at);
            if (at.node->mesh != SB_NONE)
                uses[at.node->mesh]++;
        }
    }
}

static bool reads_hover(const sb_asset *asset) {
    SB_EACH (const sb_signal, signal, asset->signals)
        if (signal->role == SB_ROLE_HOVER)
            return true;
    return false;
}

// Keeps the nodes that something else in the asset refers to.
static void keep_named(const sb_asset *asset, bool *kept) {
    SB_EACH (const sb_driver, driver, asset->drivers)
        if (driver->node != SB_NONE)
            kept[driver->node] = true;
    SB_EACH (const sb_emitter, emitter, asset->emitters)
        kept[emitter->node] = true;
    SB_EACH (const sb_view, view, asset->views)
        kept[view->node] = true;
    SB_EACH (const sb_node, node, asset->nodes)
        SB_EACH (const sb_joint, joint, node->joints)
            kept[joint->node] = true;
    if (reads_hover(asset))
        memset(kept, true, asset->nodes.count);
}

static bool is_repeated(const gltf_writer *w, uint32_t mesh, const uint32_t *uses) {
    return uses[mesh] > 1 && w->scene->meshes.at[mesh].parts.count && !sb_mesh_deforms(&w->scene->meshes.at[mesh]);
}

// The assets that this one places have their plans already.
static void plan_asset(const gltf_writer *w, sb_arena *arena, asset_plan *plans, uint32_t index, const uint32_t *uses) {
    const sb_asset *asset = &w->scene->assets.at[index];
    bool *kept = plans[index].kept, *carries = SB_NEW(arena, bool, asset->nodes.count);
    keep_named(asset, kept);
    SB_EACH (const sb_placement, placement, asset->placements) {
        carries[placement->node] = true;
        kept[placement->node] |= !plans[placement->asset].batched;
    }
    bool batched = !asset->signals.count && !asset->machines.count;
    for (uint32_t n = asset->nodes.count; n--;) {
        const sb_node *node = &asset->nodes.at[n];
        kept[n] |= node->clicks.count || node->lamps.count ||
                   (node->mesh == SB_NONE ? !carries[n] : !is_repeated(w, node->mesh, uses));
        batched &= !kept[n];
        if (node->parent != SB_NONE) {
            carries[node->parent] = true;
            kept[node->parent] |= kept[n];
        }
    }
    plans[index].batched = batched;
}

// ---- The batches

// Where a node stands, in the space of the nearest one that is written.
typedef struct standing {
    uint32_t owner, anchor; // as in gltf_batch
    sb_affine transform;
} standing;

// The extension has no shear, and viewers do not turn the faces of a mirrored instance back.
static bool can_be_instance(const sb_affine *transform) {
    sb_vec3 translation, scale;
    sb_quat rotation;
    return sb_affine_determinant(transform) > 0 && sb_affine_decompose(transform, &translation, &rotation, &scale);
}

static void add_instance(gltf_writer *w, sb_map *known, const sb_placed_node *at, const standing *place) {
    gltf_batch batch = {.name = at->owner.placement && w->batched_assets[asset_index(w, &at->owner)]
                                    ? at->owner.placement->name
                                    : at->node->name,
                        .owner = place->owner,
                        .anchor = place->anchor,
                        .mesh = {.mesh = at->node->mesh,
                                 .placed = w->placed[at->owner.id].overridden_like,
                                 .track = SB_NONE,
                                 .look = SB_PLAIN_LOOK}};
    uint32_t index = w->batches.count;
    if (can_be_instance(&place->transform)) {
        sb_vec3 cube = sb_scale(place->transform.origin, 1.0 / BATCH_SPAN_M);
        const double key[] = {batch.owner,        batch.anchor,       batch.mesh.mesh,   batch.mesh.placed,
                              rint(cube.x) + 0.0, rint(cube.y) + 0.0, rint(cube.z) + 0.0};
        uint32_t *first = sb_map_slot(known, SB_KEY(key));
        index = *first = SB_MIN(*first, index);
    }
    if (index == w->batches.count)
        SB_PUSH(w->arena, &w->batches, batch);
    SB_PUSH(w->arena, &w->batches.at[index].transforms, place->transform);
}

static void gather(gltf_writer *w, sb_arena *arena, const asset_plan *plans) {
    standing *places = SB_NEW(arena, standing, sb_model_node_count(w->model));
    sb_map known = {.arena = arena};
    for (sb_placed_node at = {0}; sb_model_next_node(w->model, &at);) {
        const asset_plan *plan = &plans[asset_index(w, &at.owner)];
        standing *place = &places[at.id];
        *place = (standing){at.owner.id, at.id, SB_AFFINE_IDENTITY};
        if (plan->kept[at.index])
            continue;
        if (at.node->parent == SB_NONE && !plan->batched)
            place->anchor = SB_NONE;
        else
            *place = places[at.parent];
        place->transform = sb_affine_mul(&place->transform, &at.node->rest);
        w->batched_nodes[at.id] = true;
        if (at.node->mesh != SB_NONE)
            add_instance(w, &known, &at, place);
    }
}

void sb_gltf_find_batches(gltf_writer *w) {
    w->batched_nodes = SB_NEW(w->arena, bool, sb_model_node_count(w->model));
    w->batched_assets = SB_NEW(w->arena, bool, w->scene->assets.count);
    if (!sb_option_is(w->exporter->options, "instancing", "on"))
        return;
    sb_arena *arena = sb_arena_child(w->arena);
    asset_plan *plans = SB_NEW(arena, asset_plan, w->scene->assets.count);
    uint32_t *uses = SB_NEW(arena, uint32_t, w->scene->meshes.count), root = w->scene->entries.at[0].asset;
    keep_tracked(w, arena, plans, uses);
    for (uint32_t i = 0; i <= root; i++) {
        if (plans[i].kept)
            plan_asset(w, arena, plans, i, uses);
        w->batched_assets[i] = plans[i].batched &= i != root;
    }
    gather(w, arena, plans);
    sb_arena_free(arena);
}

// ---- Writing them

typedef SB_ARRAY(float) floats;

static void put_attribute(gltf_writer *w, sb_json *json, const char *name, const floats *values, uint32_t width) {
    gltf_accessor accessor = {.count = values->count / width, .width = width, .component = GLTF_F32};
    accessor.view = sb_gltf_view(w->document, values->at, values->count * sizeof(float), GLTF_DATA, 0);
    sb_json_integer(json, name, sb_gltf_accessor(w->document, accessor));
}

static void push_floats(sb_arena *arena, floats *out, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        SB_PUSH(arena, out, gltf_float(values[i]));
}

void sb_gltf_put_instances(gltf_writer *w, sb_json *json, const gltf_batch *batch) {
    sb_arena *arena = sb_arena_child(w->arena);
    floats translations = {0}, rotations = {0}, scales = {0};
    bool turns = false, stretches = false;
    SB_EACH (const sb_affine, transform, batch->transforms) {
        sb_vec3 t, s;
        sb_quat q;
        sb_affine_decompose(transform, &t, &q, &s);
        t = sb_sub(t, batch->transforms.at[0].origin);
        q = sb_quat_unit(q);
        turns |= q.x != 0 || q.y != 0 || q.z != 0;
        stretches |= gltf_float(s.x) != 1 || gltf_float(s.y) != 1 || gltf_float(s.z) != 1;
        push_floats(arena, &translations, (double[]){t.x, t.y, t.z}, 3);
        push_floats(arena, &rotations, (double[]){q.x, q.y, q.z, q.w}, 4);
        push_floats(arena, &scales, (double[]){s.x, s.y, s.z}, 3);
    }
    sb_gltf_extension(w->document, json, GLTF_INSTANCING);
    sb_json_object(json, "attributes");
    put_attribute(w, json, "TRANSLATION", &translations, 3);
    if (turns)
        put_attribute(w, json, "ROTATION", &rotations, 4);
    if (stretches)
        put_attribute(w, json, "SCALE", &scales, 3);
    sb_json_end_object(json);
    sb_gltf_end_extension(json);
    sb_arena_free(arena);
}
