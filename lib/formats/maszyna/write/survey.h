// What a model does as each input takes its values: which parts show, blink and move.
//
// MaSzyna has no inputs and no formulas, only lights, and events that send parts to poses. So the analysis is asked
// which values of each input matter while the others are at rest, and those that give a new result become *cases*.
// A case is simulated only where its result takes time, as with a damper, a blinker or a machine.
#pragma once

#include "play/run.h"
#include "runtime/expanded.h"

// A light's two submodels: unlit and lit.
enum { SB_MZ_OFF, SB_MZ_ON };

// An output that is either on or off: whether a node shows, or whether it glows.
typedef struct sb_mz_switch {
    uint32_t node; // its id in the model
    bool of_glow;
    uint32_t group;     // whose changing state picks the node, or SB_NONE
    uint32_t own_light; // its light's number in a MaSzyna source, or SB_NONE
    int own_half;
    bool at_rest;       // whether it is on in the rest pose
    bool animated;      // it changes while the inputs are at rest
    bool scheduled;     // it follows the time of day, and is no blinker
    bool irregular;     // it changes by itself even with the clock stopped, and is no blinker
    bool varies;        // it blinks, or differs between cases
    uint64_t signature; // equal for switches that always change together
    double threshold;   // above 0: the luminance at which darkness alone changes it
    bool by_night;      // whether it is on below that luminance
} sb_mz_switch;

// A switch in one case.
typedef struct sb_mz_switch_state {
    bool on;
    double period_s; // 0 unless it blinks
    double on_s;     // of each period
    double phase_s;  // a time at which it comes on
} sb_mz_switch_state;

// A driver that moves or turns a node, and depends on more than the time. A quaternion counts as a turn from its rest
// value.
typedef struct sb_mz_motion {
    const sb_driver *driver;
    sb_placed_asset owner; // of that driver
    sb_vec3 axis;
    double keys_s;             // how long its keyframes last, if it has any
    bool solved;               // it approaches a target, and the analysis gives that target and its speed
    bool scheduled, irregular; // as for a switch
    bool varies;               // some case moves it
} sb_mz_motion;

// A motion in one case, in the driver's unit.
typedef struct sb_mz_travel {
    bool happens; // the case's input decides where the part comes to rest
    double goal;  // from the rest pose
    double speed, delay_s;
} sb_mz_travel;

// One input at one value, with the others at rest.
typedef struct sb_mz_case {
    const sb_input *input; // NULL in the case where all are at rest
    double value;
    sb_mz_switch_state *states; // for each switch
    sb_mz_travel *travels;      // for each motion
} sb_mz_case;

// The values of an input, from this one up to the next band's, that give the same as one of its cases.
typedef struct sb_mz_band {
    double from;
    uint32_t result; // the case
} sb_mz_band;

typedef struct sb_mz_survey {
    const sb_model *model;
    sb_instance *rest; // with the settings applied and the dampers settled
    SB_ARRAY(sb_mz_switch) switches;
    SB_ARRAY(sb_mz_motion) motions;
    uint32_t *visibility_of, *glow_of; // by node id: its switch, or SB_NONE where nothing varies
    uint32_t *motion_of;               // by driver id, or SB_NONE
    bool *is_duplicate; // by node id: a state that shows just what an earlier one does, whose switch stands for both
    // The first is at rest. Those of one input are neighbours, and the last of them puts the input back.
    SB_ARRAY(sb_mz_case) cases;
    SB_ARRAY(sb_mz_band) bands; // those of one input are neighbours, in rising order
} sb_mz_survey;

sb_mz_survey sb_mz_survey_of(sb_arena *arena, const sb_model *model, const sb_play *play, sb_diags *diags);

// The i of an input `light[i]`, or SB_NONE.
uint32_t sb_mz_light_of_input(const sb_input *input);
// Whether two states are alike enough to be one mode of a light.
bool sb_mz_states_agree(const sb_mz_switch_state *a, const sb_mz_switch_state *b);
// Whether the formula reads only the time of day or the elapsed time.
bool sb_mz_is_timed(const sb_formula *formula);
// Constants and levels of detail are written as rest poses and ranges, and need no switch or motion.
static inline bool sb_mz_is_static(const sb_driver *driver) {
    return driver->baked.kind == SB_BAKED_CONSTANT || driver->baked.kind == SB_BAKED_LOD;
}
