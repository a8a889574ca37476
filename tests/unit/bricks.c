// The bricks machine and the brick file: a few objects in, and values frame by frame out.
#include "support/support.h"

#include "base/hash.h"
#include "base/number.h"
#include "runtime/machines/bricks/bricks.h"

// One action frame and one step to each logic frame.
static sb_run start(fixture *f, const char *objects) {
    add_file(f, "test.bricks", sb_sprintf(f->arena, "<bricks version='1' fps='60'>%s</bricks>", objects));
    f->options.rate_hz = f->options.rate_hz > 0 ? f->options.rate_hz : 60;
    return start_run(f, import_file(f, "test.bricks"));
}

// The object `it`, whose key A is wired to actuators, which are named a, b and so on.
static const char *keyed(fixture *f, const char *attributes, const char *inside, const char *actuators) {
    sb_writer links = {.arena = f->arena};
    for (char name = 'a'; strstr(actuators, sb_sprintf(f->arena, "name='%c'", name)); name++)
        sb_print(&links, "%c ", name);
    return sb_sprintf(f->arena,
                      "<object name='it' %s>%s<sensors><keyboard name='k' key='a'/></sensors>"
                      "<controllers><and sensors='k' actuators='%s'/></controllers><actuators>%s</actuators></object>",
                      attributes, inside, sb_writer_text(&links), actuators);
}

// Steps once for each character, with the key A down at each 1.
static void press(sb_run *run, const char *keys) {
    for (; *keys; keys++) {
        sb_instance_set(run->instance, sb_instance_find(run->instance, "key.a"), *keys == '1');
        sb_run_step(run);
    }
}

// The same, giving a signal's value in each frame.
static const char *timeline(fixture *f, sb_run *run, const char *keys, const char *signal) {
    sb_writer out = {.arena = f->arena};
    for (; *keys; keys++) {
        press(run, *keys == '1' ? "1" : "0");
        sb_put_text(&out, sb_number_digits(get_signal(run, signal), 6).at);
    }
    return sb_writer_text(&out);
}

static void hold(sb_run *run, int frames) {
    while (frames--)
        press(run, "1");
}

static const sb_event *event_of(const sb_run *run, const char *kind) {
    const sb_event *event;
    for (uint32_t i = 0; (event = sb_instance_event(run->instance, i)) && strcmp(event->kind, kind) != 0; i++) {
    }
    return event;
}

#define ORIGIN(run, node) get_pose(run, node)->world.origin
#define COUNTER "<property name='n' type='int'/>"

// ---- Controllers and expressions

static void gates_count_true_sensors(void **state) {
    static const char *const rows[][2] = {{"and", "0001"}, {"or", "0111"},  {"nand", "1110"},
                                          {"nor", "1000"}, {"xor", "0100"}, {"xnor", "1011"}};
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        sb_run run =
            start(f, sb_sprintf(f->arena,
                                "<object name='it'>" COUNTER "<sensors><signal name='a' when='x>0' level='true'/>"
                                "<signal name='b' when='x>1'/><signal name='c' when='x>2'/></sensors>"
                                "<controllers><%s sensors='a b c' actuators='n'/></controllers>"
                                "<actuators><property name='n' property='n' mode='level'/></actuators></object>",
                                rows[i][0]));
        for (int x = 0; x < 4; x++) {
            set_input(&run, "x", x);
            sb_run_step(&run);
            assert_int_equal(get_signal(&run, "it.n"), rows[i][1][x] - '0');
        }
    }
}

#define PROPERTIES                                                                                                     \
    "<property name='i' type='int' value='3'/><property name='f' type='float' value='1.5'/>"                           \
    "<property name='flag' type='bool' value='true'/><property name='s' type='string' value='5'/>"

static void expressions_keep_the_engines_types_and_quirks(void **state) {
    static const struct {
        const char *text;
        double value; // -1 for an error
    } rows[] = {
        {"1 + 2 * 3", 7},
        {"-7/2", -3},
        {"7/2.0", 3.5},
        {"7.5 % 2", 1.5},
        {"10 - 3 - 2", 5},
        {".5 + 1e2", 100.5},
        {"i = 3 AND flag", 1},
        {"i != 3 | f >= 1.5", 1},
        {"(1 + 2", 3},
        {"not -1", 1},
        {"!0", 1},
        {"if(flag, 4, 1/0)", 4},
        {"if(!flag, 4)", 0},
        {"if(1, 2, 3)", -1},
        {"not i==3", -1},
        {"flag==1", -1},
        {"flag==True", 1},
        {"true or nosuch", -1},
        {"1 and 1", -1},
        {"1/0", -1},
        {"1 2", -1},
        {"I", -1},
        {"s", -1},
        {"s + i == \"53\"", 1},
        {"\"a\" &lt; \"b\"", 1},
        {"s * 2", -1},
        {"\"\" + f + flag == \"1.500000TRUE\"", 1},
        {"16777217 - 16777216", 1},
        {"16777217.0 - 16777216", 0},
    };
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        sb_run run =
            start(f, keyed(f, "", PROPERTIES "<property name='r' type='float' value='9'/>",
                           sb_sprintf(f->arena, "<property name='a' property='r' value='%s'/>", rows[i].text)));
        press(&run, "1");
        if (get_signal(&run, "it.r") != rows[i].value)
            fail_msg("%s gives %g", rows[i].text, get_signal(&run, "it.r"));
    }
    assert_reported(f, "the expression 'true or nosuch' is an error, since 'nosuch' is no property");
    assert_reported(f, "as a number that is -1");
}

