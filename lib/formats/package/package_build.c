#include "formats/package/package_format.h"

#include "base/hash.h"
#include "base/jobs.h"
#include "base/memo.h"
#include "formats/package/package_world.h"
#include "scene/encode.h"
#include "scene/stored.h"

#include <zstd.h>

typedef enum effort {
    QUICK,   // enough to tell whether a file is compressed already
    USUAL,   // for meshes and scenes
    OPTIMAL, // for block textures and sounds, whose short repeats only an optimal parse makes use of
} effort;

// Up to this size a chunk is worth trying in two ways.
enum { SMALL_CHUNK_BYTES = 1 << 20 };
// Below this size, compressing is quicker than a look-up in the memo.
enum { REMEMBERED_FROM_BYTES = 16 << 10 };
// A world's cells are smaller than that, but many, and they get the optimal parse.
enum { WORLD_REMEMBERED_FROM_BYTES = 1 << 10 };
// Below this size, compressing is quicker than starting a thread.
enum { THREADED_FROM_BYTES = 8 << 10 };

typedef struct chunk {
    const char *tag;
    uint16_t flags, item_size;
    sb_bytes plain, stored; // one that comes from another package is stored already, and has only the count of `plain`
} chunk;

typedef struct packer {
    sb_blob_store store;
    sb_arena *arena;
    SB_ARRAY(chunk) chunks;
    sb_map by_address; // saves hashing an image again for each asset that uses it
    sb_map by_content;
    const sb_memo *memo; // optional
    bool has_world;
    const sb_chunks *donor; // while linking: the package whose scene is being renumbered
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
    SB_EACH (sb_asset, asset, alone->assets)
        SB_EACH (sb_node, node, asset->nodes)
            *node = sb_node_to_stored(alone->arena, asset, node);
    if (sb_scene_main(alone)->cutting) { // its cells are blobs that lie in `alone`, which therefore stays
        sb_stored_world world = sb_split_world(alone);
        p->has_world = true;
        entry.asset = add_record(p, SB_TAG_WORLD, &sb_stored_world_schema, &world);
        return entry;
    }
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

// The optimal parse searches as little as it can: level 17 would take three times as long, and save a twentieth.
static size_t compress_with(effort how, void *packed, size_t room, sb_bytes bytes) {
    if (how != OPTIMAL)
        return ZSTD_compress(packed, room, bytes.at, bytes.count, how == QUICK ? 1 : 9);
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    if (!zstd)
        return SIZE_MAX;
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, 9);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_strategy, ZSTD_btopt);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_searchLog, 1);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_minMatch, 3);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_targetLength, 16);
    size_t size = ZSTD_compress2(zstd, packed, room, bytes.at, bytes.count);
    ZSTD_freeCCtx(zstd);
    return size;
}

static void try_compressing(sb_arena *scratch, chunk *c, sb_bytes bytes, uint16_t flags, effort how) {
    size_t room = ZSTD_compressBound(bytes.count);
    uint8_t *packed = sb_alloc_raw(scratch, room, 1);
    size_t size = compress_with(how, packed, room, bytes);
    if (ZSTD_isError(size))
        sb_out_of_memory(scratch);
    if (size < c->stored.count) {
        c->stored = sb_bytes_of(packed, size);
        c->flags = (uint16_t)((c->flags & SB_CHUNK_REQUIRED) | SB_CHUNK_ZSTD | flags);
    }
}

// An image or a sound gets more effort only if it compresses well at the first try, which a PNG does not.
static void compress_file(sb_arena *scratch, chunk *c) {
    try_compressing(scratch, c, c->plain, 0, QUICK);
    if (c->stored.count < c->plain.count / 8 * 7)
        try_compressing(scratch, c, c->plain, 0, c->plain.count <= SMALL_CHUNK_BYTES ? OPTIMAL : USUAL);
}

static void compress(sb_arena *scratch, chunk *c, const sb_memo *memo) {
    sb_digest plain = memo ? sb_digest_of(c->plain.at, c->plain.count) : (sb_digest){0};
    const uint64_t request[] = {plain.low, plain.high, (uint64_t)c->flags << 16 | c->item_size};
    sb_digest key = sb_digest_of(request, sizeof request);
    sb_memo_value known;
    if (memo && memo->get(memo, scratch, key, &known)) {
        c->flags = (uint16_t)known.note;
        c->stored = c->flags & SB_CHUNK_ZSTD ? known.bytes : c->plain;
        return;
    }
    c->stored = c->plain;
    if (c->item_size == 1 && memcmp(c->tag, SB_TAG_BLOB, 4) == 0)
        compress_file(scratch, c);
    else if (c->item_size == 1 || c->plain.count <= SMALL_CHUNK_BYTES)
        try_compressing(scratch, c, c->plain, 0, USUAL);
    if (c->item_size > 1)
        try_compressing(scratch, c, split_planes(scratch, c->plain, c->item_size), SB_CHUNK_PLANES, USUAL);
    if (memo)
        memo->put(memo, scratch, key, (sb_memo_value){c->stored, c->flags});
}

static uint64_t size_of_chunk(void *context, uint32_t index) {
    return ((const packer *)context)->chunks.at[index].plain.count;
}

