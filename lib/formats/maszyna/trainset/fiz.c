// A vehicle's `.fiz`. The engine is the simulator's simplest, `Dumb`, which needs no wire or fuel, and pulls with the
// lesser of a force and a power over the speed. The brakes are discs, whose force does not vary with the speed.
#include "formats/maszyna/trainset/rigger.h"

#include "base/number.h"

#define AXLE_KG_PER_M2 472.0   // what an axle adds to the mass by turning, for the square of its wheels' diameter
#define BRAKE_KN_PER_BAR 3.393 // of the cylinders below, at a leverage of 1
#define FASTEST_M_S (300 / 3.6)
#define GRIP_M_S2 2.3 // at speed, a little under what the usual friction of 0.25 gives
#define PA_PER_BAR 1e5

static void put(sb_writer *out, const char *key, double value) {
    sb_print(out, " %s=%s", key, sb_fixed_point_text(false, (uint64_t)llround(sb_clamp(value, 0, 1e12) * 1e4), 4).at);
}

static double or_else(double given, double usual) {
    return given > 0 ? given : usual;
}

static uint32_t axles_of(const sb_mz_body *body) {
    return body->axles >= 2 ? SB_MIN(body->axles, 18) : 4;
}

static double inertia_kg(const sb_vehicle *vehicle, const sb_mz_body *body) {
    return vehicle->facts.mass_kg + AXLE_KG_PER_M2 * body->wheel_m * body->wheel_m * axles_of(body);
}

double sb_mz_top_speed_km_h(const sb_formation *formation) {
    const sb_performance *performance = &formation->performance;
    const sb_driving_rates *rates = &performance->rates;
    double speed = 1;
    SB_EACH (const sb_curve, notch, performance->traction)
        while (speed < FASTEST_M_S &&
               sb_curve_at(notch, speed) > rates->rolling_m_s2 + rates->drag_per_m * speed * speed)
            speed += 1 / 3.6;
    return round(speed * 3.6);
}

// Wheels that are asked for more than they can grip spin, and then pull far less. The grip falls with the speed.
static sb_traction_peaks usable_peaks(const sb_formation *formation) {
    double train_kg = 0, lightest_kg = INFINITY, motors = 0;
    SB_EACH (const sb_vehicle, vehicle, formation->vehicles) {
        train_kg += vehicle->facts.mass_kg;
        motors += vehicle->facts.has_motors != 0;
        lightest_kg = vehicle->facts.has_motors != 0 ? fmin(lightest_kg, vehicle->facts.mass_kg) : lightest_kg;
    }
    sb_traction_peaks peaks = {0};
    SB_EACH (const sb_curve, notch, formation->performance.traction) { // the last is not always the strongest
        sb_traction_peaks own = sb_traction_peaks_of(notch);
        peaks = (sb_traction_peaks){fmax(peaks.force_m_s2, own.force_m_s2), fmax(peaks.power_m2_s3, own.power_m2_s3)};
    }
    for (int pass = 0; pass < 4; pass++) {
        double speed = peaks.power_m2_s3 / peaks.force_m_s2;
        peaks.force_m_s2 =
            fmin(peaks.force_m_s2, GRIP_M_S2 * (28 + speed) / (14 + speed) * lightest_kg * motors / train_kg);
    }
    return peaks;
}

static void print_wheels(sb_writer *out, const sb_vehicle *vehicle, const sb_mz_body *body, double gauge_m) {
    const sb_vehicle_facts *facts = &vehicle->facts;
    double spacing_m = vehicle->has[SB_PART_FRONT_BOGIE] ? vehicle->pivots_m[0] - vehicle->pivots_m[1]
                                                         : facts->front_axle_m - facts->rear_axle_m;
    spacing_m = sb_clamp(spacing_m, 0.5, facts->length_m);
    int none = facts->has_motors != 0 ? 'A' - 1 : '0', axles = (int)axles_of(body); // letters count driven axles
    sb_put_text(out, "Wheels:");
    put(out, "D", body->wheel_m);
    put(out, "Tw", gauge_m);
    sb_print(out, " Axle=%c'%c'", none + (axles + 1) / 2, none + axles / 2);
    put(out, "Ad", fmin(or_else(facts->wheelbase_m, 2), spacing_m));
    put(out, "Bd", spacing_m);
    sb_put_text(out, " BearingType=Roll\r\n");
}

// The brake pipe runs at 5 bar. The cylinders fill from a reservoir at that pressure, and the main one must have more.
static void print_brake(sb_writer *out, const sb_driving_rates *rates, double mass_kg, bool has_compressor) {
    double cylinder_bar = sb_clamp(rates->service_pa / PA_PER_BAR, 1, 4.4);
    sb_put_text(out, "Brake: BrakeValve=KE NBpA=2");
    put(out, "MaxBP", cylinder_bar);
    sb_put_text(out, " BCN=4 BCR=0.1 BCD=0.1");
    put(out, "BCM", mass_kg / 1000 * sb_clamp(rates->service_m_s2, 0.1, GRIP_M_S2) / (BRAKE_KN_PER_BAR * cylinder_bar));
    sb_put_text(out, " BM=Disk2 BVV=150");
    if (has_compressor) {
        double low_bar = sb_clamp(rates->reservoir_low_pa / PA_PER_BAR, 6, 9);
        sb_put_text(out, " Vv=0.8");
        put(out, "MinCP", low_bar);
        put(out, "MaxCP", sb_clamp(rates->reservoir_high_pa / PA_PER_BAR, low_bar + 0.5, 10));
        sb_put_text(out, " CompressorSpeed=0.05 CompressorPower=Main");
    }
    sb_put_text(out, "\r\n");
}

