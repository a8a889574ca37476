// The parts of the glTF reader.
//
//     read.c            the container, the JSON and the buffers
//     read_accessors.c  typed views of those
//     read_nodes.c      the hierarchy, as assets and placements
//     read_behaviour.c  what our own writer left in `extras`
//     read_edits.c      what an editor has changed since
//     read_clips.c      animations, whose keys read_motion.c and read_material_clips.c turn into drivers
//     read_meshes.c, read_materials.c, read_textures.c, read_variants.c
//
// A fault in the container or a buffer refuses the file. Any other spoils only the part that has it.
#pragma once

#include "formats/format.h"
#include "formats/gltf/gltf.h"
#include "io/json_read.h"

// What keyframes can change: of a node, and from GLTF_OFFSET on, of a material.
typedef enum gltf_property {
    GLTF_TRANSLATION,
    GLTF_ROTATION,
    GLTF_SCALE,
    GLTF_VISIBLE,
    GLTF_WEIGHTS,
    GLTF_OFFSET,
    GLTF_COLOR,
    GLTF_EMISSIVE,
} gltf_property;

// An accessor that has been checked against its buffer, so that every element can be read.
typedef struct gltf_array {
    const uint8_t *data;
    size_t stride;
    uint32_t count, width;
    gltf_component component;
    bool normalized;
} gltf_array;

// One clip's keys for one property.
typedef struct gltf_track {
    uint32_t clip;
    gltf_property property;
    sb_interpolation interpolation;
    const gltf_array *times, *values;
} gltf_track;
typedef SB_ARRAY(gltf_track) gltf_tracks;

typedef struct gltf_clip {
    const char *name;
    double start_s;  // the time in the file at which it begins
    double length_s; // from there
} gltf_clip;

// A sampler's values for a link. Its driver says what they do, so they only tell an edit from a pose.
typedef struct gltf_link_keys {
    gltf_property property;
    const sb_datum *values;
} gltf_link_keys;

typedef struct gltf_node {
    const sb_datum *json;
    const sb_datum *extras; // the content of `extras.simbake`, or NULL
    const sb_datum *ours;   // the same; but in a copy that of the part it is a copy of, once that is looked up
    uint32_t parent;        // or SB_NONE
    sb_indices children;
    sb_indices held; // the skinned meshes that name it as their holder
    bool has_holder;
    bool in_scene;
    bool in_copy; // it lies in a copy of an asset that another node describes
    sb_vec3 translation, scale;
    sb_quat rotation;
    sb_affine local, world;
    gltf_tracks tracks;
    SB_ARRAY(gltf_link_keys) link_keys;

    uint32_t placement; // the nearest ancestor that stands for one, or SB_NONE
    uint64_t content;   // within a placement, a hash of all below the node: equal for two copies that are still alike
    uint32_t root;      // the nearest ancestor that our writer made as the root of a file, or SB_NONE
    uint32_t asset;     // the asset that it describes, once that is read
    bool reading;
} gltf_node;

// How a set of the scene's texture coordinates is made from a primitive's.
typedef struct gltf_mapping {
    uint32_t texcoord;
    bool shifted; // by drivers, to which the offset is left
    sb_affine transform;
} gltf_mapping;

typedef struct gltf_mappings {
    gltf_mapping at[SB_SLOT_COUNT];
    uint32_t count;
} gltf_mappings;

typedef struct gltf_material {
    bool read;
    sb_material material;
    gltf_mappings mappings;
    double emissive_strength; // as in the file
    const sb_datum *ours;
    gltf_tracks tracks;
    uint64_t last_use; // the reader's `mesh_uses` when those tracks last gave drivers
} gltf_material;

