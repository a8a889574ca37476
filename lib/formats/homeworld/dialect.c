#include "formats/homeworld/dialect.h"

#include "base/map.h"
#include "runtime/machines/states/sandbox.h"

enum { LOOKAHEAD = 8 };
#define COPY_PREFIX "_outer_" // of the local variable that stands for `%name`

bool sb_lua_is_any(const sb_lua_token *token, const char *list) {
    sb_str word;
    for (sb_str rest = sb_str_of(list); rest.size && token->kind != SB_LUA_STRING;) {
        sb_str_cut(&rest, ' ', &word);
        if (sb_str_equal(word, token->text))
            return true;
    }
    return false;
}

bool sb_lua_is_keyword(const sb_lua_token *token) {
    return sb_lua_is_any(token, "and break do else elseif end for function if in local nil not or repeat return then "
                                "until while");
}

void sb_lua_check_last_number(sb_diags *diags, const char *path, const sb_lua_token *token) {
    if (token->kind == SB_LUA_NUMBER && sb_lua_is(token + 1, ",") && token[2].kind == SB_LUA_NUMBER &&
        token[2].text.at == token->text.at + token->text.size + 1)
        sb_warn(diags, SB_DIAG_SEPARATOR, (sb_location){.file = path, .line = token->line, .column = token->column},
                "'%.*s,%.*s' is read as %.*s, as the game does: the decimal mark is a point", SB_FMT(token->text),
                SB_FMT(token[2].text), SB_FMT(token->text));
}

// ---- Scanning

typedef struct scanner {
    sb_arena *arena;
    const char *at, *end, *line_start;
    uint32_t line;
} scanner;

static bool sees(const scanner *s, const char *text) {
    size_t size = strlen(text);
    return (size_t)(s->end - s->at) >= size && memcmp(s->at, text, size) == 0;
}

static bool takes(scanner *s, const char *text) {
    bool seen = sees(s, text);
    s->at += seen ? strlen(text) : 0;
    return seen;
}

static bool is_at_line_end(const scanner *s) {
    return s->at == s->end || *s->at == '\n' || *s->at == '\r';
}

// Every kind of line end comes out as a line feed.
static char take_char(scanner *s) {
    if (!takes(s, "\r\r\n") && !takes(s, "\r\n") && !takes(s, "\r") && !takes(s, "\n"))
        return *s->at++;
    s->line++;
    s->line_start = s->at;
    return '\n';
}

// Skips blanks and comments, and what editors leave behind: no-break spaces, byte order marks, NULs and DOS's
// end-of-file mark.
static void skip_blanks(scanner *s, bool long_comments) {
    while (s->at < s->end) {
        if (long_comments && takes(s, "--[[")) {
            while (s->at < s->end && !takes(s, "]]"))
                take_char(s);
        } else if (takes(s, "--")) {
            while (!is_at_line_end(s))
                s->at++;
        } else if (sb_is_space(*s->at) || !*s->at || *s->at == '\x1A') {
            take_char(s);
        } else if (!takes(s, "\xC2\xA0") && !takes(s, "\xE3\x80\x80") && !takes(s, "\xEF\xBB\xBF")) {
            return;
        }
    }
}

// An escape that Lua 4 does not know is the character itself, and paths in scripts rely on that.
static char take_escape(scanner *s) {
    static const char letters[] = "abfnrtv", meanings[] = "\a\b\f\n\r\t\v";
    unsigned code = 0, digits = 0;
    for (; digits < 3 && s->at < s->end && sb_is_digit(*s->at); digits++)
        code = 10 * code + (unsigned)(*s->at++ - '0');
    if (digits)
        return (char)code;
    char c = take_char(s);
    const char *letter = c ? strchr(letters, c) : NULL;
    return (char)(letter ? meanings[letter - letters] : c);
}

// Both return false if the string does not end.
static bool take_quoted(scanner *s, sb_writer *value) {
    for (char quote = *s->at++; !is_at_line_end(s);) {
        char c = *s->at++;
        if (c == quote)
            return true;
        sb_put_u8(value, (uint8_t)(c == '\\' && s->at < s->end ? take_escape(s) : c));
    }
    return false;
}

static bool take_bracketed(scanner *s, sb_writer *value) {
    takes(s, "[[");
    for (size_t depth = 1; s->at < s->end;) {
        bool opens = takes(s, "[["), closes = !opens && takes(s, "]]");
        depth = depth + opens - closes;
        if (!depth)
            return true;
        if (opens || closes)
            sb_put_text(value, opens ? "[[" : "]]");
        else
            sb_put_u8(value, (uint8_t)take_char(s));
    }
    return false;
}

