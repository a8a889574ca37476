// Riding an OpenBVE route: its track, its signals, and the ride from stop to stop.
#include "support/support.h"

#define SIGNAL "[Object]\nStates = a.csv\nTranslateYFunction = section\n"
#define CROSSING "[Object]\nStates = a.csv\nTranslateXFunction = trackDistance + distance + leftDoors\n"

static sb_run ride(fixture *f, const char *track) {
    add_file(f, "Railway/Object/a.csv", "CreateMeshBuilder\nCube,1\n");
    add_file(f, "Railway/Object/signal.animated", SIGNAL);
    add_file(f, "Railway/Object/crossing.animated", CROSSING);
    add_file(f, "Railway/Route/a.csv",
             sb_sprintf(f->arena, "Signal(0) signal.animated\nStructure.FreeObj(0) crossing.animated\nWith Track\n%s",
                        track));
    f->options.rate_hz = 16;
    return start_run(f, import_file(f, "Railway/Route/a.csv"));
}

static void go_to(sb_run *run, double position_m) {
    set_input(run, "position", position_m);
    sb_run_step(run);
}

static void run_for(sb_run *run, double seconds) {
    assert_true(sb_run_until(run, sb_run_time(run) + seconds));
}

// ---- The track

// The points are those of OpenBVE's own track.
static void the_rider_stands_on_rail_0(void **state) {
    static const struct {
        const char *file;
        double position_m;
        sb_vec3 point;
    } rows[] = {
        {"curve.csv", 300, {40.9749, 0, 286.7072}},
        {"cant.csv", 190, {-31.2235, 0, 186.262}},
        {"turn.csv", 300, {14.6206, 0, 297.5926}},
        {"pitch.csv", 300, {-128.6583, 10.6589, 258.7846}},
        {"block-length.csv", 300, {112.8654, 0, 256.2042}},
        {"units.csv", 300, {-53.3514, 12.4844, 294.2852}},
        {"start.csv", 1300, {-236.1452, 0, 176.6737}},
        {"stations.csv", 300, {-93.9539, 0, 271.3442}},
        {"rw-syntax.rw", 300, {-101.1641, 13.4758, 278.9461}},
    };
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        const char *path = data_file(f, sb_sprintf(f->arena, "openbve/routes/Railway/Route/%s", rows[i].file));
        sb_run run = start_run(f, import_file(f, path));
        go_to(&run, rows[i].position_m);
        assert_vec3(get_pose(&run, "rider")->world.origin, rows[i].point.x, rows[i].point.y, rows[i].point.z, 1e-3);
    }
}

static void cant_rolls_the_rider_into_the_curve(void **state) {
    sb_run run = ride(*state, "0, .Curve 500; 100\n200, .Curve 0");
    go_to(&run, 60);
    assert_near(get_signal(&run, "rider.roll"), atan(0.1 / 1.435), 1e-9);
    assert_true(get_pose(&run, "rider")->world.y.x < 0);
}

static void position_puts_the_rider_down_and_speed_moves_it(void **state) {
    sb_run run = ride(*state, "0, .Curve 0\n1000, .Curve 0");
    go_to(&run, 300);
    run_for(&run, 5);
    assert_vec3(get_pose(&run, "rider")->world.origin, 0, 0, 300, 1e-9);
    set_input(&run, "speed", -10);
    run_for(&run, 4);
    assert_vec3(get_pose(&run, "rider")->world.origin, 0, 0, 260, 1e-6);
    go_to(&run, 1e9);
    assert_near(get_signal(&run, "ride.position"), 1650, 1e-6);
    assert_vec3(get_pose(&run, "rider")->world.origin, 0, 0, 1650, 1e-6);
}

static void a_switch_leads_on_to_a_side_rail(void **state) {
    sb_run run = ride(*state, "0, .Curve 0\n25, .Rail 1;0, .Switch 0;1\n50, .Rail 1;4\n500, .Curve 0");
    set_input(&run, "switch1", 2);
    set_input(&run, "speed", 10);
    run_for(&run, 10);
    assert_near(get_pose(&run, "rider")->world.origin.x, -4, 1e-9);
}

