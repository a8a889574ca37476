// What the player lays over its picture.
#include "simbake/play/inspect.h"
#include "simplay/commands.h"
#include "simplay/panel_pass.h"

#define PART_WIDTH 340.0F
#define NOTICE_S 6.0

static void show_part(panel *self) {
    enum { MOST_ROWS = 3 }; // for one line of the report
    sb_part_report report =
        sb_inspect_part(self->scratch, self->player->now.playback->run.instance, self->player->selected);
    SB_ARRAY(sb_str) rows = {0};
    for (uint32_t i = 0; i < report.lines.count; i++) {
        sb_str rest = sb_str_of(report.lines.at[i]);
        for (int row = 1; rest.size; row++)
            SB_PUSH(self->scratch, &rows,
                    ui_wrap(&self->ui, &rest, row < MOST_ROWS ? PART_WIDTH - 2 * MARGIN : INFINITY));
    }
    float height = 48 + LINE_HEIGHT * (float)rows.count;
    SB_EACH (const sb_input, input, report.controls)
        height += input_height(input);

    begin_card(self, (rect){self->width - PART_WIDTH - 10, 10, PART_WIDTH, height});
    ui_list_item(&self->ui, ui_row(&self->ui, 22), report.name, true);
    ui_row(&self->ui, 4);
    SB_EACH (const sb_str, row, rows)
        canvas_text(self->ui.canvas, ui_row(&self->ui, LINE_HEIGHT), 0, INK, *row);
    SB_EACH (const sb_input, input, report.controls)
        show_input(self, input);
}

static void show_label(panel *self, float y, double opacity, sb_rgba ink, const char *text) {
    float x = panel_left(self) + 10;
    float width = SB_MIN(canvas_measure(self->ui.canvas, sb_str_of(text)), self->width - x - 26);
    sb_rgba paper = CARD;
    paper.a = (uint8_t)(paper.a * opacity);
    ink.a = (uint8_t)(ink.a * opacity);
    canvas_box(self->ui.canvas, (rect){x, y, width + 16, 22}, 6, paper);
    ui_text(&self->ui, (rect){x + 8, y, width, 22}, 0, ink, text);
}

// A notice does not fade in a screenshot, which must not depend on how long it took.
static double notice_opacity(const player *p, const notice *line) {
    double lasts_s = line->alarming ? 3 * NOTICE_S : NOTICE_S;
    return !*line->text ? 0 : p->options->screenshot ? 1 : sb_clamp(line->at_s + lasts_s - sb_os_now(), 0, 1);
}

bool notices_are_fading(const player *p) {
    for (size_t i = 0; i < SB_COUNT(p->notices); i++)
        if (notice_opacity(p, &p->notices[i]) > 0)
            return true;
    return false;
}

static void show_notices(panel *self) {
    const player *p = self->player;
    float y = self->floor - 7;
    for (size_t i = SB_COUNT(p->notices); i-- > 0;) {
        double opacity = notice_opacity(p, &p->notices[i]);
        if (opacity > 0)
            show_label(self, y -= 25, opacity, p->notices[i].alarming ? ALARM : INK, p->notices[i].text);
    }
}

static void show_stats(panel *self) {
    const player *p = self->player;
    const char *time = p->options->screenshot ? "" : sb_sprintf(self->scratch, "%.1f ms a frame, ", p->frame_s * 1000);
    show_label(self, 10, 1, INK, sb_sprintf(self->scratch, "%s%s", time, counts_text(self->scratch, &p->counts)));
}

static void show_help(panel *self) {
    const float width = 520, keys_width = 170;
    size_t count = 0;
    while (command_help(count))
        count++;
    float height = 20 + LINE_HEIGHT * (float)count;
    begin_card(self, (rect){SB_MAX((panel_left(self) + self->width - width) / 2, 0),
                            SB_MAX((self->ui.height - height) / 2, 0), width, height});
    for (size_t i = 0; i < count; i++) {
        rect row = ui_row(&self->ui, LINE_HEIGHT);
        ui_text(&self->ui, ui_cut_right(&row, row.width - keys_width), 0, INK, command_help(i)->does);
        ui_text(&self->ui, row, 0, ACCENT, command_help(i)->keys);
    }
}

void show_overlays(panel *self) {
    const player *p = self->player;
    show_notices(self);
    if (!p->now.playback)
        return;
    if (p->stats)
        show_stats(self);
    if (p->selected != SB_NONE)
        show_part(self);
    if (p->help)
        show_help(self);
}
