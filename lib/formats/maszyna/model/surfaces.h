// What a material's name stands for: a .mat file, or a bare texture.
#pragma once

#include "formats/maszyna/model/submodels.h"

typedef struct sb_mz_surface {
    const char *name;
    bool missing;   // no file has the name
    uint32_t image; // or SB_NONE
    bool clamp_u, clamp_v, has_alpha;
    bool marked; // the texture has an `@` in its name, which blends it on a scenery's triangles

    // From a .mat; NaN where it does not say.
    double opacity;    // the alpha below which texels are cut out
    double self_illum; // in place of the submodel's
    double size_m[2];  // that the texture covers on generated track
} sb_mz_surface;

// Where to look besides the root and its textures. Either may be NULL.
typedef struct sb_mz_folders {
    const char *first, *last;
} sb_mz_folders;

// Each name is looked for once. One that is missing gets a counted warning at `where`, and a surface with no image.
SB_NEVER_NULL const sb_mz_surface *sb_mz_surface_named(sb_mz_install *install, sb_mz_folders folders, const char *name,
                                                       sb_location where);
// The surfaces that `a|b|c|d`, or `a` with files `a,1` to `a,4`, puts on a model. Those not given are NULL.
void sb_mz_skins_named(sb_mz_install *install, sb_mz_folders folders, const char *names, sb_location where,
                       const sb_mz_surface *skins[SB_MZ_SKINS]);

// Applies the surface's texture and alpha mode to a material whose colour is already set.
void sb_mz_cover(sb_material *material, const sb_mz_surface *surface, sb_mz_pass pass);
// Sets a material's colour, and its emission to the fraction `glow` of that.
void sb_mz_paint(sb_material *material, sb_vec3 color, double glow);
