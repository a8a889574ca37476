#include "base/geometry.h"

sb_affine sb_affine_translation(sb_vec3 offset) {
    sb_affine m = SB_AFFINE_IDENTITY;
    m.origin = offset;
    return m;
}

sb_affine sb_affine_rotation(sb_vec3 axis, double angle_rad) {
    double c = cos(angle_rad);
    sb_vec3 s = sb_scale(axis, sin(angle_rad)), t = sb_scale(axis, 1 - c);
    return (sb_affine){
        .x = sb_add(sb_scale(t, axis.x), (sb_vec3){c, s.z, -s.y}),
        .y = sb_add(sb_scale(t, axis.y), (sb_vec3){-s.z, c, s.x}),
        .z = sb_add(sb_scale(t, axis.z), (sb_vec3){s.y, -s.x, c}),
    };
}

sb_affine sb_affine_compose(sb_vec3 translation, sb_quat rotation, sb_vec3 scale) {
    double x = rotation.x, y = rotation.y, z = rotation.z, w = rotation.w;
    return (sb_affine){
        sb_scale((sb_vec3){1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)}, scale.x),
        sb_scale((sb_vec3){2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)}, scale.y),
        sb_scale((sb_vec3){2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)}, scale.z),
        translation,
    };
}

// Shepperd's method: divide by the largest component.
static sb_quat quat_of_axes(sb_vec3 x, sb_vec3 y, sb_vec3 z) {
    if (x.x + y.y + z.z > 0)
        return sb_quat_unit((sb_quat){y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z});
    if (x.x >= y.y && x.x >= z.z)
        return sb_quat_unit((sb_quat){1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y});
    if (y.y >= z.z)
        return sb_quat_unit((sb_quat){x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z});
    return sb_quat_unit((sb_quat){z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x});
}

// Some unit vector at right angles to `v`, which may be zero.
static sb_vec3 perpendicular(sb_vec3 v) {
    return sb_unit_or(sb_cross(v, (sb_vec3){0, 0, 1}), (sb_vec3){1, 0, 0});
}

bool sb_affine_decompose(const sb_affine *m, sb_vec3 *translation, sb_quat *rotation, sb_vec3 *scale) {
    // An axis that is scaled to nothing is given the direction perpendicular to the other two.
    sb_vec3 x = sb_scale(m->x, sb_affine_determinant(m) < 0 ? -1 : 1);
    x = sb_unit_or(x, sb_unit_or(sb_cross(m->y, m->z), perpendicular(sb_add(m->y, m->z))));
    sb_vec3 z = sb_unit_or(sb_cross(x, m->y), sb_unit_or(sb_cross(x, sb_cross(m->z, x)), perpendicular(x)));
    sb_vec3 y = sb_cross(z, x);

    *translation = m->origin;
    *rotation = quat_of_axes(x, y, z);
    *scale = (sb_vec3){sb_dot(x, m->x), sb_dot(y, m->y), sb_dot(z, m->z)};
    double left_over = sb_length(sb_sub(m->y, sb_scale(y, scale->y))) + sb_length(sb_sub(m->z, sb_scale(z, scale->z)));
    return left_over <= 1e-5 * sb_length(*scale); // files hold about six digits
}

// The inverse transpose times the determinant.
static sb_affine cofactors(const sb_affine *m) {
    return (sb_affine){.x = sb_cross(m->y, m->z), .y = sb_cross(m->z, m->x), .z = sb_cross(m->x, m->y)};
}

bool sb_affine_invert(const sb_affine *m, sb_affine *inverse) {
    double determinant = sb_affine_determinant(m);
    if (!isnormal(determinant))
        return false;
    sb_affine c = cofactors(m), result;
    result.x = sb_scale((sb_vec3){c.x.x, c.y.x, c.z.x}, 1 / determinant);
    result.y = sb_scale((sb_vec3){c.x.y, c.y.y, c.z.y}, 1 / determinant);
    result.z = sb_scale((sb_vec3){c.x.z, c.y.z, c.z.z}, 1 / determinant);
    result.origin = sb_scale(sb_affine_vector(&result, m->origin), -1);
    *inverse = result;
    return true;
}

sb_vec3 sb_affine_normal(const sb_affine *m, sb_vec3 normal) {
    sb_affine c = cofactors(m);
    return sb_unit_or(sb_scale(sb_affine_vector(&c, normal), sb_affine_determinant(m) < 0 ? -1 : 1), normal);
}

static bool is(sb_vec3 v, double x, double y, double z) {
    return v.x == x && v.y == y && v.z == z;
}

bool sb_affine_is_bounded(const sb_affine *m) {
    return sb_length(m->x) + sb_length(m->y) + sb_length(m->z) + sb_length(m->origin) < 1e18;
}

// Gershgorin's bound, which is exact without shear.
double sb_affine_stretch(const sb_affine *m) {
    double xy = fabs(sb_dot(m->x, m->y)), yz = fabs(sb_dot(m->y, m->z)), zx = fabs(sb_dot(m->z, m->x));
    return sqrt(fmax(sb_dot(m->x, m->x) + xy + zx, fmax(sb_dot(m->y, m->y) + xy + yz, sb_dot(m->z, m->z) + yz + zx)));
}

bool sb_affine_is_identity(const sb_affine *m) {
    return is(m->x, 1, 0, 0) && is(m->y, 0, 1, 0) && is(m->z, 0, 0, 1) && is(m->origin, 0, 0, 0);
}

sb_quat sb_quat_rotation(sb_vec3 axis, double angle_rad) {
    sb_vec3 v = sb_scale(axis, sin(angle_rad / 2));
    return (sb_quat){v.x, v.y, v.z, cos(angle_rad / 2)};
}

sb_quat sb_quat_mul(sb_quat outer, sb_quat inner) {
    sb_vec3 a = {outer.x, outer.y, outer.z}, b = {inner.x, inner.y, inner.z};
    sb_vec3 v = sb_add(sb_add(sb_scale(b, outer.w), sb_scale(a, inner.w)), sb_cross(a, b));
    return (sb_quat){v.x, v.y, v.z, outer.w * inner.w - sb_dot(a, b)};
}

static double quat_dot(sb_quat a, sb_quat b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

sb_quat sb_quat_unit(sb_quat q) {
    double length = sqrt(quat_dot(q, q));
    return isnormal(length) ? (sb_quat){q.x / length, q.y / length, q.z / length, q.w / length} : SB_QUAT_IDENTITY;
}

sb_quat sb_quat_slerp(sb_quat a, sb_quat b, double share) {
    double cosine = quat_dot(a, b), angle = acos(SB_MIN(fabs(cosine), 1));
    double of_a = angle < 1e-6 ? 1 - share : sin((1 - share) * angle);
    double of_b = (angle < 1e-6 ? share : sin(share * angle)) * (cosine < 0 ? -1 : 1);
    return sb_quat_unit(
        (sb_quat){a.x * of_a + b.x * of_b, a.y * of_a + b.y * of_b, a.z * of_a + b.z * of_b, a.w * of_a + b.w * of_b});
}

void sb_box_add_box(sb_box *box, const sb_box *other, const sb_affine *m) {
    if (sb_box_is_empty(other))
        return;
    for (unsigned corner = 0; corner < 8; corner++) {
        sb_vec3 p = {(corner & 1 ? other->max : other->min).x, (corner & 2 ? other->max : other->min).y,
                     (corner & 4 ? other->max : other->min).z};
        sb_box_add(box, sb_affine_point(m, p));
    }
}
