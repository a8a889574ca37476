// What makes a step and a frame of a large model cost only what is near the camera.
//
// The sites of the model's own asset that show only from nearby are grouped in cells, and posing visits the cells that
// the camera sees. An asset instance on such a site *sleeps* if it has no memory: steps pass it over, and it is
// evaluated when it is posed or read, unless its last values still hold. The others are kept running.
#pragma once

#include "beats.h"
#include "instance.h"
#include "scene/cells.h"

typedef struct sb_node_run {
    uint32_t first, end;
} sb_node_run;

typedef struct sb_model_cells {
    sb_cutting cutting;
    sb_cell_tree tree;
    uint32_t first_prototype; // the asset instances from this one to the last of the model's own are a world's
    uint32_t *site_of;        // for each node of the model's own asset: an index in the cutting's sites, or SB_NONE

    SB_ARRAY(sb_node_run) loose_nodes; // of the model's own asset, in no cell
    sb_indices loose;                  // the asset instances below it that are in no cell and no prototype
    sb_indices running;                // the asset instances that do not sleep, and have something to step
    uint32_t sleeper_count;            // among those that the model's own asset places
    sb_beats *beats;                   // by asset, for those that sleep
    bool *is_distance;                 // for each signal: it measures the camera's distance
} sb_model_cells;

// Gives a model that has been built its `cells`, unless nothing would be in them. The last `prototype_count`
// placements of its asset are posed only on behalf of a world's cells.
void sb_model_cut(sb_model *model, uint32_t prototype_count);

// Whether the asset's values after a step follow from that step's time and inputs alone, wherever they can be seen.
bool sb_is_memoryless(sb_arena *scratch, const sb_compiled_asset *compiled);
bool sb_bindings_are_memoryless(const sb_placement *placement);

// The asset instance that the model's own asset places, and that `id` is or lies within. `id` is not 0.
static inline uint32_t sb_outermost(const sb_model *model, uint32_t id) {
    while (model->placed.at[id].parent)
        id = model->placed.at[id].parent;
    return id;
}

// What the camera sees of the model's sites, all round. The nodes of the model's own asset have been posed.
sb_eye sb_instance_eye(const sb_instance *instance);
// Whether a node of the model's own asset with this range, standing at `origin`, would show.
bool sb_instance_has_in_range(const sb_instance *instance, const sb_node *node, sb_vec3 origin);
// How much a distance may change before the node's range gives another answer.
static inline double sb_range_slack(const sb_node *node, double distance_m) {
    double near_m = node->near_m == 0 ? INFINITY : fabs(distance_m - node->near_m);
    double far_m = node->far_m == 0 ? INFINITY : fabs(distance_m - node->far_m);
    return SB_MIN(near_m, far_m);
}

typedef struct sb_posed_draws {
    const sb_draw_entry *at; // until anything else is posed
    uint32_t count;
    double holds_m; // the camera may go this far before a range or a billboard changes them
} sb_posed_draws;

// Poses a prototype as if it stood on `anchor`.
sb_posed_draws sb_instance_pose_prototype(sb_instance *instance, uint32_t id, const sb_pose *anchor);
