// `panel.cfg`, BVE 2's panel: a background at the foot of a screen of 480 by 440 pixels, and instruments of fixed
// kinds. Every section and key also has a Japanese name.
#include "formats/openbve/train/panel.h"

#include "formats/openbve/train/formulas.h"
#include "formats/openbve/train/subjects.h"
#include "image/image.h"

#define SCREEN_WIDTH 480.0
#define SCREEN_HEIGHT 440.0
#define BLACK ((sb_rgba){0, 0, 0, 255})

#define ANGLE "Angle|角度"
#define ATC_RADIUS "ATCRadius|ATC半径"
#define BACKGROUND "Background|背景"
#define CENTER "Center|中心"
#define CORNER "Corner|左上"
#define COVER "Cover|ふた"
#define HAND "Hand|Needle|針"
#define IMAGE "Image|画像"
#define LOWER_HAND "LowerHand|LowerNeedle|下針"
#define MAXIMUM "Maximum|最大"
#define MINIMUM "Minimum|最小"
#define NUMBER "Number|数字"
#define RADIUS "Radius|半径"
#define SIZE "Size|サイズ"
#define TURN_OFF "TurnOff|消灯"
#define TURN_ON "TurnOn|点灯"
#define TYPE "Type|形態"
#define UNIT "Unit|単位"
#define UPPER_HAND "UpperHand|UpperNeedle|上針"
#define WIDTH "Width|幅"

enum { BRAKE_LAYER = 1, LAMP_LAYER, DIAL_LAYER, LOWER_LAYER, UPPER_LAYER, COVER_LAYER, DIGIT_LAYER };

typedef struct reader {
    sb_panel panel;
    uint32_t power_notches;
    sb_picture background; // with no texels if there is none
    const sb_cfg *section;
} reader;

static double number_of(reader *r, const char *key, double fallback) {
    return sb_cfg_number(r->panel.diags, r->section, key, fallback);
}

static sb_vec3 pair_of(reader *r, const char *key) {
    return sb_cfg_vector(r->panel.diags, r->section, key, 2, (sb_vec3){0});
}

static sb_panel_paint image_of(reader *r, const char *key) {
    return sb_panel_load(&r->panel, sb_cfg_child(r->section, key), SB_PANEL_BLUE);
}

static sb_panel_paint required_image_of(reader *r, const char *key) {
    return sb_panel_require(&r->panel, r->section, key, SB_PANEL_BLUE);
}

// ---- Dials

static void add_centred(reader *r, const char *key, double layer) {
    sb_panel_paint paint = image_of(r, key);
    sb_vec3 corner = sb_sub(pair_of(r, CENTER), (sb_vec3){paint.width / 2, paint.height / 2, 0});
    if (paint.day != SB_NONE)
        sb_panel_add(&r->panel, &paint, layer, corner, sb_panel_picture(&r->panel, &paint));
}

// The simulator has images of its own for these. Lengths are shares of the dial's radius.
typedef struct hand {
    const char *name;
    double layer, tip, tail, half_width;
    sb_damper damper;
} hand;

static void add_hand(reader *r, const hand *h, sb_rgba color, double radius, const char *angle) {
    sb_panel *p = &r->panel;
    sb_panel_paint paint = sb_panel_plain(h->name, color);
    uint32_t mesh = sb_panel_pointer(p, &paint, h->tip * radius, h->tail * radius, h->half_width * radius);
    sb_panel_turn(p, sb_panel_add(p, &paint, h->layer, pair_of(r, CENTER), mesh),
                  sb_train_formula(&p->builder, "%s", angle), h->damper);
}

// A scale leaves a gap of twice `Angle` at the bottom of its dial.
typedef struct scale {
    double minimum, maximum, last_rad;
} scale;

static scale scale_of(reader *r, double maximum, double angle) {
    return (scale){.minimum = number_of(r, MINIMUM, 0),
                   .maximum = number_of(r, MAXIMUM, maximum),
                   .last_rad = SB_PI - number_of(r, ANGLE, angle) * SB_DEGREE};
}

static bool is_lit_arc(reader *r) {
    return number_of(r, TYPE, 0) == 1;
}

// A hand, or on a dial of lamps the shutter that hides the unlit ones.
static void add_reading(reader *r, const hand *h, sb_rgba color, scale s, const char *value) {
    sb_panel *p = &r->panel;
    const char *angle = sb_train_scale(p->scratch, value, s.minimum, s.maximum, -s.last_rad, s.last_rad);
    double radius = number_of(r, RADIUS, 0);
    if (!is_lit_arc(r)) {
        add_hand(r, h, color, radius, angle);
        return;
    }
    sb_panel_paint paint = sb_panel_plain(h->name, color);
    sb_panel_shutter shutter = {.radius = radius, .first_rad = -s.last_rad, .last_rad = s.last_rad};
    sb_panel_shut(p, sb_panel_add(p, &paint, h->layer, pair_of(r, CENTER), SB_NONE), &paint, shutter,
                  sb_train_formula(&p->builder, "%s", angle));
}

