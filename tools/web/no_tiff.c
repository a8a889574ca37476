// The web player has no room for libtiff. The writer of pages stores such images as PNG.
#include "image/decoder.h"

static bool claims(sb_bytes data) {
    (void)data;
    return false;
}

const sb_decoder sb_tiff_decoder = {claims};
