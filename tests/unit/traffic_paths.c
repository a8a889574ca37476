// Path networks. The runs of the two files in tests/data/paths were worked out from the rules, by a separate program.
#include "support/support.h"

#include "formats/paths/layout.h"

#include <stdlib.h>

#define LINE "0 0 0\n4 0 0\n8 0 0\n12 0 0\n"

typedef struct played {
    sb_run run;
    sb_layout layout;
} played;

#define OPTIONS(f, ...)                                                                                                \
    static const sb_option given[] = {__VA_ARGS__};                                                                    \
    (f)->options.options = given;                                                                                      \
    (f)->options.option_count = SB_COUNT(given)

static played play(fixture *f, const char *path) {
    played p = {start_run(f, import_file(f, path))};
    sb_files files = sb_files_on(f->arena, &f->disk);
    sb_importer importer = sb_importer_for(NULL, f->arena, &files, &f->options, sb_diags_in(f->arena));
    assert_true(sb_layout_read(&importer, f->arena, path, &p.layout));
    return p;
}

static played island(fixture *f) {
    return play(f, data_file(f, "paths/island.pnt"));
}

static played yard(fixture *f) {
    return play(f, data_file(f, "paths/yard.arr"));
}

static sb_vec3 place_of(played *p, const char *node) {
    return get_pose(&p->run, node)->world.origin;
}

static uint32_t point_under(played *p, const char *node) {
    for (uint32_t i = 0; i < p->layout.points.count; i++)
        if (sb_length(sb_sub(p->layout.points.at[i], place_of(p, node))) < 1e-9)
            return i + p->layout.base;
    return SB_NONE;
}

// Sets an input so that move `n` is the first to see it.
typedef struct change {
    uint32_t n;
    const char *input;
    double value;
} change;

// `points` are the locomotive's at each step. Each wagon must be where the vehicle ahead was before its last move.
static void assert_run(played *p, const char *points, change later) {
    static const char *const names[] = {"loco", "wagon1", "wagon2", "wagon3"};
    uint32_t expected[SB_COUNT(names)] = {0};
    char *rest = (char *)points;
    for (uint32_t step = 0; *rest; step++) {
        uint32_t point = (uint32_t)strtoul(rest, &rest, 10);
        for (size_t i = SB_COUNT(names); (!step || point != expected[0]) && i--;)
            expected[i] = step && i ? expected[i - 1] : point;
        if (later.input && later.n == step + 1) {
            assert_true(sb_run_until(&p->run, step - 0.5 / p->run.rate_hz));
            set_input(&p->run, later.input, later.value);
        }
        assert_true(sb_run_until(&p->run, step));
        for (size_t i = 0; i < SB_COUNT(names); i++)
            assert_int_equal(point_under(p, names[i]), expected[i]);
    }
}

// ---- The runs

static void a_the_defaults(void **state) {
    played p = island(*state);
    assert_vec3(p.layout.points.at[5], 19, 20.5, -4, 1e-12);
    assert_near(
        strtod(sb_metadata_get(&sb_scene_main(import_file(*state, data_file(*state, "paths/island.str")))->metadata,
                               "tracks.metres"),
               NULL),
        52.1 + 13.434 + 13.434 + 8.717, 2e-3);
    assert_run(&p, "1 2 3 4 5 6 7 8 15 16 11 12 1 2 3 4", (change){0});
}

static void b_through_a_closed_switch(void **state) {
    played p = island(*state);
    set_input(&p.run, "switch[1]", 2);
    set_input(&p.run, "switch[2]", 1);
    assert_run(&p, "1 2 13 14 5 6 7 8 9 10 11 12 1 2 13 14", (change){0});
    assert_near(get_signal(&p.run, "switch4.way"), 0, 0);
}

static void c_to_a_buffer_stop(void **state) {
    played p = island(*state);
    set_input(&p.run, "switch[3]", 2);
    assert_run(&p, "1 2 3 4 5 6 7 8 15 17 18 18 18 18", (change){0});
    assert_near(get_signal(&p.run, "wagon1.speed"), 0, 0);
}

