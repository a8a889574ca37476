// A mesh's primitives become the parts of one mesh.
#include "formats/gltf/reader.h"

#include "builder/mesh.h"
#include "builder/vertices.h"
#include "scene/slots.h"

typedef struct morph {
    const gltf_array *positions, *normals; // either may be NULL
} morph;

typedef struct mesher {
    gltf_reader *r;
    sb_arena *arena;
    sb_mesh mesh;
    uint32_t joint_count; // of its skin, if it has one
    bool reversed;

    // These describe the current primitive. All but the positions may be NULL.
    const gltf_array *positions, *normals, *tangents, *colors, *indices;
    const gltf_array *joints[SB_MOST_JOINT_SETS], *weights[SB_MOST_JOINT_SETS];
    uint32_t joint_sets;
    SB_ARRAY(morph) morphs;
    gltf_mappings mappings;
    const gltf_array *uvs[SB_SLOT_COUNT]; // for each mapping
    sb_indices corners;                   // of whole triangles, lines or points
} mesher;

static sb_vec3 vector_at(const gltf_array *array, uint32_t index) {
    double v[4] = {0};
    if (array)
        sb_gltf_element(array, index, v);
    return (sb_vec3){v[0], v[1], v[2]};
}

// ---- A primitive's arrays

static const gltf_array *attribute(mesher *m, const sb_datum *attributes, const char *name, uint32_t least,
                                   uint32_t most) {
    const gltf_array *array = sb_gltf_array(m->r, sb_datum_get(attributes, name));
    if (!array ||
        (array->width >= least && array->width <= most && (!m->positions || array->count >= m->positions->count)))
        return array;
    sb_warn(m->r->diags, SB_DIAG_DAMAGED, m->r->where, "%s of mesh '%s' has the wrong type or count, and is left out",
            name, m->mesh.name);
    return NULL;
}

static void find_morphs(mesher *m, const sb_datum *targets) {
    enum { MOST_TARGETS = 1024 };
    m->morphs.count = 0;
    for (size_t i = 0; i < SB_MIN(sb_datum_count(targets), MOST_TARGETS); i++) {
        const sb_datum *target = sb_datum_item(targets, i);
        morph found = {.positions = attribute(m, target, "POSITION", 3, 3)};
        found.normals = attribute(m, target, "NORMAL", 3, 3);
        SB_PUSH(m->arena, &m->morphs, found);
    }
    if (sb_datum_count(targets) > MOST_TARGETS)
        sb_lose(m->r->diags, SB_DIAG_DROPPED, m->r->where, m->mesh.name, "morph targets",
                "mesh '%s' keeps only its first %d morph targets", m->mesh.name, MOST_TARGETS);
}

static void find_influences(mesher *m, const sb_datum *attributes) {
    for (m->joint_sets = 0; m->joint_count && m->joint_sets < SB_MOST_JOINT_SETS; m->joint_sets++) {
        uint32_t set = m->joint_sets;
        m->joints[set] = attribute(m, attributes, sb_sprintf(m->arena, "JOINTS_%u", set), 4, 4);
        m->weights[set] = attribute(m, attributes, sb_sprintf(m->arena, "WEIGHTS_%u", set), 4, 4);
        if (!m->joints[set] || !m->weights[set])
            break;
    }
}

// Tangents serve only a normal map, and those of morph targets are not kept.
static void find_mapped_arrays(mesher *m, const sb_datum *attributes, const sb_material *material) {
    if (!m->mappings.count)
        m->mappings.at[m->mappings.count++] = sb_gltf_mapping(NULL, false);
    for (uint32_t set = 0; set < m->mappings.count; set++)
        m->uvs[set] = attribute(m, attributes, sb_sprintf(m->arena, "TEXCOORD_%u", m->mappings.at[set].texcoord), 2, 2);
    bool wants_tangents =
        sb_material_texture(material, SB_SLOT_NORMAL).image != SB_NONE && m->normals && !m->morphs.count;
    m->tangents = wants_tangents ? attribute(m, attributes, "TANGENT", 4, 4) : NULL;
}

