#include "formats/openbve/train/panel.h"

#include "analysis/ranges.h"
#include "base/path.h"
#include "builder/formula_build.h"
#include "formats/openbve/common/paths.h"
#include "formats/openbve/common/polygons.h"
#include "formats/openbve/train/formulas.h"
#include "formats/openbve/train/touch.h"
#include "image/image.h"

#include <stdlib.h>

#define FLAT_KEY "openbve.panel"

enum { ROOT = 0, SMOOTH_STEPS = 120 };

typedef struct sb_panel_element {
    uint32_t node;
    double layer;
} element;

typedef struct corner {
    double x, y;
    float u, v;
} corner;

sb_panel sb_panel_begin(sb_importer *importer, const char *folder, const char *path) {
    sb_arena *scratch = sb_arena_child(importer->arena);
    sb_panel panel = {
        .importer = importer,
        .diags = importer->diags,
        .scratch = scratch,
        .path = path,
        .folder = folder,
        .builder = sb_builder_begin(importer->scene, "panel"),
        .dim_parent = SB_NONE,
        .names = {.arena = scratch, .ignore_case = true},
    };
    panel.parent = sb_add_node(&panel.builder, sb_unique_name(scratch, &panel.names, "panel"), SB_NONE);
    return panel;
}

bool sb_panel_is_flat(const sb_asset *asset) {
    return asset->views.count && sb_metadata_get(&asset->metadata, FLAT_KEY) != NULL;
}

static sb_node *node_at(sb_panel *panel, uint32_t index) {
    return &panel->builder.asset.nodes.at[index];
}

static uint32_t add_node(sb_panel *panel, const char *name, uint32_t parent) {
    return sb_add_node(&panel->builder, sb_unique_name(panel->scratch, &panel->names, name), parent);
}

static double pixel_m(const sb_panel *panel) {
    return SB_PANEL_SCREEN_WIDTH_M / panel->frame.resolution;
}

// Where a pixel lies on the plane a metre ahead, whose middle is the middle of the view.
static sb_vec3 place_of(const sb_panel *panel, double x, double y) {
    const sb_panel_rect *seen = &panel->frame.seen;
    return (sb_vec3){(seen->left + seen->width / 2 - x) * pixel_m(panel),
                     (seen->top + seen->height / 2 - y) * pixel_m(panel), 1};
}

// ---- Images

static const char *find_image(sb_panel *panel, const sb_cfg *key) {
    const char *beside = sb_path_join(panel->scratch, panel->folder, "train.dat");
    const char *path = sb_bve_find(panel->importer, beside, key->value);
    if (!path) // the extension may be left off a bitmap
        path =
            sb_bve_find(panel->importer, beside, sb_str_of(sb_sprintf(panel->scratch, "%.*s.bmp", SB_FMT(key->value))));
    if (!path)
        sb_warn(panel->diags, sb_bve_path_is_invalid(key->value) ? SB_DIAG_BAD_PATH : SB_DIAG_MISSING_FILE,
                key->value_where, "cannot find the image '%.*s'; it is left out", SB_FMT(key->value));
    return path;
}

sb_panel_paint sb_panel_load(sb_panel *panel, const sb_cfg *key, sb_rgba transparent) {
    sb_panel_paint paint = sb_panel_plain("", SB_PANEL_WHITE);
    const char *path = key && key->value.size ? find_image(panel, key) : NULL;
    if (path)
        paint.day =
            sb_import_image(panel->importer, path, (sb_image){.keyed = true, .key = transparent}, key->value_where);
    if (paint.day == SB_NONE)
        return paint;
    const sb_image *image = &panel->importer->scene->images.at[paint.day];
    sb_image_info info;
    sb_image_inspect(image->data, &info);
    paint.name = sb_str_copy(panel->scratch, sb_path_stem(image->name));
    paint.width = info.width;
    paint.height = info.height;
    return paint;
}

sb_panel_paint sb_panel_require(sb_panel *panel, const sb_cfg *section, const char *names, sb_rgba transparent) {
    if (!sb_cfg_text(section, names).size)
        sb_warn(panel->diags, SB_DIAG_MISSING_ARGUMENT, section->where, "this [%.*s] has no %.*s, and is left out",
                SB_FMT(section->name), (int)strcspn(names, "|"), names);
    return sb_panel_load(panel, sb_cfg_child(section, names), transparent);
}

