// What trains do to the line, as rules: a section's signals follow the sections ahead, and a level crossing follows the
// train's distance. Also what the simulator's own driver reads: the speed that each signal allows, and the stops.
#include "formats/maszyna/scenery_write/writer.h"

#include "base/unicode.h"
#include "formats/spelling.h"

#define FURTHEST_HEEDED_M 2000.0 // from a crossing
#define CLEAR_OF_THE_TRAIN_M 100.0

enum { MOST_SECTIONS_AHEAD = 8 };

static const sb_mz_response *response_to(const sb_mz_actor *actor, const char *input) {
    SB_EACH (const sb_mz_response, response, actor->responses)
        if (sb_str_is_nocase(sb_str_of(response->input), input))
            return response;
    return NULL;
}

static void add_zone(sb_mz_world *w, sb_mz_rule *rule, double from_m, double to_m, const char *event) {
    sb_mz_zone zone = {sb_mz_step_from(w, from_m), sb_mz_step_from(w, to_m), event};
    zone.first_step = SB_MIN(zone.first_step, w->railway->way.count - 1);
    zone.end_step = SB_MAX(zone.end_step, zone.first_step + 1);
    SB_PUSH(w->arena, &rule->zones, zone);
}

// The driver finds an event that the track before a place names.
static void announce(sb_mz_world *w, double position_m, const char *event) {
    uint32_t step = sb_mz_step_from(w, position_m);
    SB_PUSH(w->arena, &w->steps[step - (step > 0)].events, event);
}

// ---- Sections

// What a section shows if the nearest that holds a train is so many after it. Those past the line's end are free.
static uint32_t aspect_of(const sb_line *line, uint32_t section, uint32_t ahead) {
    if (section >= line->sections.count)
        return UINT32_MAX;
    const sb_block_section *own = &line->sections.at[section];
    if (!ahead)
        return own->aspects.at[0];
    bool is_clear = section + ahead >= line->sections.count || ahead > MOST_SECTIONS_AHEAD;
    return (uint32_t)(is_clear ? SB_LAST(own->aspects)
                               : sb_section_free_aspect(own, ahead, aspect_of(line, section + 1, ahead - 1)));
}

// In km/h, or -1 for no limit.
static double speed_for(const sb_line *line, uint32_t aspect) {
    double limit = sb_line_aspect_limit(line, aspect);
    return limit >= 0 ? rint(limit / SB_KM_H) : aspect ? -1 : 0;
}

static const char *event_for(const sb_mz_response *response, double value) {
    const sb_mz_event_band *band = response->bands.at;
    while (band < &SB_LAST(response->bands) && band[1].from <= value)
        band++;
    return band->event;
}

typedef struct section_writer {
    sb_mz_world *world;
    const sb_line *line;
    const sb_mz_actors *actors;
    uint32_t section;
    const sb_indices *signals; // the actors that show it
    sb_map written;            // the aspects that have their events
} section_writer;

// Returns the event that sets the cell and the signals.
static const char *put_aspect(section_writer *s, uint32_t aspect, double next_km_h) {
    sb_writer *out = &s->world->logic;
    const char *name = sb_sprintf(s->world->arena, "section%u_aspect%u", s->section + 1, aspect);
    uint32_t *written = sb_map_slot(&s->written, SB_KEY(aspect));
    if (*written != SB_NONE)
        return name;
    *written = 1;
    sb_print(out, "event %s_speed updatevalues 0 section%u SetVelocity ", name, s->section + 1);
    sb_put_decimals(out, (double[]){speed_for(s->line, aspect), next_km_h}, 2, " ");
    sb_print(out, " endevent\r\nevent %s multiple 0 none %s_speed", name, name);
    SB_EACH (const uint32_t, index, *s->signals) {
        const sb_mz_actor *actor = &s->actors->at[*index];
        sb_print(out, " %s_%s", actor->name, event_for(response_to(actor, "section"), aspect));
    }
    sb_put_text(out, " endevent\r\n");
    return name;
}

static const char *put_aspect_for_train(section_writer *s, uint32_t ahead) {
    return put_aspect(s, aspect_of(s->line, s->section, ahead),
                      ahead ? speed_for(s->line, aspect_of(s->line, s->section + 1, ahead - 1)) : 0);
}

