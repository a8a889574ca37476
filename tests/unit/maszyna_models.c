// T3D and E3D. The numbers for the files of tests/data/maszyna come from the simulator's own code.
#include "support/support.h"

#include "base/path.h"
#include "formats/maszyna/model/e3d.h"
#include "image/image.h"

#include <stdlib.h>

#define CLOCK_S 36522.5 // 10:08:42.5

typedef struct played {
    fixture *f;
    const sb_scene *scene;
    sb_run run;
} played;

static played play_path(fixture *f, const char *path) {
    played p = {f, import_file(f, path)};
    p.run = start_run(f, p.scene);
    sb_run_step(&p.run);
    return p;
}

static const char *case_path(fixture *f, const char *name) {
    return data_file(f, sb_sprintf(f->arena, "maszyna/models/%s", name));
}

static played play(fixture *f, const char *name) {
    return play_path(f, case_path(f, name));
}

static const sb_node *node_of(const played *p, const char *name) {
    const sb_model *model = sb_instance_model(p->run.instance);
    assert_int_not_equal(sb_model_find_node(model, name), SB_NONE);
    return sb_model_node(model, sb_model_find_node(model, name));
}

static const sb_mesh *mesh_of(const played *p, const char *name) {
    return &p->scene->meshes.at[node_of(p, name)->mesh];
}

static const sb_material *material_of(const played *p, const char *name) {
    return &p->scene->materials.at[mesh_of(p, name)->parts.at[0].material];
}

// The node's vertex that lies there in the world.
static const sb_vertex *corner(played *p, const char *name, double x, double y, double z) {
    SB_EACH (const sb_vertex, vertex, mesh_of(p, name)->vertices) {
        sb_vec3 at = sb_affine_point(&get_pose(&p->run, name)->world, sb_vec3_load(vertex->position));
        if (sb_length(sb_sub(at, (sb_vec3){x, y, z})) < 2e-3)
            return vertex;
    }
    fail_msg("'%s' has no corner at %g %g %g", name, x, y, z);
    abort();
}

static sb_vec3 normal_at(played *p, const char *name, double x, double y, double z) {
    return sb_affine_normal(&get_pose(&p->run, name)->world, sb_vec3_load(corner(p, name, x, y, z)->normal));
}

static void set(played *p, const char *input, double value) {
    set_input(&p->run, input, value);
    sb_instance_step(p->run.instance, 0);
}

static bool shows(played *p, const char *name) {
    return get_pose(&p->run, name)->visible;
}

// One triangle, with any further keys just before its matrix.
static const char *submodel(fixture *f, const char *parent, const char *name, const char *keys) {
    return sb_sprintf(f->arena,
                      "Parent: %s Type: Mesh Name: %s Anim: false Diffuse: 255 255 255 %s\n"
                      "Transform: 1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1 NumVerts: 3\n0  0 0 0 0 0  1 0 0 1 0  0 0 1 0 1\n",
                      parent, name, keys);
}

// ---- Geometry

static void axes_turn_from_z_up_in_every_form(void **state) {
    static const char *const files[] = {"axes.t3d", "binary/axes.e3d", "binary/axes_packed.e3d",
                                        "binary/axes_baked.e3d"};
    for (size_t i = 0; i < SB_COUNT(files); i++) {
        played p = play(*state, files[i]);
        assert_near(corner(&p, "base", -1, 3, 2)->uv[0], 0, 0);
        assert_near(corner(&p, "base", -1, 3, 2)->uv[1], 1, 0);
        assert_vec3(normal_at(&p, "base", -3, 4, 2), 0, 0, -1, 1e-6);
        assert_int_equal(mesh_of(&p, "base")->vertices.count, 4);
        corner(&p, "arm", -3, 3, 3);
        corner(&p, "arm", -3, 3.5, 2);
        corner(&p, "tip", -3, 3, 3.25);
        corner(&p, "tip", -2.567, 3.25, 3);
    }
    assert_quiet(*state);
}

