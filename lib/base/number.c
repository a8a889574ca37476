#include "base/number.h"

#include "base/digits.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    EXACT_DIGITS = 19,     // always fit in 64 bits
    DECIDING_DIGITS = 800, // no double's rounding depends on a later digit, only on whether one is there
};

// The powers of ten that a double holds exactly.
static const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                       1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static inline const char *scan_digits(const char *at, const char *end, uint64_t *value) {
    if (end - at > EXACT_DIGITS)
        at = sb_digits_run(at, EXACT_DIGITS, value);
    for (; at < end && sb_is_digit(*at); at++)
        *value = *value * 10 + (uint64_t)(*at - '0');
    return at;
}

static const char *scan_sign(const char *at, const char *end, bool *negative) {
    *negative = at < end && *at == '-';
    return at + (*negative || (at < end && *at == '+'));
}

static const char *scan_exponent(const char *at, const char *end, int64_t *exponent) {
    bool negative;
    if (at == end || sb_lower(*at) != 'e')
        return at;
    const char *digit = scan_sign(at + 1, end, &negative);
    if (digit == end || !sb_is_digit(*digit))
        return at;
    int64_t size = 0;
    for (; digit < end && sb_is_digit(*digit); digit++)
        size = SB_MIN(size * 10 + (*digit - '0'), (int64_t)1 << 40);
    *exponent += negative ? -size : size;
    return digit;
}

// strtod gets the digits without their point, which is all that a locale changes.
static double convert_slowly(sb_str digits, int64_t exponent) {
    char text[DECIDING_DIGITS + 32];
    size_t count = 0;
    for (size_t i = 0; i < digits.size; i++) {
        char c = digits.at[i];
        if (c == '.' || (c == '0' && !count))
            continue;
        if (count < DECIDING_DIGITS) {
            text[count++] = c;
            continue;
        }
        exponent++;
        if (c != '0')
            text[count - 1] = '1';
    }
    snprintf(text + count, sizeof text - count, "e%lld", (long long)exponent);
    return count ? strtod(text, NULL) : 0;
}

// mantissa / 10^places, for a mantissa too long for a double: programs print 17 digits. Dividing doubles comes within
// one step of the answer, and the remainder, which is small enough to be exact modulo 2^64, says which way to go. It
// is never half of the odd divisor, so there are no ties. Returns false where that does not hold.
static bool divide_exactly(uint64_t mantissa, int places, double *quotient) {
    const uint64_t least = (uint64_t)1 << 52;
    uint64_t bits;
    *quotient = (double)mantissa / powers_of_ten[places];
    memcpy(&bits, quotient, sizeof bits);
    uint64_t steps = least + bits % least;
    int shift = 1075 - (int)(bits / least) - places;
    if (shift < 0 || shift > 63 || steps <= least + 1) // below a power of two the steps are of another size
        return false;
    int64_t fives = (int64_t)(powers_of_ten[places] / (double)(1 << places));
    int64_t remainder = (int64_t)((mantissa << shift) - steps * (uint64_t)fives);
    bits += (uint64_t)((2 * remainder > fives) - (2 * remainder < -fives));
    memcpy(quotient, &bits, sizeof bits);
    return true;
}

static int64_t leading_zeros(sb_str digits) {
    int64_t zeros = 0;
    for (size_t i = 0; i < digits.size && (digits.at[i] == '0' || digits.at[i] == '.'); i++)
        zeros += digits.at[i] == '0';
    return zeros;
}

// The last case is Clinger's fast path: one correctly rounded operation on two exact doubles.
static inline bool convert_quickly(uint64_t mantissa, int64_t exponent, double *size) {
    const int64_t powers = SB_COUNT(powers_of_ten);
    if (exponent <= -powers || exponent >= powers)
        return false;
    if (mantissa > (uint64_t)1 << 53)
        return exponent < 0 && divide_exactly(mantissa, (int)-exponent, size);
    *size = exponent < 0 ? (double)mantissa / powers_of_ten[-exponent] : (double)mantissa * powers_of_ten[exponent];
    return true;
}

