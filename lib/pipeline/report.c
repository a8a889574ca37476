// The report of a build, as JSON or as one HTML page that needs nothing else and runs no script.
#include "pipeline/gather.h"

#include "base/number.h"
#include "formats/format.h"
#include "io/base64.h"
#include "io/json_write.h"
#include "io/markup.h"
#include "pipeline/public_text.h"

typedef struct asset {
    SB_ARRAY(const sb_job *) jobs; // one for each step that has it
    sb_bytes thumbnail;
} asset;

typedef struct reporter {
    sb_gathering *g;
    sb_arena *arena;
    SB_ARRAY(asset) assets;
    sb_names skipped;
    sb_private_folders private_folders;
    sb_writer out;
} reporter;

static bool is_loss(const sb_diag *diag) {
    return sb_diag_is(diag, SB_DIAG_DROPPED) || sb_diag_is(diag, SB_DIAG_APPROXIMATED);
}

static const char *status_of(const sb_job *job) {
    return job->state == SB_JOB_FAILED ? "failed" : job->state == SB_JOB_PENDING ? "not built" : "done";
}

static bool is_pack(const sb_target *target) {
    return target->step->kind == SB_STEP_PACKAGE || target->step->kind == SB_STEP_ZIP;
}

static sb_digest add_job_to_key(sb_digest key, const sb_job *job) {
    key = sb_digest_add_text(sb_digest_join(key, job->id), status_of(job));
    return sb_digest_join(key, sb_digest_of_bytes(job->stored));
}

sb_digest sb_report_key(const sb_plan *plan) {
    sb_digest key = sb_digest_add_text(plan->tool, plan->pipeline->name);
    SB_EACH (const sb_job, job, plan->jobs)
        key = add_job_to_key(key, job);
    SB_EACH (const sb_target, target, plan->targets)
        key = is_pack(target) ? add_job_to_key(key, &target->gather) : key;
    return key;
}

// ---- The contents

static void group_by_asset(reporter *r) {
    sb_map by_path = {.arena = r->arena}, skipped = {.arena = r->arena};
    SB_RESERVE(r->arena, &r->assets, r->g->plan->jobs.count);
    SB_EACH (const sb_job, job, r->g->plan->jobs) {
        if (job->kind == SB_JOB_THUMBNAIL)
            continue;
        uint32_t *index = sb_map_slot(job->result.skipped ? &skipped : &by_path, sb_str_of(job->path));
        if (*index == SB_NONE)
            *index = job->result.skipped
                         ? SB_PUSH(r->arena, &r->skipped, sb_public_path(&r->private_folders, job->path))
                         : SB_PUSH(r->arena, &r->assets, (asset){0});
        if (!job->result.skipped)
            SB_PUSH(r->arena, &r->assets.at[*index].jobs, job);
    }
    SB_EACH (sb_job, job, r->g->target->jobs) {
        uint32_t index = sb_map_get(&by_path, sb_str_of(job->path));
        sb_outputs products;
        if (index != SB_NONE && sb_gather_products(r->g, job, &products) && products.count)
            r->assets.at[index].thumbnail = products.at[0].bytes;
    }
}

static uint64_t bytes_after(const sb_job *job) {
    uint64_t bytes = job->kind == SB_JOB_READ ? job->result.bytes_read : 0;
    SB_EACH (const sb_product, product, job->result.products)
        bytes += product->size;
    return bytes;
}

// An output below the report's folder is named from there.
static const char *output_of(reporter *r, const sb_job *job) {
    const char *path = job->folder && job->output ? sb_path_join(r->arena, job->folder, job->output) : job->to;
    const char *nearby = sb_path_below(r->g->target->folder, path);
    return nearby ? nearby : sb_public_path(&r->private_folders, path);
}

// The job's losses, or its other diagnostics.
static sb_findings findings_of(reporter *r, const sb_job *job, bool losses) {
    sb_findings findings = {0};
    SB_EACH (const sb_diag, diag, job->result.diags)
        if (is_loss(diag) == losses)
            SB_PUSH(r->arena, &findings, sb_public_diag(&r->private_folders, diag));
    return findings;
}

