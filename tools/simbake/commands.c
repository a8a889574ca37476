// What several commands share.
#include "simbake/commands.h"

#include "base/encoding.h"
#include "base/number.h"
#include "convert/convert.h"

static const char *flag_option(sb_arena *arena, const char *text, void *field) {
    sb_options *options = field;
    sb_str value = sb_str_of(text), name;
    if (!sb_str_cut(&value, '=', &name) || !name.size)
        return "NAME=VALUE";
    SB_ARRAY(sb_option) all = {(sb_option *)options->options, (uint32_t)options->option_count, 0};
    SB_PUSH(arena, &all, (sb_option){sb_str_copy(arena, name), value.at});
    options->options = all.at;
    options->option_count = all.count;
    return NULL;
}

static const char *flag_map(sb_arena *arena, const char *text, void *field) {
    sb_options *options = field;
    sb_names all = {(const char **)options->maps, (uint32_t)options->map_count, 0};
    SB_PUSH(arena, &all, text);
    options->maps = all.at;
    options->map_count = all.count;
    return strchr(text, '=') ? NULL : "NAME=FORMULA";
}

static const char *flag_search(sb_arena *arena, const char *text, void *field) {
    sb_options *options = field;
    sb_names all = {.at = (const char **)options->search, .count = (uint32_t)options->search_count};
    SB_PUSH(arena, &all, text);
    options->search = all.at;
    options->search_count = all.count;
    return NULL;
}

static const char *flag_encoding(sb_arena *arena, const char *text, void *field) {
    return sb_encoding_is_known(text) ? flag_text(arena, text, field) : "an encoding such as CP932, CP1251 or UTF-16LE";
}

static const char *flag_textures(sb_arena *arena, const char *text, void *field) {
    (void)arena;
    return sb_textures_named(sb_str_of(text), field) ? NULL : SB_TEXTURES_NAMES;
}

const char *flag_format(sb_arena *arena, const char *text, void *field) {
    const char *format = *(const char **)field = sb_str_lower(arena, sb_str_of(text + (*text == '.')));
    bool writable = !strpbrk(format, "./\\") && sb_format_to_write(sb_sprintf(arena, "asset.%s", format));
    return writable ? NULL : "the extension of a format that can be written, such as glb";
}

const flag read_flags[] = {
    {"--asset", 0, "NAME", "which asset of a folder, an archive or a package", flag_text, offsetof(sb_options, asset)},
    {"--map", 0, "NAME=FORMULA", "feed an input, or play clip.NAME from 0 to 1, by other inputs", flag_map, 0},
    {"--map-file", 0, "FILE", "the same, a line each", flag_text, offsetof(sb_options, map_file)},
    {"--option", 0, "NAME=VALUE", "a reader's or writer's option; `simbake formats` lists them", flag_option, 0},
    {"--strict", 0, NULL, "fail on any warning or loss", flag_switch, offsetof(sb_options, strict)},
    {"--search", 0, "FOLDER", "let the add-on read files there too; may be repeated", flag_search, 0},
    {"--encoding", 0, "NAME", "of text and zipped names that are not UTF-8, such as CP932", flag_encoding,
     offsetof(sb_options, encoding)},
    {0},
};

const flag *const option_flags = &read_flags[3], *const addon_flags = &read_flags[5],
                  *const encoding_flags = &read_flags[6];

const flag bake_flags[] = {
    {"--textures", 0, "PROFILE", "keep (default), lossless, small (default in pages) or gpu; in glTF: keep or small",
     flag_textures, offsetof(sb_options, textures)},
    {"--lod", 0, "N", "generate N coarser levels for meshes that have none", flag_count,
     offsetof(sb_options, lod_levels)},
    {"--tolerance", 0, "METRES", "how far a lossy step may move any point (default 0.0001)", flag_positive,
     offsetof(sb_options, tolerance_m)},
    {"--no-bake", 0, NULL, "leave every formula live and every part apart", flag_switch, offsetof(sb_options, no_bake)},
    {"--jobs", 'j', "N", "threads to use (default: one a core)", flag_count, offsetof(sb_options, threads)},
    {0},
};

const flag force_flags[] = {
    {"--force", 0, NULL, "replace even files that simbake did not write, or that were edited since", flag_switch, 0},
    {0},
};

int exit_status(bool done, const sb_options *options, sb_diags *diags) {
    if (done && sb_strictly_clean(options, diags))
        return EXIT_DONE;
    for (uint32_t i = 0; i < sb_diags_count(diags); i++)
        if (sb_diag_is(sb_diags_get(diags, i), SB_DIAG_UNKNOWN_OPTION))
            return EXIT_USAGE;
    return EXIT_FAILED;
}

const char *counted(sb_arena *arena, uint64_t count, const char *noun) {
    return sb_sprintf(arena, "%llu %s%s", (unsigned long long)count, noun, count == 1 ? "" : "s");
}

void print_summary(sb_arena *arena, const char *path, const sb_summary *summary) {
    printf("%s: %s%s%s, %s, %s, %s, %s\n", printable(arena, path), sb_size_text(summary->bytes).at,
           summary->files > 1 ? " in " : "", summary->files > 1 ? counted(arena, summary->files, "file") : "",
           counted(arena, summary->nodes, "node"), counted(arena, summary->triangles, "triangle"),
           counted(arena, summary->images, "image"), counted(arena, summary->drivers, "driver"));
}
