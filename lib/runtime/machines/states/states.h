// The states machine: boolean states with rules between them, clips that play, and a Lua script that ties the two.
//
// A step advances the running clips, runs the handlers of those that paused or ended, takes the host's requests, and
// writes the tracks of the running clips, the newest last. A variable that no running clip has is at its initial value.
#pragma once

#include "base/map.h"
#include "runtime/machine.h"
#include "runtime/machines/states/sandbox.h"

#define SB_LIMIT_SCRIPT_STATES 1024U
#define SB_LIMIT_SCRIPT_CLIPS 4096U
#define SB_LIMIT_SCRIPT_STEP 16000000U // instructions of all the calls in one step
#define SB_SMALLEST_SCRIPT_HEAP 262144U
#define SB_STATES_MOST_BEFORE 2U
#define SB_EFFECT_IDLE (-1.0)

// A name that scripts use, with a signal.
typedef struct sb_states_name {
    const char *name;
    uint32_t signal;
} sb_states_name;

typedef struct sb_states_state {
    const char *name;
    uint32_t variable;
    uint32_t request;  // an input: rising from 0 requests the state, and falling to 0 clears it
    sb_indices sets;   // the states that are set with it, transitively
    sb_indices clears; // the states that it clears, unless they are also set
    sb_indices before; // a cue first sets these instantly, so that the transition has a starting point
} sb_states_state;

typedef struct sb_states_clip {
    const char *name;
    double length_s, loop_start_s, loop_end_s;
    SB_ARRAY(sb_track) tracks;
    uint32_t button; // an input that plays the clip and holds its last frame, or SB_NONE
} sb_states_clip;

// What startEffect() starts. The machine only keeps its time, and drivers show it.
typedef struct sb_states_effect {
    const char *name;
    uint32_t signal; // a variable: the seconds since it started or came round again, or SB_EFFECT_IDLE
    double length_s;
    bool loops;
} sb_states_effect;

typedef struct sb_states_data {
    const char *file;   // the script's file, for error messages
    const char *prefix; // handlers are the global functions PREFIX_STATE_OnSet, _OnPause and _OnEnd
    sb_bytes script;    // Lua 5.4, as text
    uint32_t heap_bytes;
    SB_ARRAY(sb_states_state) states; // the first is requested at step 0
    SB_ARRAY(sb_states_clip) clips;
    SB_ARRAY(sb_states_name) joints;     // variables, which are 0 while the joint is hidden
    SB_ARRAY(sb_states_name) parameters; // inputs from -1 to 1, which can position a clip
    uint32_t cue;                        // a variable for cues: becoming n + 1 plays the transition to state n
    uint32_t moving;                     // a variable: how many clips the latest request still has under way
    uint32_t waits;                      // a parameter for cues: unless it is 0, step 0 requests nothing
    SB_ARRAY(sb_states_effect) effects;

    sb_map state_names, clip_names, joint_names, parameter_names, effect_names; // derived
} sb_states_data;

// Only in a build with SB_WITH_LUA.
extern const sb_machine_type sb_states_machine;

// Whether the machine gives its scripts a function of this name, beyond those of the sandbox.
bool sb_states_has_function(const char *name);
