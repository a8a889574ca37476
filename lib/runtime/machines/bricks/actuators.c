// The actuators that act once on each positive pulse, and the dispatch to those that act in every frame.
#include "runtime/machines/bricks/play.h"

static void complain(const sb_bricks_state *machine, const sb_brick_actuator *actuator, sb_brick_actuator_state *live,
                     const char *what) {
    if (!live->complained)
        sb_machine_report(machine->io, (sb_event){.kind = "fault", .name = what, .detail = "", .node = actuator->node});
    live->complained = true;
}

static void report(const sb_bricks_state *machine, const sb_brick_actuator *actuator, const char *detail) {
    if (actuator->event)
        sb_machine_report(machine->io, (sb_event){.kind = actuator->event,
                                                  .name = actuator->name ? actuator->name : "",
                                                  .detail = detail ? detail : "",
                                                  .value = actuator->volume,
                                                  .node = actuator->node});
}

void sb_brick_mail_send(sb_bricks_state *machine, const uint32_t mailboxes[2]) {
    uint64_t next = machine->frame + 1;
    machine->mail[mailboxes[0]][next & 1] = machine->mail[mailboxes[1]][next & 1] = next;
}

static void change_property(sb_bricks_state *machine, const sb_brick_actuator *actuator, sb_brick_actuator_state *live,
                            bool positive) {
    sb_brick_value *property = &machine->properties[actuator->property];
    sb_brick_value value = sb_brick_expression_value(machine, &actuator->expression);
    if (actuator->mode == SB_BRICK_ASSIGN_LEVEL || actuator->mode == SB_BRICK_ASSIGN_TOGGLE) {
        value = sb_brick_value_of(SB_BRICK_VALUE_BOOL, actuator->mode == SB_BRICK_ASSIGN_LEVEL
                                                           ? positive
                                                           : sb_brick_value_number(property) == 0);
    } else if (actuator->mode == SB_BRICK_ASSIGN_COPY) {
        if (value.type != SB_BRICK_VALUE_ERROR)
            *property = value;
        return;
    } else if (!actuator->expression.count || (actuator->mode == SB_BRICK_ASSIGN_ADD && !property->type)) {
        return;
    } else if (actuator->mode == SB_BRICK_ASSIGN_ADD) {
        sb_brick_value sum = *property;
        sb_brick_value_combine(&sum, SB_BRICK_TERM_ADD, &value);
        value = sum;
    }
    sb_brick_value_assign(property, value);
    if (value.type > property->type && value.type >= SB_BRICK_VALUE_STRING)
        complain(machine, actuator, live,
                 "a property was given an error, or a text for a number; as a number that is -1");
}

// A variable keeps its new value for at least one whole step, since bindings read it only once a step.
static bool set_variable(sb_bricks_state *machine, const sb_brick_actuator *actuator, sb_brick_actuator_state *live,
                         bool positive) {
    double *signal = &machine->io->signals[actuator->signal];
    double initial = machine->io->asset->signals.at[actuator->signal].initial;
    if (positive) {
        sb_brick_value value = sb_brick_expression_value(machine, &actuator->expression);
        double number = sb_brick_value_number(&value);
        *signal = live->held = actuator->mode == SB_BRICK_SET_TOGGLE && *signal == number ? 0 : number;
        live->fresh = true;
        live->releasing = actuator->mode == SB_BRICK_SET_PULSE;
    } else if (actuator->mode == SB_BRICK_SET_HOLD && live->fresh) {
        live->releasing = true;
    } else if (actuator->mode == SB_BRICK_SET_HOLD && live->frames) {
        *signal = initial;
    }
    live->frames = positive;
    return positive && actuator->mode == SB_BRICK_SET_HOLD;
}

void sb_brick_actuators_keep_hold(sb_bricks_state *machine) {
    for (uint32_t i = 0; i < machine->data->actuators.count; i++) {
        const sb_brick_actuator *actuator = &machine->data->actuators.at[i];
        if (actuator->kind != SB_BRICK_ACTUATOR_SET || actuator->mode != SB_BRICK_SET_HOLD ||
            !machine->actuators[i].frames)
            continue;
        double *signal = &machine->io->signals[actuator->signal];
        if (*signal == machine->io->asset->signals.at[actuator->signal].initial)
            *signal = machine->actuators[i].held;
    }
}

