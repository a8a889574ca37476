// From the drivers' values to where each node is and how it looks, and the list of what to draw.
#include "private/model_cells.h"
#include "private/node.h"
#include "private/surroundings.h"

// One asset instance that is being posed.
typedef struct poser {
    const sb_instance *instance;
    const sb_asset_instance *placed;
    uint32_t index, first_node;
    unsigned changes; // SB_CHANGES_ bits that apply to all its nodes
    const sb_pose *anchor;
    bool anchor_visible;
    sb_pose *poses;
    bool *visible;
    double distance_m;         // from the camera to its origin; NAN until a range needs it
    const double *state_slots; // of this copy
    double holds_m;            // see sb_posed_draws
} poser;

static void begin(poser *p, const sb_instance *instance, uint32_t id) {
    static const sb_pose origin = {.world = {.x.x = 1, .y.y = 1, .z.z = 1}, .color = {1, 1, 1, 1}};
    const sb_asset_instance *placed = &instance->model->placed.at[id];
    p->instance = instance;
    p->placed = placed;
    p->index = id;
    p->first_node = placed->first_node;
    p->changes = instance->posed_once ? placed->changes : SB_CHANGES_ALL;
    p->anchor = id ? &instance->poses[placed->anchor_pose] : &origin;
    p->anchor_visible = !id || instance->visible[placed->anchor_pose];
    p->poses = instance->poses + placed->first_node;
    p->visible = instance->visible + placed->first_node;
    p->distance_m = NAN;
    p->holds_m = INFINITY;
    p->state_slots = instance->state_slots + placed->copy;
}

// Poses are large and many, so each is prefetched well before it is needed.
static inline SB_ALWAYS_INLINE void prefetch_pose(const sb_pose *pose) {
    SB_PREFETCH(pose);
    SB_PREFETCH(&pose->visible);
}

// ---- One node

static void face(sb_affine *world, sb_facing facing, sb_vec3 camera) {
    sb_vec3 away = sb_sub(world->origin, camera);
    if (facing == SB_FACING_UPRIGHT)
        away.y = 0;
    world->z = sb_unit_or(away, (sb_vec3){0, 0, 1});
    world->x = sb_unit_or(sb_cross((sb_vec3){0, 1, 0}, world->z), (sb_vec3){1, 0, 0});
    world->y = sb_cross(world->z, world->x);
}

static bool is_switched_on(const sb_runtime_node *node, const double *state_slots) {
    for (const sb_channel_binding *binding = node->visibilities; binding < node->materials; binding++)
        if (state_slots[binding->state_slot] == 0)
            return false;
    return !node->source->hidden &&
           (node->group_state_slot == SB_NONE || state_slots[node->group_state_slot] == node->source->state);
}

static SB_NOINLINE double distance_to(poser *p, sb_vec3 point) {
    uint32_t input = p->placed->compiled->distance, slot = input == SB_NONE ? SB_NONE : p->placed->first_signal + input;
    if (p->instance->has_camera && !sb_instance_is_set(p->instance, slot))
        return sb_length(sb_sub(p->instance->camera, point));
    p->holds_m = 0;
    return slot == SB_NONE ? 0 : p->instance->signals[slot];
}

static double distance_of(poser *p, const sb_node *source, const sb_pose *pose) {
    if (source->own_distance)
        return distance_to(p, pose->world.origin);
    if (isnan(p->distance_m))
        p->distance_m = distance_to(p, p->anchor->world.origin);
    return p->distance_m;
}

static inline SB_ALWAYS_INLINE bool is_in_range(poser *p, const sb_node *source, double distance_m) {
    p->holds_m = SB_MIN(p->holds_m, sb_range_slack(source, distance_m));
    return (distance_m >= source->near_m || source->near_m == 0) && (distance_m < source->far_m || source->far_m == 0);
}

static inline SB_ALWAYS_INLINE float to_float(double value) {
    return (float)sb_clamp(value, -1e30, 1e30);
}

static SB_NOINLINE void tint(float *factor, double by) {
    *factor = to_float(*factor * SB_MAX(by, 0));
}

