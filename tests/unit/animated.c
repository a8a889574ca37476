// The .animated reader, in what the reference figures cannot show: names, sharing, sounds, limits and messages.
#include "support/support.h"

#include "base/path.h"

#define BOX "CreateMeshBuilder\nCube, 1, 1, 1\n"

static sb_scene *read_text(fixture *f, const char *text) {
    add_file(f, "box.csv", BOX);
    add_file(f, "a.animated", text);
    return import_file(f, "a.animated");
}

static sb_scene *read_case(fixture *f, const char *name) {
    return import_file(f, data_file(f, sb_sprintf(f->arena, "openbve/animated/%s.animated", name)));
}

static void add_copy(fixture *f, const char *path, const char *part) {
    sb_bytes bytes;
    const char *from = data_file(f, sb_sprintf(f->arena, "openbve/animated/parts/%s", part));
    assert_null(sb_os_disk.read(&sb_os_disk, f->arena, from, &bytes));
    add_binary_file(f, path, bytes);
}

static sb_run first_step(fixture *f, const sb_scene *scene) {
    sb_run run = start_run(f, scene);
    sb_run_step(&run);
    return run;
}

static const sb_material *material_of(const sb_scene *scene, uint32_t node) {
    const sb_mesh *mesh = &scene->meshes.at[sb_scene_main(scene)->nodes.at[node].mesh];
    return &scene->materials.at[mesh->parts.at[0].material];
}

static void copies_share_a_mesh_and_have_names_of_their_own(void **state) {
    fixture *f = *state;
    add_file(f, "lamp_off.csv", BOX);
    add_file(f, "lamp_on.csv", BOX);
    add_file(f, "post.animated", "[Object]\nStates = lamp_off.csv, lamp_on.csv\nStateFunction = doors > 0 ; lit\n");
    const sb_asset *asset = sb_scene_main(read_text(f, "[Include]\npost.animated\nPOST.animated\n\"box.csv\"\n"));
    static const char *const names[] = {"post",   "lamp",       "lamp_off",  "lamp_on", "post_2",
                                        "lamp_2", "lamp_off_2", "lamp_on_2", "box"};
    assert_int_equal(asset->nodes.count, SB_COUNT(names));
    for (uint32_t i = 0; i < SB_COUNT(names); i++)
        assert_string_equal(asset->nodes.at[i].name, names[i]);
    assert_int_equal(asset->nodes.at[2].mesh, asset->nodes.at[6].mesh);
    assert_int_equal(asset->groups.count, 2);
    assert_string_equal(asset->drivers.at[1].text, "doors > 0");
    assert_quiet(f);
}

static void each_fault_is_a_located_warning(void **state) {
    fixture *f = *state;
    const sb_asset *asset = sb_scene_main(read_text(f, "[Object]\n"
                                                       "States = box.csv, gone.csv\n"
                                                       "RotateXFuncton = 1\n"
                                                       "Position = 1, x\n"
                                                       "Position = 0, 0, 0\n"
                                                       "RotateYFunction = sped\n"
                                                       "RotateZFunction = pitch\n"
                                                       "RotateZDamping = 2\n"
                                                       "StateScript = a.cs?b=1\n"
                                                       "RefreshRate = -1\n"
                                                       "[Objet]\n"
                                                       "[Object]\n"));
    assert_reported(f, "a.animated:2:19: warning: cannot find 'gone.csv'");
    assert_reported(f, "3:1: warning: [Object] has no key 'RotateXFuncton' (did you mean 'RotateXFunction'?)");
    assert_reported(f, "4:15: warning: 'x' is not a number");
    assert_reported(f, "4:12: warning: '1, x' should be 3 numbers");
    assert_reported(f, "5:1: warning: this section has set 'Position' already");
    assert_reported(f, "6:19: warning: unknown name 'sped' (did you mean 'speed'?)");
    assert_reported(f, "7:19: warning: OpenBVE miscalculates");
    assert_reported(f, "8:18: warning: damping takes");
    assert_reported(f, "9:15: warning: the C# script 'a.cs?b=1' is not run");
    assert_reported(f, "10:15: warning: '-1' is negative");
    assert_reported(f, "11:1: warning: unknown section '[Objet]'");
    assert_reported(f, "12:1: warning: this [Object] has no States");
    assert_int_equal(asset->drivers.count, 1);
    assert_vec3(asset->nodes.at[0].rest.origin, -1, 0, 0, 0);
}

static void a_missing_include_drops_the_rest_of_its_section(void **state) {
    fixture *f = *state;
    sb_scene *scene = read_text(f, "[Include]\nbox.csv\ngone.csv\nbox.csv\n[Include]\nbox.csv\n");
    assert_int_equal(sb_scene_main(scene)->nodes.count, 2);
    assert_reported(f, "3:1: warning: cannot find 'gone.csv'; as in OpenBVE, the rest");
}

