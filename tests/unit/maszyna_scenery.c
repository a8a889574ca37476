// Sceneries and the events machine. The numbers for the files of tests/data/maszyna come from the simulator's own code.
#include "support/support.h"

#include "builder/formula_build.h"
#include "formats/maszyna/scenery/scenery.h"
#include "runtime/machines/events.h"

#include <stdlib.h>

#define STEP_S (1 / 64.0)
#define SEMAPHORE "node -1 0 s model 0 0 0 0 semaphore.t3d none endmodel\n"
#define CELLS "node -1 0 c memcell 0 0 0 Stop 1 2 none endmemcell node -1 0 n memcell 0 0 0 - 0 0 none endmemcell\n"
#define COUNT "event count addvalues 0 n * 1 * endevent\n"

static const char *case_path(fixture *f, const char *name) {
    return data_file(f, sb_sprintf(f->arena, "maszyna/scenery/%s", name));
}

static sb_run play(fixture *f, const char *name) {
    return start_run(f, import_file(f, case_path(f, name)));
}

// A scenery of the test's own, among the cases' models.
static sb_run play_text(fixture *f, const char *text) {
    add_file(f, case_path(f, "own.scn"), text);
    return play(f, "own.scn");
}

static double at(sb_run *run, double t_s, const char *signal) {
    assert_true(sb_run_until(run, t_s));
    return get_signal(run, signal);
}

static sb_vec3 point_of(sb_run *run, const char *node, double x, double y, double z) {
    return sb_affine_point(&get_pose(run, node)->world, (sb_vec3){x, y, z});
}

// ---- Placing

static void origins_add_up_and_angles_replace_the_heading(void **state) {
    sb_run run = play(*state, "placement.scn");
    sb_run_step(&run);
    assert_vec3(point_of(&run, "a_post", 0, 0, 0), 100, 1, 9, 1e-9);
    assert_vec3(point_of(&run, "a_post/arm", 2, 0.05, 0), 100, 6, 11, 1e-9);
    assert_vec3(point_of(&run, "b_post/arm", 2, 0.05, 0), 79, 5, 0, 1e-9);
    assert_vec3(point_of(&run, "tilted/base", 0, 0, 0), 92.022, 2.092, -2.647, 1e-3);

    sb_instance_set_camera(run.instance, (sb_vec3){290, 0, -5});
    assert_false(get_pose(&run, "tilted/base")->visible || get_pose(&run, "skin#4/one")->visible);
    sb_instance_set_camera(run.instance, (sb_vec3){-105, 0, 0});
    assert_true(get_pose(&run, "tilted/base")->visible && get_pose(&run, "skin#4/one")->visible);
    assert_quiet(*state);
}

static void scales_multiply_and_old_triples_are_split(void **state) {
    sb_run run =
        play_text(*state, "origin 10,0,0 scale 2 2 2 node -1 0 s model 1.0,0.0,0.0 0 semaphore none scale 1 3 1 "
                          "endmodel endscale node -1 0 t model 1 0 0 0 semaphore none endmodel endorigin");
    assert_vec3(point_of(&run, "s", 1, 1, 1), 14, 6, 2, 1e-9);
    assert_vec3(point_of(&run, "t", 1, 1, 1), 12, 1, 1, 1e-9);
    assert_quiet(*state);
}

static void scales_that_are_not_positive_are_skipped(void **state) {
    sb_run run = play_text(*state, "scale -1 2 2 node -1 0 s model 1 0 0 0 semaphore none "
                                   "scale 2 1 1 scale 5 0 5 scale 3 1 1 endmodel endscale");
    assert_vec3(point_of(&run, "s", 1, 1, 1), 7, 1, 1, 1e-9);
    assert_reported(*state, "own.scn:1:1: warning: a scale must be above 0");
}

static void strips_and_fans_forget_a_point_that_makes_no_area(void **state) {
    // The third point is in line with the first two, so the fourth is joined to those. Its place still sets the
    // winding.
    static const struct {
        const char *kind;
        double normal_z;
    } shapes[] = {{"triangle_fan", 1}, {"triangle_strip", -1}};
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(shapes); i++) {
        sb_run run = play_text(f, sb_sprintf(f->arena,
                                             "node -1 0 t %s none 0 0 0 0 0 0 0 0 end 3 0 0 0 0 0 0 0 end "
                                             "9 0 0 0 0 0 0 0 end 0 3 0 0 0 0 0 0 endtri",
                                             shapes[i].kind));
        const sb_mesh *mesh = sb_model_mesh(sb_instance_model(run.instance), 0);
        assert_int_equal(mesh->indices.count, 3);
        assert_vec3(point_of(&run, "t", 0, 0, 0), 1, 1, 0, 1e-9);
        assert_vec3(sb_vec3_load(mesh->vertices.at[0].normal), 0, 0, shapes[i].normal_z, 0);
    }
}

