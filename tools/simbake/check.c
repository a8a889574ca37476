#include "simbake/commands.h"

#include "convert/convert.h"
#include "io/json_write.h"
#include "pipeline/check.h"
#include "simbake/status_line.h"

typedef struct check_flags {
    sb_options options;
    bool json, all;
    sb_names ignored;
} check_flags;

static const char *flag_code(sb_arena *arena, const char *text, void *field) {
    static const char *const codes[] = {
#define X(name, code, remedy) code,
        SB_DIAG_CODES(X)
#undef X
    };
    for (size_t i = 0; i < SB_COUNT(codes); i++)
        if (strcmp(codes[i], text) == 0)
            return flag_texts(arena, text, field);
    return "the code at the end of a message, such as unused-file";
}

static const flag flags[] = {
    {"--json", 0, NULL, "print the findings and the summary as JSON", flag_switch, offsetof(check_flags, json)},
    {"--all", 0, NULL, "list every finding, with no repeats folded", flag_switch, offsetof(check_flags, all)},
    {"--ignore", 0, "CODE", "leave out the warnings and notes with this code; may be repeated", flag_code,
     offsetof(check_flags, ignored)},
    {"--jobs", 'j', "N", "threads to use (default: one a core)", flag_count, offsetof(check_flags, options.threads)},
    {0},
};

static sb_diags *without_ignored(sb_arena *arena, const sb_diags *all, const sb_names *ignored) {
    sb_diags *kept = sb_diags_in(arena);
    for (uint32_t i = 0; i < sb_diags_count(all); i++) {
        const sb_diag *diag = sb_diags_get(all, i);
        bool keeps = true;
        for (uint32_t c = 0; c < ignored->count && diag->severity != SB_ERROR; c++)
            keeps &= strcmp(diag->code, ignored->at[c]) != 0;
        if (keeps)
            sb_diags_add(kept, diag);
    }
    return kept;
}

typedef struct outcome {
    uint32_t assets, skipped, errors, warnings, notes;
    sb_findings findings; // ranked
} outcome;

static outcome outcome_of(sb_arena *arena, const sb_scan *scan, const sb_diags *diags) {
    outcome o = {
        .assets = sb_scan_count_assets(scan, true),
        .errors = sb_diags_tally(diags, SB_ERROR),
        .warnings = sb_diags_tally(diags, SB_WARNING),
        .notes = sb_diags_tally(diags, SB_NOTE),
        .findings = sb_findings_ranked(arena, sb_findings_of(arena, diags, 0)),
    };
    SB_EACH (const sb_job, job, scan->jobs)
        o.skipped += job->result.skipped;
    return o;
}

static void print_text(sb_arena *arena, const outcome *o, bool all) {
    sb_findings shown = all ? o->findings : sb_findings_folded(arena, o->findings);
    print_findings(shown);
    printf("checked %s%s: %s, %s, %s%s\n", counted(arena, o->assets, "asset"),
           o->skipped ? sb_sprintf(arena, " (%u more skipped as no asset)", o->skipped) : "",
           counted(arena, o->errors, "error"), counted(arena, o->warnings, "warning"), counted(arena, o->notes, "note"),
           shown.count < o->findings.count ? "; --all lists each" : "");
    sb_code_counts counts = sb_findings_count(arena, o->findings);
    SB_EACH (const sb_code_count, row, counts)
        printf("%7u  %-7s  %s\n", row->count, sb_severity_name(row->severity), row->code);
}

static void print_json(sb_arena *arena, const outcome *o) {
    sb_writer out = {.arena = arena};
    sb_json json = {.out = &out, .indent = true};
    sb_json_object(&json, NULL);
    sb_json_integer(&json, "assets", o->assets);
    sb_json_integer(&json, "skipped", o->skipped);
    sb_json_integer(&json, "errors", o->errors);
    sb_json_integer(&json, "warnings", o->warnings);
    sb_json_integer(&json, "notes", o->notes);
    sb_json_code_counts(&json, "codes", sb_findings_count(arena, o->findings));
    sb_json_findings(&json, "diagnostics", o->findings);
    sb_json_end_object(&json);
    puts(sb_writer_text(&out));
}

int command_check(sb_arena *arena, sb_diags *diags, char **arguments) {
    check_flags f = {0};
    const usage help = {
        .command = "simbake check",
        .operands = "PATH...",
        .least = 1,
        .most = SB_NONE,
        .about = "Reports every problem in files, folders and archives, and writes nothing: bad lines and formulas,\n"
                 "missing files, forms that the simulator refuses, and unused or duplicate files. What breaks the\n"
                 "add-on comes first. It exits with 1 on errors, and with --strict on warnings too.",
        .examples = "  simbake check Railway/Object/station --strict --ignore unsupported\n"
                    "  simbake check download.7z --json",
        .groups = (const flag_group[]){{"Output", flags, &f}, {"Reading", option_flags, &f.options}, {0}},
    };
    sb_names operands;
    int status;
    if (!flags_parse(arena, &help, arguments, &operands, &status))
        return status;
    if (!sb_options_check(&f.options, diags))
        return EXIT_USAGE;

    sb_diags *findings = sb_diags_in(arena);
    sb_scan scan;
    status_line *line = status_line_open(arena, false, &f.options);
    sb_scan_paths(arena, &operands, &f.options, &scan, findings);
    sb_check(&scan, f.all, findings);
    status_line_close(line);
    findings = without_ignored(arena, findings, &f.ignored);
    sb_strictly_clean(&f.options, findings);
    outcome o = outcome_of(arena, &scan, findings);
    if (f.json)
        print_json(arena, &o);
    else
        print_text(arena, &o, f.all);
    return sb_diags_tally(findings, SB_ERROR) ? EXIT_FAILED : EXIT_DONE;
}
