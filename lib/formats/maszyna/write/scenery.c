// The include that places a model, with an event for each case, and a scenery that fires them in turn.
#include "formats/maszyna/write/writer.h"

#include "base/number.h"
#include "formats/spelling.h"

#define KEEP (-1.0)          // leaves a light unchanged in a `lights` event
#define PAUSE_S 5.0          // in the sample, between a part's arrival and the next event
#define NEARLY_AT_REST 0.001 // degrees: the simulator skips the last frame of a turn to exactly 0
#define SAMPLE "sample"

typedef struct cue {
    const char *name; // after the placement's
    double length_s;
} cue;

typedef struct script {
    sb_mz_writer *writer;
    sb_writer out;
    uint32_t light_count;
    sb_map names;
    SB_ARRAY(cue) cues;
    const char **events; // by case
} script;

const char *sb_mz_include_name(const sb_mz_writer *writer) {
    return writer->layout.in_world ? "its include" : sb_sprintf(writer->arena, "%s.inc", writer->layout.title);
}

// ---- Modes

// How the lit half of a light behaves.
static sb_mz_switch_state lit_state(const sb_mz_lamp *lamp, const sb_mz_case *c) {
    sb_mz_switch_state seen = c->states[lamp->output];
    if (lamp->half == SB_MZ_ON)
        return seen;
    if (seen.period_s == 0)
        return (sb_mz_switch_state){.on = !seen.on};
    return (sb_mz_switch_state){
        .on = true, .period_s = seen.period_s, .on_s = seen.period_s - seen.on_s, .phase_s = seen.phase_s + seen.on_s};
}

static double thousandths(double value) {
    return rint(value * 1000) / 1000;
}

// A mode sets either the period, with the lamp lit for half of it, or the share of one second for which it is lit.
static double blink_mode(const sb_mz_switch_state *lit) {
    double share = lit->on_s / lit->period_s, from_half = fabs(share - 0.5);
    if (fabs(lit->period_s - 1) < 0.02 && from_half < 0.03)
        return 2;
    if (fabs(lit->period_s - 1) < 0.02 || (from_half > 0.2 && fabs(log2(lit->period_s)) <= 1))
        return 1 + sb_clamp(rint(share * 100) / 100, 0.02, 0.98);
    return thousandths(lit->period_s < 1 ? lit->period_s : 2 + 1 / lit->period_s);
}

static bool take_turns(const sb_mz_switch_state *a, const sb_mz_switch_state *b) {
    return a->period_s > 0 && fabs(a->period_s - b->period_s) < a->period_s / 20 &&
           fabs(remainder((a->phase_s - b->phase_s) / a->period_s, 1)) > 0.25;
}

// The mode that the source itself gives a light of this number, or NaN.
static double own_mode(const sb_mz_writer *w, uint32_t light) {
    uint32_t slot = sb_instance_find(w->survey.rest, sb_sprintf(w->arena, "light[%u]", light));
    bool is_input = w->lamps[light].own && slot != SB_NONE && sb_instance_is_input(w->survey.rest, slot);
    return is_input ? sb_instance_get(w->survey.rest, slot) : NAN;
}

static void report_blink(const sb_mz_writer *w, const sb_mz_lamp *lamp, const sb_mz_switch_state *lit, double mode) {
    double kind, fraction = modf(fabs(mode), &kind);
    double period_s = kind == 0 ? fraction : kind == 2 && fraction > 0 ? 1 / fraction : 1;
    sb_mz_switch_state written = {.on = true, .period_s = period_s, .on_s = kind == 1 ? fraction : period_s / 2};
    if (lit->period_s > 0 && !sb_mz_states_agree(lit, &written))
        SB_MZ_LOSE(w, SB_DIAG_APPROXIMATED, sb_model_node(w->model, w->survey.switches.at[lamp->output].node)->name,
                   "blink", "its light is lit for %s s in %s, the nearest mode to %s s in %s",
                   sb_number_digits(written.on_s, 2).at, sb_number_digits(written.period_s, 2).at,
                   sb_number_digits(lit->on_s, 2).at, sb_number_digits(lit->period_s, 2).at);
}

