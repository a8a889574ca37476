// Signals that are made of one static object for each aspect.
#pragma once

#include "formats/openbve/route/route.h"

typedef struct sb_route_aspect {
    uint32_t number;
    uint32_t asset;
    uint32_t image;                  // in place of all its textures, or SB_NONE
    uint32_t glow_asset, glow_image; // likewise, if `glow_image` is not SB_NONE
} sb_route_aspect;

// An asset that shows the least of its aspects that is not below its input `section`, or else the greatest.
// There is at least one, and they are put in order here.
uint32_t sb_route_add_signal(const sb_route *route, const char *name, sb_route_aspect *aspects, uint32_t count);

// BVE 4's signal: the images beside `path` that have its name and a number are its aspects. So are those of `glow`,
// which is optional. Returns SB_NONE after saying why.
uint32_t sb_route_textured_signal(const sb_route *route, const char *path, const char *glow, sb_location where);
