#include "formats/openbve/common/polygons.h"

#include "base/path.h"
#include "base/unicode.h"
#include "builder/mesh.h"
#include "formats/openbve/common/paths.h"

#include <float.h>

// ---- Materials

void sb_bve_widen_wrap(const sb_bve_polygons *polygons, const sb_bve_face *face, sb_material *material) {
    for (uint32_t i = 0; i < face->corner_count; i++) {
        const float *uv = polygons->points.at[polygons->corners.at[face->first_corner + i].point].uv;
        if (!(uv[0] >= 0 && uv[0] <= 1))
            material->clamp_u = false;
        if (!(uv[1] >= 0 && uv[1] <= 1))
            material->clamp_v = false;
    }
}

// The objects of a folder name the same few textures over and over.
typedef struct texture_cache {
    sb_map found; // a folder, a NUL and a name, to an index into `paths`
    sb_names paths;
    sb_writer key;
} texture_cache;

static const char *find_cached(sb_importer *importer, const char *file, sb_str name) {
    texture_cache *cache = sb_import_state(importer, "bve.textures", sizeof *cache);
    cache->found.arena = cache->key.arena = importer->arena;
    cache->key.bytes.count = 0;
    sb_put_str(&cache->key, sb_str_between(file, sb_path_name(file)));
    sb_put_u8(&cache->key, 0);
    sb_put_str(&cache->key, name);
    uint32_t *slot = sb_map_slot(&cache->found, sb_str_of_bytes(cache->key.bytes));
    if (*slot == SB_NONE)
        *slot = SB_PUSH(importer->arena, &cache->paths, sb_bve_find(importer, file, name));
    return cache->paths.at[*slot];
}

const char *sb_bve_find_texture(sb_importer *importer, sb_str name, sb_location where) {
    const char *path = find_cached(importer, where.file, name);
    if (!path && sb_bve_path_is_invalid(name))
        sb_warn(importer->diags, SB_DIAG_BAD_PATH, where,
                "the texture '%.*s' has a character that no path may have; it is left out", SB_FMT(name));
    else if (!path)
        sb_warn_once(importer->diags, SB_DIAG_MISSING_TEXTURE, where, "cannot find the texture '%.*s'; it is left out",
                     SB_FMT(name));
    return path;
}

uint32_t sb_bve_add_material(sb_importer *importer, sb_material material) {
    if (material.image == SB_NONE)
        material.clamp_u = material.clamp_v = false;
    material.name = material.image == SB_NONE ? "plain" : importer->scene->images.at[material.image].name;
    return sb_import_material(importer, material);
}

// ---- Meshes

// Corners share a vertex if they have the same point and normal. Each point heads a chain of the vertices made of it.
typedef struct chain {
    uint32_t latest;
    uint32_t normal; // the one that `latest` was made of; SB_NONE for a face's own
} chain;

typedef struct welder {
    const sb_bve_polygons *polygons;
    sb_mesh mesh;
    uint32_t first_point;
    bool all_fit;      // no point is too large for floats
    chain *chains;     // by point, from `first_point`
    uint32_t *earlier; // by vertex
} welder;

// `normal` is the corner's, at unit length.
static uint32_t weld(welder *w, sb_bve_corner corner, sb_vec3 normal) {
    enum { LONGEST_SEARCH = 8 }; // the tip of a cone has as many normals as the cone has sides
    sb_vertex vertex;
    sb_vec3_store(vertex.normal, sb_bve_flip(normal));
    uint32_t point = corner.point;
    chain *made = &w->chains[point - w->first_point];
    for (uint32_t v = made->latest, tries = 0; v != SB_NONE && tries < LONGEST_SEARCH; v = w->earlier[v], tries++) {
        const float *known = w->mesh.vertices.at[v].normal;
        if (known[0] == vertex.normal[0] && known[1] == vertex.normal[1] && known[2] == vertex.normal[2])
            return v;
    }

    const sb_bve_polygons *polygons = w->polygons;
    sb_vec3_store(vertex.position, sb_bve_flip(polygons->points.at[point].position));
    memcpy(vertex.uv, polygons->points.at[point].uv, sizeof vertex.uv);
    uint32_t index = w->mesh.vertices.count++;
    w->mesh.vertices.at[index] = vertex;
    if (w->mesh.colors.at)
        w->mesh.colors.at[w->mesh.colors.count++] =
            point < polygons->colors.count ? polygons->colors.at[point] : (sb_rgba){255, 255, 255, 255};
    w->earlier[index] = made->latest;
    *made = (chain){index, corner.normal};
    return index;
}

