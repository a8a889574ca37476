#include "analysis/error_bounds.h"

#include "analysis/intervals.h"
#include "builder/mesh.h"

// What a driver is assumed to do at most if its formula has no bounds.
#define MAX_TRAVEL 1e4
#define MAX_SCALE 1e2

// What a node's drivers can do to it.
typedef struct motion {
    double travel, inner_travel;
    sb_vec3 scale;
    uint32_t count;
    bool pivots; // one of the drivers so far turns or scales it
} motion;

// A bound on what lies below a point of the tree, or above it.
typedef struct branch {
    double size;      // below: its radius. Above: its stretch
    uint32_t motions; // on the longest path
} branch;

typedef struct asset_walk {
    motion *motions; // by node
    branch *below;   // by node, without its own motions
    branch contents; // below the asset's origin
    branch above;    // over all its placements
} asset_walk;

static branch larger(branch a, branch b) {
    return (branch){.size = fmax(a.size, b.size), .motions = SB_MAX(a.motions, b.motions)};
}

static double estimated_extent(sb_arena *scratch, const sb_asset *asset, const sb_driver *driver) {
    sb_interval bounds = sb_formula_interval(scratch, asset, sb_driver_source(driver), true);
    double limit = driver->channel == SB_CHANNEL_MOVE ? MAX_TRAVEL / sb_length(driver->axis) : MAX_SCALE;
    return fmin(fmax(-bounds.low, bounds.high), fmin(limit, DBL_MAX));
}

static void add_travel(motion *m, double distance) {
    m->travel += distance;
    m->inner_travel += m->pivots ? distance : 0;
}

static motion *motions_of(sb_arena *scratch, const sb_asset *asset, const double *extents) {
    motion *motions = SB_NEW(scratch, motion, asset->nodes.count);
    for (uint32_t n = 0; n < asset->nodes.count; n++)
        motions[n].scale = (sb_vec3){1, 1, 1};
    for (uint32_t d = 0; d < asset->drivers.count; d++) {
        const sb_driver *driver = &asset->drivers.at[d];
        if (!sb_channel_begins_motion(driver->channel))
            continue;
        motion *m = &motions[driver->node];
        m->count++;
        m->pivots |= driver->channel != SB_CHANNEL_MOVE && driver->channel != SB_CHANNEL_KEYED_MOVE;
        if (driver->channel == SB_CHANNEL_KEYED_MOVE)
            add_travel(m, sb_keyframes_reach(&driver->keyframes));
        if (driver->channel != SB_CHANNEL_MOVE && driver->channel != SB_CHANNEL_SCALE)
            continue;
        double extent = extents ? extents[d] : estimated_extent(scratch, asset, driver);
        if (driver->channel == SB_CHANNEL_MOVE) {
            add_travel(m, extent * sb_length(driver->axis));
        } else {
            sb_vec3 by = sb_driver_factors(driver, fmax(extent, 1));
            m->scale = (sb_vec3){m->scale.x * by.x, m->scale.y * by.y, m->scale.z * by.z};
        }
    }
    return motions;
}

static double largest_scale(const motion *m) {
    return fmax(m->scale.x, fmax(m->scale.y, m->scale.z));
}

static double own_stretch(const sb_node *node, const motion *m) {
    return sb_affine_stretch(&node->rest) * largest_scale(m);
}

// Children come before their parents here, and the assets that this one places have been measured.
static void measure_up(const sb_asset *asset, const double *mesh_radii, const asset_walk *walks, asset_walk *walk) {
    SB_EACH (const sb_placement, placement, asset->placements)
        walk->below[placement->node] = larger(walk->below[placement->node], walks[placement->asset].contents);
    SB_EACH (const sb_node, node, asset->nodes) {
        SB_EACH (const sb_joint, joint, node->joints) {
            const sb_affine *bind = &joint->inverse_bind;
            double radius =
                node->mesh == SB_NONE ? 0 : sb_length(bind->origin) + sb_affine_stretch(bind) * mesh_radii[node->mesh];
            walk->below[joint->node] = larger(walk->below[joint->node], (branch){.size = radius});
        }
    }
    for (uint32_t n = asset->nodes.count; n--;) {
        const sb_node *node = &asset->nodes.at[n];
        const motion *m = &walk->motions[n];
        branch *below = &walk->below[n],
               *outer = node->parent == SB_NONE ? &walk->contents : &walk->below[node->parent];
        if (node->mesh != SB_NONE)
            below->size = fmax(below->size, mesh_radii[node->mesh]);
        double radius = sb_length(node->rest.origin) + own_stretch(node, m) * (below->size + m->travel);
        *outer = larger(*outer, (branch){.size = radius, .motions = below->motions + m->count});
    }
}

