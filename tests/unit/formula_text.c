// The parser and the printer. The reference rows for OpenBVE's grammar are run through the command line.
#include "support/support.h"

#include "base/hash.h"
#include "builder/formula_build.h"

static sb_formula parse(fixture *f, sb_builder *builder, const char *text) {
    return sb_formula_parse(builder, &sb_native_dialect, sb_str_of(text), f->diags, SB_ERROR, (sb_location){"f", 1, 1});
}

static void assert_prints(fixture *f, const char *text, const char *expected) {
    sb_builder builder = sb_builder_begin(sb_scene_new(f->arena), "a");
    sb_formula formula = parse(f, &builder, text);
    assert_string_equal(sb_formula_print(f->arena, &builder.asset, &formula), expected);
}

static void printing_uses_only_forms_that_openbve_reads_alike(void **state) {
    assert_prints(*state, "a*-b", "a*(-b)");
    assert_prints(*state, "a--1", "a - (-1)");
    assert_prints(*state, "divide[divide[a,b],c]", "(a/b)/c");
    assert_prints(*state, "a/(b/c)", "a/(b/c)");
    assert_prints(*state, "1.25e-7+1e22", "0.000000125 + 1e22");
    assert_prints(*state, "min[a,b,c]", "min[min[a, b], c]");
    assert_prints(*state, "a==!b", "a == (!b)");
    assert_prints(*state, "not[not[a]]", "!(!a)");
    assert_prints(*state, "cars<a", "less[cars, a]");
    assert_prints(*state, "speed[1+1.5]+'it''s'+'time'", "speed[2] + 'it''s' + 'time'");
}

static sb_formula random_formula(sb_builder *builder, uint64_t *seed, int depth) {
    static const double numbers[] = {0, 1, -2, 0.1, 1e-9, -3e30};
    sb_arena *arena = builder->arena;
    uint64_t pick = sb_random_next(seed);
    if (!depth || pick % 7 == 0)
        return pick & 8 ? sb_formula_number(arena, numbers[pick / 16 % SB_COUNT(numbers)])
                        : sb_formula_signal(arena, (uint32_t)(pick / 16 % 3));
    sb_opcode code = (sb_opcode)(SB_OP_ADD + pick / 8 % (SB_OP_COUNT - SB_OP_ADD));
    sb_formula a = random_formula(builder, seed, depth - 1), b = random_formula(builder, seed, depth - 1);
    if (code == SB_OP_IF)
        return sb_formula_if(arena, a, b, random_formula(builder, seed, depth - 1));
    return sb_op_operands(code) == 1 ? sb_formula_unary(arena, code, a) : sb_formula_binary(arena, a, code, b);
}

static void printed_formulas_read_back_with_the_same_value(void **state) {
    fixture *f = *state;
    sb_builder builder = sb_builder_begin(sb_scene_new(f->arena), "a");
    parse(f, &builder, "a + b + cars");
    const sb_scope scope = {.signals = (const double[]){0.7, -3, 6}};
    for (uint64_t seed = 1, round = 0; round < 3000; round++) {
        sb_formula formula = random_formula(&builder, &seed, 4);
        sb_formula again = parse(f, &builder, sb_formula_print(f->arena, &builder.asset, &formula));
        assert_quiet(f);
        assert_near(sb_formula_eval(&again, &scope), sb_formula_eval(&formula, &scope), 0);
    }
}

static void a_fault_is_located_and_declares_nothing(void **state) {
    fixture *f = *state;
    sb_builder builder = sb_builder_begin(sb_scene_new(f->arena), "a");
    assert_int_equal(parse(f, &builder, "speed[2] = 3").count, 0);
    assert_string_equal(diags_text(f),
                        "f:1:10: error: expected an operator, not '='; equality is '==' [bad-formula]\n");
    assert_int_equal(builder.asset.signals.count, 0);
    assert_int_equal(sb_find_signal(&builder, SB_STR("speed")), SB_NONE);
}

static const char *repeated(fixture *f, const char *before, const char *middle, const char *after, int times) {
    sb_writer out = {.arena = f->arena};
    for (int i = 0; i <= 2 * times; i++)
        sb_put_text(&out, i < times ? before : i == times ? middle : after);
    return sb_writer_text(&out);
}

static void nesting_has_a_limit_and_length_has_none(void **state) {
    fixture *f = *state;
    sb_builder builder = sb_builder_begin(sb_scene_new(f->arena), "a");
    sb_formula deep = parse(f, &builder, repeated(f, "if[1,2,", "3", "]", SB_LIMIT_FORMULA_NESTING));
    sb_formula sum = parse(f, &builder, repeated(f, "1+", "1", "", 200000));
    assert_quiet(f);
    assert_near(sb_formula_eval(&deep, &(sb_scope){0}), 2, 0);
    assert_near(sb_formula_eval(&sum, &(sb_scope){0}), 200001, 0);
    assert_int_equal(strlen(sb_formula_print(f->arena, &builder.asset, &sum)), 800001);

    static const char *const openers[] = {"(", "!", "-", "abs[", "1|"};
    for (size_t i = 0; i < SB_COUNT(openers); i++)
        assert_int_equal(parse(f, &builder, repeated(f, openers[i], "1", "", 1000000)).count, 0);
    assert_int_equal(sb_diags_tally(f->diags, SB_ERROR), sb_diags_count(f->diags));
    assert_reported(f, "(SB_LIMIT_FORMULA_NESTING)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(printing_uses_only_forms_that_openbve_reads_alike),
        TEST(printed_formulas_read_back_with_the_same_value),
        TEST(a_fault_is_located_and_declares_nothing),
        TEST(nesting_has_a_limit_and_length_has_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
