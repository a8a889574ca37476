#include "textures.h"

#include "simbake/base/jobs.h"
#include "simbake/media.h"

// Images are decoded on all cores, this many at a time, so that few are in memory at once.
#define BATCH 16U

typedef struct decoded {
    sb_blocks blocks;  // if the GPU takes them; otherwise they have no levels, and there are texels
    sb_texels *texels; // or NULL
    sb_alpha_mode alpha;
} decoded;

typedef struct batch {
    const opengl *gl;
    const sb_model *model;
    uint32_t first;
    decoded results[BATCH];
} batch;

// A block-compressed image without mipmaps is decoded instead, since not every GPU can generate mipmaps from blocks.
static bool takes_blocks(const opengl *gl, const sb_image *image, sb_blocks *blocks) {
    if (!gl->has_s3tc || !sb_image_blocks(image, blocks))
        return false;
    uint32_t side = SB_MAX(blocks->levels[0].width, blocks->levels[0].height);
    return side <= (uint32_t)gl->largest_texture && (blocks->level_count > 1 || side <= 4);
}

static void free_texels(void *texels) {
    sb_texels_free(texels);
}

static void decode(void *context, uint32_t index, sb_arena *arena) {
    batch *work = context;
    const sb_image *image = sb_model_image(work->model, work->first + index);
    sb_blocks blocks;
    if (takes_blocks(work->gl, image, &blocks)) {
        work->results[index] = (decoded){.blocks = blocks, .alpha = sb_blocks_alpha(&blocks)};
        return;
    }
    sb_texels *texels = sb_texels_decode_within(image, (uint32_t)work->gl->largest_texture, NULL);
    sb_defer(arena, free_texels, texels);
    work->results[index] = (decoded){.texels = texels, .alpha = texels ? texels->alpha : SB_ALPHA_OPAQUE};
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

static GLuint upload(sb_arena *arena, const opengl *gl, const decoded *image) {
    GLuint name = gl_new(arena, gl, A_TEXTURE);
    gl->BindTexture(GL_TEXTURE_2D, name);
    if (!image->texels) {
        upload_blocks(gl, &image->blocks);
        return name;
    }
    gl->TexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, (GLsizei)image->texels->width, (GLsizei)image->texels->height, 0,
                   GL_RGBA, GL_UNSIGNED_BYTE, image->texels->at);
    gl->GenerateMipmap(GL_TEXTURE_2D);
    return name;
}

textures textures_upload(sb_arena *arena, const opengl *gl, const sb_model *model, const char *file, sb_diags *diags) {
    uint32_t total = sb_model_describe(model).images;
    textures all = {.names = SB_NEW(arena, GLuint, total), .alphas = SB_NEW(arena, sb_alpha_mode, total)};
    for (uint32_t first = 0; first < total; first += BATCH) {
        uint32_t count = SB_MIN(BATCH, total - first);
        batch work = {.gl = gl, .model = model, .first = first};
        sb_arena *scratch = sb_arena_child(arena);
        sb_run_jobs(scratch, count, 0, decode, &work);
        for (uint32_t i = 0; i < count; i++) {
            const decoded *image = &work.results[i];
            all.alphas[first + i] = image->alpha;
            if (image->texels || image->blocks.level_count)
                all.names[first + i] = upload(arena, gl, image);
            else
                sb_warn(diags, SB_DIAG_BAD_IMAGE, sb_in_file(file), "the image '%s' is left out: it cannot be decoded",
                        sb_model_image(model, first + i)->name);
            all.uploaded += all.names[first + i] != 0;
            all.compressed += image->blocks.level_count > 0;
        }
        sb_arena_free(scratch);
    }
    return all;
}
