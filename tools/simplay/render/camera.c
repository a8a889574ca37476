#include "camera.h"

#define STEEPEST_RAD (90 * SB_DEGREE)

static void angles_of(sb_vec3 back, double *yaw_rad, double *pitch_rad) {
    *yaw_rad = atan2(back.x, back.z);
    *pitch_rad = atan2(back.y, hypot(back.x, back.z));
}

static sb_vec3 turn_about_y(sb_vec3 v, double angle_rad) {
    sb_affine turn = sb_affine_rotation((sb_vec3){0, 1, 0}, angle_rad);
    return sb_affine_vector(&turn, v);
}

// The anchor's position and angles, which the camera's own are relative to.
static camera base_of(const camera *cam, sb_instance *instance) {
    camera base = {0};
    if (cam->anchor != SB_NONE) {
        const sb_affine *world = &sb_instance_pose(instance, cam->anchor)->world;
        base.target = world->origin;
        if (cam->seated)
            angles_of(world->z, &base.yaw_rad, &base.pitch_rad);
    }
    return base;
}

// A cab leans in a curve, and its driver with it.
static void lean_with_seat(view *seen, const sb_affine *seat, double yaw_rad) {
    sb_vec3 back = sb_unit_or(seat->z, (sb_vec3){0, 0, 1}), level = {cos(yaw_rad), 0, -sin(yaw_rad)};
    double roll_rad = atan2(-sb_dot(seat->y, level), sb_dot(seat->y, sb_cross(back, level)));
    sb_affine lean = sb_affine_rotation(back, roll_rad);
    seen->right = sb_affine_vector(&lean, seen->right);
    seen->up = sb_affine_vector(&lean, seen->up);
    seen->back = sb_affine_vector(&lean, seen->back);
}

view camera_view(const camera *cam, sb_instance *instance, double aspect) {
    camera base = base_of(cam, instance);
    double yaw = base.yaw_rad + cam->yaw_rad, pitch = base.pitch_rad + cam->pitch_rad;
    double edge = tan(cam->fov_y_rad / 2);
    view seen = {
        .right = {cos(yaw), 0, -sin(yaw)},
        .back = {sin(yaw) * cos(pitch), sin(pitch), cos(yaw) * cos(pitch)},
        .left_edge = -edge * aspect,
        .right_edge = edge * aspect,
        .bottom_edge = -edge,
        .top_edge = edge,
        .nearest_m = cam->seated ? 0.04 : SB_MAX(cam->distance_m / 100, 1e-4),
    };
    seen.up = sb_cross(seen.back, seen.right);
    if (cam->seated && cam->anchor != SB_NONE)
        lean_with_seat(&seen, &sb_instance_pose(instance, cam->anchor)->world, base.yaw_rad);
    sb_vec3 target = sb_add(base.target, turn_about_y(cam->target, base.yaw_rad));
    seen.eye = sb_add(target, sb_scale(seen.back, cam->distance_m));
    return seen;
}

view view_crop(const view *whole, double x, double y, double width, double height) {
    double across = whole->right_edge - whole->left_edge, down = whole->bottom_edge - whole->top_edge;
    view part = *whole;
    part.left_edge = whole->left_edge + x * across;
    part.right_edge = part.left_edge + width * across;
    part.top_edge = whole->top_edge + y * down;
    part.bottom_edge = part.top_edge + height * down;
    return part;
}

sb_vec3 view_vector(const view *from, sb_vec3 direction) {
    return (sb_vec3){sb_dot(from->right, direction), sb_dot(from->up, direction), sb_dot(from->back, direction)};
}

// ---- Moving

void camera_orbit(camera *cam, double right, double down) {
    // Whether seated or orbiting, the scene moves with the pointer.
    double rate = cam->seated ? -cam->fov_y_rad : SB_PI;
    cam->yaw_rad -= right * rate;
    cam->pitch_rad = sb_clamp(cam->pitch_rad + down * rate, -STEEPEST_RAD, STEEPEST_RAD);
}

static void shift(camera *cam, sb_instance *instance, sb_vec3 along) {
    view seen = camera_view(cam, instance, 1);
    sb_vec3 offset = sb_affine_vector(&(sb_affine){seen.right, seen.up, seen.back}, along);
    cam->target = sb_add(cam->target, turn_about_y(offset, -base_of(cam, instance).yaw_rad));
}

static double reach_m(const camera *cam) {
    return cam->seated ? 1 : cam->distance_m;
}

void camera_pan(camera *cam, sb_instance *instance, double right, double down) {
    double height_m = 2 * reach_m(cam) * tan(cam->fov_y_rad / 2);
    shift(cam, instance, (sb_vec3){-right * height_m, down * height_m, 0});
}

void camera_zoom(camera *cam, double factor) {
    if (cam->seated)
        cam->fov_y_rad = sb_clamp(cam->fov_y_rad * factor, 5 * SB_DEGREE, 110 * SB_DEGREE);
    else
        cam->distance_m = sb_clamp(cam->distance_m * factor, 0.01, 1e6);
}

void camera_fly(camera *cam, sb_instance *instance, sb_vec3 direction, double seconds) {
    shift(cam, instance, sb_scale(direction, 0.6 * reach_m(cam) * seconds));
}

void camera_look_at(camera *cam, sb_vec3 eye, sb_vec3 point) {
    sb_vec3 back = sb_sub(eye, point);
    *cam = (camera){.target = point, .distance_m = sb_length(back), .fov_y_rad = cam->fov_y_rad, .anchor = SB_NONE};
    angles_of(back, &cam->yaw_rad, &cam->pitch_rad);
}
