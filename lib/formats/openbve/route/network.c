#include "formats/openbve/route/network.h"

#include "formats/openbve/common/polygons.h"
#include "formats/openbve/route/geometry.h"

// Of the two blocks' cants: the one that is not zero, the larger if they lean the same way, or else their mean.
static double roll_at_joint(const sb_route *route, uint32_t joint) {
    double before = route->blocks.at[joint - (joint > 0)].cant_m;
    double after = route->blocks.at[SB_MIN(joint, route->blocks.count - 1)].cant_m;
    double cant_m = before * after < 0 ? (before + after) / 2 : fabs(before) > fabs(after) ? before : after;
    return atan(cant_m / route->gauge_m);
}

// The usual Bezier curve for an arc. Its length is taken to be the block's, so that distances are track positions.
static sb_traffic_course main_course(const sb_route *route, uint32_t index) {
    const sb_route_block *block = &route->blocks.at[index];
    sb_traffic_course course = {.ends = {sb_bve_flip(block->start), sb_bve_flip(sb_route_block_end(route, block))},
                                .roll_rad = {roll_at_joint(route, index), roll_at_joint(route, index + 1)},
                                .length_m = route->block_m};
    double half_rad = block->half_turn_rad;
    if (half_rad == 0)
        return course;
    double stretch = fmin(fabs(tan(half_rad / 2) / (half_rad / 2)), 2); // of the level part of the controls
    for (int end = 0; end < 2; end++) {
        sb_vec3 way = sb_route_direction(block, block->heading_rad + (end ? half_rad : -half_rad));
        way = (sb_vec3){way.x * stretch, way.y, way.z * stretch};
        course.controls[end] = sb_bve_flip(sb_scale(way, (end ? -1 : 1) * route->block_m / 3));
    }
    return course;
}

static sb_traffic_course side_course(const sb_route *route, const sb_route_piece *piece) {
    sb_vec3 ends[2];
    sb_route_piece_ends(route, piece, ends);
    return (sb_traffic_course){.ends = {sb_bve_flip(ends[0]), sb_bve_flip(ends[1])},
                               .length_m = sb_length(sb_sub(ends[1], ends[0]))};
}

// Pieces are in order of their blocks, and rail 0's is the first of each.
static uint32_t segment_of(const sb_route *route, uint32_t piece) {
    uint32_t block = route->pieces.at[piece].block;
    return piece == route->blocks.at[block].first_piece ? block : route->blocks.count + piece - block - 1;
}

static void add_segment(const sb_route *route, sb_network *network, sb_traffic_course course) {
    sb_traffic_segment segment = {
        .course = course,
        .next = {SB_NONE, SB_NONE},
        .carries = SB_TRAFFIC_CARRIES_TRAINS,
        .width_m = route->gauge_m,
        .semaphores = {SB_NONE, SB_NONE},
        .sensors = {SB_NONE, SB_NONE, SB_NONE},
    };
    SB_PUSH(network->arena, &network->data.segments, segment);
}

// Both ways lead on to whatever either of them does.
static void add_switch(const sb_route *route, sb_network *network, const sb_route_switch *points, uint32_t number) {
    sb_traffic_switch fork = {.trailing = SB_TRAFFIC_TRAILING_RUNS};
    for (size_t i = 0; i < 2; i++)
        SB_PUSH(network->arena, &fork.ways, 2 * segment_of(route, points->pieces[i]) + points->trailing);
    uint32_t *first = sb_network_next(network, fork.ways.at[0]), *second = sb_network_next(network, fork.ways.at[1]);
    *first = *first == SB_NONE ? *second : *first;
    *second = *second == SB_NONE ? *first : *second;
    const char *name = sb_sprintf(network->arena, "switch%u", number);
    fork.input = sb_network_control(network, (sb_signal){.name = name, .control = SB_CONTROL_STEPS, .max = 2});
    fork.state = sb_network_variable(network, name, "state", points->initial);
    SB_PUSH(network->arena, &network->data.switches, fork);
}

void sb_route_add_network(const sb_route *route, sb_network *network) {
    SB_RESERVE(network->arena, &network->data.segments, route->pieces.count);
    for (uint32_t i = 0; i < route->blocks.count; i++)
        add_segment(route, network, main_course(route, i));
    for (uint32_t i = 0; i < route->pieces.count; i++)
        if (segment_of(route, i) >= route->blocks.count)
            add_segment(route, network, side_course(route, &route->pieces.at[i]));
    for (uint32_t i = 0; i < route->pieces.count; i++) {
        if (route->pieces.at[i].next == SB_NONE)
            continue;
        uint32_t leaving = 2 * segment_of(route, i) + 1, entering = 2 * segment_of(route, route->pieces.at[i].next);
        *sb_network_next(network, leaving) = entering;
        *sb_network_next(network, entering) = leaving;
    }
    for (uint32_t i = 0; i < route->switches.count; i++)
        add_switch(route, network, &route->switches.at[i], i + 1);
}
