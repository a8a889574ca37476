// Constant folding that keeps every bit of a formula's result.
#pragma once

#include "scene/scene.h"

// The formula with whatever cannot vary worked out, and without branches that are never taken or operations that change
// nothing. Random numbers are still drawn as often, since all formulas share one generator.
sb_formula sb_formula_simplify(sb_arena *arena, const sb_asset *asset, const sb_formula *formula);
