// A model's switches and motions: finding them, and reading them from an instance.
#include "formats/maszyna/write/surveyor.h"

#include "analysis/dependencies.h"
#include "analysis/outcome.h"
#include "analysis/recurrence.h"

// ---- Switches

static bool acts_on_switch(const sb_driver *driver, bool of_glow) {
    if (sb_mz_is_static(driver))
        return false;
    return of_glow ? driver->channel == SB_CHANNEL_EMISSION
                   : driver->channel == SB_CHANNEL_VISIBLE || driver->channel == SB_CHANNEL_OPACITY;
}

// The group whose state picks the node; or SB_NONE if there is none, or its state is static.
static uint32_t picking_group(const sb_placed_node *at) {
    if (at->node->state == SB_NONE)
        return SB_NONE;
    sb_placed_node parent = sb_asset_placed_node(&at->owner, at->node->parent);
    const sb_driver *driver = sb_node_find_driver(&parent, SB_CHANNEL_STATE);
    return sb_mz_is_static(driver) ? SB_NONE : driver->group;
}

static bool is_picked(const sb_mz_surveyor *s, const sb_placed_node *at, int32_t state) {
    bool picked = at->node->state == (uint32_t)state;
    for (uint32_t other = s->next_duplicate[at->id]; other && !picked; other = s->next_duplicate[other])
        picked = sb_model_node(s->survey.model, other)->state == (uint32_t)state;
    return picked;
}

bool sb_mz_is_on(const sb_mz_surveyor *s, const sb_mz_switch *output, const sb_instance *instance) {
    sb_placed_node at = sb_model_placed_node(s->survey.model, output->node);
    if (output->group != SB_NONE && !is_picked(s, &at, sb_instance_state(instance, &at.owner, output->group)))
        return false;
    for (const sb_driver *driver = NULL; sb_node_next_driver(&at, &driver);) {
        double value = sb_instance_shown(instance, &at.owner, driver);
        if (acts_on_switch(driver, output->of_glow) &&
            (driver->channel == SB_CHANNEL_VISIBLE ? value == 0 : value <= 0))
            return false;
    }
    return true;
}

// The light that a node of a MaSzyna source belongs to by its name, in either spelling; or SB_NONE.
static uint32_t light_by_name(const char *name, int *half) {
    static const char *const prefixes[] = {"light_off0", "light_on0", "lightoff_0", "lighton_0"};
    for (size_t i = 0; i < SB_COUNT(prefixes); i++) {
        if (!sb_str_starts_nocase(sb_str_of(name), prefixes[i]))
            continue;
        const char *digit = name + strlen(prefixes[i]);
        *half = (int)(i % 2);
        return *digit >= '0' && *digit <= '7' && !digit[1] ? (uint32_t)(*digit - '0') : SB_NONE;
    }
    return SB_NONE;
}

static uint32_t add_switch(sb_mz_surveyor *s, const sb_placed_node *at, bool of_glow) {
    sb_mz_switch output = {
        .node = at->id, .of_glow = of_glow, .group = of_glow ? SB_NONE : picking_group(at), .own_light = SB_NONE};
    if (!of_glow && !at->owner.placement)
        output.own_light = light_by_name(at->node->name, &output.own_half);
    s->own_lights |= output.own_light == SB_NONE ? 0 : 1U << output.own_light;
    output.at_rest = sb_mz_is_on(s, &output, s->survey.rest);
    return SB_PUSH(s->arena, &s->survey.switches, output);
}

static void find_switches(sb_mz_surveyor *s, const sb_placed_node *at) {
    bool hides = picking_group(at) != SB_NONE, glows = false;
    for (const sb_driver *driver = NULL; sb_node_next_driver(at, &driver);) {
        bool picks = driver->channel == SB_CHANNEL_STATE && !sb_mz_is_static(driver);
        hides |= acts_on_switch(driver, false);
        glows |= acts_on_switch(driver, true);
        if (picks || acts_on_switch(driver, false) || acts_on_switch(driver, true))
            SB_PUSH(s->arena, &s->drivers, (sb_traced_driver){.owner = at->owner, .driver = driver});
    }
    s->survey.visibility_of[at->id] = hides && !s->survey.is_duplicate[at->id] ? add_switch(s, at, false) : SB_NONE;
    s->survey.glow_of[at->id] = glows ? add_switch(s, at, true) : SB_NONE;
}

