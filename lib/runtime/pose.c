// From the drivers' values to where each node is and how it looks, and the list of what to draw.
#include "runtime/transform.h"

// One unit that is being posed.
typedef struct poser {
    const sb_instance *instance;
    const sb_unit *unit;
    double distance_m; // for its ranges; NAN until one asks
    sb_mover mover;
} poser;

static void begin(poser *p, const sb_instance *instance, const sb_unit *unit) {
    p->instance = instance;
    p->unit = unit;
    p->distance_m = NAN;
    sb_mover_begin(&p->mover, instance, unit);
}

// Poses are large and many, so each is asked for well before it is needed.
static inline void fetch_ahead(const sb_pose *pose) {
    SB_FETCH_AHEAD(pose);
    SB_FETCH_AHEAD(&pose->visible);
}

// ---- One joint

static SB_SELDOM void face(sb_affine *world, sb_facing facing, sb_vec3 camera) {
    sb_vec3 away = sb_sub(world->origin, camera);
    if (facing == SB_FACING_UPRIGHT)
        away.y = 0;
    world->z = sb_unit_or(away, (sb_vec3){0, 0, 1});
    world->x = sb_unit_or(sb_cross((sb_vec3){0, 1, 0}, world->z), (sb_vec3){1, 0, 0});
    world->y = sb_cross(world->z, world->x);
}

static bool is_switched_on(const sb_joint *joint, const double *cells) {
    for (const sb_act *act = joint->switches; act < joint->looks; act++)
        if (cells[act->cell] == 0)
            return false;
    return !joint->node->hidden && (joint->state_cell == SB_NONE || cells[joint->state_cell] == joint->node->state);
}

static SB_OUT_OF_LINE double distance_to(const poser *p, sb_vec3 point) {
    uint32_t input = p->unit->program->distance, slot = input == SB_NONE ? SB_NONE : p->unit->first_signal + input;
    if (p->instance->has_camera && !sb_instance_is_set(p->instance, slot))
        return sb_length(sb_sub(p->instance->camera, point));
    return sb_instance_get(p->instance, slot);
}

static bool is_in_range(poser *p, const sb_node *node, const sb_pose *pose) {
    if (isnan(p->distance_m))
        p->distance_m = distance_to(p, sb_unit_origin(p->instance, p->unit));
    double distance = node->own_distance ? distance_to(p, pose->world.origin) : p->distance_m;
    return (node->near_m == 0 || distance >= node->near_m) && (node->far_m == 0 || distance < node->far_m);
}

static float to_float(double value) {
    return (float)sb_clamp(value, -1e30, 1e30);
}

static SB_OUT_OF_LINE void tint(float *factor, double by) {
    *factor = to_float(*factor * SB_MAX(by, 0));
}

static void dress(const sb_joint *joint, const double *cells, const sb_pose *parent, sb_pose *pose) {
    memcpy(pose->color, parent->color, sizeof pose->color);
    memcpy(pose->uv_offset, parent->uv_offset, sizeof pose->uv_offset);
    pose->emission = 1;
    for (const sb_act *act = joint->looks; act < joint->end; act++) {
        double value = cells[act->cell];
        if (act->channel == SB_CHANNEL_TEXTURE_SHIFT) {
            double share = value - floor(value);
            if (act->axis.x != 0)
                pose->uv_offset[0] = to_float(pose->uv_offset[0] + share * act->axis.x);
            if (act->axis.y != 0)
                pose->uv_offset[1] = to_float(pose->uv_offset[1] + share * act->axis.y);
        } else if (act->channel == SB_CHANNEL_COLOR) {
            tint(&pose->color[0], act->axis.x != 0 ? value : 1);
            tint(&pose->color[1], act->axis.y != 0 ? value : 1);
            tint(&pose->color[2], act->axis.z != 0 ? value : 1);
        } else {
            tint(act->channel == SB_CHANNEL_OPACITY ? &pose->color[3] : &pose->emission, value);
        }
    }
}

static SB_OUT_OF_LINE void pose_joint(poser *p, const sb_joint *joint, unsigned changes, const sb_pose *parent,
                                      sb_pose *pose) {
    fetch_ahead(pose + SB_POSES_AHEAD);
    if (changes & SB_CHANGES_LOOK)
        dress(joint, p->mover.cells, parent, pose);
    if (changes & SB_CHANGES_PLACE)
        sb_joint_place(&p->mover, joint, &parent->world, &pose->world);
    if (changes & SB_CHANGES_HANDEDNESS) {
        if (joint->node->facing && p->instance->has_camera)
            face(&pose->world, joint->node->facing, p->instance->camera);
        pose->reversed = !joint->node->inside_out && sb_affine_determinant(&pose->world) < 0;
    }
}

// ---- All of them

