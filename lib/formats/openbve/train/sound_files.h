// Which file is which of a train's sounds: by `sound.cfg`, or where there is none by BVE 2's fixed names.
#pragma once

#include "formats/openbve/common/cfg.h"

typedef struct sb_sound_files {
    sb_importer *importer;
    const char *folder;
    bool has_cfg;
    sb_cfg cfg;
    sb_map keys; // `section/key`, with the first spelling of each, to an index into `found`
    SB_ARRAY(struct sb_sound_file) found;
    const char *latest; // the `Section/Key` of the sound that was last asked for
} sb_sound_files;

// Looks for every file that `sound.cfg` names, and warns of those that are missing.
sb_sound_files sb_sound_files_read(sb_importer *importer, const char *folder);

// The files that `sound.cfg` names, and that are there.
sb_names sb_sound_files_paths(const sb_sound_files *files);

// The scene's sound for a key, or SB_NONE. With no `sound.cfg` it is the first of `stems`, a list such as
// "DoorOpnL|DoorOpn", that has a `.wav` file. `stems` may be NULL.
uint32_t sb_sound_files_get(sb_sound_files *files, const char *section, const char *key, const char *stems);
// The same for a section of numbered sounds, whose files are such as `Motor3.wav`.
uint32_t sb_sound_files_numbered(sb_sound_files *files, const char *section, int32_t number);