static void smoothing_groups_share_normals(void **state) {
    played p = play(*state, "normals.t3d");
    assert_vec3(normal_at(&p, "smooth", 0, 1, 0), 0, 1, 0, 1e-6);
    assert_vec3(normal_at(&p, "smooth", 1, 0, 0), 0.7071, 0.7071, 0, 1e-4);
    assert_vec3(normal_at(&p, "sharp", -3, 1, 0), 0.7071, 0.7071, 0, 1e-4);
    assert_vec3(normal_at(&p, "given", -5, 0, 0), 0, 0.8, 0.6, 1e-6);
    assert_int_equal(sb_mesh_triangles(mesh_of(&p, "given")), 1);
}

static void the_two_sides_of_a_sheet_keep_their_normals(void **state) {
    add_file(*state, "a.t3d",
             "Parent: none Type: Mesh Name: a Transform: 1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1 NumVerts: 6\n"
             "1  0 0 0 0 0  1 0 0 0 0  0 1 0 0 0\n1  -0 0 0 0 0  0 1 0 0 0  1 0 0 0 0");
    played p = play_path(*state, "a.t3d");
    const sb_mesh *mesh = mesh_of(&p, "a");
    assert_near(mesh->vertices.at[mesh->indices.at[0]].normal[1], 1, 0);
    assert_near(mesh->vertices.at[mesh->indices.at[3]].normal[1], -1, 0);
}

static void indexed_meshes_pass_over_user_data(void **state) {
    static const char *const files[] = {"indexed.t3d", "binary/indexed.e3d", "binary/indexed_packed.e3d"};
    for (size_t i = 0; i < SB_COUNT(files); i++) {
        played p = play(*state, files[i]);
        corner(&p, "panel", 0, 1, 0);
        corner(&p, "panel", -2.598, 1, 1.5);
        corner(&p, "panel", -2.598, 3, 1.5);
        corner(&p, "panel", 0, 2, 0);
    }
}

static void text_is_read_as_people_save_it(void **state) {
    played p = play(*state, "windows.t3d");
    corner(&p, "Tablica główna", -2, 2.5, -0.1);
    assert_string_equal(sb_scene_main(p.scene)->nodes.at[node_of(&p, "Tablica główna")->parent].name, "Słupek");
    p = play(*state, "bom.t3d");
    corner(&p, "hak", -2, 3, 0);
    p = play(*state, "fence.t3d");
    corner(&p, "picketA", 0.75, 1.5, 0);
    corner(&p, "picketB", 2, 2, 0);
    assert_quiet(*state);
}

static void a_name_finds_the_newest_sibling_before_any_child(void **state) {
    fixture *f = *state;
    add_file(f, "a.t3d",
             sb_sprintf(f->arena, "%s%s%s%s%s%s%s%s", submodel(f, "none", "a", ""), submodel(f, "none", "A", ""),
                        submodel(f, "a", "x", ""), submodel(f, "none", "b", ""), submodel(f, "b", "x", ""),
                        submodel(f, "x", "first", ""), submodel(f, "none", "x", ""), submodel(f, "x", "second", "")));
    played p = play_path(f, "a.t3d");
    assert_int_equal(sb_scene_main(p.scene)->nodes.at[2].parent, 1);
    assert_int_equal(node_of(&p, "first")->parent, 2);
    assert_int_equal(node_of(&p, "second")->parent, 6);
}

// ---- Textures

static void assert_upright(played *p, uint32_t image) {
    sb_picture picture;
    assert_null(sb_image_decode(p->f->arena, &p->scene->images.at[image], &picture));
    sb_rgba top_left = picture.texels[0], bottom_left = picture.texels[(size_t)picture.width * (picture.height - 1)];
    assert_true(top_left.r > 200 && top_left.b < 50 && bottom_left.b > 200 && bottom_left.r < 50);
}

