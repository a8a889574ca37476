#include "simplay/textures.h"

#include "base/jobs.h"
#include "image/blocks.h"

// Images are decoded on all cores, this many at a time, so that few are in memory at once.
#define BATCH 16U

typedef struct decoded {
    const char *error;
    sb_blocks blocks; // if the GPU takes them; otherwise they have no levels, and there is a picture
    sb_picture picture;
    sb_alpha_mode alpha;
} decoded;

typedef struct batch {
    const opengl *gl;
    const sb_image *images;
    decoded results[BATCH];
} batch;

// A block-compressed image without mipmaps is decoded instead, since not every GPU can generate mipmaps from blocks.
static bool takes_blocks(const opengl *gl, const sb_image *image, sb_blocks *blocks) {
    if (!gl->has_s3tc || !sb_image_blocks(image, blocks))
        return false;
    uint32_t side = SB_MAX(blocks->levels[0].width, blocks->levels[0].height);
    return side <= (uint32_t)gl->largest_texture && (blocks->level_count > 1 || side <= 4);
}

static void decode(void *context, uint32_t index, sb_arena *arena) {
    batch *work = context;
    decoded *result = &work->results[index];
    sb_blocks blocks;
    if (takes_blocks(work->gl, &work->images[index], &blocks)) {
        *result = (decoded){.blocks = blocks, .alpha = sb_blocks_alpha(&blocks)};
        return;
    }
    result->error = sb_image_decode(arena, &work->images[index], &result->picture);
    if (result->error)
        return;
    result->alpha = sb_picture_alpha(&result->picture);
    while (SB_MAX(result->picture.width, result->picture.height) > (uint32_t)work->gl->largest_texture)
        result->picture = sb_picture_halve(arena, &result->picture);
}

static void upload_blocks(const opengl *gl, const sb_blocks *blocks) {
    static const GLenum s3tc[] = {[SB_BLOCKS_BC1] = 0x83F1, [SB_BLOCKS_BC2] = 0x83F2, [SB_BLOCKS_BC3] = 0x83F3};
    for (uint32_t i = 0; i < blocks->level_count; i++) {
        const sb_block_level *level = &blocks->levels[i];
        gl->CompressedTexImage2D(GL_TEXTURE_2D, (GLint)i, s3tc[blocks->format], (GLsizei)level->width,
                                 (GLsizei)level->height, 0, (GLsizei)level->bytes.count, level->bytes.at);
    }
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, (GLint)blocks->level_count - 1);
}

static texture upload(sb_arena *arena, const opengl *gl, const decoded *image) {
    texture made = {
        .name = gl_new(arena, gl, A_TEXTURE), .alpha = image->alpha, .compressed = image->blocks.level_count > 0};
    gl->BindTexture(GL_TEXTURE_2D, made.name);
    if (made.compressed) {
        upload_blocks(gl, &image->blocks);
        return made;
    }
    gl->TexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, (GLsizei)image->picture.width, (GLsizei)image->picture.height, 0,
                   GL_RGBA, GL_UNSIGNED_BYTE, image->picture.texels);
    gl->GenerateMipmap(GL_TEXTURE_2D);
    return made;
}

texture *textures_upload(sb_arena *arena, const opengl *gl, const sb_scene *scene, const char *file, sb_diags *diags) {
    texture *all = SB_NEW(arena, texture, scene->images.count);
    for (uint32_t first = 0; first < scene->images.count; first += BATCH) {
        uint32_t count = SB_MIN(BATCH, scene->images.count - first);
        batch work = {.gl = gl, .images = scene->images.at + first};
        sb_arena *scratch = sb_arena_child(arena);
        sb_run_jobs(scratch, count, 0, decode, &work);
        for (uint32_t i = 0; i < count; i++) {
            if (work.results[i].error)
                sb_warn(diags, SB_DIAG_BAD_IMAGE, sb_in_file(file), "the image '%s' is left out: %s",
                        work.images[i].name, work.results[i].error);
            else
                all[first + i] = upload(arena, gl, &work.results[i]);
        }
        sb_arena_free(scratch);
    }
    return all;
}
