#include "runtime/package.h"

#include "base/hash.h"
#include "private/model.h"
#include "scene/stored.h"

const sb_schema sb_listing_schema = SB_SCHEMA(sb_listing, SB_RECORDS("entries", sb_listing, entries, sb_entry_schema));

#include <zstd.h>
#include <zstd_errors.h>

struct sb_package {
    sb_arena *arena;
    const char *name;
    sb_chunks chunks;
    sb_listing listing;
};

static bool damaged(const sb_package *package, sb_diags *diags, const char *why) {
    return sb_fail(diags, SB_DIAG_DAMAGED, sb_in_file(package->name), "the package is damaged: %s", why);
}

static bool too_new(const sb_package *package, sb_diags *diags, const char *why) {
    return sb_fail(diags, SB_DIAG_TOO_NEW, sb_in_file(package->name), "the package needs a later simbake: %s", why);
}

static bool has_tag(const sb_chunk *c, const char *tag) {
    return memcmp(c->tag, tag, 4) == 0;
}

// ---- Chunks

static void join_planes(uint8_t *items, const uint8_t *planes, size_t count, size_t item_size) {
    for (size_t byte = 0; byte < item_size; byte++) {
        uint8_t value = 0;
        for (size_t i = 0; i < count; i++)
            items[i * item_size + byte] = value = (uint8_t)(value + *planes++);
    }
}

bool sb_chunk_unpack(sb_arena *arena, const sb_chunk *c, sb_bytes *bytes) {
    bool compressed = c->flags & SB_CHUNK_ZSTD, in_planes = c->flags & SB_CHUNK_PLANES;
    if ((compressed ? ZSTD_getFrameContentSize(c->stored.at, c->stored.count) : c->stored.count) != c->size ||
        (in_planes && (!c->item_size || c->size % c->item_size)))
        return false;
    *bytes = sb_bytes_of(sb_alloc_raw(arena, c->size, 1), c->size);
    sb_arena *scratch = in_planes ? sb_arena_child(arena) : NULL;
    uint8_t *plain = in_planes ? sb_alloc_raw(scratch, c->size, 1) : bytes->at;
    size_t size = compressed ? ZSTD_decompress(plain, c->size, c->stored.at, c->stored.count) : c->size;
    if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation)
        sb_out_of_memory(arena);
    bool whole = size == c->size;
    if (!compressed)
        memcpy(plain, c->stored.at, c->size);
    if (whole && in_planes)
        join_planes(bytes->at, plain, c->size / c->item_size, c->item_size);
    sb_arena_free(scratch);
    return whole;
}

const sb_chunks *sb_package_chunks(const sb_package *package) {
    return &package->chunks;
}

bool sb_package_chunk(sb_arena *arena, const sb_package *package, const char *tag, sb_bytes *bytes) {
    SB_EACH (const sb_chunk, c, package->chunks)
        if (has_tag(c, tag))
            return sb_chunk_unpack(arena, c, bytes);
    return false;
}

static bool check_decoded(const sb_package *package, sb_diags *diags, sb_decoded decoded) {
    if (decoded == SB_DECODED_TOO_LARGE)
        return SB_REPORT_LIMIT(diags, sb_in_file(package->name), SB_LIMIT_INSTANCE_BYTES, "bytes of records");
    if (decoded == SB_DECODED_TOO_NEW)
        return too_new(package, diags, "it uses fields that this version does not know");
    return decoded == SB_DECODED || damaged(package, diags, "a chunk does not decode");
}

// ---- Opening

typedef struct opening {
    sb_arena *arena;
    sb_reader in;
    const char *name;
    sb_diags *diags;
    sb_package *package;
    uint64_t unpacked_bytes;
} opening;

uint64_t sb_package_table_checksum(const uint8_t *file, uint32_t chunk_count) {
    return sb_hash(file, SB_PACKAGE_HEADER_BYTES - 8) ^
           sb_hash(file + SB_PACKAGE_HEADER_BYTES, (size_t)chunk_count * SB_PACKAGE_ROW_BYTES);
}

static bool cut_short(const opening *o) {
    return sb_fail(o->diags, SB_DIAG_CUT_SHORT, sb_in_file(o->name), "the package is cut short after %zu bytes",
                   o->in.size);
}

