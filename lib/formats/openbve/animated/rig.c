#include "formats/openbve/animated/rig.h"

#include <stdlib.h>

#define NOISE 1e-9 // a magnitude below this is rounding error

static const sb_vec3 unit_axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

static double component(sb_vec3 v, size_t i) {
    double value = sb_dot(v, unit_axes[i]);
    return fabs(value - rint(value)) < NOISE ? rint(value) : value;
}

// ---- Vectors of expressions

typedef struct vector {
    uint32_t at[3];
} vector;

static uint32_t add(sb_expr_builder *t, uint32_t a, uint32_t b) {
    return sb_expr_binary(t, a, SB_OP_ADD, b);
}
static uint32_t subtract(sb_expr_builder *t, uint32_t a, uint32_t b) {
    return sb_expr_binary(t, a, SB_OP_SUBTRACT, b);
}
static uint32_t multiply(sb_expr_builder *t, uint32_t a, uint32_t b) {
    return sb_expr_binary(t, a, SB_OP_MULTIPLY, b);
}

static vector constant(sb_expr_builder *t, sb_vec3 v) {
    vector result;
    for (size_t i = 0; i < 3; i++)
        result.at[i] = sb_expr_number(t, component(v, i));
    return result;
}

// Rotates `v` by Rodrigues' formula. Each component of `v` occurs once in each component of the result, which keeps the
// formulas for chains of turns short.
static vector turned(sb_expr_builder *t, const sb_movement *turn, vector v) {
    uint32_t cosine = sb_expr_unary(t, SB_OP_COS, turn->expr), sine = sb_expr_unary(t, SB_OP_SIN, turn->expr);
    vector result = constant(t, (sb_vec3){0});
    for (size_t from = 0; from < 3; from++) {
        sb_vec3 along = sb_scale(turn->axis, sb_dot(turn->axis, unit_axes[from]));
        vector stays = constant(t, along), across = constant(t, sb_sub(unit_axes[from], along));
        vector ahead = constant(t, sb_cross(turn->axis, unit_axes[from]));
        for (size_t i = 0; i < 3; i++) {
            uint32_t share = add(t, stays.at[i], multiply(t, across.at[i], cosine));
            share = add(t, share, multiply(t, ahead.at[i], sine));
            result.at[i] = add(t, result.at[i], multiply(t, v.at[from], share));
        }
    }
    return result;
}

// Rotates `v` by all of the rig's turns. A damper applies only to one turn of one object, so any other use of that
// angle is undamped, which is a loss.
static vector turned_by_all(sb_expr_builder *t, sb_rig *rig, vector v) {
    for (uint32_t i = rig->turn_count; i-- > 0;) {
        vector before = v;
        v = turned(t, &rig->turns[i], v);
        if (rig->turns[i].damper.frequency_rad_s > 0 && memcmp(&before, &v, sizeof v) != 0)
            rig->losses |= SB_RIG_LOST_DAMPER;
    }
    return v;
}

// ---- Moving

sb_rig sb_rig_at_rest(sb_expr_builder *exprs) {
    uint32_t one = sb_expr_number(exprs, 1);
    return (sb_rig){.scale = {one, one, one}};
}

// Adds a move. A fourth is merged with the others into three moves along the axes.
static void add_move(sb_expr_builder *t, sb_rig *rig, sb_movement move) {
    if (sb_expr_is_number(t, move.expr)) {
        rig->position = sb_add(rig->position, sb_scale(move.axis, sb_expr_at_rest(t, move.expr)));
        return;
    }
    if (rig->move_count < 3) {
        rig->moves[rig->move_count++] = move;
        return;
    }
    const sb_movement all[] = {rig->moves[0], rig->moves[1], rig->moves[2], move};
    rig->move_count = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        uint32_t sum = sb_expr_number(t, 0);
        for (size_t i = 0; i < SB_COUNT(all); i++)
            sum = add(t, sum, sb_expr_with(t, all[i].expr, SB_OP_MULTIPLY, component(all[i].axis, axis)));
        add_move(t, rig, (sb_movement){unit_axes[axis], sum});
    }
}

