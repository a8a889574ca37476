// A crowd is a model like any other: its own asset only places another many times.
#include "runtime/model.h"

typedef struct gathering {
    sb_arena *arena;
    const sb_model *one;
    const sb_affine *places;
    uint32_t count;
    sb_diags *diags;
    sb_model *crowd;
} gathering;

static bool gather(void *context) {
    gathering *g = context;
    const sb_asset *one = g->one->units.at->program->asset;
    uint32_t placed = (uint32_t)(one - g->one->scene->assets.at);
    if (g->count > SB_LIMIT_NODES)
        return SB_REPORT_LIMIT(g->diags, sb_in_file(one->name), SB_LIMIT_NODES, "copies in a crowd");

    sb_scene *scene = sb_clone(g->arena, g->one->scene, 1, sizeof *scene);
    scene->assets.capacity = 0;
    // With the same signals it offers the same inputs, and passes them down to every copy.
    uint32_t root =
        SB_PUSH(g->arena, &scene->assets,
                (sb_asset){one->name, .signals = one->signals, .curves = one->curves, .clock_s = one->clock_s});
    sb_asset *asset = &scene->assets.at[root];
    for (uint32_t i = 0; i < g->count; i++) {
        const char *name = sb_sprintf(g->arena, "%u", i);
        SB_PUSH(g->arena, &asset->nodes, (sb_node){name, SB_NONE, SB_NONE, g->places[i], .state = SB_NONE});
        SB_PUSH(g->arena, &asset->placements, (sb_placement){name, i, placed});
    }
    g->crowd = sb_model_new(g->arena, scene, root, g->diags);
    return g->crowd != NULL;
}

sb_model *sb_model_crowd(const sb_model *model, const sb_affine *places, uint32_t count, sb_diags *diags) {
    gathering g = {sb_arena_new(), model, places, count, diags};
    if (!sb_guard(g.arena, diags, NULL, gather, &g)) {
        sb_arena_free(g.arena);
        return NULL;
    }
    g.crowd->is_crowd = true;
    g.crowd->arena = g.arena; // so that freeing it frees its asset too
    return g.crowd;
}
