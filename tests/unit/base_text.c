// Numbers, encodings, lines and cells.
#include "support/support.h"

#include "base/encoding.h"
#include "base/hash.h"
#include "base/number.h"
#include "base/text.h"
#include "base/unicode.h"
#include "io/json_write.h"

#include <stdio.h>
#include <stdlib.h>

static void numbers_read_as_strtod_does(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 50000; i++) {
        char text[400];
        int digits = (int)(sb_random_next(&seed) % 25), exponent = (int)(sb_random_next(&seed) % 600) - 320;
        double size = (sb_random_unit(&seed) - 0.5) * pow(10, i % 2 ? exponent : exponent % 8), value;
        int length = snprintf(text, sizeof text, i % 2 ? "%.*e" : "%.*f", digits, size);
        assert_int_equal(sb_number_scan(sb_str_of(text), &value), length);
        assert_true(value == strtod(text, NULL));
        assert_true(sb_number_parse(sb_str_of(sb_number_text(size).at), &value) && value == size);
    }
}

static void the_last_digit_of_a_long_number_breaks_a_tie(void **state) {
    fixture *f = *state;
    double value;
    assert_true(sb_number_parse(sb_str_of(sb_sprintf(f->arena, "9007199254740993.%01000d", 0)), &value));
    assert_true(value == 9007199254740992.0);
    assert_true(sb_number_parse(sb_str_of(sb_sprintf(f->arena, "9007199254740993.%01000d", 1)), &value));
    assert_true(value == 9007199254740994.0);
}

static void loose_numbers_forgive_what_authors_type(void **state) {
    (void)state;
    static const struct {
        const char *text;
        double value;
    } rows[] = {{"1.5m", 1.5}, {"0.1.25", 0.1}, {"- 0.5", -0.5}, {"1 2", 12},
                {"+.5e1x", 5}, {"0x10", 0},     {"1d2", 1},      {"\u20133", -3}};
    double value;
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        assert_true(sb_number_parse_loose(sb_str_of(rows[i].text), &value));
        assert_near(value, rows[i].value, 0);
    }
    static const char *const invalid[] = {"", "--1", "x", "\"2\"", "NaN", "Infinity", "1e999", ".", "\u22121"};
    for (size_t i = 0; i < SB_COUNT(invalid); i++)
        assert_false(sb_number_parse_loose(sb_str_of(invalid[i]), &value));
}

static void clocks_and_sizes(void **state) {
    (void)state;
    double seconds;
    assert_true(sb_clock_parse(SB_STR("10:09:05.5"), &seconds) && seconds == 36545.5);
    assert_true(sb_clock_parse(SB_STR("25:00"), &seconds) && seconds == 90000);
    assert_false(sb_clock_parse(SB_STR("10:75"), &seconds));
    assert_string_equal(sb_size_text(999).at, "999 B");
    assert_string_equal(sb_size_text(1250).at, "1.3 kB");
    assert_string_equal(sb_size_text(999960).at, "1.0 MB");
}

static void assert_decodes(fixture *f, sb_str bytes, const char *expected) {
    assert_string_equal(
        sb_str_copy(f->arena, sb_text_decode(f->arena, sb_bytes_of(bytes.at, bytes.size), SB_DEFAULT_ENCODING)),
        expected);
}

static void every_unicode_encoding_becomes_utf8(void **state) {
    assert_decodes(*state, SB_STR("\xEF\xBB\xBFxy\x1A"), "xy");
    assert_decodes(*state, SB_STR("\xFF\xFEx\0\x42\x01\x3D\xD8\x82\xDE"), "xł🚂");
    assert_decodes(*state, SB_STR("\xFE\xFF\0x\x01\x42"), "xł");
    assert_decodes(*state, SB_STR("\xFF\xFE\0\0x\0\0\0"), "x");
    assert_decodes(*state, SB_STR("x\xE7\ny\x96\x81"), "xç\ny–\xC2\x81");
    assert_decodes(*state, SB_STR("\xFF\xFEx\0\x3D\xD8"), "x\xEF\xBF\xBD");
}

