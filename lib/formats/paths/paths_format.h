// Path networks: points (.pnt), polylines through them (.str) and switches (.arr), with one train.
#pragma once

#include "formats/format.h"

extern const sb_format sb_format_paths;
