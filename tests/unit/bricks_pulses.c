// When sensors pulse, frame by frame: against what the Blender Game Engine's own classes did.
#include "support/support.h"

#include "base/text.h"

// A pulse shows as the property `got`: 1 or 0 as the sensor's state is, and 2 in a frame without one. What a frame
// needs of properties, messages and states is done by actuators in the frame before, so one frame comes before the
// first. State 2 is the controller's, and state 3 that of another which shares its sensor.
static const char rig[] =
    "<bricks version='1'><object name='rig'>"
    " <property name='got' type='int'/><property name='value' type='int'/>"
    " <sensors>"
    "  <%s name='subject' %s/>"
    "  <always name='tick' true-pulse='true'/>"
    "  <signal name='high' when='next' level='true' true-pulse='true'/>"
    "  <signal name='on' when='active' true-pulse='true' false-pulse='true'/>"
    " </sensors><controllers>"
    "  <and sensors='tick' actuators='clear share'/>"
    "  <and sensors='high' actuators='follow send'/>"
    "  <and sensors='on' actuators='enter'/><nand sensors='on' actuators='leave'/>"
    "  <and sensors='subject' actuators='note' states='2'/>"
    "  <and sensors='subject' states='%s'/>"
    " </controllers><actuators>"
    "  <property name='clear' property='got' value='2'/><property name='note' property='got' mode='level'/>"
    "  <property name='follow' property='value' mode='level'/><message name='send' subject='ping'/>"
    "  <state name='enter' mode='add' states='2'/><state name='leave' mode='remove' states='2'/>"
    "  <state name='share' mode='add' states='3'/>"
    " </actuators>"
    "</object></bricks>";

typedef struct trial {
    const char *kind, *options, *input;
    const char *active; // or NULL for always
    bool shared;
} trial;

static const char *pulses_of(fixture *f, trial t) {
    const char *tag = t.kind, *own = "";
    if (strcmp(t.kind, "keyboard") == 0)
        own = "key='a'";
    if (strcmp(t.kind, "property") == 0)
        own = "property='value' value='1'";
    if (strcmp(t.kind, "changed") == 0)
        tag = "property", own = "property='value' test='changed'";
    add_file(f, "rig.bricks",
             sb_sprintf(f->arena, rig, tag, sb_sprintf(f->arena, "%s %s", own, t.options), t.shared ? "3" : ""));
    f->options.rate_hz = 60;
    sb_run run = start_run(f, import_file(f, "rig.bricks"));

    size_t count = strlen(t.input);
    char *pulses = sb_copy(f->arena, t.input);
    for (size_t next = 0; next <= count; next++) {
        set_input(&run, "next", t.input[next] == '1');
        set_input(&run, "active", !t.active || t.active[next] == '1');
        sb_instance_set(run.instance, sb_instance_find(run.instance, "key.a"), next && t.input[next - 1] == '1');
        sb_run_step(&run);
        if (next)
            pulses[next - 1] = "-+."[(int)get_signal(&run, "rig.got")];
    }
    return pulses;
}

// A value in a line of flat JSON, without its quotes; or NULL.
static const char *member(fixture *f, const char *line, const char *name) {
    const char *key = sb_sprintf(f->arena, "\"%s\":", name), *at = strstr(line, key);
    if (!at)
        return NULL;
    at += strlen(key) + (at[strlen(key)] == '"');
    return sb_str_copy(f->arena, (sb_str){at, strcspn(at, "\",}")});
}

