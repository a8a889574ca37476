// A .fiz has a line for each section: its name, and then `Key=value` for each setting. Lines of other kinds belong to
// tables of resistors, gears and the like, which are not read.
#include "formats/maszyna/vehicle/fiz.h"

#include "base/number.h"
#include "base/unicode.h"
#include "formats/maszyna/tokens.h"

#define LARGEST_M 1000.0

typedef struct setting {
    const char *section, *key;
    size_t offset;
    double least, most;  // for a number; both are 0 for a word
    const char *choices; // for a word that is stored as its place among these
} setting;

#define FIELD(member) offsetof(sb_mz_fiz, member)
static const setting settings[] = {
    {"Param.", "Category", FIELD(category), .choices = "train road unimog ship"},
    {"Param.", "M", FIELD(mass_kg), .most = 1e9},
    {"Param.", "Mred", FIELD(turning_mass_kg), .most = 1e9},
    {"Param.", "Vmax", FIELD(top_speed_km_h), .most = 1e4},
    {"Param.", "PWR", FIELD(power_kw), .most = 1e6},
    {"Dimensions:", "L", FIELD(length_m), .most = LARGEST_M},
    {"Dimensions:", "H", FIELD(height_m), .most = LARGEST_M},
    {"Dimensions:", "W", FIELD(width_m), .most = LARGEST_M},
    {"Dimensions:", "Cx", FIELD(drag_coefficient), .most = 100},
    {"Wheels:", "D", FIELD(wheel_m), .most = LARGEST_M},
    {"Wheels:", "Dl", FIELD(leading_wheel_m), .most = LARGEST_M},
    {"Wheels:", "Dt", FIELD(trailing_wheel_m), .most = LARGEST_M},
    {"Wheels:", "Tw", FIELD(gauge_m), .most = LARGEST_M},
    {"Wheels:", "Ad", FIELD(axle_spacing_m), .most = LARGEST_M},
    {"Wheels:", "Bd", FIELD(bogie_spacing_m), .most = LARGEST_M},
    {"Wheels:", "Axle", FIELD(axles)},
    {"Doors:", "DoorOpenMethod", FIELD(door_opening), .choices = "Rotate Shift Fold Plug"},
    {"Doors:", "DoorMaxShiftR", FIELD(door_travel), .least = -360, .most = 360},
    {"Doors:", "DoorMaxShiftL", FIELD(left_door_travel), .least = -360, .most = 360},
    {"Doors:", "DoorMaxShiftPlug", FIELD(plug_travel_m), .least = -10, .most = 10},
    {"Doors:", "OpenSpeed", FIELD(door_opening_rate), .most = 1e4},
    {"Doors:", "CloseSpeed", FIELD(door_closing_rate), .most = 1e4},
    {"Doors:", "DoorOpenDelay", FIELD(door_opening_delay_s), .most = 1e4},
    {"Doors:", "DoorCloseDelay", FIELD(door_closing_delay_s), .most = 1e4},
    {"Doors:", "PlatformOpenMethod", FIELD(step_opening), .choices = "Rotate Shift Rot"},
    {"Doors:", "PlatformMaxShift", FIELD(step_travel), .least = -360, .most = 360},
    {"Doors:", "MirrorMaxShift", FIELD(mirror_deg), .least = -360, .most = 360},
    {"WiperList:", "Angle", FIELD(wiper_deg), .least = -360, .most = 360},
    {"Power:", "PantType", FIELD(pantograph_type)},
    {"Engine:", "EngineType", FIELD(engine)},
    {"Engine:", "Ftmax", FIELD(most_force_n), .most = 1e9},
    {"Cntrl.", "MCPN", FIELD(power_notches), .most = 100},
    {"Cntrl.", "BrakeHandle", FIELD(brake_handle)},
    {"Brake:", "BM", FIELD(brake_material)},
    {"Brake:", "BCN", FIELD(cylinders), .most = 1000},
    {"Brake:", "BCR", FIELD(cylinder_radius_m), .most = 10},
    {"Brake:", "BCM", FIELD(brake_leverage), .most = 1e4},
    {"Brake:", "MaxBP", FIELD(cylinder_bar), .most = 1000},
    {"Brake:", "HiPP", FIELD(pipe_bar), .most = 1000},
    {"Brake:", "MinCP", FIELD(reservoir_low_bar), .most = 1000},
    {"Brake:", "MaxCP", FIELD(reservoir_high_bar), .most = 1000},
};

typedef struct word {
    sb_str text;
    sb_location where;
} word;

typedef struct reader {
    sb_mz_install *install;
    sb_diags *diags;
    sb_mz_fiz *fiz;
    SB_ARRAY(word) line;
} reader;

// ---- Values

