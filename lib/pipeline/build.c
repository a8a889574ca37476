#include "pipeline/build.h"

#include "base/os/building.h"
#include "base/os/process.h"
#include "convert/convert.h"
#include "pipeline/gather.h"
#include "pipeline/paths.h"
#include "pipeline/runner.h"
#include "pipeline/sweep.h"

#include <stdatomic.h>

typedef struct builder {
    sb_arena *arena;
    const sb_pipeline *pipeline;
    const sb_build_request *request;
    sb_build_result *result;
    sb_diags *diags;

    const char *ledger_path, *journal_path;
    sb_ledger ledger;
    sb_map earlier; // a job's id, to its index in the ledger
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

// ---- Telling

static void tell(const builder *b, sb_arena *scratch, sb_build_event event) {
    if (b->request->tell)
        b->request->tell(b->request->context, scratch, &event);
}

static void tell_waiting(void *context) {
    const builder *b = context;
    tell(b, b->arena, (sb_build_event){SB_BUILD_WAITING, b->pipeline->name});
}

static const char *title_of(sb_arena *scratch, const builder *b, const sb_job *job) {
    const char *to = sb_workspace_path(scratch, b->plan->workspace, job->to);
    if (job->record.skipped)
        return sb_workspace_path(scratch, b->plan->workspace, job->path);
    if (job->kind == SB_JOB_GATHER)
        return to;
    if (job->folder)
        return sb_path_join(scratch, to, job->output);
    return sb_sprintf(scratch, "%s: %s", to, job->name);
}

static void tell_job(void *context, sb_arena *scratch, const sb_job *job) {
    static const sb_build_event_kind kinds[] = {[SB_JOB_PENDING] = SB_BUILD_WOULD_MAKE,
                                                [SB_JOB_FETCHED] = SB_BUILD_FETCHED,
                                                [SB_JOB_BUILT] = SB_BUILD_MADE,
                                                [SB_JOB_FAILED] = SB_BUILD_FAILED};
    builder *b = context;
    uint32_t number = ++b->ended;
    sb_build_event_kind kind = job->record.skipped ? SB_BUILD_SKIPPED : kinds[job->state];
    tell(b, scratch, (sb_build_event){kind, title_of(scratch, b, job), job->why, number, b->total});
}

// ---- Judging

static const char *missing_output(builder *b, const sb_job *job, const sb_record *record) {
    for (uint32_t i = 0; job->folder && i < record->products.count; i++) {
        const char *path = sb_path_join(b->arena, job->folder, record->products.at[i].name);
        if (!sb_digest_equal(sb_tree_digest(b->plan->tree, path), record->products.at[i].digest))
            return sb_sprintf(b->arena, "the output '%s' is missing, or was edited",
                              sb_workspace_path(b->arena, b->plan->workspace, path));
    }
    return NULL;
}

// Makes the job fresh, or says why it is not.
static void judge(builder *b, sb_job *job) {
    uint32_t index = sb_map_get(&b->earlier, SB_KEY(job->id));
    const sb_ledger_job *last = index == SB_NONE ? NULL : &b->ledger.jobs.at[index];
    const sb_answer *outdated;
    sb_record record;
    if (!last || !sb_record_read(b->arena, last->record, &record))
        job->why = "it has not been built here";
    else if (!sb_digest_equal(last->key, job->key))
        job->why =
            job->kind == SB_JOB_GATHER ? "what goes into it has changed" : "its settings or simbake have changed";
    else if ((outdated = sb_record_outdated(&record, b->plan->tree)))
        job->why = sb_answer_explain(b->arena, outdated, b->plan->tree);
    else if (b->request->strict && sb_record_has_warning(&record))
        job->why = "it has warnings, and --strict allows none";
    else if (!(job->why = missing_output(b, job, &record))) {
        job->state = SB_JOB_FRESH;
        job->stored = last->record;
        job->record = record;
    }
}

// By name, so that all that is made of one asset is made on one machine, whatever the order of the steps.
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
    b->plan->stages.count = 0;
}

static bool have_succeeded(sb_job_list jobs) {
    SB_EACH (const sb_job, job, jobs)
        if (!has_succeeded(job))
            return false;
    return true;
}

