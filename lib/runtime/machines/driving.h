// The driving machine: a vehicle's handles work out its speed and its air pressures, and its doors follow their
// targets.
//
// It brings a preview to life, and is no simulator: the track is level, and there are no adhesion, couplers or safety
// systems. Speeds are in m/s and pressures in Pa. formats/driving.h adds one to an asset.
#pragma once

#include "runtime/machine.h"

// The air system's figures that no source gives.
#define SB_DRIVING_PIPE_PA_S 250000.0
#define SB_DRIVING_COMPRESSOR_PA_S 5000.0
#define SB_DRIVING_LEAK_PA_S 200.0
#define SB_DRIVING_AIR_USE 0.1 // what the main reservoir loses for each pascal that the cylinders gain

// What the machine reads, as formulas.
typedef enum sb_driving_control {
    SB_DRIVING_ON,       // while it is 0, so is every reading
    SB_DRIVING_REVERSER, // its sign is the direction
    SB_DRIVING_POWER,    // the notch
    SB_DRIVING_BRAKE,    // the share of a full service application
    SB_DRIVING_EMERGENCY,
    SB_DRIVING_SPEED_NOW, // the last reading, unless the host overrules it
    SB_DRIVING_LEFT_TARGET,
    SB_DRIVING_RIGHT_TARGET,
    SB_DRIVING_CONTROL_COUNT
} sb_driving_control;

// What the machine writes, to variables.
typedef enum sb_driving_reading {
    SB_DRIVING_SPEED,
    SB_DRIVING_DISTANCE, // it falls in reverse
    SB_DRIVING_ACCELERATION,
    SB_DRIVING_MOTOR, // the motors' part of the acceleration
    SB_DRIVING_CYLINDER,
    SB_DRIVING_STRAIGHT_AIR,
    SB_DRIVING_EQUALIZING,
    SB_DRIVING_PIPE,
    SB_DRIVING_RESERVOIR,
    SB_DRIVING_COMPRESSOR, // 1 while it runs
    SB_DRIVING_LEFT_DOORS,
    SB_DRIVING_RIGHT_DOORS,
    SB_DRIVING_READING_COUNT
} sb_driving_reading;

// A rate or a time of 0 means at once.
typedef struct sb_driving_rates {
    double power_rise_m_s3, power_fall_m_s3;
    double rolling_m_s2, drag_per_m; // the resistance is rolling + drag * speed^2

    double service_m_s2; // the deceleration at `service_pa`
    double service_pa, emergency_pa;
    double cylinder_rise_pa_s, cylinder_fall_pa_s;
    double pipe_pa, pipe_drop_pa;               // with the brake off, and less by so much at full service
    double reservoir_low_pa, reservoir_high_pa; // the compressor starts at one and stops at the other
    bool motors_brake;                          // above the next speed they take over the service brake's work
    double motors_brake_above_m_s;

    double door_opening_s, door_closing_s;
} sb_driving_rates;

typedef struct sb_driving_formula {
    sb_formula ops;
} sb_driving_formula;

typedef struct sb_driving_data {
    SB_ARRAY(uint32_t) traction; // for each power notch from 1, the asset's curve of acceleration over speed
    sb_driving_rates rates;
    SB_ARRAY(sb_driving_formula) controls; // by sb_driving_control
    SB_ARRAY(uint32_t) readings;           // by sb_driving_reading
} sb_driving_data;

extern const sb_machine_type sb_driving_machine;
