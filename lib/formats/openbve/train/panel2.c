// `panel2.cfg`, and the <Panel> of `panel.xml`, which has the same sections and adds screens and touch areas.
#include "formats/openbve/train/panel.h"

#include "builder/formula_build.h"
#include "formats/openbve/animated/variables.h"
#include "formats/openbve/common/timetable.h"
#include "formats/openbve/train/formulas.h"
#include "formats/openbve/train/subjects.h"

// What every instrument has.
typedef struct instrument {
    const sb_cfg *section;
    sb_vec3 location;
    double layer;
    const char *subject;  // as a formula's text
    sb_panel_paint paint; // if the kind has an image
} instrument;

static double number_of(sb_panel *p, const instrument *it, const char *key, double fallback) {
    return sb_cfg_number(p->diags, it->section, key, fallback);
}

// The section's own `Function`, or else `usual`. It is empty if the function is at fault.
static sb_formula formula_of(sb_panel *p, const instrument *it, const char *usual) {
    const sb_cfg *function = sb_cfg_child(it->section, "Function");
    if (!function || !function->value.size)
        return sb_train_formula(&p->builder, "%s", usual);
    return sb_formula_parse(&p->builder, &sb_openbve_dialect, function->value, p->diags, SB_WARNING,
                            function->value_where);
}

static sb_panel_paint load_images(sb_panel *p, const sb_cfg *section, bool required) {
    sb_rgba transparent = sb_cfg_color(p->diags, section, "TransparentColor", SB_PANEL_BLUE);
    sb_panel_paint paint = required ? sb_panel_require(p, section, "DaytimeImage", transparent)
                                    : sb_panel_load(p, sb_cfg_child(section, "DaytimeImage"), transparent);
    paint.night = sb_panel_load(p, sb_cfg_child(section, "NighttimeImage"), transparent).day;
    return paint;
}

// ---- Instruments

static void add_lamp(sb_panel *p, instrument *it) {
    uint32_t mesh = sb_panel_picture(p, &it->paint);
    bool always_on = strcmp(it->subject, "1") == 0 && !sb_cfg_text(it->section, "Function").size;
    uint32_t node = sb_panel_add(p, &it->paint, it->layer, it->location, always_on ? mesh : SB_NONE);
    if (!always_on)
        sb_panel_switch(p, node, &mesh, 1, formula_of(p, it, sb_sprintf(p->scratch, "((%s) == 1) - 1", it->subject)));
}

// The angles and values at the two ends of a dial.
typedef struct dial {
    double first_rad, last_rad, minimum, maximum;
} dial;

static dial dial_of(sb_panel *p, const instrument *it) {
    dial d = {.first_rad = number_of(p, it, "InitialAngle", -120) * SB_DEGREE,
              .last_rad = number_of(p, it, "LastAngle", 120) * SB_DEGREE,
              .minimum = number_of(p, it, "Minimum", 0),
              .maximum = number_of(p, it, "Maximum", 1000)};
    if (d.minimum == d.maximum)
        sb_warn(p->diags, SB_DIAG_BAD_VALUE, it->section->where, "Minimum and Maximum are equal, so this never moves");
    return d;
}

// The hands of a clock go round and round, where its digits start again.
static const char *needle_subject(sb_panel *p, const instrument *it) {
    static const struct {
        const char *name, *unit_s, *turn;
    } hands[] = {{"hour", "3600", "24"}, {"min", "60", "60"}, {"sec", "1", "60"}};
    for (size_t i = 0; i < SB_COUNT(hands); i++)
        if (sb_str_is_nocase(sb_cfg_text(it->section, "Subject"), hands[i].name))
            return sb_cfg_flag(it->section, "Smoothed")
                       ? sb_sprintf(p->scratch, "mod[time / %s, %s]", hands[i].unit_s, hands[i].turn)
                       : sb_sprintf(p->scratch, "floor[time / %s]", hands[i].unit_s);
    return it->subject;
}

static sb_damper damper_of(sb_panel *p, const instrument *it) {
    if (!sb_cfg_text(it->section, "NaturalFreq").size || !sb_cfg_text(it->section, "DampingRatio").size)
        return (sb_damper){0};
    return (sb_damper){.frequency_rad_s = fabs(number_of(p, it, "NaturalFreq", 0)),
                       .ratio = fabs(number_of(p, it, "DampingRatio", 1))};
}

