// A step: for each asset instance, parents first, its inputs, then its machines, then its drivers. Those that are in
// batches wait until the end, which makes no difference to them.
#include "private/batch.h"
#include "private/model_cells.h"
#include "scene/operations.h"

// ---- What formulas read

static bool is_in_crowd(const sb_model *model, const sb_asset_instance *placed) {
    return model->is_crowd && placed->parent == 0;
}

// A computed index may mean a member that only an asset further up declares, or that only the host has named.
static double read_member(const void *owner, uint32_t family, double index) {
    const sb_machine_io *io = owner;
    const sb_instance *instance = io->instance;
    const sb_asset_instance *placed = &instance->model->placed.at[io->placed];
    uint32_t bare = placed->first_signal + family;
    for (sb_member_key key = {.family = family, .member = sb_member_index(index)};;
         placed = &instance->model->placed.at[placed->parent]) {
        uint32_t declared = sb_map_get(&placed->compiled->members, SB_KEY(key));
        if (declared != SB_NONE)
            return instance->signals[placed->first_signal + declared];
        uint32_t spare = sb_instance_spare(
            instance, (sb_member_key){.family = placed->first_signal + key.family, .member = key.member});
        if (sb_instance_is_set(instance, spare))
            return instance->signals[spare];
        if (!placed->links || placed->links[key.family].parent_signal == SB_NONE)
            return instance->signals[bare];
        key.family = placed->links[key.family].parent_signal;
        if (!is_in_crowd(instance->model, placed))
            bare = instance->model->placed.at[placed->parent].first_signal + key.family;
    }
}

// Points a formula scope at one asset instance's signals and curves, unless it is there already.
static sb_machine_io *enter(sb_machine_io *io, uint32_t id) {
    if (io->placed == id)
        return io;
    const sb_asset_instance *placed = &io->instance->model->placed.at[id];
    io->placed = id;
    io->asset = placed->compiled->asset;
    io->scope.signals = io->signals = io->instance->signals + placed->first_signal;
    io->scope.curves = io->asset->curves.at;
    io->scope.seed = io->instance->seed + placed->seed_offset;
    return io;
}

// The scopes of the asset instance that is being stepped, and of its parent, in which bindings are evaluated.
typedef struct stepper {
    sb_instance *instance;
    sb_machine_io own, above;
} stepper;

// Leaves the rest to enter(). Each sleeper that wakes begins anew, so nothing is cleared or copied in bulk.
static void begin_scope(sb_machine_io *io, sb_instance *instance, double delta_s) {
    io->instance = instance;
    io->placed = SB_NONE;
    io->scope.time_s = instance->clock_s + instance->elapsed_s;
    io->scope.elapsed_s = instance->elapsed_s;
    io->scope.delta_s = delta_s;
    io->scope.value = io->scope.state = 0;
    io->scope.updates = (double)instance->steps;
    io->scope.random = &instance->random;
    io->scope.member = read_member;
    io->scope.owner = io;
}

static void begin(stepper *s, sb_instance *instance, double delta_s) {
    s->instance = instance;
    begin_scope(&s->own, instance, delta_s);
    begin_scope(&s->above, instance, delta_s);
}

// ---- Inputs

static double measure(const sb_instance *instance, const sb_asset_instance *placed, sb_measure what) {
    sb_vec3 to = sb_sub(instance->step_camera, sb_placed_origin(instance, placed));
    switch (what) {
    case SB_MEASURE_RIGHT: return -to.x;
    case SB_MEASURE_UP: return to.y;
    case SB_MEASURE_FORWARD: return to.z;
    case SB_MEASURE_PITCH: return atan2(to.y, -to.z);
    case SB_MEASURE_YAW: return atan2(-to.z, -to.x);
    default: return sb_length(to);
    }
}

