#include "formats/animated/variables.h"

#define SLIDER SB_CONTROL_SLIDER
#define STEPS SB_CONTROL_STEPS
#define TOGGLE SB_CONTROL_TOGGLE, 0, 1, NULL
#define CAR SB_INDEX_OPTIONAL
#define INDEX SB_INDEX_ALWAYS

static const sb_openbve_variable variables[] = {
    // Motion
    {"speed", SLIDER, 0, 30, "m/s", CAR},
    {"speedometer", SLIDER, 0, 30, "m/s", CAR},
    {"acceleration", SLIDER, -1.5, 1.5, "m/s2", CAR},
    {"accelerationMotor", SLIDER, -1.5, 1.5, "m/s2", CAR},
    {"odometer", SLIDER, 0, 10000, "m", CAR},
    {"curveRadius", SLIDER, -1000, 1000, "m", CAR, .needs_index = true},
    {"frontAxleCurveRadius", SLIDER, -1000, 1000, "m", CAR, .needs_index = true},
    {"rearAxleCurveRadius", SLIDER, -1000, 1000, "m", CAR, .needs_index = true},
    {"curveCant", SLIDER, -0.15, 0.15, "m", CAR, .needs_index = true},
    {"pitch", SLIDER, -40, 40, "per mille", CAR, .needs_index = true},
    {"wheelSlip", TOGGLE},
    {"wheelRadius", SLIDER, 0, 0.6, "m"},

    // The nearest train, seen from the scenery
    {"distance", SLIDER, 0, 500, "m", CAR},
    {"trackDistance", SLIDER, -500, 500, "m", CAR},
    {"playerDistance", SLIDER, 0, 500, "m"},
    {"playerTrackDistance", SLIDER, -500, 500, "m"},

    // Doors
    {"doors", SLIDER, 0, 1, NULL, CAR},
    {"leftDoors", SLIDER, 0, 1, NULL, CAR},
    {"rightDoors", SLIDER, 0, 1, NULL, CAR},
    {"leftDoorsTarget", TOGGLE, CAR},
    {"rightDoorsTarget", TOGGLE, CAR},
    {"leftDoorButton", TOGGLE, .alias = "doorButtonL"},
    {"rightDoorButton", TOGGLE, .alias = "doorButtonR"},

    // Air
    {"mainReservoir", SLIDER, 0, 900000, "Pa", CAR},
    {"equalizingReservoir", SLIDER, 0, 500000, "Pa", CAR, .alias = "emergencyReservoir"},
    {"brakePipe", SLIDER, 0, 500000, "Pa", CAR},
    {"brakeCylinder", SLIDER, 0, 440000, "Pa", CAR},
    {"straightAirPipe", SLIDER, 0, 440000, "Pa", CAR},

    // Handles
    {"reverserNotch", STEPS, -1, 1},
    {"powerNotch", STEPS, 0, 5},
    {"powerNotches", STEPS, 0, 5},
    {"brakeNotch", STEPS, 0, 7},
    {"brakeNotches", STEPS, 0, 7},
    {"brakeNotchLinear", STEPS, 0, 8},
    {"brakeNotchesLinear", STEPS, 0, 8},
    {"locoBrakeNotch", STEPS, 0, 7},
    {"emergencyBrake", TOGGLE},
    {"hasAirBrake", TOGGLE},
    {"holdBrake", TOGGLE},
    {"hasHoldBrake", TOGGLE},
    {"constSpeed", TOGGLE},
    {"hasConstSpeed", TOGGLE},

    // The cab
    {"hasPlugin", TOGGLE},
    {"pluginState", STEPS, 0, 0, NULL, INDEX},
    {"pilotLamp", TOGGLE},
    {"passAlarm", TOGGLE},
    {"stationAdjustAlarm", TOGGLE},
    {"timeTable", STEPS, -1, 0},
    {"panel2Timetable", STEPS, -1, 0},
    {"klaxon", STEPS, 0, 3, .alias = "horn"},
    {"primaryKlaxon", TOGGLE, .alias = "primaryHorn"},
    {"secondaryKlaxon", TOGGLE, .alias = "secondaryHorn"},
    {"musicKlaxon", TOGGLE, .alias = "musicHorn"},
    {"dsd", TOGGLE, .alias = "driverSupervisionDevice"},
    {"wiperPosition", SLIDER, 0, 100, "%"},
    {"wiperState", STEPS, 0, 2},
    {"rainDrop", TOGGLE, INDEX},
    {"snowFlake", TOGGLE, INDEX},

    // The train
    {"cars", STEPS, 0, 12},
    {"carNumber", STEPS, 0, 11},
    {"length", SLIDER, 0, 25, "m"},
    {"destination", STEPS, 0, 0},
    {"playerTrain", TOGGLE},
    {"frontCoupler", TOGGLE},
    {"headlights", STEPS, 0, 2},
    {"brightness", SLIDER, 0, 1, NULL, INDEX},
    {"sanders", TOGGLE},
    {"sandLevel", SLIDER, 0, 0},
    {"sandShots", STEPS, 0, 0},

    // Traction
    {"engineRunning", TOGGLE, CAR},
    {"engineRPM", SLIDER, 0, 2000, "rpm", CAR},
    {"enginePower", SLIDER, 0, 1, NULL, INDEX},
    {"fuelLevel", SLIDER, 0, 0, NULL, CAR},
    {"cylinderCocksState", TOGGLE, INDEX},
    {"pantographState", STEPS, 0, 2, NULL, CAR},
    {"amps", SLIDER, 0, 1000, "A"},
    {"overheadVolts", SLIDER, 0, 25000, "V"},
    {"overheadAmps", SLIDER, 0, 1000, "A"},
    {"overheadHeight", SLIDER, 0, 6, "m"},
    {"overheadAC", TOGGLE},
    {"thirdRailVolts", SLIDER, 0, 750, "V"},
    {"thirdRailAmps", SLIDER, 0, 4000, "A"},
    {"thirdRailHeight", SLIDER, 0, 0.2, "m"},
    {"thirdRailAC", TOGGLE},
    {"fourthRailVolts", SLIDER, 0, 750, "V"},
    {"fourthRailAmps", SLIDER, 0, 4000, "A"},
    {"fourthRailHeight", SLIDER, 0, 0.2, "m"},
    {"fourthRailAC", TOGGLE},

    // The route
    {"section", STEPS, 0, 4},
    {"sectionLimit", SLIDER, -1, 45, "m/s"},
    {"routeLimit", SLIDER, -1, 45, "m/s"},
    {"nextStation", STEPS, 0, 0},
    {"nextStationStop", STEPS, 0, 0},
    {"terminalStation", STEPS, 0, 0},
    {"stopsNextStation", TOGGLE},
    {"stopsStation", TOGGLE, INDEX},
    {"distanceNextStation", SLIDER, 0, 2000, "m"},
    {"distanceLastStation", SLIDER, 0, 2000, "m"},
    {"distanceStation", SLIDER, 0, 2000, "m", INDEX},
    {"ambientTemperature", SLIDER, 0, 0},

    // The camera
    {"cameraDistance", SLIDER, 0, 500, "m", .measure = SB_MEASURE_DISTANCE},
    {"cameraXDistance", SLIDER, -50, 50, "m", .measure = SB_MEASURE_RIGHT},
    {"cameraYDistance", SLIDER, -50, 50, "m", .measure = SB_MEASURE_UP},
    {"cameraZDistance", SLIDER, -50, 50, "m", .measure = SB_MEASURE_FORWARD},
    {"billboardX", SLIDER, -SB_PI, SB_PI, "rad", .measure = SB_MEASURE_PITCH},
    {"billboardY", SLIDER, -SB_PI, SB_PI, "rad", .measure = SB_MEASURE_YAW},
    {"cameraMode", TOGGLE},
    {"cameraCar", STEPS, 0, 11},
};

const sb_openbve_variable *sb_openbve_variable_named(sb_str name) {
    for (const sb_openbve_variable *row = variables; row < variables + SB_COUNT(variables); row++)
        if (sb_str_is(name, row->name) || (row->alias && sb_str_is(name, row->alias)))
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

const sb_dialect sb_openbve_dialect = {.variable = declare_variable, .openbve = true};
