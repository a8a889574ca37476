#include "formats/simple_materials.h"

#include "base/path.h"
#include "builder/mesh.h"
#include "builder/meshopt.h"
#include "builder/vertices.h"
#include "image/combine.h"
#include "scene/slots.h"

#define CLEAREST_ALPHA 0.25F // of perfect glass, which nothing but its reflections would show
#define NIGHT_LIGHT 0.3      // what OpenBVE leaves of a surface that has no night texture

// The additive faces that stand for a material's emission.
typedef struct layer {
    uint32_t material; // or SB_NONE
    uint32_t uv_set;
} layer;

typedef struct simplifier {
    sb_exporter *exporter;
    sb_scene *scene;
    sb_shading shading;
    bool dims;      // some driver changes emission, which a texture could not follow
    uint32_t white; // a plain image, once one is needed
} simplifier;

static void lose(const simplifier *s, sb_code code, const sb_material *material, const char *feature,
                 const char *outcome) {
    sb_lose(s->exporter->diags, code, sb_in_file(s->exporter->path), material->name, feature, "%s", outcome);
}

static bool has_map(const sb_material *material, sb_slot slot) {
    return sb_material_texture(material, slot).image != SB_NONE;
}

static void report_losses(const simplifier *s, const sb_material *m) {
    bool textured = m->image != SB_NONE, simple = s->shading < SB_SHADING_MAPS;
    if (simple && has_map(m, SB_SLOT_NORMAL))
        lose(s, SB_DIAG_DROPPED, m, "normal map", "the normal map is left out");
    if (has_map(m, SB_SLOT_OCCLUSION) || has_map(m, SB_SLOT_METALLIC_ROUGHNESS) || has_map(m, SB_SLOT_TRANSMISSION))
        lose(s, SB_DIAG_DROPPED, m, "shading maps",
             "maps of occlusion, metal, roughness and transmission are left out");
    if (textured && (m->sampling.mirror_u || m->sampling.mirror_v))
        lose(s, SB_DIAG_APPROXIMATED, m, "mirrored repeat", "the texture repeats without mirroring");
    if (textured && m->sampling.nearest_magnified)
        lose(s, SB_DIAG_APPROXIMATED, m, "nearest filter", "the texture's texels are blended, and no longer sharp");
    if (m->variants.count)
        lose(s, SB_DIAG_DROPPED, m, "variants",
             sb_sprintf(s->scene->arena,
                        "only one material is written; --option livery=%s reads that variant of a glTF file instead",
                        m->variants.at[0].name));
    if (m->pbr && (m->metallic > 0 || m->roughness < 1))
        sb_note(s->exporter->diags, SB_DIAG_APPROXIMATED, sb_in_file(s->exporter->path),
                "metal and roughness are not written, so every surface is matt");
}

static uint32_t add_image(simplifier *s, const char *name, const sb_picture *picture) {
    sb_image image = {.name = name, .data = sb_png_encode(s->scene->arena, picture)};
    return SB_PUSH(s->scene->arena, &s->scene->images, image);
}

// An image's texels; white for SB_NONE, and for one that cannot be decoded, of which the writer then warns.
static sb_picture picture_of(const simplifier *s, sb_arena *scratch, uint32_t image) {
    sb_picture picture;
    if (image != SB_NONE && !sb_image_decode(scratch, &s->scene->images.at[image], &picture))
        return picture;
    return sb_picture_filled(scratch, SB_WHITE);
}

// ---- Glass

// MaSzyna takes alpha only from a texture, so plain glass gets one.
static void turn_glass_to_alpha(simplifier *s, sb_material *m) {
    float clearness = m->transmission * (has_map(m, SB_SLOT_METALLIC_ROUGHNESS) ? 1 : 1 - m->metallic);
    if (clearness == 0)
        return;
    m->color[3] = (m->alpha_mode == SB_ALPHA_OPAQUE ? 1 : m->color[3]) * (1 - clearness * (1 - CLEAREST_ALPHA));
    m->alpha_mode = SB_ALPHA_BLEND;
    lose(s, SB_DIAG_APPROXIMATED, m, "transmission", "glass is blended, with no refraction");
    if (m->image != SB_NONE || s->shading != SB_SHADING_SIMPLE)
        return;
    if (s->white == SB_NONE) {
        sb_picture white = sb_picture_filled(s->scene->arena, SB_WHITE);
        s->white = add_image(s, "glass", &white);
    }
    m->image = s->white;
}