// ---- Signals

static void assert_aspects(sb_run *run, double first, double second, double third) {
    assert_near(get_signal(run, "signal/section"), first, 0);
    assert_near(get_signal(run, "signal_2/section"), second, 0);
    assert_near(get_signal(run, "signal_3/section"), third, 0);
}

static void signals_follow_their_sections(void **state) {
    sb_run run = ride(*state, "0, .Curve 0\n100, .Section 0;2;4, .SigF 0;0\n200, .SectionS 4;0;1;3, .SigF 0;0\n"
                              "290, .SigF 0;1\n300, .Section 0;2;4\n400, .Section 0\n");
    go_to(&run, 50);
    assert_aspects(&run, 4, 4, 4);
    go_to(&run, 150);
    assert_aspects(&run, 0, 4, 4);
    go_to(&run, 350);
    assert_aspects(&run, 4, 1, 0);
    go_to(&run, 250);
    assert_aspects(&run, 2, 0, 4);
    set_input(&run, "section", 1);
    sb_run_step(&run);
    assert_aspects(&run, 1, 1, 1);
}

static void an_object_knows_how_far_off_the_train_is(void **state) {
    sb_run run = ride(*state, "0, .Curve 0\n400, .FreeObj 0;0;30\n");
    go_to(&run, 360);
    assert_near(get_signal(&run, "crossing/trackDistance"), 40, 1e-6);
    assert_near(get_signal(&run, "crossing/distance"), 50, 1e-6);
    go_to(&run, 600);
    assert_near(get_signal(&run, "crossing/trackDistance"), -200, 10);
}

// ---- The ride

static const char line[] =
    "0, .Sta A; ; 10.00; ; L; 1, .Limit 72, .FreeObj 0;0\n50, .Stop 0\n"
    "60, .Section 0;4, .SigF 0;0\n600, .Limit 36\n700, .Limit 0, .Sta B; P\n750, .Stop 0\n"
    "900, .Sta C; ; ; ; R; ; ; ; 20\n1000, .Stop 0\n1300, .Sta D; ; T\n1400, .Stop 0\n2000, .Curve 0";

static void the_ride_leaves_its_first_stop_on_time(void **state) {
    sb_run run = ride(*state, line);
    run_for(&run, 1);
    assert_near(get_signal(&run, "ride.position"), 50, 0);
    assert_near(get_signal(&run, "crossing/leftDoors"), 1, 0);
    assert_near(get_signal(&run, "signal/section"), 0, 0);
    while (get_signal(&run, "speed") == 0)
        sb_run_step(&run);
    assert_near(sb_instance_time(run.instance), 36000, 0.2);
    assert_near(get_signal(&run, "crossing/leftDoors"), 0, 0);
    assert_near(get_signal(&run, "signal/section"), 4, 0);
}

static void the_ride_keeps_to_limits_and_calls_at_stations(void **state) {
    sb_run run = ride(*state, line);
    double fastest = 0, open_s = 0;
    for (int step = 0; step < 16 * 300; step++) {
        sb_run_step(&run);
        double position_m = get_signal(&run, "ride.position"), speed = get_signal(&run, "rider.speed");
        fastest = fmax(fastest, speed);
        assert_true(speed <= (position_m > 601 && position_m < 700 ? 10 : 20) + 1e-9);
        assert_true(speed > 0 || position_m < 51 || fabs(position_m - 1000) < 0.01 || fabs(position_m - 1400) < 0.01);
        open_s += position_m < 1001 && get_signal(&run, "ride.rightDoorsTarget") != 0 ? 1.0 / 16 : 0;
    }
    assert_near(fastest, 20, 1e-9);
    assert_near(open_s, 17, 0.2);
    assert_near(get_signal(&run, "ride.position"), 1400, 0.01);
}

