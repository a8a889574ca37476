// The one description of animated content. Readers make it, passes rewrite it, packages store it and the runtime plays
// it. Everything is flat arrays and 32-bit indices; validate.h states the invariants.
//
//     inputs -> machines -> signals -> formulas -> drivers -> the pose of each node
//
// Enumerations go into packages as numbers, and fields in the order of scene_schema.c: add at the end only.
// A string may be NULL only where a comment says that it is optional.
#pragma once

#include "base/diag.h"
#include "base/geometry.h"
#include "scene/channel.h"
#include "scene/formula.h"
#include "scene/keyframes.h"
#include "scene/line.h"
#include "scene/skin.h"
#include "simbake/runtime.h"

// What a reader knows of the source that changes nothing in playback, kept for writers and for people: {"maszyna.anim",
// "hours_jump"}. Each format reads its own keys, through typed accessors.
typedef struct sb_metadata_item {
    const char *key, *value;
} sb_metadata_item;
typedef SB_ARRAY(sb_metadata_item) sb_metadata;

// ---- Nodes

// Billboards. Where the camera is known, a facing node keeps only its origin, and turns its -Z to the camera.
typedef enum sb_facing { SB_FACING_NONE, SB_FACING_UPRIGHT, SB_FACING_FULL } sb_facing;

// Sets an input of the node's asset.
typedef struct sb_click_action {
    uint32_t input;
    sb_formula value; // over the asset's signals as they were before the click; it has no memory
    bool momentary;   // the input goes back to 0 when the button is let go
} sb_click_action;

// What a click of the pointer does in a player, while the node is shown.
typedef struct sb_click {
    sb_box area; // in the node's space, and never drawn. If it has no size, the meshes at and below the node take the
                 // click
    SB_ARRAY(sb_click_action) actions;
} sb_click;

// local = rest * the transforms of the node's drivers, the first of them outermost.
// A node that is not shown hides all below it, placements included.
typedef struct sb_node {
    const char *name;
    uint32_t parent; // SB_NONE, or below this node's own index: one forward pass gives world transforms
    uint32_t mesh;   // or SB_NONE
    sb_affine rest;
    bool hidden;    // always, whatever its drivers do
    uint32_t state; // shown only while the state driver on its parent picks this number; SB_NONE for always

    // Shown while near_m <= distance < far_m, where a `far_m` of 0 is no limit. The distance runs from the camera to
    // the asset's origin, or with `own_distance` to the node's; the input `cameraDistance`, once set, overrides both.
    double near_m, far_m;
    bool own_distance;

    sb_facing facing;
    bool inside_out; // a mirroring transform leaves this mesh inside out; otherwise its faces are turned back
    sb_metadata metadata;
    SB_ARRAY(sb_click) clicks;
    SB_ARRAY(sb_joint) joints; // of its mesh's skin, whose vertices follow those nodes and not this one
    SB_ARRAY(sb_lamp) lamps;
} sb_node;

// ---- Signals

typedef enum sb_signal_kind {
    SB_SIGNAL_INPUT,     // set by the host or a binding, or passed down from the parent's signal of the same name
    SB_SIGNAL_PARAMETER, // an input that only a binding sets: it is not passed down or offered to the host
    SB_SIGNAL_VARIABLE,  // written by a machine or a driver
    SB_SIGNAL_WATCH,     // named `placement/name`: what that signal was after the last step
} sb_signal_kind;

// What an unset input reads once the camera is known: the camera's position relative to the asset's origin.
typedef enum sb_measure {
    SB_MEASURE_NONE,
    SB_MEASURE_DISTANCE,
    SB_MEASURE_RIGHT,   // -x
    SB_MEASURE_UP,      // y
    SB_MEASURE_FORWARD, // z
    SB_MEASURE_PITCH,   // atan2(up, -forward)
    SB_MEASURE_YAW,     // atan2(-forward, right)
} sb_measure;

// What a signal means to the tools, beyond its value. Each role has reserved names; see roles.h.
typedef enum sb_signal_role {
    SB_ROLE_NONE,
    SB_ROLE_DARKNESS,      // 0 by day and 1 by night
    SB_ROLE_CLIP,          // plays one of the asset's clips as it goes from 0 to 1
    SB_ROLE_HOVER,         // 1 while the pointer is over a node
    SB_ROLE_SUBEXPRESSION, // the baker's variable for what several formulas have in common
    SB_ROLE_COUNT
} sb_signal_role;

