// Stands in for libFuzzer in ordinary builds.
//
//     fuzz                 runs the inputs of tests/data/fuzz: hostile ones, and any that has found a fault
//     fuzz FOLDER FILE...  writes seeds for a real run: these files of tests/data, and their scenes
#include "target.h"

#include "base/path.h"
#include "support/support.h"

static void write_seed(fixture *f, const char *path, const char *name, sb_bytes bytes) {
    sb_writer out = {.arena = f->arena};
    sb_print(&out, "%s\n", name);
    sb_put(&out, bytes.at, bytes.count);
    sb_write_file(f->arena, path, out.bytes, NULL);
}

static void write_seeds(fixture *f, const char *folder, const char *name) {
    sb_bytes bytes;
    const sb_scene *scene = try_import(f, data_file(f, name));
    if (!scene || sb_os_read(f->arena, data_file(f, name), &bytes))
        return;
    const char *flat = sb_path_safe_name(f->arena, sb_str_of(name));
    write_seed(f, sb_sprintf(f->arena, "%s/%s/%s", folder, sb_path_extension(name), flat), name, bytes);
    sb_writer encoded = {.arena = f->arena};
    sb_encode(&encoded, &sb_scene_schema, sb_scene_copy(f->arena, scene), NULL);
    write_seed(f, sb_sprintf(f->arena, "%s/scene/%s", folder, flat), "scene", encoded.bytes);
}

static void kept_inputs_do_no_harm(void **state) {
    fixture *f = *state;
    sb_names names;
    assert_null(sb_os_list(f->arena, data_file(f, "fuzz"), &names));
    for (uint32_t i = 0; i < names.count; i++) {
        sb_bytes bytes;
        assert_null(sb_os_read(f->arena, sb_path_join(f->arena, data_file(f, "fuzz"), names.at[i]), &bytes));
        print_message("%s\n", names.at[i]);
        assert_int_equal(LLVMFuzzerTestOneInput(bytes.at, bytes.count), 0);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {TEST(kept_inputs_do_no_harm)};
    if (argc < 2)
        return cmocka_run_group_tests(tests, NULL, NULL);
    void *state;
    fixture_open(&state);
    for (int i = 2; i < argc; i++)
        write_seeds(state, argv[1], argv[i]);
    return fixture_close(&state);
}