static void d_waiting_at_a_closed_switch(void **state) {
    OPTIONS((fixture *)*state, {"closed-switch", "stop"});
    played p = island(*state);
    set_input(&p.run, "switch[1]", 2);
    assert_run(&p, "1 2 13 14 14 14 14 5 6 7 8", (change){7, "switch[4]", 2});
}

static void e_a_switch_thrown_under_the_train(void **state) {
    played p = island(*state);
    assert_run(&p, "1 2 3 4 5 6 7 8 15 16 11 12 1 2 13 14 5 6", (change){3, "switch[1]", 2});
}

static void f_another_spelling(void **state) {
    played p = yard(*state);
    assert_reported((fixture *)*state, "it is closed into a ring");
    assert_vec3(p.layout.points.at[4], 138.5, 26, -132.25, 1e-12);
    assert_run(&p, "0 1 8 3 4 5 6 7 0 1 8 3", (change){0});
}

static void g_the_first_of_three_ways(void **state) {
    played p = yard(*state);
    set_input(&p.run, "switch[1]", 1);
    assert_run(&p, "0 1 2 3 4 5 6 7 0 1 2 3", (change){0});
}

static void h_the_third_of_three_ways(void **state) {
    played p = yard(*state);
    set_input(&p.run, "switch[1]", 3);
    assert_run(&p, "0 1 9 10 10 10 10", (change){0});
}

// ---- Playing

static void a_switch_is_read_as_the_locomotive_leaves_it_at_any_rate(void **state) {
    fixture *f = *state;
    for (int i = 0; i < 3; i++) {
        f->options.rate_hz = (double[]){1, 10, 64}[i];
        played p = island(f);
        assert_run(&p, "1 2 13 14 5", (change){2, "switch[1]", 2});
    }
}

static void a_semaphore_holds_the_whole_train(void **state) {
    played p = island(*state);
    set_input(&p.run, "semaphore[4]", 1);
    assert_run(&p, "1 2 3 3 3 4 5 6", (change){5, "semaphore[4]", 0});
}

static void playback_is_smooth_and_wheels_roll(void **state) {
    fixture *f = *state;
    OPTIONS(f, {"step", "2"}, {"gauge", "1"});
    add_file(f, "a.pnt", "0 0 0\n4 0 0\n4 -3 4\n40 0 0\n");
    add_file(f, "a.str", "2 2 0 1 2 1 2\n");
    played p = play(f, "a.pnt");
    assert_true(sb_run_until(&p.run, 0.5));
    assert_vec3(place_of(&p, "loco"), 1, 0, 0, 1e-9);
    assert_vec3(get_pose(&p.run, "wagon1")->world.z, 1, 0, 0, 1e-9);
    assert_near(get_pose(&p.run, "loco/axle1")->world.y.y, cos(1 / 0.32), 1e-9);
    assert_true(sb_run_until(&p.run, 3));
    assert_vec3(place_of(&p, "loco"), 4, 2, 1.5, 1e-9);
    assert_vec3(get_pose(&p.run, "loco")->world.z, 0, 0.8, 0.6, 1e-9);
    assert_near(get_signal(&p.run, "loco/speed"), 2.5, 1e-9);
    assert_near(get_signal(&p.run, "wagon1/speed"), 2, 1e-9);
}

static void wagons_can_keep_their_distance(void **state) {
    fixture *f = *state;
    OPTIONS(f, {"spacing", "2.5"});
    add_file(f, "a.pnt", "0 0 0\n1 0 0\n7 0 0\n9 0 0\n30 0 0\n60 0 0\n");
    played p = play(f, "a.pnt");
    assert_true(sb_run_until(&p.run, 1.5));
    assert_vec3(place_of(&p, "wagon1"), 1.5, 0, 0, 1e-9);
    assert_vec3(place_of(&p, "wagon2"), 0, 0, 0, 1e-9);
    assert_true(sb_run_until(&p.run, 3));
    assert_vec3(place_of(&p, "wagon3"), 1.5, 0, 0, 1e-9);
}

