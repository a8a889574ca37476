#include "formats/spelling.h"

#include "base/geometry.h"
#include "base/hash.h"
#include "base/number.h"
#include "base/path.h"

// ---- Names

const char *sb_plain_name(sb_arena *arena, sb_str name) {
    enum { LONGEST = 60 };
    char *plain = sb_str_copy(arena, sb_str_first(name, LONGEST)), *end = plain;
    for (const char *c = plain; *c; c++) {
        if (sb_is_letter(*c) || sb_is_digit(*c) || *c == '-' || *c == '_')
            *end++ = *c;
        else if (end > plain && end[-1] != '_')
            *end++ = '_';
    }
    return end > plain ? sb_path_safe_name(arena, sb_str_between(plain, end)) : "part";
}

const char *sb_distinct_name(sb_arena *arena, sb_str name) {
    const char *plain = sb_plain_name(arena, name);
    if (sb_str_equal(name, sb_str_of(plain)))
        return plain;
    return sb_sprintf(arena, "%s_%08x", plain, (unsigned)(sb_hash(name.at, name.size) & 0xFFFFFFFFU));
}

const char *sb_side_name(sb_arena *arena, const char *path) {
    return sb_sprintf(arena, "%s_%s", sb_distinct_name(arena, sb_path_stem(path)),
                      sb_str_lower(arena, sb_str_of(sb_path_extension(path))));
}

// ---- Numbers

enum { MOST_DECIMALS = 14 };

static void put_decimal(sb_writer *out, double value) {
    double size = sb_clamp(fabs(value), 0, 1e18), scale = 1, digits = rint(size);
    size_t decimals = 0;
    bool is_float = size == (float)size;
    while (decimals < MOST_DECIMALS && digits < 1e8 && !(is_float && (float)(digits / scale) == (float)size)) {
        decimals++;
        scale *= 10;
        digits = rint(size * scale);
    }
    sb_put_fixed_point(out, value < 0 && digits > 0, (uint64_t)digits, decimals);
}

void sb_put_decimals(sb_writer *out, const double *values, size_t count, const char *separator) {
    for (size_t i = 0; i < count; i++) {
        for (const char *c = separator; i && *c; c++)
            SB_PUSH(out->arena, &out->bytes, (uint8_t)*c);
        put_decimal(out, values[i]);
    }
}
