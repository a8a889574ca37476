#include "formats/paths/routes.h"

#include "builder/formula_build.h"
#include "scene/clicks.h"

enum { MOST_LAMPS = 1000, LAYERS = 4 };

// ---- Edges

typedef struct edge {
    uint32_t from, to;
} edge;

// The end at `to` of the edge between two points, or SB_NONE.
static uint32_t arrival(const sb_routes *routes, uint32_t from, uint32_t to) {
    edge key = {.from = from, .to = to};
    return sb_map_get(&routes->edges, SB_KEY(key));
}

static uint32_t add_segment(sb_routes *routes, uint32_t from, sb_point_use to) {
    sb_network *network = routes->network;
    const sb_layout *layout = routes->layout;
    sb_network_piece piece = {
        .name = sb_sprintf(network->arena, "the edge from %u to %u", from + layout->base, to.point + layout->base),
        .where = to.where};
    sb_traffic_course course = {.ends = {layout->points.at[from], layout->points.at[to.point]}};
    uint32_t segment = sb_network_add(network, course, SB_TRAFFIC_CARRIES_TRAINS, routes->gauge_m, piece);
    network->data.segments.at[segment].semaphores[0] = routes->semaphores + from;
    network->data.segments.at[segment].semaphores[1] = routes->semaphores + to.point;
    return segment;
}

static void name_after_point(const sb_routes *routes, uint32_t segment, uint32_t point) {
    const char *name = sb_sprintf(routes->network->arena, "%u", point + routes->layout->base);
    sb_network_add_sign(routes->network, (sb_traffic_sign){.kind = SB_SIGN_NAME, .segment = segment, .name = name});
}

static void add_edge(sb_routes *routes, uint32_t from, sb_point_use to) {
    if (arrival(routes, from, to.point) != SB_NONE)
        return;
    uint32_t segment = add_segment(routes, from, to);
    name_after_point(routes, segment, from);
    name_after_point(routes, segment, to.point);
    edge there = {.from = from, .to = to.point}, back = {to.point, from};
    sb_map_put(&routes->edges, SB_KEY(there), 2 * segment + 1);
    sb_map_put(&routes->edges, SB_KEY(back), 2 * segment);
}

// The point before or after one of a polyline, round a ring; or SB_NONE.
static uint32_t neighbour(const sb_polyline *line, uint32_t index, bool after) {
    bool is_ring = line->at[0].point == SB_LAST(*line).point;
    if (index != (after ? line->count - 1 : 0))
        return line->at[after ? index + 1 : index - 1].point;
    return is_ring ? line->at[after ? 1 : line->count - 2].point : SB_NONE;
}

// Midway between the two edges that meet at a point of a polyline.
static sb_vec3 direction_at(const sb_layout *layout, const sb_polyline *line, uint32_t index) {
    sb_vec3 sum = {0, 0, 0}, here = layout->points.at[line->at[index].point];
    for (int after = 0; after < 2; after++) {
        uint32_t other = neighbour(line, index, after);
        if (other != SB_NONE)
            sum =
                sb_add(sum, sb_scale(sb_unit_or(sb_sub(layout->points.at[other], here), (sb_vec3){0}), 2 * after - 1));
    }
    return sb_unit_or(sum, (sb_vec3){0, 0, 0});
}

// ---- Switches and semaphores

static void declare_semaphores(sb_routes *routes) {
    sb_builder *builder = routes->network->builder;
    sb_signal all = {.name = "semaphore", .control = SB_CONTROL_TOGGLE, .max = 1};
    uint32_t family = sb_network_control(routes->network, all);
    sb_formula follows = sb_formula_signal(builder->arena, family);
    routes->semaphores = builder->asset.signals.count;
    for (uint32_t i = 0; i < routes->layout->points.count; i++) {
        uint32_t member = sb_member(builder, family, (int32_t)(i + routes->layout->base));
        builder->asset.signals.at[member].follows = follows;
    }
}

static void declare_switches(sb_routes *routes) {
    sb_network *network = routes->network;
    sb_builder *builder = network->builder;
    SB_EACH (const sb_path_switch, source, routes->layout->switches) {
        uint32_t family =
            sb_network_control(network, (sb_signal){.name = "switch", .control = SB_CONTROL_STEPS, .max = 2});
        sb_traffic_switch fork = {.input = sb_member(builder, family, (int32_t)source->row),
                                  .trailing = routes->trailing};
        builder->asset.signals.at[fork.input].max = source->ways.count;
        fork.state =
            sb_network_variable(network, sb_sprintf(network->arena, "switch%u", source->row), "way", source->initial);
        SB_PUSH(network->arena, &network->data.switches, fork);
    }
}

