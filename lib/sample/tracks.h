// A recording of what a model does, for formats that hold keyframes. Each property of a node that can change is a
// track, and a clip holds keys for the tracks that change in it. clips.h decides which clips to make.
#pragma once

#include "analysis/winding.h"
#include "play/run.h"
#include "runtime/expanded.h"
#include "sample/series.h"

// A node has its tracks in this order.
typedef enum sb_property {
    SB_PROPERTY_VISIBLE, // 1 or 0, ignoring its ancestors
    SB_PROPERTY_MOTION,  // the value of a driver that moves it; all four, normalised, of a quaternion
    SB_PROPERTY_WEIGHT,  // the value of a morph driver
    SB_PROPERTY_FACING,  // the further rotation, as a quaternion, that turns a facing node to a viewer far along +Z
    SB_PROPERTY_LOOK,    // how its mesh is drawn
    SB_PROPERTY_FRAME,   // the same as a number: an index into `frames`. It always follows a look
} sb_property;

// A look is what drivers can change about how a mesh is drawn. These are its numbers.
enum {
    SB_LOOK_RED,
    SB_LOOK_GREEN,
    SB_LOOK_BLUE,
    SB_LOOK_ALPHA,
    SB_LOOK_EMISSION,
    SB_LOOK_U,
    SB_LOOK_V,
    SB_LOOK_INSIDE_OUT,
    SB_LOOK_WIDTH
};

typedef struct sb_look {
    double at[SB_LOOK_WIDTH];
} sb_look;

#define SB_PLAIN_LOOK ((sb_look){{1, 1, 1, 1, 1, 0, 0, 0}})
#define SB_MAX_FRAMES 64U

typedef struct sb_node_track {
    sb_property property;
    uint32_t node;           // its id in the model
    const sb_driver *driver; // of a motion or a weight; otherwise NULL
    sb_placed_asset owner;   // of that driver
    uint32_t width;
    double tolerance;
    double *rest, *low, *high; // the last two bound the rest pose and every clip
    sb_winding winding;        // of a turn, before any step

    bool moves;       // some clip has keys for it
    bool has_history; // it depends on earlier steps: SB_READS_HISTORY
    bool range_only;  // nothing but the camera's distance changes it

    uint32_t look_numbers;    // of a look: a bit for each number that drivers can change
    SB_ARRAY(sb_look) frames; // the first is the rest pose's
    uint32_t tints;           // how many of them differ in more than their texture offset
    bool too_many_frames;     // its keys mean nothing; use the look's
} sb_node_track;

typedef struct sb_track_keys {
    uint32_t track;
    sb_keys keys; // angles are unwrapped, and quaternions stay in one hemisphere
} sb_track_keys;

typedef enum sb_clip_kind {
    SB_CLIP_RUN,
    SB_CLIP_SWEEP,
    SB_CLIP_CYCLE,
    SB_CLIP_SOURCE,
    SB_CLIP_TRANSITION
} sb_clip_kind;

typedef struct sb_sampled_clip {
    sb_clip_kind kind;
    const char *name;
    double step_s;         // between samples
    const sb_input *input; // of a sweep or a transition
    double value;          // that a transition gives its input
    double period_s;       // of a cycle, in the simulator's time; 0 if that depends on an input
    SB_ARRAY(sb_track_keys) tracks;
} sb_sampled_clip;

typedef struct sb_recording {
    sb_arena *arena;
    const sb_model *model;
    sb_instance *rest; // with the settings applied and the dampers settled
    double tolerance_m;
    SB_ARRAY(sb_node_track) tracks;
    uint32_t *first_track; // node n has those from first_track[n] up to first_track[n + 1]
    SB_ARRAY(sb_sampled_clip) clips;
    double whole_turns; // that the clips hold beyond the shorter way between samples
} sb_recording;

// Finds the tracks and their rest pose. The drive of `play` is ignored.
SB_NEVER_NULL sb_recording *sb_recording_new(sb_arena *arena, const sb_model *model, const sb_play *play,
                                             double tolerance_m);

// A driver's error scale depends on how far other drivers move the geometry, which is known only once the clips are
// sampled. Returns true if the geometry moved further than was assumed; the clips are then discarded, and must be
// sampled again.
bool sb_recording_tighten(sb_recording *recording);

// Writes the track's `width` numbers as they are in `instance`. A new frame is added to the track, in `arena`.
void sb_track_read(sb_arena *arena, sb_node_track *track, sb_instance *instance, double *out);

sb_look sb_look_of(sb_instance *instance, uint32_t node);
// A bit for each number of a look that the driver changes.
uint32_t sb_look_numbers(const sb_driver *driver);
