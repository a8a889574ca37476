#include "io/archive.h"

#include "base/os/building.h"
#include "base/os/os.h"
#include "base/path.h"
#include "base/unicode.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>

bool sb_is_archive(const char *path) {
    return sb_has_extension(path, "zip 7z tar tgz gz xz bz2 zst");
}

// What the library has made for one archive. It frees a NULL without complaint.
typedef struct objects {
    struct archive *archive;
    struct archive_entry *entry;
} objects;

static void free_objects(void *context) {
    const objects *held = context;
    archive_entry_free(held->entry);
    archive_free(held->archive);
}

// The objects die with `arena`.
static objects *begin(sb_arena *arena, bool writing) {
    objects *held = SB_NEW(arena, objects, 1);
    sb_os_speak_utf8(arena);
    sb_defer(arena, free_objects, held);
    held->archive = writing ? archive_write_new() : archive_read_new();
    held->entry = archive_entry_new();
    if (!held->archive || !held->entry)
        sb_out_of_memory(arena);
    return held;
}

static const char *reason(struct archive *archive) {
    const char *text = archive_error_string(archive);
    return text ? text : "it is damaged";
}

// ---- Reading

typedef struct reading {
    sb_arena *arena, *scratch;
    struct archive *archive;
    const char *file;
    sb_diags *diags;
    sb_bytes packed;
    sb_writer buffer;
    uint64_t total, path_bytes;
    bool looked_ahead;
} reading;

static bool damaged(const reading *r) {
    if (archive_errno(r->archive) == ENOMEM)
        sb_out_of_memory(r->scratch);
    return sb_fail(r->diags, SB_DIAG_DAMAGED, sb_in_file(r->file), "cannot unpack this archive: %s",
                   reason(r->archive));
}

static bool open_archive(const reading *r) {
    int (*const supports[])(struct archive *) = {archive_read_support_format_zip,   archive_read_support_format_7zip,
                                                 archive_read_support_format_tar,   archive_read_support_filter_xz,
                                                 archive_read_support_filter_bzip2, archive_read_support_filter_gzip,
                                                 archive_read_support_filter_zstd};
    for (size_t i = 0; i < SB_COUNT(supports); i++)
        supports[i](r->archive);
    archive_read_set_options(r->archive, "compat-2x"); // or on Windows it would guess the names' code page
    return archive_read_open_memory(r->archive, r->packed.at, r->packed.count) == ARCHIVE_OK || damaged(r);
}

// ARCHIVE_RETRY ranks above a warning, but brings no header.
static bool has_header(int status) {
    return status == ARCHIVE_OK || status == ARCHIVE_WARN;
}

static bool within_limits(const reading *r, uint64_t member_bytes, uint64_t earlier_bytes) {
    if (member_bytes > SB_LIMIT_FILE_BYTES)
        return SB_REPORT_LIMIT(r->diags, sb_in_file(r->file), SB_LIMIT_FILE_BYTES, "bytes in one member");
    return earlier_bytes + member_bytes <= SB_LIMIT_ARCHIVE_BYTES ||
           SB_REPORT_LIMIT(r->diags, sb_in_file(r->file), SB_LIMIT_ARCHIVE_BYTES, "bytes in one archive");
}

// Empty members pack into nothing, and yet each takes memory, as does every folder that its path implies.
static bool count_path(reading *r, struct archive_entry *entry) {
    enum { LEAST_BYTES = 128 };
    const char *path = archive_entry_pathname(entry);
    size_t size = 0;
    for (; path && path[size]; size++)
        r->path_bytes += sb_is_slash(path[size]) ? SB_MAX(size, LEAST_BYTES) : 0;
    r->path_bytes += SB_MAX(size, LEAST_BYTES);
    return r->path_bytes <= SB_LIMIT_ARCHIVE_PATH_BYTES ||
           SB_REPORT_LIMIT(r->diags, sb_in_file(r->file), SB_LIMIT_ARCHIVE_PATH_BYTES, "bytes of paths in one archive");
}

// Adds up the sizes that all the members state. That means unpacking a tar once more, so it waits until the archive
// grows as no add-on does.
static bool look_ahead_if_suspicious(reading *r, uint64_t next_bytes) {
    enum { USUAL_GROWTH = 20 };
    if (r->looked_ahead || r->total + next_bytes <= (uint64_t)r->packed.count * USUAL_GROWTH)
        return true;
    r->looked_ahead = true;
    reading ahead = *r;
    ahead.archive = begin(r->scratch, false)->archive;
    ahead.path_bytes = 0;
    bool fits = open_archive(&ahead);
    struct archive_entry *entry;
    for (uint64_t total = 0; fits;) {
        if (!has_header(archive_read_next_header(ahead.archive, &entry))) // damage is reported when it is met
            break;
        uint64_t size = (uint64_t)archive_entry_size(entry);
        fits = within_limits(r, size, total) && count_path(&ahead, entry);
        total += size;
    }
    return fits;
}

// A zip does not say which code page a name is in. Few other names pass for Shift-JIS, and all pass for DOS's.
static const char *name_of(reading *r, struct archive_entry *entry) {
    const char *raw = archive_entry_pathname(entry), *japanese;
    sb_str name = sb_str_of(raw ? raw : "");
    if (!sb_utf8_is_valid(name) && (japanese = sb_os_decode(r->scratch, name, 932)))
        return japanese;
    return sb_utf8_from(r->scratch, name, 850);
}

