#include "pipeline/scan.h"

#include "base/path.h"
#include "base/progress.h"
#include "convert/addon.h"
#include "formats/format.h"
#include "pipeline/pipeline.h"
#include "pipeline/runner.h"

#include <stdatomic.h>

static void add_job(sb_scan *scan, sb_map *seen, const char *root, const char *name, const sb_options *options) {
    const char *path = sb_path_join(scan->arena, root, name);
    uint32_t *slot = sb_map_slot(seen, sb_str_of(path));
    if (*slot == SB_NONE)
        *slot = SB_PUSH(scan->arena, &scan->jobs, (sb_job){SB_JOB_READ, root, name, path, .options = *options});
}

// What a folder's own pipeline makes is no part of the add-on.
static sb_names outputs_in(sb_arena *arena, const char *folder) {
    const char *file = sb_path_join(arena, folder, "pipeline.xml");
    const sb_pipeline *pipeline = sb_os_stat(file).kind == SB_FILE_PLAIN
                                      ? sb_pipeline_read(arena, file, &(sb_pipeline_arguments){0}, sb_diags_in(arena))
                                      : NULL;
    sb_names outputs = {0};
    for (uint32_t i = 0; pipeline && i < pipeline->steps.count; i++) {
        const char *to = sb_path_normal(arena, sb_path_join(arena, folder, pipeline->steps.at[i].to));
        if (strcmp(to, folder) != 0)
            SB_PUSH(arena, &outputs, to);
    }
    return outputs;
}

static void add_folder(sb_scan *scan, sb_addon *addon, sb_map *seen, const char *folder, const sb_options *options,
                       sb_diags *diags) {
    sb_names outputs = outputs_in(scan->arena, folder), names = sb_addon_list(addon, folder, &outputs, diags);
    for (uint32_t i = 0; i < names.count; i++) {
        const char *path = sb_path_join(scan->arena, folder, names.at[i]);
        if (sb_map_get(seen, sb_str_of(path)) != SB_NONE)
            continue;
        SB_PUSH(scan->arena, &scan->files, path);
        if (sb_has_reader(scan->tree, path))
            add_job(scan, seen, folder, names.at[i], options);
        sb_map_put(seen, sb_str_of(path), 0);
    }
}

typedef struct tally {
    const sb_progress *progress;
    atomic_uint done;
    uint32_t total;
} tally;

static void count_job(void *context, sb_arena *scratch, const sb_job *job) {
    (void)scratch;
    tally *t = context;
    sb_progress_tell(t->progress, "checking", job->path, ++t->done, t->total);
}

// Many jobs are counted as they end. A lone one, such as a route, reports its own parts.
static void run_jobs(sb_scan *scan, const sb_options *options) {
    tally t = {options->progress, .total = scan->jobs.count};
    for (uint32_t i = 0; t.total > 1 && i < t.total; i++)
        scan->jobs.at[i].options.progress = NULL;
    sb_runner runner = {scan->workspace, .threads = options->threads, .keep_going = true, .ended = count_job,
                        .context = &t};
    if (t.total)
        sb_runner_run(scan->arena, &runner, scan->jobs.at, t.total);
}

bool sb_scan_paths(sb_arena *arena, const sb_names *paths, const sb_options *options, sb_scan *scan, sb_diags *diags) {
    sb_addon *addon = sb_addon_new(arena, "", options->encoding);
    *scan = (sb_scan){.arena = arena, .workspace = &addon->workspace, .tree = addon->tree};
    sb_map seen = {.arena = arena};
    bool found = sb_addon_add_options(addon, options, diags);
    for (uint32_t i = 0; i < paths->count; i++) {
        const char *path = sb_addon_add(addon, sb_path_normal(arena, paths->at[i]), diags);
        sb_file_kind kind = path ? addon->tree->disk.kind(&addon->tree->disk, path) : SB_FILE_MISSING;
        if (!path)
            found = false;
        else if (kind == SB_FILE_MISSING)
            found = sb_fail(diags, SB_DIAG_MISSING_FILE, SB_NOWHERE, "there is no file, folder or archive '%s'", path);
        else if (kind == SB_FILE_FOLDER)
            add_folder(scan, addon, &seen, path, options, diags);
        else
            add_job(scan, &seen, sb_path_folder(arena, path), sb_path_name(path), options);
    }
    run_jobs(scan, options);
    return found;
}

uint32_t sb_scan_count_assets(const sb_scan *scan, bool failed_too) {
    sb_arena *arena = scan->arena;
    sb_names paths = {0};
    SB_EACH (const sb_job, job, scan->jobs)
        if (!job->result.skipped && (failed_too || job->state != SB_JOB_FAILED))
            SB_PUSH(arena, &paths, job->path);
    sb_files files = sb_files_on(arena, &scan->tree->disk);
    sb_importer importer = sb_importer_for(sb_scene_new(arena), arena, &files, &(sb_options){0}, NULL);
    return sb_without_twins(&importer, arena, "", &paths).count;
}
