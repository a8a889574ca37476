#include "io/archive.h"

#include "base/encoding.h"
#include "base/map.h"
#include "base/path.h"
#include "io/archive_names.h"
#include "io/libarchive.h"

#include <errno.h>

bool sb_is_archive(const char *path) {
    return sb_has_extension(path, "zip zae 7z rar tar tgz tbz2 txz") ||
           (sb_has_extension(path, "gz xz bz2 zst") && sb_str_ends_nocase(sb_path_stem(path), ".tar"));
}

const char *sb_archive_stem(sb_arena *arena, const char *path) {
    const char *stem = sb_str_copy(arena, sb_path_stem(path));
    return sb_has_extension(stem, "tar") ? sb_str_copy(arena, sb_path_stem(stem)) : stem;
}

// What an archive and those inside it have unpacked to so far.
typedef struct budget {
    uint64_t packed_bytes; // of the outermost
    uint64_t bytes, path_bytes;
    bool exceeded;
} budget;

typedef struct member_link {
    const char *path, *target;
    bool from_top; // a hard link's target is a member's path; a symbolic link's starts from its own folder
} member_link;

typedef struct reader {
    sb_arena *arena, *scratch;
    const char *file;
    sb_bytes packed;
    sb_archive_options options;
    budget *budget;
    uint32_t depth;
    sb_diags *diags;

    struct archive *archive;
    bool looked_ahead;
    sb_bytes buffer;
    sb_outputs files; // with their paths as the archive spells them, until they are decoded
    SB_ARRAY(member_link) links;
} reader;

// ---- Faults and limits

static bool fail(const reader *r) {
    const char *reason = sb_libarchive_reason(r->archive);
    sb_location where = sb_in_file(r->file);
    if (archive_errno(r->archive) == ENOMEM)
        sb_out_of_memory(r->scratch);
    // libarchive may crash if it is asked about encryption in a file whose format it did not recognise.
    if ((archive_format(r->archive) && archive_read_has_encrypted_entries(r->archive) > 0) || strstr(reason, "ncrypt"))
        return sb_fail(r->diags, SB_DIAG_UNSUPPORTED, where,
                       "this archive has a password; unpack it with that, and give the folder");
    if (strstr(reason, "deflation-64"))
        return sb_fail(r->diags, SB_DIAG_UNSUPPORTED, where,
                       "this zip uses Deflate64, which cannot be read; unpack it with 7-Zip or Windows, and give the "
                       "folder");
    return sb_fail(r->diags, SB_DIAG_DAMAGED, where, "cannot unpack this archive: %s", reason);
}

// Whether a member of this size may follow.
static bool can_afford(const reader *r, uint64_t size) {
    budget *b = r->budget;
    sb_location where = sb_in_file(r->file);
    uint64_t total = b->bytes + size;
    if (size > SB_LIMIT_FILE_BYTES)
        SB_REPORT_LIMIT(r->diags, where, SB_LIMIT_FILE_BYTES, "bytes in one member");
    else if (total > SB_LIMIT_ARCHIVE_BYTES)
        SB_REPORT_LIMIT(r->diags, where, SB_LIMIT_ARCHIVE_BYTES, "bytes in one archive");
    else if (total > SB_MAX(b->packed_bytes * SB_LIMIT_ARCHIVE_GROWTH, SB_ARCHIVE_FREE_BYTES))
        SB_REPORT_LIMIT(r->diags, where, SB_LIMIT_ARCHIVE_GROWTH, "times its own size once unpacked");
    else if (b->path_bytes > SB_LIMIT_ARCHIVE_PATH_BYTES)
        SB_REPORT_LIMIT(r->diags, where, SB_LIMIT_ARCHIVE_PATH_BYTES, "bytes of paths in one archive");
    else
        return true;
    b->exceeded = true;
    return false;
}

static const char *path_of(struct archive_entry *entry) {
    const char *path = archive_entry_pathname(entry);
    return path ? path : "";
}

// Empty members take no space in an archive, but each takes memory here, as does every folder that its path implies.
static void count_path(budget *b, const char *path) {
    enum { LEAST_BYTES = 128 };
    size_t size = 0;
    for (; path[size]; size++)
        b->path_bytes += sb_is_slash(path[size]) ? SB_MAX(size, LEAST_BYTES) : 0;
    b->path_bytes += SB_MAX(size, LEAST_BYTES);
}

// ---- Entries

