#include "simplay/modes.h"

#include "simbake/base/os/os.h"
#include "simbake/base/path.h"
#include "simplay/clicks.h"
#include "simplay/commands.h"
#include "simplay/devices.h"
#include "simplay/panel.h"
#include "simplay/pointer.h"

#define SHORTEST_FRAME_S (1.0 / 250) // for a driver that does not wait for the screen
#define LONGEST_FRAME_S 0.25         // after a longer one, the run does not catch up
#define IDLE_S 0.05                  // between two looks at the files and the tasks, while nothing moves
#define CLICK_POINTS 4               // a press that moves no further is a click

typedef struct window {
    session *session;
    player *player;
    panel *panel;
    double scale; // pixels to the point

    int dragging;     // the button that went down on the picture, or 0
    int drag_points;  // how far it has moved since
    bool has_pointer; // it has moved over the window, and not left
    int pointer_x, pointer_y;
    pressed_control control;
    int dropped; // files in the latest drop

    bool stale; // the window must be drawn again, even if time stands still
    bool greeted;
} window;

// ---- The pointer

static double picture_x(const window *w, int x) {
    return (x - (w->player->panel ? PANEL_WIDTH : 0)) * w->scale;
}

static void click(window *w, const SDL_MouseButtonEvent *event) {
    player *p = w->player;
    sb_vec3 point;
    uint32_t node = player_pick(p, picture_x(w, event->x), event->y * w->scale, &point);
    click_part(p, node);
    p->clicked = point;
    if (event->clicks < 2 || node != p->selected)
        player_select(p, node);
    else if (node != SB_NONE && !p->camera.seated)
        camera_look_at(&p->camera, player_view(p).eye, point);
}

static void on_button(window *w, const SDL_MouseButtonEvent *event) {
    bool down = event->type == SDL_MOUSEBUTTONDOWN;
    feed_pointer(w->player, picture_x(w, event->x), event->y * w->scale);
    feed_button(w->player, event->button, down);
    // With Ctrl, the pointer looks at a control instead of working it.
    if (down && event->button == SDL_BUTTON_LEFT && !w->dragging && !(SDL_GetModState() & KMOD_CTRL) &&
        control_press(w->player, &w->control, picture_x(w, event->x), event->y * w->scale))
        return;
    if (down && !w->dragging) {
        w->dragging = event->button;
        w->drag_points = 0;
        w->pointer_x = event->x;
        w->pointer_y = event->y;
    } else if (!down && w->dragging == event->button) {
        w->dragging = 0;
        // If the model takes clicks itself, a part is selected only with Ctrl, since its card would be in the way.
        bool ours = sb_instance_find(w->player->now.playback->run.instance, "mouse.left") == SB_NONE ||
                    SDL_GetModState() & KMOD_CTRL;
        if (event->button == SDL_BUTTON_LEFT && w->drag_points <= CLICK_POINTS && ours)
            click(w, event);
    }
}

static void on_motion(window *w, const SDL_MouseMotionEvent *event) {
    player *p = w->player;
    int right = event->x - w->pointer_x, down = event->y - w->pointer_y;
    w->has_pointer = true;
    w->pointer_x = event->x;
    w->pointer_y = event->y;
    w->drag_points += w->dragging ? abs(right) + abs(down) : 0;
    if (!w->dragging || w->drag_points <= CLICK_POINTS)
        return;
    double heights = w->scale / p->picture.height;
    if (w->dragging == SDL_BUTTON_LEFT && !(SDL_GetModState() & KMOD_SHIFT))
        camera_orbit(&p->camera, right * heights, down * heights);
    else
        camera_pan(&p->camera, p->now.playback->run.instance, right * heights, down * heights);
}

// ---- The keyboard

// A key that the model reads goes to the model, unless Ctrl is down.
static bool is_ours(const window *w, SDL_Keycode key) {
    return SDL_GetModState() & KMOD_CTRL || !model_takes_key(w->player, key);
}

static bool is_search(const window *w, const SDL_KeyboardEvent *event) {
    return event->keysym.mod & KMOD_CTRL && !model_takes_key(w->player, SDLK_f);
}

static void on_key(window *w, const SDL_KeyboardEvent *event) {
    SDL_Keycode key = event->keysym.sym;
    bool down = event->type == SDL_KEYDOWN, ours = is_ours(w, key);
    if (!down || !ours)
        feed_key(w->player, key, down);
    // Each keyboard layout has `?` somewhere else, so it is handled as text input. On some it is on a key that has a
    // command.
    bool may_be_question = key == SDLK_QUESTION || (event->keysym.mod & KMOD_SHIFT && key != SDLK_EQUALS);
    if (down && ours && !may_be_question && (!event->repeat || command_repeats(key)))
        panel_command(w->panel, key == SDLK_f && is_search(w, event) ? SDLK_F3 : key);
}

// 1 while only the first key is down, and -1 while only the second is.
static double key_axis(const window *w, SDL_Scancode plus, SDL_Scancode minus) {
    const Uint8 *down = SDL_GetKeyboardState(NULL);
    return (down[plus] && is_ours(w, SDL_GetKeyFromScancode(plus))) -
           (down[minus] && is_ours(w, SDL_GetKeyFromScancode(minus)));
}