// Moves by `amount` times `direction`, inside the rig's turns and scale.
static void move_within(sb_expr_builder *t, sb_rig *rig, sb_vec3 direction, uint32_t amount) {
    vector v = constant(t, direction);
    for (size_t i = 0; i < 3; i++)
        v.at[i] = multiply(t, v.at[i], rig->scale[i]);
    v = turned_by_all(t, rig, v);
    if (sb_expr_is_number(t, v.at[0]) && sb_expr_is_number(t, v.at[1]) && sb_expr_is_number(t, v.at[2])) {
        sb_vec3 fixed = {sb_expr_at_rest(t, v.at[0]), sb_expr_at_rest(t, v.at[1]), sb_expr_at_rest(t, v.at[2])};
        add_move(t, rig, (sb_movement){fixed, amount});
        return;
    }
    for (size_t i = 0; i < 3; i++)
        add_move(t, rig, (sb_movement){unit_axes[i], multiply(t, v.at[i], amount)});
}

void sb_rig_move(sb_expr_builder *exprs, sb_rig *rig, const sb_affine *tail, sb_movement motion) {
    move_within(exprs, rig, sb_affine_vector(tail, motion.axis), motion.expr);
}

void sb_rig_take_origin(sb_expr_builder *exprs, sb_rig *rig, sb_affine *tail) {
    move_within(exprs, rig, tail->origin, sb_expr_number(exprs, 1));
    tail->origin = (sb_vec3){0};
}

// ---- Turning

static bool is_damped(const sb_movement *motion) {
    return motion->damper.frequency_rad_s > 0;
}

// Two more axes that make a right-handed frame with `z`.
static void complete_frame(sb_vec3 z, sb_vec3 *x, sb_vec3 *y) {
    *y = sb_unit_or(sb_cross(z, fabs(z.x) < 0.9 ? unit_axes[0] : unit_axes[1]), unit_axes[2]);
    *x = sb_cross(*y, z);
}

static uint32_t length_of(sb_expr_builder *t, uint32_t a, uint32_t b) {
    uint32_t square = sb_expr_with(t, a, SB_OP_POWER, 2);
    return sb_expr_unary(t, SB_OP_SQRT, add(t, square, sb_expr_with(t, b, SB_OP_POWER, 2)));
}

static uint32_t arctan_of(sb_expr_builder *t, uint32_t above, uint32_t below) {
    return sb_expr_unary(t, SB_OP_ARCTAN, sb_expr_binary(t, above, SB_OP_DIVIDE, below));
}

// The angles about z, y and z again of a quaternion of any length. z / w is the tangent of half the outer two's sum,
// and -x / y of half their difference; where either is 0 / 0 it does not matter. The arc tangents lose the quadrants,
// which the sign of the middle angle makes up for. The nudges keep a division from being by 0, which would give 0.
static void euler_angles(sb_expr_builder *t, const uint32_t q[4], uint32_t angles[3]) {
    uint32_t y = sb_expr_with(t, q[1], SB_OP_ADD, 1e-13), w = sb_expr_with(t, q[3], SB_OP_ADD, 1e-9);
    uint32_t sum = arctan_of(t, q[2], w), difference = arctan_of(t, q[0], y);
    uint32_t across = length_of(t, q[0], y), half = arctan_of(t, across, length_of(t, q[2], w));
    uint32_t sign = sb_expr_unary(t, SB_OP_SIGN, multiply(t, y, w));
    angles[0] = subtract(t, sum, difference);
    angles[1] = multiply(t, sb_expr_with(t, sign, SB_OP_MULTIPLY, 2), half);
    angles[2] = add(t, sum, difference);
}

// Multiplies `q` from the right by a turn about `axis`.
static void append_turn(sb_expr_builder *t, uint32_t q[4], sb_vec3 axis, uint32_t angle) {
    uint32_t half = sb_expr_with(t, angle, SB_OP_DIVIDE, 2), product[4];
    uint32_t cosine = sb_expr_unary(t, SB_OP_COS, half), sine = sb_expr_unary(t, SB_OP_SIN, half);
    double x = component(axis, 0), y = component(axis, 1), z = component(axis, 2);
    const double times_axis[4][4] = {{0, z, -y, x}, {-z, 0, x, y}, {y, -x, 0, z}, {-x, -y, -z, 0}};
    for (size_t i = 0; i < 4; i++) {
        uint32_t sum = sb_expr_number(t, 0);
        for (size_t j = 0; j < 4; j++)
            sum = add(t, sum, sb_expr_with(t, q[j], SB_OP_MULTIPLY, times_axis[i][j]));
        product[i] = multiply(t, q[i], cosine);
        product[i] = add(t, product[i], multiply(t, sum, sine));
    }
    memcpy(q, product, sizeof product);
}