// `mantissa` is exact if there are few enough digits.
static double convert(sb_str written, int64_t digits, uint64_t mantissa, int64_t exponent) {
    bool is_exact = digits <= EXACT_DIGITS || digits - leading_zeros(written) <= EXACT_DIGITS;
    double size;
    return is_exact && convert_quickly(mantissa, exponent, &size) ? size : convert_slowly(written, exponent);
}

const char *sb_digits_finish(const char *at, uint64_t digits, ptrdiff_t places, double *size) {
    enum { MORE_PLACES = 13, EXPONENT_BYTES = 5 };
    static_assert(sizeof "-1234567.12345678" + MORE_PLACES + EXPONENT_BYTES <= SB_DIGITS_WINDOW, "it fits the window");
    uint64_t more = 0;
    const char *end = sb_digits_run(at, MORE_PLACES, &more);
    if ((double)digits * powers_of_ten[end - at] >= 1e19)
        return NULL;
    uint64_t mantissa = digits * (uint64_t)(int64_t)powers_of_ten[end - at] + more;
    int64_t exponent = -places - (end - at);
    end = scan_exponent(end, end + EXPONENT_BYTES, &exponent);
    return convert_quickly(mantissa, exponent, size) ? end : NULL;
}

size_t sb_number_scan(sb_str text, double *value) {
    bool negative;
    uint64_t mantissa = 0;
    const char *end = text.at + text.size, *first = scan_sign(text.at, end, &negative);
    const char *at = scan_digits(first, end, &mantissa);
    int64_t digits = at - first, exponent = 0;
    if (at < end && *at == '.') {
        const char *fraction = at + 1;
        at = scan_digits(fraction, end, &mantissa);
        exponent = fraction - at;
        digits -= exponent;
    }
    if (!digits)
        return 0;
    sb_str written = sb_str_between(first, at);
    at = scan_exponent(at, end, &exponent);

    double size = convert(written, digits, mantissa, exponent);
    if (isinf(size))
        return 0;
    *value = negative ? -size : size;
    return (size_t)(at - text.at);
}

size_t sb_integer_scan(sb_str text, int64_t *value) {
    bool negative;
    uint64_t size = 0;
    const char *end = text.at + text.size, *first = scan_sign(text.at, end, &negative);
    const char *at = scan_digits(first, end, &size);
    if (at == first || at - first >= EXACT_DIGITS)
        return 0;
    *value = negative ? -(int64_t)size : (int64_t)size;
    return (size_t)(at - text.at);
}

bool sb_number_parse(sb_str text, double *value) {
    text = sb_str_trim(text);
    return text.size && sb_number_scan(text, value) == text.size;
}

// The length of the one of `marks` that `text` starts with, or 0.
static size_t match_any(sb_str text, const char *const *marks, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (sb_str_starts_nocase(text, marks[i]))
            return strlen(marks[i]);
    return 0;
}

bool sb_number_parse_loose(sb_str text, double *value) {
    if (sb_number_parse(text, value))
        return true;

    // En dash, em dash, and the replacement character that one becomes in a wrongly decoded file.
    static const char *const dashes[] = {"\xE2\x80\x93", "\xE2\x80\x94", "\xEF\xBF\xBD"};
    char packed[DECIDING_DIGITS];
    size_t count = 0;
    while (text.size && count < sizeof packed) {
        size_t space = sb_text_blank(text);
        size_t dash = space || count ? 0 : match_any(text, dashes, SB_COUNT(dashes));
        if (!space)
            packed[count++] = (char)(dash ? '-' : text.at[0]);
        text = sb_str_skip(text, SB_MAX(space + dash, 1));
    }
    return count && sb_number_scan((sb_str){packed, count}, value);
}

bool sb_clock_parse(sb_str text, double *seconds) {
    sb_str hours_text, minutes_text;
    if (!sb_str_cut(&text, ':', &hours_text))
        return sb_number_parse(hours_text, seconds);
    double h, m, s = 0;
    bool has_seconds = sb_str_cut(&text, ':', &minutes_text);
    if (!sb_number_parse(hours_text, &h) || !sb_number_parse(minutes_text, &m) ||
        (has_seconds && !sb_number_parse(text, &s)))
        return false;
    if (signbit(h) || !isfinite(h * 3600 + 3600) || m < 0 || m >= 60 || s < 0 || s >= 60)
        return false;
    *seconds = h * 3600 + m * 60 + s;
    return true;
}

