// Real files have chunks that overrun their parents, so what lies before any damage is kept.
#include "formats/homeworld/hod.h"

enum { BACKGROUND_VERSION = 1000 };

void sb_hod_warn_damaged(const sb_hod *hod, const sb_iff_chunk *chunk) {
    sb_warn(hod->ship->importer->diags, SB_DIAG_DAMAGED, sb_at_byte(hod->path, chunk->offset),
            "the chunk '%s' is damaged or cut short; what comes before the damage is kept", chunk->name);
}

// ---- Joints

static bool take_numbers(sb_reader *in, double *values) {
    for (int i = 0; i < 3; i++)
        values[i] = sb_take_f32(in);
    return isfinite(values[0] + values[1] + values[2]);
}

// Remastered files wrap the chunk, store minus the count, and have no scale and no flags.
static void read_joints(sb_hod *hod, sb_iff_chunk *chunk) {
    sb_reader *in = &chunk->in;
    uint32_t count = sb_take_u32(in);
    bool remastered = count > INT32_MAX;
    for (count = remastered ? 0U - count : count; count && !in->failed; count--) {
        sb_hw_joint joint = sb_hw_joint_named(sb_iff_text(hod->arena, in), SB_NONE);
        joint.parent = sb_map_get(&hod->ship->joint_names, sb_str_of(sb_iff_text(hod->arena, in)));
        bool finite = take_numbers(in, joint.rest + SB_HW_TRANSLATE) && take_numbers(in, joint.rest + SB_HW_ROTATE) &&
                      (remastered || take_numbers(in, joint.rest + SB_HW_SCALE)) && take_numbers(in, joint.axis_rad);
        sb_take(in, remastered ? 0 : 3, 1);
        in->failed |= !finite;
        if (joint.parent == SB_NONE && hod->ship->joints.count)
            joint.parent = sb_hw_root(hod->ship);
        if (!in->failed)
            sb_hw_add_joint(hod->ship, joint);
    }
    if (in->failed)
        sb_hod_warn_damaged(hod, chunk);
}

// ---- Markers

// A classic marker has the times of its clip before its position.
static void take_marker(const sb_hod *hod, sb_reader *in, bool has_times) {
    sb_hw_marker marker = {.name = sb_iff_text(hod->arena, in)};
    marker.joint = sb_hw_joint_or_root(hod->ship, sb_iff_text(hod->arena, in));
    sb_take(in, has_times ? 2 : 0, sizeof(float));
    marker.position.x = sb_take_f64(in);
    marker.position.y = sb_take_f64(in);
    marker.position.z = sb_take_f64(in);
    sb_take(in, 3, sizeof(double)); // its rotation
    in->failed |= !(sb_length(marker.position) < 1e12);
    if (!in->failed)
        SB_PUSH(hod->arena, &hod->ship->markers, marker);
}

static void read_marker(sb_hod *hod, sb_iff_chunk *chunk) {
    for (sb_iff_chunk head; sb_iff_next(&chunk->in, &head);) {
        if (sb_iff_is(&head, "HEAD"))
            take_marker(hod, &head.in, true);
        if (head.in.failed)
            sb_hod_warn_damaged(hod, chunk);
    }
}

static void read_markers(sb_hod *hod, sb_iff_chunk *chunk) {
    for (uint32_t count = sb_take_u32(&chunk->in); count && !chunk->in.failed; count--)
        take_marker(hod, &chunk->in, false);
    if (chunk->in.failed)
        sb_hod_warn_damaged(hod, chunk);
}

// ---- The file

typedef SB_ARRAY(sb_iff_chunk) chunk_list;

static void read_pool(sb_hod *hod, sb_iff_chunk *chunk) {
    if (hod->pool)
        return;
    hod->pool = SB_NEW(hod->arena, sb_hod_pool, 1);
    if (!sb_hod_unpack_pool(hod->arena, chunk->in, hod->pool) && !chunk->overruns)
        sb_hod_warn_damaged(hod, chunk);
}

static void read_texture(sb_hod *hod, sb_iff_chunk *chunk) {
    SB_PUSH(hod->arena, &hod->textures,
            sb_hod_take_texture(hod->arena, chunk->in, hod->pool ? &hod->pool->texels : NULL));
}

