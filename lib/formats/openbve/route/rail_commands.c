// The commands that shape the track, and those for what runs along it: grounds, walls, dikes, poles and platforms.
#include "formats/openbve/route/blocks.h"
#include "formats/openbve/route/built_in.h"
#include "formats/openbve/route/commands.h"

#define TIGHTEST_RADIUS_M 1e-6

// ---- Rail 0

static void set_curve(sb_route *route, const sb_route_statement *s) {
    sb_route_block *block = &SB_LAST(route->blocks);
    double radius_m = sb_route_length(route, s, 0, 0), cant_m = sb_route_number(route, s, 1, 0) / 1000;
    block->radius_m = fabs(radius_m) < TIGHTEST_RADIUS_M ? 0 : radius_m;
    double side = (block->radius_m > 0) - (block->radius_m < 0);
    block->cant_m = !route->signed_cant ? fabs(cant_m) * side : side != 0 ? cant_m * side : cant_m;
}

static void set_pitch(sb_route *route, const sb_route_statement *s) {
    SB_LAST(route->blocks).gradient = sb_route_number(route, s, 0, 0) / 1000;
}

static void set_turn(sb_route *route, const sb_route_statement *s) {
    SB_LAST(route->blocks).turn = sb_route_number(route, s, 0, 0);
}

static void set_height(sb_route *route, const sb_route_statement *s) {
    SB_LAST(route->blocks).height_m = sb_route_length(route, s, 0, 0) + (route->rw ? SB_RW_EXTRA_HEIGHT_M : 0);
}

// ---- Rails

// The rail that the first argument names; or NULL, after a warning, if its number is below `least`.
static sb_route_rail *named_rail(sb_route *route, const sb_route_statement *s, int32_t least) {
    int32_t number = sb_route_integer(route, s, 0, 0);
    if (number >= least)
        return sb_route_rail_numbered(route, number);
    sb_warn(route->diags, SB_DIAG_BAD_INDEX, sb_route_where(s, 0), "%s takes a rail from %d up; the command is ignored",
            s->command->name, least);
    return NULL;
}

static void change_type(sb_route *route, const sb_route_statement *s, sb_route_rail *rail, uint32_t argument) {
    int32_t type = sb_route_integer(route, s, argument, 0);
    if (sb_route_defined(route, SB_ROUTE_RAILS, type) != SB_NONE)
        rail->pattern = sb_route_pattern_of(route, SB_ROUTE_RAILS, type);
    else
        sb_warn_once(route->diags, SB_DIAG_BAD_INDEX, sb_route_where(s, argument),
                     "the route has no rail type %d; the rail keeps its type", type);
}

enum { MOVES, STARTS };

// A second command for a rail in one block makes it jump: the piece before still ends where the first one said.
static void start_rail(sb_route *route, const sb_route_statement *s) {
    sb_route_rail *rail = named_rail(route, s, 1);
    if (!rail)
        return;
    if (rail->on && s->command->variant == STARTS)
        sb_warn(route->diags, SB_DIAG_DUPLICATE, s->where, "rail %d has been started already; it is moved",
                rail->number);
    sb_route_switch_on(route, rail);
    rail->start.x = sb_route_length(route, s, 1, rail->start.x);
    rail->start.y = sb_route_length(route, s, 2, rail->start.y);
    if (!rail->commanded)
        rail->previous_end = rail->start;
    rail->commanded = true;
    if (sb_route_has(s, 3))
        change_type(route, s, rail, 3);
}

static void end_rail(sb_route *route, const sb_route_statement *s) {
    sb_route_rail *rail = named_rail(route, s, 1);
    if (rail && !rail->on)
        sb_warn(route->diags, SB_DIAG_BAD_INDEX, s->where, "rail %d is not there to be ended", rail->number);
    if (!rail || !rail->on)
        return;
    rail->on = false;
    rail->commanded = true;
    rail->previous_end.x = sb_route_length(route, s, 1, rail->previous_end.x);
    rail->previous_end.y = sb_route_length(route, s, 2, rail->previous_end.y);
}

static void set_rail_type(sb_route *route, const sb_route_statement *s) {
    sb_route_rail *rail = named_rail(route, s, 0);
    if (rail)
        change_type(route, s, rail, 1);
}

