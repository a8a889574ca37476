#include "formats/openbve/installer/folders.h"

#include "base/path.h"

bool sb_bve_is_named(const char *path, const char *names) {
    return sb_str_among_nocase(sb_str_of(sb_path_name(path)), names, ' ');
}

const char *sb_bve_through_folder(sb_arena *arena, const char *path, const char *names, bool last) {
    const char *found = NULL;
    sb_str rest = sb_str_of(path), part;
    while (sb_str_cut(&rest, '/', &part) && (last || !found))
        if (sb_str_among_nocase(part, names, ' '))
            found = part.at + part.size;
    return found ? sb_str_copy(arena, sb_str_between(path, found)) : NULL;
}

void sb_bve_add_folder(sb_arena *arena, sb_names *folders, const char *folder) {
    for (uint32_t i = 0; i < folders->count; i++)
        if (strcmp(folders->at[i], folder) == 0)
            return;
    SB_PUSH(arena, folders, folder);
}

bool sb_bve_is_in_any(const sb_names *folders, const char *path) {
    for (uint32_t i = 0; i < folders->count; i++)
        if (sb_path_below(folders->at[i], path))
            return true;
    return false;
}

sb_names sb_bve_train_folders(sb_arena *arena, const sb_names *files) {
    sb_names folders = {0};
    for (uint32_t i = 0; i < files->count; i++)
        if (sb_bve_is_named(files->at[i], "train.dat train.xml extensions.cfg"))
            sb_bve_add_folder(arena, &folders, sb_path_folder(arena, files->at[i]));
    sb_names_sort(&folders);
    sb_names outermost = {0};
    for (uint32_t i = 0; i < folders.count; i++)
        if (!sb_bve_is_in_any(&outermost, folders.at[i]))
            SB_PUSH(arena, &outermost, folders.at[i]);
    return outermost;
}

// The folder Railway/Sound that holds the file, or NULL. A train may have a folder Sound too.
static const char *railway_sounds(sb_arena *arena, const char *path) {
    const char *sounds = sb_bve_through_folder(arena, path, "Sound", false);
    return sounds && sb_bve_is_named(sb_path_folder(arena, sounds), "Railway") ? sounds : NULL;
}

// Such a folder holds a Route or an Object folder. Others may too, so the surest sign wins: the name, then routes.
sb_names sb_bve_railway_folders(sb_arena *arena, const sb_names *files) {
    sb_names named = {0}, with_routes = {0}, others = {0};
    for (uint32_t i = 0; i < files->count; i++) {
        const char *inner = sb_bve_through_folder(arena, files->at[i], "Route Object", false);
        if (!inner)
            inner = railway_sounds(arena, files->at[i]);
        if (!inner)
            continue;
        const char *folder = sb_path_folder(arena, inner);
        sb_bve_add_folder(arena,
                          sb_bve_is_named(folder, "Railway") ? &named
                          : sb_bve_is_named(inner, "Route")  ? &with_routes
                                                             : &others,
                          folder);
    }
    return named.count ? named : with_routes.count ? with_routes : others;
}
