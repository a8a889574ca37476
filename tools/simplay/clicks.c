#include "simplay/clicks.h"

// An area may lie this far behind the surface that is drawn there, as under the layers of a cab's panel.
#define AREA_DEPTH_M 0.25

static sb_click_effects apply(player *p, sb_arena *arena, const sb_click_target *target) {
    sb_click_effects effects = sb_click_evaluate(arena, p->now.playback->run.instance, target);
    SB_EACH (const sb_click_effect, effect, effects) {
        (effect->momentary ? playback_press : playback_set)(p->now.playback, effect->input, effect->value);
        player_say(p, "%s = %g", effect->input, effect->value);
    }
    return effects;
}

static sb_click_target control_at(player *p, double x, double y) {
    sb_vec3 point;
    uint32_t node = player_pick(p, x, y, &point);
    view whole = player_view(p), pixel = view_crop(&whole, x / p->picture.width, y / p->picture.height, 0, 0);
    sb_vec3 origin, direction;
    view_ray(&pixel, &origin, &direction);
    double most_m = node == SB_NONE ? INFINITY : sb_length(sb_sub(point, origin)) + AREA_DEPTH_M;
    sb_click_target area =
        sb_click_on_ray(p->now.playback->run.instance, origin, sb_unit_or(direction, direction), most_m);
    sb_click_target mesh = sb_click_on_mesh(p->now.playback->model, node);
    return !area.click && mesh.momentary ? mesh : area;
}

bool control_press(player *p, pressed_control *control, double x, double y) {
    control_release(p, control);
    sb_click_target target = sb_model_has_clicks(p->now.playback->model) ? control_at(p, x, y) : (sb_click_target){0};
    if (!target.click)
        return false;
    control->arena = sb_arena_child(p->arena);
    control->effects = apply(p, control->arena, &target);
    // The asset may be reloaded before the button comes up.
    SB_EACH (sb_click_effect, effect, control->effects)
        effect->input = sb_copy(control->arena, effect->input);
    return true;
}

void control_release(player *p, pressed_control *control) {
    if (!control->arena)
        return;
    SB_EACH (const sb_click_effect, effect, control->effects)
        if (effect->momentary)
            playback_press(p->now.playback, effect->input, 0);
    sb_arena_free(control->arena);
    *control = (pressed_control){0};
}

void click_part(player *p, uint32_t node) {
    sb_arena *scratch = sb_arena_child(p->arena);
    sb_click_target target = sb_click_on_mesh(p->now.playback->model, node);
    apply(p, scratch, &target);
    sb_arena_free(scratch);
}
