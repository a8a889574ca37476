// Materials, as Blender and the simulators understand each format's.
#include "simbake-assimp/handover.h"

#include "base/number.h"
#include "base/path.h"
#include "formats/helper/protocol.h"
#include "io/url.h"

#include <assimp/material.h>
#include <stdio.h>
#include <stdlib.h>

static double number_of(const struct aiMaterial *material, const char *key, unsigned type, unsigned index,
                        double otherwise) {
    ai_real value;
    bool found = aiGetMaterialFloatArray(material, key, type, index, &value, NULL) == aiReturn_SUCCESS;
    return found && isfinite(value) ? value : otherwise;
}

static int integer_of(const struct aiMaterial *material, const char *key, unsigned type, unsigned index,
                      int otherwise) {
    int value;
    return aiGetMaterialIntegerArray(material, key, type, index, &value, NULL) == aiReturn_SUCCESS ? value : otherwise;
}

static bool has_texture(const struct aiMaterial *material, enum aiTextureType type) {
    struct aiString name;
    return aiGetMaterialString(material, AI_MATKEY_TEXTURE(type, 0), &name) == aiReturn_SUCCESS && name.length;
}

static const char *name_of(const handover *h, const struct aiMaterial *material) {
    struct aiString name;
    return aiGetMaterialString(material, AI_MATKEY_NAME, &name) == aiReturn_SUCCESS ? utf8_of(h->arena, &name) : "";
}

static void report_loss(const handover *h, const struct aiMaterial *material, const char *what) {
    char *name = sb_copy(h->arena, name_of(h, material));
    name[strcspn(name, "\r\n")] = 0;
    printf("material '%s': %s\n", name, what);
}

// ---- Textures

typedef struct texture_reference {
    const char *file;
    double scale[2], offset[2]; // with v running upwards
} texture_reference;

// simbake has rewritten each texture of an .mtl file as protocol.h says; some versions of Assimp put a folder before
// it.
static texture_reference reference_of(const handover *h, const struct aiMaterial *material, enum aiTextureType type) {
    struct aiString name;
    aiGetMaterialString(material, AI_MATKEY_TEXTURE(type, 0), &name);
    texture_reference out = {.file = sb_copy(h->arena, name.data), .scale = {1, 1}};
    if (sb_has_extension(h->path, "obj")) {
        double *numbers[] = {&out.scale[0], &out.scale[1], &out.offset[0], &out.offset[1]};
        sb_str rest = sb_str_of(sb_path_name(out.file)), word;
        rest = sb_str_skip(rest, 1);
        for (size_t i = 0; i < SB_COUNT(numbers) && sb_str_cut(&rest, SB_ASSIMP_MTL_SEPARATOR, &word); i++)
            sb_number_parse(word, numbers[i]);
        out.file = sb_url_unescape(h->arena, rest.at);
    }
    ai_real t[5]; // an aiUVTransform
    if (aiGetMaterialFloatArray(material, AI_MATKEY_UVTRANSFORM(type, 0), t, &(unsigned){SB_COUNT(t)}) ==
        aiReturn_SUCCESS) {
        out = (texture_reference){.file = out.file, .offset = {t[0], t[1]}, .scale = {t[2], t[3]}};
        if (fabs(remainder(t[4], 2 * SB_PI)) > 1e-4)
            report_loss(h, material, "the rotation of a texture is left out");
    }
    return out;
}

static const struct aiTexture *embedded_texture(const struct aiScene *scene, const char *file) {
    if (*file == '*') {
        unsigned long index = strtoul(file + 1, NULL, 10);
        return index < scene->mNumTextures ? scene->mTextures[index] : NULL;
    }
    for (unsigned i = 0; i < scene->mNumTextures; i++)
        if (strcmp(sb_path_name(scene->mTextures[i]->mFilename.data), sb_path_name(file)) == 0)
            return scene->mTextures[i];
    return NULL;
}

