// Actions: their curves, and how those find the bones and shapes of an object that plays them.
#include "formats/bricks/build.h"

#include <stdlib.h>

// Linear extrapolation is a key this many frames beyond a curve's end.
#define FAR_FRAMES 1e5F

// ---- Curves

static void read_point(const sb_xml *key, const char *name, double frame, double value, double unit, float point[2]) {
    double numbers[] = {frame, value};
    sb_attribute_numbers(key, name, numbers, 2);
    point[0] = (float)numbers[0];
    point[1] = (float)(numbers[1] * unit);
}

// A handle that is not given is level, and a third of the way to the next key: the curve eases in and out.
static sb_brick_action_key key_of(const sb_xml *curve, uint32_t index, double unit) {
    const sb_xml *key = &curve->children.at[index];
    double frame = sb_attribute_number(key, "frame", 0), value = sb_attribute_number(key, "value", 0);
    double before = index ? sb_attribute_number(key - 1, "frame", 0) : frame - 1;
    double after = index + 1 < curve->children.count ? sb_attribute_number(key + 1, "frame", 0) : frame + 1;
    sb_brick_action_key result = {.at = {(float)frame, (float)(value * unit)},
                                  .interpolation = sb_attribute_choice(key, "then", "step linear bezier", SB_LINEAR)};
    read_point(key, "left", frame + (before - frame) / 3, value, unit, result.left);
    read_point(key, "right", frame + (after - frame) / 3, value, unit, result.right);
    return result;
}

// A key far out along the line from `inner` through the end key; a Bézier key's outer handle gives the line instead.
static sb_brick_action_key far_key(const sb_brick_action_key *end, const float inner[2], const float handle[2],
                                   float frames) {
    const float *through = end->interpolation == SB_CUBIC ? handle : inner;
    double run = (double)end->at[0] - through[0];
    double slope = end->interpolation == SB_STEP || fabs(run) < 1e-6 ? 0 : (end->at[1] - through[1]) / run;
    return (sb_brick_action_key){.at = {end->at[0] + frames, (float)(end->at[1] + slope * frames)},
                                 .interpolation = SB_LINEAR};
}

static void extend(sb_arena *arena, sb_brick_action_curve *curve) {
    uint32_t count = curve->keys.count;
    const sb_brick_action_key *first = curve->keys.at, *last = first + count - 1;
    sb_brick_action_key before = far_key(first, first[count > 1].at, first->left, -FAR_FRAMES);
    sb_brick_action_key after = far_key(last, (last - (count > 1))->at, last->right, FAR_FRAMES);
    SB_LAST(curve->keys).interpolation = SB_LINEAR;
    (void)SB_EXTEND(arena, &curve->keys, 2);
    memmove(curve->keys.at + 1, curve->keys.at, count * sizeof before);
    curve->keys.at[0] = before;
    SB_LAST(curve->keys) = after;
}

static sb_brick_action_curve curve_of(sb_bricks_builder *b, const sb_xml *element, sb_brick_action_use *use) {
    sb_brick_action_curve curve = {.channel = sb_attribute_choice(element, "channel", SB_CHANNEL_WORDS, 0)};
    double unit =
        curve.channel >= SB_BRICK_TRANSFORM_ANGLES && curve.channel < SB_BRICK_TRANSFORM_SCALE ? SB_DEGREE : 1;
    for (uint32_t i = 0; i < element->children.count; i++) {
        sb_brick_action_key key = key_of(element, i, unit);
        if (curve.keys.count && key.at[0] < SB_LAST(curve.keys).at[0]) {
            sb_warn(b->diags, SB_DIAG_MISPLACED, element->children.at[i].where,
                    "a key comes before the one above it, and is left out");
            continue;
        }
        SB_PUSH(b->arena, &curve.keys, key);
        use->first = fmin(use->first, key.at[0]);
        use->last = fmax(use->last, key.at[0]);
    }
    if (curve.keys.count && sb_attribute_is(element, "extend", "linear"))
        extend(b->arena, &curve);
    return curve;
}

static void add_action(sb_bricks_builder *b, const sb_xml *element) {
    sb_brick_action action = {0};
    sb_brick_action_use use = {.element = element, .first = INFINITY, .last = -INFINITY};
    sb_map targets = {.arena = b->arena};
    SB_EACH (const sb_xml, child, element->children) {
        sb_brick_action_curve curve = curve_of(b, child, &use);
        bool weights = curve.channel == SB_BRICK_CHANNEL_SHAPE;
        const char *name = weights ? sb_xml_get_or(child, "shape", "") : sb_xml_get(child, "bone");
        uint32_t *taken =
            sb_map_slot(&targets, sb_str_of(sb_sprintf(b->arena, "%u %s", curve.channel, name ? name : "/")));
        if (*taken != SB_NONE)
            sb_warn(b->diags, SB_DIAG_DUPLICATE, child->where, "the action has a curve for this channel already");
        else if (curve.keys.count && name)
            SB_PUSH(b->arena, &use.named_curves,
                    (sb_brick_named_curve){weights ? NULL : name, weights ? name : NULL, curve});
        else if (curve.keys.count)
            SB_PUSH(b->arena, &action.curves, curve);
        *taken = 1;
        use.may |= name ? 0 : sb_brick_effect_of_channel(curve.channel);
    }
    if (use.first > use.last)
        use.first = use.last = 0;
    const char *name = sb_xml_get_or(element, "name", "");
    if (sb_map_get(&b->action_names, sb_str_of(name)) != SB_NONE) {
        sb_warn(b->diags, SB_DIAG_DUPLICATE, element->where, "there is an action '%.200s' already", name);
        return;
    }
    sb_map_put(&b->action_names, sb_str_of(name), SB_PUSH(b->arena, &b->actions, use));
    SB_PUSH(b->arena, &b->data.actions, action);
}