static void textures_are_found_and_come_out_upright(void **state) {
    static const char *const files[] = {"textures.t3d", "binary/textures.e3d", "binary/textures_noflags.e3d"};
    for (size_t i = 0; i < SB_COUNT(files); i++) {
        played p = play(*state, files[i]);
        uint32_t blended = 0, clamped = 0;
        SB_EACH (const sb_mesh, mesh, p.scene->meshes) {
            const sb_material *material = &p.scene->materials.at[mesh->parts.at[0].material];
            assert_upright(&p, material->image);
            blended += material->alpha_mode == SB_ALPHA_BLEND;
            clamped += material->clamp_u && material->clamp_v;
        }
        assert_int_equal(p.scene->meshes.count, 5);
        assert_int_equal(blended, 1);
        assert_int_equal(clamped, 1);
    }
    played p = play(*state, "dds.t3d");
    assert_upright(&p, 0);
    assert_quiet(*state);
}

static void copy_case(fixture *f, const char *name, const char *to) {
    sb_bytes bytes;
    assert_null(sb_os_read(f->arena, data_file(f, sb_sprintf(f->arena, "maszyna/%s", name)), &bytes));
    add_binary_file(f, to, bytes);
}

static const char *image_name(played *p, const char *node) {
    return p->scene->images.at[material_of(p, node)->image].name;
}

static void weather_beats_season_and_the_first_key_wins(void **state) {
    fixture *f = *state;
    static const char *const names[] = {"plain", "icy", "wet"};
    for (size_t i = 0; i < SB_COUNT(names); i++)
        copy_case(f, "textures/corners.png", sb_sprintf(f->arena, "Textures/Town/%s.PNG", names[i]));
    add_file(f, "Textures/Town/wall.mat",
             "param_color: 1 1 1\nrain: { texture1: wet } winter: { texture1: icy } other: { texture1: no }\n"
             "texture1: [ plain no ] texture1: no");
    add_file(f, "models/town/a.t3d", submodel(f, "none", "a", "Map: wall.bmp"));
    f->options.options = (const sb_option[]){{"season", "winter"}, {"weather", "rain"}};
    for (size_t i = 0; i < SB_COUNT(names); i++) {
        f->options.option_count = i;
        played p = play_path(f, "models/town/a.t3d");
        assert_contains(image_name(&p, "a"), names[i]);
    }
    assert_quiet(f);
}

static void one_skin_name_finds_its_numbered_files(void **state) {
    fixture *f = *state;
    copy_case(f, "models/skin.t3d", "models/skin.t3d");
    copy_case(f, "textures/corners.png", "textures/red,1.png");
    copy_case(f, "textures/corners.png", "textures/red,2.png");
    f->options.options = &(const sb_option){"skin", "red"};
    f->options.option_count = 1;
    played p = play_path(f, "models/skin.t3d");
    assert_string_equal(image_name(&p, "one"), "red,1.png");
    assert_string_equal(image_name(&p, "two"), "red,2.png");
}

// ---- Behaviour

static double turn_deg(const played *p, const char *name) {
    sb_placed_asset root = sb_model_placed_asset(sb_instance_model(p->run.instance), 0);
    const sb_asset *asset = root.asset;
    SB_EACH (const sb_driver, driver, asset->drivers)
        if (driver->channel == SB_CHANNEL_TURN && &asset->nodes.at[driver->node] == node_of(p, name))
            return fmod(sb_instance_shown(p->run.instance, &root, driver) / SB_DEGREE, 360);
    return NAN;
}

