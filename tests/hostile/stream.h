// Trials of a package that is read piece by piece, through simbake/world.h.
#pragma once

#include "hostile/trial.h"
#include "scene/stored_world.h"

// A package of one world, sound or not, in which only the container is sure to be right.
sb_bytes package_of_world(sb_arena *arena, const sb_stored_world *world);
// Opens one of a package's assets as a world, and travels through it. Returns whether every piece was accepted.
bool trial_stream(trial *t, sb_bytes package, uint32_t asset);