// The simulator can delay a blink by half a second and by no other time, so lights that take turns blink once a second.
static void find_modes(const script *s, const sb_mz_case *c, double modes[SB_MZ_LIGHTS]) {
    const sb_mz_writer *w = s->writer;
    sb_mz_switch_state lit[SB_MZ_LIGHTS] = {0};
    for (uint32_t i = 0; i < s->light_count; i++) {
        const sb_mz_lamp *lamp = &w->lamps[i];
        modes[i] = lamp->output == SB_NONE ? 0 : own_mode(w, i);
        if (!isnan(modes[i]))
            continue;
        if (lamp->own)
            SB_MZ_LOSE(w, SB_DIAG_APPROXIMATED, sb_model_node(w->model, w->survey.switches.at[lamp->output].node)->name,
                       "state", "it is light %u again, whose modes are in %s", i, sb_mz_include_name(w));
        double threshold = w->survey.switches.at[lamp->output].threshold;
        lit[i] = c ? lit_state(lamp, c) : lit[i];
        modes[i] = threshold > 0 ? 3 + fmin(threshold, 0.999) : lit[i].period_s > 0 ? blink_mode(&lit[i]) : lit[i].on;
    }
    for (uint32_t i = 0; i < s->light_count; i++) {
        for (uint32_t later = i + 1; modes[i] != -2 && later < s->light_count; later++) {
            if (take_turns(&lit[i], &lit[later])) {
                modes[i] = 2;
                modes[later] = -2;
            }
        }
        report_blink(w, &w->lamps[i], &lit[i], modes[i]);
    }
}

// ---- Events

// The simulator fires every event with `onstart` in its name as it loads.
const char *sb_mz_event_name(sb_arena *arena, const char *name) {
    char *plain = sb_copy(arena, sb_mz_plain_name(arena, sb_str_of(name)));
    for (char *word = plain; (word = strstr(word, "onstart"));)
        word[1] = '_';
    return plain;
}

static const char *claim_event(script *s, const char *name) {
    return sb_unique_name(s->out.arena, &s->names, sb_mz_event_name(s->out.arena, name));
}

static void put_numbers(script *s, const double *values, size_t count) {
    sb_put_u8(&s->out, ' ');
    sb_put_decimals(&s->out, values, count, " ");
}

// A goal beyond a whole turn gets a negative speed: at a positive one the angle would wrap, and never reach it.
static void put_animation(script *s, const char *name, const sb_mz_mover *mover, const sb_mz_travel *travel) {
    double goal = travel->goal * mover->scale, speed = (float)(travel->speed * mover->scale);
    if (mover->turns && fabs(goal) < NEARLY_AT_REST)
        goal = NEARLY_AT_REST;
    sb_print(&s->out, "event (p1)_%s animation", name);
    put_numbers(s, (const double[]){rint(travel->delay_s * 10) / 10}, 1);
    sb_print(&s->out, " (p1) %s %s", mover->turns ? "rotate" : "translate",
             s->writer->submodels.list.at[mover->submodel].name);
    put_numbers(s, (const double[]){0, goal, 0, mover->turns && fabs(goal) >= 360 ? -speed : speed}, 4);
    sb_put_text(&s->out, " endevent\r\n");
}

static void put_spin(script *s, const sb_mz_mover *mover) {
    const char *part = s->writer->submodels.list.at[mover->submodel].name;
    sb_print(&s->out, "event (p1)_%s_onstart animation 0 (p1) rotate %s", claim_event(s, part), part);
    put_numbers(s, (const double[]){0, 720, 0, mover->scale}, 4);
    sb_put_text(&s->out, " endevent\r\n");
}

// A bit for each light that is not the same in all of one input's cases.
static uint32_t lights_set_by(const script *s, const sb_mz_case *first, const sb_mz_case *end) {
    uint32_t set = 0;
    for (uint32_t i = 0; i < s->light_count; i++) {
        uint32_t output = s->writer->lamps[i].output;
        for (const sb_mz_case *at = first; output != SB_NONE && at < end; at++)
            set |= (uint32_t)!sb_mz_states_agree(&first->states[output], &at->states[output]) << i;
    }
    return set;
}

