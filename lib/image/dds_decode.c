// DDS: BC1 to BC3 and uncompressed texels, under the old header or DirectX 10's. Of a cube or an array, the first face.
#include "image/blocks.h"
#include "image/dds.h"
#include "image/decoder.h"

#define UNSUPPORTED "the DDS image is not DXT1, DXT3, DXT5 or uncompressed"

typedef struct dds {
    sb_dds_header header;
    sb_packing packing;     // with 0 bytes if the texels are in blocks
    sb_block_format format; // of those
    sb_reader texels;
} dds;

// Each format has up to three numbers: typeless, linear and sRGB.
static const struct {
    uint32_t first, last;
    sb_packing packing;
    sb_block_format format;
} dxgi_formats[] = {
    {70, 72, .format = SB_BLOCKS_BC1},
    {73, 75, .format = SB_BLOCKS_BC2},
    {76, 78, .format = SB_BLOCKS_BC3},
    {23, 24, .packing = {4, 0x3ff, 0xffc00, 0x3ff00000, 0xc0000000}},
    {27, 29, .packing = {4, 0xff, 0xff00, 0xff0000, 0xff000000}},
    {60, 61, .packing = {1, 0xff, 0xff, 0xff, 0}},
    {65, 65, .packing = {1, 0, 0, 0, 0xff}},
    {85, 85, .packing = {2, 0xf800, 0x7e0, 0x1f, 0}},
    {86, 86, .packing = {2, 0x7c00, 0x3e0, 0x1f, 0x8000}},
    {87, 87, .packing = {4, 0xff0000, 0xff00, 0xff, 0xff000000}},
    {88, 88, .packing = {4, 0xff0000, 0xff00, 0xff, 0}},
    {90, 91, .packing = {4, 0xff0000, 0xff00, 0xff, 0xff000000}},
    {92, 93, .packing = {4, 0xff0000, 0xff00, 0xff, 0}},
    {115, 115, .packing = {2, 0xf00, 0xf0, 0xf, 0xf000}},
};

static const char *read_dxgi_format(dds *d) {
    uint32_t number = sb_take_u32(&d->texels);
    if (!sb_take(&d->texels, 4, 4))
        return SB_IMAGE_CUT_SHORT;
    for (size_t i = 0; i < SB_COUNT(dxgi_formats); i++)
        if (number >= dxgi_formats[i].first && number <= dxgi_formats[i].last) {
            d->packing = dxgi_formats[i].packing;
            d->format = dxgi_formats[i].format;
            return NULL;
        }
    return UNSUPPORTED;
}

static const char *read_masks(dds *d) {
    const sb_dds_header *h = &d->header;
    if (!(h->format_flags & (SB_DDS_RGB | SB_DDS_GREY | SB_DDS_ALPHA_ONLY)) || !h->bits || h->bits > 32 || h->bits % 8)
        return UNSUPPORTED;
    bool alpha = h->format_flags & (SB_DDS_HAS_ALPHA | SB_DDS_ALPHA_ONLY);
    d->packing = (sb_packing){h->bits / 8, h->r, h->g, h->b, alpha ? h->a : 0};
    if (h->format_flags & SB_DDS_GREY) {
        // Writers disagree on the masks of grey texels, but not on where the bytes go.
        uint32_t grey = h->r && h->r <= 0xffff ? h->r : 0xff;
        d->packing = (sb_packing){h->bits / 8, grey, grey, grey, alpha && h->bits == 16 ? 0xff00 : d->packing.a};
    }
    return NULL;
}

