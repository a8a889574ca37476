// The playback library: open a package, load a model from it, make instances, step them, and draw.
//
//   package   a .sbpk file's bytes: named assets that share meshes and images
//   model     one asset, unpacked and checked in full; read-only
//   instance  all the changing state of one copy of a model, in memory that the caller owns
//
// Any number of threads may share a package or a model. An instance belongs to one thread at a time.
// No function that takes an instance allocates, reads a clock or fails.
#ifndef SIMBAKE_RUNTIME_H
#define SIMBAKE_RUNTIME_H

#include "simbake/base.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- Packages and models

typedef struct sb_package sb_package;
typedef struct sb_model sb_model;

// Checks the header and every checksum, and unpacks nothing but the list of assets. `bytes` must outlive the package.
// Returns NULL, with the reason in `diags`, if the package is cut short, damaged or too new. `name` is for messages.
sb_package *sb_package_open(const void *bytes, size_t size, const char *name, sb_diags *diags);
void sb_package_close(sb_package *package);

uint32_t sb_package_asset_count(const sb_package *package);
const char *sb_package_asset_name(const sb_package *package, uint32_t asset);
// Ignores letter case. Returns SB_NONE if there is no such asset.
uint32_t sb_package_find_asset(const sb_package *package, const char *name);

// Unpacks one asset with what it uses. The model does not need the package afterwards, and must outlive its instances.
// Returns NULL with the reason in `diags`.
sb_model *sb_model_load(const sb_package *package, uint32_t asset, sb_diags *diags);
void sb_model_free(sb_model *model);

// A model of `count` copies of `model`, each at its place: a line's signals, say. Stepping it is several times quicker
// than stepping as many instances. Its inputs reach every copy; those of one copy, like its nodes, are named as in
// `17/speed`, from 0. `model` must outlive it. Returns NULL with the reason in `diags`.
sb_model *sb_model_crowd(const sb_model *model, const sb_affine *places, uint32_t count, sb_diags *diags);

// ---- What a model is made of

typedef struct sb_vertex {
    float position[3];
    float normal[3]; // of unit length
    float uv[2];     // (0, 0) is the top left of the image
} sb_vertex;

typedef struct sb_rgba {
    uint8_t r, g, b, a; // sRGB, not premultiplied
} sb_rgba;

typedef enum sb_primitive { SB_TRIANGLES, SB_LINES, SB_POINTS } sb_primitive;

// A run of a mesh's indices with one material. Of coplanar opaque faces, those of the later mesh show; within a mesh
// those of the material that comes first, as in OpenBVE; and within a material the later. Other faces go over them, in
// order.
typedef struct sb_part {
    sb_primitive primitive;
    uint32_t material;
    uint32_t first_index, index_count;
} sb_part;

typedef enum sb_attribute {
    SB_ATTRIBUTE_UV,      // 2 floats: more texture coordinates. Sets count from 1, since set 0 is the vertex's own
    SB_ATTRIBUTE_TANGENT, // 4 floats, as in glTF: a unit vector and 1 or -1. All are 0 for a vertex that has none
    // A host that draws through sb_instance_deform() can pass over these four.
    SB_ATTRIBUTE_JOINTS,  // 4 floats: whole numbers that pick among the joints of the mesh's node. Sets count from 0
    SB_ATTRIBUTE_WEIGHTS, // 4 floats: how much the vertex follows each of those
    SB_ATTRIBUTE_MORPH_POSITION, // 3 floats: what the morph target `set` adds at a weight of 1
    SB_ATTRIBUTE_MORPH_NORMAL,
    SB_ATTRIBUTE_COUNT // grows in later versions; pass over what you do not know
} sb_attribute;

// One more attribute of every vertex of a mesh.
typedef struct sb_stream {
    sb_attribute attribute;
    uint32_t set; // tells apart a mesh's streams of one attribute
    SB_ARRAY(float) values;
    const char *name; // NULL, or that of a morph target
} sb_stream;

typedef struct sb_mesh {
    const char *name;
    SB_ARRAY(sb_vertex) vertices;
    SB_ARRAY(sb_rgba) colors; // none, or one for each vertex; they multiply the material's colour
    sb_indices indices;
    SB_ARRAY(sb_part) parts;
    SB_ARRAY(sb_stream) streams;
} sb_mesh;

