// The ambience and the lamps of an instance.
#include "runtime/expanded.h"

const sb_ambience *sb_instance_ambience(const sb_instance *instance) {
    SB_EACH (const sb_ambience, world, sb_model_asset(sb_instance_model(instance))->worlds)
        if (world->signal == SB_NONE || sb_instance_get(instance, world->signal) != 0)
            return world;
    return NULL;
}

bool sb_instance_next_lamp(sb_instance *instance, sb_shining *at) {
    if (!sb_instance_ambience(instance))
        return false;
    sb_placed_asset own = sb_model_placed_asset(sb_instance_model(instance), 0);
    for (uint32_t *node = &at->next[0], *lamp = &at->next[1]; *node < own.asset->nodes.count; ++*node, *lamp = 0) {
        if (*lamp == own.asset->nodes.at[*node].lamps.count)
            continue;
        at->node = sb_node_id(&own, *node);
        at->pose = sb_instance_pose(instance, at->node);
        at->lamp = &own.asset->nodes.at[*node].lamps.at[(*lamp)++];
        if (at->pose->visible)
            return true;
    }
    return false;
}
