#include "formats/maszyna/write/survey.h"

#include "base/hash.h"
#include "formats/maszyna/model/submodels.h"

#define WATCH_S 20.0  // the longest that a situation is played
#define QUIET_S 5.0   // with no change ends it sooner
#define STARTUP_S 1.0 // a gate may take this long to find its state
#define GLANCE_S 0.37 // between the steps of a glance; it falls in with no likely blinker
#define STILL 1e-4    // radians or metres
#define HAIR_S 1e-9   // keeps rounding from taking a stopped clock back over midnight
// A part that jumps with its input is given this long: one that follows a slider would have travelled with it.
#define SLIDE_S 2.0
#define JUMP_S 1.0
// Each step plays the whole model. This bounds the drivers, signals and gates stepped in all.
#define WORK_LIMIT 1e8

enum { GLANCE_STEPS = 9, SLIDER_VALUES = 33, MOST_VALUES = 64, MOST_SITUATIONS = 16, DUSK_STEPS = 1000 };

typedef struct surveyor {
    sb_mz_survey survey;
    sb_arena *arena;
    sb_play play;
    double step_s, step_work, work_left;
    bool ran_out, has_schedule;
    uint32_t *next_twin; // by node; 0 after the last
    uint32_t own_lights; // a bit for each
} surveyor;

static bool afford(surveyor *s, double steps) {
    double work = steps * s->step_work + sb_model_node_count(s->survey.model);
    s->ran_out |= work > s->work_left;
    s->work_left -= work > s->work_left ? 0 : work;
    return !s->ran_out;
}

static sb_instance *start(const surveyor *s, sb_arena *arena, sb_diags *diags) {
    sb_run run = sb_run_start(arena, s->survey.model, &s->play, diags);
    sb_run_step(&run);
    return run.instance;
}

// A family's members would follow its bare name, and so have all their events twice.
static void set_alone(const surveyor *s, sb_instance *instance, const sb_input *input, double value) {
    const sb_asset *asset = sb_model_asset(s->survey.model);
    for (uint32_t i = 0; i < asset->signals.count; i++)
        if (asset->signals.at[i].family == input->slot && asset->signals.at[i].kind == SB_SIGNAL_INPUT)
            sb_instance_set(instance, i, sb_instance_get(s->survey.rest, i));
    sb_instance_set(instance, input->slot, value);
}

// ---- Subjects

bool sb_mz_is_timed(const sb_formula *formula) {
    SB_EACH (const sb_op, op, *formula)
        if (!sb_op_is_pure(op->code) && op->code != SB_OP_NUMBER && op->code != SB_OP_TIME &&
            op->code != SB_OP_ELAPSED && op->code != SB_OP_CURVE)
            return false;
    return true;
}

static bool acts_on_gate(const sb_driver *driver, bool of_glow) {
    if (sb_mz_is_settled(driver))
        return false;
    return of_glow ? driver->channel == SB_CHANNEL_EMISSION
                   : driver->channel == SB_CHANNEL_VISIBLE || driver->channel == SB_CHANNEL_OPACITY;
}

// The group whose state picks the node, unless that is settled.
static uint32_t picking_group(const sb_placed_node *at) {
    if (at->node->state == SB_NONE)
        return SB_NONE;
    sb_placed_node parent = sb_asset_placed_node(&at->owner, at->node->parent);
    const sb_driver *driver = sb_node_find_driver(&parent, SB_CHANNEL_STATE);
    return sb_mz_is_settled(driver) ? SB_NONE : driver->group;
}

static bool is_picked(const surveyor *s, const sb_placed_node *at, int32_t state) {
    bool picked = at->node->state == (uint32_t)state;
    for (uint32_t twin = s->next_twin[at->id]; twin && !picked; twin = s->next_twin[twin])
        picked = sb_model_node(s->survey.model, twin)->state == (uint32_t)state;
    return picked;
}