static void the_train_can_be_stepped_shortened_and_reset(void **state) {
    played p = island(*state);
    set_input(&p.run, "pace", 0);
    for (uint32_t move = 0; move < 3; move++) {
        set_input(&p.run, "step", 0);
        assert_true(sb_run_until(&p.run, 4 * move + 1));
        assert_int_equal(point_under(&p, "loco"), 1 + move);
        set_input(&p.run, "step", 1);
        assert_true(sb_run_until(&p.run, 4 * move + 4));
    }
    assert_true(get_pose(&p.run, "wagon3")->visible && !get_pose(&p.run, "wagon4")->visible);
    set_input(&p.run, "wagons", 1);
    set_input(&p.run, "reset", 1);
    sb_run_step(&p.run);
    assert_true(get_pose(&p.run, "wagon1")->visible && !get_pose(&p.run, "wagon2")->visible);
    assert_int_equal(point_under(&p, "loco"), 1);
    assert_int_equal(point_under(&p, "wagon1"), 1);
}

static void any_model_runs_or_stands_beside_the_track(void **state) {
    fixture *f = *state;
    OPTIONS(f, {"wagons", "0"}, {"gauge", "1"}, {"loco", "car.animated"}, {"beside", "3:gate.animated"});
    add_file(f, "a.pnt", "0 0 0\n10 0 0\n20 0 0\n30 0 0\n40 0 0\n");
    add_file(f, "box.csv", "CreateMeshBuilder\nCube,1");
    add_file(f, "car.animated", "[Object]\nStates=box.csv\nRotateXFunction=value+delta*speed");
    add_file(f, "gate.animated", "[Object]\nStates=box.csv\nTranslateYFunction=trackDistance+distance");
    played p = play(f, "a.pnt");
    static const double expected[][3] = {{0.5, 15, 12.7}, {2.125, 1.25, 0}, {3, 10, -7.7}};
    for (size_t i = 0; i < SB_COUNT(expected); i++) {
        assert_true(sb_run_until(&p.run, expected[i][0]));
        assert_near(get_signal(&p.run, "beside1/distance"), expected[i][1], 1e-9);
        assert_near(get_signal(&p.run, "beside1/trackDistance"), expected[i][2], 1e-9);
        assert_near(get_signal(&p.run, "loco/speed"), 10, 1e-9);
    }
}

// ---- Reading

static void points_are_read_in_every_spelling(void **state) {
    fixture *f = *state;
    add_file(f, "a.PNT", "5 // points\r<1.5, 2, 3>\r1,5;2;3\r\r1,5 2 3,0 # again\r1.5,2,3\r(+15e-1,\t2, 3)");
    played p = play(f, "a.PNT");
    assert_int_equal(p.layout.points.count, 5);
    SB_EACH (const sb_vec3, point, p.layout.points)
        assert_vec3(*point, 1.5, 3, -2, 0);
}

