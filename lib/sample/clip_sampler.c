#include "sample/clip_sampler.h"

#define MAX_SPIN_RAD_S 2000.0 // a faster turn is taken for a jump, which goes the shorter way

typedef struct sb_selected_track {
    uint32_t track;
    sb_series series;
    sb_winding winding;
    bool changes, leaves_rest, asleep;
} sb_selected_track;

sb_clip_sampler sb_clip_sampler_begin(sb_recording *recording, sb_sampled_clip clip) {
    return (sb_clip_sampler){.recording = recording, .arena = sb_arena_child(recording->arena), .clip = clip};
}

// ---- Selecting

void sb_clip_sampler_select(sb_clip_sampler *sampler, uint32_t track) {
    const sb_node_track *t = &sampler->recording->tracks.at[track];
    sb_selected_track selected = {
        .track = track, .series = sb_series_begin(sampler->arena, t->width, t->tolerance), .winding = t->winding};
    SB_PUSH(sampler->arena, &sampler->selected, selected);
}

// What the marked drivers of a node, and of those above it, act on.
typedef struct affected {
    bool visibility, states, look, inherited_look;
} affected;

static affected affected_by(const sb_placed_node *at, affected above, const bool *marked) {
    affected found = {.visibility = above.states && at->node->state != SB_NONE, .inherited_look = above.inherited_look};
    for (const sb_driver *driver = NULL; sb_node_next_driver(at, &driver);) {
        if (!marked[sb_driver_id(&at->owner, driver)])
            continue;
        const sb_channel_info *channel = &sb_channels[driver->channel];
        found.visibility |= driver->channel == SB_CHANNEL_VISIBLE;
        found.states |= driver->channel == SB_CHANNEL_STATE;
        found.look |= channel->kind == SB_AFFECTS_MATERIAL;
        found.inherited_look |= channel->kind == SB_AFFECTS_MATERIAL && channel->inherited;
        found.inherited_look |= driver->channel == SB_CHANNEL_SCALE; // which can turn a mesh inside out
    }
    return found;
}

static bool is_affected(const sb_node_track *track, affected here, const bool *marked) {
    if (track->driver) {
        bool any = false;
        for (uint32_t i = 0; i < track->width; i++)
            any |= marked[sb_driver_id(&track->owner, track->driver + i)];
        return any;
    }
    if (track->property == SB_PROPERTY_VISIBLE)
        return here.visibility;
    return track->property != SB_PROPERTY_FACING && (here.look || here.inherited_look);
}

// For each track, whether the marked drivers act on it.
static const bool *driven_tracks(sb_arena *arena, const sb_recording *recording, const bool *marked) {
    bool *driven = SB_NEW(arena, bool, recording->tracks.count);
    affected *nodes = SB_NEW(arena, affected, sb_model_node_count(recording->model));
    for (sb_placed_node at = {0}; sb_model_next_node(recording->model, &at);) {
        nodes[at.id] = affected_by(&at, at.parent == SB_NONE ? (affected){0} : nodes[at.parent], marked);
        for (uint32_t i = recording->first_track[at.id]; i < recording->first_track[at.id + 1]; i++)
            driven[i] = is_affected(&recording->tracks.at[i], nodes[at.id], marked);
    }
    return driven;
}

void sb_clip_sampler_select_driven(sb_clip_sampler *sampler, const bool *marked) {
    const bool *driven = driven_tracks(sampler->arena, sampler->recording, marked);
    for (uint32_t i = 0; i < sampler->recording->tracks.count; i++)
        if (driven[i])
            sb_clip_sampler_select(sampler, i);
}

void sb_clip_sampler_attend_to(sb_clip_sampler *sampler, const bool *marked) {
    sb_arena *scratch = sb_arena_child(sampler->arena);
    const bool *driven = driven_tracks(scratch, sampler->recording, marked);
    SB_EACH (sb_selected_track, selected, sampler->selected) {
        selected->asleep = !driven[selected->track];
        sb_series_hold(&selected->series, sampler->samples);
    }
    sb_arena_free(scratch);
}

