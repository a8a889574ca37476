// The actuators that move their object: motions, and actions. The variables of its pose are the object's transform.
#include "formats/gltf/graph/bricks.h"

#define NUMBER(number) sb_graph_number(m->g, number)

enum { BEZIER_PIECES = 24, POSE_ROTATION = 3, POSE_SCALE = 7 };

// ---- Poses

bool sb_graph_brick_is_below(const sb_bricks *data, uint32_t object, uint32_t ancestor) {
    while (object != SB_NONE && object != ancestor)
        object = data->objects.at[object].parent;
    return object == ancestor;
}

static bool stands_alone(const sb_brick_object *object) {
    return object->parent == SB_NONE && sb_affine_is_identity(&object->base);
}

// Fills in the variables of the object's pose. The graph keeps no hierarchy, so it needs each pose to be an object's
// own transform.
static bool take_pose(graph_bricks *m, uint32_t index, graph_value pose[SB_BRICK_POSE_VARIABLES]) {
    const sb_brick_object *object = &m->data->objects.at[index];
    for (uint32_t i = index; i < m->data->objects.count; i++)
        if (!m->data->objects.at[i].nested && !stands_alone(&m->data->objects.at[i]) &&
            sb_graph_brick_is_below(m->data, i, index))
            m->lack = "an object that is posed in the world's space";
    if (m->lack || object->pose_signal == SB_NONE)
        return false;
    sb_vec3 p = object->transform.position, s = object->transform.scale;
    sb_quat q = sb_brick_quat_of_angles(object->transform.angles);
    const double start[SB_BRICK_POSE_VARIABLES] = {p.x, p.y, p.z, q.x, q.y, q.z, q.w, s.x, s.y, s.z};
    for (uint32_t i = 0; i < SB_BRICK_POSE_VARIABLES; i++) {
        pose[i] = sb_graph_signal(m->scope, object->pose_signal + i);
        sb_graph_start_at(m->g, pose[i], start[i]);
    }
    return true;
}

static void assign_parts(const graph_bricks *m, const graph_value *variables, uint32_t count, graph_value vector) {
    static const char *const sockets[] = {"0", "1", "2", "3"};
    graph_value kept = sb_graph_steady_variable(m->g, m->g->nodes.at[vector].term.type, NAN);
    sb_graph_assign(m->g, kept, vector);
    graph_value parts = GRAPH_APPLY(m->g, count == 3 ? GRAPH_EXTRACT3 : GRAPH_EXTRACT4, kept);
    for (uint32_t i = 0; i < count; i++)
        sb_graph_assign(m->g, variables[i], sb_graph_socket(m->g, parts, sockets[i], GRAPH_FLOAT));
}

// ---- Motions

void sb_graph_brick_move(graph_bricks *m, const sb_brick_actuator *actuator) {
    gltf_graph *g = m->g;
    bool own_way = actuator->flags & SB_BRICK_FLAG_LOCAL, own_turn = actuator->flags & SB_BRICK_FLAG_LOCAL_TURN;
    if (!stands_alone(&m->data->objects.at[actuator->owner]) &&
        ((!own_way && sb_length(actuator->move) > 0) || (!own_turn && sb_length(actuator->turn) > 0)))
        m->lack = "a child's motion along the world's axes";
    graph_value pose[SB_BRICK_POSE_VARIABLES];
    if (!take_pose(m, actuator->owner, pose))
        return;
    graph_value position = GRAPH_APPLY(g, GRAPH_COMBINE3, pose[0], pose[1], pose[2]);
    graph_value rotation = GRAPH_APPLY(g, GRAPH_COMBINE4, pose[3], pose[4], pose[5], pose[6]);
    graph_value stride = sb_graph_vector(g, actuator->move),
                turn = sb_graph_quat(g, sb_brick_quat_of_angles(actuator->turn));
    if (own_way)
        stride = GRAPH_APPLY(g, GRAPH_ROTATE, stride, rotation);
    assign_parts(m, pose, 3, GRAPH_APPLY(g, GRAPH_ADD, position, stride));
    rotation = GRAPH_APPLY(g, GRAPH_QUAT_MUL, own_turn ? rotation : turn, own_turn ? turn : rotation);
    assign_parts(m, pose + POSE_ROTATION, 4, GRAPH_APPLY(g, GRAPH_NORMALIZE, rotation));
}

// ---- Actions

