#include "runtime/machines/states/play.h"

#ifdef SB_WITH_LUA

// Steps such as 1/60 s do not add up exactly; this keeps a clip from arriving a step late.
#define SLACK_S 1e-9
#define ENDLESS_LOOPS 100 // scripts can only say "for ever" as a large count
#define SKIP_S 1000.0
enum { SKIP_ROUNDS = 8 };

// ---- Data

static const sb_schema name_schema = SB_SCHEMA(sb_states_name, SB_FIELD("name", sb_states_name, name, TEXT),
                                               SB_FIELD("signal", sb_states_name, signal, U32));
static const sb_schema state_schema =
    SB_SCHEMA(sb_states_state, SB_FIELD("name", sb_states_state, name, TEXT),
              SB_FIELD("variable", sb_states_state, variable, U32), SB_FIELD("request", sb_states_state, request, U32),
              SB_LIST("sets", sb_states_state, sets, U32), SB_LIST("clears", sb_states_state, clears, U32),
              SB_LIST("before", sb_states_state, before, U32));
static const sb_schema track_schema =
    SB_SCHEMA(sb_track, SB_FIELD("signal", sb_track, signal, U32), SB_FIELD("curve", sb_track, curve, U32));
static const sb_schema clip_schema = SB_SCHEMA(
    sb_states_clip, SB_FIELD("name", sb_states_clip, name, TEXT), SB_FIELD("length_s", sb_states_clip, length_s, F64),
    SB_FIELD("loop_start_s", sb_states_clip, loop_start_s, F64),
    SB_FIELD("loop_end_s", sb_states_clip, loop_end_s, F64), SB_RECORDS("tracks", sb_states_clip, tracks, track_schema),
    SB_FIELD("button", sb_states_clip, button, INDEX));
static const sb_schema effect_schema = SB_SCHEMA(
    sb_states_effect, SB_FIELD("name", sb_states_effect, name, TEXT), SB_FIELD("signal", sb_states_effect, signal, U32),
    SB_FIELD("length_s", sb_states_effect, length_s, F64), SB_FIELD("loops", sb_states_effect, loops, BOOL));
static const sb_schema data_schema = SB_SCHEMA(
    sb_states_data, SB_FIELD("file", sb_states_data, file, TEXT), SB_FIELD("prefix", sb_states_data, prefix, TEXT),
    SB_BLOB("script", sb_states_data, script), SB_FIELD("heap_bytes", sb_states_data, heap_bytes, U32),
    SB_RECORDS("states", sb_states_data, states, state_schema), SB_RECORDS("clips", sb_states_data, clips, clip_schema),
    SB_RECORDS("joints", sb_states_data, joints, name_schema),
    SB_RECORDS("parameters", sb_states_data, parameters, name_schema), SB_FIELD("cue", sb_states_data, cue, U32),
    SB_FIELD("moving", sb_states_data, moving, U32), SB_FIELD("waits", sb_states_data, waits, U32),
    SB_RECORDS("effects", sb_states_data, effects, effect_schema));

static bool enter_name(sb_map *names, const char *name, size_t value) {
    if (name)
        sb_map_put(names, sb_str_of(name), (uint32_t)value);
    return name != NULL;
}

static bool are_below(const sb_indices *indices, uint32_t count) {
    SB_EACH (const uint32_t, index, *indices)
        if (*index >= count)
            return false;
    return true;
}

static bool state_is_valid(const sb_states_state *state, uint32_t count, const sb_asset *asset) {
    return sb_is_variable(asset, state->variable) && state->request < asset->signals.count &&
           are_below(&state->sets, count) && are_below(&state->clears, count) && are_below(&state->before, count) &&
           state->before.count <= SB_STATES_MOST_BEFORE;
}

static bool clip_is_valid(const sb_states_clip *clip, const sb_asset *asset) {
    SB_EACH (const sb_track, track, clip->tracks)
        if (!sb_is_variable(asset, track->signal) || track->curve >= asset->curves.count)
            return false;
    return clip->loop_start_s >= 0 && clip->loop_start_s <= clip->loop_end_s && clip->loop_end_s <= clip->length_s &&
           (clip->button == SB_NONE || clip->button < asset->signals.count);
}

