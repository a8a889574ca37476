// Reads E3D: the simulator's own tables, saved as chunks. The simulator checks almost nothing in them, so this checks
// everything.
#include "formats/maszyna/model/e3d.h"
#include "formats/maszyna/model/submodels.h"
#include "formats/maszyna/model/triangles.h"

#include "base/encoding.h"

// This limit stops submodels from all claiming the same vertices, which would make a small file very costly.
enum { MOST_USES = 64 };

typedef struct table {
    size_t offset, item_size;
    uint32_t count;
    unsigned form; // the digit of its tag
    uint64_t used; // the items that submodels have referred to so far
} table;

typedef struct e3d_reader {
    sb_importer *importer;
    sb_arena *arena;
    const char *path;
    sb_reader in;
    table records, matrices, indices, vertices;
    sb_names materials, names;
    size_t record; // the offset of the one being read
} e3d_reader;

#define REFUSE(r, code, offset, ...) sb_import_refuse((r)->importer, code, sb_at_byte((r)->path, offset), __VA_ARGS__)

// ---- Chunks

static void read_names(e3d_reader *r, sb_arena *arena, sb_names *names, size_t offset, size_t size) {
    sb_str rest = {(const char *)r->in.data + offset, size}, name;
    for (names->count = 0; rest.size;) {
        sb_str_cut(&rest, '\0', &name);
        SB_PUSH(r->arena, names, name.size ? sb_name_decode(arena, name, SB_MZ_CODE_PAGE) : "");
    }
}

// The table that a tag fills, with the size of its items: 0 for a form that is not known.
static table *table_for(e3d_reader *r, const uint8_t *tag, unsigned form, size_t *item_size) {
    static const uint8_t vertex_sizes[10] = {32, 20, 48, 0, 48, 28, 64};
    static const uint8_t index_sizes[10] = {[1] = 1, [2] = 2, [4] = 4}, matrix_sizes[10] = {64, 128};
    const struct {
        const char *stem;
        table *filled;
        size_t item_size;
    } kinds[] = {
        {"SUB", &r->records, SB_E3D_RECORD + (size_t)SB_E3D_RECORD_STEP * form},
        {"TRA", &r->matrices, matrix_sizes[form]},
        {"IDX", &r->indices, index_sizes[form]},
        {"VNT", &r->vertices, vertex_sizes[form]},
    };
    for (size_t i = 0; i < SB_COUNT(kinds); i++) {
        if (memcmp(tag, kinds[i].stem, 3) == 0) {
            *item_size = kinds[i].item_size;
            return kinds[i].filled;
        }
    }
    return NULL;
}

static bool read_chunk(e3d_reader *r, sb_arena *name_arena, const uint8_t *tag, size_t offset, size_t size) {
    unsigned form = (unsigned)tag[3] - '0';
    size_t item_size = 0;
    table *filled = form < 10 ? table_for(r, tag, form, &item_size) : NULL;
    if (filled && !item_size)
        return REFUSE(r, SB_DIAG_TOO_NEW, offset - SB_E3D_CHUNK_HEADER, "unknown form of chunk '%.4s'", tag);
    if (filled)
        *filled = (table){offset, item_size, (uint32_t)(size / item_size), form};
    else if (memcmp(tag, "TEX0", 4) == 0)
        read_names(r, name_arena, &r->materials, offset, size);
    else if (memcmp(tag, "NAM0", 4) == 0)
        read_names(r, name_arena, &r->names, offset, size);
    return true;
}