// A later input that has only its own tie would hand back this one's last value, and the two would hold each other.
static bool tie_counts(const sb_instance *instance, const sb_asset_instance *placed, uint32_t index) {
    const sb_signal *signals = placed->compiled->asset->signals.at;
    SB_EACH (const sb_op, op, signals[index].tie)
        if (op->code == SB_OP_SIGNAL && op->index > index && sb_signal_is_tied(&signals[op->index]) &&
            instance->origins[placed->first_signal + op->index] == SB_FROM_DEFAULT)
            return false;
    return true;
}

// Returns the value of an input that the host has not set, by the order of precedence that scene.h gives.
static double feed_input(stepper *s, uint32_t id, uint32_t index) {
    const sb_instance *instance = s->instance;
    const sb_asset_instance *all = instance->model->placed.at, *placed = &all[id];
    const sb_signal *signal = &placed->compiled->asset->signals.at[index];
    sb_link link = placed->links ? placed->links[index] : (sb_link){.parent_signal = SB_NONE};
    uint32_t passed = link.parent_signal == SB_NONE ? SB_NONE : all[placed->parent].first_signal + link.parent_signal;
    bool fed = link.binding || (passed != SB_NONE && instance->origins[passed]);
    instance->origins[placed->first_signal + index] = fed ? SB_FROM_MODEL : SB_FROM_DEFAULT;

    if (link.binding)
        return sb_formula_eval(link.binding, &enter(&s->above, placed->parent)->scope);
    if (!fed && signal->measure && instance->step_has_camera)
        return measure(instance, placed, signal->measure);
    if (!fed && signal->follows.count)
        return sb_formula_eval(&signal->follows, &enter(&s->own, id)->scope);
    if (!fed && signal->tie.count && tie_counts(instance, placed, index))
        return sb_formula_eval(&signal->tie, &enter(&s->own, id)->scope);
    if (passed != SB_NONE && (fed || !is_in_crowd(instance->model, placed)))
        return instance->signals[passed];
    return signal->family != SB_NONE ? instance->signals[placed->first_signal + signal->family] : signal->initial;
}

static void feed_inputs(stepper *s, uint32_t id) {
    const sb_asset_instance *placed = &s->instance->model->placed.at[id];
    const sb_compiled_asset *compiled = placed->compiled;
    double *signals = s->instance->signals + placed->first_signal;
    const uint8_t *origins = s->instance->origins + placed->first_signal;
    for (uint32_t i = 0; i < compiled->watches.count; i++)
        if (placed->watched[i] != SB_NONE)
            signals[compiled->watches.at[i]] = s->instance->signals[placed->watched[i]];
    for (uint32_t i = 0; i < compiled->inputs.count; i++)
        if (origins[compiled->inputs.at[i]] != SB_FROM_HOST)
            signals[compiled->inputs.at[i]] = feed_input(s, id, compiled->inputs.at[i]);
}

// ---- Drivers

// Returns whether the group is due, and gives `scope` the group's own `delta`, state and update count.
static bool run_timer(const sb_instance *instance, const sb_asset_instance *placed, const sb_driver_block *block,
                      sb_scope *scope) {
    const sb_group_slots *at = &placed->compiled->group_slots[block->group];
    double *state_slots = instance->state_slots + placed->copy;
    bool due = state_slots[at->waited_s] >= placed->compiled->asset->groups.at[block->group].refresh_s ||
               sb_all_groups_due(instance);
    scope->delta_s += state_slots[at->waited_s];
    scope->state = state_slots[at->state];
    scope->updates = state_slots[at->updates];
    state_slots[at->updates] += due && block->counts_updates;
    state_slots[at->waited_s] = due ? 0 : scope->delta_s;
    return due;
}

