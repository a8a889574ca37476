#include "textures.h"

// ---- Decoding

// A block-compressed image without mipmaps is decoded instead, so that they can be made.
static bool takes_blocks(const opengl *gl, const sb_image *image, sb_blocks *blocks) {
    return gl->has_s3tc && sb_image_blocks(image, blocks) &&
           (blocks->level_count > 1 || SB_MAX(blocks->levels[0].width, blocks->levels[0].height) <= 4);
}

// Returns false if no level is small enough.
static bool skip_large_levels(sb_blocks *blocks, uint32_t most_side) {
    while (blocks->level_count && SB_MAX(blocks->levels[0].width, blocks->levels[0].height) > most_side)
        memmove(blocks->levels, blocks->levels + 1, --blocks->level_count * sizeof *blocks->levels);
    return blocks->level_count;
}

static sb_digest content_of(const sb_image *image, uint32_t most_side) {
    sb_digest file = sb_digest_of(image->data.at, image->data.count);
    const uint64_t all[] = {file.low,     file.high,    image->keyed,       image->key.r,
                            image->key.g, image->key.b, image->upside_down, most_side};
    return sb_digest_of(all, sizeof all);
}

static void free_texels(void *texels) {
    sb_texels_free(texels);
}

// They are made here and not by the driver, which would hold up a frame, and first compile a shader of its own.
static void add_mipmaps(sb_arena *arena, decoded_image *made, sb_texels *level) {
    for (; level; level = sb_texels_halve(level, NULL)) {
        sb_defer(arena, free_texels, level);
        SB_PUSH(arena, &made->mipmaps, *level);
        if (level->width == 1 && level->height == 1)
            return;
    }
    sb_out_of_memory(arena);
}

decoded_image image_decode(sb_arena *arena, const opengl *gl, const sb_image *image, uint32_t most_side) {
    decoded_image made = {.content = content_of(image, most_side)};
    sb_blocks blocks;
    if (takes_blocks(gl, image, &blocks)) {
        made.alpha = image->alpha ? image->alpha : sb_blocks_alpha(&blocks);
        made.blocks = blocks;
        if (skip_large_levels(&made.blocks, most_side))
            return made;
    }
    sb_texels *texels = sb_texels_decode_within(image, most_side, NULL);
    made.alpha = texels ? texels->alpha : SB_ALPHA_OPAQUE;
    if (texels)
        add_mipmaps(arena, &made, texels);
    return made;
}

// ---- Uploading

static size_t upload_blocks(const opengl *gl, const sb_blocks *blocks) {
    static const GLenum s3tc[] = {[SB_BLOCKS_BC1] = 0x83F1, [SB_BLOCKS_BC2] = 0x83F2, [SB_BLOCKS_BC3] = 0x83F3};
    size_t bytes = 0;
    for (uint32_t i = 0; i < blocks->level_count; i++) {
        const sb_block_level *level = &blocks->levels[i];
        gl->CompressedTexImage2D(GL_TEXTURE_2D, (GLint)i, s3tc[blocks->format], (GLsizei)level->width,
                                 (GLsizei)level->height, 0, (GLsizei)level->bytes.count, level->bytes.at);
        bytes += level->bytes.count;
    }
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, (GLint)blocks->level_count - 1);
    return bytes;
}

static size_t upload_texels(const opengl *gl, const decoded_image *image) {
    size_t bytes = 0;
    for (uint32_t i = 0; i < image->mipmaps.count; i++) {
        const sb_texels *level = &image->mipmaps.at[i];
        gl->TexImage2D(GL_TEXTURE_2D, (GLint)i, GL_RGBA8, (GLsizei)level->width, (GLsizei)level->height, 0, GL_RGBA,
                       GL_UNSIGNED_BYTE, level->at);
        bytes += (size_t)level->width * level->height * sizeof(sb_rgba);
    }
    return bytes;
}

static texture upload(textures *all, const decoded_image *image) {
    texture made = {.compressed = image->blocks.level_count};
    if (!image->mipmaps.count && !made.compressed)
        return made;
    made.arena = sb_arena_child(all->arena);
    made.name = gl_new(made.arena, all->gl, A_TEXTURE);
    all->gl->BindTexture(GL_TEXTURE_2D, made.name);
    made.bytes = made.compressed ? upload_blocks(all->gl, &image->blocks) : upload_texels(all->gl, image);
    all->uploaded++;
    all->compressed += made.compressed;
    all->bytes += made.bytes;
    return made;
}

// ---- The table

textures textures_new(sb_arena *arena, const opengl *gl, const sb_model *model) {
    uint32_t count = sb_model_describe(model).images;
    textures all = {.arena = arena,
                    .gl = gl,
                    .model = model,
                    .by_content.arena = arena,
                    .image_count = count,
                    .of_image = SB_NEW(arena, image_state, count),
                    .alphas = SB_NEW(arena, sb_alpha_mode, count)};
    for (uint32_t i = 0; i < count; i++)
        all.alphas[i] = sb_model_image(model, i)->alpha;
    return all;
}

void textures_begin_frame(textures *all) {
    all->frame++;
    all->drawn.count = 0;
}

static texture *texture_of(const textures *all, uint32_t image) {
    return all->of_image[image].texture ? &all->list.at[all->of_image[image].texture - 1] : NULL;
}

const texture *textures_use(textures *all, uint32_t image) {
    image_state *state = &all->of_image[image];
    if (state->drawn_in != all->frame)
        SB_PUSH(all->arena, &all->drawn, image);
    state->drawn_in = state->needed_in = all->frame;
    return texture_of(all, image);
}

bool textures_add(textures *all, uint32_t image, const decoded_image *decoded, uint32_t most_side) {
    textures_drop(all, image);
    uint32_t *place = sb_map_slot(&all->by_content, SB_KEY(decoded->content));
    if (*place == SB_NONE)
        *place = SB_PUSH(all->arena, &all->list, (texture){0});
    texture *held = &all->list.at[*place];
    if (!held->users)
        *held = upload(all, decoded);
    held->users++;
    image_state *state = &all->of_image[image];
    state->texture = *place + 1;
    state->most_side = most_side;
    state->compressed = held->compressed;
    all->alphas[image] = decoded->alpha;
    return held->name;
}

void textures_drop(textures *all, uint32_t image) {
    texture *held = texture_of(all, image);
    all->of_image[image].texture = 0;
    if (!held || --held->users)
        return;
    all->uploaded -= held->name != 0;
    all->compressed -= held->compressed;
    all->bytes -= held->bytes;
    sb_arena_free(held->arena);
}
