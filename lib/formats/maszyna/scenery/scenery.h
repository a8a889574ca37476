// A scenery as it is written, with includes expanded and `origin`, `rotate` and `scale` applied.
//
// Names are UTF-8 in lower case. A node named `none` has the name NULL.
#pragma once

#include "formats/maszyna/install.h"

// What every `node` starts with.
typedef struct sb_mz_head {
    const char *name;
    sb_location where;
    double max_m, min_m; // a negative maximum is no limit
} sb_mz_head;

typedef SB_ARRAY(double) sb_mz_numbers;

// ---- What is drawn

// A model file, however often it is placed.
typedef struct sb_mz_file {
    const char *name;
    sb_location where; // of its first use
} sb_mz_file;

typedef struct sb_mz_placed {
    sb_mz_head head; // with a negative minimum, the model is terrain
    uint32_t file;
    bool abrupt;      // `notransition`
    const char *skin; // or NULL
    sb_vec3 position, angles_deg, scale;
    sb_mz_numbers lights;
    sb_indices tints; // 0xRRGGBB, or SB_NONE to keep a light's colour
} sb_mz_placed;

// `triangles`, a strip or a fan.
typedef struct sb_mz_shape {
    sb_mz_head head;
    const char *texture; // or NULL
    sb_vec3 diffuse;
    sb_vec3 centre;
    uint32_t first_corner, corner_count; // three to a triangle, relative to the centre
} sb_mz_shape;

// ---- Events

// The parts of a memory cell. An event may write or test only some of them.
enum { SB_MZ_CELL_TEXT, SB_MZ_CELL_VALUE1, SB_MZ_CELL_VALUE2, SB_MZ_CELL_PARTS };

typedef struct sb_mz_value {
    bool given;
    sb_opcode comparison; // in a test
    const char *text;     // of the first part; in a test, `*` stands for any ending
    double number;        // of the others
} sb_mz_value;

typedef struct sb_mz_cell {
    sb_mz_head head;
    sb_vec3 position;
    sb_mz_value values[SB_MZ_CELL_PARTS];
    const char *track; // or NULL
} sb_mz_cell;

typedef enum sb_mz_quorum { SB_MZ_ALL, SB_MZ_ANY, SB_MZ_NO } sb_mz_quorum;

// Every test must pass, for every target of the event.
typedef struct sb_mz_condition {
    bool track_occupied, track_free, by_chance;
    double probability;
    sb_mz_value values[SB_MZ_CELL_PARTS];
    sb_mz_quorum quorum; // how many of the given values must match
} sb_mz_condition;

typedef enum sb_mz_event_kind {
    SB_MZ_ROTATE,    // the submodel `subject`; `numbers` are x, y, z and the speed
    SB_MZ_TRANSLATE, // likewise
    SB_MZ_SET_LIGHTS,
    SB_MZ_SET_VISIBLE,
    SB_MZ_SWITCH, // `numbers` are the state and then, optionally, the blades' speed and overrun
    SB_MZ_MULTIPLE,
    SB_MZ_UPDATE_VALUES,
    SB_MZ_ADD_VALUES,
    SB_MZ_COPY_VALUES, // from the cell `subject`, the parts that `values` has given
    SB_MZ_OTHER,       // `words` has its parameters
} sb_mz_event_kind;

typedef struct sb_mz_event {
    const char *name, *type;
    sb_location where;
    sb_mz_event_kind kind;
    double delay_s, random_delay_s; // with a negative delay it starts by itself
    sb_names targets;
    const char *subject; // of `putvalues`, its command as it is spelt
    sb_vec3 position;    // of `putvalues`
    sb_mz_numbers numbers;
    sb_mz_value values[SB_MZ_CELL_PARTS];
    sb_names words, otherwise; // of a `multiple`: the events to queue if the condition holds, and if not
    sb_mz_condition condition;
} sb_mz_event;

typedef struct sb_mz_launcher {
    sb_mz_head head;
    sb_vec3 position;
    double radius_m;       // negative for everywhere
    const char *key;       // or NULL
    double time;           // negative: a period in seconds; positive: HHMM
    const char *events[2]; // the second is for the key with Shift; either may be NULL
    const char *cell;      // or NULL
    sb_mz_condition condition;
    bool by_train; // the radius is measured to the player's train, not to the camera
} sb_mz_launcher;

// ---- Tracks and vehicles

// A cubic Bezier curve. Each control is relative to its own end. The ends are not yet raised to the rail head.
typedef struct sb_mz_path {
    sb_vec3 ends[2], controls[2];
    double roll_deg[2], radius_m;
} sb_mz_path;

// A keyword and the words that belong to it.
typedef struct sb_mz_clause {
    const char *keyword;
    sb_location where;
    sb_names words;
} sb_mz_clause;
typedef SB_ARRAY(sb_mz_clause) sb_mz_clauses;

typedef struct sb_mz_track {
    sb_mz_head head;
    const char *kind, *environment;
    double length_m, width_m, friction, clatter_m, quality, damage;
    bool visible;            // if not, the next two lines are zero
    const char *textures[2]; // rail and ballast, or surface and verge; either may be NULL
    double repeat_m, height_m, side_m, slope_m;
    uint32_t path_count;
    sb_mz_path paths[2];
    sb_mz_clauses options; // `velocity`, `event1` and so on, in order
} sb_mz_track;

typedef struct sb_mz_trainset {
    sb_location where;
    const char *timetable, *track; // either may be NULL
    double offset_m, speed_km_h;
} sb_mz_trainset;

typedef struct sb_mz_vehicle {
    sb_mz_head head;
    const char *folder, *skin, *type, *driver;
    uint32_t trainset;    // or SB_NONE
    const char *coupling; // only in a trainset
    const char *track;    // these two only outside one
    double speed_km_h;
    double gap_m, load;
    sb_names words; // the load's type if there is a load, and whatever follows
} sb_mz_vehicle;

// ---- The whole

typedef struct sb_mz_scenery {
    double clock_s;
    SB_ARRAY(sb_mz_file) files;
    SB_ARRAY(sb_mz_placed) models;
    SB_ARRAY(sb_mz_shape) shapes;
    SB_ARRAY(sb_vertex) corners;
    SB_ARRAY(sb_mz_cell) cells;
    SB_ARRAY(sb_mz_event) events; // names are unique
    SB_ARRAY(sb_mz_launcher) launchers;
    SB_ARRAY(sb_mz_track) tracks;
    SB_ARRAY(sb_mz_trainset) trainsets;
    SB_ARRAY(sb_mz_vehicle) vehicles;
    sb_mz_clauses sections; // `isolated`, `area`, `atmo` and the like

    sb_map model_names, cell_names, event_names, track_names; // each to the last item of that name
    sb_map wire_names;                                        // of overhead wires, each to 0
} sb_mz_scenery;

// The rotation that a node's angles mean: about Z, then X, then Y.
sb_affine sb_mz_rotation(sb_vec3 angles_deg);

// Reads a file that the importer has entered, into the installation's arena. Returns false after saying why.
bool sb_mz_scenery_read(sb_mz_install *install, const char *path, sb_mz_scenery *scenery);
// Returns the finished asset, or SB_NONE after saying why.
uint32_t sb_mz_scenery_build(sb_mz_install *install, const char *path, const sb_mz_scenery *scenery);
