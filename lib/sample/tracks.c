#include "sample/tracks.h"

#include "analysis/dependencies.h"
#include "analysis/error_bounds.h"

#define LOOK_TOLERANCE 1e-4       // a fifth of a texel in 2,048
#define MAX_ANGLE_TOLERANCE 0.008 // so that quaternion keys stay within 15 degrees of each other
#define MAX_TINTS 4               // among frames; more than that is a fade
#define FIRST_MARGIN 0.75         // the share of the tolerance used at first, which usually spares a second recording
#define LAST_MARGIN 0.95          // the share used in the end; the rest is for rounding to floats

// ---- Reading a track

sb_look sb_look_of(sb_instance *instance, uint32_t node) {
    const sb_pose *pose = sb_instance_pose(instance, node);
    bool inside_out = (sb_affine_determinant(&pose->world) < 0) != pose->reversed;
    return (sb_look){{pose->color[0], pose->color[1], pose->color[2], pose->color[3], pose->emission,
                      pose->uv_offset[0], pose->uv_offset[1], inside_out}};
}

uint32_t sb_look_numbers(const sb_driver *driver) {
    uint32_t axes = (driver->axis.x != 0 ? 1U : 0) | (driver->axis.y != 0 ? 2U : 0) | (driver->axis.z != 0 ? 4U : 0);
    switch (driver->channel) {
    case SB_CHANNEL_COLOR: return axes << SB_LOOK_RED;
    case SB_CHANNEL_OPACITY: return 1U << SB_LOOK_ALPHA;
    case SB_CHANNEL_EMISSION: return 1U << SB_LOOK_EMISSION;
    case SB_CHANNEL_TEXTURE_SHIFT: return (axes & 3) << SB_LOOK_U;
    default: return 0;
    }
}