// Runs one block of drivers for one asset instance. batch_compile.c mirrors this.
static void run_block(const sb_machine_io *io, const sb_asset_instance *placed, const sb_driver_block *block) {
    const sb_compiled_asset *compiled = placed->compiled;
    double *state_slots = io->instance->state_slots + placed->copy;
    sb_scope scope = io->scope;
    if (block->group != SB_NONE && !run_timer(io->instance, placed, block, &scope))
        return;

    for (uint32_t d = block->first; d < block->end; d++) {
        const sb_driver *driver = &io->asset->drivers.at[d];
        const sb_driver_slots *at = &compiled->driver_slots[d];
        scope.value = state_slots[at->value];
        double shown = state_slots[at->value] = sb_formula_eval(&driver->formula, &scope);
        if (at->damper != SB_NONE) {
            sb_damper_state *damper = &io->instance->dampers[at->damper + placed->copy];
            if (io->instance->settling)
                *damper = sb_damper_settled(shown);
            shown = sb_damper_step(damper, &driver->damper, shown, scope.delta_s, SB_DAMPER_MEMOS);
        }
        state_slots[at->shown] = shown;

        if (driver->channel == SB_CHANNEL_SIGNAL) {
            io->signals[driver->signal] = shown;
        } else if (driver->channel == SB_CHANNEL_STATE) {
            scope.state = sb_picked_state(shown, io->asset->groups.at[block->group].state_count);
            state_slots[compiled->group_slots[block->group].state] = scope.state;
            if (scope.state < 0)
                return;
        }
    }
}

// Counts a start for each emitter whose group has changed state. The state taken at step 0 is no change.
static void start_sounds(sb_instance *instance, const sb_asset_instance *placed) {
    sb_emitter_state *before = &instance->emitters[placed->first_emitter];
    SB_EACH (const sb_emitter, emitter, placed->compiled->asset->emitters) {
        int32_t state = emitter->group == SB_NONE ? 0 : sb_placed_state(instance, placed, emitter->group);
        before->starts += instance->steps && state != before->state && (state >= 0 || emitter->on_hide) &&
                          (before->state >= 0 || emitter->on_show) &&
                          (emitter->state == SB_NONE || emitter->state == (uint32_t)state);
        before++->state = state;
    }
}

// ---- The whole

static void run_machines(stepper *s, uint32_t id, bool starting) {
    const sb_asset_instance *placed = &s->instance->model->placed.at[id];
    for (uint32_t i = 0; i < placed->compiled->asset->machines.count; i++) {
        const sb_prepared_machine *machine = &placed->compiled->machines[i];
        void *state = s->instance->machines + placed->machine_offset + machine->offset;
        (starting ? machine->type->init : machine->type->step)(state, machine->data, enter(&s->own, id));
    }
}

void sb_instance_start(sb_instance *instance) {
    stepper s;
    begin(&s, instance, 0);
    sb_instance_make_poses(instance, SB_POSED_ALL);
    for (uint32_t id = 0; id < instance->model->placed.count; id++) {
        feed_inputs(&s, id);
        run_machines(&s, id, true);
    }
}

// Whether a sleeper's drivers would give what they gave when they last ran.
static bool values_hold(const sb_instance *instance, const sb_asset_instance *placed, const sb_sleeper *sleeper,
                        const sb_beats *beats) {
    double time_s = sb_instance_time(instance);
    if (!(time_s >= sleeper->from_s && time_s < sleeper->until_s) || sleeper->woken_at <= instance->stepped_all_at)
        return false;
    SB_EACH (const uint32_t, signal, beats->signals)
        if (instance->signals[placed->first_signal + *signal] != instance->slept_on[placed->first_signal + *signal])
            return false;
    return true;
}

static void sleep_until_beat(sb_instance *instance, const sb_asset_instance *placed, sb_sleeper *sleeper,
                             const sb_beats *beats) {
    sleeper->from_s = sb_instance_time(instance);
    sleeper->until_s = sb_next_beat_s(beats, sleeper->from_s);
    SB_EACH (const uint32_t, signal, beats->signals)
        instance->slept_on[placed->first_signal + *signal] = instance->signals[placed->first_signal + *signal];
}

