// Generated levels of detail, for meshes whose authors made none.
#include "bake/passes.h"
#include "bake/simplify.h"
#include "builder/builder.h"
#include "builder/mesh.h"
#include "scene/cells.h"

#define LEVEL_SHARE 0.2      // of the triangles of the level before
#define WORTH_SHARE 0.8      // a level that keeps more is not worth its bytes
#define FEWEST_TRIANGLES 64U // in a mesh that gets any
#define FEWEST_IN_LEVEL 12.0

typedef struct level {
    uint32_t mesh;
    double from; // the camera's distance from the mesh's origin, in its units
} level;

typedef struct chain {
    SB_ARRAY(level) levels; // the first is the mesh itself
} chain;

typedef struct leveller {
    sb_scene *scene;
    sb_arena *scratch;
    sb_diags *diags;
    uint32_t count;
    chain *chains;       // by mesh, for those that the scene had before
    bool *has_own;       // by asset: it is placed within a level of detail that its author made
    uint32_t considered; // the number of meshes
} leveller;

static void make_chain(leveller *l, uint32_t index, const char *node) {
    sb_scene *scene = l->scene;
    const sb_mesh mesh = scene->meshes.at[index];
    chain *c = &l->chains[index];
    SB_PUSH(l->scratch, &c->levels, (level){index, 0});
    double all = (double)sb_mesh_triangles(&mesh), left = all, wanted = all, radius = sb_mesh_radius(&mesh);
    if (all < FEWEST_TRIANGLES)
        return;
    l->considered++;
    while (c->levels.count <= l->count && wanted > FEWEST_IN_LEVEL) {
        wanted = fmax(wanted * LEVEL_SHARE, FEWEST_IN_LEVEL);
        double error;
        sb_mesh coarse = sb_mesh_simplify(scene->arena, &mesh, wanted / all, &error);
        double triangles = (double)sb_mesh_triangles(&coarse);
        if (triangles == 0 || triangles > left * WORTH_SHARE)
            break;
        left = triangles;
        coarse.name = sb_sprintf(scene->arena, "%s_lod%u", mesh.name, c->levels.count);
        double from = fmax(radius + error / SB_PIXEL_RAD, SB_LAST(c->levels).from * 1.25);
        uint32_t added = SB_PUSH(scene->arena, &scene->meshes, coarse);
        SB_PUSH(l->scratch, &c->levels, (level){added, from});
    }
    if (left == all)
        sb_lose(l->diags, SB_DIAG_APPROXIMATED, SB_NOWHERE, node, "levels of detail",
                "'%s' gets no levels of detail: seams run between nearly all of its %.0f triangles, as in flat shading",
                node, all);
    else if (left > wanted * 1.25 && left > 2 * FEWEST_IN_LEVEL)
        sb_lose(l->diags, SB_DIAG_APPROXIMATED, SB_NOWHERE, node, "levels of detail",
                "'%s' comes down only from %.0f to %.0f triangles, not to %.0f: seams in its texture, normals or "
                "materials, or its shape, allow no fewer",
                node, all, left, wanted);
}

// A node's own range would hide its children too, so each level is a new child.
static void add_levels(sb_builder *builder, uint32_t n, const chain *c, double stretch) {
    sb_node *node = &builder->asset.nodes.at[n];
    const sb_node was = *node;
    node->mesh = SB_NONE;
    for (uint32_t k = 0; k < c->levels.count; k++) {
        uint32_t child = sb_add_node(builder, sb_sprintf(builder->arena, "%s_lod%u", was.name, k), n);
        node = &builder->asset.nodes.at[child];
        node->mesh = c->levels.at[k].mesh;
        node->inside_out = was.inside_out;
        node->own_distance = true;
        node->near_m = c->levels.at[k].from * stretch;
        node->far_m = k + 1 < c->levels.count ? c->levels.at[k + 1].from * stretch : 0;
    }
}

// Marks the nodes that are, or lie below, a level of detail that the author made. A far limit alone only says when to
// stop drawing, unless another node of the asset starts at that distance.
static bool *find_levelled(const leveller *l, uint32_t a) {
    const sb_asset *asset = &l->scene->assets.at[a];
    bool *levelled = SB_NEW(l->scratch, bool, asset->nodes.count);
    sb_map handovers = {.arena = l->scratch};
    SB_EACH (const sb_node, node, asset->nodes) {
        if (node->near_m > 0)
            sb_map_put(&handovers, SB_KEY(node->near_m), 0);
    }
    SB_EACH (const sb_driver, driver, asset->drivers) {
        if (driver->baked.kind == SB_BAKED_LOD && driver->node != SB_NONE)
            levelled[driver->node] = true;
    }
    for (uint32_t n = 0; n < asset->nodes.count; n++) {
        const sb_node *node = &asset->nodes.at[n];
        levelled[n] |= node->near_m > 0 || sb_map_get(&handovers, SB_KEY(node->far_m)) != SB_NONE || node->hidden ||
                       (node->parent == SB_NONE ? l->has_own[a] : levelled[node->parent]);
    }
    SB_EACH (const sb_placement, placement, asset->placements)
        l->has_own[placement->asset] |= levelled[placement->node];
    // Emission is not inherited by a node's children.
    SB_EACH (const sb_driver, driver, asset->drivers) {
        if (driver->channel == SB_CHANNEL_EMISSION)
            levelled[driver->node] = true;
    }
    return levelled;
}

void sb_generate_levels(sb_scene *scene, sb_node_bounds *const *bounds, uint32_t count, sb_diags *diags) {
    sb_arena *scratch = sb_arena_child(scene->arena);
    leveller l = {scene,
                  scratch,
                  diags,
                  count,
                  SB_NEW(scratch, chain, scene->meshes.count),
                  SB_NEW(scratch, bool, scene->assets.count)};
    bool **levelled = SB_NEW(scratch, bool *, scene->assets.count);
    for (uint32_t a = scene->assets.count; a--;)
        levelled[a] = find_levelled(&l, a);

    // Every asset is finished again, so that those which place one with levels gain its `cameraDistance`.
    for (uint32_t a = 0; a < scene->assets.count; a++) {
        sb_builder builder = sb_builder_edit(scene, a);
        for (uint32_t n = 0, nodes = builder.asset.nodes.count; n < nodes; n++) {
            const sb_node *node = &builder.asset.nodes.at[n];
            if (node->mesh == SB_NONE || sb_mesh_deforms(&scene->meshes.at[node->mesh]) || levelled[a][n] ||
                !(bounds[a][n].stretch > 1e-30 && bounds[a][n].stretch < 1e30))
                continue;
            const chain *c = &l.chains[node->mesh];
            if (!c->levels.count)
                make_chain(&l, node->mesh, node->name);
            if (c->levels.count > 1)
                add_levels(&builder, n, c, bounds[a][n].stretch);
        }
        sb_builder_finish(&builder);
    }
    if (!l.considered)
        sb_note(diags, SB_DIAG_APPROXIMATED, SB_NOWHERE,
                "no levels of detail were made: every mesh has its own, or has under %u triangles", FEWEST_TRIANGLES);
    sb_arena_free(scratch);
}
