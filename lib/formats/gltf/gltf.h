// The glTF constants and helpers that the reader and the writer share.
#pragma once

#include "base/color.h"
#include "base/geometry.h"
#include "simbake/runtime.h"

enum {
    GLB_MAGIC = 0x46546C67,
    GLB_JSON = 0x4E4F534A,
    GLB_BINARY = 0x004E4942,
    GLB_HEADER_BYTES = 12,
};

typedef enum gltf_component {
    GLTF_I8 = 5120,
    GLTF_U8 = 5121,
    GLTF_I16 = 5122,
    GLTF_U16 = 5123,
    GLTF_U32 = 5125,
    GLTF_F32 = 5126,
} gltf_component;

// Returns 0 for a number that is no component type.
static inline uint32_t gltf_component_size(uint32_t component) {
    switch (component) {
    case GLTF_I8:
    case GLTF_U8: return 1;
    case GLTF_I16:
    case GLTF_U16: return 2;
    case GLTF_U32:
    case GLTF_F32: return 4;
    default: return 0;
    }
}

// The words of EXT_meshopt_compression, by sb_meshopt_mode.
extern const char *const sb_gltf_meshopt_modes[3];

// In a material's `extras`: a reference to a texture that gives the base texture its alpha, as other formats have.
#define GLTF_OPACITY_TEXTURE "simbakeOpacityTexture"
// In an image's `extras`: where to look if there is no file at its `uri`.
#define GLTF_SECOND_URI "simbakeSecondUri"

enum { GLTF_POINTS, GLTF_LINES, GLTF_LINE_LOOP, GLTF_LINE_STRIP, GLTF_TRIANGLES, GLTF_STRIP, GLTF_FAN };
enum { GLTF_REPEAT = 10497, GLTF_CLAMP = 33071, GLTF_MIRROR = 33648 };
enum {
    GLTF_NEAREST = 9728,
    GLTF_LINEAR,
    GLTF_NEAREST_MIPMAP_NEAREST = 9984,
    GLTF_LINEAR_MIPMAP_NEAREST,
    GLTF_NEAREST_MIPMAP_LINEAR,
    GLTF_LINEAR_MIPMAP_LINEAR,
};

// Where a material refers to the texture in each slot.
typedef struct gltf_slot {
    const char *path;
    const char *strength_key; // optional
} gltf_slot;
extern const gltf_slot sb_gltf_slots[SB_SLOT_COUNT];

// Copies the fields that glTF holds exactly, and that `extras` therefore leaves out.
void sb_gltf_copy_native_fields(sb_material *to, const sb_material *from);

// The version of what we keep in `extras.simbake`.
#define GLTF_EXTRAS_VERSION 1
// The name of an empty node that our writer puts first in a file with pointer channels.
#define GLTF_POINTER_SINK "pointer_sink"

// Clamps a value so that it is finite as a float, with headroom for arithmetic. The result is never -0.
static inline double gltf_bounded(double value) {
    return sb_clamp(value, -1e30, 1e30) + 0.0;
}
static inline float gltf_float(double value) {
    return (float)gltf_bounded(value);
}

// A matrix, which glTF stores column by column.
static inline sb_affine gltf_affine(const double m[16]) {
    return (sb_affine){{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
}
static inline void gltf_store_affine(float out[16], const sb_affine *m) {
    const sb_vec3 columns[] = {m->x, m->y, m->z, m->origin};
    for (size_t i = 0; i < 4; i++) {
        sb_vec3_store(out + 4 * i,
                      (sb_vec3){gltf_float(columns[i].x), gltf_float(columns[i].y), gltf_float(columns[i].z)});
        out[4 * i + 3] = i == 3;
    }
}
