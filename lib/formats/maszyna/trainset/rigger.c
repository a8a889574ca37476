#include "formats/maszyna/trainset/rigger.h"

#include "base/path.h"
#include "formats/maszyna/model/attributes.h"

#define USUAL_DUSK 0.5 // the luminance below which a surface glows, if it does so only by night

void sb_mz_put_vehicle_file(const sb_mz_workshop *shop, const char *stem, const char *extension, sb_bytes bytes) {
    sb_arena *arena = shop->exporter->arena;
    const char *file = sb_sprintf(arena, "%s.%s", stem, extension);
    sb_export_beside(shop->exporter, sb_path_join(arena, shop->layout.vehicle_folder, file), bytes);
}

const sb_pose *sb_mz_try(sb_arena *arena, const sb_mz_workshop *shop, const sb_trial_setting *settings) {
    const sb_pose *poses = sb_trial_poses(arena, &shop->formation, settings);
    return poses ? poses : shop->rest;
}

// ---- Measuring

static sb_affine place_of(const sb_mz_rigger *rigger, uint32_t node, const sb_pose *poses) {
    return sb_affine_mul(&rigger->from_model, &poses[node].world);
}

sb_screw sb_mz_motion_between(const sb_mz_rigger *rigger, uint32_t node, const sb_pose *from, const sb_pose *to) {
    if (from == to || !from[node].visible)
        return (sb_screw){0};
    sb_affine start = place_of(rigger, node, from), end = place_of(rigger, node, to);
    return sb_screw_between(&start, &end);
}

bool sb_mz_looks_differ(uint32_t node, const sb_pose *a, const sb_pose *b) {
    const sb_pose *x = &a[node], *y = &b[node];
    bool differ =
        x->emission != y->emission || x->uv_offset[0] != y->uv_offset[0] || x->uv_offset[1] != y->uv_offset[1];
    for (size_t i = 0; i < SB_COUNT(x->color); i++)
        differ |= x->color[i] != y->color[i];
    return x->visible != y->visible || (x->visible && differ);
}

sb_box sb_mz_box_of(const sb_mz_rigger *rigger, uint32_t node) {
    const sb_formation *formation = &rigger->shop->formation;
    sb_box own = sb_mesh_box(&formation->scene->meshes.at[sb_model_node(formation->model, node)->mesh]);
    sb_box box = SB_BOX_EMPTY;
    sb_affine place = place_of(rigger, node, rigger->shop->rest);
    sb_box_add_box(&box, sb_box_is_empty(&own) ? &(sb_box){0} : &own, &place);
    return box;
}

sb_vec3 sb_mz_pivot_of(const sb_mz_rigger *rigger, uint32_t node, const sb_screw *motion) {
    sb_box box = sb_mz_box_of(rigger, node);
    sb_vec3 middle = sb_lerp(box.min, box.max, 0.5);
    return motion->angle_rad > 0 ? sb_add(motion->pivot, sb_scale(motion->axis, sb_dot(middle, motion->axis))) : middle;
}

// ---- Holders

sb_affine sb_mz_frame_along(int own, sb_vec3 direction, sb_vec3 origin) {
    sb_vec3 first = sb_unit_or(direction, (sb_vec3){0, 0, 1});
    sb_vec3 aside = fabs(first.y) < 0.9 ? (sb_vec3){0, 1, 0} : (sb_vec3){0, 0, 1};
    sb_vec3 third = sb_unit_or(sb_cross(first, aside), aside), axes[3];
    axes[own] = first;
    axes[(own + 1) % 3] = sb_cross(third, first);
    axes[(own + 2) % 3] = third;
    return (sb_affine){axes[0], axes[1], axes[2], origin};
}

static sb_affine within(const sb_mz_rigger *rigger, uint32_t holder, const sb_affine *frame) {
    sb_affine back = SB_AFFINE_IDENTITY;
    if (holder != SB_NONE)
        sb_affine_invert(&rigger->frames.at[holder], &back);
    return sb_affine_mul(&back, frame);
}

