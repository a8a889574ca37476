#include "formats/openbve/train/subjects.h"

#include "base/number.h"

static const struct {
    const char *names, *formula;
} subjects[] = {
    {"true", "1"},
    {"kmph", "abs[speedometer] * 3.6"},
    {"mph", "abs[speedometer] * 2.2369362920544"},
    {"ms", "abs[speedometer]"},
    {"acc", "acceleration"},
    {"motor", "accelerationMotor"},
    {"bc|locoBrakeCylinder", "brakeCylinder / 1000"},
    {"bp|locoBrakePipe", "brakePipe / 1000"},
    {"mr", "mainReservoir / 1000"},
    {"sap", "straightAirPipe / 1000"},
    {"er", "equalizingReservoir / 1000"},
    {"door", "1 - doors"},
    {"csc", "constSpeed"},
    {"power", "if[brakeNotchLinear, 0, powerNotch]"},
    {"brake", "brakeNotchLinear"},
    {"locoBrake|locoBrakeNotch", "locoBrakeNotch"},
    {"rev|reverser", "reverserNotch + 1"},
    {"hour", "floor[mod[time / 3600, 24]]"},
    {"min", "floor[mod[time / 60, 60]]"},
    {"sec", "floor[mod[time, 60]]"},
    {"atc", "pluginState[271]"},
    {"klaxon|horn", "klaxon"},
    {"primaryKlaxon|primaryHorn", "primaryKlaxon"},
    {"secondaryKlaxon|secondaryHorn", "secondaryKlaxon"},
    {"doorButtonL", "leftDoorButton"},
    {"doorButtonR", "rightDoorButton"},
    {"wiperPosition", "wiperPosition"},
    {"routeLimit", "routeLimit"},
    {"wheelSlip", "wheelSlip"},
    {"sanders", "sanders"},
    {"sandLevel", "sandLevel"},
};

// These are followed by an index.
static const struct {
    const char *name, *before, *after;
} indexed_subjects[] = {
    {"ats", "pluginState[", "]"},
    {"doorL", "ceiling[leftDoors[", "]]"},
    {"doorR", "ceiling[rightDoors[", "]]"},
};

// Takes up to six digits off the end of `name`. Returns -1 if there are none.
static int take_number(sb_str *name) {
    size_t digits = 0;
    while (digits < SB_MIN(name->size, 6) && sb_is_digit(name->at[name->size - 1 - digits]))
        digits++;
    int64_t number = -1;
    if (digits)
        sb_integer_scan(sb_str_skip(*name, name->size - digits), &number);
    name->size -= digits;
    return (int)number;
}

// NULL if there is no such subject.
static const char *whole_value(sb_arena *arena, sb_str name) {
    int index = take_number(&name);
    for (size_t i = 0; i < SB_COUNT(indexed_subjects); i++)
        if (sb_str_is_nocase(name, indexed_subjects[i].name))
            return sb_sprintf(arena, "%s%d%s", indexed_subjects[i].before, SB_MAX(index, 0), indexed_subjects[i].after);
    for (size_t i = 0; index < 0 && i < SB_COUNT(subjects); i++)
        if (sb_str_among_nocase(name, subjects[i].names, '|'))
            return subjects[i].formula;
    return NULL;
}

// A leading zero is 10, which a strip of digits leaves blank.
static const char *digit_of(sb_arena *arena, const char *value, int place) {
    if (place == 0)
        return sb_sprintf(arena, "mod[floor[%s], 10]", value);
    return sb_sprintf(arena, "if[(%s) >= 1e%d, mod[floor[(%s) / 1e%d], 10], 10]", value, place, value, place);
}

const char *sb_subject_formula(sb_arena *arena, const sb_cfg *subject, sb_diags *diags) {
    if (!subject || !subject->value.size)
        return "1";
    sb_str stem = subject->value;
    int place = take_number(&stem);
    bool is_digit = place >= 0 && place < 20 && sb_str_ends_nocase(stem, "d");
    const char *value = whole_value(arena, is_digit ? sb_str_first(stem, stem.size - 1) : subject->value);
    if (value)
        return is_digit ? digit_of(arena, value, place) : value;
    sb_warn(diags, SB_DIAG_UNKNOWN_NAME, subject->value_where, "unknown subject '%.*s'; 'true' is used",
            SB_FMT(subject->value));
    return "1";
}