static void put_lights(script *s, const char *name, const sb_mz_case *c, uint32_t set) {
    double modes[SB_MZ_LIGHTS] = {0};
    find_modes(s, c, modes);
    uint32_t count = 0;
    for (; set >> count; count++)
        modes[count] = set >> count & 1 ? modes[count] : KEEP;
    sb_print(&s->out, "event (p1)_%s lights 0 (p1)", name);
    put_numbers(s, modes, count);
    sb_put_text(&s->out, " endevent\r\n");
}

static bool moves(const sb_mz_mover *mover, const sb_mz_case *c) {
    return mover->motion != SB_NONE && c->travels[mover->motion].happens;
}

// The longest time that a part may need to reach this pose from any other pose of the same input.
static double longest_trip_s(const sb_mz_case *to, const sb_mz_case *first, const sb_mz_case *end, uint32_t motion) {
    const sb_mz_travel *travel = &to->travels[motion];
    double way = 0;
    for (const sb_mz_case *from = first; from < end; from++)
        way = fmax(way, fabs(from->travels[motion].goal - travel->goal));
    return travel->delay_s + way / travel->speed;
}

static void put_case(script *s, const sb_mz_case *at, const sb_mz_case *first, const sb_mz_case *end) {
    const sb_mz_writer *w = s->writer;
    sb_arena *arena = s->out.arena;
    uint32_t lights = lights_set_by(s, first, end);
    bool acts = lights != 0;
    SB_EACH (const sb_mz_mover, mover, w->movers)
        acts |= moves(mover, at);
    if (!acts)
        return;

    sb_digits value = sb_number_digits(at->value, 6);
    sb_str input = sb_str_of(sb_mz_plain_name(arena, sb_str_of(at->input->name)));
    input.size -= sb_str_ends_nocase(input, "_"); // for the bracket after an index
    cue made = {.name = claim_event(s, sb_sprintf(arena, "%.*s_%s", SB_FMT(input), value.at))};
    sb_writer members = {.arena = arena};
    sb_print(&s->out, "\r\n// %.*s = %s\r\n", SB_FMT(input), value.at);
    if (lights) {
        const char *name = claim_event(s, sb_sprintf(arena, "%s_lights", made.name));
        put_lights(s, name, at, lights);
        sb_print(&members, " (p1)_%s", name);
    }
    SB_EACH (const sb_mz_mover, mover, w->movers) {
        if (!moves(mover, at))
            continue;
        const char *part = w->submodels.list.at[mover->submodel].name;
        const char *name = claim_event(s, sb_sprintf(arena, "%s_%s", made.name, part));
        put_animation(s, name, mover, &at->travels[mover->motion]);
        sb_print(&members, " (p1)_%s", name);
        made.length_s = fmax(made.length_s, longest_trip_s(at, first, end, mover->motion));
    }
    sb_print(&s->out, "event (p1)_%s multiple 0 none%s endevent\r\n", made.name, sb_writer_text(&members));
    SB_PUSH(arena, &s->cues, made);
    s->events[at - w->survey.cases.at] = made.name;
}

static void put_events(script *s) {
    const sb_mz_survey *survey = &s->writer->survey;
    SB_EACH (const sb_mz_mover, mover, s->writer->movers)
        if (mover->motion == SB_NONE)
            put_spin(s, mover);
    const sb_mz_case *all = survey->cases.at;
    for (uint32_t first = 1, end = 1; first < survey->cases.count; first = end) {
        while (end < survey->cases.count && all[end].input == all[first].input)
            end++;
        for (uint32_t i = first; i < end; i++)
            put_case(s, &all[i], &all[first], &all[end]);
    }
}

// ---- Files

// The user chose the model's name, so it is quoted if it has separators. Quotes preserve letter case, so it is lowered
// first.
static void put_model_name(script *s) {
    const char *name = sb_str_lower(s->out.arena, sb_str_of(s->writer->layout.model));
    bool is_plain = true;
    for (const char *c = name; *c; c++)
        is_plain &= (unsigned char)*c > ' ' && !strchr(";\"*", *c);
    sb_put_text(&s->out, is_plain ? "" : "\"");
    for (const char *c = name; *c; c++)
        sb_print(&s->out, "%s%c", *c == '"' ? "\\" : "", *c);
    sb_put_text(&s->out, is_plain ? "" : "\"");
}

