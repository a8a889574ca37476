#include "formats/openbve/animated/flatten.h"

#include "base/number.h"
#include "formats/openbve/animated/refit.h"

typedef struct flattener {
    sb_inliner *inliner;
    sb_expr_builder *exprs;
    sb_bve_output *output;
    sb_arena *arena;
    sb_flat_model flat;
    sb_map alike;               // from an object plus a condition or range to the object made for that
    const sb_animated_cut *cut; // or NULL

    // The node that is being flattened. Its object is a draft until it is known whether it differs from its parent's.
    sb_placed_asset owner;
    const sb_node *node;
    sb_flat_place place;
    sb_flat_object draft;
    bool moved;
    uint32_t emission; // an expression
} flattener;

#define LOSE(f, code, feature, ...) SB_BVE_LOSE((f)->output, code, (f)->node->name, feature, __VA_ARGS__)

static const sb_asset *asset_of(const flattener *f) {
    return f->owner.asset;
}

static uint32_t add_object(flattener *f, sb_flat_object object) {
    object.pieces.at = NULL;
    object.pieces.count = object.pieces.capacity = 0;
    return SB_PUSH(f->arena, &f->flat.objects, object);
}

static void require(flattener *f, sb_flat_object *object, uint32_t condition) {
    object->shown = sb_expr_binary(f->exprs, object->shown, SB_OP_AND, condition);
}

static void note_refresh(flattener *f, sb_flat_object *object, const sb_driver *driver) {
    double refresh_s = driver->group == SB_NONE ? 0 : asset_of(f)->groups.at[driver->group].refresh_s;
    object->refresh_varies |= isfinite(object->refresh_s) && object->refresh_s != refresh_s;
    object->refresh_s = SB_MIN(object->refresh_s, refresh_s);
}

// ---- Drivers

static void shift_texture(flattener *f, sb_movement shift) {
    if (sb_expr_is_number(f->exprs, shift.expr)) {
        double amount = sb_expr_at_rest(f->exprs, shift.expr);
        f->place.uv_offset[0] += (float)((amount - floor(amount)) * shift.axis.x);
        f->place.uv_offset[1] += (float)((amount - floor(amount)) * shift.axis.y);
    } else if (f->draft.shift_count < SB_COUNT(f->draft.shifts)) {
        f->draft.shifts[f->draft.shift_count++] = shift;
        f->moved = true;
    } else {
        LOSE(f, SB_DIAG_DROPPED, "texture shift", "an object has two texture shifts at most; a third is left out");
    }
}

static void tint(flattener *f, const sb_driver *driver, uint32_t expr, double first_value) {
    bool is_fixed = sb_expr_is_number(f->exprs, expr);
    float value = (float)(is_fixed ? sb_expr_at_rest(f->exprs, expr) : first_value);
    if (driver->channel == SB_CHANNEL_COLOR) {
        f->place.color[0] *= driver->axis.x != 0 ? value : 1;
        f->place.color[1] *= driver->axis.y != 0 ? value : 1;
        f->place.color[2] *= driver->axis.z != 0 ? value : 1;
        if (!is_fixed)
            LOSE(f, SB_DIAG_DROPPED, "colour", "OpenBVE cannot change a colour; it stays as at the start");
    } else if (is_fixed && value > 0) {
        f->place.color[3] *= value;
    } else {
        require(f, &f->draft, sb_expr_with(f->exprs, expr, SB_OP_GREATER_EQUAL, 0.5));
        if (!is_fixed && !sb_expr_is_truth(f->exprs, expr))
            LOSE(f, SB_DIAG_APPROXIMATED, "opacity",
                 "OpenBVE cannot fade a part; it is shown from half its opacity on");
    }
}

