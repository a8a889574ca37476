#include "formats/openbve/animated/variables.h"

#define SLIDER SB_CONTROL_SLIDER
#define STEPS SB_CONTROL_STEPS
#define TOGGLE 0, 1, NULL, SB_CONTROL_TOGGLE
#define CAR SB_INDEX_OPTIONAL
#define INDEX SB_INDEX_ALWAYS

static const sb_openbve_variable variables[] = {
    // Motion
    {"speed", 0, 30, "m/s", SLIDER, CAR},
    {"speedometer", 0, 30, "m/s", SLIDER, CAR},
    {"acceleration", -1.5, 1.5, "m/s2", SLIDER, CAR},
    {"accelerationMotor", -1.5, 1.5, "m/s2", SLIDER, CAR},
    {"odometer", 0, 10000, "m", SLIDER, CAR},
    {"curveRadius", -1000, 1000, "m", SLIDER, CAR, .needs_index = true},
    {"frontAxleCurveRadius", -1000, 1000, "m", SLIDER, CAR, .needs_index = true},
    {"rearAxleCurveRadius", -1000, 1000, "m", SLIDER, CAR, .needs_index = true},
    {"curveCant", -0.15, 0.15, "m", SLIDER, CAR, .needs_index = true},
    {"pitch", -40, 40, "per mille", SLIDER, CAR, .needs_index = true},
    {"wheelSlip", TOGGLE},
    {"wheelRadius", 0, 0.6, "m", SLIDER},

    // The nearest train, seen from the scenery
    {"distance", 0, 500, "m", SLIDER, CAR},
    {"trackDistance", -500, 500, "m", SLIDER, CAR},
    {"playerDistance", 0, 500, "m", SLIDER},
    {"playerTrackDistance", -500, 500, "m", SLIDER},

    // Doors
    {"doors", 0, 1, NULL, SLIDER, CAR},
    {"leftDoors", 0, 1, NULL, SLIDER, CAR},
    {"rightDoors", 0, 1, NULL, SLIDER, CAR},
    {"leftDoorsTarget", TOGGLE, CAR},
    {"rightDoorsTarget", TOGGLE, CAR},
    {"leftDoorButton", TOGGLE, .alias = "doorButtonL"},
    {"rightDoorButton", TOGGLE, .alias = "doorButtonR"},

    // Air
    {"mainReservoir", 0, 900000, "Pa", SLIDER, CAR},
    {"equalizingReservoir", 0, 500000, "Pa", SLIDER, CAR, .alias = "emergencyReservoir"},
    {"brakePipe", 0, 500000, "Pa", SLIDER, CAR},
    {"brakeCylinder", 0, 440000, "Pa", SLIDER, CAR},
    {"straightAirPipe", 0, 440000, "Pa", SLIDER, CAR},

    // Handles
    {"reverserNotch", -1, 1, NULL, STEPS},
    {"powerNotch", 0, 5, NULL, STEPS},
    {"powerNotches", 0, 5, NULL, STEPS},
    {"brakeNotch", 0, 7, NULL, STEPS},
    {"brakeNotches", 0, 7, NULL, STEPS},
    {"brakeNotchLinear", 0, 8, NULL, STEPS},
    {"brakeNotchesLinear", 0, 8, NULL, STEPS},
    {"locoBrakeNotch", 0, 7, NULL, STEPS},
    {"emergencyBrake", TOGGLE},
    {"hasAirBrake", TOGGLE},
    {"holdBrake", TOGGLE},
    {"hasHoldBrake", TOGGLE},
    {"constSpeed", TOGGLE},
    {"hasConstSpeed", TOGGLE},

    // The cab
    {"hasPlugin", TOGGLE},
    {"pluginState", 0, 0, NULL, STEPS, INDEX},
    {"pilotLamp", TOGGLE},
    {"passAlarm", TOGGLE},
    {"stationAdjustAlarm", TOGGLE},
    {"timeTable", -1, 0, NULL, STEPS},
    {"panel2Timetable", -1, 0, NULL, STEPS},
    {"klaxon", 0, 3, NULL, STEPS, .alias = "horn"},
    {"primaryKlaxon", TOGGLE, .alias = "primaryHorn"},
    {"secondaryKlaxon", TOGGLE, .alias = "secondaryHorn"},
    {"musicKlaxon", TOGGLE, .alias = "musicHorn"},
    {"dsd", TOGGLE, .alias = "driverSupervisionDevice"},
    {"wiperPosition", 0, 100, "%", SLIDER},
    {"wiperState", 0, 2, NULL, STEPS},
    {"rainDrop", TOGGLE, INDEX},
    {"snowFlake", TOGGLE, INDEX},

    // The train
    {"cars", 0, 12, NULL, STEPS},
    {"carNumber", 0, 11, NULL, STEPS},
    {"length", 0, 25, "m", SLIDER},
    {"destination", 0, 0, NULL, STEPS},
    {"playerTrain", TOGGLE},
    {"frontCoupler", TOGGLE},
    {"headlights", 0, 2, NULL, STEPS},
    {"brightness", 0, 1, NULL, SLIDER, INDEX},
    {"sanders", TOGGLE},
    {"sandLevel", 0, 0, NULL, SLIDER},
    {"sandShots", 0, 0, NULL, STEPS},

    // Traction
    {"engineRunning", TOGGLE, CAR},
    {"engineRPM", 0, 2000, "rpm", SLIDER, CAR},
    {"enginePower", 0, 1, NULL, SLIDER, INDEX},
    {"fuelLevel", 0, 0, NULL, SLIDER, CAR},
    {"cylinderCocksState", TOGGLE, INDEX},
    {"pantographState", 0, 2, NULL, STEPS, CAR},
    {"amps", 0, 1000, "A", SLIDER},
    {"overheadVolts", 0, 25000, "V", SLIDER},
    {"overheadAmps", 0, 1000, "A", SLIDER},
    {"overheadHeight", 0, 6, "m", SLIDER},
    {"overheadAC", TOGGLE},
    {"thirdRailVolts", 0, 750, "V", SLIDER},
    {"thirdRailAmps", 0, 4000, "A", SLIDER},
    {"thirdRailHeight", 0, 0.2, "m", SLIDER},
    {"thirdRailAC", TOGGLE},
    {"fourthRailVolts", 0, 750, "V", SLIDER},
    {"fourthRailAmps", 0, 4000, "A", SLIDER},
    {"fourthRailHeight", 0, 0.2, "m", SLIDER},
    {"fourthRailAC", TOGGLE},

    // The route
    {"section", 0, 4, NULL, STEPS},
    {"sectionLimit", -1, 45, "m/s", SLIDER},
    {"routeLimit", -1, 45, "m/s", SLIDER},
    {"nextStation", 0, 0, NULL, STEPS},
    {"nextStationStop", 0, 0, NULL, STEPS},
    {"terminalStation", 0, 0, NULL, STEPS},
    {"stopsNextStation", TOGGLE},
    {"stopsStation", TOGGLE, INDEX},
    {"distanceNextStation", 0, 2000, "m", SLIDER},
    {"distanceLastStation", 0, 2000, "m", SLIDER},
    {"distanceStation", 0, 2000, "m", SLIDER, INDEX},
    {"ambientTemperature", 0, 0, NULL, SLIDER},

    // The camera
    {"cameraDistance", 0, 500, "m", SLIDER, .measure = SB_MEASURE_DISTANCE},
    {"cameraXDistance", -50, 50, "m", SLIDER, .measure = SB_MEASURE_RIGHT},
    {"cameraYDistance", -50, 50, "m", SLIDER, .measure = SB_MEASURE_UP},
    {"cameraZDistance", -50, 50, "m", SLIDER, .measure = SB_MEASURE_FORWARD},
    {"billboardX", -SB_PI, SB_PI, "rad", SLIDER, .measure = SB_MEASURE_PITCH},
    {"billboardY", -SB_PI, SB_PI, "rad", SLIDER, .measure = SB_MEASURE_YAW},
    {"cameraMode", TOGGLE},
    {"cameraCar", 0, 11, NULL, STEPS},
};