// The size that a header gives may be a lie, so room is made only for what comes.
static bool read_member(reading *r, struct archive_entry *entry, sb_bytes *bytes) {
    enum { PIECE = 1 << 16 };
    uint64_t stated = (uint64_t)archive_entry_size(entry);
    if (!within_limits(r, stated, r->total) || !look_ahead_if_suspicious(r, stated))
        return false;
    sb_bytes *buffer = &r->buffer.bytes;
    buffer->count = 0;
    for (la_ssize_t got = 1; got; buffer->count += (uint32_t)got) {
        SB_RESERVE(r->scratch, buffer, PIECE);
        if ((got = archive_read_data(r->archive, buffer->at + buffer->count, PIECE)) < 0)
            return damaged(r);
        if (buffer->count + (uint64_t)got > stated && archive_entry_size_is_set(entry))
            return sb_fail(r->diags, SB_DIAG_DAMAGED, sb_in_file(r->file),
                           "the member '%s' unpacks to more than the %llu bytes that it states", name_of(r, entry),
                           (unsigned long long)stated);
        if (!within_limits(r, buffer->count + (uint64_t)got, r->total))
            return false;
    }
    r->total += buffer->count;
    *bytes = sb_bytes_of(sb_str_copy(r->arena, sb_str_of_bytes(*buffer)), buffer->count);
    return true;
}

static bool read_members(reading *r, sb_outputs *members) {
    struct archive_entry *entry;
    for (int status; (status = archive_read_next_header(r->archive, &entry)) != ARCHIVE_EOF;) {
        if (!has_header(status))
            return damaged(r);
        if (!count_path(r, entry))
            return false;
        if (archive_entry_filetype(entry) == AE_IFDIR)
            continue;
        const char *name = name_of(r, entry);
        sb_output member = {sb_path_normal(r->arena, name)};
        if (!sb_path_stays_inside(member.path))
            sb_warn(r->diags, SB_DIAG_BAD_PATH, sb_in_file(r->file),
                    "the member '%s' leads out of the archive, and is left out", name);
        else if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry))
            sb_warn(r->diags, SB_DIAG_BAD_PATH, sb_in_file(r->file),
                    "the member '%s' is a link or a device, and is left out", name);
        else if (read_member(r, entry, &member.bytes))
            SB_PUSH(r->arena, members, member);
        else
            return false;
    }
    return true;
}

bool sb_archive_read(sb_arena *arena, const char *file, sb_bytes bytes, sb_outputs *members, sb_diags *diags) {
    *members = (sb_outputs){0};
    sb_arena *scratch = sb_arena_child(arena);
    reading r = {.arena = arena,
                 .scratch = scratch,
                 .archive = begin(scratch, false)->archive,
                 .file = file,
                 .diags = diags,
                 .packed = bytes};
    bool read = open_archive(&r) && read_members(&r, members);
    sb_arena_free(scratch);
    return read;
}

// ---- Writing

// Deflate adds at most a few bytes in ten thousand, and a name is stored twice.
static size_t zip_bound(const sb_outputs *members) {
    size_t bound = 1024;
    SB_EACH (const sb_output, member, *members)
        bound += (size_t)member->bytes.count + member->bytes.count / 512 + 2 * strlen(member->path) + 512;
    return bound;
}

// An entry with no time gets the first moment that zip has, in any time zone.
static bool write_member(struct archive *zip, struct archive_entry *entry, const sb_output *member) {
    archive_entry_clear(entry);
    archive_entry_copy_pathname(entry, member->path);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, member->bytes.count);
    return archive_write_header(zip, entry) >= ARCHIVE_WARN &&
           archive_write_data(zip, member->bytes.at, member->bytes.count) == (la_ssize_t)member->bytes.count;
}

static bool write_members(const objects *held, const sb_outputs *members, void *bytes, size_t room, size_t *size) {
    // On Windows the library marks names as UTF-8 only if it is told to.
    bool in_utf8 = true;
    SB_EACH (const sb_output, member, *members)
        in_utf8 &= sb_utf8_is_valid(sb_str_of(member->path));
    bool written = !archive_write_set_format_zip(held->archive) &&
                   !(in_utf8 && archive_write_set_options(held->archive, "hdrcharset=UTF-8")) &&
                   !archive_write_open_memory(held->archive, bytes, room, size);
    SB_EACH (const sb_output, member, *members)
        written = written && write_member(held->archive, held->entry, member);
    return written && !archive_write_close(held->archive);
}

bool sb_zip_write(sb_arena *arena, const char *file, const sb_outputs *members, sb_bytes *zip, sb_diags *diags) {
    size_t room = SB_MIN(zip_bound(members), SB_NONE - 1), *size = SB_NEW(arena, size_t, 1);
    void *bytes = sb_alloc_raw(arena, room, 1);
    sb_arena *scratch = sb_arena_child(arena);
    const objects *held = begin(scratch, true);
    bool written = write_members(held, members, bytes, room, size);
    if (!written)
        sb_fail(diags, SB_DIAG_CANNOT_WRITE, sb_in_file(file), "cannot make this zip: %s", reason(held->archive));
    *zip = sb_bytes_of(bytes, *size);
    sb_arena_free(scratch);
    return written;
}
