#include "base/findings.h"

#include "base/bytes.h"
#include "base/map.h"

#include <stdlib.h>

enum {
    MOST_UNFOLDED = 3,   // a group of this size is still listed in full
    MOST_DISTINCT = 100, // past this many messages of one code, faults are grouped by pattern as the rest are
    SCREEN_LINES = 20,
};

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

sb_findings sb_findings_of(sb_arena *arena, const sb_diags *diags, uint32_t first) {
    sb_findings findings = {0};
    for (uint32_t i = first; i < sb_diags_count(diags); i++)
        SB_PUSH(arena, &findings, *sb_diags_get(diags, i));
    return findings;
}

// ---- Ranking

typedef enum rank { RANK_ERROR, RANK_FAULT, RANK_LOSS, RANK_NOTE } rank;

static rank rank_of(const sb_diag *diag) {
    if (diag->severity != SB_WARNING)
        return diag->severity == SB_ERROR ? RANK_ERROR : RANK_NOTE;
    bool is_loss = sb_diag_is(diag, SB_DIAG_UNSUPPORTED) || sb_diag_is(diag, SB_DIAG_APPROXIMATED) ||
                   sb_diag_is(diag, SB_DIAG_DROPPED);
    return is_loss ? RANK_LOSS : RANK_FAULT;
}

// Sorts pointers into one array, so that ties keep their order.
static int by_rank_and_place(const void *a, const void *b) {
    const sb_diag *x = *(const sb_diag *const *)a, *y = *(const sb_diag *const *)b;
    int order = COMPARE(rank_of(x), rank_of(y));
    order = order ? order : strcmp(x->where.file ? x->where.file : "", y->where.file ? y->where.file : "");
    order = order ? order : COMPARE(x->where.line, y->where.line);
    return order ? order : COMPARE(x, y);
}

sb_findings sb_findings_ranked(sb_arena *arena, sb_findings findings) {
    const sb_diag **order = SB_NEW(arena, const sb_diag *, findings.count);
    for (uint32_t i = 0; i < findings.count; i++)
        order[i] = &findings.at[i];
    if (findings.count)
        qsort(order, findings.count, sizeof *order, by_rank_and_place);
    sb_findings ranked = {0};
    for (uint32_t i = 0; i < findings.count; i++)
        SB_PUSH(arena, &ranked, *order[i]);
    return ranked;
}

// ---- Folding

// What findings must share to be folded. Each is looser than the one before.
typedef enum likeness {
    SAME_MESSAGE, // or for losses and notes, the same pattern
    SAME_PATTERN,
    SAME_FEATURE, // or for what is no loss, the same code
    SAME_CODE,
} likeness;

typedef struct group {
    const sb_diag *first;
    uint32_t size, files;
} group;

typedef struct grouping {
    sb_arena *arena;
    likeness shared;
    SB_ARRAY(group) groups;
    sb_map by_key;      // to an index into `groups`
    sb_map distinct;    // a code, to the number of groups that it has
    sb_map group_files; // the pairs of a group and a file that have been counted
    sb_writer key;
} grouping;

// A quote opens after a blank and closes before no letter, which tells it from an apostrophe. Returns NULL for none.
static const char *closing_quote(const char *message, const char *at) {
    if (*at != '\'' || (at > message && at[-1] != ' '))
        return NULL;
    do
        at = strchr(at + 1, '\'');
    while (at && sb_is_letter(at[1]));
    return at;
}

// The message without its particulars: the node that a loss begins with, quoted text, and numbers.
static void put_pattern(sb_writer *out, const sb_diag *diag) {
    const char *message = diag->message;
    if (diag->node && sb_str_starts_nocase(sb_str_of(message), diag->node))
        message += strlen(diag->node);
    for (const char *at = message; *at; at++) {
        const char *end = closing_quote(message, at);
        if (end)
            at = end;
        else if (!sb_is_digit(*at) && !strchr(".,-", *at))
            sb_put_u8(out, (uint8_t)*at);
    }
}

// Each missing file needs its own repair, so faults are at first alike only if their messages are equal.
static uint32_t *group_slot(grouping *g, const sb_diag *diag) {
    uint32_t distinct = sb_map_get(&g->distinct, sb_str_of(diag->code));
    g->key.bytes.count = 0;
    sb_print(&g->key, "%d %s ", (int)diag->severity, diag->code);
    if (g->shared == SAME_MESSAGE && rank_of(diag) == RANK_FAULT && (distinct == SB_NONE || distinct < MOST_DISTINCT))
        sb_put_text(&g->key, diag->message);
    else if (g->shared <= SAME_PATTERN)
        put_pattern(&g->key, diag);
    else if (g->shared == SAME_FEATURE && diag->feature)
        sb_put_text(&g->key, diag->feature);
    return sb_map_slot(&g->by_key, sb_str_of_bytes(g->key.bytes));
}

