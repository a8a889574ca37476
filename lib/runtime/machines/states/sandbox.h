// A Lua 5.4 sandbox for untrusted scripts: a fixed heap, an instruction budget for each call, and a short list of
// functions.
//
// A script has no way to catch an error, set a metatable or make a coroutine, so nothing of it runs once its budget is
// spent. Work outside the virtual machine (library functions, the allocator, the host) is charged to the same budget.
#pragma once

#include "base/bytes.h"
#include "runtime/machines/states/heap.h"

#define SB_LIMIT_SCRIPT_BYTES 1048576U
#define SB_LIMIT_SCRIPT_INSTRUCTIONS 1000000U // in one call
#define SB_LIMIT_SCRIPT_MEMORY 16777216U
#define SB_LIMIT_SCRIPT_NESTING 200U // Lua's own, which it calls a C stack overflow
#define SB_LIMIT_SCRIPT_STRING 65536U

// The operator that joins as Lua 4's `..` does, where 6 / 2 is "3", and the global that does its work.
#define SB_SANDBOX_CONCAT ".." SB_SANDBOX_JOIN ".."
#define SB_SANDBOX_JOIN "_JOIN"

struct lua_State;

typedef struct sb_sandbox {
    sb_heap heap;
    struct lua_State *lua;
    void *host;
    int64_t budget;
    size_t longest_string;
    bool string_refused; // the last allocation failed because its string was too long
    uint64_t random;

    // The message and line of the last call that failed. The line is 0 if it is not known.
    char fault[200];
    uint32_t line;
} sb_sandbox;

// `box` and `memory`, of sb_heap_footprint(heap_bytes), start zeroed and may not move. There is nothing to close.
// Those that return a bool return false with the reason in `fault`.
bool sb_sandbox_open(sb_sandbox *box, void *memory, size_t heap_bytes);
// Runs `work` with a fresh budget. It may raise Lua errors.
bool sb_sandbox_call(sb_sandbox *box, int (*work)(struct lua_State *lua));
// Both accept source text only, never bytecode.
bool sb_sandbox_compile(sb_sandbox *box, sb_bytes script);
bool sb_sandbox_run(sb_sandbox *box, sb_bytes script);
// The string at `index`, from 1, in the global table `list`, or NULL. It is valid until the next call.
const char *sb_sandbox_item(sb_sandbox *box, const char *list, uint32_t index);
bool sb_sandbox_has_global(sb_sandbox *box, const char *name);

// ---- For the functions that scripts call

SB_NEVER_NULL sb_sandbox *sb_sandbox_of(struct lua_State *lua);
// Raises an error if the budget does not cover so many instructions.
void sb_sandbox_spend(struct lua_State *lua, size_t instructions);
// The line of the script that is running, or 0.
uint32_t sb_sandbox_line(struct lua_State *lua);
// Reads a string argument. A number is accepted too, and converted to a string in place.
sb_str sb_sandbox_text(struct lua_State *lua, int argument);
// Reads a number argument, truncated to an integer.
int32_t sb_sandbox_whole(struct lua_State *lua, int argument);

// Pushes the compiled script, or raises an error.
int sb_sandbox_load(struct lua_State *lua, sb_str script);

// library.c and patterns.c
int sb_sandbox_open_library(struct lua_State *lua);
int sb_sandbox_tostring(struct lua_State *lua);
int sb_sandbox_strfind(struct lua_State *lua);
int sb_sandbox_gsub(struct lua_State *lua);
