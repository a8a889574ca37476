#include "formats/directx/stream.h"

#include "base/number.h"
#include "base/unicode.h"

#include <math.h>

#define ZLIB_CONST
#include <zlib.h>

enum { HEADER_BYTES = 16 };

typedef enum token { TOKEN_END, TOKEN_OPEN, TOKEN_CLOSE, TOKEN_NAME, TOKEN_STRING, TOKEN_OTHER } token;

// ---- Text

static bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

// CR LF and CR CR LF end their line at the LF.
static bool is_lone_cr(const char *at, const char *end) {
    sb_str rest = sb_str_between(at, end);
    return *at == '\r' && !sb_str_starts_nocase(rest, "\r\n") && !sb_str_starts_nocase(rest, "\r\r\n");
}

static const char *skip_to(const char *at, const char *end, char stop) {
    while (at < end && *at != stop && !is_line_end(*at))
        at++;
    return at;
}

// The size of the no-break space, ideographic space or stray byte order mark at `at`, or 0.
static size_t wide_blank(const char *at, const char *end) {
    sb_str rest = sb_str_between(at, end);
    uint32_t c = sb_utf8_take(&rest);
    return c == 0xA0 || c == 0x3000 || c == 0xFEFF ? (size_t)(rest.at - at) : 0;
}

// Passes blanks, separators, comments and <GUIDs>.
static inline void skip_filler(sb_x_stream *x) {
    const char *at = x->at, *end = x->end;
    while (at < end) {
        char c = *at;
        if (sb_is_digit(c) || c == '-')
            break;
        if (c == '\n' || is_lone_cr(at, end)) {
            x->line++;
            x->line_start = ++at;
        } else if (c == ';' || c == ',' || (uint8_t)c <= ' ' || c == '>') {
            at++;
        } else if (c == '#' || (c == '/' && at + 1 < end && at[1] == '/')) {
            at = skip_to(at, end, '\n');
        } else if (c == '<') {
            at = skip_to(at, end, '>');
        } else if (c & 0x80 && wide_blank(at, end)) {
            at += wide_blank(at, end);
        } else {
            break;
        }
    }
    x->at = at;
}

static bool ends_word(char c) {
    return (uint8_t)c <= ' ' || c == '{' || c == '}' || c == ';' || c == ',' || c == '"' || c == '<';
}

// The second byte of a Shift-JIS character can be a brace.
static sb_str take_word(sb_x_stream *x) {
    const char *first = x->at;
    for (sb_str rest = sb_str_between(first, x->end); rest.size && !ends_word(*rest.at); x->at = rest.at) {
        uint8_t lead = (uint8_t)*rest.at;
        if (lead & 0x80 && wide_blank(rest.at, x->end))
            break;
        if (sb_utf8_take(&rest) == SB_NONE && lead < 0xA0 && rest.size && (uint8_t)*rest.at >= 0x40)
            rest = sb_str_skip(rest, 1);
    }
    return sb_str_between(first, x->at);
}

static token text_token(sb_x_stream *x, sb_str *text) {
    skip_filler(x);
    if (x->at == x->end)
        return TOKEN_END;
    if (*x->at == '{' || *x->at == '}')
        return *x->at++ == '{' ? TOKEN_OPEN : TOKEN_CLOSE;
    if (*x->at != '"') {
        *text = take_word(x);
        return TOKEN_NAME;
    }
    const char *quote = skip_to(x->at + 1, x->end, '"');
    *text = sb_str_between(x->at + 1, quote);
    x->at = quote + (quote < x->end && *quote == '"');
    return TOKEN_STRING;
}

// Microsoft's C library prints what is not a number as 1.#QNAN0 or -1.#IND00, and others print nan.
static bool take_not_a_number(sb_x_stream *x, size_t digits, double *value) {
    sb_x_stream after = *x;
    sb_str word = take_word(&after), letters = sb_str_skip(word, word.size && *word.at == '-');
    if (!digits && !sb_str_is_nocase(letters, "nan") && !sb_str_is_nocase(letters, "nan(ind)") &&
        !sb_str_is_nocase(letters, "inf"))
        return false;
    *x = after;
    *value = 0;
    return true;
}

static bool text_number(sb_x_stream *x, double *value) {
    skip_filler(x);
    size_t size = sb_number_scan(sb_str_between(x->at, x->end), value);
    if (!size || (x->at[size - 1] == '.' && x->at + size < x->end && x->at[size] == '#'))
        return take_not_a_number(x, size, value);
    x->at += size;
    return true;
}

// ---- Binary

enum {
    CODE_NAME = 1,
    CODE_STRING = 2,
    CODE_INTEGER = 3,
    CODE_GUID = 5,
    CODE_INTEGER_LIST = 6,
    CODE_FLOAT_LIST = 7,
    CODE_OPEN = 10,
    CODE_CLOSE = 11,
    CODE_COMMA = 19,
    CODE_SEMICOLON = 20,
    CODE_TEMPLATE = 31,
    CODE_LAST = 52,
};

