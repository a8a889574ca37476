// Lays a train out on straight track, with its nose at the origin and its cars towards -Z.
#include "formats/openbve/train/train_format.h"

#include "base/number.h"
#include "base/path.h"
#include "base/unicode.h"
#include "builder/formula_text.h"
#include "builder/mesh.h"
#include "formats/openbve/train/side_files.h"
#include "formats/openbve/train/wiring.h"

typedef struct layout {
    sb_importer *importer;
    const sb_consist *consist;
    sb_builder builder;
    sb_map adapted;    // an asset, and whether it is reversed, to the asset that is placed
    uint32_t stand_in; // a mesh, or SB_NONE until one is needed
} layout;

// ---- Finding the files

static bool is_kind(const sb_importer *importer, const char *path, sb_file_kind kind) {
    const sb_disk *disk = importer->files->disk;
    return disk->kind(disk, path) == kind;
}

static bool is_named(const char *path, const char *name) {
    return sb_str_is_nocase(sb_str_of(sb_path_name(path)), name);
}

static bool claims(sb_importer *importer, const char *path) {
    static const char *const names[] = {"train.dat", "extensions.cfg", "train.xml"};
    if (sb_has_extension(path, "csv b3d x animated")) // objects come in thousands; do not ask the disk about each
        return false;
    bool is_folder = is_kind(importer, path, SB_FILE_FOLDER);
    for (size_t i = 0; i < SB_COUNT(names); i++)
        if (is_folder ? sb_files_find(importer->files, path, sb_str_of(names[i])) != NULL : is_named(path, names[i]))
            return true;
    return false;
}

static bool is_main(sb_importer *importer, const char *path) {
    return is_kind(importer, path, SB_FILE_FOLDER);
}

static bool read_folder(sb_consist *consist, const char *folder) {
    sb_files *files = consist->importer->files;
    const char *xml = sb_files_find(files, folder, SB_STR("train.xml"));
    if (xml && sb_consist_read_xml(consist, xml, true))
        return true;
    const char *extensions = sb_files_find(files, folder, SB_STR("extensions.cfg"));
    return !extensions || sb_consist_read_extensions(consist, extensions);
}

// Leaves each car the interior that is to be shown. Returns false after saying why.
static bool choose_interiors(sb_consist *consist, const char *folder, bool whole_folder) {
    sb_importer *importer = consist->importer;
    const char *given = sb_option_get(importer->options, "cab");
    bool none = given && sb_str_is_nocase(sb_str_of(given), "none");
    SB_EACH (sb_car, car, consist->cars) {
        if (!car->interior.path || (whole_folder && !none && sb_has_extension(car->interior.path, "animated")))
            continue;
        if (!given)
            sb_note(importer->diags, SB_DIAG_UNSUPPORTED, car->interior.where, "this interior is left out: %s",
                    whole_folder ? "only .animated ones are read" : "convert the train's folder to have it");
        car->interior.path = NULL;
    }

    sb_car_object *cab = &consist->cars.at[consist->driver_car].interior;
    if (given && !none) {
        bool as_given = is_kind(importer, given, SB_FILE_PLAIN);
        *cab = (sb_car_object){as_given ? given : sb_files_find(importer->files, folder, sb_str_of(given))};
        return cab->path || sb_fail(importer->diags, SB_DIAG_MISSING_FILE, sb_in_file(given),
                                    "cannot find this cab, here or in the train's folder");
    }
    if (whole_folder && !none && !cab->path)
        cab->path = sb_files_find(importer->files, folder, SB_STR("panel.animated"));
    return true;
}

// ---- Laying out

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

static uint32_t add_node_at(layout *l, const char *name, uint32_t parent, double z) {
    uint32_t node = sb_add_node(&l->builder, name, parent);
    l->builder.asset.nodes.at[node].rest.origin.z = z;
    return node;
}

