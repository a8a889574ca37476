// Loading pieces, on any thread, and handing them to their world.
#include "private/world.h"

typedef struct loading {
    sb_arena *arena;
    const sb_world *world;
    sb_piece piece;
    sb_diags *diags;
    sb_loaded *loaded;
} loading;

// ---- Cells

static bool is_sound(const sb_world *world, const sb_stored_site *site) {
    return site->prototype == SB_NONE ? site->node.mesh < world->first_stand_in
                                      : site->prototype < world->stored->prototypes.count;
}

static sb_loaded_site loaded_site(const sb_world *world, const sb_stored_site *site, uint32_t first_draw) {
    return (sb_loaded_site){.span = sb_span_or_any(site->span),
                            .origin = site->node.rest.origin,
                            .reach_m = site->reach_m > 0 ? site->reach_m : SB_ANY_DISTANCE,
                            .has_range = site->node.near_m != 0 || site->node.far_m != 0,
                            .node = &site->node,
                            .prototype = site->prototype == SB_NONE ? NULL : &world->prototypes[site->prototype],
                            .first_draw = first_draw};
}

static sb_indices needs_of(const loading *l, const sb_stored_sites *stored) {
    sb_need_gatherer g = sb_need_gatherer_in(l->arena, sb_arena_child(l->arena), l->world);
    SB_EACH (const sb_stored_site, site, stored->sites) {
        if (site->prototype == SB_NONE)
            sb_gather_mesh(&g, site->node.mesh);
        else
            sb_gather_placement(&g, &l->world->stored->prototypes.at[site->prototype]);
    }
    sb_arena_free(g.seen.arena);
    return g.needs;
}

static bool load_cell(const loading *l, sb_loaded_cell *cell) {
    const sb_world *world = l->world;
    sb_stored_sites stored;
    if (!sb_package_read_cell(l->arena, world->package, world->stored->cells.at[l->piece.index], &stored, l->diags))
        return false;
    uint32_t draws = 0; // SB_CELL_SITES times SB_LIMIT_NODES does not overflow
    SB_RESERVE(l->arena, &cell->sites, stored.sites.count);
    SB_EACH (const sb_stored_site, site, stored.sites) {
        if (!is_sound(world, site))
            return sb_package_damaged(world->package, l->diags, "a cell places something that is not there");
        SB_PUSH(l->arena, &cell->sites, loaded_site(world, site, draws));
        draws += site->prototype == SB_NONE ? 1 : world->prototypes[site->prototype].most_draws;
    }
    if (draws > SB_LIMIT_NODES)
        return SB_REPORT_LIMIT(l->diags, sb_in_file(world->package->name), SB_LIMIT_NODES, "nodes in one cell");
    cell->draws = sb_alloc_raw(l->arena, draws, sizeof *cell->draws);
    cell->poses = sb_alloc_raw(l->arena, draws, sizeof *cell->poses);
    cell->listed.at = sb_alloc_raw(l->arena, draws, sizeof *cell->listed.at);
    cell->needs = needs_of(l, &stored);
    l->loaded->bytes = stored.sites.count * (sizeof(sb_stored_site) + sizeof(sb_loaded_site)) +
                       draws * (sizeof(sb_draw_entry) + sizeof(sb_pose) + sizeof(uint32_t));
    return true;
}

// ---- Meshes and images

static void count_bytes(void *bytes, const sb_field *field, void *record) {
    if (field->shape == SB_SHAPE_BLOB)
        *(size_t *)bytes += sb_field_items(field, record).count * sb_field_item_size(field);
}

static void list_stand_in(const loading *l, const sb_stand_in *stand_in, sb_loaded_cell *cell) {
    sb_affine place = sb_affine_translation(stand_in->origin);
    *(cell->draws = SB_NEW(l->arena, sb_draw_entry, 1)) = (sb_draw_entry){l->world->hidden_node, l->piece.index};
    *(cell->poses = SB_NEW(l->arena, sb_pose, 1)) = sb_pose_at(&place);
    if (stand_in->mesh.parts.count) // otherwise all in the cell is smaller than the error
        SB_PUSH(l->arena, &cell->listed, 0);
    sb_need_gatherer g = sb_need_gatherer_in(l->arena, sb_arena_child(l->arena), l->world);
    sb_gather_mesh(&g, l->piece.index);
    sb_arena_free(g.seen.arena);
    cell->needs = g.needs;
}