static const char *prepare(sb_arena *arena, void *untyped, const sb_asset *asset) {
    sb_states_data *data = untyped;
    uint32_t heap = data->heap_bytes;
    if (!data->states.count || data->states.count > SB_LIMIT_SCRIPT_STATES ||
        data->clips.count > SB_LIMIT_SCRIPT_CLIPS || data->script.count > SB_LIMIT_SCRIPT_BYTES ||
        heap < SB_SMALLEST_SCRIPT_HEAP || heap > SB_LIMIT_SCRIPT_MEMORY || (heap & (heap - 1)))
        return "its script, heap, states or clips are of a size that is not allowed";

    data->state_names = data->clip_names = data->joint_names = data->parameter_names = data->effect_names =
        (sb_map){.arena = arena, .ignore_case = true};
    bool valid = data->file && data->prefix && SB_MAX(data->cue, data->waits) < asset->signals.count &&
                 sb_is_variable(asset, data->moving);
    SB_EACH (const sb_states_state, state, data->states)
        valid &= enter_name(&data->state_names, state->name, state - data->states.at) &&
                 state_is_valid(state, data->states.count, asset);
    SB_EACH (const sb_states_clip, clip, data->clips)
        valid &= enter_name(&data->clip_names, clip->name, clip - data->clips.at) && clip_is_valid(clip, asset);
    SB_EACH (const sb_states_name, joint, data->joints)
        valid &= enter_name(&data->joint_names, joint->name, joint->signal) && sb_is_variable(asset, joint->signal);
    SB_EACH (const sb_states_name, input, data->parameters)
        valid &= enter_name(&data->parameter_names, input->name, input->signal) && input->signal < asset->signals.count;
    SB_EACH (const sb_states_effect, effect, data->effects)
        valid &= enter_name(&data->effect_names, effect->name, effect->signal) && sb_is_variable(asset, effect->signal);
    return valid ? NULL : "it lacks a name, or refers to something that is not there";
}

// ---- State

static size_t size_before_heap(const sb_states_data *data) {
    size_t bytes = sizeof(sb_states_play) +
                   data->clips.count * (sizeof(sb_clip_run) + sizeof(sb_states_due) + sizeof(uint32_t)) +
                   data->states.count * (sizeof(sb_states_due) + sizeof(uint32_t) + 2 * sizeof(bool));
    return (bytes / SB_HEAP_GRAIN + 1) * SB_HEAP_GRAIN;
}

static size_t size(const void *untyped) {
    const sb_states_data *data = untyped;
    return size_before_heap(data) + sb_heap_footprint(data->heap_bytes);
}

static void init(void *memory, const void *untyped, const sb_machine_io *io) {
    (void)io;
    sb_states_play *play = memory;
    const sb_states_data *data = play->data = untyped;
    play->runs = (sb_clip_run *)(play + 1);
    play->due = (sb_states_due *)(play->runs + data->clips.count);
    play->order = (uint32_t *)(play->due + data->clips.count + data->states.count);
    play->reached = play->order + data->clips.count;
    play->is_reached = (bool *)(play->reached + data->states.count);
    play->requested = play->is_reached + data->states.count;
    play->heap = (char *)memory + size_before_heap(data);
    play->state = SB_NONE;
}

void sb_states_report(const sb_states_play *play, const char *kind, const char *name, const char *detail,
                      double value) {
    if (!play->silent)
        sb_machine_report(play->io,
                          (sb_event){.kind = kind, .name = name, .detail = detail, .value = value, .node = SB_NONE});
}

// ---- States

static void write_state(const sb_states_play *play, uint32_t index, bool value) {
    const sb_states_state *state = &play->data->states.at[index];
    if (play->io->signals[state->variable] != value)
        sb_states_report(play, "state", state->name, value ? "set" : "cleared", value);
    play->io->signals[state->variable] = value;
}

size_t sb_states_assign(sb_states_play *play, uint32_t state, bool value) {
    write_state(play, state, value);
    if (!value)
        return 0;
    const sb_states_state *states = play->data->states.at;
    size_t count = 1, rules = 0;
    play->is_reached[play->reached[0] = state] = true;
    for (size_t i = 0; i < count; i++) {
        write_state(play, play->reached[i], true);
        SB_EACH (const uint32_t, other, states[play->reached[i]].sets)
            if (!play->is_reached[*other])
                play->is_reached[play->reached[count++] = *other] = true;
    }
    for (size_t i = 0; i < count; i++) {
        const sb_states_state *reached = &states[play->reached[i]];
        rules += reached->sets.count + reached->clears.count;
        SB_EACH (const uint32_t, other, reached->clears)
            if (!play->is_reached[*other])
                write_state(play, *other, false);
    }
    while (count--)
        play->is_reached[play->reached[count]] = false;
    return rules;
}

