#include "simplay/display.h"

#include <SDL.h>

static void close_window(display *screen) {
    if (screen->context)
        SDL_GL_DeleteContext(screen->context);
    if (screen->window)
        SDL_DestroyWindow(screen->window);
    *screen = (display){0};
}

static void close_display(void *screen) {
    close_window(screen);
    SDL_Quit();
}

// A laptop's 1920 x 1080 pixels are often 1280 x 720 points, and the title bar needs some of those.
static double share_that_fits(const display_options *options) {
    SDL_Rect room;
    if (!options->may_shrink || SDL_GetDisplayUsableBounds(0, &room) != 0)
        return 1;
    return SB_MIN(1, 0.9 * SB_MIN((double)room.w / options->width, (double)room.h / options->height));
}

static bool open_window(sb_arena *arena, display *screen, const display_options *options, bool desktop) {
    close_window(screen);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, desktop ? SDL_GL_CONTEXT_PROFILE_CORE : SDL_GL_CONTEXT_PROFILE_ES);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, desktop ? 3 : 0);
    SDL_GL_SetAttribute(SDL_GL_RED_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_GREEN_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_BLUE_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 0);

    double share = share_that_fits(options);
    const Uint32 hidden = SDL_WINDOW_OPENGL | SDL_WINDOW_HIDDEN; // or one that gets no context would flash by
    // A headless window is never drawn on: it only carries the context.
    screen->window = options->headless ? SDL_CreateWindow("simplay", 0, 0, 1, 1, hidden)
                                       : SDL_CreateWindow("simplay", SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED,
                                                          (int)(options->width * share), (int)(options->height * share),
                                                          hidden | SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    screen->context = screen->window ? SDL_GL_CreateContext(screen->window) : NULL;
    if (!screen->context)
        return false;
    const char *missing = gl_load(arena, &screen->gl, desktop, SDL_GL_GetProcAddress);
    if (missing)
        SDL_SetError("the driver lacks %s", missing);
    return !missing;
}

static bool open_either_gl(sb_arena *arena, display *screen, const display_options *options) {
    return (!options->desktop_gl && open_window(arena, screen, options, false)) ||
           open_window(arena, screen, options, true);
}

// SDL's offscreen driver goes straight to EGL. Where there is no EGL, a hidden window serves.
static bool open_headless(sb_arena *arena, display *screen, const display_options *options) {
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    if (options->one_frame) // Mesa's software renderer would take longer to optimise its code than to draw
        SDL_setenv("GALLIVM_PERF", "nopt", false);
    if (SDL_VideoInit("offscreen") == 0 && open_either_gl(arena, screen, options))
        return true;
    close_window(screen);
    return SDL_VideoInit(NULL) == 0 && open_either_gl(arena, screen, options);
}

// Finding no display, SDL falls back on drivers that show nothing.
static bool find_display(void) {
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    SDL_SetHint(SDL_HINT_WINDOWS_DPI_SCALING, "1"); // or Windows would stretch our pixels
    if (SDL_Init(SDL_INIT_VIDEO) != 0)
        return false;
    sb_str driver = sb_str_of(SDL_GetCurrentVideoDriver());
    return !sb_str_is_nocase(driver, "offscreen") && !sb_str_is_nocase(driver, "dummy") &&
           !sb_str_is_nocase(driver, "evdev");
}

display *display_open(sb_arena *arena, const display_options *options, sb_diags *diags) {
    display *screen = SB_NEW(arena, display, 1);
    sb_defer(arena, close_display, screen);
    SDL_SetMainReady();
    if (!options->headless && !find_display()) {
        sb_fail(diags, SB_DIAG_NO_GRAPHICS, SB_NOWHERE,
                "there is no display to open a window on; --screenshot FILE.png needs none");
        return NULL;
    }
    if (!(options->headless ? open_headless(arena, screen, options) : open_either_gl(arena, screen, options))) {
        sb_fail(diags, SB_DIAG_NO_GRAPHICS, SB_NOWHERE, "neither OpenGL ES 3 nor OpenGL 3.3 is available: %s",
                SDL_GetError());
        return NULL;
    }
    if (!options->headless)
        SDL_ShowWindow(screen->window);
    SDL_GL_SetSwapInterval(1);
    return screen;
}

void display_set_title(const display *screen, const char *title) {
    SDL_SetWindowTitle(screen->window, title);
}

surface display_surface(const display *screen) {
    surface whole = {0};
    SDL_GL_GetDrawableSize(screen->window, &whole.width, &whole.height);
    return whole;
}
