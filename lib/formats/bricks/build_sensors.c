// Sensors and controllers, from their elements.
#include "formats/bricks/build.h"

#include "base/number.h"
#include "builder/formula_build.h"
#include "formats/bricks/keys.h"
#include "scene/roles.h"

#include <float.h>

// In the Blender Game Engine, a seed of 0 means to seed from the clock.
enum { FIXED_SEED = 4357 };

typedef struct site {
    sb_bricks_builder *b;
    uint32_t object;
    const sb_brick_copy *copy;
    const sb_xml *element;
    uint32_t next_memory;
} site;

// An empty `address` means every object, and a NULL `subject` every subject.
uint32_t sb_build_mailbox(sb_bricks_builder *b, const char *address, const char *subject) {
    const char *key =
        sb_sprintf(b->arena, "%zu %s%s%s", strlen(address), address, subject ? "/" : "", subject ? subject : "");
    uint32_t *slot = sb_map_slot(&b->mailboxes, sb_str_of(key));
    return *slot == SB_NONE ? *slot = b->data.mailbox_count++ : *slot;
}

uint32_t sb_build_generator(sb_bricks_builder *b, const sb_xml *brick) {
    uint32_t *slot = sb_map_slot(&b->generators, SB_KEY(brick)), seed = sb_attribute_count(brick, "seed", 0);
    if (*slot == SB_NONE) {
        seed = seed ? seed : FIXED_SEED + 2 * b->data.seeds.count;
        *slot = SB_PUSH(b->arena, &b->data.seeds, seed);
    }
    return *slot;
}

// ---- Sensors

static sb_formula host_input(const site *s, const char *prefix, sb_str name) {
    return sb_build_input(s->b, sb_sprintf(s->b->arena, "%s.%.*s", prefix, (int)name.size, name.at), SB_CONTROL_BUTTON);
}

static sb_formula key_input(const site *s, sb_str name) {
    sb_suggestion best = {0};
    for (const sb_key_name *key = sb_key_names; key->name; key++) {
        if (sb_str_is_nocase(name, key->name))
            return host_input(s, "key", sb_str_of(key->name));
        sb_suggest(&best, name, key->name);
    }
    sb_warn(s->b->diags, SB_DIAG_UNKNOWN_NAME, s->element->where, "there is no key '%.*s'%s", SB_FMT(name),
            best.word ? sb_sprintf(s->b->arena, "; did you mean '%s'?", best.word) : "");
    return sb_formula_number(s->b->arena, 0);
}

// Each key has its own weight, so that the sum changes when one goes down as another comes up.
static sb_formula any_key(const site *s) {
    sb_formula sum = sb_formula_number(s->b->arena, 0);
    sum.capacity = 0;
    for (const sb_key_name *key = sb_key_names; key->name; key++) {
        const sb_op ops[] = {host_input(s, "key", sb_str_of(key->name)).at[0],
                             {SB_OP_NUMBER, .number = key->blender_code},
                             {SB_OP_MULTIPLY},
                             {SB_OP_ADD}};
        memcpy(SB_EXTEND(s->b->arena, &sum, SB_COUNT(ops)), ops, sizeof ops);
    }
    return sum;
}

static void keyboard(site *s, sb_brick_sensor *sensor) {
    sb_str key = sb_str_of(sb_xml_get_or(s->element, "key", ""));
    if (!key.size)
        return;
    sensor->input = sb_str_is_nocase(key, "any") ? any_key(s) : key_input(s, key);
    sb_str list = sb_str_of(sb_xml_get_or(s->element, "with", ""));
    for (uint32_t count = 0; count < 2 && sb_word_take(&list, &key); count++)
        sensor->input = sb_formula_binary(s->b->arena, sensor->input, SB_OP_AND, key_input(s, key));
}

static void mouse(site *s, sb_brick_sensor *sensor) {
    sensor->input = host_input(s, "mouse", sb_str_trim(sb_str_of(sb_xml_get_or(s->element, "button", "left"))));
}

static void movement(site *s, sb_brick_sensor *sensor) {
    sb_arena *arena = s->b->arena;
    sb_formula x = sb_build_input(s->b, "mouse.x", SB_CONTROL_SLIDER),
               y = sb_build_input(s->b, "mouse.y", SB_CONTROL_SLIDER);
    y = sb_formula_binary(arena, y, SB_OP_MULTIPLY, sb_formula_number(arena, SB_PI)); // no step in x cancels one in y
    sensor->input = sb_formula_binary(arena, x, SB_OP_ADD, y);
}

