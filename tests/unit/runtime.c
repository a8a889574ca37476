// Stepping: inputs, groups, placements, poses and drives.
#include "support/support.h"

#include "builder/formula_build.h"

static const sb_vec3 along_x = {1, 0, 0};

// An asset whose node `part` moves along x by a formula.
static sb_builder slider(sb_scene *scene, const char *formula) {
    sb_builder builder = sb_builder_begin(scene, "slider");
    sb_add_driver(&builder, sb_add_node(&builder, "part", SB_NONE), SB_CHANNEL_MOVE, along_x,
                  sb_formula_of(&builder, "%s", formula));
    return builder;
}

static uint32_t place(sb_builder *builder, const char *name, uint32_t asset, sb_vec3 position) {
    uint32_t node = sb_add_node(builder, name, SB_NONE);
    builder->asset.nodes.at[node].rest.origin = position;
    return sb_add_placement(builder, name, node, asset);
}

static double x_after_step(sb_run *run, const char *node) {
    sb_run_step(run);
    return get_pose(run, node)->world.origin.x;
}

static void a_member_reads_its_bare_name_until_it_is_set(void **state) {
    fixture *f = *state;
    sb_builder builder = slider(sb_scene_new(f->arena), "speed[1] + 10 * speed[car]");
    sb_run run = start_run(f, finish_scene(f, &builder));
    set_input(&run, "SPEED", 1);
    set_input(&run, "car", 300);
    assert_near(x_after_step(&run, "part"), 11, 0);
    set_input(&run, "speed[1]", 2);
    set_input(&run, "speed[300]", 3);
    assert_near(x_after_step(&run, "part"), 32, 0);
    sb_instance_release(run.instance, sb_instance_find(run.instance, "speed[300]"));
    assert_near(x_after_step(&run, "part"), 12, 0);
    assert_int_equal(sb_instance_find(run.instance, "car[1]"), SB_NONE);
}

static void a_hidden_group_freezes_and_a_timer_adds_up_delta(void **state) {
    fixture *f = *state;
    sb_builder builder = sb_builder_begin(sb_scene_new(f->arena), "a");
    uint32_t node = sb_add_node(&builder, "part", SB_NONE), shown = sb_add_node(&builder, "shown", node);
    builder.asset.nodes.at[shown].state = 0;
    sb_add_driver(&builder, node, SB_CHANNEL_STATE, along_x, sb_formula_of(&builder, "hide"));
    sb_add_driver(&builder, node, SB_CHANNEL_MOVE, along_x, sb_formula_of(&builder, "value + delta"));
    uint32_t group = SB_PUSH(builder.arena, &builder.asset.groups, (sb_group){.refresh_s = 0.5, .state_count = 1});
    builder.asset.drivers.at[0].group = builder.asset.drivers.at[1].group = group;

    sb_run run = start_run(f, finish_scene(f, &builder));
    sb_run_until(&run, 31 / 64.0);
    assert_near(x_after_step(&run, "part"), 0, 0);
    assert_near(x_after_step(&run, "part"), 33 / 64.0, 0);
    set_input(&run, "hide", 1);
    sb_run_until(&run, 66 / 64.0);
    assert_false(get_pose(&run, "shown")->visible);
    set_input(&run, "hide", 0.5); // rounds to 0
    sb_run_until(&run, 99 / 64.0);
    assert_true(get_pose(&run, "shown")->visible);
    assert_near(get_pose(&run, "part")->world.origin.x, 66 / 64.0, 0);
}

static void a_damper_lags_unless_it_is_settled(void **state) {
    fixture *f = *state;
    sb_builder builder = slider(sb_scene_new(f->arena), "5");
    builder.asset.drivers.at[0].damper = (sb_damper){.frequency_rad_s = 2000, .ratio = 40};
    const sb_scene *scene = finish_scene(f, &builder);
    sb_run lagging = start_run(f, scene), settled = start_run(f, scene);
    sb_instance_settle(settled.instance);
    assert_near(x_after_step(&lagging, "part"), 0, 0);
    assert_near(x_after_step(&settled, "part"), 5, 0);
    sb_run_until(&lagging, 200);
    assert_near(x_after_step(&lagging, "part"), 5, 1e-6);
}

