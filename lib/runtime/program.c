// What is worked out once for an asset.
#include "private/instance.h"

static uint32_t *new_indices(sb_arena *arena, size_t count) {
    return memset(sb_alloc_raw(arena, count, sizeof(uint32_t)), 0xFF, count * sizeof(uint32_t));
}

static void name_first(sb_map *names, const char *name, uint32_t index) {
    uint32_t *slot = sb_map_slot(names, sb_str_of(name));
    *slot = SB_MIN(*slot, index);
}

static void index_names(sb_arena *arena, sb_program *program) {
    const sb_asset *asset = program->asset;
    program->signal_names = program->node_names = program->placement_names =
        (sb_map){.arena = arena, .ignore_case = true};
    program->members = (sb_map){.arena = arena};
    for (uint32_t i = 0; i < asset->nodes.count; i++)
        name_first(&program->node_names, asset->nodes.at[i].name, i);
    for (uint32_t i = 0; i < asset->placements.count; i++)
        name_first(&program->placement_names, asset->placements.at[i].name, i);
    for (uint32_t i = 0; i < asset->signals.count; i++) {
        const sb_signal *signal = &asset->signals.at[i];
        sb_map_put(&program->signal_names, sb_str_of(signal->name), i);
        if (signal->alias)
            name_first(&program->signal_names, signal->alias, i);
        sb_member_key key = {signal->family, signal->member};
        if (signal->family != SB_NONE)
            sb_map_put(&program->members, SB_KEY(key), i);
    }
}

// Depth first. In a cycle, or a chain longer than anyone means, an input reads the last step's value.
static void order_input(sb_arena *arena, sb_program *program, bool *seen, uint32_t index, uint32_t depth) {
    const sb_signal *signal = &program->asset->signals.at[index];
    if (seen[index] || signal->kind > SB_SIGNAL_PARAMETER || depth > SB_LIMIT_FORMULA_NESTING)
        return;
    seen[index] = true;
    if (signal->family != SB_NONE)
        order_input(arena, program, seen, signal->family, depth + 1);
    SB_EACH (const sb_op, op, signal->follows)
        if (op->code == SB_OP_SIGNAL || op->code == SB_OP_MEMBER)
            order_input(arena, program, seen, op->index, depth + 1);
    SB_PUSH(arena, &program->inputs, index);
}

static void sort_signals(sb_arena *arena, sb_program *program) {
    const sb_asset *asset = program->asset;
    bool *seen = SB_NEW(arena, bool, asset->signals.count);
    program->distance = SB_NONE;
    for (uint32_t i = 0; i < asset->signals.count; i++) {
        order_input(arena, program, seen, i, 0);
        if (asset->signals.at[i].kind == SB_SIGNAL_WATCH)
            SB_PUSH(arena, &program->watches, i);
        if (asset->signals.at[i].measure == SB_MEASURE_DISTANCE)
            program->distance = SB_MIN(program->distance, i);
        program->measures |= asset->signals.at[i].measure != SB_MEASURE_NONE;
    }
}

// Going backwards leaves each node's list in the asset's order.
static void link_drivers_by_node(sb_arena *arena, sb_program *program) {
    const sb_asset *asset = program->asset;
    program->node_driver = new_indices(arena, asset->nodes.count);
    program->next_driver = new_indices(arena, asset->drivers.count);
    for (uint32_t d = asset->drivers.count; d-- > 0;) {
        uint32_t node = asset->drivers.at[d].node;
        if (node == SB_NONE)
            continue;
        program->next_driver[d] = program->node_driver[node];
        program->node_driver[node] = d;
    }
}

static void list_tasks(sb_arena *arena, sb_program *program) {
    const sb_asset *asset = program->asset;
    program->node_group = new_indices(arena, asset->nodes.count);
    program->driver_cells = SB_NEW(arena, sb_driver_cells, asset->drivers.count);
    program->group_cells = SB_NEW(arena, sb_group_cells, asset->groups.count);
    for (uint32_t d = 0; d < asset->drivers.count; d++) {
        const sb_driver *driver = &asset->drivers.at[d];
        if (driver->channel == SB_CHANNEL_STATE)
            program->node_group[driver->node] = driver->group;
        if (!d || driver->group == SB_NONE || driver->group != driver[-1].group)
            SB_PUSH(arena, &program->tasks, (sb_task){.first = d, .group = driver->group});
        SB_LAST(program->tasks).end = d + 1;
        SB_EACH (const sb_op, op, driver->formula)
            SB_LAST(program->tasks).counts_updates |= op->code == SB_OP_UPDATES;
    }
}

static void ready_machines(sb_arena *arena, sb_program *program) {
    const sb_asset *asset = program->asset;
    program->machines = SB_NEW(arena, sb_ready_machine, asset->machines.count);
    for (uint32_t i = 0; i < asset->machines.count; i++) {
        sb_problem problem;
        sb_ready_machine *ready = &program->machines[i];
        ready->type = sb_machine_type_find(asset->machines.at[i].kind);
        ready->data = sb_machine_unpack(arena, &asset->machines.at[i], asset, &problem);
        ready->offset = program->machine_bytes;
        // Past the limit the exact size no longer matters, and must not wrap round.
        program->machine_bytes += sb_aligned(SB_MIN(ready->type->size(ready->data), SB_LIMIT_INSTANCE_BYTES));
    }
}

// By name alone. It is the same for every placement of one asset.
static const sb_link *link_by_name(sb_arena *arena, const sb_program *parent, const sb_asset *placed) {
    sb_link *links = SB_NEW(arena, sb_link, placed->signals.count);
    for (uint32_t i = 0; i < placed->signals.count; i++) {
        const sb_signal *signal = &placed->signals.at[i];
        bool passes = signal->kind == SB_SIGNAL_INPUT;
        links[i].parent_signal = passes ? sb_map_get(&parent->signal_names, sb_str_of(signal->name)) : SB_NONE;
    }
    return links;
}

static void link_placements(sb_arena *arena, sb_program *program, const sb_scene *scene) {
    const sb_asset *asset = program->asset;
    sb_map known = {.arena = arena};
    SB_ARRAY(const sb_link *) by_name = {0};
    program->links = SB_NEW(arena, const sb_link *, asset->placements.count);
    for (uint32_t i = 0; i < asset->placements.count; i++) {
        const sb_placement *placement = &asset->placements.at[i];
        const sb_asset *placed = &scene->assets.at[placement->asset];
        uint32_t *slot = sb_map_slot(&known, SB_KEY(placement->asset));
        if (*slot == SB_NONE)
            *slot = SB_PUSH(arena, &by_name, link_by_name(arena, program, placed));
        assert(by_name.at);
        program->links[i] = by_name.at[*slot];
        if (!placement->bindings.count)
            continue;
        sb_link *links = sb_clone(arena, program->links[i], placed->signals.count, sizeof *links);
        SB_EACH (const sb_binding, binding, placement->bindings)
            links[binding->signal].binding = &binding->formula;
        program->links[i] = links;
    }
}

sb_program *sb_program_new(sb_arena *arena, const sb_scene *scene, uint32_t asset) {
    sb_program *program = SB_NEW(arena, sb_program, 1);
    program->asset = &scene->assets.at[asset];
    index_names(arena, program);
    sort_signals(arena, program);
    link_drivers_by_node(arena, program);
    list_tasks(arena, program);
    ready_machines(arena, program);
    link_placements(arena, program, scene);
    return program;
}