static void clocks_tell_the_time(void **state) {
    static const struct {
        const char *file, *hand;
        double degrees, tip_x, tip_y, length;
    } hands[] = {
        {"clock_jump.t3d", "seconds_jump", 252, 0.856, 2.722, 0.9},
        {"clock_jump.t3d", "minutes_jump", 48, -0.595, 3.535, 0.8},
        {"clock_smooth.t3d", "seconds", 255, 0.869, 2.767, 0.9},
        {"binary/clock_smooth.e3d", "minutes", 52.25, -0.633, 3.490, 0.8},
        {"clock_smooth.t3d", "hours", 304.354, 0.413, 3.282, 0.5},
        {"clock_24.t3d", "hours24", 152.177, -0.233, 2.558, 0.5},
        {"clock_hours_jump.t3d", "hours_jump", 300, 0.433, 3.250, 0.5},
        {"clock_hours_jump.t3d", "hours24_jump", 150, -0.350, 2.394, 0.7},
    };
    fixture *f = *state;
    f->options = (sb_options){.has_clock = true, .clock_s = CLOCK_S};
    for (size_t i = 0; i < SB_COUNT(hands); i++) {
        played p = play(f, hands[i].file);
        sb_vec3 tip = sb_affine_point(&get_pose(&p.run, hands[i].hand)->world, (sb_vec3){0, 0, hands[i].length});
        assert_near(turn_deg(&p, hands[i].hand), hands[i].degrees, 1e-3);
        assert_near(tip.x, hands[i].tip_x, 1e-3);
        assert_near(tip.y, hands[i].tip_y, 1e-3);
        assert_string_equal(sb_metadata_get(&node_of(&p, hands[i].hand)->metadata, "maszyna.anim"), hands[i].hand);
    }
}

static void drums_show_the_digits_all_day(void **state) {
    static const struct {
        double clock_s;
        int digits[6];
    } moments[] = {{CLOCK_S, {2, 4, 8, 0, 0, 1}}, {85507, {7, 0, 5, 4, 3, 2}}, {86400 + 61, {1, 0, 1, 0, 0, 0}}};
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(moments); i++) {
        f->options = (sb_options){.has_clock = true, .clock_s = moments[i].clock_s};
        played p = play(f, "clock_digital.t3d");
        for (int drum = 0; drum < 6; drum++)
            assert_near(turn_deg(&p, sb_sprintf(f->arena, "%ddrum", drum)), -36 * moments[i].digits[drum], 1e-9);
    }
}

static void wind_sways(void **state) {
    played p = play(*state, "wind.t3d");
    const char *name = sb_scene_main(p.scene)->nodes.at[0].name;
    sb_run_until(&p.run, 3);
    assert_vec3(sb_affine_point(&get_pose(&p.run, name)->world, (sb_vec3){0, 0, 10}), -0.262, 9.997, 0, 1e-3);
    sb_run_until(&p.run, 9);
    assert_near(turn_deg(&p, name), -1.5, 1e-9);
}

static void stars_turn_and_come_out_at_night(void **state) {
    fixture *f = *state;
    f->options = (sb_options){.has_clock = true, .clock_s = CLOCK_S};
    played p = play(f, "sky.t3d");
    const sb_mesh *mesh = mesh_of(&p, "stars");
    assert_int_equal(mesh->colors.at[corner(&p, "stars", 17.669, 98.427, 0) - mesh->vertices.at].r, 255);
    assert_int_equal(mesh->colors.at[corner(&p, "stars", 0, 0, 100) - mesh->vertices.at].g, 255);
    assert_int_equal(mesh->colors.at[corner(&p, "stars", 98.427, -17.669, 0) - mesh->vertices.at].b, 255);
    set(&p, "darkness", 0.75);
    assert_false(shows(&p, "stars"));
    set(&p, "darkness", 0.76);
    assert_true(shows(&p, "stars"));
}

static void a_billboard_stands_upright_and_faces_the_camera(void **state) {
    played p = play(*state, "billboard.t3d");
    assert_vec3(normal_at(&p, "tree", 1, 3, 0), 0, 0, -1, 1e-6);
    sb_instance_set_camera(p.run.instance, (sb_vec3){0, 1.5, 10});
    assert_vec3(normal_at(&p, "tree", -1, 3, 0), 0, 0, 1, 1e-6);
    assert_near(corner(&p, "tree", -1, 0, 0)->uv[0], 0, 0);
    sb_instance_set_camera(p.run.instance, (sb_vec3){10, 1.5, 0});
    assert_vec3(normal_at(&p, "tree", 0, 3, 1), 1, 0, 0, 1e-6);
    sb_instance_set_camera(p.run.instance, (sb_vec3){-6, 20, -8});
    assert_vec3(normal_at(&p, "tree", 0.8, 3, -0.6), -0.6, 0, -0.8, 1e-6);
}

