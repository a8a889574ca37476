#include "builder/vertices.h"

#include <string.h>

bool sb_mesh_has_vertex_alpha(const sb_mesh *mesh) {
    SB_EACH (const sb_rgba, color, mesh->colors)
        if (color->a < 255)
            return true;
    return false;
}

sb_mesh sb_mesh_borrow(sb_arena *arena, const sb_mesh *mesh) {
    sb_mesh copy = *mesh;
    copy.vertices.capacity = copy.colors.capacity = copy.indices.capacity = 0;
    SB_UNSHARE(arena, &copy.parts);
    if (copy.streams.count)
        SB_UNSHARE(arena, &copy.streams);
    SB_EACH (sb_stream, stream, copy.streams)
        stream->values.capacity = 0;
    return copy;
}

sb_mesh sb_mesh_clone(sb_arena *arena, const sb_mesh *mesh) {
    sb_mesh copy = sb_mesh_borrow(arena, mesh);
    SB_UNSHARE(arena, &copy.vertices);
    SB_UNSHARE(arena, &copy.colors);
    SB_UNSHARE(arena, &copy.indices);
    SB_EACH (sb_stream, stream, copy.streams)
        SB_UNSHARE(arena, &stream->values);
    return copy;
}

static inline void *gather(sb_arena *arena, const void *items, size_t size, const uint32_t *which, uint32_t count) {
    uint8_t *out = sb_alloc_raw(arena, count, size);
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * size, (const uint8_t *)items + which[i] * size, size);
    return out;
}

sb_mesh sb_mesh_gather(sb_arena *arena, const sb_mesh *mesh, const uint32_t *vertices, uint32_t count) {
    sb_mesh out = {.name = mesh->name, .vertices.count = count};
    out.vertices.at = gather(arena, mesh->vertices.at, sizeof(sb_vertex), vertices, count);
    if (mesh->colors.count) {
        out.colors.at = gather(arena, mesh->colors.at, sizeof(sb_rgba), vertices, count);
        out.colors.count = count;
    }
    SB_EACH (const sb_stream, from, mesh->streams) {
        uint32_t width = sb_attributes[from->attribute].width;
        sb_stream stream = {
            .attribute = from->attribute, .set = from->set, .name = from->name, .values.count = count * width};
        stream.values.at = gather(arena, from->values.at, width * sizeof(float), vertices, count);
        SB_PUSH(arena, &out.streams, stream);
    }
    return out;
}

sb_stream *sb_mesh_add_stream(sb_arena *arena, sb_mesh *mesh, sb_attribute attribute, uint32_t set) {
    const sb_stream *known = sb_mesh_stream(mesh, attribute, set);
    uint32_t index = known ? (uint32_t)(known - mesh->streams.at)
                           : SB_PUSH(arena, &mesh->streams, (sb_stream){.attribute = attribute, .set = set});
    return &mesh->streams.at[index];
}

void sb_mesh_pad_colors(sb_arena *arena, sb_mesh *mesh) {
    while (mesh->colors.count < mesh->vertices.count)
        SB_PUSH(arena, &mesh->colors, SB_WHITE);
}

void sb_mesh_pad(sb_arena *arena, sb_mesh *mesh) {
    if (mesh->colors.count)
        sb_mesh_pad_colors(arena, mesh);
    SB_EACH (sb_stream, stream, mesh->streams) {
        const sb_attribute_info *info = &sb_attributes[stream->attribute];
        while (stream->values.count < (size_t)mesh->vertices.count * info->width)
            memcpy(SB_EXTEND(arena, &stream->values, info->width), info->neutral, info->width * sizeof(float));
    }
}

static void append_stream(sb_arena *arena, sb_mesh *to, const sb_stream *from, const sb_affine *transform) {
    const sb_attribute_info *info = &sb_attributes[from->attribute];
    sb_stream *stream = sb_mesh_add_stream(arena, to, from->attribute, from->set);
    sb_mesh_pad(arena, to);
    float *values = SB_EXTEND(arena, &stream->values, from->values.count);
    for (uint32_t i = 0; i < from->values.count; i++)
        values[i] = from->values.at[i];
    for (float *v = values; info->is_direction && v < values + from->values.count; v += info->width)
        sb_vec3_store(v, sb_unit_or(sb_affine_vector(transform, sb_vec3_load(v)), (sb_vec3){0}));
}

void sb_mesh_append(sb_arena *arena, sb_mesh *to, const sb_mesh *from, const sb_affine *transform) {
    if (from->colors.count)
        sb_mesh_pad_colors(arena, to);
    SB_EACH (const sb_rgba, color, from->colors)
        SB_PUSH(arena, &to->colors, *color);
    SB_EACH (const sb_stream, stream, from->streams)
        append_stream(arena, to, stream, transform);
    SB_EACH (const sb_part, part, from->parts) {
        sb_part moved = *part;
        moved.first_index = to->indices.count;
        SB_PUSH(arena, &to->parts, moved);
        for (uint32_t i = 0; i < part->index_count; i++)
            SB_PUSH(arena, &to->indices, to->vertices.count + from->indices.at[part->first_index + i]);
    }
    SB_EACH (const sb_vertex, vertex, from->vertices) {
        sb_vertex moved = *vertex;
        sb_vec3_store(moved.position, sb_affine_point(transform, sb_vec3_load(vertex->position)));
        sb_vec3_store(moved.normal, sb_affine_normal(transform, sb_vec3_load(vertex->normal)));
        SB_PUSH(arena, &to->vertices, moved);
    }
    sb_mesh_pad(arena, to);
}
