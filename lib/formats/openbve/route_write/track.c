// Blocks along a way. Each is laid as OpenBVE will lay it before the next is chosen, so that errors do not add up.
#include "formats/openbve/route_write/writer.h"

#include "base/number.h"
#include "formats/openbve/common/polygons.h"
#include "formats/openbve/route/geometry.h"
#include "formats/railway/pieces.h"

#define NEAR_ENOUGH_M 0.1  // to the way; otherwise shorter blocks are tried
#define UNNOTICED_M 0.0002 // at a block's end: a curve or a gradient that would change by less stays as it is
#define LEAST_TURN 1e-7
#define STEEPEST 10.0

static const double block_lengths_m[] = {5, 1};

static sb_vec3 point_at(const sb_route_writer *w, double way_m) {
    return sb_bve_flip(sb_sub(sb_way_point(w->railway, way_m).position, w->origin));
}

static double heading_of(sb_vec3 direction) {
    return atan2(direction.x, direction.z);
}

static double as_written(double value) {
    double read = 0;
    sb_number_scan(sb_str_of(sb_number_digits(value, 9).at), &read);
    return read;
}

// The heading at which the next block starts.
static double next_heading(const sb_route *route) {
    return route->blocks.count ? SB_LAST(route->blocks).heading_rad + SB_LAST(route->blocks).half_turn_rad
                               : route->first_heading_rad;
}

static double radius_for(const sb_route *route, double gradient, double half_turn_rad) {
    return fabs(half_turn_rad) < LEAST_TURN ? 0 : as_written(route->block_m / hypot(1, gradient) / (2 * half_turn_rad));
}

// OpenBVE gives a joint the larger cant of its two blocks, so a block has the smaller of its two joints'.
static double cant_for(const sb_route_writer *w, double from_m, double to_m) {
    const sb_railway *railway = w->railway;
    double gauge_m =
        railway->network.segments.at[railway->way.at[sb_way_step_at(&railway->way, from_m)].entry / 2].width_m;
    double first = sb_way_point(railway, from_m).roll_rad, second = sb_way_point(railway, to_m).roll_rad;
    double roll_rad = first * second < 0 ? (first + second) / 2 : fabs(first) < fabs(second) ? first : second;
    return rint(tan(sb_clamp(roll_rad, -1, 1)) * gauge_m * 1e4) / 1e4;
}

static void add_block(sb_route_writer *w, sb_route_block block, double way_m) {
    sb_route *route = &w->route;
    block.cant_m = cant_for(w, way_m, way_m + route->block_m);
    sb_route_lay_block(route, &block, route->blocks.count ? &SB_LAST(route->blocks) : NULL);
    SB_PUSH(w->arena, &route->blocks, block);
    SB_PUSH(w->arena, &w->progress, (sb_way_step){.from_m = way_m});
}

// ---- A route's own blocks

static void copy_blocks(sb_route_writer *w) {
    const sb_railway *railway = w->railway;
    w->route.block_m = railway->block_m;
    w->first_m = railway->way.at[0].from_m;
    SB_EACH (const sb_way_step, step, railway->way) {
        sb_traffic_course course = sb_course_from(&railway->network, step->entry);
        double from_rad = heading_of(sb_bve_flip(sb_traffic_course_at(&course, 0).forward));
        sb_vec3 chord = sb_bve_flip(sb_sub(course.ends[1], course.ends[0]));
        double rise = sb_clamp(chord.y / railway->block_m, -0.999, 0.999);
        double turn = tan(remainder(from_rad - next_heading(&w->route), 2 * SB_PI));
        sb_route_block block = {.gradient = as_written(rise / sqrt(1 - rise * rise)),
                                .turn = fabs(turn) < LEAST_TURN ? 0 : as_written(turn)};
        block.gradient = fabs(block.gradient) < 1e-12 ? 0 : block.gradient;
        block.radius_m = radius_for(&w->route, block.gradient, remainder(heading_of(chord) - from_rad, 2 * SB_PI));
        add_block(w, block, step->from_m);
    }
}

// ---- Any other way

static double steadied(double wanted, double before, double slack) {
    return fabs(wanted) < slack ? 0 : fabs(wanted - before) < slack ? before : wanted;
}

// The block aims at the way one block ahead, and also turns towards the heading that the way has there.
static sb_route_block block_towards(const sb_route_writer *w, sb_vec3 start, double way_m) {
    const sb_route *route = &w->route;
    const sb_route_block before = route->blocks.count ? SB_LAST(route->blocks) : (sb_route_block){0};
    double block_m = route->block_m, slack = UNNOTICED_M / block_m, heading_rad = next_heading(route);
    sb_vec3 here = point_at(w, way_m), next = point_at(w, way_m + block_m), after = point_at(w, way_m + 2 * block_m);
    sb_vec3 aim = sb_sub(next, start);
    double to_aim = remainder(heading_of(aim) - heading_rad, 2 * SB_PI);
    double to_way = remainder(heading_of(sb_sub(after, here)) - heading_rad, 2 * SB_PI);
    double gradient = sb_clamp(aim.y / fmax(hypot(aim.x, aim.z), block_m / STEEPEST), -STEEPEST, STEEPEST);
    double half_turn_rad = steadied((to_aim + to_way / 2) / 2, before.half_turn_rad, slack);
    sb_route_block block = {.gradient = as_written(steadied(gradient, before.gradient, slack))};
    block.radius_m =
        half_turn_rad == before.half_turn_rad ? before.radius_m : radius_for(route, block.gradient, half_turn_rad);
    return block;
}

