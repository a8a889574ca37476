// A train's asset has its cars in a straight row. To take them round curves, the route places a copy in which each car
// hangs from a node of its own, which follows a vehicle of the traffic machine.
#include "formats/openbve/route/train.h"

#include "base/number.h"
#include "base/path.h"
#include "base/walk.h"
#include "builder/formula_build.h"
#include "builder/formula_text.h"
#include "formats/main_assets.h"
#include "formats/openbve/route/route_format.h"
#include "formats/openbve/route/variants.h"

#define BOGIE_SHARE 0.7 // of a car's length, between its bogies

static const char *const pose_names[] = {"position.x", "position.y", "position.z", "heading", "pitch", "roll"};

// ---- Measuring

static sb_affine world_of(const sb_asset *asset, uint32_t node) {
    sb_affine world = asset->nodes.at[node].rest;
    while ((node = asset->nodes.at[node].parent) != SB_NONE)
        world = sb_affine_mul(&asset->nodes.at[node].rest, &world);
    return world;
}

// A train's cars are its root nodes car0, car1 and so on. Only the driving machine is known to name no node.
static sb_indices cars_of(sb_arena *arena, const sb_asset *asset) {
    sb_indices cars = {0};
    SB_EACH (const sb_machine, machine, asset->machines)
        if (strcmp(machine->kind, "driving") != 0)
            return cars;
    const char *next = "car0";
    for (uint32_t i = 0; i < asset->nodes.count; i++)
        if (asset->nodes.at[i].parent == SB_NONE && strcmp(asset->nodes.at[i].name, next) == 0)
            next = sb_sprintf(arena, "car%u", SB_PUSH(arena, &cars, i) + 1);
    return cars;
}

static double middle_of(const sb_asset *asset, const sb_route_train *train, uint32_t car) {
    return asset->nodes.at[train->cars.at[car]].rest.origin.z;
}

// Cars are taken to meet halfway between their middles, and the nose is at 0.
static double length_of(const sb_asset *asset, const sb_route_train *train, uint32_t car) {
    return fabs(car ? middle_of(asset, train, car - 1) - middle_of(asset, train, car) : 2 * middle_of(asset, train, 0));
}

// The files of a download, without the routes that came with its train.
static sb_names without_routes(const sb_route *route, const char *folder) {
    sb_names names = sb_files_walk(route->importer->files, folder, NULL, route->diags), kept = {0};
    for (uint32_t i = 0; i < names.count; i++)
        if (sb_format_to_read(route->importer, sb_path_join(route->arena, folder, names.at[i])) != &sb_format_route)
            SB_PUSH(route->arena, &kept, names.at[i]);
    return kept;
}

// The folder `Train/NAME` beside the railway's, given with or without its `Train/`; or NULL.
static const char *find_installed_train(const sb_route *route, const char *given) {
    sb_files *files = route->importer->files;
    sb_str bare = sb_str_of(sb_path_join(route->arena, "../Train", given));
    const char *found = sb_files_find_folder(files, route->railway, bare);
    return found ? found
                 : sb_files_find_folder(files, route->railway, sb_str_of(sb_path_join(route->arena, "..", given)));
}

// A download has its train some folders down. Returns NULL after saying why.
static const char *find_train(const sb_route *route, const char *given) {
    sb_importer *importer = route->importer;
    const sb_disk *disk = importer->files->disk;
    sb_file_kind kind = disk->kind(disk, given);
    if (kind == SB_FILE_FOLDER && !sb_format_to_read(importer, given)) {
        sb_names names = without_routes(route, given);
        return sb_choose_asset(importer, given, &names, NULL);
    }
    const char *installed = kind == SB_FILE_MISSING && route->railway ? find_installed_train(route, given) : NULL;
    return installed ? installed : given;
}

bool sb_route_read_train(sb_route *route, const char *path, sb_route_train *train) {
    const sb_scene *scene = route->importer->scene;
    const char *found = find_train(route, path);
    *train = (sb_route_train){.asset = found ? sb_import_asset(route->importer, found, SB_NOWHERE) : SB_NONE};
    if (train->asset == SB_NONE)
        return sb_fail(route->diags, SB_DIAG_BAD_VALUE, sb_in_file(path),
                       "the option 'train' must name a train's folder or a vehicle's file that can be read");
    const sb_asset *asset = &scene->assets.at[train->asset];
    train->cars = cars_of(route->arena, asset);
    if (train->cars.count) {
        uint32_t last = train->cars.count - 1;
        train->length_m = length_of(asset, train, last) / 2 - middle_of(asset, train, last);
    } else {
        sb_box box = sb_route_bounds(route, train->asset);
        train->nose_m = sb_box_is_empty(&box) ? 0 : box.max.z;
        train->length_m = sb_box_is_empty(&box) ? 0 : box.max.z - box.min.z;
    }
    return (fabs(train->nose_m) < SB_FARTHEST_TRACK_M && fabs(train->length_m) < SB_FARTHEST_TRACK_M) ||
           sb_fail(route->diags, SB_DIAG_BAD_VALUE, sb_in_file(path), "this is too large for a train");
}

