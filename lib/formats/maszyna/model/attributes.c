#include "formats/maszyna/model/attributes.h"

#include "base/number.h"
#include "builder/scene_build.h"

// These are part of packages and of glTF `extras`; docs/maszyna.md lists them.
#define ANIM "maszyna.anim"
#define TYPE "maszyna.type"
#define SELF_ILLUM "maszyna.selfillum"
#define MAP "maszyna.map"
#define OPACITY "maszyna.opacity"
#define AMBIENT "maszyna.ambient"
#define SPECULAR "maszyna.specular"
#define ATTENUATION "maszyna.attenuation"

enum { NEAR_START, NEAR_END, USE_NEAR, DECAY_TYPE, DECAY_RADIUS, POWER_PERCENT, ATTENUATION_NUMBERS };

// ---- Storing

static void store_numbers(sb_arena *arena, sb_metadata *metadata, const char *key, const double *numbers,
                          size_t count) {
    sb_writer text = {.arena = arena};
    for (size_t i = 0; i < count; i++)
        sb_print(&text, "%s%s", i ? " " : "", sb_number_digits(numbers[i], 6).at);
    sb_metadata_add(arena, metadata, key, sb_writer_text(&text));
}

static void store_color(sb_arena *arena, sb_metadata *metadata, const char *key, sb_vec3 color) {
    store_numbers(arena, metadata, key, (double[]){255 * color.x, 255 * color.y, 255 * color.z}, 3);
}

static void store_attenuation(sb_arena *arena, sb_metadata *metadata, const sb_mz_spot *spot) {
    const double numbers[] = {
        [NEAR_START] = spot->near_start_m, [NEAR_END] = spot->near_end_m,         [USE_NEAR] = spot->use_near,
        [DECAY_TYPE] = spot->decay_type,   [DECAY_RADIUS] = spot->decay_radius_m, [POWER_PERCENT] = 100 * spot->power};
    store_numbers(arena, metadata, ATTENUATION, numbers, ATTENUATION_NUMBERS);
}

void sb_mz_attributes_store(sb_arena *arena, sb_metadata *metadata, const sb_mz_submodel *part) {
    bool is_surface = part->type == SB_MZ_MESH && part->mesh.indices.count;
    if (part->anim != SB_MZ_ANIM_FALSE)
        sb_metadata_add(arena, metadata, ANIM, sb_mz_anim_word(part->anim));
    if (part->type == SB_MZ_TEXT || part->type == SB_MZ_STARS)
        sb_metadata_add(arena, metadata, TYPE, part->type == SB_MZ_TEXT ? "text" : "stars");
    if (part->self_illum != SB_MZ_NEVER)
        sb_metadata_add(arena, metadata, SELF_ILLUM, sb_float_text((float)part->self_illum).at);
    if (part->map)
        sb_metadata_add(arena, metadata, MAP, part->map);
    if ((part->map || part->skin) && part->pass == SB_MZ_BLENDED)
        sb_metadata_add(arena, metadata, OPACITY, "0");
    if (is_surface && sb_length(sb_sub(part->ambient, part->diffuse)) > 0)
        store_color(arena, metadata, AMBIENT, part->ambient);
    if (is_surface && sb_length(part->specular) > 0)
        store_color(arena, metadata, SPECULAR, part->specular);
    if (part->type == SB_MZ_SPOT)
        store_attenuation(arena, metadata, &part->spot);
}

// ---- Loading

// Fills in as many of the numbers as there are. Returns whether that is all of them.
static bool load_numbers(const sb_node *node, const char *key, double *numbers, size_t count) {
    const char *text = sb_metadata_get(&node->metadata, key);
    sb_str rest = sb_str_of(text ? text : ""), word;
    for (size_t i = 0; i < count; i++) {
        double value;
        sb_str_cut(&rest, ' ', &word);
        if (!sb_number_parse(word, &value))
            return false;
        numbers[i] = sb_clamp(value, -1e9, 1e9);
    }
    return true;
}

static bool load_color(const sb_node *node, const char *key, sb_vec3 *color) {
    double rgb[3] = {0};
    bool whole = load_numbers(node, key, rgb, SB_COUNT(rgb));
    *color = sb_scale((sb_vec3){rgb[0], rgb[1], rgb[2]}, 1 / 255.0);
    return whole;
}

static sb_mz_spot load_attenuation(const sb_node *node) {
    double numbers[ATTENUATION_NUMBERS] = {0};
    load_numbers(node, ATTENUATION, numbers, ATTENUATION_NUMBERS);
    return (sb_mz_spot){
        .near_start_m = numbers[NEAR_START],
        .near_end_m = numbers[NEAR_END],
        .use_near = numbers[USE_NEAR] != 0,
        .decay_type = numbers[DECAY_TYPE],
        .decay_radius_m = numbers[DECAY_RADIUS],
        .power = numbers[POWER_PERCENT] > 0 ? numbers[POWER_PERCENT] / 100 : 1,
    };
}

sb_mz_attributes sb_mz_attributes_of(const sb_node *node) {
    const char *anim = sb_metadata_get(&node->metadata, ANIM), *type = sb_metadata_get(&node->metadata, TYPE);
    sb_mz_attributes attributes = {
        .anim = anim ? sb_mz_anim_named(sb_str_of(anim)) : SB_MZ_ANIM_FALSE,
        .is_text = type && strcmp(type, "text") == 0,
        .map = sb_metadata_get(&node->metadata, MAP),
        .blended = sb_metadata_get(&node->metadata, OPACITY) != NULL,
        .spot = load_attenuation(node),
    };
    attributes.has_self_illum = load_numbers(node, SELF_ILLUM, &attributes.self_illum, 1);
    attributes.has_ambient = load_color(node, AMBIENT, &attributes.ambient);
    load_color(node, SPECULAR, &attributes.specular);
    return attributes;
}
