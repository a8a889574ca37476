// The machine's data in a package: its schema, and the checks that make it safe to run.
#include "runtime/machines/bricks/play.h"

static const sb_schema literal_schema =
    SB_SCHEMA(sb_brick_literal, SB_FIELD("type", sb_brick_literal, type, U32),
              SB_FIELD("number", sb_brick_literal, number, F64), SB_FIELD("text", sb_brick_literal, text, TEXT));

// clang-format off
static const sb_schema property_schema = SB_SCHEMA(sb_brick_property,
    SB_RECORD("initial", sb_brick_property, initial, literal_schema), SB_FIELD("timer", sb_brick_property, timer, BOOL),
    SB_FIELD("signal", sb_brick_property, signal, INDEX));

static const sb_schema term_schema = SB_SCHEMA(sb_brick_term,
    SB_FIELD("code", sb_brick_term, code, U32), SB_FIELD("index", sb_brick_term, index, U32), SB_RECORD("literal", sb_brick_term, literal, literal_schema));

static const sb_schema sensor_schema = SB_SCHEMA(sb_brick_sensor,
    SB_FIELD("kind", sb_brick_sensor, kind, U32), SB_FIELD("true_pulse", sb_brick_sensor, true_pulse, BOOL), SB_FIELD("false_pulse", sb_brick_sensor, false_pulse, BOOL),
    SB_FIELD("invert", sb_brick_sensor, invert, BOOL), SB_FIELD("level", sb_brick_sensor, level, BOOL), SB_FIELD("tap", sb_brick_sensor, tap, BOOL),
    SB_FIELD("skip", sb_brick_sensor, skip, U32), SB_FIELD("subject", sb_brick_sensor, subject, U32), SB_FIELD("other", sb_brick_sensor, other, U32),
    SB_FIELD("low", sb_brick_sensor, low, F64), SB_FIELD("high", sb_brick_sensor, high, F64), SB_FIELD("repeat", sb_brick_sensor, repeat, BOOL),
    SB_FIELD("text", sb_brick_sensor, text, TEXT), SB_RECORDS("input", sb_brick_sensor, input, sb_op_schema));

static const sb_schema controller_schema = SB_SCHEMA(sb_brick_controller,
    SB_FIELD("gate", sb_brick_controller, gate, U32), SB_FIELD("states", sb_brick_controller, states, U32), SB_FIELD("priority", sb_brick_controller, priority, BOOL),
    SB_LIST("sensors", sb_brick_controller, sensors, U32), SB_LIST("actuators", sb_brick_controller, actuators, U32),
    SB_RECORDS("expression", sb_brick_controller, expression, term_schema));

static const sb_schema actuator_schema = SB_SCHEMA(sb_brick_actuator,
    SB_FIELD("kind", sb_brick_actuator, kind, U32), SB_FIELD("mode", sb_brick_actuator, mode, U32), SB_FIELD("flags", sb_brick_actuator, flags, U32),
    SB_FIELD("refs", sb_brick_actuator, refs, U32), SB_FIELD("numbers", sb_brick_actuator, numbers, F64), SB_FIELD("height", sb_brick_actuator, height, F64),
    SB_RECORDS("expression", sb_brick_actuator, expression, term_schema), SB_FIELD("event", sb_brick_actuator, event, TEXT),
    SB_FIELD("name", sb_brick_actuator, name, TEXT), SB_FIELD("detail", sb_brick_actuator, detail, TEXT), SB_FIELD("ending", sb_brick_actuator, ending, TEXT),
    SB_FIELD("node", sb_brick_actuator, node, INDEX));

static const sb_schema key_schema = SB_SCHEMA(sb_brick_action_key,
    SB_FIELD("left", sb_brick_action_key, left, F32), SB_FIELD("at", sb_brick_action_key, at, F32), SB_FIELD("right", sb_brick_action_key, right, F32),
    SB_FIELD("interpolation", sb_brick_action_key, interpolation, U32));

static const sb_schema curve_schema = SB_SCHEMA(sb_brick_action_curve,
    SB_FIELD("channel", sb_brick_action_curve, channel, U32), SB_RECORDS("keys", sb_brick_action_curve, keys, key_schema),
    SB_FIELD("part", sb_brick_action_curve, part, U32));

static const sb_schema action_schema = SB_SCHEMA(sb_brick_action, SB_RECORDS("curves", sb_brick_action, curves, curve_schema));

