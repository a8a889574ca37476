#include "simbake/depfile.h"

#include "base/path.h"

// No escape keeps make from taking a line end or a ';' for the start of a command, or '=' for an assignment. A '?' in
// their place is a pattern that make finds the file by; ninja finds none, and runs the job every time.
static void put_escaped(sb_writer *out, const char *path) {
    for (const char *c = *path ? path : "."; *c; c++) {
        if (strchr(" #:$", *c))
            sb_put_u8(out, *c == '$' ? '$' : '\\');
        bool escapes_next = *c == '\\' && strchr(" #:", c[1]);
        sb_put_u8(out, (uint8_t)*c < ' ' || strchr(";=|", *c) || escapes_next ? '?' : (uint8_t)*c);
    }
}

static bool says_missing(const sb_diags *diags) {
    for (uint32_t i = 0; i < sb_diags_count(diags); i++)
        if (sb_diag_is(sb_diags_get(diags, i), SB_DIAG_MISSING_FILE) ||
            sb_diag_is(sb_diags_get(diags, i), SB_DIAG_MISSING_TEXTURE))
            return true;
    return false;
}

// A file that does not exist cannot be named, or the job would always run. Its folder is named instead, since that
// changes when the file appears; but not if the output goes there too.
static sb_names dependencies(sb_tree *tree, const sb_job_result *tracked, const char *to, bool any_missing) {
    sb_arena *arena = tree->arena;
    sb_names paths = {0};
    sb_map seen = {.arena = arena};
    sb_file_info output = sb_os_stat(sb_path_folder(arena, to));
    SB_EACH (const sb_dependency, dependency, tracked->dependencies) {
        bool found = !sb_digest_equal(dependency->digest, (sb_digest){0});
        const char *path = dependency->kind == SB_DEPENDENCY_CONTENT && found ? dependency->path : NULL;
        if (dependency->kind == SB_DEPENDENCY_SPELLING && !found && any_missing) {
            const char *folder = sb_path_folder(arena, dependency->path);
            sb_file_info info = sb_os_stat(folder);
            path = info.device == output.device && info.inode == output.inode ? NULL : folder;
        }
        const char *archive = path ? sb_tree_archive_of(tree, path) : NULL;
        path = archive ? archive : path;
        if (path && sb_map_get(&seen, sb_str_of(path)) == SB_NONE)
            sb_map_put(&seen, sb_str_of(path), SB_PUSH(arena, &paths, path));
    }
    return paths;
}

// Each dependency is a target too, with no recipe, so that make does not stop when one is deleted.
sb_bytes depfile_rules(sb_tree *tree, const sb_job_result *tracked, const char *to, const sb_diags *diags) {
    sb_names paths = dependencies(tree, tracked, to, says_missing(diags));
    sb_writer out = {.arena = tree->arena};
    put_escaped(&out, to);
    sb_put_u8(&out, ':');
    for (uint32_t i = 0; i < paths.count; i++) {
        sb_put_text(&out, " \\\n  ");
        put_escaped(&out, paths.at[i]);
    }
    sb_put_u8(&out, '\n');
    for (uint32_t i = 0; i < paths.count; i++) {
        put_escaped(&out, paths.at[i]);
        sb_put_text(&out, ":\n");
    }
    return out.bytes;
}
