// How many bricks a source has, and how many of them can run, for `simbake info`.
#include "formats/bricks/build.h"

#include "base/number.h"

typedef struct census {
    uint32_t described[3]; // sensors, controllers and actuators
    uint32_t running, python, unsupported;
} census;

// A controller runs if it is no script and some sensor can pulse it. A sensor or an actuator runs if it is supported
// and is linked to such a controller. The copies of a template count once.
static void count_controller(const sb_bricks_builder *b, const sb_brick_controller *controller, bool *counted[2],
                             census *c) {
    bool pulsed = false;
    SB_EACH (const uint32_t, sensor, controller->sensors)
        pulsed |= !b->inert_sensors.at[*sensor];
    c->python += controller->gate == SB_BRICK_GATE_INERT;
    if (!pulsed || controller->gate == SB_BRICK_GATE_INERT)
        return;
    c->running++;
    SB_EACH (const uint32_t, sensor, controller->sensors) {
        c->running += !counted[0][*sensor] && !b->inert_sensors.at[*sensor];
        counted[0][*sensor] = true;
    }
    SB_EACH (const uint32_t, index, controller->actuators) {
        const sb_brick_actuator *actuator = &b->data.actuators.at[*index];
        c->running += !counted[1][*index] && (actuator->kind != SB_BRICK_ACTUATOR_EVENT || actuator->event);
        counted[1][*index] = true;
    }
}

static census take_census(const sb_bricks_builder *b) {
    census c = {0};
    bool *counted[] = {SB_NEW(b->arena, bool, b->data.sensors.count), SB_NEW(b->arena, bool, b->data.actuators.count)};
    SB_EACH (const sb_brick_prototype, p, b->prototypes)
        for (uint32_t i = 0; i < SB_COUNT(c.described); i++)
            SB_EACH (const sb_xml, brick, p->lists[SB_BRICK_SENSORS + i]->children) {
                c.described[i]++;
                c.unsupported += sb_xml_is_nocase(brick, "inert");
            }
    for (uint32_t i = 0; i < b->copies.count; i++) {
        const sb_brick_copy *copy = &b->copies.at[i];
        const sb_brick_object *object = &b->data.objects.at[i];
        bool first = !copy->repeated && (copy->root == SB_NONE || b->prototypes.at[copy->root].parent == SB_NONE);
        for (uint32_t n = 0; first && n < object->owns[SB_BRICK_CONTROLLERS]; n++)
            count_controller(b, &b->data.controllers.at[object->first[SB_BRICK_CONTROLLERS] + n], counted, &c);
    }
    return c;
}

static void add_count(sb_bricks_builder *b, const char *name, uint32_t count) {
    sb_metadata_add(b->builder.arena, &b->builder.asset.metadata, sb_sprintf(b->arena, "bricks.%s", name),
                    sb_number_text(count).at);
}

void sb_build_census(sb_bricks_builder *b, const uint32_t *counts) {
    static const char *const lists[] = {"sensors", "controllers", "actuators"};
    census c = take_census(b);
    for (uint32_t i = 0; i < SB_COUNT(lists); i++)
        add_count(b, lists[i], counts ? counts[i] : c.described[i]);
    add_count(b, "in_play", c.described[0] + c.described[1] + c.described[2]);
    add_count(b, "running", c.running);
    add_count(b, "python", c.python);
    add_count(b, "unsupported", c.unsupported);
}