static void triangles_go_by_their_textures_name_and_a_squared_range(void **state) {
    fixture *f = *state;
    sb_bytes glass;
    assert_null(sb_os_read(f->arena, data_file(f, "maszyna/textures/demo/glass.tga"), &glass));
    add_binary_file(f, case_path(f, "@pane.tga"), glass);
    add_file(f, case_path(f, "window.mat"), "texture1: @pane");
    sb_run run =
        play_text(f, "node 100 -2 t triangles window 0 0 0 0 0 1 0 0 end 1 0 0 0 0 1 0 0 end 0 1 0 0 0 1 0 0 endtri");
    const sb_model *model = sb_instance_model(run.instance);
    const sb_node *node = sb_model_node(model, sb_model_find_node(model, "t"));
    assert_int_equal(sb_model_material(model, sb_model_mesh(model, node->mesh)->parts.at[0].material)->alpha_mode,
                     SB_ALPHA_BLEND);
    assert_near(node->near_m, 2, 0);
    assert_near(node->far_m, 100, 0);
    assert_quiet(f);
}

static void terrain_is_two_levels_of_plain_triangles(void **state) {
    fixture *f = *state;
    sb_run run = play_text(f, "node 10 -1 t model 5 0 0 90 axes none endmodel");
    const sb_model *model = sb_instance_model(run.instance);
    sb_instance_set_camera(run.instance, (sb_vec3){1e5, 0, 0});
    assert_vec3(point_of(&run, "t#1/arm", 1, 2, 3), 1, 2, 3, 0);
    assert_true(get_pose(&run, "t#1/arm")->visible);
    assert_int_not_equal(sb_model_node(model, sb_model_find_node(model, "t#1/arm"))->mesh, SB_NONE);
    assert_int_equal(sb_model_node(model, sb_model_find_node(model, "t#1/tip"))->mesh, SB_NONE);
    assert_reported(f, "makes this model terrain");
}

static void models_share_meshes_and_skins_and_have_no_needless_drivers(void **state) {
    sb_run run = play_text(*state, "node -1 0 a model 0 0 0 0 skin corners|demo/bottomup endmodel\n"
                                   "node -1 0 b model 0 0 0 0 models/skin.t3d corners|demo/bottomup endmodel\n"
                                   "node -1 0 c model 0 0 0 0 signal none lights 0 1 lightcolors -1 0000ff endmodel");
    const sb_model *model = sb_instance_model(run.instance);
    const sb_placement *placements = sb_scene_main(sb_model_scene(model))->placements.at;
    assert_int_equal(placements[0].asset, placements[1].asset);
    assert_int_equal(placements[1].overrides.count, 2);
    assert_int_equal(sb_model_count(model).drivers, 0);
    const sb_mesh *spot = sb_model_mesh(model, sb_model_node(model, sb_model_find_node(model, "c/glow"))->mesh);
    assert_vec3(sb_vec3_load(sb_model_material(model, spot->parts.at[0].material)->color), 0, 0, 1, 0);
}

static void an_include_with_no_parameters_takes_the_outer_ones(void **state) {
    fixture *f = *state;
    add_file(f, case_path(f, "inner.inc"), "node -1 0 (p1)_inner model (p2) 0 0 0 semaphore none endmodel");
    add_file(f, case_path(f, "outer.inc"),
             "include inner.inc end include inner.inc b 7 end node -1 0 (p1) model 0 (p2) 0 0 semaphore none endmodel");
    sb_run run = play_text(f, "include outer.inc a 5 end");
    assert_vec3(point_of(&run, "a_inner", 0, 0, 0), 5, 0, 0, 0);
    assert_vec3(point_of(&run, "b_inner", 0, 0, 0), 7, 0, 0, 0);
    assert_vec3(point_of(&run, "a", 0, 0, 0), 0, 5, 0, 0);
    assert_quiet(f);
}

