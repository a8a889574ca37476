// The player: a playback, a camera on it and a picture of it. window.c and capture.c are its two ways of running.
#pragma once

#include "simbake/base/os/os.h"
#include "simbake/common/player_flags.h"
#include "simplay/display.h"
#include "simplay/playback.h"
#include "simplay/render/renderer.h"

enum { PANEL_WIDTH = 280 }; // in points

// A line that shows over the picture for a few seconds.
typedef struct notice {
    char text[240];
    double at_s; // by sb_os_now()
    bool alarming;
} notice;

// The state of the open asset, which is freed with it.
typedef struct loaded {
    sb_arena *arena;
    playback *playback;
    renderer *renderer;
    track *track;         // NULL unless it is a train
    struct audio *audio;  // NULL if the model has no sounds, or there is no audio device
    const sb_rgba *tints; // NULL until they are needed
    const char *variant;  // of the materials, or NULL
    const camera_options *first_camera;
    uint32_t diags_told;
    bool must_wait; // the next picture waits for all that it shows, as the first does
} loaded;

typedef struct player {
    sb_arena *arena;
    const player_options *options;
    const char *path;
    const char *save_folder; // for screenshots and recordings; empty for the working folder
    sb_play play;            // as the flags ask
    display *screen;
    loaded now;     // empty until something is opened
    uint32_t loads; // how often that has been replaced

    camera camera;
    double sun_yaw_rad;
    uint32_t selected; // a node, or SB_NONE
    sb_vec3 clicked;   // the point of the last click
    double speed;
    double owed_s; // time that the run has yet to catch up, less than one step
    sb_vec3 eye;   // in the last frame
    bool paused, showcase, muted, shadows, wireframe, levels, stats, panel, help;
    bool done, failed;

    sb_arena *surfaces;
    surface samples, picture; // the multisampled target, and the resolved one
    frame_counts counts;
    double frame_s;
    notice notices[8]; // the latest last
} player;

// A player as the flags ask, but without their drive. It has opened nothing yet.
player *player_new(sb_arena *arena, const player_options *options, const char *path);
// Opens the asset, and plays it up to the flags' --at. This and the functions below report failures on standard error
// and over the picture.
bool player_start(player *p, const char *asset);
// Opens the window alone, for a player that has nothing to play yet.
bool player_open_display(player *p, sb_diags *diags);
// Opens an asset of another package. The flags about inputs, time and the camera are for the first only.
bool player_open_file(player *p, const char *path, const char *asset);
// Opens another asset from the file's current content, at its start. On failure the old one keeps playing.
void player_open(player *p, uint32_t asset);
// Reloads the current asset from `path`, and keeps the view, the clock and the inputs.
bool player_reload(player *p, const char *path);

void player_restart(player *p);
void player_set_showcase(player *p, bool on);
// Starts the run again, so that replaying the drive from its start gives what was seen.
void player_start_recording(player *p);
// Saves the drive, if one is being recorded.
bool player_stop_recording(player *p);

void player_step(player *p);
// Lets that much real time pass: steps the run unless it is paused, and updates the sound.
void player_advance(player *p, double frame_s);
// Steps up to that time of the run. Returns false if it is too far.
bool player_run_until(player *p, double t_s);

double player_aspect(const player *p);
view player_view(const player *p);
bool player_frame(player *p, const camera_options *asked);
// Puts the camera where it was on opening.
void player_reset_camera(player *p);
// Moves to the next seat. After the last comes the view from outside.
void player_next_view(player *p);

// Draws the materials' next variant. After the last come their own looks.
void player_next_variant(player *p);

// Sets the size of the scene's picture, in pixels. Returns false if the GPU has no room for it.
bool player_resize(player *p, int width, int height);
void player_draw(player *p);
// The node at a pixel of the picture, or SB_NONE; and the point on it.
uint32_t player_pick(player *p, double x, double y, sb_vec3 *point);
// Selects the node, and prints its description.
void player_select(player *p, uint32_t node);
sb_bytes player_picture_png(player *p, sb_arena *scratch, const surface *picture);
bool player_save_picture(player *p, const surface *picture, const char *path);
// `stem-1.extension` in `save_folder`, or the first after it that does not exist yet.
const char *player_unused_path(const player *p, sb_arena *arena, const char *stem, const char *extension);

SB_NEVER_NULL const char *counts_text(sb_arena *arena, const frame_counts *counts);

// Shows a notice over the picture. With a window, it is also printed.
void player_say(player *p, const char *format, ...) SB_PRINTF(2, 3);
// Reports a list of diagnostics.
void player_tell(player *p, const sb_diags *diags);
// Reports the diagnostics that have come since the last call.
void player_report(player *p);
