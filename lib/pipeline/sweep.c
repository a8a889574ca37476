#include "pipeline/sweep.h"

#include "pipeline/paths.h"

// NULL if the step is gone. A ledger may have come from a stranger, so it never says where a step's folder is.
static const sb_stage *stage_of(const sb_plan *plan, const sb_owned *owned) {
    SB_EACH (const sb_stage, stage, plan->stages)
        if (sb_digest_equal(stage->id, owned->step) &&
            (stage->step->kind == SB_STEP_CONVERT || strcmp(owned->name, stage->gather.name) == 0))
            return stage;
    return NULL;
}

static const char *path_of(const sb_plan *plan, const sb_stage *stage, const char *name) {
    return sb_path_join(plan->arena, stage->folder, name);
}

static bool is_in_reach(const sb_plan *plan, const sb_stage *stage, const char *name) {
    return !sb_leads_through_link(plan->arena, sb_workspace_path(plan->arena, plan->workspace, stage->folder), name);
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

void sb_sweep_temporaries(const sb_plan *plan, const sb_holdings *journal) {
    sb_arena *arena = plan->arena;
    sb_map outputs = {.arena = arena}, listed = {.arena = arena};
    sb_names folders = {0}, names;
    SB_EACH (const sb_owned, owned, *journal) {
        const sb_stage *stage = stage_of(plan, owned);
        if (!stage || !is_in_reach(plan, stage, owned->name))
            continue;
        const char *path = sb_workspace_path(arena, plan->workspace, path_of(plan, stage, owned->name));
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

// ---- The account

typedef struct account {
    const sb_plan *plan;
    sb_holdings kept;
    sb_map by_path;   // to an index into `kept`
    sb_map unsettled; // the jobs that failed or did not run
    sb_diags *diags;
} account;

static void enter_job(account *a, const sb_stage *stage, const sb_job *job) {
    if (job->state == SB_JOB_PENDING || job->state == SB_JOB_FAILED) {
        sb_map_put(&a->unsettled, SB_KEY(job->id), 1);
        return;
    }
    for (uint32_t i = 0; job->folder && i < job->record.products.count; i++) {
        const sb_product *product = &job->record.products.at[i];
        const char *path = path_of(a->plan, stage, product->name);
        uint32_t *slot = sb_map_slot(&a->by_path, sb_str_of(path));
        if (*slot != SB_NONE && !sb_digest_equal(a->kept.at[*slot].digest, product->digest))
            sb_fail(a->diags, SB_DIAG_DUPLICATE,
                    sb_in_file(sb_workspace_path(a->plan->arena, a->plan->workspace, path)),
                    "two assets make this file, and differently; rename '%s'", job->name);
        *slot = SB_PUSH(a->plan->arena, &a->kept, (sb_owned){job->step, job->id, product->name, product->digest});
    }
}

static void keep(account *a, sb_map *carried, const sb_owned *owned, const char *path) {
    sb_digest row = sb_digest_add_text(sb_digest_join(owned->job, owned->digest), owned->name);
    uint32_t *slot = sb_map_slot(carried, SB_KEY(row));
    if (*slot == SB_NONE)
        *slot = SB_PUSH(a->plan->arena, &a->kept, *owned);
    if (path)
        sb_map_put(&a->by_path, sb_str_of(path), *slot);
}

sb_holdings sb_sweep_account(const sb_plan *plan, const sb_holdings *owned, sb_names *stale, sb_diags *diags) {
    account a = {plan, .by_path.arena = plan->arena, .unsettled.arena = plan->arena, .diags = diags};
    SB_EACH (const sb_stage, stage, plan->stages) {
        SB_EACH (const sb_job, job, stage->jobs)
            enter_job(&a, stage, job);
        if (stage->step->kind != SB_STEP_CONVERT)
            enter_job(&a, stage, &stage->gather);
    }
    sb_map carried = {.arena = plan->arena};
    SB_EACH (const sb_owned, o, *owned) {
        const sb_stage *stage = stage_of(plan, o);
        if (!stage || sb_map_get(&a.unsettled, SB_KEY(o->job)) != SB_NONE)
            keep(&a, &carried, o, stage ? path_of(plan, stage, o->name) : NULL);
    }
    SB_EACH (const sb_owned, o, *owned) {
        const sb_stage *stage = stage_of(plan, o);
        const char *path = stage ? path_of(plan, stage, o->name) : NULL;
        if (!path || sb_map_get(&a.by_path, sb_str_of(path)) != SB_NONE || !is_in_reach(plan, stage, o->name) ||
            !sb_digest_equal(sb_tree_digest(plan->tree, path), o->digest))
            continue;
        sb_map_put(&a.by_path, sb_str_of(path), 0);
        SB_PUSH(plan->arena, stale, path);
    }
    return a.kept;
}

static bool is_inside_a_conversion(const sb_plan *plan, const char *folder) {
    bool inside = false;
    SB_EACH (const sb_stage, stage, plan->stages) {
        const char *below = sb_path_below(stage->folder, folder);
        if (below && !*below)
            return false;
        inside |= below && stage->step->kind == SB_STEP_CONVERT;
    }
    return inside;
}

bool sb_sweep_remove(const sb_plan *plan, const char *path, sb_diags *diags) {
    const char *file = sb_workspace_path(plan->arena, plan->workspace, path), *error = sb_os_remove(file);
    if (error)
        return sb_fail(diags, SB_DIAG_CANNOT_WRITE, sb_in_file(file), "cannot remove this stale output: %s", error);
    sb_tree_cache_digest(plan->tree, path, (sb_file_info){.kind = SB_FILE_MISSING}, (sb_digest){0});
    while (is_inside_a_conversion(plan, path = sb_path_folder(plan->arena, path)) &&
           !sb_os_remove(sb_workspace_path(plan->arena, plan->workspace, path))) {
    }
    return true;
}
