// The script's side of the states machine: its handlers, and the functions that they call. The first argument of each
// is the ship, which is ignored.
#include "runtime/machines/states/play.h"

#ifdef SB_WITH_LUA

#include <lauxlib.h>
#include <stdio.h>

enum { NAME = 2, VALUE = 3, LONGEST_TEXT = 400 };

// Tables in Lua's registry.
#define HANDLERS "handlers"         // the global's name, by slot_of()
#define OTHER_STATES "other states" // those whose names the script makes up as it runs

static const char event_names[SB_ON_COUNT][8] = {"OnSet", "OnPause", "OnEnd"};

static sb_states_play *play_of(lua_State *lua) {
    return sb_sandbox_of(lua)->host;
}

// ---- Events

// Formats a printable string that is valid until the next step.
SB_PRINTF(2, 3) static const char *keep(sb_states_play *play, const char *format, ...) {
    char *text = play->text + play->text_size;
    if (sizeof play->text - play->text_size < LONGEST_TEXT)
        return "(too much text in one step)";
    va_list args;
    va_start(args, format);
    vsnprintf(text, LONGEST_TEXT, format, args);
    va_end(args);
    for (char *c = text; *c; c++)
        *c = (char)(*c >= ' ' && *c <= '~' ? *c : '?');
    play->text_size += strlen(text) + 1;
    return text;
}

static void report_at(const sb_states_play *play, const char *kind, const char *name, const char *detail,
                      uint32_t line) {
    sb_machine_report(play->io, (sb_event){.kind = kind,
                                           .name = name,
                                           .detail = detail,
                                           .value = 0,
                                           .node = SB_NONE,
                                           .where = {play->data->file, line, line != 0}});
}

static void report_missing(lua_State *lua, int argument, const char *what) {
    sb_states_play *play = play_of(lua);
    report_at(play, "missing", keep(play, "%s", sb_sandbox_text(lua, argument).at), what, sb_sandbox_line(lua));
}

// ---- Arguments

// Looks up a name argument. A missing or nil argument matches nothing.
static uint32_t look_up(lua_State *lua, const sb_map *names, int argument) {
    lua_settop(lua, VALUE);
    if (!lua_isstring(lua, argument)) {
        lua_pushliteral(lua, "nil");
        lua_replace(lua, argument);
    }
    return sb_map_get(names, sb_sandbox_text(lua, argument));
}

static bool is_on(lua_State *lua) {
    return lua_isnumber(lua, VALUE) ? lua_tonumber(lua, VALUE) != 0 : lua_toboolean(lua, VALUE);
}

// Reads a number argument. Any other value counts as 0.
static double amount(lua_State *lua, double most) {
    return sb_clamp(lua_isboolean(lua, VALUE) ? lua_toboolean(lua, VALUE) : lua_tonumber(lua, VALUE), 0, most);
}

static int give(lua_State *lua, double number) {
    lua_pushnumber(lua, number);
    return 1;
}

// ---- Clips

typedef enum clip_function {
    START,
    START_POSITIONED,
    STOP,
    SET_PAUSE_TIME,
    SET_TIME,
    SET_LOOP_COUNT,
    PAUSE,
    UNPAUSE,
    GET_TIME, // this and those after it give a number
    GET_LENGTH,
    IS_RUNNING,
    CLIP_FUNCTION_COUNT
} clip_function;

static const char clip_functions[CLIP_FUNCTION_COUNT][15] = {
    "startAnim", "startParamAnim", "stopAnim", "setPauseTime",  "setTime",       "setLoopCount",
    "pauseAnim", "unpauseAnim",    "getTime",  "getAnimLength", "isAnimRunning",
};

// Writing to a finished run does no harm, since the next start clears it.
static int call_on_clip(lua_State *lua) {
    sb_states_play *play = play_of(lua);
    clip_function function = (clip_function)lua_tointeger(lua, lua_upvalueindex(1));
    uint32_t index = look_up(lua, &play->data->clip_names, NAME);
    if (index == SB_NONE) {
        if (function <= START_POSITIONED)
            report_missing(lua, NAME, "clip");
        return function >= GET_TIME ? give(lua, 0) : 0;
    }
    const sb_states_clip *clip = &play->data->clips.at[index];
    sb_clip_run *run = &play->runs[index];
    if (function <= STOP)
        sb_sandbox_spend(lua, (play->run_count + (size_t)clip->tracks.count) / 4);
    switch (function) {
    case START: sb_states_start_clip(play, index); break;
    case START_POSITIONED:
        sb_states_start_clip(play, index)->positioned = true;
        run->parameter = look_up(lua, &play->data->parameter_names, VALUE);
        break;
    case STOP: sb_states_stop_clip(play, index, "stop"); break;
    case SET_PAUSE_TIME: run->pause_s = amount(lua, clip->length_s); break;
    case SET_TIME: run->time_s = amount(lua, clip->length_s); break;
    case SET_LOOP_COUNT: run->loops = floor(amount(lua, 1e15)); break;
    case PAUSE:
    case UNPAUSE: run->paused = function == PAUSE; break;
    case GET_TIME: return give(lua, run->serial ? run->time_s : 0);
    case GET_LENGTH: return give(lua, clip->length_s);
    default: return give(lua, run->serial != 0);
    }
    return 0;
}

