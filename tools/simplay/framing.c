#include "simplay/framing.h"

#include "simbake/base/bytes.h"
#include "simbake/base/map.h"
#include "simbake/play/genre.h"

#define FOV_RAD (32 * SB_DEGREE)
#define FILL 0.9 // of the picture's width or height
#define MOST_CELLS 32U

// ---- Loading

static uint32_t count_missing(sb_world *world, sb_piece_kind kind) {
    uint32_t count = 0;
    sb_piece piece;
    for (uint32_t i = 0; sb_world_missing(world, i, &piece); i++)
        count += piece.kind == kind;
    return count;
}

// Of more than `most` pieces, it takes an even sample.
static bool load_missing(sb_world *world, sb_piece_kind kind, uint32_t most, sb_diags *diags) {
    sb_world_survey(world, NULL, 0);
    uint32_t stride = 1 + (SB_MAX(count_missing(world, kind), 1) - 1) / most, met = 0;
    bool whole = true;
    sb_piece piece;
    for (uint32_t i = 0; sb_world_missing(world, i, &piece); i++) {
        if (piece.kind != kind || met++ % stride)
            continue;
        sb_loaded *loaded = sb_world_load(world, piece, diags);
        if (loaded)
            sb_world_add(world, loaded);
        whole &= loaded != NULL;
    }
    return whole;
}

// A large world is framed by a sample of its cells.
static bool load_shapes(sb_world *world, sb_diags *diags) {
    bool has_cells = load_missing(world, SB_PIECE_CELL, MOST_CELLS, diags);
    return load_missing(world, SB_PIECE_MESH, UINT32_MAX, diags) && has_cells;
}

// ---- What is to be framed

typedef struct placed_part {
    const sb_mesh *mesh;
    const sb_part *part;
    const sb_pose *pose;
    double near_m; // if it is hidden: the distance at which its ranges would show it
} placed_part;
typedef SB_ARRAY(placed_part) placed_parts;

// Glows and stars extend far beyond the object of interest, so they count only if there is nothing else.
typedef enum standing { SOLID_AND_SHOWN, SOLID_FROM_AFAR, SHOWN, HIDDEN, STANDINGS } standing;

static standing standing_of(const sb_model *model, const placed_part *placed) {
    const sb_material *material = sb_model_material(model, placed->part->material);
    bool light = placed->part->primitive == SB_POINTS || material->alpha_mode == SB_ALPHA_ADD ||
                 material->glow_half_distance_m > 0;
    if (placed->pose->visible)
        return light ? SHOWN : SOLID_AND_SHOWN;
    return light || placed->near_m == 0 ? HIDDEN : SOLID_FROM_AFAR;
}

static const sb_mesh *deformed_copy(sb_arena *arena, sb_instance *instance, uint32_t node, const sb_mesh *mesh) {
    sb_mesh *copy = sb_clone(arena, mesh, 1, sizeof *mesh);
    SB_UNSHARE(arena, &copy->vertices);
    sb_instance_deform(instance, node, copy->vertices.at);
    return copy;
}

static void add_parts(sb_arena *arena, const sb_model *model, placed_part placed, placed_parts found[STANDINGS]) {
    SB_EACH (const sb_part, part, placed.mesh->parts) {
        placed.part = part;
        placed_parts *list = &found[standing_of(model, &placed)];
        SB_PUSH(arena, list, placed);
    }
}

// The draws of objects in cells give hidden nodes.
static void add_cells(sb_arena *arena, sb_world *world, placed_parts found[STANDINGS]) {
    const sb_model *model = sb_world_model(world);
    sb_world_look(world, NULL);
    for (sb_draw draw = {0}; sb_world_next_draw(world, &draw);) {
        if (!sb_instance_pose(sb_world_instance(world), draw.node)->visible)
            add_parts(arena, model, (placed_part){.mesh = sb_model_mesh(model, draw.mesh), .pose = draw.pose}, found);
    }
}

