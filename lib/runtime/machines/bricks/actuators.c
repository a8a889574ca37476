// The actuators that act once on each positive, and the choice between those and the lasting ones.
#include "runtime/machines/bricks/play.h"

static void complain(const sb_stage *stage, const sb_actuator *actuator, sb_live_actuator *live, const char *what) {
    if (!live->complained)
        sb_machine_report(stage->io, (sb_event){.kind = "fault", .name = what, .detail = "", .node = actuator->node});
    live->complained = true;
}

static void report(const sb_stage *stage, const sb_actuator *actuator, const char *detail) {
    if (actuator->event)
        sb_machine_report(stage->io, (sb_event){actuator->event, actuator->name ? actuator->name : "",
                                                detail ? detail : "", actuator->volume, actuator->node});
}

void sb_mail_send(sb_stage *stage, const uint32_t mailboxes[2]) {
    uint64_t next = stage->frame + 1;
    stage->mail[mailboxes[0]][next & 1] = stage->mail[mailboxes[1]][next & 1] = next;
}

static void change_property(sb_stage *stage, const sb_actuator *actuator, sb_live_actuator *live, bool positive) {
    sb_value *property = &stage->properties[actuator->property];
    sb_value value = sb_expression_value(stage, &actuator->expression);
    if (actuator->mode == SB_ASSIGN_LEVEL || actuator->mode == SB_ASSIGN_TOGGLE) {
        value =
            sb_value_of(SB_VALUE_BOOL, actuator->mode == SB_ASSIGN_LEVEL ? positive : sb_value_number(property) == 0);
    } else if (actuator->mode == SB_ASSIGN_COPY) {
        if (value.type != SB_VALUE_ERROR)
            *property = value;
        return;
    } else if (!actuator->expression.count || (actuator->mode == SB_ASSIGN_ADD && !property->type)) {
        return;
    } else if (actuator->mode == SB_ASSIGN_ADD) {
        sb_value sum = *property;
        sb_value_combine(&sum, SB_TERM_ADD, &value);
        value = sum;
    }
    sb_value_assign(property, value);
    if (value.type > property->type && value.type >= SB_VALUE_STRING)
        complain(stage, actuator, live,
                 "a property was given an error, or a text for a number; as a number that is -1");
}

// A value stays for a whole step at least, since that is all that a binding sees.
static bool set_variable(sb_stage *stage, const sb_actuator *actuator, sb_live_actuator *live, bool positive) {
    double *signal = &stage->io->signals[actuator->signal];
    double initial = stage->io->asset->signals.at[actuator->signal].initial;
    if (positive) {
        sb_value value = sb_expression_value(stage, &actuator->expression);
        double number = sb_value_number(&value);
        *signal = live->held = actuator->mode == SB_SET_TOGGLE && *signal == number ? 0 : number;
        live->fresh = true;
        live->releasing = actuator->mode == SB_SET_PULSE;
    } else if (actuator->mode == SB_SET_HOLD && live->fresh) {
        live->releasing = true;
    } else if (actuator->mode == SB_SET_HOLD && live->frames) {
        *signal = initial;
    }
    live->frames = positive;
    return positive && actuator->mode == SB_SET_HOLD;
}

void sb_actuators_keep_hold(sb_stage *stage) {
    for (uint32_t i = 0; i < stage->data->actuators.count; i++) {
        const sb_actuator *actuator = &stage->data->actuators.at[i];
        if (actuator->kind != SB_ACTUATOR_SET || actuator->mode != SB_SET_HOLD || !stage->actuators[i].frames)
            continue;
        double *signal = &stage->io->signals[actuator->signal];
        if (*signal == stage->io->asset->signals.at[actuator->signal].initial)
            *signal = stage->actuators[i].held;
    }
}

void sb_actuators_release(sb_stage *stage) {
    for (uint32_t i = 0; i < stage->data->actuators.count; i++) {
        sb_live_actuator *live = &stage->actuators[i];
        uint32_t signal = stage->data->actuators.at[i].signal;
        if (live->releasing)
            stage->io->signals[signal] = stage->io->asset->signals.at[signal].initial;
        live->releasing = live->fresh = false;
    }
    sb_actuators_keep_hold(stage);
}

static bool sound(const sb_stage *stage, const sb_actuator *actuator, sb_live_actuator *live, bool positive) {
    if (positive ? !live->frames : live->frames)
        report(stage, actuator, positive ? actuator->detail : actuator->ending);
    live->frames = positive;
    return positive;
}

static void act_once(sb_stage *stage, const sb_actuator *actuator, sb_live_actuator *live) {
    sb_live_object *owner = sb_owner(stage, actuator), *below = owner;
    report(stage, actuator, actuator->detail);
    switch (actuator->kind) {
    case SB_ACTUATOR_RESTART: stage->restarting = true; break;
    case SB_ACTUATOR_PROPERTY: change_property(stage, actuator, live, true); break;
    case SB_ACTUATOR_MESSAGE: sb_mail_send(stage, actuator->mailboxes); break;
    case SB_ACTUATOR_END: owner->ending = true; break;
    case SB_ACTUATOR_LOOK: owner->look = actuator->look; break;
    case SB_ACTUATOR_RANDOM:
        if (stage->properties[actuator->property].type)
            sb_value_assign(&stage->properties[actuator->property],
                            sb_twister_draw(&stage->generators[actuator->generator], actuator, &live->bits));
        break;
    case SB_ACTUATOR_VISIBILITY:
        for (; below; below = actuator->flags & SB_ACT_RECURSIVE ? sb_object_walk(owner, below) : NULL)
            below->hidden = actuator->flags & SB_ACT_HIDE;
        break;
    case SB_ACTUATOR_ADD:
        if (!sb_object_add(stage, &stage->data->pools.at[actuator->pool], owner, actuator->life_s))
            complain(stage, actuator, live, "every copy of an object is in use, so none was added; raise its `copies`");
        break;
    case SB_ACTUATOR_PARENT:
        if (actuator->target == SB_NONE || stage->objects[actuator->target].alive)
            sb_object_set_parent(owner, actuator->target == SB_NONE ? NULL : &stage->objects[actuator->target]);
        break;
    default: break;
    }
}

bool sb_actuator_run(sb_stage *stage, uint32_t index) {
    const sb_actuator *actuator = &stage->data->actuators.at[index];
    sb_live_actuator *live = &stage->actuators[index];
    bool positive = live->positive, negative = live->negative && !positive;
    live->positive = live->negative = false;

    if (actuator->kind == SB_ACTUATOR_ACTION)
        return sb_action_run(stage, actuator, live, positive, negative);
    if (actuator->kind >= SB_ACTUATOR_MOTION) {
        bool lasts = !negative && sb_motion_run(stage, actuator, live);
        live->frames = lasts ? live->frames + 1 : 0;
        return lasts;
    }
    if (actuator->kind == SB_ACTUATOR_SOUND)
        return sound(stage, actuator, live, !negative);
    if (actuator->kind == SB_ACTUATOR_SET)
        return set_variable(stage, actuator, live, !negative);
    if (positive)
        act_once(stage, actuator, live);
    else if (actuator->kind == SB_ACTUATOR_PROPERTY && actuator->mode == SB_ASSIGN_LEVEL &&
             stage->properties[actuator->property].type)
        change_property(stage, actuator, live, false);
    return false;
}
