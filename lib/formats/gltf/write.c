// The document as a whole, and its container.
#include "formats/gltf/writer.h"

#include "base/path.h"
#include "play/showcase.h"
#include "sample/clips.h"

#define SETTINGS_RUN_S 10 // of a run that has settings, and no drive or duration

// clang-format off
#define X(name, text) text,
static const char *const extension_names[] = {GLTF_EXTENSIONS(X)};
static const char *const list_names[] = {GLTF_LISTS(X)};
#undef X
// clang-format on

// ---- What every stage uses

sb_json *sb_gltf_begin(gltf_writer *w, gltf_list_name list) {
    w->lists[list].count++;
    sb_json_object(&w->lists[list].json, NULL);
    return &w->lists[list].json;
}

void sb_gltf_another_extension(gltf_writer *w, sb_json *json, gltf_extension extension) {
    w->uses[extension] = true;
    sb_json_object(json, extension_names[extension]);
}

void sb_gltf_extension(gltf_writer *w, sb_json *json, gltf_extension extension) {
    sb_json_object(json, "extensions");
    sb_gltf_another_extension(w, json, extension);
}

void sb_gltf_end_extension(sb_json *json) {
    sb_json_end_object(json);
    sb_json_end_object(json);
}

void sb_gltf_floats(sb_json *json, const char *key, const double *values, size_t count) {
    sb_json_array(json, key);
    for (size_t i = 0; i < count; i++)
        sb_json_float(json, NULL, gltf_float(values[i]));
    sb_json_end_array(json);
}

// One string, because Blender hands back a string as it was, and an object as Python prints it.
void sb_gltf_extras(sb_json *json, const char *text) {
    if (!text)
        return;
    sb_json_object(json, "extras");
    sb_json_string(json, "simbake", text);
    sb_json_end_object(json);
}

uint32_t sb_gltf_blank_view(gltf_writer *w, void **data, size_t size, gltf_usage usage, uint32_t stride) {
    sb_json *json = sb_gltf_begin(w, GLTF_VIEWS);
    sb_json_integer(json, "buffer", 0);
    sb_json_integer(json, "byteOffset", w->binary.bytes.count);
    sb_json_integer(json, "byteLength", (int64_t)size);
    if (stride)
        sb_json_integer(json, "byteStride", stride);
    if (usage != GLTF_DATA)
        sb_json_integer(json, "target", usage);
    sb_json_end_object(json);
    size_t padding = -size % 4;
    uint8_t *bytes = SB_EXTEND(w->arena, &w->binary.bytes, size + padding);
    memset(bytes + size, 0, padding);
    *data = bytes;
    return w->lists[GLTF_VIEWS].count - 1;
}

uint32_t sb_gltf_view(gltf_writer *w, const void *data, size_t size, gltf_usage usage, uint32_t stride) {
    void *blank;
    uint32_t view = sb_gltf_blank_view(w, &blank, size, usage, stride);
    memcpy(blank, data, size);
    return view;
}

uint32_t sb_gltf_accessor(gltf_writer *w, gltf_accessor accessor) {
    static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    sb_json *json = sb_gltf_begin(w, GLTF_ACCESSORS);
    sb_json_integer(json, "bufferView", accessor.view);
    if (accessor.offset)
        sb_json_integer(json, "byteOffset", accessor.offset);
    sb_json_integer(json, "componentType", accessor.component);
    if (accessor.normalized)
        sb_json_bool(json, "normalized", true);
    sb_json_integer(json, "count", accessor.count);
    sb_json_string(json, "type", types[accessor.width - 1]);
    if (accessor.min) {
        sb_gltf_floats(json, "min", accessor.min, accessor.width);
        sb_gltf_floats(json, "max", accessor.max, accessor.width);
    }
    sb_json_end_object(json);
    return w->lists[GLTF_ACCESSORS].count - 1;
}

void sb_gltf_uri(gltf_writer *w, sb_json *json, const char *name) {
    sb_writer uri = {.arena = w->arena};
    for (const char *c = name; *c; c++) {
        if (sb_is_letter(*c) || sb_is_digit(*c) || strchr("/-._~", *c))
            sb_put_u8(&uri, (uint8_t)*c);
        else
            sb_print(&uri, "%%%02X", (uint8_t)*c);
    }
    sb_json_string(json, "uri", sb_writer_text(&uri));
}

void sb_gltf_beside(gltf_writer *w, sb_json *json, const char *name, sb_bytes bytes) {
    sb_gltf_uri(w, json, name);
    sb_export_beside(w->exporter, name, bytes);
}

// ---- Recording

