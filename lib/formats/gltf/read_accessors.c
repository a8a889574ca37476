// Buffer views and accessors, checked once and then read in place.
#include "formats/gltf/reader.h"

#include "builder/meshopt.h"

static const gltf_array spoiled = {0};

static uint32_t type_width(const char *type) {
    static const struct {
        const char *name;
        uint32_t width;
    } types[] = {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
    for (size_t i = 0; type && i < SB_COUNT(types); i++)
        if (strcmp(type, types[i].name) == 0)
            return types[i].width;
    return 0;
}

// An optional count of bytes. An invalid one becomes a value that is too large for any buffer.
static uint64_t byte_count(const sb_datum *object, const char *key) {
    const sb_datum *value = sb_datum_get(object, key);
    return value ? sb_gltf_index(value) : 0;
}

// `range` is a buffer view, or its compressed form. Returns false if it does not lie in its buffer.
static bool slice_buffer(gltf_reader *r, const sb_datum *range, sb_bytes *bytes) {
    const sb_datum *index = sb_datum_get(range, "buffer");
    uint64_t offset = byte_count(range, "byteOffset"), length = byte_count(range, "byteLength");
    sb_bytes buffer = sb_gltf_item(r, "buffers", index) ? r->buffers[sb_gltf_index(index)] : (sb_bytes){0};
    if (!length || offset + length > buffer.count)
        return false;
    *bytes = sb_bytes_of(buffer.at + offset, length);
    return true;
}

// The place of the value in a list of words, or the list's length; an absent value is the first.
static uint32_t word_number(const sb_datum *value, const char *const *words, uint32_t count) {
    uint32_t number = 0;
    while (value && number < count && !(sb_datum_text(value) && strcmp(sb_datum_text(value), words[number]) == 0))
        number++;
    return number;
}

static bool unpack_view(gltf_reader *r, const sb_datum *packing, sb_bytes *bytes) {
    static const char *const filters[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL"};
    sb_meshopt_layout layout = {
        .mode = word_number(sb_datum_get(packing, "mode"), sb_gltf_meshopt_modes, SB_COUNT(sb_gltf_meshopt_modes)),
        .filter = word_number(sb_datum_get(packing, "filter"), filters, SB_COUNT(filters)),
        .count = (uint32_t)byte_count(packing, "count"),
        .stride = (uint32_t)byte_count(packing, "byteStride")};
    sb_bytes packed;
    return slice_buffer(r, packing, &packed) && sb_meshopt_fits(&layout, packed.count) &&
           sb_gltf_afford(r, (uint64_t)layout.count * layout.stride / 12) &&
           sb_meshopt_decode(r->arena, &layout, packed, bytes);
}

bool sb_gltf_view_bytes(gltf_reader *r, const sb_datum *index, sb_bytes *bytes) {
    const sb_datum *view = sb_gltf_item(r, "bufferViews", index);
    const sb_datum *packing = sb_gltf_at(view, "extensions/EXT_meshopt_compression");
    if (!view)
        return false;
    sb_bytes *unpacked = &r->unpacked_views[sb_gltf_index(index)];
    if (packing && (unpacked->count || unpack_view(r, packing, unpacked))) {
        *bytes = *unpacked;
        return true;
    }
    if (!packing && slice_buffer(r, view, bytes))
        return true;
    sb_warn(r->diags, SB_DIAG_DAMAGED, r->where, "bufferViews[%u] %s; what uses it is left out", sb_gltf_index(index),
            packing ? "has meshopt data that does not decode" : "does not lie in its buffer");
    return false;
}

// Points `array`, whose shape is known, at the view that `owner` names. Returns false if it does not fit there.
static bool locate(gltf_reader *r, const sb_datum *owner, gltf_array *array) {
    const sb_datum *index = sb_datum_get(owner, "bufferView");
    sb_bytes bytes;
    if (!sb_gltf_view_bytes(r, index, &bytes))
        return false;
    uint64_t size = (size_t)gltf_component_size(array->component) * array->width,
             offset = byte_count(owner, "byteOffset");
    uint64_t stride = byte_count(sb_gltf_item(r, "bufferViews", index), "byteStride");
    stride = stride ? stride : size;
    if (!size || stride < size || stride > bytes.count + size ||
        offset + stride * (array->count - 1) + size > bytes.count)
        return false;
    array->data = bytes.at + offset;
    array->stride = stride;
    return true;
}

bool sb_gltf_afford(gltf_reader *r, uint64_t elements) {
    r->elements += elements;
    if (!r->failed && r->elements > 3ULL * SB_LIMIT_GENERATED_TRIANGLES)
        r->failed = !SB_REPORT_LIMIT(r->diags, r->where, SB_LIMIT_GENERATED_TRIANGLES, "triangles");
    return !r->failed;
}

// Gives `array` a copy of its elements with the sparse ones put in.
static bool patch(gltf_reader *r, const sb_datum *sparse, gltf_array *array) {
    const sb_datum *index_json = sb_datum_get(sparse, "indices");
    gltf_array values = *array, indices = {.width = 1, .count = sb_gltf_index(sb_datum_get(sparse, "count"))};
    indices.component = (gltf_component)SB_MIN(sb_gltf_index(sb_datum_get(index_json, "componentType")), GLTF_F32 + 1);
    values.count = indices.count;
    size_t size = (size_t)gltf_component_size(array->component) * array->width;
    if (!indices.count || indices.count > array->count || !locate(r, index_json, &indices) ||
        !locate(r, sb_datum_get(sparse, "values"), &values) || !sb_gltf_afford(r, array->count * ((size + 11) / 12)))
        return false;

    uint8_t *copy = sb_alloc_raw(r->arena, array->count, size);
    for (size_t i = 0; i < array->count; i++)
        memcpy(copy + i * size, array->data + i * array->stride, size);
    for (uint32_t i = 0; i < indices.count; i++) {
        double place = 0;
        sb_gltf_element(&indices, i, &place);
        if (place < 0 || place >= array->count)
            return false;
        memcpy(copy + (size_t)place * size, values.data + i * values.stride, size);
    }
    array->data = copy;
    array->stride = size;
    return true;
}

static const char *check(gltf_reader *r, const sb_datum *accessor, gltf_array *array) {
    static const uint8_t zeros[16 * sizeof(float)];
    uint32_t component = sb_gltf_index(sb_datum_get(accessor, "componentType"));
    *array = (gltf_array){.data = zeros,
                          .count = sb_gltf_index(sb_datum_get(accessor, "count")),
                          .width = type_width(sb_datum_text(sb_datum_get(accessor, "type"))),
                          .normalized = sb_datum_is(sb_datum_get(accessor, "normalized"), SB_JSON_TRUE)};
    if (!array->width || !gltf_component_size(component) || !array->count || array->count == SB_NONE)
        return "has no valid type, componentType or count";
    array->component = (gltf_component)component;
    if (sb_datum_get(accessor, "bufferView") ? !locate(r, accessor, array) : !sb_gltf_afford(r, array->count))
        return "does not lie in its buffer view";
    const sb_datum *sparse = sb_datum_get(accessor, "sparse");
    return !sparse || patch(r, sparse, array) ? NULL : "has sparse elements that do not fit it";
}

const gltf_array *sb_gltf_array(gltf_reader *r, const sb_datum *index) {
    const sb_datum *accessor = sb_gltf_item(r, "accessors", index);
    if (!accessor)
        return NULL;
    const gltf_array **known = &r->arrays[sb_gltf_index(index)];
    if (!*known) {
        gltf_array *array = SB_NEW(r->arena, gltf_array, 1);
        const char *problem = check(r, accessor, array);
        if (problem && !r->failed)
            sb_warn(r->diags, SB_DIAG_DAMAGED, r->where, "accessors[%u] %s; what uses it is left out",
                    sb_gltf_index(index), problem);
        *known = problem ? &spoiled : array;
    }
    return *known == &spoiled ? NULL : *known;
}

static double component_at(const gltf_array *array, const uint8_t *at) {
    union {
        int8_t i8;
        int16_t i16;
        uint16_t u16;
        uint32_t u32;
        float f32;
    } v;
    switch (array->component) {
    case GLTF_I8: memcpy(&v.i8, at, 1); return array->normalized ? fmax(v.i8 / 127.0, -1) : v.i8;
    case GLTF_U8: return array->normalized ? *at / 255.0 : *at;
    case GLTF_I16: memcpy(&v.i16, at, 2); return array->normalized ? fmax(v.i16 / 32767.0, -1) : v.i16;
    case GLTF_U16: memcpy(&v.u16, at, 2); return array->normalized ? v.u16 / 65535.0 : v.u16;
    case GLTF_U32: memcpy(&v.u32, at, 4); return v.u32;
    case GLTF_F32: memcpy(&v.f32, at, 4); return isfinite(v.f32) ? v.f32 : 0;
    }
    return 0;
}

void sb_gltf_element(const gltf_array *array, uint32_t index, double *out) {
    const uint8_t *at = array->data + index * array->stride;
    size_t size = gltf_component_size(array->component);
    for (uint32_t i = 0; i < array->width; i++)
        out[i] = component_at(array, at + i * size);
}
