#include "formats/homeworld/script.h"

#include "base/text.h"
#include "base/unicode.h"
#include "runtime/machines/states/states.h"

#ifdef SB_WITH_LUA

typedef struct source {
    sb_hw_ship *ship;
    const char *path;
    sb_lua_tokens tokens;
    sb_bytes text; // in Lua 5.4
    sb_sandbox *box;
    sb_arena *arena; // the sandbox's
} source;

static sb_location place_of(const source *s, const sb_lua_token *token) {
    return (sb_location){.file = s->path, .line = token->line, .column = token->column};
}

static sb_location place_of_fault(const source *s) {
    return (sb_location){.file = s->path, .line = s->box->line, .column = s->box->line != 0};
}

static const char *text_of(const source *s, sb_str text) {
    return sb_utf8_repair(s->ship->arena, text);
}

// ---- Loading

static bool compiles(source *s, sb_str text, bool long_comments) {
    s->tokens = sb_lua_scan(s->ship->arena, text, long_comments);
    s->text = sb_lua_translate(s->ship->arena, &s->tokens);
    return sb_sandbox_compile(s->box, s->text);
}

// Lua shows only the first byte of a character that it does not know.
static const char *fault_in(const source *s, sb_str text) {
    SB_EACH (const sb_lua_token, token, s->tokens) {
        if (token->kind != SB_LUA_SIGN || token->line != s->box->line)
            continue;
        sb_str sign = sb_str_first(sb_str_between(token->text.at, text.at + text.size), 3);
        if (sb_first_look_alike(sign).character)
            return sb_sprintf(s->ship->arena, "unexpected symbol '%.*s'", SB_FMT(sign));
    }
    return text_of(s, sb_str_of(s->box->fault));
}

static bool load(source *s, sb_str text) {
    sb_diags *diags = s->ship->importer->diags;
    s->arena = sb_arena_child(s->ship->arena);
    s->box = SB_NEW(s->arena, sb_sandbox, 1);
    if (text.size > SB_LIMIT_SCRIPT_BYTES)
        return SB_REPORT_LIMIT(diags, sb_in_file(s->path), SB_LIMIT_SCRIPT_BYTES, "bytes of script");
    size_t heap_bytes = SB_SMALLEST_SCRIPT_HEAP;
    while (heap_bytes < SB_LIMIT_SCRIPT_MEMORY && heap_bytes < 256 * text.size)
        heap_bytes *= 2;
    if (!sb_sandbox_open(s->box, sb_alloc(s->arena, sb_heap_footprint(heap_bytes), 1), heap_bytes))
        sb_out_of_memory(s->arena);

    if (!compiles(s, text, false)) {
        const char *fault = fault_in(s, text);
        sb_location where = place_of_fault(s);
        if (strstr(fault, "C stack overflow") || strstr(fault, "SB_LIMIT_SCRIPT_NESTING"))
            return SB_REPORT_LIMIT(diags, where, SB_LIMIT_SCRIPT_NESTING, "levels in a script");
        if (!compiles(s, text, true))
            return sb_import_refuse(s->ship->importer, SB_DIAG_SYNTAX, where, "%s", fault);
        sb_warn(diags, SB_DIAG_SIMULATOR_DIFFERS, where,
                "in the game's Lua 4.0 '--[[' comments out one line only, so the game would not load this file");
    }
    return s->text.count <= SB_LIMIT_SCRIPT_BYTES ||
           SB_REPORT_LIMIT(diags, sb_in_file(s->path), SB_LIMIT_SCRIPT_BYTES, "bytes of script");
}

// ---- Scanning the tokens

static bool is_field(const source *s, const sb_lua_token *token) {
    return token > s->tokens.at && sb_lua_is_any(token - 1, ". :");
}

static bool is_call(const source *s, const sb_lua_token *token) {
    return token->kind == SB_LUA_NAME && sb_lua_is(token + 1, "(") && !sb_lua_is_keyword(token) &&
           !is_field(s, token) && !(token > s->tokens.at && sb_lua_is(token - 1, "function"));
}

// Takes what follows the last underscore off `name`.
static const char *take_last_part(const source *s, sb_str *name) {
    size_t start = name->size;
    while (start && name->at[start - 1] != '_')
        start--;
    const char *part = text_of(s, sb_str_skip(*name, start));
    name->size = start - (start > 0);
    return part;
}

