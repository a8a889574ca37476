// Each quick way through a reader, held equal to the general way on seeded random input.
#include "support/support.h"

#include "base/digits.h"
#include "base/hash.h"
#include "builder/meshopt.h"
#include "formats/maszyna/model/triangles.h"

#include <stdio.h>
#include <stdlib.h>

static uint32_t below(uint64_t *seed, size_t limit) {
    return (uint32_t)(sb_random_next(seed) % limit);
}

#define ONE_OF(seed, array) ((array)[below(seed, SB_COUNT(array))])

static void short_numbers_are_those_of_the_general_scanner(void **state) {
    (void)state;
    static const char alphabet[] = "00112233445566778899..-+eE, /:#\xB1";
    uint64_t seed = 1;
    uint32_t decimals = 0, wholes = 0;
    for (uint32_t trial = 0; trial < 200000; trial++) {
        char text[SB_DIGITS_WINDOW];
        for (size_t i = 0; i < sizeof text; i++)
            text[i] = ONE_OF(&seed, alphabet);
        double expected = 0, decimal;
        uint32_t whole;
        const char *expected_end = text + sb_number_scan((sb_str){text, sizeof text}, &expected), *end;
        if ((end = sb_digits_decimal(text, &decimal))) {
            assert_ptr_equal(end, expected_end);
            assert_memory_equal(&decimal, &expected, sizeof decimal);
            decimals++;
        }
        if ((end = sb_digits_whole(text, &whole))) {
            assert_ptr_equal(end, expected_end);
            assert_true(whole == expected);
            wholes++;
        }
    }
    assert_true(decimals > 20000 && wholes > 20000);
}

static void long_numbers_and_exponents_take_the_short_cut(void **state) {
    (void)state;
    enum { TRIALS = 100000 };
    uint64_t seed = 1;
    uint32_t taken = 0;
    for (uint32_t trial = 0; trial < TRIALS; trial++) {
        char text[SB_DIGITS_WINDOW + 8] = {0}, *expected_end;
        double number = ldexp((double)below(&seed, 1U << 31) - (1 << 30), (int)below(&seed, 30) - 45) / 3, decimal;
        int precision = 1 + (int)below(&seed, 18);
        if (trial % 2)
            snprintf(text, sizeof text, "%.*e", precision, number);
        else
            snprintf(text, sizeof text, "%.*f", precision, number);
        double expected = strtod(text, &expected_end);
        const char *end = sb_digits_decimal(text, &decimal);
        if (!end)
            continue;
        assert_ptr_equal(end, expected_end);
        assert_memory_equal(&decimal, &expected, sizeof decimal);
        taken++;
    }
    assert_true(taken > TRIALS * 2 / 3);
}

// Half of the numbers lie next to a power of two, where the size of a double's steps changes.
static void long_numbers_are_those_of_strtod(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (uint32_t trial = 0; trial < 200000; trial++) {
        char text[64];
        if (trial % 2) {
            snprintf(text, sizeof text, "%llue-%u", (unsigned long long)(sb_random_next(&seed) >> below(&seed, 12)),
                     below(&seed, 25));
        } else {
            int size = snprintf(text, sizeof text, "%.*f", 14 + (int)below(&seed, 9),
                                ldexp(1 - below(&seed, 3) * 0x1p-53, (int)below(&seed, 30) - 15));
            text[size - 1] = (char)('0' + below(&seed, 10));
        }
        double value;
        assert_true(sb_number_parse(sb_str_of(text), &value));
        assert_true(value == strtod(text, NULL));
    }
}

// ---- Whole files, with and without something that means nothing but that no short cut takes

typedef struct twins {
    sb_writer quick, general;
    uint64_t seed;
} twins;

static twins new_twins(fixture *f) {
    return (twins){{f->arena}, {f->arena}, 1};
}

static void put_both(twins *t, const char *text) {
    sb_put_text(&t->quick, text);
    sb_put_text(&t->general, text);
}

