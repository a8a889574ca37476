// The states machine of a ship: its states and their rules, its handlers, and its inputs.
#include "formats/homeworld/build.h"

#ifdef SB_WITH_LUA

#include "base/path.h"
#include "base/unicode.h"
#include "builder/formula_build.h"

// The game's states, in the order in which a ship goes through them. Those of one row exclude each other, and Normal
// sets those with a star.
static const char *const game_states[][3] = {
    {"Normal", "DoingFlightManeuver"},
    {"Launched", "*Docked"},
    {"Open", "*Closed"},
    {"CodeRed", "*CodeGreen"},
    {"ResourceStart", "ResourceDo", "*ResourceEnd"},
    {"RepairStart", "RepairDo", "*RepairEnd"},
    {"DockPathOpen", "*DockPathClosed"},
    {"DockPathOpen1", "*DockPathClosed1"},
    {"DockPathOpen2", "*DockPathClosed2"},
    {"DockPathOpen3", "*DockPathClosed3"},
    {"DockPathOpen4", "*DockPathClosed4"},
    {"DockPathOpen5", "*DockPathClosed5"},
    {"DefenseFieldActivate", "*DefenseFieldDeActivate"},
    {"CloakFieldActivate", "*CloakFieldDeactivate"},
    {"HyperspaceGateActivate", "*HyperspaceGateDeActivate"},
    {"CaptureActive", "*CaptureInActive"},
    {"CustomCommandActivate", "*CustomCommandDeActivate"},
    {"MagneticFieldActivate"},
    {"MagneticFieldDeActivate"},
    {"NIS00"},
    {"NIS01"},
    {"NIS02"},
    {"Custom0"},
};

enum { NORMAL };

// ---- States and rules

// Finds or adds a state. The limit is not checked here: sb_hw_add_states() refuses too many.
static uint32_t state_named(sb_hw_build *b, const char *name) {
    uint32_t *index = sb_map_slot(&b->machine.state_names, sb_str_of(name));
    if (*index == SB_NONE)
        *index = SB_PUSH(b->ship->arena, &b->machine.states, (sb_states_state){.name = name});
    return *index;
}

static void add_rule(sb_hw_build *b, const char *cause, const char *effect, bool sets) {
    uint32_t from = state_named(b, cause), to = state_named(b, effect);
    sb_states_state *state = &b->machine.states.at[from];
    sb_indices *list = sets ? &state->sets : &state->clears;
    SB_PUSH(b->ship->arena, list, to);
}

static const char *unstarred(const char *name) {
    return name + (*name == '*');
}

static void add_game_states(sb_hw_build *b, const char *const row[3]) {
    for (int i = 0; i < 3 && row[i]; i++)
        state_named(b, unstarred(row[i]));
    for (int i = 0; i < 3 && row[i] && !b->rules; i++) {
        if (*row[i] == '*')
            add_rule(b, "Normal", unstarred(row[i]), true);
        for (int other = 0; other < 3 && row[other]; other++)
            if (other != i)
                add_rule(b, unstarred(row[i]), unstarred(row[other]), false);
    }
}

static void add_known_states(sb_hw_build *b) {
    for (size_t row = 0; row < SB_COUNT(game_states); row++)
        add_game_states(b, game_states[row]);
    for (uint32_t i = 0; b->rules && i < b->rules->inclusive.count; i += 2)
        add_rule(b, b->rules->inclusive.at[i], b->rules->inclusive.at[i + 1], true);
    for (uint32_t i = 0; b->rules && i < b->rules->exclusive.count; i += 2)
        add_rule(b, b->rules->exclusive.at[i], b->rules->exclusive.at[i + 1], false);
    b->known_states = b->machine.states.count;
}

// ---- Handlers

static const char *choose_prefix(const sb_hw_build *b) {
    SB_EACH (const sb_hw_handler, handler, b->script->handlers)
        if (sb_str_is_nocase(b->stems[0], handler->prefix))
            return handler->prefix;
    const sb_hw_handler *first = NULL;
    bool only_one = true;
    SB_EACH (const sb_hw_handler, handler, b->script->handlers) {
        first = first && !sb_str_is_nocase(b->stems[1], handler->prefix) ? first : handler;
        only_one &= sb_str_is_nocase(sb_str_of(handler->prefix), b->script->handlers.at[0].prefix);
    }
    if (!first || (!only_one && !sb_str_is_nocase(b->stems[1], first->prefix)))
        return sb_utf8_repair(b->ship->arena, b->stems[0]);
    sb_warn(b->diags, SB_DIAG_SIMULATOR_DIFFERS, first->where,
            "the handlers are named for '%s', but the ship is '%.*s'; they run here, and the game would not find them",
            first->prefix, SB_FMT(b->stems[0]));
    return first->prefix;
}

