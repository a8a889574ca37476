#include "pipeline/runner.h"

#include "base/jobs.h"
#include "base/os/building.h"
#include "base/path.h"
#include "pipeline/build_log.h"

#include <stdatomic.h>

// ---- Installing

static bool is_there(sb_arena *scratch, const sb_output *output) {
    sb_bytes bytes;
    return sb_os_stat(output->path).size == output->bytes.count && !sb_os_is_link(output->path) &&
           !sb_os_read(scratch, output->path, &bytes) &&
           sb_str_equal(sb_str_of_bytes(bytes), sb_str_of_bytes(output->bytes));
}

static sb_names files_read(sb_arena *scratch, const sb_workspace *workspace, const sb_job_result *result) {
    sb_names paths = {0};
    SB_EACH (const sb_dependency, dependency, result->dependencies)
        if (dependency->kind == SB_DEPENDENCY_CONTENT)
            SB_PUSH(scratch, &paths, sb_workspace_path(scratch, workspace, dependency->path));
    return paths;
}

// The journal has what other jobs of this build have written. sb_find_stale_outputs() reports two jobs that make one
// file.
static bool may_replace(sb_arena *scratch, const sb_runner *runner, const char *name, const sb_output *output) {
    if (runner->force || sb_occupant_of(scratch, &runner->replaceable, name, output) != SB_OCCUPANT_FOREIGN)
        return true;
    sb_logged_outputs journal = {0};
    sb_journal_read(scratch, runner->journal, &journal);
    sb_ownership written = sb_ownership_of(scratch, &journal);
    return sb_occupant_of(scratch, &written, name, output) != SB_OCCUPANT_FOREIGN;
}

// A file that is right already keeps its time, so that whatever watches the outputs is not woken.
static bool install(sb_arena *scratch, const sb_runner *runner, const sb_job *job, const sb_job_result *result,
                    const sb_outputs *products, sb_diags *diags) {
    const char *folder = sb_workspace_path(scratch, runner->workspace, job->folder);
    sb_logged_outputs logged = {0};
    sb_outputs changed = {0};
    for (uint32_t i = 0; i < products->count; i++) {
        const char *name = products->at[i].path;
        sb_output output = {sb_path_join(scratch, folder, name), products->at[i].bytes};
        if (sb_leads_through_link(scratch, folder, name))
            return sb_fail(diags, SB_DIAG_CANNOT_WRITE, sb_in_file(output.path),
                           "cannot write this file: a link leads out of the output folder");
        SB_PUSH(scratch, &logged, (sb_logged_output){job->step, job->id, name, result->products.at[i].digest});
        if (is_there(scratch, &output))
            continue;
        if (!may_replace(scratch, runner, name, &output))
            return sb_refuse_foreign(diags, output.path);
        SB_PUSH(scratch, &changed, output);
    }
    sb_names sources = runner->force ? (sb_names){0} : files_read(scratch, runner->workspace, result);
    return !changed.count || (sb_journal_add(scratch, runner->journal, &logged, diags) &&
                              sb_outputs_commit(scratch, &changed, &sources, diags));
}

// These diagnostics have paths as the system knows them, while those in a result are from the pipeline's folder.
static void add_failures(sb_arena *scratch, const sb_job *job, sb_job_result *result, const sb_diags *diags) {
    for (uint32_t i = 0; i < sb_diags_count(diags); i++) {
        sb_diag diag = *sb_diags_get(diags, i);
        diag.message = sb_sprintf(scratch, "%s: %s", diag.where.file, diag.message);
        diag.where = sb_in_file(job->path);
        SB_PUSH(scratch, &result->diags, diag);
    }
}

void sb_runner_finish(sb_arena *arena, sb_arena *scratch, const sb_runner *runner, sb_job *job, bool done,
                      sb_job_result *result, const sb_outputs *products) {
    done = done && !(runner->strict && sb_job_result_has_warning(result));
    if (done && job->folder && runner->journal) {
        sb_diags *diags = sb_diags_in(scratch);
        done = install(scratch, runner, job, result, products, diags);
        add_failures(scratch, job, result, diags);
        job->installed = done ? SB_NEW(arena, sb_file_info, products->count) : NULL;
        for (uint32_t i = 0; done && i < products->count; i++) {
            const char *path = sb_path_join(scratch, job->folder, products->at[i].path);
            job->installed[i] = sb_os_stat(sb_workspace_path(scratch, runner->workspace, path));
        }
    }
    sb_writer out = {.arena = scratch};
    sb_job_result_write(&out, result);
    job->stored = sb_bytes_of(sb_clone(arena, out.bytes.at, out.bytes.count, 1), out.bytes.count);
    sb_job_result_read(arena, job->stored, &job->result);
    job->state = !done ? SB_JOB_FAILED : job->state == SB_JOB_FETCHED ? SB_JOB_FETCHED : SB_JOB_BUILT;
    if (runner->ended)
        runner->ended(runner->context, scratch, job);
}