// An embedded texture with no height is a file's bytes, whose count is its width. Of a path on the author's disk only
// the end is of use, and a relative one that leads nowhere may be such a path too.
static uint32_t image_index(handover *h, const char *file) {
    uint32_t *known = sb_map_slot(&h->images, sb_str_of(file));
    if (*known != SB_NONE)
        return *known;
    const struct aiTexture *embedded = embedded_texture(h->scene, file);
    *known = h->document->lists[GLTF_IMAGES].count;
    sb_json *json = sb_gltf_begin(h->document, GLTF_IMAGES);
    if (embedded && !embedded->mHeight && embedded->mWidth) {
        sb_json_string(json, "name", sb_path_name(utf8_of(h->arena, &embedded->mFilename)));
        sb_json_integer(json, "bufferView",
                        sb_gltf_view(h->document, embedded->pcData, embedded->mWidth, GLTF_DATA, 0));
    } else {
        sb_json_string(json, "uri",
                       sb_url_escape(h->arena, sb_path_is_absolute(file) ? sb_path_name(file) : file, "/"));
        sb_json_object(json, "extras");
        sb_json_string(json, GLTF_SECOND_URI, sb_url_escape(h->arena, sb_path_name(file), ""));
        sb_json_end_object(json);
    }
    sb_json_end_object(json);
    return *known;
}

static int wrapping_of(int mode) {
    return mode == aiTextureMapMode_Mirror ? GLTF_MIRROR : mode == aiTextureMapMode_Wrap ? GLTF_REPEAT : GLTF_CLAMP;
}

// Each texture has a sampler of its own, of the same number.
static uint32_t add_texture(handover *h, const struct aiMaterial *material, enum aiTextureType type, const char *file) {
    uint32_t index = h->document->lists[GLTF_TEXTURES].count;
    sb_json *json = sb_gltf_begin(h->document, GLTF_SAMPLERS);
    sb_json_integer(json, "wrapS",
                    wrapping_of(integer_of(material, AI_MATKEY_MAPPINGMODE_U(type, 0), aiTextureMapMode_Wrap)));
    sb_json_integer(json, "wrapT",
                    wrapping_of(integer_of(material, AI_MATKEY_MAPPINGMODE_V(type, 0), aiTextureMapMode_Wrap)));
    sb_json_end_object(json);
    json = sb_gltf_begin(h->document, GLTF_TEXTURES);
    sb_json_integer(json, "source", image_index(h, file));
    sb_json_integer(json, "sampler", index);
    sb_json_end_object(json);
    return index;
}

static void put_texture(handover *h, sb_json *json, const char *key, const struct aiMaterial *material,
                        enum aiTextureType type) {
    if (!has_texture(material, type))
        return;
    texture_reference t = reference_of(h, material, type);
    sb_json_object(json, key);
    sb_json_integer(json, "index", add_texture(h, material, type, t.file));
    sb_json_integer(json, "texCoord", SB_MAX(integer_of(material, AI_MATKEY_UVWSRC(type, 0), 0), 0));
    sb_gltf_extension(h->document, json, GLTF_TRANSFORM);
    sb_gltf_floats(json, "scale", t.scale, 2);
    sb_gltf_floats(json, "offset", (const double[]){t.offset[0], 1 - t.scale[1] - t.offset[1]}, 2);
    sb_gltf_end_extension(json);
    sb_json_end_object(json);
}

static void report_other_maps(const handover *h, const struct aiMaterial *material) {
    static const struct {
        enum aiTextureType type;
        const char *loss;
    } rows[] = {
        {aiTextureType_SPECULAR, "its specular map is left out"},
        {aiTextureType_HEIGHT, "its bump map is left out"},
        {aiTextureType_SHININESS, "its gloss map is left out"},
        {aiTextureType_DISPLACEMENT, "its displacement map is left out"},
        {aiTextureType_REFLECTION, "its reflection map is left out"},
        {aiTextureType_METALNESS, "its metal map is left out"},
        {aiTextureType_DIFFUSE_ROUGHNESS, "its roughness map is left out"},
    };
    for (size_t i = 0; i < SB_COUNT(rows); i++)
        if (has_texture(material, rows[i].type))
            report_loss(h, material, rows[i].loss);
    if (aiGetMaterialTextureCount(material, aiTextureType_DIFFUSE) > 1)
        report_loss(h, material, "of its layers of textures only the first is kept");
}

// ---- Colours

// Leaves `color` alone if the material has none. DirectX colours are sRGB, and the others linear, as Blender has them.
static void get_color(const handover *h, const struct aiMaterial *material, const char *key, unsigned type,
                      unsigned index, double color[4]) {
    struct aiColor4D c;
    if (aiGetMaterialColor(material, key, type, index, &c) != aiReturn_SUCCESS)
        return;
    memcpy(color, (const double[]){c.r, c.g, c.b, c.a}, 4 * sizeof *color);
    for (size_t i = 0; i < 3 && sb_has_extension(h->path, "x"); i++)
        color[i] = sb_linear_of_srgb(color[i]);
}

