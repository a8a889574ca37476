// A window with an OpenGL context; or, headless, a context that needs no display.
#pragma once

#include "simplay/render/gl.h"

typedef struct display {
    struct SDL_Window *window; // NULL on a web page
    void *context;
    opengl gl;
} display;

typedef struct display_options {
    int width, height;
    bool may_shrink; // to fit the screen
    bool headless;
    bool one_frame;  // is all that will be drawn
    bool desktop_gl; // otherwise ES is tried first
} display_options;

// The display is closed when `arena` is freed. Returns NULL with the reason in `diags`.
display *display_open(sb_arena *arena, const display_options *options, sb_diags *diags);

void display_set_title(const display *screen, const char *title);

// The window's framebuffer. On a high-density screen it has more pixels than the window's size says.
surface display_surface(const display *screen);
