#include "pipeline/confinement.h"

#include "convert/addon_root.h"
#include "pipeline/settings.h"

// Where a file or folder is or would be made, once the links on the way to it are followed.
static const char *destination(sb_arena *arena, const sb_pipeline *pipeline, const char *path) {
    const char *real, *rest = "";
    path = *path ? sb_path_join(arena, pipeline->base, path) : pipeline->base;
    for (; !(real = sb_os_real_path(arena, path)) && *sb_path_name(path); path = sb_path_folder(arena, path))
        rest = sb_path_join(arena, sb_path_name(path), rest);
    return sb_path_normal(arena, sb_path_join(arena, real ? real : path, rest));
}

// ---- Reading

// The user's other files lie around an archive, and all over a folder such as Downloads.
static bool lies_among_other_files(sb_arena *arena, const sb_pipeline *pipeline, sb_tree *tree) {
    SB_EACH (const sb_pipeline_source, source, pipeline->sources)
        if (!sb_tree_archive_of(tree, source->root.path))
            return sb_is_personal_folder(arena, destination(arena, pipeline, ""));
    return true;
}

static void add_option_paths(sb_arena *arena, const sb_options *options, sb_names *paths) {
    sb_names named = sb_option_paths(arena, options);
    for (uint32_t i = 0; i < named.count; i++)
        SB_PUSH(arena, paths, sb_path_normal(arena, named.at[i]));
    if (options->drive)
        SB_PUSH(arena, paths, options->drive);
    if (options->map_file)
        SB_PUSH(arena, paths, options->map_file);
}

// The roots, and the files of all settings.
static sb_names named_paths(sb_arena *arena, const sb_pipeline *pipeline) {
    sb_names paths = {0};
    SB_EACH (const sb_pipeline_source, source, pipeline->sources)
        SB_PUSH(arena, &paths, source->root.path);
    SB_EACH (const sb_root, root, pipeline->search)
        SB_PUSH(arena, &paths, root->path);
    SB_EACH (const sb_step, step, pipeline->steps) {
        add_option_paths(arena, &step->options, &paths);
        SB_EACH (const sb_override, override, step->overrides) {
            sb_options options = {0};
            sb_settings_apply(arena, pipeline, override->element, &options, NULL);
            add_option_paths(arena, &options, &paths);
        }
    }
    return paths;
}

static void allow_own_folder(const sb_pipeline *pipeline, sb_addon *addon) {
    sb_arena *arena = addon->workspace.arena;
    if (!lies_among_other_files(arena, pipeline, addon->tree)) {
        sb_addon_allow(addon, "");
        return;
    }
    const char *folder = destination(arena, pipeline, "");
    sb_names paths = named_paths(arena, pipeline);
    for (uint32_t i = 0; i < paths.count; i++) {
        const char *real = destination(arena, pipeline, paths.at[i]), *name = sb_path_below(folder, real);
        if (name && *name != '.' && !sb_is_personal_folder(arena, real))
            sb_addon_allow(addon, paths.at[i]);
    }
}

static const char *why_refused(sb_arena *arena, const sb_pipeline *pipeline, const char *path) {
    bool is_inside = sb_path_below(destination(arena, pipeline, ""), destination(arena, pipeline, path));
    return is_inside ? "holds other files of yours" : "lies outside the pipeline's folder";
}

static void open_root(const sb_pipeline *pipeline, sb_addon *addon, const sb_root *root, sb_diags *diags) {
    sb_tree *tree = addon->tree;
    const char *archive = sb_tree_archive_of(tree, root->path), *on_disk = archive ? archive : root->path;
    const char *shown = sb_workspace_path(tree->arena, tree->workspace, root->path);
    const char *to_search = sb_path_normal(tree->arena, shown);
    if (sb_tree_missing_root(tree, on_disk))
        sb_fail(diags, SB_DIAG_OUTSIDE_ROOTS, root->where, "'%s' %s; " SB_HOW_TO_ALLOW " '%s'",
                *root->path ? root->path : ".", why_refused(tree->arena, pipeline, on_disk),
                *to_search ? to_search : ".");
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

// An option may name an archive, as when it gives a route its train.
static void open_archives_of_options(const sb_pipeline *pipeline, sb_addon *addon, sb_diags *diags) {
    SB_EACH (const sb_step, step, pipeline->steps) {
        sb_names paths = {0};
        add_option_paths(addon->workspace.arena, &step->options, &paths);
        for (uint32_t i = 0; i < paths.count; i++)
            if (sb_tree_archive_of(addon->tree, paths.at[i]))
                open_root(pipeline, addon, &(sb_root){paths.at[i], step->where}, diags);
    }
}

void sb_pipeline_open_roots(const sb_pipeline *pipeline, sb_addon *addon, sb_diags *diags) {
    if (!pipeline->file && !add_command_line(pipeline, addon, diags))
        return;
    if (pipeline->file)
        allow_own_folder(pipeline, addon);
    for (uint32_t i = 0; i < pipeline->readable.count; i++)
        sb_addon_allow(addon, pipeline->readable.at[i]);
    SB_EACH (const sb_pipeline_source, source, pipeline->sources)
        open_root(pipeline, addon, &source->root, diags);
    SB_EACH (const sb_root, root, pipeline->search)
        open_root(pipeline, addon, root, diags);
    open_archives_of_options(pipeline, addon, diags);
}

// ---- Writing

static bool is_granted(sb_arena *arena, const sb_pipeline *pipeline, const char *path) {
    const char *target = destination(arena, pipeline, path);
    bool granted = false;
    for (uint32_t i = 0; i < pipeline->writable.count; i++)
        granted = granted || sb_path_below(destination(arena, pipeline, pipeline->writable.at[i]), target);
    return granted;
}

static bool check_output(sb_arena *arena, const sb_pipeline *pipeline, const char *path, sb_location where,
                         sb_diags *diags) {
    const char *target = destination(arena, pipeline, path);
    return sb_path_below(destination(arena, pipeline, ""), target) || is_granted(arena, pipeline, path) ||
           sb_fail(diags, SB_DIAG_OUTSIDE_ROOTS, where,
                   "'%s' lies outside the pipeline's folder; to allow writing there, add --write-to '%s'", path,
                   target);
}

// A user who names a folder of an installation lets the side files go where the simulator wants them.
static bool lies_in_named_folder(sb_arena *arena, const sb_pipeline *pipeline, const sb_step *step) {
    const char *root = destination(arena, pipeline, step->root), *to = destination(arena, pipeline, step->to);
    for (uint32_t i = 0; i < pipeline->writable.count; i++) {
        const char *named = destination(arena, pipeline, pipeline->writable.at[i]);
        if (sb_path_below(named, to) && sb_path_below(root, named))
            return true;
    }
    return false;
}

void sb_pipeline_check_outputs(sb_arena *scratch, const sb_pipeline *pipeline, sb_location where, sb_diags *diags) {
    check_output(scratch, pipeline, pipeline->state, where, diags);
    SB_EACH (const sb_step, step, pipeline->steps)
        if (check_output(scratch, pipeline, step->to, step->where, diags) && step->kind == SB_STEP_CONVERT &&
            *step->within && !lies_in_named_folder(scratch, pipeline, step))
            check_output(scratch, pipeline, step->root, step->where, diags);
}