static placed_parts parts_below(sb_arena *arena, sb_world *world, uint32_t root) {
    sb_instance *instance = sb_world_instance(world);
    const sb_model *model = sb_instance_model(instance);
    placed_parts found[STANDINGS] = {0};
    bool *within = SB_NEW(arena, bool, sb_model_node_count(model));
    double *near_m = SB_NEW(arena, double, sb_model_node_count(model));
    for (uint32_t node = 0; node < sb_model_node_count(model); node++) {
        uint32_t parent = sb_model_parent(model, node);
        within[node] = root == SB_NONE || node == root || (parent != SB_NONE && within[parent]);
        sb_node_info info = sb_model_describe_node(model, node);
        near_m[node] = SB_MAX(info.near_m, parent == SB_NONE ? 0 : near_m[parent]);
        const sb_mesh *mesh = sb_model_mesh(model, info.mesh);
        if (!within[node] || !mesh || !mesh->parts.count)
            continue;
        if (sb_model_deforms(model, node))
            mesh = deformed_copy(arena, instance, node, mesh);
        const sb_pose *pose = sb_instance_pose(instance, node);
        add_parts(arena, model, (placed_part){.mesh = mesh, .pose = pose, .near_m = pose->visible ? 0 : near_m[node]},
                  found);
    }
    if (root == SB_NONE)
        add_cells(arena, world, found);
    standing best = SOLID_AND_SHOWN;
    while (best < HIDDEN && !found[best].count)
        best++;
    return found[best];
}

// How far back the camera must be for the first of the parts to show.
static double nearest_range_m(const placed_parts *parts) {
    double near_m = parts->count ? parts->at[0].near_m : 0;
    SB_EACH (const placed_part, placed, *parts)
        near_m = SB_MIN(near_m, placed->near_m);
    return near_m;
}

static sb_vec3 corner_of(const placed_part *placed, uint32_t index) {
    const sb_vertex *vertex = &placed->mesh->vertices.at[placed->mesh->indices.at[placed->part->first_index + index]];
    return sb_affine_point(&placed->pose->world, sb_vec3_load(vertex->position));
}

// ---- From which side

static sb_vec3 size_of(const placed_parts *parts) {
    sb_box box = SB_BOX_EMPTY;
    SB_EACH (const placed_part, placed, *parts)
        for (uint32_t k = 0; k < placed->part->index_count; k++)
            sb_box_add(&box, corner_of(placed, k));
    return sb_sub(box.max, box.min);
}

static bool is_like_a_train(sb_vec3 size) {
    return size.z > 10 * SB_MAX(size.x, size.y) && size.y > size.x / 2;
}

// What is wide is seen from above, and what is tall from nearly level: a signal's hoods would hide its lamps.
static double best_pitch(sb_vec3 size) {
    return SB_DEGREE * (is_like_a_train(size) ? 6 : sb_clamp(8 * SB_MAX(size.x, size.z) / size.y, 3, 20));
}

// Scenery faces the trains that come from -Z; a vehicle or a ship looks best from beside its nose.
enum { SIDES = 6 };
static const double scenery_yaws_deg[SIDES] = {208, 152, 28, 332, 110, 250};
static const double vehicle_yaws_deg[SIDES] = {28, 332, 208, 152, 70, 290};

// Much content has faces only on the side that its simulator shows, so the first yaw is replaced by one that sees far
// more front faces.
static double best_yaw(const sb_model *model, const placed_parts *parts, const double *yaws_deg) {
    sb_vec3 backs[SIDES];
    double seen[SIDES] = {0}, open[SIDES] = {0};
    for (size_t i = 0; i < SIDES; i++)
        backs[i] = (sb_vec3){sin(yaws_deg[i] * SB_DEGREE), 0, cos(yaws_deg[i] * SB_DEGREE)};

    SB_EACH (const placed_part, placed, *parts) {
        bool both = sb_model_material(model, placed->part->material)->double_sided;
        for (uint32_t k = 0; placed->part->primitive == SB_TRIANGLES && k < placed->part->index_count; k += 3) {
            sb_vec3 a = corner_of(placed, k);
            sb_vec3 area = sb_cross(sb_sub(corner_of(placed, k + 1), a), sb_sub(corner_of(placed, k + 2), a));
            for (size_t i = 0; i < SIDES; i++) {
                double facing = sb_dot(area, backs[i]) * (placed->pose->reversed ? -1 : 1);
                seen[i] += both ? fabs(facing) : SB_MAX(facing, 0);
                open[i] += fabs(facing);
            }
        }
    }
    // This compares the fraction that faces the camera, not the area: a long train is still best seen from a corner.
    size_t best = 0;
    for (size_t i = 1; i < SIDES; i++)
        if (seen[i] * open[best] > 3 * seen[best] * open[i])
            best = i;
    return yaws_deg[best] * SB_DEGREE;
}

// ---- How far

