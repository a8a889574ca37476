// The inputs that the host sets by custom events, and until the first of those, the inputs of the first clip.
#include "formats/gltf/graph/program.h"

#include "analysis/key_reduction.h"

#define SHOW_TOLERANCE 1e-6 // as a share of an input's range
#define ROW_SLACK_S 1e-8    // a row at the very time of a tick holds in that tick

static void offer(graph_program *p, uint32_t slot) {
    graph_host_input *input = &p->host[slot];
    if (!input->sent)
        input->sent = input->given = sb_graph_steady_variable(p->g, GRAPH_FLOAT, NAN);
}

uint32_t sb_graph_host_slot(graph_program *p, const char *name) {
    uint32_t slot = sb_instance_find(p->w->recording->rest, name);
    if (slot >= sb_model_count(p->model).signals || !sb_instance_is_input(p->w->recording->rest, slot))
        return SB_NONE;
    offer(p, slot);
    return slot;
}

static void apply_settings(graph_program *p) {
    for (size_t i = 0; i < p->w->run.setting_count; i++) {
        uint32_t slot = sb_graph_host_slot(p, p->w->run.settings[i].name);
        if (slot != SB_NONE)
            sb_graph_start_at(p->g, p->host[slot].sent, p->w->run.settings[i].value);
    }
}

// ---- The show

static void thin_out(sb_curve *curve, double tolerance) {
    const sb_key *key = curve->keys.at, *last = &SB_LAST(curve->keys);
    for (curve->keys.count = 1; key < last; curve->keys.at[curve->keys.count++] = *key)
        key = sb_keys_span_end(key, last, tolerance);
}

// A column of the drive over time. The show has a row for every step, and its sliders glide.
static sb_curve column_curve(const graph_program *p, uint32_t column, uint32_t slot) {
    const sb_drive *drive = p->w->run.drive;
    const sb_signal *signal = sb_model_signal(p->model, slot);
    bool glides = p->w->shows_off && signal->control == SB_CONTROL_SLIDER;
    sb_curve curve = {.period = p->w->shows_off ? sb_drive_length(drive) : 0};
    SB_PUSH(p->arena, &curve.keys, (sb_key){.x = -1, .y = p->g->nodes.at[p->host[slot].sent].term.number});
    for (uint32_t row = 0; row < drive->times.count; row++) {
        sb_key key = {.x = drive->times.at[row] - (glides ? 0 : ROW_SLACK_S),
                      .y = drive->cells.at[(size_t)row * drive->columns.count + column],
                      .interpolation = glides ? SB_LINEAR : SB_STEP};
        if (!isnan(key.y) && (glides || key.y != SB_LAST(curve.keys).y))
            SB_PUSH(p->arena, &curve.keys, key);
    }
    if (glides)
        thin_out(&curve, SHOW_TOLERANCE * (signal->max - signal->min));
    return curve;
}

static void play_drive(graph_program *p) {
    gltf_graph *g = p->g;
    const sb_drive *drive = p->w->run.drive;
    sb_graph_if(g, p->showing);
    for (uint32_t column = 0; drive && column < drive->columns.count; column++) {
        uint32_t slot = sb_graph_host_slot(p, drive->columns.at[column]);
        if (slot == SB_NONE)
            continue;
        graph_host_input *input = &p->host[slot];
        sb_curve curve = column_curve(p, column, slot);
        graph_value played = sb_graph_steady_variable(g, GRAPH_FLOAT, NAN);
        sb_graph_assign(g, played, sb_graph_curve_at(g, &curve, p->elapsed));
        input->given = GRAPH_EVAL(g, "if[showing, played, sent]", p->showing, played, input->sent);
        if (p->w->shows_off)
            p->settling = GRAPH_EVAL(g, "showing & steps == 0", p->showing, p->steps);
    }
    sb_graph_end(g);
}

// ---- All of it

void sb_graph_take_inputs(graph_program *p) {
    SB_EACH (const sb_input, input, *sb_model_inputs(p->model))
        offer(p, input->slot);
    apply_settings(p);
    play_drive(p);
}

void sb_graph_listen(graph_program *p) {
    gltf_graph *g = p->g;
    SB_EACH (const sb_input, input, *sb_model_inputs(p->model)) {
        graph_value event = sb_graph_on(g, GRAPH_RECEIVE, SB_PUSH(g->arena, &g->events, input->name));
        sb_graph_assign(g, p->host[input->slot].sent, sb_graph_socket(g, event, "value", GRAPH_FLOAT));
        sb_graph_assign(g, p->showing, sb_graph_number(g, 0));
        sb_graph_end(g);
    }
}
