#include "base/bytes.h"

#include <stdio.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "simbake moves numbers between files and memory as they are, so it needs a little-endian machine"
#endif

void sb_put(sb_writer *out, const void *data, size_t size) {
    if (size)
        memcpy(SB_EXTEND(out->arena, &out->bytes, size), data, size);
}

void sb_put_str(sb_writer *out, sb_str text) {
    sb_put(out, text.at, text.size);
}

void sb_put_text(sb_writer *out, const char *text) {
    sb_put(out, text, strlen(text));
}

static void take_into(sb_reader *in, void *value, size_t size) {
    const uint8_t *at = sb_take(in, 1, size);
    if (at)
        memcpy(value, at, size);
}

#define DEFINE_PUT_AND_TAKE(suffix, type)                                                                              \
    void sb_put_##suffix(sb_writer *out, type value) {                                                                 \
        sb_put(out, &value, sizeof value);                                                                             \
    }                                                                                                                  \
    type sb_take_##suffix(sb_reader *in) {                                                                             \
        type value = 0;                                                                                                \
        take_into(in, &value, sizeof value);                                                                           \
        return value;                                                                                                  \
    }

DEFINE_PUT_AND_TAKE(u8, uint8_t)
DEFINE_PUT_AND_TAKE(u16, uint16_t)
DEFINE_PUT_AND_TAKE(u32, uint32_t)
DEFINE_PUT_AND_TAKE(u64, uint64_t)
DEFINE_PUT_AND_TAKE(f32, float)
DEFINE_PUT_AND_TAKE(f64, double)

void sb_put_varint(sb_writer *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        sb_put_u8(out, (uint8_t)(value | 0x80));
    sb_put_u8(out, (uint8_t)value);
}

void sb_pad(sb_writer *out, size_t alignment, uint8_t fill) {
    while (out->bytes.count % alignment)
        sb_put_u8(out, fill);
}

void sb_patch_u32(sb_writer *out, size_t offset, uint32_t value) {
    assert(offset + sizeof value <= out->bytes.count);
    memcpy(out->bytes.at + offset, &value, sizeof value);
}

void sb_vprint(sb_writer *out, const char *format, va_list args) {
    char small[256];
    va_list copy;
    va_copy(copy, args);
    int printed = vsnprintf(small, sizeof small, format, copy);
    va_end(copy);
    if (printed < 0)
        sb_out_of_memory(out->arena);
    size_t size = (size_t)printed;
    if (size < sizeof small) {
        sb_put(out, small, size);
        return;
    }
    vsnprintf((char *)SB_EXTEND(out->arena, &out->bytes, size + 1), size + 1, format, args);
    out->bytes.count--;
}

void sb_print(sb_writer *out, const char *format, ...) {
    va_list args;
    va_start(args, format);
    sb_vprint(out, format, args);
    va_end(args);
}

char *sb_writer_text(sb_writer *out) {
    SB_RESERVE(out->arena, &out->bytes, 1);
    out->bytes.at[out->bytes.count] = '\0';
    return (char *)out->bytes.at;
}

const uint8_t *sb_take(sb_reader *in, size_t count, size_t size) {
    if (in->failed || (size && count > sb_reader_left(in) / size)) {
        in->failed = true;
        return NULL;
    }
    in->offset += count * size;
    return in->data + in->offset - count * size;
}

void sb_seek(sb_reader *in, size_t offset) {
    if (offset > in->size)
        in->failed = true;
    else
        in->offset = offset;
}

uint64_t sb_take_varint(sb_reader *in) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = sb_take_u8(in);
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
    in->failed = true;
    return 0;
}
