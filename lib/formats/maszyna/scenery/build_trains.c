// A scenery's trainsets and lone vehicles as trains.
#include "builder/formula_build.h"
#include "formats/format.h"
#include "formats/maszyna/scenery/trains.h"

#define TURNED_ROUND (-1.0) // in place of a gap
#define LEAST_OVERHANG_M 0.2
#define NARROW_ROAD_M 3.5
#define USUAL_KM_H 60.0
#define STANDING_KM_H 1.0
#define LEAST_REACH_M 8.0

typedef struct known_type {
    const char *path;             // of its .mmd; NULL if its files are of no use
    const sb_mz_vehicle *vehicle; // for which it was read
    sb_mz_vehicle_type type;
    bool is_built;
    sb_mz_vehicle_asset built; // for its vehicles that the user does not drive
} known_type;

typedef struct train_builder {
    sb_mz_site *site;
    sb_map type_names; // "folder/type", and then the parameters that tell its variants apart, to `types`
    SB_ARRAY(known_type *) types;
    sb_map names;
    uint64_t nodes, words_read, bytes_read;
    bool has_player;
} train_builder;

// A train whose vehicles are still being added.
typedef struct consist {
    sb_traffic_train train;
    const sb_mz_track *track;
    double speed_km_h;
    double offset_m; // of the next vehicle's front, before its gap
    const sb_mz_vehicle *first, *end;
    sb_mz_cars cars;
    uint32_t player; // among `cars`, or SB_NONE
} consist;

static const uint32_t runs_on[] = {
    [SB_MZ_TRAIN] = SB_TRAFFIC_CARRIES_TRAINS,
    [SB_MZ_ROAD] = SB_TRAFFIC_CARRIES_CARS,
    [SB_MZ_UNIMOG] = SB_TRAFFIC_CARRIES_TRAINS | SB_TRAFFIC_CARRIES_CARS,
    [SB_MZ_SHIP] = SB_TRAFFIC_CARRIES_BOATS,
};

// ---- Types

static void read_type(sb_mz_install *install, const sb_mz_vehicle *vehicle, known_type *known) {
    sb_importer *importer = install->importer;
    const char *dynamic = sb_mz_folder(install, "dynamic");
    const char *home = dynamic ? sb_files_find_folder(importer->files, dynamic, sb_str_of(vehicle->folder)) : NULL;
    const char *fiz = sb_mz_find(install, home, sb_str_of(vehicle->type), "fiz");
    const char *mmd = sb_mz_find(install, home, sb_str_of(vehicle->type), "mmd");
    if (!fiz || !mmd) {
        sb_warn_once(importer->diags, SB_DIAG_MISSING_FILE, vehicle->head.where,
                     "'dynamic/%s/%s.%s' is missing; its vehicles are left out", vehicle->folder, vehicle->type,
                     fiz ? "mmd" : "fiz");
        return;
    }
    if (!sb_import_enter(importer, mmd, vehicle->head.where))
        return;
    if (sb_mz_vehicle_read(install, mmd, fiz, vehicle->head.name, vehicle->skin, &known->type) &&
        (known->type.fiz.length_m > 0 ||
         sb_import_refuse(importer, SB_DIAG_MISSING_ARGUMENT, sb_in_file(fiz),
                          "no 'Dimensions:' line gives the length L; the vehicle is left out")))
        known->path = mmd;
    sb_import_leave(importer);
}

static bool has_read_too_much(const train_builder *b) {
    return b->words_read > SB_LIMIT_NODES || b->bytes_read > SB_LIMIT_FILE_BYTES;
}

// The type that has this key. If there is none yet, it is read for this vehicle.
static known_type *type_with_key(train_builder *b, const char *key, const sb_mz_vehicle *vehicle) {
    sb_mz_site *site = b->site;
    uint32_t *index = sb_map_slot(&b->type_names, sb_str_of(key));
    if (*index != SB_NONE)
        return b->types.at[*index];
    known_type *known = SB_NEW(site->arena, known_type, 1);
    *index = SB_PUSH(site->arena, &b->types, known);
    known->vehicle = vehicle;
    if (has_read_too_much(b))
        return known;
    read_type(site->install, vehicle, known);
    b->bytes_read += known->type.reading.bytes;
    if ((b->words_read += known->type.reading.words) > SB_LIMIT_NODES)
        SB_REPORT_LIMIT(site->diags, vehicle->head.where, SB_LIMIT_NODES, "words in vehicles' files");
    else if (has_read_too_much(b))
        SB_REPORT_LIMIT(site->diags, vehicle->head.where, SB_LIMIT_FILE_BYTES, "bytes in vehicles' files");
    return known;
}

