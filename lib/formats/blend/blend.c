// The .blend reader: it picks the scene that a game starts in, and puts the description together.
#include "formats/bricks/bricks_format.h"

#include "formats/blend/blend.h"

enum { CUTTING_STEPS = 200000000 };

// The names of the file's scenes that are not read.
static const char *other_scenes(const sb_blend *blend) {
    sb_records scenes = sb_sdna_all(blend->file, "SC");
    sb_writer others = {.arena = blend->arena};
    SB_EACH (const sb_sdna_record, scene, scenes)
        if (sb_map_get(&blend->scene_numbers, SB_KEY(scene->at)) == SB_NONE)
            sb_print(&others, "%s'%s'", others.bytes.count ? ", " : "", sb_blend_name(*scene));
    return sb_writer_text(&others);
}

static bool collect_scenes(sb_blend *blend) {
    const char *wanted = sb_option_get(blend->importer->options, "scene");
    sb_records scenes = sb_sdna_all(blend->file, "SC");
    sb_sdna_record current = sb_blend_follow(blend, blend->file->globals, "curscene", "Scene");
    sb_sdna_record first = wanted ? (sb_sdna_record){0} : current.type || !scenes.count ? current : scenes.at[0];
    SB_EACH (const sb_sdna_record, scene, scenes)
        if (wanted && !first.type && sb_str_is_nocase(sb_str_of(wanted), sb_blend_name(*scene)))
            first = *scene;
    sb_location where = sb_in_file(blend->file->path);
    if (wanted && !first.type)
        return sb_import_refuse(blend->importer, SB_DIAG_UNKNOWN_NAME, where,
                                "there is no scene '%.200s'; the file has %.600s", wanted, other_scenes(blend));
    blend->manages_color = sb_blend_manages_color(first);
    if (!sb_blend_collect(blend, first))
        return false;
    const char *others = other_scenes(blend);
    if (*others && !wanted)
        sb_warn(blend->diags, SB_DIAG_UNSUPPORTED, where,
                "scenes that no brick leads to from '%.200s' are left out; the option scene=NAME picks %.600s",
                sb_blend_name(first), others);
    return true;
}

// A scene's objects are consecutive. Returns the one after its last.
static uint32_t describe_scene(sb_blend *blend, uint32_t index, uint32_t object, sb_xml *element) {
    const sb_blend_scene *scene = &blend->scenes.at[index];
    sb_element_set(blend->arena, element, index ? "name" : "scene",
                   scene->record.type ? sb_blend_name(scene->record) : NULL);
    sb_element_set(blend->arena, element, "camera",
                   scene->camera == SB_NONE ? NULL : blend->objects.at[scene->camera].name);
    sb_blend_describe_world(blend, scene->record, element);
    for (; object < blend->objects.count && blend->objects.at[object].scene == index; object++)
        if (blend->objects.at[object].parent == SB_NONE)
            sb_blend_describe_object(blend, object, element);
    return object;
}

static sb_xml describe_game(sb_blend *blend) {
    sb_arena *arena = blend->arena;
    sb_sdna_record first = blend->scenes.at[0].record, render = sb_record_part(first, "r");
    double rate = sb_record_number(sb_record_part(first, "gm"), "ticrate");
    double fps = sb_record_number(render, "frs_sec"), fps_base = sb_record_number(render, "frs_sec_base");
    sb_xml root = sb_element("bricks", sb_in_file(blend->file->path));
    sb_element_set(arena, &root, "version", "1");
    sb_element_set(arena, &root, "up", "z");
    sb_element_set_number(arena, &root, "rate", rate >= 1 ? SB_MIN(rate, SB_BRICKS_MAX_RATE_HZ) : 60);
    sb_element_set_number(arena, &root, "fps", fps >= 1 ? fps / (fps_base > 1e-3 ? fps_base : 1) : 24);
    sb_blend_survey_bricks(blend);
    uint32_t object = describe_scene(blend, 0, 0, &root);
    for (uint32_t i = 1; i < blend->scenes.count; i++) {
        sb_xml scene = sb_element("scene", sb_record_place(blend->scenes.at[i].record));
        object = describe_scene(blend, i, object, &scene);
        SB_PUSH(arena, &root.children, scene);
    }
    SB_EACH (const sb_xml, action, blend->actions)
        SB_PUSH(arena, &root.children, *action);
    return root;
}

