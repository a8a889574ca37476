// What the other headers share: plain values, and diagnostics.
//
// Space is glTF's: right-handed, +Y up, +Z forward, in metres, with counter-clockwise faces. Text is UTF-8.
// The libraries never print and never exit. The runtime has no global state. The toolkit's is a lock round the setting
// up of libxml2 and a count of the work that has temporary files, which any number of threads may share.
//
// A later release may add values to an enum, and fields to the end of a struct that it hands out singly, by pointer.
// Structs that the caller holds, or that come in arrays, keep their size.
#ifndef SIMBAKE_BASE_H
#define SIMBAKE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// The release that these headers belong to; and that of the library in use, which may be later if it is a shared one.
#define SB_VERSION "0.2.0"
const char *sb_version(void);

// The index of nothing. <windows.h> has a zero of the same name: include that first, or define NOGDI.
#undef SB_NONE
#define SB_NONE UINT32_MAX

// `count` items at `at`. Only the array's owner looks at `capacity`.
#define SB_ARRAY(type)                                                                                                 \
    struct {                                                                                                           \
        type *at;                                                                                                      \
        uint32_t count, capacity;                                                                                      \
    }

typedef SB_ARRAY(uint8_t) sb_bytes;
typedef SB_ARRAY(uint32_t) sb_indices;

typedef struct sb_vec3 {
    double x, y, z;
} sb_vec3;

// Takes a point p to p.x * x + p.y * y + p.z * z + origin.
typedef struct sb_affine {
    sb_vec3 x, y, z, origin;
} sb_affine;

// An axis-aligned box. The empty one has `min` above `max`.
typedef struct sb_box {
    sb_vec3 min, max;
} sb_box;

// A value for an input, by name.
typedef struct sb_setting {
    const char *name;
    double value;
} sb_setting;

// ---- Diagnostics

typedef enum sb_severity {
    SB_NOTE,    // nothing is wrong
    SB_WARNING, // something was repaired, approximated or left out; the work went on
    SB_ERROR,   // the work failed
} sb_severity;

typedef struct sb_location {
    const char *file; // NULL if the matter concerns no file
    uint32_t line;    // from 1; 0 in binary files and where the whole file is meant
    uint32_t column;  // from 1, in bytes; with `line` 0, a byte offset, or 0 for none
} sb_location;

typedef struct sb_diag {
    sb_severity severity;
    const char *code; // stable across releases, such as "unknown-command"
    sb_location where;
    const char *message;
    const char *node;    // for what a conversion lost: the part concerned; otherwise NULL
    const char *feature; // likewise, such as "damper"
    uint32_t count;      // how often it happened
} sb_diag;

// A list that calls add to. Use one from one thread at a time. Wherever a call takes one, NULL discards the reports.
typedef struct sb_diags sb_diags;

// Returns NULL if memory is exhausted.
sb_diags *sb_diags_new(void);
void sb_diags_free(sb_diags *diags);

uint32_t sb_diags_count(const sb_diags *diags);
// In order of first occurrence. The pointer holds until the list next changes, its strings until the list is freed.
const sb_diag *sb_diags_get(const sb_diags *diags, uint32_t index);
// How many entries have exactly this severity.
uint32_t sb_diags_tally(const sb_diags *diags, sb_severity severity);

// Writes `file:line:column: severity: message [code]`, cut to fit `size`, with control characters made harmless.
void sb_diag_format(const sb_diag *diag, char *text, size_t size);

#ifdef __cplusplus
}
#endif

#endif