static void a_cycle_is_an_error(void **state) {
    fixture *f = *state;
    add_file(f, "a.animated", "[Include]\nb.animated\n");
    add_file(f, "b.animated", "[Include]\nA.animated\n");
    assert_null(try_import(f, "a.animated"));
    assert_reported(f, "b.animated:2:1: error");
    assert_reported(f, "[include-cycle]");
}

static void an_include_bomb_is_refused_without_being_expanded(void **state) {
    fixture *f = *state;
    for (int i = 0; i < 60; i++)
        add_file(f, sb_sprintf(f->arena, "%d.animated", i),
                 sb_sprintf(f->arena, "[Include]\n%d.animated\n%d.animated\n", i + 1, i + 1));
    add_file(f, "60.animated", "");
    assert_null(try_import(f, "0.animated"));
    assert_reported(f, "SB_LIMIT_NODES");
    assert_int_equal(sb_diags_count(f->diags), 1);
}

static sb_scene *read_postfix(fixture *f, const char *formula) {
    const char *path = sb_sprintf(f->arena, "%s.animated", sb_path_safe_name(f->arena, sb_str_of(formula)));
    add_file(f, path, sb_sprintf(f->arena, "[Object]\nStates = box.csv\nTranslateYFunctionRPN = %s\n", formula));
    return import_file(f, path);
}

static void postfix_has_every_kind_of_word(void **state) {
    fixture *f = *state;
    static const struct {
        const char *formula;
        double value;
    } rows[] = {
        {"8 4 / 2 /", 1},       {"-1.5e-1 +2 *", -0.3},
        {"3 ~ * ++", 10},       {"1 5 <> - --", 3},
        {"2 3 4 fma", 10},      {"0 7 9 ?", 9},
        {"1 0 !& 0 0 !| +", 2}, {"-7 3 MOD minus", -2},
        {"-1 speedIndex", 6},   {"12 ats 12 pluginState +", 4},
        {"pi cos hour +", -1},  {"2 3 < ! !", 1},
    };
    static const sb_setting settings[] = {{"speed[-1]", 6}, {"pluginState[12]", 2}};
    f->options.settings = settings;
    f->options.setting_count = SB_COUNT(settings);
    add_file(f, "box.csv", BOX);
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        sb_run run = first_step(f, read_postfix(f, rows[i].formula));
        assert_near(get_pose(&run, "box")->world.origin.y, rows[i].value, 1e-12);
    }
}

static void faulty_postfix_is_left_out(void **state) {
    fixture *f = *state;
    static const char *const rows[][2] = {
        {"speed +", "3:31: warning: '+' has too few operands"},
        {"1 2", "leaves 2 values"},
        {"1 elapsed +", "3:27: warning: 'elapsed' is no number"},
        {"time ~ * ~ * ~ * ~ * ~ * ~ * ~ * ~ * ~ * ~ * ~ * ~ * ~ * ~ *", "SB_LIMIT_POSTFIX_GROWTH"},
    };
    add_file(f, "box.csv", BOX);
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        const sb_asset *asset = sb_scene_main(read_postfix(f, rows[i][0]));
        assert_int_equal(asset->drivers.count + asset->signals.count, 0);
        assert_reported(f, rows[i][1]);
    }
}

static void sounds_become_emitters(void **state) {
    fixture *f = *state;
    sb_scene *scene = read_case(f, "sounds");
    assert_int_equal(scene->sounds.count, 1);
    sb_run run = first_step(f, scene);
    set_input(&run, "speed", 10);
    set_input(&run, "doors", 1);
    sb_run_step(&run);

    sb_voice click = {0}, hum = {0};
    assert_true(sb_instance_voice(run.instance, 0, &click) && sb_instance_voice(run.instance, 1, &hum));
    assert_true(hum.loops && !click.loops);
    assert_int_equal(click.starts, 1);
    assert_vec3(click.position, -5, 1, 0, 0);
    assert_near(hum.volume, 0.5, 1e-6);
    assert_near(hum.radius_m, 10, 0);
}

static void a_state_sound_has_its_levels_and_may_ignore_appearing(void **state) {
    fixture *f = *state;
    add_copy(f, "click.wav", "click.wav");
    sb_run run =
        first_step(f, read_text(f, "[Object]\nStates = box.csv\nStateFunction = doors - 1\n[StateChangeSound]\n"
                                   "FileName = click.wav\nVolume = 0.25\nPitch = 2\nPlayOnShow = 0\n"));
    sb_voice click = {0};
    for (int doors = 1; doors >= 0; doors--) {
        set_input(&run, "doors", doors);
        sb_run_step(&run);
        assert_true(sb_instance_voice(run.instance, 0, &click));
        assert_int_equal(click.starts, !doors);
    }
    assert_near(click.volume, 0.25, 0);
    assert_near(click.pitch, 2, 0);
    assert_quiet(f);
}

