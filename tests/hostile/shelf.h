// All of tests/data in memory, as a disk on which some files are replaced. No name in an input can reach the real one.
#pragma once

#include "base/files.h"
#include "base/outputs.h"

typedef struct shelf {
    sb_arena *arena;
    sb_outputs files; // sorted, with paths from tests/data
    sb_map file_numbers, folders;
    sb_map spellings; // of every path in any letter case, to an index into `names`
    sb_names names;
} shelf;

// It lives in `arena`.
SB_NEVER_NULL const shelf *shelf_load(sb_arena *arena);

typedef struct shelf_disk {
    sb_disk disk;
    const shelf *shelf;
    sb_outputs replaced; // need not be on the shelf
} shelf_disk;

shelf_disk shelf_with(const shelf *s, sb_outputs replaced);
