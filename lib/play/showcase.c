// The show is a few phases of equal length. In the first, every input goes through its range together with the others,
// which moves the parts that need two inputs at once. Inputs that meet in one part then each get a phase of their own,
// which moves the parts that need the other input at rest.
#include "play/showcase.h"

#include "runtime/expanded.h"
#include "scene/paint.h"

#include "analysis/dependencies.h"
#include "analysis/outcome.h"
#include "analysis/recurrence.h"

#define PHASE_S 16.0
#define MAX_PHASE_S 48.0 // slow parts stretch the phases up to this
#define MAX_SHOW_S 96.0
#define IDLE_SHOW_S 60.0 // with no inputs there are still clocks and machines to watch
#define MAX_SOLO_PHASES 3U
#define MAX_CELLS 4000000.0 // beyond this the rows are spaced more widely
#define MAX_TRIED_INPUTS 8U // of one driver

// An input's excursion, in shares of a phase: it waits, goes out, stays, comes back and waits.
#define SET_OFF 0.03
#define TRAVEL 0.25
#define STAY 0.15

#define MAX_SPIN_RAD_S 7.0 // faster than this, spokes and bolts seem to turn backwards
#define MAX_SCROLL_S 2.0

typedef struct scheduled_input {
    const sb_input *input;
    double share;        // of its range that it goes through
    uint32_t solo_phase; // the later phase in which it moves, from 1; with 0 it moves in all of them
    bool read;           // by a driver
} scheduled_input;

typedef struct schedule {
    sb_arena *arena;
    SB_ARRAY(scheduled_input) inputs;
    sb_map names; // to an index into `inputs`
    uint32_t solo_phases, buttons;
    double rate_hz, phase_s;
    double cycle_s; // the longest period among the clocks that fit into a show
} schedule;

// An input that follows others is left to do so. Its name then stands for the first of them.
static uint32_t leader_of(const schedule *s, const sb_asset *asset, const sb_signal *signal) {
    sb_indices leaders = sb_formula_signals(s->arena, &signal->follows);
    return leaders.count ? sb_map_get(&s->names, sb_str_of(asset->signals.at[leaders.at[0]].name)) : SB_NONE;
}

static void add_inputs(schedule *s, const sb_model *model) {
    const sb_asset *asset = sb_model_asset(model);
    SB_EACH (const sb_input, input, *sb_model_inputs(model)) {
        const sb_signal *signal = input->slot < asset->signals.count ? &asset->signals.at[input->slot] : NULL;
        if (signal &&
            (signal->measure != SB_MEASURE_NONE || signal->follows.count || sb_is_paint_input(signal->name))) {
            sb_map_put(&s->names, sb_str_of(input->name), leader_of(s, asset, signal));
            continue;
        }
        uint32_t index = SB_PUSH(s->arena, &s->inputs, (scheduled_input){.input = input, .share = 1});
        sb_map_put(&s->names, sb_str_of(input->name), index);
        s->buttons += input->control == SB_CONTROL_BUTTON;
    }
}

// A scheduled input, and the signal by which a driver reads it.
typedef struct input_use {
    scheduled_input *scheduled;
    uint32_t signal;
} input_use;

typedef SB_ARRAY(input_use) input_uses;

// A placed asset's inputs pass down by name.
static input_uses inputs_of(const schedule *s, const sb_asset *asset, const sb_driver *driver) {
    sb_indices signals = sb_formula_signals(s->arena, &driver->formula);
    input_uses uses = {0};
    SB_EACH (const uint32_t, signal, signals) {
        uint32_t index = sb_map_get(&s->names, sb_str_of(asset->signals.at[*signal].name));
        if (index != SB_NONE)
            SB_PUSH(s->arena, &uses, (input_use){.scheduled = &s->inputs.at[index], .signal = *signal});
    }
    return uses;
}

// ---- Solo phases

// Gives the inputs of one part different solo phases, while there are enough.
static void separate(schedule *s, const input_uses *uses) {
    uint32_t taken = 0;
    bool several = false;
    SB_EACH (const input_use, use, *uses) {
        use->scheduled->read = true;
        taken |= 1U << use->scheduled->solo_phase;
        several |= use->scheduled != uses->at[0].scheduled;
    }
    SB_EACH (const input_use, use, *uses) {
        uint32_t *phase = &use->scheduled->solo_phase;
        if (!several || *phase)
            continue;
        for (*phase = 1; *phase < MAX_SOLO_PHASES && taken & 1U << *phase;)
            ++*phase;
        taken |= 1U << *phase;
        s->solo_phases = SB_MAX(s->solo_phases, *phase);
    }
}

