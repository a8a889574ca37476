// The meshes of a .hod, each with its levels of detail.
#include "builder/mesh.h"
#include "formats/homeworld/hod.h"
#include "scene/slots.h"

enum { MORE_UVS_VERSION = 1401 };
enum { TRIANGLES = 514, FAN = 517, STRIP = 518 };
enum {
    HAS_POSITION = 0x1,
    HAS_NORMAL = 0x2,
    HAS_COLOR = 0x4,
    HAS_UV = 0x8,
    HAS_SECOND_UV = 0x10,
    HAS_THIRD_UV = 0x20,
    HAS_TANGENT = 0x2000,
    HAS_BINORMAL = 0x4000,
};

static uint32_t material_at(const sb_hod *hod, uint32_t index, sb_location where) {
    if (index < hod->materials.count)
        return hod->materials.at[index];
    sb_warn_once(hod->ship->importer->diags, SB_DIAG_BAD_INDEX, where,
                 "a mesh uses material %d, which the file lacks; white is used", (int32_t)index);
    return sb_import_material(hod->ship->importer, sb_material_default());
}

static void take_floats(sb_reader *in, bool present, float *values, int count, int unused) {
    for (int i = 0; present && i < count; i++)
        values[i] = sb_take_f32(in);
    sb_take(in, present ? (size_t)unused : 0, sizeof(float));
}

// The binormal points up the picture, as glTF's does.
static void add_tangent(sb_arena *arena, sb_stream *tangents, const sb_vertex *vertex, const float frame[6]) {
    sb_vec3 tangent = sb_unit_or(sb_vec3_load(frame), (sb_vec3){1, 0, 0});
    float *values = SB_EXTEND(arena, &tangents->values, 4);
    sb_vec3_store(values, tangent);
    values[3] = sb_dot(sb_cross(sb_vec3_load(vertex->normal), tangent), sb_vec3_load(frame + 3)) < 0 ? -1 : 1;
}

// A mesh keeps its tangents only if some part of it has a normal map.
static bool needs_tangents(const sb_hod *hod, const sb_mesh *mesh) {
    SB_EACH (const sb_part, part, mesh->parts)
        if (sb_material_texture(&hod->ship->importer->scene->materials.at[part->material], SB_SLOT_NORMAL).image !=
            SB_NONE)
            return true;
    return false;
}

static void read_vertices(const sb_hod *hod, sb_iff_chunk *chunk, sb_mesh *mesh, sb_stream *tangents) {
    uint32_t mask = sb_take_u32(&chunk->in), count = sb_take_u32(&chunk->in);
    sb_reader *in = hod->pool ? &hod->pool->vertices : &chunk->in;
    // Older versions set the bits of further texture coordinates without storing any.
    int more_uvs = chunk->version >= MORE_UVS_VERSION ? !!(mask & HAS_SECOND_UV) + !!(mask & HAS_THIRD_UV) : 0;
    in->failed |= count && !(mask & HAS_POSITION);
    for (; count && !in->failed; count--) {
        sb_vertex vertex = {0};
        float frame[6] = {0};
        take_floats(in, true, vertex.position, 3, 1);
        take_floats(in, mask & HAS_NORMAL, vertex.normal, 3, 1);
        take_floats(in, mask & HAS_COLOR, NULL, 0, 1);
        take_floats(in, mask & HAS_UV, vertex.uv, 2, 0);
        take_floats(in, true, NULL, 0, 2 * more_uvs);
        take_floats(in, mask & HAS_TANGENT, frame, 3, 0);
        take_floats(in, mask & HAS_BINORMAL, frame + 3, 3, 0);
        vertex.uv[1] = hod->pool ? 1 - vertex.uv[1] : vertex.uv[1];
        if (in->failed)
            return;
        SB_PUSH(hod->ship->importer->scene->arena, &mesh->vertices, vertex);
        if (hod->pool)
            add_tangent(hod->arena, tangents, &vertex, frame);
    }
}