// ---- Meshes

static uint32_t material_of(sb_panel *panel, const sb_panel_paint *paint) {
    sb_material material = sb_material_default();
    material.color[0] = (float)paint->color.r / 255;
    material.color[1] = (float)paint->color.g / 255;
    material.color[2] = (float)paint->color.b / 255;
    material.image = paint->day;
    material.night_image = paint->night;
    material.clamp_u = material.clamp_v = !paint->repeats;
    material.unlit = true;
    material.crossfade = paint->night != SB_NONE; // or the day would show through the soft edges of the night
    return sb_bve_add_material(panel->importer, material);
}

// Counts a shape. Returns false past the limit, which is reported once.
static bool afford_shape(sb_panel *panel) {
    if (panel->shapes == SB_LIMIT_PANEL_SHAPES)
        SB_REPORT_LIMIT(panel->diags, sb_in_file(panel->path), SB_LIMIT_PANEL_SHAPES, "pictures and frames in a panel");
    panel->shapes += panel->shapes <= SB_LIMIT_PANEL_SHAPES;
    return panel->shapes <= SB_LIMIT_PANEL_SHAPES;
}

// The corners run clockwise.
static uint32_t add_fan(sb_panel *panel, const sb_panel_paint *paint, const corner *corners, uint32_t count) {
    if (!afford_shape(panel))
        return SB_NONE;
    sb_bve_polygons polygons = {0};
    for (uint32_t i = 0; i < count; i++) {
        sb_bve_point point = {.position = {corners[i].x * pixel_m(panel), 0 - corners[i].y * pixel_m(panel), 0},
                              .uv = {corners[i].u, corners[i].v}};
        SB_PUSH(panel->scratch, &polygons.points, point);
        SB_PUSH(panel->scratch, &polygons.corners, (sb_bve_corner){.point = i, .normal = 0});
    }
    sb_bve_add_normal(panel->scratch, &polygons, (sb_vec3){0, 0, -1});
    SB_PUSH(panel->scratch, &polygons.faces,
            (sb_bve_face){.corner_count = count, .material = material_of(panel, paint)});
    return sb_bve_add_mesh(panel->importer, &polygons, paint->name, panel->path);
}

// An edge that cuts through an image is drawn in by half a texel, so that filtering shows nothing of the next frame.
static float texture_edge(double texel, double size, double inwards) {
    return (float)((texel > 0 && texel < size ? texel + inwards / 2 : texel) / size);
}

uint32_t sb_panel_quad(sb_panel *panel, const sb_panel_paint *paint, sb_panel_rect texels, sb_panel_rect place) {
    float u0 = texture_edge(texels.left, paint->width, 1),
          u1 = texture_edge(texels.left + texels.width, paint->width, -1);
    float v0 = texture_edge(texels.top, paint->height, 1),
          v1 = texture_edge(texels.top + texels.height, paint->height, -1);
    double right = place.left + place.width, bottom = place.top + place.height;
    const corner corners[] = {{place.left, bottom, u0, v1},
                              {place.left, place.top, u0, v0},
                              {right, place.top, u1, v0},
                              {right, bottom, u1, v1}};
    return add_fan(panel, paint, corners, SB_COUNT(corners));
}

uint32_t sb_panel_picture(sb_panel *panel, const sb_panel_paint *paint) {
    sb_panel_rect whole = {.width = paint->width, .height = paint->height};
    return paint->day == SB_NONE ? SB_NONE : sb_panel_quad(panel, paint, whole, whole);
}

uint32_t sb_panel_pointer(sb_panel *panel, const sb_panel_paint *paint, double tip, double tail, double half_width) {
    const corner corners[] = {
        {.x = -half_width, .y = tail},    {.x = -half_width, .y = 0}, {.x = -half_width / 3, .y = -tip},
        {.x = half_width / 3, .y = -tip}, {.x = half_width, .y = 0},  {.x = half_width, .y = tail},
    };
    size_t skipped = tail > 0 ? 0 : 1;
    return tip > 0 ? add_fan(panel, paint, corners + skipped, (uint32_t)(SB_COUNT(corners) - 2 * skipped)) : SB_NONE;
}

static corner on_square(double radius, double angle_rad) {
    double reach = radius / fmax(fabs(sin(angle_rad)), fabs(cos(angle_rad)));
    return (corner){.x = reach * sin(angle_rad), .y = -reach * cos(angle_rad)};
}

