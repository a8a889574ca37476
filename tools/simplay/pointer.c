#include "simplay/pointer.h"

#include "simbake/play/inspect.h"

// Only changes are set, so that a recording stays short and a drive keeps what the pointer has not touched.
static void feed(playback *s, const char *input, double value) {
    uint32_t slot = sb_instance_find(s->run.instance, input);
    if (slot != SB_NONE && sb_instance_get(s->run.instance, slot) != value && (value != 0 || playback_holds(s, input)))
        playback_set(s, input, value);
}

static bool is_within(const sb_model *model, uint32_t node, const char *name) {
    for (uint32_t wanted = sb_model_find_node(model, name); node != SB_NONE; node = sb_model_parent(model, node))
        if (node == wanted)
            return true;
    return false;
}

void feed_pointer(player *p, double x, double y) {
    playback *s = p->now.playback;
    bool inside = x >= 0 && x < p->picture.width && y >= 0 && y < p->picture.height, must_pick = inside;
    if (inside) {
        feed(s, "mouse.x", round(x / p->picture.width * 1e4) / 1e4);
        feed(s, "mouse.y", round(y / p->picture.height * 1e4) / 1e4);
    }
    uint32_t node = SB_NONE;
    const sb_input *input;
    for (uint32_t i = 0; (input = sb_model_input(s->model, i)); i++) {
        const char *target = sb_hover_target(s->model, input);
        if (!target)
            continue;
        if (must_pick)
            node = player_pick(p, x, y, &(sb_vec3){0});
        must_pick = false;
        feed(s, input->name, is_within(s->model, node, target));
    }
}
