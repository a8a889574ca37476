#include "pipeline/build.h"

#include "base/os/building.h"
#include "base/os/process.h"
#include "base/path.h"
#include "convert/convert.h"
#include "pipeline/clean.h"
#include "pipeline/gather.h"
#include "pipeline/runner.h"

#include <stdatomic.h>

typedef struct builder {
    sb_arena *arena;
    const sb_pipeline *pipeline;
    const sb_build_request *request;
    sb_build_result *result;
    sb_diags *diags;

    const char *log_path, *journal_path;
    sb_build_log log;
    sb_map earlier; // a job's id, to its index in the log
    sb_plan *plan;
    sb_runner runner;
    atomic_uint ended;
    uint32_t total;
} builder;

static bool writes_outputs(const builder *b) {
    return !b->request->dry_run && !b->request->shard_count;
}

static bool has_succeeded(const sb_job *job) {
    return job->state != SB_JOB_PENDING && job->state != SB_JOB_FAILED;
}

// ---- Progress

static void notify(const builder *b, sb_arena *scratch, sb_build_event event) {
    if (b->request->notify)
        b->request->notify(b->request->context, scratch, &event);
}

static void notify_waiting(void *context) {
    const builder *b = context;
    notify(b, b->arena, (sb_build_event){.kind = SB_BUILD_WAITING, .what = b->pipeline->name});
}

static const char *title_of(sb_arena *scratch, const builder *b, const sb_job *job) {
    const char *to = sb_workspace_path(scratch, b->plan->workspace, job->to);
    if (job->result.skipped)
        return sb_workspace_path(scratch, b->plan->workspace, job->path);
    if (job->kind == SB_JOB_GATHER)
        return to;
    if (job->folder)
        return sb_path_join(scratch, to, job->output);
    return sb_sprintf(scratch, "%s: %s", to, job->name);
}

static void notify_job(void *context, sb_arena *scratch, const sb_job *job) {
    static const sb_build_event_kind kinds[] = {[SB_JOB_PENDING] = SB_BUILD_WOULD_MAKE,
                                                [SB_JOB_FETCHED] = SB_BUILD_FETCHED,
                                                [SB_JOB_BUILT] = SB_BUILD_MADE,
                                                [SB_JOB_FAILED] = SB_BUILD_FAILED};
    builder *b = context;
    uint32_t number = ++b->ended;
    sb_build_event_kind kind = job->result.skipped ? SB_BUILD_SKIPPED : kinds[job->state];
    notify(b, scratch,
           (sb_build_event){
               .kind = kind, .what = title_of(scratch, b, job), .why = job->why, .number = number, .total = b->total});
}

// ---- Finding the dirty jobs

static const char *missing_output(builder *b, const sb_job *job, const sb_job_result *result) {
    for (uint32_t i = 0; job->folder && i < result->products.count; i++) {
        const char *path = sb_path_join(b->arena, job->folder, result->products.at[i].name);
        if (!sb_digest_equal(sb_tree_digest(b->plan->tree, path), result->products.at[i].digest))
            return sb_sprintf(b->arena, "the output '%s' is missing, or was edited",
                              sb_workspace_path(b->arena, b->plan->workspace, path));
    }
    return NULL;
}

// Marks the job as fresh, or sets the reason why it must run.
static void check_if_dirty(builder *b, sb_job *job) {
    uint32_t index = sb_map_get(&b->earlier, SB_KEY(job->id));
    const sb_logged_job *last = index == SB_NONE ? NULL : &b->log.jobs.at[index];
    const sb_dependency *changed;
    sb_job_result result;
    if (!last || !sb_job_result_read(b->arena, last->result, &result))
        job->why = "it has not been built here";
    else if (!sb_digest_equal(last->key, job->key))
        job->why =
            job->kind == SB_JOB_GATHER ? "what goes into it has changed" : "its settings or simbake have changed";
    else if ((changed = sb_first_changed_dependency(&result, b->plan->tree)))
        job->why = sb_dependency_explain(b->arena, changed, b->plan->tree);
    else if (b->request->strict && sb_job_result_has_warning(&result))
        job->why = "it has warnings, and --strict allows none";
    else if (!(job->why = missing_output(b, job, &result))) {
        job->state = SB_JOB_FRESH;
        job->stored = last->result;
        job->result = result;
    }
}