// Returns the handler's state, or SB_NONE if nothing will call it.
static uint32_t accept_handler(sb_hw_build *b, const sb_hw_handler *handler) {
    sb_str event = sb_str_of(handler->event);
    bool is_known = sb_map_get(&b->machine.state_names, sb_str_of(handler->state)) < b->known_states;
    if (!sb_str_is_nocase(sb_str_of(handler->prefix), b->machine.prefix)) {
        if (!handler->is_subroutine)
            sb_warn_once(b->diags, SB_DIAG_UNKNOWN_NAME, handler->where,
                         "handlers named for '%s' never run, since the ship is '%s'", handler->prefix,
                         b->machine.prefix);
        return SB_NONE;
    }
    if (!sb_str_is_nocase(event, "OnSet") && !sb_str_is_nocase(event, "OnPause") && !sb_str_is_nocase(event, "OnEnd")) {
        if (!handler->is_subroutine)
            sb_warn(b->diags, SB_DIAG_UNKNOWN_NAME, handler->where,
                    "'%s' is no event, so this handler never runs; the events are OnSet, OnPause and OnEnd",
                    handler->event);
        return SB_NONE;
    }
    if (!is_known && !handler->is_subroutine)
        sb_warn_once(b->diags, SB_DIAG_UNKNOWN_NAME, handler->where, "the game is not known to request a state '%s'%s",
                     handler->state, sb_hw_hint(b, SB_HW_STATE, handler->state));
    return is_known || !handler->is_subroutine ? state_named(b, handler->state) : SB_NONE;
}

// ---- Signals

static uint32_t add_button(sb_hw_build *b, const char *name, bool offered) {
    return sb_declare(&b->builder, (sb_signal){.name = name,
                                               .kind = offered ? SB_SIGNAL_INPUT : SB_SIGNAL_PARAMETER,
                                               .control = SB_CONTROL_BUTTON,
                                               .max = 1});
}

// Any state can be set, but only those that have a handler, or that clear one that has, are offered as inputs.
static void add_state_signals(sb_hw_build *b) {
    SB_EACH (sb_states_state, state, b->machine.states) {
        bool offered = b->handled[state - b->machine.states.at];
        SB_EACH (const uint32_t, other, state->clears)
            offered |= b->handled[*other];
        state->request = add_button(b, state->name, offered);
        state->variable =
            sb_hw_add_own_signal(b, sb_sprintf(b->ship->arena, "state.%s", state->name), SB_SIGNAL_VARIABLE, 0);
    }
    b->machine.cue = sb_hw_add_own_signal(b, "states.cue", SB_SIGNAL_VARIABLE, 0);
    b->machine.waits = sb_hw_add_own_signal(b, "states.waits", SB_SIGNAL_PARAMETER, 0);
    b->machine.moving = sb_hw_add_own_signal(b, "states.moving", SB_SIGNAL_VARIABLE, 0);
}

static void add_hideable(sb_hw_build *b, const char *name) {
    uint32_t joint = sb_map_get(&b->ship->joint_names, sb_str_of(name));
    uint32_t *signal = sb_map_slot(&b->machine.joint_names, sb_str_of(name));
    if (*signal != SB_NONE || (joint == SB_NONE && b->ship->has_model))
        return;
    if (joint == SB_NONE)
        joint = sb_add_node(&b->builder, name, sb_hw_root(b->ship));
    *signal = sb_hw_add_own_signal(b, sb_sprintf(b->ship->arena, "%s.shown", name), SB_SIGNAL_VARIABLE, 1);
    sb_add_driver(&b->builder, joint, SB_CHANNEL_VISIBLE, (sb_vec3){0}, sb_formula_signal(b->builder.arena, *signal));
    SB_PUSH(b->ship->arena, &b->machine.joints, (sb_states_name){.name = name, .signal = *signal});
}

