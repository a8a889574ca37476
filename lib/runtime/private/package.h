// The inside of a package, and the steps from its chunks to a scene. Each function that returns false or NULL has put
// the reason in `diags`.
#pragma once

#include "runtime/package.h"
#include "scene/stored_world.h"

typedef struct sb_chunk_place {
    uint64_t offset, checksum;
} sb_chunk_place;

struct sb_package {
    sb_arena *arena;
    const char *name;
    sb_source source;
    bool is_checked; // every checksum was tested on opening
    sb_chunks chunks;
    sb_chunk_place *places; // for each chunk
    sb_listing listing;
};

// These report an error, and return false.
bool sb_package_damaged(const sb_package *package, sb_diags *diags, const char *why);
bool sb_package_too_new(const sb_package *package, sb_diags *diags, const char *why);
// Reports why a record did not decode, unless it did.
bool sb_package_decoded(const sb_package *package, sb_diags *diags, sb_decoded decoded);

// Reads, checks and unpacks a chunk.
bool sb_package_read(sb_arena *arena, const sb_package *package, uint32_t number, sb_bytes *bytes, sb_diags *diags);

// Decodes an asset's record and reads none of its blobs: each has its count, and points at its sb_chunk instead of its
// items. An asset without cells has only its `scene`.
sb_stored_world *sb_package_record(sb_arena *arena, const sb_package *package, uint32_t asset, sb_diags *diags);
// Reads the blobs of such a record, or of a part of it, in place. It tries all of them, even after one has failed.
bool sb_package_read_blobs(sb_arena *arena, const sb_package *package, const sb_schema *schema, void *record,
                           sb_diags *diags);
bool sb_package_read_cell(sb_arena *arena, const sb_package *package, sb_stored_cell cell, sb_stored_sites *sites,
                          sb_diags *diags);
// Reads the blobs of a copy of one of the record's meshes, and validates it.
bool sb_package_read_mesh(sb_arena *arena, const sb_package *package, const sb_scene *scene, sb_mesh *mesh,
                          sb_diags *diags);
// Completes and validates a decoded scene, but for its machines' data. The next call checks that as it unpacks it.
bool sb_package_accept_but_machines(const sb_package *package, sb_scene *scene, sb_diags *diags);
bool sb_package_unpack_machines(const sb_package *package, sb_scene *scene, sb_diags *diags);