static sb_formula between(sb_arena *arena, sb_formula x, double a, double b) {
    x = sb_formula_binary(arena, x, SB_OP_MAX, sb_formula_number(arena, fmin(a, b)));
    return sb_formula_binary(arena, x, SB_OP_MIN, sb_formula_number(arena, fmax(a, b)));
}

static void add_needle(sb_panel *p, instrument *it) {
    sb_panel_paint *paint = &it->paint;
    paint->color = sb_cfg_color(p->diags, it->section, "Color", SB_PANEL_WHITE);
    sb_vec3 pivot =
        sb_cfg_vector(p->diags, it->section, "Origin", 2, (sb_vec3){paint->width / 2, paint->height / 2, 0});
    double radius = number_of(p, it, "Radius", 0), size = radius != 0 && pivot.y != 0 ? radius / pivot.y : 1;
    sb_panel_rect place = {-pivot.x * size, -pivot.y * size, paint->width * size, paint->height * size};
    uint32_t mesh = sb_panel_quad(p, paint, (sb_panel_rect){.width = paint->width, .height = paint->height}, place);

    dial d = dial_of(p, it);
    sb_formula angle = formula_of(
        p, it, sb_train_scale(p->scratch, needle_subject(p, it), d.minimum, d.maximum, d.first_rad, d.last_rad));
    if (angle.count && sb_cfg_flag(it->section, "Backstop"))
        angle = between(p->builder.arena, angle, d.first_rad, d.last_rad);
    sb_panel_turn(p, sb_panel_add(p, paint, it->layer, it->location, mesh), angle, damper_of(p, it));
}

static void add_digital_number(sb_panel *p, instrument *it) {
    double interval = trunc(number_of(p, it, "Interval", 0));
    if (interval < 1) {
        sb_warn(p->diags, SB_DIAG_BAD_VALUE, it->section->where, "Interval must be at least 1; this is left out");
        return;
    }
    // The last frame of a handle may be cut short.
    bool is_handle = sb_str_among_nocase(sb_cfg_text(it->section, "Subject"), "power|brake", '|');
    double frames = (is_handle ? ceil : floor)(it->paint.height / interval);
    sb_panel_switch_frames(p, sb_panel_add(p, &it->paint, it->layer, it->location, SB_NONE), &it->paint,
                           (sb_panel_rect){.width = it->paint.width, .height = interval}, (sb_vec3){0, interval, 0},
                           frames, formula_of(p, it, it->subject));
}

static void add_digital_gauge(sb_panel *p, instrument *it) {
    double radius = number_of(p, it, "Radius", 0), step = fabs(number_of(p, it, "Step", 0));
    if (radius == 0) {
        sb_warn(p->diags, SB_DIAG_MISSING_ARGUMENT, it->section->where, "this gauge has no Radius, and is left out");
        return;
    }
    // The simulator measures this angle from the bottom, and so does a `Function`.
    dial d = dial_of(p, it);
    const char *value = step == 0 ? it->subject
                                  : sb_sprintf(p->scratch, "quotient[%s, %s] * %s", it->subject,
                                               sb_number_text(step).at, sb_number_text(step).at);
    sb_formula angle = formula_of(
        p, it, sb_train_scale(p->scratch, value, d.minimum, d.maximum, d.first_rad + SB_PI, d.last_rad + SB_PI));
    if (angle.count)
        angle = sb_formula_binary(p->builder.arena, angle, SB_OP_SUBTRACT, sb_formula_number(p->builder.arena, SB_PI));
    sb_panel_paint paint = sb_panel_plain("gauge", sb_cfg_color(p->diags, it->section, "Color", SB_PANEL_WHITE));
    sb_panel_shutter shutter = {.radius = radius,
                                .first_rad = d.first_rad,
                                .last_rad = d.last_rad,
                                .steps = step == 0 ? 0 : fabs(d.maximum - d.minimum) / step};
    sb_panel_shut(p, sb_panel_add(p, &paint, it->layer, it->location, SB_NONE), &paint, shutter, angle);
}