// Parents come first here, and every asset that places this one has been measured.
static void measure_down(sb_arena *scratch, const sb_asset *asset, const asset_walk *walk, asset_walk *walks,
                         sb_node_bounds *bounds) {
    branch *above = SB_NEW(scratch, branch, asset->nodes.count);
    for (uint32_t n = 0; n < asset->nodes.count; n++) {
        const sb_node *node = &asset->nodes.at[n];
        const motion *m = &walk->motions[n];
        above[n] = node->parent == SB_NONE ? larger(walk->above, (branch){.size = 1}) : above[node->parent];
        above[n].size *= own_stretch(node, m);
        above[n].motions += m->count;
        bounds[n] = (sb_node_bounds){
            .radius = walk->below[n].size,
            .swept_radius = largest_scale(m) * (walk->below[n].size + m->travel),
            .moves = m->count > 0,
            .inner_travel = m->inner_travel,
            .stretch = above[n].size,
            .motions = above[n].motions + walk->below[n].motions,
        };
    }
    SB_EACH (const sb_placement, placement, asset->placements)
        walks[placement->asset].above = larger(walks[placement->asset].above, above[placement->node]);
}

sb_node_bounds **sb_scene_bounds(sb_arena *arena, const sb_scene *scene, double *const *extents) {
    sb_arena *scratch = sb_arena_child(arena);
    double *mesh_radii = SB_NEW(scratch, double, scene->meshes.count);
    for (uint32_t m = 0; m < scene->meshes.count; m++)
        mesh_radii[m] = sb_mesh_radius(&scene->meshes.at[m]);

    asset_walk *walks = SB_NEW(scratch, asset_walk, scene->assets.count);
    for (uint32_t a = 0; a < scene->assets.count; a++) {
        const sb_asset *asset = &scene->assets.at[a];
        walks[a].motions = motions_of(scratch, asset, extents ? extents[a] : NULL);
        walks[a].below = SB_NEW(scratch, branch, asset->nodes.count);
        measure_up(asset, mesh_radii, walks, &walks[a]);
    }
    sb_node_bounds **bounds = SB_NEW(arena, sb_node_bounds *, scene->assets.count);
    for (uint32_t a = scene->assets.count; a--;) {
        bounds[a] = SB_NEW(arena, sb_node_bounds, scene->assets.at[a].nodes.count);
        measure_down(scratch, &scene->assets.at[a], &walks[a], walks, bounds[a]);
    }
    sb_arena_free(scratch);
    return bounds;
}

double sb_driver_error_scale(const sb_driver *driver, const sb_node_bounds *nodes) {
    bool shifts = driver->channel == SB_CHANNEL_TEXTURE_SHIFT;
    if (!sb_channel_moves(driver->channel) && !shifts)
        return 1;
    const sb_node_bounds *node = &nodes[driver->node];
    // An empty node gets a radius of 1 m, since a host may read its pose or attach something to it.
    double radius = node->radius + node->inner_travel, radius_m = radius > 0 ? radius * node->stretch : 1;
    double scale = radius_m;
    if (driver->channel == SB_CHANNEL_MOVE)
        scale = sb_length(driver->axis) * node->stretch;
    else if (shifts) // one tile is taken to span the whole part
        scale = sb_length(driver->axis) * 2 * radius_m;
    else if (sb_channels[driver->channel].width > 1) // a quaternion holds half the angle
        scale = 2 * radius_m;
    return sb_clamp(scale, 1e-3, 1e12);
}
