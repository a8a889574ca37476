// The cards for opening and exporting. One shows at a time: along the foot of the picture, or in an empty window.
#include "simbake/base/path.h"
#include "simplay/panel_pass.h"

#define WIDEST 760.0F
#define TITLE_HEIGHT 28.0F
#define PROGRESS_HEIGHT 36.0F

// ---- The paper

static float card_width(const panel *self) {
    return SB_MIN(self->width - panel_left(self) - 20, self->player->now.playback ? 2 * WIDEST : WIDEST);
}

// The most that a card's list may take.
static float list_room(const panel *self) {
    return SB_MAX(self->ui.height * (self->player->now.playback ? 0.22F : 0.6F), 3 * LINE_HEIGHT);
}

// Returns whether its one button was pressed.
static bool begin_titled(panel *self, float height, const char *title, const char *button) {
    float width = card_width(self), whole = height + TITLE_HEIGHT + 22;
    float y = self->player->now.playback ? self->ui.height - whole - 10 : (self->ui.height - whole) / 2;
    begin_card(self, (rect){(panel_left(self) + self->width - width) / 2, y, width, whole});
    self->floor = self->player->now.playback ? y : self->floor;
    rect row = ui_row(&self->ui, TITLE_HEIGHT);
    bool pressed = ui_button(&self->ui, ui_cut_right(&row, 70), button, false);
    ui_text(&self->ui, row, 0, INK, title);
    ui_row(&self->ui, 2);
    return pressed;
}

// Returns the first row to show of a list that scrolls by rows, `shown` of which fit into the box.
static uint32_t scroll_list(panel *self, const void *list, rect box, uint32_t count, uint32_t shown) {
    cards *c = &self->cards;
    double last = count > shown ? count - shown : 0, first = c->listed == list ? c->first_row : 0;
    double share = sb_clamp(first - 3 * ui_wheel(&self->ui, box), 0, last) / SB_MAX(last, 1);
    ui_scroll_bar(&self->ui, (rect){box.x + box.width + 2, box.y, 10, box.height},
                  (float)shown / (float)SB_MAX(count, 1), &share);
    c->listed = list;
    return c->first_row = (uint32_t)round(share * last);
}

// ---- Progress

// `unseen` is a file whose name would mean nothing to the user, or NULL.
static void show_progress(panel *self, const task *t, const char *unseen) {
    const char *item = sb_path_name(t->item);
    item = unseen && strcmp(item, sb_path_name(unseen)) == 0 ? "" : item;
    const char *count = t->total  ? sb_sprintf(self->scratch, "%u of %u", t->done, t->total)
                        : t->done ? sb_sprintf(self->scratch, "%u files", t->done)
                                  : "";
    rect row = ui_row(&self->ui, LINE_HEIGHT + 4);
    ui_text(&self->ui, ui_cut_right(&row, 100), 1, FAINT_INK, count);
    ui_text(&self->ui, row, 0, FAINT_INK, sb_sprintf(self->scratch, "%s %s", *t->stage ? t->stage : "starting", item));
    ui_progress(&self->ui, ui_row(&self->ui, PROGRESS_HEIGHT - LINE_HEIGHT - 4),
                t->total ? (double)t->done / t->total : NAN);
}

// ---- Findings

typedef struct finding_row {
    sb_str text;
    const finding *first_of; // NULL in a further row of a long one
} finding_row;
typedef SB_ARRAY(finding_row) finding_rows;

#define SEVERITY_WIDTH 64.0F

// The worst come first. A place loses its folders, which are the same for most and would fill the row.
static finding_rows rows_of(panel *self, const task *t) {
    finding_rows rows = {0};
    for (int severity = SB_ERROR; t && severity >= SB_NOTE; severity--) {
        SB_EACH (const finding, found, t->findings) {
            if ((int)found->severity != severity)
                continue;
            const char *place = sb_path_name(sb_str_copy(self->scratch, found->place));
            sb_str rest = sb_str_of(sb_sprintf(self->scratch, "%s%s%s", place, *place ? ": " : "", found->message.at));
            for (const finding *first = found; rest.size; first = NULL) {
                sb_str text = ui_wrap(&self->ui, &rest, card_width(self) - 2 * MARGIN - SEVERITY_WIDTH);
                SB_PUSH(self->scratch, &rows, (finding_row){text, first});
            }
        }
    }
    return rows;
}

