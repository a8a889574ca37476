// 2D drawing over the picture: rounded boxes, and text in whichever of the system's fonts has each character. Lengths
// are in points from the top left; a high-density screen has several pixels per point.
#pragma once

#include "simbake/runtime.h"
#include "simplay/render/gl.h"

typedef struct canvas canvas;

typedef struct rect {
    float x, y, width, height;
} rect;

#define LINE_HEIGHT 18.0F

// `diags` gets a shader that fails to compile, and a message if the machine has no fonts.
canvas *canvas_new(sb_arena *arena, const opengl *gl, float pixels_per_point, sb_diags *diags);

void canvas_box(canvas *c, rect box, float radius, sb_rgba color);
// Draws one line of text, centred vertically in the box. `align` runs from 0 for left to 1 for right. Text that does
// not fit is cut short with an ellipsis.
void canvas_text(canvas *c, rect box, float align, sb_rgba color, sb_str text);
float canvas_measure(canvas *c, sb_str text);
// The longest prefix of the text that fits: at least one character, if it has any.
sb_str canvas_fit(canvas *c, sb_str text, float width);

// Draws everything since the last flush on `target`, or discards it if that is NULL.
void canvas_flush(canvas *c, const surface *target);
