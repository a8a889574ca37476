// What every writer works with. A writer makes its files in memory; they reach the disk together, afterwards.
#pragma once

#include "base/files.h"
#include "base/outputs.h"
#include "builder/scene_build.h"
#include "play/run.h"
#include "runtime/expanded.h"

#define SB_DEFAULT_TOLERANCE_M 1e-4

typedef struct sb_exporter {
    const sb_scene *scene; // valid, and baked as the format asks unless the user said not to
    const char *path;      // of the main file
    sb_arena *arena;       // freed once the files are written
    sb_diags *diags;
    sb_files *files;           // optional: those that the scene was read from
    const sb_options *options; // never NULL; its rate and tolerance are filled in
    sb_play play;              // the options' settings, drive, clock and rate
    sb_outputs outputs;
    double copied_triangles;

    uint32_t variant;  // above 1 if the side files' usual names are taken: see sb_export_namesake()
    const char *place; // the main file's folder as an absolute path; NULL in a build, which must not depend on that

    // A writer may set these. Both are from the main file's folder.
    const char *root;       // the folder above that side files may go below
    const char *own_folder; // one in which another's files would do harm, even under other names
} sb_exporter;

// The main asset after the first step of `play`. Returns NULL, with an error, if it passes a limit.
sb_instance *sb_export_first_step(sb_exporter *exporter);

// For formats that write a mesh out again for each node that shows it. These count its triangles first, and return
// false, with an error, past SB_LIMIT_GENERATED_TRIANGLES.
bool sb_export_afford(sb_exporter *exporter, double triangles);
bool sb_export_afford_every_copy(sb_exporter *exporter);

// The path that side files are named after: the main file's, or one such as `door_2.gltf`.
SB_NEVER_NULL const char *sb_export_namesake(const sb_exporter *exporter);

// The bytes must live as long as the exporter's arena. Side files may come before or after the main one.
void sb_export_main(sb_exporter *exporter, sb_bytes bytes);
// `name` is relative to the main file's folder. Make each of its parts with sb_path_safe_name().
void sb_export_beside(sb_exporter *exporter, const char *name, sb_bytes bytes);
// The same for a file that is named by its content, so that outputs can share it.
void sb_export_shared(sb_exporter *exporter, const char *name, sb_bytes bytes);
// If the options name a texture folder, puts an image there and returns its path from the main file's folder. Its name
// comes from its bytes, so equal images are one file whoever writes them. Otherwise returns NULL.
const char *sb_export_shared_image(sb_exporter *exporter, sb_bytes bytes, const char *extension);
