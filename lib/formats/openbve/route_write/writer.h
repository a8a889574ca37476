// What the parts of the route writer share. Space here is OpenBVE's, with the first block at the origin.
#pragma once

#include "formats/openbve/common/output.h"
#include "formats/openbve/route/route.h"
#include "formats/railway/way.h"

// A command of the track, which waits to be sorted.
typedef struct sb_route_command_text {
    double position_m;
    uint32_t order;
    const char *text;
} sb_route_command_text;

typedef struct sb_route_writer {
    sb_railway *railway;
    sb_arena *arena;
    const char *title; // of the folder of objects
    sb_bve_output output;

    sb_route route;  // only its blocks, their length and the first heading
    sb_vec3 origin;  // in the scene
    double first_m;  // the track position of the first block
    sb_way progress; // for each block, where on the railway's way it starts

    sb_writer definitions;
    SB_ARRAY(sb_route_command_text) commands;
} sb_route_writer;

// Adds a command at a track position, or at the line's nearer end if that lies beyond. Those of one position keep their
// order.
void sb_route_say(sb_route_writer *writer, double position_m, const char *format, ...) SB_PRINTF(3, 4);
// A track position as it is written.
static inline double sb_route_rounded_m(double position_m) {
    return rint(position_m * 1e6) / 1e6;
}
// Numbers as a command's arguments.
SB_NEVER_NULL const char *sb_route_numbers(sb_arena *arena, const double *values, size_t count);
#define SB_ROUTE_NUMBERS(writer, ...)                                                                                  \
    sb_route_numbers((writer)->arena, (const double[]){__VA_ARGS__},                                                   \
                     sizeof((const double[]){__VA_ARGS__}) / sizeof(double))
// Defines a file of the folder of objects, as with `Structure.FreeObj(3)`.
void sb_route_define(sb_route_writer *writer, const char *what, uint32_t index, const char *file);

// ---- track.c

// Lays blocks along the railway's way, and adds their commands. Returns false after reporting a limit.
bool sb_route_fit_track(sb_route_writer *writer);
// The track position of a place on the railway's way.
double sb_route_position(const sb_route_writer *writer, double way_m);
static inline double sb_route_end_m(const sb_route_writer *writer) {
    return writer->first_m + writer->route.blocks.count * writer->route.block_m;
}

// ---- working.c, surroundings.c and objects.c

// Stations, limits and sections.
void sb_route_write_working(sb_route_writer *writer);
// Backgrounds, light and fog.
void sb_route_write_surroundings(sb_route_writer *writer);
// Returns false after saying why.
bool sb_route_write_objects(sb_route_writer *writer);
