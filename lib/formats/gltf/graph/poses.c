// From the drivers' values to the properties of the document's nodes and materials. A property is set only when the
// value that it hangs on has changed, and properties that hang on one value share that test.
#include "formats/gltf/graph/program.h"

typedef struct property {
    graph_value cause, value;
    const char *pointer;
    uint32_t track;
    uint32_t next; // with the same cause, or SB_NONE
} property;

typedef struct graph_look {
    graph_value at[SB_LOOK_INSIDE_OUT];
} graph_look;

typedef struct poser {
    graph_program *p;
    gltf_graph *g;
    const gltf_writer *w;
    SB_ARRAY(property) properties;
    graph_look *looks; // by node id: what it passes on to its children
    uint32_t track;    // the one in hand
    bool *unknown;     // for each track
} poser;

static void put(poser *s, graph_value cause, graph_value value, const char *pointer) {
    s->unknown[s->track] |= s->g->nodes.at[value].unknown;
    SB_PUSH(s->p->arena, &s->properties, (property){cause, value, pointer, s->track, SB_NONE});
}

static const char *node_pointer(const graph_program *p, uint32_t node, const char *path) {
    return sb_sprintf(p->arena, "/nodes/%u/%s", node, path);
}

static graph_value shown(const poser *s, const sb_placed_node *at, const sb_driver *driver) {
    return s->p->shown[sb_driver_id(&at->owner, driver)];
}

// ---- The camera

static graph_value world_part(const graph_program *p, uint32_t node, const char *part, graph_type type) {
    graph_value world = sb_graph_get(p->g, node_pointer(p, node, "globalMatrix"), GRAPH_MATRIX);
    return sb_graph_socket(p->g, GRAPH_APPLY(p->g, GRAPH_DECOMPOSE, world), part, type);
}

graph_value sb_graph_to_camera(const graph_program *p, uint32_t node) {
    if (node == SB_NONE)
        return p->camera;
    graph_value origin = p->moves[node]
                             ? world_part(p, p->w->chains[node].tail, "translation", GRAPH_FLOAT3)
                             : sb_graph_vector(p->g, sb_instance_pose(p->w->recording->rest, node)->world.origin);
    return GRAPH_APPLY(p->g, GRAPH_SUB, p->camera, origin);
}

// ---- Showing and hiding

static graph_value distance_of(const poser *s, const sb_placed_node *at) {
    graph_scope scope = sb_graph_scope(s->p, &at->owner);
    graph_value input = sb_graph_number(s->g, 0), set = input;
    uint32_t signal = sb_asset_distance_input(&at->owner);
    if (signal != SB_NONE) {
        input = sb_graph_signal(&scope, signal);
        set = sb_graph_is_set(&scope, signal);
    }
    graph_value measured =
        GRAPH_APPLY(s->g, GRAPH_LENGTH, sb_graph_to_camera(s->p, at->node->own_distance ? at->id : at->owner.anchor));
    return GRAPH_EVAL(s->g, "if[has_camera & !set, measured, input]", s->p->has_camera, set, measured, input);
}

static void put_switch(poser *s, graph_value cause, graph_value on, uint32_t node, sb_vec3 scale) {
    graph_value full = sb_graph_vector(s->g, scale), none = sb_graph_vector(s->g, (sb_vec3){0, 0, 0});
    put(s, cause, GRAPH_EVAL(s->g, "if[on, full, none]", on, full, none), node_pointer(s->p, node, "scale"));
    if (s->w->pointers)
        put(s, cause, sb_graph_as_bool(s->g, on), node_pointer(s->p, node, "extensions/KHR_node_visibility/visible"));
}

