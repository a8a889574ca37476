#include "sample/record.h"

#include "sample/leverage.h"

#define LOOK_TOLERANCE 1e-4       // a fifth of a texel in 2,048
#define MAX_ANGLE_TOLERANCE 0.008 // so that quaternion keys stay within 15 degrees of each other
#define MAX_TINTS 4               // among frames; more than that is a fade
#define FIRST_MARGIN 0.75         // usually enough to spare a second recording
#define LAST_MARGIN 0.95          // what is left is for rounding to floats

typedef struct sb_role {
    uint32_t subject;
    sb_series series;
    bool changes, leaves_rest;
} sb_role;

// ---- Reading a subject

sb_look sb_look_of(sb_instance *instance, uint32_t node) {
    const sb_pose *pose = sb_instance_pose(instance, node);
    bool inside_out = (sb_affine_determinant(&pose->world) < 0) != pose->reversed;
    return (sb_look){{pose->color[0], pose->color[1], pose->color[2], pose->color[3], pose->emission,
                      pose->uv_offset[0], pose->uv_offset[1], inside_out}};
}

static uint32_t frame_of(sb_arena *arena, sb_subject *subject, sb_instance *instance) {
    if (subject->too_many_frames)
        return 0;
    sb_look look = sb_look_of(instance, subject->node);
    bool new_tint = true;
    for (uint32_t frame = 0; frame < subject->frames.count; frame++) {
        if (sb_samples_equal(subject->frames.at[frame].at, look.at, SB_LOOK_WIDTH))
            return frame;
        new_tint &= !sb_samples_equal(subject->frames.at[frame].at, look.at, SB_LOOK_U);
    }
    subject->tints += new_tint;
    subject->too_many_frames = subject->frames.count == SB_MAX_FRAMES || subject->tints > MAX_TINTS;
    return subject->too_many_frames ? 0 : SB_PUSH(arena, &subject->frames, look);
}

static sb_quat turn_to_viewer(const sb_affine *world) {
    sb_vec3 translation, scale;
    sb_quat q, about_face = {0, 1, 0, 0};
    sb_affine_decompose(world, &translation, &q, &scale);
    return sb_quat_mul((sb_quat){-q.x, -q.y, -q.z, q.w}, about_face);
}

static void store_quat(double *out, sb_quat q) {
    q = sb_quat_unit(q);
    memcpy(out, (double[]){q.x, q.y, q.z, q.w}, 4 * sizeof *out);
}

static void read_subject(sb_arena *arena, sb_subject *subject, sb_instance *instance, double *out) {
    switch (subject->aspect) {
    case SB_ASPECT_SHOWN: out[0] = sb_instance_shows(instance, subject->node); break;
    case SB_ASPECT_MOTION: {
        for (uint32_t i = 0; i < subject->width; i++)
            out[i] = sb_instance_shown(instance, &subject->owner, subject->driver + i);
        if (subject->width == 4)
            store_quat(out, (sb_quat){out[0], out[1], out[2], out[3]});
        break;
    }
    case SB_ASPECT_FACING: store_quat(out, turn_to_viewer(&sb_instance_pose(instance, subject->node)->world)); break;
    case SB_ASPECT_LOOK: {
        sb_look look = sb_look_of(instance, subject->node);
        memcpy(out, look.at, sizeof look.at);
        break;
    }
    case SB_ASPECT_FRAME: out[0] = frame_of(arena, subject, instance); break;
    }
}

// ---- Finding the subjects

// What a node's drivers, and those above it, do to it.
typedef struct influence {
    bool look, look_remembers, scaled;
    bool state_remembers; // for its children
} influence;

static bool formula_remembers(const sb_formula *formula, const bool *signal_remembers) {
    SB_EACH (const sb_op, op, *formula)
        if (op->code == SB_OP_VALUE || op->code == SB_OP_DELTA || op->code == SB_OP_UPDATES ||
            op->code == SB_OP_STATE || op->code == SB_OP_RANDOM ||
            (op->code == SB_OP_SIGNAL && signal_remembers[op->index]))
            return true;
    return false;
}

static const bool *drivers_that_remember(sb_arena *arena, const sb_asset *asset) {
    bool *drivers = SB_NEW(arena, bool, asset->drivers.count), *signals = SB_NEW(arena, bool, asset->signals.count);
    for (uint32_t i = 0; i < asset->drivers.count; i++) {
        const sb_driver *driver = &asset->drivers.at[i];
        drivers[i] = formula_remembers(&driver->formula, signals);
        if (driver->channel == SB_CHANNEL_SIGNAL)
            signals[driver->signal] = drivers[i];
    }
    return drivers;
}

