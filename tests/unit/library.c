// The entries of simbake.h that serve a host of the runtime.
#include "support/support.h"

#include "base/os/os.h"
#include "base/path.h"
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

static sb_instance *instance_of(fixture *f, const sb_model *model) {
    sb_instance *instance = sb_instance_init(sb_alloc(f->arena, sb_instance_size(model), 1), model, 1);
    sb_instance_step(instance, 0);
    return instance;
}

static void a_ray_meets_the_faces_that_are_drawn_in_turn(void **state) {
    fixture *f = *state;
    add_file(f, "box.csv", "CreateMeshBuilder\nCube, 1\n");
    add_file(f, "two.animated",
             "[Object]\nStates = box.csv\nTranslateZFunction = 5 + speed\n"
             "[Object]\nStates = box.csv\nTranslateZFunction = 9 + speed\nStateFunction = doors\n");
    sb_model *model = sb_scene_model(import_file(f, "two.animated"), NULL, f->diags);
    sb_instance *instance = instance_of(f, model);
    sb_box all = sb_instance_bounds(instance, SB_NONE);
    assert_vec3(all.min, -1, -1, 4, 1e-3);
    assert_vec3(all.max, 1, 1, 10, 1e-3);

    const sb_vec3 from = {0.3, 0.1, 0}, ahead = {0, 0, 1};
    sb_hit near, far, none;
    assert_true(sb_instance_pick(instance, from, ahead, 0, &near));
    assert_true(sb_instance_pick(instance, from, ahead, near.distance_m, &far));
    assert_near(near.distance_m, 4, 1e-3);
    assert_near(far.distance_m, 8, 1e-3);
    assert_false(sb_instance_pick(instance, from, ahead, far.distance_m, &none));
    assert_false(sb_instance_pick(instance, (sb_vec3){1.1, 0, 0}, ahead, 0, &none));
    assert_int_equal(sb_model_describe_node(model, far.node).mesh, far.mesh);
    assert_near(sb_instance_bounds(instance, far.node).min.z, 8, 1e-3);

    sb_instance_set(instance, sb_instance_find(instance, "doors"), -1);
    sb_instance_step(instance, 1);
    assert_false(sb_instance_pick(instance, from, ahead, near.distance_m, &none));
    assert_near(sb_instance_bounds(instance, SB_NONE).max.z, 6, 1e-3);
    sb_model_free(model);
}

static sb_memory_file text_file(const char *path, const char *text) {
    return (sb_memory_file){path, text, strlen(text)};
}

static void a_package_made_in_memory_knows_its_images_before_decoding(void **state) {
    fixture *f = *state;
    sb_rgba row[] = {{0, 0, 255, 255}, {200, 10, 0, 255}, {1, 2, 3, 255}};
    sb_bytes png = sb_png_encode_unindexed(f->arena, &(sb_picture){3, 1, row});
    const sb_memory_file sources[] = {
        text_file("objects/fence.csv", "CreateMeshBuilder\nCube, 1\nLoadTexture, ..\\IMAGES\\a.png\n"
                                       "SetDecalTransparentColor, 0, 0, 255\n"),
        {"images/a.png", png.at, png.count},
    };
    sb_scene *scene = sb_import_memory(sources, 2, NULL, f->diags);
    sb_memory_files *made = sb_export_memory(scene, "fence.sbpk", NULL, NULL, f->diags);
    sb_scene_free(scene);
    assert_quiet(f);
    assert_int_equal(made->count, 1);
    sb_package *package = sb_package_open(made->at->bytes, made->at->size, made->at->path, f->diags);
    sb_model *model = sb_model_load(package, 0, f->diags);
    const sb_image *image = sb_model_image(model, 0);
    assert_int_equal(sb_model_describe(model).images, 1);
    assert_int_equal(image->width, 3);
    assert_int_equal(image->height, 1);
    assert_int_equal(sb_model_alpha(model, sb_model_material(model, 0), NULL), SB_ALPHA_MASK);
    sb_texels *small = sb_texels_decode_within(image, 2, f->diags);
    assert_int_equal(small->width, 1);
    assert_int_equal(small->alpha, SB_ALPHA_MASK);
    sb_texels *whole = sb_texels_decode(image, f->diags), *half = sb_texels_halve(whole, f->diags);
    assert_int_equal(half->width, 1);
    assert_memory_equal(half->at, small->at, sizeof *half->at);
    sb_texels_free(half);
    sb_texels_free(whole);
    sb_texels_free(small);
    sb_model_free(model);
    sb_package_close(package);
    sb_memory_files_free(made);
}

static void files_in_memory_reach_nothing_on_the_disk(void **state) {
    fixture *f = *state;
    const char *data = sb_os_real_path(f->arena, data_file(f, "openbve"));
    const char *real = sb_path_between(f->arena, sb_absolute_path(f->arena, "memory"), data);
    const char *text = sb_sprintf(f->arena, "[Include]\n%s/animated/parts/red.csv\n", real);
    sb_memory_file source = text_file("a.animated", text);
    sb_scene *scene = sb_import_memory(&source, 1, NULL, f->diags);
    assert_true(!scene || !scene->meshes.count);
    assert_reported(f, "outside the add-on");
    sb_scene_free(scene);

    source.path = "../a.animated";
    assert_null(sb_import_memory(&source, 1, NULL, f->diags));
    assert_reported(f, "needs a relative path");
    assert_null(sb_import_memory(NULL, 0, NULL, f->diags));
}

// The size is a lie, so a look at the bytes would be an overrun.
static void a_file_in_memory_that_is_too_large_is_refused_unread(void **state) {
    fixture *f = *state;
    sb_memory_file source = text_file("a.csv", "");
    source.size = (size_t)SB_LIMIT_FILE_BYTES + 1;
    assert_null(sb_import_memory(&source, 1, NULL, f->diags));
    assert_reported(f, "SB_LIMIT_FILE_BYTES");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_scene_plays_with_no_package_between),
        TEST(texels_come_upright_and_keyed),
        TEST(what_is_no_image_is_refused_by_name),
        TEST(a_ray_meets_the_faces_that_are_drawn_in_turn),
        TEST(a_package_made_in_memory_knows_its_images_before_decoding),
        TEST(files_in_memory_reach_nothing_on_the_disk),
        TEST(a_file_in_memory_that_is_too_large_is_refused_unread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
