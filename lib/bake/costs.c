#include "bake/costs.h"

#include "base/map.h"
#include "scene/cells.h"
#include "scene/streams.h"

// Steps and draws count for every copy of an asset, and bytes once.
typedef struct counter {
    const sb_scene *scene;
    sb_map seen; // by address: meshes, materials and images, and an asset's place in `copies`
    SB_ARRAY(sb_costs) copies;
    double bytes;
} counter;

static bool is_new(counter *c, const void *thing) {
    uint32_t *slot = sb_map_slot(&c->seen, SB_KEY(thing));
    bool was_new = *slot == SB_NONE;
    *slot = 0;
    return was_new;
}

static void count_image(counter *c, uint32_t image) {
    if (image != SB_NONE && is_new(c, &c->scene->images.at[image]))
        c->bytes += c->scene->images.at[image].data.count;
}

static void count_material(counter *c, uint32_t index) {
    const sb_material *material = &c->scene->materials.at[index];
    if (!is_new(c, material))
        return;
    for (sb_slot slot = 0; slot < SB_SLOT_COUNT; slot++)
        count_image(c, sb_material_texture(material, slot).image);
    SB_EACH (const sb_variant, variant, material->variants)
        count_material(c, variant->material);
}

// Returns its draws.
static uint32_t count_mesh(counter *c, const sb_mesh *mesh) {
    if (!is_new(c, mesh))
        return mesh->parts.count;
    sb_vertex_array array;
    for (uint32_t i = 0; sb_mesh_vertex_array(mesh, i, &array); i++)
        c->bytes += (double)array.stride * mesh->vertices.count;
    c->bytes += (double)sizeof *mesh->indices.at * mesh->indices.count;
    SB_EACH (const sb_part, part, mesh->parts)
        count_material(c, part->material);
    return mesh->parts.count;
}

static sb_costs count_asset(counter *c, const sb_asset *asset);

static sb_costs count_placement(counter *c, const sb_placement *placement) {
    sb_costs costs = count_asset(c, &c->scene->assets.at[placement->asset]);
    SB_EACH (const sb_binding, binding, placement->bindings)
        costs.steps += binding->formula.count;
    SB_EACH (const sb_material_override, override, placement->overrides)
        count_material(c, override->replacement);
    return costs;
}

// Of the placements in cells, only the prototypes are stepped.
static double steps_saved_by_cells(counter *c, const sb_asset *asset) {
    double steps = 0;
    SB_EACH (const sb_site, site, asset->cutting->sites)
        if (site->placement != SB_NONE)
            steps += count_placement(c, &asset->placements.at[site->placement]).steps;
    SB_EACH (const uint32_t, prototype, asset->cutting->prototypes)
        steps -= count_placement(c, &asset->placements.at[*prototype]).steps;
    return steps;
}

static sb_costs count_asset(counter *c, const sb_asset *asset) {
    const void *address = asset;
    uint32_t known = sb_map_get(&c->seen, SB_KEY(address));
    if (known < c->copies.count)
        return c->copies.at[known];
    sb_costs costs = {0};
    SB_EACH (const sb_driver, driver, asset->drivers)
        costs.steps += driver->formula.count;
    SB_EACH (const sb_node, node, asset->nodes)
        costs.draws += node->mesh == SB_NONE ? 0 : count_mesh(c, &c->scene->meshes.at[node->mesh]);
    SB_EACH (const sb_line_background, entry, asset->line.backgrounds)
        count_image(c, entry->background.image);
    SB_EACH (const sb_placement, placement, asset->placements) {
        sb_costs inner = count_placement(c, placement);
        costs.steps += inner.steps;
        costs.draws += inner.draws;
    }
    sb_map_put(&c->seen, SB_KEY(address), SB_PUSH(c->seen.arena, &c->copies, costs));
    return costs;
}

sb_costs sb_asset_costs(sb_arena *arena, const sb_scene *scene, uint32_t index) {
    counter c = {.scene = scene, .seen.arena = sb_arena_child(arena)};
    const sb_asset *asset = &scene->assets.at[index];
    sb_costs costs = count_asset(&c, asset);
    costs.steps -= asset->cutting ? steps_saved_by_cells(&c, asset) : 0;
    costs.bytes = c.bytes;
    sb_arena_free(c.seen.arena);
    return costs;
}