static void every_recorded_line_is_matched(void **state) {
    static const char *const options[][2] = {{"pulse_true", "true-pulse"},
                                             {"pulse_false", "false-pulse"},
                                             {"skip", "skip"},
                                             {"invert", "invert"},
                                             {"level", "level"},
                                             {"tap", "tap"},
                                             {"delay", "delay"},
                                             {"duration", "duration"},
                                             {"repeat", "repeat"},
                                             {"seed", "seed"}};
    fixture *f = *state;
    sb_bytes bytes;
    assert_null(sb_os_read(f->arena, data_file(f, "bricks/sensor-pulses.jsonl"), &bytes));
    uint32_t matched = 0;
    for (sb_lines lines = sb_lines_of("", sb_str_of_bytes(bytes)); sb_lines_next(&lines);) {
        const char *line = sb_str_copy(f->arena, lines.line), *shared = member(f, line, "shared");
        sb_writer attributes = {.arena = f->arena};
        for (size_t i = 0; i < SB_COUNT(options); i++)
            if (member(f, line, options[i][0]))
                sb_print(&attributes, "%s='%s' ", options[i][1], member(f, line, options[i][0]));
        f->files.count = 0;
        const char *pulses =
            pulses_of(f, (trial){member(f, line, "sensor"), sb_writer_text(&attributes), member(f, line, "input"),
                                 member(f, line, "active"), shared && *shared == 't'});
        if (strcmp(pulses, member(f, line, "pulses")) == 0)
            matched++;
        else
            print_error("%s\n%*s\n", line, (int)strlen(line) - 2, pulses);
    }
    assert_int_equal(matched, 714);
    assert_quiet(f);
}

static void each_option_has_its_timeline(void **state) {
    static const char *const rows[][4] = {
        // options, then the pulses of a key or property, of always, and of messages
        {"", "..+...-...+-.", "+............", "..++++-...+-."},
        {"true-pulse='true'", "..++++-...+-.", "+++++++++++++", "..++++-...+-."},
        {"true-pulse='true' skip='1'", "..+.+.-...+-.", "+.+.+.+.+.+.+", "..++++-...+-."},
        {"false-pulse='true' skip='1'", ".-+...-.-.+-.", "+............", ".-++++-.-.+-."},
        {"true-pulse='true' false-pulse='true'", "--++++----+--", "+++++++++++++", "--++++----+--"},
        {"invert='true'", "+.-...+...-+.", "-............", "..++++-...+-."},
        {"level='true'", "-.+...-...+-.", "+............", "-.++++-...+-."},
        {"tap='true'", "..+-......+-.", "+-...........", "..++++-...+-."},
        {"tap='true' invert='true'", "+-....+-...+-", ".............", "..++++-...+-."},
        {"tap='true' true-pulse='true'", "..++++-...+-.", "+++++++++++++", "..++++-...+-."},
        {"tap='true' true-pulse='true' skip='1'", "..+-+-....+-.", "+-+-+-+-+-+-+", "..++++-...+-."},
    };
    static const char *const kinds[] = {"keyboard", "property", "always", "message"};
    for (size_t row = 0; row < SB_COUNT(rows); row++)
        for (size_t kind = 0; kind < SB_COUNT(kinds); kind++)
            assert_string_equal(pulses_of(*state, (trial){kinds[kind], rows[row][0], "0011110000100"}),
                                rows[row][SB_MAX(kind, 1)]);
}

static void sensors_sleep_and_wake_with_their_states(void **state) {
    static const struct {
        const char *kind, *options;
        bool shared;
        const char *pulses;
    } rows[] = {
        {"keyboard", "", false, "....-..............-..+.......+."},
        {"keyboard", "", true, "....-..............-..+.......+."},
        {"property", "", false, "..+.-......+..........+.......+."},
        {"property", "", true, "....-..............-..+.......+."},
        {"keyboard", "level='true'", false, "..+.-......+.......-..+....-..+."},
        {"property", "level='true'", true, "..+.-......+.......-..+....-..+."},
        {"always", "", false, "..+........+.......+.......+...."},
    };
    for (size_t i = 0; i < SB_COUNT(rows); i++)
        assert_string_equal(pulses_of(*state, (trial){rows[i].kind, rows[i].options, "11110000011111111010001100000011",
                                                      "00111111000111110001111100011111", rows[i].shared}),
                            rows[i].pulses);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_recorded_line_is_matched),
        TEST(each_option_has_its_timeline),
        TEST(sensors_sleep_and_wake_with_their_states),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
