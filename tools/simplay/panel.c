#include "simplay/panel.h"

#include "simbake/base/number.h"
#include "simbake/base/os/os.h"
#include "simbake/play/inspect.h"
#include "simplay/commands.h"
#include "simplay/widgets.h"

#define MARGIN 14.0F
#define CARD_WIDTH 340.0F
#define CARD ((sb_rgba){30, 34, 42, 232})
#define NOTICE_S 6.0
#define DAY_S 86400.0

struct panel {
    player *player;
    ui ui;
    float scale, width; // of the whole window, in points
    sb_arena *scratch;  // of this pass
    float scroll, content_height;
    bool stations_folded, inputs_folded, signals_folded, assets_folded;
    bool pointed_at;  // by this pass's pointer
    uint32_t to_open; // an asset that was clicked, or SB_NONE
};

static void write(panel *self, rect box, float align, sb_rgba color, const char *text) {
    canvas_text(self->ui.canvas, box, align, color, sb_str_of(text));
}

// Takes `width` off the right-hand end of the row.
static rect cut_right(rect *row, float width) {
    row->width -= width + 8;
    return (rect){row->x + row->width + 8, row->y, width, row->height};
}

// ---- Inputs

static float input_height(const sb_input *input) {
    return input->control == SB_CONTROL_TOGGLE || input->control == SB_CONTROL_BUTTON ? 28 : 40;
}

static double input_max(const sb_input *input) {
    return input->max > input->min ? input->max : input->min + 1;
}

// A slider gives round numbers: about a hundred of them, or as many as it has steps.
static double round_value(const sb_input *input, double share) {
    double span = input_max(input) - input->min;
    double per_unit = input->control == SB_CONTROL_STEPS ? 1 : pow(10, -floor(log10(span / 50)));
    double value = round((input->min + share * span) * per_unit) / per_unit + 0.0;
    return share >= 1 ? input_max(input) : sb_clamp(value, input->min, input_max(input));
}

static void slider_input(panel *self, rect box, const sb_input *input, double value, sb_rgba ink) {
    playback *s = self->player->now.playback;
    const char *text =
        sb_sprintf(self->scratch, "%s%s%s", sb_readable(self->scratch, value), *input->unit ? " " : "", input->unit);
    rect label = {box.x, box.y + 2, box.width, LINE_HEIGHT};
    const char *typed = ui_field(&self->ui, cut_right(&label, 84), input->name, text, ink);
    write(self, label, 0, INK, input->name);

    double share = (value - input->min) / (input_max(input) - input->min);
    if (ui_slider(&self->ui, (rect){box.x, box.y + 20, box.width, 18}, input->name, &share))
        playback_set(s, input->name, round_value(input, share));
    if (typed && sb_number_parse(sb_str_of(typed), &value))
        playback_set(s, input->name, value);
}

static void show_input(panel *self, const sb_input *input) {
    playback *s = self->player->now.playback;
    rect box = ui_row(&self->ui, input_height(input));
    if (!ui_shows(&self->ui, box))
        return;
    double value = sb_instance_get(s->run.instance, input->slot);
    bool held = playback_holds(s, input->name);
    if (input->control == SB_CONTROL_BUTTON) {
        int pressed = ui_push_button(&self->ui, box, input->name, value != 0);
        if (pressed >= 0)
            playback_press(s, input->name, pressed);
    } else if (input->control == SB_CONTROL_TOGGLE) {
        write(self, (rect){box.x, box.y, box.width - 40, box.height}, 0, INK, input->name);
        if (ui_toggle(&self->ui, box, value != 0))
            playback_set(s, input->name, value == 0);
    } else {
        slider_input(self, box, input, value, held ? ACCENT : FAINT_INK);
    }
    if (held && input->control != SB_CONTROL_BUTTON)
        canvas_box(self->ui.canvas, (rect){box.x - 9, box.y + 9, 4, 4}, 2, ACCENT);
    if (ui_clicked(&self->ui, box, SDL_BUTTON_RIGHT))
        playback_release(s, input->name);
}

static void show_inputs(panel *self) {
    const playback *s = self->player->now.playback;
    if (!ui_section(&self->ui, "Inputs", &self->inputs_folded))
        return;
    show_input(self, &(sb_input){.name = s->darkness_name, .unit = "", .slot = s->darkness, .max = 1});
    const sb_input *input;
    for (uint32_t i = 0; (input = sb_model_input(s->model, i)); i++) {
        sb_str name = sb_str_of(input->name);
        bool from_pointer = sb_str_starts_nocase(name, "mouse.") || sb_hover_target(s->model, input);
        if (input->slot != s->darkness && !from_pointer)
            show_input(self, input);
    }
}

// ---- The rest of the panel

static void command_buttons(panel *self, const char *const *labels, const SDL_Keycode *keys, const bool *lit,
                            int count) {
    rect row = ui_row(&self->ui, 28);
    for (int i = 0; i < count; i++)
        if (ui_button(&self->ui, ui_column(row, i, count), labels[i], lit[i]))
            run_command(self->player, keys[i]);
}

