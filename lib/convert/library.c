// The entries of simbake.h: each makes an arena, and runs the steps of convert.h under a guard.
#include "convert/save.h"

#include "convert/addon.h"

typedef struct owned_files {
    sb_memory_files files;
    sb_arena *arena;
} owned_files;

typedef struct call {
    bool (*work)(struct call *c, sb_addon *addon);
    const char *from, *to; // either may be NULL
    const sb_memory_file *files;
    size_t file_count;
    const sb_scene *scene;
    const sb_options *options;
    sb_summary *summary;
    sb_diags *diags;
    sb_arena *arena;
    sb_arena *kept; // the one below `arena` that holds the result, if there is one
    owned_files *made;
} call;

static bool run(void *context) {
    call *c = context;
    if (!c->diags) // strictness has to count the warnings even if nobody reads them
        c->diags = sb_diags_in(c->arena);
    sb_options options = sb_options_filled(c->options);
    c->options = sb_clone(c->arena, &options, 1, sizeof options);
    return c->work(c, sb_addon_new(c->arena, "", options.encoding));
}

static bool run_guarded(call *c) {
    c->arena = sb_arena_new();
    bool done = sb_guard(c->arena, c->diags, c->from ? c->from : c->to, run, c);
    if (done && c->kept)
        sb_arena_move(c->kept, NULL);
    sb_arena_free(c->arena);
    return done;
}

// ---- Reading

static bool import(call *c, sb_addon *addon) {
    c->scene = c->from ? sb_addon_read(c->arena, addon, c->from, c->options, c->diags)
                       : sb_addon_read_memory(c->arena, addon, c->files, c->file_count, c->options, c->diags);
    c->kept = c->scene ? c->scene->arena : NULL;
    return c->scene && sb_strictly_clean(c->options, c->diags);
}

sb_scene *sb_import_file(const char *path, const sb_options *options, sb_diags *diags) {
    call c = {import, .from = path, .options = options, .diags = diags};
    return run_guarded(&c) ? (sb_scene *)c.scene : NULL;
}

sb_scene *sb_import_memory(const sb_memory_file *files, size_t count, const sb_options *options, sb_diags *diags) {
    call c = {import, .files = files, .file_count = count, .options = options, .diags = diags};
    return run_guarded(&c) ? (sb_scene *)c.scene : NULL;
}

// ---- Writing

static bool convert(call *c, sb_addon *addon) {
    if (!sb_writer_for(c->to, c->diags))
        return false;
    if (c->from ? !(c->scene = sb_addon_read(c->arena, addon, c->from, c->options, c->diags))
                : !sb_addon_add_options(addon, c->options, c->diags))
        return false;
    return sb_write(c->arena, &addon->files, c->scene, c->to, c->options, c->summary, c->diags);
}

bool sb_export_file(const sb_scene *scene, const char *path, const sb_options *options, sb_summary *summary,
                    sb_diags *diags) {
    return run_guarded(
        &(call){convert, .to = path, .scene = scene, .options = options, .summary = summary, .diags = diags});
}

bool sb_convert(const char *from, const char *to, const sb_options *options, sb_summary *summary, sb_diags *diags) {
    return run_guarded(
        &(call){convert, .from = from, .to = to, .options = options, .summary = summary, .diags = diags});
}

// An output may borrow the scene's bytes, so each is copied.
static bool export_to_memory(call *c, sb_addon *addon) {
    sb_outputs outputs;
    if (!sb_addon_add_options(addon, c->options, c->diags) ||
        !sb_export_scene(c->arena, &addon->files, c->scene, c->to, c->options, &outputs, c->summary, c->diags))
        return false;
    c->kept = sb_arena_child(c->arena);
    sb_memory_file *files = SB_NEW(c->kept, sb_memory_file, outputs.count);
    for (uint32_t i = 0; i < outputs.count; i++) {
        sb_bytes bytes = outputs.at[i].bytes;
        files[i] = (sb_memory_file){sb_copy(c->kept, outputs.at[i].path), sb_clone(c->kept, bytes.at, bytes.count, 1),
                                    bytes.count};
    }
    c->made = SB_NEW(c->kept, owned_files, 1);
    *c->made = (owned_files){{files, outputs.count}, c->kept};
    return sb_strictly_clean(c->options, c->diags);
}

sb_memory_files *sb_export_memory(const sb_scene *scene, const char *path, const sb_options *options,
                                  sb_summary *summary, sb_diags *diags) {
    call c = {export_to_memory, .to = path, .scene = scene, .options = options, .summary = summary, .diags = diags};
    return run_guarded(&c) ? &c.made->files : NULL;
}

void sb_memory_files_free(sb_memory_files *files) {
    if (files)
        sb_arena_free(((owned_files *)files)->arena);
}
