// A clip for each event that moves something, itself or through the events that it queues.
//
// A clip plays from rest, where an event that takes a part back to rest would show nothing. So for such a clip the part
// starts where another event would have left it: `lower` begins with the arm raised.
#include "formats/maszyna/scenery_build.h"

#include "scene/formula_build.h"

enum { MOST_FOLLOWED = 64 }; // actions looked at for one clip's starting pose, which keeps the whole linear

typedef struct clipper {
    sb_mz_site *site;
    sb_events_data *machine;
    sb_vec3 *away;     // for each mover, the first goal that is not its rest
    uint32_t *presets; // for each mover, the event that puts it there; 0 until there is one
    uint32_t *seen_by; // for each mover, the last cue that met it
} clipper;

static bool is_rest(sb_vec3 goal) {
    return goal.x == 0 && goal.y == 0 && goal.z == 0;
}

static void find_away_goals(clipper *c) {
    SB_EACH (const sb_timed_event, event, c->machine->events)
        SB_EACH (const sb_action, action, event->actions)
            if (action->kind == SB_ACTION_MOVE && action->speed != 0 && is_rest(c->away[action->target]))
                c->away[action->target] = action->goal;
}

// Spreads backwards from the events that move a part to all that can queue them.
static bool *find_moving(const clipper *c) {
    sb_arena *arena = c->site->arena;
    uint32_t count = c->machine->events.count;
    bool *moves = SB_NEW(arena, bool, count);
    sb_indices *callers = SB_NEW(arena, sb_indices, count), pending = {0};
    for (uint32_t i = 0; i < count; i++) {
        SB_EACH (const sb_action, action, c->machine->events.at[i].actions) {
            if (action->kind == SB_ACTION_QUEUE)
                SB_PUSH(arena, &callers[action->target], i);
            else if (action->kind == SB_ACTION_MOVE && action->speed != 0 && !is_rest(c->away[action->target]))
                SB_PUSH(arena, &pending, i);
        }
    }
    while (pending.count) {
        uint32_t event = pending.at[--pending.count];
        for (uint32_t i = 0; !moves[event] && i < callers[event].count; i++)
            SB_PUSH(arena, &pending, callers[event].at[i]);
        moves[event] = true;
    }
    return moves;
}

static uint32_t preset_for(clipper *c, uint32_t mover) {
    sb_arena *arena = c->site->arena;
    if (c->presets[mover])
        return c->presets[mover];
    const double goal[] = {c->away[mover].x, c->away[mover].y, c->away[mover].z};
    sb_timed_event preset = {.immediate = true};
    for (int axis = 0; axis < 3; axis++) {
        sb_action set = {.kind = SB_ACTION_SET,
                         .target = c->machine->movers.at[mover].variables[axis],
                         .value = sb_formula_number(arena, goal[axis])};
        SB_PUSH(arena, &preset.actions, set);
    }
    return c->presets[mover] = SB_PUSH(arena, &c->machine->events, preset);
}

// Returns whether any part needs to start away from rest.
static bool add_presets(clipper *c, uint32_t event, uint32_t cue) {
    sb_arena *arena = c->site->arena;
    uint32_t reached[MOST_FOLLOWED + 1] = {event}, reached_count = 1, followed = 0, before = c->machine->triggers.count;
    for (uint32_t next = 0; next < reached_count; next++) {
        sb_timed_event current = c->machine->events.at[reached[next]];
        for (uint32_t i = 0; i < current.actions.count && followed < MOST_FOLLOWED; i++, followed++) {
            const sb_action *action = &current.actions.at[i];
            if (action->kind == SB_ACTION_QUEUE)
                reached[reached_count++] = action->target;
            if (action->kind != SB_ACTION_MOVE || c->seen_by[action->target] == cue)
                continue;
            c->seen_by[action->target] = cue;
            if (!is_rest(action->goal))
                continue;
            sb_trigger trigger = {.when = sb_formula_binary(arena, sb_formula_signal(arena, c->site->cue), SB_OP_EQUAL,
                                                            sb_formula_number(arena, cue)),
                                  .event = preset_for(c, action->target)};
            SB_PUSH(arena, &c->machine->triggers, trigger);
        }
    }
    return c->machine->triggers.count > before;
}

static uint32_t add_constant(sb_builder *builder, double value) {
    sb_curve curve = {0};
    SB_PUSH(builder->arena, &curve.keys, (sb_key){.y = value});
    return SB_PUSH(builder->arena, &builder->asset.curves, curve);
}

void sb_mz_add_event_clips(sb_mz_site *site) {
    uint32_t movers = site->machine.movers.count;
    if (!movers)
        return;
    sb_builder *builder = &site->builder;
    clipper c = {site, &site->machine, SB_NEW(site->arena, sb_vec3, movers), SB_NEW(site->arena, uint32_t, movers),
                 SB_NEW(site->arena, uint32_t, movers)};
    find_away_goals(&c);
    const bool *moves = find_moving(&c);
    uint32_t one = add_constant(builder, 1), plain = add_constant(builder, -1);
    for (uint32_t i = 0; i < site->scenery->events.count; i++) {
        if (!moves[i])
            continue;
        sb_clip clip = {.name = sb_copy(builder->arena, site->scenery->events.at[i].name), .cue = true};
        sb_track cue = {site->cue, add_presets(&c, i, i + 1) ? add_constant(builder, i + 1) : plain};
        SB_PUSH(builder->arena, &clip.tracks, (sb_track){site->first_input + i, one});
        SB_PUSH(builder->arena, &clip.tracks, cue);
        SB_PUSH(builder->arena, &builder->asset.clips, clip);
    }
}
