#include "pipeline/titles.h"

#include "formats/format.h"
#include "formats/spelling.h"
#include "io/archive.h"

enum { CHOICES = 3 };

static bool stands_for_its_folder(const char *path) {
    for (const sb_format *const *format = sb_formats; *format; format++)
        if ((*format)->main_files && sb_str_among_nocase(sb_str_of(sb_path_name(path)), (*format)->main_files, ' '))
            return true;
    return false;
}

static const char *folder_name(const sb_titles *titles, const char *folder) {
    const char *name = sb_path_name(sb_is_archive(folder) ? sb_archive_stem(titles->arena, folder) : folder);
    return name[strspn(name, ".")] ? name : titles->fallback;
}

// A name in another script leaves little in ASCII, so it keeps a hash.
static const char *spelt(sb_arena *arena, const char *name) {
    sb_str text = sb_str_of(name);
    return sb_str_lower(arena, sb_str_of((sb_str_is_ascii(text) ? sb_plain_name : sb_distinct_name)(arena, text)));
}

static const char *title_by(const sb_titles *titles, const char *root, const char *name, int choice) {
    sb_arena *arena = titles->arena;
    const char *path = sb_path_join(arena, root, name);
    bool is_folder = stands_for_its_folder(path);
    const char *asset = is_folder ? sb_path_folder(arena, path) : path;
    const char *own = is_folder ? folder_name(titles, asset) : sb_str_copy(arena, sb_path_stem(path));
    if (choice == 0)
        return spelt(arena, own);
    const char *above = sb_path_folder(arena, asset);
    if (choice == 1)
        return spelt(arena, sb_sprintf(arena, "%s-%s", folder_name(titles, above), own));
    return sb_sprintf(arena, "%.50s_%08x", spelt(arena, own), (unsigned)(sb_hash(name, strlen(name)) & 0xFFFFFFFFU));
}

static void count_uses(sb_titles *titles, sb_map *counted, const char *root, const char *name) {
    uint32_t *known = sb_map_slot(counted, sb_str_of(sb_path_join(titles->arena, root, name)));
    if (*known != SB_NONE)
        return;
    *known = 1;
    for (int choice = 0; choice < CHOICES - 1; choice++) {
        uint32_t *uses = sb_map_slot(&titles->uses, sb_str_of(title_by(titles, root, name, choice)));
        *uses = *uses == SB_NONE ? 1 : *uses + 1;
    }
}

sb_titles sb_titles_of(sb_arena *arena, const sb_pipeline *pipeline, const sb_names *assets) {
    sb_titles titles = {arena, pipeline->name, {.arena = arena}};
    sb_map counted = {.arena = arena};
    SB_EACH (const sb_step, step, pipeline->steps) {
        for (uint32_t s = 0; step->rename && s < step->sources.count; s++) {
            uint32_t source = step->sources.at[s];
            for (uint32_t i = 0; i < assets[source].count; i++)
                count_uses(&titles, &counted, pipeline->sources.at[source].root.path, assets[source].at[i]);
        }
    }
    return titles;
}

const char *sb_title_of(const sb_titles *titles, const char *root, const char *name) {
    int choice = 0;
    while (choice < CHOICES - 1 && sb_map_get(&titles->uses, sb_str_of(title_by(titles, root, name, choice))) != 1)
        choice++;
    return title_by(titles, root, name, choice);
}