// Merges the turns into three Euler angles. Z is chosen along the outermost turn, so that turn only adds to the first
// angle.
void sb_rig_finish(sb_expr_builder *exprs, sb_rig *rig) {
    if (rig->turn_count <= 3)
        return;
    sb_movement outermost = rig->turns[0];
    sb_vec3 x, y, z = outermost.axis;
    complete_frame(z, &x, &y);
    uint32_t zero = sb_expr_number(exprs, 0), q[4] = {zero, zero, zero, sb_expr_number(exprs, 1)}, angles[3];
    for (const sb_movement *turn = rig->turns; turn < rig->turns + rig->turn_count; turn++) {
        rig->losses |= is_damped(turn) ? SB_RIG_LOST_DAMPER : 0;
        if (turn > rig->turns)
            append_turn(exprs, q, (sb_vec3){sb_dot(turn->axis, x), sb_dot(turn->axis, y), sb_dot(turn->axis, z)},
                        turn->expr);
    }
    euler_angles(exprs, q, angles);
    rig->turns[0] = (sb_movement){z, add(exprs, outermost.expr, angles[0])};
    rig->turns[1] = (sb_movement){y, angles[1]};
    rig->turns[2] = (sb_movement){z, angles[2]};
    rig->turn_count = 3;
}

// Turns about the same axis are summed, unless one depends on its own past and there is room to keep both.
static void add_turn(sb_expr_builder *t, sb_rig *rig, sb_movement turn) {
    if (rig->turn_count == SB_COUNT(rig->turns))
        sb_rig_finish(t, rig);
    sb_movement *last = rig->turn_count ? &rig->turns[rig->turn_count - 1] : NULL;
    if (!last || sb_length(sb_cross(last->axis, turn.axis)) > NOISE ||
        (rig->turn_count < 3 && (sb_movement_remembers(t, last) || sb_movement_remembers(t, &turn)))) {
        rig->turns[rig->turn_count++] = turn;
        return;
    }
    rig->losses |= is_damped(last) || is_damped(&turn) ? SB_RIG_LOST_DAMPER : 0;
    *last = (sb_movement){last->axis, (sb_dot(last->axis, turn.axis) > 0 ? add : subtract)(t, last->expr, turn.expr)};
}

static bool is_uniform(const sb_rig *rig) {
    return rig->scale[0] == rig->scale[1] && rig->scale[0] == rig->scale[2];
}

// Whether a turn about `axis` commutes with `m`: that is, `m` scales the plane of the turn evenly.
static bool keeps_turns_round(const sb_affine *m, sb_vec3 axis) {
    sb_vec3 u, v;
    complete_frame(axis, &u, &v);
    sb_vec3 a = sb_affine_vector(m, axis), b = sb_affine_vector(m, u), c = sb_affine_vector(m, v);
    double skew = fabs(sb_dot(a, b)) + fabs(sb_dot(a, c)) + fabs(sb_dot(b, c)) + fabs(sb_dot(b, b) - sb_dot(c, c));
    return skew <= 1e-4 * sb_dot(b, b);
}

void sb_rig_turn(sb_expr_builder *exprs, sb_rig *rig, sb_affine *tail, sb_movement motion) {
    sb_rig_take_origin(exprs, rig, tail);
    if (!is_uniform(rig) || !keeps_turns_round(tail, motion.axis))
        rig->losses |= SB_RIG_LOST_SHEAR;
    sb_vec3 axis = sb_unit_or(sb_affine_vector(tail, motion.axis), motion.axis);
    motion.axis = sb_scale(axis, sb_affine_determinant(tail) < 0 ? -1 : 1);
    add_turn(exprs, rig, motion);
}

// ---- Scaling

// Which of the rig's axes `v` lies along, or 3.
static size_t axis_along(sb_vec3 v) {
    size_t i = 0;
    while (i < 3 && sb_length(sb_cross(v, unit_axes[i])) > 1e-6 * sb_length(v))
        i++;
    return i;
}