static void names_are_decoded_and_folded(void **state) {
    fixture *f = *state;
    assert_string_equal(sb_name_decode(f->arena, SB_STR("s\xB3up"), "CP1250"), "słup");
    assert_string_equal(sb_name_decode(f->arena, SB_STR("słup"), "CP1250"), "słup");
    assert_string_equal(sb_name_fold(f->arena, SB_STR("ŻÓŁW Ёж É.PNG")), "żółw ёж é.png");
    assert_string_equal(sb_name_fold(f->arena, SB_STR("ΆE\xCC\x81")), "άé");
    assert_string_equal(sb_name_encode(f->arena, SB_STR("\xC2\x81ç"), "1252"), "\x81\xE7");
    assert_string_equal(sb_name_decode(f->arena, SB_STR("\x87\x40\\"), "Shift_JIS"), "①\\");
    assert_null(sb_name_encode(f->arena, SB_STR("ł"), "1252"));
    assert_false(sb_utf8_is_valid(SB_STR("\xC0\xAF")));
    assert_false(sb_utf8_is_valid(SB_STR("\xED\xA0\x80")));
}

static void code_pages_are_decoded_strictly(void **state) {
    fixture *f = *state;
    assert_string_equal(sb_name_decode_strictly(f->arena, SB_STR("\x89\x77\x95\x5C\\"), "CP932"), "駅表\\");
    assert_string_equal(sb_name_decode_strictly(f->arena, SB_STR("\xA3\xF3\x64\x9F"), "CP1250"), "Łódź");
    assert_string_equal(sb_name_decode_strictly(f->arena, SB_STR("\x81\x80"), "CP850"), "üÇ");
    assert_string_equal(sb_name_decode_strictly(f->arena, SB_STR(""), "CP1252"), "");
    assert_null(sb_name_decode_strictly(f->arena, SB_STR("a\x89"), "CP932"));
    assert_null(sb_name_decode_strictly(f->arena, SB_STR("\xFF"), "CP932"));
    assert_null(sb_name_decode_strictly(f->arena, SB_STR("\x81"), "CP1252"));
}

static void every_line_end_counts_once(void **state) {
    fixture *f = *state;
    sb_writer out = {.arena = f->arena};
    sb_str text = SB_STR("a\r\nb\rc\r\r\nd\n\ne\r\rf");
    for (sb_lines lines = sb_lines_of("x", text); sb_lines_next(&lines);)
        sb_print(&out, "%u%.*s ", lines.number, SB_FMT(lines.line));
    assert_string_equal(sb_writer_text(&out), "1a 2b 3c 4d 5 6e 7 8f ");
    assert_int_equal(sb_text_locate("x", text, strchr(text.at, 'd')).line, 4);
}

static void trimming_takes_wide_blanks_but_no_part_of_a_letter(void **state) {
    (void)state;
    assert_true(sb_str_is_nocase(sb_text_trim(SB_STR("\xE3\x80\x80 x\t\xE3\x80\x80\xC2\xA0")), "x"));
    assert_true(sb_str_is_nocase(sb_text_trim(SB_STR("citt\xC3\xA0\xC2\xA0")), "citt\xC3\xA0"));
    assert_true(sb_str_is_nocase(sb_text_trim(SB_STR("\xE7\xA1\xA1")), "\xE7\xA1\xA1"));
}

static void quotes_protect_a_separator(void **state) {
    fixture *f = *state;
    sb_writer out = {.arena = f->arena};
    sb_str row = SB_STR(" a , \"b,c\" ,,\"d\"e,\"f"), cell;
    for (bool more = true; more; sb_print(&out, "<%.*s>", SB_FMT(cell)))
        more = sb_cell_take(&row, ',', &cell);
    assert_string_equal(sb_writer_text(&out), "<a><b,c><><\"d\"e><\"f>");
}

static void text_from_a_file_stays_text(void **state) {
    fixture *f = *state;
    sb_writer out = {.arena = f->arena};
    sb_json_string(&(sb_json){.out = &out}, NULL, "\"</script>\n\xFF");
    assert_string_equal(sb_writer_text(&out), "\"\\\"\\u003c/script>\\u000a\xEF\xBF\xBD\"");
    sb_warn(f->diags, SB_DIAG_SYNTAX, (sb_location){"a", 1, 2}, "%s", "\x1B[2J");
    assert_string_equal(diags_text(f), "a:1:2: warning: ?[2J [syntax]\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(numbers_read_as_strtod_does),
        TEST(the_last_digit_of_a_long_number_breaks_a_tie),
        TEST(loose_numbers_forgive_what_authors_type),
        TEST(clocks_and_sizes),
        TEST(every_unicode_encoding_becomes_utf8),
        TEST(names_are_decoded_and_folded),
        TEST(code_pages_are_decoded_strictly),
        TEST(every_line_end_counts_once),
        TEST(trimming_takes_wide_blanks_but_no_part_of_a_letter),
        TEST(quotes_protect_a_separator),
        TEST(text_from_a_file_stays_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
