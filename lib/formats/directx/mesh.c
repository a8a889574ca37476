#include "formats/directx/mesh.h"

#include "base/unicode.h"
#include "formats/format.h"

// The mesh being read. Until it is finished, a face's material is an index into `materials`.
typedef struct mesh_reader {
    sb_x_reader *file;
    sb_arena *arena; // freed when the mesh has been read
    sb_diags *diags;
    sb_x_block block; // the innermost
    uint32_t first_point, point_count;
    SB_ARRAY(sb_bve_face) faces;
    sb_indices materials; // into the file's; SB_NONE for white
} mesh_reader;

// ---- Numbers

static void warn_of_no_number(const sb_x_reader *reader, const sb_x_block *block) {
    const sb_x_stream *stream = &reader->stream;
    sb_str next = sb_str_first(sb_str_between(stream->at, stream->end), 3);
    if (!stream->binary && sb_first_look_alike(next).character)
        sb_warn(reader->importer->diags, SB_DIAG_BAD_NUMBER, sb_x_here(stream),
                "expected a number, not '%.*s'; the rest of this %.*s is left out", SB_FMT(next), SB_FMT(block->type));
    else
        sb_warn(reader->importer->diags, SB_DIAG_SYNTAX, sb_x_here(stream),
                "a number is missing here, or a count before it is wrong; the rest of this %.*s is left out",
                SB_FMT(block->type));
}

static inline bool report_short(sb_x_reader *reader, const sb_x_block *block) {
    if (reader->stream.at != reader->stream.end) // the end of the file is reported once, for all open blocks
        warn_of_no_number(reader, block);
    return false;
}

bool sb_x_read_numbers(sb_x_reader *reader, const sb_x_block *block, double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!sb_x_plain_number(&reader->stream, &values[i]) && !sb_x_number(&reader->stream, &values[i]))
            return report_short(reader, block);
    return true;
}

static bool read_numbers(mesh_reader *m, double *values, size_t count) {
    return sb_x_read_numbers(m->file, &m->block, values, count);
}

// An invalid index becomes SB_NONE, which is past the end of any list.
static SB_NOINLINE bool read_any_index(mesh_reader *m, uint32_t *index) {
    double value;
    if (!sb_x_number(&m->file->stream, &value))
        return report_short(m->file, &m->block);
    *index = value >= 0 && value < SB_NONE ? (uint32_t)value : SB_NONE;
    return true;
}

static inline SB_ALWAYS_INLINE bool read_index(mesh_reader *m, uint32_t *index) {
    return sb_x_plain_index(&m->file->stream, index) || read_any_index(m, index);
}

static float fraction(double value) {
    return (float)sb_clamp(value, 0, 1);
}

static void report_index(mesh_reader *m, const char *what, uint32_t index, size_t count, const char *consequence) {
    sb_warn(m->diags, SB_DIAG_BAD_INDEX, sb_x_here(&m->file->stream), "there is no %s %d among the mesh's %zu; %s",
            what, (int)index, count, consequence);
}

// ---- Materials

uint32_t sb_x_read_material(sb_x_reader *reader, const sb_x_block *block) {
    enum { COLOR = 0, POWER = 4, SPECULAR = 5, EMISSIVE = 8, NUMBER_COUNT = 11 };
    double numbers[NUMBER_COUNT] = {1, 1, 1, 1};
    sb_x_material read = {.material = sb_material_default()};
    uint32_t depth = reader->stream.depth;
    sb_x_read_numbers(reader, block, numbers, NUMBER_COUNT);
    for (size_t i = 0; i < 4; i++)
        read.material.color[i] = fraction(numbers[COLOR + i]);
    for (size_t i = 0; i < 3; i++)
        read.material.emissive[i] = fraction(numbers[EMISSIVE + i]);

    for (sb_x_block inner; sb_x_next_block(&reader->stream, depth, &inner);) {
        if (!sb_str_is_nocase(inner.type, "TextureFilename") || read.texture.size)
            continue;
        read.texture_at = inner.where;
        if (!sb_x_string(&reader->stream, &read.texture)) {
            read.texture.size = 0;
            sb_warn(reader->importer->diags, SB_DIAG_SYNTAX, inner.where,
                    "the texture's name is not in quotes; it is left out");
        }
    }
    uint32_t index = SB_PUSH(reader->arena, &reader->materials, read);
    if (block->name.size)
        sb_map_put(&reader->material_names, block->name, index);
    return index;
}

