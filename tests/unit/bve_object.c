// The CSV and B3D reader, in what the cases' figures cannot show: normals, materials, texels, messages and limits.
#include "support/support.h"

#include "base/hash.h"
#include "image/image.h"

#define TRIANGLE "CreateMeshBuilder\nAddVertex,0,0,0\nAddVertex,0,1,0\nAddVertex,1,0,0\n"
#define SQUARE TRIANGLE "AddVertex,1,1,0\n"

static sb_scene *read_case(fixture *f, const char *name) {
    return import_file(f, data_file(f, sb_sprintf(f->arena, "openbve/objects/%s", name)));
}

static sb_scene *read_as(fixture *f, const char *path, const char *text) {
    add_file(f, path, text);
    return import_file(f, path);
}

static sb_scene *read_csv(fixture *f, const char *text) {
    return read_as(f, "a.csv", text);
}

static void add_tile(fixture *f, const char *path) {
    sb_bytes bytes;
    assert_null(sb_os_disk.read(&sb_os_disk, f->arena, data_file(f, "openbve/objects/tile.png"), &bytes));
    add_binary_file(f, path, bytes);
}

static const sb_material *material(const sb_scene *scene, uint32_t part) {
    return &scene->materials.at[scene->meshes.at[0].parts.at[part].material];
}

static sb_vec3 position(const sb_scene *scene, uint32_t vertex) {
    return sb_vec3_load(scene->meshes.at[0].vertices.at[vertex].position);
}

static sb_vec3 normal(const sb_scene *scene, uint32_t vertex) {
    return sb_vec3_load(scene->meshes.at[0].vertices.at[vertex].normal);
}

static uint64_t triangles(const sb_scene *scene) {
    return scene->meshes.count ? sb_mesh_triangles(scene->meshes.at) : 0;
}

// The texels of a 2 x 2 texture from the top left, as letters: Red, Green, Blue, White, or '.' for a clear one.
static const char *texels(fixture *f, const sb_scene *scene) {
    sb_picture picture;
    assert_null(sb_image_decode(f->arena, &scene->images.at[material(scene, 0)->image], &picture));
    assert_int_equal(sb_picture_area(&picture), 4);
    char *letters = SB_NEW(f->arena, char, 5);
    for (size_t i = 0; i < 4; i++) {
        sb_rgba t = picture.texels[i];
        letters[i] = (char)(!t.a ? '.' : "?RG?B??W"[(t.r == 255) + (t.g == 255) * 2 + (t.b == 255) * 4]);
    }
    return letters;
}

// Whether each triangle's normals agree with its winding, and point away from `centre`.
static void assert_faces_outward(const sb_scene *scene, sb_vec3 centre, double least_agreement) {
    const sb_indices *indices = &scene->meshes.at[0].indices;
    for (uint32_t i = 0; i < indices->count; i += 3) {
        sb_vec3 a = position(scene, indices->at[i]), b = position(scene, indices->at[i + 1]);
        sb_vec3 front = sb_unit_or(sb_cross(sb_sub(b, a), sb_sub(position(scene, indices->at[i + 2]), a)), centre);
        assert_true(sb_dot(front, sb_sub(a, centre)) > 0);
        assert_true(sb_dot(front, normal(scene, indices->at[i])) > least_agreement);
    }
}

// ---- The cases

static void an_object_is_one_node_with_one_mesh(void **state) {
    const sb_scene *scene = read_case(*state, "transform-all.csv");
    assert_int_equal(sb_scene_main(scene)->nodes.count, 1);
    assert_string_equal(sb_scene_main(scene)->nodes.at[0].name, "transform-all");
    assert_int_equal(scene->meshes.count, 1);
    assert_int_equal(scene->meshes.at[0].parts.count, 1);
}