// Finds states that show the same mesh. Railway signals list one under several states, such as a dark head between two
// flashes.
static void find_duplicates(sb_mz_surveyor *s, const sb_placed_asset *placed) {
    const sb_asset *asset = placed->asset;
    sb_map latest = {.arena = sb_arena_child(s->arena)};
    bool *carries = SB_NEW(latest.arena, bool, asset->nodes.count);
    SB_EACH (const sb_placement, placement, asset->placements)
        carries[placement->node] = true;
    for (uint32_t index = asset->nodes.count; index--;) {
        sb_placed_node at = sb_asset_placed_node(placed, index);
        const sb_node *node = at.node;
        const sb_driver *driver = NULL;
        if (node->parent != SB_NONE)
            carries[node->parent] = true;
        if (carries[index] || picking_group(&at) == SB_NONE || !sb_affine_is_identity(&node->rest) ||
            sb_node_next_driver(&at, &driver))
            continue;
        const double key[] = {node->parent, node->mesh, node->hidden, node->near_m, node->far_m, node->facing};
        uint32_t *later = sb_map_slot(&latest, SB_KEY(key));
        if (*later != SB_NONE) {
            s->next_duplicate[at.id] = *later;
            s->survey.is_duplicate[*later] = true;
        }
        *later = at.id;
    }
    sb_arena_free(latest.arena);
}

// ---- Motions

bool sb_mz_is_timed(const sb_formula *formula) {
    return !(sb_formula_sources(formula) & ~SB_READS_CLOCK);
}

// The curves in a source formula are keyframes, over seconds.
static double length_of_keys(const sb_asset *asset, const sb_driver *driver) {
    double length_s = 0;
    SB_EACH (const sb_op, op, *sb_driver_source(driver))
        if (op->code == SB_OP_CURVE)
            length_s = fmax(length_s, SB_LAST(asset->curves.at[op->index].keys).x);
    return length_s;
}

// Whether events could stand for the driver. A wheel never comes to rest, so it has no poses to send it to.
static bool has_poses(const sb_driver *driver) {
    if (driver->channel == SB_CHANNEL_QUAT_X)
        return true;
    return (driver->channel == SB_CHANNEL_MOVE || driver->channel == SB_CHANNEL_TURN) && !sb_mz_is_static(driver) &&
           driver->baked.kind != SB_BAKED_CLOCK && !sb_mz_is_timed(&driver->formula) &&
           sb_recurrence_of(&driver->formula).kind != SB_RECURRENCE_ACCUMULATOR;
}

// `sources` is the driver's entry in sb_driver_sources().
static void add_motion(sb_mz_surveyor *s, const sb_placed_asset *owner, const sb_driver *driver, uint32_t sources) {
    uint32_t width = sb_channels[driver->channel].width;
    sb_mz_motion motion = {.driver = driver, .owner = *owner, .axis = width > 1 ? (sb_vec3){0, 0, 0} : driver->axis};
    motion.solved = width == 1 && driver->damper.frequency_rad_s == 0 &&
                    !(sources & (SB_READS_CLOCK | SB_READS_MACHINE | SB_READS(UPDATES))) &&
                    sb_recurrence_of(&driver->formula).kind == SB_RECURRENCE_APPROACH;
    for (uint32_t i = 0; i < width; i++) {
        motion.keys_s = fmax(motion.keys_s, length_of_keys(owner->asset, driver + i));
        SB_PUSH(s->arena, &s->drivers,
                (sb_traced_driver){.owner = *owner, .driver = driver + i, .solved = motion.solved});
    }
    s->survey.motion_of[sb_driver_id(owner, driver)] = SB_PUSH(s->arena, &s->survey.motions, motion);
}

static void find_motions(sb_mz_surveyor *s) {
    const sb_scene *scene = sb_model_scene(s->survey.model);
    const uint32_t **sources = SB_NEW(s->arena, const uint32_t *, scene->assets.count);
    for (sb_placed_node at = {0}; sb_model_next_node(s->survey.model, &at);) {
        const sb_asset *asset = at.owner.asset;
        const uint32_t **own = &sources[asset - scene->assets.at];
        if (!*own)
            *own = sb_driver_sources(s->arena, asset);
        for (const sb_driver *driver = NULL; sb_node_next_driver(&at, &driver);)
            if (has_poses(driver))
                add_motion(s, &at.owner, driver, (*own)[driver - asset->drivers.at]);
    }
    s->motion_drivers = s->drivers.count;
}

