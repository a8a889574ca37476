// A scenery's events, memory cells and launchers as data for the events machine.
#include "formats/maszyna/scenery/build.h"

#include "base/number.h"
#include "builder/formula_build.h"

#define KEEP_LIGHT (-1.0)
#define LEAST_SELF_DELAY_S 5.0
#define PERIOD_FOR_ONCE 10000.0

typedef struct mover_origin {
    uint32_t model, submodel, first_channel;
} mover_origin;

typedef struct wirer {
    sb_mz_site *site;
    sb_arena *arena;
    sb_builder *builder;
    const sb_mz_scenery *scenery;
    sb_events_data *machine;

    // A cell's text is stored as its index in the sorted list of all texts that a cell can get, so that comparing
    // texts, even by prefix, is comparing numbers.
    sb_names texts;
    uint32_t *cells; // for each, the variable of its first part; the others follow
    sb_map movers;   // by mover_origin
    sb_map wires;    // the variables that are already bound to a model
    uint32_t beacon; // an empty asset that measures the camera's distance, or SB_NONE
} wirer;

uint32_t sb_mz_new_variable(sb_mz_site *site, const char *owner, const char *what, double initial) {
    return sb_network_variable(&site->network, owner, what, initial);
}

uint32_t sb_mz_track_variable(sb_mz_site *site, const char *track, const char *what) {
    uint32_t *slot = sb_map_slot(&site->track_variables, sb_str_of(sb_sprintf(site->arena, "%s.%s", track, what)));
    if (*slot == SB_NONE)
        *slot = sb_mz_new_variable(site, track, what, 0);
    return *slot;
}

// Returns SB_NONE after a warning.
static uint32_t find(sb_mz_site *site, const sb_map *names, const char *name, const char *what, sb_location where) {
    sb_str text = sb_str_of(name);
    uint32_t index = sb_map_get(names, text);
    if (index == SB_NONE && !sb_str_is_nocase(text, "none") && !sb_str_starts_nocase(text, "none_"))
        sb_warn_once(site->diags, SB_DIAG_UNKNOWN_NAME, where, "there is no %s named '%s'", what, name);
    return index;
}

uint32_t sb_mz_find_event(sb_mz_site *site, const char *name, sb_location where) {
    return find(site, &site->scenery->event_names, name, "event", where);
}

uint32_t sb_mz_event_of(const sb_mz_site *site, const char *owner, const char *what) {
    const sb_map *names = &site->scenery->event_names;
    return names->count ? sb_map_get(names, sb_str_of(sb_sprintf(site->arena, "%s:%s", owner, what))) : SB_NONE;
}

uint32_t sb_mz_find_track(sb_mz_site *site, const char *name, sb_location where) {
    return find(site, &site->scenery->track_names, name, "track", where);
}

static bool is_among(const sb_map *names, const char *name) {
    return sb_map_get(names, sb_str_of(name)) != SB_NONE;
}

// ---- Memory cells

