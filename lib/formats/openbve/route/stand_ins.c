#include "formats/openbve/route/stand_ins.h"

#include "formats/openbve/common/polygons.h"

#define RAIL_SPACING_M 3.8

typedef struct paint {
    float color[3];
    bool shines;
} paint;

static const paint grey = {.color = {0.55F, 0.56F, 0.58F}}, black = {.color = {0.08F, 0.08F, 0.08F}},
                   white = {.color = {0.95F, 0.95F, 0.95F}}, orange = {.color = {0.95F, 0.5F, 0.1F}};
static const paint red_lamp = {.color = {1, 0.1F, 0.05F}, .shines = true},
                   yellow_lamp = {.color = {1, 0.75F, 0}, .shines = true},
                   green_lamp = {.color = {0, 1, 0.55F}, .shines = true},
                   white_lamp = {.color = {1, 1, 1}, .shines = true};

// In OpenBVE's space, where a driver looks along +z.
typedef struct maker {
    sb_importer *importer;
    sb_arena *arena;
    sb_bve_polygons polygons;
} maker;

static uint32_t material_of(const maker *m, const paint *p) {
    sb_material material = sb_material_default();
    memcpy(material.color, p->color, sizeof p->color);
    material.unlit = p->shines;
    return sb_bve_add_material(m->importer, material);
}

// A corner's number has a bit for each axis on which it lies at the positive side.
static void add_box(maker *m, sb_vec3 middle, sb_vec3 size, const paint *p) {
    static const uint8_t faces[][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 4, 6, 2},
                                       {1, 3, 7, 5}, {0, 1, 5, 4}, {2, 6, 7, 3}};
    sb_bve_polygons *polygons = &m->polygons;
    uint32_t first = polygons->points.count, material = material_of(m, p);
    for (int i = 0; i < 8; i++) {
        sb_vec3 offset = {size.x * ((i & 1) - 0.5), size.y * ((i >> 1 & 1) - 0.5), size.z * ((i >> 2) - 0.5)};
        SB_PUSH(m->arena, &polygons->points, (sb_bve_point){.position = sb_add(middle, offset)});
    }
    for (size_t face = 0; face < SB_COUNT(faces); face++) {
        SB_PUSH(m->arena, &polygons->faces,
                (sb_bve_face){.first_corner = polygons->corners.count, .corner_count = 4, .material = material});
        for (size_t i = 0; i < 4; i++)
            SB_PUSH(m->arena, &polygons->corners, (sb_bve_corner){.point = first + faces[face][i], .normal = SB_NONE});
    }
}

// It stands half a metre into the ground.
static void add_post(maker *m, double x, double top_m, double width_m) {
    add_box(m, (sb_vec3){x, (top_m - 0.5) / 2, 0}, (sb_vec3){width_m, top_m + 0.5, width_m}, &grey);
}

// A plate that faces the driver. Each layer lies in front of the one before.
static void add_plate(maker *m, double x, double y, double width_m, double height_m, int layer, const paint *p) {
    add_box(m, (sb_vec3){x, y, -0.1 - 0.03 * layer}, (sb_vec3){width_m, height_m, 0.02}, p);
}

// A mast to the left with an arm over the track, or a gantry over several.
static void add_pole(maker *m, int32_t span) {
    double left = -2.8, right = span ? RAIL_SPACING_M * span + 2.8 : 0.4;
    add_post(m, left, 7, 0.25);
    if (span)
        add_post(m, right, 7, 0.25);
    add_box(m, (sb_vec3){(left + right) / 2, 6.2, 0}, (sb_vec3){right - left, 0.12, 0.12}, &grey);
}

static void add_board(maker *m) {
    add_post(m, 0, 2, 0.05);
    add_plate(m, 0, 1.75, 0.7, 0.5, 0, &white);
}

// As on a display of seven segments.
static void add_digit(maker *m, double x, int32_t digit) {
    static const uint8_t lit[] = {0x3F, 0x06, 0x5B, 0x4F, 0x66, 0x6D, 0x7D, 0x07, 0x7F, 0x6F};
    static const struct { double x, y; } segments[] = {{0, 2}, {1, 1}, {1, -1}, {0, -2}, {-1, -1}, {-1, 1}, {0, 0}};
    for (size_t i = 0; i < SB_COUNT(segments); i++) {
        bool upright = segments[i].x != 0;
        if (lit[digit] >> i & 1)
            add_plate(m, x + 0.06 * segments[i].x, 1.77 + 0.07 * segments[i].y, upright ? 0.04 : 0.16,
                      upright ? 0.18 : 0.04, 1, &black);
    }
}

static void add_number(maker *m, int32_t number) {
    int count = 1 + (number > 9) + (number > 99);
    for (int i = 0; i < count; i++, number /= 10)
        add_digit(m, 0.21 * ((count - 1) / 2.0 - i), number % 10);
}

static void add_signal(maker *m, int32_t aspect) {
    static const paint *const lamps[][2] = {
        {&red_lamp},   {&yellow_lamp, &yellow_lamp}, {&yellow_lamp}, {&green_lamp, &yellow_lamp},
        {&green_lamp}, {&green_lamp, &green_lamp},
    };
    add_plate(m, 0, 0, 0.5, 1, 0, &black);
    for (int i = 0; i < 2 && lamps[aspect][i]; i++)
        add_plate(m, 0, 0.44 * i - 0.22, 0.28, 0.28, 1, lamps[aspect][i]);
}

// A row of lights: level for danger, slanting for caution and upright for clear.
static void add_repeater(maker *m, int32_t aspect) {
    add_plate(m, 0, 0, 0.7, 0.7, 0, &black);
    for (int i = -1; i <= 1; i++)
        add_plate(m, aspect < 4 ? 0.2 * i : 0, aspect > 0 ? 0.2 * i : 0, 0.13, 0.13, 1, &white_lamp);
}

static void add_boxes(maker *m, sb_route_stand_in_kind kind, int32_t variant) {
    switch (kind) {
    case SB_STAND_IN_POLE: add_pole(m, variant); break;
    case SB_STAND_IN_TRANSPONDER: add_box(m, (sb_vec3){0.25, -0.12, 0}, (sb_vec3){0.3, 0.06, 0.6}, &white); break;
    case SB_STAND_IN_STOP:
        add_post(m, 0, 1, 0.04);
        add_plate(m, 0, 0.95, 0.4, 0.4, 0, &orange);
        break;
    case SB_STAND_IN_BOARD:
        add_board(m);
        if (variant)
            add_plate(m, 0.2 * variant, 1.54, 0.25, 0.05, 1, &black);
        break;
    case SB_STAND_IN_LIMIT_END:
        add_board(m);
        add_plate(m, 0, 1.75, 0.6, 0.1, 1, &black);
        break;
    case SB_STAND_IN_DIGITS: add_number(m, variant); break;
    case SB_STAND_IN_SIGNAL_POST: add_post(m, 0, 5, 0.15); break;
    case SB_STAND_IN_SIGNAL: add_signal(m, variant); break;
    case SB_STAND_IN_REPEATER: add_repeater(m, variant); break;
    }
}

uint32_t sb_route_stand_in(sb_importer *importer, const char *name, sb_route_stand_in_kind kind, int32_t variant) {
    maker m = {.importer = importer, .arena = sb_arena_child(importer->arena)};
    add_boxes(&m, kind, variant);
    uint32_t asset = sb_bve_add_object(importer, &m.polygons, name);
    sb_arena_free(m.arena);
    return asset;
}
