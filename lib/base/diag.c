#include "base/diag.h"

#include "base/bytes.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/unicode.h"

#include <stdio.h>

enum { MESSAGE_BYTES = 1024, MOST_OF_A_KIND = 100 };

struct sb_diags {
    sb_arena *arena;
    SB_ARRAY(sb_diag) list;
    sb_map seen;  // a digest of an entry, to its index
    sb_map kinds; // a file and code, to how many entries they have
    sb_writer key;
    bool exhausted; // adds `no_memory` to the end
};

static const char *const codes[] = {
#define X(name, code, remedy) code,
    SB_DIAG_CODES(X)
#undef X
};

static const sb_diag no_memory = {
    .severity = SB_ERROR, .code = "out-of-memory", .message = "out of memory", .count = 1};

// ---- The list

typedef struct creation {
    sb_arena *arena;
    sb_diags *diags;
} creation;

static bool create(void *context) {
    creation *c = context;
    c->diags = SB_NEW(c->arena, sb_diags, 1);
    *c->diags = (sb_diags){.arena = c->arena, .seen.arena = c->arena, .kinds.arena = c->arena, .key.arena = c->arena};
    return true;
}

sb_diags *sb_diags_new(void) {
    creation c = {.arena = sb_arena_new()};
    if (!sb_guard(c.arena, NULL, NULL, create, &c))
        sb_arena_free(c.arena);
    return c.diags;
}

void sb_diags_free(sb_diags *diags) {
    if (diags)
        sb_arena_free(diags->arena);
}

static void free_diags(void *diags) {
    sb_diags_free(diags);
}

sb_diags *sb_diags_in(sb_arena *arena) {
    sb_diags *diags = sb_diags_new();
    if (!diags)
        sb_out_of_memory(arena);
    sb_defer(arena, free_diags, diags);
    return diags;
}

uint32_t sb_diags_count(const sb_diags *diags) {
    return diags ? diags->list.count + diags->exhausted : 0;
}

const sb_diag *sb_diags_get(const sb_diags *diags, uint32_t index) {
    assert(index < sb_diags_count(diags));
    return index < diags->list.count ? &diags->list.at[index] : &no_memory;
}

uint32_t sb_diags_tally(const sb_diags *diags, sb_severity severity) {
    uint32_t tally = 0;
    for (uint32_t i = 0; i < sb_diags_count(diags); i++)
        tally += sb_diags_get(diags, i)->severity == severity;
    return tally;
}

bool sb_diag_is(const sb_diag *diag, sb_code code) {
    return strcmp(diag->code, codes[code]) == 0;
}

// ---- Adding

typedef struct addition {
    sb_diags *diags;
    sb_diag diag;
    bool anywhere;
} addition;

static sb_digest digest(sb_diags *diags, const sb_diag *diag, sb_location where, const char *message) {
    diags->key.bytes.count = 0;
    sb_print(&diags->key, "%d %s %u %u %s\n%s", (int)diag->severity, diag->code, where.line, where.column,
             where.file ? where.file : "", message);
    return sb_digest_of(diags->key.bytes.at, diags->key.bytes.count);
}

static const char *keep(sb_diags *diags, const char *text) {
    return text ? sb_utf8_repair(diags->arena, sb_str_of(text)) : NULL;
}

// A file of junk has a fault on every line. Losses are exempt: a report must name every node.
static bool is_one_too_many(sb_diags *diags, const sb_diag *diag) {
    sb_digest kind = digest(diags, diag, sb_in_file(diag->where.file), "");
    uint32_t *tally = sb_map_slot(&diags->kinds, SB_KEY(kind));
    *tally = *tally == SB_NONE ? 1 : *tally + 1;
    return *tally > MOST_OF_A_KIND && !diag->node;
}

static bool add(void *context) {
    addition *a = context;
    sb_diags *diags = a->diags;
    sb_diag diag = a->diag;
    sb_digest key = digest(diags, &diag, a->anywhere ? SB_NOWHERE : diag.where, diag.message);
    if (sb_map_get(&diags->seen, SB_KEY(key)) == SB_NONE && is_one_too_many(diags, &diag)) {
        diag.message = "and more of this kind, from here on";
        key = digest(diags, &diag, sb_in_file(diag.where.file), diag.message);
    }
    uint32_t *index = sb_map_slot(&diags->seen, SB_KEY(key));
    if (*index != SB_NONE) {
        diags->list.at[*index].count += diag.count;
        return true;
    }
    diag.code = keep(diags, diag.code);
    diag.where.file = keep(diags, diag.where.file);
    diag.message = keep(diags, diag.message);
    diag.node = keep(diags, diag.node);
    diag.feature = keep(diags, diag.feature);
    uint32_t added = *index = SB_PUSH(diags->arena, &diags->list, diag);
    // Merging lists loses which entries came from sb_warn_once(), so each is also indexed without its location.
    key = digest(diags, &diag, SB_NOWHERE, diag.message);
    index = sb_map_slot(&diags->seen, SB_KEY(key));
    *index = SB_MIN(*index, added);
    return true;
}

