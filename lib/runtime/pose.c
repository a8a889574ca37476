// From the drivers' values to where each node is and how it looks, and the list of what to draw.
#include "private/transform.h"

// One unit that is being posed.
typedef struct poser {
    const sb_instance *instance;
    const sb_unit *unit;
    uint32_t index, first_node;
    unsigned changes; // in every one of its poses
    const sb_pose *anchor;
    bool anchor_visible;
    sb_pose *poses;
    bool *visible;
    double distance_m; // for its ranges; NAN until one asks
    sb_placer placer;
} poser;

static void begin(poser *p, const sb_instance *instance, uint32_t u) {
    static const sb_pose origin = {.world = {.x.x = 1, .y.y = 1, .z.z = 1}, .color = {1, 1, 1, 1}};
    const sb_unit *unit = &instance->model->units.at[u];
    p->instance = instance;
    p->unit = unit;
    p->index = u;
    p->first_node = unit->first_node;
    p->changes = instance->posed_once ? unit->changes : SB_CHANGES_ALL;
    p->anchor = u ? &instance->poses[unit->anchor_pose] : &origin;
    p->anchor_visible = !u || instance->visible[unit->anchor_pose];
    p->poses = instance->poses + unit->first_node;
    p->visible = instance->visible + unit->first_node;
    p->distance_m = NAN;
    sb_placer_begin(&p->placer, instance, unit);
}

// Poses are large and many, so each is asked for well before it is needed.
static inline SB_ALWAYS_INLINE void fetch_ahead(const sb_pose *pose) {
    SB_PREFETCH(pose);
    SB_PREFETCH(&pose->visible);
}

// ---- One joint

