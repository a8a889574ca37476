// The states machine's run-time state, which states.c steps and host.c exposes to the script.
#pragma once

#include "runtime/machines/states/states.h"

typedef enum sb_states_event { SB_ON_SET, SB_ON_PAUSE, SB_ON_END, SB_ON_COUNT } sb_states_event;

typedef struct sb_clip_run {
    uint64_t serial; // rises with each start; 0 if the clip is not running
    double time_s;
    double pause_s;     // negative if no pause is armed
    double loops;       // the number of repeats left
    uint32_t owner;     // the state whose handlers get its pause and end, or SB_NONE
    uint32_t parameter; // the signal that positions it in place of the clock, or SB_NONE
    bool paused, positioned, has_looped;
    bool pressed; // the clip's button at the last step; kept between runs
} sb_clip_run;

// A handler call or a request that is queued for later in the step.
typedef struct sb_states_due {
    uint64_t serial; // of the run, or the request's place in the host's order
    uint32_t clip, state;
    sb_states_event event;
} sb_states_due;

// The arrays, and then the script's heap, follow this struct in the same block.
typedef struct sb_states_play {
    const sb_states_data *data;
    const sb_machine_io *io; // during a step
    sb_sandbox box;
    void *heap;
    bool started, has_handlers, silent;

    sb_clip_run *runs; // for each clip
    uint32_t *order;   // the running clips, oldest first
    uint32_t run_count;
    uint64_t serial, serial_at_request;

    sb_states_due *due;
    uint32_t *reached; // working memory for following the rules, with `is_reached`
    bool *is_reached, *requested;
    double cue;

    uint32_t state; // whose handler is running, or SB_NONE
    sb_states_event event;
    int64_t spent; // instructions, in this step
    size_t text_size;
    char text[8192]; // storage for the strings of this step's events
} sb_states_play;

// states.c. `name` and `detail` hold until the next step.
void sb_states_report(const sb_states_play *play, const char *kind, const char *name, const char *detail, double value);
// Sets or clears a state, with all that its rules imply. Returns the number of rules that it followed.
size_t sb_states_assign(sb_states_play *play, uint32_t state, bool value);
sb_clip_run *sb_states_start_clip(sb_states_play *play, uint32_t clip);
// Stops a running clip. `how` is the detail of the event to report, or NULL to report none.
void sb_states_stop_clip(sb_states_play *play, uint32_t index, const char *how);

// host.c
void sb_states_load_script(sb_states_play *play);
void sb_states_run_handler(sb_states_play *play, uint32_t state, sb_states_event event);
