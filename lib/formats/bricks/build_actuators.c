// Actuators, from their elements.
#include "formats/bricks/build.h"

#include "base/number.h"

#include <stdlib.h>

typedef struct site {
    sb_bricks_builder *b;
    uint32_t object;
    const sb_brick_prototype *owner;
    const sb_xml *element;
} site;

// Each kind's function returns false if the actuator can do nothing, having said why.

static bool useless(const site *s, sb_code code, const char *why, const char *what) {
    sb_warn(s->b->diags, code, s->element->where, "'%.200s': the actuator '%.200s' does nothing: %s%.200s",
            s->owner->name, sb_xml_get_or(s->element, "name", s->element->name), why, what);
    return false;
}

static const char *text_of(const site *s, const char *name) {
    return sb_xml_get_or(s->element, name, "");
}

static double number_of(const site *s, const char *name, double fallback) {
    return sb_attribute_number(s->element, name, fallback);
}

static uint32_t flag_if(const site *s, const char *name, bool fallback, uint32_t flag) {
    return sb_attribute_flag(s->element, name, fallback) ? flag : 0;
}

static bool find_target(const site *s, const char *attribute, uint32_t *target) {
    const char *name = text_of(s, attribute);
    if (!*name)
        return useless(s, SB_DIAG_MISSING_ARGUMENT, "it names no ", attribute);
    uint32_t prototype = sb_brick_prototype_find(s->b, s->element, sb_str_of(name));
    *target = sb_brick_object_seen_from(s->b, s->object, prototype);
    if (*target == SB_NONE && prototype != SB_NONE)
        useless(s, SB_DIAG_BAD_VALUE, "it needs an object that is there, not the template ", name);
    return *target != SB_NONE;
}

static bool find_property(const site *s, uint32_t object, const char *attribute, uint32_t *property) {
    *property = sb_brick_find(s->b, object, SB_BRICK_PROPERTIES, sb_str_of(text_of(s, attribute)));
    return *property != SB_NONE || useless(s, SB_DIAG_UNKNOWN_NAME, "there is no property named ",
                                           sb_sprintf(s->b->arena, "'%s'", text_of(s, attribute)));
}

// ---- Values

static bool property(const site *s, sb_brick_actuator *a) {
    a->mode = sb_attribute_choice(s->element, "mode", "assign add copy toggle level", SB_BRICK_ASSIGN_VALUE);
    if (a->mode == SB_BRICK_ASSIGN_COPY) {
        uint32_t source;
        sb_brick_term term = {.code = SB_BRICK_TERM_PROPERTY};
        if (!find_target(s, "object", &source) || !find_property(s, source, "value", &term.index))
            return false;
        SB_PUSH(s->b->arena, &a->expression, term);
    } else if (a->mode <= SB_BRICK_ASSIGN_ADD) {
        a->expression = sb_build_expression(s->b, s->object, NULL, s->element, text_of(s, "value"));
    }
    return find_property(s, s->object, "property", &a->property);
}

static bool random_actuator(const site *s, sb_brick_actuator *a) {
    a->mode =
        sb_attribute_choice(s->element, "distribution",
                            "constant coin chance integer poisson uniform normal exponential", SB_BRICK_DRAW_UNIFORM);
    a->a = number_of(s, "a", 0);
    a->b = number_of(s, "b", 1);
    if (!find_property(s, s->object, "property", &a->property))
        return false;
    a->generator = sb_build_generator(s->b, s->element);
    return true;
}

static bool set(const site *s, sb_brick_actuator *a) {
    a->mode = sb_attribute_choice(s->element, "mode", "assign hold pulse toggle", SB_BRICK_SET_ASSIGN);
    a->expression = sb_build_expression(s->b, s->object, NULL, s->element, sb_xml_get_or(s->element, "value", "1"));
    a->signal = sb_build_setter(s->b, s->object, s->element);
    return a->signal != SB_NONE;
}

static bool state(const site *s, sb_brick_actuator *a) {
    a->mode = sb_attribute_choice(s->element, "mode", "set add remove toggle", SB_BRICK_STATE_SET);
    a->mask = sb_attribute_states(s->element, "states", 0);
    return true;
}

// ---- Events

static bool message(const site *s, sb_brick_actuator *a) {
    a->event = "message";
    a->name = text_of(s, "subject");
    a->detail = text_of(s, "body");
    a->mailboxes[0] = sb_build_mailbox(s->b, text_of(s, "to"), a->name);
    a->mailboxes[1] = sb_build_mailbox(s->b, text_of(s, "to"), NULL);
    return true;
}

