// From a package's chunks to an asset's scene, and to its model.
#include "private/model.h"
#include "private/package.h"
#include "scene/stored.h"

// ---- Records and their blobs

typedef struct chunk_lender {
    sb_blob_store store;
    const sb_chunks *chunks;
} chunk_lender;

static bool lend_chunk(sb_blob_store *store, uint64_t number, sb_bytes *bytes) {
    const sb_chunks *chunks = ((chunk_lender *)store)->chunks;
    if (number >= chunks->count || !sb_chunk_is(&chunks->at[number], SB_TAG_BLOB))
        return false;
    *bytes = sb_bytes_of(&chunks->at[number], chunks->at[number].size);
    return true;
}

static bool accept_world(const sb_package *package, const sb_stored_world *world, sb_diags *diags) {
    uint64_t bytes = 0;
    SB_EACH (const sb_stored_cell, cell, world->cells)
        bytes += cell->sites.count;
    if (bytes > SB_LIMIT_INSTANCE_BYTES)
        return sb_package_decoded(package, diags, SB_DECODED_TOO_LARGE);
    if (world->site_nodes.count > SB_LIMIT_NODES)
        return SB_REPORT_LIMIT(diags, sb_in_file(package->name), SB_LIMIT_NODES, "nodes in cells");
    const char *problem = sb_stored_world_problem(world);
    return !problem || sb_package_damaged(package, diags, problem);
}

sb_stored_world *sb_package_record(sb_arena *arena, const sb_package *package, uint32_t asset, sb_diags *diags) {
    if (asset >= package->listing.entries.count) {
        sb_fail(diags, SB_DIAG_UNKNOWN_NAME, sb_in_file(package->name), "the package has no such asset");
        return NULL;
    }
    uint32_t number = package->listing.entries.at[asset].asset;
    const sb_schema *schema = sb_asset_chunk_schema(&package->chunks.at[number]);
    sb_stored_world *world = SB_NEW(arena, sb_stored_world, 1);
    world->scene.arena = arena;
    sb_arena *scratch = sb_arena_child(arena);
    chunk_lender lender = {.store.get = lend_chunk, .chunks = &package->chunks};
    sb_bytes bytes;
    bool done = sb_package_read(scratch, package, number, &bytes, diags) &&
                sb_package_decoded(package, diags, sb_decode(arena, bytes, schema, world, &lender.store));
    sb_arena_free(scratch);
    return done && (schema != &sb_stored_world_schema || accept_world(package, world, diags)) ? world : NULL;
}

// Each blob is unpacked once, however many meshes or images share it.
typedef struct blob_reader {
    sb_arena *arena;
    const sb_package *package;
    sb_diags *diags;
    sb_map known;
    SB_ARRAY(sb_bytes) blobs;
    bool failed;
} blob_reader;

static void read_blob(void *context, const sb_field *field, void *record) {
    if (field->shape != SB_SHAPE_BLOB)
        return;
    blob_reader *r = context;
    sb_any_array items = sb_field_items(field, record);
    if (!items.at)
        return;
    uint32_t number = (uint32_t)((const sb_chunk *)(void *)items.at - r->package->chunks.at);
    uint32_t *known = sb_map_slot(&r->known, SB_KEY(number));
    if (*known == SB_NONE) {
        sb_bytes bytes = {0};
        r->failed |= !sb_package_read(r->arena, r->package, number, &bytes, r->diags);
        *known = SB_PUSH(r->known.arena, &r->blobs, bytes);
    }
    items.at = (char *)r->blobs.at[*known].at;
    memcpy((char *)record + field->offset, &items, sizeof items);
}

bool sb_package_read_blobs(sb_arena *arena, const sb_package *package, const sb_schema *schema, void *record,
                           sb_diags *diags) {
    blob_reader r = {.arena = arena, .package = package, .diags = diags, .known.arena = sb_arena_child(arena)};
    sb_visit_fields(schema, record, read_blob, &r);
    sb_arena_free(r.known.arena);
    return !r.failed;
}

bool sb_package_read_cell(sb_arena *arena, const sb_package *package, sb_stored_cell cell, sb_stored_sites *sites,
                          sb_diags *diags) {
    sb_arena *scratch = sb_arena_child(arena);
    bool done = sb_package_read_blobs(scratch, package, &sb_stored_cell_schema, &cell, diags) &&
                sb_package_decoded(package, diags, sb_decode(arena, cell.sites, &sb_stored_sites_schema, sites, NULL));
    sb_arena_free(scratch);
    return done && (sites->sites.count <= SB_CELL_SITES || sb_package_damaged(package, diags, "a cell is too full"));
}

bool sb_package_read_mesh(sb_arena *arena, const sb_package *package, const sb_scene *scene, sb_mesh *mesh,
                          sb_diags *diags) {
    SB_UNSHARE(arena, &mesh->streams);
    if (!sb_package_read_blobs(arena, package, &sb_mesh_schema, mesh, diags))
        return false;
    const char *problem = sb_mesh_problem(scene, mesh);
    return !problem || sb_package_damaged(package, diags, sb_sprintf(arena, "a mesh is unsound: %s", problem));
}

