// A step: for each unit, parents first, its inputs, then its machines, then its drivers. Those that are in batches
// wait until the end, which makes no difference to them.
#include "private/batch.h"
#include "scene/operations.h"

// ---- What formulas read

static bool is_in_crowd(const sb_model *model, const sb_unit *unit) {
    return model->is_crowd && unit->parent == 0;
}

// A computed index may mean a member that only an asset further up declares, or that only the host has named.
static double read_member(const void *owner, uint32_t family, double index) {
    const sb_machine_io *io = owner;
    const sb_instance *instance = io->instance;
    const sb_unit *unit = &instance->model->units.at[io->unit];
    uint32_t bare = unit->first_signal + family;
    for (sb_member_key key = {family, sb_member_index(index)};; unit = &instance->model->units.at[unit->parent]) {
        uint32_t declared = sb_map_get(&unit->program->members, SB_KEY(key));
        if (declared != SB_NONE)
            return instance->signals[unit->first_signal + declared];
        uint32_t spare = sb_instance_spare(instance, (sb_member_key){unit->first_signal + key.family, key.member});
        if (sb_instance_is_set(instance, spare))
            return instance->signals[spare];
        if (!unit->links || unit->links[key.family].parent_signal == SB_NONE)
            return instance->signals[bare];
        key.family = unit->links[key.family].parent_signal;
        if (!is_in_crowd(instance->model, unit))
            bare = instance->model->units.at[unit->parent].first_signal + key.family;
    }
}

// The view from a unit is kept until another is wanted.
static sb_machine_io *enter(sb_machine_io *io, uint32_t u) {
    if (io->unit == u)
        return io;
    const sb_unit *unit = &io->instance->model->units.at[u];
    io->unit = u;
    io->asset = unit->program->asset;
    io->scope.signals = io->signals = io->instance->signals + unit->first_signal;
    io->scope.curves = io->asset->curves.at;
    io->scope.seed = io->instance->seed + u;
    return io;
}

// The views from the unit whose turn it is, and from its parent.
typedef struct stepper {
    sb_instance *instance;
    sb_machine_io own, above;
} stepper;

static void begin(stepper *s, sb_instance *instance, double delta_s) {
    s->instance = instance;
    s->own = (sb_machine_io){.instance = instance, .unit = SB_NONE};
    s->own.scope = (sb_scope){
        .time_s = instance->clock_s + instance->elapsed_s,
        .elapsed_s = instance->elapsed_s,
        .delta_s = delta_s,
        .updates = (double)instance->steps,
        .random = &instance->random,
        .member = read_member,
        .owner = &s->own,
    };
    s->above = s->own;
    s->above.scope.owner = &s->above;
}

// ---- Inputs

static double measure(const sb_instance *instance, const sb_unit *unit, sb_measure what) {
    sb_vec3 to = sb_sub(instance->camera, sb_unit_origin(instance, unit));
    switch (what) {
    case SB_MEASURE_RIGHT: return -to.x;
    case SB_MEASURE_UP: return to.y;
    case SB_MEASURE_FORWARD: return to.z;
    case SB_MEASURE_PITCH: return atan2(to.y, -to.z);
    case SB_MEASURE_YAW: return atan2(-to.z, -to.x);
    default: return sb_length(to);
    }
}

// The host has not set it.
static double feed_input(stepper *s, uint32_t u, uint32_t index) {
    const sb_instance *instance = s->instance;
    const sb_unit *units = instance->model->units.at, *unit = &units[u];
    const sb_signal *signal = &unit->program->asset->signals.at[index];
    sb_link link = unit->links ? unit->links[index] : (sb_link){.parent_signal = SB_NONE};
    uint32_t passed = link.parent_signal == SB_NONE ? SB_NONE : units[unit->parent].first_signal + link.parent_signal;
    bool fed = link.binding || (passed != SB_NONE && instance->holds[passed]);
    instance->holds[unit->first_signal + index] = fed ? SB_HOLD_FED : SB_HOLD_NONE;

    if (link.binding)
        return sb_formula_eval(link.binding, &enter(&s->above, unit->parent)->scope);
    if (!fed && signal->measure && instance->has_camera)
        return measure(instance, unit, signal->measure);
    if (!fed && signal->follows.count)
        return sb_formula_eval(&signal->follows, &enter(&s->own, u)->scope);
    if (passed != SB_NONE && (fed || !is_in_crowd(instance->model, unit)))
        return instance->signals[passed];
    return signal->family != SB_NONE ? instance->signals[unit->first_signal + signal->family] : signal->initial;
}

