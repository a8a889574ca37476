// Scenes: starting and ending them, and showing overlays and backgrounds.
//
// A host draws one picture from one camera. So an overlay is shrunk until it lies just in front of the main scene's
// camera, and a background is blown up to lie far behind everything, each in such a way that this camera sees it as its
// own would.
#include "runtime/machines/bricks/play.h"

#define OVERLAY_M 0.08
#define BACKGROUND_M 2000.0
#define FLAT_SHARE 0.004 // of its distance, the depth that is left to a scene whose camera is orthographic

bool sb_brick_is_suspended(const sb_bricks_state *machine, uint32_t object) {
    return machine->data->scenes.count && machine->scenes[machine->data->objects.at[object].scene].suspended;
}

// ---- Starting and ending

void sb_brick_scene_begin(sb_bricks_state *machine, uint32_t index, sb_brick_scene_role role) {
    const sb_bricks *data = machine->data;
    for (uint32_t i = 0; i < data->objects.count; i++)
        if (!data->objects.at[i].spare && data->objects.at[i].scene == index)
            sb_brick_object_begin(machine, i);
    if (!data->scenes.count)
        return;
    const sb_brick_scene *scene = &data->scenes.at[index];
    machine->scenes[index] = (sb_brick_scene_state){.role = role, .camera = scene->camera, .since = machine->frame};
    if (role == SB_BRICK_SCENE_MAIN && machine->frame && scene->camera_node != SB_NONE)
        sb_machine_report(machine->io, (sb_event){.kind = "view",
                                                  .name = machine->io->asset->nodes.at[scene->camera_node].name,
                                                  .node = scene->camera_node});
}

void sb_brick_scene_run(sb_bricks_state *machine, const sb_brick_actuator *actuator) {
    sb_brick_scene_state *own = &machine->scenes[machine->data->objects.at[actuator->owner].scene];
    sb_brick_scene_state *other = &machine->scenes[actuator->scene];
    switch ((sb_brick_scene_mode)actuator->mode) {
    case SB_BRICK_SCENE_CAMERA: own->camera = actuator->camera; break;
    case SB_BRICK_SCENE_SUSPEND: other->suspended = other->role != SB_BRICK_SCENE_OFF; break;
    case SB_BRICK_SCENE_RESUME: other->suspended = false; break;
    case SB_BRICK_SCENE_REMOVE: other->ending = true; break;
    case SB_BRICK_SCENE_ADD_OVERLAY:
    case SB_BRICK_SCENE_ADD_BACKGROUND:
        if (!other->role && !other->next_role)
            other->next_role =
                actuator->mode == SB_BRICK_SCENE_ADD_OVERLAY ? SB_BRICK_SCENE_OVERLAY : SB_BRICK_SCENE_BACKGROUND;
        break;
    case SB_BRICK_SCENE_REPLACE:
        if (own->ending)
            break;
        own->ending = other->ending = true;
        other->next_role = other->role == SB_BRICK_SCENE_MAIN ? other->role : own->role;
        break;
    }
    machine->scenes_change = true;
}

void sb_brick_scenes_end(sb_bricks_state *machine) {
    for (uint32_t i = 0; machine->scenes_change && i < machine->data->objects.count; i++)
        machine->objects[i].ending |=
            machine->objects[i].alive && machine->scenes[machine->data->objects.at[i].scene].ending;
}

void sb_brick_scenes_begin(sb_bricks_state *machine) {
    if (!machine->scenes_change)
        return;
    machine->scenes_change = false;
    for (uint32_t i = 0; i < machine->data->scenes.count; i++) {
        if (machine->scenes[i].next_role)
            sb_brick_scene_begin(machine, i, machine->scenes[i].next_role);
        else if (machine->scenes[i].ending)
            machine->scenes[i] = (sb_brick_scene_state){0};
    }
    sb_brick_sensors_settle(machine);
}

// ---- Showing

typedef struct lens {
    sb_affine place; // without scale
    double half_width;
    bool orthographic;
} lens;

static lens lens_of(const sb_bricks_state *machine, uint32_t camera) {
    const sb_brick_object *object = &machine->data->objects.at[camera];
    sb_affine world = sb_brick_object_world(&machine->objects[camera]);
    sb_vec3 position, scale;
    sb_quat rotation;
    sb_affine_decompose(&world, &position, &rotation, &scale);
    return (lens){sb_affine_compose(position, rotation, (sb_vec3){1, 1, 1}), object->half_width, object->orthographic};
}

// From the space of a scene's own camera to that of the main one, with the scene's nearest parts at `distance_m`.
static sb_affine fit(const sb_brick_scene *scene, const lens *own, const lens *main, double distance_m) {
    double middle_m = (scene->near_m + scene->far_m) / 2;
    double across = main->half_width * (main->orthographic ? 1 : distance_m) / own->half_width;
    if (!own->orthographic && !main->orthographic)
        return sb_affine_compose((sb_vec3){0}, SB_QUAT_IDENTITY,
                                 sb_scale((sb_vec3){across, across, distance_m}, 1 / scene->near_m));
    across /= own->orthographic ? 1 : middle_m;
    double deep = distance_m * (main->orthographic ? 0.1 : FLAT_SHARE) / scene->far_m;
    return sb_affine_compose((sb_vec3){0, 0, -distance_m}, SB_QUAT_IDENTITY, (sb_vec3){across, across, deep});
}

// An overlay lies in front of those that came before it, and a background behind them.
static double distance_of(const sb_bricks_state *machine, const sb_brick_scene_state *scene) {
    double before = 0;
    for (const sb_brick_scene_state *other = machine->scenes; other < machine->scenes + machine->data->scenes.count;
         other++)
        before += other->role == scene->role &&
                  (other->since < scene->since || (other->since == scene->since && other < scene));
    return scene->role == SB_BRICK_SCENE_OVERLAY ? OVERLAY_M * (0.6 + 0.4 * pow(0.7, before))
                                                 : BACKGROUND_M * (1 + before);
}

static void publish_place(const sb_bricks_state *machine, uint32_t index, uint32_t main_camera) {
    const sb_brick_scene *scene = &machine->data->scenes.at[index];
    const sb_brick_scene_state *live = &machine->scenes[index];
    sb_affine outer = SB_AFFINE_IDENTITY, inner = SB_AFFINE_IDENTITY;
    if (live->role > SB_BRICK_SCENE_MAIN && live->camera != SB_NONE && main_camera != SB_NONE) {
        lens own = lens_of(machine, live->camera), main = lens_of(machine, main_camera);
        sb_affine fitted = fit(scene, &own, &main, distance_of(machine, live));
        outer = sb_affine_mul(&main.place, &fitted);
        sb_affine_invert(&own.place, &inner);
    }
    sb_brick_publish_place(machine, scene->outer_signal, &outer);
    sb_brick_publish_place(machine, scene->inner_signal, &inner);
}

void sb_brick_scenes_publish(const sb_bricks_state *machine) {
    uint32_t camera = SB_NONE;
    for (uint32_t i = 0; i < machine->data->scenes.count; i++)
        if (machine->scenes[i].role == SB_BRICK_SCENE_MAIN)
            camera = machine->scenes[i].camera;
    for (uint32_t i = 0; i < machine->data->scenes.count; i++) {
        sb_brick_scene_role role = machine->scenes[i].role;
        sb_brick_publish(machine, machine->data->scenes.at[i].role_signal,
                         (double[]){role, role == SB_BRICK_SCENE_MAIN}, 2);
        publish_place(machine, i, camera);
    }
}
