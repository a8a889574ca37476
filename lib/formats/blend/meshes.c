// Meshes in both of Blender's layouts: polygons and loops from 2.63, and triangles and quads before.
#include "formats/blend/blend.h"

#include "builder/mesh.h"
#include "formats/blend/polygon.h"

enum { SMOOTH = 1, MAX_SLOTS = 32767 };
#define FARTHEST 1e15

// The faces that share a material, an image and a mode.
typedef struct batch {
    sb_blend_surface surface;
    sb_indices indices;
} batch;

// This is a map's key, so it has no padding.
typedef struct corner {
    sb_vertex vertex;
    sb_rgba color;
} corner;

typedef struct reader {
    sb_blend *blend;
    sb_arena *arena;
    sb_sdna_record object, source;
    bool loops, white;
    sb_sdna_record points, faces, looks, corners, uvs, colors; // `looks` hold each face's image and mode
    sb_map batch_numbers, corner_numbers;
    SB_ARRAY(batch) batches;
    SB_ARRAY(corner) unique;
    uint64_t corners_left; // each loop belongs to one polygon

    // These describe the current face.
    sb_indices point_numbers, vertex_numbers, triangles;
    SB_ARRAY(sb_vec3) positions;
} reader;

static batch *batch_for(reader *r, sb_sdna_record face, sb_sdna_record look) {
    int64_t slots = sb_record_integer(r->source, "totcol");
    int64_t slot = (int64_t)sb_clamp(sb_record_number(face, "mat_nr"), 0, (double)SB_MAX(slots - 1, 0));
    const int64_t key[] = {slot, sb_record_place(sb_record_part(look, "tpage")).column, sb_record_integer(look, "mode"),
                           sb_record_integer(look, "transp")};
    uint32_t *number = sb_map_slot(&r->batch_numbers, SB_KEY(key));
    if (*number == SB_NONE) {
        sb_sdna_record material = sb_blend_material_in(r->blend, r->object, r->source, (uint32_t)slot);
        batch added = {.surface = sb_blend_surface_of(r->blend, material, look, r->uvs.type, r->colors.type, r->white)};
        *number = SB_PUSH(r->arena, &r->batches, added);
    }
    return &r->batches.at[*number];
}

static sb_vec3 position_of(sb_sdna_record point) {
    sb_vec3 p = sb_blend_vector(point, "co");
    return (sb_vec3){sb_clamp(p.x, -FARTHEST, FARTHEST), sb_clamp(p.y, -FARTHEST, FARTHEST),
                     sb_clamp(p.z, -FARTHEST, FARTHEST)};
}

// Fills in the face's points and positions. Returns false if it refers to a point that does not exist.
static bool gather(reader *r, sb_sdna_record face) {
    static const char *const names[] = {"v1", "v2", "v3", "v4"};
    int64_t first = sb_record_integer(face, "loopstart");
    int64_t count = r->loops ? sb_record_integer(face, "totloop") : sb_record_integer(face, "v4") ? 4 : 3;
    if (r->loops &&
        (first < 0 || count < 0 || first + count > sb_record_count(r->corners) || (uint64_t)count > r->corners_left))
        return false;
    r->corners_left -= r->loops ? (uint64_t)count : 0;
    r->point_numbers.count = r->positions.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        int64_t point = r->loops ? sb_record_integer(sb_record_item(r->corners, (uint32_t)first + i), "v")
                                 : sb_record_integer(face, names[i]);
        if (point < 0 || point >= sb_record_count(r->points))
            return false;
        SB_PUSH(r->arena, &r->point_numbers, (uint32_t)point);
        SB_PUSH(r->arena, &r->positions, position_of(sb_record_item(r->points, (uint32_t)point)));
    }
    return true;
}

// The old layout swaps red and blue, and so did loops before Blender 2.62.1.
static sb_rgba color_of(const reader *r, sb_sdna_record color) {
    uint8_t red = (uint8_t)sb_record_integer(color, "r"), blue = (uint8_t)sb_record_integer(color, "b");
    bool swapped = !r->loops || sb_blend_is_before(color, 262, 1);
    return (sb_rgba){swapped ? blue : red, (uint8_t)sb_record_integer(color, "g"), swapped ? red : blue, 255};
}

static uint32_t add_corner(reader *r, uint32_t index, uint32_t place, sb_vec3 normal, const sb_blend_surface *surface) {
    sb_sdna_record face = sb_record_item(r->faces, index);
    uint32_t loop = r->loops ? (uint32_t)sb_record_integer(face, "loopstart") + place : index * 4 + place;
    if (sb_record_integer(face, "flag") & SMOOTH)
        normal = sb_unit_or(sb_blend_vector(sb_record_item(r->points, r->point_numbers.at[place]), "no"), normal);
    corner c = {.color =
                    surface->painted ? color_of(r, sb_record_item(r->colors, loop)) : (sb_rgba){255, 255, 255, 255}};
    sb_vec3_store(c.vertex.position, r->positions.at[place]);
    sb_vec3_store(c.vertex.normal, normal);
    sb_sdna_record uv = sb_record_item(r->uvs, r->loops ? loop : index);
    for (uint32_t i = 0; uv.type && i < 2; i++) {
        double x =
            sb_record_number_at(uv, "uv", r->loops ? i : place * 2 + i) * surface->uv_scale[i] + surface->uv_offset[i];
        c.vertex.uv[i] = (float)sb_clamp(i ? 1 - x : x, -FARTHEST, FARTHEST);
    }
    uint32_t *number = sb_map_slot(&r->corner_numbers, SB_KEY(c));
    return *number == SB_NONE ? *number = SB_PUSH(r->arena, &r->unique, c) : *number;
}

