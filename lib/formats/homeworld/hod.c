// .hod: joints, and in the classic kind also materials, textures and meshes.
// Real files have chunks that overrun their parents, so what lies before any damage is kept.
#include "builder/mesh.h"
#include "formats/homeworld/hod_texture.h"
#include "formats/homeworld/iff.h"

enum { BACKGROUND_VERSION = 1000, MORE_UVS_VERSION = 1401 };
enum { PARAMETER_COLOR = 4, PARAMETER_TEXTURE = 5 };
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

typedef struct texture {
    sb_iff_chunk chunk;
    bool read[2];       // with its alpha, and without
    uint32_t images[2]; // likewise
} texture;

typedef SB_ARRAY(sb_iff_chunk) chunk_list;

typedef struct hod {
    sb_hw_ship *ship;
    sb_arena *arena;
    const char *path;
    chunk_list material_chunks, mesh_chunks, joint_chunks;
    SB_ARRAY(texture) textures;
    sb_indices materials;
    bool has_lights;
} hod;

static void warn_damaged(const hod *h, const sb_iff_chunk *chunk) {
    sb_warn(h->ship->importer->diags, SB_DIAG_DAMAGED, sb_at_byte(h->path, chunk->offset),
            "the chunk '%s' is damaged or cut short; what comes before the damage is kept", chunk->name);
}

// ---- Joints

static bool take_numbers(sb_reader *in, double *values) {
    for (int i = 0; i < 3; i++)
        values[i] = sb_take_f32(in);
    return isfinite(values[0] + values[1] + values[2]);
}

// Remastered files wrap the chunk, store minus the count, and have no scale and no flags.
static void read_joints(const hod *h, sb_iff_chunk *chunk) {
    sb_reader *in = &chunk->in;
    uint32_t count = sb_take_u32(in);
    bool remastered = count > INT32_MAX;
    for (count = remastered ? 0U - count : count; count && !in->failed; count--) {
        sb_hw_joint joint = sb_hw_joint_named(sb_iff_text(h->arena, in), SB_NONE);
        joint.parent = sb_map_get(&h->ship->joint_names, sb_str_of(sb_iff_text(h->arena, in)));
        bool finite = take_numbers(in, joint.rest + SB_HW_TRANSLATE) && take_numbers(in, joint.rest + SB_HW_ROTATE) &&
                      (remastered || take_numbers(in, joint.rest + SB_HW_SCALE)) && take_numbers(in, joint.axis_rad);
        sb_take(in, remastered ? 0 : 3, 1);
        in->failed |= !finite;
        if (joint.parent == SB_NONE && h->ship->joints.count)
            joint.parent = sb_hw_root(h->ship);
        if (!in->failed)
            sb_hw_add_joint(h->ship, joint);
    }
    if (in->failed)
        warn_damaged(h, chunk);
}

// ---- Materials

static uint32_t image_of(const hod *h, uint32_t index, bool opaque) {
    if (index >= h->textures.count)
        return SB_NONE;
    texture *t = &h->textures.at[index];
    if (!t->read[opaque])
        t->images[opaque] = sb_hw_read_texture(h->ship, t->chunk.in, opaque, sb_at_byte(h->path, t->chunk.offset));
    t->read[opaque] = true;
    return t->images[opaque];
}

// The oldest materials do not name their parameters; the first texture is then the base colour.
static uint32_t read_material(const hod *h, sb_iff_chunk *chunk) {
    sb_reader *in = &chunk->in;
    sb_material material = sb_material_default();
    material.name = sb_iff_text(h->arena, in);
    material.alpha_mode = sb_hw_alpha_of(sb_str_of(sb_iff_text(h->arena, in)));
    uint32_t base = SB_NONE;
    for (uint32_t count = sb_take_u32(in); count && !in->failed; count--) {
        uint32_t type = sb_take_u32(in), size = sb_take_u32(in);
        sb_reader value = *in;
        sb_take(in, size, 1);
        sb_str name = sb_str_of(chunk->wrapped ? sb_iff_text(h->arena, in) : base == SB_NONE ? "$diffuse" : "");
        bool is_base = sb_str_is_nocase(name, "$diffuse") || sb_str_is_nocase(name, "$diffuseOff");
        if (type == PARAMETER_TEXTURE && is_base && size >= 4)
            base = sb_take_u32(&value);
        for (int i = 0; type == PARAMETER_COLOR && is_base && chunk->wrapped && size >= 12 && i < 3; i++)
            material.color[i] = (float)sb_clamp(sb_take_f32(&value), 0, 1);
        if (type == PARAMETER_TEXTURE && !is_base)
            sb_note(h->ship->importer->diags, SB_DIAG_UNSUPPORTED, sb_in_file(h->path),
                    "only base colours are read; the maps for glow, team colours and the like are left out");
    }
    if (in->failed)
        warn_damaged(h, chunk);
    material.image = image_of(h, base, material.alpha_mode == SB_ALPHA_OPAQUE);
    return sb_import_material(h->ship->importer, material);
}