static bool read_chunks(e3d_reader *r, sb_arena *name_arena) {
    const uint8_t *magic = sb_take(&r->in, 4, 1);
    if (!magic || memcmp(magic, "E3D0", 4) != 0)
        return REFUSE(r, SB_DIAG_DAMAGED, 0, "this is not an E3D model: it does not start with 'E3D0'");
    size_t end = sb_take_u32(&r->in);
    if (r->in.failed || end > r->in.size)
        return REFUSE(r, SB_DIAG_CUT_SHORT, r->in.size, "the file ends before the length that its header gives");
    while (r->in.offset < end) {
        size_t start = r->in.offset;
        const uint8_t *tag = sb_take(&r->in, 4, 1);
        size_t size = sb_take_u32(&r->in);
        if (r->in.failed || size < SB_E3D_CHUNK_HEADER || size > end - start)
            return REFUSE(r, SB_DIAG_DAMAGED, start, "a chunk of %zu bytes does not fit here", size);
        if (!read_chunk(r, name_arena, tag, r->in.offset, size - SB_E3D_CHUNK_HEADER))
            return false;
        sb_seek(&r->in, start + size);
    }
    return r->records.count || REFUSE(r, SB_DIAG_DAMAGED, SB_E3D_CHUNK_HEADER, "this model has no submodels");
}

// ---- Numbers

static double usable(e3d_reader *r, double value) {
    if (fabs(value) <= 1e30)
        return value;
    sb_warn_once(r->importer->diags, SB_DIAG_BAD_NUMBER, sb_at_byte(r->path, r->in.offset),
                 "a number is infinite or undefined; 0 is used");
    return 0;
}

static double take_float(e3d_reader *r) {
    return usable(r, sb_take_f32(&r->in));
}

static double take_double(e3d_reader *r) {
    return usable(r, sb_take_f64(&r->in));
}

static double take_half(e3d_reader *r) {
    unsigned bits = sb_take_u16(&r->in), fraction = bits & 0x3FF;
    int exponent = (int)(bits >> 10 & 0x1F);
    double size = exponent == 0x1F ? INFINITY : ldexp(exponent ? fraction + 0x400 : fraction, SB_MAX(exponent, 1) - 25);
    return usable(r, bits & 0x8000 ? -size : size);
}

static sb_vec3 take_vector(e3d_reader *r, double (*take)(e3d_reader *r)) {
    sb_vec3 v;
    v.x = take(r);
    v.y = take(r);
    v.z = take(r);
    return v;
}

static double ten_bits(uint32_t bits) {
    return SB_MAX(((int)(bits & 0x1FF) - (int)(bits & 0x200)) / 511.0, -1);
}

static int32_t integer_at(e3d_reader *r, size_t field) {
    sb_seek(&r->in, r->record + field);
    return (int32_t)sb_take_u32(&r->in);
}

static double float_at(e3d_reader *r, size_t field) {
    sb_seek(&r->in, r->record + field);
    return take_float(r);
}

static sb_vec3 color_at(e3d_reader *r, size_t field) {
    sb_seek(&r->in, r->record + field);
    return take_vector(r, take_float);
}

// A distance is stored squared. Rounding its root to a float gives back the number that the author wrote.
static double distance_at(e3d_reader *r, size_t field) {
    sb_seek(&r->in, r->record + field);
    return (float)sqrt(sb_clamp(sb_take_f32(&r->in), 0, 1e30));
}

// ---- Geometry

static bool is_within(e3d_reader *r, size_t field, int32_t index, uint32_t count, const char *what) {
    return (index >= 0 && (uint32_t)index < count) ||
           REFUSE(r, SB_DIAG_BAD_INDEX, r->record + field, "there is no %s %d: the file has %u", what, index, count);
}

// Seeks to the run of `count` table items whose first index is in a field of the record, after checking its bounds.
static bool claim(e3d_reader *r, table *from, size_t field, int32_t count, const char *what) {
    int32_t first = integer_at(r, field);
    if (first < 0 || count < 0 || (int64_t)first + count > from->count)
        return REFUSE(r, SB_DIAG_BAD_INDEX, r->record + field, "a submodel wants %d %s from %d on: the file has %u",
                      count, what, first, from->count);
    from->used += (uint32_t)count;
    if (from->used > (uint64_t)from->count * MOST_USES)
        return REFUSE(r, SB_DIAG_DAMAGED, r->record + field, "submodels claim the same %s more than %d times", what,
                      MOST_USES);
    sb_seek(&r->in, from->offset + (size_t)first * from->item_size);
    return true;
}

