// Submodels as E3D, with the chunks and the records in the order that the simulator's own writer gives them.
#include "formats/maszyna/model/e3d.h"
#include "formats/maszyna/model/submodels.h"
#include "formats/maszyna/model/triangles.h"

enum { PASSES = 0x3F, OF_CHILDREN = 16, OF_SIBLINGS = 24 }; // the bits of a pass, and where summaries of them go

typedef struct links {
    uint32_t next, child; // submodels, or SB_NONE
    uint32_t record, flags;
} links;

typedef struct packer {
    sb_arena *arena;
    const sb_mz_submodel *list;
    links *links;
    sb_indices order;
    uint32_t index_size, vertex_count, index_count;
    sb_writer records, matrices, indices, vertices, materials, names;
    sb_map material_numbers;
} packer;

// ---- The tree

// Siblings are linked newest first. Every link leads to a later record, which the simulator needs to find parents.
static void link_records(packer *p, uint32_t count) {
    uint32_t root = SB_NONE;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *first = p->list[i].parent == SB_NONE ? &root : &p->links[p->list[i].parent].child;
        p->links[i] = (links){.next = *first, .child = SB_NONE};
        *first = i;
    }
    SB_PUSH(p->arena, &p->order, root);
    for (uint32_t record = 0; record < p->order.count; record++) {
        links *own = &p->links[p->order.at[record]];
        own->record = record;
        if (own->next != SB_NONE)
            SB_PUSH(p->arena, &p->order, own->next);
        if (own->child != SB_NONE)
            SB_PUSH(p->arena, &p->order, own->child);
    }
}

static uint32_t own_flags(const sb_mz_submodel *part) {
    uint32_t flags = (part->anim != SB_MZ_ANIM_FALSE ? SB_E3D_ANIMATED : 0U) |
                     (sb_affine_is_identity(&part->matrix) ? 0U : SB_E3D_HAS_MATRIX);
    if (part->type == SB_MZ_SPOT)
        return flags | SB_E3D_ANIMATED | SB_E3D_OPAQUE_PASS | SB_E3D_BLENDED_PASS;
    if (!part->mesh.vertices.count)
        return flags;
    if (part->pass != SB_MZ_BLENDED)
        return flags | SB_E3D_OPAQUE_PASS;
    return flags | (part->skin ? 1U << (part->skin - 1) : SB_E3D_BLENDED_PASS);
}

static uint32_t passes_from(const packer *p, uint32_t submodel) {
    uint32_t flags = submodel == SB_NONE ? 0 : p->links[submodel].flags;
    return (flags | flags >> OF_CHILDREN | flags >> OF_SIBLINGS) & PASSES;
}

static void sum_flags(packer *p) {
    for (uint32_t record = p->order.count; record--;) {
        links *own = &p->links[p->order.at[record]];
        own->flags = own_flags(&p->list[p->order.at[record]]) | passes_from(p, own->child) << OF_CHILDREN |
                     passes_from(p, own->next) << OF_SIBLINGS;
    }
}

// ---- Geometry

static void put_floats(sb_writer *out, sb_vec3 v, double fourth) {
    const double values[] = {v.x, v.y, v.z, fourth};
    for (size_t i = 0; i < SB_COUNT(values); i++)
        sb_put_f32(out, (float)values[i]);
}

static void put_vertex(packer *p, sb_vertex vertex, sb_mz_tangent tangent) {
    put_floats(&p->vertices, sb_vec3_load(vertex.position), vertex.normal[0]);
    put_floats(&p->vertices, (sb_vec3){vertex.normal[1], vertex.normal[2], vertex.uv[0]}, 1 - vertex.uv[1]);
    put_floats(&p->vertices, tangent.along_u, tangent.handedness);
    p->vertex_count++;
}