static bool sound(const site *s, sb_brick_actuator *a) {
    enum { PLAY_STOP, PLAY_END, LOOP_STOP, LOOP_END };
    uint32_t mode = sb_attribute_choice(s->element, "mode", "play-stop play-end loop-stop loop-end", PLAY_END);
    a->kind = mode == PLAY_END ? SB_BRICK_ACTUATOR_EVENT : SB_BRICK_ACTUATOR_SOUND;
    a->event = "sound";
    a->name = text_of(s, "sound");
    a->detail = mode >= LOOP_STOP ? "loop" : "play";
    if (number_of(s, "pitch", 0) != 0)
        a->detail =
            sb_sprintf(s->b->arena, "%s pitch=%s", a->detail, sb_float_text((float)number_of(s, "pitch", 0)).at);
    a->ending = mode == LOOP_END ? "finish" : "stop";
    a->volume = number_of(s, "volume", 1);
    return true;
}

// A scene restarts by replacing itself, which is all that can change if there is just one. A scene that the file does
// not name can only be reported.
static void change_scenes(const site *s, sb_brick_actuator *a) {
    uint32_t mode =
        sb_attribute_choice(s->element, "do", "replace camera overlay background remove suspend resume", SB_NONE);
    bool own = mode == SB_NONE || mode == SB_BRICK_SCENE_CAMERA;
    uint32_t scene = own ? s->owner->scene : sb_brick_scene_find(s->b, text_of(s, "scene"));
    if (!s->b->data.scenes.count && mode == SB_BRICK_SCENE_REPLACE && scene != SB_NONE &&
        sb_xml_get(s->b->root, "scene"))
        a->kind = SB_BRICK_ACTUATOR_RESTART;
    if (!s->b->data.scenes.count || scene == SB_NONE)
        return;
    a->kind = SB_BRICK_ACTUATOR_SCENE;
    a->mode = mode == SB_NONE ? SB_BRICK_SCENE_REPLACE : mode;
    a->scene = scene;
}

// Scene and game actuators.
static bool request(const site *s, sb_brick_actuator *a) {
    sb_str what = sb_str_trim(sb_str_of(text_of(s, "do")));
    a->event = sb_str_is_nocase(what, "quit") ? "quit" : s->element->name;
    a->name = sb_str_copy(s->b->arena, what);
    a->detail = sb_xml_get_or(s->element, "scene", text_of(s, "file"));
    if (sb_str_is_nocase(what, "restart"))
        a->kind = SB_BRICK_ACTUATOR_RESTART;
    if (sb_str_is_nocase(what, "camera")) {
        uint32_t camera = s->object;
        if (sb_xml_get(s->element, "camera") && !find_target(s, "camera", &camera))
            return false;
        a->event = "view";
        a->name = s->b->copies.at[camera].name;
        a->node = s->b->copies.at[camera].node;
        a->camera = s->b->data.scenes.count ? camera : 0;
    }
    if (sb_xml_is_nocase(s->element, "scene"))
        change_scenes(s, a);
    return true;
}

static bool inert(const site *s, sb_brick_actuator *a) {
    (void)a;
    return useless(s, SB_DIAG_UNSUPPORTED, "simbake has no ", sb_xml_get_or(s->element, "kind", "such kind"));
}

// ---- Objects

static bool visibility(const site *s, sb_brick_actuator *a) {
    a->flags = (flag_if(s, "visible", true, SB_BRICK_FLAG_HIDE) ^ SB_BRICK_FLAG_HIDE) |
               flag_if(s, "recursive", false, SB_BRICK_FLAG_RECURSIVE);
    return true;
}

static bool add(const site *s, sb_brick_actuator *a) {
    const char *name = text_of(s, "object");
    if (!*name)
        return useless(s, SB_DIAG_MISSING_ARGUMENT, "it names no ", "object");
    uint32_t prototype = sb_map_get(&s->b->prototype_names, sb_str_of(sb_link_name(s->b->arena, sb_str_of(name))));
    if (prototype == SB_NONE)
        return false;
    a->pool = s->b->prototypes.at[prototype].pool;
    a->life_s = number_of(s, "life", 0);
    return a->pool != SB_NONE || useless(s, SB_DIAG_BAD_VALUE, "only templates can be added, not ", name);
}

static bool replace(const site *s, sb_brick_actuator *a) {
    a->look = sb_map_get(&s->owner->look_numbers, sb_str_of(text_of(s, "asset")));
    return true;
}

static bool parent(const site *s, sb_brick_actuator *a) {
    a->target = SB_NONE;
    return !sb_xml_get(s->element, "object") || find_target(s, "object", &a->target);
}

// ---- Motion

// Where a brick file does not say, objects face along +Y if Z is up, and along +Z if Y is.
static uint32_t axis_of(const site *s, const char *name) {
    return sb_attribute_choice(s->element, name, SB_AXIS_WORDS, 3 - s->b->data.up_axis);
}

