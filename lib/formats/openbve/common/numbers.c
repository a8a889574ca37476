#include "formats/openbve/common/numbers.h"

#include "base/number.h"
#include "base/unicode.h"

bool sb_bve_number(sb_diags *diags, sb_location where, sb_str text, double *value) {
    if (sb_number_parse(text, value))
        return true;
    if (!sb_number_parse_loose(text, value))
        return false;
    double prefix;
    text = sb_str_trim(text);
    sb_str rest = sb_str_skip(text, sb_number_scan(text, &prefix));
    if (rest.size > 1 && rest.at[0] == ',' && sb_is_digit(rest.at[1]))
        sb_warn(diags, SB_DIAG_SEPARATOR, where, "'%.*s' is read as %s, as OpenBVE does: the decimal mark is a point",
                SB_FMT(text), sb_number_text(*value).at);
    else
        (rest.size < text.size && sb_first_look_alike(rest).character ? sb_warn : sb_note)(
            diags, SB_DIAG_BAD_NUMBER, where, "'%.*s' is read as %s", SB_FMT(text), sb_number_text(*value).at);
    return true;
}

bool sb_bve_warn_of_split_numbers(sb_diags *diags, sb_location where, sb_str list, unsigned count) {
    unsigned numbers = 1, fractions = 0;
    bool in_fraction = false;
    for (size_t i = 1; i + 1 < list.size; i++) {
        if (list.at[i] == '.')
            return false;
        if (list.at[i] != ',')
            continue;
        bool between_digits = sb_is_digit(list.at[i - 1]) && sb_is_digit(list.at[i + 1]);
        if (between_digits && in_fraction)
            return false;
        in_fraction = between_digits;
        fractions += between_digits;
        numbers += !between_digits;
    }
    if (numbers != count || !fractions)
        return false;
    sb_warn(diags, SB_DIAG_SEPARATOR, where,
            "'%.*s' is read as %u numbers, as OpenBVE does; if it means %u, the decimal mark must be a point",
            SB_FMT(list), numbers + fractions, count);
    return true;
}