static void add_stand_in(layout *l, const sb_car *car, const char *name, double z) {
    if (l->stand_in == SB_NONE)
        l->stand_in = add_cube(l->importer);
    uint32_t index = add_node_at(l, name, SB_NONE, z);
    sb_node *node = &l->builder.asset.nodes.at[index];
    node->mesh = l->stand_in;
    node->rest = sb_affine_compose((sb_vec3){0, car->height_m / 2, z}, SB_QUAT_IDENTITY,
                                   (sb_vec3){car->width_m, car->height_m, car->length_m});
}

// Returns the asset as it was read, or SB_NONE if there is nothing to place.
static uint32_t place(layout *l, const sb_car_object *object, const char *name, uint32_t car, double z) {
    sb_location where = object->where.file ? object->where : sb_in_file(object->path);
    uint32_t key[] = {object->path ? sb_import_asset(l->importer, object->path, where) : SB_NONE, object->reversed};
    if (key[0] == SB_NONE)
        return SB_NONE;
    uint32_t *adapted = sb_map_slot(&l->adapted, SB_KEY(key));
    if (*adapted == SB_NONE)
        *adapted = sb_wiring_adapt(l->importer->scene, l->consist, key[0], object->reversed);

    uint32_t node = add_node_at(l, name, SB_NONE, z);
    sb_affine *rest = &l->builder.asset.nodes.at[node].rest;
    rest->x.x = rest->z.z = object->reversed ? -1 : 1;
    sb_wiring_connect(&l->builder, l->consist, sb_add_placement(&l->builder, name, node, *adapted), car);
    return key[0];
}

// The train's own files know best where the driver sits; a cab from elsewhere brings its own view.
static bool find_eye(const layout *l, const sb_car *car, uint32_t cab, sb_vec3 *eye) {
    const sb_asset *asset = &l->importer->scene->assets.at[cab];
    if (car->has_eye)
        *eye = sb_add(car->eye, (sb_vec3){0, 0, car->length_m / 2});
    else if (l->consist->dat.has_eye)
        *eye = l->consist->dat.eye;
    else if (asset->views.count)
        *eye = asset->nodes.at[asset->views.at[0].node].rest.origin;
    else
        return false;
    return true;
}

// The simulator shows either a cab or the outside of its car, and authors let the two cut through each other. So does
// a player, by whether its camera is at the driver's eye. With no camera all three distances are 0, and both show.
static void show_one_at_a_time(sb_builder *train, uint32_t body, uint32_t cab, sb_vec3 eye) {
    // They have no range, since a sweep through them would show nothing.
    static const sb_signal camera[] = {
        {.name = "cameraXDistance", .unit = "m", .measure = SB_MEASURE_RIGHT},
        {.name = "cameraYDistance", .unit = "m", .measure = SB_MEASURE_UP},
        {.name = "cameraZDistance", .unit = "m", .measure = SB_MEASURE_FORWARD},
    };
    for (size_t i = 0; i < SB_COUNT(camera); i++)
        sb_declare(train, camera[i]);
    const char *seated = sb_sprintf(
        train->arena, "max[abs[cameraXDistance + %s], abs[cameraYDistance - %s], abs[cameraZDistance - %s]] < 0.3",
        sb_number_digits(eye.x, 9).at, sb_number_digits(eye.y, 9).at, sb_number_digits(eye.z, 9).at);
    sb_add_driver(train, body, SB_CHANNEL_VISIBLE, (sb_vec3){0}, sb_formula_of(train, "!(%s)", seated));
    sb_add_driver(train, cab, SB_CHANNEL_VISIBLE, (sb_vec3){0},
                  sb_formula_of(train, "%s | !(cameraXDistance | cameraYDistance | cameraZDistance)", seated));
}

static double front_axle_of(const sb_car *car) {
    return car->body.reversed ? -car->rear_axle_m : car->front_axle_m;
}

static double rear_axle_of(const sb_car *car) {
    return car->body.reversed ? -car->front_axle_m : car->rear_axle_m;
}

static const char *numbered(const layout *l, const char *name, uint32_t number) {
    return sb_sprintf(l->importer->arena, "%s%u", name, number);
}

