#include "formats/railway/lift.h"

#include "analysis/dependencies.h"
#include "builder/formula_build.h"

#include <stdlib.h>

static const sb_asset *site_of(const sb_lifter *lifter) {
    return &lifter->facts->railway->site;
}

// ---- What depends on a machine

sb_site_facts sb_site_facts_of(const sb_railway *railway) {
    return (sb_site_facts){.railway = railway,
                           .sources = sb_driver_sources(railway->arena, &railway->site),
                           .writers = sb_signal_writers(railway->arena, &railway->site)};
}

bool sb_is_machines_signal(const sb_site_facts *facts, uint32_t signal) {
    sb_signal_kind kind = facts->railway->site.signals.at[signal].kind;
    uint32_t writer = facts->writers[signal];
    return (kind == SB_SIGNAL_VARIABLE || kind == SB_SIGNAL_WATCH) &&
           (writer == SB_NONE || facts->sources[writer] & SB_READS_MACHINE);
}

bool sb_reads_machine(const sb_site_facts *facts, const sb_formula *formula) {
    SB_EACH (const sb_op, op, *formula)
        if (op->code == SB_OP_SIGNAL && sb_is_machines_signal(facts, op->index))
            return true;
    return false;
}

// An input that follows its own initial value only asks the show to leave it alone.
bool sb_has_own_meaning(const sb_site_facts *facts, const sb_signal *input) {
    double number;
    return input->follows.count && !sb_reads_machine(facts, &input->follows) &&
           !(sb_formula_is_number(&input->follows, &number) && number == input->initial);
}

bool sb_keeps_binding(const sb_site_facts *facts, const sb_placement *placement, const sb_binding *binding) {
    const sb_signal *bound = &facts->railway->scene->assets.at[placement->asset].signals.at[binding->signal];
    return bound->kind != SB_SIGNAL_INPUT ||
           (!sb_reads_machine(facts, &binding->formula) && !sb_str_is_nocase(sb_str_of(bound->name), "section"));
}

// ---- Signals and formulas

sb_lifter sb_lift_begin(const sb_site_facts *facts, const char *name) {
    sb_map empty = {.arena = sb_arena_child(facts->railway->arena)};
    return (sb_lifter){facts, empty.arena, sb_builder_begin(facts->railway->scene, name), empty, empty, empty, empty};
}

uint32_t sb_lift_signal(sb_lifter *lifter, uint32_t signal) {
    uint32_t lifted = sb_map_get(&lifter->signals, SB_KEY(signal));
    if (lifted != SB_NONE)
        return lifted;
    sb_signal like = site_of(lifter)->signals.at[signal];
    like.follows = like.tie = (sb_formula){0};
    lifted = like.family == SB_NONE ? sb_declare(&lifter->builder, like)
                                    : sb_member(&lifter->builder, sb_lift_signal(lifter, like.family), like.member);
    lifter->builder.asset.signals.at[lifted].initial = like.initial;
    sb_map_put(&lifter->signals, SB_KEY(signal), lifted);
    if (lifter->facts->writers[signal] != SB_NONE)
        sb_lift_driver(lifter, lifter->facts->writers[signal]);
    else
        SB_PUSH(lifter->scratch, &lifter->inputs, signal);
    return lifted;
}

static uint32_t lift_curve(sb_lifter *lifter, uint32_t curve) {
    if (curve == SB_NONE)
        return SB_NONE;
    uint32_t *lifted = sb_map_slot(&lifter->curves, SB_KEY(curve));
    if (*lifted == SB_NONE)
        *lifted = SB_PUSH(lifter->builder.arena, &lifter->builder.asset.curves, site_of(lifter)->curves.at[curve]);
    return *lifted;
}

static sb_formula lift_formula(sb_lifter *lifter, sb_formula formula) {
    if (formula.count)
        SB_UNSHARE(lifter->builder.arena, &formula);
    SB_EACH (sb_op, op, formula) {
        if (op->code == SB_OP_SIGNAL && sb_is_machines_signal(lifter->facts, op->index))
            *op = (sb_op){.code = SB_OP_NUMBER, .number = sb_instance_get(lifter->facts->railway->start, op->index)};
        else if (sb_op_names_signal(op))
            op->index = sb_lift_signal(lifter, op->index);
        else if (op->code == SB_OP_CURVE)
            op->index = lift_curve(lifter, op->index);
    }
    return formula;
}

static void lift_reads(sb_lifter *lifter, const sb_formula *formula) {
    SB_EACH (const sb_op, op, *formula)
        if (sb_op_names_signal(op) && !sb_is_machines_signal(lifter->facts, op->index))
            sb_lift_signal(lifter, op->index);
}

// ---- Nodes and what stands on them

static uint32_t lifted_node(const sb_lifter *lifter, uint32_t node) {
    return node == SB_NONE ? SB_NONE : sb_map_get(&lifter->nodes, SB_KEY(node));
}

static uint32_t lift_group(sb_lifter *lifter, uint32_t group) {
    if (group == SB_NONE)
        return SB_NONE;
    uint32_t *lifted = sb_map_slot(&lifter->groups, SB_KEY(group));
    sb_group plain = {.refresh_s = site_of(lifter)->groups.at[group].refresh_s};
    if (*lifted == SB_NONE)
        *lifted = SB_PUSH(lifter->builder.arena, &lifter->builder.asset.groups, plain);
    return *lifted;
}