static void feed_inputs(stepper *s, uint32_t u) {
    const sb_unit *unit = &s->instance->model->units.at[u];
    const sb_program *program = unit->program;
    double *signals = s->instance->signals + unit->first_signal;
    const uint8_t *holds = s->instance->holds + unit->first_signal;
    for (uint32_t i = 0; i < program->watches.count; i++)
        if (unit->watched[i] != SB_NONE)
            signals[program->watches.at[i]] = s->instance->signals[unit->watched[i]];
    for (uint32_t i = 0; i < program->inputs.count; i++)
        if (holds[program->inputs.at[i]] != SB_HOLD_HOST)
            signals[program->inputs.at[i]] = feed_input(s, u, program->inputs.at[i]);
}

// ---- Drivers

// Returns whether the group is due, and if so gives `scope` the group's own view of time.
static bool run_timer(const sb_instance *instance, const sb_unit *unit, const sb_task *task, sb_scope *scope) {
    const sb_group_cells *at = &unit->program->group_cells[task->group];
    double *cells = instance->cells + unit->copy;
    bool due =
        cells[at->waited_s] >= unit->program->asset->groups.at[task->group].refresh_s || sb_all_groups_due(instance);
    scope->delta_s += cells[at->waited_s];
    scope->state = cells[at->state];
    scope->updates = cells[at->updates];
    cells[at->updates] += due && task->counts_updates;
    cells[at->waited_s] = due ? 0 : scope->delta_s;
    return due;
}

// batch_compile.c mirrors this.
static void run_task(const sb_machine_io *io, const sb_unit *unit, const sb_task *task) {
    const sb_program *program = unit->program;
    double *cells = io->instance->cells + unit->copy;
    sb_scope scope = io->scope;
    if (task->group != SB_NONE && !run_timer(io->instance, unit, task, &scope))
        return;

    for (uint32_t d = task->first; d < task->end; d++) {
        const sb_driver *driver = &io->asset->drivers.at[d];
        const sb_driver_cells *at = &program->driver_cells[d];
        scope.value = cells[at->value];
        double shown = cells[at->value] = sb_formula_eval(&driver->formula, &scope);
        if (at->damper != SB_NONE) {
            sb_damper_state *damper = &io->instance->dampers[at->damper + unit->copy];
            if (io->instance->settling)
                *damper = sb_damper_settled(shown);
            shown = sb_damper_step(damper, &driver->damper, shown, scope.delta_s, SB_DAMPER_MEMOS);
        }
        cells[at->shown] = shown;

        if (driver->channel == SB_CHANNEL_SIGNAL) {
            io->signals[driver->signal] = shown;
        } else if (driver->channel == SB_CHANNEL_STATE) {
            scope.state = sb_picked_state(shown, io->asset->groups.at[task->group].state_count);
            cells[program->group_cells[task->group].state] = scope.state;
            if (scope.state < 0)
                return;
        }
    }
}

// The state that a group takes at step 0 is no change.
static void start_sounds(sb_instance *instance, const sb_unit *unit) {
    sb_emitter_state *before = &instance->emitters[unit->first_emitter];
    SB_EACH (const sb_emitter, emitter, unit->program->asset->emitters) {
        int32_t state = emitter->group == SB_NONE ? 0 : sb_unit_state(instance, unit, emitter->group);
        before->starts += instance->steps && state != before->state && (state >= 0 || emitter->on_hide) &&
                          (before->state >= 0 || emitter->on_show) &&
                          (emitter->state == SB_NONE || emitter->state == (uint32_t)state);
        before++->state = state;
    }
}

// ---- The whole

static void run_machines(stepper *s, uint32_t u, bool starting) {
    const sb_unit *unit = &s->instance->model->units.at[u];
    for (uint32_t i = 0; i < unit->program->asset->machines.count; i++) {
        const sb_ready_machine *machine = &unit->program->machines[i];
        void *state = s->instance->machines + unit->machine_offset + machine->offset;
        (starting ? machine->type->init : machine->type->step)(state, machine->data, enter(&s->own, u));
    }
}

void sb_instance_start(sb_instance *instance) {
    stepper s;
    begin(&s, instance, 0);
    sb_instance_make_poses(instance, SB_POSED_ALL);
    for (uint32_t u = 0; u < instance->model->units.count; u++) {
        feed_inputs(&s, u);
        run_machines(&s, u, true);
    }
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
    const sb_indices *focus = instance->focus;
    bool in_batches = model->runs_batches && !focus;
    uint32_t count = focus ? focus->count : model->units.count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t u = focus ? focus->at[i] : i;
        const sb_unit *unit = &model->units.at[u];
        feed_inputs(&s, u);
        if (model->has_machines && !instance->machines_stopped)
            run_machines(&s, u, false);
        const sb_tasks *tasks = in_batches ? &unit->program->lone_tasks : &unit->program->tasks;
        for (uint32_t t = 0; t < tasks->count; t++)
            run_task(enter(&s.own, u), unit, &tasks->at[t]);
    }
    if (in_batches)
        sb_batches_run(instance, &s.own.scope);
    for (uint32_t i = 0; i < count && model->emitter_count; i++)
        start_sounds(instance, &model->units.at[focus ? focus->at[i] : i]);
    instance->steps++;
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