static void a_linked_sensor_hides_a_property_of_its_name(void **state) {
    fixture *f = *state;
    sb_run run =
        start(f, "<object name='it'>" COUNTER PROPERTIES "<sensors><keyboard name='flag' key='a'/></sensors>"
                 "<controllers><expression value='flag and i == 3' sensors='flag' actuators='n'/></controllers>"
                 "<actuators><property name='n' property='n' mode='level'/></actuators></object>");
    assert_string_equal(timeline(f, &run, "0110", "it.n"), "0110");
}

// ---- Properties

static void property_tests_compare_as_the_engine_does(void **state) {
    static const char *const rows[][2] = {
        {"property='i' value='3'", "1"},
        {"property='i' value='3.0'", "0"},
        {"property='f' value='1.5'", "1"},
        {"property='f' value='1.500000'", "1"},
        {"property='flag' value='true'", "1"},
        {"property='flag' value='1'", "0"},
        {"property='s' value='5'", "1"},
        {"property='s' test='greater' value='4'", "1"},
        {"property='i' test='less' value='3'", "0"},
        {"property='i' test='between' value='3' max='3'", "1"},
        {"property='none' value=''", "0"},
        {"property='none' test='unequal' value=''", "1"},
        {"property='none' test='less' value='1'", "0"},
    };
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        sb_run run =
            start(f, sb_sprintf(f->arena,
                                "<object name='it'>" COUNTER PROPERTIES "<sensors><property name='p' %s/></sensors>"
                                "<controllers><and sensors='p' actuators='n'/></controllers>"
                                "<actuators><property name='n' property='n' mode='level'/></actuators></object>",
                                rows[i][0]));
        assert_string_equal(timeline(f, &run, "0", "it.n"), rows[i][1]);
    }
}

static void properties_keep_their_types_and_later_actuators_see_earlier_ones(void **state) {
    fixture *f = *state;
    sb_run run = start(
        f, keyed(f, "", PROPERTIES "<property name='t' type='timer'/><object name='other'>" PROPERTIES "</object>",
                 "<property name='a' property='i' mode='add' value='1.6'/>"
                 "<property name='b' property='made' value='i * 2'/>"
                 "<property name='c' property='flag' mode='toggle'/>"
                 "<property name='d' property='s' mode='copy' object='other' value='f'/>"));
    press(&run, "1");
    assert_near(get_signal(&run, "it.i"), 4, 0);
    assert_near(get_signal(&run, "it.made"), 8, 0);
    assert_near(get_signal(&run, "it.flag"), 0, 0);
    assert_near(get_signal(&run, "it.s"), 1.5, 0);
    assert_near(get_signal(&run, "it.t"), (float)(1.0 / 60), 0);
    assert_string_equal(timeline(f, &run, "1010", "it.i"), "4455");
    assert_quiet(f);
}

static void toggle_and_level_make_booleans(void **state) {
    static const char *const rows[][3] = {{"toggle", "true", "001100"}, {"level", "false", "000101"}};
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        sb_run run =
            start(f, sb_sprintf(f->arena,
                                "<object name='it'>" COUNTER "<sensors><keyboard name='k' key='a' level='true'/>"
                                "<property name='p' property='made' value='%s'/></sensors><controllers>"
                                "<and sensors='k' actuators='a'/><and sensors='p' actuators='n'/></controllers>"
                                "<actuators><property name='a' property='made' mode='%s'/>"
                                "<property name='n' property='n' mode='level'/></actuators></object>",
                                rows[i][1], rows[i][0]));
        assert_string_equal(timeline(f, &run, "010100", "it.n"), rows[i][2]);
    }
}

static void random_draws_are_the_engines(void **state) {
    fixture *f = *state;
    sb_run run = start(f, keyed(f, "", PROPERTIES, "<random name='a' property='f' seed='1'/>"));
    const double expected[] = {0.883866, 0.973821, 0.507583};
    for (size_t i = 0; i < SB_COUNT(expected); i++) {
        press(&run, "10");
        assert_near(get_signal(&run, "it.f"), expected[i], 1e-6);
    }
}