// This is what a click on a station does in the player.
static void the_ride_leaves_its_first_station_and_ends_at_its_last(void **state) {
    sb_run run = ride(*state, "0, .Sta A; ; T, .Stop 0\n200, .Sta B; ; ; ; R, .Stop 0\n900, .Curve 0");
    run_for(&run, 120);
    assert_near(get_signal(&run, "ride.position"), 200, 0.01);
    assert_near(get_signal(&run, "ride.rightDoors"), 1, 0);
}

static void the_ride_goes_on_from_where_it_is_put_down(void **state) {
    sb_run run = ride(*state, line);
    run_for(&run, 30);
    set_input(&run, "autopilot", 1);
    for (int visit = 0; visit < 2; visit++) {
        set_input(&run, "reset", 1);
        go_to(&run, 1000);
        set_input(&run, "reset", 0);
        run_for(&run, 2);
        assert_near(get_signal(&run, "ride.position"), 1000, 0);
        assert_near(get_signal(&run, "ride.rightDoors"), 1, 0);
        run_for(&run, 20);
        assert_true(get_signal(&run, "ride.position") > 1050);
    }
}

static void the_ride_halts_before_a_signal_at_danger(void **state) {
    sb_run run = ride(*state, "0, .Curve 0\n500, .Section 0\n2000, .Curve 0");
    run_for(&run, 120);
    assert_near(get_signal(&run, "ride.position"), 480, 0.01);
}

// ---- Surroundings

static sb_surroundings surroundings_at(sb_run *run, double position_m) {
    sb_surroundings around;
    go_to(run, position_m);
    sb_instance_set_camera(run->instance, get_pose(run, "rider")->world.origin);
    assert_true(sb_instance_surroundings(run->instance, &around));
    return around;
}

static void backgrounds_light_and_fog_follow_the_rider(void **state) {
    fixture *f = *state;
    sb_scene *read = import_file(f, data_file(f, "openbve/routes/Railway/Route/atmosphere.csv"));
    export_file(f, read, "a.sbpk");
    sb_scene *scene = import_file(f, "a.sbpk");
    sb_run run = start_run(f, scene);
    sb_surroundings around = surroundings_at(&run, 10);
    assert_contains(scene->images.at[around.background.image].name, "sky");
    assert_near(around.background.top, 0.375, 0);
    assert_near(around.fog.end_m, 400 + 1200 * 0.2, 1e-3);
    assert_near(around.fog.color[2], 220 / 255.0, 0.08);
    assert_near(around.light.ambient[2], 120 / 255.0, 1e-6);
    assert_vec3(sb_vec3_load(around.light.to_sun), 0.85287, 0.5, 0.15038, 1e-5);
    around = surroundings_at(&run, 60);
    assert_contains(scene->images.at[around.background.image].name, "dusk");
    assert_near(around.background.repeats, 4, 0);
    assert_true(around.fog.start_m > 650);
}

static void fog_changes_over_one_block(void **state) {
    sb_run run = ride(*state, "0, .Fog 10;100\n100, .Fog 30;300\n");
    assert_near(surroundings_at(&run, 100).fog.end_m, 100, 0);
    assert_near(surroundings_at(&run, 112.5).fog.end_m, 200, 1e-4);
    assert_near(surroundings_at(&run, 125).fog.start_m, 30, 0);
    sb_surroundings around;
    sb_instance_set_camera(run.instance, (sb_vec3){0, 5000, 0});
    assert_true(sb_instance_surroundings(run.instance, &around) && around.fog.end_m == 0);
}

