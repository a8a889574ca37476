// .madState scripts: the Lua 4 dialect, the sandbox, the machine's edge cases and what reading warns of.
#include "support/support.h"

#include "base/hash.h"
#include "runtime/machines/states/states.h"

#ifdef SB_WITH_LUA

static sb_run start(fixture *f, const char *script) {
    sb_option *model = SB_NEW(f->arena, sb_option, 1);
    *model = (sb_option){"model", data_file(f, "madstate/tst_skiff.hod")};
    f->options.options = model;
    f->options.option_count = 1;
    const char *path = sb_sprintf(f->arena, "mod/ship/%u/tst_skiff.madState", f->files.count);
    add_file(f, path, script);
    return start_run(f, import_file(f, path));
}

// What is printed, and the faults with their lines, up to `t_s`.
static const char *heard_until(fixture *f, sb_run *run, double t_s) {
    sb_writer out = {.arena = f->arena};
    for (uint64_t steps = sb_run_steps_until(run, t_s); run->steps < steps;) {
        sb_run_step(run);
        const sb_event *event;
        for (uint32_t i = 0; (event = sb_instance_event(run->instance, i)); i++) {
            if (strcmp(event->kind, "print") == 0)
                sb_print(&out, "%s;", event->name);
            if (strcmp(event->kind, "fault") == 0)
                sb_print(&out, "line %u: %s;", event->where.line, event->name);
        }
    }
    return sb_writer_text(&out);
}

static void assert_prints(fixture *f, const char *const cases[][2], size_t count) {
    for (size_t i = 0; i < count; i++) {
        sb_run run = start(f, cases[i][0]);
        assert_string_equal(heard_until(f, &run, 0), cases[i][1]);
    }
}

// ---- The dialect and the library

static void lua_4_syntax_is_translated(void **state) {
    static const char *const cases[][2] = {
        {"print('a' .. 6 / 2 .. 'b' .. 0.5, 1 .. 2, '3' + 1)", "a3b0.5 12 4;"},
        {"local a = 1 function f() return %a end a = 2 print(f(), a)", "1 2;"},
        {"a = 1 f = function() local b = 5 return function() return %b + %a end end a = 2 print(f()())", "7;"},
        {"t = {} function t:f(x) return %t.y + x end t.y = 1 print(t:f(2), 7 % 4)", "3 3;"},
        {"function f(a, ...) return arg.n, arg[2] end print(f(1, 2, 3))", "2 3;"},
        {"--[[ one line\nprint(1)\n--]]\ngoto = 2 print(goto)", "1;2;"},
        {"print('data:\\ship\\65', [[a[[b]]\"]], strlen([[\r\n]]))", "data:shipA a[[b]]\" 1;"},
        {"x = 0 if x == 0then print(1e1, .5)end\x1A", "10 0.5;"},
        {"x = 1\ry = 2\r\r\nz = x .. nil", "line 3: attempt to concatenate a nil value, outside any handler;"},
    };
    assert_prints(*state, cases, SB_COUNT(cases));
}

static const char *repeated(fixture *f, const char *text, int count) {
    sb_writer out = {.arena = f->arena};
    while (count--)
        sb_put_text(&out, text);
    return sb_writer_text(&out);
}

static void joins_bind_and_nest_as_in_lua_4(void **state) {
    static const char *const cases[][2] = {
        {"print(1 + 2 .. 3 * 4, 'a' .. 'b' == 'ab', -1 .. 2 ^ 2, nil or 'a' .. 1, '1' .. '2')", "312 1 -14 a1 12;"},
        {"function f(x) return '<' .. x .. '>' end print(f(1) .. f(f(2) .. 3) .. f(4))", "<1><<2>3><4>;"},
        {"print('.._JOIN..' .. '\"' .. \"'\" .. '--' .. 1)", ".._JOIN..\"'--1;"},
        {"x = {} .. 'a'", "line 1: attempt to concatenate a table value, outside any handler;"},
        {"x = 1 & _JOIN", "line 1: attempt to concatenate a userdata value, outside any handler;"},
        {"x = _JOIN | 1", "line 1: attempt to concatenate a userdata value, outside any handler;"},
    };
    assert_prints(*state, cases, SB_COUNT(cases));
}

