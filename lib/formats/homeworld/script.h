// A .madState script: its text in Lua 5.4, and what a scan of its tokens finds without running it.
#pragma once

#include "formats/homeworld/dialect.h"
#include "formats/homeworld/ship.h"

// A global function named PREFIX_STATE_OnEVENT.
typedef struct sb_hw_handler {
    const char *prefix, *state, *event;
    sb_location where;
    bool is_subroutine; // it takes more than the ship, or the script calls it
} sb_hw_handler;

typedef enum sb_hw_mention_kind {
    SB_HW_CLIP,
    SB_HW_STATE,
    SB_HW_JOINT,
    SB_HW_PARAMETER,
    SB_HW_EFFECT,
    SB_HW_FUNCTION, // a function that is called but never defined
} sb_hw_mention_kind;

// A name that appears literally in the script.
typedef struct sb_hw_mention {
    sb_hw_mention_kind kind;
    const char *name;
    sb_location where;
} sb_hw_mention;

typedef struct sb_hw_script {
    const char *path; // NULL if the ship has no script that can be run
    sb_bytes text;
    SB_ARRAY(sb_hw_handler) handlers;
    SB_ARRAY(sb_hw_mention) mentions;
    bool computes_joints;  // it names a joint by something other than a string
    bool computes_effects; // or an effect
    bool can_grow;         // it has loops, tables or other ways to use much memory
} sb_hw_script;

// Returns false, with an error, if the file cannot be read or does not compile. Compiled Lua is only a warning.
bool sb_hw_read_script(sb_hw_ship *ship, const char *path, sb_hw_script *script);

// For a Lua file that is only data: compiles it, and gives its tokens. Otherwise says why not, and what is `lost`.
bool sb_hw_read_tokens(sb_hw_ship *ship, const char *path, const char *lost, sb_lua_tokens *tokens);

// The pairs of states that set or clear each other, as lists of names taken two at a time.
typedef struct sb_hw_rules {
    sb_names inclusive, exclusive;
} sb_hw_rules;

// Runs a mod's MeshAnimation.lua. Returns false, after saying why, if that file is unusable.
bool sb_hw_read_rules(sb_hw_ship *ship, const char *path, sb_hw_rules *rules);
