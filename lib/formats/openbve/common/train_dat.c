#include "formats/openbve/common/train_dat.h"

#include "base/number.h"
#include "base/unicode.h"
#include "formats/openbve/common/numbers.h"

// ---- Lines

bool sb_dat_next(sb_dat_row *row) {
    while (sb_lines_next(&row->lines)) {
        sb_str comment = row->lines.line, text;
        sb_str_cut(&comment, ';', &text);
        text = sb_text_trim(text);
        while (sb_str_ends_nocase(text, ","))
            text = sb_str_trim(sb_str_first(text, text.size - 1));
        row->text = text;
        row->place++;
        if (!sb_str_starts_nocase(text, "#"))
            return true;
        row->section = text;
        row->place = 0;
    }
    return false;
}

void sb_dat_cells(sb_diags *diags, const sb_dat_row *row, double *cells, size_t count) {
    sb_str rest = row->text, cell;
    for (size_t i = 0; i < count && rest.size; i++) {
        sb_cell_take(&rest, ',', &cell);
        sb_location where = sb_lines_at(&row->lines, cell.at);
        double number = 0;
        if (sb_bve_number(diags, where, cell, &number))
            cells[i] = number;
        else if (cell.size)
            sb_warn(diags, SB_DIAG_BAD_NUMBER, where, "'%.*s' is not a number; it is ignored", SB_FMT(cell));
    }
}

static void read_field(sb_diags *diags, const sb_dat_field *field, const sb_dat_row *row, double *value) {
    sb_location where = sb_lines_at(&row->lines, row->text.at);
    double number = 0;
    if (!sb_bve_number(diags, where, row->text, &number))
        sb_warn(diags, SB_DIAG_BAD_NUMBER, where, "the %s, '%.*s', is not a number; %s is used", field->name,
                SB_FMT(row->text), sb_number_text(*value).at);
    else if (number < field->min || number > field->max)
        sb_warn(diags, SB_DIAG_BAD_VALUE, where, "the %s must be from %s to %s; %s is used", field->name,
                sb_number_text(field->min).at, sb_number_text(field->max).at, sb_number_text(*value).at);
    else
        *value = number;
}

void sb_dat_read_fields(sb_diags *diags, const sb_train_dat *dat, const sb_dat_field *fields, size_t count,
                        double *values) {
    for (size_t i = 0; i < count; i++)
        values[i] = fields[i].initial;
    uint32_t empty_line = 0;
    for (sb_dat_row row = sb_dat_rows(dat); sb_dat_next(&row);) {
        empty_line = !row.text.size ? row.lines.number : row.place == 1 ? 0 : empty_line;
        for (size_t i = 0; row.text.size && i < count; i++) {
            if (fields[i].place != row.place || !sb_str_among_nocase(row.section, fields[i].sections, '|'))
                continue;
            read_field(diags, &fields[i], &row, &values[i]);
            if (empty_line && fields[i].is_essential) {
                sb_warn(diags, SB_DIAG_SIMULATOR_DIFFERS, (sb_location){dat->path, empty_line, 1},
                        "a line with no value still takes a value's place, as in OpenBVE, so line %u is the %s",
                        row.lines.number, fields[i].name);
                empty_line = 0;
            }
        }
    }
}

// ---- The train's shape

typedef enum field {
    MOTOR_MASS,
    MOTOR_CARS,
    TRAILER_MASS,
    TRAILER_CARS,
    LENGTH,
    FRONT_IS_MOTOR,
    WIDTH,
    HEIGHT,
    POWER_NOTCHES,
    BRAKE_NOTCHES,
    BRAKE_KIND,
    HOLD_BRAKE,
    EYE_X,
    EYE_Y,
    EYE_Z,
    DRIVER_CAR,
    FIELD_COUNT
} field;

#define UNSAID (-1)
#define USUAL_NOTCHES 8U
#define AUTOMATIC_AIR_BRAKE 2

static const sb_dat_field fields[FIELD_COUNT] = {
    [MOTOR_MASS] = {"#car", 1, "mass of a motor car", 0, 0, 1e9},
    [MOTOR_CARS] = {"#car", 2, "number of motor cars", 1, 0, 500, true},
    [TRAILER_MASS] = {"#car", 3, "mass of a trailer car", UNSAID, 0, 1e9},
    [TRAILER_CARS] = {"#car", 4, "number of trailer cars", 0, 0, 500, true},
    [LENGTH] = {"#car", 5, "length of a car", 20, 0.001, 10000, true},
    [FRONT_IS_MOTOR] = {"#car", 6, "mark for a motor car in front", 1, -1e9, 1e9},
    [WIDTH] = {"#car", 7, "width of a car", 2.6, 0.001, 10000, true},
    [HEIGHT] = {"#car", 8, "height of a car", 3.6, 0.001, 10000, true},
    [POWER_NOTCHES] = {"#handle", 2, "number of power notches", 0, 0, 10000, true},
    [BRAKE_NOTCHES] = {"#handle", 3, "number of brake notches", 0, 0, 10000, true},
    [BRAKE_KIND] = {"#brake", 1, "kind of brake", 0, 0, 2},
    [HOLD_BRAKE] = {"#device", 5, "mark for a hold brake", 0, -1e9, 1e9},
    [EYE_X] = {"#cab|#cockpit", 1, "driver's x", 0, -1e7, 1e7, true},
    [EYE_Y] = {"#cab|#cockpit", 2, "driver's y", 0, -1e7, 1e7, true},
    [EYE_Z] = {"#cab|#cockpit", 3, "driver's z", 0, -1e7, 1e7, true},
    [DRIVER_CAR] = {"#cab|#cockpit", 4, "driver's car", 0, 0, 999, true},
};

