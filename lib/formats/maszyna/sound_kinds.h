// The sounds of a MaSzyna vehicle that OpenBVE's trains have too, for reading an `.mmd` and for writing one.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum sb_mz_sound_phase {
    SB_MZ_SOUND_BEGIN,
    SB_MZ_SOUND_MAIN,
    SB_MZ_SOUND_END,
    SB_MZ_SOUND_PHASES
} sb_mz_sound_phase;

typedef enum sb_mz_sound_trigger {
    SB_MZ_ONCE,    // as `playing` becomes true
    SB_MZ_LASTING, // while it is true, between a beginning and an end
    SB_MZ_STEADY,  // with `playing` as its volume
    SB_MZ_RUNNING, // the same, with a pitch that follows the speed
} sb_mz_sound_trigger;

typedef struct sb_mz_sound_kind {
    const char *statement;
    const char *keys[SB_MZ_SOUND_PHASES]; // in `sound.cfg`; those after a `|` serve where a train lacks the first
    const char *playing;
    sb_mz_sound_trigger trigger;
    bool is_in_cab; // it stands after `internaldata:`, and not among the `sounds:`
    bool is_only_read;
} sb_mz_sound_kind;

// The rows of one statement are adjacent.
extern const sb_mz_sound_kind sb_mz_sound_kinds[];
extern const size_t sb_mz_sound_kind_count;

// `soundbegin` and the others.
extern const char *const sb_mz_sound_phase_keys[SB_MZ_SOUND_PHASES];
