#include "common/player_flags.h"

#include "base/number.h"
#include "base/outputs.h"

#include <math.h>

// Reads exactly `count` numbers, up to three, with `separator` between them.
static bool read_point(const char *text, char separator, int count, optional_point *point) {
    double numbers[3] = {0};
    sb_str rest = sb_str_of(text), word;
    for (int i = 0; i < count; i++)
        if (sb_str_cut(&rest, separator, &word) != (i + 1 < count) || !sb_number_parse(word, &numbers[i]))
            return false;
    *point = (optional_point){true, {numbers[0], numbers[1], numbers[2]}};
    return true;
}

static const char *flag_number(sb_arena *arena, const char *text, void *field) {
    (void)arena;
    optional_number *number = field;
    number->given = sb_number_parse(sb_str_of(text), &number->value);
    return number->given ? NULL : "a number";
}

static const char *flag_point(sb_arena *arena, const char *text, void *field) {
    (void)arena;
    return read_point(text, ',', 3, field) ? NULL : "three numbers, such as 0,1.5,-4";
}

static bool is_whole(double number, double least) {
    return number >= least && number <= SB_LIMIT_IMAGE_SIDE && number == floor(number);
}

static const char *flag_pixel(sb_arena *arena, const char *text, void *field) {
    (void)arena;
    optional_point *pixel = field;
    bool good = read_point(text, ',', 2, pixel) && is_whole(pixel->value.x, 0) && is_whole(pixel->value.y, 0);
    return good ? NULL : "a pixel's column and row, such as 640,360";
}

static const char *flag_size(sb_arena *arena, const char *text, void *field) {
    optional_point *size = field;
    bool good = read_point(sb_str_lower(arena, sb_str_of(text)), 'x', 2, size) && is_whole(size->value.x, 1) &&
                is_whole(size->value.y, 1);
    return good ? NULL : "a width and a height from 1 to 16384, such as 1280x720";
}

static const char *flag_fov(sb_arena *arena, const char *text, void *field) {
    return flag_positive(arena, text, field) || *(double *)field > 170 ? "an angle above 0 and up to 170" : NULL;
}

static const char *flag_color(sb_arena *arena, const char *text, void *field) {
    (void)arena;
    const char *hex = text + (*text == '#');
    double channels[3] = {0};
    int count = 0;
    for (; count < 6 && sb_hex_value(hex[count]) >= 0; count++)
        channels[count / 2] = channels[count / 2] * 16 + sb_hex_value(hex[count]) / 255.0;
    if (count < 6 || hex[count])
        return "six hexadecimal digits, such as 87ceeb";
    *(optional_point *)field = (optional_point){true, {channels[0], channels[1], channels[2]}};
    return NULL;
}

#define AT(field) offsetof(player_options, field)

const flag player_run_flags[] = {
    {"--at", 0, "SECONDS", "start this far into the run (default 0)", flag_at, AT(play)},
    {"--showcase", 0, NULL, "take every input through its range, in place of a drive", flag_switch, AT(showcase)},
    {"--record", 0, "FILE.csv", "save what is done to the inputs as a drive", flag_text, AT(record)},
    {"--force", 0, NULL, "let a recording, a screenshot or frames replace any file", flag_switch, AT(force)},
    {"--paused", 0, NULL, "start with the clock stopped", flag_switch, AT(paused)},
    {"--mute", 0, NULL, "start without sound", flag_switch, AT(mute)},
    {0},
};

