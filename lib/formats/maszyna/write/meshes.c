// A node's mesh as submodels, one for each material, since a submodel has one colour, one texture and one side.
#include "formats/maszyna/write/writer.h"

#include "formats/maszyna/model/attributes.h"
#include "formats/maszyna/model/triangles.h"

// A T3D surface glows in full or not at all; an emission below this fraction of its colour is written as none.
#define FAINT_GLOW 0.25
#define SAME_COLOR (1 / 255.0)

typedef struct surface {
    uint32_t material;
    sb_indices parts; // all of one primitive
} surface;

typedef struct mesher {
    sb_mz_writer *writer;
    const sb_mz_piece *piece;
    const sb_node *node;
    const sb_mesh *mesh;
    sb_arena *scratch;
    bool moves, reversed;
    bool has_room;     // the piece's own submodel is still empty
    sb_vertex *placed; // the mesh's vertices, in the submodel's space
    uint32_t *numbers; // for each vertex of the mesh, its index in the surface plus 1, or 0
    uint32_t *sources; // the inverse of `numbers`
    uint32_t source_count;
    sb_mz_attributes attributes; // the node's
} mesher;

#define LOSE(m, code, feature, ...) SB_MZ_LOSE((m)->writer, code, (m)->node->name, feature, __VA_ARGS__)

bool sb_mz_is_stars(const sb_scene *scene, const sb_part *part) {
    const sb_material *material = &scene->materials.at[part->material];
    return part->primitive == SB_POINTS && material->unlit && !material->spot;
}

// ---- Geometry

static sb_vec3 within_floats(sb_vec3 v) {
    return (sb_vec3){sb_clamp(v.x, -1e18, 1e18), sb_clamp(v.y, -1e18, 1e18), sb_clamp(v.z, -1e18, 1e18)};
}

// Snaps rounding noise to zero: a rotation leaves 6e-17 where it means 0.
static sb_vec3 tidied(sb_vec3 v) {
    return (sb_vec3){fabs(v.x) < 1e-12 ? 0 : v.x, fabs(v.y) < 1e-12 ? 0 : v.y, fabs(v.z) < 1e-12 ? 0 : v.z};
}

static void place_vertices(mesher *m) {
    const sb_affine *tail = &m->piece->tail;
    m->placed = sb_clone(m->scratch, m->mesh->vertices.at, m->mesh->vertices.count, sizeof *m->placed);
    for (sb_vertex *v = m->placed; v < m->placed + m->mesh->vertices.count; v++) {
        if (m->moves) {
            sb_vec3_store(v->position, tidied(within_floats(sb_affine_point(tail, sb_vec3_load(v->position)))));
            sb_vec3_store(v->normal, tidied(sb_affine_normal(tail, sb_vec3_load(v->normal))));
        }
        v->uv[0] += m->piece->uv_offset[0];
        v->uv[1] += m->piece->uv_offset[1];
    }
}

static void add_corner(mesher *m, sb_mesh *mesh, uint32_t index) {
    if (!m->numbers[index]) {
        m->numbers[index] = SB_PUSH(m->writer->arena, &mesh->vertices, m->placed[index]) + 1;
        m->sources[m->source_count++] = index;
    }
    SB_PUSH(m->writer->arena, &mesh->indices, m->numbers[index] - 1);
}

// Degenerate triangles are left out, since the simulator logs each of them.
static void add_triangles(mesher *m, sb_mesh *mesh, const sb_part *part) {
    for (uint32_t i = 0; i < part->index_count; i += 3) {
        const uint32_t *face = &m->mesh->indices.at[part->first_index + i];
        if (sb_length(sb_mz_face_normal(&m->placed[face[0]], &m->placed[face[1]], &m->placed[face[2]])) == 0)
            continue;
        add_corner(m, mesh, face[0]);
        add_corner(m, mesh, face[m->reversed ? 2 : 1]);
        add_corner(m, mesh, face[m->reversed ? 1 : 2]);
    }
}

static sb_mesh gather(mesher *m, const surface *s) {
    while (m->source_count)
        m->numbers[m->sources[--m->source_count]] = 0;
    sb_mesh mesh = {0};
    SB_EACH (const uint32_t, index, s->parts) {
        const sb_part *part = &m->mesh->parts.at[*index];
        if (part->primitive == SB_TRIANGLES)
            add_triangles(m, &mesh, part);
        for (uint32_t i = 0; part->primitive == SB_POINTS && i < part->index_count; i++)
            add_corner(m, &mesh, m->mesh->indices.at[part->first_index + i]);
    }
    return mesh;
}