static uint32_t frame_of(sb_arena *arena, sb_node_track *track, sb_instance *instance) {
    if (track->too_many_frames)
        return 0;
    sb_look look = sb_look_of(instance, track->node);
    bool new_tint = true;
    for (uint32_t frame = 0; frame < track->frames.count; frame++) {
        if (sb_samples_equal(track->frames.at[frame].at, look.at, SB_LOOK_WIDTH))
            return frame;
        new_tint &= !sb_samples_equal(track->frames.at[frame].at, look.at, SB_LOOK_U);
    }
    track->tints += new_tint;
    track->too_many_frames = track->frames.count == SB_MAX_FRAMES || track->tints > MAX_TINTS;
    return track->too_many_frames ? 0 : SB_PUSH(arena, &track->frames, look);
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

void sb_track_read(sb_arena *arena, sb_node_track *track, sb_instance *instance, double *out) {
    switch (track->property) {
    case SB_PROPERTY_VISIBLE: out[0] = sb_instance_shows(instance, track->node); break;
    case SB_PROPERTY_MOTION:
    case SB_PROPERTY_WEIGHT: {
        for (uint32_t i = 0; i < track->width; i++)
            out[i] = sb_instance_shown(instance, &track->owner, track->driver + i);
        if (track->width == 4)
            store_quat(out, (sb_quat){out[0], out[1], out[2], out[3]});
        break;
    }
    case SB_PROPERTY_FACING: store_quat(out, turn_to_viewer(&sb_instance_pose(instance, track->node)->world)); break;
    case SB_PROPERTY_LOOK: {
        sb_look look = sb_look_of(instance, track->node);
        memcpy(out, look.at, sizeof look.at);
        break;
    }
    case SB_PROPERTY_FRAME: out[0] = frame_of(arena, track, instance); break;
    }
}

// ---- Finding the tracks

// What a node's drivers, and those above it, do to it.
typedef struct influence {
    uint32_t look_numbers;
    bool look_has_history, scaled;
    bool state_has_history; // for its children
} influence;

static void add_track(sb_recording *recording, sb_node_track track) {
    size_t width = track.width;
    track.rest = SB_NEW(recording->arena, double, 3 * width);
    sb_track_read(recording->arena, &track, recording->rest, track.rest);
    track.low = memcpy(track.rest + width, track.rest, width * sizeof(double));
    track.high = memcpy(track.rest + 2 * width, track.rest, width * sizeof(double));
    SB_PUSH(recording->arena, &recording->tracks, track);
}

static void add_driver_track(sb_recording *recording, const sb_placed_node *at, const sb_driver *driver,
                             uint32_t sources) {
    sb_node_track track = {
        .property = driver->channel == SB_CHANNEL_MORPH ? SB_PROPERTY_WEIGHT : SB_PROPERTY_MOTION,
        .node = at->id,
        .driver = driver,
        .owner = at->owner,
        .width = sb_channels[driver->channel].width,
        .has_history = sources & SB_READS_HISTORY,
    };
    if (driver->channel == SB_CHANNEL_TURN)
        track.winding = sb_winding_of(recording->arena, driver, sources);
    add_track(recording, track);
}

// Adds one node's tracks, and returns what it passes on to its children. `sources` are those of its asset's drivers.
static influence add_tracks(sb_recording *recording, const sb_placed_node *at, influence above,
                            const uint32_t *sources) {
    const sb_node *node = at->node;
    influence here = {
        .look_numbers = above.look_numbers, .look_has_history = above.look_has_history, .scaled = above.scaled};
    sb_node_track shown = {.property = SB_PROPERTY_VISIBLE, .node = at->id, .width = 1};
    sb_node_track look = {.property = SB_PROPERTY_LOOK, .node = shown.node, .width = SB_LOOK_WIDTH};
    bool switched = node->state != SB_NONE;
    shown.has_history = switched && above.state_has_history;

    for (const sb_driver *driver = NULL; sb_node_next_driver(at, &driver);) {
        bool has_history = sources[driver - at->owner.asset->drivers.at] & SB_READS_HISTORY;
        sb_channel channel = driver->channel;
        bool passed_down = sb_channels[channel].kind == SB_AFFECTS_MATERIAL && sb_channels[channel].inherited;
        *(passed_down ? &here.look_numbers : &look.look_numbers) |= sb_look_numbers(driver);
        here.scaled |= channel == SB_CHANNEL_SCALE;
        switched |= channel == SB_CHANNEL_VISIBLE;
        here.look_has_history |= has_history && passed_down;
        here.state_has_history |= has_history && channel == SB_CHANNEL_STATE;
        shown.has_history |= has_history && channel == SB_CHANNEL_VISIBLE;
        look.has_history |= has_history && channel == SB_CHANNEL_EMISSION;
    }

    shown.range_only = !switched;
    if (switched || node->hidden || node->near_m > 0 || node->far_m > 0)
        add_track(recording, shown);
    for (const sb_driver *driver = NULL; sb_node_next_driver(at, &driver);)
        if (sb_channel_begins_motion(driver->channel))
            add_driver_track(recording, at, driver, sources[driver - at->owner.asset->drivers.at]);
    for (const sb_driver *driver = NULL; sb_node_next_driver(at, &driver);)
        if (driver->channel == SB_CHANNEL_MORPH)
            add_driver_track(recording, at, driver, sources[driver - at->owner.asset->drivers.at]);
    if (node->facing != SB_FACING_NONE)
        add_track(recording, (sb_node_track){.property = SB_PROPERTY_FACING, .node = shown.node, .width = 4});
    look.look_numbers |= here.look_numbers;
    if (node->mesh != SB_NONE && (look.look_numbers || (here.scaled && node->inside_out))) {
        look.has_history |= here.look_has_history;
        add_track(recording, look);
        look.property = SB_PROPERTY_FRAME;
        look.width = 1;
        add_track(recording, look);
    }
    return here;
}

static void find_tracks(sb_recording *recording) {
    const sb_model *model = recording->model;
    sb_arena *scratch = sb_arena_child(recording->arena);
    influence *influences = SB_NEW(scratch, influence, sb_model_node_count(model));
    const uint32_t **sources = SB_NEW(scratch, const uint32_t *, sb_model_scene(model)->assets.count);

    for (sb_placed_node at = {0}; sb_model_next_node(model, &at);) {
        const uint32_t **own = &sources[at.owner.asset - sb_model_scene(model)->assets.at];
        if (!*own)
            *own = sb_driver_sources(scratch, at.owner.asset);
        influence above = at.parent == SB_NONE ? (influence){0} : influences[at.parent];
        influences[at.id] = add_tracks(recording, &at, above, *own);
        recording->first_track[at.id + 1] = recording->tracks.count;
    }
    sb_arena_free(scratch);
}

// ---- Tolerances

static ptrdiff_t asset_index(const sb_node_track *track) {
    return track->owner.asset - sb_model_scene(track->owner.model)->assets.at;
}

// The scene's bounds while every driver stays within what has been recorded of it so far.
static sb_node_bounds **recorded_bounds(sb_arena *arena, const sb_recording *recording) {
    const sb_scene *scene = sb_model_scene(recording->model);
    double **extents = SB_NEW(arena, double *, scene->assets.count);
    for (uint32_t a = 0; a < scene->assets.count; a++)
        extents[a] = SB_NEW(arena, double, scene->assets.at[a].drivers.count);
    SB_EACH (const sb_node_track, track, recording->tracks) {
        if (track->property != SB_PROPERTY_MOTION)
            continue;
        double *extent = &extents[asset_index(track)][track->driver - track->owner.asset->drivers.at];
        *extent = fmax(*extent, fmax(-track->low[0], track->high[0]));
    }
    return sb_scene_bounds(arena, scene, extents);
}

// Motions that carry each other share the tolerance.
static double motion_tolerance(const sb_node_track *track, double tolerance_m, const sb_node_bounds *nodes) {
    double tolerance = tolerance_m / (sb_driver_error_scale(track->driver, nodes) * nodes[track->driver->node].motions);
    if (track->width == 4) // four errors together are twice as long as one, and make an angle of four times as much
        return fmin(tolerance / 2, MAX_ANGLE_TOLERANCE / 4);
    return track->driver->channel == SB_CHANNEL_MOVE ? tolerance : fmin(tolerance, MAX_ANGLE_TOLERANCE);
}

static double tolerance_of(const sb_node_track *track, double tolerance_m, sb_node_bounds *const *bounds) {
    switch (track->property) {
    case SB_PROPERTY_MOTION: return motion_tolerance(track, tolerance_m, bounds[asset_index(track)]);
    case SB_PROPERTY_FACING: return MAX_ANGLE_TOLERANCE / 4;
    case SB_PROPERTY_WEIGHT: { // a target is taken to move no vertex further than across the mesh
        const sb_node_bounds *node = &bounds[asset_index(track)][track->driver->node];
        return tolerance_m / sb_clamp(2 * node->radius * node->stretch, 1e-3, 1e12);
    }
    case SB_PROPERTY_LOOK: return LOOK_TOLERANCE;
    default: return 0;
    }
}

// Returns whether some track was recorded more loosely than it now may be.
static bool set_tolerances(sb_recording *recording, double margin) {
    sb_arena *scratch = sb_arena_child(recording->arena);
    sb_node_bounds **bounds = recorded_bounds(scratch, recording);
    bool loose = false;
    SB_EACH (sb_node_track, track, recording->tracks) {
        double tolerance = tolerance_of(track, recording->tolerance_m * margin, bounds);
        loose |= track->moves && track->tolerance > tolerance;
        track->tolerance = tolerance;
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
    recording->first_track = SB_NEW(arena, uint32_t, (size_t)sb_model_node_count(model) + 1);
    find_tracks(recording);
    if (recording->tracks.count)
        set_tolerances(recording, FIRST_MARGIN);
    return recording;
}

bool sb_recording_tighten(sb_recording *recording) {
    if (!recording->clips.count || !set_tolerances(recording, LAST_MARGIN))
        return false;
    recording->clips.count = 0;
    recording->whole_turns = 0;
    return true;
}
