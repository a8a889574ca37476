// Machines: logic with memory that a formula cannot hold. A machine reads signals, writes variables and reports
// events. It never touches a node: drivers read what it writes.
//
// A kind of machine is a struct of read-only data with a schema, and the functions below. A reader adds one with
// sb_add_machine(); machines/machines.c lists the kinds. In its schema, the index of a node has the key `node` or one
// that ends in `_node`, and nothing else has: a world renumbers those.
#pragma once

#include "scene/schema.h"
#include "scene/validate.h"

// What the machine of one placement sees of the instance, during init or a step.
typedef struct sb_machine_io {
    const sb_asset *asset;
    double *signals; // the asset's own, by index; write only variables
    sb_scope scope;  // the time, the step's `delta_s` and the random generator; also for evaluating formulas
    sb_instance *instance;
    uint32_t placed;
} sb_machine_io;

// A sequence number for the host's changes to inputs: the input that changed later has the higher number.
uint32_t sb_machine_change_number(const sb_machine_io *io, uint32_t signal);
// `event.node` is one of the asset's, or SB_NONE. The strings must hold until the next step.
void sb_machine_report(const sb_machine_io *io, sb_event event);

// A bump allocator that cuts one block of memory into arrays, each aligned for any type.
typedef struct sb_carver {
    char *memory; // NULL while only measuring
    uint64_t bytes;
} sb_carver;

void *sb_carve(sb_carver *carver, uint64_t count, size_t size);

typedef struct sb_machine_type {
    const char *kind;
    uint32_t version; // goes up only if old data would play differently; new fields do not need that
    const sb_schema *schema;

    // Validates untrusted data. Returns NULL only if no step can then crash or hang, and otherwise what is wrong. The
    // rest of the asset is valid. This may fill in derived fields that the schema does not list, from `arena`.
    const char *(*prepare)(sb_arena *arena, void *data, const sb_asset *asset);
    // Bytes of state for one placement, which start zeroed and aligned for any type, and never move.
    size_t (*size)(const void *data);
    void (*init)(void *state, const void *data, const sb_machine_io *io);
    void (*step)(void *state, const void *data, const sb_machine_io *io);
} sb_machine_type;

// NULL if this build has no such kind.
const sb_machine_type *sb_machine_type_find(const char *kind);

// Decodes and prepares a machine's data. Returns NULL, with the reason in `problem`, if that fails.
void *sb_machine_unpack(sb_arena *arena, const sb_machine *machine, const sb_asset *asset, sb_problem *problem);
// The validator's sb_machine_checker for the kinds that this build has.
sb_problem sb_machine_check(sb_arena *scratch, const sb_machine *machine, const sb_asset *asset);

// sb_scene_check() and sb_asset_check() with that checker. They return NULL, or the text of the problem.
static inline const char *sb_scene_validate(sb_arena *scratch, const sb_scene *scene) {
    return sb_scene_check(scratch, scene, sb_machine_check).text;
}

static inline const char *sb_asset_validate(sb_arena *scratch, const sb_scene *scene, const sb_asset *asset) {
    return sb_asset_check(scratch, scene, asset, sb_machine_check).text;
}
