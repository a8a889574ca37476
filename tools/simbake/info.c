#include "simbake/commands.h"

#include "base/json.h"
#include "base/number.h"
#include "convert/convert.h"
#include "runtime/package.h"

typedef struct info {
    sb_arena *arena;
    const char *path;
    sb_names package_assets; // if the file is a package
    const sb_scene *scene;   // as read
    const sb_scene *baked;   // as packing would leave it
    const sb_model *model;
    sb_summary counts;
} info;

static const char *const control_names[] = {"slider", "steps", "toggle", "button"};

static void count_baked(const sb_scene *baked, uint64_t counts[SB_BAKED_COUNT]) {
    SB_EACH (const sb_asset, asset, baked->assets)
        SB_EACH (const sb_driver, driver, asset->drivers)
            counts[driver->baked.kind]++;
}

// ---- As JSON

static void json_inputs(sb_json *json, const sb_model *model) {
    sb_json_array(json, "inputs");
    SB_EACH (const sb_input, input, model->inputs) {
        sb_json_object(json, NULL);
        sb_json_string(json, "name", input->name);
        sb_json_string(json, "unit", input->unit);
        sb_json_string(json, "control", control_names[input->control]);
        sb_json_number(json, "default", input->initial);
        sb_json_number(json, "min", input->min);
        sb_json_number(json, "max", input->max);
        sb_json_end_object(json);
    }
    sb_json_end_array(json);
}

static void json_clips(sb_json *json, const sb_scene *scene) {
    sb_json_array(json, "clips");
    SB_EACH (const sb_asset, asset, scene->assets) {
        SB_EACH (const sb_clip, clip, asset->clips) {
            if (clip->cue)
                continue;
            sb_json_object(json, NULL);
            sb_json_string(json, "name", clip->name);
            sb_json_number(json, "length", clip->length_s);
            sb_json_end_object(json);
        }
    }
    sb_json_end_array(json);
}

static void print_json(const info *i) {
    sb_writer out = {.arena = i->arena};
    sb_json json = {.out = &out, .indent = true};
    sb_json_object(&json, NULL);
    sb_json_string(&json, "file", i->path);
    sb_json_array(&json, "assets");
    for (uint32_t a = 0; a < i->package_assets.count; a++)
        sb_json_string(&json, NULL, i->package_assets.at[a]);
    sb_json_end_array(&json);
    sb_json_integer(&json, "nodes", i->model->node_count);
    sb_json_integer(&json, "triangles", (int64_t)i->counts.triangles);
    sb_json_integer(&json, "images", (int64_t)i->counts.images);
    json_inputs(&json, i->model);
    json_clips(&json, i->scene);

    uint64_t baked[SB_BAKED_COUNT] = {0};
    count_baked(i->baked, baked);
    sb_json_object(&json, "baked");
    for (sb_baked_kind kind = 0; kind < SB_BAKED_COUNT; kind++)
        sb_json_integer(&json, sb_baked_kind_name(kind), (int64_t)baked[kind]);
    sb_json_end_object(&json);
    sb_json_end_object(&json);
    puts(sb_writer_text(&out));
}

// ---- For people

static void print_text(const info *i) {
    sb_arena *arena = i->arena;
    printf("%s: %s, %s, %s, %s\n", printable(arena, i->path), counted(arena, i->model->node_count, "node"),
           counted(arena, i->counts.triangles, "triangle"), counted(arena, i->counts.images, "image"),
           counted(arena, i->counts.drivers, "driver"));
    for (uint32_t a = 0; i->package_assets.count > 1 && a < i->package_assets.count; a++)
        printf("%s  %s\n", a ? "" : "\nAssets in the package:\n", printable(arena, i->package_assets.at[a]));
    SB_EACH (const sb_input, input, i->model->inputs)
        printf("%s  %-24s %s to %s %s\n", input == i->model->inputs.at ? "\nInputs:\n" : "",
               printable(arena, input->name), sb_number_digits(input->min, 6).at, sb_number_digits(input->max, 6).at,
               printable(arena, input->unit));
    const char *title = "\nClips:\n";
    SB_EACH (const sb_asset, asset, i->scene->assets) {
        SB_EACH (const sb_clip, clip, asset->clips) {
            if (clip->cue)
                continue;
            printf("%s  %-24s %s s\n", title, printable(arena, clip->name), sb_number_digits(clip->length_s, 6).at);
            title = "";
        }
    }
}

// ---- The command

static void close_package(void *package) {
    sb_package_close(package);
}

static sb_names list_package(sb_arena *arena, sb_files *files, const char *path) {
    sb_names names = {0};
    sb_bytes bytes;
    if (!sb_has_extension(path, "sbpk") || !sb_files_read(files, arena, path, &bytes, NULL, SB_ERROR, SB_NOWHERE))
        return names;
    sb_package *package = sb_package_open(bytes.at, bytes.count, path, NULL);
    sb_defer(arena, close_package, package);
    for (uint32_t a = 0; package && a < sb_package_asset_count(package); a++)
        SB_PUSH(arena, &names, sb_package_asset_name(package, a));
    return names;
}

int command_info(sb_arena *arena, sb_diags *diags, char **arguments) {
    static const flag json_flags[] = {{"--json", 0, NULL, "print JSON", flag_switch, 0}, {0}};
    sb_options options = {0};
    bool as_json = false;
    const usage help = {
        .command = "simbake info",
        .operands = "IN",
        .least = 1,
        .most = 1,
        .about = "Shows what is in a file: its size, inputs and clips, and what baking makes of each driver.",
        .groups = (const flag_group[]){{"Output", json_flags, &as_json},
                                       {"Reading", read_flags, &options},
                                       {"Baking", bake_flags, &options},
                                       {0}},
    };
    sb_names operands;
    int status;
    if (!flags_parse(arena, &help, arguments, &operands, &status))
        return status;

    sb_files files = sb_files_on(arena, NULL);
    info i = {.arena = arena, .path = operands.at[0]};
    const sb_scene *scene = sb_read(arena, &files, i.path, &options, diags);
    if (scene) {
        i.scene = sb_scene_copy(arena, scene); // without what the reader loaded and then inlined
        i.model = sb_model_new(arena, i.scene, i.scene->entries.at[0].asset, diags);
        i.baked = i.model ? sb_baked_copy(arena, i.scene, SB_BAKE_FORMULAS, &options, diags) : NULL;
    }
    if (i.baked) {
        i.package_assets = list_package(arena, &files, i.path);
        sb_scene_count(i.scene, &i.counts);
        (as_json ? print_json : print_text)(&i);
    }
    return exit_status(i.baked != NULL, &options, diags);
}
