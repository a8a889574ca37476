// Polygons as OpenBVE's object files hold them, CSV, B3D and DirectX alike, and the mesh that it draws for them.
// Space here is left-handed, and a face's front is the side from which its corners run clockwise.
#pragma once

#include "formats/import.h"

typedef struct sb_bve_point {
    sb_vec3 position;
    float uv[2];
} sb_bve_point;

// A normal, which need not be of unit length.
typedef struct sb_bve_normal {
    float xyz[3];
} sb_bve_normal;

typedef struct sb_bve_corner {
    uint32_t point;
    uint32_t normal; // SB_NONE, or one that is zero, stands for the face's own
} sb_bve_corner;

// A triangle fan from its first corner. A face with fewer than three corners is not drawn.
typedef struct sb_bve_face {
    uint32_t first_corner, corner_count;
    uint32_t material; // the scene's
} sb_bve_face;

typedef struct sb_bve_polygons {
    SB_ARRAY(sb_bve_point) points;
    SB_ARRAY(sb_rgba) colors; // for the first points; any others are white
    SB_ARRAY(sb_bve_normal) normals;
    SB_ARRAY(sb_bve_corner) corners;
    SB_ARRAY(sb_bve_face) faces;
} sb_bve_polygons;

// Converts between OpenBVE's left-handed space and the scene's, in either direction.
static inline sb_vec3 sb_bve_flip(sb_vec3 v) {
    return (sb_vec3){0 - v.x, v.y, v.z}; // a plain minus would make negative zeros
}

static inline uint32_t sb_bve_add_normal(sb_arena *arena, sb_bve_polygons *polygons, sb_vec3 normal) {
    return SB_PUSH(arena, &polygons->normals, (sb_bve_normal){{(float)normal.x, (float)normal.y, (float)normal.z}});
}

// Stops `material` clamping each axis on which a texture coordinate of `face` lies outside the image.
void sb_bve_widen_wrap(const sb_bve_polygons *polygons, const sb_bve_face *face, sb_material *material);

// The image file that `name` means at `where`; or NULL, after a warning.
const char *sb_bve_find_texture(sb_importer *importer, sb_str name, sb_location where);

// Adds the material, named after its image.
uint32_t sb_bve_add_material(sb_importer *importer, sb_material material);

// Adds a mesh of the faces, in their order, with a part for each run of one material. Returns SB_NONE if no face is
// drawn. `path` is for warnings.
uint32_t sb_bve_add_mesh(sb_importer *importer, const sb_bve_polygons *polygons, const char *name, const char *path);

// What an object's asset, node and mesh are called.
SB_NEVER_NULL const char *sb_bve_object_name(sb_arena *arena, const char *path);

// Adds an asset of one node that shows all the polygons.
uint32_t sb_bve_add_object(sb_importer *importer, const sb_bve_polygons *polygons, const char *path);
// The first four points of such an asset, in its file's order and space, which is what a route stretches it by.
// Returns NULL if it has fewer, or is of another kind.
const sb_vec3 *sb_bve_first_points(sb_importer *importer, uint32_t asset);