// The driver would take a signal that is at danger behind its own standing train for one that it has run past.
static void put_cell(sb_mz_world *w, uint32_t number, double position_m) {
    sb_print(&w->logic, "node -1 0 section%u memcell", number);
    sb_mz_put_point(w, &w->logic, sb_way_point(w->railway, position_m).position);
    sb_print(&w->logic, " SetVelocity 0 0 none endmemcell\r\nevent section%u_info getvalues 0 section%u endevent\r\n",
             number, number);
    double behind_m = w->railway->start_m - position_m;
    if (w->train_m <= 0 || behind_m < 0 || behind_m > w->train_m + CLEAR_OF_THE_TRAIN_M)
        announce(w, position_m, sb_sprintf(w->arena, "section%u_info", number));
}

static void add_section(section_writer *s) {
    sb_mz_world *w = s->world;
    const sb_block_section *sections = s->line->sections.at + s->section;
    uint32_t left = s->line->sections.count - s->section, reach = SB_MIN(left, MOST_SECTIONS_AHEAD + 1);
    while (reach > 1 && aspect_of(s->line, s->section, reach - 1) == SB_LAST(sections->aspects))
        reach--;
    put_cell(w, s->section + 1, sections->position_m);
    sb_mz_rule rule = {.name = sb_sprintf(w->arena, "section%u", s->section + 1)};
    for (uint32_t ahead = 0; ahead < reach; ahead++)
        add_zone(w, &rule, sections[ahead].position_m, ahead + 1 < left ? sections[ahead + 1].position_m : INFINITY,
                 put_aspect_for_train(s, ahead));
    rule.otherwise = put_aspect_for_train(s, MOST_SECTIONS_AHEAD + 1);
    SB_PUSH(w->arena, &w->rules, rule);
    SB_EACH (const uint32_t, aspect, sections->aspects) // a scenario may fire those that no train brings about
        put_aspect(s, *aspect, speed_for(s->line, *aspect));
}

static void add_sections(sb_mz_world *w, const sb_mz_actors *actors) {
    const sb_line *line = &w->railway->line;
    sb_indices *signals = SB_NEW(w->arena, sb_indices, line->sections.count);
    for (uint32_t i = 0; i < actors->count; i++)
        if (actors->at[i].object->section != SB_NONE && response_to(&actors->at[i], "section"))
            SB_PUSH(w->arena, &signals[actors->at[i].object->section], i);
    for (uint32_t i = 0; i < line->sections.count; i++)
        add_section(&(section_writer){w, line, actors, i, &signals[i], {.arena = w->arena}});
}

// ---- Crossings

// Where a train passes an object, and how far off.
typedef struct passing {
    double position_m, aside_m;
} passing;

static passing passing_of(const sb_mz_world *w, const sb_chain *starts, const sb_railway_object *object) {
    const sb_way *way = &w->railway->way;
    bool has_span = object->span.to_m > object->span.from_m;
    uint32_t step =
        sb_chain_nearest(starts, has_span ? sb_way_step_at(way, object->span.from_m) : 0,
                         has_span ? sb_way_step_at(way, object->span.to_m) : way->count - 1, object->place.origin);
    sb_traffic_point point = sb_way_point(w->railway, way->at[step].from_m);
    sb_vec3 offset = sb_sub(object->place.origin, point.position);
    return (passing){way->at[step].from_m + sb_dot(offset, point.forward), sb_length(sb_cross(offset, point.forward))};
}

static double upper_end(const sb_mz_response *response, uint32_t band) {
    return band + 1 < response->bands.count ? fmin(response->bands.at[band + 1].from, FURTHEST_HEEDED_M)
                                            : FURTHEST_HEEDED_M;
}

static const char *band_event(const sb_mz_world *w, const sb_mz_actor *actor, const sb_mz_event_band *band) {
    return sb_sprintf(w->arena, "%s_%s", actor->name, band->event);
}

