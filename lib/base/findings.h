// Diagnostics arranged for a person to read: the gravest first, repeats folded, and a count for each code.
#pragma once

#include "base/diag.h"

typedef SB_ARRAY(sb_diag) sb_findings;

// The entries from `first` on. Their strings still belong to `diags`.
sb_findings sb_findings_of(sb_arena *arena, const sb_diags *diags, uint32_t first);

// Errors; then warnings of faults in the content; then warnings of what simbake does not carry over; then notes.
// Within each rank they go by file and line.
sb_findings sb_findings_ranked(sb_arena *arena, sb_findings findings);

// Replaces each large group of like findings by its first, whose message then says how many more there are.
// Errors are never folded.
sb_findings sb_findings_folded(sb_arena *arena, sb_findings findings);

// The same, but if that leaves more than a screen holds, ever less alike findings are folded until it does. A last note
// then names `where_all`, which lists each.
sb_findings sb_findings_for_one_screen(sb_arena *arena, sb_findings findings, const char *where_all);

typedef struct sb_code_count {
    sb_severity severity;
    const char *code, *remedy;
    uint32_t count;
} sb_code_count;
typedef SB_ARRAY(sb_code_count) sb_code_counts;

// One row for each code and severity, in the order of the ranks, and within a rank the commonest first.
sb_code_counts sb_findings_count(sb_arena *arena, sb_findings findings);
