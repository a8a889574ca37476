#include "simplay/widgets.h"

#include "simbake/base/geometry.h"
#include "simbake/base/hash.h"
#include "simbake/base/unicode.h"

#define HOVERED_WELL ((sb_rgba){68, 76, 92, 255})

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

rect ui_cut_right(rect *row, float width) {
    row->width -= width + 8;
    return (rect){row->x + row->width + 8, row->y, width, row->height};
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

int ui_wheel(const ui *u, rect box) {
    return u->event && u->event->type == SDL_MOUSEWHEEL && ui_points_at(u, box) ? u->event->wheel.y : 0;
}

// One name may appear twice, in the panel and on a part's card; each has its own left edge.
static uint64_t identity(rect box, const char *name) {
    return (sb_hash(name, strlen(name)) + (uint64_t)(int64_t)box.x * 2) | 1;
}

static bool is_let_go(const ui *u) {
    return u->event && u->event->type == SDL_MOUSEBUTTONUP && u->event->button.button == SDL_BUTTON_LEFT;
}

// ---- Showing

void ui_text(ui *u, rect box, float align, sb_rgba color, const char *text) {
    canvas_text(u->canvas, box, align, color, sb_str_of(text));
}

sb_str ui_wrap(ui *u, sb_str *rest, float width) {
    sb_str line = canvas_fit(u->canvas, *rest, width);
    size_t words = line.size;
    while (line.size < rest->size && words > line.size / 2 && line.at[words - 1] != ' ')
        words--;
    line.size = words > line.size / 2 ? words : line.size;
    *rest = sb_str_skip(*rest, line.size);
    return line;
}

void ui_progress(ui *u, rect box, double share) {
    rect track = inset(box, 0, box.height / 2 - 3), bar = track;
    bar.width *= isnan(share) ? 0.2F : (float)sb_clamp(share, 0, 1);
    if (isnan(share))
        bar.x += (track.width - bar.width) * (float)(0.5 - cos(SDL_GetTicks() / 400.0) / 2);
    canvas_box(u->canvas, track, 3, WELL);
    canvas_box(u->canvas, bar, 3, ACCENT);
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

bool ui_scroll_bar(ui *u, rect box, float visible, double *share) {
    if (visible >= 1)
        return false;
    float thumb = SB_MAX(box.height * visible, 16), travel = SB_MAX(box.height - thumb, 1);
    if (ui_clicked(u, box, SDL_BUTTON_LEFT))
        u->grip = identity(box, "");
    bool gripped = u->grip == identity(box, ""), moved = gripped && u->event;
    *share = sb_clamp(moved ? (u->pointer_y - box.y - thumb / 2) / travel : *share, 0, 1);
    rect bar = inset((rect){box.x, box.y + travel * (float)*share, box.width, thumb}, 3, 0);
    canvas_box(u->canvas, bar, 2, gripped || ui_points_at(u, box) ? INK : FAINT_INK);
    return moved;
}

// ---- Typing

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
    u->typing_shows |= typing;
    if (typing || ui_points_at(u, box))
        canvas_box(u->canvas, inset(box, -4, 0), 4, WELL);
    if (typing)
        canvas_box(u->canvas, (rect){box.x + box.width, box.y + 3, 1, box.height - 6}, 0, ACCENT);
    canvas_text(u->canvas, box, 1, color, sb_str_of(typing ? u->typed : text));
    return typing && u->event && take_typing(u) ? u->typed : NULL;
}

void ui_focus(ui *u, const char *name) {
    u->typing = identity((rect){0}, name);
    u->typing_shows = true;
}

static void append(char *text, size_t size, const char *more) {
    size_t length = strlen(text), added = strcspn(more, "\r\n");
    if (length + added < size)
        snprintf(text + length, size - length, "%.*s", (int)added, more);
}

// Returns whether the text may have changed.
static bool edit_text(ui *u, char *text, size_t size) {
    const SDL_Event *event = u->event;
    SDL_Keycode key = event->type == SDL_KEYDOWN ? event->key.keysym.sym : SDLK_UNKNOWN;
    bool with_ctrl = key && event->key.keysym.mod & KMOD_CTRL;
    size_t length = strlen(text);
    if (event->type == SDL_TEXTINPUT)
        append(text, size, event->text.text);
    if (key == SDLK_v && with_ctrl) {
        char *pasted = SDL_GetClipboardText();
        append(text, size, pasted);
        SDL_free(pasted);
    }
    if (key == SDLK_BACKSPACE && length) {
        while (--length && (text[length] & 0xC0) == 0x80)
            continue;
        text[length] = '\0';
    }
    if (key == SDLK_ESCAPE || (key == SDLK_BACKSPACE && with_ctrl))
        *text = '\0';
    if (key == SDLK_RETURN || key == SDLK_KP_ENTER || key == SDLK_ESCAPE)
        u->typing = 0;
    return key || event->type == SDL_TEXTINPUT;
}

bool ui_text_box(ui *u, rect box, const char *name, char *text, size_t size) {
    canvas_box(u->canvas, inset(box, 0, 2), 5, WELL);
    rect room = inset(box, 8, 0), cross = ui_cut_right(&room, 12);
    bool cleared = *text && ui_clicked(u, inset(cross, -6, 0), SDL_BUTTON_LEFT);
    if (cleared)
        *text = '\0';
    else if (ui_clicked(u, box, SDL_BUTTON_LEFT))
        ui_focus(u, name);
    bool typing = u->typing == identity((rect){0}, name);
    u->typing_shows |= typing;

    sb_str shown = sb_str_of(text); // the end, where the caret is
    while (shown.size && canvas_measure(u->canvas, shown) > room.width)
        sb_utf8_take(&shown);
    canvas_text(u->canvas, room, 0, *text ? INK : FAINT_INK, *text ? shown : sb_str_of(name));
    ui_text(u, cross, 0.5F, FAINT_INK, *text ? "×" : "");
    if (typing)
        canvas_box(u->canvas, (rect){room.x + canvas_measure(u->canvas, shown), box.y + 7, 1, box.height - 14}, 0,
                   ACCENT);
    return cleared || (typing && u->event && edit_text(u, text, size));
}

// ---- Headings

bool ui_section(ui *u, const char *title, bool folded) {
    canvas_box(u->canvas, inset(ui_row(u, 9), 0, 4), 0, WELL);
    rect row = ui_row(u, 22);
    ui_text(u, row, 0, ui_points_at(u, row) ? INK : FAINT_INK, title);
    ui_text(u, row, 1, FAINT_INK, folded ? "+" : "−");
    return ui_clicked(u, row, SDL_BUTTON_LEFT);
}