static void add_subject(sb_recording *recording, sb_subject subject) {
    size_t width = subject.width;
    subject.rest = SB_NEW(recording->arena, double, 3 * width);
    read_subject(recording->arena, &subject, recording->rest, subject.rest);
    subject.low = memcpy(subject.rest + width, subject.rest, width * sizeof(double));
    subject.high = memcpy(subject.rest + 2 * width, subject.rest, width * sizeof(double));
    SB_PUSH(recording->arena, &recording->subjects, subject);
}

static void add_motions(sb_recording *recording, const sb_placed_node *at, const bool *remembers) {
    for (const sb_driver *driver = NULL; sb_node_next_driver(at, &driver);)
        if (sb_channel_begins_motion(driver->channel))
            add_subject(recording, (sb_subject){.aspect = SB_ASPECT_MOTION,
                                                .node = at->id,
                                                .driver = driver,
                                                .owner = at->owner,
                                                .width = sb_channels[driver->channel].width,
                                                .remembers = remembers[driver - at->owner.asset->drivers.at]});
}

// Adds one node's subjects, and returns what it passes on to its children.
static influence add_subjects(sb_recording *recording, const sb_placed_node *at, influence above,
                              const bool *remembers) {
    const sb_node *node = at->node;
    influence here = {.look = above.look, .look_remembers = above.look_remembers, .scaled = above.scaled};
    sb_subject shown = {.aspect = SB_ASPECT_SHOWN, .node = at->id, .width = 1};
    sb_subject look = {.aspect = SB_ASPECT_LOOK, .node = shown.node, .width = SB_LOOK_WIDTH};
    bool switched = node->state != SB_NONE, emits = false;
    shown.remembers = switched && above.state_remembers;

    for (const sb_driver *driver = NULL; sb_node_next_driver(at, &driver);) {
        ptrdiff_t d = driver - at->owner.asset->drivers.at;
        sb_channel channel = driver->channel;
        bool passed_down = sb_channels[channel].kind == SB_AFFECTS_MATERIAL && sb_channels[channel].inherited;
        here.look |= passed_down;
        here.scaled |= channel == SB_CHANNEL_SCALE;
        switched |= channel == SB_CHANNEL_VISIBLE;
        emits |= channel == SB_CHANNEL_EMISSION;
        here.look_remembers |= remembers[d] && passed_down;
        here.state_remembers |= remembers[d] && channel == SB_CHANNEL_STATE;
        shown.remembers |= remembers[d] && channel == SB_CHANNEL_VISIBLE;
        look.remembers |= remembers[d] && channel == SB_CHANNEL_EMISSION;
    }

    shown.range_only = !switched;
    if (switched || node->hidden || node->near_m > 0 || node->far_m > 0)
        add_subject(recording, shown);
    add_motions(recording, at, remembers);
    if (node->facing != SB_FACING_NONE)
        add_subject(recording, (sb_subject){.aspect = SB_ASPECT_FACING, .node = shown.node, .width = 4});
    if (node->mesh != SB_NONE && (here.look || emits || (here.scaled && node->inside_out))) {
        look.remembers |= here.look_remembers;
        add_subject(recording, look);
        look.aspect = SB_ASPECT_FRAME;
        look.width = 1;
        add_subject(recording, look);
    }
    return here;
}

static void find_subjects(sb_recording *recording) {
    const sb_model *model = recording->model;
    sb_arena *scratch = sb_arena_child(recording->arena);
    influence *influences = SB_NEW(scratch, influence, sb_model_node_count(model));
    const bool **remembers = SB_NEW(scratch, const bool *, sb_model_scene(model)->assets.count);

    for (sb_placed_node at = {0}; sb_model_next_node(model, &at);) {
        const bool **own = &remembers[at.owner.asset - sb_model_scene(model)->assets.at];
        if (!*own)
            *own = drivers_that_remember(scratch, at.owner.asset);
        influence above = at.parent == SB_NONE ? (influence){0} : influences[at.parent];
        influences[at.id] = add_subjects(recording, &at, above, *own);
        recording->first_subject[at.id + 1] = recording->subjects.count;
    }
    sb_arena_free(scratch);
}

// ---- Tolerances

static double tolerance_of(const sb_subject *subject, double tolerance_m, double leverage_m) {
    switch (subject->aspect) {
    case SB_ASPECT_MOTION: {
        double tolerance = tolerance_m / sb_clamp(leverage_m, 1e-6, 1e12);
        if (subject->width == 4) // four such errors make an angle of up to four times as much
            return fmin(tolerance, MAX_ANGLE_TOLERANCE) / 4;
        return subject->driver->channel == SB_CHANNEL_MOVE ? tolerance : fmin(tolerance, MAX_ANGLE_TOLERANCE);
    }
    case SB_ASPECT_FACING: return MAX_ANGLE_TOLERANCE / 4;
    case SB_ASPECT_LOOK: return LOOK_TOLERANCE;
    default: return 0;
    }
}