// Toggles that only machines read may cancel out, as two keys for left and right do.
static void separate_unread(schedule *s) {
    uint32_t count = 0;
    SB_EACH (scheduled_input, scheduled, s->inputs)
        if (!scheduled->read && scheduled->input->control == SB_CONTROL_TOGGLE)
            scheduled->solo_phase = 1 + count++ % MAX_SOLO_PHASES;
    if (count > 1)
        s->solo_phases = SB_MAX(s->solo_phases, SB_MIN(count, MAX_SOLO_PHASES));
}

// ---- Pace

// A driver, with every signal of its asset at rest.
typedef struct resting_driver {
    const sb_driver *driver;
    double update_hz;
    double *signals;
    sb_scope scope; // which reads those
} resting_driver;

static sb_recurrence recurrence_with(const resting_driver *d, uint32_t signal, double value) {
    double rest = d->signals[signal];
    d->signals[signal] = value;
    sb_recurrence recurrence = sb_recurrence_at(&d->driver->formula, &d->scope);
    d->signals[signal] = rest;
    return recurrence;
}

// How fast the driver's value changes when the show takes `signal` to `value`.
static double speed_with(const resting_driver *d, uint32_t signal, double value) {
    sb_recurrence recurrence = recurrence_with(d, signal, value);
    if (recurrence.kind != SB_RECURRENCE_OTHER)
        return recurrence.exponential ? 0 : fabs(sb_recurrence_rate(&recurrence, d->update_hz));
    double rest = d->signals[signal], at_rest = sb_formula_eval(&d->driver->formula, &d->scope);
    d->signals[signal] = value;
    double there = sb_formula_eval(&d->driver->formula, &d->scope);
    d->signals[signal] = rest;
    return fabs(there - at_rest) / (TRAVEL * PHASE_S);
}

// Holds a slider back so that a wheel or a scrolling texture does not strobe.
static void limit_speed(const resting_driver *d, const input_use *use) {
    const sb_input *input = use->scheduled->input;
    if (sb_channel_cycle(d->driver->channel) == 0 || input->control != SB_CONTROL_SLIDER)
        return;
    double limit = d->driver->channel == SB_CHANNEL_TURN ? MAX_SPIN_RAD_S : MAX_SCROLL_S;
    double full = speed_with(d, use->signal, input->max);
    double half = speed_with(d, use->signal, (d->signals[use->signal] + input->max) / 2);
    // That helps only where the speed follows the input.
    if (full > limit && half < 0.75 * full && half > 0)
        use->scheduled->share = SB_MIN(use->scheduled->share, limit / full);
}

// How long the part takes to arrive once the input is at its maximum, by its damper and by its own approach.
static double settling_time(const resting_driver *d, const input_use *use) {
    double damped_s = sb_damper_settling_time(&d->driver->damper);
    sb_recurrence away = recurrence_with(d, use->signal, use->scheduled->input->max);
    if (away.kind != SB_RECURRENCE_APPROACH)
        return damped_s;
    return damped_s +
           sb_approach_duration(&away, sb_recurrence_at(&d->driver->formula, &d->scope).target, d->update_hz);
}

// A part gets about a quarter of a phase to arrive, so a slow one makes the phases longer.
static void fit_pace(schedule *s, const resting_driver *d, const input_uses *uses) {
    for (uint32_t i = 0; i < uses->count && i < MAX_TRIED_INPUTS; i++) {
        limit_speed(d, &uses->at[i]);
        s->phase_s = sb_clamp(4 * settling_time(d, &uses->at[i]), s->phase_s, MAX_PHASE_S);
    }
}

static void fit_to_asset(schedule *s, const sb_asset *asset) {
    uint64_t random = 0;
    resting_driver d = {.signals = SB_NEW(s->arena, double, asset->signals.count)};
    d.scope = (sb_scope){.signals = d.signals, .curves = asset->curves.at, .random = &random};
    for (uint32_t i = 0; i < asset->signals.count; i++)
        d.signals[i] = asset->signals.at[i].initial;
    input_uses of_part = {0};
    SB_EACH (const sb_driver, driver, asset->drivers) {
        input_uses uses = inputs_of(s, asset, driver);
        d.driver = driver;
        d.update_hz = sb_driver_update_hz(asset, driver, s->rate_hz);
        fit_pace(s, &d, &uses);
        if (driver->baked.of <= SB_OF_ELAPSED && driver->baked.period <= IDLE_SHOW_S * 1.001)
            s->cycle_s = fmax(s->cycle_s, driver->baked.period);
        SB_EACH (const input_use, use, uses)
            SB_PUSH(s->arena, &of_part, *use);
        if (driver == &SB_LAST(asset->drivers) || driver[1].node != driver->node) {
            separate(s, &of_part);
            of_part.count = 0;
        }
    }
}

