#include "analysis/error_bounds.h"

#include "analysis/intervals.h"
#include "builder/mesh.h"

// What a driver is taken to do at most if its formula has no bounds.
#define MOST_TRAVEL 1e4
#define MOST_SCALE 1e2

// What a node's drivers can do to it.
typedef struct motion {
    double travel;
    sb_vec3 scale;
} motion;

static double scale_of(const sb_node *node, const motion *m) {
    return sb_affine_stretch(&node->rest) * fmax(m->scale.x, fmax(m->scale.y, m->scale.z));
}

static motion *motions_of(sb_arena *scratch, const sb_asset *asset) {
    motion *motions = SB_NEW(scratch, motion, asset->nodes.count);
    for (uint32_t n = 0; n < asset->nodes.count; n++)
        motions[n].scale = (sb_vec3){1, 1, 1};
    SB_EACH (const sb_driver, driver, asset->drivers) {
        if (driver->channel != SB_CHANNEL_MOVE && driver->channel != SB_CHANNEL_SCALE)
            continue;
        const sb_formula *formula = sb_driver_source(driver);
        sb_interval bounds = sb_formula_interval(scratch, asset, formula, true);
        double most = fmax(-bounds.low, bounds.high), factor = sb_clamp(most, 1, MOST_SCALE);
        motion *m = &motions[driver->node];
        if (driver->channel == SB_CHANNEL_MOVE) {
            m->travel += fmin(most * sb_length(driver->axis), MOST_TRAVEL);
            continue;
        }
        m->scale.x *= driver->axis.x != 0 ? factor : 1;
        m->scale.y *= driver->axis.y != 0 ? factor : 1;
        m->scale.z *= driver->axis.z != 0 ? factor : 1;
    }
    return motions;
}

// Fills in the radii, children first, and each node's own stretch. Returns the radius of the whole asset.
static double measure_up(sb_arena *scratch, const sb_asset *asset, const double *mesh_radii, const double *asset_radii,
                         sb_reach *reach) {
    const motion *motions = motions_of(scratch, asset);
    SB_EACH (const sb_placement, placement, asset->placements)
        reach[placement->node].radius = fmax(reach[placement->node].radius, asset_radii[placement->asset]);
    double whole = 0;
    for (uint32_t n = asset->nodes.count; n--;) {
        const sb_node *node = &asset->nodes.at[n];
        if (node->mesh != SB_NONE)
            reach[n].radius = fmax(reach[n].radius, mesh_radii[node->mesh]);
        reach[n].stretch = scale_of(node, &motions[n]);
        double *outer = node->parent == SB_NONE ? &whole : &reach[node->parent].radius;
        *outer = fmax(*outer, sb_length(node->rest.origin) + reach[n].stretch * (reach[n].radius + motions[n].travel));
    }
    return whole;
}

// Multiplies each node's stretch by that of all above it, and hands it on to the assets placed there.
static void measure_down(const sb_asset *asset, double stretch, double *asset_stretches, sb_reach *reach) {
    for (uint32_t n = 0; n < asset->nodes.count; n++) {
        uint32_t parent = asset->nodes.at[n].parent;
        reach[n].stretch *= parent == SB_NONE ? stretch : reach[parent].stretch;
    }
    SB_EACH (const sb_placement, placement, asset->placements)
        asset_stretches[placement->asset] = fmax(asset_stretches[placement->asset], reach[placement->node].stretch);
}

sb_reach **sb_scene_reach(sb_arena *arena, const sb_scene *scene) {
    sb_arena *scratch = sb_arena_child(arena);
    sb_reach **reach = SB_NEW(arena, sb_reach *, scene->assets.count);
    double *mesh_radii = SB_NEW(scratch, double, scene->meshes.count);
    double *radii = SB_NEW(scratch, double, scene->assets.count);
    double *stretches = SB_NEW(scratch, double, scene->assets.count);
    for (uint32_t m = 0; m < scene->meshes.count; m++)
        mesh_radii[m] = sb_mesh_radius(&scene->meshes.at[m]);
    for (uint32_t a = 0; a < scene->assets.count; a++) {
        reach[a] = SB_NEW(arena, sb_reach, scene->assets.at[a].nodes.count);
        radii[a] = measure_up(scratch, &scene->assets.at[a], mesh_radii, radii, reach[a]);
    }
    for (uint32_t a = scene->assets.count; a--;)
        measure_down(&scene->assets.at[a], fmax(stretches[a], 1), stretches, reach[a]);
    sb_arena_free(scratch);
    return reach;
}

double sb_driver_lever(const sb_driver *driver, const sb_reach *nodes) {
    bool shifts = driver->channel == SB_CHANNEL_TEXTURE_SHIFT;
    if (!sb_channel_moves(driver->channel) && !shifts)
        return 1;
    sb_reach reach = nodes[driver->node];
    // A node with nothing on it can still be watched, or be given something to carry.
    double radius_m = reach.radius > 0 ? reach.radius * reach.stretch : 1;
    double lever = driver->channel == SB_CHANNEL_MOVE ? sb_length(driver->axis) * reach.stretch
                   : shifts                           ? sb_length(driver->axis) * 2 * radius_m // a tile across it all
                   : sb_channels[driver->channel].width > 1 ? 2 * radius_m
                                                            : radius_m;
    return sb_clamp(lever, 1e-3, 1e12);
}
