// TIFF, through libtiff: the first image of the file, in any of its layouts and compressions.
#include "image/decoder.h"

#include <math.h>
#include <tiffio.h>

// ---- A file in memory

static tmsize_t file_read(thandle_t context, void *to, tmsize_t wanted) {
    sb_reader *in = context;
    size_t size = wanted < 0 ? 0 : SB_MIN((size_t)wanted, sb_reader_left(in));
    memcpy(to, sb_take(in, size, 1), size);
    return (tmsize_t)size;
}

static tmsize_t file_write(thandle_t context, void *from, tmsize_t size) {
    (void)context, (void)from, (void)size;
    return -1;
}

static toff_t file_seek(thandle_t context, toff_t offset, int whence) {
    sb_reader *in = context;
    offset += whence == SEEK_CUR ? in->offset : whence == SEEK_END ? in->size : 0;
    in->offset = (size_t)SB_MIN(offset, in->size);
    return in->offset;
}

static int file_close(thandle_t context) {
    (void)context;
    return 0;
}

static toff_t file_size(thandle_t context) {
    const sb_reader *in = context;
    return in->size;
}

// Without a handler, libtiff prints to the terminal.
static int ignore_message(TIFF *file, void *context, const char *module, const char *format, va_list args) {
    (void)file, (void)context, (void)module, (void)format, (void)args;
    return 1;
}

// Returns NULL if the header is damaged. No buffer may be larger than the largest picture.
static TIFF *open_file(sb_reader *in) {
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return NULL;
    TIFFOpenOptionsSetErrorHandlerExtR(options, ignore_message, NULL);
    TIFFOpenOptionsSetWarningHandlerExtR(options, ignore_message, NULL);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, (tmsize_t)SB_LIMIT_IMAGE_SIDE * SB_LIMIT_IMAGE_SIDE * 4);
    TIFF *file = TIFFClientOpenExt("image", "rm", in, file_read, file_write, file_seek, file_close, file_size, NULL,
                                   NULL, options);
    TIFFOpenOptionsFree(options);
    return file;
}

// ---- The decoder

static bool claims(sb_bytes data) {
    return data.count >= 4 && (memcmp(data.at, "II*\0", 4) == 0 || memcmp(data.at, "MM\0*", 4) == 0);
}

static const char *inspect(sb_bytes data, sb_image_info *info) {
    sb_reader in = sb_reader_of(data);
    TIFF *file = open_file(&in);
    if (!file)
        return SB_IMAGE_BAD_HEADER;
    uint16_t samples = 0;
    char reason[1024];
    TIFFGetField(file, TIFFTAG_IMAGEWIDTH, &info->width);
    TIFFGetField(file, TIFFTAG_IMAGELENGTH, &info->height);
    TIFFGetFieldDefaulted(file, TIFFTAG_SAMPLESPERPIXEL, &samples);
    info->may_have_alpha = samples != 1 && samples != 3;
    bool is_known = TIFFRGBAImageOK(file, reason);
    TIFFClose(file);
    return is_known ? NULL : "the image is a kind of TIFF that cannot be read";
}

static uint8_t unmultiplied(uint32_t value, uint32_t alpha) {
    return alpha ? (uint8_t)fmin(rint(255.0 * value / alpha), 255) : 0;
}

static const char *decode(sb_decoding *job) {
    size_t count = sb_picture_area(&job->picture);
    uint32_t *packed = SB_NEW(job->scratch, uint32_t, count);
    sb_reader in = sb_reader_of(job->data);
    TIFF *file = open_file(&in);
    if (!file)
        return SB_IMAGE_BAD_HEADER;
    job->picture.incomplete =
        !TIFFReadRGBAImageOriented(file, job->picture.width, job->picture.height, packed, ORIENTATION_TOPLEFT, 1);
    TIFFClose(file);

    // The library multiplies colours by alpha, and leaves 0 where it read nothing.
    bool has_texels = false;
    for (size_t i = 0; i < count; i++) {
        uint32_t p = packed[i], alpha = TIFFGetA(p);
        has_texels |= p != 0;
        if (p || !job->picture.incomplete)
            job->picture.texels[i] = (sb_rgba){unmultiplied(TIFFGetR(p), alpha), unmultiplied(TIFFGetG(p), alpha),
                                               unmultiplied(TIFFGetB(p), alpha), (uint8_t)alpha};
    }
    return has_texels || !job->picture.incomplete ? NULL : SB_IMAGE_BAD_TEXELS;
}

// Deflate packs 1032 bytes into one, and a byte may be 8 texels.
const sb_decoder sb_tiff_decoder = {claims, inspect, decode, 1032 * 8};
