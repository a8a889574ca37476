#include "formats/openbve/installer/version.h"

enum {
    PARTS = 4,
    FIRST_YEAR = 1970,
    DATE_DIGITS = 8,
    HIGH = 99999999,       // above any part that a release is likely to have, a date included
    STAGE_SIZE = 10000000, // the numbers that one stage before a release, such as beta, may have
};

typedef struct parser {
    sb_str rest;
    int32_t *numbers;
    size_t count;
    bool is_whole;
} parser;

static sb_str take_while(sb_str *rest, bool (*is_wanted)(char)) {
    size_t size = 0;
    while (size < rest->size && is_wanted(rest->at[size]))
        size++;
    sb_str taken = sb_str_first(*rest, size);
    *rest = sb_str_skip(*rest, size);
    return taken;
}

static bool is_no_digit(char c) {
    return !sb_is_digit(c);
}

static bool is_separator(char c) {
    return c && strchr(".-_~ ", c);
}

static int32_t number_of(parser *p, sb_str digits, int32_t most) {
    int64_t number = 0;
    for (size_t i = 0; i < digits.size && number <= most; i++)
        number = number * 10 + digits.at[i] - '0';
    p->is_whole &= number <= most;
    return (int32_t)SB_MIN(number, most);
}

static void add_number(parser *p, sb_str digits) {
    p->is_whole &= p->count < PARTS;
    if (p->count < PARTS)
        p->numbers[p->count++] = number_of(p, digits, INT32_MAX);
}

// A date with its time of day is too large for one number, so the time, in hours, minutes and seconds, is the next.
static void take_number(parser *p) {
    sb_str digits = take_while(&p->rest, sb_is_digit);
    if (digits.size != DATE_DIGITS + 4 && digits.size != DATE_DIGITS + 6) {
        add_number(p, digits);
        return;
    }
    char time[] = "000000";
    memcpy(time, digits.at + DATE_DIGITS, digits.size - DATE_DIGITS);
    add_number(p, sb_str_first(digits, DATE_DIGITS));
    add_number(p, sb_str_of(time));
}

// Only in a date does a hyphen separate numbers: "1.0-2" may come before 1.0 or after it.
static bool take_separator(parser *p) {
    if (p->rest.size < 2 || !sb_is_digit(p->rest.at[1]) ||
        !strchr(p->numbers[0] >= FIRST_YEAR ? "._-T " : "._", p->rest.at[0]))
        return false;
    p->rest = sb_str_skip(p->rest, 1);
    return true;
}

// "1.2-rc.3" is just below 1.2 and above every 1.1: it is 1.1.HIGH and a last number for the stage and the 3.
static bool take_stage(parser *p) {
    static const char *const stages[] = {"dev snapshot nightly wip", "alpha", "beta", "pre preview", "rc"};
    take_while(&p->rest, is_separator);
    sb_str word = take_while(&p->rest, sb_is_letter);
    size_t stage = 0, lowered = PARTS - 1;
    while (stage < SB_COUNT(stages) && !sb_str_among_nocase(word, stages[stage], ' '))
        stage++;
    while (lowered && !p->numbers[lowered])
        lowered--;
    if (stage == SB_COUNT(stages) || lowered == PARTS - 1 || !p->numbers[lowered])
        return false;
    p->numbers[lowered]--;
    for (size_t i = lowered + 1; i < PARTS - 1; i++)
        p->numbers[i] = HIGH;
    take_while(&p->rest, is_separator);
    p->numbers[PARTS - 1] =
        (int32_t)(stage + 1) * STAGE_SIZE + number_of(p, take_while(&p->rest, sb_is_digit), STAGE_SIZE - 1);
    return !p->rest.size;
}

bool sb_bve_version_parse(sb_str text, sb_bve_version *version) {
    *version = (sb_bve_version){0};
    parser p = {.numbers = version->numbers, .is_whole = true};
    sb_str_cut(&text, '+', &p.rest); // what follows names a build, and has no order
    p.rest = sb_str_trim(p.rest);
    take_while(&p.rest, is_no_digit);
    if (!p.rest.size)
        return false;
    do
        take_number(&p);
    while (take_separator(&p));
    return (!p.rest.size || take_stage(&p)) && p.is_whole;
}