// With each further local the join comes one slot nearer to the stack's end, so some of these grow the stack.
static void a_join_may_grow_the_stack(void **state) {
    fixture *f = *state;
    for (int locals = 0; locals < 100; locals++) {
        sb_run run = start(f, sb_sprintf(f->arena, "%s print('door' .. 2 / 2 .. 'open', '2' + 1)",
                                         repeated(f, "local a = 1 ", locals)));
        assert_string_equal(heard_until(f, &run, 0), "door1open 3;");
    }
    sb_run run = start(f, "function f(n) if n == 0 then return '' end local s = n .. '' return f(n - 1) .. s end\n"
                          "print(strlen(f(300)))");
    assert_string_equal(heard_until(f, &run, 0), "792;");
}

// Lua compiles whole numbers beside a bitwise operator in another way once a function has 256 constants.
static void joins_hold_in_a_function_with_many_constants(void **state) {
    fixture *f = *state;
    sb_writer script = {.arena = f->arena};
    for (int i = 0; i < 300; i++)
        sb_print(&script, "x = %d.5 ", i);
    sb_print(&script, "print(1 .. 2, 3 .. (nil or 4), (x and 5) .. 6 .. 7.25)");
    sb_run run = start(f, sb_writer_text(&script));
    assert_string_equal(heard_until(f, &run, 0), "12 34 567.25;");
}

static void the_library_is_lua_4s(void **state) {
    static const char *const cases[][2] = {
        {"print(sin(90), atan2(1, 1), mod(-7, 2), floor(2.5), min(3, 1, 2), log10(100))", "1 45 -1 2 1 2;"},
        {"print(format('%d|%5.1f|%s|%%|%x', 2.7, 1.25, 6 / 2, 255), strsub('hello', 2, -2), strrep('ab', 2))",
         "2|  1.2|3|%|ff ell abab;"},
        {"t = {3, 1} tinsert(t, 2) tinsert(t, 1, 9) sort(t) print(getn(t), tremove(t, 1), t[1], t[3], t.n)",
         "4 1 2 9 3;"},
        {"t = {'a', 'c', 'b'} sort(t, function(a, b) return a > b end) foreachi(t, print)", "1 c;2 b;3 a;"},
        {"t = {z = 1, [2] = 1, a = 1, [-1] = 1} foreach(t, print) print(next(t, 2))", "-1 1;2 1;a 1;z 1;a 1;"},
        {"print(strfind('bay_12 open', '(%a+)_(%d+)%s'))", "1 7 bay 12;"},
        {"print(strfind('a.b', '.', 1, 1)) print(strfind('abc', '^b')) print(strfind('abc', 'c$', -1))",
         "2 2;nil;3 3;"},
        {"print(strfind('x(a(b))y', '%b()')) print(strfind('abab', '(a.-)%1')) print(strfind('a-]', '[]-]+'))",
         "2 7;1 4 ab;2 3;"},
        {"print(gsub('one two', '(%w+) (%w+)', '%2 %1')) print(gsub('abc', '[^b]?', '-', 2))", "two one 1;--bc 2;"},
        {"print(gsub('a1b2', '([0-9])', function(d) return d * 2 end))", "a2b4 2;"},
        {"print(strfind('a', '[a'))", "line 1: malformed or too complex pattern, outside any handler;"},
        {"setglobal('x', 4) print(getglobal('x'), tostring(print), random(3, 3))", "4 function 3;"},
    };
    assert_prints(*state, cases, SB_COUNT(cases));
}

// ---- The sandbox

static void nothing_leads_out_of_the_sandbox(void **state) {
    fixture *f = *state;
    sb_run run = start(f, "print(io, os, package, debug, load, loadstring, dofile, require, string, _G)\n"
                          "print(pcall, xpcall, call, coroutine, setmetatable, getmetatable, collectgarbage)\n"
                          "x = ('').rep");
    assert_contains(heard_until(f, &run, 0), "nil nil nil nil nil nil nil nil nil nil;nil nil nil nil nil nil nil;"
                                             "line 3: attempt to index a string value");
}