static void ranges_take_descendants_with_them(void **state) {
    static const char *const nodes[] = {"near", "sign", "middle", "far"};
    static const struct {
        double distance;
        const char *shown;
    } ranges[] = {{0, "1100"}, {49.9, "1100"}, {50, "0010"}, {300, "0001"}, {14999, "0001"}, {15000, "0000"}};
    for (int binary = 0; binary < 2; binary++) {
        played p = play(*state, binary ? "binary/lod.e3d" : "lod.t3d");
        for (size_t i = 0; i < SB_COUNT(ranges); i++) {
            sb_instance_set_camera(p.run.instance, (sb_vec3){0, 0, -ranges[i].distance});
            for (size_t n = 0; n < SB_COUNT(nodes); n++)
                assert_int_equal(shows(&p, nodes[n]), ranges[i].shown[n] == '1');
        }
    }
}

static void a_spot_shows_with_its_light_from_afar(void **state) {
    for (int binary = 0; binary < 2; binary++) {
        played p = play(*state, binary ? "binary/signal.e3d" : "signal.t3d");
        set(&p, "cameraDistance", 20);
        assert_false(shows(&p, "glow"));
        set(&p, "light[1]", 1);
        sb_run_until(&p.run, 1);
        assert_true(shows(&p, "glow") && !shows(&p, "Light_Off01") && shows(&p, "Light_Off02"));
        assert_vec3(normal_at(&p, "glow", 0, 1.5, -0.01), 0, 0, -1, 1e-6);
        assert_near(material_of(&p, "glow")->spot_cos_outer, 0.8660, 1e-4);
        assert_near(material_of(&p, "glow")->spot_cos_inner, 0.9848, 1e-4);
        set(&p, "cameraDistance", 19);
        assert_false(shows(&p, "glow"));
    }
}

static void lights_have_two_spellings_and_end_at_seven(void **state) {
    fixture *f = *state;
    add_file(f, "a.t3d",
             sb_sprintf(f->arena, "%s%s%s%s", submodel(f, "none", "lighton_03", ""),
                        submodel(f, "none", "LIGHTOFF_03", ""), submodel(f, "none", "Light_On08", ""),
                        submodel(f, "none", "light_on09", "")));
    played p = play_path(f, "a.t3d");
    assert_true(!shows(&p, "lighton_03") && shows(&p, "lightoff_03"));
    assert_true(!shows(&p, "Light_On08") && shows(&p, "light_on09"));
    set(&p, "light[3]", 1);
    sb_run_until(&p.run, 0.25);
    assert_true(shows(&p, "lighton_03") && !shows(&p, "lightoff_03"));
}

static void a_surface_glows_below_its_luminance(void **state) {
    fixture *f = *state;
    add_file(f, "a.t3d", submodel(f, "none", "a", "SelfIllum: 0.25"));
    played p = play_path(f, "a.t3d");
    assert_near(material_of(&p, "a")->emissive[0], 1, 0);
    assert_near(get_pose(&p.run, "a")->emission, 0, 0);
    set(&p, "darkness", 0.8);
    assert_near(get_pose(&p.run, "a")->emission, 1, 0);
}

// ---- Bad input

