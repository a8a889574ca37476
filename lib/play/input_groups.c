#include "play/input_groups.h"

#include "base/geometry.h"
#include "base/number.h"

#include <stdlib.h>

// A panel with no more inputs than this has room to show them all.
#define FEW_INPUTS 12
// A group with more than this would push the rest out of sight.
#define MANY_INPUTS 24

// What no topic names goes here: buttons, such as a ship's states, and the rest.
#define ACTIONS "Actions"
#define OTHERS "Other inputs"

typedef struct topic {
    const char *title;
    bool folded;
    bool by_car;       // an index, as in `leftDoors[2]`, is that of a car
    const char *names; // in the order shown; `*` at either end stands for any text
} topic;

// In the order shown.
static const topic topics[] = {
    {"Driving", false, true,
     "driving autopilot reverserNotch powerNotch brakeNotch locoBrakeNotch emergencyBrake holdBrake speed position "
     "speed.* pace step wagons reset *klaxon *horn sanders"},
    {"Doors", false, true, "leftDoorsTarget rightDoorsTarget leftDoors rightDoors doors *door*"},
    {"Lights", false, true, "headlights *light* *lamp* brightness"},
    {"Signals and switches", false, false, "section *signal* semaphore* switch*"},
    {ACTIONS, false, false, ""},
    {"Colours", false, false, "team.red team.green team.blue stripe.red stripe.green stripe.blue"},
    {SB_TIME_GROUP, false, false, "darkness"},
    {"Events and clips", false, false, "event.* clip.* play.*"},
    {"Keys", false, false, "key.*"},
    {OTHERS, false, false, ""},
    {"Cab", true, false, "panelScreen cab.* wiper*"},
    {"Gauges", true, true,
     "speedometer odometer acceleration* brakeNotch* powerNotches brakeCylinder *pipe *reservoir compressor amps "
     "engine* pantograph* *curveRadius curveCant pitch"},
    {"Plugin", true, false, "hasPlugin pluginState"},
    {"Camera and distances", true, true, "camera* billboard* *distance"},
};

static bool contains(sb_str text, sb_str word) {
    for (; text.size >= word.size; text = sb_str_skip(text, 1))
        if (sb_str_equal_nocase(sb_str_first(text, word.size), word))
            return true;
    return false;
}

static bool fits(sb_str name, sb_str pattern) {
    bool any_start = pattern.at[0] == '*', any_end = pattern.at[pattern.size - 1] == '*';
    sb_str word = {pattern.at + any_start, pattern.size - any_start - any_end};
    if (any_start && any_end)
        return contains(name, word);
    if (any_start && name.size > word.size)
        name = sb_str_skip(name, name.size - word.size);
    return sb_str_equal_nocase(any_end ? sb_str_first(name, word.size) : name, word);
}

// ---- Ranking

typedef struct ranked_input {
    sb_input input;
    bool of_car;
    int64_t index; // as in `pluginState[7]`, or 0
    const topic *topic;
    uint32_t rank; // within that
} ranked_input;

// Returns the place of the first pattern that the name fits, or SB_NONE. A loose pattern is one that starts with `*`.
static uint32_t rank_in(const topic *t, sb_str name, bool loose) {
    sb_str rest = sb_str_of(t->names), pattern;
    for (uint32_t rank = 0; rest.size; rank++) {
        sb_str_cut(&rest, ' ', &pattern);
        if ((pattern.at[0] == '*') == loose && fits(name, pattern))
            return rank;
    }
    return SB_NONE;
}

// Loose patterns take only what no other does: `cab.door_sw` is a part of the cab.
static const topic *find_topic(sb_str name, const char *otherwise, uint32_t *rank) {
    for (int loose = 0; loose < 2; loose++)
        for (const topic *t = topics; t < topics + SB_COUNT(topics); t++)
            if ((*rank = rank_in(t, name, loose)) != SB_NONE)
                return t;
    const topic *others = topics;
    while (strcmp(others->title, otherwise) != 0)
        others++;
    return others;
}