static void distributions_have_their_means(void **state) {
    static const struct {
        const char *attributes;
        double mean;
    } rows[] = {{"'constant' a='2.5'", 2.5},    {"'coin'", 0.5},        {"'chance' a='0.2'", 0.2},
                {"'integer' a='1' b='2'", 1.5}, {"'poisson' a='2'", 2}, {"'normal' a='3' b='1'", 3},
                {"'exponential' a='2'", 2}};
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        sb_run run = start(f, keyed(f, "", PROPERTIES,
                                    sb_sprintf(f->arena, "<random name='a' property='f' seed='7' distribution=%s/>",
                                               rows[i].attributes)));
        double sum = 0;
        for (int n = 0; n < 4000; n++) {
            press(&run, "10");
            sum += get_signal(&run, "it.f");
        }
        assert_near(sum / 4000, rows[i].mean, rows[i].mean * 0.1);
    }
}

// ---- Messages and states

static const char listener[] = "<object name='%s'>" COUNTER "<sensors><message name='m' subject='%s'/></sensors>"
                               "<controllers><and sensors='m' actuators='n'/></controllers>"
                               "<actuators><property name='n' property='n' mode='add' value='1'/></actuators></object>";

static void a_message_is_read_in_the_next_frame_by_those_it_is_for(void **state) {
    fixture *f = *state;
    const char *listeners =
        sb_sprintf(f->arena, "%s%s%s", sb_sprintf(f->arena, listener, "meant", ""),
                   sb_sprintf(f->arena, listener, "other", "go"), sb_sprintf(f->arena, listener, "all", "hello"));
    sb_run run = start(
        f, keyed(f, "", listeners, "<message name='a' to='meant' subject='go'/><message name='b' subject='hello'/>"));
    assert_string_equal(timeline(f, &run, "0110", "meant.n"), "0011");
    assert_near(get_signal(&run, "other.n"), 0, 0);
    assert_near(get_signal(&run, "all.n"), 1, 0);
    set_input(&run, "message.go", 1);
    assert_string_equal(timeline(f, &run, "000", "other.n"), "111");
}

static void a_storm_of_messages_stays_one_a_frame(void **state) {
    fixture *f = *state;
    sb_run run =
        start(f, "<object name='it'>" COUNTER "<sensors><message name='m'/><always name='once' tap='true'/></sensors>"
                 "<controllers><or sensors='m once' actuators='a b n'/></controllers><actuators><message name='a'/>"
                 "<message name='b'/><property name='n' property='n' mode='add' value='1'/></actuators></object>");
    hold(&run, 1000);
    assert_near(get_signal(&run, "it.n"), 1000, 0);
}

static void an_actuator_that_loses_its_controller_runs_once_more(void **state) {
    fixture *f = *state;
    sb_run run =
        start(f, "<object name='it'><sensors><always name='go'/><keyboard name='k' key='a'/></sensors><controllers>"
                 "<and sensors='go' actuators='move'/><and sensors='k' actuators='leave'/></controllers>"
                 "<actuators><motion name='move' move='1 0 0'/><state name='leave' states='2'/></actuators></object>");
    assert_string_equal(timeline(f, &run, "00100", "it.pose.x"), "12333");
    assert_near(get_signal(&run, "it.states"), 2, 0);
}

static void a_one_shot_actuator_shows_as_a_lone_negative_pulse(void **state) {
    fixture *f = *state;
    sb_run run = start(
        f,
        "<object name='it'>" COUNTER
        "<sensors><keyboard name='k' key='a'/><actuator name='w' actuator='say'/></sensors>"
        "<controllers><and sensors='k' actuators='say'/><nand sensors='w' actuators='n'/></controllers>"
        "<actuators><message name='say'/><property name='n' property='n' mode='add' value='1'/></actuators></object>");
    assert_string_equal(timeline(f, &run, "01110", "it.n"), "00111");
}

// ---- Time

static void logic_ticks_at_its_own_rate(void **state) {
    fixture *f = *state;
    const double rates[] = {2, 30, 64, 240};
    for (size_t i = 0; i < SB_COUNT(rates); i++) {
        f->options.rate_hz = rates[i];
        sb_run run = start(f, keyed(f, "", "", "<motion name='a' move='1 0 0'/>"));
        hold(&run, 2 * (int)rates[i] + 1);
        assert_vec3(ORIGIN(&run, "it"), 121, 0, 0, 1e-9);
    }
}

static void a_press_between_two_frames_is_not_lost(void **state) {
    fixture *f = *state;
    f->options.rate_hz = 240;
    sb_run run = start(f, keyed(f, "", "", "<motion name='a' move='1 0 0'/>"));
    press(&run, "0010000000000");
    assert_vec3(ORIGIN(&run, "it"), 1, 0, 0, 0);
}

// ---- Actions

#define RAMP                                                                                                           \
    "<action name='ramp'><curve channel='position.x'><key frame='0' value='0'/><key frame='9' "                        \
    "value='9'/></curve></action>"

static sb_run start_action(fixture *f, const char *attributes) {
    const char *play = sb_sprintf(f->arena, "<play name='a' action='ramp' start='1' end='5' %s/>", attributes);
    return start(f, sb_sprintf(f->arena, RAMP "%s", keyed(f, "", "<property name='n' type='int' value='7'/>", play)));
}