// Counts every brick in the file, whether or not it is in a scene.
static void count_bricks(sb_sdna_file *file, uint32_t counts[3]) {
    sb_records objects = sb_sdna_all(file, "OB");
    SB_EACH (const sb_sdna_record, object, objects) {
        counts[0] += sb_record_list(*object, "sensors").count;
        counts[1] += sb_record_list(*object, "controllers").count;
        counts[2] += sb_record_list(*object, "actuators").count;
    }
}

static bool is_whole(sb_blend *blend) {
    sb_sdna_file *tangled = blend->file->tangled ? blend->file : NULL;
    SB_EACH (const sb_blend_library, library, blend->libraries)
        if (library->file && library->file->tangled)
            tangled = library->file;
    if (tangled)
        return sb_import_refuse(blend->importer, SB_DIAG_DAMAGED, sb_in_file(tangled->path),
                                "a list runs in a ring, or is used far more often than a file of this size could");
    if (!blend->cutting_steps)
        sb_warn(blend->diags, SB_DIAG_LIMIT, sb_in_file(blend->file->path),
                "concave faces and letters have too many corners; some are drawn wrongly");
    return !blend->failed;
}

static uint32_t read_file(sb_importer *importer, sb_arena *arena, const char *path, sb_bytes bytes) {
    const sb_map empty = {.arena = arena};
    const char *copies = sb_option_get(importer->options, "copies");
    sb_sdna_fault fault;
    sb_blend blend = {.importer = importer,
                      .arena = arena,
                      .diags = importer->diags,
                      .file = sb_sdna_open(arena, path, bytes, &fault),
                      .library_paths = empty,
                      .scene_numbers = empty,
                      .object_numbers = empty,
                      .bones = empty,
                      .font_numbers = empty,
                      .object_names = {arena, .ignore_case = true},
                      .looks.names = empty,
                      .meshes = empty,
                      .mesh_names = empty,
                      .images = empty,
                      .cutting_steps = CUTTING_STEPS,
                      .action_numbers = empty,
                      .action_names = empty,
                      .material_actions = empty,
                      .bricks = empty,
                      .feeds = empty};
    if (!blend.file) {
        sb_import_refuse(importer, fault.code, sb_at_byte(path, fault.offset), "%s", fault.message);
        return SB_NONE;
    }
    if (copies && (!*copies || strspn(copies, "0123456789") != strlen(copies) || strlen(copies) > 9)) {
        sb_fail(importer->diags, SB_DIAG_BAD_VALUE, SB_NOWHERE, "the option copies=%.200s needs a whole number",
                copies);
        return SB_NONE;
    }
    if (blend.file->version < 250)
        sb_warn(blend.diags, SB_DIAG_UNSUPPORTED, sb_in_file(path),
                "the file is from Blender 2.%u; its animation is lost unless it is first saved by 2.50 to 2.79",
                blend.file->version % 100);
    if (!collect_scenes(&blend))
        return SB_NONE;
    uint32_t counts[3] = {0};
    count_bricks(blend.file, counts);
    sb_xml root = describe_game(&blend);
    return is_whole(&blend) ? sb_bricks_build(importer, arena, &root, path, &blend.looks, counts) : SB_NONE;
}

static uint32_t read_blend(sb_importer *importer, const char *path) {
    sb_arena *arena = sb_arena_child(importer->arena);
    sb_bytes bytes;
    uint32_t asset = sb_import_bytes(importer, arena, path, &bytes) ? read_file(importer, arena, path, bytes) : SB_NONE;
    sb_arena_free(arena);
    return asset;
}

const sb_format sb_format_blend = {
    .name = "blend",
    .title = "Blender 2.50 to 2.79, with logic bricks",
    .extensions = "blend",
    .read = read_blend,
    .options =
        (const sb_format_option[]){{"scene", "NAME", "which scene to read, if not the one that the game starts in"},
                                   {"copies", "N", "how many of each object can be added at once; 32"},
                                   {0}},
};
