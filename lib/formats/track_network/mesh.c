#include "formats/track_network/mesh.h"

#include "base/hash.h"
#include "builder/formula_build.h"
#include "builder/mesh.h"
#include "scene/clicks.h"

enum { MOST_SLICES = 64, BALLAST_TEXELS = 64, SLEEPERS = 7 };
#define TILE_M 250.0 // small enough for floats to keep a hundredth of a millimetre
#define SAG_GAUGES 0.007
#define TWIST_RAD 0.02

// ---- Materials

static uint32_t colored(sb_importer *importer, const char *name, sb_vec3 color, uint32_t image) {
    sb_material material = sb_material_default();
    material.name = name;
    material.image = image;
    material.alpha_mode = SB_ALPHA_OPAQUE;
    sb_vec3_store(material.color, color);
    return sb_import_material(importer, material);
}

// A BMP of sleepers on speckled stone.
static uint32_t ballast_image(sb_network *network) {
    enum { HEADER = 54, BYTES = 3 * BALLAST_TEXELS * BALLAST_TEXELS };
    static const uint32_t header[] = {
        HEADER + BYTES, 0, HEADER, 40, BALLAST_TEXELS, BALLAST_TEXELS, 1 | 24 << 16, 0, BYTES, 0, 0, 0, 0};
    static const uint8_t stone[] = {118, 126, 132}, timber[] = {48, 62, 82};
    sb_writer out = {.arena = network->arena};
    sb_put_text(&out, "BM");
    for (size_t i = 0; i < SB_COUNT(header); i++)
        sb_put_u32(&out, header[i]);
    uint64_t random = 1;
    for (int texel = 0; texel < BALLAST_TEXELS * BALLAST_TEXELS; texel++) {
        double across = (texel % BALLAST_TEXELS + 0.5) / BALLAST_TEXELS - 0.5;
        bool sleeper = fabs(across) * SB_BALLAST_GAUGES < 0.88 &&
                       texel / BALLAST_TEXELS * SLEEPERS % BALLAST_TEXELS < BALLAST_TEXELS * 0.42;
        double shade = 1 + (sleeper ? 0.15 : 0.45) * (sb_random_unit(&random) - 0.5);
        for (int channel = 0; channel < 3; channel++)
            sb_put_u8(&out, (uint8_t)((sleeper ? timber : stone)[channel] * shade));
    }
    return sb_import_embedded_image(network->importer, (sb_image){.name = "ballast.bmp", .data = out.bytes},
                                    SB_NOWHERE);
}

uint32_t sb_plain_covering(sb_paver *paver, sb_covering covering) {
    static const struct {
        const char *name;
        sb_vec3 color;
    } plain[SB_COVERINGS] = {
        {"rails", {0.66, 0.64, 0.63}}, {"ballast", {1, 1, 1}},        {"road", {0.33, 0.33, 0.35}},
        {"verge", {0.48, 0.46, 0.36}}, {"water", {0.24, 0.42, 0.55}},
    };
    if (!paver->plain[covering])
        paver->plain[covering] = 1 + colored(paver->network->importer, plain[covering].name, plain[covering].color,
                                             covering == SB_BALLAST ? ballast_image(paver->network) : SB_NONE);
    return paver->plain[covering] - 1;
}

// ---- Sweeping

typedef struct sb_tile {
    uint32_t material, parent;
    sb_vec3 origin;
    sb_mesh mesh;
} sb_tile;

// A cut across a segment. Its x is to the left.
typedef struct slice {
    sb_affine frame;
    double along_m;
} slice;

typedef struct sweep {
    sb_paver *paver;
    const sb_paving *look;
    const slice *slices; // NULL to count the triangles instead of making them
    int count;
} sweep;

// A point of a cross-section, which runs from left to right over the top.
typedef struct corner {
    double left_m, up_m, u;
} corner;

static sb_tile *tile_for(sb_paver *paver, uint32_t material, uint32_t parent, sb_vec3 point) {
    sb_arena *arena = paver->network->arena;
    const double key[] = {material, parent, floor(point.x / TILE_M), floor(point.z / TILE_M)};
    paver->tiles.arena = arena;
    uint32_t *slot = sb_map_slot(&paver->tiles, SB_KEY(key));
    if (*slot == SB_NONE) {
        sb_tile tile = {.material = material, .parent = parent, .origin = point};
        *slot = SB_PUSH(arena, &paver->tile_list, sb_clone(arena, &tile, 1, sizeof tile));
    }
    return paver->tile_list.at[*slot];
}