static void add_backs(sb_arena *arena, sb_mesh *mesh) {
    uint32_t vertex_count = mesh->vertices.count, index_count = mesh->indices.count;
    for (uint32_t i = 0; i < vertex_count; i++) {
        sb_vertex back = mesh->vertices.at[i];
        sb_vec3_store(back.normal, sb_scale(sb_vec3_load(back.normal), -1));
        SB_PUSH(arena, &mesh->vertices, back);
    }
    for (uint32_t i = 0; i < index_count; i++) {
        uint32_t corner = vertex_count + mesh->indices.at[i - i % 3 + (3 - i % 3) % 3];
        SB_PUSH(arena, &mesh->indices, corner);
    }
}

// ---- Colours

static sb_vec3 times(sb_vec3 a, sb_vec3 b) {
    return (sb_vec3){sb_clamp(a.x * b.x, 0, 1), sb_clamp(a.y * b.y, 0, 1), sb_clamp(a.z * b.z, 0, 1)};
}

static double brightest(sb_vec3 color) {
    return fmax(fmax(color.x, color.y), color.z);
}

static sb_rgba source_color(const mesher *m, uint32_t vertex) {
    return m->mesh->colors.count ? m->mesh->colors.at[m->sources[vertex]] : (sb_rgba){255, 255, 255, 255};
}

// The mean of the vertices' colours over the surface.
static sb_vec3 vertex_tint(mesher *m, const sb_mz_submodel *part) {
    const sb_mesh *mesh = &part->mesh;
    sb_rgba first = source_color(m, 0);
    sb_vec3 sum = {0};
    double total = 0;
    bool uneven = first.a < 255;
    for (uint32_t i = 0; m->mesh->colors.count && i < mesh->indices.count; i++) {
        const uint32_t *face = &mesh->indices.at[i - i % 3];
        const sb_vertex *v = mesh->vertices.at;
        double weight =
            part->primitive == SB_POINTS ? 1 : sb_length(sb_mz_face_normal(&v[face[0]], &v[face[1]], &v[face[2]]));
        sb_rgba c = source_color(m, mesh->indices.at[i]);
        sum = sb_add(sum, sb_scale((sb_vec3){c.r, c.g, c.b}, weight));
        total += 255 * weight;
        uneven |= memcmp(&c, &first, sizeof c) != 0;
    }
    if (uneven)
        LOSE(m, SB_DIAG_APPROXIMATED, "vertex colours", "MaSzyna has no vertex colours; the surface gets their mean");
    return total > 0 ? sb_scale(sum, 1 / total) : (sb_vec3){1, 1, 1};
}

// A surface glows in its own colour; only an E3D says how strongly.
static void set_glow(mesher *m, const sb_material *material, sb_mz_submodel *part) {
    sb_vec3 emissive = sb_scale(sb_vec3_load(material->emissive), m->piece->emission);
    emissive = times(emissive, (sb_vec3){1, 1, 1});
    bool self_lit = material->unlit || material->alpha_mode == SB_ALPHA_ADD;
    if (self_lit)
        part->self_illum = SB_MZ_ALWAYS;
    if (brightest(emissive) == 0)
        return;
    double strength = brightest(emissive) / fmax(brightest(part->diffuse), brightest(emissive));
    double glow = m->writer->binary && !self_lit ? strength : 1;
    if (sb_length(sb_sub(emissive, sb_scale(part->diffuse, glow))) < SAME_COLOR) {
        part->glow = glow;
    } else if (strength < FAINT_GLOW) {
        LOSE(m, SB_DIAG_DROPPED, "emission", "MaSzyna has no faint glow of this colour; the surface keeps its own");
        return;
    } else {
        LOSE(m, SB_DIAG_APPROXIMATED, "emission",
             "in MaSzyna a surface glows in its own colour, so it takes the colour of its emission");
        part->diffuse = emissive;
    }
    part->self_illum = self_lit ? SB_MZ_ALWAYS : m->piece->threshold;
}

// ---- Materials

