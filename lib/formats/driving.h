// Making an asset drivable, whatever its format. Its inputs have OpenBVE's names; docs/trains.md lists them.
#pragma once

#include "builder/builder.h"
#include "runtime/machines/driving.h"

typedef struct sb_performance {
    SB_ARRAY(sb_curve) traction; // for each power notch from 1: m/s^2 over m/s. The keys must live in the scene's arena
    uint32_t brake_notches;
    bool self_holding_brake; // an automatic air brake, whose three notches are release, lap and service
    sb_driving_rates rates;
} sb_performance;

// Adds the driving machine, with the inputs `driving`, `reverserNotch`, `powerNotch`, `brakeNotch` and
// `emergencyBrake`. The inputs `speed`, `odometer`, `brakeCylinder`, `leftDoors` and the like are tied to its
// variables, `driving.speed`, `driving.odometer` and so on, and so trail them by a step.
// Call it before anything else declares the doors.
void sb_add_driving(sb_builder *builder, const sb_performance *performance);

// Ties the input of one side's doors and that of their target, so that setting either opens any door. The target must
// come first among the asset's signals.
void sb_tie_doors(sb_builder *builder, uint32_t doors, uint32_t target);
