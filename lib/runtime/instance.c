// An instance's memory, and what a host sets and reads.
#include "private/model_cells.h"

// ---- Memory

void *sb_carve(sb_carver *carver, uint64_t count, size_t size) {
    void *at = carver->memory ? carver->memory + carver->bytes : NULL;
    carver->bytes += sb_aligned(count * size);
    return at;
}

// Aligns the array to a cache line, so that no pack of state slots and no pose straddles more lines than it must.
static void *carve_on_line(sb_carver *c, uint64_t count, size_t size) {
    enum { LINE = 64 };
    char *at = sb_carve(c, count * size + LINE, 1);
    return at ? at + -(uintptr_t)at % LINE : NULL;
}

static uint64_t lay_out(sb_instance *instance, char *memory, const sb_model *model) {
    sb_carver c = {.memory = memory, .bytes = sb_aligned(sizeof *instance)};
    uint64_t spares = model->open_families.count ? SB_SPARE_MEMBERS : 0;
    instance->signals = sb_carve(&c, model->signal_count + spares, sizeof *instance->signals);
    instance->origins = sb_carve(&c, model->signal_count + spares, sizeof *instance->origins);
    instance->change_numbers = sb_carve(&c, model->has_machines ? model->signal_count + spares : 0, sizeof(uint32_t));
    instance->state_slots = carve_on_line(&c, model->state_slot_count, sizeof *instance->state_slots);
    instance->dampers = sb_carve(&c, model->damper_count, sizeof *instance->dampers);
    instance->emitters = sb_carve(&c, model->emitter_count, sizeof *instance->emitters);
    instance->poses = carve_on_line(&c, model->node_count + SB_POSES_AHEAD, sizeof *instance->poses);
    instance->visible = sb_carve(&c, model->node_count, sizeof *instance->visible);
    // With cells, what is posed on demand lists its draws after the others.
    instance->draws =
        sb_carve(&c, model->node_count * (model->cells ? 2 : 1) + SB_POSES_AHEAD, sizeof *instance->draws);
    instance->sleepers = sb_carve(&c, model->cells ? model->placed.count : 0, sizeof *instance->sleepers);
    instance->slept_on = sb_carve(&c, model->cells ? model->signal_count : 0, sizeof *instance->slept_on);
    instance->machines = sb_carve(&c, model->machine_bytes, 1);
    instance->spares = sb_carve(&c, spares, sizeof *instance->spares);
    instance->events = sb_carve(&c, model->has_machines ? SB_LIMIT_STEP_EVENTS : 0, sizeof *instance->events);
    return c.bytes;
}

size_t sb_instance_size(const sb_model *model) {
    sb_instance measured;
    uint64_t bytes = lay_out(&measured, NULL, model);
    return (size_t)SB_MIN(bytes, SB_LIMIT_INSTANCE_BYTES); // no model reaches this: sb_model_new() refuses it
}

sb_instance *sb_instance_init(void *memory, const sb_model *model, uint64_t seed) {
    sb_instance *instance = memset(memory, 0, sb_instance_size(model));
    lay_out(instance, memory, model);
    instance->model = model;
    instance->seed = instance->random = seed;
    instance->clock_s = model->placed.at[0].compiled->asset->clock_s;
    SB_EACH (const sb_asset_instance, placed, model->placed) {
        const sb_asset *asset = placed->compiled->asset;
        for (uint32_t i = 0; i < asset->signals.count; i++) {
            instance->signals[placed->first_signal + i] = asset->signals.at[i].initial;
            instance->origins[placed->first_signal + i] =
                asset->signals.at[i].kind > SB_SIGNAL_PARAMETER ? SB_FROM_MODEL : SB_FROM_DEFAULT;
        }
        for (uint32_t i = 0; i < asset->drivers.count; i++)
            instance->state_slots[placed->compiled->driver_slots[i].shown + placed->copy] =
                sb_channels[asset->drivers.at[i].channel].neutral;
    }
    sb_instance_start(instance);
    return instance;
}

// ---- Signals

uint32_t sb_instance_spare(const sb_instance *instance, sb_member_key key) {
    for (uint32_t i = 0; i < instance->spare_count; i++)
        if (instance->spares[i].family == key.family && instance->spares[i].member == key.member)
            return instance->model->signal_count + i;
    return SB_NONE;
}

