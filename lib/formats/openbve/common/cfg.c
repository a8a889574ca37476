#include "formats/openbve/common/cfg.h"

#include "base/number.h"
#include "base/text.h"
#include "formats/openbve/common/numbers.h"

// No size, place or angle in these files comes near this, and products of such numbers stay finite.
#define LARGEST_NUMBER 1e9

// ---- Reading

static sb_str without_spaces(sb_arena *arena, sb_str text) {
    char *copy = sb_str_copy(arena, sb_text_trim(text));
    size_t size = 0;
    for (const char *c = copy; *c; c++)
        if (*c != ' ')
            copy[size++] = *c;
    return (sb_str){copy, size};
}

static sb_cfg entry_of(sb_arena *arena, const sb_lines *lines, sb_str key, sb_str quoted) {
    sb_cfg entry = {.name = without_spaces(arena, key), .where = sb_lines_at(lines, key.at)};
    sb_cell_take(&quoted, '\n', &entry.value);
    entry.value_where = sb_lines_at(lines, entry.value.at);
    return entry;
}

static void read_line(sb_importer *importer, const sb_lines *lines, sb_cfg *file) {
    sb_str comment = lines->line, line, key;
    sb_str_cut(&comment, ';', &line);
    line = sb_text_trim(line);
    sb_location where = sb_lines_at(lines, line.at);
    sb_str value = line;
    if (sb_str_starts_nocase(line, "[") && sb_str_ends_nocase(line, "]")) {
        sb_str name = without_spaces(importer->arena, (sb_str){line.at + 1, line.size - 2});
        SB_PUSH(importer->arena, &file->children, (sb_cfg){.name = name, .value = SB_STR(""), .where = where});
    } else if (memchr(line.at, '[', line.size) && !memchr(line.at, '=', line.size)) {
        sb_warn(importer->diags, SB_DIAG_SYNTAX, where, "'%.*s' is not of the form '[Section]'; it is skipped",
                SB_FMT(line));
    } else if (line.size && file->children.count) {
        sb_cfg *section = &SB_LAST(file->children);
        if (sb_str_cut(&value, '=', &key))
            SB_PUSH(importer->arena, &section->children, entry_of(importer->arena, lines, key, sb_text_trim(value)));
        else
            sb_warn(importer->diags, SB_DIAG_SYNTAX, where, "'%.*s' is not of the form 'key = value'; it is skipped",
                    SB_FMT(line));
    }
}

bool sb_cfg_read(sb_importer *importer, const char *path, sb_cfg *file) {
    *file = (sb_cfg){.name = SB_STR(""), .value = SB_STR(""), .where = sb_in_file(path)};
    sb_str text;
    if (!sb_import_text(importer, importer->arena, path, &text))
        return false;
    for (sb_lines lines = sb_lines_of(path, text); sb_lines_next(&lines);)
        read_line(importer, &lines, file);
    return true;
}

sb_cfg sb_cfg_of_xml(sb_arena *arena, const sb_xml *element) {
    sb_cfg entry = {.name = sb_str_of(element->name),
                    .value = sb_str_of(element->text),
                    .where = element->where,
                    .value_where = element->where};
    SB_EACH (const sb_xml, child, element->children)
        SB_PUSH(arena, &entry.children, sb_cfg_of_xml(arena, child));
    return entry;
}

// ---- Names

bool sb_cfg_is(const sb_cfg *entry, const char *names) {
    return sb_str_among_nocase(entry->name, names, '|');
}

const sb_cfg *sb_cfg_child(const sb_cfg *parent, const char *names) {
    for (uint32_t i = 0; parent && i < parent->children.count; i++)
        if (sb_cfg_is(&parent->children.at[i], names))
            return &parent->children.at[i];
    return NULL;
}

void sb_cfg_check_keys(sb_diags *diags, const sb_cfg *section, const char *names) {
    SB_EACH (const sb_cfg, key, section->children)
        if (!sb_cfg_is(key, names))
            sb_warn(diags, SB_DIAG_UNKNOWN_KEY, key->where, "[%.*s] has no key '%.*s'", SB_FMT(section->name),
                    SB_FMT(key->name));
}