static void add_ways(sb_routes *routes, const sb_path_switch *source, sb_traffic_switch *fork) {
    sb_network *network = routes->network;
    uint32_t base = routes->layout->base;
    SB_EACH (const sb_point_use, way, source->ways) {
        if (arrival(routes, way->point, source->at.point) == SB_NONE)
            sb_warn(network->importer->diags, SB_DIAG_DEAD_WAY, way->where,
                    "no segment runs from point %u to point %u; the train goes straight there", source->at.point + base,
                    way->point + base);
        add_edge(routes, source->at.point, *way);
        SB_PUSH(network->arena, &fork->ways, arrival(routes, way->point, source->at.point));
    }
}

// ---- Links

typedef struct linker {
    sb_routes *routes;
    bool *is_way;         // for each end
    uint32_t *facing;     // for each point, a way of its switch; or SB_NONE
    uint32_t (*exits)[2]; // for each point, the first two ends there by which a polyline leaves; or SB_NONE
} linker;

// A train that trails a switch is never sent back along another of its ways.
static void follow_polyline(linker *l, const sb_polyline *line, bool forwards) {
    for (uint32_t k = 0; k < line->count; k++) {
        uint32_t index = forwards ? k : line->count - 1 - k, here = line->at[index].point;
        uint32_t before = neighbour(line, index, !forwards), after = neighbour(line, index, forwards);
        uint32_t leaving = after == SB_NONE ? SB_NONE : arrival(l->routes, after, here), *exits = l->exits[here];
        if (leaving == SB_NONE || l->is_way[leaving])
            continue;
        if (exits[0] == SB_NONE || (exits[1] == SB_NONE && exits[0] != leaving))
            exits[exits[0] != SB_NONE] = leaving;
        if (before == SB_NONE || before == after)
            continue;
        uint32_t *next = sb_network_next(l->routes->network, arrival(l->routes, before, here));
        *next = *next == SB_NONE ? leaving : *next;
    }
}

// In order of precedence: a switch that is faced, straight on, and any polyline that leaves the point.
static void link_ends(sb_routes *routes) {
    sb_network *network = routes->network;
    const sb_layout *layout = routes->layout;
    uint32_t ends = 2 * network->data.segments.count;
    linker l = {.routes = routes,
                .is_way = SB_NEW(network->arena, bool, ends),
                .facing = SB_NEW(network->arena, uint32_t, layout->points.count),
                .exits = sb_alloc(network->arena, layout->points.count, sizeof *l.exits)};
    for (uint32_t i = 0; i < layout->points.count; i++)
        l.facing[i] = l.exits[i][0] = l.exits[i][1] = SB_NONE;
    for (uint32_t i = 0; i < layout->switches.count; i++) {
        SB_EACH (const uint32_t, way, network->data.switches.at[i].ways) {
            l.is_way[*way] = true;
            l.facing[layout->switches.at[i].at.point] = *way;
        }
    }
    for (int forwards = 1; forwards >= 0; forwards--)
        SB_EACH (const sb_polyline, line, layout->lines)
            follow_polyline(&l, line, forwards);

    for (uint32_t end = 0; end < ends; end++) {
        uint32_t point = network->data.segments.at[end / 2].semaphores[end & 1] - routes->semaphores;
        uint32_t *next = sb_network_next(network, end);
        if (l.facing[point] != SB_NONE && !l.is_way[end])
            *next = l.facing[point];
        else if (*next == SB_NONE)
            *next = l.exits[point][l.exits[point][0] == end];
    }
    *sb_network_next(network, 2 * routes->start) = SB_NONE;
}

void sb_routes_build(sb_routes *routes) {
    sb_network *network = routes->network;
    const sb_layout *layout = routes->layout;
    routes->edges.arena = network->arena;
    routes->directions = SB_NEW(network->arena, sb_vec3, layout->points.count);
    declare_switches(routes);
    declare_semaphores(routes);

    sb_point_use first = layout->lines.at[0].at[0];
    routes->start = add_segment(routes, first.point, first);
    SB_LAST(network->pieces).roles[0] = SB_LAST(network->pieces).roles[1] = SB_END_INNER;
    SB_EACH (const sb_polyline, line, layout->lines) {
        for (uint32_t i = 0; i < line->count; i++) {
            if (i)
                add_edge(routes, line->at[i - 1].point, line->at[i]);
            sb_vec3 *direction = &routes->directions[line->at[i].point];
            *direction = sb_unit_or(*direction, direction_at(layout, line, i));
        }
    }
    for (uint32_t i = 0; i < layout->switches.count; i++)
        add_ways(routes, &layout->switches.at[i], &network->data.switches.at[i]);
    link_ends(routes);
}