static sb_vec3 face_normal(const sb_bve_point *points, const sb_bve_corner *corners) {
    sb_vec3 origin = points[corners[0].point].position;
    return sb_unit_or(
        sb_cross(sb_sub(points[corners[1].point].position, origin), sb_sub(points[corners[2].point].position, origin)),
        (sb_vec3){0, 1, 0});
}

// `flat` is the face's own normal, or zero until a corner needs it.
static uint32_t vertex_of(welder *w, const sb_bve_corner *face, sb_bve_corner corner, sb_vec3 *flat) {
    if (corner.normal != SB_NONE) {
        const chain *made = &w->chains[corner.point - w->first_point];
        if (made->normal == corner.normal)
            return made->latest;
        sb_vec3 normal = sb_unit_or(sb_vec3_load(w->polygons->normals.at[corner.normal].xyz), (sb_vec3){0});
        if (sb_dot(normal, normal) > 0)
            return weld(w, corner, normal);
    }
    if (sb_dot(*flat, *flat) == 0)
        *flat = face_normal(w->polygons->points.at, face);
    return weld(w, (sb_bve_corner){corner.point, SB_NONE}, *flat);
}

static void add_fan(welder *w, const sb_bve_corner *corners, uint32_t count) {
    sb_vec3 flat = {0};
    uint32_t first = 0, previous = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t vertex = vertex_of(w, corners, corners[i], &flat);
        if (i == 0)
            first = vertex;
        if (i >= 2) {
            uint32_t *triangle = w->mesh.indices.at + w->mesh.indices.count;
            triangle[0] = first;
            triangle[1] = vertex;
            triangle[2] = previous;
            w->mesh.indices.count += 3;
        }
        previous = vertex;
    }
}

static bool point_fits_floats(const sb_bve_point *p) {
    return fabs(p->position.x) + fabs(p->position.y) + fabs(p->position.z) + fabsf(p->uv[0] + p->uv[1]) < FLT_MAX;
}

static bool face_fits_floats(const welder *w, const sb_bve_corner *corners, uint32_t count) {
    for (uint32_t i = 0; !w->all_fit && i < count; i++)
        if (!point_fits_floats(&w->polygons->points.at[corners[i].point]))
            return false;
    return true;
}

// Sizes every array for the worst case, so that the faces are added without a check.
static welder begin_welding(sb_scene *scene, sb_arena *scratch, const sb_bve_polygons *polygons) {
    size_t corner_count = 0, triangle_count = 0;
    uint32_t low = SB_NONE, high = 0;
    SB_EACH (const sb_bve_face, face, polygons->faces) {
        corner_count += face->corner_count;
        triangle_count += SB_MAX(face->corner_count, 2) - 2;
        for (uint32_t i = 0; i < face->corner_count; i++) {
            uint32_t point = polygons->corners.at[face->first_corner + i].point;
            low = SB_MIN(low, point);
            high = SB_MAX(high, point);
        }
    }
    size_t point_count = corner_count ? (size_t)high - low + 1 : 0;
    welder w = {.polygons = polygons, .first_point = low, .all_fit = true};
    w.chains = sb_alloc_raw(scratch, point_count, sizeof *w.chains);
    for (size_t i = 0; i < point_count; i++) {
        w.chains[i] = (chain){SB_NONE, SB_NONE};
        w.all_fit &= point_fits_floats(&polygons->points.at[low + i]);
    }
    w.earlier = sb_alloc_raw(scratch, corner_count, sizeof *w.earlier);
    SB_RESERVE(scratch, &w.mesh.vertices, corner_count);
    w.mesh.indices.at = sb_alloc_raw(scene->arena, triangle_count, 3 * sizeof(uint32_t));
    if (low < polygons->colors.count)
        w.mesh.colors.at = sb_alloc_raw(scratch, corner_count, sizeof(sb_rgba));
    return w;
}

