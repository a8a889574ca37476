// The package container, as docs/package.md describes it: a header, a table of chunks, and the chunks.
#pragma once

#include "scene/scene.h"
#include "scene/schema.h"
#include "simbake/world.h"

#define SB_PACKAGE_MAGIC "SBPK\r\n\x1A\n"

enum {
    SB_PACKAGE_VERSION = 1,
    SB_PACKAGE_HEADER_BYTES = 32, // magic, version, chunk count, file size, checksum of the rest of these and the table
    SB_PACKAGE_ROW_BYTES = 24,    // tag, flags, item size, stored size, unpacked size, checksum
};

enum {
    SB_CHUNK_REQUIRED = 1 << 0, // a reader that does not know the tag must refuse the package
    SB_CHUNK_ZSTD = 1 << 1,
    SB_CHUNK_PLANES = 1 << 2, // filtered: byte 0 of every item, then byte 1 and so on, delta-coded
    SB_CHUNK_KNOWN_FLAGS = (1 << 3) - 1,
};

#define SB_TAG_LIST "LIST"  // an sb_listing; exactly one
#define SB_TAG_SCENE "SCEN" // an sb_scene with one entry, whose blobs are the numbers of chunks
#define SB_TAG_WORLD "WRLD" // the same for an asset with cells: an sb_stored_world
#define SB_TAG_BLOB "BLOB"  // vertices, indices, a cell, an image file or a sound file

// A chunk as it is stored in the file.
typedef struct sb_chunk {
    const char *tag; // four characters
    uint16_t flags, item_size;
    uint32_t size; // unpacked
    sb_bytes stored;
} sb_chunk;
typedef SB_ARRAY(sb_chunk) sb_chunks;

static inline bool sb_chunk_is(const sb_chunk *chunk, const char *tag) {
    return memcmp(chunk->tag, tag, 4) == 0;
}

// The schema of a chunk that holds an asset, or NULL for any other. Either kind decodes into an sb_stored_world.
const sb_schema *sb_asset_chunk_schema(const sb_chunk *chunk);

// Here an entry's `asset` is the number of the chunk that holds its scene.
typedef struct sb_listing {
    SB_ARRAY(sb_entry) entries;
} sb_listing;

extern const sb_schema sb_listing_schema;

// The checksum in the header, of a file whose header and table are otherwise filled in.
uint64_t sb_package_table_checksum(const uint8_t *file, uint32_t chunk_count);

// As sb_package_open(), for a package that is freed with `arena` and needs no closing.
sb_package *sb_package_in(sb_arena *arena, sb_bytes bytes, const char *name, sb_diags *diags);

// The asset is in the package.
const sb_entry *sb_package_entry(const sb_package *package, uint32_t asset);
// Unpacks one asset into a valid scene in `arena`. Returns NULL with the reason in `diags`.
sb_scene *sb_package_unpack(sb_arena *arena, const sb_package *package, uint32_t asset, sb_diags *diags);
// The bytes of the first chunk with this tag, such as a skippable one. Returns false if there is none, or it is
// damaged.
bool sb_package_chunk(sb_arena *arena, const sb_package *package, const char *tag, sb_bytes *bytes);

// Only a package that is in memory gives their stored bytes.
const sb_chunks *sb_package_chunks(const sb_package *package);
// Returns false if the chunk is damaged.
bool sb_chunk_unpack(sb_arena *arena, const sb_chunk *chunk, sb_bytes *bytes);
