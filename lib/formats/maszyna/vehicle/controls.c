#include "formats/maszyna/vehicle/controls.h"

#include "base/number.h"

// clang-format off
#define TOGGLE(input) .value = (input), .up = {{(input), "!" input}}
#define HELD(input) .value = (input), .up = {{(input), "1"}}, .momentary = true

// The values of `brakectrl`, and the last notch of the power handles, come from the .fiz.
static const sb_mz_control controls[] = {
    {"mainctrl jointctrl", "powerNotch", .up = {{"powerNotch"}}, .down = {{"powerNotch", "max[powerNotch - 1, 0]"}}},
    {"mainctrlact", "powerNotch"},
    {"dirkey", "reverserNotch",
     .up = {{"reverserNotch", "min[reverserNotch + 1, 1]"}}, .down = {{"reverserNotch", "max[reverserNotch - 1, -1]"}}},
    {"rear-dirkey", "-reverserNotch",
     .up = {{"reverserNotch", "max[reverserNotch - 1, -1]"}}, .down = {{"reverserNotch", "min[reverserNotch + 1, 1]"}}},
    {"dirforward_bt", "reverserNotch > 0", .up = {{"reverserNotch", "1"}}},
    {"dirneutral_bt", "reverserNotch == 0", .up = {{"reverserNotch", "0"}}},
    {"dirbackward_bt", "reverserNotch < 0", .up = {{"reverserNotch", "-1"}}},
    {"brakectrl", "brakeNotch",
     .up = {{"brakeNotch", "min[brakeNotch + 1, 4]"}, {"emergencyBrake", "brakeNotch >= 4"}},
     .down = {{"brakeNotch", "max[brakeNotch - !emergencyBrake, 0]"}, {"emergencyBrake", "0"}}},
    {"localbrake", "locoBrakeNotch",
     .up = {{"locoBrakeNotch", "min[locoBrakeNotch + 1, 10]"}}, .down = {{"locoBrakeNotch", "max[locoBrakeNotch - 1, 0]"}}},
    {"alarmchain", TOGGLE("emergencyBrake")},

    {"door_left_sw", TOGGLE("leftDoorsTarget")},
    {"door_right_sw", TOGGLE("rightDoorsTarget")},
    {"doorlefton_sw", "leftDoorsTarget", .up = {{"leftDoorsTarget", "1"}}},
    {"doorrighton_sw", "rightDoorsTarget", .up = {{"rightDoorsTarget", "1"}}},
    {"doorleftoff_sw", "0", .up = {{"leftDoorsTarget", "0"}}},
    {"doorrightoff_sw", "0", .up = {{"rightDoorsTarget", "0"}}},
    {"doorallon_sw", "leftDoorsTarget & rightDoorsTarget", .up = {{"leftDoorsTarget", "1"}, {"rightDoorsTarget", "1"}}},
    {"dooralloff_sw", "0", .up = {{"leftDoorsTarget", "0"}, {"rightDoorsTarget", "0"}}},

    {"horn_bt", "secondaryKlaxon - primaryKlaxon",
     .up = {{"secondaryKlaxon", "1"}}, .down = {{"primaryKlaxon", "1"}}, .momentary = true},
    {"hornlow_bt", HELD("primaryKlaxon")},
    {"hornhigh_bt", HELD("secondaryKlaxon")},
    {"whistle_bt", HELD("musicKlaxon")},
    {"sand_bt", HELD("sanders")},
    {"pantfront_sw pantrear_sw pantselected_sw", TOGGLE("pantographState")},
    {"pantfrontoff_sw pantrearoff_sw pantselectedoff_sw pantalloff_sw", "0", .up = {{"pantographState", "0"}}},
    {"upperlight_sw leftlight_sw rightlight_sw lights_sw", "headlights > 0", .up = {{"headlights", "!headlights"}}},
    {"mirrors_sw", TOGGLE("mirrors")},

    {"tachometer tachometerb tachometern tachometerd", "abs[speed] * 3.6"},
    {"distcounter", "abs[odometer] / 1000"},
    {"brakepress brakepressb", "brakeCylinder / 1000000"},
    {"pipepress pipepressb", "brakePipe / 1000000"},
    {"limpipepress", "equalizingReservoir / 1000000"},
    {"compressor compressorb scndpress", "mainReservoir / 1000000"},
    {"hvoltage", "overheadVolts"},
    {"hvcurrent hvcurrentb hvcurrent1 hvcurrent1b hvcurrent2 hvcurrent2b hvcurrent3 hvcurrent3b", "amps"},
    {"enrot1m enrot2m enrot3m", "engineRPM / 60"},
    {"clock_seconds", "floor[mod[time, 60]]"},

    {"i-doors", "leftDoors | rightDoors"},
    {"i-door_left", "leftDoors > 0"},
    {"i-door_right", "rightDoors > 0"},
    {"i-forward", "reverserNotch > 0"},
    {"i-neutral", "reverserNotch == 0"},
    {"i-backward", "reverserNotch < 0"},
    {"i-braking i-braking-ezt", "brakeCylinder > 20000"},
    {"i-brakingoff", "brakeCylinder <= 20000"},
    {"i-slippery", "wheelSlip"},
    {"i-compressor i-compressorb i-compressorany", "compressor"},
    {"i-upperlight i-leftlight i-rightlight", "headlights > 0"},
};
// clang-format on
static_assert(SB_MZ_BRAKE_NOTCHES == 4, "the row for brakectrl counts on this");