const sb_openbve_variable *sb_openbve_variable_named(sb_str name) {
    for (const sb_openbve_variable *row = variables; row < variables + SB_COUNT(variables); row++)
        if (sb_str_is_nocase(name, row->name) || (row->alias && sb_str_is_nocase(name, row->alias)))
            return row;
    return NULL;
}

static const char *unknown_variable(sb_arena *arena, sb_str name) {
    static const char *const of_the_parser[] = {"time", "hour", "minute", "second", "value", "delta", "currentState"};
    sb_suggestion best = {0};
    for (size_t i = 0; i < SB_COUNT(of_the_parser); i++)
        sb_suggest(&best, name, of_the_parser[i]);
    for (size_t i = 0; i < SB_COUNT(variables); i++)
        sb_suggest(&best, name, variables[i].name);
    return best.word ? sb_sprintf(arena, "unknown name '%.*s' (did you mean '%s'?)", SB_FMT(name), best.word)
                     : sb_sprintf(arena, "unknown name '%.*s'", SB_FMT(name));
}

static uint32_t declare_variable(sb_builder *builder, sb_str name, bool indexed, const char **problem) {
    const sb_openbve_variable *row = sb_openbve_variable_named(name);
    if (!row) {
        *problem = unknown_variable(builder->arena, name);
        return SB_NONE;
    }
    if (row->indexing == (indexed ? SB_INDEX_NEVER : SB_INDEX_ALWAYS)) {
        *problem = sb_sprintf(builder->arena, "'%s' %s", row->name, indexed ? "takes no index" : "needs an [index]");
        return SB_NONE;
    }
    return sb_declare(builder, (sb_signal){.name = row->name,
                                           .alias = row->alias,
                                           .unit = row->unit,
                                           .control = row->control,
                                           .min = row->min,
                                           .max = row->max,
                                           .measure = row->measure});
}

const sb_dialect sb_openbve_dialect = {
    .variable = declare_variable,
    .strict = true,
    .quirks =
        {
            [SB_QUIRK_SIGNED_EXPONENT] = "OpenBVE takes no sign in an exponent",
            [SB_QUIRK_MANY_EXTREMES] = "OpenBVE refuses Min and Max unless they have two arguments",
            [SB_QUIRK_MANY_TRUTHS] = "OpenBVE adds the first two of three or more arguments to And, Or and Xor",
            [SB_QUIRK_CARS_LESS] = "OpenBVE refuses 'cars<' before anything but a plain number",
            [SB_QUIRK_INNER_NOT] =
                "OpenBVE drops what stands before this '!'; put the '!' and its operand in parentheses",
            [SB_QUIRK_DOUBLE_NOT] = "OpenBVE reads '!!x' as x itself, not as 0 or 1",
        },
};
