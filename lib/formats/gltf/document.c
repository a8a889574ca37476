#include "formats/gltf/document.h"

#include "builder/meshopt.h"

// clang-format off
#define X(name, text) text,
static const char *const extension_names[] = {GLTF_EXTENSIONS(X)};
static const char *const list_names[] = {GLTF_LISTS(X)};
#undef X
// clang-format on

gltf_document *sb_gltf_document_new(sb_arena *arena) {
    gltf_document *document = SB_NEW(arena, gltf_document, 1);
    document->arena = document->binary.arena = arena;
    for (gltf_list *list = document->lists; list < document->lists + GLTF_LIST_COUNT; list++)
        *list = (gltf_list){.text = {.arena = arena}, .json = {.out = &list->text, .depth = 1}};
    return document;
}

// ---- Objects

sb_json *sb_gltf_begin(gltf_document *document, gltf_list_name list) {
    document->lists[list].count++;
    sb_json_object(&document->lists[list].json, NULL);
    return &document->lists[list].json;
}

void sb_gltf_another_extension(gltf_document *document, sb_json *json, gltf_extension extension) {
    document->uses[extension] = true;
    sb_json_object(json, extension_names[extension]);
}

void sb_gltf_extension(gltf_document *document, sb_json *json, gltf_extension extension) {
    sb_json_object(json, "extensions");
    sb_gltf_another_extension(document, json, extension);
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

// ---- The buffer

uint32_t sb_gltf_blank_view(gltf_document *document, void **data, size_t size, gltf_usage usage, uint32_t stride) {
    gltf_view view = {.offset = document->binary.bytes.count, .size = (uint32_t)size, .stride = stride, .usage = usage};
    size_t padding = -size % 4;
    uint8_t *bytes = SB_EXTEND(document->arena, &document->binary.bytes, size + padding);
    memset(bytes + size, 0, padding);
    *data = bytes;
    return SB_PUSH(document->arena, &document->views, view);
}

uint32_t sb_gltf_view(gltf_document *document, const void *data, size_t size, gltf_usage usage, uint32_t stride) {
    void *blank;
    uint32_t view = sb_gltf_blank_view(document, &blank, size, usage, stride);
    memcpy(blank, data, size);
    return view;
}

uint32_t sb_gltf_accessor(gltf_document *document, gltf_accessor accessor) {
    static const char *const types[] = {[1] = "SCALAR", [2] = "VEC2", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4"};
    gltf_view *view = &document->views.at[accessor.view];
    view->item_size = view->stride ? view->stride : accessor.width * gltf_component_size(accessor.component);
    sb_json *json = sb_gltf_begin(document, GLTF_ACCESSORS);
    sb_json_integer(json, "bufferView", accessor.view);
    if (accessor.offset)
        sb_json_integer(json, "byteOffset", accessor.offset);
    sb_json_integer(json, "componentType", accessor.component);
    if (accessor.normalized)
        sb_json_bool(json, "normalized", true);
    sb_json_integer(json, "count", accessor.count);
    sb_json_string(json, "type", types[accessor.width]);
    if (accessor.min) {
        sb_gltf_floats(json, "min", accessor.min, accessor.width);
        sb_gltf_floats(json, "max", accessor.max, accessor.width);
    }
    sb_json_end_object(json);
    return document->lists[GLTF_ACCESSORS].count - 1;
}

// The codec for triangles may start each at another corner, which would spoil lines and points.
static sb_meshopt_layout layout_of(const gltf_view *view) {
    return (sb_meshopt_layout){.mode = view->usage != GLTF_INDICES ? SB_MESHOPT_ATTRIBUTES
                                       : view->triangles           ? SB_MESHOPT_TRIANGLES
                                                                   : SB_MESHOPT_INDICES,
                               .count = view->item_size ? view->size / view->item_size : 0,
                               .stride = view->item_size};
}

void sb_gltf_compress(gltf_document *document) {
    enum { EXTENSION_JSON_BYTES = 128 }; // what a view must save to pay for its description
    sb_writer packed = {.arena = document->arena};
    SB_EACH (gltf_view, view, document->views) {
        sb_arena *scratch = sb_arena_child(document->arena);
        sb_meshopt_layout layout = layout_of(view);
        sb_bytes plain = sb_bytes_of(document->binary.bytes.at + view->offset, view->size);
        sb_bytes encoded = sb_meshopt_fits(&layout, view->size) ? sb_meshopt_encode(scratch, &layout, plain) : plain;
        view->offset = packed.bytes.count;
        if ((size_t)encoded.count + EXTENSION_JSON_BYTES < plain.count) {
            view->packed_offset = view->offset;
            view->packed_size = encoded.count;
            view->offset = document->unpacked_size;
            document->unpacked_size += view->size + -view->size % 4;
            document->uses[GLTF_MESHOPT] = true;
        }
        sb_put_str(&packed, sb_str_of_bytes(view->packed_size ? encoded : plain));
        sb_pad(&packed, 4, 0);
        sb_arena_free(scratch);
    }
    document->binary = packed;
}

// ---- The whole

static void put_packing(gltf_document *document, sb_json *json, const gltf_view *view) {
    sb_meshopt_layout layout = layout_of(view);
    sb_gltf_extension(document, json, GLTF_MESHOPT);
    sb_json_integer(json, "buffer", 0);
    sb_json_integer(json, "byteOffset", view->packed_offset);
    sb_json_integer(json, "byteLength", view->packed_size);
    sb_json_integer(json, "byteStride", layout.stride);
    sb_json_integer(json, "count", layout.count);
    sb_json_string(json, "mode", sb_gltf_meshopt_modes[layout.mode]);
    sb_gltf_end_extension(json);
}

static void put_views(gltf_document *document, sb_json *json) {
    sb_json_array(json, "bufferViews");
    SB_EACH (const gltf_view, view, document->views) {
        sb_json_object(json, NULL);
        sb_json_integer(json, "buffer", view->packed_size != 0);
        sb_json_integer(json, "byteOffset", view->offset);
        sb_json_integer(json, "byteLength", view->size);
        if (view->stride)
            sb_json_integer(json, "byteStride", view->stride);
        if (view->usage != GLTF_DATA)
            sb_json_integer(json, "target", view->usage);
        if (view->packed_size)
            put_packing(document, json, view);
        sb_json_end_object(json);
    }
    sb_json_end_array(json);
}

static void put_buffers(gltf_document *document, sb_json *json, const char *uri) {
    sb_json_array(json, "buffers");
    sb_json_object(json, NULL);
    sb_json_integer(json, "byteLength", document->binary.bytes.count);
    if (uri)
        sb_json_string(json, "uri", uri);
    sb_json_end_object(json);
    if (document->unpacked_size) {
        sb_json_object(json, NULL);
        sb_json_integer(json, "byteLength", document->unpacked_size);
        sb_gltf_extension(document, json, GLTF_MESHOPT);
        sb_json_bool(json, "fallback", true);
        sb_gltf_end_extension(json);
        sb_json_end_object(json);
    }
    sb_json_end_array(json);
}

static void put_variants(gltf_document *document, sb_json *json) {
    sb_gltf_another_extension(document, json, GLTF_VARIANTS);
    sb_json_array(json, "variants");
    for (uint32_t i = 0; i < document->variants.count; i++) {
        sb_json_object(json, NULL);
        sb_json_string(json, "name", document->variants.at[i]);
        sb_json_end_object(json);
    }
    sb_json_end_array(json);
    sb_json_end_object(json);
}

static void put_graph(gltf_document *document, sb_json *json) {
    sb_gltf_another_extension(document, json, GLTF_INTERACTIVITY);
    sb_json_array(json, "graphs");
    sb_json_raw(json, NULL, document->graph);
    sb_json_end_array(json);
    sb_json_end_object(json);
}

static void list_extensions(sb_json *json, const char *key, const bool listed[GLTF_EXTENSION_COUNT]) {
    if (!memchr(listed, true, GLTF_EXTENSION_COUNT))
        return;
    sb_json_array(json, key);
    for (size_t i = 0; i < GLTF_EXTENSION_COUNT; i++)
        if (listed[i])
            sb_json_string(json, NULL, extension_names[i]);
    sb_json_end_array(json);
}

static void put_extensions(gltf_document *document, sb_json *json) {
    list_extensions(json, "extensionsUsed", document->uses);
    const bool required[GLTF_EXTENSION_COUNT] = {[GLTF_INSTANCING] = document->uses[GLTF_INSTANCING],
                                                 [GLTF_MESHOPT] = document->uses[GLTF_MESHOPT],
                                                 [GLTF_WEBP] = document->uses[GLTF_WEBP]};
    list_extensions(json, "extensionsRequired", required);
    if (!document->uses[GLTF_VARIANTS] && !document->uses[GLTF_INTERACTIVITY])
        return;
    sb_json_object(json, "extensions");
    if (document->uses[GLTF_VARIANTS])
        put_variants(document, json);
    if (document->uses[GLTF_INTERACTIVITY])
        put_graph(document, json);
    sb_json_end_object(json);
}

static void put_scene(const gltf_document *document, sb_json *json) {
    sb_json_integer(json, "scene", 0);
    sb_json_array(json, "scenes");
    sb_json_object(json, NULL);
    sb_json_array(json, "nodes");
    SB_EACH (const uint32_t, node, document->roots)
        sb_json_integer(json, NULL, *node);
    sb_json_end_array(json);
    sb_json_end_object(json);
    sb_json_end_array(json);
}

static void put_document(gltf_document *document, sb_writer *out, const char *buffer_uri) {
    sb_json json = {.out = out};
    sb_json_object(&json, NULL);
    sb_json_raw(&json, "asset", SB_STR("{\"version\":\"2.0\",\"generator\":\"simbake " SB_VERSION "\"}"));
    put_extensions(document, &json);
    put_scene(document, &json);
    for (size_t i = 0; i < GLTF_LIST_COUNT; i++) {
        if (!document->lists[i].count)
            continue;
        sb_json_array(&json, list_names[i]);
        sb_json_raw(&json, NULL, sb_str_of_bytes(document->lists[i].text.bytes));
        sb_json_end_array(&json);
    }
    if (document->views.count) {
        put_views(document, &json);
        put_buffers(document, &json, buffer_uri);
    }
    sb_json_end_object(&json);
}

sb_bytes sb_gltf_document_text(gltf_document *document, const char *buffer_uri) {
    sb_writer out = {.arena = document->arena};
    put_document(document, &out, buffer_uri);
    return out.bytes;
}

// The larger takes in the smaller. Moving the buffer's content up costs far less than fresh memory for a second copy.
static sb_bytes in_front_of_buffer(gltf_document *document, sb_bytes head) {
    sb_bytes *buffer = &document->binary.bytes;
    if (head.count > buffer->count) {
        memcpy(SB_EXTEND(document->arena, &head, buffer->count), buffer->at, buffer->count);
        return head;
    }
    SB_RESERVE(document->arena, buffer, head.count);
    memmove(buffer->at + head.count, buffer->at, buffer->count);
    memcpy(buffer->at, head.at, head.count);
    buffer->count += head.count;
    return *buffer;
}

sb_bytes sb_gltf_document_glb(gltf_document *document) {
    sb_writer out = {.arena = document->arena};
    const uint32_t header[] = {GLB_MAGIC, 2, 0, 0, GLB_JSON};
    for (size_t i = 0; i < SB_COUNT(header); i++)
        sb_put_u32(&out, header[i]);
    put_document(document, &out, NULL);
    sb_pad(&out, 4, ' ');
    sb_patch_u32(&out, GLB_HEADER_BYTES, out.bytes.count - (uint32_t)sizeof header);
    if (document->binary.bytes.count) {
        sb_put_u32(&out, document->binary.bytes.count);
        sb_put_u32(&out, GLB_BINARY);
        out.bytes = in_front_of_buffer(document, out.bytes);
    }
    sb_patch_u32(&out, 8, out.bytes.count);
    return out.bytes;
}
