// A primitive for each part, with only the vertices that it uses. Instances of one mesh share them.
#include "formats/gltf/writer.h"

#include "scene/streams.h"

// The accessors of a part.
typedef struct geometry {
    uint32_t position;           // the normals and set 0 of the texture coordinates are the next two
    uint32_t color, tangent;     // or SB_NONE
    uint32_t uvs[SB_SLOT_COUNT]; // for each set
    uint16_t uv_sets;
    uint32_t indices;
    const gltf_deformation *deformation; // or NULL
    bool has_alpha;
} geometry;

typedef struct mesher {
    gltf_writer *w;
    sb_arena *arena;
    geometry **parts; // for each mesh, and then for it inside out
    uint16_t linear[256];

    // These describe the part that is being written.
    sb_indices places; // for each of the mesh's vertices, its number in the part; SB_NONE between parts
    sb_indices used;   // the inverse of `places`
} mesher;

uint32_t sb_gltf_mesh_index(gltf_writer *w, gltf_mesh_instance shown) {
    uint32_t *index = sb_map_slot(&w->known_meshes, SB_KEY(shown));
    if (*index == SB_NONE)
        *index = SB_PUSH(w->arena, &w->meshes, shown);
    return *index;
}

static void renumber(mesher *m, const sb_mesh *mesh, const sb_part *part) {
    size_t more = mesh->vertices.count - SB_MIN(m->places.count, mesh->vertices.count);
    memset(SB_EXTEND(m->arena, &m->places, more), 0xFF, more * sizeof *m->places.at);
    m->used.count = 0;
    SB_RESERVE(m->arena, &m->used, SB_MIN(part->index_count, mesh->vertices.count));
    uint32_t *places = m->places.at, *used = m->used.at, count = 0;
    const uint32_t *index = mesh->indices.at + part->first_index;
    for (const uint32_t *end = index + part->index_count; index < end; index++) {
        if (places[*index] == SB_NONE) {
            places[*index] = count;
            used[count++] = *index;
        }
    }
    m->used.count = count;
}

static void forget_numbers(mesher *m) {
    SB_EACH (const uint32_t, vertex, m->used)
        m->places.at[*vertex] = SB_NONE;
}

static uint32_t put_vertices(mesher *m, const sb_mesh *mesh) {
    void *data;
    gltf_accessor accessor = {.count = m->used.count, .width = 3, .component = GLTF_F32};
    accessor.view =
        sb_gltf_blank_view(m->w->document, &data, m->used.count * sizeof(sb_vertex), GLTF_VERTICES, sizeof(sb_vertex));
    sb_box box = SB_BOX_EMPTY;
    for (uint32_t i = 0; i < m->used.count; i++) {
        const sb_vertex *source = &mesh->vertices.at[m->used.at[i]];
        sb_vertex *v = (sb_vertex *)data + i;
        *v = *source;
        sb_vec3 position = sb_vec3_load(source->position), normal = sb_vec3_load(source->normal);
        if (fabs(position.x) + fabs(position.y) + fabs(position.z) > 1e30) {
            position = (sb_vec3){gltf_float(position.x), gltf_float(position.y), gltf_float(position.z)};
            sb_vec3_store(v->position, position);
        }
        if (fabs(sb_dot(normal, normal) - 1) > 1e-4)
            sb_vec3_store(v->normal, sb_unit_or(normal, (sb_vec3){0, 1, 0}));
        sb_box_add(&box, position);
    }

    gltf_accessor normal = accessor, uv = accessor;
    accessor.min = (double[]){box.min.x, box.min.y, box.min.z};
    accessor.max = (double[]){box.max.x, box.max.y, box.max.z};
    normal.offset = offsetof(sb_vertex, normal);
    uv.offset = offsetof(sb_vertex, uv);
    uv.width = 2;
    uint32_t first = sb_gltf_accessor(m->w->document, accessor);
    sb_gltf_accessor(m->w->document, normal);
    sb_gltf_accessor(m->w->document, uv);
    return first;
}