static void hover(site *s, sb_brick_sensor *sensor) {
    const char *node = sb_attribute_flag(s->element, "any", false) ? s->b->builder.asset.nodes.at[0].name
                                                                   : sb_xml_get_or(s->element, "node", s->copy->name);
    sensor->input = sb_build_input(s->b, sb_role_name(s->b->arena, SB_ROLE_HOVER, node), SB_CONTROL_TOGGLE);
}

static void signal_sensor(site *s, sb_brick_sensor *sensor) {
    sensor->input = sb_build_formula(s->b, s->element, "when");
}

static void inert(site *s, sb_brick_sensor *sensor) {
    const char *name = sb_xml_get_or(s->element, "name", "sensor"), *owner = s->copy->prototype->name;
    const char *input = sb_sprintf(s->b->arena, "sense.%s.%s", owner, name);
    sb_warn(s->b->diags, SB_DIAG_UNSUPPORTED, s->element->where,
            "'%.200s': the %.200s sensor '%.200s' is false unless the input '%.400s' is set", owner,
            sb_xml_get_or(s->element, "kind", "inert"), name, input);
    sensor->input = sb_build_input(s->b, input, SB_CONTROL_TOGGLE);
}

// Adds the input that posts a subject. The host can set it for any subject that a sensor listens for, but those that
// bricks send each other are not listed.
static void add_post(sb_bricks_builder *b, const char *subject) {
    uint32_t *slot = sb_map_slot(&b->posted, sb_str_of(subject));
    if (*slot != SB_NONE)
        return;
    *slot = 1;
    bool internal = sb_map_get(&b->sent, sb_str_of(subject)) != SB_NONE;
    sb_signal like = {.name = *subject ? sb_sprintf(b->arena, "message.%s", subject) : "message",
                      .kind = internal || !*subject ? SB_SIGNAL_PARAMETER : SB_SIGNAL_INPUT,
                      .control = SB_CONTROL_BUTTON,
                      .max = 1};
    sb_brick_message_input post = {.signal = sb_build_host_signal(b, like),
                                   .mailboxes = {sb_build_mailbox(b, "", subject), sb_build_mailbox(b, "", NULL)}};
    SB_PUSH(b->arena, &b->data.message_inputs, post);
}

static void message(site *s, sb_brick_sensor *sensor) {
    const sb_brick_prototype *owner = s->copy->prototype;
    const char *subject = sb_xml_get_or(s->element, "subject", "");
    sensor->subject = sb_build_mailbox(s->b, "", *subject ? subject : NULL);
    sensor->other =
        sb_build_mailbox(s->b, sb_xml_get_or(owner->element, "address", owner->name), *subject ? subject : NULL);
    add_post(s->b, subject);
}

static void delay(site *s, sb_brick_sensor *sensor) {
    sensor->low = sb_attribute_count(s->element, "delay", 0);
    sensor->high = sb_attribute_count(s->element, "duration", 0);
    sensor->repeat = sb_attribute_flag(s->element, "repeat", false);
}

// Reads the float that an operand begins with, and ignores the rest.
static float operand_of(const sb_xml *element, const char *name) {
    double number = 0;
    sb_number_scan(sb_str_trim(sb_str_of(sb_xml_get_or(element, name, ""))), &number);
    return (float)sb_clamp(number, -1e38, 1e38);
}

static void property(site *s, sb_brick_sensor *sensor) {
    enum { EQUAL, UNEQUAL, BETWEEN, CHANGED, LESS, GREATER };
    uint32_t test = sb_attribute_choice(s->element, "test", "equal unequal between changed less greater", EQUAL);
    uint32_t first = s->b->data.objects.at[s->object].first[SB_BRICK_PROPERTIES];
    const char *name = sb_xml_get_or(s->element, "property", "");
    sensor->subject = sb_brick_find(s->b, s->object, SB_BRICK_PROPERTIES, sb_str_of(name));
    if (sensor->subject == SB_NONE) {
        sb_warn(s->b->diags, SB_DIAG_UNKNOWN_NAME, s->element->where, "'%.200s' has no property '%.200s' to test",
                s->copy->prototype->name, name);
        sensor->subject = first + s->copy->prototype->first_memory - 1;
    }
    float value = operand_of(s->element, "value");
    sensor->kind = test <= CHANGED ? (sb_brick_sensor_kind)(SB_BRICK_SENSOR_EQUAL + test) : SB_BRICK_SENSOR_BETWEEN;
    sensor->low = test == LESS ? -FLT_MAX : test == GREATER ? nextafterf(value, FLT_MAX) : value;
    sensor->high = test == LESS      ? nextafterf(value, -FLT_MAX)
                   : test == GREATER ? FLT_MAX
                                     : operand_of(s->element, "max");
    if (test == CHANGED)
        sensor->other = first + s->next_memory++;
    if (test <= UNEQUAL) {
        double unused;
        sensor->text = sb_xml_get_or(s->element, "value", "");
        if (!sb_number_parse(sb_str_of(sensor->text), &unused))
            sensor->low = DBL_MAX; // which no float equals
    }
}

