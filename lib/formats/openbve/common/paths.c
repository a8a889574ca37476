#include "formats/openbve/common/paths.h"

#include "base/path.h"

// Until sb_files_find() has settled a name's code page, half of a character in Shift-JIS, GBK or Big5 can look like
// '\' or '|'.
static bool may_be_trail_byte(sb_str text, size_t i) {
    return i && (uint8_t)text.at[i - 1] >= 0x80;
}

static bool has_drive(sb_str name) {
    return name.size > 2 && sb_is_letter(name.at[0]) && name.at[1] == ':';
}

static bool has_forbidden_character(sb_str name) {
    for (size_t i = 0; i < name.size; i++)
        if (strchr(":*?\"<>", name.at[i]) || (name.at[i] == '|' && !may_be_trail_byte(name, i)))
            return true;
    return false;
}

static sb_str take_alternative(sb_str *rest) {
    size_t size = 0;
    while (size < rest->size && !(rest->at[size] == '?' && sb_str_starts_nocase(sb_str_skip(*rest, size), "??")))
        size++;
    sb_str name = sb_str_trim(sb_str_first(*rest, size));
    *rest = sb_str_skip(*rest, size + 2);
    return name;
}

static const char *find_relative(sb_files *files, const char *folder, sb_str name) {
    return has_forbidden_character(name) ? NULL : sb_files_find(files, folder, name);
}

// An absolute path refers to the author's own disk, but the file has usually been packed beside the object.
static const char *find_last_part(sb_files *files, const char *folder, sb_str name) {
    for (size_t i = name.size; i-- > 0;) {
        if (!sb_is_slash(name.at[i]))
            continue;
        const char *found = find_relative(files, folder, sb_str_skip(name, i + 1));
        if (found || !may_be_trail_byte(name, i))
            return found;
    }
    return find_relative(files, folder, name);
}

const char *sb_bve_find(sb_importer *importer, const char *from_file, sb_str name) {
    const char *folder = sb_path_folder(importer->arena, from_file), *found = NULL;
    while (name.size && !found) {
        sb_str one = take_alternative(&name);
        found = has_drive(one) ? find_last_part(importer->files, folder, sb_str_skip(one, 2))
                               : find_relative(importer->files, folder, one);
    }
    return found;
}

bool sb_bve_path_is_invalid(sb_str name) {
    while (name.size) {
        sb_str one = take_alternative(&name);
        if (has_forbidden_character(has_drive(one) ? sb_str_skip(one, 2) : one))
            return true;
    }
    return false;
}
