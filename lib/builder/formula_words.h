// The words and operators of formulas, which the parser and the printer share.
#pragma once

#include "base/str.h"
#include "scene/formula.h"

// Precedence levels, lowest first.
typedef enum sb_level {
    SB_LEVEL_OR,
    SB_LEVEL_XOR,
    SB_LEVEL_AND,
    SB_LEVEL_NOT,
    SB_LEVEL_COMPARE,
    SB_LEVEL_SUM, // and a leading minus
    SB_LEVEL_PRODUCT,
    SB_LEVEL_DIVISION, // binds tighter than a product
    SB_LEVEL_OPERAND,
} sb_level;

typedef struct sb_operator {
    const char *symbol;
    sb_opcode code;
    sb_level level;
} sb_operator;

// Ends at a NULL symbol. A symbol comes before any that is a prefix of it.
extern const sb_operator sb_operators[];

// Comparisons and sums are left-associative. All else is right-associative, so that 8/4/2 is 4.
static inline bool sb_level_groups_left(sb_level level) {
    return level == SB_LEVEL_COMPARE || level == SB_LEVEL_SUM;
}

typedef struct sb_word {
    const char *name;
    sb_opcode code;
    bool variadic;
    bool ours;      // OpenBVE lacks it
    double of_none; // the result of a variadic function of no arguments; NaN if it needs one
} sb_word;

// Both return NULL if there is none.
const sb_word *sb_word_named(sb_str name);
const sb_word *sb_word_for(sb_opcode code);

// The text that a shorthand such as `minute` stands for, or NULL.
const char *sb_shorthand(sb_str name);
// Whether the grammar gives this name a meaning of its own.
bool sb_is_reserved(sb_str name);

static inline bool sb_is_name_byte(char c, bool first) {
    return sb_is_letter(c) || c == '_' || (uint8_t)c >= 0x80 || (!first && (sb_is_digit(c) || c == '.'));
}