static void normals_are_written_or_flat(void **state) {
    fixture *f = *state;
    assert_vec3(normal(read_case(f, "face.csv"), 2), 0, 0, -1, 0);
    assert_vec3(normal(read_case(f, "rotate.csv"), 2), 1, 0, 0, 1e-7);
    assert_vec3(normal(read_case(f, "mirror.csv"), 2), 0, 0, -1, 0);
    assert_vec3(normal(read_case(f, "x-text.x"), 2), 0, 0, -1, 0);
    const sb_scene *scene = read_case(f, "vertex-normals.csv");
    assert_vec3(normal(scene, 0), 0, 0, -1, 1e-7);
    assert_vec3(normal(scene, 1), 0, 0.6, -0.8, 1e-7);
    assert_vec3(normal(scene, 2), -0.6, 0, -0.8, 1e-7);
    assert_vec3(normal(scene, 3), 0, 0, -1, 1e-7);
}

static void solids_face_outward(void **state) {
    fixture *f = *state;
    assert_faces_outward(read_case(f, "cube.csv"), (sb_vec3){0}, 0.999);
    assert_faces_outward(read_case(f, "scale-negative.csv"), (sb_vec3){2, 0, 0}, 0.999);
    const sb_scene *cylinder = read_case(f, "cylinder.csv");
    assert_faces_outward(cylinder, (sb_vec3){0}, 0.8);
    assert_int_equal(cylinder->meshes.at[0].vertices.count, 24); // the six smooth sides share theirs
    assert_near(normal(cylinder, 0).y, sin(atan(1.0 / 3)), 1e-6);
}

static void coordinates_address_generated_vertices(void **state) {
    const sb_scene *scene = read_case(*state, "cylinder-open-textured.csv");
    SB_EACH (const sb_vertex, v, scene->meshes.at[0].vertices)
        assert_near(v->uv[1], v->position[1] > 0 ? 0 : 1, 0);
}

static void a_concave_face_is_fanned_all_the_same(void **state) {
    const sb_scene *scene = read_case(*state, "concave-face.csv");
    const uint32_t *corner = scene->meshes.at[0].indices.at;
    int backward = 0;
    for (uint64_t i = 0; i < triangles(scene); i++, corner += 3) {
        sb_vec3 a = position(scene, corner[0]);
        backward += sb_cross(sb_sub(position(scene, corner[1]), a), sb_sub(position(scene, corner[2]), a)).z > 0;
    }
    assert_int_equal(backward, 1);
}

static void assert_color(const float *color, double r, double g, double b) {
    assert_vec3(sb_scale(sb_vec3_load(color), 255), r, g, b, 1e-4);
}

static void colours_reach_the_faces_that_they_should(void **state) {
    fixture *f = *state;
    const sb_scene *scene = read_case(f, "color-faces-so-far.csv");
    assert_color(material(scene, 0)->color, 200, 0, 0);
    assert_near(material(scene, 0)->color[3] * 255, 128, 1e-4);
    assert_color(material(scene, 1)->color, 255, 255, 255);
    scene = read_case(f, "color-all.csv");
    assert_int_equal(scene->meshes.at[0].parts.count, 1);
    assert_color(material(scene, 0)->color, 0, 0, 200);
    assert_color(material(scene, 0)->emissive, 0, 40, 0);
    assert_color(material(read_case(f, "color-out-of-range.csv"), 0)->color, 255, 0, 64);
    scene = read_case(f, "two-columns.csv");
    assert_color(material(scene, 0)->color, 255, 0, 0);
    assert_color(material(scene, 1)->color, 255, 255, 255);

    scene = read_csv(f, TRIANGLE "AddFace,0,1,2\nSetColor,1,2,3\nSetColorAll,4,5,6\nAddFace,2,1,0\n" TRIANGLE
                                 "AddFace,0,1,2\n");
    assert_int_equal(scene->meshes.at[0].parts.at[0].index_count, 6);
    assert_color(material(scene, 0)->color, 4, 5, 6);
    assert_color(material(scene, 1)->color, 255, 255, 255);
}

