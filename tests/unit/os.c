// The layer over the operating system, which must behave alike on each. This program is also its own child.
#include "support/support.h"

#include "base/jobs.h"
#include "base/os/building.h"
#include "base/os/process.h"
#include "base/path.h"

#include <signal.h>
#include <stdio.h>

#define FOREIGN "駅 Łódź Вокзал 🚂"
#define PATIENCE_S 120

static sb_bytes bytes_of(const char *text) {
    return sb_bytes_of(text, strlen(text));
}

static const char *new_folder(fixture *f) {
    const char *folder;
    assert_null(sb_os_temporary_folder(f->arena, &folder));
    return folder;
}

static const char *put(fixture *f, const char *folder, const char *name, const char *text) {
    const char *path = sb_path_join(f->arena, folder, name);
    assert_true(sb_write_file(f->arena, path, bytes_of(text), f->diags));
    return path;
}

static const char *text_of(fixture *f, const char *path) {
    sb_bytes bytes;
    const char *error = sb_os_read(f->arena, path, &bytes);
    return error ? error : (const char *)bytes.at;
}

static const char *listing(fixture *f, const char *folder) {
    sb_names names;
    sb_writer out = {.arena = f->arena};
    assert_null(sb_os_list(f->arena, folder, &names));
    for (uint32_t i = 0; i < names.count; i++)
        sb_print(&out, "%s|", names.at[i]);
    return sb_writer_text(&out);
}

// ---- Files

static void files_have_any_name_and_keep_their_bytes(void **state) {
    fixture *f = *state;
    const char *folder = sb_path_join(f->arena, new_folder(f), FOREIGN);
    const char *path = put(f, folder, FOREIGN ".csv", "a\r\nb\n\x1A.");
    put(f, folder, "b", "");
    assert_string_equal(text_of(f, path), "a\r\nb\n\x1A.");
    assert_int_equal(sb_os_stat(path).size, 7);
    assert_int_equal(sb_os_stat(folder).kind, SB_FILE_FOLDER);
    assert_string_equal(listing(f, folder), "b|" FOREIGN ".csv|");

    const char *real = sb_os_real_path(f->arena, sb_sprintf(f->arena, "%s/../" FOREIGN "/./b", folder));
    assert_true(sb_path_is_absolute(real) && !strchr(real, '\\'));
    assert_string_equal(real, sb_path_join(f->arena, sb_os_real_path(f->arena, folder), "b"));
    assert_int_equal(sb_os_stat(real).inode, sb_os_stat(sb_path_join(f->arena, folder, "b")).inode);
    assert_int_not_equal(sb_os_stat(real).inode, sb_os_stat(path).inode);
}

static void paths_may_be_longer_than_260_characters(void **state) {
    fixture *f = *state;
    sb_arena *scope = sb_arena_child(f->arena);
    const char *top, *folder;
    assert_null(sb_os_temporary_folder(scope, &top));
    for (folder = top; strlen(folder) < 600;)
        folder = sb_path_join(f->arena, folder, "a folder with a rather long name, in Łódź");
    const char *path = put(f, folder, "deep.txt", "here");
    assert_string_equal(text_of(f, sb_os_real_path(f->arena, path)), "here");
    assert_string_equal(listing(f, folder), "deep.txt|");
    top = sb_copy(f->arena, top);
    sb_arena_free(scope);
    assert_int_equal(sb_os_stat(top).kind, SB_FILE_MISSING);
}

static void a_file_is_replaced_whole(void **state) {
    fixture *f = *state;
    const char *folder = new_folder(f), *path = put(f, folder, "a", "old"), *first, *second;
    assert_null(sb_os_write_beside(f->arena, path, bytes_of("new"), &first));
    assert_null(sb_os_write_beside(f->arena, path, bytes_of("other"), &second));
    assert_string_equal(text_of(f, path), "old");
    assert_null(sb_os_rename(first, path));
    assert_null(sb_os_remove(second));
    assert_string_equal(text_of(f, path), "new");
    assert_string_equal(listing(f, folder), "a|");
}

static void failures_have_the_same_words_everywhere(void **state) {
    fixture *f = *state;
    const char *folder = new_folder(f), *file = put(f, folder, "inner/a", ""), *inner = sb_path_folder(f->arena, file);
    const char *absent = sb_path_join(f->arena, folder, "absent");
    sb_names names;
    assert_string_equal(text_of(f, absent), "no such file or folder");
    assert_string_equal(text_of(f, folder), "it is a folder");
    assert_string_equal(sb_os_list(f->arena, absent, &names), "no such file or folder");
    assert_string_equal(sb_os_remove(inner), "the folder is not empty");
    assert_string_equal(sb_os_make_folder(f->arena, file), "a file stands where a folder should be");
    assert_string_equal(sb_os_rename(put(f, folder, "b", ""), inner), "it is a folder");
    assert_string_equal(text_of(f, sb_sprintf(f->arena, "%s/%05000d", folder, 0)), "the name is too long");
    assert_null(sb_os_real_path(f->arena, absent));
    assert_false(sb_os_is_link(file));
}

