#include "simplay/canvas.h"

#include "embedded/canvas_glsl.h"
#include "simbake/base/map.h"
#include "simbake/base/unicode.h"
#include "simplay/os/fonts.h"

#include <SDL_ttf.h>
#include <math.h>

enum { FONT_POINTS = 13, ATLAS_SIDE = 1024, MOST_FONTS = 32 };

typedef struct glyph {
    int x, y, width, height; // in the atlas
    int left, top;           // from the pen, which runs along the middle of the line
    int advance;
} glyph;

// As canvas.glsl takes it.
typedef struct quad {
    rect box;
    float detail[2];
    sb_rgba color;
} quad;

struct canvas {
    sb_arena *arena;
    const opengl *gl;
    float scale;
    GLuint program, vertex_array, buffer, atlas;
    SB_ARRAY(quad) quads;

    SB_ARRAY(TTF_Font *) fonts; // best first
    sb_map font_files;          // those that have been tried
    font_finder *finder;
    sb_map characters; // to glyphs
    SB_ARRAY(glyph) glyphs;
    int shelf_x, shelf_y, shelf_height; // where the atlas takes its next glyph
};

// ---- Fonts

static void close_font(void *font) {
    TTF_CloseFont(font);
}

static void quit_fonts(void *unused) {
    (void)unused;
    TTF_Quit();
}

// Returns NULL if the file does not open, or has been tried before.
static TTF_Font *open_font(canvas *c, const char *path) {
    if (c->fonts.count == MOST_FONTS || sb_map_get(&c->font_files, sb_str_of(path)) != SB_NONE)
        return NULL;
    sb_map_put(&c->font_files, sb_str_of(path), 0);
    TTF_Font *font = TTF_OpenFont(path, (int)lroundf(FONT_POINTS * c->scale));
    if (font) {
        sb_defer(c->arena, close_font, font);
        TTF_SetFontHinting(font, TTF_HINTING_LIGHT);
        SB_PUSH(c->arena, &c->fonts, font);
    }
    return font;
}

static TTF_Font *font_with(canvas *c, uint32_t character) {
    for (uint32_t i = 0; i < c->fonts.count; i++)
        if (TTF_GlyphIsProvided32(c->fonts.at[i], character))
            return c->fonts.at[i];
    sb_names files = font_finder_files(c->arena, c->finder, character);
    for (uint32_t i = 0; i < files.count; i++) {
        TTF_Font *font = open_font(c, files.at[i]);
        if (font && TTF_GlyphIsProvided32(font, character))
            return font;
    }
    return NULL;
}

// ---- The atlas

static void make_room(canvas *c, glyph *g) {
    if (c->shelf_x + g->width > ATLAS_SIDE) {
        c->shelf_y += c->shelf_height;
        c->shelf_x = c->shelf_height = 0;
    }
    if (c->shelf_y + g->height > ATLAS_SIDE) { // full: start again, at the cost of one wrong frame
        c->characters = (sb_map){.arena = c->arena};
        c->glyphs.count = 0;
        c->shelf_x = c->shelf_y = c->shelf_height = 0;
    }
    g->x = c->shelf_x;
    g->y = c->shelf_y;
    c->shelf_x += g->width;
    c->shelf_height = SB_MAX(c->shelf_height, g->height);
}

// A character that no font has becomes the first font's empty box.
static glyph render_glyph(canvas *c, uint32_t character) {
    glyph g = {0};
    TTF_Font *font = font_with(c, character);
    if (!c->fonts.count)
        return g;
    font = font ? font : c->fonts.at[0];
    TTF_GlyphMetrics32(font, character, &g.left, NULL, NULL, NULL, &g.advance);
    g.left = SB_MIN(g.left, 0);
    g.top = TTF_FontAscent(c->fonts.at[0]) - TTF_FontAscent(font) - TTF_FontHeight(c->fonts.at[0]) / 2;

    SDL_Surface *image = TTF_RenderGlyph32_Blended(font, character, (SDL_Color){255, 255, 255, 255});
    if (image) {
        g.width = SB_MIN(image->w, ATLAS_SIDE);
        g.height = SB_MIN(image->h, ATLAS_SIDE);
        make_room(c, &g);
        c->gl->BindTexture(GL_TEXTURE_2D, c->atlas);
        for (int row = 0; row < g.height; row++)
            c->gl->TexSubImage2D(GL_TEXTURE_2D, 0, g.x, g.y + row, g.width, 1, GL_RGBA, GL_UNSIGNED_BYTE,
                                 (const char *)image->pixels + (size_t)row * image->pitch);
        SDL_FreeSurface(image);
    }
    return g;
}

static glyph take_glyph(canvas *c, sb_str *text) {
    uint32_t character = sb_utf8_take(text);
    character = character == SB_NONE ? SB_REPLACEMENT_CHARACTER : SB_MAX(character, ' ');
    uint32_t index = sb_map_get(&c->characters, SB_KEY(character));
    if (index == SB_NONE) {
        glyph made = render_glyph(c, character);
        index = SB_PUSH(c->arena, &c->glyphs, made);
        sb_map_put(&c->characters, SB_KEY(character), index);
    }
    return c->glyphs.at[index];
}

