// The header of a DDS file, as it lies there. Private to this layer.
#pragma once

#include "base/core.h"

typedef struct sb_dds_header {
    char magic[4];
    uint32_t size, flags;
    uint32_t height, width, pitch, depth, level_count;
    uint32_t reserved[11];
    uint32_t format_size, format_flags;
    char four_cc[4];
    uint32_t bits, r, g, b, a;
    uint32_t caps[5];
} sb_dds_header;

static_assert(sizeof(sb_dds_header) == 128, "the struct has no padding");

// Of `format_flags`.
enum {
    SB_DDS_HAS_ALPHA = 0x1,
    SB_DDS_ALPHA_ONLY = 0x2,
    SB_DDS_FOUR_CC = 0x4,
    SB_DDS_RGB = 0x40,
    SB_DDS_GREY = 0x20000
};