static uint32_t find_material(mesh_reader *m, const sb_x_block *reference) {
    uint32_t material = sb_map_get(&m->file->material_names, reference->name);
    if (material == SB_NONE)
        sb_warn(m->diags, SB_DIAG_UNKNOWN_NAME, reference->where,
                "no material before this is called '%.*s'; white is used", SB_FMT(reference->name));
    return material;
}

// The last index holds for all further faces.
static void read_material_list(mesh_reader *m) {
    uint32_t depth = m->file->stream.depth, declared, count = 0, index = 0;
    if (read_index(m, &declared))
        read_index(m, &count);
    uint32_t done = 0;
    for (; done < count && read_index(m, &index); done++)
        if (done < m->faces.count)
            m->faces.at[done].material = index;
    for (; done < m->faces.count; done++)
        m->faces.at[done].material = index;

    m->materials.count = 0;
    for (sb_x_block inner; sb_x_next_block(&m->file->stream, depth, &inner);) {
        if (!inner.type.size)
            SB_PUSH(m->arena, &m->materials, find_material(m, &inner));
        else if (sb_str_is_nocase(inner.type, "Material"))
            SB_PUSH(m->arena, &m->materials, sb_x_read_material(m->file, &inner));
    }
}

static sb_material load_material(mesh_reader *m, uint32_t index) {
    if (index == SB_NONE)
        return sb_material_default();
    sb_importer *importer = m->file->importer;
    const sb_x_material *read = &m->file->materials.at[index];
    sb_material material = read->material;
    const char *path = read->texture.size ? sb_bve_find_texture(importer, read->texture, read->texture_at) : NULL;
    sb_image how = {.keyed = !sb_option_is(importer->options, "x-black-key", "off")};
    how.key.a = how.keyed ? 255 : 0;
    if (path)
        material.image = sb_import_image(importer, path, how, read->texture_at);
    return material;
}

// ---- What a mesh holds

static sb_bve_point *point_at(mesh_reader *m, uint32_t index) {
    return &m->file->polygons.points.at[m->first_point + index];
}

static void read_texture_coordinates(mesh_reader *m) {
    uint32_t count;
    double uv[2];
    if (!read_index(m, &count))
        return;
    if (count && count != m->point_count)
        sb_warn(m->diags, SB_DIAG_BAD_VALUE, m->block.where, "there are %u texture coordinates for %u vertices; %s",
                count, m->point_count, count < m->point_count ? "the others get (0, 0)" : "the rest are ignored");
    for (uint32_t i = 0; i < SB_MIN(count, m->point_count) && read_numbers(m, uv, 2); i++)
        *point_at(m, i) = (sb_bve_point){point_at(m, i)->position, {(float)uv[0], (float)uv[1]}};
}

static void read_normals(mesh_reader *m) {
    sb_bve_polygons *polygons = &m->file->polygons;
    uint32_t first = polygons->normals.count, normal_count, count, corner_count, index;
    double n[3];
    if (!read_index(m, &normal_count))
        return;
    for (uint32_t i = 0; i < normal_count; i++) {
        if (!read_numbers(m, n, 3))
            return;
        sb_bve_add_normal(m->file->arena, polygons, (sb_vec3){n[0], n[1], n[2]});
    }
    if (!read_index(m, &count))
        return;
    for (uint32_t f = 0; f < SB_MIN(count, m->faces.count) && read_index(m, &corner_count); f++) {
        const sb_bve_face *face = &m->faces.at[f];
        for (uint32_t i = 0; i < corner_count; i++) {
            if (!read_index(m, &index))
                return;
            if (index >= normal_count)
                report_index(m, "normal", index, normal_count, "the face's own is used");
            else if (i < face->corner_count)
                polygons->corners.at[face->first_corner + i].normal = first + index;
        }
    }
}

static void set_color(mesh_reader *m, uint32_t index, const double rgba[4]) {
    sb_bve_polygons *polygons = &m->file->polygons;
    while (polygons->colors.count < polygons->points.count)
        SB_PUSH(m->file->arena, &polygons->colors, (sb_rgba){255, 255, 255, 255});
    uint8_t c[4];
    for (size_t i = 0; i < 4; i++)
        c[i] = (uint8_t)lrintf(fraction(rgba[i]) * 255);
    polygons->colors.at[m->first_point + index] = (sb_rgba){c[0], c[1], c[2], c[3]};
}