// Shards go by the asset's name, so that one machine does all of an asset's jobs, whatever the order of the steps.
static bool is_in_shard(const builder *b, const sb_job *job) {
    const sb_build_request *r = b->request;
    return !r->shard_count || sb_hash(job->name, strlen(job->name)) % r->shard_count == r->shard - 1;
}

static void keep_only_shard(builder *b) {
    uint32_t kept = 0;
    SB_EACH (const sb_job, job, b->plan->jobs)
        if (is_in_shard(b, job))
            b->plan->jobs.at[kept++] = *job;
    b->plan->jobs.count = kept;
    b->plan->targets.count = 0;
}

static bool have_succeeded(sb_job_list jobs) {
    SB_EACH (const sb_job, job, jobs)
        if (!has_succeeded(job))
            return false;
    return true;
}

// A pack that lacked an asset would be a wrong release, so it waits for every job. A report also shows
// failures. Returns whether the target is ready to be gathered.
static bool check_gathering(builder *b, sb_target *target) {
    bool is_report = target->step->kind == SB_STEP_REPORT;
    target->gather.why = "what goes into it has changed";
    if (!is_report && !have_succeeded(target->jobs))
        return false;
    target->gather.key = target->step->is_gallery ? sb_gallery_key(b->plan, target)
                         : is_report              ? sb_report_key(b->plan)
                                                  : sb_pack_key(b->plan, target);
    check_if_dirty(b, &target->gather);
    return true;
}

// A pack or a report that depends on dirty jobs counts as dirty, though those may turn out to change nothing.
static void find_dirty_jobs(builder *b) {
    for (uint32_t i = 0; i < b->log.jobs.count; i++)
        sb_map_put(&b->earlier, SB_KEY(b->log.jobs.at[i].id), i);
    SB_EACH (sb_job, job, b->plan->jobs) {
        check_if_dirty(b, job);
        b->total += job->state == SB_JOB_PENDING;
    }
    SB_EACH (sb_target, target, b->plan->targets) {
        if (target->step->kind == SB_STEP_CONVERT)
            continue;
        if (target->step->kind != SB_STEP_REPORT || !b->total)
            check_gathering(b, target);
        b->total += target->gather.state == SB_JOB_PENDING;
    }
}

// ---- Running

static void run_jobs(builder *b, sb_job_list jobs) {
    if (!b->request->dry_run && jobs.count)
        sb_runner_run(b->arena, &b->runner, jobs.at, jobs.count);
    SB_EACH (const sb_job, job, jobs)
        if (b->request->dry_run && job->state == SB_JOB_PENDING)
            notify_job(b, b->arena, job);
}

// Returns false if the cache lacked something, and the jobs that made it are pending again.
static bool try_gathering(builder *b, sb_target *target, bool last_try) {
    sb_arena *scratch = sb_arena_child(b->arena);
    sb_job_result result = {0};
    sb_dependency_tracker *tracker = sb_dependency_tracker_new(scratch, b->plan->tree, &result);
    sb_gathering g = {.arena = scratch,
                      .plan = b->plan,
                      .target = target,
                      .cache = &b->runner.cache,
                      .files = sb_files_on(scratch, &tracker->disk),
                      .diags = sb_diags_in(scratch),
                      .threads = b->request->threads,
                      .loaded.arena = scratch};
    sb_output product = {target->gather.name};
    const sb_step *step = target->step;
    bool made = (step->is_gallery               ? sb_gallery_make
                 : step->kind == SB_STEP_REPORT ? sb_report_make
                                                : sb_pack_make)(&g, &product.bytes);
    if (g.has_lost_products && last_try)
        sb_fail(g.diags, SB_DIAG_CANNOT_READ, SB_NOWHERE, "the cache loses what is put into it");
    if (!g.has_lost_products || last_try) {
        result.skipped = made && !product.bytes.count;
        sb_outputs products = {&product, made && !result.skipped};
        made &= sb_job_complete_result(&target->gather, tracker, &products, g.diags);
        sb_runner_finish(b->arena, scratch, &b->runner, &target->gather, made, &result, &products);
    }
    sb_arena_free(scratch);
    return !g.has_lost_products;
}