const flag player_camera_flags[] = {
    {"--view", 0, "NAME", "sit in one of the asset's views, or stay `outside`", flag_text, AT(camera.view)},
    {"--focus", 0, "PART", "frame this part and travel with it (default: frame all)", flag_text, AT(camera.focus)},
    {"--yaw", 0, "DEGREES", "0 looks from +Z, 90 from +X; in a seat, to the left", flag_number, AT(camera.yaw_deg)},
    {"--pitch", 0, "DEGREES", "how steeply it looks down", flag_number, AT(camera.pitch_deg)},
    {"--zoom", 0, "FACTOR", "come this many times closer", flag_positive, AT(camera.zoom)},
    {"--distance", 0, "METRES", "from the target", flag_positive, AT(camera.distance_m)},
    {"--target", 0, "X,Y,Z", "the point to look at", flag_point, AT(camera.target)},
    {"--eye", 0, "X,Y,Z", "the point to look from", flag_point, AT(camera.eye)},
    {"--fov", 0, "DEGREES", "the field of view from bottom to top (default 32)", flag_fov, AT(camera.fov_deg)},
    {"--spin", 0, "DEGREES", "circle the target by this much a second", flag_number, AT(spin_deg_s)},
    {0},
};

const flag player_picture_flags[] = {
    {"--size", 0, "WxH", "of the window or the screenshot (default 1280x720)", flag_size, AT(size)},
    {"--background", 0, "RRGGBB", "a plain colour in place of the sky", flag_color, AT(background)},
    {"--variant", 0, "NAME", "draw this variant of the materials, such as a livery", flag_text, AT(variant)},
    {"--shadows", 0, NULL, "let the sun cast shadows", flag_switch, AT(shadows)},
    {"--wireframe", 0, NULL, "draw the triangles' edges", flag_switch, AT(wireframe)},
    {"--levels", 0, NULL, "tint parts by their level of detail", flag_switch, AT(levels)},
    {"--stats", 0, NULL, "show frame time and triangle count; with no window, print counts", flag_switch, AT(stats)},
    {"--memory", 0, "MB", "keep what is loaded within this (default 1024)", flag_count, AT(memory_mb)},
    {"--desktop-gl", 0, NULL, "use OpenGL 3.3 even where there is OpenGL ES 3", flag_switch, AT(desktop_gl)},
    {"--decode-textures", 0, NULL, "give the GPU no block-compressed textures", flag_switch, AT(decode_textures)},
    {0},
};

const flag player_headless_flags[] = {
    {"--screenshot", 0, "FILE.png", "render the frame at --at, and exit", flag_text, AT(screenshot)},
    {"--frames", 0, "N", "render N frames: FILE-0001.png and so on", flag_count, AT(frames)},
    {"--fps", 0, "N", "frames a second for --frames (default 25)", flag_positive, AT(fps)},
    {"--pick", 0, "X,Y", "print what a click on this pixel would tell", flag_pixel, AT(pick)},
    {"--panel", 0, NULL, "include the panel in the picture", flag_switch, AT(panel)},
    {0},
};

const char *player_options_conflict(const player_options *options) {
    if (options->screenshot && !sb_str_ends_nocase(sb_str_of(options->screenshot), ".png"))
        return "a screenshot is a PNG file, so its name must end in .png";
    if (options->record && !sb_str_ends_nocase(sb_str_of(options->record), ".csv"))
        return "a drive is a CSV file, so the name after --record must end in .csv";
    if (!options->screenshot && (options->frames || options->fps > 0 || options->pick.given))
        return "--frames, --fps and --pick need --screenshot";
    if (options->showcase && options->play.drive)
        return "--showcase is a drive of its own, and cannot go with --drive";
    const camera_options *camera = &options->camera;
    if (camera->eye.given && (camera->yaw_deg.given || camera->pitch_deg.given || camera->distance_m > 0))
        return "--eye says where the camera is, and cannot go with --yaw, --pitch or --distance";
    return NULL;
}

bool player_outputs_spare(sb_arena *arena, const player_options *options, const sb_names *sources, sb_diags *diags) {
    const char *outputs[] = {options->frames ? NULL : options->screenshot, options->record};
    sb_file_set read = sb_file_set_of(arena, sources);
    for (size_t i = 0; i < SB_COUNT(outputs) && !options->force; i++)
        if (outputs[i] && sb_file_set_has(&read, outputs[i]))
            return sb_refuse_source(diags, outputs[i]);
    return true;
}
