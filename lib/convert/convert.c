#include "convert/convert.h"

#include "base/path.h"
#include "base/progress.h"
#include "base/unicode.h"
#include "builder/formula_build.h"
#include "builder/split_tracks.h"
#include "convert/input_map.h"
#include "formats/fixed_paint.h"
#include "sample/rigid.h"
#include "sample/still.h"

sb_options sb_options_filled(const sb_options *options) {
    sb_options filled = options ? *options : (sb_options){0};
    filled.rate_hz = filled.rate_hz > 0 ? filled.rate_hz : SB_DEFAULT_RATE_HZ;
    filled.tolerance_m = filled.tolerance_m > 0 ? filled.tolerance_m : SB_DEFAULT_TOLERANCE_M;
    return filled;
}

bool sb_textures_named(sb_str name, sb_textures *textures) {
    static const char *const names[] = {"keep", "lossless", "small", "gpu"};
    for (size_t i = 0; i < SB_COUNT(names); i++) {
        if (sb_str_is_nocase(name, names[i])) {
            *textures = i == SB_TEXTURES_KEEP ? SB_TEXTURES_SOURCE : (sb_textures)i;
            return true;
        }
    }
    return false;
}

bool sb_check_scene(sb_arena *arena, const sb_scene *scene, const char *file, const char *maker, sb_diags *diags) {
    const char *problem = sb_scene_validate(arena, scene);
    return !problem ||
           sb_fail(diags, SB_DIAG_INTERNAL, sb_in_file(file), "the %s made an invalid scene: %s", maker, problem);
}

// ---- Reading

static sb_scene *with_map(sb_arena *arena, sb_files *files, sb_scene *scene, const sb_options *options,
                          sb_diags *diags) {
    if (!options->map_file && !options->map_count)
        return scene;
    sb_scene *mapped = sb_map_inputs(arena, files, scene, options, diags);
    if (!mapped || !sb_check_scene(arena, mapped, scene->entries.at[0].name, "input map", diags))
        return NULL;
    sb_arena_move(scene->arena, mapped->arena);
    return mapped;
}

sb_scene *sb_read(sb_arena *arena, sb_files *files, const char *path, const sb_options *options, sb_diags *diags) {
    sb_options filled = sb_options_filled(options);
    if (!sb_options_check(&filled, diags))
        return NULL;
    if (filled.asset && !sb_has_extension(path, "sbpk")) {
        sb_warn(diags, SB_DIAG_USAGE, sb_in_file(path), "this is one asset, so --asset is ignored");
        filled.asset = NULL;
    }
    files->encoding = filled.encoding ? filled.encoding : files->encoding;
    sb_scene *scene = sb_scene_new(arena);
    sb_arena *scratch = sb_arena_child(arena);
    // A separate list of diagnostics tells whether this import reported an error, whatever `diags` holds already.
    sb_importer importer = sb_importer_for(scene, scratch, files, &filled, sb_diags_in(scratch));
    uint32_t asset = sb_import_asset(&importer, path, SB_NOWHERE);
    bool read = asset != SB_NONE && !sb_diags_tally(importer.diags, SB_ERROR);
    sb_diags_merge(diags, importer.diags);
    if (read) {
        const char *name = filled.asset ? filled.asset : sb_path_name(path);
        name = *name ? name : scene->assets.at[asset].name;
        SB_PUSH(scene->arena, &scene->entries, (sb_entry){sb_utf8_repair(scene->arena, sb_str_of(name)), asset});
        read = sb_check_scene(scratch, scene, path, "reader", diags);
    }
    sb_arena_free(scratch);
    if (!read)
        sb_scene_free(scene);
    return read ? with_map(arena, files, scene, &filled, diags) : NULL;
}

bool sb_play_of(sb_arena *arena, sb_files *files, const sb_options *options, sb_play *play, sb_diags *diags) {
    *play = (sb_play){
        .settings = options->settings,
        .setting_count = options->setting_count,
        .has_clock = options->has_clock,
        .clock_s = options->clock_s,
        .rate_hz = options->rate_hz,
    };
    if (!options->drive)
        return true;
    sb_bytes bytes;
    sb_drive *drive = SB_NEW(arena, sb_drive, 1);
    play->drive = drive;
    return sb_files_read(files, arena, options->drive, &bytes, diags, SB_ERROR, SB_NOWHERE) &&
           sb_drive_parse(arena, options->drive, bytes, options->encoding, drive, diags);
}

