#include "simplay/panel.h"

#include "simplay/commands.h"
#include "simplay/panel_pass.h"

panel *panel_new(player *p, session *s) {
    panel *self = SB_NEW(p->arena, panel, 1);
    *self = (panel){.player = p, .session = s, .ui = {.pointer_x = -1}, .sidebar.folded.arena = p->arena};
    return self;
}

float panel_left(const panel *self) {
    return self->player->panel && self->player->now.playback ? PANEL_WIDTH : 0;
}

void begin_card(panel *self, rect box) {
    canvas_box(self->ui.canvas, box, 8, CARD);
    self->pointed_at |= ui_points_at(&self->ui, box);
    self->ui.next = (rect){box.x + MARGIN, box.y + 10, box.width - 2 * MARGIN};
}

// ---- Passes

static void pass(panel *self, const SDL_Event *event, const surface *target) {
    player *p = self->player;
    self->scratch = sb_arena_child(p->arena);
    self->ui.event = event;
    self->ui.typing_shows = self->pointed_at = false;
    self->floor = self->ui.height;
    self->to_open = SB_NONE;
    if (panel_left(self) > 0)
        show_sidebar(self);
    if (self->session)
        show_cards(self);
    show_overlays(self);
    canvas_flush(self->ui.canvas, target);
    if (!self->ui.typing_shows) // its field has gone, and must not keep the keys
        self->ui.typing = 0;
    if (self->to_open != SB_NONE)
        player_open(p, self->to_open);
    sb_arena_free(self->scratch);
}

// Letters are drawn for one density, and a window may be moved to a screen of another.
static void fit_canvas(panel *self, float pixels_per_point) {
    if (self->scale == pixels_per_point)
        return;
    sb_arena_free(self->canvas_arena);
    self->canvas_arena = sb_arena_child(self->player->arena);
    self->scale = pixels_per_point;
    sb_diags *diags = sb_diags_in(self->canvas_arena);
    self->ui.canvas = canvas_new(self->canvas_arena, &self->player->screen->gl, self->scale, diags);
    player_tell(self->player, diags);
}

void panel_draw(panel *self, const surface *target, float pixels_per_point) {
    fit_canvas(self, pixels_per_point);
    self->width = (float)target->width / self->scale;
    self->ui.height = (float)target->height / self->scale;
    pass(self, NULL, target);
}

// ---- Events

static void point_at(ui *u, int x, int y) {
    u->pointer_x = (float)x;
    u->pointer_y = (float)y;
}

bool panel_handle(panel *self, const SDL_Event *event) {
    ui *u = &self->ui;
    bool gripped = u->grip, typing = u->typing;
    switch (event->type) {
    case SDL_MOUSEMOTION:
        point_at(u, event->motion.x, event->motion.y);
        if (gripped)
            pass(self, event, NULL);
        return gripped;
    case SDL_MOUSEBUTTONDOWN:
        point_at(u, event->button.x, event->button.y);
        u->typing = 0;
        pass(self, event, NULL);
        return self->pointed_at;
    case SDL_MOUSEBUTTONUP:
        if (gripped && event->button.button == SDL_BUTTON_LEFT) {
            pass(self, event, NULL);
            u->grip = 0;
        }
        return false;
    case SDL_MOUSEWHEEL: pass(self, event, NULL); return self->pointed_at;
    case SDL_KEYDOWN:
    case SDL_TEXTINPUT:
        if (typing)
            pass(self, event, NULL);
        return typing;
    default: return false;
    }
}

static void switch_card(session *s, session_card card) {
    s->card = s->card == card ? CARD_NONE : card;
}

static void start_search(panel *self) {
    const document *coming = self->session->coming;
    bool choosing = coming && coming->state == DOCUMENT_AMBIGUOUS;
    self->player->panel |= !choosing;
    ui_focus(&self->ui, choosing ? ASSET_SEARCH : INPUT_SEARCH);
}

// Returns false for a key that is the player's.
static bool session_command(panel *self, SDL_Keycode key) {
    session *s = self->session;
    switch (key) {
    case SDLK_F2: switch_card(s, CARD_EXPORT); return true;
    case SDLK_F3: start_search(self); return true;
    case SDLK_F4: switch_card(s, CARD_FINDINGS); return true;
    case SDLK_F5: session_refresh(s); return true;
    case SDLK_PAGEUP: return session_step_choice(s, -1);
    case SDLK_PAGEDOWN: return session_step_choice(s, 1);
    case SDLK_ESCAPE: return !self->player->help && session_back_out(s);
    default: return false;
    }
}

void panel_command(panel *self, SDL_Keycode key) {
    if (!session_command(self, key) && (self->player->now.playback || key == SDLK_ESCAPE))
        run_command(self->player, key);
}

void panel_forget_search(panel *self) {
    self->sidebar.search[0] = self->cards.search[0] = '\0';
    self->sidebar.scroll = 0;
}

bool panel_is_typing(const panel *self) {
    return self->ui.typing;
}

bool panel_is_fading(const panel *self) {
    return notices_are_fading(self->player);
}