static void each_play_mode_has_its_timeline(void **state) {
    static const char *const rows[][3] = {
        {"mode='once'", "01234555", "0123455555555555"},
        {"mode='flipper'", "01233211", "0123455555555432"},
        {"mode='loop-stop'", "01233333", "0123451234511111"},
        {"mode='loop-end'", "01234555", "0123451234512345"},
        {"mode='ping-pong'", "01234555", "0123454321234555"},
        {"mode='property' property='n'", "07777777", "0777777777777777"},
    };
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        sb_run run = start_action(f, rows[i][0]);
        assert_string_equal(timeline(f, &run, "01110000", "it.pose.x"), rows[i][1]);
        run = start_action(f, rows[i][0]);
        assert_string_equal(timeline(f, &run, "0111111111110000", "it.pose.x"), rows[i][2]);
    }
}

static void a_second_activation_restarts_resumes_or_turns_back(void **state) {
    static const char *const rows[][2] = {
        {"mode='once'", "123455555123"},
        {"mode='loop-stop'", "123333333345"},
        {"mode='ping-pong'", "123455555543"},
        {"mode='loop-stop' continue='false'", "123333333123"},
    };
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        sb_run run = start_action(f, rows[i][0]);
        assert_string_equal(timeline(f, &run, "111000000111", "it.pose.x"), rows[i][1]);
    }
    sb_run run = start_action(f, "frame-property='n'");
    assert_string_equal(timeline(f, &run, "1000000", "it.n"), "7123455");
    run = start_action(f, "add='true'");
    press(&run, "10000000100000");
    assert_vec3(ORIGIN(&run, "it"), 10, 0, 0, 1e-9);
}

static void a_playing_layer_refuses_a_larger_priority_number(void **state) {
    fixture *f = *state;
    sb_run run = start(f, sb_sprintf(f->arena, RAMP "%s",
                                     keyed(f, "", "",
                                           "<play name='a' action='ramp' start='1' end='3'/>"
                                           "<play name='b' action='ramp' start='7' end='9' priority='1'/>")));
    assert_string_equal(timeline(f, &run, "11111111", "it.pose.x"), "12337899");
}

static void a_playing_layer_does_not_restart_its_action_for_another_actuator(void **state) {
    fixture *f = *state;
    sb_run run = start(f, RAMP "<object name='it'><sensors><always name='first' tap='true'/>"
                               "<keyboard name='k' key='a'/></sensors><controllers>"
                               "<and sensors='first' actuators='a'/><and sensors='k' actuators='b'/></controllers>"
                               "<actuators><play name='a' action='ramp' start='1' end='5'/>"
                               "<play name='b' action='ramp' start='1' end='5'/></actuators></object>");
    assert_string_equal(timeline(f, &run, "0010000100", "it.pose.x"), "1234555123");
}

static void bezier_spans_are_solved_for_the_frame(void **state) {
    (void)state;
    sb_brick_action_key keys[] = {
        {{0, 0}, {0, 0}, {8, 0}, SB_CUBIC}, {{2, 1}, {10, 1}, {10, 1}, SB_STEP}, {.at = {12, 4}}};
    sb_brick_action_curve curve = {.keys = {keys, 3}};
    // The handles shrink from 8 to 5 frames; a quarter along the cubic is frame 2.96875.
    assert_near(sb_brick_action_curve_at(&curve, 2.96875), 0.15625, 1e-8);
    assert_near(sb_brick_action_curve_at(&curve, -5), 0, 0);
    assert_near(sb_brick_action_curve_at(&curve, 11.9), 1, 0);
    assert_near(sb_brick_action_curve_at(&curve, 99), 4, 0);
}

static void an_action_is_a_clip_too(void **state) {
    fixture *f = *state;
    sb_run run = start_action(f, "");
    const sb_asset *asset = sb_scene_main(sb_model_scene(sb_instance_model(run.instance)));
    assert_int_equal(asset->clips.count, 1);
    assert_near(asset->clips.at[0].length_s, 9.0 / 60, 1e-12);
    assert_near(sb_curve_at(&asset->curves.at[asset->clips.at[0].tracks.at[0].curve], 0.1), 6, 1e-9);
}

// ---- Objects

static void motion_is_along_own_or_world_axes_and_carries_children(void **state) {
    fixture *f = *state;
    sb_run run = start(f, keyed(f, "scale='2 2 2'", "<object name='child' position='0 0 1'/>",
                                "<motion name='a' move='0 0 1' turn='0 90 0'/>"));
    press(&run, "110");
    assert_vec3(ORIGIN(&run, "it"), 1, 0, 1, 1e-9);
    assert_vec3(ORIGIN(&run, "child"), 1, 0, -1, 1e-9);
    assert_int_equal(sb_scene_main(sb_model_scene(sb_instance_model(run.instance)))->drivers.count,
                     SB_BRICK_POSE_VARIABLES);

    const char *inner = keyed(f, "", "", "<motion name='a' move='0 0 1' move-axes='world'/>");
    run = start(f, sb_sprintf(f->arena, "<object name='turned' rotation='0 90 0'>%s</object>", inner));
    press(&run, "110");
    assert_vec3(ORIGIN(&run, "it"), 0, 0, 2, 1e-9);
}

