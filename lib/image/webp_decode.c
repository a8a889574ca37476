// WebP, lossy and lossless, through libwebp.
#include "image/decoder.h"

#include <webp/decode.h>

static bool claims(sb_bytes data) {
    return sb_image_has_mark(data, 0, "RIFF") && sb_image_has_mark(data, 8, "WEBP");
}

static const char *inspect(sb_bytes data, sb_image_info *info) {
    WebPBitstreamFeatures features;
    VP8StatusCode status = WebPGetFeatures(data.at, data.count, &features);
    if (status != VP8_STATUS_OK)
        return status == VP8_STATUS_NOT_ENOUGH_DATA ? SB_IMAGE_CUT_SHORT : SB_IMAGE_BAD_HEADER;
    info->width = (uint32_t)features.width;
    info->height = (uint32_t)features.height;
    info->may_have_alpha = features.has_alpha;
    return features.has_animation ? "animated WebP images are not supported" : NULL;
}

// The incremental decoder, since it yields the rows that a cut file still has.
static const char *decode(sb_decoding *job) {
    sb_picture *picture = &job->picture;
    WebPIDecoder *webp = WebPINewRGB(MODE_RGBA, (uint8_t *)picture->texels, sb_picture_area(picture) * sizeof(sb_rgba),
                                     (int)(picture->width * sizeof(sb_rgba)));
    if (!webp)
        sb_out_of_memory(job->scratch);
    VP8StatusCode status = WebPIUpdate(webp, job->data.at, job->data.count);
    int rows = 0;
    WebPIDecGetRGB(webp, &rows, NULL, NULL, NULL);
    WebPIDelete(webp);
    if (status == VP8_STATUS_OUT_OF_MEMORY)
        sb_out_of_memory(job->scratch);
    return sb_decoding_end(job, status == VP8_STATUS_OK ? picture->height : (uint32_t)rows);
}

// The format itself has no bound, so this is PNG's.
const sb_decoder sb_webp_decoder = {claims, inspect, decode, 1032 * 8};
