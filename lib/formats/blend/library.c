// The names and versions of a .blend file's records, and what it takes from other files: linked libraries, and paths.
#include "formats/blend/blend.h"

#include "base/path.h"

const char *sb_blend_name(sb_sdna_record record) {
    const char *name = sb_record_text(sb_record_is(record, "ID") ? record : sb_record_part(record, "id"), "name");
    return sb_is_letter(name[0]) && sb_is_letter(name[1]) ? name + 2 : name;
}

char *sb_blend_plain_name(sb_blend *blend, const char *name) {
    char *plain = sb_copy(blend->arena, *name ? name : "unnamed");
    for (char *c = plain; *c; c++)
        if (*c == '/' || (uint8_t)*c < ' ')
            *c = '_';
    return plain;
}

void sb_blend_report(sb_blend *blend, sb_sdna_record record, const char *what) {
    sb_warn_once(blend->diags, SB_DIAG_UNSUPPORTED, sb_record_place(record), "'%.200s' %s", sb_blend_name(record),
                 what);
}

sb_vec3 sb_blend_vector(sb_sdna_record record, const char *field) {
    return (sb_vec3){sb_record_number_at(record, field, 0), sb_record_number_at(record, field, 1),
                     sb_record_number_at(record, field, 2)};
}

bool sb_blend_is_before(sb_sdna_record record, uint32_t version, uint32_t subversion) {
    return record.type && (record.file->version < version ||
                           (record.file->version == version && record.file->subversion < subversion));
}

// Paths that start with two slashes are relative to the file. Any other is absolute on the author's machine, and is not
// followed.
const char *sb_blend_find_file(sb_blend *blend, sb_sdna_record record, const char *path) {
    if (!sb_str_starts_nocase(sb_str_of(path), "//"))
        return NULL;
    return sb_files_find(blend->importer->files, sb_path_folder(blend->arena, record.file->path), sb_str_of(path + 2));
}

const char *sb_blend_find_nearby(sb_blend *blend, sb_sdna_record record, const char *path, const char *folder) {
    const char *const places[] = {path, sb_sprintf(blend->arena, "//%s", sb_path_name(path)),
                                  sb_sprintf(blend->arena, "//%s/%s", folder, sb_path_name(path))};
    const char *found = NULL;
    for (size_t i = 0; !found && i < SB_COUNT(places); i++)
        found = sb_blend_find_file(blend, record, places[i]);
    return found;
}

sb_bytes sb_blend_packed_bytes(sb_sdna_record record) {
    sb_sdna_record packed = sb_record_part(record, "packedfile");
    if (!packed.type) {
        sb_records views = sb_record_list(record, "packedfiles"); // an image's, from 2.75
        packed = views.count ? sb_record_part(views.at[0], "packedfile") : packed;
    }
    sb_bytes bytes = sb_record_bytes(packed, "data");
    bytes.count = (uint32_t)sb_clamp(sb_record_number(packed, "size"), 0, bytes.count); // blocks are padded
    return bytes;
}

static sb_blend_library open_library(sb_blend *blend, const char *path, sb_location where) {
    static const char *const codes[] = {"OB", "ME", "MA", "TE", "IM", "AC", "GR",
                                        "CA", "SC", "LA", "WO", "AR", "CU", "VF"};
    sb_blend_library library = {.names.arena = blend->arena};
    sb_sdna_fault fault;
    sb_bytes bytes;
    if (!sb_files_read(blend->importer->files, blend->arena, path, &bytes, blend->diags, SB_WARNING, where))
        return library;
    library.file = sb_sdna_open(blend->arena, path, bytes, &fault);
    if (!library.file)
        sb_warn(blend->diags, fault.code, sb_at_byte(path, fault.offset), "%s", fault.message);
    for (size_t i = 0; library.file && i < SB_COUNT(codes); i++) {
        sb_records all = sb_sdna_all(library.file, codes[i]);
        SB_EACH (const sb_sdna_record, item, all)
            sb_map_put(&library.names, sb_str_of(sb_record_text(sb_record_part(*item, "id"), "name")),
                       SB_PUSH(blend->arena, &library.items, *item));
    }
    return library;
}

static sb_sdna_record find_linked(sb_blend *blend, sb_sdna_record stub) {
    const char *name = sb_record_text(sb_record_part(stub, "lib"), "name"),
               *path = sb_blend_find_file(blend, stub, name);
    sb_location where = sb_record_place(stub);
    if (!path) {
        sb_warn_once(blend->diags, SB_DIAG_MISSING_FILE, where,
                     "the library '%.200s' is absent, so '%.200s' is left out", name, sb_blend_name(stub));
        return (sb_sdna_record){0};
    }
    if (sb_map_get(&blend->library_paths, sb_str_of(path)) == SB_NONE) {
        sb_blend_library opened = open_library(blend, path, where);
        sb_map_put(&blend->library_paths, sb_str_of(path), SB_PUSH(blend->arena, &blend->libraries, opened));
    }
    const sb_blend_library *library = &blend->libraries.at[sb_map_get(&blend->library_paths, sb_str_of(path))];
    uint32_t item = sb_map_get(&library->names, sb_str_of(sb_record_text(stub, "name")));
    if (item != SB_NONE)
        return library->items.at[item];
    sb_warn_once(blend->diags, SB_DIAG_UNKNOWN_NAME, where,
                 "the library '%.200s' does not give '%.200s', which is left out", name, sb_blend_name(stub));
    return (sb_sdna_record){0};
}

sb_sdna_record sb_blend_resolve(sb_blend *blend, sb_sdna_record record, const char *type) {
    if (sb_record_is(record, "ID"))
        record = find_linked(blend, record);
    return sb_record_is(record, type) ? record : (sb_sdna_record){0};
}