// `token` is `function`: either `NAME = function(...)` or `function NAME(...)`.
static void note_handler(const source *s, const sb_lua_token *token, const sb_map *called, sb_hw_script *script) {
    bool named_after = token[1].kind == SB_LUA_NAME;
    if (!named_after && (token < s->tokens.at + 2 || !sb_lua_is(token - 1, "=")))
        return;
    const sb_lua_token *name = named_after ? token + 1 : token - 2, *parameters = token + 1 + named_after;
    const sb_lua_token *first = named_after ? token : name;
    if (name->kind != SB_LUA_NAME || !sb_lua_is(parameters, "(") ||
        (first > s->tokens.at && sb_lua_is_any(first - 1, ". local")))
        return;
    sb_str rest = name->text;
    sb_hw_handler handler = {.event = take_last_part(s, &rest), .where = place_of(s, name)};
    handler.state = take_last_part(s, &rest);
    handler.prefix = text_of(s, rest);
    handler.is_subroutine = sb_lua_is(parameters + 2, ",") || sb_map_get(called, name->text) != SB_NONE;
    if (rest.size && *handler.state && sb_str_starts_nocase(sb_str_of(handler.event), "On"))
        SB_PUSH(s->ship->arena, &script->handlers, handler);
}

static bool mention(const source *s, const sb_lua_token *token, sb_hw_mention_kind kind, sb_hw_script *script) {
    bool spelt_out = token->kind == SB_LUA_STRING && sb_lua_is_any(token + 1, ", )");
    if (spelt_out)
        SB_PUSH(s->ship->arena, &script->mentions,
                (sb_hw_mention){.kind = kind, .name = text_of(s, token->text), .where = place_of(s, token)});
    return spelt_out;
}

static void note_arguments(const source *s, const sb_lua_token *call, sb_hw_script *script) {
    const sb_lua_token *second = sb_lua_is(call + 3, ",") ? call + 4 : &SB_LAST(s->tokens) - 3;
    if (sb_lua_is_any(call, "startAnim startParamAnim stopAnim setPauseTime setTime getTime getAnimLength "
                            "isAnimRunning setLoopCount pauseAnim unpauseAnim"))
        mention(s, second, SB_HW_CLIP, script);
    else if (sb_lua_is_any(call, "setState getState"))
        mention(s, second, SB_HW_STATE, script);
    else if (sb_lua_is_any(call, "startEffect endEffect"))
        script->computes_effects |= !mention(s, second, SB_HW_EFFECT, script);
    else if (sb_lua_is(call, "setJointVisible"))
        script->computes_joints |= !mention(s, second, SB_HW_JOINT, script);
    if (sb_lua_is(call, "startParamAnim"))
        mention(s, second + 2, SB_HW_PARAMETER, script);
    if (sb_lua_is_any(call, "setPauseTime setTime"))
        sb_lua_check_last_number(s->ship->importer->diags, s->path, second + 2);
}

// Collects the names that the script mentions. A name that is only ever called, and never assigned, is undefined.
static void survey(const source *s, sb_hw_script *script) {
    sb_map called = {.arena = s->arena}, otherwise_used = {.arena = s->arena};
    SB_EACH (const sb_lua_token, token, s->tokens) {
        sb_map_put(is_call(s, token) ? &called : &otherwise_used, token->text, 0);
        script->can_grow |= sb_lua_is_any(token, "for while repeat { ... strrep gsub setglobal");
        script->computes_joints |= sb_lua_is(token, "setJointVisible") && !is_call(s, token);
        script->computes_effects |= sb_lua_is(token, "startEffect") && !is_call(s, token);
    }
    SB_EACH (const sb_lua_token, token, s->tokens) {
        if (sb_lua_is(token, "function"))
            note_handler(s, token, &called, script);
        if (!is_call(s, token))
            continue;
        note_arguments(s, token, script);
        const char *name = text_of(s, token->text);
        if (sb_map_get(&otherwise_used, token->text) == SB_NONE && !sb_states_has_function(name) &&
            !sb_sandbox_has_global(s->box, name))
            SB_PUSH(s->ship->arena, &script->mentions,
                    (sb_hw_mention){.kind = SB_HW_FUNCTION, .name = name, .where = place_of(s, token)});
    }
}

