// Which packages an add-on's files make.
#include "formats/openbve/installer/installer.h"

#include "base/path.h"
#include "formats/openbve/installer/folders.h"

static sb_bve_content find_trains(sb_arena *arena, const sb_names *names) {
    sb_bve_content content = {.type = "Train"};
    sb_names trains = sb_bve_train_folders(arena, names);
    for (uint32_t i = 0; i < trains.count; i++) {
        const char *shared = sb_bve_through_folder(arena, trains.at[i], "Train", true);
        sb_bve_add_folder(arena, &content.folders, shared ? shared : trains.at[i]);
    }
    return content;
}

// Objects alone count only in a folder named Railway, and a train's own folders do not count at all.
static sb_bve_content find_routes(sb_arena *arena, const char *root_name, const sb_names *names,
                                  const sb_names *trains) {
    sb_bve_content content = {.type = "Route"};
    sb_names others = {0};
    for (uint32_t i = 0; i < names->count; i++)
        if (!sb_bve_is_in_any(trains, names->at[i]))
            SB_PUSH(arena, &others, names->at[i]);
    sb_names railways = sb_bve_railway_folders(arena, &others);
    bool is_sure = railways.count && sb_bve_is_named(*railways.at[0] ? railways.at[0] : root_name, "Railway");
    for (uint32_t i = 0; i < others.count; i++) {
        const char *inner = sb_bve_through_folder(arena, others.at[i], SB_BVE_RAILWAY_FOLDERS, false);
        if (!inner || !sb_bve_is_in_any(&railways, inner))
            continue;
        const char *folder = sb_path_folder(arena, inner);
        sb_bve_add_folder(arena, &content.folders, sb_bve_is_named(folder, "Railway") ? folder : inner);
        is_sure |= sb_bve_is_named(inner, "Route") && sb_has_extension(others.at[i], "csv rw");
    }
    content.folders.count = is_sure ? content.folders.count : 0;
    return content;
}

// A Package.xml makes a package even of files in which nothing else is recognised.
static void note_description(sb_arena *arena, sb_bve_contents *contents, sb_bytes xml) {
    const char *type = sb_bve_package_type(arena, xml);
    if (!contents->count)
        SB_PUSH(arena, contents, (sb_bve_content){.type = type ? type : "Other"});
    SB_EACH (sb_bve_content, content, *contents)
        content->is_described |= type ? strcmp(type, content->type) == 0 : contents->count == 1;
}

sb_bve_contents sb_bve_find_contents(sb_arena *arena, sb_files *files, const char *root, const char *root_name,
                                     const sb_names *names) {
    sb_bve_contents contents = {0};
    sb_bve_content trains = find_trains(arena, names), routes = find_routes(arena, root_name, names, &trains.folders);
    if (routes.folders.count)
        SB_PUSH(arena, &contents, routes);
    if (trains.folders.count)
        SB_PUSH(arena, &contents, trains);
    sb_bytes xml;
    for (uint32_t i = 0; i < names->count; i++)
        if (sb_bve_is_named(names->at[i], "Package.xml") &&
            sb_files_read(files, arena, sb_path_join(arena, root, names->at[i]), &xml, NULL, SB_WARNING, SB_NOWHERE))
            note_description(arena, &contents, xml);
    return contents;
}
