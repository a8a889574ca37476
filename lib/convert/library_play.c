// The entry of simbake.h that serves a host of the runtime.
#include "convert/convert.h"
#include "runtime/expanded.h"

typedef struct modelling {
    const sb_scene *scene;
    const sb_options *options;
} modelling;

static sb_model *make_model(sb_arena *arena, const void *context, sb_diags *diags) {
    const modelling *m = context;
    const sb_scene *baked = sb_baked_copy(arena, m->scene, SB_BAKE_PACKAGE, m->options, diags);
    return baked ? sb_model_new(arena, baked, baked->entries.at[0].asset, diags) : NULL;
}

sb_model *sb_scene_model(const sb_scene *scene, const sb_options *options, sb_diags *diags) {
    return sb_model_make(make_model, &(modelling){scene, options}, scene->entries.at[0].name, diags);
}
