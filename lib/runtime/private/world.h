// The inside of a world. Threads that load read only what is set when it is opened, which the comments call fixed.
#pragma once

#include "model_cells.h"
#include "package.h"

// What all the sites that share a prototype have in common.
typedef struct sb_prototype {
    uint32_t id;         // of its asset instance
    uint32_t most_draws; // its nodes that have a mesh, at any depth
    bool is_driven;      // it has a driver, at any depth
} sb_prototype;

typedef struct sb_prototype_state {
    uint64_t checked_in, changed_in; // the numbers of looks
} sb_prototype_state;

// A site of a loaded cell.
typedef struct sb_loaded_site {
    sb_track_span span;
    sb_vec3 origin;
    double reach_m;
    const sb_node *node;
    const sb_prototype *prototype;   // NULL if the node has a mesh instead
    uint32_t first_draw, draw_count; // among its cell's
    bool has_range;
    bool shows; // by its cell's last test

    // Its draws were made in this look, and hold while the camera stays within `holds_m` of where it was.
    uint64_t posed_in;
    sb_vec3 posed_from;
    double holds_m;
} sb_loaded_site;

typedef struct sb_loaded_cell {
    SB_ARRAY(sb_loaded_site) sites;
    sb_draw_entry *draws; // with room for the most that its sites can have, like the next two
    sb_pose *poses;
    sb_indices listed; // the draws of the last look
    sb_indices needs;  // the pieces that its sites may draw

    // Likewise for its sites' `shows`, and for `listed`.
    sb_eye tested_from;
    sb_vec3 listed_from;
    double tests_hold_m, list_holds_m;
} sb_loaded_cell;

struct sb_loaded {
    sb_arena *arena;
    sb_piece piece;
    size_t bytes;
    sb_loaded_cell cell; // also for a mesh that is a stand-in, as a cell with one draw and no sites
    sb_mesh mesh;
    sb_image image;
};

typedef struct sb_piece_state {
    sb_loaded *loaded;  // or NULL
    uint32_t loaded_at; // its place in the world's `loaded`
    uint64_t needed_in; // the number of the last survey that needed it
    double distance_m;  // in that survey
} sb_piece_state;

typedef struct sb_missing_piece {
    double distance_m;
    uint32_t number;
} sb_missing_piece;

// Pieces are numbered in one run: cells, meshes, images. The last meshes are the stand-ins.
struct sb_world {
    sb_arena *arena;

    // Fixed.
    const sb_package *package;
    const sb_stored_world *stored; // the blobs of its cells are unread
    const sb_mesh *stored_meshes;  // likewise
    const sb_image *stored_images;
    const sb_prototype *prototypes;
    uint32_t first_numbers[SB_PIECE_IMAGE + 2]; // by kind, and then the number of pieces
    uint32_t hidden_node;                       // that the prototypes stand on
    uint32_t first_stand_in;                    // among the meshes
    const uint32_t *stand_in_of;                // for each cell, or SB_NONE
    sb_cell_tree tree;
    sb_indices loose_needs;       // the pieces of the residents that are in no cell of the model
    const sb_indices *cell_needs; // and of those in each

    sb_scene *scene; // its meshes and images come and go; the rest is fixed
    sb_model *model;
    sb_instance *instance;

    sb_piece_state *pieces;
    sb_indices loaded; // with room for all, like the next two
    SB_ARRAY(sb_missing_piece) missing;
    SB_ARRAY(const sb_loaded_cell *) seen; // in the last look
    size_t loaded_bytes;
    uint64_t surveys, looks;
    double pixel_rad;
    sb_prototype_state *prototype_states;
    double *last_values; // for each of the model's drivers that is in a prototype, when that was last checked

    // Where sb_world_next_draw() last was: a place in `seen`, and the draws before that cell.
    uint32_t cursor_cell, cursor_draw;
};

static inline uint32_t sb_piece_number(const sb_world *world, sb_piece piece) {
    return world->first_numbers[piece.kind] + piece.index;
}

static inline bool sb_piece_exists(const sb_world *world, sb_piece piece) {
    return (unsigned)piece.kind <= SB_PIECE_IMAGE &&
           piece.index < world->first_numbers[piece.kind + 1] - world->first_numbers[piece.kind];
}

// The cell has one.
static inline uint32_t sb_stand_in_number(const sb_world *world, uint32_t cell) {
    return sb_piece_number(world, (sb_piece){SB_PIECE_MESH, world->first_stand_in + world->stand_in_of[cell]});
}

static inline sb_pose sb_pose_at(const sb_affine *place) {
    return (sb_pose){.world = *place, .color = {1, 1, 1, 1}, .emission = 1, .visible = true};
}

// How far the eye is beyond where the cell's stand-in takes over. It is negative if the eye needs the cell itself.
double sb_world_past_stand_in_m(const sb_world *world, const sb_eye *eye, const sb_cell_branch *leaf);

// What the world's camera sees. This brings the instance's own poses up to date.
sb_eye sb_world_eye(sb_world *world, const sb_frustum *frustum);

// Gathers the numbers of the pieces that things may draw, each once. Start from sb_need_gatherer_in().
typedef struct sb_need_gatherer {
    const sb_world *world;
    sb_arena *arena;
    sb_map seen;
    sb_indices needs; // in `arena`
} sb_need_gatherer;

sb_need_gatherer sb_need_gatherer_in(sb_arena *arena, sb_arena *scratch, const sb_world *world);
void sb_gather_mesh(sb_need_gatherer *gatherer, uint32_t mesh);
void sb_gather_placement(sb_need_gatherer *gatherer, const sb_placement *placement);
// Fills in the world's `loose_needs` and `cell_needs`.
void sb_gather_residents(sb_world *world);
