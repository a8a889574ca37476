// What the files that make a survey share.
//
//     outputs.c    finds a model's switches and motions, and reads them from an instance
//     simulate.c   works out what comes of one case
//     cases.c      chooses an input's cases
//     survey.c     the model at rest and in the dark, and the whole
#pragma once

#include "analysis/budget.h"
#include "analysis/input_effect.h"
#include "formats/maszyna/write/survey.h"

#define SB_MZ_STEP_S (1.0 / SB_DEFAULT_RATE_HZ)
#define SB_MZ_CASE_S 20.0 // the longest that a case is simulated
#define SB_MZ_STILL 1e-4  // radians or metres; a smaller change is none

typedef struct sb_mz_surveyor {
    sb_mz_survey survey;
    sb_arena *arena;
    sb_diags *diags;
    sb_play play;
    sb_traced_drivers drivers; // those behind the motions, and then those behind the switches
    uint32_t motion_drivers;   // how many are behind the motions
    uint32_t *next_duplicate;  // by node id; 0 after the last
    uint32_t own_lights;       // a bit for each light of a MaSzyna source
    bool has_schedule;         // some output is `scheduled`
    double step_work;
    sb_budget budget;
} sb_mz_surveyor;

// ---- outputs.c

void sb_mz_find_outputs(sb_mz_surveyor *s);
bool sb_mz_is_on(const sb_mz_surveyor *s, const sb_mz_switch *output, const sb_instance *instance);

// Where a motion is, after any damper; or where its formula is sending it.
typedef enum sb_mz_reading { SB_MZ_SHOWN, SB_MZ_HEADING } sb_mz_reading;
// How far a motion is from its rest pose. A quaternion that has an axis already is measured about that.
double sb_mz_displacement(const sb_mz_surveyor *s, const sb_mz_motion *motion, const sb_instance *instance,
                          sb_mz_reading reading);
// The axis of the turn from its rest pose that a quaternion is heading for.
sb_vec3 sb_mz_turn_axis(const sb_mz_surveyor *s, const sb_mz_motion *motion, const sb_instance *instance);
// The travel of a solved motion, with the inputs as they are in `instance`.
sb_mz_travel sb_mz_solve_travel(const sb_mz_surveyor *s, const sb_mz_motion *motion, const sb_instance *instance);

// ---- simulate.c

// Spends that many steps of a new instance. Returns false if they do not fit.
bool sb_mz_afford(sb_mz_surveyor *s, double steps);
// An instance at rest, after its first step.
sb_instance *sb_mz_start(const sb_mz_surveyor *s, sb_arena *arena, sb_diags *diags);
// Sets an input. If it is a family's bare name, the members keep their values, since each has its own events.
void sb_mz_set_alone(const sb_mz_surveyor *s, sb_instance *instance, const sb_input *input, double value);
// Adds a case with nothing filled in. Earlier cases may move.
sb_mz_case *sb_mz_add_case(sb_mz_surveyor *s, const sb_input *input, double value);

// Each brings a case about in `instance`, and fills in what comes of it. A simulation fills in the scheduled outputs if
// the clock is stopped, and otherwise the rest. An evaluation is for an input whose effect takes no time.
void sb_mz_simulate(sb_mz_surveyor *s, sb_instance *instance, sb_mz_case *c, bool clock_stopped);
void sb_mz_evaluate(sb_mz_surveyor *s, sb_instance *instance, sb_mz_case *c);

uint64_t sb_mz_mix(uint64_t hash, double value);

// ---- cases.c

void sb_mz_add_cases_of(sb_mz_surveyor *s, const sb_input *input);
