// The state that build*.c share as they turn a scenery into an asset.
#pragma once

#include "formats/maszyna/model/model.h"
#include "formats/maszyna/scenery/scenery.h"
#include "formats/track_network/network.h"
#include "runtime/machines/events.h"

// One channel of a placed model's submodel, and the variable that moves it.
typedef struct sb_mz_wire {
    uint32_t submodel, channel, variable;
} sb_mz_wire;

// The variables through which events reach a placed model; SB_NONE where none does.
typedef struct sb_mz_wiring {
    uint32_t shown, lights[SB_MZ_LIGHTS];
    SB_ARRAY(sb_mz_wire) wires;
} sb_mz_wiring;

typedef struct sb_mz_site {
    sb_mz_install *install;
    sb_arena *arena;
    sb_diags *diags;
    const sb_mz_scenery *scenery;
    sb_builder builder;

    const sb_mz_model **models; // for each of the scenery's files; NULL if it could not be read
    uint32_t *foreign;          // for each of them, its asset if it is of another format; or SB_NONE
    sb_mz_wiring **wirings;     // for each placed model; NULL if no event touches it
    sb_events_data machine;     // its first events are the scenery's, in order
    uint32_t cue;               // a parameter that is 0 except while the clip of an event is recorded; or SB_NONE
    uint32_t first_input;       // `event.NAME` of the first event; the others follow

    sb_network network;
    uint32_t *segments; // for each track, the segment of its first path; SB_NONE if it is left out
    sb_map track_variables;
} sb_mz_site;

// Fills in the machine and the wirings, and declares their signals. The models have been read.
void sb_mz_wire_events(sb_mz_site *site);
// Gives each event that moves something a clip.
void sb_mz_add_event_clips(sb_mz_site *site);

// Both return false after saying why. Tracks come after the models, and add triggers to the events machine.
bool sb_mz_lay_tracks(sb_mz_site *site);
bool sb_mz_add_trains(sb_mz_site *site);

// Whether the event only tells a driver of a stop or a signal ahead.
bool sb_mz_is_sign(const sb_mz_event *event);
// Notes the tracks' names and limits, the stops and the signals. The models have been placed, and the tracks laid.
void sb_mz_add_signs(sb_mz_site *site);

// Both look up a name, and return SB_NONE after a warning if it is unknown.
uint32_t sb_mz_find_event(sb_mz_site *site, const char *name, sb_location where);
uint32_t sb_mz_find_track(sb_mz_site *site, const char *name, sb_location where);
// The event named `owner:what`, which the simulator binds by that name alone; or SB_NONE.
uint32_t sb_mz_event_of(const sb_mz_site *site, const char *owner, const char *what);
// Wraps a formula so that it gives 0 while one event's clip is recorded.
sb_formula sb_mz_unless_cued(sb_mz_site *site, sb_formula formula);
// The variable `track.what`, added if it is new.
uint32_t sb_mz_track_variable(sb_mz_site *site, const char *track, const char *what);
// Adds a variable, whose name gets a suffix if it is taken.
uint32_t sb_mz_new_variable(sb_mz_site *site, const char *owner, const char *what, double initial);