// Each side of the view's pyramid is pushed in until it touches a corner. The eye is where opposite sides then meet.
static void fit(camera *cam, sb_instance *instance, const placed_parts *parts, double aspect) {
    view seen = camera_view(cam, instance, aspect);
    double slope_x = seen.right_edge * FILL, slope_y = seen.top_edge * FILL;
    double left = -INFINITY, right = -INFINITY, bottom = -INFINITY, top = -INFINITY;
    sb_box box = SB_BOX_EMPTY;
    SB_EACH (const placed_part, placed, *parts) {
        for (uint32_t k = 0; k < placed->part->index_count; k++) {
            sb_vec3 p = view_vector(&seen, corner_of(placed, k));
            sb_box_add(&box, p);
            left = SB_MAX(left, slope_x * p.z - p.x);
            right = SB_MAX(right, slope_x * p.z + p.x);
            bottom = SB_MAX(bottom, slope_y * p.z - p.y);
            top = SB_MAX(top, slope_y * p.z + p.y);
        }
    }
    sb_vec3 middle = {(right - left) / 2, (top - bottom) / 2, (box.min.z + box.max.z) / 2};
    double distance = SB_MAX((left + right) / (2 * slope_x), (bottom + top) / (2 * slope_y)) - middle.z;
    if (!isfinite(distance + middle.x + middle.y))
        return;
    cam->target = sb_affine_vector(&(sb_affine){seen.right, seen.up, seen.back}, middle);
    cam->distance_m = distance > 1e-6 ? distance : 5; // a lone point of light has no size
}

static void frame_parts(camera *cam, sb_instance *instance, const placed_parts *parts, uint32_t node, double aspect) {
    sb_vec3 origin = node == SB_NONE ? (sb_vec3){0} : sb_instance_pose(instance, node)->world.origin;
    cam->anchor = SB_NONE;
    cam->seated = false;
    cam->target = origin;
    cam->distance_m = 10;
    fit(cam, instance, parts, aspect);
    cam->distance_m += nearest_range_m(parts);
    cam->anchor = node;
    cam->target = sb_sub(cam->target, origin);
}

void frame_node(sb_arena *arena, camera *cam, sb_world *world, uint32_t node, double aspect) {
    sb_instance *instance = sb_world_instance(world);
    if (cam->seated) {
        view seen = camera_view(cam, instance, aspect);
        camera_look_at(cam, sb_add(seen.eye, seen.back), seen.eye);
        cam->fov_y_rad = FOV_RAD;
    }
    sb_arena *scratch = sb_arena_child(arena);
    placed_parts parts = parts_below(scratch, world, node);
    frame_parts(cam, instance, &parts, node, aspect);
    sb_arena_free(scratch);
}

// ---- Sceneries

#define PLOT_M 50.0
#define FEWEST_CORNERS 300 // of a plot that is worth a look

// A square of the ground, and the corners of faces that stand on it.
typedef struct plot {
    double corners, squares;
    sb_vec3 sum;
} plot;

// Seen whole, a scenery is a few specks, with most of it beyond its distance ranges. A model without placements may be
// a ship, which is as flat and nearly as long, so it needs a greater length to count.
static bool is_like_a_scenery(const sb_model *model, sb_vec3 size) {
    double length = SB_MAX(size.x, size.z);
    return length > (sb_model_describe(model).placements > 1 ? 300 : 2000) && size.y < length / 10;
}

static void visit_busiest_plot(sb_arena *arena, camera *cam, const placed_parts *parts) {
    sb_map numbers = {.arena = arena};
    SB_ARRAY(plot) plots = {0};
    plot busiest = {0};
    SB_EACH (const placed_part, placed, *parts) {
        for (uint32_t k = 0; k < placed->part->index_count; k++) {
            sb_vec3 p = corner_of(placed, k);
            double place[] = {round(p.x / PLOT_M) + 0.0, round(p.z / PLOT_M) + 0.0}; // no -0 in a key
            uint32_t *number = sb_map_slot(&numbers, SB_KEY(place));
            if (*number >= plots.count)
                *number = SB_PUSH(arena, &plots, (plot){0});
            plot *here = &plots.at[*number];
            *here = (plot){
                .corners = here->corners + 1, .squares = here->squares + sb_dot(p, p), .sum = sb_add(here->sum, p)};
            busiest = here->corners > busiest.corners ? *here : busiest;
        }
    }
    if (busiest.corners < FEWEST_CORNERS)
        return;
    cam->target = sb_scale(busiest.sum, 1 / busiest.corners);
    double spread_m = sqrt(busiest.squares / busiest.corners - sb_dot(cam->target, cam->target));
    cam->distance_m = sb_clamp(2 * spread_m / tan(cam->fov_y_rad / 2), 20, 150);
}

// ---- Seats

bool take_seat(camera *cam, const sb_model *model, uint32_t index) {
    sb_viewpoint seat;
    if (!sb_model_view(model, index, &seat))
        return false;
    double fov_y_rad = seat.fov_y_rad > 0 ? SB_MIN(seat.fov_y_rad, 170 * SB_DEGREE) : 45 * SB_DEGREE;
    *cam = (camera){.fov_y_rad = fov_y_rad,
                    .half_height_m = seat.half_height_m,
                    .least_aspect = seat.aspect,
                    .anchor = seat.node,
                    .seated = true};
    return true;
}

