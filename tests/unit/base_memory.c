// Arenas, maps, diagnostics, jobs and file lookup.
#include "support/support.h"

#include "base/jobs.h"
#include "base/path.h"

typedef struct trial {
    sb_arena *arena;
    int acquired, released;
} trial;

static void release(void *context) {
    ((trial *)context)->released++;
}

static bool use_memory(void *context) {
    trial *t = context;
    sb_arena *child = sb_arena_child(t->arena);
    sb_indices numbers = {0};
    t->acquired++;
    sb_defer(child, release, t);
    for (uint32_t i = 0; i < 100000; i++)
        SB_PUSH(child, &numbers, i);
    return numbers.at && numbers.at[77777] == 77777;
}

static void running_out_of_memory_returns_to_the_guard_and_releases_everything(void **state) {
    (void)state;
    uint32_t failures = 0;
    for (sb_outcome outcome = SB_OUT_OF_MEMORY; outcome != SB_DONE; failures++) {
        trial t = {.arena = sb_arena_new()};
        sb_arena_fail_at(t.arena, failures + 1);
        outcome = sb_try(t.arena, use_memory, &t);
        sb_arena_free(t.arena);
        assert_int_not_equal(outcome, SB_FAILED);
        assert_int_equal(t.released, t.acquired);
    }
    assert_true(failures > 4);
}

static void unique_names_count_up(void **state) {
    fixture *f = *state;
    sb_map taken = {.arena = f->arena, .ignore_case = true};
    assert_string_equal(sb_unique_name(f->arena, &taken, "door_2"), "door_2");
    assert_string_equal(sb_unique_name(f->arena, &taken, "door"), "door");
    assert_string_equal(sb_unique_name(f->arena, &taken, "Door"), "Door_3");
}

static void repeats_are_counted_and_floods_are_cut(void **state) {
    fixture *f = *state;
    sb_warn_once(f->diags, SB_DIAG_MISSING_TEXTURE, (sb_location){"a", 1, 1}, "no x");
    sb_warn_once(f->diags, SB_DIAG_MISSING_TEXTURE, (sb_location){"b", 2, 1}, "no x");
    assert_string_equal(diags_text(f), "a:1:1: warning: no x (2 times) [missing-texture]\n");
    for (uint32_t line = 1; line <= 5000; line++)
        sb_warn(f->diags, SB_DIAG_SYNTAX, (sb_location){"c", line, 1}, "junk");
    assert_int_equal(sb_diags_count(f->diags), 102);
    assert_reported(f, "c:101:1: warning: and more of this kind, from here on (4900 times)");
}

static void name_job(void *context, uint32_t index, sb_arena *arena) {
    ((const char **)context)[index] = sb_sprintf(arena, "%u", index);
}

static void the_results_of_jobs_outlive_them(void **state) {
    fixture *f = *state;
    const char *names[500];
    sb_run_jobs(f->arena, SB_COUNT(names), 4, name_job, names);
    for (uint32_t i = 0; i < SB_COUNT(names); i++)
        assert_string_equal(names[i], sb_sprintf(f->arena, "%u", i));
}

static uint64_t weight_of_job(void *context, uint32_t index) {
    (void)context;
    return (uint64_t[]){5, UINT64_MAX, 0, 7}[index];
}

static void note_job(void *context, uint32_t index, sb_arena *arena) {
    *(char **)context = sb_sprintf(arena, "%s%u", *(char **)context, index);
}

static void the_heaviest_job_starts_first(void **state) {
    fixture *f = *state;
    char none[] = "", *order = none;
    sb_run_heaviest_first(f->arena, 4, 1, weight_of_job, note_job, &order);
    assert_string_equal(order, "1302");
}

typedef struct two_hands {
    sb_arena *arena;
    const char *own, *beside;
    bool succeeds, exhausts;
} two_hands;

static bool own_work(void *context) {
    two_hands *h = context;
    if (h->exhausts)
        sb_out_of_memory(h->arena);
    h->own = sb_sprintf(h->arena, "own");
    return h->succeeds;
}

static void work_beside(void *context, sb_arena *arena) {
    ((two_hands *)context)->beside = sb_sprintf(arena, "beside");
}

static bool use_both_hands(void *context) {
    return sb_run_beside(((two_hands *)context)->arena, 2, own_work, work_beside, context);
}

