// The entries of simbake.h: each makes an arena, and runs the steps of convert.h under a guard.
#include "convert/save.h"

#include "convert/addon.h"

typedef struct call {
    sb_arena *arena;
    const char *from, *to; // either may be NULL
    const sb_scene *scene;
    const sb_options *options;
    sb_summary *summary;
    sb_diags *diags;
} call;

static bool run(void *context) {
    call *c = context;
    if (!c->diags) // strictness has to count the warnings even if nobody reads them
        c->diags = sb_diags_in(c->arena);
    sb_options options = sb_options_filled(c->options);
    sb_addon *addon = sb_addon_new(c->arena, "", options.encoding);
    if (c->to && !sb_writer_for(c->to, c->diags))
        return false;
    if (c->from ? !(c->scene = sb_addon_read(c->arena, addon, c->from, &options, c->diags))
                : !sb_addon_add_options(addon, &options, c->diags))
        return false;
    return c->to ? sb_write(c->arena, &addon->files, c->scene, c->to, c->options, c->summary, c->diags)
                 : sb_strictly_clean(c->options, c->diags);
}

static bool run_guarded(call *c) {
    c->arena = sb_arena_new();
    bool done = sb_guard(c->arena, c->diags, c->from ? c->from : c->to, run, c);
    if (done && !c->to)
        sb_arena_move(c->scene->arena, NULL);
    sb_arena_free(c->arena);
    return done;
}

sb_scene *sb_import_file(const char *path, const sb_options *options, sb_diags *diags) {
    call c = {.from = path, .options = options, .diags = diags};
    return run_guarded(&c) ? (sb_scene *)c.scene : NULL;
}

bool sb_export_file(const sb_scene *scene, const char *path, const sb_options *options, sb_summary *summary,
                    sb_diags *diags) {
    return run_guarded(&(call){.to = path, .scene = scene, .options = options, .summary = summary, .diags = diags});
}

bool sb_convert(const char *from, const char *to, const sb_options *options, sb_summary *summary, sb_diags *diags) {
    return run_guarded(&(call){.from = from, .to = to, .options = options, .summary = summary, .diags = diags});
}
