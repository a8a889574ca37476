#include "simbake/status_line.h"

#include "base/os/building.h"
#include "base/os/os.h"
#include "base/unicode.h"

#include <stdatomic.h>

#define QUIET_S 0.3     // at the start, on a terminal
#define INTERVAL_S 0.05 // between two reports of one stage

const flag progress_flags[] = {
    {"--progress", 0, NULL, "print how far the work has come, in lines for a program to read", flag_switch, 0},
    {0},
};

struct status_line {
    sb_progress progress;
    uint32_t width;   // of the terminal; 0 for a program
    atomic_flag busy; // a thread that finds it set drops its report
    double opened_s, shown_s;
    const char *stage; // that was last shown, or NULL
};

// No character is wider than its bytes, so those are counted.
void rewrite_line(const char *text, uint32_t width) {
    size_t size = strlen(text), half = width > 8 ? (width - 4) / 2 : 2;
    bool cut = size >= width && size >= 2 * half;
    const char *end = text + (cut ? half : size), *rest = text + size - (cut ? half : 0);
    while (end > text && (*end & 0xC0) == 0x80)
        end--;
    while ((*rest & 0xC0) == 0x80)
        rest++;
    printf("\r\x1B[K%.*s%s%s", (int)(end - text), text, cut ? "..." : "", rest);
    fflush(stdout);
}

static void show(const status_line *line, const char *item, uint32_t done, uint32_t total) {
    char name[1024], count[32] = "", text[sizeof name + 100];
    snprintf(name, sizeof name, "%s", item);
    sb_disarm_controls(name);
    if (!line->width) {
        printf("progress\t%s\t%u\t%u\t%s\n", line->stage, done, total, name);
        fflush(stdout);
        return;
    }
    if (done || total)
        snprintf(count, sizeof count, total ? "[%u/%u] " : "[%u] ", done, total);
    snprintf(text, sizeof text, "%s%s %s", count, line->stage, name);
    rewrite_line(text, line->width);
}

static void report(void *context, const char *stage, const char *item, uint32_t done, uint32_t total) {
    status_line *line = context;
    if (atomic_flag_test_and_set(&line->busy))
        return;
    double now_s = sb_os_now();
    bool due = !line->stage || strcmp(stage, line->stage) != 0 || now_s > line->shown_s + INTERVAL_S;
    if (due && (!line->width || now_s > line->opened_s + QUIET_S)) {
        line->stage = stage;
        line->shown_s = now_s;
        show(line, item, done, total);
    }
    atomic_flag_clear(&line->busy);
}

status_line *status_line_open(sb_arena *arena, bool for_program, sb_options *options) {
    status_line *line = SB_NEW(arena, status_line, 1);
    line->progress = (sb_progress){report, line};
    line->width = for_program ? 0 : sb_os_terminal_width();
    line->opened_s = sb_os_now();
    atomic_flag_clear(&line->busy);
    options->progress = for_program || line->width ? &line->progress : NULL;
    return line;
}

void status_line_close(status_line *line) {
    if (line->width && line->stage)
        rewrite_line("", line->width);
}
