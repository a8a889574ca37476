// Materials as the GPU takes them: a program, textures and uniforms. Colours are not among those, so materials that
// differ in no more than that share a draw call.
#pragma once

#include "textures.h"

// How an item covers what is behind it. A blended surface is drawn twice: its fully opaque texels with the solid
// things, where the depth buffer orders them exactly, and the rest sorted.
typedef enum coverage { OPAQUE, CUT_OUT, OPAQUE_TEXELS, TRANSLUCENT_TEXELS, TRANSLUCENT, ADDED } coverage;

// The variants of scene.glsl. Each is compiled when it is first needed.
enum {
    WITH_HOLES = 1 << 0,
    WITH_BLENDING = 1 << 1,
    WITH_NIGHT_IMAGE = 1 << 2,
    WITH_SHADING = 1 << 3,
    WITH_SHADOWS = 1 << 4,
    WITH_LAMPS = 1 << 5,
    FOR_POINTS = 1 << 6,
    FOR_EDGES = 1 << 7,
    FOR_PICK = 1 << 8,
    VARIANTS = 1 << 9
};

enum { SHADOW_UNIT = SB_SLOT_COUNT, RECORD_UNIT }; // each slot's image has the unit of its number
enum { MOST_LAMPS = 32 };

// Equal states have equal bytes.
typedef struct material_state {
    GLuint images[SB_SLOT_COUNT], samplers[SB_SLOT_COUNT]; // or 0
    float uniforms[6][4];                                  // as scene.glsl lays them out
    uint32_t features;
    uint32_t double_sided;
} material_state;

// What all the calls of a pass have in common.
typedef struct pass_state {
    unsigned features;
    bool both_sides;
    float frame[14][4], lamps[MOST_LAMPS][4][4]; // as scene.glsl lays them out
} pass_state;

typedef struct materials materials;

// `diags` later gets any shader that fails to compile.
materials *materials_new(sb_arena *arena, const opengl *gl, textures *images, sb_diags *diags);

// Returns false if an image that the material needs is not on the GPU yet. With `plain` it leaves out glTF's shading.
bool material_state_of(materials *all, const sb_material *material, double darkness, bool plain, material_state *state);

// Call this before the first materials_use() of a pass, and again after anything else has drawn.
void materials_begin(materials *all, const pass_state *pass);
// Readies the GPU for a call whose records start at `first_record`. Returns false if it has no program.
bool materials_use(materials *all, const material_state *state, coverage covers, sb_primitive primitive,
                   uint32_t first_record);
GLuint materials_sampler(materials *all, const sb_texture *use);