// The inputs are in the vehicle's own directions, and the rear cab faces the other way.
static const char *const mirrored_keys[][2] = {
    {"dirkey", "rear-dirkey"},         {"dirforward_bt", "dirbackward_bt"}, {"i-forward", "i-backward"},
    {"door_left_sw", "door_right_sw"}, {"doorlefton_sw", "doorrighton_sw"}, {"doorleftoff_sw", "doorrightoff_sw"},
    {"i-door_left", "i-door_right"},
};

// The positions of each kind of brake handle, which runs at 0. The first row serves for kinds that have none.
static const struct {
    const char *kinds;
    double first_service, full_service, emergency;
} brake_handles[] = {
    {"FV4a", 1, 4, 6},    {"MHZ_EN57 MHZ_T MHZ_K8P", 2, 9, 10},
    {"MHZ_K5P", 1, 2, 3}, {"MHZ_6P Knorr", 2, 3, 4},
    {"M394", 2, 4, 5},    {"St113", 3, 4, 5},
    {"FVel6", 4, 4.7, 5}, {"FVE408", 7, 8, 9},
};

static const char *brake_position(sb_arena *arena, const sb_mz_fiz *fiz) {
    size_t row = SB_COUNT(brake_handles) - 1;
    while (row && !sb_str_among_nocase(sb_str_of(fiz->brake_handle), brake_handles[row].kinds, ' '))
        row--;
    double step = (brake_handles[row].full_service - brake_handles[row].first_service) / (SB_MZ_BRAKE_NOTCHES - 1);
    return sb_sprintf(arena, "if[emergencyBrake, %s, if[brakeNotch, %s + (brakeNotch - 1) * %s, 0]]",
                      sb_number_text(brake_handles[row].emergency).at,
                      sb_number_text(brake_handles[row].first_service).at, sb_number_text(step).at);
}

static const char *mirrored(const char *key) {
    for (size_t i = 0; i < SB_COUNT(mirrored_keys); i++)
        for (size_t side = 0; side < 2; side++)
            if (strcmp(key, mirrored_keys[i][side]) == 0)
                return mirrored_keys[i][!side];
    return key;
}

sb_mz_control sb_mz_control_of(sb_arena *arena, const sb_mz_vehicle_type *type, sb_mz_cab cab, const char *key) {
    sb_str name = sb_str_of(cab == SB_MZ_REAR_CAB ? mirrored(key) : key);
    sb_mz_control control = {0};
    for (size_t i = 0; i < SB_COUNT(controls) && !control.keys; i++)
        if (sb_str_among_nocase(name, controls[i].keys, ' '))
            control = controls[i];
    if (sb_str_is_nocase(name, "brakectrl"))
        control.value = brake_position(arena, &type->fiz);
    if (sb_str_among_nocase(name, "mainctrl jointctrl", ' '))
        control.up[0].value = sb_sprintf(arena, "min[powerNotch + 1, %u]", (uint32_t)type->fiz.power_notches);
    return control;
}
