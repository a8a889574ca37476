#include "base/encoding.h"

#include "base/unicode.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <utf8proc.h>

const sb_code_pages sb_code_pages_by_region[] = {
    {"CP932", "CP932"}, {"CP1252", "CP850"}, {"CP1250", "CP852"}, {"CP936", "CP936"},
    {"CP950", "CP950"}, {"CP949", "CP949"},  {"CP1251", "CP866"},
};

// iconv's own Shift_JIS has a yen sign in place of the backslash, and its other strict sets lack common characters.
static const char *iconv_name(const char *encoding) {
    static const char *const pages[][2] = {
        {"CP932", "932 shift_jis shift-jis sjis x-sjis"},
        {"CP936", "936 gb2312"},
        {"CP949", "949 euc-kr ks_c_5601-1987"},
        {"CP950", "950 big5"},
        {"CP1250", "1250 cp1250 windows-1250"},
        {"CP1251", "1251 cp1251 windows-1251"},
        {"CP1252", "1252 cp1252 windows-1252 iso-8859-1 us-ascii"},
    };
    for (size_t i = 0; i < SB_COUNT(pages); i++)
        if (sb_str_among_nocase(sb_str_of(encoding), pages[i][1], ' '))
            return pages[i][0];
    return encoding;
}

static bool is_open(iconv_t converter) {
    return (intptr_t)converter != -1;
}

bool sb_encoding_is_known(const char *encoding) {
    if (!*encoding || strchr(encoding, '/')) // to iconv these are the locale's encoding, and flags
        return false;
    iconv_t converter = iconv_open("UTF-8", iconv_name(encoding));
    return is_open(converter) && iconv_close(converter) == 0;
}

const char *sb_encoding_of_zip_names(const char *encoding) {
    for (size_t i = 0; i < SB_CODE_PAGES_COUNT; i++)
        if (strcmp(iconv_name(encoding), sb_code_pages_by_region[i].ansi) == 0)
            return sb_code_pages_by_region[i].oem;
    return encoding;
}

// ---- Converting

// Takes what iconv has refused off `rest`, and writes something in its place. Returns false to give up.
typedef bool substitute(sb_writer *out, sb_str *rest);

static bool keep_byte(sb_writer *out, sb_str *rest) {
    sb_put_utf8(out, (uint8_t)rest->at[0]);
    *rest = sb_str_skip(*rest, 1);
    return true;
}

static bool restore_byte(sb_writer *out, sb_str *rest) {
    uint32_t character = sb_utf8_take(rest);
    sb_put_u8(out, (uint8_t)character);
    return character < 0xA0; // only controls stand for undefined bytes
}

static bool replace_unit(sb_writer *out, sb_str *rest) {
    sb_put_utf8(out, SB_REPLACEMENT_CHARACTER);
    *rest = sb_str_skip(*rest, 2);
    return true;
}

static void close_converter(void *converter) {
    iconv_close(converter);
}

static bool convert_into(sb_writer *out, iconv_t converter, sb_str text, substitute *on_refusal) {
    while (text.size) {
        size_t room = text.size + 16;
        SB_RESERVE(out->arena, &out->bytes, room);
        char *start = (char *)out->bytes.at + out->bytes.count, *end = start, *in = (char *)text.at;
        bool refused = iconv(converter, &in, &text.size, &end, &room) == (size_t)-1 && errno != E2BIG;
        text.at = in;
        out->bytes.count += (uint32_t)(end - start);
        if (refused && !(on_refusal && on_refusal(out, &text)))
            return false;
    }
    return true;
}

// The result is terminated. It has no `at` if the conversion fails.
static sb_str convert(sb_arena *arena, sb_str text, const char *from, const char *to, substitute *on_refusal) {
    sb_arena *scope = sb_arena_child(arena);
    iconv_t converter = iconv_open(iconv_name(to), iconv_name(from));
    bool good = is_open(converter), is_code_page = sb_str_starts_nocase(sb_str_of(iconv_name(from)), "CP");
    if (good)
        sb_defer(scope, close_converter, converter);
    sb_writer out = {.arena = arena};
    SB_RESERVE(arena, &out.bytes, text.size + text.size / 16);
    // iconv is slower than the parsers, and a large scenery is nearly all ASCII. So it gets only the lines that are
    // not.
    while (good && text.size) {
        size_t plain = is_code_page ? sb_ascii_prefix(text) : 0;
        const char *line_end = is_code_page ? memchr(text.at + plain, '\n', text.size - plain) : NULL;
        sb_str piece = sb_str_between(text.at + plain, line_end ? line_end : text.at + text.size);
        sb_put(&out, text.at, plain);
        good = convert_into(&out, converter, piece, on_refusal);
        text = sb_str_skip(text, plain + piece.size);
    }
    sb_arena_free(scope);
    return good ? (sb_str){sb_writer_text(&out), out.bytes.count} : (sb_str){0};
}