static void an_include_converts_on_its_own_with_parameters(void **state) {
    fixture *f = *state;
    f->options.options = &(const sb_option){"parameters", "Lone 5 0 0 0"};
    f->options.option_count = 1;
    sb_run run = play(f, "parts/post.inc");
    assert_vec3(point_of(&run, "lone_post", 0, 0, 0), 6, 0, 0, 1e-9);
}

static void tracks_and_vehicles_are_read_whole(void **state) {
    fixture *f = *state;
    sb_files files = sb_files_on(f->arena, &f->disk);
    sb_importer importer = sb_importer_for(sb_scene_new(f->arena), f->arena, &files, &f->options, f->diags);
    sb_mz_install install = sb_mz_install_of(&importer, case_path(f, "curve.scn"));
    sb_mz_scenery scenery;
    assert_true(sb_mz_scenery_read(&install, case_path(f, "curve.scn"), &scenery));
    const sb_mz_track *arc = &scenery.tracks.at[1];
    assert_vec3(arc->paths[0].ends[1], 100, 1, 100, 0);
    assert_vec3(arc->paths[0].controls[1], -55.2285, 0, 0, 0);
    assert_near(arc->paths[0].roll_deg[1], -4, 0);
    assert_string_equal(arc->options.at[0].words.at[0], "40");
    assert_int_equal(arc->head.where.line, 12);

    assert_true(sb_mz_scenery_read(&install, case_path(f, "train.scn"), &scenery));
    assert_near(scenery.trainsets.at[0].speed_km_h, 18, 0);
    assert_string_equal(scenery.vehicles.at[0].coupling, "3");
    assert_near(scenery.vehicles.at[1].gap_m, -1, 0);
    assert_true(sb_mz_scenery_read(&install, case_path(f, "roads.scn"), &scenery));
    assert_string_equal(scenery.vehicles.at[2].track, "road1");
    assert_near(scenery.tracks.at[0].slope_m, 0.5, 0);
}

// ---- Lights

static const char *lit(fixture *f, sb_run *run) {
    char *digits = SB_NEW(f->arena, char, 9);
    for (int i = 0; i < 8; i++)
        digits[i] = get_pose(run, sb_sprintf(f->arena, "signal/Light_On0%d", i))->visible ? '1' : '0';
    return digits;
}

static void lights_follow_their_modes(void **state) {
    static const struct {
        double t_s;
        const char *lit;
    } moments[] = {{0.125, "01100110"}, {0.375, "01100100"}, {0.75, "01000101"},
                   {2.125, "01100010"}, {9.875, "01000101"}, {10.125, "11010010"}};
    sb_run run = play(*state, "lights.scn");
    for (size_t i = 0; i < SB_COUNT(moments); i++) {
        sb_run_until(&run, moments[i].t_s);
        assert_string_equal(lit(*state, &run), moments[i].lit);
    }
    run = play(*state, "lights.scn");
    set_input(&run, "darkness", 1 - 0.33);
    sb_run_until(&run, 0.125);
    assert_string_equal(lit(*state, &run), "01101110");
    set_input(&run, "darkness", 1 - 0.32);
    sb_run_step(&run);
    assert_string_equal(lit(*state, &run), "01111110");
}

static void lights_fade(void **state) {
    static const double levels[][2] = {{0.75, 0.410}, {1, 0.0625}, {1.125, 0.5625}, {1.25, 1}};
    sb_run run = play(*state, "lights_fade.scn");
    for (size_t i = 0; i < SB_COUNT(levels); i++) {
        sb_run_until(&run, levels[i][0]);
        assert_near(get_pose(&run, "signal/Light_On02")->color[3], levels[i][1], 1e-3);
        assert_int_equal(get_pose(&run, "signal/Light_Off02")->visible, levels[i][1] < 1);
    }
}

// Modes that no event changes take a shorter way, which must agree with the general one.
static void home_lights_sleep_whether_fixed_or_set(void **state) {
    static const struct {
        double hour, darkness;
        const char *lit;
    } moments[] = {
        {0.9, 1, "11111100"}, {1, 1, "00001100"}, {4.99, 1, "00001100"}, {5, 1, "11111100"}, {22, 0.5, "00110000"}};
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(moments); i++) {
        f->options = (sb_options){.has_clock = true, .clock_s = moments[i].hour * 3600};
        sb_run run = play_text(f, "node -1 0 signal model 0 0 0 0 signal none lights 4 0 4.6 0 3 0 7 notransition "
                                  "endmodel event onstart lights 0 signal -1 4 -1 4.6 -1 3 -1 7 endevent");
        set_input(&run, "darkness", moments[i].darkness);
        sb_run_until(&run, 0.1);
        assert_string_equal(lit(f, &run), moments[i].lit);
    }
}