// The line is a circle of 1,257 m, so both objects stand near its start.
static void only_what_is_near_along_the_track_is_seen(void **state) {
    sb_run run = ride(*state, "0, .Curve 200, .FreeObj 0;0\n1250, .FreeObj 0;0");
    go_to(&run, 0);
    assert_true(get_pose(&run, "crossing_2/a")->visible);
    surroundings_at(&run, 0);
    assert_true(get_pose(&run, "crossing/a")->visible && !get_pose(&run, "crossing_2/a")->visible);
    surroundings_at(&run, 1000);
    assert_true(!get_pose(&run, "crossing/a")->visible && get_pose(&run, "crossing_2/a")->visible);
}

static void a_point_of_interest_is_a_view(void **state) {
    sb_run run = ride(*state, "0, .Curve 0\n30, .PointOfInterest 0; 3; 2; 90; 0; 0; Bridge");
    sb_run_step(&run);
    const sb_affine *world = &get_pose(&run, "Bridge/Bridge")->world;
    assert_vec3(world->origin, -3, 2, 30, 1e-9);
    assert_vec3(world->z, 1, 0, 0, 1e-9);
}

static void an_announcement_plays_once_as_the_rider_passes(void **state) {
    fixture *f = *state;
    static const char wave[] =
        "RIFF\x26\0\0\0WAVEfmt \x10\0\0\0\1\0\1\0\x40\x1F\0\0\x40\x1F\0\0\1\0\x08\0data\2\0\0\0\x80\x80";
    add_binary_file(f, "Railway/Sound/a.wav", sb_bytes_of(wave, sizeof wave - 1));
    sb_run run =
        ride(f, "0, .Curve 0\n50, .Announce a.wav\n55, .Announce a.wav\n100, .Announce a.wav\n500, .Doppler a.wav;3");
    sb_voice voice;
    set_input(&run, "speed", 10);
    for (uint32_t starts = 0; starts < 3; starts++) {
        run_for(&run, 4);
        assert_true(sb_instance_voice(run.instance, 0, &voice) && !voice.loops);
        assert_int_equal(voice.starts, starts);
    }
    assert_true(sb_instance_voice(run.instance, 1, &voice) && voice.loops);
    assert_vec3(voice.position, -3, 0, 500, 1e-9);
}

// ---- Trains

#define CAR "Object = ../../Railway/Object/a.csv\n"

// Two cars of 20 m, with the driver 1 m behind the nose.
static sb_run ride_in_train(fixture *f, const char *track) {
    static const sb_option train = {.name = "train", .value = "Unit"};
    add_file(f, "Train/Unit/train.dat",
             "OPENBVE\n#ACCELERATION\n3,3,50,50,1\n#HANDLE\n0\n1\n3\n#CAB\n0\n2500\n-1000\n#CAR\n40\n2\n30\n0\n20\n");
    add_file(f, "Train/Unit/extensions.cfg", "[Car0]\n" CAR "[Car1]\n" CAR);
    add_file(f, "Train/Unit/panel.animated", "[Include]\n../../Railway/Object/a.csv\n");
    f->options.options = &train;
    f->options.option_count = 1;
    return ride(f, track);
}

static void each_car_follows_the_curve(void **state) {
    sb_run run = ride_in_train(*state, "0, .Curve -100\n500, .Curve 0");
    go_to(&run, 100);
    for (int car = 0; car < 2; car++) {
        const sb_affine *world = &get_pose(&run, car ? "train/car1" : "train/car0")->world;
        assert_near(atan2(world->z.x, world->z.z), 0.9 - 0.2 * car, 0.005);
        assert_near(hypot(world->origin.x - 100, world->origin.z), 100, 0.3);
    }
}

static void a_train_halts_at_the_stop_for_its_cars(void **state) {
    sb_run run = ride_in_train(*state, "0, .Sta A;;;;R\n30, .Stop 0;;;1\n50, .Stop 0;;;2\n70, .Stop 0\n900, .Curve 0");
    run_for(&run, 4);
    assert_near(get_signal(&run, "ride.position"), 50, 0);
    assert_near(get_signal(&run, "train/rightDoorsTarget"), 1, 0);
    assert_near(get_signal(&run, "train/leftDoorsTarget"), 0, 0);
}

