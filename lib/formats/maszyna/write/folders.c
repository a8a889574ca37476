#include "formats/maszyna/write/folders.h"

// The part of a normalised path after its last `models`: "town/north" for "game/models/town/north". NULL if there is
// none.
static const char *after_models(sb_arena *arena, const char *folder) {
    const char *models = sb_path_folder_named(arena, folder, "models");
    return models ? sb_path_below(models, folder) : NULL;
}

const char *sb_mz_way_up(sb_arena *arena, const char *folder) {
    const char *way = "";
    for (; *folder; folder = sb_path_folder(arena, folder))
        way = sb_sprintf(arena, "../%s", way);
    return way;
}

static bool is_installation(sb_arena *arena, const char *root) {
    sb_files files = sb_files_on(arena, NULL);
    return sb_files_find_folder(&files, root, SB_STR("scenery")) ||
           sb_files_find_folder(&files, root, SB_STR("textures")) ||
           sb_files_find_folder(&files, root, SB_STR("dynamic"));
}

// People call other folders `models` too. So one that the user did not type, or that lies far up in an absolute path,
// counts only if the model goes straight into it or the simulator's other folders are beside it.
const char *sb_mz_below_models(sb_arena *arena, const char *folder, const char *place) {
    const char *typed = after_models(arena, sb_path_normal(arena, folder));
    if (typed && (!sb_path_is_absolute(folder) || !strchr(typed, '/')))
        return typed;
    const char *real = place ? after_models(arena, place) : NULL;
    if (!real || !*real)
        return real;
    return is_installation(arena, sb_path_folder(arena, sb_path_folder_named(arena, place, "models"))) ? real : NULL;
}

sb_installed sb_mz_install_model(sb_arena *arena, const char *folder, const char *name) {
    sb_installed installed = {.folder = "", .name = sb_str_lower(arena, sb_str_of(name))};
    if (!folder || after_models(arena, sb_path_folder(arena, name)))
        return installed;
    const char *place = sb_absolute_path(arena, folder);
    if (sb_mz_below_models(arena, folder, place))
        installed.folder = sb_path_from_folder_named(arena, after_models(arena, folder) ? folder : place, "models");
    return installed;
}

// The launcher lists only the sceneries that lie straight in `scenery`.
sb_installed sb_mz_install_scenery(sb_arena *arena, const char *folder, const char *name) {
    const char *own = folder ? sb_path_name(sb_absolute_path(arena, folder)) : "";
    return (sb_installed){.folder = sb_str_is_nocase(sb_str_of(own), "scenery") ? own : "",
                          .name = sb_str_lower(arena, sb_str_of(name))};
}
