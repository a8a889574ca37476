// The letters of a font as flat faces. This is the one place that calls FreeType.
#pragma once

#include "base/bytes.h"
#include "formats/blend/polygon.h"

typedef struct sb_font sb_font;

// Lengths are those of a Blender text of size 1, with x to the right, y up from the baseline, and z 0.
typedef struct sb_glyph {
    sb_polygon_corners quads; // as sb_polygon_fill() gives them
    double advance;
} sb_glyph;

// Opens a font file, whose bytes must last as long as `arena`. Returns NULL if it is no outline font.
sb_font *sb_font_open(sb_arena *arena, sb_bytes bytes);
// The system's plain font, at the width and height of the one built into Blender; or NULL if it is not installed.
sb_font *sb_font_open_plain(sb_arena *arena);
// A character that the font lacks gives its mark for that. Filling an outline uses up `steps`; once that is 0, glyphs
// are blank.
sb_glyph sb_font_glyph(sb_font *font, uint32_t character, uint64_t *steps);
