// Building the traffic machine's network, with its switches, vehicles and posts, in an asset.
#pragma once

#include "formats/import.h"
#include "runtime/machines/traffic/traffic.h"

// Readers refuse larger coordinates and sizes, so that what is made from them fits a float.
#define SB_FARTHEST_TRACK_M 1e9

// How an end takes part in sb_network_join().
typedef enum sb_network_end_role {
    SB_END_SEEKS, // it joins any free end that it meets
    SB_END_WAITS, // it joins only one that seeks
    SB_END_INNER, // it is not an end of the network: it joins nothing, and is never called free
} sb_network_end_role;

// What messages need to know of a segment.
typedef struct sb_network_piece {
    const char *name; // a phrase, such as "the track 'a1'"
    sb_location where;
    sb_network_end_role roles[2];
} sb_network_piece;

typedef struct sb_network {
    sb_importer *importer;
    sb_arena *arena; // working memory
    sb_builder *builder;
    sb_traffic_data data;
    SB_ARRAY(sb_network_piece) pieces; // one for each segment

    sb_map squares; // a ground grid, from cell to `square_segments`; built on first use
    SB_ARRAY(sb_indices) square_segments;
} sb_network;

sb_network sb_network_begin(sb_importer *importer, sb_arena *arena, sb_builder *builder);
// Adds the machine, if there is any track.
void sb_network_finish(sb_network *network);

// Measures the course, and returns the new segment, which joins nothing.
uint32_t sb_network_add(sb_network *network, sb_traffic_course course, uint32_t carries, double width_m,
                        sb_network_piece piece);
static inline uint32_t *sb_network_next(const sb_network *network, uint32_t end) {
    return &network->data.segments.at[end / 2].next[end & 1];
}
static inline sb_vec3 sb_network_end(const sb_network *network, uint32_t end) {
    return network->data.segments.at[end / 2].course.ends[end & 1];
}

// Joins each seeking end, last first, to the nearest free end of another segment that it meets. All ways of a switch
// then lead where its first way does.
void sb_network_join(sb_network *network);
// Reports free ends, near misses, changes of gauge, long segments and ways that lead nowhere, and leaves the totals as
// metadata of the asset.
void sb_network_survey(sb_network *network);

// The segments that pass within SB_NEAR_M of a point, seen from above. The list may have others too, and repeats. All
// segments must have been added.
#define SB_NEAR_M 32.0
sb_indices sb_network_near(sb_network *network, sb_vec3 point);

// How far along a course its nearest point to a place lies.
double sb_course_nearest(const sb_traffic_course *course, sb_vec3 point);

// Only a signal needs its `node` set.
void sb_network_add_sign(sb_network *network, sb_traffic_sign sign);
// Adds the variable `owner.what`, which gets a suffix if that name is taken.
uint32_t sb_network_variable(sb_network *network, const char *owner, const char *what, double initial);
// Declares an input that the show leaves at its initial value, since sweeping it would spoil the run.
uint32_t sb_network_control(sb_network *network, sb_signal like);

// Adds the vehicle to the train, and returns a new node that follows it. Its node and variables are filled in here.
uint32_t sb_network_add_carrier(sb_network *network, sb_traffic_train *train, const char *name,
                                sb_traffic_vehicle vehicle);
// The same, with the asset placed on the node and `speed` and the like bound. Returns the placement.
uint32_t sb_network_add_vehicle(sb_network *network, sb_traffic_train *train, const char *name, uint32_t asset,
                                sb_traffic_vehicle vehicle);
// Binds a placement's `distance` and `trackDistance`, if it has either. The placement must be on a root node.
void sb_network_add_post(sb_network *network, uint32_t placement);