static void visibility_is_inherited_only_on_request(void **state) {
    fixture *f = *state;
    for (int recursive = 0; recursive < 2; recursive++) {
        sb_run run =
            start(f, keyed(f, "", "<object name='child'><object name='below'/></object>",
                           sb_sprintf(f->arena, "<visibility name='a' visible='false' recursive='%d'/>", recursive)));
        press(&run, "1");
        assert_false(get_pose(&run, "it")->visible);
        assert_int_equal(get_pose(&run, "below")->visible, !recursive);
    }
}

static void a_new_parent_keeps_the_world_transform_and_makes_no_ring(void **state) {
    fixture *f = *state;
    const char *cargo = keyed(f, "position='0 5 0'", "", "<parent name='a' object='cart'/>");
    sb_run run =
        start(f, sb_sprintf(f->arena,
                            "%s<object name='cart' scale='3 1 1' rotation='0 0 30'><sensors><always name='go'/>"
                            "<delay name='late' delay='4'/></sensors><controllers><and sensors='go' "
                            "actuators='roll'/><and sensors='late' actuators='ring'/>"
                            "</controllers><actuators><motion name='roll' move='1 0 0' move-axes='world'/><parent "
                            "name='ring' object='it'/></actuators></object>",
                            cargo));
    press(&run, "001");
    assert_vec3(ORIGIN(&run, "it"), 0, 5, 0, 1e-9);
    press(&run, "0000");
    assert_vec3(ORIGIN(&run, "it"), 4, 5, 0, 1e-9);
    assert_vec3(get_pose(&run, "it")->world.x, 1, 0, 0, 1e-9);
}

static const char gun[] =
    "<object name='shot' template='true' copies='2'><object name='glow'/><sensors><always name='go'/></sensors>"
    "<controllers><and sensors='go' actuators='fly'/></controllers><actuators><motion name='fly' move='0 0 "
    "1'/></actuators></object>"
    "<object name='it' position='0 2 0' rotation='0 90 0'><sensors><keyboard name='k' key='a'/></sensors><controllers>"
    "<and sensors='k' actuators='fire'/></controllers><actuators><add name='fire' object='shot' "
    "life='0.1'/></actuators></object>";

static void added_objects_come_from_a_pool_and_go_back(void **state) {
    fixture *f = *state;
    sb_run run = start(f, gun);
    assert_string_equal(timeline(f, &run, "0101", "shot.shown"), "0111");
    assert_vec3(ORIGIN(&run, "glow"), 2, 2, 0, 1e-9);
    assert_vec3(ORIGIN(&run, "shot_2"), 0, 2, 0, 1e-9);
    assert_quiet(f);
    assert_string_equal(timeline(f, &run, "010001", "shot.shown"), "111001");
    assert_reported(f, "every copy of an object is in use");
    assert_vec3(ORIGIN(&run, "shot"), 0, 2, 0, 1e-9);
}

static void ending_takes_descendants_and_their_logic(void **state) {
    fixture *f = *state;
    sb_run run = start(f, keyed(f, "",
                                "<object name='child'>" COUNTER
                                "<sensors><always name='go' true-pulse='true'/></sensors><controllers>"
                                "<and sensors='go' actuators='n'/></controllers><actuators><property name='n' "
                                "property='n' mode='add' value='1'/></actuators></object>",
                                "<end name='a'/>"));
    assert_string_equal(timeline(f, &run, "00100", "child.n"), "12222");
    assert_false(get_pose(&run, "child")->visible);
}

static void a_restart_puts_everything_back(void **state) {
    fixture *f = *state;
    sb_run run = start(
        f, "<object name='it'><sensors><always name='go'/><keyboard name='k' key='a'/></sensors><controllers>"
           "<and sensors='go' actuators='move'/><and sensors='k' actuators='again'/></controllers>"
           "<actuators><motion name='move' move='1 0 0'/><scene name='again' do='restart'/></actuators></object>");
    assert_string_equal(timeline(f, &run, "001110", "it.pose.x"), "120123");
}

// ---- Following others

static sb_run start_with_target(fixture *f, const char *attributes, const char *actuator) {
    return start(
        f, sb_sprintf(f->arena, "<object name='target' position='4 3 0'/>%s", keyed(f, attributes, "", actuator)));
}

static void tracking_closes_a_share_of_the_angle(void **state) {
    fixture *f = *state;
    sb_run run = start_with_target(f, "", "<track name='a' object='target' damping='1'/>");
    press(&run, "1");
    assert_vec3(get_pose(&run, "it")->world.z, sqrt(0.5), 0, sqrt(0.5), 1e-9);
    run = start_with_target(f, "", "<track name='a' object='target' axis='-z' tilt='true'/>");
    press(&run, "1");
    assert_vec3(get_pose(&run, "it")->world.z, -0.8, -0.6, 0, 1e-9);
    assert_vec3(get_pose(&run, "it")->world.y, -0.6, 0.8, 0, 1e-9);
}