// The two texts are as long as each other, so that messages name the same columns.
static void put_each(twins *t, const char *quick, const char *general) {
    sb_put_text(&t->quick, quick);
    sb_put_text(&t->general, general);
}

static const char *any_number(twins *t) {
    static const char *const numbers[] = {
        "0",      "1",           "2",          "-0",  "-3",  "0.5", "-7.25", "1.",   ".5",        "+2",        "1e1",
        "2.5E-1", "0.123456789", "12.3456789", "007", "3.0", "0.1", "4.7",   "-1.9", "0.0000001", "000000001", "-0.0"};
    return ONE_OF(&t->seed, numbers);
}

static const char *any_line_end(twins *t) {
    static const char *const ends[] = {"\n", "\r\n", "\n", "\r\n", "\r", "\r\r\n", "\n\n"};
    return ONE_OF(&t->seed, ends);
}

static void assert_read_alike(fixture *f, const char *path, twins *t) {
    const sb_mesh *meshes[2];
    const char *messages[2];
    for (size_t i = 0; i < 2; i++) {
        f->diags = sb_diags_in(f->arena);
        f->files.count = 0;
        add_file(f, path, sb_writer_text(i ? &t->general : &t->quick));
        meshes[i] = import_file(f, path)->meshes.at;
        messages[i] = diags_text(f);
    }
    const sb_mesh *a = meshes[0], *b = meshes[1];
    assert_string_equal(messages[0], messages[1]);
    assert_true(a->indices.count > 100);
    assert_int_equal(a->vertices.count, b->vertices.count);
    assert_int_equal(a->indices.count, b->indices.count);
    assert_memory_equal(a->vertices.at, b->vertices.at, a->vertices.count * sizeof *a->vertices.at);
    assert_memory_equal(a->indices.at, b->indices.at, a->indices.count * sizeof *a->indices.at);
}

static void put_statement(twins *t, const char *name, bool b3d) {
    static const char *const commas[] = {",", ",", ", ", " , ", ",,", ",\t", "\t,\t, "};
    static const char *const tails[] = {"", "", ",", ",,, ", "; 1,2"};
    put_each(t, below(&t->seed, 2) ? " " : "\t", "\f");
    put_both(t, name);
    for (uint32_t i = 0, count = below(&t->seed, 7); i < count; i++) {
        put_both(t, b3d && !i ? " " : ONE_OF(&t->seed, commas));
        put_both(t, any_number(t));
    }
    put_both(t, ONE_OF(&t->seed, tails));
    put_both(t, any_line_end(t));
}

static void plain_lines_of_an_object_are_read_as_any_other(void **state) {
    static const char *const names[][6] = {
        {"AddVertex", "addvertex", "AddFace", "AddFace2", "SetTextureCoordinates", "Nothing"},
        {"Vertex", "VERTEX", "Face", "Face2", "Coordinates", ""},
    };
    for (size_t b3d = 0; b3d < 2; b3d++) {
        twins t = new_twins(*state);
        for (uint32_t line = 0; line < 2000; line++)
            put_statement(&t, ONE_OF(&t.seed, names[b3d]), b3d);
        assert_read_alike(*state, b3d ? "a.b3d" : "a.csv", &t);
    }
}

// A control character parts numbers as a blank does, in both formats.
static void put_numbers(twins *t, uint32_t count, const char *after_each) {
    while (count--) {
        put_each(t, below(&t->seed, 2) ? " " : "\t", "\f");
        put_both(t, any_number(t));
        put_both(t, below(&t->seed, 5) ? after_each : any_line_end(t));
    }
}

static void plain_numbers_of_an_x_file_are_read_as_any_other(void **state) {
    twins t = new_twins(*state);
    put_both(&t, "xof 0303txt 0032\nMesh { 12;");
    put_numbers(&t, 12 * 3, ";");
    put_both(&t, "500;");
    for (uint32_t face = 0; face < 500; face++) {
        put_both(&t, " 3;");
        put_numbers(&t, 3, ",");
    }
    put_both(&t, "}");
    assert_read_alike(*state, "a.x", &t);
}

