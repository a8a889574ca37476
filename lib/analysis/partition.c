#include "analysis/partition.h"

#include "analysis/budget.h"
#include "analysis/table.h"

#include <stdlib.h>

#define EVEN_PIECES 32       // of a slider
#define MAX_WHOLE_VALUES 64  // in a piece where every number differs; a longer one gets only its ends
#define CURVE_FIT_SHARE 1e-3 // of a curved function's height; the keys of such a fit lie near its peaks
// Functions that come after this much work are not looked into, and cut the range evenly.
#define MAX_WORK (SB_SIMULATION_BUDGET / 4)

sb_partition sb_partition_new(sb_arena *arena, const sb_input *input) {
    sb_partition partition = {
        .arena = arena,
        .from = input->min,
        .to = input->max > input->min ? input->max : input->min + 1,
        .whole = input->control != SB_CONTROL_SLIDER,
        .known = {.arena = arena},
    };
    SB_PUSH(arena, &partition.cuts, partition.from);
    return partition;
}

void sb_partition_cut_evenly(sb_partition *partition) {
    double width = partition->whole ? 1 : (partition->to - partition->from) / EVEN_PIECES;
    for (int i = 1; i < (partition->whole ? MAX_WHOLE_VALUES : EVEN_PIECES); i++)
        SB_PUSH(partition->arena, &partition->cuts, partition->from + i * width);
}

void sb_partition_cut(sb_partition *partition, const sb_function *function, bool moves) {
    sb_str operations = {.at = (const char *)function->formula.at, .size = function->formula.count * sizeof(sb_op)};
    uint32_t *known = sb_map_slot(&partition->known, operations);
    if (*known != SB_NONE && (*known || !moves))
        return;
    *known = moves;
    if (moves)
        SB_PUSH(partition->arena, &partition->motions, *function);
    else
        SB_PUSH(partition->arena, &partition->switches, *function);

    sb_interval bounds = sb_function_over(function, partition->from, partition->to);
    sb_table_plan plan = {
        .from = partition->from, .to = partition->to, .slack = (bounds.high - bounds.low) * CURVE_FIT_SHARE};
    sb_table table = {0};
    bool tabulated = partition->work < MAX_WORK && sb_tabulate(partition->arena, function, plan, &table);
    partition->work += (double)table.work;
    if (!tabulated) {
        sb_partition_cut_evenly(partition);
        return;
    }
    SB_EACH (const sb_key, key, table.curve.keys)
        if (key->x < partition->to || table.stepped)
            SB_PUSH(partition->arena, &partition->cuts, key->x);
}

// ---- Values

static bool all_flat(const sb_function *functions, uint32_t count, double from, double to) {
    for (uint32_t i = 0; i < count; i++)
        if (sb_function_over(&functions[i], from, to).continuity != SB_CONTINUITY_FLAT)
            return false;
    return true;
}

// The middle of a piece, with as few digits as keep it in the middle half.
static double round_middle(double from, double to) {
    double quarter = to / 4 - from / 4, middle = from + 2 * quarter;
    for (int exponent = 12; exponent >= -12; exponent--) {
        double scale = pow(10, abs(exponent));
        double rounded = exponent > 0 ? round(middle / scale) * scale : round(middle * scale) / scale;
        if (fabs(rounded - middle) <= quarter)
            return rounded + 0.0;
    }
    return middle;
}

static void add_value(const sb_partition *p, sb_input_values *values, sb_input_value piece, double value) {
    piece.value = value;
    if (values->count < SB_MAX_INPUT_VALUES && (!values->count || SB_LAST(*values).value != value))
        SB_PUSH(p->arena, values, piece);
}

static void add_whole_values(const sb_partition *p, sb_input_values *values, sb_input_value piece, double to) {
    double first = ceil(piece.from) + 0.0, count = floor(to) - first + 1;
    add_value(p, values, piece, first);
    if (piece.flat && all_flat(p->switches.at, p->switches.count, piece.from, to))
        return;
    for (int i = 1; count <= MAX_WHOLE_VALUES && i < count; i++)
        add_value(p, values, piece, first + i);
    add_value(p, values, piece, floor(to));
}

// A part that moves within a piece may be at its furthest where the piece begins.
static void add_slider_values(const sb_partition *p, sb_input_values *values, sb_input_value piece, double to) {
    if (piece.from == p->from)
        add_value(p, values, piece, p->from);
    add_value(p, values, piece, round_middle(piece.from, to));
    if (!piece.flat && piece.from != p->from)
        add_value(p, values, piece, piece.from);
    if (to == p->to)
        add_value(p, values, piece, p->to);
}

sb_input_values sb_partition_values(sb_partition *partition) {
    const double *cuts = partition->cuts.at;
    uint32_t count = partition->cuts.count;
    qsort(partition->cuts.at, count, sizeof *cuts, sb_compare_doubles);
    sb_input_values values = {0};
    for (uint32_t i = 0; i < count && values.count < SB_MAX_INPUT_VALUES; i++) {
        double to = i + 1 < count ? fmin(nextafter(cuts[i + 1], -INFINITY), partition->to) : partition->to;
        if (to < (partition->whole ? ceil(cuts[i]) : cuts[i]))
            continue;
        sb_input_value piece = {.from = cuts[i],
                                .flat = all_flat(partition->motions.at, partition->motions.count, cuts[i], to)};
        (partition->whole ? add_whole_values : add_slider_values)(partition, &values, piece, to);
    }
    return values;
}