void sb_brick_actuators_release(sb_bricks_state *machine) {
    for (uint32_t i = 0; i < machine->data->actuators.count; i++) {
        sb_brick_actuator_state *live = &machine->actuators[i];
        uint32_t signal = machine->data->actuators.at[i].signal;
        if (live->releasing)
            machine->io->signals[signal] = machine->io->asset->signals.at[signal].initial;
        live->releasing = live->fresh = false;
    }
    sb_brick_actuators_keep_hold(machine);
}

static bool sound(const sb_bricks_state *machine, const sb_brick_actuator *actuator, sb_brick_actuator_state *live,
                  bool positive) {
    if (positive ? !live->frames : live->frames)
        report(machine, actuator, positive ? actuator->detail : actuator->ending);
    live->frames = positive;
    return positive;
}

static void act_once(sb_bricks_state *machine, const sb_brick_actuator *actuator, sb_brick_actuator_state *live) {
    sb_brick_object_state *owner = sb_brick_owner(machine, actuator), *below = owner;
    bool sets_camera = actuator->kind == SB_BRICK_ACTUATOR_SCENE && actuator->mode == SB_BRICK_SCENE_CAMERA;
    // The host looks through the main scene's camera alone.
    if (!sets_camera || machine->scenes[machine->data->objects.at[actuator->owner].scene].role == SB_BRICK_SCENE_MAIN)
        report(machine, actuator, actuator->detail);
    switch (actuator->kind) {
    case SB_BRICK_ACTUATOR_SCENE: sb_brick_scene_run(machine, actuator); break;
    case SB_BRICK_ACTUATOR_MOUSE_LOOK: sb_brick_mouse_look(machine, actuator, live); break;
    case SB_BRICK_ACTUATOR_RESTART: machine->restarting = true; break;
    case SB_BRICK_ACTUATOR_PROPERTY: change_property(machine, actuator, live, true); break;
    case SB_BRICK_ACTUATOR_MESSAGE: sb_brick_mail_send(machine, actuator->mailboxes); break;
    case SB_BRICK_ACTUATOR_END: owner->ending = true; break;
    case SB_BRICK_ACTUATOR_LOOK: owner->look = actuator->look; break;
    case SB_BRICK_ACTUATOR_RANDOM:
        if (machine->properties[actuator->property].type)
            sb_brick_value_assign(
                &machine->properties[actuator->property],
                sb_brick_random_draw(&machine->generators[actuator->generator], actuator, &live->bits));
        break;
    case SB_BRICK_ACTUATOR_VISIBILITY:
        for (; below; below = actuator->flags & SB_BRICK_FLAG_RECURSIVE ? sb_brick_object_walk(owner, below) : NULL)
            below->hidden = actuator->flags & SB_BRICK_FLAG_HIDE;
        break;
    case SB_BRICK_ACTUATOR_ADD:
        if (!sb_brick_object_add(machine, &machine->data->pools.at[actuator->pool], owner, actuator->life_s))
            complain(machine, actuator, live,
                     "every copy of an object is in use, so none was added; raise its `copies`");
        break;
    case SB_BRICK_ACTUATOR_PARENT:
        if (actuator->target == SB_NONE || machine->objects[actuator->target].alive)
            sb_brick_object_set_parent(owner, actuator->target == SB_NONE ? NULL : &machine->objects[actuator->target]);
        break;
    default: break;
    }
}

bool sb_brick_actuator_run(sb_bricks_state *machine, uint32_t index) {
    const sb_brick_actuator *actuator = &machine->data->actuators.at[index];
    sb_brick_actuator_state *live = &machine->actuators[index];
    bool positive = live->positive, negative = live->negative && !positive;
    live->positive = live->negative = false;

    if (actuator->kind == SB_BRICK_ACTUATOR_ACTION)
        return sb_brick_action_run(machine, actuator, live, positive, negative);
    if (actuator->kind >= SB_BRICK_ACTUATOR_MOTION && actuator->kind <= SB_BRICK_ACTUATOR_STEER) {
        bool lasts = !negative && sb_brick_motion_run(machine, actuator, live);
        live->frames = lasts ? live->frames + 1 : 0;
        return lasts;
    }
    if (actuator->kind == SB_BRICK_ACTUATOR_SOUND)
        return sound(machine, actuator, live, !negative);
    if (actuator->kind == SB_BRICK_ACTUATOR_SET)
        return set_variable(machine, actuator, live, !negative);
    if (positive)
        act_once(machine, actuator, live);
    else if (actuator->kind == SB_BRICK_ACTUATOR_PROPERTY && actuator->mode == SB_BRICK_ASSIGN_LEVEL &&
             machine->properties[actuator->property].type)
        change_property(machine, actuator, live, false);
    return false;
}