static void a_call_that_passes_a_budget_is_abandoned_and_playback_goes_on(void **state) {
    static const char *const cases[][2] = {
        {"while 1 do end", "SB_LIMIT_SCRIPT_INSTRUCTIONS"},
        {"function f() return f() end f()", "SB_LIMIT_SCRIPT_INSTRUCTIONS"},
        {"function f() return 1 + f() end f()", "SB_LIMIT_SCRIPT_MEMORY"},
        {"function f() gsub('a', 'a', f) end f()", "overflow"},
        {"while 1 do pcall(function() while 1 do end end) end", "global 'pcall'"},
        {"sort({1, 2, 3}, function() while 1 do end end)", "SB_LIMIT_SCRIPT_INSTRUCTIONS"},
        {"s = 'x' while 1 do s = s .. s end", "SB_LIMIT_SCRIPT_STRING"},
        {"s = strrep('', 1e18)", "SB_LIMIT_SCRIPT_INSTRUCTIONS"},
        {"s = strrep(strrep('x', 1000), 1e5)", "SB_LIMIT_SCRIPT_MEMORY"},
        {"t = {} for i = 1, 1e9 do t[i] = {} end", "SB_LIMIT_SCRIPT_"},
        {"strfind(strrep('a', 40), strrep('a*', 30) .. 'b')", "SB_LIMIT_SCRIPT_INSTRUCTIONS"},
        {"gsub(strrep('a', 9000), '.-.-.-b', '')", "SB_LIMIT_SCRIPT_INSTRUCTIONS"},
        {"s = strrep('\\0', 60000) while s <= s do end", "SB_LIMIT_SCRIPT_INSTRUCTIONS"},
        {"tinsert({n = 2e9}, 1, 1)", "SB_LIMIT_SCRIPT_INSTRUCTIONS"},
        {"print(format('%p', {}))", "invalid conversion"},
    };
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(cases); i++) {
        sb_run run = start(f, sb_sprintf(f->arena,
                                         "function TST_SKIFF_Normal_OnPause(ship) print('alive' .. ship) end\n"
                                         "function TST_SKIFF_Normal_OnSet(ship) startAnim(ship, 'Open') "
                                         "setPauseTime(ship, 'Open', 0.1) %s print('never') end",
                                         cases[i][0]));
        const char *heard = heard_until(f, &run, 0.2);
        assert_true(sb_str_starts_nocase(sb_str_of(heard), "line 2: "));
        assert_contains(heard, cases[i][1]);
        assert_true(sb_str_ends_nocase(sb_str_of(heard), ", in TST_SKIFF_Normal_OnSet;alive1;"));
    }
}

static void a_step_has_a_budget_too(void **state) {
    fixture *f = *state;
    sb_writer script = {.arena = f->arena};
    for (int i = 0; i < 20; i++)
        sb_print(&script, "function TST_SKIFF_S%d_OnSet() print('in %d') repeat until nil end\n", i, i);
    sb_run run = start(f, sb_writer_text(&script));
    for (int i = 0; i < 20; i++)
        set_input(&run, sb_sprintf(f->arena, "S%d", i), 1);
    const char *heard = heard_until(f, &run, 0);
    assert_contains(heard, "SB_LIMIT_SCRIPT_STEP");
    assert_true(strstr(heard, "in 15;") && !strstr(heard, "in 17;"));
}

static void honest_work_fits_the_budgets(void **state) {
    static const char *const cases[][2] = {
        {"local sum = 0 for i = 1, 400000 do sum = sum + i end print(sum)", "80000200000;"},
        {"t = {} for i = 1, 2000 do t['k' .. i] = i end n = 0 for k, v in t do n = n + v end print(n)", "2001000;"},
    };
    assert_prints(*state, cases, SB_COUNT(cases));
}

static void garbage_is_collected_in_a_small_heap(void **state) {
    fixture *f = *state;
    sb_run run = start(f, "n = 0 function TST_SKIFF_Normal_OnSet(ship) n = n + 1 text = 'call ' .. n\n"
                          "startAnim(ship, 'Open') setTime(ship, 'Open', 2) if n == 20000 then print(text) end end\n"
                          "TST_SKIFF_Normal_OnEnd = TST_SKIFF_Normal_OnSet");
    assert_true(sb_instance_size(sb_instance_model(run.instance)) < 2 * SB_SMALLEST_SCRIPT_HEAP);
    assert_string_equal(heard_until(f, &run, 320), "call 20000;");
}