// Writes the vertex colours with 16 bits, since eight are too few for linear light.
static uint32_t put_colors(mesher *m, const sb_mesh *mesh, bool *has_alpha) {
    void *data;
    uint32_t view = sb_gltf_blank_view(m->w->document, &data, m->used.count * sizeof(uint16_t[4]), GLTF_VERTICES, 0);
    uint16_t(*colors)[4] = data;
    for (uint32_t i = 0; i < m->used.count; i++) {
        sb_rgba c = mesh->colors.at[m->used.at[i]];
        memcpy(colors[i], (uint16_t[]){m->linear[c.r], m->linear[c.g], m->linear[c.b], (uint16_t)(c.a * 257)},
               sizeof *colors);
        *has_alpha |= c.a < 255;
    }
    return sb_gltf_accessor(
        m->w->document,
        (gltf_accessor){.view = view, .count = m->used.count, .width = 4, .component = GLTF_U16, .normalized = true});
}

static uint32_t put_stream(mesher *m, const sb_stream *stream) {
    uint32_t width = sb_attributes[stream->attribute].width;
    size_t size = width * sizeof(float);
    void *data;
    gltf_accessor accessor = {.count = m->used.count, .width = width, .component = GLTF_F32};
    accessor.view = sb_gltf_blank_view(m->w->document, &data, m->used.count * size, GLTF_VERTICES, 0);
    for (size_t i = 0; i < m->used.count; i++)
        memcpy((uint8_t *)data + i * size, stream->values.at + (size_t)m->used.at[i] * width, size);
    return sb_gltf_accessor(m->w->document, accessor);
}

// A merged mesh has tangents only in the parts that came with them.
static bool has_tangents(const mesher *m, const sb_stream *tangents) {
    SB_EACH (const uint32_t, vertex, m->used) {
        const float *t = tangents->values.at + (size_t)*vertex * 4;
        if (fabsf(t[3]) != 1 || fabs(sb_length(sb_vec3_load(t)) - 1) > 1e-4)
            return false;
    }
    return true;
}

static void put_streams(mesher *m, const sb_mesh *mesh, geometry *g) {
    const sb_stream *stream = sb_mesh_stream(mesh, SB_ATTRIBUTE_TANGENT, 0);
    g->tangent = stream && has_tangents(m, stream) ? put_stream(m, stream) : SB_NONE;
    g->uvs[g->uv_sets++] = g->position + 2;
    while (g->uv_sets < SB_COUNT(g->uvs) && (stream = sb_mesh_stream(mesh, SB_ATTRIBUTE_UV, g->uv_sets)))
        g->uvs[g->uv_sets++] = put_stream(m, stream);
}

static uint32_t put_indices(mesher *m, const uint32_t *indices, uint32_t count, bool triangles, bool inside_out) {
    static const int to_mirror_corner[] = {0, 1, -1};
    bool reversed = triangles && inside_out;
    bool wide = m->used.count > UINT16_MAX; // the index 65535 means primitive restart
    void *data;
    uint32_t view = sb_gltf_blank_view(m->w->document, &data, (size_t)count * (wide ? 4 : 2), GLTF_INDICES, 0);
    m->w->document->views.at[view].triangles = triangles;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = m->places.at[indices[reversed ? i + to_mirror_corner[i % 3] : i]];
        if (wide)
            ((uint32_t *)data)[i] = place;
        else
            ((uint16_t *)data)[i] = (uint16_t)place;
    }
    return sb_gltf_accessor(
        m->w->document,
        (gltf_accessor){.view = view, .count = count, .width = 1, .component = wide ? GLTF_U32 : GLTF_U16});
}

static const geometry *geometry_of(mesher *m, uint32_t index, bool inside_out) {
    const sb_mesh *mesh = &m->w->scene->meshes.at[index];
    geometry **known = &m->parts[2 * (size_t)index + inside_out];
    if (*known)
        return *known;
    *known = SB_NEW(m->arena, geometry, mesh->parts.count);
    for (uint32_t i = 0; i < mesh->parts.count; i++) {
        const sb_part *part = &mesh->parts.at[i];
        geometry *g = &(*known)[i];

        renumber(m, mesh, part);
        g->position = put_vertices(m, mesh);
        g->color = mesh->colors.count ? put_colors(m, mesh, &g->has_alpha) : SB_NONE;
        put_streams(m, mesh, g);
        g->deformation = sb_gltf_put_deformation(m->w, mesh, m->used);
        g->indices = put_indices(m, mesh->indices.at + part->first_index, part->index_count,
                                 part->primitive == SB_TRIANGLES, inside_out);
        forget_numbers(m);
    }
    return *known;
}