static void sweep_face(const sweep *s, sb_tile *tile, const corner edge[2], double repeat_m) {
    static const uint32_t quad[] = {0, 1, 2, 2, 1, 3};
    sb_arena *arena = s->paver->network->builder->arena;
    sb_vec3 normal = {edge[1].up_m - edge[0].up_m, edge[0].left_m - edge[1].left_m, 0};
    if (normal.x == 0 && normal.y == 0)
        return;
    for (int i = 0; i <= s->count; i++) {
        const slice *cut = &s->slices[i];
        for (size_t k = 0; i < s->count && k < SB_COUNT(quad); k++)
            SB_PUSH(arena, &tile->mesh.indices, tile->mesh.vertices.count + quad[k]);
        for (int k = 0; k < 2; k++) {
            sb_vertex vertex = {
                .uv = {(float)sb_clamp(edge[k].u, -1e6, 1e6), (float)sb_clamp(cut->along_m / repeat_m, -1e6, 1e6)}};
            sb_vec3 point = sb_affine_point(&cut->frame, (sb_vec3){edge[k].left_m, edge[k].up_m - s->look->sink_m, 0});
            sb_vec3_store(vertex.position, sb_sub(point, tile->origin));
            sb_vec3_store(vertex.normal, sb_unit_or(sb_affine_vector(&cut->frame, normal), (sb_vec3){0, 1, 0}));
            SB_PUSH(arena, &tile->mesh.vertices, vertex);
        }
    }
}

static void sweep_section(const sweep *s, uint32_t material, const corner *corners, size_t count, double repeat_m) {
    if (material == SB_NONE)
        return;
    if (!s->slices) {
        s->paver->triangles += 2 * (count - 1) * (uint64_t)s->count;
        return;
    }
    sb_tile *tile = tile_for(s->paver, material, s->look->node, s->slices[0].frame.origin);
    for (size_t i = 0; i + 1 < count; i++)
        sweep_face(s, tile, corners + i, repeat_m);
}

// The second differences of a Bezier curve's points bound how far it strays from its chords.
static int slices_for(const sb_traffic_segment *segment) {
    const sb_traffic_course *course = &segment->course;
    sb_vec3 middle = sb_sub(sb_add(course->ends[1], course->controls[1]), sb_add(course->ends[0], course->controls[0]));
    double bend_m =
        fmax(sb_length(sb_sub(middle, course->controls[0])), sb_length(sb_add(middle, course->controls[1])));
    double for_bend = sb_traffic_course_is_straight(course) ? 1 : sqrt(0.75 * bend_m / (SAG_GAUGES * segment->width_m));
    double for_twist = fabs(course->roll_rad[1] - course->roll_rad[0]) / TWIST_RAD;
    return (int)sb_clamp(ceil(fmax(for_bend, for_twist)), 1, MOST_SLICES);
}

static slice slice_at(const sb_traffic_course *course, double t, sb_vec3 mitre) {
    sb_traffic_point spot = sb_traffic_course_at(course, t);
    sb_vec3 forward = sb_unit_or(mitre, spot.forward);
    sb_vec3 left = sb_unit_or(sb_cross((sb_vec3){0, 1, 0}, forward), (sb_vec3){1, 0, 0});
    double widening = 1 / sb_clamp(sb_dot(forward, spot.forward), 0.5, 1);
    sb_affine level = {sb_scale(left, widening), sb_cross(forward, left), forward, spot.position};
    sb_affine roll = sb_affine_rotation((sb_vec3){0, 0, 1}, spot.roll_rad);
    return (slice){.frame = sb_affine_mul(&level, &roll), .along_m = sb_traffic_course_length_to(course, t)};
}

// The course runs at the height of the rail heads.
static void pave_track(const sweep *s, double gauge_m) {
    const sb_paving *look = s->look;
    double scale = fmin(gauge_m / SB_STANDARD_GAUGE_M, 1), foot_m = -SB_RAIL_HEIGHT_M * scale;
    for (int side = -1; side <= 1; side += 2) {
        double head_m = 0.036 * scale, base_m = 0.06 * scale, middle_m = side * (gauge_m / 2 + head_m);
        const corner rail[] = {{middle_m + base_m, foot_m, 0},
                               {middle_m + head_m, 0, 0.4},
                               {middle_m - head_m, 0, 0.6},
                               {middle_m - base_m, foot_m, 1}};
        sweep_section(s, look->top, rail, SB_COUNT(rail), look->top_m[1]);
    }
    double top_m = gauge_m / 2 + look->side_m, toe_m = top_m + look->slope_m, ground_m = foot_m - look->height_m;
    const corner bed[] = {{toe_m, ground_m, 0.5 - toe_m / look->bed_m[0]},
                          {top_m, foot_m, 0.5 - top_m / look->bed_m[0]},
                          {-top_m, foot_m, 0.5 + top_m / look->bed_m[0]},
                          {-toe_m, ground_m, 0.5 + toe_m / look->bed_m[0]}};
    sweep_section(s, look->bed, bed, SB_COUNT(bed), look->bed_m[1]);
}

