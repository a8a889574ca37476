// A small .hod, made afresh in either layout, for unit tests and as a seed.
//
// The mesh `hull` is a square from (0, 0, 0) to (2, 2, 0) whose coarser level is half of it. The mesh `door` is a
// triangle on the joint DoorR, which stands at y = 7 and has the marker `hinge` at x = 1.
// The picture has four quarters of mid grey. The top left one glows, the top right one takes the team's colour, and the
// bottom left one the stripe's.
#pragma once

#include "hostile/shelf.h"

typedef enum hod_layout { HOD_CLASSIC, HOD_STORED, HOD_PACKED } hod_layout; // the last two are Remastered

sb_bytes made_hod(sb_arena *arena, hod_layout layout, const char *shader);

void make_hod_seeds(sb_arena *arena, const shelf *s, const char *folder, sb_outputs *seeds);
