// Checks across files. The lookups that readers made tell which names were misspelt, and a search of the text for those
// names tells where.
#include "pipeline/check.h"

#include "base/encoding.h"
#include "base/findings.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/format.h"
#include "formats/openbve/installer/installer.h"
#include "pipeline/mentions.h"

typedef struct checker {
    sb_arena *arena;
    const sb_scan *scan;
    const sb_disk *disk;
    sb_diags *diags;
    sb_importer importer; // for asking the formats about files
    sb_map read;          // the paths that assets have read
    sb_map used;          // those, the paths that they have looked up, and their side files
    sb_map parts;         // the paths that an asset other than their own has used
    bool has_main_asset;
    sb_diags *forgiven; // names in another letter case, where the simulator does not mind
} checker;

// ---- Paths that work only on Windows

// The results of one asset's file lookups.
typedef struct lookups {
    sb_map misspelt; // a name as written, to an index into `real_names`
    sb_names real_names;
    sb_map read;   // the names of the files that it read
    bool is_exact; // letter case and backslashes matter in the asset's format
} lookups;

static lookups lookups_of(const checker *c, sb_arena *scratch, const sb_job *job) {
    lookups l = {.misspelt.arena = scratch, .read = {.arena = scratch, .ignore_case = true}};
    SB_EACH (const sb_dependency, dependency, job->result.dependencies) {
        const char *name = sb_path_name(dependency->path), *real = NULL;
        if (dependency->kind == SB_DEPENDENCY_CONTENT)
            sb_map_put(&l.read, sb_str_of(name), 1);
        if (dependency->kind == SB_DEPENDENCY_SPELLING)
            real = c->disk->match(c->disk, sb_path_folder(scratch, dependency->path), name);
        if (real && strcmp(real, name) != 0)
            sb_map_put(&l.misspelt, sb_str_of(name), SB_PUSH(scratch, &l.real_names, real));
    }
    return l;
}

static const char *find_drive(sb_str line) {
    for (size_t i = 0; i + 2 < line.size; i++)
        if (sb_is_letter(line.at[i]) && line.at[i + 1] == ':' && sb_is_slash(line.at[i + 2]) &&
            (!i || !sb_is_letter(line.at[i - 1])))
            return line.at + i;
    return NULL;
}

// Returns whether the line names a file that was read. A name that is in `reported` is not reported again.
static bool check_line(checker *c, const lookups *l, const sb_lines *lines, const sb_mentions *names,
                       sb_map *reported) {
    bool names_a_file = false;
    SB_EACH (const sb_str, name, *names)
        names_a_file |= sb_map_get(&l->read, *name) != SB_NONE;
    SB_EACH (const sb_str, name, *names) {
        uint32_t real = names_a_file ? sb_map_get(&l->misspelt, *name) : SB_NONE;
        if (real == SB_NONE || sb_map_get(reported, *name) != SB_NONE)
            continue;
        sb_map_put(reported, *name, 1);
        sb_location where = sb_lines_at(lines, name->at);
        if (l->is_exact)
            sb_warn(c->diags, SB_DIAG_WINDOWS_PATH, where,
                    "'%.*s' is '%s' on the disk; only Windows ignores letter case", SB_FMT(*name),
                    l->real_names.at[real]);
        else
            sb_note(c->forgiven, SB_DIAG_WINDOWS_PATH, where,
                    "'%.*s' is '%s' on the disk; the simulator ignores letter case", SB_FMT(*name),
                    l->real_names.at[real]);
    }
    const char *drive = names_a_file ? find_drive(lines->line) : NULL;
    if (drive)
        sb_warn(c->diags, SB_DIAG_WINDOWS_PATH, sb_lines_at(lines, drive),
                "this path starts at the drive %.2s, so it works only on its author's Windows machine", drive);
    return names_a_file;
}

static void check_paths_in(checker *c, sb_arena *scratch, const lookups *l, const char *path) {
    sb_str text;
    if (!sb_read_if_text(c->disk, scratch, path, &text))
        return;
    sb_mentions names = {0};
    sb_map reported = {.arena = scratch};
    bool noted = false;
    for (sb_lines lines = sb_lines_of(path, text); sb_lines_next(&lines);) {
        sb_str line = sb_str_trim(lines.line);
        if (sb_str_starts_nocase(line, ";") || sb_str_starts_nocase(line, "//") || sb_str_starts_nocase(line, "#"))
            continue;
        sb_mentions_in_line(scratch, line, &names);
        const char *backslash = check_line(c, l, &lines, &names, &reported) ? memchr(line.at, '\\', line.size) : NULL;
        if (backslash && l->is_exact && !noted)
            sb_note(c->diags, SB_DIAG_WINDOWS_PATH, sb_lines_at(&lines, backslash),
                    "this file separates folders with '\\', as only Windows does; '/' works everywhere");
        noted |= backslash != NULL;
    }
}

static void check_paths(checker *c, const sb_job *job, const sb_format *format) {
    sb_arena *scratch = sb_arena_child(c->arena);
    lookups l = lookups_of(c, scratch, job);
    l.is_exact = format->has_exact_paths;
    SB_EACH (const sb_dependency, dependency, job->result.dependencies) {
        if (dependency->kind != SB_DEPENDENCY_CONTENT || sb_map_get(&c->read, sb_str_of(dependency->path)) != SB_NONE)
            continue;
        sb_map_put(&c->read, sb_str_of(dependency->path), 1);
        if (l.read.count > 1)
            check_paths_in(c, scratch, &l, dependency->path);
    }
    sb_arena_free(scratch);
}