// ---- States, joints and effects

// Pushes the table of other states, and the key in it.
static void push_other_state(lua_State *lua) {
    sb_str name = sb_sandbox_text(lua, NAME);
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, OTHER_STATES);
    luaL_Buffer key;
    char *lower = luaL_buffinitsize(lua, &key, name.size);
    for (size_t i = 0; i < name.size; i++)
        lower[i] = sb_lower(name.at[i]);
    luaL_pushresultsize(&key, name.size);
}

static int set_state(lua_State *lua) {
    sb_states_play *play = play_of(lua);
    uint32_t state = look_up(lua, &play->data->state_names, NAME);
    if (state != SB_NONE) {
        sb_sandbox_spend(lua, sb_states_assign(play, state, is_on(lua)));
        return 0;
    }
    report_missing(lua, NAME, "state");
    push_other_state(lua);
    lua_pushboolean(lua, is_on(lua));
    lua_rawset(lua, -3);
    return 0;
}

static int get_state(lua_State *lua) {
    const sb_states_play *play = play_of(lua);
    uint32_t state = look_up(lua, &play->data->state_names, NAME);
    if (state != SB_NONE)
        return give(lua, play->io->signals[play->data->states.at[state].variable]);
    push_other_state(lua);
    lua_rawget(lua, -2);
    return give(lua, lua_toboolean(lua, -1));
}

static int set_joint_visible(lua_State *lua) {
    const sb_states_play *play = play_of(lua);
    uint32_t signal = look_up(lua, &play->data->joint_names, NAME);
    if (signal == SB_NONE)
        report_missing(lua, NAME, "joint");
    else
        play->io->signals[signal] = is_on(lua);
    return 0;
}

static int switch_effect(lua_State *lua, bool starts) {
    sb_states_play *play = play_of(lua);
    if (!lua_isstring(lua, NAME))
        return 0;
    sb_str name = sb_sandbox_text(lua, NAME);
    uint32_t time = sb_map_get(&play->data->effect_names, name);
    if (time != SB_NONE)
        play->io->signals[time] = starts ? 0 : SB_EFFECT_IDLE;
    if (!play->silent)
        sb_states_report(play, "effect", keep(play, "%s", name.at), starts ? "start" : "end", starts);
    return 0;
}

static int start_effect(lua_State *lua) {
    return switch_effect(lua, true);
}

static int end_effect(lua_State *lua) {
    return switch_effect(lua, false);
}

static int print(lua_State *lua) {
    sb_states_play *play = play_of(lua);
    int count = lua_gettop(lua);
    luaL_Buffer line;
    luaL_buffinit(lua, &line);
    for (int i = 1; i <= count && luaL_bufflen(&line) < LONGEST_TEXT; i++) {
        luaL_addstring(&line, i > 1 ? " " : "");
        lua_pushcfunction(lua, sb_sandbox_tostring);
        lua_pushvalue(lua, i);
        lua_call(lua, 1, 1);
        luaL_addvalue(&line);
    }
    luaL_pushresult(&line);
    if (!play->silent)
        sb_states_report(play, "print", keep(play, "%s", sb_sandbox_text(lua, -1).at), "", 0);
    return 0;
}

// The game's function for including a file. The file is not read, and the script continues.
static int include(lua_State *lua) {
    report_missing(lua, 1, "file");
    return 0;
}

static const luaL_Reg other_functions[] = {
    {"setState", set_state},
    {"getState", get_state},
    {"setJointVisible", set_joint_visible},
    {"startEffect", start_effect},
    {"endEffect", end_effect},
    {"print", print},
    {"dofilepath", include},
    {NULL, NULL},
};

bool sb_states_has_function(const char *name) {
    bool found = false;
    for (int i = 0; i < CLIP_FUNCTION_COUNT; i++)
        found |= strcmp(name, clip_functions[i]) == 0;
    for (const luaL_Reg *function = other_functions; function->name; function++)
        found |= strcmp(name, function->name) == 0;
    return found;
}

