// The .x reader. tests/cli/test_objects.py holds it against Assimp, in every form.
#include "support/support.h"

#include "base/hash.h"

#define HEADER "xof 0303txt 0032\n"
#define TRIANGLE "3; 0;0;0;, 0;1;0;, 1;0;0;; 1; 3;0,1,2;;\n"
#define MOVED(x) "FrameTransformMatrix { 1,0,0,0, 0,1,0,0, 0,0,1,0, " #x ",0,0,1;; }\n"
#define COLOR(r, g, b) "{ " #r ";" #g ";" #b ";1;; 5; 0;0;0;; 0;0;0;; }\n"

static sb_scene *read_text(fixture *f, const char *text) {
    add_file(f, "a.x", text);
    return import_file(f, "a.x");
}

static sb_bytes case_bytes(fixture *f, const char *name) {
    sb_bytes bytes;
    const char *path = data_file(f, sb_sprintf(f->arena, "openbve/objects/%s", name));
    assert_null(sb_os_disk.read(&sb_os_disk, f->arena, path, &bytes));
    return bytes;
}

static const sb_material *material(const sb_scene *scene, uint32_t part) {
    return &scene->materials.at[scene->meshes.at[0].parts.at[part].material];
}

static const sb_vertex *vertex(const sb_scene *scene, uint32_t index) {
    return &scene->meshes.at[0].vertices.at[index];
}

static void templates_comments_and_odd_names_are_passed_over(void **state) {
    fixture *f = *state;
    const sb_scene *scene = read_text(
        f,
        "\xEF\xBB\xBF" HEADER "template Mesh { <3D82AB44-62DA> DWORD n; array V v[n]; [...] }\n"
        "Header { 1; 0; 1; } # a { comment\n// and } another\n"
        "Material 01 - \x83\x7D " COLOR(1, 0, 0) "Unknown { 1; Mesh { \"}\"; } }\n"
                                                 "mesh 3DS { <1-2> 3; 0;0;0;, -1.#IND00;1;0;, 1;0;1.e0;; 1; 3;0,1,2;;\n"
                                                 " MeshMaterialList { 1; 1; 0;; { 01 - \x83\x7D } } }\n");
    assert_quiet(f);
    assert_int_equal(sb_mesh_triangles(scene->meshes.at), 1);
    assert_vec3(sb_vec3_load(vertex(scene, 1)->position), 0, 1, 0, 0);
    assert_vec3(sb_vec3_load(vertex(scene, 2)->position), -1, 0, 1, 0);
    assert_vec3(sb_vec3_load(material(scene, 0)->color), 1, 0, 0, 0);
}

static void faces_are_sorted_by_material_and_the_last_index_holds(void **state) {
    fixture *f = *state;
    const sb_scene *scene = read_text(
        f, HEADER "Mesh { 3; 0;0;0;, 0;1;0;, 1;0;0;; 4; 3;0,1,2;, 3;0,1,2;, 3;0,1,2;, 3;2,1,0;;\n"
                  "MeshMaterialList { 3; 3; 1,0,1;; Material " COLOR(1, 0, 0) "Material " COLOR(
                      0, 1, 0) "Material { 1;1;1;1;; 5; 0;0;0;; 0;0;0;; TextureFilename { \"unused.png\"; } } } }\n");
    assert_quiet(f);
    assert_int_equal(scene->meshes.at[0].parts.count, 2);
    assert_int_equal(scene->meshes.at[0].parts.at[1].index_count, 9);
    assert_vec3(sb_vec3_load(material(scene, 1)->color), 0, 1, 0, 0);
    assert_vec3(sb_vec3_load(material(read_text(f, HEADER "Mesh {" TRIANGLE "}"), 0)->color), 1, 1, 1, 0);
}