// ---- The copy that bends

static uint32_t nearest_car(const sb_asset *asset, const sb_route_train *train, double z) {
    uint32_t car = 0;
    while (car + 1 < train->cars.count &&
           fabs(middle_of(asset, train, car + 1) - z) < fabs(middle_of(asset, train, car) - z))
        car++;
    return car;
}

// Gives the copy arrays of its own, with its nodes numbered from `first`, and no views.
static void make_room(sb_arena *arena, sb_asset *copy, uint32_t first) {
    SB_UNSHARE(arena, &copy->signals);
    SB_UNSHARE(arena, &copy->drivers);
    SB_UNSHARE(arena, &copy->emitters);
    SB_UNSHARE(arena, &copy->placements);
    SB_EACH (sb_driver, driver, copy->drivers)
        driver->node += driver->node == SB_NONE ? 0 : first;
    SB_EACH (sb_emitter, emitter, copy->emitters)
        emitter->node += first;
    SB_EACH (sb_placement, placement, copy->placements)
        placement->node += first;
    copy->nodes.count = copy->nodes.capacity = copy->views.count = copy->folded.count = 0;
    copy->interior = false;
}

static void add_follower(sb_builder *copy, uint32_t car) {
    static const sb_vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 1, 0}, {1, 0, 0}, {0, 0, 1}};
    uint32_t node = sb_add_node(copy, sb_sprintf(copy->arena, "vehicle%u", car), SB_NONE);
    for (size_t i = 0; i < SB_COUNT(pose_names); i++) {
        sb_signal parameter = {.name = sb_sprintf(copy->arena, "vehicle%u.%s", car, pose_names[i]),
                               .kind = SB_SIGNAL_PARAMETER};
        sb_add_driver(copy, node, i <= SB_TRAFFIC_VEHICLE_Z ? SB_CHANNEL_MOVE : SB_CHANNEL_TURN, axes[i],
                      sb_formula_signal(copy->arena, sb_declare(copy, parameter)));
    }
}

static uint32_t jointed_copy(sb_scene *scene, const sb_route_train *train) {
    const sb_asset original = scene->assets.at[train->asset];
    sb_builder copy = sb_builder_edit(scene, SB_PUSH(scene->arena, &scene->assets, original));
    make_room(copy.arena, &copy.asset, train->cars.count);
    for (uint32_t car = 0; car < train->cars.count; car++)
        add_follower(&copy, car);
    SB_EACH (const sb_node, from, original.nodes) {
        sb_node node = *from;
        bool is_root = from->parent == SB_NONE;
        node.parent = is_root ? nearest_car(&original, train, from->rest.origin.z) : from->parent + train->cars.count;
        node.rest.origin.z -= is_root ? middle_of(&original, train, node.parent) : 0;
        SB_PUSH(copy.arena, &copy.asset.nodes, node);
    }
    return sb_builder_finish(&copy);
}

static uint32_t add_cars(sb_network *network, sb_traffic_train *vehicles, const sb_route_train *train) {
    sb_builder *builder = network->builder;
    uint32_t copy = jointed_copy(builder->scene, train);
    uint32_t placement = sb_add_placement(builder, "train", sb_add_node(builder, "train", SB_NONE), copy);
    const sb_asset *asset = &builder->scene->assets.at[train->asset];
    for (uint32_t car = 0; car < train->cars.count; car++) {
        sb_traffic_vehicle vehicle = {.back_m = -middle_of(asset, train, car),
                                      .length_m = length_of(asset, train, car)};
        vehicle.bogie_spacing_m = BOGIE_SHARE * vehicle.length_m;
        const char *name = sb_sprintf(network->arena, "vehicle%u", car);
        sb_network_add_carrier(network, vehicles, name, vehicle);
        for (uint32_t i = 0; i < SB_COUNT(pose_names); i++)
            sb_bind(builder, placement, sb_sprintf(network->arena, "%s.%s", name, pose_names[i]),
                    sb_formula_signal(builder->arena, SB_LAST(vehicles->vehicles).first_variable + i));
    }
    return placement;
}

// ---- The driver's seat

