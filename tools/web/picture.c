// The picture, and what the pointer does on it. Places are in its pixels, and drags in its heights.
#include "simplay/clicks.h"
#include "simplay/pointer.h"
#include "web/web.h"

static pressed_control grabbed;

// Returns whether the picture lacks nothing.
EXPORT(bool, draw, (int width, int height)) {
    player *p = web.player;
    if (player_resize(p, width, height)) {
        player_draw(p);
        gl_copy(&p->screen->gl, &p->picture, &(surface){.width = width, .height = height});
    }
    player_report(p);
    return !p->failed && !p->counts.missing;
}

// Whether another frame would load more, even if nothing moves.
EXPORT(bool, is_loading, (void)) {
    return web.player->counts.loading;
}

// ---- The camera

EXPORT(void, orbit, (double right, double down)) {
    camera_orbit(&web.player->camera, right, down);
}

EXPORT(void, pan, (double right, double down)) {
    camera_pan(&web.player->camera, playing()->run.instance, right, down);
}

EXPORT(void, zoom, (double factor)) {
    camera_zoom(&web.player->camera, factor);
}

EXPORT(void, fly, (double right, double up, double back, double seconds)) {
    if (right != 0 || up != 0 || back != 0)
        camera_fly(&web.player->camera, playing()->run.instance, (sb_vec3){right, up, back}, seconds);
}

EXPORT(void, spin, (double seconds)) {
    web.player->camera.yaw_rad += web.options.spin_deg_s.value * SB_DEGREE * seconds;
}

// From now on the camera circles the point that is drawn there.
EXPORT(void, circle, (double x, double y)) {
    player *p = web.player;
    sb_vec3 point;
    if (!p->camera.seated && player_pick(p, x, y, &point) != SB_NONE)
        camera_look_at(&p->camera, player_view(p).eye, point);
}

EXPORT(void, next_view, (void)) {
    player_next_view(web.player);
}

EXPORT(void, reset_view, (void)) {
    player_reset_camera(web.player);
}

// ---- The model's own controls

EXPORT(void, point, (double x, double y)) {
    feed_pointer(web.player, x, y);
}

// Returns whether there is a control there, which then has the pointer until it lets go.
EXPORT(bool, grab, (double x, double y)) {
    return control_press(web.player, &grabbed, x, y);
}

EXPORT(void, let_go, (void)) {
    control_release(web.player, &grabbed);
}

EXPORT(void, click, (double x, double y)) {
    click_part(web.player, player_pick(web.player, x, y, &(sb_vec3){0}));
}