// Returns the greatest distance from the way to the end of a block.
static double follow_way(sb_route_writer *w, double block_m) {
    double way_m = w->railway->way.at[0].from_m, end_m = sb_way_end_m(w->railway), worst_m = 0;
    w->route.block_m = block_m;
    w->route.blocks.count = w->progress.count = 0;
    for (sb_vec3 start = {0}; way_m < end_m || !w->route.blocks.count;) {
        add_block(w, block_towards(w, start, way_m), way_m);
        start = sb_route_block_end(&w->route, &SB_LAST(w->route.blocks));
        sb_vec3 ahead = sb_bve_flip(sb_way_point(w->railway, way_m + block_m).forward);
        double lead_m = sb_dot(sb_sub(start, point_at(w, way_m + block_m)), ahead); // as where it cuts a corner
        way_m += block_m + sb_clamp(lead_m, -block_m / 2, block_m / 2);
        worst_m = fmax(worst_m, sb_length(sb_sub(start, point_at(w, way_m))));
    }
    return worst_m;
}

static bool fit_blocks(sb_route_writer *w) {
    const sb_railway *railway = w->railway;
    double length_m = sb_way_end_m(railway) - railway->way.at[0].from_m, worst_m = INFINITY;
    for (size_t i = 0; i < SB_COUNT(block_lengths_m) && worst_m > NEAR_ENOUGH_M; i++)
        if (length_m / block_lengths_m[i] <= SB_LIMIT_TRACK_PIECES)
            worst_m = follow_way(w, block_lengths_m[i]);
    if (!w->route.blocks.count)
        return SB_REPORT_LIMIT(railway->exporter->diags, sb_in_file(railway->exporter->path), SB_LIMIT_TRACK_PIECES,
                               "blocks");
    if (worst_m > NEAR_ENOUGH_M)
        SB_RAILWAY_LOSE(railway, SB_DIAG_APPROXIMATED, railway->site.name, "track",
                        "the line rounds off the track's corners, by up to %s m", sb_number_digits(worst_m, 2).at);
    return true;
}

// ---- The whole

// The cant's sign says whether it leans into the curve, or on straight track to the right. The last command keeps the
// run-out from curling back.
static void say_blocks(sb_route_writer *w) {
    sb_route_block before = {.radius_m = NAN};
    for (uint32_t i = 0; i < w->route.blocks.count; i++) {
        const sb_route_block *block = &w->route.blocks.at[i];
        double position_m = w->first_m + i * w->route.block_m;
        if (block->radius_m != before.radius_m || block->cant_m != before.cant_m)
            sb_route_say(w, position_m, "Curve %s",
                         SB_ROUTE_NUMBERS(w, block->radius_m, block->cant_m * (block->radius_m < 0 ? -1000 : 1000)));
        if (block->gradient != before.gradient)
            sb_route_say(w, position_m, "Pitch %s", SB_ROUTE_NUMBERS(w, block->gradient * 1000));
        if (block->turn != 0)
            sb_route_say(w, position_m, "Turn %s", SB_ROUTE_NUMBERS(w, block->turn));
        before = *block;
    }
    sb_route_say(w, sb_route_end_m(w), "Curve 0; 0");
}

bool sb_route_fit_track(sb_route_writer *writer) {
    const sb_railway *railway = writer->railway;
    sb_traffic_point first = sb_way_point(railway, railway->way.at[0].from_m);
    double heading_rad = heading_of(sb_bve_flip(first.forward));
    writer->origin = first.position;
    writer->route.first_heading_rad =
        fabs(heading_rad) < LEAST_TURN ? 0 : atan2(as_written(sin(heading_rad)), as_written(cos(heading_rad)));
    if (railway->block_m > 0)
        copy_blocks(writer);
    else if (!fit_blocks(writer))
        return false;
    say_blocks(writer);
    return true;
}

double sb_route_position(const sb_route_writer *writer, double way_m) {
    uint32_t block = sb_way_step_at(&writer->progress, way_m);
    if (writer->railway->block_m > 0)
        return way_m;
    return writer->first_m + block * writer->route.block_m +
           rint(sb_clamp(way_m - writer->progress.at[block].from_m, 0, writer->route.block_m) * 100) / 100;
}
