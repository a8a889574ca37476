#include "formats/openbve/train/layout.h"

#include "base/number.h"
#include "builder/mesh.h"
#include "formats/driver_seat.h"
#include "formats/openbve/common/obj.h"
#include "formats/openbve/train/panel.h"
#include "formats/openbve/train/wiring.h"

typedef struct layout {
    sb_importer *importer;
    const sb_consist *consist;
    sb_train_sounds *sounds; // or NULL
    sb_builder builder;
    sb_map adapted; // an asset, and whether it is reversed, to the asset that is placed
    uint32_t cube;  // the mesh of stand-ins, or SB_NONE until one is needed
    bool has_exterior;

    uint32_t cab; // its node, or SB_NONE if the driver has no seat
    bool cab_is_flat;
    sb_vec3 eye;
    sb_indices unseen_from_cab; // nodes
} layout;

// ---- Parts

static void add_face(sb_arena *arena, sb_mesh *mesh, sb_vec3 normal, sb_vec3 across) {
    static const double corners[4][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};
    static const uint32_t triangles[] = {0, 1, 2, 0, 2, 3};
    for (size_t i = 0; i < SB_COUNT(triangles); i++)
        SB_PUSH(arena, &mesh->indices, mesh->vertices.count + triangles[i]);
    for (size_t i = 0; i < SB_COUNT(corners); i++) {
        sb_vertex vertex = {0};
        sb_vec3 offset = sb_add(sb_scale(across, corners[i][0]), sb_scale(sb_cross(normal, across), corners[i][1]));
        sb_vec3_store(vertex.position, sb_scale(sb_add(normal, offset), 0.5));
        sb_vec3_store(vertex.normal, normal);
        SB_PUSH(arena, &mesh->vertices, vertex);
    }
}

// A grey cube of one metre.
static uint32_t add_cube(sb_importer *importer) {
    static const sb_vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    sb_scene *scene = importer->scene;
    sb_mesh mesh = {.name = "stand_in"};
    for (size_t i = 0; i < SB_COUNT(axes); i++) {
        add_face(scene->arena, &mesh, axes[i], axes[(i + 1) % 3]);
        add_face(scene->arena, &mesh, sb_scale(axes[i], -1), axes[(i + 1) % 3]);
    }
    sb_material grey = sb_material_default();
    grey.name = "stand_in";
    grey.color[0] = grey.color[1] = grey.color[2] = 0.6F;
    sb_mesh_close_part(scene->arena, &mesh, SB_TRIANGLES, sb_import_material(importer, grey));
    return SB_PUSH(scene->arena, &scene->meshes, mesh);
}

static const char *numbered(const layout *l, const char *name, uint32_t number) {
    return sb_sprintf(l->importer->arena, "%s%u", name, number);
}

static uint32_t add_node_at(layout *l, const char *name, double z) {
    uint32_t node = sb_add_node(&l->builder, name, SB_NONE);
    l->builder.asset.nodes.at[node].rest.origin.z = z;
    return node;
}

static void add_stand_in(layout *l, const sb_car *car, const char *name, double z) {
    if (l->cube == SB_NONE)
        l->cube = add_cube(l->importer);
    uint32_t index = add_node_at(l, name, z);
    sb_node *node = &l->builder.asset.nodes.at[index];
    node->mesh = l->cube;
    node->rest = sb_affine_compose((sb_vec3){0, car->height_m / 2, z}, SB_QUAT_IDENTITY,
                                   (sb_vec3){car->width_m, car->height_m, car->length_m});
    SB_PUSH(l->importer->arena, &l->unseen_from_cab, index);
}

// Returns the new node, or SB_NONE if that is what `asset` is.
static uint32_t place_asset(layout *l, uint32_t asset, bool reversed, const char *name, uint32_t car, double z) {
    if (asset == SB_NONE)
        return SB_NONE;
    uint32_t key[] = {asset, reversed}, *adapted = sb_map_slot(&l->adapted, SB_KEY(key));
    if (*adapted == SB_NONE)
        *adapted = sb_wiring_adapt(l->importer->scene, l->consist, asset, reversed);

    uint32_t node = add_node_at(l, name, z);
    sb_affine *rest = &l->builder.asset.nodes.at[node].rest;
    rest->x.x = rest->z.z = reversed ? -1 : 1;
    sb_wiring_connect(&l->builder, l->consist, sb_add_placement(&l->builder, name, node, *adapted), car);
    return node;
}

