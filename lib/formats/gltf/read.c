// The container, the JSON and the buffers.
#include "formats/gltf/reader.h"

#include "base/encoding.h"
#include "base/number.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "io/base64.h"
#include "io/url.h"

// ---- The JSON

const sb_datum *sb_gltf_at(const sb_datum *object, const char *path) {
    sb_str rest = sb_str_of(path), key;
    for (bool more = true; more && object;) {
        more = sb_str_cut(&rest, '/', &key);
        object = sb_datum_find(object, key);
    }
    return object;
}

uint32_t sb_gltf_index(const sb_datum *value) {
    double number = sb_gltf_number(value, -1);
    return number >= 0 && number < SB_NONE && number == floor(number) ? (uint32_t)number : SB_NONE;
}

double sb_gltf_number(const sb_datum *value, double otherwise) {
    return sb_datum_is(value, SB_JSON_NUMBER) ? gltf_bounded(sb_datum_number(value)) : otherwise;
}

bool sb_gltf_numbers(const sb_datum *value, double *out, size_t count) {
    if (sb_datum_count(value) != count)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!sb_datum_is(sb_datum_item(value, i), SB_JSON_NUMBER))
            return false;
    for (size_t i = 0; i < count; i++)
        out[i] = sb_gltf_number(sb_datum_item(value, i), 0);
    return true;
}

const sb_datum *sb_gltf_item(gltf_reader *r, const char *list, const sb_datum *index) {
    const sb_datum *items = sb_datum_get(r->document, list), *item = sb_datum_item(items, sb_gltf_index(index));
    if (sb_datum_is(item, SB_JSON_OBJECT))
        return item;
    if (sb_gltf_index(index) != SB_NONE)
        sb_warn(r->diags, SB_DIAG_BAD_INDEX, r->where, "there is no %s[%u]; what uses it is left out", list,
                sb_gltf_index(index));
    else if (index)
        sb_warn(r->diags, SB_DIAG_BAD_INDEX, r->where,
                "an index into '%s' is no whole number; what uses it is left out", list);
    return NULL;
}

const char *sb_gltf_name(gltf_reader *r, const sb_datum *object, const char *kind, uint32_t index) {
    const char *name = sb_datum_text(sb_datum_get(object, "name"));
    return name && *name ? name : sb_sprintf(r->arena, "%s%u", kind, index);
}

const sb_datum *sb_gltf_ours(gltf_reader *r, const sb_datum *object) {
    const sb_datum *text = sb_gltf_at(object, "extras/simbake");
    if (!text || sb_option_is(r->importer->options, "extras", "off"))
        return NULL;
    const sb_datum *ours = NULL;
    if (sb_datum_is(text, SB_JSON_STRING))
        ours = sb_json_parse(r->arena, (sb_str){text->text, text->count}, &(sb_json_fault){0});
    double version = sb_gltf_number(sb_datum_get(ours, "v"), 0);
    if (version == GLTF_EXTRAS_VERSION)
        return ours;
    const char *name = sb_datum_text(sb_datum_get(object, "name"));
    if (version > GLTF_EXTRAS_VERSION)
        sb_warn(r->diags, SB_DIAG_TOO_NEW, r->where, "extras.simbake is of version %s, and is ignored",
                sb_number_text(version).at);
    else
        sb_warn(r->diags, SB_DIAG_DAMAGED, r->where,
                "extras.simbake of '%s' is not as simbake wrote it, and is ignored", name ? name : "");
    return NULL;
}

// ---- URIs

bool sb_gltf_data_uri(gltf_reader *r, const char *uri, sb_bytes *bytes) {
    sb_str rest = sb_str_of(uri), head;
    return sb_str_starts_nocase(rest, "data:") && sb_str_cut(&rest, ',', &head) &&
           sb_str_ends_nocase(head, ";base64") && sb_base64_decode(r->arena, rest, bytes);
}

const char *sb_gltf_find_uri(gltf_reader *r, const char *uri) {
    const char *folder = sb_path_folder(r->arena, r->path);
    const char *found = sb_files_find(r->importer->files, folder, sb_str_of(sb_url_unescape(r->arena, uri)));
    return found ? found : sb_files_find(r->importer->files, folder, sb_str_of(uri)); // some exporters do not escape
}

// ---- The container