static const sb_schema object_schema = SB_SCHEMA(sb_brick_object,
    SB_FIELD("parent", sb_brick_object, parent, INDEX), SB_FIELD("base", sb_brick_object, base, F64),
    SB_FIELD("stance", sb_brick_object, transform, F64), SB_FIELD("box", sb_brick_object, box, F64), SB_FIELD("states", sb_brick_object, states, U32),
    SB_FIELD("hidden", sb_brick_object, hidden, BOOL), SB_FIELD("owns", sb_brick_object, owns, U32),
    SB_FIELD("pose_signal", sb_brick_object, pose_signal, INDEX), SB_FIELD("color_signal", sb_brick_object, color_signal, INDEX),
    SB_FIELD("shown_signal", sb_brick_object, shown_signal, INDEX), SB_FIELD("look_signal", sb_brick_object, look_signal, INDEX),
    SB_FIELD("states_signal", sb_brick_object, states_signal, INDEX), SB_FIELD("nested", sb_brick_object, nested, BOOL),
    SB_FIELD("shape_signal", sb_brick_object, shape_signal, U32), SB_FIELD("shape_count", sb_brick_object, shape_count, U32),
    SB_FIELD("scene", sb_brick_object, scene, U32), SB_FIELD("half_width", sb_brick_object, half_width, F64),
    SB_FIELD("orthographic", sb_brick_object, orthographic, BOOL));

static const sb_schema scene_schema = SB_SCHEMA(sb_brick_scene,
    SB_FIELD("camera", sb_brick_scene, camera, INDEX), SB_FIELD("camera_node", sb_brick_scene, camera_node, INDEX),
    SB_FIELD("near_m", sb_brick_scene, near_m, F64), SB_FIELD("far_m", sb_brick_scene, far_m, F64),
    SB_FIELD("role_signal", sb_brick_scene, role_signal, INDEX), SB_FIELD("outer_signal", sb_brick_scene, outer_signal, INDEX),
    SB_FIELD("inner_signal", sb_brick_scene, inner_signal, INDEX));

static const sb_schema pool_schema = SB_SCHEMA(sb_brick_pool,
    SB_FIELD("first", sb_brick_pool, first, U32), SB_FIELD("size", sb_brick_pool, size, U32), SB_FIELD("copies", sb_brick_pool, copies, U32));

static const sb_schema actor_schema = SB_SCHEMA(sb_brick_actor,
    SB_FIELD("object", sb_brick_actor, object, U32), SB_FIELD("property", sb_brick_actor, property, INDEX));

static const sb_schema actor_set_schema = SB_SCHEMA(sb_brick_actor_set, SB_RECORDS("actors", sb_brick_actor_set, actors, actor_schema));

static const sb_schema post_schema = SB_SCHEMA(sb_brick_message_input,
    SB_FIELD("signal", sb_brick_message_input, signal, U32), SB_FIELD("mailboxes", sb_brick_message_input, mailboxes, U32));

const sb_schema sb_bricks_schema = SB_SCHEMA(sb_bricks,
    SB_FIELD("rate_hz", sb_bricks, rate_hz, F64), SB_FIELD("action_rate_hz", sb_bricks, action_rate_hz, F64), SB_FIELD("up_axis", sb_bricks, up_axis, U32),
    SB_RECORDS("objects", sb_bricks, objects, object_schema), SB_RECORDS("properties", sb_bricks, properties, property_schema),
    SB_RECORDS("sensors", sb_bricks, sensors, sensor_schema), SB_RECORDS("controllers", sb_bricks, controllers, controller_schema),
    SB_RECORDS("actuators", sb_bricks, actuators, actuator_schema), SB_RECORDS("actions", sb_bricks, actions, action_schema),
    SB_RECORDS("pools", sb_bricks, pools, pool_schema), SB_RECORDS("crowds", sb_bricks, actor_sets, actor_set_schema),
    SB_RECORDS("posts", sb_bricks, message_inputs, post_schema), SB_LIST("seeds", sb_bricks, seeds, U32), SB_FIELD("mailbox_count", sb_bricks, mailbox_count, U32),
    SB_FIELD("layer_count", sb_bricks, layer_count, U32), SB_RECORDS("scenes", sb_bricks, scenes, scene_schema), SB_LIST("pointer", sb_bricks, pointer, U32));
// clang-format on

