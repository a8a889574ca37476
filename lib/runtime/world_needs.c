// Which meshes and images a thing may draw, in any of its states.
#include "private/world.h"
#include "scene/slots.h"

sb_need_gatherer sb_need_gatherer_in(sb_arena *arena, sb_arena *scratch, const sb_world *world) {
    return (sb_need_gatherer){.world = world, .arena = arena, .seen.arena = scratch};
}

// `thing` is the address of a record that is fixed.
static bool is_new(sb_need_gatherer *g, const void *thing) {
    uint32_t *slot = sb_map_slot(&g->seen, SB_KEY(thing));
    bool was_new = *slot == SB_NONE;
    *slot = 0;
    return was_new;
}

static void gather_material(sb_need_gatherer *g, uint32_t index) {
    const sb_material *material = &g->world->scene->materials.at[index];
    if (!is_new(g, material))
        return;
    for (sb_slot slot = 0; slot < SB_SLOT_COUNT; slot++) {
        uint32_t image = sb_material_texture(material, slot).image;
        if (image != SB_NONE && is_new(g, &g->world->stored_images[image]))
            SB_PUSH(g->arena, &g->needs, sb_piece_number(g->world, (sb_piece){SB_PIECE_IMAGE, image}));
    }
    SB_EACH (const sb_variant, variant, material->variants)
        gather_material(g, variant->material);
}

void sb_gather_mesh(sb_need_gatherer *g, uint32_t mesh) {
    if (mesh == SB_NONE || !is_new(g, &g->world->stored_meshes[mesh]))
        return;
    SB_PUSH(g->arena, &g->needs, sb_piece_number(g->world, (sb_piece){SB_PIECE_MESH, mesh}));
    SB_EACH (const sb_part, part, g->world->stored_meshes[mesh].parts)
        gather_material(g, part->material);
}

void sb_gather_placement(sb_need_gatherer *g, const sb_placement *placement) {
    SB_EACH (const sb_material_override, override, placement->overrides)
        gather_material(g, override->replacement);
    const sb_asset *asset = &g->world->scene->assets.at[placement->asset];
    if (!is_new(g, asset))
        return;
    SB_EACH (const sb_node, node, asset->nodes)
        sb_gather_mesh(g, node->mesh);
    SB_EACH (const sb_placement, inner, asset->placements)
        sb_gather_placement(g, inner);
}

static sb_indices gather_cell(sb_world *world, const sb_cutting *cutting, sb_cell cell) {
    const sb_asset *asset = sb_model_asset(world->model);
    sb_need_gatherer g = sb_need_gatherer_in(world->arena, sb_arena_child(world->arena), world);
    for (const sb_site *site = cutting->sites.at + cell.first; cell.count--; site++) {
        sb_gather_mesh(&g, asset->nodes.at[site->node].mesh);
        if (site->placement != SB_NONE)
            sb_gather_placement(&g, &asset->placements.at[site->placement]);
    }
    sb_arena_free(g.seen.arena);
    return g.needs;
}

void sb_gather_residents(sb_world *world) {
    const sb_model_cells *cells = world->model->cells;
    const sb_asset *asset = sb_model_asset(world->model);
    sb_need_gatherer g = sb_need_gatherer_in(world->arena, sb_arena_child(world->arena), world);
    for (uint32_t n = 0; n < asset->nodes.count; n++)
        if (!cells || cells->site_of[n] == SB_NONE)
            sb_gather_mesh(&g, asset->nodes.at[n].mesh);
    for (uint32_t p = 0; p < asset->placements.count - world->stored->prototypes.count; p++)
        if (!cells || cells->site_of[asset->placements.at[p].node] == SB_NONE)
            sb_gather_placement(&g, &asset->placements.at[p]);
    sb_arena_free(g.seen.arena);
    world->loose_needs = g.needs;

    uint32_t count = cells ? cells->cutting.cells.count : 0;
    sb_indices *needs = SB_NEW(world->arena, sb_indices, count);
    for (uint32_t c = 0; c < count; c++)
        needs[c] = gather_cell(world, &cells->cutting, cells->cutting.cells.at[c]);
    world->cell_needs = needs;
}
