// All that a script may call, under Lua 4's names and with its conventions: angles in degrees, and one kind of number.
// Nothing here exposes an address or depends on the order of a hash table, both of which vary from run to run.
#include "runtime/machines/states/sandbox.h"

#ifdef SB_WITH_LUA

#include "base/geometry.h"
#include "base/hash.h"

#include <lauxlib.h>
#include <lualib.h>

static int give_number(lua_State *lua, double number) {
    lua_pushnumber(lua, number);
    return 1;
}

// ---- Numbers

static int random_number(lua_State *lua) {
    double share = sb_random_unit(&sb_sandbox_of(lua)->random);
    int count = lua_gettop(lua);
    if (!count)
        return give_number(lua, share);
    double low = count > 1 ? sb_sandbox_whole(lua, 1) : 1, high = sb_sandbox_whole(lua, SB_MIN(count, 2));
    luaL_argcheck(lua, low <= high, 1, "interval is empty");
    return give_number(lua, low + floor(share * (high - low + 1)));
}

static int seed_random(lua_State *lua) {
    sb_sandbox_of(lua)->random = (uint64_t)sb_sandbox_whole(lua, 1);
    return 0;
}

static int log_10(lua_State *lua) {
    return give_number(lua, log10(luaL_checknumber(lua, 1)));
}

// ---- Text

int sb_sandbox_tostring(lua_State *lua) {
    lua_settop(lua, 1);
    if (lua_isstring(lua, 1))
        sb_sandbox_text(lua, 1);
    else
        lua_pushstring(lua, !lua_isboolean(lua, 1) ? luaL_typename(lua, 1) : lua_toboolean(lua, 1) ? "1" : "nil");
    return 1;
}

static void convert_operand(lua_State *lua, int operand) {
    if (!lua_isstring(lua, operand))
        luaL_error(lua, "attempt to concatenate a %s value", luaL_typename(lua, operand));
    sb_sandbox_text(lua, operand);
}

// A join runs as `a | (joiner & b)`. The joiner keeps `b` as its user value, and nothing runs before it meets `a`.
static int keep_right_operand(lua_State *lua) {
    convert_operand(lua, 2);
    lua_setiuservalue(lua, 1, 1);
    return 1;
}

static int join_left_operand(lua_State *lua) {
    convert_operand(lua, 1);
    lua_getiuservalue(lua, 2, 1);
    lua_replace(lua, 2);
    lua_concat(lua, 2);
    return 1;
}

// Lua calls these with the joiner as one operand, so once the other has passed as text, the joiner's place is known.
static void add_joiner(lua_State *lua) {
    static const luaL_Reg metamethods[] = {{"__band", keep_right_operand}, {"__bor", join_left_operand}, {NULL, NULL}};
    lua_newuserdatauv(lua, 0, 1);
    lua_newtable(lua);
    luaL_setfuncs(lua, metamethods, 0);
    lua_setmetatable(lua, -2);
    lua_setglobal(lua, SB_SANDBOX_JOIN);
}

// ---- Lua's own functions, behind a check of their arguments

// The letter of `borrowed` for the next conversion of a format.
static char next_conversion(lua_State *lua, const char **format, const char *end) {
    while ((*format = memchr(*format, '%', (size_t)(end - *format)))) {
        *format += 1 + strspn(*format + 1, "-+ #.0123456789");
        char letter = **format;
        luaL_argcheck(lua, letter && strchr("%cdiouxXeEfgGsq", letter), 1, "invalid conversion");
        ++*format;
        if (letter != '%')
            return strchr("sq", letter) ? 's' : strchr("eEfgG", letter) ? 'n' : 'i';
    }
    *format = end;
    return 'n';
}

static void convert_argument(lua_State *lua, int argument, char kind) {
    if (kind == 's') {
        sb_sandbox_text(lua, argument);
        return;
    }
    if (kind == 'n' || kind == 'd')
        lua_pushnumber(lua, luaL_checknumber(lua, argument) * (kind == 'd' ? SB_DEGREE : 1));
    else
        lua_pushinteger(lua, sb_sandbox_whole(lua, argument));
    lua_replace(lua, argument);
    if (kind == 'c')
        sb_sandbox_spend(lua, (size_t)SB_MAX(lua_tointeger(lua, argument), 0) / 4);
}

