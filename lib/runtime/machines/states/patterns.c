// strfind and gsub. Lua's own matcher cannot be interrupted, and takes exponential time on some patterns; this one
// charges every step to the sandbox's budget.
#include "runtime/machines/states/sandbox.h"

#ifdef SB_WITH_LUA

#include <lauxlib.h>

enum { MOST_CAPTURES = 32, DEEPEST = 200 };

typedef struct capture {
    const char *from, *to; // `to` is NULL while it is open
} capture;

// Both texts are Lua's, so a NUL follows them.
typedef struct matcher {
    lua_State *lua;
    const char *text, *text_end, *pattern, *pattern_end;
    bool anchored;
    int capture_count;
    capture captures[MOST_CAPTURES];
} matcher;

static void require(const matcher *m, bool sound) {
    if (!sound)
        luaL_error(m->lua, "malformed or too complex pattern");
}

// ---- Single characters

// Each class is its letter, and then pairs of bounds. They are ASCII's, whatever the locale.
static bool is_of_class(char c, char letter) {
    static const char classes[][10] = {"aAZaz", "c\1\37\177\177", "d09",     "laz", "p!/:@[`{~", "s\t\r  ",
                                       "uAZ",   "w09AZaz",        "x09AFaf", "z"};
    for (size_t i = 0; i < SB_COUNT(classes); i++) {
        if (classes[i][0] != sb_lower(letter))
            continue;
        bool found = !c && strchr("cz", classes[i][0]);
        for (const char *bounds = classes[i] + 1; *bounds; bounds += 2)
            found |= c >= bounds[0] && c <= bounds[1];
        return found == (letter == classes[i][0]);
    }
    return c == letter;
}

// Where the item at `p` ends: a character, a class or a set.
static const char *item_end(const matcher *m, const char *p) {
    bool is_set = *p == '[';
    p += is_set + (is_set && p[1] == '^');
    do {
        p += *p == '%' ? 2 : 1;
        require(m, p + is_set <= m->pattern_end);
    } while (is_set && *p != ']');
    return p + is_set;
}

static bool fits(const matcher *m, const char *at, const char *item, const char *end) {
    sb_sandbox_spend(m->lua, (size_t)(end - item));
    if (at == m->text_end)
        return false;
    if (*item != '[')
        return *item == '%' ? is_of_class(*at, item[1]) : *item == '.' || *item == *at;
    bool inverse = item[1] == '^', found = false;
    for (const char *p = item + 1 + inverse; p < end - 1; p++) {
        if (*p == '%') {
            found |= is_of_class(*at, *++p);
            continue;
        }
        uint8_t low = (uint8_t)*p;
        p += p[1] == '-' && p + 3 < end ? 2 : 0;
        found |= (uint8_t)*at >= low && (uint8_t)*at <= (uint8_t)*p;
    }
    return found != inverse;
}

// ---- Matching. Each function returns where the match ends, or NULL.

static const char *match(matcher *m, const char *at, const char *p, int depth);

static sb_str captured(const matcher *m, int index) {
    require(m, index >= 0 && index < m->capture_count && m->captures[index].to);
    return sb_str_between(m->captures[index].from, m->captures[index].to);
}

static const char *match_bracket(matcher *m, const char *at, const char *p, int depth) {
    int count = m->capture_count, index = count;
    if (*p == '(') {
        require(m, count < MOST_CAPTURES);
        m->captures[m->capture_count++] = (capture){.from = at, .to = NULL};
    } else {
        do
            require(m, index-- > 0);
        while (m->captures[index].to);
        m->captures[index].to = at;
    }
    const char *end = match(m, at, p + 1, depth + 1);
    if (!end) {
        m->captures[index].to = NULL;
        m->capture_count = count;
    }
    return end;
}

static const char *match_balanced(const matcher *m, const char *at, char open, char close) {
    for (int level = 0; at < m->text_end && (level || *at == open); at++) {
        sb_sandbox_spend(m->lua, 1);
        level += level && *at == close ? -1 : *at == open;
        if (!level)
            return at + 1;
    }
    return NULL;
}

static const char *match_again(const matcher *m, const char *at, sb_str earlier) {
    sb_sandbox_spend(m->lua, earlier.size / 16);
    return sb_str_equal(earlier, sb_str_first(sb_str_between(at, m->text_end), earlier.size)) ? at + earlier.size
                                                                                              : NULL;
}

static const char *match_repeated(matcher *m, const char *at, const char *item, const char *sign, int depth) {
    const char *end = NULL;
    if (*sign == '-') {
        while (!(end = match(m, at, sign + 1, depth + 1)) && fits(m, at, item, sign))
            at++;
        return end;
    }
    ptrdiff_t count = 0;
    while ((*sign != '?' || !count) && fits(m, at + count, item, sign))
        count++;
    for (; !end && count >= (*sign == '+'); count--)
        end = match(m, at + count, sign + 1, depth + 1);
    return end;
}

