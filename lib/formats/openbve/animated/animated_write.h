// Writing `.animated` files: one as the whole output, or several as parts of a train or a route.
#pragma once

#include "formats/openbve/common/output.h"

bool sb_animated_write(sb_exporter *exporter);

// The mesh files that have been written, which `.animated` files of one scene can share.
typedef struct sb_animated_meshes {
    sb_map known; // what a file holds, to an index into `files`; start it in the output's arena
    sb_names files;
} sb_animated_meshes;

// Some of a model's nodes, as one car of a train.
typedef struct sb_animated_cut {
    const bool *nodes; // by id
    sb_vec3 origin;    // of the file, in the model
    double sight_m;    // a distance range that ends here or further away has no end
    int32_t car;       // an input of this car, such as `speed[2]`, loses its index
} sb_animated_cut;

typedef struct sb_animated_request {
    const sb_instance *instance; // after its first step; its scene need not be the exporter's
    bool in_folder;              // the text goes into the output's folder, not beside it
    const sb_animated_cut *cut;  // optional
    sb_animated_meshes *meshes;  // optional
} sb_animated_request;

// Makes the text, in the output's arena, and adds its side files to the output. Returns false after saying why.
bool sb_animated_print(sb_bve_output *output, const sb_animated_request *request, sb_bytes *text);