// ---- Sampling

// A quaternion and its negative are one rotation. This picks the one nearer to `last`.
static void continue_quaternion(const double *last, double *value) {
    double dot = last[0] * value[0] + last[1] * value[1] + last[2] * value[2] + last[3] * value[3];
    for (uint32_t i = 0; dot < 0 && i < 4; i++)
        value[i] = -value[i];
}

// The angle, give or take whole turns, that is nearest to `near`.
static double nearest_angle(double angle, double near) {
    if (fabs(angle - near) <= SB_PI)
        return angle;
    double nearest = angle - round((angle - near) / (2 * SB_PI)) * 2 * SB_PI;
    return fabs(nearest - near) <= 2 * SB_PI ? nearest : near; // past 1e16 a double holds no angle
}

// The angle that lies about `turn` on from `last`.
static double continue_angle(sb_clip_sampler *sampler, double last, double angle, double turn) {
    if (!(fabs(turn) > SB_PI / 2 && fabs(turn) <= MAX_SPIN_RAD_S * sampler->clip.step_s))
        return nearest_angle(angle, last);
    sampler->recording->whole_turns += round(fabs(turn) / (2 * SB_PI));
    return nearest_angle(angle, sampler->recording->whole_turns <= SB_MAX_WHOLE_TURNS ? last + turn : last);
}

static void sample_track(sb_clip_sampler *sampler, sb_selected_track *selected, sb_instance *instance) {
    sb_node_track *track = &sampler->recording->tracks.at[selected->track];
    const double *last = selected->series.samples ? selected->series.latest : NULL;
    double value[SB_SERIES_MAX_WIDTH] = {0};
    sb_track_read(sampler->recording->arena, track, instance, value);
    bool turns = track->driver && track->driver->channel == SB_CHANNEL_TURN;
    double turn = turns ? sb_winding_step(&selected->winding, instance, &track->owner, *value) : 0;
    if (!last || !sb_samples_equal(value, last, track->width)) {
        selected->leaves_rest |= !sb_samples_equal(value, track->rest, track->width);
        for (uint32_t i = 0; i < track->width; i++) {
            track->low[i] = SB_MIN(track->low[i], value[i]);
            track->high[i] = SB_MAX(track->high[i], value[i]);
        }
        if (last && turns)
            *value = continue_angle(sampler, *last, *value, turn);
        else if (last && track->width == 4)
            continue_quaternion(last, value);
        selected->changes |= last && !sb_samples_equal(value, last, track->width);
    }
    sb_series_add(&selected->series, value);
}

void sb_clip_sampler_sample(sb_clip_sampler *sampler, sb_instance *instance) {
    SB_EACH (sb_selected_track, selected, sampler->selected)
        if (!selected->asleep)
            sample_track(sampler, selected, instance);
    sampler->samples++;
}

void sb_clip_sampler_finish(sb_clip_sampler *sampler) {
    sb_recording *recording = sampler->recording;
    sb_sampled_clip *clip = &sampler->clip;
    SB_EACH (sb_selected_track, selected, sampler->selected) {
        sb_node_track *track = &recording->tracks.at[selected->track];
        bool differs = selected->leaves_rest || (track->property == SB_PROPERTY_FACING && selected->series.samples);
        if (!selected->changes && !(clip->kind == SB_CLIP_RUN && differs))
            continue;
        track->moves = true;
        sb_keys keys = sb_series_finish(&selected->series, recording->arena, clip->step_s);
        SB_PUSH(recording->arena, &clip->tracks, (sb_track_keys){.track = selected->track, .keys = keys});
    }
    if (clip->tracks.count)
        SB_PUSH(recording->arena, &recording->clips, *clip);
    sb_arena_free(sampler->arena);
}