// OpenBVE scales along the mesh's own axes, so a rotation in the tail has to become a turn.
static void take_rotation(sb_expr_builder *t, sb_rig *rig, sb_affine *tail) {
    sb_vec3 origin, scale;
    sb_quat q;
    if (!sb_affine_decompose(tail, &origin, &q, &scale) || !is_uniform(rig))
        rig->losses |= SB_RIG_LOST_SHEAR;
    sb_vec3 axis = {q.x, q.y, q.z};
    add_turn(t, rig, (sb_movement){sb_unit_or(axis, unit_axes[0]), sb_expr_number(t, 2 * atan2(sb_length(axis), q.w))});
    *tail = sb_affine_compose(origin, SB_QUAT_IDENTITY, scale);
}

void sb_rig_scale(sb_expr_builder *exprs, sb_rig *rig, sb_affine *tail, sb_movement motion) {
    sb_rig_take_origin(exprs, rig, tail);
    bool even = motion.axis.x != 0 && motion.axis.y != 0 && motion.axis.z != 0;
    if (!even && (axis_along(tail->x) == 3 || axis_along(tail->y) == 3 || axis_along(tail->z) == 3))
        take_rotation(exprs, rig, tail);
    const sb_vec3 columns[3] = {tail->x, tail->y, tail->z};
    for (size_t i = 0; i < 3; i++) {
        size_t axis = even ? i : axis_along(columns[i]);
        if (component(motion.axis, i) != 0 && axis < 3)
            rig->scale[axis] = multiply(exprs, rig->scale[axis], motion.expr);
    }
}

// ---- Quaternions from keyframes: sampled, and made into curves of angles

typedef struct sample {
    double x;
    sb_quat q;
} sample;

typedef struct track {
    sb_formula formulas[4]; // of the time, which stands for `argument`
    uint32_t argument;
    double period;
    SB_ARRAY(double) keys;
    SB_ARRAY(sample) samples;
} track;

// Whether the formula reads nothing but curves, with one period. Collects their keys.
static bool collect_keys(const sb_expr_builder *t, sb_arena *arena, const sb_formula *formula, track *tr) {
    SB_EACH (const sb_op, op, *formula) {
        bool is_argument = op->code == SB_OP_TIME && op < &SB_LAST(*formula) && op[1].code == SB_OP_CURVE;
        if (op->code != SB_OP_CURVE) {
            if (op->code != SB_OP_NUMBER && !is_argument && !sb_op_is_pure(op->code))
                return false;
            continue;
        }
        const sb_curve *curve = &t->asset.curves.at[op->index];
        if (tr->keys.count && tr->period != curve->period)
            return false;
        tr->period = curve->period;
        SB_EACH (const sb_key, key, curve->keys)
            SB_PUSH(arena, &tr->keys, key->x);
    }
    return true;
}

static void add_sample(const sb_expr_builder *t, sb_arena *arena, track *tr, double x, double read_at) {
    double v[4];
    for (size_t i = 0; i < 4; i++)
        v[i] = sb_formula_eval(&tr->formulas[i], &(sb_scope){.curves = t->asset.curves.at, .time_s = read_at});
    SB_PUSH(arena, &tr->samples, (sample){x, sb_quat_unit((sb_quat){v[0], v[1], v[2], v[3]})});
}

// Returns false unless the four expressions are curves of one argument.
static bool sample_track(const sb_expr_builder *t, sb_arena *arena, const uint32_t quaternion[4], track *tr) {
    enum { SAMPLES_PER_SPAN = 64 };
    sb_spelling spelling = {.group = SB_NONE, .keeps_curves = true, .argument = SB_NONE};
    for (size_t i = 0; i < 4; i++) {
        if (sb_expr_is_too_long(t, quaternion[i]) && t->graph.list.at[quaternion[i]].code != SB_OP_CURVE)
            return false;
        tr->formulas[i] = sb_expr_spell(t, arena, quaternion[i], &spelling);
        if (!collect_keys(t, arena, &tr->formulas[i], tr))
            return false;
    }
    if (spelling.arguments_differ || !tr->keys.count)
        return false;
    tr->argument = spelling.argument;
    qsort(tr->keys.at, tr->keys.count, sizeof *tr->keys.at, sb_compare_doubles);
    for (const double *key = tr->keys.at; key < &SB_LAST(tr->keys); key++) {
        double width = key[1] - key[0];
        for (int i = 0; width > 0 && i <= SAMPLES_PER_SPAN; i++) {
            double x = i < SAMPLES_PER_SPAN ? key[0] + width * i / SAMPLES_PER_SPAN : key[1];
            add_sample(t, arena, tr, x, SB_MIN(x, key[1] - width * NOISE)); // just before a step
        }
    }
    if (tr->period <= 0 || SB_LAST(tr->keys) < tr->period)
        add_sample(t, arena, tr, SB_LAST(tr->keys), SB_LAST(tr->keys));
    return tr->samples.count != 0;
}