static void plain_numbers_of_a_t3d_file_are_read_as_any_other(void **state) {
    twins t = new_twins(*state);
    put_both(&t, "Parent: none Type: Mesh Name: a Transform: 1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1 NumVerts: 1500");
    for (uint32_t triangle = 0; triangle < 500; triangle++) {
        put_both(&t, triangle % 2 ? " 0" : " 1");
        put_numbers(&t, 3 * 5, triangle % 50 ? "" : "m");
    }
    assert_read_alike(*state, "a.t3d", &t);
}

// ---- Welding

static void welding_keeps_the_first_of_equal_corners(void **state) {
    fixture *f = *state;
    uint64_t seed = 1;
    for (uint32_t count = 0; count < 3000; count = count * 2 + 3) {
        sb_vertex *corners = SB_NEW(f->arena, sb_vertex, count);
        for (uint32_t i = 0; i < count; i++)
            corners[i] = (sb_vertex){.position[0] = (float)below(&seed, 40), .uv[1] = (float)below(&seed, 30)};
        sb_vertex *vertices = sb_clone(f->arena, corners, count, sizeof *corners);
        uint32_t vertex_count = count, distinct = 0;
        sb_indices indices = sb_weld_corners(f->arena, vertices, &vertex_count, 0);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t first = 0;
            while (corners[first].position[0] != corners[i].position[0] || corners[first].uv[1] != corners[i].uv[1])
                first++;
            assert_int_equal(indices.at[i], first == i ? distinct++ : indices.at[first]);
            assert_memory_equal(&vertices[indices.at[i]], &corners[i], sizeof *corners);
        }
        assert_int_equal(vertex_count, distinct);
    }
}

static void a_long_list_is_welded_in_batches_that_keep_every_corner(void **state) {
    enum { COUNT = 3 * 40000 };
    fixture *f = *state;
    sb_vertex *vertices = SB_NEW(f->arena, sb_vertex, COUNT);
    for (uint32_t i = 0; i < COUNT; i++)
        vertices[i].position[0] = (float)(i - i % 7);
    uint32_t count = COUNT;
    sb_indices indices = sb_weld_corners(f->arena, vertices, &count, 2);
    assert_in_range(count, COUNT / 7, COUNT / 7 + 10);
    for (uint32_t i = 0; i < COUNT; i++)
        assert_int_equal(vertices[indices.at[i]].position[0], i - i % 7);
}

static void an_array_outlives_the_arena_that_hands_it_over(void **state) {
    fixture *f = *state;
    for (uint32_t count = 0; count < 3000000; count = count * 9 + 1) {
        sb_arena *scratch = sb_arena_child(f->arena);
        sb_indices numbers = {0};
        for (uint32_t i = 0; i < count; i++)
            SB_PUSH(scratch, &numbers, i);
        SB_HAND_OVER(f->arena, &numbers);
        sb_arena_free(scratch);
        SB_PUSH(f->arena, &numbers, count);
        for (uint32_t i = 0; i <= count; i += 1 + count / 100)
            assert_int_equal(numbers.at[i], i);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(short_numbers_are_those_of_the_general_scanner),
        TEST(long_numbers_and_exponents_take_the_short_cut),
        TEST(long_numbers_are_those_of_strtod),
        TEST(plain_lines_of_an_object_are_read_as_any_other),
        TEST(plain_numbers_of_an_x_file_are_read_as_any_other),
        TEST(plain_numbers_of_a_t3d_file_are_read_as_any_other),
        TEST(welding_keeps_the_first_of_equal_corners),
        TEST(a_long_list_is_welded_in_batches_that_keep_every_corner),
        TEST(an_array_outlives_the_arena_that_hands_it_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
