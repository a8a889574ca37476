// The actuators that move their owner in every frame: motion, tracking, constraints, the camera and steering.
#include "runtime/machines/bricks/play.h"

static sb_vec3 axis_vector(uint32_t axis) {
    double sign = axis < 3 ? 1 : -1;
    return (sb_vec3){axis % 3 == 0 ? sign : 0, axis % 3 == 1 ? sign : 0, axis % 3 == 2 ? sign : 0};
}

sb_quat sb_brick_quat_of_angles(sb_vec3 angles_rad) {
    sb_quat q = sb_quat_rotation(axis_vector(0), angles_rad.x);
    q = sb_quat_mul(sb_quat_rotation(axis_vector(1), angles_rad.y), q);
    return sb_quat_mul(sb_quat_rotation(axis_vector(2), angles_rad.z), q);
}

static sb_affine matrix_of(sb_quat q) {
    return sb_affine_compose((sb_vec3){0}, q, (sb_vec3){1, 1, 1});
}

sb_vec3 sb_brick_angles_of_quat(sb_quat q) {
    sb_affine m = matrix_of(q);
    double level = hypot(m.x.x, m.x.y), y = atan2(-m.x.z, level);
    if (level < 1e-8) // gimbal lock: X and Z are one axis
        return (sb_vec3){atan2(-m.z.y, m.y.y), y, 0};
    return (sb_vec3){atan2(m.y.z, m.z.z), y, atan2(m.x.y, m.x.x)};
}

static sb_quat inverse_of(sb_quat q) {
    return (sb_quat){-q.x, -q.y, -q.z, q.w};
}

static sb_vec3 turned(sb_quat q, sb_vec3 v) {
    sb_affine m = matrix_of(q);
    return sb_affine_vector(&m, v);
}

static sb_quat rotation_of(const sb_affine *m) {
    sb_vec3 unused;
    sb_quat q;
    sb_affine_decompose(m, &unused, &q, &unused);
    return q;
}

static sb_vec3 shifted(sb_vec3 point, sb_vec3 direction, double amount) {
    return sb_add(point, sb_scale(direction, amount));
}

// `v` without its part along the unit vector `normal`.
static sb_vec3 flattened(sb_vec3 v, sb_vec3 normal) {
    return shifted(v, normal, -sb_dot(v, normal));
}

// An object's transform in world space.
typedef struct body {
    sb_brick_object_state *object;
    sb_affine frame;
    sb_quat frame_rotation, rotation;
    sb_vec3 position;
} body;

static body body_of(sb_brick_object_state *object) {
    body b = {.object = object, .frame = sb_brick_object_frame(object)};
    b.frame_rotation = rotation_of(&b.frame);
    b.rotation = sb_quat_mul(b.frame_rotation, object->rotation);
    b.position = sb_affine_point(&b.frame, object->transform.position);
    return b;
}

static void move_to(const body *b, sb_vec3 position) {
    sb_affine inverse;
    if (sb_affine_invert(&b->frame, &inverse))
        b->object->transform.position = sb_affine_point(&inverse, position);
}

static void turn_to(const body *b, sb_quat rotation) {
    b->object->rotation = sb_quat_unit(sb_quat_mul(inverse_of(b->frame_rotation), rotation));
}

// The rotation that points `axis` along `direction`, with `up_axis` as near to `up` as it can be; or `otherwise`.
static sb_quat aimed(uint32_t axis, sb_vec3 direction, uint32_t up_axis, sb_vec3 up, sb_quat otherwise) {
    uint32_t first = axis % 3, second = up_axis % 3 == first ? (first == 2 ? 1 : 2) : up_axis % 3;
    uint32_t third = 3 - first - second;
    if (!(sb_length(direction) > 1e-9))
        return otherwise;
    sb_vec3 axes[3];
    axes[first] = sb_scale(direction, (axis < 3 ? 1 : -1) / sb_length(direction));
    axes[second] = sb_unit_or(flattened(up, axes[first]), (sb_vec3){up.z, up.x, up.y});
    axes[third] = sb_cross(axes[(third + 1) % 3], axes[(third + 2) % 3]);
    return rotation_of(&(sb_affine){axes[0], axes[1], axes[2]});
}

