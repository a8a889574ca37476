// The package container, and playing from it through the public interface.
#include "support/support.h"

#include "base/hash.h"
#include "base/jobs.h"
#include "convert/batch.h"
#include "formats/package/package_format.h"
#include "runtime/package.h"
#include "scene/encode.h"

static sb_scene *read_cases(fixture *f) {
    sb_addon *addon = sb_addon_new(f->arena, "", NULL);
    sb_sources sources = {0};
    uint32_t skipped;
    assert_true(sb_sources_add(addon, data_file(f, "openbve/animated"), &sources, f->diags));
    sb_scene *scene = sb_read_all(f->arena, &addon->files, &sources, NULL, &skipped, NULL);
    assert_non_null(scene);
    return scene;
}

static sb_bytes small_package(fixture *f) {
    return export_file(f, import_file(f, data_file(f, "openbve/animated/texture-shift.animated")), "a.sbpk");
}

static bool opens(sb_bytes bytes, sb_diags *diags) {
    sb_package *package = sb_package_open(bytes.at, bytes.count, "p", diags);
    sb_package_close(package);
    return package != NULL;
}

static void assert_refused(fixture *f, sb_bytes bytes, sb_code code) {
    sb_arena *scratch = sb_arena_child(f->arena);
    sb_diags *diags = sb_diags_in(scratch);
    assert_false(opens(bytes, diags));
    assert_true(sb_diag_is(sb_diags_get(diags, 0), code));
    sb_arena_free(scratch);
}

static uint32_t chunk_count(sb_bytes package) {
    return sb_take_u32(&(sb_reader){.data = package.at, .size = package.count, .offset = 12});
}

static uint8_t *row(sb_bytes package, uint32_t chunk) {
    return package.at + SB_PACKAGE_HEADER_BYTES + (size_t)chunk * SB_PACKAGE_ROW_BYTES;
}

static void seal(sb_bytes package) {
    uint64_t checksum = sb_package_table_checksum(package.at, chunk_count(package));
    memcpy(package.at + SB_PACKAGE_HEADER_BYTES - 8, &checksum, 8);
}

static void the_same_scene_gives_the_same_bytes_on_any_number_of_threads(void **state) {
    fixture *f = *state;
    sb_bytes one = sb_package_build(f->arena, read_cases(f), NULL, &(sb_options){.threads = 1}),
             four = sb_package_build(f->arena, read_cases(f), NULL, &(sb_options){.threads = 4});
    assert_int_equal(one.count, four.count);
    assert_memory_equal(one.at, four.at, one.count);
}

static void every_asset_comes_back_field_for_field(void **state) {
    fixture *f = *state;
    const sb_scene *scene = read_cases(f);
    sb_bytes bytes = sb_package_build(f->arena, scene, NULL, &(sb_options){0});
    sb_package *package = sb_package_open(bytes.at, bytes.count, "p", f->diags);
    assert_int_equal(sb_package_asset_count(package), scene->entries.count);
    SB_EACH (const sb_entry, entry, scene->entries) {
        sb_scene *alone = sb_scene_new(f->arena);
        SB_PUSH(alone->arena, &alone->entries,
                (sb_entry){entry->name, sb_scene_copy_asset(alone, scene, entry->asset)});
        sb_writer before = {.arena = f->arena}, after = {.arena = f->arena};
        sb_encode(&before, &sb_scene_schema, alone, NULL);
        sb_encode(&after, &sb_scene_schema,
                  sb_package_unpack(f->arena, package, sb_package_find_asset(package, entry->name), f->diags), NULL);
        assert_true(sb_str_equal(sb_str_of_bytes(before.bytes), sb_str_of_bytes(after.bytes)));
    }
    sb_package_close(package);
}

