// The view of expanded.h, over the model's private layout.
#include "private/instance.h"

// ---- The model

const sb_scene *sb_model_scene(const sb_model *model) {
    return model->scene;
}

const sb_asset *sb_model_asset(const sb_model *model) {
    return model->placed.at[0].compiled->asset;
}

sb_model_counts sb_model_count(const sb_model *model) {
    return (sb_model_counts){
        .placed_assets = model->placed.count,
        .nodes = model->node_count,
        .signals = model->signal_count,
        .drivers = model->driver_count,
        .groups = model->group_count,
        .emitters = model->emitter_count,
    };
}

const sb_inputs *sb_model_inputs(const sb_model *model) {
    return &model->inputs;
}

uint32_t sb_model_distance_slot(const sb_model *model) {
    return model->placed.at[0].compiled->distance;
}

bool sb_model_has_machines(const sb_model *model) {
    return model->has_machines;
}

bool sb_model_measures_camera(const sb_model *model) {
    return model->measures;
}

// ---- Placed assets

static const sb_asset_instance *layout_of(const sb_placed_asset *placed) {
    return &placed->model->placed.at[placed->id];
}

static uint32_t driver_index(const sb_placed_asset *placed, const sb_driver *driver) {
    size_t index = (size_t)(driver - placed->asset->drivers.at);
    assert(index < placed->asset->drivers.count);
    return (uint32_t)index;
}

sb_placed_asset sb_model_placed_asset(const sb_model *model, uint32_t id) {
    const sb_asset_instance *own = &model->placed.at[id];
    return (sb_placed_asset){
        .model = model,
        .asset = own->compiled->asset,
        .placement = own->placement,
        .id = id,
        .parent = own->parent,
        .anchor = own->anchor,
    };
}

bool sb_model_next_asset(const sb_model *model, sb_placed_asset *placed) {
    uint32_t id = placed->model ? placed->id + 1 : 0;
    if (id == model->placed.count)
        return false;
    *placed = sb_model_placed_asset(model, id);
    return true;
}

uint32_t sb_node_id(const sb_placed_asset *placed, uint32_t node) {
    return layout_of(placed)->first_node + node;
}

uint32_t sb_group_id(const sb_placed_asset *placed, uint32_t group) {
    return layout_of(placed)->first_group + group;
}

uint32_t sb_driver_id(const sb_placed_asset *placed, const sb_driver *driver) {
    return layout_of(placed)->first_driver + driver_index(placed, driver);
}

uint32_t sb_signal_slot(const sb_placed_asset *placed, uint32_t signal) {
    return layout_of(placed)->first_signal + signal;
}

// ---- Nodes and their drivers

sb_placed_node sb_asset_placed_node(const sb_placed_asset *owner, uint32_t index) {
    const sb_node *node = &owner->asset->nodes.at[index];
    return (sb_placed_node){
        .owner = *owner,
        .node = node,
        .index = index,
        .id = sb_node_id(owner, index),
        .parent = node->parent == SB_NONE ? owner->anchor : sb_node_id(owner, node->parent),
    };
}

sb_placed_node sb_model_placed_node(const sb_model *model, uint32_t id) {
    sb_placed_asset owner = sb_model_placed_asset(model, sb_model_node_owner(model, id));
    return sb_asset_placed_node(&owner, id - layout_of(&owner)->first_node);
}

const sb_node *sb_model_node(const sb_model *model, uint32_t id) {
    return sb_model_placed_node(model, id).node;
}

uint32_t sb_model_parent(const sb_model *model, uint32_t node) {
    return sb_model_placed_node(model, node).parent;
}

bool sb_model_next_node(const sb_model *model, sb_placed_node *at) {
    sb_placed_asset owner = at->owner;
    uint32_t index = at->index + 1;
    for (; !owner.asset || index == owner.asset->nodes.count; index = 0)
        if (!sb_model_next_asset(model, &owner))
            return false;
    *at = sb_asset_placed_node(&owner, index);
    return true;
}

bool sb_node_next_driver(const sb_placed_node *at, const sb_driver **driver) {
    const sb_compiled_asset *compiled = layout_of(&at->owner)->compiled;
    uint32_t next =
        *driver ? compiled->next_driver[driver_index(&at->owner, *driver)] : compiled->node_driver[at->index];
    if (next == SB_NONE)
        return false;
    *driver = &compiled->asset->drivers.at[next];
    return true;
}

const sb_driver *sb_node_find_driver(const sb_placed_node *at, sb_channel channel) {
    for (const sb_driver *driver = NULL; sb_node_next_driver(at, &driver);)
        if (driver->channel == channel)
            return driver;
    return NULL;
}

// ---- Signals

sb_signal_source sb_signal_source_of(const sb_placed_asset *placed, uint32_t signal) {
    const sb_asset_instance *own = layout_of(placed);
    sb_link link = own->links ? own->links[signal] : (sb_link){.parent_signal = SB_NONE};
    sb_signal_source source = {.binding = link.binding, .parent_signal = link.parent_signal, .watched_slot = SB_NONE};
    for (uint32_t i = 0; placed->asset->signals.at[signal].kind == SB_SIGNAL_WATCH && i < own->compiled->watches.count;
         i++)
        if (own->compiled->watches.at[i] == signal)
            source.watched_slot = own->watched[i];
    return source;
}

sb_placed_asset sb_model_signal_owner(const sb_model *model, uint32_t slot, uint32_t *index) {
    sb_placed_asset owner =
        sb_model_placed_asset(model, sb_model_owner(model, offsetof(sb_asset_instance, first_signal), slot));
    *index = slot - layout_of(&owner)->first_signal;
    return owner;
}

const sb_signal *sb_model_signal(const sb_model *model, uint32_t slot) {
    uint32_t index;
    const sb_asset *asset = sb_model_signal_owner(model, slot, &index).asset;
    return &asset->signals.at[index];
}

uint32_t sb_asset_find_signal(const sb_placed_asset *placed, const char *name) {
    return sb_map_get(&layout_of(placed)->compiled->signal_names, sb_str_of(name));
}

const sb_indices *sb_asset_input_order(const sb_placed_asset *placed) {
    return &layout_of(placed)->compiled->inputs;
}

uint32_t sb_asset_distance_input(const sb_placed_asset *placed) {
    return layout_of(placed)->compiled->distance;
}

// ---- Values in an instance

double sb_instance_value(const sb_instance *instance, const sb_placed_asset *placed, const sb_driver *driver) {
    const sb_asset_instance *own = layout_of(placed);
    sb_instance_wake(instance, placed->id);
    return instance->state_slots[own->compiled->driver_slots[driver_index(placed, driver)].value + own->copy];
}

double sb_instance_shown(const sb_instance *instance, const sb_placed_asset *placed, const sb_driver *driver) {
    sb_instance_wake(instance, placed->id);
    return sb_placed_shown(instance, layout_of(placed), driver_index(placed, driver));
}

sb_scope sb_instance_scope(const sb_instance *instance, const sb_placed_asset *placed) {
    sb_instance_wake(instance, placed->id);
    return (sb_scope){
        .signals = instance->signals + sb_signal_slot(placed, 0),
        .curves = placed->asset->curves.at,
        .time_s = sb_instance_time(instance),
        .elapsed_s = sb_instance_elapsed(instance),
        .seed = instance->seed + layout_of(placed)->seed_offset,
    };
}

int32_t sb_instance_state(const sb_instance *instance, const sb_placed_asset *placed, uint32_t group) {
    sb_instance_wake(instance, placed->id);
    return sb_placed_state(instance, layout_of(placed), group);
}
