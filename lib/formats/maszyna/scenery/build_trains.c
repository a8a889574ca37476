// A scenery's trainsets and lone vehicles as trains.
#include "formats/maszyna/scenery/build.h"

#include "builder/formula_build.h"
#include "formats/maszyna/scenery/vehicle.h"

#define TURNED_ROUND (-1.0) // in place of a gap
#define LEAST_OVERHANG_M 0.2
#define NARROW_ROAD_M 3.5
#define KM_H (1 / 3.6)
#define USUAL_KM_H 60.0
#define STANDING_KM_H 1.0
#define LEAST_REACH_M 8.0

typedef struct yard {
    sb_mz_site *site;
    sb_map type_names;                  // "folder/type", to `types`
    SB_ARRAY(sb_mz_vehicle_type) types; // one that could not be read has no asset
    sb_map names;
    uint64_t nodes;
} yard;

// A train whose vehicles are still being added.
typedef struct consist {
    sb_traffic_train train;
    const sb_mz_track *track;
    double speed_km_h;
    double offset_m; // of the next vehicle's front, before its gap
} consist;

static const sb_mz_vehicle_type *type_of(yard *y, const sb_mz_vehicle *vehicle, const char *name) {
    sb_mz_site *site = y->site;
    uint32_t *index =
        sb_map_slot(&y->type_names, sb_str_of(sb_sprintf(site->arena, "%s/%s", vehicle->folder, vehicle->type)));
    if (*index == SB_NONE) {
        sb_mz_vehicle_type type = sb_mz_vehicle_read(site->install, vehicle, name);
        *index = SB_PUSH(site->arena, &y->types, type);
    }
    return y->types.at[*index].asset != SB_NONE ? &y->types.at[*index] : NULL;
}

// To the right of a road's middle. It is chosen once, by the road and the speed at which the vehicle starts.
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
static sb_traffic_vehicle vehicle_for(const yard *y, const consist *c, const sb_mz_vehicle_type *type, double gap_m) {
    bool on_road = y->site->network.data.segments.at[c->train.segment].carries == SB_TRAFFIC_CARRIES_CARS;
    double spacing_m = fmin(fmax(type->axle_spacing_m, type->bogie_spacing_m), type->length_m - LEAST_OVERHANG_M);
    return (sb_traffic_vehicle){
        .back_m = c->offset_m - (gap_m == TURNED_ROUND ? 0 : gap_m) - type->length_m / 2,
        .length_m = type->length_m,
        .bogie_spacing_m = fmax(spacing_m, LEAST_OVERHANG_M),
        .shift_m = on_road ? lane_of(c, type->width_m) : 0,
        .turned = gap_m == TURNED_ROUND,
        .runs_on = type->runs_on,
        .gauge_m = type->runs_on & SB_TRAFFIC_CARRIES_TRAINS ? type->gauge_m : 0,
        .height_m = type->runs_on == SB_TRAFFIC_CARRIES_TRAINS ? type->height_m : 0,
    };
}

static bool couple(yard *y, consist *c, const sb_mz_vehicle *vehicle) {
    sb_mz_site *site = y->site;
    const char *name = sb_unique_name(site->arena, &y->names, vehicle->head.name ? vehicle->head.name : vehicle->type);
    const sb_mz_vehicle_type *type = type_of(y, vehicle, name);
    if (!type)
        return true;
    if ((y->nodes += site->builder.scene->assets.at[type->asset].nodes.count + 1) > SB_LIMIT_NODES)
        return SB_REPORT_LIMIT(site->diags, vehicle->head.where, SB_LIMIT_NODES, "nodes");
    double gap_m = sb_clamp(vehicle->gap_m, -SB_FARTHEST_TRACK_M, SB_FARTHEST_TRACK_M);
    uint32_t placement =
        sb_network_add_vehicle(&site->network, &c->train, name, type->asset, vehicle_for(y, c, type, gap_m));
    if (type->model && strcmp(vehicle->skin, "none") != 0) {
        sb_mz_skins skins = sb_mz_model_skins(site->install, type->model, vehicle->skin, vehicle->head.where);
        sb_mz_model_dress(site->install, type->model, &skins, NULL, &site->builder.asset.placements.at[placement]);
    }
    c->train.driven |= sb_str_ends_nocase(sb_str_of(vehicle->driver), "driver");
    c->offset_m -= type->length_m;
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

static void dispatch(const yard *y, consist *c) {
    sb_mz_site *site = y->site;
    sb_arena *arena = site->arena;
    sb_traffic_train *train = &c->train;
    const char *name = site->builder.asset.nodes.at[train->vehicles.at[0].node].name;
    double speed_km_h = sb_clamp(c->speed_km_h, -1e4, 1e4),
           most_km_h = speed_km_h != 0 ? 2 * fabs(speed_km_h) : USUAL_KM_H;
    uint32_t input =
        sb_network_control(&site->network, (sb_signal){sb_sprintf(arena, "speed.%s", name), .initial = speed_km_h,
                                                       .unit = "km/h", .min = -most_km_h, .max = most_km_h});
    train->speed = sb_mz_unless_cued(site, sb_formula_binary(arena, sb_formula_signal(arena, input), SB_OP_MULTIPLY,
                                                             sb_formula_number(arena, KM_H)));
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

// The simulator moves a standing train up on to a track that has an `event0`, so that a bogie sets that off.
static double front_of(const sb_mz_site *site, const sb_mz_trainset *set, const sb_mz_track *track) {
    bool falls_short = set->offset_m >= 0 && set->offset_m < LEAST_REACH_M;
    if (falls_short && fabs(set->speed_km_h) <= STANDING_KM_H && has_event0(site, track))
        return LEAST_REACH_M;
    return sb_clamp(set->offset_m, -SB_FARTHEST_TRACK_M, SB_FARTHEST_TRACK_M);
}

static bool add_train(yard *y, const sb_mz_vehicle *first, const sb_mz_vehicle *end) {
    sb_mz_site *site = y->site;
    sb_mz_trainset set = {first->head.where, .track = first->track, .speed_km_h = first->speed_km_h};
    if (first->trainset != SB_NONE)
        set = site->scenery->trainsets.at[first->trainset];
    uint32_t track = set.track ? sb_map_get(&site->scenery->track_names, sb_str_of(set.track)) : SB_NONE;
    if (track == SB_NONE || site->segments[track] == SB_NONE) {
        sb_warn(site->diags, SB_DIAG_UNKNOWN_NAME, set.where,
                "there is no track named '%s'; what stands on it is left out", set.track ? set.track : "none");
        return true;
    }
    consist c = {
        {.segment = site->segments[track], .wagons = SB_NONE}, &site->scenery->tracks.at[track], set.speed_km_h};
    c.offset_m = front_of(site, &set, c.track);
    for (const sb_mz_vehicle *vehicle = first; vehicle < end; vehicle++)
        if (!couple(y, &c, vehicle))
            return false;
    if (c.train.vehicles.count)
        dispatch(y, &c);
    return true;
}

bool sb_mz_add_trains(sb_mz_site *site) {
    yard y = {site, .type_names.arena = site->arena, .names = {.arena = site->arena, .ignore_case = true}};
    const sb_mz_vehicle *vehicles = site->scenery->vehicles.at;
    for (uint32_t first = 0, end = 1; first < site->scenery->vehicles.count; first = end++) {
        while (end < site->scenery->vehicles.count && vehicles[first].trainset != SB_NONE &&
               vehicles[end].trainset == vehicles[first].trainset)
            end++;
        if (!add_train(&y, vehicles + first, vehicles + end))
            return false;
    }
    return true;
}
