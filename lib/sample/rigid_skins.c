// A skin as rigid parts. They are cut in the first moment's pose, so they are exact then, and always where all of a
// face's vertices follow one joint.
#include "sample/rigid.h"

#include "builder/mesh.h"
#include "builder/meshopt.h"
#include "builder/vertices.h"
#include "play/showcase.h"
#include "runtime/deform.h"
#include "runtime/expanded.h"

enum { SHOW_RATE_HZ = 4, MOST_POSES = 64 }; // at which the error is measured

// A vertex of a rigid part.
typedef struct corner {
    uint32_t vertex, joint;
    sb_affine to_joint; // from the mesh's space
} corner;

typedef struct splitter {
    sb_builder *builder;
    sb_arena *scratch;
    sb_node node;
    sb_mesh mesh;
    sb_skin_streams skin;
    sb_affine *worlds, *transforms; // of each joint in the pose in hand; the second from the mesh's space
    SB_ARRAY(corner) corners;
} splitter;

static void take_pose(splitter *s, sb_instance *instance) {
    sb_placed_asset owner = sb_model_placed_asset(sb_instance_model(instance), 0);
    for (uint32_t j = 0; j < s->node.joints.count; j++) {
        s->worlds[j] = sb_instance_pose(instance, sb_node_id(&owner, s->node.joints.at[j].node))->world;
        s->transforms[j] = sb_affine_mul(&s->worlds[j], &s->node.joints.at[j].inverse_bind);
    }
}

// From the mesh's space to the world. A vertex that follows no joint goes with `otherwise`.
static sb_affine blend_at(const splitter *s, uint32_t vertex, uint32_t otherwise) {
    sb_influence influences[SB_MOST_INFLUENCES];
    uint32_t count = sb_vertex_influences(&s->skin, vertex, s->node.joints.count, influences);
    sb_affine blend = {0};
    for (uint32_t i = 0; i < count; i++)
        sb_affine_add_scaled(&blend, &s->transforms[influences[i].joint], influences[i].weight);
    return count ? blend : s->transforms[otherwise];
}

// The joint with the most weight over the corners of a face. `totals` is all zero between calls.
static uint32_t strongest_joint(const splitter *s, const uint32_t *vertices, uint32_t count, double *totals) {
    sb_influence all[3 * SB_MOST_INFLUENCES];
    uint32_t found = 0, best = 0;
    for (uint32_t i = 0; i < count; i++)
        found += sb_vertex_influences(&s->skin, vertices[i], s->node.joints.count, all + found);
    for (uint32_t i = 0; i < found; i++) {
        totals[all[i].joint] += all[i].weight;
        best = totals[all[i].joint] > totals[best] ? all[i].joint : best;
    }
    for (uint32_t i = 0; i < found; i++)
        totals[all[i].joint] = 0;
    return best;
}

// For each joint, the indices and parts of its faces.
static sb_mesh *sort_faces(const splitter *s) {
    sb_mesh *faces = SB_NEW(s->scratch, sb_mesh, s->node.joints.count);
    double *totals = SB_NEW(s->scratch, double, s->node.joints.count);
    SB_EACH (const sb_part, part, s->mesh.parts) {
        uint32_t size = 3 - (uint32_t)part->primitive;
        for (uint32_t i = 0; i < part->index_count; i += size) {
            const uint32_t *face = s->mesh.indices.at + part->first_index + i;
            sb_mesh *own = &faces[strongest_joint(s, face, size, totals)];
            memcpy(SB_EXTEND(s->scratch, &own->indices, size), face, size * sizeof *face);
            sb_mesh_close_part(s->scratch, own, part->primitive, part->material);
        }
    }
    return faces;
}

// Takes vertex `v` of a part, with its morph targets, into its joint's space.
static void move_vertex(sb_mesh *part, uint32_t v, const sb_affine *m) {
    sb_vertex_transform(&part->vertices.at[v], m);
    double stretch = fmax(sb_affine_stretch(m), 1e-30);
    SB_EACH (sb_stream, stream, part->streams) {
        if (stream->attribute != SB_ATTRIBUTE_MORPH_POSITION && stream->attribute != SB_ATTRIBUTE_MORPH_NORMAL)
            continue;
        float *offset = stream->values.at + 3 * (size_t)v;
        sb_vec3 moved = sb_affine_vector(m, sb_vec3_load(offset));
        moved = sb_scale(moved, stream->attribute == SB_ATTRIBUTE_MORPH_NORMAL ? 1 / stretch : 1);
        sb_vec3_store(offset, sb_length(moved) < 1e30 ? moved : (sb_vec3){0});
    }
}

static void drop_skin_streams(sb_mesh *mesh) {
    uint32_t kept = 0;
    SB_EACH (const sb_stream, stream, mesh->streams)
        if (stream->attribute != SB_ATTRIBUTE_JOINTS && stream->attribute != SB_ATTRIBUTE_WEIGHTS &&
            stream->attribute != SB_ATTRIBUTE_TANGENT)
            mesh->streams.at[kept++] = *stream;
    mesh->streams.count = kept;
}