static sb_reader reader_at(const sb_x_stream *x) {
    return sb_reader_of(sb_bytes_of(x->at, (size_t)(x->end - x->at)));
}

static void advance(sb_x_stream *x, const sb_reader *in) {
    x->at = in->failed ? x->end : x->at + in->offset;
}

static size_t list_item_bytes(const sb_x_stream *x) {
    return x->list_of_floats ? x->float_bytes : 4;
}

// Moves to the next number, if only separators and GUIDs come before it.
static bool enter_list(sb_x_stream *x) {
    while (!x->list_left) {
        sb_reader in = reader_at(x);
        uint16_t code = sb_take_u16(&in);
        if (code == CODE_GUID)
            sb_take(&in, 16, 1);
        else if (code == CODE_INTEGER)
            x->list_left = 1;
        else if (code == CODE_INTEGER_LIST || code == CODE_FLOAT_LIST)
            x->list_left = sb_take_u32(&in);
        else if (code != CODE_COMMA && code != CODE_SEMICOLON)
            return false;
        advance(x, &in);
        x->list_of_floats = code == CODE_FLOAT_LIST;
        if (x->list_left > (size_t)(x->end - x->at) / list_item_bytes(x)) {
            x->list_left = 0;
            x->at = x->end;
        }
    }
    return true;
}

static bool binary_number(sb_x_stream *x, double *value) {
    if (!x->list_left && !enter_list(x))
        return false;
    const uint8_t *b = (const uint8_t *)x->at;
    uint32_t bits = b[0] | (uint32_t)b[1] << 8 | (uint32_t)b[2] << 16 | (uint32_t)b[3] << 24;
    if (!x->list_of_floats) {
        *value = bits;
    } else if (x->float_bytes == 4) {
        float single;
        memcpy(&single, &bits, sizeof single);
        *value = single;
    } else {
        sb_reader in = reader_at(x);
        *value = sb_take_f64(&in);
    }
    *value = isfinite(*value) ? *value : 0;
    x->at += list_item_bytes(x);
    x->list_left--;
    return true;
}

static token binary_token(sb_x_stream *x, sb_str *text) {
    if (enter_list(x)) {
        x->at += x->list_left * list_item_bytes(x);
        x->list_left = 0;
        return TOKEN_OTHER;
    }
    sb_reader in = reader_at(x);
    uint16_t code = sb_take_u16(&in);
    *text = SB_STR("template");
    if (code == CODE_NAME || code == CODE_STRING) {
        uint32_t size = sb_take_u32(&in);
        *text = (sb_str){(const char *)sb_take(&in, size, 1), size};
    }
    if (code > CODE_LAST) {
        x->damaged = true;
        x->end = x->at;
        return TOKEN_END;
    }
    advance(x, &in);
    if (in.failed)
        return TOKEN_END;
    if (code == CODE_NAME || code == CODE_TEMPLATE)
        return TOKEN_NAME;
    if (code == CODE_OPEN || code == CODE_CLOSE)
        return code == CODE_OPEN ? TOKEN_OPEN : TOKEN_CLOSE;
    return code == CODE_STRING ? TOKEN_STRING : TOKEN_OTHER;
}

// ---- Either form

static token next_token(sb_x_stream *x, sb_str *text) {
    token kind = x->binary ? binary_token(x, text) : text_token(x, text);
    x->depth += kind == TOKEN_OPEN;
    x->depth -= kind == TOKEN_CLOSE && x->depth;
    return kind;
}

bool sb_x_number(sb_x_stream *stream, double *value) {
    return stream->binary ? binary_number(stream, value) : text_number(stream, value);
}

bool sb_x_string(sb_x_stream *stream, sb_str *text) {
    sb_x_stream after = *stream;
    if (next_token(&after, text) != TOKEN_STRING)
        return false;
    *stream = after;
    while (text->size && !text->at[text->size - 1])
        text->size--;
    *text = sb_str_trim(*text);
    return true;
}

sb_location sb_x_here(const sb_x_stream *stream) {
    if (stream->binary)
        return sb_at_byte(stream->file, (size_t)(stream->at - stream->start));
    return (sb_location){stream->file, stream->line, (uint32_t)(stream->at - stream->line_start) + 1};
}

// Some exporters put blanks in names, so a name runs from its first word to its last.
static void extend_name(sb_str *name, sb_str word) {
    *name = name->size && word.at > name->at ? sb_str_between(name->at, word.at + word.size) : word;
}

static void read_reference(sb_x_stream *x, sb_x_block *block) {
    sb_str word;
    block->where = sb_x_here(x);
    while (next_token(x, &word) == TOKEN_NAME)
        extend_name(&block->name, word);
}