static double read_driver(const sb_mz_motion *motion, uint32_t component, const sb_instance *instance,
                          sb_mz_reading reading) {
    return (reading == SB_MZ_SHOWN ? sb_instance_shown : sb_instance_value)(instance, &motion->owner,
                                                                            motion->driver + component);
}

static sb_quat read_quaternion(const sb_mz_motion *motion, const sb_instance *instance, sb_mz_reading reading) {
    double v[4];
    for (uint32_t i = 0; i < 4; i++)
        v[i] = read_driver(motion, i, instance, reading);
    return sb_quat_unit((sb_quat){v[0], v[1], v[2], v[3]});
}

// A quaternion driver's rotation from its rest value, along the shorter arc.
static sb_quat turn_from_rest(const sb_mz_surveyor *s, const sb_mz_motion *motion, const sb_instance *instance,
                              sb_mz_reading reading) {
    sb_quat rest = read_quaternion(motion, s->survey.rest, SB_MZ_SHOWN);
    sb_quat q = sb_quat_mul((sb_quat){-rest.x, -rest.y, -rest.z, rest.w}, read_quaternion(motion, instance, reading));
    return q.w < 0 ? (sb_quat){-q.x, -q.y, -q.z, -q.w} : q;
}

double sb_mz_displacement(const sb_mz_surveyor *s, const sb_mz_motion *motion, const sb_instance *instance,
                          sb_mz_reading reading) {
    if (motion->driver->channel != SB_CHANNEL_QUAT_X)
        return read_driver(motion, 0, instance, reading) - read_driver(motion, 0, s->survey.rest, SB_MZ_SHOWN);
    sb_quat q = turn_from_rest(s, motion, instance, reading);
    sb_vec3 sine = {q.x, q.y, q.z};
    return 2 * atan2(sb_length(motion->axis) > 0 ? sb_dot(sine, motion->axis) : sb_length(sine), q.w);
}

sb_vec3 sb_mz_turn_axis(const sb_mz_surveyor *s, const sb_mz_motion *motion, const sb_instance *instance) {
    sb_quat q = turn_from_rest(s, motion, instance, SB_MZ_HEADING);
    return sb_unit_or((sb_vec3){q.x, q.y, q.z}, (sb_vec3){0, 1, 0});
}

sb_mz_travel sb_mz_solve_travel(const sb_mz_surveyor *s, const sb_mz_motion *motion, const sb_instance *instance) {
    sb_scope scope = sb_instance_scope(instance, &motion->owner);
    sb_recurrence approach = sb_recurrence_at(&motion->driver->formula, &scope);
    double update_hz = sb_driver_update_hz(motion->owner.asset, motion->driver, SB_DEFAULT_RATE_HZ);
    double rate = fabs(sb_recurrence_rate(&approach, update_hz));
    if (approach.kind != SB_RECURRENCE_APPROACH) // it stays where it is, or never comes to rest
        return (sb_mz_travel){.happens = approach.kind == SB_RECURRENCE_ACCUMULATOR && rate == 0};
    double goal = approach.target - read_driver(motion, 0, s->survey.rest, SB_MZ_SHOWN);
    // A decay covers the way from a tenth to nine tenths in log(9) time constants.
    double speed = approach.exponential ? 0.8 * fabs(goal) * rate / log(9) : rate;
    return (sb_mz_travel){.happens = true, .goal = goal, .speed = speed};
}

// ---- Both

void sb_mz_find_outputs(sb_mz_surveyor *s) {
    const sb_model *model = s->survey.model;
    sb_model_counts counts = sb_model_count(model);
    s->survey.visibility_of = SB_NEW(s->arena, uint32_t, counts.nodes);
    s->survey.glow_of = SB_NEW(s->arena, uint32_t, counts.nodes);
    s->survey.is_duplicate = SB_NEW(s->arena, bool, counts.nodes);
    s->next_duplicate = SB_NEW(s->arena, uint32_t, counts.nodes);
    s->survey.motion_of = SB_NEW(s->arena, uint32_t, counts.drivers);
    memset(s->survey.motion_of, 0xFF, counts.drivers * sizeof *s->survey.motion_of);

    find_motions(s);
    for (sb_placed_asset placed = {0}; sb_model_next_asset(model, &placed);)
        if (placed.asset->groups.count)
            find_duplicates(s, &placed);
    for (sb_placed_node at = {0}; sb_model_next_node(model, &at);)
        find_switches(s, &at);
}