static void the_heap_keeps_blocks_apart_and_joins_them_again(void **state) {
    enum { BYTES = 65536, BLOCKS = 64 };
    fixture *f = *state;
    sb_heap heap = {0};
    sb_heap_init(&heap, sb_alloc(f->arena, sb_heap_footprint(BYTES), 1), BYTES);
    uint8_t *blocks[BLOCKS] = {0};
    size_t sizes[BLOCKS] = {0};
    for (uint64_t round = 0, seed = 1; round < 20000; round++) {
        size_t i = sb_random_next(&seed) % BLOCKS, size = sb_random_next(&seed) % 3000;
        uint8_t *moved = sb_heap_resize(&heap, blocks[i], sizes[i], size);
        if (!moved && size)
            continue;
        for (size_t at = 0; moved && at < SB_MIN(size, sizes[i]); at += 7)
            assert_int_equal(moved[at], i);
        blocks[i] = moved ? memset(moved, (int)i, size) : NULL;
        sizes[i] = size;
    }
    for (size_t i = 0; i < BLOCKS; i++)
        sb_heap_resize(&heap, blocks[i], sizes[i], 0);
    assert_non_null(sb_heap_resize(&heap, NULL, 0, BYTES));
}

static sb_sandbox *open_sandbox(fixture *f) {
    sb_sandbox *box = SB_NEW(f->arena, sb_sandbox, 1);
    void *memory = sb_alloc(f->arena, sb_heap_footprint(SB_SMALLEST_SCRIPT_HEAP), 1);
    assert_true(sb_sandbox_open(box, memory, SB_SMALLEST_SCRIPT_HEAP));
    return box;
}

// A package's text has not been through the translator, so it may use all of Lua 5.4's strings and comments.
static void a_chain_of_fields_has_a_limit(void **state) {
    static const char *const links[] = {".b",      "['b']",         "[\"\\\"]\"]",     "[ [=[]]x]=] ]",
                                        "--x\n.b", "--[[ x ]] . b", "[f(1, {x = 2})]", "[t.k]"};
    fixture *f = *state;
    sb_sandbox *box = open_sandbox(f);
    for (size_t i = 0; i < SB_COUNT(links); i++) {
        const char *chain = sb_sprintf(f->arena, "x = t%s\n", repeated(f, links[i], 90));
        const char *within = repeated(f, chain, 3);
        const char *beyond = sb_sprintf(f->arena, "x = ((t%s)%s)%s", repeated(f, links[i], 90),
                                        repeated(f, links[i], 90), repeated(f, links[i], 90));
        assert_true(sb_sandbox_compile(box, sb_bytes_of(within, strlen(within))));
        assert_false(sb_sandbox_compile(box, sb_bytes_of(beyond, strlen(beyond))));
        assert_contains(box->fault, "SB_LIMIT_SCRIPT_NESTING");
    }
    add_file(f, "long.madstate", sb_sprintf(f->arena, "t = {} t.b = t\nx = t%s.c.d", repeated(f, ".b", 100000)));
    assert_null(try_import(f, "long.madstate"));
    assert_reported(f, "long.madstate:2:1: error: more than 200 levels");
}

static void binary_chunks_never_reach_lua(void **state) {
    fixture *f = *state;
    start(f, "\x1BLua@\x01\x04");
    assert_reported(f, "tst_skiff.madState: warning: the script is compiled Lua 4.0");
    sb_sandbox *box = open_sandbox(f);
    assert_false(sb_sandbox_run(box, sb_bytes_of("\x1BLuaT", 5)));
    assert_contains(box->fault, "binary chunk");
}

static void damaged_machine_data_is_refused_or_plays(void **state) {
    fixture *f = *state;
    sb_run run = start(f, "function TST_SKIFF_Normal_OnSet(s) startAnim(s, 'Pump') setLoopCount(s, 'Pump', 9) end");
    const sb_scene *scene = sb_model_scene(sb_instance_model(run.instance));
    sb_bytes data = sb_scene_main(scene)->machines.at[0].data;
    uint32_t refused = 0;
    for (uint64_t round = 0, seed = 1; round < 1000; round++) {
        uint8_t *byte = &data.at[sb_random_next(&seed) % data.count], was = *byte;
        sb_arena *scratch = sb_arena_child(f->arena);
        *byte = (uint8_t)sb_random_next(&seed);
        if (sb_asset_validate(scratch, scene, sb_scene_main(scene))) {
            refused++;
        } else {
            run = sb_run_start(scratch, sb_model_new(scratch, scene, 0, NULL), &(sb_play){.rate_hz = 1}, NULL);
            assert_true(sb_run_until(&run, 5));
        }
        *byte = was;
        sb_arena_free(scratch);
    }
    assert_in_range(refused, 100, 999);
}

// ---- The machine

static void requests_run_in_the_order_in_which_they_were_made(void **state) {
    fixture *f = *state;
    sb_run run = start(f, "function TST_SKIFF_Open_OnSet() print('open') end\n"
                          "function TST_SKIFF_NIS00_OnSet() print('nis') end");
    set_input(&run, "NIS00", 1);
    set_input(&run, "Open", 1);
    assert_string_equal(heard_until(f, &run, 1), "nis;open;");
}

