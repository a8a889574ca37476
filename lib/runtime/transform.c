// A node's transform, from the values of its drivers.
#include "private/node.h"

// A turn about one of the axes moves only the other two.
static inline void turn(const double *state_slots, const sb_channel_binding *binding, const sb_affine *from,
                        sb_affine *to) {
    double sine = sin(state_slots[binding->state_slot]), cosine = cos(state_slots[binding->state_slot]);
    sb_vec3 a = *(const sb_vec3 *)((const char *)from + binding->plane[0]);
    sb_vec3 b = *(const sb_vec3 *)((const char *)from + binding->plane[1]);
    *(sb_vec3 *)((char *)to + binding->plane[0]) = sb_add(sb_scale(a, cosine), sb_scale(b, sine));
    *(sb_vec3 *)((char *)to + binding->plane[1]) = sb_sub(sb_scale(b, cosine), sb_scale(a, sine));
}

static SB_NOINLINE void multiply(sb_affine *product, const sb_affine *outer, const sb_affine *inner) {
    *product = sb_affine_mul(outer, inner);
}

// Applies any kinds of motion, one after another.
static SB_NOINLINE void apply_motions(const double *state_slots, const sb_channel_binding *binding,
                                      const sb_channel_binding *end, sb_affine *world) {
    for (; binding < end; binding++) {
        if (binding->about_axis) {
            turn(state_slots, binding, world, world);
            continue;
        }
        double values[4] = {state_slots[binding->state_slot]};
        const sb_driver *driver = binding->driver;
        for (int i = 1; i < sb_channels[driver->channel].width; i++)
            values[i] = state_slots[(++binding)->state_slot];
        sb_affine motion = sb_driver_transform(driver, values);
        multiply(world, world, &motion);
    }
}

// Most nodes only move, and then perhaps turn about one of their axes.
void sb_node_transform(const double *state_slots, const sb_runtime_node *node, const sb_affine *parent,
                       sb_affine *world) {
    if (node->has_linear_rest) {
        multiply(world, parent, &node->source->rest);
        apply_motions(state_slots, node->motions, node->visibilities, world);
        return;
    }
    const sb_channel_binding *binding = node->motions, *end = node->visibilities;
    sb_vec3 translation = node->translation;
    for (; binding < end && binding->channel == SB_CHANNEL_MOVE; binding++)
        translation = sb_add(translation, sb_scale(binding->axis, state_slots[binding->state_slot]));
    sb_vec3 origin = sb_affine_point(parent, translation);
    memcpy(world, parent, offsetof(sb_affine, origin));
    world->origin = origin;
    if (binding < end && binding->about_axis)
        turn(state_slots, binding++, parent, world);
    if (binding < end)
        apply_motions(state_slots, binding, end, world);
}

sb_affine sb_instance_local(const sb_instance *instance, uint32_t node) {
    uint32_t owner = sb_model_node_owner(instance->model, node);
    const sb_asset_instance *placed = &instance->model->placed.at[owner];
    sb_instance_wake(instance, owner);
    sb_affine local;
    sb_node_transform(instance->state_slots + placed->copy, &placed->compiled->nodes[node - placed->first_node],
                      &SB_AFFINE_IDENTITY, &local);
    return local;
}
