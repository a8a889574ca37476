// What deforms a node's mesh: the joints of its skin, and the weights of its morph targets.
#include "formats/gltf/samplers.h"

#include "builder/formula_build.h"
#include "scene/streams.h"

// ---- Morph targets

// One target's keys, out of those for all of them.
static gltf_tracks tracks_of_target(sb_arena *arena, const gltf_node *node, uint32_t target) {
    gltf_tracks own = {0};
    SB_EACH (const gltf_track, track, node->tracks) {
        uint64_t rows = (uint64_t)track->times->count * (track->interpolation == SB_CUBIC ? 3 : 1);
        uint32_t count = (uint32_t)(track->values->count / rows);
        if (track->property != GLTF_WEIGHTS || target >= count)
            continue;
        gltf_array column = *track->values;
        column.data += target * column.stride;
        column.stride *= count;
        column.count /= count;
        gltf_track picked = *track;
        picked.values = sb_clone(arena, &column, 1, sizeof column);
        SB_PUSH(arena, &own, picked);
    }
    return own;
}

static bool has_morph_driver(const sb_asset *asset, uint32_t node) {
    for (uint32_t d = asset->drivers.count; d-- && asset->drivers.at[d].node == node;) // its own were added last
        if (asset->drivers.at[d].channel == SB_CHANNEL_MORPH)
            return true;
    return false;
}

static void add_morph_drivers(gltf_reader *r, sb_builder *builder, const gltf_node *node, uint32_t holder) {
    const sb_datum *weights = sb_datum_get(node->json, "weights");
    weights = weights ? weights : sb_datum_get(sb_gltf_item(r, "meshes", sb_datum_get(node->json, "mesh")), "weights");
    const sb_mesh *mesh = &r->scene->meshes.at[builder->asset.nodes.at[holder].mesh];
    for (uint32_t t = 0; sb_mesh_stream(mesh, SB_ATTRIBUTE_MORPH_POSITION, t) && sb_gltf_afford_keys(r, 1); t++) {
        sb_arena *arena = sb_arena_child(r->arena);
        gltf_tracks tracks = tracks_of_target(arena, node, t);
        gltf_samplers all = sb_gltf_load_samplers(r, arena, &tracks, GLTF_WEIGHTS);
        double rest = sb_gltf_number(sb_datum_item(weights, t), 0);
        if (sb_gltf_varies(&all, 0, rest))
            sb_add_driver(builder, holder, SB_CHANNEL_MORPH, (sb_vec3){.x = t},
                          sb_gltf_component_formula(r, builder, &all, 0, 0));
        else if (rest != 0)
            sb_add_driver(builder, holder, SB_CHANNEL_MORPH, (sb_vec3){.x = t},
                          sb_formula_number(builder->arena, rest));
        sb_arena_free(arena);
    }
}

void sb_gltf_deform(gltf_reader *r, gltf_assembly *a, const gltf_node *node, uint32_t holder) {
    uint32_t mesh = a->builder.asset.nodes.at[holder].mesh;
    if (mesh == SB_NONE || !sb_mesh_deforms(&r->scene->meshes.at[mesh]))
        return;
    if (!has_morph_driver(&a->builder.asset, holder)) // as it has if our extras describe it
        add_morph_drivers(r, &a->builder, node, holder);
    if (sb_mesh_stream(&r->scene->meshes.at[mesh], SB_ATTRIBUTE_JOINTS, 0))
        SB_PUSH(r->arena, &a->skinned, (gltf_skinned){.source = node, .holder = holder});
}

// ---- Skins

// A joint that is no part of the asset stays where the file has it.
static uint32_t node_for_joint(gltf_reader *r, gltf_assembly *a, const sb_datum *joint, uint32_t holder) {
    uint32_t index = sb_gltf_index(joint);
    if (!sb_gltf_item(r, "nodes", joint))
        return holder;
    uint32_t *known = sb_map_slot(&a->nodes_read, SB_KEY(index));
    if (*known == SB_NONE) {
        *known = sb_add_node(&a->builder, sb_gltf_name(r, r->nodes.at[index].json, "node", index), SB_NONE);
        a->builder.asset.nodes.at[*known].rest = r->nodes.at[index].world;
    }
    return *known;
}

static bool uses_joint(const sb_mesh *mesh, uint32_t joint) {
    SB_EACH (const float, value, sb_mesh_stream(mesh, SB_ATTRIBUTE_JOINTS, 0)->values)
        if (*value == (float)joint)
            return true;
    return false;
}

static void bind(gltf_reader *r, gltf_assembly *a, const gltf_skinned *skinned) {
    const sb_datum *skin = sb_gltf_item(r, "skins", sb_datum_get(skinned->source->json, "skin"));
    const sb_datum *joints = sb_datum_get(skin, "joints");
    const gltf_array *binds = sb_gltf_array(r, sb_datum_get(skin, "inverseBindMatrices"));
    uint32_t count = sb_gltf_joint_count(skin);
    for (uint32_t j = 0; j < count && sb_gltf_afford(r, sizeof(sb_joint) / 12); j++) {
        sb_joint joint = {.node = node_for_joint(r, a, sb_datum_item(joints, j), skinned->holder),
                          .inverse_bind = SB_AFFINE_IDENTITY};
        if (binds && binds->width == 16 && j < binds->count) {
            double numbers[16];
            sb_gltf_element(binds, j, numbers);
            joint.inverse_bind = gltf_affine(numbers);
        }
        SB_PUSH(a->builder.arena, &a->builder.asset.nodes.at[skinned->holder].joints, joint);
    }
    sb_node *node = &a->builder.asset.nodes.at[skinned->holder];
    if (node->mesh != SB_NONE && sb_mesh_stream(&r->scene->meshes.at[node->mesh], SB_ATTRIBUTE_JOINTS, 0) &&
        uses_joint(&r->scene->meshes.at[node->mesh], count))
        SB_PUSH(a->builder.arena, &node->joints,
                (sb_joint){.node = skinned->holder, .inverse_bind = SB_AFFINE_IDENTITY});
}

void sb_gltf_bind_skins(gltf_reader *r, gltf_assembly *a) {
    SB_EACH (const gltf_skinned, skinned, a->skinned)
        bind(r, a, skinned);
}
