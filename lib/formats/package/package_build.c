#include "formats/package/package_format.h"

#include "base/hash.h"
#include "base/jobs.h"
#include "runtime/package.h"

#include <zstd.h>

// Up to this size a chunk is worth trying in two ways, and worth zstd's slowest levels.
enum { SMALL_CHUNK_BYTES = 1 << 20, LEVEL_SMALL = 17, LEVEL_LARGE = 9 };

typedef struct chunk {
    const char *tag;
    uint16_t flags, item_size;
    sb_bytes plain, stored;
} chunk;

typedef struct packer {
    sb_blob_store store;
    sb_arena *arena;
    SB_ARRAY(chunk) chunks;
    sb_map by_address; // saves hashing an image again for each asset that uses it
    sb_map by_content;
} packer;

static uint32_t add_chunk(packer *p, const char *tag, sb_bytes bytes, size_t item_size) {
    chunk c = {.tag = tag, .flags = SB_CHUNK_REQUIRED, .item_size = (uint16_t)item_size, .plain = bytes};
    return SB_PUSH(p->arena, &p->chunks, c);
}

static uint32_t put_blob(sb_blob_store *store, sb_bytes bytes, size_t item_size) {
    packer *p = (packer *)store;
    uintptr_t place[] = {(uintptr_t)bytes.at, bytes.count};
    uint32_t *known = sb_map_slot(&p->by_address, SB_KEY(place));
    if (*known == SB_NONE) {
        sb_digest digest = sb_digest_of(bytes.at, bytes.count);
        uint32_t *equal = sb_map_slot(&p->by_content, SB_KEY(digest));
        *known = *equal = *equal != SB_NONE ? *equal : add_chunk(p, SB_TAG_BLOB, bytes, item_size);
    }
    return *known;
}

static uint32_t add_record(packer *p, const char *tag, const sb_schema *schema, const void *record) {
    sb_writer out = {.arena = p->arena};
    sb_encode(&out, schema, record, &p->store);
    return add_chunk(p, tag, out.bytes, 1);
}

static sb_entry add_entry(packer *p, const sb_scene *scene, sb_entry entry) {
    sb_scene *alone = sb_scene_new(p->arena);
    entry.asset = sb_scene_copy_asset(alone, scene, entry.asset);
    SB_PUSH(alone->arena, &alone->entries, entry);
    entry.asset = add_record(p, SB_TAG_SCENE, &sb_scene_schema, alone);
    sb_scene_free(alone);
    return entry;
}

// ---- Compression

static sb_bytes split_planes(sb_arena *arena, sb_bytes items, size_t item_size) {
    sb_bytes planes = sb_bytes_of(sb_alloc_raw(arena, items.count, 1), items.count);
    uint8_t *out = planes.at;
    for (size_t byte = 0; byte < item_size; byte++) {
        uint8_t before = 0;
        for (size_t i = byte; i < items.count; before = items.at[i], i += item_size)
            *out++ = (uint8_t)(items.at[i] - before);
    }
    return planes;
}

static void try_compressing(sb_arena *scratch, chunk *c, sb_bytes bytes, uint16_t flags) {
    size_t room = ZSTD_compressBound(bytes.count);
    uint8_t *packed = sb_alloc_raw(scratch, room, 1);
    size_t size = ZSTD_compress(packed, room, bytes.at, bytes.count,
                                bytes.count <= SMALL_CHUNK_BYTES ? LEVEL_SMALL : LEVEL_LARGE);
    if (ZSTD_isError(size))
        sb_out_of_memory(scratch);
    if (size < c->stored.count) {
        c->stored = sb_bytes_of(packed, size);
        c->flags = (uint16_t)((c->flags & SB_CHUNK_REQUIRED) | SB_CHUNK_ZSTD | flags);
    }
}

static void compress_chunk(void *context, uint32_t index, sb_arena *arena) {
    chunk *c = &((packer *)context)->chunks.at[index];
    sb_arena *scratch = sb_arena_child(arena);
    c->stored = c->plain;
    if (c->item_size == 1 || c->plain.count <= SMALL_CHUNK_BYTES)
        try_compressing(scratch, c, c->plain, 0);
    if (c->item_size > 1)
        try_compressing(scratch, c, split_planes(scratch, c->plain, c->item_size), SB_CHUNK_PLANES);
    if (c->flags & SB_CHUNK_ZSTD)
        SB_UNSHARE(arena, &c->stored);
    sb_arena_free(scratch);
}

// ---- The file

static sb_bytes assemble(sb_arena *arena, const packer *p) {
    uint64_t size = SB_PACKAGE_HEADER_BYTES;
    SB_EACH (const chunk, c, p->chunks)
        size += SB_PACKAGE_ROW_BYTES + (uint64_t)c->stored.count;

    sb_writer out = {.arena = arena};
    SB_RESERVE(arena, &out.bytes, size);
    sb_put_text(&out, SB_PACKAGE_MAGIC);
    sb_put_u32(&out, SB_PACKAGE_VERSION);
    sb_put_u32(&out, p->chunks.count);
    sb_put_u64(&out, size);
    sb_put_u64(&out, 0);
    SB_EACH (const chunk, c, p->chunks) {
        sb_put(&out, c->tag, 4);
        sb_put_u16(&out, c->flags);
        sb_put_u16(&out, c->item_size);
        sb_put_u32(&out, c->stored.count);
        sb_put_u32(&out, c->plain.count);
        sb_put_u64(&out, sb_hash(c->stored.at, c->stored.count));
    }
    uint64_t checksum = sb_package_table_checksum(out.bytes.at, p->chunks.count);
    memcpy(out.bytes.at + SB_PACKAGE_HEADER_BYTES - sizeof checksum, &checksum, sizeof checksum);
    SB_EACH (const chunk, c, p->chunks)
        sb_put(&out, c->stored.at, c->stored.count);
    return out.bytes;
}

sb_bytes sb_package_build(sb_arena *arena, const sb_scene *scene, const sb_outputs *extra, uint32_t threads) {
    sb_arena *scratch = sb_arena_child(arena);
    packer p = {.store.put = put_blob, .arena = scratch, .by_address.arena = scratch, .by_content.arena = scratch};
    sb_listing listing = {0};
    SB_EACH (const sb_entry, entry, scene->entries)
        SB_PUSH(scratch, &listing.entries, add_entry(&p, scene, *entry));
    add_record(&p, SB_TAG_LIST, &sb_listing_schema, &listing);
    for (uint32_t i = 0; extra && i < extra->count; i++)
        SB_PUSH(scratch, &p.chunks, (chunk){.tag = extra->at[i].path, .item_size = 1, .plain = extra->at[i].bytes});

    sb_run_jobs(scratch, p.chunks.count, threads, compress_chunk, &p);
    sb_bytes package = assemble(arena, &p);
    sb_arena_free(scratch);
    return package;
}
