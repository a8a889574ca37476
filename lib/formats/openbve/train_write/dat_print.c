// `train.dat`. A value's meaning is its place under a heading, and a heading that comes again overrules the first.
#include "formats/openbve/train_write/train_write.h"

#include "base/number.h"
#include "formats/openbve/common/train_dat.h"
#include "formats/spelling.h"
#include "formats/train_sounds.h"

#define GRAVITY_M_S2 9.80665
#define AIR_DENSITY_KG_M3 1.225
#define SAME_EYE_M 0.002

static void put(sb_writer *out, double value, const char *meaning) {
    sb_put_decimals(out, (double[]){rint(sb_clamp(value, -1e9, 1e9) * 1e4) / 1e4}, 1, "");
    sb_print(out, " ; %s\r\n", meaning);
}

static double or_else(double given, double usual) {
    return given > 0 ? given : usual;
}

// ---- Traction

// A notch pulls steadily up to v1, with a steady power up to v2, and then less and less by the exponent.
static void print_notch(sb_writer *out, const sb_curve *curve) {
    sb_traction_peaks peaks = sb_traction_peaks_of(curve);
    double v1 = peaks.power_m2_s3 / peaks.force_m_s2, v2 = v1, exponent = 1;
    SB_EACH (const sb_key, key, curve->keys) {
        double share = key->x * key->y / peaks.power_m2_s3;
        if (share > 0.97) {
            v2 = fmax(key->x, v1);
            exponent = 1;
        } else if (key->x > v2 && share < 0.7 && exponent == 1) {
            exponent = fmin(1 + log(fmax(share, 0.01)) / log(v2 / key->x), 50);
        }
    }
    double cells[] = {peaks.force_m_s2, peaks.force_m_s2, v1, exponent == 1 ? v1 : v2, exponent * SB_KM_H};
    for (size_t i = 0; i < SB_COUNT(cells); i++)
        cells[i] = fmax(rint(fmin(cells[i], 1e4) / SB_KM_H * 1e3), 1) / 1e3;
    sb_put_decimals(out, cells, SB_COUNT(cells), ",");
    sb_put_text(out, "\r\n");
}

// ---- Cars

// The file has one mass for all motor cars, and one for all trailers.
static void print_masses(sb_writer *out, const sb_formation *formation) {
    double kg[2] = {0}, counts[2] = {0};
    SB_EACH (const sb_vehicle, vehicle, formation->vehicles) {
        kg[vehicle->facts.has_motors != 0] += vehicle->facts.mass_kg;
        counts[vehicle->facts.has_motors != 0]++;
    }
    sb_put_text(out, "#CAR\r\n");
    put(out, kg[1] / counts[1] / 1000, "MotorCarMass");
    put(out, counts[1], "NumberOfMotorCars");
    put(out, (counts[0] > 0 ? kg[0] / counts[0] : kg[1] / counts[1]) / 1000, "TrailerCarMass");
    put(out, counts[0], "NumberOfTrailerCars");
}

// The eye counts from the front of a car of the length that this file gives.
static void print_cab(sb_writer *out, const sb_formation *formation, double length_m) {
    sb_put_text(out, "#CAB\r\n");
    put(out, rint(-1000 * formation->eye.x), "X");
    put(out, rint(1000 * formation->eye.y), "Y");
    put(out, rint(1000 * (formation->eye.z - length_m / 2)), "Z");
    put(out, formation->driven, "DriverCar");
}

// ---- A new file

// The simulator takes the frontal areas from the width and the height.
static double drag_coefficient(const sb_formation *formation) {
    const sb_vehicle_facts *driven = &formation->vehicles.at[formation->driven].facts;
    double mass_kg = 0, area_m2 = driven->width_m * driven->height_m * (0.65 + 0.2 * (formation->vehicles.count - 1));
    SB_EACH (const sb_vehicle, vehicle, formation->vehicles)
        mass_kg += vehicle->facts.mass_kg;
    return fmin(or_else(2 * formation->performance.rates.drag_per_m * mass_kg / (area_m2 * AIR_DENSITY_KG_M3), 1.1),
                10);
}

// With less, the motor cars' wheels would spin in the last notch.
static double friction_coefficient(const sb_formation *formation) {
    double train_kg = 0, motors_kg = 0;
    SB_EACH (const sb_vehicle, vehicle, formation->vehicles) {
        train_kg += vehicle->facts.mass_kg;
        motors_kg += vehicle->facts.has_motors != 0 ? vehicle->facts.mass_kg : 0;
    }
    double pull_m_s2 = sb_traction_peaks_of(&SB_LAST(formation->performance.traction)).force_m_s2;
    return fmax(1.1 * pull_m_s2 * train_kg / (motors_kg * GRAVITY_M_S2), 0.35);
}

// A row for each 0.2 km/h has the sound, its pitch in per cent and its volume. The pitch rises as a running noise's.
static void print_motor_sound(sb_writer *out) {
    enum { ROWS = 800, ROWS_PER_KM_H = 5 };
    sb_put_text(out, "#MOTOR_P1\r\n");
    for (int row = 0; row < ROWS; row++) {
        sb_put_decimals(out, (double[]){0, rint(1e3 * (row + 1) / (ROWS_PER_KM_H * SB_RUN_SOUND_KM_H)) / 10, 128}, 3,
                        ",");
        sb_put_text(out, "\r\n");
    }
}

