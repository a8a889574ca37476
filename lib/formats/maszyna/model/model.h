// From a model file to assets. The file is read and its meshes are made once. Each way of using it becomes a small
// asset with only the drivers that this use needs, so a static model costs only its placement.
#pragma once

#include "formats/maszyna/model/surfaces.h"

typedef struct sb_mz_model {
    const char *name;
    sb_mz_folders folders;
    sb_mz_submodels submodels;
    SB_ARRAY(sb_node) nodes;     // one for each submodel; every use starts from these
    SB_ARRAY(double) thresholds; // for each, the luminance below which it glows
    // The submodels of each light, in the simulator's spelling and in the older one; or SB_NONE.
    uint32_t lit[SB_MZ_LIGHTS][2], unlit[SB_MZ_LIGHTS][2];
    sb_indices skinned; // the submodels that show a replaceable skin
} sb_mz_model;

// The channels by which events move a submodel, in its own axes: offsets in metres, then angles in degrees.
enum { SB_MZ_OFFSET = 0, SB_MZ_ANGLE = 3, SB_MZ_CHANNELS = 6 };

typedef struct sb_mz_moved {
    uint32_t submodel;
    uint32_t channels; // a bit for each
} sb_mz_moved;

typedef enum sb_mz_supply {
    SB_MZ_FIXED,  // by `mode`
    SB_MZ_SOCKET, // by the parameter sb_mz_light_parameter()
    SB_MZ_INPUT,  // by the input `light[i]`
} sb_mz_supply;

typedef struct sb_mz_light {
    double mode;
    sb_mz_supply supply;
    uint32_t tint; // 0xRRGGBB for its spots, or SB_NONE
} sb_mz_light;

typedef struct sb_mz_skins {
    const sb_mz_surface *at[SB_MZ_SKINS]; // each may be NULL
} sb_mz_skins;

typedef struct sb_mz_use {
    sb_mz_light lights[SB_MZ_LIGHTS];
    double skin_thresholds[SB_MZ_SKINS]; // the luminance below which each skin glows; 0 leaves the submodel's own
    bool abrupt;                         // lights do not fade
    bool terrain; // only the triangles of the roots and their children, untransformed and always shown
    SB_ARRAY(sb_mz_moved) moved;
} sb_mz_use;

// Reads a T3D or an E3D that the importer has entered. Returns NULL after saying why.
sb_mz_model *sb_mz_model_read(sb_mz_install *install, const char *path, sb_mz_folders folders);
// A model with no submodels, to which others can be appended.
sb_mz_model *sb_mz_model_new(sb_mz_install *install, const char *name, sb_mz_folders folders);
// Appends the submodels of `part`, with its lights out, and returns the index of the first. With a `group` name they
// hang from a new root of that name, which comes just before them.
uint32_t sb_mz_model_append(sb_mz_install *install, sb_mz_model *whole, const sb_mz_model *part, const char *group);
// Returns the finished asset.
uint32_t sb_mz_model_asset(sb_mz_install *install, const sb_mz_model *model, const sb_mz_use *use);
// Looks up the skins that `a|b|c|d` or a single name means. `names` may be NULL.
sb_mz_skins sb_mz_model_skins(sb_mz_install *install, const sb_mz_model *model, const char *names, sb_location where);
// Notes when they glow, which takes drivers and so belongs to the asset.
void sb_mz_use_skins(sb_mz_use *use, const sb_mz_skins *skins);
// Sets the skins of a placement of the model. `use` is NULL if its asset was made without regard to them.
void sb_mz_model_apply_skins(sb_mz_install *install, const sb_mz_model *model, const sb_mz_skins *skins,
                             const sb_mz_use *use, sb_placement *placement);
// The last three in one, for a model that no other placement shares: the skins go straight into its meshes.
void sb_mz_model_wear(sb_mz_install *install, const sb_mz_model *model, const char *names, sb_location where,
                      sb_mz_use *use);
bool sb_mz_model_has_light(const sb_mz_model *model, uint32_t light);
// A submodel's rest transform, in the model's space.
sb_affine sb_mz_model_rest(const sb_mz_model *model, uint32_t submodel);

// The names of the parameters that a use adds.
const char *sb_mz_light_parameter(sb_arena *arena, uint32_t light);
const char *sb_mz_channel_parameter(sb_arena *arena, uint32_t submodel, uint32_t channel);
// A channel's name, from `offsetX` to `angleZ`.
const char *sb_mz_channel_name(uint32_t channel);

// The formula, in degrees, by which an `Anim:` word turns its submodel; NULL if it does not.
const char *sb_mz_clock_angle(sb_mz_anim anim);

// Gives a node the drivers that make it glow, or show, while the luminance is below `threshold`.
void sb_mz_add_glow(sb_builder *builder, uint32_t node, sb_channel channel, double threshold);

// ---- Internal to this folder

void sb_mz_add_lights(sb_builder *builder, const sb_mz_model *model, const sb_mz_use *use);
void sb_mz_add_animations(sb_builder *builder, const sb_mz_model *model, const sb_mz_use *use);
