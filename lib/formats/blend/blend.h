// The .blend reader's shared state. The reader describes a game's scenes as a brick file's tree, and adds the meshes.
#pragma once

#include "base/color.h"
#include "formats/blend/mesh.h"
#include "formats/blend/sdna.h"
#include "formats/bricks/build.h"

// Of the points and corners that a file's modifiers, shape keys, skins and texts add to its meshes.
#define SB_LIMIT_BLEND_NUMBERS 100000000U

// Object.type
enum {
    SB_BLEND_MESH = 1,
    SB_BLEND_CURVE,
    SB_BLEND_SURFACE,
    SB_BLEND_TEXT,
    SB_BLEND_METABALL,
    SB_BLEND_LAMP = 10,
    SB_BLEND_CAMERA,
    SB_BLEND_ARMATURE = 25
};

typedef struct sb_blend_skin {
    uint32_t armature;
    sb_indices bones;  // the object of each joint; none if the mesh follows no armature
    sb_indices groups; // the joint of each vertex group, or SB_NONE
} sb_blend_skin;

// An object of a scene, one instance's copy of a group's member, or a bone of either.
typedef struct sb_blend_object {
    sb_sdna_record record;
    const char *name;
    uint32_t scene;
    uint32_t instance; // the object that instances its group, or SB_NONE
    uint32_t parent;   // in the description
    bool is_template;
    sb_indices children;
    sb_blend_skin skin;
    uint32_t bone_depth;    // from 1 for a bone; otherwise 0
    sb_sdna_record channel; // a bone's pose
} sb_blend_object;

typedef struct sb_blend_scene {
    sb_sdna_record record;
    uint32_t camera; // an object, or SB_NONE
    bool is_main;    // it can be more than an overlay or a background
    bool is_flat;    // it cannot, and its camera is orthographic
} sb_blend_scene;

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
    bool failed;        // a limit was passed
    bool manages_color; // in the first scene

    sb_map library_paths;
    SB_ARRAY(sb_blend_library) libraries;

    SB_ARRAY(sb_blend_scene) scenes; // the game starts in the first
    sb_map scene_numbers;            // by record
    SB_ARRAY(sb_blend_object) objects;
    sb_map object_numbers; // by scene, instance and record
    sb_map bones;          // by armature and name, to `objects`
    sb_map object_names;

    sb_brick_looks looks;
    sb_map meshes, mesh_names; // `meshes` maps a mesh and materials to `look_names`
    sb_names look_names;
    sb_map images;          // from a record to the scene's image index plus 1
    uint64_t cutting_steps; // the remaining budget for cutting up concave faces and letters
    uint64_t numbers;       // how much of SB_LIMIT_BLEND_NUMBERS is used
    sb_map font_numbers;    // by record
    SB_ARRAY(struct sb_font *) fonts;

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
// The same, but it also looks beside the file, and in a folder of this name there.
const char *sb_blend_find_nearby(sb_blend *blend, sb_sdna_record record, const char *path, const char *folder);
// The file that is packed into an image or a font, if any.
sb_bytes sb_blend_packed_bytes(sb_sdna_record record);
// Warns that something about an object or a mesh is lost. `what` follows its name.
void sb_blend_report(sb_blend *blend, sb_sdna_record record, const char *what);
sb_vec3 sb_blend_vector(sb_sdna_record record, const char *field);

// scenes.c
// Fills in `scenes` and `objects`. Returns false after saying why.
bool sb_blend_collect(sb_blend *blend, sb_sdna_record first);
// Adds an object under a name that is free, after that of its `owner` if it has one. Returns SB_NONE past the limit.
uint32_t sb_blend_add_object(sb_blend *blend, sb_blend_object object, uint32_t owner, const char *name);
// The group that an object is an instance of, or the empty record.
sb_sdna_record sb_blend_group_of(sb_blend *blend, sb_sdna_record object);
// The object that a record refers to as seen from the object `from`, or SB_NONE. A member of the same group instance is
// preferred.
uint32_t sb_blend_object_for(const sb_blend *blend, uint32_t from, sb_sdna_record record);

// objects.c
// Adds the element of an object, with all below it.
void sb_blend_describe_object(sb_blend *blend, uint32_t index, sb_xml *holder);

// transforms.c
sb_affine sb_blend_matrix(sb_sdna_record record, const char *field);
// `place` in the space of `frame`, unless that is singular.
sb_affine sb_blend_relative(const sb_affine *frame, const sb_affine *place);
void sb_blend_set_place(sb_blend *blend, sb_xml *element, const sb_affine *base, sb_vec3 position, sb_vec3 angles_rad,
                        sb_vec3 scale);
void sb_blend_describe_place(sb_blend *blend, const sb_blend_object *object, sb_xml *element);

