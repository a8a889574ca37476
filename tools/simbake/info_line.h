// What `simbake info` says of a railway line.
#pragma once

#include "io/json_write.h"
#include "scene/line.h"

// Adds the key `stations`.
void json_stations(sb_json *json, const sb_line *line);
void print_stations(sb_arena *arena, const sb_line *line);
