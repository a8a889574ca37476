// An object's properties, bricks and links in a .blend file. What each kind of brick holds is in kinds.c.
#include "formats/blend/blend.h"

enum { TRUE_PULSE = 1, FALSE_PULSE = 4, BRICK_OFF = 64, CONTROLLER_PRIORITY = 16, CONTROLLER_OFF = 32 };
enum { EXPRESSION = 2, PYTHON = 3 };

static const char *const list_names[] = {"prop", "sensors", "controllers", "actuators"};

typedef struct sb_blend_brick {
    sb_sdna_record owner;
    const char *name; // unique in its owner's list
    sb_brick_category list;
} known_brick;

// This is a map's key, so it has no padding.
typedef struct feed_key {
    const uint8_t *controller;
    uintptr_t object;
} feed_key;

// The brick of a record, or NULL if it is disabled or belongs to no object of the scene.
static const known_brick *brick_of(const sb_blend *blend, sb_sdna_record record, sb_brick_category list) {
    uint32_t index = sb_map_get(&blend->bricks, SB_KEY(record.at));
    return index == SB_NONE || blend->brick_list.at[index].list != list ? NULL : &blend->brick_list.at[index];
}

static void name_bricks(sb_blend *blend, sb_sdna_record owner, sb_brick_category list) {
    sb_records bricks = sb_record_list(owner, list_names[list]);
    sb_map taken = {.arena = blend->arena};
    SB_EACH (const sb_sdna_record, brick, bricks) {
        if (sb_map_get(&blend->bricks, SB_KEY(brick->at)) != SB_NONE)
            return; // another instance of the group has already added it
        if (sb_record_integer(*brick, "flag") & (list == SB_BRICK_CONTROLLERS ? CONTROLLER_OFF : BRICK_OFF)) {
            sb_note(blend->diags, SB_DIAG_UNSUPPORTED, sb_record_place(*brick),
                    "'%.200s': the brick '%.200s' is switched off, and is left out", sb_blend_name(owner),
                    sb_record_text(*brick, "name"));
            continue;
        }
        const char *name =
            sb_link_name(blend->arena, sb_str_of(sb_blend_plain_name(blend, sb_record_text(*brick, "name"))));
        known_brick known = {owner, sb_unique_name(blend->arena, &taken, name), list};
        sb_map_put(&blend->bricks, SB_KEY(brick->at), SB_PUSH(blend->arena, &blend->brick_list, known));
    }
}

static void put_link(sb_blend *blend, sb_writer *links, uint32_t from, uint32_t object, const char *brick) {
    sb_put_text(links, links->bytes.count ? " " : "");
    if (object != from)
        sb_print(links, "%s/", sb_link_name(blend->arena, sb_str_of(blend->objects.at[object].name)));
    sb_put_text(links, brick);
}

// The brick at the end of one of a brick's links, and its object; or NULL.
static const known_brick *link_target(sb_blend *blend, uint32_t from, sb_sdna_record target, sb_brick_category list,
                                      uint32_t *object) {
    const known_brick *known = brick_of(blend, target, list);
    *object = known ? sb_blend_object_for(blend, from, known->owner) : SB_NONE;
    return *object == SB_NONE ? NULL : known;
}

static bool has_link(sb_sdna_record brick, uint32_t index) {
    return index < sb_record_number(brick, "totlinks") && sb_sdna_step(brick.file);
}

static void note_feeds(sb_blend *blend, uint32_t from, sb_sdna_record sensor) {
    const known_brick *known = brick_of(blend, sensor, SB_BRICK_SENSORS);
    for (uint32_t i = 0, object; known && has_link(sensor, i); i++) {
        sb_sdna_record controller = sb_record_pointee(sensor, "links", i);
        if (!link_target(blend, from, controller, SB_BRICK_CONTROLLERS, &object))
            continue;
        feed_key key = {.controller = controller.at, .object = object};
        uint32_t *number = sb_map_slot(&blend->feeds, SB_KEY(key));
        if (*number == SB_NONE)
            *number = SB_PUSH(blend->arena, &blend->feed_list, (sb_writer){.arena = blend->arena});
        put_link(blend, &blend->feed_list.at[*number], object, from, known->name);
    }
}

void sb_blend_survey_bricks(sb_blend *blend) {
    SB_EACH (const sb_blend_object, object, blend->objects)
        for (uint32_t list = SB_BRICK_SENSORS; list < SB_BRICK_CATEGORIES; list++)
            name_bricks(blend, object->record, (sb_brick_category)list);
    for (uint32_t i = 0; i < blend->objects.count; i++) {
        sb_records sensors = sb_record_list(blend->objects.at[i].record, "sensors");
        SB_EACH (const sb_sdna_record, sensor, sensors)
            note_feeds(blend, i, *sensor);
    }
}

// ---- Describing