static void put_visibility(poser *s, const sb_placed_node *at, const gltf_target *target) {
    gltf_graph *g = s->g;
    if (at->node->hidden)
        return;
    graph_value on = sb_graph_number(g, 1), state = 0, picked = 0;
    if (at->node->state != SB_NONE) {
        sb_placed_node parent = sb_model_placed_node(s->p->model, at->parent);
        graph_value own = sb_graph_number(g, at->node->state);
        state = s->p->states[sb_group_id(&at->owner, sb_node_find_driver(&parent, SB_CHANNEL_STATE)->group)];
        on = picked = GRAPH_EVAL(g, "state == own", state, own);
    }
    for (const sb_driver *driver = NULL; sb_node_next_driver(at, &driver);) {
        graph_value visible = shown(s, at, driver);
        if (driver->channel == SB_CHANNEL_VISIBLE)
            on = GRAPH_EVAL(g, "on & visible", on, visible);
    }
    if (at->node->near_m != 0 || at->node->far_m != 0) {
        graph_value d = distance_of(s, at), from = sb_graph_number(g, at->node->near_m);
        graph_value to = sb_graph_number(g, at->node->far_m);
        on = GRAPH_EVAL(g, "on & (from == 0 | d >= from) & (to == 0 | d < to)", on, d, from, to);
    }
    put_switch(s, on == picked ? state : sb_graph_as_float(g, on), on, target->node, target->scale);
}

// ---- Motions

static void put_motion(poser *s, const sb_placed_node *at, const sb_driver *driver, uint32_t node) {
    gltf_graph *g = s->g;
    const graph_value *v = &s->p->shown[sb_driver_id(&at->owner, driver)];
    if (driver->channel == SB_CHANNEL_TURN) {
        graph_value turn = GRAPH_APPLY(g, GRAPH_AXIS_ANGLE, sb_graph_vector(g, driver->axis), *v);
        put(s, *v, turn, node_pointer(s->p, node, "rotation"));
        return;
    }
    if (driver->channel == SB_CHANNEL_QUAT_X) {
        graph_value quat = GRAPH_APPLY(g, GRAPH_COMBINE4, v[0], v[1], v[2], v[3]);
        put(s, quat, GRAPH_APPLY(g, GRAPH_NORMALIZE, quat), node_pointer(s->p, node, "rotation"));
        return;
    }
    bool slides = driver->channel == SB_CHANNEL_MOVE;
    const double axis[] = {driver->axis.x, driver->axis.y, driver->axis.z};
    graph_value parts[3], x = *v;
    for (size_t i = 0; i < 3; i++) {
        graph_value along = sb_graph_number(g, axis[i]);
        parts[i] = GRAPH_EVAL(g, slides ? "x * along" : "if[along, x, 1]", x, along);
    }
    put(s, x, GRAPH_APPLY(g, GRAPH_COMBINE3, parts[0], parts[1], parts[2]),
        node_pointer(s->p, node, slides ? "translation" : "scale"));
}

// The link undoes the rotation of what it hangs on, and then turns about Y and tips about X, to point -Z at the camera.
static void put_facing(poser *s, const sb_placed_node *at, const gltf_target *target) {
    gltf_graph *g = s->g;
    graph_value to = sb_graph_to_camera(s->p, at->id),
                parts = GRAPH_APPLY(g, GRAPH_EXTRACT3, GRAPH_APPLY(g, GRAPH_NEG, to));
    graph_value x = sb_graph_socket(g, parts, "0", GRAPH_FLOAT), y = sb_graph_socket(g, parts, "1", GRAPH_FLOAT);
    graph_value z = sb_graph_socket(g, parts, "2", GRAPH_FLOAT), yaw = GRAPH_APPLY(g, GRAPH_ATAN2, x, z);
    graph_value turn = GRAPH_APPLY(g, GRAPH_AXIS_ANGLE, sb_graph_vector(g, (sb_vec3){0, 1, 0}), yaw);
    if (at->node->facing == SB_FACING_FULL) {
        graph_value pitch = GRAPH_APPLY(g, GRAPH_ATAN2, y, GRAPH_EVAL(g, "sqrt[x*x + z*z]", x, z));
        graph_value tip = GRAPH_APPLY(g, GRAPH_AXIS_ANGLE, sb_graph_vector(g, (sb_vec3){-1, 0, 0}), pitch);
        turn = GRAPH_APPLY(g, GRAPH_QUAT_MUL, turn, tip);
    }
    graph_value undo = GRAPH_APPLY(g, GRAPH_CONJUGATE, world_part(s->p, target->parent, "rotation", GRAPH_FLOAT4));
    graph_value faced = GRAPH_APPLY(g, GRAPH_QUAT_MUL, undo, turn), unturned = sb_graph_quat(g, SB_QUAT_IDENTITY);
    graph_value rotation = GRAPH_EVAL(g, "if[has_camera, faced, unturned]", s->p->has_camera, faced, unturned);
    put(s, s->p->steps, rotation, node_pointer(s->p, target->node, "rotation"));
}

