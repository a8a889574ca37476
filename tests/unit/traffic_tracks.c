// MaSzyna's tracks and vehicles, and the traffic machine's data. The numbers for the files of tests/data/maszyna come
// from the simulator's own code.
#include "support/support.h"

#include "base/hash.h"
#include "runtime/machines/traffic/traffic.h"

#define STRAIGHT(name, gauge, from, to)                                                                                \
    "node -1 0 " name " track normal 0 " gauge " 0 0 0 0 flat unvis 0 0 " from " 0 0 0 0 0 0 0 0 0 " to " 0 0 "
#define PLAIN(name, from, to) STRAIGHT(name, "1.435", from, to) "endtrack\n"
// A wagon is 10 m long, with bogies 6 m apart; `offset` is that of its front.
#define WAGON(track, offset, km_h)                                                                                     \
    "trainset none " track " " offset " " km_h " node -1 0 w dynamic demo/wagon paint wagon 0 nobody 0 0 enddynamic "  \
    "endtrainset\n"
#define WITH(file) "include " file " end\n"
#define COUNTER "node -1 0 n memcell 0 0 0 - 0 0 none endmemcell\n"

static const char *case_path(fixture *f, const char *name) {
    return data_file(f, sb_sprintf(f->arena, "maszyna/scenery/%s", name));
}

// A scenery of the test's own, among the cases' vehicles.
static sb_scene *import_text(fixture *f, const char *text) {
    const char *path =
        case_path(f, sb_sprintf(f->arena, "own%llu.scn", (unsigned long long)sb_digest_of(text, strlen(text)).low));
    add_file(f, path, text);
    return import_file(f, path);
}

static sb_run play(fixture *f, const char *text) {
    return start_run(f, import_text(f, text));
}

static sb_traffic_data *traffic_of(fixture *f, const sb_scene *scene) {
    sb_problem problem;
    const sb_asset *asset = sb_scene_main(scene);
    sb_traffic_data *data = sb_machine_unpack(f->arena, &SB_LAST(asset->machines), asset, &problem);
    assert_non_null(data);
    return data;
}

static const sb_affine *at(sb_run *run, double t_s, const char *node) {
    assert_true(sb_run_until(run, t_s));
    return &get_pose(run, node)->world;
}

static double signal_at(sb_run *run, double t_s, const char *signal) {
    assert_true(sb_run_until(run, t_s));
    return get_signal(run, signal);
}

// ---- The network

static void ends_join_within_two_centimetres(void **state) {
    fixture *f = *state;
    const sb_traffic_segment *s = traffic_of(f, import_text(f, WITH("switch.scn")))->segments.at;
    const uint32_t next[][2] = {{SB_NONE, 2}, {1, 6}, {1, 9}, {3, SB_NONE}, {SB_NONE, 5}, {SB_NONE, SB_NONE}};
    for (size_t i = 0; i < SB_COUNT(next); i++)
        assert_memory_equal(s[i].next, next[i], sizeof next[i]);
    assert_near(s[1].course.length_m, 30, 1e-9);
    assert_near(s[2].course.length_m, 30.013, 1e-3);
    assert_vec3(sb_traffic_course_along(&s[2].course, s[2].course.length_m / 2).position, 0.563, 0.18, 14.992, 2e-3);
    assert_reported(f, "switch.scn:39:1: warning: the track 'gap' ends 0.03 m from the track 'ahead', of line 23");
    assert_reported(f, "switch.scn:2:1: note: the first end of the track 'entry' joins nothing");
}

static void curves_are_canted_and_travelled_by_arc_length(void **state) {
    fixture *f = *state;
    const sb_scene *scene = import_text(f, WITH("curve.scn") WAGON("arc", "20", "0"));
    const sb_traffic_segment *s = traffic_of(f, scene)->segments.at;
    assert_true(s[0].next[1] == 2 && s[1].next[1] == 4);
    assert_near(s[1].course.length_m, 157.102, 1e-3);
    assert_vec3(sb_traffic_course_along(&s[1].course, 157.102 / 2).position, 29.289, 1.2323, 70.711, 1e-3);
    assert_vec3(sb_traffic_course_at(&s[0].course, 0.5).position, 0, 1.2062, -15, 1e-4);
    assert_near(sb_traffic_course_at(&s[0].course, 0.5).roll_rad, -2 * SB_DEGREE, 1e-12);
    assert_vec3(s[2].course.ends[1], 130, 1.48, 100, 1e-9);

    sb_run run = start_run(f, scene);
    assert_vec3(at(&run, 0, "w")->origin, 1.154, 1.232, 14.938, 2e-3);
    assert_vec3(at(&run, 0, "w")->z, 0.148, 0, 0.989, 1e-3);
    assert_vec3(at(&run, 0, "w")->y, 0.069, 0.998, -0.010, 1e-3);
    assert_near(get_signal(&run, "w.frontSwivel"), 0.03, 1e-3);
    assert_near(get_signal(&run, "w.rearSwivel"), -0.03, 1e-3);
}