// The part of a square between two angles, up to a whole turn.
static uint32_t add_sector(sb_panel *panel, const sb_panel_paint *paint, double radius, double a_rad, double b_rad) {
    double from = fmin(a_rad, b_rad), to = fmin(fmax(a_rad, b_rad), from + 2 * SB_PI);
    corner corners[8] = {{0}, on_square(radius, from)};
    uint32_t count = 2;
    double next_corner_rad = (floor(from / (SB_PI / 2) + 0.5) + 0.5) * SB_PI / 2;
    for (int i = 0; i < 4 && next_corner_rad + i * SB_PI / 2 < to; i++)
        corners[count++] = on_square(radius, next_corner_rad + i * SB_PI / 2);
    corners[count++] = on_square(radius, to);
    return add_fan(panel, paint, corners, count);
}

// ---- Elements

// As in OpenBVE, what has no image for the night keeps 30 % of its brightness in the dark.
static uint32_t dim_parent(sb_panel *panel) {
    if (panel->dim_parent == SB_NONE) {
        panel->dim_parent = add_node(panel, "dimmed", panel->parent);
        sb_add_driver(&panel->builder, panel->dim_parent, SB_CHANNEL_COLOR, (sb_vec3){1, 1, 1},
                      sb_train_formula(&panel->builder, "1 - 0.7 * darkness"));
    }
    return panel->dim_parent;
}

uint32_t sb_panel_add(sb_panel *panel, const sb_panel_paint *paint, double layer, sb_vec3 at, uint32_t mesh) {
    uint32_t node = add_node(panel, paint->name, paint->night == SB_NONE ? dim_parent(panel) : panel->parent);
    node_at(panel, node)->rest.origin = place_of(panel, at.x, at.y);
    node_at(panel, node)->mesh = mesh;
    SB_PUSH(panel->scratch, &panel->elements, (element){.node = node, .layer = layer});
    return node;
}

void sb_panel_add_touch(sb_panel *panel, const sb_cfg *touch, double layer, sb_vec3 at) {
    sb_panel_paint paint = sb_panel_plain("touch", SB_PANEL_WHITE);
    sb_box area = {0};
    sb_box_add(&area, sb_scale(sb_cfg_vector(panel->diags, touch, "Size", 2, (sb_vec3){0}), -pixel_m(panel)));
    sb_touch_add(&panel->builder, panel->diags, touch, sb_panel_add(panel, &paint, layer, at, SB_NONE), area);
}

void sb_panel_switch(sb_panel *panel, uint32_t node, const uint32_t *meshes, uint32_t count, sb_formula state) {
    sb_builder *builder = &panel->builder;
    if (!count || !state.count)
        return;
    sb_add_driver(builder, node, SB_CHANNEL_STATE, (sb_vec3){0}, state);
    SB_LAST(builder->asset.drivers).group =
        SB_PUSH(builder->arena, &builder->asset.groups, (sb_group){.state_count = count});
    for (uint32_t i = 0; i < count; i++) {
        if (meshes[i] == SB_NONE)
            continue;
        uint32_t child = add_node(panel, sb_sprintf(panel->scratch, "%s_state%u", node_at(panel, node)->name, i), node);
        node_at(panel, child)->mesh = meshes[i];
        node_at(panel, child)->state = i;
    }
}

void sb_panel_switch_frames(sb_panel *panel, uint32_t node, const sb_panel_paint *paint, sb_panel_rect first,
                            sb_vec3 step, double count, sb_formula state) {
    sb_indices meshes = {0};
    for (uint32_t i = 0; i + 1 <= count && panel->shapes <= SB_LIMIT_PANEL_SHAPES; i++) {
        sb_panel_rect texels = {first.left + i * step.x, first.top + i * step.y, first.width, first.height};
        texels.height = fmin(texels.height, paint->height - texels.top);
        sb_panel_rect place = {.width = texels.width, .height = texels.height};
        SB_PUSH(panel->scratch, &meshes, sb_panel_quad(panel, paint, texels, place));
    }
    sb_panel_switch(panel, node, meshes.at, meshes.count, state);
}

void sb_panel_turn(sb_panel *panel, uint32_t node, sb_formula angle_rad, sb_damper damper) {
    if (!angle_rad.count)
        return;
    sb_add_driver(&panel->builder, node, SB_CHANNEL_TURN, (sb_vec3){0, 0, 1}, angle_rad);
    SB_LAST(panel->builder.asset.drivers).damper = damper;
}

