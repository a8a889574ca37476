// What a scenery says of its tracks, as signs: their names and limits, where trains stand and stop, and the signals.
//
// The simulator has no signals as such. Its driver reads a speed from a memory cell that a track's event names, and
// other events set that cell and some lights together. Each of those is taken for an aspect, numbered by its speed.
#include "formats/maszyna/scenery/build.h"

#include "base/number.h"
#include "base/unicode.h"
#include "builder/formula_build.h"

#define STOP_COMMAND "PassengerStopPoint:"
#define OWN_ASPECT (-1.0)

enum { ASPECTS = 5, MOST_EVENTS = 64 }; // of one aspect, with all that they queue

typedef struct aspect {
    sb_indices events; // none if the signal lacks this aspect
    double speed_km_h;
} aspect;

typedef struct signal_post {
    sb_traffic_sign sign;
    aspect aspects[ASPECTS];
    aspect warning; // it allows a high speed, but the next signal is at danger
} signal_post;

// The binding through which a variable reaches a model.
typedef struct binding_place {
    uint32_t placement, binding;
} binding_place;

typedef struct signer {
    sb_mz_site *site;
    sb_arena *arena;
    const sb_mz_scenery *scenery;
    SB_ARRAY(signal_post) posts;
    sb_map post_of_cell; // by name
    SB_ARRAY(binding_place) bindings;
    sb_map binding_of_variable;
} signer;

// ---- Along the tracks

static sb_traffic_sign sign_beside(const signer *s, sb_traffic_sign_kind kind, uint32_t end, sb_vec3 position) {
    const sb_traffic_course *course = &s->site->network.data.segments.at[end / 2].course;
    return (sb_traffic_sign){kind, end / 2, sb_course_nearest(course, position), end & 1, .node = SB_NONE};
}

// A stop's name has `_` for a blank, and may end in `#` and something that only makes it unique.
static void add_stop(const signer *s, uint32_t end, const sb_mz_event *event) {
    const char *spelt = event->subject + strlen(STOP_COMMAND);
    char *name = sb_utf8_repair(s->arena, (sb_str){spelt, strcspn(spelt, "#")});
    for (char *blank = name; (blank = strchr(blank, '_'));)
        *blank = ' ';
    sb_traffic_sign sign = sign_beside(s, SB_SIGN_STOP, end, event->position);
    sign.name = name;
    sb_network_add_sign(&s->site->network, sign);
}

static void add_post(signer *s, uint32_t end, const char *cell_name) {
    uint32_t cell = sb_map_get(&s->scenery->cell_names, sb_str_of(cell_name));
    if (cell == SB_NONE || sb_map_get(&s->post_of_cell, sb_str_of(cell_name)) != SB_NONE)
        return;
    signal_post post = {sign_beside(s, SB_SIGN_SIGNAL, end, s->scenery->cells.at[cell].position)};
    sb_map_put(&s->post_of_cell, sb_str_of(cell_name), SB_PUSH(s->arena, &s->posts, post));
}

bool sb_mz_is_sign(const sb_mz_event *event) {
    return event->kind == SB_MZ_OTHER &&
           (event->subject ? sb_str_starts_nocase(sb_str_of(event->subject), STOP_COMMAND)
                           : strcmp(event->type, "getvalues") == 0 && event->targets.count);
}

// The event is one for trains that enter a segment by `end`.
static void read_event(signer *s, uint32_t end, uint32_t index) {
    const sb_mz_event *event = index == SB_NONE ? NULL : &s->scenery->events.at[index];
    if (!event || !sb_mz_is_sign(event))
        return;
    if (event->subject)
        add_stop(s, end, event);
    else
        add_post(s, end, event->targets.at[0]);
}

static void read_option(signer *s, const sb_mz_track *track, uint32_t segment, const sb_mz_clause *option) {
    double speed_km_h;
    if (strcmp(option->keyword, "velocity") == 0 && sb_number_scan(sb_str_of(option->words.at[0]), &speed_km_h))
        for (uint32_t path = 0; path < track->path_count && speed_km_h >= 0; path++)
            sb_network_add_sign(&s->site->network,
                                (sb_traffic_sign){SB_SIGN_LIMIT, segment + path, .speed_m_s = speed_km_h * SB_KM_H});
    bool backwards = strcmp(option->keyword, "event1") == 0;
    if (backwards || strcmp(option->keyword, "event2") == 0)
        read_event(s, 2 * segment + backwards, sb_map_get(&s->scenery->event_names, sb_str_of(option->words.at[0])));
}

static void read_track(signer *s, const sb_mz_track *track, uint32_t segment) {
    SB_EACH (const sb_mz_clause, option, track->options)
        if (option->words.count)
            read_option(s, track, segment, option);
    if (!track->head.name)
        return;
    for (uint32_t path = 0; path < track->path_count; path++)
        sb_network_add_sign(&s->site->network,
                            (sb_traffic_sign){SB_SIGN_NAME, segment + path, .name = track->head.name});
    read_event(s, 2 * segment + 1, sb_mz_event_of(s->site, track->head.name, "event1"));
    read_event(s, 2 * segment, sb_mz_event_of(s->site, track->head.name, "event2"));
}