static void note_forgiven(const checker *c, bool each) {
    sb_findings all = sb_findings_ranked(c->arena, sb_findings_of(c->arena, c->forgiven, 0));
    if (!each && all.count > 1) {
        all.at[0].message = sb_sprintf(c->arena, "%s, here and in %u more", all.at[0].message, all.count - 1);
        all.count = 1;
    }
    SB_EACH (const sb_diag, diag, all)
        sb_diags_add(c->diags, diag);
}

// ---- Unused and duplicate files

// Several files of one asset may each have a job, so the same warning can come more than once.
static void find_side_files(checker *c, const sb_job *job, const sb_format *format, sb_map *reported) {
    sb_names paths = {0};
    c->importer.diags = sb_diags_in(c->arena);
    format->side_files(&c->importer, job->path, &paths);
    for (uint32_t i = 0; i < paths.count; i++)
        sb_map_put(&c->used, sb_str_of(sb_path_normal(c->arena, paths.at[i])), 1);
    sb_findings found = sb_findings_of(c->arena, c->importer.diags, 0);
    SB_EACH (const sb_diag, diag, found) {
        uint32_t *slot =
            sb_map_slot(reported, sb_str_of(sb_sprintf(c->arena, "%s: %s", diag->where.file, diag->message)));
        if (*slot == SB_NONE)
            sb_diags_add(c->diags, diag);
        *slot = 1;
    }
}

// An object or a model may stand alone in a library of them. Beside a route or a train, it is there to be used.
static void check_unused_parts(checker *c, const sb_map *mentioned) {
    SB_EACH (const sb_job, job, c->scan->jobs) {
        const sb_format *format = job->result.skipped ? NULL : sb_format_to_read(&c->importer, job->path);
        if (format && !format->is_main && sb_map_get(&c->parts, sb_str_of(job->path)) == SB_NONE &&
            !sb_is_mentioned(mentioned, c->importer.files, job->path))
            sb_note(c->diags, SB_DIAG_UNUSED_FILE, sb_in_file(job->path), "no other asset here uses this object");
    }
}

static void check_unused(checker *c) {
    const sb_names *files = &c->scan->files;
    sb_map mentioned = {.arena = c->arena, .ignore_case = true};
    for (uint32_t i = 0; i < files->count; i++)
        if (sb_map_get(&c->read, sb_str_of(files->at[i])) == SB_NONE)
            sb_mentions_add(&mentioned, c->disk, files->at[i]);
    for (uint32_t i = 0; i < files->count; i++) {
        const char *path = files->at[i];
        if (sb_has_extension(path, SB_MEDIA) && sb_map_get(&c->used, sb_str_of(path)) == SB_NONE &&
            !sb_is_mentioned(&mentioned, c->importer.files, path) && !sb_bve_describes_package(path))
            sb_note(c->diags, SB_DIAG_UNUSED_FILE, sb_in_file(path), "no asset here uses this file");
    }
    if (c->has_main_asset)
        check_unused_parts(c, &mentioned);
}

static void check_duplicates(checker *c) {
    const sb_names *files = &c->scan->files;
    const sb_digest unreadable = {0}, empty = sb_digest_of("", 0);
    sb_map by_content = {.arena = c->arena}, by_name = {.arena = c->arena};
    for (uint32_t i = 0; i < files->count; i++) {
        const char *path = files->at[i];
        uint32_t *first = sb_map_slot(&by_name, sb_str_of(sb_name_fold(c->arena, sb_str_of(path))));
        if (*first != SB_NONE)
            sb_warn(c->diags, SB_DIAG_DUPLICATE, sb_in_file(path),
                    "only letter case tells this file from '%s'; Windows keeps one of them", files->at[*first]);
        *first = SB_MIN(*first, i);

        sb_digest digest = sb_tree_digest(c->scan->tree, path);
        first = sb_map_slot(&by_content, SB_KEY(digest));
        if (*first != SB_NONE && !sb_digest_equal(digest, unreadable) && !sb_digest_equal(digest, empty))
            sb_note(c->diags, SB_DIAG_DUPLICATE, sb_in_file(path), "this file is a duplicate of '%s'",
                    files->at[*first]);
        *first = SB_MIN(*first, i);
    }
}

// ---- All together

static void check_asset(checker *c, const sb_job *job, sb_map *reported) {
    sb_job_report(job, c->scan->workspace, reported, c->diags);
    const sb_format *format = job->result.skipped ? NULL : sb_format_to_read(&c->importer, job->path);
    if (!format)
        return;
    check_paths(c, job, format);
    SB_EACH (const sb_dependency, dependency, job->result.dependencies) {
        const char *path = sb_dependency_file(c->arena, dependency, c->disk);
        if (path)
            sb_map_put(&c->used, sb_str_of(path), 1);
        if (path && strcmp(path, job->path) != 0)
            sb_map_put(&c->parts, sb_str_of(path), 1);
    }
    c->has_main_asset |= format->is_main && format->is_main(&c->importer, job->path);
    if (format->side_files)
        find_side_files(c, job, format, reported);
}

void sb_check(const sb_scan *scan, bool lists_forgiven, sb_diags *diags) {
    sb_arena *arena = sb_arena_child(scan->arena);
    sb_files files = sb_files_on(arena, &scan->tree->disk);
    sb_options options = {0};
    checker c = {.arena = arena,
                 .scan = scan,
                 .disk = files.disk,
                 .diags = diags,
                 .importer = sb_importer_for(sb_scene_new(arena), arena, &files, &options, NULL),
                 .read.arena = arena,
                 .used.arena = arena,
                 .parts.arena = arena,
                 .forgiven = sb_diags_in(arena)};
    sb_map reported = {.arena = arena};
    SB_EACH (const sb_job, job, scan->jobs)
        check_asset(&c, job, &reported);
    note_forgiven(&c, lists_forgiven);
    check_unused(&c);
    check_duplicates(&c);
    sb_arena_free(arena);
}