uint32_t sb_mz_holder(sb_mz_rigger *rigger, const char *name, uint32_t parent, sb_affine frame) {
    uint32_t *known = sb_map_slot(&rigger->holders, sb_str_of(name));
    if (*known != SB_NONE)
        return *known;
    sb_mz_submodel holder = sb_mz_submodel_default();
    holder.name = name;
    holder.parent = parent;
    holder.anim = SB_MZ_ANIM_TRUE;
    holder.matrix = within(rigger, parent, &frame);
    *known = sb_mz_submodel_add(&rigger->writer.submodels, holder);
    while (rigger->frames.count <= *known)
        SB_PUSH(rigger->arena, &rigger->frames, frame);
    return *known;
}

// ---- Meshes

void sb_mz_keep(sb_mz_rigger *rigger, uint32_t node, sb_channel_kind kind) {
    uint8_t *kept = rigger->shop->kept;
    for (; node != SB_NONE && !(kept[node] >> kind & 1); node = sb_model_parent(rigger->shop->ranged, node))
        kept[node] |= (uint8_t)(1U << kind);
}

static sb_mz_submodel leaf_for(const sb_mz_workshop *shop, uint32_t node) {
    sb_mz_submodel leaf = sb_mz_submodel_default();
    leaf.anim = sb_model_node(shop->ranged, node)->facing ? SB_MZ_ANIM_BILLBOARD : SB_MZ_ANIM_FALSE;
    leaf.min_m = shop->ranges[node].min_m;
    leaf.max_m = shop->ranges[node].max_m;
    return leaf;
}

static void glow_by_night(sb_mz_rigger *rigger, sb_mz_piece *piece) {
    const sb_mz_workshop *shop = rigger->shop;
    if (shop->by_night[piece->node].emission <= shop->rest[piece->node].emission)
        return;
    sb_mz_attributes attributes = sb_mz_attributes_of(sb_model_node(shop->ranged, piece->node));
    piece->emission = shop->by_night[piece->node].emission;
    piece->threshold = attributes.has_self_illum ? attributes.self_illum : USUAL_DUSK;
    sb_mz_keep(rigger, piece->node, SB_AFFECTS_MATERIAL);
}

void sb_mz_hang(sb_mz_rigger *rigger, uint32_t node, const sb_pose *poses, uint32_t holder, const sb_mesh *piece) {
    const sb_pose *pose = &poses[node];
    sb_mz_submodel leaf = leaf_for(rigger->shop, node);
    if (!pose->visible || !sb_affine_is_bounded(&pose->world) || leaf.min_m >= leaf.max_m)
        return;
    sb_affine place = place_of(rigger, node, poses);
    sb_mz_piece drawn = {.node = node,
                         .tail = within(rigger, holder, &place),
                         .emission = pose->emission,
                         .threshold = SB_MZ_ALWAYS,
                         .mesh = piece,
                         .reversed = pose->reversed};
    if (leaf.anim == SB_MZ_ANIM_BILLBOARD) {
        leaf.matrix = sb_mz_rigid(&drawn.tail);
        drawn.tail = SB_AFFINE_IDENTITY;
    }
    leaf.name = sb_mz_claim_name(&rigger->writer, sb_model_node(rigger->shop->ranged, node)->name);
    leaf.parent = holder;
    drawn.submodel = sb_mz_submodel_add(&rigger->writer.submodels, leaf);
    memcpy(drawn.color, pose->color, sizeof drawn.color);
    memcpy(drawn.uv_offset, pose->uv_offset, sizeof drawn.uv_offset);
    glow_by_night(rigger, &drawn);
    sb_mz_write_mesh(&rigger->writer, &drawn);
}

void sb_mz_hang_lamp(sb_mz_rigger *rigger, uint32_t node, const sb_pose *on, const sb_pose *off, uint32_t parent,
                     const char *name) {
    for (int lit = 0; lit < 2; lit++) {
        const sb_pose *poses = lit ? on : off;
        const char *half = sb_sprintf(rigger->arena, "%s_%s", name, lit ? "on" : "off");
        if (poses[node].visible)
            sb_mz_hang(rigger, node, poses, sb_mz_holder(rigger, half, parent, SB_MZ_UPRIGHT), NULL);
    }
    sb_mz_keep(rigger, node, SB_AFFECTS_VISIBILITY);
    sb_mz_keep(rigger, node, SB_AFFECTS_MATERIAL);
}

// ---- The model

