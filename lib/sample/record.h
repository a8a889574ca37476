// Recording what a model does, for formats that hold keyframes. Whatever can change about a node is a subject, and a
// take holds keys for the subjects that change in it. takes.h decides which takes to make.
#pragma once

#include "play/run.h"
#include "sample/series.h"

// A node has its subjects in this order.
typedef enum sb_aspect {
    SB_ASPECT_SHOWN,  // 1 or 0, whatever its ancestors do
    SB_ASPECT_MOTION, // the value of a driver that moves it; all four, normalised, of a quaternion
    SB_ASPECT_FACING, // the further rotation, as a quaternion, that turns a facing node to a viewer far along +Z
    SB_ASPECT_LOOK,   // how its mesh is drawn
    SB_ASPECT_FRAME,  // the same as a number: an index into `frames`. It always follows a look
} sb_aspect;

// The numbers of a look.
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

typedef struct sb_subject {
    sb_aspect aspect;
    uint32_t node;           // the model's
    const sb_driver *driver; // of a motion; otherwise NULL
    sb_placed_asset owner;   // of that driver
    uint32_t width;
    double tolerance;
    double *rest, *low, *high; // the last two over the rest pose and every take

    bool moves;      // some take has keys for it
    bool remembers;  // it depends on a formula with memory or chance in it
    bool range_only; // nothing but the camera's distance changes it

    SB_ARRAY(sb_look) frames; // the first is the rest pose's
    uint32_t tints;           // among them, leaving texture offsets aside
    bool too_many_frames;     // its keys mean nothing; use the look's
} sb_subject;

typedef struct sb_motion {
    uint32_t subject;
    sb_keys keys; // angles run on past a turn, and quaternions keep to one side
} sb_motion;

typedef enum sb_take_kind { SB_TAKE_RUN, SB_TAKE_SWEEP, SB_TAKE_CYCLE, SB_TAKE_CLIP } sb_take_kind;

typedef struct sb_footage {
    sb_take_kind kind;
    const char *name;
    double step_s;         // between samples
    const sb_input *input; // of a sweep
    double period_s;       // of a cycle, in the simulator's time; 0 if that depends on an input
    SB_ARRAY(sb_motion) motions;
} sb_footage;

typedef struct sb_recording {
    sb_arena *arena;
    const sb_model *model;
    sb_instance *rest; // with the settings applied and the dampers settled
    double tolerance_m;
    SB_ARRAY(sb_subject) subjects;
    uint32_t *first_subject; // node n has those from first_subject[n] up to first_subject[n + 1]
    SB_ARRAY(sb_footage) takes;
} sb_recording;

// Finds the subjects and their rest pose. The drive of `play` is ignored.
SB_NEVER_NULL sb_recording *sb_recording_new(sb_arena *arena, const sb_model *model, const sb_play *play,
                                             double tolerance_m);

// How far a driver's error moves a point depends on how far other drivers carry that point, which only the takes show.
// Returns true if they went further than was allowed for; then they are discarded, and must be made once more.
bool sb_recording_tighten(sb_recording *recording);

sb_look sb_look_of(sb_instance *instance, uint32_t node);

// ---- Making a take: start from sb_recorder_begin(), cast some subjects, and sample after each step.

typedef struct sb_recorder {
    sb_recording *recording;
    sb_arena *arena; // dies when the take is finished
    SB_ARRAY(struct sb_role) cast;
} sb_recorder;

sb_recorder sb_recorder_begin(sb_recording *recording);
void sb_recorder_cast(sb_recorder *recorder, uint32_t subject);
void sb_recorder_sample(sb_recorder *recorder, sb_instance *instance);
// Adds `take` to the recording if anything changed in it. A run also keeps what merely differs from the rest pose.
void sb_recorder_finish(sb_recorder *recorder, sb_footage take);
