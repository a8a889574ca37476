// A mesh's primitives become the parts of one mesh. Skins and morph targets are worked into the vertices, at rest.
#include "formats/gltf/reader.h"

#include "builder/mesh.h"
#include "builder/vertices.h"
#include "scene/slots.h"

typedef struct morph {
    const gltf_array *positions, *normals; // either may be NULL
    double weight;
} morph;

typedef struct mesher {
    gltf_reader *r;
    sb_arena *arena;
    sb_mesh mesh;
    const sb_datum *weights;
    SB_ARRAY(sb_affine) joints; // from a skinned mesh's space to its node's
    bool reversed;

    // Of the primitive in hand. All but the positions may be NULL.
    const gltf_array *positions, *normals, *tangents, *colors, *joint_indices, *joint_weights, *indices;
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
    m->morphs.count = 0;
    for (size_t i = 0; i < sb_datum_count(targets); i++) {
        const sb_datum *target = sb_datum_item(targets, i);
        double weight = sb_gltf_number(sb_datum_item(m->weights, i), 0);
        if (weight == 0)
            continue;
        morph found = {attribute(m, target, "POSITION", 3, 3), attribute(m, target, "NORMAL", 3, 3), weight};
        SB_PUSH(m->arena, &m->morphs, found);
    }
    if (sb_datum_count(targets))
        sb_lose(m->r->diags, SB_DIAG_APPROXIMATED, m->r->where, m->mesh.name, "morph targets",
                "mesh '%s' is fixed at the default weights of its morph targets", m->mesh.name);
}

