// What a network looks like: rails, ballast and road surfaces swept along its segments, and the stands of switches.
#pragma once

#include "formats/track_network/network.h"

#define SB_STANDARD_GAUGE_M 1.435
#define SB_RAIL_HEIGHT_M 0.18 // at that gauge

typedef enum sb_covering { SB_RAILS, SB_BALLAST, SB_ROAD, SB_VERGE, SB_WATER, SB_COVERINGS } sb_covering;

// How one segment is drawn. A track has rails on ballast; a road or a river has a surface between verges.
typedef struct sb_paving {
    uint32_t top, bed;         // materials; with SB_NONE that part is left out
    double top_m[2], bed_m[2]; // the size that each one's texture covers, across and along
    double height_m;           // of the bed; negative for a raised pavement
    double side_m, slope_m;    // the widths of its flat margin and of its bank
    double sink_m;             // lowers it all, where two segments overlap
    sb_vec3 mitres[2];         // the normals of the planes that cut its ends; zero for its own direction
    uint32_t node;             // a node without a mesh that the segment moves with, or SB_NONE
} sb_paving;

// Generates the meshes of a network. Initialise it with only `network` set.
typedef struct sb_paver {
    sb_network *network;
    SB_ARRAY(struct sb_stretch) stretches;
    sb_map tiles;
    SB_ARRAY(struct sb_tile *) tile_list;
    uint32_t plain[SB_COVERINGS], stand; // each is an index plus 1, or 0 until it is made
    uint64_t triangles;
} sb_paver;

// Default materials, for a surface without a texture. Ballast has sleepers, and covers a square of SB_BALLAST_GAUGES
// gauges.
#define SB_BALLAST_GAUGES 3.0
uint32_t sb_plain_covering(sb_paver *paver, sb_covering covering);

// Queues a segment for sb_paver_finish(), and counts its triangles. Returns false after reporting the limit on them.
bool sb_pave(sb_paver *paver, uint32_t segment, const sb_paving *look);
// Makes the meshes, merged by material within each cell of a grid.
void sb_paver_finish(sb_paver *paver);

// A stand whose pointer shows the way that is set. A click on it in the player changes the switch's input.
void sb_add_switch_stand(sb_paver *paver, const sb_traffic_switch *fork, const char *name);

// ---- Plain shapes

#define SB_MOST_PRISM_SIDES 16

// Adds a regular prism along `place->z` as a part of that colour. Its ends, and its faces, are at 1 from the middle.
void sb_add_prism(sb_importer *importer, sb_mesh *mesh, int sides, sb_affine place, sb_vec3 color);
void sb_add_box(sb_importer *importer, sb_mesh *mesh, sb_vec3 middle, sb_vec3 half, sb_vec3 color);
