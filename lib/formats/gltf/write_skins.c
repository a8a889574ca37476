// The attributes of skins and morph targets, and the keys of their weights.
#include "formats/gltf/writer.h"

#include "scene/streams.h"

#include <stdlib.h>

// ---- Attributes

// glTF wants each of a vertex's joints once. Returns how many are left.
static uint32_t merge_repeats(sb_influence *influences, uint32_t count) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t same = 0;
        while (same < kept && influences[same].joint != influences[i].joint)
            same++;
        if (same < kept)
            influences[same].weight += influences[i].weight;
        else
            influences[kept++] = influences[i];
    }
    return kept;
}

static uint32_t put_attribute(gltf_document *document, const void *values, gltf_accessor accessor) {
    size_t size = (size_t)accessor.count * accessor.width * gltf_component_size(accessor.component);
    accessor.view = sb_gltf_view(document, values, size, GLTF_VERTICES, 0);
    return sb_gltf_accessor(document, accessor);
}

static void put_influences(gltf_writer *w, sb_arena *scratch, const sb_mesh *mesh, sb_indices used,
                           gltf_deformation *out) {
    sb_skin_streams skin = sb_skin_streams_of(mesh);
    size_t set_size = 4 * (size_t)used.count;
    uint16_t *joints = SB_NEW(scratch, uint16_t, skin.sets * set_size);
    float *weights = SB_NEW(scratch, float, skin.sets *set_size);
    for (size_t v = 0; skin.sets && v < used.count; v++) {
        sb_influence all[SB_MOST_INFLUENCES] = {{.weight = 1}};
        uint32_t count = merge_repeats(all, sb_vertex_influences(&skin, used.at[v], UINT16_MAX, all));
        for (size_t i = 0; i < SB_MAX(count, 1); i++) {
            joints[i / 4 * set_size + 4 * v + i % 4] = (uint16_t)all[i].joint;
            weights[i / 4 * set_size + 4 * v + i % 4] = (float)all[i].weight;
        }
    }
    for (; out->sets < skin.sets; out->sets++) {
        gltf_accessor accessor = {.count = used.count, .width = 4, .component = GLTF_U16};
        out->joints[out->sets] = put_attribute(w->document, joints + out->sets * set_size, accessor);
        accessor.component = GLTF_F32;
        out->weights[out->sets] = put_attribute(w->document, weights + out->sets * set_size, accessor);
    }
}

static uint32_t put_offsets(gltf_writer *w, sb_arena *scratch, const sb_stream *offsets, sb_indices used) {
    if (!offsets)
        return SB_NONE;
    float *values = SB_NEW(scratch, float, 3 * (size_t)used.count);
    sb_box box = SB_BOX_EMPTY;
    for (size_t v = 0; v < used.count; v++) {
        for (size_t i = 0; i < 3; i++)
            values[3 * v + i] = gltf_float(offsets->values.at[3 * (size_t)used.at[v] + i]);
        sb_box_add(&box, sb_vec3_load(values + 3 * v));
    }
    return put_attribute(w->document, values,
                         (gltf_accessor){.count = used.count,
                                         .width = 3,
                                         .component = GLTF_F32,
                                         .min = (double[]){box.min.x, box.min.y, box.min.z},
                                         .max = (double[]){box.max.x, box.max.y, box.max.z}});
}

uint32_t sb_gltf_target_count(const sb_mesh *mesh) {
    uint32_t count = 0;
    while (sb_mesh_stream(mesh, SB_ATTRIBUTE_MORPH_POSITION, count))
        count++;
    return count;
}

const gltf_deformation *sb_gltf_put_deformation(gltf_writer *w, const sb_mesh *mesh, sb_indices used) {
    if (!sb_mesh_deforms(mesh))
        return NULL;
    gltf_deformation *out = SB_NEW(w->arena, gltf_deformation, 1);
    sb_arena *scratch = sb_arena_child(w->arena);
    put_influences(w, scratch, mesh, used, out);
    for (uint32_t t = 0, count = sb_gltf_target_count(mesh); t < count; t++) {
        uint32_t positions = put_offsets(w, scratch, sb_mesh_stream(mesh, SB_ATTRIBUTE_MORPH_POSITION, t), used);
        uint32_t normals = put_offsets(w, scratch, sb_mesh_stream(mesh, SB_ATTRIBUTE_MORPH_NORMAL, t), used);
        SB_PUSH(w->arena, &out->target_positions, positions);
        SB_PUSH(w->arena, &out->target_normals, normals);
    }
    sb_arena_free(scratch);
    return out;
}