static void submit(addition a) {
    if (a.diags && sb_try(a.diags->arena, add, &a) != SB_DONE)
        a.diags->exhausted = true;
}

void sb_diags_add(sb_diags *diags, const sb_diag *diag) {
    submit((addition){.diags = diags, .diag = *diag});
}

void sb_diags_merge(sb_diags *into, const sb_diags *from) {
    for (uint32_t i = 0; i < sb_diags_count(from); i++)
        sb_diags_add(into, sb_diags_get(from, i));
}

static addition entry(sb_diags *diags, sb_severity severity, sb_code code, sb_location where) {
    return (addition){.diags = diags, .diag = {.severity = severity, .code = codes[code], .where = where, .count = 1}};
}

// A message that quotes a no-break space or a typographic minus would look like a complaint about correct text.
static void point_out_look_alike(char *message, size_t size) {
    size_t used = strlen(message);
    sb_look_alike odd = sb_first_look_alike((sb_str){message, used});
    if (strstr(message, "; the text has U+")) // one message may quote another
        return;
    if (odd.meant)
        snprintf(message + used, size - used, "; the text has U+%04X, which only looks like '%c'", odd.character,
                 odd.meant);
    else if (odd.character)
        snprintf(message + used, size - used, "; the text has U+%04X, which cannot be seen", odd.character);
}

SB_PRINTF(2, 0) static void submit_formatted(addition a, const char *format, va_list args) {
    char message[MESSAGE_BYTES];
    int named = a.diag.node && *a.diag.node ? snprintf(message, sizeof message, "%.200s: ", a.diag.node) : 0;
    vsnprintf(message + named, sizeof message - (size_t)named, format, args);
    if (!a.diag.node)
        point_out_look_alike(message, sizeof message);
    a.diag.message = message;
    submit(a);
}

#define SUBMIT(addition, format)                                                                                       \
    do {                                                                                                               \
        va_list args;                                                                                                  \
        va_start(args, format);                                                                                        \
        submit_formatted(addition, format, args);                                                                      \
        va_end(args);                                                                                                  \
    } while (0)

void sb_vreport(sb_diags *diags, sb_severity severity, sb_code code, sb_location where, const char *format,
                va_list args) {
    submit_formatted(entry(diags, severity, code, where), format, args);
}

void sb_note(sb_diags *diags, sb_code code, sb_location where, const char *format, ...) {
    SUBMIT(entry(diags, SB_NOTE, code, where), format);
}

void sb_warn(sb_diags *diags, sb_code code, sb_location where, const char *format, ...) {
    SUBMIT(entry(diags, SB_WARNING, code, where), format);
}

void sb_warn_once(sb_diags *diags, sb_code code, sb_location where, const char *format, ...) {
    addition a = entry(diags, SB_WARNING, code, where);
    a.anywhere = true;
    SUBMIT(a, format);
}

bool sb_fail(sb_diags *diags, sb_code code, sb_location where, const char *format, ...) {
    SUBMIT(entry(diags, SB_ERROR, code, where), format);
    return false;
}

void sb_lose(sb_diags *diags, sb_code code, sb_location where, const char *node, const char *feature,
             const char *format, ...) {
    addition a = entry(diags, SB_WARNING, code, where);
    a.diag.node = node;
    a.diag.feature = feature;
    SUBMIT(a, format);
}

bool sb_guard(sb_arena *arena, sb_diags *diags, const char *file, bool (*work)(void *context), void *context) {
    sb_outcome outcome = arena ? sb_try(arena, work, context) : SB_OUT_OF_MEMORY;
    if (outcome == SB_OUT_OF_MEMORY)
        sb_fail(diags, SB_DIAG_OUT_OF_MEMORY, sb_in_file(file), "out of memory");
    return outcome == SB_DONE;
}

// ---- As text

const char *sb_severity_name(sb_severity severity) {
    static const char *const names[] = {[SB_NOTE] = "note", [SB_WARNING] = "warning", [SB_ERROR] = "error"};
    return names[severity];
}

void sb_diag_format(const sb_diag *diag, char *text, size_t size) {
    if (!size)
        return;
    const sb_location *at = &diag->where;
    char place[48] = "", times[32] = "";
    if (at->line)
        snprintf(place, sizeof place, ":%u:%u: ", at->line, SB_MAX(at->column, 1));
    else if (at->column)
        snprintf(place, sizeof place, ": byte %u: ", at->column);
    else if (at->file)
        snprintf(place, sizeof place, ": ");
    if (diag->count > 1)
        snprintf(times, sizeof times, " (%u times)", diag->count);
    snprintf(text, size, "%s%s%s: %s%s [%s]", at->file ? at->file : "", place, sb_severity_name(diag->severity),
             diag->message, times, diag->code);
    sb_disarm_controls(text);
}
