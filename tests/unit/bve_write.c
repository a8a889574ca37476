// The CSV, B3D and .x writers: the exact forms that OpenBVE needs, textures, and what is reported.
#include "support/support.h"

#include "builder/mesh.h"
#include "formats/openbve/common/output.h"
#include "image/image.h"
#include "scene/encode.h"

static sb_scene *read_case(fixture *f, const char *name) {
    return import_file(f, data_file(f, sb_sprintf(f->arena, "openbve/objects/%s", name)));
}

static const char *written(fixture *f, const sb_scene *scene, const char *path) {
    return sb_str_copy(f->arena, sb_str_of_bytes(export_file(f, scene, path)));
}

static sb_scene *through(fixture *f, const sb_scene *scene, const char *path) {
    export_file(f, scene, path);
    return import_file(f, path);
}

static sb_picture first_picture(fixture *f, const sb_scene *scene) {
    sb_picture picture;
    assert_null(sb_image_decode(f->arena, scene->images.at, &picture));
    return picture;
}

static void both_spellings_are_written_in_full(void **state) {
    fixture *f = *state;
    const sb_scene *scene = read_case(f, "b3d-commands.b3d");
    assert_string_equal(
        written(f, scene, "out/a.csv"),
        "; b3d-commands\nCreateMeshBuilder\n"
        "AddVertex,0,0,0,0,0,-1\nAddVertex,0,1,0,0,0,-1\nAddVertex,2,1,0,0,0,-1\nAddVertex,2,0,0,0,0,-1\n"
        "AddFace,0,1,2,3\nSetColor,10,20,30\n"
        "LoadTexture,a_csv/tile.png\nSetDecalTransparentColor,0,0,255\nSetWrapMode,ClampClamp\n"
        "SetTextureCoordinates,0,0,1\nSetTextureCoordinates,1,0,0\n"
        "SetTextureCoordinates,2,1,0\nSetTextureCoordinates,3,1,1\n");
    assert_string_equal(SB_LAST(f->files).path, "out/a_csv/tile.png");
    assert_memory_equal(SB_LAST(f->files).bytes.at, scene->images.at[0].data.at, scene->images.at[0].data.count);
    assert_contains(written(f, scene, "a.b3d"), "[MeshBuilder]\nVertex 0,0,0,0,0,-1\n");
    assert_contains(written(f, scene, "a.b3d"),
                    "Face 0,1,2,3\nColor 10,20,30\nLoad a_b3d/tile.png\nTransparent 0,0,255\n");
    assert_string_equal(written(f, read_case(f, "empty-object.csv"), "a.csv"), "CreateMeshBuilder\n");
    assert_quiet(f);
}

static void materials_come_back_whole(void **state) {
    static const char *const names[] = {"emissive.csv", "blend-additive-glow.csv", "wrap-mode.csv", "day-night.csv",
                                        "face2.csv",    "color-faces-so-far.csv"};
    fixture *f = *state;
    for (size_t i = 0; i < 2 * SB_COUNT(names); i++) {
        const sb_scene *scene = read_case(f, names[i / 2]), *back = through(f, scene, i % 2 ? "a.csv" : "a.b3d");
        sb_writer before = {.arena = f->arena}, after = {.arena = f->arena};
        sb_encode(&before, &sb_material_schema, scene->materials.at, NULL);
        sb_encode(&after, &sb_material_schema, back->materials.at, NULL);
        assert_true(sb_str_equal(sb_str_of_bytes(before.bytes), sb_str_of_bytes(after.bytes)));
    }
    assert_quiet(f);
}

static void numbers_have_nine_digits_and_no_exponent(void **state) {
    fixture *f = *state;
    sb_writer out = {.arena = f->arena};
    const double numbers[] = {0.1F, -0.0, 1e-7, -1e-20, 123456.789012, 1.0 / 3, 16777216, 1e12, 0.333333343F, -20000.5};
    sb_put_decimals(&out, numbers, SB_COUNT(numbers), " ");
    assert_string_equal(sb_writer_text(&out),
                        "0.1 0 0.0000001 0 123456.789 0.333333333 16777216 1000000000000 0.33333334 -20000.5");
}

static void names_can_neither_escape_nor_break_the_syntax(void **state) {
    fixture *f = *state;
    sb_scene *scene = read_case(f, "day-night.csv");
    scene->assets.at[0].nodes.at[0].name = "a\nCube,9 } //";
    scene->images.at[0].name = "../..\\x;y, \"z\".png";
    scene->images.at[1].name = "X_Y_Z_.bmp";
    const char *text = written(f, scene, "my, file.csv");
    assert_contains(text, "; a_Cube_9_\n");
    assert_contains(text, "_csv/x_y_z_.png,my_file_");
    assert_contains(text, "_csv/X_Y_Z__2.png\n");
    assert_int_equal(import_file(f, "my, file.csv")->images.count, 2);
    assert_quiet(f);
    assert_contains(written(f, scene, "a.x"), "Mesh a_Cube_9_ {");
}

