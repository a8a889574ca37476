#include "scene/streams.h"

#include "base/arena.h"

const sb_attribute_info sb_attributes[SB_ATTRIBUTE_COUNT] = {
    [SB_ATTRIBUTE_UV] = {.width = 2},
    [SB_ATTRIBUTE_TANGENT] = {.width = 4, .is_direction = true},
    [SB_ATTRIBUTE_JOINTS] = {.width = 4, .deforms = true},
    [SB_ATTRIBUTE_WEIGHTS] = {.width = 4, .deforms = true},
    [SB_ATTRIBUTE_MORPH_POSITION] = {.width = 3, .deforms = true},
    [SB_ATTRIBUTE_MORPH_NORMAL] = {.width = 3, .deforms = true},
};

const sb_stream *sb_mesh_stream(const sb_mesh *mesh, sb_attribute attribute, uint32_t set) {
    SB_EACH (const sb_stream, stream, mesh->streams)
        if (stream->attribute == attribute && stream->set == set)
            return stream;
    return NULL;
}

bool sb_mesh_vertex_array(const sb_mesh *mesh, uint32_t index, sb_vertex_array *array) {
    uint32_t first_stream = mesh->colors.count ? 2 : 1;
    if (index >= first_stream + mesh->streams.count)
        return false;
    if (index >= first_stream) {
        const sb_stream *stream = &mesh->streams.at[index - first_stream];
        *array = (sb_vertex_array){.at = (const uint8_t *)stream->values.at,
                                   .stride = sb_attributes[stream->attribute].width * sizeof(float)};
    } else if (index) {
        *array = (sb_vertex_array){.at = (const uint8_t *)mesh->colors.at, .stride = sizeof(sb_rgba)};
    } else {
        *array = (sb_vertex_array){.at = (const uint8_t *)mesh->vertices.at, .stride = sizeof(sb_vertex)};
    }
    return true;
}