static bool load_mesh(const loading *l, sb_mesh *mesh) {
    const sb_world *world = l->world;
    *mesh = world->stored_meshes[l->piece.index];
    sb_visit_fields(&sb_mesh_schema, mesh, count_bytes, &l->loaded->bytes);
    if (l->piece.index >= world->first_stand_in)
        list_stand_in(l, &world->stored->stand_ins.at[l->piece.index - world->first_stand_in], &l->loaded->cell);
    return sb_package_read_mesh(l->arena, world->package, world->scene, mesh, l->diags);
}

static bool load_image(const loading *l, sb_image *image) {
    *image = l->world->stored_images[l->piece.index];
    l->loaded->bytes = image->data.count;
    return sb_package_read_blobs(l->arena, l->world->package, &sb_image_schema, image, l->diags);
}

static bool load_piece(void *context) {
    loading *l = context;
    if (!sb_piece_exists(l->world, l->piece))
        return sb_fail(l->diags, SB_DIAG_UNKNOWN_NAME, sb_in_file(l->world->package->name), "there is no such piece");
    sb_loaded *loaded = l->loaded = SB_NEW(l->arena, sb_loaded, 1);
    loaded->arena = l->arena;
    loaded->piece = l->piece;
    if (l->piece.kind == SB_PIECE_CELL)
        return load_cell(l, &loaded->cell);
    return l->piece.kind == SB_PIECE_MESH ? load_mesh(l, &loaded->mesh) : load_image(l, &loaded->image);
}

sb_loaded *sb_world_load(const sb_world *world, sb_piece piece, sb_diags *diags) {
    loading l = {.arena = sb_arena_new(), .world = world, .piece = piece, .diags = diags};
    if (sb_guard(l.arena, diags, world->package->name, load_piece, &l))
        return l.loaded;
    sb_arena_free(l.arena);
    return NULL;
}

const sb_mesh *sb_loaded_mesh(const sb_loaded *loaded) {
    return loaded->piece.kind == SB_PIECE_MESH ? &loaded->mesh : NULL;
}

const sb_image *sb_loaded_image(const sb_loaded *loaded) {
    return loaded->piece.kind == SB_PIECE_IMAGE ? &loaded->image : NULL;
}

void sb_loaded_free(sb_loaded *loaded) {
    if (loaded)
        sb_arena_free(loaded->arena);
}

// ---- In the world

bool sb_world_has(const sb_world *world, sb_piece piece) {
    return sb_piece_exists(world, piece) && world->pieces[sb_piece_number(world, piece)].loaded;
}

size_t sb_world_bytes(const sb_world *world) {
    return world->loaded_bytes;
}

void sb_world_add(sb_world *world, sb_loaded *loaded) {
    sb_piece piece = loaded->piece;
    uint32_t number = sb_piece_number(world, piece);
    sb_piece_state *state = &world->pieces[number];
    if (state->loaded) {
        sb_loaded_free(loaded);
        return;
    }
    sb_arena_move(loaded->arena, world->arena);
    state->loaded = loaded;
    state->loaded_at = world->loaded.count;
    world->loaded.at[world->loaded.count++] = number;
    world->loaded_bytes += loaded->bytes;
    if (piece.kind == SB_PIECE_MESH)
        world->scene->meshes.at[piece.index] = loaded->mesh;
    else if (piece.kind == SB_PIECE_IMAGE)
        world->scene->images.at[piece.index].data = loaded->image.data;
}

void sb_world_drop(sb_world *world, sb_piece piece) {
    if (!sb_world_has(world, piece))
        return;
    if (piece.kind == SB_PIECE_MESH)
        world->scene->meshes.at[piece.index] = (sb_mesh){.name = world->stored_meshes[piece.index].name};
    else if (piece.kind == SB_PIECE_IMAGE)
        world->scene->images.at[piece.index].data = (sb_bytes){0};
    sb_piece_state *state = &world->pieces[sb_piece_number(world, piece)];
    uint32_t last = world->loaded.at[state->loaded_at] = world->loaded.at[--world->loaded.count];
    world->pieces[last].loaded_at = state->loaded_at;
    world->loaded_bytes -= state->loaded->bytes;
    sb_loaded_free(state->loaded);
    state->loaded = NULL;
    world->seen.count = 0;
}
