#include "simplay/task.h"

#include "simbake/base/diag.h"
#include "simbake/base/map.h"
#include "simbake/base/number.h"
#include "simbake/base/os/process.h"
#include "simbake/base/unicode.h"

#include <stdio.h>

#define TIDYING_S 2.0 // that a task gets to remove its temporary files

// ---- Its lines

// A diagnostic is `place: severity: message [code]`, perhaps without the place.
static bool parse_finding(const char *line, finding *found) {
    for (const char *at = line; at; at = strstr(at, ": ") ? strstr(at, ": ") + 2 : NULL) {
        for (sb_severity severity = SB_NOTE; severity <= SB_ERROR; severity++) {
            size_t size = strlen(sb_severity_name(severity));
            if (strncmp(at, sb_severity_name(severity), size) == 0 && strncmp(at + size, ": ", 2) == 0) {
                *found =
                    (finding){severity, line, sb_str_between(line, at > line ? at - 2 : at), sb_str_of(at + size + 2)};
                return true;
            }
        }
    }
    return false;
}

static uint32_t take_count(sb_str *rest) {
    sb_str field;
    int64_t count = 0;
    sb_str_cut(rest, '\t', &field);
    sb_integer_scan(field, &count);
    return (uint32_t)count;
}

static void take_progress(task *t, sb_str rest) {
    sb_str stage;
    sb_str_cut(&rest, '\t', &stage);
    snprintf(t->stage, sizeof t->stage, "%.*s", SB_FMT(stage));
    t->done = take_count(&rest);
    t->total = take_count(&rest);
    snprintf(t->item, sizeof t->item, "%.*s", SB_FMT(sb_str_skip(rest, rest.size > 200 ? rest.size - 200 : 0)));
}

static void take_line(task *t, sb_str line) {
    sb_str rest = line, kind;
    bool has_fields = sb_str_cut(&rest, '\t', &kind);
    finding found;
    if (has_fields && sb_str_equal(kind, SB_STR("progress"))) {
        take_progress(t, rest);
    } else if (has_fields && sb_str_equal(kind, SB_STR("source"))) {
        SB_PUSH(t->arena, &t->sources, sb_str_copy(t->arena, rest));
    } else {
        char *text = sb_str_copy(t->arena, line);
        sb_disarm_controls(text);
        if (parse_finding(text, &found))
            SB_PUSH(t->arena, &t->findings, found);
        else
            SB_PUSH(t->arena, &t->output, text);
    }
}

// ---- Its life

static void stop(void *context) {
    const task *t = context;
    if (!t->running)
        return;
    sb_os_interrupt(t->process);
    sb_os_wait(t->process, TIDYING_S);
}

task *task_refused(sb_arena *arena, const char *code, const char *what, const char *why) {
    task *t = SB_NEW(arena, task, 1);
    t->arena = arena;
    take_line(t, sb_str_of(sb_sprintf(arena, "error: %s: %s [%s]", what, why, code)));
    return t;
}

task *task_start(sb_arena *arena, const sb_names *arguments) {
    task *t = SB_NEW(arena, task, 1);
    t->arena = arena;
    const char *beside = sb_os_program_beside(arena, "simbake");
    sb_names command = {0};
    SB_PUSH(arena, &command, beside ? beside : "simbake");
    for (uint32_t i = 0; i < arguments->count; i++)
        SB_PUSH(arena, &command, arguments->at[i]);
    SB_PUSH(arena, &command, NULL);

    sb_process_options options = {.capture_output = true, .capture_errors = true};
    const char *error = sb_os_start(arena, command.at, options, &t->process);
    if (error)
        return task_refused(arena, "cannot-read", "cannot start simbake, which belongs beside simplay", error);
    t->running = true;
    sb_defer(arena, stop, t);
    return t;
}

static uint32_t tally(const task *t, sb_severity severity) {
    uint32_t count = 0;
    SB_EACH (const finding, found, t->findings)
        count += found->severity == severity;
    return count;
}

bool task_poll(task *t, double limit_s) {
    if (!t->running)
        return false;
    sb_process_result result = sb_os_wait(t->process, limit_s);
    sb_str rest = sb_str_skip(sb_str_of_bytes(result.output), t->bytes_taken), line;
    for (; sb_str_cut(&rest, '\n', &line); t->bytes_taken += line.size + 1)
        take_line(t, line);
    t->running = result.state == SB_PROCESS_RUNNING;
    t->succeeded = result.state == SB_PROCESS_EXITED && result.code == 0;
    if (!t->running && !t->succeeded && !tally(t, SB_ERROR)) {
        const char *why = t->output.count ? t->output.at[0] : "it gave no reason";
        take_line(
            t, sb_str_of(sb_sprintf(t->arena, "error: simbake stopped with code %d: %s [internal]", result.code, why)));
    }
    return t->running;
}

// ---- Its findings

void task_print_findings(const task *t) {
    fflush(stdout);
    SB_EACH (const finding, found, t->findings)
        fprintf(stderr, "%s\n", found->line);
}

void task_drop_known_findings(task *t, const task *earlier) {
    sb_map known = {.arena = t->arena};
    SB_EACH (const finding, found, earlier->findings)
        sb_map_put(&known, sb_str_of(found->line), 0);
    uint32_t kept = 0;
    SB_EACH (const finding, found, t->findings)
        if (found->severity == SB_ERROR || sb_map_get(&known, sb_str_of(found->line)) == SB_NONE)
            t->findings.at[kept++] = *found;
    t->findings.count = kept;
}

bool task_same_findings(const task *a, const task *b) {
    bool same = a->findings.count == b->findings.count;
    for (uint32_t i = 0; same && i < a->findings.count; i++)
        same = strcmp(a->findings.at[i].line, b->findings.at[i].line) == 0;
    return same;
}

const char *task_count_findings(sb_arena *arena, const task *t) {
    static const sb_severity worst_first[] = {SB_ERROR, SB_WARNING, SB_NOTE};
    const char *text = "";
    for (size_t i = 0; i < SB_COUNT(worst_first); i++) {
        uint32_t count = tally(t, worst_first[i]);
        if (count)
            text = sb_sprintf(arena, "%s%s%u %s%s", text, *text ? ", " : "", count, sb_severity_name(worst_first[i]),
                              count == 1 ? "" : "s");
    }
    return text;
}
