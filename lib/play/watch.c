#include "play/watch.h"

#include "runtime/expanded.h"

sb_watch sb_watch_find(sb_arena *scratch, sb_instance *instance, const char *name) {
    static const char *const suffixes[] = {
        [SB_WATCH_X] = ".x", [SB_WATCH_Y] = ".y", [SB_WATCH_Z] = ".z", [SB_WATCH_VISIBLE] = ".visible"};
    sb_watch found = {name, SB_WATCH_SIGNAL, sb_instance_find(instance, name)};
    for (sb_quantity q = SB_WATCH_X; q < SB_WATCH_SIGNAL && found.index == SB_NONE; q++) {
        if (!sb_str_ends_nocase(sb_str_of(name), suffixes[q]))
            continue;
        const char *node = sb_str_copy(scratch, (sb_str){name, strlen(name) - strlen(suffixes[q])});
        found = (sb_watch){name, q, sb_model_find_node(sb_instance_model(instance), node)};
    }
    return found;
}

double sb_watch_read(sb_instance *instance, const sb_watch *watch) {
    if (watch->what == SB_WATCH_SIGNAL)
        return sb_instance_get(instance, watch->index);
    const sb_pose *pose = sb_instance_pose(instance, watch->index);
    const double values[] = {pose->world.origin.x, pose->world.origin.y, pose->world.origin.z, pose->visible};
    return values[watch->what];
}