static void add_starts(const signer *s) {
    SB_EACH (const sb_mz_trainset, set, s->scenery->trainsets) {
        uint32_t track = set->track ? sb_map_get(&s->scenery->track_names, sb_str_of(set->track)) : SB_NONE;
        if (track != SB_NONE && s->site->segments[track] != SB_NONE)
            sb_network_add_sign(&s->site->network,
                                (sb_traffic_sign){SB_SIGN_START, s->site->segments[track], set->offset_m});
    }
}

// ---- Aspects

// As OpenBVE counts them: its aspects 1 to 3 allow 25, 55 and 75 km/h.
static aspect *aspect_for(signal_post *post, double speed_km_h, bool stop_ahead) {
    uint32_t number = (speed_km_h > 0) + (speed_km_h > 25) + (speed_km_h > 55) + (speed_km_h > 75);
    return number == ASPECTS - 1 && stop_ahead ? &post->warning : &post->aspects[number];
}

// A warning is aspect 2, unless the signal has another of those and nothing clearer.
static void number_warning(signal_post *post) {
    bool is_clearest = post->aspects[2].events.count && !post->aspects[ASPECTS - 1].events.count;
    if (post->warning.events.count)
        post->aspects[is_clearest ? ASPECTS - 1 : 2] = post->warning;
}

// The event and all that it always queues; or none, if they are too many to be an aspect.
static sb_indices events_queued_by(const signer *s, sb_arena *arena, uint32_t first) {
    sb_indices events = {0};
    SB_PUSH(arena, &events, first);
    for (uint32_t i = 0; i < events.count; i++) {
        const sb_timed_event *event = &s->site->machine.events.at[events.at[i]];
        for (uint32_t k = 0; !event->condition.count && k < event->actions.count; k++)
            if (event->actions.at[k].kind == SB_EVENT_QUEUE && !event->actions.at[k].otherwise &&
                SB_PUSH(arena, &events, event->actions.at[k].target) == MOST_EVENTS)
                return (sb_indices){0};
    }
    return events;
}

// The one event among them that gives a signal's cell a speed for trains, or NULL.
static const sb_mz_event *only_update(const signer *s, const sb_indices *events) {
    const sb_mz_event *found = NULL;
    SB_EACH (const uint32_t, index, *events) {
        const sb_mz_event *event = *index < s->scenery->events.count ? &s->scenery->events.at[*index] : NULL;
        if (!event || event->kind != SB_MZ_UPDATE_VALUES || !event->targets.count ||
            sb_map_get(&s->post_of_cell, sb_str_of(event->targets.at[0])) == SB_NONE)
            continue;
        if (found)
            return NULL;
        found = event;
    }
    if (!found || !found->values[SB_MZ_CELL_VALUE1].given || !found->values[SB_MZ_CELL_TEXT].text)
        return NULL;
    sb_str command = sb_str_of(found->values[SB_MZ_CELL_TEXT].text);
    bool stops = found->values[SB_MZ_CELL_VALUE1].number == 0;
    return sb_str_is_nocase(command, "SetVelocity") || (stops && sb_str_is_nocase(command, "ShuntVelocity")) ? found
                                                                                                             : NULL;
}

// Of two events for one aspect, the one with the higher speed counts.
static void try_as_aspect(signer *s, uint32_t index) {
    sb_indices events = events_queued_by(s, s->arena, index);
    const sb_mz_event *update = only_update(s, &events);
    if (!update)
        return;
    const sb_mz_value *values = update->values;
    double speed_km_h = values[SB_MZ_CELL_VALUE1].number < 0 ? INFINITY : values[SB_MZ_CELL_VALUE1].number;
    signal_post *post = &s->posts.at[sb_map_get(&s->post_of_cell, sb_str_of(update->targets.at[0]))];
    aspect *own =
        aspect_for(post, speed_km_h, values[SB_MZ_CELL_VALUE2].given && values[SB_MZ_CELL_VALUE2].number == 0);
    if (!own->events.count || speed_km_h > own->speed_km_h)
        *own = (aspect){events, speed_km_h};
}

// ---- Showing an aspect on request

// What the aspects do to one variable. NaN where one leaves it alone.
typedef struct setting {
    uint32_t variable;
    double values[ASPECTS];
} setting;

typedef struct settings {
    SB_ARRAY(setting) list;
    sb_map of_variable;
} settings;

static void note_value(const signer *s, settings *all, uint32_t variable, uint32_t number, double value) {
    if (sb_map_get(&s->binding_of_variable, SB_KEY(variable)) == SB_NONE)
        return;
    uint32_t *index = sb_map_slot(&all->of_variable, SB_KEY(variable));
    if (*index == SB_NONE)
        *index = SB_PUSH(s->arena, &all->list, (setting){variable, {NAN, NAN, NAN, NAN, NAN}});
    all->list.at[*index].values[number] = value;
}

