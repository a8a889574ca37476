// The column beside the picture: buttons that stay put, and below them sections that scroll.
#include "simbake/base/number.h"
#include "simbake/play/inspect.h"
#include "simplay/commands.h"
#include "simplay/panel_pass.h"

#define HEADER_HEIGHT 156.0F
#define FEW_SIGNALS 12 // more start folded

// ---- Inputs

float input_height(const sb_input *input) {
    return input->control == SB_CONTROL_TOGGLE || input->control == SB_CONTROL_BUTTON ? 28 : 40;
}

// A slider gives round numbers: about a hundred of them, or as many as it has steps.
static double round_value(const sb_input *input, double share) {
    double span = input->max - input->min;
    double per_unit = input->control == SB_CONTROL_STEPS ? 1 : pow(10, -floor(log10(span / 50)));
    double value = round((input->min + share * span) * per_unit) / per_unit + 0.0;
    return share >= 1 ? input->max : sb_clamp(value, input->min, input->max);
}

static void slider_input(panel *self, rect box, const sb_input *input, double value, sb_rgba ink) {
    playback *s = self->player->now.playback;
    const char *text =
        sb_sprintf(self->scratch, "%s%s%s", sb_readable(self->scratch, value), *input->unit ? " " : "", input->unit);
    rect label = {box.x, box.y + 2, box.width, LINE_HEIGHT};
    const char *typed = ui_field(&self->ui, ui_cut_right(&label, 84), input->name, text, ink);
    if (strcmp(input->name, "speed") == 0 && strcmp(input->unit, "m/s") == 0)
        ui_text(&self->ui, ui_cut_right(&label, 80), 1, FAINT_INK,
                sb_sprintf(self->scratch, "%.0f km/h", round(value * 3.6) + 0.0));
    ui_text(&self->ui, label, 0, INK, input->name);

    double share = (value - input->min) / (input->max - input->min);
    if (ui_slider(&self->ui, (rect){box.x, box.y + 20, box.width, 18}, input->name, &share))
        playback_set(s, input->name, round_value(input, share));
    if (typed && sb_number_parse(sb_str_of(typed), &value))
        playback_set(s, input->name, value);
}

// A ship's button asks for the state of the same name.
static bool is_in_state(const panel *self, const char *name) {
    sb_instance *instance = self->player->now.playback->run.instance;
    return sb_instance_get(instance, sb_instance_find(instance, sb_sprintf(self->scratch, "state.%s", name))) != 0;
}

void show_input(panel *self, const sb_input *input) {
    playback *s = self->player->now.playback;
    rect box = ui_row(&self->ui, input_height(input));
    if (!ui_shows(&self->ui, box))
        return;
    double value = sb_instance_get(s->run.instance, input->slot);
    bool held = playback_holds(s, input->name);
    if (input->control == SB_CONTROL_BUTTON) {
        bool lit = value != 0 || is_in_state(self, input->name);
        int pressed = ui_push_button(&self->ui, box, input->name, lit);
        if (pressed >= 0)
            playback_press(s, input->name, pressed);
    } else if (input->control == SB_CONTROL_TOGGLE) {
        ui_text(&self->ui, (rect){box.x, box.y, box.width - 40, box.height}, 0, INK, input->name);
        if (ui_toggle(&self->ui, box, value != 0))
            playback_set(s, input->name, value == 0);
    } else {
        sb_input ranged = sb_input_with_range(*input);
        slider_input(self, box, &ranged, value, held ? ACCENT : FAINT_INK);
    }
    if (held && input->control != SB_CONTROL_BUTTON)
        canvas_box(self->ui.canvas, (rect){box.x - 9, box.y + 9, 4, 4}, 2, ACCENT);
    if (ui_clicked(&self->ui, box, SDL_BUTTON_RIGHT))
        playback_release(s, input->name);
}