// What the file's lines tell apart from their fields.
typedef struct outline {
    sb_str header;
    bool lists_cars;
} outline;

static outline read_outline(sb_diags *diags, const sb_train_dat *dat) {
    outline found = {.header = SB_STR("")};
    for (sb_dat_row row = sb_dat_rows(dat); sb_dat_next(&row);) {
        if (!row.section.size && !found.header.size)
            found.header = row.text;
        found.lists_cars |= row.text.size && sb_str_is_nocase(row.section, "#car");
        sb_str heading = memchr(row.text.at, '#', row.text.size) ? row.text : row.place == 1 ? row.section : SB_STR("");
        if (sb_first_look_alike(heading).character) {
            sb_location where = heading.at == row.text.at ? sb_lines_at(&row.lines, heading.at)
                                                          : (sb_location){dat->path, row.lines.number - 1, 1};
            sb_warn(diags, SB_DIAG_UNKNOWN_SECTION, where, "unknown section '%.*s'", SB_FMT(heading));
        }
    }
    return found;
}

static void count_cars(sb_train_dat *dat, const outline *file, const double *v) {
    uint32_t trailers = (uint32_t)rint(v[TRAILER_CARS]);
    // BVE's first editors could not save a train with no trailer, so authors gave it one that weighs nothing.
    if (trailers == 1 && v[TRAILER_MASS] == 0 && sb_str_starts_nocase(file->header, "BVE"))
        trailers = 0;
    dat->motor_cars = (uint32_t)fmax(rint(v[MOTOR_CARS]), 1);
    dat->cars = file->lists_cars ? dat->motor_cars + trailers : 0;
    dat->front_car_has_motors = v[FRONT_IS_MOTOR] == 1 || !trailers;
    dat->motor_car_kg = 1000 * v[MOTOR_MASS];
    dat->trailer_kg = 1000 * fmax(v[TRAILER_MASS], 0);
    dat->mass_kg = dat->motor_cars * dat->motor_car_kg + trailers * dat->trailer_kg;
}

static void count_notches(sb_train_dat *dat, const double *v) {
    dat->has_air_brake = rint(v[BRAKE_KIND]) == AUTOMATIC_AIR_BRAKE;
    dat->has_hold_brake = v[HOLD_BRAKE] == 1 && !dat->has_air_brake;
    dat->power_notches = v[POWER_NOTCHES] >= 1 ? (uint32_t)v[POWER_NOTCHES] : USUAL_NOTCHES;
    dat->brake_notches = dat->has_air_brake ? 2 : v[BRAKE_NOTCHES] >= 1 ? (uint32_t)v[BRAKE_NOTCHES] : USUAL_NOTCHES;
    dat->brake_notches -= dat->has_hold_brake && dat->brake_notches > 1;
}

static void read_shape(sb_diags *diags, sb_train_dat *dat) {
    double v[FIELD_COUNT];
    outline file = read_outline(diags, dat);
    sb_dat_read_fields(diags, dat, fields, FIELD_COUNT, v);
    count_cars(dat, &file, v);
    count_notches(dat, v);
    dat->is_bve1 = sb_str_among_nocase(file.header, "BVE1200000 BVE1210000 BVE1220000", ' ');
    dat->length_m = v[LENGTH];
    dat->width_m = v[WIDTH];
    dat->height_m = v[HEIGHT];
    dat->driver_car = (uint32_t)rint(v[DRIVER_CAR]);
    dat->has_eye = v[EYE_X] != 0 || v[EYE_Y] != 0 || v[EYE_Z] != 0;
    // The file has millimetres, with z from the front of the car.
    dat->eye = dat->has_eye ? (sb_vec3){0 - v[EYE_X] / 1000, v[EYE_Y] / 1000, v[EYE_Z] / 1000 + v[LENGTH] / 2}
                            : (sb_vec3){0, 0.7 * v[HEIGHT], v[LENGTH] / 2 - 1};
}

sb_train_dat sb_train_dat_parse(sb_diags *diags, const char *path, sb_str text) {
    sb_train_dat dat = {.path = path, .text = text};
    read_shape(diags, &dat);
    return dat;
}

bool sb_train_dat_read(sb_importer *importer, const char *folder, sb_train_dat *dat) {
    const char *path = sb_files_find(importer->files, folder, SB_STR("train.dat"));
    sb_str text = SB_STR("");
    bool is_read = path && sb_import_text(importer, importer->arena, path, &text);
    *dat = sb_train_dat_parse(importer->diags, is_read ? path : NULL, text);
    return is_read;
}

bool sb_train_dat_has_motors(const sb_train_dat *dat, uint32_t car) {
    uint32_t last = SB_MAX(dat->cars, 1) - 1, first = !dat->front_car_has_motors;
    if (dat->motor_cars == 1)
        return car == (dat->front_car_has_motors ? 0 : last);
    // With the first and the last at the ends, a car has motors if it is the nearest to one of the even places between.
    double spacing = (double)(last - first) / (dat->motor_cars - 1);
    return car >= first && rint(rint((car - first) / spacing) * spacing) == car - first;
}

// ---- For cabs

void sb_train_dat_fit_handles(const sb_train_dat *dat, sb_asset *asset) {
    SB_EACH (sb_signal, signal, asset->signals) {
        sb_str name = sb_str_of(signal->name);
        if (dat->path && sb_str_starts_nocase(name, "powerNotch"))
            signal->max = dat->power_notches;
        if (dat->path && sb_str_starts_nocase(name, "brakeNotch")) // the linear ones count every position
            signal->max = dat->brake_notches + (sb_str_ends_nocase(name, "Linear") ? 1 + dat->has_hold_brake : 0);
    }
}
