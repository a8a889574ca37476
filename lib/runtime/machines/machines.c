// The kinds of machine that this build can run.
#include "runtime/machine.h"
#include "runtime/machines/bricks/bricks.h"
#include "runtime/machines/driving.h"
#include "runtime/machines/events.h"
#include "runtime/machines/line/line.h"
#include "runtime/machines/states/states.h"
#include "runtime/machines/traffic/traffic.h"

static const sb_machine_type *const types[] = {
    &sb_events_machine,  &sb_bricks_machine,
#ifdef SB_WITH_LUA
    &sb_states_machine,
#endif
    &sb_traffic_machine, &sb_line_machine,   &sb_driving_machine, NULL,
};

const sb_machine_type *sb_machine_type_find(const char *kind) {
    for (const sb_machine_type *const *type = types; *type; type++)
        if (strcmp((*type)->kind, kind) == 0)
            return *type;
    return NULL;
}
