// The commands that put one object at a point: free objects, beacons and transponders.
#include "formats/openbve/route/blocks.h"
#include "formats/openbve/route/built_in.h"
#include "formats/openbve/route/commands.h"

enum { ON_THE_GROUND = -1, NO_BEACON = -1 };

static void add_free_object(sb_route *route, const sb_route_statement *s) {
    if (s->arguments.count < 2) {
        sb_warn(route->diags, SB_DIAG_MISSING_ARGUMENT, s->where, "FreeObj needs a rail and an object; it is ignored");
        return;
    }
    int32_t rail = sb_route_integer(route, s, 0, 0), index = sb_route_integer(route, s, 1, 0);
    sb_route_item item = {
        .asset = sb_route_require(route, s->where, SB_ROUTE_FREE_OBJECTS, index, "free object"),
        .structure = SB_STRUCTURE_FREE_OBJECT,
        .on_ground = rail == ON_THE_GROUND,
        .position_m = s->position_m,
    };
    item.pose = sb_route_pose_from(route, s, 2);
    sb_route_place(route, item.on_ground ? 0 : rail, item, s->where);
}

static void place_beacon(sb_route *route, const sb_route_statement *s, uint32_t asset, sb_route_pose pose) {
    sb_route_item item = {.asset = asset, .structure = SB_STRUCTURE_BEACON, .position_m = s->position_m, .pose = pose};
    sb_route_place(route, 0, item, s->where);
}

// The command's variant is the first argument of its pose.
static void add_beacon(sb_route *route, const sb_route_statement *s) {
    int32_t index = sb_route_integer(route, s, 1, 0);
    if (index == NO_BEACON)
        return;
    uint32_t asset = sb_route_defined(route, SB_ROUTE_BEACONS, index);
    if (asset == SB_NONE)
        sb_warn_once(route->diags, SB_DIAG_BAD_INDEX, s->where, "the route has no beacon %d; nothing is shown", index);
    place_beacon(route, s, asset, sb_route_pose_from(route, s, (uint32_t)s->command->variant));
}

static void add_transponder(sb_route *route, const sb_route_statement *s) {
    uint32_t asset = sb_route_built_in_transponder(route, sb_route_integer(route, s, 0, 0), s->where);
    place_beacon(route, s, asset, sb_route_pose_from(route, s, 3));
}

// The command's variant is the type.
static void add_fixed_transponder(sb_route *route, const sb_route_statement *s) {
    place_beacon(route, s, sb_route_built_in_transponder(route, s->command->variant, s->where), (sb_route_pose){0});
}

static void refuse_hmmsim(sb_route *route, const sb_route_statement *s) {
    sb_warn_once(route->diags, SB_DIAG_UNSUPPORTED, s->where, "%s belongs to Hmmsim's dialect, and is ignored",
                 s->command->name);
}

const sb_route_command sb_route_object_commands[] = {
    {"Track.FreeObj", add_free_object},
    {"Track.Beacon", add_beacon, 4},
    {"Track.Destination", add_beacon, 5},
    {"Track.HornBlow", add_beacon, 3},
    {"Track.Transponder", add_transponder},
    {"Track.Tr", add_transponder},
    {"Track.AtsSn", add_fixed_transponder, 0},
    {"Track.AtsP", add_fixed_transponder, 3},
    {"Track.Pattern"},
    {"Track.PLimit"},
    {"Structure.Object", refuse_hmmsim, .indexed = true},
    {"Track.PatternObj", refuse_hmmsim},
    {"Track.PatternEnd", refuse_hmmsim},
    {"Track.RailSound", refuse_hmmsim},
    {"Track.CurveTransition", refuse_hmmsim},
    {"Track.PitchTransition", refuse_hmmsim},
    {0},
};