static double pascals_per_unit(reader *r) {
    const sb_cfg *unit = sb_cfg_child(r->section, UNIT);
    if (unit && sb_str_among_nocase(unit->value, "1|kgf/cm2|kgf/cm^2|kg/cm2|kg/cm^2", '|'))
        return 98066.5;
    if (unit && !sb_str_among_nocase(unit->value, "0|kPa", '|'))
        sb_warn(r->panel.diags, SB_DIAG_BAD_VALUE, unit->value_where,
                "the unit '%.*s' is not kPa or kgf/cm2; kPa is used", SB_FMT(unit->value));
    return 1000;
}

// The key is such as `bc: 255, 0, 0`.
static void add_pressure_hand(reader *r, const sb_cfg *key, double layer) {
    static const struct {
        const char *names, *input;
    } pressures[] = {
        {"bc|ブレーキシリンダ", "brakeCylinder"},
        {"sap|直通管", "straightAirPipe"},
        {"bp|ブレーキ管|制動管", "brakePipe"},
        {"er|釣り合い空気溜め|釣り合い空気ダメ|つりあい空気溜め|ツリアイ空気ダメ", "equalizingReservoir"},
        {"mr|元空気溜め|元空気ダメ", "mainReservoir"},
    };
    if (!key || !key->value.size)
        return;
    sb_str color = key->value, name;
    sb_str_cut(&color, ':', &name);
    for (size_t i = 0; i < SB_COUNT(pressures); i++) {
        if (!sb_str_among_nocase(sb_str_trim(name), pressures[i].names, '|'))
            continue;
        hand h = {.name = pressures[i].input, .layer = layer, .tip = 1, .tail = 0.45, .half_width = 0.05};
        add_reading(r, &h, sb_cfg_parse_color(r->panel.diags, sb_str_trim(color), key->value_where, BLACK),
                    scale_of(r, 1000, 45),
                    sb_sprintf(r->panel.scratch, "%s / %s", h.name, sb_number_text(pascals_per_unit(r)).at));
        return;
    }
    sb_warn(r->panel.diags, SB_DIAG_UNKNOWN_NAME, key->value_where,
            "'%.*s' is not bc, sap, bp, er or mr; this hand is left out", SB_FMT(name));
}

static void add_pressure_gauge(reader *r) {
    add_centred(r, BACKGROUND, DIAL_LAYER);
    add_centred(r, COVER, COVER_LAYER);
    if (!is_lit_arc(r))
        add_pressure_hand(r, sb_cfg_child(r->section, LOWER_HAND), LOWER_LAYER);
    add_pressure_hand(r, sb_cfg_child(r->section, UPPER_HAND), UPPER_LAYER);
}

// A row of square lamps, each of which lights on the dial beside its speed limit. The others are at the bottom.
static void add_speed_limits(reader *r, scale s) {
    static const double limits_km_h[] = {-1, 0, 15, 25, 45, 55, 65, 75, 90, 100, 110, 120};
    sb_panel *p = &r->panel;
    sb_panel_paint paint = image_of(r, "ATC");
    if (paint.day == SB_NONE || s.maximum < 1)
        return;
    double side = paint.height, radius = number_of(r, ATC_RADIUS, 0);
    sb_indices meshes = {0};
    for (uint32_t i = 0; (i + 1) * side <= paint.width && p->shapes <= SB_LIMIT_PANEL_SHAPES; i++) {
        double angle = i && i < SB_COUNT(limits_km_h) ? (2 * limits_km_h[i] / s.maximum - 1) * s.last_rad : SB_PI;
        sb_panel_rect place = {radius * sin(angle) - side / 2, -radius * cos(angle) - side / 2, side, side};
        SB_PUSH(p->scratch, &meshes, sb_panel_quad(p, &paint, (sb_panel_rect){i * side, 0, side, side}, place));
    }
    sb_panel_switch(p, sb_panel_add(p, &paint, LOWER_LAYER, pair_of(r, CENTER), SB_NONE), meshes.at, meshes.count,
                    sb_train_formula(&p->builder, "pluginState[271]"));
}

static void add_speedometer(reader *r) {
    static const hand h = {.name = "speedometer", .layer = UPPER_LAYER, .tip = 1, .half_width = 0.05};
    scale s = scale_of(r, 120, 60);
    s.minimum = 0;
    add_centred(r, BACKGROUND, DIAL_LAYER);
    add_centred(r, COVER, COVER_LAYER);
    add_speed_limits(r, s);
    add_reading(r, &h, sb_cfg_color(r->panel.diags, r->section, HAND, is_lit_arc(r) ? BLACK : SB_PANEL_WHITE), s,
                "abs[speedometer] * 3.6");
}