static ranked_input rank_input(const sb_input *input) {
    ranked_input ranked = {.input = sb_input_with_range(*input)};
    sb_str index = sb_str_of(input->name), name;
    bool indexed = sb_str_cut(&index, '[', &name) && sb_integer_scan(index, &ranked.index);
    ranked.topic = find_topic(name, input->control == SB_CONTROL_BUTTON ? ACTIONS : OTHERS, &ranked.rank);
    ranked.of_car = indexed && ranked.topic->by_car && !sb_str_is_nocase(name, "light"); // a model's own lamps
    return ranked;
}

static int compare_inputs(const void *a, const void *b) {
    const ranked_input *both[] = {a, b};
    int64_t keys[2][6];
    for (int i = 0; i < 2; i++) {
        const ranked_input *r = both[i];
        const int64_t key[] = {r->of_car,    r->of_car ? r->index : 0, r->topic - topics, r->rank, r->index,
                               r->input.slot};
        memcpy(keys[i], key, sizeof key);
    }
    for (size_t k = 0; k < SB_COUNT(keys[0]); k++)
        if (keys[0][k] != keys[1][k])
            return keys[0][k] < keys[1][k] ? -1 : 1;
    return 0;
}

// ---- Groups

static bool starts_group(const ranked_input *r, const ranked_input *before) {
    return r->of_car != before->of_car || (r->of_car ? r->index != before->index : r->topic != before->topic);
}

static sb_input_group group_of(sb_arena *arena, const ranked_input *r) {
    if (r->of_car)
        return (sb_input_group){sb_sprintf(arena, "Car %lld", (long long)r->index), .folded = true};
    return (sb_input_group){r->topic->title, .folded = r->topic->folded};
}

static bool is_from_pointer(const sb_input *input) {
    sb_str name = sb_str_of(input->name);
    return sb_str_starts_nocase(name, "mouse.") || sb_str_starts_nocase(name, "hover.");
}

sb_input_groups sb_group_inputs(sb_arena *arena, const sb_model *model) {
    sb_arena *scratch = sb_arena_child(arena);
    SB_ARRAY(ranked_input) all = {0};
    const sb_input *input;
    for (uint32_t i = 0; (input = sb_model_input(model, i)); i++)
        if (!is_from_pointer(input))
            SB_PUSH(scratch, &all, rank_input(input));
    if (all.count)
        qsort(all.at, all.count, sizeof *all.at, compare_inputs);

    sb_input_groups groups = {0};
    for (uint32_t i = 0; i < all.count; i++) {
        if (!i || starts_group(&all.at[i], &all.at[i - 1]))
            SB_PUSH(arena, &groups, group_of(arena, &all.at[i]));
        SB_PUSH(arena, &groups.at[groups.count - 1].inputs, all.at[i].input);
    }
    SB_EACH (sb_input_group, group, groups)
        group->folded = all.count > FEW_INPUTS && (group->folded || group->inputs.count > MANY_INPUTS);
    sb_arena_free(scratch);
    return groups;
}

sb_input sb_input_with_range(sb_input input) {
    if (input.min < input.max)
        return input;
    bool is_length = strcmp(input.unit, "m") == 0, is_angle = strcmp(input.unit, "rad") == 0;
    double reach = SB_MAX(is_length ? 100 : is_angle ? SB_PI : 1, 2 * fabs(input.initial));
    bool either_way = is_length || is_angle || input.initial < 0;
    bool is_range = sb_str_is_nocase(sb_str_of(input.name), "cameraDistance");
    input.min = either_way && !is_range ? -reach : 0;
    input.max = is_range ? 1000 : reach;
    return input;
}

bool sb_search_finds(const char *search, const char *title, const char *name) {
    for (sb_str rest = sb_str_of(search), word; rest.size;) {
        sb_str_cut(&rest, ' ', &word);
        if (!contains(sb_str_of(name), word) && !contains(sb_str_of(title), word))
            return false;
    }
    return true;
}