// ---- Baking

// A glTF file holds WebP only on request, and no DDS.
static sb_textures textures_for(sb_bake_level level, const sb_options *options) {
    if (level == SB_BAKE_PARTS && sb_option_is(options, "webp", "on"))
        return options->textures == SB_TEXTURES_SMALL ? SB_TEXTURES_SMALL : SB_TEXTURES_LOSSLESS;
    return level == SB_BAKE_PACKAGE ? options->textures : SB_TEXTURES_KEEP;
}

static sb_bake_plan plan_for(sb_bake_level level, const sb_options *options) {
    sb_options filled = sb_options_filled(options);
    return (sb_bake_plan){
        .formulas = !filled.no_bake && level >= SB_BAKE_FORMULAS,
        .group_parts = !filled.no_bake && level >= SB_BAKE_PARTS,
        .pack_meshes = !filled.no_bake && (level == SB_BAKE_PACKAGE ||
                                           (level == SB_BAKE_PARTS && sb_option_is(&filled, "compress", "meshopt"))),
        .merge = !filled.no_bake && level == SB_BAKE_PACKAGE,
        .measure_images = level == SB_BAKE_PACKAGE,
        .lod_levels = filled.lod_levels,
        .textures = textures_for(level, &filled),
        .tolerance_m = filled.tolerance_m,
        .threads = filled.threads,
        .memo = filled.memo,
        .progress = filled.progress,
    };
}

sb_entry sb_package_savings(sb_arena *arena, const sb_scene *scene, const sb_options *options) {
    sb_bake_plan plan = plan_for(SB_BAKE_PACKAGE, options);
    plan.measure_images = false; // that would decode them all, and changes no cost
    sb_scene *baked = sb_scene_copy(arena, scene);
    sb_bake(baked, &plan, sb_diags_in(baked->arena));
    sb_entry entry = baked->entries.at[0];
    sb_scene_free(baked);
    return entry;
}

sb_scene *sb_baked_copy(sb_arena *arena, const sb_scene *scene, sb_bake_level level, const sb_options *options,
                        sb_diags *diags) {
    sb_bake_plan plan = plan_for(level, options);
    sb_scene *baked = sb_scene_copy(arena, scene);
    sb_bake(baked, &plan, diags);
    if (!sb_check_scene(arena, baked, scene->entries.at[0].name, "baker", diags))
        return NULL;
    sb_scene_prune(baked);
    return baked;
}

// ---- Writing

static void report_frozen(const sb_scene *scene, sb_diags *diags) {
    SB_EACH (const sb_asset, asset, scene->assets) {
        SB_EACH (const sb_driver, driver, asset->drivers)
            if (driver->node != SB_NONE)
                sb_lose(diags, SB_DIAG_DROPPED, sb_in_file(asset->name), asset->nodes.at[driver->node].name,
                        "animation",
                        "the format holds no animation, so this part stands as at the start; --at picks a moment");
        SB_EACH (const sb_node, node, asset->nodes)
            if (node->near_m > 0 || node->far_m > 0)
                sb_lose(diags, SB_DIAG_DROPPED, sb_in_file(asset->name), node->name, "distance range",
                        "the format holds no distance ranges, so only one level is written");
        SB_EACH (const sb_emitter, emitter, asset->emitters)
            sb_lose(diags, SB_DIAG_DROPPED, sb_in_file(asset->name), asset->nodes.at[emitter->node].name, "sound",
                    "the format holds no sound");
    }
}