static void equal_meshes_and_images_are_stored_once(void **state) {
    fixture *f = *state;
    const char *path = data_file(f, "openbve/animated/texture-shift.animated");
    sb_scene *scene = import_file(f, path);
    uint32_t chunks = chunk_count(sb_package_build(f->arena, scene, NULL, &(sb_options){0}));
    const sb_scene *twin = import_file(f, path);
    SB_PUSH(scene->arena, &scene->entries,
            (sb_entry){"twin", sb_scene_copy_asset(scene, twin, twin->entries.at[0].asset)});
    assert_int_equal(chunk_count(sb_package_build(f->arena, scene, NULL, &(sb_options){0})), chunks + 1);
}

static void cut_damaged_and_newer_packages_are_told_apart(void **state) {
    fixture *f = *state;
    sb_bytes bytes = small_package(f);
    for (uint32_t size = 0; size < bytes.count; size++)
        assert_refused(f, sb_bytes_of(bytes.at, size), SB_DIAG_CUT_SHORT);
    for (uint32_t i = 0; i < bytes.count; i++) {
        bytes.at[i] ^= 0x40;
        assert_refused(f, bytes, i < 8 ? SB_DIAG_UNKNOWN_FORMAT : i < 12 ? SB_DIAG_TOO_NEW : SB_DIAG_DAMAGED);
        bytes.at[i] ^= 0x40;
    }
    assert_true(opens(bytes, NULL));
    SB_PUSH(f->arena, &bytes, 0);
    assert_refused(f, bytes, SB_DIAG_DAMAGED);
}

static void an_unknown_chunk_is_skipped_unless_it_is_required(void **state) {
    fixture *f = *state;
    sb_output extra = {"XTRA", sb_bytes_of("later", 5)};
    sb_bytes bytes =
        sb_package_build(f->arena, read_cases(f), &(sb_outputs){.at = &extra, .count = 1}, &(sb_options){0});
    assert_true(opens(bytes, NULL));
    row(bytes, chunk_count(bytes) - 1)[4] |= SB_CHUNK_REQUIRED;
    seal(bytes);
    assert_refused(f, bytes, SB_DIAG_TOO_NEW);
}

static void an_unknown_machine_or_field_is_too_new(void **state) {
    fixture *f = *state;
    sb_scene *scene = import_file(f, data_file(f, "openbve/animated/blink.animated"));
    SB_PUSH(scene->arena, &scene->assets.at[scene->entries.at[0].asset].machines,
            (sb_machine){.kind = "teleporter", .version = 1});
    sb_bytes bytes = sb_package_build(f->arena, scene, NULL, &(sb_options){0});
    sb_package *package = sb_package_open(bytes.at, bytes.count, "p", f->diags);
    assert_null(sb_model_load(package, 0, f->diags));
    assert_reported(f, "needs a later simbake: this build lacks the machine 'teleporter', version 1 [too-new]");
    sb_package_close(package);

    sb_op op;
    assert_int_equal(sb_decode(f->arena, sb_bytes_of("\x41\x01\x01", 3), &sb_op_schema, &op, NULL), SB_DECODED_TOO_NEW);
}

// A checksum stops accidents, not strangers: whatever decodes and validates must also play.
static void a_scene_with_changed_bytes_is_refused_or_plays(void **state) {
    fixture *f = *state;
    sb_writer out = {.arena = f->arena};
    sb_encode(&out, &sb_scene_schema,
              sb_scene_copy(f->arena, import_file(f, data_file(f, "openbve/animated/sounds.animated"))), NULL);
    uint32_t played = 0;
    for (uint64_t seed = 1, round = 0; round < 4000; round++) {
        sb_arena *arena = sb_arena_child(f->arena);
        sb_bytes bytes = out.bytes;
        SB_UNSHARE(arena, &bytes);
        uint64_t pick = sb_random_next(&seed);
        bytes.at[pick % bytes.count] = (uint8_t)(pick >> 63 ? pick >> 32 : pick >> 32 & 3);
        sb_scene scene = {.arena = arena};
        if (sb_decode(arena, bytes, &sb_scene_schema, &scene, NULL) == SB_DECODED &&
            !sb_scene_validate(arena, &scene)) {
            sb_run run =
                sb_run_start(arena, sb_model_new(arena, &scene, scene.entries.at[0].asset, NULL), &(sb_play){0}, NULL);
            sb_voice voice;
            sb_run_until(&run, 0.1);
            for (uint32_t i = 0; sb_instance_voice(run.instance, i, &voice); i++)
                assert_true(voice.sound < scene.sounds.count);
            for (sb_draw draw = {0}; sb_instance_next_draw(run.instance, &draw);)
                assert_true(draw.mesh < scene.meshes.count);
            played++;
        }
        sb_arena_free(arena);
    }
    assert_in_range(played, 100, 3900);
}

