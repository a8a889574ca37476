// A node's keyframes, as drivers. A motion along or about one axis is a plain move or turn, which is exact and which
// every writer can say; any other is a vector track.
#include "formats/gltf/samplers.h"

#include "builder/formula_build.h"

#define OFF_AXIS 1e-5 // a float's rounding, with room for an exporter's arithmetic

// ---- Rotations

static sb_quat load_quat(const double *v) {
    return (sb_quat){v[0], v[1], v[2], v[3]};
}

static void store_quat(double *v, sb_quat q) {
    memcpy(v, (double[]){q.x, q.y, q.z, q.w}, 4 * sizeof *v);
}

static double quat_dot(const double *a, const double *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

// Makes the keys relative to the rest pose; and those that are not a spline's, of unit length and each near the last.
static void relate_rotations(gltf_samplers *all, sb_quat rest) {
    sb_quat back = {-rest.x, -rest.y, -rest.z, rest.w};
    SB_EACH (gltf_sampler, s, *all) {
        const double *last = (const double[]){0, 0, 0, 1};
        for (gltf_key *f = s->keys.at; f < s->keys.at + s->keys.count; last = f++->value) {
            store_quat(f->slope_in, sb_quat_mul(back, load_quat(f->slope_in)));
            store_quat(f->slope_out, sb_quat_mul(back, load_quat(f->slope_out)));
            store_quat(f->value, sb_quat_mul(back, load_quat(f->value)));
            if (s->interpolation == SB_CUBIC)
                continue;
            sb_quat q = sb_quat_unit(load_quat(f->value));
            store_quat(f->value, quat_dot(f->value, last) < 0 ? (sb_quat){-q.x, -q.y, -q.z, -q.w} : q);
        }
    }
}

static sb_vec3 vector_part(const gltf_key *f) {
    return (sb_vec3){f->value[0], f->value[1], f->value[2]};
}

// Finds the one axis that a door or a wheel turns about.
static bool find_hinge(const gltf_samplers *all, sb_vec3 *axis) {
    sb_vec3 longest = {0};
    SB_EACH (const gltf_sampler, s, *all)
        SB_EACH (const gltf_key, f, s->keys)
            if (sb_length(vector_part(f)) > sb_length(longest) + OFF_AXIS)
                longest = vector_part(f);
    *axis = sb_unit_or(longest, gltf_axis(0));
    for (size_t i = 0; i < 3; i++)
        if (sb_length(sb_cross(*axis, gltf_axis(i))) < OFF_AXIS)
            *axis = gltf_axis(i);
    SB_EACH (const gltf_sampler, s, *all)
        SB_EACH (const gltf_key, f, s->keys)
            if (s->interpolation == SB_CUBIC || sb_length(sb_cross(vector_part(f), *axis)) > OFF_AXIS)
                return false;
    return true;
}

static void to_angles(gltf_samplers *all, sb_vec3 axis) {
    SB_EACH (gltf_sampler, s, *all) {
        double last = 0;
        SB_EACH (gltf_key, f, s->keys) {
            // Half the angle is what tells a key from its opposite, which matters when they are half a turn apart.
            double half = atan2(sb_dot(vector_part(f), axis), f->value[3]);
            last += 2 * remainder(half - last / 2, 2 * SB_PI);
            f->value[0] = last;
        }
    }
}

static void add_rotation(gltf_reader *r, sb_builder *builder, gltf_samplers *all, uint32_t target) {
    sb_vec3 axis;
    if (find_hinge(all, &axis)) {
        to_angles(all, axis);
        sb_add_driver(builder, target, SB_CHANNEL_TURN, axis, sb_gltf_component_formula(r, builder, all, 0, 0));
        return;
    }
    sb_gltf_add_keyed_driver(r, builder, all, target, SB_CHANNEL_KEYED_TURN);
}

// ---- Nodes

static void transform_vector(double *v, const sb_affine *m, sb_vec3 origin) {
    sb_vec3 moved = sb_affine_vector(m, sb_sub((sb_vec3){v[0], v[1], v[2]}, origin));
    memcpy(v, (double[]){moved.x, moved.y, moved.z}, 3 * sizeof *v);
}

// The drivers come after the rest transform, so their directions are taken back through it.
static void add_translation(gltf_reader *r, sb_builder *builder, gltf_samplers *all, uint32_t target) {
    sb_affine rest = builder->asset.nodes.at[target].rest, back = SB_AFFINE_IDENTITY;
    sb_affine_invert(&rest, &back);
    const double origin[] = {rest.origin.x, rest.origin.y, rest.origin.z};
    size_t axis_count = 0, axis = 0;
    for (size_t i = 0; i < 3; i++) {
        if (sb_gltf_varies(all, i, origin[i])) {
            axis_count++;
            axis = i;
        }
    }
    if (axis_count == 1)
        sb_add_driver(builder, target, SB_CHANNEL_MOVE, sb_affine_vector(&back, gltf_axis(axis)),
                      sb_gltf_component_formula(r, builder, all, axis, origin[axis]));
    if (axis_count <= 1)
        return;
    SB_EACH (gltf_sampler, s, *all) {
        SB_EACH (gltf_key, key, s->keys) {
            transform_vector(key->value, &back, rest.origin);
            transform_vector(key->slope_in, &back, (sb_vec3){0});
            transform_vector(key->slope_out, &back, (sb_vec3){0});
        }
    }
    sb_gltf_add_keyed_driver(r, builder, all, target, SB_CHANNEL_KEYED_MOVE);
}

static void add_scale(gltf_reader *r, sb_builder *builder, const gltf_samplers *all, const double rest[3],
                      uint32_t target) {
    bool uniform = rest[0] == rest[1] && rest[1] == rest[2];
    SB_EACH (const gltf_sampler, s, *all)
        SB_EACH (const gltf_key, f, s->keys)
            uniform &= s->interpolation != SB_CUBIC && f->value[0] == f->value[1] && f->value[1] == f->value[2];
    for (size_t i = 0; i < (uniform ? 1 : 3); i++) {
        sb_vec3 axis = uniform ? (sb_vec3){1, 1, 1} : gltf_axis(i);
        if (sb_gltf_varies(all, i, rest[i]))
            sb_add_driver(builder, target, SB_CHANNEL_SCALE, axis, sb_gltf_component_formula(r, builder, all, i, 0));
        else if (rest[i] != 1)
            sb_add_driver(builder, target, SB_CHANNEL_SCALE, axis, sb_formula_number(builder->arena, rest[i]));
    }
}

static bool any_varies(const gltf_samplers *all, const double rest[3]) {
    return sb_gltf_varies(all, 0, rest[0]) || sb_gltf_varies(all, 1, rest[1]) || sb_gltf_varies(all, 2, rest[2]);
}

void sb_gltf_animate_node(gltf_reader *r, sb_builder *builder, const gltf_node *node, uint32_t target) {
    sb_arena *arena = sb_arena_child(r->arena);
    gltf_samplers all[GLTF_VISIBLE + 1];
    for (size_t i = 0; i < SB_COUNT(all); i++)
        all[i] = sb_gltf_load_samplers(r, arena, &node->tracks, (gltf_property)i);
    relate_rotations(&all[GLTF_ROTATION], node->rotation);

    const double place[] = {node->translation.x, node->translation.y, node->translation.z};
    const double scale[] = {node->scale.x, node->scale.y, node->scale.z};
    bool turns = any_varies(&all[GLTF_ROTATION], (const double[3]){0}), scales = any_varies(&all[GLTF_SCALE], scale);
    if (turns || scales || any_varies(&all[GLTF_TRANSLATION], place)) {
        // A scale can stay in the rest transform only if it is invertible, and uniform if a rotation follows it.
        scales |= fabs(scale[0] * scale[1] * scale[2]) < 1e-30 ||
                  (turns && fabs(scale[0] - scale[1]) + fabs(scale[1] - scale[2]) > GLTF_UNCHANGED * fabs(scale[0]));
        builder->asset.nodes.at[target].rest =
            sb_affine_compose(node->translation, node->rotation, scales ? (sb_vec3){1, 1, 1} : node->scale);
        add_translation(r, builder, &all[GLTF_TRANSLATION], target);
        if (turns)
            add_rotation(r, builder, &all[GLTF_ROTATION], target);
        if (scales)
            add_scale(r, builder, &all[GLTF_SCALE], scale, target);
    }
    if (all[GLTF_VISIBLE].count) {
        builder->asset.nodes.at[target].hidden = false;
        sb_add_driver(builder, target, SB_CHANNEL_VISIBLE, (sb_vec3){0},
                      sb_gltf_component_formula(r, builder, &all[GLTF_VISIBLE], 0, 0));
    }
    sb_arena_free(arena);
}