// Returns whether there was anything to place. A 2D panel is a picture of all that its driver sees of the train.
static bool place(layout *l, const sb_car_object *object, const char *name, uint32_t index, double z) {
    const sb_car *car = &l->consist->cars.at[index];
    uint32_t asset = object->path ? sb_bve_import_object(l->importer, object->path, object->where) : SB_NONE;
    uint32_t node = place_asset(l, asset, object->reversed, name, index, z);
    if (node == SB_NONE)
        return false;
    l->has_exterior = true;
    if ((object == &car->body && index == l->consist->driver_car) || (l->cab_is_flat && !car->seen_from_cab))
        SB_PUSH(l->importer->arena, &l->unseen_from_cab, node);
    return true;
}

// ---- The driver

// The train's own files know best where the driver sits; a 3D cab from elsewhere brings its own view. The result counts
// from the middle of the car. Returns false if it is only a guess.
static bool find_eye(const layout *l, const sb_car *car, sb_vec3 *eye) {
    const sb_asset *cab = car->interior_asset == SB_NONE ? NULL : &l->importer->scene->assets.at[car->interior_asset];
    *eye = car->has_eye ? sb_add(car->eye, (sb_vec3){0, 0, car->length_m / 2}) : l->consist->dat.eye;
    if (car->has_eye || l->consist->dat.has_eye || !cab || sb_panel_is_flat(cab))
        return true;
    if (cab->views.count)
        *eye = cab->nodes.at[cab->views.at[0].node].rest.origin;
    return cab->views.count;
}

// A 2D panel has been made for one view.
static void add_panel_view(layout *l, const sb_asset *panel, sb_vec3 eye) {
    sb_view view = panel->views.at[0];
    const sb_node *own = &panel->nodes.at[view.node];
    view.node = sb_add_node(&l->builder, own->name, SB_NONE);
    sb_affine *rest = &l->builder.asset.nodes.at[view.node].rest;
    *rest = own->parent == SB_NONE ? own->rest : sb_affine_mul(&panel->nodes.at[own->parent].rest, &own->rest);
    rest->origin = eye;
    SB_PUSH(l->builder.arena, &l->builder.asset.views, view);
}

static void add_interior(layout *l, uint32_t index, double z) {
    const sb_car *car = &l->consist->cars.at[index];
    bool drives = index == l->consist->driver_car;
    uint32_t node =
        place_asset(l, car->interior_asset, false, drives ? "cab" : numbered(l, "interior", index), index, z);
    sb_vec3 eye;
    if (node == SB_NONE || !find_eye(l, car, &eye))
        return;
    eye.z += z;
    const sb_asset *interior = &l->importer->scene->assets.at[car->interior_asset];
    if (sb_panel_is_flat(interior))
        l->builder.asset.nodes.at[node].rest.origin = eye;
    if (!drives)
        return;
    l->cab = node;
    l->eye = eye;
    if (l->cab_is_flat)
        add_panel_view(l, interior, eye);
    else
        sb_add_driver_view(&l->builder, SB_NONE, eye);
}

// The simulator shows either a cab or the outside of its car, and authors let the two cut through each other.
static void show_cab_or_outside(layout *l) {
    const char *seated = sb_sprintf(
        l->importer->arena,
        "max[abs[cameraXDistance + %s], abs[cameraYDistance - %s], abs[cameraZDistance - %s]] < 0.3",
        sb_number_digits(l->eye.x, 9).at, sb_number_digits(l->eye.y, 9).at, sb_number_digits(l->eye.z, 9).at);
    sb_show_cab_or_outside(&l->builder, seated, l->cab, &l->unseen_from_cab);
}

// A row of boxes is nothing to look at, so a train that is only a cab opens in the seat. Beside a 2D panel, which they
// would dwarf, the boxes are left out.
static void settle_cab(layout *l) {
    if (l->cab == SB_NONE)
        return;
    l->builder.asset.interior = !l->has_exterior;
    if (l->has_exterior || !l->cab_is_flat) {
        show_cab_or_outside(l);
        return;
    }
    SB_EACH (const uint32_t, index, l->unseen_from_cab) {
        sb_node *node = &l->builder.asset.nodes.at[*index];
        node->mesh = SB_NONE;
        node->rest = sb_affine_translation((sb_vec3){0, 0, node->rest.origin.z});
    }
}