static void constraints_clamp_a_coordinate_or_an_axis(void **state) {
    fixture *f = *state;
    sb_run run =
        start_with_target(f, "position='9 0 0'", "<confine name='a' axis='x' max='1' damping='1' frames='2'/>");
    assert_string_equal(timeline(f, &run, "1111", "it.pose.x"), "5333");
    run = start_with_target(f, "", "<orient name='a' axis='x' direction='0 1 0' max='30'/>");
    press(&run, "1");
    assert_vec3(get_pose(&run, "it")->world.x, 0.5, sqrt(0.75), 0, 1e-9);
}

static void the_camera_settles_behind_and_above(void **state) {
    fixture *f = *state;
    sb_run run =
        start_with_target(f, "position='9 0 9'", "<camera name='a' object='target' height='3' min='5' max='5'/>");
    press(&run, "1");
    assert_true(ORIGIN(&run, "it").y > 6.0 / 16);
    hold(&run, 40000);
    assert_vec3(ORIGIN(&run, "it"), 4, 6, -4, 0.3); // the drift dies away as the square of the angle
    assert_vec3(get_pose(&run, "it")->world.z, 0, 0.6, -0.8, 0.05);
}

static void steering_seeks_and_flees(void **state) {
    fixture *f = *state;
    sb_run run =
        start_with_target(f, "position='0 3 0'", "<steer name='a' object='target' speed='60' distance='1' face='z'/>");
    assert_string_equal(timeline(f, &run, "11111", "it.pose.x"), "12333");
    assert_vec3(get_pose(&run, "it")->world.z, 1, 0, 0, 1e-9);
    run = start_with_target(f, "position='5 3 0'",
                            "<steer name='a' object='target' mode='flee' speed='60' distance='3'/>");
    assert_string_equal(timeline(f, &run, "1111", "it.pose.x"), "6777");
}

static void near_feels_actors_and_lets_go_further_out(void **state) {
    fixture *f = *state;
    const char *walker = keyed(f, "actor='true' position='-3 0 0'", PROPERTIES, "<motion name='a' move='1 0 0'/>");
    sb_run run = start(
        f, sb_sprintf(f->arena,
                      "%s<object name='stone' actor='true'/><object name='door'>" COUNTER
                      "<sensors><near name='s' property='flag' distance='1' reset='2'/></sensors><controllers><and "
                      "sensors='s' actuators='n'/>"
                      "</controllers><actuators><property name='n' property='n' mode='level'/></actuators></object>",
                      walker));
    assert_string_equal(timeline(f, &run, "11111111", "door.n"), "00111100");
}

// ---- Placed assets and the host

static void add_gate(fixture *f) {
    add_file(f, "arm.csv", "CreateMeshBuilder\nCube, 1\n");
    add_file(f, "gate.animated", "[Object]\nStates = arm.csv\nTranslateYFunction = doors\n");
}

static void actuators_set_inputs_and_sensors_watch_them(void **state) {
    static const char *const rows[][2] = {
        {"assign", "022222"}, {"hold", "022020"}, {"pulse", "020020"}, {"toggle", "022200"}};
    fixture *f = *state;
    add_gate(f);
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        sb_run run =
            start(f, keyed(f, "asset='gate.animated'", "",
                           sb_sprintf(f->arena, "<set name='a' input='doors' value='2' mode='%s'/>", rows[i][0])));
        assert_string_equal(timeline(f, &run, "011010", "it/doors"), rows[i][1]);
    }
    sb_run run =
        start(f, "<object name='gate' asset='gate.animated'><input name='doors' value='elapsed > 0.02'/></object>"
                 "<object name='it'>" COUNTER "<sensors><signal name='s' when=\"'gate/doors' > 0\"/></sensors>"
                 "<controllers><and sensors='s' actuators='n'/></controllers>"
                 "<actuators><property name='n' property='n' mode='level'/></actuators></object>");
    assert_string_equal(timeline(f, &run, "00000", "it.n"), "00011");
    assert_quiet(f);
}

static void an_object_that_ends_lets_go_of_what_it_holds(void **state) {
    fixture *f = *state;
    add_gate(f);
    sb_run run =
        start(f, sb_sprintf(f->arena, "<object name='gate' asset='gate.animated'/>%s",
                            keyed(f, "", "", "<set name='a' input='gate/doors' mode='hold'/><end name='b'/>")));
    assert_string_equal(timeline(f, &run, "0111", "gate/doors"), "0100");
}

