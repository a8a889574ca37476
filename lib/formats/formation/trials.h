// Finding out what a formation's parts do by trying its inputs, so that it does not matter how their formulas are
// spelt, or how many nodes share a motion.
#pragma once

#include "formats/formation/formation.h"

#define SB_TRIAL_S 10.0 // how long the inputs are held, for parts that remember

// Sets each of several inputs, whose names have spaces between; `time` is the time of day at the end of the trial.
// A list of these ends at a NULL name.
typedef struct sb_trial_setting {
    const char *names;
    double value;
} sb_trial_setting;

// The pose of each node once the settings have taken effect, on top of the user's own. Every trial takes the same time,
// so what moves by the clock is alike in all. Returns NULL if there are settings, and the model has no use for any.
const sb_pose *sb_trial_poses(sb_arena *arena, const sb_formation *formation, const sb_trial_setting *settings);

// A rigid motion: a turn about a line, and a slide.
typedef struct sb_screw {
    double angle_rad; // from 0 to pi; with 0 there is no line
    sb_vec3 axis;
    sb_vec3 pivot; // the point of the line that is nearest to the origin
    sb_vec3 slide; // along the line, if there is one
} sb_screw;

// The motion that takes a node from one place to another. It is none if either place is singular.
sb_screw sb_screw_between(const sb_affine *from, const sb_affine *to);
bool sb_screw_moves(const sb_screw *screw);
// Whether it turns as a wheel does: about a line across the train, and no higher than an axle.
bool sb_screw_rolls(const sb_screw *screw);
