#include "pipeline/job.h"

#include "base/path.h"
#include "base/unicode.h"
#include "convert/convert.h"
#include "pipeline/parts.h"

bool sb_has_reader(sb_tree *tree, const char *path) {
    sb_arena *scratch = sb_arena_child(tree->arena);
    sb_files files = sb_files_on(scratch, &tree->disk);
    sb_importer importer = sb_importer_for(sb_scene_new(scratch), scratch, &files, &(sb_options){0}, NULL);
    bool has = sb_format_to_read(&importer, path) != NULL;
    sb_arena_free(scratch);
    return has;
}

// ---- The work

typedef struct work {
    sb_arena *arena;
    const sb_job *job;
    sb_files files;
    sb_diags *diags;
    sb_job_result *result;
    sb_outputs *products;
    sb_bytes package;
    bool was_read;
} work;

static void add_product(work *w, const char *name, sb_bytes bytes) {
    SB_PUSH(w->arena, w->products, (sb_output){name, bytes});
}

static bool convert(work *w, const sb_scene *scene) {
    const char *path = w->job->output;
    sb_outputs outputs;
    if (!sb_export_scene(w->arena, &w->files, scene, path, &w->job->options, &outputs, &w->result->summary, w->diags))
        return false;
    sb_map made = {.arena = w->arena};
    SB_EACH (const sb_output, output, outputs) {
        const char *name = sb_path_normal(w->arena, output->path);
        if (!sb_path_stays_inside(name))
            return sb_fail(w->diags, SB_DIAG_BAD_PATH, SB_NOWHERE, "'%s' would lie outside the output", output->path);
        if (sb_map_get(&made, sb_str_of(name)) == SB_NONE)
            add_product(w, name, output->bytes);
        sb_map_put(&made, sb_str_of(name), 1);
    }
    return true;
}

static bool pack(work *w, sb_scene *scene, sb_bytes *package) {
    sb_outputs outputs;
    scene->entries.at[0].name = sb_utf8_repair(w->arena, sb_str_of(w->job->name));
    if (!sb_export_scene(w->arena, &w->files, scene, "asset.sbpk", &w->job->options, &outputs, &w->result->summary,
                         w->diags))
        return false;
    *package = outputs.at[0].bytes;
    return true;
}

static bool do_work(void *context) {
    work *w = context;
    sb_scene *scene = sb_read(w->arena, &w->files, w->job->path, &w->job->options, w->diags);
    if (!scene)
        return false;
    w->was_read = true;
    sb_scene_count(scene, &w->result->summary);
    switch (w->job->kind) {
    case SB_JOB_CONVERT: return convert(w, scene);
    case SB_JOB_PART: return pack(w, scene, &w->package) && sb_part_split(w->arena, w->package, w->products, w->diags);
    case SB_JOB_THUMBNAIL: return pack(w, scene, &w->package);
    default: return true;
    }
}

// An asset that a writer has no use for, such as a scenery with no track for a route, is skipped with the reason.
static const sb_diags *reasons_for_skipping(const work *w) {
    sb_diags *reasons = sb_diags_in(w->arena);
    for (uint32_t i = 0; i < sb_diags_count(w->diags); i++)
        if (sb_diags_get(w->diags, i)->severity == SB_ERROR)
            sb_warn(reasons, SB_DIAG_NOT_AN_ASSET, sb_in_file(w->job->path), "%s; it is skipped",
                    sb_diags_get(w->diags, i)->message);
    return reasons;
}

// The job that converts an asset already reports its faults, and a missing thumbnail does not fail the report. A
// thumbnail waits for others, so it keeps only its package, which is far smaller than its sources and scenes.
static bool pack_for_thumbnail(work *w, sb_dependency_tracker *tracker) {
    sb_arena *arena = w->arena;
    w->arena = sb_arena_child(arena);
    bool done = sb_guard(arena, w->diags, w->job->path, do_work, w);
    w->result->skipped = !done && sb_says_not_an_asset(w->diags);
    sb_job_complete_result(w->job, tracker, w->products, NULL);
    w->result->diags.count = 0;
    if (done) {
        SB_UNSHARE(arena, &w->package);
        SB_PUSH(arena, w->products, (sb_output){"asset.sbpk", w->package});
    }
    sb_arena_free(w->arena);
    return true;
}

