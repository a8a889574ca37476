#include "formats/openbve/route/blocks.h"

#include "formats/openbve/route/commands.h"

#define RUN_OUT_M 600.0
#define TIGHTEST_RUN_OUT_M 300.0 // a tighter last curve would lead the run-out back into the route
#define POLE_SPACING_M 3.8

// ---- Rails

sb_route_pattern sb_route_pattern_of(const sb_route *route, sb_route_list list, int32_t index) {
    bool of_rails = list == SB_ROUTE_RAILS;
    return (sb_route_pattern){
        .asset = sb_route_defined(route, list, index),
        .cycle = sb_route_defined(route, of_rails ? SB_ROUTE_RAIL_CYCLES : SB_ROUTE_GROUND_CYCLES, index),
        .first_block = of_rails ? route->first_block + route->blocks.count - 1 : 0,
    };
}

static const sb_route_rail *find_rail(const sb_route *route, int32_t number) {
    uint32_t index = number ? sb_map_get(&route->rail_indices, SB_KEY(number)) : 0;
    return index == SB_NONE ? NULL : &route->rails.at[index];
}

sb_route_rail *sb_route_rail_numbered(sb_route *route, int32_t number) {
    uint32_t *index = sb_map_slot(&route->rail_indices, SB_KEY(number));
    if (*index == SB_NONE) {
        sb_route_rail rail = {
            .number = number,
            .piece = SB_NONE,
            .previous_piece = SB_NONE,
            .pattern = {.asset = sb_route_defined(route, SB_ROUTE_RAILS, 0), .cycle = SB_NONE},
            .walls = {SB_NONE, SB_NONE},
            .dikes = {SB_NONE, SB_NONE},
            .poles = {.asset = SB_NONE, .interval_m = 2 * route->block_m},
        };
        *index = SB_PUSH(route->arena, &route->rails, rail);
    }
    return &route->rails.at[*index];
}

void sb_route_switch_on(sb_route *route, sb_route_rail *rail) {
    if (!rail->listed)
        SB_PUSH(route->arena, &route->live_rails, (uint32_t)(rail - route->rails.at));
    rail->on = rail->listed = true;
}

// Ends the rail's piece in the block before, and begins its piece in this one.
static void lay_piece(sb_route *route, sb_route_rail *rail) {
    sb_route_piece piece = {
        .block = route->blocks.count - 1, .next = SB_NONE, .start = rail->start, .end = rail->start};
    rail->previous_piece = rail->piece;
    rail->piece = rail->on ? SB_PUSH(route->arena, &route->pieces, piece) : SB_NONE;
    if (rail->previous_piece != SB_NONE) {
        sb_route_piece *previous = &route->pieces.at[rail->previous_piece];
        previous->end = rail->previous_end;
        if (previous->end.x == rail->start.x && previous->end.y == rail->start.y)
            previous->next = rail->piece;
    }
    rail->previous_end = rail->start;
    rail->commanded = false;
}

// ---- What every block gets

static void add_item(sb_route *route, sb_route_item item) {
    if (item.asset != SB_NONE && route->structures >> item.structure & 1 && item.position_m >= route->from_m &&
        item.position_m < route->to_m)
        SB_PUSH(route->arena, &route->items, item);
}

// At the start of the open block.
static sb_route_item block_item(const sb_route *route, sb_route_structure structure, uint32_t asset, uint32_t piece) {
    return (sb_route_item){.asset = asset,
                           .structure = structure,
                           .piece = piece,
                           .position_m = sb_route_block_start(route, route->blocks.count - 1)};
}

static uint32_t asset_of(const sb_route *route, sb_route_list list, const sb_route_pattern *pattern) {
    if (pattern->cycle == SB_NONE)
        return pattern->asset;
    const sb_indices *cycle = &route->cycles.at[pattern->cycle];
    uint32_t blocks = route->first_block + route->blocks.count - 1 - pattern->first_block;
    return sb_route_defined(route, list, (int32_t)cycle->at[blocks % cycle->count]);
}

static void add_pole(sb_route *route, const sb_route_rail *rail) {
    const sb_route_poles *poles = &rail->poles;
    sb_route_item item = block_item(route, SB_STRUCTURE_POLE, poles->asset, rail->piece);
    double intervals = item.position_m / poles->interval_m;
    item.mirrored = poles->span == 0 && poles->location > 0;
    item.pose.x = poles->span ? -POLE_SPACING_M * poles->location : 0;
    if (fabs(intervals - rint(intervals)) < 0.01)
        add_item(route, item);
}