// The name of a texture that a MaSzyna source refers to and that was not found. It is kept if it is a safe token, since
// the file may exist where the model is installed.
static const char *missing_map(const mesher *m) {
    const char *map = m->attributes.map;
    if (!map || !*map || strstr(map, "//") || strstr(map, "/*") || sb_str_is_nocase(sb_str_of(map), "include"))
        return NULL;
    for (const char *c = map; *c; c++)
        if ((unsigned char)*c <= ' ' || *c == ';' || *c == '"')
            return NULL;
    return map;
}

static bool is_translucent(const sb_material *material) {
    sb_alpha_mode mode = material->alpha_mode;
    return mode == SB_ALPHA_ADD || (material->color[3] < 1 && mode != SB_ALPHA_OPAQUE && mode != SB_ALPHA_MASK);
}

// Sunlight takes only the largest channel of a submodel's colour, so the hue goes into the texels and a grey is left.
// A MaSzyna source's colour was chosen with that in view.
static void add_texture(mesher *m, sb_material material, sb_mz_submodel *part) {
    double grey = material.image == SB_NONE ? 1 : brightest(part->diffuse);
    bool tints = !m->attributes.map && grey > 0;
    sb_vec3_store(material.color, tints ? sb_scale(part->diffuse, 1 / grey) : (sb_vec3){1, 1, 1});
    part->texture = sb_mz_want_texture(m->writer, &material, m->node->name);
    if (tints)
        part->diffuse = (sb_vec3){grey, grey, grey};
}

// Alpha comes only from a texture, so glass that has none gets one.
static void cover(mesher *m, const sb_material *material, sb_mz_submodel *part) {
    if (material->image == SB_NONE) {
        part->skin = material->skin <= SB_MZ_SKINS ? material->skin : 0;
        part->map = part->skin ? NULL : missing_map(m);
    }
    if (part->map || part->skin)
        part->pass = m->attributes.blended ? SB_MZ_BLENDED : part->pass;
    else if (material->image != SB_NONE || is_translucent(material))
        add_texture(m, *material, part);
}

static void report_material(mesher *m, const sb_material *material, const sb_mz_submodel *part) {
    if (material->alpha_mode == SB_ALPHA_ADD)
        LOSE(m, SB_DIAG_APPROXIMATED, "additive blending",
             "MaSzyna cannot add light; the faces are self-lit and blended");
    else if (part->skin && is_translucent(material))
        LOSE(m, SB_DIAG_DROPPED, "alpha", "MaSzyna takes alpha only from a texture, here from the replaceable skin");
    if (material->glow_half_distance_m > 0)
        LOSE(m, SB_DIAG_DROPPED, "glow distance", "MaSzyna cannot fade a glow with distance; it is always in full");
    if (material->night_image != SB_NONE && material->night_image != material->image)
        LOSE(m, SB_DIAG_DROPPED, "night texture", "MaSzyna has no night textures; the day's is always shown");
}

static void apply_material(mesher *m, sb_material material, sb_mz_submodel *part) {
    float fade = m->piece->color[3];
    material.color[3] = (float)sb_clamp(material.color[3] * fade, 0, 1);
    if (fade < 1 && material.alpha_mode != SB_ALPHA_ADD)
        material.alpha_mode = SB_ALPHA_BLEND;
    part->diffuse = times(part->diffuse, vertex_tint(m, part));
    set_glow(m, &material, part);
    cover(m, &material, part);
    part->ambient = m->attributes.has_ambient ? m->attributes.ambient : part->diffuse;
    part->specular = m->attributes.specular;
    report_material(m, &material, part);
}

// ---- Submodels

// Puts a surface into the piece's own submodel if that is free, or else into a new child. `part` has only the drawn
// data, and a matrix if it needs one.
static void settle(mesher *m, sb_mz_submodel part, const char *label) {
    sb_mz_writer *w = m->writer;
    sb_mz_submodel *own = &w->submodels.list.at[m->piece->submodel];
    part.max_m = own->max_m;
    if (m->has_room && sb_affine_is_identity(&part.matrix)) {
        part.name = own->name;
        part.parent = own->parent;
        part.depth = own->depth;
        part.has_children = own->has_children;
        part.anim = own->anim;
        part.matrix = own->matrix;
        part.min_m = own->min_m;
        *own = part;
        m->has_room = false;
        return;
    }
    part.parent = m->piece->submodel;
    part.name = sb_mz_claim_name(w, *label ? sb_sprintf(m->scratch, "%s_%s", m->node->name, label) : m->node->name);
    sb_mz_submodel_add(&w->submodels, part);
}