static void random_sensor(site *s, sb_brick_sensor *sensor) {
    sensor->subject = sb_build_generator(s->b, s->element);
}

static void actuator(site *s, sb_brick_sensor *sensor) {
    const char *name = sb_xml_get_or(s->element, "actuator", "");
    sensor->subject = sb_brick_find(s->b, s->object, SB_BRICK_ACTUATORS, sb_str_of(name));
    if (sensor->subject == SB_NONE) {
        sb_warn(s->b->diags, SB_DIAG_UNKNOWN_NAME, s->element->where, "'%.200s' has no actuator '%.200s' to watch",
                s->copy->prototype->name, name);
        sensor->kind = SB_BRICK_SENSOR_SIGNAL;
    }
}

static uint32_t add_actor_set(sb_bricks_builder *b, sb_str name) {
    sb_brick_actor_set set = {0};
    for (uint32_t i = 0; i < b->copies.count; i++) {
        sb_brick_actor actor = {.object = i,
                                .property = name.size ? sb_brick_find(b, i, SB_BRICK_PROPERTIES, name) : SB_NONE};
        if ((!name.size || actor.property != SB_NONE) &&
            sb_attribute_flag(b->copies.at[i].prototype->element, "actor", false))
            SB_PUSH(b->arena, &set.actors, actor);
    }
    return SB_PUSH(b->arena, &b->data.actor_sets, set);
}

static void near(site *s, sb_brick_sensor *sensor) {
    sb_bricks_builder *b = s->b;
    sb_str name = sb_str_of(sb_xml_get_or(s->element, "property", ""));
    // Past the limit the machine is refused, so no more actor sets need be collected.
    if (sb_map_get(&b->actor_sets, name) == SB_NONE &&
        (uint64_t)b->data.actor_sets.count * b->copies.count <= SB_LIMIT_BRICKS_SEARCH)
        sb_map_put(&b->actor_sets, name, add_actor_set(b, name));
    sensor->subject = sb_map_get(&b->actor_sets, name);
    sensor->low = sb_attribute_number(s->element, "distance", 1);
    sensor->high = sb_attribute_number(s->element, "reset", sensor->low);
}

static const struct {
    const char *tag;
    sb_brick_sensor_kind kind;
    void (*read)(site *s, sb_brick_sensor *sensor);
} sensor_kinds[] = {
    {"always", SB_BRICK_SENSOR_ALWAYS, NULL},          {"delay", SB_BRICK_SENSOR_DELAY, delay},
    {"keyboard", SB_BRICK_SENSOR_KEY, keyboard},       {"mouse", SB_BRICK_SENSOR_KEY, mouse},
    {"movement", SB_BRICK_SENSOR_MOVEMENT, movement},  {"hover", SB_BRICK_SENSOR_SIGNAL, hover},
    {"signal", SB_BRICK_SENSOR_SIGNAL, signal_sensor}, {"property", SB_BRICK_SENSOR_EQUAL, property},
    {"message", SB_BRICK_SENSOR_MESSAGE, message},     {"random", SB_BRICK_SENSOR_RANDOM, random_sensor},
    {"actuator", SB_BRICK_SENSOR_ACTUATOR, actuator},  {"near", SB_BRICK_SENSOR_NEAR, near},
    {"inert", SB_BRICK_SENSOR_SIGNAL, inert},
};

