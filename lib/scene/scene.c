#include "scene/scene.h"

const char *sb_baked_kind_name(sb_baked_kind kind) {
    static const char *const names[SB_BAKED_COUNT] = {"live",          "constant", "clock",       "lod",
                                                      "texture_shift", "response", "accumulator", "approach"};
    return names[kind];
}

sb_vec3 sb_driver_factors(const sb_driver *driver, double value) {
    sb_vec3 mask = driver->axis;
    return (sb_vec3){mask.x != 0 ? value : 1, mask.y != 0 ? value : 1, mask.z != 0 ? value : 1};
}

sb_affine sb_driver_transform(const sb_driver *driver, const double *values) {
    const sb_vec3 nowhere = {0, 0, 0}, unscaled = {1, 1, 1};
    double key[4] = {0};
    if (values[0] == sb_channels[driver->channel].neutral && sb_channels[driver->channel].key_width)
        return SB_AFFINE_IDENTITY;
    switch (driver->channel) {
    case SB_CHANNEL_MOVE: return sb_affine_translation(sb_scale(driver->axis, values[0]));
    case SB_CHANNEL_TURN: return sb_affine_rotation(driver->axis, values[0]);
    case SB_CHANNEL_SCALE: return sb_affine_compose(nowhere, SB_QUAT_IDENTITY, sb_driver_factors(driver, values[0]));
    case SB_CHANNEL_KEYED_MOVE:
        sb_keyframes_at(&driver->keyframes, values[0], key);
        return sb_affine_translation((sb_vec3){key[0], key[1], key[2]});
    case SB_CHANNEL_KEYED_TURN:
        sb_keyframes_at(&driver->keyframes, values[0], key);
        return sb_affine_compose(nowhere, sb_quat_unit((sb_quat){key[0], key[1], key[2], key[3]}), unscaled);
    case SB_CHANNEL_QUAT_X:
        return sb_affine_compose(nowhere, sb_quat_unit((sb_quat){values[0], values[1], values[2], values[3]}),
                                 unscaled);
    default: return SB_AFFINE_IDENTITY;
    }
}

const char *sb_metadata_get(const sb_metadata *metadata, const char *key) {
    SB_EACH (const sb_metadata_item, item, *metadata)
        if (strcmp(item->key, key) == 0)
            return item->value;
    return NULL;
}

uint64_t sb_mesh_triangles(const sb_mesh *mesh) {
    uint64_t count = 0;
    SB_EACH (const sb_part, part, mesh->parts)
        count += part->primitive == SB_TRIANGLES ? part->index_count / 3 : 0;
    return count;
}

sb_box sb_mesh_box(const sb_mesh *mesh) {
    sb_box box = SB_BOX_EMPTY;
    SB_EACH (const sb_vertex, vertex, mesh->vertices)
        sb_box_add(&box, sb_vec3_load(vertex->position));
    return box;
}
