// The commands that give objects their numbers: Structure, Cycle and Signal.
#include "formats/format.h"
#include "formats/openbve/common/obj.h"
#include "formats/openbve/common/paths.h"
#include "formats/openbve/route/built_in.h"
#include "formats/openbve/route/commands.h"
#include "formats/openbve/route/signals.h"
#include "formats/openbve/route/variants.h"

static void define(sb_route *route, sb_route_slot slot, uint32_t value) {
    if (value != SB_NONE)
        sb_map_put(&route->defined, SB_KEY(slot), value);
}

static uint32_t read_object(sb_route *route, const sb_route_statement *s, bool replaceable) {
    sb_str name = sb_route_text(s, 0);
    const char *path = sb_bve_find(route->importer, route->in_objects, name);
    if (!path && replaceable)
        path = sb_route_replacement(route, name, s->where);
    if (!path)
        path = sb_route_file(route, s, 0, route->in_objects, "object");
    return path ? sb_bve_import_object(route->importer, path, sb_route_where(s, 0)) : SB_NONE;
}

// The command's variant is the list.
static void define_structure(sb_route *route, const sb_route_statement *s) {
    sb_route_list list = s->command->variant;
    sb_route_slot slot = {.list = list, .index = s->indices[0]};
    bool is_roof =
        list == SB_ROUTE_ROOFS_L || list == SB_ROUTE_ROOFS_R || list == SB_ROUTE_ROOFS_CL || list == SB_ROUTE_ROOFS_CR;
    if (is_roof && slot.index == 0) // to a platform, roof 0 means none
        slot.index = 1;
    if (list == SB_ROUTE_POLES)
        slot = (sb_route_slot){.list = list, .span = s->indices[0], .index = s->indices[1]};
    uint32_t asset = read_object(route, s, list != SB_ROUTE_BEACONS && list != SB_ROUTE_WEATHER);
    bool is_stretched = list >= SB_ROUTE_FORMS_CL && list <= SB_ROUTE_CRACKS_R;
    if (asset != SB_NONE && is_stretched && !sb_route_is_static(route, asset))
        sb_warn(route->diags, SB_DIAG_BAD_VALUE, sb_route_where(s, 0), "%s takes only a static object; it is left out",
                s->command->name);
    else
        define(route, slot, asset);
}

static void define_cycle(sb_route *route, const sb_route_statement *s) {
    bool of_rails = s->command->variant == SB_ROUTE_RAIL_CYCLES;
    sb_indices numbers = {0};
    for (uint32_t i = 0; i < s->arguments.count; i++) {
        int32_t number = sb_route_integer(route, s, i, 0);
        if (sb_route_defined(route, of_rails ? SB_ROUTE_RAILS : SB_ROUTE_GROUNDS, number) == SB_NONE) {
            sb_warn(route->diags, SB_DIAG_BAD_INDEX, sb_route_where(s, i), "no %s %d has been defined yet; 0 is used",
                    of_rails ? "rail" : "ground", number);
            number = 0;
        }
        SB_PUSH(route->arena, &numbers, (uint32_t)number);
    }
    if (numbers.count)
        define(route, (sb_route_slot){.list = (uint32_t)s->command->variant, .index = s->indices[0]},
               SB_PUSH(route->arena, &route->cycles, numbers));
}

// The files of a textured signal are mostly named without their extensions.
static const char *find_signal_object(sb_route *route, const sb_route_statement *s, uint32_t argument) {
    static const char *const extensions[] = {"", ".x", ".csv", ".b3d"};
    sb_str name = sb_route_text(s, argument);
    for (size_t i = 0; i < SB_COUNT(extensions); i++) {
        const char *with_extension = sb_sprintf(route->arena, "%s%s", sb_str_copy(route->arena, name), extensions[i]);
        const char *path = sb_bve_find(route->importer, route->in_objects, sb_str_of(with_extension));
        if (path)
            return path;
    }
    return sb_route_file(route, s, argument, route->in_objects, "signal");
}

static void define_signal(sb_route *route, const sb_route_statement *s) {
    const char *path = find_signal_object(route, s, 0);
    if (!path)
        return;
    bool is_animated = sb_has_extension(path, "animated");
    const char *glow = !is_animated && sb_route_has(s, 1) ? find_signal_object(route, s, 1) : NULL;
    define(route, (sb_route_slot){.list = SB_ROUTE_SIGNALS, .index = s->indices[0]},
           is_animated ? sb_import_asset(route->importer, path, s->where)
                       : sb_route_textured_signal(route, path, glow, s->where));
}

const sb_route_command sb_route_definitions[] = {
    {"Structure.Rail", define_structure, SB_ROUTE_RAILS, .indexed = true},
    {"Structure.Ground", define_structure, SB_ROUTE_GROUNDS, .indexed = true},
    {"Structure.WallL", define_structure, SB_ROUTE_WALLS_L, .indexed = true},
    {"Structure.WallR", define_structure, SB_ROUTE_WALLS_R, .indexed = true},
    {"Structure.DikeL", define_structure, SB_ROUTE_DIKES_L, .indexed = true},
    {"Structure.DikeR", define_structure, SB_ROUTE_DIKES_R, .indexed = true},
    {"Structure.FormL", define_structure, SB_ROUTE_FORMS_L, .indexed = true},
    {"Structure.FormR", define_structure, SB_ROUTE_FORMS_R, .indexed = true},
    {"Structure.FormCL", define_structure, SB_ROUTE_FORMS_CL, .indexed = true},
    {"Structure.FormCR", define_structure, SB_ROUTE_FORMS_CR, .indexed = true},
    {"Structure.RoofL", define_structure, SB_ROUTE_ROOFS_L, .indexed = true},
    {"Structure.RoofR", define_structure, SB_ROUTE_ROOFS_R, .indexed = true},
    {"Structure.RoofCL", define_structure, SB_ROUTE_ROOFS_CL, .indexed = true},
    {"Structure.RoofCR", define_structure, SB_ROUTE_ROOFS_CR, .indexed = true},
    {"Structure.CrackL", define_structure, SB_ROUTE_CRACKS_L, .indexed = true},
    {"Structure.CrackR", define_structure, SB_ROUTE_CRACKS_R, .indexed = true},
    {"Structure.FreeObj", define_structure, SB_ROUTE_FREE_OBJECTS, .indexed = true},
    {"Structure.Beacon", define_structure, SB_ROUTE_BEACONS, .indexed = true},
    {"Structure.Weather", define_structure, SB_ROUTE_WEATHER, .indexed = true},
    {"Structure.Pole", define_structure, SB_ROUTE_POLES, .indexed = true},
    {"Cycle.Rail", define_cycle, SB_ROUTE_RAIL_CYCLES, .indexed = true},
    {"Cycle.Ground", define_cycle, SB_ROUTE_GROUND_CYCLES, .indexed = true},
    {"Signal", define_signal, .indexed = true},
    {0},
};
