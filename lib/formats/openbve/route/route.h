// A route while it is read. Its commands fill this in, and the scene is then made from it:
//
//     expressions -> statements -> definitions -> blocks, rails and items -> frames -> placements and the track network
//
// Space here is OpenBVE's own, with x to the right. Positions are track positions, in metres along rail 0.
#pragma once

#include "formats/import.h"
#include "scene/line.h"

#define SB_LIMIT_ROUTE_BLOCKS 1000000U
#define SB_LIMIT_ROUTE_OBJECTS 2000000U // placed objects and pieces of rail together
#define SB_LIMIT_STRETCHED_TRIANGLES 5000000U

#define SB_RW_EXTRA_HEIGHT_M 0.3 // that the RW dialect adds to every height

// ---- Definitions

// The lists that a route numbers its objects in. Each left one is followed by its right one.
typedef enum sb_route_list {
    SB_ROUTE_RAILS,
    SB_ROUTE_GROUNDS,
    SB_ROUTE_WALLS_L,
    SB_ROUTE_WALLS_R,
    SB_ROUTE_DIKES_L,
    SB_ROUTE_DIKES_R,
    SB_ROUTE_FORMS_L,
    SB_ROUTE_FORMS_R,
    SB_ROUTE_ROOFS_L,
    SB_ROUTE_ROOFS_R,
    SB_ROUTE_FORMS_CL,
    SB_ROUTE_FORMS_CR,
    SB_ROUTE_ROOFS_CL,
    SB_ROUTE_ROOFS_CR,
    SB_ROUTE_CRACKS_L,
    SB_ROUTE_CRACKS_R,
    SB_ROUTE_FREE_OBJECTS,
    SB_ROUTE_BEACONS,
    SB_ROUTE_WEATHER,
    SB_ROUTE_POLES,
    SB_ROUTE_SIGNALS,
    // These hold indices into `cycles`, and not assets.
    SB_ROUTE_RAIL_CYCLES,
    SB_ROUTE_GROUND_CYCLES,
    SB_ROUTE_BACKGROUNDS, // and this into `backgrounds`
} sb_route_list;

// A place in one of those lists. Only poles use `span`.
typedef struct sb_route_slot {
    uint32_t list;
    int32_t index, span;
} sb_route_slot;

typedef struct sb_route_background {
    uint32_t image; // or SB_NONE
    int32_t repeats;
    bool keeps_aspect;
} sb_route_background;

// The values of Options.ObjectVisibility: how far along the track a static object is taken to reach.
typedef enum sb_route_visibility { SB_SEEN_BY_BLOCK, SB_SEEN_BY_EXTENT, SB_SEEN_BY_DISTANCE } sb_route_visibility;

// ---- Blocks and rails

typedef struct sb_route_block {
    double radius_m, cant_m, gradient, turn;
    double height_m;      // of rail 0 above the ground; NaN until it is set or worked out
    uint32_t first_piece; // which is rail 0's

    // What sb_route_lay_track() works out.
    sb_vec3 start;
    double heading_rad;   // of the chord
    sb_vec3 forward;      // the same, as a level vector of unit length
    double half_turn_rad; // from the heading at the start to that
} sb_route_block;

// From rail 0.
typedef struct sb_route_offset {
    double x, y;
} sb_route_offset;

// One rail in one block.
typedef struct sb_route_piece {
    uint32_t block;
    uint32_t next; // the same rail's in the next block, if it goes on without a jump; otherwise SB_NONE
    sb_route_offset start, end;
} sb_route_piece;

// A rail's or the ground's object: one for every block, or a cycle of them.
typedef struct sb_route_pattern {
    uint32_t asset, cycle; // either may be SB_NONE
    uint32_t first_block;  // the number of one in which the cycle begins
} sb_route_pattern;

typedef struct sb_route_poles {
    uint32_t asset; // SB_NONE while there are none
    int32_t span, index;
    double location, interval_m;
} sb_route_poles;

// A rail as the commands so far have left it.
typedef struct sb_route_rail {
    int32_t number;
    bool on;
    bool commanded; // this block has started, moved or ended it
    bool listed;    // it is in the route's `live_rails`
    sb_route_offset start;
    sb_route_offset previous_end; // where its piece in the block before this one ends
    uint32_t piece;               // in the block that was closed last, or SB_NONE
    uint32_t previous_piece;      // likewise, in the block before that
    sb_route_pattern pattern;
    uint32_t walls[2], dikes[2]; // the left and right assets, or SB_NONE
    sb_route_poles poles;
} sb_route_rail;

// ---- What is placed

