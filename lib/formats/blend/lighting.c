// Colours, cameras, lamps and worlds.
#include "formats/blend/blend.h"

static void set_number(sb_blend *blend, sb_xml *element, const char *name, double number) {
    sb_element_set_number(blend->arena, element, name, number);
}

// ---- Colours

// From 2.64 a scene names its display; before, it had a switch.
bool sb_blend_manages_color(sb_sdna_record scene) {
    sb_sdna_record render = sb_record_part(scene, "r");
    const char *display = sb_record_text(sb_record_part(scene, "display_settings"), "display_device");
    return *display ? strcmp(display, "None") != 0
                    : !sb_record_has(render, "color_mgt_flag") || sb_record_integer(render, "color_mgt_flag") & 1;
}

double sb_blend_shade(const sb_blend *blend, double stored) {
    return blend->manages_color ? sb_srgb_of_linear(stored) : sb_clamp(stored, 0, 1);
}

// A colour whose fields are named by a prefix and `r`, `g` and `b`.
static void set_color(sb_blend *blend, sb_xml *element, const char *name, sb_sdna_record record, const char *prefix) {
    double color[3];
    for (uint32_t i = 0; i < 3; i++)
        color[i] = sb_blend_shade(blend, sb_record_number(record, sb_sprintf(blend->arena, "%s%c", prefix, "rgb"[i])));
    sb_element_set_numbers(blend->arena, element, name, color, 3);
}

// ---- Cameras

enum { ORTHOGRAPHIC = 1 };                  // Camera.type
enum { FIT_LONGER, FIT_WIDTH, FIT_HEIGHT }; // Camera.sensor_fit

bool sb_blend_is_orthographic(sb_blend *blend, sb_sdna_record object) {
    return sb_record_integer(sb_blend_follow(blend, object, "data", "Camera"), "type") == ORTHOGRAPHIC;
}

// The width over the height of the scene's picture, or 0.
static double aspect_of(sb_sdna_record scene) {
    sb_sdna_record render = sb_record_part(scene, "r");
    double width = sb_record_number(render, "xsch"), height = sb_record_number(render, "ysch");
    double across = sb_record_number(render, "xasp"), down = sb_record_number(render, "yasp");
    return width > 0 && height > 0 ? width / height * (across > 0 && down > 0 ? across / down : 1) : 0;
}

void sb_blend_describe_camera(sb_blend *blend, sb_sdna_record object, sb_xml *element) {
    sb_sdna_record camera = sb_blend_follow(blend, object, "data", "Camera");
    double aspect = aspect_of(blend->scenes.at[0].record); // the first scene shapes the game's window
    int64_t fit = sb_record_integer(camera, "sensor_fit");
    double to_height = aspect > 0 && (fit == FIT_WIDTH || (fit == FIT_LONGER && aspect > 1)) ? 1 / aspect : 1;
    double sensor_mm =
        sb_record_has(camera, "sensor_x") ? sb_record_number(camera, fit == FIT_HEIGHT ? "sensor_y" : "sensor_x") : 32;
    if (sb_blend_is_orthographic(blend, object))
        set_number(blend, element, "height", SB_MAX(sb_record_number(camera, "ortho_scale") * to_height, 1e-6));
    else
        set_number(
            blend, element, "fov",
            sb_clamp(2 * atan2(sensor_mm * to_height / 2, sb_record_number(camera, "lens")) / SB_DEGREE, 1, 170));
    if (aspect > 0)
        set_number(blend, element, "aspect", aspect);
    if (sb_record_number(camera, "shiftx") != 0 || sb_record_number(camera, "shifty") != 0)
        sb_blend_report(blend, object, "has a shifted lens; its picture is centred");
}

// ---- Lamps

static void describe_falloff(sb_blend *blend, sb_sdna_record lamp, sb_xml *element) {
    enum { CONSTANT, LINEAR, SQUARE, CURVE, SLIDERS, COEFFICIENTS };
    enum { SPHERE = 64 };
    double distance = SB_MAX(sb_record_number(lamp, "dist"), 1e-3), terms[2] = {0};
    switch (sb_record_integer(lamp, "falloff_type")) {
    case CONSTANT: break;
    case SQUARE: terms[1] = 1 / distance; break;
    case SLIDERS:
        terms[0] = sb_record_number(lamp, "att1") / distance;
        terms[1] = sb_record_number(lamp, "att2") / distance / distance;
        break;
    case COEFFICIENTS:
        terms[0] = sb_record_number(lamp, "coeff_lin");
        terms[1] = sb_record_number(lamp, "coeff_quad");
        break;
    default: terms[0] = 1 / distance; break;
    }
    sb_element_set_numbers(blend->arena, element, "falloff", terms, 2);
    if (sb_record_integer(lamp, "mode") & SPHERE)
        set_number(blend, element, "range", distance);
}

void sb_blend_describe_lamp(sb_blend *blend, sb_sdna_record object, sb_xml *holder) {
    enum { POINT, SUN, SPOT, HEMI, AREA };
    enum { NEGATIVE = 16, ONLY_SHADOW = 32, NO_DIFFUSE = 2048 };
    sb_sdna_record lamp = sb_blend_follow(blend, object, "data", "Lamp");
    int64_t type = sb_record_integer(lamp, "type"), mode = sb_record_integer(lamp, "mode");
    if (!lamp.type || mode & (ONLY_SHADOW | NO_DIFFUSE))
        return;
    sb_xml element = sb_element("lamp", sb_record_place(lamp));
    sb_element_set_choice(blend->arena, &element, "kind", "point sun spot sky", type);
    set_color(blend, &element, "color", lamp, "");
    set_number(blend, &element, "energy", sb_record_number(lamp, "energy") * (mode & NEGATIVE ? -1 : 1));
    if (type != SUN && type != HEMI)
        describe_falloff(blend, lamp, &element);
    if (type == SPOT) {
        set_number(blend, &element, "cone",
                   sb_record_number(lamp, "spotsize") / (sb_blend_is_before(lamp, 269, 4) ? 1 : SB_DEGREE));
        set_number(blend, &element, "softness", sb_record_number(lamp, "spotblend"));
    }
    SB_PUSH(blend->arena, &holder->children, element);
}

// ---- Worlds

void sb_blend_describe_world(sb_blend *blend, sb_sdna_record scene, sb_xml *holder) {
    enum { MIST = 1 };
    sb_sdna_record world = sb_blend_follow(blend, scene, "world", "World");
    if (!sb_record_has(scene, "world"))
        return;
    sb_xml element = sb_element("world", sb_record_place(scene));
    if (world.type) {
        set_color(blend, &element, "color", world, "hor");
        set_color(blend, &element, "ambient", world, "amb");
    }
    double start = sb_record_number(world, "miststa");
    if (sb_record_integer(world, "mode") & MIST)
        sb_element_set_numbers(blend->arena, &element, "mist",
                               (double[]){start, start + sb_record_number(world, "mistdist")}, 2);
    SB_PUSH(blend->arena, &holder->children, element);
}
