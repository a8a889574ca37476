#include "base/ownership.h"

#include "base/bytes.h"
#include "base/digests.h"
#include "base/os/building.h"
#include "base/os/os.h"
#include "base/path.h"

#include <stdlib.h>

void sb_ownership_add(sb_ownership *owned, const char *name, sb_digest digest) {
    sb_digest key = sb_digest_add_text(digest, name);
    uint32_t *slot = sb_map_slot(&owned->index, SB_KEY(key));
    if (*slot == SB_NONE)
        *slot = SB_PUSH(owned->arena, &owned->files, (sb_owned_file){sb_copy(owned->arena, name), digest});
}

static sb_occupant find_occupant(sb_arena *scratch, const sb_ownership *owned, const char *name,
                                 const sb_output *output) {
    const char *path = sb_target_path(scratch, output->path);
    sb_bytes bytes;
    if (sb_os_is_link(path))
        return SB_OCCUPANT_FOREIGN;
    if (sb_os_stat(path).kind == SB_FILE_MISSING)
        return SB_OCCUPANT_NONE;
    if (sb_os_read(scratch, path, &bytes))
        return SB_OCCUPANT_FOREIGN;
    sb_digest key = sb_digest_add_text(sb_digest_of_bytes(bytes), name);
    if (sb_map_get(&owned->index, SB_KEY(key)) != SB_NONE)
        return SB_OCCUPANT_OURS;
    return sb_str_equal(sb_str_of_bytes(bytes), sb_str_of_bytes(output->bytes)) ? SB_OCCUPANT_EQUAL
                                                                                : SB_OCCUPANT_FOREIGN;
}

sb_occupant sb_occupant_of(sb_arena *scratch, const sb_ownership *owned, const char *name, const sb_output *output) {
    sb_arena *scope = sb_arena_child(scratch);
    sb_occupant occupant = find_occupant(scope, owned, name, output);
    sb_arena_free(scope);
    return occupant;
}

bool sb_refuse_foreign(sb_diags *diags, const char *path) {
    return sb_fail(diags, SB_DIAG_WOULD_OVERWRITE, sb_in_file(path),
                   "this file is kept, since simbake did not write it or it has been edited; --force replaces it");
}

// ---- Lists. A line is a digest, two spaces and a name, as xxh128sum prints them.

enum { HALF_DIGITS = 16, NAME_COLUMN = 2 * HALF_DIGITS + 2 };

const char *sb_ownership_path(sb_arena *arena, const char *folder, const char *title) {
    return sb_path_join(arena, folder, sb_sprintf(arena, ".simbake/%s.files", title));
}

static uint64_t half_at(sb_str line, size_t column) {
    char digits[HALF_DIGITS + 1] = {0};
    return strtoull(memcpy(digits, line.at + column, HALF_DIGITS), NULL, 16);
}

sb_ownership sb_ownership_read(sb_arena *arena, const char *path) {
    sb_ownership owned = sb_ownership_in(arena);
    sb_bytes bytes;
    if (sb_os_read(arena, path, &bytes))
        return owned;
    for (sb_str rest = sb_str_of_bytes(bytes), line; sb_str_cut(&rest, '\n', &line);) {
        line.size -= sb_str_ends_nocase(line, "\r"); // as git checks it out on Windows
        if (line.size > NAME_COLUMN)
            sb_ownership_add(&owned, sb_str_copy(arena, sb_str_skip(line, NAME_COLUMN)),
                             (sb_digest){.high = half_at(line, 0), .low = half_at(line, HALF_DIGITS)});
    }
    return owned;
}

bool sb_ownership_output(const sb_ownership *owned, const char *path, sb_output *output, sb_diags *diags) {
    const char *folder = sb_path_folder(owned->arena, path);
    if (sb_os_is_link(folder))
        return sb_fail(diags, SB_DIAG_CANNOT_WRITE, sb_in_file(folder),
                       "nothing is written through this link; remove it");
    sb_writer out = {.arena = owned->arena};
    SB_EACH (const sb_owned_file, file, owned->files)
        if (!strchr(file->name, '\n'))
            sb_print(&out, "%s  %s\n", sb_digest_text(owned->arena, file->digest), file->name);
    *output = (sb_output){.path = path, .bytes = out.bytes};
    return true;
}

// ---- Destinations

sb_destination sb_destination_open(sb_arena *arena, const char *folder, const char *title, const sb_names *sources,
                                   bool force) {
    const char *list = sb_ownership_path(arena, folder, title);
    return (sb_destination){
        .folder = folder, .list = list, .owned = sb_ownership_read(arena, list), .sources = sources, .force = force};
}

bool sb_destination_put(sb_destination *destination, const sb_outputs *files, sb_diags *diags) {
    sb_arena *scratch = sb_arena_child(destination->owned.arena);
    sb_outputs outputs = {0}, ours = {0};
    bool clear = true;
    SB_EACH (const sb_output, file, *files) {
        sb_output output = {.path = sb_path_join(scratch, destination->folder, file->path), .bytes = file->bytes};
        sb_occupant occupant =
            destination->force ? SB_OCCUPANT_NONE : sb_occupant_of(scratch, &destination->owned, file->path, &output);
        if (occupant == SB_OCCUPANT_FOREIGN)
            clear = sb_refuse_foreign(diags, output.path);
        if (occupant == SB_OCCUPANT_EQUAL)
            continue;
        SB_PUSH(scratch, &outputs, output);
        SB_PUSH(scratch, &ours, *file);
    }
    bool written = clear && sb_outputs_commit(scratch, &outputs, destination->sources, diags);
    for (uint32_t i = 0; written && i < ours.count; i++)
        sb_ownership_add(&destination->owned, ours.at[i].path, sb_digest_of_bytes(ours.at[i].bytes));
    destination->changed |= written && ours.count;
    sb_arena_free(scratch);
    return written;
}

bool sb_destination_close(sb_destination *destination, sb_diags *diags) {
    if (!destination->changed)
        return true;
    sb_arena *arena = destination->owned.arena;
    sb_ownership latest = sb_ownership_in(arena);
    sb_map seen = {.arena = arena};
    for (uint32_t i = destination->owned.files.count; i--;) {
        const sb_owned_file *file = &destination->owned.files.at[i];
        uint32_t *slot = sb_map_slot(&seen, sb_str_of(file->name));
        if (*slot == SB_NONE && sb_os_stat(sb_path_join(arena, destination->folder, file->name)).kind == SB_FILE_PLAIN)
            sb_ownership_add(&latest, file->name, file->digest);
        *slot = i;
    }
    sb_output list = {0};
    return sb_ownership_output(&latest, destination->list, &list, diags) &&
           sb_write_file(arena, list.path, list.bytes, diags);
}
