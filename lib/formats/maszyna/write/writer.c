#include "formats/maszyna/write/writer.h"

#include "base/path.h"
#include "base/unicode.h"
#include "formats/maszyna/write/folders.h"
#include "formats/spelling.h"

// ---- Names

const char *sb_mz_plain_name(sb_arena *arena, sb_str name) {
    return sb_str_lower(arena, sb_str_of(sb_plain_name(arena, name)));
}

static bool has_a_meaning(sb_str name) {
    static const char *const words[] = {"none", "include", "endevent"};
    static const char *const prefixes[] = {"light_on", "light_off0", "lighton_0", "lightoff_0"};
    bool found = false;
    for (size_t i = 0; i < SB_COUNT(words); i++)
        found |= sb_str_is_nocase(name, words[i]);
    for (size_t i = 0; i < SB_COUNT(prefixes); i++)
        found |= sb_str_starts_nocase(name, prefixes[i]);
    return found;
}

const char *sb_mz_claim_name(sb_mz_writer *writer, const char *name) {
    char *token = sb_sprintf(writer->arena, "%s%s", has_a_meaning(sb_str_of(name)) ? "_" : "", *name ? name : "part");
    for (char *c = token; *c; c++)
        if ((unsigned char)*c <= ' ' || strchr("\"(),/:;[\\]|\x7F", *c))
            *c = '_';
    sb_disarm_controls(token);
    return sb_unique_name(writer->arena, &writer->names, has_a_meaning(sb_str_of(token)) ? "part" : token);
}

// ---- Folders

// A model that goes below `models` is in an installation. Otherwise a build's output folder stands for one, and a
// single model's own folder does.
static sb_mz_layout layout_for(const sb_exporter *exporter) {
    sb_arena *arena = exporter->arena;
    const char *title = sb_str_lower(arena, sb_str_of(sb_side_name(arena, sb_export_namesake(exporter))));
    const char *below = sb_mz_below_models(arena, sb_path_folder(arena, exporter->path), exporter->place);
    const char *path = sb_path_normal(arena, exporter->path), *root;
    if (below) {
        root = sb_sprintf(arena, "../%s", sb_mz_way_up(arena, below));
    } else {
        below = !exporter->place && sb_path_stays_inside(path) ? sb_path_folder(arena, path) : "";
        root = sb_mz_way_up(arena, below);
    }
    if (*below)
        title = sb_sprintf(arena, "%s-%s", sb_distinct_name(arena, sb_str_of(sb_str_lower(arena, sb_str_of(below)))),
                           title);
    return (sb_mz_layout){.root = root, .model = sb_path_join(arena, below, sb_path_name(path)), .title = title};
}

static void report_capitals(const sb_mz_writer *w) {
    const char *sought = sb_str_lower(w->arena, sb_str_of(w->layout.model));
    if (strcmp(sought, w->layout.model) != 0)
        sb_warn(w->exporter->diags, SB_DIAG_BAD_PATH, sb_in_file(w->exporter->path),
                "the simulator looks for '%s', so on Linux it finds this model only under a name in lower case",
                sought);
}

void sb_mz_report_hiding_e3d(sb_files *files, const char *path, sb_diags *diags) {
    const char *name = sb_sprintf(files->arena, "%.*s.e3d", SB_FMT(sb_path_stem(path)));
    const char *binary = sb_files_find(files, sb_path_folder(files->arena, path), sb_str_of(name));
    if (binary)
        sb_warn(diags, SB_DIAG_STALE_FILE, sb_in_file(binary),
                "the simulator will load this file instead of the new '%s'; delete it, or convert to it",
                sb_path_name(path));
}

// ---- The whole

static void report_the_rest(sb_mz_writer *w) {
    const sb_scene *scene = sb_model_scene(w->model);
    SB_EACH (const sb_asset, asset, scene->assets) {
        SB_EACH (const sb_emitter, emitter, asset->emitters)
            SB_MZ_LOSE(w, SB_DIAG_DROPPED, asset->nodes.at[emitter->node].name, "sound",
                       "a MaSzyna model has no sounds; '%s' is left out", scene->sounds.at[emitter->sound].name);
        SB_EACH (const sb_view, view, asset->views)
            SB_MZ_LOSE(w, SB_DIAG_DROPPED, asset->nodes.at[view->node].name, "view",
                       "a MaSzyna model has no cameras; '%s' is left out", view->name);
        SB_EACH (const sb_machine, machine, asset->machines)
            SB_MZ_LOSE(w, SB_DIAG_DROPPED, asset->name, "machine",
                       "the logic of the %s machine is left out; events bring about only the poses that it ends in",
                       machine->kind);
    }
}

sb_mz_writer sb_mz_writer_for(sb_exporter *exporter, sb_arena *arena, const sb_model *model, sb_mz_layout layout,
                              sb_mz_textures *textures) {
    return (sb_mz_writer){
        .exporter = exporter,
        .arena = arena,
        .binary = sb_has_extension(layout.model, "e3d"),
        .layout = layout,
        .model = model,
        .submodels = sb_mz_submodels_new(arena),
        .names = {.arena = arena, .ignore_case = true},
        .textures = textures,
    };
}

void sb_mz_write_model(sb_mz_writer *writer, const sb_play *play) {
    writer->survey = sb_mz_survey_of(writer->arena, writer->model, play, writer->exporter->diags);
    sb_mz_write_nodes(writer);
    sb_mz_write_textures(writer);
    if (!writer->submodels.list.count) { // the simulator refuses an empty model
        sb_mz_submodel nothing = sb_mz_submodel_default();
        nothing.name = "empty";
        sb_mz_submodel_add(&writer->submodels, nothing);
    }
    report_the_rest(writer);
}

bool sb_mz_write(sb_exporter *exporter) {
    sb_arena *arena = exporter->arena;
    const sb_model *model = sb_model_new(arena, exporter->scene, exporter->scene->entries.at[0].asset, exporter->diags);
    if (!model || !sb_export_afford_every_copy(exporter))
        return false;
    sb_mz_textures textures = sb_mz_textures_new(arena);
    sb_mz_writer w = sb_mz_writer_for(exporter, arena, model, layout_for(exporter), &textures);
    exporter->root = w.layout.root;
    // The simulator finds a texture by its stem, so another model's `wall.dds` would hide our `wall.png`.
    exporter->own_folder = sb_sprintf(arena, "%stextures/%s", w.layout.root, w.layout.title);
    sb_files files = sb_files_on(arena, NULL);
    if (exporter->place && !w.binary)
        sb_mz_report_hiding_e3d(&files, exporter->path, exporter->diags);
    report_capitals(&w);
    sb_mz_write_model(&w, &exporter->play);
    if (exporter->play.drive || exporter->options->has_duration)
        sb_warn(exporter->diags, SB_DIAG_USAGE, SB_NOWHERE, "a MaSzyna model records no run; --at picks a moment");
    sb_mz_write_scenery(&w);
    sb_export_main(exporter, (w.binary ? sb_mz_e3d_bytes : sb_mz_t3d_bytes)(arena, &w.submodels));
    return true;
}
