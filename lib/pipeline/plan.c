#include "pipeline/plan.h"

#include "base/os/process.h"
#include "base/path.h"
#include "formats/format.h"
#include "formats/main_assets.h"
#include "formats/page/page_format.h"
#include "pipeline/confinement.h"
#include "pipeline/titles.h"

typedef struct planner {
    sb_plan *plan;
    sb_addon *addon;
    sb_arena *arena;
    sb_diags *diags;
    const sb_logged_outputs *written; // by earlier builds
    sb_names *assets;                 // by source
    sb_titles titles;                 // of those
    sb_map outputs;                   // an output's path, to the line that makes it
} planner;

// ---- The tools

const char *sb_find_player(sb_arena *arena) {
    return sb_os_program_beside(arena, "simplay");
}

// Digests the programs' own bytes, so that even two builds of one version never take each other's results.
static sb_digest digest_tools(sb_arena *arena, sb_tree *tree) {
    const char *programs[] = {sb_os_own_path(arena), sb_os_program_beside(arena, "simbake-assimp"),
                              sb_find_web_player(arena)};
    sb_digest digest = sb_digest_add_text((sb_digest){0}, SB_VERSION);
    for (size_t i = 0; i < SB_COUNT(programs); i++)
        digest = programs[i] ? sb_digest_join(digest, sb_tree_digest(tree, programs[i])) : digest;
    return digest;
}

// ---- Sources

static bool is_same_file(planner *p, const char *a, const char *b) {
    sb_file_info x = sb_os_stat(sb_workspace_path(p->arena, p->plan->workspace, a));
    sb_file_info y = sb_os_stat(sb_workspace_path(p->arena, p->plan->workspace, b));
    return x.kind != SB_FILE_MISSING && x.kind == y.kind && x.device == y.device && x.inode == y.inode;
}

static void check_apart(planner *p, const sb_step *step) {
    const sb_workspace *workspace = p->plan->workspace;
    bool clash = false;
    SB_EACH (const sb_pipeline_source, source, p->plan->pipeline->sources)
        clash |= is_same_file(p, step->to, source->root.path);
    for (uint32_t i = 0; i < workspace->archives.count; i++)
        clash |= is_same_file(p, step->to, workspace->archives.at[i]);
    if (clash)
        sb_fail(p->diags, SB_DIAG_WOULD_OVERWRITE, step->where, "'%s' is a source, and cannot be an output too",
                *step->to ? step->to : ".");
}

// What no source takes: the state, the outputs, and the side files that earlier builds put beside an output folder.
static sb_names own_paths(const planner *p, sb_arena *arena) {
    sb_names paths = {0};
    SB_PUSH(arena, &paths, p->plan->pipeline->state);
    SB_EACH (const sb_step, step, p->plan->pipeline->steps) {
        SB_PUSH(arena, &paths, step->to);
        if (step->kind != SB_STEP_CONVERT || !*step->within)
            continue;
        SB_EACH (const sb_logged_output, output, *p->written)
            if (!sb_path_below(step->within, output->name))
                SB_PUSH(arena, &paths, sb_path_join(arena, step->root, output->name));
    }
    return paths;
}

// The files that the source's `main` allows.
static sb_names candidates_of(const planner *p, sb_arena *scratch, const sb_pipeline_source *source,
                              const sb_names *files) {
    if (!source->main)
        return *files;
    sb_files disk = sb_files_on(scratch, &p->plan->tree->disk);
    sb_importer importer = sb_importer_for(sb_scene_new(scratch), scratch, &disk, &(sb_options){0}, NULL);
    sb_names mains = sb_main_asset_files(&importer, p->arena, source->root.path, files), allowed = {0};
    const sb_format *wanted = sb_format_named(source->main);
    for (uint32_t i = 0; i < mains.count; i++)
        if (sb_format_to_read(&importer, sb_path_join(scratch, source->root.path, mains.at[i])) == wanted)
            SB_PUSH(scratch, &allowed, mains.at[i]);
    return wanted || mains.count ? allowed : *files;
}

