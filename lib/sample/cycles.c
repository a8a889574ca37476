// Cycles: a clip of one period for all the parts that share that period.
#include "sample/sampler.h"

#include "analysis/dependencies.h"
#include "analysis/outcome.h"
#include "analysis/recurrence.h"

#define LONG_CYCLE_SAMPLES 1440U // lands on every step of a hand that jumps 12, 24, 60 or 720 times a turn
#define SHORT_CYCLE_SAMPLES 240U
#define SHORT_CYCLE_S 4
#define MAX_CYCLE_S 60
#define MAX_CYCLE_UPDATES 4096

typedef enum cycle_kind {
    CYCLE_NONE,
    CYCLE_TIMED,   // by the clock
    CYCLE_COUNTED, // by the number of updates
    CYCLE_DRIVEN,  // by an accumulator's inputs
} cycle_kind;

// Drivers with equal keys share a clip. It has no padding.
typedef struct cycle_key {
    cycle_kind kind;
    float period_s; // a float, so that periods which differ only by rounding are equal
    uint32_t updates;
} cycle_key;

typedef struct member {
    uint32_t asset, driver;
} member;

typedef struct cycle {
    cycle_key key;
    double period_s;
    SB_ARRAY(member) members;
} cycle;

// The value that a driven cycle gives an input. Any that keeps the part moving will do.
static double running_value(const sb_signal *signal) {
    return signal->max > signal->min ? signal->max : 1;
}

// The seconds in which an accumulator makes one turn or scrolls by one tile; or 0.
static double driven_period(const sb_driver *driver, const sb_scope *running) {
    double length = sb_channel_cycle(driver->channel);
    if (length == 0)
        return 0;
    sb_recurrence sum = sb_recurrence_at(&driver->formula, running);
    bool goes_round = sum.modulus == 0 || fabs(sum.modulus) > 0.99 * length;
    bool is_steady = sum.kind == SB_RECURRENCE_ACCUMULATOR && sum.per_update == 0 && fabs(sum.per_second) > 1e-6;
    return is_steady && goes_round ? length / fabs(sum.per_second) : 0;
}

static cycle cycle_of(const sb_sampler *s, const sb_asset *asset, const sb_driver *driver, const sb_scope *running) {
    const sb_baked *baked = &driver->baked;
    cycle found = {0};
    if (baked->period > 0 && baked->of == SB_OF_UPDATES && baked->period <= MAX_CYCLE_UPDATES) {
        found.key = (cycle_key){.kind = CYCLE_COUNTED, .updates = (uint32_t)ceil(baked->period)};
        found.period_s = found.key.updates / sb_driver_update_hz(asset, driver, s->rate_hz);
    } else if (baked->period > 0 && (baked->of == SB_OF_TIME || baked->of == SB_OF_ELAPSED)) {
        found = (cycle){.key.kind = CYCLE_TIMED, .period_s = baked->period};
    } else {
        found.period_s = driven_period(driver, running);
        found.key.kind = found.period_s > 0 ? CYCLE_DRIVEN : CYCLE_NONE;
    }
    found.key.period_s = (float)fmin(found.period_s, 1e30);
    return found;
}

// Selects the members of a cycle in every placement, and returns an instance that is ready to play it.
static sb_instance *start_cycle(const sb_sampler *s, sb_clip_sampler *clip, const cycle *c) {
    sb_instance *instance = sb_sampler_start(s, clip->arena).instance;
    bool *marked = SB_NEW(clip->arena, bool, sb_model_count(s->model).drivers);
    SB_EACH (const member, m, c->members) {
        const sb_asset *asset = &sb_model_scene(s->model)->assets.at[m->asset];
        const sb_driver *driver = &asset->drivers.at[m->driver];
        sb_indices inputs =
            c->key.kind == CYCLE_DRIVEN ? sb_formula_signals(clip->arena, &driver->formula) : (sb_indices){0};
        SB_EACH (const uint32_t, id, s->placed_of[m->asset]) {
            sb_placed_asset placed = sb_model_placed_asset(s->model, *id);
            marked[sb_driver_id(&placed, driver)] = true;
            SB_EACH (const uint32_t, input, inputs)
                sb_instance_set(instance, sb_signal_slot(&placed, *input), running_value(&asset->signals.at[*input]));
        }
    }
    sb_clip_sampler_select_driven(clip, marked);
    sb_instance_stop_machines(instance);
    // The clip starts at midnight, so that a player can seek by the time of day. The offset keeps rounding from making
    // a jump one sample late.
    sb_instance_set_time(instance, c->period_s * 1e-9);
    return instance;
}

static void sample_cycle(sb_sampler *s, const cycle *c) {
    bool counted = c->key.kind == CYCLE_COUNTED, driven = c->key.kind == CYCLE_DRIVEN;
    uint32_t steps = driven || c->period_s <= SHORT_CYCLE_S ? SHORT_CYCLE_SAMPLES : LONG_CYCLE_SAMPLES;
    if (counted)
        steps = 2 * c->key.updates; // each is sampled twice, so that it holds
    if (!sb_sampler_afford(s, steps * s->step_work))
        return;

    const sb_asset *asset = &sb_model_scene(s->model)->assets.at[c->members.at[0].asset];
    const char *part = asset->nodes.at[asset->drivers.at[c->members.at[0].driver].node].name;
    sb_sampled_clip loop = {
        .kind = SB_CLIP_CYCLE,
        .name = sb_sprintf(s->recording->arena, "%s_cycle", part),
        .step_s = (driven ? 1 : fmin(c->period_s, MAX_CYCLE_S)) / steps,
        .period_s = driven ? 0 : c->period_s,
    };
    sb_clip_sampler clip = sb_clip_sampler_begin(s->recording, loop);
    sb_instance *instance = start_cycle(s, &clip, c);
    for (uint32_t step = 0; step <= steps; step++) {
        if (!counted || (step && step % 2 == 0)) {
            sb_instance_settle(instance);
            sb_instance_step_to(instance, c->period_s * step / steps, step ? c->period_s / steps : 0);
        }
        sb_clip_sampler_sample(&clip, instance);
    }
    sb_clip_sampler_finish(&clip);
}

void sb_sample_cycles(sb_sampler *sampler) {
    const sb_scene *scene = sb_model_scene(sampler->model);
    SB_ARRAY(cycle) cycles = {0};
    sb_map known = {.arena = sampler->arena};
    for (uint32_t a = 0; a < scene->assets.count; a++) {
        const sb_asset *asset = &scene->assets.at[a];
        double *signals = SB_NEW(sampler->arena, double, asset->signals.count);
        for (uint32_t i = 0; i < asset->signals.count; i++)
            signals[i] = running_value(&asset->signals.at[i]);
        sb_scope running = {.signals = signals, .curves = asset->curves.at};
        for (uint32_t i = 0; sampler->placed_of[a].count && i < asset->drivers.count; i++) {
            cycle found = cycle_of(sampler, asset, &asset->drivers.at[i], &running);
            if (found.key.kind == CYCLE_NONE || asset->drivers.at[i].node == SB_NONE)
                continue;
            uint32_t *index = sb_map_slot(&known, SB_KEY(found.key));
            if (*index == SB_NONE)
                *index = SB_PUSH(sampler->arena, &cycles, found);
            assert(*index < cycles.count);
            SB_PUSH(sampler->arena, &cycles.at[*index].members, (member){.asset = a, .driver = i});
        }
    }
    SB_EACH (const cycle, c, cycles)
        sample_cycle(sampler, c);
}
