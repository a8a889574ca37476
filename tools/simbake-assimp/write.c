#include "simbake-assimp/curves.h"

#include "base/bytes.h"
#include "base/color.h"
#include "base/map.h"
#include "base/outputs.h"
#include "base/path.h"
#include "base/unicode.h"
#include "formats/helper/protocol.h"

#include <assimp/cexport.h>
#include <assimp/cimport.h>
#include <assimp/version.h>
#include <stdlib.h>

// ---- Textures become files beside the output

static const char *texture_file(sb_arena *arena, const struct aiScene *scene, const char *out, unsigned index) {
    return sb_sprintf(arena, "%.*s_%s_%u.%s", SB_FMT(sb_path_stem(out)), sb_path_extension(out), index,
                      scene->mTextures[index]->achFormatHint);
}

// The FBX exporter of Assimp 6.0.0 to 6.0.4 fails on a texture that is a file of its own.
static bool embeds_textures(const char *format) {
    return strcmp(format, "fbx") == 0 && aiGetVersionMajor() == 6 && aiGetVersionMinor() == 0 &&
           aiGetVersionPatch() < 5;
}

static bool unpack_textures(sb_arena *arena, struct aiScene *scene, const char *out) {
    bool *used = SB_NEW(arena, bool, scene->mNumTextures);
    for (unsigned m = 0; m < scene->mNumMaterials; m++) {
        for (unsigned i = 0; i < scene->mMaterials[m]->mNumProperties; i++) {
            struct aiMaterialProperty *property = scene->mMaterials[m]->mProperties[i];
            const char *name = texture_name(property);
            unsigned long index = name && *name == '*' ? strtoul(name + 1, NULL, 10) : scene->mNumTextures;
            if (index >= scene->mNumTextures)
                continue;
            set_text(arena, property, texture_file(arena, scene, out, (unsigned)index));
            used[index] = true;
        }
    }
    for (unsigned i = 0; i < scene->mNumTextures; i++) {
        const char *path = sb_path_join(arena, sb_path_folder(arena, out), texture_file(arena, scene, out, i));
        const struct aiTexture *texture = scene->mTextures[i]; // a file's bytes, with their count as the width
        if (used[i] && !sb_write_file(arena, path, sb_bytes_of(texture->pcData, texture->mWidth), NULL))
            return false;
    }
    scene->mNumTextures = 0;
    return true;
}

// ---- Names, which Assimp writes as they come

// No format takes a control character, nor XML U+FFFE and U+FFFF; `syntax` is what else this one would misread.
static void disarm(char *name, const char *syntax) {
    for (sb_str rest = sb_str_of(name); rest.size;) {
        char *at = name + (rest.at - name);
        uint32_t c = sb_utf8_take(&rest);
        if (sb_is_control(c) || c == 0xFFFE || c == 0xFFFF || strchr(syntax, *at))
            memset(at, '_', (size_t)(rest.at - at));
    }
}

static void disarm_nodes(struct aiNode *node, const char *syntax) {
    disarm(node->mName.data, syntax);
    for (unsigned i = 0; i < node->mNumChildren; i++)
        disarm_nodes(node->mChildren[i], syntax);
}

static const char *own_name(sb_arena *arena, sb_map *taken, const char *given, const char *syntax) {
    enum { LONGEST = 200 };
    char *name = sb_utf8_repair(arena, sb_str_first(sb_str_of(given), LONGEST));
    disarm(name, syntax);
    return sb_unique_name(arena, taken, name);
}

// An OBJ file finds its materials by name, so two of one name would become one.
static void name_materials(sb_arena *arena, const struct aiScene *scene, const char *syntax) {
    sb_map taken = {.arena = arena, .ignore_case = true};
    for (unsigned m = 0; m < scene->mNumMaterials; m++) {
        for (unsigned i = 0; i < scene->mMaterials[m]->mNumProperties; i++) {
            struct aiMaterialProperty *property = scene->mMaterials[m]->mProperties[i];
            if (strcmp(property->mKey.data, "?mat.name") != 0)
                continue;
            const char *given = property->mData + offsetof(struct aiString, data);
            set_text(arena, property, own_name(arena, &taken, given, syntax));
        }
    }
}

// The COLLADA exporter would tell meshes of one name apart by trying every number in turn, for each of them.
static void name_meshes(sb_arena *arena, const struct aiScene *scene, const char *syntax) {
    sb_map taken = {.arena = arena};
    for (unsigned i = 0; i < scene->mNumMeshes; i++)
        set_string(&scene->mMeshes[i]->mName, own_name(arena, &taken, scene->mMeshes[i]->mName.data, syntax));
}