// Restores a track follower. The reader put its origin on its front axle, and made its travel the node's first move.
static bool follow_track(flattener *f, const sb_driver *driver, uint32_t expr) {
    const char *axles = sb_metadata_get(&f->node->metadata, "openbve.axles");
    sb_affine linear = f->place.tail;
    linear.origin = (sb_vec3){0};
    double front, rear;
    sb_str rest = sb_str_of(axles ? axles : ""), first;
    sb_str_cut(&rest, ',', &first);
    if (!sb_number_parse(first, &front) || !sb_number_parse(rest, &rear) || driver->axis.z != 1 || f->moved ||
        f->draft.follower != SB_NONE || f->draft.rig.turn_count || !sb_affine_is_identity(&linear))
        return false;
    f->draft.follower = expr;
    f->draft.axles = axles;
    f->draft.rig.position.z -= front;
    return true;
}

// `driver` is a move, a turn, a scale, or the first of a quaternion's four.
static void transform(flattener *f, const sb_driver *driver) {
    uint32_t exprs[4] = {0};
    double values[4] = {0};
    bool is_fixed = driver->damper.frequency_rad_s == 0;
    for (uint32_t i = 0; i < sb_channels[driver->channel].width; i++) {
        exprs[i] = sb_inline_driver(f->inliner, &f->owner, driver + i);
        values[i] = sb_expr_at_rest(f->exprs, exprs[i]);
        is_fixed &= sb_expr_is_number(f->exprs, exprs[i]);
    }
    sb_movement motion = {driver->axis, exprs[0], driver->damper};
    sb_rig *rig = &f->draft.rig;
    if (driver->channel == SB_CHANNEL_MOVE && follow_track(f, driver, exprs[0])) {
        sb_rig_take_origin(f->exprs, rig, &f->place.tail);
    } else if (is_fixed) {
        sb_affine fixed = sb_driver_transform(driver, values);
        f->place.tail = sb_affine_mul(&f->place.tail, &fixed);
        return;
    } else if (driver->channel == SB_CHANNEL_MOVE) {
        sb_rig_take_origin(f->exprs, rig, &f->place.tail);
        sb_rig_move(f->exprs, rig, &f->place.tail, motion);
    } else if (driver->channel == SB_CHANNEL_QUAT_X) {
        sb_rig_orient(f->exprs, rig, &f->place.tail, exprs);
    } else {
        (driver->channel == SB_CHANNEL_TURN ? sb_rig_turn : sb_rig_scale)(f->exprs, rig, &f->place.tail, motion);
    }
    f->moved = true;
}

static void apply_driver(flattener *f, const sb_driver *driver) {
    if (driver->channel == SB_CHANNEL_STATE)
        f->place.picker = driver;
    sb_channel_kind kind = sb_channels[driver->channel].kind;
    if (driver->channel == SB_CHANNEL_STATE || kind == SB_AFFECTS_SOUND || kind == SB_AFFECTS_SIGNAL)
        return;
    uint32_t expr = sb_inline_driver(f->inliner, &f->owner, driver);
    if (driver->channel == SB_CHANNEL_VISIBLE)
        require(f, &f->draft, expr);
    else if (driver->channel == SB_CHANNEL_TEXTURE_SHIFT)
        shift_texture(f, (sb_movement){driver->axis, expr});
    else if (driver->channel == SB_CHANNEL_EMISSION)
        f->emission = sb_expr_binary(f->exprs, f->emission, SB_OP_MULTIPLY, expr);
    else if (kind == SB_AFFECTS_MATERIAL)
        tint(f, driver, expr, sb_instance_value(f->inliner->instance, &f->owner, driver));
    else if (sb_channel_begins_motion(driver->channel))
        transform(f, driver);

    bool is_damped = driver->damper.frequency_rad_s > 0;
    if (is_damped || !sb_expr_is_number(f->exprs, expr))
        note_refresh(f, &f->draft, driver);
    if (is_damped && driver->channel != SB_CHANNEL_TURN)
        LOSE(f, SB_DIAG_DROPPED, "damper", "OpenBVE damps only turns; the %s follows its formula at once",
             sb_channel_name(driver->channel));
}

// ---- What a node does by itself

