// A train's `train.dat`: its shape and its handles, which a cab on its own needs too, and the means to read the rest.
#pragma once

#include "base/text.h"
#include "formats/import.h"

typedef struct sb_train_dat {
    const char *path; // NULL if there is no file
    sb_str text;
    bool is_bve1; // its header is one of BVE 1's

    uint32_t cars; // 0 if the file does not say
    uint32_t motor_cars;
    bool front_car_has_motors;
    double motor_car_kg, trailer_kg;
    double mass_kg;                     // of the whole train
    double length_m, width_m, height_m; // of a car

    uint32_t power_notches, brake_notches; // the hold brake's notch is not counted
    bool has_air_brake, has_hold_brake;

    bool has_eye;
    sb_vec3 eye; // in our space, from the middle of the driver's car at the height of the rails; a guess if it has none
    uint32_t driver_car;
} sb_train_dat;

// Reads the `train.dat` of a folder. If there is none, returns false and gives the simulator's defaults.
bool sb_train_dat_read(sb_importer *importer, const char *folder, sb_train_dat *dat);
// The same for a text that is at hand. `path` is for messages, and NULL if there is no file.
sb_train_dat sb_train_dat_parse(sb_diags *diags, const char *path, sb_str text);

// The file says only how many cars have motors. They are spread along the train.
bool sb_train_dat_has_motors(const sb_train_dat *dat, uint32_t car);

// Ends the ranges of the asset's handles, such as `powerNotch`, at the notches that this train has.
void sb_train_dat_fit_handles(const sb_train_dat *dat, sb_asset *asset);

// ---- The file's lines. A line's meaning is its place under the latest `#SECTION`

// Walks the lines that are no headings:  for (sb_dat_row row = sb_dat_rows(dat); sb_dat_next(&row);) ...
typedef struct sb_dat_row {
    sb_lines lines;
    sb_str section;
    sb_str text;    // without its comment, and without the commas that a spreadsheet adds
    uint32_t place; // from 1
} sb_dat_row;

static inline sb_dat_row sb_dat_rows(const sb_train_dat *dat) {
    return (sb_dat_row){.lines = sb_lines_of(dat->path, dat->text), .section = SB_STR("")};
}
bool sb_dat_next(sb_dat_row *row);
// Reads a row's numbers. Where there is none, the cell keeps its value.
void sb_dat_cells(sb_diags *diags, const sb_dat_row *row, double *cells, size_t count);

typedef struct sb_dat_field {
    const char *sections; // with | between them
    size_t place;
    const char *name;
    double initial, min, max;
    bool is_essential; // an empty line before it, which shifts it, gets a warning
} sb_dat_field;

// Gives each field a value. A faulty one gets a warning, and stays as it was.
void sb_dat_read_fields(sb_diags *diags, const sb_train_dat *dat, const sb_dat_field *fields, size_t count,
                        double *values);