// ---- Cars

static double front_axle_of(const sb_car *car) {
    return car->body.reversed ? -car->rear_axle_m : car->front_axle_m;
}

static double rear_axle_of(const sb_car *car) {
    return car->body.reversed ? -car->front_axle_m : car->rear_axle_m;
}

static void add_sounds(layout *l, uint32_t index, double z) {
    const sb_car *car = &l->consist->cars.at[index];
    sb_sounding_car kind = {.has_motors = sb_train_dat_has_motors(&l->consist->dat, index),
                            .has_driver = index == l->consist->driver_car,
                            .front = {0, 0, car->length_m / 2}};
    find_eye(l, car, &kind.eye);
    place_asset(l, sb_train_sounds_asset(l->sounds, &kind), false, numbered(l, "sounds", index), index, z);
}

static sb_vehicle_facts facts_of(const sb_consist *consist, uint32_t index) {
    const sb_car *car = &consist->cars.at[index];
    bool has_motors = sb_train_dat_has_motors(&consist->dat, index);
    return (sb_vehicle_facts){.length_m = car->length_m,
                              .width_m = car->width_m,
                              .height_m = car->height_m,
                              .least_gap_m = car->least_gap_m,
                              .most_gap_m = car->most_gap_m,
                              .front_axle_m = front_axle_of(car),
                              .rear_axle_m = rear_axle_of(car),
                              .wheelbase_m = car->wheelbase_m,
                              .mass_kg = has_motors ? consist->dat.motor_car_kg : consist->dat.trailer_kg,
                              .has_motors = has_motors,
                              .sways_when_loading = car->sways_when_loading,
                              .is_seen_from_cab = car->seen_from_cab};
}

static void add_car(layout *l, uint32_t index, double z) {
    const sb_car *car = &l->consist->cars.at[index];
    if (!place(l, &car->body, numbered(l, "car", index), index, z))
        add_stand_in(l, car, numbered(l, "car", index), z);
    sb_vehicle_facts facts = facts_of(l->consist, index);
    sb_vehicle_facts_store(l->builder.arena, &SB_LAST(l->builder.asset.nodes).metadata, &facts);
    place(l, &car->bogies[0], numbered(l, "bogie", 2 * index), index, z + front_axle_of(car));
    place(l, &car->bogies[1], numbered(l, "bogie", 2 * index + 1), index, z + rear_axle_of(car));
    add_interior(l, index, z);
    if (l->sounds)
        add_sounds(l, index, z);
}

uint32_t sb_train_lay_out(const sb_consist *consist, const char *name, const sb_performance *performance,
                          sb_train_sounds *sounds) {
    sb_importer *importer = consist->importer;
    layout l = {.importer = importer,
                .consist = consist,
                .sounds = sounds,
                .builder = sb_builder_begin(importer->scene, name),
                .adapted = {.arena = importer->arena},
                .cube = SB_NONE,
                .cab = SB_NONE};
    uint32_t cab = consist->cars.at[consist->driver_car].interior_asset;
    l.cab_is_flat = cab != SB_NONE && sb_panel_is_flat(&importer->scene->assets.at[cab]);
    if (performance->traction.count)
        sb_add_driving(&l.builder, performance);
    double z = -consist->cars.at[0].length_m / 2;
    add_car(&l, 0, z);
    for (uint32_t i = 1; i < consist->cars.count; i++) {
        const sb_car *ahead = &consist->cars.at[i - 1], *car = ahead + 1;
        double next_z = z - (ahead->length_m + ahead->least_gap_m + ahead->most_gap_m + car->length_m) / 2;
        place(&l, &ahead->coupler, numbered(&l, "coupler", i - 1), i - 1,
              (z + rear_axle_of(ahead) + next_z + front_axle_of(car)) / 2);
        z = next_z;
        add_car(&l, i, z);
    }
    settle_cab(&l);
    if (consist->dat.path)
        sb_metadata_add(l.builder.arena, &l.builder.asset.metadata, SB_KEY_TRAIN_DAT,
                        sb_str_copy(importer->arena, consist->dat.text));
    uint32_t train = sb_builder_finish(&l.builder);
    sb_wiring_set_handles(importer->scene, train, &consist->dat);
    return train;
}
