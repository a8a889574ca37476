#include "play/clicks.h"

#include "runtime/expanded.h"
#include "scene/clicks.h"

// ---- Finding the target

bool sb_model_has_clicks(const sb_model *model) {
    for (sb_placed_node at = {0}; sb_model_next_node(model, &at);)
        if (at.node->clicks.count)
            return true;
    return false;
}

static sb_click_target target_of(const sb_placed_node *at, const sb_click *click) {
    sb_click_target target = {.click = click, .placement = at->owner.id};
    SB_EACH (const sb_click_action, action, click->actions)
        target.momentary |= action->momentary;
    return target;
}

sb_click_target sb_click_on_mesh(const sb_model *model, uint32_t node) {
    while (node != SB_NONE) {
        sb_placed_node at = sb_model_placed_node(model, node);
        SB_EACH (const sb_click, click, at.node->clicks)
            if (!sb_click_has_area(click))
                return target_of(&at, click);
        node = at.parent;
    }
    return (sb_click_target){0};
}

// The slab test. Returns how many times `direction` the ray travels before it is in the box, or INFINITY.
static double enter_box(const sb_box *box, sb_vec3 origin, sb_vec3 direction) {
    sb_vec3 min = sb_sub(box->min, origin), max = sb_sub(box->max, origin);
    const double low[] = {min.x, min.y, min.z}, high[] = {max.x, max.y, max.z},
                 rate[] = {direction.x, direction.y, direction.z};
    double enters = 0, leaves = INFINITY;
    for (size_t i = 0; i < 3; i++) {
        if (rate[i] == 0 && (low[i] > 0 || high[i] < 0))
            return INFINITY;
        if (rate[i] == 0)
            continue;
        enters = fmax(enters, fmin(low[i] / rate[i], high[i] / rate[i]));
        leaves = fmin(leaves, fmax(low[i] / rate[i], high[i] / rate[i]));
    }
    return enters <= leaves ? enters : INFINITY;
}

sb_click_target sb_click_on_ray(sb_instance *instance, sb_vec3 origin, sb_vec3 direction, double most_m) {
    sb_click_target nearest = {0};
    for (sb_placed_node at = {0}; sb_model_next_node(sb_instance_model(instance), &at);) {
        SB_EACH (const sb_click, click, at.node->clicks) {
            const sb_pose *pose = sb_click_has_area(click) ? sb_instance_pose(instance, at.id) : NULL;
            sb_affine to_node;
            if (!pose || !pose->visible || !sb_affine_invert(&pose->world, &to_node))
                continue;
            double distance_m =
                enter_box(&click->area, sb_affine_point(&to_node, origin), sb_affine_vector(&to_node, direction));
            if (distance_m < most_m) {
                most_m = distance_m;
                nearest = target_of(&at, click);
            }
        }
    }
    return nearest;
}

// ---- Its effects

const char *sb_signal_path(sb_arena *arena, const sb_model *model, uint32_t placement, uint32_t signal) {
    sb_placed_asset at = sb_model_placed_asset(model, placement);
    const char *path = at.asset->signals.at[signal].name;
    for (; at.placement; at = sb_model_placed_asset(at.model, at.parent))
        path = sb_sprintf(arena, "%s/%s", at.placement->name, path);
    return path;
}

// SB_NONE if there is none.
static uint32_t input_named(const sb_asset *asset, const char *name) {
    for (uint32_t i = 0; i < asset->signals.count; i++)
        if (asset->signals.at[i].kind == SB_SIGNAL_INPUT &&
            sb_str_is_nocase(sb_str_of(asset->signals.at[i].name), name))
            return i;
    return SB_NONE;
}

// A cab's controls work the whole vehicle, so they set the outermost input of their name.
const char *sb_click_input(sb_arena *arena, const sb_model *model, uint32_t placement, uint32_t input) {
    sb_placed_asset placed = sb_model_placed_asset(model, placement);
    for (bool is_cab = placed.asset->interior; is_cab && placed.placement;) {
        sb_placed_asset outer = sb_model_placed_asset(placed.model, placed.parent);
        uint32_t namesake = input_named(outer.asset, placed.asset->signals.at[input].name);
        if (namesake == SB_NONE)
            break;
        placed = outer;
        input = namesake;
    }
    return sb_signal_path(arena, placed.model, placed.id, input);
}

sb_click_effects sb_click_evaluate(sb_arena *arena, const sb_instance *instance, const sb_click_target *target) {
    sb_click_effects effects = {0};
    if (!target->click)
        return effects;
    sb_placed_asset owner = sb_model_placed_asset(sb_instance_model(instance), target->placement);
    const sb_asset *asset = owner.asset;
    double *signals = SB_NEW(arena, double, asset->signals.count);
    for (uint32_t i = 0; i < asset->signals.count; i++)
        signals[i] = sb_instance_get(instance, sb_signal_slot(&owner, i));
    uint64_t random = 0;
    const sb_scope scope = {.signals = signals,
                            .curves = asset->curves.at,
                            .time_s = sb_instance_time(instance),
                            .elapsed_s = sb_instance_elapsed(instance),
                            .random = &random};
    SB_EACH (const sb_click_action, action, target->click->actions)
        if (asset->signals.at[action->input].kind == SB_SIGNAL_INPUT)
            SB_PUSH(arena, &effects,
                    (sb_click_effect){.input = sb_click_input(arena, owner.model, owner.id, action->input),
                                      .value = sb_formula_eval(&action->value, &scope),
                                      .momentary = action->momentary});
    return effects;
}