static void read_number(const reader *r, const setting *row, word value, void *field) {
    double number;
    size_t size = sb_number_scan(value.text, &number);
    if (!size || number < row->least || number > row->most) {
        sb_warn(r->diags, SB_DIAG_BAD_NUMBER, value.where, "%s is a number from %s to %s, not '%.*s'; it is ignored",
                row->key, sb_number_text(row->least).at, sb_number_text(row->most).at, SB_FMT(value.text));
        return;
    }
    memcpy(field, &number, sizeof number);
    if (size + 1 < value.text.size && value.text.at[size] == ',')
        sb_warn(r->diags, SB_DIAG_SEPARATOR, value.where,
                "'%.*s' is read as %s, as the simulator does: the decimal mark is a point", SB_FMT(value.text),
                sb_number_text(number).at);
}

static void read_choice(const reader *r, const setting *row, word value, void *field) {
    sb_str rest = sb_str_of(row->choices), choice;
    for (uint32_t place = 0; rest.size; place++) {
        sb_str_cut(&rest, ' ', &choice);
        if (sb_str_equal_nocase(choice, value.text)) {
            memcpy(field, &place, sizeof place);
            return;
        }
    }
    sb_warn(r->diags, SB_DIAG_BAD_VALUE, value.where, "%s is one of '%s', not '%.*s'; the first is used", row->key,
            row->choices, SB_FMT(value.text));
}

static void read_value(const reader *r, const setting *row, word value) {
    void *field = (char *)r->fiz + row->offset;
    if (row->choices) {
        read_choice(r, row, value, field);
    } else if (row->most > 0) {
        read_number(r, row, value, field);
    } else {
        const char *text = sb_utf8_repair(r->install->arena, value.text);
        memcpy(field, (const void *)&text, sizeof text);
    }
}

// ---- Lines

// Production files put blanks after the `=`, so the value may be the next word. The first key may be joined to
// its section, which the simulator finds by the start of the line.
static void read_setting(const reader *r, uint32_t index) {
    word value = r->line.at[index];
    sb_str before;
    if (!sb_str_cut(&value.text, '=', &before))
        return;
    if (!value.text.size && index + 1 < r->line.count)
        value = r->line.at[index + 1];
    for (const setting *row = settings; row < settings + SB_COUNT(settings); row++) {
        sb_str key = index ? before : sb_str_skip(before, strlen(row->section));
        if (!sb_str_starts_nocase(r->line.at[0].text, row->section) || !sb_str_is_nocase(key, row->key))
            continue;
        if (sb_str_equal(key, sb_str_of(row->key)))
            read_value(r, row, value);
        else
            sb_warn(r->diags, SB_DIAG_UNKNOWN_KEY, r->line.at[index].where,
                    "'%.*s' is ignored, as in the simulator, where letter case counts; write '%s'", SB_FMT(key),
                    row->key);
    }
}

// A `#` anywhere makes the whole line a comment.
static void read_line(const reader *r) {
    if (!r->line.count || memchr(SB_LAST(r->line).text.at, '#', SB_LAST(r->line).text.size))
        return;
    for (uint32_t i = 0; i < r->line.count; i++) {
        const word *next = &r->line.at[i];
        if (sb_first_look_alike(next->text).character)
            sb_warn(r->diags, SB_DIAG_SIMULATOR_DIFFERS, next->where,
                    "'%.*s' does not mean to the simulator what it seems to", SB_FMT(next->text));
        read_setting(r, i);
    }
}

static bool is_further_along(sb_location where, sb_location before) {
    return where.file == before.file && where.line == before.line && where.column > before.column;
}

bool sb_mz_fiz_read(sb_mz_install *install, const char *path, const char *folder, sb_mz_fiz *fiz) {
    *fiz = (sb_mz_fiz){
        .path = path, .axles = "", .pantograph_type = "", .engine = "", .brake_handle = "", .brake_material = ""};
    if (!path)
        return true;
    sb_arena *scratch = sb_arena_child(install->arena);
    reader r = {.install = install, .diags = install->importer->diags, .fiz = fiz};
    sb_mz_tokens in;
    bool opened = sb_mz_open(&in, install->importer, scratch, path, folder);
    in.hash_ends_line = in.forgives_cut = true;
    while (opened && sb_mz_next(&in)) {
        if (r.line.count && !is_further_along(in.where, SB_LAST(r.line).where)) {
            read_line(&r);
            r.line.count = 0;
        }
        SB_PUSH(scratch, &r.line, (word){.text = sb_str_of(sb_str_copy(scratch, in.token)), .where = in.where});
    }
    read_line(&r);
    sb_arena_free(scratch);
    if (fiz->door_travel == 0)
        fiz->door_travel = fiz->left_door_travel;
    return opened && !in.failed;
}

uint32_t sb_mz_axles_of(char symbol) {
    if (symbol >= 'A' && symbol <= 'J')
        return (uint32_t)(symbol - 'A' + 1);
    return sb_is_digit(symbol) ? (uint32_t)(symbol - '0') : 0;
}