// The vehicle's `(p1)` and `(p3)`, as far as the type's .mmd uses them.
static const char *parameters_for(sb_arena *arena, const known_type *known, const sb_mz_vehicle *vehicle) {
    const sb_mz_mmd_reading *reading = &known->type.reading;
    return sb_sprintf(arena, "\n%s\n%s", reading->uses_name && vehicle->head.name ? vehicle->head.name : "",
                      reading->uses_skin ? vehicle->skin : "");
}

// Vehicles share a type unless its .mmd uses a parameter in which they differ. A variant may go on to use the other
// parameter, hence the loop. Returns NULL, after a warning, if the type's files are of no use.
static known_type *type_of(train_builder *b, const sb_mz_vehicle *vehicle) {
    sb_arena *arena = b->site->arena;
    for (const char *key = sb_sprintf(arena, "%s/%s", vehicle->folder, vehicle->type);;) {
        known_type *known = type_with_key(b, key, vehicle);
        const char *parameters = parameters_for(arena, known, vehicle);
        if (strcmp(parameters, parameters_for(arena, known, known->vehicle)) == 0)
            return known->path ? known : NULL;
        key = sb_sprintf(arena, "%s%s", key, parameters);
    }
}

static sb_mz_vehicle_asset build_type(const train_builder *b, const known_type *known, sb_mz_vehicle_use use,
                                      sb_location where) {
    sb_mz_install *install = b->site->install;
    if (!sb_import_enter(install->importer, known->path, where))
        return (sb_mz_vehicle_asset){.asset = SB_NONE};
    use.is_in_train = true;
    sb_mz_vehicle_asset built = sb_mz_vehicle_build(install, &known->type, &use);
    sb_import_leave(install->importer);
    return built;
}

static sb_mz_vehicle_asset plain_asset(const train_builder *b, known_type *known, sb_location where) {
    if (!known->is_built)
        known->built = build_type(b, known, (sb_mz_vehicle_use){0}, where);
    known->is_built = true;
    return known->built;
}

// ---- The vehicle that the user drives

// It is the one that the option names, or else the first whose driver has a cab.
static bool is_player(const train_builder *b, const sb_mz_vehicle *vehicle, const known_type *known) {
    const char *wanted = sb_option_get(b->site->install->importer->options, "vehicle");
    if (b->has_player)
        return false;
    if (wanted)
        return vehicle->head.name && sb_str_is_nocase(sb_str_of(vehicle->head.name), wanted);
    return sb_mz_has_cab(&known->type, sb_mz_driver_cab(vehicle));
}

static sb_mz_vehicle_asset player_asset(train_builder *b, const consist *c, const sb_mz_vehicle *vehicle,
                                        const known_type *known) {
    sb_importer *importer = b->site->install->importer;
    sb_mz_consist cars = {0};
    for (const sb_mz_vehicle *other = c->first; other < c->end; other++) {
        const known_type *type = type_of(b, other);
        if (type)
            SB_PUSH(b->site->arena, &cars, &type->type.fiz);
    }
    sb_mz_vehicle_use use = {
        .cab = sb_mz_choose_cab(&known->type, importer->options, sb_mz_driver_cab(vehicle) == SB_MZ_REAR_CAB),
        .performance = sb_mz_performance(importer, &cars, &known->type.fiz),
    };
    return build_type(b, known, use, vehicle->head.where);
}

// ---- Trains

// A road vehicle's offset to the right of the road's middle. It is chosen once, by the road and the initial speed.
static double lane_of(const consist *c, double vehicle_m) {
    double road_m = c->track->width_m, spare_m = road_m / 2 - vehicle_m;
    if (road_m < NARROW_ROAD_M)
        return 0;
    if (c->speed_km_h == 0)
        return (road_m - vehicle_m) / 2 + (c->track->height_m >= 0 ? c->track->side_m : 0) - 0.05;
    double shift_m = spare_m <= 0.1 ? vehicle_m / 2 + 0.075 : spare_m <= 1.5 ? road_m / 4 : vehicle_m / 2 + 0.75;
    return copysign(shift_m, c->speed_km_h);
}