static void describe_property(sb_blend *blend, sb_sdna_record property, sb_xml *holder) {
    enum { BOOL, INT, FLOAT, STRING, TIMER = 5 };
    sb_xml element = sb_element("property", sb_record_place(property));
    int64_t type = sb_record_integer(property, "type"), data = sb_record_integer(property, "data");
    float real; // the integer's bits
    memcpy(&real, &(uint32_t){(uint32_t)data}, sizeof real);
    const char *name = sb_record_text(property, "name");
    sb_element_set(blend->arena, &element, "name", *name ? name : "unnamed");
    if (!sb_element_set_choice(blend->arena, &element, "type", "bool int float string int timer", type))
        sb_element_set(blend->arena, &element, "type", "int");
    if (type == BOOL || type == STRING)
        sb_element_set(blend->arena, &element, "value",
                       type == STRING ? sb_record_text(property, "poin")
                       : data         ? "true"
                                      : "false");
    else
        sb_element_set_number(blend->arena, &element, "value", type == FLOAT || type == TIMER ? real : (double)data);
    SB_PUSH(blend->arena, &holder->children, element);
}

static void set_flag(sb_blend *blend, sb_xml *element, const char *name, int64_t on) {
    sb_element_set(blend->arena, element, name, on ? "true" : NULL);
}

static void describe_sensor(sb_blend *blend, uint32_t object, sb_sdna_record sensor, sb_xml *element) {
    sb_blend_describe_sensor(blend, object, sensor, element);
    set_flag(blend, element, "true-pulse", sb_record_integer(sensor, "pulse") & TRUE_PULSE);
    set_flag(blend, element, "false-pulse", sb_record_integer(sensor, "pulse") & FALSE_PULSE);
    if (sb_record_integer(sensor, "freq") > 0)
        sb_element_set_number(blend->arena, element, "skip", sb_record_number(sensor, "freq"));
    set_flag(blend, element, "invert", sb_record_integer(sensor, "invert"));
    set_flag(blend, element, "level", sb_record_integer(sensor, "level"));
    set_flag(blend, element, "tap", sb_record_integer(sensor, "tap"));
}

static void describe_controller(sb_blend *blend, uint32_t object, sb_sdna_record controller, sb_xml *element) {
    static const char *const tags[] = {"and", "or", "expression", "python", "nand", "nor", "xor", "xnor"};
    sb_arena *arena = blend->arena;
    uint64_t type = (uint64_t)sb_record_integer(controller, "type");
    sb_sdna_record data = sb_record_part(controller, "data");
    element->name = tags[type < SB_COUNT(tags) ? type : PYTHON];
    if (type == EXPRESSION)
        sb_element_set(arena, element, "value", sb_record_text(data, "str"));
    if (type == PYTHON)
        sb_element_set(arena, element, "script",
                       sb_record_integer(data, "mode") ? sb_record_text(data, "module")
                                                       : sb_blend_name(sb_record_part(data, "text")));

    feed_key key = {.controller = controller.at, .object = object};
    uint32_t feed = sb_map_get(&blend->feeds, SB_KEY(key));
    sb_element_set(arena, element, "sensors", feed == SB_NONE ? NULL : sb_writer_text(&blend->feed_list.at[feed]));
    sb_writer links = {.arena = arena};
    for (uint32_t i = 0, owner; has_link(controller, i); i++) {
        const known_brick *known =
            link_target(blend, object, sb_record_pointee(controller, "links", i), SB_BRICK_ACTUATORS, &owner);
        if (known)
            put_link(blend, &links, object, owner, known->name);
    }
    sb_element_set(arena, element, "actuators", sb_writer_text(&links));
    if ((uint32_t)sb_record_integer(controller, "state_mask") > 1)
        sb_element_set_states(arena, element, "states", (uint32_t)sb_record_integer(controller, "state_mask"));
    set_flag(blend, element, "priority", sb_record_integer(controller, "flag") & CONTROLLER_PRIORITY);
}

void sb_blend_describe_logic(sb_blend *blend, uint32_t object, sb_xml *element) {
    static void (*const describers[])(sb_blend *, uint32_t, sb_sdna_record, sb_xml *) = {
        NULL, describe_sensor, describe_controller, sb_blend_describe_actuator};
    sb_sdna_record record = blend->objects.at[object].record;
    sb_records properties = sb_record_list(record, list_names[SB_BRICK_PROPERTIES]);
    SB_EACH (const sb_sdna_record, property, properties)
        describe_property(blend, *property, element);
    for (uint32_t list = SB_BRICK_SENSORS; list < SB_BRICK_CATEGORIES; list++) {
        sb_xml holder = sb_element(list_names[list], element->where);
        sb_records bricks = sb_record_list(record, list_names[list]);
        SB_EACH (const sb_sdna_record, brick, bricks) {
            const known_brick *known = brick_of(blend, *brick, (sb_brick_category)list);
            if (!known)
                continue;
            sb_xml child = sb_element("inert", sb_record_place(*brick));
            sb_element_set(blend->arena, &child, "name", known->name);
            describers[list](blend, object, *brick, &child);
            SB_PUSH(blend->arena, &holder.children, child);
        }
        if (holder.children.count)
            SB_PUSH(blend->arena, &element->children, holder);
    }
}