// ---- Events

static void events_move_parts_on_time(void **state) {
    sb_run run = play(*state, "events.scn");
    assert_near(at(&run, 1, "sem.arm.angleY"), 0, 0);
    assert_near(at(&run, 1 + STEP_S, "sem.arm.angleY"), -0.234, 1e-3);
    assert_near(at(&run, 2.5, "sem.arm.angleY"), -22.5, 1e-9);
    assert_vec3(point_of(&run, "gate/leaf", 0, 0, 0), 10.75, 1, 0, 1e-9);
    assert_near(at(&run, 5, "sem.arm.angleY"), -45, 0);
    assert_vec3(point_of(&run, "gate/leaf", 0, 0, 0), 13, 4, 0, 1e-9);
    assert_vec3(point_of(&run, "sem/arm", 2, 0.05, 0), -1.414, 6.414, 0, 1e-3);
    assert_near(at(&run, 6 + 2 * STEP_S, "sem.arm.angleY"), -43.906, 1e-3);
    assert_near(at(&run, 7 + STEP_S, "sem2.shown"), 1, 0);
    assert_near(at(&run, 9, "sem.arm.angleY"), -10, 0);
    assert_false(get_pose(&run, "sem2/arm")->visible);

    sb_run_until(&run, 10 - STEP_S);
    set_input(&run, "event.shut", 1);
    assert_near(at(&run, 10.5, "gate.leaf.offsetX"), 3, 0);
    assert_near(at(&run, 11, "gate.leaf.offsetX"), 1, 0);
    assert_near(get_signal(&run, "gate.leaf.offsetZ"), 0, 0);
    assert_quiet(*state);
}

static void a_goal_past_a_turn_spins_for_ever_at_a_positive_speed(void **state) {
    static const double angles[][3] = {{3, 180, 180}, {5.5, 45, 400}, {7, 180, 400}, {10, 90, 400}};
    sb_run run = play(*state, "windmill.scn");
    for (size_t i = 0; i < SB_COUNT(angles); i++) {
        assert_near(at(&run, angles[i][0], "endless.arm.angleY"), angles[i][1], 1e-9);
        assert_near(get_signal(&run, "once.arm.angleY"), angles[i][2], 1e-9);
    }
}

static void arrival_queues_the_done_event(void **state) {
    sb_run run = play(*state, "turntable.scn");
    assert_near(at(&run, 3.5, "table.bridge.angleZ"), 14.844, 1e-3);
    assert_near(at(&run, 5, "table.switch"), 1, 0);
    assert_near(at(&run, 5.125, "table.switch"), 0, 0);
    run = play(*state, "switch.scn");
    assert_near(at(&run, 2 + STEP_S, "sw.switch"), 0, 0);
    assert_near(at(&run, 2 + 2 * STEP_S, "sw.switch"), 1, 0);
}

static void conditions_pick_a_branch(void **state) {
    static const struct {
        const char *test;
        bool holds;
    } tests[] = {
        {"memcompare Stop 1 2", true},
        {"memcompare stop * *", false},
        {"memcompare St* * 2", true},
        {"memcompare Stops* * *", false},
        {"memcompare * 1 3", false},
        {"memcompareex all != Go > 0 <= 2", true},
        {"memcompareex all != S* * *", false},
        {"memcompareex any == Go * == 2", true},
        {"memcompareex none < Stop > 1 *", true},
        {"memcompareex all > Go * *", true},
        {"memcompareex all <= Sto * *", false},
        {"probability 1 memcompare * 1 *", true},
        {"propability 0", false},
    };
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(tests); i++) {
        sb_run run = play_text(f, sb_sprintf(f->arena,
                                             CELLS COUNT "event fail updatevalues 0 n Go -1 * endevent event onstart "
                                                         "multiple 0 c count else fail condition %s endevent",
                                             tests[i].test));
        if (at(&run, 1, "n.value1") != (tests[i].holds ? 1 : -1))
            fail_msg("%s", tests[i].test);
    }
    assert_quiet(f);
}

