// An asset's own lighting: lamps on its nodes, and the world that they stand in. They count only in the asset that is
// played, not in those that it places, and only while one of its worlds is in force.
#pragma once

#include "simbake/runtime.h"

// With n a surface's normal and l the direction towards the lamp, the first three give max(n . l, 0) of their colour.
typedef enum sb_lamp_kind {
    SB_LAMP_POINT, // from its node's origin
    SB_LAMP_SPOT,  // the same, within a cone round its node's -Z
    SB_LAMP_SUN,   // along its node's -Z, from infinitely far
    SB_LAMP_SKY,   // the same, but it gives (1 + n . l) / 2
    SB_LAMP_KINDS
} sb_lamp_kind;

// A lamp shines while its node is shown. At a distance d, a point or a spot gives 1 / (1 + linear * d + quadratic *
// d^2) of its colour, and with a range max(1 - d / range_m, 0) of that.
typedef struct sb_lamp {
    sb_lamp_kind kind;
    float color[3]; // in linear light; it may pass 1, and a negative one darkens
    float linear, quadratic;
    float range_m;              // 0 for no limit
    float cos_inner, cos_outer; // a spot fades out between these two cones
} sb_lamp;

// While any lamp shines, a material's light is the sRGB value of `ambient` plus the lamps, which may pass 1. With no
// lamp a host lights the scene as it would any other.
typedef struct sb_world {
    uint32_t signal;  // it is in force while this is not 0, and no earlier world is; SB_NONE for always
    float color[3];   // sRGB, behind everything
    float ambient[3]; // in linear light
    sb_fog fog;
} sb_world;
