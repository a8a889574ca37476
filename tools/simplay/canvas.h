// Flat drawing over the picture: rounded boxes, and text in whichever of the system's fonts has each character.
// Lengths are in points from the top left; a dense screen has several pixels to the point.
#pragma once

#include "simbake/runtime.h"
#include "simplay/gl.h"

typedef struct canvas canvas;

typedef struct rect {
    float x, y, width, height;
} rect;

#define LINE_HEIGHT 18.0F

// `diags` hears of a refused shader, and of a machine without fonts.
canvas *canvas_new(sb_arena *arena, const opengl *gl, float pixels_per_point, sb_diags *diags);

void canvas_box(canvas *c, rect box, float radius, sb_rgba color);
// One line, in the middle of the box's height. `align` is 0 for its left end, 1 for its right, or between. What does
// not fit is cut short with an ellipsis.
void canvas_text(canvas *c, rect box, float align, sb_rgba color, sb_str text);
float canvas_measure(canvas *c, sb_str text);
// As much of the text's start as fits: at least one character, if it has any.
sb_str canvas_fit(canvas *c, sb_str text, float width);

// Draws everything since the last flush on `target`; or with NULL, forgets it.
void canvas_flush(canvas *c, const surface *target);
