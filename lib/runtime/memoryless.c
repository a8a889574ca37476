// Decides which assets can sleep: those that one evaluation brings up to date, however many steps they have missed.
#include "private/model_cells.h"

// `written` is optional, and tells the signals that this step has not yet brought up to date.
static bool reads_past(const sb_formula *formula, const bool *written, bool has_state) {
    SB_EACH (const sb_op, op, *formula) {
        switch (op->code) {
        case SB_OP_VALUE:
        case SB_OP_DELTA:
        case SB_OP_UPDATES:
        case SB_OP_RANDOM: return true;
        case SB_OP_STATE:
            if (!has_state)
                return true;
            break;
        case SB_OP_SIGNAL:
        case SB_OP_MEMBER:
            if (written && !written[op->index])
                return true;
            break;
        default: break;
        }
    }
    return false;
}

bool sb_bindings_are_memoryless(const sb_placement *placement) {
    SB_EACH (const sb_binding, binding, placement->bindings)
        if (reads_past(&binding->formula, NULL, true))
            return false;
    return true;
}

// For each node, whether it shows nothing but its states.
static const bool *find_pure_switches(sb_arena *scratch, const sb_asset *asset) {
    bool *pure = SB_NEW(scratch, bool, asset->nodes.count);
    for (uint32_t n = 0; n < asset->nodes.count; n++) {
        const sb_node *node = &asset->nodes.at[n];
        pure[n] = node->mesh == SB_NONE;
        if (node->parent != SB_NONE && node->state == SB_NONE)
            pure[node->parent] = false;
    }
    SB_EACH (const sb_placement, placement, asset->placements)
        pure[placement->node] = false;
    return pure;
}

// A group that shows no state freezes, and so keeps old values. That is no memory if they are hidden meanwhile.
static bool freezes_in_sight(const sb_asset *asset, const sb_driver_block *block, const bool *pure_switches) {
    const sb_driver *first = &asset->drivers.at[block->first];
    for (uint32_t d = block->first + 1; d < block->end && first->channel == SB_CHANNEL_STATE; d++) {
        const sb_driver *driver = &asset->drivers.at[d];
        if (driver->channel == SB_CHANNEL_SIGNAL || driver->node != first->node || !pure_switches[first->node])
            return true;
    }
    return false;
}

static bool inputs_read_past(const sb_compiled_asset *compiled, bool *written) {
    SB_EACH (const uint32_t, input, compiled->inputs) {
        const sb_signal *signal = &compiled->asset->signals.at[*input];
        if (reads_past(&signal->follows, written, true) || reads_past(&signal->tie, written, true))
            return true;
        written[*input] = true;
    }
    return false;
}

static bool drivers_read_past(const sb_asset *asset, bool *written) {
    SB_EACH (const sb_driver, driver, asset->drivers) {
        if (driver->damper.frequency_rad_s > 0 ||
            reads_past(&driver->formula, written, driver->channel != SB_CHANNEL_STATE))
            return true;
        if (driver->channel == SB_CHANNEL_SIGNAL)
            written[driver->signal] = true;
    }
    return false;
}

bool sb_is_memoryless(sb_arena *scratch, const sb_compiled_asset *compiled) {
    const sb_asset *asset = compiled->asset;
    if (asset->machines.count || compiled->watches.count)
        return false;
    SB_EACH (const sb_emitter, emitter, asset->emitters)
        if (emitter->group != SB_NONE)
            return false;
    const bool *pure_switches = find_pure_switches(scratch, asset);
    SB_EACH (const sb_driver_block, block, compiled->blocks)
        if (block->group != SB_NONE &&
            (asset->groups.at[block->group].refresh_s > 0 || freezes_in_sight(asset, block, pure_switches)))
            return false;
    bool *written = SB_NEW(scratch, bool, asset->signals.count);
    return !inputs_read_past(compiled, written) && !drivers_read_past(asset, written);
}