// Returns NULL if the mesh has no such stream.
const sb_stream *sb_mesh_stream(const sb_mesh *mesh, sb_attribute attribute, uint32_t set);
// These two go through the whole mesh, so keep what they say.
sb_box sb_mesh_box(const sb_mesh *mesh);
uint64_t sb_mesh_triangles(const sb_mesh *mesh);

typedef enum sb_alpha_mode {
    SB_ALPHA_AUTO,   // opaque, masked or blended, as the colour's alpha and the texels demand
    SB_ALPHA_OPAQUE, // alpha is ignored
    SB_ALPHA_MASK,   // texels below `alpha_cutoff` are cut out, the rest are opaque
    SB_ALPHA_BLEND,
    SB_ALPHA_ADD, // picture += colour * alpha
} sb_alpha_mode;

// What an image is for. The maps hold what glTF's of the same names do.
typedef enum sb_slot {
    SB_SLOT_BASE,  // a material's `image`
    SB_SLOT_NIGHT, // its `night_image`
    SB_SLOT_EMISSIVE,
    SB_SLOT_NORMAL,
    SB_SLOT_OCCLUSION,
    SB_SLOT_METALLIC_ROUGHNESS,
    SB_SLOT_TRANSMISSION,
    SB_SLOT_PAINT, // where `image` takes the colours of sb_instance_paint(); it uses the same texture coordinates
    SB_SLOT_COUNT  // grows in later versions; pass over what you do not know
} sb_slot;

// All false is trilinear filtering of an image that repeats.
typedef struct sb_sampling {
    bool mirror_u, mirror_v; // every other repeat is mirrored
    bool nearest_magnified, nearest_minified, nearest_mipmap;
    bool no_mipmaps;
} sb_sampling;

typedef struct sb_texture {
    sb_slot slot;
    uint32_t image;
    uint32_t uv_set; // a mesh that has no such stream uses set 0
    float strength;  // of a normal or occlusion map; otherwise 1
    bool clamp_u, clamp_v;
    sb_sampling sampling;
} sb_texture;

// The material that takes another's place under a name such as a livery's. It has no variants of its own.
typedef struct sb_variant {
    const char *name;
    uint32_t material;
} sb_variant;

// pixel = texel * clamp(emissive + color * light); alpha = texel alpha * color alpha * glow. All in sRGB, from 0 to 1.
typedef struct sb_material {
    const char *name;
    float color[4];
    float emissive[3];
    uint32_t image;       // or SB_NONE, which is white
    uint32_t night_image; // or SB_NONE; drawn over `image` with `darkness` as its opacity
    sb_alpha_mode alpha_mode;
    float alpha_cutoff;
    bool clamp_u, clamp_v; // otherwise the image repeats
    bool double_sided;
    bool unlit;     // light is 1
    bool crossfade; // `image` fades out as `night_image` fades in

    // With d the distance from the camera, h this one and n the exponent, glow = d^n / (d^n + h^n). 0 means no fading.
    float glow_half_distance_m;
    uint32_t glow_exponent;

    // A point of light is seen from its node's -Z: fully within the inner cone, not at all outside the outer one.
    bool spot;
    float spot_cos_inner, spot_cos_outer;

    uint32_t skin; // which of its source's replaceable skins this is, from 1; 0 for an ordinary material

    // A host that ignores the rest draws a fair likeness.
    sb_sampling sampling;          // of `image` and `night_image`
    SB_ARRAY(sb_texture) textures; // the maps: at most one for each slot after those two
    SB_ARRAY(sb_variant) variants;

    // With this, pixel = texel * color * light + emissive * the emissive map's texel, which is white if there is none.
    bool emission_adds;
    float emissive_strength; // 0, or above 1: it multiplies emission, in linear light

    bool pbr; // these hold as in glTF; otherwise the surface is rough, not metallic, and lets no light through
    float metallic, roughness, transmission;
    float ior; // 0 for the usual 1.5
} sb_material;

// The texture in any slot, the base and night slots included. Its `image` is SB_NONE if the slot is empty.
sb_texture sb_material_texture(const sb_material *material, sb_slot slot);

