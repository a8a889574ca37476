#include "support/support.h"

#include "base/hash.h"
#include "base/path.h"

#include <stdlib.h>

// ---- A disk in memory, over the real one

static const sb_output *find_file(const sb_disk *disk, const char *path) {
    const fixture *f = (const fixture *)disk;
    for (uint32_t i = f->files.count; i--;)
        if (strcmp(f->files.at[i].path, path) == 0)
            return &f->files.at[i];
    return NULL;
}

// What follows `folder/` in `path`, or NULL.
static const char *below(const char *folder, const char *path) {
    size_t size = strlen(folder);
    if (!size)
        return sb_path_is_absolute(path) ? NULL : path;
    return strncmp(path, folder, size) == 0 && path[size] == '/' ? path + size + 1 : NULL;
}

static sb_file_kind fake_kind(const sb_disk *disk, const char *path) {
    if (find_file(disk, path))
        return SB_FILE_PLAIN;
    SB_EACH (const sb_output, file, ((const fixture *)disk)->files)
        if (below(path, file->path))
            return SB_FILE_FOLDER;
    return sb_path_is_absolute(path) ? sb_os_stat(path).kind : SB_FILE_MISSING;
}

static const char *fake_list(const sb_disk *disk, sb_arena *arena, const char *folder, sb_names *names) {
    sb_map seen = {.arena = arena};
    *names = (sb_names){0};
    SB_EACH (const sb_output, file, ((const fixture *)disk)->files) {
        const char *rest = below(folder, file->path);
        sb_str name = {rest, rest ? strcspn(rest, "/") : 0};
        if (rest && sb_map_get(&seen, name) == SB_NONE)
            sb_map_put(&seen, name, SB_PUSH(arena, names, sb_str_copy(arena, name)));
    }
    sb_names_sort(names);
    return !names->count && sb_path_is_absolute(folder) ? sb_os_list(arena, folder, names) : NULL;
}

static const char *fake_read(const sb_disk *disk, sb_arena *arena, const char *path, sb_bytes *bytes) {
    const sb_output *file = find_file(disk, path);
    if (!file)
        return sb_path_is_absolute(path) ? sb_os_read(arena, path, bytes) : "no such file or folder";
    *bytes = sb_bytes_of(sb_str_copy(arena, sb_str_of_bytes(file->bytes)), file->bytes.count);
    return NULL;
}

int fixture_open(void **state) {
    sb_arena *arena = sb_arena_new();
    fixture *f = SB_NEW(arena, fixture, 1);
    *f = (fixture){.disk = {fake_kind, fake_list, fake_read}, .arena = arena, .diags = sb_diags_in(arena)};
    *state = f;
    return 0;
}

int fixture_close(void **state) {
    fixture *f = *state;
    sb_arena_free(f->arena);
    return 0;
}

// The tests' inputs show every feature in a few lines, which makes them the fuzzer's best seeds.
static void offer_as_seed(fixture *f, const char *path, sb_bytes bytes) {
    const char *folder = getenv("SIMBAKE_SEEDS");
    if (!folder || !bytes.count)
        return;
    unsigned long long hash = sb_hash(bytes.at, bytes.count);
    sb_write_file(f->arena, sb_sprintf(f->arena, "%s/%llx.%s", folder, hash, sb_path_extension(path)), bytes, NULL);
}

void add_binary_file(fixture *f, const char *path, sb_bytes bytes) {
    offer_as_seed(f, path, bytes);
    SB_UNSHARE(f->arena, &bytes);
    SB_PUSH(f->arena, &f->files, (sb_output){sb_copy(f->arena, path), bytes});
}

void add_file(fixture *f, const char *path, const char *text) {
    add_binary_file(f, path, sb_bytes_of(text, strlen(text)));
}

const char *data_file(fixture *f, const char *name) {
    return sb_path_join(f->arena, TEST_DATA, name);
}

// ---- Scenes

void fail_test(const char *why, const char *file, int line) {
    print_error("%s\n", why);
    _fail(file, line);
    abort();
}

#define REQUIRE(condition, why) ((condition) ? (void)0 : fail_test(why, __FILE__, __LINE__))

sb_scene *try_import(fixture *f, const char *path) {
    sb_files files = sb_files_on(f->arena, &f->disk);
    return sb_read(f->arena, &files, path, &f->options, f->diags);
}

sb_scene *import_file(fixture *f, const char *path) {
    sb_scene *scene = try_import(f, path);
    REQUIRE(scene, diags_text(f));
    return scene;
}