// Returns false if the primitive cannot be drawn.
static bool find_arrays(mesher *m, const sb_datum *primitive) {
    const sb_datum *attributes = sb_datum_get(primitive, "attributes"), *indices = sb_datum_get(primitive, "indices");
    m->positions = NULL;
    m->positions = attribute(m, attributes, "POSITION", 3, 3);
    m->indices = sb_gltf_array(m->r, indices);
    if (!m->positions || (indices && !m->indices))
        return false;
    m->normals = attribute(m, attributes, "NORMAL", 3, 3);
    m->colors = attribute(m, attributes, "COLOR_0", 3, 4);
    find_influences(m, attributes);
    find_morphs(m, sb_datum_get(primitive, "targets"));
    return true;
}

// ---- Corners

// Which element of a strip, fan or loop of `count` is corner `corner` of its shape number `shape`.
static uint32_t element_of(uint32_t mode, uint32_t shape, uint32_t corner, uint32_t count) {
    switch (mode) {
    case GLTF_LINES: return 2 * shape + corner;
    case GLTF_LINE_LOOP:
    case GLTF_LINE_STRIP: return (shape + corner) % count;
    case GLTF_TRIANGLES: return 3 * shape + corner;
    case GLTF_STRIP: return shape + (shape % 2 && corner ? 3 - corner : corner);
    case GLTF_FAN: return corner == 2 ? 0 : shape + 1 + corner;
    default: return shape;
    }
}

static bool list_corners(mesher *m, uint32_t mode, uint32_t per_shape) {
    uint32_t count = m->indices ? m->indices->count : m->positions->count, shapes = count / per_shape;
    if (mode == GLTF_LINE_STRIP || mode >= GLTF_STRIP)
        shapes = count < per_shape ? 0 : count - per_shape + 1;
    if (mode == GLTF_LINE_LOOP)
        shapes = count;
    if (!sb_gltf_afford(m->r, (uint64_t)shapes * per_shape * (1 + m->morphs.count + m->joint_sets)))
        return false;

    m->corners.count = 0;
    for (uint32_t shape = 0; shape < shapes; shape++) {
        for (uint32_t corner = 0; corner < per_shape; corner++) {
            uint32_t element =
                element_of(mode, shape, m->reversed && per_shape == 3 ? (3 - corner) % 3 : corner, count);
            double vertex = element;
            if (m->indices && m->indices->width == 1)
                sb_gltf_element(m->indices, element, &vertex);
            if (vertex < 0 || vertex >= m->positions->count || (m->indices && m->indices->width != 1)) {
                sb_warn(m->r->diags, SB_DIAG_BAD_INDEX, m->r->where,
                        "an index of mesh '%s' names none of its %u vertices; that primitive is left out", m->mesh.name,
                        m->positions->count);
                return false;
            }
            SB_PUSH(m->arena, &m->corners, (uint32_t)vertex);
        }
    }
    return true;
}

// ---- Vertices

static sb_rgba color_at(const gltf_array *colors, uint32_t index) {
    double c[4] = {1, 1, 1, 1};
    sb_gltf_element(colors, index, c);
    return (sb_rgba){(uint8_t)lround(sb_srgb_of_linear(c[0]) * 255), (uint8_t)lround(sb_srgb_of_linear(c[1]) * 255),
                     (uint8_t)lround(sb_srgb_of_linear(c[2]) * 255), (uint8_t)lround(sb_clamp(c[3], 0, 1) * 255)};
}

static sb_vec3 uv_at(const mesher *m, uint32_t set, uint32_t index) {
    return sb_affine_point(&m->mappings.at[set].transform, vector_at(m->uvs[set], index));
}

// Gives the value to the vertex that is about to be added.
static void add_to_stream(mesher *m, sb_attribute attribute, uint32_t set, const double value[4]) {
    sb_arena *arena = m->r->scene->arena;
    sb_stream *stream = sb_mesh_add_stream(arena, &m->mesh, attribute, set);
    if (stream->values.count < (size_t)m->mesh.vertices.count * sb_attributes[attribute].width)
        sb_mesh_pad(arena, &m->mesh);
    for (uint32_t i = 0; i < sb_attributes[attribute].width; i++)
        SB_PUSH(arena, &stream->values, gltf_float(value[i]));
}

static void add_tangent(mesher *m, uint32_t index) {
    double t[4];
    sb_gltf_element(m->tangents, index, t);
    sb_vec3 unit = sb_unit_or((sb_vec3){t[0], t[1], t[2]}, (sb_vec3){1, 0, 0});
    add_to_stream(m, SB_ATTRIBUTE_TANGENT, 0, (double[]){unit.x, unit.y, unit.z, t[3] < 0 ? -1 : 1});
}

