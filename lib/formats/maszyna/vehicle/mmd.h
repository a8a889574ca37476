// A vehicle's .mmd, as a list of statements: each is a key, such as `models:`, and the words up to the next key.
#pragma once

#include "formats/maszyna/install.h"

typedef enum sb_mz_section {
    SB_MZ_MODELS,    // up to `endmodels`
    SB_MZ_SOUNDS,    // from `sounds:` to `endsounds`
    SB_MZ_LOCATIONS, // of sounds, up to `endlocations`
    SB_MZ_INTERNAL,  // the rest, up to the first cab's definition
    SB_MZ_CABS,
} sb_mz_section;

typedef struct sb_mz_statement {
    const char *key; // in lower case, and without its colon
    sb_location where;
    sb_mz_section section;
    bool is_nested;  // it is between braces, and so says more about the statement that opened them
    sb_names values; // without braces, and with only the first choice of each random set `[ a b c ]`
} sb_mz_statement;

typedef SB_ARRAY(sb_mz_statement) sb_mz_mmd;

// What a reading of the file depended on, and how much it read with its includes.
typedef struct sb_mz_mmd_reading {
    bool uses_name, uses_skin; // `(p1)` and `(p3)`
    uint64_t words, bytes;
} sb_mz_mmd_reading;

// Reads a file that the importer has entered, with `(p1)` to `(p3)` and the includes in `folder`. Returns false after
// saying why.
bool sb_mz_mmd_read(sb_mz_install *install, const char *path, const char *folder, const char *const parameters[3],
                    sb_mz_mmd *mmd, sb_mz_mmd_reading *reading);

// The first statement of a section that has this key, or NULL.
const sb_mz_statement *sb_mz_mmd_find(const sb_mz_mmd *mmd, sb_mz_section section, const char *key);
// One of a statement's values; "" if it or the statement is missing.
SB_NEVER_NULL const char *sb_mz_word_at(const sb_mz_statement *statement, uint32_t index);
// The same as a number. One that is missing or unusable is 0, with a warning.
double sb_mz_number_at(sb_diags *diags, const sb_mz_statement *statement, uint32_t index);