// The still has no inputs, so nothing is left for the writer to play.
static const sb_scene *take_still(sb_exporter *exporter, const sb_scene *scene) {
    sb_arena *scratch = sb_arena_child(exporter->arena);
    const sb_model *model = sb_model_new(scratch, scene, scene->entries.at[0].asset, exporter->diags);
    if (!model)
        return NULL;
    sb_run run = sb_run_start(scratch, model, &exporter->play, exporter->diags);
    exporter->play = (sb_play){.rate_hz = exporter->play.rate_hz};
    scene = sb_run_until(&run, exporter->options->at_s) ? sb_scene_still(exporter->arena, run.instance) : NULL;
    sb_arena_free(scratch);
    return scene;
}

// A package is played later, so settings and the clock become what it starts with.
static void set_defaults(sb_exporter *exporter, sb_scene *scene) {
    const sb_play *play = &exporter->play;
    if (play->drive || exporter->options->has_duration)
        sb_warn(exporter->diags, SB_DIAG_USAGE, SB_NOWHERE, "a package records no run; %s",
                play->drive ? "give the drive to simplay" : "--duration is ignored");
    if (!play->setting_count && !play->has_clock)
        return;
    SB_EACH (const sb_entry, entry, scene->entries) {
        sb_builder builder = sb_builder_edit(scene, entry->asset);
        builder.asset.clock_s = play->has_clock ? play->clock_s : builder.asset.clock_s;
        for (const sb_setting *s = play->settings; s < play->settings + play->setting_count; s++) {
            uint32_t signal = sb_find_signal(&builder, sb_str_of(s->name));
            if (signal == SB_NONE || builder.asset.signals.at[signal].kind != SB_SIGNAL_INPUT) {
                sb_warn(exporter->diags, SB_DIAG_UNUSED_INPUT, SB_NOWHERE, "the scene has no input '%s'", s->name);
                continue;
            }
            builder.asset.signals.at[signal].initial = s->value;
            builder.asset.signals.at[signal].follows = sb_formula_number(scene->arena, s->value);
        }
        sb_builder_finish(&builder);
    }
}

// The most meshes that stand for one node's morph targets.
enum { FEW_STATES = 4, MANY_STATES = 32 };

static const sb_scene *prepare(sb_exporter *exporter, const sb_scene *scene, const sb_format *format) {
    const sb_options *options = exporter->options;
    if (format->bake == SB_BAKE_STILL && !options->still)
        report_frozen(scene, exporter->diags);
    if (options->textures != SB_TEXTURES_KEEP && format->bake != SB_BAKE_PACKAGE &&
        !(options->textures == SB_TEXTURES_SMALL && format->small_textures))
        sb_warn(exporter->diags, SB_DIAG_USAGE, SB_NOWHERE,
                "texture profiles are for packages, and `small` for glTF too; this one is ignored");
    if ((format->bake != SB_BAKE_PACKAGE || options->still) && !(scene = sb_fix_paint(exporter, scene)))
        return NULL;
    scene = sb_simplify_materials(exporter, scene, format->shading);

    if (format->bake == SB_BAKE_STILL || options->still) {
        // Generated levels are distance ranges, so they come first, and the still picks one.
        if (options->lod_levels)
            scene = sb_baked_copy(exporter->arena, scene, SB_BAKE_STILL, options, exporter->diags);
        scene = scene ? take_still(exporter, scene) : NULL;
        if (!scene || format->bake < SB_BAKE_PARTS)
            return scene;
        sb_options without_levels = *options;
        without_levels.lod_levels = 0;
        return sb_baked_copy(exporter->arena, scene, format->bake, &without_levels, exporter->diags);
    }
    if (!format->deforms &&
        !(scene = sb_make_rigid(exporter->arena, scene, format->many_states ? MANY_STATES : FEW_STATES, exporter->path,
                                exporter->diags)))
        return NULL;
    if (format->bake != SB_BAKE_PACKAGE)
        scene = sb_split_tracks(exporter->arena, scene);
    sb_scene *baked = sb_baked_copy(exporter->arena, scene, format->bake, options, exporter->diags);
    if (baked && format->bake == SB_BAKE_PACKAGE && !format->plays)
        set_defaults(exporter, baked);
    return baked;
}

