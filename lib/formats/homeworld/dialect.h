// Translates Lua 4.0, which the game embeds, to Lua 5.4, keeping the line numbers.
#pragma once

#include "base/bytes.h"
#include "base/diag.h"

typedef enum sb_lua_token_kind { SB_LUA_NAME, SB_LUA_STRING, SB_LUA_NUMBER, SB_LUA_SIGN, SB_LUA_END } sb_lua_token_kind;

typedef struct sb_lua_token {
    sb_lua_token_kind kind;
    sb_str text; // for a string, its value
    uint32_t line, column;
} sb_lua_token;

// Several SB_LUA_END tokens follow the last, so that a parser can look ahead without a bounds check.
typedef SB_ARRAY(sb_lua_token) sb_lua_tokens;

static inline bool sb_lua_is_compiled(sb_str text) {
    return sb_str_starts_nocase(text, "\x1BLua");
}

// Splits text into tokens. It never fails: bad text is passed on for Lua to report. In Lua 4 `--[[` comments out only
// the rest of its line, and so it does here unless `long_comments` is set.
sb_lua_tokens sb_lua_scan(sb_arena *arena, sb_str text, bool long_comments);
sb_bytes sb_lua_translate(sb_arena *arena, const sb_lua_tokens *tokens);

// Whether the token is this keyword, name or sign.
static inline bool sb_lua_is(const sb_lua_token *token, const char *text) {
    return token->kind != SB_LUA_STRING && sb_str_equal(token->text, sb_str_of(text));
}
// Whether the token is one of a space-separated list.
bool sb_lua_is_any(const sb_lua_token *token, const char *list);
bool sb_lua_is_keyword(const sb_lua_token *token);

// Warns if a number that should end its list has a decimal comma, since Lua drops what follows and says nothing.
void sb_lua_check_last_number(sb_diags *diags, const char *path, const sb_lua_token *token);