static bool motion(const site *s, sb_brick_actuator *a) {
    a->move = sb_attribute_vector(s->element, "move", (sb_vec3){0});
    a->turn = sb_scale(sb_attribute_vector(s->element, "turn", (sb_vec3){0}), SB_DEGREE);
    a->flags = (sb_attribute_is(s->element, "move-axes", "world") ? 0 : SB_BRICK_FLAG_LOCAL) |
               (sb_attribute_is(s->element, "turn-axes", "world") ? 0 : SB_BRICK_FLAG_LOCAL_TURN);
    return true;
}

static bool look(const site *s, sb_brick_actuator *a) {
    for (uint32_t i = 0; i < 2; i++) {
        sb_arena *arena = s->b->arena;
        char along = "xy"[i];
        a->axes[i] = sb_attribute_choice(s->element, sb_sprintf(arena, "%c-axis", along), SB_AXIS_WORDS,
                                         i ? 0 : s->b->data.up_axis);
        a->turns[i] = number_of(s, sb_sprintf(arena, "%c-turn", along), 0) * SB_DEGREE;
        sb_attribute_numbers(s->element, sb_sprintf(arena, "%c-limits", along), a->limits[i], 2);
        a->limits[i][0] *= SB_DEGREE;
        a->limits[i][1] *= SB_DEGREE;
        if (!sb_attribute_is(s->element, sb_sprintf(arena, "%c-axes", along), "world"))
            a->flags |= i ? SB_BRICK_FLAG_LOCAL_TURN : SB_BRICK_FLAG_LOCAL;
        if (s->b->data.pointer.count == i) {
            uint32_t input = sb_build_input(s->b, sb_sprintf(arena, "mouse.%c", along), SB_CONTROL_SLIDER).at[0].index;
            SB_PUSH(arena, &s->b->data.pointer, input);
        }
    }
    return true;
}

static bool track(const site *s, sb_brick_actuator *a) {
    a->axis = axis_of(s, "axis");
    a->up_axis = sb_attribute_choice(s->element, "up", SB_AXIS_WORDS, s->b->data.up_axis);
    a->damping = sb_attribute_count(s->element, "damping", 0);
    a->flags = flag_if(s, "tilt", false, SB_BRICK_FLAG_3D);
    return find_target(s, "object", &a->target);
}

static bool constraint(const site *s, sb_brick_actuator *a) {
    double unit = a->kind == SB_BRICK_ACTUATOR_ORIENT ? SB_DEGREE : 1;
    a->axis = axis_of(s, "axis");
    a->min = number_of(s, "min", 0) * unit;
    a->max = number_of(s, "max", 0) * unit;
    a->damping = sb_attribute_count(s->element, "damping", 0);
    a->frames = sb_attribute_count(s->element, "frames", 0);
    a->direction = sb_attribute_vector(s->element, "direction", (sb_vec3){0});
    return true;
}

static bool camera(const site *s, sb_brick_actuator *a) {
    a->axis = axis_of(s, "axis");
    a->min = number_of(s, "min", 0);
    a->max = number_of(s, "max", 0);
    a->damping = number_of(s, "drift", 1.0 / 32);
    a->height = number_of(s, "height", 0);
    return find_target(s, "object", &a->target);
}

static bool steer(const site *s, sb_brick_actuator *a) {
    a->axis = axis_of(s, "face");
    a->distance = number_of(s, "distance", 1);
    a->speed = number_of(s, "speed", 1);
    a->flags = (sb_attribute_is(s->element, "mode", "flee") ? SB_BRICK_FLAG_FLEE : 0) |
               flag_if(s, "stop", false, SB_BRICK_FLAG_STOP) |
               (sb_xml_get(s->element, "face") ? SB_BRICK_FLAG_FACE : 0);
    return find_target(s, "object", &a->target);
}

