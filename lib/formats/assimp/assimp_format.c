#include "formats/assimp/assimp_format.h"

static bool write_obj(sb_exporter *exporter) {
    return sb_assimp_write(exporter, "obj");
}

static bool write_stl(sb_exporter *exporter) {
    return sb_assimp_write(exporter, "stlb");
}

static bool write_fbx(sb_exporter *exporter) {
    return sb_assimp_write(exporter, "fbx");
}

static bool write_collada(sb_exporter *exporter) {
    return sb_assimp_write(exporter, "collada");
}

static const sb_format_option options[] = {
    {"assimp-timeout", "SECONDS", "How long Assimp may take, for any of its formats (30, and 5 more for each MB)"},
    {0},
};

const sb_format sb_format_obj = {
    .name = "obj",
    .title = "Wavefront OBJ, through Assimp",
    .extensions = "obj",
    .read = sb_assimp_read,
    .has_exact_paths = true,
    .write = write_obj,
    .bake = SB_BAKE_STILL,
    .shading = SB_SHADING_MAPS,
};

const sb_format sb_format_stl = {
    .name = "stl",
    .title = "STL, through Assimp",
    .extensions = "stl",
    .read = sb_assimp_read,
    .write = write_stl,
    .bake = SB_BAKE_STILL,
    .shading = SB_SHADING_MAPS,
};

const sb_format sb_format_fbx = {
    .name = "fbx",
    .title = "Autodesk FBX, through Assimp",
    .extensions = "fbx",
    .read = sb_assimp_read,
    .has_exact_paths = true,
    .write = write_fbx,
    .bake = SB_BAKE_PARTS,
    .many_states = true,
    .shading = SB_SHADING_MAPS,
};

const sb_format sb_format_collada = {
    .name = "collada",
    .title = "COLLADA, through Assimp",
    .extensions = "dae",
    .read = sb_assimp_read,
    .has_exact_paths = true,
    .write = write_collada,
    .bake = SB_BAKE_PARTS,
    .many_states = true,
    .shading = SB_SHADING_MAPS,
};

const sb_format sb_format_assimp_others = {
    .name = "assimp",
    .title = "3D Studio and PLY, through Assimp; it also reads the keyframes of .x files",
    .extensions = "3ds ply",
    .read = sb_assimp_read,
    .options = options,
};