// Unless `all` are wanted, it spares what is hidden and what borrows; of the former it still keeps `visible` false.
// Returns the new end of the list of draws.
static sb_listed *pose_unit(const sb_instance *instance, uint32_t u, bool all, sb_listed *draw) {
    static const sb_pose origin = {.world = {.x.x = 1, .y.y = 1, .z.z = 1}, .color = {1, 1, 1, 1}};
    const sb_unit *unit = &instance->model->units.at[u];
    const sb_joint *joints = unit->program->joints;
    const sb_pose *anchor = u ? &instance->poses[unit->anchor_pose] : &origin;
    bool anchor_visible = !u || instance->visible[unit->anchor_pose];
    uint32_t first = unit->first_node, count = unit->program->asset->nodes.count;
    unsigned from_above = instance->posed_once ? unit->changes : SB_CHANGES_ALL;
    sb_pose *poses = instance->poses + first;
    bool *visible = instance->visible + first;
    poser p;
    begin(&p, instance, unit);

    for (uint32_t n = 0; n < count; n++) {
        const sb_joint *joint = &joints[n];
        bool is_root = joint->parent_pose == SB_NONE, borrows = joint->borrows && !all;
        bool shown = (is_root ? anchor_visible : visible[joint->parent_pose]) &&
                     (!joint->gated || is_switched_on(joint, p.mover.cells));
        uint32_t at = borrows ? joint->parent_pose : joint->pose;
        if (joint->changes | from_above && (shown || all) && !borrows)
            pose_joint(&p, joint, joint->changes | from_above, is_root ? anchor : &poses[joint->parent_pose],
                       &poses[at]);
        shown = shown && (!joint->ranged || is_in_range(&p, joint->node, &poses[at]));
        if (shown && joint->mesh != SB_NONE)
            *draw++ = (sb_listed){first + n, joint->mesh, first + at, u};

        if (!borrows && visible[at] != shown) {
            visible[at] = poses[at].visible = shown;
        } else if (!shown && !all) { // all below it is hidden already
            n = joint->after - 1;
            continue;
        }
        if (joint->picks && !all) {
            uint32_t state = (uint32_t)(int32_t)p.mover.cells[joint->picks_cell];
            if (shown && state < joint->picks && joint[1 + state].mesh != SB_NONE)
                *draw++ = (sb_listed){first + n + 1 + state, joint[1 + state].mesh, first + at, u};
            n += joint->picks;
        }
    }
    return draw;
}

SB_OUT_OF_LINE void sb_instance_make_poses(sb_instance *instance, sb_posed which) {
    sb_listed *end = instance->draws;
    for (uint32_t u = 0; u < instance->model->units.count; u++)
        end = pose_unit(instance, u, which == SB_POSED_ALL, end);
    instance->draw_count = (uint32_t)(end - instance->draws);
    instance->posed = which;
    instance->posed_once = true;
    instance->camera_moved = false;
}

static void refresh(sb_instance *instance) {
    sb_posed wanted = instance->wants_all_poses ? SB_POSED_ALL : SB_POSED_SHOWN;
    if (instance->posed < wanted || instance->camera_moved)
        sb_instance_make_poses(instance, wanted);
}

const sb_pose *sb_instance_pose(sb_instance *instance, uint32_t node) {
    assert(node < instance->model->node_count);
    const sb_unit *unit = &instance->model->units.at[sb_model_unit_of(instance->model, node)];
    const sb_pose *pose = sb_pose_of(instance, unit, node - unit->first_node);
    refresh(instance);
    if (!pose->visible || unit->program->joints[node - unit->first_node].borrows) {
        instance->wants_all_poses = true;
        refresh(instance);
    }
    return pose;
}

bool sb_instance_shows(sb_instance *instance, uint32_t node) {
    const sb_unit *unit = &instance->model->units.at[sb_model_unit_of(instance->model, node)];
    const sb_joint *joint = &unit->program->joints[node - unit->first_node];
    poser p;
    begin(&p, instance, unit);
    if (!is_switched_on(joint, p.mover.cells))
        return false;
    return !joint->ranged ||
           is_in_range(&p, joint->node, instance->has_camera ? sb_instance_pose(instance, node) : instance->poses);
}

bool sb_instance_next_draw(sb_instance *instance, sb_draw *draw) {
    refresh(instance);
    if (draw->next >= instance->draw_count)
        return false;
    const sb_listed *listed = &instance->draws[draw->next];
    fetch_ahead(&instance->poses[listed[SB_POSES_AHEAD].pose]);
    *draw = (sb_draw){listed->node, listed->mesh, &instance->poses[listed->pose], listed->unit, draw->next + 1};
    return true;
}

uint32_t sb_draw_material(const sb_model *model, const sb_draw *draw, const sb_part *part) {
    for (const sb_unit *unit = &model->units.at[draw->placement]; unit->placement;
         unit = &model->units.at[unit->parent])
        SB_EACH (const sb_skin, skin, unit->placement->skins)
            if (skin->material == part->material)
                return skin->replacement;
    return part->material;
}

SB_SELDOM bool sb_instance_voice(sb_instance *instance, uint32_t index, sb_voice *voice) {
    const sb_model *model = instance->model;
    if (index >= model->emitter_count)
        return false;
    const sb_unit *unit = &model->units.at[sb_model_owner(model, offsetof(sb_unit, first_emitter), index)];
    const sb_program *program = unit->program;
    const sb_emitter *emitter = &program->asset->emitters.at[index - unit->first_emitter];
    *voice = (sb_voice){
        .sound = emitter->sound,
        .position = sb_instance_pose(instance, unit->first_node + emitter->node)->world.origin,
        .radius_m = emitter->radius_m,
        .volume = emitter->volume,
        .pitch = emitter->pitch,
        .loops = emitter->group == SB_NONE,
        .starts = instance->emitters[index].starts,
    };
    for (uint32_t i = program->first_node_driver[emitter->node]; i < program->first_node_driver[emitter->node + 1];
         i++) {
        uint32_t d = program->node_drivers[i];
        sb_channel channel = program->asset->drivers.at[d].channel;
        if (channel == SB_CHANNEL_VOLUME || channel == SB_CHANNEL_PITCH)
            tint(channel == SB_CHANNEL_VOLUME ? &voice->volume : &voice->pitch, sb_instance_shown(instance, unit, d));
    }
    return true;
}