// A spot owns one vertex. Stars keep their colour in the normal.
static void put_geometry(packer *p, const sb_mz_submodel *part) {
    const sb_mesh *mesh = &part->mesh;
    if (part->type == SB_MZ_SPOT)
        put_vertex(p, (sb_vertex){.uv = {0, 1}}, (sb_mz_tangent){{1, 0, 0}, 1});
    if (!mesh->vertices.count)
        return;
    sb_arena *scratch = sb_arena_child(p->arena);
    const sb_mz_tangent *tangents = sb_mz_tangents(scratch, mesh, part->primitive);
    for (uint32_t i = 0; i < mesh->vertices.count; i++) {
        sb_vertex vertex = mesh->vertices.at[i];
        if (part->type == SB_MZ_STARS) {
            sb_rgba c = mesh->colors.at[i];
            sb_vec3_store(vertex.normal, sb_scale((sb_vec3){c.r, c.g, c.b}, 1 / 255.0));
        }
        put_vertex(p, vertex, tangents[i]);
    }
    sb_arena_free(scratch);
    for (uint32_t i = 0; part->type == SB_MZ_MESH && i < mesh->indices.count; i++, p->index_count++) {
        if (p->index_size == 2)
            sb_put_u16(&p->indices, (uint16_t)mesh->indices.at[i]);
        else
            sb_put_u32(&p->indices, mesh->indices.at[i]);
    }
}

// ---- Records

static void set_integer(packer *p, size_t field, uint32_t value) {
    sb_patch_u32(&p->records, p->records.bytes.count - SB_E3D_RECORD + field, value);
}

static void set_float(packer *p, size_t field, double value) {
    float narrow = (float)sb_clamp(value, -1e38, 1e38);
    uint32_t bits;
    memcpy(&bits, &narrow, sizeof bits);
    set_integer(p, field, bits);
}

static void set_color(packer *p, size_t field, sb_vec3 color, double alpha) {
    const double values[] = {color.x, color.y, color.z, alpha};
    for (size_t i = 0; i < SB_COUNT(values); i++)
        set_float(p, field + 4 * i, values[i]);
}

static uint32_t type_code(const sb_mz_submodel *part) {
    switch (part->type) {
    case SB_MZ_SPOT: return SB_E3D_SPOT;
    case SB_MZ_STARS: return SB_E3D_STARS;
    case SB_MZ_TEXT: return SB_E3D_TEXT;
    default: break;
    }
    if (!part->mesh.vertices.count)
        return SB_E3D_TRANSFORM;
    return part->primitive == SB_POINTS ? (uint32_t)SB_E3D_POINTS : (uint32_t)SB_MZ_LIST;
}

static uint32_t material_code(packer *p, const sb_mz_submodel *part) {
    if (!part->map)
        return 0 - part->skin;
    uint32_t *number = sb_map_slot(&p->material_numbers, sb_str_of(part->map));
    if (*number == SB_NONE) {
        *number = p->material_numbers.count;
        sb_put(&p->materials, part->map, strlen(part->map) + 1);
    }
    return *number;
}

// The diffuse colour is stored multiplied by the power, since the simulator divides by it.
static void set_look(packer *p, const sb_mz_submodel *part) {
    const sb_mz_spot *spot = &part->spot;
    set_integer(p, SB_E3D_MATERIAL, material_code(p, part));
    set_float(p, SB_E3D_VISIBLE, 1);
    set_float(p, SB_E3D_SELF_ILLUM, part->self_illum);
    set_color(p, SB_E3D_AMBIENT, part->ambient, 1);
    set_color(p, SB_E3D_DIFFUSE, sb_scale(part->diffuse, spot->power), 1);
    set_color(p, SB_E3D_SPECULAR, part->specular, 1);
    set_color(p, SB_E3D_EMISSION, (sb_vec3){1, 1, 1}, part->glow);
    set_float(p, SB_E3D_WIRE_SIZE, 1);
    set_float(p, SB_E3D_MAX_SQUARED, part->max_m * part->max_m);
    set_float(p, SB_E3D_MIN_SQUARED, part->min_m * part->min_m);
    set_float(p, SB_E3D_NEAR_START, spot->near_start_m);
    set_float(p, SB_E3D_NEAR_END, spot->near_end_m);
    set_integer(p, SB_E3D_USE_NEAR, spot->use_near);
    set_integer(p, SB_E3D_DECAY_TYPE, (uint32_t)sb_clamp(spot->decay_type, 0, 255));
    set_float(p, SB_E3D_DECAY_RADIUS, spot->decay_radius_m);
    set_float(p, SB_E3D_FALLOFF, spot->cos_falloff);
    set_float(p, SB_E3D_HOTSPOT, spot->cos_hotspot);
    set_float(p, SB_E3D_POWER, spot->power);
}