// What a brick's index may refer to. ANY is no index at all; MAYBE admits SB_NONE too.
enum {
    ANY,
    OBJECT,
    PROPERTY,
    SENSOR,
    ACTUATOR,
    ACTION,
    POOL,
    ACTOR_SET,
    GENERATOR,
    MAILBOX,
    LAYER,
    AXIS,
    SCENE,
    RANGES
};
enum { MAYBE = 128 };

static const uint8_t sensor_refs[SB_BRICK_SENSOR_KINDS][2] = {
    [SB_BRICK_SENSOR_ACTUATOR] = {ACTUATOR}, [SB_BRICK_SENSOR_MESSAGE] = {MAILBOX, MAILBOX},
    [SB_BRICK_SENSOR_EQUAL] = {PROPERTY},    [SB_BRICK_SENSOR_UNEQUAL] = {PROPERTY},
    [SB_BRICK_SENSOR_BETWEEN] = {PROPERTY},  [SB_BRICK_SENSOR_CHANGED] = {PROPERTY, PROPERTY},
    [SB_BRICK_SENSOR_RANDOM] = {GENERATOR},  [SB_BRICK_SENSOR_NEAR] = {ACTOR_SET},
};

static const uint8_t actuator_refs[SB_BRICK_ACTUATOR_KINDS][4] = {
    [SB_BRICK_ACTUATOR_PROPERTY] = {PROPERTY},
    [SB_BRICK_ACTUATOR_RANDOM] = {PROPERTY, GENERATOR},
    [SB_BRICK_ACTUATOR_MESSAGE] = {MAILBOX, MAILBOX},
    [SB_BRICK_ACTUATOR_ADD] = {POOL},
    [SB_BRICK_ACTUATOR_PARENT] = {OBJECT | MAYBE},
    [SB_BRICK_ACTUATOR_TRACK] = {OBJECT, AXIS, AXIS},
    [SB_BRICK_ACTUATOR_CONFINE] = {ANY, AXIS},
    [SB_BRICK_ACTUATOR_ORIENT] = {ANY, AXIS},
    [SB_BRICK_ACTUATOR_CAMERA] = {OBJECT, AXIS},
    [SB_BRICK_ACTUATOR_STEER] = {OBJECT, AXIS},
    [SB_BRICK_ACTUATOR_ACTION] = {ACTION, LAYER, PROPERTY | MAYBE, PROPERTY | MAYBE},
    [SB_BRICK_ACTUATOR_MOUSE_LOOK] = {AXIS, AXIS},
    [SB_BRICK_ACTUATOR_SCENE] = {SCENE, OBJECT | MAYBE},
};

typedef struct checker {
    sb_bricks *data;
    const sb_asset *asset;
    uint32_t counts[RANGES];
    uint64_t searches; // bricks that may look at every object
    uint64_t shapes;   // of all objects
    uint64_t curves;   // of all action actuators
    bool ok;
} checker;

static void check_ref(checker *c, uint32_t range, uint32_t index) {
    c->ok &= range == ANY || (range & MAYBE && index == SB_NONE) || index < c->counts[range & ~MAYBE];
}

static void check_variables(checker *c, uint32_t first, uint32_t count) {
    for (uint32_t i = 0; first != SB_NONE && i < count && c->ok; i++)
        c->ok &= sb_is_variable(c->asset, first + i);
}

static void check_expression(checker *c, const sb_brick_expression *expression) {
    uint32_t depth = 0;
    SB_EACH (const sb_brick_term, term, *expression) {
        uint32_t operands = sb_brick_term_operands(term->code);
        c->ok &= (uint32_t)term->code <= SB_BRICK_TERM_IF && (uint32_t)term->literal.type <= SB_BRICK_VALUE_ERROR;
        c->ok &= depth >= operands && depth - operands < SB_LIMIT_BRICKS_OPERANDS;
        depth += 1 - operands;
        check_ref(c,
                  term->code == SB_BRICK_TERM_PROPERTY ? PROPERTY
                  : term->code == SB_BRICK_TERM_SENSOR ? SENSOR
                                                       : ANY,
                  term->index);
    }
}