static void show_clock(panel *self) {
    const player *p = self->player;
    playback *s = p->now.playback;
    double time_s = sb_instance_time(s->run.instance), midnight_s = SB_DAY_S * floor(time_s / SB_DAY_S);
    rect box = ui_row(&self->ui, 40), label = {box.x, box.y + 2, box.width, LINE_HEIGHT};
    const char *typed =
        ui_field(&self->ui, ui_cut_right(&label, 84), "clock", sb_clock_text(self->scratch, time_s), INK);
    ui_text(&self->ui, label, 0, INK, "clock");
    ui_text(&self->ui, label, 1, FAINT_INK, sb_sprintf(self->scratch, "%.1f s at %g×", sb_run_time(&s->run), p->speed));

    double share = (time_s - midnight_s) / SB_DAY_S;
    if (ui_slider(&self->ui, (rect){box.x, box.y + 20, box.width, 18}, "clock", &share))
        playback_set_clock(s, midnight_s + 60 * round(share * (SB_DAY_S / 60 - 1)));
    if (typed && sb_clock_parse(sb_str_of(typed), &time_s))
        playback_set_clock(s, time_s);
}

// ---- Sections

typedef struct section {
    const char *title;
    bool folded; // at first
    bool begun;  // its heading has been shown
} section;

// Whether to show the row of that name. The heading comes before the first row that the search finds, and a search
// looks into folded sections too.
static bool offers(panel *self, section *in, const char *name) {
    sidebar *bar = &self->sidebar;
    if (!sb_search_finds(bar->search, in->title, name))
        return false;
    if (!in->begun) {
        uint32_t chosen = sb_map_get(&bar->folded, sb_str_of(in->title));
        in->folded = !*bar->search && (chosen == SB_NONE ? in->folded : chosen);
        if (ui_section(&self->ui, in->title, in->folded) && !*bar->search)
            sb_map_put(&bar->folded, sb_str_of(in->title), !in->folded);
    }
    in->begun = true;
    return !in->folded;
}

static void show_group(panel *self, const sb_input_group *group) {
    section inputs = {group->title, group->folded};
    if (strcmp(group->title, SB_TIME_GROUP) == 0 && offers(self, &inputs, "clock"))
        show_clock(self);
    SB_EACH (const sb_input, input, group->inputs)
        if (offers(self, &inputs, input->name))
            show_input(self, input);
}

static bool list_item(panel *self, section *in, const char *name, bool lit) {
    if (!offers(self, in, name))
        return false;
    rect row = ui_row(&self->ui, 22);
    return ui_shows(&self->ui, row) && ui_list_item(&self->ui, row, name, lit);
}

// The one that the ride is heading for is lit. Those without a name are there only to hold a signal.
static void show_stations(panel *self) {
    playback *s = self->player->now.playback;
    section stations = {"Stations"};
    sb_halt station;
    for (uint32_t i = 0; sb_inspect_station(s->model, i, &station); i++) {
        double next = sb_instance_get(s->run.instance, sb_instance_find(s->run.instance, "ride.nextStation"));
        if (*station.name && list_item(self, &stations, station.name, i == next))
            playback_ride_from(s, station.position_m);
    }
}

// Those of the folder that was opened, or else of the package.
static void show_assets(panel *self) {
    const playback *s = self->player->now.playback;
    const request *asked = self->session ? &self->session->shown->asked : &(request){0};
    section assets = {"Assets"};
    for (uint32_t i = 0; i < asked->choices.count; i++)
        if (list_item(self, &assets, asked->choices.at[i], strcmp(asked->choices.at[i], asked->asset) == 0))
            session_choose(self->session, asked, i);
    for (uint32_t i = 0, count = sb_package_asset_count(s->package); count > 1 && i < count; i++)
        if (list_item(self, &assets, sb_package_asset_name(s->package, i), i == s->asset))
            self->to_open = i;
}

// What the asset's machines and drivers write: states, properties and the like.
static void show_signals(panel *self) {
    const playback *s = self->player->now.playback;
    sb_model_variables variables = sb_inspect_variables(self->scratch, s->model);
    section signals = {"States and readings", .folded = variables.count > FEW_SIGNALS};
    SB_EACH (const sb_model_variable, variable, variables) {
        rect row = ui_row(&self->ui, offers(self, &signals, variable->name) ? 20 : 0);
        if (row.height > 0 && ui_shows(&self->ui, row)) {
            double value = sb_instance_get(s->run.instance, variable->slot);
            ui_text(&self->ui, ui_cut_right(&row, 60), 1, value != 0 ? ACCENT : FAINT_INK,
                    sb_readable(self->scratch, value));
            ui_text(&self->ui, row, 0, INK, variable->name);
        }
    }
}

