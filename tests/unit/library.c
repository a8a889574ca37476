// The entries of simbake.h that serve a host of the runtime.
#include "support/support.h"

#include "image/image.h"

static void a_scene_plays_with_no_package_between(void **state) {
    fixture *f = *state;
    add_file(f, "car.csv", "CreateMeshBuilder\nCube, 1\n");
    add_file(f, "car.animated", "[Object]\nStates = car.csv\nTranslateZFunction = value + speed * delta\n");
    sb_model *model = sb_scene_model(import_file(f, "car.animated"), NULL, f->diags);
    sb_instance *instance = sb_instance_init(sb_alloc(f->arena, sb_instance_size(model), 1), model, 1);
    sb_instance_set(instance, sb_instance_find(instance, "speed"), 5);
    sb_instance_step(instance, 0);
    sb_instance_step(instance, 0.5);
    sb_draw draw = {0};
    assert_true(sb_instance_next_draw(instance, &draw));
    assert_vec3(draw.pose->world.origin, 0, 0, 2.5, 1e-12);
    assert_int_equal(sb_model_mesh(model, draw.mesh)->indices.count, 36);
    sb_model_free(model);
    assert_quiet(f);
}

static void texels_come_upright_and_keyed(void **state) {
    fixture *f = *state;
    sb_rgba column[] = {{0, 0, 255, 255}, {200, 10, 0, 255}};
    sb_bytes file = sb_png_encode_unindexed(f->arena, &(sb_picture){1, 2, column});
    sb_image image = {"a.png", file, .keyed = true, .key = column[0], .upside_down = true};
    sb_texels *texels = sb_texels_decode(&image, f->diags);
    assert_int_equal(texels->width, 1);
    assert_int_equal(texels->height, 2);
    assert_memory_equal(&texels->at[0], &column[1], sizeof(sb_rgba));
    assert_int_equal(texels->at[1].a, 0);
    sb_texels_free(texels);
    assert_quiet(f);
}

static void what_is_no_image_is_refused_by_name(void **state) {
    fixture *f = *state;
    sb_texels *texels = sb_texels_decode(&(sb_image){"a.png", sb_bytes_of("text", 4)}, f->diags);
    assert_null(texels);
    sb_texels_free(texels);
    assert_reported(f, "a.png: error: cannot decode this image");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_scene_plays_with_no_package_between),
        TEST(texels_come_upright_and_keyed),
        TEST(what_is_no_image_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
