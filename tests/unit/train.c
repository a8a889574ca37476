// Whole trains: where the parts go, and how inputs reach them.
#include "support/support.h"

#include "play/clicks.h"

#define BOX "CreateMeshBuilder\nCube, 1, 1, 1\n"
#define THREE_CARS "BVE2000000\n#CAR\n40\n2\n40\n1\n20\n#CAB\n500\n2400\n-1000\n2\n#HANDLE\n0\n4\n"

static void add_train(fixture *f, const char *extensions) {
    add_file(f, "emu/Train.dat", THREE_CARS);
    add_file(f, "emu/box.csv", BOX);
    add_file(f, "emu/Extensions.cfg", extensions);
}

// Three cars whose one part, `box`, has this key.
static sb_run run_cars(fixture *f, const char *key) {
    add_train(f, "[Exterior]\n0 = car.animated\n1 = car.animated\n2 = car.animated\n[Car2]\nReversed = True\n");
    add_file(f, "emu/car.animated", sb_sprintf(f->arena, "[Object]\nStates = box.csv\n%s\n", key));
    return start_run(f, import_file(f, "emu/Extensions.cfg"));
}

static sb_vec3 place_of(sb_run *run, const char *node) {
    return get_pose(run, node)->world.origin;
}

static sb_vec3 heights(sb_run *run) {
    sb_run_step(run);
    return (sb_vec3){place_of(run, "car0/box").y, place_of(run, "car1/box").y, place_of(run, "car2/box").y};
}

static void cars_bogies_and_couplers_stand_in_line(void **state) {
    fixture *f = *state;
    add_train(f, "[Car0]\nObject = box.csv\nLength = 10\nAxles = -3, 4\n"
                 "[Coupler0]\nDistances = 0.5, 1.5\nObject = box.csv\n"
                 "[Car1]\nObject = BOX.csv\nAxles = -5, 6\nReversed = True\n"
                 "[Bogie2]\nObject =\xC2\xA0\"box.csv\"\n[Bogie3]\nObject = box.csv\n");
    sb_scene *scene = import_file(f, "emu/Extensions.cfg");
    sb_run run = start_run(f, scene);
    sb_run_step(&run);
    assert_vec3(place_of(&run, "car0"), 0, 0, -5, 1e-9);
    assert_vec3(place_of(&run, "car1"), 0, 0, -21, 1e-9);
    assert_vec3(get_pose(&run, "car1")->world.z, 0, 0, -1, 0);
    assert_vec3(place_of(&run, "bogie2"), 0, 0, -16, 1e-9);
    assert_vec3(place_of(&run, "bogie3"), 0, 0, -27, 1e-9);
    assert_vec3(place_of(&run, "coupler0"), 0, 0, -12, 1e-9);
    assert_vec3(place_of(&run, "car2"), 0, 1.8, -41.3, 1e-9); // a stand-in
    assert_int_equal(scene->meshes.count, 2);
    assert_quiet(f);
}

static void faults_cost_only_their_line(void **state) {
    fixture *f = *state;
    add_train(f, "[Car3]\nObject = box.csv\n[Car0]\nObject = gone.csv\nLength = -1\nAxles = 3, 2\nColour = 1\n");
    assert_int_equal(sb_scene_main(import_file(f, "emu/Extensions.cfg"))->nodes.count, 3);
    assert_reported(f, "Extensions.cfg:1:1: warning: there is no car 3: train.dat allows cars 0 to 2");
    assert_reported(f, "4:10: warning: cannot find 'gone.csv'");
    assert_reported(f, "5:10: warning: a car's size must be above 0");
    assert_reported(f, "6:9: warning: the rear axle must be behind");
    assert_reported(f, "7:1: warning: [Car] has no key 'Colour'");
}

static void of_two_equal_keys_the_first_counts(void **state) {
    fixture *f = *state;
    add_train(f, "[Car0]\nObject = box.csv\nLength = 10\nlength = 30\n");
    sb_run run = start_run(f, import_file(f, "emu/Extensions.cfg"));
    sb_run_step(&run);
    assert_vec3(place_of(&run, "car0"), 0, 0, -5, 1e-9);
    assert_reported(f, "4:1: warning: this section has set 'length' already");
}

static void a_bare_name_is_the_cars_own(void **state) {
    sb_run run = run_cars(*state, "TranslateYFunction = brakePipe + 100 * carNumber + 1000 * cars");
    set_input(&run, "brakePipe", 5);
    set_input(&run, "brakePipe[1]", 7);
    assert_vec3(heights(&run), 3005, 3107, 3205, 0);
    set_input(&run, "brakePipe[-1]", 9);
    assert_vec3(heights(&run), 3005, 3107, 3209, 0);
}

