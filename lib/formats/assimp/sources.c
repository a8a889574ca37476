#include "formats/assimp/sources.h"

#include "base/encoding.h"
#include "base/number.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/helper/protocol.h"
#include "io/url.h"

enum { X_HEADER_BYTES = 16 };

// ---- Models

// Where `word` first is in the text, or NULL.
static const char *find(sb_str text, const char *word) {
    for (size_t size = strlen(word); text.size >= size; text = sb_str_skip(text, 1))
        if (*text.at == *word && memcmp(text.at, word, size) == 0)
            return text.at;
    return NULL;
}

// Assimp misreads many an element whose text starts with a blank: colours, floats and the weights of a skin among them.
static sb_bytes without_leading_blanks(sb_arena *arena, sb_str xml) {
    sb_writer out = {.arena = arena};
    sb_str before;
    while (sb_str_cut(&xml, '>', &before)) {
        sb_put(&out, before.at, before.size + 1);
        while (xml.size && sb_is_space(*xml.at))
            xml = sb_str_skip(xml, 1);
    }
    sb_put_str(&out, before);
    return out.bytes;
}

// Assimp takes the comma in `1,0` for a decimal point.
static sb_bytes with_blanks_after_commas(sb_arena *arena, sb_str x) {
    sb_writer out = {.arena = arena};
    bool quoted = false;
    for (size_t i = 0; i < x.size; i++) {
        sb_put_u8(&out, (uint8_t)x.at[i]);
        quoted = x.at[i] != '\n' && quoted != (x.at[i] == '"');
        if (x.at[i] == ',' && !quoted)
            sb_put_u8(&out, ' ');
    }
    return out.bytes;
}

// After a header that ends in LF alone, Assimp also skips a first byte of data that happens to be an LF.
static sb_bytes with_crlf_after_header(sb_arena *arena, sb_bytes ply) {
    sb_str all = sb_str_of_bytes(ply);
    const char *end = find(all, "end_header");
    size_t size = end ? (size_t)(end - all.at) + strlen("end_header") : all.size;
    if (!sb_str_starts_nocase(sb_str_skip(all, size), "\n\n") || !find(sb_str_first(all, size), "format binary"))
        return ply;
    sb_writer out = {.arena = arena};
    sb_put_str(&out, sb_str_first(all, size));
    sb_put_u8(&out, '\r');
    sb_put_str(&out, sb_str_skip(all, size));
    return out.bytes;
}

bool sb_assimp_load_source(sb_importer *importer, sb_arena *arena, const char *path, sb_bytes *bytes) {
    if (!sb_import_bytes(importer, arena, path, bytes))
        return false;
    if (sb_str_starts_nocase(sb_str_of_bytes(*bytes), "Kaydara FBX Binary   "))
        return sb_import_refuse(importer, SB_DIAG_DAMAGED, sb_in_file(path),
                                "this binary file was saved as text, which turned its zero bytes into blanks");
    // The other formats may be binary, or declare their encoding.
    if (sb_has_extension(path, "obj") || sb_text_has_mark(*bytes)) {
        sb_str text;
        if (!sb_import_decode(importer, arena, path, *bytes, NULL, &text))
            return false;
        *bytes = sb_bytes_of(text.at, text.size);
    }
    if (sb_has_extension(path, "dae"))
        *bytes = without_leading_blanks(arena, sb_str_of_bytes(*bytes));
    if (sb_has_extension(path, "x") && find(sb_str_first(sb_str_of_bytes(*bytes), X_HEADER_BYTES), "txt "))
        *bytes = with_blanks_after_commas(arena, sb_str_of_bytes(*bytes));
    if (sb_has_extension(path, "ply"))
        *bytes = with_crlf_after_header(arena, *bytes);
    return true;
}

// ---- Material libraries

typedef struct map_statement {
    double scale[3], offset[3];
    bool clamps;
    sb_str file;
} map_statement;

// Takes up to three numbers, but never the statement's last word, which is its file.
static void take_numbers(sb_str *rest, double numbers[3]) {
    for (size_t i = 0; i < 3; i++) {
        sb_str after = *rest, word = sb_text_take_word(&after);
        if (!after.size || !sb_number_parse(word, &numbers[i]))
            return;
        *rest = after;
    }
}