static void pave_road(const sweep *s, double width_m) {
    const sb_paving *look = s->look;
    double edge_m = width_m / 2, margin_m = edge_m + look->side_m, toe_m = margin_m + look->slope_m;
    double kerb_m = fmax(-look->height_m, 0), ground_m = fmin(-look->height_m, 0);
    const corner surface[] = {{edge_m, 0, 0.5 - edge_m / look->top_m[0]}, {-edge_m, 0, 0.5 + edge_m / look->top_m[0]}};
    const corner left[] = {{toe_m, ground_m, 0}, {margin_m, kerb_m, 0.5}, {edge_m, kerb_m, 0.95}, {edge_m, 0, 1}};
    const corner right[] = {{-edge_m, 0, 1}, {-edge_m, kerb_m, 0.95}, {-margin_m, kerb_m, 0.5}, {-toe_m, ground_m, 0}};
    sweep_section(s, look->top, surface, SB_COUNT(surface), look->top_m[1]);
    sweep_section(s, look->bed, left, SB_COUNT(left), look->bed_m[1]);
    sweep_section(s, look->bed, right, SB_COUNT(right), look->bed_m[1]);
}

typedef struct sb_stretch {
    uint32_t segment;
    sb_paving look;
} sb_stretch;

static void pave(sb_paver *paver, const sb_stretch *stretch, bool counting) {
    const sb_traffic_segment *segment = &paver->network->data.segments.at[stretch->segment];
    slice slices[MOST_SLICES + 1];
    sweep s = {
        .paver = paver, .look = &stretch->look, .slices = counting ? NULL : slices, .count = slices_for(segment)};
    if (!counting) {
        slices[0] = slice_at(&segment->course, 0, s.look->mitres[0]);
        for (int i = 1; i < s.count; i++)
            slices[i] = slice_at(&segment->course, (double)i / s.count, (sb_vec3){0, 0, 0});
        slices[s.count] = slice_at(&segment->course, 1, s.look->mitres[1]);
    }
    (segment->carries & SB_TRAFFIC_CARRIES_TRAINS ? pave_track : pave_road)(&s, segment->width_m);
}

bool sb_pave(sb_paver *paver, uint32_t index, const sb_paving *look) {
    const sb_network *network = paver->network;
    const sb_traffic_segment *segment = &network->data.segments.at[index];
    if (segment->course.length_m <= 0 || segment->width_m <= 0)
        return true;
    SB_PUSH(network->arena, &paver->stretches, (sb_stretch){.segment = index, .look = *look});
    pave(paver, &SB_LAST(paver->stretches), true);
    return paver->triangles <= SB_LIMIT_GENERATED_TRIANGLES ||
           SB_REPORT_LIMIT(network->importer->diags, network->pieces.at[index].where, SB_LIMIT_GENERATED_TRIANGLES,
                           "triangles of track");
}

void sb_paver_finish(sb_paver *paver) {
    SB_EACH (const sb_stretch, stretch, paver->stretches)
        pave(paver, stretch, false);
    sb_builder *builder = paver->network->builder;
    for (uint32_t i = 0; i < paver->tile_list.count; i++) {
        const sb_tile *tile = paver->tile_list.at[i];
        if (!tile->mesh.indices.count)
            continue;
        uint32_t index = sb_add_node(builder, "track", tile->parent);
        sb_node *node = &builder->asset.nodes.at[index];
        node->rest.origin = tile->origin;
        if (tile->parent != SB_NONE)
            node->rest.origin = sb_sub(tile->origin, builder->asset.nodes.at[tile->parent].rest.origin);
        sb_mesh mesh = tile->mesh;
        mesh.name = node->name;
        sb_mesh_close_part(builder->arena, &mesh, SB_TRIANGLES, tile->material);
        node->mesh = SB_PUSH(builder->arena, &builder->scene->meshes, mesh);
    }
}

// ---- Plain shapes

static void add_face(sb_arena *arena, sb_mesh *mesh, const sb_affine *place, const sb_vec3 *points, uint32_t count) {
    sb_vec3 normal = sb_affine_normal(place, sb_cross(sb_sub(points[1], points[0]), sb_sub(points[2], points[0])));
    uint32_t first = mesh->vertices.count;
    for (uint32_t i = 0; i < count; i++) {
        sb_vertex vertex = {0};
        sb_vec3_store(vertex.position, sb_affine_point(place, points[i]));
        sb_vec3_store(vertex.normal, normal);
        SB_PUSH(arena, &mesh->vertices, vertex);
        for (uint32_t k = 0; i >= 2 && k < 3; k++)
            SB_PUSH(arena, &mesh->indices, k ? first + i + k - 2 : first);
    }
}

