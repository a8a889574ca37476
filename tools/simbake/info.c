#include "formats/main_assets.h"
#include "simbake/commands.h"
#include "simbake/info_line.h"
#include "simbake/status_line.h"

#include "base/number.h"
#include "builder/formula_text.h"
#include "convert/addon.h"
#include "convert/convert.h"
#include "io/json_write.h"
#include "runtime/package.h"

// One of the author's drivers, whether or not it still runs.
typedef struct finding {
    const sb_asset *asset;
    const sb_driver *driver;
    bool runs;
} finding;

typedef struct info {
    sb_arena *arena;
    const char *path;
    sb_names package_assets; // if the file is a package
    const sb_scene *scene;   // as read
    const sb_scene *baked;   // as packing would leave it
    const sb_model *model;
    sb_summary counts;
    sb_entry packed; // with its costs before and after baking
    SB_ARRAY(finding) findings;
    uint64_t by_kind[SB_BAKED_COUNT];
    double worst_error_m;
} info;

static const char *const control_names[] = {"slider", "steps", "toggle", "button"};

static void gather_findings(info *i) {
    SB_EACH (const sb_asset, asset, i->baked->assets) {
        SB_EACH (const sb_driver, driver, asset->drivers)
            if (!sb_driver_is_shared(asset, driver))
                SB_PUSH(i->arena, &i->findings, (finding){asset, driver, true});
        SB_EACH (const sb_driver, driver, asset->folded)
            SB_PUSH(i->arena, &i->findings, (finding){asset, driver, false});
    }
    SB_EACH (const finding, f, i->findings) {
        i->by_kind[f->driver->baked.kind]++;
        i->worst_error_m = fmax(i->worst_error_m, f->driver->baked.error_m);
    }
}

static const char *target_of(const finding *f) {
    const sb_driver *driver = f->driver;
    return driver->channel == SB_CHANNEL_SIGNAL ? f->asset->signals.at[driver->signal].name
                                                : f->asset->nodes.at[driver->node].name;
}

static const char *source_of(sb_arena *arena, const finding *f) {
    const sb_driver *driver = f->driver;
    if (driver->text)
        return driver->text;
    return sb_formula_print(arena, f->asset, sb_driver_source(driver));
}

// The formula that the baker runs in place of the author's, or NULL.
static const char *stand_in_of(sb_arena *arena, const finding *f) {
    return f->runs && f->driver->baked.source.count ? sb_formula_print(arena, f->asset, &f->driver->formula) : NULL;
}

static const char *why_of(const finding *f) {
    return f->driver->baked.why ? f->driver->baked.why : "it has not been baked";
}

// ---- As JSON

