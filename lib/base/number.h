// Numbers in text, read exactly and written the same in every locale.
#pragma once

#include "base/bytes.h"

// Reads the longest prefix of the form [+-] digits [. digits] [e [+-] digits], where either run of digits round the
// point may be empty, to the nearest double. Returns its length, or 0 if there is none or it overflows.
// There is no hexadecimal, NaN or infinity.
size_t sb_number_scan(sb_str text, double *value);

// The same for [+-] digits. Values beyond 18 digits count as overflow.
size_t sb_integer_scan(sb_str text, int64_t *value);

// Succeeds if the whole text is a number, with optional white space round it.
bool sb_number_parse(sb_str text, double *value);

// As hand-written content needs it: white space vanishes, a leading dash of another kind is a minus, and whatever
// follows the number is ignored. `- 1.5m` is -1.5.
bool sb_number_parse_loose(sb_str text, double *value);

// Parses a time of day: seconds, `HH:MM` or `HH:MM:SS`.
bool sb_clock_parse(sb_str text, double *seconds);

// A number as text. It is returned by value, for use in place:  sb_print(out, "%s", sb_number_text(x).at)
typedef struct sb_digits {
    char at[32];
} sb_digits;

// `digits` / 10^`decimals` with no exponent, and no zeros at the end of its fraction. `decimals` is at most 22.
sb_digits sb_fixed_point_text(bool negative, uint64_t digits, size_t decimals);
void sb_put_fixed_point(sb_writer *out, bool negative, uint64_t digits, size_t decimals);
// Like "%.*g".
sb_digits sb_number_digits(double value, int digits);
// The shortest text that reads back as the same double, or the same float.
sb_digits sb_number_text(double value);
sb_digits sb_float_text(float value);
// "912 B", "3.4 kB", "12.0 MB".
sb_digits sb_size_text(uint64_t bytes);
