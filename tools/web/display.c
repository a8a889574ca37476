// The element's canvas as the player's display. The page has made its WebGL 2 context the current one.
#include "simplay/display.h"

#include "web/web.h"

// Emscripten's own lookup would bring the code of every function that WebGL has.
#define X(name, upper) __typeof__(*(PFNGL##upper##PROC)NULL) gl##name;
GL_FUNCTIONS(X)
#undef X

static void *find_function(const char *name) {
    static const struct {
        const char *name;
        void (*address)(void);
    } functions[] = {
#define X(name, upper) {"gl" #name, (void (*)(void))gl##name},
        GL_FUNCTIONS(X)
#undef X
    };
    void *address = NULL;
    for (size_t i = 0; i < SB_COUNT(functions); i++)
        if (strcmp(functions[i].name, name) == 0)
            memcpy(&address, &functions[i].address, sizeof address);
    return address;
}

display *display_open(sb_arena *arena, const display_options *options, sb_diags *diags) {
    (void)options;
    (void)diags;
    display *screen = SB_NEW(arena, display, 1);
    gl_load(arena, &screen->gl, false, find_function);
    screen->gl.anisotropy = web.has_gpu ? screen->gl.anisotropy : 1;
    return screen;
}

// The title belongs to the page.
void display_set_title(const display *screen, const char *title) {
    (void)screen;
    (void)title;
}
