#include "play/inspect.h"

#include "analysis/dependencies.h"
#include "base/number.h"
#include "play/clicks.h"
#include "runtime/expanded.h"
#include "scene/roles.h"

enum { MOST_LINES = 16, MOST_CONTROLS = 6 };

const char *sb_readable(sb_arena *arena, double value) {
    return sb_copy(arena, sb_number_digits(fabs(value) < 1e-9 ? 0 : value, fabs(value) < 1000 ? 4 : 7).at);
}

const char *sb_clock_text(sb_arena *arena, double time_s) {
    int seconds = (int)sb_clamp(time_s - SB_DAY_S * floor(time_s / SB_DAY_S), 0, SB_DAY_S - 1);
    return sb_sprintf(arena, "%02d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

// ---- One part

typedef struct inspector {
    sb_arena *arena;
    sb_instance *instance;
    const sb_model *model;
    sb_part_report report;
} inspector;

static void add_line(inspector *in, const char *line) {
    if (in->report.lines.count < MOST_LINES)
        SB_PUSH(in->arena, &in->report.lines, line);
}

static void add_control(inspector *in, const sb_placed_asset *placed, uint32_t index) {
    const sb_signal *signal = &placed->asset->signals.at[index];
    uint32_t slot = sb_signal_slot(placed, index);
    if (signal->kind != SB_SIGNAL_INPUT || signal->measure || in->report.controls.count == MOST_CONTROLS)
        return;
    SB_EACH (const sb_input, known, in->report.controls)
        if (known->slot == slot)
            return;
    SB_PUSH(in->arena, &in->report.controls,
            (sb_input){.name = sb_signal_path(in->arena, in->model, placed->id, index),
                       .unit = signal->unit ? signal->unit : "",
                       .slot = slot,
                       .control = signal->control,
                       .initial = signal->initial,
                       .min = signal->min,
                       .max = signal->max});
}

static const char *value_text(sb_arena *arena, sb_channel channel, double value) {
    if (channel == SB_CHANNEL_TURN)
        return sb_sprintf(arena, "%s (%s°)", sb_readable(arena, value), sb_readable(arena, value / SB_DEGREE));
    return sb_readable(arena, value);
}

static void add_driver(inspector *in, const sb_placed_asset *placed, const sb_driver *driver) {
    double value = sb_instance_value(in->instance, placed, driver);
    const char *line = sb_sprintf(in->arena, "%s = %s", sb_channel_name(driver->channel),
                                  value_text(in->arena, driver->channel, value));
    if (driver->damper.frequency_rad_s > 0)
        line = sb_sprintf(in->arena, "%s, damped to %s", line,
                          sb_readable(in->arena, sb_instance_shown(in->instance, placed, driver)));
    add_line(in, line);
    if (driver->text)
        add_line(in, sb_sprintf(in->arena, "    %s", driver->text));
}

static void add_inputs_read(inspector *in, const sb_placed_asset *placed, const sb_indices *drivers) {
    sb_indices signals =
        sb_driver_signals(in->arena, placed->asset, sb_signal_writers(in->arena, placed->asset), drivers);
    SB_EACH (const uint32_t, signal, signals)
        add_control(in, placed, *signal);
}

static void add_click(inspector *in, uint32_t node) {
    sb_click_target target = sb_click_on_mesh(in->model, node);
    sb_placed_asset owner = sb_model_placed_asset(in->model, target.placement);
    if (target.click)
        SB_EACH (const sb_click_action, action, target.click->actions)
            add_control(in, &owner, action->input);
}

static void add_node(inspector *in, uint32_t node) {
    sb_placed_node at = sb_model_placed_node(in->model, node);
    const sb_placed_asset *placed = &at.owner;
    const sb_node *source = at.node;
    if (source->far_m > 0)
        add_line(in, sb_sprintf(in->arena, "shown from %s to %s m", sb_readable(in->arena, source->near_m),
                                sb_readable(in->arena, source->far_m)));
    else if (source->near_m > 0)
        add_line(in, sb_sprintf(in->arena, "shown beyond %s m", sb_readable(in->arena, source->near_m)));
    sb_indices drivers = {0};
    for (const sb_driver *driver = NULL; sb_node_next_driver(&at, &driver);) {
        add_driver(in, placed, driver);
        SB_PUSH(in->arena, &drivers, (uint32_t)(driver - placed->asset->drivers.at));
    }
    if (drivers.count)
        add_inputs_read(in, placed, &drivers);
}

sb_part_report sb_inspect_part(sb_arena *arena, sb_instance *instance, uint32_t node) {
    inspector in = {.arena = arena, .instance = instance, .model = sb_instance_model(instance)};
    char name[400];
    sb_model_node_name(in.model, node, name, sizeof name);
    in.report.name = sb_copy(arena, name);
    const sb_mesh *mesh = sb_model_mesh(in.model, sb_model_node(in.model, node)->mesh);
    if (mesh)
        add_line(&in, sb_sprintf(arena, "%s: %llu triangles", mesh->name, (unsigned long long)sb_mesh_triangles(mesh)));
    const char *joined = sb_metadata_get(&sb_model_node(in.model, node)->metadata, "joined");
    if (joined)
        add_line(&in, sb_sprintf(arena, "joined with %s; --no-bake keeps them apart", joined));
    add_click(&in, node);
    for (uint32_t at = node; at != SB_NONE; at = sb_model_parent(in.model, at))
        add_node(&in, at);

    sb_placed_asset owner = sb_model_placed_node(in.model, node).owner;
    for (uint32_t i = 0; i < owner.asset->signals.count; i++) {
        sb_control control = owner.asset->signals.at[i].control;
        if (control == SB_CONTROL_STEPS || control == SB_CONTROL_TOGGLE)
            add_control(&in, &owner, i);
    }
    return in.report;
}

// ---- The whole model

sb_model_variables sb_inspect_variables(sb_arena *arena, const sb_model *model) {
    sb_model_variables found = {0};
    const sb_asset *asset = sb_model_asset(model);
    for (uint32_t slot = 0; slot < asset->signals.count; slot++) {
        const sb_signal *signal = &asset->signals.at[slot];
        if (signal->kind == SB_SIGNAL_VARIABLE && !sb_str_starts_nocase(sb_str_of(signal->name), "simbake."))
            SB_PUSH(arena, &found, (sb_model_variable){.name = signal->name, .slot = slot});
    }
    return found;
}

bool sb_inspect_station(const sb_model *model, uint32_t index, sb_halt *halt) {
    const sb_line *line = &sb_model_asset(model)->line;
    if (index >= line->stations.count)
        return false;
    const sb_station *station = &line->stations.at[index];
    bool stops = station->stops.count && !station->passed;
    *halt = (sb_halt){.name = station->name, .position_m = stops ? sb_station_stop(station, 0) : station->position_m};
    return true;
}

const char *sb_hover_target(const sb_model *model, const sb_input *input) {
    bool hovers = sb_model_signal(model, input->slot)->role == SB_ROLE_HOVER;
    return hovers ? sb_role_target(sb_str_of(input->name)).at : NULL;
}
