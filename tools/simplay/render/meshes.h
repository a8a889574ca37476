// A model's meshes on the GPU: all in one buffer of vertices and one of indices.
#pragma once

#include "gl.h"
#include "simbake/base/geometry.h"
#include "simbake/base/map.h"
#include "simbake/runtime.h"

// The attributes of scene.glsl.
enum { AT_POSITION, AT_NORMAL, AT_UV, AT_COLOR, AT_INSTANCE, AT_SECOND_UV = 9 };

// Consecutive coplanar triangles: the unit in which blended geometry is sorted.
typedef struct face {
    uint32_t first_index, index_count; // within the mesh
    float corner[3], normal[3];
} face;
typedef SB_ARRAY(face) faces;

typedef struct gpu_mesh {
    uint32_t first_vertex, first_index; // in the common buffers
    sb_vec3 centre, half_size;
    faces *part_faces; // for each part; empty until they are asked for
} gpu_mesh;

typedef struct meshes {
    sb_arena *arena;
    const opengl *gl;
    SB_ARRAY(sb_mesh) list; // the scene's, and then a copy for each node that deforms its mesh
    gpu_mesh *at;           // for each of those
    sb_map deformed;        // from such a node to its copy
    GLuint vertex_array, vertices, indices, edges;
} meshes;

meshes meshes_upload(sb_arena *arena, const opengl *gl, const sb_model *model);

// If the draw's node deforms its mesh, brings that node's copy up to date, and makes it the draw's mesh.
void meshes_deform(meshes *all, sb_instance *instance, sb_draw *draw);

// With `edges`, the indices are those of each triangle's three lines, at twice the triangle's offset.
void meshes_bind(meshes *all, bool edges);

const faces *meshes_faces(meshes *all, uint32_t mesh, uint32_t part);
