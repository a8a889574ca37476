// What a formula or a driver depends on. The baker, the writers and the player all ask here.
#pragma once

#include "scene/scene.h"

// A set of sources of change has one bit for each kind of leaf: SIGNAL, TIME, VALUE, RANDOM and so on.
#define SB_READS(name) (1U << SB_OP_##name)
#define SB_READS_CLOCK (SB_READS(TIME) | SB_READS(ELAPSED))
// With any of these, a value depends on the steps before, and not only on the inputs and the clock.
#define SB_READS_HISTORY (SB_READS(VALUE) | SB_READS(DELTA) | SB_READS(STATE) | SB_READS(UPDATES) | SB_READS(RANDOM))
// Only from sb_driver_sources(): a variable that a machine writes, or a signal of a placed asset.
#define SB_READS_MACHINE (1U << 31)

// The sources that the formula names itself.
uint32_t sb_formula_sources(const sb_formula *formula);
// The signals that the formula names itself, each once, in the order of first use. A computed member counts as its
// family's bare name.
sb_indices sb_formula_signals(sb_arena *arena, const sb_formula *formula);

// For each of the asset's drivers, its own sources and those of the variables that it reads.
SB_NEVER_NULL const uint32_t *sb_driver_sources(sb_arena *arena, const sb_asset *asset);

// For each of the asset's signals, the last driver that computes it, or SB_NONE.
SB_NEVER_NULL const uint32_t *sb_signal_writers(sb_arena *arena, const sb_asset *asset);
// The signals that these drivers read, directly or through the variables that other drivers compute. Each comes once,
// and those that are read directly come first.
sb_indices sb_driver_signals(sb_arena *arena, const sb_asset *asset, const uint32_t *writers,
                             const sb_indices *drivers);
