// COLLADA geometry.
#include "builder/mesh.h"
#include "formats/homeworld/collada.h"

enum { POSITION, NORMAL, UV, ATTRIBUTES };

// One <triangles>, <polylist> or <polygons>.
typedef struct faces {
    const sb_dae *dae;
    sb_mesh *mesh;
    sb_dae_source sources[ATTRIBUTES];
    uint32_t offsets[ATTRIBUTES], stride;
    sb_map vertices; // by their rows in the sources
    bool out_of_range;
} faces;

static uint32_t offset_of(const sb_dae *dae, const sb_xml *input) {
    return (uint32_t)sb_clamp(sb_xml_number(input, "offset", 0, dae->diags), 0, 64);
}

static void find_sources(faces *f, const sb_xml *element) {
    static const char *const semantics[] = {"POSITION", "NORMAL", "TEXCOORD"};
    const sb_xml *vertex = sb_dae_input(element, "VERTEX");
    const sb_dae_item *shared = sb_dae_find(f->dae, "vertices", sb_xml_get(vertex, "source"));
    for (int a = 0; a < ATTRIBUTES; a++) {
        const sb_xml *own = sb_dae_input(element, semantics[a]);
        f->offsets[a] = offset_of(f->dae, own ? own : vertex);
        f->sources[a] = sb_dae_source_of(f->dae, own || !shared ? own : sb_dae_input(shared->element, semantics[a]),
                                         a == UV ? 2 : 3);
    }
    f->stride = 1;
    SB_EACH (const sb_xml, input, element->children)
        f->stride = SB_MAX(f->stride, offset_of(f->dae, input) + 1);
}

// Returns SB_NONE if the corner has no position. Without normals no vertex is shared, so that faces are flat.
static uint32_t vertex_at(faces *f, const double *corner) {
    uint32_t rows[ATTRIBUTES];
    for (int a = 0; a < ATTRIBUTES; a++) {
        double row = corner[f->offsets[a]];
        rows[a] = row >= 0 && row < f->sources[a].count ? (uint32_t)row : SB_NONE;
    }
    if (rows[POSITION] == SB_NONE)
        return SB_NONE;
    uint32_t *known = sb_map_slot(&f->vertices, SB_KEY(rows));
    if (*known != SB_NONE && rows[NORMAL] != SB_NONE)
        return *known;
    sb_vertex vertex = {0};
    float *const into[] = {vertex.position, vertex.normal, vertex.uv};
    for (int a = 0; a < ATTRIBUTES; a++)
        for (int i = 0; rows[a] != SB_NONE && i < (a == UV ? 2 : 3); i++)
            into[a][i] = (float)f->sources[a].at[(size_t)rows[a] * f->sources[a].stride + i];
    vertex.uv[1] = 1 - vertex.uv[1];
    return *known = SB_PUSH(f->dae->ship->importer->scene->arena, &f->mesh->vertices, vertex);
}

static void add_polygon(faces *f, const double *corners, size_t count) {
    uint32_t first = SB_NONE, previous = SB_NONE;
    for (size_t i = 0; i < count; i++) {
        uint32_t vertex = vertex_at(f, corners + i * f->stride);
        f->out_of_range |= vertex == SB_NONE;
        if (vertex == SB_NONE)
            return;
        if (i >= 2)
            memcpy(SB_EXTEND(f->dae->ship->importer->scene->arena, &f->mesh->indices, 3),
                   (uint32_t[]){first, previous, vertex}, 3 * sizeof vertex);
        first = i ? first : vertex;
        previous = vertex;
    }
}

// The game's compiler trusts the `count` attribute, so this does too, in order to show what the game would.
static void add_list(faces *f, const sb_xml *element, const sb_xml *list) {
    sb_dae_numbers indices = sb_dae_numbers_of(f->dae, list);
    size_t corners = indices.count / f->stride, used = 0;
    if (sb_xml_is_nocase(element, "polygons")) {
        add_polygon(f, indices.at, corners);
        return;
    }
    sb_dae_numbers sizes = sb_dae_numbers_of(f->dae, sb_xml_child(element, "vcount"));
    double count =
        sizes.count ? sizes.count : sb_xml_number(element, "count", floor((double)corners / 3), f->dae->diags);
    uint32_t face = 0;
    for (; face < count; face++) {
        double size = sizes.count ? fmax(sizes.at[face], 0) : 3;
        if (size > (double)(corners - used))
            break;
        if (size >= 3)
            add_polygon(f, indices.at + used * f->stride, (size_t)size);
        used += (size_t)size;
    }
    if (face < count || used < corners)
        sb_warn(f->dae->diags, SB_DIAG_BAD_INDEX, element->where,
                "<%s> counts %.0f faces but lists %zu corners; triangulate the mesh and export it again", element->name,
                count, corners);
}

static void read_faces(const sb_dae *dae, const sb_xml *instance, const sb_xml *element, sb_mesh *mesh) {
    faces f = {.dae = dae, .mesh = mesh, .vertices = {.arena = sb_arena_child(dae->arena)}};
    find_sources(&f, element);
    SB_EACH (const sb_xml, list, element->children) {
        if (!sb_xml_is_nocase(list, "p"))
            continue;
        add_list(&f, element, list);
        if (!sb_xml_is_nocase(element, "polygons"))
            break;
    }
    if (f.out_of_range)
        sb_warn(dae->diags, SB_DIAG_BAD_INDEX, element->where, "faces with corners that do not exist are left out");
    sb_mesh_close_part(dae->ship->importer->scene->arena, mesh, SB_TRIANGLES,
                       sb_dae_material(dae, instance, sb_xml_get_or(element, "material", "")));
    sb_arena_free(f.vertices.arena);
}

uint32_t sb_dae_mesh(const sb_dae *dae, const sb_xml *instance, const char *name) {
    const char *url = sb_xml_get_or(instance, "url", "");
    sb_dae_item *item = sb_dae_find(dae, "geometry", url);
    const sb_xml *source = sb_xml_child(item ? item->element : NULL, "mesh");
    if (!item || !source) {
        sb_warn(dae->diags, SB_DIAG_UNKNOWN_NAME, instance->where, "there is no geometry '%.200s'", url);
        return SB_NONE;
    }
    if (item->read)
        return item->made;
    sb_mesh mesh = {.name = name};
    SB_EACH (const sb_xml, element, source->children) {
        if (sb_xml_is_nocase(element, "triangles") || sb_xml_is_nocase(element, "polylist") ||
            sb_xml_is_nocase(element, "polygons"))
            read_faces(dae, instance, element, &mesh);
        else if (sb_xml_child(element, "p"))
            sb_warn(dae->diags, SB_DIAG_UNSUPPORTED, element->where, "<%s> is left out; a ship is made of triangles",
                    element->name);
    }
    item->read = true;
    return item->made = sb_hw_add_mesh(dae->ship, mesh, source->where);
}
