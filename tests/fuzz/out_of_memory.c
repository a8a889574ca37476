// The public functions make arenas and lists of their own, which sb_arena_fail_at() cannot reach. So the linker sends
// this program's calls of malloc and realloc here. Other libraries' calls go on as ever.
#include "support/support.h"

#include "base/hash.h"
#include "base/os/process.h"
#include "base/path.h"
#include "base/walk.h"

#include <stdatomic.h>

enum { FAILURES_A_JOB = 24 };

// Counted from 1. Either that one request fails, or all from it on.
static atomic_uint requests, failing, failing_until;

static void refuse(unsigned first, unsigned until) {
    requests = 0;
    failing = first;
    failing_until = until;
}

static bool is_refused(void) {
    unsigned number = ++requests;
    return number >= failing && number < failing_until;
}

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names
void *__real_malloc(size_t size), *__real_realloc(void *old, size_t size);
void *__wrap_malloc(size_t size), *__wrap_realloc(void *old, size_t size);

void *__wrap_malloc(size_t size) {
    return is_refused() ? NULL : __real_malloc(size);
}

void *__wrap_realloc(void *old, size_t size) {
    return is_refused() ? NULL : __real_realloc(old, size);
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

typedef struct job {
    bool (*run)(const struct job *j, sb_diags *diags);
    const char *from, *to;
    sb_options options;
    sb_bytes package;
} job;

// Returns how many requests there were, of which those from `first` to before `until` failed.
static unsigned run_starved(fixture *f, const job *j, unsigned first, unsigned until) {
    sb_arena *scratch = sb_arena_child(f->arena);
    const char *folder;
    assert_null(sb_os_temporary_folder(scratch, &folder));
    job placed = *j;
    placed.to = j->to ? sb_path_join(scratch, folder, j->to) : NULL;
    sb_diags *diags = sb_diags_in(scratch);

    refuse(first, until);
    bool done = j->run(&placed, diags);
    failing_until = 0;
    unsigned count = requests;

    bool blames_memory = false;
    for (uint32_t i = 0; i < sb_diags_count(diags); i++)
        blames_memory |= sb_diag_is(sb_diags_get(diags, i), SB_DIAG_OUT_OF_MEMORY);
    sb_files files = sb_files_on(scratch, NULL);
    sb_names written = sb_files_walk(&files, folder, NULL, NULL);
    if (done ? j->to && !written.count : !first || !blames_memory || written.count)
        fail_msg("%s, failing request %u: %s, %u files", j->from, first, done ? "done" : "failed", written.count);
    sb_arena_free(scratch);
    return count;
}

// The last requests are the ones that come while files are being put in place, so none of those is passed over.
static unsigned starve(fixture *f, job j) {
    enum { LAST = 6 };
    uint64_t random = sb_hash(j.from, strlen(j.from));
    unsigned count = run_starved(f, &j, 0, 0), times = SB_MIN(count, FAILURES_A_JOB);
    assert_int_not_equal(count, 0);
    for (unsigned i = 0; i < times; i++) {
        unsigned first = i < LAST || times == count ? count - i : 1 + (unsigned)(sb_random_next(&random) % count);
        run_starved(f, &j, first, first + 1);
        run_starved(f, &j, first, UINT32_MAX);
    }
    return 2 * times;
}

static bool convert(const job *j, sb_diags *diags) {
    return sb_convert(j->from, j->to, &j->options, NULL, diags);
}

static bool import_and_export(const job *j, sb_diags *diags) {
    sb_scene *scene = sb_import_file(j->from, &j->options, diags);
    bool done = scene && sb_export_file(scene, j->to, &j->options, NULL, diags);
    sb_scene_free(scene);
    return done;
}

static bool load(const job *j, sb_diags *diags) {
    sb_package *package = sb_package_open(j->package.at, j->package.count, j->from, diags);
    bool done = package != NULL;
    for (uint32_t i = 0; done && i < sb_package_asset_count(package); i++) {
        sb_model *model = sb_model_load(package, i, diags);
        sb_model *crowd = model ? sb_model_crowd(model, &SB_AFFINE_IDENTITY, 1, diags) : NULL;
        done = crowd != NULL;
        sb_model_free(crowd);
        sb_model_free(model);
    }
    sb_package_close(package);
    return done;
}

static void a_conversion_says_so_and_leaves_no_file(void **state) {
    static const struct {
        const char *from, *to;
        sb_textures textures;
    } cases[] = {
        {"openbve/objects/day-night.csv", "a.sbpk", SB_TEXTURES_SMALL},
        {"openbve/objects/decal-transparent.csv", "a.gltf"},
        {"openbve/objects/x-compressed.x", "a.b3d"},
        {"openbve/animated/faults.animated", "a.animated"},
        {"openbve/animated/sounds.animated", "a.t3d"},
        {"openbve/train", "a.e3d"},
        {"maszyna/models/textures.t3d", "a.sbpk", SB_TEXTURES_GPU},
        {"maszyna/scenery/events.scn", "a.glb"},
        {"openbve/routes/Railway/Route/signal-animated.csv", "a.scn"},
        {"bricks/button.bricks", "a.sbpk", SB_TEXTURES_LOSSLESS},
        {"bricks/yard-279.blend", "a.x"},
        {"fuzz/seeds/ship/skiff.madState", "a.sbpk"},
        {"fuzz/seeds/every-feature.gltf", "a.animated"},
        {"packages/version-1-gpu.sbpk", "a.csv"},
    };
    fixture *f = *state;
    unsigned total = 0;
    for (size_t i = 0; i < SB_COUNT(cases); i++)
        total += starve(f, (job){i % 2 ? convert : import_and_export,
                                 data_file(f, cases[i].from),
                                 cases[i].to,
                                 {.textures = cases[i].textures, .rate_hz = 4, .threads = 2}});
    print_message("%u failed allocations in conversions\n", total);
}

static void loading_a_package_says_so(void **state) {
    fixture *f = *state;
    job j = {load, data_file(f, "packages/version-1.sbpk")};
    assert_null(sb_os_read(f->arena, j.from, &j.package));
    print_message("%u failed allocations in loading\n", starve(f, j));
}

static void a_list_of_diagnostics_may_not_be_had(void **state) {
    (void)state;
    refuse(1, UINT32_MAX);
    sb_diags *diags = sb_diags_new();
    failing_until = 0;
    assert_null(diags);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_conversion_says_so_and_leaves_no_file),
        TEST(loading_a_package_says_so),
        TEST(a_list_of_diagnostics_may_not_be_had),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