void sb_build_actions(sb_bricks_builder *b) {
    SB_EACH (const sb_xml, element, b->root->children)
        if (sb_xml_is_nocase(element, "action"))
            add_action(b, element);
}

// ---- Bones and shapes

// Where a curve goes on this object; its channel is SB_NONE if nowhere. A bone turns either by angles or by a
// quaternion.
static sb_brick_action_curve fit_curve(const sb_brick_prototype *p, const sb_brick_named_curve *named) {
    sb_brick_action_curve curve = named->curve;
    uint32_t found =
        sb_map_get(named->bone ? &p->bones : &p->shapes, sb_str_of(named->bone ? named->bone : named->shape));
    if (found == SB_NONE || named->shape) {
        curve.channel = found == SB_NONE ? SB_NONE : SB_BRICK_CHANNEL_SHAPE + found;
        return curve;
    }
    bool is_angle = curve.channel >= SB_BRICK_TRANSFORM_ANGLES && curve.channel < SB_BRICK_TRANSFORM_SCALE;
    bool by_quaternion = sb_attribute_is(p[found].element, "turns", "quaternion");
    if (by_quaternion ? is_angle : curve.channel >= SB_BRICK_CHANNEL_QUATERNION)
        curve.channel = SB_NONE;
    curve.part = found;
    return curve;
}

// No two curves of an action have the same target.
static int by_target(const void *a, const void *b) {
    const sb_brick_action_curve *x = a, *y = b;
    return x->part != y->part ? (x->part > y->part) - (x->part < y->part)
                              : (x->channel > y->channel) - (x->channel < y->channel);
}

static sb_str player_key(const sb_bricks_builder *b, const sb_brick_prototype *p, uint32_t action) {
    return sb_str_of(sb_sprintf(b->arena, "%u by %u", action, (uint32_t)(p - b->prototypes.at)));
}

// Objects whose bones and shapes lie alike share the result.
static void fit_action(sb_bricks_builder *b, sb_brick_prototype *p, const sb_xml *element) {
    uint32_t index = sb_map_get(&b->action_names, sb_str_of(sb_xml_get_or(element, "action", "")));
    if (index == SB_NONE || !b->actions.at[index].named_curves.count || b->fitted_curves > SB_LIMIT_BRICKS ||
        sb_fitted_action(b, p, index) != index)
        return;
    sb_brick_action action = b->data.actions.at[index];
    SB_UNSHARE(b->arena, &action.curves);
    sb_writer targets = {.arena = b->arena};
    sb_print(&targets, "%u to ", index);
    SB_EACH (const sb_brick_named_curve, named, b->actions.at[index].named_curves) {
        sb_brick_action_curve curve = fit_curve(p, named);
        sb_put(&targets, (uint32_t[]){curve.part, curve.channel}, 2 * sizeof(uint32_t));
        if (curve.channel != SB_NONE)
            SB_PUSH(b->arena, &action.curves, curve);
        if (curve.channel != SB_NONE && curve.part)
            p[curve.part].may |= SB_MAY_MOVE;
        b->fitted_curves++;
    }
    uint32_t *fitted = sb_map_slot(&b->fitted_actions, sb_str_of_bytes(targets.bytes));
    if (*fitted == SB_NONE) {
        if (action.curves.count)
            qsort(action.curves.at, action.curves.count, sizeof *action.curves.at, by_target);
        *fitted = SB_PUSH(b->arena, &b->data.actions, action);
    }
    sb_map_put(&b->fitted_actions, player_key(b, p, index), *fitted);
}

bool sb_fit_actions(sb_bricks_builder *b) {
    SB_EACH (sb_brick_prototype, p, b->prototypes) {
        fit_action(b, p, p->element);
        SB_EACH (const sb_xml, actuator, p->lists[SB_BRICK_ACTUATORS]->children)
            fit_action(b, p, actuator);
        if (b->fitted_curves > SB_LIMIT_BRICKS)
            return SB_REPORT_LIMIT(b->diags, p->element->where, SB_LIMIT_BRICKS,
                                   "curves that objects play on bones and shapes");
    }
    return true;
}

uint32_t sb_fitted_action(const sb_bricks_builder *b, const sb_brick_prototype *p, uint32_t action) {
    uint32_t fitted = sb_map_get(&b->fitted_actions, player_key(b, p, action));
    return fitted == SB_NONE ? action : fitted;
}
