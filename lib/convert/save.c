#include "convert/save.h"

#include "base/digests.h"
#include "base/os/building.h"
#include "base/ownership.h"
#include "base/path.h"

enum { MOST_VARIANTS = 100 };

typedef struct saver {
    sb_arena *arena;
    const char *folder; // of the main file
    bool force;
    sb_ownership earlier;
    bool adopts; // the main file is there with no list, as when a folder is copied without its hidden files
    sb_file_set sources;
} saver;

static const char *name_of(const saver *s, const sb_output *output) {
    const char *name = output->path + strlen(s->folder);
    return name + strspn(name, "/\\");
}

// ---- Finding free names

// An equal file may be another output's, which could change it later.
static bool is_taken(const saver *s, const sb_output *output) {
    sb_occupant occupant = sb_occupant_of(s->arena, &s->earlier, name_of(s, output), output);
    if (occupant == SB_OCCUPANT_NONE || (occupant == SB_OCCUPANT_EQUAL && output->shared))
        return false;
    if (sb_file_set_has(&s->sources, output->path))
        return true;
    return !s->force && occupant != SB_OCCUPANT_OURS && !(occupant == SB_OCCUPANT_EQUAL && s->adopts);
}

static bool lies_in(const char *name, const char *folder) {
    return strncmp(name, folder, strlen(folder)) == 0 && name[strlen(folder)] == '/';
}

// This is asked once no side file is taken, so any of them that is there already is ours.
static bool is_own_folder_taken(const saver *s, const sb_exporter *exporter) {
    sb_names names = {0};
    if (s->force || !exporter->own_folder)
        return false;
    const char *folder = sb_target_path(s->arena, sb_path_join(s->arena, s->folder, exporter->own_folder));
    if (sb_os_list(s->arena, folder, &names) || !names.count)
        return false;
    SB_EACH (const sb_owned_file, file, s->earlier.files)
        if (lies_in(file->name, exporter->own_folder))
            return false;
    bool is_used = false;
    SB_EACH (const sb_output, output, exporter->outputs) {
        if (!lies_in(name_of(s, output), exporter->own_folder))
            continue;
        if (sb_os_stat(output->path).kind != SB_FILE_MISSING)
            return false;
        is_used = true;
    }
    return is_used;
}

// The path of a side file or folder that is somebody else's, or NULL.
static const char *find_obstacle(const saver *s, const sb_exporter *exporter) {
    for (uint32_t i = 1; i < exporter->outputs.count; i++)
        if (is_taken(s, &exporter->outputs.at[i]))
            return exporter->outputs.at[i].path;
    return is_own_folder_taken(s, exporter) ? sb_path_join(s->arena, s->folder, exporter->own_folder) : NULL;
}

// Side files are named in the main file and in each other, so a new name means a new export. Only the last one speaks.
static bool export_freely(saver *s, sb_files *files, const sb_scene *scene, sb_exporter *exporter,
                          sb_summary *summary) {
    const sb_exporter request = *exporter;
    const char *first = NULL, *previous = "";
    for (uint32_t variant = 1;; variant++) {
        *exporter = request;
        exporter->arena = sb_arena_child(s->arena);
        exporter->diags = sb_diags_in(exporter->arena);
        exporter->variant = variant;
        bool made = sb_export(exporter, files, scene, summary);
        if (made && exporter->outputs.count > 1)
            s->sources = sb_file_set_of(s->arena, &files->read);
        const char *obstacle = made ? find_obstacle(s, exporter) : NULL;
        if (!obstacle) {
            sb_diags_merge(request.diags, exporter->diags);
            if (made && first)
                sb_note(request.diags, SB_DIAG_WOULD_OVERWRITE, sb_in_file(first),
                        "this is kept, so the side files are named after '%s'; --force replaces it",
                        sb_path_name(sb_export_namesake(exporter)));
            return made;
        }
        if (variant == MOST_VARIANTS || strcmp(obstacle, previous) == 0) // the format dictates this name
            return sb_refuse_foreign(request.diags, obstacle);
        previous = sb_copy(s->arena, obstacle);
        first = first ? first : previous;
        sb_arena_free(exporter->arena);
    }
}