static void apply_material(const sb_runtime_node *node, const double *state_slots, const sb_pose *parent,
                           sb_pose *pose) {
    memcpy(pose->color, parent->color, sizeof pose->color);
    memcpy(pose->uv_offset, parent->uv_offset, sizeof pose->uv_offset);
    pose->emission = 1;
    for (const sb_channel_binding *binding = node->materials; binding < node->end; binding++) {
        double value = state_slots[binding->state_slot];
        if (binding->channel == SB_CHANNEL_TEXTURE_SHIFT) {
            double share = value - floor(value);
            if (binding->axis.x != 0)
                pose->uv_offset[0] = to_float(pose->uv_offset[0] + share * binding->axis.x);
            if (binding->axis.y != 0)
                pose->uv_offset[1] = to_float(pose->uv_offset[1] + share * binding->axis.y);
        } else if (binding->channel == SB_CHANNEL_COLOR) {
            tint(&pose->color[0], binding->axis.x != 0 ? value : 1);
            tint(&pose->color[1], binding->axis.y != 0 ? value : 1);
            tint(&pose->color[2], binding->axis.z != 0 ? value : 1);
        } else {
            tint(binding->channel == SB_CHANNEL_OPACITY ? &pose->color[3] : &pose->emission, value);
        }
    }
}

static SB_NOINLINE void transform_and_face(poser *p, const sb_runtime_node *node, const sb_pose *parent,
                                           sb_pose *pose) {
    sb_node_transform(p->state_slots, node, &parent->world, &pose->world);
    p->holds_m = node->source->facing ? 0 : p->holds_m;
    if (node->source->facing && p->instance->has_camera)
        face(&pose->world, node->source->facing, p->instance->camera);
    pose->reversed = !node->source->inside_out && sb_affine_determinant(&pose->world) < 0;
}

static SB_NOINLINE void pose_node(poser *p, const sb_runtime_node *node) {
    unsigned changes = node->changes | p->changes;
    sb_pose *pose = &p->poses[node->pose];
    const sb_pose *parent = node->parent_pose == SB_NONE ? p->anchor : &p->poses[node->parent_pose];
    prefetch_pose(pose + SB_POSES_AHEAD);
    if (changes & SB_CHANGES_HANDEDNESS)
        transform_and_face(p, node, parent, pose);
    else if (changes & SB_CHANGES_TRANSFORM)
        sb_node_transform(p->state_slots, node, &parent->world, &pose->world);
    if (changes & SB_CHANGES_MATERIAL)
        apply_material(node, p->state_slots, parent, pose);
}

// ---- An asset instance

static void set_visible(const poser *p, const sb_runtime_node *node, bool visible) {
    if (p->visible[node->pose] != visible)
        p->visible[node->pose] = p->poses[node->pose].visible = visible;
}

static bool has_visible_parent(const poser *p, const sb_runtime_node *node) {
    return node->parent_pose == SB_NONE ? p->anchor_visible : p->visible[node->parent_pose];
}

static bool is_near_enough(poser *p, const sb_runtime_node *node, uint32_t pose) {
    return !node->has_range || is_in_range(p, node->source, distance_of(p, node->source, &p->poses[pose]));
}

// Appends the node's mesh, if it has one, to the draw list. Returns the list's new end, as the functions below do.
static inline SB_ALWAYS_INLINE sb_draw_entry *list(const poser *p, const sb_runtime_node *node, uint32_t pose,
                                                   sb_draw_entry *end) {
    *end = (sb_draw_entry){
        .node = p->first_node + node->index, .mesh = node->mesh, .pose = p->first_node + pose, .placed = p->index};
    return end + (node->mesh != SB_NONE);
}

static sb_draw_entry *pose_all(poser *p, const sb_runtime_node *node, const sb_runtime_node *last, sb_draw_entry *end) {
    for (; node < last; node++) {
        if (node->changes | p->changes)
            pose_node(p, node);
        bool visible =
            has_visible_parent(p, node) && is_switched_on(node, p->state_slots) && is_near_enough(p, node, node->pose);
        set_visible(p, node, visible);
        end = visible ? list(p, node, node->pose, end) : end;
    }
    return end;
}