// An image file of any supported kind, and what to do to its texels after decoding. simbake/media.h does both.
typedef struct sb_image {
    const char *name;
    sb_bytes data;
    bool keyed; // texels of the colour `key` are transparent
    sb_rgba key;
    bool upside_down; // the file's first row is the bottom of the picture

    // What decoding will find. These are zero for a damaged file, and in a package of release 0.1.0.
    uint32_t width, height;
    sb_alpha_mode alpha; // that its texels need: SB_ALPHA_OPAQUE, SB_ALPHA_MASK or SB_ALPHA_BLEND
} sb_image;

typedef struct sb_sound {
    const char *name;
    sb_bytes data; // a WAV, FLAC, Ogg Vorbis or MP3 file
} sb_sound;

typedef struct sb_model_info {
    uint32_t meshes, materials, images, sounds;
    uint32_t placements; // at any depth, and one for the model's own asset
    uint32_t voices;
    bool interior;        // it is meant to be seen from its first view
    bool measures_camera; // a step depends on where the camera is
    bool has_machines;    // it may raise events
    uint32_t reserved[8];
} sb_model_info;

sb_model_info sb_model_describe(const sb_model *model);

// Each of these returns NULL for an index past the last, so that a loop needs no count.
const sb_mesh *sb_model_mesh(const sb_model *model, uint32_t index);
const sb_material *sb_model_material(const sb_model *model, uint32_t index);
const sb_image *sb_model_image(const sb_model *model, uint32_t index);
const sb_sound *sb_model_sound(const sb_model *model, uint32_t index);

// How to draw one of the model's materials, with SB_ALPHA_AUTO resolved by the `alpha` of its images. Where one is not
// known the material is taken to be blended, unless the host gives `image_alphas`: one for each image, from decoding.
sb_alpha_mode sb_model_alpha(const sb_model *model, const sb_material *material, const sb_alpha_mode *image_alphas);

typedef enum sb_control {
    SB_CONTROL_SLIDER, // any number
    SB_CONTROL_STEPS,  // whole numbers
    SB_CONTROL_TOGGLE, // 0 or 1
    SB_CONTROL_BUTTON, // acts on rising from 0
} sb_control;

typedef struct sb_input {
    const char *name;
    const char *unit; // may be empty
    uint32_t slot;    // for sb_instance_set() and sb_instance_get()
    sb_control control;
    double initial;
    double min, max; // for sliders and sweeps; values outside are allowed
} sb_input;

// The inputs that the model offers its host; NULL past the last.
const sb_input *sb_model_input(const sb_model *model, uint32_t index);

// Nodes are numbered across all of a model's placements, parents first.
uint32_t sb_model_node_count(const sb_model *model);
// A node inside a placement is `placement/name`. Ignores letter case. Returns SB_NONE if there is no such node.
uint32_t sb_model_find_node(const sb_model *model, const char *name);
// Writes that name, cut to fit `size`.
void sb_model_node_name(const sb_model *model, uint32_t node, char *name, size_t size);

// The node above this one, across placements; or SB_NONE.
uint32_t sb_model_parent(const sb_model *model, uint32_t node);

typedef struct sb_node_info {
    uint32_t mesh;        // or SB_NONE
    uint32_t placement;   // as in sb_draw
    uint32_t asset;       // a number that the placements of one asset share
    double near_m, far_m; // it shows while near_m <= distance < far_m; a `far_m` of 0 is no limit
    uint64_t reserved[4];
} sb_node_info;

sb_node_info sb_model_describe_node(const sb_model *model, uint32_t node);

// A place to look from, along its node's -Z: a driver's seat, or a camera of the source.
typedef struct sb_viewpoint {
    const char *name;
    uint32_t node;
    double fov_y_rad;                   // 0 if the source names none
    double half_width_m, half_height_m; // above 0 for an orthographic view
    double aspect; // of the frame that its author saw, or 0. A narrower picture shows more above and below
    uint64_t reserved[4];
} sb_viewpoint;

// Fills in one of the views of all the model's placements. Returns false for an index past the last.
bool sb_model_view(const sb_model *model, uint32_t index, sb_viewpoint *view);

// ---- Instances

typedef struct sb_instance sb_instance;