static void add_switch(sb_route *route, const sb_route_statement *s) {
    sb_route_request request = {.kind = s->command->variant, .where = s->where};
    request.rail = sb_route_integer(route, s, 0, 0);
    request.other_rail = sb_route_integer(route, s, 1, 0);
    request.index = sb_route_integer(route, s, 2, request.rail);
    if (request.rail != request.other_rail)
        SB_PUSH(route->arena, &route->requests, request);
    else
        sb_warn(route->diags, SB_DIAG_BAD_INDEX, s->where, "a switch needs two different rails; it is left out");
}

// ---- Along the rails

static void set_ground(sb_route *route, const sb_route_statement *s) {
    int32_t index = sb_route_integer(route, s, 0, 0);
    sb_route_pattern pattern = sb_route_pattern_of(route, SB_ROUTE_GROUNDS, index);
    if (pattern.cycle != SB_NONE || sb_route_require(route, s->where, SB_ROUTE_GROUNDS, index, "ground") != SB_NONE)
        route->ground = pattern;
}

// An undefined object ends the weather that there was.
static void set_weather(sb_route *route, const sb_route_statement *s) {
    route->weather = sb_route_defined(route, SB_ROUTE_WEATHER, sb_route_integer(route, s, 1, 0));
}

static uint32_t *walls_or_dikes(sb_route_rail *rail, const sb_route_statement *s) {
    return s->command->variant == SB_ROUTE_WALLS_L ? rail->walls : rail->dikes;
}

static void start_wall(sb_route *route, const sb_route_statement *s) {
    sb_route_rail *rail = named_rail(route, s, 0);
    sb_str side = sb_route_text(s, 1);
    sb_route_list list = s->command->variant;
    int32_t index = sb_route_integer(route, s, 2, 0);
    bool both = sb_str_among_nocase(side, "0 B Both", ' ');
    bool left = both || sb_str_among_nocase(side, "-1 L Left", ' ');
    bool right = both || sb_str_among_nocase(side, "1 +1 R Right", ' ');
    uint32_t assets[] = {left ? sb_route_defined(route, list, index) : SB_NONE,
                         right ? sb_route_defined(route, list + 1, index) : SB_NONE};
    bool missing[] = {left && assets[0] == SB_NONE, right && assets[1] == SB_NONE};
    if (!left && !right)
        sb_warn(route->diags, SB_DIAG_BAD_VALUE, sb_route_where(s, 1),
                "the side must be -1, 0 or 1, not '%.*s'; the command is ignored", SB_FMT(side));
    else if (missing[0] || missing[1])
        sb_warn_once(route->diags, SB_DIAG_BAD_INDEX, s->where, "the route has no %s%c %d; it is left out",
                     list == SB_ROUTE_WALLS_L ? "Wall" : "Dike", missing[0] ? 'L' : 'R', index);
    if (rail && (assets[0] != SB_NONE || assets[1] != SB_NONE))
        memcpy(walls_or_dikes(rail, s), assets, sizeof assets);
}

static void end_wall(sb_route *route, const sb_route_statement *s) {
    sb_route_rail *rail = named_rail(route, s, 0);
    if (!rail)
        return;
    uint32_t *assets = walls_or_dikes(rail, s);
    if (assets[0] == SB_NONE && assets[1] == SB_NONE)
        sb_note(route->diags, SB_DIAG_MISPLACED, s->where, "rail %d has no %s to end", rail->number,
                assets == rail->walls ? "wall" : "dike");
    assets[0] = assets[1] = SB_NONE;
}

static void start_poles(sb_route *route, const sb_route_statement *s) {
    sb_route_rail *rail = named_rail(route, s, 0);
    if (!rail)
        return;
    sb_route_poles *poles = &rail->poles;
    sb_route_slot slot = {.list = SB_ROUTE_POLES, .span = sb_route_integer(route, s, 1, poles->span)};
    poles->location = sb_route_number(route, s, 2, poles->location);
    poles->interval_m = sb_route_length(route, s, 3, poles->interval_m);
    slot.index = sb_route_integer(route, s, 4, poles->index);
    uint32_t asset = sb_map_get(&route->defined, SB_KEY(slot));
    if (asset == SB_NONE && slot.index == 0)
        asset = sb_route_built_in_pole(route, slot.span, s->where);
    if (asset == SB_NONE) {
        sb_warn_once(route->diags, SB_DIAG_BAD_INDEX, s->where,
                     "the route has no pole (%d; %d); the rail keeps its own", slot.span, slot.index);
        return;
    }
    poles->asset = asset;
    poles->span = slot.span;
    poles->index = slot.index;
}

static void end_poles(sb_route *route, const sb_route_statement *s) {
    sb_route_rail *rail = named_rail(route, s, 0);
    if (rail)
        rail->poles.asset = SB_NONE;
}