// A pack that lacked an asset would be a wrong release, so it waits for all. A report tells of failures too.
// Returns whether the stage is ready to be gathered.
static bool judge_gathering(builder *b, sb_stage *stage) {
    bool is_report = stage->step->kind == SB_STEP_REPORT;
    stage->gather.why = "what goes into it has changed";
    if (!is_report && !have_succeeded(stage->jobs))
        return false;
    stage->gather.key = is_report ? sb_report_key(b->plan) : sb_pack_key(b->plan, stage);
    judge(b, &stage->gather);
    return true;
}

// A pack or a report that waits for other jobs counts as one to do, though they may turn out to change nothing.
static void judge_all(builder *b) {
    for (uint32_t i = 0; i < b->ledger.jobs.count; i++)
        sb_map_put(&b->earlier, SB_KEY(b->ledger.jobs.at[i].id), i);
    SB_EACH (sb_job, job, b->plan->jobs) {
        judge(b, job);
        b->total += job->state == SB_JOB_PENDING;
    }
    SB_EACH (sb_stage, stage, b->plan->stages) {
        if (stage->step->kind == SB_STEP_CONVERT)
            continue;
        if (stage->step->kind != SB_STEP_REPORT || !b->total)
            judge_gathering(b, stage);
        b->total += stage->gather.state == SB_JOB_PENDING;
    }
}

// ---- Running

static void run_jobs(builder *b, sb_job_list jobs) {
    if (!b->request->dry_run && jobs.count)
        sb_runner_run(b->arena, &b->runner, jobs.at, jobs.count);
    SB_EACH (const sb_job, job, jobs)
        if (b->request->dry_run && job->state == SB_JOB_PENDING)
            tell_job(b, b->arena, job);
}

// Returns false if the cache lacked something, and the jobs that made it are pending again.
static bool try_gathering(builder *b, sb_stage *stage, bool last_try) {
    sb_arena *scratch = sb_arena_child(b->arena);
    sb_record record = {0};
    sb_recorder *recorder = sb_recorder_new(scratch, b->plan->tree, &record);
    sb_gathering g = {scratch,
                      b->plan,
                      stage,
                      &b->runner.cache,
                      sb_files_on(scratch, &recorder->disk),
                      sb_diags_in(scratch),
                      b->request->threads,
                      .loaded.arena = scratch};
    sb_output product = {stage->gather.name};
    bool made = (stage->step->kind == SB_STEP_REPORT ? sb_report_make : sb_pack_make)(&g, &product.bytes);
    if (g.lacking && last_try)
        sb_fail(g.diags, SB_DIAG_CANNOT_READ, SB_NOWHERE, "the cache loses what is put into it");
    if (!g.lacking || last_try) {
        sb_outputs products = {&product, made};
        made &= sb_job_conclude(&stage->gather, recorder, &products, g.diags);
        sb_runner_finish(b->arena, scratch, &b->runner, &stage->gather, made, &record, &products);
    }
    sb_arena_free(scratch);
    return !g.lacking;
}

static void gather(builder *b, sb_stage *stage) {
    enum { TRIES = 3 };
    sb_job *job = &stage->gather;
    for (int attempt = 1; attempt <= TRIES && job->state == SB_JOB_PENDING; attempt++) {
        bool ready = judge_gathering(b, stage);
        if (b->request->dry_run && job->state == SB_JOB_PENDING)
            tell_job(b, b->arena, job);
        if (b->request->dry_run || !ready || job->state == SB_JOB_FRESH || try_gathering(b, stage, attempt == TRIES))
            return;
        SB_EACH (const sb_job, sent_back, stage->jobs)
            b->total += sent_back->state == SB_JOB_PENDING;
        run_jobs(b, stage->jobs);
    }
}

// ---- The end of a build

static void count_job(builder *b, const sb_job *job, sb_map *told, sb_map *skipped) {
    sb_build_result *r = b->result;
    uint32_t *const counts[] = {[SB_JOB_PENDING] = &r->pending,
                                [SB_JOB_FRESH] = &r->fresh,
                                [SB_JOB_FETCHED] = &r->fetched,
                                [SB_JOB_BUILT] = &r->built,
                                [SB_JOB_FAILED] = &r->failed};
    if (job->record.skipped)
        sb_map_put(skipped, sb_str_of(job->path), 1);
    else
        ++*counts[job->state];
    r->warnings += sb_job_tell(job, b->plan->workspace, told, job->state == SB_JOB_FRESH ? NULL : b->diags);
}