static sb_str decode(sb_arena *arena, sb_str bytes, const char *encoding) {
    bool is_wide =
        sb_str_starts_nocase(sb_str_of(encoding), "UTF-16") || sb_str_starts_nocase(sb_str_of(encoding), "UTF-32");
    sb_str text = convert(arena, bytes, encoding, "UTF-8", is_wide ? replace_unit : keep_byte);
    return text.at ? text : bytes;
}

// Windows' editors put a byte order mark first, and DOS's a mark and padding last.
static sb_str without_marks(sb_str text) {
    while (sb_str_starts_nocase(text, "\xEF\xBB\xBF"))
        text = sb_str_skip(text, 3);
    while (text.size && (text.at[text.size - 1] == '\x1A' || !text.at[text.size - 1]))
        text.size--;
    return text;
}

static const char *marked_encoding(sb_str text) {
    static const struct {
        sb_str mark;
        const char *encoding;
    } marks[] = {
        {{"\xEF\xBB\xBF", 3}, "UTF-8"}, {{"\xFF\xFE\0\0", 4}, "UTF-32LE"}, {{"\0\0\xFE\xFF", 4}, "UTF-32BE"},
        {{"\xFF\xFE", 2}, "UTF-16LE"},  {{"\xFE\xFF", 2}, "UTF-16BE"},     {{"<\0", 2}, "UTF-16LE"},
        {{"\0<", 2}, "UTF-16BE"}, // as XML defines it
    };
    for (size_t i = 0; i < SB_COUNT(marks); i++)
        if (sb_str_equal(sb_str_first(text, marks[i].mark.size), marks[i].mark))
            return marks[i].encoding;
    return NULL;
}

bool sb_text_has_mark(sb_bytes bytes) {
    return marked_encoding(sb_str_of_bytes(bytes)) != NULL;
}

sb_str sb_text_decode(sb_arena *arena, sb_bytes bytes, const char *encoding) {
    sb_str all = sb_str_of_bytes(bytes), text = without_marks(all);
    if (sb_utf8_is_valid(text) && !memchr(text.at, 0, SB_MIN(text.size, 16)))
        return text;
    const char *marked = marked_encoding(all);
    if (!encoding && (!marked || strcmp(marked, "UTF-8") == 0))
        return text;
    return without_marks(decode(arena, all, marked ? marked : encoding));
}

char *sb_name_decode(sb_arena *arena, sb_str name, const char *encoding) {
    return sb_utf8_repair(arena, sb_utf8_is_valid(name) ? name : decode(arena, name, encoding));
}

const char *sb_name_encode(sb_arena *arena, sb_str name, const char *encoding) {
    return convert(arena, name, "UTF-8", encoding, restore_byte).at;
}

const char *sb_name_decode_strictly(sb_arena *arena, sb_str bytes, const char *encoding) {
    return convert(arena, bytes, encoding, "UTF-8", NULL).at;
}

// ---- Folding

char *sb_name_fold(sb_arena *arena, sb_str name) {
    if (sb_str_is_ascii(name) || !sb_utf8_is_valid(name))
        return sb_str_lower(arena, name);
    sb_arena *scope = sb_arena_child(arena);
    utf8proc_uint8_t *folded;
    utf8proc_ssize_t size = utf8proc_map((const utf8proc_uint8_t *)name.at, (utf8proc_ssize_t)name.size, &folded,
                                         UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE);
    if (size < 0)
        sb_out_of_memory(arena);
    sb_defer(scope, free, folded);
    char *copy = sb_str_copy(arena, (sb_str){(const char *)folded, (size_t)size});
    sb_arena_free(scope);
    return copy;
}