static void the_survey_names_what_looks_wrong(void **state) {
    fixture *f = *state;
    import_text(f, PLAIN("a", "0", "600") STRAIGHT(
                       "b", "1", "600",
                       "700") "endtrack\n"
                              "node -1 0 s track switch 0 1.435 0 0 0 0 flat unvis 0 0 0 0 0 0 0 0 0 0 0 0 -30 0 0\n"
                              "0 0 0 0 0 0 0 0 0 0 3 0 -30 0 0 endtrack\n");
    assert_reported(f, ".scn:1:1: note: the track 'a' is 600 m long");
    assert_reported(f, ".scn:2:1: warning: the track 'b' has a gauge of 1 m, and joins the track 'a', of line 1");
    assert_reported(f, ".scn:3:1: note: way 2 of 'switch.s' leads nowhere");
}

static void an_event_or_an_input_throws_a_switch(void **state) {
    sb_run run = play(*state, WITH("switch.scn") WAGON("entry", "20", "36"));
    assert_near(signal_at(&run, 2.015625, "sw.switch"), 0, 0);
    assert_near(signal_at(&run, 2.03125, "sw.switch"), 1, 0);
    assert_near(signal_at(&run, 8, "left.occupied"), 1, 0);
    assert_true(at(&run, 8, "w")->origin.x > 4);

    set_input(&run, "switch.sw", 1);
    set_input(&run, "reset", 1);
    assert_near(signal_at(&run, 16, "ahead.occupied"), 1, 0);
    assert_near(get_signal(&run, "left.occupied"), 0, 0);
}

static void a_trailing_train_forces_the_switch(void **state) {
    sb_run run = play(*state, WITH("switch.scn") WAGON("ahead", "40", "-36"));
    assert_near(signal_at(&run, 3, "sw.switch"), 1, 0);
    assert_near(signal_at(&run, 4, "sw.switch"), 0, 0);
    assert_near(signal_at(&run, 8, "entry.occupied"), 1, 0);
}

static void a_turntable_carries_a_wagon_to_another_track(void **state) {
    sb_run run = play(*state, WITH("turntable.scn") WAGON("table", "15", "0"));
    assert_vec3(at(&run, 1.5, "w")->z, 0, 0, 1, 1e-9);
    assert_near(signal_at(&run, 3.5, "w.heading") / SB_DEGREE, 14.844, 1e-3);
    assert_near(signal_at(&run, 5.125, "table.joined"), 2, 0);
    set_input(&run, "speed.w", 18);
    assert_vec3(at(&run, 9.125, "w")->origin, 10, 0.18, 17.3205, 1e-3);
    assert_near(get_signal(&run, "shed.occupied"), 1, 0);
    set_input(&run, "speed.w", -18);
    assert_near(signal_at(&run, 14, "w.derailed"), 0, 0);
    assert_near(signal_at(&run, 15, "w.derailed"), 1, 0);
}

// ---- Vehicles

static void cars_keep_to_their_lanes(void **state) {
    fixture *f = *state;
    static const double shifts[][2] = {{0, 0}, {0.975, 1.85}, {1.25, 2.55}, {1.65, 3.55}, {1.65, 5.05}};
    sb_run run = play(f, WITH("roads.scn"));
    for (int i = 0; i < 5; i++) {
        assert_vec3(at(&run, 2, sb_sprintf(f->arena, "moving%d", i))->origin, 20 * i - shifts[i][0], 0, 68, 1e-9);
        assert_vec3(at(&run, 2, sb_sprintf(f->arena, "parked%d", i))->origin, 20 * i - shifts[i][1], 0, 18, 1e-9);
    }
    assert_vec3(at(&run, 30, "moving0")->origin, 0, 0, 200 - 1.25, 1e-9);
}

