// JPEG, through libjpeg-turbo.
#include "image/decoder.h"

#include <turbojpeg.h>

enum { MARKER = 0xff, START_OF_SCAN = 0xda };

typedef struct frame {
    uint32_t width, height, components;
} frame;

static uint32_t take_big_u16(sb_reader *in) {
    uint32_t high = sb_take_u8(in);
    return high << 8 | sb_take_u8(in);
}

static bool starts_frame(uint8_t code) {
    return code >= 0xc0 && code <= 0xcf && code != 0xc4 && code != 0xc8 && code != 0xcc;
}

static bool has_length(uint8_t code) {
    return code > 0x01 && (code < 0xd0 || code > 0xd9);
}

// Stray bytes between segments are passed over, as libjpeg does.
static const char *find_frame(sb_bytes data, frame *found) {
    sb_reader in = sb_reader_of(data);
    while (!in.failed) {
        if (sb_take_u8(&in) != MARKER)
            continue;
        uint8_t code = MARKER;
        while (code == MARKER)
            code = sb_take_u8(&in);
        if (code == START_OF_SCAN)
            return SB_IMAGE_BAD_HEADER;
        uint32_t length = has_length(code) ? take_big_u16(&in) : 0;
        if (starts_frame(code)) {
            uint8_t precision = sb_take_u8(&in);
            found->height = take_big_u16(&in);
            found->width = take_big_u16(&in);
            found->components = sb_take_u8(&in);
            if (!in.failed)
                return precision == 8 ? NULL : "the JPEG image does not have 8 bits a channel";
        }
        sb_take(&in, SB_MAX(length, 2) - 2, 1);
    }
    return SB_IMAGE_CUT_SHORT;
}

static bool claims(sb_bytes data) {
    return sb_image_has_mark(data, 0, "\xff\xd8\xff");
}

static const char *inspect(sb_bytes data, sb_image_info *info) {
    frame f = {0};
    const char *fault = find_frame(data, &f);
    info->width = f.width;
    info->height = f.height;
    return fault;
}

// Converts CMYK to RGB. Four-channel files follow Adobe, which stores each ink inverted.
static void inks_to_light(sb_picture *picture) {
    for (sb_rgba *t = picture->texels, *end = t + sb_picture_area(picture); t < end; t++)
        *t = (sb_rgba){(uint8_t)((t->r * t->a + 127) / 255), (uint8_t)((t->g * t->a + 127) / 255),
                       (uint8_t)((t->b * t->a + 127) / 255), 255};
}

static const char *decode(sb_decoding *job) {
    frame f = {0};
    find_frame(job->data, &f);
    tjhandle jpeg = tjInitDecompress();
    if (!jpeg)
        sb_out_of_memory(job->scratch);
    // The library calls a fatal error a warning if a warning came first. Whether it wrote a row tells them apart.
    sb_picture *picture = &job->picture;
    picture->texels[0] = (sb_rgba){0};
    bool inks = f.components == 4;
    int status = tjDecompress2(jpeg, job->data.at, job->data.count, (unsigned char *)picture->texels, (int)f.width, 0,
                               (int)f.height, inks ? TJPF_CMYK : TJPF_RGBA, TJFLAG_ACCURATEDCT | TJFLAG_LIMITSCANS);
    bool failed = status != 0 && (tjGetErrorCode(jpeg) == TJERR_FATAL || !picture->texels[0].a);
    picture->incomplete = status != 0 && strstr(tjGetErrorStr2(jpeg), "remature end");
    bool exhausted = status != 0 && strstr(tjGetErrorStr2(jpeg), "nsufficient memory");
    tjDestroy(jpeg);
    if (exhausted)
        sb_out_of_memory(job->scratch);
    if (inks)
        inks_to_light(picture);
    return failed ? SB_IMAGE_BAD_TEXELS : NULL;
}

// A block of 64 texels takes a bit at least.
const sb_decoder sb_jpeg_decoder = {claims, inspect, decode, 64 * 8};
