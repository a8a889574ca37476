// An animation's samplers once they are read, from which read_motion.c and read_material_clips.c make drivers.
#pragma once

#include "formats/gltf/reader.h"

#define GLTF_UNCHANGED 1e-6

typedef struct gltf_key {
    double time_s;
    double value[4], slope_in[4], slope_out[4];
} gltf_key;

typedef struct gltf_sampler {
    uint32_t clip;
    sb_interpolation interpolation;
    SB_ARRAY(gltf_key) keys;
} gltf_sampler;

// Every clip's keys for one property. The last clip whose input is above 0 has the property, or else the first.
typedef SB_ARRAY(gltf_sampler) gltf_samplers;

static inline sb_vec3 gltf_axis(size_t i) {
    return (sb_vec3){i == 0, i == 1, i == 2};
}

// The difference of two floats is rounded to microseconds, so that a clip of 48 frames lasts 2 s and not 2.00000008.
static inline double gltf_time_in_clip(const gltf_clip *clip, double time_s) {
    return clip->start_s > 0 ? rint((time_s - clip->start_s) * 1e6) / 1e6 : time_s;
}

// Counts keys about to be made. Returns false, with an error, once there are too many.
bool sb_gltf_afford_keys(gltf_reader *r, uint64_t keys);

gltf_samplers sb_gltf_load_samplers(gltf_reader *r, sb_arena *arena, const gltf_tracks *tracks, gltf_property property);

// Whether component `i` ever leaves `rest`. Blender writes keys for all that an object has.
bool sb_gltf_varies(const gltf_samplers *all, size_t i, double rest);

// Component `i`, less `base`, as curves over the clips' inputs.
sb_formula sb_gltf_component_formula(gltf_reader *r, sb_builder *builder, const gltf_samplers *all, size_t i,
                                     double base);

// Adds a driver on a keyed channel, whose track has the clips one after another.
void sb_gltf_add_keyed_driver(gltf_reader *r, sb_builder *builder, const gltf_samplers *all, uint32_t node,
                              sb_channel channel);