void sb_build_sensors(sb_bricks_builder *b, uint32_t object) {
    const sb_brick_copy *copy = &b->copies.at[object];
    site s = {.b = b, .object = object, .copy = copy, .next_memory = copy->prototype->first_memory};
    SB_EACH (const sb_xml, element, copy->prototype->lists[SB_BRICK_SENSORS]->children) {
        size_t row = 0;
        while (row + 1 < SB_COUNT(sensor_kinds) && !sb_xml_is_nocase(element, sensor_kinds[row].tag))
            row++;
        sb_brick_sensor sensor = {.kind = sensor_kinds[row].kind,
                                  .true_pulse = sb_attribute_flag(element, "true-pulse", false),
                                  .false_pulse = sb_attribute_flag(element, "false-pulse", false),
                                  .invert = sb_attribute_flag(element, "invert", false),
                                  .level = sb_attribute_flag(element, "level", false),
                                  .tap = sb_attribute_flag(element, "tap", false),
                                  .skip = sb_attribute_count(element, "skip", 0)};
        s.element = element;
        // An object that is never added declares no inputs.
        bool listens = sensor.kind >= SB_BRICK_SENSOR_KEY && sensor.kind <= SB_BRICK_SENSOR_MESSAGE;
        if (copy->unused && listens)
            sensor.kind = SB_BRICK_SENSOR_SIGNAL;
        else if (sensor_kinds[row].read)
            sensor_kinds[row].read(&s, &sensor);
        SB_PUSH(b->arena, &b->data.sensors, sensor);
        SB_PUSH(b->arena, &b->inert_sensors, copy->unused || sensor_kinds[row].read == inert);
    }
}

// ---- Controllers

// A link to a template's brick from outside it leads nowhere, since no one copy is meant.
static uint32_t follow_link(sb_bricks_builder *b, uint32_t object, const sb_xml *element, sb_brick_category list,
                            sb_str *name) {
    sb_str head;
    if (sb_str_cut(name, '/', &head)) {
        uint32_t prototype = sb_brick_prototype_find(b, element, head);
        object = sb_brick_object_seen_from(b, object, prototype);
        if (object == SB_NONE && prototype != SB_NONE)
            sb_note(b->diags, SB_DIAG_UNSUPPORTED, element->where,
                    "the link to '%.*s/%.*s' leads into a template, and is left out", SB_FMT(head), SB_FMT(*name));
    } else {
        *name = head;
    }
    uint32_t index = object == SB_NONE ? SB_NONE : sb_brick_find(b, object, list, *name);
    if (object != SB_NONE && index == SB_NONE)
        sb_warn(b->diags, SB_DIAG_UNKNOWN_NAME, element->where, "'%.200s' has no %s '%.*s'; the link is left out",
                b->copies.at[object].prototype->name, list == SB_BRICK_SENSORS ? "sensor" : "actuator", SB_FMT(*name));
    return index;
}

// `names`, if given, gets the first brick of each name.
static sb_indices links_of(sb_bricks_builder *b, uint32_t object, const sb_xml *element, sb_brick_category list,
                           sb_map *names) {
    sb_indices links = {0};
    sb_str rest = sb_str_of(sb_xml_get_or(element, list == SB_BRICK_SENSORS ? "sensors" : "actuators", ""));
    for (sb_str name; sb_word_take(&rest, &name);) {
        uint32_t index = follow_link(b, object, element, list, &name);
        if (index != SB_NONE)
            SB_PUSH(b->arena, &links, index);
        if (names && sb_map_get(names, name) == SB_NONE)
            sb_map_put(names, name, index);
    }
    return links;
}

void sb_build_controllers(sb_bricks_builder *b, uint32_t object) {
    const sb_brick_prototype *owner = b->copies.at[object].prototype;
    SB_EACH (const sb_xml, element, owner->lists[SB_BRICK_CONTROLLERS]->children) {
        sb_map names = {.arena = b->arena};
        uint32_t gate = sb_word_find("and nand or nor xor xnor expression", sb_str_of(element->name));
        sb_brick_controller controller = {.gate = gate == SB_NONE ? SB_BRICK_GATE_INERT : (sb_brick_gate)gate,
                                          .states = sb_attribute_states(element, "states", 1),
                                          .priority = sb_attribute_flag(element, "priority", false)};
        controller.sensors =
            links_of(b, object, element, SB_BRICK_SENSORS, gate == SB_BRICK_GATE_EXPRESSION ? &names : NULL);
        controller.actuators = links_of(b, object, element, SB_BRICK_ACTUATORS, NULL);
        if (gate == SB_BRICK_GATE_EXPRESSION)
            controller.expression =
                sb_build_expression(b, object, &names, element, sb_xml_get_or(element, "value", ""));
        if (gate == SB_BRICK_GATE_EXPRESSION && !controller.expression.count)
            controller.states = 0;
        if (controller.gate == SB_BRICK_GATE_INERT)
            sb_warn(b->diags, SB_DIAG_UNSUPPORTED, element->where,
                    "'%.200s': the Python controller '%.200s' (%.200s) is not run", owner->name,
                    sb_xml_get_or(element, "name", ""), sb_xml_get_or(element, "script", "no script"));
        SB_PUSH(b->arena, &b->data.controllers, controller);
    }
}