// ---- Between the rails

static int32_t other_rail_of_form(const sb_route *route, const sb_route_statement *s) {
    sb_str text = sb_route_text(s, 1);
    if (sb_str_among_nocase(text, "L R", ' '))
        return sb_lower(text.at[0]) == 'l' ? SB_FORM_LEFT : SB_FORM_RIGHT;
    if (route->rw && sb_str_is_nocase(text, "9X"))
        return 9;
    int32_t number = sb_route_integer(route, s, 1, 0);
    return !route->rw ? number : number == -9 ? SB_FORM_LEFT : number == 9 ? SB_FORM_RIGHT : number;
}

static void warn_unless_defined(const sb_route *route, const sb_route_statement *s, sb_route_list left, int32_t index,
                                const char *what) {
    if (sb_route_defined(route, left, index) == SB_NONE && sb_route_defined(route, left + 1, index) == SB_NONE)
        sb_warn_once(route->diags, SB_DIAG_BAD_INDEX, s->where, "the route has no %s %d; it is left out", what, index);
}

static void add_form(sb_route *route, const sb_route_statement *s) {
    sb_route_request request = {.kind = SB_REQUEST_FORM, .where = s->where, .rail = sb_route_integer(route, s, 0, 0)};
    request.other_rail = other_rail_of_form(route, s);
    request.roof = sb_route_integer(route, s, 2, 0);
    request.index = sb_route_integer(route, s, 3, 0);
    if (request.rail < 0 || request.other_rail < SB_FORM_RIGHT) {
        sb_warn(route->diags, SB_DIAG_BAD_INDEX, s->where,
                "a platform takes a rail, and then L, R or another rail; it is left out");
        return;
    }
    warn_unless_defined(route, s, SB_ROUTE_FORMS_L, request.index, "form");
    if (request.roof)
        warn_unless_defined(route, s, SB_ROUTE_ROOFS_L, request.roof, "roof");
    SB_PUSH(route->arena, &route->requests, request);
}

static void add_crack(sb_route *route, const sb_route_statement *s) {
    sb_route_request request = {.kind = SB_REQUEST_CRACK, .where = s->where, .rail = sb_route_integer(route, s, 0, 0)};
    request.other_rail = sb_route_integer(route, s, 1, 0);
    request.index = sb_route_integer(route, s, 2, 0);
    if (request.rail == request.other_rail)
        sb_warn(route->diags, SB_DIAG_BAD_INDEX, s->where, "a crack needs two different rails; it is left out");
    else if (sb_route_require(route, s->where, SB_ROUTE_CRACKS_L, request.index, "CrackL") != SB_NONE &&
             sb_route_require(route, s->where, SB_ROUTE_CRACKS_R, request.index, "CrackR") != SB_NONE)
        SB_PUSH(route->arena, &route->requests, request);
}

const sb_route_command sb_route_rail_commands[] = {
    {"Track.Curve", set_curve},
    {"Track.Pitch", set_pitch},
    {"Track.Turn", set_turn},
    {"Track.Height", set_height},
    {"Track.Rail", start_rail, MOVES},
    {"Track.RailStart", start_rail, STARTS},
    {"Track.RailEnd", end_rail},
    {"Track.RailType", set_rail_type},
    {"Track.Switch", add_switch, SB_REQUEST_SWITCH},
    {"Track.SwitchT", add_switch, SB_REQUEST_TRAILING_SWITCH},
    {"Track.Ground", set_ground},
    {"Track.Rain", set_weather},
    {"Track.Snow", set_weather},
    {"Track.Wall", start_wall, SB_ROUTE_WALLS_L},
    {"Track.WallEnd", end_wall, SB_ROUTE_WALLS_L},
    {"Track.Dike", start_wall, SB_ROUTE_DIKES_L},
    {"Track.DikeEnd", end_wall, SB_ROUTE_DIKES_L},
    {"Track.Pole", start_poles},
    {"Track.PoleEnd", end_poles},
    {"Track.Form", add_form},
    {"Track.Crack", add_crack},
    // These concern only the simulator's physics.
    {"Track.Accuracy"},
    {"Track.RailAccuracy"},
    {"Track.Adhesion"},
    {"Track.RailAdhesion"},
    {"Track.Buffer"},
    {"Track.RailBuffer"},
    {"Track.PlayerPath"},
    {"Track.PowerSupply"},
    {"Track.PowerSupplyEnd"},
    {0},
};
