// The parts of the glTF writer. It works in this order:
//
//     record     the runtime plays the model, and says what changes    sample/clips.h
//     nodes      a chain for each node, which asks for mesh instances  write_nodes.c, write_extras.c
//     batches    if wanted, instances in place of repeating nodes      write_instances.c
//     meshes     each of those, which asks for material instances      write_meshes.c
//     images     converted on other cores, during all of the above     write_images.c
//     materials  each material instance, with its images               write_materials.c, write_textures.c
//     clips      animations of those nodes and materials               write_clips.c
//     graph      if wanted, the behaviour itself                       graph/program.h
#pragma once

#include "formats/format.h"
#include "formats/gltf/document.h"
#include "sample/tracks.h"

// A mesh as some node draws it. This struct and the next are keys of maps, so they have no padding.
typedef struct gltf_mesh_instance {
    uint32_t mesh;
    uint32_t placed;  // the first placed asset with the same material overrides
    uint32_t track;   // the look that animates its materials, or SB_NONE
    uint32_t skinned; // 1 if its node has joints
    sb_look look;
} gltf_mesh_instance;

// A material as some mesh instance uses it.
typedef struct gltf_material_instance {
    uint32_t material;
    uint32_t track;
    uint16_t uv_sets;      // how many sets of texture coordinates it uses, of those that the mesh has
    uint16_t night;        // 1 for the variant with the night image
    uint32_t vertex_alpha; // 1 if the vertices' colours are not all opaque
    sb_look look;
} gltf_material_instance;

// Where a track's keys go.
typedef struct gltf_target {
    uint32_t node;        // for a frame track, the first of consecutive nodes; SB_NONE if the keys are not used
    uint32_t parent;      // of that node, for a facing
    sb_vec3 scale;        // of that node while it is shown
    sb_indices materials; // for a look
} gltf_target;

// The first and last of the nodes that stand for one of the model's.
typedef struct gltf_chain {
    uint32_t head, tail;
} gltf_chain;

// A placed asset is described in `extras` only if it is the first of its kind: of its asset with its overrides.
typedef struct gltf_placed {
    uint32_t overridden_like; // the first placed asset with the same material overrides
    uint32_t kind;            // the first copy that also has the same asset
    bool placed;              // its parent is described in extras, so its placement is too
    bool described;
} gltf_placed;

// The uses of one mesh that stand near each other, and never move against a node that is written.
typedef struct gltf_batch {
    const char *name;
    uint32_t owner;  // the placed asset that has that node
    uint32_t anchor; // the node's id, or SB_NONE for the owner's root
    gltf_mesh_instance mesh;
    SB_ARRAY(sb_affine) transforms;
} gltf_batch;

typedef struct gltf_writer {
    sb_exporter *exporter;
    sb_arena *arena;
    const sb_scene *scene;
    const sb_model *model;
    const sb_recording *recording;
    sb_play run; // what the first clip records
    double run_s;
    bool shows_off;          // its drive is the show
    const char **clip_names; // for each clip
    bool pointers;           // use KHR_animation_pointer, and with it KHR_node_visibility
    bool has_graph;          // all that can change is made ready for it, whether a clip changes it or not
    bool shows_hidden;       // no part is ever hidden, so that an editor can get at each
    bool separate;           // a .gltf, with files beside it
    const char *stem;        // of those files' names

    gltf_document *document;
    uint32_t root; // the node of the model's own asset

    gltf_placed *placed;       // by id
    gltf_chain *chains;        // by node id
    gltf_target *targets;      // for each track
    struct gltf_image *images; // two for each image of the scene; the second is the additive one
    bool *batched_nodes;       // by node id: it is not written, and its mesh is in a batch
    bool *batched_assets;      // by the scene's index: the same for its placements
    SB_ARRAY(gltf_batch) batches;
    SB_ARRAY(gltf_mesh_instance) meshes;
    SB_ARRAY(gltf_material_instance) materials;
    sb_map known_meshes, known_materials, known_textures, known_samplers;
    sb_map known_variants;
} gltf_writer;

bool sb_gltf_write(sb_exporter *exporter);

// ---- write.c

// Writes `extras` with JSON text of ours in it, unless that is NULL.
void sb_gltf_extras(sb_json *json, const char *text);

// ---- The stages

void sb_gltf_write_nodes(gltf_writer *w);
void sb_gltf_write_meshes(gltf_writer *w);
void sb_gltf_write_materials(gltf_writer *w);
void sb_gltf_write_clips(gltf_writer *w);
void sb_gltf_write_graph(gltf_writer *w);
void sb_gltf_report_losses(const gltf_writer *w);

// Adds an animation with the first clip's keys for the marked tracks. Returns its index, or SB_NONE if it has none.
uint32_t sb_gltf_write_replay(gltf_writer *w, const bool *tracks);

// Each returns the index that the mesh or material will have.
uint32_t sb_gltf_mesh_index(gltf_writer *w, gltf_mesh_instance shown);
uint32_t sb_gltf_material_index(gltf_writer *w, gltf_material_instance instance);

// The translation, rotation or scale of a motion's link at one of the track's values. Returns how many numbers it
// has.
uint32_t sb_gltf_link_value(const sb_node_track *track, const double *value, double out[4]);

// What a material instance holds at some look.
typedef struct gltf_factors {
    double color[4], emissive[3], offset[2];
} gltf_factors;
gltf_factors sb_gltf_factors(const gltf_writer *w, const gltf_material_instance *instance, const double *look);

