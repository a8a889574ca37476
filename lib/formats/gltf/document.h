// A glTF document being written: its lists of objects, its one buffer, and its container.
#pragma once

#include "formats/gltf/gltf.h"
#include "io/json_write.h"

// clang-format off
#define GLTF_EXTENSIONS(X) \
    X(INSTANCING, "EXT_mesh_gpu_instancing") \
    X(MESHOPT, "EXT_meshopt_compression") \
    X(WEBP, "EXT_texture_webp") \
    X(POINTER, "KHR_animation_pointer") \
    X(INTERACTIVITY, "KHR_interactivity") \
    X(EMISSIVE_STRENGTH, "KHR_materials_emissive_strength") \
    X(IOR, "KHR_materials_ior") \
    X(TRANSMISSION, "KHR_materials_transmission") \
    X(UNLIT, "KHR_materials_unlit") \
    X(VARIANTS, "KHR_materials_variants") \
    X(SELECTABILITY, "KHR_node_selectability") \
    X(VISIBILITY, "KHR_node_visibility") \
    X(TRANSFORM, "KHR_texture_transform")

// The document's arrays, but for its buffer views.
#define GLTF_LISTS(X) \
    X(NODES, "nodes") X(CAMERAS, "cameras") X(SKINS, "skins") X(MESHES, "meshes") X(MATERIALS, "materials") \
    X(TEXTURES, "textures") X(SAMPLERS, "samplers") X(IMAGES, "images") X(ANIMATIONS, "animations") \
    X(ACCESSORS, "accessors")

#define X(name, text) GLTF_##name,
typedef enum gltf_extension { GLTF_EXTENSIONS(X) GLTF_EXTENSION_COUNT } gltf_extension;
typedef enum gltf_list_name { GLTF_LISTS(X) GLTF_LIST_COUNT } gltf_list_name;
#undef X
// clang-format on

typedef struct gltf_list {
    sb_writer text;
    sb_json json;
    uint32_t count;
} gltf_list;

typedef enum gltf_usage { GLTF_DATA = 0, GLTF_VERTICES = 34962, GLTF_INDICES = 34963 } gltf_usage;

typedef struct gltf_view {
    uint32_t offset, size;
    uint32_t stride;    // 0 if its items lie side by side
    uint32_t item_size; // that of its accessor's elements; 0 for an image
    gltf_usage usage;
    bool triangles;                      // it holds the indices of a list of them
    uint32_t packed_offset, packed_size; // of its compressed form; the size is 0 if it has none
} gltf_view;

typedef struct gltf_document {
    sb_arena *arena;
    gltf_list lists[GLTF_LIST_COUNT];
    SB_ARRAY(gltf_view) views;
    sb_writer binary;
    uint32_t unpacked_size; // of the buffer that compressed views stand for; 0 if there are none
    bool uses[GLTF_EXTENSION_COUNT];
    sb_names variants; // of KHR_materials_variants
    sb_str graph;      // of KHR_interactivity, as JSON
    sb_indices roots;  // the scene's nodes
} gltf_document;

SB_NEVER_NULL gltf_document *sb_gltf_document_new(sb_arena *arena);

// Opens the next object of a list, for the caller to fill in and end. Its index is the list's count before the call.
sb_json *sb_gltf_begin(gltf_document *document, gltf_list_name list);
// Opens `extensions` and one extension's object, and marks that extension as used. sb_gltf_end_extension() closes both.
void sb_gltf_extension(gltf_document *document, sb_json *json, gltf_extension extension);
void sb_gltf_end_extension(sb_json *json);
// Opens one of several, inside an `extensions` that is open already.
void sb_gltf_another_extension(gltf_document *document, sb_json *json, gltf_extension extension);
void sb_gltf_floats(sb_json *json, const char *key, const double *values, size_t count);

// Copies bytes into the buffer, and returns their view. `stride` may be 0.
uint32_t sb_gltf_view(gltf_document *document, const void *data, size_t size, gltf_usage usage, uint32_t stride);
// The same, for bytes that the caller fills in at `*data` before the next view is made. They are aligned for floats.
uint32_t sb_gltf_blank_view(gltf_document *document, void **data, size_t size, gltf_usage usage, uint32_t stride);

typedef struct gltf_accessor {
    uint32_t view, offset, count, width; // a width of 16 is a matrix
    gltf_component component;
    bool normalized;
    const double *min, *max; // optional
} gltf_accessor;
uint32_t sb_gltf_accessor(gltf_document *document, gltf_accessor accessor);

// Compresses the views with EXT_meshopt_compression, which the document then requires. None may be added afterwards.
void sb_gltf_compress(gltf_document *document);

// The text of a .gltf file, whose buffer is `document->binary` in the file that `buffer_uri` names.
sb_bytes sb_gltf_document_text(gltf_document *document, const char *buffer_uri);
// A .glb file. It takes over the buffer's memory.
sb_bytes sb_gltf_document_glb(gltf_document *document);
