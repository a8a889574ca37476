// Immediate-mode widgets. One pass both draws them and hands them one event. The only state between passes is which
// widget has the pointer or the keyboard.
#pragma once

#include "simplay/canvas.h"

#include <SDL.h>

#define INK ((sb_rgba){228, 232, 238, 255})
#define FAINT_INK ((sb_rgba){148, 158, 172, 255})
#define ACCENT ((sb_rgba){84, 164, 255, 255})
#define ALARM ((sb_rgba){255, 140, 120, 255})
#define PAPER ((sb_rgba){30, 34, 42, 255})
#define WELL ((sb_rgba){52, 58, 70, 255})
#define LIT_WELL ((sb_rgba){44, 104, 176, 255})

typedef struct ui {
    canvas *canvas;
    const SDL_Event *event; // of this pass; NULL in one that only draws
    float pointer_x, pointer_y;
    float height;      // of the window: rows outside it are skipped
    rect next;         // where the next row goes
    uint64_t grip;     // the widget that the pointer's button went down on, or 0
    uint64_t typing;   // the widget that has the keyboard, or 0
    bool typing_shows; // it has been met in this pass
    char typed[32];
} ui;

// Takes a row off the top of the space that is left.
rect ui_row(ui *u, float height);
bool ui_shows(const ui *u, rect box);
// One of `count` equal columns.
rect ui_column(rect row, int index, int count);
// Takes `width`, and a gap, off the right-hand end of the row.
rect ui_cut_right(rect *row, float width);
bool ui_points_at(const ui *u, rect box);
// Whether this pass's event is that button going down within the box.
bool ui_clicked(const ui *u, rect box, int button);
// How many notches this pass's event has turned the wheel up within the box.
int ui_wheel(const ui *u, rect box);

void ui_text(ui *u, rect box, float align, sb_rgba color, const char *text);
// Takes off `rest` what fits on one line, in whole words if it can.
sb_str ui_wrap(ui *u, sb_str *rest, float width);
// `share` is NAN while nobody knows how much is left.
void ui_progress(ui *u, rect box, double share);

// `name` identifies a widget from one pass to the next. These return whether the user acted.

bool ui_button(ui *u, rect box, const char *label, bool lit);
bool ui_list_item(ui *u, rect box, const char *label, bool lit);
// Yields 1 when it is pressed, 0 when it is let go, and otherwise -1.
int ui_push_button(ui *u, rect box, const char *name, bool lit);
bool ui_toggle(ui *u, rect box, bool on);
// `share` runs from 0 to 1.
bool ui_slider(ui *u, rect box, const char *name, double *share);
// Shows `text` at the right of the box; after a click it takes typing. Returns what was typed on Enter, or NULL.
const char *ui_field(ui *u, rect box, const char *name, const char *text, sb_rgba color);
// An upright bar for a list of which the part `visible` fits. `share` runs from 0 at the top to 1.
bool ui_scroll_bar(ui *u, rect box, float visible, double *share);
// Edits `text`, and shows `name` while that is empty. Escape empties it.
bool ui_text_box(ui *u, rect box, const char *name, char *text, size_t size);
// Gives the keyboard to the text box of that name.
void ui_focus(ui *u, const char *name);
// A heading that folds what is below it.
bool ui_section(ui *u, const char *title, bool folded);