static const char *match(matcher *m, const char *at, const char *p, int depth) {
    require(m, depth < DEEPEST);
    while (at && p < m->pattern_end) {
        sb_sandbox_spend(m->lua, 1);
        if (*p == '(' || *p == ')')
            return match_bracket(m, at, p, depth);
        if (*p == '$' && p + 1 == m->pattern_end)
            return at == m->text_end ? at : NULL;
        const char *next = item_end(m, p);
        if (*p == '%' && p[1] == 'b') {
            require(m, m->pattern_end - p >= 4);
            at = match_balanced(m, at, p[2], p[3]);
            next += 2;
        } else if (*p == '%' && sb_is_digit(p[1])) {
            at = match_again(m, at, captured(m, p[1] - '1'));
        } else if (*next && strchr("*+-?", *next)) {
            return match_repeated(m, at, p, next, depth);
        } else {
            at = fits(m, at, p, next) ? at + 1 : NULL;
        }
        p = next;
    }
    return at;
}

// ---- The functions

static matcher begin(lua_State *lua) {
    sb_str text = sb_sandbox_text(lua, 1), pattern = sb_sandbox_text(lua, 2);
    return (matcher){.lua = lua,
                     .text = text.at,
                     .text_end = text.at + text.size,
                     .pattern = pattern.at,
                     .pattern_end = pattern.at + pattern.size,
                     .anchored = *pattern.at == '^'};
}

static const char *match_at(matcher *m, const char *at) {
    sb_sandbox_spend(m->lua, 1);
    m->capture_count = 0;
    return match(m, at, m->pattern + m->anchored, 0);
}

static int push_captures(const matcher *m) {
    luaL_checkstack(m->lua, m->capture_count, NULL);
    for (int i = 0; i < m->capture_count; i++) {
        sb_str text = captured(m, i);
        lua_pushlstring(m->lua, text.at, text.size);
    }
    return m->capture_count;
}

int sb_sandbox_strfind(lua_State *lua) {
    matcher m = begin(lua);
    bool plain = lua_toboolean(lua, 4);
    ptrdiff_t size = m.text_end - m.text, start = lua_isnoneornil(lua, 3) ? 1 : sb_sandbox_whole(lua, 3);
    for (ptrdiff_t i = SB_MAX(start < 0 ? size + start : start - 1, 0); i <= size; i++) {
        const char *end =
            plain ? match_again(&m, m.text + i, sb_str_between(m.pattern, m.pattern_end)) : match_at(&m, m.text + i);
        if (end) {
            lua_pushinteger(lua, i + 1);
            lua_pushinteger(lua, end - m.text);
            return 2 + push_captures(&m);
        }
        if (m.anchored && !plain)
            break;
    }
    lua_pushnil(lua);
    return 1;
}

static void add_replacement(const matcher *m, luaL_Buffer *out) {
    lua_State *lua = m->lua;
    if (lua_isfunction(lua, 3)) {
        lua_pushvalue(lua, 3);
        lua_call(lua, push_captures(m), 1);
        if (lua_isstring(lua, -1)) {
            sb_sandbox_text(lua, -1);
            luaL_addvalue(out);
        } else {
            lua_pop(lua, 1);
        }
        return;
    }
    sb_str with = sb_sandbox_text(lua, 3);
    for (size_t i = 0; i < with.size; i++) {
        bool escaped = with.at[i] == '%' && i + 1 < with.size;
        i += escaped;
        sb_str piece = escaped && sb_is_digit(with.at[i]) ? captured(m, with.at[i] - '1') : (sb_str){with.at + i, 1};
        sb_sandbox_spend(lua, 1 + piece.size / 16);
        luaL_addlstring(out, piece.at, piece.size);
    }
}

int sb_sandbox_gsub(lua_State *lua) {
    matcher m = begin(lua);
    int32_t count = 0, most = lua_isnoneornil(lua, 4) ? INT32_MAX : sb_sandbox_whole(lua, 4);
    lua_settop(lua, 3);
    luaL_Buffer out;
    luaL_buffinit(lua, &out);
    const char *at = m.text;
    for (bool more = true; more && count < most; more &= !m.anchored) {
        const char *end = match_at(&m, at);
        if (end) {
            add_replacement(&m, &out);
            count++;
        }
        if (end && end > at)
            at = end;
        else if ((more = at < m.text_end))
            luaL_addlstring(&out, at++, 1);
    }
    luaL_addlstring(&out, at, (size_t)(m.text_end - at));
    luaL_pushresult(&out);
    lua_pushinteger(lua, count);
    return 2;
}

#endif
