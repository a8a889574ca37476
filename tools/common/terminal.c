#include "common/terminal.h"

#include "base/os/process.h"
#include "base/unicode.h"
#include "common/flags.h"

static void print_diag(const sb_diag *diag) {
    char line[4096];
    sb_diag_format(diag, line, sizeof line);
    fprintf(stderr, "%s\n", line);
}

void print_findings(sb_findings findings) {
    fflush(stdout);
    SB_EACH (const sb_diag, diag, findings)
        print_diag(diag);
}

typedef struct listing {
    sb_arena *arena;
    const sb_diags *diags;
    uint32_t first;
    const char *where_all; // optional
} listing;

static bool print_folded(void *context) {
    const listing *l = context;
    sb_findings all = sb_findings_of(l->arena, l->diags, l->first);
    print_findings(l->where_all ? sb_findings_for_one_screen(l->arena, all, l->where_all)
                                : sb_findings_folded(l->arena, all));
    return true;
}

// Folding takes memory, and the entries may be telling that there is none.
static void print_listing(listing l) {
    if (l.first >= sb_diags_count(l.diags))
        return;
    l.arena = sb_arena_new();
    if (!sb_guard(l.arena, NULL, NULL, print_folded, &l))
        for (uint32_t i = l.first; i < sb_diags_count(l.diags); i++)
            print_diag(sb_diags_get(l.diags, i));
    sb_arena_free(l.arena);
}

void print_diags(const sb_diags *diags, uint32_t first) {
    print_listing((listing){.diags = diags, .first = first});
}

void print_diags_on_one_screen(const sb_diags *diags, const char *where_all) {
    print_listing((listing){.diags = diags, .where_all = where_all});
}

const char *printable(sb_arena *arena, const char *text) {
    char *copy = sb_copy(arena, text);
    sb_disarm_controls(copy);
    return copy;
}

const char *csv_cell(sb_arena *arena, const char *text) {
    text = printable(arena, text);
    char first = text[strspn(text, " ")];
    bool runs = first && strchr("=+-@", first);
    if (!runs && !strpbrk(text, ",;\""))
        return text;
    sb_writer out = {.arena = arena};
    sb_put_text(&out, runs ? "\"'" : "\"");
    for (; *text; text++)
        sb_print(&out, *text == '"' ? "%c\"" : "%c", *text);
    sb_put_u8(&out, '"');
    return sb_writer_text(&out);
}

typedef struct program {
    int (*work)(sb_arena *arena, sb_diags *diags, char **arguments);
    sb_arena *arena;
    sb_diags *diags;
    char **argv;
    int status;
} program;

static bool run(void *context) {
    program *p = context;
    sb_os_prepare_output(p->arena);
    p->status = p->work(p->arena, p->diags, sb_os_arguments(p->arena, p->argv));
    return true;
}

int run_program(char **argv, int (*work)(sb_arena *arena, sb_diags *diags, char **arguments)) {
    program p = {work, sb_arena_new(), sb_diags_new(), argv, EXIT_FAILED};
    if (p.diags)
        sb_guard(p.arena, p.diags, NULL, run, &p);
    else
        fputs("error: out of memory [out-of-memory]\n", stderr);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        sb_fail(p.diags, SB_DIAG_CANNOT_WRITE, SB_NOWHERE, "cannot write to standard output");
        p.status = EXIT_FAILED;
    }
    print_diags(p.diags, 0);
    sb_diags_free(p.diags);
    sb_arena_free(p.arena);
    return p.status;
}
