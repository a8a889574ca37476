#include "formats/train_sounds.h"

#define METADATA_KEY "openbve.sound"

static uint32_t add_emitter(sb_builder *builder, const sb_train_sound *sound) {
    uint32_t node = sb_add_node(builder, sound->name, sound->parent);
    builder->asset.nodes.at[node].rest.origin = sound->position;
    sb_metadata_add(builder->arena, &builder->asset.nodes.at[node].metadata, METADATA_KEY, sound->key);
    sb_emitter emitter = {.node = node,
                          .sound = sound->sound,
                          .radius_m = sound->radius_m,
                          .volume = 1,
                          .pitch = 1,
                          .group = SB_NONE,
                          .state = SB_NONE};
    SB_PUSH(builder->arena, &builder->asset.emitters, emitter);
    return node;
}

void sb_add_looping_sound(sb_builder *builder, const sb_train_sound *sound, sb_formula volume, sb_formula pitch) {
    uint32_t node = add_emitter(builder, sound);
    sb_add_driver(builder, node, SB_CHANNEL_VOLUME, (sb_vec3){0}, volume);
    if (pitch.count)
        sb_add_driver(builder, node, SB_CHANNEL_PITCH, (sb_vec3){0}, pitch);
}

void sb_add_single_sound(sb_builder *builder, const sb_train_sound *sound, sb_formula state) {
    sb_asset *asset = &builder->asset;
    sb_add_driver(builder, add_emitter(builder, sound), SB_CHANNEL_STATE, (sb_vec3){0}, state);
    uint32_t group = SB_PUSH(builder->arena, &asset->groups, (sb_group){.state_count = 2});
    SB_LAST(asset->drivers).group = SB_LAST(asset->emitters).group = group;
    SB_LAST(asset->emitters).state = 1;
}

// NULL if the emitter has no key, or one that a file could not hold.
static const char *key_of(const sb_asset *asset, const sb_emitter *emitter) {
    const char *key = sb_metadata_get(&asset->nodes.at[emitter->node].metadata, METADATA_KEY);
    for (const char *c = key; c && *c; c++)
        if (!sb_is_letter(*c) && !sb_is_digit(*c) && *c != '/')
            return NULL;
    return key && strchr(key, '/') ? key : NULL;
}

sb_keyed_sounds sb_train_sounds_by_key(sb_arena *arena, const sb_scene *scene) {
    sb_keyed_sounds keyed = {.sounds = {.arena = arena, .ignore_case = true}};
    SB_EACH (const sb_asset, asset, scene->assets) {
        SB_EACH (const sb_emitter, emitter, asset->emitters) {
            const char *key = key_of(asset, emitter);
            if (key && sb_map_get(&keyed.sounds, sb_str_of(key)) == SB_NONE) {
                sb_map_put(&keyed.sounds, sb_str_of(key), emitter->sound);
                SB_PUSH(arena, &keyed.keys, key);
            }
        }
    }
    sb_names_sort(&keyed.keys);
    return keyed;
}
