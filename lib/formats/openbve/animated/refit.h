// Shortens the long formulas that a keyframed part gets from riding on other keyframed parts.
#pragma once

#include "formats/openbve/animated/rig.h"

// Each long function of the rig that reads only curves of one argument becomes a single curve, if that is shorter.
void sb_rig_refit(sb_expr_builder *exprs, sb_rig *rig);