static void normals_and_colours_are_read(void **state) {
    const sb_scene *scene =
        read_text(*state, HEADER "Mesh {" TRIANGLE "MeshNormals { 2; 0;2;0;, 1;0;0;; 1; 3;1,0,1;; }\n"
                                 "MeshVertexColors { 1; 1;1;0.5;0;1;;; } }");
    assert_vec3(sb_vec3_load(vertex(scene, 0)->normal), -1, 0, 0, 0);
    assert_vec3(sb_vec3_load(vertex(scene, 1)->normal), 0, 1, 0, 0);
    assert_memory_equal(scene->meshes.at[0].colors.at, ((sb_rgba[]){{255, 255, 255, 255}, {255, 128, 0, 255}}), 8);
}

static void declared_data_gives_normals_coordinates_and_colours(void **state) {
#define WORDS "0,1065353216,0, 7,7,7, 1056964608,1073741824, 2164195328" // (0, 1, 0), a tangent, (0.5, 2), 0x80FF0000
    fixture *f = *state;
    const sb_scene *scene =
        read_text(f, HEADER "Mesh {" TRIANGLE "DeclData { 4; 2;0;3;0;, 2;0;6;0;, 1;0;5;0;, 4;0;10;0;;"
                            "27; " WORDS "," WORDS "," WORDS "; } }");
    assert_quiet(f);
    assert_vec3(sb_vec3_load(vertex(scene, 2)->normal), 0, 1, 0, 0);
    assert_true(vertex(scene, 2)->uv[0] == 0.5F && vertex(scene, 2)->uv[1] == 2);
    assert_memory_equal(&scene->meshes.at[0].colors.at[2], &((sb_rgba){255, 0, 0, 128}), 4);
}

static void one_named_frame_is_worked_into_the_mesh(void **state) {
    const sb_scene *scene =
        read_text(*state, HEADER "Frame Root { Frame { Mesh {" TRIANGLE "}" MOVED(2) "}" MOVED(3) "}");
    assert_int_equal(sb_scene_main(scene)->nodes.count, 1);
    assert_vec3(sb_vec3_load(vertex(scene, 0)->position), -5, 0, 0, 0);
}

static void named_frames_and_shared_meshes_are_kept(void **state) {
    fixture *f = *state;
    const sb_scene *scene = read_text(f, HEADER "Mesh wheel {" TRIANGLE "}\n"
                                                "Frame body {" MOVED(1) "Frame left {" MOVED(
                                                    2) "{ wheel } } Frame right { FrameTransformMatrix {"
                                                       "0,0,-1,0, 0,1,0,0, 1,0,0,0, 0,0,4,1;; } {wheel} } }");
    assert_quiet(f);
    assert_int_equal(scene->meshes.count, 1);
    assert_int_equal(sb_scene_main(scene)->nodes.at[0].mesh, SB_NONE);
    sb_run run = start_run(f, scene);
    sb_run_step(&run);
    assert_vec3(get_pose(&run, "left")->world.origin, -3, 0, 0, 0);
    assert_vec3(sb_affine_point(&get_pose(&run, "right")->world, sb_vec3_load(vertex(scene, 2)->position)), -1, 0, 3,
                0);
}

static void black_is_the_key_unless_switched_off(void **state) {
    fixture *f = *state;
    const char *path = data_file(f, "openbve/objects/x-black-is-transparent.x");
    assert_true(import_file(f, path)->images.at[0].keyed);
    f->options = (sb_options){&(sb_option){"x-black-key", "off"}, 1};
    assert_false(import_file(f, path)->images.at[0].keyed);
}

