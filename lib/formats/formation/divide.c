// Divides a model into vehicles, and each vehicle into its parts. The readers of trains give those nodes the names that
// people give them in an editor too: `car0`, `bogie1`, `cab`.
#include "formats/formation/finder.h"

#include <stdlib.h>

#define CAR_WORDS "car coach carriage wagon"
#define BOGIE_WORDS "bogie boogie bogey truck"
#define SHORTEST_CAR_M 2.0
#define LONGEST_CAR_M 200.0
#define WIDEST_CAR_M 30.0
#define LONGEST_BOGIE_M 7.0
#define USUAL_AXLE_SHARE 0.35 // of the length, ahead of the middle and behind it
#define SEVERAL (SB_NONE - 1)

typedef struct car {
    uint32_t node;
    bool has_facts;
    sb_vehicle vehicle;
} car;

typedef struct divider {
    sb_formation_finder *finder;
    const sb_model *model;
    uint32_t count; // of nodes
    SB_ARRAY(car) cars;
    sb_membership *members;
    bool *is_in_car; // by node: it is a car's own node, or below one
} divider;

// Whether the name is one of the words and then no more than a number, as `Car.001` is.
static bool is_numbered(const char *name, const char *words) {
    sb_str word = sb_str_of(name);
    while (word.size && strchr("0123456789._- ", word.at[word.size - 1]))
        word.size--;
    return sb_str_among_nocase(word, words, ' ');
}

static bool mentions(const char *name, const char *words) {
    for (sb_str rest = sb_str_of(words), word; rest.size;) {
        sb_str_cut(&rest, ' ', &word);
        for (sb_str text = sb_str_of(name); text.size; text = sb_str_skip(text, 1))
            if (sb_str_equal_nocase(sb_str_first(text, word.size), word))
                return true;
    }
    return false;
}

static const sb_affine *world_of(const divider *d, uint32_t id) {
    return &sb_instance_pose(d->finder->instance, id)->world;
}

// ---- Vehicles

static bool load_facts(const divider *d, const sb_placed_node *at, const sb_asset **carried, sb_vehicle_facts *facts) {
    return sb_affine_is_bounded(world_of(d, at->id)) &&
           (sb_vehicle_facts_load(&at->node->metadata, facts) ||
            (carried[at->id] && sb_vehicle_facts_load(&carried[at->id]->metadata, facts)));
}

static void measure(sb_vehicle_facts *facts, const sb_box *box) {
    sb_vec3 size = sb_box_size(box);
    facts->length_m = facts->length_m > 0 ? facts->length_m : sb_clamp(size.z, 1, 1e4);
    facts->width_m = facts->width_m > 0 ? facts->width_m : sb_clamp(size.x, 1, 1e4);
    facts->height_m = facts->height_m > 0 ? facts->height_m : sb_clamp(box->max.y, 1, 1e4);
}

static car car_at(const divider *d, const sb_placed_node *at, const sb_asset **carried) {
    car c = {.node = at->id, .vehicle.name = at->node->name};
    const sb_box *box = &d->finder->boxes[at->id];
    c.has_facts = load_facts(d, at, carried, &c.vehicle.facts);
    c.vehicle.is_turned = c.has_facts && world_of(d, at->id)->z.z < 0;
    c.vehicle.middle_m = c.has_facts ? world_of(d, at->id)->origin.z : sb_box_is_empty(box) ? 0 : sb_box_middle(box).z;
    measure(&c.vehicle.facts, box);
    return c;
}

static int by_place(const void *a, const void *b) {
    const car *x = a, *y = b;
    if (x->vehicle.middle_m != y->vehicle.middle_m)
        return x->vehicle.middle_m > y->vehicle.middle_m ? -1 : 1;
    return x->node < y->node ? -1 : 1;
}

static int by_number(const void *a, const void *b) {
    const car *x = a, *y = b;
    size_t sizes[] = {strlen(x->vehicle.name), strlen(y->vehicle.name)};
    int order = sizes[0] == sizes[1] ? strcmp(x->vehicle.name, y->vehicle.name) : sizes[0] < sizes[1] ? -1 : 1;
    return order ? order : by_place(a, b);
}

static double gap_behind_m(const car *c) {
    const sb_vehicle *ahead = &c->vehicle, *behind = &c[1].vehicle;
    return ahead->middle_m - behind->middle_m - (ahead->facts.length_m + behind->facts.length_m) / 2;
}

// Whether the next car is where this one's facts put it. A route's train has no positions of its own.
static bool keeps_its_gap(const car *c) {
    return c->has_facts && (c->vehicle.middle_m == c[1].vehicle.middle_m ||
                            fabs(gap_behind_m(c) - sb_vehicle_gap_m(&c->vehicle)) < 1e-3);
}

