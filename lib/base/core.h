// Small things that every file uses, and the limits on what a file may ask of us.
#pragma once

#include "simbake/base.h"

#include <assert.h>

#define SB_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SB_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SB_MAX(a, b) ((a) > (b) ? (a) : (b))

#if defined(__MINGW32__) && !defined(__clang__) // where `printf` means that of a C library from before C99
#define SB_PRINTF(format_at, first_at) __attribute__((format(gnu_printf, format_at, first_at)))
#elif defined(__GNUC__)
#define SB_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#else
#define SB_PRINTF(format_at, first_at)
#endif

#ifdef __GNUC__
#define SB_NEVER_NULL __attribute__((returns_nonnull))
#else
#define SB_NEVER_NULL
#endif

#if defined(_MSC_VER) && !defined(__clang__)
typedef double max_align_t; // as its C++ has it; its C has none
#endif

// Report a breach with SB_REPORT_LIMIT, which names the constant. docs/limits.md lists them.
#define SB_LIMIT_FILE_BYTES 2147483648U    // one source file, unpacked chunk or archive member
#define SB_LIMIT_ARCHIVE_BYTES 8589934592U // all the members of an archive, or chunks of a package, once unpacked
#define SB_LIMIT_PARAMETER_BYTES 65536U    // a word with its parameters put in, which could double at every level
#define SB_LIMIT_INCLUDE_DEPTH 64U
#define SB_LIMIT_NODES 10000000U // after includes and placements are expanded
#define SB_LIMIT_GENERATED_TRIANGLES 50000000U
#define SB_LIMIT_KEYFRAMES 20000000U // made from one file, whose channels may all name the same keys
#define SB_LIMIT_FORMULA_NESTING 1000U
#define SB_LIMIT_IMAGE_SIDE 16384U
#define SB_LIMIT_INSTANCE_BYTES 4294967295U // the changing state of one model, or its records
#define SB_LIMIT_RUN_STEPS 100000000U       // of one conversion or trace

// For qsort() and bsearch(), in rising order.
static inline int sb_compare_indices(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static inline int sb_compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}