static void add_offsets(mesher *m, uint32_t index) {
    for (uint32_t t = 0; t < m->morphs.count; t++) {
        sb_vec3 position = vector_at(m->morphs.at[t].positions, index),
                normal = vector_at(m->morphs.at[t].normals, index);
        add_to_stream(m, SB_ATTRIBUTE_MORPH_POSITION, t, (double[4]){position.x, position.y, position.z});
        if (m->morphs.at[t].normals && m->normals)
            add_to_stream(m, SB_ATTRIBUTE_MORPH_NORMAL, t, (double[4]){normal.x, normal.y, normal.z});
    }
}

// A vertex that follows none of the skin's joints follows the mesh's own node.
static void add_influences(mesher *m, uint32_t index) {
    double joints[SB_MOST_INFLUENCES] = {0}, weights[SB_MOST_INFLUENCES] = {0};
    for (size_t set = 0; set < m->joint_sets; set++) {
        sb_gltf_element(m->joints[set], index, joints + 4 * set);
        sb_gltf_element(m->weights[set], index, weights + 4 * set);
    }
    bool follows = false;
    for (size_t i = 0; i < SB_MOST_INFLUENCES; i++) {
        if (!(weights[i] > 1e-30 && joints[i] >= 0 && joints[i] < m->joint_count))
            joints[i] = weights[i] = 0;
        follows |= weights[i] > 0;
    }
    if (!follows) {
        joints[0] = m->joint_count;
        weights[0] = 1;
    }
    for (uint32_t set = 0; set < SB_MAX(m->joint_sets, 1); set++) {
        add_to_stream(m, SB_ATTRIBUTE_JOINTS, set, joints + 4 * (size_t)set);
        add_to_stream(m, SB_ATTRIBUTE_WEIGHTS, set, weights + 4 * (size_t)set);
    }
}

static uint32_t add_vertex(mesher *m, uint32_t index) {
    sb_vec3 position = vector_at(m->positions, index), normal = vector_at(m->normals, index);
    sb_vec3 uv = uv_at(m, 0, index);

    sb_vertex vertex = {.position = {gltf_float(position.x), gltf_float(position.y), gltf_float(position.z)},
                        .uv = {gltf_float(uv.x), gltf_float(uv.y)}};
    sb_vec3_store(vertex.normal, sb_unit_or(normal, (sb_vec3){0, 1, 0}));
    if (m->colors) {
        sb_mesh_pad_colors(m->r->scene->arena, &m->mesh);
        SB_PUSH(m->r->scene->arena, &m->mesh.colors, color_at(m->colors, index));
    }
    for (uint32_t set = 1; set < m->mappings.count; set++) {
        sb_vec3 other = uv_at(m, set, index);
        add_to_stream(m, SB_ATTRIBUTE_UV, set, (double[4]){other.x, other.y});
    }
    add_offsets(m, index);
    if (m->joint_count)
        add_influences(m, index);
    if (m->tangents)
        add_tangent(m, index);
    return SB_PUSH(m->r->scene->arena, &m->mesh.vertices, vertex);
}

// Without normals, glTF's faces are flat.
static void add_flat_triangles(mesher *m) {
    for (uint32_t i = 0; i < m->corners.count; i += 3) {
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t vertex = add_vertex(m, m->corners.at[i + k]);
            SB_PUSH(m->r->scene->arena, &m->mesh.indices, vertex);
        }
        sb_vertex *v = &SB_LAST(m->mesh.vertices) - 2;
        sb_vec3 a = sb_vec3_load(v[0].position), b = sb_vec3_load(v[1].position), c = sb_vec3_load(v[2].position);
        sb_vec3 normal = sb_unit_or(sb_cross(sb_sub(b, a), sb_sub(c, a)), (sb_vec3){0, 1, 0});
        for (size_t k = 0; k < 3; k++)
            sb_vec3_store(v[k].normal, normal);
    }
}