static map_statement parse_map(sb_str rest) {
    map_statement map = {.scale = {1, 1, 1}};
    for (;;) {
        map.file = rest;
        sb_str option = sb_text_take_word(&rest);
        if (sb_str_is_nocase(option, "-s"))
            take_numbers(&rest, map.scale);
        else if (sb_str_is_nocase(option, "-o"))
            take_numbers(&rest, map.offset);
        else if (sb_str_among_nocase(option, "-t -mm -bm -boost -texres", ' '))
            take_numbers(&rest, (double[3]){0});
        else if (sb_str_is_nocase(option, "-clamp"))
            map.clamps = sb_str_is_nocase(sb_text_take_word(&rest), "on");
        else if (sb_str_among_nocase(option, "-blendu -blendv -cc -imfchan -type", ' '))
            sb_text_take_word(&rest);
        else
            return map;
    }
}

typedef struct library {
    sb_importer *importer;
    sb_writer out;
    const char *folder;          // its own
    const char *obj_folder;      // from which the helper's names count
    bool has_color, has_texture; // the material in hand
} library;

// A texture lies beside the library, or else beside the OBJ file. Of a path on the author's disk only the end is of
// use.
static const char *locate(const library *l, sb_str written) {
    sb_arena *arena = l->out.arena;
    bool quoted = written.size > 2 && *written.at == '"' && written.at[written.size - 1] == '"';
    const char *name = sb_str_copy(arena, quoted ? (sb_str){written.at + 1, written.size - 2} : written);
    const char *tries[] = {sb_path_is_absolute(name) ? sb_path_name(name) : name, sb_path_name(name)};
    const char *way = sb_path_between(arena, sb_path_normal(arena, l->obj_folder), sb_path_normal(arena, l->folder));
    for (size_t i = 0; i < SB_COUNT(tries); i++) {
        if (sb_files_find(l->importer->files, l->folder, sb_str_of(tries[i])))
            return sb_path_join(arena, way, tries[i]);
        if (sb_files_find(l->importer->files, l->obj_folder, sb_str_of(tries[i])))
            return tries[i];
    }
    return tries[0];
}

static void put_map(library *l, sb_str keyword, sb_str arguments) {
    map_statement map = parse_map(arguments);
    if (!map.file.size)
        return;
    sb_print(&l->out, "%.*s %s", SB_FMT(keyword), map.clamps ? "-clamp on " : "");
    const double numbers[] = {map.scale[0], map.scale[1], map.offset[0], map.offset[1]};
    for (size_t i = 0; i < SB_COUNT(numbers); i++)
        sb_print(&l->out, "%c%s", SB_ASSIMP_MTL_SEPARATOR, sb_number_text(numbers[i]).at);
    sb_print(&l->out, "%c%s\n", SB_ASSIMP_MTL_SEPARATOR, sb_url_escape(l->out.arena, locate(l, map.file), ""));
    l->has_texture |= sb_str_is_nocase(keyword, "map_Kd");
}

// Assimp's own default is a grey, which would darken the texture.
static void end_material(library *l) {
    if (l->has_texture && !l->has_color)
        sb_put_text(&l->out, "Kd 1 1 1\n");
    l->has_texture = l->has_color = false;
}

sb_bytes sb_assimp_mend_mtl(sb_importer *importer, sb_arena *arena, const char *path, sb_bytes bytes,
                            const char *obj_path) {
    library l = {.importer = importer,
                 .out = {.arena = arena},
                 .folder = sb_path_folder(arena, path),
                 .obj_folder = sb_path_folder(arena, obj_path)};
    sb_str text;
    if (!sb_import_decode(importer, arena, path, bytes, NULL, &text))
        text = SB_STR("");
    for (sb_lines lines = sb_lines_of(path, text); sb_lines_next(&lines);) {
        sb_str line = sb_str_trim(lines.line), arguments = line, keyword = sb_text_take_word(&arguments);
        if (sb_str_is_nocase(keyword, "newmtl"))
            end_material(&l);
        l.has_color |= sb_str_is_nocase(keyword, "Kd");
        if (sb_str_starts_nocase(keyword, "map_") || sb_str_among_nocase(keyword, "bump norm disp refl", ' ')) {
            put_map(&l, keyword, arguments);
        } else {
            sb_put_str(&l.out, line);
            sb_put_u8(&l.out, '\n');
        }
    }
    end_material(&l);
    return l.out.bytes;
}
