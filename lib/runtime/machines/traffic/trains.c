// A train: building its trail, moving along it, and placing its vehicles on it.
#include "runtime/machines/traffic/play.h"

enum { MOST_HOPS = SB_LIMIT_TRAIL }; // segments entered in one step; the rest of the distance is dropped
#define GRAVITY 9.81
#define FASTEST 10000.0
#define WRECK_SHIFT_M 0.2
#define WHOLE_STEP (1 - 1e-9) // steps that add up to one but for rounding

// ---- The trail

uint32_t sb_traffic_journey_trail(const sb_traffic_journey *j, uint32_t index) {
    return j->now->trail[(j->now->head + index) % j->train->trail];
}

static double trail_length(const sb_traffic_journey *j, uint32_t index) {
    return sb_traffic_course_of(j->traffic, sb_traffic_journey_trail(j, index))->length_m;
}

static uint32_t outermost(const sb_traffic_journey *j, int side) {
    return side == SB_TRAFFIC_FRONT ? 0 : j->now->count - 1;
}

static void drop(const sb_traffic_journey *j, int side) {
    j->now->room_m[side] -= trail_length(j, outermost(j, side));
    j->now->head = (j->now->head + (side == SB_TRAFFIC_FRONT)) % j->train->trail;
    j->now->count--;
}

// Whether a train may set off towards this end. It may throw the switch there.
static bool may_approach(const sb_traffic *t, uint32_t end) {
    const sb_traffic_segment *segment = &t->data->segments.at[end / 2];
    if (segment->semaphores[end & 1] != SB_NONE && t->signals[segment->semaphores[end & 1]] != 0)
        return false;
    if (segment->switches[end & 1] == SB_NONE)
        return true;
    const sb_traffic_switch *fork = &t->data->switches.at[segment->switches[end & 1]];
    for (uint32_t way = 0; fork->trailing == SB_TRAFFIC_TRAILING_THROWS && way < fork->ways.count; way++)
        if (fork->ways.at[way] == end)
            t->signals[fork->state] = way;
    return fork->trailing != SB_TRAFFIC_TRAILING_WAITS || sb_traffic_switch_way(t, fork) == end;
}

static bool extend(const sb_traffic_journey *j, int side) {
    sb_traffic_train_state *now = j->now;
    uint32_t size = j->train->trail;
    uint32_t entered = sb_traffic_beyond(j->traffic, sb_traffic_journey_trail(j, outermost(j, side)) ^ (uint32_t)side);
    if (entered == SB_NONE || !may_approach(j->traffic, entered ^ 1))
        return false;
    if (now->count == size)
        drop(j, !side);
    now->count++;
    now->head = side == SB_TRAFFIC_FRONT ? (now->head + size - 1) % size : now->head;
    now->trail[(now->head + outermost(j, side)) % size] = entered ^ (side == SB_TRAFFIC_FRONT);
    now->room_m[side] += trail_length(j, outermost(j, side));
    return true;
}

// ---- Rolling

static void shift(const sb_traffic_journey *j, int side, double way_m) {
    j->now->room_m[side] -= way_m;
    j->now->room_m[!side] += way_m;
    while (j->now->count > 1 && j->now->room_m[!side] > trail_length(j, outermost(j, !side)))
        drop(j, !side);
}

// Returns the distance that the train could not travel.
static double roll_towards(const sb_traffic_journey *j, int side, double left_m) {
    for (int hops = 0; hops < MOST_HOPS; hops++) {
        double stride_m = sb_clamp(j->now->room_m[side], 0, left_m);
        shift(j, side, stride_m);
        left_m -= stride_m;
        if (left_m <= 0 && j->now->room_m[side] >= 0)
            break;
        if (extend(j, side))
            continue;
        if (!j->train->runs_off)
            break;
        shift(j, side, left_m);
        return 0;
    }
    return left_m;
}

