#include "simplay/devices.h"

#include "scene/roles.h"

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

// Only changes are set, so that a recording stays short and a drive keeps what the pointer has not touched.
static void feed(playback *s, const char *input, double value) {
    uint32_t slot = sb_instance_find(s->run.instance, input);
    if (slot != SB_NONE && sb_instance_get(s->run.instance, slot) != value && (value != 0 || playback_holds(s, input)))
        playback_set(s, input, value);
}

static bool is_within(const sb_model *model, uint32_t node, const char *name) {
    for (uint32_t wanted = sb_model_find_node(model, name); node != SB_NONE; node = sb_model_parent(model, node))
        if (node == wanted)
            return true;
    return false;
}

void feed_pointer(player *p, double x, double y) {
    playback *s = p->now.playback;
    bool inside = x >= 0 && x < p->picture.width && y >= 0 && y < p->picture.height, must_pick = inside;
    if (inside) {
        feed(s, "mouse.x", round(x / p->picture.width * 1e4) / 1e4);
        feed(s, "mouse.y", round(y / p->picture.height * 1e4) / 1e4);
    }
    uint32_t node = SB_NONE;
    SB_EACH (const sb_input, input, *sb_model_inputs(s->model)) {
        if (sb_model_signal(s->model, input->slot)->role != SB_ROLE_HOVER)
            continue;
        if (must_pick)
            node = player_pick(p, x, y, &(sb_vec3){0});
        must_pick = false;
        feed(s, input->name, is_within(s->model, node, sb_role_target(sb_str_of(input->name)).at));
    }
}
