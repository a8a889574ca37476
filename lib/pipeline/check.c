// No format is known here. The lookups that readers made tell which names were misspelt, and a search of the text for
// those names tells where.
#include "pipeline/check.h"

#include "base/text.h"
#include "base/unicode.h"
#include "formats/format.h"
#include "pipeline/mentions.h"
#include "pipeline/paths.h"

#include <stdlib.h>

typedef struct checker {
    sb_arena *arena;
    const sb_survey *survey;
    const sb_disk *disk;
    sb_diags *diags;
    sb_map used;      // the paths that assets have read
    sb_map mentioned; // the names in routes, panels and other text that is no asset
} checker;

// ---- Paths that work only on Windows

// What one asset's lookups came to.
typedef struct lookups {
    sb_map misspelt; // a name as written, to an index into `real_names`
    sb_names real_names;
    sb_map read; // the names of the files that it read
} lookups;

static lookups lookups_of(const checker *c, sb_arena *scratch, const sb_job *job) {
    lookups l = {.misspelt.arena = scratch, .read = {.arena = scratch, .ignore_case = true}};
    SB_EACH (const sb_answer, answer, job->record.answers) {
        const char *name = sb_path_name(answer->path), *real = NULL;
        if (answer->question == SB_ASK_READ)
            sb_map_put(&l.read, sb_str_of(name), 1);
        if (answer->question == SB_ASK_MATCH)
            real = c->disk->match(c->disk, sb_path_folder(scratch, answer->path), name);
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

// Returns whether the line names a file that was read. A name that is `told` already is passed over.
static bool check_line(checker *c, const lookups *l, const sb_lines *lines, const sb_mentions *names, sb_map *told) {
    bool names_a_file = false;
    SB_EACH (const sb_str, name, *names)
        names_a_file |= sb_map_get(&l->read, *name) != SB_NONE;
    SB_EACH (const sb_str, name, *names) {
        uint32_t real = names_a_file ? sb_map_get(&l->misspelt, *name) : SB_NONE;
        if (real == SB_NONE || sb_map_get(told, *name) != SB_NONE)
            continue;
        sb_map_put(told, *name, 1);
        sb_warn(c->diags, SB_DIAG_WINDOWS_PATH, sb_lines_at(lines, name->at),
                "'%.*s' is '%s' on the disk; only Windows ignores letter case", SB_FMT(*name), l->real_names.at[real]);
    }
    const char *drive = names_a_file ? find_drive(lines->line) : NULL;
    if (drive)
        sb_warn(c->diags, SB_DIAG_WINDOWS_PATH, sb_lines_at(lines, drive),
                "this path starts at the drive %.2s, so it works only on its author's Windows machine", drive);
    return names_a_file;
}

// Simulators on other systems put up with backslashes, and most content is full of them: one note a file will do.
static void check_paths_in(checker *c, sb_arena *scratch, const lookups *l, const char *path) {
    sb_str text;
    if (!sb_read_if_text(c->disk, scratch, path, &text))
        return;
    sb_mentions names = {0};
    sb_map told = {.arena = scratch};
    bool noted = false;
    for (sb_lines lines = sb_lines_of(path, text); sb_lines_next(&lines);) {
        sb_str line = sb_str_trim(lines.line);
        if (sb_str_starts_nocase(line, ";") || sb_str_starts_nocase(line, "//") || sb_str_starts_nocase(line, "#"))
            continue;
        sb_mentions_in_line(scratch, line, &names);
        const char *backslash = check_line(c, l, &lines, &names, &told) ? memchr(line.at, '\\', line.size) : NULL;
        if (backslash && !noted)
            sb_note(c->diags, SB_DIAG_WINDOWS_PATH, sb_lines_at(&lines, backslash),
                    "this file separates folders with '\\', as only Windows does; '/' works everywhere");
        noted |= backslash != NULL;
    }
}

static void check_paths(checker *c, const sb_job *job) {
    sb_arena *scratch = sb_arena_child(c->arena);
    lookups l = lookups_of(c, scratch, job);
    SB_EACH (const sb_answer, answer, job->record.answers) {
        if (answer->question != SB_ASK_READ || sb_map_get(&c->used, sb_str_of(answer->path)) != SB_NONE)
            continue;
        sb_map_put(&c->used, sb_str_of(answer->path), 1);
        if (l.read.count > 1)
            check_paths_in(c, scratch, &l, answer->path);
    }
    sb_arena_free(scratch);
}

// ---- Unused and duplicate files

// OpenBVE takes some pictures and all of a train's sounds by their place, with no file naming them.
static bool is_used_by_place(checker *c, const char *path) {
    const sb_disk *disk = c->disk;
    const char *folder = sb_path_folder(c->arena, path);
    bool by_name = sb_str_is_nocase(sb_path_stem(path), "train") || sb_has_extension(path, "wav");
    return sb_str_is_nocase(sb_path_stem(path), "Package") || (by_name && disk->match(disk, folder, "train.dat"));
}

static void check_unused(checker *c) {
    const sb_names *files = &c->survey->files;
    for (uint32_t i = 0; i < files->count; i++)
        if (sb_map_get(&c->used, sb_str_of(files->at[i])) == SB_NONE)
            sb_mentions_add(&c->mentioned, c->disk, files->at[i]);
    for (uint32_t i = 0; i < files->count; i++) {
        const char *path = files->at[i];
        if (sb_has_extension(path, SB_MEDIA) && sb_map_get(&c->used, sb_str_of(path)) == SB_NONE &&
            !sb_is_mentioned(&c->mentioned, c->disk, path) && !is_used_by_place(c, path))
            sb_warn(c->diags, SB_DIAG_UNUSED_FILE, sb_in_file(path), "nothing here uses this file");
    }
}

// Two equal objects may well differ by the textures beside them, so of those there is only a note.
static void check_duplicates(checker *c) {
    const sb_names *files = &c->survey->files;
    const sb_digest unreadable = {0}, empty = sb_digest_of("", 0);
    sb_map by_content = {.arena = c->arena}, by_name = {.arena = c->arena};
    for (uint32_t i = 0; i < files->count; i++) {
        const char *path = files->at[i];
        uint32_t *first = sb_map_slot(&by_name, sb_str_of(sb_utf8_fold(c->arena, sb_str_of(path))));
        if (*first != SB_NONE)
            sb_warn(c->diags, SB_DIAG_DUPLICATE, sb_in_file(path),
                    "only letter case tells this file from '%s'; Windows keeps one of them", files->at[*first]);
        *first = SB_MIN(*first, i);

        sb_digest digest = sb_tree_digest(c->survey->tree, path);
        first = sb_map_slot(&by_content, SB_KEY(digest));
        if (*first != SB_NONE && !sb_digest_equal(digest, unreadable) && !sb_digest_equal(digest, empty))
            (sb_has_extension(path, SB_MEDIA) ? sb_warn : sb_note)(
                c->diags, SB_DIAG_DUPLICATE, sb_in_file(path), "this file is a duplicate of '%s'", files->at[*first]);
        *first = SB_MIN(*first, i);
    }
}

// ---- All together

static int by_place(const void *a, const void *b) {
    const sb_diag *x = *(const sb_diag *const *)a, *y = *(const sb_diag *const *)b;
    int order = strcmp(x->where.file, y->where.file);
    order = order ? order : (x->where.line > y->where.line) - (x->where.line < y->where.line);
    return order ? order : (x > y) - (x < y);
}

static void add_sorted(const checker *c, sb_diags *diags) {
    SB_ARRAY(const sb_diag *) all = {0};
    for (uint32_t i = 0; i < sb_diags_count(c->diags); i++) {
        const sb_diag *diag = sb_diags_get(c->diags, i);
        if (diag->where.file)
            SB_PUSH(c->arena, &all, diag);
        else
            sb_diags_add(diags, diag);
    }
    if (all.count)
        qsort(all.at, all.count, sizeof *all.at, by_place);
    for (uint32_t i = 0; i < all.count; i++)
        sb_diags_add(diags, all.at[i]);
}

void sb_check(const sb_survey *survey, sb_diags *diags) {
    sb_arena *arena = sb_arena_child(survey->arena);
    checker c = {arena,
                 survey,
                 &survey->tree->disk,
                 sb_diags_in(arena),
                 .used.arena = arena,
                 .mentioned = {.arena = arena, .ignore_case = true}};
    sb_map told = {.arena = arena};
    SB_EACH (const sb_job, job, survey->jobs) {
        sb_job_tell(job, &survey->workspace, &told, c.diags);
        if (!job->record.skipped)
            check_paths(&c, job);
    }
    check_unused(&c);
    check_duplicates(&c);
    add_sorted(&c, diags);
    sb_arena_free(arena);
}
