#include "formats/paths/stock.h"

#include "base/number.h"
#include "builder/formula_text.h"
#include "formats/track_network/mesh.h"

// Everything here is in gauges, with the rail heads at y = 0.
#define WHEEL_RADIUS 0.32

static const sb_vec3 iron = {0.16, 0.16, 0.18}, green = {0.13, 0.42, 0.28}, red = {0.72, 0.2, 0.16},
                     cream = {0.93, 0.88, 0.74}, glass = {0.3, 0.42, 0.52};

static sb_mesh body_mesh(sb_importer *importer, bool locomotive) {
    sb_mesh mesh = {.name = "body"};
    sb_add_box(importer, &mesh, (sb_vec3){0, 0.72, 0}, (sb_vec3){0.78, 0.08, SB_STOCK_GAUGES / 2}, iron);
    if (locomotive) {
        sb_add_prism(importer, &mesh, 12, (sb_affine){{0.52, 0, 0}, {0, 0.52, 0}, {0, 0, 1.4}, {0, 1.32, 0.7}}, green);
        sb_add_prism(importer, &mesh, 8, (sb_affine){{0, 0, 0.16}, {0.16, 0, 0}, {0, 0.3, 0}, {0, 2.1, 1.6}}, iron);
    }
    double half = locomotive ? 0.7 : 2.15, z = locomotive ? -1.4 : 0;
    sb_add_box(importer, &mesh, (sb_vec3){0, 1.5, z}, (sb_vec3){0.75, 0.7, half}, locomotive ? green : red);
    sb_add_box(importer, &mesh, (sb_vec3){0, 1.75, z}, (sb_vec3){0.77, 0.2, half - 0.25}, glass);
    sb_add_box(importer, &mesh, (sb_vec3){0, 2.26, z}, (sb_vec3){0.82, 0.06, half + 0.08}, cream);
    return mesh;
}

// The bar across each wheel shows it turning.
static sb_mesh axle_mesh(sb_importer *importer) {
    sb_mesh mesh = {.name = "axle"};
    for (int side = -1; side <= 1; side += 2) {
        sb_affine wheel = {{0, WHEEL_RADIUS, 0}, {0, 0, WHEEL_RADIUS}, {0.05, 0, 0}, {0.53 * side, 0, 0}};
        sb_add_prism(importer, &mesh, 12, wheel, iron);
    }
    sb_add_box(importer, &mesh, (sb_vec3){0, 0, 0}, (sb_vec3){0.6, 0.05, 0.8 * WHEEL_RADIUS}, cream);
    return mesh;
}

uint32_t sb_stock_asset(sb_importer *importer, bool locomotive, double gauge_m) {
    sb_scene *scene = importer->scene;
    sb_builder builder = sb_builder_begin(scene, locomotive ? "locomotive" : "wagon");
    sb_mesh body = body_mesh(importer, locomotive), axle = axle_mesh(importer);
    uint32_t root = sb_add_node(&builder, "body", SB_NONE), axles = SB_PUSH(scene->arena, &scene->meshes, axle);
    builder.asset.nodes.at[root].mesh = SB_PUSH(scene->arena, &scene->meshes, body);
    builder.asset.nodes.at[root].rest = (sb_affine){{gauge_m, 0, 0}, {0, gauge_m, 0}, {0, 0, gauge_m}};
    for (int i = 0; i < 2; i++) {
        uint32_t node = sb_add_node(&builder, i ? "axle2" : "axle1", root);
        builder.asset.nodes.at[node].mesh = axles;
        builder.asset.nodes.at[node].rest.origin = (sb_vec3){0, WHEEL_RADIUS, i ? -1.3 : 1.3};
        sb_add_driver(&builder, node, SB_CHANNEL_TURN, (sb_vec3){1, 0, 0},
                      sb_formula_of(&builder, "value + delta * speed / %s", sb_number_text(WHEEL_RADIUS * gauge_m).at));
    }
    return sb_builder_finish(&builder);
}