// ---- Drawing

canvas *canvas_new(sb_arena *arena, const opengl *gl, float pixels_per_point, sb_diags *diags) {
    canvas *c = SB_NEW(arena, canvas, 1);
    *c = (canvas){.arena = arena, .gl = gl, .scale = pixels_per_point, .characters = {.arena = arena}};
    c->program = gl_program(gl, "", GLSL(canvas_glsl), diags);
    c->vertex_array = gl_new(arena, gl, A_VERTEX_ARRAY);
    c->buffer = gl_new(arena, gl, A_BUFFER);
    gl->BindVertexArray(c->vertex_array);
    gl->BindBuffer(GL_ARRAY_BUFFER, c->buffer);
    gl_attribute(gl, 0, 4, GL_FLOAT, sizeof(quad), offsetof(quad, box));
    gl_attribute(gl, 1, 2, GL_FLOAT, sizeof(quad), offsetof(quad, detail));
    gl_attribute(gl, 2, 4, GL_UNSIGNED_BYTE, sizeof(quad), offsetof(quad, color));
    for (GLuint i = 0; i < 3; i++)
        gl->VertexAttribDivisor(i, 1);

    c->atlas = gl_new(arena, gl, A_TEXTURE);
    gl->BindTexture(GL_TEXTURE_2D, c->atlas);
    gl->TexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, ATLAS_SIDE, ATLAS_SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);

    TTF_Init();
    sb_defer(arena, quit_fonts, NULL);
    c->font_files = (sb_map){.arena = arena};
    c->finder = font_finder_new(arena);
    if (!font_with(c, 'a'))
        sb_warn(diags, SB_DIAG_MISSING_FILE, SB_NOWHERE,
                "the panel has no text, for want of a font such as DejaVu Sans");
    return c;
}

void canvas_box(canvas *c, rect box, float radius, sb_rgba color) {
    float s = c->scale;
    rect pixels = {roundf(box.x * s), roundf(box.y * s), roundf(box.width * s), roundf(box.height * s)};
    SB_PUSH(c->arena, &c->quads, (quad){.box = pixels, .detail = {-1, radius * s}, .color = color});
}

float canvas_measure(canvas *c, sb_str text) {
    float pixels = 0;
    while (text.size)
        pixels += (float)take_glyph(c, &text).advance;
    return pixels / c->scale;
}

sb_str canvas_fit(canvas *c, sb_str text, float width) {
    float room = width * c->scale + 0.5F;
    for (sb_str rest = text; rest.size;) {
        const char *end = rest.at;
        room -= (float)take_glyph(c, &rest).advance;
        if (room < 0 && end > text.at)
            return sb_str_between(text.at, end);
    }
    return text;
}

static float write_glyphs(canvas *c, float x, float y, sb_rgba color, sb_str text) {
    while (text.size) {
        glyph g = take_glyph(c, &text);
        rect pixels = {x + (float)g.left, y + (float)g.top, (float)g.width, (float)g.height};
        SB_PUSH(c->arena, &c->quads, (quad){.box = pixels, .detail = {(float)g.x, (float)g.y}, .color = color});
        x += (float)g.advance;
    }
    return x;
}

void canvas_text(canvas *c, rect box, float align, sb_rgba color, sb_str text) {
    sb_str ellipsis = canvas_fit(c, text, box.width).size < text.size ? SB_STR("…") : SB_STR("");
    float room = box.width - canvas_measure(c, ellipsis);
    text = canvas_fit(c, text, room);
    float x = roundf((box.x + align * (room - canvas_measure(c, text))) * c->scale);
    float y = roundf((box.y + box.height / 2) * c->scale);
    write_glyphs(c, write_glyphs(c, x, y, color, text), y, color, ellipsis);
}

void canvas_flush(canvas *c, const surface *target) {
    const opengl *gl = c->gl;
    if (target && c->program) {
        gl_draw_on(gl, target);
        gl->Enable(GL_BLEND);
        gl->BlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
        gl->UseProgram(c->program);
        gl->Uniform4fv(gl->GetUniformLocation(c->program, "frame"), 1,
                       (const float[4]){(float)target->width, (float)target->height});
        gl->ActiveTexture(GL_TEXTURE0);
        gl->BindTexture(GL_TEXTURE_2D, c->atlas);
        gl->BindSampler(0, 0);
        gl->BindVertexArray(c->vertex_array);
        gl->BindBuffer(GL_ARRAY_BUFFER, c->buffer);
        gl->BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(c->quads.count * sizeof(quad)), c->quads.at, GL_STREAM_DRAW);
        gl->DrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)c->quads.count);
    }
    c->quads.count = 0;
}