// ---- Materials and their variants

// Instances that differ only in sets that they do not use are one.
static uint32_t material_index(gltf_writer *w, gltf_material_instance instance, uint32_t material, bool night) {
    uint16_t used = 1;
    SB_EACH (const sb_texture, map, w->scene->materials.at[material].textures)
        used = map->uv_set < instance.uv_sets ? SB_MAX(used, (uint16_t)(map->uv_set + 1)) : used;
    instance.material = material;
    instance.night = night;
    instance.uv_sets = used;
    return sb_gltf_material_index(w, instance);
}

// A primitive may map a variant only once; `mapped` has those that it has.
static void put_mapping(gltf_writer *w, sb_json *json, sb_map *mapped, const char *name, uint32_t material) {
    uint32_t *variant = sb_map_slot(&w->known_variants, sb_str_of(name));
    if (*variant == SB_NONE)
        *variant = SB_PUSH(w->arena, &w->document->variants, name);
    if (sb_map_get(mapped, SB_KEY(*variant)) != SB_NONE)
        return;
    sb_map_put(mapped, SB_KEY(*variant), material);
    sb_json_object(json, NULL);
    sb_json_integer(json, "material", material);
    sb_json_array(json, "variants");
    sb_json_integer(json, NULL, *variant);
    sb_json_end_array(json);
    sb_json_end_object(json);
}

static bool has_night_image(const sb_material *material) {
    return material->night_image != SB_NONE && material->night_image != material->image;
}

// The document's material by night, or SB_NONE if it is the same as by day.
static uint32_t night_index(gltf_writer *w, gltf_material_instance instance) {
    const sb_material *material = &w->scene->materials.at[instance.material];
    SB_EACH (const sb_variant, variant, material->variants)
        if (sb_str_is_nocase(sb_str_of(variant->name), "night"))
            return material_index(w, instance, variant->material, false);
    return has_night_image(material) ? material_index(w, instance, instance.material, true) : SB_NONE;
}

static uint32_t material_of(const gltf_writer *w, const gltf_mesh_instance *shown, const sb_part *part) {
    return sb_draw_material(w->model, &(sb_draw){.placement = shown->placed}, part);
}

// The name of one of the variants that a mesh has, or NULL.
static const char *any_variant(const gltf_writer *w, const gltf_mesh_instance *shown) {
    SB_EACH (const sb_part, part, w->scene->meshes.at[shown->mesh].parts) {
        const sb_material *material = &w->scene->materials.at[material_of(w, shown, part)];
        if (has_night_image(material))
            return "day";
        if (material->variants.count)
            return sb_str_is_nocase(sb_str_of(material->variants.at[0].name), "night") ? "day"
                                                                                       : material->variants.at[0].name;
    }
    return NULL;
}

// Blender 3.4 cannot import a mesh of which only some primitives have variants, so the others map `variant_of_mesh` to
// the material that they have anyway.
static void put_material(gltf_writer *w, sb_json *json, gltf_material_instance instance, const char *variant_of_mesh) {
    const sb_material *material = &w->scene->materials.at[instance.material];
    uint32_t day = material_index(w, instance, instance.material, false), night = night_index(w, instance);
    sb_json_integer(json, "material",
                    night != SB_NONE && sb_option_is(w->exporter->options, "variant", "night") ? night : day);
    if (!variant_of_mesh)
        return;
    sb_map mapped = {.arena = w->arena};
    sb_gltf_extension(w->document, json, GLTF_VARIANTS);
    sb_json_array(json, "mappings");
    if (night != SB_NONE) {
        put_mapping(w, json, &mapped, "day", day);
        put_mapping(w, json, &mapped, "night", night);
    } else if (!material->variants.count) {
        put_mapping(w, json, &mapped, variant_of_mesh, day);
    }
    SB_EACH (const sb_variant, variant, material->variants)
        put_mapping(w, json, &mapped, variant->name, material_index(w, instance, variant->material, false));
    sb_json_end_array(json);
    sb_gltf_end_extension(json);
}

