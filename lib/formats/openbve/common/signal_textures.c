#include "formats/openbve/common/signal_textures.h"

#include "base/path.h"

static bool has_object(sb_files *files, const char *folder, sb_str stem) {
    static const char *const extensions[] = {"x", "csv", "b3d"};
    for (size_t i = 0; i < SB_COUNT(extensions); i++)
        if (sb_files_find(files, folder,
                          sb_str_of(sb_sprintf(files->arena, "%.*s.%s", (int)stem.size, stem.at, extensions[i]))))
            return true;
    return false;
}

bool sb_bve_is_signal_texture(sb_files *files, const sb_map *words, const char *path) {
    for (sb_str stem = sb_path_stem(path); stem.size && sb_is_digit(stem.at[--stem.size]);)
        if (sb_map_get(words, stem) != SB_NONE && has_object(files, sb_path_folder(files->arena, path), stem))
            return true;
    return false;
}
