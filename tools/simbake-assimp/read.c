#include "simbake-assimp/handover.h"

#include "base/bytes.h"
#include "base/os/os.h"
#include "base/outputs.h"
#include "base/path.h"
#include "formats/helper/protocol.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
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

// ---- The scene

const void *find_metadata(const struct aiScene *scene, const char *key, aiMetadataType type) {
    const struct aiMetadata *metadata = scene->mMetaData;
    for (unsigned i = 0; metadata && i < metadata->mNumProperties; i++)
        if (strcmp(metadata->mKeys[i].data, key) == 0 && metadata->mValues[i].mType == type)
            return metadata->mValues[i].mData;
    return NULL;
}

static bool is_z_up(const struct aiScene *scene) {
    const int32_t *axis = find_metadata(scene, "UpAxis", AI_INT32);
    return axis && *axis == 2;
}

static bool is_empty(const struct aiScene *scene) {
    for (unsigned i = 0; i < scene->mNumMeshes; i++)
        if (scene->mMeshes[i]->mNumVertices)
            return false;
    return !scene->mNumCameras && !scene->mNumLights && !scene->mNumAnimations;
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

// Assimp's own validation refuses point clouds and empty meshes. The glTF reader checks all that we hand it.
int read_to_glb(sb_arena *arena, const char *in, const char *out, char **side_files) {
    given_files given = {.arena = arena, .main = in, .sides = side_files};
    struct aiFileIO io = {.OpenProc = file_open, .CloseProc = file_close, .UserData = (char *)&given};
    struct aiPropertyStore *properties = aiCreatePropertyStore();
    aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    unsigned steps = aiProcess_Triangulate | aiProcess_GlobalScale;
    struct aiScene *scene = (struct aiScene *)aiImportFileExWithProperties(in, steps, &io, properties);
    if (!scene || !scene->mRootNode)
        return fail(aiGetErrorString());
    if (is_empty(scene))
        return fail("the file holds no faces, lines or points");
    // Assimp leaves DirectX's left-handed space by negating z, and we by negating x.
    if (sb_has_extension(in, "x"))
        turn_scene(arena, scene, (struct aiMatrix4x4){.a1 = -1, .b2 = 1, .c3 = -1, .d4 = 1});
    else if (is_z_up(scene))
        turn_scene(arena, scene, (struct aiMatrix4x4){.a1 = 1, .b3 = 1, .c2 = -1, .d4 = 1});
    bool written = sb_write_file(arena, out, scene_as_glb(arena, scene, in), NULL);
    fflush(stdout);
    return written ? SB_ASSIMP_DONE : fail("it cannot pass the scene on");
}
