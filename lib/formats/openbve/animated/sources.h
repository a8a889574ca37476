// An `.animated` file with everything that it names found and loaded, each file once in an import.
//
// This comes before any node is made, so the size of the result is known first: a few small files that include each
// other many times over are refused without being expanded.
#pragma once

#include "formats/import.h"
#include "formats/openbve/animated/sections.h"

// What one of a section's file names resolved to. If it has no source, asset or sound, it shows and plays nothing.
typedef struct sb_animated_file {
    const char *name; // for its node
    struct sb_animated_source *source;
    uint32_t asset, sound; // or SB_NONE
} sb_animated_file;

typedef struct sb_animated_part {
    const sb_section *section;
    sb_animated_file *files; // one for each of the section's
    sb_formula *formulas;    // one for each of its functions; filled in when an asset is built
} sb_animated_part;

typedef struct sb_animated_source {
    SB_ARRAY(sb_animated_part) parts;
    uint64_t nodes;   // an upper bound on the nodes that it expands to
    uint32_t depth;   // of the includes below it
    const void *user; // the build that the parts' formulas belong to
} sb_animated_source;

// Reads a file that the importer has entered. Returns NULL after saying why.
sb_animated_source *sb_animated_load(sb_importer *importer, const char *path);
