// A mesh's points, with what deforms them: the offsets of shape keys, and the weights of vertex groups.
#include "formats/blend/blend.h"

#include "scene/streams.h"

enum { RELATIVE = 1 }; // Key.type
enum { MUTED = 1 };    // KeyBlock.flag
enum { MOST_SHAPES = SB_MOST_STREAMS / 2 - 1 };

// ---- Vertex groups

// Fills in a point's weight in each group that `places` gives a place in `out`. `places` has SB_NONE for the others.
static void read_weights(sb_sdna_record source, uint32_t point, const sb_indices *places, float *out) {
    sb_sdna_record member = sb_record_item(sb_record_part(source, "dvert"), point),
                   weights = sb_record_part(member, "dw");
    int64_t count = SB_MIN(sb_record_integer(member, "totweight"), sb_record_count(weights));
    for (uint32_t i = 0; i < count && sb_sdna_step(source.file); i++) {
        sb_sdna_record weight = sb_record_item(weights, i);
        uint64_t group = (uint64_t)sb_record_integer(weight, "def_nr");
        if (group < places->count && places->at[group] != SB_NONE)
            out[places->at[group]] = (float)sb_clamp(sb_record_number(weight, "weight"), 0, 1);
    }
}

// The places for read_weights() that pick out one group by its name; none if the object has no such group.
static sb_indices only_group(sb_arena *arena, sb_sdna_record object, const char *name) {
    sb_indices places = {0};
    sb_records groups = *name ? sb_record_list(object, "defbase") : (sb_records){0};
    SB_EACH (const sb_sdna_record, group, groups) {
        bool found = strcmp(sb_record_text(*group, "name"), name) == 0;
        SB_PUSH(arena, &places, found ? 0 : SB_NONE);
        if (found)
            return places;
    }
    return (sb_indices){0};
}

// ---- Shape keys

static sb_records blocks_of(sb_sdna_record mesh) {
    return sb_record_list(sb_record_part(mesh, "key"), "block");
}

sb_records sb_blend_shapes_of(sb_sdna_record mesh) {
    sb_records blocks = blocks_of(mesh);
    if (blocks.count < 2 || sb_record_integer(sb_record_part(mesh, "key"), "type") != RELATIVE)
        return (sb_records){0};
    return (sb_records){.at = blocks.at + 1, .count = SB_MIN(blocks.count - 1, MOST_SHAPES)};
}

static void read_shape(sb_sdna_record object, sb_sdna_record source, sb_sdna_record block, uint32_t shape,
                       sb_blend_mesh *mesh) {
    sb_records blocks = blocks_of(source);
    uint64_t relative = (uint64_t)sb_record_integer(block, "relative");
    if (relative >= blocks.count || sb_record_integer(block, "flag") & MUTED)
        return;
    sb_bytes to = sb_record_bytes(block, "data"), from = sb_record_bytes(blocks.at[relative], "data");
    sb_indices group = only_group(mesh->arena, object, sb_record_text(block, "vgroup"));
    uint32_t count = SB_MIN(sb_blend_point_count(mesh), SB_MIN(to.count, from.count) / 12);
    for (uint32_t point = 0; point < count; point++) {
        float share = group.count ? 0 : 1;
        if (group.count)
            read_weights(source, point, &group, &share);
        double offset[3];
        for (uint32_t i = 0; i < 3; i++)
            offset[i] = sb_sdna_float(source.file, to, 3 * point + i) - sb_sdna_float(source.file, from, 3 * point + i);
        sb_blend_store(sb_blend_offset(mesh, point, shape),
                       sb_scale((sb_vec3){offset[0], offset[1], offset[2]}, share));
    }
}

void sb_blend_describe_shapes(sb_blend *blend, sb_sdna_record mesh, sb_xml *element) {
    sb_sdna_record key = sb_record_part(mesh, "key");
    sb_records shapes = sb_blend_shapes_of(mesh);
    SB_EACH (const sb_sdna_record, block, shapes) {
        sb_xml shape = sb_element("shape", sb_record_place(*block));
        sb_element_set(blend->arena, &shape, "name", sb_blend_plain_name(blend, sb_record_text(*block, "name")));
        sb_element_set_number(blend->arena, &shape, "value", sb_record_number(*block, "curval"));
        SB_PUSH(blend->arena, &element->children, shape);
    }
    if (!shapes.count && blocks_of(mesh).count > 1)
        sb_blend_report(blend, mesh, "has shape keys that follow each other in time; only the first is kept");
    if (sb_record_list(sb_record_part(key, "adt"), "drivers").count)
        sb_blend_report(blend, mesh, "has drivers for its shape keys, which keep the values that they were saved with");
}

// ---- Points

void sb_blend_read_points(sb_blend *blend, const sb_blend_object *object, sb_sdna_record source,
                          const sb_records *shapes, sb_blend_mesh *mesh) {
    sb_sdna_record points = sb_record_part(source, "mvert");
    uint32_t count = sb_record_count(points), joints = object->skin.bones.count;
    uint64_t corners = 4 * (uint64_t)count + (uint64_t)sb_record_count(sb_record_part(source, "mloop"));
    if (sb_blend_afford(blend, object->record, corners * shapes->count * 2 + (uint64_t)count * joints,
                        "its shape keys and its skin")) {
        mesh->shapes = shapes->count;
        mesh->joints = joints;
    }
    sb_blend_add_points(mesh, count);
    for (uint32_t point = 0; point < count; point++) {
        sb_blend_store(sb_blend_row(mesh, point), sb_blend_vector(sb_record_item(points, point), "co"));
        if (mesh->joints)
            read_weights(source, point, &object->skin.groups, sb_blend_weights(mesh, point));
    }
    for (uint32_t shape = 0; shape < mesh->shapes; shape++)
        read_shape(object->record, source, shapes->at[shape], shape, mesh);
}
