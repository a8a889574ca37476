// Actions: keyframe curves, the actuator that plays them on an object's layers, and the poses that they give.
#include "runtime/machines/bricks/play.h"

// ---- Curves

static double bezier(double a, double b, double c, double d, double t) {
    double s = 1 - t;
    return s * s * (s * a + 3 * t * b) + t * t * (3 * s * c + t * d);
}

static double bezier_span(const sb_brick_action_key *a, const sb_brick_action_key *b, double frame) {
    // Handles that overlap are shortened in proportion, so that each frame has one value.
    double out = (double)a->right[0] - a->at[0], in = (double)b->left[0] - b->at[0], reach = fabs(out) + fabs(in);
    double span = (double)b->at[0] - a->at[0], fit = reach > span ? span / reach : 1, t = 0.5, step = 0.25;
    for (int i = 0; i < 32; i++) {
        t += bezier(a->at[0], a->at[0] + out * fit, b->at[0] + in * fit, b->at[0], t) < frame ? step : -step;
        step /= 2;
    }
    return bezier(a->at[1], a->at[1] + ((double)a->right[1] - a->at[1]) * fit,
                  b->at[1] + ((double)b->left[1] - b->at[1]) * fit, b->at[1], t);
}

double sb_brick_action_curve_at(const sb_brick_action_curve *curve, double frame) {
    const sb_brick_action_key *key = curve->keys.at;
    for (uint32_t count = curve->keys.count; count > 1; count -= count / 2)
        if (key[count / 2].at[0] <= frame)
            key += count / 2;
    if (frame <= key->at[0] || key == &SB_LAST(curve->keys) || key->interpolation == SB_STEP)
        return key->at[1];
    if (key->interpolation == SB_CUBIC)
        return bezier_span(key, key + 1, frame);
    return key->at[1] +
           ((double)key[1].at[1] - key->at[1]) * (frame - key->at[0]) / ((double)key[1].at[0] - key->at[0]);
}

uint32_t sb_brick_action_apply(const sb_brick_action *action, uint32_t first, double frame,
                               sb_brick_transform *transform, sb_quat *rotation) {
    double q[] = {rotation->x, rotation->y, rotation->z, rotation->w};
    bool by_angles = false, by_quaternion = false;
    const sb_brick_action_curve *curve = action->curves.at + first, *end = action->curves.at + action->curves.count;
    for (; curve < end && curve->part == action->curves.at[first].part; curve++) {
        if (curve->channel < SB_BRICK_TRANSFORM_SIZE) {
            transform->numbers[curve->channel] = sb_brick_action_curve_at(curve, frame);
            by_angles |= curve->channel >= SB_BRICK_TRANSFORM_ANGLES && curve->channel < SB_BRICK_TRANSFORM_SCALE;
        } else if (curve->channel < SB_BRICK_CHANNEL_SHAPE) {
            q[curve->channel - SB_BRICK_CHANNEL_QUATERNION] = sb_brick_action_curve_at(curve, frame);
            by_quaternion = true;
        }
    }
    if (by_quaternion)
        *rotation = sb_quat_unit((sb_quat){q[0], q[1], q[2], q[3]});
    else if (by_angles)
        *rotation = sb_brick_quat_of_angles(transform->angles);
    return (uint32_t)(curve - action->curves.at);
}

// ---- The actuator

static const sb_brick_actuator *data_of(const sb_bricks_state *machine, const sb_brick_actuator_state *live) {
    return &machine->data->actuators.at[live - machine->actuators];
}

static void head_for(const sb_bricks_state *machine, sb_brick_playback *play, double from, double origin, double to) {
    play->from = from;
    play->to = to;
    play->origin = play->frame = origin;
    play->since = machine->frame;
    play->running = play->begun = true;
}

