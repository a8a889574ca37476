// The stages in their order.
#include "formats/gltf/writer.h"

#include "base/jobs.h"
#include "base/path.h"
#include "io/url.h"
#include "play/showcase.h"
#include "sample/clips.h"

#define SETTINGS_RUN_S 10 // of a run that has settings, and no drive or duration

// Our extras are one string, because Blender hands back a string as it was, and an object as Python prints it.
void sb_gltf_extras(sb_json *json, const char *text) {
    if (!text)
        return;
    sb_json_object(json, "extras");
    sb_json_string(json, "simbake", text);
    sb_json_end_object(json);
}

// ---- Recording

static bool record(gltf_writer *w) {
    const sb_exporter *exporter = w->exporter;
    const sb_options *options = exporter->options;
    sb_clip_plan plan = {.play = exporter->play, .tolerance_m = options->tolerance_m};
    if (!options->still && !sb_option_is(options, "clips", "none")) {
        plan.named = !sb_option_is(options, "clips", "run");
        if (!plan.play.drive && !options->setting_count && !options->has_duration) {
            sb_drive *show = SB_NEW(w->arena, sb_drive, 1);
            *show = sb_showcase(w->arena, w->model, options->rate_hz);
            plan.play.drive = show;
            w->shows_off = plan.play.settled = plan.face_viewer = plan.may_shorten = true;
        }
        plan.duration_s = plan.play.drive ? sb_drive_length(plan.play.drive) : SETTINGS_RUN_S;
        if (options->has_duration)
            plan.duration_s = options->duration_s;
    }

    w->run = plan.play;
    w->run_s = plan.duration_s;
    w->recording = sb_sample_clips(w->arena, w->model, &plan, exporter->diags);
    if (!w->recording)
        return false;

    sb_map taken = {.arena = w->arena};
    w->clip_names = SB_NEW(w->arena, const char *, w->recording->clips.count);
    for (uint32_t i = 0; i < w->recording->clips.count; i++)
        w->clip_names[i] = sb_unique_name(w->arena, &taken, w->recording->clips.at[i].name);
    w->targets = SB_NEW(w->arena, gltf_target, w->recording->tracks.count);
    return true;
}

// ---- The document

static void export_document(gltf_writer *w) {
    if (sb_option_is(w->exporter->options, "compress", "meshopt"))
        sb_gltf_compress(w->document);
    if (!w->separate) {
        sb_export_main(w->exporter, sb_gltf_document_glb(w->document));
        return;
    }
    const char *name = sb_sprintf(w->arena, "%s.bin", w->stem);
    if (w->document->views.count)
        sb_export_beside(w->exporter, name, w->document->binary.bytes);
    sb_export_main(w->exporter, sb_gltf_document_text(w->document, sb_url_escape(w->arena, name, "/")));
}

static bool write_shapes(void *context) {
    gltf_writer *w = context;
    w->model = sb_model_new(w->arena, w->scene, w->scene->entries.at[0].asset, w->exporter->diags);
    if (!w->model || !record(w))
        return false;
    sb_gltf_write_nodes(w);
    sb_gltf_write_meshes(w);
    return true;
}

static void convert_images(void *context, sb_arena *arena) {
    sb_gltf_convert_images(context, arena);
}

bool sb_gltf_write(sb_exporter *exporter) {
    sb_arena *arena = exporter->arena;
    gltf_writer w = {.exporter = exporter,
                     .arena = arena,
                     .scene = exporter->scene,
                     .pointers = !sb_option_is(exporter->options, "pointers", "off"),
                     .has_graph = sb_option_is(exporter->options, "graph", "on"),
                     .shows_hidden = sb_option_is(exporter->options, "hidden", "show"),
                     .separate = sb_has_extension(exporter->path, "gltf"),
                     .stem = sb_path_safe_name(arena, sb_path_stem(sb_export_namesake(exporter))),
                     .document = sb_gltf_document_new(arena),
                     .known_meshes = {.arena = arena},
                     .known_materials = {.arena = arena},
                     .known_textures = {.arena = arena},
                     .known_samplers = {.arena = arena},
                     .known_variants = {.arena = arena, .ignore_case = true}};

    sb_gltf_list_images(&w);
    uint32_t threads = w.scene->images.count ? exporter->options->threads : 1;
    if (!sb_run_beside(arena, threads, write_shapes, convert_images, &w))
        return false;
    sb_gltf_write_materials(&w);
    sb_gltf_write_clips(&w);
    if (w.has_graph)
        sb_gltf_write_graph(&w);
    sb_gltf_report_losses(&w);
    export_document(&w);
    return true;
}