static uint32_t material_at(const hod *h, uint32_t index, sb_location where) {
    if (index < h->materials.count)
        return h->materials.at[index];
    sb_warn_once(h->ship->importer->diags, SB_DIAG_BAD_INDEX, where,
                 "a mesh uses material %d, which the file lacks; white is used", (int32_t)index);
    return sb_import_material(h->ship->importer, sb_material_default());
}

// ---- Meshes

static void take_floats(sb_reader *in, bool present, float *values, int count, int unused) {
    for (int i = 0; present && i < count; i++)
        values[i] = sb_take_f32(in);
    sb_take(in, present ? (size_t)unused : 0, sizeof(float));
}

static void read_vertices(sb_arena *arena, sb_iff_chunk *chunk, sb_mesh *mesh) {
    sb_reader *in = &chunk->in;
    uint32_t mask = sb_take_u32(in);
    // Older versions set the bits of further texture coordinates without storing any.
    int more_uvs = chunk->version >= MORE_UVS_VERSION ? !!(mask & HAS_SECOND_UV) + !!(mask & HAS_THIRD_UV) : 0;
    int unused = 2 * more_uvs + 3 * (!!(mask & HAS_TANGENT) + !!(mask & HAS_BINORMAL));
    uint32_t count = sb_take_u32(in);
    in->failed |= count && !(mask & HAS_POSITION);
    for (; count && !in->failed; count--) {
        sb_vertex vertex = {0};
        take_floats(in, true, vertex.position, 3, 1);
        take_floats(in, mask & HAS_NORMAL, vertex.normal, 3, 1);
        take_floats(in, mask & HAS_COLOR, NULL, 0, 1);
        take_floats(in, mask & HAS_UV, vertex.uv, 2, 0);
        take_floats(in, true, NULL, 0, unused);
        SB_PUSH(arena, &mesh->vertices, vertex);
    }
}

// Strips are joined by degenerate triangles, which are left out.
static void read_faces(sb_arena *arena, sb_reader *in, sb_mesh *mesh, uint32_t first_vertex) {
    uint32_t kind = sb_take_u32(in), count = sb_take_u32(in), a = 0, b = 0, c = 0;
    in->failed |= kind != TRIANGLES && kind != FAN && kind != STRIP;
    for (uint32_t i = 0; i < count && !in->failed; i++) {
        a = kind == FAN && i > 2 ? a : b;
        b = c;
        c = first_vertex + sb_take_u16(in);
        in->failed |= c >= mesh->vertices.count;
        if (in->failed || i < 2 || (kind == TRIANGLES && i % 3 != 2) || a == b || b == c || a == c)
            continue;
        uint32_t *corners = SB_EXTEND(arena, &mesh->indices, 3);
        bool turned = kind == STRIP && i % 2;
        corners[0] = turned ? b : a;
        corners[1] = turned ? a : b;
        corners[2] = c;
    }
}

static void read_level(const hod *h, sb_iff_chunk *chunk, sb_hw_part part) {
    sb_arena *arena = h->ship->importer->scene->arena;
    sb_reader *in = &chunk->in;
    sb_location where = sb_at_byte(h->path, chunk->offset);
    sb_mesh mesh = {.name = part.name};
    sb_take_u32(in); // its level, which its position already gives
    for (uint32_t count = sb_take_u32(in); count && !in->failed; count--) {
        uint32_t material = sb_take_u32(in), first_vertex = mesh.vertices.count, first_index = mesh.indices.count;
        read_vertices(arena, chunk, &mesh);
        for (uint32_t groups = sb_take_u16(in); groups && !in->failed; groups--)
            read_faces(arena, in, &mesh, first_vertex);
        if (mesh.indices.count > first_index)
            sb_mesh_close_part(arena, &mesh, SB_TRIANGLES, material_at(h, material, where));
    }
    if (in->failed || chunk->overruns)
        warn_damaged(h, chunk);
    part.mesh = sb_hw_add_mesh(h->ship, mesh, where);
    SB_PUSH(h->arena, &h->ship->parts, part);
}

static void read_mesh(const hod *h, sb_iff_chunk *chunk, sb_map *names) {
    sb_hw_part part = {.transform = SB_AFFINE_IDENTITY, .close_up = sb_iff_is(chunk, "GOBG")};
    part.name = sb_unique_name(h->arena, names, sb_iff_text(h->arena, &chunk->in));
    part.joint = sb_map_get(&h->ship->joint_names, sb_str_of(sb_iff_text(h->arena, &chunk->in)));
    part.joint = part.joint == SB_NONE ? sb_hw_root(h->ship) : part.joint;
    if (!part.close_up)
        sb_take_u32(&chunk->in); // the count of levels
    for (sb_iff_chunk level; part.level < SB_HW_LEVELS && sb_iff_next(&chunk->in, &level);) {
        if (sb_iff_is(&level, "BMSH")) {
            read_level(h, &level, part);
            part.level++;
        }
    }
    if (chunk->in.failed)
        warn_damaged(h, chunk);
}

