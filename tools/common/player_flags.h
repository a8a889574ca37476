// The player's own flags, which `simbake play` also accepts and passes on.
#pragma once

#include "common/flags.h"

typedef struct optional_number {
    bool given;
    double value;
} optional_number;

typedef struct optional_point {
    bool given;
    sb_vec3 value;
} optional_point;

// Zero means the default in every field, here and below.
typedef struct camera_options {
    const char *view, *focus;
    optional_number yaw_deg, pitch_deg;
    optional_point target, eye;
    double distance_m, zoom, fov_deg;
} camera_options;

typedef struct player_options {
    sb_options play; // the target of play_flags
    bool showcase, paused, mute;
    const char *record;
    bool force;

    camera_options camera;
    optional_number spin_deg_s;

    optional_point size; // in x and y
    optional_point background;
    const char *variant;
    bool shadows, wireframe, levels, stats, panel;
    bool desktop_gl, decode_textures;
    uint32_t memory_mb;

    const char *screenshot;
    bool screenshots; // each file has one, whose name the user has not given
    uint32_t frames;
    double fps;
    optional_point pick; // in x and y
} player_options;

// The target of each of these tables is a player_options.
extern const flag player_run_flags[], player_camera_flags[], player_picture_flags[], player_headless_flags[];

// The rows of `usage.groups` for all of the player's flags.
// clang-format off
#define PLAYER_FLAG_GROUPS(options) \
    {"Inputs and time", play_flags, &(options).play}, \
    {"Playing", player_run_flags, &(options)}, \
    {"Camera", player_camera_flags, &(options)}, \
    {"Picture", player_picture_flags, &(options)}, \
    {"Without a window", player_headless_flags, &(options)}
// clang-format on

// Returns NULL, or which flags do not go together.
const char *player_options_conflict(const player_options *options);
// Returns false, with an error, if the screenshot or the recording would replace one of the sources.
bool player_outputs_spare(sb_arena *arena, const player_options *options, const sb_names *sources, sb_diags *diags);
