#include "formats/homeworld/hod_texture.h"

#include "base/path.h"
#include "formats/homeworld/iff.h"
#include "image/image.h"

enum { DDS_HEADER_BYTES = 128, DDS_LEVELS_AT = 28, COLOR_BYTES = 8 };

static void put_dds_header(sb_writer *out, const char *format, uint32_t width, uint32_t height) {
    enum { SIZES_FORMAT_AND_LEVELS = 0x21007, HAS_FOUR_CC = 4, TEXTURE_WITH_LEVELS = 0x401008 };
    const uint32_t before[20] = {DDS_HEADER_BYTES - 4, SIZES_FORMAT_AND_LEVELS, height, width, [18] = 32, HAS_FOUR_CC};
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

// Keeps the mipmap levels as long as they have the sizes that a DDS file would have.
static sb_bytes read_blocks(sb_arena *arena, sb_reader *in, const char *format, uint32_t levels, bool opaque) {
    sb_writer out = {.arena = arena};
    size_t block_bytes = strcmp(format, "DXT1") == 0 ? COLOR_BYTES : 2 * COLOR_BYTES;
    bool strips_alpha = opaque && block_bytes > COLOR_BYTES;
    uint32_t kept = 0;
    for (uint32_t top_width = 0, top_height = 0; kept < levels && kept < 16; kept++) {
        uint32_t width = sb_take_u32(in), height = sb_take_u32(in);
        if (!kept)
            put_dds_header(&out, strips_alpha ? "DXT1" : format, top_width = width, top_height = height);
        size_t count = (size_t)SB_MAX(width / 4, 1) * SB_MAX(height / 4, 1);
        const uint8_t *blocks = sb_take(in, count, block_bytes);
        bool regular = width == SB_MAX(top_width >> kept, 1) && height == SB_MAX(top_height >> kept, 1) &&
                       count == (size_t)((width + 3) / 4) * ((height + 3) / 4);
        if (!blocks || !regular)
            break;
        if (!strips_alpha)
            sb_put(&out, blocks, count * block_bytes);
        for (size_t i = 0; strips_alpha && i < count; i++)
            put_color_block(&out, blocks + i * block_bytes + COLOR_BYTES);
    }
    if (kept)
        sb_patch_u32(&out, DDS_LEVELS_AT, kept);
    return kept ? out.bytes : (sb_bytes){0};
}

static sb_bytes read_texels(sb_arena *arena, sb_reader *in, bool opaque) {
    sb_picture picture = {.width = sb_take_u32(in)};
    picture.height = sb_take_u32(in);
    size_t area = SB_MAX(picture.width, picture.height) <= SB_LIMIT_IMAGE_SIDE ? sb_picture_area(&picture) : 0;
    const uint8_t *texels = sb_take(in, area, sizeof(sb_rgba));
    if (!texels || !area)
        return (sb_bytes){0};
    picture.texels = sb_clone(arena, texels, area, sizeof(sb_rgba));
    for (size_t i = 0; opaque && i < area; i++)
        picture.texels[i].a = 255;
    return sb_png_encode(arena, &picture);
}

uint32_t sb_hw_read_texture(sb_hw_ship *ship, sb_reader in, bool opaque, sb_location where) {
    sb_arena *arena = sb_arena_child(ship->arena);
    sb_str stem = sb_path_stem(sb_iff_text(arena, &in));
    char format[5] = "";
    for (int i = 0; i < 4; i++)
        format[i] = (char)sb_take_u8(&in);
    uint32_t levels = sb_take_u32(&in), image = SB_NONE;
    bool is_plain = strcmp(format, "8888") == 0;
    bool has_blocks = sb_str_starts_nocase(sb_str_of(format), "DXT") && format[3] && strchr("135", format[3]);

    sb_image how = {.name = sb_sprintf(arena, "%.*s.%s", SB_FMT(stem), is_plain ? "png" : "dds")};
    if (levels && is_plain)
        how.data = read_texels(arena, &in, opaque);
    else if (has_blocks)
        how.data = read_blocks(arena, &in, format, levels, opaque);
    if (how.data.count)
        image = sb_import_embedded_image(ship->importer, how, where);
    else
        sb_warn(ship->importer->diags, SB_DIAG_BAD_IMAGE, where,
                "the texture '%.*s' is empty, cut short or of an unknown kind; the faces are kept, untextured",
                SB_FMT(stem));
    sb_arena_free(arena);
    return image;
}