// An input reads the first of these that it has: the host's value; a binding; the parent's signal, if that is set,
// bound or variable; its measure; its `follows`; its `tie`; the parent's signal; its family's bare name; `initial`.
typedef struct sb_signal {
    const char *name;  // unique in its asset, letter case aside
    const char *alias; // optional: a second spelling
    sb_signal_kind kind;
    sb_control control;
    double initial;

    const char *unit; // optional
    double min, max;  // equal if the range is unknown

    uint32_t family; // for `speed[2]`, the signal `speed`, which comes earlier; otherwise SB_NONE
    int32_t member;  // and the 2
    sb_measure measure;
    sb_signal_role role; // the one that its name is reserved for; the builder fills it in
    sb_formula follows;  // optional; it has no memory, so `value` is 0

    // Optional. It plays like `follows`, but to the baker and the writers the input stays a free one. Two inputs may be
    // tied to each other: the earlier one's tie then counts only while the later one is set or fed.
    sb_formula tie;
} sb_signal;

static inline bool sb_signal_is_tied(const sb_signal *signal) {
    return signal->tie.count && !signal->follows.count;
}

// ---- Drivers

// OpenBVE's damper: it samples its input about every 1 / frequency seconds, and follows a step response in between.
typedef struct sb_damper {
    double frequency_rad_s; // 0 for no damper
    double ratio;
} sb_damper;

typedef enum sb_baked_kind {
    SB_BAKED_LIVE,
    SB_BAKED_CONSTANT,
    SB_BAKED_CLOCK,
    SB_BAKED_LOD,
    SB_BAKED_TEXTURE_SHIFT,
    SB_BAKED_RESPONSE,
    SB_BAKED_ACCUMULATOR, // it builds up at a rate that inputs set; analysis/recurrence.h gives that rate
    SB_BAKED_APPROACH,    // it moves towards a target that inputs set
    SB_BAKED_COUNT
} sb_baked_kind;

// What a baked driver is a function of.
typedef enum sb_timebase { SB_OF_TIME, SB_OF_ELAPSED, SB_OF_UPDATES, SB_OF_SIGNAL } sb_timebase;

// The baker's description of a driver, for writers and reports. The runtime plays `formula` alone. With x the quantity
// `of`, the driver's value is offset + rate * x + curve(x); a texture shift may differ from that by whole tiles.
typedef struct sb_baked {
    sb_baked_kind kind;
    sb_timebase of;
    uint32_t signal; // with SB_OF_SIGNAL; otherwise SB_NONE
    uint32_t curve;  // or SB_NONE
    double offset, rate;
    double period; // of x, after which the part looks the same again; 0 if it never does
    double error_m;
    const char *why;   // optional
    sb_formula source; // the formula before baking, if it was replaced
    bool formula_only; // no curve is kept, so only `formula` gives the value; `rate` and `period` still hold
} sb_baked;

typedef struct sb_driver {
    uint32_t node;
    sb_channel channel;
    sb_vec3 axis;
    uint32_t signal; // with SB_CHANNEL_SIGNAL; otherwise SB_NONE
    uint32_t group;  // SB_NONE to update at every step. A group's drivers are neighbours
    sb_formula formula;
    const char *text; // optional: the formula as its author wrote it
    sb_damper damper;
    sb_baked baked;
    sb_keyframes keyframes; // on a keyed channel, which has no damper
} sb_driver;

// Drivers that update together. Once the timer has reached `refresh_s` they run at the next step, with `delta` the
// whole time since their last update. While a state driver picks none of the states, the others and their dampers
// freeze.
typedef struct sb_group {
    double refresh_s;
    uint32_t state_count;
} sb_group;

// ---- Clips, machines, sounds and views

typedef struct sb_track {
    uint32_t signal;
    uint32_t curve; // over seconds
} sb_track;

// A motion with a name. It is played from the rest pose by holding each track's signal to its curve.
typedef struct sb_clip {
    const char *name;
    double length_s;
    SB_ARRAY(sb_track) tracks;
    // A cue, such as an event or a change of state, only triggers the machines, which make the motion. A length of 0
    // lasts until everything is still. Other clips are the source's own keyframes, and play with the machines stopped.
    // A cue's tracks on parameters are its initial conditions: they hold from before the first step.
    bool cue;
} sb_clip;

// Logic with memory; see machine.h.
typedef struct sb_machine {
    const char *kind;
    uint32_t version;
    sb_bytes data;        // encoded by the kind's schema
    const void *unpacked; // not stored: a world, which is played and never copied, unpacks `data` just once
} sb_machine;

