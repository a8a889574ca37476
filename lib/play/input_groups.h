// A model's inputs as a panel offers them to people: in groups, the most used first.
#pragma once

#include "base/str.h"
#include "simbake/runtime.h"

// The title of the group that has `darkness`, where a panel may put its clock.
#define SB_TIME_GROUP "Time"

typedef struct sb_input_group {
    const char *title;
    bool folded;               // few people need it, so it starts closed
    SB_ARRAY(sb_input) inputs; // at least one; each has its `min` below its `max`
} sb_input_group;
typedef SB_ARRAY(sb_input_group) sb_input_groups;

// Leaves out the inputs that a player feeds from the pointer.
sb_input_groups sb_group_inputs(sb_arena *arena, const sb_model *model);

// The input, with a range to slide over if it has none of its own.
sb_input sb_input_with_range(sb_input input);

// Whether each word of `search` occurs in the name or in the title of its group, letter case aside.
bool sb_search_finds(const char *search, const char *title, const char *name);