// Each row may need what those above it have read.
static const struct {
    const char *name, *other_name;
    void (*read)(sb_hod *hod, sb_iff_chunk *chunk);
} readers[] = {
    {"POOL", "", read_pool},
    {"HIER", "", read_joints},
    {"MRKR", "", read_marker},
    {"MRKS", "", read_markers},
    {"LMIP", "", read_texture},
    {"STAT", "", sb_hod_read_material},
    {"MULT", "GOBG", sb_hod_read_mesh},
};

// The file's chunks, with those inside HVMD and DTRM in their place. Nothing that is read comes after DTRM, where
// editors leave stray bytes and get sizes wrong.
static chunk_list list_chunks(const sb_hod *hod, sb_reader *file) {
    chunk_list chunks = {0};
    bool complete = false;
    for (sb_iff_chunk form; sb_iff_next(file, &form);) {
        bool has_chunks = sb_iff_is(&form, "HVMD") || sb_iff_is(&form, "DTRM");
        if (form.overruns && (has_chunks || !complete))
            sb_hod_warn_damaged(hod, &form);
        complete |= sb_iff_is(&form, "DTRM");
        if (sb_iff_is(&form, "POOL"))
            SB_PUSH(hod->arena, &chunks, form);
        for (sb_iff_chunk chunk; has_chunks && sb_iff_next(&form.in, &chunk);) {
            if (chunk.overruns && !form.overruns)
                sb_hod_warn_damaged(hod, &chunk);
            SB_PUSH(hod->arena, &chunks, chunk);
        }
    }
    return chunks;
}

static bool check_kind(const sb_hod *hod, sb_reader *file) {
    sb_importer *importer = hod->ship->importer;
    sb_iff_chunk version, name;
    if (sb_str_starts_nocase((sb_str){(const char *)file->data, file->size}, "version https://git-lfs"))
        return sb_import_refuse(importer, SB_DIAG_CUT_SHORT, sb_in_file(hod->path),
                                "this is only a pointer to the model; fetch that with `git lfs pull`");
    bool has_version = sb_iff_next(file, &version) && sb_iff_is(&version, "VERS");
    if (has_version && sb_take_u32(&version.in) == BACKGROUND_VERSION)
        return sb_import_refuse(importer, SB_DIAG_NOT_AN_ASSET, sb_in_file(hod->path),
                                "this .hod is a sky, not a ship");
    if (!has_version || !sb_iff_next(file, &name) || !sb_iff_is(&name, "NAME") || name.overruns)
        return sb_import_refuse(importer, SB_DIAG_DAMAGED, sb_in_file(hod->path),
                                "this is not a .hod file of Homeworld 2");
    sb_str kind = {(const char *)name.in.data + name.in.offset, sb_reader_left(&name.in)};
    return sb_str_starts_nocase(kind, "Homeworld2 Multi Mesh") ||
           sb_import_refuse(importer, SB_DIAG_NOT_AN_ASSET, sb_in_file(hod->path), "this .hod is a '%.*s', not a ship",
                            SB_FMT(kind));
}

bool sb_hw_read_hod(sb_hw_ship *ship, const char *path, sb_bytes bytes) {
    sb_hod hod = {
        .ship = ship, .arena = ship->arena, .path = path, .mesh_names = {.arena = ship->arena, .ignore_case = true}};
    sb_reader file = sb_reader_of(bytes);
    if (!check_kind(&hod, &file))
        return false;
    chunk_list chunks = list_chunks(&hod, &file);
    for (size_t i = 0; i < SB_COUNT(readers); i++)
        SB_EACH (sb_iff_chunk, chunk, chunks)
            if (sb_iff_is(chunk, readers[i].name) || sb_iff_is(chunk, readers[i].other_name))
                readers[i].read(&hod, chunk);
    if (ship->joints.count)
        return true;
    SB_EACH (const sb_iff_chunk, chunk, chunks)
        if (sb_iff_is(chunk, "LITE"))
            return sb_import_refuse(ship->importer, SB_DIAG_NOT_AN_ASSET, sb_in_file(path),
                                    "this .hod is the lighting of a sky, not a ship");
    return sb_import_refuse(ship->importer, SB_DIAG_CUT_SHORT, sb_in_file(path), "the file has no joint and no mesh");
}