static bool is_name_char(char c) {
    return sb_is_letter(c) || sb_is_digit(c) || c == '_';
}

// A word may follow with no space, as in `0then`.
static void skip_number(scanner *s) {
    bool hexadecimal = takes(s, "0x");
    while (s->at < s->end && !sees(s, "..")) {
        char c = sb_lower(*s->at), next = (char)(s->end - s->at > 1 ? s->at[1] : ' ');
        if (!hexadecimal && c == 'e' && (sb_is_digit(next) || next == '+' || next == '-'))
            s->at++;
        else if (!sb_is_digit(c) && c != '.' && !(hexadecimal && c >= 'a' && c <= 'f'))
            return;
        s->at++;
    }
}

static sb_lua_token take_token(scanner *s) {
    const char *start = s->at;
    sb_lua_token token = {.kind = SB_LUA_SIGN, .line = s->line, .column = (uint32_t)(start - s->line_start) + 1};
    if (*start == '"' || *start == '\'' || sees(s, "[[")) {
        sb_writer value = {.arena = s->arena};
        bool ends = *start == '[' ? take_bracketed(s, &value) : take_quoted(s, &value);
        token.kind = ends ? SB_LUA_STRING : SB_LUA_SIGN;
        token.text = ends ? sb_str_of_bytes(value.bytes) : sb_str_between(start, s->at);
        return token;
    }
    if (sb_is_digit(*start) || (*start == '.' && s->end - start > 1 && sb_is_digit(start[1]))) {
        token.kind = SB_LUA_NUMBER;
        skip_number(s);
    } else if (is_name_char(*start)) {
        token.kind = SB_LUA_NAME;
        while (s->at < s->end && is_name_char(*s->at))
            s->at++;
    } else if (!takes(s, "...") && !takes(s, "..") && !takes(s, "==") && !takes(s, "~=") && !takes(s, "<=") &&
               !takes(s, ">=")) {
        s->at++;
    }
    token.text = sb_str_between(start, s->at);
    return token;
}

sb_lua_tokens sb_lua_scan(sb_arena *arena, sb_str text, bool long_comments) {
    sb_lua_tokens tokens = {0};
    scanner s = {.arena = arena, .at = text.at, .end = text.at + text.size, .line_start = text.at, .line = 1};
    for (skip_blanks(&s, long_comments); s.at < s.end; skip_blanks(&s, long_comments)) {
        sb_lua_token token = take_token(&s);
        SB_PUSH(arena, &tokens, token);
    }
    for (int i = 0; i < LOOKAHEAD; i++)
        SB_PUSH(arena, &tokens, (sb_lua_token){.kind = SB_LUA_END, .text = SB_STR(""), .line = s.line, .column = 1});
    return tokens;
}

// ---- Translating

// The text to write before a token, after it, and in its place. Each is optional.
typedef struct edit {
    const char *before, *instead, *after;
} edit;

typedef struct block {
    uint32_t opener;   // its first token
    uint32_t function; // the innermost block that is a function, perhaps this one; or SB_NONE
    bool in_list;      // a `for ... in` inside it has not reached its `do`
    sb_map copied;     // of a function: the names that it uses with `%`
    sb_writer names, copies;
} block;

typedef struct translator {
    sb_arena *arena;
    const sb_lua_token *tokens;
    edit *edits;
    SB_ARRAY(block) blocks; // the first is the file
} translator;

static void open_block(translator *t, uint32_t index, bool is_function) {
    uint32_t function = is_function ? t->blocks.count : t->blocks.count ? SB_LAST(t->blocks).function : SB_NONE;
    sb_writer empty = {.arena = t->arena};
    SB_PUSH(t->arena, &t->blocks,
            (block){.opener = index,
                    .function = function,
                    .in_list = false,
                    .copied = {.arena = t->arena},
                    .names = empty,
                    .copies = empty});
}

// `%name` is the value that the name had when the function was made, so the function is wrapped in a scope that copies
// it.
static void close_block(translator *t, uint32_t index) {
    block *closed = &t->blocks.at[--t->blocks.count];
    if (!closed->copied.count)
        return;
    const char *names = sb_writer_text(&closed->names), *copies = sb_writer_text(&closed->copies);
    bool is_statement = t->tokens[closed->opener + 1].kind == SB_LUA_NAME;
    t->edits[closed->opener].before = is_statement ? sb_sprintf(t->arena, "do local %s = %s; ", copies, names)
                                                   : sb_sprintf(t->arena, "(function(%s) return ", copies);
    t->edits[index].after = is_statement ? " end" : sb_sprintf(t->arena, " end)(%s)", names);
}