static void face(sb_affine *world, sb_facing facing, sb_vec3 camera) {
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

static SB_NOINLINE double distance_to(const poser *p, sb_vec3 point) {
    uint32_t input = p->unit->program->distance, slot = input == SB_NONE ? SB_NONE : p->unit->first_signal + input;
    if (p->instance->has_camera && !sb_instance_is_set(p->instance, slot))
        return sb_length(sb_sub(p->instance->camera, point));
    return sb_instance_get(p->instance, slot);
}

static double distance_of(poser *p, const sb_node *node, const sb_pose *pose) {
    if (node->own_distance)
        return distance_to(p, pose->world.origin);
    if (isnan(p->distance_m))
        p->distance_m = distance_to(p, sb_unit_origin(p->instance, p->unit));
    return p->distance_m;
}

static inline SB_ALWAYS_INLINE bool is_in_range(const sb_node *node, double distance_m) {
    return (distance_m >= node->near_m || node->near_m == 0) && (distance_m < node->far_m || node->far_m == 0);
}

static inline SB_ALWAYS_INLINE float to_float(double value) {
    return (float)sb_clamp(value, -1e30, 1e30);
}

static SB_NOINLINE void tint(float *factor, double by) {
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

static SB_NOINLINE void place_and_face(poser *p, const sb_joint *joint, const sb_pose *parent, sb_pose *pose) {
    sb_joint_place(&p->placer, joint, &parent->world, &pose->world);
    if (joint->node->facing && p->instance->has_camera)
        face(&pose->world, joint->node->facing, p->instance->camera);
    pose->reversed = !joint->node->inside_out && sb_affine_determinant(&pose->world) < 0;
}

static SB_NOINLINE void pose_joint(poser *p, const sb_joint *joint) {
    unsigned changes = joint->changes | p->changes;
    sb_pose *pose = &p->poses[joint->pose];
    const sb_pose *parent = joint->parent_pose == SB_NONE ? p->anchor : &p->poses[joint->parent_pose];
    fetch_ahead(pose + SB_POSES_AHEAD);
    if (changes & SB_CHANGES_HANDEDNESS)
        place_and_face(p, joint, parent, pose);
    else if (changes & SB_CHANGES_PLACE)
        sb_joint_place(&p->placer, joint, &parent->world, &pose->world);
    if (changes & SB_CHANGES_LOOK)
        dress(joint, p->placer.cells, parent, pose);
}

// ---- A unit

static void set_visible(const poser *p, const sb_joint *joint, bool visible) {
    if (p->visible[joint->pose] != visible)
        p->visible[joint->pose] = p->poses[joint->pose].visible = visible;
}

static bool has_visible_parent(const poser *p, const sb_joint *joint) {
    return joint->parent_pose == SB_NONE ? p->anchor_visible : p->visible[joint->parent_pose];
}

static bool is_near_enough(poser *p, const sb_joint *joint, uint32_t pose) {
    return !joint->ranged || is_in_range(joint->node, distance_of(p, joint->node, &p->poses[pose]));
}

// Returns the new end of the list, as the functions below do.
static inline SB_ALWAYS_INLINE sb_listed *list(const poser *p, const sb_joint *joint, uint32_t pose, sb_listed *end) {
    *end = (sb_listed){p->first_node + joint->index, joint->mesh, p->first_node + pose, p->index};
    return end + (joint->mesh != SB_NONE);
}

static sb_listed *pose_all(poser *p, const sb_joint *joint, const sb_joint *last, sb_listed *end) {
    for (; joint < last; joint++) {
        if (joint->changes | p->changes)
            pose_joint(p, joint);
        bool visible = has_visible_parent(p, joint) && is_switched_on(joint, p->placer.cells) &&
                       is_near_enough(p, joint, joint->pose);
        set_visible(p, joint, visible);
        end = visible ? list(p, joint, joint->pose, end) : end;
    }
    return end;
}

// Hides a joint with those that follow below it, and returns the next.
static const sb_joint *hide(const poser *p, const sb_joint *joint) {
    const sb_joint *next = joint + joint->span;
    if (p->visible[joint->pose] && !joint->borrows)
        for (; joint < next; joint++)
            set_visible(p, joint, false);
    return next;
}

static inline SB_ALWAYS_INLINE sb_listed *list_choices(poser *p, const sb_joint *joint, sb_listed *end) {
    if (joint->choice_cell != SB_NONE) {
        uint32_t state = (uint32_t)(int32_t)p->placer.cells[joint->choice_cell];
        return state < joint->choices ? list(p, joint + 1 + state, joint->pose, end) : end;
    }
    double distance_m = distance_of(p, joint[1].node, &p->poses[joint->pose]);
    for (const sb_joint *level = joint + 1; level <= joint + joint->choices; level++)
        if (is_in_range(level->node, distance_m))
            end = list(p, level, joint->pose, end);
    return end;
}

// Spares what borrows and what is hidden, of which only `visible` is kept right.
static SB_NOINLINE sb_listed *pose_shown(poser *p, const sb_joint *joint, const sb_joint *last, sb_listed *end) {
    while (joint < last) {
        if (joint->gated && !(has_visible_parent(p, joint) && is_switched_on(joint, p->placer.cells))) {
            joint = hide(p, joint);
            continue;
        }
        if (joint->borrows) {
            end = is_near_enough(p, joint, joint->parent_pose) ? list(p, joint, joint->parent_pose, end) : end;
            joint++;
            continue;
        }
        if (joint->changes | p->changes)
            pose_joint(p, joint);
        if (joint->ranged && !is_near_enough(p, joint, joint->pose)) {
            joint = hide(p, joint);
            continue;
        }
        if (!p->visible[joint->pose])
            set_visible(p, joint, true);
        end = list(p, joint, joint->pose, end);
        end = joint->choices ? list_choices(p, joint, end) : end;
        joint += 1 + joint->choices;
    }
    return end;
}

// ---- The whole

void sb_instance_make_poses(sb_instance *instance, sb_posed which) {
    sb_listed *end = instance->draws;
    for (uint32_t u = 0; u < instance->model->units.count; u++) {
        poser p;
        begin(&p, instance, u);
        const sb_joint *joint = p.unit->program->joints, *last = joint + p.unit->program->asset->nodes.count;
        if (which == SB_POSED_ALL)
            end = pose_all(&p, joint, last, end);
        else if (p.anchor_visible)
            end = pose_shown(&p, joint, last, end);
        else
            while (joint < last)
                joint = hide(&p, joint);
    }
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
    poser p;
    begin(&p, instance, sb_model_unit_of(instance->model, node));
    const sb_joint *joint = &p.unit->program->joints[node - p.unit->first_node];
    if (joint->ranged && instance->has_camera)
        sb_instance_pose(instance, node);
    return is_switched_on(joint, p.placer.cells) && is_near_enough(&p, joint, joint->pose);
}

bool sb_instance_next_draw(sb_instance *instance, sb_draw *draw) {
    if (!draw->next)
        refresh(instance);
    if (draw->next >= instance->draw_count)
        return false;
    const sb_listed *listed = &instance->draws[draw->next++];
    fetch_ahead(&instance->poses[listed[SB_POSES_AHEAD].pose]);
    draw->node = listed->node;
    draw->mesh = listed->mesh;
    draw->pose = &instance->poses[listed->pose];
    draw->placement = listed->unit;
    return true;
}

uint32_t sb_draw_material(const sb_model *model, const sb_draw *draw, const sb_part *part) {
    for (const sb_unit *unit = &model->units.at[draw->placement]; unit->placement;
         unit = &model->units.at[unit->parent])
        SB_EACH (const sb_material_override, override, unit->placement->overrides)
            if (override->material == part->material)
                return override->replacement;
    return part->material;
}

bool sb_instance_voice(sb_instance *instance, uint32_t index, sb_voice *voice) {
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
    for (uint32_t d = program->node_driver[emitter->node]; d != SB_NONE; d = program->next_driver[d]) {
        sb_channel channel = program->asset->drivers.at[d].channel;
        if (channel == SB_CHANNEL_VOLUME || channel == SB_CHANNEL_PITCH)
            tint(channel == SB_CHANNEL_VOLUME ? &voice->volume : &voice->pitch, sb_unit_shown(instance, unit, d));
    }
    return true;
}
