// A route's commands: the rows of their tables, and how a command reads its arguments.
#pragma once

#include "formats/openbve/route/route.h"

typedef struct sb_route_statement sb_route_statement;

typedef struct sb_route_command {
    const char *name;                                                  // in full, as the manual spells it
    void (*run)(sb_route *route, const sb_route_statement *statement); // NULL if it changes nothing in a scene
    int variant;                                                       // tells apart the commands that share a function
    bool indexed;                                                      // `(index)` follows its name
    bool free_text; // its first argument may begin with a parenthesis
} sb_route_command;

// Each table ends at a NULL name.
extern const sb_route_command sb_route_settings[];      // Options, Route and Train
extern const sb_route_command sb_route_definitions[];   // Structure, Cycle and Signal
extern const sb_route_command sb_route_rail_commands[]; // the track's shape, and what runs along it
extern const sb_route_command sb_route_object_commands[];
extern const sb_route_command sb_route_line_commands[]; // stations, limits and sections
extern const sb_route_command sb_route_surroundings[];  // backgrounds, fog, light and viewpoints
extern const sb_route_command sb_route_sound_commands[];

struct sb_route_statement {
    const sb_route_command *command;
    sb_str text; // the whole of it, which the arguments lie in
    sb_location where;
    double position_m;
    int32_t indices[2];
    SB_ARRAY(sb_str) arguments; // trimmed
};

// ---- Arguments, counted from 0. One that is absent or empty gives `fallback`; so does an invalid one, after a
// warning.

sb_str sb_route_text(const sb_route_statement *statement, uint32_t argument);
static inline bool sb_route_has(const sb_route_statement *statement, uint32_t argument) {
    return argument < statement->arguments.count && statement->arguments.at[argument].size;
}
// The argument's place, or the statement's if it is absent.
sb_location sb_route_where(const sb_route_statement *statement, uint32_t argument);

double sb_route_number(const sb_route *route, const sb_route_statement *statement, uint32_t argument, double fallback);
int32_t sb_route_integer(const sb_route *route, const sb_route_statement *statement, uint32_t argument,
                         int32_t fallback);
// In metres, from the route's units.
double sb_route_length(const sb_route *route, const sb_route_statement *statement, uint32_t argument, double fallback);
// Five arguments: x, y, and yaw, pitch and roll in degrees.
sb_route_pose sb_route_pose_from(const sb_route *route, const sb_route_statement *statement, uint32_t first);
// `h.mmss` or `h:mmss`, which lies in the argument, as seconds; otherwise SB_NO_TIME.
double sb_route_time(const sb_route *route, const sb_route_statement *statement, uint32_t argument, sb_str text);

// The file that the argument names from the folder of `beside`; or NULL, after a warning that calls it a `what`.
// Looking a file up also tells a check and a release that it belongs to the route.
const char *sb_route_file(sb_route *route, const sb_route_statement *statement, uint32_t argument, const char *beside,
                          const char *what);
// The `beside` for a first argument that may name a file among the objects, or else one beside the route.
const char *sb_route_either_folder(const sb_route *route, const sb_route_statement *statement);
// What the route has defined as `index` of the list; or SB_NONE, after a warning that calls it a `what`.
uint32_t sb_route_require(const sb_route *route, sb_location where, sb_route_list list, int32_t index,
                          const char *what);

// A length such as `3:20`, whose parts `parse` reads. Returns false if it is none.
bool sb_route_parse_length(const sb_route *route, sb_str text, bool (*parse)(sb_str text, double *value),
                           double *length_m);