// ---- Looks

static graph_look look_of(const poser *s, const sb_placed_node *at) {
    gltf_graph *g = s->g;
    graph_look look;
    for (size_t i = 0; i < SB_COUNT(look.at); i++)
        look.at[i] = at->parent == SB_NONE || i == SB_LOOK_EMISSION ? sb_graph_number(g, SB_PLAIN_LOOK.at[i])
                                                                    : s->looks[at->parent].at[i];
    for (const sb_driver *driver = NULL; sb_node_next_driver(at, &driver);) {
        for (size_t i = 0; i < SB_COUNT(look.at); i++) {
            if (!(sb_look_numbers(driver) & 1U << i))
                continue;
            graph_value before = look.at[i], x = shown(s, at, driver);
            graph_value along = sb_graph_number(g, i == SB_LOOK_U ? driver->axis.x : driver->axis.y);
            look.at[i] = GRAPH_EVAL(g, i >= SB_LOOK_U ? "before + (x - floor[x])*along" : "before * max[x, 0]", before,
                                    x, along);
        }
    }
    return look;
}

static graph_value linear_of_srgb(gltf_graph *g, graph_value c) {
    return GRAPH_EVAL(g, "if[c <= 0.04045, c/12.92, power[(min[c, 1] + 0.055)/1.055, 2.4]]", c);
}

// The same as sb_gltf_factors().
static graph_value factor_of(gltf_graph *g, const sb_material *material, gltf_factor factor, const graph_look *look) {
    if (factor == GLTF_OFFSET_FACTOR)
        return GRAPH_APPLY(g, GRAPH_COMBINE2, look->at[SB_LOOK_U], look->at[SB_LOOK_V]);
    graph_value parts[4], emission = look->at[SB_LOOK_EMISSION];
    graph_value unlit = sb_graph_number(g, sb_gltf_takes_no_light(material));
    for (size_t i = 0; i < 4; i++) {
        graph_value own = sb_graph_number(g, material->color[i]), tint = look->at[i];
        graph_value color = GRAPH_EVAL(g, "own * tint", own, tint);
        if (i < 3 && factor == GLTF_EMISSIVE_FACTOR) {
            own = sb_graph_number(g, material->emissive[i]);
            color = GRAPH_EVAL(g, "own*emission + unlit*color", own, emission, unlit, color);
        }
        parts[i] = i < 3 ? linear_of_srgb(g, color) : GRAPH_EVAL(g, "min[color, 1]", color);
    }
    return factor == GLTF_EMISSIVE_FACTOR ? GRAPH_APPLY(g, GRAPH_COMBINE3, parts[0], parts[1], parts[2])
                                          : GRAPH_APPLY(g, GRAPH_COMBINE4, parts[0], parts[1], parts[2], parts[3]);
}

static void put_look(poser *s, const graph_look *look, const gltf_target *target, uint32_t numbers) {
    static const uint32_t causes[] = {[GLTF_COLOR_FACTOR] = (1U << SB_LOOK_EMISSION) - 1,
                                      [GLTF_EMISSIVE_FACTOR] = (1U << SB_LOOK_U) - 1 - (1U << SB_LOOK_ALPHA),
                                      [GLTF_OFFSET_FACTOR] = 1U << SB_LOOK_U | 1U << SB_LOOK_V};
    SB_EACH (const uint32_t, index, target->materials) {
        const sb_material *material = &s->w->scene->materials.at[s->w->materials.at[*index].material];
        gltf_factor_pointers pointers = sb_gltf_factor_pointers(s->w, s->p->arena, *index);
        SB_EACH (const gltf_factor_pointer, at, pointers) {
            graph_value value = numbers & causes[at->factor] ? factor_of(s->g, material, at->factor, look) : 0;
            if (value)
                put(s, value, value, at->pointer);
        }
    }
}

