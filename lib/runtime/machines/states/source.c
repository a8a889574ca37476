// Compiles a script's text, and steers it round the two faults of Lua 5.4 that a script could otherwise reach. This is
// the runtime's job, since the text in a package may have been written by anybody.
// The other faults that Lua mended up to 5.4.8 need a binary chunk, a coroutine, a metatable, a locale or vast texts.
#include "runtime/machines/states/sandbox.h"

#ifdef SB_WITH_LUA

#include <lauxlib.h>

// ---- Tokens. Strings and comments end where Lua's own scanner ends them.

static size_t quoted_size(sb_str text) {
    size_t size = 1;
    while (size < text.size && text.at[size] != text.at[0])
        size += text.at[size] == '\\' ? 2 : 1;
    return size + 1;
}

// The size of a bracket such as `[==[` at the start of the text, or 0.
static size_t long_bracket_size(sb_str text, char bracket) {
    size_t size = 1;
    if (!text.size || text.at[0] != bracket)
        return 0;
    while (size < text.size && text.at[size] == '=')
        size++;
    return size < text.size && text.at[size] == bracket ? size + 1 : 0;
}

// 0 if the text does not start with a long string.
static size_t long_string_size(sb_str text) {
    size_t bracket = long_bracket_size(text, '['), size = bracket;
    while (bracket && size < text.size && long_bracket_size(sb_str_skip(text, size), ']') != bracket)
        size++;
    return size + bracket;
}

static size_t comment_size(sb_str text) {
    size_t size = 2 + long_string_size(sb_str_skip(text, 2));
    if (size == 2)
        while (size < text.size && text.at[size] != '\n' && text.at[size] != '\r')
            size++;
    return size;
}

static size_t word_size(sb_str text) {
    size_t size = 0;
    while (size < text.size && (sb_is_letter(text.at[size]) || sb_is_digit(text.at[size]) || text.at[size] == '_'))
        size++;
    return size;
}

static bool starts_with(sb_str text, sb_str prefix) {
    return sb_str_equal(sb_str_first(text, prefix.size), prefix);
}

// Takes a string, a comment, a word, a join or else one character off `rest`, which is not empty.
static sb_str take_token(sb_str *rest) {
    size_t size = *rest->at == '"' || *rest->at == '\''           ? quoted_size(*rest)
                  : *rest->at == '['                              ? long_string_size(*rest)
                  : starts_with(*rest, SB_STR("--"))              ? comment_size(*rest)
                  : starts_with(*rest, SB_STR(SB_SANDBOX_CONCAT)) ? strlen(SB_SANDBOX_CONCAT)
                                                                  : word_size(*rest);
    sb_str token = sb_str_first(*rest, SB_MAX(size, 1));
    *rest = sb_str_skip(*rest, token.size);
    return token;
}

// ---- Chains of fields

// The chains within one pair of brackets, by their number of fields and indices.
typedef struct chains {
    uint32_t current, longest;
} chains;

// Where a chain such as `a.b[c.d].e` grows too long, or NULL. To name a value in an error, Lua before 5.4.7 recurses
// through its whole chain, and scans the function again for each link.
static const char *find_long_chain(sb_str rest) {
    chains levels[SB_LIMIT_SCRIPT_NESTING + 1] = {{0}}, *level = levels;
    for (char previous = 0; rest.size;) {
        sb_str token = take_token(&rest);
        char sign = token.size == 1 ? *token.at : 'a';
        if (sb_is_space(sign) || starts_with(token, SB_STR("--")))
            continue;
        bool opens = sign == '[' || sign == '(' || sign == '{', closes = sign == ']' || sign == ')' || sign == '}';
        if ((opens && level == levels + SB_LIMIT_SCRIPT_NESTING) || (closes && level == levels))
            return NULL; // Lua will not compile this
        level -= closes;
        if (closes)
            level->current += level[1].longest;
        else if (sign == '.' || sign == '[')
            level->current++;
        else if (!opens && previous != '.')
            level->current = 0;
        level->longest = SB_MAX(level->longest, level->current);
        if (level->longest > SB_LIMIT_SCRIPT_NESTING)
            return token.at;
        if (opens)
            *++level = (chains){0};
        previous = sign;
    }
    return NULL;
}

static int line_at(sb_str text, const char *place) {
    int line = 1;
    for (const char *c = text.at; c < place; c++)
        line += *c == '\n';
    return line;
}

// ---- Compiling

// Debian's Lua 5.4.4 goes on with a freed stack if a `__concat` metamethod grows it, so the sandbox has none. A join
// becomes two bitwise operators, which Lua 4 lacks and which bind as `..` does: between sums and comparisons.
static const char *read_token(lua_State *lua, void *context, size_t *size) {
    (void)lua;
    sb_str *rest = context, token = rest->size ? take_token(rest) : *rest;
    if (sb_str_equal(token, SB_STR(SB_SANDBOX_CONCAT)))
        token = SB_STR(" | " SB_SANDBOX_JOIN " & ");
    *size = token.size;
    return token.at;
}

int sb_sandbox_load(lua_State *lua, sb_str script) {
    const char *long_chain = find_long_chain(script);
    if (long_chain)
        return luaL_error(lua, ":%d: more than %d fields in one chain (SB_LIMIT_SCRIPT_NESTING)",
                          line_at(script, long_chain), (int)SB_LIMIT_SCRIPT_NESTING);
    sb_str rest = script;
    int status = lua_load(lua, read_token, &rest, "=", "t");
    // A syntax error should quote the script as it was written.
    if (status == LUA_ERRSYNTAX && luaL_loadbufferx(lua, script.at, script.size, "=", "t") == LUA_OK)
        lua_pop(lua, 1);
    return status == LUA_OK ? 1 : lua_error(lua);
}

#endif
