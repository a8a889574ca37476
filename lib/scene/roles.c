#include "scene/roles.h"

// A spelling that ends in a full stop is followed by the role's target.
static const char *const spellings[SB_ROLE_COUNT] = {
    [SB_ROLE_NONE] = "",
    [SB_ROLE_DARKNESS] = "darkness",
    [SB_ROLE_CLIP] = "clip.",
    [SB_ROLE_HOVER] = "hover.",
    [SB_ROLE_SUBEXPRESSION] = "simbake.shared.",
};

sb_signal_role sb_role_of_name(sb_str name) {
    for (sb_signal_role role = SB_ROLE_NONE + 1; role < SB_ROLE_COUNT; role++) {
        const char *spelling = spellings[role];
        bool has_target = spelling[strlen(spelling) - 1] == '.';
        if (has_target ? sb_str_starts_nocase(name, spelling) : sb_str_is_nocase(name, spelling))
            return role;
    }
    return SB_ROLE_NONE;
}

const char *sb_role_name(sb_arena *arena, sb_signal_role role, const char *target) {
    return sb_sprintf(arena, "%s%s", spellings[role], target);
}

sb_str sb_role_target(sb_str name) {
    return sb_str_skip(name, strlen(spellings[sb_role_of_name(name)]));
}
