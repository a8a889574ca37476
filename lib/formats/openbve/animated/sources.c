#include "formats/openbve/animated/sources.h"

#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "formats/format.h"
#include "formats/openbve/common/obj.h"
#include "formats/openbve/common/paths.h"

typedef struct loader {
    sb_importer *importer;
    sb_map paths;                           // to an index into `sources`
    SB_ARRAY(sb_animated_source *) sources; // NULL for a file that cannot be read
    bool failed;                            // a cycle or a limit was met, so reading stops
} loader;

static sb_animated_source *load_source(loader *l, const char *path);

static const char *find_file(loader *l, sb_excerpt name, const char *consequence) {
    const char *path = sb_bve_find(l->importer, name.where.file, name.text);
    if (!path && sb_bve_path_is_invalid(name.text))
        sb_warn(l->importer->diags, SB_DIAG_BAD_PATH, name.where, "'%.*s' is not a valid path; %s", SB_FMT(name.text),
                consequence);
    else if (!path)
        sb_warn(l->importer->diags, SB_DIAG_MISSING_FILE, name.where, "cannot find '%.*s'; %s", SB_FMT(name.text),
                consequence);
    return path;
}

static void load_model(loader *l, sb_animated_source *into, const char *path, sb_location where,
                       sb_animated_file *file) {
    sb_importer *importer = l->importer;
    file->name = sb_utf8_repair(importer->arena, sb_path_stem(path));
    if (!sb_has_extension(path, "animated")) {
        file->asset = sb_bve_import_object(importer, path, where);
        into->nodes += file->asset == SB_NONE ? 0 : importer->scene->assets.at[file->asset].nodes.count;
        return;
    }
    if (!sb_import_enter(importer, path, where)) {
        l->failed = true;
        return;
    }
    file->source = load_source(l, path);
    sb_import_leave(importer);
    if (file->source) {
        into->nodes += file->source->nodes + 1;
        into->depth = SB_MAX(into->depth, file->source->depth + 1);
    }
}

static void load_includes(loader *l, sb_animated_source *into, sb_animated_part *part) {
    uint32_t count = part->section->files.count;
    for (uint32_t i = 0; i < count && !l->failed; i++) {
        sb_excerpt name = part->section->files.at[i];
        const char *path = find_file(
            l, name, i + 1 < count ? "as in OpenBVE, the rest of this [Include] is left out too" : "it is left out");
        if (!path)
            return;
        load_model(l, into, path, name.where, &part->files[i]);
    }
}

static bool is_gap(sb_excerpt name) {
    return !name.text.size || sb_str_is_nocase(name.text, "null");
}

static void load_states(loader *l, sb_animated_source *into, sb_animated_part *part) {
    for (uint32_t i = 0; i < part->section->files.count; i++) {
        sb_excerpt name = part->section->files.at[i];
        const char *path = is_gap(name) ? NULL : find_file(l, name, "that state shows nothing");
        if (path && sb_has_extension(path, "animated"))
            sb_warn(l->importer->diags, SB_DIAG_MISPLACED, name.where,
                    "'%.*s' is animated and belongs in an [Include]; that state shows nothing", SB_FMT(name.text));
        else if (path)
            load_model(l, into, path, name.where, &part->files[i]);
    }
}

static void load_sounds(loader *l, sb_animated_part *part) {
    for (uint32_t i = 0; i < part->section->files.count; i++) {
        sb_excerpt name = part->section->files.at[i];
        if (is_gap(name))
            continue;
        const char *path = sb_bve_find(l->importer, name.where.file, name.text);
        if (!path) {
            sb_warn_once(l->importer->diags, SB_DIAG_MISSING_FILE, name.where,
                         "cannot find the sound '%.*s'; it is left out", SB_FMT(name.text));
            continue;
        }
        part->files[i].name = sb_utf8_repair(l->importer->arena, sb_path_stem(path));
        part->files[i].sound = sb_import_sound(l->importer, path, name.where);
    }
}

static void load_part(loader *l, sb_animated_source *into, const sb_section *section) {
    sb_arena *arena = l->importer->arena;
    sb_animated_part part = {section, SB_NEW(arena, sb_animated_file, section->files.count),
                             SB_NEW(arena, sb_formula, section->functions.count)};
    for (uint32_t i = 0; i < section->files.count; i++)
        part.files[i] = (sb_animated_file){.asset = SB_NONE, .sound = SB_NONE};
    if (section->kind == SB_SECTION_INCLUDE)
        load_includes(l, into, &part);
    else if (section->kind == SB_SECTION_OBJECT)
        load_states(l, into, &part);
    else
        load_sounds(l, &part);
    // Every file name counts towards the limit, since even one that gives no node costs work in every copy.
    into->nodes += 1 + section->files.count;
    SB_PUSH(arena, &into->parts, part);

    if (!l->failed && into->nodes > SB_LIMIT_NODES)
        l->failed = !SB_REPORT_LIMIT(l->importer->diags, section->where, SB_LIMIT_NODES, "nodes with all includes");
    if (!l->failed && into->depth > SB_LIMIT_INCLUDE_DEPTH)
        l->failed = !SB_REPORT_LIMIT(l->importer->diags, section->where, SB_LIMIT_INCLUDE_DEPTH, "nested includes");
}

// A script is not run, but a release needs it. Its arguments follow a '?'.
static void find_scripts(sb_importer *importer, const char *path, const sb_section *section) {
    SB_EACH (const sb_excerpt, script, section->scripts) {
        sb_str arguments = script->text, name;
        sb_str_cut(&arguments, '?', &name);
        if (!sb_bve_find(importer, path, sb_str_trim(name)))
            sb_warn(importer->diags, SB_DIAG_MISSING_FILE, script->where, "cannot find the script '%.*s'",
                    SB_FMT(name));
    }
}

static sb_animated_source *read_source(loader *l, const char *path) {
    sb_importer *importer = l->importer;
    sb_str text;
    if (!sb_import_text(importer, importer->arena, path, &text))
        return NULL;
    if (!text.size && importer->open_files.count == 1) // an empty included file is a placeholder
        sb_warn(importer->diags, SB_DIAG_CUT_SHORT, sb_in_file(path), "the file is empty, and shows nothing");
    sb_animated_source *source = SB_NEW(importer->arena, sb_animated_source, 1);
    sb_sections sections = sb_sections_parse(importer->arena, sb_copy(importer->arena, path), text, importer->diags);
    for (uint32_t i = 0; i < sections.count && !l->failed; i++) {
        find_scripts(importer, path, &sections.at[i]);
        load_part(l, source, &sections.at[i]);
    }
    return l->failed ? NULL : source;
}

static sb_animated_source *load_source(loader *l, const char *path) {
    uint32_t known = sb_map_get(&l->paths, sb_str_of(path));
    if (known != SB_NONE)
        return l->sources.at[known];
    sb_animated_source *source = read_source(l, path);
    sb_map_put(&l->paths, sb_str_of(path), SB_PUSH(l->importer->arena, &l->sources, source));
    return source;
}

sb_animated_source *sb_animated_load(sb_importer *importer, const char *path) {
    loader *l = sb_import_state(importer, "animated", sizeof *l);
    l->importer = importer;
    l->paths.arena = importer->arena;
    l->failed = false;
    return load_source(l, path);
}