static void one_missing_target_turns_an_event_off(void **state) {
    sb_run run = play_text(*state, SEMAPHORE CELLS COUNT
                           "node -1 0 g model 0 0 0 0 gate none endmodel node -1 0 wire traction endtraction\n"
                           "event a animation -0.1 s|g rotate arm 0 9 0 90 endevent\n"
                           "event b visible -0.1 gone|s 0 endevent event c visible -0.1 wire|g 0 endevent\n"
                           "event d updatevalues -0.1 c|gone * 7 * endevent\n"
                           "event e multiple -0.1 c|gone count condition memcompare Go * * endevent");
    assert_near(at(&run, 1, "s.arm.angleY"), 0, 0);
    assert_near(get_signal(&run, "s.shown"), 1, 0);
    assert_near(get_signal(&run, "g.shown"), 0, 0);
    assert_near(get_signal(&run, "c.value1"), 1, 0);
    assert_near(get_signal(&run, "n.value1"), 1, 0);
    assert_reported(*state, "'a' cannot act on 'g'");
}

static void the_last_event_of_a_name_counts_but_the_first_of_a_signs(void **state) {
    sb_run run =
        play_text(*state, CELLS "event e addvalues -1 n * 1 * endevent event e addvalues -1 n * 2 * endevent\n"
                                "event a_shp addvalues -1 n * * 1 endevent event a_shp addvalues -1 n * * 2 endevent");
    assert_near(at(&run, 2, "n.value1"), 2, 0);
    assert_near(get_signal(&run, "n.value2"), 1, 0);
    assert_reported(*state, "the event 'e' is defined again");
    assert_null(strstr(diags_text(*state), "a_shp"));
}

static void visible_takes_a_word_and_no_condition(void **state) {
    sb_run run = play_text(*state, SEMAPHORE "event hide visible -1 s no condition probability 0 endevent\n"
                                             "event show visible -2 s true endevent");
    assert_near(at(&run, 1.5, "s.shown"), 0, 0);
    assert_near(at(&run, 2.5, "s.shown"), 1, 0);
    assert_reported(*state, "'condition' means nothing here");
}

static void sums_are_never_lost_and_copies_obey_their_mask(void **state) {
    sb_run run = play_text(*state, CELLS COUNT "event later addvalues 0.1 n * * 1 endevent\n"
                                               "event onstart multiple 0 none count count later later copy endevent\n"
                                               "event copy copyvalues 1 c n 2 endevent");
    assert_near(at(&run, 2, "n.value1"), 2, 0);
    assert_near(get_signal(&run, "n.value2"), 1, 0);
    assert_near(get_signal(&run, "c.value1"), 2, 0);
    assert_near(get_signal(&run, "c.value2"), 2, 0);
}

static void events_run_by_due_time_and_then_by_queue_order(void **state) {
    fixture *f = *state;
    sb_writer text = {.arena = f->arena};
    for (int i = 0; i < 60; i++)
        sb_print(&text, "event %d multiple -0.00%d none endevent\n", i, 1 + i * 7 % 5);
    sb_run run = play_text(f, sb_writer_text(&text));
    sb_run_until(&run, STEP_S);
    for (long i = 0, last = -1; i < 60; i++) {
        long number = strtol(sb_instance_event(run.instance, (uint32_t)i)->name, NULL, 10);
        long rank = number * 7 % 5 * 100 + number;
        assert_true(rank > last);
        last = rank;
    }
}

static void onstart_events_are_queued_first(void **state) {
    sb_run run = play_text(*state, CELLS "event first updatevalues -1 n * 1 * endevent\n"
                                         "event onstart updatevalues 1 n * 2 * endevent");
    assert_near(at(&run, 2, "n.value1"), 1, 0);
}

