// From the drivers' values to what is seen and heard.
#include "runtime/instance.h"

// One node of one unit, with its drivers.
typedef struct site {
    const sb_unit *unit;
    const sb_node *node;
    const uint32_t *first, *end;
    const sb_driver *drivers;
    const double *shown;
} site;

static site site_in(const sb_instance *instance, const sb_unit *unit, uint32_t n) {
    const sb_program *program = unit->program;
    return (site){
        .unit = unit,
        .node = &program->asset->nodes.at[n],
        .first = program->node_drivers + program->first_node_driver[n],
        .end = program->node_drivers + program->first_node_driver[n + 1],
        .drivers = program->asset->drivers.at,
        .shown = instance->shown + unit->first_driver,
    };
}

static site site_of(const sb_instance *instance, uint32_t node) {
    const sb_unit *unit = &instance->model->units.at[sb_model_unit_of(instance->model, node)];
    return site_in(instance, unit, node - unit->first_node);
}

// ---- Transforms

static sb_affine local_transform(const site *s) {
    sb_affine local = s->node->rest;
    for (const uint32_t *d = s->first; d < s->end; d++) {
        const sb_driver *driver = &s->drivers[*d];
        if (driver->channel == SB_CHANNEL_MOVE) {
            local.origin = sb_affine_point(&local, sb_scale(driver->axis, s->shown[*d]));
        } else if (sb_channel_moves(driver->channel) && driver->channel <= SB_CHANNEL_QUAT_X) {
            sb_affine motion = sb_driver_transform(driver, &s->shown[*d]);
            local = sb_affine_mul(&local, &motion);
        }
    }
    return local;
}

sb_affine sb_instance_local(const sb_instance *instance, uint32_t node) {
    site s = site_of(instance, node);
    return local_transform(&s);
}

static void face(sb_affine *world, sb_facing facing, sb_vec3 camera) {
    sb_vec3 away = sb_sub(world->origin, camera);
    if (facing == SB_FACING_UPRIGHT)
        away.y = 0;
    world->z = sb_unit_or(away, (sb_vec3){0, 0, 1});
    world->x = sb_unit_or(sb_cross((sb_vec3){0, 1, 0}, world->z), (sb_vec3){1, 0, 0});
    world->y = sb_cross(world->z, world->x);
}

static void place(const sb_instance *instance, const site *s, const sb_pose *parent, sb_pose *pose) {
    sb_affine local = local_transform(s);
    pose->world = sb_affine_mul(&parent->world, &local);
    if (s->node->facing && instance->has_camera)
        face(&pose->world, s->node->facing, instance->camera);
    pose->reversed = !s->node->inside_out && sb_affine_determinant(&pose->world) < 0;
}

// ---- Looks

static bool is_in_range(const sb_instance *instance, const site *s, const sb_pose *pose) {
    const sb_node *node = s->node;
    if (node->near_m == 0 && node->far_m == 0)
        return true;
    uint32_t input = s->unit->program->distance;
    uint32_t slot = input == SB_NONE ? SB_NONE : s->unit->first_signal + input;
    double distance = sb_instance_get(instance, slot);
    if (instance->has_camera && !sb_instance_is_set(instance, slot))
        distance = sb_length(
            sb_sub(instance->camera, node->own_distance ? pose->world.origin : sb_unit_origin(instance, s->unit)));
    return (node->near_m == 0 || distance >= node->near_m) && (node->far_m == 0 || distance < node->far_m);
}

static bool shows(const sb_instance *instance, const site *s, const sb_pose *pose) {
    const sb_node *node = s->node;
    if (node->hidden)
        return false;
    if (node->state != SB_NONE) {
        uint32_t group = s->unit->first_group + s->unit->program->node_group[node->parent];
        if ((uint32_t)instance->groups[group].state != node->state)
            return false;
    }
    for (const uint32_t *d = s->first; d < s->end; d++)
        if (s->drivers[*d].channel == SB_CHANNEL_VISIBLE && s->shown[*d] == 0)
            return false;
    return is_in_range(instance, s, pose);
}

static float to_float(double value) {
    return (float)sb_clamp(value, -1e30, 1e30);
}

static void tint(float *factor, double by) {
    *factor = to_float(*factor * SB_MAX(by, 0));
}

