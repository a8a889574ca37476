// The body's wheels, bogies, doors, steps, mirrors and wipers. All axes are a part's own.
#include "formats/maszyna/vehicle/rig.h"

// ---- Running gear

// The wheels before the first driven axle are the leading ones, and later ones that are not driven are trailing.
static double wheel_diameter_m(const sb_mz_fiz *fiz, uint32_t number) {
    enum { MOST_SYMBOLS = 64 };
    double carrying_m = fiz->leading_wheel_m;
    for (size_t i = 0, axles = 0; i < MOST_SYMBOLS && fiz->axles[i]; i++) {
        bool carries = sb_is_digit(fiz->axles[i]);
        if ((axles += sb_mz_axles_of(fiz->axles[i])) >= number)
            return carries && carrying_m > 0 ? carrying_m : fiz->wheel_m;
        if (!carries && sb_mz_axles_of(fiz->axles[i]))
            carrying_m = fiz->trailing_wheel_m;
    }
    return fiz->wheel_m;
}

static void add_wheel(sb_mz_rig *rig, const sb_mz_statement *prefix, uint32_t number) {
    uint32_t node = sb_mz_rig_part(rig, prefix, number, "");
    double radius_m = wheel_diameter_m(&rig->type->fiz, number) / 2;
    if (radius_m < 1e-3)
        return;
    if (rig->use->is_in_train)
        sb_mz_rig_turn(rig, node, SB_MZ_OWN_X, "odometer", 1 / radius_m);
    else
        sb_mz_rig_turn(rig, node, SB_MZ_OWN_X,
                       sb_sprintf(rig->arena, "value + delta * speed / %s", sb_number_text(radius_m).at), 1);
}

// A bogie swivels about the vehicle's upright, whichever of its own axes that is.
static void add_bogie(sb_mz_rig *rig, const char *number, const char *swivel) {
    uint32_t node = sb_mz_rig_find(rig, rig->body, "bogie", number);
    node = node != SB_NONE ? node : sb_mz_rig_find(rig, rig->body, "boogie0", number);
    if (node == SB_NONE)
        return;
    sb_affine rest = sb_mz_model_rest(rig->whole, node), inverse;
    if (sb_affine_invert(&rest, &inverse))
        sb_mz_rig_turn(rig, node, sb_unit_or(inverse.y, SB_MZ_OWN_Y), swivel, 1);
}

// ---- Doors

static const char *doors_of(uint32_t number) {
    return number % 2 ? "leftDoors" : "rightDoors";
}

// It comes out at twice the pace at which it then slides along.
static void add_plug_door(sb_mz_rig *rig, uint32_t node, const char *doors) {
    const sb_mz_fiz *fiz = &rig->type->fiz;
    const char *travel = sb_sprintf(rig->arena, "%s * %s", doors, sb_number_text(fiz->door_travel).at);
    sb_digits half_out = sb_number_text(fiz->plug_travel_m / 2);
    sb_mz_rig_move(rig, node, SB_MZ_OWN_X, sb_sprintf(rig->arena, "min[%s, %s]", travel, half_out.at), 2);
    sb_mz_rig_move(rig, node, SB_MZ_OWN_Z, sb_sprintf(rig->arena, "max[%s - %s, 0]", travel, half_out.at), 1);
}

static void add_door(sb_mz_rig *rig, const sb_mz_statement *prefix, uint32_t number) {
    const sb_mz_fiz *fiz = &rig->type->fiz;
    uint32_t node = sb_mz_rig_part(rig, prefix, number, ""), leaf = sb_mz_rig_child(rig, node);
    const char *doors = doors_of(number);
    double travel_rad = fiz->door_travel * SB_DEGREE;
    switch ((sb_mz_opening)fiz->door_opening) {
    case SB_MZ_OPEN_ROTATE: sb_mz_rig_turn(rig, node, SB_MZ_OWN_X, doors, travel_rad); break;
    case SB_MZ_OPEN_SHIFT: sb_mz_rig_move(rig, node, SB_MZ_OWN_Z, doors, fiz->door_travel); break;
    case SB_MZ_OPEN_PLUG: add_plug_door(rig, node, doors); break;
    case SB_MZ_OPEN_FOLD:
        sb_mz_rig_turn(rig, node, SB_MZ_OWN_Z, doors, travel_rad);
        sb_mz_rig_turn(rig, leaf, SB_MZ_OWN_Z, doors, -2 * travel_rad);
        sb_mz_rig_turn(rig, sb_mz_rig_child(rig, leaf), SB_MZ_OWN_Y, doors, travel_rad);
        break;
    }
}