static void work_beside_a_job_keeps_its_outcome(void **state) {
    fixture *f = *state;
    two_hands h = {f->arena, .succeeds = true};
    assert_int_equal(sb_try(f->arena, use_both_hands, &h), SB_DONE);
    assert_string_equal(sb_sprintf(f->arena, "%s %s", h.own, h.beside), "own beside");
    assert_int_equal(sb_try(f->arena, use_both_hands, &(two_hands){.arena = f->arena}), SB_FAILED);
    assert_int_equal(sb_try(f->arena, use_both_hands, &(two_hands){f->arena, .exhausts = true}), SB_OUT_OF_MEMORY);
}

static void files_are_found_as_windows_would(void **state) {
    fixture *f = *state;
    add_file(f, "route/Textures/Brick.PNG", "");
    add_file(f, "route/Textures/表.png", "");
    add_file(f, "route/ŻURAW.png", "");
    sb_files files = sb_files_on(f->arena, &f->disk);
    static const char *const spellings[] = {"..\\..\\textures\\brick.png", "...//TEXTURES/./brick.png",
                                            "\\../../none/../Textures/Brick.PNG"};
    for (size_t i = 0; i < SB_COUNT(spellings); i++)
        assert_string_equal(sb_files_find(&files, "route/a/b", sb_str_of(spellings[i])), "route/Textures/Brick.PNG");
    assert_string_equal(sb_files_find(&files, "route", SB_STR("textures\\\x95\\.png")), "route/Textures/表.png");
    assert_string_equal(sb_files_find(&files, "route", SB_STR("\xBFuraw.png")), "route/ŻURAW.png");
    assert_null(sb_files_find(&files, "route", SB_STR("textures")));
    assert_string_equal(sb_files_find_folder(&files, "route", SB_STR("textures")), "route/Textures");
}

static void safe_names_stay_in_their_folder(void **state) {
    fixture *f = *state;
    assert_string_equal(sb_path_safe_name(f->arena, SB_STR("../a\\b:c.")), "_._a_b_c_");
    assert_string_equal(sb_path_safe_name(f->arena, SB_STR("NUL.png")), "_NUL.png");
    assert_string_equal(sb_path_safe_name(f->arena, SB_STR(" ")), "_");
}

static void transforms_come_apart_and_together(void **state) {
    (void)state;
    static const sb_vec3 scales[] = {{1, 2, 3}, {-1, 2, 3}, {2, -1, -1}, {0, 1, 2}, {1, 0, 0}};
    for (size_t i = 0; i < SB_COUNT(scales); i++) {
        sb_vec3 t, s;
        sb_quat r = sb_quat_rotation(sb_unit_or((sb_vec3){1, -2, (double)i}, (sb_vec3){0}), 0.9 * (double)i);
        sb_affine m = sb_affine_compose((sb_vec3){4, 5, 6}, r, scales[i]);
        assert_true(sb_affine_decompose(&m, &t, &r, &s));
        sb_affine again = sb_affine_compose(t, r, s);
        sb_vec3 p = sb_affine_point(&m, (sb_vec3){1, 2, 3});
        assert_vec3(sb_affine_point(&again, (sb_vec3){1, 2, 3}), p.x, p.y, p.z, 1e-12);
        if (sb_affine_invert(&m, &again) && i < 3)
            assert_vec3(sb_affine_point(&again, p), 1, 2, 3, 1e-12);
    }
}

static void small_allocations_stay_apart_as_pages_grow_large(void **state) {
    fixture *f = *state;
    enum { COUNT = 3000, WORDS = 1000 };
    uint32_t **all = SB_NEW(f->arena, uint32_t *, COUNT);
    for (uint32_t i = 0; i < COUNT; i++) {
        all[i] = SB_NEW(f->arena, uint32_t, WORDS);
        all[i][0] = all[i][WORDS - 1] = i;
    }
    for (uint32_t i = 0; i < COUNT; i++)
        assert_true(all[i][0] == i && all[i][WORDS - 1] == i);
}

static void an_extension_belongs_to_the_last_part(void **state) {
    (void)state;
    assert_string_equal(sb_path_extension("a.b/c.d.e"), "e");
    assert_string_equal(sb_path_extension(".x"), "x");
    assert_string_equal(sb_path_extension("a.b\\c"), "");
    assert_string_equal(sb_path_extension("a."), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(running_out_of_memory_returns_to_the_guard_and_releases_everything),
        TEST(unique_names_count_up),
        TEST(repeats_are_counted_and_floods_are_cut),
        TEST(the_results_of_jobs_outlive_them),
        TEST(the_heaviest_job_starts_first),
        TEST(work_beside_a_job_keeps_its_outcome),
        TEST(files_are_found_as_windows_would),
        TEST(safe_names_stay_in_their_folder),
        TEST(transforms_come_apart_and_together),
        TEST(small_allocations_stay_apart_as_pages_grow_large),
        TEST(an_extension_belongs_to_the_last_part),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