// A Bézier span becomes straight pieces.
static graph_value curve_at(const graph_bricks *m, const sb_brick_action_curve *source, graph_value frame) {
    sb_curve curve = {0};
    SB_EACH (const sb_brick_action_key, key, source->keys) {
        bool bends = key->interpolation == SB_CUBIC && key < &SB_LAST(source->keys);
        SB_PUSH(m->g->arena, &curve.keys,
                (sb_key){.x = key->at[0], .y = key->at[1], .interpolation = SB_MIN(key->interpolation, SB_LINEAR)});
        for (int piece = 1; bends && piece < BEZIER_PIECES; piece++) {
            double x = key->at[0] + ((double)key[1].at[0] - key->at[0]) * piece / BEZIER_PIECES;
            SB_PUSH(m->g->arena, &curve.keys,
                    (sb_key){.x = x, .y = sb_brick_action_curve_at(source, x), .interpolation = SB_LINEAR});
        }
    }
    return sb_graph_curve_at(m->g, &curve, frame);
}

static void show_frame(graph_bricks *m, const sb_brick_actuator *actuator, graph_value frame) {
    gltf_graph *g = m->g;
    const sb_brick_object *object = &m->data->objects.at[actuator->owner];
    graph_value pose[SB_BRICK_POSE_VARIABLES], angles[3];
    bool posed = take_pose(m, actuator->owner, pose), turns = false;
    for (size_t axis = 0; axis < 3; axis++)
        angles[axis] = NUMBER(object->transform.numbers[SB_BRICK_TRANSFORM_ANGLES + axis]);
    SB_EACH (const sb_brick_action_curve, curve, m->data->actions.at[actuator->action].curves) {
        uint32_t channel = curve->channel;
        graph_value y = curve_at(m, curve, frame);
        if (curve->part || channel >= SB_BRICK_TRANSFORM_SIZE) {
            m->lack = "an action on bones, shapes or a quaternion";
        } else if (channel >= SB_BRICK_TRANSFORM_COLOR) {
            if (object->color_signal != SB_NONE)
                sb_graph_assign(g, sb_graph_signal(m->scope, object->color_signal + channel - SB_BRICK_TRANSFORM_COLOR),
                                y);
        } else if (channel >= SB_BRICK_TRANSFORM_ANGLES && channel < SB_BRICK_TRANSFORM_SCALE) {
            angles[channel - SB_BRICK_TRANSFORM_ANGLES] = y;
            turns = true;
        } else if (posed) {
            sb_graph_assign(
                g, pose[channel < SB_BRICK_TRANSFORM_SCALE ? channel : channel - SB_BRICK_TRANSFORM_SCALE + POSE_SCALE],
                y);
        }
    }
    graph_value rotation = sb_graph_quat(g, SB_QUAT_IDENTITY);
    for (size_t axis = 0; axis < 3; axis++) {
        graph_value about = sb_graph_vector(g, (sb_vec3){axis == 0, axis == 1, axis == 2});
        rotation = GRAPH_APPLY(g, GRAPH_QUAT_MUL, GRAPH_APPLY(g, GRAPH_AXIS_ANGLE, about, angles[axis]), rotation);
    }
    if (posed && turns)
        assign_parts(m, pose + POSE_ROTATION, 4, rotation);
}

// The members are those of the runtime's sb_brick_playback.
typedef struct playback {
    graph_value from, to, origin, frame, since, running, begun, held, backward;
} playback;

// Each of the three may read the playback as it was.
static void head_for(const graph_bricks *m, const playback *play, graph_value from, graph_value origin,
                     graph_value to) {
    gltf_graph *g = m->g;
    graph_value next_to = sb_graph_variable(g, 0);
    sb_graph_assign(g, next_to, to);
    sb_graph_assign(g, play->origin, origin);
    sb_graph_assign(g, play->from, from);
    sb_graph_assign(g, play->to, next_to);
    sb_graph_assign(g, play->frame, play->origin);
    sb_graph_assign(g, play->since, m->frame);
    sb_graph_assign(g, play->running, NUMBER(1));
    sb_graph_assign(g, play->begun, NUMBER(1));
}

static void begin(graph_bricks *m, const sb_brick_actuator *actuator, const playback *play) {
    gltf_graph *g = m->g;
    if (actuator->mode == SB_BRICK_PLAY_PROPERTY) {
        graph_value at =
            actuator->frame_in == SB_NONE ? NUMBER(0) : sb_graph_brick_property(m, actuator->frame_in).number;
        head_for(m, play, at, at, at);
        return;
    }
    graph_value start = NUMBER(actuator->start), end = NUMBER(actuator->end);
    graph_value resumes =
        NUMBER(actuator->mode == SB_BRICK_PLAY_FLIPPER ||
               (actuator->mode == SB_BRICK_PLAY_LOOP_STOP && actuator->flags & SB_BRICK_FLAG_CONTINUE));
    graph_value first = GRAPH_EVAL(g, "if[backward, end, start]", play->backward, end, start);
    graph_value last = GRAPH_EVAL(g, "if[backward, start, end]", play->backward, start, end);
    sb_graph_if(g, GRAPH_EVAL(g, "!running | to != last", play->running, play->to, last));
    head_for(m, play, first,
             GRAPH_EVAL(g, "if[resumes & begun, frame, first]", resumes, play->begun, play->frame, first), last);
    sb_graph_end(g);
}