// Those of the whole build, ranked, and each once however many jobs met it.
static sb_findings all_findings(reporter *r) {
    const sb_plan *plan = r->g->plan;
    sb_workspace from_pipeline = {.base = ""};
    sb_diags *diags = sb_diags_in(r->arena);
    sb_map seen = {.arena = r->arena};
    SB_EACH (const sb_job, job, plan->jobs)
        sb_job_report(job, &from_pipeline, &seen, diags);
    SB_EACH (const sb_target, target, plan->targets)
        if (is_pack(target))
            sb_job_report(&target->gather, &from_pipeline, &seen, diags);
    sb_findings findings = sb_findings_of(r->arena, diags, 0);
    SB_EACH (sb_diag, diag, findings)
        *diag = sb_public_diag(&r->private_folders, diag);
    return sb_findings_ranked(r->arena, findings);
}

// ---- JSON

static void json_costs(sb_json *json, const char *key, const sb_summary *summary, int when) {
    sb_json_object(json, key);
    sb_json_integer(json, "steps", (int64_t)summary->steps[when]);
    sb_json_integer(json, "draws", (int64_t)summary->draws[when]);
    sb_json_integer(json, "bytes", (int64_t)summary->data_bytes[when]);
    sb_json_end_object(json);
}

static void json_output(reporter *r, sb_json *json, const sb_job *job) {
    const sb_summary *summary = &job->result.summary;
    sb_json_object(json, NULL);
    sb_json_string(json, "path", output_of(r, job));
    sb_json_string(json, "status", status_of(job));
    sb_json_integer(json, "bytes_before", (int64_t)job->result.bytes_read);
    sb_json_integer(json, "bytes_after", (int64_t)bytes_after(job));
    sb_json_integer(json, "nodes", (int64_t)summary->nodes);
    sb_json_integer(json, "triangles", (int64_t)summary->triangles);
    sb_json_integer(json, "images", (int64_t)summary->images);
    sb_json_object(json, "baked");
    for (sb_baked_kind kind = 0; kind < SB_COUNT(summary->baked); kind++)
        sb_json_integer(json, sb_baked_kind_name(kind), summary->baked[kind]);
    sb_json_end_object(json);
    json_costs(json, "costs_before", summary, 0);
    json_costs(json, "costs_after", summary, 1);
    sb_json_findings(json, "lost", findings_of(r, job, true));
    sb_json_findings(json, "diagnostics", findings_of(r, job, false));
    sb_json_end_object(json);
}

static void json_packs(reporter *r, sb_json *json) {
    sb_json_array(json, "packs");
    SB_EACH (const sb_target, target, r->g->plan->targets) {
        if (!is_pack(target) || target->gather.result.skipped)
            continue;
        sb_json_object(json, NULL);
        sb_json_string(json, "path", output_of(r, &target->gather));
        sb_json_string(json, "status", status_of(&target->gather));
        sb_json_integer(json, "bytes", (int64_t)bytes_after(&target->gather));
        sb_json_findings(json, "diagnostics", findings_of(r, &target->gather, false));
        sb_json_end_object(json);
    }
    sb_json_end_array(json);
}

static void write_json(reporter *r) {
    sb_json writer = {.out = &r->out, .indent = true}, *json = &writer;
    sb_json_object(json, NULL);
    sb_json_string(json, "pipeline", r->g->plan->pipeline->name);
    sb_json_string(json, "simbake", SB_VERSION);
    sb_json_code_counts(json, "codes", sb_findings_count(r->arena, all_findings(r)));
    json_packs(r, json);
    sb_json_array(json, "assets");
    SB_EACH (const asset, a, r->assets) {
        sb_json_object(json, NULL);
        sb_json_string(json, "name", a->jobs.at[0]->name);
        sb_json_string(json, "source", sb_public_path(&r->private_folders, a->jobs.at[0]->path));
        sb_json_array(json, "outputs");
        for (uint32_t i = 0; i < a->jobs.count; i++)
            json_output(r, json, a->jobs.at[i]);
        sb_json_end_array(json);
        sb_json_end_object(json);
    }
    sb_json_end_array(json);
    sb_json_array(json, "skipped");
    for (uint32_t i = 0; i < r->skipped.count; i++)
        sb_json_string(json, NULL, r->skipped.at[i]);
    sb_json_end_array(json);
    sb_json_end_object(json);
    sb_put_u8(&r->out, '\n');
}

