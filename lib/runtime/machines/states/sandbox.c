#include "runtime/machines/states/sandbox.h"

#ifdef SB_WITH_LUA

#include "base/geometry.h"
#include "base/number.h"
#include "base/os/c_locale.h"

#include <lauxlib.h>
#include <stdio.h>

enum {
    HOOK_PERIOD = 100,
    BYTES_PER_INSTRUCTION = 64, // allocated, or swept when the heap is full
    // One instruction can compare two strings, walk a table's colliding keys, or copy a list of arguments. So its cost
    // rises by 1 for each this many bytes in the longest string, and in the largest block of the heap.
    STRING_BYTES_PER_WEIGHT = 256,
    BLOCK_BYTES_PER_WEIGHT = 65536,
    STRING_HEADER_BYTES = 32,
};

sb_sandbox *sb_sandbox_of(lua_State *lua) {
    void *box;
    lua_getallocf(lua, &box);
    return box;
}

// ---- Budgets

void sb_sandbox_spend(lua_State *lua, size_t instructions) {
    sb_sandbox *box = sb_sandbox_of(lua);
    size_t weight =
        1 + box->longest_string / STRING_BYTES_PER_WEIGHT + sb_heap_largest(&box->heap) / BLOCK_BYTES_PER_WEIGHT;
    box->budget -= (int64_t)(SB_MIN(instructions, SB_LIMIT_SCRIPT_INSTRUCTIONS + 1) * weight);
    if (box->budget < 0)
        luaL_error(lua, "more than %d instructions in one call (SB_LIMIT_SCRIPT_INSTRUCTIONS)",
                   (int)SB_LIMIT_SCRIPT_INSTRUCTIONS);
}

uint32_t sb_sandbox_line(lua_State *lua) {
    lua_Debug frame;
    for (int level = 0; lua_getstack(lua, level, &frame); level++)
        if (lua_getinfo(lua, "l", &frame) && frame.currentline > 0)
            return (uint32_t)frame.currentline;
    return 0;
}

// Running out of memory calls no error handler, so the line is noted here too.
static void count_instructions(lua_State *lua, lua_Debug *frame) {
    (void)frame;
    sb_sandbox_of(lua)->line = sb_sandbox_line(lua);
    sb_sandbox_spend(lua, HOOK_PERIOD);
}

// Lua runs a full collection when an allocation fails, so a failure is charged for the whole heap. Otherwise a script
// with a full heap could cause collections for free.
static void *allocate(void *context, void *block, size_t size, size_t new_size) {
    sb_sandbox *box = context;
    if (!new_size)
        return sb_heap_resize(&box->heap, block, size, 0);
    bool is_string = !block && size == LUA_TSTRING;
    box->string_refused = is_string && new_size > SB_LIMIT_SCRIPT_STRING + STRING_HEADER_BYTES;
    void *result = box->string_refused ? NULL : sb_heap_resize(&box->heap, block, size, new_size);
    if (result && is_string)
        box->longest_string = SB_MAX(box->longest_string, new_size);
    size_t work = result ? new_size : (size_t)SB_HEAP_GRAIN << box->heap.top_order;
    box->budget -= (int64_t)(work / BYTES_PER_INSTRUCTION);
    if (box->budget < 0 && box->lua)
        lua_sethook(box->lua, count_instructions, LUA_MASKCOUNT, 1);
    return result;
}

// ---- Calls

static int note_line(lua_State *lua) {
    sb_sandbox_of(lua)->line = sb_sandbox_line(lua);
    return 1;
}

// The chunk has no name, so Lua starts a message with ":12: ".
static void note_fault(sb_sandbox *box, const char *text) {
    sb_str message = sb_str_of(text);
    int64_t line;
    size_t digits = *text == ':' ? sb_integer_scan(sb_str_skip(message, 1), &line) : 0;
    if (digits) {
        box->line = box->line ? box->line : (uint32_t)line;
        message = sb_str_skip(message, digits + 3);
    }
    snprintf(box->fault, sizeof box->fault, "%s", message.at);
}

static bool call_with(sb_sandbox *box, lua_CFunction work, void *argument) {
    lua_State *lua = box->lua;
    box->budget = SB_LIMIT_SCRIPT_INSTRUCTIONS;
    box->line = 0;
    lua_sethook(lua, count_instructions, LUA_MASKCOUNT, HOOK_PERIOD);
    lua_settop(lua, 0);
    lua_pushcfunction(lua, note_line);
    lua_pushcfunction(lua, work);
    lua_pushlightuserdata(lua, argument);
    sb_host_locale host = sb_os_enter_c_locale();
    int status = lua_pcall(lua, 1, 1, 1);
    sb_os_leave_c_locale(host);
    if (status == LUA_OK)
        return true;
    if (status == LUA_ERRMEM)
        note_fault(box, box->string_refused ? "a string of more than 65536 bytes (SB_LIMIT_SCRIPT_STRING)"
                                            : "the script's memory is used up (SB_LIMIT_SCRIPT_MEMORY)");
    else
        note_fault(box, lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "an error with no message");
    lua_gc(lua, LUA_GCCOLLECT);
    return false;
}

bool sb_sandbox_call(sb_sandbox *box, lua_CFunction work) {
    return call_with(box, work, NULL);
}

bool sb_sandbox_open(sb_sandbox *box, void *memory, size_t heap_bytes) {
    sb_heap_init(&box->heap, memory, heap_bytes);
    box->lua = lua_newstate(allocate, box);
    return box->lua && sb_sandbox_call(box, sb_sandbox_open_library);
}

static int compile(lua_State *lua) {
    return sb_sandbox_load(lua, sb_str_of_bytes(*(const sb_bytes *)lua_touserdata(lua, 1)));
}

static int run(lua_State *lua) {
    compile(lua);
    lua_call(lua, 0, 0);
    return 0;
}

bool sb_sandbox_compile(sb_sandbox *box, sb_bytes script) {
    return call_with(box, compile, &script);
}

bool sb_sandbox_run(sb_sandbox *box, sb_bytes script) {
    return call_with(box, run, &script);
}

static int get_global(lua_State *lua) {
    lua_getglobal(lua, *(const char **)lua_touserdata(lua, 1));
    return 1;
}

bool sb_sandbox_has_global(sb_sandbox *box, const char *name) {
    return call_with(box, get_global, &name) && !lua_isnil(box->lua, -1);
}

const char *sb_sandbox_item(sb_sandbox *box, const char *list, uint32_t index) {
    bool found = sb_sandbox_has_global(box, list) && lua_istable(box->lua, -1) &&
                 lua_rawgeti(box->lua, -1, index) == LUA_TSTRING;
    return found ? lua_tostring(box->lua, -1) : NULL;
}

// ---- Arguments

sb_str sb_sandbox_text(lua_State *lua, int argument) {
    argument = lua_absindex(lua, argument);
    if (lua_type(lua, argument) == LUA_TNUMBER) {
        lua_pushstring(lua, sb_number_digits(lua_tonumber(lua, argument), 16).at);
        lua_replace(lua, argument);
    }
    sb_str text;
    text.at = luaL_checklstring(lua, argument, &text.size);
    sb_sandbox_spend(lua, 1);
    return text;
}

int32_t sb_sandbox_whole(lua_State *lua, int argument) {
    return (int32_t)sb_clamp(luaL_checknumber(lua, argument), -INT32_MAX, INT32_MAX);
}

#endif