static void launchers_go_by_period_clock_key_and_distance(void **state) {
    fixture *f = *state;
    sb_run run = play_text(f, CELLS COUNT "node -1 0 l eventlauncher 0 0 0 -1 none -2 count condition c Stop * * end\n"
                                          "event go updatevalues -7 c Go * * endevent");
    assert_near(at(&run, 1.9, "n.value1"), 0, 0);
    assert_near(at(&run, 20, "n.value1"), 3, 0);

    run = play_text(f, CELLS COUNT "time 10:59 endtime node -1 0 l eventlauncher 0 0 0 -1 none 1100 count none end");
    assert_near(at(&run, 59.9, "n.value1"), 0, 0);
    assert_near(at(&run, 130, "n.value1"), 1, 0);

    run = play_text(f, CELLS COUNT "event back addvalues 0 n * -5 * endevent\n"
                                   "node -1 0 l eventlauncher 100 0 0 10 t 0 count back end");
    static const double presses[][3] = {{0, 0, 0}, {95, 0, 1}, {95, 1, -4}}; // where, Shift, and the count after
    for (size_t i = 0; i < SB_COUNT(presses); i++) {
        sb_instance_set_camera(run.instance, (sb_vec3){presses[i][0], 0, 0});
        set_input(&run, "key.t", 0);
        set_input(&run, "key.leftshift", presses[i][1]);
        sb_run_until(&run, (double)i + 0.5);
        set_input(&run, "key.t", 1);
        assert_near(at(&run, (double)i + 1, "n.value1"), presses[i][2], 0);
    }
}

static void a_storm_runs_each_event_once_a_step(void **state) {
    sb_run run = play_text(*state, CELLS COUNT "event a_onstart multiple 0 none b b c a_onstart endevent\n"
                                               "event b multiple 0 none a_onstart c count endevent\n"
                                               "event c multiple 0 none a_onstart b b endevent");
    assert_in_range(at(&run, 10, "n.value1"), 300, 640);
    assert_reported(*state, "'a_onstart' does not repeat");
}

static void only_a_long_positive_delay_lets_an_event_repeat(void **state) {
    sb_run run = play_text(*state, CELLS COUNT "event onstart multiple 5 none count onstart endevent");
    assert_near(at(&run, 16, "n.value1"), 3, 0);
    run = play_text(*state, CELLS COUNT "event loop multiple -5 none count loop endevent");
    assert_near(at(&run, 16, "n.value1"), 1, 0);
    assert_reported(*state, "'loop' does not repeat");
}

static void the_machine_refuses_data_that_could_crash_or_hang(void **state) {
    fixture *f = *state;
    sb_builder builder = sb_builder_begin(sb_scene_new(f->arena), "a");
    uint32_t input = sb_input_named(&builder, SB_STR("x"));
    sb_formula one = sb_formula_number(f->arena, 1);
    sb_event_action loop = {SB_EVENT_QUEUE}, wild = {SB_EVENT_QUEUE, 1}, move = {SB_EVENT_MOVE}, unknown = {7};
    sb_event_action set = {SB_EVENT_SET, input, .value = one};
    sb_timed_event events[] = {{.actions = {&loop, 1}},   {.immediate = true, .actions = {&loop, 1}},
                               {.delay_s = -1},           {.actions = {&wild, 1}},
                               {.actions = {&move, 1}},   {.actions = {&set, 1}},
                               {.actions = {&unknown, 1}}};
    for (size_t i = 0; i < SB_COUNT(events); i++) {
        sb_events_data data = {.events = {&events[i], 1}};
        assert_int_equal(sb_events_machine.prepare(f->arena, &data, &builder.asset) == NULL, i == 0);
    }
    sb_events_data movers = {.movers = {&(sb_event_mover){.done = SB_NONE}, 1}};
    sb_events_data triggers = {.triggers = {&(sb_event_trigger){one}, 1}};
    assert_non_null(sb_events_machine.prepare(f->arena, &movers, &builder.asset));
    assert_non_null(sb_events_machine.prepare(f->arena, &triggers, &builder.asset));
}

// ---- Bad input

static void what_is_missing_is_counted_and_the_rest_converts(void **state) {
    fixture *f = *state;
    add_file(f, data_file(f, "maszyna/models/cut.t3d"), "Parent: none");
    sb_run run = play_text(f, "include no.inc end include NO.inc 1 end node -1 0 a model 0 0 0 0 cut none endmodel\n"
                              "node -1 0 b model 0 0 0 0 skin no.tga|no.dds lights 1\n" SEMAPHORE
                              "rotat 1 2 3 event e animation 0 s|t rotate leg 1,5 0 0 1 endevent");
    assert_non_null(get_pose(&run, "s/arm"));
    assert_reported(f, "own.scn:1:1: warning: cannot find the include 'no.inc'; it is left out (2 times)");
    assert_reported(f, "cut.t3d:1:1: warning: the file ends inside the submodel");
    assert_reported(f, "cannot find the texture 'no' (2 times)");
    assert_reported(f, "own.scn:2:1: warning: 'endmodel' is missing");
    assert_reported(f, "own.scn:4:1: warning: unknown statement 'rotat' is skipped; is 'rotate' meant?");
    assert_reported(f, "'1,5' is read as 1");
    assert_reported(f, "no submodel named 'leg'");
    assert_reported(f, "there is no model named 't'");
}

