// The layout of an E3D file. It is little-endian, and nothing is aligned.
#pragma once

// A chunk is a tag and a u32 length that includes both. The file is one chunk, E3D0, that holds the others.
enum { SB_E3D_CHUNK_HEADER = 8, SB_E3D_RECORD = 256, SB_E3D_RECORD_STEP = 64 };

// Offsets in a submodel's record.
enum {
    SB_E3D_NEXT = 0,
    SB_E3D_CHILD = 4,
    SB_E3D_TYPE = 8,
    SB_E3D_NAME = 12,
    SB_E3D_ANIM = 16,
    SB_E3D_FLAGS = 20,
    SB_E3D_MATRIX = 24,
    SB_E3D_VERTEX_COUNT = 28,
    SB_E3D_FIRST_VERTEX = 32,
    SB_E3D_MATERIAL = 36,
    SB_E3D_VISIBLE = 40, // ignored; always 1
    SB_E3D_SELF_ILLUM = 44,
    SB_E3D_AMBIENT = 48,
    SB_E3D_DIFFUSE = 64,
    SB_E3D_SPECULAR = 80,
    SB_E3D_EMISSION = 96,
    SB_E3D_GLOW = 108, // the alpha of the emission colour
    SB_E3D_WIRE_SIZE = 112,
    SB_E3D_MAX_SQUARED = 116,
    SB_E3D_MIN_SQUARED = 120,
    SB_E3D_NEAR_START = 124,
    SB_E3D_NEAR_END = 128,
    SB_E3D_USE_NEAR = 132,
    SB_E3D_DECAY_TYPE = 136,
    SB_E3D_DECAY_RADIUS = 140,
    SB_E3D_FALLOFF = 144,
    SB_E3D_HOTSPOT = 148,
    SB_E3D_INDEX_COUNT = 156,
    SB_E3D_FIRST_INDEX = 160,
    SB_E3D_POWER = 164,
};

// Types. Those below 256 are OpenGL's primitives; see also sb_mz_topology.
enum { SB_E3D_POINTS, SB_E3D_LINES, SB_E3D_TRANSFORM = 256, SB_E3D_SPOT, SB_E3D_STARS, SB_E3D_TEXT };

// Flags.
enum {
    SB_E3D_SKIN_ALPHA = 0x0F, // a bit for each skin whose alpha picks the pass
    SB_E3D_OPAQUE_PASS = 0x10,
    SB_E3D_BLENDED_PASS = 0x20,
    SB_E3D_ANIMATED = 0x4000,
    SB_E3D_HAS_MATRIX = 0x8000,
};