static bool is_open(const surveyor *s, const sb_mz_gate *gate, const sb_instance *instance) {
    sb_placed_node at = sb_model_placed_node(s->survey.model, gate->node);
    uint32_t group = gate->of_glow ? SB_NONE : picking_group(&at);
    if (group != SB_NONE && !is_picked(s, &at, sb_instance_state(instance, &at.owner, group)))
        return false;
    for (const sb_driver *driver = NULL; sb_node_next_driver(&at, &driver);) {
        double value = sb_instance_shown(instance, &at.owner, driver);
        if (acts_on_gate(driver, gate->of_glow) && (driver->channel == SB_CHANNEL_VISIBLE ? value == 0 : value <= 0))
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

static uint32_t add_gate(surveyor *s, uint32_t node, bool of_glow) {
    sb_mz_gate gate = {.node = node, .of_glow = of_glow, .own_light = SB_NONE};
    if (!of_glow && !sb_model_placed_node(s->survey.model, node).owner.placement)
        gate.own_light = light_by_name(sb_model_node(s->survey.model, node)->name, &gate.own_half);
    s->own_lights |= gate.own_light == SB_NONE ? 0 : 1U << gate.own_light;
    gate.at_rest = is_open(s, &gate, s->survey.rest);
    return SB_PUSH(s->arena, &s->survey.gates, gate);
}

// The curves in a formula that no baker has touched are keyframes, over seconds.
static double length_of_keys(const sb_asset *asset, const sb_driver *driver) {
    double length_s = 0;
    SB_EACH (const sb_op, op, *sb_driver_source(driver))
        if (op->code == SB_OP_CURVE)
            length_s = fmax(length_s, SB_LAST(asset->curves.at[op->index].keys).x);
    return length_s;
}

static bool is_joint(const sb_driver *driver) {
    if (driver->channel == SB_CHANNEL_QUAT_X)
        return true;
    return (driver->channel == SB_CHANNEL_MOVE || driver->channel == SB_CHANNEL_TURN) && !sb_mz_is_settled(driver) &&
           driver->baked.kind != SB_BAKED_CLOCK && !sb_mz_is_timed(&driver->formula);
}

static void add_joint(surveyor *s, const sb_placed_asset *owner, const sb_driver *driver) {
    uint32_t width = sb_channels[driver->channel].width;
    sb_mz_joint joint = {.driver = driver, .owner = *owner, .axis = width > 1 ? (sb_vec3){0, 0, 0} : driver->axis};
    for (uint32_t i = 0; i < width; i++)
        joint.keys_s = fmax(joint.keys_s, length_of_keys(owner->asset, driver + i));
    s->survey.joint_of[sb_driver_id(owner, driver)] = SB_PUSH(s->arena, &s->survey.joints, joint);
}

// Signals list one mesh under several states, such as a dark head between two flashes.
static void find_twins(surveyor *s, const sb_placed_asset *placed) {
    const sb_asset *asset = placed->asset;
    sb_map latest = {.arena = sb_arena_child(s->arena)};
    bool *carries = SB_NEW(latest.arena, bool, asset->nodes.count);
    SB_EACH (const sb_placement, placement, asset->placements)
        carries[placement->node] = true;
    for (uint32_t local = asset->nodes.count; local--;) {
        sb_placed_node at = sb_asset_placed_node(placed, local);
        const sb_node *node = at.node;
        const sb_driver *driver = NULL;
        if (node->parent != SB_NONE)
            carries[node->parent] = true;
        if (carries[local] || picking_group(&at) == SB_NONE || !sb_affine_is_identity(&node->rest) ||
            sb_node_next_driver(&at, &driver))
            continue;
        const double key[] = {node->parent, node->mesh, node->hidden, node->near_m, node->far_m, node->facing};
        uint32_t *twin = sb_map_slot(&latest, SB_KEY(key));
        if (*twin != SB_NONE) {
            s->next_twin[at.id] = *twin;
            s->survey.is_twin[*twin] = true;
        }
        *twin = at.id;
    }
    sb_arena_free(latest.arena);
}

static void find_subjects(surveyor *s, const sb_placed_node *at) {
    bool switches = picking_group(at) != SB_NONE, glows = false;
    for (const sb_driver *driver = NULL; sb_node_next_driver(at, &driver);) {
        switches |= acts_on_gate(driver, false);
        glows |= acts_on_gate(driver, true);
        if (is_joint(driver))
            add_joint(s, &at->owner, driver);
    }
    s->survey.gate_of[at->id] = switches && !s->survey.is_twin[at->id] ? add_gate(s, at->id, false) : SB_NONE;
    s->survey.glow_of[at->id] = glows ? add_gate(s, at->id, true) : SB_NONE;
}

// Where a driver is, sb_instance_shown(); or where it is heading, sb_instance_value().
typedef double reading(const sb_instance *instance, const sb_placed_asset *placed, const sb_driver *driver);

static sb_quat turn_of(const sb_mz_joint *joint, const sb_instance *instance, reading *read) {
    double v[4];
    for (uint32_t i = 0; i < 4; i++)
        v[i] = read(instance, &joint->owner, joint->driver + i);
    return sb_quat_unit((sb_quat){v[0], v[1], v[2], v[3]});
}

// A quaternion's turn from its rest, the shorter way.
static sb_quat turn_from_rest(const surveyor *s, const sb_mz_joint *joint, const sb_instance *instance, reading *read) {
    sb_quat rest = turn_of(joint, s->survey.rest, sb_instance_shown);
    sb_quat q = sb_quat_mul((sb_quat){-rest.x, -rest.y, -rest.z, rest.w}, turn_of(joint, instance, read));
    return q.w < 0 ? (sb_quat){-q.x, -q.y, -q.z, -q.w} : q;
}

// How far a joint is from its rest. A quaternion that has an axis already is measured about that.
static double reach(const surveyor *s, const sb_mz_joint *joint, const sb_instance *instance, reading *read) {
    if (joint->driver->channel != SB_CHANNEL_QUAT_X)
        return read(instance, &joint->owner, joint->driver) -
               sb_instance_shown(s->survey.rest, &joint->owner, joint->driver);
    sb_quat q = turn_from_rest(s, joint, instance, read);
    sb_vec3 sine = {q.x, q.y, q.z};
    return 2 * atan2(sb_length(joint->axis) > 0 ? sb_dot(sine, joint->axis) : sb_length(sine), q.w);
}

// ---- Watching one situation

typedef SB_ARRAY(double) course;

typedef struct footage {
    bool clock_stopped; // it is of the scheduled subjects, and otherwise of the rest
    uint32_t steps;
    sb_indices *edges;  // for each gate, the steps at which it changed
    bool *open;         // and what it is now
    course *courses;    // for each joint, its reach at each step
    double *aims;       // and where it is heading,
    uint32_t *aimed_at; // since which step
} footage;

// Returns whether anything changed.
static bool film_step(const surveyor *s, sb_arena *arena, const sb_instance *instance, footage *f) {
    bool changed = false;
    for (uint32_t g = 0; g < s->survey.gates.count; g++) {
        if (is_open(s, &s->survey.gates.at[g], instance) == f->open[g])
            continue;
        f->open[g] = !f->open[g];
        SB_PUSH(arena, &f->edges[g], f->steps);
        changed = true;
    }
    for (uint32_t j = 0; j < s->survey.joints.count; j++) {
        const sb_mz_joint *joint = &s->survey.joints.at[j];
        double now = reach(s, joint, instance, sb_instance_shown), aim = reach(s, joint, instance, sb_instance_value);
        SB_PUSH(arena, &f->courses[j], now);
        if (fabs(aim - f->aims[j]) > STILL) {
            f->aims[j] = aim;
            f->aimed_at[j] = f->steps;
        }
        changed |= !joint->erratic && joint->scheduled == f->clock_stopped &&
                   (f->aimed_at[j] == f->steps || fabs(now - aim) > fabs(aim) / 100 + STILL);
    }
    f->steps++;
    return changed;
}

static footage film(const surveyor *s, sb_arena *arena, sb_instance *instance, bool clock_stopped, bool may_end_early) {
    uint32_t gates = s->survey.gates.count, joints = s->survey.joints.count;
    footage f = {clock_stopped, .edges = SB_NEW(arena, sb_indices, gates), .open = SB_NEW(arena, bool, gates)};
    f.courses = SB_NEW(arena, course, joints);
    f.aims = SB_NEW(arena, double, joints);
    f.aimed_at = SB_NEW(arena, uint32_t, joints);
    for (uint32_t g = 0; g < gates; g++)
        f.open[g] = s->survey.gates.at[g].at_rest;
    film_step(s, arena, instance, &f);
    for (double quiet_s = 0; f.steps * s->step_s < WATCH_S && (quiet_s < QUIET_S || !may_end_early);) {
        if (clock_stopped)
            sb_instance_set_time(instance, sb_instance_time(s->survey.rest) + HAIR_S - s->step_s);
        sb_instance_step(instance, s->step_s);
        quiet_s = film_step(s, arena, instance, &f) ? 0 : quiet_s + s->step_s;
    }
    return f;
}

// A gate blinks if, its first two changes aside, it keeps time to the end.
static sb_mz_glimpse glimpse_of(const surveyor *s, const footage *f, uint32_t gate) {
    const sb_indices *edges = &f->edges[gate];
    sb_mz_glimpse steady = {f->open[gate]};
    if (edges->count < 5)
        return steady;
    uint32_t last = edges->count - 1, periods = (last - 2) / 2, first = last - 2 * periods;
    double period = (double)(edges->at[last] - edges->at[first]) / periods, as_now = 0;
    for (uint32_t i = first; i < last; i += 2) {
        if (fabs(edges->at[i + 2] - edges->at[i] - period) > 2)
            return steady;
        as_now += (double)(edges->at[i + 1] - edges->at[i]) / periods;
    }
    if (f->steps - edges->at[last] > period)
        return steady;
    return (sb_mz_glimpse){true, period * s->step_s, (steady.open ? as_now : period - as_now) * s->step_s,
                           edges->at[steady.open ? last : last - 1] * s->step_s};
}

static uint32_t step_past(const double *path, uint32_t count, double goal, double share) {
    uint32_t step = 0;
    while (step + 1 < count && (path[step] - path[0]) / (goal - path[0]) < share)
        step++;
    return step;
}

// Events move at one speed. It is the mean between a tenth and nine tenths of the way, which leaves out easing.
static sb_mz_travel travel_of(const surveyor *s, const footage *f, uint32_t joint, const sb_input *input) {
    const double *path = f->courses[joint].at;
    sb_mz_travel travel = {.happens = (f->steps - f->aimed_at[joint]) * s->step_s > STARTUP_S, .goal = f->aims[joint]};
    double way = fabs(travel.goal - path[0]), keys_s = s->survey.joints.at[joint].keys_s;
    if (way <= STILL || !input)
        return travel;
    uint32_t from = step_past(path, f->steps, travel.goal, 0.1), to = step_past(path, f->steps, travel.goal, 0.9);
    if (to > from + 1) {
        travel.speed = fabs(path[to] - path[from]) / ((to - from) * s->step_s);
        travel.delay_s = travel.speed > 0 ? fmax(from * s->step_s - fabs(path[from] - path[0]) / travel.speed, 0) : 0;
    } else {
        travel.speed = way / (keys_s > 0 ? keys_s : input->control == SB_CONTROL_SLIDER ? SLIDE_S : JUMP_S);
    }
    return travel;
}

static void study_gates(surveyor *s, const footage *f, sb_mz_situation *situation) {
    for (uint32_t g = 0; g < s->survey.gates.count; g++) {
        sb_mz_gate *gate = &s->survey.gates.at[g];
        const sb_indices *edges = &f->edges[g];
        sb_mz_glimpse *glimpse = &situation->glimpses[g];
        if (gate->scheduled != f->clock_stopped)
            continue;
        *glimpse = glimpse_of(s, f, g);
        const uint64_t story[] = {gate->pattern,
                                  edges->count ? sb_hash(edges->at, edges->count * sizeof(uint32_t)) : 0};
        gate->pattern = sb_hash(story, sizeof story);
        if (!situation->input && glimpse->period_s == 0 && edges->count)
            gate->erratic = SB_LAST(*edges) * s->step_s > STARTUP_S;
    }
}

static void study_joints(surveyor *s, const footage *f, const sb_instance *instance, sb_mz_situation *situation) {
    for (uint32_t j = 0; j < s->survey.joints.count; j++) {
        sb_mz_joint *joint = &s->survey.joints.at[j];
        sb_mz_travel *travel = &situation->travels[j];
        if (joint->scheduled != f->clock_stopped)
            continue;
        *travel = travel_of(s, f, j, situation->input);
        joint->erratic |= !situation->input && f->aimed_at[j] > 0 && (!travel->happens || !f->clock_stopped);
        if (joint->driver->channel == SB_CHANNEL_QUAT_X && sb_length(joint->axis) == 0 && situation->input &&
            travel->goal > STILL) {
            sb_quat q = turn_from_rest(s, joint, instance, sb_instance_value);
            joint->axis = sb_unit_or((sb_vec3){q.x, q.y, q.z}, (sb_vec3){0, 1, 0});
        }
    }
}

static sb_mz_situation *add_situation(surveyor *s, const sb_input *input, double value) {
    sb_mz_situation situation = {input, value, SB_NEW(s->arena, sb_mz_glimpse, s->survey.gates.count),
                                 SB_NEW(s->arena, sb_mz_travel, s->survey.joints.count)};
    SB_PUSH(s->arena, &s->survey.situations, situation);
    return &SB_LAST(s->survey.situations);
}

// Brings the situation about, and fills in what comes of it.
static void watch(surveyor *s, sb_instance *instance, sb_mz_situation *situation, bool clock_stopped) {
    sb_arena *scratch = sb_arena_child(s->arena);
    sb_instance_set_time(instance, sb_instance_time(s->survey.rest));
    if (situation->input)
        set_alone(s, instance, situation->input, situation->value);
    footage f = film(s, scratch, instance, clock_stopped, situation->input != NULL);
    study_gates(s, &f, situation);
    study_joints(s, &f, instance, situation);
    sb_arena_free(scratch);
}

// ---- Choosing an input's situations

// What a few quick steps with one value show.
typedef struct glance {
    double value;
    uint64_t gates, joints; // hashes
    double reach;           // of all joints together
} glance;

static uint64_t mixed(uint64_t hash, double value) {
    const double pair[] = {(double)(hash >> 11), value + 0.0};
    return sb_hash(pair, sizeof pair);
}

static glance glance_at(const surveyor *s, const sb_input *input, double value) {
    sb_arena *scratch = sb_arena_child(s->arena);
    sb_instance *instance = start(s, scratch, NULL);
    set_alone(s, instance, input, value);
    glance seen = {value};
    for (int step = 0; step < GLANCE_STEPS; step++) {
        sb_instance_settle(instance);
        sb_instance_step(instance, GLANCE_S);
        SB_EACH (const sb_mz_gate, gate, s->survey.gates)
            seen.gates = mixed(seen.gates, !gate->erratic && is_open(s, gate, instance));
    }
    SB_EACH (const sb_mz_joint, joint, s->survey.joints) {
        double far = joint->erratic ? 0 : reach(s, joint, instance, sb_instance_shown);
        seen.joints = mixed(seen.joints, rint(far / STILL));
        seen.reach += fabs(far);
    }
    sb_arena_free(scratch);
    return seen;
}

typedef struct choice {
    glance at[MOST_SITUATIONS]; // the first is at rest
    uint32_t count;
} choice;

static void consider(choice *chosen, const glance *seen, bool is_a_pose) {
    for (uint32_t i = 0; i < chosen->count; i++)
        if (chosen->at[i].gates == seen->gates && (!is_a_pose || chosen->at[i].joints == seen->joints))
            return;
    if (chosen->count < MOST_SITUATIONS)
        chosen->at[chosen->count++] = *seen;
}

// A slider's poses are at its ends and wherever the parts dwell; failing those, where they are furthest from rest.
static choice choose(surveyor *s, const sb_input *input) {
    bool slides = input->control == SB_CONTROL_SLIDER;
    double span = input->max > input->min ? input->max - input->min : 1;
    uint32_t count = slides ? SLIDER_VALUES : (uint32_t)fmin(span + 1, MOST_VALUES);
    choice chosen = {0};
    if (!afford(s, (count + 1.0) * (GLANCE_STEPS + 2)))
        return chosen;
    chosen.at[chosen.count++] = glance_at(s, input, sb_instance_get(s->survey.rest, input->slot));
    glance seen[MOST_VALUES], furthest = chosen.at[0];
    for (uint32_t i = 0; i < count; i++)
        seen[i] = glance_at(s, input, input->min + (slides ? span * i / (count - 1) : i));
    if (slides) {
        consider(&chosen, &seen[count - 1], true);
        consider(&chosen, &seen[0], true);
    }
    for (uint32_t i = 0; i < count; i++) {
        consider(&chosen, &seen[i], !slides || (i && seen[i].joints == seen[i - 1].joints));
        furthest = seen[i].reach > furthest.reach ? seen[i] : furthest;
    }
    if (chosen.count == 1)
        consider(&chosen, &furthest, true);
    return chosen;
}

// An input has a say in a joint that comes to rest in all of its situations, and not always in one place. Where the
// joint had no way to go, it gets the speed that it had elsewhere.
static void compare_travels(surveyor *s, uint32_t joint, sb_mz_situation *first, const sb_mz_situation *end) {
    bool rests = !s->survey.joints.at[joint].erratic, differs = false;
    double speed = 0;
    for (const sb_mz_situation *at = first; at < end; at++) {
        rests &= at->travels[joint].happens;
        differs |= fabs(at->travels[joint].goal - first->travels[joint].goal) > 10 * STILL;
        speed = fmax(speed, at->travels[joint].speed);
    }
    for (sb_mz_situation *at = first; at < end; at++) {
        sb_mz_travel *travel = &at->travels[joint];
        travel->happens = rests && differs && speed > 0;
        travel->speed = travel->speed > 0 ? travel->speed : speed;
        s->survey.joints.at[joint].varies |= travel->happens;
    }
}

// The way back to rest starts where the situation before it ends; but letting go of a button undoes nothing.
static void watch_in_turn(surveyor *s, sb_mz_situation *first, const sb_mz_situation *end, bool clock_stopped) {
    sb_arena *scratch = sb_arena_child(s->arena);
    sb_instance *instance = NULL;
    for (sb_mz_situation *at = first; at < end; at++) {
        if (!instance || at + 1 < end || at->input->control == SB_CONTROL_BUTTON)
            instance = start(s, scratch, NULL);
        watch(s, instance, at, clock_stopped);
    }
    sb_arena_free(scratch);
}

static void try_input(surveyor *s, const sb_input *input) {
    choice chosen = choose(s, input);
    if (chosen.count < 2 || !afford(s, (1.0 + s->has_schedule) * chosen.count * WATCH_S / s->step_s))
        return;
    for (uint32_t i = 1; i <= chosen.count; i++)
        add_situation(s, input, chosen.at[i % chosen.count].value);
    sb_mz_situation *end = s->survey.situations.at + s->survey.situations.count, *first = end - chosen.count;
    watch_in_turn(s, first, end, false);
    if (s->has_schedule)
        watch_in_turn(s, first, end, true);
    for (uint32_t j = 0; j < s->survey.joints.count; j++)
        compare_travels(s, j, first, end);
}

uint32_t sb_mz_light_of_input(const sb_input *input) {
    sb_str family;
    int32_t member;
    bool is_light = sb_split_member(sb_str_of(input->name), &family, &member) && sb_str_is_nocase(family, "light");
    return is_light && (uint32_t)member < SB_MZ_LIGHTS ? (uint32_t)member : SB_NONE;
}

// The simulator has its own darkness, camera and light modes.
static bool needs_events(const surveyor *s, const sb_input *input) {
    const sb_model *model = s->survey.model;
    uint32_t light = sb_mz_light_of_input(input);
    if (light != SB_NONE)
        return !(s->own_lights >> light & 1);
    const sb_signal *signal = sb_model_signal(model, input->slot);
    return signal->role != SB_ROLE_DARKNESS && !signal->measure;
}

// ---- Darkness

// The samples lie between the thousandths, so a threshold of three decimals is found exactly.
static void find_dusks(surveyor *s) {
    if (sb_instance_find(s->survey.rest, "darkness") == SB_NONE || !s->survey.gates.count || !afford(s, DUSK_STEPS))
        return;
    sb_arena *scratch = sb_arena_child(s->arena);
    sb_instance *instance = start(s, scratch, NULL);
    uint32_t slot = sb_instance_find(instance, "darkness"), *changes = SB_NEW(scratch, uint32_t, s->survey.gates.count);
    for (int step = 0; step <= DUSK_STEPS; step++) {
        sb_instance_set(instance, slot, fmax(step - 0.5, 0) / DUSK_STEPS);
        sb_instance_settle(instance);
        sb_instance_step(instance, 0);
        for (uint32_t g = 0; g < s->survey.gates.count; g++) {
            sb_mz_gate *gate = &s->survey.gates.at[g];
            bool open = is_open(s, gate, instance);
            if (step && open != gate->by_night)
                gate->dusk = changes[g]++ ? 0 : (DUSK_STEPS + 1.0 - step) / DUSK_STEPS;
            gate->by_night = open;
        }
    }
    sb_arena_free(scratch);
}

// ---- The whole

bool sb_mz_glimpses_agree(const sb_mz_glimpse *a, const sb_mz_glimpse *b) {
    double slack_s = a->period_s / 20;
    return a->open == b->open && fabs(a->period_s - b->period_s) <= slack_s && fabs(a->open_s - b->open_s) <= slack_s;
}

// The states of one object stand or fall together. Three or more that take turns in `situation` are the frames of a
// film, which lights cannot keep in order.
static void spread_erratic(surveyor *s, const sb_mz_situation *situation) {
    enum { TOO_MANY = 3 };
    sb_arena *scratch = sb_arena_child(s->arena);
    uint32_t *faults = SB_NEW(scratch, uint32_t, sb_model_node_count(s->survey.model));
    for (int judging = 0; judging < 2; judging++) {
        for (uint32_t g = 0; g < s->survey.gates.count; g++) {
            sb_mz_gate *gate = &s->survey.gates.at[g];
            if (gate->of_glow || sb_model_node(s->survey.model, gate->node)->state == SB_NONE)
                continue;
            uint32_t *siblings = &faults[sb_model_parent(s->survey.model, gate->node)];
            if (judging)
                gate->erratic = *siblings >= TOO_MANY;
            else
                *siblings += gate->erratic ? TOO_MANY : situation->glimpses[g].period_s > 0;
        }
    }
    sb_arena_free(scratch);
}

static void judge_gates(surveyor *s) {
    SB_EACH (const sb_mz_situation, situation, s->survey.situations)
        spread_erratic(s, situation);
    for (uint32_t g = 0; g < s->survey.gates.count; g++) {
        sb_mz_gate *gate = &s->survey.gates.at[g];
        SB_EACH (const sb_mz_situation, situation, s->survey.situations)
            gate->varies |= situation->glimpses[g].period_s > 0 || situation->glimpses[g].open != gate->at_rest;
        gate->varies &= !gate->erratic;
        gate->dusk = gate->varies || gate->erratic ? 0 : gate->dusk;
        gate->pattern = mixed(gate->pattern, gate->dusk);
    }
}

// Whatever does not keep still at rest gets a second chance, with the clock stopped.
static void watch_rest(surveyor *s) {
    sb_mz_situation *rest = add_situation(s, NULL, 0);
    watch_in_turn(s, rest, rest + 1, false);
    spread_erratic(s, rest);
    SB_EACH (sb_mz_gate, gate, s->survey.gates) {
        s->has_schedule |= gate->scheduled = gate->erratic;
        gate->pattern = gate->scheduled ? 0 : gate->pattern;
        gate->erratic = false;
    }
    SB_EACH (sb_mz_joint, joint, s->survey.joints) {
        s->has_schedule |= joint->scheduled = joint->erratic;
        joint->erratic = false;
    }
    if (s->has_schedule)
        watch_in_turn(s, rest, rest + 1, true);
}

static void explore(surveyor *s) {
    find_dusks(s);
    if (!afford(s, 2 * WATCH_S / s->step_s))
        return;
    watch_rest(s);
    SB_EACH (const sb_input, input, *sb_model_inputs(s->survey.model))
        if (needs_events(s, input))
            try_input(s, input);
}

sb_mz_survey sb_mz_survey_of(sb_arena *arena, const sb_model *model, const sb_play *play, sb_diags *diags) {
    surveyor s = {.survey.model = model, .arena = arena, .play = *play, .work_left = WORK_LIMIT};
    s.play.drive = NULL;
    s.play.settled = true;
    s.step_s = 1.0 / SB_DEFAULT_RATE_HZ;
    s.survey.rest = start(&s, arena, diags);
    s.survey.gate_of = SB_NEW(arena, uint32_t, sb_model_node_count(model));
    s.survey.glow_of = SB_NEW(arena, uint32_t, sb_model_node_count(model));
    s.survey.is_twin = SB_NEW(arena, bool, sb_model_node_count(model));
    s.next_twin = SB_NEW(arena, uint32_t, sb_model_node_count(model));
    s.survey.joint_of = SB_NEW(arena, uint32_t, sb_model_count(model).drivers);
    memset(s.survey.joint_of, 0xFF, sb_model_count(model).drivers * sizeof *s.survey.joint_of);
    for (sb_placed_asset placed = {0}; sb_model_next_asset(model, &placed);)
        if (placed.asset->groups.count)
            find_twins(&s, &placed);
    for (sb_placed_node at = {0}; sb_model_next_node(model, &at);)
        find_subjects(&s, &at);
    if (!s.survey.gates.count && !s.survey.joints.count)
        return s.survey;

    sb_model_counts counts = sb_model_count(model);
    s.step_work =
        (double)counts.drivers + counts.signals + counts.placed_assets + s.survey.gates.count + s.survey.joints.count;
    explore(&s);
    judge_gates(&s);
    if (s.ran_out)
        sb_note(diags, SB_DIAG_DROPPED, SB_NOWHERE,
                "the scene is too large to try every input; convert its objects one by one to get all their events");
    return s.survey;
}