// Writes the node that places the model. Only a MaSzyna source's lights fade.
static void put_node(script *s, const char *include) {
    const sb_mz_writer *w = s->writer;
    bool in_world = w->layout.in_world;
    sb_print(&s->out, "// include %s.inc NAME X Y Z HEADING %send\r\n\r\n", include,
             in_world ? "PITCH ROLL FAR NEAR " : "");
    sb_print(&s->out, "node %s (p1) model (p2) (p3) (p4) (p5) ", in_world ? "(p8) (p9)" : "-1 0");
    put_model_name(s);
    sb_put_text(&s->out, in_world ? " none angles (p6) (p5) (p7)" : " none");
    if (s->light_count) {
        double modes[SB_MZ_LIGHTS];
        bool fades = false;
        find_modes(s, w->survey.cases.at, modes);
        sb_put_text(&s->out, " lights");
        put_numbers(s, modes, s->light_count);
        for (uint32_t i = 0; i < s->light_count; i++)
            fades |= w->lamps[i].own;
        sb_put_text(&s->out, fades ? "" : " notransition");
    }
    sb_put_text(&s->out, " endmodel\r\n");
}

// A scenery that fires the events in turn. Each waits for the parts that the one before set moving.
static sb_bytes sample_scenery(const script *s) {
    sb_writer out = {.arena = s->out.arena};
    sb_print(&out, "include %s.inc " SAMPLE " 0 0 0 0 end\r\n\r\n", s->writer->layout.title);
    if (s->cues.count)
        sb_put_text(&out, "event tour_onstart multiple 0 none tour_1 endevent\r\n");
    for (uint32_t i = 0; i < s->cues.count; i++) {
        uint32_t next = (i + 1) % s->cues.count;
        double wait_s = ceil(fmin(s->cues.at[i].length_s, 3600)) + PAUSE_S;
        sb_print(&out, "event tour_%u multiple 0 none " SAMPLE "_%s tour_%u_wait endevent\r\n", i + 1,
                 s->cues.at[i].name, i + 1);
        sb_print(&out, "event tour_%u_wait multiple %u none tour_%u endevent\r\n", i + 1, (unsigned)wait_s, next + 1);
    }
    sb_put_text(&out, "\r\nFirstInit\r\n");
    return out.bytes;
}

static script script_for(sb_mz_writer *writer, const char *include) {
    sb_arena *arena = writer->arena;
    script s = {.writer = writer, .out.arena = arena, .names.arena = arena};
    s.events = SB_NEW(arena, const char *, writer->survey.cases.count);
    for (uint32_t i = 0; i < SB_MZ_LIGHTS; i++)
        s.light_count = writer->lamps[i].output != SB_NONE ? i + 1 : s.light_count;
    put_node(&s, include);
    put_events(&s);
    return s;
}

sb_mz_include sb_mz_write_include(sb_mz_writer *writer, const char *name) {
    script s = script_for(writer, name);
    return (sb_mz_include){s.light_count || writer->movers.count ? s.out.bytes : (sb_bytes){0}, s.events};
}

void sb_mz_write_scenery(sb_mz_writer *writer) {
    sb_arena *arena = writer->arena;
    const sb_mz_layout *layout = &writer->layout;
    script s = script_for(writer, layout->title);
    bool is_alive = s.light_count > 0;
    SB_EACH (const sb_mz_submodel, part, writer->submodels.list)
        is_alive |= part->anim != SB_MZ_ANIM_FALSE;
    if (!is_alive)
        return;
    sb_export_beside(writer->exporter, sb_sprintf(arena, "%sscenery/%s.inc", layout->root, layout->title), s.out.bytes);
    sb_export_beside(writer->exporter, sb_sprintf(arena, "%sscenery/%s.scn", layout->root, layout->title),
                     sample_scenery(&s));
}
