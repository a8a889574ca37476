// A vehicle's doors. The simulator gives them all one kind of motion and one travel, along or about their own axes.
#include "formats/maszyna/trainset/rigger.h"

#define SAME_M 0.002
#define SAME_RAD (2 * SB_DEGREE)
#define LEAST_PLUG_M 0.01

typedef struct door {
    int side; // 0 for the vehicle's own left
    sb_screw open, ajar;
} door;

// Returns false if the node is no door. One that follows either side's input goes by where it is.
static bool door_at(const sb_mz_rigger *rigger, uint32_t node, door *found) {
    const sb_mz_workshop *shop = rigger->shop;
    door ways[2];
    for (int side = 0; side < 2; side++) {
        const sb_pose *const *trials = shop->doors[rigger->from_model.x.x < 0 ? !side : side];
        ways[side] = (door){.side = side,
                            .open = sb_mz_motion_between(rigger, node, shop->rest, trials[1]),
                            .ajar = sb_mz_motion_between(rigger, node, shop->rest, trials[0])};
    }
    bool is_right = sb_screw_moves(&ways[1].open);
    if (is_right && sb_screw_moves(&ways[0].open))
        is_right = sb_mz_pivot_of(rigger, node, &(sb_screw){0}).x < 0;
    *found = ways[is_right];
    return sb_screw_moves(&found->open);
}

// A plug door comes out before it slides along.
static bool plugs(const door *d) {
    sb_vec3 open = d->open.slide, ajar = d->ajar.slide;
    return fabs(open.x) > LEAST_PLUG_M && fabs(open.z) > fabs(open.x) && fabs(open.y) < SAME_M &&
           fabs(ajar.x / open.x) > 1.5 * fabs(ajar.z / open.z);
}

// Most of the doors decide the kind. The tallest hinged door gives the angle, and the furthest sliding one the travel.
sb_mz_doors sb_mz_measure_doors(const sb_mz_rigger *rigger) {
    sb_mz_doors sliding = {.kind = SB_MZ_SLIDING}, hinged = {.kind = SB_MZ_HINGED}, plug = {.kind = SB_MZ_PLUGGING};
    double tallest_m = -1, sliding_m = 0, hinged_m = 0;
    bool all_plug = true;
    SB_EACH (const uint32_t, node, rigger->nodes) {
        door d;
        if (!door_at(rigger, *node, &d))
            continue;
        sb_box box = sb_mz_box_of(rigger, *node);
        double height_m = box.max.y - box.min.y;
        if (d.open.angle_rad > 0) {
            hinged_m += height_m;
            hinged.travel = height_m > tallest_m ? d.open.angle_rad / SB_DEGREE : hinged.travel;
            tallest_m = fmax(tallest_m, height_m);
            continue;
        }
        sliding_m += height_m;
        sliding.travel = fmax(sliding.travel, sb_length(d.open.slide));
        double out_m = fabs(d.open.slide.x), travel_m = fabs(d.open.slide.z) + out_m / 2;
        all_plug &=
            plugs(&d) && (plug.travel == 0 || fabs(travel_m - plug.travel) + fabs(out_m - plug.plug_m) < SAME_M);
        plug.travel = travel_m;
        plug.plug_m = out_m;
    }
    if (hinged.travel > 0 && hinged_m >= sliding_m)
        return hinged;
    return all_plug && plug.travel > 0 && hinged.travel == 0 ? plug : sliding;
}

// Doors of one side that move alike share a holder. Those on the left have the odd numbers.
static uint32_t holder_for(sb_mz_rigger *rigger, sb_mz_doors *doors, int side, uint32_t parent, sb_affine frame) {
    for (uint32_t i = 0; doors->kind != SB_MZ_HINGED && i < doors->counts[side]; i++) {
        const char *name = sb_sprintf(rigger->arena, "door%u", 2 * i + 1 + (uint32_t)side);
        uint32_t other = sb_map_get(&rigger->holders, sb_str_of(name));
        const sb_affine *known = &rigger->frames.at[other];
        if (rigger->writer.submodels.list.at[other].parent == parent &&
            sb_length(sb_sub(known->z, frame.z)) + sb_length(sb_sub(known->x, frame.x)) < 1e-6)
            return other;
    }
    uint32_t number = 2 * doors->counts[side]++ + 1 + (uint32_t)side;
    return sb_mz_holder(rigger, sb_sprintf(rigger->arena, "door%u", number), parent, frame);
}

// A shorter slide is the sum of two of the full length, which lean to either side of it.
static uint32_t sliding_holder(sb_mz_rigger *rigger, sb_mz_doors *doors, int side, uint32_t parent, sb_vec3 slide) {
    sb_affine frame = sb_mz_frame_along(2, slide, (sb_vec3){0});
    if (sb_length(slide) > doors->travel - SAME_M)
        return holder_for(rigger, doors, side, parent, frame);
    double half_m = sb_length(slide) / 2;
    sb_vec3 along = sb_scale(frame.z, half_m);
    sb_vec3 lean = sb_scale(frame.x, sqrt(doors->travel * doors->travel - half_m * half_m));
    parent = holder_for(rigger, doors, side, parent, sb_mz_frame_along(2, sb_add(along, lean), (sb_vec3){0}));
    return holder_for(rigger, doors, side, parent, sb_mz_frame_along(2, sb_sub(along, lean), (sb_vec3){0}));
}

// Where the middle of a hinged door ends up.
static sb_vec3 chord_of(const sb_mz_rigger *rigger, uint32_t node, const sb_screw *open) {
    sb_vec3 arm = sb_sub(sb_mz_pivot_of(rigger, node, &(sb_screw){0}), open->pivot);
    sb_affine turn = sb_affine_rotation(open->axis, open->angle_rad);
    return sb_add(sb_sub(sb_affine_vector(&turn, arm), arm), open->slide);
}

bool sb_mz_hang_door(sb_mz_rigger *rigger, sb_mz_doors *doors, uint32_t node, uint32_t parent) {
    door d;
    if (!door_at(rigger, node, &d) || (doors->kind == SB_MZ_HINGED && d.open.angle_rad == 0))
        return false;
    uint32_t holder;
    bool is_exact = d.open.angle_rad == 0;
    if (doors->kind == SB_MZ_HINGED) {
        sb_affine frame = sb_mz_frame_along(0, d.open.axis, sb_mz_pivot_of(rigger, node, &d.open));
        holder = holder_for(rigger, doors, d.side, parent, frame);
        is_exact = fabs(d.open.angle_rad - doors->travel * SB_DEGREE) < SAME_RAD && sb_length(d.open.slide) < SAME_M;
    } else if (doors->kind == SB_MZ_PLUGGING) {
        sb_vec3 out = {copysign(1, d.open.slide.x), 0, 0}, along = {0, 0, copysign(1, d.open.slide.z)};
        holder = holder_for(rigger, doors, d.side, parent, (sb_affine){out, sb_cross(along, out), along, {0, 0, 0}});
    } else {
        holder =
            sliding_holder(rigger, doors, d.side, parent, is_exact ? d.open.slide : chord_of(rigger, node, &d.open));
    }
    if (!is_exact)
        SB_MZ_RIGGER_LOSE(rigger, SB_DIAG_APPROXIMATED, node, "door",
                          "all of a vehicle's doors open alike in MaSzyna, so this one moves as the others do");
    sb_mz_hang(rigger, node, rigger->shop->rest, holder, NULL);
    sb_mz_keep(rigger, node, SB_AFFECTS_TRANSFORM);
    return true;
}
