// The .blend reader's shared state. The reader describes one Blender scene as a brick file's tree, and adds the meshes.
#pragma once

#include "base/color.h"
#include "formats/blend/sdna.h"
#include "formats/bricks/build.h"

// An object of the scene, or one instance's copy of a group's member.
typedef struct sb_blend_object {
    sb_sdna_record record;
    const char *name;
    uint32_t instance; // the object that instances its group, or SB_NONE
    uint32_t parent;   // in the description
    bool is_template;
    sb_indices children;
} sb_blend_object;

typedef struct sb_blend_library {
    sb_sdna_file *file; // NULL if it cannot be read
    sb_map names;       // from a name with its two-letter code to `items`
    sb_records items;
} sb_blend_library;

typedef struct sb_blend {
    sb_importer *importer;
    sb_arena *arena;
    sb_diags *diags;
    sb_sdna_file *file;
    sb_sdna_record scene;
    bool failed; // a limit was passed

    sb_map library_paths;
    SB_ARRAY(sb_blend_library) libraries;

    SB_ARRAY(sb_blend_object) objects;
    sb_map object_numbers; // by instance and record
    sb_map object_names;

    sb_brick_looks looks;
    sb_map meshes, mesh_names; // `meshes` maps a mesh and materials to `look_names`
    sb_names look_names;
    sb_map images;          // from a record to the scene's image index plus 1
    uint64_t cutting_steps; // the remaining budget for triangulating concave faces

    sb_map action_numbers, action_names; // the first by record, to `actions`
    SB_ARRAY(sb_xml) actions;
    sb_map material_actions; // by record: those with curves for a material's colour

    sb_map bricks; // by record, to `brick_list`
    SB_ARRAY(struct sb_blend_brick) brick_list;
    sb_map feeds; // by object and controller, to `feed_list`
    SB_ARRAY(sb_writer) feed_list;
} sb_blend;

// library.c
// The name of an object, a mesh and so on, without its two-letter code.
SB_NEVER_NULL const char *sb_blend_name(sb_sdna_record record);
// A name that a brick file can hold: not empty, and without slashes or control characters.
SB_NEVER_NULL char *sb_blend_plain_name(sb_blend *blend, const char *name);
// Returns the record if it is of that type. A record that is linked from another file is resolved there; if that fails,
// the result is a warning and the empty record.
sb_sdna_record sb_blend_resolve(sb_blend *blend, sb_sdna_record record, const char *type);
static inline sb_sdna_record sb_blend_follow(sb_blend *blend, sb_sdna_record record, const char *field,
                                             const char *type) {
    return sb_blend_resolve(blend, sb_record_part(record, field), type);
}
// Whether the record's file is older than a version such as 269, subversion 4.
bool sb_blend_is_before(sb_sdna_record record, uint32_t version, uint32_t subversion);
// The file that a path in the record's file means, or NULL.
const char *sb_blend_find_file(sb_blend *blend, sb_sdna_record record, const char *path);
sb_vec3 sb_blend_vector(sb_sdna_record record, const char *field);

// blend.c
// The object that a record refers to as seen from the object `from`, or SB_NONE. A member of the same group instance is
// preferred.
uint32_t sb_blend_object_for(const sb_blend *blend, uint32_t from, sb_sdna_record record);

// meshes.c
// The name of the look that shows a mesh with an object's materials; NULL if it has no faces.
const char *sb_blend_look(sb_blend *blend, sb_sdna_record object, sb_sdna_record mesh);

// materials.c
typedef struct sb_blend_surface {
    uint32_t material; // the scene's
    bool painted;      // it uses vertex colours
    double uv_scale[2], uv_offset[2];
} sb_blend_surface;
// `face` holds a face's own image and mode, and may be empty like `material`.
sb_blend_surface sb_blend_surface_of(sb_blend *blend, sb_sdna_record material, sb_sdna_record face, bool has_uvs,
                                     bool has_colors, bool white);
sb_sdna_record sb_blend_material_in(sb_blend *blend, sb_sdna_record object, sb_sdna_record mesh, uint32_t slot);
// Returns the object's only plain material if actions animate that material's colour. The material is then made white,
// and its colour moves to the object.
sb_sdna_record sb_blend_animated_material(sb_blend *blend, sb_sdna_record object, sb_sdna_record mesh);
// Whether any of the object's materials uses the object colour.
bool sb_blend_shows_color(sb_blend *blend, sb_sdna_record object, sb_sdna_record mesh);

// actions.c
// Describes an action if it is new, and returns its name; NULL for the empty record.
const char *sb_blend_action(sb_blend *blend, sb_sdna_record action);
// Whether an actuator of the object plays curves for a material's colour, which are described as the object's.
bool sb_blend_plays_material(sb_blend *blend, sb_sdna_record object);

// logic.c
// Names every brick, and inverts the links from sensors to controllers. Call it before sb_blend_describe_logic().
void sb_blend_survey_bricks(sb_blend *blend);
void sb_blend_describe_logic(sb_blend *blend, uint32_t object, sb_xml *element);

// kinds.c
// Both fill in an element's tag and the attributes of its kind.
void sb_blend_describe_sensor(sb_blend *blend, uint32_t object, sb_sdna_record sensor, sb_xml *element);
void sb_blend_describe_actuator(sb_blend *blend, uint32_t object, sb_sdna_record actuator, sb_xml *element);
