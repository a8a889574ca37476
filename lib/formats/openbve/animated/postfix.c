// Postfix is rewritten as infix, so that there is one parser that knows what names mean.
#include "formats/openbve/animated/postfix.h"

#include "base/bytes.h"
#include "base/number.h"
#include "formats/openbve/animated/variables.h"

// `~` duplicates a formula with one character, so a few dozen could fill the memory.
#define SB_LIMIT_POSTFIX_GROWTH 100U

// A word takes `operands` values off the stack and leaves one for each of its forms, in which $1 is the deepest.
typedef struct word {
    const char *name;
    uint32_t operands;
    const char *forms[2];
} word;

static const word words[] = {
    {"+", 2, {"($1+$2)"}},      {"-", 2, {"($1-$2)"}},      {"*", 2, {"($1*$2)"}},           {"/", 2, {"($1/$2)"}},
    {"==", 2, {"($1==$2)"}},    {"!=", 2, {"($1!=$2)"}},    {"<", 2, {"less[$1,$2]"}},       {">", 2, {"($1>$2)"}},
    {"<=", 2, {"($1<=$2)"}},    {">=", 2, {"($1>=$2)"}},    {"!", 1, {"not[$1]"}},           {"&", 2, {"($1&$2)"}},
    {"|", 2, {"($1|$2)"}},      {"^", 2, {"($1^$2)"}},      {"!&", 2, {"not[$1&$2]"}},       {"!|", 2, {"not[$1|$2]"}},
    {"?", 3, {"if[$1,$2,$3]"}}, {"++", 1, {"($1+1)"}},      {"--", 1, {"($1-1)"}},           {"~", 1, {"$1", "$1"}},
    {"<>", 2, {"$2", "$1"}},    {"fma", 3, {"($1*$2+$3)"}}, {"ats", 1, {"pluginState[$1]"}},
};

// Names that mean what they do in infix, by the number of their arguments.
static const char *const names[] = {
    "pi value delta currentState time hour minute second",
    "minus reciprocal abs sign floor ceiling round exp log sqrt sin cos tan arctan",
    "power quotient mod min max random randomInt",
};
static const char *const calls[] = {"$0", "$0[$1]", "$0[$1,$2]"};

typedef struct term {
    sb_str text;
    uint32_t depth;
} term;

typedef struct rewriter {
    sb_arena *arena;
    SB_ARRAY(term) stack;
    size_t size, most_size; // of all the text on the stack
} rewriter;

// Finds the word for a token, and shortens the token to the name that $0 stands for.
static bool look_up(sb_str *token, word *found) {
    for (size_t i = 0; i < SB_COUNT(words); i++)
        if (sb_str_is_nocase(*token, words[i].name)) {
            *found = words[i];
            return true;
        }
    for (uint32_t i = 0; i < SB_COUNT(names); i++)
        if (sb_str_among_nocase(*token, names[i], ' ')) {
            *found = (word){.operands = i, .forms = {calls[i]}};
            return true;
        }
    double number = 0;
    if (sb_number_parse(*token, &number)) {
        *token = sb_str_skip(*token, token->at[0] == '+');
        *found = (word){.forms = {"($0)"}};
        return true;
    }
    bool suffixed = sb_str_ends_nocase(*token, "index");
    sb_str name = sb_str_first(*token, token->size - (suffixed ? strlen("index") : 0));
    const sb_openbve_variable *variable = sb_openbve_variable_named(name);
    if (!variable || (suffixed && variable->indexing == SB_INDEX_NEVER))
        return false;
    bool indexed = suffixed || variable->indexing == SB_INDEX_ALWAYS;
    *token = name;
    *found = (word){.operands = indexed, .forms = {calls[indexed]}};
    return true;
}

static term fill_in(sb_arena *arena, const char *form, const term *arguments) {
    if (form[0] == '$' && !form[2])
        return arguments[form[1] - '0'];
    sb_writer out = {.arena = arena};
    uint32_t depth = 0;
    for (; *form; form++) {
        if (*form != '$') {
            sb_put(&out, form, 1);
            continue;
        }
        const term *argument = &arguments[*++form - '0'];
        sb_put_str(&out, argument->text);
        depth = SB_MAX(depth, argument->depth);
    }
    return (term){sb_str_of_bytes(out.bytes), depth + 1};
}

// Returns what is wrong with the token, or NULL.
static const char *apply(rewriter *r, sb_str token) {
    word found;
    if (!look_up(&token, &found))
        return "is no number, operator, function or variable";
    if (r->stack.count < found.operands)
        return "has too few operands";
    term arguments[4] = {{token, 0}};
    for (uint32_t i = found.operands; i > 0; i--) {
        arguments[i] = r->stack.at[--r->stack.count];
        r->size -= arguments[i].text.size;
    }
    for (size_t i = 0; i < SB_COUNT(found.forms) && found.forms[i]; i++) {
        term result = fill_in(r->arena, found.forms[i], arguments);
        SB_PUSH(r->arena, &r->stack, result);
        r->size += result.text.size;
        if (result.depth > SB_LIMIT_FORMULA_NESTING)
            return "nests the formula too deeply (SB_LIMIT_FORMULA_NESTING)";
    }
    return r->size > r->most_size ? "repeats too much of the formula (SB_LIMIT_POSTFIX_GROWTH)" : NULL;
}

static bool rewrite(rewriter *r, sb_str text, sb_diags *diags, sb_location where) {
    for (size_t start = 0, end = 0; start < text.size; start = end + 1) {
        for (end = start; end < text.size && !sb_is_space(text.at[end]);)
            end++;
        sb_str token = {text.at + start, end - start};
        const char *problem = token.size ? apply(r, token) : NULL;
        if (problem) {
            where.column += (uint32_t)start;
            sb_warn(diags, SB_DIAG_BAD_FORMULA, where, "'%.*s' %s", SB_FMT(token), problem);
            return false;
        }
    }
    if (r->stack.count != 1)
        sb_warn(diags, SB_DIAG_BAD_FORMULA, where, "the formula leaves %u values instead of one", r->stack.count);
    return r->stack.count == 1;
}

sb_formula sb_postfix_parse(sb_builder *builder, sb_str text, sb_diags *diags, sb_location where) {
    rewriter r = {.arena = sb_arena_child(builder->arena), .most_size = text.size * SB_LIMIT_POSTFIX_GROWTH};
    sb_formula formula = {0};
    if (rewrite(&r, text, diags, where)) {
        // Unlike infix, postfix has numbers such as 1e-3.
        sb_dialect with_exponents = {.variable = sb_openbve_dialect.variable};
        formula = sb_formula_parse(builder, &with_exponents, r.stack.at[0].text, diags, SB_WARNING, where);
    }
    sb_arena_free(r.arena);
    return formula;
}
