// The entries of simbake.h that serve a host of the runtime. Each result owns the arena that it was made in.
#include "convert/convert.h"
#include "image/image.h"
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

typedef struct owned_texels {
    sb_texels texels;
    sb_arena *arena;
} owned_texels;

typedef struct decoding {
    sb_arena *arena;
    const sb_image *image;
    sb_diags *diags;
    owned_texels *result;
} decoding;

static bool decode(void *context) {
    decoding *d = context;
    sb_location where = sb_in_file(d->image->name);
    sb_picture picture;
    const char *problem = sb_image_decode(d->arena, d->image, &picture);
    if (problem)
        return sb_fail(d->diags, SB_DIAG_BAD_IMAGE, where, "cannot decode this image: %s", problem);
    if (picture.incomplete)
        sb_warn(d->diags, SB_DIAG_BAD_IMAGE, where, "the image is cut short or damaged; what it lacks is filled in");
    d->result = SB_NEW(d->arena, owned_texels, 1);
    *d->result = (owned_texels){{picture.width, picture.height, picture.texels}, d->arena};
    return true;
}

sb_texels *sb_texels_decode(const sb_image *image, sb_diags *diags) {
    decoding d = {sb_arena_new(), image, diags};
    if (sb_guard(d.arena, diags, image->name, decode, &d))
        return &d.result->texels;
    sb_arena_free(d.arena);
    return NULL;
}

void sb_texels_free(sb_texels *texels) {
    if (texels)
        sb_arena_free(((owned_texels *)texels)->arena);
}