static void an_input_stays_held_until_the_last_actuator_lets_go(void **state) {
    static const char *const steady = "<object name='steady'><sensors><always name='s'/></sensors><controllers>"
                                      "<and sensors='s' actuators='a'/></controllers><actuators>"
                                      "<set name='a' input='gate/doors' mode='hold'/></actuators></object>";
    static const char *const modes[] = {"hold", "pulse"};
    fixture *f = *state;
    add_gate(f);
    for (int i = 0; i < 4; i++) {
        f->options.rate_hz = i < 2 ? 60 : 120; // at which every other step has no frame
        const char *set = sb_sprintf(f->arena, "<set name='a' input='gate/doors' mode='%s'/>", modes[i % 2]);
        sb_run run = start(
            f, sb_sprintf(f->arena, "<object name='gate' asset='gate.animated'/>%s%s", steady, keyed(f, "", "", set)));
        assert_string_equal(timeline(f, &run, "0011110000", "gate/doors"), "1111111111");
    }
}

static void a_pulse_lasts_a_step_however_many_frames_that_has(void **state) {
    fixture *f = *state;
    add_gate(f);
    f->options.rate_hz = 10;
    sb_run run = start(f, keyed(f, "asset='gate.animated'", "", "<set name='a' input='it/doors' mode='pulse'/>"));
    assert_string_equal(timeline(f, &run, "0110", "it/doors"), "0100");
}

static void the_button_turns_over_under_the_pointer_and_quits_on_a_click(void **state) {
    fixture *f = *state;
    sb_run run = start_run(f, import_file(f, data_file(f, "bricks/button.bricks")));
    set_input(&run, "mouse.left", 1);
    press(&run, "00");
    assert_null(event_of(&run, "quit"));
    set_input(&run, "mouse.left", 0);
    for (int over = 0; over < 4; over++) {
        set_input(&run, "hover.button", over % 2);
        press(&run, "00");
        assert_vec3(get_pose(&run, "button")->world.y, 0, over % 2 ? -1 : 1, 0, 1e-6);
        assert_vec3(get_pose(&run, "button")->world.x, 1, 0, 0, 1e-6);
        assert_null(event_of(&run, "quit"));
    }
    set_input(&run, "mouse.left", 1);
    press(&run, "0");
    assert_non_null(event_of(&run, "quit"));
    assert_quiet(f);
}

static void a_placed_brick_file_is_pointed_at_by_its_longer_names(void **state) {
    fixture *f = *state;
    add_file(f, "inner.bricks",
             "<bricks version='1'><object name='knob'>" COUNTER "<sensors><hover name='s'/></sensors>"
             "<controllers><and sensors='s' actuators='n'/></controllers><actuators><property name='n' property='n' "
             "mode='level'/></actuators></object></bricks>");
    sb_run run = start(f, "<object name='left' asset='inner.bricks'/><object name='right' asset='inner.bricks'/>");
    set_input(&run, "hover.right/knob", 1);
    press(&run, "0");
    assert_near(get_signal(&run, "left/knob.n"), 0, 0);
    assert_near(get_signal(&run, "right/knob.n"), 1, 0);
}

static void meshes_are_replaced_and_sounds_reported(void **state) {
    fixture *f = *state;
    add_gate(f);
    sb_run run = start(
        f,
        keyed(f, "asset='arm.csv'", "",
              "<replace name='a' asset='gate.animated'/><sound name='b' sound='bell' mode='loop-stop' pitch='-2'/>"));
    press(&run, "01");
    assert_false(get_pose(&run, "it.look0")->visible);
    assert_true(get_pose(&run, "it.look1")->visible);
    assert_string_equal(event_of(&run, "sound")->detail, "loop pitch=-2");
    press(&run, "1");
    assert_null(event_of(&run, "sound"));
    press(&run, "0");
    assert_string_equal(event_of(&run, "sound")->detail, "stop");
}

// ---- Files

static void a_written_file_plays_the_same_without_its_sources(void **state) {
    fixture *f = *state;
    add_gate(f);
    sb_run run = start(f, keyed(f, "asset='gate.animated'", "", "<set name='a' input='doors' mode='hold'/>"));
    f->files.count = 0;
    export_file(f, sb_model_scene(sb_instance_model(run.instance)), "out/copy.xml");
    run = start_run(f, import_file(f, "out/copy.xml"));
    assert_string_equal(timeline(f, &run, "0110", "it/doors"), "0110");
    assert_quiet(f);
}

static void mistakes_are_named_with_their_lines(void **state) {
    fixture *f = *state;
    add_gate(f);
    start(f,
          "<object name='it' asset='gate.animated'>\n<sensors><keyboard name='k' key='spase'/>\n"
          "<signal name='s' when=\"'it/dors'\"/></sensors>\n<controllers><and sensors='k gone' actuators='who/a'/>\n"
          "<python name='brain' script='ai.think'/></controllers>\n<actuators><set name='a' input='door'/></actuators>"
          "</object>\n<object name='lost' asset='lost.csv'/>");
    assert_reported(f, "test.bricks:2:1: warning: there is no key 'spase'; did you mean 'space'?");
    assert_reported(f, "no placed asset has the signal 'it/dors'");
    assert_reported(f, "test.bricks:4:1: warning: 'it' has no sensor 'gone'");
    assert_reported(f, "test.bricks:4:1: warning: <and> names the object 'who'");
    assert_reported(f, "test.bricks:5:1: warning: 'it': the Python controller 'brain' (ai.think) is not run");
    assert_reported(f, "test.bricks:6:1: warning: 'it' has no input 'door'; did you mean 'doors'?");
    assert_reported(f, "test.bricks:7:1: warning: there is no 'lost.csv'");
}