static void read_vertex_colors(mesh_reader *m) {
    uint32_t count, index;
    double rgba[4];
    if (!read_index(m, &count))
        return;
    for (uint32_t i = 0; i < count && read_index(m, &index) && read_numbers(m, rgba, 4); i++) {
        if (index < m->point_count)
            set_color(m, index, rgba);
        else
            report_index(m, "vertex", index, m->point_count, "its colour is ignored");
    }
}

// ---- DeclData: a Direct3D vertex declaration, then each vertex's 32-bit words

enum { TYPE_FLOAT2 = 1, TYPE_FLOAT3 = 2, TYPE_FLOAT4 = 3, TYPE_COLOR = 4 };
enum { USAGE_NORMAL = 3, USAGE_TEXCOORD = 5, USAGE_COLOR = 10 };
static const uint8_t words_of_type[] = {1, 2, 3, 4, 1, 1, 1, 2, 1, 1, 2, 1, 2, 1, 1, 1, 2};

typedef struct element {
    uint32_t type, method, usage, usage_index;
} element;

static bool read_element(mesh_reader *m, const element *e, uint32_t point, sb_vec3 *normal) {
    uint32_t words[4] = {0};
    float f[4];
    for (size_t i = 0; i < words_of_type[e->type]; i++)
        if (!read_index(m, &words[i]))
            return false;
    memcpy(f, words, sizeof f);
    if (e->usage_index)
        return true;
    if (e->usage == USAGE_NORMAL && e->type == TYPE_FLOAT3)
        *normal = sb_vec3_load(f);
    else if (e->usage == USAGE_TEXCOORD && e->type >= TYPE_FLOAT2 && e->type <= TYPE_FLOAT4)
        memcpy(point_at(m, point)->uv, f, sizeof point_at(m, point)->uv);
    else if (e->usage == USAGE_COLOR && (e->type == TYPE_FLOAT3 || e->type == TYPE_FLOAT4))
        set_color(m, point, (double[]){f[0], f[1], f[2], e->type == TYPE_FLOAT4 ? f[3] : 1});
    else if (e->usage == USAGE_COLOR && e->type == TYPE_COLOR)
        set_color(m, point,
                  (double[]){(words[0] >> 16 & 255) / 255.0, (words[0] >> 8 & 255) / 255.0, (words[0] & 255) / 255.0,
                             (words[0] >> 24) / 255.0});
    return true;
}

static void read_declared_data(mesh_reader *m) {
    SB_ARRAY(element) elements = {0};
    uint32_t count;
    if (!read_any_index(m, &count))
        return;
    for (element e; elements.count < count; SB_PUSH(m->arena, &elements, e)) {
        if (!read_any_index(m, &e.type) || !read_any_index(m, &e.method) || !read_any_index(m, &e.usage) ||
            !read_any_index(m, &e.usage_index))
            return;
        if (e.type >= SB_COUNT(words_of_type)) {
            sb_warn(m->diags, SB_DIAG_BAD_VALUE, sb_x_here(&m->file->stream),
                    "no vertex element has the type %u; this DeclData is left out", e.type);
            return;
        }
    }
    if (!elements.count || !read_index(m, &count))
        return;

    uint32_t *normals = SB_NEW(m->arena, uint32_t, m->point_count);
    for (uint32_t point = 0; point < m->point_count; point++) {
        sb_vec3 normal = {0};
        SB_EACH (const element, e, elements)
            if (!read_element(m, e, point, &normal))
                return;
        bool is_given = sb_dot(normal, normal) > 0;
        normals[point] = is_given ? sb_bve_add_normal(m->file->arena, &m->file->polygons, normal) : SB_NONE;
    }
    SB_EACH (const sb_bve_face, face, m->faces)
        for (uint32_t i = 0; i < face->corner_count; i++) {
            sb_bve_corner *corner = &m->file->polygons.corners.at[face->first_corner + i];
            if (normals[corner->point - m->first_point] != SB_NONE)
                corner->normal = normals[corner->point - m->first_point];
        }
}

static void note_skin(mesh_reader *m) {
    if (!m->file->skin.type.size)
        m->file->skin = m->block;
}