static void move(const body *b, const sb_brick_actuator *actuator) {
    sb_brick_object_state *object = b->object;
    sb_quat along = actuator->flags & SB_BRICK_FLAG_LOCAL ? object->rotation : inverse_of(b->frame_rotation);
    object->transform.position = sb_add(object->transform.position, turned(along, actuator->move));
    sb_quat turn = sb_brick_quat_of_angles(actuator->turn);
    turn_to(b, actuator->flags & SB_BRICK_FLAG_LOCAL_TURN ? sb_quat_mul(b->rotation, turn)
                                                          : sb_quat_mul(turn, b->rotation));
}

void sb_brick_mouse_look(sb_bricks_state *machine, const sb_brick_actuator *actuator, sb_brick_actuator_state *live) {
    for (uint32_t i = 0; i < 2; i++) {
        const double *limits = actuator->limits[i];
        double angle = sb_clamp(live->angles[i] - machine->pointer_step[i] * actuator->turns[i],
                                limits[0] != 0 ? limits[0] : -DBL_MAX, limits[1] != 0 ? limits[1] : DBL_MAX);
        sb_quat turn = sb_quat_rotation(axis_vector(actuator->axes[i]), angle - live->angles[i]);
        body b = body_of(sb_brick_owner(machine, actuator));
        bool local = actuator->flags & (i ? SB_BRICK_FLAG_LOCAL_TURN : SB_BRICK_FLAG_LOCAL);
        turn_to(&b, local ? sb_quat_mul(b.rotation, turn) : sb_quat_mul(turn, b.rotation));
        live->angles[i] = angle;
    }
}

static double approach_angle(double from, double to, double share) {
    return from + remainder(to - from, 2 * SB_PI) * share;
}

static void track(const body *b, const sb_brick_actuator *actuator, sb_vec3 target, sb_vec3 up) {
    sb_vec3 direction = sb_sub(target, b->position);
    if (!(actuator->flags & SB_BRICK_FLAG_3D))
        direction = flattened(direction, up);
    // The angles are those of a world whose Z is up, so that the last of them is the heading.
    sb_quat upright = sb_quat_rotation(axis_vector(0), up.y * SB_PI / 2), back = inverse_of(upright);
    sb_quat goal = aimed(actuator->axis, direction, actuator->up_axis, up, b->rotation);
    sb_vec3 from = sb_brick_angles_of_quat(sb_quat_mul(upright, sb_quat_mul(b->rotation, back)));
    sb_vec3 to = sb_brick_angles_of_quat(sb_quat_mul(upright, sb_quat_mul(goal, back)));
    double share = 1 / (actuator->damping + 1);
    sb_vec3 angles = {approach_angle(from.x, to.x, share), approach_angle(from.y, to.y, share),
                      approach_angle(from.z, to.z, share)};
    turn_to(b, sb_quat_mul(back, sb_quat_mul(sb_brick_quat_of_angles(angles), upright)));
}

static void confine(sb_brick_object_state *object, const sb_brick_actuator *actuator) {
    double *x = &object->transform.numbers[SB_BRICK_TRANSFORM_POSITION + actuator->axis % 3];
    *x += (sb_clamp(*x, actuator->min, actuator->max) - *x) / (actuator->damping + 1);
}