// How many texts sort before `key` or, with `or_equal`, not after it. A wildcard key is compared only up to its `*`.
static uint32_t count_texts(const wirer *w, const char *key, bool wildcard, bool or_equal) {
    const char *star = wildcard ? strchr(key, '*') : NULL;
    uint32_t low = 0, high = w->texts.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        int order = star ? strncmp(w->texts.at[middle], key, (size_t)(star - key)) : strcmp(w->texts.at[middle], key);
        if (order < 0 || (or_equal && order == 0))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static double stored(const wirer *w, const sb_mz_value *value) {
    return value->text ? count_texts(w, value->text, false, false) : value->number;
}

static void declare_cells(wirer *w) {
    static const char *const parts[SB_MZ_CELL_PARTS] = {"text", "value1", "value2"};
    SB_EACH (const sb_mz_cell, cell, w->scenery->cells)
        SB_PUSH(w->arena, &w->texts, cell->values[SB_MZ_CELL_TEXT].text);
    SB_EACH (const sb_mz_event, event, w->scenery->events)
        if (event->values[SB_MZ_CELL_TEXT].text)
            SB_PUSH(w->arena, &w->texts, event->values[SB_MZ_CELL_TEXT].text);
    sb_names_sort(&w->texts);

    w->cells = SB_NEW(w->arena, uint32_t, w->scenery->cells.count);
    for (uint32_t i = 0; i < w->scenery->cells.count; i++) {
        const sb_mz_cell *cell = &w->scenery->cells.at[i];
        if (!cell->head.name || sb_map_get(&w->scenery->cell_names, sb_str_of(cell->head.name)) != i)
            continue;
        w->cells[i] = w->builder->asset.signals.count;
        for (int part = 0; part < SB_MZ_CELL_PARTS; part++)
            sb_mz_new_variable(w->site, cell->head.name, parts[part], stored(w, &cell->values[part]));
    }
}

// The cell's first variable, or SB_NONE.
static uint32_t find_cell(wirer *w, const char *name, sb_location where) {
    uint32_t cell = find(w->site, &w->scenery->cell_names, name, "memory cell", where);
    return cell == SB_NONE ? SB_NONE : w->cells[cell];
}

// ---- Conditions, written straight in post-order

static void emit(wirer *w, sb_formula *out, sb_opcode code) {
    SB_PUSH(w->arena, out, (sb_op){.code = code});
}

static void emit_number(wirer *w, sb_formula *out, double number) {
    SB_PUSH(w->arena, out, (sb_op){.code = SB_OP_NUMBER, .number = number});
}

static void emit_comparison(wirer *w, sb_formula *out, uint32_t signal, sb_opcode code, double number) {
    SB_PUSH(w->arena, out, (sb_op){.code = SB_OP_SIGNAL, .index = signal});
    emit_number(w, out, number);
    emit(w, out, code);
}

// ANDs what has been emitted since `start` with the condition before it, if there is one.
static void join(wirer *w, sb_formula *out, uint32_t start) {
    if (start && out->count > start)
        emit(w, out, SB_OP_AND);
}

static void require(wirer *w, sb_formula *out, uint32_t signal, sb_opcode code, double number) {
    uint32_t start = out->count;
    emit_comparison(w, out, signal, code, number);
    join(w, out, start);
}

static void emit_text_test(wirer *w, sb_formula *out, uint32_t variable, const sb_mz_value *test) {
    double first = count_texts(w, test->text, true, false), after = count_texts(w, test->text, true, true);
    switch (test->comparison) {
    case SB_OP_LESS:
    case SB_OP_GREATER_EQUAL: emit_comparison(w, out, variable, test->comparison, first); break;
    case SB_OP_GREATER:
    case SB_OP_LESS_EQUAL: emit_comparison(w, out, variable, test->comparison, after - 1); break;
    default:
        emit_comparison(w, out, variable, SB_OP_GREATER_EQUAL, first);
        emit_comparison(w, out, variable, SB_OP_LESS, after);
        emit(w, out, test->comparison); // the two tests are equal only between the bounds
    }
}

// A test of a cell that does not exist passes, as in the simulator.
static void require_cell(wirer *w, sb_formula *out, const char *name, const sb_mz_condition *condition,
                         sb_location where) {
    const sb_mz_value *tests = condition->values;
    uint32_t start = out->count;
    uint32_t cell = tests[0].given || tests[1].given || tests[2].given ? find_cell(w, name, where) : SB_NONE;
    if (cell == SB_NONE)
        return;
    for (uint32_t part = 0; part < SB_MZ_CELL_PARTS; part++) {
        if (!tests[part].given)
            continue;
        bool is_first = out->count == start;
        if (part == SB_MZ_CELL_TEXT)
            emit_text_test(w, out, cell, &tests[part]);
        else
            emit_comparison(w, out, cell + part, tests[part].comparison, tests[part].number);
        if (!is_first)
            emit(w, out, condition->quorum == SB_MZ_ALL ? SB_OP_AND : SB_OP_OR);
    }
    if (condition->quorum == SB_MZ_NO)
        emit(w, out, SB_OP_NOT);
    join(w, out, start);
}

// One track that does not exist turns the whole test off, as in the simulator.
static void require_tracks(wirer *w, sb_formula *out, const sb_mz_event *event) {
    SB_EACH (const char *const, name, event->targets)
        if (sb_mz_find_track(w->site, *name, event->where) == SB_NONE)
            return;
    SB_EACH (const char *const, name, event->targets) {
        uint32_t occupied = sb_mz_track_variable(w->site, *name, "occupied");
        if (event->condition.track_occupied)
            require(w, out, occupied, SB_OP_UNEQUAL, 0);
        if (event->condition.track_free)
            require(w, out, occupied, SB_OP_EQUAL, 0);
    }
}

static sb_formula condition_of(wirer *w, const sb_mz_event *event) {
    sb_formula out = {0};
    if (event->condition.by_chance) {
        emit_number(w, &out, 0);
        emit_number(w, &out, 1);
        emit(w, &out, SB_OP_RANDOM);
        emit_number(w, &out, event->condition.probability);
        emit(w, &out, SB_OP_LESS);
    }
    if (event->condition.track_occupied || event->condition.track_free)
        require_tracks(w, &out, event);
    uint32_t without_cells = out.count;
    bool has_cells = true;
    SB_EACH (const char *const, name, event->targets) {
        require_cell(w, &out, *name, &event->condition, event->where);
        has_cells &= is_among(&w->scenery->cell_names, *name);
    }
    if (!has_cells) // as with tracks
        out.count = without_cells;
    return out;
}

// ---- Actions on models

static void add_set(wirer *w, sb_timed_event *timed, uint32_t variable, sb_formula value) {
    SB_PUSH(w->arena, &timed->actions, (sb_event_action){.kind = SB_EVENT_SET, .target = variable, .value = value});
}

static sb_mz_wiring *wiring_of(wirer *w, uint32_t placed) {
    sb_mz_wiring **wiring = &w->site->wirings[placed];
    if (!*wiring) {
        *wiring = SB_NEW(w->arena, sb_mz_wiring, 1);
        (*wiring)->shown = SB_NONE;
        memset((*wiring)->lights, 0xFF, sizeof(*wiring)->lights);
    }
    return *wiring;
}

static uint32_t mover_for(wirer *w, mover_origin origin, const char *submodel) {
    uint32_t *slot = sb_map_slot(&w->movers, SB_KEY(origin));
    if (*slot != SB_NONE)
        return *slot;
    const char *part = sb_sprintf(w->arena, "%s.%s", w->scenery->models.at[origin.model].head.name, submodel);
    sb_event_mover mover = {.angles = origin.first_channel == SB_MZ_ANGLE,
                            .done = sb_mz_event_of(w->site, part, "done")};
    for (uint32_t axis = 0; axis < 3; axis++)
        mover.variables[axis] = sb_mz_new_variable(w->site, part, sb_mz_channel_name(origin.first_channel + axis), 0);
    return *slot = SB_PUSH(w->arena, &w->machine->movers, mover);
}

// Adds a move action. Only the channels to which some event gives a goal other than 0 are bound to the model.
static void add_move(wirer *w, sb_timed_event *timed, const sb_mz_event *event, uint32_t placed,
                     const sb_mz_model *model) {
    mover_origin origin = {placed, sb_mz_submodel_find(&model->submodels, sb_str_of(event->subject)),
                           event->kind == SB_MZ_ROTATE ? SB_MZ_ANGLE : SB_MZ_OFFSET};
    if (origin.submodel == SB_NONE) {
        sb_warn_once(w->site->diags, SB_DIAG_UNKNOWN_NAME, event->where, "the model '%s' has no submodel named '%s'",
                     model->name, event->subject);
        return;
    }
    const double *numbers = event->numbers.at;
    sb_event_action move = {.kind = SB_EVENT_MOVE,
                            .target = mover_for(w, origin, event->subject),
                            .goal = {numbers[0], numbers[1], numbers[2]},
                            .speed = numbers[3]};
    SB_PUSH(w->arena, &timed->actions, move);
    for (uint32_t axis = 0; axis < 3; axis++) {
        sb_mz_wire wire = {origin.submodel, origin.first_channel + axis,
                           w->machine->movers.at[move.target].variables[axis]};
        if (numbers[axis] == 0 || sb_map_get(&w->wires, SB_KEY(wire.variable)) != SB_NONE)
            continue;
        sb_map_put(&w->wires, SB_KEY(wire.variable), 1);
        sb_mz_wiring *wiring = wiring_of(w, placed);
        SB_PUSH(w->arena, &wiring->wires, wire);
    }
}

static void add_lights(wirer *w, sb_timed_event *timed, const sb_mz_event *event, uint32_t placed,
                       const sb_mz_model *model) {
    const sb_mz_placed *node = &w->scenery->models.at[placed];
    for (uint32_t i = 0; i < SB_MIN(event->numbers.count, SB_MZ_LIGHTS); i++) {
        if (event->numbers.at[i] == KEEP_LIGHT || !sb_mz_model_has_light(model, i))
            continue;
        uint32_t *variable = &wiring_of(w, placed)->lights[i];
        if (*variable == SB_NONE)
            *variable = sb_mz_new_variable(w->site, node->head.name, sb_sprintf(w->arena, "light%u", i),
                                           i < node->lights.count ? node->lights.at[i] : 0);
        add_set(w, timed, *variable, sb_formula_number(w->arena, event->numbers.at[i]));
    }
}

static void act_on_model(wirer *w, sb_timed_event *timed, const sb_mz_event *event, const char *name) {
    if (event->kind == SB_MZ_SET_VISIBLE && !is_among(&w->scenery->model_names, name)) {
        bool is_track = is_among(&w->scenery->track_names, name);
        if (is_track)
            sb_warn_once(w->site->diags, SB_DIAG_UNSUPPORTED, event->where,
                         "'visible' events show and hide models, but tracks stay as they are");
        if (is_track || is_among(&w->scenery->wire_names, name))
            return;
    }
    uint32_t placed = find(w->site, &w->scenery->model_names, name, "model", event->where);
    const sb_mz_model *model = placed == SB_NONE ? NULL : w->site->models[w->scenery->models.at[placed].file];
    if (!model)
        return;
    if (event->kind == SB_MZ_SET_LIGHTS) {
        add_lights(w, timed, event, placed, model);
    } else if (event->kind == SB_MZ_SET_VISIBLE) {
        uint32_t *shown = &wiring_of(w, placed)->shown;
        if (*shown == SB_NONE)
            *shown = sb_mz_new_variable(w->site, name, "shown", 1);
        add_set(w, timed, *shown, sb_formula_number(w->arena, event->numbers.at[0] != 0));
    } else {
        add_move(w, timed, event, placed, model);
    }
}

// ---- Other actions

static void act_on_cell(wirer *w, sb_timed_event *timed, const sb_mz_event *event, const char *name) {
    uint32_t cell = find_cell(w, name, event->where);
    uint32_t source = event->kind == SB_MZ_COPY_VALUES ? find_cell(w, event->subject, event->where) : cell;
    for (uint32_t part = 0; cell != SB_NONE && source != SB_NONE && part < SB_MZ_CELL_PARTS; part++) {
        if (!event->values[part].given)
            continue;
        sb_formula old = sb_formula_signal(w->arena, source + part);
        sb_formula given = sb_formula_number(w->arena, stored(w, &event->values[part]));
        if (event->kind != SB_MZ_ADD_VALUES)
            add_set(w, timed, cell + part, event->kind == SB_MZ_COPY_VALUES ? old : given);
        else if (part != SB_MZ_CELL_TEXT)
            add_set(w, timed, cell + part, sb_formula_binary(w->arena, old, SB_OP_ADD, given));
        else
            sb_warn_once(w->site->diags, SB_DIAG_UNSUPPORTED, event->where,
                         "'addvalues' adds to a cell's numbers, but its text is left as it is");
    }
}

static void act_on_switch(wirer *w, sb_timed_event *timed, const sb_mz_event *event, const char *name) {
    if (sb_mz_find_track(w->site, name, event->where) != SB_NONE)
        add_set(w, timed, sb_mz_track_variable(w->site, name, "switch"),
                sb_formula_number(w->arena, event->numbers.at[0] != 0));
}

static void add_queues(wirer *w, sb_timed_event *timed, const sb_mz_event *event, bool otherwise) {
    const sb_names *names = otherwise ? &event->otherwise : &event->words;
    SB_EACH (const char *const, name, *names) {
        uint32_t index = sb_mz_find_event(w->site, *name, event->where);
        if (strcmp(*name, event->name) == 0 && event->delay_s < LEAST_SELF_DELAY_S)
            sb_warn(w->site->diags, SB_DIAG_SIMULATOR_DIFFERS, event->where,
                    "'%s' does not repeat: an event may queue itself only with a delay of +5 s or more", *name);
        else if (index != SB_NONE)
            SB_PUSH(w->arena, &timed->actions,
                    (sb_event_action){.kind = SB_EVENT_QUEUE, .target = index, .otherwise = otherwise});
    }
}

static bool has_submodel(const wirer *w, const char *model_name, const char *submodel) {
    uint32_t placed = sb_map_get(&w->scenery->model_names, sb_str_of(model_name));
    const sb_mz_model *model = placed == SB_NONE ? NULL : w->site->models[w->scenery->models.at[placed].file];
    return model && sb_mz_submodel_find(&model->submodels, sb_str_of(submodel)) != SB_NONE;
}

static bool has_target(const wirer *w, const sb_mz_event *event, const char *name) {
    const sb_mz_scenery *all = w->scenery;
    switch (event->kind) {
    case SB_MZ_ROTATE:
    case SB_MZ_TRANSLATE: return has_submodel(w, name, event->subject);
    case SB_MZ_SET_LIGHTS: return is_among(&all->model_names, name);
    case SB_MZ_SET_VISIBLE:
        return is_among(&all->model_names, name) || is_among(&all->track_names, name) ||
               is_among(&all->wire_names, name);
    case SB_MZ_SWITCH: return is_among(&all->track_names, name);
    default: return is_among(&all->cell_names, name);
    }
}

static void add_actions(wirer *w, sb_timed_event *timed, const sb_mz_event *event) {
    void (*act)(wirer *, sb_timed_event *, const sb_mz_event *, const char *) = act_on_model;
    switch (event->kind) {
    case SB_MZ_MULTIPLE:
        add_queues(w, timed, event, false);
        add_queues(w, timed, event, true);
        return;
    case SB_MZ_OTHER:
        if (!sb_mz_is_sign(event))
            sb_warn_once(w->site->diags, SB_DIAG_UNSUPPORTED, event->where, "'%s' events run, but do nothing",
                         event->type);
        return;
    case SB_MZ_UPDATE_VALUES:
    case SB_MZ_ADD_VALUES:
    case SB_MZ_COPY_VALUES: act = act_on_cell; break;
    case SB_MZ_SWITCH: act = act_on_switch; break;
    default: break;
    }
    const char *missing = NULL;
    SB_EACH (const char *const, name, event->targets) {
        act(w, timed, event, *name);
        missing = has_target(w, event, *name) ? missing : *name;
    }
    if (missing && timed->actions.count) {
        sb_warn(w->site->diags, SB_DIAG_UNKNOWN_NAME, event->where,
                "'%s' cannot act on '%s', so it acts on none of its targets, as in the simulator", event->name,
                missing);
        timed->actions.count = 0;
    }
}

// ---- Triggers

static void add_trigger(wirer *w, sb_formula when, uint32_t event, double period_s) {
    if (event != SB_NONE)
        SB_PUSH(w->arena, &w->machine->triggers, (sb_event_trigger){when, event, period_s});
}

// Makes a trigger's formula 0 while a cue plays, so that no other event starts during one event's clip.
sb_formula sb_mz_unless_cued(sb_mz_site *site, sb_formula formula) {
    if (site->cue == SB_NONE)
        return formula;
    return sb_formula_if(site->arena, sb_formula_signal(site->arena, site->cue), sb_formula_number(site->arena, 0),
                         formula);
}

static sb_formula unless_cued(wirer *w) {
    sb_formula when = {0};
    require(w, &when, w->site->cue, SB_OP_EQUAL, 0);
    return when;
}

static void add_event(wirer *w, uint32_t index) {
    const sb_mz_event *event = &w->scenery->events.at[index];
    sb_timed_event timed = {.name = event->name,
                            .delay_s = fabs(event->delay_s),
                            .random_delay_s = event->random_delay_s,
                            .condition = condition_of(w, event)};
    add_actions(w, &timed, event);
    timed.immediate = event->kind == SB_MZ_ADD_VALUES && timed.delay_s == 0 && sb_event_can_be_immediate(&timed);
    SB_PUSH(w->arena, &w->machine->events, timed);
    if (strstr(event->name, "onstart"))
        add_trigger(w, unless_cued(w), index, 0);
    add_trigger(w, sb_formula_signal(w->arena, w->site->first_input + index), index, 0);
}

static uint32_t declare_button(wirer *w, const char *family, const char *name) {
    return sb_declare(
        w->builder,
        (sb_signal){.name = sb_sprintf(w->arena, "%s.%s", family, name), .control = SB_CONTROL_BUTTON, .max = 1});
}

// The camera's distance from a point, which an empty placement there measures.
static uint32_t distance_to(wirer *w, sb_vec3 position) {
    if (w->beacon == SB_NONE) {
        sb_builder beacon = sb_builder_begin(w->builder->scene, "launcher");
        sb_input_named(&beacon, SB_STR("cameraDistance"));
        w->beacon = sb_builder_finish(&beacon);
    }
    const char *name = sb_sprintf(w->arena, "launcher##%u", w->builder->asset.nodes.count);
    uint32_t node = sb_add_node(w->builder, name, SB_NONE);
    w->builder->asset.nodes.at[node].rest.origin = position;
    sb_add_placement(w->builder, name, node, w->beacon);
    return sb_declare(
        w->builder,
        (sb_signal){.name = sb_sprintf(w->arena, "%s/cameraDistance", name), .kind = SB_SIGNAL_WATCH, .initial = 1e9});
}

// Declares the input for a launcher's key, which is given as a character or as its code.
static uint32_t declare_key(wirer *w, const char *key) {
    double code;
    if (key[0] && key[1] && sb_number_parse(sb_str_of(key), &code) && code > ' ' && code <= 'z')
        key = sb_sprintf(w->arena, "%c", sb_lower((char)code));
    return declare_button(w, "key", key);
}

static void add_key_triggers(wirer *w, const sb_mz_launcher *launcher, sb_formula armed, const uint32_t events[2]) {
    uint32_t key = declare_key(w, launcher->key);
    for (int shifted = 0; shifted < 2; shifted++) {
        sb_formula when = armed;
        SB_UNSHARE(w->arena, &when);
        require(w, &when, key, SB_OP_UNEQUAL, 0);
        if (events[1] != SB_NONE)
            require(w, &when, declare_button(w, "key", "leftshift"), shifted ? SB_OP_UNEQUAL : SB_OP_EQUAL, 0);
        add_trigger(w, when, events[shifted], 0);
    }
}

static void require_minute(wirer *w, sb_formula *out, double hhmm) {
    uint32_t start = out->count;
    emit(w, out, SB_OP_TIME);
    emit_number(w, out, SB_DAY_S);
    emit(w, out, SB_OP_MOD);
    emit_number(w, out, 60);
    emit(w, out, SB_OP_QUOTIENT);
    emit_number(w, out, 60 * floor(hhmm / 100) + floor(fmod(hhmm, 100)));
    emit(w, out, SB_OP_EQUAL);
    join(w, out, start);
}

static void add_launcher(wirer *w, const sb_mz_launcher *launcher) {
    uint32_t events[2] = {SB_NONE, SB_NONE};
    for (int i = 0; i < 2; i++)
        if (launcher->events[i])
            events[i] = sb_mz_find_event(w->site, launcher->events[i], launcher->head.where);
    sb_formula armed = unless_cued(w);
    if (launcher->cell)
        require_cell(w, &armed, launcher->cell, &launcher->condition, launcher->head.where);
    if (launcher->by_train)
        sb_warn_once(
            w->site->diags, SB_DIAG_UNSUPPORTED, launcher->head.where,
            "no train is the player's, so the radius of a 'traintriggered' launcher is measured to the camera");
    if (launcher->radius_m >= 0)
        require(w, &armed, distance_to(w, launcher->position), SB_OP_LESS, launcher->radius_m);
    if (launcher->key)
        add_key_triggers(w, launcher, armed, events);
    if (launcher->time > 0)
        require_minute(w, &armed, launcher->time);
    if (launcher->time != 0)
        add_trigger(w, armed, events[0], launcher->time == -PERIOD_FOR_ONCE ? 0 : fmax(-launcher->time, 0));
}

void sb_mz_wire_events(sb_mz_site *site) {
    sb_map empty = {.arena = site->arena};
    wirer w = {site,           site->arena,     &site->builder, site->scenery,
               &site->machine, .movers = empty, .wires = empty, .beacon = SB_NONE};
    if (w.scenery->events.count || w.scenery->launchers.count)
        site->cue = sb_declare(w.builder, (sb_signal){.name = "cue", .kind = SB_SIGNAL_PARAMETER});
    site->first_input = w.builder->asset.signals.count;
    SB_EACH (const sb_mz_event, event, w.scenery->events)
        declare_button(&w, "event", event->name);
    declare_cells(&w);
    for (uint32_t i = 0; i < w.scenery->events.count; i++)
        add_event(&w, i);
    for (uint32_t i = 0; i < w.scenery->events.count; i++) // in a tie, these follow every `onstart`
        if (w.scenery->events.at[i].delay_s < 0)
            add_trigger(&w, unless_cued(&w), i, 0);
    SB_EACH (const sb_mz_launcher, launcher, w.scenery->launchers)
        add_launcher(&w, launcher);
}
