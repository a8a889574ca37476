// A world as a package stores it: a scene whose main asset lacks the sites that are in cells, and those cells. The
// sites that stay are its *residents*. Everything keeps the numbers that it has in the whole asset, so that the whole
// comes back exactly as it was.
#pragma once

#include "scene/cells.h"
#include "scene/schema.h"

// A site in a cell.
typedef struct sb_stored_site {
    sb_node node;
    uint32_t prototype; // of its placement, or SB_NONE
    const char *name;   // optional: its placement's, if that is not the node's
    sb_track_span span;
    double reach_m; // 0 for any distance
} sb_stored_site;

typedef struct sb_stored_sites {
    SB_ARRAY(sb_stored_site) sites;
} sb_stored_sites;

typedef struct sb_stored_cell {
    sb_bytes sites; // an encoded sb_stored_sites
} sb_stored_cell;

typedef struct sb_stored_world {
    sb_scene scene;                    // first, so that a plain scene decodes into this too
    SB_ARRAY(sb_placement) prototypes; // on no node
    SB_ARRAY(sb_stored_cell) cells;
    SB_ARRAY(sb_sight) sights; // for each cell

    // For playing it in pieces: the number of each resident node; and the id in the whole model of each asset that the
    // residents and then the prototypes place, breadth first, from which its random numbers are seeded.
    sb_indices resident_nodes, ids;

    // For joining it: the numbers of the sites' nodes and placements, cell by cell, and how many spans there were.
    sb_indices site_nodes, site_placements;
    uint32_t span_count;

    sb_stand_ins stand_ins; // these are no part of the whole asset
} sb_stored_world;

extern const sb_schema sb_stored_world_schema, sb_stored_cell_schema, sb_stored_sites_schema;

// Calls `visit` on each reference to a node in a record: a field whose key is `node`, or ends in `_node`.
// A node's `parent` is not among them.
typedef void sb_node_visitor(void *context, uint32_t *node);
void sb_visit_nodes(const sb_schema *schema, void *record, sb_node_visitor *visit, void *context);
// An sb_node_visitor that replaces a number by its place in the rising sb_indices `numbers`, or by SB_NONE.
void sb_renumber_node(void *numbers, uint32_t *node);

// Returns NULL, or what keeps a world that has just been decoded from being joined or opened.
const char *sb_stored_world_problem(const sb_stored_world *world);

// These put the sites of each cell in turn back into the main asset, and return false once their numbers do not fit.
// The scene has then still to be validated.
typedef struct sb_world_joiner sb_world_joiner;
SB_NEVER_NULL sb_world_joiner *sb_stored_world_begin_join(sb_stored_world *world);
bool sb_stored_world_join(sb_world_joiner *joiner, const sb_stored_sites *cell);
bool sb_stored_world_end_join(sb_world_joiner *joiner);

// Renumbers the main asset's nodes to play without its cells, and places the prototypes last, on one hidden node.
void sb_stored_world_compact(sb_stored_world *world);