static sb_vec3 axis_part(sb_quat q) {
    return (sb_vec3){q.x, q.y, q.z};
}

// Makes the samples relative to the first, and returns the axis of the widest turn among them.
static sb_vec3 turns_from_first(track *tr) {
    sb_quat first = tr->samples.at[0].q, back = {-first.x, -first.y, -first.z, first.w};
    sb_vec3 widest = {0};
    SB_EACH (sample, s, tr->samples) {
        s->q = sb_quat_mul(back, s->q);
        if (sb_length(axis_part(s->q)) > sb_length(widest) + NOISE)
            widest = sb_scale(axis_part(s->q), s->q.w < 0 ? -1 : 1);
    }
    return sb_unit_or(widest, unit_axes[0]);
}

// Decomposes `q` into angles about three orthogonal axes, the outermost first. The last angle is derived from the
// first, so that it compensates for it in gimbal lock.
static void angles_of(sb_quat q, const sb_vec3 axes[3], double angles[3]) {
    sb_vec3 v = axis_part(q);
    sb_quat within = {sb_dot(v, axes[2]), sb_dot(v, axes[1]), sb_dot(v, axes[0]), q.w};
    sb_affine m = sb_affine_compose((sb_vec3){0}, within, (sb_vec3){1, 1, 1});
    angles[0] = atan2(m.x.y, m.x.x);
    angles[1] = atan2(-m.x.z, hypot(m.x.x, m.x.y));
    double sine = sin(angles[0]), cosine = cos(angles[0]);
    angles[2] = atan2(sine * m.z.x - cosine * m.z.y, cosine * m.y.y - sine * m.y.x);
}

// Of two samples at the same x, the first is kept only if there is a step between them.
static void add_key(sb_expr_builder *t, sb_curve *curve, double x, double angle) {
    const sb_key *last = curve->keys.count ? &SB_LAST(curve->keys) : NULL;
    angle = last ? last->y + remainder(angle - last->y, 2 * SB_PI) : angle;
    angle = fabs(angle) < t->tolerance / 4 ? 0 : angle;
    curve->keys.count -= last && last->x == x && fabs(angle - last->y) < t->tolerance;
    SB_PUSH(t->arena, &curve->keys, (sb_key){x, angle, SB_LINEAR});
}

// The widest turn is made the outermost, so that a hinge needs one angle and no more.
static void turn_along_track(sb_expr_builder *t, sb_rig *rig, sb_affine *tail, track *tr) {
    sb_affine start = sb_affine_compose((sb_vec3){0}, tr->samples.at[0].q, (sb_vec3){1, 1, 1});
    *tail = sb_affine_mul(tail, &start);
    sb_vec3 axes[3] = {turns_from_first(tr)};
    complete_frame(axes[0], &axes[2], &axes[1]);
    sb_curve curves[3] = {{.period = tr->period}, {.period = tr->period}, {.period = tr->period}};
    SB_EACH (const sample, s, tr->samples) {
        double angles[3];
        angles_of(s->q, axes, angles);
        for (size_t i = 0; i < 3; i++)
            add_key(t, &curves[i], s->x, angles[i]);
    }
    for (size_t i = 0; i < 3; i++) {
        uint32_t angle = sb_expr_curve(t, &curves[i], tr->argument);
        if (!sb_expr_is(t, angle, 0))
            sb_rig_turn(t, rig, tail, (sb_movement){axes[i], angle});
    }
}

void sb_rig_orient(sb_expr_builder *exprs, sb_rig *rig, sb_affine *tail, const uint32_t quaternion[4]) {
    sb_arena *scratch = sb_arena_child(exprs->arena);
    track tr = {0};
    if (sample_track(exprs, scratch, quaternion, &tr)) {
        turn_along_track(exprs, rig, tail, &tr);
    } else {
        uint32_t angles[3];
        euler_angles(exprs, quaternion, angles);
        for (size_t i = 0; i < 3; i++)
            sb_rig_turn(exprs, rig, tail, (sb_movement){unit_axes[i == 1 ? 1 : 2], angles[i]});
    }
    sb_arena_free(scratch);
}
