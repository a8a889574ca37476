// Compiles an asset: name tables, the order of its inputs, its blocks of drivers, its machines and its links.
#include "private/instance.h"

static uint32_t *new_indices(sb_arena *arena, size_t count) {
    return memset(sb_alloc_raw(arena, count, sizeof(uint32_t)), 0xFF, count * sizeof(uint32_t));
}

static void name_first(sb_map *names, const char *name, uint32_t index) {
    uint32_t *slot = sb_map_slot(names, sb_str_of(name));
    *slot = SB_MIN(*slot, index);
}

static void index_names(sb_arena *arena, sb_compiled_asset *compiled) {
    const sb_asset *asset = compiled->asset;
    compiled->signal_names = compiled->node_names = compiled->placement_names =
        (sb_map){.arena = arena, .ignore_case = true};
    compiled->members = (sb_map){.arena = arena};
    for (uint32_t i = 0; i < asset->nodes.count; i++)
        name_first(&compiled->node_names, asset->nodes.at[i].name, i);
    for (uint32_t i = 0; i < asset->placements.count; i++)
        name_first(&compiled->placement_names, asset->placements.at[i].name, i);
    for (uint32_t i = 0; i < asset->signals.count; i++) {
        const sb_signal *signal = &asset->signals.at[i];
        sb_map_put(&compiled->signal_names, sb_str_of(signal->name), i);
        if (signal->alias)
            name_first(&compiled->signal_names, signal->alias, i);
        sb_member_key key = {.family = signal->family, .member = signal->member};
        if (signal->family != SB_NONE)
            sb_map_put(&compiled->members, SB_KEY(key), i);
    }
}

// Lists an input after those that it reads. In a cycle, or a very long chain, an input reads the last step's value.
static void order_input(sb_arena *arena, sb_compiled_asset *compiled, bool *seen, uint32_t index, uint32_t depth) {
    const sb_signal *signal = &compiled->asset->signals.at[index];
    if (seen[index] || signal->kind > SB_SIGNAL_PARAMETER || depth > SB_LIMIT_FORMULA_NESTING)
        return;
    seen[index] = true;
    if (signal->family != SB_NONE)
        order_input(arena, compiled, seen, signal->family, depth + 1);
    SB_EACH (const sb_op, op, signal->follows)
        if (sb_op_names_signal(op))
            order_input(arena, compiled, seen, op->index, depth + 1);
    SB_EACH (const sb_op, op, signal->tie)
        if (op->code == SB_OP_SIGNAL &&
            (op->index < index || !sb_signal_is_tied(&compiled->asset->signals.at[op->index])))
            order_input(arena, compiled, seen, op->index, depth + 1);
    SB_PUSH(arena, &compiled->inputs, index);
}

static void sort_signals(sb_arena *arena, sb_compiled_asset *compiled) {
    const sb_asset *asset = compiled->asset;
    bool *seen = SB_NEW(arena, bool, asset->signals.count);
    compiled->distance = SB_NONE;
    for (uint32_t i = 0; i < asset->signals.count; i++) {
        order_input(arena, compiled, seen, i, 0);
        if (asset->signals.at[i].kind == SB_SIGNAL_WATCH)
            SB_PUSH(arena, &compiled->watches, i);
        if (asset->signals.at[i].measure == SB_MEASURE_DISTANCE)
            compiled->distance = SB_MIN(compiled->distance, i);
        compiled->measures |= asset->signals.at[i].measure != SB_MEASURE_NONE;
    }
}

// Going backwards leaves each node's list in the asset's order.
static void link_drivers_by_node(sb_arena *arena, sb_compiled_asset *compiled) {
    const sb_asset *asset = compiled->asset;
    compiled->node_driver = new_indices(arena, asset->nodes.count);
    compiled->next_driver = new_indices(arena, asset->drivers.count);
    for (uint32_t d = asset->drivers.count; d-- > 0;) {
        uint32_t node = asset->drivers.at[d].node;
        if (node == SB_NONE)
            continue;
        compiled->next_driver[d] = compiled->node_driver[node];
        compiled->node_driver[node] = d;
    }
}