static void faults_are_located(void **state) {
    fixture own = *(fixture *)*state, *f = &own;
    static const struct {
        const char *pnt, *str, *arr, *message;
    } cases[] = {
        {"0 0 0\n1 2\n", "1 2 1 2", "", "pnt:2:1: error: a point is three numbers"},
        {"0 0 0\n1 2 x\n", "1 2 1 2", "", "pnt:2:5: error: 'x' is not a number"},
        {LINE, "1\n3\n1 4 7", "", "str:3:5: error: there is no point 7"},
        {LINE, "1\n2\n0 4", "", "str:3:3: error: there is no point 4"},
        {LINE, "1\n4000000000\n1 4", "", "str:2:1: error: segment 1 has 4000000000 points"},
        {LINE, "2\n2 1 4", "", "str:1:1: error: the count is 2"},
        {LINE, "1 2 1 -4", "", "str:1:7: error: -4 can be neither"},
        {LINE, "1 2 1 4", "1\n2 1", "arr:2:1: error: a switch is its point"},
        {LINE, "1 2 1 4", "1\n2 1 3 9", "arr:2:7: error: there is no point 9"},
        {LINE, "1 2 1 4", "", "arr: warning: this file is empty"},
        {"9\n" LINE, "1 2 1 4", "", "pnt:1:1: warning: the count is 9"},
        {LINE, "1 2 1 4 5", "", "str:1:9: warning: 1 numbers after"},
        {LINE, "1 2 1 2", "", "warning: points may count from 0 or from 1"},
        {LINE, "1 2 1 4", "1\n1 3 4 2", "arr:2:3: warning: the default 3"},
        {LINE, "1 2 1 4", "1\n1 1 4 2", "arr:2:7: warning: no segment runs from point 1 to point 2"},
        {LINE, "1 2 1 4", "1\n1 1 4 2", "note: way 1 of 'switch[1]' leads nowhere"},
        {LINE, "1 2 1 4", "1 1 4 2\n1 1 4 3", "arr:2:1: warning: point 1 has the switch of line 1"},
        {"0 0 0\n600 0 0", "1\n2\n1 2", "", "str:3:3: note: the edge from 1 to 2 is 600 m long"},
        {"0 0 0\n4 0 0\n4 0 0.1\n8 0 0", "2\n2 1 2\n2 3 4", "",
         "str:3:5: warning: the edge from 3 to 4 ends 0.1 m from"},
    };
    for (size_t i = 0; i < SB_COUNT(cases); i++) {
        f->diags = sb_diags_in(f->arena);
        add_file(f, sb_sprintf(f->arena, "%zu.pnt", i), cases[i].pnt);
        add_file(f, sb_sprintf(f->arena, "%zu.str", i), cases[i].str);
        add_file(f, sb_sprintf(f->arena, "%zu.arr", i), cases[i].arr);
        const sb_scene *scene = try_import(f, sb_sprintf(f->arena, "%zu.pnt", i));
        assert_reported(f, cases[i].message);
        assert_int_equal(scene == NULL, strstr(cases[i].message, "error") != NULL);
    }
}

static void damaged_files_are_survived(void **state) {
    fixture *f = *state;
    OPTIONS(f, {"wagons", "1"});
    static const char *const files[][2] = {{"pnt", LINE}, {"str", "2\n4 1 2 3 1\n2 2 4"}, {"arr", "1\n2 1 3 4"}};
    for (size_t i = 0; i < SB_COUNT(files); i++) {
        for (size_t k = 0; k < SB_COUNT(files); k++)
            if (k != i)
                add_file(f, sb_sprintf(f->arena, "%zu.%s", i, files[k][0]), files[k][1]);
        assert_survives_damage(f, sb_sprintf(f->arena, "%zu.%s", i, files[i][0]),
                               sb_bytes_of(files[i][1], strlen(files[i][1])));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_the_defaults),
        TEST(b_through_a_closed_switch),
        TEST(c_to_a_buffer_stop),
        TEST(d_waiting_at_a_closed_switch),
        TEST(e_a_switch_thrown_under_the_train),
        TEST(f_another_spelling),
        TEST(g_the_first_of_three_ways),
        TEST(h_the_third_of_three_ways),
        TEST(a_switch_is_read_as_the_locomotive_leaves_it_at_any_rate),
        TEST(a_semaphore_holds_the_whole_train),
        TEST(playback_is_smooth_and_wheels_roll),
        TEST(wagons_can_keep_their_distance),
        TEST(the_train_can_be_stepped_shortened_and_reset),
        TEST(any_model_runs_or_stands_beside_the_track),
        TEST(points_are_read_in_every_spelling),
        TEST(faults_are_located),
        TEST(damaged_files_are_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
