#include "base/outputs.h"

#include "base/map.h"
#include "base/os/os.h"
#include "base/path.h"

static bool cannot_write(sb_diags *diags, const char *path, const char *reason) {
    return sb_fail(diags, SB_DIAG_CANNOT_WRITE, sb_in_file(path), "cannot write this file: %s", reason);
}

// Finds now what a rename would find too late.
static bool check_targets(sb_arena *arena, const sb_outputs *outputs, const sb_names *sources, sb_diags *diags) {
    sb_map existing = {.arena = arena};
    for (uint32_t i = 0; i < outputs->count; i++) {
        sb_file_info info = sb_os_stat(outputs->at[i].path);
        if (info.kind == SB_FILE_FOLDER || info.kind == SB_FILE_SPECIAL)
            return cannot_write(diags, outputs->at[i].path, "a folder or device has that name");
        uint64_t identity[] = {info.device, info.inode};
        if (info.kind == SB_FILE_PLAIN)
            sb_map_put(&existing, SB_KEY(identity), i);
    }
    for (uint32_t i = 0; existing.count && sources && i < sources->count; i++) {
        sb_file_info info = sb_os_stat(sources->at[i]);
        uint64_t identity[] = {info.device, info.inode};
        uint32_t output = sb_map_get(&existing, SB_KEY(identity));
        if (output != SB_NONE)
            return sb_fail(diags, SB_DIAG_WOULD_OVERWRITE, sb_in_file(outputs->at[output].path),
                           "this output would replace one of its own sources");
    }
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
    sb_defer(arena, remove_temporaries, staged);

    SB_EACH (const sb_output, output, *outputs) {
        const char *error = sb_os_make_folder(arena, sb_path_folder(arena, output->path));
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
    sb_output output = {path, bytes};
    return sb_outputs_commit(arena, &(sb_outputs){.at = &output, .count = 1}, NULL, diags);
}