// Tangents and user data follow, and are passed over.
static sb_vertex take_vertex(e3d_reader *r) {
    size_t next = r->in.offset + r->vertices.item_size;
    bool packed = r->vertices.form % 4 == 1;
    double (*take)(e3d_reader *) = packed ? take_half : take_float;
    sb_vertex vertex;
    sb_vec3_store(vertex.position, take_vector(r, take));
    if (packed) {
        sb_take_u16(&r->in);
        uint32_t bits = sb_take_u32(&r->in);
        sb_vec3_store(vertex.normal, (sb_vec3){ten_bits(bits), ten_bits(bits >> 10), ten_bits(bits >> 20)});
    } else {
        sb_vec3_store(vertex.normal, take_vector(r, take));
    }
    vertex.uv[0] = (float)take(r);
    vertex.uv[1] = (float)(1 - take(r));
    sb_seek(&r->in, next);
    return vertex;
}

// Reads the submodel's indices: the order in which its vertices are drawn.
static bool read_order(e3d_reader *r, uint32_t vertex_count, sb_indices *order) {
    int32_t count = r->indices.item_size ? integer_at(r, SB_E3D_INDEX_COUNT) : 0;
    if (count && !claim(r, &r->indices, SB_E3D_FIRST_INDEX, count, "indices"))
        return false;
    order->count = count ? (uint32_t)count : vertex_count;
    order->at = sb_alloc_raw(r->importer->scene->arena, order->count, sizeof *order->at);
    for (uint32_t i = 0; i < order->count; i++) {
        size_t offset = r->in.offset, size = r->indices.item_size;
        order->at[i] = !count      ? i
                       : size == 1 ? sb_take_u8(&r->in)
                       : size == 2 ? sb_take_u16(&r->in)
                                   : sb_take_u32(&r->in);
        if (order->at[i] >= vertex_count)
            return REFUSE(r, SB_DIAG_BAD_INDEX, offset, "there is no vertex %u: the submodel has %u", order->at[i],
                          vertex_count);
    }
    return true;
}

static void triangulate(sb_arena *arena, sb_indices *indices, sb_mz_topology topology) {
    const uint32_t *order = indices->at;
    uint32_t count = sb_mz_triangle_count(topology, indices->count);
    indices->count = 3 * count;
    if (topology == SB_MZ_LIST)
        return;
    indices->at = sb_alloc_raw(arena, indices->count, sizeof *indices->at);
    for (uint32_t i = 0; i < count; i++)
        sb_mz_triangle_corners(topology, i, &indices->at[3 * (size_t)i]);
    SB_EACH (uint32_t, index, *indices)
        *index = order[*index];
}

static uint8_t color_byte(float share) {
    return (uint8_t)lround(255 * sb_clamp(share, 0, 1));
}

static bool read_mesh(e3d_reader *r, int32_t type, sb_mz_submodel *part) {
    sb_arena *arena = r->importer->scene->arena;
    sb_mesh *mesh = &part->mesh;
    int32_t count = integer_at(r, SB_E3D_VERTEX_COUNT);
    if (!count)
        return true;
    if (!claim(r, &r->vertices, SB_E3D_FIRST_VERTEX, count, "vertices"))
        return false;
    mesh->vertices.count = (uint32_t)count;
    mesh->vertices.at = sb_alloc_raw(arena, mesh->vertices.count, sizeof(sb_vertex));
    SB_EACH (sb_vertex, vertex, mesh->vertices) {
        *vertex = take_vertex(r);
        const float *rgb = vertex->normal; // where stars keep their colour
        if (type == SB_E3D_STARS)
            SB_PUSH(arena, &mesh->colors, (sb_rgba){color_byte(rgb[0]), color_byte(rgb[1]), color_byte(rgb[2]), 255});
    }
    if (!read_order(r, mesh->vertices.count, &mesh->indices))
        return false;
    if (part->primitive == SB_TRIANGLES)
        triangulate(arena, &mesh->indices, (sb_mz_topology)type);
    else if (part->primitive == SB_LINES)
        mesh->indices.count &= ~1U;
    sb_mz_mend_normals(mesh, part->primitive);
    return true;
}

