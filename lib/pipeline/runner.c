#include "pipeline/runner.h"

#include "base/interrupts.h"
#include "base/jobs.h"
#include "base/os/building.h"
#include "base/path.h"
#include "pipeline/build_log.h"
#include "pipeline/thumbnails.h"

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

// A job that has been fetched or run, and is not yet finished.
typedef struct attempt {
    sb_job *job;
    sb_arena *scratch;
    bool done, to_store;
    sb_digest key;
    sb_job_result result;
    sb_outputs products;
} attempt;

static attempt *begin_job(const sb_runner *runner, sb_tree *tree, sb_job *job) {
    sb_arena *scratch = sb_arena_child(tree->arena);
    bool cached = runner->cache.folder && !sb_tree_missing_root(tree, job->path);
    attempt *a = SB_NEW(scratch, attempt, 1);
    *a = (attempt){job, scratch, .done = true};
    a->key = cached ? sb_digest_join(job->key, sb_tree_digest(tree, job->path)) : job->key;
    if (cached && fetch(scratch, runner, tree, job, a->key, &a->result, &a->products)) {
        job->state = SB_JOB_FETCHED;
    } else {
        a->done = sb_job_run(scratch, tree, job, &a->result, &a->products);
        a->to_store = a->done && cached;
    }
    return a;
}

static void end_job(const sb_runner *runner, const sb_tree *tree, attempt *a) {
    if (a->to_store)
        a->done = store(a->scratch, &runner->cache, a->job, a->key, &a->result, &a->products);
    sb_runner_finish(tree->arena, a->scratch, runner, a->job, a->done, &a->result, &a->products);
    sb_arena_free(a->scratch);
}

// ---- Thumbnails, which wait for each other with their packages

enum { MOST_WAITING = 32, MOST_WAITING_BYTES = 16 << 20 };

typedef struct waiting_list {
    attempt *at[MOST_WAITING];
    uint32_t count;
    uint64_t bytes;
} waiting_list;

static bool needs_rendering(const attempt *a) {
    return a->job->kind == SB_JOB_THUMBNAIL && a->job->state != SB_JOB_FETCHED && a->products.count;
}

static void end_thumbnails(const sb_runner *runner, const sb_tree *tree, waiting_list *list) {
    if (!list->count)
        return;
    sb_arena *scratch = sb_arena_child(tree->arena);
    sb_bytes files[MOST_WAITING];
    for (uint32_t i = 0; i < list->count; i++)
        files[i] = list->at[i]->products.at[0].bytes;
    sb_render_thumbnails(scratch, list->at[0]->job->player, list->at[0]->job->output != NULL, files, list->count);
    for (uint32_t i = 0; i < list->count && !sb_interrupted(); i++) {
        attempt *a = list->at[i];
        sb_output picture = {a->job->output ? a->job->output : "thumbnail.png", files[i]};
        a->products = (sb_outputs){.at = &picture, .count = picture.bytes.count != 0};
        if (a->products.count)
            SB_PUSH(a->scratch, &a->result.products, sb_product_of(&picture));
        end_job(runner, tree, a);
    }
    sb_arena_free(scratch);
    *list = (waiting_list){0};
}

static void add_waiting(const sb_runner *runner, const sb_tree *tree, waiting_list *list, attempt *a) {
    list->at[list->count++] = a;
    list->bytes += a->products.at[0].bytes.count;
    if (list->count == MOST_WAITING || list->bytes > MOST_WAITING_BYTES)
        end_thumbnails(runner, tree, list);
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
    waiting_list for_reports = {0}, for_sites = {0};
    for (uint32_t turn; !pool->stopped && (turn = pool->next++) < pool->pending.count;) {
        sb_job *job = pool->pending.at[turn * pool->stride % pool->pending.count];
        attempt *a = begin_job(pool->runner, tree, job);
        if (needs_rendering(a))
            add_waiting(pool->runner, tree, job->output ? &for_sites : &for_reports, a);
        else
            end_job(pool->runner, tree, a);
        if (job->state == SB_JOB_FAILED && !pool->runner->keep_going)
            pool->stopped = true;
    }
    end_thumbnails(pool->runner, tree, &for_reports);
    end_thumbnails(pool->runner, tree, &for_sites);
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