// Cars that overlap need not stand in the order of their numbers. If someone has moved one, their places decide.
static void order_cars(divider *d) {
    qsort(d->cars.at, d->cars.count, sizeof *d->cars.at, by_number);
    bool is_intact = true;
    for (const car *c = d->cars.at; c < &SB_LAST(d->cars); c++)
        is_intact &= keeps_its_gap(c);
    if (!is_intact)
        qsort(d->cars.at, d->cars.count, sizeof *d->cars.at, by_place);
    for (car *c = d->cars.at; c < &SB_LAST(d->cars); c++)
        if (!keeps_its_gap(c))
            c->vehicle.facts.least_gap_m = c->vehicle.facts.most_gap_m = fmin(gap_behind_m(c), 1e4);
}

// A model that names fewer than two cars, and has no facts, is one car.
static void find_cars(divider *d) {
    sb_arena *arena = d->finder->arena;
    const sb_asset **carried = SB_NEW(arena, const sb_asset *, d->count);
    for (sb_placed_asset placed = {0}; sb_model_next_asset(d->model, &placed);)
        if (placed.placement)
            carried[placed.anchor] = placed.asset;
    for (sb_placed_node at = {0}; sb_model_next_node(d->model, &at);) {
        d->is_in_car[at.id] = at.parent != SB_NONE && d->is_in_car[at.parent];
        if (d->is_in_car[at.id] || !is_numbered(at.node->name, CAR_WORDS))
            continue;
        car c = car_at(d, &at, carried);
        d->is_in_car[at.id] = c.has_facts || c.vehicle.facts.length_m >= SHORTEST_CAR_M;
        if (d->is_in_car[at.id])
            SB_PUSH(arena, &d->cars, c);
    }
    if (!d->cars.count || (d->cars.count == 1 && !d->cars.at[0].has_facts)) {
        sb_placed_node root = sb_model_placed_node(d->model, 0);
        d->cars.count = 0;
        SB_PUSH(arena, &d->cars, car_at(d, &root, carried));
        d->cars.at[0].vehicle.name = d->finder->formation->name;
    }
}

// A coupler lies between two cars, and belongs to the first.
static uint32_t nearest_car(const divider *d, uint32_t id) {
    const sb_box *box = &d->finder->boxes[id];
    bool couples = is_numbered(sb_model_node(d->model, id)->name, "coupler");
    double z = sb_box_is_empty(box) || couples ? world_of(d, id)->origin.z : sb_box_middle(box).z;
    uint32_t i = 0;
    for (; i + 1 < d->cars.count; i++) {
        const sb_vehicle *own = &d->cars.at[i].vehicle, *next = &d->cars.at[i + 1].vehicle;
        if (z >= (couples ? next->middle_m : own->middle_m - (own->facts.length_m + sb_vehicle_gap_m(own)) / 2))
            break;
    }
    return i;
}

// A node belongs to the one car that is at or below it, or to its parent's, or to the one that it stands nearest.
static void assign_vehicles(divider *d) {
    uint32_t *held = memset(SB_NEW(d->finder->arena, uint32_t, d->count), 0xFF, d->count * sizeof *held);
    for (uint32_t i = 0; i < d->cars.count; i++)
        for (uint32_t id = d->cars.at[i].node; id != SB_NONE && held[id] != SEVERAL; id = sb_model_parent(d->model, id))
            held[id] = held[id] == SB_NONE ? i : SEVERAL;
    for (uint32_t id = 0; id < d->count; id++) {
        uint32_t parent = sb_model_parent(d->model, id);
        bool is_loose = parent == SB_NONE || held[parent] == SEVERAL;
        d->members[id].vehicle = held[id] < SEVERAL ? held[id]
                                 : is_loose         ? nearest_car(d, id)
                                                    : d->members[parent].vehicle;
        SB_PUSH(d->finder->arena, &d->cars.at[d->members[id].vehicle].vehicle.nodes, id);
    }
}

// ---- Parts

static bool has_seat_driver(const sb_placed_node *at) {
    for (const sb_driver *driver = NULL; sb_node_next_driver(at, &driver);)
        if (sb_is_seat_driver(at->owner.asset, driver))
            return true;
    return false;
}

// A bogie's pivot is its origin, unless that lies outside it. Its name may also be that of a file with both bogies.
static sb_vehicle_part bogie_at(const divider *d, uint32_t id, sb_vehicle *vehicle) {
    const sb_box *box = &d->finder->boxes[id];
    double z = world_of(d, id)->origin.z;
    bool is_beside_car = !d->is_in_car[id] && d->cars.at[0].has_facts;
    z = (is_beside_car || (z > box->min.z && z < box->max.z) ? z : sb_box_middle(box).z) - vehicle->middle_m;
    if (sb_box_is_empty(box) || (!is_beside_car && (sb_box_size(box).z > LONGEST_BOGIE_M || fabs(z) < 0.5)))
        return SB_PART_BODY;
    sb_vehicle_part part = z > 0 ? SB_PART_FRONT_BOGIE : SB_PART_REAR_BOGIE;
    double *pivot_m = &vehicle->pivots_m[z <= 0];
    if (vehicle->has[part] && fabs(z - *pivot_m) > LONGEST_BOGIE_M / 2)
        return SB_PART_BODY;
    *pivot_m = vehicle->has[part] ? *pivot_m : z;
    return part;
}