static void add_car(layout *l, uint32_t index, double z) {
    const sb_car *car = &l->consist->cars.at[index];
    uint32_t body = l->builder.asset.nodes.count;
    if (place(l, &car->body, numbered(l, "car", index), index, z) == SB_NONE)
        add_stand_in(l, car, numbered(l, "car", index), z);
    place(l, &car->bogies[0], numbered(l, "bogie", 2 * index), index, z + front_axle_of(car));
    place(l, &car->bogies[1], numbered(l, "bogie", 2 * index + 1), index, z + rear_axle_of(car));

    bool drives = index == l->consist->driver_car;
    uint32_t interior = place(l, &car->interior, drives ? "cab" : numbered(l, "interior", index), index, z);
    sb_vec3 eye;
    if (!drives || interior == SB_NONE || !find_eye(l, car, interior, &eye))
        return;
    eye.z += z;
    show_one_at_a_time(&l->builder, body, SB_LAST(l->builder.asset.placements).node, eye);
    sb_add_driver_view(&l->builder, SB_NONE, eye);
}

static uint32_t lay_out(const sb_consist *consist, const char *name) {
    sb_importer *importer = consist->importer;
    layout l = {importer, consist, sb_builder_begin(importer->scene, name), {.arena = importer->arena}, SB_NONE};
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
    // Many trains are only a cab, and a row of stand-ins is nothing to look at.
    l.builder.asset.interior = l.builder.asset.views.count && l.builder.asset.placements.count == 1;
    uint32_t train = sb_builder_finish(&l.builder);
    sb_wiring_set_notches(&importer->scene->assets.at[train], &consist->dat);
    return train;
}

static const char *name_of(sb_arena *arena, const char *folder) {
    sb_str path = sb_str_of(folder);
    while (path.size && sb_is_slash(path.at[path.size - 1]))
        path.size--;
    const char *name = sb_path_name(sb_utf8_repair(arena, path));
    return name[strspn(name, ".")] ? name : "train";
}

static uint32_t read_train(sb_importer *importer, const char *path) {
    bool is_folder = is_kind(importer, path, SB_FILE_FOLDER), whole_folder = is_folder || is_named(path, "train.dat");
    const char *folder = is_folder ? path : sb_path_folder(importer->arena, path);
    sb_consist consist = sb_consist_begin(importer, folder);
    bool read = whole_folder                  ? read_folder(&consist, folder)
                : is_named(path, "train.xml") ? sb_consist_read_xml(&consist, path, false)
                                              : sb_consist_read_extensions(&consist, path);
    if (read && !consist.cars.count)
        read = sb_import_refuse(importer, SB_DIAG_NOT_AN_ASSET, sb_in_file(path),
                                "this train has no cars: train.dat, extensions.cfg or train.xml must list some");
    if (read && consist.driver_car >= consist.cars.count) {
        sb_warn(importer->diags, SB_DIAG_BAD_INDEX, sb_in_file(path),
                "train.dat seats the driver in car %u, which the train lacks; car 0 is used", consist.driver_car);
        consist.driver_car = 0;
    }
    if (!read || !choose_interiors(&consist, folder, whole_folder))
        return SB_NONE;
    return lay_out(&consist, name_of(importer->arena, folder));
}

static void side_files(sb_importer *importer, const char *path, sb_names *paths) {
    bool is_folder = is_kind(importer, path, SB_FILE_FOLDER);
    sb_train_side_files(importer, is_folder ? path : sb_path_folder(importer->arena, path), paths);
}

static const sb_format_option options[] = {
    {"cab", "FILE", "the 3D cab for the driver's car, or none; a folder brings its panel.animated"},
    {0},
};

const sb_format sb_format_train = {
    .name = "train",
    .title = "OpenBVE train: a folder, extensions.cfg or train.xml",
    .extensions = "",
    .claims = claims,
    .read = read_train,
    .options = options,
    .is_main = is_main,
    .side_files = side_files,
    .root_names = "Railway Train Object Objects Structures",
    .root_contents = "Railway Train train.dat Package.xml Route+Object",
};