// Only the vertices in use are read: many primitives may share one long array.
static void add_shared_vertices(mesher *m) {
    sb_indices *places = &m->r->places;
    while (places->count < m->positions->count)
        SB_PUSH(m->r->arena, places, SB_NONE);
    SB_RESERVE(m->r->scene->arena, &m->mesh.vertices, SB_MIN(m->corners.count, m->positions->count));
    uint32_t *out = SB_EXTEND(m->r->scene->arena, &m->mesh.indices, m->corners.count);
    SB_EACH (const uint32_t, corner, m->corners) {
        if (places->at[*corner] == SB_NONE)
            places->at[*corner] = add_vertex(m, *corner);
        *out++ = places->at[*corner];
    }
    SB_EACH (const uint32_t, corner, m->corners)
        places->at[*corner] = SB_NONE;
}

static void add_primitive(mesher *m, const sb_datum *primitive) {
    const sb_datum *mode_json = sb_datum_get(primitive, "mode");
    uint32_t mode = mode_json ? sb_gltf_index(mode_json) : GLTF_TRIANGLES;
    if (mode > GLTF_FAN) {
        sb_warn(m->r->diags, SB_DIAG_BAD_VALUE, m->r->where,
                "a primitive of mesh '%s' has a mode outside 0 to 6, and is left out", m->mesh.name);
        return;
    }
    sb_primitive kind = mode >= GLTF_TRIANGLES ? SB_TRIANGLES : mode == GLTF_POINTS ? SB_POINTS : SB_LINES;
    if (!find_arrays(m, primitive) || !list_corners(m, mode, 3 - (uint32_t)kind) || !m->corners.count)
        return;

    uint32_t material = sb_gltf_primitive_material(m->r, primitive, &m->mappings);
    find_mapped_arrays(m, sb_datum_get(primitive, "attributes"), &m->r->scene->materials.at[material]);
    if (kind == SB_TRIANGLES && !m->normals)
        add_flat_triangles(m);
    else
        add_shared_vertices(m);
    sb_mesh_close_part(m->r->scene->arena, &m->mesh, kind, material);
}

// ---- Meshes

static void name_targets(mesher *m, const sb_datum *names) {
    SB_EACH (sb_stream, stream, m->mesh.streams) {
        const char *name = sb_datum_text(sb_datum_item(names, stream->set));
        if (stream->attribute == SB_ATTRIBUTE_MORPH_POSITION && name && *name)
            stream->name = sb_copy(m->r->scene->arena, name);
    }
}

static uint32_t build_mesh(gltf_reader *r, uint32_t joint_count, const sb_datum *json, uint32_t index,
                           uint32_t animated) {
    mesher m = {.r = r, .arena = sb_arena_child(r->arena), .joint_count = joint_count};
    m.mesh.name = sb_copy(r->scene->arena, sb_gltf_name(r, json, "mesh", index));
    m.reversed = sb_datum_is(sb_datum_get(sb_gltf_ours(r, json), "reversed"), SB_JSON_TRUE);

    const sb_datum *primitives = sb_datum_get(json, "primitives");
    for (size_t i = 0; i < sb_datum_count(primitives) && sb_gltf_afford(r, 1); i++)
        if (sb_gltf_animated_material(r, sb_datum_item(primitives, i)) == animated)
            add_primitive(&m, sb_datum_item(primitives, i));
    sb_mesh_pad(r->scene->arena, &m.mesh);
    name_targets(&m, sb_gltf_at(json, "extras/targetNames"));
    sb_arena_free(m.arena);
    return m.mesh.parts.count ? SB_PUSH(r->scene->arena, &r->scene->meshes, m.mesh) : SB_NONE;
}

uint32_t sb_gltf_mesh(gltf_reader *r, const gltf_node *node, uint32_t animated) {
    const sb_datum *index = sb_datum_get(node->json, "mesh"), *json = sb_gltf_item(r, "meshes", index);
    if (!json)
        return SB_NONE;
    const sb_datum *skin = sb_gltf_item(r, "skins", sb_datum_get(node->json, "skin"));
    uint32_t key[] = {sb_gltf_index(index), animated, sb_gltf_joint_count(skin)};
    // The map holds the index plus 1, so that an empty mesh is not tried again.
    if (sb_map_get(&r->meshes, SB_KEY(key)) == SB_NONE)
        sb_map_put(&r->meshes, SB_KEY(key), build_mesh(r, key[2], json, key[0], animated) + 1);
    return sb_map_get(&r->meshes, SB_KEY(key)) - 1;
}