static void material_commands_are_kept(void **state) {
    fixture *f = *state;
    const sb_material *m = material(read_case(f, "emissive.csv"), 0);
    assert_true(m->image != SB_NONE && m->emissive[0] > 0);
    m = material(read_case(f, "blend-additive-glow.csv"), 0);
    assert_int_equal(m->alpha_mode, SB_ALPHA_ADD);
    assert_near(1 / (1 + pow(m->glow_half_distance_m / 100, m->glow_exponent)), 0.2, 1e-6);
    assert_near(m->glow_half_distance_m, 200, 0);
    m = material(read_case(f, "wrap-mode.csv"), 0);
    assert_true(!m->clamp_u && m->clamp_v);
    m = material(read_case(f, "wrap-automatic.csv"), 0);
    assert_true(m->clamp_u && !m->clamp_v);
    const sb_scene *scene = read_case(f, "day-night.csv");
    assert_string_equal(scene->images.at[material(scene, 0)->night_image].name, "night.png");
    assert_true(material(scene, 0)->crossfade);
    assert_quiet(f);
}

static void texels_are_keyed_and_decoded(void **state) {
    fixture *f = *state;
    assert_string_equal(texels(f, read_case(f, "decal-transparent.csv")), "RG.W");
    assert_string_equal(texels(f, read_case(f, "b3d-commands.b3d")), "RG.W");
    assert_string_equal(texels(f, read_case(f, "texture-wrong-extension.csv")), "RGBW");
    assert_string_equal(texels(f, read_case(f, "bmp-palette-count-zero.csv")), "RGBW");
    const char *letters = texels(f, read_case(f, "key-not-in-palette.csv"));
    assert_true(letters[0] == '.' && letters[1] == '.' && letters[2] != '.' && letters[3] == '.');
    letters = texels(f, read_case(f, "x-black-is-transparent.x"));
    assert_true(letters[0] != '.' && strcmp(letters + 1, "...") == 0);
    assert_quiet(f);
}

static void what_is_not_converted_is_reported(void **state) {
    fixture *f = *state;
    read_case(f, "text-and-lightmap.csv");
    assert_int_equal(sb_diags_count(f->diags), 7);
    for (uint32_t i = 0; i < sb_diags_count(f->diags); i++)
        assert_true(sb_diag_is(sb_diags_get(f->diags, i), SB_DIAG_UNSUPPORTED));
    read_case(f, "texture-missing.csv");
    assert_reported(f, "texture-missing.csv:7:13: warning: cannot find the texture '");
}

// ---- Transforms

static void a_face_takes_its_normals_as_written(void **state) {
    const sb_scene *scene =
        read_csv(*state, "CreateMeshBuilder\nAddVertex,0,0,0,0,2,0\nAddVertex,0,1,0\nAddVertex,1,0,0\n"
                         "AddFace,0,1,2\nRotate,0,0,1,90\nAddFace,0,1,2\n");
    assert_vec3(normal(scene, 0), 1, 0, 0, 1e-7);
    assert_vec3(normal(scene, scene->meshes.at[0].indices.at[3]), 0, 1, 0, 1e-7);
}

static void normals_follow_scales_shears_and_mirrors(void **state) {
    static const struct {
        const char *command;
        sb_vec3 normal;
    } rows[] = {{"Scale,2,1,1", {-0.5, 1, 1}},
                {"Shear,1,0,0,0,1,0,1", {0, 1, 1}},
                {"Mirror,0,0,1", {-1, 1, -1}},
                {"Mirror,0,0,1,1,0,0", {1, 1, 1}}};
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        const sb_scene *scene = read_csv(
            f, sb_sprintf(f->arena, "CreateMeshBuilder\nAddVertex,0,0,0,1,1,1\nAddFace,0,0,0\n%s", rows[i].command));
        sb_vec3 n = sb_unit_or(rows[i].normal, (sb_vec3){0});
        assert_vec3(normal(scene, 0), n.x, n.y, n.z, 1e-6);
    }
}

static void a_reversed_face_is_fanned_from_its_last_corner(void **state) {
    assert_vec3(position(read_csv(*state, SQUARE "AddFace,0,1,3,2\nScale,1,1,-1\n"), 0), -1, 0, 0, 0);
}