// Leaves the reader at the first chunk, and gives one for the table.
static bool read_header(opening *o, sb_reader *table) {
    const size_t magic_size = sizeof SB_PACKAGE_MAGIC - 1;
    if (o->in.size && memcmp(o->in.data, SB_PACKAGE_MAGIC, SB_MIN(o->in.size, magic_size)) != 0)
        return sb_fail(o->diags, SB_DIAG_UNKNOWN_FORMAT, sb_in_file(o->name), "this is not a simbake package");
    sb_take(&o->in, magic_size, 1);
    uint32_t version = sb_take_u32(&o->in), count = sb_take_u32(&o->in);
    uint64_t size = sb_take_u64(&o->in), checksum = sb_take_u64(&o->in);
    if (version > SB_PACKAGE_VERSION)
        return too_new(o->package, o->diags,
                       sb_sprintf(o->arena, "it is of format version %u, and this one reads up to %d", version,
                                  SB_PACKAGE_VERSION));
    bool has_header = !o->in.failed;
    const uint8_t *rows = sb_take(&o->in, count, SB_PACKAGE_ROW_BYTES);
    if (!rows && (!has_header || size > o->in.size))
        return cut_short(o);
    if (!rows || !version || sb_package_table_checksum(o->in.data, count) != checksum)
        return damaged(o->package, o->diags, "its table fails its checksum");
    if (size != o->in.size)
        return size > o->in.size ? cut_short(o) : damaged(o->package, o->diags, "other bytes follow its end");
    *table = (sb_reader){.data = rows, .size = (size_t)count * SB_PACKAGE_ROW_BYTES};
    return true;
}

static bool read_row(opening *o, sb_reader *table) {
    sb_chunk c = {.tag = (const char *)sb_take(table, 4, 1)};
    c.flags = sb_take_u16(table);
    c.item_size = sb_take_u16(table);
    c.stored.count = sb_take_u32(table);
    c.size = sb_take_u32(table);
    c.stored.at = (uint8_t *)sb_take(&o->in, c.stored.count, 1);
    if (!c.stored.at || sb_hash(c.stored.at, c.stored.count) != sb_take_u64(table))
        return damaged(o->package, o->diags,
                       sb_sprintf(o->arena, "chunk %u fails its checksum", o->package->chunks.count));
    if (c.size > SB_LIMIT_FILE_BYTES)
        return SB_REPORT_LIMIT(o->diags, sb_in_file(o->name), SB_LIMIT_FILE_BYTES, "bytes in one chunk");
    if ((o->unpacked_bytes += c.size) > SB_LIMIT_ARCHIVE_BYTES)
        return SB_REPORT_LIMIT(o->diags, sb_in_file(o->name), SB_LIMIT_ARCHIVE_BYTES, "bytes in all its chunks");
    bool known = has_tag(&c, SB_TAG_LIST) || has_tag(&c, SB_TAG_SCENE) || has_tag(&c, SB_TAG_BLOB);
    if ((c.flags & SB_CHUNK_REQUIRED) && (!known || (c.flags & ~SB_CHUNK_KNOWN_FLAGS)))
        return too_new(o->package, o->diags, sb_sprintf(o->arena, "it requires the chunk '%.4s'", c.tag));
    SB_PUSH(o->arena, &o->package->chunks, c);
    return true;
}

static bool read_listing(opening *o) {
    sb_package *package = o->package;
    sb_bytes bytes;
    if (!sb_package_chunk(o->arena, package, SB_TAG_LIST, &bytes))
        return damaged(package, o->diags, "it has no list of assets");
    if (!check_decoded(package, o->diags, sb_decode(o->arena, bytes, &sb_listing_schema, &package->listing, NULL)))
        return false;
    SB_EACH (const sb_entry, entry, package->listing.entries)
        if (!entry->name || entry->asset >= package->chunks.count ||
            !has_tag(&package->chunks.at[entry->asset], SB_TAG_SCENE))
            return damaged(package, o->diags, "its list names an asset that is not there");
    return package->listing.entries.count || damaged(package, o->diags, "it holds no asset");
}

static bool open_package(void *context) {
    opening *o = context;
    o->package = SB_NEW(o->arena, sb_package, 1);
    *o->package = (sb_package){.arena = o->arena, .name = o->name ? sb_copy(o->arena, o->name) : NULL};
    sb_reader table = {0};
    if (!read_header(o, &table))
        return false;
    while (sb_reader_left(&table))
        if (!read_row(o, &table))
            return false;
    return sb_reader_left(&o->in) ? damaged(o->package, o->diags, "its chunks do not fill it") : read_listing(o);
}

sb_package *sb_package_open(const void *bytes, size_t size, const char *name, sb_diags *diags) {
    opening o = {
        .arena = sb_arena_new(), .in = {.data = size ? bytes : "", .size = size}, .name = name, .diags = diags};
    if (sb_guard(o.arena, diags, name, open_package, &o))
        return o.package;
    sb_arena_free(o.arena);
    return NULL;
}

