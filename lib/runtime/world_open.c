// Opens a world: the model of its residents and prototypes, with every mesh, image and cell left in the package.
#include "private/world.h"
#include "scene/roles.h"

static sb_asset *main_asset(const sb_scene *scene) {
    return &scene->assets.at[scene->entries.at[0].asset];
}

static bool read_resident_blobs(sb_world *world, sb_stored_world *stored, sb_diags *diags) {
    sb_stored_world wanted = *stored;
    wanted.scene.meshes.count = wanted.scene.images.count = wanted.cells.count = wanted.stand_ins.count = 0;
    wanted.site_nodes = wanted.site_placements = (sb_indices){0};
    bool done = sb_package_read_blobs(world->arena, world->package, &sb_stored_world_schema, &wanted, diags);
    stored->sights = wanted.sights;
    stored->resident_nodes = wanted.resident_nodes;
    stored->ids = wanted.ids;
    return done;
}

// A host draws night images by this input, so it is there even if no formula reads it.
static void offer_darkness(sb_arena *arena, sb_asset *asset) {
    SB_EACH (const sb_signal, signal, asset->signals)
        if (signal->role == SB_ROLE_DARKNESS)
            return;
    const char *name = sb_role_name(arena, SB_ROLE_DARKNESS, "");
    SB_PUSH(arena, &asset->signals, (sb_signal){.name = name, .role = SB_ROLE_DARKNESS, .max = 1, .family = SB_NONE});
}

// The rest of a mesh is validated when it is loaded.
static bool set_meshes_aside(sb_world *world, sb_diags *diags) {
    sb_scene *scene = world->scene;
    world->first_stand_in = scene->meshes.count;
    SB_EACH (const sb_stand_in, stand_in, world->stored->stand_ins)
        SB_PUSH(world->arena, &scene->meshes, stand_in->mesh);
    world->stored_meshes = sb_clone(world->arena, scene->meshes.at, scene->meshes.count, sizeof(sb_mesh));
    SB_EACH (sb_mesh, mesh, scene->meshes) {
        SB_EACH (const sb_part, part, mesh->parts)
            if (part->material >= scene->materials.count)
                return sb_package_damaged(world->package, diags, "a part of a mesh has no material");
        *mesh = (sb_mesh){.name = mesh->name};
    }
    return true;
}

static void set_images_aside(sb_world *world) {
    sb_scene *scene = world->scene;
    world->stored_images = sb_clone(world->arena, scene->images.at, scene->images.count, sizeof(sb_image));
    SB_EACH (sb_image, image, scene->images)
        image->data = (sb_bytes){0};
}

static bool read_scene(sb_world *world, uint32_t asset, sb_diags *diags) {
    sb_stored_world *stored = sb_package_record(world->arena, world->package, asset, diags);
    if (!stored || !read_resident_blobs(world, stored, diags))
        return false;
    world->stored = stored;
    world->scene = &stored->scene;
    if (stored->cells.count)
        sb_stored_world_compact(stored);
    if (!set_meshes_aside(world, diags) || !sb_package_accept_but_machines(world->package, world->scene, diags))
        return false;
    set_images_aside(world);
    offer_darkness(world->arena, main_asset(world->scene));
    return sb_package_unpack_machines(world->package, world->scene, diags);
}

static void describe_prototype(const sb_model *model, uint32_t id, sb_prototype *prototype) {
    const sb_asset_instance *placed = &model->placed.at[id];
    const sb_asset *asset = placed->compiled->asset;
    prototype->is_driven |= asset->drivers.count != 0;
    SB_EACH (const sb_node, node, asset->nodes)
        prototype->most_draws += node->mesh != SB_NONE;
    for (uint32_t i = 0; i < asset->placements.count; i++)
        describe_prototype(model, placed->first_child + i, prototype);
}

