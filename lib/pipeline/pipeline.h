// A pipeline, as docs/pipelines.md describes its file: sources, and the steps that make outputs of them. Every path in
// it is normalised, and relative to `base`.
#pragma once

#include "base/diag.h"
#include "base/hash.h"
#include "simbake/simbake.h"

#define SB_DEFAULT_STATE ".simbake"

typedef struct sb_selection {
    sb_names include; // patterns; none means everything
    sb_names exclude;
} sb_selection;

typedef struct sb_root {
    const char *path;
    sb_location where;
} sb_root;

typedef struct sb_pipeline_source {
    const char *id;
    sb_root root;
    sb_selection selection;
    const char *main; // optional: the format whose main assets it takes; or "none", for a root that has no main asset
} sb_pipeline_source;

// An asset of a source.
typedef struct sb_source_asset {
    const char *name;  // from the source's root
    const char *title; // for `{title}`
} sb_source_asset;

// An element whose settings apply to some assets, on top of their step's.
typedef struct sb_override {
    sb_names match;
    const struct sb_xml *element;
} sb_override;

typedef enum sb_step_kind { SB_STEP_CONVERT, SB_STEP_PACKAGE, SB_STEP_ZIP, SB_STEP_REPORT } sb_step_kind;

typedef struct sb_step {
    sb_step_kind kind;
    sb_location where;
    const char *id; // optional
    sb_indices sources;
    sb_indices conversions; // the steps whose outputs a zip holds; its sources are theirs
    const char *to;         // a folder for a conversion; otherwise a file
    const char *format;     // an extension; NULL in a zip of the sources themselves, or of conversions
    sb_options options;
    SB_ARRAY(sb_override) overrides;
    const char *rename;          // optional: a template for the names of converted files
    const char *shared_textures; // optional: a folder within the output
    // A conversion's products are named from `root`. That is `to`, unless `to` is the folder `within` of a simulator's
    // installation, such as MaSzyna's `models`: then it is the installation.
    const char *root, *within;

    SB_ARRAY(sb_selection) files; // what a pack holds beside its assets
    const char *package_type;     // optional: OpenBVE's, for a Package.xml that has to be made
    const char *guid;             // optional: likewise
    bool thumbnails;              // in a report, or beside the pages of a site
    bool is_gallery;              // this report is the front page of the site that the step before it makes
} sb_step;

// A release's metadata. Each field may be NULL.
typedef struct sb_manifest {
    const char *name, *version, *author, *licence, *description;
} sb_manifest;

typedef struct sb_pipeline {
    const char *file; // NULL if it was made in memory
    const char *base;
    const char *name;
    sb_digest digest;  // of everything that the pipeline was read from
    const char *state; // the folder of its build log and, unless another is given, its cache
    sb_manifest manifest;
    SB_ARRAY(sb_pipeline_source) sources;
    SB_ARRAY(sb_root) search;
    SB_ARRAY(sb_step) steps;
    SB_ARRAY(const struct sb_xml *) profiles;

    // What the command line adds to the pipeline's own folder. The file cannot widen either.
    sb_names readable, writable;
    const char *encoding; // optional
} sb_pipeline;

// What the command line says about a pipeline. Paths start from the current folder.
typedef struct sb_pipeline_arguments {
    sb_names variables; // NAME=VALUE
    sb_names search, write_to;
    const char *encoding; // optional
} sb_pipeline_arguments;

// Returns NULL with the reasons in `diags`.
sb_pipeline *sb_pipeline_read(sb_arena *arena, const char *path, const sb_pipeline_arguments *arguments,
                              sb_diags *diags);

// The options for one asset of a step, with its overrides.
sb_options sb_step_options(sb_arena *arena, const sb_pipeline *pipeline, const sb_step *step, sb_source_asset asset);
// A digest of every option that can change an output.
sb_digest sb_options_digest(sb_arena *scratch, const sb_options *options);
// Fills in `root` and `within`, once the rest of a converting or packing step is known. `base` is the pipeline's.
void sb_step_find_root(sb_arena *arena, const char *base, sb_step *step);
// The path of the main file that a converting step makes of an asset, relative to the step's root.
SB_NEVER_NULL const char *sb_step_output(sb_arena *arena, const sb_step *step, sb_source_asset asset);

bool sb_selection_has(sb_arena *scratch, const sb_selection *selection, const char *name);
