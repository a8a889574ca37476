// Assimp has a mesh for each material. Those of one node become the primitives of one mesh, and their bones one skin.
#include "simbake-assimp/handover.h"

#include "scene/skin.h"

enum { SET_WIDTH = 4, MOST_UV_SETS = 4 };

// The accessors of one of Assimp's meshes. Those that it lacks are SB_NONE.
typedef struct attributes {
    uint32_t positions, normals, colors, uvs[MOST_UV_SETS];
    sb_indices joints, weights; // for each set
    sb_indices target_positions, target_normals;
} attributes;

static const struct aiMesh *mesh_of(const handover *h, const struct aiNode *node, unsigned i) {
    return h->scene->mMeshes[node->mMeshes[i]];
}

// ---- Attributes

// `base` is NULL, or what to subtract from each vector.
static uint32_t put_vectors(handover *h, const struct aiVector3D *vectors, const struct aiVector3D *base,
                            uint32_t count) {
    if (!vectors)
        return SB_NONE;
    float *values = SB_NEW(h->arena, float, 3 * (size_t)count);
    for (size_t i = 0; i < count; i++) {
        struct aiVector3D v = vectors[i], less = base ? base[i] : (struct aiVector3D){0};
        sb_vec3_store(values + 3 * i, (sb_vec3){v.x - less.x, v.y - less.y, v.z - less.z});
    }
    return put_floats(h, values, count, 3);
}

// Assimp's v runs upwards. A third coordinate is of no use on a flat image.
static uint32_t put_uvs(handover *h, const struct aiVector3D *uvs, uint32_t count) {
    if (!uvs)
        return SB_NONE;
    float *values = SB_NEW(h->arena, float, 2 * (size_t)count);
    for (size_t i = 0; i < count; i++) {
        values[2 * i] = uvs[i].x;
        values[2 * i + 1] = 1 - uvs[i].y;
    }
    return put_floats(h, values, count, 2);
}

// These formats keep the colours of vertices in sRGB.
static uint32_t put_colors(handover *h, const struct aiColor4D *colors, uint32_t count) {
    if (!colors)
        return SB_NONE;
    float *values = SB_NEW(h->arena, float, 4 * (size_t)count);
    for (size_t i = 0; i < count; i++) {
        struct aiColor4D c = colors[i];
        sb_vec3_store(values + 4 * i,
                      (sb_vec3){sb_linear_of_srgb(c.r), sb_linear_of_srgb(c.g), sb_linear_of_srgb(c.b)});
        values[4 * i + 3] = c.a;
    }
    return put_floats(h, values, count, 4);
}

// The influences of a mesh's vertices: all of the first set of four, then all of the next.
typedef struct influences {
    uint16_t *joints;
    float *weights;
    size_t sets, per_set;
} influences;

static size_t count_joint_sets(handover *h, const struct aiMesh *mesh) {
    uint32_t *counts = SB_NEW(h->arena, uint32_t, mesh->mNumVertices), most = 1;
    for (unsigned b = 0; b < mesh->mNumBones; b++) {
        const struct aiBone *bone = mesh->mBones[b];
        for (unsigned i = 0; bone->mWeights && i < bone->mNumWeights; i++) {
            unsigned vertex = bone->mWeights[i].mVertexId;
            if (vertex < mesh->mNumVertices && bone->mWeights[i].mWeight > 0 && ++counts[vertex] > most)
                most++;
        }
    }
    return SB_MIN((most + SET_WIDTH - 1) / SET_WIDTH, SB_MOST_JOINT_SETS);
}

// A vertex keeps its strongest bones.
static void add_influence(influences *all, size_t vertex, uint16_t joint, float weight) {
    size_t weakest = vertex * SET_WIDTH;
    for (size_t i = 1; i < all->sets * SET_WIDTH; i++) {
        size_t at = i / SET_WIDTH * all->per_set + vertex * SET_WIDTH + i % SET_WIDTH;
        weakest = all->weights[at] < all->weights[weakest] ? at : weakest;
    }
    if (weight > all->weights[weakest]) {
        all->joints[weakest] = joint;
        all->weights[weakest] = weight;
    }
}