static void a_builder_holds_no_index_above_65535(void **state) {
    fixture *f = *state;
    add_file(f, "big.csv", "CreateMeshBuilder\nCylinder,40000,-1,-1,1\n");
    const char *text = written(f, import_file(f, "big.csv"), "a.csv");
    assert_non_null(strstr(text + 20, "CreateMeshBuilder"));
    assert_null(strstr(text, ",65536"));
    assert_int_equal(sb_mesh_triangles(import_file(f, "a.csv")->meshes.at), 80000);
}

static void opaque_black_stays_opaque_in_x(void **state) {
    fixture *f = *state;
    const sb_scene *keyed = read_case(f, "x-black-is-transparent.x");
    assert_int_equal(first_picture(f, through(f, keyed, "a.x")).texels[3].a, 0);

    f->options = (sb_options){&(sb_option){"x-black-key", "off"}, 1};
    const sb_scene *opaque = read_case(f, "x-black-is-transparent.x");
    f->options = (sb_options){0};
    sb_picture picture = first_picture(f, through(f, opaque, "b.x"));
    assert_int_equal(sb_picture_alpha(&picture), SB_ALPHA_OPAQUE);
    assert_int_equal(picture.texels[3].r, 1);

    picture = first_picture(f, through(f, read_case(f, "decal-transparent.csv"), "c.x"));
    assert_true(picture.texels[0].a && picture.texels[1].a && !picture.texels[2].a && picture.texels[3].a);
}

static void alpha_modes_are_worked_into_the_texels(void **state) {
    fixture *f = *state;
    sb_scene *scene = read_case(f, "crlf.csv");
    sb_rgba texels[] = {{9, 9, 9, 100}, {9, 9, 9, 200}};
    scene->images.at[0].data = sb_png_encode(f->arena, &(sb_picture){2, 1, texels});
    scene->materials.at[0].alpha_mode = SB_ALPHA_MASK;
    scene->materials.at[0].alpha_cutoff = 0.5F;
    sb_picture picture = first_picture(f, through(f, scene, "a.csv"));
    assert_true(picture.texels[0].a == 0 && picture.texels[1].a == 255);
    scene->materials.at[0].alpha_mode = SB_ALPHA_OPAQUE;
    assert_int_equal(first_picture(f, through(f, scene, "b.csv")).texels[0].a, 255);
}

static void in_x_the_face_that_repeats_comes_first(void **state) {
    fixture *f = *state;
    sb_scene *scene = read_case(f, "crlf.csv");
    scene->materials.at[0].clamp_u = false;
    scene->meshes.at[0].vertices.at[3].uv[0] = 4;
    assert_contains(written(f, scene, "a.x"), " 2;\n 3;0,2,3;,\n 3;0,1,2;;\n");
    assert_quiet(f);
}

static void losses_are_reported_by_node(void **state) {
    fixture *f = *state;
    written(f, read_case(f, "blend-additive-glow.csv"), "a.x");
    assert_reported(f, "blend-additive-glow: .x has no additive blending");
    assert_reported(f, "in .x nothing fades with distance [dropped]");
    written(f, read_case(f, "day-night.csv"), "a.x");
    assert_reported(f, ".x has no night textures [dropped]");

    sb_scene *scene = read_case(f, "face.csv");
    sb_mesh *mesh = scene->meshes.at;
    for (uint8_t i = 0; i < 4; i++)
        SB_PUSH(scene->arena, &mesh->colors, (sb_rgba){(uint8_t)(i * 20), 255, 255, 255});
    SB_PUSH(scene->arena, &mesh->indices, 0);
    sb_mesh_close_part(scene->arena, mesh, SB_POINTS, 0);
    assert_contains(written(f, scene, "a.csv"), "SetColor,30,255,255\n");
    assert_reported(f, "face: CSV and B3D have no vertex colours");
    assert_reported(f, "face: OpenBVE draws only faces; the points are left out");
    assert_int_equal(through(f, scene, "a.x")->meshes.at[0].colors.at[3].r, 60);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(both_spellings_are_written_in_full),
        TEST(materials_come_back_whole),
        TEST(numbers_have_nine_digits_and_no_exponent),
        TEST(names_can_neither_escape_nor_break_the_syntax),
        TEST(a_builder_holds_no_index_above_65535),
        TEST(opaque_black_stays_opaque_in_x),
        TEST(alpha_modes_are_worked_into_the_texels),
        TEST(in_x_the_face_that_repeats_comes_first),
        TEST(losses_are_reported_by_node),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
