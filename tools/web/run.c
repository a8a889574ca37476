// Time and inputs, for the page's controls and for scripts.
#include "play/inspect.h"
#include "play/watch.h"
#include "runtime/expanded.h"
#include "web/web.h"

// ---- Time

// Returns false if the model has asked to quit, which on a page is a pause.
EXPORT(bool, advance, (double frame_s, bool paused)) {
    player *p = web.player;
    p->paused = paused;
    p->done = false;
    player_advance(p, frame_s);
    player_report(p);
    return !p->done;
}

// Plays on to that time of the run, or again from the start if it is past.
EXPORT(bool, seek, (double t_s)) {
    if (sb_run_steps_until(&playing()->run, t_s) < playing()->run.steps)
        player_restart(web.player);
    bool reached = player_run_until(web.player, t_s);
    player_report(web.player);
    return reached;
}

EXPORT(void, restart, (void)) {
    player_restart(web.player);
}

EXPORT(void, set_showcase, (bool on)) {
    player_set_showcase(web.player, on);
}

EXPORT(double, clock, (void)) {
    return sb_instance_time(playing()->run.instance);
}

EXPORT(void, set_clock, (double time_s)) {
    playback_set_clock(playing(), time_s);
}

// ---- Inputs

static bool has_signal(const char *name) {
    return sb_instance_find(playing()->run.instance, name) != SB_NONE;
}

// These two return whether the model has that input.
EXPORT(bool, set, (const char *name, double value)) {
    sb_instance *instance = playing()->run.instance;
    playback_set(playing(), name, value);
    return sb_instance_is_input(instance, sb_instance_find(instance, name));
}

EXPORT(bool, press, (const char *name, double value)) {
    playback_press(playing(), name, value);
    return has_signal(name);
}

EXPORT(void, release, (const char *name)) {
    playback_release(playing(), name);
}

EXPORT(bool, holds, (const char *name)) {
    return playback_holds(playing(), name);
}

// Returns the address of the value, or NULL if a trace could not watch that name.
EXPORT(const double *, get, (const char *name)) {
    sb_arena *reply = new_reply();
    sb_watch watch = sb_watch_find(reply, playing()->run.instance, name);
    if (watch.index == SB_NONE)
        return NULL;
    return sb_clone(reply, &(double){sb_watch_read(playing()->run.instance, &watch)}, 1, sizeof(double));
}

EXPORT(void, go_to_station, (uint32_t index)) {
    sb_halt station;
    if (sb_inspect_station(playing()->model, index, &station))
        playback_ride_from(playing(), station.position_m);
}