// A source of sound at a node. With no group it loops; otherwise it plays once when the group changes state.
typedef struct sb_emitter {
    uint32_t node, sound;
    float radius_m, volume, pitch;
    uint32_t group;
    uint32_t state;        // only on entering this state; SB_NONE for any change
    bool on_show, on_hide; // whether changes from and to the hidden state count
} sb_emitter;

// A place to look from, along its node's -Z: a driver's seat.
typedef struct sb_view {
    const char *name;
    uint32_t node;
    double fov_y_rad;
    double half_width_m, half_height_m; // above 0 for an orthographic view
    // The width over the height of the frame that its author saw, or 0. A narrower picture shows more above and below,
    // so that the whole frame is in it.
    double aspect;
} sb_view;

// ---- Assets and placements

typedef struct sb_binding {
    uint32_t signal;    // an input or parameter of the placed asset
    sb_formula formula; // over the parent's signals; it has no memory
} sb_binding;

typedef struct sb_material_override {
    uint32_t material, replacement;
} sb_material_override;

// An asset put on a node. Meshes and code are shared; state is per placement.
typedef struct sb_placement {
    const char *name;
    uint32_t node;
    uint32_t asset; // earlier in the scene than the asset that places it
    SB_ARRAY(sb_binding) bindings;
    SB_ARRAY(sb_material_override) overrides;
} sb_placement;

// A step runs an asset's inputs, machines and drivers, each in order, and then its placements.
// Machines refer to nodes, signals and curves by index, so no pass may renumber those three.
typedef struct sb_asset {
    const char *name;
    SB_ARRAY(sb_node) nodes;
    SB_ARRAY(sb_signal) signals;
    SB_ARRAY(sb_curve) curves;
    SB_ARRAY(sb_group) groups;
    SB_ARRAY(sb_driver) drivers;
    SB_ARRAY(sb_clip) clips;
    SB_ARRAY(sb_machine) machines;
    SB_ARRAY(sb_emitter) emitters;
    SB_ARRAY(sb_view) views;
    SB_ARRAY(sb_placement) placements;
    double clock_s; // the time of day at which it starts
    bool interior;  // it is meant to be seen from its first view
    sb_metadata metadata;
    SB_ARRAY(sb_driver) folded; // drivers that baking turned into rest poses and ranges; kept for reports only
    sb_line line;               // empty unless the asset is a railway line
    SB_ARRAY(sb_ambience) worlds;

    // These two are not stored, and stored_world.h explains them.
    const struct sb_cutting *cutting; // optional: the baker's cells, for the writer of packages
    sb_indices machine_nodes;         // unless it is empty, the number by which the machines know each node
} sb_asset;

// What it takes to play an asset, with every part of it shown.
typedef struct sb_costs {
    double steps; // operations of formulas in one step
    double draws; // parts of meshes
    double bytes; // of its meshes and images
} sb_costs;

// An asset that the scene offers by name.
typedef struct sb_entry {
    const char *name;
    uint32_t asset;
    sb_costs unbaked, baked; // zero unless the baker has made it
} sb_entry;

typedef struct sb_scene sb_scene;
struct sb_scene {
    sb_arena *arena; // what is added goes here; a scene may also borrow from one that outlives it
    SB_ARRAY(sb_asset) assets;
    SB_ARRAY(sb_mesh) meshes;
    SB_ARRAY(sb_material) materials;
    SB_ARRAY(sb_image) images;
    SB_ARRAY(sb_sound) sounds;
    SB_ARRAY(sb_entry) entries; // the first is the main one
};

const char *sb_baked_kind_name(sb_baked_kind kind);

// The driver's formula as the source had it, before any baking.
static inline const sb_formula *sb_driver_source(const sb_driver *driver) {
    return driver->baked.source.count ? &driver->baked.source : &driver->formula;
}
// The transform of a driver that moves, turns or scales, at `values[0]`, or of a SB_CHANNEL_QUAT_X driver at all four.
sb_affine sb_driver_transform(const sb_driver *driver, const double *values);
static inline uint32_t sb_morph_target(const sb_driver *driver) {
    return (uint32_t)sb_clamp(driver->axis.x, 0, UINT32_MAX);
}
// The three factors of a scale or colour driver.
sb_vec3 sb_driver_factors(const sb_driver *driver, double value);

// Returns NULL if there is no such key.
const char *sb_metadata_get(const sb_metadata *metadata, const char *key);

// A material's alpha mode with SB_ALPHA_AUTO resolved, given the mode that its images' texels need.
sb_alpha_mode sb_material_alpha(const sb_material *material, sb_alpha_mode of_texels);