bool sb_job_run(sb_arena *arena, sb_tree *tree, const sb_job *job, sb_job_result *result, sb_outputs *products) {
    *result = (sb_job_result){0};
    *products = (sb_outputs){0};
    sb_dependency_tracker *tracker = sb_dependency_tracker_new(arena, tree, result);
    work w = {.arena = arena,
              .job = job,
              .files = sb_files_on(arena, &tracker->disk),
              .diags = sb_diags_in(arena),
              .result = result,
              .products = products};
    if (job->kind == SB_JOB_THUMBNAIL)
        return pack_for_thumbnail(&w, tracker);
    bool done = sb_guard(arena, w.diags, job->path, do_work, &w);
    result->skipped = !done && sb_says_not_an_asset(w.diags);
    if (result->skipped && w.was_read)
        return sb_job_complete_result(job, tracker, products, reasons_for_skipping(&w));
    if (result->skipped) {
        sb_job_complete_result(job, tracker, products, NULL);
        result->diags.count = 0;
        return true;
    }
    return sb_job_complete_result(job, tracker, products, w.diags) && done;
}

// ---- Completing the result

static bool is_dependency(const sb_dependency_tracker *tracker, const char *path) {
    for (size_t i = 0; i < SB_DEPENDENCY_KIND_COUNT; i++)
        if (sb_map_get(&tracker->index_of[i], sb_str_of(path)) != SB_NONE)
            return true;
    return false;
}

// A build has thousands of assets, so a diagnostic about no source file is placed at the job's asset.
static void keep_diag(const sb_job *job, sb_dependency_tracker *tracker, sb_diag diag) {
    const char *file = diag.where.file;
    if (!file || !is_dependency(tracker, file)) {
        bool is_own = !file || strcmp(sb_path_name(file), sb_path_name(job->path)) == 0 ||
                      strcmp(file, sb_path_folder(tracker->arena, job->path)) == 0 ||
                      (job->output && strcmp(file, job->output) == 0);
        if (!is_own && !diag.node)
            diag.message = sb_sprintf(tracker->arena, "%s: %s", file, diag.message);
        diag.where = sb_in_file(job->path);
    }
    // Reading alone loses nothing. A check notes what a conversion would lose; a zip of the sources has it all.
    bool is_no_loss = job->kind == SB_JOB_READ && diag.node;
    diag.severity = is_no_loss ? SB_NOTE : diag.severity;
    if (!is_no_loss || !job->to)
        SB_PUSH(tracker->arena, &tracker->result->diags, diag);
}

sb_product sb_product_of(const sb_output *file) {
    return (sb_product){.name = file->path, .digest = sb_digest_of_bytes(file->bytes), .size = file->bytes.count};
}

bool sb_job_complete_result(const sb_job *job, sb_dependency_tracker *tracker, const sb_outputs *products,
                            const sb_diags *diags) {
    sb_arena *arena = tracker->arena;
    sb_job_result *result = tracker->result;
    SB_EACH (const sb_output, p, *products)
        SB_PUSH(arena, &result->products, sb_product_of(p));
    for (uint32_t i = 0; i < sb_diags_count(diags); i++)
        keep_diag(job, tracker, *sb_diags_get(diags, i));
    return !sb_diags_tally(diags, SB_ERROR);
}

// ---- Reporting

sb_diag sb_diag_in_workspace(sb_arena *arena, const sb_workspace *workspace, const sb_diag *diag) {
    sb_diag shown = *diag;
    shown.where.file = sb_workspace_path(arena, workspace, diag->where.file);
    return shown;
}

uint32_t sb_job_report(const sb_job *job, const sb_workspace *workspace, sb_map *seen, sb_diags *diags) {
    uint32_t warnings = 0;
    SB_EACH (const sb_diag, diag, job->result.diags) {
        sb_digest key = {diag->where.line, (uint64_t)diag->where.column << 8 | diag->severity};
        key = sb_digest_add_text(sb_digest_add_text(key, diag->where.file), diag->message);
        uint32_t *slot = sb_map_slot(seen, SB_KEY(key));
        warnings += *slot == SB_NONE && diag->severity == SB_WARNING;
        if (diags && *slot != true) {
            sb_diag shown = sb_diag_in_workspace(seen->arena, workspace, diag);
            sb_diags_add(diags, &shown);
        }
        *slot = diags || *slot == true;
    }
    return warnings;
}
