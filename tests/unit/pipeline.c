// The parts of builds that work on text and bytes alone. tests/cli drives whole builds.
#include "support/support.h"

#include "pipeline/job_result.h"
#include "pipeline/patterns.h"

static void patterns_match_parts_folders_and_any_case(void **state) {
    static const struct {
        const char *patterns, *path;
        bool matches;
    } cases[] = {
        {"*.csv", "A.CSV", true},
        {"*.csv", "a/b.csv", false},
        {"**/*.csv", "b.csv", true},
        {"**/*.csv", "a/b/c.csv", true},
        {"**/*.csv", "a.csv.bak", false},
        {"a/**/d", "a/b/d/d/e", true},
        {"a/**/c/d", "a/c/c/d", true},
        {"a/**/c/d", "a/c/e/d", false},
        {"drafts", "Drafts/a/b.x", true},
        {"drafts", "drafts2/a.x", false},
        {"?ó*.x", "ŁÓDŹ.x", true},
        {"a 'b c'", "b c/d", true},
        {"./a\\*.x", "a/b.x", true},
        {"", "a", false},
        {"*a*a*a*a*a*a*a*a*a*a*a*b", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", false},
    };
    sb_arena *arena = ((fixture *)*state)->arena;
    for (size_t i = 0; i < SB_COUNT(cases); i++) {
        sb_names patterns = sb_patterns_parse(arena, cases[i].patterns);
        if (sb_patterns_match(arena, &patterns, cases[i].path) != cases[i].matches)
            fail_msg("'%s' on '%s'", cases[i].patterns, cases[i].path);
    }
}

static void a_normal_path_climbs_only_at_its_start(void **state) {
    static const char *const cases[][2] = {{"./a//b/", "a/b"}, {"a/../..", ".."}, {"../a/../../b", "../../b"},
                                           {"/../a/..", "/"},  {"a\\b/..", "a"},  {".", ""}};
    for (size_t i = 0; i < SB_COUNT(cases); i++)
        assert_string_equal(sb_path_normal(((fixture *)*state)->arena, cases[i][0]), cases[i][1]);
}

static void below_a_folder_is_more_than_a_common_start(void **state) {
    sb_arena *arena = ((fixture *)*state)->arena;
    assert_string_equal(sb_path_below("/a", "/a/b"), "b");
    assert_string_equal(sb_path_below("/", "/a"), "a");
    assert_null(sb_path_below("/a", "/ab"));
    assert_null(sb_path_below("", "../a"));
    assert_null(sb_path_below("..", "../../a"));
    assert_string_equal(sb_path_between(arena, "/a/b/c", "/a/d"), "../../d");
    assert_string_equal(sb_path_between(arena, "/a/b", "/"), "../..");

    static const char *const escapes[] = {"", "/a", "\\a", "C:a", "..", "a/../b", "a\\..", "a/.../b", "a/.. /b"};
    for (size_t i = 0; i < SB_COUNT(escapes); i++)
        assert_false(sb_path_stays_inside(escapes[i]));
    assert_true(sb_path_stays_inside("a/..b/c.."));
}

static void a_record_is_refused_if_it_is_cut_or_writes_outside(void **state) {
    sb_arena *arena = ((fixture *)*state)->arena;
    sb_job_result result = {.bytes_read = 300}, copy;
    SB_PUSH(arena, &result.dependencies, (sb_dependency){SB_DEPENDENCY_CONTENT, "a.csv", {1, 2}});
    SB_PUSH(arena, &result.products, (sb_product){"a.glb", {3, 4}, 5});
    SB_PUSH(arena, &result.diags, (sb_diag){SB_WARNING, "dropped", {"a.csv", 6, 7}, "lost", "leaf", "sound", 1});
    sb_writer out = {.arena = arena}, again = {.arena = arena}, hostile = {.arena = arena};
    sb_job_result_write(&out, &result);
    assert_true(sb_job_result_read(arena, out.bytes, &copy));
    assert_string_equal(copy.diags.at[0].feature, "sound");
    sb_job_result_write(&again, &copy);
    assert_true(sb_str_equal(sb_str_of_bytes(again.bytes), sb_str_of_bytes(out.bytes)));
    for (uint32_t size = 0; size < out.bytes.count; size++)
        assert_false(sb_job_result_read(arena, sb_bytes_of(sb_clone(arena, out.bytes.at, size, 1), size), &copy));

    result.products.at[0].name = "../a.glb";
    sb_job_result_write(&hostile, &result);
    assert_false(sb_job_result_read(arena, hostile.bytes, &copy));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(patterns_match_parts_folders_and_any_case),
        TEST(a_normal_path_climbs_only_at_its_start),
        TEST(below_a_folder_is_more_than_a_common_start),
        TEST(a_record_is_refused_if_it_is_cut_or_writes_outside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
