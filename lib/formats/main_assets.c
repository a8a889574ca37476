#include "formats/main_assets.h"

static void add_if_main(sb_importer *importer, sb_arena *arena, const char *folder, const char *name, sb_names *found) {
    const char *path = *name ? sb_path_join(arena, folder, name) : folder;
    const sb_format *format = sb_format_to_read(importer, path);
    if (format && format->is_main && format->is_main(importer, path))
        SB_PUSH(arena, found, name);
}

sb_names sb_main_assets(sb_importer *importer, sb_arena *arena, const char *folder, const sb_names *names) {
    sb_names found = {0};
    sb_map tried = {.arena = arena};
    for (uint32_t i = 0; i < names->count; i++) {
        const char *parent = sb_path_folder(arena, names->at[i]);
        if (sb_map_get(&tried, sb_str_of(parent)) == SB_NONE)
            add_if_main(importer, arena, folder, parent, &found);
        sb_map_put(&tried, sb_str_of(parent), 1);
        add_if_main(importer, arena, folder, names->at[i], &found);
    }
    sb_names_sort(&found);
    return sb_without_twins(importer, arena, folder, &found);
}