static bool was_written_by_assimp(const struct aiScene *scene) {
    const struct aiString *generator = find_metadata(scene, "SourceAsset_Generator", AI_AISTRING);
    return generator && strstr(generator->data, "Assimp");
}

static bool has_vertex_colors(const handover *h, unsigned material) {
    for (unsigned i = 0; i < h->scene->mNumMeshes; i++)
        if (h->scene->mMeshes[i]->mMaterialIndex == material && h->scene->mMeshes[i]->mColors[0])
            return true;
    return false;
}

// In FBX and 3D Studio a texture takes the colour's place, though in what we write it multiplies it. Assimp makes up a
// grey for a mesh with no material, which is white in DirectX and must not darken the colours of vertices.
static bool is_white(const handover *h, unsigned index, bool textured) {
    const char *name = name_of(h, h->scene->mMaterials[index]);
    if (textured)
        return sb_has_extension(h->path, "fbx 3ds") && !was_written_by_assimp(h->scene);
    if (!*name && sb_has_extension(h->path, "x"))
        return true;
    return (!*name || strcmp(name, AI_DEFAULT_MATERIAL_NAME) == 0) && has_vertex_colors(h, index);
}

// Some COLLADA exporters mean the opposite by `transparency`, and so seem to make most materials wholly clear.
static bool has_inverted_opacity(const handover *h) {
    unsigned clear = 0;
    for (unsigned i = 0; i < h->scene->mNumMaterials; i++)
        clear += number_of(h->scene->mMaterials[i], AI_MATKEY_OPACITY, 1) <= 0;
    return sb_has_extension(h->path, "dae") && clear > h->scene->mNumMaterials / 2;
}

static void put_emission(handover *h, sb_json *json, const struct aiMaterial *material, enum aiTextureType base) {
    double emissive[4] = {0};
    get_color(h, material, AI_MATKEY_COLOR_EMISSIVE, emissive);
    if (has_texture(material, aiTextureType_EMISSIVE) && emissive[0] + emissive[1] + emissive[2] <= 0)
        emissive[0] = emissive[1] = emissive[2] = 1;
    sb_gltf_floats(json, "emissiveFactor", emissive, 3);
    // As in OpenBVE, the emission of a DirectX material shines through its texture.
    put_texture(h, json, "emissiveTexture", material, sb_has_extension(h->path, "x") ? base : aiTextureType_EMISSIVE);
}

static void put_material(handover *h, unsigned index, bool inverted_opacity) {
    const struct aiMaterial *material = h->scene->mMaterials[index];
    enum aiTextureType base =
        has_texture(material, aiTextureType_BASE_COLOR) ? aiTextureType_BASE_COLOR : aiTextureType_DIFFUSE;
    double color[4] = {1, 1, 1, 1};
    get_color(h, material, AI_MATKEY_COLOR_DIFFUSE, color);
    if (is_white(h, index, has_texture(material, base)))
        color[0] = color[1] = color[2] = 1;
    double opacity = number_of(material, AI_MATKEY_OPACITY, 1);
    color[3] = fmin(color[3], inverted_opacity && opacity < 1 ? 1 - opacity : opacity);

    sb_json *json = sb_gltf_begin(h->document, GLTF_MATERIALS);
    sb_json_string(json, "name", name_of(h, material));
    sb_json_object(json, "pbrMetallicRoughness");
    sb_gltf_floats(json, "baseColorFactor", color, 4);
    put_texture(h, json, "baseColorTexture", material, base);
    sb_json_number(json, "metallicFactor", number_of(material, AI_MATKEY_METALLIC_FACTOR, 0));
    sb_json_number(json, "roughnessFactor", number_of(material, AI_MATKEY_ROUGHNESS_FACTOR, 1));
    sb_json_end_object(json);
    put_emission(h, json, material, base);
    put_texture(h, json, "normalTexture", material, aiTextureType_NORMALS);
    put_texture(h, json, "occlusionTexture", material, aiTextureType_AMBIENT_OCCLUSION);
    sb_json_bool(json, "doubleSided", integer_of(material, AI_MATKEY_TWOSIDED, 0) != 0);
    sb_json_object(json, "extras");
    put_texture(h, json, GLTF_OPACITY_TEXTURE, material, aiTextureType_OPACITY);
    sb_json_end_object(json);
    sb_json_end_object(json);
    report_other_maps(h, material);
}

void put_materials(handover *h) {
    bool inverted_opacity = has_inverted_opacity(h);
    for (unsigned i = 0; i < h->scene->mNumMaterials; i++)
        put_material(h, i, inverted_opacity);
}