static void add_parameter(sb_hw_build *b, const char *name) {
    uint32_t *signal = sb_map_slot(&b->machine.parameter_names, sb_str_of(name));
    if (*signal != SB_NONE)
        return;
    *signal = sb_declare(&b->builder, (sb_signal){.name = name, .min = -1, .max = 1});
    SB_PUSH(b->ship->arena, &b->machine.parameters, (sb_states_name){.name = name, .signal = *signal});
}

static void add_other_signals(sb_hw_build *b) {
    SB_EACH (const sb_hw_mention, mention, b->script->mentions) {
        if (mention->kind == SB_HW_JOINT)
            add_hideable(b, mention->name);
        else if (mention->kind == SB_HW_PARAMETER)
            add_parameter(b, mention->name);
    }
    for (uint32_t j = 0; b->script->computes_joints && j < b->ship->joints.count; j++)
        add_hideable(b, b->ship->joints.at[j].name);
    // With no script to start them, the clips can still be seen.
    for (uint32_t i = 0; !b->script->path && i < b->machine.clips.count; i++)
        b->machine.clips.at[i].button =
            add_button(b, sb_sprintf(b->ship->arena, "play.%s", b->machine.clips.at[i].name), true);
}

// ---- Transitions

// Chooses the states that a cue starts from: closing begins with the doors open, and the second of three phases after
// the first.
static void choose_before(sb_hw_build *b) {
    bool *at_start = SB_NEW(b->ship->arena, bool, b->machine.states.count);
    at_start[NORMAL] = true;
    SB_EACH (const uint32_t, state, b->machine.states.at[NORMAL].sets)
        at_start[*state] = true;
    for (uint32_t i = NORMAL + 1; i < b->machine.states.count; i++) {
        sb_states_state *state = &b->machine.states.at[i];
        SB_EACH (const uint32_t, other, state->clears)
            if (b->handled[*other] && !at_start[*other] && (at_start[i] || *other < i) &&
                state->before.count < SB_STATES_MOST_BEFORE)
                SB_PUSH(b->ship->arena, &state->before, *other);
    }
}

// Every instance reserves the whole heap, so a script that cannot use much memory gets a small one.
static uint32_t heap_bytes_for(const sb_hw_script *script) {
    uint32_t bytes = SB_SMALLEST_SCRIPT_HEAP;
    while (bytes < SB_LIMIT_SCRIPT_MEMORY && (script->can_grow || bytes / 32 < script->text.count))
        bytes *= 2;
    return bytes;
}

bool sb_hw_add_states(sb_hw_build *b) {
    sb_arena *arena = b->ship->arena;
    sb_states_data *machine = &b->machine;
    const char *file = b->script->path ? b->script->path : "";
    machine->file = sb_utf8_repair(arena, sb_str_of(sb_path_name(file)));
    machine->script = b->script->text;
    machine->heap_bytes = heap_bytes_for(b->script);
    machine->prefix = choose_prefix(b);
    if (b->script->path)
        add_known_states(b);
    else
        state_named(b, "Normal");

    b->handled = SB_NEW(arena, bool, SB_LIMIT_SCRIPT_STATES);
    SB_EACH (const sb_hw_handler, handler, b->script->handlers) {
        uint32_t state = accept_handler(b, handler);
        if (state < SB_LIMIT_SCRIPT_STATES)
            b->handled[state] = true;
    }
    SB_EACH (const sb_hw_mention, mention, b->script->mentions)
        if (mention->kind == SB_HW_STATE)
            state_named(b, mention->name);
    if (machine->states.count > SB_LIMIT_SCRIPT_STATES)
        return SB_REPORT_LIMIT(b->diags, sb_in_file(file), SB_LIMIT_SCRIPT_STATES, "states");

    add_state_signals(b);
    choose_before(b);
    return true;
}

void sb_hw_add_machine(sb_hw_build *b) {
    add_other_signals(b);
    sb_hw_add_effects(b);
    sb_add_machine(&b->builder, &sb_states_machine, &b->machine);
    if (b->script->path)
        sb_hw_dry_run(b);
}

#else

bool sb_hw_add_states(sb_hw_build *b) {
    (void)b;
    return true;
}

void sb_hw_add_machine(sb_hw_build *b) {
    (void)b;
}

#endif