static void edits_act_as_if_applied_at_once(void **state) {
    enum { POINTS = 300 };
    fixture *f = *state;
    sb_writer text = {.arena = f->arena};
    sb_vec3 points[POINTS];
    uint64_t seed = 7;
    for (uint32_t count = 0, first = 0; count < POINTS;) {
        int kind = (int)(sb_random_next(&seed) % 6), all = (int)(sb_random_next(&seed) % 2),
            n = (int)(sb_random_next(&seed) % 90);
        sb_affine m = kind == 0 ? sb_affine_translation((sb_vec3){n, 1, 2})
                                : sb_affine_rotation((sb_vec3){0, 0.6, 0.8}, n * SB_DEGREE);
        if (kind < 2) {
            sb_print(&text, kind == 0 ? "Translate%s,%d,1,2\n" : "Rotate%s,0,3,4,%d\n", all ? "All" : "", n);
            for (uint32_t i = all ? 0 : first; i < count; i++)
                points[i] = sb_affine_point(&m, points[i]);
        } else if (kind == 2) {
            sb_put_text(&text, "CreateMeshBuilder\n");
            first = count;
        } else {
            sb_print(&text, "AddVertex,%d,2,3\nAddFace,%u,%u,%u\n", n, count - first, count - first, count - first);
            points[count++] = (sb_vec3){n, 2, 3};
        }
    }
    const sb_scene *scene = read_csv(f, sb_writer_text(&text));
    for (uint32_t i = 0; i < POINTS; i++)
        assert_vec3(position(scene, i), -points[i].x, points[i].y, points[i].z, 1e-3);
}

// ---- Text

static void numbers_are_read_loosely(void **state) {
    static const struct {
        const char *cell;
        double value;
    } rows[] = {{"1.5m", 1.5},
                {"+.5e1x", 5},
                {"0.1.25", 0.1},
                {"0x10", 0},
                {"- 0.5", -0.5},
                {"1d2", 1},
                {"1 2", 12},
                {"\t3\t", 3},
                {"\xE2\x80\x93"
                 "2",
                 -2},
                {"--1", 0},
                {"NaN", 0},
                {"\"0,25\"", 0.25}};
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        const char *text = sb_sprintf(f->arena, "CreateMeshBuilder\nAddVertex,1,%s,2\nAddFace,0,0,0", rows[i].cell);
        assert_vec3(position(read_csv(f, text), 0), -1, rows[i].value, 2, 1e-7);
    }
    assert_reported(f, "a.csv:2:13: note: '1 2' is read as 12");
    assert_reported(f, "a.csv:2:13: warning: '--1' is not a number; 0 is used [bad-number]");
    assert_reported(f, "numbers have decimal commas");
    assert_int_equal(triangles(read_csv(f, "CreateMeshBuilder\nCylinder,4.5,-1,-1")), 8);
    assert_int_equal(triangles(read_csv(f, "CreateMeshBuilder\nCylinder,4.7,-1,-1")), 10);
}

static void comments_take_three_forms(void **state) {
    fixture *f = *state;
    add_tile(f, "t/tile.png");
    const sb_scene *scene =
        read_csv(f, "// LoadTexture,no.png\nCreateMeshBuilder ; Cube,9\n/* Cube,9\nCube,9 */ Cube,/*9*/1 // ,9\n"
                    "LoadTexture,t//tile.png\n");
    assert_int_equal(triangles(scene), 12);
    assert_vec3(position(scene, 0), -1, 1, -1, 0);
    assert_int_equal(scene->images.count, 1);
    assert_quiet(f);
    read_csv(f, TRIANGLE "AddFace,0,1,2\n  /* AddFace,2,1,0");
    assert_reported(f, "a.csv:6:3: warning: this '/*' has no '*/'");
}

