// What the renderer keeps of a model's meshes. It prepares each when it first comes into view.
#pragma once

#include "gl.h"
#include "simbake/base/geometry.h"
#include "simbake/runtime.h"

// As scene.glsl takes it.
typedef struct gpu_vertex {
    sb_vertex vertex;
    sb_rgba color;
    float second_uv[2];
    float record; // added to the number of the call's first record
} gpu_vertex;

// Consecutive coplanar triangles: the unit in which blended geometry is sorted.
typedef struct face {
    uint32_t first_index, index_count;
    float corner[3], normal[3];
    bool flat; // otherwise it is a run of several faces, and the plane is that of the first
    sb_box box;
} face;
typedef SB_ARRAY(face) faces;

// A Bloom filter of planes: two parts that have faces in one plane have a bit in common.
typedef struct plane_set {
    uint64_t bits[8];
} plane_set;

typedef struct prepared_part {
    sb_box box;
    plane_set planes;
    uint32_t first_of_material; // the mesh's first part with the same one
    faces faces;                // empty until they are asked for
} prepared_part;

typedef struct prepared_mesh {
    sb_arena *arena;
    sb_mesh mesh;
    const float *second_uvs; // or NULL
    sb_box box;
    prepared_part *parts;
    bool deformed;       // it holds for one pass only
    GLuint vertex_array; // 0 until it is drawn from the GPU's memory
    uint32_t uses, pass; // by how many nodes in view, in the latest pass that met it
} prepared_mesh;

typedef struct meshes {
    sb_arena *arena;
    const sb_model *model;
    prepared_mesh **at; // for each of the model's, or NULL
} meshes;

meshes meshes_new(sb_arena *arena, const sb_model *model);
// The mesh of a draw. One that its node deforms is made anew, in `scratch`.
prepared_mesh *meshes_get(meshes *all, sb_arena *scratch, sb_instance *instance, const sb_draw *draw);
void meshes_forget(meshes *all, uint32_t index);

const faces *mesh_faces(prepared_mesh *prepared, uint32_t part);

static inline gpu_vertex mesh_vertex(const prepared_mesh *prepared, size_t index, uint32_t record) {
    const sb_mesh *mesh = &prepared->mesh;
    const float *second_uv = prepared->second_uvs ? prepared->second_uvs + 2 * index : mesh->vertices.at[index].uv;
    return (gpu_vertex){.vertex = mesh->vertices.at[index],
                        .color = mesh->colors.count ? mesh->colors.at[index] : (sb_rgba){255, 255, 255, 255},
                        .second_uv = {second_uv[0], second_uv[1]},
                        .record = (float)record};
}

// Binds a new vertex array, which reads gpu_vertex from a new buffer.
GLuint vertex_array_new(sb_arena *arena, const opengl *gl, GLuint *buffer);
// Binds the mesh's vertices and indices, which it uploads the first time.
void mesh_bind(prepared_mesh *prepared, const opengl *gl);
