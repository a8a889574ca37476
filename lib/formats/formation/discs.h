// Wheels that are part of a static mesh, as most of OpenBVE's are. They are known by their shape: a wheel is a
// connected piece of the mesh that is round about a line across the train, and stands on the rails.
#pragma once

#include "scene/scene.h"

typedef struct sb_disc {
    sb_vec3 centre; // in the train's space
    double radius_m;
} sb_disc;

typedef struct sb_discs {
    SB_ARRAY(sb_disc) list;
    uint32_t *of_vertex; // an index into `list`, or SB_NONE
} sb_discs;

// The round pieces of a mesh that stands at `world`, if they are low enough to be on an axle.
sb_discs sb_discs_of(sb_arena *arena, const sb_mesh *mesh, const sb_affine *world);

bool sb_disc_is_wheel(const sb_disc *disc);
// Whether it is on the same axle as a wheel whose centre is there.
bool sb_disc_is_on_axle(const sb_disc *disc, sb_vec3 centre);

// A mesh that borrows the vertices, and has only the faces whose first vertex has that label.
sb_mesh sb_mesh_select(sb_arena *arena, const sb_mesh *mesh, const uint32_t *labels, uint32_t label);