sb_mz_rigger sb_mz_rigger_begin(sb_mz_workshop *shop, const sb_vehicle *vehicle, bool is_turned, bool of_cab) {
    sb_arena *arena = sb_arena_child(shop->exporter->arena);
    double way = is_turned ? -1 : 1;
    sb_mz_rigger rigger = {
        .shop = shop,
        .vehicle = vehicle,
        .arena = arena,
        .writer = sb_mz_writer_for(shop->exporter, arena, shop->formation.model, shop->layout, &shop->textures),
        .from_model = {{way, 0, 0}, {0, 1, 0}, {0, 0, way}, {0, 0, -way * vehicle->middle_m}},
        .holders.arena = arena,
    };
    SB_EACH (const uint32_t, node, vehicle->nodes) {
        sb_vehicle_part part = shop->formation.members[*node].part;
        if (sb_model_node(shop->ranged, *node)->mesh != SB_NONE &&
            (of_cab ? part == SB_PART_CAB : part <= SB_PART_COUPLER))
            SB_PUSH(arena, &rigger.nodes, *node);
    }
    sb_mz_holder(&rigger, "root", SB_NONE, SB_MZ_UPRIGHT);
    return rigger;
}

// Each submodel is a draw call, and the simulator walks siblings by recursion. Returns the submodel of `merged` that
// `part` could be drawn with, or NULL if it must stand alone. Blended ones are sorted by their distance.
static uint32_t *partner_of(sb_map *looks, const sb_mz_submodel *part) {
    if (part->type != SB_MZ_MESH || part->primitive != SB_TRIANGLES || part->pass == SB_MZ_BLENDED || part->anim)
        return NULL;
    const sb_vec3 a = part->ambient, d = part->diffuse, s = part->specular;
    const double numbers[] = {
        part->parent, part->min_m, part->max_m, part->self_illum, part->skin, part->pass, a.x, a.y, a.z, d.x, d.y, d.z,
        s.x,          s.y,         s.z};
    sb_writer key = {.arena = looks->arena};
    sb_put(&key, numbers, sizeof numbers);
    sb_put_text(&key, part->map ? part->map : "");
    return sb_map_slot(looks, sb_str_of_bytes(key.bytes));
}

// A mesh's further materials become its siblings. Every name but a holder's gets an ending that means nothing to the
// simulator.
static sb_mz_submodels merged_model(sb_mz_rigger *rigger) {
    sb_arena *arena = rigger->arena;
    const sb_mz_submodel *list = rigger->writer.submodels.list.at;
    uint32_t count = rigger->writer.submodels.list.count, *places = SB_NEW(arena, uint32_t, count);
    sb_mz_submodels merged = sb_mz_submodels_new(arena);
    sb_map looks = {.arena = arena};
    for (uint32_t i = 0; i < count; i++) {
        sb_mz_submodel part = list[i];
        if (part.parent != SB_NONE && list[part.parent].anim == SB_MZ_ANIM_FALSE) {
            part.min_m = list[part.parent].min_m;
            part.parent = list[part.parent].parent;
        }
        if (part.anim == SB_MZ_ANIM_FALSE && part.type == SB_MZ_MESH && !part.mesh.indices.count)
            continue;
        part.parent = part.parent == SB_NONE ? SB_NONE : places[part.parent];
        part.name = part.anim == SB_MZ_ANIM_TRUE ? part.name : sb_sprintf(arena, "%s_mesh", part.name);
        uint32_t *partner = partner_of(&looks, &part);
        if (partner && *partner != SB_NONE) {
            sb_mesh *whole = &merged.list.at[*partner].mesh;
            SB_EACH (const uint32_t, index, part.mesh.indices)
                SB_PUSH(arena, &whole->indices, whole->vertices.count + *index);
            SB_EACH (const sb_vertex, vertex, part.mesh.vertices)
                SB_PUSH(arena, &whole->vertices, *vertex);
            continue;
        }
        places[i] = sb_mz_submodel_add(&merged, part);
        if (partner)
            *partner = places[i];
    }
    return merged;
}

sb_bytes sb_mz_rigger_finish(sb_mz_rigger *rigger) {
    sb_mz_write_textures(&rigger->writer);
    sb_mz_submodels merged = merged_model(rigger);
    sb_bytes text = sb_mz_t3d_bytes(rigger->arena, &merged);
    SB_HAND_OVER(rigger->shop->exporter->arena, &text);
    sb_arena_free(rigger->arena);
    return text;
}
