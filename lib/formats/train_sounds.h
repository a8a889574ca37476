// A vehicle's sounds, whatever its format. Each has a node of its own, which knows its place in OpenBVE's `sound.cfg`.
#pragma once

#include "builder/builder.h"

#define SB_RUN_SOUND_KM_H 90 // the speed at which OpenBVE plays a running noise at its own pitch

typedef struct sb_train_sound {
    uint32_t sound;
    const char *key;  // such as `Door/OpenLeft`
    const char *name; // of its node
    uint32_t parent;
    sb_vec3 position;
    float radius_m;
} sb_train_sound;

// `pitch` may be empty.
void sb_add_looping_sound(sb_builder *builder, const sb_train_sound *sound, sb_formula volume, sb_formula pitch);
// The sound plays whenever `state` rounds to 1 after it has been 0.
void sb_add_single_sound(sb_builder *builder, const sb_train_sound *sound, sb_formula state);

typedef struct sb_keyed_sounds {
    sb_map sounds; // each `Section/Key`, in any case, to the first sound that has it
    sb_names keys; // sorted
} sb_keyed_sounds;

sb_keyed_sounds sb_train_sounds_by_key(sb_arena *arena, const sb_scene *scene);
