#include "simbake-assimp/assimp.h"

#include "base/bytes.h"
#include "base/color.h"
#include "base/encoding.h"
#include "base/os/os.h"
#include "base/path.h"
#include "formats/assimp/helper.h"

#include <assimp/cexport.h>
#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <stdio.h>
#include <stdlib.h>

// ---- The only files that Assimp can open

typedef struct given_files {
    sb_arena *arena;
    const char *main;
    char **sides; // a name, then its file
} given_files;

static size_t file_read(struct aiFile *file, char *out, size_t size, size_t count) {
    sb_reader *in = (sb_reader *)file->UserData;
    count = size ? SB_MIN(count, sb_reader_left(in) / size) : 0;
    if (count)
        memcpy(out, sb_take(in, count, size), count * size);
    return count;
}

static size_t file_tell(struct aiFile *file) {
    return ((sb_reader *)file->UserData)->offset;
}

static size_t file_size(struct aiFile *file) {
    return ((sb_reader *)file->UserData)->size;
}

static enum aiReturn file_seek(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    sb_reader *in = (sb_reader *)file->UserData;
    offset += origin == aiOrigin_CUR ? in->offset : origin == aiOrigin_END ? in->size : 0;
    if (offset > in->size)
        return aiReturn_FAILURE;
    in->offset = offset;
    return aiReturn_SUCCESS;
}

// On Windows, Assimp puts a backslash after a folder.
static bool is_in(sb_str folder, const char *name) {
    size_t size = folder.size;
    return size && strncmp(name, folder.at, size - 1) == 0 && sb_is_slash(name[size - 1]);
}

// Assimp tries a name both as written and from the main file's folder.
static const char *real_file(const given_files *given, const char *name) {
    if (strcmp(name, given->main) == 0)
        return name;
    sb_str folder = sb_str_between(given->main, sb_path_name(given->main));
    while (is_in(folder, name))
        name += folder.size;
    for (char **side = given->sides; *side; side += 2)
        if (strcmp(side[0], name) == 0)
            return side[1];
    fputs(name, stdout);
    fflush(stdout);
    _Exit(SB_ASSIMP_WANTS_FILE);
}

static struct aiFile *file_open(struct aiFileIO *io, const char *name, const char *mode) {
    const given_files *given = (const given_files *)io->UserData;
    sb_bytes bytes;
    if (*mode != 'r' || sb_os_read(given->arena, real_file(given, name), &bytes))
        return NULL;
    sb_reader in = sb_reader_of(bytes);
    struct aiFile file = {
        .ReadProc = file_read,
        .TellProc = file_tell,
        .FileSizeProc = file_size,
        .SeekProc = file_seek,
        .UserData = sb_clone(given->arena, &in, 1, sizeof in),
    };
    return sb_clone(given->arena, &file, 1, sizeof file);
}

static void file_close(struct aiFileIO *io, struct aiFile *file) {
    (void)io, (void)file;
}

// ---- Making the scene fit for glTF

static void to_utf8(sb_arena *arena, struct aiString *string) {
    set_string(string, sb_name_decode(arena, sb_str_of(string->data), SB_DEFAULT_ENCODING));
}

static void tidy_node(sb_arena *arena, struct aiNode *node) {
    to_utf8(arena, &node->mName);
    node->mMetaData = NULL;
    for (unsigned i = 0; i < node->mNumChildren; i++)
        tidy_node(arena, node->mChildren[i]);
}

// A URI that keeps the name's bytes, whatever their code page. Of a path on the author's disk only the end is of use.
static const char *as_uri(sb_arena *arena, const char *name) {
    sb_writer out = {.arena = arena};
    for (const char *c = sb_path_is_absolute(name) ? sb_path_name(name) : name; *c; c++) {
        if (sb_is_letter(*c) || sb_is_digit(*c) || strchr("._-/", *c))
            sb_put(&out, c, 1);
        else
            sb_print(&out, "%%%02X", (uint8_t)*c);
    }
    return sb_writer_text(&out);
}

static bool is_embedded(const struct aiScene *scene, const char *name) {
    for (unsigned i = 0; i < scene->mNumTextures; i++)
        if (strcmp(sb_path_name(scene->mTextures[i]->mFilename.data), sb_path_name(name)) == 0)
            return true;
    return *name == '*';
}

