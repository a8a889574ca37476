#include "formats/gltf/gltf_format.h"

#include "formats/gltf/reader.h"
#include "formats/gltf/writer.h"

static const sb_format_option options[] = {
    {"clips", "all|run|none", "write the run and a clip for each input, cycle and event; the run alone; or none"},
    {"graph", "off|on", "on adds a KHR_interactivity graph, which runs the formulas in a viewer that knows it"},
    {"pointers", "on|off", "off leaves out KHR_animation_pointer and KHR_node_visibility, which trouble Assimp"},
    {"hidden", "hide|show", "show writes every state and level at its full size, to be edited in Blender"},
    {"variant", "day|night", "the textures that a viewer without KHR_materials_variants shows"},
    {"compress", "none|meshopt", "meshopt requires EXT_meshopt_compression, and makes meshes and keys far smaller"},
    {"instancing", "off|on", "on requires EXT_mesh_gpu_instancing, and writes one node for the still copies of a mesh"},
    {"webp", "off|on", "on requires EXT_texture_webp, and makes images as small as in a package"},
    {"livery", "NAME", "read this variant of KHR_materials_variants in place of the default materials"},
    {"extras", "on|off", "read the behaviour that simbake keeps in its own files; otherwise their keyframes"},
    {0},
};

const sb_format sb_format_gltf = {
    .name = "gltf",
    .title = "glTF 2.0",
    .extensions = "glb gltf",
    .read = sb_gltf_read,
    .has_exact_paths = true,
    .write = sb_gltf_write,
    .bake = SB_BAKE_PARTS,
    .small_textures = true,
    .shading = SB_SHADING_FULL,
    .deforms = true,
    .options = options,
};
