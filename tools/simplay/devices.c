#include "simplay/devices.h"

// ---- Keys

// SDL's name in lower case without spaces serves for all the others: `a`, `pageup`, `leftshift`, `f5`.
static const struct {
    SDL_Keycode key;
    const char *name;
} key_names[] = {
    {SDLK_RETURN, "enter"},
    {SDLK_COMMA, "comma"},
    {SDLK_PERIOD, "period"},
    {SDLK_SEMICOLON, "semicolon"},
    {SDLK_QUOTE, "quote"},
    {SDLK_BACKQUOTE, "grave"},
    {SDLK_MINUS, "minus"},
    {SDLK_PLUS, "plus"},
    {SDLK_EQUALS, "equals"},
    {SDLK_SLASH, "slash"},
    {SDLK_BACKSLASH, "backslash"},
    {SDLK_LEFTBRACKET, "leftbracket"},
    {SDLK_RIGHTBRACKET, "rightbracket"},
    {SDLK_KP_PERIOD, "padperiod"},
    {SDLK_KP_DIVIDE, "padslash"},
    {SDLK_KP_MULTIPLY, "padstar"},
    {SDLK_KP_MINUS, "padminus"},
    {SDLK_KP_PLUS, "padplus"},
};

typedef struct input_name {
    char at[48];
} input_name;

static input_name key_input(SDL_Keycode key) {
    const char *name = SDL_GetKeyName(key);
    for (size_t i = 0; i < SB_COUNT(key_names); i++)
        if (key_names[i].key == key)
            name = key_names[i].name;
    if (sb_str_starts_nocase(sb_str_of(name), "keypad"))
        name += strlen("key");
    input_name input = {.at = "key."};
    for (size_t size = strlen(input.at); *name && size + 1 < sizeof input.at; name++)
        if (*name != ' ')
            input.at[size++] = sb_lower(*name);
    return input;
}

bool model_takes_key(const player *p, SDL_Keycode key) {
    return sb_instance_find(p->now.playback->run.instance, key_input(key).at) != SB_NONE;
}

void feed_key(player *p, SDL_Keycode key, bool down) {
    playback_press(p->now.playback, key_input(key).at, down);
}

// ---- The mouse

void feed_button(player *p, int button, bool down) {
    static const char *const names[] = {"mouse.left", "mouse.middle", "mouse.right"};
    if (button >= SDL_BUTTON_LEFT && button <= SDL_BUTTON_RIGHT)
        playback_press(p->now.playback, names[button - SDL_BUTTON_LEFT], down);
}

void feed_wheel(player *p, int notches_up) {
    const char *name = notches_up > 0 ? "mouse.wheelup" : "mouse.wheeldown";
    playback_press(p->now.playback, name, notches_up != 0);
    playback_press(p->now.playback, name, false);
}