static void tidy_material(sb_arena *arena, const struct aiScene *scene, const struct aiMaterial *material) {
    for (unsigned i = 0; i < material->mNumProperties; i++) {
        struct aiMaterialProperty *property = material->mProperties[i];
        const char *name = texture_name(property);
        if (name && !is_embedded(scene, name))
            set_text(arena, property, as_uri(arena, name));
        else if (!name && property->mType == aiPTI_String)
            set_text(arena, property,
                     sb_name_decode(arena, sb_str_of(property->mData + offsetof(struct aiString, data)),
                                    SB_DEFAULT_ENCODING));
    }
}

static void tidy(sb_arena *arena, struct aiScene *scene) {
    tidy_node(arena, scene->mRootNode);
    to_utf8(arena, &scene->mName);
    for (unsigned i = 0; i < scene->mNumMaterials; i++)
        tidy_material(arena, scene, scene->mMaterials[i]);
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        to_utf8(arena, &scene->mMeshes[i]->mName);
        for (unsigned b = 0; b < scene->mMeshes[i]->mNumBones; b++)
            to_utf8(arena, &scene->mMeshes[i]->mBones[b]->mName);
    }
    for (unsigned i = 0; i < scene->mNumAnimations; i++) {
        to_utf8(arena, &scene->mAnimations[i]->mName);
        for (unsigned c = 0; c < scene->mAnimations[i]->mNumChannels; c++)
            to_utf8(arena, &scene->mAnimations[i]->mChannels[c]->mNodeName);
    }
}

static bool is_z_up(const struct aiScene *scene) {
    const struct aiMetadata *metadata = scene->mMetaData;
    for (unsigned i = 0; metadata && i < metadata->mNumProperties; i++)
        if (strcmp(metadata->mKeys[i].data, "UpAxis") == 0 && metadata->mValues[i].mType == AI_INT32)
            return *(const int32_t *)metadata->mValues[i].mData == 2;
    return false;
}

// Above the root, which may itself be animated.
static void turn_scene(sb_arena *arena, struct aiScene *scene, struct aiMatrix4x4 turn) {
    struct aiNode *top = SB_NEW(arena, struct aiNode, 1);
    *top = (struct aiNode){.mTransformation = turn, .mNumChildren = 1};
    set_string(&top->mName, "axes");
    top->mChildren = sb_clone(arena, &scene->mRootNode, 1, sizeof(struct aiNode *));
    scene->mRootNode->mParent = top;
    scene->mRootNode = top;
}

// DirectX colours are sRGB, and a mesh with no material is white, where Assimp makes up a grey one with no name.
static void mend_directx_colors(const struct aiMaterial *material) {
    bool named = false;
    for (unsigned i = 0; i < material->mNumProperties; i++)
        named |= strcmp(material->mProperties[i]->mKey.data, "?mat.name") == 0;
    for (unsigned i = 0; i < material->mNumProperties; i++) {
        const struct aiMaterialProperty *property = material->mProperties[i];
        bool diffuse = strcmp(property->mKey.data, "$clr.diffuse") == 0;
        float *color = (float *)(void *)property->mData;
        for (size_t c = 0; c < 3 && (diffuse || strcmp(property->mKey.data, "$clr.emissive") == 0); c++)
            color[c] = diffuse && !named ? 1 : (float)sb_linear_of_srgb(color[c]);
    }
}

int read_to_glb(sb_arena *arena, const char *in, const char *out, char **side_files) {
    given_files given = {arena, in, side_files};
    struct aiFileIO io = {file_open, file_close, (char *)&given};
    unsigned steps = aiProcess_ValidateDataStructure | aiProcess_GenNormals | aiProcess_GlobalScale;
    struct aiScene *scene = (struct aiScene *)aiImportFileEx(in, steps, &io);
    if (!scene || !scene->mRootNode)
        return fail(aiGetErrorString());
    tidy(arena, scene);
    bool is_directx = sb_str_ends_nocase(sb_str_of(in), ".x");
    for (unsigned i = 0; is_directx && i < scene->mNumMaterials; i++)
        mend_directx_colors(scene->mMaterials[i]);
    // Assimp leaves DirectX's left-handed space by negating z, and we by negating x.
    if (is_directx)
        turn_scene(arena, scene, (struct aiMatrix4x4){.a1 = -1, .b2 = 1, .c3 = -1, .d4 = 1});
    else if (is_z_up(scene))
        turn_scene(arena, scene, (struct aiMatrix4x4){.a1 = 1, .b3 = 1, .c2 = -1, .d4 = 1});
    scene->mMetaData = NULL;
    return aiExportScene(scene, "glb2", out, 0) == aiReturn_SUCCESS ? SB_ASSIMP_DONE
                                                                    : fail("it cannot pass the scene on");
}