static void add_step(sb_mz_rig *rig, const sb_mz_statement *prefix, uint32_t number) {
    const sb_mz_fiz *fiz = &rig->type->fiz;
    uint32_t node = sb_mz_rig_part(rig, prefix, number, "");
    if (fiz->step_opening == SB_MZ_OPEN_SHIFT)
        sb_mz_rig_move(rig, node, SB_MZ_OWN_X, doors_of(number), fiz->step_travel);
    else
        sb_mz_rig_turn(rig, node, SB_MZ_OWN_Y, doors_of(number), fiz->step_travel * SB_DEGREE);
}

// ---- Mirrors and wipers

// With a cab, only the mirrors at its end fold out.
static void add_mirror(sb_mz_rig *rig, const sb_mz_statement *prefix, uint32_t number) {
    uint32_t node = sb_mz_rig_part(rig, prefix, number, "");
    if (node == SB_NONE)
        return;
    sb_mz_cab end = sb_mz_model_rest(rig->whole, node).origin.z > 0 ? SB_MZ_FRONT_CAB : SB_MZ_REAR_CAB;
    if (rig->use->cab == SB_MZ_NO_CAB || rig->use->cab == end)
        sb_mz_rig_turn(rig, node, SB_MZ_OWN_Y, "mirrors", rig->type->fiz.mirror_deg * SB_DEGREE);
}

// Two arms and a blade, which turns back so that it stays upright. Wipers of even number sweep the other way.
static void add_wiper(sb_mz_rig *rig, const sb_mz_statement *prefix, uint32_t number) {
    double unit_rad = (number % 2 ? 1 : -1) * rig->type->fiz.wiper_deg * SB_DEGREE / 100;
    sb_mz_rig_turn(rig, sb_mz_rig_part(rig, prefix, number, "_p1"), SB_MZ_OWN_Y, "wiperPosition", unit_rad);
    sb_mz_rig_turn(rig, sb_mz_rig_part(rig, prefix, number, "_p2"), SB_MZ_OWN_Y, "wiperPosition", unit_rad);
    sb_mz_rig_turn(rig, sb_mz_rig_part(rig, prefix, number, "_p3"), SB_MZ_OWN_Y, "wiperPosition", -unit_rad);
}

// ---- All of them

static const struct {
    const char *key;
    sb_mz_part_kind kind;
    void (*add)(sb_mz_rig *rig, const sb_mz_statement *prefix, uint32_t number);
} numbered_parts[] = {
    {"animwheelprefix", SB_MZ_WHEELS, add_wheel}, {"animdoorprefix", SB_MZ_DOORS, add_door},
    {"animstepprefix", SB_MZ_STEPS, add_step},    {"animmirrorprefix", SB_MZ_MIRRORS, add_mirror},
    {"animwiperprefix", SB_MZ_WIPERS, add_wiper},
};

void sb_mz_rig_body(sb_mz_rig *rig) {
    for (size_t i = 0; i < SB_COUNT(numbered_parts); i++) {
        const sb_mz_statement *prefix = sb_mz_rig_statement(rig, numbered_parts[i].key);
        uint32_t count = prefix ? sb_mz_rig_count(rig, numbered_parts[i].kind) : 0;
        for (uint32_t number = 1; number <= count; number++)
            numbered_parts[i].add(rig, prefix, number);
    }
    add_bogie(rig, "1", "frontSwivel");
    add_bogie(rig, "2", "rearSwivel");
}
