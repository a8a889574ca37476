// Writing and reading runs of bytes. Numbers are little-endian.
#pragma once

#include "base/str.h"

// A view of memory as sb_bytes, for reading only.
static inline sb_bytes sb_bytes_of(const void *data, size_t size) {
    assert(size < SB_NONE);
    return (sb_bytes){.at = (uint8_t *)data, .count = (uint32_t)size};
}

// ---- Writing: start from {.arena = arena}

typedef struct sb_writer {
    sb_arena *arena;
    sb_bytes bytes;
} sb_writer;

void sb_put(sb_writer *out, const void *data, size_t size);
void sb_put_str(sb_writer *out, sb_str text);
void sb_put_text(sb_writer *out, const char *text);
void sb_put_u8(sb_writer *out, uint8_t value);
void sb_put_u16(sb_writer *out, uint16_t value);
void sb_put_u32(sb_writer *out, uint32_t value);
void sb_put_u64(sb_writer *out, uint64_t value);
void sb_put_f32(sb_writer *out, float value);
void sb_put_f64(sb_writer *out, double value);
// LEB128: seven bits a byte, lowest first, with the top bit set if more follow.
void sb_put_varint(sb_writer *out, uint64_t value);
// Adds `fill` until the size is a multiple of `alignment`.
void sb_pad(sb_writer *out, size_t alignment, uint8_t fill);
void sb_patch_u32(sb_writer *out, size_t offset, uint32_t value);

void sb_print(sb_writer *out, const char *format, ...) SB_PRINTF(2, 3);
void sb_vprint(sb_writer *out, const char *format, va_list args) SB_PRINTF(2, 0);
// What has been written, with a NUL after it. The pointer is valid until the next write.
SB_NEVER_NULL char *sb_writer_text(sb_writer *out);

// ---- Reading
//
// A read past the end yields zeros and sets `failed`, which stays set: read a whole record, then check once.

typedef struct sb_reader {
    const uint8_t *data;
    size_t size, offset;
    bool failed;
} sb_reader;

static inline sb_reader sb_reader_of(sb_bytes bytes) {
    return (sb_reader){.data = bytes.at ? bytes.at : (const uint8_t *)"", .size = bytes.count};
}
static inline size_t sb_reader_left(const sb_reader *in) {
    return in->size - in->offset;
}

// The next `count` items of `size` bytes, unaligned; or NULL if they are not all there.
const uint8_t *sb_take(sb_reader *in, size_t count, size_t size);
void sb_seek(sb_reader *in, size_t offset);
uint8_t sb_take_u8(sb_reader *in);
uint16_t sb_take_u16(sb_reader *in);
uint32_t sb_take_u32(sb_reader *in);
uint64_t sb_take_u64(sb_reader *in);
float sb_take_f32(sb_reader *in);
double sb_take_f64(sb_reader *in);
uint64_t sb_take_varint(sb_reader *in);
