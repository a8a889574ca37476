// What one input does to some of a model's drivers while every other input is at rest. The input is traced through
// placements, bindings and variables, and the formulas that it reaches say which of its values are worth trying.
#pragma once

#include "analysis/partition.h"
#include "runtime/expanded.h"

typedef struct sb_traced_driver {
    sb_placed_asset owner;
    const sb_driver *driver;
    bool solved; // the caller works out its recurrence, so its own `value` and `delta` need no simulation
} sb_traced_driver;

typedef SB_ARRAY(sb_traced_driver) sb_traced_drivers;

typedef struct sb_input_effect {
    sb_input_values values; // none if the input reaches none of the drivers
    bool takes_time;        // it reaches one through a damper, a machine, the clock or some other memory
    double work;            // that the analysis took, for an sb_budget
} sb_input_effect;

// `rest` gives the other inputs. If `input` is a family's bare name, its members follow it unless `holds_members`.
sb_input_effect sb_input_effect_of(sb_arena *arena, const sb_instance *rest, const sb_input *input, bool holds_members,
                                   const sb_traced_drivers *drivers);
