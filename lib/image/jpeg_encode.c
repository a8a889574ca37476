// JPEG, through libjpeg-turbo.
#include "image/encode.h"

#include <turbojpeg.h>

sb_bytes sb_jpeg_encode(sb_arena *arena, const sb_picture *picture, int quality, bool full_color) {
    int width = (int)picture->width, height = (int)picture->height, sampling = full_color ? TJSAMP_444 : TJSAMP_420;
    unsigned long size = tjBufSize(width, height, sampling);
    unsigned char *file = sb_alloc_raw(arena, size, 1);
    tjhandle jpeg = tjInitCompress();
    // A progressive file gets Huffman tables of its own, which makes it a tenth smaller.
    int status = jpeg
                     ? tjCompress2(jpeg, (const unsigned char *)picture->texels, width, 0, height, TJPF_RGBA, &file,
                                   &size, sampling, quality, TJFLAG_NOREALLOC | TJFLAG_ACCURATEDCT | TJFLAG_PROGRESSIVE)
                     : -1;
    if (jpeg)
        tjDestroy(jpeg);
    if (status != 0)
        sb_out_of_memory(arena);
    return sb_bytes_of(file, size);
}
