#include "support/support.h"

#include "io/json_read.h"
#include "io/json_write.h"

static const sb_datum *parse(fixture *f, const char *text) {
    return sb_json_parse(f->arena, sb_str_of(text), &(sb_json_fault){0});
}

static void every_kind_of_value_is_read(void **state) {
    const sb_datum *root = parse(*state, " {\"a\" : [1, -0.5e+2, true, false, null, [], {}],\r\n\t\"\": \"text\"} ");
    const sb_datum *list = sb_datum_get(root, "a");
    static const sb_json_kind kinds[] = {SB_JSON_NUMBER, SB_JSON_NUMBER, SB_JSON_TRUE,  SB_JSON_FALSE,
                                         SB_JSON_NULL,   SB_JSON_ARRAY,  SB_JSON_OBJECT};
    assert_int_equal(sb_datum_count(list), SB_COUNT(kinds));
    for (size_t i = 0; i < SB_COUNT(kinds); i++)
        assert_true(sb_datum_is(sb_datum_item(list, i), kinds[i]));
    assert_near(sb_datum_number(sb_datum_item(list, 1)), -50, 0);
    assert_string_equal(sb_datum_text(sb_datum_get(root, "")), "text");
    assert_null(sb_datum_item(list, SB_COUNT(kinds)));
    assert_null(sb_datum_item(root, 0));
    assert_null(sb_datum_get(list, "a"));
    assert_null(sb_datum_text(sb_datum_get(sb_datum_get(root, "A"), "b")));
}

static void escapes_become_utf8(void **state) {
    const sb_datum *text =
        parse(*state, "\"\\\"\\\\\\/\\b\\f\\n\\r\\t \\u0041\\u00e9\\u20AC\\uD83D\\uDE82 \xC3\xA9.\"");
    assert_string_equal(sb_datum_text(text), "\"\\/\b\f\n\r\t A\xC3\xA9\xE2\x82\xAC\xF0\x9F\x9A\x82 \xC3\xA9.");
    assert_int_equal(text->count, strlen(text->text));
}

static void the_last_of_equal_keys_counts_in_objects_of_any_size(void **state) {
    fixture *f = *state;
    for (int size = 1; size < 100; size += 3) {
        sb_writer out = {.arena = f->arena};
        sb_json json = {.out = &out};
        sb_json_object(&json, NULL);
        for (int i = 0; i < 2 * size; i++)
            sb_json_integer(&json, sb_sprintf(f->arena, "k%d", i % size * 37), i);
        sb_json_end_object(&json);
        const sb_datum *object = parse(f, sb_writer_text(&out));
        for (int i = 0; i < size; i++)
            assert_near(sb_datum_number(sb_datum_get(object, sb_sprintf(f->arena, "k%d", i * 37))), size + i, 0);
        assert_null(sb_datum_get(object, "k1"));
    }
}

static void what_is_not_json_is_refused_at_its_place(void **state) {
    static const struct {
        const char *text;
        uint32_t column;
    } cases[] = {
        {"[1,]", 4},
        {"[,1]", 2},
        {"[1 2]", 4},
        {"[1}", 3},
        {"{1:2}", 2},
        {"{\"a\" 1}", 6},
        {"{\"a\":1,}", 8},
        {"[] []", 4},
        {"nul", 1},
        {"+1", 1},
        {"01", 1},
        {".5", 1},
        {"1.", 1},
        {"1e", 2},
        {"1e999", 1},
        {"\"\t\"", 2},
        {"\"\\x\"", 2},
        {"\"\\u12\"", 2},
        {"\"\\u0000\"", 2},
        {"\"\\uD83D\"", 2},
        {"\"\\uDE82\"", 2},
        {"\"a\xC3(\"", 3},
        {"\"\\uD83D\\u0041\"", 2},
    };
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(cases); i++) {
        sb_json_fault fault;
        assert_null(sb_json_parse(f->arena, sb_str_of(sb_sprintf(f->arena, "\n\n%s", cases[i].text)), &fault));
        assert_int_equal(fault.line, 3);
        assert_int_equal(fault.column, cases[i].column);
    }
}

static void every_prefix_is_refused(void **state) {
    fixture *f = *state;
    sb_str whole = SB_STR("{\"a\\n\": [-1.5e3, true, \"\\uD83D\\uDE82\xC3\xA9\"]}");
    for (size_t size = 0; size <= whole.size; size++)
        assert_int_equal(!sb_json_parse(f->arena, sb_str_first(whole, size), &(sb_json_fault){0}), size < whole.size);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_kind_of_value_is_read),
        TEST(escapes_become_utf8),
        TEST(the_last_of_equal_keys_counts_in_objects_of_any_size),
        TEST(what_is_not_json_is_refused_at_its_place),
        TEST(every_prefix_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
