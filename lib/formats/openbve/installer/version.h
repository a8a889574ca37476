// OpenBVE compares versions as .NET does: by four numbers, each from 0 to INT32_MAX.
#pragma once

#include "base/str.h"

typedef struct sb_bve_version {
    int32_t numbers[4];
} sb_bve_version;

// Turns a version such as "v2.1", "1.0-rc.2", "2027-01-02" or "20270102135400" into numbers that sort in the same
// order. Returns false if some of the text could not be given a place in them.
bool sb_bve_version_parse(sb_str text, sb_bve_version *version);