sb_digits sb_number_digits(double value, int digits) {
    char local[64];
    snprintf(local, sizeof local, "%.*g", SB_MIN(digits, 17), value == 0 ? 0 : value);
    sb_digits text = {{0}};
    size_t count = 0;
    for (const char *c = local; *c; c++) {
        if (sb_is_digit(*c) || sb_is_letter(*c) || *c == '-' || *c == '+')
            text.at[count++] = *c;
        else if (count && text.at[count - 1] != '.') // the locale's decimal mark, of however many bytes
            text.at[count++] = '.';
    }
    return text;
}

// `text` has room for an sb_digits. Returns how much of it is used.
static size_t write_fixed_point(char *text, bool negative, uint64_t digits, size_t decimals) {
    for (; decimals && digits % 10 == 0; decimals--)
        digits /= 10;
    size_t count = 1;
    for (uint64_t bound = 10; count <= EXACT_DIGITS && digits >= bound; bound *= 10)
        count++;
    count = SB_MAX(count, decimals + 1);
    size_t size = negative + count + (decimals != 0);
    char *at = text + size;
    *text = '-';
    for (size_t place = 1; place <= count; place++, digits /= 10) {
        *--at = (char)('0' + digits % 10);
        if (place == decimals)
            *--at = '.';
    }
    return size;
}

sb_digits sb_fixed_point_text(bool negative, uint64_t digits, size_t decimals) {
    sb_digits text = {{0}};
    write_fixed_point(text.at, negative, digits, decimals);
    return text;
}

void sb_put_fixed_point(sb_writer *out, bool negative, uint64_t digits, size_t decimals) {
    SB_RESERVE(out->arena, &out->bytes, sizeof(sb_digits));
    char *end = (char *)out->bytes.at + out->bytes.count;
    out->bytes.count += (uint32_t)write_fixed_point(end, negative, digits, decimals);
}

// Most numbers have few decimals, and printf is slow. This divides just as the reader will, so its text reads back.
static bool try_fixed_point(double value, bool as_float, sb_digits *text) {
    double size = fabs(value), most = as_float ? 1e9 : 1e15;
    if (size != 0 && !(size >= 1e-4 && size < (as_float ? 1e6 : most))) // where "%g" has an exponent
        return false;
    for (size_t decimals = 0; size * powers_of_ten[decimals] < most; decimals++) {
        uint64_t digits = (uint64_t)(size * powers_of_ten[decimals] + 0.5);
        double back = (double)digits / powers_of_ten[decimals];
        if ((as_float ? (float)back : back) == size) {
            *text = sb_fixed_point_text(value < 0, digits, decimals);
            return true;
        }
    }
    return false;
}

sb_digits sb_number_text(double value) {
    sb_digits text;
    if (try_fixed_point(value, false, &text))
        return text;
    for (int digits = 15;; digits++) {
        text = sb_number_digits(value, digits);
        double back;
        if (digits == 17 || (sb_number_parse(sb_str_of(text.at), &back) && back == value))
            return text;
    }
}

sb_digits sb_float_text(float value) {
    sb_digits text;
    if (try_fixed_point(value, true, &text))
        return text;
    for (int digits = 6;; digits++) {
        text = sb_number_digits(value, digits);
        double back;
        if (digits == 9 || (sb_number_parse(sb_str_of(text.at), &back) && (float)back == value))
            return text;
    }
}

sb_digits sb_size_text(uint64_t bytes) {
    static const char *const units[] = {"kB", "MB", "GB", "TB"};
    sb_digits text;
    size_t unit = 0;
    uint64_t tenth = 100;
    for (; unit + 1 < SB_COUNT(units) && bytes / tenth >= 9995; unit++)
        tenth *= 1000;
    unsigned tenths = (unsigned)((bytes + tenth / 2) / tenth);
    if (bytes < 1000)
        snprintf(text.at, sizeof text.at, "%u B", (unsigned)bytes);
    else
        snprintf(text.at, sizeof text.at, "%u.%u %s", tenths / 10, tenths % 10, units[unit]);
    return text;
}