// `memory` is sb_instance_size() bytes, aligned as by malloc. It may not move, and needs no tearing down.
// Equal seeds and equal calls give equal results.
size_t sb_instance_size(const sb_model *model);
sb_instance *sb_instance_init(void *memory, const sb_model *model, uint64_t seed);
const sb_model *sb_instance_model(const sb_instance *instance);

// The slot of an input or of any other signal: `speed`, `pluginState[3]`, `car2/leftDoors`. Ignores letter case.
// Returns SB_NONE if the model has no use for the name. Slots of sb_model_input() hold for every instance; ask each
// instance for the others.
uint32_t sb_instance_find(sb_instance *instance, const char *name);
double sb_instance_get(const sb_instance *instance, uint32_t slot);
// The input keeps this value, in place of whatever it would follow, until it is set again or released.
// Both ignore SB_NONE, and signals that are not inputs.
void sb_instance_set(sb_instance *instance, uint32_t slot, double value);
void sb_instance_release(sb_instance *instance, uint32_t slot);

// The time of day in seconds since the first midnight. It starts at the source's own, and runs on with each step.
double sb_instance_time(const sb_instance *instance);
void sb_instance_set_time(sb_instance *instance, double time_s);

// Where the camera is, in the model's space: for distance ranges, billboards and inputs such as `cameraDistance`.
// Until this is called all distances are 0, and billboards keep their rest pose.
void sb_instance_set_camera(sb_instance *instance, sb_vec3 position);

// At the next step every group updates, and damped parts jump to where they are heading.
void sb_instance_settle(sb_instance *instance);

// Advances by `delta_s` seconds. The first step is by custom one of 0 seconds; until then parts are at rest.
void sb_instance_step(sb_instance *instance, double delta_s);
void sb_instances_step(sb_instance *const *instances, size_t count, double delta_s);

// ---- Reading the result

typedef struct sb_pose {
    sb_affine world;
    float color[4]; // multiplies the material's colour and alpha
    float emission; // multiplies the material's emissive colour
    float uv_offset[2];
    bool visible;  // as drawn: ancestors, states and distance ranges count
    bool reversed; // front faces come out clockwise
} sb_pose;

// A pose holds until the instance is next stepped or its camera moves.
const sb_pose *sb_instance_pose(sb_instance *instance, uint32_t node);

typedef struct sb_draw {
    uint32_t node, mesh;
    const sb_pose *pose;
    uint32_t placement; // for sb_draw_material()
    uint32_t next;      // where the walk goes on
} sb_draw;

// Walks the visible meshes:  for (sb_draw draw = {0}; sb_instance_next_draw(instance, &draw);) ...
bool sb_instance_next_draw(sb_instance *instance, sb_draw *draw);
// The material to draw a part with: its own, or the one with which the placement overrides it.
uint32_t sb_draw_material(const sb_model *model, const sb_draw *draw, const sb_part *part);

// Whether a skin or morph targets change the shape of the node's mesh.
bool sb_model_deforms(const sb_model *model, uint32_t node);
// Writes the vertices of the node's mesh as they are now, in the node's space; draw those in place of the mesh's own.
// `vertices` has room for as many as the mesh has.
void sb_instance_deform(sb_instance *instance, uint32_t node, sb_vertex *vertices);

// The two calls below see the visible meshes at the present pose. They take a mesh that deforms as it is at rest.

// A box in the model's space round the meshes at and below a node, or with SB_NONE round all.
sb_box sb_instance_bounds(sb_instance *instance, uint32_t node);

typedef struct sb_hit {
    uint32_t node, mesh;
    uint32_t material; // as sb_draw_material() gives it
    uint32_t triangle; // its first index, in the mesh
    double distance_m;
    float uv[2]; // with the pose's offset, for a host that would see through clear texels
} sb_hit;

// Finds the nearest face that a ray meets beyond `least_m`, from a side that is drawn. The ray is in the model's space,
// and `direction` is of unit length. To find the face behind, ask again from the hit's distance.
bool sb_instance_pick(sb_instance *instance, sb_vec3 origin, sb_vec3 direction, double least_m, sb_hit *hit);

typedef struct sb_voice {
    uint32_t sound;
    sb_vec3 position;
    float radius_m; // heard at full volume within this distance
    float volume, pitch;
    bool loops;      // plays all the time; otherwise it plays once whenever `starts` has grown
    uint32_t starts; // since the instance began
} sb_voice;

