#include "pipeline/clean.h"

#include "base/path.h"

// NULL if the step is gone. A log may have come with a download, so it is not trusted to say where a step's folder is.
static const sb_target *target_of(const sb_plan *plan, const sb_logged_output *logged) {
    SB_EACH (const sb_target, target, plan->targets)
        if (sb_digest_equal(target->id, logged->step) &&
            (target->step->kind == SB_STEP_CONVERT || strcmp(logged->name, target->gather.name) == 0))
            return target;
    return NULL;
}

static const char *path_of(const sb_plan *plan, const sb_target *target, const char *name) {
    return sb_path_join(plan->arena, target->folder, name);
}

static bool is_free_of_links(const sb_plan *plan, const sb_target *target, const char *name) {
    return !sb_leads_through_link(plan->arena, sb_workspace_path(plan->arena, plan->workspace, target->folder), name);
}

// ---- Temporaries, which are called NAME.PROCESS-ATTEMPT.part

static sb_str without_temporary_suffix(const char *path) {
    sb_str name = sb_str_of(path);
    if (!sb_str_ends_nocase(name, ".part"))
        return SB_STR("");
    name.size -= strlen(".part");
    while (name.size && (sb_is_digit(name.at[name.size - 1]) || name.at[name.size - 1] == '-'))
        name.size--;
    return name.size && name.at[name.size - 1] == '.' ? sb_str_first(name, name.size - 1) : SB_STR("");
}

void sb_clean_temporaries(const sb_plan *plan, const sb_logged_outputs *journal) {
    sb_arena *arena = plan->arena;
    sb_map outputs = {.arena = arena}, listed = {.arena = arena};
    sb_names folders = {0}, names;
    SB_EACH (const sb_logged_output, logged, *journal) {
        const sb_target *target = target_of(plan, logged);
        if (!target || !is_free_of_links(plan, target, logged->name))
            continue;
        const char *path = sb_workspace_path(arena, plan->workspace, path_of(plan, target, logged->name));
        const char *folder = sb_path_folder(arena, path);
        sb_map_put(&outputs, sb_str_of(path), 1);
        if (sb_map_get(&listed, sb_str_of(folder)) == SB_NONE)
            sb_map_put(&listed, sb_str_of(folder), SB_PUSH(arena, &folders, folder));
    }
    for (uint32_t f = 0; f < folders.count; f++) {
        sb_os_list(arena, folders.at[f], &names);
        for (uint32_t i = 0; i < names.count; i++) {
            const char *path = sb_path_join(arena, folders.at[f], names.at[i]);
            if (sb_map_get(&outputs, without_temporary_suffix(path)) != SB_NONE)
                sb_os_remove(path);
        }
    }
}

// ---- Stale outputs

typedef struct tally {
    const sb_plan *plan;
    sb_logged_outputs kept;
    sb_map by_path;    // to an index into `kept`
    sb_map unfinished; // the jobs that failed or did not run
    sb_diags *diags;
} tally;

static void add_outputs_of(tally *t, const sb_target *target, const sb_job *job) {
    if (job->state == SB_JOB_PENDING || job->state == SB_JOB_FAILED) {
        sb_map_put(&t->unfinished, SB_KEY(job->id), 1);
        return;
    }
    for (uint32_t i = 0; job->folder && i < job->result.products.count; i++) {
        const sb_product *product = &job->result.products.at[i];
        const char *path = path_of(t->plan, target, product->name);
        uint32_t *slot = sb_map_slot(&t->by_path, sb_str_of(path));
        if (*slot != SB_NONE && !sb_digest_equal(t->kept.at[*slot].digest, product->digest))
            sb_fail(t->diags, SB_DIAG_DUPLICATE,
                    sb_in_file(sb_workspace_path(t->plan->arena, t->plan->workspace, path)),
                    "two assets make this file, and differently; rename '%s'", job->name);
        *slot =
            SB_PUSH(t->plan->arena, &t->kept, (sb_logged_output){job->step, job->id, product->name, product->digest});
    }
}

static void keep(tally *t, sb_map *kept_rows, const sb_logged_output *logged, const char *path) {
    sb_digest row = sb_digest_add_text(sb_digest_join(logged->job, logged->digest), logged->name);
    uint32_t *slot = sb_map_slot(kept_rows, SB_KEY(row));
    if (*slot == SB_NONE)
        *slot = SB_PUSH(t->plan->arena, &t->kept, *logged);
    if (path)
        sb_map_put(&t->by_path, sb_str_of(path), *slot);
}

sb_logged_outputs sb_find_stale_outputs(const sb_plan *plan, const sb_logged_outputs *logged, sb_names *stale,
                                        sb_diags *diags) {
    tally t = {plan, .by_path.arena = plan->arena, .unfinished.arena = plan->arena, .diags = diags};
    SB_EACH (const sb_target, target, plan->targets) {
        SB_EACH (const sb_job, job, target->jobs)
            add_outputs_of(&t, target, job);
        if (target->step->kind != SB_STEP_CONVERT)
            add_outputs_of(&t, target, &target->gather);
    }
    sb_map kept_rows = {.arena = plan->arena};
    SB_EACH (const sb_logged_output, o, *logged) {
        const sb_target *target = target_of(plan, o);
        if (!target || sb_map_get(&t.unfinished, SB_KEY(o->job)) != SB_NONE)
            keep(&t, &kept_rows, o, target ? path_of(plan, target, o->name) : NULL);
    }
    SB_EACH (const sb_logged_output, o, *logged) {
        const sb_target *target = target_of(plan, o);
        const char *path = target ? path_of(plan, target, o->name) : NULL;
        if (!path || sb_map_get(&t.by_path, sb_str_of(path)) != SB_NONE || !is_free_of_links(plan, target, o->name) ||
            !sb_digest_equal(sb_tree_digest(plan->tree, path), o->digest))
            continue;
        sb_map_put(&t.by_path, sb_str_of(path), 0);
        SB_PUSH(plan->arena, stale, path);
    }
    return t.kept;
}

static bool is_inside_a_conversion(const sb_plan *plan, const char *folder) {
    bool inside = false;
    SB_EACH (const sb_target, target, plan->targets) {
        const char *below = sb_path_below(target->folder, folder);
        if (below && !*below)
            return false;
        inside |= below && target->step->kind == SB_STEP_CONVERT;
    }
    return inside;
}

bool sb_remove_stale_output(const sb_plan *plan, const char *path, sb_diags *diags) {
    const char *file = sb_workspace_path(plan->arena, plan->workspace, path), *error = sb_os_remove(file);
    if (error)
        return sb_fail(diags, SB_DIAG_CANNOT_WRITE, sb_in_file(file), "cannot remove this stale output: %s", error);
    sb_tree_cache_digest(plan->tree, path, (sb_file_info){.kind = SB_FILE_MISSING}, (sb_digest){0});
    while (is_inside_a_conversion(plan, path = sb_path_folder(plan->arena, path)) &&
           !sb_os_remove(sb_workspace_path(plan->arena, plan->workspace, path))) {
    }
    return true;
}