static void put_influences(handover *h, const struct aiMesh *mesh, uint32_t first_joint, attributes *out) {
    influences all = {.sets = count_joint_sets(h, mesh), .per_set = (size_t)mesh->mNumVertices * SET_WIDTH};
    all.joints = SB_NEW(h->arena, uint16_t, all.sets * all.per_set);
    all.weights = SB_NEW(h->arena, float, all.sets *all.per_set);
    for (unsigned b = 0; b < mesh->mNumBones && first_joint + b <= UINT16_MAX; b++) {
        const struct aiBone *bone = mesh->mBones[b];
        for (unsigned i = 0; bone->mWeights && i < bone->mNumWeights; i++)
            if (bone->mWeights[i].mVertexId < mesh->mNumVertices)
                add_influence(&all, bone->mWeights[i].mVertexId, (uint16_t)(first_joint + b),
                              bone->mWeights[i].mWeight);
    }
    for (size_t first = 0; first < all.sets * all.per_set; first += all.per_set) {
        gltf_accessor joints = {.count = mesh->mNumVertices, .width = SET_WIDTH, .component = GLTF_U16};
        joints.view = sb_gltf_view(h->document, all.joints + first, all.per_set * sizeof *all.joints, GLTF_DATA, 0);
        SB_PUSH(h->arena, &out->joints, sb_gltf_accessor(h->document, joints));
        SB_PUSH(h->arena, &out->weights, put_floats(h, all.weights + first, mesh->mNumVertices, SET_WIDTH));
    }
}

// Assimp's morph targets are whole shapes, and glTF's are differences.
static void put_targets(handover *h, const struct aiMesh *mesh, uint32_t target_count, attributes *out) {
    for (uint32_t t = 0; t < target_count; t++) {
        const struct aiAnimMesh *shape = t < mesh->mNumAnimMeshes ? mesh->mAnimMeshes[t] : NULL;
        bool fits = shape && shape->mNumVertices == mesh->mNumVertices;
        uint32_t positions = put_vectors(h, fits ? shape->mVertices : NULL, mesh->mVertices, mesh->mNumVertices);
        uint32_t normals =
            put_vectors(h, fits && mesh->mNormals ? shape->mNormals : NULL, mesh->mNormals, mesh->mNumVertices);
        SB_PUSH(h->arena, &out->target_positions, positions);
        SB_PUSH(h->arena, &out->target_normals, normals);
    }
}

// Some exporters write normals that are all zero. Without any, faces are flat.
static bool has_normals(const struct aiMesh *mesh) {
    for (unsigned v = 0; mesh->mNormals && v < mesh->mNumVertices; v++)
        if (fabsf(mesh->mNormals[v].x) + fabsf(mesh->mNormals[v].y) + fabsf(mesh->mNormals[v].z) > 0)
            return true;
    return false;
}

static attributes put_attributes(handover *h, const struct aiMesh *mesh, uint32_t first_joint, uint32_t target_count) {
    attributes out = {0};
    out.positions = put_vectors(h, mesh->mVertices, NULL, mesh->mNumVertices);
    out.normals = put_vectors(h, has_normals(mesh) ? mesh->mNormals : NULL, NULL, mesh->mNumVertices);
    out.colors = put_colors(h, mesh->mColors[0], mesh->mNumVertices);
    // A COLLADA material may ask for a mesh's only set by the number 1.
    for (size_t set = 0; set < MOST_UV_SETS; set++)
        out.uvs[set] =
            set && !mesh->mTextureCoords[set] ? out.uvs[0] : put_uvs(h, mesh->mTextureCoords[set], mesh->mNumVertices);
    if (mesh->mNumBones)
        put_influences(h, mesh, first_joint, &out);
    put_targets(h, mesh, target_count, &out);
    return out;
}

// ---- Primitives

static void put_optional(sb_json *json, const char *key, uint32_t accessor) {
    if (accessor != SB_NONE)
        sb_json_integer(json, key, accessor);
}

static void name_attributes(handover *h, sb_json *json, const attributes *all) {
    sb_json_object(json, "attributes");
    put_optional(json, "POSITION", all->positions);
    put_optional(json, "NORMAL", all->normals);
    put_optional(json, "COLOR_0", all->colors);
    for (uint32_t set = 0; set < all->joints.count; set++) {
        sb_json_integer(json, sb_sprintf(h->arena, "JOINTS_%u", set), all->joints.at[set]);
        sb_json_integer(json, sb_sprintf(h->arena, "WEIGHTS_%u", set), all->weights.at[set]);
    }
    for (size_t set = 0; set < MOST_UV_SETS; set++)
        put_optional(json, sb_sprintf(h->arena, "TEXCOORD_%zu", set), all->uvs[set]);
    sb_json_end_object(json);
    sb_json_array(json, "targets");
    for (uint32_t t = 0; t < all->target_positions.count; t++) {
        sb_json_object(json, NULL);
        put_optional(json, "POSITION", all->target_positions.at[t]);
        put_optional(json, "NORMAL", all->target_normals.at[t]);
        sb_json_end_object(json);
    }
    sb_json_end_array(json);
}

