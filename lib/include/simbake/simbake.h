// The toolkit: read a file into a scene, and write a scene in any format, with its behaviour alive.
//
//     sb_diags *diags = sb_diags_new();
//     bool done = sb_convert("crossing.animated", "crossing.glb", NULL, NULL, diags);
//
// Calls on different scenes and diagnostic lists may run on different threads at once.
#ifndef SIMBAKE_SIMBAKE_H
#define SIMBAKE_SIMBAKE_H

#include "simbake/media.h"
#include "simbake/runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

// A reader's or writer's option, as `simbake formats` lists them.
typedef struct sb_option {
    const char *name, *value;
} sb_option;

typedef enum sb_textures {
    SB_TEXTURES_KEEP,     // the source's bytes; but a web page gets SB_TEXTURES_SMALL
    SB_TEXTURES_LOSSLESS, // the smallest exact form
    SB_TEXTURES_SMALL,    // lossy
    SB_TEXTURES_GPU,      // block-compressed, with mipmaps
    SB_TEXTURES_SOURCE,   // the source's bytes, even in a web page
} sb_textures;

// Hears how far a long call has come, perhaps from several threads at once. `stage` is a constant such as "reading",
// and `item` names a file or an image. `done` of `total` such items are finished; `total` is 0 while it is unknown.
typedef struct sb_progress {
    void (*report)(void *context, const char *stage, const char *item, uint32_t done, uint32_t total);
    void *context;
} sb_progress;

// Zero means the default in every field, and so does a NULL pointer to the whole. Nothing here is kept after a call.
typedef struct sb_options { // NOLINT(clang-analyzer-optin.performance.Padding): the order is part of the ABI
    const sb_option *options;
    size_t option_count;
    const char *asset; // which asset of a package (by default the first), or of a folder or an archive

    // The input map: lines such as "light[0] = section > 0", from a file and then from the list.
    const char *map_file;
    const char *const *maps;
    size_t map_count;

    // How the scene is played, for a still or for the run that a glTF file records.
    const sb_setting *settings;
    size_t setting_count;
    const char *drive; // a CSV file of inputs over time
    bool has_clock;    // otherwise the source's own, or midnight
    double clock_s;
    double rate_hz; // steps a second; 64
    bool still;     // write the scene as it stands `at_s` seconds in, with no animation
    double at_s;
    bool has_duration; // otherwise the drive's length
    double duration_s;

    // How it is baked.
    bool no_bake;       // leave every formula live and every part apart
    double tolerance_m; // how far a lossy step may move any point; 0.0001
    uint32_t lod_levels;
    sb_textures textures; // in packages

    bool strict;      // any warning is an error, and nothing is written
    uint32_t threads; // one a core

    // For batches.
    const char *texture_folder; // from the output's folder: where images go, named by content, for outputs to share
    const struct sb_memo *memo; // simbake's own builds keep encoded textures here; others leave it NULL

    bool force; // an output may replace a source, and side files those that simbake did not write

    // A file may read only within its own add-on, and in these folders and archives.
    const char *const *search;
    size_t search_count;
    const char *encoding; // of text and of names in archives that are not UTF-8, by iconv's name for it

    const sb_progress *progress;

    uint64_t reserved[11]; // room for later releases; leave it zero
} sb_options;

typedef struct sb_summary {
    uint32_t files;
    uint64_t bytes;
    uint64_t nodes, triangles, images, drivers; // each stored one counted once
    uint32_t baked[6]; // drivers by what baking made of them: live, constant, clock, lod, texture shift, response
    // Before and after baking: operations of formulas in a step, mesh parts to draw, and bytes of meshes and images.
    uint64_t steps[2], draws[2], data_bytes[2];
    uint64_t reserved[2];
} sb_summary;

typedef struct sb_scene sb_scene;

// `path` is a file, a folder or an archive.
// Returns a valid scene, or NULL with the reason in `diags`. Repairs and dropped features are reported there too.
sb_scene *sb_import_file(const char *path, const sb_options *options, sb_diags *diags);
void sb_scene_free(sb_scene *scene);

// Bakes a copy of the scene as the format needs, and writes it. The format follows from the extension, and side files
// go beside `path`, under other names if theirs are taken by files that simbake did not write; a list of them goes into
// the folder `.simbake` there. Outputs appear whole or not at all. `summary` may be NULL.
bool sb_export_file(const sb_scene *scene, const char *path, const sb_options *options, sb_summary *summary,
                    sb_diags *diags);

// Both in one, which also makes sure that no output replaces a source.
bool sb_convert(const char *from, const char *to, const sb_options *options, sb_summary *summary, sb_diags *diags);

// ---- The same in memory

typedef struct sb_memory_file {
    const char *path; // relative, with '/'. Its extension tells the format
    const void *bytes;
    size_t size;
} sb_memory_file;

// Reads the first of the files, which may be an archive. It finds the others as if all lay in one folder, `memory`, and
// nothing on the disk but what the options name. The scene does not need the files afterwards.
sb_scene *sb_import_memory(const sb_memory_file *files, size_t count, const sb_options *options, sb_diags *diags);

typedef struct sb_memory_files {
    const sb_memory_file *at; // the main one first
    size_t count;
} sb_memory_files;

// Makes the files that sb_export_file() would write, and writes none. Returns NULL with the reason in `diags`.
sb_memory_files *sb_export_memory(const sb_scene *scene, const char *path, const sb_options *options,
                                  sb_summary *summary, sb_diags *diags);
void sb_memory_files_free(sb_memory_files *files);

// ---- Playing, with runtime.h

// A model of a baked copy of the scene, as sb_model_load() would give it from a package, but with no file between. Only
// the options on baking count. The scene must outlive the model; sb_model_free() frees it.
// Returns NULL with the reason in `diags`.
sb_model *sb_scene_model(const sb_scene *scene, const sb_options *options, sb_diags *diags);

#ifdef __cplusplus
}
#endif

#endif
