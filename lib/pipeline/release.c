#include "pipeline/release.h"

#include "base/digests.h"
#include "base/files.h"
#include "base/path.h"
#include "io/archive.h"
#include "io/json_read.h"
#include "io/json_write.h"
#include "pipeline/fields.h"

// ---- Writing

sb_bytes sb_manifest_write(sb_arena *arena, const sb_manifest *manifest, const sb_names *assets,
                           const sb_outputs *files) {
    sb_writer out = {.arena = arena};
    sb_json json = {.out = &out, .indent = true};
    sb_json_object(&json, NULL);
    sb_json_string(&json, "name", manifest->name);
    sb_json_string(&json, "version", manifest->version);
    sb_json_string(&json, "author", manifest->author);
    sb_json_string(&json, "licence", manifest->licence);
    sb_json_string(&json, "description", manifest->description);
    sb_json_string(&json, "simbake", SB_VERSION);
    sb_json_array(&json, "assets");
    for (uint32_t i = 0; i < assets->count; i++)
        sb_json_string(&json, NULL, assets->at[i]);
    sb_json_end_array(&json);
    sb_json_array(&json, "files");
    SB_EACH (const sb_output, file, *files) {
        sb_json_object(&json, NULL);
        sb_json_string(&json, "path", file->path);
        sb_json_integer(&json, "bytes", file->bytes.count);
        sb_json_string(&json, "xxh128", sb_digest_text(arena, sb_digest_of_bytes(file->bytes)));
        sb_json_end_object(&json);
    }
    sb_json_end_array(&json);
    sb_json_end_object(&json);
    sb_put_u8(&out, '\n');
    return out.bytes;
}

sb_bytes sb_release_files_write(sb_arena *arena, const sb_outputs *files) {
    sb_writer out = {.arena = arena};
    SB_EACH (const sb_output, file, *files) {
        sb_put_terminated(&out, file->path);
        sb_put_sized(&out, file->bytes);
    }
    return out.bytes;
}

// ---- Opening

typedef struct opener {
    sb_arena *arena;
    sb_location where;
    sb_release *release;
    sb_diags *diags;
    uint32_t manifest; // an index into the release's files
} opener;

static bool read_files_chunk(opener *o, sb_bytes bytes) {
    for (sb_reader in = sb_reader_of(bytes); sb_reader_left(&in);) {
        sb_output file = {sb_take_terminated(&in)};
        file.bytes = sb_take_sized(&in);
        if (in.failed || !sb_path_stays_inside(file.path))
            return sb_fail(o->diags, SB_DIAG_DAMAGED, o->where,
                           "the file '%.200s' is cut short, or leads out of the package", file.path);
        SB_PUSH(o->arena, &o->release->files, file);
    }
    return true;
}

static bool open_package(opener *o, sb_bytes bytes) {
    const sb_package *package = sb_package_in(o->arena, bytes, o->where.file, o->diags);
    if (!package)
        return false;
    o->release->package = package;
    o->release->asset_count = sb_package_asset_count(package);
    for (uint32_t i = 0; i < o->release->asset_count; i++) {
        sb_arena *scratch = sb_arena_child(o->arena);
        sb_package_unpack(scratch, package, i, o->diags);
        sb_arena_free(scratch);
    }
    if (sb_package_chunk(o->arena, package, SB_TAG_MANIFEST, &bytes))
        SB_PUSH(o->arena, &o->release->files, (sb_output){SB_MANIFEST_NAME, bytes});
    return !sb_package_chunk(o->arena, package, SB_TAG_FILES, &bytes) || read_files_chunk(o, bytes);
}

// ---- Checking

static const char *text_at(const sb_datum *object, const char *key) {
    return sb_datum_text(sb_datum_get(object, key));
}