static void request(sb_states_play *play, uint32_t state) {
    if (play->io->signals[play->data->states.at[state].variable] != 0)
        return;
    play->serial_at_request = play->serial;
    sb_states_assign(play, state, true);
    sb_states_run_handler(play, state, SB_ON_SET);
}

// ---- Clips

void sb_states_stop_clip(sb_states_play *play, uint32_t index, const char *how) {
    const sb_states_clip *clip = &play->data->clips.at[index];
    if (!play->runs[index].serial)
        return;
    play->runs[index].serial = 0;
    uint32_t *place = play->order;
    while (*place != index)
        place++;
    memmove(place, place + 1, (size_t)(play->order + --play->run_count - place) * sizeof *place);
    SB_EACH (const sb_track, track, clip->tracks)
        play->io->signals[track->signal] = play->io->asset->signals.at[track->signal].initial;
    if (how)
        sb_states_report(play, "clip", clip->name, how, play->runs[index].time_s);
}

sb_clip_run *sb_states_start_clip(sb_states_play *play, uint32_t clip) {
    sb_clip_run *run = &play->runs[clip];
    sb_states_stop_clip(play, clip, NULL);
    sb_states_report(play, "clip", play->data->clips.at[clip].name, "start", 0);
    play->order[play->run_count++] = clip;
    *run = (sb_clip_run){.serial = ++play->serial, .pause_s = -1, .owner = play->state, .pressed = run->pressed};
    return run;
}

// Returns SB_ON_PAUSE, SB_ON_END, or SB_ON_COUNT if nothing happens. After one jump back, all the whole loops that fit
// are made at once.
static sb_states_event advance(sb_clip_run *run, const sb_states_clip *clip, double delta_s) {
    double from = run->time_s, to = from + delta_s, span = clip->loop_end_s - clip->loop_start_s;
    for (int jumps = 0;; jumps++) {
        bool wraps = run->loops > 0 && span > 0 && from <= clip->loop_end_s;
        if (from <= run->pause_s && run->pause_s <= to + SLACK_S && (!wraps || run->pause_s < clip->loop_end_s)) {
            run->time_s = run->pause_s;
            run->pause_s = -1;
            run->paused = true;
            return SB_ON_PAUSE;
        }
        if (!wraps || to + SLACK_S < clip->loop_end_s || jumps == 2) {
            run->time_s = fmin(to, wraps ? clip->loop_end_s : clip->length_s);
            return !wraps && to + SLACK_S >= clip->length_s ? SB_ON_END : SB_ON_COUNT;
        }
        double count = jumps ? sb_clamp(floor((to + SLACK_S - clip->loop_start_s) / span), 1, run->loops) : 1;
        run->loops -= count;
        run->has_looped = true;
        from = clip->loop_start_s;
        to = fmax(to - count * span, from);
    }
}

// Only the runs started after `serial` move.
static void advance_clips(sb_states_play *play, double delta_s, uint64_t serial) {
    sb_states_due *end = play->due;
    for (uint32_t i = 0; i < play->run_count; i++) {
        uint32_t clip = play->order[i];
        sb_clip_run *run = &play->runs[clip];
        if (run->paused || run->positioned || run->serial <= serial)
            continue;
        *end = (sb_states_due){.serial = run->serial,
                               .clip = clip,
                               .state = run->owner,
                               .event = advance(run, &play->data->clips.at[clip], delta_s)};
        end += end->event != SB_ON_COUNT;
    }
    for (const sb_states_due *due = play->due; due < end; due++) {
        if (due->event == SB_ON_END)
            sb_states_stop_clip(play, due->clip, "end");
        else
            sb_states_report(play, "clip", play->data->clips.at[due->clip].name, "pause", play->runs[due->clip].time_s);
    }
    for (const sb_states_due *due = play->due; due < end; due++)
        if (due->state != SB_NONE && (due->event == SB_ON_END || play->runs[due->clip].serial == due->serial))
            sb_states_run_handler(play, due->state, due->event);
}