// Returns the distance travelled, which is negative backwards.
static double roll(const sb_traffic_journey *j, double wanted, double delta_s) {
    sb_traffic_train_state *now = j->now;
    now->speed = now->derailed ? copysign(fmax(fabs(now->speed) - GRAVITY * delta_s, 0), now->speed) : wanted;
    double way_m = fabs(now->speed) * delta_s, sign = now->speed < 0 ? -1 : 1;
    double left_m = way_m > 0 ? roll_towards(j, now->speed < 0 ? SB_TRAFFIC_REAR : SB_TRAFFIC_FRONT, way_m) : 0;
    if (left_m > 0)
        now->speed = 0;
    return sign * (way_m - left_m);
}

// ---- Stepping

// The way is chosen at the moment that the last move ends, so the result does not depend on the length of the step.
static void take_steps(const sb_traffic_journey *j, double rate, double delta_s) {
    sb_traffic_train_state *now = j->now;
    now->single &= rate <= 0;
    bool goes = rate > 0 || now->single;
    double left = (now->single ? 1 : fmax(rate, 0)) * delta_s;
    for (int hops = 0; goes && hops < MOST_HOPS; hops++) {
        if (!now->begun) {
            now->waiting = !extend(j, SB_TRAFFIC_FRONT);
            now->begun = true;
            now->phase = 0;
        }
        if (now->phase + left < WHOLE_STEP) {
            now->phase += left;
            break;
        }
        left = fmax(left - (1 - now->phase), 0);
        now->phase = 1;
        goes = !now->single;
        now->begun = now->single = false;
    }
    now->speed = !now->waiting && goes;
}

// The share of its segment that the head of a stepping train has still to go.
static double share_left(const sb_traffic_train_state *now) {
    return now->waiting ? 0 : 1 - now->phase;
}

// ---- Vehicles

// A segment of the trail, and how far behind the train's head its front end is.
typedef struct cursor {
    uint32_t index;
    double back_m;
} cursor;

typedef struct bogie {
    sb_traffic_point spot; // facing as the train does
    const sb_traffic_segment *segment;
    bool overhangs;
} bogie;

static bogie bogie_at(const sb_traffic_journey *j, uint32_t index, double behind_m) {
    uint32_t front = sb_traffic_journey_trail(j, index);
    const sb_traffic_course *course = sb_traffic_course_of(j->traffic, front);
    bogie b = {.spot = sb_traffic_course_along(course, front & 1 ? course->length_m - behind_m : behind_m),
               .segment = &j->traffic->data->segments.at[front / 2],
               .overhangs = behind_m < -1e-6 || behind_m > course->length_m + 1e-6};
    if (!(front & 1))
        b.spot = (sb_traffic_point){
            .position = b.spot.position, .forward = sb_scale(b.spot.forward, -1), .roll_rad = -b.spot.roll_rad};
    return b;
}

static bogie find_bogie(const sb_traffic_journey *j, cursor *c, double back_m) {
    while (c->index && back_m < c->back_m)
        c->back_m -= trail_length(j, --c->index);
    while (c->index + 1 < j->now->count && back_m > c->back_m + trail_length(j, c->index))
        c->back_m += trail_length(j, c->index++);
    return bogie_at(j, c->index, back_m - c->back_m);
}

// From one heading to another, the shorter way round; positive to the left.
static double turn_between(sb_vec3 from, sb_vec3 to) {
    return atan2(from.z * to.x - from.x * to.z, from.x * to.x + from.z * to.z);
}