static void the_cab_shows_to_a_camera_that_rides_in_it(void **state) {
    sb_run run = ride_in_train(*state, "0, .Curve 300; 100, .Pitch 30\n900, .Curve 0");
    set_input(&run, "speed", 30);
    go_to(&run, 100);
    for (int step = 0; step < 20; step++) {
        sb_instance_set_camera(run.instance, get_pose(&run, "driver_eye")->world.origin);
        sb_run_step(&run);
        assert_true(get_pose(&run, "train/cab")->visible && !get_pose(&run, "train/car0")->visible);
    }
    sb_run_step(&run);
    assert_true(!get_pose(&run, "train/cab")->visible && get_pose(&run, "train/car0")->visible);
}

static void the_cab_shows_from_the_first_step(void **state) {
    sb_run run = ride_in_train(*state, "0, .Curve 300, .Sta A\n100, .Stop 0\n900, .Curve 0");
    sb_instance_set_camera(run.instance, get_pose(&run, "driver_eye")->world.origin);
    sb_run_step(&run);
    assert_true(get_pose(&run, "train/cab")->visible && !get_pose(&run, "train/car0")->visible);
}

static void a_handle_takes_over_from_the_autopilot(void **state) {
    sb_run run = ride_in_train(*state, "0, .Curve 0\n5000, .Curve 0");
    run_for(&run, 15);
    assert_near(get_signal(&run, "speed"), 12, 0.2);
    set_input(&run, "brakeNotch", 3);
    run_for(&run, 1);
    assert_near(get_signal(&run, "speed"), 12, 1.5);
    run_for(&run, 60);
    set_input(&run, "brakeNotch", 0);
    run_for(&run, 10);
    assert_near(get_signal(&run, "rider.speed"), 0, 0);
    set_input(&run, "reverserNotch", 1);
    set_input(&run, "powerNotch", 1);
    run_for(&run, 10);
    assert_true(get_signal(&run, "rider.speed") > 3);
}

static void any_other_asset_is_one_vehicle(void **state) {
    fixture *f = *state;
    f->options.options = &(sb_option){.name = "train", .value = "Railway/Object/a.csv"};
    f->options.option_count = 1;
    sb_run run = ride(f, "0, .Curve 0");
    go_to(&run, 100);
    assert_vec3(get_pose(&run, "train/a")->world.origin, 0, 0, 99, 1e-9);
    f->options.options = &(sb_option){.name = "train", .value = "gone"};
    assert_null(try_import(f, "Railway/Route/a.csv"));
    assert_reported(f, "gone: error: the option 'train' must name");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_rider_stands_on_rail_0),
        TEST(cant_rolls_the_rider_into_the_curve),
        TEST(position_puts_the_rider_down_and_speed_moves_it),
        TEST(a_switch_leads_on_to_a_side_rail),
        TEST(signals_follow_their_sections),
        TEST(an_object_knows_how_far_off_the_train_is),
        TEST(the_ride_leaves_its_first_stop_on_time),
        TEST(the_ride_keeps_to_limits_and_calls_at_stations),
        TEST(the_ride_leaves_its_first_station_and_ends_at_its_last),
        TEST(the_ride_goes_on_from_where_it_is_put_down),
        TEST(the_ride_halts_before_a_signal_at_danger),
        TEST(backgrounds_light_and_fog_follow_the_rider),
        TEST(fog_changes_over_one_block),
        TEST(only_what_is_near_along_the_track_is_seen),
        TEST(a_point_of_interest_is_a_view),
        TEST(an_announcement_plays_once_as_the_rider_passes),
        TEST(each_car_follows_the_curve),
        TEST(a_train_halts_at_the_stop_for_its_cars),
        TEST(the_cab_shows_to_a_camera_that_rides_in_it),
        TEST(the_cab_shows_from_the_first_step),
        TEST(a_handle_takes_over_from_the_autopilot),
        TEST(any_other_asset_is_one_vehicle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