static void note_actions(const signer *s, settings *all, const sb_timed_event *event, uint32_t number) {
    SB_EACH (const sb_event_action, action, event->actions) {
        const double goal[] = {action->goal.x, action->goal.y, action->goal.z};
        double value;
        if (action->kind == SB_EVENT_SET && sb_formula_is_number(&action->value, &value))
            note_value(s, all, action->target, number, value);
        for (size_t i = 0; action->kind == SB_EVENT_MOVE && i < SB_COUNT(goal); i++)
            note_value(s, all, s->site->machine.movers.at[action->target].variables[i], number, goal[i]);
    }
}

static sb_formula section_compared(sb_mz_site *site, sb_opcode code, double number) {
    sb_signal input = {
        .name = "section", .initial = OWN_ASPECT, .control = SB_CONTROL_STEPS, .min = OWN_ASPECT, .max = ASPECTS - 1};
    sb_arena *arena = site->builder.arena;
    return sb_formula_binary(arena, sb_formula_signal(arena, sb_network_control(&site->network, input)), code,
                             sb_formula_number(arena, number));
}

// As in a route, a signal shows its least aspect that is not below `section`, or else its greatest.
static sb_formula formula_for(const signer *s, const signal_post *post, const setting *set) {
    sb_arena *arena = s->site->builder.arena;
    sb_formula shown = {0};
    double above = NAN;
    for (uint32_t number = ASPECTS; number--;) {
        double value =
            isnan(set->values[number]) ? s->site->builder.asset.signals.at[set->variable].initial : set->values[number];
        if (!post->aspects[number].events.count || value == above)
            continue;
        sb_formula own = sb_formula_number(arena, above = value);
        shown =
            shown.count ? sb_formula_if(arena, section_compared(s->site, SB_OP_LESS_EQUAL, number), own, shown) : own;
    }
    return sb_formula_if(arena, section_compared(s->site, SB_OP_LESS, 0), sb_formula_signal(arena, set->variable),
                         shown);
}

// Each model that the aspects reach gets a sign. A signal that reaches none still has one.
static void add_signal(const signer *s, const signal_post *post) {
    settings all = {.of_variable.arena = s->arena};
    sb_traffic_sign sign = post->sign;
    bool can_clear = false;
    for (uint32_t number = 0; number < ASPECTS; number++) {
        can_clear |= number && post->aspects[number].events.count;
        SB_EACH (const uint32_t, event, post->aspects[number].events)
            note_actions(s, &all, &s->site->machine.events.at[*event], number);
    }
    for (uint32_t i = 0; can_clear && i < all.list.count; i++) {
        binding_place at = s->bindings.at[sb_map_get(&s->binding_of_variable, SB_KEY(all.list.at[i].variable))];
        const sb_placement *placement = &s->site->builder.asset.placements.at[at.placement];
        placement->bindings.at[at.binding].formula = formula_for(s, post, &all.list.at[i]);
        if (sign.node != placement->node) {
            sign.node = placement->node;
            sb_network_add_sign(&s->site->network, sign);
        }
    }
    if (can_clear && !all.list.count)
        sb_network_add_sign(&s->site->network, sign);
}

static void find_bindings(signer *s) {
    const sb_asset *asset = &s->site->builder.asset;
    for (uint32_t i = 0; i < asset->placements.count; i++) {
        for (uint32_t k = 0; k < asset->placements.at[i].bindings.count; k++) {
            const sb_formula *formula = &asset->placements.at[i].bindings.at[k].formula;
            if (formula->count == 1 && formula->at[0].code == SB_OP_SIGNAL)
                sb_map_put(&s->binding_of_variable, SB_KEY(formula->at[0].index),
                           SB_PUSH(s->arena, &s->bindings, (binding_place){i, k}));
        }
    }
}

// An OpenBVE object knows no `section` below 0.
static void bind_foreign_sections(sb_builder *builder) {
    uint32_t section = sb_find_signal(builder, SB_STR("section"));
    for (uint32_t i = 0; section != SB_NONE && i < builder->asset.placements.count; i++)
        if (sb_signal_in(builder, builder->asset.placements.at[i].asset, SB_STR("section")))
            sb_bind(builder, i, "section",
                    sb_formula_binary(builder->arena, sb_formula_signal(builder->arena, section), SB_OP_MAX,
                                      sb_formula_number(builder->arena, 0)));
}

void sb_mz_add_signs(sb_mz_site *site) {
    signer s = {site, site->arena, site->scenery, .post_of_cell.arena = site->arena,
                .binding_of_variable.arena = site->arena};
    for (uint32_t i = 0; i < s.scenery->tracks.count; i++)
        if (site->segments[i] != SB_NONE)
            read_track(&s, &s.scenery->tracks.at[i], site->segments[i]);
    add_starts(&s);
    if (!s.posts.count)
        return;
    for (uint32_t i = 0; i < s.scenery->events.count; i++)
        if (s.scenery->events.at[i].kind == SB_MZ_MULTIPLE)
            try_as_aspect(&s, i);
    find_bindings(&s);
    SB_EACH (signal_post, post, s.posts) {
        number_warning(post);
        add_signal(&s, post);
    }
    bind_foreign_sections(&site->builder);
}
