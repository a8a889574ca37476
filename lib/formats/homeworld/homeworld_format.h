// Homeworld 2 ships: a model (.hod, or Remastered's .dae), its clips (.mad) and its script (.madState).
#pragma once

#include "formats/format.h"

extern const sb_format sb_format_homeworld;