static void a_trainset_rolls(void **state) {
    sb_run run = play(*state, WITH("train.scn"));
    assert_vec3(at(&run, 0, "first")->origin, 0, 0.18, 45, 1e-9);
    assert_vec3(at(&run, 0, "second")->origin, 0, 0.18, 35, 1e-9);
    assert_vec3(at(&run, 0, "second")->z, 0, 0, -1, 1e-9);
    assert_false(get_pose(&run, "first/headlamp11_on")->visible);
    sb_vec3 spoke = at(&run, 0, "first/axle1")->y;
    assert_near(acos(sb_dot(spoke, at(&run, 0.25, "first/axle1")->y)) / SB_DEGREE, 143.24, 1e-2);
    assert_vec3(at(&run, 12, "first")->origin, 0, 0.18, 105, 1e-9);
    assert_vec3(at(&run, 12, "second")->origin, 0, 0.18, 95, 1e-9);
    assert_true(get_signal(&run, "a.occupied") == 1 && get_signal(&run, "b.occupied") == 1);
    assert_near(signal_at(&run, 14, "a.occupied"), 0, 0);
}

static void a_standing_train_is_moved_up_to_reach_an_event0(void **state) {
    static const struct {
        const char *rest; // after the second track's path
        double middle_m;
    } cases[] = {
        {"event0 e endtrack " WAGON("b", "2", "0"), 23},
        {"endtrack event b:event0 multiple 0 none endevent " WAGON("b", "0", "0"), 23},
        {"event0 e endtrack " WAGON("b", "9", "0"), 24},
        {"event0 e endtrack " WAGON("b", "-1", "0"), 14},
        {"event0 e endtrack " WAGON("b", "2", "5"), 17},
        {"event1 e endtrack " WAGON("b", "2", "0"), 17},
    };
    fixture *f = *state;
    const char *start = "event e multiple 0 none endevent " PLAIN("a", "0", "20") STRAIGHT("b", "1.435", "20", "60");
    for (size_t i = 0; i < SB_COUNT(cases); i++) {
        sb_run run = play(f, sb_sprintf(f->arena, "%s%s", start, cases[i].rest));
        assert_near(at(&run, 0, "w")->origin.z, cases[i].middle_m, 1e-9);
    }
}

static void what_tracks_cannot_do_is_reported(void **state) {
    import_text(*state, STRAIGHT("a", "1.435", "0", "20") "isolated s isolated t endtrack area all s t endarea\n"
                                                          "event hide visible 0 a 0 endevent node -1 0 l eventlauncher "
                                                          "0 0 0 9 none -1 hide traintriggered end");
    assert_reported(*state, "a train on it counts only in the last, 't'");
    assert_reported(*state, "areas of isolated sections are not converted");
    assert_reported(*state, "tracks stay as they are");
    assert_reported(*state, "is measured to the camera");
}

static void trains_set_off_the_events_of_tracks_and_sections(void **state) {
    sb_run run = play(
        *state,
        COUNTER PLAIN("a", "0", "20")
            STRAIGHT("b", "1.435", "40", "20") "eventall1 one eventall2 ten event1 ten isolated s endtrack\n" PLAIN(
                "c", "40",
                "99") "event one addvalues 0 n * 1 * endevent event ten addvalues 0 n * 10 * endevent\n"
                      "event s:busy addvalues 0 n * * 1 endevent event s:free addvalues 0 n * * 10 endevent\n"
                      "event c:eventall2 addvalues 0 n * 100 * endevent\n" WAGON("a", "12", "36"));
    assert_near(signal_at(&run, 0.9, "n.value1") + get_signal(&run, "n.value2"), 0, 0);
    assert_near(signal_at(&run, 1.1, "n.value1"), 1, 0);
    assert_near(get_signal(&run, "n.value2"), 1, 0);
    assert_near(signal_at(&run, 4, "n.value1"), 101, 0);
    assert_near(get_signal(&run, "n.value2"), 11, 0);
}

static const char *first_derailment(sb_run *run, double until_s) {
    do {
        sb_run_step(run);
        const sb_event *event = sb_instance_event(run->instance, 0);
        if (event && strcmp(event->kind, "derailment") == 0 && strcmp(event->name, "w") == 0)
            return event->detail;
    } while (sb_run_time(run) < until_s);
    return "none";
}