static const char *name_in_5_4(const translator *t, const sb_lua_token *token) {
    return sb_lua_is(token, "goto") ? "goto_" : sb_str_copy(t->arena, token->text);
}

static void copy_outer(translator *t, uint32_t index) {
    block *function = &t->blocks.at[SB_LAST(t->blocks).function];
    const char *name = name_in_5_4(t, &t->tokens[index + 1]), *comma = function->copied.count ? ", " : "";
    t->edits[index].instead = "";
    t->edits[index + 1].before = COPY_PREFIX;
    uint32_t *known = sb_map_slot(&function->copied, sb_str_of(name));
    if (*known == SB_NONE) {
        sb_print(&function->names, "%s%s", comma, name);
        sb_print(&function->copies, "%s" COPY_PREFIX "%s", comma, name);
    }
    *known = index;
}

// Whether a `%` starts an upvalue. Lua 4 has no remainder operator, but a `%` between two values on one line can only
// be meant as one.
static bool is_outer_name(const translator *t, uint32_t index) {
    const sb_lua_token *token = &t->tokens[index];
    if (!sb_lua_is(token, "%") || token[1].kind != SB_LUA_NAME || SB_LAST(t->blocks).function == SB_NONE)
        return false;
    bool follows_value =
        token[-1].kind == SB_LUA_SIGN ? sb_lua_is_any(token - 1, ") ]") : !sb_lua_is_keyword(token - 1);
    return !follows_value || token[-1].line != token->line;
}

static void translate_token(translator *t, uint32_t index) {
    const sb_lua_token *token = &t->tokens[index];
    edit *e = &t->edits[index];
    if (sb_lua_is(token, "do") && SB_LAST(t->blocks).in_list) {
        SB_LAST(t->blocks).in_list = false;
        e->before = ") ";
    }
    if (sb_lua_is_any(token, "function do if")) {
        open_block(t, index, sb_lua_is(token, "function"));
    } else if (sb_lua_is(token, "end") && t->blocks.count > 1) {
        close_block(t, index);
    } else if (sb_lua_is(token, "in")) {
        SB_LAST(t->blocks).in_list = true;
        e->after = " pairs(";
    } else if (sb_lua_is(token, "goto")) {
        e->instead = name_in_5_4(t, token);
    } else if (sb_lua_is(token, "..")) {
        e->instead = SB_SANDBOX_CONCAT;
    } else if (sb_lua_is(token, "...") && sb_lua_is(token + 1, ")") && sb_lua_is_any(token - (index > 0), "( ,")) {
        e[1].after = " local arg = {...}; arg.n = getn(arg);";
    } else if (is_outer_name(t, index)) {
        copy_outer(t, index);
    }
}

static void put_string(sb_writer *out, sb_str value) {
    sb_put_u8(out, '"');
    for (size_t i = 0; i < value.size; i++) {
        uint8_t c = (uint8_t)value.at[i];
        if (c < ' ' || c == '"' || c == '\\')
            sb_print(out, "\\%03u", c);
        else
            sb_put_u8(out, c);
    }
    sb_put_u8(out, '"');
}

sb_bytes sb_lua_translate(sb_arena *arena, const sb_lua_tokens *tokens) {
    translator t = {.arena = arena, .tokens = tokens->at, .edits = SB_NEW(arena, edit, tokens->count)};
    open_block(&t, 0, false);
    for (uint32_t i = 0; t.tokens[i].kind != SB_LUA_END; i++)
        translate_token(&t, i);

    sb_writer out = {.arena = arena};
    for (uint32_t i = 0, line = 1; t.tokens[i].kind != SB_LUA_END; i++) {
        const sb_lua_token *token = &t.tokens[i];
        const edit *e = &t.edits[i];
        if (line == token->line)
            sb_put_u8(&out, ' ');
        for (; line < token->line; line++)
            sb_put_u8(&out, '\n');
        sb_put_text(&out, e->before ? e->before : "");
        if (token->kind == SB_LUA_STRING)
            put_string(&out, token->text);
        else
            sb_put_str(&out, e->instead ? sb_str_of(e->instead) : token->text);
        sb_put_text(&out, e->after ? e->after : "");
    }
    return out.bytes;
}
