// The text of one `.animated` file as sections, in our space. No other file is opened and no formula is parsed.
#pragma once

#include "scene/scene.h"

typedef enum sb_section_kind {
    SB_SECTION_INCLUDE,
    SB_SECTION_OBJECT,
    SB_SECTION_SOUND,
    SB_SECTION_STATE_SOUND,
    SB_SECTION_UNKNOWN
} sb_section_kind;

// A piece of the file's text.
typedef struct sb_excerpt {
    sb_str text;
    sb_location where;
} sb_excerpt;

// A `...Function` key, with the direction and damping that go with it.
typedef struct sb_section_function {
    sb_excerpt source;
    bool postfix;
    bool follows_track;
    sb_channel channel;
    sb_vec3 axis;
    sb_damper damper;
} sb_section_function;

typedef struct sb_section {
    sb_section_kind kind;
    sb_location where;
    sb_vec3 position;
    SB_ARRAY(sb_excerpt) files;              // what it includes, its states, or its sounds; a name may be empty
    SB_ARRAY(sb_section_function) functions; // in the order that their drivers need
    SB_ARRAY(sb_excerpt) scripts;            // which are not run

    double refresh_s;
    bool timetable;
    double front_axle_m, rear_axle_m;

    double radius_m, volume, pitch;
    bool sound_per_state, on_show, on_hide;
} sb_section;

typedef SB_ARRAY(sb_section) sb_sections;

// Faults are warnings. The result borrows `path` and `text`.
sb_sections sb_sections_parse(sb_arena *arena, const char *path, sb_str text, sb_diags *diags);