static void add_rail_items(sb_route *route, const sb_route_rail *rail) {
    add_item(route, block_item(route, SB_STRUCTURE_RAIL, asset_of(route, SB_ROUTE_RAILS, &rail->pattern), rail->piece));
    if (rail->poles.asset != SB_NONE)
        add_pole(route, rail);
    for (size_t side = 0; side < 2; side++) {
        add_item(route, block_item(route, SB_STRUCTURE_WALL, rail->walls[side], rail->piece));
        add_item(route, block_item(route, SB_STRUCTURE_DIKE, rail->dikes[side], rail->piece));
    }
}

static void add_ground_items(sb_route *route, uint32_t piece) {
    sb_route_item ground =
        block_item(route, SB_STRUCTURE_GROUND, asset_of(route, SB_ROUTE_GROUNDS, &route->ground), piece);
    ground.on_ground = true;
    add_item(route, ground);
    add_item(route, block_item(route, SB_STRUCTURE_WEATHER, route->weather, piece));
}

// ---- What commands ask for

void sb_route_place(sb_route *route, int32_t rail, sb_route_item item, sb_location where) {
    if (item.asset != SB_NONE)
        SB_PUSH(route->arena, &route->requests,
                (sb_route_request){.kind = SB_REQUEST_ITEM, .where = where, .rail = rail, .item = item});
}

// The rail's piece in the block that is closing; or SB_NONE, after a warning.
static uint32_t piece_for(const sb_route *route, const sb_route_request *request, int32_t number) {
    const sb_route_rail *rail = find_rail(route, number);
    if (rail && rail->on)
        return rail->piece;
    sb_warn(route->diags, SB_DIAG_BAD_INDEX, request->where,
            "rail %d is not there in this block, so nothing is put on it", number);
    return SB_NONE;
}

static double offset_of(const sb_route *route, int32_t number) {
    const sb_route_rail *rail = find_rail(route, number);
    return rail ? rail->start.x : 0;
}

// Adds a part of a platform, and the same part of its roof. With an `other_piece`, both are stretched across to it.
static void add_form_part(sb_route *route, const sb_route_request *request, sb_route_list list, uint32_t piece,
                          uint32_t other_piece) {
    sb_route_item item = block_item(route, SB_STRUCTURE_FORM, sb_route_defined(route, list, request->index), piece);
    item.stretched = other_piece != SB_NONE;
    item.other_piece = other_piece;
    add_item(route, item);
    item.asset = sb_route_defined(route, list + (SB_ROUTE_ROOFS_L - SB_ROUTE_FORMS_L), request->roof);
    if (request->roof > 0)
        add_item(route, item);
}

static void add_form(sb_route *route, const sb_route_request *request) {
    bool between_rails = request->other_rail >= 0;
    uint32_t piece = piece_for(route, request, request->rail);
    uint32_t other = between_rails ? piece_for(route, request, request->other_rail) : SB_NONE;
    double gap_m = between_rails ? offset_of(route, request->other_rail) - offset_of(route, request->rail)
                   : request->other_rail == SB_FORM_LEFT ? -1
                                                         : 1;
    if (piece != SB_NONE && request->other_rail == 0) {
        add_form_part(route, request, SB_ROUTE_FORMS_L, piece, SB_NONE);
    } else if (piece != SB_NONE && gap_m != 0 && (!between_rails || other != SB_NONE)) {
        add_form_part(route, request, gap_m < 0 ? SB_ROUTE_FORMS_L : SB_ROUTE_FORMS_R, piece, SB_NONE);
        add_form_part(route, request, gap_m < 0 ? SB_ROUTE_FORMS_CL : SB_ROUTE_FORMS_CR, piece, other);
    }
    if (other != SB_NONE)
        add_form_part(route, request, gap_m > 0 ? SB_ROUTE_FORMS_L : SB_ROUTE_FORMS_R, other, SB_NONE);
}

static void add_crack(sb_route *route, const sb_route_request *request) {
    double gap_m = offset_of(route, request->other_rail) - offset_of(route, request->rail);
    uint32_t asset = sb_route_defined(route, gap_m < 0 ? SB_ROUTE_CRACKS_L : SB_ROUTE_CRACKS_R, request->index);
    sb_route_item item = block_item(route, SB_STRUCTURE_CRACK, asset, piece_for(route, request, request->rail));
    item.stretched = true;
    item.other_piece = piece_for(route, request, request->other_rail);
    if (gap_m != 0 && item.piece != SB_NONE && item.other_piece != SB_NONE)
        add_item(route, item);
}