static void orient(const body *b, const sb_brick_actuator *actuator) {
    sb_vec3 axis = turned(b->rotation, axis_vector(actuator->axis)), reference = sb_unit_or(actuator->direction, axis);
    sb_vec3 normal = sb_cross(reference, axis);
    double angle = atan2(sb_length(normal), sb_dot(reference, axis));
    double gap = sb_clamp(angle, actuator->min, actuator->max) - angle, share = 1 / (actuator->damping + 1);
    normal = sb_unit_or(normal, turned(b->rotation, axis_vector(actuator->axis + 1)));
    // Damping interpolates along the chord, not the arc.
    double step = atan2(share * sin(gap), 1 - share + share * cos(gap));
    turn_to(b, sb_quat_mul(sb_quat_rotation(normal, step), b->rotation));
}

static void follow(const body *b, const sb_brick_actuator *actuator, const body *target, sb_vec3 up) {
    const double climb = 1.0 / 16, easing = 0.15;
    sb_vec3 at = b->position, ahead = turned(target->rotation, axis_vector(actuator->axis));
    at = shifted(at, up, (sb_dot(sb_sub(target->position, at), up) + actuator->height) * climb);

    // The camera drifts back by how far it is from looking the way that the target faces, and sideways while it is in
    // front.
    sb_vec3 view = sb_unit_or(flattened(sb_sub(target->position, at), up), ahead), side = sb_cross(up, ahead);
    double agreement = sb_dot(view, ahead), drift = (agreement - 1) * actuator->damping;
    at = shifted(at, ahead, drift);
    if (agreement < 0)
        at = shifted(at, side, sb_dot(side, view) > 0 ? drift : -drift);

    sb_vec3 gap = sb_sub(target->position, at);
    double square = sb_dot(gap, gap), near = actuator->min * actuator->min, far = actuator->max * actuator->max;
    if (square > far)
        at = shifted(at, gap, easing * (square - far) / square);
    else if (square < near)
        at = shifted(at, gap, easing * (square - near) / near);
    move_to(b, at);
    turn_to(b, aimed(5, sb_sub(target->position, at), 1, up, b->rotation));
}

// Returns false on arrival.
static bool steer(const sb_bricks *data, const body *b, const sb_brick_actuator *actuator, sb_vec3 target) {
    bool flees = actuator->flags & SB_BRICK_FLAG_FLEE;
    sb_vec3 up = axis_vector(data->up_axis), way = sb_scale(sb_sub(target, b->position), flees ? -1 : 1);
    double distance = sb_length(flattened(way, up));
    if (flees ? distance >= actuator->distance : distance <= actuator->distance)
        return false;
    move_to(b, shifted(b->position, way, actuator->speed / data->rate_hz / SB_MAX(sb_length(way), 1e-9)));
    if (actuator->flags & SB_BRICK_FLAG_FACE)
        turn_to(b, aimed(actuator->axis, flattened(way, up), data->up_axis, up, b->rotation));
    return true;
}

bool sb_brick_motion_run(sb_bricks_state *machine, const sb_brick_actuator *actuator, sb_brick_actuator_state *live) {
    body b = body_of(sb_brick_owner(machine, actuator));
    if (actuator->kind == SB_BRICK_ACTUATOR_MOTION) {
        move(&b, actuator);
        return true;
    }
    if (actuator->kind == SB_BRICK_ACTUATOR_CONFINE || actuator->kind == SB_BRICK_ACTUATOR_ORIENT) {
        if (actuator->kind == SB_BRICK_ACTUATOR_CONFINE)
            confine(b.object, actuator);
        else
            orient(&b, actuator);
        return actuator->frames == 0 || live->frames + 1 < actuator->frames;
    }
    if (!machine->objects[actuator->target].alive)
        return false;
    body target = body_of(&machine->objects[actuator->target]);
    sb_vec3 up = axis_vector(machine->data->up_axis);
    if (actuator->kind == SB_BRICK_ACTUATOR_STEER)
        return steer(machine->data, &b, actuator, target.position) || !(actuator->flags & SB_BRICK_FLAG_STOP);
    if (actuator->kind == SB_BRICK_ACTUATOR_TRACK)
        track(&b, actuator, target.position, up);
    else
        follow(&b, actuator, &target, up);
    return true;
}
