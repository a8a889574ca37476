// The file is one Lua table:
//
//     effects = { animations = { any = { name = "Open", length = 2, loop = 0 } },
//                 events = { any = { {"anim", "Open"}, {"animtime", "0.5"}, {"marker", "door"}, {"fx", "steam"} } } }
#include "formats/homeworld/effects.h"

#include "base/number.h"
#include "base/unicode.h"
#include "formats/homeworld/script.h"

#define LONGEST_EFFECT_S 1e9

enum { ENTRY_DEPTH = 3 };
typedef enum field { NAME, LENGTH, LOOP, ANIM, ANIMTIME, MARKER, FX, FIELDS } field;

// An animation or an event: the first token of each value that it has.
typedef struct entry {
    const sb_lua_token *values[FIELDS];
} entry;
typedef SB_ARRAY(entry) entries;

typedef struct reader {
    sb_hw_ship *ship;
    sb_hw_effects *effects;
} reader;

// Takes `key = value` and `{"key", value}` alike.
static void note_field(const sb_lua_token *key, entry *e) {
    static const char *const keys[FIELDS] = {"name", "length", "loop", "anim", "animtime", "marker", "fx"};
    bool is_pair = key->kind == SB_LUA_STRING && sb_lua_is(key - 1, "{") && sb_lua_is(key + 1, ",");
    for (field f = 0; f < FIELDS && (is_pair || sb_lua_is(key + 1, "=")); f++)
        if (sb_str_is_nocase(key->text, keys[f]))
            e->values[f] = key + 2;
}

static entries find_entries(sb_arena *arena, const sb_lua_tokens *tokens) {
    entries found = {0};
    int depth = 0;
    SB_EACH (const sb_lua_token, token, *tokens) {
        if (sb_lua_is(token, "{") && ++depth == ENTRY_DEPTH)
            SB_PUSH(arena, &found, (entry){0});
        depth -= sb_lua_is(token, "}");
        if (depth >= ENTRY_DEPTH && found.count)
            note_field(token, &SB_LAST(found));
    }
    return found;
}

static sb_location place_of(const reader *r, const sb_lua_token *token) {
    return (sb_location){.file = r->effects->path, .line = token->line, .column = token->column};
}

static const char *text_of(const reader *r, const sb_lua_token *value) {
    return value && value->kind == SB_LUA_STRING ? sb_utf8_repair(r->ship->arena, value->text) : "";
}

// A number may be in quotes.
static double number_of(const reader *r, const sb_lua_token *value) {
    if (!value || !value->text.size)
        return 0;
    double number, sign = sb_lua_is(value, "-") ? -1 : 1;
    value += sign < 0;
    if (!sb_number_parse(sb_str_trim(value->text), &number)) {
        sb_warn(r->ship->importer->diags, SB_DIAG_BAD_NUMBER, place_of(r, value), "'%.*s' is not a number; 0 is used",
                SB_FMT(value->text));
        return 0;
    }
    return sign * number;
}

// Animations of one name are one effect.
static void add_effect(const reader *r, const entry *animation) {
    sb_hw_effect effect = {.name = text_of(r, animation->values[NAME]),
                           .length_s = sb_clamp(number_of(r, animation->values[LENGTH]), 0, LONGEST_EFFECT_S),
                           .loops = number_of(r, animation->values[LOOP]) != 0};
    uint32_t *index = sb_map_slot(&r->effects->names, sb_str_of(effect.name));
    if (*index == SB_NONE)
        *index = SB_PUSH(r->ship->arena, &r->effects->all, effect);
}

// An event with no `fx` is only a sound. Its `marker` may be a list, with commas.
static void add_flash(const reader *r, const entry *event) {
    uint32_t index = sb_map_get(&r->effects->names, sb_str_of(text_of(r, event->values[ANIM])));
    if (index == SB_NONE || !*text_of(r, event->values[FX]))
        return;
    const sb_lua_token *marker = event->values[MARKER];
    sb_hw_flash flash = {.share = sb_clamp(number_of(r, event->values[ANIMTIME]), -1, 1),
                         .where = place_of(r, marker ? marker : event->values[ANIM])};
    sb_str names = sb_str_trim(sb_str_of(text_of(r, marker))), name;
    do {
        sb_str_cut(&names, ',', &name);
        flash.marker = sb_str_copy(r->ship->arena, sb_str_trim(name));
        SB_PUSH(r->ship->arena, &r->effects->all.at[index].flashes, flash);
    } while (names.size);
}

void sb_hw_read_effects(sb_hw_ship *ship, const char *path, sb_hw_effects *effects) {
    sb_lua_tokens tokens;
    if (!sb_hw_read_tokens(ship, path, "its effects are not known", &tokens))
        return;
    *effects = (sb_hw_effects){.path = path, .names = {.arena = ship->arena, .ignore_case = true}};
    reader r = {ship, effects};
    entries all = find_entries(ship->arena, &tokens);
    SB_EACH (const entry, e, all)
        if (e->values[NAME] && !e->values[ANIM])
            add_effect(&r, e);
    SB_EACH (const entry, e, all)
        if (e->values[ANIM])
            add_flash(&r, e);
}