static void devices_are_not_read(void **state) {
    const char *device = *SB_PROGRAM_SUFFIX ? "nul" : "/dev/null";
    assert_int_equal(sb_os_stat(device).kind, SB_FILE_SPECIAL);
    assert_string_equal(text_of(*state, device), "it is not an ordinary file");
}

static void files_are_stamped_by_the_clock(void **state) {
    fixture *f = *state;
    const int64_t year_2020 = 1577836800LL * 1000000000, slack = 3000000000;
    int64_t before = sb_os_time_ns();
    const char *path = put(f, new_folder(f), "a", "");
    sb_file_info made = sb_os_stat(path);
    assert_true(before > year_2020);
    assert_in_range(made.modified_ns, before - slack, sb_os_time_ns() + slack);
    assert_in_range(made.changed_ns, before - slack, sb_os_time_ns() + slack);
    double start_s = sb_os_now();
    sb_os_sleep(0.1);
    assert_true(sb_os_now() - start_s > 0.05);
    sb_os_touch(path);
    assert_true(sb_os_stat(path).modified_ns > made.modified_ns);
}

static void lookup_gives_the_spelling_on_the_disk(void **state) {
    fixture *f = *state;
    const char *folder = new_folder(f), *path = put(f, folder, "Łódź/Tile.PNG", "");
    sb_files files = sb_files_on(f->arena, NULL);
    assert_string_equal(sb_files_find(&files, folder, SB_STR("łÓDŹ\\tile.png")), path);
}

static void lookup_finds_the_same_once_the_folder_is_listed(void **state) {
    fixture *f = *state;
    const char *folder = new_folder(f), *inner = put(f, folder, "Sub/a.png", "");
    const char *upper = put(f, folder, "B.png", ""), *lower = SB_OS_IGNORES_CASE ? upper : put(f, folder, "b.png", "");
    sb_files files = sb_files_on(f->arena, NULL);
    for (int round = 0; round < 2; round++) {
        assert_string_equal(sb_files_find(&files, folder, SB_STR("b.png")), lower);
        assert_string_equal(sb_files_find(&files, folder, SB_STR("B.png")), upper);
        assert_string_equal(sb_files_find(&files, folder, SB_STR("b.PNG")), upper);
        assert_string_equal(sb_files_find(&files, folder, SB_STR("sub/A.png")), inner);
        assert_null(sb_files_find(&files, folder, SB_STR("Sub")));
        assert_null(sb_files_find_folder(&files, folder, SB_STR("sub/a.png")));
        assert_null(sb_files_find(&files, folder, SB_STR("c.png")));
    }
}

static void roots_are_not_climbed_out_of(void **state) {
    fixture *f = *state;
    assert_string_equal(sb_path_folder(f->arena, "C:\\a"), "C:\\");
    assert_string_equal(sb_path_folder(f->arena, "C:/"), "C:/");
    assert_string_equal(sb_path_folder(f->arena, "/a"), "/");
    assert_int_equal(sb_path_root_size("C:a"), 0);
#ifdef _WIN32
    assert_string_equal(sb_path_folder(f->arena, "\\\\server\\share\\a"), "\\\\server\\share\\");
    assert_string_equal(sb_path_folder(f->arena, "//server/share/"), "//server/share/");
    const char *path = put(f, new_folder(f), "a", "text");
    assert_string_equal(text_of(f, sb_sprintf(f->arena, "%s:stream", path)), "Windows allows no such name");
    assert_string_equal(text_of(f, sb_sprintf(f->arena, "//?/%s", path)), "text");
#endif
}

// ---- Threads

static void append_line(void *path, uint32_t index, sb_arena *arena) {
    sb_os_append(path, bytes_of(sb_sprintf(arena, "%03u\n", index)));
}

static void threads_append_without_mingling(void **state) {
    enum { LINES = 200, LINE_BYTES = 4 };
    fixture *f = *state;
    char *path = sb_sprintf(f->arena, "%s/journal", new_folder(f));
    sb_run_jobs(f->arena, LINES, 4, append_line, path);
    const char *text = text_of(f, path);
    assert_int_equal(strlen(text), LINES * LINE_BYTES);
    for (unsigned i = 0; i < LINES; i++)
        assert_contains(text, sb_sprintf(f->arena, "%03u\n", i));
    assert_true(sb_os_core_count() >= 1);
}

// ---- Processes

static void say_waiting(void *context) {
    (void)context;
    fputs("waiting|", stdout);
    fflush(stdout);
}

// On POSIX by a signal that no sanitizer turns into an exit.
static void crash(void) {
#ifdef _WIN32
    *(volatile char *)"read-only" = 0;
#else
    raise(SIGKILL);
#endif
}