static void add_linear_gauge(sb_panel *p, instrument *it) {
    it->paint.repeats = true;
    uint32_t node = sb_panel_add(p, &it->paint, it->layer, it->location, sb_panel_picture(p, &it->paint));
    double minimum = number_of(p, it, "Minimum", 0), maximum = number_of(p, it, "Maximum", 0);
    if (maximum < minimum) {
        sb_warn(p->diags, SB_DIAG_BAD_VALUE, it->section->where, "Maximum is below Minimum, so this never moves");
        return;
    }
    // As in OpenBVE, a scale that begins below zero is not shifted at zero.
    double travel = 1 - trunc(number_of(p, it, "Width", 0)) / it->paint.width, start = fmax(minimum, 0);
    const char *x = it->subject, *within = sb_train_scale(p->scratch, x, start, start + maximum - minimum, 0, travel);
    sb_formula shift =
        formula_of(p, it,
                   sb_sprintf(p->scratch, "if[(%s) < %s, if[(%s) > %s, %s, 0], %s]", x, sb_number_text(maximum).at, x,
                              sb_number_text(minimum).at, within, sb_number_text(travel).at));
    sb_vec3 direction = sb_cfg_vector(p->diags, it->section, "Direction", 2, (sb_vec3){1, 0, 0});
    if (shift.count)
        sb_add_driver(&p->builder, node, SB_CHANNEL_TEXTURE_SHIFT, direction, shift);
}

static void add_timetable(sb_panel *p, instrument *it) {
    sb_panel_paint paint = sb_panel_plain("timetable", SB_PANEL_WHITE);
    paint.day = sb_bve_timetable_image(p->importer, it->section->where);
    if (paint.day == SB_NONE)
        return;
    paint.width = paint.height = 1;
    sb_panel_rect place = {.width = number_of(p, it, "Width", 0), .height = number_of(p, it, "Height", 0)};
    uint32_t mesh = sb_panel_quad(p, &paint, (sb_panel_rect){.width = 1, .height = 1}, place);
    sb_panel_switch(p, sb_panel_add(p, &paint, it->layer, it->location, SB_NONE), &mesh, 1,
                    sb_train_formula(&p->builder, "panel2Timetable"));
}

static void add_touch(sb_panel *p, instrument *it) {
    sb_panel_add_touch(p, it->section, it->layer, it->location);
}

static void drop_windscreen(sb_panel *p, instrument *it) {
    sb_lose(p->diags, SB_DIAG_DROPPED, it->section->where, "cab", "rain",
            "rain and snow on the windscreen are left out");
}

#define PLACE_KEYS "Location|Layer|TransparentColor"
#define IMAGE_KEYS PLACE_KEYS "|Subject|Function|DaytimeImage|NighttimeImage"
#define DIAL_KEYS "|Radius|Color|InitialAngle|LastAngle|Minimum|Maximum"

static const struct {
    const char *name;
    bool has_image;
    void (*add)(sb_panel *p, instrument *it);
    const char *keys; // NULL if they are not checked here
} kinds[] = {
    {"PilotLamp", true, add_lamp, IMAGE_KEYS},
    {"Needle", true, add_needle, IMAGE_KEYS DIAL_KEYS "|Origin|NaturalFreq|DampingRatio|Backstop|Smoothed"},
    {"DigitalNumber", true, add_digital_number, IMAGE_KEYS "|Interval"},
    {"DigitalGauge", false, add_digital_gauge, PLACE_KEYS DIAL_KEYS "|Subject|Function|Step"},
    {"LinearGauge", true, add_linear_gauge, IMAGE_KEYS "|Minimum|Maximum|Width|Direction"},
    {"Timetable", false, add_timetable, PLACE_KEYS "|Width|Height"},
    {"Touch", false, add_touch, NULL},
    {"Windscreen", false, drop_windscreen, NULL},
};

