// The nodes and the animations.
#include "simbake-assimp/handover.h"

#include "base/encoding.h"
#include "base/path.h"

const char *utf8_of(sb_arena *arena, const struct aiString *name) {
    return sb_name_decode(arena, sb_str_of(name->data), SB_DEFAULT_ENCODING);
}

void store_matrix(float out[16], const struct aiMatrix4x4 *m) {
    const ai_real columns[16] = {m->a1, m->b1, m->c1, m->d1, m->a2, m->b2, m->c2, m->d2,
                                 m->a3, m->b3, m->c3, m->d3, m->a4, m->b4, m->c4, m->d4};
    for (size_t i = 0; i < 16; i++)
        out[i] = isfinite(columns[i]) ? (float)columns[i] : 0;
}

uint32_t put_floats(handover *h, const float *values, uint32_t count, uint32_t width) {
    uint32_t view = sb_gltf_view(h->document, values, (size_t)count * width * sizeof(float), GLTF_DATA, 0);
    return sb_gltf_accessor(h->document,
                            (gltf_accessor){.view = view, .count = count, .width = width, .component = GLTF_F32});
}

uint32_t node_named(const handover *h, sb_str name) {
    return sb_map_get(&h->node_names, name);
}

// ---- Nodes

// Breadth first, so that the children of each node are neighbours.
static void list_nodes(handover *h) {
    SB_PUSH(h->arena, &h->nodes, h->scene->mRootNode);
    for (uint32_t n = 0; n < h->nodes.count; n++) {
        const struct aiNode *node = h->nodes.at[n];
        uint32_t *first = sb_map_slot(&h->node_names, sb_str_of(node->mName.data));
        *first = SB_MIN(*first, n);
        for (unsigned i = 0; i < node->mNumChildren; i++)
            SB_PUSH(h->arena, &h->nodes, node->mChildren[i]);
    }
}

static void put_node(handover *h, const struct aiNode *node, uint32_t first_child) {
    uint32_t mesh = put_node_mesh(h, node), skin = put_node_skin(h, node, h->document->lists[GLTF_NODES].count);
    float matrix[16];
    store_matrix(matrix, &node->mTransformation);
    sb_json *json = sb_gltf_begin(h->document, GLTF_NODES);
    sb_json_string(json, "name", utf8_of(h->arena, &node->mName));
    sb_json_array(json, "matrix");
    for (size_t i = 0; i < 16; i++)
        sb_json_number(json, NULL, matrix[i]);
    sb_json_end_array(json);
    if (mesh != SB_NONE)
        sb_json_integer(json, "mesh", mesh);
    if (mesh != SB_NONE && skin != SB_NONE)
        sb_json_integer(json, "skin", skin);
    sb_json_array(json, "children");
    for (unsigned i = 0; i < node->mNumChildren; i++)
        sb_json_integer(json, NULL, first_child + i);
    sb_json_end_array(json);
    sb_json_end_object(json);
}

// ---- Animations

typedef struct channel {
    uint32_t node, times, values;
    const char *path;
} channel;

typedef struct animator {
    handover *h;
    double ticks_per_s;
    SB_ARRAY(channel) channels;
    SB_ARRAY(float) times, values; // of the channel in hand
} animator;

static void add_key(animator *a, double ticks, const float *value, size_t width) {
    SB_PUSH(a->h->arena, &a->times, (float)(ticks / a->ticks_per_s));
    memcpy(SB_EXTEND(a->h->arena, &a->values, width), value, width * sizeof *value);
}

static void end_channel(animator *a, uint32_t node, const char *path, uint32_t width) {
    if (a->times.count && node != SB_NONE) {
        channel added = {.node = node, .path = path, .times = put_floats(a->h, a->times.at, a->times.count, 1)};
        added.values = put_floats(a->h, a->values.at, a->values.count / width, width);
        SB_PUSH(a->h->arena, &a->channels, added);
    }
    a->times.count = a->values.count = 0;
}

static void add_vector_channel(animator *a, uint32_t node, const char *path, const struct aiVectorKey *keys,
                               unsigned count) {
    for (const struct aiVectorKey *key = keys; count--; key++)
        add_key(a, key->mTime, (const float[]){key->mValue.x, key->mValue.y, key->mValue.z}, 3);
    end_channel(a, node, path, 3);
}

static void add_node_channels(animator *a, const struct aiNodeAnim *motion) {
    uint32_t node = node_named(a->h, sb_str_of(motion->mNodeName.data));
    add_vector_channel(a, node, "translation", motion->mPositionKeys, motion->mNumPositionKeys);
    for (unsigned k = 0; k < motion->mNumRotationKeys; k++) {
        struct aiQuaternion q = motion->mRotationKeys[k].mValue;
        add_key(a, motion->mRotationKeys[k].mTime, (const float[]){q.x, q.y, q.z, q.w}, 4);
    }
    end_channel(a, node, "rotation", 4);
    add_vector_channel(a, node, "scale", motion->mScalingKeys, motion->mNumScalingKeys);
}