// Fills in one source of sound. Returns false for an index past the last.
bool sb_instance_voice(sb_instance *instance, uint32_t index, sb_voice *voice);

// A picture on a cylinder round the camera, behind everything. Its heights are shares of the cylinder's radius.
typedef struct sb_background {
    uint32_t image; // or SB_NONE
    float repeats;  // from +Z round to the right
    float bottom, top;
} sb_background;

// A material's light is ambient + sun * max(normal . to_sun, 0), at most 1.
typedef struct sb_light {
    float ambient[3], sun[3];
    float to_sun[3]; // of unit length
} sb_light;

// It thickens evenly between two distances from the camera. There is none unless `start_m` is below `end_m`.
typedef struct sb_fog {
    float start_m, end_m;
    float color[3];
} sb_fog;

typedef struct sb_surroundings {
    sb_background background;
    sb_light light;
    sb_fog fog;
} sb_surroundings;

// Fills in what surrounds a railway line where its rider is now. Returns false if the model is no line.
bool sb_instance_surroundings(sb_instance *instance, sb_surroundings *surroundings);

// ---- An asset's own lighting, which counts only while one of its ambiences is in force

// With n a surface's normal and l the direction towards the lamp, the first three give max(n . l, 0) of their colour.
typedef enum sb_lamp_kind {
    SB_LAMP_POINT, // from its node's origin
    SB_LAMP_SPOT,  // the same, within a cone round its node's -Z
    SB_LAMP_SUN,   // along its node's -Z, from infinitely far
    SB_LAMP_SKY,   // the same, but it gives (1 + n . l) / 2
    SB_LAMP_KINDS  // grows in later versions; pass over what you do not know
} sb_lamp_kind;

// A lamp shines while its node is shown. At a distance d, a point or a spot gives 1 / (1 + linear * d + quadratic *
// d^2) of its colour, and with a range max(1 - d / range_m, 0) of that.
typedef struct sb_lamp {
    sb_lamp_kind kind;
    float color[3]; // in linear light; it may pass 1, and a negative one darkens
    float linear, quadratic;
    float range_m;              // 0 for no limit
    float cos_inner, cos_outer; // a spot fades out between these two cones
} sb_lamp;

// While any lamp shines, a material's light is the sRGB value of `ambient` plus the lamps, which may pass 1. With no
// lamp a host lights the scene as it would any other.
typedef struct sb_ambience {
    uint32_t signal;  // it is in force while this is not 0, and no earlier one is; SB_NONE for always
    float color[3];   // sRGB, behind everything
    float ambient[3]; // in linear light
    sb_fog fog;
} sb_ambience;

// The one that is in force, or NULL.
const sb_ambience *sb_instance_ambience(const sb_instance *instance);

// A ship's colours, from the inputs `team.red` to `stripe.blue`; 0.5 for any that the model lacks. With m the texel of
// a material's SB_SLOT_PAINT, p = mix(stripe, mix(team, 0.5, m.red), m.green), and each component t of the base texel
// becomes 2 t p up to 0.5, and mix(p, 1, 2 t - 1) above.
typedef struct sb_paint {
    float team[3], stripe[3];
} sb_paint;

sb_paint sb_instance_paint(sb_instance *instance);

typedef struct sb_shining {
    const sb_lamp *lamp;
    uint32_t node;
    const sb_pose *pose; // of that node
    uint32_t next[2];    // where the walk goes on
} sb_shining;

// Walks the lamps that shine:  for (sb_shining at = {0}; sb_instance_next_lamp(instance, &at);) ...
bool sb_instance_next_lamp(sb_instance *instance, sb_shining *at);

// ---- Events

typedef struct sb_event {
    const char *kind;   // such as "event", "state", "effect" or "fault"
    const char *name;   // what it concerns; for a fault, the message
    const char *detail; // may be empty
    double value;
    uint32_t node;     // or SB_NONE
    sb_location where; // of a fault in a script
} sb_event;

// What happened in the last step; NULL past the last. An event and its strings hold until the next step.
const sb_event *sb_instance_event(const sb_instance *instance, uint32_t index);

#ifdef __cplusplus
}
#endif

#endif