// Returns whether some subject was recorded more loosely than it now may be.
static bool set_tolerances(sb_recording *recording, double margin) {
    sb_arena *scratch = sb_arena_child(recording->arena);
    const double *leverage_m = sb_leverage(scratch, recording);
    bool loose = false;
    for (uint32_t i = 0; i < recording->subjects.count; i++) {
        sb_subject *subject = &recording->subjects.at[i];
        double tolerance = tolerance_of(subject, recording->tolerance_m * margin, leverage_m[i]);
        loose |= subject->moves && subject->tolerance > tolerance;
        subject->tolerance = tolerance;
    }
    sb_arena_free(scratch);
    return loose;
}

sb_recording *sb_recording_new(sb_arena *arena, const sb_model *model, const sb_play *play, double tolerance_m) {
    sb_play still = *play;
    still.drive = NULL;
    still.settled = true;
    sb_run run = sb_run_start(arena, model, &still, NULL);
    sb_run_step(&run);

    sb_recording *recording = SB_NEW(arena, sb_recording, 1);
    *recording = (sb_recording){.arena = arena, .model = model, .rest = run.instance, .tolerance_m = tolerance_m};
    recording->first_subject = SB_NEW(arena, uint32_t, (size_t)sb_model_node_count(model) + 1);
    find_subjects(recording);
    if (recording->subjects.count)
        set_tolerances(recording, FIRST_MARGIN);
    return recording;
}

bool sb_recording_tighten(sb_recording *recording) {
    if (!recording->takes.count || !set_tolerances(recording, LAST_MARGIN))
        return false;
    recording->takes.count = 0;
    return true;
}

// ---- Takes

sb_recorder sb_recorder_begin(sb_recording *recording) {
    return (sb_recorder){.recording = recording, .arena = sb_arena_child(recording->arena)};
}

void sb_recorder_cast(sb_recorder *recorder, uint32_t subject) {
    const sb_subject *cast = &recorder->recording->subjects.at[subject];
    sb_role role = {.subject = subject, .series = sb_series_begin(recorder->arena, cast->width, cast->tolerance)};
    SB_PUSH(recorder->arena, &recorder->cast, role);
}

// A rotation has many spellings; this picks the one nearest to the last, so that the keys go the short way round.
static void continue_rotation(const sb_subject *subject, const double *last, double *value) {
    if (subject->width == 4) {
        double dot = last[0] * value[0] + last[1] * value[1] + last[2] * value[2] + last[3] * value[3];
        for (uint32_t i = 0; dot < 0 && i < 4; i++)
            value[i] = -value[i];
    } else if (subject->driver && subject->driver->channel == SB_CHANNEL_TURN && fabs(*value - *last) > SB_PI) {
        double nearest = *value - round((*value - *last) / (2 * SB_PI)) * 2 * SB_PI;
        *value = fabs(nearest - *last) <= 2 * SB_PI ? nearest : *last; // past 1e16 a double holds no angle
    }
}

void sb_recorder_sample(sb_recorder *recorder, sb_instance *instance) {
    sb_recording *recording = recorder->recording;
    SB_EACH (sb_role, role, recorder->cast) {
        sb_subject *subject = &recording->subjects.at[role->subject];
        double value[SB_SERIES_MAX_WIDTH] = {0};
        read_subject(recording->arena, subject, instance, value);
        bool first = !role->series.samples;
        if (first || !sb_samples_equal(value, role->series.latest, subject->width)) {
            role->leaves_rest |= !sb_samples_equal(value, subject->rest, subject->width);
            for (uint32_t i = 0; i < subject->width; i++) {
                subject->low[i] = SB_MIN(subject->low[i], value[i]);
                subject->high[i] = SB_MAX(subject->high[i], value[i]);
            }
            if (!first)
                continue_rotation(subject, role->series.latest, value);
            role->changes |= !first && !sb_samples_equal(value, role->series.latest, subject->width);
        }
        sb_series_add(&role->series, value);
    }
}

void sb_recorder_finish(sb_recorder *recorder, sb_footage take) {
    sb_recording *recording = recorder->recording;
    SB_EACH (sb_role, role, recorder->cast) {
        sb_subject *subject = &recording->subjects.at[role->subject];
        bool differs = role->leaves_rest || (subject->aspect == SB_ASPECT_FACING && role->series.samples);
        if (!role->changes && !(take.kind == SB_TAKE_RUN && differs))
            continue;
        subject->moves = true;
        sb_motion motion = {role->subject, sb_series_finish(&role->series, recording->arena, take.step_s)};
        SB_PUSH(recording->arena, &take.motions, motion);
    }
    if (take.motions.count)
        SB_PUSH(recording->arena, &recording->takes, take);
    sb_arena_free(recorder->arena);
}
