// The inside of an instance, which instance.c lays out, step.c advances and pose.c turns into transforms.
#pragma once

#include "damper.h"
#include "model.h"

#define SB_LIMIT_STEP_EVENTS 256U // the most events that one step lists

enum {
    SB_SPARE_MEMBERS = 1024, // members of families that a host may set although no asset declares them
    SB_POSES_AHEAD = 8,      // how far ahead poses are prefetched; `poses` and `draws` have that many to spare
};

// Where a signal's value comes from.
typedef enum sb_value_origin {
    SB_FROM_DEFAULT, // nobody sets it: its measure, its `follows` or its initial value
    SB_FROM_MODEL,   // a binding, a variable, or a parent's signal that is set
    SB_FROM_HOST,
} sb_value_origin;

typedef struct sb_emitter_state {
    uint32_t starts;
    int32_t state; // of its group, after the last step
} sb_emitter_state;

// Which poses are up to date.
typedef enum sb_posed { SB_POSED_NONE, SB_POSED_SHOWN, SB_POSED_ALL } sb_posed;

// A mesh to draw.
typedef struct sb_draw_entry {
    uint32_t node, mesh, pose, placed;
} sb_draw_entry;

// A key of sb_compiled_asset.members, and with the model's number for the family, a spare member.
typedef struct sb_member_key {
    uint32_t family;
    int32_t member;
} sb_member_key;

// What is known of an asset instance that sleeps.
typedef struct sb_sleeper {
    uint64_t woken_at;      // the instance's `steps` then
    double from_s, until_s; // the times between which its drivers' values hold, if its signals do
} sb_sleeper;

struct sb_instance {
    const sb_model *model;
    uint64_t seed, random, steps;
    double clock_s, elapsed_s;
    double elapsed_carry_s; // the rounding error of `elapsed_s`, for compensated summation
    sb_vec3 camera;
    bool has_camera, settling, machines_stopped;
    const sb_indices *focus; // NULL for every asset instance

    // With cells; see model_cells.h.
    sb_vec3 step_camera; // where the camera was at the last step, if it was known
    bool step_has_camera;
    bool stepped_all;        // the last step took the sleepers too
    uint64_t stepped_all_at; // `steps` after the last step that may have
    sb_sleeper *sleepers;    // for each asset instance
    double *slept_on;        // for each signal of a sleeper, its value when the drivers last ran
    uint32_t sleepers_posed; // in the last pass
    uint32_t distances_set;  // how many inputs that measure the camera's distance the host has set
    uint32_t asked_root;     // the node of the model's own asset below which all was last posed on demand, or SB_NONE

    // Poses are computed on demand, and those of hidden nodes only once the host has asked for one of them.
    sb_posed posed; // since the last step
    bool posed_once, camera_moved;
    bool wants_all_poses;

    double *signals;                        // the model's, then the spare members
    uint8_t *origins;                       // for each signal, an sb_value_origin
    uint32_t *change_numbers, change_count; // see sb_machine_change_number()
    double *state_slots;
    sb_damper_state *dampers;
    sb_emitter_state *emitters;
    sb_pose *poses; // each asset instance's begin at its `first_node`, in the order that its nodes say
    bool *visible;  // a compact copy of each pose's `visible`, which saves fetching unchanged poses
    sb_draw_entry *draws;
    char *machines;
    sb_member_key *spares;
    sb_event *events;
    uint32_t draw_count, spare_count, event_count;
};

static inline uint64_t sb_aligned(uint64_t bytes) {
    return (bytes + _Alignof(max_align_t) - 1) / _Alignof(max_align_t) * _Alignof(max_align_t);
}

// The asset instance that owns one of the model's items, given the offset of `first_signal` or its like in
// sb_asset_instance.
uint32_t sb_model_owner(const sb_model *model, size_t first_offset, uint32_t item);
// sb_model_find_signal() among the asset instance's placements only.
uint32_t sb_model_find_below(const sb_model *model, uint32_t placed, sb_str name);

// Gives the blocks of the model's compiled assets their state slots and batches. Some of `compiled_assets` may be NULL.
void sb_model_schedule(sb_model *model, sb_compiled_asset **compiled_assets, uint32_t count);
// Adds state slots to the model's layout, and returns the first.
uint32_t sb_model_add_state_slots(sb_model *model, uint32_t count);

// The slot of a spare member, or SB_NONE.
uint32_t sb_instance_spare(const sb_instance *instance, sb_member_key key);
// Feeds every input once and starts the machines.
void sb_instance_start(sb_instance *instance);
// Evaluates an asset instance that slept through the last step, so that it is as if it had not.
void sb_instance_catch_up(sb_instance *instance, uint32_t id);
// To callers, this changes nothing: it takes a const instance, so that its readers can call it.
static inline void sb_instance_wake(const sb_instance *instance, uint32_t id) {
    if (instance->model->placed.at[id].sleeps && !instance->stepped_all &&
        instance->sleepers[id].woken_at != instance->steps)
        sb_instance_catch_up((sb_instance *)instance, id);
}

// Brings the draws up to date, and the poses that they need.
void sb_instance_refresh(sb_instance *instance);
// Brings `draws` and the poses that `which` selects up to date.
void sb_instance_make_poses(sb_instance *instance, sb_posed which);

static inline bool sb_all_groups_due(const sb_instance *instance) {
    return !instance->steps || instance->settling;
}

// A driver's value as it acts on its node.
static inline double sb_placed_shown(const sb_instance *instance, const sb_asset_instance *placed, uint32_t driver) {
    return instance->state_slots[placed->compiled->driver_slots[driver].shown + placed->copy];
}

// The state that a group shows, or -1.
static inline int32_t sb_placed_state(const sb_instance *instance, const sb_asset_instance *placed, uint32_t group) {
    return (int32_t)instance->state_slots[placed->compiled->group_slots[group].state + placed->copy];
}

// Where an asset instance's origin was last posed.
static inline sb_vec3 sb_placed_origin(const sb_instance *instance, const sb_asset_instance *placed) {
    return placed->anchor == SB_NONE ? (sb_vec3){0, 0, 0} : instance->poses[placed->anchor_pose].world.origin;
}