// ---- Stale files

// A list may have come with a download, so it is believed only for the folder that the writer uses.
static bool lies_below(sb_arena *arena, const char *path, const char *root) {
    const char *real = sb_os_real_path(arena, path), *real_root = sb_os_real_path(arena, root);
    return real && real_root && lies_in(real, real_root);
}

static void find_stale(saver *s, const sb_files *files, sb_saving *saving) {
    sb_names kept = {.at = files->read.at, .count = files->read.count};
    SB_EACH (const sb_output, output, saving->outputs)
        SB_PUSH(s->arena, &kept, output->path);
    sb_file_set needed = sb_file_set_of(s->arena, &kept);
    SB_EACH (const sb_owned_file, file, s->earlier.files) {
        sb_output old = {.path = sb_path_join(s->arena, s->folder, file->name)};
        if (!sb_file_set_has(&needed, old.path) && lies_below(s->arena, old.path, saving->root) &&
            sb_occupant_of(s->arena, &s->earlier, file->name, &old) == SB_OCCUPANT_OURS)
            SB_PUSH(s->arena, &saving->stale, old.path);
    }
}

static bool add_list(const saver *s, const char *list, sb_saving *saving, sb_diags *diags) {
    sb_ownership owned = sb_ownership_in(s->arena);
    for (const sb_output *side = saving->outputs.at + 1; side <= &SB_LAST(saving->outputs); side++)
        if (!side->shared)
            sb_ownership_add(&owned, name_of(s, side), sb_digest_of_bytes(side->bytes));
    if (owned.files.count)
        return sb_ownership_output(&owned, list, SB_EXTEND(s->arena, &saving->outputs, 1), diags);
    if (s->earlier.files.count && lies_below(s->arena, list, s->folder))
        SB_PUSH(s->arena, &saving->stale, list);
    return true;
}

// ---- The whole

bool sb_save_prepare(sb_arena *arena, sb_files *files, const sb_scene *scene, const char *path,
                     const sb_options *options, sb_saving *saving, sb_summary *summary, sb_diags *diags) {
    sb_options filled = sb_options_filled(options);
    const char *folder = sb_path_folder(arena, path), *list = sb_ownership_path(arena, folder, sb_path_name(path));
    saver s = {.arena = arena, .folder = folder, .force = filled.force, .earlier = sb_ownership_read(arena, list)};
    s.adopts = !s.earlier.files.count && sb_os_stat(path).kind == SB_FILE_PLAIN;
    sb_exporter exporter = {.path = path, .diags = diags, .options = &filled, .place = sb_absolute_path(arena, folder)};
    if (!export_freely(&s, files, scene, &exporter, summary) || !sb_strictly_clean(options, diags))
        return false;
    *saving = (sb_saving){.outputs = exporter.outputs,
                          .root = exporter.root ? sb_path_join(arena, folder, exporter.root) : folder};
    SB_UNSHARE(arena, &saving->outputs);
    if (s.earlier.files.count)
        find_stale(&s, files, saving);
    return add_list(&s, list, saving, diags);
}

bool sb_save_commit(sb_arena *arena, const sb_files *files, const sb_saving *saving, const sb_options *options,
                    sb_diags *diags) {
    if (!sb_outputs_commit(arena, &saving->outputs, options && options->force ? NULL : &files->read, diags))
        return false;
    for (uint32_t i = 0; i < saving->stale.count; i++) {
        const char *path = saving->stale.at[i];
        while (!sb_os_remove(path)) { // and then each folder that this leaves empty
            path = sb_path_folder(arena, path);
            if (!lies_below(arena, path, saving->root) || sb_os_is_link(path))
                break;
        }
    }
    return true;
}

bool sb_write(sb_arena *arena, sb_files *files, const sb_scene *scene, const char *path, const sb_options *options,
              sb_summary *summary, sb_diags *diags) {
    sb_saving saving;
    return sb_save_prepare(arena, files, scene, path, options, &saving, summary, diags) &&
           sb_save_commit(arena, files, &saving, options, diags);
}