// A row is the name in Lua 4, the name in Lua 5.4, and a letter for each argument, of which the last repeats: a
// [s]tring, a [n]umber, [d]egrees, an [i]nteger, a [c]ount that is paid for, or what the [f]ormat asks for.
// A leading `=` gives the result in degrees.
typedef struct borrowed {
    char old_name[9], name[7], arguments[3];
} borrowed;

static const borrowed from_math[] = {
    {"abs", "abs", "n"},    {"ceil", "ceil", "n"},   {"floor", "floor", "n"}, {"mod", "fmod", "n"},
    {"min", "min", "n"},    {"max", "max", "n"},     {"sqrt", "sqrt", "n"},   {"exp", "exp", "n"},
    {"log", "log", "n"},    {"deg", "deg", "n"},     {"rad", "rad", "n"},     {"sin", "sin", "d"},
    {"cos", "cos", "d"},    {"tan", "tan", "d"},     {"asin", "asin", "=n"},  {"acos", "acos", "=n"},
    {"atan", "atan", "=n"}, {"atan2", "atan", "=n"},
};
static const borrowed from_string[] = {
    {"strlen", "len", "s"},  {"strsub", "sub", "si"},   {"strlower", "lower", "s"}, {"strupper", "upper", "s"},
    {"strrep", "rep", "sc"}, {"strbyte", "byte", "si"}, {"strchar", "char", "i"},   {"format", "format", "sf"},
};

static int call_borrowed(lua_State *lua) {
    const char *kind = lua_tostring(lua, lua_upvalueindex(2));
    bool gives_degrees = *kind == '=';
    kind += gives_degrees;
    sb_str format = *kind == 's' ? sb_sandbox_text(lua, 1) : SB_STR("");
    const char *format_end = format.at + format.size;
    sb_sandbox_spend(lua, 4 * (size_t)lua_gettop(lua));
    for (int i = 1; i <= lua_gettop(lua); i++, kind += kind[1] != 0)
        convert_argument(lua, i, *kind == 'f' ? next_conversion(lua, &format.at, format_end) : *kind);
    int results = lua_tocfunction(lua, lua_upvalueindex(1))(lua);
    return gives_degrees ? give_number(lua, lua_tonumber(lua, -1) / SB_DEGREE) : results;
}

// Registers wrappers for functions of the library on top of the stack, and pops that.
static void borrow(lua_State *lua, const borrowed *rows, size_t count) {
    for (const borrowed *row = rows; row < rows + count; row++) {
        lua_getfield(lua, -1, row->name);
        lua_pushstring(lua, row->arguments);
        lua_pushcclosure(lua, call_borrowed, 2);
        lua_setglobal(lua, row->old_name);
    }
    lua_pop(lua, 1);
}

// ---- Lists. Their length is their field `n`, or else their highest index.

// Charges for traversing a table. That visits its empty slots too, so the cost goes by the heap's largest block and not
// by the number of keys.
static void pay_for_walk(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    sb_sandbox_spend(lua, sb_heap_largest(&sb_sandbox_of(lua)->heap) / 1024);
}

static lua_Integer list_length(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    bool counted = lua_getfield(lua, 1, "n") == LUA_TNUMBER;
    lua_Integer length = counted ? sb_sandbox_whole(lua, -1) : 0;
    lua_pop(lua, 1);
    if (counted)
        return length;
    pay_for_walk(lua);
    for (lua_pushnil(lua); lua_next(lua, 1); lua_pop(lua, 1)) {
        sb_sandbox_spend(lua, 1);
        if (lua_type(lua, -2) == LUA_TNUMBER)
            length = SB_MAX(length, sb_sandbox_whole(lua, -2));
    }
    return length;
}

static void set_length(lua_State *lua, lua_Integer length) {
    lua_pushinteger(lua, length);
    lua_setfield(lua, 1, "n");
}

static void swap_items(lua_State *lua, lua_Integer a, lua_Integer b) {
    sb_sandbox_spend(lua, 2);
    lua_rawgeti(lua, 1, a);
    lua_rawgeti(lua, 1, b);
    lua_rawseti(lua, 1, a);
    lua_rawseti(lua, 1, b);
}

static int getn(lua_State *lua) {
    lua_pushinteger(lua, list_length(lua));
    return 1;
}

static int tinsert(lua_State *lua) {
    luaL_checkany(lua, 2);
    lua_Integer last = list_length(lua) + 1, place = lua_gettop(lua) > 2 ? sb_sandbox_whole(lua, 2) : last;
    set_length(lua, last);
    lua_rawseti(lua, 1, SB_MAX(last, place));
    for (; last > place; last--)
        swap_items(lua, last, last - 1);
    return 0;
}

