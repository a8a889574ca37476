#include "scene/stored.h"

#include "base/map.h"
#include "scene/clicks.h"
#include "scene/roles.h"

#define CLICK_INPUT "click"
#define CLICK_POSITION "click.way"

// `position` is SB_NONE for a toggle.
static sb_click simple_click(sb_arena *arena, const sb_asset *asset, uint32_t input, uint32_t position) {
    return position == SB_NONE ? sb_click_toggle(arena, input) : sb_click_cycle(arena, asset, input, position);
}

// ---- Loading

static bool has_key(const sb_metadata_item *item, const char *key) {
    return item->key && item->value && strcmp(item->key, key) == 0;
}

// The signal that an item of the node's metadata names, or SB_NONE. `names` is filled when it is first needed.
static uint32_t named_signal(const sb_asset *asset, sb_map *names, const sb_node *node, const char *key) {
    SB_EACH (const sb_metadata_item, item, node->metadata) {
        if (!has_key(item, key))
            continue;
        for (uint32_t i = names->count ? 0 : asset->signals.count; i-- > 0;)
            sb_map_put(names, sb_str_of(asset->signals.at[i].name ? asset->signals.at[i].name : ""), i);
        return sb_map_get(names, sb_str_of(item->value));
    }
    return SB_NONE;
}

// Metadata that names no input stays as it is.
static void load_click(sb_arena *arena, const sb_asset *asset, sb_map *names, sb_node *node) {
    uint32_t input = named_signal(asset, names, node, CLICK_INPUT);
    if (input == SB_NONE || asset->signals.at[input].kind > SB_SIGNAL_PARAMETER)
        return;
    SB_PUSH(arena, &node->clicks, simple_click(arena, asset, input, named_signal(asset, names, node, CLICK_POSITION)));
    sb_metadata rest = {0};
    SB_EACH (const sb_metadata_item, item, node->metadata)
        if (!has_key(item, CLICK_INPUT) && !has_key(item, CLICK_POSITION))
            SB_PUSH(arena, &rest, *item);
    node->metadata = rest;
}

void sb_asset_from_stored(sb_arena *arena, sb_asset *asset) {
    SB_EACH (sb_signal, signal, asset->signals)
        if (signal->name)
            signal->role = sb_role_of_name(sb_str_of(signal->name));
    sb_map names = {.arena = arena, .ignore_case = true};
    SB_EACH (sb_node, node, asset->nodes)
        load_click(arena, asset, &names, node);
}

// ---- Storing

static bool same_formula(const sb_formula *a, const sb_formula *b) {
    for (uint32_t i = 0; i < a->count && i < b->count; i++)
        if (a->at[i].code != b->at[i].code || a->at[i].index != b->at[i].index || a->at[i].number != b->at[i].number)
            return false;
    return a->count == b->count;
}

sb_node sb_node_to_stored(sb_arena *arena, const sb_asset *asset, const sb_node *node) {
    sb_node stored = *node;
    if (node->clicks.count != 1 || node->clicks.at->actions.count != 1 || sb_click_has_area(node->clicks.at))
        return stored;
    const sb_click_action *action = node->clicks.at->actions.at;
    const sb_op *first = action->value.at;
    uint32_t position = first->code == SB_OP_SIGNAL && SB_LAST(action->value).code == SB_OP_IF ? first->index : SB_NONE;
    if (action->momentary ||
        !same_formula(&action->value, &simple_click(arena, asset, action->input, position).actions.at->value))
        return stored;

    sb_metadata metadata = {0};
    SB_PUSH(arena, &metadata, (sb_metadata_item){.key = CLICK_INPUT, .value = asset->signals.at[action->input].name});
    if (position != SB_NONE)
        SB_PUSH(arena, &metadata, (sb_metadata_item){.key = CLICK_POSITION, .value = asset->signals.at[position].name});
    SB_EACH (const sb_metadata_item, item, node->metadata)
        SB_PUSH(arena, &metadata, *item);
    stored.metadata = metadata;
    stored.clicks.count = 0;
    return stored;
}