static bool record(gltf_writer *w) {
    const sb_exporter *exporter = w->exporter;
    const sb_options *options = exporter->options;
    sb_clip_plan plan = {.play = exporter->play, .tolerance_m = options->tolerance_m};
    sb_drive show;
    if (!options->still && !sb_option_is(options, "clips", "none")) {
        plan.named = !sb_option_is(options, "clips", "run");
        if (!plan.play.drive && !options->setting_count && !options->has_duration) {
            show = sb_showcase(w->arena, w->model, options->rate_hz);
            plan.play.drive = &show;
            plan.play.settled = plan.face_viewer = plan.may_shorten = true;
        }
        plan.duration_s = plan.play.drive ? sb_drive_length(plan.play.drive) : SETTINGS_RUN_S;
        if (options->has_duration)
            plan.duration_s = options->duration_s;
    }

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

static void put_extensions(const gltf_writer *w, sb_json *json) {
    if (memchr(w->uses, true, sizeof w->uses)) {
        sb_json_array(json, "extensionsUsed");
        for (size_t i = 0; i < GLTF_EXTENSION_COUNT; i++)
            if (w->uses[i])
                sb_json_string(json, NULL, extension_names[i]);
        sb_json_end_array(json);
    }
    if (w->uses[GLTF_VARIANTS]) {
        sb_json_object(json, "extensions");
        sb_json_object(json, extension_names[GLTF_VARIANTS]);
        sb_json_array(json, "variants");
        for (uint32_t i = 0; i < w->variants.count; i++) {
            sb_json_object(json, NULL);
            sb_json_string(json, "name", w->variants.at[i]);
            sb_json_end_object(json);
        }
        sb_json_end_array(json);
        sb_gltf_end_extension(json);
    }
}

static void put_scene(const gltf_writer *w, sb_json *json) {
    sb_json_integer(json, "scene", 0);
    sb_json_array(json, "scenes");
    sb_json_object(json, NULL);
    sb_json_array(json, "nodes");
    for (uint32_t node = 0; node < w->scene_nodes; node++)
        sb_json_integer(json, NULL, node);
    sb_json_end_array(json);
    sb_json_end_object(json);
    sb_json_end_array(json);
}

static void put_document(gltf_writer *w, sb_writer *out) {
    sb_json json = {.out = out};
    sb_json_object(&json, NULL);
    sb_json_raw(&json, "asset", SB_STR("{\"version\":\"2.0\",\"generator\":\"simbake " SB_VERSION "\"}"));
    put_extensions(w, &json);
    put_scene(w, &json);
    for (size_t i = 0; i < GLTF_LIST_COUNT; i++) {
        if (!w->lists[i].count)
            continue;
        sb_json_array(&json, list_names[i]);
        sb_json_raw(&json, NULL, sb_str_of_bytes(w->lists[i].text.bytes));
        sb_json_end_array(&json);
    }
    if (w->binary.bytes.count) {
        sb_json_array(&json, "buffers");
        sb_json_object(&json, NULL);
        sb_json_integer(&json, "byteLength", w->binary.bytes.count);
        if (w->separate)
            sb_gltf_beside(w, &json, sb_sprintf(w->arena, "%s.bin", w->stem), w->binary.bytes);
        sb_json_end_object(&json);
        sb_json_end_array(&json);
    }
    sb_json_end_object(&json);
}

// The buffer moves up to make room, which costs far less than fresh memory for a second copy of it.
static sb_bytes in_front_of_buffer(gltf_writer *w, sb_bytes head) {
    sb_bytes *buffer = &w->binary.bytes;
    SB_RESERVE(w->arena, buffer, head.count);
    memmove(buffer->at + head.count, buffer->at, buffer->count);
    memcpy(buffer->at, head.at, head.count);
    buffer->count += head.count;
    return *buffer;
}

static void put_glb(gltf_writer *w, sb_writer *out) {
    const uint32_t header[] = {GLB_MAGIC, 2, 0, 0, GLB_JSON};
    for (size_t i = 0; i < SB_COUNT(header); i++)
        sb_put_u32(out, header[i]);
    put_document(w, out);
    sb_pad(out, 4, ' ');
    sb_patch_u32(out, GLB_HEADER_BYTES, out->bytes.count - (uint32_t)sizeof header);
    if (w->binary.bytes.count) {
        sb_put_u32(out, w->binary.bytes.count);
        sb_put_u32(out, GLB_BINARY);
        out->bytes = in_front_of_buffer(w, out->bytes);
    }
    sb_patch_u32(out, 8, out->bytes.count);
}

bool sb_gltf_write(sb_exporter *exporter) {
    sb_arena *arena = exporter->arena;
    gltf_writer w = {.exporter = exporter,
                     .arena = arena,
                     .scene = exporter->scene,
                     .pointers = !sb_option_is(exporter->options, "pointers", "off"),
                     .separate = sb_has_extension(exporter->path, "gltf"),
                     .stem = sb_path_safe_name(arena, sb_path_stem(sb_export_namesake(exporter))),
                     .binary = {.arena = arena},
                     .known_meshes = {.arena = arena},
                     .known_materials = {.arena = arena},
                     .known_textures = {.arena = arena},
                     .known_samplers = {.arena = arena},
                     .known_variants = {.arena = arena, .ignore_case = true}};
    for (size_t i = 0; i < GLTF_LIST_COUNT; i++)
        w.lists[i] = (gltf_list){.text = {.arena = arena}, .json = {.out = &w.lists[i].text, .depth = 1}};

    w.model = sb_model_new(arena, w.scene, w.scene->entries.at[0].asset, exporter->diags);
    if (!w.model || !record(&w))
        return false;
    sb_gltf_write_nodes(&w);
    sb_gltf_write_meshes(&w);
    sb_gltf_write_materials(&w);
    sb_gltf_write_clips(&w);
    sb_gltf_report_losses(&w);

    sb_writer out = {.arena = arena};
    if (w.separate)
        put_document(&w, &out);
    else
        put_glb(&w, &out);
    sb_export_main(exporter, out.bytes);
    return true;
}
