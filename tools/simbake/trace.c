#include "simbake/commands.h"

#include "base/number.h"
#include "convert/addon.h"
#include "convert/convert.h"
#include "play/watch.h"

typedef struct trace_options {
    double every_s;
    sb_names watch;
    bool events;
} trace_options;

static const flag duration_flags[] = {
    {"--duration", 0, "SECONDS", "how long (default: the drive's length)", flag_duration, 0},
    {0},
};

static const flag trace_flags[] = {
    {"--every", 0, "SECONDS", "time between rows (default: every step)", flag_positive,
     offsetof(trace_options, every_s)},
    {"--watch", 0, "A,B,...", "signals, NODE.x, NODE.y, NODE.z (in the world) or NODE.visible", flag_texts,
     offsetof(trace_options, watch)},
    {"--events", 0, NULL, "list what happens instead: events, states, handlers and effects", flag_switch,
     offsetof(trace_options, events)},
    {0},
};

// ---- Columns

typedef SB_ARRAY(sb_watch) columns;

static columns find_columns(sb_arena *arena, sb_instance *instance, const sb_names *lists) {
    columns found = {0};
    for (uint32_t i = 0; i < lists->count; i++) {
        for (sb_str rest = sb_str_of(lists->at[i]), name; rest.size;) {
            sb_str_cut(&rest, ',', &name);
            SB_PUSH(arena, &found, sb_watch_find(arena, instance, sb_str_copy(arena, sb_str_trim(name))));
        }
    }
    return found;
}

// ---- Printing

static void print_rows(sb_arena *arena, sb_run *run, const columns *watched, double every_s, double duration_s) {
    fputs("t", stdout);
    SB_EACH (const sb_watch, c, *watched)
        printf(",%s", csv_cell(arena, c->name));
    putchar('\n');
    for (uint64_t row = 0; (double)row <= duration_s / every_s + 1e-9 && !ferror(stdout); row++) {
        double t = (double)row * every_s;
        sb_run_until(run, t);
        fputs(sb_number_digits(t, 15).at, stdout);
        SB_EACH (const sb_watch, c, *watched)
            printf(",%s", sb_number_digits(sb_watch_read(run->instance, c), 15).at);
        putchar('\n');
    }
}

static void print_events(sb_arena *arena, sb_run *run, uint64_t steps) {
    puts("t,kind,name,detail,node,value");
    while (run->steps < steps && !ferror(stdout)) {
        sb_run_step(run);
        const sb_event *event;
        for (uint32_t i = 0; (event = sb_instance_event(run->instance, i)); i++) {
            sb_arena *scratch = sb_arena_child(arena);
            char node[512] = "";
            if (event->node != SB_NONE)
                sb_model_node_name(sb_instance_model(run->instance), event->node, node, sizeof node);
            fputs(sb_number_digits(sb_run_time(run), 15).at, stdout);
            const char *cells[] = {event->kind, event->name, event->detail, node};
            for (size_t c = 0; c < SB_COUNT(cells); c++)
                printf(",%s", csv_cell(scratch, cells[c]));
            printf(",%s\n", sb_number_digits(event->value, 15).at);
            sb_arena_free(scratch);
        }
    }
}

static int trace(sb_arena *arena, const usage *help, sb_run *run, const trace_options *options, double duration_s) {
    columns watched = find_columns(arena, run->instance, &options->watch);
    SB_EACH (const sb_watch, c, watched)
        if (c->index == SB_NONE)
            return usage_error(help, "there is no signal or node for '%s'; `simbake info` lists them", c->name);

    double every_s = options->every_s > 0 ? options->every_s : 1 / run->rate_hz;
    uint64_t steps = sb_run_steps_until(run, duration_s);
    if (!steps || (duration_s / every_s > SB_LIMIT_RUN_STEPS &&
                   !SB_REPORT_LIMIT(run->diags, SB_NOWHERE, SB_LIMIT_RUN_STEPS, "rows")))
        return EXIT_FAILED;
    if (options->events)
        print_events(arena, run, steps);
    else
        print_rows(arena, run, &watched, every_s, duration_s);
    return EXIT_DONE;
}

int command_trace(sb_arena *arena, sb_diags *diags, char **arguments) {
    sb_options options = {0};
    trace_options own = {0};
    const usage help = {
        .command = "simbake trace",
        .operands = "IN",
        .least = 1,
        .most = 1,
        .about = "Plays IN, and prints CSV: t, then a column for each name watched, from 0 to the duration inclusive.\n"
                 "Inside a placement, a name is placement/name.",
        .examples = "  simbake trace door.animated --drive stop.csv --every 0.5 --watch leftDoors,leaf.z",
        .groups = (const flag_group[]){{"Tracing", trace_flags, &own},
                                       {NULL, duration_flags, &options},
                                       {"Reading", read_flags, &options},
                                       {"Playing", play_flags, &options},
                                       {0}},
    };
    sb_names operands;
    int status;
    if (!flags_parse(arena, &help, arguments, &operands, &status))
        return status;
    if ((own.watch.count != 0) == own.events)
        return usage_error(&help, "give either --watch or --events");

    sb_play play;
    sb_addon *addon = sb_addon_new(arena, "", options.encoding);
    const sb_scene *scene = sb_addon_read(arena, addon, operands.at[0], &options, diags);
    const sb_model *model = scene ? sb_model_new(arena, scene, scene->entries.at[0].asset, diags) : NULL;
    if (!model || !sb_play_of(arena, &addon->files, &options, &play, diags))
        return exit_status(false, &options, diags);
    sb_run run = sb_run_start(arena, model, &play, diags);
    status = trace(arena, &help, &run, &own, options.has_duration ? options.duration_s : sb_drive_length(play.drive));
    return status == EXIT_DONE ? exit_status(true, &options, diags) : status;
}