// The values of the option `structures`, in its order.
typedef enum sb_route_structure {
    SB_STRUCTURE_GROUND,
    SB_STRUCTURE_RAIL,
    SB_STRUCTURE_WALL,
    SB_STRUCTURE_DIKE,
    SB_STRUCTURE_POLE,
    SB_STRUCTURE_FORM,
    SB_STRUCTURE_CRACK,
    SB_STRUCTURE_FREE_OBJECT,
    SB_STRUCTURE_SIGNAL,
    SB_STRUCTURE_SIGN,
    SB_STRUCTURE_BEACON,
    SB_STRUCTURE_WEATHER,
    SB_STRUCTURE_UNSEEN, // a viewpoint or a sound, which only the whole route keeps
} sb_route_structure;

typedef struct sb_route_pose {
    double x, y, yaw_rad, pitch_rad, roll_rad;
} sb_route_pose;

// An object on the line.
typedef struct sb_route_item {
    uint32_t asset;
    sb_route_structure structure;
    uint32_t piece; // that it stands on; for the ground and the weather, rail 0's
    bool on_ground, mirrored;
    bool stretched; // across to `other_piece`
    uint32_t other_piece;
    uint32_t section; // of a signal, counted from 1; 0 for none
    double position_m;
    sb_route_pose pose;
} sb_route_item;

// What a command asks of the present block. Which rails are on is known only once the block closes.
typedef struct sb_route_request {
    enum { SB_REQUEST_ITEM, SB_REQUEST_FORM, SB_REQUEST_CRACK, SB_REQUEST_SWITCH, SB_REQUEST_TRAILING_SWITCH } kind;
    sb_location where;
    int32_t rail, other_rail;
    int32_t index; // of a form or a crack; a switch's first setting
    int32_t roof;
    sb_route_item item;
} sb_route_request;

enum { SB_FORM_LEFT = -1, SB_FORM_RIGHT = -2 }; // in place of a form's other rail

// Points at the start of a block: the pieces that begin there or, if it is trailing, that end there.
typedef struct sb_route_switch {
    uint32_t pieces[2];
    bool trailing;
    uint32_t initial; // which of the two it is set for
} sb_route_switch;

// ---- The whole

typedef struct sb_route {
    sb_importer *importer;
    sb_diags *diags;
    sb_arena *arena; // dies with the reading
    const char *path;
    bool rw;

    const char *railway; // the folder that holds Route and Object, or NULL
    // Paths in the folders that names start from. No such file need exist.
    const char *in_objects, *in_sounds;

    // The reader's options.
    const char *compatibility; // the folder of OpenBVE's own objects, or NULL
    double from_m, to_m;
    uint32_t structures; // a bit for each that is kept

    // What the route says outside its track.
    SB_ARRAY(double) units_m; // at least one
    double speed_unit_m_s, block_m, gauge_m, first_heading_rad;
    double start_time_s; // or SB_NO_TIME
    bool signed_cant, value_based_sections, gradual_fog;
    sb_route_visibility visibility;
    SB_ARRAY(sb_route_background) backgrounds;
    sb_option *hacks;            // `bve-hacks`, among the options that its objects are read with
    sb_map defined;              // an sb_route_slot to its asset
    SB_ARRAY(sb_indices) cycles; // of numbers in a list

    // The track. The last block is the present one while commands run.
    uint32_t first_block; // the number of blocks.at[0]
    double last_m;        // the last position that the route gives
    SB_ARRAY(sb_route_block) blocks;
    SB_ARRAY(sb_route_piece) pieces;
    SB_ARRAY(sb_route_rail) rails; // rail 0 is the first
    sb_map rail_indices;           // by number
    sb_indices live_rails;         // those that are on, or were in the last block
    sb_route_pattern ground;
    uint32_t weather;
    SB_ARRAY(sb_route_request) requests;
    SB_ARRAY(sb_route_item) items;
    SB_ARRAY(sb_route_switch) switches;
    SB_ARRAY(sb_curve) announcements; // by sound: 1 at the positions where it is due. The keys are the scene's
    uint32_t viewpoints;              // that have no name

    sb_map missing_folders; // each to how many files have been looked for in it
    sb_map stretched;       // an asset and two gaps to its copy
    uint64_t stretched_triangles;
    SB_ARRAY(sb_box) bounds; // of the scene's first so many assets

    sb_line line; // in the scene's arena
} sb_route;

// What is defined in a place, or SB_NONE.
static inline uint32_t sb_route_defined(const sb_route *route, sb_route_list list, int32_t index) {
    sb_route_slot slot = {.list = list, .index = index};
    return sb_map_get(&route->defined, SB_KEY(slot));
}

// The position at which blocks.at[block] starts.
static inline double sb_route_block_start(const sb_route *route, uint32_t block) {
    return ((double)route->first_block + block) * route->block_m;
}
