// The world and the lamps of an instance, as scene/lighting.h describes them.
#pragma once

#include "scene/lighting.h"

// The world that is in force, or NULL.
const sb_world *sb_instance_world(const sb_instance *instance);

typedef struct sb_shining {
    const sb_lamp *lamp;
    uint32_t node;
    const sb_pose *pose; // of that node
    uint32_t next[2];    // where the walk goes on
} sb_shining;

// Walks the lamps that shine:  for (sb_shining at = {0}; sb_instance_next_lamp(instance, &at);) ...
bool sb_instance_next_lamp(sb_instance *instance, sb_shining *at);