// The workers' answers are asked again of the main tree, whose stamps then cover them. Returns whether they hold.
static bool enter_job(builder *b, const sb_job *job, sb_ledger *ledger) {
    bool holds = job->state == SB_JOB_FRESH || !sb_record_outdated(&job->record, b->plan->tree);
    for (uint32_t i = 0; job->installed && i < job->record.products.count; i++) {
        const sb_product *product = &job->record.products.at[i];
        sb_tree_cache_digest(b->plan->tree, sb_path_join(b->arena, job->folder, product->name), job->installed[i],
                             product->digest);
    }
    uint32_t earlier = sb_map_get(&b->earlier, SB_KEY(job->id));
    if (has_succeeded(job))
        SB_PUSH(b->arena, &ledger->jobs, (sb_ledger_job){job->id, job->key, job->stored});
    else if (earlier != SB_NONE)
        SB_PUSH(b->arena, &ledger->jobs, b->ledger.jobs.at[earlier]);
    b->result->overtaken |= !holds;
    return holds && has_succeeded(job);
}

static void sweep(builder *b, sb_ledger *ledger) {
    sb_names stale = {0};
    ledger->owned = sb_sweep_account(b->plan, &b->ledger.owned, &stale, b->diags);
    for (uint32_t i = 0; i < stale.count; i++) {
        if (!b->request->dry_run && !sb_sweep_remove(b->plan, stale.at[i], b->diags))
            continue;
        b->result->removed_files++;
        tell(b, b->arena,
             (sb_build_event){b->request->dry_run ? SB_BUILD_WOULD_REMOVE : SB_BUILD_REMOVED,
                              sb_workspace_path(b->arena, b->plan->workspace, stale.at[i]),
                              "nothing makes it any more"});
    }
}

static bool has_recent(const sb_stamps *stamps) {
    SB_EACH (const sb_stamp, stamp, *stamps)
        if (stamp->opened && stamp->recent)
            return true;
    return false;
}

static void conclude(builder *b, sb_digest request) {
    sb_build_result *result = b->result;
    sb_map told = {.arena = b->arena}, skipped = {.arena = b->arena};
    sb_ledger ledger = {0};
    bool settled = true;
    SB_EACH (const sb_job, job, b->plan->jobs) {
        count_job(b, job, &told, &skipped);
        settled &= enter_job(b, job, &ledger);
    }
    SB_EACH (const sb_stage, stage, b->plan->stages) {
        if (stage->step->kind != SB_STEP_CONVERT) {
            count_job(b, &stage->gather, &told, &skipped);
            settled &= enter_job(b, &stage->gather, &ledger);
        }
    }
    sweep(b, &ledger);
    ledger.job_count = result->built + result->fetched + result->fresh;
    ledger.skipped = result->skipped_files = skipped.count + b->plan->passed_over;
    ledger.warnings = result->warnings;
    ledger.stamps = result->stamps = sb_tree_stamps(b->plan->tree);
    if (settled && !has_recent(&ledger.stamps) && !sb_diags_tally(b->diags, SB_ERROR) &&
        !(b->request->strict && sb_diags_tally(b->diags, SB_WARNING)))
        ledger.settled = request;
    if (writes_outputs(b) && sb_ledger_write(b->arena, b->ledger_path, &ledger, b->diags))
        sb_os_remove(b->journal_path);
}

// ---- The whole

static const char *state_folder(sb_arena *arena, const sb_pipeline *pipeline) {
    return sb_path_join(arena, pipeline->base, pipeline->state);
}

const char *sb_build_cache_folder(sb_arena *arena, const sb_pipeline *pipeline, const sb_build_request *request) {
    if (request->no_cache)
        return NULL;
    return request->cache ? request->cache : sb_path_join(arena, state_folder(arena, pipeline), "cache");
}

// Something directly in the folder, or NULL.
static const char *find_link(sb_arena *arena, const char *folder) {
    sb_names names = {0};
    sb_os_list(arena, folder, &names);
    for (uint32_t i = 0; i < names.count; i++)
        if (sb_os_is_link(sb_path_join(arena, folder, names.at[i])))
            return sb_path_join(arena, folder, names.at[i]);
    return NULL;
}

// A download may bring a state folder of its own.
static bool check_state(const builder *b) {
    const char *folder = state_folder(b->arena, b->pipeline), *link = find_link(b->arena, folder);
    link = link ? link : find_link(b->arena, sb_path_join(b->arena, folder, "cache"));
    return !link || sb_fail(b->diags, SB_DIAG_CANNOT_WRITE, sb_in_file(link),
                            "nothing is written through this link; remove it, or name a cache elsewhere with --cache");
}