static void add_instrument(sb_panel *p, const sb_cfg *section, double first_layer) {
    for (size_t i = 0; i < SB_COUNT(kinds); i++) {
        if (!sb_cfg_is(section, kinds[i].name))
            continue;
        if (kinds[i].keys)
            sb_cfg_check_keys(p->diags, section, kinds[i].keys);
        instrument it = {.section = section,
                         .location = sb_cfg_vector(p->diags, section, "Location", 2, (sb_vec3){0}),
                         .layer = first_layer + sb_cfg_number(p->diags, section, "Layer", 0),
                         .subject = sb_subject_formula(p->scratch, sb_cfg_child(section, "Subject"), p->diags)};
        if (kinds[i].has_image)
            it.paint = load_images(p, section, true);
        if (!kinds[i].has_image || it.paint.day != SB_NONE)
            kinds[i].add(p, &it);
        return;
    }
    sb_warn(p->diags, SB_DIAG_UNKNOWN_SECTION, section->where, "unknown section '[%.*s]'", SB_FMT(section->name));
}

// ---- The whole panel

static void add_screen(sb_panel *p, const sb_cfg *screen) {
    uint32_t parent = p->parent, dim_parent = p->dim_parent;
    p->parent = sb_train_add_screen(&p->builder, parent, sb_cfg_number(p->diags, screen, "Number", 0));
    p->dim_parent = SB_NONE;
    double layer = sb_cfg_number(p->diags, screen, "Layer", 0);
    SB_EACH (const sb_cfg, section, screen->children)
        if (!sb_cfg_is(section, "Number|Layer"))
            add_instrument(p, section, layer);
    p->parent = parent;
    p->dim_parent = dim_parent;
}

// The simulator fits the panel's width to the screen, and the driver scrolls to the rest. Our view takes in its height.
static sb_panel_frame frame_of(sb_panel *p, const sb_cfg *whole, const sb_panel_paint *background) {
    sb_panel_frame frame = {.resolution = sb_cfg_number(p->diags, whole, "Resolution", 1024)};
    if (frame.resolution < 100) {
        sb_warn(p->diags, SB_DIAG_BAD_VALUE, whole->where, "Resolution must be at least 100; 1024 is used");
        frame.resolution = 1024;
    }
    double left = sb_cfg_number(p->diags, whole, "Left", 0), right = sb_cfg_number(p->diags, whole, "Right", 1024);
    double top = sb_cfg_number(p->diags, whole, "Top", 0), bottom = sb_cfg_number(p->diags, whole, "Bottom", 1024);
    if (background->day != SB_NONE)
        bottom = fmin(bottom, background->height);
    double centre = sb_cfg_vector(p->diags, whole, "Center", 2, (sb_vec3){0, 512, 0}).x;
    double width = fmin(frame.resolution, right - left);
    frame.seen = (sb_panel_rect){fmax(fmin(centre - width / 2, right - width), left), top, width, bottom - top};

    sb_vec3 ahead = sb_cfg_vector(p->diags, whole, "Origin", 2, (sb_vec3){frame.seen.left + width / 2, 512, 0});
    frame.ahead_x = ahead.x;
    frame.ahead_y = ahead.y;
    return frame;
}

uint32_t sb_panel2_read(sb_importer *importer, const char *folder, const sb_cfg *file) {
    const sb_cfg *whole = sb_cfg_child(file, "This");
    if (!whole) {
        sb_import_refuse(importer, SB_DIAG_NOT_AN_ASSET, file->where, "this panel has no section [This]");
        return SB_NONE;
    }
    sb_panel p = sb_panel_begin(importer, folder, file->where.file);
    sb_cfg_check_keys(p.diags, whole,
                      "Resolution|Left|Right|Top|Bottom|DaytimeImage|NighttimeImage|TransparentColor|Center|Origin");
    sb_panel_paint background = load_images(&p, whole, false);
    p.frame = frame_of(&p, whole, &background);
    if (background.day != SB_NONE)
        sb_panel_add(&p, &background, 0, (sb_vec3){0}, sb_panel_picture(&p, &background));

    SB_EACH (const sb_cfg, section, file->children) {
        if (sb_cfg_is(section, "Screen"))
            add_screen(&p, section);
        else if (!sb_cfg_is(section, "This"))
            add_instrument(&p, section, 0);
        else if (section != whole)
            sb_warn(p.diags, SB_DIAG_DUPLICATE, section->where, "there is a [This] already; the first one counts");
    }
    return sb_panel_finish(&p);
}