// ---- The rows

// Goes from 0 up to 1 and back, as `share` goes from 0 to 1.
static double excursion(double share) {
    return sb_clamp(fmin(share - SET_OFF, SET_OFF + 2 * TRAVEL + STAY - share) / TRAVEL, 0, 1);
}

static double value_in_phase(const scheduled_input *scheduled, double share) {
    const sb_input *input = scheduled->input;
    double rest = input->initial;
    double up = fmax(input->max - rest, 0) * scheduled->share, down = fmax(rest - input->min, 0) * scheduled->share;
    if (up + down == 0)
        up = 1;
    // With a way to go on both sides, each gets its share of the phase.
    double upper = down == 0 ? 1 : up == 0 ? 0 : sb_clamp(up / (up + down), 0.3, 0.7);
    double offset = share < upper ? up * excursion(share / upper) : -down * excursion((share - upper) / (1 - upper));
    // A switch goes over at once, so that whatever it enables is seen for the whole of its travel.
    if (input->control != SB_CONTROL_SLIDER)
        offset = offset > 0 ? fmin(ceil(offset), up) : fmax(floor(offset), -down);
    return rest + offset;
}

static void write_row(const schedule *s, double *cells, double t_s, double length_s) {
    double phases = t_s / s->phase_s;
    uint32_t phase = (uint32_t)phases % (1 + s->solo_phases), button = 0;
    double place = t_s / length_s * s->buttons; // the buttons are pressed one after another, over the whole show
    SB_EACH (const scheduled_input, scheduled, s->inputs) {
        if (scheduled->input->control == SB_CONTROL_BUTTON) {
            double since = place - button++;
            *cells++ = since >= SET_OFF && since < 0.5;
        } else {
            bool moves = t_s < length_s && (phase == 0 || phase == scheduled->solo_phase || !scheduled->solo_phase);
            *cells++ = moves ? value_in_phase(scheduled, phases - floor(phases)) : scheduled->input->initial;
        }
    }
}

// Returns the length of the show. The phases are repeated until whatever runs by the clock has been round once.
static double fit_phases(schedule *s) {
    double round_s = fmin(s->phase_s * (1 + s->solo_phases), MAX_SHOW_S), length_s = fmax(round_s, s->cycle_s);
    s->phase_s = length_s / (floor(length_s / round_s) * (1 + s->solo_phases));
    return length_s;
}

sb_drive sb_showcase(sb_arena *arena, const sb_model *model, double rate_hz) {
    sb_arena *scratch = sb_arena_child(arena);
    schedule s = {
        .arena = scratch, .rate_hz = rate_hz, .names = {.arena = scratch, .ignore_case = true}, .phase_s = PHASE_S};
    add_inputs(&s, model);
    bool *fitted = SB_NEW(scratch, bool, sb_model_scene(model)->assets.count);
    for (sb_placed_asset placed = {0}; sb_model_next_asset(model, &placed);) {
        bool *done = &fitted[placed.asset - sb_model_scene(model)->assets.at];
        if (!*done)
            fit_to_asset(&s, placed.asset);
        *done = true;
    }
    separate_unread(&s);
    double length_s = s.inputs.count ? fit_phases(&s) : IDLE_SHOW_S;

    sb_drive drive = {0};
    SB_EACH (const scheduled_input, scheduled, s.inputs)
        SB_PUSH(arena, &drive.columns, scheduled->input->name);

    double wanted = s.inputs.count ? fmin(length_s * rate_hz, MAX_CELLS / s.inputs.count) : 1;
    uint32_t rows = (uint32_t)fmax(wanted, 1);
    for (uint32_t row = 0; row <= rows; row++) {
        double t_s = length_s * row / rows;
        SB_PUSH(arena, &drive.times, t_s);
        write_row(&s, SB_EXTEND(arena, &drive.cells, s.inputs.count), t_s, length_s);
    }
    sb_arena_free(scratch);
    return drive;
}