static bool begin(reader *r) {
    int (*const supports[])(struct archive *) = {
        archive_read_support_format_zip,  archive_read_support_format_7zip,  archive_read_support_format_rar,
        archive_read_support_format_rar5, archive_read_support_format_tar,   archive_read_support_filter_xz,
        archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_zstd,
    };
    r->archive = sb_libarchive_own(r->scratch, archive_read_new());
    for (size_t i = 0; i < SB_COUNT(supports); i++)
        supports[i](r->archive);
    archive_read_set_options(r->archive, "compat-2x"); // or on Windows it would guess the names' code page
    return archive_read_open_memory(r->archive, r->packed.at, r->packed.count) == ARCHIVE_OK || fail(r);
}

// ARCHIVE_RETRY ranks above a warning, but brings no header.
static bool has_header(int status) {
    return status == ARCHIVE_OK || status == ARCHIVE_WARN;
}

// Holds the sizes that all the headers state against the limits. That means unpacking a tar once more, so it waits
// until the archive grows as no add-on does.
static bool look_ahead_if_suspicious(reader *r, uint64_t next_bytes) {
    enum { USUAL_GROWTH = 20 };
    if (r->looked_ahead || r->budget->bytes + next_bytes <= r->budget->packed_bytes * USUAL_GROWTH)
        return true;
    r->looked_ahead = true;
    reader ahead = *r;
    ahead.budget = &(budget){.packed_bytes = r->budget->packed_bytes};
    bool fits = begin(&ahead);
    for (struct archive_entry *entry; fits && has_header(archive_read_next_header(ahead.archive, &entry));) {
        count_path(ahead.budget, path_of(entry));
        fits = can_afford(&ahead, (uint64_t)archive_entry_size(entry));
        ahead.budget->bytes += (uint64_t)archive_entry_size(entry);
    }
    r->budget->exceeded |= ahead.budget->exceeded;
    return fits;
}

// The size in a header cannot be trusted, so the buffer grows only as data arrives.
static bool fill_buffer(reader *r, struct archive_entry *entry) {
    enum { PIECE = 1 << 16 };
    uint64_t stated = (uint64_t)archive_entry_size(entry);
    sb_bytes *buffer = &r->buffer;
    buffer->count = 0;
    for (la_ssize_t got = 1; got; buffer->count += (uint32_t)got) {
        SB_RESERVE(r->scratch, buffer, PIECE);
        if ((got = archive_read_data(r->archive, buffer->at + buffer->count, PIECE)) < 0)
            return fail(r);
        if (buffer->count + (uint64_t)got > stated && archive_entry_size_is_set(entry))
            return sb_fail(r->diags, SB_DIAG_DAMAGED, sb_in_file(r->file),
                           "the member '%s' unpacks to more than the %llu bytes that it states", path_of(entry),
                           (unsigned long long)stated);
        if (!can_afford(r, buffer->count + (uint64_t)got))
            return false;
    }
    return true;
}

// A member that proves damaged counts too, or many inner archives could each waste the whole budget.
static bool read_file(reader *r, struct archive_entry *entry) {
    uint64_t stated = (uint64_t)archive_entry_size(entry);
    if (!can_afford(r, stated) || !look_ahead_if_suspicious(r, stated))
        return false;
    bool whole = fill_buffer(r, entry);
    r->budget->bytes += r->buffer.count;
    if (!whole)
        return false;
    sb_bytes bytes = sb_bytes_of(sb_str_copy(r->arena, sb_str_of_bytes(r->buffer)), r->buffer.count);
    SB_PUSH(r->scratch, &r->files, (sb_output){.path = sb_copy(r->scratch, path_of(entry)), .bytes = bytes});
    return true;
}

static bool read_entry(reader *r, struct archive_entry *entry) {
    const char *hard = archive_entry_hardlink(entry), *target = hard ? hard : archive_entry_symlink(entry);
    count_path(r->budget, path_of(entry));
    if (!hard && archive_entry_filetype(entry) == AE_IFREG)
        return read_file(r, entry);
    if (archive_entry_filetype(entry) != AE_IFDIR)
        SB_PUSH(r->scratch, &r->links,
                (member_link){.path = sb_copy(r->scratch, path_of(entry)),
                              .target = sb_copy(r->scratch, target ? target : ""),
                              .from_top = hard != NULL});
    return can_afford(r, 0);
}

static bool read_entries(reader *r) {
    struct archive_entry *entry;
    for (int status; (status = archive_read_next_header(r->archive, &entry)) != ARCHIVE_EOF;)
        if (!(has_header(status) ? read_entry(r, entry) : fail(r)))
            return false;
    return true;
}

