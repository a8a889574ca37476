#include "pipeline/confinement.h"

// ---- Reading

static void open_root(sb_addon *addon, const sb_root *root, sb_diags *diags) {
    sb_tree *tree = addon->tree;
    const char *archive = sb_tree_archive_of(tree, root->path), *on_disk = archive ? archive : root->path;
    const char *shown = sb_workspace_path(tree->arena, tree->workspace, root->path);
    if (sb_tree_missing_root(tree, on_disk))
        sb_fail(diags, SB_DIAG_OUTSIDE_ROOTS, root->where,
                "'%s' lies outside the pipeline's folder; to allow it, add --search '%s'", root->path,
                sb_path_normal(tree->arena, shown));
    else if (sb_tree_open_archive(tree, &addon->workspace, root->path, diags) &&
             tree->disk.kind(&tree->disk, root->path) == SB_FILE_MISSING)
        sb_fail(diags, SB_DIAG_MISSING_FILE, root->where, "there is no file, folder or archive '%s'", shown);
}

// In a pipeline that was made from a command line, the user has named everything.
static bool add_command_line(const sb_pipeline *pipeline, sb_addon *addon, sb_diags *diags) {
    bool added = true;
    SB_EACH (const sb_pipeline_source, source, pipeline->sources)
        added &= sb_addon_add(addon, source->root.path, diags) != NULL;
    SB_EACH (const sb_step, step, pipeline->steps)
        added &= sb_addon_add_options(addon, &step->options, diags);
    return added;
}

void sb_pipeline_open_roots(const sb_pipeline *pipeline, sb_addon *addon, sb_diags *diags) {
    if (!pipeline->file && !add_command_line(pipeline, addon, diags))
        return;
    if (pipeline->file)
        sb_addon_allow(addon, "");
    for (uint32_t i = 0; i < pipeline->readable.count; i++)
        sb_addon_allow(addon, pipeline->readable.at[i]);
    SB_EACH (const sb_pipeline_source, source, pipeline->sources)
        open_root(addon, &source->root, diags);
    SB_EACH (const sb_root, root, pipeline->search)
        open_root(addon, root, diags);
}

// ---- Writing

// Where a file or folder would be made, once the links on the way to it are followed.
static const char *destination(sb_arena *arena, const sb_pipeline *pipeline, const char *path) {
    const char *real, *rest = "";
    path = *path ? sb_path_join(arena, pipeline->base, path) : pipeline->base;
    for (; !(real = sb_os_real_path(arena, path)) && *sb_path_name(path); path = sb_path_folder(arena, path))
        rest = sb_path_join(arena, sb_path_name(path), rest);
    return sb_path_normal(arena, sb_path_join(arena, real ? real : path, rest));
}

static void check_output(sb_arena *arena, const sb_pipeline *pipeline, const char *path, sb_location where,
                         sb_diags *diags) {
    const char *target = destination(arena, pipeline, path);
    bool allowed = sb_path_below(destination(arena, pipeline, ""), target);
    for (uint32_t i = 0; i < pipeline->writable.count; i++)
        allowed = allowed || sb_path_below(destination(arena, pipeline, pipeline->writable.at[i]), target);
    if (!allowed)
        sb_fail(diags, SB_DIAG_OUTSIDE_ROOTS, where,
                "'%s' lies outside the pipeline's folder; to allow writing there, add --write-to '%s'", path, target);
}

void sb_pipeline_check_outputs(sb_arena *scratch, const sb_pipeline *pipeline, sb_location where, sb_diags *diags) {
    check_output(scratch, pipeline, pipeline->state, where, diags);
    SB_EACH (const sb_step, step, pipeline->steps)
        check_output(scratch, pipeline, step->to, step->where, diags);
}
