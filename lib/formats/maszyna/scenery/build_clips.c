// A clip for each event that moves something, itself or through the events that it queues.
//
// A clip plays from rest, where an event that takes a part back to rest would show nothing. So for such a clip the part
// starts where another event would have left it: `lower` begins with the arm raised.
#include "formats/maszyna/scenery/build.h"

#include "builder/formula_build.h"

enum { MOST_FOLLOWED = 64 }; // actions looked at for one clip, so that all the clips take linear time
#define LONGEST_S 600.0
#define LINK_S 0.0625 // allowed for the steps that each link of a chain costs

// What is known of one of the events machine's movers.
typedef struct part {
    sb_vec3 away;     // the first of its goals that is not its rest
    uint32_t preset;  // the event that moves it to `away`; 0 until there is one
    uint32_t seen_by; // the last cue that moved it
    sb_vec3 place;    // and where that left it
} part;

typedef struct clipper {
    sb_mz_site *site;
    sb_events_data *machine;
    part *parts;
} clipper;

static bool is_rest(sb_vec3 goal) {
    return goal.x == 0 && goal.y == 0 && goal.z == 0;
}

static void find_away_goals(clipper *c) {
    SB_EACH (const sb_timed_event, event, c->machine->events)
        SB_EACH (const sb_event_action, action, event->actions)
            if (action->kind == SB_EVENT_MOVE && action->speed != 0 && is_rest(c->parts[action->target].away))
                c->parts[action->target].away = action->goal;
}

// Marks the events that move a part, and then every event that can queue a marked one.
static bool *find_moving(const clipper *c) {
    sb_arena *arena = c->site->arena;
    uint32_t count = c->machine->events.count;
    bool *moves = SB_NEW(arena, bool, count);
    sb_indices *callers = SB_NEW(arena, sb_indices, count), pending = {0};
    for (uint32_t i = 0; i < count; i++) {
        SB_EACH (const sb_event_action, action, c->machine->events.at[i].actions) {
            if (action->kind == SB_EVENT_QUEUE)
                SB_PUSH(arena, &callers[action->target], i);
            else if (action->kind == SB_EVENT_MOVE && action->speed != 0 && !is_rest(c->parts[action->target].away))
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
    if (c->parts[mover].preset)
        return c->parts[mover].preset;
    const double goal[] = {c->parts[mover].away.x, c->parts[mover].away.y, c->parts[mover].away.z};
    sb_timed_event preset = {.immediate = true};
    for (int axis = 0; axis < 3; axis++) {
        sb_event_action set = {.kind = SB_EVENT_SET,
                               .target = c->machine->movers.at[mover].variables[axis],
                               .value = sb_formula_number(arena, goal[axis])};
        SB_PUSH(arena, &preset.actions, set);
    }
    return c->parts[mover].preset = SB_PUSH(arena, &c->machine->events, preset);
}

// ---- One clip: following the events that its event may queue, on every branch

typedef struct call {
    uint32_t event;
    double queued_s;
} call;

typedef struct chain {
    uint32_t cue;
    call calls[MOST_FOLLOWED + 1];
    uint32_t call_count;
    double length_s;
    bool has_presets;
} chain;

static void follow(chain *k, uint32_t event, double queued_s) {
    for (uint32_t i = 0; i < k->call_count; i++)
        if (k->calls[i].event == event)
            return;
    k->calls[k->call_count++] = (call){event, queued_s};
}

// How long a move takes. A part that spins for ever is given one turn.
static double travel_s(const sb_event_mover *mover, sb_vec3 from, const sb_event_action *move) {
    sb_vec3 way = sb_sub(move->goal, from);
    if (move->speed == 0)
        return 0;
    if (!mover->angles)
        return sb_length(way) / fabs(move->speed);
    double farthest = fmax(fabs(move->goal.x), fmax(fabs(move->goal.y), fabs(move->goal.z)));
    double widest = fmax(fabs(way.x), fmax(fabs(way.y), fabs(way.z)));
    return (move->speed > 0 && farthest > 360 ? 360 : widest) / fabs(move->speed);
}

static void start_away(clipper *c, chain *k, uint32_t mover) {
    sb_arena *arena = c->site->arena;
    sb_formula cue = sb_formula_signal(arena, c->site->cue);
    sb_event_trigger trigger = {sb_formula_binary(arena, cue, SB_OP_EQUAL, sb_formula_number(arena, k->cue)),
                                preset_for(c, mover)};
    SB_PUSH(arena, &c->machine->triggers, trigger);
    c->parts[mover].place = c->parts[mover].away;
    k->has_presets = true;
}

static void follow_move(clipper *c, chain *k, const sb_event_action *move, double start_s) {
    part *moved = &c->parts[move->target];
    if (moved->seen_by != k->cue) {
        moved->seen_by = k->cue;
        moved->place = (sb_vec3){0, 0, 0};
        if (is_rest(move->goal))
            start_away(c, k, move->target);
    }
    const sb_event_mover *mover = &c->machine->movers.at[move->target];
    double end_s = start_s + travel_s(mover, moved->place, move) + LINK_S;
    moved->place = move->goal;
    k->length_s = fmax(k->length_s, end_s);
    if (mover->done != SB_NONE)
        follow(k, mover->done, end_s);
}

// A chain too long to follow is left without a length, and lasts until everything is still.
static void follow_chain(clipper *c, chain *k) {
    for (uint32_t next = 0, followed = 0; next < k->call_count; next++) {
        sb_timed_event event = c->machine->events.at[k->calls[next].event];
        double runs_s = k->calls[next].queued_s + event.delay_s + event.random_delay_s + LINK_S;
        SB_EACH (const sb_event_action, action, event.actions) {
            if (followed++ == MOST_FOLLOWED) {
                k->length_s = 0;
                return;
            }
            if (action->kind == SB_EVENT_QUEUE)
                follow(k, action->target, runs_s);
            else if (action->kind == SB_EVENT_MOVE)
                follow_move(c, k, action, runs_s);
        }
    }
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
    clipper c = {site, &site->machine, SB_NEW(site->arena, part, movers)};
    find_away_goals(&c);
    const bool *moves = find_moving(&c);
    uint32_t one = add_constant(builder, 1), plain = add_constant(builder, -1);
    for (uint32_t i = 0; i < site->scenery->events.count; i++) {
        if (!moves[i])
            continue;
        chain k = {.cue = i + 1, .calls = {{.event = i}}, .call_count = 1};
        follow_chain(&c, &k);
        sb_clip clip = {sb_copy(builder->arena, site->scenery->events.at[i].name), fmin(k.length_s, LONGEST_S),
                        .cue = true};
        sb_track cue = {site->cue, k.has_presets ? add_constant(builder, k.cue) : plain};
        SB_PUSH(builder->arena, &clip.tracks, (sb_track){site->first_input + i, one});
        SB_PUSH(builder->arena, &clip.tracks, cue);
        SB_PUSH(builder->arena, &builder->asset.clips, clip);
    }
}
