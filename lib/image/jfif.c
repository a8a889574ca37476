#include "image/jfif.h"

#include <string.h>

enum {
    MARKER = 0xff,
    BASELINE = 0xc0,
    PROGRESSIVE = 0xc2,
    HUFFMAN_TABLES = 0xc4,
    LAST_FRAME_KIND = 0xcf,
    START_OF_SCAN = 0xda,
    APP0 = 0xe0,
    ADOBE = 0xee,
    APP15 = 0xef,
    HEAD_BYTES = 4, // of a segment: the marker, its code and the length
};

typedef struct segment {
    uint8_t code;
    sb_bytes whole, content;
} segment;

// Takes the next segment before the first scan. Stray bytes between segments are passed over, as libjpeg does.
static bool take_segment(sb_bytes *rest, segment *next) {
    while (rest->count >= HEAD_BYTES && (rest->at[0] != MARKER || rest->at[1] == MARKER))
        *rest = sb_bytes_of(rest->at + 1, rest->count - 1);
    size_t size = rest->count < HEAD_BYTES ? 0 : 2 + ((size_t)rest->at[2] << 8 | rest->at[3]);
    if (size < HEAD_BYTES || size > rest->count || rest->at[1] == START_OF_SCAN)
        return false;
    *next = (segment){.code = rest->at[1],
                      .whole = sb_bytes_of(rest->at, size),
                      .content = sb_bytes_of(rest->at + HEAD_BYTES, size - HEAD_BYTES)};
    *rest = sb_bytes_of(rest->at + size, rest->count - size);
    return true;
}

static bool is_application(const segment *s, uint8_t code, const char *name) {
    return s->code == code && s->content.count > strlen(name) && memcmp(s->content.at, name, strlen(name)) == 0;
}

// What the segments say of the colours: libjpeg goes by JFIF, then by Adobe's segment, then by the components' names.
typedef struct coding {
    uint8_t components; // 0 unless the frame is sequential or progressive, with Huffman codes
    bool has_jfif, has_adobe, adobe_says_rgb, named_rgb;
} coding;

static void note_segment(coding *c, const segment *s) {
    enum { COMPONENT_COUNT_AT = 5, ADOBE_TRANSFORM_AT = 11 };
    const uint8_t *at = s->content.at;
    c->has_jfif |= is_application(s, APP0, "JFIF");
    if (is_application(s, ADOBE, "Adobe") && s->content.count > ADOBE_TRANSFORM_AT) {
        c->has_adobe = true;
        c->adobe_says_rgb = at[ADOBE_TRANSFORM_AT] == 0;
    }
    if (s->code >= BASELINE && s->code <= LAST_FRAME_KIND && s->code != HUFFMAN_TABLES &&
        s->content.count > COMPONENT_COUNT_AT + 1) {
        c->components = s->code <= PROGRESSIVE ? at[COMPONENT_COUNT_AT] : 0;
        c->named_rgb = at[COMPONENT_COUNT_AT + 1] == 'R';
    }
}

sb_bytes sb_jpeg_as_jfif(sb_arena *arena, sb_bytes jpeg) {
    static const uint8_t head[] = {MARKER, 0xd8, MARKER, APP0, 0, 16, 'J', 'F', 'I', 'F', 0, 1, 1, 0, 0, 1, 0, 1, 0, 0};
    sb_writer out = {.arena = arena};
    sb_put(&out, head, sizeof head);
    coding c = {0};
    uint32_t applications = 0;
    sb_bytes rest = sb_bytes_of(jpeg.at + 2, jpeg.count - 2);
    for (segment s; take_segment(&rest, &s);) {
        note_segment(&c, &s);
        if (s.code >= APP0 && s.code <= APP15)
            applications++;
        else
            sb_put(&out, s.whole.at, s.whole.count);
    }
    bool rgb = c.components == 3 && !c.has_jfif && (c.has_adobe ? c.adobe_says_rgb : c.named_rgb);
    if (rgb || (c.components != 1 && c.components != 3))
        return (sb_bytes){0};
    if (applications == 1 && c.has_jfif && jpeg.at[3] == APP0)
        return jpeg;
    sb_put(&out, rest.at, rest.count);
    return out.bytes;
}
