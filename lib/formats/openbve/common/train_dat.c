#include "formats/openbve/common/train_dat.h"

#include "base/number.h"
#include "base/text.h"
#include "base/unicode.h"
#include "formats/openbve/common/numbers.h"

// A line's meaning is its place under the latest `#SECTION`.
typedef enum field {
    MOTOR_CARS,
    TRAILER_CARS,
    LENGTH,
    WIDTH,
    HEIGHT,
    POWER_NOTCHES,
    BRAKE_NOTCHES,
    EYE_X,
    EYE_Y,
    EYE_Z,
    DRIVER_CAR,
    FIELD_COUNT
} field;

static const struct {
    const char *section;
    uint32_t line;
    const char *name;
    double initial, min, max;
} fields[FIELD_COUNT] = {
    [MOTOR_CARS] = {"#car", 2, "number of motor cars", 0, 0, 500},
    [TRAILER_CARS] = {"#car", 4, "number of trailer cars", 0, 0, 500},
    [LENGTH] = {"#car", 5, "length of a car", 20, 0.001, 10000},
    [WIDTH] = {"#car", 7, "width of a car", 2.6, 0.001, 10000},
    [HEIGHT] = {"#car", 8, "height of a car", 3.6, 0.001, 10000},
    [POWER_NOTCHES] = {"#handle", 2, "number of power notches", 0, 0, 10000},
    [BRAKE_NOTCHES] = {"#handle", 3, "number of brake notches", 0, 0, 10000},
    [EYE_X] = {"#cab", 1, "driver's x", 0, -1e7, 1e7},
    [EYE_Y] = {"#cab", 2, "driver's y", 0, -1e7, 1e7},
    [EYE_Z] = {"#cab", 3, "driver's z", 0, -1e7, 1e7},
    [DRIVER_CAR] = {"#cab", 4, "driver's car", 0, 0, 999},
};

static void read_field(sb_diags *diags, field which, sb_str text, sb_location where, double *value) {
    double number = 0;
    if (!sb_bve_number(diags, where, text, &number))
        sb_warn(diags, SB_DIAG_BAD_NUMBER, where, "the %s, '%.*s', is not a number; %s is used", fields[which].name,
                SB_FMT(text), sb_number_text(*value).at);
    else if (number < fields[which].min || number > fields[which].max)
        sb_warn(diags, SB_DIAG_BAD_VALUE, where, "the %s must be from %s to %s; %s is used", fields[which].name,
                sb_number_text(fields[which].min).at, sb_number_text(fields[which].max).at, sb_number_text(*value).at);
    else
        *value = number;
}

static void read_fields(sb_diags *diags, const char *path, sb_str text, double *values) {
    sb_str section = SB_STR("");
    uint32_t place = 0, empty_line = 0;
    for (sb_lines lines = sb_lines_of(path, text); sb_lines_next(&lines);) {
        sb_str line;
        sb_str_cut(&(sb_str){lines.line.at, lines.line.size}, ';', &line);
        line = sb_text_trim(line);
        if (sb_str_starts_nocase(line, "#")) {
            section = sb_str_is_nocase(line, "#cockpit") ? SB_STR("#cab") : line;
            place = empty_line = 0;
        } else {
            place++;
            empty_line = line.size ? empty_line : lines.number;
        }
        if (memchr(line.at, '#', line.size) && sb_first_look_alike(line).character)
            sb_warn(diags, SB_DIAG_UNKNOWN_SECTION, sb_lines_at(&lines, line.at), "unknown section '%.*s'",
                    SB_FMT(line));
        for (field i = 0; line.size && i < FIELD_COUNT; i++) {
            if (fields[i].line != place || !sb_str_is_nocase(section, fields[i].section))
                continue;
            read_field(diags, i, line, sb_lines_at(&lines, line.at), &values[i]);
            if (empty_line)
                sb_warn(diags, SB_DIAG_SIMULATOR_DIFFERS, (sb_location){path, empty_line, 1},
                        "a line with no value still takes a value's place, as in OpenBVE, so line %u is the %s",
                        lines.number, fields[i].name);
            empty_line = 0;
        }
    }
}

bool sb_train_dat_read(sb_importer *importer, const char *folder, sb_train_dat *dat) {
    double values[FIELD_COUNT];
    for (field i = 0; i < FIELD_COUNT; i++)
        values[i] = fields[i].initial;

    sb_arena *scratch = sb_arena_child(importer->arena);
    const char *path = sb_files_find(importer->files, folder, SB_STR("train.dat"));
    sb_bytes bytes;
    bool found = path && sb_files_read(importer->files, scratch, path, &bytes, importer->diags, SB_WARNING, SB_NOWHERE);
    if (found)
        read_fields(importer->diags, path, sb_text_decode(scratch, bytes), values);
    sb_arena_free(scratch);

    *dat = (sb_train_dat){
        .cars = (uint32_t)values[MOTOR_CARS] + (uint32_t)values[TRAILER_CARS],
        .length_m = values[LENGTH],
        .width_m = values[WIDTH],
        .height_m = values[HEIGHT],
        .power_notches = (uint32_t)values[POWER_NOTCHES],
        .brake_notches = (uint32_t)values[BRAKE_NOTCHES],
        .has_eye = values[EYE_X] != 0 || values[EYE_Y] != 0 || values[EYE_Z] != 0,
        // The file has millimetres, with z from the front of the car.
        .eye = {0 - values[EYE_X] / 1000, values[EYE_Y] / 1000, values[EYE_Z] / 1000 + values[LENGTH] / 2},
        .driver_car = (uint32_t)values[DRIVER_CAR],
    };
    return found;
}

void sb_train_dat_fit_handles(const sb_train_dat *dat, sb_asset *asset) {
    SB_EACH (sb_signal, signal, asset->signals) {
        sb_str name = sb_str_of(signal->name);
        if (dat->power_notches && sb_str_starts_nocase(name, "powerNotch"))
            signal->max = dat->power_notches;
        if (dat->brake_notches && sb_str_starts_nocase(name, "brakeNotch")) // the linear ones count the emergency brake
            signal->max = dat->brake_notches + sb_str_ends_nocase(name, "Linear");
    }
}

void sb_add_driver_view(sb_builder *builder, uint32_t parent, sb_vec3 eye) {
    // The simulator starts level, and the driver then looks down at the desk. This shows both the desk and the line.
    const double down_rad = 12 * SB_DEGREE, fov_y_rad = 60 * SB_DEGREE;
    uint32_t node = sb_add_node(builder, "driver_eye", parent);
    builder->asset.nodes.at[node].rest =
        (sb_affine){{-1, 0, 0}, {0, cos(down_rad), sin(down_rad)}, {0, sin(down_rad), -cos(down_rad)}, eye};
    SB_PUSH(builder->arena, &builder->asset.views, (sb_view){"driver", node, fov_y_rad});
}