// Each pipeline has a folder of its own. Its lock is held until `holder` dies.
static bool take_state(builder *b, sb_arena *holder) {
    const char *name = b->pipeline->file ? sb_path_name(b->pipeline->file) : b->pipeline->name;
    const char *folder =
        sb_path_join(b->arena, state_folder(b->arena, b->pipeline), sb_sprintf(b->arena, "%s.state", name));
    b->ledger_path = sb_path_join(b->arena, folder, "ledger");
    b->journal_path = sb_path_join(b->arena, folder, "journal");
    if (!writes_outputs(b))
        return true;
    const char *error = sb_os_make_folder(b->arena, folder);
    if (error || (error = sb_os_lock(holder, sb_path_join(b->arena, folder, "lock"), tell_waiting, b)))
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

// All that decides a build, other than what the stamps cover.
static sb_digest digest_request(const builder *b) {
    sb_digest digest = sb_digest_join(b->pipeline->digest, (sb_digest){b->request->strict});
    digest = sb_digest_add_text(sb_digest_add_text(digest, SB_VERSION), sb_os_own_path(b->arena));
    digest = sb_digest_add_text(digest, sb_own_player(b->arena));
    return sb_digest_add_text(digest, sb_os_real_path(b->arena, b->pipeline->base));
}

// The usual case, in which not even a folder is listed.
static bool is_settled(builder *b, sb_digest request) {
    const sb_ledger *ledger = &b->ledger;
    if (!sb_digest_equal(ledger->settled, request) || sb_os_stat(b->journal_path).kind != SB_FILE_MISSING ||
        !sb_stamps_hold(b->arena, b->pipeline->base, &ledger->stamps))
        return false;
    *b->result = (sb_build_result){.fresh = ledger->job_count,
                                   .skipped_files = ledger->skipped,
                                   .warnings = ledger->warnings,
                                   .stamps = ledger->stamps};
    return true;
}

static void recover(builder *b) {
    sb_holdings journal = {0};
    sb_ledger_read_rest(b->arena, &b->ledger);
    sb_journal_read(b->arena, b->journal_path, &journal);
    SB_EACH (const sb_owned, owned, journal)
        SB_PUSH(b->arena, &b->ledger.owned, *owned);
    if (writes_outputs(b))
        sb_sweep_temporaries(b->plan, &journal);
}

static void build(builder *b) {
    const sb_build_request *r = b->request;
    sb_digest request = digest_request(b);
    if (!r->shard_count) {
        b->ledger = sb_ledger_read(b->arena, b->ledger_path);
        if (is_settled(b, request))
            return;
    }
    sb_tree *tree;
    if (!(b->plan = sb_plan_make(b->arena, b->pipeline, b->ledger.stamps, &tree, b->diags))) {
        b->result->stamps = sb_tree_stamps(tree);
        return;
    }
    if (r->shard_count)
        keep_only_shard(b);
    else
        recover(b);
    b->runner = (sb_runner){b->plan->workspace,
                            sb_cache_at(sb_build_cache_folder(b->arena, b->pipeline, r), b->plan->tool),
                            writes_outputs(b) ? b->journal_path : NULL,
                            r->threads,
                            r->keep_going,
                            r->strict,
                            tell_job,
                            b};
    judge_all(b);
    b->runner.force = r->force;
    if (b->total)
        b->runner.replaceable = sb_ownership_of(b->arena, &b->ledger.owned);
    run_jobs(b, b->plan->jobs);
    SB_EACH (sb_stage, stage, b->plan->stages)
        if (stage->step->kind != SB_STEP_CONVERT)
            gather(b, stage);
    conclude(b, request);
}

bool sb_build(sb_arena *arena, const sb_pipeline *pipeline, const sb_build_request *request, sb_build_result *result,
              sb_diags *diags) {
    builder b = {arena, pipeline, request, result, sb_diags_in(arena), .earlier.arena = arena};
    *result = (sb_build_result){0};
    sb_arena *holder = sb_arena_child(arena);
    if (check_state(&b) && take_state(&b, holder))
        build(&b);
    sb_arena_free(holder);
    sb_strictly_clean(&(sb_options){.strict = request->strict}, b.diags);
    sb_diags_merge(diags, b.diags);
    return !result->failed && !sb_diags_tally(b.diags, SB_ERROR);
}
