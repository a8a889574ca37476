#include "formats/blend/font.h"

#include "base/map.h"

#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_OUTLINE_H

enum { PIECES = 4 }; // of each curve

struct sb_font {
    sb_arena *arena;
    FT_Library library;
    FT_Face face;
    double across, up; // the length of one of the font's units
    sb_map numbers;
    SB_ARRAY(sb_glyph) glyphs;
};

// ---- Outlines

// FreeType calls back with this, so the edges have their room beforehand.
typedef struct pen {
    const sb_font *font;
    sb_vec3 at;
    sb_polygon_edge *edges;
    uint32_t count, capacity;
} pen;

static sb_vec3 point_of(const pen *p, const FT_Vector *v) {
    return (sb_vec3){(double)v->x * p->font->across, (double)v->y * p->font->up, 0};
}

static void draw(pen *p, sb_vec3 to) {
    if (p->count < p->capacity)
        p->edges[p->count++] = (sb_polygon_edge){p->at, to};
    p->at = to;
}

static int draw_curve(pen *p, sb_vec3 b, sb_vec3 c, sb_vec3 d) {
    sb_vec3 a = p->at;
    for (int i = 1; i < PIECES; i++) {
        double t = (double)i / PIECES;
        sb_vec3 middle = sb_lerp(b, c, t);
        draw(p, sb_lerp(sb_lerp(sb_lerp(a, b, t), middle, t), sb_lerp(middle, sb_lerp(c, d, t), t), t));
    }
    draw(p, d);
    return 0;
}

static int move_to(const FT_Vector *to, void *user) {
    ((pen *)user)->at = point_of(user, to);
    return 0;
}

static int line_to(const FT_Vector *to, void *user) {
    draw(user, point_of(user, to));
    return 0;
}

static int conic_to(const FT_Vector *control, const FT_Vector *to, void *user) {
    pen *p = user;
    sb_vec3 pull = point_of(p, control), end = point_of(p, to);
    return draw_curve(p, sb_lerp(p->at, pull, 2.0 / 3), sb_lerp(end, pull, 2.0 / 3), end);
}

static int cubic_to(const FT_Vector *first, const FT_Vector *second, const FT_Vector *to, void *user) {
    return draw_curve(user, point_of(user, first), point_of(user, second), point_of(user, to));
}

static bool load(const sb_font *font, uint32_t character) {
    FT_Error error = FT_Load_Char(font->face, character, FT_LOAD_NO_SCALE);
    if (error == FT_Err_Out_Of_Memory)
        sb_out_of_memory(font->arena);
    return !error && font->face->glyph->format == FT_GLYPH_FORMAT_OUTLINE;
}

static sb_glyph make_glyph(sb_font *font, uint32_t character, uint64_t *steps) {
    static const FT_Outline_Funcs calls = {move_to, line_to, conic_to, cubic_to};
    if (!*steps || !load(font, character))
        return (sb_glyph){0};
    FT_Outline *outline = &font->face->glyph->outline;
    sb_glyph glyph = {.advance = (double)font->face->glyph->metrics.horiAdvance * font->across};
    pen p = {.font = font, .capacity = ((uint32_t)outline->n_points + (uint32_t)outline->n_contours) * PIECES};
    p.edges = SB_NEW(font->arena, sb_polygon_edge, p.capacity);
    if (!FT_Outline_Decompose(outline, &calls, &p))
        sb_polygon_fill(font->arena, p.edges, p.count, steps, &glyph.quads);
    return glyph;
}

sb_glyph sb_font_glyph(sb_font *font, uint32_t character, uint64_t *steps) {
    uint32_t *number = sb_map_slot(&font->numbers, SB_KEY(character));
    if (*number == SB_NONE) {
        sb_glyph glyph = make_glyph(font, character, steps);
        *number = SB_PUSH(font->arena, &font->glyphs, glyph);
    }
    return font->glyphs.at[*number];
}

// ---- Opening

static void close_library(void *library) {
    FT_Done_FreeType(library);
}

// Blender scales a font so that the box round all its glyphs is 1 high.
static sb_font *open_font(sb_arena *arena, const FT_Open_Args *source) {
    sb_font *font = SB_NEW(arena, sb_font, 1);
    *font = (sb_font){.arena = arena, .numbers.arena = arena};
    if (FT_Init_FreeType(&font->library))
        sb_out_of_memory(arena);
    sb_defer(arena, close_library, font->library);
    if (FT_Open_Face(font->library, source, 0, &font->face) || !FT_IS_SCALABLE(font->face))
        return NULL;
    if (!font->face->charmap && font->face->num_charmaps)
        FT_Set_Charmap(font->face, font->face->charmaps[0]);
    double height = (double)font->face->bbox.yMax - (double)font->face->bbox.yMin;
    font->across = font->up = 1 / (height > 0 ? height : 1000);
    return font;
}

sb_font *sb_font_open(sb_arena *arena, sb_bytes bytes) {
    return open_font(
        arena, &(FT_Open_Args){.flags = FT_OPEN_MEMORY, .memory_base = bytes.at, .memory_size = (FT_Long)bytes.count});
}

sb_font *sb_font_open_plain(sb_arena *arena) {
    // These were measured on text objects in Blender.
    static const char sample[] = "The quick brown fox jumps over the lazy dog";
    const double sample_width = 18.43, capital_height = 0.682;
    sb_font *font = open_font(arena, &(FT_Open_Args){.flags = FT_OPEN_PATHNAME, .pathname = (char[]){SB_PLAIN_FONT}});
    if (!font || !load(font, 'H'))
        return NULL;
    double height = (double)font->face->glyph->metrics.height, width = 0;
    for (const char *c = sample; *c && load(font, (uint8_t)*c); c++)
        width += (double)font->face->glyph->metrics.horiAdvance;
    font->across = sample_width / SB_MAX(width, 1);
    font->up = capital_height / SB_MAX(height, 1);
    return font;
}