static void indices_count_from_either_end(void **state) {
    sb_run run = run_cars(*state, "TranslateYFunction = speed[-1] + 10 * speed[-3] + 100 * (speed[3] + speed[-4])");
    set_input(&run, "speed", 1);
    set_input(&run, "speed[2]", 2);
    assert_vec3(heights(&run), 12, 12, 12, 0);
}

static void computed_indices_resolve_too(void **state) {
    sb_run run = run_cars(*state, "TranslateYFunction = speed[carNumber + 1]");
    set_input(&run, "speed", 1);
    set_input(&run, "speed[2]", 2);
    assert_vec3(heights(&run), 1, 2, 0, 0);
}

static void inputs_follow_their_kin_until_they_are_set(void **state) {
    sb_run run = run_cars(*state, "TranslateYFunction = speedometer + doors");
    set_input(&run, "speed", 10);
    set_input(&run, "leftDoors", 0.25);
    set_input(&run, "rightDoors[1]", 0.5);
    assert_vec3(heights(&run), 10.25, 10.5, 10.25, 0);
    set_input(&run, "speedometer", 20);
    set_input(&run, "doors[0]", 1);
    assert_vec3(heights(&run), 21, 20.5, 20.25, 0);
}

static void the_notches_come_from_train_dat(void **state) {
    sb_run run = run_cars(*state, "TranslateYFunction = powerNotch / powerNotches");
    set_input(&run, "powerNotch", 1);
    assert_vec3(heights(&run), 0.25, 0.25, 0.25, 0);
}

static void a_reversed_cars_wheels_roll_forwards(void **state) {
    sb_run run = run_cars(*state, "RotateXFunction = pi / 2");
    sb_run_step(&run);
    assert_vec3(get_pose(&run, "car0/box")->world.y, 0, 0, 1, 1e-12);
    assert_vec3(get_pose(&run, "car2/box")->world.y, 0, 0, 1, 1e-12);
}

static void a_folder_brings_its_cab_and_prefers_train_xml(void **state) {
    fixture *f = *state;
    sb_run run = start_run(f, import_file(f, data_file(f, "openbve/train")));
    sb_run_step(&run);
    assert_vec3(place_of(&run, "car0"), 0, 0, -6, 1e-9);
    assert_vec3(place_of(&run, "bogie0"), 0, 0, -2, 1e-9);
    assert_vec3(place_of(&run, "car1"), 0, 0, -18, 1e-9);
    assert_vec3(get_pose(&run, "car1")->world.x, -1, 0, 0, 0);
    assert_vec3(place_of(&run, "cab/needle"), 0, 2, -0.5, 1e-9);
    assert_vec3(place_of(&run, "driver_eye"), 0.5, 2.4, -1, 1e-9);
    assert_quiet(f);
}

static void the_cab_takes_the_cars_place_only_from_the_seat(void **state) {
    fixture *f = *state;
    sb_run run = start_run(f, import_file(f, data_file(f, "openbve/train")));
    sb_run_step(&run);
    assert_true(get_pose(&run, "cab")->visible && get_pose(&run, "car0")->visible);
    sb_instance_set_camera(run.instance, (sb_vec3){0.5, 2.4, -1});
    sb_run_step(&run);
    assert_true(get_pose(&run, "cab")->visible && !get_pose(&run, "car0")->visible);
    sb_instance_set_camera(run.instance, (sb_vec3){5, 2, 5});
    sb_run_step(&run);
    assert_true(!get_pose(&run, "cab")->visible && get_pose(&run, "car0")->visible);
}

static void train_xml_names_the_drivers_car(void **state) {
    fixture *f = *state;
    add_file(f, "emu/box.csv", BOX);
    f->options.options = &(sb_option){"cab", "box.csv"};
    f->options.option_count = 1;
    for (int driver = 1; driver <= 2; driver++) {
        static const char car[] = "<Car><Length>10</Length><Object>box.csv</Object></Car>";
        add_file(
            f, "emu/train.xml",
            sb_sprintf(f->arena, "<openBVE><Train>%s%s<DriverCar>%d</DriverCar></Train></openBVE>", car, car, driver));
        sb_run run = start_run(f, import_file(f, "emu/train.xml"));
        sb_run_step(&run);
        assert_near(place_of(&run, "cab").z, place_of(&run, driver == 1 ? "car1" : "car0").z, 1e-9);
    }
    assert_reported(f, "there is no car '2' to drive from");
}

static void the_cab_option_seats_the_driver(void **state) {
    fixture *f = *state;
    add_train(f, "");
    f->options.options = &(sb_option){"cab", "BOX.csv"};
    f->options.option_count = 1;
    sb_scene *scene = import_file(f, "emu/Extensions.cfg");
    assert_true(sb_scene_main(scene)->interior);
    sb_run run = start_run(f, scene);
    sb_run_step(&run);
    assert_vec3(place_of(&run, "cab"), 0, 0, -50.6, 1e-9);
    assert_vec3(place_of(&run, "driver_eye"), -0.5, 2.4, -41.6, 1e-9);

    f->options.options = &(sb_option){"cab", "gone.animated"};
    assert_null(try_import(f, "emu/Extensions.cfg"));
    assert_reported(f, "gone.animated: error: cannot find this cab");
}

