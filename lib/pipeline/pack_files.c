#include "pipeline/pack_files.h"

#include "formats/format.h"
#include "formats/openbve/installer/installer.h"
#include "pipeline/mentions.h"
#include "pipeline/patterns.h"
#include "pipeline/release.h"

typedef struct chooser {
    sb_arena *arena;
    const sb_plan *plan;
    const sb_target *target;
    sb_files files;
    sb_diags *diags;
    sb_pack_files members;
    sb_map by_path;  // to an index into `members`
    sb_map reported; // the files outside a source's root
} chooser;

// A file of one of the step's sources.
typedef struct candidate {
    sb_pack_file member;
    bool is_named;    // by a <files> element
    bool is_excluded; // by the source, or by a <files> element
} candidate;
typedef SB_ARRAY(candidate) candidates;

static bool is_zip_of_sources(const sb_step *step) {
    return !step->format && !step->conversions.count;
}

// The manifest of an earlier release, unpacked among the sources, would contradict the new one.
static void add(chooser *c, sb_pack_file member, bool is_needed) {
    if (strcmp(sb_path_name(member.name), SB_MANIFEST_NAME) == 0)
        return;
    uint32_t *index = sb_map_slot(&c->by_path, sb_str_of(member.path));
    if (*index == SB_NONE)
        *index = SB_PUSH(c->arena, &c->members, member);
    c->members.at[*index].is_needed |= is_needed;
}

static candidates list_candidates(const chooser *c) {
    const sb_step *step = c->target->step;
    candidates all = {0};
    for (uint32_t s = 0; s < step->sources.count; s++) {
        const sb_pipeline_source *source = &c->plan->pipeline->sources.at[step->sources.at[s]];
        const sb_names *names = &c->plan->files[step->sources.at[s]];
        for (uint32_t i = 0; i < names->count; i++) {
            const char *name = names->at[i];
            candidate file = {.member = {.path = sb_path_join(c->arena, source->root.path, name), .name = name},
                              .is_excluded = sb_patterns_match(c->arena, &source->selection.exclude, name)};
            SB_EACH (const sb_selection, selection, step->files) {
                file.is_named |= sb_selection_has(c->arena, selection, name);
                file.is_excluded |= sb_patterns_match(c->arena, &selection->exclude, name);
            }
            SB_PUSH(c->arena, &all, file);
        }
    }
    return all;
}

// ---- What the assets use

static void warn_of_file_outside(chooser *c, const sb_job *job, const char *path) {
    uint32_t *slot = sb_map_slot(&c->reported, sb_str_of(path));
    if (*slot == SB_NONE)
        sb_warn(c->diags, SB_DIAG_MISSING_FILE, sb_in_file(c->target->step->to),
                "'%s' uses '%s', which lies outside its source's root and is not in the zip; choose a root that "
                "holds both",
                job->name, path);
    *slot = 1;
}

// Returns the folders above the files that the assets use. A zip of sources also gets those files.
static sb_map add_files_used(chooser *c, bool holds_sources) {
    sb_map folders = {.arena = c->arena};
    SB_EACH (const sb_job, job, c->target->jobs) {
        SB_EACH (const sb_dependency, dependency, job->result.dependencies) {
            const char *path = job->result.skipped ? NULL : sb_dependency_file(c->arena, dependency, c->files.disk);
            if (!path)
                continue;
            const char *name = sb_path_below(job->root, path);
            for (const char *slash = path; name && (slash = strchr(slash, '/')); slash++)
                sb_map_put(&folders, sb_str_between(path, slash), 1);
            if (holds_sources && name)
                add(c, (sb_pack_file){.path = path, .name = name}, true);
            else if (holds_sources && dependency->kind == SB_DEPENDENCY_CONTENT)
                warn_of_file_outside(c, job, path);
        }
    }
    return folders;
}

static void add_mentioned_media(chooser *c, const candidates *all, const sb_names *texts, bool is_needed) {
    sb_map mentioned = {.arena = c->arena, .ignore_case = true};
    for (uint32_t i = 0; i < texts->count; i++)
        sb_mentions_add(&mentioned, c->files.disk, texts->at[i]);
    SB_EACH (const candidate, file, *all)
        if (!file->is_excluded && sb_has_extension(file->member.name, SB_MEDIA) &&
            sb_is_mentioned(&mentioned, &c->files, file->member.path))
            add(c, file->member, is_needed);
}

