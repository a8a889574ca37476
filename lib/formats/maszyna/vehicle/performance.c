#include "formats/maszyna/vehicle/performance.h"

#define PA_PER_BAR 1e5
#define GRAVITY_M_S2 9.81
#define ADHESION 0.25        // the share of the weight on driven axles that an engine is taken to pull with
#define AXLE_KG_PER_M2 472.0 // what an axle adds to the mass by turning, for the square of its wheels' diameter
#define LEAST_MASS_KG 100.0
#define CYLINDER_FILLING_S 4.0

static double or_else(double given, double usual) {
    return given > 0 ? given : usual;
}

double sb_mz_door_time_s(const sb_mz_fiz *fiz, double rate) {
    return fabs(fiz->door_travel) / fmax(or_else(rate, 1), 1e-3);
}

// ---- One vehicle

static double axle_count(const sb_mz_fiz *fiz, bool driven_only) {
    double count = 0;
    for (const char *symbol = fiz->axles; *symbol; symbol++)
        count += driven_only && sb_is_digit(*symbol) ? 0 : sb_mz_axles_of(*symbol);
    return count;
}

static double inertia_kg(const sb_mz_fiz *fiz) {
    return fiz->mass_kg +
           or_else(fiz->turning_mass_kg, AXLE_KG_PER_M2 * fiz->wheel_m * fiz->wheel_m * axle_count(fiz, false));
}

// The one engine whose force the simulator takes from the power and the greatest force alone.
static bool has_simple_engine(const sb_mz_fiz *fiz) {
    return sb_str_is_nocase(sb_str_of(fiz->engine), "Dumb");
}

static bool has_engine(const sb_mz_fiz *fiz) {
    return *fiz->engine && fiz->power_kw > 0;
}

static double starting_force_n(const sb_mz_fiz *fiz) {
    double driven_share = or_else(axle_count(fiz, true), 1) / or_else(axle_count(fiz, false), 1);
    return or_else(fiz->most_force_n, ADHESION * GRAVITY_M_S2 * fiz->mass_kg * driven_share);
}

static double force_n(const sb_mz_fiz *fiz, double speed_m_s) {
    if (!has_engine(fiz) || (!has_simple_engine(fiz) && speed_m_s * 3.6 > or_else(fiz->top_speed_km_h, INFINITY)))
        return 0;
    return fmin(starting_force_n(fiz), 1000 * fiz->power_kw / fmax(speed_m_s, 1e-3));
}

// Blocks grip less as the speed grows; their figure is a mean.
static double brake_force_n(const sb_mz_fiz *fiz) {
    double friction = sb_str_starts_nocase(sb_str_of(fiz->brake_material), "Disk") ? 0.27 : 0.15;
    double piston_m2 = SB_PI * fiz->cylinder_radius_m * fiz->cylinder_radius_m;
    return friction * fiz->cylinders * fiz->brake_leverage * piston_m2 * fiz->cylinder_bar * PA_PER_BAR;
}

// ---- The train

// The keys are a tenth apart, so that the fall of the force with speed is followed within a quarter of a percent.
static sb_curve traction_curve(sb_arena *arena, const sb_mz_consist *cars, double share_per_kg) {
    enum { KEYS = 52 }; // to 117 m/s
    sb_curve curve = {0};
    for (int i = 0; i < KEYS; i++) {
        sb_key key = {.x = i ? pow(1.1, i - 1) : 0, .interpolation = SB_LINEAR};
        for (uint32_t car = 0; car < cars->count; car++)
            key.y += force_n(cars->at[car], key.x) * share_per_kg;
        SB_PUSH(arena, &curve.keys, key);
    }
    return curve;
}

static sb_driving_rates rates_of(const sb_mz_fiz *driven, double mass_kg, double braking_n) {
    double service_pa = or_else(driven->cylinder_bar, 4) * PA_PER_BAR;
    double reservoir_bar = or_else(driven->reservoir_high_bar, 8);
    return (sb_driving_rates){
        .rolling_m_s2 = 0.015,
        .drag_per_m = driven->drag_coefficient * driven->width_m * driven->height_m / mass_kg,
        .service_m_s2 = braking_n > 0 ? sb_clamp(braking_n / mass_kg, 0.3, 2) : 1,
        .service_pa = service_pa,
        .emergency_pa = service_pa,
        .cylinder_rise_pa_s = service_pa / CYLINDER_FILLING_S,
        .cylinder_fall_pa_s = service_pa / CYLINDER_FILLING_S,
        .pipe_pa = or_else(driven->pipe_bar, 5) * PA_PER_BAR,
        .pipe_drop_pa = 0.3 * or_else(driven->pipe_bar, 5) * PA_PER_BAR,
        .reservoir_low_pa = fmin(or_else(driven->reservoir_low_bar, 7), reservoir_bar) * PA_PER_BAR,
        .reservoir_high_pa = reservoir_bar * PA_PER_BAR,
        .door_opening_s = sb_mz_door_time_s(driven, driven->door_opening_rate),
        .door_closing_s = sb_mz_door_time_s(driven, driven->door_closing_rate),
    };
}

sb_performance sb_mz_performance(sb_importer *importer, const sb_mz_consist *cars, const sb_mz_fiz *driven) {
    sb_arena *arena = importer->scene->arena;
    uint32_t notches = (uint32_t)driven->power_notches;
    double mass_kg = 0, braking_n = 0;
    for (uint32_t i = 0; i < cars->count; i++) {
        const sb_mz_fiz *car = cars->at[i];
        mass_kg += fmax(inertia_kg(car), LEAST_MASS_KG);
        braking_n += brake_force_n(car);
        if (notches && has_engine(car) && !has_simple_engine(car))
            sb_lose(importer->diags, SB_DIAG_APPROXIMATED, sb_in_file(car->path), "vehicle", "engine",
                    "the tables of the engine '%.100s' are not read; it pulls with up to %.0f kN and %.0f kW",
                    car->engine, starting_force_n(car) / 1000, car->power_kw);
    }
    sb_performance performance = {.brake_notches = SB_MZ_BRAKE_NOTCHES, .rates = rates_of(driven, mass_kg, braking_n)};
    for (uint32_t notch = 1; notch <= notches; notch++)
        SB_PUSH(arena, &performance.traction, traction_curve(arena, cars, notch / (notches + 0.01) / mass_kg));
    return performance;
}
