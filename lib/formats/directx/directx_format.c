#include "formats/directx/directx_format.h"

#include "formats/directx/read.h"
#include "formats/directx/write.h"

static const sb_format_option options[] = {
    {"x-black-key", "on|off", "Pure black in a texture is transparent, as in OpenBVE"},
    {0},
};

const sb_format sb_format_directx = {
    .name = "directx",
    .title = "DirectX object",
    .extensions = "x",
    .read = sb_x_read,
    .write = sb_x_write,
    .bake = SB_BAKE_STILL,
    .options = options,
};