// The distance along the track is 0 beside a train, and is otherwise that of its nearer end. So the band that has 0
// comes first, and then the others from near to far. Those at either end that are at rest need no zone.
static void add_track_zones(sb_mz_world *w, sb_mz_rule *rule, const sb_mz_actor *actor, const sb_mz_response *response,
                            double position_m) {
    uint32_t count = response->bands.count, middle = 0;
    while (middle + 1 < count && response->bands.at[middle + 1].from <= 0)
        middle++;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = middle + i < count ? middle + i : count - 1 - i;
        const sb_mz_event_band *band = &response->bands.at[index];
        double lower_m = index ? fmax(band->from, -FURTHEST_HEEDED_M) : -FURTHEST_HEEDED_M;
        if (!band->is_rest || (index && index + 1 < count))
            add_zone(w, rule, position_m - upper_end(response, index), position_m - lower_m,
                     band_event(w, actor, band));
    }
}

static void add_round_zones(sb_mz_world *w, sb_mz_rule *rule, const sb_mz_actor *actor, const sb_mz_response *response,
                            passing at) {
    for (uint32_t i = 0; i < response->bands.count; i++) {
        double radius_m = upper_end(response, i), half_m = sqrt(fmax(radius_m * radius_m - at.aside_m * at.aside_m, 0));
        if (radius_m > at.aside_m && (!response->bands.at[i].is_rest || i + 1 < response->bands.count))
            add_zone(w, rule, at.position_m - half_m, at.position_m + half_m,
                     band_event(w, actor, &response->bands.at[i]));
    }
}

static void add_crossing(sb_mz_world *w, const sb_chain *starts, const sb_mz_actor *actor,
                         const sb_mz_response *response) {
    bool is_along = sb_str_among_nocase(sb_str_of(response->input), SB_MZ_TRACK_DISTANCES, ' ');
    if (!response->rest || (!is_along && !sb_str_among_nocase(sb_str_of(response->input), SB_MZ_DISTANCES, ' ')))
        return;
    passing at = passing_of(w, starts, actor->object);
    sb_mz_rule rule = {.name = sb_sprintf(w->arena, "crossing%u", w->rules.count + 1),
                       .otherwise = sb_sprintf(w->arena, "%s_%s", actor->name, response->rest)};
    if (is_along)
        add_track_zones(w, &rule, actor, response, at.position_m);
    else
        add_round_zones(w, &rule, actor, response, at);
    if (rule.zones.count)
        SB_PUSH(w->arena, &w->rules, rule);
}

static void add_crossings(sb_mz_world *w, const sb_mz_actors *actors) {
    sb_chain starts = {0};
    SB_EACH (const sb_way_step, step, w->railway->way) {
        const sb_traffic_course *course = &w->railway->network.segments.at[step->entry / 2].course;
        SB_PUSH(w->arena, &starts.points, course->ends[step->entry & 1]);
        starts.spacing_m = fmax(starts.spacing_m, course->length_m);
    }
    SB_EACH (const sb_mz_actor, actor, *actors)
        SB_EACH (const sb_mz_response, response, actor->responses)
            add_crossing(w, &starts, actor, response);
}

// ---- Stops

static const char *stop_name(sb_arena *arena, const char *name) {
    char *token = sb_copy(arena, name);
    sb_disarm_controls(token);
    for (char *c = token; *c; c++)
        if ((unsigned char)*c <= ' ' || strchr("\"#();/\\", *c))
            *c = '_';
    return token;
}

// The last number is the side of the platform: 1 for the left, plus 2 for the right.
static void add_stops(sb_mz_world *w) {
    uint32_t number = 0;
    SB_EACH (const sb_station, station, w->railway->line.stations) {
        if (!station->stops.count || station->passed || !*station->name)
            continue;
        double position_m = sb_station_stop(station, w->cars);
        const char *event = sb_sprintf(w->arena, "stop%u", ++number);
        sb_print(&w->logic, "event %s putvalues 0 none", event);
        sb_mz_put_point(w, &w->logic, sb_way_point(w->railway, position_m).position);
        sb_print(&w->logic, " PassengerStopPoint:%s 0 %d endevent\r\n", stop_name(w->arena, station->name),
                 station->left_doors + 2 * station->right_doors);
        announce(w, position_m, event);
    }
}

void sb_mz_add_signalling(sb_mz_world *world, const sb_mz_actors *actors) {
    if (!world->railway->way.count)
        return;
    add_stops(world);
    add_crossings(world, actors);
    add_sections(world, actors);
}
