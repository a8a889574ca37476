// Signal roles, and the reserved names that stand for them outside the scene. Users type `darkness` and `clip.Open`,
// and files store only the name. Code asks for `sb_signal.role`; only roles.c knows the spellings.
#pragma once

#include "scene/scene.h"

// The role that a name is reserved for, letter case aside; or SB_ROLE_NONE.
sb_signal_role sb_role_of_name(sb_str name);
// The name of the signal that has `role` for `target`, such as `hover.Door`. SB_ROLE_DARKNESS takes an empty target.
const char *sb_role_name(sb_arena *arena, sb_signal_role role, const char *target);
// The clip or the node that a reserved name refers to.
sb_str sb_role_target(sb_str name);
