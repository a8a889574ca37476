// The container: opening a package, and reading its chunks.
#include "private/package.h"

#include "base/hash.h"

#include <inttypes.h>
#include <zstd.h>
#include <zstd_errors.h>

const sb_schema sb_listing_schema = SB_SCHEMA(sb_listing, SB_RECORDS("entries", sb_listing, entries, sb_entry_schema));

bool sb_package_damaged(const sb_package *package, sb_diags *diags, const char *why) {
    return sb_fail(diags, SB_DIAG_DAMAGED, sb_in_file(package->name), "the package is damaged: %s", why);
}

bool sb_package_too_new(const sb_package *package, sb_diags *diags, const char *why) {
    return sb_fail(diags, SB_DIAG_TOO_NEW, sb_in_file(package->name), "the package needs a later simbake: %s", why);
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

const sb_schema *sb_asset_chunk_schema(const sb_chunk *chunk) {
    return sb_chunk_is(chunk, SB_TAG_SCENE)   ? &sb_scene_schema
           : sb_chunk_is(chunk, SB_TAG_WORLD) ? &sb_stored_world_schema
                                              : NULL;
}

// The range lies within the package. Returns NULL with the reason in `diags`.
static const uint8_t *read_range(sb_arena *arena, const sb_package *package, uint64_t offset, size_t size,
                                 sb_diags *diags) {
    const sb_source *source = &package->source;
    if (source->bytes)
        return (const uint8_t *)source->bytes + offset;
    uint8_t *buffer = sb_alloc_raw(arena, size, 1);
    if (!size || source->read(source->context, offset, size, buffer))
        return buffer;
    sb_fail(diags, SB_DIAG_CANNOT_READ, sb_in_file(package->name), "cannot read %zu bytes of the package at %" PRIu64,
            size, offset);
    return NULL;
}

static bool fails_checksum(sb_arena *arena, const sb_package *package, uint32_t number, sb_diags *diags) {
    return sb_package_damaged(package, diags, sb_sprintf(arena, "chunk %u fails its checksum", number));
}

bool sb_package_read(sb_arena *arena, const sb_package *package, uint32_t number, sb_bytes *bytes, sb_diags *diags) {
    sb_arena *scratch = package->source.bytes ? NULL : sb_arena_child(arena);
    sb_chunk c = package->chunks.at[number];
    c.stored.at = (uint8_t *)read_range(scratch, package, package->places[number].offset, c.stored.count, diags);
    bool done = c.stored.at != NULL;
    if (done && !package->is_checked && sb_hash(c.stored.at, c.stored.count) != package->places[number].checksum)
        done = fails_checksum(arena, package, number, diags);
    done = done && (sb_chunk_unpack(arena, &c, bytes) || sb_package_decoded(package, diags, SB_DECODED_DAMAGED));
    sb_arena_free(scratch);
    return done;
}

static uint32_t find_chunk(const sb_package *package, const char *tag) {
    for (uint32_t number = 0; number < package->chunks.count; number++)
        if (sb_chunk_is(&package->chunks.at[number], tag))
            return number;
    return SB_NONE;
}

bool sb_package_chunk(sb_arena *arena, const sb_package *package, const char *tag, sb_bytes *bytes) {
    uint32_t number = find_chunk(package, tag);
    return number != SB_NONE && sb_package_read(arena, package, number, bytes, NULL);
}

bool sb_package_decoded(const sb_package *package, sb_diags *diags, sb_decoded decoded) {
    if (decoded == SB_DECODED_TOO_LARGE)
        return SB_REPORT_LIMIT(diags, sb_in_file(package->name), SB_LIMIT_INSTANCE_BYTES, "bytes of records");
    if (decoded == SB_DECODED_TOO_NEW)
        return sb_package_too_new(package, diags, "it uses fields that this version does not know");
    return decoded == SB_DECODED || sb_package_damaged(package, diags, "a chunk does not decode");
}

// ---- Opening

typedef struct opening {
    sb_arena *arena;
    sb_source source;
    bool checks_all;
    const char *name;
    sb_diags *diags;
    sb_package *package;
    uint64_t offset, unpacked_bytes; // of the next chunk, and of those before it
} opening;

uint64_t sb_package_table_checksum(const uint8_t *file, uint32_t chunk_count) {
    return sb_hash(file, SB_PACKAGE_HEADER_BYTES - 8) ^
           sb_hash(file + SB_PACKAGE_HEADER_BYTES, (size_t)chunk_count * SB_PACKAGE_ROW_BYTES);
}

static bool cut_short(const opening *o) {
    return sb_fail(o->diags, SB_DIAG_CUT_SHORT, sb_in_file(o->name), "the package is cut short after %" PRIu64 " bytes",
                   o->source.size);
}

static bool read_table(opening *o, sb_reader *table) {
    const size_t magic_size = sizeof SB_PACKAGE_MAGIC - 1;
    sb_reader in = {.size = (size_t)SB_MIN(o->source.size, SB_PACKAGE_HEADER_BYTES)};
    if (!(in.data = read_range(o->arena, o->package, 0, in.size, o->diags)))
        return false;
    if (memcmp(in.data, SB_PACKAGE_MAGIC, SB_MIN(in.size, magic_size)) != 0)
        return sb_fail(o->diags, SB_DIAG_UNKNOWN_FORMAT, sb_in_file(o->name), "this is not a simbake package");
    sb_take(&in, magic_size, 1);
    uint32_t version = sb_take_u32(&in), count = sb_take_u32(&in);
    uint64_t size = sb_take_u64(&in), checksum = sb_take_u64(&in);
    if (version > SB_PACKAGE_VERSION)
        return sb_package_too_new(o->package, o->diags,
                                  sb_sprintf(o->arena, "it is of format version %u, and this one reads up to %d",
                                             version, SB_PACKAGE_VERSION));
    o->offset = SB_PACKAGE_HEADER_BYTES + (uint64_t)count * SB_PACKAGE_ROW_BYTES;
    bool has_table = o->offset <= SB_MIN(o->source.size, SB_LIMIT_FILE_BYTES);
    if (in.failed || (!has_table && size > o->source.size))
        return cut_short(o);
    const uint8_t *front = has_table ? read_range(o->arena, o->package, 0, (size_t)o->offset, o->diags) : NULL;
    if (has_table && !front)
        return false;
    if (!front || !version || sb_package_table_checksum(front, count) != checksum)
        return sb_package_damaged(o->package, o->diags, "its table fails its checksum");
    if (size != o->source.size)
        return size > o->source.size ? cut_short(o)
                                     : sb_package_damaged(o->package, o->diags, "other bytes follow its end");
    *table = (sb_reader){.data = front + SB_PACKAGE_HEADER_BYTES, .size = (size_t)count * SB_PACKAGE_ROW_BYTES};
    SB_RESERVE(o->arena, &o->package->chunks, count);
    o->package->places = sb_alloc_raw(o->arena, count, sizeof *o->package->places);
    return true;
}

static bool read_row(opening *o, sb_reader *table) {
    sb_package *package = o->package;
    sb_chunk c = {.tag = (const char *)sb_take(table, 4, 1)};
    c.flags = sb_take_u16(table);
    c.item_size = sb_take_u16(table);
    c.stored.count = sb_take_u32(table);
    c.size = sb_take_u32(table);
    uint32_t number = package->chunks.count;
    package->places[number] = (sb_chunk_place){.offset = o->offset, .checksum = sb_take_u64(table)};
    if (c.stored.count > o->source.size - o->offset)
        return fails_checksum(o->arena, package, number, o->diags);
    c.stored.at = o->source.bytes ? (uint8_t *)o->source.bytes + o->offset : NULL;
    o->offset += c.stored.count;
    if (o->checks_all && sb_hash(c.stored.at, c.stored.count) != package->places[number].checksum)
        return fails_checksum(o->arena, package, number, o->diags);
    if (c.size > SB_LIMIT_FILE_BYTES)
        return SB_REPORT_LIMIT(o->diags, sb_in_file(o->name), SB_LIMIT_FILE_BYTES, "bytes in one chunk");
    if ((o->unpacked_bytes += c.size) > SB_LIMIT_ARCHIVE_BYTES)
        return SB_REPORT_LIMIT(o->diags, sb_in_file(o->name), SB_LIMIT_ARCHIVE_BYTES, "bytes in all its chunks");
    bool known = sb_chunk_is(&c, SB_TAG_BLOB) || sb_chunk_is(&c, SB_TAG_LIST) || sb_asset_chunk_schema(&c);
    if ((c.flags & SB_CHUNK_REQUIRED) && (!known || (c.flags & ~SB_CHUNK_KNOWN_FLAGS)))
        return sb_package_too_new(package, o->diags, sb_sprintf(o->arena, "it requires the chunk '%.4s'", c.tag));
    SB_PUSH(o->arena, &package->chunks, c);
    return true;
}

static bool read_listing(opening *o) {
    sb_package *package = o->package;
    uint32_t number = find_chunk(package, SB_TAG_LIST);
    if (number == SB_NONE)
        return sb_package_damaged(package, o->diags, "it has no list of assets");
    sb_bytes bytes = {0};
    if (!sb_package_read(o->arena, package, number, &bytes, o->diags) ||
        !sb_package_decoded(package, o->diags, sb_decode(o->arena, bytes, &sb_listing_schema, &package->listing, NULL)))
        return false;
    SB_EACH (const sb_entry, entry, package->listing.entries)
        if (!entry->name || entry->asset >= package->chunks.count ||
            !sb_asset_chunk_schema(&package->chunks.at[entry->asset]))
            return sb_package_damaged(package, o->diags, "its list names an asset that is not there");
    return package->listing.entries.count || sb_package_damaged(package, o->diags, "it holds no asset");
}

static bool read_package(void *context) {
    opening *o = context;
    o->package = SB_NEW(o->arena, sb_package, 1);
    *o->package = (sb_package){.arena = o->arena,
                               .name = o->name ? sb_copy(o->arena, o->name) : NULL,
                               .source = o->source,
                               .is_checked = o->checks_all};
    sb_reader table = {0};
    if (!read_table(o, &table))
        return false;
    while (sb_reader_left(&table))
        if (!read_row(o, &table))
            return false;
    return o->offset != o->source.size ? sb_package_damaged(o->package, o->diags, "its chunks do not fill it")
                                       : read_listing(o);
}

static sb_package *open_package(sb_source source, bool checks_all, const char *name, sb_diags *diags) {
    if (!source.size)
        source.bytes = "";
    opening o = {.arena = sb_arena_new(), .source = source, .checks_all = checks_all, .name = name, .diags = diags};
    if (sb_guard(o.arena, diags, name, read_package, &o))
        return o.package;
    sb_arena_free(o.arena);
    return NULL;
}

sb_package *sb_package_open(const void *bytes, size_t size, const char *name, sb_diags *diags) {
    return open_package((sb_source){.bytes = bytes, .size = size}, true, name, diags);
}

sb_package *sb_package_open_source(const sb_source *source, const char *name, sb_diags *diags) {
    return open_package(*source, false, name, diags);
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

const sb_entry *sb_package_entry(const sb_package *package, uint32_t asset) {
    return &package->listing.entries.at[asset];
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