static void print_rates(sb_writer *out, const sb_formation *formation) {
    const sb_driving_rates *rates = &formation->performance.rates;
    sb_put_text(out, "#PERFORMANCE\r\n");
    put(out, or_else(rates->service_m_s2, 1) / SB_KM_H, "Deceleration");
    put(out, friction_coefficient(formation), "CoefficientOfStaticFriction");
    put(out, 0, "Reserved");
    put(out, fmax(rates->rolling_m_s2, 0) / GRAVITY_M_S2, "CoefficientOfRollingResistance");
    put(out, drag_coefficient(formation), "AerodynamicDragCoefficient");
    sb_put_text(out, "#MOVE\r\n");
    put(out, or_else(rates->power_rise_m_s3, 10) * 100, "JerkPowerUp");
    put(out, or_else(rates->power_fall_m_s3, 10) * 100, "JerkPowerDown");
    put(out, 1000, "JerkBrakeUp");
    put(out, 1000, "JerkBrakeDown");
    put(out, or_else(rates->cylinder_rise_pa_s / 1000, 300), "BrakeCylinderUp");
    put(out, or_else(rates->cylinder_fall_pa_s / 1000, 200), "BrakeCylinderDown");
    sb_put_text(out, "#BRAKE\r\n");
    put(out, 1, "BrakeType: electric command");
    put(out, 0, "BrakeControlSystem");
    put(out, 0, "BrakeControlSpeed");
    sb_put_text(out, "#PRESSURE\r\n");
    put(out, or_else(rates->service_pa / 1000, 440), "BrakeCylinderServiceMaximumPressure");
    put(out, or_else(rates->emergency_pa / 1000, 440), "BrakeCylinderEmergencyMaximumPressure");
    put(out, or_else(rates->reservoir_low_pa / 1000, 690), "MainReservoirMinimumPressure");
    put(out, or_else(rates->reservoir_high_pa / 1000, 780), "MainReservoirMaximumPressure");
    put(out, or_else(rates->pipe_pa / 1000, 490), "BrakePipeNormalPressure");
}

static void print_new(sb_writer *out, const sb_formation *formation) {
    const sb_vehicle_facts *driven = &formation->vehicles.at[formation->driven].facts;
    sb_put_text(out, "OPENBVE\r\n#ACCELERATION\r\n");
    SB_EACH (const sb_curve, curve, formation->performance.traction)
        print_notch(out, curve);
    print_rates(out, formation);
    sb_put_text(out, "#HANDLE\r\n");
    put(out, 0, "HandleType: one for power and one for the brake");
    put(out, formation->performance.traction.count, "PowerNotches");
    put(out, formation->performance.brake_notches, "BrakeNotches");
    print_cab(out, formation, driven->length_m);
    print_masses(out, formation);
    put(out, driven->length_m, "LengthOfACar");
    put(out, formation->vehicles.at[0].facts.has_motors != 0, "FrontCarIsAMotorCar");
    put(out, driven->width_m, "WidthOfACar");
    put(out, driven->height_m, "HeightOfACar");
    put(out, fmin(0.4 * driven->height_m, 1.6), "CenterOfGravityHeight");
    sb_put_text(out, "#DEVICE\r\n");
    put(out, -1, "Ats: none");
    sb_keyed_sounds keyed = sb_train_sounds_by_key(out->arena, formation->scene);
    if (sb_map_get(&keyed.sounds, SB_STR("Motor/0")) != SB_NONE)
        print_motor_sound(out);
}

// ---- The train's own file

static void print_kept(sb_writer *out, const sb_formation *formation) {
    sb_train_dat kept = sb_train_dat_parse(sb_diags_in(out->arena), "train.dat", sb_str_of(formation->train_dat));
    if (!sb_str_is_ascii(kept.text))
        sb_put_text(out, "\xEF\xBB\xBF");
    sb_put_str(out, kept.text);
    bool has_moved = kept.driver_car != formation->driven || sb_length(sb_sub(kept.eye, formation->eye)) > SAME_EYE_M;
    bool moves_eye = formation->vehicles.at[formation->driven].has[SB_PART_CAB] && has_moved;
    bool recounts = kept.cars != formation->vehicles.count;
    if ((moves_eye || recounts) && !sb_str_ends_nocase(kept.text, "\n"))
        sb_put_text(out, "\r\n");
    if (moves_eye || (recounts && kept.driver_car >= formation->vehicles.count))
        print_cab(out, formation, kept.length_m);
    if (recounts)
        print_masses(out, formation);
}

sb_bytes sb_bve_print_train_dat(sb_exporter *exporter, const sb_formation *formation) {
    sb_writer out = {.arena = exporter->arena};
    (formation->train_dat ? print_kept : print_new)(&out, formation);
    return out.bytes;
}