static void move_camera(window *w, double frame_s) {
    player *p = w->player;
    if (!p->paused)
        p->camera.yaw_rad += p->options->spin_deg_s.value * SB_DEGREE * frame_s;
    if (panel_is_typing(w->panel))
        return;
    sb_vec3 flight = {key_axis(w, SDL_SCANCODE_D, SDL_SCANCODE_A), key_axis(w, SDL_SCANCODE_E, SDL_SCANCODE_Q),
                      key_axis(w, SDL_SCANCODE_S, SDL_SCANCODE_W)};
    double right = key_axis(w, SDL_SCANCODE_RIGHT, SDL_SCANCODE_LEFT);
    double down = key_axis(w, SDL_SCANCODE_DOWN, SDL_SCANCODE_UP);
    if (sb_length(flight) == 0 && right == 0 && down == 0)
        return;
    double seconds = frame_s * (SDL_GetModState() & KMOD_SHIFT ? 4 : 1);
    camera_fly(&p->camera, p->now.playback->run.instance, flight, seconds);
    camera_orbit(&p->camera, -right * seconds / 2, -down * seconds / 2);
    w->stale = true;
}

// ---- Events

// Of files that are dropped together, a file manager puts first the one by which they were dragged.
static void on_drop(window *w, const char *path) {
    if (w->dropped++) {
        player_say(w->player, "one file opens at a time, so %s does not; their folder can be dropped",
                   sb_path_name(path));
        return;
    }
    panel_forget_search(w->panel);
    session_open(w->session, &(request){path});
    SDL_RaiseWindow(w->player->screen->window);
}

static void on_picture_event(window *w, const SDL_Event *event) {
    player *p = w->player;
    switch (event->type) {
    case SDL_KEYDOWN:
    case SDL_KEYUP: on_key(w, &event->key); break;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP: on_button(w, &event->button); break;
    case SDL_MOUSEMOTION: on_motion(w, &event->motion); break;
    case SDL_MOUSEWHEEL:
        feed_wheel(p, event->wheel.y);
        camera_zoom(&p->camera, pow(0.87, event->wheel.y));
        break;
    case SDL_TEXTINPUT:
        if (strcmp(event->text.text, "?") == 0)
            run_command(p, SDLK_QUESTION);
        break;
    case SDL_WINDOWEVENT: w->has_pointer &= event->window.event != SDL_WINDOWEVENT_LEAVE; break;
    default: break;
    }
}

static void on_event(window *w, const SDL_Event *event) {
    player *p = w->player;
    w->stale = true;
    p->done |= event->type == SDL_QUIT;
    if (event->type == SDL_DROPBEGIN)
        w->dropped = 0;
    if (event->type == SDL_DROPFILE)
        on_drop(w, event->drop.file);
    if (event->type == SDL_DROPFILE || event->type == SDL_DROPTEXT)
        SDL_free(event->drop.file);
    if (event->type == SDL_MOUSEBUTTONUP && event->button.button == SDL_BUTTON_LEFT && p->now.playback)
        control_release(p, &w->control); // even over the panel
    if (panel_handle(w->panel, event))
        return;
    if (p->now.playback)
        on_picture_event(w, event);
    else if (event->type == SDL_KEYDOWN && !event->key.repeat)
        panel_command(w->panel, event->key.keysym.sym);
}

// ---- Frames

static bool draw(window *w) {
    player *p = w->player;
    surface whole = display_surface(p->screen);
    int points;
    SDL_GetWindowSize(p->screen->window, &points, NULL);
    w->scale = round(20.0 * SB_MAX(whole.width, 1) / SB_MAX(points, 1)) / 20; // steady while the window is resized
    // An empty window does this too, so that what is dropped on it is framed for the size that it has now.
    if (!player_resize(p, whole.width - (int)(p->panel ? PANEL_WIDTH * w->scale : 0), whole.height))
        return false;
    if (p->now.playback) {
        player_draw(p);
        gl_copy(&p->screen->gl, &p->picture, &whole);
    }
    panel_draw(w->panel, &whole, (float)w->scale);
    SDL_GL_SwapWindow(p->screen->window);
    w->stale = panel_is_fading(w->panel) || p->counts.loading;
    return true;
}

static void advance(window *w, double frame_s) {
    player *p = w->player;
    if (!w->greeted)
        player_say(p, "playing %s; ? shows the keys", playback_name(p->now.playback));
    w->greeted = true;
    move_camera(w, frame_s);
    feed_pointer(p, w->has_pointer ? picture_x(w, w->pointer_x) : -1, w->pointer_y * w->scale);
    player_advance(p, frame_s);
    player_report(p);
}

static bool is_moving(const player *p) {
    return p->now.playback && !p->paused;
}

// Sleeps until the next frame is due, and returns how much time the run has to make up.
static double wait_for_frame(window *w, double *last_s) {
    bool idle = !is_moving(w->player) && (!w->stale || !w->player->now.playback);
    if (idle)
        SDL_WaitEventTimeout(NULL, (int)(IDLE_S * 1000));
    else
        SDL_Delay((Uint32)(1000 * sb_clamp(*last_s + SHORTEST_FRAME_S - sb_os_now(), 0, 1)));
    double frame_s = idle ? 0 : sb_os_now() - *last_s;
    *last_s = sb_os_now();
    w->player->frame_s += idle ? 0 : (frame_s - w->player->frame_s) / 8;
    return SB_MIN(frame_s, LONGEST_FRAME_S);
}

bool run_window(session *s) {
    player *p = s->player;
    window w = {.session = s, .player = p, .panel = panel_new(p, s)};
    bool drawn = draw(&w);
    for (double last_s = sb_os_now(); drawn && !p->done && !p->failed;) {
        double frame_s = wait_for_frame(&w, &last_s);
        for (SDL_Event event; SDL_PollEvent(&event);)
            on_event(&w, &event);
        w.stale |= session_update(s);
        if (p->failed)
            break;
        if (p->now.playback)
            advance(&w, frame_s);
        if (is_moving(p) || w.stale)
            drawn = draw(&w);
    }
    return drawn;
}