static void gather(builder *b, sb_target *target) {
    enum { TRIES = 3 };
    sb_job *job = &target->gather;
    for (int attempt = 1; attempt <= TRIES && job->state == SB_JOB_PENDING; attempt++) {
        bool ready = check_gathering(b, target);
        if (b->request->dry_run && job->state == SB_JOB_PENDING)
            notify_job(b, b->arena, job);
        if (b->request->dry_run || !ready || job->state == SB_JOB_FRESH || try_gathering(b, target, attempt == TRIES))
            return;
        SB_EACH (const sb_job, redone, target->jobs)
            b->total += redone->state == SB_JOB_PENDING;
        run_jobs(b, target->jobs);
    }
}

// ---- The end of a build

static void count_job(builder *b, const sb_job *job, sb_map *reported, sb_map *skipped) {
    sb_build_result *r = b->result;
    uint32_t *const counts[] = {[SB_JOB_PENDING] = &r->pending,
                                [SB_JOB_FRESH] = &r->fresh,
                                [SB_JOB_FETCHED] = &r->fetched,
                                [SB_JOB_BUILT] = &r->built,
                                [SB_JOB_FAILED] = &r->failed};
    if (job->result.skipped)
        sb_map_put(skipped, sb_str_of(job->path), 1);
    else
        ++*counts[job->state];
    r->warnings += sb_job_report(job, b->plan->workspace, reported, job->state == SB_JOB_FRESH ? NULL : b->diags);
}

// Checks the job's dependencies again on the main tree, so that its stamps cover them. Returns whether the job is
// clean.
static bool log_job(builder *b, const sb_job *job, sb_build_log *log) {
    bool holds = job->state == SB_JOB_FRESH || !sb_first_changed_dependency(&job->result, b->plan->tree);
    for (uint32_t i = 0; job->installed && i < job->result.products.count; i++) {
        const sb_product *product = &job->result.products.at[i];
        sb_tree_cache_digest(b->plan->tree, sb_path_join(b->arena, job->folder, product->name), job->installed[i],
                             product->digest);
    }
    uint32_t earlier = sb_map_get(&b->earlier, SB_KEY(job->id));
    if (has_succeeded(job))
        SB_PUSH(b->arena, &log->jobs, (sb_logged_job){.id = job->id, .key = job->key, .result = job->stored});
    else if (earlier < b->log.jobs.count)
        SB_PUSH(b->arena, &log->jobs, b->log.jobs.at[earlier]);
    b->result->has_changed_input |= !holds;
    return holds && has_succeeded(job);
}

static void remove_stale_outputs(builder *b, sb_build_log *log) {
    sb_names stale = {0};
    log->outputs = sb_find_stale_outputs(b->plan, &b->log.outputs, &stale, b->diags);
    for (uint32_t i = 0; i < stale.count; i++) {
        if (!b->request->dry_run && !sb_remove_stale_output(b->plan, stale.at[i], b->diags))
            continue;
        b->result->removed_files++;
        notify(b, b->arena,
               (sb_build_event){.kind = b->request->dry_run ? SB_BUILD_WOULD_REMOVE : SB_BUILD_REMOVED,
                                .what = sb_workspace_path(b->arena, b->plan->workspace, stale.at[i]),
                                .why = "nothing makes it any more"});
    }
}

static bool has_recent(const sb_stamps *stamps) {
    SB_EACH (const sb_stamp, stamp, *stamps)
        if (stamp->opened && stamp->recent)
            return true;
    return false;
}