static void add_side_files(chooser *c, const candidates *all) {
    sb_options options = {0};
    sb_importer importer = sb_importer_for(sb_scene_new(c->arena), c->arena, &c->files, &options, c->diags);
    sb_names paths = {0};
    SB_EACH (const sb_job, job, c->target->jobs) {
        const sb_format *format = job->result.skipped ? NULL : sb_format_to_read(&importer, job->path);
        uint32_t first = paths.count;
        if (format && format->side_files)
            format->side_files(&importer, job->path, &paths);
        for (uint32_t i = first; i < paths.count; i++) {
            paths.at[i] = sb_path_normal(c->arena, paths.at[i]);
            if (!sb_path_below(job->root, paths.at[i]))
                warn_of_file_outside(c, job, paths.at[i]);
        }
    }
    sb_map wanted = {.arena = c->arena};
    for (uint32_t i = 0; i < paths.count; i++)
        sb_map_put(&wanted, sb_str_of(paths.at[i]), 1);
    SB_EACH (const candidate, file, *all)
        if (!file->is_excluded && sb_map_get(&wanted, sb_str_of(file->member.path)) != SB_NONE)
            add(c, file->member, true);
    add_mentioned_media(c, all, &paths, true);
}

// ---- What goes with them

static bool is_document(const char *name) {
    static const char *const starts[] = {"readme", "read me", "read_me", "licen", "copying", "credits", "notice"};
    const char *file = sb_path_name(name);
    if (*sb_path_extension(file) && !sb_has_extension(file, "txt md htm html pdf rtf rst doc docx odt 1st"))
        return false;
    for (size_t i = 0; i < SB_COUNT(starts); i++)
        if (sb_str_starts_nocase(sb_str_of(file), starts[i]))
            return true;
    return false;
}

// A document goes into the pack if some file in its folder, or below, does.
static bool is_wanted(chooser *c, const candidate *file, const sb_map *folders) {
    const sb_step *step = c->target->step;
    const char *name = file->member.name;
    bool is_at_top = !strchr(name, '/');
    const char *folder = sb_path_folder(c->arena, file->member.path);
    if (sb_bve_describes_package(name) && (step->package_type || (is_at_top && is_zip_of_sources(step))) &&
        (is_at_top || sb_files_find(&c->files, folder, SB_STR("Package.xml"))))
        return true;
    return file->is_named || (!file->is_excluded && is_document(name) &&
                              (is_at_top || sb_map_get(folders, sb_str_of(folder)) != SB_NONE));
}

static bool lacks_media(const chooser *c, const candidates *all) {
    SB_EACH (const candidate, file, *all)
        if (!file->is_excluded && sb_has_extension(file->member.name, SB_MEDIA) &&
            sb_map_get(&c->by_path, sb_str_of(file->member.path)) == SB_NONE)
            return true;
    return false;
}

sb_pack_files sb_pack_choose_files(sb_arena *arena, const sb_plan *plan, const sb_target *target, sb_diags *diags) {
    chooser c = {.arena = arena,
                 .plan = plan,
                 .target = target,
                 .files = sb_files_on(arena, &plan->tree->disk),
                 .diags = diags,
                 .by_path.arena = arena,
                 .reported.arena = arena};
    bool holds_sources = is_zip_of_sources(target->step);
    candidates all = list_candidates(&c);
    sb_map folders = add_files_used(&c, holds_sources);
    if (holds_sources)
        add_side_files(&c, &all);
    sb_names documents = {0}, others = {0};
    SB_EACH (const candidate, file, all) {
        if (is_wanted(&c, file, &folders)) {
            add(&c, file->member, false);
            sb_names *paths = is_document(file->member.name) ? &documents : &others;
            SB_PUSH(arena, paths, file->member.path);
        }
    }
    if (holds_sources && target->step->files.count && lacks_media(&c, &all)) {
        add_mentioned_media(&c, &all, &others, true);
        add_mentioned_media(&c, &all, &documents, false);
    }
    return c.members;
}