// Hides a node with those that follow below it, and returns the next.
static const sb_runtime_node *hide(const poser *p, const sb_runtime_node *node) {
    const sb_runtime_node *next = node + node->span;
    if (p->visible[node->pose] && !node->shares_parent_pose)
        for (; node < next; node++)
            set_visible(p, node, false);
    return next;
}

static inline SB_ALWAYS_INLINE sb_draw_entry *list_choices(poser *p, const sb_runtime_node *node, sb_draw_entry *end) {
    if (node->choice_slot != SB_NONE) {
        uint32_t state = (uint32_t)(int32_t)p->state_slots[node->choice_slot];
        return state < node->choices ? list(p, node + 1 + state, node->pose, end) : end;
    }
    double distance_m = distance_of(p, node[1].source, &p->poses[node->pose]);
    for (const sb_runtime_node *level = node + 1; level <= node + node->choices; level++)
        if (is_in_range(p, level->source, distance_m))
            end = list(p, level, node->pose, end);
    return end;
}

// Skips hidden nodes, and those that share their parent's pose. Of their poses only `visible` is kept up to date.
static SB_NOINLINE sb_draw_entry *pose_shown(poser *p, const sb_runtime_node *node, const sb_runtime_node *last,
                                             sb_draw_entry *end) {
    while (node < last) {
        if (node->may_hide && !(has_visible_parent(p, node) && is_switched_on(node, p->state_slots))) {
            node = hide(p, node);
            continue;
        }
        if (node->shares_parent_pose) {
            end = is_near_enough(p, node, node->parent_pose) ? list(p, node, node->parent_pose, end) : end;
            node++;
            continue;
        }
        if (node->changes | p->changes)
            pose_node(p, node);
        if (node->has_range && !is_near_enough(p, node, node->pose)) {
            node = hide(p, node);
            continue;
        }
        if (!p->visible[node->pose])
            set_visible(p, node, true);
        end = list(p, node, node->pose, end);
        end = node->choices ? list_choices(p, node, end) : end;
        node += 1 + node->choices;
    }
    return end;
}

static inline SB_ALWAYS_INLINE sb_draw_entry *pose_nodes(poser *p, sb_posed which, sb_node_run run,
                                                         sb_draw_entry *end) {
    const sb_runtime_node *node = p->placed->compiled->nodes + run.first, *last = node + (run.end - run.first);
    if (which == SB_POSED_ALL)
        return pose_all(p, node, last, end);
    if (p->anchor_visible)
        return pose_shown(p, node, last, end);
    while (node < last)
        node = hide(p, node);
    return end;
}

static sb_node_run all_nodes(const poser *p) {
    return (sb_node_run){.end = p->placed->compiled->asset->nodes.count};
}

// Poses the asset instances with these ids, or with NULL all but the model's own, whose nodes have been posed.
static sb_draw_entry *pose_placed(const sb_instance *instance, sb_posed which, const sb_indices *ids,
                                  sb_draw_entry *end) {
    sb_track_window window = sb_track_window_of(instance);
    for (uint32_t i = 0, count = ids ? ids->count : instance->model->placed.count - 1; i < count; i++) {
        poser p;
        begin(&p, instance, ids ? ids->at[i] : i + 1);
        p.anchor_visible &= sb_track_window_shows(&window, p.index);
        end = pose_nodes(&p, which, all_nodes(&p), end);
    }
    return end;
}

// ---- Cells

// Wakes and poses the poser's asset instance, and all within it.
static sb_draw_entry *pose_tree(sb_instance *instance, poser *p, sb_posed which, sb_draw_entry *end) {
    sb_instance_wake(instance, p->index);
    end = pose_nodes(p, which, all_nodes(p), end);
    for (uint32_t i = 0; i < p->placed->compiled->asset->placements.count; i++) {
        poser inner;
        begin(&inner, instance, p->placed->first_child + i);
        inner.changes |= p->changes;
        end = pose_tree(instance, &inner, which, end);
        p->holds_m = SB_MIN(p->holds_m, inner.holds_m);
    }
    return end;
}

