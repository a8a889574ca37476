#include "formats/openbve/train/performance.h"

#include "formats/openbve/common/numbers.h"

#define GRAVITY_M_S2 9.80665
#define AIR_DENSITY_KG_M3 1.225
#define TOP_SPEED_M_S 200.0

// ---- Traction

// A line of #ACCELERATION. The acceleration runs straight from a0 at rest to a1 at v1, falls as 1 / v up to v2, and
// then as 1 / v^exponent.
typedef struct notch {
    double a0, a1, v1, v2, exponent;
} notch;

static double acceleration_at(const notch *n, double v) {
    if (v < n->v1)
        return n->a0 + (n->a1 - n->a0) * v / n->v1;
    return n->a1 * n->v1 / v * (v < n->v2 ? 1 : pow(n->v2 / v, n->exponent - 1));
}

// The keys lie so close that the acceleration falls by at most a twentieth from one to the next.
static sb_curve curve_of(sb_arena *arena, const notch *n) {
    sb_curve curve = {0};
    SB_PUSH(arena, &curve.keys, (sb_key){.y = n->a0, .interpolation = SB_LINEAR});
    for (double v = n->v1, a = 1; a > 0;) {
        a = acceleration_at(n, v);
        a = a < 0.002 || v > TOP_SPEED_M_S ? 0 : a;
        SB_PUSH(arena, &curve.keys, (sb_key){.x = v, .y = a, .interpolation = SB_LINEAR});
        v = v < n->v2 ? fmin(v * 1.05, n->v2) : v * (1 + 0.05 / fmax(n->exponent, 1));
    }
    return curve;
}

// As in OpenBVE, a figure that is not above 0 becomes 1 in metres and seconds.
static notch read_notch(sb_diags *diags, const sb_train_dat *dat, const sb_dat_row *row) {
    double cells[5] = {0};
    sb_dat_cells(diags, row, cells, SB_COUNT(cells));
    for (size_t i = 0; i < 4; i++)
        cells[i] = cells[i] > 0 ? sb_clamp(cells[i] * SB_KM_H, 0.001, TOP_SPEED_M_S) : 1;
    notch n = {.a0 = cells[0], .a1 = cells[1], .v1 = cells[2], .v2 = fmax(cells[2], cells[3]), .exponent = cells[4]};
    if (dat->is_bve1 && n.exponent > 0) // these files give the fall for each km/h
        n.exponent = fmin(1 - log(n.exponent) * n.v2 * 4.439346232277577, 4);
    n.exponent = n.exponent > 0 ? fmin(n.exponent, 1000) : 1;
    return n;
}

// A notch with no curve of its own has the last one.
static void read_traction(sb_importer *importer, const sb_train_dat *dat, sb_performance *performance) {
    uint32_t notches = dat->power_notches;
    for (sb_dat_row row = sb_dat_rows(dat); sb_dat_next(&row) && performance->traction.count < notches;) {
        if (!row.text.size || !sb_str_is_nocase(row.section, "#acceleration"))
            continue;
        notch n = read_notch(importer->diags, dat, &row);
        SB_PUSH(importer->arena, &performance->traction, curve_of(importer->scene->arena, &n));
    }
    while (performance->traction.count && performance->traction.count < notches) {
        sb_curve last = SB_LAST(performance->traction);
        SB_PUSH(importer->arena, &performance->traction, last);
    }
}

// ---- Rates

typedef enum field {
    DECELERATION,
    ROLLING,
    DRAG,
    POWER_RISE,
    POWER_FALL,
    CYLINDER_RISE,
    CYLINDER_FALL,
    BRAKE_CONTROL,
    CONTROL_SPEED,
    SERVICE_PRESSURE,
    EMERGENCY_PRESSURE,
    RESERVOIR_LOW,
    RESERVOIR_HIGH,
    PIPE_PRESSURE,
    FRONT_AREA,
    SHELTERED_AREA,
    FIELD_COUNT
} field;

