// The groups in which a panel offers a model's inputs.
#include "support/support.h"

#include "play/input_groups.h"

// Each group as `Title: name name`, with a `+` before the title if it starts folded. A `!` marks a button.
static const char *groups_of(fixture *f, const char *names) {
    sb_builder b = sb_builder_begin(sb_scene_new(f->arena), "train");
    sb_add_node(&b, "body", SB_NONE);
    for (sb_str rest = sb_str_of(names), name; rest.size;) {
        sb_str_cut(&rest, ' ', &name);
        if (name.at[0] == '!')
            sb_declare(&b, (sb_signal){.name = sb_str_copy(f->arena, sb_str_skip(name, 1)),
                                       .kind = SB_SIGNAL_INPUT,
                                       .control = SB_CONTROL_BUTTON,
                                       .max = 1});
        else
            sb_input_named(&b, name);
    }
    sb_run run = start_run(f, finish_scene(f, &b));
    sb_input_groups groups = sb_group_inputs(f->arena, sb_instance_model(run.instance));
    sb_writer text = {.arena = f->arena};
    SB_EACH (const sb_input_group, group, groups) {
        sb_print(&text, "%s%s:", group->folded ? "+" : "", group->title);
        SB_EACH (const sb_input, input, group->inputs) {
            assert_true(input->min < input->max);
            sb_print(&text, " %s", input->name);
        }
        sb_put_u8(&text, '\n');
    }
    return sb_writer_text(&text);
}

static void the_most_used_come_first_and_each_car_is_folded_away(void **state) {
    assert_string_equal(groups_of(*state, "fan leftDoors[10] pluginState[20] pluginState[3] darkness speed[2] "
                                          "leftDoors[2] section light[1] brakePipe leftDoors speed powerNotch "
                                          "cab.door_sw rearDoor mouse.x"),
                        "Driving: powerNotch speed\n"
                        "Doors: leftDoors rearDoor\n"
                        "Lights: light light[1]\n"
                        "Signals and switches: section\n"
                        "Time: darkness\n"
                        "Other inputs: fan\n"
                        "+Cab: cab.door_sw\n"
                        "+Gauges: brakePipe\n"
                        "+Plugin: pluginState pluginState[3] pluginState[20]\n"
                        "+Car 2: speed[2] leftDoors[2]\n"
                        "+Car 10: leftDoors[10]\n");
}

static void a_few_inputs_all_show(void **state) {
    assert_string_equal(groups_of(*state, "odometer speed[0]"), "Driving: speed\nGauges: odometer\nCar 0: speed[0]\n");
    assert_string_equal(groups_of(*state, ""), "");
}

static void a_ships_buttons_come_before_the_time(void **state) {
    assert_string_equal(groups_of(*state, "fan darkness !CodeRed !key.a !CodeGreen"),
                        "Actions: CodeRed CodeGreen\nTime: darkness\nKeys: key.a\nOther inputs: fan\n");
}

static void an_input_without_a_range_gets_one_round_its_start(void **state) {
    (void)state;
    static const struct {
        sb_input input;
        double min, max;
    } cases[] = {
        {{"own", "m", .min = 2, .max = 3}, 2, 3}, {{"plain", ""}, 0, 1},
        {{"high", "", .initial = 40}, 0, 80},     {{"low", "", .initial = -4}, -8, 8},
        {{"cameraXDistance", "m"}, -100, 100},    {{"cameraDistance", "m"}, 0, 1000},
    };
    for (size_t i = 0; i < SB_COUNT(cases); i++) {
        sb_input ranged = sb_input_with_range(cases[i].input);
        assert_near(ranged.min, cases[i].min, 0);
        assert_near(ranged.max, cases[i].max, 0);
    }
}

static void a_search_takes_words_in_any_order_and_case(void **state) {
    (void)state;
    assert_true(sb_search_finds("", "Doors", "leftDoors"));
    assert_true(sb_search_finds(" door  LEFT", "Doors", "leftDoorsTarget"));
    assert_true(sb_search_finds("car 2 speed", "Car 2", "speed[2]"));
    assert_false(sb_search_finds("right door", "Doors", "leftDoors"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_most_used_come_first_and_each_car_is_folded_away),
        TEST(a_few_inputs_all_show),
        TEST(a_ships_buttons_come_before_the_time),
        TEST(an_input_without_a_range_gets_one_round_its_start),
        TEST(a_search_takes_words_in_any_order_and_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