// Checks the objects, and sets each brick's `owner`.
static void check_objects(checker *c, sb_arena *arena) {
    sb_bricks *data = c->data;
    const uint32_t totals[] = {data->properties.count, data->sensors.count, data->controllers.count,
                               data->actuators.count};
    uint32_t next[SB_BRICK_CATEGORIES] = {0}, *depths = SB_NEW(arena, uint32_t, data->objects.count);
    for (uint32_t i = 0; i < data->objects.count && c->ok; i++) {
        sb_brick_object *object = &data->objects.at[i];
        depths[i] = object->parent < i ? depths[object->parent] + 1 : 0;
        c->ok &= (object->parent < i || object->parent == SB_NONE) && depths[i] <= SB_LIMIT_BRICKS_DEPTH;
        check_variables(c, object->pose_signal, SB_BRICK_POSE_VARIABLES);
        check_variables(c, object->color_signal, 4);
        check_variables(c, object->shown_signal, 1);
        check_variables(c, object->look_signal, 1);
        check_variables(c, object->states_signal, 1);
        c->ok &= object->shape_signal != SB_NONE && (c->shapes += object->shape_count) <= c->asset->signals.count;
        check_variables(c, object->shape_signal, object->shape_count);
        c->ok &= object->scene < SB_MAX(data->scenes.count, 1);
        for (uint32_t list = 0; list < SB_BRICK_CATEGORIES; list++) {
            c->ok &= object->owns[list] <= totals[list] - next[list];
            object->first[list] = next[list];
            next[list] += c->ok ? object->owns[list] : 0;
        }
        for (uint32_t n = object->first[SB_BRICK_PROPERTIES]; n < next[SB_BRICK_PROPERTIES]; n++)
            data->properties.at[n].owner = i;
        for (uint32_t n = object->first[SB_BRICK_SENSORS]; n < next[SB_BRICK_SENSORS]; n++)
            data->sensors.at[n].owner = i;
        for (uint32_t n = object->first[SB_BRICK_CONTROLLERS]; n < next[SB_BRICK_CONTROLLERS]; n++)
            data->controllers.at[n].owner = i;
        for (uint32_t n = object->first[SB_BRICK_ACTUATORS]; n < next[SB_BRICK_ACTUATORS]; n++)
            data->actuators.at[n].owner = i;
    }
    c->ok &= memcmp(next, totals, sizeof next) == 0;
}

// Checks that the pools are consecutive and end the list of objects, and that a pooled object's parent is in the same
// copy.
static void check_pools(checker *c) {
    sb_bricks *data = c->data;
    uint64_t end = data->pools.count ? data->pools.at[0].first : data->objects.count;
    SB_EACH (const sb_brick_pool, pool, data->pools) {
        c->ok &= pool->first == end && pool->size;
        end += (uint64_t)pool->size * pool->copies;
        c->ok &= end <= data->objects.count;
        for (uint32_t i = pool->first; c->ok && i < end; i++) {
            data->objects.at[i].spare = true;
            c->ok &= data->objects.at[i].parent >= i - (i - pool->first) % pool->size;
        }
    }
    c->ok &= end == data->objects.count;
}

static void check_sensors(checker *c) {
    SB_EACH (const sb_brick_sensor, sensor, c->data->sensors) {
        c->ok &= (uint32_t)sensor->kind < SB_BRICK_SENSOR_KINDS;
        if (!c->ok)
            return;
        check_ref(c, sensor_refs[sensor->kind][0], sensor->subject);
        check_ref(c, sensor_refs[sensor->kind][1], sensor->other);
        c->ok &= !sensor->input.count || sb_formula_is_valid(&sensor->input, c->asset);
        c->searches += sensor->kind == SB_BRICK_SENSOR_NEAR;
    }
}

// Checks the controllers, and fills in each sensor's `controllers`.
static void check_controllers(checker *c, sb_arena *arena) {
    for (uint32_t i = 0; i < c->data->controllers.count; i++) {
        const sb_brick_controller *controller = &c->data->controllers.at[i];
        c->ok &= (uint32_t)controller->gate <= SB_BRICK_GATE_INERT;
        check_expression(c, &controller->expression);
        SB_EACH (const uint32_t, actuator, controller->actuators)
            check_ref(c, ACTUATOR, *actuator);
        SB_EACH (const uint32_t, sensor, controller->sensors) {
            check_ref(c, SENSOR, *sensor);
            if (c->ok)
                SB_PUSH(arena, &c->data->sensors.at[*sensor].controllers, i);
        }
    }
}

