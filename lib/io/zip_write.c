#include "io/archive.h"

#include "base/unicode.h"
#include "io/libarchive.h"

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

static bool write_members(struct archive *zip, struct archive_entry *entry, const sb_outputs *members, void *bytes,
                          size_t room, size_t *size) {
    // On Windows the library marks names as UTF-8 only if it is told to.
    bool in_utf8 = true;
    SB_EACH (const sb_output, member, *members)
        in_utf8 &= sb_utf8_is_valid(sb_str_of(member->path));
    bool written = !archive_write_set_format_zip(zip) &&
                   !(in_utf8 && archive_write_set_options(zip, "hdrcharset=UTF-8")) &&
                   !archive_write_open_memory(zip, bytes, room, size);
    SB_EACH (const sb_output, member, *members)
        written = written && write_member(zip, entry, member);
    return written && !archive_write_close(zip);
}

static void free_entry(void *entry) {
    archive_entry_free(entry);
}

bool sb_zip_write(sb_arena *arena, const char *file, const sb_outputs *members, sb_bytes *zip, sb_diags *diags) {
    size_t room = SB_MIN(zip_bound(members), SB_NONE - 1), *size = SB_NEW(arena, size_t, 1);
    void *bytes = sb_alloc_raw(arena, room, 1);
    sb_arena *scratch = sb_arena_child(arena);
    struct archive *writer = sb_libarchive_own(scratch, archive_write_new());
    struct archive_entry *entry = archive_entry_new();
    if (!entry)
        sb_out_of_memory(scratch);
    sb_defer(scratch, free_entry, entry);
    bool written = write_members(writer, entry, members, bytes, room, size);
    if (!written)
        sb_fail(diags, SB_DIAG_CANNOT_WRITE, sb_in_file(file), "cannot make this zip: %s",
                sb_libarchive_reason(writer));
    *zip = sb_bytes_of(bytes, *size);
    sb_arena_free(scratch);
    return written;
}