// Compiled Lua stays as it is, for the caller to name.
static bool read_source(const sb_hw_ship *ship, const char *path, sb_str *text) {
    sb_bytes bytes;
    if (!sb_import_bytes(ship->importer, ship->arena, path, &bytes))
        return false;
    *text = sb_str_of_bytes(bytes);
    return sb_lua_is_compiled(*text) || sb_import_decode(ship->importer, ship->arena, path, bytes, NULL, text);
}

bool sb_hw_read_script(sb_hw_ship *ship, const char *path, sb_hw_script *script) {
    source s = {.ship = ship, .path = path};
    sb_str text;
    if (!read_source(ship, path, &text))
        return false;
    if (sb_lua_is_compiled(text)) {
        sb_warn(ship->importer->diags, SB_DIAG_UNSUPPORTED, sb_in_file(path),
                "the script is compiled Lua%s, which cannot be run; put its source in its place. The ship is read "
                "without it",
                text.size > 4 && text.at[4] == 0x40 ? " 4.0" : "");
        return true;
    }
    bool loaded = load(&s, text);
    if (loaded) {
        *script = (sb_hw_script){.path = path, .text = s.text};
        survey(&s, script);
    }
    sb_arena_free(s.arena);
    return loaded;
}

bool sb_hw_read_tokens(sb_hw_ship *ship, const char *path, const char *lost, sb_lua_tokens *tokens) {
    source s = {.ship = ship, .path = path};
    sb_str text;
    if (!read_source(ship, path, &text))
        return false;
    if (sb_lua_is_compiled(text) || text.size > SB_LIMIT_SCRIPT_BYTES / 2) {
        sb_note(ship->importer->diags, SB_DIAG_UNSUPPORTED, sb_in_file(path),
                "this file is compiled Lua, or too large; %s", lost);
        return false;
    }
    bool loaded = load(&s, text);
    *tokens = s.tokens;
    sb_arena_free(s.arena);
    return loaded;
}

// ---- MeshAnimation.lua

static sb_names read_pairs(const source *s, const char *list) {
    sb_names names = {0};
    for (const char *item; (item = sb_sandbox_item(s->box, list, names.count + 1));)
        SB_PUSH(s->ship->arena, &names, text_of(s, sb_str_first(sb_str_of(item), 200)));
    if (names.count % 2)
        sb_warn(s->ship->importer->diags, SB_DIAG_MISSING_ARGUMENT, sb_in_file(s->path),
                "'%s' is read two names at a time, and '%s' has no partner", list, names.at[--names.count]);
    return names;
}

bool sb_hw_read_rules(sb_hw_ship *ship, const char *path, sb_hw_rules *rules) {
    source s = {.ship = ship, .path = path};
    sb_str text;
    if (!read_source(ship, path, &text))
        return false;
    if (sb_lua_is_compiled(text)) {
        sb_note(ship->importer->diags, SB_DIAG_UNSUPPORTED, sb_in_file(path),
                "this file is compiled Lua, which cannot be run; the default rules are used");
        return false;
    }
    bool read = load(&s, text);
    if (read && !sb_sandbox_run(s.box, s.text))
        read = sb_import_refuse(ship->importer, SB_DIAG_SCRIPT_FAULT, place_of_fault(&s),
                                "%s; the default rules are used", text_of(&s, sb_str_of(s.box->fault)));
    if (read) {
        rules->inclusive = read_pairs(&s, "inclusive");
        rules->exclusive = read_pairs(&s, "exclusive");
    }
    sb_arena_free(s.arena);
    return read;
}

#else

bool sb_hw_read_script(sb_hw_ship *ship, const char *path, sb_hw_script *script) {
    (void)script;
    sb_warn(ship->importer->diags, SB_DIAG_UNSUPPORTED, sb_in_file(path),
            "this build has no Lua, so the ship is read without its script");
    return true;
}

bool sb_hw_read_tokens(sb_hw_ship *ship, const char *path, const char *lost, sb_lua_tokens *tokens) {
    (void)ship, (void)path, (void)lost, (void)tokens;
    return false;
}

bool sb_hw_read_rules(sb_hw_ship *ship, const char *path, sb_hw_rules *rules) {
    (void)ship, (void)path, (void)rules;
    return false;
}

#endif