// The train shows its cab while the camera is at the eye, which it measures from its own origin as if it stood still.
// So the camera is given to it as from where the eye is on the line. A host places its camera by the last step's pose:
// the offset is therefore taken before the eye's variables are brought up to date. They begin at the rest pose.
static void carry_camera(sb_builder *builder, uint32_t placement, const char *vehicle, sb_vec3 in_car,
                         sb_vec3 in_train) {
    static const sb_signal camera[] = {{.name = "cameraXDistance", .unit = "m", .measure = SB_MEASURE_RIGHT},
                                       {.name = "cameraYDistance", .unit = "m", .measure = SB_MEASURE_UP},
                                       {.name = "cameraZDistance", .unit = "m", .measure = SB_MEASURE_FORWARD}};
    const double own[] = {in_train.x, in_train.y, in_train.z}, at_rest[] = {in_car.x, in_car.y, in_car.z};
    const char *x = sb_copy(builder->arena, sb_number_text(in_car.x).at);
    const char *y = sb_copy(builder->arena, sb_number_text(in_car.y).at);
    const char *z = sb_copy(builder->arena, sb_number_text(in_car.z).at), *v = vehicle;
    for (size_t i = 0; i < SB_COUNT(camera); i++) {
        sb_declare(builder, camera[i]);
        sb_variable_named(builder, sb_sprintf(builder->arena, "eye.%c", (int)('x' + i)), at_rest[i]);
    }
    for (size_t i = 0; i < SB_COUNT(camera); i++) {
        sb_formula moved =
            sb_formula_of(builder, "if[cameraXDistance | cameraYDistance | cameraZDistance, %s %c (eye.%c - %s), 0]",
                          camera[i].name, i ? '-' : '+', (int)('x' + i), sb_number_text(own[i]).at);
        uint32_t variable = sb_add_computed(builder, sb_sprintf(builder->arena, "eye.%s", camera[i].name), moved);
        sb_bind(builder, placement, camera[i].name, sb_formula_signal(builder->arena, variable));
    }
    // The eye within its car is turned by the roll, the pitch and the heading.
    const char *side = sb_sprintf(builder->arena, "(%s * cos[%s.roll] - %s * sin[%s.roll])", x, v, y, v);
    const char *up = sb_sprintf(builder->arena, "(%s * sin[%s.roll] + %s * cos[%s.roll])", x, v, y, v);
    const char *ahead = sb_sprintf(builder->arena, "(%s * sin[%s.pitch] + %s * cos[%s.pitch])", up, v, z, v);
    sb_add_computed(
        builder, "eye.x",
        sb_formula_of(builder, "%s.position.x + %s * cos[%s.heading] + %s * sin[%s.heading]", v, side, v, ahead, v));
    sb_add_computed(builder, "eye.y",
                    sb_formula_of(builder, "%s.position.y + %s * cos[%s.pitch] - %s * sin[%s.pitch]", v, up, v, z, v));
    sb_add_computed(
        builder, "eye.z",
        sb_formula_of(builder, "%s.position.z - %s * sin[%s.heading] + %s * cos[%s.heading]", v, side, v, ahead, v));
}

static void add_seat(sb_network *network, const sb_traffic_vehicle *cars, const sb_route_train *train,
                     uint32_t placement) {
    sb_builder *builder = network->builder;
    const sb_asset *asset = &builder->scene->assets.at[train->asset];
    sb_view view = asset->views.at[0];
    sb_affine eye = world_of(asset, view.node);
    sb_vec3 in_train = eye.origin;
    uint32_t car = nearest_car(asset, train, in_train.z);
    eye.origin.z -= train->cars.count ? middle_of(asset, train, car) : 0;
    view.name = "driver";
    view.node = sb_add_node(builder, "driver_eye", cars[car].node);
    builder->asset.nodes.at[view.node].rest = eye;
    SB_PUSH(builder->arena, &builder->asset.views, view);
    if (train->cars.count && sb_signal_in(builder, train->asset, SB_STR("cameraXDistance")))
        carry_camera(builder, placement, builder->asset.nodes.at[cars[car].node].name, eye.origin, in_train);
}

uint32_t sb_route_add_train(sb_network *network, sb_traffic_train *vehicles, const sb_route_train *train) {
    sb_traffic_vehicle whole = {
        .back_m = train->nose_m, .length_m = train->length_m, .bogie_spacing_m = BOGIE_SHARE * train->length_m};
    uint32_t first = vehicles->vehicles.count;
    uint32_t placement = train->cars.count ? add_cars(network, vehicles, train)
                                           : sb_network_add_vehicle(network, vehicles, "train", train->asset, whole);
    vehicles->length_m = fmax(train->length_m, 0);
    if (network->builder->scene->assets.at[train->asset].views.count)
        add_seat(network, &vehicles->vehicles.at[first], train, placement);
    return placement;
}