// ---- The file

static void sort_chunks(hod *h, sb_iff_chunk *form) {
    for (sb_iff_chunk chunk; sb_iff_next(&form->in, &chunk);) {
        if (chunk.overruns && !form->overruns)
            warn_damaged(h, &chunk);
        if (sb_iff_is(&chunk, "STAT"))
            SB_PUSH(h->arena, &h->material_chunks, chunk);
        else if (sb_iff_is(&chunk, "LMIP"))
            SB_PUSH(h->arena, &h->textures, (texture){.chunk = chunk});
        else if (sb_iff_is(&chunk, "MULT") || sb_iff_is(&chunk, "GOBG"))
            SB_PUSH(h->arena, &h->mesh_chunks, chunk);
        else if (sb_iff_is(&chunk, "HIER"))
            SB_PUSH(h->arena, &h->joint_chunks, chunk);
        h->has_lights |= sb_iff_is(&chunk, "LITE");
    }
}

bool sb_hw_hod_is_remastered(sb_bytes bytes) {
    sb_reader file = sb_reader_of(bytes);
    for (sb_iff_chunk chunk; sb_iff_next(&file, &chunk);)
        if (sb_iff_is(&chunk, "POOL"))
            return true;
    return false;
}

static bool check_kind(const hod *h, sb_reader *file) {
    sb_importer *importer = h->ship->importer;
    sb_iff_chunk version, name;
    if (sb_str_starts_nocase((sb_str){(const char *)file->data, file->size}, "version https://git-lfs"))
        return sb_import_refuse(importer, SB_DIAG_CUT_SHORT, sb_in_file(h->path),
                                "this is only a pointer to the model; fetch that with `git lfs pull`");
    bool has_version = sb_iff_next(file, &version) && sb_iff_is(&version, "VERS");
    if (has_version && sb_take_u32(&version.in) == BACKGROUND_VERSION)
        return sb_import_refuse(importer, SB_DIAG_NOT_AN_ASSET, sb_in_file(h->path), "this .hod is a sky, not a ship");
    if (!has_version || !sb_iff_next(file, &name) || !sb_iff_is(&name, "NAME") || name.overruns)
        return sb_import_refuse(importer, SB_DIAG_DAMAGED, sb_in_file(h->path),
                                "this is not a .hod file of Homeworld 2");
    sb_str kind = {(const char *)name.in.data + name.in.offset, sb_reader_left(&name.in)};
    return sb_str_starts_nocase(kind, "Homeworld2 Multi Mesh") ||
           sb_import_refuse(importer, SB_DIAG_NOT_AN_ASSET, sb_in_file(h->path), "this .hod is a '%.*s', not a ship",
                            SB_FMT(kind));
}

bool sb_hw_read_hod(sb_hw_ship *ship, const char *path, sb_bytes bytes) {
    hod h = {.ship = ship, .arena = ship->arena, .path = path};
    sb_reader file = sb_reader_of(bytes);
    if (!check_kind(&h, &file))
        return false;
    for (sb_iff_chunk form; sb_iff_next(&file, &form);) {
        if (form.overruns && !sb_iff_is(&form, "INFO")) // INFO is not read, and editors get its size wrong
            warn_damaged(&h, &form);
        if (sb_iff_is(&form, "HVMD") || sb_iff_is(&form, "DTRM"))
            sort_chunks(&h, &form);
    }
    SB_EACH (sb_iff_chunk, chunk, h.joint_chunks)
        read_joints(&h, chunk);
    if (sb_hw_hod_is_remastered(bytes)) {
        sb_warn(ship->importer->diags, SB_DIAG_UNSUPPORTED, sb_in_file(path),
                "the meshes of a Remastered .hod are compressed, so only its joints are read; put the ship's .dae "
                "beside it, or name that with --option model=FILE");
        return true;
    }
    SB_EACH (sb_iff_chunk, chunk, h.material_chunks) {
        uint32_t material = read_material(&h, chunk);
        SB_PUSH(h.arena, &h.materials, material);
    }
    sb_map names = {.arena = h.arena, .ignore_case = true};
    SB_EACH (sb_iff_chunk, chunk, h.mesh_chunks)
        read_mesh(&h, chunk, &names);
    if (!ship->joints.count && h.has_lights)
        return sb_import_refuse(ship->importer, SB_DIAG_NOT_AN_ASSET, sb_in_file(path),
                                "this .hod is the lighting of a sky, not a ship");
    return ship->joints.count ||
           sb_import_refuse(ship->importer, SB_DIAG_CUT_SHORT, sb_in_file(path), "the file has no joint and no mesh");
}