static void json_inputs(sb_json *json, const sb_model *model) {
    sb_json_array(json, "inputs");
    SB_EACH (const sb_input, input, *sb_model_inputs(model)) {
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

// Readers of bricks count those of their file, whether or not they run.
static const char *const brick_lists[] = {"sensors", "controllers", "actuators"};

static int64_t bricks_in(const info *i, const char *list) {
    const char *text = sb_metadata_get(&sb_scene_main(i->scene)->metadata, sb_sprintf(i->arena, "bricks.%s", list));
    int64_t count = 0;
    return text && sb_integer_scan(sb_str_of(text), &count) ? count : 0;
}

static void json_bricks(sb_json *json, const info *i) {
    sb_json_object(json, "bricks");
    for (size_t n = 0; n < SB_COUNT(brick_lists); n++)
        sb_json_integer(json, brick_lists[n], bricks_in(i, brick_lists[n]));
    sb_json_end_object(json);
    if (!bricks_in(i, "in_play"))
        return;
    sb_json_object(json, "logic");
    static const char *const keys[] = {"in_play", "running", "python", "unsupported"};
    for (size_t n = 0; n < SB_COUNT(keys); n++)
        sb_json_integer(json, keys[n], bricks_in(i, keys[n]));
    sb_json_end_object(json);
}

// Readers of networks leave their totals as metadata, such as `tracks.switch`. Returns what one counts, or NULL.
static const char *track_total(const sb_metadata_item *item, double *total) {
    bool is_total =
        sb_str_starts_nocase(sb_str_of(item->key), "tracks.") && sb_number_parse(sb_str_of(item->value), total);
    return is_total ? item->key + strlen("tracks.") : NULL;
}

static void json_tracks(sb_json *json, const info *i) {
    sb_json_object(json, "tracks");
    SB_EACH (const sb_metadata_item, item, sb_scene_main(i->scene)->metadata) {
        double total;
        const char *what = track_total(item, &total);
        if (what)
            sb_json_number(json, what, total);
    }
    sb_json_end_object(json);
}

static void json_driver(sb_json *json, sb_arena *arena, const finding *f) {
    const sb_baked *baked = &f->driver->baked;
    const char *stand_in = stand_in_of(arena, f);
    sb_json_object(json, NULL);
    sb_json_string(json, "asset", f->asset->name);
    sb_json_string(json, "node", target_of(f));
    sb_json_string(json, "channel", sb_channel_name(f->driver->channel));
    sb_json_string(json, "formula", source_of(arena, f));
    sb_json_string(json, "became", sb_baked_kind_name(baked->kind));
    sb_json_string(json, "why", why_of(f));
    sb_json_bool(json, "runs", f->runs);
    if (stand_in)
        sb_json_string(json, "plays", stand_in);
    if (baked->period > 0)
        sb_json_number(json, "period", baked->period);
    sb_json_number(json, "error_m", baked->error_m);
    sb_json_end_object(json);
}

static void json_costs(sb_json *json, const char *key, sb_costs costs) {
    sb_json_object(json, key);
    sb_json_number(json, "steps", costs.steps);
    sb_json_number(json, "draws", costs.draws);
    sb_json_number(json, "bytes", costs.bytes);
    sb_json_end_object(json);
}

static void json_baking(sb_json *json, const info *i) {
    json_costs(json, "costs_before", i->packed.unbaked);
    json_costs(json, "costs_after", i->packed.baked);
    sb_json_object(json, "baked");
    for (sb_baked_kind kind = 0; kind < SB_BAKED_COUNT; kind++)
        sb_json_integer(json, sb_baked_kind_name(kind), (int64_t)i->by_kind[kind]);
    sb_json_end_object(json);
    sb_json_number(json, "worst_error_m", i->worst_error_m);
    sb_json_array(json, "drivers");
    SB_EACH (const finding, f, i->findings)
        json_driver(json, i->arena, f);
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
    sb_json_integer(&json, "nodes", sb_model_node_count(i->model));
    sb_json_integer(&json, "triangles", (int64_t)i->counts.triangles);
    sb_json_integer(&json, "images", (int64_t)i->counts.images);
    json_inputs(&json, i->model);
    json_clips(&json, i->scene);
    json_bricks(&json, i);
    json_tracks(&json, i);
    json_stations(&json, &sb_scene_main(i->scene)->line);
    json_baking(&json, i);
    sb_json_end_object(&json);
    puts(sb_writer_text(&out));
}

// ---- For people

static void print_driver(sb_arena *arena, const finding *f) {
    const sb_baked *baked = &f->driver->baked;
    const char *stand_in = stand_in_of(arena, f);
    printf("  %s, %s = %s\n", printable(arena, target_of(f)), sb_channel_name(f->driver->channel),
           printable(arena, source_of(arena, f)));
    printf("      %s: %s", sb_baked_kind_name(baked->kind), printable(arena, why_of(f)));
    if (stand_in)
        printf("; plays as %s", printable(arena, stand_in));
    if (baked->error_m > 0)
        printf(" (error %s mm)", sb_number_digits(baked->error_m * 1000, 2).at);
    putchar('\n');
}

static void print_baking(const info *i) {
    if (!i->findings.count)
        return;
    SB_EACH (const finding, f, i->findings) {
        if (f == i->findings.at || f[-1].asset != f->asset)
            printf("\nDrivers of %s:\n", printable(i->arena, f->asset->name));
        print_driver(i->arena, f);
    }
    printf("\nBaked:");
    for (sb_baked_kind kind = SB_BAKED_CONSTANT; kind < SB_BAKED_COUNT; kind++)
        printf(" %llu %s,", (unsigned long long)i->by_kind[kind], sb_baked_kind_name(kind));
    printf(" %llu live. The worst error measured is %s mm.\n", (unsigned long long)i->by_kind[SB_BAKED_LIVE],
           sb_number_digits(i->worst_error_m * 1000, 2).at);
}

static void print_savings(const info *i) {
    sb_costs before = i->packed.unbaked, after = i->packed.baked;
    printf("\n%-28s %10s %10s\n", "Costs:", "unbaked", "baked");
    printf("  %-26s %10.0f %10.0f\n", "operations in a step", before.steps, after.steps);
    printf("  %-26s %10.0f %10.0f\n", "draws, with all shown", before.draws, after.draws);
    printf("  %-26s %10s %10s\n", "meshes and images", sb_size_text((uint64_t)sb_clamp(before.bytes, 0, 1e18)).at,
           sb_size_text((uint64_t)sb_clamp(after.bytes, 0, 1e18)).at);
}

static void print_tracks(const info *i) {
    const char *title = "\nTracks:\n";
    SB_EACH (const sb_metadata_item, item, sb_scene_main(i->scene)->metadata) {
        double total;
        const char *what = track_total(item, &total);
        if (!what)
            continue;
        printf("%s  %-24s %s\n", title, printable(i->arena, what), sb_number_text(total).at);
        title = "";
    }
}

// The bare name of a family comes before its first member, and has no range unless a formula reads it.
static void print_inputs(const info *i) {
    const char *title = "\nInputs:\n";
    SB_EACH (const sb_input, input, *sb_model_inputs(i->model)) {
        if (input->min >= input->max && input != &SB_LAST(*sb_model_inputs(i->model)) &&
            sb_str_starts_nocase(sb_str_of(input[1].name), sb_sprintf(i->arena, "%s[", input->name)))
            continue;
        const char *range = input->min >= input->max
                                ? (*input->unit ? "any value in" : "any value")
                                : sb_sprintf(i->arena, "%s to %s", sb_number_digits(input->min, 6).at,
                                             sb_number_digits(input->max, 6).at);
        printf("%s  %-24s %s%s%s\n", title, printable(i->arena, input->name), range, *input->unit ? " " : "",
               printable(i->arena, input->unit));
        title = "";
    }
}

static void print_logic(const info *i) {
    int64_t all = bricks_in(i, "in_play"), running = bricks_in(i, "running"), python = bricks_in(i, "python");
    int64_t unsupported = bricks_in(i, "unsupported");
    if (all <= 0)
        return;
    const double counts[] = {(double)python, (double)unsupported,
                             (double)all - (double)running - (double)python - (double)unsupported};
    static const char *const reasons[] = {"Python", "unsupported, as physics is", "linked to nothing that runs"};
    printf("Logic: %lld of the game's %s run (%.0f %%)", (long long)running, counted(i->arena, all, "brick"),
           floor(100 * (double)running / (double)all));
    for (size_t n = 0; n < SB_COUNT(counts); n++)
        if (counts[n] > 0)
            printf("; %.0f %s %s", counts[n], counts[n] == 1 ? "is" : "are", reasons[n]);
    putchar('\n');
}

static void print_text(const info *i) {
    sb_arena *arena = i->arena;
    printf("%s: %s, %s, %s, %s\n", printable(arena, i->path), counted(arena, sb_model_node_count(i->model), "node"),
           counted(arena, i->counts.triangles, "triangle"), counted(arena, i->counts.images, "image"),
           counted(arena, i->findings.count, "driver"));
    if (bricks_in(i, "sensors") || bricks_in(i, "controllers") || bricks_in(i, "actuators"))
        printf("\nBricks: %s, %s, %s\n", counted(arena, bricks_in(i, "sensors"), "sensor"),
               counted(arena, bricks_in(i, "controllers"), "controller"),
               counted(arena, bricks_in(i, "actuators"), "actuator"));
    print_logic(i);
    print_tracks(i);
    print_stations(arena, &sb_scene_main(i->scene)->line);
    for (uint32_t a = 0; i->package_assets.count > 1 && a < i->package_assets.count; a++)
        printf("%s  %s\n", a ? "" : "\nAssets in the package:\n", printable(arena, i->package_assets.at[a]));
    print_inputs(i);
    const char *title = "\nClips:\n";
    SB_EACH (const sb_asset, asset, i->scene->assets) {
        SB_EACH (const sb_clip, clip, asset->clips) {
            if (clip->cue)
                continue;
            printf("%s  %-24s %s s\n", title, printable(arena, clip->name), sb_number_digits(clip->length_s, 6).at);
            title = "";
        }
    }
    print_baking(i);
    print_savings(i);
}

// ---- The command

// NULL if the file is none.
static const sb_package *open_package(sb_arena *arena, sb_files *files, const char *path) {
    sb_bytes bytes;
    if (!sb_has_extension(path, "sbpk") || !sb_files_read(files, arena, path, &bytes, NULL, SB_ERROR, SB_NOWHERE))
        return NULL;
    return sb_package_in(arena, bytes, path, NULL);
}

static sb_names list_package(sb_arena *arena, const sb_package *package) {
    sb_names names = {0};
    for (uint32_t a = 0; package && a < sb_package_asset_count(package); a++)
        SB_PUSH(arena, &names, sb_package_asset_name(package, a));
    return names;
}

// A package says what its baking saved, unless it is of release 0.1.0.
static sb_entry find_savings(const info *i, const sb_package *package, const sb_options *options) {
    uint32_t asset = !package ? SB_NONE : options->asset ? sb_package_find_asset(package, options->asset) : 0;
    if (asset != SB_NONE && sb_package_entry(package, asset)->unbaked.bytes > 0)
        return *sb_package_entry(package, asset);
    return sb_package_savings(i->arena, i->scene, options);
}

static int print_assets(sb_arena *arena, sb_addon *addon, const char *path, const sb_options *options,
                        sb_diags *diags) {
    if (!sb_addon_add_options(addon, options, diags) || !(path = sb_addon_add(addon, path, diags)))
        return EXIT_FAILED;
    sb_names assets = list_package(arena, open_package(arena, &addon->files, path));
    if (addon->files.disk->kind(addon->files.disk, path) == SB_FILE_FOLDER) {
        path = sb_path_normal(arena, path);
        sb_names names = sb_addon_list(addon, path, NULL, diags);
        sb_importer importer = sb_importer_for(sb_scene_new(arena), arena, &addon->files, options, sb_diags_in(arena));
        assets = sb_asset_choices(&importer, path, &names);
    }
    for (uint32_t i = 0; i < assets.count; i++)
        puts(printable(arena, *assets.at[i] ? assets.at[i] : "."));
    if (!assets.count)
        sb_fail(diags, SB_DIAG_NOT_AN_ASSET, sb_in_file(path), "this is no folder, archive or package with assets");
    return assets.count ? EXIT_DONE : EXIT_FAILED;
}

int command_info(sb_arena *arena, sb_diags *diags, char **arguments) {
    static const flag json_flags[] = {{"--json", 0, NULL, "print JSON", flag_switch, 0}, {0}};
    static const flag list_flags[] = {{"--assets", 0, NULL, "only list what --asset can pick", flag_switch, 0}, {0}};
    sb_options options = {0};
    bool as_json = false, lists = false;
    const usage help = {
        .command = "simbake info",
        .operands = "IN",
        .least = 1,
        .most = 1,
        .about = "Shows what is in a file: its size, inputs and clips, and what baking makes of each driver.",
        .groups = (const flag_group[]){{"Output", json_flags, &as_json},
                                       {NULL, list_flags, &lists},
                                       {"Reading", read_flags, &options},
                                       {"Baking", bake_flags, &options},
                                       {0}},
    };
    sb_names operands;
    int status;
    if (!flags_parse(arena, &help, arguments, &operands, &status))
        return status;

    sb_addon *addon = sb_addon_new(arena, "", options.encoding);
    if (lists)
        return print_assets(arena, addon, operands.at[0], &options, diags);
    info i = {.arena = arena, .path = operands.at[0]};
    status_line *line = status_line_open(arena, false, &options);
    const sb_scene *scene = sb_addon_read(arena, addon, i.path, &options, diags);
    if (scene) {
        i.scene = sb_scene_copy(arena, scene); // without what the reader loaded and then inlined
        i.model = sb_model_new(arena, i.scene, i.scene->entries.at[0].asset, diags);
        i.baked = i.model ? sb_baked_copy(arena, i.scene, SB_BAKE_FORMULAS, &options, diags) : NULL;
    }
    status_line_close(line);
    if (i.baked) {
        const sb_package *package = open_package(arena, &addon->files, i.path);
        i.package_assets = list_package(arena, package);
        i.packed = find_savings(&i, package, &options);
        sb_scene_count(i.scene, &i.counts);
        gather_findings(&i);
        (as_json ? print_json : print_text)(&i);
    }
    return exit_status(i.baked != NULL, &options, diags);
}