// The faces with so many corners. A mesh with no faces at all is a cloud of points.
static void put_primitive(handover *h, sb_json *json, const struct aiMesh *mesh, const attributes *all,
                          unsigned corners) {
    static const int modes[] = {[1] = GLTF_POINTS, [2] = GLTF_LINES, [3] = GLTF_TRIANGLES};
    sb_indices indices = {0};
    for (unsigned f = 0; f < mesh->mNumFaces; f++)
        for (unsigned i = 0; mesh->mFaces[f].mNumIndices == corners && i < corners; i++)
            SB_PUSH(h->arena, &indices, mesh->mFaces[f].mIndices[i]);
    if (!indices.count && (mesh->mNumFaces || corners != 1))
        return;
    sb_json_object(json, NULL);
    name_attributes(h, json, all);
    sb_json_integer(json, "mode", modes[corners]);
    if (mesh->mMaterialIndex < h->scene->mNumMaterials)
        sb_json_integer(json, "material", mesh->mMaterialIndex);
    if (indices.count) {
        uint32_t view = sb_gltf_view(h->document, indices.at, indices.count * sizeof *indices.at, GLTF_INDICES, 0);
        sb_json_integer(
            json, "indices",
            sb_gltf_accessor(h->document,
                             (gltf_accessor){.view = view, .count = indices.count, .width = 1, .component = GLTF_U32}));
    }
    sb_json_end_object(json);
}

// ---- A node's mesh and skin

// The first of the node's meshes with the most morph targets. The node has some mesh.
static const struct aiMesh *most_morphed(const handover *h, const struct aiNode *node) {
    const struct aiMesh *most = mesh_of(h, node, 0);
    for (unsigned i = 1; i < node->mNumMeshes; i++)
        most = mesh_of(h, node, i)->mNumAnimMeshes > most->mNumAnimMeshes ? mesh_of(h, node, i) : most;
    return most;
}

uint32_t morph_target_count(const handover *h, const struct aiNode *node) {
    return node->mNumMeshes ? most_morphed(h, node)->mNumAnimMeshes : 0;
}

static void put_target_names(handover *h, sb_json *json, const struct aiMesh *mesh) {
    sb_json_object(json, "extras");
    sb_json_array(json, "targetNames");
    for (unsigned t = 0; t < mesh->mNumAnimMeshes; t++)
        sb_json_string(json, NULL, utf8_of(h->arena, &mesh->mAnimMeshes[t]->mName));
    sb_json_end_array(json);
    sb_json_end_object(json);
}

uint32_t put_node_mesh(handover *h, const struct aiNode *node) {
    if (!node->mNumMeshes)
        return SB_NONE;
    uint32_t *known =
        sb_map_slot(&h->meshes, (sb_str){(const char *)node->mMeshes, node->mNumMeshes * sizeof *node->mMeshes});
    if (*known != SB_NONE)
        return *known;
    *known = h->document->lists[GLTF_MESHES].count;
    sb_json *json = sb_gltf_begin(h->document, GLTF_MESHES);
    sb_json_string(json, "name", utf8_of(h->arena, &mesh_of(h, node, 0)->mName));
    sb_json_array(json, "primitives");
    for (unsigned i = 0, first_joint = 0; i < node->mNumMeshes; first_joint += mesh_of(h, node, i++)->mNumBones) {
        const struct aiMesh *mesh = mesh_of(h, node, i);
        if (!mesh->mNumVertices || !mesh->mVertices)
            continue;
        attributes all = put_attributes(h, mesh, first_joint, morph_target_count(h, node));
        for (unsigned corners = 3; corners; corners--)
            put_primitive(h, json, mesh, &all, corners);
    }
    sb_json_end_array(json);
    put_target_names(h, json, most_morphed(h, node));
    sb_json_end_object(json);
    return *known;
}

// A bone that names no node stays with the mesh's own.
uint32_t put_node_skin(handover *h, const struct aiNode *node, uint32_t index) {
    static const struct aiMatrix4x4 identity = {.a1 = 1, .b2 = 1, .c3 = 1, .d4 = 1};
    sb_indices joints = {0};
    SB_ARRAY(float) binds = {0};
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        for (unsigned b = 0; b < mesh_of(h, node, i)->mNumBones; b++) {
            const struct aiBone *bone = mesh_of(h, node, i)->mBones[b];
            uint32_t joint = node_named(h, sb_str_of(bone->mName.data));
            SB_PUSH(h->arena, &joints, joint == SB_NONE ? index : joint);
            store_matrix(SB_EXTEND(h->arena, &binds, 16), joint == SB_NONE ? &identity : &bone->mOffsetMatrix);
        }
    }
    if (!joints.count)
        return SB_NONE;
    sb_json *json = sb_gltf_begin(h->document, GLTF_SKINS);
    sb_json_integer(json, "inverseBindMatrices", put_floats(h, binds.at, joints.count, 16));
    sb_json_array(json, "joints");
    SB_EACH (const uint32_t, joint, joints)
        sb_json_integer(json, NULL, *joint);
    sb_json_end_array(json);
    sb_json_end_object(json);
    return h->document->lists[GLTF_SKINS].count - 1;
}
