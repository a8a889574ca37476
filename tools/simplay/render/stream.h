// Streaming: brings in the cells, meshes and images that frames need, and frees the others, within a budget.
//
// What a frame lacks is read and decoded on a worker, and shows in a later one. With time and memory to spare, so is
// all that is near the camera, in any of its states.
#pragma once

#include "budget.h"

typedef struct stream stream;

// What a frame shows.
typedef struct stream_view {
    sb_frustum frustum;
    double margin_m; // things this far outside it may show too, by their shadows
} stream_view;

typedef struct stream_state {
    uint32_t missing; // pieces that the frame lacks
    bool busy;        // more are on their way
} stream_state;

// `held` must outlive it. `diags` later gets an error for a damaged piece, and a warning about `file` for an image that
// cannot be decoded.
stream *stream_new(sb_arena *arena, holdings *held, const char *file, sb_diags *diags);

// Takes in what the worker has made, for about `seconds` at most.
void stream_begin_frame(stream *self, const stream_view *seen, double seconds);
// Loads all that the view lacks, and the images that textures_use() has missed. Returns whether anything has come or
// gone, and the frame must be gathered again. A piece that cannot be read is an error here; elsewhere it is tried
// again.
bool stream_wait(stream *self);
// Frees what there is no room for. With `loads`, it sets the worker going.
stream_state stream_end_frame(stream *self, bool loads);