typedef struct race {
    const sb_model *model;
    double angles[8];
} race;

static void run_wheel(void *context, uint32_t index, sb_arena *arena) {
    race *r = context;
    sb_instance *instance = sb_instance_init(sb_alloc_raw(arena, sb_instance_size(r->model), 1), r->model, 0);
    sb_instance_set(instance, sb_instance_find(instance, "speedometer"), index);
    for (int step = 0; step < 6400; step++)
        sb_instances_step(&instance, 1, 1 / 64.0);
    sb_placed_asset root = sb_model_placed_asset(sb_instance_model(instance), 0);
    r->angles[index] = sb_instance_value(instance, &root, root.asset->drivers.at);
}

static void instances_share_a_model_across_threads(void **state) {
    fixture *f = *state;
    add_file(f, "w.csv", "CreateMeshBuilder\nCube,1\n");
    add_file(f, "w.animated", "[Object]\nStates = w.csv\nRotateXFunction = value + delta * speedometer\n");
    sb_bytes bytes = export_file(f, import_file(f, "w.animated"), "w.sbpk");
    sb_package *package = sb_package_open(bytes.at, bytes.count, "p", f->diags);
    sb_model *model = sb_model_load(package, 0, f->diags);
    sb_package_close(package);
    race r = {.model = model};
    sb_run_jobs(f->arena, SB_COUNT(r.angles), 4, run_wheel, &r);
    sb_model_free(model);
    for (size_t i = 0; i < SB_COUNT(r.angles); i++)
        assert_near(r.angles[i], 100 * (double)i, 1e-9);
}

typedef struct attempt {
    fixture *f;
    sb_arena *arena;
} attempt;

static bool convert_in_memory(void *context) {
    const attempt *a = context;
    sb_files files = sb_files_on(a->arena, &a->f->disk);
    sb_outputs outputs;
    const sb_options options = {.threads = 1};
    const sb_scene *scene =
        sb_read(a->arena, &files, TEST_DATA "/openbve/animated/texture-shift.animated", &options, NULL);
    return scene && sb_export_scene(a->arena, &files, scene, "a.sbpk", &options, &outputs, NULL, NULL) &&
           sb_export_scene(a->arena, &files, scene, "a.glb", &options, &outputs, NULL, NULL);
}

static void a_conversion_survives_each_allocation_failing(void **state) {
    sb_outcome outcome = SB_OUT_OF_MEMORY;
    uint32_t n = 1;
    for (; outcome == SB_OUT_OF_MEMORY; n += 1 + n / 50) {
        attempt a = {*state, sb_arena_new()};
        sb_arena_fail_at(a.arena, n);
        outcome = sb_try(a.arena, convert_in_memory, &a);
        sb_arena_free(a.arena);
    }
    assert_int_equal(outcome, SB_DONE);
    assert_true(n > 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_same_scene_gives_the_same_bytes_on_any_number_of_threads),
        TEST(every_asset_comes_back_field_for_field),
        TEST(equal_meshes_and_images_are_stored_once),
        TEST(cut_damaged_and_newer_packages_are_told_apart),
        TEST(an_unknown_chunk_is_skipped_unless_it_is_required),
        TEST(an_unknown_machine_or_field_is_too_new),
        TEST(a_scene_with_changed_bytes_is_refused_or_plays),
        TEST(instances_share_a_model_across_threads),
        TEST(a_conversion_survives_each_allocation_failing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
