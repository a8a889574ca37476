// What the public headers promise of threads. `./run test thread` runs this under ThreadSanitizer.
#include "support/support.h"

#include "base/hash.h"
#include "base/jobs.h"
#include "base/os/process.h"
#include "base/path.h"

enum { THREADS = 4, STEPS = 100 };

// ---- Converting

typedef struct conversions {
    const char *from, *folder;
    sb_digest results[THREADS]; // zero where it failed
} conversions;

// Each has another number of threads of its own, for its textures and chunks.
static void convert(void *context, uint32_t index, sb_arena *arena) {
    conversions *c = context;
    const char *to = sb_sprintf(arena, "%s/%u/station.sbpk", c->folder, index);
    sb_options options = {.textures = SB_TEXTURES_GPU, .threads = index + 1};
    sb_bytes bytes;
    if (sb_convert(c->from, to, &options, NULL, NULL) && !sb_os_read(arena, to, &bytes))
        c->results[index] = sb_digest_of(bytes.at, bytes.count);
}

// This comes first, so that the threads also meet in each library's setting up.
static void threads_convert_at_once_to_the_same_bytes(void **state) {
    fixture *f = *state;
    conversions c = {data_file(f, "../../pipelines/demo/content/station.bricks")};
    assert_null(sb_os_temporary_folder(f->arena, &c.folder));
    sb_run_jobs(f->arena, THREADS, THREADS, convert, &c);
    assert_int_not_equal(c.results[0].low, 0);
    for (size_t i = 1; i < THREADS; i++)
        assert_memory_equal(&c.results[i], &c.results[0], sizeof(sb_digest));
}

// ---- Playing

typedef struct players {
    const sb_package *package;
    uint32_t asset;
    const sb_model *shared;
    uint64_t results[THREADS];
} players;

static uint64_t hash_of_run(sb_arena *arena, const sb_model *model) {
    sb_instance *instance = sb_instance_init(sb_alloc(arena, sb_instance_size(model), 1), model, 1);
    uint64_t hash = 1;
    for (int step = 0; step < STEPS; step++) {
        sb_instance_step(instance, 0.05);
        for (uint32_t node = 0; node < sb_model_node_count(model); node++)
            hash = hash * 31 + sb_hash(&sb_instance_pose(instance, node)->world, sizeof(sb_affine));
    }
    return hash;
}

// Half of them share a model, and the others load their own from the one package.
static void play(void *context, uint32_t index, sb_arena *arena) {
    players *p = context;
    sb_model *own = index % 2 ? sb_model_load(p->package, p->asset, NULL) : NULL;
    if (own || index % 2 == 0)
        p->results[index] = hash_of_run(arena, own ? own : p->shared);
    sb_model_free(own);
}

static void threads_share_a_package_and_its_models(void **state) {
    fixture *f = *state;
    sb_bytes bytes;
    assert_null(sb_os_read(f->arena, data_file(f, "packages/version-1.sbpk"), &bytes));
    sb_package *package = sb_package_open(bytes.at, bytes.count, "version-1.sbpk", f->diags);
    assert_true(package && sb_package_asset_count(package) > 1);
    for (uint32_t asset = 0; asset < sb_package_asset_count(package); asset++) {
        sb_model *model = sb_model_load(package, asset, f->diags);
        assert_non_null(model);
        players p = {package, asset, model};
        sb_run_jobs(f->arena, THREADS, THREADS, play, &p);
        uint64_t alone = hash_of_run(f->arena, model);
        for (size_t i = 0; i < THREADS; i++)
            assert_int_equal(p.results[i], alone);
        sb_model_free(model);
    }
    sb_package_close(package);
}

// ---- Jobs

enum { JOBS = 1000 };

static void name_job(void *names, uint32_t index, sb_arena *arena) {
    ((const char **)names)[index] = sb_sprintf(arena, "%u", index);
}

static void results_outlive_their_threads(void **state) {
    fixture *f = *state;
    const char **names = SB_NEW(f->arena, const char *, JOBS);
    sb_run_jobs(f->arena, JOBS, THREADS, name_job, (void *)names);
    for (unsigned i = 0; i < JOBS; i++)
        assert_string_equal(names[i], sb_sprintf(f->arena, "%u", i));
}

static void exhausting_job(void *context, uint32_t index, sb_arena *arena) {
    (void)context;
    if (index >= JOBS / 2)
        sb_out_of_memory(arena);
}

static bool run_exhausting_jobs(void *arena) {
    sb_run_jobs(arena, JOBS, THREADS, exhausting_job, NULL);
    return true;
}

static void a_threads_want_of_memory_reaches_the_caller(void **state) {
    fixture *f = *state;
    assert_int_equal(sb_try(f->arena, run_exhausting_jobs, f->arena), SB_OUT_OF_MEMORY);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(threads_convert_at_once_to_the_same_bytes),
        TEST(threads_share_a_package_and_its_models),
        TEST(results_outlive_their_threads),
        TEST(a_threads_want_of_memory_reaches_the_caller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
