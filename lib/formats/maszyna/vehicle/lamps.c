// The lamps and the coupler at each end of the body, which are switched by their names.
#include "formats/maszyna/vehicle/rig.h"

typedef struct vehicle_end {
    const char *number;           // in the names of its submodels
    const char *coupling, *going; // formulas: an sb_mz_coupling, and the direction while the reverser is neutral
    int direction;                // in which it leads
} vehicle_end;

// Returns whether the body has the lamp whose name is `kind`, the end's number and `place`.
static bool add_lamp(sb_mz_rig *rig, const char *kind, const vehicle_end *end, const char *place, const char *lit) {
    return sb_mz_rig_lamp(rig, rig->body, sb_sprintf(rig->arena, "%s%s%s", kind, end->number, place), lit);
}

// The condition that this end is free while the vehicle is set to go in `direction`.
static const char *free_and_going(const sb_mz_rig *rig, const vehicle_end *end, int direction) {
    return sb_sprintf(rig->arena, "(%s == 0) & (if[reverserNotch, sign[reverserNotch], %s] == %d)", end->coupling,
                      end->going, direction);
}

// The places are 1 for the upper lamp, 2 for the right one and 3 for the left.
static void add_head_lamps(sb_mz_rig *rig, const vehicle_end *end) {
    const char *leads = free_and_going(rig, end, end->direction);
    const char *lit = sb_sprintf(rig->arena, "(headlights > 0) & %s", leads);
    const char *full_beam = sb_sprintf(rig->arena, "(headlights > 1) & %s", leads);
    add_lamp(rig, "headlamp", end, "1", lit);
    add_lamp(rig, "headlamp", end, "2", lit);
    add_lamp(rig, "headlamp", end, "3", lit);
    add_lamp(rig, "highbeam", end, "2", full_beam);
    add_lamp(rig, "highbeam", end, "3", full_beam);
}

// Single lamps, or failing those a pair, or failing that the plates of a wagon.
static void add_tail_lamps(sb_mz_rig *rig, const vehicle_end *end) {
    const char *trails = free_and_going(rig, end, -end->direction);
    bool has_right = add_lamp(rig, "endsignal", end, "2", trails);
    bool has_left = add_lamp(rig, "endsignal", end, "3", trails);
    if (!has_right && !has_left && !add_lamp(rig, "endsignals", end, "", trails))
        add_lamp(rig, "endtab", end, "", trails);
}

// Of two coupled ends, one shows `_on` and the other `_xon`, or `_off` if it has none.
static void add_coupler(sb_mz_rig *rig, const vehicle_end *end) {
    const char *name = sb_sprintf(rig->arena, "coupler%s", end->number);
    uint32_t pulled = sb_mz_rig_find(rig, rig->body, name, "_xon");
    sb_mz_rig_show(rig, pulled, sb_sprintf(rig->arena, "%s == %d", end->coupling, SB_MZ_PULLED));
    if (pulled != SB_NONE)
        sb_mz_rig_show(rig, sb_mz_rig_find(rig, rig->body, name, "_off"), sb_sprintf(rig->arena, "!%s", end->coupling));
    sb_mz_rig_lamp(rig, rig->body, name, sb_sprintf(rig->arena, "%s == %d", end->coupling, SB_MZ_PULLING));
}

// The simulator shows these where two vehicles are joined by them. A name may have an `r` for the right-hand hose.
static void report_hoses(const sb_mz_rig *rig, const vehicle_end *end) {
    static const char *const kinds[] = {"cpneumatic", "pneumatic", "cctrl", "cpass"};
    for (size_t i = 0; i < SB_COUNT(kinds); i++) {
        const char *name = sb_sprintf(rig->arena, "%s%s", kinds[i], end->number);
        if (sb_mz_rig_find(rig, rig->body, name, "_on") != SB_NONE ||
            sb_mz_rig_find(rig, rig->body, name, "r_on") != SB_NONE)
            sb_warn_once(rig->diags, SB_DIAG_DROPPED, sb_mz_rig_statement(rig, "models")->where,
                         "a vehicle's hoses, cables and gangways stay uncoupled");
    }
}

void sb_mz_rig_lamps(sb_mz_rig *rig) {
    bool in_train = rig->use->is_in_train;
    const char *going = in_train ? "direction" : rig->use->cab == SB_MZ_REAR_CAB ? "-1" : "1";
    const vehicle_end ends[] = {
        {.number = "1", .coupling = in_train ? "frontCoupling" : "0", .going = going, .direction = 1},
        {.number = "2", .coupling = in_train ? "rearCoupling" : "0", .going = going, .direction = -1},
    };
    for (const vehicle_end *end = ends; end < ends + SB_COUNT(ends); end++) {
        add_head_lamps(rig, end);
        add_tail_lamps(rig, end);
        add_coupler(rig, end);
        if (in_train)
            report_hoses(rig, end);
    }
}
