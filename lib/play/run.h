// A run: an instance stepped at a fixed rate, fed by settings and a drive. Stills, traces, clips and the player all
// use this, so they agree.
#pragma once

#include "base/diag.h"
#include "simbake/runtime.h"

#define SB_DEFAULT_RATE_HZ 64

// Inputs over time. A row holds from the first step at or after its time.
typedef struct sb_drive {
    const char *file;       // optional
    sb_names columns;       // without `t`
    SB_ARRAY(double) times; // in non-decreasing order
    SB_ARRAY(double) cells; // row by row; NaN keeps the value
} sb_drive;

// Reads a CSV table as a spreadsheet may have saved it. Returns false with the reason in `diags`.
bool sb_drive_parse(sb_arena *arena, const char *file, sb_bytes bytes, const char *encoding, sb_drive *drive,
                    sb_diags *diags);
static inline double sb_drive_length(const sb_drive *drive) {
    return drive && drive->times.count ? SB_LAST(drive->times) : 0;
}

// Zero means the default.
typedef struct sb_play {
    const sb_setting *settings;
    size_t setting_count;
    const sb_drive *drive;
    bool has_clock;
    double clock_s;
    double rate_hz;
    bool settled; // dampers start at their targets
    uint64_t seed;
} sb_play;

typedef struct sb_run {
    sb_instance *instance;
    double rate_hz;
    uint64_t steps; // taken so far; step k is at k / rate_hz
    const sb_drive *drive;
    uint32_t *slots; // for each of its columns
    uint32_t next_row;
    sb_diags *diags;
} sb_run;

// Starts a run without stepping it. `diags` gets the input names that the model does not use, and later its scripts'
// errors.
sb_run sb_run_start(sb_arena *arena, const sb_model *model, const sb_play *play, sb_diags *diags);
// The same on an instance that has just been initialised, and so has its seed.
sb_run sb_run_start_on(sb_arena *arena, sb_instance *instance, const sb_play *play, sb_diags *diags);
void sb_run_step(sb_run *run);
// Updates the pose for the present inputs and camera, with the dampers settled, and takes no time.
void sb_run_refresh(sb_run *run);
// The time of the latest step.
double sb_run_time(const sb_run *run);
// How many steps lie at or before `t_s`. Returns 0, with the reason in the run's `diags`, if that passes the limit.
uint64_t sb_run_steps_until(const sb_run *run, double t_s);
// Steps the run up to `t_s`. Returns false, with the reason in the run's `diags`, if that passes the limit.
bool sb_run_until(sb_run *run, double t_s);
