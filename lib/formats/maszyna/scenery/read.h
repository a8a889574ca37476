// The state that read*.c share as they parse a scenery.
#pragma once

#include "formats/maszyna/scenery/scenery.h"
#include "formats/maszyna/tokens.h"

typedef struct sb_mz_point {
    sb_vec3 position, normal;
    double u, v;
} sb_mz_point;

typedef struct sb_mz_reader {
    sb_mz_tokens in;
    sb_arena *arena;
    sb_diags *diags;
    sb_mz_scenery *scenery;

    SB_ARRAY(sb_vec3) origins, scales; // running sums and products; neither is ever empty
    sb_vec3 rotation_deg;
    uint32_t trainset; // the open one, or SB_NONE
    sb_mz_head head;   // of the node being read

    sb_map file_names, shared_names;
    sb_names shared;
    SB_ARRAY(sb_mz_point) points; // of the shape being read
    sb_indices corners;           // of its triangles, among those points
} sb_mz_reader;

// Reads the next token as a name. Names are interned.
SB_NEVER_NULL const char *sb_mz_read_word(sb_mz_reader *r);
// The same for the current token.
SB_NEVER_NULL const char *sb_mz_word(sb_mz_reader *r);
// The next token as a name, or NULL if it is `none`.
const char *sb_mz_read_name(sb_mz_reader *r);
// A position, as the current origin, heading and scale place it.
sb_vec3 sb_mz_read_position(sb_mz_reader *r);
// Like sb_mz_until(), but a new statement also ends this one, with a warning.
bool sb_mz_within(sb_mz_reader *r, const char *end);
// Adds the node being read to a table of names.
void sb_mz_register(sb_mz_reader *r, sb_map *names, uint32_t index);

// Each of these starts after its keyword.
void sb_mz_read_event(sb_mz_reader *r);
void sb_mz_read_cell(sb_mz_reader *r);
void sb_mz_read_launcher(sb_mz_reader *r);
void sb_mz_read_track(sb_mz_reader *r);
void sb_mz_read_trainset(sb_mz_reader *r);
void sb_mz_read_vehicle(sb_mz_reader *r);
