// Skins and morph targets. A vertex is first moved by the weighted morph targets of its mesh, and then, on a node that
// has joints, by the weighted transforms of those.
#pragma once

#include "base/geometry.h"
#include "simbake/runtime.h"

typedef struct sb_joint {
    uint32_t node;
    sb_affine inverse_bind; // from the mesh's space to that node's
} sb_joint;

// Whether the mesh has the streams of a skin or of morph targets.
bool sb_mesh_deforms(const sb_mesh *mesh);
// Takes those streams off a mesh whose list of streams the caller owns, and the tangents, which would no longer fit.
void sb_mesh_drop_deformation(sb_mesh *mesh);

// Adds a morph target at this weight to a copy of the mesh's vertices. Their normals need sb_mend_normals() afterwards.
void sb_apply_morph(const sb_mesh *mesh, uint32_t target, double weight, sb_vertex *vertices);
void sb_mend_normals(sb_vertex *vertices, uint32_t count);

enum { SB_MOST_JOINT_SETS = 4, SB_MOST_INFLUENCES = 4 * SB_MOST_JOINT_SETS };

// The streams that tie a mesh to joints.
typedef struct sb_skin_streams {
    const float *joints[SB_MOST_JOINT_SETS], *weights[SB_MOST_JOINT_SETS];
    uint32_t sets;
} sb_skin_streams;
sb_skin_streams sb_skin_streams_of(const sb_mesh *mesh);

typedef struct sb_influence {
    uint32_t joint;
    double weight;
} sb_influence;

// Lists the joints below `joint_count` that a vertex follows, with weights that add up to 1. Returns how many there
// are; a vertex that has none stays with its node.
uint32_t sb_vertex_influences(const sb_skin_streams *skin, uint32_t vertex, uint32_t joint_count,
                              sb_influence influences[SB_MOST_INFLUENCES]);

static inline void sb_affine_add_scaled(sb_affine *sum, const sb_affine *m, double weight) {
    *sum = (sb_affine){sb_add(sum->x, sb_scale(m->x, weight)), sb_add(sum->y, sb_scale(m->y, weight)),
                       sb_add(sum->z, sb_scale(m->z, weight)), sb_add(sum->origin, sb_scale(m->origin, weight))};
}

// Moves a vertex and its normal. The result is finite whatever the transform.
void sb_vertex_transform(sb_vertex *vertex, const sb_affine *m);