// lighting.c
// With colour management a scene's colours are linear. Without, they went to the screen as they are.
bool sb_blend_manages_color(sb_sdna_record scene);
// A component of one of the file's colours, in sRGB.
double sb_blend_shade(const sb_blend *blend, double stored);
bool sb_blend_is_orthographic(sb_blend *blend, sb_sdna_record object);
void sb_blend_describe_camera(sb_blend *blend, sb_sdna_record object, sb_xml *element);
void sb_blend_describe_lamp(sb_blend *blend, sb_sdna_record object, sb_xml *holder);
void sb_blend_describe_world(sb_blend *blend, sb_sdna_record scene, sb_xml *holder);

// armatures.c
void sb_blend_add_bones(sb_blend *blend, uint32_t armature);
// The object of an armature's bone, or SB_NONE.
uint32_t sb_blend_bone(sb_blend *blend, uint32_t armature, const char *name);
// Fills in a mesh object's `skin`, once all bones are there.
void sb_blend_find_skin(sb_blend *blend, uint32_t index);
void sb_blend_describe_bone(sb_blend *blend, const sb_blend_object *bone, sb_xml *element);
void sb_blend_describe_skin(sb_blend *blend, const sb_blend_object *object, sb_xml *element);
// For each joint, itself or with `swaps_sides` the one on the other side of the body.
const uint32_t *sb_blend_joint_images(sb_blend *blend, const sb_blend_skin *skin, bool swaps_sides);

// meshes.c. Each returns the name of a look, or NULL if it would have no faces.
// A mesh with an object's materials and modifiers.
const char *sb_blend_look(sb_blend *blend, const sb_blend_object *object, sb_sdna_record source);
// A new look that is named after `source`. `shapes` name its morph targets, and may be NULL if it has none.
const char *sb_blend_add_look(sb_blend *blend, sb_sdna_record source, const sb_blend_mesh *mesh,
                              const sb_records *shapes);

// text.c
// Gives a text object its look. Its element must have its logic already.
void sb_blend_describe_text(sb_blend *blend, sb_sdna_record object, sb_xml *element);

// points.c
// The shape keys of a mesh that become morph targets.
sb_records sb_blend_shapes_of(sb_sdna_record mesh);
void sb_blend_describe_shapes(sb_blend *blend, sb_sdna_record mesh, sb_xml *element);
void sb_blend_read_points(sb_blend *blend, const sb_blend_object *object, sb_sdna_record source,
                          const sb_records *shapes, sb_blend_mesh *mesh);

// modifiers.c
// One axis of a Mirror, one level of a Subdivision, an Array or an Edge Split. This is part of a map's key, so it has
// no padding.
typedef struct sb_blend_modifier {
    enum { SB_BLEND_MIRROR, SB_BLEND_ARRAY, SB_BLEND_SUBDIVIDE, SB_BLEND_SPLIT } kind;
    bool flips[2], swaps_sides; // a mirror's
    bool smooth;                // a subdivision's
    sb_affine transform;        // the reflection, or the step from copy to copy
    sb_vec3 shift, sizes;       // an array also steps by this length, and by so many sizes of the mesh
    uint64_t count;             // of copies; 0 for as many as start within `length`
    double length;
    double tolerance; // for joining points; of an edge split, its angle
} sb_blend_modifier;
typedef SB_ARRAY(sb_blend_modifier) sb_blend_modifiers;
bool sb_blend_modifier_is_on(sb_sdna_record modifier);
// Warns of those that cannot be applied.
sb_blend_modifiers sb_blend_modifiers_of(sb_blend *blend, sb_sdna_record object);
void sb_blend_modify(sb_blend *blend, sb_sdna_record object, const sb_blend_modifiers *steps, const sb_blend_skin *skin,
                     sb_blend_mesh *mesh);
// Counts numbers against SB_LIMIT_BLEND_NUMBERS. If they do not fit, it warns that the object is left without `what`.
bool sb_blend_afford(sb_blend *blend, sb_sdna_record object, uint64_t numbers, const char *what);

// materials.c
typedef struct sb_blend_surface {
    uint32_t material; // the scene's
    bool painted;      // it uses vertex colours
    bool generated;    // its texture coordinates follow from the positions
    double uv_scale[2], uv_offset[2];
} sb_blend_surface;
// This is part of a map's key, so it has no padding.
typedef struct sb_blend_style {
    bool has_uvs, has_colors;
    bool white, unlit; // whatever the material says
} sb_blend_style;
// `face` holds a face's own image and mode, and may be empty like `material`.
sb_blend_surface sb_blend_surface_of(sb_blend *blend, sb_sdna_record material, sb_sdna_record face,
                                     sb_blend_style style);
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