// A record's name and matrix have the same index as the record. SB_NONE is written as -1.
static void put_record(packer *p, uint32_t submodel) {
    static const uint8_t blank[SB_E3D_RECORD];
    const sb_mz_submodel *part = &p->list[submodel];
    const links *own = &p->links[submodel];
    sb_put(&p->records, blank, sizeof blank);
    set_integer(p, SB_E3D_NEXT, own->next == SB_NONE ? SB_NONE : p->links[own->next].record);
    set_integer(p, SB_E3D_CHILD, own->child == SB_NONE ? SB_NONE : p->links[own->child].record);
    set_integer(p, SB_E3D_TYPE, type_code(part));
    set_integer(p, SB_E3D_ANIM, part->anim);
    set_integer(p, SB_E3D_FLAGS, own->flags);
    set_look(p, part);

    set_integer(p, SB_E3D_NAME, own->record);
    sb_put(&p->names, part->name, strlen(part->name) + 1);
    set_integer(p, SB_E3D_MATRIX, own->record);
    const sb_vec3 columns[] = {part->matrix.x, part->matrix.y, part->matrix.z, part->matrix.origin};
    for (size_t i = 0; i < SB_COUNT(columns); i++)
        put_floats(&p->matrices, columns[i], i == 3);

    uint32_t first_vertex = p->vertex_count, first_index = p->index_count;
    put_geometry(p, part);
    set_integer(p, SB_E3D_FIRST_VERTEX, first_vertex);
    set_integer(p, SB_E3D_VERTEX_COUNT, p->vertex_count - first_vertex);
    set_integer(p, SB_E3D_FIRST_INDEX, first_index);
    set_integer(p, SB_E3D_INDEX_COUNT, p->index_count - first_index);
}

static void put_chunk(sb_writer *out, const char *tag, const sb_writer *content) {
    sb_put_text(out, tag);
    sb_put_u32(out, SB_E3D_CHUNK_HEADER + content->bytes.count);
    if (content->bytes.count)
        sb_put(out, content->bytes.at, content->bytes.count);
}

sb_bytes sb_mz_e3d_bytes(sb_arena *arena, const sb_mz_submodels *submodels) {
    packer p = {.arena = sb_arena_child(arena), .list = submodels->list.at, .index_size = 2};
    p.records = p.matrices = p.indices = p.vertices = p.materials = p.names = (sb_writer){.arena = p.arena};
    p.material_numbers.arena = p.arena;
    p.links = SB_NEW(p.arena, links, submodels->list.count);
    SB_EACH (const sb_mz_submodel, part, submodels->list)
        p.index_size = part->mesh.vertices.count > UINT16_MAX ? 4 : p.index_size;
    link_records(&p, submodels->list.count);
    sum_flags(&p);
    sb_put_u8(&p.materials, 0); // entry 0 means no texture
    SB_EACH (const uint32_t, submodel, p.order)
        put_record(&p, *submodel);

    sb_writer out = {.arena = arena};
    put_chunk(&out, "E3D0", &(sb_writer){0});
    put_chunk(&out, "SUB0", &p.records);
    put_chunk(&out, "TRA0", &p.matrices);
    put_chunk(&out, p.index_size == 2 ? "IDX2" : "IDX4", &p.indices);
    put_chunk(&out, "VNT2", &p.vertices);
    put_chunk(&out, "TEX0", &p.materials);
    put_chunk(&out, "NAM0", &p.names);
    sb_patch_u32(&out, 4, out.bytes.count);
    sb_arena_free(p.arena);
    return out.bytes;
}