static void add_spots(mesher *m, const sb_material *material, sb_mz_submodel part) {
    if (m->attributes.has_self_illum)
        part.self_illum = m->attributes.self_illum;
    part.type = SB_MZ_SPOT;
    part.spot = m->attributes.spot;
    part.spot.cos_falloff = material->spot_cos_outer;
    part.spot.cos_hotspot = material->spot_cos_inner;
    part.matrix = sb_mz_rigid(&m->piece->tail);
    sb_mesh points = part.mesh;
    part.mesh = (sb_mesh){0};
    SB_EACH (const sb_vertex, point, points.vertices) {
        part.matrix.origin = sb_vec3_load(point->position);
        settle(m, part, "spot");
    }
}

static void add_stars(mesher *m, sb_mz_submodel part) {
    for (uint32_t i = 0; i < part.mesh.vertices.count; i++) {
        sb_rgba c = source_color(m, i);
        sb_rgba star = {(uint8_t)lround(c.r * part.diffuse.x), (uint8_t)lround(c.g * part.diffuse.y),
                        (uint8_t)lround(c.b * part.diffuse.z), 255};
        SB_PUSH(m->writer->arena, &part.mesh.colors, star);
    }
    part.type = SB_MZ_STARS;
    part.self_illum = m->piece->threshold;
    settle(m, part, "stars");
}

static void add_surface(mesher *m, const surface *s) {
    const sb_scene *scene = sb_model_scene(m->writer->model);
    const sb_material *material = &scene->materials.at[s->material];
    const sb_part *first = &m->mesh->parts.at[s->parts.at[0]];
    if (first->primitive == SB_LINES) {
        LOSE(m, SB_DIAG_DROPPED, "lines", "a MaSzyna model has no lines; they are left out");
        return;
    }
    sb_mz_submodel part = sb_mz_submodel_default();
    part.primitive = first->primitive;
    part.mesh = gather(m, s);
    part.diffuse = times(sb_vec3_load(material->color), sb_vec3_load(m->piece->color));
    if (!part.mesh.indices.count)
        return;
    sb_mz_mend_normals(&part.mesh, part.primitive);
    if (part.primitive == SB_POINTS && material->spot) {
        add_spots(m, material, part);
    } else if (sb_mz_is_stars(scene, first)) {
        add_stars(m, part);
    } else {
        apply_material(m, *material, &part);
        if (material->double_sided && part.primitive == SB_TRIANGLES)
            add_backs(m->writer->arena, &part.mesh);
        settle(m, part, material->name);
    }
}

void sb_mz_write_mesh(sb_mz_writer *writer, const sb_mz_piece *piece) {
    const sb_model *model = writer->model;
    const sb_node *node = sb_model_node(model, piece->node);
    mesher m = {writer,
                piece,
                node,
                piece->mesh ? piece->mesh : &sb_model_scene(model)->meshes.at[node->mesh],
                sb_arena_child(writer->arena),
                .moves = !sb_affine_is_identity(&piece->tail),
                .reversed = piece->reversed,
                .has_room = true,
                .attributes = sb_mz_attributes_of(node)};
    m.numbers = SB_NEW(m.scratch, uint32_t, m.mesh->vertices.count);
    m.sources = SB_NEW(m.scratch, uint32_t, m.mesh->vertices.count);
    place_vertices(&m);

    surface *surfaces = SB_NEW(m.scratch, surface, m.mesh->parts.count); // each at its first part
    sb_map known = {.arena = m.scratch};
    sb_draw draw = {.placement = sb_model_placed_node(model, piece->node).owner.id};
    for (uint32_t i = 0; i < m.mesh->parts.count; i++) {
        const uint32_t key[] = {sb_draw_material(model, &draw, &m.mesh->parts.at[i]), m.mesh->parts.at[i].primitive};
        uint32_t *index = sb_map_slot(&known, SB_KEY(key));
        *index = SB_MIN(*index, i);
        surfaces[*index].material = key[0];
        SB_PUSH(m.scratch, &surfaces[*index].parts, i);
    }
    for (uint32_t i = 0; i < m.mesh->parts.count; i++)
        if (surfaces[i].parts.count)
            add_surface(&m, &surfaces[i]);
    sb_arena_free(m.scratch);
}
