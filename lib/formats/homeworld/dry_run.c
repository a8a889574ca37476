// Plays each of a ship's transitions once, to measure its length and find its errors; then scans the script for errors
// in code that no transition reached.
#include "formats/homeworld/build.h"

#ifdef SB_WITH_LUA

#include "play/run.h"
#include "runtime/expanded.h"

#define LONGEST_TRANSITION_S 120
enum { MOST_CALLS_EACH = 64, MOST_CALLS_IN_ALL = 2048, MOST_SUGGESTIONS = 4096 };

typedef struct dry_run {
    sb_hw_build *build;
    const sb_model *model;
    void *memory; // of one instance
    sb_map faulty_lines;
    uint32_t calls;   // of handlers, so far
    double effects_s; // the length of the longest effect that the latest handler started
} dry_run;

// ---- Names that the ship does not have

const char *sb_hw_hint(const sb_hw_build *b, sb_hw_mention_kind kind, const char *name) {
    sb_suggestion likely = {0};
    for (uint32_t i = 0; i < MOST_SUGGESTIONS; i++) {
        if (kind == SB_HW_CLIP && i < b->machine.clips.count)
            sb_suggest(&likely, sb_str_of(name), b->machine.clips.at[i].name);
        else if (kind == SB_HW_JOINT && i < b->ship->joints.count)
            sb_suggest(&likely, sb_str_of(name), b->ship->joints.at[i].name);
        else if (kind == SB_HW_STATE && i < b->known_states)
            sb_suggest(&likely, sb_str_of(name), b->machine.states.at[i].name);
        else if (kind == SB_HW_EFFECT && i < b->effects->all.count)
            sb_suggest(&likely, sb_str_of(name), b->effects->all.at[i].name);
        else
            break;
    }
    return likely.word ? sb_sprintf(b->ship->arena, "; did you mean '%s'?", likely.word) : "";
}

// Records a name. Returns whether it is new.
static bool note_once(sb_map *seen, sb_hw_mention_kind kind, const char *name) {
    uint32_t count = seen->count;
    sb_map_put(seen, sb_str_of(sb_sprintf(seen->arena, "%d %s", (int)kind, name)), 0);
    return seen->count > count;
}

static void check_mention(const dry_run *r, const sb_hw_mention *mention, sb_map *seen) {
    const sb_hw_build *b = r->build;
    sb_str name = sb_str_of(mention->name);
    const char *lack = NULL;
    if (mention->kind == SB_HW_CLIP && !b->machine.clips.count) {
        if (note_once(seen, SB_HW_CLIP, ""))
            sb_warn(b->diags, SB_DIAG_MISSING_FILE, mention->where,
                    "the script uses clips such as '%.200s', but no .mad or .dae file gives the ship any", name.at);
    } else if (mention->kind == SB_HW_CLIP && sb_map_get(&b->machine.clip_names, name) == SB_NONE) {
        lack = "the ship has no clip";
    } else if (mention->kind == SB_HW_JOINT && sb_map_get(&b->machine.joint_names, name) == SB_NONE) {
        lack = "the model has no joint";
    } else if (mention->kind == SB_HW_STATE && sb_map_get(&b->machine.state_names, name) >= b->known_states) {
        lack = "the game is not known to have a state";
    } else if (mention->kind == SB_HW_EFFECT && b->effects->path && sb_map_get(&b->effects->names, name) == SB_NONE) {
        lack = "the ship's .events file has no effect";
    } else if (mention->kind == SB_HW_FUNCTION &&
               sb_map_get(&r->faulty_lines, SB_KEY(mention->where.line)) == SB_NONE) {
        lack = "there is no function";
    }
    if (lack && note_once(seen, mention->kind, name.at))
        sb_warn(b->diags, SB_DIAG_UNKNOWN_NAME, mention->where, "%s '%.200s'%s", lack, name.at,
                sb_hw_hint(b, mention->kind, name.at));
}

// ---- Playing

static void note_missing(const dry_run *r, const sb_event *event, sb_location where, sb_hw_script *found) {
    static const char *const kinds[] = {[SB_HW_CLIP] = "clip", [SB_HW_STATE] = "state", [SB_HW_JOINT] = "joint"};
    sb_arena *arena = r->build->ship->arena;
    for (size_t kind = 0; kind < SB_COUNT(kinds); kind++)
        if (strcmp(event->detail, kinds[kind]) == 0)
            SB_PUSH(
                arena, &found->mentions,
                (sb_hw_mention){.kind = (sb_hw_mention_kind)kind, .name = sb_copy(arena, event->name), .where = where});
    if (strcmp(event->detail, "file") == 0)
        sb_warn(r->build->diags, SB_DIAG_UNSUPPORTED, where,
                "the script goes on without the file '%s' that it includes", event->name);
}

static void note_effect(dry_run *r, const sb_event *event) {
    if (strcmp(event->kind, "handler") == 0)
        r->effects_s = 0;
    if (strcmp(event->kind, "effect") != 0 || event->value == 0)
        return;
    SB_EACH (const sb_states_effect, effect, r->build->machine.effects)
        if (sb_str_is_nocase(sb_str_of(effect->name), event->name))
            r->effects_s = fmax(r->effects_s, effect->length_s);
}