// A vehicle with no doors has them here all the same, so that its driver can work those of the others.
static void print_doors(sb_writer *out, const sb_mz_doors *doors, const sb_driving_rates *rates) {
    static const char *const methods[] = {
        [SB_MZ_SLIDING] = "Shift", [SB_MZ_HINGED] = "Rotate", [SB_MZ_PLUGGING] = "Plug"};
    double travel = or_else(doors->travel, 1);
    sb_print(out, "Doors: OpenCtrl=DriverCtrl CloseCtrl=DriverCtrl DoorOpenMethod=%s", methods[doors->kind]);
    put(out, "DoorMaxShiftR", travel);
    if (doors->kind == SB_MZ_PLUGGING)
        put(out, "DoorMaxShiftPlug", doors->plug_m);
    put(out, "OpenSpeed", travel / sb_clamp(or_else(rates->door_opening_s, 2), 0.2, 60));
    put(out, "CloseSpeed", travel / sb_clamp(or_else(rates->door_closing_s, 2), 0.2, 60));
    sb_put_text(out, "\r\n");
}

void sb_mz_print_fiz(sb_writer *out, const sb_formation *formation, const sb_mz_body *bodies, uint32_t vehicle,
                     double gauge_m) {
    const sb_performance *performance = &formation->performance;
    const sb_vehicle *own = &formation->vehicles.at[vehicle];
    const sb_vehicle_facts *facts = &own->facts;
    double train_kg = 0, motors = 0;
    for (uint32_t i = 0; i < formation->vehicles.count; i++) {
        train_kg += inertia_kg(&formation->vehicles.at[i], &bodies[i]);
        motors += formation->vehicles.at[i].facts.has_motors != 0;
    }
    sb_traction_peaks peaks = usable_peaks(formation);
    bool has_motors = facts->has_motors != 0, has_controls = has_motors || vehicle == formation->driven;

    sb_put_text(out, "Param. Category=train");
    put(out, "M", round(facts->mass_kg));
    put(out, "Vmax", sb_mz_top_speed_km_h(formation));
    if (has_motors)
        put(out, "PWR", ceil(peaks.power_m2_s3 * train_kg / motors / 1000));
    sb_put_text(out, "\r\nDimensions:");
    put(out, "L", facts->length_m);
    put(out, "H", facts->height_m);
    put(out, "W", facts->width_m);
    double drag = performance->rates.drag_per_m * train_kg / (facts->width_m * facts->height_m);
    put(out, "Cx", sb_clamp(round(or_else(drag, 0.6) * 100) / 100, 0.1, 3));
    sb_put_text(out, "\r\n");
    print_wheels(out, own, &bodies[vehicle], gauge_m);
    print_brake(out, &performance->rates, inertia_kg(own, &bodies[vehicle]), has_controls);
    print_doors(out, &bodies[vehicle].doors, &performance->rates);
    sb_put_text(out, "BuffCoupl. CType=Articulated AllowedFlag=39\r\nCntrl. BrakeSystem=Pneumatic");
    if (has_controls)
        sb_print(out, " BCPN=6 BrakeHandle=FV4a BrakeDelays=P MCPN=%u CompressorStart=Automatic\r\n",
                 performance->traction.count);
    else
        sb_put_text(out, " BrakeDelays=P\r\n");
    sb_put_text(out, "Light: Light=Accumulator LMaxVoltage=24\r\n");
    if (has_motors) {
        sb_put_text(out, "Engine: EngineType=Dumb");
        put(out, "Ftmax", round(peaks.force_m_s2 * train_kg / motors));
        sb_put_text(out, "\r\n");
    }
}

void sb_mz_report_physics(sb_exporter *exporter, const sb_formation *formation) {
    const sb_performance *performance = &formation->performance;
    sb_traction_peaks peaks = usable_peaks(formation);
    double top_m_s = sb_mz_top_speed_km_h(formation) / 3.6, worst_m_s2 = 0;
    for (uint32_t notch = 1; notch <= performance->traction.count; notch++) {
        for (int speed = 1; speed <= top_m_s + 1; speed++) {
            double pull_m_s2 = fmin(peaks.force_m_s2, peaks.power_m2_s3 / speed) * notch / performance->traction.count;
            worst_m_s2 = fmax(worst_m_s2, fabs(pull_m_s2 - sb_curve_at(&performance->traction.at[notch - 1], speed)));
        }
    }
    if (worst_m_s2 > 0.05 * peaks.force_m_s2)
        sb_lose(exporter->diags, SB_DIAG_APPROXIMATED, sb_in_file(exporter->path), formation->name, "traction",
                "each notch pulls with its share of one force and one power, up to %.2f m/s2 off its own curve, and "
                "nothing holds the train to %.0f km/h",
                worst_m_s2, top_m_s * 3.6);
}