static void check_actuators(checker *c) {
    SB_EACH (const sb_brick_actuator, actuator, c->data->actuators) {
        c->ok &= (uint32_t)actuator->kind < SB_BRICK_ACTUATOR_KINDS;
        if (!c->ok)
            return;
        for (uint32_t i = 0; i < SB_COUNT(actuator->refs); i++)
            check_ref(c, actuator_refs[actuator->kind][i], actuator->refs[i]);
        check_expression(c, &actuator->expression);
        c->ok &= actuator->node == SB_NONE || actuator->node < c->asset->nodes.count;
        c->ok &= actuator->kind != SB_BRICK_ACTUATOR_SET || sb_is_variable(c->asset, actuator->signal);
        c->searches += actuator->kind == SB_BRICK_ACTUATOR_ADD || actuator->flags & SB_BRICK_FLAG_RECURSIVE;
        if (c->ok && actuator->kind == SB_BRICK_ACTUATOR_ACTION)
            c->curves += c->data->actions.at[actuator->action].curves.count;
    }
}

static void check_shared(checker *c) {
    const sb_bricks *data = c->data;
    SB_EACH (const sb_brick_property, property, data->properties) {
        c->ok &= (uint32_t)property->initial.type <= SB_BRICK_VALUE_STRING;
        check_variables(c, property->signal, 1);
    }
    SB_EACH (const sb_brick_action, action, data->actions)
        SB_EACH (const sb_brick_action_curve, curve, action->curves)
            c->ok &= curve->keys.count > 0;
    SB_EACH (const sb_brick_actor_set, set, data->actor_sets) {
        c->ok &= set->actors.count <= data->objects.count;
        SB_EACH (const sb_brick_actor, actor, set->actors) {
            check_ref(c, OBJECT, actor->object);
            check_ref(c, PROPERTY | MAYBE, actor->property);
        }
    }
    SB_EACH (const sb_brick_message_input, post, data->message_inputs) {
        c->ok &= post->signal < c->asset->signals.count;
        check_ref(c, MAILBOX, post->mailboxes[0]);
        check_ref(c, MAILBOX, post->mailboxes[1]);
    }
}

static void check_scenes(checker *c) {
    const sb_bricks *data = c->data;
    c->ok &= data->scenes.count <= SB_LIMIT_BRICKS_SCENES && data->pointer.count <= 2;
    SB_EACH (const uint32_t, signal, data->pointer)
        c->ok &= *signal < c->asset->signals.count;
    SB_EACH (const sb_brick_scene, scene, data->scenes) {
        check_ref(c, OBJECT | MAYBE, scene->camera);
        c->ok &= scene->camera_node == SB_NONE || scene->camera_node < c->asset->nodes.count;
        check_variables(c, scene->role_signal, 2);
        check_variables(c, scene->outer_signal, SB_BRICK_POSE_VARIABLES);
        check_variables(c, scene->inner_signal, SB_BRICK_POSE_VARIABLES);
    }
    // Scenes begin and end apart, so no object has its parent in another.
    for (uint32_t i = 0; i < data->objects.count && c->ok; i++) {
        const sb_brick_object *object = &data->objects.at[i];
        c->ok &= object->parent == SB_NONE || data->objects.at[object->parent].scene == object->scene;
    }
}

const char *sb_bricks_prepare(sb_arena *arena, void *bricks, const sb_asset *asset) {
    sb_bricks *data = bricks;
    checker c = {.data = data,
                 .asset = asset,
                 .counts = {0, data->objects.count, data->properties.count, data->sensors.count, data->actuators.count,
                            data->actions.count, data->pools.count, data->actor_sets.count, data->seeds.count,
                            data->mailbox_count, data->layer_count, 6, data->scenes.count}};
    uint64_t users = (uint64_t)data->sensors.count + data->actuators.count + data->message_inputs.count;
    c.ok = data->rate_hz >= 1 && data->rate_hz <= SB_BRICKS_MAX_RATE_HZ && (data->up_axis == 1 || data->up_axis == 2) &&
           data->layer_count <= users && data->seeds.count <= users && data->mailbox_count <= 2 * users;
    check_objects(&c, arena);
    check_pools(&c);
    check_sensors(&c);
    check_controllers(&c, arena);
    check_actuators(&c);
    check_shared(&c);
    check_scenes(&c);
    if ((c.searches + data->scenes.count) * data->objects.count + c.curves > SB_LIMIT_BRICKS_SEARCH)
        return "too many bricks search too many objects, or play too many curves (SB_LIMIT_BRICKS_SEARCH)";
    return c.ok ? NULL : "a brick has an impossible setting, or refers to something that is not there";
}
