// The .blend reader on damaged files, and its polygons. tests/cli/test_bricks.py checks what it makes of whole ones.
#include "support/support.h"

#include "base/hash.h"
#include "formats/blend/polygon.h"

// The first two differ in their layout, and the last has all that a scene can show.
enum { LAYOUTS = 2 };
static const char *const samples[] = {"bricks/yard-279.blend", "bricks/yard-256.blend", "bricks/stage-279.blend"};

static sb_bytes sample(fixture *f, size_t index) {
    sb_bytes bytes;
    assert_null(sb_os_read(f->arena, data_file(f, samples[index]), &bytes));
    return bytes;
}

// Reads the bytes, and plays what they give. A refusal must be an error that blames the file.
static bool plays(fixture *f, sb_bytes bytes) {
    fixture inner = *f;
    inner.arena = sb_arena_child(f->arena);
    inner.diags = sb_diags_new();
    add_binary_file(&inner, "yard.blend", bytes);
    const sb_scene *scene = try_import(&inner, "yard.blend");
    assert_int_equal(scene == NULL, sb_diags_tally(inner.diags, SB_ERROR) > 0);
    assert_null(strstr(diags_text(&inner), "[internal]"));
    if (scene) {
        sb_run run = start_run(&inner, scene);
        SB_EACH (const sb_input, input, *sb_model_inputs(sb_instance_model(run.instance)))
            sb_instance_set(run.instance, input->slot, 1);
        sb_run_until(&run, 0.1);
    }
    sb_diags_free(inner.diags);
    sb_arena_free(inner.arena);
    return scene;
}

static void every_cut_file_is_refused(void **state) {
    for (size_t i = 0; i < LAYOUTS; i++) {
        sb_bytes bytes = sample(*state, i);
        assert_true(plays(*state, bytes));
        while (bytes.count--)
            assert_false(plays(*state, bytes));
    }
}

static void a_changed_byte_gives_a_scene_or_an_error(void **state) {
    uint64_t random = 1;
    uint32_t refused = 0, tries = 3000;
    for (size_t i = 0; i < SB_COUNT(samples); i++) {
        sb_bytes bytes = sample(*state, i);
        for (uint32_t n = 0; n < tries / SB_COUNT(samples); n++) {
            uint8_t *byte = &bytes.at[sb_random_next(&random) % bytes.count], original = *byte;
            *byte = (uint8_t)(sb_random_next(&random) & (n % 2 ? 0xFF : 0xF0)); // addresses end in 0
            refused += !plays(*state, bytes);
            *byte = original;
        }
    }
    assert_in_range(refused, tries / 20, tries / 2);
}

static void a_concave_polygon_is_cut_inside_its_outline(void **state) {
    fixture *f = *state;
    enum { TEETH = 20, COUNT = 2 * TEETH };
    sb_vec3 star[COUNT];
    for (int i = 0; i < COUNT; i++)
        star[i] = sb_scale((sb_vec3){0, cos(i * SB_PI / TEETH), sin(i * SB_PI / TEETH)}, i % 2 ? 1 : 5);
    sb_indices triangles = {0};
    sb_polygon_cut(f->arena, star, COUNT, &(uint64_t){100000}, &triangles);
    assert_int_equal(triangles.count, 3 * (COUNT - 2));
    double area = 0;
    for (const uint32_t *t = triangles.at; t < triangles.at + triangles.count; t += 3)
        area += sb_length(sb_cross(sb_sub(star[t[1]], star[t[0]]), sb_sub(star[t[2]], star[t[0]]))) / 2;
    assert_near(area, COUNT * 2.5 * sin(SB_PI / TEETH), 1e-9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_cut_file_is_refused),
        TEST(a_changed_byte_gives_a_scene_or_an_error),
        TEST(a_concave_polygon_is_cut_inside_its_outline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