static void an_include_without_its_end_does_not_swallow_the_next(void **state) {
    fixture *f = *state;
    sb_run run = play_text(f, "include;first.inc;1;2end\n\ninclude;second.inc;3;end\n" SEMAPHORE);
    assert_non_null(get_pose(&run, "s/arm"));
    assert_reported(f, "own.scn:1:1: warning: this include has no 'end'; all up to the include of line 3 is");
    assert_reported(f, "own.scn:3:1: warning: cannot find the include 'second.inc'");
}

static void cycles_and_files_with_no_whole_statement_are_errors(void **state) {
    fixture *f = *state;
    add_file(f, "scenery/a.scn", "include b.inc end");
    add_file(f, "scenery/b.inc", "\n include a.scn end");
    assert_null(try_import(f, "scenery/a.scn"));
    assert_reported(f, "b.inc:2:2: error: a file includes itself: a.scn -> b.inc -> a.scn");
    add_file(f, "scenery/b.inc", "\n\nnode -1 0 none triangles grass 0 0 0 0 1 0 0 0 end 1");
    assert_null(try_import(f, "scenery/a.scn"));
    assert_reported(f, "b.inc:3:1: warning: the file ends inside the node that starts here");
    assert_reported(f, "a.scn: error: this scenery has no whole statement");
}

static void a_mat_makes_skins_and_triangles_glow_at_night(void **state) {
    fixture *f = *state;
    add_file(f, "textures/window.mat", "selfillum: 0.5");
    add_file(f, "textures/brick.mat", "selfillum: -1");
    add_file(f, "models/house.t3d",
             "Parent: none Type: Mesh Name: wall Anim: false Diffuse: 255 255 255 Map: replacableskin\n"
             "Transform: 1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1 NumVerts: 3\n0  0 0 0 0 0  1 0 0 1 0  0 0 1 0 1\n");
    add_file(f, "scenery/a.scn",
             "node -1 0 lit model 0 0 0 0 house.t3d window endmodel\n"
             "node -1 0 dark model 0 0 0 0 house.t3d brick endmodel\n"
             "node -1 0 sign triangles window 0 0 0 0 1 0 0 0 end 1 0 0 0 1 0 0 0 end 0 0 1 0 1 0 0 0 endtri");
    const sb_scene *scene = import_file(f, "scenery/a.scn");
    const sb_placement *houses = sb_scene_main(scene)->placements.at;
    assert_near(scene->materials.at[houses[0].overrides.at[0].replacement].emissive[0], 1, 0);
    assert_near(scene->materials.at[houses[1].overrides.at[0].replacement].emissive[0], 0, 0);
    sb_run run = start_run(f, scene);
    for (int darkness = 0; darkness <= 1; darkness++) {
        set_input(&run, "darkness", darkness);
        sb_run_step(&run);
        assert_near(get_pose(&run, "lit/wall")->emission, darkness, 0);
        assert_near(get_pose(&run, "sign")->emission, darkness, 0);
    }
}