static float rows_height(const panel *self, const finding_rows *rows) {
    return LINE_HEIGHT * SB_MIN((float)rows->count, floorf(list_room(self) / LINE_HEIGHT));
}

static void show_rows(panel *self, const task *t, const finding_rows *rows) {
    static const sb_rgba inks[] = {
        [SB_NOTE] = {148, 158, 172, 255}, [SB_WARNING] = {240, 196, 96, 255}, [SB_ERROR] = {255, 140, 120, 255}};
    rect box = ui_row(&self->ui, rows_height(self, rows));
    uint32_t shown = (uint32_t)(box.height / LINE_HEIGHT), first = scroll_list(self, t, box, rows->count, shown);
    for (uint32_t i = 0; i < shown && first + i < rows->count; i++) {
        const finding_row *row = &rows->at[first + i];
        rect line = {box.x, box.y + (float)i * LINE_HEIGHT, box.width, LINE_HEIGHT};
        if (row->first_of)
            ui_text(&self->ui, line, 0, inks[row->first_of->severity], sb_severity_name(row->first_of->severity));
        canvas_text(self->ui.canvas, ui_cut_right(&line, box.width - SEVERITY_WIDTH), 0, INK, row->text);
    }
}

// Returns whether the card was closed.
static bool show_findings(panel *self, const task *t, const char *title, const char *button) {
    finding_rows rows = rows_of(self, t);
    bool closed = begin_titled(self, rows_height(self, &rows), title, button);
    show_rows(self, t, &rows);
    return closed;
}

static void show_reading(panel *self) {
    session *s = self->session;
    const task *bake = s->shown->bake;
    const char *name = request_name(self->scratch, &s->shown->asked);
    const char *counts = bake ? task_count_findings(self->scratch, bake) : "";
    if (show_findings(self, bake,
                      sb_sprintf(self->scratch, "%s was read with %s", name, *counts ? counts : "no findings"),
                      "Close"))
        s->card = CARD_NONE;
}

// ---- Opening

static void show_welcome(panel *self) {
    static const char *const lines[] = {
        "Trains, routes and objects of OpenBVE and MaSzyna; Homeworld ships;",
        "Blender, glTF, FBX, OBJ and COLLADA files; simbake's packages.",
        "",
        "A download can stay in its zip, 7z or rar.",
    };
    ui *u = &self->ui;
    rect frame = {24, 24, self->width - 48, u->height - 48};
    canvas_box(u->canvas, frame, 14, LIT_WELL);
    canvas_box(u->canvas, (rect){frame.x + 2, frame.y + 2, frame.width - 4, frame.height - 4}, 12, PAPER);
    u->next = (rect){frame.x + MARGIN, u->height / 2 - 80, frame.width - 2 * MARGIN};
    ui_text(u, ui_row(u, 64), 0.5F, ACCENT, "Drag a file, a folder or an archive into this window");
    for (size_t i = 0; i < SB_COUNT(lines); i++)
        ui_text(u, ui_row(u, LINE_HEIGHT), 0.5F, FAINT_INK, lines[i]);
}

