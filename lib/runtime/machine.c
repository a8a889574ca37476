#include "runtime/machine.h"

#include "private/instance.h"
#include "scene/stored_world.h"

void *sb_machine_unpack(sb_arena *arena, const sb_machine *machine, const sb_asset *asset, sb_problem *problem) {
    const char *kind = machine->kind ? machine->kind : "";
    const sb_machine_type *type = sb_machine_type_find(kind);
    void *data = type ? sb_alloc(arena, 1, type->schema->size) : NULL;
    sb_decoded decoded = SB_DECODED_TOO_NEW;
    if (type && machine->version <= type->version)
        decoded = sb_decode(arena, machine->data, type->schema, data, NULL);

    if (decoded == SB_DECODED_TOO_NEW) {
        const char *text =
            sb_sprintf(arena, "this build lacks the machine '%.40s', version %u", kind, machine->version);
        *problem = (sb_problem){.code = SB_UNKNOWN_MACHINE, .text = text, .machine = machine};
        return NULL;
    }
    sb_indices numbers = asset->machine_nodes;
    if (decoded == SB_DECODED && numbers.count)
        sb_visit_nodes(type->schema, data, sb_renumber_node, &numbers);
    const char *fault = decoded == SB_DECODED ? type->prepare(arena, data, asset) : "its data does not decode";
    *problem = fault ? (sb_problem){.code = SB_INVALID, .text = fault, .machine = machine} : (sb_problem){0};
    return fault ? NULL : data;
}

sb_problem sb_machine_check(sb_arena *scratch, const sb_machine *machine, const sb_asset *asset) {
    sb_problem problem;
    sb_machine_unpack(scratch, machine, asset, &problem);
    return problem;
}

static const sb_asset_instance *placed_of(const sb_machine_io *io) {
    return &io->instance->model->placed.at[io->placed];
}

uint32_t sb_machine_change_number(const sb_machine_io *io, uint32_t signal) {
    return io->instance->change_numbers[placed_of(io)->first_signal + signal];
}

// When the list of events is full, its last entry counts those that did not fit.
void sb_machine_report(const sb_machine_io *io, sb_event event) {
    sb_instance *instance = io->instance;
    if (instance->event_count == SB_LIMIT_STEP_EVENTS) {
        instance->events[SB_LIMIT_STEP_EVENTS - 1].value++;
        return;
    }
    if (instance->event_count == SB_LIMIT_STEP_EVENTS - 1)
        event = (sb_event){
            .kind = "overflow", .name = "more events than SB_LIMIT_STEP_EVENTS", .value = 1, .node = SB_NONE};
    event.name = event.name ? event.name : "";
    event.detail = event.detail ? event.detail : "";
    event.node = event.node < io->asset->nodes.count ? placed_of(io)->first_node + event.node : SB_NONE;
    instance->events[instance->event_count++] = event;
}