// ---- The whole asset

static bool report_problem(const sb_package *package, sb_problem problem, sb_diags *diags) {
    if (problem.code != SB_UNKNOWN_MACHINE)
        return sb_package_damaged(package, diags, problem.text);
#ifndef SB_WITH_LUA
    if (problem.machine->kind && strcmp(problem.machine->kind, "states") == 0)
        return sb_fail(diags, SB_DIAG_UNSUPPORTED, sb_in_file(package->name),
                       "the asset has a Homeworld script, and this build has no Lua; build with -DSIMBAKE_LUA=ON");
#endif
    return sb_package_too_new(package, diags, problem.text);
}

static bool complete_and_check(const sb_package *package, sb_scene *scene, sb_machine_checker *check_machine,
                               sb_diags *diags) {
    SB_EACH (sb_asset, asset, scene->assets)
        sb_asset_from_stored(scene->arena, asset);
    sb_problem problem = sb_scene_check(scene->arena, scene, check_machine);
    return problem.code == SB_VALID || report_problem(package, problem, diags);
}

bool sb_package_accept_but_machines(const sb_package *package, sb_scene *scene, sb_diags *diags) {
    return complete_and_check(package, scene, NULL, diags);
}

bool sb_package_unpack_machines(const sb_package *package, sb_scene *scene, sb_diags *diags) {
    SB_EACH (sb_asset, asset, scene->assets) {
        SB_EACH (sb_machine, machine, asset->machines) {
            sb_problem problem;
            if (!(machine->unpacked = sb_machine_unpack(scene->arena, machine, asset, &problem)))
                return report_problem(package, problem, diags);
        }
    }
    return true;
}

static bool join_cells(const sb_package *package, sb_stored_world *world, sb_diags *diags) {
    sb_arena *arena = world->scene.arena;
    sb_stored_world numbers = *world;
    numbers.scene = (sb_scene){0};
    numbers.cells.count = numbers.stand_ins.count = 0;
    if (!sb_package_read_blobs(arena, package, &sb_stored_world_schema, &numbers, diags))
        return false;
    world->site_nodes = numbers.site_nodes;
    world->site_placements = numbers.site_placements;
    sb_world_joiner *joiner = sb_stored_world_begin_join(world);
    for (uint32_t c = 0; c < world->cells.count; c++) {
        sb_stored_sites sites;
        if (!sb_package_read_cell(arena, package, world->cells.at[c], &sites, diags))
            return false;
        if (!sb_stored_world_join(joiner, &sites))
            break;
    }
    return sb_stored_world_end_join(joiner) ||
           sb_package_damaged(package, diags, "a world's cells do not fit its nodes");
}

// The whole asset has no use for them, but one that loads must also open as a world.
static bool check_stand_ins(const sb_package *package, const sb_stored_world *world, sb_diags *diags) {
    bool sound = true;
    for (uint32_t i = 0; sound && i < world->stand_ins.count; i++) {
        sb_arena *scratch = sb_arena_child(world->scene.arena);
        sb_mesh mesh = world->stand_ins.at[i].mesh;
        sound = sb_package_read_mesh(scratch, package, &world->scene, &mesh, diags);
        sb_arena_free(scratch);
    }
    return sound;
}

static sb_stored_world *unpack(sb_arena *arena, const sb_package *package, uint32_t asset, sb_diags *diags) {
    sb_stored_world *world = sb_package_record(arena, package, asset, diags);
    bool done = world && sb_package_read_blobs(arena, package, &sb_scene_schema, &world->scene, diags) &&
                (!world->cells.count || join_cells(package, world, diags)) &&
                complete_and_check(package, &world->scene, sb_machine_check, diags) &&
                check_stand_ins(package, world, diags);
    return done ? world : NULL;
}

sb_scene *sb_package_unpack(sb_arena *arena, const sb_package *package, uint32_t asset, sb_diags *diags) {
    sb_stored_world *world = unpack(arena, package, asset, diags);
    return world ? &world->scene : NULL;
}

typedef struct loading {
    const sb_package *package;
    uint32_t asset;
} loading;

static sb_model *load_model(sb_arena *arena, const void *context, sb_diags *diags) {
    const loading *l = context;
    const sb_stored_world *world = unpack(arena, l->package, l->asset, diags);
    if (!world)
        return NULL;
    uint32_t root = world->scene.entries.at[0].asset;
    return world->cells.count ? sb_model_with_cells(arena, &world->scene, root, 0, diags)
                              : sb_model_new(arena, &world->scene, root, diags);
}

sb_model *sb_model_load(const sb_package *package, uint32_t asset, sb_diags *diags) {
    return sb_model_make(load_model, &(loading){.package = package, .asset = asset}, package->name, diags);
}
