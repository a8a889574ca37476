// Reporting. A report never fails and never jumps: if memory runs out, the list says so instead.
#pragma once

#include "base/str.h"

// Every code, with its remedy. Codes are stable across releases; docs/diagnostics.md is made from this list.
// clang-format off
#define SB_DIAG_CODES(X) \
    /* The machine */ \
    X(OUT_OF_MEMORY, "out-of-memory", "Close other programs, or convert less at once.") \
    X(CANNOT_READ, "cannot-read", "Check the path and its permissions.") \
    X(CANNOT_WRITE, "cannot-write", "Check the output's folder, its permissions and the free space.") \
    X(LIMIT, "limit", "The input passes one of the limits in limits.md. Split it, or mend the count that is wrong.") \
    X(INTERNAL, "internal", "This is a fault in simbake. Please report it with the input.") \
    X(NO_GRAPHICS, "no-graphics", "The player needs OpenGL ES 3 or OpenGL 3.3. Mesa provides both without a GPU.") \
    /* The request */ \
    X(USAGE, "usage", "See the command's --help.") \
    X(STRICT, "strict", "Mend what the warnings name, or leave out --strict.") \
    X(UNKNOWN_FORMAT, "unknown-format", "`simbake formats` lists what can be read and written.") \
    X(UNKNOWN_OPTION, "unknown-option", "`simbake formats` lists the options.") \
    X(UNUSED_INPUT, "unused-input", "`simbake info` lists the inputs that the scene uses.") \
    X(NOT_AN_ASSET, "not-an-asset", "The file is a table, a part of a route or the like. Convert the file that uses it.") \
    X(WOULD_OVERWRITE, "would-overwrite", "An output would replace a source. Write to another folder or name.") \
    /* Files that name files */ \
    X(OUTSIDE_ROOTS, "outside-roots", "If you trust the content, add the flag that the message names.") \
    X(WINDOWS_PATH, "windows-path", "Write a relative path with / and the letter case that the file has.") \
    X(UNUSED_FILE, "unused-file", "Leave the file out of the release, or mend the line that should name it.") \
    X(MISSING_FILE, "missing-file", "Mend the path, or put the file there.") \
    X(MISSING_TEXTURE, "missing-texture", "Mend the path, or put the image there. The faces are kept, untextured.") \
    X(BAD_PATH, "bad-path", "Use a path relative to the file that names it.") \
    X(STALE_FILE, "stale-file", "Make the binary file again from its source, or delete it.") \
    X(INCLUDE_CYCLE, "include-cycle", "A file includes itself, directly or through others. Remove one include.") \
    /* Text */ \
    X(ENCODING, "encoding", "Name the encoding with --encoding, or save the file as UTF-8.") \
    X(SEPARATOR, "separator", "Use a point as the decimal mark, and the separator that the message names.") \
    X(SYNTAX, "syntax", "Mend the text at the place given; the format's page shows what belongs there.") \
    X(UNKNOWN_COMMAND, "unknown-command", "Check the spelling. The line is skipped.") \
    X(UNKNOWN_SECTION, "unknown-section", "Check the spelling. The section is skipped.") \
    X(UNKNOWN_KEY, "unknown-key", "Check the spelling, and that the key belongs in this section.") \
    X(UNKNOWN_NAME, "unknown-name", "Nothing has that name. Check the spelling, or add what is meant.") \
    X(DUPLICATE, "duplicate", "Remove or rename one of the two.") \
    X(MISSING_ARGUMENT, "missing-argument", "Add what the message asks for.") \
    X(EXTRA_ARGUMENTS, "extra-arguments", "Remove them; they are ignored.") \
    X(BAD_NUMBER, "bad-number", "Write a number, with a point as the decimal mark.") \
    X(BAD_VALUE, "bad-value", "Use one of the values that the message or the format's page gives.") \
    X(BAD_INDEX, "bad-index", "Use a number in the range given. Vertices and cars count from 0.") \
    X(BAD_FORMULA, "bad-formula", "See formulas.md. The object loads without this formula.") \
    X(MISPLACED, "misplaced", "Move the line to where the message says.") \
    /* Binary files */ \
    X(CUT_SHORT, "cut-short", "The file ends too soon. Copy or download it again.") \
    X(DAMAGED, "damaged", "The file contradicts itself or its checksums. Get a fresh copy, or export it again.") \
    X(TOO_NEW, "too-new", "Use a later version of simbake.") \
    X(BAD_IMAGE, "bad-image", "Save the image again, as PNG.") \
    /* Tracks */ \
    X(FREE_END, "free-end", "A train stops or derails here. If the line should go on, make the ends meet.") \
    X(NEAR_MISS, "near-miss", "Move one end on to the other. Two switches need a plain track between them.") \
    X(GAUGE_CHANGE, "gauge-change", "Give both tracks the same kind and gauge, or part them.") \
    X(LONG_SEGMENT, "long-segment", "simbake plays it, but MaSzyna asks for at most 500 m. Split it.") \
    X(DEAD_WAY, "dead-way", "Lay track beyond this way of the switch, or remove the way.") \
    /* Meaning */ \
    X(SIMULATOR_DIFFERS, "simulator-differs", "Rewrite it, so that the simulator reads it as it looks.") \
    X(UNSUPPORTED, "unsupported", "The message says what is left out. If you need it, express it another way.") \
    X(SCRIPT_FAULT, "script-fault", "Mend the script at the line given. That call is abandoned; playback goes on.") \
    X(APPROXIMATED, "approximated", "Look at the result. formats.md shows which formats keep the feature.") \
    X(DROPPED, "dropped", "Try --map, --set or --at, or a format that keeps it (formats.md).")

