// A vehicle's body, with its bogies, wheels and lamps.
#include "formats/maszyna/trainset/rigger.h"

#include "formats/formation/discs.h"

#define USUAL_WHEEL_M 0.9
#define SAME_AXLE_M 0.01

typedef struct axle {
    sb_vec3 centre;
    uint32_t holder;
} axle;

typedef struct builder {
    sb_mz_rigger rigger;
    const sb_mz_workshop *shop;
    sb_mz_body body;
    SB_ARRAY(axle) axles;
    sb_discs *discs; // for each of the rigger's nodes; NULL if the source turns its wheels itself
} builder;

// The holder that a node's part hangs from.
static uint32_t base_of(builder *b, uint32_t node) {
    sb_mz_rigger *rigger = &b->rigger;
    const sb_membership *member = &b->shop->formation.members[node];
    if (member->part == SB_PART_FRONT_BOGIE || member->part == SB_PART_REAR_BOGIE) {
        sb_affine frame = SB_MZ_UPRIGHT;
        frame.origin.z = rigger->from_model.z.z * rigger->vehicle->pivots_m[member->part == SB_PART_REAR_BOGIE];
        bool leads = (member->part == SB_PART_FRONT_BOGIE) == (rigger->from_model.z.z > 0);
        return sb_mz_holder(rigger, leads ? "bogie1" : "bogie2", SB_MZ_ROOT, frame);
    }
    if (member->is_outside && rigger->vehicle->has[SB_PART_CAB])
        return sb_mz_holder(rigger, "external_only_on", SB_MZ_ROOT, SB_MZ_UPRIGHT);
    return SB_MZ_ROOT;
}

// ---- Wheels

static uint32_t axle_at(builder *b, uint32_t node, sb_vec3 centre, double radius_m) {
    SB_EACH (const axle, known, b->axles)
        if (hypot(known->centre.y - centre.y, known->centre.z - centre.z) < SAME_AXLE_M)
            return known->holder;
    if (!b->axles.count)
        b->body.wheel_m = 2 * radius_m;
    else if (fabs(2 * radius_m / b->body.wheel_m - 1) > 0.05)
        SB_MZ_RIGGER_LOSE(&b->rigger, SB_DIAG_APPROXIMATED, node, "wheel",
                          "it turns as fast as the vehicle's first wheel, which is of another size");
    const char *name = sb_sprintf(b->rigger.arena, "wheel%u", ++b->body.axles);
    sb_affine frame = sb_affine_translation((sb_vec3){0, centre.y, centre.z});
    uint32_t holder = sb_mz_holder(&b->rigger, name, base_of(b, node), frame);
    SB_PUSH(b->rigger.arena, &b->axles, (axle){centre, holder});
    return holder;
}

// A wheel keeps its axle however far the train rolls, which a rod does not.
static bool is_wheel(const builder *b, uint32_t node, sb_screw *turn) {
    *turn = sb_mz_motion_between(&b->rigger, node, b->shop->rest, b->shop->rolled[0]);
    sb_screw further = sb_mz_motion_between(&b->rigger, node, b->shop->rest, b->shop->rolled[1]);
    return sb_screw_rolls(turn) && sb_screw_rolls(&further) && turn->pivot.y > 0.05 &&
           sb_length(sb_sub(turn->pivot, further.pivot)) < SAME_AXLE_M / 10;
}

// A formula that ignores `delta` has no true rate, and then the axle's height is the radius.
static bool hang_wheel(builder *b, uint32_t node) {
    sb_screw turn;
    if (!is_wheel(b, node, &turn))
        return false;
    double radius_m = SB_MZ_ROLLED_M / turn.angle_rad;
    radius_m = fabs(log(radius_m / turn.pivot.y)) < log(1.3) ? radius_m : turn.pivot.y;
    sb_mz_hang(&b->rigger, node, b->shop->rest, axle_at(b, node, turn.pivot, radius_m), NULL);
    sb_mz_keep(&b->rigger, node, SB_AFFECTS_TRANSFORM);
    return true;
}

static const sb_mesh *mesh_of(const builder *b, uint32_t node) {
    return &b->shop->formation.scene->meshes.at[sb_model_node(b->shop->formation.model, node)->mesh];
}