static void a_broken_train_xml_gives_way_in_a_folder_only(void **state) {
    fixture *f = *state;
    add_train(f, "[Exterior]\n0 = box.csv\n");
    add_file(f, "emu/train.xml", "<openBVE>\n<Train>\n</openBVE>\n");
    assert_int_equal(sb_scene_main(import_file(f, "emu/Train.dat"))->placements.count, 1);
    assert_null(try_import(f, "emu/train.xml"));
    assert_reported(f, "emu/train.xml:3:");
}

static uint32_t cars_of(fixture *f, const char *train_dat) {
    add_file(f, "emu/train.dat", train_dat);
    return sb_scene_main(import_file(f, "emu/train.dat"))->nodes.count;
}

static void train_dat_is_read_as_leniently_as_in_the_simulator(void **state) {
    fixture *f = *state;
    assert_int_equal(cars_of(f, "BVE2000000,,\n#CAR,,\n40,,\n2,,\n40,,\n1,,\n"), 3);
    assert_int_equal(cars_of(f, "#CAR\n40\n0\n40\n2\n"), 3);
    assert_int_equal(cars_of(f, "OPENBVE\n#car ; the cars\n40\n1.9\n0\n1\n"), 3);
    assert_int_equal(cars_of(f, "BVE1220000\n#CAR\n40\n2\n0\n1\n"), 2);
    assert_quiet(f);
}

static void a_3d_cab_in_xml_has_groups(void **state) {
    fixture *f = *state;
    f->options.options = &(sb_option){"cab", "panel.animated.xml"};
    f->options.option_count = 1;
    sb_run run = start_run(f, import_file(f, data_file(f, "cabs")));
    sb_run_step(&run);
    assert_vec3(place_of(&run, "cab/desk/lever"), 0, 2, 0, 1e-9);
    assert_vec3(place_of(&run, "driver_eye"), 0, 2.4, -1, 1e-9);
    assert_false(get_pose(&run, "cab/flasher")->visible);
    set_input(&run, "panelScreen", 1);
    sb_run_step(&run);
    assert_true(get_pose(&run, "cab/flasher")->visible);
    assert_quiet(f);
}

// What a click sets that goes from the driver's eye through a point a metre ahead. The train has been packed.
static const char *click_in(fixture *f, const char *cab, double right_m, double down_m) {
    f->options.options = &(sb_option){"cab", cab};
    f->options.option_count = 1;
    export_file(f, import_file(f, data_file(f, "cabs")), "train.sbpk");
    f->options.option_count = 0;
    sb_run run = start_run(f, import_file(f, "train.sbpk"));
    set_input(&run, "powerNotch", 1);
    sb_run_step(&run);
    sb_vec3 ray = sb_unit_or((sb_vec3){-right_m, -down_m, 1}, (sb_vec3){0});
    sb_click_target target = sb_click_on_ray(run.instance, place_of(&run, "driver_eye"), ray, 2);
    sb_click_effects effects = sb_click_evaluate(f->arena, run.instance, &target);
    sb_writer text = {.arena = f->arena};
    SB_EACH (const sb_click_effect, effect, effects)
        sb_print(&text, "%s=%g ", effect->input, effect->value);
    return sb_writer_text(&text);
}

static void a_touch_area_works_the_whole_train(void **state) {
    fixture *f = *state;
    assert_string_equal(click_in(f, "panel.xml", 0.2, 0.1), "powerNotch=2 panelScreen=1 ");
    assert_string_equal(click_in(f, "panel.xml", 0.2, 0.12), "");
    assert_string_equal(click_in(f, "panel.animated.xml", 0.5, 0),
                        "leftDoorsTarget=1 leftDoorButton=1 reverserNotch=-1 ");
    assert_string_equal(click_in(f, "panel.animated.xml", -0.5, 0), "");
}

static void a_train_that_is_only_a_2d_panel_has_no_boxes(void **state) {
    fixture *f = *state;
    const sb_asset *train = sb_scene_main(import_file(f, data_file(f, "cabs")));
    assert_true(train->interior);
    SB_EACH (const sb_node, node, train->nodes)
        assert_int_equal(node->mesh, SB_NONE);
}