void sb_add_prism(sb_importer *importer, sb_mesh *mesh, int sides, sb_affine place, sb_vec3 color) {
    sb_arena *arena = importer->scene->arena;
    sb_vec3 front[SB_MOST_PRISM_SIDES] = {0}, back[SB_MOST_PRISM_SIDES] = {0};
    double half_rad = SB_PI / sides, radius = 1 / cos(half_rad);
    for (int i = 0; i < sides; i++) {
        front[i] = (sb_vec3){radius * cos((2 * i + 1) * half_rad), radius * sin((2 * i + 1) * half_rad), 1};
        back[sides - 1 - i] = (sb_vec3){front[i].x, front[i].y, -1};
    }
    add_face(arena, mesh, &place, front, (uint32_t)sides);
    add_face(arena, mesh, &place, back, (uint32_t)sides);
    for (int i = 0; i < sides; i++) {
        int next = (i + 1) % sides;
        add_face(arena, mesh, &place, (sb_vec3[]){front[i], back[sides - 1 - i], back[sides - 1 - next], front[next]},
                 4);
    }
    sb_mesh_close_part(arena, mesh, SB_TRIANGLES, colored(importer, "paint", color, SB_NONE));
}

void sb_add_box(sb_importer *importer, sb_mesh *mesh, sb_vec3 middle, sb_vec3 half, sb_vec3 color) {
    sb_add_prism(importer, mesh, 4, (sb_affine){{half.x, 0, 0}, {0, half.y, 0}, {0, 0, half.z}, middle}, color);
}

// ---- Switch stands, drawn in gauges

// The whole stand turns, so that baking merges none of it into the track and it can be clicked.
static uint32_t stand_mesh(sb_importer *importer) {
    sb_mesh mesh = {.name = "stand"};
    sb_vec3 iron = {0.2, 0.2, 0.22}, yellow = {0.95, 0.78, 0.15};
    sb_add_prism(importer, &mesh, 12, (sb_affine){{0, 0, 0.16}, {0.16, 0, 0}, {0, 0.14, 0}, {0, -0.1, 0}}, iron);
    sb_add_box(importer, &mesh, (sb_vec3){0, 0.3, 0}, (sb_vec3){0.03, 0.3, 0.03}, iron);
    sb_add_box(importer, &mesh, (sb_vec3){0, 0.66, -0.08}, (sb_vec3){0.06, 0.06, 0.2}, yellow);
    sb_add_prism(importer, &mesh, 3, (sb_affine){{0, 0, -0.1}, {-0.11, 0, 0}, {0, 0.06, 0}, {0, 0.66, 0.22}}, yellow);
    return SB_PUSH(importer->scene->arena, &importer->scene->meshes, mesh);
}

static double heading_of_way(const sb_network *network, uint32_t way) {
    sb_vec3 chord = sb_sub(sb_network_end(network, way ^ 1), sb_network_end(network, way));
    return atan2(chord.x, chord.z);
}

// Real switches part by a few degrees, so the pointer overstates small angles.
static uint32_t add_pointer_curve(const sb_network *network, const sb_traffic_switch *fork) {
    sb_builder *builder = network->builder;
    sb_curve curve = {0};
    for (uint32_t i = 0; i < fork->ways.count; i++) {
        double turn_rad =
            remainder(heading_of_way(network, fork->ways.at[i]) - heading_of_way(network, fork->ways.at[0]), 2 * SB_PI);
        SB_PUSH(builder->arena, &curve.keys,
                (sb_key){.x = i, .y = copysign(sqrt(SB_PI * fabs(turn_rad)), turn_rad), .interpolation = SB_STEP});
    }
    return SB_PUSH(builder->arena, &builder->asset.curves, curve);
}

void sb_add_switch_stand(sb_paver *paver, const sb_traffic_switch *fork, const char *name) {
    sb_network *network = paver->network;
    sb_builder *builder = network->builder;
    if (!paver->stand)
        paver->stand = 1 + stand_mesh(network->importer);
    uint32_t way = fork->ways.at[0], stand = sb_add_node(builder, name, SB_NONE);
    double gauge_m = network->data.segments.at[way / 2].width_m;
    sb_node *node = &builder->asset.nodes.at[stand];
    node->rest = sb_affine_compose(sb_network_end(network, way),
                                   sb_quat_rotation((sb_vec3){0, 1, 0}, heading_of_way(network, way)),
                                   (sb_vec3){gauge_m, gauge_m, gauge_m});
    node->rest.origin = sb_affine_point(&node->rest, (sb_vec3){1.6, 0, 0});
    node->mesh = paver->stand - 1;
    SB_PUSH(builder->arena, &node->clicks, sb_click_cycle(builder->arena, &builder->asset, fork->input, fork->state));
    sb_add_driver(builder, stand, SB_CHANNEL_TURN, (sb_vec3){0, 1, 0},
                  sb_formula_curve(builder->arena, add_pointer_curve(network, fork),
                                   sb_formula_signal(builder->arena, fork->state)));
}