// ---- Drawing

static bool draw_track(const sb_routes *routes, sb_paver *paver) {
    const sb_layout *layout = routes->layout;
    double gauge_m = routes->gauge_m, texture_m = SB_BALLAST_GAUGES * gauge_m;
    uint32_t rails = sb_plain_covering(paver, SB_RAILS), ballast = sb_plain_covering(paver, SB_BALLAST);
    sb_paving look = {.top = rails,
                      .bed = ballast,
                      .top_m = {1, 1},
                      .bed_m = {texture_m, texture_m},
                      .height_m = 0.15 * gauge_m,
                      .side_m = 0.55 * gauge_m,
                      .slope_m = 0.3 * gauge_m,
                      .node = SB_NONE};
    uint32_t drawn = routes->start; // edges were numbered in this same order
    for (uint32_t n = 0; n < layout->lines.count; n++) {
        const sb_polyline *line = &layout->lines.at[n];
        look.sink_m = n % LAYERS * 0.01 * gauge_m;
        for (uint32_t i = 1; i < line->count; i++) {
            if (arrival(routes, line->at[i - 1].point, line->at[i].point) / 2 <= drawn)
                continue;
            look.mitres[0] = direction_at(layout, line, i - 1);
            look.mitres[1] = direction_at(layout, line, i);
            if (!sb_pave(paver, ++drawn, &look))
                return false;
        }
    }
    return true;
}

// Drawn in gauges, to the right of the track. The lamp is yellow, and a driver takes away its red or its green.
static void draw_lamps(const sb_routes *routes) {
    sb_builder *builder = routes->network->builder;
    sb_mesh lamp = {.name = "lamp"};
    sb_add_box(routes->network->importer, &lamp, (sb_vec3){-1.5, 0.15, 0}, (sb_vec3){0.12, 0.12, 0.12},
               (sb_vec3){1, 0.85, 0.1});
    sb_add_box(routes->network->importer, &lamp, (sb_vec3){-1.5, -0.12, 0}, (sb_vec3){0.05, 0.15, 0.05},
               (sb_vec3){0.1, 0.1, 0.1});
    uint32_t mesh = SB_PUSH(builder->arena, &builder->scene->meshes, lamp);
    for (uint32_t i = 0; i < routes->layout->points.count; i++) {
        if (sb_length(routes->directions[i]) == 0)
            continue;
        const char *name = sb_sprintf(routes->network->arena, "semaphore%u", i + routes->layout->base);
        uint32_t index = sb_add_node(builder, name, SB_NONE);
        sb_node *node = &builder->asset.nodes.at[index];
        node->mesh = mesh;
        node->rest = sb_routes_frame(routes, i, routes->gauge_m);
        SB_PUSH(builder->arena, &node->clicks, sb_click_toggle(builder->arena, routes->semaphores + i));
        sb_formula clear =
            sb_formula_unary(builder->arena, SB_OP_NOT, sb_formula_signal(builder->arena, routes->semaphores + i));
        sb_add_driver(builder, index, SB_CHANNEL_COLOR, (sb_vec3){1, 0, 0},
                      sb_formula_unary(builder->arena, SB_OP_NOT, clear));
        sb_add_driver(builder, index, SB_CHANNEL_COLOR, (sb_vec3){0, 1, 0}, clear);
    }
}

sb_affine sb_routes_frame(const sb_routes *routes, uint32_t point, double scale) {
    sb_vec3 along = routes->directions[point];
    return sb_affine_compose(routes->layout->points.at[point],
                             sb_quat_rotation((sb_vec3){0, 1, 0}, atan2(along.x, along.z)),
                             (sb_vec3){scale, scale, scale});
}

bool sb_routes_draw(const sb_routes *routes) {
    sb_network *network = routes->network;
    sb_paver paver = {.network = network};
    if (!draw_track(routes, &paver))
        return false;
    sb_paver_finish(&paver);
    for (uint32_t i = 0; i < network->data.switches.count; i++)
        sb_add_switch_stand(&paver, &network->data.switches.at[i],
                            sb_sprintf(network->arena, "switch%u", routes->layout->switches.at[i].row));
    if (routes->layout->points.count <= MOST_LAMPS)
        draw_lamps(routes);
    return true;
}