bool sb_x_next_block(sb_x_stream *stream, uint32_t depth, sb_x_block *block) {
    const sb_x_block none = {SB_STR(""), SB_STR("")};
    *block = none;
    while (stream->depth >= depth) {
        sb_str word;
        bool at_depth = stream->depth == depth;
        token kind = next_token(stream, &word);
        if (kind == TOKEN_END)
            return false;
        if (kind == TOKEN_OPEN && at_depth) {
            if (!block->type.size)
                read_reference(stream, block);
            return true;
        }
        if (kind != TOKEN_NAME || !at_depth || !word.size) {
            *block = none;
        } else if (block->type.size) {
            extend_name(&block->name, word);
        } else if (sb_is_letter(word.at[0])) { // and not a number that was left unread
            block->type = word;
            block->where = sb_x_here(stream);
            block->where.column -= stream->binary ? 0 : (uint32_t)word.size;
        }
    }
    return false;
}

// ---- MSZip: blocks of raw deflate, each with the output before it as its dictionary

typedef struct packed_block {
    uint16_t plain_size;
    sb_bytes deflated;
} packed_block;

// Real files end in a block that is shorter than it says.
static bool take_packed_block(sb_reader *in, packed_block *block) {
    block->plain_size = sb_take_u16(in);
    uint16_t packed_size = sb_take_u16(in);
    if (sb_take_u16(in) != ('C' | 'K' << 8) || packed_size < 2)
        return false;
    size_t size = SB_MIN(packed_size - 2U, sb_reader_left(in));
    block->deflated = sb_bytes_of(sb_take(in, size, 1), size);
    return true;
}

static void end_inflating(void *stream) {
    inflateEnd(stream);
}

static const char *unpack(sb_arena *arena, sb_str *data) {
    enum { WINDOW_BYTES = 32768 };
    sb_reader in = sb_reader_of(sb_bytes_of(data->at, data->size));
    sb_writer out = {.arena = arena};
    sb_put(&out, sb_take(&in, HEADER_BYTES, 1), HEADER_BYTES);
    sb_take_u32(&in); // the total size

    uint64_t total = 0;
    packed_block block;
    for (sb_reader ahead = in; take_packed_block(&ahead, &block);)
        total += block.plain_size;
    if (total > SB_LIMIT_FILE_BYTES)
        return "it unpacks to more than 2 GiB (SB_LIMIT_FILE_BYTES)";
    if (!total)
        return "it is marked as compressed, but holds no compressed block";

    z_stream *z = SB_NEW(arena, z_stream, 1);
    if (inflateInit2(z, -MAX_WBITS) != Z_OK)
        sb_out_of_memory(arena);
    sb_defer(arena, end_inflating, z);
    while (take_packed_block(&in, &block)) {
        SB_RESERVE(arena, &out.bytes, block.plain_size);
        uint32_t known = SB_MIN(out.bytes.count - HEADER_BYTES, WINDOW_BYTES);
        z->next_out = out.bytes.at + out.bytes.count;
        z->avail_out = block.plain_size;
        z->next_in = block.deflated.at;
        z->avail_in = block.deflated.count;
        int status = inflateReset(z);
        status = status == Z_OK && known ? inflateSetDictionary(z, z->next_out - known, known) : status;
        status = status == Z_OK ? inflate(z, Z_SYNC_FLUSH) : status;
        if (status == Z_MEM_ERROR)
            sb_out_of_memory(arena);
        if (status != Z_OK && status != Z_STREAM_END)
            return "a compressed block is damaged";
        out.bytes.count += block.plain_size - z->avail_out;
    }
    *data = sb_str_of_bytes(out.bytes);
    return NULL;
}

// ---- The header: "xof ", a version, the form, and the bits in a float

bool sb_x_has_header(sb_str data) {
    return sb_str_starts_nocase(data, "xof ");
}

const char *sb_x_open(sb_arena *arena, const char *file, sb_str data, sb_x_stream *stream) {
    if (data.size < HEADER_BYTES)
        return "it ends inside its header";
    sb_str form = {data.at + 8, 4}, float_bits = {data.at + 12, 4};
    bool packed = sb_str_is_nocase(form, "tzip") || sb_str_is_nocase(form, "bzip");
    bool binary = sb_str_is_nocase(form, "bin ") || sb_str_is_nocase(form, "bzip");
    if (!packed && !binary && !sb_str_is_nocase(form, "txt "))
        return "its header names none of the forms txt, bin, tzip and bzip";
    if (binary && !sb_str_is_nocase(float_bits, "0032") && !sb_str_is_nocase(float_bits, "0064"))
        return "its header gives floats neither 32 nor 64 bits";
    const char *error = packed ? unpack(arena, &data) : NULL;
    *stream = (sb_x_stream){
        .file = file,
        .start = data.at,
        .at = data.at + HEADER_BYTES,
        .end = data.at + data.size,
        .binary = binary,
        .line = 1,
        .line_start = data.at,
        .plain_end = binary ? data.at : data.at + data.size - SB_MIN(data.size, SB_DIGITS_WINDOW),
        .float_bytes = sb_str_is_nocase(float_bits, "0064") ? 8 : 4,
    };
    return error;
}