// `billboardY` is the camera's bearing; a quarter turn less points -z at it.
static void face_camera(flattener *f) {
    sb_expr_builder *t = f->exprs;
    sb_rig *rig = &f->draft.rig;
    sb_rig_take_origin(t, rig, &f->place.tail);
    memcpy(rig->scale, sb_rig_at_rest(t).scale, sizeof rig->scale);
    rig->turn_count = 0;
    f->place.tail = SB_AFFINE_IDENTITY;
    uint32_t yaw = sb_expr_with(t, sb_expr_variable(t, "billboardY", SB_NONE), SB_OP_SUBTRACT, SB_PI / 2);
    sb_rig_turn(t, rig, &f->place.tail, (sb_movement){{0, -1, 0}, yaw});
    if (f->node->facing == SB_FACING_FULL) {
        uint32_t x = sb_expr_with(t, sb_expr_variable(t, "cameraXDistance", SB_NONE), SB_OP_POWER, 2);
        uint32_t z = sb_expr_with(t, sb_expr_variable(t, "cameraZDistance", SB_NONE), SB_OP_POWER, 2);
        uint32_t level = sb_expr_unary(t, SB_OP_SQRT, sb_expr_binary(t, x, SB_OP_ADD, z));
        uint32_t slope = sb_expr_binary(t, sb_expr_variable(t, "cameraYDistance", SB_NONE), SB_OP_DIVIDE, level);
        sb_rig_turn(t, rig, &f->place.tail, (sb_movement){{1, 0, 0}, sb_expr_unary(t, SB_OP_ARCTAN, slope)});
    }
    f->moved = true;
    LOSE(f, SB_DIAG_APPROXIMATED, "billboard", "it faces the camera only where the object is placed without a turn");
}

static void narrow_range(flattener *f) {
    const sb_node *node = f->node;
    sb_flat_object *draft = &f->draft;
    double far_m = node->far_m > 0 ? node->far_m : INFINITY;
    far_m = f->cut && far_m >= f->cut->sight_m ? INFINITY : far_m;
    sb_vec3 origin = sb_add(draft->rig.position, f->place.tail.origin);
    bool is_elsewhere = !f->cut && (node->own_distance || f->owner.placement) && sb_length(origin) > 1;
    if (is_elsewhere && (node->near_m > draft->near_m || far_m < draft->far_m))
        LOSE(f, SB_DIAG_APPROXIMATED, "distance range", "OpenBVE measures the distance to the whole file's origin");
    draft->near_m = SB_MAX(draft->near_m, node->near_m);
    draft->far_m = SB_MIN(draft->far_m, far_m);
}

// A rig's losses also apply to all nodes below it, so they are reported on the objects that have meshes.
static void finish_rig(flattener *f, sb_flat_object *object) {
    sb_rig_finish(f->exprs, &object->rig);
    sb_rig_refit(f->exprs, &object->rig);
    if (object->rig.losses & SB_RIG_LOST_DAMPER)
        SB_BVE_LOSE(f->output, SB_DIAG_APPROXIMATED, object->name, "damper",
                    "it rides on a damped turn, which OpenBVE cannot pass on; it gets there early");
    if (object->rig.losses & SB_RIG_LOST_SHEAR)
        SB_BVE_LOSE(f->output, SB_DIAG_APPROXIMATED, object->name, "shear",
                    "it moves inside an uneven scale, which OpenBVE cannot do; it keeps its shape");
}

// ---- Objects

// Returns an object like `base` with the draft's condition and range. Siblings with the same ones share an object.
static uint32_t with_condition(flattener *f, uint32_t base, const sb_flat_object *draft) {
    const sb_flat_object *old = &f->flat.objects.at[base];
    if (draft->shown == old->shown && draft->near_m == old->near_m && draft->far_m == old->far_m)
        return base;
    const double key[] = {base, draft->shown, draft->near_m, draft->far_m, draft->refresh_s};
    uint32_t *known = sb_map_slot(&f->alike, SB_KEY(key));
    if (*known == SB_NONE)
        *known = add_object(f, *draft);
    return *known;
}