static uint32_t add_to_group(grouping *g, const sb_diag *diag) {
    uint32_t *slot = group_slot(g, diag);
    if (*slot == SB_NONE) {
        *slot = SB_PUSH(g->arena, &g->groups, (group){.first = diag});
        uint32_t *distinct = sb_map_slot(&g->distinct, sb_str_of(diag->code));
        *distinct = *distinct == SB_NONE ? 1 : *distinct + 1;
    }
    g->key.bytes.count = 0;
    sb_print(&g->key, "%u %s", *slot, diag->where.file ? diag->where.file : "");
    uint32_t *counted = sb_map_slot(&g->group_files, sb_str_of_bytes(g->key.bytes));
    g->groups.at[*slot].size++;
    g->groups.at[*slot].files += *counted == SB_NONE;
    *counted = 1;
    return *slot;
}

static sb_diag summary_of(sb_arena *arena, const group *g) {
    sb_diag diag = *g->first;
    const char *more = g->files == g->size ? (g->size == 2 ? "file like it" : "files like it")
                       : g->files > 1      ? sb_sprintf(arena, "like it; %u files in all", g->files)
                                           : "like it";
    diag.message = sb_sprintf(arena, "%s (and %u more %s)", diag.message, g->size - 1, more);
    diag.count = 1;
    return diag;
}

static sb_findings folded_by(sb_arena *arena, sb_findings findings, likeness shared) {
    sb_arena *scratch = sb_arena_child(arena);
    grouping g = {.arena = scratch,
                  .shared = shared,
                  .by_key.arena = scratch,
                  .distinct.arena = scratch,
                  .group_files.arena = scratch,
                  .key.arena = scratch};
    uint32_t *group_of = SB_NEW(scratch, uint32_t, findings.count);
    for (uint32_t i = 0; i < findings.count; i++)
        group_of[i] = add_to_group(&g, &findings.at[i]);

    sb_findings folded = {0};
    for (uint32_t i = 0; i < findings.count; i++) {
        const group *own = &g.groups.at[group_of[i]];
        if (own->size <= (shared == SAME_MESSAGE ? MOST_UNFOLDED : 1) || findings.at[i].severity == SB_ERROR)
            SB_PUSH(arena, &folded, findings.at[i]);
        else if (own->first == &findings.at[i])
            SB_PUSH(arena, &folded, summary_of(arena, own));
    }
    sb_arena_free(scratch);
    return folded;
}

sb_findings sb_findings_folded(sb_arena *arena, sb_findings findings) {
    return folded_by(arena, findings, SAME_MESSAGE);
}

static bool fits_screen(sb_findings findings) {
    uint32_t lines = 0;
    SB_EACH (const sb_diag, diag, findings)
        lines += diag->severity != SB_ERROR;
    return lines <= SCREEN_LINES;
}

sb_findings sb_findings_for_one_screen(sb_arena *arena, sb_findings findings, const char *where_all) {
    sb_findings folded = sb_findings_folded(arena, findings);
    if (fits_screen(folded))
        return folded;
    for (likeness shared = SAME_PATTERN; shared <= SAME_CODE && !fits_screen(folded); shared++)
        folded = folded_by(arena, findings, shared);
    sb_diags *last = sb_diags_in(arena);
    sb_note(last, SB_DIAG_USAGE, SB_NOWHERE, "these lines stand for %u findings; %s lists each", findings.count,
            where_all);
    folded = sb_findings_ranked(arena, folded);
    SB_PUSH(arena, &folded, *sb_diags_get(last, 0));
    return folded;
}

// ---- Counting

static const char *remedy_for(const sb_diag *diag) {
    static const char *const remedies[] = {
#define X(name, code, remedy) remedy,
        SB_DIAG_CODES(X)
#undef X
    };
    for (size_t i = 0; i < SB_COUNT(remedies); i++)
        if (sb_diag_is(diag, (sb_code)i))
            return remedies[i];
    return "";
}

static int by_rank_and_count(const void *a, const void *b) {
    const sb_code_count *x = a, *y = b;
    int order = COMPARE(rank_of(&(sb_diag){.severity = x->severity, .code = x->code}),
                        rank_of(&(sb_diag){.severity = y->severity, .code = y->code}));
    order = order ? order : COMPARE(y->count, x->count);
    return order ? order : strcmp(x->code, y->code);
}

sb_code_counts sb_findings_count(sb_arena *arena, sb_findings findings) {
    sb_code_counts counts = {0};
    SB_EACH (const sb_diag, diag, findings) {
        uint32_t i = 0;
        while (i < counts.count &&
               (counts.at[i].severity != diag->severity || strcmp(counts.at[i].code, diag->code) != 0))
            i++;
        if (i == counts.count)
            SB_PUSH(arena, &counts,
                    (sb_code_count){.severity = diag->severity, .code = diag->code, .remedy = remedy_for(diag)});
        counts.at[i].count++;
    }
    if (counts.count)
        qsort(counts.at, counts.count, sizeof *counts.at, by_rank_and_count);
    return counts;
}
