// Lifting a part out of a railway's site, as an asset that plays by itself. It takes along the inputs, variables and
// curves that the part needs. What a machine writes stays behind, and becomes the number that it is at the start.
#pragma once

#include "builder/builder.h"
#include "formats/railway/railway.h"

// What is worked out once for the site.
typedef struct sb_site_facts {
    const sb_railway *railway;
    const uint32_t *sources; // by driver, as from sb_driver_sources()
    const uint32_t *writers; // by signal, as from sb_signal_writers()
} sb_site_facts;

sb_site_facts sb_site_facts_of(const sb_railway *railway);
// Whether a machine writes the signal, or it is computed from one that a machine writes.
bool sb_is_machines_signal(const sb_site_facts *facts, uint32_t signal);
bool sb_reads_machine(const sb_site_facts *facts, const sb_formula *formula);
// Whether an input follows a formula that can be taken along, as one does that an input map has given a meaning.
bool sb_has_own_meaning(const sb_site_facts *facts, const sb_signal *input);

typedef struct sb_lifter {
    const sb_site_facts *facts;
    sb_arena *scratch;
    sb_builder builder;
    sb_map nodes, signals, curves, groups; // each from the site's index to the new one
    sb_indices drivers;                    // of the site, that are to be taken along
    sb_indices inputs;                     // of the site, that have been declared
} sb_lifter;

sb_lifter sb_lift_begin(const sb_site_facts *facts, const char *name);
// Adds a node of the site without its drivers, below `parent`, which is one of the new asset's or SB_NONE.
uint32_t sb_lift_node(sb_lifter *lifter, uint32_t node, uint32_t parent);
// These three take what stands on a node that has been lifted.
void sb_lift_driver(sb_lifter *lifter, uint32_t driver);
void sb_lift_emitter(sb_lifter *lifter, const sb_emitter *emitter);
void sb_lift_placement(sb_lifter *lifter, const sb_placement *placement);
uint32_t sb_lift_signal(sb_lifter *lifter, uint32_t signal);
// Returns the asset.
uint32_t sb_lift_finish(sb_lifter *lifter);

// Whether a binding is taken along. One that gives an input what the simulators know themselves, such as a signal's
// section or the distance of a train, is not: that input stays free.
bool sb_keeps_binding(const sb_site_facts *facts, const sb_placement *placement, const sb_binding *binding);