static void a_scenery_that_is_cut_off_keeps_all_before(void **state) {
    static const char *const statements[] = {
        "node -1 0 last model 1 2 3 90 semaphore.t3d none lights 1 0 endmodel",
        "node -1 0 none triangles none 0 0 0 0 1 0 0 0 end 1 0 0 0 1 0 0 0 end 0 0 1 0 1 0 0 0 endtri",
        "node -1 0 c memcell 0 0 0 Stop 1 2 none endmemcell",
        "node -1 0 t track normal 9 1.435 0.25 20 20 0 flat unvis 0 0 0 0 0 0 0 0 0 0 0 0 9 0 0 velocity 40 endtrack",
        "event e animation 0 s rotate arm 0 0 45 10 endevent",
        "event e multiple 0 none a b condition propability 0.5 endevent",
        "include nothing.inc 1 2 end",
    };
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(statements); i++) {
        for (int size = 7; size < (int)strlen(statements[i]); size += 3) {
            f->diags = sb_diags_in(f->arena);
            sb_run run = play_text(f, sb_sprintf(f->arena, SEMAPHORE "%.*s", size, statements[i]));
            assert_true(sb_run_until(&run, STEP_S));
            assert_non_null(get_pose(&run, "s"));
            assert_true(sb_diags_tally(f->diags, SB_WARNING) > 0);
        }
    }
    // A statement counts if it lacks only its closing word.
    sb_run run = play_text(f, SEMAPHORE "node -1 0 last model 1 2 3 90 semaphore.t3d none");
    sb_run_step(&run);
    assert_vec3(point_of(&run, "last", 0, 0, 0), 1, 2, 3, 1e-9);
    assert_reported(f, "own.scn:2:1: warning: the file ends before the 'endmodel' of the node");
    add_file(f, case_path(f, "own.scn"), SEMAPHORE "node -1 0 last model 1 2");
    assert_int_equal(sb_scene_main(import_file(f, case_path(f, "own.scn")))->placements.count, 1);
    assert_reported(f, "own.scn:2:1: warning: the file ends inside the node that starts here, which is left out");
}

static void includes_that_double_are_refused_early(void **state) {
    fixture *f = *state;
    for (int i = 0; i < 40; i++)
        add_file(f, sb_sprintf(f->arena, "%d.inc", i),
                 sb_sprintf(f->arena, "include %d.inc end include %d.inc end", i + 1, i + 1));
    assert_null(try_import(f, "0.inc"));
    assert_reported(f, "more than 10000000 includes");
    assert_reported(f, "'40.inc'; it is left out (999");
}

static void damage_gives_a_valid_scene_or_an_error(void **state) {
    static const char *const files[] = {"events.scn", "placement.scn", "lights.scn", "turntable.scn", "train.scn"};
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(files); i++) {
        sb_bytes bytes;
        assert_null(sb_os_read(f->arena, case_path(f, files[i]), &bytes));
        assert_survives_damage(f, case_path(f, "own.scn"), bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(origins_add_up_and_angles_replace_the_heading),
        TEST(scales_multiply_and_old_triples_are_split),
        TEST(scales_that_are_not_positive_are_skipped),
        TEST(strips_and_fans_forget_a_point_that_makes_no_area),
        TEST(triangles_go_by_their_textures_name_and_a_squared_range),
        TEST(terrain_is_two_levels_of_plain_triangles),
        TEST(models_share_meshes_and_skins_and_have_no_needless_drivers),
        TEST(an_include_with_no_parameters_takes_the_outer_ones),
        TEST(an_include_converts_on_its_own_with_parameters),
        TEST(tracks_and_vehicles_are_read_whole),
        TEST(lights_follow_their_modes),
        TEST(lights_fade),
        TEST(home_lights_sleep_whether_fixed_or_set),
        TEST(events_move_parts_on_time),
        TEST(a_goal_past_a_turn_spins_for_ever_at_a_positive_speed),
        TEST(arrival_queues_the_done_event),
        TEST(conditions_pick_a_branch),
        TEST(one_missing_target_turns_an_event_off),
        TEST(the_last_event_of_a_name_counts_but_the_first_of_a_signs),
        TEST(visible_takes_a_word_and_no_condition),
        TEST(sums_are_never_lost_and_copies_obey_their_mask),
        TEST(events_run_by_due_time_and_then_by_queue_order),
        TEST(onstart_events_are_queued_first),
        TEST(launchers_go_by_period_clock_key_and_distance),
        TEST(a_storm_runs_each_event_once_a_step),
        TEST(only_a_long_positive_delay_lets_an_event_repeat),
        TEST(the_machine_refuses_data_that_could_crash_or_hang),
        TEST(what_is_missing_is_counted_and_the_rest_converts),
        TEST(an_include_without_its_end_does_not_swallow_the_next),
        TEST(cycles_and_files_with_no_whole_statement_are_errors),
        TEST(a_mat_makes_skins_and_triangles_glow_at_night),
        TEST(a_scenery_that_is_cut_off_keeps_all_before),
        TEST(includes_that_double_are_refused_early),
        TEST(damage_gives_a_valid_scene_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
