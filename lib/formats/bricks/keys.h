// The keys that a keyboard sensor can watch. Each is the input `key.NAME`.
#pragma once

#include "base/core.h"

typedef struct sb_key_name {
    const char *name;
    uint16_t blender_code;
} sb_key_name;

// Ends at a NULL name.
extern const sb_key_name sb_key_names[];