static void a_table_with_semicolons_is_read_and_named(void **state) {
    fixture *f = *state;
    const sb_scene *scene =
        read_csv(f, "CreateMeshBuilder;;;\nAddVertex;0,5;1;-2,25\n\";a comment\";;;\nAddFace;0;0;0\n");
    assert_vec3(position(scene, 0), -0.5, 1, -2.25, 0);
    assert_int_equal(sb_diags_count(f->diags), 1);
    assert_reported(f, "a.csv:2:10: warning: the cells are separated by semicolons");
    assert_vec3(position(read_csv(f, "CreateMeshBuilder\nAddVertex;7\nAddFace,0,0,0\n"), 0), 0, 0, 0, 0);
}

static void bad_lines_lose_only_themselves(void **state) {
    static const struct {
        const char *line, *message;
        unsigned triangles;
    } rows[] = {
        {"AddFase,0,1,2", "6:1: warning: unknown command 'AddFase'; did you mean 'AddFace'?", 0},
        {"AddFace 0,1,2", "6:8: warning: in a CSV file a comma follows 'AddFace', not a blank", 0},
        {",AddFace,0,1,2", "6:2: warning: 'AddFace' is not in the first cell", 0},
        {"AddFace,0,1", "6:1: warning: a face needs at least three vertex indices, not 2", 0},
        {"AddFace,0,1,4", "6:13: warning: there is no vertex 4: the mesh builder has 4 so far", 0},
        {"AddFace,0,x,2", "6:11: warning: 'x' is not a vertex index; the face is left out", 0},
        {"AddFace,0,1,2,,3", "6:15: warning: '' is not a vertex index; the face ends before it", 1},
        {"AddFace,,1,2", "6:9: warning: the first index is missing", 1},
        {"Face,0,1,2", "6:1: note: 'Face' is the B3D spelling of 'AddFace'", 1},
        {"SetTextureCoordinates,-1,0,0", "6:23: warning: there is no vertex -1", 0},
        {"Cylinder,1,-1,-1", "6:10: warning: a cylinder needs at least 2 sides, not '1'; it gets 8", 16},
        {"Cube,1,1,1,1", "6:12: warning: 'Cube' takes at most 3 arguments", 12},
        {"Scale,1,0", "6:9: warning: a scale factor may not be 0", 0},
        {"SetBlendMode,Add", "6:14: warning: 'Add' is none of Normal, Additive, Glow", 0},
        {"LoadTexture,a*.png", "6:13: warning: the texture 'a*.png' has a character that no path may have", 0},
        {"LoadTexture,,night.png", "6:1: warning: 'LoadTexture' names no day texture", 0},
        {"Cube,1e300", "warning: a face has a coordinate too large to store", 0},
    };
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        const char *text = sb_sprintf(f->arena, SQUARE "%s\nAddFace,1,2,3\n", rows[i].line);
        assert_int_equal(triangles(read_csv(f, text)), rows[i].triangles + 1);
        assert_reported(f, rows[i].message);
    }
}

static void b3d_wants_a_blank_after_the_name(void **state) {
    fixture *f = *state;
    const sb_scene *scene =
        read_as(f, "a.B3D", "[meshbuilder],,,\nVertex\t1,0,0\nFace 0,0,0\nTranslate,5,0,0\nRotate ,,1,90\n");
    assert_vec3(position(scene, 0), 0, 1, 0, 1e-7);
    assert_int_equal(sb_diags_count(f->diags), 1);
    assert_reported(f, "a.B3D:4:10: warning: in a B3D file a blank follows 'Translate', not a comma");
}

static void paths_may_have_alternatives_and_drives(void **state) {
    static const char *const names[] = {"no.png ?? T\\TILE.png", "C:\\work\\own.png", "\\t\\...\\o\\own.png",
                                        "link.bmp"};
    fixture *f = *state;
    add_tile(f, "o/t/tile.png");
    add_tile(f, "o/own.png");
    add_file(f, "o/link.bmp", "t/tile.png");
    for (size_t i = 0; i < SB_COUNT(names); i++) {
        const char *text = sb_sprintf(f->arena, "CreateMeshBuilder\nCube,1\nLoadTexture,%s\n", names[i]);
        assert_string_equal(texels(f, read_as(f, "o/a.csv", text)), "RGBW");
    }
    assert_quiet(f);
    assert_int_equal(
        read_as(f, "o/a.csv", "CreateMeshBuilder\nCube,1\nLoadTexture,own.png\nLoadTexture,no.png\n")->images.count, 0);
}