// An action takes over a busy layer only if its priority number is equal or lower, and never restarts itself.
static bool takes_layer(sb_bricks_state *machine, const sb_brick_actuator *actuator, sb_brick_actuator_state *live,
                        bool insists) {
    sb_brick_actuator_state *holder = machine->layers[actuator->layer];
    if (holder && holder != live && holder->playback.running) {
        const sb_brick_actuator *other = data_of(machine, holder);
        bool same = other->action == actuator->action && other->start == actuator->start &&
                    holder->playback.to == actuator->end;
        if (actuator->rank > other->rank || (!insists && actuator->rank == other->rank) || same)
            return false;
        holder->playback.running = false;
        holder->playback.owed = holder->playback.held;
    }
    machine->layers[actuator->layer] = live;
    return true;
}

// The object that a curve works, or NULL.
static sb_brick_object_state *part_of(const sb_bricks_state *machine, const sb_brick_actuator *actuator,
                                      const sb_brick_action_curve *curve) {
    return curve->part < machine->data->objects.count - actuator->owner
               ? &machine->objects[actuator->owner + curve->part]
               : NULL;
}

static void begin_blending(const sb_bricks_state *machine, const sb_brick_actuator *actuator, sb_brick_playback *play) {
    play->began = machine->frame;
    SB_EACH (const sb_brick_action_curve, curve, machine->data->actions.at[actuator->action].curves) {
        sb_brick_object_state *bone = part_of(machine, actuator, curve);
        if (!bone)
            continue;
        bone->faded.position = bone->transform.position;
        bone->faded.scale = bone->transform.scale;
        bone->faded.rotation = bone->rotation;
    }
}

static void begin(sb_bricks_state *machine, const sb_brick_actuator *actuator, sb_brick_playback *play) {
    const sb_brick_object_state *owner = sb_brick_owner(machine, actuator);
    double from = play->backward ? actuator->end : actuator->start,
           to = play->backward ? actuator->start : actuator->end;
    bool resumes = actuator->mode == SB_BRICK_PLAY_FLIPPER ||
                   (actuator->mode == SB_BRICK_PLAY_LOOP_STOP && actuator->flags & SB_BRICK_FLAG_CONTINUE);
    if (actuator->mode == SB_BRICK_PLAY_PROPERTY) {
        from = to = actuator->frame_in == SB_NONE ? 0 : sb_brick_value_number(&machine->properties[actuator->frame_in]);
    } else if (play->running && play->to == to) {
        return;
    }
    if (actuator->blend_in > 0)
        begin_blending(machine, actuator, play);
    if (!resumes || !play->begun)
        play->start_pose = sb_affine_compose(owner->transform.position, owner->rotation, owner->transform.scale);
    head_for(machine, play, from, resumes && play->begun ? play->frame : from, to);
}

bool sb_brick_action_run(sb_bricks_state *machine, const sb_brick_actuator *actuator, sb_brick_actuator_state *live,
                         bool positive, bool negative) {
    sb_brick_playback *play = &live->playback;
    bool was_on = live->frames, has_layer = machine->layers[actuator->layer] == live;
    if (was_on && has_layer && actuator->frame_out != SB_NONE)
        sb_brick_value_assign(&machine->properties[actuator->frame_out],
                              sb_brick_value_of(SB_BRICK_VALUE_FLOAT, play->frame));

    // The end of a single pass is noticed a frame late, and a positive pulse in that frame is lost.
    if (actuator->mode == SB_BRICK_PLAY_ONCE && was_on && !play->running && !play->owed) {
        positive = play->held = false;
    } else if (negative) {
        if (play->held && has_layer && actuator->mode == SB_BRICK_PLAY_FLIPPER && live->links)
            head_for(machine, play, play->frame, play->frame, actuator->start);
        play->running &= actuator->mode != SB_BRICK_PLAY_LOOP_STOP;
        play->held = play->owed = false;
    }
    play->held |= positive;
    if (positive || play->owed) {
        play->owed = !takes_layer(machine, actuator, live, positive);
        if (!play->owed)
            begin(machine, actuator, play);
    }
    live->frames = play->running || play->held;
    return live->frames;
}

// ---- Posing

