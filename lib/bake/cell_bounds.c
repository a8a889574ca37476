// Boxes round all that the sites of each cell may draw, however they move.
#include "bake/cells.h"

#include "analysis/error_bounds.h"
#include "analysis/intervals.h"

// Stands for the range of a formula that has no bounds.
#define UNBOUNDED 1e9
// A damper may swing past its target by as much again as the step, which may be twice the formula's extent.
#define DAMPER_OVERSHOOT 3

// Bounds must hold whatever a host sets, so inputs are not taken to stay within their ranges.
static sb_node_bounds **widest_bounds(sb_arena *scratch, const sb_scene *scene) {
    double **extents = SB_NEW(scratch, double *, scene->assets.count);
    for (uint32_t a = 0; a < scene->assets.count; a++) {
        const sb_asset *asset = &scene->assets.at[a];
        double *extent = extents[a] = SB_NEW(scratch, double, asset->drivers.count);
        SB_EACH (const sb_driver, driver, asset->drivers) {
            sb_interval values = sb_formula_interval(scratch, asset, &driver->formula, false);
            *extent++ = fmin(fmax(-values.low, values.high), UNBOUNDED) *
                        (driver->damper.frequency_rad_s > 0 ? DAMPER_OVERSHOOT : 1);
        }
    }
    return sb_scene_bounds(scratch, scene, extents);
}

static sb_box cube_at(sb_vec3 centre, double radius) {
    radius = fmin(radius, SB_ANY_DISTANCE);
    sb_vec3 corner = {radius, radius, radius};
    return (sb_box){sb_sub(centre, corner), sb_add(centre, corner)};
}

// What an asset may draw, in its own space; and how far beyond that its billboards may reach, in metres.
typedef struct asset_box {
    sb_box box;
    double facing_m;
} asset_box;

typedef struct measurer {
    sb_arena *scratch;
    const sb_scene *scene;
    sb_box *meshes;
    asset_box *assets;
} measurer;

// A node that moves counts as a ball, with all below it. A billboard is not scaled by what it hangs from.
static asset_box measure_asset(const measurer *m, const sb_asset *asset, const sb_node_bounds *bounds) {
    sb_box *boxes = SB_NEW(m->scratch, sb_box, asset->nodes.count);
    asset_box whole = {SB_BOX_EMPTY};
    for (uint32_t n = 0; n < asset->nodes.count; n++)
        boxes[n] = asset->nodes.at[n].mesh == SB_NONE ? SB_BOX_EMPTY : m->meshes[asset->nodes.at[n].mesh];
    SB_EACH (const sb_placement, placement, asset->placements) {
        sb_box_add_box(&boxes[placement->node], &m->assets[placement->asset].box, &SB_AFFINE_IDENTITY);
        whole.facing_m = fmax(whole.facing_m, m->assets[placement->asset].facing_m);
    }
    for (uint32_t n = asset->nodes.count; n--;) {
        const sb_node *node = &asset->nodes.at[n];
        if (bounds[n].moves || node->facing)
            boxes[n] = cube_at((sb_vec3){0, 0, 0}, bounds[n].swept_radius);
        if (node->facing)
            whole.facing_m = fmax(whole.facing_m, bounds[n].radius);
        sb_box_add_box(node->parent == SB_NONE ? &whole.box : &boxes[node->parent], &boxes[n], &node->rest);
    }
    return whole;
}

static measurer measure_scene(sb_arena *scratch, const sb_scene *scene, uint32_t asset_count) {
    measurer m = {scratch, scene, SB_NEW(scratch, sb_box, scene->meshes.count),
                  SB_NEW(scratch, asset_box, asset_count)};
    for (uint32_t i = 0; i < scene->meshes.count; i++)
        m.meshes[i] = sb_mesh_box(&scene->meshes.at[i]);
    sb_scene placed = *scene;
    placed.assets.count = asset_count;
    sb_node_bounds **bounds = widest_bounds(scratch, &placed);
    for (uint32_t a = 0; a < asset_count; a++)
        m.assets[a] = measure_asset(&m, &scene->assets.at[a], bounds[a]);
    return m;
}

static void add_site_bounds(const measurer *m, const sb_asset *asset, const sb_site *site, sb_box *bounds) {
    const sb_node *node = &asset->nodes.at[site->node];
    asset_box own = site->placement == SB_NONE ? (asset_box){m->meshes[node->mesh]}
                                               : m->assets[asset->placements.at[site->placement].asset];
    sb_box box = {site->origin, site->origin};
    sb_box_add_box(&box, &own.box, &node->rest);
    sb_box_add(bounds, cube_at(box.min, own.facing_m).min);
    sb_box_add(bounds, cube_at(box.max, own.facing_m).max);
}

void sb_widen_sights(sb_arena *scratch, const sb_scene *scene, uint32_t index, sb_cutting *cutting) {
    measurer m = measure_scene(scratch, scene, index);
    for (uint32_t c = 0; c < cutting->cells.count; c++) {
        sb_cell cell = cutting->cells.at[c];
        for (const sb_site *site = cutting->sites.at + cell.first; cell.count--; site++)
            add_site_bounds(&m, &scene->assets.at[index], site, &cutting->sights.at[c].bounds);
    }
}