static void find_assets(planner *p, uint32_t index) {
    sb_plan *plan = p->plan;
    const sb_pipeline_source *source = &plan->pipeline->sources.at[index];
    sb_arena *scratch = sb_arena_child(p->arena);
    sb_names outputs = own_paths(p, scratch), *files = &plan->files[index];
    *files = sb_addon_list(p->addon, source->root.path, &outputs, p->diags);
    sb_names names = candidates_of(p, scratch, source, files);
    for (uint32_t i = 0; i < names.count; i++) {
        if (!sb_selection_has(scratch, &source->selection, names.at[i]))
            continue;
        if (sb_has_reader(plan->tree, sb_path_join(scratch, source->root.path, names.at[i])))
            SB_PUSH(p->arena, &p->assets[index], names.at[i]);
        else
            plan->unread_count += source->selection.include.count > 0;
    }
    sb_arena_free(scratch);
}

// Sources with `main` stand ready for whatever a download holds, so it is enough that one of them finds something.
static void warn_of_empty_sources(const planner *p) {
    const sb_pipeline *pipeline = p->plan->pipeline;
    bool is_answered = false;
    for (uint32_t i = 0; i < pipeline->sources.count; i++)
        is_answered |= pipeline->sources.at[i].main && p->assets[i].count;
    for (uint32_t i = 0; i < pipeline->sources.count; i++) {
        const sb_pipeline_source *source = &pipeline->sources.at[i];
        if (p->assets[i].count || (source->main && is_answered))
            continue;
        sb_warn(p->diags, SB_DIAG_NOT_AN_ASSET, source->root.where, "%s in '%s'",
                source->main ? "this pipeline finds nothing that it takes" : "this source finds no asset",
                sb_workspace_path(p->arena, p->plan->workspace, *source->root.path ? source->root.path : "."));
        is_answered |= source->main != NULL;
    }
}

// ---- Jobs

static void claim_output(planner *p, const sb_step *step, const char *path) {
    uint32_t *slot = sb_map_slot(&p->outputs, sb_str_of(path));
    if (*slot != SB_NONE)
        sb_fail(p->diags, SB_DIAG_DUPLICATE, step->where, "'%s' would be made twice: here, and by line %u", path,
                *slot);
    *slot = step->where.line;
}

// A key covers only what the products depend on, so steps that do the same work share it in the cache.
static void add_job(planner *p, sb_target *target, sb_job job, sb_digest tool) {
    job.to = target->step->to;
    job.step = target->id;
    job.id = sb_digest_add_text(target->id, job.path);
    if (job.output &&
        (job.kind == SB_JOB_THUMBNAIL || target->step->conversions.count)) // it may have another job for this asset
        job.id = sb_digest_add_text(job.id, job.output);
    job.key = sb_digest_join(tool, sb_options_digest(p->arena, &job.options));
    job.key = sb_digest_add_text(sb_digest_add_text(job.key, job.path), job.name);
    job.key = sb_digest_add_text(sb_digest_join(job.key, (sb_digest){job.kind}), job.output);
    SB_PUSH(p->arena, &p->plan->jobs, job);
    target->jobs.count++;
}

// A zip of sources needs every file of an asset that has several. A package that no pattern asks for is left out, since
// it is most likely an earlier build of this same pack.
static sb_names assets_for(planner *p, const sb_step *step, uint32_t index) {
    const sb_pipeline_source *source = &p->plan->pipeline->sources.at[index];
    sb_names names = {0};
    for (uint32_t i = 0; i < p->assets[index].count; i++)
        if (step->kind == SB_STEP_CONVERT || source->selection.include.count ||
            !sb_has_extension(p->assets[index].at[i], "sbpk"))
            SB_PUSH(p->arena, &names, p->assets[index].at[i]);
    sb_files files = sb_files_on(p->arena, &p->plan->tree->disk);
    sb_importer importer = sb_importer_for(sb_scene_new(p->arena), p->arena, &files, &(sb_options){0}, NULL);
    return step->format ? sb_without_twins(&importer, p->arena, source->root.path, &names) : names;
}

