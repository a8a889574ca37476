#include "formats/maszyna/write/writer.h"

#include "base/path.h"
#include "base/unicode.h"
#include "formats/format.h"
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

// A model that goes into `models`, or a folder of that, is in an installation. Any other makes one of its own folder.
static sb_mz_layout layout_for(sb_arena *arena, const char *path) {
    const char *title = sb_str_lower(arena, sb_str_of(sb_side_name(arena, path)));
    const char *folder = sb_path_folder(arena, path), *own = sb_path_name(folder), *file = sb_path_name(path);
    if (sb_str_is_nocase(sb_str_of(own), "models"))
        return (sb_mz_layout){"../", file, title};
    if (*own != '.' && sb_str_is_nocase(sb_str_of(sb_path_name(sb_path_folder(arena, folder))), "models"))
        return (sb_mz_layout){
            "../../", sb_path_join(arena, own, file),
            sb_sprintf(arena, "%s-%s", sb_distinct_name(arena, sb_str_of(sb_str_lower(arena, sb_str_of(own)))), title)};
    return (sb_mz_layout){"", file, title};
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
    if (w->exporter->play.drive || w->exporter->options->has_duration)
        sb_warn(w->exporter->diags, SB_DIAG_USAGE, SB_NOWHERE, "a MaSzyna model records no run; --at picks a moment");
}

bool sb_mz_write(sb_exporter *exporter) {
    sb_arena *arena = exporter->arena;
    sb_mz_writer w = {
        .exporter = exporter,
        .arena = arena,
        .binary = sb_has_extension(exporter->path, "e3d"),
        .layout = layout_for(arena, exporter->path),
        .model = sb_model_new(arena, exporter->scene, exporter->scene->entries.at[0].asset, exporter->diags),
        .submodels = sb_mz_submodels_new(arena),
        .names = {.arena = arena, .ignore_case = true},
        .texture_keys.arena = arena,
        .texture_names.arena = arena,
    };
    if (!w.model || !sb_export_afford_every_copy(exporter))
        return false;
    w.survey = sb_mz_survey_of(arena, w.model, &exporter->play, exporter->diags);
    sb_mz_write_nodes(&w);
    if (!w.submodels.list.count) { // the simulator refuses an empty model
        sb_mz_submodel nothing = sb_mz_submodel_default();
        nothing.name = "empty";
        sb_mz_submodel_add(&w.submodels, nothing);
    }
    report_the_rest(&w);
    sb_mz_write_scenery(&w);
    sb_export_main(exporter, (w.binary ? sb_mz_e3d_bytes : sb_mz_t3d_bytes)(arena, &w.submodels));
    return true;
}