// An object has one state function, so a state of the parent's becomes a condition.
static uint32_t add_picking_object(flattener *f, const sb_driver *driver, uint32_t picker) {
    sb_flat_object object = f->draft;
    if (object.picker != SB_NONE)
        require(
            f, &object,
            sb_expr_with(f->exprs, sb_expr_unary(f->exprs, SB_OP_ROUND, object.picker), SB_OP_EQUAL, f->place.state));
    object.picker = picker;
    object.state_count = asset_of(f)->groups.at[driver->group].state_count;
    object.group = sb_group_id(&f->owner, driver->group);
    object.timetable = sb_metadata_get(&f->node->metadata, "openbve.texture_override") != NULL;
    note_refresh(f, &object, driver);
    return add_object(f, object);
}

static const uint32_t *overridden_materials(flattener *f, const sb_mesh *mesh) {
    if (!f->owner.placement)
        return NULL;
    const sb_model *model = f->inliner->model;
    sb_draw draw = {.placement = f->owner.id};
    uint32_t *materials = SB_NEW(f->arena, uint32_t, mesh->parts.count);
    for (uint32_t i = 0; i < mesh->parts.count; i++)
        materials[i] = sb_draw_material(model, &draw, &mesh->parts.at[i]);
    return materials;
}

static void add_piece(flattener *f, uint32_t object, float emission) {
    const sb_node *node = f->node;
    const uint32_t *materials = overridden_materials(f, &sb_model_scene(f->inliner->model)->meshes.at[node->mesh]);
    sb_bve_piece piece = {node->name, node->mesh, materials, f->place.tail, node->inside_out, .emission = emission};
    memcpy(piece.color, f->place.color, sizeof piece.color);
    memcpy(piece.uv_offset, f->place.uv_offset, sizeof piece.uv_offset);
    SB_PUSH(f->arena, &f->flat.objects.at[object].pieces, (sb_flat_piece){piece, f->place.state});
}

// A mesh whose emission changes is written twice, dark and glowing.
static void add_mesh(flattener *f) {
    sb_expr_builder *t = f->exprs;
    if (sb_expr_is_number(t, f->emission)) {
        add_piece(f, f->place.object, (float)sb_expr_at_rest(t, f->emission));
        return;
    }
    if (!sb_expr_is_truth(t, f->emission))
        LOSE(f, SB_DIAG_APPROXIMATED, "emission", "OpenBVE cannot dim a glow; it is on from half its strength");
    for (int glows = 0; glows < 2; glows++) {
        sb_flat_object half = f->draft;
        require(f, &half, sb_expr_with(t, f->emission, glows ? SB_OP_GREATER_EQUAL : SB_OP_LESS, 0.5));
        add_piece(f, with_condition(f, f->place.object, &half), (float)glows);
    }
}

// ---- The walk

// Starts a node from its parent's object. Returns false if the parent never shows it.
static bool enter(flattener *f, const sb_flat_place *parent) {
    f->place = *parent;
    f->place.picker = NULL;
    f->place.picked = SB_NONE;
    if (parent->object == SB_NONE || f->node->hidden)
        return false;
    if (f->node->state != SB_NONE && parent->picked != SB_NONE) {
        f->place.object = parent->picked;
        f->place.state = f->node->state;
        if (f->place.state >= f->flat.objects.at[parent->picked].state_count)
            return false;
    } else if (f->node->state != SB_NONE && parent->picker) {
        uint32_t fixed = sb_inline_driver(f->inliner, &f->owner, parent->picker);
        if (rint(sb_expr_at_rest(f->exprs, fixed)) != f->node->state)
            return false;
    }
    f->draft = f->flat.objects.at[f->place.object];
    f->draft.name = f->node->name;
    f->place.tail = sb_affine_mul(&f->place.tail, &f->node->rest);
    f->moved = false;
    f->emission = sb_expr_number(f->exprs, 1);
    return true;
}