// In the file's units. Where the default is 0 it is worked out from the others.
static const sb_dat_field fields[FIELD_COUNT] = {
    [DECELERATION] = {"#performance|#deceleration", 1, "deceleration", 1, 0, 1e6},
    [ROLLING] = {"#performance|#deceleration", 4, "coefficient of rolling resistance", 0.0025, 0, 1e6},
    [DRAG] = {"#performance|#deceleration", 5, "coefficient of drag", 1.1, 0, 1e6},
    [POWER_RISE] = {"#move", 1, "jerk as power rises", 1000, 0, 1e9},
    [POWER_FALL] = {"#move", 2, "jerk as power falls", 1000, 0, 1e9},
    [CYLINDER_RISE] = {"#move", 5, "rate at which the brake cylinder fills", 300, 0, 1e9},
    [CYLINDER_FALL] = {"#move", 6, "rate at which the brake cylinder empties", 200, 0, 1e9},
    [BRAKE_CONTROL] = {"#brake", 2, "kind of brake control", 0, 0, 2},
    [CONTROL_SPEED] = {"#brake", 3, "brake control speed", 0, 0, 1e6},
    [SERVICE_PRESSURE] = {"#pressure", 1, "service brake's pressure", 440, 0.001, 1e6},
    [EMERGENCY_PRESSURE] = {"#pressure", 2, "emergency brake's pressure", 440, 0.001, 1e6},
    [RESERVOIR_LOW] = {"#pressure", 3, "main reservoir's least pressure", 690, 0.001, 1e6},
    [RESERVOIR_HIGH] = {"#pressure", 4, "main reservoir's greatest pressure", 780, 0.001, 1e6},
    [PIPE_PRESSURE] = {"#pressure", 5, "brake pipe's pressure", 0, 0, 1e6},
    [FRONT_AREA] = {"#car", 10, "exposed frontal area", 0, 0, 1e6},
    [SHELTERED_AREA] = {"#car", 11, "unexposed frontal area", 0, 0, 1e6},
};

static double drag_per_m(const sb_train_dat *dat, const double *v) {
    double section_m2 = dat->width_m * dat->height_m;
    double area_m2 = (v[FRONT_AREA] > 0 ? v[FRONT_AREA] : 0.65 * section_m2) +
                     (v[SHELTERED_AREA] > 0 ? v[SHELTERED_AREA] : 0.2 * section_m2) * (SB_MAX(dat->cars, 1) - 1);
    return dat->mass_kg >= 1000 ? area_m2 * v[DRAG] * AIR_DENSITY_KG_M3 / (2 * dat->mass_kg) : 0;
}

static double pipe_kpa(const sb_train_dat *dat, const double *v) {
    if (v[PIPE_PRESSURE] > 0)
        return v[PIPE_PRESSURE];
    if (!dat->has_air_brake && v[EMERGENCY_PRESSURE] < 480 && v[RESERVOIR_LOW] > 500)
        return 490;
    return fmin(0.25 * v[EMERGENCY_PRESSURE] + 0.75 * v[RESERVOIR_LOW], v[RESERVOIR_LOW]);
}

sb_performance sb_performance_read(sb_importer *importer, const sb_train_dat *dat) {
    double v[FIELD_COUNT];
    sb_dat_read_fields(importer->diags, dat, fields, FIELD_COUNT, v);
    sb_performance performance = {
        .brake_notches = dat->brake_notches,
        .self_holding_brake = dat->has_air_brake,
        .rates =
            {
                .power_rise_m_s3 = v[POWER_RISE] / 100,
                .power_fall_m_s3 = v[POWER_FALL] / 100,
                .rolling_m_s2 = v[ROLLING] * GRAVITY_M_S2,
                .drag_per_m = drag_per_m(dat, v),
                .service_m_s2 = v[DECELERATION] * SB_KM_H,
                .service_pa = v[SERVICE_PRESSURE] * 1000,
                .emergency_pa = v[EMERGENCY_PRESSURE] * 1000,
                .cylinder_rise_pa_s = v[CYLINDER_RISE] * 1000,
                .cylinder_fall_pa_s = v[CYLINDER_FALL] * 1000,
                .pipe_pa = pipe_kpa(dat, v) * 1000,
                .pipe_drop_pa = dat->has_air_brake ? 0.3 * pipe_kpa(dat, v) * 1000 : 0,
                .reservoir_low_pa = v[RESERVOIR_LOW] * 1000,
                .reservoir_high_pa = v[RESERVOIR_HIGH] * 1000,
                .motors_brake = !dat->has_air_brake && v[BRAKE_CONTROL] > 0,
                .motors_brake_above_m_s = v[CONTROL_SPEED] * SB_KM_H,
                .door_opening_s = 1.25,
                .door_closing_s = 1.25,
            },
    };
    read_traction(importer, dat, &performance);
    return performance;
}