static bool take_named_seat(sb_arena *arena, camera *cam, const sb_model *model, const char *name, sb_diags *diags) {
    sb_writer known = {.arena = arena};
    sb_viewpoint seat;
    for (uint32_t i = 0; sb_model_view(model, i, &seat); i++) {
        if (sb_str_is_nocase(sb_str_of(seat.name), name))
            return take_seat(cam, model, i);
        if (i < 10)
            sb_print(&known, ", '%s'", seat.name);
    }
    return sb_fail(diags, SB_DIAG_UNKNOWN_NAME, SB_NOWHERE, "there is no view '%s'; the asset has 'outside'%s", name,
                   sb_writer_text(&known));
}

// ---- As the flags ask

static void turn_as_asked(camera *cam, const camera_options *asked) {
    if (asked->yaw_deg.given)
        cam->yaw_rad = asked->yaw_deg.value * SB_DEGREE;
    if (asked->pitch_deg.given)
        cam->pitch_rad = asked->pitch_deg.value * SB_DEGREE;
    if (asked->fov_deg > 0) {
        cam->fov_y_rad = asked->fov_deg * SB_DEGREE;
        cam->half_height_m = cam->least_aspect = 0;
    }
}

static bool frame_outside(sb_arena *arena, camera *cam, sb_world *world, const camera_options *asked, uint32_t node,
                          double aspect, sb_diags *diags) {
    sb_instance *instance = sb_world_instance(world);
    bool is_told = asked->eye.given && asked->target.given, whole = is_told || load_shapes(world, diags);
    placed_parts parts = is_told ? (placed_parts){0} : parts_below(arena, world, node);
    sb_vec3 size = size_of(&parts);
    *cam = (camera){.pitch_rad = best_pitch(size), .fov_y_rad = FOV_RAD, .anchor = SB_NONE};
    const sb_model *model = sb_instance_model(instance);
    sb_genre genre = sb_model_genre(model);
    bool has_nose = is_like_a_train(size) || (genre != SB_GENRE_OBJECT && genre != SB_GENRE_WORLD);
    if (!asked->yaw_deg.given)
        cam->yaw_rad = best_yaw(model, &parts, has_nose ? vehicle_yaws_deg : scenery_yaws_deg);
    turn_as_asked(cam, asked);
    frame_parts(cam, instance, &parts, node, aspect);
    if (node == SB_NONE && is_like_a_scenery(model, size))
        visit_busiest_plot(arena, cam, &parts);

    if (asked->target.given) {
        cam->target = asked->target.value;
        cam->anchor = SB_NONE;
    }
    if (asked->distance_m > 0)
        cam->distance_m = asked->distance_m;
    if (asked->eye.given) {
        view seen = camera_view(cam, instance, aspect);
        camera_look_at(cam, asked->eye.value, sb_sub(seen.eye, sb_scale(seen.back, cam->distance_m)));
    }
    return whole;
}

static bool frame(sb_arena *arena, camera *cam, sb_world *world, const camera_options *asked, double aspect,
                  sb_diags *diags) {
    const sb_model *model = sb_world_model(world);
    uint32_t node = asked->focus ? sb_model_find_node(model, asked->focus) : SB_NONE;
    if (asked->focus && node == SB_NONE)
        return sb_fail(diags, SB_DIAG_UNKNOWN_NAME, SB_NOWHERE, "there is no part '%s' to focus on", asked->focus);

    bool outside = asked->view ? sb_str_is_nocase(sb_str_of(asked->view), "outside")
                               : asked->focus || asked->eye.given || asked->target.given || asked->distance_m > 0 ||
                                     !sb_model_describe(model).interior || !take_seat(cam, model, 0);
    bool whole = true;
    if (outside)
        whole = frame_outside(arena, cam, world, asked, node, aspect, diags);
    else if (asked->view && !take_named_seat(arena, cam, model, asked->view, diags))
        return false;
    else
        turn_as_asked(cam, asked);
    if (asked->zoom > 0)
        camera_zoom(cam, 1 / asked->zoom);
    return whole;
}

bool frame_as_asked(sb_arena *arena, camera *cam, sb_world *world, const camera_options *asked, double aspect,
                    sb_diags *diags) {
    sb_arena *scratch = sb_arena_child(arena);
    bool done = frame(scratch, cam, world, asked, aspect, diags);
    sb_arena_free(scratch);
    return done;
}