static int be_the_child(sb_arena *arena, char **words) {
    sb_os_prepare_output(arena);
    sb_str job = sb_str_of(*words++);
    if (sb_str_is_nocase(job, "crash"))
        crash();
    if (sb_str_is_nocase(job, "lock"))
        return sb_os_lock(arena, *words, say_waiting, NULL) != NULL;
    if (sb_str_is_nocase(job, "hang"))
        say_waiting(NULL), sb_os_sleep(10 * PATIENCE_S);
    for (int i = 0; sb_str_is_nocase(job, "flood") && i < 300000; i++)
        fputs("0123456789", stdout);
    for (; *words; words++)
        printf("%s\n", *words);
    return 7;
}

#define START(arena, ...) start(arena, (const char *[]){sb_os_own_path(arena), __VA_ARGS__, NULL})

static sb_process *start(sb_arena *arena, const char *const *words) {
    sb_process *child;
    assert_null(sb_os_start(arena, words, (sb_process_options){.capture_output = true, .hide_errors = true}, &child));
    return child;
}

static void await_its_waiting(sb_process *child) {
    sb_process_result result = {0};
    for (double end_s = sb_os_now() + PATIENCE_S; !result.output.count && !result.state && sb_os_now() < end_s;)
        result = sb_os_wait(child, 0.02);
    assert_int_equal(result.state, SB_PROCESS_RUNNING);
    assert_true(sb_str_is_nocase(sb_str_of_bytes(result.output), "waiting|"));
}

static void arguments_and_output_pass_unchanged(void **state) {
    fixture *f = *state;
    sb_process *child = START(f->arena, "echo", FOREIGN, "", "a \"b\" \\\"", "C:\\x y\\\\", "%PATH% $HOME & *");
    sb_process_result result = sb_os_wait(child, PATIENCE_S);
    assert_int_equal(result.state, SB_PROCESS_EXITED);
    assert_int_equal(result.code, 7);
    assert_string_equal(sb_str_copy(f->arena, sb_str_of_bytes(result.output)),
                        FOREIGN "\n\na \"b\" \\\"\nC:\\x y\\\\\n%PATH% $HOME & *\n");
    assert_int_equal(sb_os_wait(START(f->arena, "flood"), PATIENCE_S).output.count, 3000000);
}

static void a_crash_is_told_from_an_exit(void **state) {
    fixture *f = *state;
    assert_int_equal(sb_os_wait(START(f->arena, "crash"), PATIENCE_S).state, SB_PROCESS_CRASHED);
}

static void a_process_that_hangs_can_be_ended(void **state) {
    fixture *f = *state;
    sb_process *child = START(f->arena, "hang");
    await_its_waiting(child);
    sb_os_interrupt(child);
    assert_int_equal(sb_os_wait(child, PATIENCE_S).state, SB_PROCESS_CRASHED);
    await_its_waiting(START(f->arena, "hang")); // this one dies with the arena
}

static void a_lock_holds_another_process_back(void **state) {
    fixture *f = *state;
    const char *path = sb_path_join(f->arena, new_folder(f), FOREIGN);
    sb_arena *holder = sb_arena_child(f->arena);
    assert_null(sb_os_lock(holder, path, say_waiting, NULL));
    sb_process *child = START(f->arena, "lock", path);
    await_its_waiting(child);
    assert_int_equal(sb_os_wait(child, 0.1).state, SB_PROCESS_RUNNING);
    sb_arena_free(holder);
    sb_process_result result = sb_os_wait(child, PATIENCE_S);
    assert_int_equal(result.state, SB_PROCESS_EXITED);
    assert_int_equal(result.code, 0);
}

static void programs_and_variables_are_found_or_missed(void **state) {
    fixture *f = *state;
    sb_process *child;
    assert_string_equal(sb_os_program_beside(f->arena, "test_os"), sb_os_own_path(f->arena));
    assert_null(sb_os_program_beside(f->arena, "absent"));
    assert_string_equal(
        sb_os_start(f->arena, (const char *[]){"simbake-absent", NULL}, (sb_process_options){0}, &child),
        "no such program");
    assert_non_null(sb_os_variable(f->arena, "PATH"));
    assert_null(sb_os_variable(f->arena, "SIMBAKE_ABSENT"));
}

int main(int argc, char **argv) {
    if (argc > 1) {
        sb_arena *arena = sb_arena_new();
        int status = be_the_child(arena, sb_os_arguments(arena, argv));
        sb_arena_free(arena);
        return status;
    }
    const struct CMUnitTest tests[] = {
        TEST(files_have_any_name_and_keep_their_bytes),
        TEST(paths_may_be_longer_than_260_characters),
        TEST(a_file_is_replaced_whole),
        TEST(failures_have_the_same_words_everywhere),
        TEST(devices_are_not_read),
        TEST(files_are_stamped_by_the_clock),
        TEST(lookup_gives_the_spelling_on_the_disk),
        TEST(lookup_finds_the_same_once_the_folder_is_listed),
        TEST(roots_are_not_climbed_out_of),
        TEST(threads_append_without_mingling),
        TEST(arguments_and_output_pass_unchanged),
        TEST(a_crash_is_told_from_an_exit),
        TEST(a_process_that_hangs_can_be_ended),
        TEST(a_lock_holds_another_process_back),
        TEST(programs_and_variables_are_found_or_missed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