typedef struct gltf_reader {
    sb_importer *importer;
    sb_arena *arena; // freed when the file has been read
    sb_scene *scene;
    sb_diags *diags;
    const char *path;
    sb_location where;
    const sb_datum *document;
    bool failed; // an error has been reported

    sb_bytes *buffers;
    const gltf_array **arrays; // for each accessor, once it is checked
    SB_ARRAY(gltf_node) nodes;
    sb_indices tops, tree_order; // the latter has every node of the scene, after its parent
    bool numbers_parts;          // so that copies can be told from each other; release 0.1.0 did not
    sb_map parts, edited_copies; // a placement and a part's number to its node; a kind and a content to an asset
    SB_ARRAY(gltf_material) materials;
    bool materials_move;
    SB_ARRAY(gltf_clip) clips;
    sb_map images, meshes, kinds, varied_materials;
    sb_bytes *unpacked_views; // for each buffer view that is compressed, once it is decoded
    sb_indices places;        // scratch for read_meshes.c
    uint64_t mesh_uses;
    uint64_t elements, keys, ids, instances; // counted, since a small file can reuse its data without limit
} gltf_reader;

uint32_t sb_gltf_read(sb_importer *importer, const char *path);

// ---- read.c: the JSON. All of these accept NULL, and values of the wrong kind.

// The value at a path of keys such as "extensions/KHR_texture_transform/offset", or NULL.
const sb_datum *sb_gltf_at(const sb_datum *object, const char *path);
// A whole number that is not negative, or SB_NONE.
uint32_t sb_gltf_index(const sb_datum *value);
double sb_gltf_number(const sb_datum *value, double otherwise);
// Leaves `out` alone, and returns false, unless the value is an array of that many numbers.
bool sb_gltf_numbers(const sb_datum *value, double *out, size_t count);
// The object of one of the document's lists that `index` names. If there is none, warns unless `index` is NULL.
const sb_datum *sb_gltf_item(gltf_reader *r, const char *list, const sb_datum *index);
// The object's `name`, or else a generated one such as "node12".
SB_NEVER_NULL const char *sb_gltf_name(gltf_reader *r, const sb_datum *object, const char *kind, uint32_t index);
// What our writer left in an object's `extras`, or NULL.
const sb_datum *sb_gltf_ours(gltf_reader *r, const sb_datum *object);
// The bytes of a `data:` URI. Returns false if it is none, or is damaged.
bool sb_gltf_data_uri(gltf_reader *r, const char *uri, sb_bytes *bytes);
// The file that a relative URI names, or NULL.
const char *sb_gltf_find_uri(gltf_reader *r, const char *uri);

// ---- read_accessors.c

// Both warn, and return false or NULL, about what does not exist or does not fit its buffer.
bool sb_gltf_view_bytes(gltf_reader *r, const sb_datum *index, sb_bytes *bytes);
const gltf_array *sb_gltf_array(gltf_reader *r, const sb_datum *index);
// Fills in `array->width` numbers. Those that are not finite become 0.
void sb_gltf_element(const gltf_array *array, uint32_t index, double *out);
// Counts vertices and indices about to be made. Returns false, with an error, once there are too many.
bool sb_gltf_afford(gltf_reader *r, uint64_t elements);

// ---- The stages

// Fills in the accessors of the primitives that Draco has compressed. Returns false after saying why not.
bool sb_gltf_decode_draco(gltf_reader *r);
void sb_gltf_index_nodes(gltf_reader *r);
void sb_gltf_index_clips(gltf_reader *r);
// Returns the file's asset, or SB_NONE.
uint32_t sb_gltf_read_scene(gltf_reader *r);

// `index` is valid.
const gltf_material *sb_gltf_material(gltf_reader *r, uint32_t index);
// The scene's material for a primitive, with its variants, and the texture coordinates that they need.
uint32_t sb_gltf_primitive_material(gltf_reader *r, const sb_datum *primitive, gltf_mappings *mappings);
// Warns if the option `livery` names no variant.
void sb_gltf_check_livery(gltf_reader *r);

// `reference` is a material's reference to a texture, or NULL. The result has no `uv_set` yet.
sb_texture sb_gltf_texture(gltf_reader *r, const sb_datum *reference, sb_slot slot);
// An image with the colours of `base`, or white for SB_NONE, and the alpha or else the brightness of `mask`.
uint32_t sb_gltf_masked_image(gltf_reader *r, uint32_t base, uint32_t mask);
gltf_mapping sb_gltf_mapping(const sb_datum *reference, bool shifted);
bool sb_gltf_same_mapping(const gltf_mapping *a, const gltf_mapping *b);