static void the_hacks_are_an_option(void **state) {
    static const char text[] = SQUARE "AddFace2,o,1,2\nAddFace2,1,0,2\nAddFace2,1,2,0\nSetColor,9,9,9,0\nCylinder,1\n";
    fixture *f = *state;
    const sb_scene *scene = read_csv(f, text);
    assert_int_equal(triangles(scene), 2 + 16);
    assert_near(material(scene, 0)->color[3], 0, 0);
    f->options = (sb_options){&(sb_option){"bve-hacks", "on"}, 1};
    scene = read_csv(f, text);
    assert_int_equal(triangles(scene), 1);
    assert_near(material(scene, 0)->color[3], 1, 0);
}

// ---- Refusals

static void other_files_are_refused_by_kind(void **state) {
    static const char *const rows[][2] = {
        {"Route.Gauge 1435\n", "has no Track commands"},
        {"BveTs Structure List 1.00\n", "is a BVE 5 table"},
        {"[Object]\nStates = a.b3d\n", "is an animated object"},
        {"BB3D....", "is a Blitz3D model"},
        {"t,speed\n0,1\n", "has no object commands"},
    };
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        const char *path = sb_sprintf(f->arena, "%zu.csv", i);
        add_file(f, path, rows[i][0]);
        assert_null(try_import(f, path));
        assert_reported(f, sb_sprintf(f->arena, "%s: error: this file %s", path, rows[i][1]));
        assert_true(sb_diag_is(sb_diags_get(f->diags, (uint32_t)i), SB_DIAG_NOT_AN_ASSET));
    }
    assert_int_equal(triangles(read_csv(f, "; a placeholder\n,,,\n")), 0);
}

static void a_huge_cylinder_is_refused_by_its_limit(void **state) {
    fixture *f = *state;
    add_file(f, "a.csv", "CreateMeshBuilder\nCylinder,4e9,1,1,1\n");
    assert_null(try_import(f, "a.csv"));
    assert_reported(f, "a.csv:2:1: error: more than 50000000 generated triangles (SB_LIMIT_GENERATED_TRIANGLES)");
}

static void a_normal_of_whole_numbers_is_not_taken_for_decimal_commas(void **state) {
    fixture *f = *state;
    read_csv(f, TRIANGLE "AddVertex,1,0,-1,0,-1,0\nAddFace,0,1,3\n");
    assert_quiet(f);
    read_as(f, "b.csv", TRIANGLE "AddVertex,1,5,-1,5,-2,5\nAddFace,0,1,3\n");
    assert_reported(f, "if it means 3, the decimal mark must be a point");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(an_object_is_one_node_with_one_mesh),
        TEST(normals_are_written_or_flat),
        TEST(solids_face_outward),
        TEST(coordinates_address_generated_vertices),
        TEST(a_concave_face_is_fanned_all_the_same),
        TEST(colours_reach_the_faces_that_they_should),
        TEST(material_commands_are_kept),
        TEST(texels_are_keyed_and_decoded),
        TEST(what_is_not_converted_is_reported),
        TEST(a_face_takes_its_normals_as_written),
        TEST(normals_follow_scales_shears_and_mirrors),
        TEST(a_reversed_face_is_fanned_from_its_last_corner),
        TEST(edits_act_as_if_applied_at_once),
        TEST(numbers_are_read_loosely),
        TEST(comments_take_three_forms),
        TEST(a_table_with_semicolons_is_read_and_named),
        TEST(bad_lines_lose_only_themselves),
        TEST(b3d_wants_a_blank_after_the_name),
        TEST(paths_may_have_alternatives_and_drives),
        TEST(the_hacks_are_an_option),
        TEST(other_files_are_refused_by_kind),
        TEST(a_huge_cylinder_is_refused_by_its_limit),
        TEST(a_normal_of_whole_numbers_is_not_taken_for_decimal_commas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
