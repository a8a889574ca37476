#include "formats/maszyna/write/surveyor.h"

#include "formats/maszyna/model/submodels.h"

#define LEAST_THRESHOLD 0.001

bool sb_mz_states_agree(const sb_mz_switch_state *a, const sb_mz_switch_state *b) {
    double slack_s = a->period_s / 20;
    return a->on == b->on && fabs(a->period_s - b->period_s) <= slack_s && fabs(a->on_s - b->on_s) <= slack_s;
}

// ---- Darkness

static const sb_input *find_darkness(const sb_model *model) {
    SB_EACH (const sb_input, input, *sb_model_inputs(model))
        if (sb_model_signal(model, input->slot)->role == SB_ROLE_DARKNESS)
            return input;
    return NULL;
}

// A switch that changes exactly once as it gets dark has a threshold, which MaSzyna states as a luminance.
static void find_thresholds(sb_mz_surveyor *s, sb_arena *scratch, const sb_input *darkness) {
    sb_input whole_range = {.slot = darkness->slot, .control = SB_CONTROL_SLIDER, .max = 1};
    sb_traced_drivers of_switches = {.at = s->drivers.at + s->motion_drivers,
                                     .count = s->drivers.count - s->motion_drivers};
    sb_input_effect effect = sb_input_effect_of(scratch, s->survey.rest, &whole_range, true, &of_switches);
    if (!effect.values.count || !sb_mz_afford(s, effect.values.count))
        return;
    sb_instance *instance = sb_mz_start(s, scratch, NULL);
    uint32_t *changes = SB_NEW(scratch, uint32_t, s->survey.switches.count);
    SB_EACH (const sb_input_value, at, effect.values) {
        sb_instance_set(instance, darkness->slot, at->value);
        sb_instance_settle(instance);
        sb_instance_step(instance, 0);
        for (uint32_t i = 0; i < s->survey.switches.count; i++) {
            sb_mz_switch *output = &s->survey.switches.at[i];
            bool on = sb_mz_is_on(s, output, instance);
            if (at > effect.values.at && on != output->by_night)
                output->threshold = changes[i]++ ? 0 : fmax(rint((1 - at->from) * 1e6) / 1e6, LEAST_THRESHOLD);
            output->by_night = on;
        }
    }
}

// ---- At rest

// The states of one object are kept or dropped together. Three or more that blink in one case are the frames of an
// animation, which lights cannot keep in order.
static void mark_irregular_objects(sb_mz_surveyor *s, const sb_mz_case *c) {
    enum { TOO_MANY = 3 };
    const sb_model *model = s->survey.model;
    sb_arena *scratch = sb_arena_child(s->arena);
    uint32_t *blinkers = SB_NEW(scratch, uint32_t, sb_model_node_count(model)); // by the states' parent
    for (int counted = 0; counted < 2; counted++) {
        for (uint32_t i = 0; i < s->survey.switches.count; i++) {
            sb_mz_switch *output = &s->survey.switches.at[i];
            if (output->of_glow || sb_model_node(model, output->node)->state == SB_NONE)
                continue;
            uint32_t *siblings = &blinkers[sb_model_parent(model, output->node)];
            if (counted)
                output->irregular = *siblings >= TOO_MANY;
            else
                *siblings += output->irregular ? TOO_MANY : c->states[i].period_s > 0;
        }
    }
    sb_arena_free(scratch);
}

// An output that does not keep still at rest may only keep a timetable, so it is tried again with the clock stopped.
static void simulate_rest(sb_mz_surveyor *s, sb_arena *scratch) {
    sb_mz_case *rest = sb_mz_add_case(s, NULL, 0);
    sb_mz_simulate(s, sb_mz_start(s, scratch, NULL), rest, false);
    mark_irregular_objects(s, rest);
    SB_EACH (sb_mz_switch, output, s->survey.switches) {
        s->has_schedule |= output->scheduled = output->irregular;
        output->signature = output->scheduled ? 0 : output->signature;
        output->irregular = false;
    }
    SB_EACH (sb_mz_motion, motion, s->survey.motions) {
        s->has_schedule |= motion->scheduled = motion->irregular;
        motion->irregular = false;
    }
    if (s->has_schedule)
        sb_mz_simulate(s, sb_mz_start(s, scratch, NULL), rest, true);
}

// ---- The whole

uint32_t sb_mz_light_of_input(const sb_input *input) {
    sb_str family;
    int32_t member;
    bool is_light = sb_split_member(sb_str_of(input->name), &family, &member) && sb_str_is_nocase(family, "light");
    return is_light && (uint32_t)member < SB_MZ_LIGHTS ? (uint32_t)member : SB_NONE;
}

// Whether an input has to be turned into events. The simulator supplies darkness, the camera and light modes itself.
static bool needs_events(const sb_mz_surveyor *s, const sb_input *input) {
    uint32_t light = sb_mz_light_of_input(input);
    if (light != SB_NONE)
        return !(s->own_lights >> light & 1);
    const sb_signal *signal = sb_model_signal(s->survey.model, input->slot);
    return signal->role != SB_ROLE_DARKNESS && !signal->measure;
}

static void find_cases(sb_mz_surveyor *s) {
    sb_arena *scratch = sb_arena_child(s->arena);
    const sb_input *darkness = find_darkness(s->survey.model);
    if (darkness)
        find_thresholds(s, scratch, darkness);
    if (sb_mz_afford(s, 2 * SB_MZ_CASE_S / SB_MZ_STEP_S))
        simulate_rest(s, scratch);
    sb_arena_free(scratch);
    SB_EACH (const sb_input, input, *sb_model_inputs(s->survey.model))
        if (s->survey.cases.count && needs_events(s, input))
            sb_mz_add_cases_of(s, input);
}

static void sum_up_switches(sb_mz_surveyor *s) {
    SB_EACH (const sb_mz_case, c, s->survey.cases)
        mark_irregular_objects(s, c);
    for (uint32_t i = 0; i < s->survey.switches.count; i++) {
        sb_mz_switch *output = &s->survey.switches.at[i];
        SB_EACH (const sb_mz_case, c, s->survey.cases)
            output->varies |= c->states[i].period_s > 0 || c->states[i].on != output->at_rest;
        output->varies &= !output->irregular;
        output->threshold = output->varies || output->irregular ? 0 : output->threshold;
        output->signature = sb_mz_mix(output->signature, output->threshold);
    }
}

sb_mz_survey sb_mz_survey_of(sb_arena *arena, const sb_model *model, const sb_play *play, sb_diags *diags) {
    sb_mz_surveyor s = {.survey.model = model, .arena = arena, .diags = diags, .play = *play};
    s.play.drive = NULL;
    s.play.settled = true;
    s.survey.rest = sb_mz_start(&s, arena, diags);
    sb_mz_find_outputs(&s);
    if (!s.survey.switches.count && !s.survey.motions.count)
        return s.survey;

    sb_model_counts counts = sb_model_count(model);
    s.step_work = (double)counts.drivers + counts.signals + counts.placed_assets + s.survey.switches.count +
                  s.survey.motions.count;
    find_cases(&s);
    sum_up_switches(&s);
    if (s.budget.refusals)
        sb_note(diags, SB_DIAG_DROPPED, SB_NOWHERE,
                "the scene is too large to try every input; convert its objects one by one to get all their events");
    return s.survey;
}