typedef enum sb_code {
#define X(name, code, remedy) SB_DIAG_##name,
    SB_DIAG_CODES(X)
#undef X
} sb_code;
// clang-format on

#define SB_NOWHERE ((sb_location){0})
static inline sb_location sb_in_file(const char *file) {
    return (sb_location){.file = file};
}
static inline sb_location sb_at_byte(const char *file, size_t offset) {
    return (sb_location){.file = file, .column = (uint32_t)offset};
}

// A message is one line in lower case with no full stop. It quotes the offending text, and says what was done about it.
// An exact repeat only raises the first one's count, and so does the hundredth of one code in one file.
void sb_note(sb_diags *diags, sb_code code, sb_location where, const char *format, ...) SB_PRINTF(4, 5);
void sb_warn(sb_diags *diags, sb_code code, sb_location where, const char *format, ...) SB_PRINTF(4, 5);
// The same message from another place counts as a repeat too: for a texture that a thousand objects miss.
void sb_warn_once(sb_diags *diags, sb_code code, sb_location where, const char *format, ...) SB_PRINTF(4, 5);
// Returns false, for `return sb_fail(...)`.
bool sb_fail(sb_diags *diags, sb_code code, sb_location where, const char *format, ...) SB_PRINTF(4, 5);
void sb_vreport(sb_diags *diags, sb_severity severity, sb_code code, sb_location where, const char *format,
                va_list args) SB_PRINTF(5, 0);

// A warning, SB_DIAG_APPROXIMATED or SB_DIAG_DROPPED, that a conversion lost a feature of a node or material.
void sb_lose(sb_diags *diags, sb_code code, sb_location where, const char *node, const char *feature,
             const char *format, ...) SB_PRINTF(6, 7);

// An error that names the limit; yields false.  SB_REPORT_LIMIT(diags, where, SB_LIMIT_NODES, "nodes")
#define SB_REPORT_LIMIT(diags, where, limit, what)                                                                     \
    sb_fail(diags, SB_DIAG_LIMIT, where, "more than %llu %s (" #limit ")", (unsigned long long)(limit), what)

// A list of diagnostics that is freed with the arena.
SB_NEVER_NULL sb_diags *sb_diags_in(sb_arena *arena);
// Adds a copy of one entry, perhaps of another list or with its severity changed.
void sb_diags_add(sb_diags *diags, const sb_diag *diag);
void sb_diags_merge(sb_diags *into, const sb_diags *from);
bool sb_diag_is(const sb_diag *diag, sb_code code);
const char *sb_severity_name(sb_severity severity);

// sb_try() for the library's entries: running out of memory becomes an error about `file`. `arena` may be NULL, as
// sb_arena_new() returns it.
bool sb_guard(sb_arena *arena, sb_diags *diags, const char *file, bool (*work)(void *context), void *context);
