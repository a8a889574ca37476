#include "formats/import.h"

#include "base/encoding.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/progress.h"
#include "base/text.h"
#include "base/unicode.h"
#include "formats/animated_images.h"
#include "formats/empty.h"
#include "formats/format.h"
#include "image/image.h"
#include "scene/extent.h"
#include "sound/sound.h"

// In a cache, marks a file that has already failed.
#define FAILED (SB_NONE - 1)

static void mask_material_values(uint8_t mask[sizeof(sb_material)]) {
    for (size_t i = 0; i < sb_material_schema.field_count; i++) {
        const sb_field *field = &sb_material_schema.fields[i];
        // A list counts by its address, so materials with maps are one only if they share theirs.
        if (field->type != SB_FIELD_TEXT)
            memset(mask + field->offset, 0xFF, field->shape == SB_SHAPE_FIXED ? field->size : sizeof(sb_any_array));
    }
}

sb_importer sb_importer_for(sb_scene *scene, sb_arena *arena, sb_files *files, const sb_options *options,
                            sb_diags *diags) {
    sb_map empty = {.arena = arena};
    sb_importer importer = {
        .scene = scene,
        .arena = arena,
        .files = files,
        .diags = diags,
        .options = options,
        .assets = empty,
        .images = empty,
        .sounds = empty,
        .materials = empty,
        .contents = empty,
        .states = empty,
    };
    mask_material_values(importer.material_mask);
    return importer;
}

void *sb_import_state(sb_importer *importer, const char *name, size_t size) {
    uint32_t *index = sb_map_slot(&importer->states, sb_str_of(name));
    if (*index == SB_NONE)
        *index = SB_PUSH(importer->arena, &importer->state_list, sb_alloc(importer->arena, 1, size));
    return importer->state_list.at[*index];
}

// ---- Files

bool sb_import_enter(sb_importer *importer, const char *path, sb_location where) {
    sb_names *open = &importer->open_files;
    for (uint32_t i = 0; i < open->count; i++) {
        if (strcmp(open->at[i], path) != 0)
            continue;
        sb_writer chain = {.arena = importer->arena};
        for (; i < open->count; i++)
            sb_print(&chain, "%s -> ", sb_path_name(open->at[i]));
        return sb_fail(importer->diags, SB_DIAG_INCLUDE_CYCLE, where, "a file includes itself: %s%s",
                       sb_writer_text(&chain), sb_path_name(path));
    }
    if (open->count > SB_LIMIT_INCLUDE_DEPTH)
        return SB_REPORT_LIMIT(importer->diags, where, SB_LIMIT_INCLUDE_DEPTH, "levels of includes");
    SB_PUSH(importer->arena, open, path);
    return true;
}

void sb_import_leave(sb_importer *importer) {
    importer->open_files.count--;
}

static sb_severity refusal_severity(const sb_importer *importer) {
    return importer->open_files.count > 1 ? SB_WARNING : SB_ERROR;
}

bool sb_import_refuse(sb_importer *importer, sb_code code, sb_location where, const char *format, ...) {
    va_list args;
    va_start(args, format);
    sb_vreport(importer->diags, refusal_severity(importer), code, where, format, args);
    va_end(args);
    return false;
}

bool sb_import_bytes(sb_importer *importer, sb_arena *arena, const char *path, sb_bytes *bytes) {
    return sb_files_read(importer->files, arena, path, bytes, importer->diags, refusal_severity(importer), SB_NOWHERE);
}

bool sb_import_decode(sb_importer *importer, sb_arena *arena, const char *path, sb_bytes bytes, const char *encoding,
                      sb_str *text) {
    encoding = importer->options->encoding ? importer->options->encoding : encoding;
    *text = sb_text_decode(arena, bytes, encoding ? encoding : SB_DEFAULT_ENCODING);
    if (sb_text_is_binary(*text))
        return sb_import_refuse(importer, SB_DIAG_ENCODING, sb_in_file(path), SB_NOT_TEXT);
    importer->assumed_encoding |=
        !encoding && text->size && text->at != (const char *)bytes.at && !sb_text_has_mark(bytes);
    return true;
}

bool sb_import_text_in(sb_importer *importer, sb_arena *arena, const char *path, const char *encoding, sb_str *text) {
    sb_bytes bytes;
    return sb_import_bytes(importer, arena, path, &bytes) &&
           sb_import_decode(importer, arena, path, bytes, encoding, text);
}

bool sb_import_text(sb_importer *importer, sb_arena *arena, const char *path, sb_str *text) {
    return sb_import_text_in(importer, arena, path, NULL, text);
}

