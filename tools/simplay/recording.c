#include "simplay/recording.h"

#include "base/number.h"
#include "common/terminal.h"

#include <math.h>

recording *recording_new(sb_arena *arena) {
    recording *tape = SB_NEW(arena, recording, 1);
    *tape = (recording){.arena = arena, .column_names = {.arena = arena, .ignore_case = true}};
    return tape;
}

void recording_add(recording *tape, double t_s, const char *input, double value) {
    uint32_t *column = sb_map_slot(&tape->column_names, sb_str_of(input));
    if (*column == SB_NONE)
        *column = SB_PUSH(tape->arena, &tape->columns, sb_copy(tape->arena, input));
    SB_PUSH(tape->arena, &tape->changes, (change){.t_s = t_s, .value = value, .column = *column});
}

// Takes the changes at `t_s` from `*next` on, and writes them as one row.
static void put_row(sb_writer *out, const recording *tape, double t_s, uint32_t *next, double *cells) {
    for (uint32_t i = 0; i < tape->columns.count; i++)
        cells[i] = NAN;
    for (; *next < tape->changes.count && tape->changes.at[*next].t_s == t_s; ++*next)
        cells[tape->changes.at[*next].column] = tape->changes.at[*next].value;
    sb_put_text(out, sb_number_text(t_s).at);
    for (uint32_t i = 0; i < tape->columns.count; i++)
        sb_print(out, ",%s", isnan(cells[i]) ? "" : sb_number_text(cells[i]).at);
    sb_put_text(out, "\n");
}

sb_bytes recording_csv(const recording *tape, sb_arena *arena, double length_s) {
    sb_writer out = {.arena = arena};
    sb_put_text(&out, "t");
    for (uint32_t i = 0; i < tape->columns.count; i++)
        sb_print(&out, ",%s", csv_cell(arena, tape->columns.at[i]));
    sb_put_text(&out, "\n");

    double *cells = SB_NEW(arena, double, tape->columns.count);
    uint32_t next = 0;
    while (next < tape->changes.count)
        put_row(&out, tape, tape->changes.at[next].t_s, &next, cells);
    if (!next || SB_LAST(tape->changes).t_s < length_s)
        put_row(&out, tape, length_s, &next, cells);
    return out.bytes;
}
