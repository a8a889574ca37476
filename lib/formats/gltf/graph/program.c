#include "formats/gltf/graph/program.h"

#include "analysis/dependencies.h"
#include "runtime/machine.h"

static const struct {
    const char *kind;
    const char *(*run)(const graph_scope *scope, const void *machine);
} machines[] = {
    {"events", sb_graph_run_events},
    {"driving", sb_graph_run_driving},
    {"bricks", sb_graph_run_bricks},
};

// ---- A tick

// Returns what the graph cannot say of the machine, or NULL.
static const char *run_machine(const graph_scope *scope, const sb_machine *machine) {
    for (size_t i = 0; i < SB_COUNT(machines); i++)
        if (strcmp(machine->kind, machines[i].kind) == 0)
            return machines[i].run(scope,
                                   sb_machine_unpack(scope->p->arena, machine, scope->placed.asset, &(sb_problem){0}));
    return sb_sprintf(scope->p->arena, "the %s machine", machine->kind);
}

// A machine that the graph lacks makes every variable of its asset unknown, but for those that drivers compute.
static void mark_unknown(const graph_scope *scope) {
    const uint32_t *writers = sb_signal_writers(scope->p->arena, scope->placed.asset);
    for (uint32_t i = 0; i < scope->placed.asset->signals.count; i++) {
        if (scope->placed.asset->signals.at[i].kind != SB_SIGNAL_VARIABLE || writers[i] != SB_NONE)
            continue;
        graph_value variable = sb_graph_signal(scope, i);
        scope->p->g->nodes.at[variable].unknown = true;
    }
}

static void step_asset(graph_program *p, const sb_placed_asset *placed) {
    graph_scope scope = sb_graph_scope(p, placed);
    bool complete = true;
    sb_graph_feed_inputs(&scope);
    SB_EACH (const sb_machine, machine, placed->asset->machines) {
        const char *lack = run_machine(&scope, machine);
        if (lack)
            sb_lose(p->w->exporter->diags, SB_DIAG_APPROXIMATED, sb_in_file(p->w->exporter->path), placed->asset->name,
                    "graph", "the graph cannot say %s, so the parts that the logic of '%s' moves replay the first clip",
                    lack, placed->asset->name);
        complete &= !lack;
    }
    sb_graph_run_drivers(&scope);
    if (!complete)
        mark_unknown(&scope);
}

static void begin_tick(graph_program *p) {
    gltf_graph *g = p->g;
    graph_value tick = sb_graph_on(g, GRAPH_ON_TICK, 0),
                gap = sb_graph_socket(g, tick, "timeSinceLastTick", GRAPH_FLOAT);
    p->elapsed = sb_graph_socket(g, tick, "timeSinceStart", GRAPH_FLOAT);
    p->dt = GRAPH_EVAL(g, "if[gap > 0, gap, 0]", gap); // the first tick's is NaN
    p->steps = sb_graph_steady_variable(g, GRAPH_FLOAT, -1);
    GRAPH_SET(g, p->steps, "steps + 1", p->steps);
    p->settling = sb_graph_number(g, 0);
    p->showing = sb_graph_steady_variable(g, GRAPH_FLOAT, 1);
    p->camera = sb_graph_latch(g, sb_graph_get(g, "/extensions/KHR_interactivity/activeCamera/position", GRAPH_FLOAT3));
    p->has_camera = GRAPH_APPLY(g, GRAPH_NOT, GRAPH_APPLY(g, GRAPH_IS_NAN, GRAPH_APPLY(g, GRAPH_LENGTH, p->camera)));
}

// ---- The whole

static bool *find_moving_nodes(sb_arena *arena, const sb_model *model) {
    bool *moves = SB_NEW(arena, bool, sb_model_node_count(model));
    for (sb_placed_node at = {0}; sb_model_next_node(model, &at);) {
        moves[at.id] = at.parent != SB_NONE && (moves[at.parent] || sb_model_node(model, at.parent)->facing);
        for (const sb_driver *driver = NULL; sb_node_next_driver(&at, &driver);)
            moves[at.id] |= sb_channel_moves(driver->channel);
    }
    return moves;
}

static void replay(graph_program *p, const bool *tracks) {
    gltf_graph *g = p->g;
    uint32_t animation = sb_gltf_write_replay(p->w, tracks);
    if (animation == SB_NONE)
        return;
    graph_term reference = {.op = GRAPH_CONSTANT, .type = GRAPH_REF};
    reference.text = sb_sprintf(p->arena, "/animations/%u", animation);
    graph_term play = {.op = GRAPH_PLAY, .operands = {sb_graph_term(g, reference)}};
    play.operands[1] = sb_graph_number(g, 0);
    play.operands[2] = GRAPH_APPLY(g, GRAPH_INFINITY, 0);
    play.operands[3] = sb_graph_number(g, 1);
    sb_graph_on(g, GRAPH_ON_START, 0);
    sb_graph_statement(g, play);
    sb_graph_end(g);
}

void sb_gltf_write_graph(gltf_writer *w) {
    sb_arena *arena = sb_arena_child(w->arena);
    sb_model_counts counts = sb_model_count(w->model);
    graph_program p = {.w = w,
                       .g = sb_graph_new(arena),
                       .arena = arena,
                       .model = w->model,
                       .host = SB_NEW(arena, graph_host_input, counts.signals),
                       .signals = SB_NEW(arena, graph_value, counts.signals),
                       .shown = SB_NEW(arena, graph_value, counts.drivers),
                       .states = SB_NEW(arena, graph_value, counts.groups),
                       .moves = find_moving_nodes(arena, w->model),
                       .timer_indices = {.arena = arena}};
    begin_tick(&p);
    sb_graph_take_inputs(&p);
    sb_graph_prepare_clicks(&p);
    for (sb_placed_asset placed = {0}; sb_model_next_asset(w->model, &placed);)
        step_asset(&p, &placed);
    sb_graph_spread_unknown(p.g);
    const bool *unknown = sb_graph_put_poses(&p);
    sb_graph_end(p.g);

    sb_graph_listen(&p);
    sb_graph_handle_clicks(&p);
    replay(&p, unknown);
    sb_graph_write(p.g, w->document);
    sb_arena_free(arena);
}
