#include "pipeline/mentions.h"

#include "base/encoding.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/format.h"

bool sb_read_if_text(const sb_disk *disk, sb_arena *scratch, const char *path, sb_str *text) {
    sb_bytes bytes;
    if (sb_has_extension(path, SB_MEDIA) || disk->read(disk, scratch, path, &bytes))
        return false;
    *text = sb_text_decode(scratch, bytes, SB_DEFAULT_ENCODING);
    return !sb_text_is_binary(*text);
}

// What ends a part of a path, in any of the formats.
static const bool ends_piece[256] = {
    ['/'] = 1, ['\\'] = 1, [','] = 1, [';'] = 1, ['"'] = 1,  ['='] = 1,  ['|'] = 1,
    ['<'] = 1, ['>'] = 1,  [':'] = 1, ['?'] = 1, ['\t'] = 1, ['\0'] = 1,
};

static bool ends_word(char c) {
    return c == ' ' || c == '(' || c == ')';
}

static sb_str take_piece(sb_str *rest) {
    size_t size = 0;
    while (size < rest->size && !ends_piece[(uint8_t)rest->at[size]])
        size++;
    sb_str piece = sb_str_trim(sb_str_first(*rest, size));
    *rest = sb_str_skip(*rest, size + 1);
    return piece;
}

// A name may hold blanks, or be set off by them or by brackets, so the first few ways to cut each piece are all tried.
void sb_mentions_in_line(sb_arena *scratch, sb_str line, sb_mentions *names) {
    enum { MOST_CUTS = 8 };
    names->count = 0;
    while (line.size) {
        sb_str piece = take_piece(&line);
        for (int cuts = 0; piece.size && cuts < MOST_CUTS; cuts++) {
            size_t word = 0;
            while (word < piece.size && !ends_word(piece.at[word]))
                word++;
            SB_PUSH(scratch, names, piece);
            if (word && word < piece.size)
                SB_PUSH(scratch, names, sb_str_first(piece, word));
            piece = sb_str_skip(piece, word + 1);
        }
    }
}

void sb_mentions_add(sb_map *mentioned, const sb_disk *disk, const char *path) {
    sb_arena *scratch = sb_arena_child(mentioned->arena);
    sb_str text = {0};
    sb_mentions names = {0};
    bool is_text = sb_read_if_text(disk, scratch, path, &text);
    for (sb_lines lines = sb_lines_of(path, text); is_text && sb_lines_next(&lines);) {
        sb_mentions_in_line(scratch, lines.line, &names);
        SB_EACH (const sb_str, name, names)
            if (name->size && (sb_is_letter(name->at[0]) || sb_is_letter(name->at[name->size - 1])))
                sb_map_put(mentioned, *name, 1);
    }
    sb_arena_free(scratch);
}

bool sb_is_mentioned(const sb_map *mentioned, sb_files *files, const char *path) {
    for (const sb_format *const *format = sb_formats; *format; format++)
        if ((*format)->implies_file && (*format)->implies_file(files, mentioned, path))
            return true;
    return sb_map_get(mentioned, sb_str_of(sb_path_name(path))) != SB_NONE;
}
