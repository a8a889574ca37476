#include "formats/paths/layout.h"

#include "base/number.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/format.h"
#include "formats/track_network/network.h"

#define CLOSING_GAP_EDGES 1.5

typedef struct reader {
    sb_importer *importer;
    sb_arena *arena;
    sb_diags *diags;
    sb_layout *layout;
    bool failed;
} reader;

// Reading goes on, so that one run reports every fault.
#define REFUSE(r, ...) ((r)->failed = !sb_import_refuse((r)->importer, __VA_ARGS__))

// ---- Words

static sb_str without_comment(sb_str line) {
    for (size_t i = 0; i < line.size; i++)
        if (line.at[i] == '#' || (line.at[i] == '/' && i + 1 < line.size && line.at[i + 1] == '/'))
            return sb_str_first(line, i);
    return line;
}

// The length of the separator that the text begins with, or 0. Spreadsheets and web pages leave no-break spaces.
static size_t separator_size(sb_str text, const char *separators) {
    return text.at[0] && strchr(separators, text.at[0]) ? 1 : sb_text_blank(text);
}

static bool take_word(sb_str *rest, const char *separators, sb_str *word) {
    while (rest->size && separator_size(*rest, separators))
        *rest = sb_str_skip(*rest, separator_size(*rest, separators));
    const char *start = rest->at;
    while (rest->size && !separator_size(*rest, separators))
        *rest = sb_str_skip(*rest, 1);
    *word = sb_str_between(start, rest->at);
    return word->size > 0;
}

static bool open_lines(reader *r, const char *path, sb_lines *lines) {
    sb_str text;
    if (!sb_import_text(r->importer, r->arena, path, &text))
        r->failed = true;
    else
        *lines = sb_lines_of(path, text);
    return !r->failed;
}

// ---- Points

// Returns how many there are, up to one too many.
static int split_point(sb_str line, const char *separators, sb_str words[4]) {
    int count = 0;
    for (sb_str word; count < 4 && take_word(&line, separators, &word);) {
        while (word.size && word.at[0] == ',')
            word = sb_str_skip(word, 1);
        while (word.size && word.at[word.size - 1] == ',')
            word.size--;
        if (word.size)
            words[count++] = word;
    }
    return count;
}

static bool parse_coordinate(reader *r, sb_str word, double *value) {
    const char *comma = memchr(word.at, ',', word.size);
    if (comma) {
        char *copy = sb_str_copy(r->arena, word);
        copy[comma - word.at] = '.';
        word.at = copy;
    }
    return sb_number_parse(word, value) && fabs(*value) <= SB_FARTHEST_TRACK_M;
}

static void read_point(reader *r, const sb_lines *lines, const sb_str *words, int count) {
    double xyz[3] = {0};
    if (count != 3)
        REFUSE(r, SB_DIAG_SYNTAX, sb_lines_at(lines, words[0].at), "a point is three numbers, not '%.*s'",
               SB_FMT(sb_str_trim(without_comment(lines->line))));
    for (int i = 0; count == 3 && i < 3; i++)
        if (!parse_coordinate(r, words[i], &xyz[i]))
            REFUSE(r, SB_DIAG_BAD_NUMBER, sb_lines_at(lines, words[i].at), "'%.*s' is not a number within 1e9 of 0",
                   SB_FMT(words[i]));
    SB_PUSH(r->arena, &r->layout->points, (sb_vec3){xyz[0], xyz[2], 0 - xyz[1]});
}

static void read_points(reader *r, sb_lines lines) {
    int64_t promised = 0;
    sb_location promise = SB_NOWHERE;
    while (sb_lines_next(&lines)) {
        sb_str line = without_comment(lines.line), words[4];
        int count = split_point(line, ";<>()[]\"", words);
        if (count != 3)
            count = split_point(line, ",;<>()[]\"", words);
        if (count == 1 && !promise.file && !r->layout->points.count &&
            sb_integer_scan(words[0], &promised) == words[0].size)
            promise = sb_lines_at(&lines, words[0].at);
        else if (count)
            read_point(r, &lines, words, count);
    }
    if (r->layout->points.count < 2)
        REFUSE(r, SB_DIAG_MISSING_ARGUMENT, sb_in_file(lines.file), "a path needs at least two points");
    else if (promise.file && promised != r->layout->points.count)
        sb_warn(r->diags, SB_DIAG_BAD_VALUE, promise, "the count is %lld, but %u points follow; those are used",
                (long long)promised, r->layout->points.count);
}

// ---- Polylines and switches, with points as the files number them

static void read_integers(reader *r, const sb_lines *lines, sb_point_uses *numbers) {
    sb_str rest = without_comment(lines->line);
    for (sb_str word; take_word(&rest, ",;\"", &word);) {
        sb_location where = sb_lines_at(lines, word.at);
        int64_t value;
        if (sb_integer_scan(word, &value) != word.size)
            REFUSE(r, SB_DIAG_BAD_NUMBER, where, "'%.*s' is not a whole number", SB_FMT(word));
        else if (value < 0 || value >= SB_NONE)
            REFUSE(r, SB_DIAG_BAD_INDEX, where, "%lld can be neither a count nor a point", (long long)value);
        else
            SB_PUSH(r->arena, numbers, (sb_point_use){.point = (uint32_t)value, .where = where});
    }
}