static void a_long_step_makes_many_loops_and_any_rate_arrives_on_time(void **state) {
    fixture *f = *state;
    const char *script = "function TST_SKIFF_Normal_OnSet(s) startAnim(s, 'Spin') setLoopCount(s, 'Spin', 1e8)\n"
                         "startAnim(s, 'Open') setPauseTime(s, 'Open', 1) end\n"
                         "function TST_SKIFF_Normal_OnPause(s) print('paused') end";
    sb_run run = start(f, script);
    sb_run_step(&run);
    sb_instance_step(run.instance, 1e8 + 0.5);
    assert_near(get_signal(&run, "Radar.rotateY"), SB_PI / 2, 1e-6);
    f->options.rate_hz = 10;
    run = start(f, script);
    assert_string_equal(heard_until(f, &run, 0.9), "");
    assert_string_equal(heard_until(f, &run, 1), "paused;");
}

static void an_input_can_position_a_clip(void **state) {
    sb_run run =
        start(*state, "function TST_SKIFF_Normal_OnSet(s) startParamAnim(s, 'Open', 'HorizontalRotation') end");
    sb_run_until(&run, 5);
    assert_near(get_signal(&run, "DoorR.rotateZ"), SB_PI / 4, 1e-6);
    set_input(&run, "HorizontalRotation", 3);
    sb_run_step(&run);
    assert_near(get_signal(&run, "DoorR.rotateZ"), SB_PI / 2, 1e-6);
}

static void names_may_be_computed(void **state) {
    fixture *f = *state;
    sb_run run = start(f, "function TST_SKIFF_Normal_OnSet(s) setJointVisible(s, 'Ra' .. 'ck', false)\n"
                          "setState(s, 'My' .. 1, true) print(getState(s, 'mY' .. 1), getState(s, 'My' .. 2)) end");
    assert_string_equal(heard_until(f, &run, 0), "1 0;");
    assert_false(get_pose(&run, "Pod1")->visible);
    assert_true(get_pose(&run, "Ram")->visible);
}

static void a_state_may_have_a_channels_name(void **state) {
    fixture *f = *state;
    sb_run run =
        start(f, "function TST_SKIFF_Normal_OnSet(s) setState(s, 'Ram.translateZ', 1) startAnim(s, 'Pump') end");
    sb_run_until(&run, 1);
    assert_near(get_signal(&run, "state.Ram.translateZ"), 1, 0);
    assert_vec3(get_pose(&run, "Ram")->world.origin, 0, 0, 5, 1e-6);
}

static void a_mods_own_rules_replace_the_defaults(void **state) {
    fixture *f = *state;
    add_file(f, "mod/scripts/meshanimation.lua",
             "inclusive = {'Normal', 'Idle', 'Idle', 'Dark', 'Dark', 'Normal'} exclusive = {'Open', 'Dark'}");
    sb_run run = start(f, "function TST_SKIFF_Idle_OnSet() end");
    sb_run_step(&run);
    assert_true(get_signal(&run, "state.Dark") == 1 && get_signal(&run, "state.Docked") == 0);
    set_input(&run, "Open", 1);
    sb_run_step(&run);
    assert_true(get_signal(&run, "state.Dark") == 0 && get_signal(&run, "state.Idle") == 1);
    assert_quiet(f);
}

// ---- Warnings

static void what_mods_get_wrong_is_reported_with_its_line(void **state) {
    fixture *f = *state;
    start(f, "function TST_SKIFF_Open_OnSet(ship)\n"
             "  stopAnim(ship, 'Clos')\n"
             "  setJointVisible(ship, 'Pod3', 0)\n"
             "  setState(ship, 'DockPathClose', 1)\n"
             "  if nil then endAnim(ship, 'Open') end\n"
             "  startAnim(ship, 'Open' .. 2) dofilepath('data:more.lua')\n"
             "end\n"
             "function TST_SKIFF_Close_OnSet(ship) end\n"
             "function TST_SKIFF_Open_OnLoop(ship) end\n"
             "function TST_SKIF_Closed_OnSet(ship) end\n");
    assert_reported(f, ":2:18: warning: the ship has no clip 'Clos'; did you mean 'Close'?");
    assert_reported(f, ":3:25: warning: the model has no joint 'Pod3'; did you mean 'Pod1'?");
    assert_reported(f, ":4:18: warning: the game is not known to have a state 'DockPathClose'; did you mean");
    assert_reported(f, ":5:15: warning: there is no function 'endAnim'");
    assert_reported(f, ":6:1: warning: the ship has no clip 'Open2'");
    assert_reported(f, ":6:1: warning: the script goes on without the file 'data:more.lua'");
    assert_reported(f, ":8:10: warning: the game is not known to request a state 'Close'; did you mean 'Closed'?");
    assert_reported(f, ":9:10: warning: 'OnLoop' is no event");
    assert_reported(f, ":10:10: warning: handlers named for 'TST_SKIF' never run");
}

