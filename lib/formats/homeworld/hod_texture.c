#include "formats/homeworld/hod_texture.h"

#include "base/path.h"
#include "formats/homeworld/iff.h"

enum { DDS_HEADER_BYTES = 128, COLOR_BYTES = 8 };

static bool is_plain(const sb_hod_texture *t) {
    return strcmp(t->format, "8888") == 0;
}

// 0 unless the texture has blocks.
static size_t block_bytes(const sb_hod_texture *t) {
    bool has_alpha = strcmp(t->format, "DXT3") == 0 || strcmp(t->format, "DXT5") == 0;
    return has_alpha ? 2 * COLOR_BYTES : strcmp(t->format, "DXT1") == 0 ? COLOR_BYTES : 0;
}

// ---- Reading

// Levels are kept as long as they have the sizes that a DDS file would have.
static void take_level(sb_hod_texture *t, uint32_t level, sb_reader *in, sb_reader *texels) {
    uint32_t width = sb_take_u32(in), height = sb_take_u32(in);
    in->failed |= !width || !height || SB_MAX(width, height) > SB_LIMIT_IMAGE_SIDE;
    if (in->failed)
        return;
    if (!level) {
        t->width = width;
        t->height = height;
    }
    size_t blocks = (size_t)SB_MAX(width / 4, 1) * SB_MAX(height / 4, 1);
    size_t size = is_plain(t) ? sizeof(sb_rgba) * width * height : blocks * block_bytes(t);
    const uint8_t *bytes = sb_take(texels, size, 1);
    bool whole_blocks = is_plain(t) || blocks == (size_t)((width + 3) / 4) * ((height + 3) / 4);
    if (bytes && size && whole_blocks && level == t->level_count && level < SB_BLOCKS_MAX_LEVELS &&
        width == SB_MAX(t->width >> level, 1) && height == SB_MAX(t->height >> level, 1))
        t->levels[t->level_count++] = sb_bytes_of(bytes, size);
}

sb_hod_texture sb_hod_take_texture(sb_arena *arena, sb_reader in, sb_reader *pool) {
    sb_hod_texture t = {.offset = in.offset, .upside_down = pool != NULL};
    t.name = sb_str_copy(arena, sb_path_stem(sb_iff_text(arena, &in)));
    for (int i = 0; i < 4; i++)
        t.format[i] = (char)sb_take_u8(&in);
    for (uint32_t level = 0, count = sb_take_u32(&in); level < count && !in.failed; level++)
        take_level(&t, level, &in, pool ? pool : &in);
    if (pool && (in.failed || (!is_plain(&t) && !block_bytes(&t))))
        pool->failed = true; // where the next texture begins is unknown
    return t;
}

// ---- Image files

static void put_dds_header(sb_writer *out, const char *format, const sb_hod_texture *t) {
    enum { SIZES_FORMAT_AND_LEVELS = 0x21007, HAS_FOUR_CC = 4, TEXTURE_WITH_LEVELS = 0x401008 };
    const uint32_t before[20] = {
        DDS_HEADER_BYTES - 4, SIZES_FORMAT_AND_LEVELS, t->height, t->width, [6] = t->level_count, [18] = 32,
        HAS_FOUR_CC};
    const uint32_t after[10] = {[5] = TEXTURE_WITH_LEVELS};
    sb_put_text(out, "DDS ");
    for (size_t i = 0; i < SB_COUNT(before); i++)
        sb_put_u32(out, before[i]);
    sb_put_text(out, format);
    for (size_t i = 0; i < SB_COUNT(after); i++)
        sb_put_u32(out, after[i]);
}

// The second half of a DXT3 or DXT5 block is a DXT1 block, except that it has four colours whichever endpoint is
// greater. So the endpoints are put in DXT1's four-colour order.
static void put_color_block(sb_writer *out, const uint8_t *block) {
    sb_reader in = sb_reader_of(sb_bytes_of(block, COLOR_BYTES));
    uint16_t first = sb_take_u16(&in), second = sb_take_u16(&in);
    uint32_t picks = sb_take_u32(&in);
    sb_put_u16(out, SB_MAX(first, second));
    sb_put_u16(out, SB_MIN(first, second));
    sb_put_u32(out, first > second ? picks : first < second ? picks ^ 0x55555555U : 0);
}

static sb_bytes dds_of(sb_arena *arena, const sb_hod_texture *t, bool opaque) {
    sb_writer out = {.arena = arena};
    bool strips_alpha = opaque && block_bytes(t) > COLOR_BYTES;
    put_dds_header(&out, strips_alpha ? "DXT1" : t->format, t);
    for (const sb_bytes *level = t->levels; level < t->levels + t->level_count; level++) {
        if (!strips_alpha)
            sb_put(&out, level->at, level->count);
        for (size_t at = COLOR_BYTES; strips_alpha && at < level->count; at += block_bytes(t))
            put_color_block(&out, level->at + at);
    }
    return out.bytes;
}

static sb_bytes png_of(sb_arena *arena, const sb_hod_texture *t, bool opaque) {
    sb_picture picture = {.width = t->width, .height = t->height};
    picture.texels = sb_clone(arena, t->levels[0].at, sb_picture_area(&picture), sizeof(sb_rgba));
    for (size_t i = 0; opaque && i < sb_picture_area(&picture); i++)
        picture.texels[i].a = 255;
    return sb_png_encode(arena, &picture);
}

const sb_image *sb_hod_texture_image(sb_arena *arena, sb_hod_texture *texture, bool opaque) {
    sb_image *image = &texture->images[opaque];
    if (!texture->level_count)
        return NULL;
    if (!image->name)
        *image = (sb_image){.name = sb_sprintf(arena, "%s.%s", texture->name, is_plain(texture) ? "png" : "dds"),
                            .data = (is_plain(texture) ? png_of : dds_of)(arena, texture, opaque),
                            .upside_down = texture->upside_down};
    return image;
}