// ---- One job

static bool fetch(sb_arena *scratch, const sb_runner *runner, sb_tree *tree, const sb_job *job, sb_digest key,
                  sb_job_result *result, sb_outputs *products) {
    sb_bytes stored;
    if (job->forced || !sb_cache_find_result(&runner->cache, scratch, key, tree, &stored) ||
        !sb_job_result_read(scratch, stored, result))
        return false;
    bool whole = true;
    // Every product is fetched, since that removes the damaged ones. Those that stay in the cache are checked on use.
    for (uint32_t i = 0; job->folder && i < result->products.count; i++) {
        sb_output product = {result->products.at[i].name};
        whole &= sb_cache_get(&runner->cache, scratch, result->products.at[i].digest, &product.bytes);
        SB_PUSH(scratch, products, product);
    }
    return whole;
}

static bool store(sb_arena *scratch, const sb_cache *cache, const sb_job *job, sb_digest key, sb_job_result *result,
                  const sb_outputs *products) {
    // A thumbnail that failed is not cached, since another machine's player may be able to make it.
    if (job->kind == SB_JOB_THUMBNAIL && !products->count)
        return true;
    sb_diags *diags = sb_diags_in(scratch);
    bool stored = true;
    for (uint32_t i = 0; stored && i < products->count; i++)
        stored = sb_cache_put(cache, scratch, result->products.at[i].digest, products->at[i].bytes, diags);
    sb_writer out = {.arena = scratch};
    sb_job_result_write(&out, result);
    stored = stored && sb_cache_add_result(cache, scratch, key, out.bytes, diags);
    add_failures(scratch, job, result, diags);
    return stored;
}

static void run_job(const sb_runner *runner, sb_tree *tree, sb_job *job) {
    sb_arena *scratch = sb_arena_child(tree->arena);
    bool cached = runner->cache.folder && !sb_tree_missing_root(tree, job->path);
    sb_digest key = cached ? sb_digest_join(job->key, sb_tree_digest(tree, job->path)) : job->key;
    sb_job_result result;
    sb_outputs products = {0};
    bool done = true;
    if (cached && fetch(scratch, runner, tree, job, key, &result, &products))
        job->state = SB_JOB_FETCHED;
    else
        done = sb_job_run(scratch, tree, job, &result, &products) &&
               (!cached || store(scratch, &runner->cache, job, key, &result, &products));
    sb_runner_finish(tree->arena, scratch, runner, job, done, &result, &products);
    sb_arena_free(scratch);
}

// ---- The worker pool

typedef struct worker_pool {
    const sb_runner *runner;
    SB_ARRAY(sb_job *) pending;
    uint64_t stride;
    atomic_uint next;
    atomic_bool stopped;
} worker_pool;

// A stride for visiting the jobs. Neighbouring jobs tend to share textures, and two threads that met one at once would
// both encode it. A stride near the golden ratio keeps them apart, and reaches every job if it is coprime with the
// count.
static uint64_t stride_for(uint32_t count) {
    for (uint64_t stride = count * 618ULL / 1000;; stride++) {
        uint64_t a = stride, b = count;
        for (uint64_t rest; b; a = b, b = rest)
            rest = a % b;
        if (a == 1)
            return stride;
    }
}

static void work(void *context, uint32_t index, sb_arena *arena) {
    (void)index;
    worker_pool *pool = context;
    sb_tree *tree = sb_tree_new(arena, pool->runner->workspace);
    for (uint32_t turn; !pool->stopped && (turn = pool->next++) < pool->pending.count;) {
        sb_job *job = pool->pending.at[turn * pool->stride % pool->pending.count];
        run_job(pool->runner, tree, job);
        if (job->state == SB_JOB_FAILED && !pool->runner->keep_going)
            pool->stopped = true;
    }
}

void sb_runner_run(sb_arena *arena, const sb_runner *runner, sb_job *jobs, uint32_t count) {
    worker_pool pool = {.runner = runner};
    for (sb_job *job = jobs; job < jobs + count; job++)
        if (job->state == SB_JOB_PENDING)
            SB_PUSH(arena, &pool.pending, job);
    if (!pool.pending.count)
        return;
    uint32_t threads = runner->threads ? runner->threads : sb_os_core_count();
    // With many jobs, each uses one thread; with a few, each may encode its textures on all threads.
    for (uint32_t i = 0; i < pool.pending.count; i++) {
        pool.pending.at[i]->options.threads = pool.pending.count / 4 < threads ? threads : 1;
        pool.pending.at[i]->options.memo = runner->cache.folder ? &runner->cache.memo : NULL;
    }
    threads = SB_MIN(threads, pool.pending.count);
    pool.stride = threads > 1 ? stride_for(pool.pending.count) : 1;
    sb_run_jobs(arena, threads, threads, work, &pool);
}