// ---- Emission

// The light that a material gives off, cut out as its base texture is.
static uint32_t add_emission_image(simplifier *s, const sb_material *m, const sb_texture *map) {
    sb_arena *scratch = sb_arena_child(s->scene->arena);
    sb_picture light = picture_of(s, scratch, map->image);
    sb_picture_emit(&light, m->emissive, fmaxf(m->emissive_strength, 1));
    if (m->alpha_mode != SB_ALPHA_OPAQUE && m->image != SB_NONE && !map->uv_set) {
        sb_picture base = picture_of(s, scratch, m->image);
        light = sb_picture_with_alpha(scratch, &light, &base, false);
    }
    uint32_t image = add_image(
        s, sb_sprintf(s->scene->arena, "%s_emission", sb_path_safe_name(scratch, sb_str_of(m->name))), &light);
    sb_arena_free(scratch);
    return image;
}

// Lit windows as OpenBVE's authors make them, with no more faces. Returns false if the material does not lend itself.
static bool work_emission_into_textures(simplifier *s, sb_material *m) {
    sb_texture map = sb_material_texture(m, SB_SLOT_EMISSIVE);
    if (s->shading != SB_SHADING_NIGHT || s->dims || map.image == SB_NONE || map.uv_set || m->night_image != SB_NONE)
        return false;
    sb_arena *scratch = sb_arena_child(s->scene->arena);
    sb_picture base = picture_of(s, scratch, m->image), light = picture_of(s, scratch, map.image);
    sb_picture_emit(&light, m->emissive, fmaxf(m->emissive_strength, 1));
    sb_vec3 color = sb_vec3_load(m->color);
    sb_picture day = sb_picture_lit(scratch, &base, color, &light),
               night = sb_picture_lit(scratch, &base, sb_scale(color, NIGHT_LIGHT), &light);
    const char *name = sb_path_safe_name(scratch, sb_str_of(m->name));
    if (m->image == SB_NONE) {
        m->clamp_u = map.clamp_u;
        m->clamp_v = map.clamp_v;
    }
    m->image = add_image(s, sb_sprintf(s->scene->arena, "%s_day", name), &day);
    m->night_image = add_image(s, sb_sprintf(s->scene->arena, "%s_night", name), &night);
    sb_vec3_store(m->color, (sb_vec3){1, 1, 1});
    memset(m->emissive, 0, sizeof m->emissive);
    m->emission_adds = false;
    sb_arena_free(scratch);
    return true;
}

// The layer is black with white emission, so that an emission driver dims it to nothing.
static layer split_off_emission(simplifier *s, uint32_t index) {
    sb_material *m = &s->scene->materials.at[index];
    sb_texture map = sb_material_texture(m, SB_SLOT_EMISSIVE), base = sb_material_texture(m, SB_SLOT_BASE);
    const sb_texture *wrapping = map.image != SB_NONE ? &map : &base;
    sb_material glow = {.name = sb_sprintf(s->scene->arena, "%s_emission", m->name),
                        .color = {0, 0, 0, m->alpha_mode == SB_ALPHA_BLEND ? m->color[3] : 1},
                        .emissive = {1, 1, 1},
                        .image = add_emission_image(s, m, &map),
                        .night_image = SB_NONE,
                        .alpha_mode = SB_ALPHA_ADD,
                        .clamp_u = wrapping->clamp_u,
                        .clamp_v = wrapping->clamp_v,
                        .double_sided = m->double_sided};
    memset(m->emissive, 0, sizeof m->emissive);
    m->emission_adds = false;
    return (layer){.material = SB_PUSH(s->scene->arena, &s->scene->materials, glow), .uv_set = map.uv_set};
}