static void compress_chunk(void *context, uint32_t index, sb_arena *arena) {
    const packer *p = context;
    chunk *c = &p->chunks.at[index];
    if (c->stored.at)
        return;
    sb_arena *scratch = sb_arena_child(arena);
    size_t least = p->has_world && c->item_size == 1 ? WORLD_REMEMBERED_FROM_BYTES : REMEMBERED_FROM_BYTES;
    compress(scratch, c, c->plain.count >= least ? p->memo : NULL);
    if (c->flags & SB_CHUNK_ZSTD)
        SB_UNSHARE(arena, &c->stored);
    sb_arena_free(scratch);
}

// ---- The file

static sb_bytes assemble(sb_arena *arena, const packer *p) {
    uint64_t size = SB_PACKAGE_HEADER_BYTES, unpacked_size = 0;
    SB_EACH (const chunk, c, p->chunks) {
        size += SB_PACKAGE_ROW_BYTES + (uint64_t)c->stored.count;
        unpacked_size += c->plain.count;
    }
    if (unpacked_size > SB_LIMIT_ARCHIVE_BYTES) // as for any output that is too large: nothing could open it
        sb_out_of_memory(arena);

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

static packer packer_in(sb_arena *arena, const sb_options *options) {
    sb_arena *scratch = sb_arena_child(arena);
    return (packer){.arena = scratch, .by_address.arena = scratch, .by_content.arena = scratch, .memo = options->memo};
}

static sb_bytes finish(sb_arena *arena, packer *p, const sb_listing *listing, const sb_outputs *extra,
                       uint32_t threads) {
    add_record(p, SB_TAG_LIST, &sb_listing_schema, listing);
    for (uint32_t i = 0; extra && i < extra->count; i++)
        SB_PUSH(p->arena, &p->chunks, (chunk){.tag = extra->at[i].path, .item_size = 1, .plain = extra->at[i].bytes});
    uint64_t bytes = 0;
    SB_EACH (const chunk, c, p->chunks)
        bytes += c->plain.count;
    sb_run_heaviest_first(p->arena, p->chunks.count, bytes < THREADED_FROM_BYTES ? 1 : threads, size_of_chunk,
                          compress_chunk, p);
    sb_bytes package = assemble(arena, p);
    sb_arena_free(p->arena);
    return package;
}

sb_bytes sb_package_build(sb_arena *arena, const sb_scene *scene, const sb_outputs *extra, const sb_options *options) {
    packer p = packer_in(arena, options);
    p.store.put = put_blob;
    sb_listing listing = {0};
    SB_EACH (const sb_entry, entry, scene->entries)
        SB_PUSH(p.arena, &listing.entries, add_entry(&p, scene, *entry));
    return finish(arena, &p, &listing, extra, options->threads);
}

// ---- Linking
//
// A scene is decoded and encoded again only to renumber its blobs. Neither step looks into a blob, so the address of
// its chunk stands in for its bytes, and nothing large is unpacked.

static bool lend_blob(sb_blob_store *store, uint64_t number, sb_bytes *bytes) {
    const sb_chunks *donor = ((packer *)store)->donor;
    if (number >= donor->count || memcmp(donor->at[number].tag, SB_TAG_BLOB, 4) != 0)
        return false;
    *bytes = sb_bytes_of(&donor->at[number], donor->at[number].size);
    return true;
}

static uint32_t adopt_blob(sb_blob_store *store, sb_bytes bytes, size_t item_size) {
    (void)item_size;
    packer *p = (packer *)store;
    const sb_chunk *from = (const void *)bytes.at;
    uintptr_t place[] = {(uintptr_t)from->stored.at, from->stored.count, from->flags, from->item_size};
    uint32_t *known = sb_map_slot(&p->by_address, SB_KEY(place));
    if (*known != SB_NONE)
        return *known;
    sb_digest digest = sb_digest_of(from->stored.at, from->stored.count);
    uint64_t content[] = {digest.low, digest.high, from->flags, from->item_size};
    uint32_t *equal = sb_map_slot(&p->by_content, SB_KEY(content));
    chunk c = {SB_TAG_BLOB, from->flags, from->item_size, {.count = from->size}, from->stored};
    return *known = *equal = *equal != SB_NONE ? *equal : SB_PUSH(p->arena, &p->chunks, c);
}

static bool link_scene(packer *p, const sb_chunk *stored, sb_listing *listing) {
    sb_arena *scratch = sb_arena_child(p->arena);
    const sb_schema *schema = sb_asset_chunk_schema(stored);
    sb_stored_world world = {.scene.arena = scratch};
    const sb_scene *scene = &world.scene;
    sb_bytes bytes;
    bool sound = sb_chunk_unpack(scratch, stored, &bytes) &&
                 sb_decode(scratch, bytes, schema, &world, &p->store) == SB_DECODED && scene->entries.count == 1 &&
                 scene->entries.at[0].name;
    if (sound) {
        sb_entry entry = scene->entries.at[0];
        entry.name = sb_copy(p->arena, entry.name);
        entry.asset = add_record(p, stored->tag, schema, &world);
        SB_PUSH(p->arena, &listing->entries, entry);
    }
    sb_arena_free(scratch);
    return sound;
}

sb_bytes sb_package_link(sb_arena *arena, const sb_chunks *packages, uint32_t count, const sb_outputs *extra,
                         const sb_options *options) {
    packer p = packer_in(arena, options);
    p.store = (sb_blob_store){adopt_blob, lend_blob};
    sb_listing listing = {0};
    for (p.donor = packages; p.donor < packages + count; p.donor++)
        SB_EACH (const sb_chunk, c, *p.donor)
            if (sb_asset_chunk_schema(c) && !link_scene(&p, c, &listing))
                return (sb_bytes){0};
    return finish(arena, &p, &listing, extra, options->threads);
}
