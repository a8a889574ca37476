#include "scene/skin.h"

#include "base/arena.h"
#include "scene/streams.h"

bool sb_mesh_deforms(const sb_mesh *mesh) {
    SB_EACH (const sb_stream, stream, mesh->streams)
        if (sb_attributes[stream->attribute].deforms)
            return true;
    return false;
}

void sb_mesh_drop_deformation(sb_mesh *mesh) {
    uint32_t kept = 0;
    SB_EACH (const sb_stream, stream, mesh->streams)
        if (!sb_attributes[stream->attribute].deforms && stream->attribute != SB_ATTRIBUTE_TANGENT)
            mesh->streams.at[kept++] = *stream;
    mesh->streams.count = kept;
}

static void store_bounded(float out[3], sb_vec3 v) {
    sb_vec3_store(out, (sb_vec3){sb_clamp(v.x, -1e30, 1e30), sb_clamp(v.y, -1e30, 1e30), sb_clamp(v.z, -1e30, 1e30)});
}

static void add_offset(float v[3], const sb_stream *offsets, size_t vertex, double weight) {
    if (offsets)
        store_bounded(v, sb_add(sb_vec3_load(v), sb_scale(sb_vec3_load(offsets->values.at + 3 * vertex), weight)));
}

void sb_apply_morph(const sb_mesh *mesh, uint32_t target, double weight, sb_vertex *vertices) {
    const sb_stream *positions = sb_mesh_stream(mesh, SB_ATTRIBUTE_MORPH_POSITION, target);
    const sb_stream *normals = sb_mesh_stream(mesh, SB_ATTRIBUTE_MORPH_NORMAL, target);
    for (uint32_t v = 0; weight != 0 && v < mesh->vertices.count; v++) {
        add_offset(vertices[v].position, positions, v, weight);
        add_offset(vertices[v].normal, normals, v, weight);
    }
}

void sb_mend_normals(sb_vertex *vertices, uint32_t count) {
    for (sb_vertex *v = vertices; count--; v++)
        sb_vec3_store(v->normal, sb_unit_or(sb_vec3_load(v->normal), (sb_vec3){0, 1, 0}));
}

sb_skin_streams sb_skin_streams_of(const sb_mesh *mesh) {
    sb_skin_streams skin = {0};
    for (; skin.sets < SB_MOST_JOINT_SETS; skin.sets++) {
        const sb_stream *joints = sb_mesh_stream(mesh, SB_ATTRIBUTE_JOINTS, skin.sets);
        const sb_stream *weights = sb_mesh_stream(mesh, SB_ATTRIBUTE_WEIGHTS, skin.sets);
        if (!joints || !weights)
            break;
        skin.joints[skin.sets] = joints->values.at;
        skin.weights[skin.sets] = weights->values.at;
    }
    return skin;
}

uint32_t sb_vertex_influences(const sb_skin_streams *skin, uint32_t vertex, uint32_t joint_count,
                              sb_influence influences[SB_MOST_INFLUENCES]) {
    uint32_t count = 0;
    double total = 0;
    for (size_t i = 0; i < 4 * (size_t)skin->sets; i++) {
        size_t at = 4 * (size_t)vertex + i % 4;
        double joint = skin->joints[i / 4][at], weight = skin->weights[i / 4][at];
        if (weight > 0 && joint >= 0 && joint < joint_count) {
            influences[count++] = (sb_influence){.joint = (uint32_t)joint, .weight = weight};
            total += weight;
        }
    }
    for (uint32_t i = 0; i < count; i++)
        influences[i].weight /= total;
    return count;
}

void sb_vertex_transform(sb_vertex *vertex, const sb_affine *m) {
    store_bounded(vertex->position, sb_affine_point(m, sb_vec3_load(vertex->position)));
    sb_vec3_store(vertex->normal, sb_unit_or(sb_affine_normal(m, sb_vec3_load(vertex->normal)), (sb_vec3){0, 1, 0}));
}