// The simulator reshapes the mesh at every frame. Here each position of the edge is a state.
void sb_panel_shut(sb_panel *panel, uint32_t node, const sb_panel_paint *paint, sb_panel_shutter shutter,
                   sb_formula angle_rad) {
    double steps = shutter.steps >= 1 && shutter.steps <= 4 * SMOOTH_STEPS ? shutter.steps : SMOOTH_STEPS;
    double step_rad = (shutter.last_rad - shutter.first_rad) / steps;
    if (!angle_rad.count || fabs(step_rad) < 1e-9)
        return;
    sb_indices meshes = {0};
    for (uint32_t i = 0; i < steps - 1e-6; i++)
        SB_PUSH(panel->scratch, &meshes,
                add_sector(panel, paint, fabs(shutter.radius), shutter.first_rad + i * step_rad, shutter.last_rad));
    sb_arena *arena = panel->builder.arena;
    sb_formula state = sb_formula_binary(arena, angle_rad, SB_OP_SUBTRACT, sb_formula_number(arena, shutter.first_rad));
    state = sb_formula_binary(arena, state, SB_OP_DIVIDE, sb_formula_number(arena, step_rad));
    state = sb_formula_binary(arena, state, SB_OP_MAX, sb_formula_number(arena, 0));
    sb_panel_switch(panel, node, meshes.at, meshes.count, state);
}

// ---- Finishing

static int by_layer(const void *first, const void *second) {
    const element *a = first, *b = second;
    if (a->layer != b->layer)
        return a->layer < b->layer ? -1 : 1;
    return (a->node > b->node) - (a->node < b->node);
}

// Gives each element a depth of its own, which any depth buffer tells apart. It shrinks as it comes nearer, and so
// looks the same from the eye.
static void stack_elements(sb_panel *panel) {
    qsort(panel->elements.at, panel->elements.count, sizeof(element), by_layer);
    double gap = fmin(0.0005, 0.25 / panel->elements.count);
    for (uint32_t i = 0; i < panel->elements.count; i++) {
        sb_affine *rest = &node_at(panel, panel->elements.at[i].node)->rest;
        double size = 1 - i * gap;
        *rest = sb_affine_compose(sb_scale(rest->origin, size), SB_QUAT_IDENTITY, (sb_vec3){size, size, size});
    }
}

// The panel turns with the driver's head, so that the track vanishes where its author meant it to.
static void add_view(sb_panel *panel) {
    sb_vec3 ahead = place_of(panel, panel->frame.ahead_x, panel->frame.ahead_y);
    sb_affine yaw = sb_affine_rotation((sb_vec3){0, 1, 0}, -atan(ahead.x));
    sb_affine pitch = sb_affine_rotation((sb_vec3){1, 0, 0}, atan(ahead.y));
    node_at(panel, ROOT)->rest = sb_affine_mul(&yaw, &pitch);

    uint32_t eye = add_node(panel, "driver_eye", ROOT);
    node_at(panel, eye)->rest.x.x = node_at(panel, eye)->rest.z.z = -1;
    double fov_y_rad = 2 * atan(panel->frame.seen.height / 2 * pixel_m(panel));
    sb_view view = {.name = "driver", .node = eye, .fov_y_rad = sb_clamp(fov_y_rad, 5 * SB_DEGREE, 120 * SB_DEGREE)};
    SB_PUSH(panel->builder.arena, &panel->builder.asset.views, view);
}

uint32_t sb_panel_finish(sb_panel *panel) {
    uint32_t asset = SB_NONE;
    if (!panel->elements.count) {
        sb_import_refuse(panel->importer, SB_DIAG_NOT_AN_ASSET, sb_in_file(panel->path), "this panel shows nothing");
    } else if (panel->shapes <= SB_LIMIT_PANEL_SHAPES) {
        stack_elements(panel);
        add_view(panel);
        panel->builder.asset.interior = true;
        sb_metadata_add(panel->builder.arena, &panel->builder.asset.metadata, FLAT_KEY, "2d");
        asset = sb_builder_finish(&panel->builder);
        sb_ranges_fit(panel->importer->scene, asset);
    }
    sb_arena_free(panel->scratch);
    return asset;
}