static void check_files(opener *o, const sb_datum *listed) {
    const sb_outputs *files = &o->release->files;
    sb_map by_path = {.arena = o->arena};
    bool *is_listed = SB_NEW(o->arena, bool, files->count);
    for (uint32_t i = 0; i < files->count; i++)
        sb_map_put(&by_path, sb_str_of(files->at[i].path), i);
    is_listed[o->manifest] = true;
    for (size_t i = 0; i < sb_datum_count(listed); i++) {
        const char *path = text_at(sb_datum_item(listed, i), "path"),
                   *sum = text_at(sb_datum_item(listed, i), "xxh128");
        uint32_t index = path ? sb_map_get(&by_path, sb_str_of(path)) : SB_NONE;
        if (index == SB_NONE) {
            sb_fail(o->diags, SB_DIAG_DAMAGED, o->where, "'%.200s' is in the manifest, and missing", path ? path : "");
            continue;
        }
        is_listed[index] = true;
        if (!sum || strcmp(sum, sb_digest_text(o->arena, sb_digest_of_bytes(files->at[index].bytes))) != 0)
            sb_fail(o->diags, SB_DIAG_DAMAGED, o->where, "'%.200s' does not match its checksum", path);
    }
    for (uint32_t i = 0; i < files->count; i++)
        if (!is_listed[i])
            sb_fail(o->diags, SB_DIAG_DAMAGED, o->where, "'%.200s' is not in the manifest", files->at[i].path);
}

static void check_assets(opener *o, const sb_datum *listed) {
    const sb_package *package = o->release->package;
    if (!package) {
        o->release->asset_count = (uint32_t)sb_datum_count(listed);
        return;
    }
    bool same = sb_datum_count(listed) == o->release->asset_count;
    for (uint32_t i = 0; same && i < o->release->asset_count; i++) {
        const char *name = sb_datum_text(sb_datum_item(listed, i));
        same = name && strcmp(name, sb_package_asset_name(package, i)) == 0;
    }
    if (!same)
        sb_fail(o->diags, SB_DIAG_DAMAGED, o->where, "the package's assets are not those that its manifest lists");
}

static void check_manifest(opener *o, sb_bytes bytes) {
    const sb_datum *root = sb_json_parse(o->arena, sb_str_of_bytes(bytes), &(sb_json_fault){0});
    if (!sb_datum_is(sb_datum_get(root, "files"), SB_JSON_ARRAY)) {
        sb_fail(o->diags, SB_DIAG_DAMAGED, o->where, "the manifest is not JSON with a list of files");
        return;
    }
    o->release->has_manifest = true;
    o->release->manifest = (sb_manifest){text_at(root, "name"), text_at(root, "version"), text_at(root, "author"),
                                         text_at(root, "licence"), text_at(root, "description")};
    check_files(o, sb_datum_get(root, "files"));
    check_assets(o, sb_datum_get(root, "assets"));
}

// A zip for OpenBVE has its manifest in the add-on's own folder. The paths in it are still from the top.
static uint32_t find_manifest(const sb_outputs *files) {
    uint32_t found = SB_NONE;
    for (uint32_t i = 0; i < files->count; i++)
        if (strcmp(sb_path_name(files->at[i].path), SB_MANIFEST_NAME) == 0 &&
            (found == SB_NONE || strlen(files->at[i].path) < strlen(files->at[found].path)))
            found = i;
    return found;
}

bool sb_release_open(sb_arena *arena, const char *path, const char *encoding, sb_release *release, sb_diags *diags) {
    *release = (sb_release){0};
    opener o = {.arena = arena, .where = sb_in_file(path), .release = release, .diags = sb_diags_in(arena)};
    sb_files files = sb_files_on(arena, NULL);
    sb_archive_options options = {.encoding = encoding};
    sb_bytes bytes;
    bool opened = sb_files_read(&files, arena, path, &bytes, o.diags, SB_ERROR, SB_NOWHERE) &&
                  (sb_is_archive(path) ? sb_archive_read(arena, path, bytes, options, &release->files, o.diags)
                                       : open_package(&o, bytes));
    o.manifest = opened ? find_manifest(&release->files) : SB_NONE;
    if (o.manifest != SB_NONE)
        check_manifest(&o, release->files.at[o.manifest].bytes);
    sb_diags_merge(diags, o.diags);
    return !sb_diags_tally(o.diags, SB_ERROR);
}
