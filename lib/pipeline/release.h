// A release file, either a package or a zip: reading its manifest, and verifying its contents against that.
#pragma once

#include "base/outputs.h"
#include "pipeline/pipeline.h"
#include "runtime/package.h"

#define SB_MANIFEST_NAME "simbake-manifest.json" // in a zip
#define SB_TAG_MANIFEST "MANI"                   // the same in a package
#define SB_TAG_FILES "FILE"                      // a package's readmes and licences

sb_bytes sb_manifest_write(sb_arena *arena, const sb_manifest *manifest, const sb_names *assets,
                           const sb_outputs *files);
sb_bytes sb_release_files_write(sb_arena *arena, const sb_outputs *files);

typedef struct sb_release {
    const sb_package *package; // NULL for an archive
    sb_outputs files;          // with paths that stay inside a folder; the manifest is among them
    bool has_manifest;
    sb_manifest manifest;
    uint32_t asset_count;
} sb_release;

// Opens a release, and checks every checksum, every asset of a package, and that the manifest lists exactly what is
// there. `encoding`, which may be NULL, is that of the names in a zip. Returns false with the reasons in `diags`.
bool sb_release_open(sb_arena *arena, const char *path, const char *encoding, sb_release *release, sb_diags *diags);