static int tremove(lua_State *lua) {
    lua_Integer last = list_length(lua), place = lua_isnoneornil(lua, 2) ? last : sb_sandbox_whole(lua, 2);
    if (last <= 0)
        return 0;
    for (; place < last; place++)
        swap_items(lua, place, place + 1);
    set_length(lua, last - 1);
    lua_rawgeti(lua, 1, last);
    lua_pushnil(lua);
    lua_rawseti(lua, 1, last);
    return 1;
}

// ---- Order

static size_t comparison_cost(lua_State *lua, int key) {
    return 1 + (lua_type(lua, key) == LUA_TSTRING ? (size_t)lua_rawlen(lua, key) / 64 : 0);
}

// Orders keys by type, and then by value. Tables and functions go by their offset in the heap, which is the same in
// every run.
static bool key_precedes(lua_State *lua, int a, int b) {
    int type = lua_type(lua, a);
    if (type != lua_type(lua, b))
        return type < lua_type(lua, b);
    if (type == LUA_TNUMBER)
        return lua_compare(lua, a, b, LUA_OPLT);
    if (type == LUA_TBOOLEAN)
        return lua_toboolean(lua, a) < lua_toboolean(lua, b);
    if (type != LUA_TSTRING)
        return (uintptr_t)lua_topointer(lua, a) < (uintptr_t)lua_topointer(lua, b);
    size_t a_size = (size_t)lua_rawlen(lua, a), b_size = (size_t)lua_rawlen(lua, b);
    int order = memcmp(lua_tostring(lua, a), lua_tostring(lua, b), SB_MIN(a_size, b_size));
    return order ? order < 0 : a_size < b_size;
}

// Compares two items of the list that is argument 1, with the function that is argument 2 if there is one.
static bool item_precedes(lua_State *lua, lua_Integer a, lua_Integer b) {
    lua_pushvalue(lua, 2);
    lua_rawgeti(lua, 1, a);
    lua_rawgeti(lua, 1, b);
    sb_sandbox_spend(lua, comparison_cost(lua, -1));
    bool by_key = lua_isnil(lua, 2);
    if (!by_key)
        lua_call(lua, 2, 1);
    bool precedes = by_key ? key_precedes(lua, -2, -1) : lua_toboolean(lua, -1);
    lua_settop(lua, 2);
    return precedes;
}

static void sift_down(lua_State *lua, lua_Integer at, lua_Integer last) {
    for (lua_Integer child = 2 * at; child <= last; at = child, child *= 2) {
        child += child < last && item_precedes(lua, child, child + 1);
        if (!item_precedes(lua, at, child))
            return;
        swap_items(lua, at, child);
    }
}

// A heap sort, because Lua's own sort takes its pivots from the clock.
static int sort(lua_State *lua) {
    lua_settop(lua, 2);
    lua_Integer last = list_length(lua);
    for (lua_Integer at = last / 2; at > 0; at--)
        sift_down(lua, at, last);
    while (last > 1) {
        swap_items(lua, 1, last);
        sift_down(lua, 1, --last);
    }
    return 0;
}

// The least key above argument 2, and its value.
static int next(lua_State *lua) {
    enum { TABLE = 1, AFTER, BEST, KEY };
    pay_for_walk(lua);
    lua_settop(lua, AFTER);
    for (lua_settop(lua, KEY); lua_next(lua, TABLE); lua_pop(lua, 1)) {
        sb_sandbox_spend(lua, 2 * comparison_cost(lua, KEY));
        if (key_precedes(lua, AFTER, KEY) && (lua_isnil(lua, BEST) || key_precedes(lua, KEY, BEST)))
            lua_copy(lua, KEY, BEST);
    }
    lua_pushvalue(lua, BEST);
    lua_rawget(lua, TABLE);
    return 2;
}

// The upvalues are a table, its keys in order, and how many of those have been given.
static int next_pair(lua_State *lua) {
    for (lua_Integer i = lua_tointeger(lua, lua_upvalueindex(3)) + 1;; i++) {
        sb_sandbox_spend(lua, 1);
        lua_settop(lua, 0);
        lua_pushinteger(lua, i);
        lua_replace(lua, lua_upvalueindex(3));
        bool done = lua_rawgeti(lua, lua_upvalueindex(2), i) == LUA_TNIL;
        lua_pushvalue(lua, 1);
        if (lua_rawget(lua, lua_upvalueindex(1)) != LUA_TNIL || done)
            return 2;
    }
}