static void dress(const site *s, const sb_pose *parent, sb_pose *pose) {
    memcpy(pose->color, parent->color, sizeof pose->color);
    memcpy(pose->uv_offset, parent->uv_offset, sizeof pose->uv_offset);
    pose->emission = 1;
    for (const uint32_t *d = s->first; d < s->end; d++) {
        const sb_driver *driver = &s->drivers[*d];
        double value = s->shown[*d];
        if (driver->channel == SB_CHANNEL_TEXTURE_SHIFT) {
            pose->uv_offset[0] = to_float(pose->uv_offset[0] + (value - floor(value)) * driver->axis.x);
            pose->uv_offset[1] = to_float(pose->uv_offset[1] + (value - floor(value)) * driver->axis.y);
        } else if (driver->channel == SB_CHANNEL_COLOR) {
            sb_vec3 factors = sb_driver_factors(driver, value);
            tint(&pose->color[0], factors.x);
            tint(&pose->color[1], factors.y);
            tint(&pose->color[2], factors.z);
        } else if (driver->channel == SB_CHANNEL_OPACITY) {
            tint(&pose->color[3], value);
        } else if (driver->channel == SB_CHANNEL_EMISSION) {
            tint(&pose->emission, value);
        }
    }
}

// ---- Poses

void sb_instance_make_poses(sb_instance *instance) {
    const sb_pose origin = {.world = SB_AFFINE_IDENTITY, .color = {1, 1, 1, 1}, .visible = true};
    SB_EACH (const sb_unit, unit, instance->model->units) {
        const sb_pose *anchor = unit->anchor == SB_NONE ? &origin : &instance->poses[unit->anchor];
        sb_pose *poses = instance->poses + unit->first_node;
        for (uint32_t n = 0; n < unit->program->asset->nodes.count; n++) {
            site s = site_in(instance, unit, n);
            const sb_pose *parent = s.node->parent == SB_NONE ? anchor : &poses[s.node->parent];
            if (!instance->posed_once || unit->moves || unit->program->node_moves[n])
                place(instance, &s, parent, &poses[n]);
            poses[n].visible = parent->visible && shows(instance, &s, &poses[n]);
            if (poses[n].visible || !instance->posed_once)
                dress(&s, parent, &poses[n]);
        }
    }
    instance->posed_once = instance->posed_this_step = true;
    instance->camera_moved = false;
}

static const sb_pose *fresh_poses(sb_instance *instance) {
    if (!instance->posed_this_step || instance->camera_moved)
        sb_instance_make_poses(instance);
    return instance->poses;
}

const sb_pose *sb_instance_pose(sb_instance *instance, uint32_t node) {
    assert(node < instance->model->node_count);
    return &fresh_poses(instance)[node];
}

bool sb_instance_shows(sb_instance *instance, uint32_t node) {
    site s = site_of(instance, node);
    return shows(instance, &s, instance->has_camera ? sb_instance_pose(instance, node) : &instance->poses[node]);
}

// ---- What to draw and to play

bool sb_instance_next_draw(sb_instance *instance, sb_draw *draw) {
    const sb_model *model = instance->model;
    const sb_pose *poses = fresh_poses(instance);
    for (uint32_t node = draw->next, u = draw->placement; node < model->node_count; node++) {
        if (!poses[node].visible)
            continue;
        while (u + 1 < model->units.count && model->units.at[u + 1].first_node <= node)
            u++;
        uint32_t mesh = model->units.at[u].program->asset->nodes.at[node - model->units.at[u].first_node].mesh;
        if (mesh != SB_NONE) {
            *draw = (sb_draw){.node = node, .mesh = mesh, .pose = &poses[node], .placement = u, .next = node + 1};
            return true;
        }
    }
    return false;
}

uint32_t sb_draw_material(const sb_model *model, const sb_draw *draw, const sb_part *part) {
    for (const sb_unit *unit = &model->units.at[draw->placement]; unit->placement;
         unit = &model->units.at[unit->parent])
        SB_EACH (const sb_skin, skin, unit->placement->skins)
            if (skin->material == part->material)
                return skin->replacement;
    return part->material;
}

bool sb_instance_voice(sb_instance *instance, uint32_t index, sb_voice *voice) {
    const sb_model *model = instance->model;
    if (index >= model->emitter_count)
        return false;
    const sb_unit *unit = &model->units.at[sb_model_owner(model, offsetof(sb_unit, first_emitter), index)];
    const sb_emitter *emitter = &unit->program->asset->emitters.at[index - unit->first_emitter];
    *voice = (sb_voice){
        .sound = emitter->sound,
        .position = fresh_poses(instance)[unit->first_node + emitter->node].world.origin,
        .radius_m = emitter->radius_m,
        .volume = emitter->volume,
        .pitch = emitter->pitch,
        .loops = emitter->group == SB_NONE,
        .starts = instance->starts[index],
    };
    site s = site_in(instance, unit, emitter->node);
    for (const uint32_t *d = s.first; d < s.end; d++) {
        if (s.drivers[*d].channel == SB_CHANNEL_VOLUME)
            tint(&voice->volume, s.shown[*d]);
        else if (s.drivers[*d].channel == SB_CHANNEL_PITCH)
            tint(&voice->pitch, s.shown[*d]);
    }
    return true;
}