static void find_static_wheels(builder *b) {
    sb_mz_rigger *rigger = &b->rigger;
    SB_EACH (const uint32_t, node, rigger->nodes)
        if (is_wheel(b, *node, &(sb_screw){0}))
            return;
    b->discs = SB_NEW(rigger->arena, sb_discs, rigger->nodes.count);
    for (uint32_t i = 0; i < rigger->nodes.count; i++) {
        uint32_t node = rigger->nodes.at[i];
        sb_affine place = sb_affine_mul(&rigger->from_model, &b->shop->rest[node].world);
        if (b->shop->rest[node].visible && sb_affine_is_bounded(&place))
            b->discs[i] = sb_discs_of(rigger->arena, mesh_of(b, node), &place);
        SB_EACH (const sb_disc, disc, b->discs[i].list)
            if (sb_disc_is_wheel(disc))
                axle_at(b, node, disc->centre, disc->centre.y);
    }
}

// Whatever is round and on an axle turns with it.
static void hang_with_discs(builder *b, uint32_t node, const sb_discs *discs, uint32_t base) {
    sb_arena *arena = b->rigger.arena;
    const sb_mesh *mesh = mesh_of(b, node);
    uint32_t *holders = SB_NEW(arena, uint32_t, mesh->vertices.count);
    bool *is_used = SB_NEW(arena, bool, b->axles.count);
    for (uint32_t i = 0; i < mesh->vertices.count; i++) {
        holders[i] = base;
        for (uint32_t a = 0; discs->of_vertex[i] != SB_NONE && a < b->axles.count; a++) {
            if (sb_disc_is_on_axle(&discs->list.at[discs->of_vertex[i]], b->axles.at[a].centre)) {
                holders[i] = b->axles.at[a].holder;
                is_used[a] = true;
            }
        }
    }
    for (uint32_t a = 0; a <= b->axles.count; a++) {
        if (a < b->axles.count && !is_used[a])
            continue;
        uint32_t holder = a < b->axles.count ? b->axles.at[a].holder : base;
        sb_mesh piece = sb_mesh_select(arena, mesh, holders, holder);
        sb_mz_hang(&b->rigger, node, b->shop->rest, holder, &piece);
    }
}

// ---- Lamps

// A head lamp changes with the headlights' switch while its end leads, or shows only then. Whatever else changes with
// the direction is a tail lamp, lit or dark.
static bool hang_lamp(builder *b, uint32_t node, uint32_t base) {
    sb_mz_rigger *rigger = &b->rigger;
    const sb_pose *const(*lamps)[2] = b->shop->lamps;
    if (!sb_mz_looks_differ(node, lamps[0][1], lamps[1][1]) && !sb_mz_looks_differ(node, lamps[0][0], lamps[0][1]))
        return false;
    sb_vec3 middle = sb_mz_pivot_of(rigger, node, &(sb_screw){0});
    int end = middle.z > 0 ? 1 : 2, way = (end == 1) != (rigger->from_model.z.z > 0);
    const sb_pose *leading = lamps[way][1], *trailing = lamps[!way][1], *dark = lamps[way][0];
    if (!sb_mz_looks_differ(node, leading, dark))
        dark = leading[node].visible ? b->shop->rest : leading;
    double left_m = end == 1 ? middle.x : -middle.x;
    if (sb_mz_looks_differ(node, leading, dark))
        sb_mz_hang_lamp(rigger, node, leading, dark, base,
                        sb_sprintf(rigger->arena, "headlamp%d%d", end,
                                   left_m > 0.25    ? 3
                                   : left_m < -0.25 ? 2
                                                    : 1));
    else
        sb_mz_hang_lamp(rigger, node, trailing, leading, base, sb_sprintf(rigger->arena, "endsignals%d", end));
    return true;
}

// ---- The whole

sb_mz_body sb_mz_write_body(sb_mz_workshop *shop, const sb_vehicle *vehicle, bool is_turned) {
    builder b = {.rigger = sb_mz_rigger_begin(shop, vehicle, is_turned, false), .shop = shop};
    b.body = (sb_mz_body){.wheel_m = USUAL_WHEEL_M, .doors = sb_mz_measure_doors(&b.rigger)};
    find_static_wheels(&b);
    for (uint32_t i = 0; i < b.rigger.nodes.count; i++) {
        uint32_t node = b.rigger.nodes.at[i], base = base_of(&b, node);
        if (hang_wheel(&b, node) || sb_mz_hang_door(&b.rigger, &b.body.doors, node, base) || hang_lamp(&b, node, base))
            continue;
        if (b.discs && b.discs[i].list.count && b.axles.count)
            hang_with_discs(&b, node, &b.discs[i], base);
        else
            sb_mz_hang(&b.rigger, node, shop->rest, base, NULL);
    }
    b.body.model = sb_mz_rigger_finish(&b.rigger);
    return b.body;
}