static bool read_shape(e3d_reader *r, sb_mz_submodel *part) {
    int32_t type = integer_at(r, SB_E3D_TYPE);
    part->primitive = SB_POINTS;
    switch (type) {
    case SB_MZ_LIST:
    case SB_MZ_STRIP:
    case SB_MZ_FAN: part->primitive = SB_TRIANGLES; break;
    case SB_E3D_LINES: part->primitive = SB_LINES; break;
    case SB_E3D_POINTS: break;
    case SB_E3D_STARS: part->type = SB_MZ_STARS; break;
    case SB_E3D_SPOT: part->type = SB_MZ_SPOT; return true;
    case SB_E3D_TEXT: part->type = SB_MZ_TEXT; return true;
    default:
        if (type != SB_E3D_TRANSFORM)
            sb_warn(r->importer->diags, SB_DIAG_UNSUPPORTED, part->where,
                    "the submodel '%s' is of the unknown type %d; only its transform is kept", part->name, type);
        part->type = SB_MZ_TRANSFORM;
        return true;
    }
    return read_mesh(r, type, part);
}

// ---- Submodels

static bool read_name(e3d_reader *r, sb_mz_submodel *part) {
    int32_t index = integer_at(r, SB_E3D_NAME);
    if (index == -1 || !r->names.count)
        return true;
    if (!is_within(r, SB_E3D_NAME, index, r->names.count, "name"))
        return false;
    part->name = r->names.at[index];
    return true;
}

static bool read_motion(e3d_reader *r, sb_mz_submodel *part) {
    int32_t index = integer_at(r, SB_E3D_MATRIX), anim = integer_at(r, SB_E3D_ANIM);
    if (index != -1 && !is_within(r, SB_E3D_MATRIX, index, r->matrices.count, "matrix"))
        return false;
    if (!(integer_at(r, SB_E3D_FLAGS) & (SB_E3D_ANIMATED | SB_E3D_HAS_MATRIX)))
        return true;
    // The simulator no longer animates the codes that older files use.
    if (anim)
        part->anim = anim >= SB_MZ_ANIM_SECONDS_JUMP && anim < SB_MZ_ANIM_TRUE ? (sb_mz_anim)anim : SB_MZ_ANIM_TRUE;
    if (index == -1)
        return true;
    double (*take)(e3d_reader *) = r->matrices.form ? take_double : take_float;
    sb_vec3 *columns[] = {&part->matrix.x, &part->matrix.y, &part->matrix.z, &part->matrix.origin};
    sb_seek(&r->in, r->matrices.offset + (size_t)index * r->matrices.item_size);
    for (size_t i = 0; i < SB_COUNT(columns); i++) {
        *columns[i] = take_vector(r, take);
        take(r);
    }
    return true;
}

static bool read_material(e3d_reader *r, sb_mz_submodel *part) {
    int32_t index = integer_at(r, SB_E3D_MATERIAL), flags = integer_at(r, SB_E3D_FLAGS);
    part->pass = flags & (SB_E3D_BLENDED_PASS | SB_E3D_SKIN_ALPHA) ? SB_MZ_BLENDED
                 : flags & SB_E3D_OPAQUE_PASS                      ? SB_MZ_CUT_OUT
                                                                   : SB_MZ_AS_MATERIAL;
    if (index <= 0 && index >= -(int32_t)SB_MZ_SKINS) {
        part->skin = (uint32_t)-index;
        return true;
    }
    if (!is_within(r, SB_E3D_MATERIAL, index, r->materials.count, "material"))
        return false;
    const char *name = r->materials.at[index];
    if (part->type == SB_MZ_MESH && *name && !sb_str_is_nocase(sb_str_of(name), "colored"))
        part->map = name;
    return true;
}