static void settle_names(sb_arena *arena, struct aiScene *scene, const char *format) {
    const char *syntax = strcmp(format, "obj") == 0 ? " #\\" : "";
    disarm_nodes(scene->mRootNode, syntax);
    name_materials(arena, scene, syntax);
    name_meshes(arena, scene, syntax);
    for (unsigned i = 0; i < scene->mNumCameras; i++)
        disarm(scene->mCameras[i]->mName.data, syntax);
    for (unsigned i = 0; i < scene->mNumAnimations; i++)
        for (unsigned c = 0; c < scene->mAnimations[i]->mNumChannels; c++)
            disarm(scene->mAnimations[i]->mChannels[c]->mNodeName.data, syntax);
}

// ---- The scene

// Assimp's exporters stop on what its glTF reader makes of a node's extensions.
static void drop_metadata(struct aiNode *node) {
    node->mMetaData = NULL;
    for (unsigned i = 0; i < node->mNumChildren; i++)
        drop_metadata(node->mChildren[i]);
}

// These formats keep the colours of vertices in sRGB.
static void colors_to_srgb(const struct aiMesh *mesh) {
    for (unsigned v = 0; mesh->mColors[0] && v < mesh->mNumVertices; v++) {
        struct aiColor4D *c = &mesh->mColors[0][v];
        *c = (struct aiColor4D){(float)sb_srgb_of_linear(c->r), (float)sb_srgb_of_linear(c->g),
                                (float)sb_srgb_of_linear(c->b), c->a};
    }
}

// FBX counts in centimetres unless it is told otherwise.
static void state_metres(sb_arena *arena, struct aiScene *scene) {
    static const double centimetres_in_a_unit = 100;
    struct aiMetadata *metadata = scene->mMetaData = SB_NEW(arena, struct aiMetadata, 1);
    *metadata = (struct aiMetadata){1, SB_NEW(arena, struct aiString, 1), SB_NEW(arena, struct aiMetadataEntry, 1)};
    set_string(metadata->mKeys, "UnitScaleFactor");
    *metadata->mValues =
        (struct aiMetadataEntry){AI_DOUBLE, sb_clone(arena, &centimetres_in_a_unit, 1, sizeof(double))};
}

// The FBX exporter searches the scene from its start for each node that moves, so those go first among their siblings.
// Returns whether this one moves, or any below it.
static bool put_moving_first(sb_arena *arena, const sb_map *moving, struct aiNode *node) {
    SB_ARRAY(struct aiNode *) still = {0};
    unsigned count = 0;
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        struct aiNode *child = node->mChildren[i];
        if (put_moving_first(arena, moving, child))
            node->mChildren[count++] = child;
        else
            SB_PUSH(arena, &still, child);
    }
    for (uint32_t i = 0; i < still.count; i++)
        node->mChildren[count + i] = still.at[i];
    return count || sb_map_get(moving, sb_str_of(node->mName.data)) != SB_NONE;
}

// A file that is to be mended is made in memory, where the FBX exporter's seek for each node costs nothing.
static bool export_scene(sb_arena *arena, struct aiScene *scene, const char *path, const char *format) {
    bool is_fbx = strcmp(format, "fbx") == 0, is_collada = strcmp(format, "collada") == 0;
    if (!is_fbx && !is_collada)
        return aiExportScene(scene, format, path, 0) == aiReturn_SUCCESS;
    scene_curves curves = take_curves(arena, scene);
    if (is_collada)
        scene->mNumAnimations = 0;
    else
        put_moving_first(arena, &curves.by_node, scene->mRootNode);
    const struct aiExportDataBlob *blob = aiExportSceneToBlob(scene, format, 0);
    if (!blob || blob->size >= SB_NONE)
        return false;
    sb_bytes file = sb_bytes_of(blob->data, blob->size);
    file = is_fbx ? repair_fbx(arena, file, &curves) : finish_collada(arena, file, scene, &curves);
    return sb_write_file(arena, path, file, NULL);
}

int write_from_glb(sb_arena *arena, const char *in, const char *out, const char *format) {
    struct aiScene *scene = (struct aiScene *)aiImportFile(in, 0);
    if (!scene || !scene->mRootNode)
        return fail(aiGetErrorString());
    if (!scene->mNumMeshes)
        return fail("the scene has no faces to write");
    drop_metadata(scene->mRootNode);
    settle_names(arena, scene, format);
    state_metres(arena, scene);
    for (unsigned i = 0; i < scene->mNumMeshes; i++)
        colors_to_srgb(scene->mMeshes[i]);
    if (!embeds_textures(format) && !unpack_textures(arena, scene, out))
        return fail("its textures cannot be written");
    return export_scene(arena, scene, out, format) ? SB_ASSIMP_DONE : fail("it cannot write this scene");
}
