// Playback: one asset of a package being played, with the inputs that the user holds. It knows no window and no GPU.
#pragma once

#include "simbake/play/run.h"
#include "simbake/world.h"
#include "simplay/recording.h"

// An input that the user has set. It is kept by name across a restart or a reload.
typedef struct held_input {
    const char *name;
    double value;
    bool released;
    double pressed_value;
    uint32_t flips;     // presses and releases of a button that the model has yet to see
    uint64_t flip_step; // the earliest step at which the next of them applies
} held_input;

typedef struct playback {
    sb_arena *arena;
    sb_diags *diags;
    const sb_package *package;
    uint32_t asset;
    sb_world *world;
    const sb_model *model;     // the world's
    const char *darkness_name; // of the input for day and night
    uint32_t darkness;         // the slot of that input, which every model is given
    bool measures;             // some formula reads the camera's position
    sb_drive showcase;         // empty until it is asked for

    sb_play play; // how the run starts
    sb_arena *run_arena;
    sb_run run;
    SB_ARRAY(held_input) held;
    sb_map held_names;
    bool drives;         // `driving` and `reverserNotch` start at 1, unless a setting says otherwise
    bool records;        // a drive is recorded from the next restart on
    recording *recorded; // of this run, or NULL
    bool inputs_moved;   // since the last step
} playback;

// Opens the package's asset of that name, or with NULL the first. No piece is loaded, and no run has started.
// Returns NULL with the reason in `diags`, which must outlive the playback.
playback *playback_open(sb_arena *arena, const char *path, const char *asset, sb_diags *diags);
const char *playback_name(const playback *s);

// The drive of the show. It leaves alone `darkness`, and the inputs that the settings of `play` set.
const sb_drive *playback_showcase(playback *s);

// Begins a run of `play` with the inputs held as they are. It takes no step.
void playback_restart(playback *s);
void playback_step(playback *s);
// Updates the pose for the current inputs and camera, without advancing the time.
void playback_refresh(playback *s);

double playback_darkness(const playback *s);
void playback_set_clock(playback *s, double time_s);

// These ignore a name that the model has no use for. An input that is held no longer follows the drive.
void playback_set(playback *s, const char *input, double value);
// Releases a held input, which then follows the flags or its own source again.
void playback_release(playback *s, const char *input);
bool playback_holds(const playback *s, const char *input);
// Presses a button: sets the input to `value`, or releases it with 0. Each press and each release lasts long enough for
// the model to notice, however quickly they came.
void playback_press(playback *s, const char *input, double value);
// Has a line's ride go on by itself from that track position.
void playback_ride_from(playback *s, double position_m);
void playback_hold_as(playback *s, const playback *other);
