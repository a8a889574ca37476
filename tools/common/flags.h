// Command lines as tables: one row gives a flag its parsing, its errors and its help.
#pragma once

#include "base/diag.h"
#include "simbake/simbake.h"

#include <stdio.h>

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2 };

typedef struct flag {
    const char *name;  // such as "--at"
    char letter;       // for "-o"; or 0
    const char *takes; // such as "SECONDS"; NULL if it takes nothing
    const char *help;
    // Stores `text` in the field at `offset` of the group's target. Returns NULL, or what it expected instead.
    const char *(*parse)(sb_arena *arena, const char *text, void *field);
    size_t offset;
} flag;

typedef struct flag_group {
    const char *title;
    const flag *flags; // ends at a NULL name
    void *target;
} flag_group;

typedef struct usage {
    const char *command;  // such as "simbake convert"
    const char *operands; // such as "IN OUT"
    uint32_t least, most; // how many operands
    const char *about;
    const char *examples;     // optional
    const flag_group *groups; // ends at a group whose `flags` is NULL
} usage;

// Parses the arguments after the command's name. Returns true to go on. Otherwise it has printed the help or an error,
// and `status` is the exit status.
bool flags_parse(sb_arena *arena, const usage *u, char **arguments, sb_names *operands, int *status);
// Prints an error about the command line, and returns EXIT_USAGE.
int usage_error(const usage *u, const char *format, ...) SB_PRINTF(2, 3);

// Parsers, by the type of their field.
const char *flag_switch(sb_arena *arena, const char *text, void *field);   // bool
const char *flag_text(sb_arena *arena, const char *text, void *field);     // const char *
const char *flag_texts(sb_arena *arena, const char *text, void *field);    // sb_names, one more each time
const char *flag_count(sb_arena *arena, const char *text, void *field);    // uint32_t
const char *flag_positive(sb_arena *arena, const char *text, void *field); // double
const char *flag_seconds(sb_arena *arena, const char *text, void *field);  // double, not below 0

// Parsers for a whole sb_options, at offset 0.
const char *flag_set(sb_arena *arena, const char *text, void *field);
const char *flag_at(sb_arena *arena, const char *text, void *field);
const char *flag_duration(sb_arena *arena, const char *text, void *field);
// --set, --drive, --clock and --rate, which everything that plays a scene takes. Their target is an sb_options.
extern const flag play_flags[];