static bool split_glb(gltf_reader *r, sb_bytes file, sb_str *text, sb_bytes *binary) {
    sb_reader in = sb_reader_of(file);
    sb_seek(&in, 4);
    uint32_t version = sb_take_u32(&in), size = sb_take_u32(&in);
    if (!in.failed && version != 2)
        return sb_import_refuse(r->importer, SB_DIAG_UNSUPPORTED, sb_at_byte(r->path, 4),
                                "this is binary glTF of version %u; only version 2 can be read", version);
    if (in.failed || size > file.count)
        return sb_import_refuse(r->importer, SB_DIAG_CUT_SHORT, sb_at_byte(r->path, file.count),
                                "the file ends after %u bytes, before its header says that it does", file.count);
    in.size = SB_MAX(size, in.offset);

    while (sb_reader_left(&in)) {
        size_t start = in.offset;
        uint32_t length = sb_take_u32(&in), type = sb_take_u32(&in);
        const uint8_t *data = sb_take(&in, length, 1);
        if (in.failed)
            return sb_import_refuse(r->importer, SB_DIAG_DAMAGED, sb_at_byte(r->path, start),
                                    "a chunk runs past the end of the file");
        if (type == GLB_JSON && !text->size)
            *text = (sb_str){(const char *)data, length};
        else if (type == GLB_BINARY && !binary->at)
            *binary = sb_bytes_of(data, length);
    }
    return true;
}

static bool parse_document(gltf_reader *r, sb_bytes file, sb_bytes *binary) {
    bool glb = file.count >= 4 && memcmp(file.at, "glTF", 4) == 0;
    sb_str text = glb ? SB_STR("") : sb_text_decode(r->arena, file, r->importer->options->encoding);
    if (glb && !split_glb(r, file, &text, binary))
        return false;

    while (text.size && !text.at[text.size - 1]) // some exporters pad with zeros
        text.size--;
    if (!text.size)
        return sb_import_refuse(r->importer, SB_DIAG_CUT_SHORT, r->where, "the file %s",
                                glb ? "has no JSON chunk" : "is empty");

    if (sb_text_is_binary(sb_str_first(text, 4)))
        return sb_import_refuse(r->importer, SB_DIAG_ENCODING, r->where, SB_NOT_TEXT);

    sb_json_fault fault;
    r->document = sb_json_parse(r->arena, text, &fault);
    if (!r->document) {
        sb_location where = {r->path, fault.line, fault.column};
        if (glb)
            where = sb_at_byte(r->path, (size_t)(text.at - (const char *)file.at) + fault.offset);
        if (fault.too_deep)
            return SB_REPORT_LIMIT(r->diags, where, SB_LIMIT_JSON_DEPTH, "values inside each other");
        sb_str found = sb_str_first(sb_str_skip(text, fault.offset), 3);
        found.size = sb_first_look_alike(found).character ? found.size : 0;
        return sb_import_refuse(r->importer, SB_DIAG_SYNTAX, where, "this is not valid JSON: %s%s%.*s%s", fault.problem,
                                found.size ? ", not '" : "", SB_FMT(found), found.size ? "'" : "");
    }
    const sb_datum *given = sb_gltf_at(r->document, "asset/version"); // a number in some files of version 1
    const char *version = sb_datum_is(given, SB_JSON_NUMBER)
                              ? sb_sprintf(r->arena, "%d.0", (int)sb_clamp(given->number, 0, 99))
                              : sb_datum_text(given);
    if (!version)
        return sb_import_refuse(r->importer, SB_DIAG_NOT_AN_ASSET, r->where,
                                "this is not glTF: it has no asset.version");
    const char *least = sb_datum_text(sb_gltf_at(r->document, "asset/minVersion"));
    if (least && strcmp(least, "2.0") > 0)
        return sb_import_refuse(r->importer, SB_DIAG_UNSUPPORTED, r->where,
                                "the file needs a reader of glTF %.20s; only 2.0 can be read", least);
    return sb_str_starts_nocase(sb_str_of(version), "2.") ||
           sb_import_refuse(r->importer, SB_DIAG_UNSUPPORTED, r->where, "this is glTF %.20s; only 2.0 can be read",
                            version);
}

static bool is_known_extension(const char *name) {
    static const char *const known[] = {
        "EXT_mesh_gpu_instancing",    "EXT_meshopt_compression",
        "EXT_texture_avif",           "EXT_texture_webp",
        "FB_ngon_encoding",           "KHR_animation_pointer",
        "KHR_draco_mesh_compression", "KHR_materials_emissive_strength",
        "KHR_materials_ior",          "KHR_materials_pbrSpecularGlossiness",
        "KHR_materials_transmission", "KHR_materials_unlit",
        "KHR_materials_variants",     "KHR_mesh_quantization",
        "KHR_node_visibility",        "KHR_texture_basisu",
        "KHR_texture_transform",
    };
    for (size_t i = 0; i < SB_COUNT(known); i++)
        if (strcmp(name, known[i]) == 0)
            return true;
    return false;
}

// simbake's own graph only repeats what its extras say.
static bool is_our_graph(const gltf_reader *r, const char *extension) {
    const sb_datum *first = sb_datum_item(sb_datum_get(r->document, "nodes"), 0);
    return sb_str_among_nocase(sb_str_of(extension), "KHR_interactivity KHR_node_selectability", ' ') &&
           sb_gltf_at(first, "extras/simbake") && !sb_option_is(r->importer->options, "extras", "off");
}