static void derailments_are_reported(void **state) {
    static const char *const cases[][2] = {
        {PLAIN("a", "0", "30") WAGON("a", "20", "36"), "free end"},
        {STRAIGHT("a", "1.28", "0", "300") "endtrack " WAGON("a", "20", "36"), "wrong gauge"},
        {STRAIGHT("a", "1.3", "0", "300") "endtrack " WAGON("a", "20", "36"), "none"},
        {WITH("roads.scn") WAGON("road0", "90", "0"), "unfit track"},
        {WITH("curve.scn") WAGON("arc", "20", "80"), "none"}, // it would tip at 78 km/h but for the cant
        {WITH("curve.scn") WAGON("arc", "20", "85"), "too fast"},
        {WITH("curve.scn") WAGON("arc", "150", "-85"), "too fast"},
    };
    for (size_t i = 0; i < SB_COUNT(cases); i++) {
        sb_run run = play(*state, cases[i][0]);
        assert_string_equal(first_derailment(&run, 5), cases[i][1]);
    }
    sb_run run = play(*state, cases[0][0]);
    assert_vec3(at(&run, 9, "w")->origin, -0.2, -0.02, 27 + 10 * 10 / (2 * 9.81), 0.15);
}

static void an_object_of_another_format_hears_the_train_come(void **state) {
    fixture *f = *state;
    add_file(f, data_file(f, "maszyna/models/box.csv"), "CreateMeshBuilder\nCube,1");
    add_file(f, data_file(f, "maszyna/models/barrier.animated"),
             "[Object]\nStates=box.csv\nRotateZFunction=trackDistance<50\nRotateXFunction=distance");
    sb_run run = play(f, WITH("train.scn") "node -1 0 x model 4 0.18 120 0 barrier.animated none endmodel");
    assert_near(signal_at(&run, 0, "x/trackDistance"), 70, 1e-6);
    assert_near(signal_at(&run, 15, "x/trackDistance"), 0, 1e-6);
    assert_near(get_signal(&run, "x/distance"), 4, 1e-6);
    assert_near(signal_at(&run, 20, "x/trackDistance"), -10, 1e-6);
}

// ---- Meshes and data

static void rails_lie_at_the_gauge_with_their_heads_on_the_course(void **state) {
    const sb_scene *scene =
        import_text(*state, "node -1 0 a track normal 0 1.435 0 0 0 0 flat vis none 4 none 0.2 0.5 1 "
                            "0 0 0 0 0 0 0 0 0 0 0 0 50 0 0 endtrack");
    assert_int_equal(scene->meshes.count, 1);
    double inner_m = INFINITY;
    SB_EACH (const sb_vertex, vertex, scene->meshes.at[0].vertices) {
        assert_true(vertex->normal[1] > 0);
        inner_m = vertex->position[1] == 0 ? fmin(inner_m, fabsf(vertex->position[0])) : inner_m;
    }
    assert_near(2 * inner_m, 1.435, 1e-6);
    assert_vec3(sb_scene_main(scene)->nodes.at[0].rest.origin, 0, 0.18, 0, 1e-12);
}

// Whatever passes the machine's own check must play.
static void changed_data_is_refused_or_plays(void **state) {
    fixture *f = *state;
    static const char *const sources[] = {WITH("turntable.scn") WAGON("table", "15", "9"),
                                          WITH("switch.scn") WAGON("entry", "40", "36")};
    uint32_t refused = 0, played = 0;
    for (size_t i = 0; i < 2 * SB_COUNT(sources); i++) {
        const sb_scene *scene = import_text(f, sources[i / 2]);
        uint8_t flip = i % 2 ? 0x41 : 0x02;
        SB_EACH (uint8_t, byte, SB_LAST(sb_scene_main(scene)->machines).data) {
            fixture own = *f;
            own.arena = sb_arena_child(f->arena);
            *byte ^= flip;
            if (sb_scene_validate(own.arena, scene)) {
                refused++;
            } else {
                sb_run run = start_run(&own, scene);
                for (int step = 0; step < 8; step++)
                    sb_instance_step(run.instance, step < 7 ? step : 1e9);
                played++;
            }
            *byte ^= flip;
            sb_arena_free(own.arena);
        }
    }
    assert_true(refused > 100 && played > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(ends_join_within_two_centimetres),
        TEST(curves_are_canted_and_travelled_by_arc_length),
        TEST(the_survey_names_what_looks_wrong),
        TEST(an_event_or_an_input_throws_a_switch),
        TEST(a_trailing_train_forces_the_switch),
        TEST(a_turntable_carries_a_wagon_to_another_track),
        TEST(cars_keep_to_their_lanes),
        TEST(a_trainset_rolls),
        TEST(a_standing_train_is_moved_up_to_reach_an_event0),
        TEST(what_tracks_cannot_do_is_reported),
        TEST(trains_set_off_the_events_of_tracks_and_sections),
        TEST(derailments_are_reported),
        TEST(an_object_of_another_format_hears_the_train_come),
        TEST(rails_lie_at_the_gauge_with_their_heads_on_the_course),
        TEST(changed_data_is_refused_or_plays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