static void list_blocks(sb_arena *arena, sb_compiled_asset *compiled) {
    const sb_asset *asset = compiled->asset;
    compiled->node_group = new_indices(arena, asset->nodes.count);
    compiled->driver_slots = SB_NEW(arena, sb_driver_slots, asset->drivers.count);
    compiled->group_slots = SB_NEW(arena, sb_group_slots, asset->groups.count);
    for (uint32_t d = 0; d < asset->drivers.count; d++) {
        const sb_driver *driver = &asset->drivers.at[d];
        if (driver->channel == SB_CHANNEL_STATE)
            compiled->node_group[driver->node] = driver->group;
        if (!d || driver->group == SB_NONE || driver->group != driver[-1].group)
            SB_PUSH(arena, &compiled->blocks, (sb_driver_block){.first = d, .group = driver->group});
        SB_LAST(compiled->blocks).end = d + 1;
        SB_EACH (const sb_op, op, driver->formula)
            SB_LAST(compiled->blocks).counts_updates |= op->code == SB_OP_UPDATES;
    }
}

static void prepare_machines(sb_arena *arena, sb_compiled_asset *compiled) {
    const sb_asset *asset = compiled->asset;
    compiled->machines = SB_NEW(arena, sb_prepared_machine, asset->machines.count);
    for (uint32_t i = 0; i < asset->machines.count; i++) {
        sb_problem problem;
        sb_prepared_machine *prepared = &compiled->machines[i];
        const sb_machine *machine = &asset->machines.at[i];
        prepared->type = sb_machine_type_find(machine->kind);
        prepared->data = machine->unpacked ? machine->unpacked : sb_machine_unpack(arena, machine, asset, &problem);
        prepared->offset = compiled->machine_bytes;
        // Past the limit the exact size no longer matters, and must not wrap round.
        compiled->machine_bytes += sb_aligned(SB_MIN(prepared->type->size(prepared->data), SB_LIMIT_INSTANCE_BYTES));
    }
}

// Links a placed asset's inputs to the parent's signals of the same names. Every placement of one asset shares these.
static const sb_link *link_by_name(sb_arena *arena, const sb_compiled_asset *parent, const sb_asset *placed) {
    sb_link *links = SB_NEW(arena, sb_link, placed->signals.count);
    for (uint32_t i = 0; i < placed->signals.count; i++) {
        const sb_signal *signal = &placed->signals.at[i];
        bool passes = signal->kind == SB_SIGNAL_INPUT;
        links[i].parent_signal = passes ? sb_map_get(&parent->signal_names, sb_str_of(signal->name)) : SB_NONE;
    }
    return links;
}

static void link_placements(sb_arena *arena, sb_compiled_asset *compiled, const sb_scene *scene) {
    const sb_asset *asset = compiled->asset;
    sb_map known = {.arena = arena};
    SB_ARRAY(const sb_link *) by_name = {0};
    compiled->links = SB_NEW(arena, const sb_link *, asset->placements.count);
    for (uint32_t i = 0; i < asset->placements.count; i++) {
        const sb_placement *placement = &asset->placements.at[i];
        const sb_asset *placed = &scene->assets.at[placement->asset];
        uint32_t *slot = sb_map_slot(&known, SB_KEY(placement->asset));
        if (*slot == SB_NONE)
            *slot = SB_PUSH(arena, &by_name, link_by_name(arena, compiled, placed));
        assert(by_name.at);
        compiled->links[i] = by_name.at[*slot];
        if (!placement->bindings.count)
            continue;
        sb_link *links = sb_clone(arena, compiled->links[i], placed->signals.count, sizeof *links);
        SB_EACH (const sb_binding, binding, placement->bindings)
            links[binding->signal].binding = &binding->formula;
        compiled->links[i] = links;
    }
}

sb_compiled_asset *sb_compile_asset(sb_arena *arena, const sb_scene *scene, uint32_t asset) {
    sb_compiled_asset *compiled = SB_NEW(arena, sb_compiled_asset, 1);
    compiled->asset = &scene->assets.at[asset];
    index_names(arena, compiled);
    sort_signals(arena, compiled);
    link_drivers_by_node(arena, compiled);
    list_blocks(arena, compiled);
    prepare_machines(arena, compiled);
    link_placements(arena, compiled, scene);
    return compiled;
}
