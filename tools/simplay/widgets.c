#include "simplay/widgets.h"

#include "simbake/base/geometry.h"
#include "simbake/base/hash.h"

#define WELL ((sb_rgba){52, 58, 70, 255})
#define HOVERED_WELL ((sb_rgba){68, 76, 92, 255})
#define LIT_WELL ((sb_rgba){44, 104, 176, 255})

// ---- Places

rect ui_row(ui *u, float height) {
    rect row = {u->next.x, u->next.y, u->next.width, height};
    u->next.y += height;
    return row;
}

bool ui_shows(const ui *u, rect box) {
    return box.y + box.height > 0 && box.y < u->height;
}

rect ui_column(rect row, int index, int count) {
    float gap = 4, pitch = (row.width + gap) / (float)count;
    return (rect){row.x + (float)index * pitch, row.y, pitch - gap, row.height};
}

static rect inset(rect box, float x, float y) {
    return (rect){box.x + x, box.y + y, box.width - 2 * x, box.height - 2 * y};
}

// ---- The pointer

bool ui_points_at(const ui *u, rect box) {
    return u->pointer_x >= box.x && u->pointer_x < box.x + box.width && u->pointer_y >= box.y &&
           u->pointer_y < box.y + box.height;
}

bool ui_clicked(const ui *u, rect box, int button) {
    return u->event && u->event->type == SDL_MOUSEBUTTONDOWN && u->event->button.button == button &&
           ui_points_at(u, box);
}

// One name may appear twice, in the panel and on a part's card; each has its own left edge.
static uint64_t identity(rect box, const char *name) {
    return (sb_hash(name, strlen(name)) + (uint64_t)(int64_t)box.x * 2) | 1;
}

static bool is_let_go(const ui *u) {
    return u->event && u->event->type == SDL_MOUSEBUTTONUP && u->event->button.button == SDL_BUTTON_LEFT;
}

// ---- Widgets

bool ui_button(ui *u, rect box, const char *label, bool lit) {
    canvas_box(u->canvas, inset(box, 0, 2), 5, lit ? LIT_WELL : ui_points_at(u, box) ? HOVERED_WELL : WELL);
    canvas_text(u->canvas, inset(box, 4, 0), 0.5F, INK, sb_str_of(label));
    return ui_clicked(u, box, SDL_BUTTON_LEFT);
}

bool ui_list_item(ui *u, rect box, const char *label, bool lit) {
    if (lit || ui_points_at(u, box))
        canvas_box(u->canvas, inset(box, -6, 0), 4, lit ? LIT_WELL : WELL);
    // Names in a package are paths, which differ at the end, so leading folders are dropped until the label fits.
    sb_str text = sb_str_of(label), folder;
    while (canvas_fit(u->canvas, text, box.width).size < text.size && memchr(text.at, '/', text.size))
        sb_str_cut(&text, '/', &folder);
    canvas_text(u->canvas, box, 0, INK, text);
    return ui_clicked(u, box, SDL_BUTTON_LEFT);
}

int ui_push_button(ui *u, rect box, const char *name, bool lit) {
    if (ui_button(u, box, name, lit)) {
        u->grip = identity(box, name);
        return 1;
    }
    return u->grip == identity(box, name) && is_let_go(u) ? 0 : -1;
}

bool ui_toggle(ui *u, rect box, bool on) {
    rect track = {box.x + box.width - 32, box.y + box.height / 2 - 8, 32, 16};
    canvas_box(u->canvas, track, 8, on ? ACCENT : ui_points_at(u, box) ? HOVERED_WELL : WELL);
    canvas_box(u->canvas, (rect){track.x + (on ? 18 : 2), track.y + 2, 12, 12}, 6, INK);
    return ui_clicked(u, box, SDL_BUTTON_LEFT);
}

bool ui_slider(ui *u, rect box, const char *name, double *share) {
    rect track = inset(box, 6, box.height / 2 - 2);
    if (ui_clicked(u, box, SDL_BUTTON_LEFT))
        u->grip = identity(box, name);
    bool gripped = u->grip == identity(box, name), moved = gripped && u->event;
    *share = sb_clamp(moved ? (u->pointer_x - track.x) / track.width : *share, 0, 1);

    float filled = track.width * (float)*share, radius = gripped || ui_points_at(u, box) ? 7 : 6;
    canvas_box(u->canvas, track, 2, WELL);
    canvas_box(u->canvas, (rect){track.x, track.y, filled, track.height}, 2, ACCENT);
    canvas_box(u->canvas, (rect){track.x + filled - radius, track.y + 2 - radius, 2 * radius, 2 * radius}, radius, INK);
    return moved;
}

// Returns whether the event was Enter.
static bool take_typing(ui *u) {
    const SDL_Event *event = u->event;
    size_t length = strlen(u->typed);
    if (event->type == SDL_TEXTINPUT && length + 1 < sizeof u->typed && strchr("0123456789.:-+e", event->text.text[0]))
        memcpy(u->typed + length, (const char[]){event->text.text[0], '\0'}, 2);
    SDL_Keycode key = event->type == SDL_KEYDOWN ? event->key.keysym.sym : SDLK_UNKNOWN;
    if (key == SDLK_BACKSPACE && length)
        u->typed[length - 1] = '\0';
    if (key == SDLK_RETURN || key == SDLK_KP_ENTER || key == SDLK_ESCAPE)
        u->typing = 0;
    return !u->typing && key != SDLK_ESCAPE;
}

const char *ui_field(ui *u, rect box, const char *name, const char *text, sb_rgba color) {
    if (ui_clicked(u, box, SDL_BUTTON_LEFT)) {
        u->typing = identity(box, name);
        u->typed[0] = '\0';
    }
    bool typing = u->typing == identity(box, name);
    if (typing || ui_points_at(u, box))
        canvas_box(u->canvas, inset(box, -4, 0), 4, WELL);
    if (typing)
        canvas_box(u->canvas, (rect){box.x + box.width, box.y + 3, 1, box.height - 6}, 0, ACCENT);
    canvas_text(u->canvas, box, 1, color, sb_str_of(typing ? u->typed : text));
    return typing && u->event && take_typing(u) ? u->typed : NULL;
}

bool ui_section(ui *u, const char *title, bool *folded) {
    canvas_box(u->canvas, inset(ui_row(u, 15), 0, 7), 0, WELL);
    rect row = ui_row(u, 24);
    *folded ^= ui_clicked(u, row, SDL_BUTTON_LEFT);
    canvas_text(u->canvas, row, 0, ui_points_at(u, row) ? INK : FAINT_INK, sb_str_of(title));
    canvas_text(u->canvas, row, 1, FAINT_INK, *folded ? SB_STR("+") : SB_STR("−"));
    return !*folded;
}