uint32_t sb_bve_add_mesh(sb_importer *importer, const sb_bve_polygons *polygons, const char *name, const char *path) {
    sb_scene *scene = importer->scene;
    sb_arena *scratch = sb_arena_child(importer->arena);
    welder w = begin_welding(scene, scratch, polygons);
    uint32_t material = SB_NONE;
    SB_EACH (const sb_bve_face, face, polygons->faces) {
        if (face->corner_count < 3)
            continue;
        const sb_bve_corner *corners = &polygons->corners.at[face->first_corner];
        if (!face_fits_floats(&w, corners, face->corner_count)) {
            sb_warn(importer->diags, SB_DIAG_BAD_VALUE, sb_in_file(path),
                    "a face has a coordinate too large to store; it is left out");
            continue;
        }
        if (face->material != material && w.mesh.indices.count)
            sb_mesh_close_part(scene->arena, &w.mesh, SB_TRIANGLES, material);
        material = face->material;
        add_fan(&w, corners, face->corner_count);
    }

    uint32_t mesh = SB_NONE;
    if (w.mesh.indices.count) {
        sb_mesh_close_part(scene->arena, &w.mesh, SB_TRIANGLES, material);
        w.mesh.name = sb_copy(scene->arena, name);
        SB_HAND_OVER(scene->arena, &w.mesh.vertices);
        if (w.mesh.colors.at)
            SB_UNSHARE(scene->arena, &w.mesh.colors);
        mesh = SB_PUSH(scene->arena, &scene->meshes, w.mesh);
    }
    sb_arena_free(scratch);
    return mesh;
}

// ---- Assets

const char *sb_bve_object_name(sb_arena *arena, const char *path) {
    return sb_utf8_repair(arena, sb_path_stem(path));
}

typedef struct first_points {
    bool known;
    sb_vec3 at[4];
} first_points;
typedef SB_ARRAY(first_points) first_points_by_asset;

static void note_first_points(sb_importer *importer, uint32_t asset, const sb_bve_polygons *polygons) {
    first_points_by_asset *all = sb_import_state(importer, "bve.first_points", sizeof *all);
    while (all->count <= asset)
        SB_PUSH(importer->arena, all, (first_points){0});
    first_points *points = &all->at[asset];
    points->known = polygons->points.count >= SB_COUNT(points->at);
    for (size_t i = 0; points->known && i < SB_COUNT(points->at); i++)
        points->at[i] = polygons->points.at[i].position;
}

const sb_vec3 *sb_bve_first_points(sb_importer *importer, uint32_t asset) {
    const first_points_by_asset *all = sb_import_state(importer, "bve.first_points", sizeof *all);
    return asset < all->count && all->at[asset].known ? all->at[asset].at : NULL;
}

uint32_t sb_bve_add_object(sb_importer *importer, const sb_bve_polygons *polygons, const char *path) {
    const char *name = sb_bve_object_name(importer->arena, path);
    sb_builder builder = sb_builder_begin(importer->scene, name);
    uint32_t node = sb_add_node(&builder, name, SB_NONE);
    builder.asset.nodes.at[node].mesh = sb_bve_add_mesh(importer, polygons, name, path);
    uint32_t asset = sb_builder_finish(&builder);
    note_first_points(importer, asset, polygons);
    return asset;
}