static void show_sections(panel *self) {
    const sb_input_groups *groups = &self->sidebar.groups;
    float top = self->ui.next.y;
    for (uint32_t i = 0; i < groups->count; i++) {
        show_group(self, &groups->at[i]);
        if (i == 0)
            show_stations(self);
    }
    show_assets(self);
    show_signals(self);
    if (self->ui.next.y == top)
        ui_text(&self->ui, ui_row(&self->ui, 40), 0.5F, FAINT_INK, "Nothing has that name.");
}

// The header is drawn over them afterwards, so they must not see a pointer that is on it.
static void scroll_sections(panel *self) {
    ui *u = &self->ui;
    sidebar *bar = &self->sidebar;
    float room = u->height - HEADER_HEIGHT, pointer_y = u->pointer_y;
    bar->scroll -= 60 * (float)ui_wheel(u, (rect){0, 0, PANEL_WIDTH, u->height});
    bar->scroll = (float)sb_clamp(bar->scroll, 0, SB_MAX(bar->content_height - room, 0));

    u->pointer_y = pointer_y < HEADER_HEIGHT ? -INFINITY : pointer_y;
    u->next = (rect){MARGIN, HEADER_HEIGHT - bar->scroll, PANEL_WIDTH - 2 * MARGIN};
    show_sections(self);
    u->pointer_y = pointer_y;

    bar->content_height = u->next.y + bar->scroll - HEADER_HEIGHT + MARGIN;
    double share = bar->scroll / SB_MAX(bar->content_height - room, 1);
    if (ui_scroll_bar(u, (rect){PANEL_WIDTH - 10, HEADER_HEIGHT, 10, room}, room / bar->content_height, &share))
        bar->scroll = (float)share * (bar->content_height - room);
}

// ---- The header

static void command_buttons(panel *self, const char *const *labels, const SDL_Keycode *keys, const bool *lit,
                            int count) {
    rect row = ui_row(&self->ui, 28);
    for (int i = 0; i < count; i++)
        if (ui_button(&self->ui, ui_column(row, i, count), labels[i], lit[i]))
            panel_command(self, keys[i]);
}

static void show_header(panel *self) {
    ui *u = &self->ui;
    player *p = self->player;
    const playback *s = p->now.playback;
    canvas_box(u->canvas, (rect){0, 0, PANEL_WIDTH, HEADER_HEIGHT}, 0, PAPER);
    u->next = (rect){MARGIN, 8, PANEL_WIDTH - 2 * MARGIN};
    rect title = ui_row(u, 28);
    if (ui_button(u, ui_cut_right(&title, 26), "?", p->help))
        panel_command(self, SDLK_QUESTION);
    ui_text(u, title, 0, INK, playback_name(s));

    session_card card = self->session ? self->session->card : CARD_NONE;
    command_buttons(self, (const char *[]){"Export…", "Findings", "Next view"},
                    (SDL_Keycode[]){SDLK_F2, SDLK_F4, SDLK_v},
                    (bool[]){card == CARD_EXPORT, card == CARD_FINDINGS, false}, 3);
    command_buttons(self, (const char *[]){p->paused ? "Play" : "Pause", "Step", "Slower", "Faster"},
                    (SDL_Keycode[]){SDLK_SPACE, SDLK_PERIOD, SDLK_MINUS, SDLK_PLUS},
                    (bool[]){p->paused, false, (p->speed < 1), (p->speed > 1)}, 4);
    command_buttons(self, (const char *[]){"Restart", "Showcase", s->recorded ? "Save" : "Record"},
                    (SDL_Keycode[]){SDLK_BACKSPACE, SDLK_g, SDLK_r}, (bool[]){false, p->showcase, s->recorded}, 3);
    ui_row(u, 4);
    if (ui_text_box(u, ui_row(u, 28), INPUT_SEARCH, self->sidebar.search, sizeof self->sidebar.search))
        self->sidebar.scroll = 0;
}

void show_sidebar(panel *self) {
    sidebar *bar = &self->sidebar;
    if (bar->load != self->player->loads) {
        sb_arena_free(bar->arena);
        bar->arena = sb_arena_child(self->player->arena);
        bar->groups = sb_group_inputs(bar->arena, self->player->now.playback->model);
        bar->load = self->player->loads;
    }
    rect whole = {0, 0, PANEL_WIDTH, self->ui.height};
    self->pointed_at |= ui_points_at(&self->ui, whole);
    canvas_box(self->ui.canvas, whole, 0, PAPER);
    scroll_sections(self);
    show_header(self);
}
