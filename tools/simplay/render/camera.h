// The camera: it orbits a target, or at a distance of 0 looks round from a seat.
#pragma once

#include "simbake/base/geometry.h"
#include "simbake/world.h"

typedef struct camera {
    sb_vec3 target;
    double yaw_rad;   // 0 looks from +Z, and a quarter turn from +X
    double pitch_rad; // above 0 looks down
    double distance_m;
    double fov_y_rad;
    double half_height_m; // above 0 for an orthographic view, which has no use for `fov_y_rad`
    double least_aspect;  // a narrower picture shows more above and below, and no less to the sides
    uint32_t anchor;      // a node that it travels with, from which `target` is measured; or SB_NONE
    bool seated;          // it turns with the anchor too, and its angles count from that node's -Z and +Y
} camera;

// What a camera sees at one moment, in the model's space.
typedef struct view {
    sb_vec3 eye, right, up, back;
    double left_edge, right_edge, bottom_edge, top_edge; // of the picture, at a depth of 1
    double nearest_m;                                    // nearer geometry may be clipped
    bool orthographic;                                   // the edges are the same at every depth
} view;

// `aspect` is the picture's width over its height.
view camera_view(const camera *cam, sb_instance *instance, double aspect);
// The part of a view from (x, y) to (x + width, y + height), where the whole runs from (0, 0) at top left to (1, 1).
view view_crop(const view *whole, double x, double y, double width, double height);
// The planes that bound a view. An orthographic one has only the plane of its eye.
sb_frustum view_frustum(const view *seen);
// The ray through the middle of a view, which reaches a depth of 1 at `origin` + `direction`.
void view_ray(const view *seen, sb_vec3 *origin, sb_vec3 *direction);
// Transforms a direction from model space to view space: x to the right, y up and z towards the viewer.
sb_vec3 view_vector(const view *from, sb_vec3 direction);

// Drags are measured in heights of the picture.
void camera_orbit(camera *cam, double right, double down);
void camera_pan(camera *cam, sb_instance *instance, double right, double down);
// A factor below 1 comes closer.
void camera_zoom(camera *cam, double factor);
// Moves along the view's own axes for that many seconds, at a speed that suits the distance.
void camera_fly(camera *cam, sb_instance *instance, sb_vec3 direction, double seconds);
// Turns the camera at `eye` towards `point`, which it orbits from now on.
void camera_look_at(camera *cam, sb_vec3 eye, sb_vec3 point);
