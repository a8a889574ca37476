#include "formats/track_network/network.h"

#include "builder/formula_build.h"

enum {
    MOST_SAMPLES = 256,  // of one segment, for the squares that it crosses
    MOST_IN_SQUARE = 512 // which bounds a search however dense the segments are
};
#define SAMPLE_M 16.0
#define SQUARE_M (SB_NEAR_M + SAMPLE_M / 2)
#define PARALLEL_TRACKS_M 10.0 // a post also measures trains on tracks up to this much further off than the nearest

sb_network sb_network_begin(sb_importer *importer, sb_arena *arena, sb_builder *builder) {
    return (sb_network){.importer = importer,
                        .arena = arena,
                        .builder = builder,
                        .data = {.reset = SB_NONE, .step = SB_NONE},
                        .squares.arena = arena};
}

uint32_t sb_network_add(sb_network *network, sb_traffic_course course, uint32_t carries, double width_m,
                        sb_network_piece piece) {
    course.length_m = sb_traffic_course_length_to(&course, 1);
    SB_PUSH(network->arena, &network->pieces, piece);
    sb_traffic_segment segment = {.course = course,
                                  .next = {SB_NONE, SB_NONE},
                                  .carries = carries,
                                  .width_m = width_m,
                                  .semaphores = {SB_NONE, SB_NONE},
                                  .sensors = {SB_NONE, SB_NONE, SB_NONE}};
    return SB_PUSH(network->arena, &network->data.segments, segment);
}

void sb_network_add_sign(sb_network *network, sb_traffic_sign sign) {
    sign.node = sign.kind == SB_SIGN_SIGNAL ? sign.node : SB_NONE;
    SB_PUSH(network->arena, &network->data.signs, sign);
}

uint32_t sb_network_control(sb_network *network, sb_signal like) {
    like.follows = sb_formula_number(network->builder->arena, like.initial);
    return sb_declare(network->builder, like);
}

void sb_network_finish(sb_network *network) {
    sb_traffic_data *data = &network->data;
    if (data->trains.count)
        data->reset = sb_network_control(network, (sb_signal){.name = "reset", .control = SB_CONTROL_BUTTON, .max = 1});
    if (data->segments.count)
        sb_add_machine(network->builder, &sb_traffic_machine, data);
}

// ---- Finding segments

typedef struct square {
    double x, z;
} square;

// Adding zero turns -0 into 0, so that equal squares have equal bytes.
static square square_at(sb_vec3 point, int east, int north) {
    return (square){.x = floor(point.x / SQUARE_M) + east + 0.0, .z = floor(point.z / SQUARE_M) + north + 0.0};
}

static void file_segment(sb_network *network, uint32_t segment) {
    const sb_traffic_course *course = &network->data.segments.at[segment].course;
    int samples = (int)sb_clamp(ceil(course->length_m / SAMPLE_M), 1, MOST_SAMPLES);
    for (int i = 0; i <= samples; i++) {
        square key = square_at(sb_traffic_course_along(course, course->length_m * i / samples).position, 0, 0);
        uint32_t *slot = sb_map_slot(&network->squares, SB_KEY(key));
        if (*slot == SB_NONE)
            *slot = SB_PUSH(network->arena, &network->square_segments, (sb_indices){0});
        sb_indices *list = &network->square_segments.at[*slot];
        if (!list->count || (SB_LAST(*list) != segment && list->count < MOST_IN_SQUARE))
            SB_PUSH(network->arena, list, segment);
    }
}

sb_indices sb_network_near(sb_network *network, sb_vec3 point) {
    if (!network->square_segments.count)
        for (uint32_t i = 0; i < network->data.segments.count; i++)
            file_segment(network, i);
    sb_indices found = {0};
    for (int i = 0; i < 9; i++) {
        square key = square_at(point, i % 3 - 1, i / 3 - 1);
        uint32_t list = sb_map_get(&network->squares, SB_KEY(key));
        if (list != SB_NONE)
            SB_EACH (const uint32_t, segment, network->square_segments.at[list])
                SB_PUSH(network->arena, &found, *segment);
    }
    return found;
}

// ---- Vehicles

static void bind_variable(sb_builder *builder, uint32_t placement, const char *input, uint32_t variable) {
    sb_bind(builder, placement, input, sb_formula_signal(builder->arena, variable));
}

static const struct {
    const char *name;
    sb_vec3 axis;
} vehicle_variables[SB_TRAFFIC_VEHICLE_VARIABLES] = {
    {"position.x", {1, 0, 0}},
    {"position.y", {0, 1, 0}},
    {"position.z", {0, 0, 1}},
    {"heading", {0, 1, 0}},
    {"pitch", {1, 0, 0}},
    {"roll", {0, 0, 1}},
    {"speed"},
    {"odometer"},
    {"frontSwivel"},
    {"rearSwivel"},
    {"derailed"},
};

