// A step: for each unit, parents first, its inputs, then its machines, then its drivers.
#include "runtime/instance.h"

// ---- What formulas read

// A computed index may mean a member that only an asset further up declares, or that only the host has named.
static double read_member(const void *owner, uint32_t family, double index) {
    const sb_machine_io *io = owner;
    const sb_instance *instance = io->instance;
    const sb_unit *unit = &instance->model->units.at[io->unit];
    for (sb_member_key key = {family, sb_member_index(index)};; unit = &instance->model->units.at[unit->parent]) {
        uint32_t declared = sb_map_get(&unit->program->members, SB_KEY(key));
        if (declared != SB_NONE)
            return instance->signals[unit->first_signal + declared];
        uint32_t spare = sb_instance_spare(instance, (sb_member_key){unit->first_signal + key.family, key.member});
        if (sb_instance_is_set(instance, spare))
            return instance->signals[spare];
        if (!unit->links || unit->links[key.family].parent_signal == SB_NONE)
            return instance->signals[unit->first_signal + key.family];
        key.family = unit->links[key.family].parent_signal;
    }
}

static void enter(sb_machine_io *io, sb_instance *instance, uint32_t u, double delta_s) {
    const sb_unit *unit = &instance->model->units.at[u];
    io->asset = unit->program->asset;
    io->signals = instance->signals + unit->first_signal;
    io->instance = instance;
    io->unit = u;
    io->scope = (sb_scope){
        .signals = io->signals,
        .curves = io->asset->curves.at,
        .time_s = instance->clock_s + instance->elapsed_s,
        .elapsed_s = instance->elapsed_s,
        .delta_s = delta_s,
        .updates = (double)instance->steps,
        .seed = instance->seed + u,
        .random = &instance->random,
        .member = read_member,
        .owner = io,
    };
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

// `above` is the parent's view, and is not read in unit 0.
static void feed_input(const sb_machine_io *io, const sb_machine_io *above, uint32_t index) {
    const sb_instance *instance = io->instance;
    const sb_unit *unit = &instance->model->units.at[io->unit];
    const sb_signal *signal = &io->asset->signals.at[index];
    uint8_t *hold = &instance->holds[unit->first_signal + index];
    if (*hold == SB_HOLD_HOST)
        return;

    sb_link link = unit->links ? unit->links[index] : (sb_link){.parent_signal = SB_NONE};
    const double *passed = link.parent_signal != SB_NONE ? &above->signals[link.parent_signal] : NULL;
    *hold = link.binding || (passed && instance->holds[passed - instance->signals]) ? SB_HOLD_FED : SB_HOLD_NONE;

    double *value = &io->signals[index];
    if (link.binding)
        *value = sb_formula_eval(link.binding, &above->scope);
    else if (!*hold && signal->measure && instance->has_camera)
        *value = measure(instance, unit, signal->measure);
    else if (!*hold && signal->follows.count)
        *value = sb_formula_eval(&signal->follows, &io->scope);
    else if (passed)
        *value = *passed;
    else
        *value = signal->family != SB_NONE ? io->signals[signal->family] : signal->initial;
}

static void feed_inputs(const sb_machine_io *io, sb_machine_io *above) {
    const sb_unit *unit = &io->instance->model->units.at[io->unit];
    const sb_program *program = unit->program;
    if (unit->parent != SB_NONE && unit->parent != above->unit)
        enter(above, io->instance, unit->parent, io->scope.delta_s);
    for (uint32_t i = 0; i < program->watches.count; i++)
        if (unit->watched[i] != SB_NONE)
            io->signals[program->watches.at[i]] = io->instance->signals[unit->watched[i]];
    for (uint32_t i = 0; i < program->inputs.count; i++)
        feed_input(io, above, program->inputs.at[i]);
}

// ---- Drivers

static void run_driver(const sb_machine_io *io, const sb_unit *unit, sb_scope *scope, uint32_t index) {
    sb_instance *instance = io->instance;
    const sb_driver *driver = &io->asset->drivers.at[index];
    double *value = &instance->values[unit->first_driver + index];
    scope->value = *value;
    double shown = *value = sb_formula_eval(&driver->formula, scope);

    if (driver->damper.frequency_rad_s > 0) {
        sb_damper_state *damper = &instance->dampers[unit->first_damper + unit->program->dampers[index]];
        if (instance->settling)
            *damper = sb_damper_settled(shown);
        shown = sb_damper_step(damper, &driver->damper, shown, scope->delta_s);
    }
    instance->shown[unit->first_driver + index] = shown;
    if (driver->channel == SB_CHANNEL_SIGNAL)
        io->signals[driver->signal] = shown;
}

static void run_group(const sb_machine_io *io, const sb_unit *unit, uint32_t first, uint32_t end) {
    sb_instance *instance = io->instance;
    const sb_driver *leader = &io->asset->drivers.at[first];
    const sb_group *group = &io->asset->groups.at[leader->group];
    sb_group_state *now = &instance->groups[unit->first_group + leader->group];
    bool due = now->waited_s >= group->refresh_s || !instance->steps || instance->settling;
    now->state_before = now->state;
    now->waited_s += io->scope.delta_s;
    if (!due)
        return;

    sb_scope scope = io->scope;
    scope.delta_s = now->waited_s;
    scope.updates = now->updates++;
    scope.state = now->state;
    now->waited_s = 0;
    if (leader->channel == SB_CHANNEL_STATE) {
        run_driver(io, unit, &scope, first);
        double picked = rint(instance->shown[unit->first_driver + first++]);
        scope.state = now->state = picked >= 0 && picked < group->state_count ? (int32_t)picked : -1;
    }
    for (; first < end && now->state >= 0; first++)
        run_driver(io, unit, &scope, first);
}

static void run_drivers(const sb_machine_io *io, const sb_unit *unit) {
    sb_scope scope = io->scope;
    for (uint32_t d = 0, end; d < io->asset->drivers.count; d = end) {
        uint32_t group = io->asset->drivers.at[d].group;
        end = group == SB_NONE ? d + 1 : unit->program->group_end[group];
        if (group == SB_NONE)
            run_driver(io, unit, &scope, d);
        else
            run_group(io, unit, d, end);
    }
}

// The state that a group takes at step 0 is no change.
static void start_sounds(sb_instance *instance, const sb_unit *unit) {
    const sb_asset *asset = unit->program->asset;
    for (uint32_t i = 0; i < asset->emitters.count && instance->steps; i++) {
        const sb_emitter *emitter = &asset->emitters.at[i];
        if (emitter->group == SB_NONE)
            continue;
        const sb_group_state *g = &instance->groups[unit->first_group + emitter->group];
        instance->starts[unit->first_emitter + i] +=
            g->state != g->state_before && (g->state >= 0 || emitter->on_hide) &&
            (g->state_before >= 0 || emitter->on_show) &&
            (emitter->state == SB_NONE || emitter->state == (uint32_t)g->state);
    }
}

// ---- The whole

static void run_machines(const sb_machine_io *io, const sb_unit *unit, bool starting) {
    for (uint32_t i = 0; i < io->asset->machines.count; i++) {
        const sb_ready_machine *machine = &unit->program->machines[i];
        void *state = io->instance->machines + unit->machine_offset + machine->offset;
        (starting ? machine->type->init : machine->type->step)(state, machine->data, io);
    }
}

void sb_instance_start(sb_instance *instance) {
    sb_machine_io io, above = {.unit = SB_NONE};
    sb_instance_make_poses(instance);
    for (uint32_t u = 0; u < instance->model->units.count; u++) {
        enter(&io, instance, u, 0);
        feed_inputs(&io, &above);
        run_machines(&io, &instance->model->units.at[u], true);
    }
}

static void step(sb_instance *instance, double delta_s) {
    const sb_model *model = instance->model;
    bool needs_poses = instance->machines_read_poses || (instance->has_camera && model->measures_moving);
    if (needs_poses && !instance->posed_this_step)
        sb_instance_make_poses(instance);
    if (instance->steps) // what the machines reported on starting belongs to the first step
        instance->event_count = 0;

    sb_machine_io io, above = {.unit = SB_NONE};
    const sb_indices *focus = instance->focus;
    for (uint32_t i = 0; i < (focus ? focus->count : model->units.count); i++) {
        uint32_t u = focus ? focus->at[i] : i;
        const sb_unit *unit = &model->units.at[u];
        enter(&io, instance, u, delta_s);
        feed_inputs(&io, &above);
        if (!instance->machines_stopped)
            run_machines(&io, unit, false);
        run_drivers(&io, unit);
        start_sounds(instance, unit);
    }
    instance->steps++;
    instance->settling = instance->posed_this_step = false;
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
