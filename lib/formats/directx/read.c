#include "formats/directx/read.h"

#include "base/encoding.h"
#include "base/number.h"
#include "base/text.h"
#include "formats/directx/mesh.h"
#include "formats/format.h"
#include "formats/openbve/common/paths.h"

typedef struct frame {
    sb_str name;
    uint32_t parent; // frame 0 is the file itself
    sb_affine transform;
} frame;

typedef struct mesh {
    sb_str name;
    uint32_t first_point, point_end, first_normal, normal_end, first_face, face_end;
    bool referred_to;
    uint32_t in_scene;
} mesh;

typedef struct use {
    uint32_t frame, mesh;
} use;

typedef struct document {
    sb_x_reader reader;
    SB_ARRAY(frame) frames; // parents first
    SB_ARRAY(mesh) meshes;
    SB_ARRAY(use) uses;
    sb_map mesh_names;
    bool has_references;
    sb_x_block animation; // the first set of keyframes, if there is one
} document;

// ---- Blocks

static void read_matrix(document *d, const sb_x_block *block, uint32_t in_frame) {
    double m[16];
    if (sb_x_read_numbers(&d->reader, block, m, SB_COUNT(m)))
        d->frames.at[in_frame].transform =
            (sb_affine){{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
}

static void read_mesh(document *d, const sb_x_block *block, uint32_t in_frame) {
    const sb_bve_polygons *polygons = &d->reader.polygons;
    mesh read = {block->name, .first_point = polygons->points.count, .first_normal = polygons->normals.count,
                 .first_face = polygons->faces.count};
    sb_x_read_mesh(&d->reader, block);
    read.point_end = polygons->points.count;
    read.normal_end = polygons->normals.count;
    read.face_end = polygons->faces.count;
    uint32_t index = SB_PUSH(d->reader.arena, &d->meshes, read);
    sb_map_put(&d->mesh_names, block->name, index);
    SB_PUSH(d->reader.arena, &d->uses, (use){in_frame, index});
}

static void refer_to_mesh(document *d, const sb_x_block *block, uint32_t in_frame) {
    uint32_t index = sb_map_get(&d->mesh_names, block->name);
    if (index == SB_NONE || !in_frame) {
        sb_warn(d->reader.importer->diags, SB_DIAG_UNKNOWN_NAME, block->where,
                "'{ %.*s }' does not put an earlier mesh into a frame; it is ignored", SB_FMT(block->name));
        return;
    }
    d->has_references = d->meshes.at[index].referred_to = true;
    SB_PUSH(d->reader.arena, &d->uses, (use){in_frame, index});
}

// Only frames are entered here, so the depth in the stream is the depth of the current frame.
static void read_blocks(document *d) {
    sb_x_reader *reader = &d->reader;
    uint32_t current = SB_PUSH(reader->arena, &d->frames, (frame){SB_STR(""), SB_NONE, SB_AFFINE_IDENTITY}), depth = 0;
    while (current != SB_NONE) {
        sb_x_block block;
        if (!sb_x_next_block(&reader->stream, depth, &block)) {
            current = d->frames.at[current].parent;
            depth -= depth != 0;
        } else if (sb_str_is_nocase(block.type, "Frame")) {
            current = SB_PUSH(reader->arena, &d->frames, (frame){block.name, current, SB_AFFINE_IDENTITY});
            depth++;
        } else if (sb_str_is_nocase(block.type, "FrameTransformMatrix")) {
            read_matrix(d, &block, current);
        } else if (sb_str_is_nocase(block.type, "Mesh")) {
            read_mesh(d, &block, current);
        } else if (sb_str_is_nocase(block.type, "Material")) {
            sb_x_read_material(reader, &block);
        } else if (sb_str_is_nocase(block.type, "AnimationSet")) {
            d->animation = d->animation.type.size ? d->animation : block;
        } else if (!block.type.size) {
            refer_to_mesh(d, &block, current);
        }
    }
}

static bool take_number_with_comma(sb_str *rest) {
    int64_t part;
    *rest = sb_str_trim(*rest);
    size_t whole = sb_integer_scan(*rest, &part);
    size_t fraction = whole && sb_str_starts_nocase(sb_str_skip(*rest, whole), ",")
                          ? sb_integer_scan(sb_str_skip(*rest, whole + 1), &part)
                          : 0;
    *rest = sb_str_skip(*rest, whole + 1 + fraction);
    return fraction && sb_str_starts_nocase(*rest, ";");
}

// Some exporters print `1,5;2,25;` where the decimal mark is a comma. Every later count is then wrong, so this is
// looked for only in a file that has faults.
static void suspect_decimal_commas(sb_diags *diags, const char *path, sb_str text) {
    for (sb_str rest = text, before; sb_str_cut(&rest, ';', &before);) {
        sb_str ahead = rest;
        if (!take_number_with_comma(&ahead))
            continue;
        ahead = sb_str_skip(ahead, 1);
        if (!take_number_with_comma(&ahead))
            continue;
        sb_str numbers = sb_str_trim(sb_str_between(rest.at, ahead.at));
        sb_warn(diags, SB_DIAG_SEPARATOR, sb_text_locate(path, text, numbers.at),
                "'%.*s' is read as four numbers; if it means two, the decimal mark must be a point", SB_FMT(numbers));
        return;
    }
}

// Reports a file that ends early or is damaged. What was read before that is kept, if there is any.
static bool check_ending(document *d) {
    const sb_x_stream *stream = &d->reader.stream;
    if (!stream->depth && !stream->damaged)
        return true;
    sb_code code = stream->damaged ? SB_DIAG_DAMAGED : SB_DIAG_CUT_SHORT;
    const char *fault = stream->damaged ? "the data makes no sense from here on" : "the file ends inside a block";
    if (!d->reader.polygons.faces.count)
        return sb_import_refuse(d->reader.importer, code, sb_x_here(stream), "%s, before any face", fault);
    sb_warn(d->reader.importer->diags, code, sb_x_here(stream), "%s; what comes before is kept", fault);
    return true;
}

// ---- The asset

static bool has_hierarchy_worth_keeping(const document *d) {
    uint32_t named = SB_NONE;
    SB_EACH (const use, u, d->uses) {
        if (!d->frames.at[u->frame].name.size)
            continue;
        if (named != SB_NONE && named != u->frame)
            return true;
        named = u->frame;
    }
    return d->has_references;
}

// Direct3D does not turn back the faces that a frame mirrors; exporters allow for that.
static void move_mesh(sb_bve_polygons *polygons, const mesh *m, const sb_affine *transform) {
    for (uint32_t i = m->first_point; i < m->point_end; i++)
        polygons->points.at[i].position = sb_affine_point(transform, polygons->points.at[i].position);
    for (uint32_t i = m->first_normal; i < m->normal_end; i++) {
        float *normal = polygons->normals.at[i].xyz;
        sb_vec3_store(normal, sb_affine_normal(transform, sb_vec3_load(normal)));
    }
}

static uint32_t add_as_one_node(document *d, const char *path) {
    SB_EACH (frame, f, d->frames)
        if (f->parent != SB_NONE)
            f->transform = sb_affine_mul(&d->frames.at[f->parent].transform, &f->transform);
    SB_EACH (const use, u, d->uses)
        if (!sb_affine_is_identity(&d->frames.at[u->frame].transform))
            move_mesh(&d->reader.polygons, &d->meshes.at[u->mesh], &d->frames.at[u->frame].transform);
    return sb_bve_add_object(d->reader.importer, &d->reader.polygons, path);
}

static const char *name_or(const document *d, sb_str name, const char *fallback) {
    const char *encoding = d->reader.importer->options->encoding;
    return name.size ? sb_name_decode(d->reader.arena, name, encoding ? encoding : "CP932") : fallback;
}

static sb_affine in_scene_space(const sb_affine *m) {
    return (sb_affine){sb_sub((sb_vec3){0}, sb_bve_flip(m->x)), sb_bve_flip(m->y), sb_bve_flip(m->z),
                       sb_bve_flip(m->origin)};
}

// Node i is frame i.
static uint32_t add_as_hierarchy(document *d, const char *path) {
    sb_importer *importer = d->reader.importer;
    const char *name = sb_bve_object_name(d->reader.arena, path);
    sb_builder builder = sb_builder_begin(importer->scene, name);
    SB_EACH (const frame, f, d->frames) {
        uint32_t node = sb_add_node(&builder, name_or(d, f->name, f == d->frames.at ? name : "frame"), f->parent);
        builder.asset.nodes.at[node].rest = in_scene_space(&f->transform);
    }
    SB_EACH (mesh, m, d->meshes) {
        sb_bve_polygons own = d->reader.polygons;
        own.faces.at += m->first_face;
        own.faces.count = m->face_end - m->first_face;
        m->in_scene = sb_bve_add_mesh(importer, &own, name_or(d, m->name, name), path);
    }
    SB_EACH (const use, u, d->uses) {
        const mesh *m = &d->meshes.at[u->mesh];
        if (!u->frame && m->referred_to) // it stands outside the frames only to be defined
            continue;
        uint32_t node = u->frame;
        if (builder.asset.nodes.at[node].mesh != SB_NONE)
            node = sb_add_node(&builder, name_or(d, m->name, "mesh"), node);
        builder.asset.nodes.at[node].mesh = m->in_scene;
        builder.asset.nodes.at[node].inside_out = true;
    }
    return sb_builder_finish(&builder);
}

// ---- Files

// A symbolic link that went through an archive becomes a file that holds its target's path.
static uint32_t follow_pointer(sb_importer *importer, const char *path, sb_str text) {
    sb_str name = sb_str_trim(text);
    bool is_path = name.size && !memchr(name.at, '\n', name.size) && sb_str_ends_nocase(name, ".x");
    const char *target = is_path ? sb_bve_find(importer, path, name) : NULL;
    sb_location where = {path, 1, 1};
    if (target)
        return sb_import_asset(importer, target, where);
    if (is_path)
        sb_import_refuse(importer, SB_DIAG_MISSING_FILE, where, "this file only points to '%.*s', which is not there",
                         SB_FMT(name));
    else if (sb_text_is_binary(sb_str_first(name, 2)))
        sb_import_refuse(importer, SB_DIAG_ENCODING, where, SB_NOT_TEXT);
    else
        sb_import_refuse(importer, SB_DIAG_SYNTAX, where, "this file %s, so it is not a DirectX object",
                         name.size ? "does not begin with 'xof '" : "is empty");
    return SB_NONE;
}

// Keyframes are read through Assimp. OpenBVE does not play them, so they are ignored in a file that another includes.
static uint32_t read_with_keyframes(const document *d, const char *path) {
    sb_importer *importer = d->reader.importer;
    const char *problem = "OpenBVE does not play it either";
    bool is_included = importer->open_files.count > 1;
    uint32_t asset = is_included ? SB_NONE : sb_import_try_as(importer, "assimp", path, &problem);
    if (asset == SB_NONE)
        sb_warn(importer->diags, SB_DIAG_UNSUPPORTED, d->animation.where, "the animation '%.*s' is not converted; %s",
                SB_FMT(d->animation.name), problem);
    return asset;
}

static uint32_t read_bytes(sb_importer *importer, sb_arena *scratch, const char *path, sb_bytes bytes) {
    sb_str data = sb_str_of_bytes(bytes);
    if (!sb_x_has_header(data))
        data = sb_str_trim(sb_text_decode(scratch, bytes, importer->options->encoding));
    if (!sb_x_has_header(data))
        return follow_pointer(importer, path, data);

    document d = {.reader = {importer, scratch, .material_names.arena = scratch}, .mesh_names.arena = scratch};
    const char *error = sb_x_open(scratch, path, data, &d.reader.stream);
    if (error) {
        sb_import_refuse(importer, SB_DIAG_DAMAGED, sb_in_file(path), "cannot read this DirectX object: %s", error);
        return SB_NONE;
    }
    uint32_t reported = sb_diags_count(importer->diags);
    read_blocks(&d);
    if (sb_diags_count(importer->diags) > reported && !d.reader.stream.binary)
        suspect_decimal_commas(importer->diags, path, data);
    if (!check_ending(&d))
        return SB_NONE;
    uint32_t animated = d.animation.type.size ? read_with_keyframes(&d, path) : SB_NONE;
    if (animated != SB_NONE)
        return animated;
    if (d.reader.skin.type.size)
        sb_warn(importer->diags, SB_DIAG_UNSUPPORTED, d.reader.skin.where,
                "bones are converted only together with their keyframes; the mesh keeps its bind pose");
    return has_hierarchy_worth_keeping(&d) ? add_as_hierarchy(&d, path) : add_as_one_node(&d, path);
}

uint32_t sb_x_read(sb_importer *importer, const char *path) {
    sb_arena *scratch = sb_arena_child(importer->arena);
    sb_bytes bytes;
    uint32_t asset =
        sb_import_bytes(importer, scratch, path, &bytes) ? read_bytes(importer, scratch, path, bytes) : SB_NONE;
    sb_arena_free(scratch);
    return asset;
}