void sb_gltf_name_influences(gltf_writer *w, sb_json *json, const gltf_deformation *deformation) {
    for (uint32_t set = 0; deformation && set < deformation->sets; set++) {
        sb_json_integer(json, sb_sprintf(w->arena, "JOINTS_%u", set), deformation->joints[set]);
        sb_json_integer(json, sb_sprintf(w->arena, "WEIGHTS_%u", set), deformation->weights[set]);
    }
}

void sb_gltf_name_targets(sb_json *json, const gltf_deformation *deformation) {
    if (!deformation || !deformation->target_positions.count)
        return;
    sb_json_array(json, "targets");
    for (uint32_t t = 0; t < deformation->target_positions.count; t++) {
        sb_json_object(json, NULL);
        sb_json_integer(json, "POSITION", deformation->target_positions.at[t]);
        if (deformation->target_normals.at[t] != SB_NONE)
            sb_json_integer(json, "NORMAL", deformation->target_normals.at[t]);
        sb_json_end_object(json);
    }
    sb_json_end_array(json);
}

// ---- Weights

// `next` is a key at or before the first that lies after the time, and moves on to that one.
static double value_at(const sb_keys *keys, double time_s, uint32_t *next) {
    while (*next < keys->times.count && keys->times.at[*next] <= time_s)
        ++*next;
    uint32_t key = *next ? *next - 1 : 0;
    if (keys->stepped || !*next || *next == keys->times.count)
        return keys->values.at[key];
    double share = (time_s - keys->times.at[key]) / (keys->times.at[*next] - keys->times.at[key]);
    return keys->values.at[key] + (keys->values.at[*next] - keys->values.at[key]) * share;
}

double *sb_gltf_rest_weights(const gltf_writer *w, sb_arena *arena, uint32_t node, uint32_t count) {
    double *weights = SB_NEW(arena, double, count);
    for (uint32_t i = w->recording->first_track[node]; i < w->recording->first_track[node + 1]; i++) {
        const sb_node_track *track = &w->recording->tracks.at[i];
        if (track->property == SB_PROPERTY_WEIGHT && sb_morph_target(track->driver) < count)
            weights[sb_morph_target(track->driver)] += track->rest[0];
    }
    return weights;
}

// Straight lines join the result's keys, so each step gets another key just before it.
static void add_times(sb_arena *arena, sb_keys *all, const sb_keys *keys) {
    for (uint32_t key = 0; key < keys->times.count; key++) {
        if (key && keys->stepped)
            SB_PUSH(arena, &all->times, fmax(keys->times.at[key] - 0.001, keys->times.at[key - 1]));
        SB_PUSH(arena, &all->times, keys->times.at[key]);
    }
}

sb_keys sb_gltf_weight_keys(const gltf_writer *w, sb_arena *arena, const sb_track_keys *first, uint32_t count,
                            uint32_t width) {
    sb_keys all = {.width = width};
    for (uint32_t i = 0; i < count; i++)
        add_times(arena, &all, &first[i].keys);
    if (all.times.count)
        qsort(all.times.at, all.times.count, sizeof *all.times.at, sb_compare_doubles);
    const sb_node_track *tracks = w->recording->tracks.at;
    const double *rest = sb_gltf_rest_weights(w, arena, tracks[first->track].node, width);
    uint32_t *next = SB_NEW(arena, uint32_t, count);
    SB_EACH (const double, time_s, all.times) {
        double *weights = memcpy(SB_EXTEND(arena, &all.values, width), rest, width * sizeof *rest);
        for (uint32_t i = 0; i < count; i++) {
            const sb_node_track *track = &tracks[first[i].track];
            if (sb_morph_target(track->driver) < width)
                weights[sb_morph_target(track->driver)] += value_at(&first[i].keys, *time_s, &next[i]) - track->rest[0];
        }
    }
    return all;
}