static void finish_build(builder *b, sb_digest request) {
    sb_build_result *result = b->result;
    sb_map reported = {.arena = b->arena}, skipped = {.arena = b->arena};
    sb_build_log log = {0};
    bool is_clean = true;
    SB_EACH (const sb_job, job, b->plan->jobs) {
        count_job(b, job, &reported, &skipped);
        is_clean &= log_job(b, job, &log);
    }
    SB_EACH (const sb_target, target, b->plan->targets) {
        if (target->step->kind != SB_STEP_CONVERT) {
            count_job(b, &target->gather, &reported, &skipped);
            is_clean &= log_job(b, &target->gather, &log);
        }
    }
    remove_stale_outputs(b, &log);
    log.job_count = result->built + result->fetched + result->fresh;
    log.skipped = result->skipped_files = skipped.count + b->plan->unread_count;
    log.warnings = result->warnings;
    log.stamps = result->stamps = sb_tree_stamps(b->plan->tree);
    if (is_clean && !has_recent(&log.stamps) && !sb_diags_tally(b->diags, SB_ERROR) &&
        !(b->request->strict && sb_diags_tally(b->diags, SB_WARNING)))
        log.clean_request = request;
    if (writes_outputs(b) && sb_build_log_write(b->arena, b->log_path, &log, b->diags))
        sb_os_remove(b->journal_path);
}

// ---- A whole build

static const char *state_folder(sb_arena *arena, const sb_pipeline *pipeline) {
    return sb_path_join(arena, pipeline->base, pipeline->state);
}

const char *sb_build_cache_folder(sb_arena *arena, const sb_pipeline *pipeline, const sb_build_request *request) {
    if (request->no_cache)
        return NULL;
    return request->cache ? request->cache : sb_path_join(arena, state_folder(arena, pipeline), "cache");
}

// Returns a link that lies directly in the folder, or NULL.
static const char *find_link(sb_arena *arena, const char *folder) {
    sb_names names = {0};
    sb_os_list(arena, folder, &names);
    for (uint32_t i = 0; i < names.count; i++)
        if (sb_os_is_link(sb_path_join(arena, folder, names.at[i])))
            return sb_path_join(arena, folder, names.at[i]);
    return NULL;
}

// A download may bring a state folder of its own, with links in it that lead anywhere.
static bool check_state(const builder *b) {
    const char *folder = state_folder(b->arena, b->pipeline), *link = find_link(b->arena, folder);
    link = link ? link : find_link(b->arena, sb_path_join(b->arena, folder, "cache"));
    return !link || sb_fail(b->diags, SB_DIAG_CANNOT_WRITE, sb_in_file(link),
                            "nothing is written through this link; remove it, or name a cache elsewhere with --cache");
}

// Each pipeline has a state folder of its own. Its lock is held until `holder` is freed.
static bool lock_state(builder *b, sb_arena *holder) {
    const char *name = b->pipeline->file ? sb_path_name(b->pipeline->file) : b->pipeline->name;
    const char *folder =
        sb_path_join(b->arena, state_folder(b->arena, b->pipeline), sb_sprintf(b->arena, "%s.state", name));
    b->log_path = sb_path_join(b->arena, folder, "ledger");
    b->journal_path = sb_path_join(b->arena, folder, "journal");
    if (!writes_outputs(b))
        return true;
    const char *error = sb_os_make_folder(b->arena, folder);
    if (error || (error = sb_os_lock(holder, sb_path_join(b->arena, folder, "lock"), notify_waiting, b)))
        return sb_fail(b->diags, SB_DIAG_CANNOT_WRITE, sb_in_file(folder), "cannot keep the build's state here: %s",
                       error);
    sb_names names;
    sb_os_list(b->arena, folder, &names);
    for (uint32_t i = 0; i < names.count; i++)
        if (sb_str_starts_nocase(sb_str_of(names.at[i]), "ledger.") &&
            sb_str_ends_nocase(sb_str_of(names.at[i]), ".part"))
            sb_os_remove(sb_path_join(b->arena, folder, names.at[i]));
    return true;
}