sb_package *sb_package_in(sb_arena *arena, sb_bytes bytes, const char *name, sb_diags *diags) {
    sb_package *package = sb_package_open(bytes.at, bytes.count, name, diags);
    if (package)
        sb_arena_move(package->arena, arena);
    return package;
}

void sb_package_close(sb_package *package) {
    if (package)
        sb_arena_free(package->arena);
}

uint32_t sb_package_asset_count(const sb_package *package) {
    return package->listing.entries.count;
}

const char *sb_package_asset_name(const sb_package *package, uint32_t asset) {
    return asset < package->listing.entries.count ? package->listing.entries.at[asset].name : NULL;
}

// Of two names that differ only in case, the exact one wins.
uint32_t sb_package_find_asset(const sb_package *package, const char *name) {
    uint32_t found = SB_NONE;
    for (uint32_t i = 0; i < package->listing.entries.count; i++) {
        const char *candidate = package->listing.entries.at[i].name;
        if (found == SB_NONE ? sb_str_is_nocase(sb_str_of(name), candidate) : strcmp(name, candidate) == 0)
            found = i;
    }
    return found;
}

// ---- Loading an asset

// Each blob is unpacked once, however many meshes or images share it.
typedef struct blob_cache {
    sb_blob_store store;
    sb_arena *arena, *scratch;
    const sb_package *package;
    sb_map known;
    SB_ARRAY(sb_bytes) blobs;
} blob_cache;

static bool get_blob(sb_blob_store *store, uint64_t number, sb_bytes *bytes) {
    blob_cache *cache = (blob_cache *)store;
    const sb_package *package = cache->package;
    uint32_t known = sb_map_get(&cache->known, SB_KEY(number));
    if (known != SB_NONE) {
        *bytes = cache->blobs.at[known];
        return true;
    }
    if (number >= package->chunks.count || !has_tag(&package->chunks.at[number], SB_TAG_BLOB) ||
        !sb_chunk_unpack(cache->arena, &package->chunks.at[number], bytes))
        return false;
    sb_map_put(&cache->known, SB_KEY(number), SB_PUSH(cache->scratch, &cache->blobs, *bytes));
    return true;
}

static bool accept_scene(sb_arena *scratch, const sb_package *package, sb_scene *scene, sb_diags *diags) {
    SB_EACH (sb_asset, asset, scene->assets)
        sb_asset_from_stored(scene->arena, asset);
    sb_problem problem = sb_scene_check(scratch, scene, sb_machine_check);
    if (problem.code != SB_UNKNOWN_MACHINE)
        return problem.code == SB_VALID || damaged(package, diags, problem.text);
#ifndef SB_WITH_LUA
    if (problem.machine->kind && strcmp(problem.machine->kind, "states") == 0)
        return sb_fail(diags, SB_DIAG_UNSUPPORTED, sb_in_file(package->name),
                       "the asset has a Homeworld script, and this build has no Lua; build with -DSIMBAKE_LUA=ON");
#endif
    return too_new(package, diags, problem.text);
}

sb_scene *sb_package_unpack(sb_arena *arena, const sb_package *package, uint32_t asset, sb_diags *diags) {
    if (asset >= package->listing.entries.count) {
        sb_fail(diags, SB_DIAG_UNKNOWN_NAME, sb_in_file(package->name), "the package has no such asset");
        return NULL;
    }
    sb_scene *scene = SB_NEW(arena, sb_scene, 1);
    scene->arena = arena;
    sb_arena *scratch = sb_arena_child(arena);
    blob_cache cache = {
        .store.get = get_blob, .arena = arena, .scratch = scratch, .package = package, .known.arena = scratch};
    sb_bytes bytes;
    sb_decoded decoded = SB_DECODED_DAMAGED;
    if (sb_chunk_unpack(scratch, &package->chunks.at[package->listing.entries.at[asset].asset], &bytes))
        decoded = sb_decode(arena, bytes, &sb_scene_schema, scene, &cache.store);
    bool valid = check_decoded(package, diags, decoded) && accept_scene(scratch, package, scene, diags);
    sb_arena_free(scratch);
    return valid ? scene : NULL;
}

typedef struct loading {
    const sb_package *package;
    uint32_t asset;
} loading;

static sb_model *load_model(sb_arena *arena, const void *context, sb_diags *diags) {
    const loading *l = context;
    const sb_scene *scene = sb_package_unpack(arena, l->package, l->asset, diags);
    return scene ? sb_model_new(arena, scene, scene->entries.at[0].asset, diags) : NULL;
}

sb_model *sb_model_load(const sb_package *package, uint32_t asset, sb_diags *diags) {
    return sb_model_make(load_model, &(loading){.package = package, .asset = asset}, package->name, diags);
}
