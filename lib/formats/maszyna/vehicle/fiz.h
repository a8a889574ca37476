// A vehicle's .fiz: its size, its doors, and as much of its physics as a preview needs.
#pragma once

#include "formats/maszyna/install.h"

// The words that the file's choices are made of. The first of each is the simulator's default.
typedef enum sb_mz_category { SB_MZ_TRAIN, SB_MZ_ROAD, SB_MZ_UNIMOG, SB_MZ_SHIP } sb_mz_category;
typedef enum sb_mz_opening { SB_MZ_OPEN_ROTATE, SB_MZ_OPEN_SHIFT, SB_MZ_OPEN_FOLD, SB_MZ_OPEN_PLUG } sb_mz_opening;

// A number that the file does not give is 0, and a word is "".
typedef struct sb_mz_fiz {
    const char *path;
    uint32_t category; // an sb_mz_category
    double length_m, height_m, width_m, drag_coefficient;
    double mass_kg, turning_mass_kg;

    double wheel_m, leading_wheel_m, trailing_wheel_m; // diameters
    double gauge_m, axle_spacing_m, bogie_spacing_m;
    const char *axles; // such as 1'C1' or Bo'Bo'

    uint32_t door_opening, step_opening;  // each an sb_mz_opening
    double door_travel, left_door_travel; // in metres or degrees; the second counts only without the first
    double door_opening_rate, door_closing_rate, plug_travel_m;
    double door_opening_delay_s, door_closing_delay_s;
    double step_travel, mirror_deg, wiper_deg;
    const char *pantograph_type;

    const char *engine;
    double power_notches, power_kw, most_force_n, top_speed_km_h;

    const char *brake_handle, *brake_material;
    double cylinders, cylinder_radius_m, brake_leverage;
    double cylinder_bar, pipe_bar, reservoir_low_bar, reservoir_high_bar;
} sb_mz_fiz;

// Its includes are looked for in `folder`. A NULL `path` gives the defaults. Returns false after saying why.
bool sb_mz_fiz_read(sb_mz_install *install, const char *path, const char *folder, sb_mz_fiz *fiz);

// The axles that one character of `axles` stands for: a letter counts driven ones, and a digit the others.
uint32_t sb_mz_axles_of(char symbol);