uint32_t sb_lift_node(sb_lifter *lifter, uint32_t node, uint32_t parent) {
    sb_node copy = site_of(lifter)->nodes.at[node];
    copy.state = lifted_node(lifter, copy.parent) == SB_NONE ? SB_NONE : copy.state;
    copy.parent = parent;
    copy.clicks.count = copy.joints.count = 0;
    uint32_t lifted = SB_PUSH(lifter->builder.arena, &lifter->builder.asset.nodes, copy);
    sb_map_put(&lifter->nodes, SB_KEY(node), lifted);
    return lifted;
}

void sb_lift_driver(sb_lifter *lifter, uint32_t driver) {
    SB_PUSH(lifter->scratch, &lifter->drivers, driver);
}

void sb_lift_emitter(sb_lifter *lifter, const sb_emitter *emitter) {
    sb_emitter copy = *emitter;
    copy.node = lifted_node(lifter, copy.node);
    copy.group = lift_group(lifter, copy.group);
    SB_PUSH(lifter->builder.arena, &lifter->builder.asset.emitters, copy);
}

void sb_lift_placement(sb_lifter *lifter, const sb_placement *placement) {
    sb_placement copy = {placement->name, lifted_node(lifter, placement->node), placement->asset};
    copy.overrides = placement->overrides;
    SB_EACH (const sb_binding, binding, placement->bindings) {
        if (!sb_keeps_binding(lifter->facts, placement, binding))
            continue;
        sb_binding lifted = {.signal = binding->signal, .formula = lift_formula(lifter, binding->formula)};
        SB_PUSH(lifter->builder.arena, &copy.bindings, lifted);
    }
    SB_PUSH(lifter->builder.arena, &lifter->builder.asset.placements, copy);
}

// ---- Finishing

// Each driver and each input's meaning may read further signals, which have drivers and meanings in turn.
static void lift_all_that_is_read(sb_lifter *lifter) {
    const sb_asset *site = site_of(lifter);
    for (uint32_t driver = 0, input = 0; driver < lifter->drivers.count || input < lifter->inputs.count;) {
        if (driver < lifter->drivers.count) {
            const sb_driver *next = &site->drivers.at[lifter->drivers.at[driver++]];
            lift_reads(lifter, &next->formula);
            lift_reads(lifter, &next->baked.source);
            continue;
        }
        uint32_t signal = lifter->inputs.at[input++];
        if (sb_has_own_meaning(lifter->facts, &site->signals.at[signal])) {
            sb_formula meaning = lift_formula(lifter, site->signals.at[signal].follows);
            lifter->builder.asset.signals.at[sb_map_get(&lifter->signals, SB_KEY(signal))].follows = meaning;
        }
    }
}

static void add_driver(sb_lifter *lifter, uint32_t index) {
    sb_driver driver = site_of(lifter)->drivers.at[index];
    if (lifter->facts->sources[index] & SB_READS_MACHINE)
        driver.baked = (sb_baked){.signal = SB_NONE, .curve = SB_NONE};
    uint32_t group = lift_group(lifter, driver.group);
    if (driver.channel == SB_CHANNEL_STATE)
        lifter->builder.asset.groups.at[group] = site_of(lifter)->groups.at[driver.group];
    driver.group = group;
    driver.node = lifted_node(lifter, driver.node);
    driver.signal = driver.signal == SB_NONE ? SB_NONE : sb_lift_signal(lifter, driver.signal);
    driver.formula = lift_formula(lifter, driver.formula);
    driver.baked.source = lift_formula(lifter, driver.baked.source);
    driver.baked.curve = lift_curve(lifter, driver.baked.curve);
    driver.baked.signal =
        driver.baked.signal == SB_NONE ? SB_NONE : sb_map_get(&lifter->signals, SB_KEY(driver.baked.signal));
    SB_PUSH(lifter->builder.arena, &lifter->builder.asset.drivers, driver);
}

// The writers say which clips nothing plays.
static void add_clips(sb_lifter *lifter) {
    SB_EACH (const sb_clip, clip, site_of(lifter)->clips) {
        sb_clip copy = {.name = clip->name, .length_s = clip->length_s};
        for (uint32_t i = 0; !clip->cue && i < clip->tracks.count; i++) {
            uint32_t signal = sb_map_get(&lifter->signals, SB_KEY(clip->tracks.at[i].signal));
            if (signal != SB_NONE)
                SB_PUSH(lifter->builder.arena, &copy.tracks,
                        (sb_track){.signal = signal, .curve = lift_curve(lifter, clip->tracks.at[i].curve)});
        }
        if (copy.tracks.count)
            SB_PUSH(lifter->builder.arena, &lifter->builder.asset.clips, copy);
    }
}

uint32_t sb_lift_finish(sb_lifter *lifter) {
    lift_all_that_is_read(lifter);
    uint32_t count = lifter->drivers.count;
    if (count)
        qsort(lifter->drivers.at, count, sizeof *lifter->drivers.at, sb_compare_indices);
    for (uint32_t i = 0; i < count; i++)
        add_driver(lifter, lifter->drivers.at[i]);
    if (count && !site_of(lifter)->machines.count)
        add_clips(lifter);
    sb_arena_free(lifter->scratch);
    return sb_builder_finish(&lifter->builder);
}
