// What a train loses on its way to MaSzyna: every driver that no holder stands for.
#include "formats/maszyna/trainset/rigger.h"

#include "analysis/dependencies.h"
#include "base/number.h"

#define LOSE(shop, code, node, feature, ...)                                                                           \
    sb_lose((shop)->exporter->diags, code, sb_in_file((shop)->exporter->path), node, feature, __VA_ARGS__)

// The name of something that changes the driver's value, or NULL. Clips and pantographs have messages of their own,
// and a parameter switches off the lamps of a coupled end.
static const char *cause_of(sb_arena *scratch, const sb_asset *asset, const uint32_t *writers,
                            const sb_driver *driver) {
    uint32_t index = (uint32_t)(driver - asset->drivers.at);
    if (sb_mz_is_static(driver))
        return NULL;
    sb_indices signals = sb_driver_signals(scratch, asset, writers, &(sb_indices){.at = &index, .count = 1});
    const char *cause = sb_formula_sources(&driver->formula) & (SB_READS_CLOCK | SB_READS_HISTORY) ? "time" : NULL;
    for (uint32_t i = signals.count; i--;) {
        const sb_signal *signal = &asset->signals.at[signals.at[i]];
        sb_str name = sb_str_of(signal->name);
        if (signal->role == SB_ROLE_CLIP || sb_str_starts_nocase(name, "pantographState") ||
            (signal->kind == SB_SIGNAL_PARAMETER && !signal->follows.count))
            return NULL;
        if (signal->kind == SB_SIGNAL_INPUT &&
            !sb_str_among_nocase(name, "hasPlugin cars carNumber length powerNotches brakeNotches", ' '))
            cause = signal->name;
    }
    return cause;
}

static void report_frozen(const sb_mz_workshop *shop, const sb_placed_node *at, const uint32_t *writers) {
    sb_arena *scratch = sb_arena_child(shop->exporter->arena);
    for (const sb_driver *driver = NULL; sb_node_next_driver(at, &driver);) {
        sb_channel_kind kind = sb_channels[driver->channel].kind;
        bool is_lost =
            kind < SB_AFFECTS_SOUND && !sb_channels[driver->channel].component && !(shop->kept[at->id] >> kind & 1);
        const char *cause = is_lost ? cause_of(scratch, at->owner.asset, writers, driver) : NULL;
        if (cause)
            LOSE(shop, SB_DIAG_DROPPED, at->node->name, kind == SB_AFFECTS_TRANSFORM ? "motion" : "state",
                 "MaSzyna has no part of a vehicle that %s so with '%s'; it stays as at the start",
                 kind == SB_AFFECTS_TRANSFORM ? "moves" : "changes its look", cause);
    }
    sb_arena_free(scratch);
}

void sb_mz_report_train_losses(const sb_mz_workshop *shop) {
    const sb_formation *formation = &shop->formation;
    uint32_t count = sb_model_node_count(formation->model);
    bool *is_drawn = SB_NEW(shop->exporter->arena, bool, count);
    for (uint32_t id = count; id--;) {
        const sb_node *node = sb_model_node(formation->model, id);
        is_drawn[id] = (is_drawn[id] || node->mesh != SB_NONE) && !node->hidden;
        if (is_drawn[id] && sb_model_parent(formation->model, id) != SB_NONE)
            is_drawn[sb_model_parent(formation->model, id)] = true;
    }
    const sb_scene *scene = sb_model_scene(formation->model);
    const uint32_t **writers = SB_NEW(shop->exporter->arena, const uint32_t *, scene->assets.count);
    for (uint32_t a = 0; a < scene->assets.count; a++)
        writers[a] = sb_signal_writers(shop->exporter->arena, &scene->assets.at[a]);
    for (sb_placed_node at = {0}; sb_model_next_node(formation->model, &at);)
        if (is_drawn[at.id] && formation->members[at.id].part <= SB_PART_CAB)
            report_frozen(shop, &at, writers[at.owner.asset - scene->assets.at]);
    SB_EACH (const sb_vehicle, vehicle, formation->vehicles)
        if (vehicle->has[SB_PART_INTERIOR])
            LOSE(shop, SB_DIAG_DROPPED, vehicle->name, "interior", "only the driver's view from inside is written");
    sb_mz_report_physics(shop->exporter, formation);
}
