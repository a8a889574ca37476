// What a format is. Each has a folder with its reader and writer, and a row in formats.c; none knows another.
#pragma once

#include "base/path.h"
#include "formats/export.h"
#include "formats/import.h"
#include "formats/simple_materials.h"

typedef struct sb_format_option {
    const char *name;
    const char *values; // such as "on|off" or "FILE". Of a list, the first is the default and no other value passes
    const char *help;
} sb_format_option;

// How much baking a writer needs before it runs.
typedef enum sb_bake_level {
    SB_BAKE_STILL,    // it holds no behaviour, and gets a still
    SB_BAKE_NOTHING,  // it wants the formulas as their author wrote them
    SB_BAKE_FORMULAS, // drivers are classified and baked; parts stay as they are
    SB_BAKE_PARTS,    // each mesh's parts are joined by material too
    SB_BAKE_PACKAGE,  // parts of different nodes are merged and textures encoded too
} sb_bake_level;

// Where an output lies in a simulator's installation.
typedef struct sb_installed {
    const char *folder; // the last parts of the output's folder, from the installation's root; "" if that is the root
    const char *name;   // from the output's folder, as the simulator will look for it
} sb_installed;

typedef struct sb_format {
    const char *name;
    const char *title;
    const char *extensions; // lower case, with spaces between

    // Optional, for what an extension cannot settle: a folder, a file of a certain name, an extension that two formats
    // use. If it is there it alone decides on reading; such formats are asked first, in the table's order.
    bool (*claims)(sb_importer *importer, const char *path);
    // Optional. Returns the finished asset, or SB_NONE after saying why.
    uint32_t (*read)(sb_importer *importer, const char *path);
    // Optional, like `claims`: if it is there, it alone decides whether the format writes this path.
    bool (*claims_output)(const char *path);
    // Optional, for a simulator that has a folder for each kind of file, so that side files go above the main one.
    // A build asks it about the file `name` in its output folder, which is a path on the disk or NULL.
    sb_installed (*install)(sb_arena *arena, const char *folder, const char *name);
    // Optional. Returns false after saying why.
    bool (*write)(sb_exporter *exporter);
    // Optional. Returns false, after saying why, if this build lacks what `write` needs. It is asked before baking.
    bool (*can_write)(const sb_exporter *exporter);
    sb_bake_level bake;
    sb_shading shading;
    bool deforms;         // it holds skins and morph targets; otherwise it gets rigid parts and states
    bool many_states;     // it can switch between dozens of meshes, and not just a few
    bool small_textures;  // it heeds SB_TEXTURES_SMALL, though it is no package
    sb_textures textures; // unless the user asks for others
    bool plays;           // it stores the exporter's `play` beside a package, and does not want it baked in

    const sb_format_option *options; // optional; ends at a NULL name
    // Optional. Files of one stem with these extensions are all one asset, which goes by the first that it has.
    const char *twins;

    // Optional. Whether a file or folder that the format reads is a main asset of an add-on, such as a train, a route,
    // a scenery or a ship, and not a part of one.
    bool (*is_main)(sb_importer *importer, const char *path);
    // Optional. Adds the paths of the add-on's files that belong to the asset though reading it does not open them,
    // such as a train's plugin, and warns of those that are missing. The list is in the importer's arena.
    void (*side_files)(sb_importer *importer, const char *path, sb_names *paths);
    // Optional. Whether text of this format that has these words in it uses the file without giving its whole name.
    bool (*implies_file)(sb_files *files, const sb_map *words, const char *path);
    // Optional, with spaces between, for an asset that is a folder: the first of these that it holds stands for it.
    const char *main_files;
    // Other programs look for the files that this format names exactly as they are spelt. A simulator does not.
    bool has_exact_paths;
    // Optional, with spaces between: the names of an add-on's root folder, and what such a folder holds. `a+b` is both.
    const char *root_names, *root_contents;
    // Optional; ends at NULL. Where an installed simulator keeps the built-in content that any add-on may use.
    const char *const *installed;
} sb_format;

// Ends at NULL.
extern const sb_format *const sb_formats[];

// These return NULL if there is none.
const sb_format *sb_format_named(const char *name);
const sb_format *sb_format_to_read(sb_importer *importer, const char *path);
const sb_format *sb_format_to_write(const char *path);
// Returns `names`, which are files below `folder`, with only one file for each asset that consists of several.
sb_names sb_without_twins(sb_importer *importer, sb_arena *arena, const char *folder, const sb_names *names);

// Reports each option that no format has, or whose value is not one of its list, and an unknown encoding.
bool sb_options_check(const sb_options *options, sb_diags *diags);
// The paths in the values of options that take files or folders.
sb_names sb_option_paths(sb_arena *arena, const sb_options *options);
// The last value given; or NULL if there is none, or it is empty.
const char *sb_option_get(const sb_options *options, const char *name);
bool sb_option_is(const sb_options *options, const char *name, const char *value);