void sb_instance_catch_up(sb_instance *instance, uint32_t id) {
    const sb_model *model = instance->model;
    const sb_asset_instance *placed = &model->placed.at[id];
    const sb_beats *beats = &model->cells->beats[placed->compiled->asset - model->scene->assets.at];
    sb_sleeper *sleeper = &instance->sleepers[id], before = *sleeper;
    sb_instance_wake(instance, placed->parent);
    sleeper->woken_at = instance->steps;
    if (!placed->compiled->inputs.count && !placed->compiled->blocks.count)
        return;
    stepper s;
    begin(&s, instance, 0);
    feed_inputs(&s, id);
    if (values_hold(instance, placed, &before, beats))
        return;
    SB_EACH (const sb_driver_block, block, placed->compiled->blocks)
        run_block(enter(&s.own, id), placed, block);
    if (beats->is_stepped)
        sleep_until_beat(instance, placed, sleeper, beats);
}

// The asset instances to step, or NULL for all. When most are in view or running, batches are quicker than sleep.
static const sb_indices *choose_stepped(const sb_instance *instance) {
    enum { BATCH_GAIN = 4 };
    const sb_model_cells *cells = instance->model->cells;
    if (instance->focus || !cells)
        return instance->focus;
    uint32_t busy = cells->running.count + instance->sleepers_posed;
    return busy < (cells->running.count + cells->sleeper_count) / BATCH_GAIN ? &cells->running : NULL;
}

static void step(sb_instance *instance, double delta_s) {
    const sb_model *model = instance->model;
    if (instance->has_camera && model->measures_moving && instance->posed != SB_POSED_ALL) {
        instance->wants_all_poses = true;
        sb_instance_make_poses(instance, SB_POSED_ALL);
    }
    if (instance->steps) // what the machines reported on starting belongs to the first step
        instance->event_count = 0;

    stepper s;
    begin(&s, instance, delta_s);
    const sb_indices *focus = choose_stepped(instance);
    instance->stepped_all = !focus;
    instance->step_camera = instance->camera;
    instance->step_has_camera = instance->has_camera;
    bool in_batches = model->runs_batches && !focus;
    uint32_t count = focus ? focus->count : model->placed.count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t id = focus ? focus->at[i] : i;
        const sb_asset_instance *placed = &model->placed.at[id];
        feed_inputs(&s, id);
        if (model->has_machines && !instance->machines_stopped)
            run_machines(&s, id, false);
        const sb_driver_blocks *blocks = in_batches ? &placed->compiled->unbatched_blocks : &placed->compiled->blocks;
        for (uint32_t t = 0; t < blocks->count; t++)
            run_block(enter(&s.own, id), placed, &blocks->at[t]);
    }
    if (in_batches)
        sb_batches_run(instance, &s.own.scope);
    for (uint32_t i = 0; i < count && model->emitter_count; i++)
        start_sounds(instance, &model->placed.at[focus ? focus->at[i] : i]);
    instance->steps++;
    instance->stepped_all_at = !focus || instance->focus ? instance->steps : instance->stepped_all_at;
    instance->settling = false;
    instance->posed = SB_POSED_NONE;
}

void sb_instance_step_to(sb_instance *instance, double elapsed_s, double delta_s) {
    instance->elapsed_s = elapsed_s;
    instance->elapsed_carry_s = 0;
    step(instance, delta_s);
}

void sb_instance_step(sb_instance *instance, double delta_s) {
    delta_s = sb_clamp(delta_s, 0, 1e9);
    // Kahan's summation: a clock that is stepped for days stays right.
    double addend = delta_s + instance->elapsed_carry_s, sum = instance->elapsed_s + addend;
    instance->elapsed_carry_s = addend - (sum - instance->elapsed_s);
    instance->elapsed_s = sum;
    step(instance, delta_s);
}

void sb_instances_step(sb_instance *const *instances, size_t count, double delta_s) {
    for (size_t i = 0; i < count; i++)
        sb_instance_step(instances[i], delta_s);
}