// At this stage `back_m` holds the vehicle's position along the track.
static sb_traffic_vehicle vehicle_for(const train_builder *b, const consist *c, const sb_mz_fiz *type, double gap_m) {
    bool on_road = b->site->network.data.segments.at[c->train.segment].carries == SB_TRAFFIC_CARRIES_CARS;
    double spacing_m = fmin(fmax(type->axle_spacing_m, type->bogie_spacing_m), type->length_m - LEAST_OVERHANG_M);
    return (sb_traffic_vehicle){
        .back_m = c->offset_m - (gap_m == TURNED_ROUND ? 0 : gap_m) - type->length_m / 2,
        .length_m = type->length_m,
        .bogie_spacing_m = fmax(spacing_m, LEAST_OVERHANG_M),
        .shift_m = on_road ? lane_of(c, type->width_m) : 0,
        .turned = gap_m == TURNED_ROUND,
        .runs_on = runs_on[type->category],
        .gauge_m = runs_on[type->category] & SB_TRAFFIC_CARRIES_TRAINS ? type->gauge_m : 0,
        .height_m = type->category == SB_MZ_TRAIN ? type->height_m : 0,
    };
}

static bool couple(train_builder *b, consist *c, const sb_mz_vehicle *vehicle) {
    sb_mz_site *site = b->site;
    const char *name = sb_unique_name(site->arena, &b->names, vehicle->head.name ? vehicle->head.name : vehicle->type);
    known_type *known = type_of(b, vehicle);
    if (has_read_too_much(b))
        return false;
    if (!known)
        return true;
    bool plays = is_player(b, vehicle, known);
    b->has_player |= plays;
    sb_mz_vehicle_asset built = plays ? player_asset(b, c, vehicle, known) : plain_asset(b, known, vehicle->head.where);
    if (built.asset == SB_NONE)
        return true;
    if ((b->nodes += site->builder.scene->assets.at[built.asset].nodes.count + 1) > SB_LIMIT_NODES)
        return SB_REPORT_LIMIT(site->diags, vehicle->head.where, SB_LIMIT_NODES, "nodes");

    double gap_m = sb_clamp(vehicle->gap_m, -SB_FARTHEST_TRACK_M, SB_FARTHEST_TRACK_M);
    sb_mz_car car = {.vehicle = vehicle, .name = name, .facing = gap_m == TURNED_ROUND ? -1 : 1};
    car.placement = sb_network_add_vehicle(&site->network, &c->train, name, built.asset,
                                           vehicle_for(b, c, &known->type.fiz, gap_m));
    if (built.model) {
        sb_mz_skins skins = sb_mz_model_skins(site->install, built.model, vehicle->skin, vehicle->head.where);
        sb_mz_model_apply_skins(site->install, built.model, &skins, NULL,
                                &site->builder.asset.placements.at[car.placement]);
    }
    if (vehicle->load > 0)
        sb_warn_once(site->diags, SB_DIAG_DROPPED, vehicle->head.where, "a vehicle is converted without loads");
    c->player = plays ? c->cars.count : c->player;
    SB_PUSH(site->arena, &c->cars, car);
    c->train.driven |= plays || sb_mz_driver_cab(vehicle) != SB_MZ_NO_CAB;
    c->offset_m -= known->type.fiz.length_m;
    return true;
}

// A train reaches from its first bogie to its last: the bodies may hang over the end of a track.
static void measure(sb_traffic_train *train) {
    double head_m = -INFINITY, tail_m = INFINITY;
    SB_EACH (const sb_traffic_vehicle, vehicle, train->vehicles) {
        head_m = fmax(head_m, vehicle->back_m + vehicle->bogie_spacing_m / 2);
        tail_m = fmin(tail_m, vehicle->back_m - vehicle->bogie_spacing_m / 2);
    }
    SB_EACH (sb_traffic_vehicle, vehicle, train->vehicles)
        vehicle->back_m = head_m - vehicle->back_m;
    train->along_m = head_m;
    train->length_m = head_m - tail_m;
    train->trail = (uint32_t)sb_clamp(32 + 2 * train->length_m, 2, SB_LIMIT_TRAIL);
}