static const char *derailment(const sb_traffic_vehicle *vehicle, const bogie bogies[2], double speed) {
    for (int i = 0; i < 2; i++) {
        const sb_traffic_segment *segment = bogies[i].segment;
        if (!(segment->carries & vehicle->runs_on))
            return "unfit track";
        if (speed != 0 && bogies[i].overhangs)
            return "free end";
        if (speed != 0 && segment->damaged)
            return "damaged track";
        if (speed != 0 && vehicle->gauge_m > 0 && segment->carries == SB_TRAFFIC_CARRIES_TRAINS &&
            fabs(segment->width_m - vehicle->gauge_m) > SB_TRAFFIC_GAUGE_TOLERANCE * vehicle->gauge_m)
            return "wrong gauge";
    }
    if (speed == 0 || vehicle->gauge_m <= 0 || vehicle->bogie_spacing_m <= 0)
        return NULL;
    double curvature = turn_between(bogies[1].spot.forward, bogies[0].spot.forward) / vehicle->bogie_spacing_m;
    double cant = (bogies[0].spot.roll_rad + bogies[1].spot.roll_rad) / 2 / vehicle->gauge_m;
    bool tips = fabs(speed * speed * curvature / GRAVITY + cant) * vehicle->height_m > vehicle->gauge_m;
    return tips ? "too fast" : NULL;
}

static void watch_for_derailment(const sb_traffic_journey *j, const sb_traffic_vehicle *vehicle, const bogie bogies[2],
                                 double *out) {
    const char *cause =
        vehicle->runs_on && out[SB_TRAFFIC_VEHICLE_DERAILED] == 0 ? derailment(vehicle, bogies, j->now->speed) : NULL;
    if (!cause)
        return;
    const sb_machine_io *io = j->traffic->io;
    out[SB_TRAFFIC_VEHICLE_DERAILED] = j->now->derailed = true;
    sb_machine_report(io, (sb_event){.kind = "derailment",
                                     .name = io->asset->nodes.at[vehicle->node].name,
                                     .detail = cause,
                                     .value = j->now->speed,
                                     .node = vehicle->node});
}

static void stand(const sb_traffic_vehicle *vehicle, const bogie bogies[2], double *out) {
    const sb_traffic_point *front = &bogies[0].spot, *rear = &bogies[1].spot;
    sb_vec3 forward = sb_unit_or(sb_sub(front->position, rear->position), front->forward);
    sb_vec3 middle = sb_lerp(rear->position, front->position, 0.5);
    double sign = vehicle->turned ? -1 : 1, roll_rad = (front->roll_rad + rear->roll_rad) / 2;
    double level = hypot(forward.x, forward.z), wreck_m = out[SB_TRAFFIC_VEHICLE_DERAILED] * WRECK_SHIFT_M;
    double shift_m = vehicle->shift_m + wreck_m, across = level > 0 ? shift_m * cos(roll_rad) / level : 0;
    out[SB_TRAFFIC_VEHICLE_X] = middle.x - across * forward.z;
    out[SB_TRAFFIC_VEHICLE_Y] = middle.y - shift_m * sin(roll_rad) - wreck_m;
    out[SB_TRAFFIC_VEHICLE_Z] = middle.z + across * forward.x;
    if (level > 0) // the heading is unwrapped, so that it never jumps; a vertical vehicle keeps it
        out[SB_TRAFFIC_VEHICLE_HEADING] +=
            turn_between((sb_vec3){sin(out[SB_TRAFFIC_VEHICLE_HEADING]), 0, cos(out[SB_TRAFFIC_VEHICLE_HEADING])},
                         sb_scale(forward, sign));
    out[SB_TRAFFIC_VEHICLE_PITCH] = -sign * atan2(forward.y, level);
    out[SB_TRAFFIC_VEHICLE_ROLL] = sign * roll_rad;
    for (int i = 0; i < 2; i++)
        out[SB_TRAFFIC_VEHICLE_FRONT_SWIVEL + i] = turn_between(forward, bogies[i ^ vehicle->turned].spot.forward);
}

// Returns how far behind the head the vehicle is.
static double find_vehicle(const sb_traffic_journey *j, cursor *c, uint32_t number, bogie bogies[2]) {
    const sb_traffic_vehicle *vehicle = &j->train->vehicles.at[number];
    if (j->train->movement != SB_TRAFFIC_STEPS) {
        bogies[0] = find_bogie(j, c, vehicle->back_m - vehicle->bogie_spacing_m / 2);
        bogies[1] = find_bogie(j, c, vehicle->back_m + vehicle->bogie_spacing_m / 2);
        return vehicle->back_m;
    }
    if (number && number < j->now->count)
        c->back_m += trail_length(j, c->index++);
    double behind_m = share_left(j->now) * trail_length(j, c->index);
    bogies[0] = bogies[1] = bogie_at(j, c->index, behind_m);
    return c->back_m + behind_m;
}

