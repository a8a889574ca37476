#include "formats/openbve/route/riding.h"

#include "base/number.h"
#include "builder/formula_build.h"
#include "builder/formula_text.h"
#include "formats/format.h"
#include "formats/openbve/route/train.h"

#define VIEW_DISTANCE_M 650.0
#define EYE_HEIGHT_M 2.6
#define EYE_FOV_RAD (45 * SB_DEGREE)
#define CAB_BOGIE_SPACING_M 10.0
#define TOP_SPEED_M_S (120 / 3.6)

// The variables of the machine, and the inputs of OpenBVE's objects that follow them.
static const char *const outputs[SB_LINE_OUTPUTS] = {
    [SB_LINE_POSITION] = "position",
    [SB_LINE_SPEED] = "speed",
    [SB_LINE_LEFT_DOORS] = "leftDoors",
    [SB_LINE_RIGHT_DOORS] = "rightDoors",
    [SB_LINE_LEFT_DOORS_TARGET] = "leftDoorsTarget",
    [SB_LINE_RIGHT_DOORS_TARGET] = "rightDoorsTarget",
    [SB_LINE_ROUTE_LIMIT] = "routeLimit",
    [SB_LINE_SECTION_LIMIT] = "sectionLimit",
    [SB_LINE_NEXT_STATION] = "nextStation",
    [SB_LINE_NEXT_STATION_DISTANCE] = "distanceNextStation",
};

// The station where the ride begins, or NULL.
static sb_station *first_station(const sb_route *route) {
    SB_EACH (sb_station, station, route->line.stations)
        if (station->stops.count && !station->passed)
            return station;
    return NULL;
}

static double first_position(const sb_route *route, const sb_line_data *data) {
    const sb_station *first = first_station(route);
    return first ? sb_station_stop(first, data->cars) : data->start_m;
}

// As in OpenBVE, the ride leaves its first station and ends at the last, whichever the route marks as a terminus.
static void mark_terminus(sb_route *route) {
    sb_station *first = first_station(route);
    if (!first)
        return;
    SB_LAST(route->line.stations).terminus = true;
    first->terminus = false;
}

static sb_formula output_of(sb_arena *arena, const sb_line_data *data, uint32_t output) {
    return sb_formula_signal(arena, data->first_output + output);
}

// Whoever sets `position` wants the rider to stand there, so the ride then waits for `autopilot`.
static void declare_signals(const sb_route *route, sb_network *network, sb_line_data *data) {
    sb_builder *builder = network->builder;
    data->first_output = builder->asset.signals.count;
    for (size_t i = 0; i < SB_LINE_OUTPUTS; i++)
        sb_network_variable(network, "ride", outputs[i], 0);
    data->first_aspect = builder->asset.signals.count;
    for (uint32_t i = 0; i < route->line.sections.count; i++)
        sb_variable_named(builder, sb_sprintf(route->arena, "section%u.aspect", i + 1), 0);

    sb_signal position = {.name = "position",
                          .unit = "m",
                          .initial = first_position(route, data),
                          .min = data->start_m,
                          .max = data->end_m};
    data->position = sb_network_control(network, position);
    sb_signal autopilot = {.name = "autopilot", .control = SB_CONTROL_TOGGLE, .initial = 1, .max = 1};
    autopilot.follows = sb_formula_of(builder, "position == %s", sb_number_text(position.initial).at);
    data->autopilot = sb_declare(builder, autopilot);
}

// ---- The train

// The route's input of the same name as one of the train's, or SB_NONE if the train has none.
static uint32_t declare_like(sb_builder *builder, uint32_t train, const char *name) {
    const sb_signal *own = sb_signal_in(builder, train, sb_str_of(name));
    if (!own || own->kind != SB_SIGNAL_INPUT)
        return SB_NONE;
    sb_signal like = *own;
    like.tie = (sb_formula){0};
    like.follows = sb_formula_number(builder->arena, like.initial); // so clip 0 leaves it alone
    return sb_declare(builder, like);
}

// The handles take over once one of them is moved, until the autopilot is switched off or the rider is put down anew.
// Returns the formula of the speed.
static sb_formula let_handles_take_over(sb_builder *builder, uint32_t placement, sb_line_data *data) {
    static const char *const handles[] = {"reverserNotch", "powerNotch", "brakeNotch", "emergencyBrake"};
    uint32_t train = builder->asset.placements.at[placement].asset;
    sb_writer moved = {.arena = builder->arena};
    for (size_t i = 0; i < SB_COUNT(handles); i++) {
        uint32_t input = declare_like(builder, train, handles[i]);
        if (input != SB_NONE)
            sb_print(&moved, " | %s != %s", handles[i], sb_number_text(builder->asset.signals.at[input].initial).at);
    }
    sb_add_computed(builder, "ride.manual",
                    sb_formula_of(builder, "(value & autopilot & rider.odometer != 0)%s", sb_writer_text(&moved)));
    data->autopilot = sb_declare(builder, (sb_signal){.name = "ride.automatic",
                                                      .kind = SB_SIGNAL_PARAMETER,
                                                      .follows = sb_formula_of(builder, "autopilot & !ride.manual")});
    declare_like(builder, train, "driving");
    sb_bind(builder, placement, "driving", sb_formula_of(builder, "driving | autopilot | ride.manual"));
    sb_declare(builder, (sb_signal){.name = "train/driving.speed", .kind = SB_SIGNAL_WATCH});
    return sb_formula_of(builder, "if[ride.manual, 'train/driving.speed', ride.speed]");
}

