#include "analysis/cubic_fit.h"

#include "analysis/key_reduction.h"

#define FEWEST_SPANS 6       // fewer may lie on a cubic by chance
#define LONGEST_FRAME_S 0.09 // keys that are closer are samples, and the lines between them are not the author's
#define LINES_PER_CUBIC 3    // that take as long to write

// The slopes at both ends that give the least squares. Returns false unless all the spans are linear.
static bool fit_slopes(const sb_key *from, const sb_key *to, sb_key ends[2]) {
    double width = to->x - from->x, aa = 0, ab = 0, bb = 0, ay = 0, by = 0;
    for (const sb_key *key = from; key < to; key++) {
        if (key->interpolation != SB_LINEAR || key[1].x <= key->x)
            return false;
        double s = (key->x - from->x) / width, a = s * (1 - s) * (1 - s), b = s * s * (s - 1);
        double y = key->y - from->y - (to->y - from->y) * s * s * (3 - 2 * s);
        aa += a * a;
        ab += a * b;
        bb += b * b;
        ay += a * y;
        by += b * y;
    }
    double scale = (aa * bb - ab * ab) * width;
    ends[0] = (sb_key){.x = from->x, .y = from->y, .interpolation = SB_CUBIC, .slope_out = (ay * bb - by * ab) / scale};
    ends[1] = (sb_key){.x = to->x, .y = to->y, .slope_in = (by * aa - ay * ab) / scale};
    return true;
}

static bool fits(const sb_key *from, const sb_key *to, double tolerance, sb_key ends[2]) {
    if (!fit_slopes(from, to, ends))
        return false;
    const sb_curve cubic = {.keys = {.at = ends, .count = 2}};
    for (const sb_key *key = from; key < to; key++) {
        double off_line = sb_curve_at(&cubic, (key->x + key[1].x) / 2) - (key->y + key[1].y) / 2;
        bool is_sample = key[1].x - key->x <= LONGEST_FRAME_S;
        if (!(fabs(sb_curve_at(&cubic, key->x) - key->y) <= tolerance && (is_sample || fabs(off_line) <= tolerance)))
            return false;
    }
    return true;
}

const sb_key *sb_keys_fit_cubic(const sb_key *from, const sb_key *last, double tolerance, sb_key ends[2]) {
    ptrdiff_t spans = FEWEST_SPANS, most = last - from;
    if (spans > most || !fits(from, from + spans, tolerance, ends))
        return NULL;
    while (2 * spans <= most && fits(from, from + 2 * spans, tolerance, ends))
        spans *= 2;
    for (ptrdiff_t too_many = SB_MIN(2 * spans, most + 1); too_many - spans > 1;) {
        ptrdiff_t middle = (spans + too_many) / 2;
        *(fits(from, from + middle, tolerance, ends) ? &spans : &too_many) = middle;
    }
    const sb_key *to = from + spans, *by_lines = from;
    for (int line = 0; line < LINES_PER_CUBIC && by_lines < to; line++)
        by_lines = sb_keys_span_end(by_lines, last, tolerance);
    return by_lines < to && fit_slopes(from, to, ends) ? to : NULL;
}
