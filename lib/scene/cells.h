// Cells: the objects of a large asset, grouped by where they can be seen from, so that a frame visits only those that
// are near. The baker cuts a package's world with this, and the runtime a crowd.
#pragma once

#include "scene/scene.h"

#define SB_CELL_SITES 128U // the most in one cell

// Where something can be seen from. Packages store this as it lies in memory, and no value in it is unsafe.
typedef struct sb_sight {
    sb_box bounds;  // round all that it draws
    sb_box origins; // it draws nothing for a camera that is `reach_m` or more from this box
    double reach_m;
    sb_track_span span; // nor for a viewer whose view along the track misses this
} sb_sight;

#define SB_ANY_DISTANCE 1e30
#define SB_ANY_SPAN ((sb_track_span){-FLT_MAX, FLT_MAX})

// A span that is empty is seen from everywhere.
static inline sb_track_span sb_span_or_any(sb_track_span span) {
    return span.from_m < span.to_m ? span : SB_ANY_SPAN;
}

// A node that stands alone and never moves, with either a mesh or one placement on it.
typedef struct sb_site {
    uint32_t node;
    uint32_t placement; // or SB_NONE
    sb_vec3 origin;
    double reach_m;
    sb_track_span span;
    bool is_still; // from the baker: it can be part of a stand-in. Such sites share no cell with others
} sb_site;
typedef SB_ARRAY(sb_site) sb_sites;

// The sites of the asset `index`, in the order of their nodes.
sb_sites sb_find_sites(sb_arena *arena, const sb_scene *scene, uint32_t index);

typedef struct sb_cell {
    uint32_t first, count; // of the sites
} sb_cell;

// Coarser meshes take over where their error is under one pixel of a picture 1080 high that spans 60 degrees.
#define SB_PIXEL_RAD (60 * SB_DEGREE / 1080)

// One coarse mesh in place of all the sites of a far cell.
typedef struct sb_stand_in {
    uint32_t cell;
    sb_mesh mesh;
    sb_vec3 origin;
    double error_m; // no point of a surface has moved further
    double from_m;  // nearer to the cell's bounds than this, its sites' ranges show something else
} sb_stand_in;
typedef SB_ARRAY(sb_stand_in) sb_stand_ins;

typedef struct sb_cutting {
    sb_sites sites; // cell by cell, and within a cell in the order of their nodes
    SB_ARRAY(sb_cell) cells;
    SB_ARRAY(sb_sight) sights; // for each cell; their bounds hold only the origins until the baker widens them

    // From the baker: placements that play alike share one prototype, which is the first of them.
    sb_indices prototypes;
    uint32_t *prototype_of; // for each of the asset's placements that is in a cell, an index in `prototypes`
    sb_stand_ins stand_ins;
} sb_cutting;

// Cells are the leaves of a quadtree on the ground, one tree for each class of reach. Its squares are fixed in space,
// so an edit changes only the cells near it.
sb_cutting sb_cut_cells(sb_arena *arena, sb_sites sites);

// ---- Finding the cells that a camera sees

typedef struct sb_eye {
    sb_vec3 position;
    bool measures;          // distances count from `position`; otherwise everything is within reach
    double from_m, to_m;    // the view along the track
    const sb_vec3 *inwards; // the normals of `plane_count` planes through `position`
    uint32_t plane_count;
    double margin_m; // the camera may be anywhere within this distance
} sb_eye;

static inline bool sb_eye_sees_span(const sb_eye *eye, sb_track_span span) {
    return span.to_m >= eye->from_m - eye->margin_m && span.from_m <= eye->to_m + eye->margin_m;
}

static inline bool sb_eye_reaches(const sb_eye *eye, sb_vec3 point, double reach_m) {
    sb_vec3 away = sb_sub(point, eye->position);
    return !eye->measures || sb_dot(away, away) <= (reach_m + eye->margin_m) * (reach_m + eye->margin_m);
}

// The point of a box that is nearest to `point`.
sb_vec3 sb_box_nearest(const sb_box *box, sb_vec3 point);

static inline double sb_box_distance(const sb_box *box, sb_vec3 point) {
    return sb_length(sb_sub(sb_box_nearest(box, point), point));
}

// A binary tree over the cells, in preorder.
typedef struct sb_cell_branch {
    sb_sight sight;
    uint32_t cell; // SB_NONE unless it is a leaf
    uint32_t end;  // the first branch that is not below it
} sb_cell_branch;
typedef SB_ARRAY(sb_cell_branch) sb_cell_tree;

sb_cell_tree sb_cell_tree_of(sb_arena *arena, const sb_sight *sights, uint32_t count);
// Walks the leaves that the eye may see. Start with `*at` NULL.
bool sb_next_cell(const sb_cell_tree *tree, const sb_eye *eye, const sb_cell_branch **at);