// The part that begins at a node of the body. A model with no seat may well call the front of its body `cab`.
static sb_vehicle_part part_at(const divider *d, const sb_placed_node *at, sb_vehicle *vehicle, bool has_seat) {
    const char *name = at->node->name;
    bool is_beside_car = !d->is_in_car[at->id] && d->cars.at[0].has_facts;
    if (sb_str_is_nocase(sb_str_of(name), "cab") &&
        (is_beside_car || has_seat_driver(at) || (has_seat && !d->cars.at[0].has_facts)))
        return SB_PART_CAB;
    if (is_beside_car && is_numbered(name, "coupler"))
        return SB_PART_COUPLER;
    if (is_beside_car && is_numbered(name, "interior"))
        return SB_PART_INTERIOR;
    if (is_numbered(name, "sounds") && sb_box_is_empty(&d->finder->boxes[at->id]) &&
        (is_beside_car || sb_vehicle_facts_load(&at->owner.asset->metadata, &(sb_vehicle_facts){0})))
        return SB_PART_SOUNDS;
    return mentions(name, BOGIE_WORDS) ? bogie_at(d, at->id, vehicle) : SB_PART_BODY;
}

static void assign_parts(divider *d, bool has_seat) {
    for (sb_placed_node at = {0}; sb_model_next_node(d->model, &at);) {
        sb_membership *member = &d->members[at.id];
        sb_membership above = at.parent == SB_NONE ? (sb_membership){0} : d->members[at.parent];
        sb_vehicle *vehicle = &d->cars.at[member->vehicle].vehicle;
        member->part = above.part == SB_PART_BODY ? part_at(d, &at, vehicle, has_seat) : above.part;
        member->is_outside = member->part != SB_PART_CAB && (above.is_outside || has_seat_driver(&at));
        vehicle->has[member->part] = true;
    }
}

// A vehicle with one bogie has it in its body.
static void settle_running_gear(divider *d, sb_vehicle *vehicle) {
    bool has_bogies = vehicle->has[SB_PART_FRONT_BOGIE] && vehicle->has[SB_PART_REAR_BOGIE];
    vehicle->has[SB_PART_FRONT_BOGIE] = vehicle->has[SB_PART_REAR_BOGIE] = has_bogies;
    SB_EACH (const uint32_t, id, vehicle->nodes)
        if (!vehicle->has[d->members[*id].part])
            d->members[*id].part = SB_PART_BODY;
    sb_vehicle_facts *facts = &vehicle->facts;
    if (facts->front_axle_m > facts->rear_axle_m)
        return;
    facts->front_axle_m = has_bogies ? vehicle->pivots_m[0] : USUAL_AXLE_SHARE * facts->length_m;
    facts->rear_axle_m = has_bogies ? vehicle->pivots_m[1] : -USUAL_AXLE_SHARE * facts->length_m;
}

// A whole route, or a model in centimetres, would otherwise become one vehicle.
static bool check_size(const divider *d, const car *c) {
    const sb_vehicle_facts *size = &c->vehicle.facts;
    if (c->has_facts || (size->length_m < LONGEST_CAR_M && fmax(size->width_m, size->height_m) < WIDEST_CAR_M))
        return true;
    return sb_fail(d->finder->exporter->diags, SB_DIAG_NOT_AN_ASSET, sb_in_file(d->finder->formation->name),
                   "'%s' is %.0f m long, %.0f m wide and %.0f m high, which is no vehicle; model in metres, and name "
                   "the cars of a train car1, car2 and so on",
                   c->vehicle.name, size->length_m, size->width_m, size->height_m);
}

bool sb_finder_divide(sb_formation_finder *finder, bool has_seat) {
    uint32_t count = sb_model_node_count(finder->model);
    divider d = {.finder = finder,
                 .model = finder->model,
                 .count = count,
                 .members = SB_NEW(finder->arena, sb_membership, count),
                 .is_in_car = SB_NEW(finder->arena, bool, count)};
    find_cars(&d);
    if (d.cars.count > SB_LIMIT_CARS)
        return SB_REPORT_LIMIT(finder->exporter->diags, sb_in_file(finder->formation->name), SB_LIMIT_CARS, "cars");
    SB_EACH (const car, c, d.cars)
        if (!check_size(&d, c))
            return false;
    order_cars(&d);
    assign_vehicles(&d);
    assign_parts(&d, has_seat);
    SB_EACH (car, c, d.cars) {
        settle_running_gear(&d, &c->vehicle);
        SB_PUSH(finder->arena, &finder->formation->vehicles, c->vehicle);
    }
    finder->formation->members = d.members;
    return true;
}
