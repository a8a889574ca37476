// The inside of an instance, which instance.c lays out, step.c advances and pose.c turns into transforms.
#pragma once

#include "runtime/damper.h"
#include "runtime/model.h"

enum {
    SB_SPARE_MEMBERS = 1024, // that a host may set although no formula names them outright
    SB_EVENTS_PER_STEP = 256,
};

// Where a signal's value comes from.
typedef enum sb_hold {
    SB_HOLD_NONE,
    SB_HOLD_FED, // a binding, a variable, or a parent's signal that is held
    SB_HOLD_HOST,
} sb_hold;

typedef struct sb_group_state {
    double waited_s, updates;
    int32_t state, state_before; // after this step and the one before
} sb_group_state;

// A key of sb_program.members, and with the model's number for the family, a spare member.
typedef struct sb_member_key {
    uint32_t family;
    int32_t member;
} sb_member_key;

struct sb_instance {
    const sb_model *model;
    uint64_t seed, random, steps;
    double clock_s, elapsed_s;
    double elapsed_carry_s; // what rounding has kept out of `elapsed_s` so far
    sb_vec3 camera;
    bool has_camera, settling, machines_stopped;
    const sb_indices *focus; // NULL for every unit

    // Poses are made only when somebody asks.
    bool posed_once, posed_this_step, camera_moved;
    bool machines_read_poses;

    double *signals; // the model's, then the spare members
    uint8_t *holds;
    uint32_t *change_numbers, change_count; // only for machines
    double *values, *shown;
    sb_group_state *groups;
    sb_damper_state *dampers;
    uint32_t *starts; // of each emitter
    sb_pose *poses;
    char *machines;
    sb_member_key *spares;
    sb_event *events;
    uint32_t spare_count, event_count;
};

static inline uint64_t sb_aligned(uint64_t bytes) {
    return (bytes + _Alignof(max_align_t) - 1) / _Alignof(max_align_t) * _Alignof(max_align_t);
}

// The unit that owns one of the model's items, given the offset of `first_node` or its like in sb_unit.
uint32_t sb_model_owner(const sb_model *model, size_t first_offset, uint32_t item);
// sb_model_find_signal() among the unit's placements only.
uint32_t sb_model_find_below(const sb_model *model, uint32_t unit, sb_str name);

// The slot of a spare member, or SB_NONE.
uint32_t sb_instance_spare(const sb_instance *instance, sb_member_key key);
// Feeds every input once and starts the machines.
void sb_instance_start(sb_instance *instance);
// Brings `poses` up to date.
void sb_instance_make_poses(sb_instance *instance);

// Where a unit's origin was last posed.
static inline sb_vec3 sb_unit_origin(const sb_instance *instance, const sb_unit *unit) {
    return unit->anchor == SB_NONE ? (sb_vec3){0, 0, 0} : instance->poses[unit->anchor].world.origin;
}