static void show_choices(panel *self, const char *name) {
    const request *asked = &self->session->coming->asked;
    sb_indices found = {0};
    for (uint32_t i = 0; i < asked->choices.count; i++)
        if (sb_search_finds(self->cards.search, "", asked->choices.at[i]))
            SB_PUSH(self->scratch, &found, i);
    uint32_t shown = SB_MIN(asked->choices.count, (uint32_t)(self->ui.height * 0.6F / 22)), chosen = SB_NONE;
    const char *title = sb_sprintf(self->scratch, "%s has %u assets. Which one?", name, asked->choices.count);
    bool cancelled = begin_titled(self, 32 + 22 * (float)shown, title, "Cancel");
    ui_text_box(&self->ui, ui_row(&self->ui, 28), ASSET_SEARCH, self->cards.search, sizeof self->cards.search);
    ui_row(&self->ui, 4);

    rect box = {self->ui.next.x, self->ui.next.y, self->ui.next.width, 22 * (float)shown};
    uint32_t first = scroll_list(self, asked, box, found.count, shown);
    for (uint32_t i = first; i < SB_MIN(first + shown, found.count); i++)
        if (ui_list_item(&self->ui, ui_row(&self->ui, 22), asked->choices.at[found.at[i]], false))
            chosen = found.at[i];
    if (chosen != SB_NONE)
        session_choose(self->session, asked, chosen);
    else if (cancelled)
        session_cancel(self->session);
    if (chosen != SB_NONE || cancelled)
        self->cards.search[0] = '\0';
}

static void show_opening(panel *self) {
    session *s = self->session;
    const document *d = s->coming;
    const char *name = request_name(self->scratch, &d->asked);
    if (d->state == DOCUMENT_AMBIGUOUS) {
        show_choices(self, name);
    } else if (d->state == DOCUMENT_FAILED) {
        if (show_findings(self, d->bake, sb_sprintf(self->scratch, "%s cannot be opened", name), "Close"))
            session_back_out(s);
    } else if (d->bake) {
        bool cancelled = begin_titled(self, PROGRESS_HEIGHT, sb_sprintf(self->scratch, "Opening %s", name), "Cancel");
        show_progress(self, d->bake, d->package);
        if (cancelled)
            session_cancel(s);
    }
}

// ---- Exporting

static void show_outcome(panel *self, const export_job *job) {
    const char *counts = task_count_findings(self->scratch, job->task);
    rect row = ui_row(&self->ui, 28);
    if (!job->task->succeeded) {
        ui_text(&self->ui, row, 0, ALARM, "Nothing was written.");
        return;
    }
    if (ui_button(&self->ui, ui_cut_right(&row, 110), "Show folder", false))
        export_show(job);
    ui_text(
        &self->ui, row, 0, ACCENT,
        sb_sprintf(self->scratch, "Wrote %s, with %s", sb_path_name(job->folder), *counts ? counts : "nothing lost"));
}

static void show_export(panel *self) {
    session *s = self->session;
    const export_job *job = s->export;
    bool running = job && job->task->running;
    finding_rows rows = rows_of(self, job && !running ? job->task : NULL);
    float below = running ? PROGRESS_HEIGHT : job ? 28 + rows_height(self, &rows) : 0;
    const char *title = sb_sprintf(self->scratch, "Export %s", request_name(self->scratch, &s->shown->asked));
    bool closed = begin_titled(self, 60 + below, title, running ? "Cancel" : "Close");

    rect row = ui_row(&self->ui, 28);
    ui_text(&self->ui, row, 0, FAINT_INK, "Save in");
    ui_text_box(&self->ui, ui_cut_right(&row, row.width - 56), "A folder", s->export_home, sizeof s->export_home);
    row = ui_row(&self->ui, 32);
    const export_target *chosen = NULL;
    for (int i = 0; i < EXPORT_TARGETS; i++)
        if (ui_button(&self->ui, ui_column(row, i, EXPORT_TARGETS), export_targets[i].title,
                      job && job->target == &export_targets[i]))
            chosen = &export_targets[i];

    if (running) {
        show_progress(self, job->task, NULL);
    } else if (job) {
        show_outcome(self, job);
        show_rows(self, job->task, &rows);
    }
    if (chosen && !running)
        session_export(s, chosen);
    else if (closed && running)
        session_drop_export(s);
    else if (closed)
        s->card = CARD_NONE;
}

void show_cards(panel *self) {
    const session *s = self->session;
    if (!s->shown)
        canvas_box(self->ui.canvas, (rect){0, 0, self->width, self->ui.height}, 0, BACKDROP);
    if (session_has_news(s))
        show_opening(self);
    else if (!s->shown)
        show_welcome(self);
    else if (s->card == CARD_FINDINGS)
        show_reading(self);
    else if (s->card == CARD_EXPORT)
        show_export(self);
}
