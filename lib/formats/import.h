// What every reader works with: the scene, the files, and what has been loaded already.
//
// An import fails if it reports an error. A fault that spoils only a line or a part is a warning, and the rest loads.
#pragma once

#include "base/encoding.h"
#include "base/files.h"
#include "builder/builder.h"

typedef struct sb_importer {
    sb_scene *scene;
    sb_arena *arena; // freed after the import; a reader makes a child for each file's working memory
    sb_files *files;
    sb_diags *diags;
    const sb_options *options; // never NULL

    bool assumed_encoding; // some text was not UTF-8, and nobody had said what it is
    sb_names open_files;   // the chain of includes, outermost first
    sb_map assets, images, sounds, materials, contents, states;
    SB_ARRAY(sb_bytes) loaded;
    SB_ARRAY(void *) state_list;
    uint8_t material_mask[sizeof(sb_material)]; // set for the bytes that tell materials apart: not the name or padding
} sb_importer;

sb_importer sb_importer_for(sb_scene *scene, sb_arena *arena, sb_files *files, const sb_options *options,
                            sb_diags *diags);

// Reads a file of any format as an asset, once however often it is asked for. `where` names it, and is SB_NOWHERE for
// the file that the user gave. Returns SB_NONE after saying why.
uint32_t sb_import_asset(sb_importer *importer, const char *path, sb_location where);

// Whether an import failed because the file is a table or the like, which a batch passes over.
bool sb_says_not_an_asset(const sb_diags *diags);

// How a format reads a part of its asset, where the usual reader of such a file would not do.
typedef struct sb_part_reader {
    const char *name;
    uint32_t (*read)(sb_importer *importer, const char *path, const void *context); // as sb_format.read
    const void *context;
} sb_part_reader;

// sb_import_asset() with that reader, or if it is NULL with the usual one.
uint32_t sb_import_part(sb_importer *importer, const sb_part_reader *reader, const char *path, sb_location where);

// For a reader that finds that another format's would do better with the file in hand. Returns the asset; or SB_NONE
// with the reason in `problem`, and then nothing has been reported.
uint32_t sb_import_try_as(sb_importer *importer, const char *format, const char *path, const char **problem);

// Bracket the reading of an included file; sb_import_asset() does so itself. Entering fails, with an error, on a cycle
// or at SB_LIMIT_INCLUDE_DEPTH.
bool sb_import_enter(sb_importer *importer, const char *path, sb_location where);
void sb_import_leave(sb_importer *importer);

// Reports that the file being read is unusable: as an error for the user's own file, and as a warning for one that it
// refers to. Returns false.
bool sb_import_refuse(sb_importer *importer, sb_code code, sb_location where, const char *format, ...) SB_PRINTF(4, 5);

// A file's bytes, or its text as UTF-8, in `arena`. Failure is reported as by sb_import_refuse().
bool sb_import_bytes(sb_importer *importer, sb_arena *arena, const char *path, sb_bytes *bytes);
bool sb_import_text(sb_importer *importer, sb_arena *arena, const char *path, sb_str *text);
// The same for a format whose text has an `encoding` of its own where it is not UTF-8. The user's comes first.
bool sb_import_text_in(sb_importer *importer, sb_arena *arena, const char *path, const char *encoding, sb_str *text);
// The same for bytes that have been read already. `encoding` is NULL for a format that has none of its own.
bool sb_import_decode(sb_importer *importer, sb_arena *arena, const char *path, sb_bytes bytes, const char *encoding,
                      sb_str *text);

// The scene's image for a file that exists, with the key and row order of `how`. The file is read once and not decoded.
// Returns SB_NONE, after a warning at `where`, if it is no image.
uint32_t sb_import_image(sb_importer *importer, const char *path, sb_image how, sb_location where);
// The same for an image inside another file; `how` has its name and bytes, which are copied.
uint32_t sb_import_embedded_image(sb_importer *importer, sb_image how, sb_location where);
// The same for a sound, which stays as compressed as its file is.
uint32_t sb_import_sound(sb_importer *importer, const char *path, sb_location where);
// Adds a material, or finds one that differs at most in name.
uint32_t sb_import_material(sb_importer *importer, sb_material material);

// A format's own state for the whole import, such as a cache. It is zeroed when `name` is first asked for.
SB_NEVER_NULL void *sb_import_state(sb_importer *importer, const char *name, size_t size);
