// Opening a package as the element's attributes ask.
#include "web/web.h"

#include <stdlib.h>

#define DEFAULT_MEMORY_MB 512 // a phone closes a page that takes much more

web_state web;

sb_arena *new_reply(void) {
    sb_arena_free(web.reply);
    web.reply = sb_arena_child(web.arena);
    return web.reply;
}

EXPORT(void, start, (bool has_gpu)) {
    web.has_gpu = has_gpu;
    web.options.memory_mb = DEFAULT_MEMORY_MB;
    web.arena = sb_arena_new();
    if (!web.arena)
        abort();
}

// An attribute is one of simplay's flags without its dashes. Returns NULL, or what the flag expected instead.
EXPORT(const char *, option, (const char *name, const char *value)) {
    const flag_group groups[] = {PLAYER_FLAG_GROUPS(web.options)};
    for (const flag_group *group = groups; group < groups + SB_COUNT(groups); group++)
        for (const flag *f = group->flags; f->name; f++)
            if (strcmp(f->name + strlen("--"), name) == 0)
                return f->parse(web.arena, sb_copy(web.arena, value), (char *)group->target + f->offset);
    return NULL;
}

// A drive comes as all its columns, and then each row's time and cells.
EXPORT(void, drive_column, (const char *name)) {
    SB_PUSH(web.arena, &web.drive.columns, sb_copy(web.arena, name));
}

EXPORT(void, drive_row, (double t_s)) {
    SB_PUSH(web.arena, &web.drive.times, t_s);
}

EXPORT(void, drive_cell, (double value)) {
    SB_PUSH(web.arena, &web.drive.cells, value);
}

// A call that fails for want of bytes leaves nothing behind, so the page repeats it once they have come.
EXPORT(bool, open, (const char *name, double bytes, const char *asset, int width, int height)) {
    sb_arena *arena = sb_arena_child(web.arena);
    web.package_bytes = bytes;
    web.options.size = (optional_point){true, {width, height}};
    player *p = player_new(arena, &web.options, sb_copy(arena, name));
    p->panel = false;
    p->play.drive = web.drive.times.count ? &web.drive : NULL;
    if (player_start(p, *asset ? asset : NULL))
        web.player = p;
    else
        sb_arena_free(arena);
    return web.player;
}