// A part's faces again, with the layer's material and texture coordinates, and no colours.
static sb_mesh layer_faces(sb_arena *scratch, const sb_mesh *mesh, const sb_part *part, layer how) {
    sb_mesh faces = sb_mesh_gather(scratch, mesh, mesh->indices.at + part->first_index, part->index_count);
    const sb_stream *uvs = sb_mesh_stream(&faces, SB_ATTRIBUTE_UV, how.uv_set);
    for (uint32_t v = 0; v < faces.vertices.count; v++) {
        if (uvs)
            memcpy(faces.vertices.at[v].uv, uvs->values.at + 2 * (size_t)v, sizeof faces.vertices.at[v].uv);
        SB_PUSH(scratch, &faces.indices, v);
    }
    faces.colors.count = 0;
    sb_mesh_close_part(scratch, &faces, part->primitive, how.material);
    return sb_mesh_weld(scratch, &faces, NULL);
}

static void add_layers(sb_arena *arena, sb_mesh *mesh, const layer *layers) {
    sb_arena *scratch = sb_arena_child(arena);
    for (uint32_t p = 0, count = mesh->parts.count; p < count; p++) {
        layer how = layers[mesh->parts.at[p].material];
        if (how.material == SB_NONE)
            continue;
        sb_mesh faces = layer_faces(scratch, mesh, &mesh->parts.at[p], how);
        sb_mesh_append(arena, mesh, &faces, &SB_AFFINE_IDENTITY);
    }
    sb_arena_free(scratch);
}

// ---- The whole

static bool is_simple(const sb_material *m) {
    const sb_sampling *how = &m->sampling;
    return !m->pbr && !m->emission_adds && !m->textures.count && !m->variants.count && !how->mirror_u &&
           !how->mirror_v && !how->nearest_magnified;
}

static void drop_maps(sb_material *m, sb_shading shading) {
    uint32_t kept = 0;
    SB_EACH (const sb_texture, map, m->textures)
        if (shading == SB_SHADING_MAPS && (map->slot == SB_SLOT_EMISSIVE || map->slot == SB_SLOT_NORMAL))
            m->textures.at[kept++] = *map;
    m->textures.count = kept;
    m->variants.count = 0;
    m->pbr = false;
    m->metallic = m->roughness = m->transmission = m->ior = m->emissive_strength = 0;
}

static bool dims_emission(const sb_scene *scene) {
    SB_EACH (const sb_asset, asset, scene->assets)
        SB_EACH (const sb_driver, driver, asset->drivers)
            if (driver->channel == SB_CHANNEL_EMISSION)
                return true;
    return false;
}

// Which materials some face is drawn with, as opposed to those that are only variants.
static const bool *find_drawn(sb_arena *arena, const sb_scene *scene) {
    bool *drawn = SB_NEW(arena, bool, scene->materials.count);
    SB_EACH (const sb_mesh, mesh, scene->meshes)
        SB_EACH (const sb_part, part, mesh->parts)
            drawn[part->material] = true;
    return drawn;
}

const sb_scene *sb_simplify_materials(sb_exporter *exporter, const sb_scene *scene, sb_shading shading) {
    bool all_simple = true;
    SB_EACH (const sb_material, material, scene->materials)
        all_simple &= is_simple(material);
    if (all_simple || shading == SB_SHADING_FULL)
        return scene;

    simplifier s = {.exporter = exporter,
                    .scene = sb_scene_copy(exporter->arena, scene),
                    .shading = shading,
                    .dims = dims_emission(scene),
                    .white = SB_NONE};
    const bool *drawn = find_drawn(exporter->arena, s.scene);
    layer *layers = SB_NEW(exporter->arena, layer, s.scene->materials.count);
    for (uint32_t m = 0, count = s.scene->materials.count; m < count; m++) {
        if (drawn[m])
            report_losses(&s, &s.scene->materials.at[m]);
        bool splits = drawn[m] && shading < SB_SHADING_MAPS && s.scene->materials.at[m].emission_adds &&
                      !work_emission_into_textures(&s, &s.scene->materials.at[m]);
        layers[m] = splits ? split_off_emission(&s, m) : (layer){.material = SB_NONE};
        if (drawn[m])
            turn_glass_to_alpha(&s, &s.scene->materials.at[m]);
        drop_maps(&s.scene->materials.at[m], shading);
    }
    SB_EACH (sb_mesh, mesh, s.scene->meshes)
        add_layers(s.scene->arena, mesh, layers);
    return s.scene;
}