static void a_cab_that_is_of_no_use_gives_way_to_the_next(void **state) {
    fixture *f = *state;
    add_train(f, "");
    add_file(f, "emu/panel.xml", "<openBVE/>");
    add_file(f, "emu/panel2.cfg", "[This]\nDaytimeImage = gone.png\n[Needel]\n[Needle]\nSubject = knots\nColour = 1\n");
    add_file(f, "emu/panel.cfg", "[Watch]\nCenter = 10, ten\n");
    assert_int_equal(sb_scene_main(import_file(f, "emu/Train.dat"))->views.count, 1);
    assert_reported(f, "warning: there is no <Panel> or <PanelAnimated> in this file");
    assert_reported(f, "panel2.cfg:2:16: warning: cannot find the image 'gone.png'");
    assert_reported(f, "panel2.cfg:3:1: warning: unknown section '[Needel]'");
    assert_reported(f, "panel2.cfg:4:1: warning: this [Needle] has no DaytimeImage");
    assert_reported(f, "panel2.cfg:5:11: warning: unknown subject 'knots'");
    assert_reported(f, "panel2.cfg:6:1: warning: [Needle] has no key 'Colour'");
    assert_reported(f, "panel.cfg:2:10: warning: 'ten' is not a usable number");
}

static void what_is_not_read_is_reported_once(void **state) {
    fixture *f = *state;
    add_file(f, "emu/train.xml", "<openBVE><Train><Car><Power/></Car><Car><Brake/></Car></Train></openBVE>");
    add_file(f, "emu/train.dat", "BVE2000000\n");
    add_file(f, "emu/ats.cfg", "ats.dll");
    add_file(f, "emu/sound.xml", "<openBVE/>");
    import_file(f, "emu/train.dat");
    assert_reported(f, "ats.cfg: warning: train: the train's plugin is not run [dropped]");
    assert_reported(f, "sound.xml: warning: train: this file is not read");
    assert_reported(f, "the physics, sounds and plugin of train.xml are not read");
    assert_int_equal(sb_diags_count(f->diags), 3);
}

static const sb_mesh *mesh_of_obj(fixture *f, const char *comment, const sb_scene **scene) {
    add_file(f, "a.animated", "[Object]\nStates = a.obj\n");
    add_file(f, "a.mtl", "newmtl Grey\nKd 0.5 0.5 0.5\n");
    add_file(f, "a.obj",
             sb_sprintf(f->arena,
                        "%s\nmtllib a.mtl\nv 2 0 0\nv 2 1 0\nv 3 0 0\nvt 0.125 0.25\nusemtl grey\nf 1/1 2/1 -1/1\n",
                        comment));
    *scene = import_file(f, "a.animated");
    return &(*scene)->meshes.at[0];
}

static void an_obj_is_left_handed_unless_its_program_is_known(void **state) {
    fixture *f = *state;
    static const struct {
        const char *comment;
        double most_x, u, v;
    } rows[] = {{"", -2, 0.125, 0.25},
                {"# Blender 3.4", 3, 0.125, 0.75},
                {"# SketchUp\n# File units = centimeters", 0.03, 0.875, 0.75}};
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        const sb_scene *scene;
        const sb_mesh *mesh = mesh_of_obj(f, rows[i].comment, &scene);
        assert_near(sb_mesh_box(mesh).max.x, rows[i].most_x, 1e-6);
        assert_near(mesh->vertices.at[0].uv[0], rows[i].u, 0);
        assert_near(mesh->vertices.at[0].uv[1], rows[i].v, 0);
        const sb_material *material = &scene->materials.at[mesh->parts.at[0].material];
        assert_true(material->double_sided);
        assert_near(material->color[0], 127 / 255.0, 1e-6);
    }
    assert_quiet(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(cars_bogies_and_couplers_stand_in_line),
        TEST(faults_cost_only_their_line),
        TEST(of_two_equal_keys_the_first_counts),
        TEST(a_bare_name_is_the_cars_own),
        TEST(indices_count_from_either_end),
        TEST(computed_indices_resolve_too),
        TEST(inputs_follow_their_kin_until_they_are_set),
        TEST(the_notches_come_from_train_dat),
        TEST(a_reversed_cars_wheels_roll_forwards),
        TEST(a_folder_brings_its_cab_and_prefers_train_xml),
        TEST(the_cab_takes_the_cars_place_only_from_the_seat),
        TEST(train_xml_names_the_drivers_car),
        TEST(the_cab_option_seats_the_driver),
        TEST(a_broken_train_xml_gives_way_in_a_folder_only),
        TEST(train_dat_is_read_as_leniently_as_in_the_simulator),
        TEST(a_3d_cab_in_xml_has_groups),
        TEST(a_touch_area_works_the_whole_train),
        TEST(a_train_that_is_only_a_2d_panel_has_no_boxes),
        TEST(a_cab_that_is_of_no_use_gives_way_to_the_next),
        TEST(what_is_not_read_is_reported_once),
        TEST(an_obj_is_left_handed_unless_its_program_is_known),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