// Where the document holds those factors of a material instance. Valid once the materials are written.
typedef enum gltf_factor { GLTF_COLOR_FACTOR, GLTF_EMISSIVE_FACTOR, GLTF_OFFSET_FACTOR } gltf_factor;
typedef struct gltf_factor_pointer {
    gltf_factor factor;
    const char *pointer;
} gltf_factor_pointer;
typedef SB_ARRAY(gltf_factor_pointer) gltf_factor_pointers;
gltf_factor_pointers sb_gltf_factor_pointers(const gltf_writer *w, sb_arena *arena, uint32_t index);

static inline bool sb_gltf_takes_no_light(const sb_material *material) {
    return material->unlit || material->alpha_mode == SB_ALPHA_ADD;
}

typedef struct gltf_shading {
    bool unlit, emissive; // never both
    bool shifted;         // set 0 of the texture coordinates has an offset
} gltf_shading;
// Valid once the materials are written.
gltf_shading sb_gltf_shading(const gltf_writer *w, const gltf_material_instance *instance);

// ---- write_instances.c

// Fills in the writer's batches, of which there are none unless instancing is on. It needs `placed`.
void sb_gltf_find_batches(gltf_writer *w);
// Writes the extension into the node that is open, whose translation is that of the first instance.
void sb_gltf_put_instances(gltf_writer *w, sb_json *json, const gltf_batch *batch);

// ---- write_skins.c

// The accessors that deform one primitive.
typedef struct gltf_deformation {
    uint32_t joints[SB_MOST_JOINT_SETS], weights[SB_MOST_JOINT_SETS];
    uint32_t sets;
    sb_indices target_positions, target_normals; // the second may be SB_NONE
} gltf_deformation;

uint32_t sb_gltf_target_count(const sb_mesh *mesh);
// Writes them for those of a mesh's vertices that are `used`. Returns NULL, which the next two take, if it has none.
const gltf_deformation *sb_gltf_put_deformation(gltf_writer *w, const sb_mesh *mesh, sb_indices used);
// Into a primitive's attributes, and into the primitive.
void sb_gltf_name_influences(gltf_writer *w, sb_json *json, const gltf_deformation *deformation);
void sb_gltf_name_targets(sb_json *json, const gltf_deformation *deformation);

// The weights of the `count` morph targets of one of the model's nodes, at rest.
double *sb_gltf_rest_weights(const gltf_writer *w, sb_arena *arena, uint32_t node, uint32_t count);
// glTF keys all of a node's weights together. This joins `count` neighbouring tracks into keys for all `width` targets.
sb_keys sb_gltf_weight_keys(const gltf_writer *w, sb_arena *arena, const sb_track_keys *first, uint32_t count,
                            uint32_t width);

// ---- write_textures.c

// The texture that the document's material has in a slot; its image is SB_NONE if it has none. The base slot of a night
// instance has the night image, and the emissive slot has the base's unless emission adds.
sb_texture sb_gltf_instance_texture(const gltf_writer *w, const gltf_material_instance *instance, sb_slot slot);
// Lists the images that any of the scene's materials could need.
void sb_gltf_list_images(gltf_writer *w);
// Writes the images of every material instance.
void sb_gltf_prepare_textures(gltf_writer *w);
// The document's image for a slot. Returns NULL if there is none, or it cannot be decoded.
const struct gltf_image *sb_gltf_instance_image(const gltf_writer *w, const gltf_material_instance *instance,
                                                sb_slot slot);
// Writes the reference to a slot's texture, if it has one, into the object that is open.
void sb_gltf_put_texture(gltf_writer *w, sb_json *json, const gltf_material_instance *instance, sb_slot slot);

// ---- write_images.c

// One of the scene's images, as it is or made fit for additive blending.
typedef struct gltf_image {
    bool listed;    // some material of the scene has it, and so it is converted
    bool wanted;    // it is listed, and one of those materials is written
    bool exact;     // it is a map of numbers, which must not be made small
    uint32_t index; // in the document; SB_NONE if it cannot be decoded
    sb_alpha_mode alpha;
    bool is_webp;
    const struct gltf_conversion *conversion;
} gltf_image;

// Converts those of the writer's images that are listed, into `arena`. It changes nothing but them.
void sb_gltf_convert_images(const gltf_writer *w, sb_arena *arena);
// Puts those that are wanted into the document.
void sb_gltf_write_images(gltf_writer *w);

// ---- write_extras.c: text for sb_gltf_extras()

const char *sb_gltf_asset_extras(gltf_writer *w, const sb_placed_asset *placed);
// The glTF node at the head of the chain that stands for one of the model's nodes.
typedef struct gltf_head {
    const char *name;
    bool keep_rest; // its own transform is not all of the rest transform, or an editor may lose it
    bool switched;  // its scale is used to hide it
} gltf_head;
const char *sb_gltf_node_extras(gltf_writer *w, const sb_placed_node *at, gltf_head head);
// Of a link that is keyed by a motion or a facing; and of one that only has the flag `kind`.
const char *sb_gltf_link_extras(gltf_writer *w, const sb_node_track *track);
// Of a batch's node, which is its owner's `number`th.
const char *sb_gltf_batch_extras(gltf_writer *w, const gltf_batch *batch, uint32_t number);
// Of a root node that holds a skinned mesh for the node of this name.
const char *sb_gltf_skin_extras(gltf_writer *w, const char *holder);
#define GLTF_LINK_EXTRAS(kind) "{\"v\":1,\"link\":true,\"" kind "\":true}"
const char *sb_gltf_material_extras(gltf_writer *w, const gltf_material_instance *instance);
const char *sb_gltf_clip_extras(gltf_writer *w, uint32_t clip);
