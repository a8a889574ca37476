// What the parts of the scenery writer share. The railway's network is in pieces.
#pragma once

#include "formats/maszyna/write/writer.h"
#include "formats/railway/way.h"

// The inputs by which an object learns how far a train is: along the track, and in a straight line.
#define SB_MZ_TRACK_DISTANCES "trackDistance playerTrackDistance"
#define SB_MZ_DISTANCES "distance playerDistance"

// One arm of a rule: a stretch of the way, and the event that follows if a train is on it.
typedef struct sb_mz_zone {
    uint32_t first_step, end_step;
    const char *event;
} sb_mz_zone;

// Whenever trains have moved, the event of the first zone that is occupied is fired, or else `otherwise`.
typedef struct sb_mz_rule {
    const char *name;
    SB_ARRAY(sb_mz_zone) zones;
    const char *otherwise;
} sb_mz_rule;

// What the way's steps ask of the tracks that are made of them.
typedef struct sb_mz_step {
    uint32_t circuit; // the isolated section that it is in, or SB_NONE
    sb_names events;  // for the simulator's own driver to read
} sb_mz_step;

typedef struct sb_mz_world {
    sb_railway *railway;
    sb_arena *arena;
    const char *root, *title; // as in an sb_mz_layout
    sb_vec3 origin;           // of the scenery, in the scene

    double train_m; // the length of the player's train, or 0
    uint32_t cars;

    sb_mz_step *steps;
    SB_ARRAY(sb_mz_rule) rules;
    sb_writer models, tracks, logic; // the parts of the text

    // The track that the player's train stands on, and how far along it its front is.
    const char *start_track;
    double start_offset_m;
} sb_mz_world;

// A point of the scene, with a blank before it.
void sb_mz_put_point(const sb_mz_world *world, sb_writer *out, sb_vec3 point);

// ---- models.c

// The values of one input, from this one up to the next band's, and the event that shows what they do.
typedef struct sb_mz_event_band {
    double from;
    const char *event; // after the placement's name and a `_`
    bool is_rest;
} sb_mz_event_band;

// What one input does to a kind.
typedef struct sb_mz_response {
    const char *input;
    SB_ARRAY(sb_mz_event_band) bands; // in rising order
    const char *rest;                 // the event that undoes the others
} sb_mz_response;

typedef SB_ARRAY(sb_mz_response) sb_mz_responses;

// An object that events can reach.
typedef struct sb_mz_actor {
    const sb_railway_object *object;
    const char *name;
    sb_mz_responses responses;
} sb_mz_actor;

typedef SB_ARRAY(sb_mz_actor) sb_mz_actors;

// Writes each kind and places each object. Returns false after saying why.
bool sb_mz_place_models(sb_mz_world *world, sb_mz_actors *actors);

// ---- signals.c

// Adds the rules, cells and events of the line's sections and stops, and of the actors that heed trains.
void sb_mz_add_signalling(sb_mz_world *world, const sb_mz_actors *actors);

// ---- circuits.c

// The first step that starts at or after a position.
uint32_t sb_mz_step_from(const sb_mz_world *world, double position_m);
// Divides the way into the isolated sections that the rules need, and writes the events that carry the rules out.
void sb_mz_write_rules(sb_mz_world *world);

// ---- tracks.c

void sb_mz_write_tracks(sb_mz_world *world);
