// Libraries that are loaded only when some work needs them, because loading one takes longer than a small conversion.
//
// A library's wrapper lists the functions that it calls, and calls them through a table:
//
//     #define FUNCTIONS(X) X(xmlInitParser) X(xmlFreeDoc)
//     SB_LOADED_LIBRARY(libxml, "libxml2.so.2", FUNCTIONS)
//
// That defines the type `libxml`, with a pointer for each function of the type that the library's own header gives it,
// and `bool libxml_load(libxml *table, const char *file, sb_diags *diags)`, whose error is about `file`. Each call of
// the wrapper fills a table of its own, in microseconds after the first, so threads share nothing.
// The build names the file, in a macro. Where it links the library instead, SB_LINKED_LIBRARY() defines the same.
#pragma once

#include "base/diag.h"

// Loads a shared library for the rest of the process's life, and stores one function's address in `table` for each of
// `names`, which end at a NULL. Returns false with the reason in `diags`.
bool sb_os_load_library(const char *library, const char *const *names, void *table, const char *file, sb_diags *diags);

// NOLINTBEGIN(bugprone-macro-parentheses): types and declarators cannot be put in parentheses
#define SB_LIBRARY_FIELD(function) __typeof__(function) *function;
#define SB_LIBRARY_NAME(function) #function,
#define SB_LIBRARY_ADDRESS(function) function,

#define SB_LOADED_LIBRARY(type, library, FUNCTIONS)                                                                    \
    typedef struct type {                                                                                              \
        FUNCTIONS(SB_LIBRARY_FIELD)                                                                                    \
    } type;                                                                                                            \
    static bool type##_load(type *table, const char *file, sb_diags *diags) {                                          \
        static const char *const names[] = {FUNCTIONS(SB_LIBRARY_NAME) NULL};                                          \
        return sb_os_load_library(library, names, table, file, diags);                                                 \
    }

#define SB_LINKED_LIBRARY(type, FUNCTIONS)                                                                             \
    typedef struct type {                                                                                              \
        FUNCTIONS(SB_LIBRARY_FIELD)                                                                                    \
    } type;                                                                                                            \
    static bool type##_load(type *table, const char *file, sb_diags *diags) {                                          \
        (void)file, (void)diags;                                                                                       \
        *table = (type){FUNCTIONS(SB_LIBRARY_ADDRESS)};                                                                \
        return true;                                                                                                   \
    }
// NOLINTEND(bugprone-macro-parentheses)
