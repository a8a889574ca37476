// A crowd is an instanced set: a model like any other, whose own asset only places another asset many times.
#include "private/model.h"

typedef struct crowd_request {
    const sb_model *one;
    const sb_affine *places;
    uint32_t count;
} crowd_request;

static sb_model *make_crowd(sb_arena *arena, const void *context, sb_diags *diags) {
    const crowd_request *g = context;
    const sb_asset *one = g->one->placed.at->compiled->asset;
    uint32_t placed = (uint32_t)(one - g->one->scene->assets.at);
    if (g->count > SB_LIMIT_NODES) {
        SB_REPORT_LIMIT(diags, sb_in_file(one->name), SB_LIMIT_NODES, "copies in a crowd");
        return NULL;
    }

    sb_scene *scene = sb_clone(arena, g->one->scene, 1, sizeof *scene);
    scene->assets.capacity = 0;
    // The root has the asset's signals, so it offers the same inputs and passes them down to every copy.
    uint32_t root =
        SB_PUSH(arena, &scene->assets,
                (sb_asset){.name = one->name, .signals = one->signals, .curves = one->curves, .clock_s = one->clock_s});
    sb_asset *asset = &scene->assets.at[root];
    for (uint32_t i = 0; i < g->count; i++) {
        const char *name = sb_sprintf(arena, "%u", i);
        SB_PUSH(arena, &asset->nodes,
                (sb_node){.name = name, .parent = SB_NONE, .mesh = SB_NONE, .rest = g->places[i], .state = SB_NONE});
        SB_PUSH(arena, &asset->placements, (sb_placement){.name = name, .node = i, .asset = placed});
    }
    sb_model *crowd = sb_model_with_cells(arena, scene, root, 0, diags);
    if (crowd)
        crowd->is_crowd = true;
    return crowd;
}

sb_model *sb_model_crowd(const sb_model *model, const sb_affine *places, uint32_t count, sb_diags *diags) {
    return sb_model_make(make_crowd, &(crowd_request){.one = model, .places = places, .count = count}, NULL, diags);
}
