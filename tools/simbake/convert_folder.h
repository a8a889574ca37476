// `simbake convert FOLDER OUTFOLDER --format glb`: a pipeline of one step, made from the command line.
#pragma once

#include "common/flags.h"

typedef struct folder_options {
    const char *format; // NULL for the conversion of one file
    const char *shared_textures;
} folder_options;

// Their target is a folder_options.
extern const flag folder_flags[];

// Returns the exit status.
int convert_folder(sb_arena *arena, const usage *help, const sb_names *operands, const folder_options *folder,
                   const sb_options *options);