// The scene's mesh for those primitives of a node whose material is `animated`; with SB_NONE, for those whose material
// has no tracks. Returns SB_NONE if there is nothing to draw.
uint32_t sb_gltf_mesh(gltf_reader *r, const gltf_node *node, uint32_t animated);
// The document's material that a primitive uses, if that has tracks; otherwise SB_NONE.
uint32_t sb_gltf_animated_material(gltf_reader *r, const sb_datum *primitive);

// Declares a clip and its input in an asset, unless it has them. Returns the input.
uint32_t sb_gltf_declare_clip(gltf_reader *r, sb_builder *builder, uint32_t index);
// Both add drivers to `target`. The first also sets its rest transform, if the tracks move it.
void sb_gltf_animate_node(gltf_reader *r, sb_builder *builder, const gltf_node *node, uint32_t target);
void sb_gltf_animate_material(gltf_reader *r, sb_builder *builder, uint32_t index, uint32_t target);
// Sets `color` to the brightest emissive factor of a material's tracks. Returns false if they have none.
bool sb_gltf_brightest(const gltf_tracks *tracks, double color[3]);

// ---- read_behaviour.c

// The sort key that restores an item's place in its asset's list, since Blender sorts the nodes that carry the items by
// name.
typedef struct gltf_rank {
    int64_t order;
    uint32_t index;
} gltf_rank;
typedef SB_ARRAY(gltf_rank) gltf_ranks;

// A mesh whose joints can be found only once all of its asset's nodes are read.
typedef struct gltf_skinned {
    const gltf_node *source;
    uint32_t holder; // the asset's node that has the mesh
} gltf_skinned;

// An asset being assembled. Items without a rank were not written by simbake, and go first.
typedef struct gltf_assembly {
    sb_builder builder;
    gltf_ranks drivers, views, placements;
    sb_map driver_orders; // the ranks seen so far, to detect a duplicated node
    uint32_t duplicates;
    sb_map nodes_read; // from the document's to the asset's, in a file that has skins
    SB_ARRAY(gltf_skinned) skinned;
    bool *id_taken;
    uint32_t id_count; // the nodes that machines refer to by index, which are created first
} gltf_assembly;

// `ours` may be NULL, and otherwise has an "asset".
gltf_assembly sb_gltf_begin_asset(gltf_reader *r, const char *name, const sb_datum *ours);
// Adds the node with what `node->ours` says of it.
uint32_t sb_gltf_add_node(gltf_reader *r, gltf_assembly *a, const gltf_node *node, const char *name, uint32_t parent);
// `ours` may be NULL, and otherwise has a "placement".
void sb_gltf_add_placement(gltf_reader *r, gltf_assembly *a, const sb_datum *ours, uint32_t node, uint32_t asset);
// Returns SB_NONE, with an error, if the extras are inconsistent.
uint32_t sb_gltf_finish_asset(gltf_reader *r, gltf_assembly *a);

// ---- read_skins.c

// A skin's joints as far as glTF can number them. The number after the last stands for the mesh's own node.
static inline uint32_t sb_gltf_joint_count(const sb_datum *skin) {
    return (uint32_t)SB_MIN(sb_datum_count(sb_datum_get(skin, "joints")), UINT16_MAX - 1);
}
// Gives `holder`, which has some of the node's primitives, the drivers of their morph targets, and notes their skin.
void sb_gltf_deform(gltf_reader *r, gltf_assembly *a, const gltf_node *node, uint32_t holder);
void sb_gltf_bind_skins(gltf_reader *r, gltf_assembly *a);

// ---- read_edits.c

// Whether an editor has changed a node's transform, which simbake wrote as `from`.
bool sb_gltf_was_moved(const gltf_node *node, const sb_affine *from);
// A part's rest transform: the exact one in its extras, if it has one and has not been moved.
sb_affine sb_gltf_rest(const gltf_reader *r, const gltf_node *node);
// Works an edit to a link into the part `owner`. Returns the node that takes the link's mesh and children.
uint32_t sb_gltf_follow_link(gltf_reader *r, gltf_assembly *a, const gltf_node *link, uint32_t owner);
// Fills in the nodes' `content`, once their tracks are known.
void sb_gltf_compare_copies(gltf_reader *r);
// Warns if the file is one of ours that an editor has saved without `extras`.
void sb_gltf_check_extras_survived(gltf_reader *r);
