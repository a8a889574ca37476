// A train as a whole output: where its files go, and a scenery with a straight line to try it on.
#include "formats/maszyna/trainset/trainset.h"

#include "base/path.h"
#include "builder/mesh.h"
#include "formats/maszyna/model/submodels.h"
#include "formats/spelling.h"

#define STANDARD_GAUGE_M 1.435
#define RAIL_HEAD_M 0.18 // above a track's points
enum { TRACK_M = 500, PIECE_M = 100, TRACKS_AHEAD = 20 };

// ---- Where the files go

// The simulator splits its text at blanks, cuts a name at its last dot, and knows no encoding.
static bool check_name(sb_exporter *exporter, const char *name) {
    bool has_capitals = false;
    for (const char *c = name; *c; c++) {
        if (!sb_is_letter(*c) && !sb_is_digit(*c) && !strchr("-_/", *c))
            return sb_fail(exporter->diags, SB_DIAG_BAD_PATH, sb_in_file(exporter->path),
                           "MaSzyna cannot name a vehicle '%s'; use only a to z, digits, - and _", name);
        has_capitals |= *c != sb_lower(*c);
    }
    if (has_capitals)
        sb_warn(exporter->diags, SB_DIAG_BAD_PATH, sb_in_file(exporter->path),
                "the simulator looks for '%s', so on Linux it finds this train only under names in lower case",
                sb_str_lower(exporter->arena, sb_str_of(name)));
    return true;
}

// Returns false if no folder near above the output is named `dynamic`.
static bool find_installation(const sb_exporter *exporter, sb_mz_trainset_place *place) {
    enum { DEEPEST = 4 };
    sb_arena *arena = exporter->arena;
    const char *folder =
        sb_path_normal(arena, exporter->place ? exporter->place : sb_path_folder(arena, exporter->path));
    const char *above = sb_path_folder(arena, folder), *root = "../../";
    for (int depth = 1; depth <= DEEPEST && *sb_path_name(above); depth++) {
        if (sb_str_is_nocase(sb_str_of(sb_path_name(above)), "dynamic")) {
            place->root = root;
            place->folder = sb_path_below(above, folder);
            return true;
        }
        above = sb_path_folder(arena, above);
        root = sb_sprintf(arena, "../%s", root);
    }
    return false;
}

// ---- The line

static void add_strip(sb_arena *arena, sb_mesh *mesh, sb_vec3 corner, double width_m, double length_m) {
    static const uint32_t order[] = {0, 2, 1, 1, 2, 3};
    for (size_t i = 0; i < SB_COUNT(order); i++)
        SB_PUSH(arena, &mesh->indices, mesh->vertices.count + order[i]);
    for (int i = 0; i < 4; i++) {
        sb_vertex vertex = {.normal = {0, 1, 0}};
        sb_vec3_store(vertex.position, sb_add(corner, (sb_vec3){i % 2 ? width_m : 0, 0, i < 2 ? 0 : length_m}));
        SB_PUSH(arena, &mesh->vertices, vertex);
    }
}

// The simulator has no ground, and draws rails only with its data pack. This is a piece of both, round its middle.
static sb_bytes piece_of_line(sb_arena *arena, double gauge_m) {
    const struct {
        const char *name;
        sb_vec3 color;
        sb_vec3 first, step; // the corner of the first strip, and the way to the next
        double width_m, length_m;
        int count;
    } layers[] = {
        {"ground", {0.45, 0.6, 0.35}, {-200, -0.6, -PIECE_M / 2.0}, {0, 0, 0}, 400, PIECE_M, 1},
        {"sleepers",
         {0.5, 0.42, 0.35},
         {-gauge_m / 2 - 0.5, -0.16, -PIECE_M / 2.0},
         {0, 0, 1},
         gauge_m + 1,
         0.3,
         PIECE_M},
        {"rails",
         {0.75, 0.75, 0.78},
         {-gauge_m / 2 - 0.07, 0, -PIECE_M / 2.0},
         {gauge_m + 0.07, 0, 0},
         0.07,
         PIECE_M,
         2},
    };
    sb_mz_submodels model = sb_mz_submodels_new(arena);
    for (size_t i = 0; i < SB_COUNT(layers); i++) {
        sb_mz_submodel part = sb_mz_submodel_default();
        part.name = layers[i].name;
        part.ambient = part.diffuse = layers[i].color;
        for (int k = 0; k < layers[i].count; k++)
            add_strip(arena, &part.mesh, sb_add(layers[i].first, sb_scale(layers[i].step, k)), layers[i].width_m,
                      layers[i].length_m);
        sb_mz_submodel_add(&model, part);
    }
    return sb_mz_t3d_bytes(arena, &model);
}

