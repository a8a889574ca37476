// The inner loop of the readers of bulk geometry: ordinary numbers, read with no test for the end of the text.
//
// These are fast paths. Where one returns NULL the caller falls back on sb_number_scan(); otherwise it has given
// exactly what that would.
#pragma once

#include "base/number.h"

// How many bytes must be there to read from `at` on. No number that is read here reaches the last of them.
enum { SB_DIGITS_WINDOW = 40 };

// Unrolled, each place has a branch of its own, which the processor predicts and so runs ahead into the next number.
// Eight digits at once in a 64-bit word are slower: the next number then has to wait for their count.
static inline const char *sb_digits_run(const char *at, int most, uint64_t *value) {
#pragma GCC unroll 19
    for (int i = 0; i < most; i++) {
        unsigned digit = (uint8_t)at[i] - (unsigned)'0';
        if (digit > 9)
            return at + i;
        *value = *value * 10 + digit;
    }
    return at + most;
}

static inline bool sb_continues_number(char c) {
    return sb_is_digit(c) || c == '.' || (c | 0x20) == 'e';
}

// Reads up to eight digits with no sign, point or exponent. Returns their end.
static inline const char *sb_digits_whole(const char *at, uint32_t *value) {
    uint64_t digits = 0;
    const char *end = sb_digits_run(at, 8, &digits);
    if (end == at || sb_continues_number(*end))
        return NULL;
    *value = (uint32_t)digits;
    return end;
}

// Goes on at `at` with a number whose `digits` have `places` after the point: more of those, and an exponent.
const char *sb_digits_finish(const char *at, uint64_t digits, ptrdiff_t places, double *size);

// Reads [-] digits [. digits [exponent]], and returns its end. Seven digits and eight fit a double exactly, so the
// division is the only rounding.
static inline const char *sb_digits_decimal(const char *at, double *value) {
    static const double powers_of_ten[] = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8};
    uint64_t digits = 0;
    bool negative = *at == '-';
    const char *run = negative ? at + 1 : at, *end = sb_digits_run(run, 7, &digits);
    double size = (double)(int64_t)digits;
    if (*end == '.') {
        end = sb_digits_run(run = end + 1, 8, &digits);
        size = (double)(int64_t)digits / powers_of_ten[end - run];
        if (end != run && sb_continues_number(*end)) {
            double finished;
            if (!(end = sb_digits_finish(end, digits, end - run, &finished)))
                return NULL;
            size = finished;
        }
    }
    if (end == run || sb_continues_number(*end))
        return NULL;
    *value = negative ? -size : size;
    return end;
}
