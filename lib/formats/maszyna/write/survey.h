// What a model does, found by playing it: which parts show, blink and move as each input takes its values.
//
// MaSzyna has no inputs and no formulas, only lights and events that send parts to poses. So each input is tried with
// the others at rest, and the few values that make a difference become situations. A part that also keeps a timetable
// is tried with the clock stopped.
#pragma once

#include "play/run.h"

// The halves of a light.
enum { SB_MZ_OFF, SB_MZ_ON };

// Something that is either on or off: whether a node shows, or whether it glows.
typedef struct sb_mz_gate {
    uint32_t node; // the model's
    bool of_glow;
    uint32_t own_light; // the light that a MaSzyna source has it in, or SB_NONE
    int own_half;
    bool at_rest;
    bool scheduled;   // the time of day changes it, and not as it does a blinker
    bool erratic;     // it changes by itself even with the clock stopped
    bool varies;      // it blinks, or differs between situations
    uint64_t pattern; // equal for gates that always change together
    double dusk;      // above 0: the luminance at which darkness alone changes it
    bool by_night;    // and what it is below that
} sb_mz_gate;

// A gate in one situation.
typedef struct sb_mz_glimpse {
    bool open;
    double period_s; // 0 unless it blinks
    double open_s;   // of each period
    double opens_at_s;
} sb_mz_glimpse;

// A driver that moves or turns a node and follows more than the time. A quaternion is a turn from its rest.
typedef struct sb_mz_joint {
    const sb_driver *driver;
    sb_placed_asset owner; // of that driver
    sb_vec3 axis;
    double keys_s;           // how long its keyframes last, if it has any
    bool scheduled, erratic; // as for a gate
    bool varies;             // some situation takes it elsewhere
} sb_mz_joint;

// A joint in one situation, in the driver's unit.
typedef struct sb_mz_travel {
    bool happens; // the situation's input has a say in the joint
    double goal;  // from the rest pose
    double speed, delay_s;
} sb_mz_travel;

typedef struct sb_mz_situation {
    const sb_input *input; // NULL at rest
    double value;
    sb_mz_glimpse *glimpses; // for each gate
    sb_mz_travel *travels;   // for each joint
} sb_mz_situation;

typedef struct sb_mz_survey {
    const sb_model *model;
    sb_instance *rest; // with the settings applied and the dampers settled
    SB_ARRAY(sb_mz_gate) gates;
    SB_ARRAY(sb_mz_joint) joints;
    uint32_t *gate_of, *glow_of; // by node; SB_NONE where nothing varies
    uint32_t *joint_of;          // by driver
    bool *is_twin; // by node: a state that shows just what an earlier one does, whose gate stands for both
    // The first is at rest. Those of one input are neighbours, and the last of them puts it back.
    SB_ARRAY(sb_mz_situation) situations;
} sb_mz_survey;

sb_mz_survey sb_mz_survey_of(sb_arena *arena, const sb_model *model, const sb_play *play, sb_diags *diags);

// The i of an input `light[i]`, or SB_NONE.
uint32_t sb_mz_light_of_input(const sb_input *input);
// Whether the two could be one mode of a light.
bool sb_mz_glimpses_agree(const sb_mz_glimpse *a, const sb_mz_glimpse *b);
// Whether nothing but the time of day, or that since the start, goes into the formula.
bool sb_mz_is_timed(const sb_formula *formula);
// Constants and levels of detail are no gates.
static inline bool sb_mz_is_settled(const sb_driver *driver) {
    return driver->baked.kind == SB_BAKED_CONSTANT || driver->baked.kind == SB_BAKED_LOD;
}