// Exporters leave rubbish in the fields that a type does not use.
static void read_look(e3d_reader *r, sb_mz_submodel *part) {
    part->max_m = distance_at(r, SB_E3D_MAX_SQUARED);
    part->min_m = distance_at(r, SB_E3D_MIN_SQUARED);
    if (part->type == SB_MZ_TRANSFORM || part->type == SB_MZ_TEXT)
        return;
    double power = float_at(r, SB_E3D_POWER);
    part->spot.power = power > 0 ? power : 1;
    part->self_illum = float_at(r, SB_E3D_SELF_ILLUM);
    part->diffuse = sb_scale(color_at(r, SB_E3D_DIFFUSE), 1 / part->spot.power);
    if (part->type == SB_MZ_MESH) {
        part->ambient = color_at(r, SB_E3D_AMBIENT);
        part->specular = color_at(r, SB_E3D_SPECULAR);
        part->glow = float_at(r, SB_E3D_GLOW);
    } else if (part->type == SB_MZ_SPOT) {
        part->spot.cos_falloff = sb_mz_cone_cosine(float_at(r, SB_E3D_FALLOFF));
        part->spot.cos_hotspot = sb_mz_cone_cosine(float_at(r, SB_E3D_HOTSPOT));
        part->spot.near_start_m = float_at(r, SB_E3D_NEAR_START);
        part->spot.near_end_m = float_at(r, SB_E3D_NEAR_END);
        part->spot.use_near = integer_at(r, SB_E3D_USE_NEAR) & 0xFF;
        part->spot.decay_type = integer_at(r, SB_E3D_DECAY_TYPE);
        part->spot.decay_radius_m = float_at(r, SB_E3D_DECAY_RADIUS);
    }
}

static bool read_submodel(e3d_reader *r, sb_mz_submodel *part) {
    part->where = sb_at_byte(r->path, r->record);
    if (!read_name(r, part) || !read_motion(r, part) || !read_shape(r, part) || !read_material(r, part))
        return false;
    read_look(r, part);
    return true;
}

// ---- The tree

typedef struct pending {
    uint32_t record, parent;
} pending;

typedef struct walk {
    SB_ARRAY(pending) stack;
    bool *seen;
} walk;

static void go_to(e3d_reader *r, uint32_t record) {
    r->record = r->records.offset + record * r->records.item_size;
}

// Siblings are linked newest first, so the stack gives them back in T3D's order. `link` is the field of the current
// record that led here.
static bool push_siblings(e3d_reader *r, walk *w, int32_t record, size_t link, uint32_t parent) {
    do {
        if (!is_within(r, link, record, r->records.count, "submodel"))
            return false;
        if (w->seen[record])
            return REFUSE(r, SB_DIAG_DAMAGED, r->record + link, "the links loop: submodel %d is reached twice", record);
        w->seen[record] = true;
        SB_PUSH(r->arena, &w->stack, (pending){(uint32_t)record, parent});
        go_to(r, (uint32_t)record);
        link = SB_E3D_NEXT;
    } while ((record = integer_at(r, link)) > 0);
    return true;
}

static bool read_tree(e3d_reader *r, sb_mz_submodels *submodels) {
    walk w = {.seen = SB_NEW(r->arena, bool, r->records.count)};
    if (!push_siblings(r, &w, 0, 0, SB_NONE))
        return false;
    while (w.stack.count) {
        pending next = w.stack.at[--w.stack.count];
        sb_mz_submodel part = sb_mz_submodel_default();
        part.parent = next.parent;
        go_to(r, next.record);
        if (!read_submodel(r, &part))
            return false;
        uint32_t index = sb_mz_submodel_add(submodels, part);
        int32_t child = integer_at(r, SB_E3D_CHILD);
        if (child > 0 && !push_siblings(r, &w, child, SB_E3D_CHILD, index))
            return false;
    }
    if (submodels->list.count < r->records.count)
        sb_warn(r->importer->diags, SB_DIAG_DAMAGED, sb_at_byte(r->path, r->records.offset),
                "no link leads to %u of the submodels; they are left out, as in the simulator",
                r->records.count - submodels->list.count);
    return true;
}

bool sb_mz_read_e3d(sb_mz_install *install, const char *path, sb_mz_submodels *submodels) {
    e3d_reader r = {.importer = install->importer, .arena = sb_arena_child(install->arena), .path = path};
    sb_bytes bytes = {0};
    bool done = sb_import_bytes(r.importer, r.arena, path, &bytes);
    r.in = sb_reader_of(bytes);
    done = done && read_chunks(&r, submodels->arena) && read_tree(&r, submodels);
    sb_arena_free(r.arena);
    return done;
}