// `step` says what is made of each asset. It is the target's own, or one of the conversions in its zip.
static void add_asset_jobs(planner *p, sb_target *target, const sb_step *step, uint32_t source) {
    sb_job job = {.root = p->plan->pipeline->sources.at[source].root.path};
    job.kind = step->kind == SB_STEP_PACKAGE ? SB_JOB_PART : step->format ? SB_JOB_CONVERT : SB_JOB_READ;
    job.folder = target->step->kind == SB_STEP_CONVERT ? step->root : NULL;
    sb_names names = assets_for(p, step, source);
    for (uint32_t i = 0; i < names.count; i++) {
        job.name = names.at[i];
        job.path = sb_path_join(p->arena, job.root, job.name);
        sb_source_asset asset = {job.name, step->rename ? sb_title_of(&p->titles, job.root, job.name) : NULL};
        job.options = sb_step_options(p->arena, p->plan->pipeline, step, asset);
        job.output = job.kind == SB_JOB_CONVERT ? sb_step_output(p->arena, step, asset) : NULL;
        claim_output(p, target->step, sb_path_join(p->arena, target->step->root, job.output ? job.output : job.name));
        add_job(p, target, job, p->plan->tool);
    }
}

static void add_step_jobs(planner *p, sb_target *target, const sb_step *step) {
    SB_EACH (const uint32_t, index, step->conversions)
        add_step_jobs(p, target, &p->plan->pipeline->steps.at[*index]);
    for (uint32_t i = 0; !step->conversions.count && i < step->sources.count; i++)
        add_asset_jobs(p, target, step, step->sources.at[i]);
}

// Refuses outputs that would land inside a source, which can happen when the output folder contains one.
static void check_outputs_apart(planner *p, const sb_target *target, const sb_root *root) {
    const sb_plan *plan = p->plan;
    const char *to = sb_os_real_path(p->arena, sb_workspace_path(p->arena, plan->workspace, target->folder));
    const char *real = sb_os_real_path(p->arena, sb_workspace_path(p->arena, plan->workspace, root->path));
    const char *inside = to && real ? sb_path_below(to, real) : NULL;
    const char *rest = inside ? sb_path_below(inside, target->step->within) : NULL;
    bool holds_output_folder = rest && *rest; // which is then passed over as the sources are listed
    for (uint32_t i = plan->jobs.count - target->jobs.count; inside && i < plan->jobs.count; i++) {
        if (sb_path_below(inside, plan->jobs.at[i].output) && !holds_output_folder) {
            sb_fail(p->diags, SB_DIAG_WOULD_OVERWRITE, target->step->where,
                    "the output '%s' would lie among the sources in '%s'", plan->jobs.at[i].output, root->path);
            return;
        }
    }
}

// An asset's thumbnail is made with the reader's options of the first step that has the asset. A report has one
// for every asset of the pipeline, and a site one beside each of its pages.
static void add_thumbnail_jobs(planner *p, sb_target *target) {
    const char *player = sb_find_player(p->arena);
    if (!player)
        return;
    sb_digest tool = sb_digest_join(p->plan->tool, sb_tree_digest(p->plan->tree, player));
    sb_map has_thumbnail = {.arena = p->arena};
    bool is_site = target->step->kind == SB_STEP_CONVERT;
    for (uint32_t count = p->plan->jobs.count, i = is_site ? count - target->jobs.count : 0; i < count; i++) {
        sb_job from = p->plan->jobs.at[i];
        uint32_t *slot = sb_map_slot(&has_thumbnail, sb_str_of(from.path));
        sb_options options = {.options = from.options.options,
                              .option_count = from.options.option_count,
                              .encoding = from.options.encoding};
        sb_job job = {.kind = SB_JOB_THUMBNAIL,
                      .root = from.root,
                      .name = from.name,
                      .path = from.path,
                      .output = is_site ? sb_sprintf(p->arena, "%s.png", from.output) : NULL,
                      .folder = is_site ? from.folder : NULL,
                      .player = player,
                      .options = options};
        if (*slot == SB_NONE)
            add_job(p, target, job, tool);
        *slot = i;
    }
}