// ---- Primitives

static void put_primitive(gltf_writer *w, sb_json *json, const gltf_mesh_instance *shown, const sb_part *part,
                          const geometry *g, const char *variant_of_mesh) {
    sb_json_object(json, NULL);
    sb_json_object(json, "attributes");
    sb_json_integer(json, "POSITION", g->position);
    sb_json_integer(json, "NORMAL", g->position + 1);
    if (g->tangent != SB_NONE)
        sb_json_integer(json, "TANGENT", g->tangent);
    for (uint16_t set = 0; set < g->uv_sets; set++) {
        char key[] = "TEXCOORD_0";
        key[sizeof key - 2] = (char)('0' + set);
        sb_json_integer(json, key, g->uvs[set]);
    }
    if (g->color != SB_NONE)
        sb_json_integer(json, "COLOR_0", g->color);
    sb_gltf_name_influences(w, json, shown->skinned ? g->deformation : NULL);
    sb_json_end_object(json);
    sb_gltf_name_targets(json, g->deformation);
    sb_json_integer(json, "indices", g->indices);
    if (part->primitive != SB_TRIANGLES)
        sb_json_integer(json, "mode", part->primitive == SB_LINES ? GLTF_LINES : GLTF_POINTS);

    gltf_material_instance instance = {.material = material_of(w, shown, part),
                                       .track = shown->track,
                                       .uv_sets = g->uv_sets,
                                       .vertex_alpha = g->has_alpha,
                                       .look = shown->look};
    instance.look.at[SB_LOOK_INSIDE_OUT] = 0;
    put_material(w, json, instance, variant_of_mesh);
    sb_json_end_object(json);
}

// Blender finds the names of its shape keys here.
static void put_mesh_extras(gltf_writer *w, sb_json *json, const sb_mesh *mesh, bool inside_out) {
    uint32_t targets = sb_gltf_target_count(mesh);
    if (!targets && !inside_out)
        return;
    sb_json_object(json, "extras");
    if (inside_out)
        sb_json_string(json, "simbake", "{\"v\":1,\"reversed\":true}");
    if (targets) {
        sb_json_array(json, "targetNames");
        for (uint32_t t = 0; t < targets; t++) {
            const char *name = sb_mesh_stream(mesh, SB_ATTRIBUTE_MORPH_POSITION, t)->name;
            sb_json_string(json, NULL, name ? name : sb_sprintf(w->arena, "target%u", t));
        }
        sb_json_end_array(json);
    }
    sb_json_end_object(json);
}

void sb_gltf_write_meshes(gltf_writer *w) {
    mesher m = {.w = w, .arena = sb_arena_child(w->arena)};
    m.parts = SB_NEW(m.arena, geometry *, 2 * (size_t)w->scene->meshes.count);
    for (size_t i = 0; i < SB_COUNT(m.linear); i++)
        m.linear[i] = (uint16_t)lround(sb_linear_of_srgb((double)i / 255) * UINT16_MAX);

    SB_EACH (const gltf_mesh_instance, shown, w->meshes) {
        const sb_mesh *mesh = &w->scene->meshes.at[shown->mesh];
        bool inside_out = shown->look.at[SB_LOOK_INSIDE_OUT] != 0;
        const geometry *parts = geometry_of(&m, shown->mesh, inside_out);
        const char *variant = any_variant(w, shown);
        sb_json *json = sb_gltf_begin(w->document, GLTF_MESHES);
        sb_json_string(json, "name", mesh->name);
        sb_json_array(json, "primitives");
        for (uint32_t i = 0; i < mesh->parts.count; i++)
            put_primitive(w, json, shown, &mesh->parts.at[i], &parts[i], variant);
        sb_json_end_array(json);
        put_mesh_extras(w, json, mesh, inside_out);
        sb_json_end_object(json);
    }
    sb_arena_free(m.arena);
}