static void faults_lose_only_what_they_spoil(void **state) {
    static const char *const rows[][2] = {
        {"Mesh { 1; 0;0;0;; 1; 3;0,0,7;; }", "3:29: warning: there is no vertex 7 among the mesh's 1"},
        {"Mesh { 4000000000; 0;0;0;; }", "3:28: warning: a number is missing here"},
        {"Mesh { 1; 0;0;0;; 1; 2;0,0;; }", "3:27: warning: a face needs at least three corners, not 2"},
        {"Frame { { nobody } }", "3:10: warning: '{ nobody }' does not put an earlier mesh into a frame"},
        {"AnimationSet walk { Animation { { a } } }", "3:1: warning: the animation 'walk' is not converted"},
        {"Mesh { 3; 0;0", "3:14: warning: the file ends inside a block; what comes before is kept [cut-short]"},
    };
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        const sb_scene *scene = read_text(
            f, sb_sprintf(f->arena, HEADER "Mesh { 3; 0;0;0;, 0;1;0;, 1;0;0;; 1; 3;0,1,2;; }\n%s", rows[i][0]));
        assert_int_equal(sb_mesh_triangles(scene->meshes.at), 1);
        assert_reported(f, rows[i][1]);
    }
    read_text(f, HEADER "Mesh {" TRIANGLE "MeshMaterialList { 1; 1; 4;; { lost } } MeshTextureCoords { 1; 0;0;; } }");
    assert_reported(f, "no material before this is called 'lost'");
    assert_reported(f, "there is no material 4 among the mesh's 1");
    assert_reported(f, "there are 1 texture coordinates for 3 vertices");
}

static void other_files_are_refused(void **state) {
    static const char *const rows[][2] = {
        {"", "this file is empty"},
        {"solid a\nendsolid\n", "this file does not begin with 'xof '"},
        {"../gone.x", "this file only points to '../gone.x', which is not there"},
        {"A.x", "a file includes itself"},
        {"xof 0303abc 0032", "its header names none of the forms"},
        {"xof 0303bzip0032", "holds no compressed block"},
        {HEADER "Mesh { 3;", "the file ends inside a block, before any face"},
    };
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        add_file(f, "a.x", rows[i][0]);
        assert_null(try_import(f, "a.x"));
        assert_reported(f, rows[i][1]);
    }
}

static void a_damaged_file_gives_a_valid_scene_or_an_error(void **state) {
    static const char *const names[] = {"x-nested-frames.x", "x-binary.x", "x-compressed.x"};
    fixture *f = *state;
    uint64_t seed = 1;
    for (size_t i = 0; i < SB_COUNT(names); i++) {
        sb_bytes whole = case_bytes(f, names[i]);
        for (uint32_t round = 0; round < 2 * whole.count; round++) {
            sb_bytes bytes = whole;
            SB_UNSHARE(f->arena, &bytes);
            if (round % 2)
                bytes.count = round / 2;
            else
                bytes.at[round / 2] = (uint8_t)sb_random_next(&seed);
            f->files.count = 0;
            f->diags = sb_diags_in(f->arena);
            add_binary_file(f, "a.x", bytes);
            bool is_read = try_import(f, "a.x") != NULL;
            assert_int_equal(sb_diags_tally(f->diags, SB_ERROR), !is_read);
            assert_null(strstr(diags_text(f), "[internal]"));
        }
    }
}

static void blank_lines_count_with_every_line_end(void **state) {
    fixture *f = *state;
    static const char *const ends[] = {"\n", "\r\n", "\r\r\n", "\r"};
    for (size_t i = 0; i < SB_COUNT(ends); i++) {
        const char *path = sb_sprintf(f->arena, "%zu.x", i), *end = ends[i];
        add_file(f, path, sb_sprintf(f->arena, "xof 0303txt 0032%s%s%s{ absent }", end, end, end));
        import_file(f, path);
        assert_reported(f, sb_sprintf(f->arena, "%s:4:", path));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(templates_comments_and_odd_names_are_passed_over),
        TEST(faces_are_sorted_by_material_and_the_last_index_holds),
        TEST(normals_and_colours_are_read),
        TEST(declared_data_gives_normals_coordinates_and_colours),
        TEST(one_named_frame_is_worked_into_the_mesh),
        TEST(named_frames_and_shared_meshes_are_kept),
        TEST(black_is_the_key_unless_switched_off),
        TEST(faults_lose_only_what_they_spoil),
        TEST(other_files_are_refused),
        TEST(a_damaged_file_gives_a_valid_scene_or_an_error),
        TEST(blank_lines_count_with_every_line_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