static void a_missing_sound_is_one_counted_warning(void **state) {
    fixture *f = *state;
    read_text(f, "[Sound]\nFileName = hum.wav\n[Sound]\nFileName = hum.wav\n");
    assert_int_equal(sb_diags_count(f->diags), 1);
    assert_int_equal(sb_diags_get(f->diags, 0)->count, 2);
}

static void a_track_follower_stands_on_its_front_axle(void **state) {
    fixture *f = *state;
    sb_scene *scene = read_text(f, "[Object]\nStates = box.csv\nTrackFollowerFunction = 5\nAxles = 2, -3\n");
    sb_run run = first_step(f, scene);
    assert_vec3(get_pose(&run, "box")->world.origin, 0, 0, 7, 1e-12);
    assert_string_equal(sb_metadata_get(&sb_scene_main(scene)->nodes.at[0].metadata, "openbve.axles"), "2, -3");
}

static void a_negative_scale_leaves_the_mesh_inside_out(void **state) {
    const sb_asset *asset = sb_scene_main(read_text(
        *state, "[Object]\nStates = box.csv\nScaleXFunction = -1\n[Object]\nStates = box.csv\nScaleXFunction = 2\n"));
    assert_true(asset->nodes.at[0].inside_out);
    assert_false(asset->nodes.at[1].inside_out);
}

static void a_texture_repeats_only_where_it_is_shifted(void **state) {
    fixture *f = *state;
    add_copy(f, "sign.csv", "sign.csv");
    add_copy(f, "quarters.png", "quarters.png");
    sb_scene *scene = read_text(f, "[Include]\nsign.csv\n[Object]\nStates = sign.csv\nTextureShiftYFunction = time\n");
    assert_true(material_of(scene, 0)->clamp_u && material_of(scene, 0)->clamp_v);
    assert_true(material_of(scene, 1)->clamp_u && !material_of(scene, 1)->clamp_v);
}

static void the_timetable_option_textures_an_override(void **state) {
    fixture *f = *state;
    add_copy(f, "times.png", "quarters.png");
    f->options.options = &(sb_option){"timetable", "times.png"};
    f->options.option_count = 1;
    sb_scene *scene = read_text(f, "[Object]\nStates = box.csv\nTextureOverride = Timetable\nStateFunction = 5\n");
    assert_int_not_equal(material_of(scene, 1)->image, SB_NONE);
    assert_string_equal(sb_scene_main(scene)->drivers.at[0].text, "timeTable");
    assert_quiet(f);
}

static void each_copy_draws_its_own_random_number(void **state) {
    fixture *f = *state;
    add_file(f, "b.animated", "[Object]\nStates = box.csv\nTranslateYFunction = random[0, 100, 1]\n");
    sb_run run = first_step(f, read_text(f, "[Include]\nb.animated\nb.animated\n"));
    double first = get_pose(&run, "box")->world.origin.y;
    assert_true(first != get_pose(&run, "box_2")->world.origin.y);
}

static void a_panel_is_seen_from_the_drivers_eye(void **state) {
    fixture *f = *state;
    add_file(f, "emu/Panel.animated", "[Include]\n../box.csv\n");
    add_file(f, "emu/Train.dat", "BVE2000000\n#COCKPIT\n-600\n2500 ; y\n-1000\n#CAR\n40\n1\n40\n0\n24\n");
    add_file(f, "box.csv", BOX);
    const sb_asset *asset = sb_scene_main(import_file(f, "emu/Panel.animated"));
    assert_true(asset->interior);
    const sb_affine *eye = &asset->nodes.at[asset->views.at[0].node].rest;
    assert_vec3(eye->origin, 0.6, 2.5, 11, 1e-12);
    assert_true(eye->z.z < -0.9);
    assert_near(sb_affine_determinant(eye), 1, 1e-12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(copies_share_a_mesh_and_have_names_of_their_own),
        TEST(each_fault_is_a_located_warning),
        TEST(a_missing_include_drops_the_rest_of_its_section),
        TEST(a_cycle_is_an_error),
        TEST(an_include_bomb_is_refused_without_being_expanded),
        TEST(postfix_has_every_kind_of_word),
        TEST(faulty_postfix_is_left_out),
        TEST(sounds_become_emitters),
        TEST(a_state_sound_has_its_levels_and_may_ignore_appearing),
        TEST(a_missing_sound_is_one_counted_warning),
        TEST(a_track_follower_stands_on_its_front_axle),
        TEST(a_negative_scale_leaves_the_mesh_inside_out),
        TEST(a_texture_repeats_only_where_it_is_shifted),
        TEST(the_timetable_option_textures_an_override),
        TEST(each_copy_draws_its_own_random_number),
        TEST(a_panel_is_seen_from_the_drivers_eye),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
