#include "sample/still.h"

#include "builder/builder.h"
#include "builder/mesh.h"
#include "builder/vertices.h"

// Everything that can make two draws of one mesh differ, apart from where they stand.
typedef struct look {
    float color[4], emission, uv_offset[2];
    uint32_t inside_out;
    uint32_t mesh;
    uint32_t deformer; // the node, if it changes the mesh's shape; otherwise SB_NONE
} look;

typedef struct freezer {
    sb_instance *instance;
    const sb_model *model;
    sb_scene *scene; // begins with all that the model's scene shares
    sb_map meshes, materials;
    sb_writer key;
} freezer;

static uint32_t frozen_material(freezer *f, uint32_t index, const look *how) {
    sb_material material = f->scene->materials.at[index];
    struct {
        float color[4], emissive[3];
        uint32_t material;
    } key = {.material = index};
    for (size_t i = 0; i < 4; i++)
        key.color[i] = SB_MIN(material.color[i] * how->color[i], 1);
    for (size_t i = 0; i < 3; i++)
        key.emissive[i] = SB_MIN(material.emissive[i] * how->emission, 1);

    bool changed = false;
    for (size_t i = 0; i < 4; i++)
        changed |= key.color[i] != material.color[i] || (i < 3 && key.emissive[i] != material.emissive[i]);
    uint32_t *copy = changed ? sb_map_slot(&f->materials, SB_KEY(key)) : &index;
    if (*copy == SB_NONE) {
        if (how->color[3] < 1 && material.alpha_mode != SB_ALPHA_ADD)
            material.alpha_mode = SB_ALPHA_BLEND;
        memcpy(material.color, key.color, sizeof key.color);
        memcpy(material.emissive, key.emissive, sizeof key.emissive);
        *copy = SB_PUSH(f->scene->arena, &f->scene->materials, material);
    }
    return *copy;
}

static uint32_t add_variant(freezer *f, const look *how, const uint32_t *materials) {
    sb_arena *arena = f->scene->arena;
    sb_mesh mesh = sb_mesh_borrow(arena, &f->scene->meshes.at[how->mesh]);
    if (how->deformer != SB_NONE) {
        SB_UNSHARE(arena, &mesh.vertices);
        sb_instance_deform(f->instance, how->deformer, mesh.vertices.at);
    }
    if (sb_mesh_deforms(&mesh))
        sb_mesh_drop_deformation(&mesh);
    for (uint32_t i = 0; i < mesh.parts.count; i++)
        mesh.parts.at[i].material = materials[i];
    if (how->uv_offset[0] != 0 || how->uv_offset[1] != 0) {
        SB_UNSHARE(arena, &mesh.vertices);
        SB_EACH (sb_vertex, vertex, mesh.vertices) {
            vertex->uv[0] += how->uv_offset[0];
            vertex->uv[1] += how->uv_offset[1];
        }
    }
    if (how->inside_out) {
        SB_UNSHARE(arena, &mesh.indices);
        sb_mesh_reverse(&mesh);
    }
    return SB_PUSH(arena, &f->scene->meshes, mesh);
}

static uint32_t frozen_mesh(freezer *f, const sb_draw *draw) {
    const sb_pose *pose = draw->pose;
    look how = {
        .emission = pose->emission,
        .inside_out = !pose->reversed && sb_affine_determinant(&pose->world) < 0,
        .mesh = draw->mesh,
        .deformer = sb_model_deforms(f->model, draw->node) ? draw->node : SB_NONE,
    };
    memcpy(how.color, pose->color, sizeof how.color);
    memcpy(how.uv_offset, pose->uv_offset, sizeof how.uv_offset);

    // The key is the look, and then the material of each part.
    f->key.bytes.count = 0;
    sb_put(&f->key, &how, sizeof how);
    SB_EACH (const sb_part, part, sb_model_scene(f->model)->meshes.at[draw->mesh].parts)
        sb_put_u32(&f->key, frozen_material(f, sb_draw_material(f->model, draw, part), &how));
    uint32_t *variant = sb_map_slot(&f->meshes, sb_str_of_bytes(f->key.bytes));
    if (*variant == SB_NONE)
        *variant = add_variant(f, &how, (const uint32_t *)(f->key.bytes.at + sizeof how));
    return *variant;
}

// Returns, for each of the model's nodes, the still's or SB_NONE.
static const uint32_t *freeze_nodes(freezer *f, sb_builder *builder) {
    uint32_t *copies = SB_NEW(builder->arena, uint32_t, sb_model_node_count(f->model));
    for (sb_placed_node at = {0}; sb_model_next_node(f->model, &at);) {
        const sb_pose *pose = sb_instance_pose(f->instance, at.id);
        copies[at.id] = SB_NONE;
        if (!pose->visible || !sb_affine_is_bounded(&pose->world)) // a mesh at infinity is not visible either
            continue;
        copies[at.id] = sb_add_node(builder, at.node->name, at.parent == SB_NONE ? SB_NONE : copies[at.parent]);
        sb_node *copy = &builder->asset.nodes.at[copies[at.id]];
        copy->rest = sb_instance_local(f->instance, at.id);
        copy->facing = at.node->facing;
        if (!at.owner.placement)
            copy->lamps = at.node->lamps;
    }
    for (sb_draw draw = {0}; sb_instance_next_draw(f->instance, &draw);)
        if (copies[draw.node] != SB_NONE)
            builder->asset.nodes.at[copies[draw.node]].mesh = frozen_mesh(f, &draw);
    return copies;
}

sb_scene *sb_scene_still(sb_arena *parent, sb_instance *instance) {
    const sb_model *model = sb_instance_model(instance);
    const sb_asset *source = sb_model_asset(model);
    sb_scene *scene = sb_scene_new(parent);
    scene->meshes = sb_model_scene(model)->meshes;
    scene->materials = sb_model_scene(model)->materials;
    scene->images = sb_model_scene(model)->images;
    scene->meshes.capacity = scene->materials.capacity = scene->images.capacity = 0;

    sb_arena *arena = scene->arena;
    freezer f = {instance, model, scene, {.arena = arena}, {.arena = arena}, {.arena = arena}};
    sb_builder builder = sb_builder_begin(scene, source->name);
    const uint32_t *copies = freeze_nodes(&f, &builder);
    for (sb_placed_asset placed = {0}; sb_model_next_asset(model, &placed);)
        SB_EACH (const sb_view, view, placed.asset->views)
            if (copies[sb_node_id(&placed, view->node)] != SB_NONE) {
                sb_view copy = *view;
                copy.node = copies[sb_node_id(&placed, view->node)];
                SB_PUSH(arena, &builder.asset.views, copy);
            }
    const sb_ambience *world = sb_instance_ambience(instance);
    if (world) {
        SB_PUSH(arena, &builder.asset.worlds, *world);
        builder.asset.worlds.at[0].signal = SB_NONE;
    }
    builder.asset.interior = source->interior;
    builder.asset.clock_s = sb_instance_time(instance);
    SB_PUSH(arena, &scene->entries, (sb_entry){sb_model_scene(model)->entries.at[0].name, sb_builder_finish(&builder)});
    sb_scene_prune(scene);
    return scene;
}