// In most files only the comments are in a code page. It matters where a message quotes such text, and in a main asset,
// whose names people see.
static void note_assumed_encoding(sb_importer *importer, const sb_format *format, const char *path) {
    bool matters = format->is_main && format->is_main(importer, path);
    for (uint32_t i = 0; i < sb_diags_count(importer->diags); i++)
        matters |= !sb_str_is_ascii(sb_str_of(sb_diags_get(importer->diags, i)->message));
    if (matters)
        sb_note(importer->diags, SB_DIAG_ENCODING, sb_in_file(path),
                "text that is not UTF-8 is read as " SB_DEFAULT_ENCODING "; if names look wrong, give --encoding, such "
                "as CP932 for Japanese");
    importer->assumed_encoding = false;
}

bool sb_says_not_an_asset(const sb_diags *diags) {
    for (uint32_t i = 0; i < sb_diags_count(diags); i++)
        if (sb_diags_get(diags, i)->severity == SB_ERROR && sb_diag_is(sb_diags_get(diags, i), SB_DIAG_NOT_AN_ASSET))
            return true;
    return false;
}

static uint32_t read_asset(sb_importer *importer, const char *path, sb_location where) {
    const sb_format *format = sb_format_to_read(importer, path);
    if (format) {
        uint32_t said = sb_diags_count(importer->diags), asset = format->read(importer, path);
        if (importer->assumed_encoding && importer->open_files.count == 1)
            note_assumed_encoding(importer, format, path);
        return asset != SB_NONE && sb_import_has_read_something(importer, path, asset, said) ? asset : SB_NONE;
    }
    where = where.file ? where : sb_in_file(path);
    sb_file_kind kind = importer->files->disk->kind(importer->files->disk, path);
    if (kind == SB_FILE_MISSING)
        sb_import_refuse(importer, SB_DIAG_CANNOT_READ, where, "cannot read this file: no such file or folder");
    else if (kind == SB_FILE_FOLDER)
        sb_import_refuse(importer, SB_DIAG_UNKNOWN_FORMAT, where, "'%s' is a folder, and holds no train", path);
    else
        sb_import_refuse(importer, SB_DIAG_UNKNOWN_FORMAT, where, "'%s' is of no format that can be read",
                         sb_path_name(path));
    return SB_NONE;
}

static bool fits_limits(sb_importer *importer, uint32_t asset, sb_location where) {
    sb_extents *known = sb_import_state(importer, "extents", sizeof *known);
    sb_extent whole = sb_asset_extent(importer->arena, known, importer->scene, asset);
    if (!sb_extent_check_nodes(&whole, where, importer->diags))
        return false;
    return whole.depth <= SB_LIMIT_INCLUDE_DEPTH ||
           SB_REPORT_LIMIT(importer->diags, where, SB_LIMIT_INCLUDE_DEPTH, "placements, one inside another");
}

uint32_t sb_import_part(sb_importer *importer, const sb_part_reader *reader, const char *path, sb_location where) {
    sb_str key = sb_str_of(reader ? sb_sprintf(importer->arena, "%s\n%s", reader->name, path) : path);
    uint32_t asset = sb_map_get(&importer->assets, key);
    // A part that failed was only warned about. If the user asks for that very file, it is an error.
    if (asset < FAILED || (asset == FAILED && importer->open_files.count))
        return asset == FAILED ? SB_NONE : asset;
    if (!sb_import_enter(importer, path, where))
        return SB_NONE;
    sb_progress_tell(importer->options->progress, "reading", path, importer->assets.count, 0);
    uint32_t first_new = importer->scene->assets.count;
    asset = reader ? reader->read(importer, path, reader->context) : read_asset(importer, path, where);
    sb_animated_images_apply(importer, first_new);
    sb_import_leave(importer);
    if (asset != SB_NONE && !fits_limits(importer, asset, sb_in_file(path)))
        asset = SB_NONE;
    sb_map_put(&importer->assets, key, SB_MIN(asset, FAILED));
    return asset;
}

uint32_t sb_import_asset(sb_importer *importer, const char *path, sb_location where) {
    return sb_import_part(importer, NULL, path, where);
}

uint32_t sb_import_try_as(sb_importer *importer, const char *format, const char *path, const char **problem) {
    sb_diags *diags = importer->diags, *own = sb_diags_in(importer->arena);
    importer->diags = own;
    uint32_t asset = sb_format_named(format)->read(importer, path);
    importer->diags = diags;
    if (asset != SB_NONE)
        sb_diags_merge(diags, own);
    else
        *problem = sb_diags_count(own) ? sb_diags_get(own, sb_diags_count(own) - 1)->message : "it cannot be read";
    return asset;
}

// ---- Images and sounds

// The number in `loaded` of a file's bytes, which the scene owns; or FAILED.
static uint32_t load_once(sb_importer *importer, const char *path, sb_location where) {
    uint32_t *index = sb_map_slot(&importer->contents, sb_str_of(path));
    if (*index != SB_NONE)
        return *index;
    sb_bytes bytes;
    bool read =
        sb_files_read(importer->files, importer->scene->arena, path, &bytes, importer->diags, SB_WARNING, where);
    return *index = read ? SB_PUSH(importer->arena, &importer->loaded, bytes) : FAILED;
}