static void bad_files_are_refused(void **state) {
    static const char *const rows[][2] = {
        {"<object name='a'>\n<sensors><keybord name='k'/></sensors></object>", "bad.bricks:2:1: error:"},
        {"<object name='a' asset='bad.bricks'/>", "a file includes itself"},
        {"<object name='t' template='true' copies='4000000000'/><object name='a'><actuators><add name='x' "
         "object='t'/></actuators></object>",
         "SB_LIMIT_BRICK_OBJECTS"},
    };
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        add_file(f, "bad.bricks", sb_sprintf(f->arena, "<bricks version='1'>%s</bricks>", rows[i][0]));
        assert_null(try_import(f, "bad.bricks"));
        assert_reported(f, rows[i][1]);
    }
}

// Whatever passes the machine's own checks must play.
static void changed_machine_data_is_refused_or_plays(void **state) {
    fixture *f = *state;
    sb_scene *scene = import_file(f, data_file(f, "bricks/every-brick.bricks"));
    assert_quiet(f);
    sb_bytes *data = &scene->assets.at[scene->entries.at[0].asset].machines.at[0].data;
    uint64_t random = 1;
    uint32_t played = 0, tries = 6000;
    for (uint32_t i = 0; i < tries; i++) {
        uint8_t *byte = &data->at[sb_random_next(&random) % data->count], original = *byte;
        *byte = (uint8_t)(i % 2 ? sb_random_next(&random) : sb_random_next(&random) % 24);
        sb_arena *arena = sb_arena_child(f->arena);
        if (!sb_scene_validate(arena, scene)) {
            sb_run run =
                sb_run_start(arena, sb_model_new(arena, scene, scene->entries.at[0].asset, NULL), &(sb_play){0}, NULL);
            press(&run, "0110101110");
            played++;
        }
        sb_arena_free(arena);
        *byte = original;
    }
    assert_in_range(played, tries / 10, tries - tries / 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(gates_count_true_sensors),
        TEST(expressions_keep_the_engines_types_and_quirks),
        TEST(a_linked_sensor_hides_a_property_of_its_name),
        TEST(property_tests_compare_as_the_engine_does),
        TEST(properties_keep_their_types_and_later_actuators_see_earlier_ones),
        TEST(toggle_and_level_make_booleans),
        TEST(random_draws_are_the_engines),
        TEST(distributions_have_their_means),
        TEST(a_message_is_read_in_the_next_frame_by_those_it_is_for),
        TEST(a_storm_of_messages_stays_one_a_frame),
        TEST(an_actuator_that_loses_its_controller_runs_once_more),
        TEST(a_one_shot_actuator_shows_as_a_lone_negative_pulse),
        TEST(logic_ticks_at_its_own_rate),
        TEST(a_press_between_two_frames_is_not_lost),
        TEST(each_play_mode_has_its_timeline),
        TEST(a_second_activation_restarts_resumes_or_turns_back),
        TEST(a_playing_layer_refuses_a_larger_priority_number),
        TEST(a_playing_layer_does_not_restart_its_action_for_another_actuator),
        TEST(bezier_spans_are_solved_for_the_frame),
        TEST(an_action_is_a_clip_too),
        TEST(motion_is_along_own_or_world_axes_and_carries_children),
        TEST(visibility_is_inherited_only_on_request),
        TEST(a_new_parent_keeps_the_world_transform_and_makes_no_ring),
        TEST(added_objects_come_from_a_pool_and_go_back),
        TEST(ending_takes_descendants_and_their_logic),
        TEST(a_restart_puts_everything_back),
        TEST(tracking_closes_a_share_of_the_angle),
        TEST(constraints_clamp_a_coordinate_or_an_axis),
        TEST(the_camera_settles_behind_and_above),
        TEST(steering_seeks_and_flees),
        TEST(near_feels_actors_and_lets_go_further_out),
        TEST(actuators_set_inputs_and_sensors_watch_them),
        TEST(an_object_that_ends_lets_go_of_what_it_holds),
        TEST(an_input_stays_held_until_the_last_actuator_lets_go),
        TEST(a_pulse_lasts_a_step_however_many_frames_that_has),
        TEST(the_button_turns_over_under_the_pointer_and_quits_on_a_click),
        TEST(a_placed_brick_file_is_pointed_at_by_its_longer_names),
        TEST(meshes_are_replaced_and_sounds_reported),
        TEST(a_written_file_plays_the_same_without_its_sources),
        TEST(mistakes_are_named_with_their_lines),
        TEST(bad_files_are_refused),
        TEST(changed_machine_data_is_refused_or_plays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
