#include "camera.h"

#define STEEPEST_RAD (90 * SB_DEGREE)

static void angles_of(sb_vec3 back, double *yaw_rad, double *pitch_rad) {
    *yaw_rad = atan2(back.x, back.z);
    *pitch_rad = atan2(back.y, hypot(back.x, back.z));
}

// The space that the camera's target and angles are in: its anchor's place, and in a seat its anchor's axes.
static sb_affine base_of(const camera *cam, sb_instance *instance) {
    sb_affine base = SB_AFFINE_IDENTITY;
    if (cam->anchor == SB_NONE)
        return base;
    const sb_affine *world = &sb_instance_pose(instance, cam->anchor)->world;
    base.origin = world->origin;
    if (cam->seated) {
        base.z = sb_unit_or(world->z, base.z);
        base.x = sb_unit_or(sb_cross(world->y, base.z), base.x);
        base.y = sb_cross(base.z, base.x);
    }
    return base;
}

view camera_view(const camera *cam, sb_instance *instance, double aspect) {
    sb_affine base = base_of(cam, instance);
    double yaw = cam->yaw_rad, pitch = cam->pitch_rad;
    double edge = cam->half_height_m > 0 ? cam->half_height_m : tan(cam->fov_y_rad / 2);
    edge *= SB_MAX(cam->least_aspect / aspect, 1);
    view seen = {
        .right = sb_affine_vector(&base, (sb_vec3){cos(yaw), 0, -sin(yaw)}),
        .back = sb_affine_vector(&base, (sb_vec3){sin(yaw) * cos(pitch), sin(pitch), cos(yaw) * cos(pitch)}),
        .left_edge = -edge * aspect,
        .right_edge = edge * aspect,
        .bottom_edge = -edge,
        .top_edge = edge,
        .nearest_m = cam->seated ? 0.04 : SB_MAX(cam->distance_m / 100, 1e-4),
        .orthographic = cam->half_height_m > 0,
    };
    seen.up = sb_cross(seen.back, seen.right);
    seen.eye = sb_add(sb_affine_point(&base, cam->target), sb_scale(seen.back, cam->distance_m));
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

sb_frustum view_frustum(const view *seen) {
    sb_vec3 ahead = sb_scale(seen->back, -1);
    if (seen->orthographic)
        return (sb_frustum){{ahead}};
    return (sb_frustum){{ahead, sb_sub(seen->right, sb_scale(ahead, seen->left_edge)),
                         sb_sub(sb_scale(ahead, seen->right_edge), seen->right),
                         sb_sub(seen->up, sb_scale(ahead, seen->bottom_edge)),
                         sb_sub(sb_scale(ahead, seen->top_edge), seen->up)}};
}

void view_ray(const view *seen, sb_vec3 *origin, sb_vec3 *direction) {
    sb_vec3 aside = sb_add(sb_scale(seen->right, (seen->left_edge + seen->right_edge) / 2),
                           sb_scale(seen->up, (seen->bottom_edge + seen->top_edge) / 2));
    *origin = seen->orthographic ? sb_add(seen->eye, aside) : seen->eye;
    *direction = seen->orthographic ? sb_scale(seen->back, -1) : sb_sub(aside, seen->back);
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
    sb_affine base = base_of(cam, instance);
    cam->target =
        sb_add(cam->target, (sb_vec3){sb_dot(offset, base.x), sb_dot(offset, base.y), sb_dot(offset, base.z)});
}

static double reach_m(const camera *cam) {
    return cam->seated ? 1 : cam->distance_m;
}

void camera_pan(camera *cam, sb_instance *instance, double right, double down) {
    double height_m = 2 * (cam->half_height_m > 0 ? cam->half_height_m : reach_m(cam) * tan(cam->fov_y_rad / 2));
    shift(cam, instance, (sb_vec3){-right * height_m, down * height_m, 0});
}

void camera_zoom(camera *cam, double factor) {
    if (cam->half_height_m > 0)
        cam->half_height_m = sb_clamp(cam->half_height_m * factor, 1e-3, 1e6);
    else if (cam->seated)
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
