// Finds signals and nodes by the names that hosts use: `placement/placement/name`.
#include "base/number.h"
#include "private/instance.h"

#include <stdio.h>

typedef uint32_t finder(const sb_asset_instance *placed, sb_str name);

static uint32_t find(const sb_model *model, uint32_t placed, sb_str name, finder *in_asset);

// A placement's own name may hold a slash, so each one is tried.
static uint32_t find_below(const sb_model *model, uint32_t id, sb_str name, finder *in_asset) {
    const sb_asset_instance *placed = &model->placed.at[id];
    for (size_t i = 0; i < name.size; i++) {
        if (name.at[i] != '/')
            continue;
        uint32_t placement = sb_map_get(&placed->compiled->placement_names, sb_str_first(name, i));
        if (placement != SB_NONE)
            return find(model, placed->first_child + placement, sb_str_skip(name, i + 1), in_asset);
    }
    return SB_NONE;
}

static uint32_t find(const sb_model *model, uint32_t placed, sb_str name, finder *in_asset) {
    uint32_t found = in_asset(&model->placed.at[placed], name);
    return found != SB_NONE ? found : find_below(model, placed, name, in_asset);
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

static uint32_t signal_in(const sb_asset_instance *placed, sb_str name) {
    sb_str family;
    sb_member_key key;
    uint32_t signal = sb_map_get(&placed->compiled->signal_names, name);
    if (signal == SB_NONE && sb_split_member(name, &family, &key.member)) {
        key.family = sb_map_get(&placed->compiled->signal_names, family);
        signal = sb_map_get(&placed->compiled->members, SB_KEY(key));
    }
    return signal == SB_NONE ? SB_NONE : placed->first_signal + signal;
}

uint32_t sb_model_find_signal(const sb_model *model, uint32_t placed, sb_str name) {
    return find(model, placed, name, signal_in);
}

uint32_t sb_model_find_below(const sb_model *model, uint32_t placed, sb_str name) {
    return find_below(model, placed, name, signal_in);
}

static uint32_t node_in(const sb_asset_instance *placed, sb_str name) {
    uint32_t node = sb_map_get(&placed->compiled->node_names, name);
    return node == SB_NONE ? SB_NONE : placed->first_node + node;
}

uint32_t sb_model_find_node(const sb_model *model, const char *name) {
    return find(model, 0, sb_str_of(name), node_in);
}

static void append(char *text, size_t size, const char *more, const char *end) {
    size_t used = strlen(text);
    snprintf(text + used, size - used, "%s%s", more, end);
}

static void append_path(const sb_model *model, const sb_asset_instance *placed, char *text, size_t size) {
    if (!placed->placement)
        return;
    append_path(model, &model->placed.at[placed->parent], text, size);
    append(text, size, placed->placement->name, "/");
}

void sb_model_node_name(const sb_model *model, uint32_t node, char *name, size_t size) {
    if (!size)
        return;
    *name = '\0';
    append_path(model, &model->placed.at[sb_model_node_owner(model, node)], name, size);
    append(name, size, sb_model_node(model, node)->name, "");
}