// An iterator passes through, so that the list of any `for ... in` can be wrapped in this.
static int pairs(lua_State *lua) {
    if (lua_isfunction(lua, 1))
        return lua_gettop(lua);
    pay_for_walk(lua);
    lua_settop(lua, 1);
    lua_newtable(lua);
    lua_pushnil(lua);
    for (lua_Integer count = 0; lua_next(lua, 1); lua_pop(lua, 1)) {
        lua_pushvalue(lua, 3);
        lua_rawseti(lua, 2, ++count);
    }
    lua_pushcfunction(lua, sort);
    lua_pushvalue(lua, 2);
    lua_call(lua, 1, 0);
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, next_pair, 3);
    return 1;
}

// Calls argument 2 with each key and value, until it returns a value.
static int for_each(lua_State *lua) {
    lua_settop(lua, 2);
    lua_pushcfunction(lua, pairs);
    lua_pushvalue(lua, 1);
    lua_call(lua, 1, 1);
    do {
        lua_settop(lua, 3);
        lua_pushvalue(lua, 2);
        lua_pushvalue(lua, 3);
        lua_call(lua, 0, 2);
        if (lua_isnil(lua, -2))
            return 0;
        lua_call(lua, 2, 1);
    } while (!lua_toboolean(lua, -1));
    return 1;
}

static int for_each_item(lua_State *lua) {
    for (lua_Integer i = 1, last = list_length(lua); i <= last; i++) {
        sb_sandbox_spend(lua, 1);
        lua_settop(lua, 2);
        lua_pushvalue(lua, 2);
        lua_pushinteger(lua, i);
        lua_rawgeti(lua, 1, i);
        lua_call(lua, 2, 1);
        if (lua_toboolean(lua, -1))
            return 1;
    }
    return 0;
}

// ---- The rest

static int get_global(lua_State *lua) {
    lua_getglobal(lua, sb_sandbox_text(lua, 1).at);
    return 1;
}

static int set_global(lua_State *lua) {
    lua_settop(lua, 2);
    lua_setglobal(lua, sb_sandbox_text(lua, 1).at);
    return 0;
}

static int raise_error(lua_State *lua) {
    sb_sandbox_tostring(lua);
    return lua_error(lua);
}

static const luaL_Reg own_functions[] = {
    {"random", random_number},
    {"randomseed", seed_random},
    {"log10", log_10},
    {"tostring", sb_sandbox_tostring},
    {"strfind", sb_sandbox_strfind},
    {"gsub", sb_sandbox_gsub},
    {"getn", getn},
    {"tinsert", tinsert},
    {"tremove", tremove},
    {"sort", sort},
    {"next", next},
    {"pairs", pairs},
    {"foreach", for_each},
    {"foreachi", for_each_item},
    {"getglobal", get_global},
    {"setglobal", set_global},
    {"error", raise_error},
    {NULL, NULL},
};

// Opens Lua's base library into a temporary table, and copies only the safe functions to the globals.
static void keep_of_base(lua_State *lua) {
    static const char kept[][9] = {"assert", "ipairs", "tonumber", "type"};
    lua_newtable(lua);
    luaopen_base(lua);
    for (size_t i = 0; i < SB_COUNT(kept); i++) {
        lua_getfield(lua, -1, kept[i]);
        lua_setfield(lua, -3, kept[i]);
    }
    lua_pop(lua, 1);
    luaL_setfuncs(lua, own_functions, 0);
    lua_rawseti(lua, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
}

int sb_sandbox_open_library(lua_State *lua) {
    keep_of_base(lua);
    luaopen_math(lua);
    borrow(lua, from_math, SB_COUNT(from_math));
    luaopen_string(lua);
    borrow(lua, from_string, SB_COUNT(from_string));
    lua_pushnumber(lua, SB_PI);
    lua_setglobal(lua, "PI");

    // Strings keep their arithmetic metamethods, and lose their methods, which would expose Lua's whole string library.
    lua_pushliteral(lua, "");
    lua_getmetatable(lua, -1);
    lua_pushnil(lua);
    lua_setfield(lua, -2, "__index");

    add_joiner(lua);
    return 0;
}

#endif
