// A railway's way: choosing it, and finding places on it.
#pragma once

#include "formats/railway/railway.h"

#define SB_ROOM_FOR_A_TRAIN_M 200.0 // behind the start of a line, when the train is not known

// Takes a route's own line, whose first block starts at this track position.
void sb_way_follow_line(sb_railway *railway, double from_m);
// Takes the way that the option `path` names, or else the one ahead of the first train, with the start on it and as
// much track behind that as a long train needs. Returns false after saying why.
bool sb_way_choose(sb_railway *railway);
// Lays straight track before the way, so that it has at least so much behind the start.
void sb_way_lead_in(sb_railway *railway, double behind_m);

// If the way was not named, and a much longer one is joined to it: a value of the option `path` for that, and its
// length. Otherwise NULL.
const char *sb_way_longer_path(const sb_railway *railway, double *length_m);

// For each segment, its speed limit or SB_NO_LIMIT.
SB_NEVER_NULL double *sb_segment_limits(const sb_railway *railway);

sb_traffic_course sb_course_reversed(const sb_traffic_course *course);
// The course of a segment for one who enters it by this end.
sb_traffic_course sb_course_from(const sb_traffic_data *network, uint32_t entry);

// These take a way that is not empty. Beyond either end it goes straight on.
double sb_way_end_m(const sb_railway *railway);
uint32_t sb_way_step_at(const sb_way *way, double position_m);
sb_traffic_point sb_way_point(const sb_railway *railway, double position_m);

// Points along a line, each at most `spacing_m` from the one before.
typedef struct sb_chain {
    SB_ARRAY(sb_vec3) points;
    double spacing_m;
} sb_chain;

// Of the points from `first` to `last`, the nearest to `place`.
uint32_t sb_chain_nearest(const sb_chain *chain, uint32_t first, uint32_t last, sb_vec3 place);
