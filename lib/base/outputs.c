#include "base/outputs.h"

#include "base/interrupts.h"
#include "base/os/os.h"
#include "base/path.h"

static bool cannot_write(sb_diags *diags, const char *path, const char *reason) {
    return sb_fail(diags, SB_DIAG_CANNOT_WRITE, sb_in_file(path), "cannot write this file: %s", reason);
}

const char *sb_absolute_path(sb_arena *arena, const char *path) {
    const char *real = sb_os_real_path(arena, path), *folder = sb_path_folder(arena, path);
    if (real || strcmp(folder, path) == 0)
        return real ? real : path;
    return sb_path_normal(arena, sb_path_join(arena, sb_absolute_path(arena, folder), sb_path_name(path)));
}

const char *sb_target_path(sb_arena *arena, const char *path) {
    if (!strstr(path, ".."))
        return path;
    return sb_path_join(arena, sb_absolute_path(arena, sb_path_folder(arena, path)), sb_path_name(path));
}

sb_file_set sb_file_set_of(sb_arena *arena, const sb_names *paths) {
    sb_file_set set = {.identities.arena = arena};
    for (uint32_t i = 0; i < paths->count; i++) {
        sb_file_info info = sb_os_stat(paths->at[i]);
        uint64_t identity[] = {info.device, info.inode};
        if (info.kind == SB_FILE_PLAIN)
            sb_map_put(&set.identities, SB_KEY(identity), i);
    }
    return set;
}

bool sb_file_set_has(const sb_file_set *set, const char *path) {
    sb_file_info info = sb_os_stat(sb_target_path(set->identities.arena, path));
    uint64_t identity[] = {info.device, info.inode};
    return info.kind == SB_FILE_PLAIN && sb_map_get(&set->identities, SB_KEY(identity)) != SB_NONE;
}

bool sb_refuse_source(sb_diags *diags, const char *path) {
    return sb_fail(diags, SB_DIAG_WOULD_OVERWRITE, sb_in_file(path),
                   "this output would replace one of its own sources; --force allows that");
}

// Finds now what a rename would find too late.
static bool check_targets(sb_arena *arena, const sb_outputs *outputs, const sb_names *sources, sb_diags *diags) {
    sb_names existing = {0};
    SB_EACH (const sb_output, output, *outputs) {
        sb_file_kind kind = sb_os_stat(sb_target_path(arena, output->path)).kind;
        if (kind == SB_FILE_FOLDER || kind == SB_FILE_SPECIAL)
            return cannot_write(diags, output->path, "a folder or device has that name");
        if (kind == SB_FILE_PLAIN)
            SB_PUSH(arena, &existing, output->path);
    }
    if (!existing.count || !sources)
        return true;
    sb_file_set read = sb_file_set_of(arena, sources);
    for (uint32_t i = 0; i < existing.count; i++)
        if (sb_file_set_has(&read, existing.at[i]))
            return sb_refuse_source(diags, existing.at[i]);
    return true;
}

typedef struct staging {
    const char **temporaries;
    uint32_t count; // that still exist
} staging;

static void remove_temporaries(void *context) {
    const staging *staged = context;
    for (uint32_t i = 0; i < staged->count; i++)
        sb_os_remove(staged->temporaries[i]);
}

static bool commit(sb_arena *arena, const sb_outputs *outputs, sb_diags *diags) {
    staging *staged = SB_NEW(arena, staging, 1);
    staged->temporaries = SB_NEW(arena, const char *, outputs->count);
    sb_interrupts_hold(arena);
    sb_defer(arena, remove_temporaries, staged);

    SB_EACH (const sb_output, output, *outputs) {
        const char *error =
            sb_interrupted() ? "interrupted" : sb_os_make_folder(arena, sb_path_folder(arena, output->path));
        if (error ||
            (error = sb_os_write_beside(arena, output->path, output->bytes, &staged->temporaries[staged->count])))
            return cannot_write(diags, output->path, error);
        staged->count++;
    }
    for (; staged->count; staged->count--) {
        const char *path = outputs->at[staged->count - 1].path;
        const char *error = sb_os_rename(staged->temporaries[staged->count - 1], path);
        if (error)
            return cannot_write(diags, path, error);
    }
    return true;
}

bool sb_outputs_commit(sb_arena *arena, const sb_outputs *outputs, const sb_names *sources, sb_diags *diags) {
    sb_arena *scratch = sb_arena_child(arena);
    bool done = check_targets(scratch, outputs, sources, diags) && commit(scratch, outputs, diags);
    sb_arena_free(scratch);
    return done;
}

bool sb_write_file(sb_arena *arena, const char *path, sb_bytes bytes, sb_diags *diags) {
    sb_output output = {.path = path, .bytes = bytes};
    return sb_outputs_commit(arena, &(sb_outputs){.at = &output, .count = 1}, NULL, diags);
}