// ---- The mesh itself

// Nothing is reserved by a count, so a wrong one costs no memory.
static bool read_points(mesh_reader *m) {
    uint32_t count;
    double p[3];
    if (!read_index(m, &count))
        return false;
    for (; m->point_count < count && read_numbers(m, p, 3); m->point_count++)
        SB_PUSH(m->file->arena, &m->file->polygons.points, (sb_bve_point){{p[0], p[1], p[2]}});
    return m->point_count == count;
}

// A face that is left out stays in the list, with no corners: materials and normals go by position.
static bool read_face(mesh_reader *m) {
    sb_bve_polygons *polygons = &m->file->polygons;
    sb_bve_face face = {.first_corner = polygons->corners.count};
    uint32_t count, index;
    if (!read_index(m, &count))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        if (!read_index(m, &index))
            return false;
        if (index < m->point_count)
            SB_PUSH(m->file->arena, &polygons->corners, (sb_bve_corner){m->first_point + index, SB_NONE});
        else
            report_index(m, "vertex", index, m->point_count, "the face is left out");
    }
    if (count < 3)
        sb_warn(m->diags, SB_DIAG_BAD_VALUE, sb_x_here(&m->file->stream),
                "a face needs at least three corners, not %u; it is left out", count);
    face.corner_count = count >= 3 && polygons->corners.count - face.first_corner == count ? count : 0;
    SB_PUSH(m->arena, &m->faces, face);
    return true;
}

// A counting sort. The bucket after the last material's takes the faces that have none.
static void add_faces_by_material(mesh_reader *m, const sb_x_block *block) {
    sb_bve_polygons *polygons = &m->file->polygons;
    uint32_t white = m->materials.count, *ends = SB_NEW(m->arena, uint32_t, (size_t)white + 2);
    SB_EACH (sb_bve_face, face, m->faces) {
        if (face->material >= white && white && !ends[white + 1])
            sb_warn(m->diags, SB_DIAG_BAD_INDEX, block->where,
                    "there is no material %d among the mesh's %u; white is used", (int)face->material, white);
        face->material = SB_MIN(face->material, white);
        ends[face->material + 1]++;
    }
    for (uint32_t i = 0; i < white; i++)
        ends[i + 1] += ends[i];
    sb_bve_face *sorted = SB_EXTEND(m->file->arena, &polygons->faces, m->faces.count);
    SB_EACH (const sb_bve_face, face, m->faces)
        sorted[ends[face->material]++] = *face;

    for (uint32_t i = 0, first = 0; i <= white; first = ends[i++]) {
        if (first == ends[i])
            continue;
        sb_material material = load_material(m, i < white ? m->materials.at[i] : SB_NONE);
        material.clamp_u = material.clamp_v = true;
        for (uint32_t f = first; f < ends[i]; f++)
            sb_bve_widen_wrap(polygons, &sorted[f], &material);
        uint32_t added = sb_bve_add_material(m->file->importer, material);
        for (uint32_t f = first; f < ends[i]; f++)
            sorted[f].material = added;
    }
}

void sb_x_read_mesh(sb_x_reader *reader, const sb_x_block *block) {
    static const struct {
        const char *type;
        void (*read)(mesh_reader *m);
    } contents[] = {
        {"MeshMaterialList", read_material_list},
        {"MeshTextureCoords", read_texture_coordinates},
        {"MeshNormals", read_normals},
        {"MeshVertexColors", read_vertex_colors},
        {"DeclData", read_declared_data},
        {"SkinWeights", note_skin},
    };
    mesh_reader m = {.file = reader,
                     .arena = sb_arena_child(reader->arena),
                     .diags = reader->importer->diags,
                     .block = *block,
                     .first_point = reader->polygons.points.count};
    uint32_t depth = reader->stream.depth, face_count = 0;
    if (read_points(&m))
        read_index(&m, &face_count);
    while (m.faces.count < face_count && read_face(&m))
        continue;
    while (m.faces.count && sb_x_next_block(&reader->stream, depth, &m.block))
        for (size_t i = 0; i < SB_COUNT(contents); i++)
            if (sb_str_is_nocase(m.block.type, contents[i].type))
                contents[i].read(&m);
    add_faces_by_material(&m, block);
    sb_arena_free(m.arena);
}
