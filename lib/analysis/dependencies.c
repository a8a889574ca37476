#include "analysis/dependencies.h"

#include "base/map.h"

uint32_t sb_formula_sources(const sb_formula *formula) {
    uint32_t sources = 0;
    SB_EACH (const sb_op, op, *formula)
        if (!sb_op_is_pure(op->code) && op->code != SB_OP_NUMBER && op->code != SB_OP_CURVE)
            sources |= 1U << op->code;
    return sources;
}

typedef struct signal_set {
    sb_indices list;
    sb_map places; // in `list`, by signal
} signal_set;

static void add_signals(signal_set *set, const sb_formula *formula) {
    SB_EACH (const sb_op, op, *formula) {
        uint32_t *place = sb_op_names_signal(op) ? sb_map_slot(&set->places, SB_KEY(op->index)) : NULL;
        if (place && *place == SB_NONE)
            *place = SB_PUSH(set->places.arena, &set->list, op->index);
    }
}

sb_indices sb_formula_signals(sb_arena *arena, const sb_formula *formula) {
    signal_set set = {.places = {.arena = arena}};
    add_signals(&set, formula);
    return set.list;
}

const uint32_t *sb_signal_writers(sb_arena *arena, const sb_asset *asset) {
    uint32_t *writers = SB_NEW(arena, uint32_t, asset->signals.count);
    for (uint32_t s = 0; s < asset->signals.count; s++)
        writers[s] = SB_NONE;
    for (uint32_t d = 0; d < asset->drivers.count; d++)
        if (asset->drivers.at[d].channel == SB_CHANNEL_SIGNAL)
            writers[asset->drivers.at[d].signal] = d;
    return writers;
}

sb_indices sb_driver_signals(sb_arena *arena, const sb_asset *asset, const uint32_t *writers,
                             const sb_indices *drivers) {
    signal_set set = {.places = {.arena = arena}};
    SB_EACH (const uint32_t, driver, *drivers)
        add_signals(&set, &asset->drivers.at[*driver].formula);
    for (uint32_t i = 0; i < set.list.count; i++)
        if (writers[set.list.at[i]] != SB_NONE)
            add_signals(&set, &asset->drivers.at[writers[set.list.at[i]]].formula);
    return set.list;
}

const uint32_t *sb_driver_sources(sb_arena *arena, const sb_asset *asset) {
    uint32_t *of_driver = SB_NEW(arena, uint32_t, asset->drivers.count);
    uint32_t *of_signal = SB_NEW(arena, uint32_t, asset->signals.count);
    const uint32_t *writers = sb_signal_writers(arena, asset);
    // A variable that is read before its driver has run still holds the value of the step before.
    for (uint32_t s = 0; s < asset->signals.count; s++) {
        sb_signal_kind kind = asset->signals.at[s].kind;
        if (kind == SB_SIGNAL_VARIABLE || kind == SB_SIGNAL_WATCH)
            of_signal[s] = writers[s] == SB_NONE ? SB_READS_MACHINE : SB_READS(VALUE);
    }
    for (uint32_t d = 0; d < asset->drivers.count; d++) {
        const sb_driver *driver = &asset->drivers.at[d];
        of_driver[d] = sb_formula_sources(&driver->formula);
        SB_EACH (const sb_op, op, driver->formula)
            of_driver[d] |= sb_op_names_signal(op) ? of_signal[op->index] : 0;
        if (driver->channel == SB_CHANNEL_SIGNAL)
            of_signal[driver->signal] = of_driver[d];
    }
    return of_driver;
}
