#include "formats/maszyna/model/submodels.h"

static const char *const anim_words[] = {
    [SB_MZ_ANIM_FALSE] = "false",
    [SB_MZ_ANIM_SECONDS_JUMP] = "seconds_jump",
    [SB_MZ_ANIM_MINUTES_JUMP] = "minutes_jump",
    [SB_MZ_ANIM_HOURS_JUMP] = "hours_jump",
    [SB_MZ_ANIM_HOURS24_JUMP] = "hours24_jump",
    [SB_MZ_ANIM_SECONDS] = "seconds",
    [SB_MZ_ANIM_MINUTES] = "minutes",
    [SB_MZ_ANIM_HOURS] = "hours",
    [SB_MZ_ANIM_HOURS24] = "hours24",
    [SB_MZ_ANIM_BILLBOARD] = "billboard",
    [SB_MZ_ANIM_WIND] = "wind",
    [SB_MZ_ANIM_SKY] = "sky",
    [SB_MZ_ANIM_DIGITAL] = "digital",
    [SB_MZ_ANIM_DIGICLK] = "digiclk",
    [SB_MZ_ANIM_TRUE] = "true",
};

const char *sb_mz_anim_word(sb_mz_anim anim) {
    return anim_words[anim];
}

sb_mz_anim sb_mz_anim_named(sb_str word) {
    for (size_t i = 0; i < SB_COUNT(anim_words); i++)
        if (anim_words[i] && sb_str_is_nocase(word, anim_words[i]))
            return (sb_mz_anim)i;
    return SB_MZ_ANIM_TRUE;
}

double sb_mz_cone_cosine(double value) {
    return value > 1 ? cos(value / 2 * SB_DEGREE) : SB_MAX(value, -1);
}

sb_mz_submodels sb_mz_submodels_new(sb_arena *arena) {
    return (sb_mz_submodels){.arena = arena, .names = {.arena = arena, .ignore_case = true}};
}

sb_mz_submodel sb_mz_submodel_default(void) {
    return (sb_mz_submodel){
        .name = "",
        .parent = SB_NONE,
        .matrix = SB_AFFINE_IDENTITY,
        .max_m = SB_MZ_FARTHEST_M,
        .ambient = {1, 1, 1},
        .diffuse = {1, 1, 1},
        .self_illum = SB_MZ_NEVER,
        .glow = 1,
        .spot.power = 1,
    };
}

// The simulator searches a row of siblings from the newest to the oldest, and then below each from the oldest to the
// newest. Adding a submodel never reorders the others, so for each name only the first match need be stored.
static bool is_found_before(const sb_mz_submodel *list, uint32_t newest, uint32_t other) {
    enum { DEEPEST = 256 }; // keeps this linear; deeper down, the earlier submodel of a name wins
    if (list[newest].depth > DEEPEST || list[other].depth > DEEPEST)
        return false;
    uint32_t a = newest, b = other;
    while (list[a].depth > list[b].depth)
        a = list[a].parent;
    while (list[b].depth > list[a].depth)
        b = list[b].parent;
    while (list[a].parent != list[b].parent) {
        a = list[a].parent;
        b = list[b].parent;
    }
    return a == newest || (b != other && a < b);
}

uint32_t sb_mz_submodel_add(sb_mz_submodels *submodels, sb_mz_submodel submodel) {
    if (submodel.parent != SB_NONE) {
        sb_mz_submodel *parent = &submodels->list.at[submodel.parent];
        parent->has_children = true;
        submodel.depth = parent->depth + 1;
    }
    uint32_t index = SB_PUSH(submodels->arena, &submodels->list, submodel);
    uint32_t *holder = sb_map_slot(&submodels->names, sb_str_of(submodel.name));
    if (*holder == SB_NONE || is_found_before(submodels->list.at, index, *holder))
        *holder = index;
    return index;
}

uint32_t sb_mz_submodel_find(const sb_mz_submodels *submodels, sb_str name) {
    return sb_map_get(&submodels->names, name);
}
