// Builds an asset with a bricks machine from a description of objects and bricks. This is the state that build*.c
// share.
#pragma once

#include "formats/bricks/elements.h"
#include "formats/import.h"
#include "runtime/machines/bricks/bricks.h"

#define SB_LIMIT_BRICK_OBJECTS 200000U // once groups and pools are expanded
#define SB_LIMIT_BRICKS 2000000U       // likewise; properties and links count too

// Keys of metadata, for brick_file.c: the description as text, and the name of what a node shows.
#define SB_BRICK_KEY_DESCRIPTION "bricks.file"
#define SB_BRICK_KEY_LOOK "bricks.look"

// An object's appearance: a mesh in the description's own axes, or an asset. Both may be SB_NONE.
typedef struct sb_brick_look {
    uint32_t mesh, asset;
    sb_box box;
} sb_brick_look;

// Looks by name. A name that is not here is a path.
typedef struct sb_brick_looks {
    sb_map names;
    SB_ARRAY(sb_brick_look) list;
} sb_brick_looks;

void sb_brick_looks_add(sb_brick_looks *looks, const sb_scene *scene, const char *name, uint32_t mesh, uint32_t asset);

// `counts` are the file's sensors, controllers and actuators, or NULL to count those of the description.
// `arena` is for working memory. Returns SB_NONE after saying why.
uint32_t sb_bricks_build(sb_importer *importer, sb_arena *arena, const sb_xml *root, const char *path,
                         sb_brick_looks *looks, const uint32_t *counts);

// ---- Internal to build*.c

// Flags for the ways in which bricks may change an object.
enum {
    SB_MAY_MOVE = 1,
    SB_MAY_REPARENT = 2,
    SB_MAY_HIDE = 4,
    SB_MAY_HIDE_BELOW = 8,
    SB_MAY_END = 16,
    SB_MAY_TINT = 32,
    SB_MAY_CHANGE_STATE = 64,
    SB_MAY_BE_POINTED_AT = 128,
};

static inline uint32_t sb_brick_effect_of_channel(uint32_t channel) {
    bool tints = channel >= SB_BRICK_TRANSFORM_COLOR && channel < SB_BRICK_TRANSFORM_SIZE;
    return tints ? SB_MAY_TINT : channel < SB_BRICK_CHANNEL_SHAPE ? SB_MAY_MOVE : 0;
}

typedef struct sb_brick_named_property {
    const char *name; // NULL for a sensor's hidden copy of a property
    sb_brick_property data;
} sb_brick_named_property;

// An <object> element. Prototypes are in pre-order, so each is followed by its descendants.
typedef struct sb_brick_prototype {
    const sb_xml *element;
    const char *name;
    uint32_t parent, end; // `end` is the one after its last descendant
    uint32_t scene;
    bool is_template, is_added;
    uint32_t may;
    uint32_t object; // the machine's; SB_NONE for a template
    uint32_t pool;   // or SB_NONE

    const sb_xml *lists[SB_BRICK_CATEGORIES]; // <sensors> and the like, or empty elements
    sb_map names[SB_BRICK_CATEGORIES];        // from a name to its index in the list
    SB_ARRAY(sb_brick_named_property) properties;
    uint32_t first_memory; // the first hidden property: each `changed` sensor has one
    sb_names looks;        // the first is its own, and may be empty
    sb_map look_numbers;
    sb_map bones;  // from a name to how many places after this object the bone is
    sb_map shapes; // from a name to its number
    uint32_t shape_count;
} sb_brick_prototype;

// One of the machine's objects.
typedef struct sb_brick_copy {
    const sb_brick_prototype *prototype;
    uint32_t root, first; // in a pool, the copy's root prototype and that root's object; otherwise SB_NONE
    bool repeated;        // its warnings were reported for an earlier copy
    bool unused;          // no actuator adds it
    uint32_t may;         // how bricks may change it, inherited flags included
    bool world_moves;
    const char *name;
    sb_affine frame, world; // at rest
    uint32_t node, placement;
    uint32_t mesh_node; // the node of its first look
} sb_brick_copy;

// A curve for a bone or a shape, which each object that plays it has to find by its name.
typedef struct sb_brick_named_curve {
    const char *bone, *shape; // one is NULL
    sb_brick_action_curve curve;
} sb_brick_named_curve;

typedef struct sb_brick_scene_use {
    const sb_xml *element; // the root for the first
    const char *name;
    uint32_t node; // which its objects lie below
} sb_brick_scene_use;

// An <action> element. The machine's action of the same number has the curves for the object itself.
typedef struct sb_brick_action_use {
    SB_ARRAY(sb_brick_named_curve) named_curves;
    const sb_xml *element;
    uint32_t may;       // how playing it changes an object
    double first, last; // the frames of its first and last key
    sb_indices players; // the objects that play it
} sb_brick_action_use;