static void add_target(planner *p, const sb_step *step) {
    bool gathers = step->kind != SB_STEP_CONVERT;
    sb_target target = {.step = step, .folder = gathers ? sb_path_folder(p->arena, step->to) : step->root};
    target.id = sb_digest_add_text(sb_digest_add_text((sb_digest){step->kind}, step->to), step->format);
    for (uint32_t i = 0; i < step->sources.count; i++)
        target.id = sb_digest_add_text(target.id, p->plan->pipeline->sources.at[step->sources.at[i]].root.path);
    add_step_jobs(p, &target, step);
    for (uint32_t i = 0; !gathers && i < p->plan->pipeline->sources.count; i++)
        check_outputs_apart(p, &target, &p->plan->pipeline->sources.at[i].root);
    if (step->thumbnails)
        add_thumbnail_jobs(p, &target);
    if (gathers) {
        claim_output(p, step, step->to);
        target.gather = (sb_job){.kind = SB_JOB_GATHER,
                                 .name = sb_path_name(step->to),
                                 .path = step->to,
                                 .to = step->to,
                                 .folder = target.folder,
                                 .step = target.id,
                                 .id = target.id};
    }
    SB_PUSH(p->arena, &p->plan->targets, target);
}

static void add_targets(planner *p) {
    warn_of_empty_sources(p);
    p->titles = sb_titles_of(p->arena, p->plan->pipeline, p->assets);
    SB_EACH (const sb_step, step, p->plan->pipeline->steps)
        add_target(p, step);
    uint32_t first = 0;
    SB_EACH (sb_target, target, p->plan->targets) {
        target->jobs.at = target->jobs.count ? p->plan->jobs.at + first : NULL;
        first += target->jobs.count;
    }
}

sb_plan *sb_plan_make(sb_arena *arena, const sb_pipeline *pipeline, const sb_build_log *last, sb_tree **tree,
                      sb_diags *diags) {
    uint32_t sources = pipeline->sources.count;
    sb_addon *addon = sb_addon_new(arena, pipeline->base, pipeline->encoding);
    addon->workspace.reproducible = true;
    sb_workspace_trust(&addon->workspace, last->stamps);
    *tree = addon->tree;
    sb_plan *plan = SB_NEW(arena, sb_plan, 1);
    *plan = (sb_plan){.arena = arena,
                      .pipeline = pipeline,
                      .workspace = &addon->workspace,
                      .tree = addon->tree,
                      .tool = digest_tools(arena, addon->tree),
                      .files = SB_NEW(arena, sb_names, sources)};

    planner p = {.plan = plan,
                 .addon = addon,
                 .arena = arena,
                 .diags = sb_diags_in(arena),
                 .written = &last->outputs,
                 .assets = SB_NEW(arena, sb_names, sources),
                 .outputs.arena = arena};
    sb_pipeline_open_roots(pipeline, addon, p.diags);
    SB_EACH (const sb_step, step, pipeline->steps)
        check_apart(&p, step);
    for (uint32_t i = 0; i < sources && !sb_diags_tally(p.diags, SB_ERROR); i++)
        find_assets(&p, i);
    if (!sb_diags_tally(p.diags, SB_ERROR))
        add_targets(&p);
    sb_diags_merge(diags, p.diags);
    return sb_diags_tally(p.diags, SB_ERROR) ? NULL : plan;
}