static void show_clock(panel *self) {
    player *p = self->player;
    playback *s = p->now.playback;
    double time_s = sb_instance_time(s->run.instance), midnight_s = DAY_S * floor(time_s / DAY_S);
    rect row = ui_row(&self->ui, LINE_HEIGHT);
    const char *typed = ui_field(&self->ui, cut_right(&row, 84), "clock", sb_clock_text(self->scratch, time_s), INK);
    write(self, row, 0, FAINT_INK, sb_sprintf(self->scratch, "%.1f s at %g× speed", sb_run_time(&s->run), p->speed));

    double share = (time_s - midnight_s) / DAY_S;
    if (ui_slider(&self->ui, ui_row(&self->ui, 22), "clock", &share))
        playback_set_clock(s, midnight_s + 60 * round(share * (DAY_S / 60 - 1)));
    if (typed && sb_clock_parse(sb_str_of(typed), &time_s))
        playback_set_clock(s, time_s);

    bool slower = p->speed<1, faster = p->speed> 1;
    command_buttons(self, (const char *[]){p->paused ? "Play" : "Pause", "Step", "Slower", "Faster"},
                    (SDL_Keycode[]){SDLK_SPACE, SDLK_PERIOD, SDLK_MINUS, SDLK_PLUS},
                    (bool[]){p->paused, false, slower, faster}, 4);
    command_buttons(self, (const char *[]){"Restart", "Showcase", s->recorded ? "Save" : "Record"},
                    (SDL_Keycode[]){SDLK_BACKSPACE, SDLK_g, SDLK_r}, (bool[]){false, p->showcase, s->recorded}, 3);
}

// What the asset's machines and drivers write: states, properties and the like.
static void show_signals(panel *self) {
    const playback *s = self->player->now.playback;
    sb_model_variables variables = sb_inspect_variables(self->scratch, s->model);
    if (!variables.count || !ui_section(&self->ui, "States and signals", &self->signals_folded))
        return;
    SB_EACH (const sb_model_variable, variable, variables) {
        rect row = ui_row(&self->ui, 20);
        if (ui_shows(&self->ui, row)) {
            double value = sb_instance_get(s->run.instance, variable->slot);
            write(self, cut_right(&row, 60), 1, value != 0 ? ACCENT : FAINT_INK, sb_readable(self->scratch, value));
            write(self, row, 0, INK, variable->name);
        }
    }
}

// The one that the ride is heading for is lit. Those without a name are there only to hold a signal.
static void show_stations(panel *self) {
    playback *s = self->player->now.playback;
    sb_halt station;
    if (!sb_inspect_station(s->model, 0, &station) || !ui_section(&self->ui, "Stations", &self->stations_folded))
        return;
    double next = sb_instance_get(s->run.instance, sb_instance_find(s->run.instance, "ride.nextStation"));
    for (uint32_t i = 0; sb_inspect_station(s->model, i, &station); i++) {
        if (!*station.name)
            continue;
        rect row = ui_row(&self->ui, 22);
        if (ui_shows(&self->ui, row) && ui_list_item(&self->ui, row, station.name, i == next))
            playback_ride_from(s, station.position_m);
    }
}

static void show_assets(panel *self) {
    const playback *s = self->player->now.playback;
    uint32_t count = sb_package_asset_count(s->package);
    if (!ui_section(&self->ui, sb_sprintf(self->scratch, "Assets (%u)", count), &self->assets_folded))
        return;
    for (uint32_t i = 0; i < count; i++) {
        rect row = ui_row(&self->ui, 22);
        if (ui_shows(&self->ui, row) &&
            ui_list_item(&self->ui, row, sb_package_asset_name(s->package, i), i == s->asset))
            self->to_open = i;
    }
}

static void show_panel(panel *self) {
    ui *u = &self->ui;
    rect whole = {0, 0, PANEL_WIDTH, u->height};
    self->pointed_at |= ui_points_at(u, whole);
    if (u->event && u->event->type == SDL_MOUSEWHEEL && ui_points_at(u, whole))
        self->scroll -= 60 * (float)u->event->wheel.y;
    self->scroll = (float)sb_clamp(self->scroll, 0, SB_MAX(self->content_height - u->height, 0));

    canvas_box(u->canvas, whole, 0, PAPER);
    u->next = (rect){MARGIN, 8 - self->scroll, PANEL_WIDTH - 2 * MARGIN};
    rect title = ui_row(u, 28);
    if (ui_button(u, cut_right(&title, 26), "?", self->player->help))
        run_command(self->player, SDLK_QUESTION);
    write(self, title, 0, INK, playback_name(self->player->now.playback));
    ui_row(u, 8);
    show_clock(self);
    show_stations(self);
    show_inputs(self);
    show_assets(self);
    show_signals(self);

    self->content_height = u->next.y + self->scroll + MARGIN;
    float share = u->height / self->content_height;
    if (share < 1)
        canvas_box(u->canvas, (rect){PANEL_WIDTH - 6, self->scroll * share, 3, SB_MAX(u->height * share, 12)}, 1,
                   FAINT_INK);
}

