// Names from outside: `placement/placement/name`.
#include "base/number.h"
#include "private/instance.h"

#include <stdio.h>

typedef uint32_t finder(const sb_unit *unit, sb_str name);

static uint32_t find(const sb_model *model, uint32_t unit, sb_str name, finder *in_unit);

// A placement's own name may hold a slash, so each one is tried.
static uint32_t find_below(const sb_model *model, uint32_t u, sb_str name, finder *in_unit) {
    const sb_unit *unit = &model->units.at[u];
    for (size_t i = 0; i < name.size; i++) {
        if (name.at[i] != '/')
            continue;
        uint32_t placement = sb_map_get(&unit->program->placement_names, sb_str_first(name, i));
        if (placement != SB_NONE)
            return find(model, unit->first_child + placement, sb_str_skip(name, i + 1), in_unit);
    }
    return SB_NONE;
}

static uint32_t find(const sb_model *model, uint32_t unit, sb_str name, finder *in_unit) {
    uint32_t found = in_unit(&model->units.at[unit], name);
    return found != SB_NONE ? found : find_below(model, unit, name, in_unit);
}

bool sb_split_member(sb_str name, sb_str *family, int32_t *member) {
    int64_t index;
    if (!sb_str_cut(&name, '[', family) || !family->size || !sb_str_ends_nocase(name, "]"))
        return false;
    name = sb_str_trim(sb_str_first(name, name.size - 1));
    if (!name.size || sb_integer_scan(name, &index) != name.size || index < INT32_MIN || index > INT32_MAX)
        return false;
    *family = sb_str_trim(*family);
    *member = (int32_t)index;
    return true;
}

static uint32_t signal_in(const sb_unit *unit, sb_str name) {
    sb_str family;
    sb_member_key key;
    uint32_t signal = sb_map_get(&unit->program->signal_names, name);
    if (signal == SB_NONE && sb_split_member(name, &family, &key.member)) {
        key.family = sb_map_get(&unit->program->signal_names, family);
        signal = sb_map_get(&unit->program->members, SB_KEY(key));
    }
    return signal == SB_NONE ? SB_NONE : unit->first_signal + signal;
}

uint32_t sb_model_find_signal(const sb_model *model, uint32_t unit, sb_str name) {
    return find(model, unit, name, signal_in);
}

uint32_t sb_model_find_below(const sb_model *model, uint32_t unit, sb_str name) {
    return find_below(model, unit, name, signal_in);
}

static uint32_t node_in(const sb_unit *unit, sb_str name) {
    uint32_t node = sb_map_get(&unit->program->node_names, name);
    return node == SB_NONE ? SB_NONE : unit->first_node + node;
}

uint32_t sb_model_find_node(const sb_model *model, const char *name) {
    return find(model, 0, sb_str_of(name), node_in);
}

static void append(char *text, size_t size, const char *more, const char *end) {
    size_t used = strlen(text);
    snprintf(text + used, size - used, "%s%s", more, end);
}

static void append_path(const sb_model *model, const sb_unit *unit, char *text, size_t size) {
    if (!unit->placement)
        return;
    append_path(model, &model->units.at[unit->parent], text, size);
    append(text, size, unit->placement->name, "/");
}

void sb_model_node_name(const sb_model *model, uint32_t node, char *name, size_t size) {
    if (!size)
        return;
    *name = '\0';
    append_path(model, &model->units.at[sb_model_unit_of(model, node)], name, size);
    append(name, size, sb_model_node(model, node)->name, "");
}
