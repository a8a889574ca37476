#include "simplay/recording.h"

#include "simbake/base/number.h"
#include "simbake/common/terminal.h"

#include <math.h>

recording *recording_new(sb_arena *arena) {
    recording *recorded = SB_NEW(arena, recording, 1);
    *recorded = (recording){.arena = arena, .column_names = {.arena = arena, .ignore_case = true}};
    return recorded;
}

void recording_add(recording *recorded, double t_s, const char *input, double value) {
    uint32_t *column = sb_map_slot(&recorded->column_names, sb_str_of(input));
    if (*column == SB_NONE)
        *column = SB_PUSH(recorded->arena, &recorded->columns, sb_copy(recorded->arena, input));
    SB_PUSH(recorded->arena, &recorded->changes, (change){.t_s = t_s, .value = value, .column = *column});
}

// Takes the changes at `t_s` from `*next` on, and writes them as one row.
static void put_row(sb_writer *out, const recording *recorded, double t_s, uint32_t *next, double *cells) {
    for (uint32_t i = 0; i < recorded->columns.count; i++)
        cells[i] = NAN;
    for (; *next < recorded->changes.count && recorded->changes.at[*next].t_s == t_s; ++*next)
        cells[recorded->changes.at[*next].column] = recorded->changes.at[*next].value;
    sb_put_text(out, sb_number_text(t_s).at);
    for (uint32_t i = 0; i < recorded->columns.count; i++)
        sb_print(out, ",%s", isnan(cells[i]) ? "" : sb_number_text(cells[i]).at);
    sb_put_text(out, "\n");
}

sb_bytes recording_csv(const recording *recorded, sb_arena *arena, double length_s) {
    sb_writer out = {.arena = arena};
    sb_put_text(&out, "t");
    for (uint32_t i = 0; i < recorded->columns.count; i++)
        sb_print(&out, ",%s", csv_cell(arena, recorded->columns.at[i]));
    sb_put_text(&out, "\n");

    double *cells = SB_NEW(arena, double, recorded->columns.count);
    uint32_t next = 0;
    while (next < recorded->changes.count)
        put_row(&out, recorded, recorded->changes.at[next].t_s, &next, cells);
    if (!next || SB_LAST(recorded->changes).t_s < length_s)
        put_row(&out, recorded, length_s, &next, cells);
    return out.bytes;
}
