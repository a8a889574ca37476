// Clicking on a playing model: which of its nodes' clicks the pointer is on, and what that does to the inputs.
#pragma once

#include "base/str.h"
#include "simbake/runtime.h"

typedef struct sb_click_target {
    const struct sb_click *click; // NULL if there is none
    uint32_t placement;           // as in sb_draw
    bool momentary;               // some input goes back to 0 when the button is let go
} sb_click_target;

bool sb_model_has_clicks(const sb_model *model);

// The click without an area that applies to a node's mesh: its own, or its nearest ancestor's.
sb_click_target sb_click_on_mesh(const sb_model *model, uint32_t node);
// The nearest click whose area a ray enters within `most_m`, among the nodes that are shown. The ray is in the model's
// space, and `direction` is of unit length.
sb_click_target sb_click_on_ray(sb_instance *instance, sb_vec3 origin, sb_vec3 direction, double most_m);

typedef struct sb_click_effect {
    const char *input; // as sb_instance_find() takes it
    double value;
    bool momentary;
} sb_click_effect;
typedef SB_ARRAY(sb_click_effect) sb_click_effects;

// What the target's actions would set now. The instance is left alone. Inputs that a host may not set are left out.
sb_click_effects sb_click_evaluate(sb_arena *arena, const sb_instance *instance, const sb_click_target *target);

// The input that a click sets when its action names this input of its placement.
SB_NEVER_NULL const char *sb_click_input(sb_arena *arena, const sb_model *model, uint32_t placement, uint32_t input);

// The name by which a host finds a signal of a placement: `car2/leftDoors`.
SB_NEVER_NULL const char *sb_signal_path(sb_arena *arena, const sb_model *model, uint32_t placement, uint32_t signal);
