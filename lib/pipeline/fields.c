#include "pipeline/fields.h"

void sb_put_digest(sb_writer *out, sb_digest digest) {
    sb_put_u64(out, digest.low);
    sb_put_u64(out, digest.high);
}

sb_digest sb_take_digest(sb_reader *in) {
    uint64_t low = sb_take_u64(in);
    return (sb_digest){low, sb_take_u64(in)};
}

void sb_put_sized(sb_writer *out, sb_bytes bytes) {
    sb_put_varint(out, bytes.count);
    sb_put_str(out, sb_str_of_bytes(bytes));
}

sb_bytes sb_take_sized(sb_reader *in) {
    uint64_t size = sb_take_varint(in);
    const uint8_t *at = sb_take(in, size, 1);
    return at ? sb_bytes_of(at, size) : (sb_bytes){0};
}

void sb_put_terminated(sb_writer *out, const char *text) {
    sb_put(out, text ? text : "", text ? strlen(text) + 1 : 1);
}

const char *sb_take_terminated(sb_reader *in) {
    const uint8_t *start = in->data + in->offset, *end = memchr(start, 0, sb_reader_left(in));
    return sb_take(in, end ? (size_t)(end - start) + 1 : sb_reader_left(in) + 1, 1) ? (const char *)start : "";
}
