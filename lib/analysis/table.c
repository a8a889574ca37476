#include "analysis/table.h"

enum {
    MAX_TINY_PIECES = 256, // in a row, as at a pole
    MOST_WORK = 1 << 23,   // operations bounded or evaluated for one table
    PROBES = 8,            // of a fitted span
    SEARCH_DEPTH = 8,      // bisections of a piece in search of a peak between the probes
    MOST_DEPTH = 48,
};

typedef struct tabulator {
    sb_arena *arena;
    const sb_function *function;
    sb_table_plan plan;
    sb_table table;
    bool closed; // the last key only ends a span, and the next piece's first may replace it
} tabulator;

// Numbers the doubles in rising order, so that a search can halve down to neighbouring ones.
static uint64_t rank_of(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits >> 63 ? ~bits + 1 : bits | 1ULL << 63;
}

static double ranked(uint64_t rank) {
    uint64_t bits = rank >> 63 ? rank ^ 1ULL << 63 : ~rank + 1;
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static bool within_limits(const tabulator *t) {
    return t->table.curve.keys.count <= SB_TABLE_KEYS && t->table.work <= MOST_WORK;
}

static double value_at(tabulator *t, double x) {
    t->table.work += t->function->formula.count;
    return sb_function_at(t->function, x);
}

static sb_interval bounds_over(tabulator *t, double from, double to) {
    t->table.work += t->function->formula.count;
    return sb_function_over(t->function, from, to);
}

// The last x up to which the function is smooth from `from`. Steps are mostly evenly spaced, so the search tries close
// to `guess` before it bisects.
static double piece_end(tabulator *t, double from, double guess) {
    uint64_t good = rank_of(from), bad = rank_of(t->plan.to) + 1, near = rank_of(guess);
    const uint64_t first_tries[] = {near - 4, near + 4, bad - 1};
    for (size_t i = 0; bad - good > 1; i++) {
        uint64_t middle = i < SB_COUNT(first_tries) ? first_tries[i] : good + (bad - good) / 2;
        if (middle <= good || middle >= bad)
            continue;
        if (bounds_over(t, from, ranked(middle)).continuity == SB_CONTINUITY_BROKEN)
            bad = middle;
        else
            good = middle;
    }
    return ranked(good);
}

static void push_key(tabulator *t, sb_key key) {
    SB_PUSH(t->arena, &t->table.curve.keys, key);
}

static void begin_piece(tabulator *t, double x, double y) {
    if (t->table.curve.keys.count) {
        sb_key *last = &SB_LAST(t->table.curve.keys);
        bool joins = fabs(y - last->y) <= fmin(t->plan.slack, 1e-9 * (1 + fabs(y)));
        t->table.jumps |= !joins;
        if (t->closed && joins) {
            last->y = y;
            return;
        }
    }
    push_key(t, (sb_key){.x = x, .y = y});
}

static void add_flat(tabulator *t, double x, double y) {
    if (!t->table.curve.keys.count || SB_LAST(t->table.curve.keys).y != y)
        begin_piece(t, x, y);
    t->closed = false;
}

// Carries the curve on from its last key to `to`, in as many cubic spans as it takes.
static void fit(tabulator *t, double from, double to, uint32_t depth) {
    double width = to - from, nudge = width / 4096;
    sb_key span[2] = {{from, value_at(t, from), SB_CUBIC}, {to, value_at(t, to), SB_STEP}};
    bool narrow = depth == MOST_DEPTH || from + nudge == from || to - nudge == to;
    if (!narrow) {
        span[0].slope_out = (value_at(t, from + nudge) - span[0].y) / nudge;
        span[1].slope_in = (span[1].y - value_at(t, to - nudge)) / nudge;
    }

    double error = 0, low = fmin(span[0].y, span[1].y), high = fmax(span[0].y, span[1].y);
    for (int i = 0; i < PROBES; i++) {
        double x = from + width * (i + 0.382) / PROBES, y = value_at(t, x);
        error = fmax(error, fabs(y - sb_curve_at(&(sb_curve){.keys = {span, 2}}, x)));
        low = fmin(low, y);
        high = fmax(high, y);
    }
    sb_interval bounds = bounds_over(t, from, to);
    bool may_peak = depth < SEARCH_DEPTH && bounds.high - bounds.low > 8 * (high - low) + t->plan.slack;
    bool strays = error > t->plan.slack || !isfinite(span[0].slope_out + span[1].slope_in);
    if (!narrow && (strays || may_peak) && within_limits(t)) {
        fit(t, from, from + width / 2, depth + 1);
        fit(t, from + width / 2, to, depth + 1);
        return;
    }
    SB_LAST(t->table.curve.keys).interpolation = SB_CUBIC;
    SB_LAST(t->table.curve.keys).slope_out = span[0].slope_out;
    push_key(t, span[1]);
    t->table.error = fmax(t->table.error, error);
}

static void add_piece(tabulator *t, double from, double to) {
    sb_interval bounds = bounds_over(t, from, to);
    if (bounds.continuity == SB_CONTINUITY_FLAT) {
        add_flat(t, from, bounds.low);
        return;
    }
    begin_piece(t, from, value_at(t, from));
    if (bounds.continuity == SB_CONTINUITY_STRAIGHT) {
        SB_LAST(t->table.curve.keys).interpolation = SB_LINEAR;
        push_key(t, (sb_key){.x = to, .y = value_at(t, to)});
    } else {
        fit(t, from, to, 0);
    }
    SB_LAST(t->table.curve.keys).x = nextafter(to, t->plan.to);
    t->closed = true;
    t->table.stepped = false;
}

bool sb_tabulate(sb_arena *arena, const sb_function *function, sb_table_plan plan, sb_table *table) {
    tabulator t = {.arena = arena, .function = function, .plan = plan, .table.stepped = true};
    double from = plan.from, width = 0;
    for (uint32_t tiny_pieces = 0; tiny_pieces < MAX_TINY_PIECES && within_limits(&t);) {
        double to = piece_end(&t, from, from + width);
        if (to - from >= plan.sliver)
            add_piece(&t, from, to);
        if (to >= plan.to) {
            *table = t.table;
            return within_limits(&t) && t.table.curve.keys.count && t.table.error <= plan.slack;
        }
        bool is_tiny = to - from <= 1e-12 * (1 + fabs(from));
        tiny_pieces = is_tiny ? tiny_pieces + 1 : 0;
        width = is_tiny ? width : to - from;
        from = nextafter(to, plan.to);
    }
    table->work = t.table.work;
    return false;
}