// ---- Over the picture

static float picture_left(const panel *self) {
    return self->player->panel ? PANEL_WIDTH : 0;
}

static void begin_card(panel *self, rect box) {
    canvas_box(self->ui.canvas, box, 8, CARD);
    self->pointed_at |= ui_points_at(&self->ui, box);
    self->ui.next = (rect){box.x + MARGIN, box.y + 10, box.width - 2 * MARGIN};
}

static void show_part(panel *self) {
    enum { MOST_ROWS = 3 }; // for one line of the report
    sb_part_report report =
        sb_inspect_part(self->scratch, self->player->now.playback->run.instance, self->player->selected);
    SB_ARRAY(sb_str) rows = {0};
    for (uint32_t i = 0; i < report.lines.count; i++) {
        sb_str rest = sb_str_of(report.lines.at[i]);
        for (int row = 1; rest.size; row++) {
            sb_str fitting = row < MOST_ROWS ? canvas_fit(self->ui.canvas, rest, CARD_WIDTH - 2 * MARGIN) : rest;
            SB_PUSH(self->scratch, &rows, fitting);
            rest = sb_str_skip(rest, fitting.size);
        }
    }
    float height = 48 + LINE_HEIGHT * (float)rows.count;
    SB_EACH (const sb_input, input, report.controls)
        height += input_height(input);

    begin_card(self, (rect){self->width - CARD_WIDTH - 10, 10, CARD_WIDTH, height});
    ui_list_item(&self->ui, ui_row(&self->ui, 22), report.name, true);
    ui_row(&self->ui, 4);
    SB_EACH (const sb_str, row, rows)
        canvas_text(self->ui.canvas, ui_row(&self->ui, LINE_HEIGHT), 0, INK, *row);
    SB_EACH (const sb_input, input, report.controls)
        show_input(self, input);
}

static void show_label(panel *self, float y, double opacity, sb_rgba ink, const char *text) {
    float x = picture_left(self) + 10;
    float width = SB_MIN(canvas_measure(self->ui.canvas, sb_str_of(text)), self->width - x - 26);
    sb_rgba paper = CARD;
    paper.a = (uint8_t)(paper.a * opacity);
    ink.a = (uint8_t)(ink.a * opacity);
    canvas_box(self->ui.canvas, (rect){x, y, width + 16, 22}, 6, paper);
    write(self, (rect){x + 8, y, width, 22}, 0, ink, text);
}

// A notice's opacity. It does not fade in a screenshot, which must not depend on how long it took.
static double notice_opacity(const player *p, const notice *line) {
    double lasts_s = line->alarming ? 3 * NOTICE_S : NOTICE_S;
    return !*line->text ? 0 : p->options->screenshot ? 1 : sb_clamp(line->at_s + lasts_s - sb_os_now(), 0, 1);
}

static void show_notices(panel *self) {
    const player *p = self->player;
    float y = self->ui.height - 7;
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
    begin_card(self, (rect){SB_MAX((picture_left(self) + self->width - width) / 2, 0),
                            SB_MAX((self->ui.height - height) / 2, 0), width, height});
    for (size_t i = 0; i < count; i++) {
        rect row = ui_row(&self->ui, LINE_HEIGHT);
        write(self, cut_right(&row, row.width - keys_width), 0, INK, command_help(i)->does);
        write(self, row, 0, ACCENT, command_help(i)->keys);
    }
}

// ---- Passes

static void pass(panel *self, const SDL_Event *event, const surface *target) {
    player *p = self->player;
    self->scratch = sb_arena_child(p->arena);
    self->ui.event = event;
    self->pointed_at = false;
    self->to_open = SB_NONE;
    if (p->panel)
        show_panel(self);
    if (p->stats)
        show_stats(self);
    show_notices(self);
    if (p->selected != SB_NONE)
        show_part(self);
    if (p->help)
        show_help(self);
    canvas_flush(self->ui.canvas, target);
    if (self->to_open != SB_NONE)
        player_open(p, self->to_open);
    sb_arena_free(self->scratch);
}

panel *panel_new(player *p, float pixels_per_point) {
    panel *self = SB_NEW(p->arena, panel, 1);
    *self = (panel){.player = p, .scale = pixels_per_point, .ui = {.pointer_x = -1}};
    self->ui.canvas = canvas_new(sb_arena_child(p->arena), &p->screen->gl, pixels_per_point, p->now.playback->diags);
    return self;
}

void panel_draw(panel *self, const surface *target) {
    self->width = (float)target->width / self->scale;
    self->ui.height = (float)target->height / self->scale;
    pass(self, NULL, target);
}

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

bool panel_is_typing(const panel *self) {
    return self->ui.typing;
}

bool panel_is_fading(const panel *self) {
    const player *p = self->player;
    for (size_t i = 0; i < SB_COUNT(p->notices); i++)
        if (notice_opacity(p, &p->notices[i]) > 0)
            return true;
    return false;
}