// What tells images apart. `source` is the number of a loaded file, or the digest of embedded bytes.
typedef struct image_key {
    sb_digest source;
    uint8_t embedded, keyed, red, green, blue, upside_down, unused[2];
} image_key;

static uint32_t *image_slot(sb_importer *importer, sb_digest source, bool embedded, sb_image *how) {
    how->key = how->keyed ? how->key : (sb_rgba){0};
    image_key key = {source, embedded, how->keyed, how->key.r, how->key.g, how->key.b, how->upside_down, {0}};
    return sb_map_slot(&importer->images, SB_KEY(key));
}

static uint32_t add_image(sb_importer *importer, sb_image image, sb_location where) {
    sb_image_info info;
    bool damaged = false;
    const char *problem = sb_image_inspect(image.data, &info);
    if (problem || (problem = sb_image_find_damage(importer->arena, image.data, &info, &damaged))) {
        sb_warn_once(importer->diags, SB_DIAG_BAD_IMAGE, where, "cannot use the image '%s': %s", image.name, problem);
        return SB_NONE;
    }
    if (damaged)
        sb_warn_once(importer->diags, SB_DIAG_BAD_IMAGE, where, SB_IMAGE_DAMAGED, image.name);
    image.name = sb_utf8_repair(importer->scene->arena, sb_str_of(image.name));
    uint32_t index = SB_PUSH(importer->scene->arena, &importer->scene->images, image);
    if (info.has_more_frames)
        sb_animated_image_add(importer, index, where);
    return index;
}

// Archives flatten a symbolic link into a file that holds only its target's path.
static const char *pointer_target(sb_importer *importer, const char *path, sb_bytes bytes) {
    enum { LONGEST_POINTER = 512 };
    sb_str name = sb_str_trim(sb_str_of_bytes(bytes));
    return name.size < LONGEST_POINTER ? sb_files_find(importer->files, sb_path_folder(importer->arena, path), name)
                                       : NULL;
}

uint32_t sb_import_image(sb_importer *importer, const char *path, sb_image how, sb_location where) {
    uint32_t file = load_once(importer, path, where);
    for (unsigned hops = 0; file != FAILED && hops < SB_LIMIT_INCLUDE_DEPTH; hops++) {
        const char *target = pointer_target(importer, path, importer->loaded.at[file]);
        if (!target)
            break;
        file = load_once(importer, path = target, where);
    }
    if (file == FAILED)
        return SB_NONE;
    uint32_t *image = image_slot(importer, (sb_digest){.low = file}, false, &how);
    how.name = sb_path_name(path);
    how.data = importer->loaded.at[file];
    return *image != SB_NONE ? *image : (*image = add_image(importer, how, where));
}

uint32_t sb_import_embedded_image(sb_importer *importer, sb_image how, sb_location where) {
    uint32_t *image = image_slot(importer, sb_digest_of(how.data.at, how.data.count), true, &how);
    if (*image == SB_NONE) {
        how.name = how.name ? how.name : "image";
        SB_UNSHARE(importer->scene->arena, &how.data);
        *image = add_image(importer, how, where);
    }
    return *image;
}

uint32_t sb_import_sound(sb_importer *importer, const char *path, sb_location where) {
    uint32_t file = load_once(importer, path, where);
    if (file == FAILED)
        return SB_NONE;
    uint32_t *index = sb_map_slot(&importer->sounds, SB_KEY(file));
    if (*index == SB_NONE) {
        sb_sound sound = {.name = sb_utf8_repair(importer->scene->arena, sb_str_of(sb_path_name(path))),
                          .data = importer->loaded.at[file]};
        sb_sound_info info;
        const char *problem = sb_sound_inspect(sound.data, &info);
        if (problem)
            sb_warn(importer->diags, SB_DIAG_DAMAGED, where, "cannot use the sound '%s': %s", sound.name, problem);
        *index = problem ? FAILED : SB_PUSH(importer->scene->arena, &importer->scene->sounds, sound);
    }
    return *index == FAILED ? SB_NONE : *index;
}

// ---- Materials

uint32_t sb_import_material(sb_importer *importer, sb_material material) {
    uint8_t key[sizeof material];
    memcpy(key, &material, sizeof key);
    for (size_t i = 0; i < sizeof key; i++)
        key[i] &= importer->material_mask[i];
    uint32_t *index = sb_map_slot(&importer->materials, SB_KEY(key));
    if (*index == SB_NONE) {
        material.name = sb_utf8_repair(importer->scene->arena, sb_str_of(material.name ? material.name : ""));
        *index = SB_PUSH(importer->scene->arena, &importer->scene->materials, material);
    }
    return *index;
}