// `own` poses the model's own asset.
static sb_draw_entry *pose_site(sb_instance *instance, poser *own, const sb_site *site, bool in_window, sb_posed which,
                                sb_draw_entry *end) {
    end = pose_nodes(own, which, (sb_node_run){site->node, site->node + 1}, end);
    if (site->placement == SB_NONE)
        return end;
    poser p;
    begin(&p, instance, 1 + site->placement);
    p.anchor_visible &= in_window;
    instance->sleepers_posed += p.placed->sleeps;
    return pose_tree(instance, &p, which, end);
}

static sb_draw_entry *pose_cells(sb_instance *instance, poser *own, sb_posed which, sb_draw_entry *end) {
    const sb_model_cells *cells = instance->model->cells;
    SB_EACH (const sb_node_run, run, cells->loose_nodes)
        end = pose_nodes(own, which, *run, end);
    end = pose_placed(instance, which, &cells->loose, end);
    sb_eye eye = sb_instance_eye(instance);
    for (const sb_cell_branch *leaf = NULL; sb_next_cell(&cells->tree, &eye, &leaf);) {
        sb_cell cell = cells->cutting.cells.at[leaf->cell];
        for (const sb_site *site = cells->cutting.sites.at + cell.first; cell.count--; site++)
            if (sb_eye_reaches(&eye, site->origin, site->reach_m) && sb_eye_sees_span(&eye, site->span))
                end = pose_site(instance, own, site, true, which, end);
    }
    return end;
}

// Poses all of the site or the prototype that a node belongs to, wherever the camera is. Returns false if there is
// none.
static bool pose_on_demand(sb_instance *instance, uint32_t owner, uint32_t node) {
    const sb_model *model = instance->model;
    uint32_t outermost = owner ? sb_outermost(model, owner) : 0;
    uint32_t root = owner ? model->placed.at[outermost].anchor : node, site = model->cells->site_of[root];
    sb_draw_entry *spare = instance->draws + instance->draw_count;
    poser p;
    if (outermost >= model->cells->first_prototype) {
        begin(&p, instance, outermost);
        p.changes = SB_CHANGES_ALL;
        pose_tree(instance, &p, SB_POSED_ALL, spare);
        return true;
    }
    if (site != SB_NONE && instance->asked_root != root) {
        const sb_site *asked = &model->cells->cutting.sites.at[site];
        sb_eye eye = sb_instance_eye(instance);
        begin(&p, instance, 0);
        pose_site(instance, &p, asked, sb_eye_sees_span(&eye, asked->span), SB_POSED_ALL, spare);
        instance->asked_root = root;
    }
    return site != SB_NONE;
}

sb_posed_draws sb_instance_pose_prototype(sb_instance *instance, uint32_t id, const sb_pose *anchor) {
    poser p;
    begin(&p, instance, id);
    p.anchor = anchor;
    p.anchor_visible = true;
    p.changes = SB_CHANGES_ALL;
    sb_draw_entry *spare = instance->draws + instance->draw_count;
    uint32_t count = (uint32_t)(pose_tree(instance, &p, SB_POSED_SHOWN, spare) - spare);
    return (sb_posed_draws){.at = spare, .count = count, .holds_m = p.holds_m};
}

bool sb_instance_has_in_range(const sb_instance *instance, const sb_node *node, sb_vec3 origin) {
    poser p = {.instance = instance, .placed = instance->model->placed.at};
    return is_in_range(&p, node, distance_to(&p, node->own_distance ? origin : (sb_vec3){0, 0, 0}));
}

// ---- The whole

void sb_instance_make_poses(sb_instance *instance, sb_posed which) {
    const sb_model_cells *cells = instance->model->cells;
    poser own;
    begin(&own, instance, 0);
    sb_draw_entry *end = instance->draws;
    instance->sleepers_posed = cells && !instance->posed_once ? cells->sleeper_count : 0;
    if (cells && instance->posed_once)
        end = pose_cells(instance, &own, which, end);
    else
        end = pose_placed(instance, which, NULL, pose_nodes(&own, which, all_nodes(&own), end));
    instance->asked_root = SB_NONE;
    instance->draw_count = (uint32_t)(end - instance->draws);
    instance->posed = which;
    instance->posed_once = true;
    instance->camera_moved = false;
}