static void stand_vehicles(const sb_traffic_journey *j, double way_m, double delta_s) {
    const sb_traffic_train *train = j->train;
    double wagons = train->wagons == SB_NONE ? INFINITY : j->traffic->signals[train->wagons];
    cursor c = {.index = 0, .back_m = -j->now->room_m[SB_TRAFFIC_FRONT]};
    for (uint32_t i = 0; i < train->vehicles.count; i++) {
        const sb_traffic_vehicle *vehicle = &train->vehicles.at[i];
        double *out = &j->traffic->signals[vehicle->first_variable], speed = j->now->speed;
        sb_vec3 before = sb_traffic_vehicle_position(out);
        bogie bogies[2];
        double back_m = find_vehicle(j, &c, i, bogies), sign = vehicle->turned ? -1 : 1;
        watch_for_derailment(j, vehicle, bogies, out);
        stand(vehicle, bogies, out);
        if (train->movement != SB_TRAFFIC_ROLLS) { // each vehicle has an edge, and so a speed, of its own
            way_m = delta_s > 0 ? sb_length(sb_sub(sb_traffic_vehicle_position(out), before)) : 0;
            speed = delta_s > 0 ? way_m / delta_s : 0;
        }
        out[SB_TRAFFIC_VEHICLE_SPEED] = sign * speed;
        out[SB_TRAFFIC_VEHICLE_ODOMETER] += sign * way_m;
        if (i == 0 || i <= wagons) {
            j->now->shown = i + 1;
            j->now->tail_m = back_m + vehicle->length_m / 2;
        }
    }
}

// ---- The whole

double sb_traffic_journey_place(const sb_traffic_journey *j) {
    return j->train->place.count ? sb_formula_eval(&j->train->place, &j->traffic->io->scope) : 0;
}

void sb_traffic_journey_start(const sb_traffic_journey *j) {
    const sb_traffic_train *train = j->train;
    sb_traffic_train_state *now = j->now;
    *now = (sb_traffic_train_state){.trail = now->trail, .count = 1, .place = sb_traffic_journey_place(j), .phase = 1};
    uint32_t segment =
        train->place.count ? (uint32_t)sb_clamp(now->place, 0, j->traffic->data->segments.count - 1) : train->segment;
    now->trail[0] = 2 * segment + 1;
    double along_m = train->place.count ? sb_clamp(now->place - segment, 0, 1) * trail_length(j, 0) : train->along_m;
    now->room_m[SB_TRAFFIC_FRONT] = trail_length(j, 0) - along_m;
    now->room_m[SB_TRAFFIC_REAR] = along_m - train->length_m;
    for (int side = 0; side < 2 && train->movement == SB_TRAFFIC_ROLLS; side++)
        roll_towards(j, side, 0);
    SB_EACH (const sb_traffic_vehicle, vehicle, train->vehicles)
        for (uint32_t i = vehicle->first_variable; i < vehicle->first_variable + SB_TRAFFIC_VEHICLE_VARIABLES; i++)
            j->traffic->signals[i] = j->traffic->io->asset->signals.at[i].initial;
}

void sb_traffic_journey_advance(const sb_traffic_journey *j, double delta_s) {
    double wanted = sb_clamp(sb_formula_eval(&j->train->speed, &j->traffic->io->scope), -FASTEST, FASTEST), way_m = 0;
    if (j->train->movement == SB_TRAFFIC_ROLLS) {
        way_m = roll(j, wanted, delta_s);
    } else {
        take_steps(j, wanted, delta_s);
        j->now->room_m[SB_TRAFFIC_FRONT] = share_left(j->now) * trail_length(j, 0);
    }
    stand_vehicles(j, way_m, delta_s);
}