static const char *read_header(sb_bytes data, dds *d) {
    *d = (dds){.texels = sb_reader_of(data)};
    const uint8_t *header = sb_take(&d->texels, 1, sizeof d->header);
    if (!header)
        return SB_IMAGE_CUT_SHORT;
    memcpy(&d->header, header, sizeof d->header);
    const char *code = d->header.four_cc;
    if (!(d->header.format_flags & SB_DDS_FOUR_CC))
        return read_masks(d);
    if (memcmp(code, "DX10", 4) == 0)
        return read_dxgi_format(d);
    if (memcmp(code, "DXT", 3) != 0 || code[3] < '1' || code[3] > '5')
        return UNSUPPORTED;
    // DXT2 and DXT4 are DXT3 and DXT5 with a promise of premultiplied colour, which simulators pay no heed.
    d->format = code[3] == '1' ? SB_BLOCKS_BC1 : code[3] <= '3' ? SB_BLOCKS_BC2 : SB_BLOCKS_BC3;
    return NULL;
}

static bool claims(sb_bytes data) {
    return sb_image_has_mark(data, 0, "DDS ");
}

static const char *inspect(sb_bytes data, sb_image_info *info) {
    dds d;
    const char *fault = read_header(data, &d);
    info->width = d.header.width;
    info->height = d.header.height;
    info->may_have_alpha = !d.packing.bytes || d.packing.a;
    uint64_t width = info->width, height = info->height;
    uint64_t size = d.packing.bytes ? width * height * d.packing.bytes
                                    : (width + 3) / 4 * ((height + 3) / 4) * sb_block_size(d.format);
    info->is_whole = size <= sb_reader_left(&d.texels);
    return fault || sb_reader_left(&d.texels) ? fault : SB_IMAGE_CUT_SHORT;
}

static uint32_t read_blocks(dds *d, sb_picture *picture) {
    uint32_t y = 0, size = sb_block_size(d->format);
    for (const uint8_t *block; y < picture->height && (block = sb_take(&d->texels, (picture->width + 3) / 4, size));
         y += 4)
        for (uint32_t x = 0; x < picture->width; x += 4, block += size) {
            sb_rgba texels[16];
            sb_block_decode(d->format, block, texels);
            for (uint32_t row = 0; row < 4 && y + row < picture->height; row++)
                memcpy(sb_picture_row(picture, y + row) + x, texels + (size_t)4 * row,
                       SB_MIN(picture->width - x, 4) * sizeof(sb_rgba));
        }
    return y;
}

static uint32_t read_rows(dds *d, sb_picture *picture) {
    uint32_t y = 0;
    for (const uint8_t *from; y < picture->height && (from = sb_take(&d->texels, picture->width, d->packing.bytes));
         y++)
        sb_texels_unpack(&d->packing, from, sb_picture_row(picture, y), picture->width);
    return y;
}

static const char *decode(sb_decoding *job) {
    dds d;
    read_header(job->data, &d);
    return sb_decoding_end(job, d.packing.bytes ? read_rows(&d, &job->picture) : read_blocks(&d, &job->picture));
}

// BC1 has two texels a byte; the rest is room for a cut file.
const sb_decoder sb_dds_decoder = {claims, inspect, decode, 8};

bool sb_image_blocks(const sb_image *image, sb_blocks *blocks) {
    sb_image_info info;
    dds d;
    if (image->keyed || image->upside_down || !claims(image->data) || sb_image_inspect(image->data, &info) ||
        read_header(image->data, &d) || d.packing.bytes)
        return false;
    *blocks = (sb_blocks){.format = d.format};
    uint32_t declared = d.header.depth > 1 ? 1 : SB_MAX(d.header.level_count, 1);
    for (uint32_t i = 0; i < declared && i < sb_mipmap_count(info.width, info.height); i++) {
        uint32_t width = SB_MAX(info.width >> i, 1), height = SB_MAX(info.height >> i, 1);
        size_t size = sb_block_level_size(d.format, width, height);
        const uint8_t *bytes = sb_take(&d.texels, size, 1);
        if (!bytes)
            break;
        blocks->levels[blocks->level_count++] = (sb_block_level){width, height, sb_bytes_of(bytes, size)};
    }
    return blocks->level_count > 0;
}