static void placements_have_their_own_state_and_inputs(void **state) {
    fixture *f = *state;
    sb_scene *scene = sb_scene_new(f->arena);
    sb_builder car = slider(scene, "value + doors");
    uint32_t asset = sb_builder_finish(&car);
    sb_builder train = sb_builder_begin(scene, "train");
    place(&train, "free", asset, (sb_vec3){100, 0, 0});
    place(&train, "own", asset, (sb_vec3){0});
    assert_true(
        sb_bind(&train, place(&train, "bound", asset, (sb_vec3){0}), "doors", sb_formula_of(&train, "2 * lever")));
    sb_declare(&train, (sb_signal){.name = "bound/doors", .kind = SB_SIGNAL_WATCH});

    sb_run run = start_run(f, finish_scene(f, &train));
    set_input(&run, "doors", 1);
    set_input(&run, "own/doors", 7);
    set_input(&run, "lever", 10);
    sb_run_step(&run);
    assert_near(get_signal(&run, "bound/doors"), 0, 0); // the watch is a step behind
    assert_near(x_after_step(&run, "free/part"), 102, 0);
    assert_near(get_pose(&run, "own/part")->world.origin.x, 14, 0);
    assert_near(get_pose(&run, "bound/part")->world.origin.x, 40, 0);
    assert_near(get_signal(&run, "bound/doors"), 20, 0);
}

static void ranges_are_measured_to_each_placement_unless_the_distance_is_set(void **state) {
    fixture *f = *state;
    sb_scene *scene = sb_scene_new(f->arena);
    sb_builder sign = slider(scene, "cameraDistance");
    sign.asset.nodes.at[0].far_m = 50;
    uint32_t asset = sb_builder_finish(&sign);
    sb_builder route = sb_builder_begin(scene, "route");
    place(&route, "near", asset, (sb_vec3){0, 0, 10});
    place(&route, "far", asset, (sb_vec3){0, 0, 50});

    sb_run run = start_run(f, finish_scene(f, &route));
    sb_instance_set_camera(run.instance, (sb_vec3){0});
    assert_near(x_after_step(&run, "near/part"), 10, 0);
    assert_true(get_pose(&run, "near/part")->visible);
    assert_false(get_pose(&run, "far/part")->visible);
    set_input(&run, "cameraDistance", 3);
    assert_near(x_after_step(&run, "far/part"), 3, 0);
    assert_true(get_pose(&run, "far/part")->visible);
}

static void a_billboard_turns_its_front_to_the_camera(void **state) {
    fixture *f = *state;
    sb_builder builder = slider(sb_scene_new(f->arena), "0");
    builder.asset.nodes.at[0].facing = SB_FACING_UPRIGHT;
    sb_run run = start_run(f, finish_scene(f, &builder));
    sb_instance_set_camera(run.instance, (sb_vec3){-6, 20, -8});
    assert_vec3(get_pose(&run, "part")->world.z, 0.6, 0, 0.8, 1e-12);
    assert_vec3(get_pose(&run, "part")->world.y, 0, 1, 0, 1e-12);
}

static void the_clock_does_not_drift(void **state) {
    fixture *f = *state;
    sb_builder builder = slider(sb_scene_new(f->arena), "time");
    sb_instance *instance = start_run(f, finish_scene(f, &builder)).instance;
    for (int i = 0; i < 60 * 3600; i++)
        sb_instance_step(instance, 1 / 60.0);
    assert_near(sb_instance_time(instance), 3600, 1e-12);
}

static void nested_placements_cannot_pass_the_node_limit(void **state) {
    fixture *f = *state;
    sb_scene *scene = sb_scene_new(f->arena);
    sb_builder builder = slider(scene, "0");
    for (int level = 0; level < 60; level++) {
        uint32_t asset = sb_builder_finish(&builder);
        builder = sb_builder_begin(scene, "bomb");
        place(&builder, "a", asset, (sb_vec3){0});
        place(&builder, "b", asset, (sb_vec3){0});
    }
    assert_null(sb_model_new(f->arena, scene, finish_scene(f, &builder)->entries.at[0].asset, f->diags));
    assert_reported(f, "(SB_LIMIT_NODES)");
}