static void a_lone_wrong_prefix_still_runs(void **state) {
    fixture *f = *state;
    sb_run run = start(f, "\nOTHER_SHIP_Normal_OnSet = function(ship) print('ran') end");
    assert_string_equal(heard_until(f, &run, 0), "ran;");
    assert_reported(f, ":2:1: warning: the handlers are named for 'OTHER_SHIP', but the ship is 'tst_skiff'");
}

static void subroutines_with_handlers_names_are_left_alone(void **state) {
    fixture *f = *state;
    sb_run run = start(f, "function TST_SKIFF_Arm_OnSet(ship, n) print(n + 1) end\n"
                          "function TST_SKIFF_Normal_OnSet(ship) TST_SKIFF_Arm_OnSet(ship, 1) end");
    assert_string_equal(heard_until(f, &run, 0), "2;");
    assert_quiet(f);
}

static void only_a_script_that_does_not_compile_fails(void **state) {
    fixture *f = *state;
    add_file(f, "alone.madstate", "function ALONE_Open_OnSet(ship) startAnim(ship, 'Open') end");
    add_file(f, "empty.madstate", "");
    add_file(f, "block.madstate", "--[[\nnot code\n]]");
    add_file(f, "bad.madstate", "x = 1\nif x != 2 then end");
    assert_true(try_import(f, "alone.madstate") && try_import(f, "empty.madstate") && try_import(f, "block.madstate"));
    assert_reported(f, "alone.madstate:1:49: warning: the script uses clips such as 'Open', but no .mad");
    assert_reported(f, "block.madstate:2:1: warning: in the game's Lua 4.0 '--[[' comments out one line only");
    assert_null(try_import(f, "bad.madstate"));
    assert_reported(f, "bad.madstate:2:1: error: 'then' expected near '!' [syntax]");
    add_file(f, "join.madstate", "x = .. 'a'");
    assert_null(try_import(f, "join.madstate"));
    assert_reported(f, "join.madstate:1:1: error: unexpected symbol near '..' [syntax]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(lua_4_syntax_is_translated),
        TEST(joins_bind_and_nest_as_in_lua_4),
        TEST(a_join_may_grow_the_stack),
        TEST(joins_hold_in_a_function_with_many_constants),
        TEST(the_library_is_lua_4s),
        TEST(nothing_leads_out_of_the_sandbox),
        TEST(a_call_that_passes_a_budget_is_abandoned_and_playback_goes_on),
        TEST(a_step_has_a_budget_too),
        TEST(honest_work_fits_the_budgets),
        TEST(garbage_is_collected_in_a_small_heap),
        TEST(the_heap_keeps_blocks_apart_and_joins_them_again),
        TEST(a_chain_of_fields_has_a_limit),
        TEST(binary_chunks_never_reach_lua),
        TEST(damaged_machine_data_is_refused_or_plays),
        TEST(requests_run_in_the_order_in_which_they_were_made),
        TEST(a_long_step_makes_many_loops_and_any_rate_arrives_on_time),
        TEST(an_input_can_position_a_clip),
        TEST(names_may_be_computed),
        TEST(a_state_may_have_a_channels_name),
        TEST(a_mods_own_rules_replace_the_defaults),
        TEST(what_mods_get_wrong_is_reported_with_its_line),
        TEST(a_lone_wrong_prefix_still_runs),
        TEST(subroutines_with_handlers_names_are_left_alone),
        TEST(only_a_script_that_does_not_compile_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

static void a_script_is_left_out_with_a_warning(void **state) {
    fixture *f = *state;
    add_file(f, "a.madstate", "x = 1");
    import_file(f, "a.madstate");
    assert_reported(f, "this build has no Lua");
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(a_script_is_left_out_with_a_warning)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#endif