static void take_pulses(graph_bricks *m, const sb_brick_actuator *actuator, const graph_brick_actuator *live,
                        const playback *play) {
    gltf_graph *g = m->g;
    graph_value once = NUMBER(actuator->mode == SB_BRICK_PLAY_ONCE), zero = NUMBER(0);
    GRAPH_SET(g, play->running, "running & linked", play->running, live->linked);
    if (actuator->frame_out != SB_NONE) {
        graph_brick_value out = sb_graph_brick_property(m, actuator->frame_out);
        sb_graph_if(g, live->on);
        sb_graph_assign(g, out.number, sb_graph_brick_cast(g, out.type, play->frame));
        sb_graph_end(g);
    }
    sb_graph_if(g, GRAPH_EVAL(g, "once & on & !running", once, live->on, play->running));
    sb_graph_assign(g, live->positive, zero);
    sb_graph_assign(g, play->held, zero);
    sb_graph_end(g);

    sb_graph_if(g, live->positive);
    sb_graph_assign(g, play->held, NUMBER(1));
    begin(m, actuator, play);
    sb_graph_else(g);
    sb_graph_if(g, live->negative);
    if (actuator->mode == SB_BRICK_PLAY_FLIPPER) {
        sb_graph_if(g, GRAPH_EVAL(g, "held & linked", play->held, live->linked));
        head_for(m, play, play->frame, play->frame, NUMBER(actuator->start));
        sb_graph_end(g);
    } else if (actuator->mode == SB_BRICK_PLAY_LOOP_STOP) {
        sb_graph_assign(g, play->running, zero);
    }
    sb_graph_assign(g, play->held, zero);
    sb_graph_end(g);
    sb_graph_end(g);
    GRAPH_SET(g, live->on, "running | held", play->running, play->held);
}

// A pass is over when the frame goes strictly beyond its end.
static void advance(const graph_bricks *m, const sb_brick_actuator *actuator, const playback *play) {
    gltf_graph *g = m->g;
    graph_value now = m->frame, pace = NUMBER(m->data->action_rate_hz / m->data->rate_hz),
                beyond = sb_graph_variable(g, 0);
    graph_value way = GRAPH_EVAL(g, "if[to < from, -1, 1]", play->to, play->from);
    GRAPH_SET(g, play->frame, "origin + way*(now - since)*pace", play->origin, way, now, play->since, pace);
    GRAPH_SET(g, beyond, "way*(frame - to)", way, play->frame, play->to);
    sb_graph_if(g, GRAPH_EVAL(g, "beyond > 1e-6", beyond));
    sb_graph_assign(g, play->frame, play->to);
    sb_graph_assign(g, play->running, NUMBER(0));
    if (actuator->mode == SB_BRICK_PLAY_PING_PONG)
        GRAPH_SET(g, play->backward, "!backward", play->backward);
    sb_graph_if(g, play->held);
    if (actuator->mode == SB_BRICK_PLAY_PING_PONG)
        head_for(m, play, play->to,
                 GRAPH_EVAL(g, "to - way*min[beyond, abs[to - from]]", play->to, way, beyond, play->from), play->from);
    else if (actuator->mode == SB_BRICK_PLAY_LOOP_STOP || actuator->mode == SB_BRICK_PLAY_LOOP_END)
        head_for(m, play, play->from, play->from, play->to);
    sb_graph_end(g);
    sb_graph_end(g);
}

void sb_graph_brick_play(graph_bricks *m, const sb_brick_actuator *actuator, const graph_brick_actuator *live) {
    const sb_brick_object *object = &m->data->objects.at[actuator->owner];
    const sb_brick_actuator *other = &m->data->actuators.at[object->first[SB_BRICK_ACTUATORS]];
    for (uint32_t n = 0; n < object->owns[SB_BRICK_ACTUATORS]; n++, other++)
        if (other->kind == SB_BRICK_ACTUATOR_ACTION && (other != actuator || actuator->flags & SB_BRICK_FLAG_ADD))
            m->lack = "an action that adds to a pose, or shares its object with another";
    const playback *play = GRAPH_BRICK_VARIABLES(m, playback, 1);
    take_pulses(m, actuator, live, play);
    sb_graph_if(m->g, play->running);
    advance(m, actuator, play);
    show_frame(m, actuator, play->frame);
    sb_graph_end(m->g);
}