sb_scene *finish_scene(fixture *f, sb_builder *builder) {
    sb_scene *scene = builder->scene;
    sb_entry entry = {builder->asset.name, sb_builder_finish(builder)};
    SB_PUSH(scene->arena, &scene->entries, entry);
    const char *problem = sb_scene_validate(f->arena, scene);
    REQUIRE(!problem, problem);
    return scene;
}

sb_bytes export_file(fixture *f, const sb_scene *scene, const char *path) {
    sb_outputs outputs;
    sb_files files = sb_files_on(f->arena, &f->disk);
    REQUIRE(sb_export_scene(f->arena, &files, scene, path, &f->options, &outputs, NULL, f->diags), diags_text(f));
    SB_EACH (const sb_output, output, outputs)
        add_binary_file(f, output->path, output->bytes);
    REQUIRE(outputs.at, "nothing was written");
    return outputs.at[0].bytes;
}

// ---- Runs

sb_run start_run(fixture *f, const sb_scene *scene) {
    sb_play play;
    sb_files files = sb_files_on(f->arena, &f->disk);
    const sb_model *model = sb_model_new(f->arena, scene, scene->entries.at[0].asset, f->diags);
    REQUIRE(model && sb_play_of(f->arena, &files, &f->options, &play, f->diags), diags_text(f));
    return sb_run_start(f->arena, model, &play, f->diags);
}

static void read_damaged(fixture *f, const char *path) {
    fixture trial = *f;
    trial.arena = sb_arena_child(f->arena);
    trial.diags = sb_diags_in(trial.arena);
    const sb_scene *scene = try_import(&trial, path);
    if (scene) {
        sb_run run = start_run(&trial, scene);
        sb_run_until(&run, 0.1);
    }
    REQUIRE(scene || sb_diags_tally(trial.diags, SB_ERROR), "the import failed without a word");
    REQUIRE(!strstr(diags_text(&trial), "[internal]"), diags_text(&trial));
    sb_arena_free(trial.arena);
}

void assert_survives_damage(fixture *f, const char *path, sb_bytes bytes) {
    static const uint8_t values[] = {0xFF, '9', 0x7F, ' ', 0, '-', 0x80, '"', 1, 'e', ','};
    add_binary_file(f, path, bytes);
    sb_bytes *file = &SB_LAST(f->files).bytes;
    for (uint32_t i = 0; i < bytes.count; i++) {
        file->count = i;
        read_damaged(f, path);
        file->count = bytes.count;
        file->at[i] = values[i % SB_COUNT(values)];
        read_damaged(f, path);
        file->at[i] = bytes.at[i];
    }
}

static uint32_t known(uint32_t index, const char *name) {
    if (index == SB_NONE)
        print_error("%s: ", name);
    REQUIRE(index != SB_NONE, "there is no such name");
    return index;
}

void set_input(sb_run *run, const char *name, double value) {
    sb_instance_set(run->instance, known(sb_instance_find(run->instance, name), name), value);
}

double get_signal(sb_run *run, const char *name) {
    return sb_instance_get(run->instance, known(sb_instance_find(run->instance, name), name));
}

const sb_pose *get_pose(sb_run *run, const char *node) {
    return sb_instance_pose(run->instance, known(sb_model_find_node(sb_instance_model(run->instance), node), node));
}

// ---- Assertions

const char *diags_text(fixture *f) {
    sb_writer out = {.arena = f->arena};
    for (uint32_t i = 0; i < sb_diags_count(f->diags); i++) {
        char line[2048];
        sb_diag_format(sb_diags_get(f->diags, i), line, sizeof line);
        sb_print(&out, "%s\n", line);
    }
    return sb_writer_text(&out);
}

void check_near(double actual, double expected, double tolerance, const char *file, int line) {
    if (fabs(actual - expected) <= tolerance)
        return;
    print_error("%.17g is not %.17g\n", actual, expected);
    fail_test("", file, line);
}

void check_vec3(sb_vec3 actual, sb_vec3 expected, double tolerance, const char *file, int line) {
    sb_vec3 d = sb_sub(actual, expected);
    if (fabs(d.x) <= tolerance && fabs(d.y) <= tolerance && fabs(d.z) <= tolerance)
        return;
    print_error("(%.9g, %.9g, %.9g) is not (%.9g, %.9g, %.9g)\n", actual.x, actual.y, actual.z, expected.x, expected.y,
                expected.z);
    fail_test("", file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (text && strstr(text, part))
        return;
    print_error("'%s' is not in:\n", part);
    fail_test(text ? text : "(null)", file, line);
}