static int add_functions(lua_State *lua) {
    lua_pushglobaltable(lua);
    luaL_setfuncs(lua, other_functions, 0);
    for (int i = 0; i < CLIP_FUNCTION_COUNT; i++) {
        lua_pushinteger(lua, i);
        lua_pushcclosure(lua, call_on_clip, 1);
        lua_setglobal(lua, clip_functions[i]);
    }
    return 0;
}

// ---- Handlers

static lua_Integer slot_of(uint32_t state, sb_states_event event) {
    return (lua_Integer)state * SB_ON_COUNT + event + 1;
}

// The slot of the handler with this name, or 0 if it names no handler.
static lua_Integer slot_named(const sb_states_data *data, sb_str name) {
    sb_str rest = sb_str_skip(name, strlen(data->prefix)), gap, state;
    if (!sb_str_starts_nocase(name, data->prefix) || !sb_str_cut(&rest, '_', &gap) || gap.size)
        return 0;
    sb_str_cut(&rest, '_', &state);
    uint32_t index = sb_map_get(&data->state_names, state);
    for (sb_states_event event = SB_ON_SET; event < SB_ON_COUNT && index != SB_NONE; event++)
        if (sb_str_is_nocase(rest, event_names[event]))
            return slot_of(index, event);
    return 0;
}

// Of two handlers whose names differ only in letter case, the first in strcmp() order wins, whatever the table's order.
static int collect_handlers(lua_State *lua) {
    enum { FOUND = 1, GLOBALS, KEY };
    lua_settop(lua, 0);
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, HANDLERS);
    lua_pushglobaltable(lua);
    for (lua_pushnil(lua); lua_next(lua, GLOBALS); lua_settop(lua, KEY)) {
        const char *name = lua_type(lua, KEY) == LUA_TSTRING && lua_isfunction(lua, -1) ? lua_tostring(lua, KEY) : "";
        lua_Integer slot = slot_named(play_of(lua)->data, sb_str_of(name));
        if (slot && (lua_rawgeti(lua, FOUND, slot) == LUA_TNIL || strcmp(name, lua_tostring(lua, -1)) < 0)) {
            lua_pushvalue(lua, KEY);
            lua_rawseti(lua, FOUND, slot);
        }
    }
    return 0;
}

static void report_fault(sb_states_play *play) {
    const char *message = play->state == SB_NONE
                              ? keep(play, "%s, outside any handler", play->box.fault)
                              : keep(play, "%s, in %s_%s_%s", play->box.fault, play->data->prefix,
                                     play->data->states.at[play->state].name, event_names[play->event]);
    report_at(play, "fault", message, "", play->box.line);
}

void sb_states_load_script(sb_states_play *play) {
    sb_sandbox *box = &play->box;
    box->host = play;
    if (!play->data->script.count)
        return;
    bool ready = sb_sandbox_open(box, play->heap, play->data->heap_bytes) && sb_sandbox_call(box, add_functions);
    if (!ready || !sb_sandbox_run(box, play->data->script))
        report_fault(play);
    play->has_handlers = ready && sb_sandbox_call(box, collect_handlers);
}

static int call_handler(lua_State *lua) {
    sb_states_play *play = play_of(lua);
    lua_getfield(lua, LUA_REGISTRYINDEX, HANDLERS);
    if (lua_rawgeti(lua, -1, slot_of(play->state, play->event)) == LUA_TNIL ||
        lua_getglobal(lua, lua_tostring(lua, -1)) != LUA_TFUNCTION)
        return 0;
    lua_Debug function;
    lua_pushvalue(lua, -1);
    lua_getinfo(lua, ">S", &function);
    play->box.line = (uint32_t)SB_MAX(function.linedefined, 0); // until a better one is known
    if (!play->silent)
        sb_states_report(play, "handler",
                         keep(play, "%s_%s", play->data->states.at[play->state].name, event_names[play->event]), "", 0);
    lua_pushinteger(lua, 1);
    lua_call(lua, 1, 0);
    return 0;
}

void sb_states_run_handler(sb_states_play *play, uint32_t state, sb_states_event event) {
    if (!play->has_handlers || play->spent > SB_LIMIT_SCRIPT_STEP)
        return;
    play->state = state;
    play->event = event;
    if (!sb_sandbox_call(&play->box, call_handler))
        report_fault(play);
    play->state = SB_NONE;
    play->spent += SB_LIMIT_SCRIPT_INSTRUCTIONS - SB_MAX(play->box.budget, 0);
    if (play->spent > SB_LIMIT_SCRIPT_STEP)
        report_at(play, "fault",
                  "too many instructions in one step (SB_LIMIT_SCRIPT_STEP); its other handlers are skipped", "", 0);
}

#endif
