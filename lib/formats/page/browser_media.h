// Images and sounds in the forms that the web player and browsers decode.
#pragma once

#include "scene/scene.h"

// A copy of the scene that shares all else with it. Nothing is lost that a player would show or sound.
SB_NEVER_NULL const sb_scene *sb_with_browser_media(sb_arena *arena, const sb_scene *scene);
