#include "simplay/inspect.h"

#include "analysis/dependencies.h"
#include "base/number.h"
#include "play/clicks.h"

enum { MOST_LINES = 16, MOST_CONTROLS = 6 };

const char *readable(sb_arena *arena, double value) {
    return sb_copy(arena, sb_number_digits(fabs(value) < 1e-9 ? 0 : value, fabs(value) < 1000 ? 4 : 7).at);
}

const char *clock_text(sb_arena *arena, double time_s) {
    int seconds = (int)sb_clamp(time_s - 86400 * floor(time_s / 86400), 0, 86399);
    return sb_sprintf(arena, "%02d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

// ---- One part

typedef struct inspector {
    sb_arena *arena;
    sb_instance *instance;
    const sb_model *model;
    part_report report;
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
            (sb_input){.name = sb_signal_path(in->arena, placed, index),
                       .unit = signal->unit ? signal->unit : "",
                       .slot = slot,
                       .control = signal->control,
                       .initial = signal->initial,
                       .min = signal->min,
                       .max = signal->max});
}

static const char *value_text(sb_arena *arena, sb_channel channel, double value) {
    if (channel == SB_CHANNEL_TURN)
        return sb_sprintf(arena, "%s (%s°)", readable(arena, value), readable(arena, value / SB_DEGREE));
    return readable(arena, value);
}

static void add_driver(inspector *in, const sb_placed_asset *placed, const sb_driver *driver) {
    double value = sb_instance_value(in->instance, placed, driver);
    const char *line = sb_sprintf(in->arena, "%s = %s", sb_channel_name(driver->channel),
                                  value_text(in->arena, driver->channel, value));
    if (driver->damper.frequency_rad_s > 0)
        line = sb_sprintf(in->arena, "%s, damped to %s", line,
                          readable(in->arena, sb_instance_shown(in->instance, placed, driver)));
    add_line(in, line);
    if (driver->text)
        add_line(in, sb_sprintf(in->arena, "    %s", driver->text));
}

static void add_inputs_read(inspector *in, const sb_placed_asset *placed, const sb_indices *drivers) {
    sb_indices signals = sb_driver_signals(in->arena, placed->asset, drivers);
    SB_EACH (const uint32_t, signal, signals)
        add_control(in, placed, *signal);
}

static void add_click(inspector *in, uint32_t node) {
    sb_click_target target = sb_click_on_mesh(in->model, node);
    if (target.click)
        SB_EACH (const sb_click_action, action, target.click->actions)
            add_control(in, &target.owner, action->input);
}

static void add_node(inspector *in, uint32_t node) {
    sb_placed_node at = sb_model_placed_node(in->model, node);
    const sb_placed_asset *placed = &at.owner;
    const sb_node *source = at.node;
    if (source->far_m > 0)
        add_line(in, sb_sprintf(in->arena, "shown from %s to %s m", readable(in->arena, source->near_m),
                                readable(in->arena, source->far_m)));
    else if (source->near_m > 0)
        add_line(in, sb_sprintf(in->arena, "shown beyond %s m", readable(in->arena, source->near_m)));
    sb_indices drivers = {0};
    for (const sb_driver *driver = NULL; sb_node_next_driver(&at, &driver);) {
        add_driver(in, placed, driver);
        SB_PUSH(in->arena, &drivers, (uint32_t)(driver - placed->asset->drivers.at));
    }
    if (drivers.count)
        add_inputs_read(in, placed, &drivers);
}

part_report inspect_part(sb_arena *arena, sb_instance *instance, uint32_t node) {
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

// ---- Levels of detail

// A level of detail is numbered after the level of the same asset that ends where it begins.
typedef struct range_end {
    const sb_asset *asset;
    double distance_m;
} range_end;

static range_end end_at(const sb_model *model, uint32_t node, double distance_m) {
    return (range_end){.asset = sb_model_placed_node(model, node).owner.asset, .distance_m = distance_m};
}

const sb_rgba *level_tints(sb_arena *arena, const sb_model *model) {
    static const sb_rgba unranged = {200, 200, 200, 255};
    static const sb_rgba levels[] = {
        {70, 220, 90, 255}, {70, 150, 255, 255}, {250, 225, 60, 255}, {255, 140, 40, 255}, {245, 60, 60, 255}};
    sb_map nodes_by_end = {.arena = arena};
    for (uint32_t i = 0; i < sb_model_node_count(model); i++) {
        range_end end = end_at(model, i, sb_model_node(model, i)->far_m);
        if (end.distance_m > 0)
            sb_map_put(&nodes_by_end, SB_KEY(end), i);
    }

    sb_rgba *tints = SB_NEW(arena, sb_rgba, sb_model_node_count(model));
    for (uint32_t i = 0; i < sb_model_node_count(model); i++) {
        size_t level = 0;
        for (uint32_t at = i; at != SB_NONE && sb_model_node(model, at)->near_m > 0 && level + 1 < SB_COUNT(levels);) {
            range_end start = end_at(model, at, sb_model_node(model, at)->near_m);
            at = sb_map_get(&nodes_by_end, SB_KEY(start));
            level++;
        }
        uint32_t parent = sb_model_parent(model, i);
        bool ranged = level || sb_model_node(model, i)->far_m > 0;
        tints[i] = ranged ? levels[level] : parent != SB_NONE ? tints[parent] : unranged;
    }
    return tints;
}
