#include "builder/formula_words.h"

const sb_operator sb_operators[] = {
    {"|", SB_OP_OR, SB_LEVEL_OR},
    {"^", SB_OP_XOR, SB_LEVEL_XOR},
    {"&", SB_OP_AND, SB_LEVEL_AND},
    {"==", SB_OP_EQUAL, SB_LEVEL_COMPARE},
    {"!=", SB_OP_UNEQUAL, SB_LEVEL_COMPARE},
    {"<=", SB_OP_LESS_EQUAL, SB_LEVEL_COMPARE},
    {">=", SB_OP_GREATER_EQUAL, SB_LEVEL_COMPARE},
    {"<", SB_OP_LESS, SB_LEVEL_COMPARE},
    {">", SB_OP_GREATER, SB_LEVEL_COMPARE},
    {"+", SB_OP_ADD, SB_LEVEL_SUM},
    {"-", SB_OP_SUBTRACT, SB_LEVEL_SUM},
    {"*", SB_OP_MULTIPLY, SB_LEVEL_PRODUCT},
    {"/", SB_OP_DIVIDE, SB_LEVEL_DIVISION},
    {0},
};

// clang-format off
static const sb_word words[] = {
    {"time", SB_OP_TIME}, {"value", SB_OP_VALUE}, {"delta", SB_OP_DELTA}, {"currentState", SB_OP_STATE},
    {"elapsed", SB_OP_ELAPSED, .ours = true}, {"updates", SB_OP_UPDATES, .ours = true},
    {"curve", SB_OP_CURVE, .ours = true},

    {"plus", SB_OP_ADD, true, false, 0}, {"times", SB_OP_MULTIPLY, true, false, 1}, {"power", SB_OP_POWER, true, false, 1},
    {"and", SB_OP_AND, true, false, 1}, {"or", SB_OP_OR, true, false, 0}, {"xor", SB_OP_XOR, true, false, 0},
    {"min", SB_OP_MIN, true, false, NAN}, {"max", SB_OP_MAX, true, false, NAN},

    {"subtract", SB_OP_SUBTRACT}, {"minus", SB_OP_NEGATE}, {"divide", SB_OP_DIVIDE}, {"quotient", SB_OP_QUOTIENT},
    {"mod", SB_OP_MOD}, {"abs", SB_OP_ABS}, {"sign", SB_OP_SIGN},
    {"floor", SB_OP_FLOOR}, {"ceiling", SB_OP_CEILING}, {"round", SB_OP_ROUND},
    {"exp", SB_OP_EXP}, {"log", SB_OP_LOG}, {"sqrt", SB_OP_SQRT},
    {"sin", SB_OP_SIN}, {"cos", SB_OP_COS}, {"tan", SB_OP_TAN}, {"arcTan", SB_OP_ARCTAN},
    {"equal", SB_OP_EQUAL}, {"unequal", SB_OP_UNEQUAL}, {"less", SB_OP_LESS}, {"greater", SB_OP_GREATER},
    {"lessEqual", SB_OP_LESS_EQUAL}, {"greaterEqual", SB_OP_GREATER_EQUAL},
    {"not", SB_OP_NOT}, {"if", SB_OP_IF}, {"random", SB_OP_RANDOM},
};
// clang-format on

static const struct {
    const char *name, *text;
} shorthands[] = {
    {"pi", "3.141592653589793"},
    {"hour", "floor[time/3600]"},
    {"minute", "floor[mod[time/60,60]]"},
    {"second", "floor[mod[time,60]]"},
};

const sb_word *sb_word_named(sb_str name) {
    for (size_t i = 0; i < SB_COUNT(words); i++)
        if (sb_str_is_nocase(name, words[i].name))
            return &words[i];
    return NULL;
}

const sb_word *sb_word_for(sb_opcode code) {
    for (size_t i = 0; i < SB_COUNT(words); i++)
        if (words[i].code == code)
            return &words[i];
    return NULL;
}

const char *sb_shorthand(sb_str name) {
    for (size_t i = 0; i < SB_COUNT(shorthands); i++)
        if (sb_str_is_nocase(name, shorthands[i].name))
            return shorthands[i].text;
    return NULL;
}

bool sb_is_reserved(sb_str name) {
    return sb_word_named(name) || sb_shorthand(name) || sb_str_is_nocase(name, "reciprocal") ||
           sb_str_is_nocase(name, "randomInt");
}