uint32_t sb_instance_find(sb_instance *instance, const char *name) {
    const sb_model *model = instance->model;
    sb_str family;
    sb_member_key key;
    uint32_t slot = sb_model_find_signal(model, 0, sb_str_of(name));
    if (slot != SB_NONE || !sb_split_member(sb_str_of(name), &family, &key.member))
        return slot;

    key.family = sb_model_find_signal(model, 0, family);
    if (key.family == SB_NONE ||
        sb_map_get(&model->open_families, sb_str_of(sb_model_signal(model, key.family)->name)) == SB_NONE)
        return SB_NONE;
    if (sb_instance_spare(instance, key) == SB_NONE && instance->spare_count < SB_SPARE_MEMBERS)
        instance->spares[instance->spare_count++] = key;
    return sb_instance_spare(instance, key);
}

static bool exists(const sb_instance *instance, uint32_t slot) {
    return slot < instance->model->signal_count + instance->spare_count;
}

bool sb_instance_is_input(const sb_instance *instance, uint32_t slot) {
    return slot < instance->model->signal_count ? instance->model->is_input[slot] : exists(instance, slot);
}

double sb_instance_get(const sb_instance *instance, uint32_t slot) {
    if (!exists(instance, slot))
        return 0;
    const sb_model *model = instance->model;
    if (slot >= model->signal_count && instance->origins[slot])
        return instance->signals[slot];
    slot = slot < model->signal_count ? slot : instance->spares[slot - model->signal_count].family;
    if (model->cells && slot >= sb_model_asset(model)->signals.count)
        sb_instance_wake(instance, sb_model_owner(model, offsetof(sb_asset_instance, first_signal), slot));
    return instance->signals[slot];
}

static void set_origin(sb_instance *instance, uint32_t slot, sb_value_origin origin) {
    const sb_model *model = instance->model;
    if (model->cells && slot < model->signal_count && model->cells->is_distance[slot]) {
        instance->distances_set -= instance->origins[slot] == SB_FROM_HOST;
        instance->distances_set += origin == SB_FROM_HOST;
    }
    instance->origins[slot] = (uint8_t)origin;
}

void sb_instance_force(sb_instance *instance, uint32_t slot, double value) {
    if (!exists(instance, slot))
        return;
    if (instance->model->has_machines && instance->signals[slot] != value)
        instance->change_numbers[slot] = ++instance->change_count;
    instance->signals[slot] = sb_finite_or_zero(value);
    set_origin(instance, slot, SB_FROM_HOST);
}

void sb_instance_set(sb_instance *instance, uint32_t slot, double value) {
    if (sb_instance_is_input(instance, slot))
        sb_instance_force(instance, slot, value);
}

void sb_instance_release(sb_instance *instance, uint32_t slot) {
    if (sb_instance_is_input(instance, slot))
        set_origin(instance, slot, SB_FROM_DEFAULT);
}

bool sb_instance_is_set(const sb_instance *instance, uint32_t slot) {
    return exists(instance, slot) && instance->origins[slot] != SB_FROM_DEFAULT;
}

// ---- Time, the camera and the rest

double sb_instance_time(const sb_instance *instance) {
    return instance->clock_s + instance->elapsed_s;
}

void sb_instance_set_time(sb_instance *instance, double time_s) {
    if (isfinite(time_s))
        instance->clock_s = time_s - instance->elapsed_s;
}

double sb_instance_elapsed(const sb_instance *instance) {
    return instance->elapsed_s;
}

void sb_instance_set_camera(sb_instance *instance, sb_vec3 position) {
    if (!isfinite(sb_length(position)))
        return;
    instance->camera = position;
    instance->has_camera = instance->camera_moved = true;
}

void sb_instance_settle(sb_instance *instance) {
    instance->settling = true;
}

void sb_instance_focus(sb_instance *instance, const sb_indices *placed) {
    instance->focus = placed;
}

void sb_instance_stop_machines(sb_instance *instance) {
    instance->machines_stopped = true;
}

const sb_model *sb_instance_model(const sb_instance *instance) {
    return instance->model;
}

const sb_event *sb_instance_event(const sb_instance *instance, uint32_t index) {
    return index < instance->event_count ? &instance->events[index] : NULL;
}
