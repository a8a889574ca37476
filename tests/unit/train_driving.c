// Driving a whole train, and the inputs that are tied to each other. tests/data/cabs/train.dat has round figures: 1
// m/s^2 up to 10 m/s in notch 2, a brake of 1 m/s^2 in notch 4, and no resistance.
#include "support/support.h"

static sb_run start_driving(fixture *f, double reverser, double power) {
    static const sb_option cab = {"cab", "panel.cfg"};
    f->options.options = &cab;
    f->options.option_count = 1;
    sb_run run = start_run(f, import_file(f, data_file(f, "cabs")));
    set_input(&run, "driving", 1);
    set_input(&run, "reverserNotch", reverser);
    set_input(&run, "powerNotch", power);
    return run;
}

static double after(sb_run *run, double seconds, const char *signal) {
    for (int i = 0; i < seconds * run->rate_hz; i++)
        sb_run_step(run);
    return get_signal(run, signal);
}

static void speed_follows_the_three_stages_of_a_curve(void **state) {
    sb_run run = start_driving(*state, 1, 2);
    assert_near(after(&run, 10, "speed"), 10, 0.05);
    assert_near(get_signal(&run, "odometer"), 50, 0.5);
    assert_near(after(&run, 15, "speed"), 20, 0.05);            // v^2 = 10^2 + 20 t
    assert_near(after(&run, 20, "speed"), cbrt(20000.0), 0.05); // v^3 = 20^3 + 600 t
    assert_near(get_signal(&run, "speedometer[0]"), get_signal(&run, "speed"), 0);
}

static void the_reverser_gives_the_direction(void **state) {
    sb_run run = start_driving(*state, 0, 1);
    assert_near(after(&run, 2, "speed"), 0, 0);
    set_input(&run, "reverserNotch", -1);
    assert_near(after(&run, 4, "speed"), -2, 0.05);
    assert_near(get_signal(&run, "accelerationMotor"), -0.5, 1e-9);
}

static void the_brake_cuts_the_power_and_stops_the_train(void **state) {
    sb_run run = start_driving(*state, 1, 2);
    after(&run, 10, "speed");
    set_input(&run, "brakeNotch", 2);
    assert_near(after(&run, 0.25, "brakeCylinder"), 100000, 7000);
    assert_near(after(&run, 2, "brakeCylinder"), 200000, 1e-6);
    assert_near(get_signal(&run, "acceleration"), -0.5, 1e-6);
    assert_near(get_signal(&run, "brakeNotchLinear"), 2, 0);
    assert_near(get_signal(&run, "brakePipe"), 490000, 0);
    set_input(&run, "emergencyBrake", 1);
    assert_near(after(&run, 20, "speed"), 0, 0);
    assert_near(get_signal(&run, "brakeCylinder"), 440000, 1e-6);
    assert_near(get_signal(&run, "brakePipe"), 0, 1e-6);
    assert_near(get_signal(&run, "brakeNotchLinear"), 5, 0);
}

static void the_compressor_makes_up_what_the_brake_uses(void **state) {
    sb_run run = start_driving(*state, 0, 0);
    assert_near(after(&run, 1, "mainReservoir"), 800000, 1000);
    for (int i = 0; i < 6; i++) {
        set_input(&run, "brakeNotch", i % 2 ? 0 : 4);
        after(&run, 2, "speed");
    }
    assert_near(get_signal(&run, "compressor"), 1, 0);
    assert_near(after(&run, 30, "mainReservoir"), 800000, 5000);
    assert_near(get_signal(&run, "compressor"), 0, 0);
}

