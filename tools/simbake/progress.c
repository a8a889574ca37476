#include "simbake/progress.h"

#include "base/os/building.h"
#include "base/path.h"
#include "base/unicode.h"
#include "simbake/commands.h"
#include "simbake/status_line.h"

#define CLEAR_LINE "\r\x1B[K"

typedef struct progress {
    uint32_t width; // of the terminal, or 0
    bool explain;
} progress;

// Each event is one call to printf, so that those of different threads do not interleave.
static void show(void *context, sb_arena *scratch, const sb_build_event *event) {
    static const struct {
        const char *before, *after;
        bool stays;
    } forms[] = {
        [SB_BUILD_WAITING] = {"waiting for another build of ", "", true},
        [SB_BUILD_WOULD_MAKE] = {"would make ", "", true},
        [SB_BUILD_MADE] = {"", ""},
        [SB_BUILD_FETCHED] = {"", " (from the cache)"},
        [SB_BUILD_SKIPPED] = {"", " (no asset)"},
        [SB_BUILD_FAILED] = {"failed: ", "", true},
        [SB_BUILD_WOULD_REMOVE] = {"would remove ", "", true},
        [SB_BUILD_REMOVED] = {"removed ", "", true},
    };
    const progress *p = context;
    bool explains = p->explain && event->why;
    char *line = sb_sprintf(scratch, "%s%s%s%s%s%s",
                            event->number ? sb_sprintf(scratch, "[%u/%u] ", event->number, event->total) : "",
                            forms[event->kind].before, event->what, forms[event->kind].after,
                            explains ? ", because " : "", explains ? event->why : "");
    sb_disarm_controls(line);
    if (p->width && !explains && !forms[event->kind].stays)
        rewrite_line(line, p->width);
    else
        printf("%s%s\n", p->width ? CLEAR_LINE : "", line);
    fflush(stdout);
}

static void print_result(sb_arena *arena, const char *name, const sb_build_result *r, bool dry_run) {
    const struct {
        uint32_t count;
        const char *words;
    } parts[] = {{r->failed, "failed"},
                 {r->pending, dry_run ? "to do" : "not done"},
                 {r->built, "built"},
                 {r->fetched, "from the cache"},
                 {r->fresh, "up to date"},
                 {r->removed_files, dry_run ? "to remove" : "removed"},
                 {r->skipped_files, "skipped as no asset"},
                 {r->warnings, r->warnings == 1 ? "warning" : "warnings"}};
    bool idle = !r->failed && !r->pending && !r->built && !r->fetched && !r->removed_files;
    const char *separator = idle ? "; " : " ";
    printf("%s:%s", printable(arena, name), idle ? " nothing to do" : "");
    for (size_t i = 0; i < SB_COUNT(parts); i++) {
        if (parts[i].count) {
            printf("%s%u %s", separator, parts[i].count, parts[i].words);
            separator = ", ";
        }
    }
    putchar('\n');
}

bool build_with_progress(sb_arena *arena, const sb_pipeline *pipeline, sb_build_request request, bool explain,
                         sb_build_result *result) {
    progress p = {sb_os_terminal_width(), explain};
    request.notify = show;
    request.context = &p;
    sb_diags *diags = sb_diags_in(arena);
    bool done = sb_build(arena, pipeline, &request, result, diags);
    if (p.width)
        fputs(CLEAR_LINE, stdout);
    // Only a report has what one screen leaves out. Reports are the last steps.
    const sb_step *last = &SB_LAST(pipeline->steps);
    sb_findings all = sb_findings_ranked(arena, sb_findings_of(arena, diags, 0));
    print_findings(last->kind == SB_STEP_REPORT && !last->is_gallery
                       ? sb_findings_for_one_screen(arena, all, sb_path_join(arena, pipeline->base, last->to))
                       : sb_findings_folded(arena, all));
    if (done || result->failed)
        print_result(arena, pipeline->name, result, request.dry_run);
    return done;
}
