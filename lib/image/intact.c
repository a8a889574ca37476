// simbake's decoders accept more damage than a browser's do, so a file that is passed on unchanged gets this stricter
// check.
#include "image/decoder.h"

#include <libdeflate.h>

static uint32_t big_u32_at(const uint8_t *at) {
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

// With `only_vital`, a chunk whose name starts in lower case may have a wrong checksum, and the end mark may be
// missing.
static bool png_checks_out(sb_bytes data, bool only_vital) {
    enum { SIGNATURE_SIZE = 8 };
    sb_reader in = sb_reader_of(data);
    sb_seek(&in, SIGNATURE_SIZE);
    for (const uint8_t *head; (head = sb_take(&in, 2, 4));) {
        const uint8_t *type = head + 4;
        size_t size = big_u32_at(head);
        sb_take(&in, size, 1);
        const uint8_t *crc = sb_take(&in, 1, 4);
        if (!crc)
            break;
        if (!(only_vital && *type >= 'a') && big_u32_at(crc) != libdeflate_crc32(0, type, 4 + size))
            return false;
        if (memcmp(type, "IEND", 4) == 0)
            return true;
    }
    return only_vital;
}

// Compressed data never holds a marker, so the last scan is whole if the end marker comes after its start.
static bool jpeg_is_intact(sb_bytes data) {
    enum { MARKER = 0xff, END_OF_IMAGE = 0xd9, START_OF_SCAN = 0xda };
    for (size_t at = data.count - 1; at > 0; at--)
        if (data.at[at - 1] == MARKER && (data.at[at] == END_OF_IMAGE || data.at[at] == START_OF_SCAN))
            return data.at[at] == END_OF_IMAGE;
    return false;
}

bool sb_image_is_intact(sb_bytes data) {
    if (sb_png_decoder.claims(data))
        return png_checks_out(data, false);
    return sb_jpeg_decoder.claims(data) && jpeg_is_intact(data);
}

const char *sb_image_find_damage(sb_arena *arena, sb_bytes data, const sb_image_info *info, bool *damaged) {
    *damaged = false;
    if (info->is_whole || sb_image_is_intact(data))
        return NULL;
    sb_arena *scratch = sb_arena_child(arena);
    sb_picture picture;
    const char *fault = sb_image_decode_plain(scratch, data, NULL, &picture);
    *damaged = picture.incomplete || (info->kind == SB_IMAGE_PNG && !png_checks_out(data, true));
    sb_arena_free(scratch);
    return fault;
}