static void pose(sb_states_play *play) {
    double *signals = play->io->signals, moving = 0;
    for (uint32_t i = 0; i < play->run_count; i++) {
        const sb_states_clip *clip = &play->data->clips.at[play->order[i]];
        sb_clip_run *run = &play->runs[play->order[i]];
        if (run->positioned)
            run->time_s =
                clip->length_s * (run->parameter == SB_NONE ? 1 : sb_clamp(signals[run->parameter], -1, 1) + 1) / 2;
        SB_EACH (const sb_track, track, clip->tracks) {
            double value = sb_curve_at(&play->io->asset->curves.at[track->curve], run->time_s);
            signals[track->signal] = isfinite(value) ? value : 0;
        }
        moving += run->serial > play->serial_at_request && !run->paused && !run->positioned &&
                  !(run->has_looped && run->loops >= ENDLESS_LOOPS);
    }
    signals[play->data->moving] = moving;
}

// ---- Effects

static void advance_effects(const sb_states_play *play, double delta_s) {
    SB_EACH (const sb_states_effect, effect, play->data->effects) {
        double *time_s = &play->io->signals[effect->signal];
        if (*time_s < 0)
            continue;
        *time_s += delta_s;
        if (*time_s >= effect->length_s)
            *time_s = effect->loops ? sb_finite_or_zero(fmod(*time_s, effect->length_s)) : SB_EFFECT_IDLE;
    }
}

// ---- The host's requests

// Clears the states that the host has released, and then handles its requests in the order in which it made them.
static void take_requests(sb_states_play *play) {
    sb_states_due *end = play->due;
    for (uint32_t i = 0; i < play->data->states.count; i++) {
        uint32_t input = play->data->states.at[i].request;
        if (play->requested[i] == (play->io->signals[input] != 0))
            continue;
        play->requested[i] = !play->requested[i];
        if (!play->requested[i]) {
            write_state(play, i, false);
            continue;
        }
        sb_states_due added = {.serial = sb_machine_change_number(play->io, input), .state = i}, *place = end++;
        for (; place > play->due && place[-1].serial > added.serial; place--)
            *place = place[-1];
        *place = added;
    }
    for (const sb_states_due *due = play->due; due < end; due++)
        request(play, due->state);
}

static void take_buttons(sb_states_play *play) {
    for (uint32_t i = 0; i < play->data->clips.count; i++) {
        const sb_states_clip *clip = &play->data->clips.at[i];
        bool pressed = clip->button != SB_NONE && play->io->signals[clip->button] != 0;
        if (pressed && !play->runs[i].pressed)
            sb_states_start_clip(play, i)->pause_s = clip->length_s;
        play->runs[i].pressed = pressed;
    }
}

static void take_cue(sb_states_play *play) {
    double cue = play->io->signals[play->data->cue], last = play->cue;
    play->cue = cue;
    if (cue == last || !(cue >= 1 && cue <= play->data->states.count))
        return;
    uint32_t state = (uint32_t)cue - 1;
    uint64_t serial = play->serial;
    play->silent = true;
    SB_EACH (const uint32_t, earlier, play->data->states.at[state].before) {
        request(play, *earlier);
        for (int round = 0; round < SKIP_ROUNDS; round++)
            advance_clips(play, SKIP_S, serial);
        advance_effects(play, SKIP_S);
    }
    play->silent = false;
    write_state(play, state, false);
    request(play, state);
}

static void step(void *memory, const void *data, const sb_machine_io *io) {
    (void)data;
    sb_states_play *play = memory;
    play->io = io;
    play->text_size = 0;
    play->spent = 0;
    if (!play->started) {
        play->started = true;
        sb_states_load_script(play);
        if (io->signals[play->data->waits] == 0)
            request(play, 0);
    } else if (io->scope.delta_s > 0) {
        advance_effects(play, io->scope.delta_s);
        advance_clips(play, io->scope.delta_s, 0);
    }
    take_requests(play);
    take_buttons(play);
    take_cue(play);
    pose(play);
}

const sb_machine_type sb_states_machine = {
    .kind = "states",
    .version = 1,
    .schema = &data_schema,
    .prepare = prepare,
    .size = size,
    .init = init,
    .step = step,
};

#endif
