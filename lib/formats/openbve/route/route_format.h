// OpenBVE's routes, in the CSV and RW dialects. docs/openbve-routes.md says what is read.
#pragma once

#include "formats/format.h"

extern const sb_format sb_format_route;