// ---- HTML

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
    "style-src 'unsafe-inline'\">\n"
    "<style>\n"
    ":root { color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif }\n"
    "body { max-width: 70rem; margin: 2rem auto; padding: 0 1rem }\n"
    "article { display: flex; gap: 1rem; padding: .8rem 0; border-top: 1px solid #8884; align-items: start }\n"
    "article > div { flex: 1; min-width: 0 }\n"
    "img { border-radius: 4px }\n"
    "h2 { font-size: 1rem; margin: 0 0 .3rem }\n"
    "h2, td, li { overflow-wrap: anywhere }\n"
    "table { border-collapse: collapse; width: 100%; table-layout: fixed }\n"
    "th { font-weight: normal; opacity: .65 }\n"
    "th, td { text-align: left; padding: 0 .8rem 0 0; vertical-align: top }\n"
    ".number { text-align: right; width: 5.5rem }\n"
    ".codes { table-layout: auto } .codes td:not(:last-child) { white-space: nowrap }\n"
    "summary { cursor: pointer; color: #b06000 }\n"
    ".failed, .failed summary { color: #d22 }\n"
    "</style>\n";

static const char *text(reporter *r, const char *raw) {
    return sb_markup_text(r->arena, raw);
}

static void html_findings(reporter *r, sb_findings findings) {
    sb_findings folded = sb_findings_folded(r->arena, findings);
    sb_put_text(&r->out, "<ul>\n");
    SB_EACH (const sb_diag, diag, folded) {
        char line[2048];
        sb_diag_format(diag, line, sizeof line);
        sb_print(&r->out, "<li>%s</li>\n", text(r, line));
    }
    sb_put_text(&r->out, "</ul>\n");
}

static void html_summary(reporter *r) {
    sb_findings findings = all_findings(r);
    if (!findings.count) {
        sb_put_text(&r->out, "<p>There are no errors, warnings or notes.</p>\n");
        return;
    }
    sb_code_counts counts = sb_findings_count(r->arena, findings);
    sb_put_text(&r->out, "<table class=\"codes\"><tr><th class=\"number\">Count</th><th>Severity</th><th>Code</th>"
                         "<th>Remedy</th></tr>\n");
    SB_EACH (const sb_code_count, row, counts)
        sb_print(&r->out, "<tr%s><td class=\"number\">%u</td><td>%s</td><td>%s</td><td>%s</td></tr>\n",
                 row->severity == SB_ERROR ? " class=\"failed\"" : "", row->count, sb_severity_name(row->severity),
                 text(r, row->code), text(r, row->remedy));
    sb_put_text(&r->out, "</table>\n");
    html_findings(r, findings);
}

static void html_diags(reporter *r, const sb_job *job, const char *output, bool losses) {
    sb_findings findings = findings_of(r, job, losses);
    if (!findings.count)
        return;
    sb_print(&r->out, "<details%s><summary>%s %s: %u</summary>",
             job->state == SB_JOB_FAILED ? " open class=\"failed\"" : "", losses ? "Lost in" : "Messages for",
             text(r, sb_path_name(output)), findings.count);
    html_findings(r, sb_findings_ranked(r->arena, findings));
    sb_put_text(&r->out, "</details>\n");
}

static void html_savings(reporter *r, const sb_summary *s) {
    if (s->steps[1] < s->steps[0])
        sb_print(&r->out, "<div>%llu of %llu operations a step</div>", (unsigned long long)(s->steps[0] - s->steps[1]),
                 (unsigned long long)s->steps[0]);
    if (s->draws[1] < s->draws[0])
        sb_print(&r->out, "<div>%llu of %llu draws</div>", (unsigned long long)(s->draws[0] - s->draws[1]),
                 (unsigned long long)s->draws[0]);
    if (s->data_bytes[1] < s->data_bytes[0])
        sb_print(&r->out, "<div>%s of %s in memory</div>", sb_size_text(s->data_bytes[0] - s->data_bytes[1]).at,
                 sb_size_text(s->data_bytes[0]).at);
}