// Returns false if the node is never shown.
static bool flatten_node(flattener *f, const sb_placed_node *at, const sb_flat_place *parent) {
    f->node = at->node;
    if (!enter(f, parent))
        return false;
    narrow_range(f);
    for (const sb_driver *driver = NULL; sb_node_next_driver(at, &driver);)
        apply_driver(f, driver);
    if (sb_expr_is(f->exprs, f->draft.shown, 0) || f->draft.near_m >= f->draft.far_m)
        return false;
    if (f->node->facing)
        face_camera(f);

    uint32_t picker = f->place.picker ? sb_inline_driver(f->inliner, &f->owner, f->place.picker) : SB_NONE;
    bool picks = picker != SB_NONE && !sb_expr_is_number(f->exprs, picker);
    if ((picks || f->moved) && !f->draft.rig.turn_count && sb_length(f->place.tail.origin) > 0) {
        sb_rig_take_origin(f->exprs, &f->draft.rig, &f->place.tail); // so that copies can share their files
        f->moved = true;
    }
    f->place.object = f->moved ? add_object(f, f->draft) : with_condition(f, f->place.object, &f->draft);
    if (picks)
        f->place.picked = add_picking_object(f, f->place.picker, picker);
    if (f->node->mesh != SB_NONE && (!f->cut || f->cut->nodes[at->id]))
        add_mesh(f);
    return true;
}

// Each placement is an object of its own, at its own origin.
static sb_flat_place place_of_asset(flattener *f, const sb_flat_place *origin) {
    sb_flat_place place = f->owner.anchor == SB_NONE ? *origin : f->flat.places[f->owner.anchor];
    place.picker = NULL;
    place.picked = SB_NONE;
    if (!f->owner.placement || place.object == SB_NONE)
        return place;
    sb_flat_object object = f->flat.objects.at[place.object];
    object.name = f->owner.placement->name;
    if (!object.rig.turn_count)
        sb_rig_take_origin(f->exprs, &object.rig, &place.tail);
    place.object = add_object(f, object);
    return place;
}

// The nodes of the cut, and all above them.
static const bool *needed_for(sb_arena *arena, const sb_model *model, const sb_animated_cut *cut) {
    bool *needed = sb_clone(arena, cut->nodes, sb_model_node_count(model), sizeof *needed);
    for (uint32_t id = sb_model_node_count(model); id--;)
        if (needed[id] && sb_model_parent(model, id) != SB_NONE)
            needed[sb_model_parent(model, id)] = true;
    return needed;
}

sb_flat_model sb_flatten(sb_inliner *inliner, const sb_animated_cut *cut) {
    const sb_model *model = inliner->model;
    sb_arena *arena = inliner->exprs->arena;
    flattener f = {inliner, inliner->exprs, inliner->output, arena, .alike.arena = arena, .cut = cut};
    const bool *needed = cut ? needed_for(arena, model, cut) : NULL;
    f.flat.places = SB_NEW(arena, sb_flat_place, sb_model_node_count(model));
    sb_flat_object root = {
        .name = sb_model_asset(model)->name,
        .rig = sb_rig_at_rest(f.exprs),
        .follower = SB_NONE,
        .shown = sb_expr_number(f.exprs, 1),
        .far_m = INFINITY,
        .picker = SB_NONE,
        .state_count = 1,
        .group = SB_NONE,
        .refresh_s = INFINITY,
    };
    sb_flat_place top = {.object = add_object(&f, root), .tail = SB_AFFINE_IDENTITY, .color = {1, 1, 1, 1}};
    top.tail.origin = cut ? sb_sub(top.tail.origin, cut->origin) : top.tail.origin;
    while (sb_model_next_asset(model, &f.owner)) {
        sb_flat_place origin = place_of_asset(&f, &top);
        for (uint32_t i = 0; i < f.owner.asset->nodes.count; i++) {
            sb_placed_node at = sb_asset_placed_node(&f.owner, i);
            if ((needed && !needed[at.id]) ||
                !flatten_node(&f, &at, at.node->parent == SB_NONE ? &origin : &f.flat.places[at.parent]))
                f.place.object = SB_NONE;
            f.flat.places[at.id] = f.place;
        }
    }
    SB_EACH (sb_flat_object, object, f.flat.objects)
        if (object->pieces.count)
            finish_rig(&f, object);
    return f.flat;
}