// Digests everything that decides a build and that the stamps do not cover.
static sb_digest digest_request(const builder *b) {
    sb_digest digest = sb_digest_join(b->pipeline->digest, (sb_digest){b->request->strict});
    digest = sb_digest_add_text(sb_digest_add_text(digest, SB_VERSION), sb_os_own_path(b->arena));
    digest = sb_digest_add_text(digest, sb_find_player(b->arena));
    return sb_digest_add_text(digest, sb_os_real_path(b->arena, b->pipeline->base));
}

// Decides from the stamps alone that there is nothing to do, without listing a single folder.
static bool is_up_to_date(builder *b, sb_digest request) {
    const sb_build_log *log = &b->log;
    if (!sb_digest_equal(log->clean_request, request) || sb_os_stat(b->journal_path).kind != SB_FILE_MISSING ||
        !sb_stamps_hold(b->arena, b->pipeline->base, &log->stamps))
        return false;
    *b->result = (sb_build_result){
        .fresh = log->job_count, .skipped_files = log->skipped, .warnings = log->warnings, .stamps = log->stamps};
    return true;
}

// Reads the rest of the log, and adds the outputs of a build that was killed. Returns those.
static sb_logged_outputs replay_journal(builder *b) {
    sb_logged_outputs journal = {0};
    sb_build_log_read_rest(b->arena, &b->log);
    sb_journal_read(b->arena, b->journal_path, &journal);
    SB_EACH (const sb_logged_output, output, journal)
        SB_PUSH(b->arena, &b->log.outputs, *output);
    return journal;
}

static void build(builder *b) {
    const sb_build_request *r = b->request;
    sb_digest request = digest_request(b);
    sb_logged_outputs journal = {0};
    if (!r->shard_count) {
        b->log = sb_build_log_read(b->arena, b->log_path);
        if (is_up_to_date(b, request))
            return;
        journal = replay_journal(b);
    }
    sb_tree *tree;
    if (!(b->plan = sb_plan_make(b->arena, b->pipeline, &b->log, &tree, b->diags))) {
        b->result->stamps = sb_tree_stamps(tree);
        return;
    }
    if (r->shard_count)
        keep_only_shard(b);
    else if (writes_outputs(b))
        sb_clean_temporaries(b->plan, &journal);
    b->runner = (sb_runner){.workspace = b->plan->workspace,
                            .cache = sb_cache_at(sb_build_cache_folder(b->arena, b->pipeline, r), b->plan->tool),
                            .journal = writes_outputs(b) ? b->journal_path : NULL,
                            .threads = r->threads,
                            .keep_going = r->keep_going,
                            .strict = r->strict,
                            .ended = notify_job,
                            .context = b,
                            .force = r->force};
    find_dirty_jobs(b);
    if (b->total)
        b->runner.replaceable = sb_ownership_of(b->arena, &b->log.outputs);
    run_jobs(b, b->plan->jobs);
    SB_EACH (sb_target, target, b->plan->targets)
        if (target->step->kind != SB_STEP_CONVERT)
            gather(b, target);
    finish_build(b, request);
}

bool sb_build(sb_arena *arena, const sb_pipeline *pipeline, const sb_build_request *request, sb_build_result *result,
              sb_diags *diags) {
    builder b = {.arena = arena,
                 .pipeline = pipeline,
                 .request = request,
                 .result = result,
                 .diags = sb_diags_in(arena),
                 .earlier.arena = arena};
    *result = (sb_build_result){0};
    sb_arena *holder = sb_arena_child(arena);
    if (check_state(&b) && lock_state(&b, holder))
        build(&b);
    sb_arena_free(holder);
    sb_strictly_clean(&(sb_options){.strict = request->strict}, b.diags);
    sb_diags_merge(diags, b.diags);
    return !result->failed && !sb_diags_tally(b.diags, SB_ERROR);
}