static bool add_face(reader *r, uint32_t index) {
    sb_sdna_record face = sb_record_item(r->faces, index);
    if (!face.type || !gather(r, face))
        return false;
    if (r->positions.count < 3)
        return true;
    batch *to = batch_for(r, face, sb_record_item(r->looks, index));
    sb_vec3 normal = sb_polygon_normal(r->positions.at, r->positions.count);
    r->vertex_numbers.count = r->triangles.count = 0;
    for (uint32_t i = 0; i < r->positions.count; i++)
        SB_PUSH(r->arena, &r->vertex_numbers, add_corner(r, index, i, normal, &to->surface));
    sb_polygon_cut(r->arena, r->positions.at, r->positions.count, &r->blend->cutting_steps, &r->triangles);
    SB_EACH (const uint32_t, place, r->triangles)
        SB_PUSH(r->arena, &to->indices, r->vertex_numbers.at[*place]);
    return true;
}

static uint32_t finish(const reader *r, const char *name) {
    sb_scene *scene = r->blend->importer->scene;
    sb_mesh mesh = {.name = sb_copy(scene->arena, name)};
    bool painted = false;
    SB_EACH (const batch, b, r->batches) {
        memcpy(SB_EXTEND(scene->arena, &mesh.indices, b->indices.count), b->indices.at,
               b->indices.count * sizeof(uint32_t));
        sb_mesh_close_part(scene->arena, &mesh, SB_TRIANGLES, b->surface.material);
        painted |= b->surface.painted;
    }
    SB_RESERVE(scene->arena, &mesh.vertices, r->unique.count);
    SB_EACH (const corner, c, r->unique) {
        SB_PUSH(scene->arena, &mesh.vertices, c->vertex);
        if (painted)
            SB_PUSH(scene->arena, &mesh.colors, c->color);
    }
    return SB_PUSH(scene->arena, &scene->meshes, mesh);
}

// Returns SB_NONE if it has no faces.
static uint32_t read_mesh(sb_blend *blend, sb_sdna_record object, sb_sdna_record source, bool white, const char *name) {
    sb_arena *arena = sb_arena_child(blend->arena);
    bool loops = sb_record_integer(source, "totpoly") > 0;
    reader r = {.blend = blend,
                .arena = arena,
                .object = object,
                .source = source,
                .loops = loops,
                .white = white,
                .points = sb_record_part(source, "mvert"),
                .faces = sb_record_part(source, loops ? "mpoly" : "mface"),
                .looks = sb_record_part(source, loops ? "mtpoly" : "mtface"),
                .corners = sb_record_part(source, "mloop"),
                .uvs = sb_record_part(source, loops ? "mloopuv" : "mtface"),
                .colors = sb_record_part(source, loops ? "mloopcol" : "mcol"),
                .batch_numbers.arena = arena,
                .corner_numbers.arena = arena};
    r.corners_left = sb_record_count(r.corners);
    int64_t count = sb_record_integer(source, loops ? "totpoly" : "totface");
    for (uint32_t i = 0; i < count && !blend->failed && sb_sdna_step(source.file); i++)
        if (!add_face(&r, i))
            blend->failed =
                !sb_import_refuse(blend->importer, SB_DIAG_DAMAGED, sb_record_place(source),
                                  "face %u of the mesh '%.200s' is missing, or refers to what is not there", i, name);
    if (sb_record_part(source, "key").type)
        sb_warn(blend->diags, SB_DIAG_UNSUPPORTED, sb_record_place(source),
                "the mesh '%.200s' has shape keys; only its basis is kept", sb_blend_name(source));
    uint32_t mesh = r.batches.count ? finish(&r, name) : SB_NONE;
    sb_arena_free(arena);
    return mesh;
}

const char *sb_blend_look(sb_blend *blend, sb_sdna_record object, sb_sdna_record mesh) {
    if (!mesh.type)
        return NULL;
    sb_writer key = {.arena = blend->arena};
    bool white = sb_blend_animated_material(blend, object, mesh).type;
    sb_put_u8(&key, white);
    sb_put(&key, &mesh.at, sizeof mesh.at);
    for (uint32_t slot = 0; slot < SB_MIN(sb_record_integer(mesh, "totcol"), MAX_SLOTS); slot++) {
        sb_sdna_record material = sb_blend_material_in(blend, object, mesh, slot);
        sb_put(&key, &material.at, sizeof material.at);
    }
    uint32_t *number = sb_map_slot(&blend->meshes, sb_str_of_bytes(key.bytes));
    if (*number == SB_NONE) {
        const char *name =
            sb_unique_name(blend->arena, &blend->mesh_names, sb_blend_plain_name(blend, sb_blend_name(mesh)));
        uint32_t index = read_mesh(blend, object, mesh, white, name);
        if (index != SB_NONE)
            sb_brick_looks_add(&blend->looks, blend->importer->scene, name, index, SB_NONE);
        *number = SB_PUSH(blend->arena, &blend->look_names, index == SB_NONE ? NULL : name);
    }
    return blend->look_names.at[*number];
}