// A clip shows a look of few values as frames. The graph hides those, and shows the copy that comes after them.
static void replace_frames(poser *s, const sb_node_track *frame, const gltf_target *target) {
    s->unknown[s->track] = s->unknown[s->track - 1];
    graph_value off = sb_graph_number(s->g, 0), on = sb_graph_number(s->g, 1);
    put_switch(s, off, off, target->node, target->scale);
    put_switch(s, off, on, target->node + frame->frames.count, target->scale);
}

// ---- All of them

static void put_track(poser *s, const sb_placed_node *at) {
    const sb_node_track *track = &s->w->recording->tracks.at[s->track];
    const gltf_target *target = &s->w->targets[s->track];
    if (target->node == SB_NONE && track->property != SB_PROPERTY_LOOK)
        return;
    switch (track->property) {
    case SB_PROPERTY_VISIBLE: put_visibility(s, at, target); break;
    case SB_PROPERTY_MOTION: put_motion(s, at, track->driver, target->node); break;
    case SB_PROPERTY_FACING: put_facing(s, at, target); break;
    case SB_PROPERTY_LOOK: put_look(s, &s->looks[at->id], target, track->look_numbers); break;
    case SB_PROPERTY_FRAME: replace_frames(s, track, target); break;
    case SB_PROPERTY_WEIGHT: {
        graph_value weight = shown(s, at, track->driver);
        const char *path = sb_sprintf(s->p->arena, "weights/%u", sb_morph_target(track->driver));
        put(s, weight, weight, node_pointer(s->p, target->node, path));
        break;
    }
    }
}

// A cause is a number, or a vector of them. Those are kept one by one, since Babylon.js keeps a vector by reference.
static void set_on_change(const poser *s, const property *first) {
    gltf_graph *g = s->g;
    graph_term cause = g->nodes.at[first->cause].term;
    const graph_value *numbers =
        cause.type == GRAPH_FLOAT ? (const graph_value[GRAPH_OPERANDS]){first->cause} : cause.operands;
    graph_value kept[GRAPH_OPERANDS] = {0}, same = sb_graph_number(g, 1);
    for (size_t i = 0; i < GRAPH_OPERANDS && numbers[i]; i++) {
        graph_value now = numbers[i], last = kept[i] = sb_graph_variable(g, NAN);
        same = GRAPH_EVAL(g, "same & now == last", same, now, last);
    }
    sb_graph_if(g, same);
    sb_graph_else(g);
    for (size_t i = 0; i < GRAPH_OPERANDS && kept[i]; i++)
        sb_graph_assign(g, kept[i], numbers[i]);
    for (const property *at = first; at; at = at->next == SB_NONE ? NULL : &s->properties.at[at->next])
        sb_graph_statement(g, (graph_term){.op = GRAPH_PUT, .operands = {at->value}, .text = at->pointer});
    sb_graph_end(g);
}

const bool *sb_graph_put_poses(graph_program *p) {
    const sb_recording *recording = p->w->recording;
    poser s = {.p = p,
               .g = p->g,
               .w = p->w,
               .looks = SB_NEW(p->arena, graph_look, sb_model_node_count(p->model)),
               .unknown = SB_NEW(p->arena, bool, recording->tracks.count)};
    for (sb_placed_node at = {0}; sb_model_next_node(p->model, &at);) {
        s.looks[at.id] = look_of(&s, &at);
        for (s.track = recording->first_track[at.id]; s.track < recording->first_track[at.id + 1]; s.track++)
            put_track(&s, &at);
    }

    uint32_t *firsts = memset(SB_NEW(p->arena, uint32_t, p->g->nodes.count), 0xFF, p->g->nodes.count * sizeof *firsts);
    for (uint32_t i = s.properties.count; i--;) {
        property *at = &s.properties.at[i];
        if (s.unknown[at->track])
            continue;
        at->next = firsts[at->cause];
        firsts[at->cause] = i;
    }
    for (uint32_t i = 0; i < s.properties.count; i++)
        if (firsts[s.properties.at[i].cause] == i)
            set_on_change(&s, &s.properties.at[i]);
    return s.unknown;
}