// What a train would otherwise work out for itself comes from the ride. Returns the formula of the speed.
static sb_formula connect_train(sb_builder *builder, uint32_t placement, sb_line_data *data) {
    static const uint32_t targets[] = {SB_LINE_LEFT_DOORS_TARGET, SB_LINE_RIGHT_DOORS_TARGET};
    uint32_t train = builder->asset.placements.at[placement].asset;
    if (!sb_signal_in(builder, train, SB_STR("driving.speed")))
        return output_of(builder->arena, data, SB_LINE_SPEED);
    sb_bind(builder, placement, "speed", sb_formula_signal(builder->arena, data->speed));
    for (size_t i = 0; i < SB_COUNT(targets); i++) {
        uint32_t input = declare_like(builder, train, outputs[targets[i]]);
        if (input == SB_NONE)
            continue;
        builder->asset.signals.at[input].follows = output_of(builder->arena, data, targets[i]);
        sb_bind(builder, placement, outputs[targets[i]], sb_formula_signal(builder->arena, input));
    }
    return let_handles_take_over(builder, placement, data);
}

// ---- The rider

// With no cab, the view rides on two bogies, which smooth the track's kinks, and looks out from above the front one.
static void add_view(sb_network *network, sb_traffic_train *train) {
    sb_builder *builder = network->builder;
    sb_traffic_vehicle cab = {.back_m = CAB_BOGIE_SPACING_M / 2, .bogie_spacing_m = CAB_BOGIE_SPACING_M};
    uint32_t node = sb_add_node(builder, "driver_eye", sb_network_add_carrier(network, train, "cab", cab));
    builder->asset.nodes.at[node].rest =
        (sb_affine){.x = {-1, 0, 0}, .y = {0, 1, 0}, .z = {0, 0, -1}, .origin = {0, EYE_HEIGHT_M, cab.back_m}};
    SB_PUSH(builder->arena, &builder->asset.views, (sb_view){.name = "driver", .node = node, .fov_y_rad = EYE_FOV_RAD});
    train->length_m = fmax(train->length_m, CAB_BOGIE_SPACING_M);
}

static sb_traffic_train add_rider(const sb_route *route, sb_network *network, sb_line_data *data) {
    sb_traffic_train train = {.movement = SB_TRAFFIC_ROLLS, .wagons = SB_NONE, .driven = true};
    train.place =
        sb_formula_of(network->builder, "min[max[(position - %s) / %s, 0], %s]", sb_number_text(data->start_m).at,
                      sb_number_text(route->block_m).at, sb_number_text(nextafter(route->blocks.count, 0)).at);
    sb_network_add_carrier(network, &train, "rider", (sb_traffic_vehicle){0});
    sb_line *line = &network->builder->asset.line;
    line->view_distance_m = VIEW_DISTANCE_M;
    line->viewer_node = train.vehicles.at[0].node;
    line->viewer_position = data->first_output + SB_LINE_POSITION;
    data->odometer = train.vehicles.at[0].first_variable + SB_TRAFFIC_VEHICLE_ODOMETER;
    data->speed = train.vehicles.at[0].first_variable + SB_TRAFFIC_VEHICLE_SPEED;
    return train;
}

bool sb_route_add_rider(sb_route *route, sb_network *network, sb_line_data *data) {
    sb_builder *builder = network->builder;
    const char *path = sb_option_get(route->importer->options, "train");
    sb_route_train given = {0};
    if (path && !sb_route_read_train(route, path, &given))
        return false;
    *data = (sb_line_data){.start_m = sb_route_block_start(route, 0),
                           .end_m = sb_route_block_start(route, route->blocks.count),
                           .last_m = route->last_m,
                           .top_speed_m_s = TOP_SPEED_M_S,
                           .length_m = given.length_m,
                           .cars = given.cars.count};
    mark_terminus(route);
    declare_signals(route, network, data);
    sb_traffic_train train = add_rider(route, network, data);
    sb_signal speed = {.name = "speed", .unit = "m/s", .min = -TOP_SPEED_M_S, .max = TOP_SPEED_M_S};
    speed.follows = path ? connect_train(builder, sb_route_add_train(network, &train, &given), data)
                         : output_of(builder->arena, data, SB_LINE_SPEED);
    train.speed = sb_formula_signal(builder->arena, sb_declare(builder, speed));
    if (!builder->asset.views.count)
        add_view(network, &train);
    train.trail = (uint32_t)fmin(2 * train.length_m / route->block_m + 4, SB_LIMIT_TRAIL);
    SB_PUSH(network->arena, &network->data.trains, train);
    return true;
}

void sb_route_follow_ride(sb_scene *scene, uint32_t asset, const sb_line_data *data) {
    sb_arena *arena = scene->arena;
    sb_formula left = output_of(arena, data, SB_LINE_LEFT_DOORS);
    sb_formula right = output_of(arena, data, SB_LINE_RIGHT_DOORS);
    SB_EACH (sb_signal, signal, scene->assets.at[asset].signals) {
        sb_str name = sb_str_of(signal->name);
        if (signal->kind != SB_SIGNAL_INPUT || signal->follows.count)
            continue;
        for (uint32_t i = 0; i < SB_LINE_OUTPUTS; i++)
            if (sb_str_is_nocase(name, outputs[i]))
                signal->follows = output_of(arena, data, i);
        if (sb_str_is_nocase(name, "doors"))
            signal->follows = sb_formula_binary(arena, left, SB_OP_MAX, right);
        if (sb_str_is_nocase(name, "speedometer"))
            signal->follows = sb_formula_signal(arena, data->speed);
        if (sb_str_is_nocase(name, "odometer"))
            signal->follows = sb_formula_signal(arena, data->odometer);
    }
}
