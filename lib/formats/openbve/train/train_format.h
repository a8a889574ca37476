// A whole OpenBVE train: its folder, `extensions.cfg` or `train.xml`. See docs/trains.md.
#pragma once

#include "formats/format.h"

extern const sb_format sb_format_train;
