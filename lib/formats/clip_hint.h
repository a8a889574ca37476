// What might play a clip that nothing plays yet.
#pragma once

#include "scene/scene.h"

// A formula of OpenBVE's variables that runs from 0 to 1, chosen by the words in the clip's name, or else in the names
// of the parts that it moves. A clip that no word explains loops by the time, at its own pace.
SB_NEVER_NULL const char *sb_clip_hint(sb_arena *arena, const sb_asset *asset, const sb_clip *clip);
// The same by the words of one name; or NULL if none of them says anything.
const char *sb_hint_for_name(const char *name);