static void an_automatic_brake_holds_in_lap(void **state) {
    fixture *f = *state;
    add_file(f, "loco/train.dat", "BVE2000000\n#ACCELERATION\n1,1,1,1,1\n#BRAKE\n2\n#CAR\n80\n1\n");
    sb_run run = start_run(f, import_file(f, "loco/train.dat"));
    set_input(&run, "driving", 1);
    double pipe_pa = after(&run, 1, "brakePipe");
    set_input(&run, "brakeNotch", 2);
    after(&run, 0.5, "speed");
    set_input(&run, "brakeNotch", 1);
    assert_near(after(&run, 5, "brakeCylinder"), 150000, 1000);
    assert_true(get_signal(&run, "brakePipe") < pipe_pa - 10000);
}

static void nothing_moves_unless_driving_is_on(void **state) {
    sb_run run = start_driving(*state, 1, 2);
    set_input(&run, "driving", 0);
    assert_near(after(&run, 2, "speed"), 0, 0);
    assert_near(get_signal(&run, "mainReservoir"), 0, 0);
}

static void a_speed_that_is_set_overrules_the_machine(void **state) {
    sb_run run = start_driving(*state, 1, 2);
    set_input(&run, "speed", 15);
    assert_near(after(&run, 2, "speed"), 15, 0);
    assert_near(get_signal(&run, "accelerationMotor"), 10 / 15.0, 0.005);
}

static void doors_move_at_the_pace_of_their_sound(void **state) {
    sb_run run = start_driving(*state, 0, 0);
    set_input(&run, "leftDoorsTarget", 1);
    assert_near(after(&run, 1, "leftDoors"), 0.5, 0.02);
    assert_near(after(&run, 1.1, "leftDoors[1]"), 1, 0);
    assert_near(get_signal(&run, "rightDoors"), 0, 0);
}

static sb_vec3 door_positions(sb_run *run) {
    sb_run_step(run);
    return (sb_vec3){get_pose(run, "car0/box")->world.origin.y, get_pose(run, "car1/box")->world.origin.y, 0};
}

static void release(sb_run *run, const char *input) {
    sb_instance_release(run->instance, sb_instance_find(run->instance, input));
}

static void doors_and_their_targets_follow_each_other_until_set(void **state) {
    fixture *f = *state;
    add_file(f, "emu/box.csv", "CreateMeshBuilder\nCube, 1\n");
    add_file(f, "emu/car.animated",
             "[Object]\nStates = box.csv\nTranslateYFunction = leftDoors + 10 * leftDoorsTarget\n");
    add_file(f, "emu/extensions.cfg", "[Exterior]\n0 = car.animated\n1 = car.animated\n");
    sb_run run = start_run(f, import_file(f, "emu/extensions.cfg"));
    static const struct {
        const char *input;
        double value, front, rear;
    } settings[] = {
        {"leftDoors", 0.5, 10.5, 10.5},
        {"leftDoorsTarget", 1, 11, 11},
        {"leftDoors[1]", 0.5, 0, 10.5},
        {"leftDoorsTarget[0]", 1, 11, 0},
    };
    for (size_t i = 0; i < SB_COUNT(settings); i++) {
        set_input(&run, settings[i].input, settings[i].value);
        assert_vec3(door_positions(&run), settings[i].front, settings[i].rear, 0, 0);
        release(&run, settings[i].input);
        assert_vec3(door_positions(&run), 0, 0, 0, 0);
    }
    set_input(&run, "leftDoors", 0.5);
    set_input(&run, "leftDoors[0]", 0);
    assert_vec3(door_positions(&run), 0, 10.5, 0, 0);
    set_input(&run, "leftDoorsTarget", 0);
    assert_vec3(door_positions(&run), 0, 0.5, 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(speed_follows_the_three_stages_of_a_curve),
        TEST(the_reverser_gives_the_direction),
        TEST(the_brake_cuts_the_power_and_stops_the_train),
        TEST(the_compressor_makes_up_what_the_brake_uses),
        TEST(an_automatic_brake_holds_in_lap),
        TEST(nothing_moves_unless_driving_is_on),
        TEST(a_speed_that_is_set_overrules_the_machine),
        TEST(doors_move_at_the_pace_of_their_sound),
        TEST(doors_and_their_targets_follow_each_other_until_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