void sb_instance_refresh(sb_instance *instance) {
    sb_posed wanted = instance->wants_all_poses ? SB_POSED_ALL : SB_POSED_SHOWN;
    if (instance->posed < wanted || instance->camera_moved)
        sb_instance_make_poses(instance, wanted);
}

const sb_pose *sb_instance_pose(sb_instance *instance, uint32_t node) {
    assert(node < instance->model->node_count);
    uint32_t owner = sb_model_node_owner(instance->model, node);
    const sb_asset_instance *placed = &instance->model->placed.at[owner];
    const sb_pose *pose = sb_pose_of(instance, placed, node - placed->first_node);
    sb_instance_refresh(instance);
    if (instance->model->cells && pose_on_demand(instance, owner, node))
        return pose;
    if (!pose->visible || placed->compiled->nodes[node - placed->first_node].shares_parent_pose) {
        instance->wants_all_poses = true;
        sb_instance_refresh(instance);
    }
    return pose;
}

bool sb_instance_shows(sb_instance *instance, uint32_t node) {
    poser p;
    begin(&p, instance, sb_model_node_owner(instance->model, node));
    sb_instance_wake(instance, p.index);
    const sb_runtime_node *compiled = &p.placed->compiled->nodes[node - p.placed->first_node];
    if (compiled->has_range && instance->has_camera)
        sb_instance_pose(instance, node);
    return is_switched_on(compiled, p.state_slots) && is_near_enough(&p, compiled, compiled->pose);
}

bool sb_instance_next_draw(sb_instance *instance, sb_draw *draw) {
    if (!draw->next)
        sb_instance_refresh(instance);
    if (draw->next >= instance->draw_count)
        return false;
    const sb_draw_entry *entry = &instance->draws[draw->next++];
    prefetch_pose(&instance->poses[entry[SB_POSES_AHEAD].pose]);
    draw->node = entry->node;
    draw->mesh = entry->mesh;
    draw->pose = &instance->poses[entry->pose];
    draw->placement = entry->placed;
    return true;
}

uint32_t sb_draw_material(const sb_model *model, const sb_draw *draw, const sb_part *part) {
    for (const sb_asset_instance *placed = &model->placed.at[draw->placement]; placed->placement;
         placed = &model->placed.at[placed->parent])
        SB_EACH (const sb_material_override, override, placed->placement->overrides)
            if (override->material == part->material)
                return override->replacement;
    return part->material;
}

bool sb_instance_voice(sb_instance *instance, uint32_t index, sb_voice *voice) {
    const sb_model *model = instance->model;
    if (index >= model->emitter_count)
        return false;
    const sb_asset_instance *placed =
        &model->placed.at[sb_model_owner(model, offsetof(sb_asset_instance, first_emitter), index)];
    const sb_compiled_asset *compiled = placed->compiled;
    const sb_emitter *emitter = &compiled->asset->emitters.at[index - placed->first_emitter];
    *voice = (sb_voice){
        .sound = emitter->sound,
        .position = sb_instance_pose(instance, placed->first_node + emitter->node)->world.origin,
        .radius_m = emitter->radius_m,
        .volume = emitter->volume,
        .pitch = emitter->pitch,
        .loops = emitter->group == SB_NONE,
        .starts = instance->emitters[index].starts,
    };
    for (uint32_t d = compiled->node_driver[emitter->node]; d != SB_NONE; d = compiled->next_driver[d]) {
        sb_channel channel = compiled->asset->drivers.at[d].channel;
        if (channel == SB_CHANNEL_VOLUME || channel == SB_CHANNEL_PITCH)
            tint(channel == SB_CHANNEL_VOLUME ? &voice->volume : &voice->pitch, sb_placed_shown(instance, placed, d));
    }
    return true;
}