// Returns how many handlers ran in the step.
static uint32_t take_events(dry_run *r, const sb_instance *instance, sb_hw_script *found) {
    uint32_t calls = 0;
    const sb_event *event;
    for (uint32_t i = 0; (event = sb_instance_event(instance, i)); i++) {
        sb_location where = {.file = r->build->script->path, .line = event->where.line, .column = event->where.column};
        calls += strcmp(event->kind, "handler") == 0 || strcmp(event->kind, "overflow") == 0;
        note_effect(r, event);
        if (strcmp(event->kind, "missing") == 0)
            note_missing(r, event, where, found);
        if (strcmp(event->kind, "fault") == 0 && sb_map_get(&r->faulty_lines, SB_KEY(where.line)) == SB_NONE) {
            sb_map_put(&r->faulty_lines, SB_KEY(where.line), 0);
            sb_warn_once(r->build->diags, SB_DIAG_SCRIPT_FAULT, where, "%s", event->name);
        }
    }
    return calls;
}

// Returns how long clips move for or, if none does, how long the effects that it starts run for.
static double play_transition(dry_run *r, uint32_t state, sb_hw_script *found) {
    const sb_states_data *machine = &r->build->machine;
    sb_instance *instance = sb_instance_init(r->memory, r->model, 0);
    sb_instance_force(instance, machine->cue, state + 1);
    sb_instance_force(instance, machine->waits, state == 0);
    r->effects_s = 0;
    uint32_t most_calls = SB_MIN(r->calls + MOST_CALLS_EACH, MOST_CALLS_IN_ALL);
    for (uint32_t step = 0;; step++) {
        double t_s = (double)step / SB_DEFAULT_RATE_HZ;
        sb_instance_step_to(instance, t_s, step ? 1.0 / SB_DEFAULT_RATE_HZ : 0);
        r->calls += take_events(r, instance, found);
        if (sb_instance_get(instance, machine->moving) == 0 || t_s >= LONGEST_TRANSITION_S || r->calls > most_calls)
            return step ? t_s : fmin(r->effects_s, LONGEST_TRANSITION_S);
    }
}

static void add_constant_track(sb_builder *builder, sb_clip *clip, uint32_t signal, double value) {
    sb_curve constant = {0};
    SB_PUSH(builder->arena, &constant.keys, (sb_key){.x = 0, .y = value});
    uint32_t curve = SB_PUSH(builder->arena, &builder->asset.curves, constant);
    SB_PUSH(builder->arena, &clip->tracks, (sb_track){.signal = signal, .curve = curve});
}

// A ship enters its first state by itself at step 0, so the cue for that state sets `waits`, which prevents that.
static void add_cue(sb_hw_build *b, uint32_t state, double length_s) {
    const char *name = b->machine.states.at[state].name;
    bool taken = sb_map_get(&b->machine.clip_names, sb_str_of(name)) != SB_NONE;
    sb_clip cue = {
        .name = sb_sprintf(b->builder.arena, "%s%s", taken ? "state." : "", name), .length_s = length_s, .cue = true};
    add_constant_track(&b->builder, &cue, b->machine.cue, state + 1);
    if (state == 0)
        add_constant_track(&b->builder, &cue, b->machine.waits, 1);
    SB_PUSH(b->builder.arena, &b->builder.asset.clips, cue);
}

// The asset is not in the scene yet, so it is played in a temporary scene, with only its machine.
static const sb_model *model_of(sb_arena *arena, const sb_hw_build *b) {
    sb_scene *scene = sb_scene_new(arena);
    const sb_asset *whole = &b->builder.asset;
    SB_PUSH(scene->arena, &scene->assets,
            (sb_asset){
                .name = whole->name, .signals = whole->signals, .curves = whole->curves, .machines = whole->machines});
    return sb_model_new(arena, scene, 0, b->diags);
}

void sb_hw_dry_run(sb_hw_build *b) {
    sb_arena *arena = sb_arena_child(b->ship->arena);
    dry_run r = {.build = b, .model = model_of(arena, b), .faulty_lines = {.arena = arena}};
    sb_hw_script found = {0};
    double *lengths_s = SB_NEW(arena, double, b->machine.states.count);
    if (r.model)
        r.memory = sb_alloc_raw(arena, sb_instance_size(r.model), 1);
    for (uint32_t state = 0; r.model && state < b->machine.states.count; state++)
        if (b->handled[state] || !state) // state 0 also runs the script's top level
            lengths_s[state] = play_transition(&r, state, &found);
    for (uint32_t state = 0; state < b->machine.states.count; state++)
        if (lengths_s[state] > 0)
            add_cue(b, state, lengths_s[state]);

    sb_map seen = {.arena = arena, .ignore_case = true};
    SB_EACH (const sb_hw_mention, mention, b->script->mentions)
        check_mention(&r, mention, &seen);
    SB_EACH (const sb_hw_mention, mention, found.mentions)
        check_mention(&r, mention, &seen);
    sb_arena_free(arena);
}

#endif
