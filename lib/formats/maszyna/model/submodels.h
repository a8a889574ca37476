// A model as T3D and E3D both describe it: a tree of submodels.
//
// Space is the scenery's, which is glTF's, as in an E3D: T3D's turn from Z up is already in the matrices or the
// vertices. Texture coordinates are glTF's.
#pragma once

#include "formats/maszyna/install.h"

typedef enum sb_mz_type { SB_MZ_MESH, SB_MZ_TRANSFORM, SB_MZ_SPOT, SB_MZ_STARS, SB_MZ_TEXT } sb_mz_type;

// The numbers are E3D's.
typedef enum sb_mz_anim {
    SB_MZ_ANIM_FALSE,
    SB_MZ_ANIM_SECONDS_JUMP = 4,
    SB_MZ_ANIM_MINUTES_JUMP,
    SB_MZ_ANIM_HOURS_JUMP,
    SB_MZ_ANIM_HOURS24_JUMP,
    SB_MZ_ANIM_SECONDS,
    SB_MZ_ANIM_MINUTES,
    SB_MZ_ANIM_HOURS,
    SB_MZ_ANIM_HOURS24,
    SB_MZ_ANIM_BILLBOARD,
    SB_MZ_ANIM_WIND,
    SB_MZ_ANIM_SKY,
    SB_MZ_ANIM_DIGITAL,
    SB_MZ_ANIM_DIGICLK,
    SB_MZ_ANIM_TRUE, // no motion of its own; it keeps its axes for events
} sb_mz_anim;

// Conversions to and from the word after `Anim:`. Any unknown word means `true`.
const char *sb_mz_anim_word(sb_mz_anim anim);
sb_mz_anim sb_mz_anim_named(sb_str word);

// What a texture's alpha does.
typedef enum sb_mz_pass { SB_MZ_CUT_OUT, SB_MZ_BLENDED, SB_MZ_AS_MATERIAL } sb_mz_pass;

// Values of `self_illum` for `false` and `true`.
#define SB_MZ_NEVER (-1.0)
#define SB_MZ_ALWAYS 2.0

#define SB_MZ_LIGHTS 8U
#define SB_MZ_SKINS 4U
#define SB_MZ_FARTHEST_M 15000.0

typedef struct sb_mz_spot {
    double cos_falloff, cos_hotspot; // of half of each cone
    double near_start_m, near_end_m, decay_radius_m, decay_type, power;
    bool use_near;
} sb_mz_spot;

typedef struct sb_mz_submodel {
    const char *name;
    sb_location where;
    uint32_t parent; // SB_NONE, or earlier
    uint32_t depth;
    bool has_children;
    sb_mz_type type;
    sb_mz_anim anim;
    sb_affine matrix;
    double min_m, max_m; // drawn while min_m <= distance < max_m

    sb_vec3 ambient, diffuse, specular; // sRGB, from 0 to 1
    double self_illum;                  // it glows while the luminance is below this
    double glow;                        // how much it then glows, as a fraction of its colour
    const char *map;                    // a material's name, or NULL
    uint32_t skin;                      // its replaceable skin, from 1; 0 for none
    sb_mz_pass pass;
    uint32_t texture; // the writer's number, from 1, for a texture that is yet to give `map` and `pass`
    sb_mz_spot spot;

    sb_primitive primitive;
    sb_mesh mesh; // without parts, and in the scene's arena. Stars have colours; a spot has no vertex
} sb_mz_submodel;

typedef struct sb_mz_submodels {
    sb_arena *arena;
    SB_ARRAY(sb_mz_submodel) list; // siblings are in T3D's order, oldest first
    sb_map names;
} sb_mz_submodels;

sb_mz_submodels sb_mz_submodels_new(sb_arena *arena);
// A white, untextured root mesh with no vertices.
sb_mz_submodel sb_mz_submodel_default(void);
uint32_t sb_mz_submodel_add(sb_mz_submodels *submodels, sb_mz_submodel submodel);
// The submodel that the simulator finds under a name, in any letter case; or SB_NONE.
uint32_t sb_mz_submodel_find(const sb_mz_submodels *submodels, sb_str name);

// Both formats give a cone as the cosine of its half or, above 1, as its full angle in degrees.
double sb_mz_cone_cosine(double value);

// The readers of a file that the importer has entered. They return false after saying why.
bool sb_mz_read_t3d(sb_mz_install *install, const char *path, sb_mz_submodels *submodels);
bool sb_mz_read_e3d(sb_mz_install *install, const char *path, sb_mz_submodels *submodels);
// The writers of those two formats. There must be at least one submodel, and names must be unique.
sb_bytes sb_mz_t3d_bytes(sb_arena *arena, const sb_mz_submodels *submodels);
sb_bytes sb_mz_e3d_bytes(sb_arena *arena, const sb_mz_submodels *submodels);