static void add_polyline(reader *r, const sb_point_use *size) {
    sb_polyline line = {0};
    for (const sb_point_use *use = size + 1; use <= size + size->point; use++)
        if (!line.count || SB_LAST(line).point != use->point)
            SB_PUSH(r->arena, &line, *use);
    if (line.count < 2)
        sb_warn(r->diags, SB_DIAG_BAD_VALUE, size->where, "a segment of fewer than two points is skipped");
    else
        SB_PUSH(r->arena, &r->layout->lines, line);
}

static void read_polylines(reader *r, sb_lines lines) {
    sb_point_uses numbers = {0};
    while (sb_lines_next(&lines))
        read_integers(r, &lines, &numbers);
    uint32_t at = 1;
    for (uint32_t i = 0; !r->failed && numbers.count && i < numbers.at[0].point; i++) {
        if (at == numbers.count) {
            REFUSE(r, SB_DIAG_CUT_SHORT, numbers.at[0].where, "the count is %u, but only %u segments follow",
                   numbers.at[0].point, i);
        } else if (numbers.at[at].point >= numbers.count - at) {
            REFUSE(r, SB_DIAG_CUT_SHORT, numbers.at[at].where, "segment %u has %u points, but only %u numbers follow",
                   i + 1, numbers.at[at].point, numbers.count - at - 1);
        } else {
            add_polyline(r, &numbers.at[at]);
            at += 1 + numbers.at[at].point;
        }
    }
    if (!r->failed && at < numbers.count)
        sb_warn(r->diags, SB_DIAG_EXTRA_ARGUMENTS, numbers.at[at].where,
                "%u numbers after the last segment are ignored", numbers.count - at);
    if (!r->failed && !r->layout->lines.count)
        REFUSE(r, SB_DIAG_MISSING_ARGUMENT, sb_in_file(lines.file), "there is no segment to run on");
}

static void add_switch(reader *r, sb_map *taken, uint32_t row, sb_point_uses numbers) {
    if (numbers.count < 3) {
        REFUSE(r, SB_DIAG_MISSING_ARGUMENT, numbers.at[0].where, "a switch is its point, its default and its ways");
        return;
    }
    sb_path_switch fork = {.row = row,
                           .at = numbers.at[0],
                           .ways = {.at = numbers.at + 2, .count = numbers.count - 2},
                           .initial = numbers.at[1].point - 1};
    if (fork.ways.count == 1)
        sb_warn(r->diags, SB_DIAG_MISSING_ARGUMENT, fork.at.where, "this switch has only one way");
    if (fork.initial >= fork.ways.count) {
        sb_warn(r->diags, SB_DIAG_BAD_VALUE, numbers.at[1].where, "the default %u is not from 1 to %u; 1 is used",
                numbers.at[1].point, fork.ways.count);
        fork.initial = 0;
    }
    SB_EACH (const sb_point_use, way, fork.ways)
        if (way->point == fork.at.point)
            REFUSE(r, SB_DIAG_BAD_INDEX, way->where, "a way of the switch at point %u leads to that point", way->point);
    uint32_t *line = sb_map_slot(taken, SB_KEY(fork.at.point));
    if (*line != SB_NONE) {
        sb_warn(r->diags, SB_DIAG_DUPLICATE, fork.at.where, "point %u has the switch of line %u; this one is ignored",
                fork.at.point, *line);
        return;
    }
    *line = fork.at.where.line;
    SB_PUSH(r->arena, &r->layout->switches, fork);
}

static void read_switches(reader *r, sb_lines lines) {
    sb_point_use promise = {0};
    sb_map taken = {.arena = r->arena};
    uint32_t rows = 0;
    while (sb_lines_next(&lines)) {
        sb_point_uses numbers = {0};
        read_integers(r, &lines, &numbers);
        if (numbers.count == 1 && !rows && !promise.where.file)
            promise = numbers.at[0];
        else if (numbers.count)
            add_switch(r, &taken, ++rows, numbers);
    }
    if (!promise.where.file && !rows && !r->failed)
        sb_warn(r->diags, SB_DIAG_CUT_SHORT, sb_in_file(lines.file), "this file is empty; there are no switches");
    else if (promise.where.file && promise.point != rows)
        sb_warn(r->diags, SB_DIAG_BAD_VALUE, promise.where, "the count is %u, but %u switches follow; those are used",
                promise.point, rows);
}

// ---- From 0 or from 1

typedef SB_ARRAY(sb_point_use *) use_list;

static use_list all_uses(reader *r) {
    use_list uses = {0};
    SB_EACH (sb_polyline, line, r->layout->lines)
        SB_EACH (sb_point_use, use, *line)
            SB_PUSH(r->arena, &uses, use);
    SB_EACH (sb_path_switch, fork, r->layout->switches) {
        SB_PUSH(r->arena, &uses, &fork->at);
        SB_EACH (sb_point_use, way, fork->ways)
            SB_PUSH(r->arena, &uses, way);
    }
    return uses;
}

