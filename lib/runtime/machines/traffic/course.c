// Straight and Bezier courses, travelled by arc length.
#include "runtime/machines/traffic/traffic.h"

enum { PANELS = 2, MOST_REFINEMENTS = 24 };
#define CLOSE_ENOUGH_M 1e-7

bool sb_traffic_course_is_straight(const sb_traffic_course *course) {
    return sb_dot(course->controls[0], course->controls[0]) + sb_dot(course->controls[1], course->controls[1]) == 0;
}

static sb_vec3 blend(const sb_traffic_course *course, double chord, double first, double second) {
    return sb_add(sb_scale(sb_sub(course->ends[1], course->ends[0]), chord),
                  sb_add(sb_scale(course->controls[0], first), sb_scale(course->controls[1], second)));
}

static sb_vec3 velocity(const sb_traffic_course *course, double t) {
    return blend(course, 6 * t * (1 - t), 3 * (1 - t) * (1 - 3 * t), 3 * t * (2 - 3 * t));
}

sb_traffic_point sb_traffic_course_at(const sb_traffic_course *course, double t) {
    sb_vec3 offset = blend(course, t, 0, 0), forward = blend(course, 1, 0, 0);
    if (!sb_traffic_course_is_straight(course)) {
        offset = blend(course, t * t * (3 - 2 * t), 3 * t * (1 - t) * (1 - t), 3 * t * t * (1 - t));
        forward = velocity(course, sb_clamp(t, 1e-9, 1 - 1e-9)); // an end without a control has no velocity
    }
    return (sb_traffic_point){.position = sb_add(course->ends[0], offset),
                              .forward = sb_unit_or(forward, (sb_vec3){0, 0, 0}),
                              .roll_rad = course->roll_rad[0] + t * (course->roll_rad[1] - course->roll_rad[0])};
}

// Gauss-Legendre quadrature of five points.
double sb_traffic_course_length_to(const sb_traffic_course *course, double t) {
    static const double nodes[] = {0.046910077030668, 0.230765344947158, 0.5, 0.769234655052842, 0.953089922969332};
    static const double weights[] = {0.118463442528095, 0.239314335249683, 0.284444444444444, 0.239314335249683,
                                     0.118463442528095};
    if (sb_traffic_course_is_straight(course))
        return t * sb_length(blend(course, 1, 0, 0));
    double sum = 0;
    for (int panel = 0; panel < PANELS; panel++)
        for (size_t i = 0; i < SB_COUNT(nodes); i++)
            sum += weights[i] * sb_length(velocity(course, t * (panel + nodes[i]) / PANELS));
    return sum * t / PANELS;
}

// Newton's method, which falls back on bisection where the curve's speed is nearly 0.
static double parameter_at(const sb_traffic_course *course, double along_m) {
    double t = sb_clamp(along_m / course->length_m, 0, 1), low = 0, high = 1;
    for (int i = 0; i < MOST_REFINEMENTS && !sb_traffic_course_is_straight(course); i++) {
        double excess_m = sb_traffic_course_length_to(course, t) - along_m;
        if (fabs(excess_m) < CLOSE_ENOUGH_M)
            break;
        *(excess_m > 0 ? &high : &low) = t;
        t -= excess_m / sb_length(velocity(course, t));
        t = t > low && t < high ? t : (low + high) / 2;
    }
    return t;
}

sb_traffic_point sb_traffic_course_along(const sb_traffic_course *course, double along_m) {
    double within_m = sb_clamp(along_m, 0, course->length_m);
    sb_traffic_point spot = sb_traffic_course_at(course, parameter_at(course, within_m));
    spot.position = sb_add(spot.position, sb_scale(spot.forward, along_m - within_m));
    return spot;
}

bool sb_traffic_ends_meet(sb_vec3 a, sb_vec3 b) {
    sb_vec3 gap = sb_sub(a, b);
    double most_m = SB_TRAFFIC_JOIN_TOLERANCE_M + 1e-9; // a gap written as exactly the tolerance passes
    return fabs(gap.x) <= most_m && fabs(gap.y) <= most_m && fabs(gap.z) <= most_m;
}