typedef struct sb_bricks_builder {
    sb_importer *importer;
    sb_arena *arena;
    sb_diags *diags; // NULL while repeated copies are built
    sb_builder builder;
    sb_bricks data;
    const sb_xml *root;
    const char *folder;
    sb_brick_looks *looks;
    bool z_up;

    SB_ARRAY(sb_brick_prototype) prototypes;
    SB_ARRAY(sb_brick_copy) copies; // parallel to `data.objects`
    SB_ARRAY(sb_brick_action_use) actions;
    SB_ARRAY(sb_brick_scene_use) scenes;
    SB_ARRAY(bool) inert_sensors; // parallel to `data.sensors`
    sb_map fitted_actions;        // to the machine's: by action and prototype, and by action and what its names come to
    uint64_t fitted_curves;
    sb_map prototype_names, action_names, node_names, variable_names;
    sb_map mailboxes, generators, actor_sets, bound; // each maps a key to the shared item
    sb_map sent, posted;                             // sets of message subjects
} sb_bricks_builder;

// build.c
// The prototype that an attribute names; or SB_NONE, after a warning.
uint32_t sb_brick_prototype_find(sb_bricks_builder *b, const sb_xml *element, sb_str name);
// The object of that prototype as seen from the object `from`, preferring one of the same copy. Returns SB_NONE for a
// template outside that copy.
uint32_t sb_brick_object_seen_from(const sb_bricks_builder *b, uint32_t from, uint32_t prototype);
// The machine's index for one of an object's properties or bricks, or SB_NONE.
uint32_t sb_brick_find(const sb_bricks_builder *b, uint32_t object, sb_brick_category list, sb_str name);

// build_nodes.c
void sb_build_nodes(sb_bricks_builder *b);
// A new node, whose name gets a suffix if it is taken.
uint32_t sb_build_node(sb_bricks_builder *b, const char *name, uint32_t parent);
void sb_build_driver(sb_bricks_builder *b, uint32_t node, sb_channel channel, sb_vec3 axis, uint32_t signal);
// Adds the variables of a pose, and drivers by which they place the node. Returns the first.
uint32_t sb_build_pose(sb_bricks_builder *b, uint32_t node, sb_vec3 position, sb_quat rotation, sb_vec3 scale);

// build_scenes.c
bool sb_collect_scenes(sb_bricks_builder *b);
// Returns SB_NONE if there is no such scene.
uint32_t sb_brick_scene_find(const sb_bricks_builder *b, const char *name);
void sb_build_scene_nodes(sb_bricks_builder *b, uint32_t root);
void sb_build_lamps(sb_bricks_builder *b, const sb_brick_copy *copy);
void sb_build_views(sb_bricks_builder *b);

// build_signals.c
// A new variable, whose name gets a suffix if it is taken.
uint32_t sb_build_variable(sb_bricks_builder *b, const char *name, double initial);
// The signal of that name that the host sets, added if it is new; and the same for an input from 0 to 1.
uint32_t sb_build_host_signal(sb_bricks_builder *b, sb_signal like);
sb_formula sb_build_input(sb_bricks_builder *b, const char *name, sb_control control);
// Parses an attribute as a formula in simbake's dialect, where `object/signal` watches a placed asset. Returns the
// empty formula after a warning.
sb_formula sb_build_formula(sb_bricks_builder *b, const sb_xml *element, const char *attribute);
// The variable that feeds the input that a <set> names, or SB_NONE after a warning.
uint32_t sb_build_setter(sb_bricks_builder *b, uint32_t object, const sb_xml *element);
void sb_build_bindings(sb_bricks_builder *b, uint32_t object);

// build_sensors.c, build_actuators.c
void sb_build_sensors(sb_bricks_builder *b, uint32_t object);
void sb_build_controllers(sb_bricks_builder *b, uint32_t object);
void sb_build_actuators(sb_bricks_builder *b, uint32_t object);
uint32_t sb_build_mailbox(sb_bricks_builder *b, const char *address, const char *subject);
// The random generator of a brick. All copies of an object share it.
uint32_t sb_build_generator(sb_bricks_builder *b, const sb_xml *brick);

// build_actions.c
void sb_build_actions(sb_bricks_builder *b);
// Fits each action to the bones and shapes of the objects that play it, and notes which bones move. Returns false past
// a limit.
bool sb_fit_actions(sb_bricks_builder *b);
// The machine's action by which an object plays one of the description's.
uint32_t sb_fitted_action(const sb_bricks_builder *b, const sb_brick_prototype *p, uint32_t action);

// build_clips.c
void sb_build_clips(sb_bricks_builder *b);

// build_census.c
// Adds metadata on how many bricks the source has, and how many of them run. `counts` are as for sb_bricks_build().
void sb_build_census(sb_bricks_builder *b, const uint32_t *counts);

// build_expression.c
// Names mean the linked `sensors`, which may be NULL, and then the object's properties. A fault gives a warning and an
// expression whose value is an error.
sb_brick_expression sb_build_expression(sb_bricks_builder *b, uint32_t object, const sb_map *sensors,
                                        const sb_xml *element, const char *text);
