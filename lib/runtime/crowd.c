// A crowd is a model like any other: its own asset only places another many times.
#include "private/model.h"

typedef struct gathering {
    const sb_model *one;
    const sb_affine *places;
    uint32_t count;
} gathering;

static sb_model *gather(sb_arena *arena, const void *context, sb_diags *diags) {
    const gathering *g = context;
    const sb_asset *one = g->one->units.at->program->asset;
    uint32_t placed = (uint32_t)(one - g->one->scene->assets.at);
    if (g->count > SB_LIMIT_NODES) {
        SB_REPORT_LIMIT(diags, sb_in_file(one->name), SB_LIMIT_NODES, "copies in a crowd");
        return NULL;
    }

    sb_scene *scene = sb_clone(arena, g->one->scene, 1, sizeof *scene);
    scene->assets.capacity = 0;
    // With the same signals it offers the same inputs, and passes them down to every copy.
    uint32_t root =
        SB_PUSH(arena, &scene->assets,
                (sb_asset){one->name, .signals = one->signals, .curves = one->curves, .clock_s = one->clock_s});
    sb_asset *asset = &scene->assets.at[root];
    for (uint32_t i = 0; i < g->count; i++) {
        const char *name = sb_sprintf(arena, "%u", i);
        SB_PUSH(arena, &asset->nodes, (sb_node){name, SB_NONE, SB_NONE, g->places[i], .state = SB_NONE});
        SB_PUSH(arena, &asset->placements, (sb_placement){name, i, placed});
    }
    sb_model *crowd = sb_model_new(arena, scene, root, diags);
    if (crowd)
        crowd->is_crowd = true;
    return crowd;
}

sb_model *sb_model_crowd(const sb_model *model, const sb_affine *places, uint32_t count, sb_diags *diags) {
    return sb_model_make(gather, &(gathering){model, places, count}, NULL, diags);
}