static void add_watch(reader *r) {
    static const struct {
        hand hand;
        const char *angle;
    } hands[] = {
        {{"hour_hand", LOWER_LAYER, 0.75, 0.15, 0.08, {20, 0.4}}, "floor[time / 3600] * 0.523598775598298"},
        {{"minute_hand", UPPER_LAYER, 1, 0.15, 0.06, {20, 0.4}}, "floor[time / 60] * 0.10471975511966"},
        {{"second_hand", COVER_LAYER, 0.9, 0.4, 0.025, {20, 0.4}}, "floor[time] * 0.10471975511966"},
    };
    add_centred(r, BACKGROUND, DIAL_LAYER);
    for (size_t i = 0; i < SB_COUNT(hands); i++)
        add_hand(r, &hands[i].hand, sb_cfg_color(r->panel.diags, r->section, HAND, BLACK), number_of(r, RADIUS, 16),
                 hands[i].angle);
}

// ---- Indicators

static void add_digital_speed(reader *r) {
    sb_panel *p = &r->panel;
    sb_panel_paint paint = required_image_of(r, NUMBER);
    sb_vec3 size = pair_of(r, SIZE), corner = pair_of(r, CORNER);
    if (paint.day != SB_NONE && (size.x < 1 || size.y < 1))
        sb_warn(p->diags, SB_DIAG_BAD_VALUE, r->section->where, "Size must be at least 1, 1; this is left out");
    if (paint.day == SB_NONE || size.x < 1 || size.y < 1)
        return;
    sb_str unit = sb_cfg_text(r->section, UNIT);
    const char *subject = sb_str_among_nocase(unit, "1|mph", '|')   ? "mph"
                          : sb_str_among_nocase(unit, "2|m/s", '|') ? "ms"
                                                                    : "kmph";
    double width = fmin(trunc(size.x), paint.width), height = trunc(size.y);
    for (int place = 2; place >= 0; place--) {
        sb_vec3 at = {corner.x + (2 - place) * width, corner.y, 0};
        sb_cfg digit = {.value = sb_str_of(sb_sprintf(p->scratch, "%sd%d", subject, place))};
        sb_panel_switch_frames(p, sb_panel_add(p, &paint, DIGIT_LAYER, at, SB_NONE), &paint,
                               (sb_panel_rect){paint.width - width, 0, width, height}, (sb_vec3){0, height, 0},
                               paint.height / height,
                               sb_train_formula(&p->builder, "%s", sb_subject_formula(p->scratch, &digit, p->diags)));
    }
}

static void add_door_lamp(reader *r) {
    sb_panel *p = &r->panel;
    sb_panel_paint on = required_image_of(r, TURN_ON), off = required_image_of(r, TURN_OFF);
    if (on.day == SB_NONE || off.day == SB_NONE)
        return;
    const uint32_t meshes[] = {sb_panel_picture(p, &on), sb_panel_picture(p, &off)};
    sb_panel_switch(p, sb_panel_add(p, &on, LAMP_LAYER, pair_of(r, CORNER), SB_NONE), meshes, SB_COUNT(meshes),
                    sb_train_formula(&p->builder, "doors != 0"));
}

// Its frames run from full power through neutral to the emergency brake.
static void add_handle_indicator(reader *r) {
    sb_panel *p = &r->panel;
    sb_panel_paint paint = required_image_of(r, IMAGE);
    if (paint.day == SB_NONE)
        return;
    double width = fmax(trunc(number_of(r, WIDTH, 1)), 1);
    sb_formula frame =
        sb_train_formula(&p->builder, "%u + if[brakeNotchLinear, brakeNotchLinear, -powerNotch]", r->power_notches);
    sb_panel_switch_frames(p, sb_panel_add(p, &paint, BRAKE_LAYER, pair_of(r, CORNER), SB_NONE), &paint,
                           (sb_panel_rect){.width = width, .height = paint.height}, (sb_vec3){width, 0, 0},
                           paint.width / width, frame);
}

// ---- The whole panel

#define DIAL_KEYS TYPE "|" CENTER "|" RADIUS "|" BACKGROUND "|" COVER "|" MINIMUM "|" MAXIMUM "|" ANGLE