// Strips are joined by degenerate triangles, which are left out. Returns false if any face is spoilt.
static bool read_faces(sb_arena *arena, sb_reader *in, uint32_t kind, uint32_t count, sb_mesh *mesh,
                       uint32_t first_vertex) {
    bool sound = true;
    in->failed |= kind != TRIANGLES && kind != FAN && kind != STRIP;
    for (uint32_t i = 0, a = 0, b = 0, c = 0; i < count && !in->failed; i++) {
        a = kind == FAN && i > 2 ? a : b;
        b = c;
        c = first_vertex + sb_take_u16(in);
        sound &= c < mesh->vertices.count;
        if (in->failed || i < 2 || (kind == TRIANGLES && i % 3 != 2) || a == b || b == c || a == c ||
            SB_MAX(a, SB_MAX(b, c)) >= mesh->vertices.count)
            continue;
        uint32_t *corners = SB_EXTEND(arena, &mesh->indices, 3);
        bool turned = kind == STRIP && i % 2;
        corners[0] = turned ? b : a;
        corners[1] = turned ? a : b;
        corners[2] = c;
    }
    return sound && !in->failed;
}

// A Remastered part has one list of triangles, and -1 as its count of groups.
static bool read_groups(const sb_hod *hod, sb_reader *in, sb_mesh *mesh, uint32_t first_vertex) {
    sb_arena *arena = hod->ship->importer->scene->arena;
    uint32_t groups = sb_take_u16(in);
    if (hod->pool)
        return read_faces(arena, &hod->pool->indices, TRIANGLES, sb_take_u32(in), mesh, first_vertex);
    bool sound = true;
    for (; groups && !in->failed; groups--) {
        uint32_t kind = sb_take_u32(in);
        sound &= read_faces(arena, in, kind, sb_take_u32(in), mesh, first_vertex);
    }
    return sound;
}

static void read_level(const sb_hod *hod, sb_iff_chunk *chunk, sb_hw_part part) {
    sb_arena *arena = hod->ship->importer->scene->arena;
    sb_reader *in = &chunk->in;
    sb_location where = sb_at_byte(hod->path, chunk->offset);
    sb_mesh mesh = {.name = part.name};
    sb_stream tangents = {.attribute = SB_ATTRIBUTE_TANGENT};
    bool sound = !chunk->overruns;
    sb_take_u32(in); // its level, which its position already gives
    for (uint32_t count = sb_take_u32(in); count && !in->failed; count--) {
        uint32_t material = sb_take_u32(in), first_vertex = mesh.vertices.count, first_index = mesh.indices.count;
        read_vertices(hod, chunk, &mesh, &tangents);
        sound &= read_groups(hod, in, &mesh, first_vertex);
        if (mesh.indices.count > first_index)
            sb_mesh_close_part(arena, &mesh, SB_TRIANGLES, material_at(hod, material, where));
    }
    if (in->failed || !sound)
        sb_hod_warn_damaged(hod, chunk);
    if (part.level >= SB_HW_LEVELS) {
        sb_warn_once(hod->ship->importer->diags, SB_DIAG_UNSUPPORTED, where,
                     "a mesh has more than %d levels of detail; the rest are left out", SB_HW_LEVELS);
        return;
    }
    if (tangents.values.count && needs_tangents(hod, &mesh)) {
        SB_UNSHARE(arena, &tangents.values);
        SB_PUSH(arena, &mesh.streams, tangents);
    }
    part.mesh = sb_hw_add_mesh(hod->ship, mesh, where);
    SB_PUSH(hod->arena, &hod->ship->parts, part);
}

void sb_hod_read_mesh(sb_hod *hod, sb_iff_chunk *chunk) {
    sb_hw_part part = {.transform = SB_AFFINE_IDENTITY, .close_up = sb_iff_is(chunk, "GOBG")};
    part.name = sb_unique_name(hod->arena, &hod->mesh_names, sb_iff_text(hod->arena, &chunk->in));
    part.joint = sb_hw_joint_or_root(hod->ship, sb_iff_text(hod->arena, &chunk->in));
    if (!part.close_up)
        sb_take_u32(&chunk->in); // the count of levels
    for (sb_iff_chunk level; sb_iff_next(&chunk->in, &level);) {
        if (sb_iff_is(&level, "BMSH")) {
            read_level(hod, &level, part);
            part.level++;
        }
    }
    if (chunk->in.failed)
        sb_hod_warn_damaged(hod, chunk);
}