static void html_output(reporter *r, const sb_job *job) {
    sb_print(&r->out, "<tr><td>%s</td>", text(r, output_of(r, job)));
    if (job->state == SB_JOB_FAILED || job->state == SB_JOB_PENDING) {
        sb_print(&r->out, "<td class=\"failed\" colspan=\"5\">%s</td></tr>\n", status_of(job));
        return;
    }
    const sb_summary *summary = &job->result.summary;
    sb_print(&r->out, "<td class=\"number\">%s</td><td class=\"number\">%s</td><td class=\"number\">%llu</td><td>",
             sb_size_text(job->result.bytes_read).at, sb_size_text(bytes_after(job)).at,
             (unsigned long long)summary->triangles);
    const char *separator = "";
    for (sb_baked_kind kind = 0; kind < SB_COUNT(summary->baked); kind++) {
        if (summary->baked[kind]) {
            sb_print(&r->out, "%s%u %s", separator, summary->baked[kind], sb_baked_kind_name(kind));
            separator = ", ";
        }
    }
    sb_put_text(&r->out, "</td><td>");
    html_savings(r, summary);
    sb_put_text(&r->out, "</td></tr>\n");
}

static void html_asset(reporter *r, const asset *a) {
    sb_put_text(&r->out, "<article>");
    if (a->thumbnail.count)
        sb_print(&r->out, "<img alt=\"\" src=\"data:image/png;base64,%s\">", sb_base64_encode(r->arena, a->thumbnail));
    sb_print(&r->out,
             "<div><h2>%s</h2>\n<table><tr><th>Output</th><th class=\"number\">Before</th><th class=\"number\">After"
             "</th><th class=\"number\">Triangles</th><th>Drivers, as baked</th><th>Baking saved</th></tr>\n",
             text(r, a->jobs.at[0]->name));
    for (uint32_t i = 0; i < a->jobs.count; i++)
        html_output(r, a->jobs.at[i]);
    sb_put_text(&r->out, "</table>\n");
    for (uint32_t i = 0; i < a->jobs.count; i++) {
        html_diags(r, a->jobs.at[i], output_of(r, a->jobs.at[i]), true);
        html_diags(r, a->jobs.at[i], output_of(r, a->jobs.at[i]), false);
    }
    sb_put_text(&r->out, "</div></article>\n");
}

static void write_html(reporter *r) {
    const char *name = text(r, r->g->plan->pipeline->name);
    uint32_t failed = 0;
    SB_EACH (const sb_job, job, r->g->plan->jobs)
        failed += job->state == SB_JOB_FAILED;
    sb_print(&r->out, "%s<title>%s</title>\n<h1>%s</h1>\n", head, name, name);
    sb_print(&r->out, "<p>Assets: %u. Failed jobs: %u. Built by simbake " SB_VERSION ".</p>\n", r->assets.count,
             failed);
    html_summary(r);
    SB_EACH (const sb_target, target, r->g->plan->targets) {
        if (!is_pack(target) || target->gather.result.skipped)
            continue;
        const sb_job *pack = &target->gather;
        sb_print(&r->out, "<p><b>%s</b>: %s</p>\n", text(r, output_of(r, pack)),
                 pack->result.products.count ? sb_size_text(bytes_after(pack)).at : status_of(pack));
        html_diags(r, pack, pack->path, false);
    }
    SB_EACH (const asset, a, r->assets)
        html_asset(r, a);
    if (r->skipped.count) {
        sb_print(&r->out, "<details><summary>Skipped, as no assets: %u</summary><ul>\n", r->skipped.count);
        for (uint32_t i = 0; i < r->skipped.count; i++)
            sb_print(&r->out, "<li>%s</li>\n", text(r, r->skipped.at[i]));
        sb_put_text(&r->out, "</ul></details>\n");
    }
    sb_put_text(&r->out, "</html>\n");
}

bool sb_report_make(sb_gathering *g, sb_bytes *bytes) {
    reporter r = {.g = g,
                  .arena = g->arena,
                  .private_folders = sb_private_folders_of(g->arena, g->plan->pipeline),
                  .out.arena = g->arena};
    group_by_asset(&r);
    if (g->has_lost_products)
        return false;
    (sb_has_extension(g->target->step->to, "html") ? write_html : write_json)(&r);
    *bytes = r.out.bytes;
    return true;
}