uint32_t sb_network_add_carrier(sb_network *network, sb_traffic_train *train, const char *name,
                                sb_traffic_vehicle vehicle) {
    sb_builder *builder = network->builder;
    vehicle.node = sb_add_node(builder, name, SB_NONE);
    vehicle.first_variable = builder->asset.signals.count;
    for (uint32_t i = 0; i < SB_TRAFFIC_VEHICLE_VARIABLES; i++) {
        uint32_t variable = sb_network_variable(network, name, vehicle_variables[i].name, 0);
        if (i <= SB_TRAFFIC_VEHICLE_ROLL)
            sb_add_driver(builder, vehicle.node, i <= SB_TRAFFIC_VEHICLE_Z ? SB_CHANNEL_MOVE : SB_CHANNEL_TURN,
                          vehicle_variables[i].axis, sb_formula_signal(builder->arena, variable));
    }
    SB_PUSH(network->arena, &train->vehicles, vehicle);
    return vehicle.node;
}

uint32_t sb_network_add_vehicle(sb_network *network, sb_traffic_train *train, const char *name, uint32_t asset,
                                sb_traffic_vehicle vehicle) {
    sb_builder *builder = network->builder;
    uint32_t node = sb_network_add_carrier(network, train, name, vehicle);
    uint32_t first = SB_LAST(train->vehicles).first_variable;
    uint32_t placement = sb_add_placement(builder, name, node, asset);
    for (uint32_t i = SB_TRAFFIC_VEHICLE_SPEED; i <= SB_TRAFFIC_VEHICLE_REAR_SWIVEL; i++)
        bind_variable(builder, placement, vehicle_variables[i].name, first + i);
    bind_variable(builder, placement, "speedometer", first + SB_TRAFFIC_VEHICLE_SPEED);
    return placement;
}

uint32_t sb_network_variable(sb_network *network, const char *owner, const char *what, double initial) {
    sb_builder *builder = network->builder;
    const char *name = sb_sprintf(network->arena, "%s.%s", owner, what);
    while (sb_find_signal(builder, sb_str_of(name)) != SB_NONE)
        name = sb_sprintf(network->arena, "%s#%u", name, builder->asset.signals.count);
    return sb_variable_named(builder, name, initial);
}

// ---- Posts

static const char *const post_inputs[] = {"distance", "trackDistance", "playerDistance", "playerTrackDistance"};

static bool wants_trains(const sb_asset *asset) {
    SB_EACH (const sb_signal, signal, asset->signals)
        for (size_t i = 0; i < SB_COUNT(post_inputs); i++)
            if (signal->kind == SB_SIGNAL_INPUT && sb_str_is_nocase(sb_str_of(signal->name), post_inputs[i]))
                return true;
    return false;
}

// Slides along the tangent to the foot of the perpendicular, or to an end.
double sb_course_nearest(const sb_traffic_course *course, sb_vec3 point) {
    double along_m = course->length_m / 2;
    for (int i = 0; i < 8; i++) {
        sb_traffic_point spot = sb_traffic_course_along(course, along_m);
        along_m = sb_clamp(along_m + sb_dot(sb_sub(point, spot.position), spot.forward), 0, course->length_m);
    }
    return along_m;
}

// A segment that only ends near the post is marked if none is nearer: its end is not abreast of the post.
static void mark_tracks(sb_network *network, uint32_t post, sb_vec3 position) {
    sb_indices near = sb_network_near(network, position);
    double *alongs = SB_NEW(network->arena, double, near.count), *gaps = SB_NEW(network->arena, double, near.count);
    double nearest_m = SB_NEAR_M;
    for (uint32_t i = 0; i < near.count; i++) {
        const sb_traffic_segment *segment = &network->data.segments.at[near.at[i]];
        alongs[i] = sb_course_nearest(&segment->course, position);
        gaps[i] = sb_length(sb_sub(position, sb_traffic_course_along(&segment->course, alongs[i]).position));
        gaps[i] = segment->carries & SB_TRAFFIC_CARRIES_TRAINS ? gaps[i] : INFINITY;
        nearest_m = fmin(nearest_m, gaps[i]);
    }
    sb_map marked = {.arena = network->arena};
    for (uint32_t i = 0; i < near.count; i++) {
        bool abreast = alongs[i] > 0 && alongs[i] < network->data.segments.at[near.at[i]].course.length_m;
        uint32_t *mark = sb_map_slot(&marked, SB_KEY(near.at[i]));
        if (*mark == SB_NONE && gaps[i] <= nearest_m + (abreast ? PARALLEL_TRACKS_M : SB_TRAFFIC_JOIN_TOLERANCE_M))
            *mark = SB_PUSH(network->arena, &network->data.marks,
                            (sb_traffic_mark){.post = post, .segment = near.at[i], .along_m = alongs[i]});
    }
}

void sb_network_add_post(sb_network *network, uint32_t placement) {
    sb_builder *builder = network->builder;
    const sb_placement *placed = &builder->asset.placements.at[placement];
    if (!wants_trains(&builder->scene->assets.at[placed->asset]))
        return;
    sb_traffic_post post = {.position = builder->asset.nodes.at[placed->node].rest.origin};
    post.distance = sb_network_variable(network, placed->name, "distance", SB_TRAFFIC_NO_TRAIN_M);
    post.track_distance = sb_network_variable(network, placed->name, "trackDistance", SB_TRAFFIC_NO_TRAIN_M);
    for (size_t i = 0; i < SB_COUNT(post_inputs); i++)
        bind_variable(builder, placement, post_inputs[i], i % 2 ? post.track_distance : post.distance);
    mark_tracks(network, SB_PUSH(network->arena, &network->data.posts, post), post.position);
}
