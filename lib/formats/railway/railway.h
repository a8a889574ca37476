// A railway: a world as the writers of routes and sceneries need it, whatever made it. It is a network of tracks, one
// way through that, and objects that stand still where they are put, each of a kind that is written once.
#pragma once

#include "formats/formation/formation.h"
#include "runtime/machines/traffic/traffic.h"

// One segment of a way.
typedef struct sb_way_step {
    uint32_t entry; // the end by which the way enters it
    double from_m;
} sb_way_step;

typedef SB_ARRAY(sb_way_step) sb_way;

// An asset that plays by itself. What a rigid placement cannot say, such as a scale, a mirror or a skin, is inside it.
typedef struct sb_railway_kind {
    const char *name;
    uint32_t asset;
} sb_railway_kind;

typedef struct sb_railway_object {
    uint32_t kind;
    sb_affine place;      // a rotation and a translation
    double near_m, far_m; // as for a node
    uint32_t section;     // of the line, whose aspect it shows by its input `section`; or SB_NONE
    sb_track_span span;   // as in an sb_line
} sb_railway_object;

typedef struct sb_railway {
    sb_exporter *exporter;
    sb_arena *arena;
    sb_scene *scene;    // the exporter's, with the same indices, and with the assets that were made for kinds
    sb_asset site;      // its main asset
    sb_instance *start; // of that, after the first step

    sb_traffic_data network;
    SB_ARRAY(sb_node) paving; // the meshes of track that was laid along drawn lines
    sb_map drawn_lines;       // the site's nodes that have those lines
    const char *path;         // the option, unless it names such lines; or NULL
    sb_way way;               // empty if there is no track
    double block_m;           // if the way is a route's own line, the length of each of its steps; otherwise 0
    uint32_t aspects;         // and then the site's variable for the aspect of its first section
    sb_line line;             // along the way
    double start_m;           // where the front of the player's train stands
    sb_map signals;           // from a node of the site to the section that its placement shows
    uint32_t own_train;       // the player's, in the network; or SB_NONE
    uint32_t train;           // the asset that a route was given as its train, or SB_NONE

    SB_ARRAY(sb_railway_kind) kinds;
    SB_ARRAY(sb_railway_object) objects;
} sb_railway;

// Finds the railway in the exporter's scene. Its way is the one that the option `path` names; or else a route's own
// line, or what lies ahead of the first train. Returns false after saying why.
bool sb_railway_find(sb_exporter *exporter, sb_railway *railway);

// Finds the train that the player is to drive. It has no vehicles if there is none. Returns false after saying why.
bool sb_railway_find_train(const sb_railway *railway, sb_formation *train);
// A station of which only the name and the place are known. It has no stops yet.
sb_station sb_railway_halt(const char *name, double position_m);
// The time of day at the start. A world that gives none would begin in the dark, and gets a morning.
double sb_railway_clock(const sb_railway *railway);

#define SB_RAILWAY_LOSE(railway, code, node, feature, ...)                                                             \
    sb_lose((railway)->exporter->diags, code, sb_in_file((railway)->exporter->path), node, feature, __VA_ARGS__)

// A kind as a model of its own.
typedef struct sb_railway_model {
    const sb_model *model; // NULL, after an error, if it passes a limit
    sb_play play;          // the exporter's, with only the settings that this model has a use for
} sb_railway_model;

sb_railway_model sb_railway_model_of(const sb_railway *railway, sb_arena *arena, const sb_railway_kind *kind);