static void bad_text_is_located(void **state) {
    static const struct {
        const char *text, *message;
    } faults[] = {
        {"hello", "a.t3d:1:1: error: a model starts with 'Parent:'"},
        {"\nParent: none Type: Mesh Name:", "a.t3d:2:1: error: the file ends inside the submodel"},
        {"Parent: none NumVerts: 4", "a.t3d:1:24: error: 4 vertices do not make whole triangles"},
        {"Parent: none NumVerts: 3000000000 0 1 2\rParent:", "a.t3d:2:1: error: expected a number"},
        {"Parent: none NumIndices: 3 0 1 3 NumVerts: 3", "error: an index is 3, but there are only 3 vertices"},
        {"Parent: none NumVerts: 0 7", "a.t3d:1:26: error: expected 'Parent:' after the last vertex"},
        {"include a.t3d end", "a.t3d:1:1: error: a file includes itself"},
        {"include b.inc 1 2", "a.t3d:1:1: error: the file ends before this include's 'end'"},
    };
    for (size_t i = 0; i < SB_COUNT(faults); i++) {
        add_file(*state, "a.t3d", faults[i].text);
        assert_null(try_import(*state, "a.t3d"));
        assert_reported(*state, faults[i].message);
    }
}

static sb_bytes case_bytes(fixture *f, const char *name) {
    sb_bytes bytes;
    assert_null(sb_os_read(f->arena, case_path(f, name), &bytes));
    return bytes;
}

static void wild_links_and_indices_are_located(void **state) {
    enum { FIRST_RECORD = 2 * SB_E3D_CHUNK_HEADER };
    static const struct {
        size_t offset;
        uint32_t value;
        const char *message;
    } faults[] = {
        {SB_E3D_RECORD + SB_E3D_NEXT, 1, "byte 272: error: the links loop"},
        {SB_E3D_CHILD, 99, "byte 20: error: there is no submodel 99"},
        {SB_E3D_NAME, 99, "byte 28: error: there is no name 99"},
        {SB_E3D_MATRIX, 99, "byte 40: error: there is no matrix 99"},
        {SB_E3D_MATERIAL, 99, "byte 52: error: there is no material 99"},
        {SB_E3D_FIRST_VERTEX, 0x7FFFFFFF, "byte 48: error: a submodel wants 4 vertices"},
        {SB_E3D_VERTEX_COUNT, 1, "error: there is no vertex 1"},
    };
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(faults); i++) {
        sb_writer file = {f->arena, case_bytes(f, "binary/axes.e3d")};
        sb_patch_u32(&file, FIRST_RECORD + faults[i].offset, faults[i].value);
        add_binary_file(f, "a.e3d", file.bytes);
        assert_null(try_import(f, "a.e3d"));
        assert_reported(f, faults[i].message);
    }
}

static void damage_gives_a_valid_scene_or_an_error(void **state) {
    static const char *const files[] = {
        "binary/axes.e3d", "binary/indexed_packed.e3d", "binary/semaphore_old.e3d", "sky.t3d", "indexed.t3d",
        "windows.t3d"};
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(files); i++)
        assert_survives_damage(f, sb_path_name(files[i]), case_bytes(f, files[i]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(axes_turn_from_z_up_in_every_form),
        TEST(smoothing_groups_share_normals),
        TEST(the_two_sides_of_a_sheet_keep_their_normals),
        TEST(indexed_meshes_pass_over_user_data),
        TEST(text_is_read_as_people_save_it),
        TEST(a_name_finds_the_newest_sibling_before_any_child),
        TEST(textures_are_found_and_come_out_upright),
        TEST(weather_beats_season_and_the_first_key_wins),
        TEST(one_skin_name_finds_its_numbered_files),
        TEST(clocks_tell_the_time),
        TEST(drums_show_the_digits_all_day),
        TEST(wind_sways),
        TEST(stars_turn_and_come_out_at_night),
        TEST(a_billboard_stands_upright_and_faces_the_camera),
        TEST(ranges_take_descendants_with_them),
        TEST(a_spot_shows_with_its_light_from_afar),
        TEST(lights_have_two_spellings_and_end_at_seven),
        TEST(a_surface_glows_below_its_luminance),
        TEST(bad_text_is_located),
        TEST(wild_links_and_indices_are_located),
        TEST(damage_gives_a_valid_scene_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