// ---- Values

sb_str sb_cfg_text(const sb_cfg *section, const char *names) {
    const sb_cfg *key = sb_cfg_child(section, names);
    return key ? key->value : SB_STR("");
}

bool sb_cfg_flag(const sb_cfg *section, const char *names) {
    return sb_str_among_nocase(sb_cfg_text(section, names), "true|1", '|');
}

static double parse_number(sb_diags *diags, sb_str text, sb_location where, double fallback) {
    double number = 0;
    text = sb_text_trim(text);
    if (text.size && sb_bve_number(diags, where, text, &number) && fabs(number) <= LARGEST_NUMBER)
        return number;
    if (text.size)
        sb_warn(diags, SB_DIAG_BAD_NUMBER, where, "'%.*s' is not a usable number; %s is used", SB_FMT(text),
                sb_number_text(fallback).at);
    return fallback;
}

double sb_cfg_number(sb_diags *diags, const sb_cfg *section, const char *names, double fallback) {
    const sb_cfg *key = sb_cfg_child(section, names);
    return key ? parse_number(diags, key->value, key->value_where, fallback) : fallback;
}

static sb_vec3 parse_vector(sb_diags *diags, sb_str text, sb_location where, unsigned count, sb_vec3 fallback) {
    double numbers[] = {fallback.x, fallback.y, fallback.z};
    sb_str rest = text, cell;
    sb_bve_warn_of_split_numbers(diags, where, text, count);
    for (unsigned i = 0; text.size && i < count; i++) {
        if (!sb_str_cut(&rest, ',', &cell) && i + 1 < count) {
            sb_warn(diags, SB_DIAG_MISSING_ARGUMENT, where, "'%.*s' should be %u numbers; it is ignored", SB_FMT(text),
                    count);
            return fallback;
        }
        numbers[i] = parse_number(diags, cell, where, numbers[i]);
    }
    return (sb_vec3){numbers[0], numbers[1], numbers[2]};
}

sb_vec3 sb_cfg_vector(sb_diags *diags, const sb_cfg *section, const char *names, unsigned count, sb_vec3 fallback) {
    const sb_cfg *key = sb_cfg_child(section, names);
    return key ? parse_vector(diags, key->value, key->value_where, count, fallback) : fallback;
}

static bool parse_hexadecimal(sb_str text, uint32_t *number) {
    *number = 0;
    for (size_t i = 0; i < text.size; i++) {
        char c = sb_lower(text.at[i]);
        if (!sb_is_digit(c) && (c < 'a' || c > 'f'))
            return false;
        *number = *number << 4 | (uint32_t)(sb_is_digit(c) ? c - '0' : c - 'a' + 10);
    }
    return text.size > 0;
}

sb_rgba sb_cfg_parse_color(sb_diags *diags, sb_str text, sb_location where, sb_rgba fallback) {
    uint32_t rgb = 0;
    if (sb_str_starts_nocase(text, "#") && text.size <= 7 && parse_hexadecimal(sb_str_skip(text, 1), &rgb))
        return (sb_rgba){(uint8_t)(rgb >> 16), (uint8_t)(rgb >> 8), (uint8_t)rgb, 255};
    if (memchr(text.at, ',', text.size)) {
        sb_vec3 v = parse_vector(diags, text, where, 3, (sb_vec3){fallback.r, fallback.g, fallback.b});
        return (sb_rgba){(uint8_t)sb_clamp(v.x, 0, 255), (uint8_t)sb_clamp(v.y, 0, 255), (uint8_t)sb_clamp(v.z, 0, 255),
                         255};
    }
    if (text.size)
        sb_warn(diags, SB_DIAG_BAD_VALUE, where, "'%.*s' is not a colour such as #0000FF; it is ignored", SB_FMT(text));
    return fallback;
}

sb_rgba sb_cfg_color(sb_diags *diags, const sb_cfg *section, const char *names, sb_rgba fallback) {
    const sb_cfg *key = sb_cfg_child(section, names);
    return key ? sb_cfg_parse_color(diags, key->value, key->value_where, fallback) : fallback;
}