// A key lists only some of the targets, so the keys since the last that listed this one get weights on a straight line.
static void run_up_to(animator *a, size_t count, size_t target, uint32_t *listed, uint32_t key, double weight) {
    float *weights = a->values.at + target;
    double from = *listed ? weights[(*listed - 1) * count] : weight, from_s = a->times.at[*listed ? *listed - 1 : 0];
    for (size_t k = SB_MIN(*listed, key); k <= key; k++) {
        double span_s = a->times.at[key] - from_s, share = span_s > 0 ? (a->times.at[k] - from_s) / span_s : 1;
        weights[k * count] = gltf_float(from + (weight - from) * share);
    }
    *listed = key + 1;
}

// Some importers put `*` and the number of the mesh after the node's name.
static void add_weight_channel(animator *a, const struct aiMeshMorphAnim *morph) {
    const char *name = morph->mName.data, *star = strrchr(name, '*');
    uint32_t node = node_named(a->h, sb_str_of(name));
    node = node == SB_NONE && star ? node_named(a->h, sb_str_between(name, star)) : node;
    uint32_t count = node == SB_NONE ? 0 : morph_target_count(a->h, a->h->nodes.at[node]);
    if (!count)
        return;
    uint32_t *listed = SB_NEW(a->h->arena, uint32_t, count); // for each target, 1 more than its last key
    const float *zeros = SB_NEW(a->h->arena, float, count);
    for (unsigned k = 0; k < morph->mNumKeys; k++)
        add_key(a, morph->mKeys[k].mTime, zeros, count);
    for (unsigned k = 0; k < morph->mNumKeys; k++) {
        const struct aiMeshMorphKey *key = &morph->mKeys[k];
        if (k)
            memcpy(&a->values.at[(size_t)k * count], &a->values.at[(size_t)(k - 1) * count], count * sizeof(float));
        for (unsigned i = 0; i < key->mNumValuesAndWeights; i++) {
            if (key->mValues[i] < count)
                run_up_to(a, count, key->mValues[i], &listed[key->mValues[i]], k, key->mWeights[i]);
        }
    }
    end_channel(a, node, "weights", 1);
}

static void put_channels(const animator *a, sb_json *json) {
    sb_json_array(json, "samplers");
    SB_EACH (const channel, c, a->channels) {
        sb_json_object(json, NULL);
        sb_json_integer(json, "input", c->times);
        sb_json_integer(json, "output", c->values);
        sb_json_end_object(json);
    }
    sb_json_end_array(json);
    sb_json_array(json, "channels");
    SB_EACH (const channel, c, a->channels) {
        sb_json_object(json, NULL);
        sb_json_integer(json, "sampler", c - a->channels.at);
        sb_json_object(json, "target");
        sb_json_integer(json, "node", c->node);
        sb_json_string(json, "path", c->path);
        sb_json_end_object(json);
        sb_json_end_object(json);
    }
    sb_json_end_array(json);
}

static void put_animation(handover *h, const struct aiAnimation *animation) {
    enum { DIRECTX_TICKS_PER_S = 4800, USUAL_TICKS_PER_S = 25 }; // for a file that gives no rate
    animator a = {.h = h, .ticks_per_s = animation->mTicksPerSecond};
    if (!(a.ticks_per_s > 0))
        a.ticks_per_s = sb_has_extension(h->path, "x") ? DIRECTX_TICKS_PER_S : USUAL_TICKS_PER_S;
    for (unsigned c = 0; c < animation->mNumChannels; c++)
        add_node_channels(&a, animation->mChannels[c]);
    for (unsigned c = 0; c < animation->mNumMorphMeshChannels; c++)
        add_weight_channel(&a, animation->mMorphMeshChannels[c]);
    if (!a.channels.count)
        return;
    sb_json *json = sb_gltf_begin(h->document, GLTF_ANIMATIONS);
    sb_json_string(json, "name", animation->mName.length ? utf8_of(h->arena, &animation->mName) : "anim");
    put_channels(&a, json);
    sb_json_end_object(json);
}

sb_bytes scene_as_glb(sb_arena *arena, const struct aiScene *scene, const char *path) {
    handover h = {.arena = arena,
                  .scene = scene,
                  .path = path,
                  .document = sb_gltf_document_new(arena),
                  .node_names = {.arena = arena},
                  .meshes = {.arena = arena},
                  .images = {.arena = arena}};
    SB_PUSH(h.document->arena, &h.document->roots, 0);
    list_nodes(&h);
    mend_pivots(&h);
    for (uint32_t n = 0, first_child = 1; n < h.nodes.count; first_child += h.nodes.at[n++]->mNumChildren)
        put_node(&h, h.nodes.at[n], first_child);
    put_materials(&h);
    for (unsigned i = 0; i < scene->mNumAnimations; i++)
        put_animation(&h, scene->mAnimations[i]);
    return sb_gltf_document_glb(h.document);
}