static void add_switch(sb_route *route, const sb_route_request *request) {
    sb_route_switch points = {.trailing = request->kind == SB_REQUEST_TRAILING_SWITCH,
                              .initial = request->index == request->other_rail};
    for (size_t i = 0; i < 2; i++) {
        int32_t number = i ? request->other_rail : request->rail;
        const sb_route_rail *rail = find_rail(route, number);
        points.pieces[i] = !rail || !rail->listed ? SB_NONE : points.trailing ? rail->previous_piece : rail->piece;
        if (points.pieces[i] == SB_NONE) {
            sb_warn(route->diags, SB_DIAG_BAD_INDEX, request->where,
                    "rail %d does not reach this switch; the switch is left out", number);
            return;
        }
    }
    SB_PUSH(route->arena, &route->switches, points);
}

static void grant(sb_route *route, sb_route_request *request) {
    switch (request->kind) {
    case SB_REQUEST_FORM: add_form(route, request); break;
    case SB_REQUEST_CRACK: add_crack(route, request); break;
    case SB_REQUEST_SWITCH:
    case SB_REQUEST_TRAILING_SWITCH: add_switch(route, request); break;
    case SB_REQUEST_ITEM:
        if ((request->item.piece = piece_for(route, request, request->rail)) != SB_NONE)
            add_item(route, request->item);
    }
}

// ---- Blocks

static void forget_ended_rails(sb_route *route) {
    uint32_t kept = 0;
    SB_EACH (const uint32_t, index, route->live_rails) {
        sb_route_rail *rail = &route->rails.at[*index];
        if ((rail->listed = rail->on))
            route->live_rails.at[kept++] = *index;
    }
    route->live_rails.count = kept;
}

static void close_block(sb_route *route) {
    SB_LAST(route->blocks).first_piece = route->pieces.count;
    add_ground_items(route, route->pieces.count);
    SB_EACH (const uint32_t, index, route->live_rails) {
        sb_route_rail *rail = &route->rails.at[*index];
        lay_piece(route, rail);
        if (rail->on)
            add_rail_items(route, rail);
    }
    SB_EACH (sb_route_request, request, route->requests)
        grant(route, request);
    route->requests.count = 0;
    forget_ended_rails(route);
}

static double block_number(const sb_route *route, double position_m) {
    return floor(position_m / route->block_m + 0.001);
}

static double last_block_number(const sb_route *route, double last_m) {
    return block_number(route, last_m + RUN_OUT_M) + 1;
}

static bool advance_to_block(sb_route *route, double number, sb_location where) {
    while (route->first_block + route->blocks.count <= number) {
        close_block(route);
        if (route->items.count + route->pieces.count > SB_LIMIT_ROUTE_OBJECTS)
            return SB_REPORT_LIMIT(route->diags, where, SB_LIMIT_ROUTE_OBJECTS, "objects and pieces of rail");
        sb_route_block next = SB_LAST(route->blocks);
        next.turn = 0;
        next.height_m = NAN;
        SB_PUSH(route->arena, &route->blocks, next);
    }
    return true;
}

bool sb_route_advance(sb_route *route, double position_m, sb_location where) {
    return advance_to_block(route, block_number(route, position_m), where);
}

bool sb_route_begin_track(sb_route *route, double first_m, double last_m, sb_location where) {
    double first = block_number(route, first_m), last = last_block_number(route, last_m);
    if (last - first >= SB_LIMIT_ROUTE_BLOCKS || last > INT32_MAX)
        return SB_REPORT_LIMIT(route->diags, where, SB_LIMIT_ROUTE_BLOCKS, "blocks");
    route->first_block = (uint32_t)first;
    route->last_m = last_m;
    SB_RESERVE(route->arena, &route->blocks, (size_t)(last - first) + 1);
    SB_PUSH(route->arena, &route->blocks, (sb_route_block){.height_m = NAN});
    sb_route_switch_on(route, sb_route_rail_numbered(route, 0));
    route->ground = sb_route_pattern_of(route, SB_ROUTE_GROUNDS, 0);
    route->weather = sb_route_defined(route, SB_ROUTE_WEATHER, 0);
    return true;
}

bool sb_route_end_track(sb_route *route, sb_location where) {
    if (!sb_route_advance(route, route->last_m, where))
        return false;
    sb_route_block *block = &SB_LAST(route->blocks);
    if (block->radius_m != 0 && fabs(block->radius_m) < TIGHTEST_RUN_OUT_M)
        block->radius_m = 0;
    if (!advance_to_block(route, last_block_number(route, route->last_m), where))
        return false;
    close_block(route);
    return true;
}