static void curves_step_slide_and_repeat(void **state) {
    (void)state;
    sb_key keys[] = {{1, 10, SB_STEP}, {2, 20, SB_LINEAR}, {4, 40, SB_LINEAR}, {4, 0, SB_CUBIC, 0, 2}, {6, 8}};
    sb_curve curve = {.keys = {.at = keys, .count = SB_COUNT(keys)}, .period = 8};
    static const double rows[][2] = {{0, 10}, {1.9, 10}, {3, 30}, {4, 0}, {5, 4.5}, {7, 8}, {-5, 30}};
    for (size_t i = 0; i < SB_COUNT(rows); i++)
        assert_near(sb_curve_at(&curve, rows[i][0]), rows[i][1], 1e-12);
}

static void drives_are_read_as_spreadsheets_save_them(void **state) {
    fixture *f = *state;
    static const char *const forms[] = {
        "t,a,b\n0,1.5,\n0.3,,2\n",
        "\xEF\xBB\xBFMy run;;\r\n;;\r\nT;A;B;\r\n0;1,5;;\r\n\r\n0,3;;2;\r\n",
        ",\"t\",\"a\",\"b\"\r,\"0\",\"1.5\",\"\"\r,\"0.3\",\"\",\"2\"",
        "t\tb\ta\n0\t\t1,5\n# two\n3e-1\t2\n",
        "# a,t\na,Notes,t,b\n1.5,\"off, at last\",0\n,,0.3,2\n",
    };
    sb_builder builder = slider(sb_scene_new(f->arena), "a + 10 * b");
    const sb_scene *scene = finish_scene(f, &builder);
    f->options = (sb_options){.drive = "drive.csv", .rate_hz = 10};
    for (size_t i = 0; i < SB_COUNT(forms); i++) {
        add_file(f, "drive.csv", forms[i]);
        sb_run run = start_run(f, scene);
        sb_run_until(&run, 0.1);
        assert_near(x_after_step(&run, "part"), 1.5, 0);
        assert_near(x_after_step(&run, "part"), 21.5, 0);
    }
    assert_quiet(f);
}

static void a_bad_drive_names_every_cause(void **state) {
    fixture *f = *state;
    sb_drive drive;
    sb_str text = SB_STR("t,a\n1,1,5\n0,1\n2,fast\n3,\"1,5\"\n,4\n#DIV/0!,5\n");
    assert_false(sb_drive_parse(f->arena, "d.csv", sb_bytes_of(text.at, text.size), NULL, &drive, f->diags));
    assert_reported(f, "d.csv:2:5: error: '5' stands under no name; is a decimal comma");
    assert_reported(f, "d.csv:3:1: error: the time 0 is earlier than the row above");
    assert_reported(f, "d.csv:4:3: error: 'fast' is not a number");
    assert_reported(f, "d.csv:5:4: error: '1,5' is not a number; write it with a decimal point");
    assert_reported(f, "d.csv:6:1: error: this row has no time");
    assert_reported(f, "d.csv:7:1: error: '#DIV/0!' is not a number");
}

static void a_column_that_nearly_names_an_input_gets_a_warning(void **state) {
    fixture *f = *state;
    sb_builder builder = slider(sb_scene_new(f->arena), "a + leftDoors + speed");
    f->options = (sb_options){.drive = "drive.csv"};
    add_file(f, "drive.csv", "t,a,left doors,speed (km/h)\n0,1,1,1\n");
    start_run(f, finish_scene(f, &builder));
    assert_reported(f, "no input 'left doors'; did you mean 'leftdoors'?");
    assert_reported(f, "no input 'speed (km/h)'; did you mean 'speed'?");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_member_reads_its_bare_name_until_it_is_set),
        TEST(a_hidden_group_freezes_and_a_timer_adds_up_delta),
        TEST(a_damper_lags_unless_it_is_settled),
        TEST(placements_have_their_own_state_and_inputs),
        TEST(ranges_are_measured_to_each_placement_unless_the_distance_is_set),
        TEST(a_billboard_turns_its_front_to_the_camera),
        TEST(the_clock_does_not_drift),
        TEST(nested_placements_cannot_pass_the_node_limit),
        TEST(curves_step_slide_and_repeat),
        TEST(drives_are_read_as_spreadsheets_save_them),
        TEST(a_bad_drive_names_every_cause),
        TEST(a_column_that_nearly_names_an_input_gets_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
