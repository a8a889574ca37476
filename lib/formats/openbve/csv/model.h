// An object while its commands run: a sequence of mesh builders.
//
// A transform or colour command acts on everything before it. Applying each at once would take quadratic time, so each
// is only recorded as an edit, and one backward pass over the edits finishes every point and face.
#pragma once

#include "formats/openbve/common/polygons.h"

typedef struct sb_csv_texture {
    const char *path; // NULL for none
    sb_location where;
} sb_csv_texture;

typedef struct sb_csv_paint {
    sb_rgba color, emissive;
} sb_csv_paint;

typedef struct sb_csv_builder {
    uint32_t first_point, first_face, first_edit;
    sb_material material; // the properties of the whole builder, except its images
    sb_csv_paint paint;   // for the faces that are added next
    sb_csv_texture day, night;
    sb_image key; // only `keyed` and `key` are used
    bool wrap_given;
} sb_csv_builder;

typedef struct sb_csv_transform {
    sb_affine points, normals;
    bool reverses; // it reverses the winding of faces
} sb_csv_transform;

typedef enum sb_csv_edit_kind { SB_CSV_TRANSFORM, SB_CSV_COLOR, SB_CSV_EMISSIVE } sb_csv_edit_kind;

typedef struct sb_csv_edit {
    sb_csv_edit_kind kind;
    bool all;                         // it applies to earlier builders too
    uint32_t point_count, face_count; // the counts when the edit was made
    uint32_t transform;
    sb_rgba color;
} sb_csv_edit;

typedef struct sb_csv_look {
    sb_csv_paint paint;
    bool two_sided;
    bool generated; // OpenBVE has cut it into triangles already, so reversal keeps its diagonals
} sb_csv_look;

typedef struct sb_csv_model {
    sb_arena *arena;
    sb_bve_polygons polygons;
    SB_ARRAY(sb_csv_look) looks;     // by face
    SB_ARRAY(sb_bve_corner) written; // by point: the corner that a face gets, with the normal as the file gave it
    SB_ARRAY(sb_csv_builder) builders;
    SB_ARRAY(sb_csv_edit) edits;
    SB_ARRAY(sb_csv_transform) transforms;
} sb_csv_model;

// Everything below acts on the latest builder, so one must have been begun.
void sb_csv_begin_builder(sb_csv_model *model);
void sb_csv_add_vertex(sb_csv_model *model, sb_vec3 position, sb_vec3 normal);
// Makes a face of the last `corner_count` corners of the polygons.
void sb_csv_add_face(sb_csv_model *model, uint32_t corner_count, bool two_sided);
void sb_csv_add_cube(sb_csv_model *model, sb_vec3 half);
// A radius below zero leaves its end open.
void sb_csv_add_cylinder(sb_csv_model *model, uint32_t sides, double top_radius, double bottom_radius, double height);

void sb_csv_transform_so_far(sb_csv_model *model, const sb_csv_transform *transform, bool all);
void sb_csv_paint_so_far(sb_csv_model *model, sb_csv_edit_kind kind, sb_rgba color, bool all);

// Applies the edits, and gives each face its material.
void sb_csv_finish(sb_csv_model *model, sb_importer *importer);