// The train's nose is at the origin, a little way along the track `line0`.
static void print_line(sb_writer *out, const char *model, const sb_mz_trainset_place *place, double train_m) {
    int first = -(int)ceil(fmin(train_m, 2e5) / TRACK_M) - 1;
    for (int i = first; i < TRACKS_AHEAD; i++) {
        double start_m = i * TRACK_M - place->offset_m;
        sb_print(out, "node -1 0 line%d track normal %d ", i, TRACK_M);
        sb_put_decimals(out, &place->gauge_m, 1, "");
        sb_put_text(out, " 0.25 25 20 0 flat unvis\r\n  ");
        sb_put_decimals(out, (double[]){0, -RAIL_HEAD_M, start_m, 0, 0, 0, 0, 0, 0, 0}, 10, " ");
        sb_put_text(out, " ");
        sb_put_decimals(out, (double[]){0, -RAIL_HEAD_M, start_m + TRACK_M, 0, 0}, 5, " ");
        sb_print(out, "\r\n  %sendtrack\r\n", i == first || i + 1 == TRACKS_AHEAD ? "velocity 0 " : "");
        for (int along_m = PIECE_M / 2; along_m < TRACK_M; along_m += PIECE_M)
            sb_print(out, "node -1 0 none model 0 0 %d 0 %s none endmodel\r\n", (int)start_m + along_m, model);
    }
}

bool sb_mz_write_train(sb_exporter *exporter) {
    sb_arena *arena = exporter->arena;
    const char *name = sb_str_copy(arena, sb_path_stem(exporter->path));
    sb_mz_trainset_place place = {.root = "", .name = name, .track = "line0", .offset_m = 50, .is_main = true};
    bool is_installed = find_installation(exporter, &place);
    place.folder = is_installed ? place.folder : sb_sprintf(arena, "simbake/%s", name);
    sb_formation train;
    if (!check_name(exporter, sb_path_join(arena, place.folder, name)) ||
        !sb_formation_find(exporter, exporter->scene->entries.at[0].asset, &train))
        return false;
    place.folder = sb_str_lower(arena, sb_str_of(place.folder));
    if (!is_installed)
        sb_warn(exporter->diags, SB_DIAG_BAD_PATH, sb_in_file(exporter->path),
                "MaSzyna finds vehicles only below its folder 'dynamic', and the scenery expects this one in "
                "'dynamic/%s'; write it there",
                place.folder);
    double gauge_m = train.vehicles.at[train.driven].facts.gauge_m;
    place.gauge_m = gauge_m > 0.1 ? gauge_m : STANDARD_GAUGE_M;
    exporter->root = place.root;

    const char *title = sb_str_lower(arena, sb_path_stem(sb_export_namesake(exporter)));
    const char *model = sb_sprintf(arena, "%s-line.t3d", title);
    sb_writer scenery = {.arena = arena};
    sb_print(&scenery, "//$n %s\r\n//$d A straight line to try the train on.\r\ntime 10:30 endtime\r\n\r\n", title);
    print_line(&scenery, model, &place, train.length_m);
    sb_put_text(&scenery, "\r\nFirstInit\r\n\r\n");
    if (!sb_mz_write_trainset(exporter, &train, &place, &scenery))
        return false;
    sb_export_beside(exporter, sb_sprintf(arena, "%smodels/%s", place.root, model),
                     piece_of_line(arena, place.gauge_m));
    sb_export_beside(exporter, sb_sprintf(arena, "%sscenery/%s.scn", place.root, title), scenery.bytes);
    return true;
}
