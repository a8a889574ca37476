// Vectors, rotations and affine transforms, in doubles. Rotations are right-handed.
#pragma once

#include "base/core.h"

#include <math.h>

#define SB_PI 3.14159265358979323846
#define SB_DEGREE (SB_PI / 180)
#define SB_KM_H (1 / 3.6) // in metres a second
#define SB_DAY_S 86400.0

typedef struct sb_quat {
    double x, y, z, w;
} sb_quat;

#define SB_AFFINE_IDENTITY ((sb_affine){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}})
#define SB_QUAT_IDENTITY ((sb_quat){0, 0, 0, 1})

static inline double sb_clamp(double x, double low, double high) {
    return x > low ? SB_MIN(x, high) : low; // NaN gives `low`
}

static inline sb_vec3 sb_vec3_load(const float v[3]) {
    return (sb_vec3){v[0], v[1], v[2]};
}
static inline void sb_vec3_store(float out[3], sb_vec3 v) {
    out[0] = (float)v.x;
    out[1] = (float)v.y;
    out[2] = (float)v.z;
}
static inline sb_vec3 sb_add(sb_vec3 a, sb_vec3 b) {
    return (sb_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}
static inline sb_vec3 sb_sub(sb_vec3 a, sb_vec3 b) {
    return (sb_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}
static inline sb_vec3 sb_scale(sb_vec3 v, double factor) {
    return (sb_vec3){v.x * factor, v.y * factor, v.z * factor};
}
static inline sb_vec3 sb_lerp(sb_vec3 a, sb_vec3 b, double share) {
    return sb_add(a, sb_scale(sb_sub(b, a), share));
}
static inline double sb_dot(sb_vec3 a, sb_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline sb_vec3 sb_cross(sb_vec3 a, sb_vec3 b) {
    return (sb_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
static inline double sb_length(sb_vec3 v) {
    return sqrt(sb_dot(v, v));
}
// `v` at unit length, or `fallback` if it has no direction.
static inline sb_vec3 sb_unit_or(sb_vec3 v, sb_vec3 fallback) {
    double length = sb_length(v);
    return length > 1e-150 && length < 1e150 ? sb_scale(v, 1 / length) : fallback;
}

static inline sb_vec3 sb_affine_vector(const sb_affine *m, sb_vec3 v) {
    return sb_add(sb_add(sb_scale(m->x, v.x), sb_scale(m->y, v.y)), sb_scale(m->z, v.z));
}
static inline sb_vec3 sb_affine_point(const sb_affine *m, sb_vec3 p) {
    return sb_add(sb_affine_vector(m, p), m->origin);
}
// The product that applies `inner` first, and then `outer`.
static inline sb_affine sb_affine_mul(const sb_affine *outer, const sb_affine *inner) {
    return (sb_affine){sb_affine_vector(outer, inner->x), sb_affine_vector(outer, inner->y),
                       sb_affine_vector(outer, inner->z), sb_affine_point(outer, inner->origin)};
}
static inline double sb_affine_determinant(const sb_affine *m) {
    return sb_dot(m->x, sb_cross(m->y, m->z));
}

sb_affine sb_affine_translation(sb_vec3 offset);
// `axis` is of unit length.
sb_affine sb_affine_rotation(sb_vec3 axis, double angle_rad);
// Scales, then rotates, then translates.
sb_affine sb_affine_compose(sb_vec3 translation, sb_quat rotation, sb_vec3 scale);
// The inverse of sb_affine_compose(). A mirror becomes a negative x scale. Returns false, with the nearest fit, if `m`
// has shear.
bool sb_affine_decompose(const sb_affine *m, sb_vec3 *translation, sb_quat *rotation, sb_vec3 *scale);
// Returns false if `m` is singular.
bool sb_affine_invert(const sb_affine *m, sb_affine *inverse);
// Carries a surface's normal through `m`; the result is of unit length.
sb_vec3 sb_affine_normal(const sb_affine *m, sb_vec3 normal);
// The largest factor by which a transform scales any length.
double sb_affine_stretch(const sb_affine *m);
bool sb_affine_is_identity(const sb_affine *m);
// Whether `m` has no NaN and is so far from overflow that the squares of its numbers fit in floats.
bool sb_affine_is_bounded(const sb_affine *m);

sb_quat sb_quat_rotation(sb_vec3 axis, double angle_rad);
// The product that applies `inner` first, and then `outer`.
sb_quat sb_quat_mul(sb_quat outer, sb_quat inner);
// `q` normalised, or the identity if its length is 0.
sb_quat sb_quat_unit(sb_quat q);
// Interpolates along the shorter arc.
sb_quat sb_quat_slerp(sb_quat a, sb_quat b, double share);

#define SB_BOX_EMPTY ((sb_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline bool sb_box_is_empty(const sb_box *box) {
    return box->min.x > box->max.x;
}
static inline void sb_box_add(sb_box *box, sb_vec3 p) {
    box->min = (sb_vec3){SB_MIN(box->min.x, p.x), SB_MIN(box->min.y, p.y), SB_MIN(box->min.z, p.z)};
    box->max = (sb_vec3){SB_MAX(box->max.x, p.x), SB_MAX(box->max.y, p.y), SB_MAX(box->max.z, p.z)};
}
// Grows `box` to hold `other`, transformed by `m`.
void sb_box_add_box(sb_box *box, const sb_box *other, const sb_affine *m);