// A pass is over when the frame goes strictly beyond its end.
static void advance(const sb_bricks_state *machine, const sb_brick_actuator *actuator, sb_brick_playback *play) {
    double sign = play->to < play->from ? -1 : 1;
    double run = (double)(machine->frame - play->since) * machine->data->action_rate_hz / machine->data->rate_hz;
    play->frame = play->origin + sign * run;
    double beyond = sign * (play->frame - play->to);
    if (beyond <= 1e-6)
        return;
    play->frame = play->to;
    play->running = false;
    play->backward ^= actuator->mode == SB_BRICK_PLAY_PING_PONG;
    if (play->held && actuator->mode == SB_BRICK_PLAY_PING_PONG)
        head_for(machine, play, play->to, play->to - sign * SB_MIN(beyond, fabs(play->to - play->from)), play->from);
    else if (play->held && (actuator->mode == SB_BRICK_PLAY_LOOP_STOP || actuator->mode == SB_BRICK_PLAY_LOOP_END))
        head_for(machine, play, play->from, play->from, play->to);
}

// An additive action gives offsets. This applies them to the transform at which the action began.
static void add_to_start(sb_brick_object_state *object, const sb_brick_actuator *actuator, const sb_affine *start) {
    sb_vec3 position, scale, *own = &object->transform.scale;
    sb_quat rotation;
    sb_affine_decompose(start, &position, &rotation, &scale);
    bool local = actuator->flags & SB_BRICK_FLAG_LOCAL;
    sb_vec3 offset = object->transform.position;
    object->transform.position = local ? sb_affine_point(start, offset) : sb_add(position, offset);
    object->rotation = local ? sb_quat_mul(rotation, object->rotation) : sb_quat_mul(object->rotation, rotation);
    *own = (sb_vec3){own->x * scale.x, own->y * scale.y, own->z * scale.z};
}

static void blend_in(sb_brick_object_state *bone, double share) {
    bone->transform.position = sb_lerp(bone->faded.position, bone->transform.position, share);
    bone->transform.scale = sb_lerp(bone->faded.scale, bone->transform.scale, share);
    bone->rotation = sb_quat_slerp(bone->faded.rotation, bone->rotation, share);
}

static void weight_shapes(const sb_bricks_state *machine, const sb_brick_actuator *actuator, double frame) {
    const sb_brick_object *owner = &machine->data->objects.at[actuator->owner];
    SB_EACH (const sb_brick_action_curve, curve, machine->data->actions.at[actuator->action].curves) {
        uint32_t shape = curve->channel - SB_BRICK_CHANNEL_SHAPE;
        if (shape < owner->shape_count)
            sb_brick_publish(machine, owner->shape_signal + shape, &(double){sb_brick_action_curve_at(curve, frame)},
                             1);
    }
}

static void pose(const sb_bricks_state *machine, const sb_brick_actuator *actuator, const sb_brick_playback *play) {
    const sb_brick_action *action = &machine->data->actions.at[actuator->action];
    sb_brick_object_state *owner = sb_brick_owner(machine, actuator), *object;
    double frames = (double)(machine->frame - play->began) * machine->data->action_rate_hz / machine->data->rate_hz;
    if (actuator->flags & SB_BRICK_FLAG_ADD) {
        owner->transform.position = owner->transform.angles = (sb_vec3){0};
        owner->transform.scale = (sb_vec3){1, 1, 1};
        owner->rotation = SB_QUAT_IDENTITY;
    }
    for (uint32_t i = 0; i < action->curves.count && (object = part_of(machine, actuator, &action->curves.at[i]));) {
        i = sb_brick_action_apply(action, i, play->frame, &object->transform, &object->rotation);
        if (object != owner && frames < actuator->blend_in)
            blend_in(object, frames / actuator->blend_in);
    }
    weight_shapes(machine, actuator, play->frame);
    if (actuator->flags & SB_BRICK_FLAG_ADD)
        add_to_start(owner, actuator, &play->start_pose);
}

void sb_brick_actions_show(sb_bricks_state *machine) {
    for (uint32_t i = 0; i < machine->data->layer_count; i++) {
        sb_brick_actuator_state *live = machine->layers[i];
        if (!live || !live->playback.running)
            continue;
        if (sb_brick_is_suspended(machine, data_of(machine, live)->owner)) {
            live->playback.since++;
            continue;
        }
        advance(machine, data_of(machine, live), &live->playback);
        pose(machine, data_of(machine, live), &live->playback);
    }
}