const sb_format *sb_writer_for(const char *path, sb_diags *diags) {
    const sb_format *format = sb_format_to_write(path);
    if (!format)
        sb_fail(diags, SB_DIAG_UNKNOWN_FORMAT, sb_in_file(path),
                "no format that can be written has the extension '.%s'", sb_path_extension(path));
    return format;
}

// The public summary has no count for an accumulator or an approach. Both are played as they are, like a live driver.
static uint32_t *count_of(sb_summary *summary, const sb_driver *driver) {
    return &summary->baked[driver->baked.kind < SB_COUNT(summary->baked) ? driver->baked.kind : SB_BAKED_LIVE];
}

static void add_costs(sb_summary *summary, int when, sb_costs costs) {
    summary->steps[when] += (uint64_t)costs.steps;
    summary->draws[when] += (uint64_t)costs.draws;
    summary->data_bytes[when] += (uint64_t)costs.bytes;
}

static void count_baked(const sb_scene *scene, sb_summary *summary) {
    SB_EACH (const sb_entry, entry, scene->entries) {
        add_costs(summary, 0, entry->unbaked);
        add_costs(summary, 1, entry->baked);
    }
    SB_EACH (const sb_asset, asset, scene->assets) {
        SB_EACH (const sb_driver, driver, asset->drivers)
            *count_of(summary, driver) += !sb_driver_is_shared(asset, driver);
        SB_EACH (const sb_driver, driver, asset->folded)
            *count_of(summary, driver) += 1;
    }
}

static bool prepare_and_write(sb_exporter *exporter, const sb_scene *scene, const sb_format *format) {
    const sb_options *given = exporter->options;
    sb_options *options = sb_clone(exporter->arena, given, 1, sizeof *given);
    if (given->textures == SB_TEXTURES_KEEP)
        options->textures = format->textures;
    else if (given->textures == SB_TEXTURES_SOURCE)
        options->textures = SB_TEXTURES_KEEP;
    exporter->options = options;
    sb_progress_tell(given->progress, "baking", scene->entries.at[0].name, 0, 0);
    exporter->scene = prepare(exporter, scene, format);
    sb_progress_tell(given->progress, "writing", sb_path_name(exporter->path), 0, 0);
    bool written = exporter->scene && format->write(exporter);
    exporter->options = given;
    return written;
}

bool sb_export(sb_exporter *exporter, sb_files *files, const sb_scene *scene, sb_summary *summary) {
    const char *path = exporter->path; // its folders may decide the format, even those that it does not name
    const sb_format *format =
        exporter->place ? sb_format_to_write(sb_path_join(exporter->arena, exporter->place, sb_path_name(path))) : NULL;
    format = format ? format : sb_writer_for(path, exporter->diags);
    if (!format || (format->can_write && !format->can_write(exporter)) ||
        !sb_options_check(exporter->options, exporter->diags) ||
        !sb_play_of(exporter->arena, files, exporter->options, &exporter->play, exporter->diags))
        return false;
    exporter->files = files;
    if (!prepare_and_write(exporter, scene, format))
        return false;

    if (summary) {
        *summary = (sb_summary){.files = exporter->outputs.count};
        sb_scene_count(exporter->scene, summary);
        count_baked(exporter->scene, summary);
        SB_EACH (const sb_output, output, exporter->outputs)
            summary->bytes += output->bytes.count;
    }
    return true;
}

bool sb_export_scene(sb_arena *arena, sb_files *files, const sb_scene *scene, const char *path,
                     const sb_options *options, sb_outputs *outputs, sb_summary *summary, sb_diags *diags) {
    sb_options filled = sb_options_filled(options);
    sb_exporter exporter = {.path = path, .arena = arena, .diags = diags, .options = &filled};
    bool made = sb_export(&exporter, files, scene, summary);
    *outputs = exporter.outputs;
    return made;
}

bool sb_strictly_clean(const sb_options *options, sb_diags *diags) {
    uint32_t warnings = options && options->strict ? sb_diags_tally(diags, SB_WARNING) : 0;
    return !warnings || sb_fail(diags, SB_DIAG_STRICT, SB_NOWHERE, "%u warning%s, and --strict allows none", warnings,
                                warnings == 1 ? "" : "s");
}