static double edge_length(const sb_layout *layout, uint32_t from, uint32_t to) {
    return sb_length(sb_sub(layout->points.at[to], layout->points.at[from]));
}

static double total_length(const sb_layout *layout, uint32_t base) {
    double total_m = 0;
    SB_EACH (const sb_polyline, line, layout->lines)
        for (uint32_t i = 1; i < line->count; i++)
            total_m += edge_length(layout, line->at[i - 1].point - base, line->at[i].point - base);
    return total_m;
}

// Whether the files count points from 0 or from 1, by the option or by the indices that they use. SB_NONE if that is
// ambiguous.
static uint32_t evident_base(const reader *r, const use_list *uses) {
    const sb_options *options = r->importer->options;
    if (sb_option_is(options, "first-point", "0") || sb_option_is(options, "first-point", "1"))
        return sb_option_is(options, "first-point", "1");
    bool is_wild = false;
    SB_EACH (sb_point_use *const, use, *uses) {
        if ((*use)->point == 0 || (*use)->point == r->layout->points.count)
            return (*use)->point != 0;
        is_wild |= (*use)->point > r->layout->points.count;
    }
    return is_wild ? 1 : SB_NONE;
}

static void settle_base(reader *r) {
    sb_layout *layout = r->layout;
    use_list uses = all_uses(r);
    layout->base = evident_base(r, &uses);
    if (!uses.count) {
        layout->base = layout->base != 0;
    } else if (layout->base == SB_NONE) {
        layout->base = total_length(layout, 1) <= total_length(layout, 0);
        sb_warn(r->diags, SB_DIAG_BAD_INDEX, uses.at[0]->where,
                "points may count from 0 or from 1; %u is taken, and --option first-point=%u takes the other",
                layout->base, !layout->base);
    }
    SB_EACH (sb_point_use *, use, uses) {
        if ((*use)->point - layout->base >= layout->points.count)
            REFUSE(r, SB_DIAG_BAD_INDEX, (*use)->where, "there is no point %u: they run from %u to %u", (*use)->point,
                   layout->base, layout->points.count - 1 + layout->base);
        (*use)->point -= layout->base;
    }
}

// ---- The whole

static void join_all_points(reader *r, const char *path) {
    sb_polyline line = {0};
    for (uint32_t i = 0; i < r->layout->points.count; i++)
        SB_PUSH(r->arena, &line, (sb_point_use){.point = i, .where = sb_in_file(path)});
    SB_PUSH(r->arena, &r->layout->lines, line);
}

// A main line is often written without repeating its first point.
static void close_main_line(reader *r) {
    sb_layout *layout = r->layout;
    sb_polyline *first = &layout->lines.at[0];
    sb_point_use last = SB_LAST(*first);
    SB_EACH (const sb_polyline, line, layout->lines)
        for (uint32_t i = 0; i + 1 < line->count; i++)
            if (line->at[i].point == last.point)
                return;
    double longest_m = 0;
    for (uint32_t i = 1; i < first->count; i++)
        longest_m = fmax(longest_m, edge_length(layout, first->at[i - 1].point, first->at[i].point));
    sb_point_use closing = {.point = first->at[0].point, .where = last.where};
    if (first->count < 3 || edge_length(layout, last.point, closing.point) > CLOSING_GAP_EDGES * longest_m)
        return;
    sb_warn(r->diags, SB_DIAG_FREE_END, last.where,
            "the first segment ends at point %u, near its start; it is closed into a ring", last.point + layout->base);
    SB_PUSH(r->arena, first, closing);
}

static const char *sibling(reader *r, const char *path, const char *extension) {
    if (sb_has_extension(path, extension))
        return path;
    sb_str stem = sb_path_stem(path);
    const char *name = sb_sprintf(r->arena, "%.*s.%s", (int)stem.size, stem.at, extension);
    return sb_files_find(r->importer->files, sb_path_folder(r->arena, path), sb_str_of(name));
}

bool sb_layout_read(sb_importer *importer, sb_arena *arena, const char *path, sb_layout *layout) {
    reader r = {.importer = importer, .arena = arena, .diags = importer->diags, .layout = layout};
    *layout = (sb_layout){0};
    const char *points = sibling(&r, path, "pnt"), *polylines = sibling(&r, path, "str");
    const char *switches = sibling(&r, path, "arr");
    if (!points)
        return sb_import_refuse(importer, SB_DIAG_MISSING_FILE, sb_in_file(path), "there is no '%.*s.pnt' beside it",
                                SB_FMT(sb_path_stem(path)));
    sb_lines lines;
    if (open_lines(&r, points, &lines))
        read_points(&r, lines);
    if (polylines && open_lines(&r, polylines, &lines))
        read_polylines(&r, lines);
    if (switches && open_lines(&r, switches, &lines))
        read_switches(&r, lines);
    if (r.failed)
        return false;
    settle_base(&r);
    if (!polylines)
        join_all_points(&r, points);
    if (!r.failed)
        close_main_line(&r);
    return !r.failed;
}
