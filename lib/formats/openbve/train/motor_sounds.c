#include "formats/openbve/train/motor_sounds.h"

#include "sample/series.h"

#define ROW_M_S (0.2 / 3.6) // from one row to the next

// How far the curves may stray from the table; neither can be heard.
#define VOLUME_TOLERANCE 0.02
#define PITCH_TOLERANCE 0.004

typedef struct entry {
    double number, pitch, volume;
} entry;
typedef SB_ARRAY(entry) entries;

typedef struct reader {
    sb_importer *importer;
    sb_arena *scratch;
    sb_motor_voices voices;
} reader;

// An empty line is a silent row, unless it is at the end.
static entries read_table(reader *r, const sb_train_dat *dat, const char *section) {
    entries table = {0};
    uint32_t filled = 0;
    for (sb_dat_row row = sb_dat_rows(dat); sb_dat_next(&row);) {
        if (!sb_str_is_nocase(row.section, section) || row.place <= table.count)
            continue;
        double cells[] = {-1, 100, 128};
        sb_dat_cells(r->importer->diags, &row, cells, SB_COUNT(cells));
        entry e = {.number = sb_clamp(rint(cells[0]), -1, INT32_MAX),
                   .pitch = sb_clamp(cells[1] / 100, 0, 100),
                   .volume = pow(sb_clamp(cells[2] / 128, 0, 256), 0.25)};
        SB_PUSH(r->scratch, &table, e);
        filled = row.text.size ? table.count : filled;
    }
    table.count = filled;
    return table;
}

static void add_key(reader *r, sb_curve *curve, double row, double y, sb_interpolation how) {
    SB_PUSH(r->importer->scene->arena, &curve->keys, (sb_key){.x = row * ROW_M_S, .y = y, .interpolation = how});
}

// Adds as few keys as will do for the rows from `first` to before `end`.
static void add_run(reader *r, sb_curve *curve, const entries *table, uint32_t first, uint32_t end, bool is_pitch) {
    sb_series series = sb_series_begin(r->scratch, 1, is_pitch ? PITCH_TOLERANCE : VOLUME_TOLERANCE);
    for (uint32_t i = first; i < end; i++)
        sb_series_add(&series, is_pitch ? &table->at[i].pitch : &table->at[i].volume);
    sb_keys keys = sb_series_finish(&series, r->scratch, 1);
    for (uint32_t i = 0; i < keys.times.count; i++)
        add_key(r, curve, first + keys.times.at[i], keys.values.at[i],
                keys.stepped || i + 1 == keys.times.count ? SB_STEP : SB_LINEAR);
}

// A sound is silent outside its runs of rows, but the last row holds at any greater speed.
static void add_voices(reader *r, const entries *table, bool braking) {
    sb_map known = {.arena = r->scratch};
    for (uint32_t first = 0, end = 0; first < table->count; first = end) {
        int32_t number = (int32_t)table->at[first].number;
        while (end < table->count && table->at[end].number == number)
            end++;
        if (number < 0)
            continue;
        uint32_t *index = sb_map_slot(&known, SB_KEY(number));
        if (*index == SB_NONE)
            *index = SB_PUSH(r->importer->arena, &r->voices, (sb_motor_voice){.number = number, .braking = braking});
        assert(r->voices.at);
        sb_motor_voice *voice = &r->voices.at[*index];
        if (first && !voice->volume.keys.count)
            add_key(r, &voice->volume, 0, 0, SB_STEP);
        add_run(r, &voice->volume, table, first, end, false);
        add_run(r, &voice->pitch, table, first, end, true);
        if (end < table->count)
            add_key(r, &voice->volume, end, 0, SB_STEP);
    }
}

sb_motor_voices sb_motor_voices_read(sb_importer *importer, const sb_train_dat *dat) {
    static const char *const sections[] = {"#motor_p1", "#motor_p2", "#motor_b1", "#motor_b2"};
    reader r = {.importer = importer, .scratch = sb_arena_child(importer->arena)};
    for (size_t i = 0; i < SB_COUNT(sections); i++) {
        entries table = read_table(&r, dat, sections[i]);
        add_voices(&r, &table, i >= 2);
    }
    sb_arena_free(r.scratch);
    return r.voices;
}
