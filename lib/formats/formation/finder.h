// What the steps of sb_formation_find() share.
#pragma once

#include "formats/formation/formation.h"

typedef struct sb_formation_finder {
    sb_exporter *exporter;
    sb_arena *arena;
    sb_formation *formation;
    sb_scene *scene; // the formation's, which the steps edit

    // The scene as it stood when sb_finder_look() was last called.
    const sb_model *model;
    sb_instance *instance;
    sb_box *boxes; // by node id: round the meshes at and below it, hidden states included
} sb_formation_finder;

#define SB_FINDER_LOSE(finder, code, node, feature, ...)                                                               \
    sb_lose((finder)->exporter->diags, code, sb_in_file((finder)->exporter->path), node, feature, __VA_ARGS__)

// Makes the model, the instance and the boxes anew. Returns false after saying why.
bool sb_finder_look(sb_formation_finder *finder);

// A scene whose main asset has the train's vehicles in a row, or the whole of `asset` on its one node. Returns NULL
// after saying why.
sb_scene *sb_line_up(sb_exporter *exporter, uint32_t asset);
// Has inputs play the clips, as their motions or their names suggest.
void sb_finder_play_clips(sb_formation_finder *finder);
// Fills in the vehicles and the members, but for what needs the driver. Returns false after saying why.
bool sb_finder_divide(sb_formation_finder *finder, bool has_seat);

// Whether this is one of the drivers that sb_show_cab_or_outside() adds.
bool sb_is_seat_driver(const sb_asset *asset, const sb_driver *driver);

static inline sb_vec3 sb_box_middle(const sb_box *box) {
    return sb_lerp(box->min, box->max, 0.5);
}
static inline sb_vec3 sb_box_size(const sb_box *box) {
    return sb_box_is_empty(box) ? (sb_vec3){0} : sb_sub(box->max, box->min);
}