static void dispatch(const train_builder *b, consist *c) {
    sb_mz_site *site = b->site;
    sb_arena *arena = site->arena;
    sb_traffic_train *train = &c->train;
    const char *name = site->builder.asset.nodes.at[train->vehicles.at[0].node].name;
    double speed_km_h = sb_clamp(c->speed_km_h, -1e4, 1e4),
           most_km_h = speed_km_h != 0 ? 2 * fabs(speed_km_h) : USUAL_KM_H;
    uint32_t input =
        sb_network_control(&site->network, (sb_signal){sb_sprintf(arena, "speed.%s", name), .initial = speed_km_h,
                                                       .unit = "km/h", .min = -most_km_h, .max = most_km_h});
    sb_formula speed =
        sb_formula_binary(arena, sb_formula_signal(arena, input), SB_OP_MULTIPLY, sb_formula_number(arena, SB_KM_H));
    const sb_mz_car *player = c->player == SB_NONE ? NULL : &c->cars.at[c->player];
    sb_mz_wire_train(site, &c->cars, player);
    train->speed = sb_mz_unless_cued(site, player ? sb_mz_seat_player(site, player, speed) : speed);
    train->runs_off = site->network.data.segments.at[train->segment].carries == SB_TRAFFIC_CARRIES_TRAINS;
    measure(train);
    SB_PUSH(arena, &site->network.data.trains, *train);
}

static bool has_event0(const sb_mz_site *site, const sb_mz_track *track) {
    SB_EACH (const sb_mz_clause, option, track->options)
        if (strcmp(option->keyword, "event0") == 0)
            return true;
    return sb_mz_event_of(site, track->head.name, "event0") != SB_NONE;
}

// The offset of a train's front. The simulator moves a standing train forward onto a track that has an `event0`, so
// that a bogie triggers that event.
static double front_of(const sb_mz_site *site, const sb_mz_trainset *set, const sb_mz_track *track) {
    bool falls_short = set->offset_m >= 0 && set->offset_m < LEAST_REACH_M;
    if (falls_short && fabs(set->speed_km_h) <= STANDING_KM_H && has_event0(site, track))
        return LEAST_REACH_M;
    return sb_clamp(set->offset_m, -SB_FARTHEST_TRACK_M, SB_FARTHEST_TRACK_M);
}

static bool add_train(train_builder *b, const sb_mz_vehicle *first, const sb_mz_vehicle *end) {
    sb_mz_site *site = b->site;
    sb_mz_trainset set = {first->head.where, .track = first->track, .speed_km_h = first->speed_km_h};
    if (first->trainset != SB_NONE)
        set = site->scenery->trainsets.at[first->trainset];
    uint32_t track = set.track ? sb_map_get(&site->scenery->track_names, sb_str_of(set.track)) : SB_NONE;
    if (track == SB_NONE || site->segments[track] == SB_NONE) {
        sb_warn(site->diags, SB_DIAG_UNKNOWN_NAME, set.where,
                "there is no track named '%s'; what stands on it is left out", set.track ? set.track : "none");
        return true;
    }
    consist c = {.train = {.segment = site->segments[track], .wagons = SB_NONE},
                 .track = &site->scenery->tracks.at[track],
                 .speed_km_h = set.speed_km_h,
                 .first = first,
                 .end = end,
                 .player = SB_NONE};
    c.offset_m = front_of(site, &set, c.track);
    for (const sb_mz_vehicle *vehicle = first; vehicle < end; vehicle++)
        if (!couple(b, &c, vehicle))
            return false;
    if (c.train.vehicles.count)
        dispatch(b, &c);
    return true;
}

bool sb_mz_add_trains(sb_mz_site *site) {
    train_builder b = {site, .type_names.arena = site->arena, .names = {.arena = site->arena, .ignore_case = true}};
    const sb_mz_vehicle *vehicles = site->scenery->vehicles.at;
    for (uint32_t first = 0, end = 1; first < site->scenery->vehicles.count; first = end++) {
        while (end < site->scenery->vehicles.count && vehicles[first].trainset != SB_NONE &&
               vehicles[end].trainset == vehicles[first].trainset)
            end++;
        if (!add_train(&b, vehicles + first, vehicles + end))
            return false;
    }
    const char *wanted = sb_option_get(site->install->importer->options, "vehicle");
    if (wanted && !b.has_player && !sb_str_is_nocase(sb_str_of(wanted), "none"))
        sb_warn(site->diags, SB_DIAG_UNKNOWN_NAME, SB_NOWHERE, "there is no vehicle named '%.100s' to drive", wanted);
    return true;
}