static void list_prototypes(sb_world *world) {
    sb_prototype *prototypes = SB_NEW(world->arena, sb_prototype, world->stored->prototypes.count);
    for (uint32_t i = 0; i < world->stored->prototypes.count; i++) {
        prototypes[i] = (sb_prototype){.id = world->model->cells->first_prototype + i};
        describe_prototype(world->model, prototypes[i].id, &prototypes[i]);
    }
    world->prototypes = prototypes;
    world->prototype_states = SB_NEW(world->arena, sb_prototype_state, world->stored->prototypes.count);
    world->last_values = SB_NEW(world->arena, double, world->model->driver_count);
    world->hidden_node = main_asset(world->scene)->nodes.count - 1;
}

static bool make_model(sb_world *world, sb_diags *diags) {
    const sb_stored_world *stored = world->stored;
    uint32_t root = world->scene->entries.at[0].asset;
    sb_model *model = world->model =
        stored->cells.count ? sb_model_with_cells(world->arena, world->scene, root, stored->prototypes.count, diags)
                            : sb_model_new(world->arena, world->scene, root, diags);
    if (!model)
        return false;
    for (uint32_t id = 0; id < SB_MIN(model->placed.count, stored->ids.count); id++)
        model->placed.at[id].seed_offset = stored->ids.at[id];
    list_prototypes(world);
    return true;
}

static void list_stand_ins(sb_world *world) {
    uint32_t *of = SB_NEW(world->arena, uint32_t, world->stored->cells.count);
    for (uint32_t c = 0; c < world->stored->cells.count; c++)
        of[c] = SB_NONE;
    for (uint32_t i = 0; i < world->stored->stand_ins.count; i++)
        of[world->stored->stand_ins.at[i].cell] = i;
    world->stand_in_of = of;
}

static void list_pieces(sb_world *world) {
    uint32_t cells = world->stored->cells.count, *first = world->first_numbers;
    first[SB_PIECE_MESH] = cells;
    first[SB_PIECE_IMAGE] = first[SB_PIECE_MESH] + world->scene->meshes.count;
    uint32_t count = first[SB_PIECE_IMAGE + 1] = first[SB_PIECE_IMAGE] + world->scene->images.count;
    world->pieces = SB_NEW(world->arena, sb_piece_state, count);
    SB_RESERVE(world->arena, &world->loaded, count);
    SB_RESERVE(world->arena, &world->missing, count);
    SB_RESERVE(world->arena, &world->seen, cells);
    world->tree = sb_cell_tree_of(world->arena, world->stored->sights.at, cells);
    list_stand_ins(world);
    sb_gather_residents(world);
}

typedef struct opening {
    sb_arena *arena;
    const sb_package *package;
    uint32_t asset;
    sb_diags *diags;
    sb_world *world;
} opening;

static bool open_world(void *context) {
    opening *o = context;
    sb_world *world = o->world = SB_NEW(o->arena, sb_world, 1);
    *world = (sb_world){.arena = o->arena, .package = o->package, .pixel_rad = SB_PIXEL_RAD};
    if (!read_scene(world, o->asset, o->diags) || !make_model(world, o->diags))
        return false;
    list_pieces(world);
    world->instance = sb_alloc_raw(o->arena, sb_instance_size(world->model), 1);
    return true;
}

sb_world *sb_world_open(const sb_package *package, uint32_t asset, uint64_t seed, sb_diags *diags) {
    opening o = {.arena = sb_arena_new(), .package = package, .asset = asset, .diags = diags};
    if (!sb_guard(o.arena, diags, package->name, open_world, &o)) {
        sb_arena_free(o.arena);
        return NULL;
    }
    sb_world_restart(o.world, seed);
    return o.world;
}

void sb_world_close(sb_world *world) {
    if (world)
        sb_arena_free(world->arena);
}

void sb_world_restart(sb_world *world, uint64_t seed) {
    sb_instance_init(world->instance, world->model, seed);
}

const sb_model *sb_world_model(const sb_world *world) {
    return world->model;
}

sb_instance *sb_world_instance(sb_world *world) {
    return world->instance;
}

sb_box sb_world_extent(const sb_world *world) {
    return world->tree.count ? world->tree.at->sight.origins : SB_BOX_EMPTY;
}
