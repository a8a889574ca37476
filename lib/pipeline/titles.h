// Short names for a pipeline's assets, which any simulator takes for a file or a folder.
#pragma once

#include "base/map.h"
#include "pipeline/pipeline.h"

typedef struct sb_titles {
    sb_arena *arena;
    const char *fallback; // for an asset that is the pipeline's own folder
    sb_map uses;          // a title, to the number of assets that could have it
} sb_titles;

// `assets` has a list for each of the pipeline's sources.
sb_titles sb_titles_of(sb_arena *arena, const sb_pipeline *pipeline, const sb_names *assets);

// The stem of the asset's file, or the name of a train's folder, in lower-case ASCII. If another asset has the same,
// the folder above is put before it; and if that does not tell them apart, a hash comes after it.
SB_NEVER_NULL const char *sb_title_of(const sb_titles *titles, const char *root, const char *name);