// Tangents serve only a normal map, and would not follow a skin or a morph target into its rest pose.
static void find_mapped_arrays(mesher *m, const sb_datum *attributes, const sb_material *material) {
    if (!m->mappings.count)
        m->mappings.at[m->mappings.count++] = sb_gltf_mapping(NULL, false);
    for (uint32_t set = 0; set < m->mappings.count; set++)
        m->uvs[set] = attribute(m, attributes, sb_sprintf(m->arena, "TEXCOORD_%u", m->mappings.at[set].texcoord), 2, 2);
    bool wants_tangents = sb_material_texture(material, SB_SLOT_NORMAL).image != SB_NONE && m->normals &&
                          !m->joints.count && !m->morphs.count;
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
    m->joint_indices = m->joints.count ? attribute(m, attributes, "JOINTS_0", 4, 4) : NULL;
    m->joint_weights = m->joints.count ? attribute(m, attributes, "WEIGHTS_0", 4, 4) : NULL;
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
    if (!sb_gltf_afford(m->r, (uint64_t)shapes * per_shape * (1 + m->morphs.count)))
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

static void skin(const mesher *m, uint32_t index, sb_vec3 *position, sb_vec3 *normal) {
    double joints[4], weights[4], total = 0;
    sb_gltf_element(m->joint_indices, index, joints);
    sb_gltf_element(m->joint_weights, index, weights);
    sb_vec3 p = {0}, n = {0};
    for (size_t i = 0; i < 4; i++) {
        if (weights[i] <= 0 || joints[i] < 0 || joints[i] >= m->joints.count)
            continue;
        const sb_affine *joint = &m->joints.at[(size_t)joints[i]];
        p = sb_add(p, sb_scale(sb_affine_point(joint, *position), weights[i]));
        n = sb_add(n, sb_scale(sb_affine_normal(joint, *normal), weights[i]));
        total += weights[i];
    }
    if (total > 0) {
        *position = sb_scale(p, 1 / total);
        *normal = n;
    }
}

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
static void add_to_stream(mesher *m, sb_attribute attribute, uint32_t set, const double *value) {
    sb_arena *arena = m->r->scene->arena;
    sb_stream *stream = sb_mesh_add_stream(arena, &m->mesh, attribute, set);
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

static uint32_t add_vertex(mesher *m, uint32_t index) {
    sb_vec3 position = vector_at(m->positions, index), normal = vector_at(m->normals, index);
    sb_vec3 uv = uv_at(m, 0, index);
    SB_EACH (const morph, target, m->morphs) {
        position = sb_add(position, sb_scale(vector_at(target->positions, index), target->weight));
        normal = sb_add(normal, sb_scale(vector_at(target->normals, index), target->weight));
    }
    if (m->joint_indices && m->joint_weights)
        skin(m, index, &position, &normal);

    sb_vertex vertex = {.position = {gltf_float(position.x), gltf_float(position.y), gltf_float(position.z)},
                        .uv = {gltf_float(uv.x), gltf_float(uv.y)}};
    sb_vec3_store(vertex.normal, sb_unit_or(normal, (sb_vec3){0, 1, 0}));
    if (m->colors) {
        sb_mesh_pad_colors(m->r->scene->arena, &m->mesh);
        SB_PUSH(m->r->scene->arena, &m->mesh.colors, color_at(m->colors, index));
    }
    for (uint32_t set = 1; set < m->mappings.count; set++) {
        sb_vec3 other = uv_at(m, set, index);
        add_to_stream(m, SB_ATTRIBUTE_UV, set, (double[]){other.x, other.y});
    }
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

static void pose_joints(mesher *m, const gltf_node *node, const sb_datum *skin_json) {
    gltf_reader *r = m->r;
    const sb_datum *joints = sb_datum_get(skin_json, "joints");
    const gltf_array *binds = sb_gltf_array(r, sb_datum_get(skin_json, "inverseBindMatrices"));
    sb_affine to_node;
    if (!sb_affine_invert(&node->world, &to_node))
        to_node = SB_AFFINE_IDENTITY;
    for (uint32_t i = 0; i < sb_datum_count(joints) && sb_gltf_afford(r, 1); i++) {
        const sb_datum *joint = sb_datum_item(joints, i);
        sb_affine world = sb_gltf_item(r, "nodes", joint) ? r->nodes.at[sb_gltf_index(joint)].world : node->world;
        if (binds && binds->width == 16 && i < binds->count) {
            double numbers[16];
            sb_gltf_element(binds, i, numbers);
            sb_affine bind = gltf_affine(numbers);
            world = sb_affine_mul(&world, &bind);
        }
        SB_PUSH(m->arena, &m->joints, sb_affine_mul(&to_node, &world));
    }
    sb_lose(r->diags, SB_DIAG_APPROXIMATED, r->where, m->mesh.name, "skin",
            "mesh '%s' is fixed in the rest pose of its skin", m->mesh.name);
}

static uint32_t build_mesh(gltf_reader *r, const gltf_node *node, const sb_datum *json, uint32_t index,
                           uint32_t animated) {
    mesher m = {.r = r, .arena = sb_arena_child(r->arena), .weights = sb_datum_get(node->json, "weights")};
    m.mesh.name = sb_copy(r->scene->arena, sb_gltf_name(r, json, "mesh", index));
    m.reversed = sb_datum_is(sb_datum_get(sb_gltf_ours(r, json), "reversed"), SB_JSON_TRUE);
    if (!m.weights)
        m.weights = sb_datum_get(json, "weights");
    const sb_datum *skin_json = sb_gltf_item(r, "skins", sb_datum_get(node->json, "skin"));
    if (skin_json)
        pose_joints(&m, node, skin_json);

    const sb_datum *primitives = sb_datum_get(json, "primitives");
    for (size_t i = 0; i < sb_datum_count(primitives) && sb_gltf_afford(r, 1); i++)
        if (sb_gltf_animated_material(r, sb_datum_item(primitives, i)) == animated)
            add_primitive(&m, sb_datum_item(primitives, i));
    sb_mesh_pad(r->scene->arena, &m.mesh);
    sb_arena_free(m.arena);
    return m.mesh.parts.count ? SB_PUSH(r->scene->arena, &r->scene->meshes, m.mesh) : SB_NONE;
}

uint32_t sb_gltf_mesh(gltf_reader *r, const gltf_node *node, uint32_t animated) {
    const sb_datum *index = sb_datum_get(node->json, "mesh"), *json = sb_gltf_item(r, "meshes", index);
    if (!json)
        return SB_NONE;
    bool posed = sb_datum_get(node->json, "skin") || sb_datum_get(node->json, "weights");
    uint32_t key[] = {sb_gltf_index(index), animated, posed ? (uint32_t)(node - r->nodes.at) : SB_NONE};
    // Stored one too high, so that an empty mesh is not tried again.
    if (sb_map_get(&r->meshes, SB_KEY(key)) == SB_NONE)
        sb_map_put(&r->meshes, SB_KEY(key), build_mesh(r, node, json, key[0], animated) + 1);
    return sb_map_get(&r->meshes, SB_KEY(key)) - 1;
}