// Builds an action actuator. Its `layer` is the object's own number until number_layers() has run.
static bool play(const site *s, sb_brick_actuator *a) {
    a->action = sb_map_get(&s->b->action_names, sb_str_of(text_of(s, "action")));
    if (a->action == SB_NONE)
        return useless(s, SB_DIAG_UNKNOWN_NAME, "there is no action named ",
                       sb_sprintf(s->b->arena, "'%s'", text_of(s, "action")));
    const sb_brick_action_use *use = &s->b->actions.at[a->action];
    a->action = sb_fitted_action(s->b, s->owner, a->action);
    a->blend_in = number_of(s, "blend-in", 0);
    a->mode = sb_attribute_choice(s->element, "mode", "once ping-pong flipper loop-stop loop-end property",
                                  SB_BRICK_PLAY_ONCE);
    a->start = number_of(s, "start", use->first);
    a->end = number_of(s, "end", use->last);
    a->rank = number_of(s, "priority", 0);
    a->layer = sb_attribute_count(s->element, "layer", 0);
    a->flags = flag_if(s, "continue", true, SB_BRICK_FLAG_CONTINUE) | flag_if(s, "add", false, SB_BRICK_FLAG_ADD) |
               flag_if(s, "local", false, SB_BRICK_FLAG_LOCAL);
    a->frame_in = a->frame_out = SB_NONE;
    return (a->mode != SB_BRICK_PLAY_PROPERTY || find_property(s, s->object, "property", &a->frame_in)) &&
           (!sb_xml_get(s->element, "frame-property") || find_property(s, s->object, "frame-property", &a->frame_out));
}

static const struct {
    const char *tag;
    sb_brick_actuator_kind kind;
    bool (*read)(const site *s, sb_brick_actuator *a);
} kinds[] = {
    {"property", SB_BRICK_ACTUATOR_PROPERTY, property},
    {"random", SB_BRICK_ACTUATOR_RANDOM, random_actuator},
    {"set", SB_BRICK_ACTUATOR_SET, set},
    {"state", SB_BRICK_ACTUATOR_STATE, state},
    {"message", SB_BRICK_ACTUATOR_MESSAGE, message},
    {"sound", SB_BRICK_ACTUATOR_SOUND, sound},
    {"scene", SB_BRICK_ACTUATOR_EVENT, request},
    {"game", SB_BRICK_ACTUATOR_EVENT, request},
    {"visibility", SB_BRICK_ACTUATOR_VISIBILITY, visibility},
    {"add", SB_BRICK_ACTUATOR_ADD, add},
    {"end", SB_BRICK_ACTUATOR_END, NULL},
    {"replace", SB_BRICK_ACTUATOR_LOOK, replace},
    {"parent", SB_BRICK_ACTUATOR_PARENT, parent},
    {"motion", SB_BRICK_ACTUATOR_MOTION, motion},
    {"look", SB_BRICK_ACTUATOR_MOUSE_LOOK, look},
    {"track", SB_BRICK_ACTUATOR_TRACK, track},
    {"confine", SB_BRICK_ACTUATOR_CONFINE, constraint},
    {"orient", SB_BRICK_ACTUATOR_ORIENT, constraint},
    {"camera", SB_BRICK_ACTUATOR_CAMERA, camera},
    {"steer", SB_BRICK_ACTUATOR_STEER, steer},
    {"play", SB_BRICK_ACTUATOR_ACTION, play},
    {"inert", SB_BRICK_ACTUATOR_EVENT, inert},
};

static int by_layer(const void *a, const void *b) {
    uint32_t x = (*(sb_brick_actuator *const *)a)->layer, y = (*(sb_brick_actuator *const *)b)->layer;
    return (x > y) - (x < y);
}

// Renumbers the layers of an object's actuators, from `first` on, with the machine's next free numbers.
static void number_layers(sb_bricks_builder *b, uint32_t first) {
    SB_ARRAY(sb_brick_actuator *) players = {0};
    for (uint32_t i = first; i < b->data.actuators.count; i++)
        if (b->data.actuators.at[i].kind == SB_BRICK_ACTUATOR_ACTION)
            SB_PUSH(b->arena, &players, &b->data.actuators.at[i]);
    if (players.count)
        qsort(players.at, players.count, sizeof *players.at, by_layer);
    for (uint32_t i = 0, last = 0; i < players.count; i++) {
        b->data.layer_count += !i || players.at[i]->layer != last;
        last = players.at[i]->layer;
        players.at[i]->layer = b->data.layer_count - 1;
    }
}

void sb_build_actuators(sb_bricks_builder *b, uint32_t object) {
    const sb_brick_copy *copy = &b->copies.at[object];
    uint32_t first = b->data.actuators.count;
    SB_EACH (const sb_xml, element, copy->prototype->lists[SB_BRICK_ACTUATORS]->children) {
        size_t row = 0;
        while (row + 1 < SB_COUNT(kinds) && !sb_xml_is_nocase(element, kinds[row].tag))
            row++;
        sb_brick_actuator actuator = {.kind = kinds[row].kind, .node = copy->node};
        if (kinds[row].read &&
            !kinds[row].read(&(site){.b = b, .object = object, .owner = copy->prototype, .element = element},
                             &actuator))
            actuator = (sb_brick_actuator){.kind = SB_BRICK_ACTUATOR_EVENT, .node = SB_NONE};
        SB_PUSH(b->arena, &b->data.actuators, actuator);
    }
    number_layers(b, first);
}
