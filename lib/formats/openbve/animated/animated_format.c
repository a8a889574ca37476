#include "formats/openbve/animated/animated_format.h"

#include "formats/openbve/animated/animated_write.h"

static const sb_format_option options[] = {
    {"timetable", "IMAGE", "the picture on parts with TextureOverride = Timetable"},
    {0},
};

const sb_format sb_format_animated = {
    .name = "animated",
    .title = "OpenBVE animated object",
    .extensions = "animated",
    .read = sb_animated_read,
    .write = sb_animated_write,
    .bake = SB_BAKE_NOTHING,
    .shading = SB_SHADING_NIGHT,
    .many_states = true,
    .options = options,
};
