#include "play/genre.h"

#include "base/path.h"
#include "runtime/expanded.h"

static bool has_machine(const sb_asset *asset, const char *kind) {
    SB_EACH (const sb_machine, machine, asset->machines)
        if (strcmp(machine->kind, kind) == 0)
            return true;
    return false;
}

static bool has_input(const sb_model *model, const char *names) {
    SB_EACH (const sb_input, input, *sb_model_inputs(model))
        if (sb_str_among_nocase(sb_str_of(input->name), names, ' '))
            return true;
    return false;
}

sb_genre sb_model_genre(const sb_model *model) {
    const sb_asset *asset = sb_model_asset(model);
    if (has_machine(asset, "line") || has_machine(asset, "traffic"))
        return SB_GENRE_WORLD;
    if (has_machine(asset, "driving") || sb_model_find_node(model, "car0") != SB_NONE ||
        sb_has_extension(asset->name, "mmd"))
        return SB_GENRE_TRAIN;
    if (has_machine(asset, "states") || sb_has_extension(asset->name, "hod"))
        return SB_GENRE_SHIP;
    return has_input(model, "speed speedometer odometer") ? SB_GENRE_VEHICLE : SB_GENRE_OBJECT;
}
