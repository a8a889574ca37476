// Read, bake, write: the steps that the library's entries, the command line and pipelines share.
// All of them run under a guard on `arena`, and put their results there.
#pragma once

#include "bake/bake.h"
#include "formats/format.h"

// A copy with every default filled in. `options` may be NULL.
sb_options sb_options_filled(const sb_options *options);

#define SB_TEXTURES_NAMES "keep, lossless, small or gpu"
// Parses the name of a texture profile. Returns false if there is none of that name.
bool sb_textures_named(sb_str name, sb_textures *textures);

// Validates the scene that `maker`, such as "reader", has made of `file`. A failure is reported as a bug in simbake.
bool sb_check_scene(sb_arena *arena, const sb_scene *scene, const char *file, const char *maker, sb_diags *diags);
// Fails, with an error, if the options are strict and there has been a warning.
bool sb_strictly_clean(const sb_options *options, sb_diags *diags);
// The format that writes `path`, or NULL with the reason in `diags`.
const sb_format *sb_writer_for(const char *path, sb_diags *diags);

// Reads a file or folder into a valid scene with one entry. Returns NULL with the reason in `diags`.
sb_scene *sb_read(sb_arena *arena, sb_files *files, const char *path, const sb_options *options, sb_diags *diags);

// Fills in the playback settings from the options, and reads their drive file. Returns false with the reason in
// `diags`.
bool sb_play_of(sb_arena *arena, sb_files *files, const sb_options *options, sb_play *play, sb_diags *diags);

// A copy of the scene, baked as far as `level` and the options say. Returns NULL with the reason in `diags`.
sb_scene *sb_baked_copy(sb_arena *arena, const sb_scene *scene, sb_bake_level level, const sb_options *options,
                        sb_diags *diags);
// The scene's main entry, with the costs that packing it would note.
sb_entry sb_package_savings(sb_arena *arena, const sb_scene *scene, const sb_options *options);

// Bakes a copy, and makes the files of the format that `path` names, in memory. `summary` may be NULL.
bool sb_export_scene(sb_arena *arena, sb_files *files, const sb_scene *scene, const char *path,
                     const sb_options *options, sb_outputs *outputs, sb_summary *summary, sb_diags *diags);
// The same, by an exporter that has its path, arena, diagnostics and options. save.h puts the files on the disk.
bool sb_export(sb_exporter *exporter, sb_files *files, const sb_scene *scene, sb_summary *summary);
