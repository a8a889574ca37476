#include "analysis/key_reduction.h"

static sb_key_offset offset_of(const sb_key *key, const sb_key *start) {
    return (sb_key_offset){.run = key->x - start->x, .rise = key->y - start->y};
}

const sb_key *sb_keys_span_end(const sb_key *from, const sb_key *last, double tolerance) {
    sb_slope_cone cone = SB_OPEN_CONE;
    const sb_key *to = from + 1;
    for (; to < last && to[-1].interpolation == SB_LINEAR && to->interpolation == SB_LINEAR; to++) {
        bool jumps = to->x <= from->x || to[1].x <= to->x;
        if (jumps || !sb_cone_extend(&cone, offset_of(to, from), offset_of(to + 1, from), tolerance))
            break;
    }
    return to;
}