// A material's extension only refines its shading, whatever the file claims.
static bool check_extensions(gltf_reader *r) {
    const sb_datum *required = sb_datum_get(r->document, "extensionsRequired");
    const sb_datum *used = sb_datum_get(r->document, "extensionsUsed");
    for (size_t i = 0; i < sb_datum_count(required); i++) {
        const char *name = sb_datum_text(sb_datum_item(required, i));
        if (name && !is_known_extension(name) && !sb_str_starts_nocase(sb_str_of(name), "KHR_materials_") &&
            strcmp(name, "KHR_lights_punctual") != 0)
            return sb_import_refuse(r->importer, SB_DIAG_UNSUPPORTED, r->where,
                                    "the file requires the extension '%.100s'; export it again without that", name);
    }
    for (size_t i = 0; i < sb_datum_count(used); i++) {
        const char *name = sb_datum_text(sb_datum_item(used, i));
        if (name && !is_known_extension(name) && !is_our_graph(r, name))
            sb_warn(r->diags, SB_DIAG_UNSUPPORTED, r->where, "the extension '%.100s' is ignored", name);
    }
    return true;
}

static bool load_buffer(gltf_reader *r, const sb_datum *buffer, size_t index, sb_bytes *bytes) {
    if (sb_datum_is(sb_gltf_at(buffer, "extensions/EXT_meshopt_compression/fallback"), SB_JSON_TRUE))
        return true; // only for readers that cannot decode the views
    const char *uri = sb_datum_text(sb_datum_get(buffer, "uri"));
    if (uri && sb_str_starts_nocase(sb_str_of(uri), "data:")) {
        if (!sb_gltf_data_uri(r, uri, bytes))
            return sb_import_refuse(r->importer, SB_DIAG_DAMAGED, r->where, "the URI of buffers[%zu] is not Base64",
                                    index);
    } else if (uri) {
        const char *path = sb_gltf_find_uri(r, uri);
        if (!path)
            return sb_import_refuse(r->importer, SB_DIAG_MISSING_FILE, r->where,
                                    "cannot find '%.200s', which holds buffers[%zu]", uri, index);
        if (!sb_import_bytes(r->importer, r->arena, path, bytes))
            return false;
    }
    double length = sb_gltf_number(sb_datum_get(buffer, "byteLength"), 0);
    return length <= bytes->count ||
           sb_import_refuse(r->importer, SB_DIAG_CUT_SHORT, r->where, "buffers[%zu] has %u bytes, not %.0f", index,
                            bytes->count, length);
}

static bool load_buffers(gltf_reader *r, sb_bytes binary) {
    const sb_datum *buffers = sb_datum_get(r->document, "buffers");
    r->buffers = SB_NEW(r->arena, sb_bytes, sb_datum_count(buffers) + 1);
    r->buffers[0] = binary;
    for (size_t i = 0; i < sb_datum_count(buffers); i++)
        if (!load_buffer(r, sb_datum_item(buffers, i), i, &r->buffers[i]))
            return false;
    return true;
}

static uint32_t read_content(gltf_reader *r) {
    sb_gltf_check_livery(r);
    sb_gltf_index_nodes(r);
    sb_gltf_index_clips(r);
    sb_gltf_check_extras_survived(r);
    return sb_gltf_read_scene(r);
}

uint32_t sb_gltf_read(sb_importer *importer, const char *path) {
    sb_arena *arena = sb_arena_child(importer->arena);
    gltf_reader r = {.importer = importer,
                     .arena = arena,
                     .scene = importer->scene,
                     .diags = importer->diags,
                     .path = path,
                     .where = sb_in_file(path),
                     .images = {.arena = arena},
                     .meshes = {.arena = arena},
                     .kinds = {.arena = arena},
                     .varied_materials = {.arena = arena}};
    sb_bytes file, binary = {0};
    uint32_t asset = SB_NONE;
    if (sb_import_bytes(importer, arena, path, &file) && parse_document(&r, file, &binary) && check_extensions(&r) &&
        load_buffers(&r, binary)) {
        r.arrays = SB_NEW(arena, const gltf_array *, sb_datum_count(sb_datum_get(r.document, "accessors")));
        r.materials.count = (uint32_t)sb_datum_count(sb_datum_get(r.document, "materials"));
        r.materials.at = SB_NEW(arena, gltf_material, r.materials.count);
        r.unpacked_views = SB_NEW(arena, sb_bytes, sb_datum_count(sb_datum_get(r.document, "bufferViews")));
        asset = sb_gltf_decode_draco(&r) ? read_content(&r) : SB_NONE;
    }
    sb_arena_free(arena);
    return asset;
}