// ---- Members

static bool copy_links(reader *r) {
    sb_map by_path = {.arena = r->scratch};
    for (uint32_t i = 0; r->links.count && i < r->files.count; i++)
        sb_map_put(&by_path, sb_str_of(sb_path_normal(r->scratch, r->files.at[i].path)), i);
    SB_EACH (const member_link, link, r->links) {
        const char *folder = link->from_top ? "" : sb_path_folder(r->scratch, link->path);
        const char *target = sb_path_normal(r->scratch, sb_path_join(r->scratch, folder, link->target));
        uint32_t index = sb_map_get(&by_path, sb_str_of(target));
        if (index == SB_NONE) {
            sb_warn(r->diags, SB_DIAG_BAD_PATH, sb_in_file(r->file),
                    "the member '%s' is a device, or a link to no file in the archive, and is left out", link->path);
            continue;
        }
        sb_output copy = {.path = link->path, .bytes = r->files.at[index].bytes};
        if (!can_afford(r, copy.bytes.count))
            return false;
        r->budget->bytes += copy.bytes.count;
        SB_PUSH(r->scratch, &r->files, copy);
    }
    return true;
}

static bool read_archive(reader r, const char *folder, sb_outputs *members);

// One that is damaged stays a file, with a warning: the rest of the download may be all that is wanted.
static bool add_inner(const reader *outer, sb_output archive, const char *name, sb_outputs *members) {
    const char *file = sb_path_join(outer->scratch, outer->file, name);
    reader r = {.arena = outer->arena,
                .file = file,
                .packed = archive.bytes,
                .options = outer->options,
                .budget = outer->budget,
                .depth = outer->depth + 1,
                .diags = sb_diags_in(outer->scratch)};
    if (r.depth > SB_LIMIT_ARCHIVE_DEPTH) {
        r.budget->exceeded = true;
        return SB_REPORT_LIMIT(outer->diags, sb_in_file(file), SB_LIMIT_ARCHIVE_DEPTH, "archives, one inside another");
    }
    if (!read_archive(r, archive.path, members))
        SB_PUSH(r.arena, members, archive);
    for (uint32_t i = 0; i < sb_diags_count(r.diags); i++) {
        sb_diag diag = *sb_diags_get(r.diags, i);
        diag.severity = diag.severity == SB_ERROR && !r.budget->exceeded ? SB_WARNING : diag.severity;
        sb_diags_add(outer->diags, &diag);
    }
    return !r.budget->exceeded;
}

static bool add_members(const reader *r, const char *folder, sb_outputs *members) {
    const char *encoding = r->options.encoding ? sb_encoding_of_zip_names(r->options.encoding)
                                               : sb_archive_name_encoding(r->scratch, r->file, &r->files, r->diags);
    SB_EACH (const sb_output, file, r->files) {
        const char *spelt = sb_name_decode(r->scratch, sb_str_of(file->path), encoding);
        const char *name = sb_path_normal(r->scratch, spelt);
        sb_output member = {.path = sb_path_join(r->arena, folder, name), .bytes = file->bytes};
        if (*folder)
            count_path(r->budget, member.path);
        if (!can_afford(r, 0))
            return false;
        if (!sb_path_stays_inside(name))
            sb_warn(r->diags, SB_DIAG_BAD_PATH, sb_in_file(r->file),
                    "the member '%s' leads out of the archive, and is left out", spelt);
        else if (!r->options.open_inner || !sb_is_archive(name) || sb_path_name(name)[0] == '.')
            SB_PUSH(r->arena, members, member);
        else if (!add_inner(r, member, name, members))
            return false;
    }
    return true;
}

// Adds its members, with `folder` before each path.
static bool read_archive(reader r, const char *folder, sb_outputs *members) {
    r.scratch = sb_arena_child(r.arena);
    bool read = begin(&r) && read_entries(&r) && copy_links(&r) && add_members(&r, folder, members);
    sb_arena_free(r.scratch);
    return read;
}

bool sb_archive_read(sb_arena *arena, const char *file, sb_bytes bytes, sb_archive_options options, sb_outputs *members,
                     sb_diags *diags) {
    *members = (sb_outputs){0};
    budget total = {.packed_bytes = bytes.count};
    reader r = {.arena = arena, .file = file, .packed = bytes, .options = options, .budget = &total, .diags = diags};
    return read_archive(r, "", members);
}