static sb_mesh cut_part(splitter *s, const sb_mesh *faces, uint32_t joint, bool reversed) {
    sb_mesh part = sb_mesh_gather(s->scratch, &s->mesh, faces->indices.at, faces->indices.count);
    drop_skin_streams(&part);
    sb_affine to_joint;
    bool invertible = sb_affine_invert(&s->worlds[joint], &to_joint);
    for (uint32_t v = 0; v < part.vertices.count; v++) {
        sb_affine blend = blend_at(s, faces->indices.at[v], joint);
        sb_affine m = invertible ? sb_affine_mul(&to_joint, &blend) : s->node.joints.at[joint].inverse_bind;
        SB_PUSH(s->scratch, &s->corners, (corner){.vertex = faces->indices.at[v], .joint = joint, .to_joint = m});
        move_vertex(&part, v, &m);
        SB_PUSH(s->scratch, &part.indices, v);
    }
    part.parts = faces->parts;
    if (reversed)
        sb_mesh_reverse(&part);
    return sb_mesh_weld(s->builder->arena, &part, NULL);
}

static bool goes_with_the_mesh(sb_channel channel) {
    return channel == SB_CHANNEL_VISIBLE || channel == SB_CHANNEL_MORPH ||
           sb_channels[channel].kind == SB_AFFECTS_MATERIAL;
}

static void add_part(splitter *s, uint32_t node, uint32_t joint, sb_mesh mesh) {
    sb_builder *b = s->builder;
    uint32_t parent = s->node.joints.at[joint].node;
    mesh.name = sb_sprintf(b->arena, "%s_%s", s->node.name, b->asset.nodes.at[parent].name);
    uint32_t index = sb_add_node(b, mesh.name, parent);
    sb_node *part = &b->asset.nodes.at[index];
    part->mesh = SB_PUSH(b->arena, &b->scene->meshes, mesh);
    part->hidden = s->node.hidden;
    part->near_m = s->node.near_m;
    part->far_m = s->node.far_m;
    sb_copy_drivers(b, node, index, goes_with_the_mesh);
}

// The furthest that a corner gets from where the skin has it, while the model goes through the show.
static double measure(splitter *s, const sb_model *model, uint32_t node) {
    sb_vertex *morphed = SB_NEW(s->scratch, sb_vertex, s->mesh.vertices.count);
    sb_placed_asset owner = sb_model_placed_asset(model, 0);
    sb_drive show = sb_showcase(s->scratch, model, SHOW_RATE_HZ);
    sb_run run =
        sb_run_start(s->scratch, model, &(sb_play){.drive = &show, .rate_hz = SHOW_RATE_HZ, .settled = true}, NULL);
    double error_m = 0;
    for (int pose = 1; pose <= MOST_POSES && sb_run_until(&run, sb_drive_length(&show) * pose / MOST_POSES); pose++) {
        take_pose(s, run.instance);
        sb_instance_morph(run.instance, sb_node_id(&owner, node), morphed);
        SB_EACH (const corner, c, s->corners) {
            sb_affine blend = blend_at(s, c->vertex, c->joint);
            sb_vec3 point = sb_vec3_load(morphed[c->vertex].position);
            sb_vec3 rigid = sb_affine_point(&s->worlds[c->joint], sb_affine_point(&c->to_joint, point));
            error_m = fmax(error_m, sb_length(sb_sub(sb_affine_point(&blend, point), rigid)));
        }
    }
    return error_m;
}

double sb_split_skin(sb_builder *builder, const sb_model *model, uint32_t node) {
    splitter s = {.builder = builder, .scratch = sb_arena_child(builder->arena), .node = builder->asset.nodes.at[node]};
    s.mesh = builder->scene->meshes.at[s.node.mesh];
    s.skin = sb_skin_streams_of(&s.mesh);
    s.worlds = SB_NEW(s.scratch, sb_affine, s.node.joints.count);
    s.transforms = SB_NEW(s.scratch, sb_affine, s.node.joints.count);
    sb_run run = sb_run_start(s.scratch, model, &(sb_play){.settled = true}, NULL);
    sb_run_step(&run);
    take_pose(&s, run.instance);
    sb_placed_asset owner = sb_model_placed_asset(model, 0);
    bool mirrored = sb_instance_pose(run.instance, sb_node_id(&owner, node))->reversed;

    const sb_mesh *faces = sort_faces(&s);
    for (uint32_t j = 0; j < s.node.joints.count; j++)
        if (faces[j].indices.count)
            add_part(&s, node, j, cut_part(&s, &faces[j], j, mirrored != (sb_affine_determinant(&s.worlds[j]) < 0)));
    builder->asset.nodes.at[node].mesh = SB_NONE;
    double error_m = measure(&s, model, node);
    sb_arena_free(s.scratch);
    return error_m;
}
