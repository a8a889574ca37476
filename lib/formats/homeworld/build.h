// Builds an asset from a ship. build.c adds the geometry and the clips, behaviour.c the machine that plays them.
#pragma once

#include "formats/homeworld/effects.h"
#include "formats/homeworld/script.h"
#include "runtime/machines/states/states.h"

// Joint n of the ship is node n of the asset.
typedef struct sb_hw_build {
    sb_hw_ship *ship;
    sb_builder builder;
    sb_diags *diags;
    const sb_hw_script *script;
    const sb_hw_effects *effects;
    const sb_hw_rules *rules; // NULL for the game's own
    sb_str stems[2];          // of the model and of the script; the handlers' prefix should be one
    sb_states_data machine;   // its name maps are updated as it is filled in
    uint32_t known_states;    // the first this many states come from the game's or the mod's rules
    bool *handled;            // for each state, whether the script has a handler for it
    double radius_m;          // of the ship, once its joints are nodes
} sb_hw_build;

// Fill in `ship`, `script`, `effects`, `rules` and `stems` first. Returns the asset, or SB_NONE past a limit.
uint32_t sb_hw_build_asset(sb_hw_build *b, const char *name);

// Declares one of the machine's own signals, with underscores appended if the ship already uses the name.
uint32_t sb_hw_add_own_signal(sb_hw_build *b, const char *name, sb_signal_kind kind, double initial);

// flashes.c. Gives the machine the effects that the script may start, and the asset their lights.
void sb_hw_add_effects(sb_hw_build *b);

// behaviour.c. States are added before any joint, so that they head every list of signals. Returns false past a limit.
bool sb_hw_add_states(sb_hw_build *b);
void sb_hw_add_machine(sb_hw_build *b);

// dry_run.c. Gives each state that is `handled` a cue, by playing it, and warns of what the script gets wrong.
void sb_hw_dry_run(sb_hw_build *b);
// "; did you mean ...?" for a name of this kind, or nothing.
const char *sb_hw_hint(const sb_hw_build *b, sb_hw_mention_kind kind, const char *name);