static const struct {
    const char *names;
    void (*add)(reader *r); // NULL for what sets the frame
    const char *keys;
} kinds[] = {
    {"Panel", NULL, BACKGROUND},
    {"View", NULL, "Yaw|Pitch"},
    {"PressureGauge|PressureMeter|PressureIndicator|圧力計", add_pressure_gauge,
     DIAL_KEYS "|" LOWER_HAND "|" UPPER_HAND "|" UNIT},
    {"Speedometer|SpeedIndicator|速度計", add_speedometer, DIAL_KEYS "|" HAND "|ATC|" ATC_RADIUS},
    {"DigitalIndicator|デジタル速度計", add_digital_speed, NUMBER "|" CORNER "|" SIZE "|" UNIT},
    {"PilotLamp|知らせ灯", add_door_lamp, TURN_ON "|" TURN_OFF "|" CORNER},
    {"Watch|時計", add_watch, BACKGROUND "|" CENTER "|" RADIUS "|" HAND},
    {"BrakeIndicator|ハンドルの段表示", add_handle_indicator, IMAGE "|" CORNER "|" WIDTH},
};

// BVE 2 paints instruments only where the background is solid, and panels that were copied from another train rely on
// that to hide what they do not need.
static bool is_off_the_background(reader *r) {
    const sb_picture *picture = &r->background;
    const char *key = sb_cfg_child(r->section, CENTER) ? CENTER : CORNER;
    sb_vec3 at = pair_of(r, key);
    enum { MARGIN = 8 };
    uint32_t left = (uint32_t)fmax(at.x - MARGIN, 0), top = (uint32_t)fmax(at.y - MARGIN, 0);
    for (uint32_t y = top; y < SB_MIN(top + 2 * MARGIN, picture->height); y++)
        for (uint32_t x = left; x < SB_MIN(left + 2 * MARGIN, picture->width); x++)
            if (picture->texels[(size_t)y * picture->width + x].a)
                return false;
    return picture->texels && at.x >= 0 && at.y >= 0;
}

static void add_section(reader *r) {
    for (size_t i = 0; i < SB_COUNT(kinds); i++) {
        if (!sb_cfg_is(r->section, kinds[i].names))
            continue;
        sb_cfg_check_keys(r->panel.diags, r->section, kinds[i].keys);
        uint32_t first = r->panel.builder.asset.nodes.count;
        if (kinds[i].add)
            kinds[i].add(r);
        bool hidden = kinds[i].add && is_off_the_background(r);
        for (uint32_t node = first; hidden && node < r->panel.builder.asset.nodes.count; node++)
            r->panel.builder.asset.nodes.at[node].hidden = true;
        return;
    }
    sb_warn(r->panel.diags, SB_DIAG_UNKNOWN_SECTION, r->section->where, "unknown section '[%.*s]'",
            SB_FMT(r->section->name));
}

// Pixels count from the background's top left corner. The driver looks 11 degrees down unless [View] says otherwise.
static sb_panel_frame frame_of(sb_diags *diags, const sb_cfg *view, double background_height) {
    double height = fmax(SCREEN_HEIGHT, background_height), top = background_height - height;
    double pixels_per_metre = SCREEN_WIDTH / SB_PANEL_SCREEN_WIDTH_M;
    double pitch_rad = atan(sb_cfg_number(diags, view, "Pitch", 0)) - 11 * SB_DEGREE;
    return (sb_panel_frame){
        .resolution = SCREEN_WIDTH,
        .seen = {.top = top, .width = SCREEN_WIDTH, .height = height},
        .ahead_x = SCREEN_WIDTH / 2 - sb_cfg_number(diags, view, "Yaw", 0) * pixels_per_metre,
        .ahead_y = background_height - SCREEN_HEIGHT / 2 + tan(pitch_rad) * pixels_per_metre,
    };
}

uint32_t sb_panel_cfg_read(sb_importer *importer, const char *folder, const sb_cfg *file, uint32_t power_notches) {
    reader r = {.power_notches = power_notches, .panel = sb_panel_begin(importer, folder, file->where.file)};
    sb_panel *p = &r.panel;

    const sb_cfg usual = {.value = SB_STR("panel.bmp"), .value_where = file->where};
    const sb_cfg *named = sb_cfg_child(sb_cfg_child(file, "Panel"), BACKGROUND);
    sb_panel_paint background = sb_panel_load(p, named ? named : &usual, SB_PANEL_BLUE);
    p->frame = frame_of(p->diags, sb_cfg_child(file, "View"), background.day != SB_NONE ? background.height : 200);
    if (background.day != SB_NONE) {
        sb_panel_add(p, &background, 0, (sb_vec3){0}, sb_panel_picture(p, &background));
        sb_image_decode(p->scratch, &importer->scene->images.at[background.day], &r.background);
    }
    SB_EACH (const sb_cfg, section, file->children) {
        r.section = section;
        add_section(&r);
    }
    return sb_panel_finish(p);
}
