// Actions: curves for the machine, and clips of them for whoever plays the asset without its logic.
#include "formats/bricks/build.h"

// Linear extrapolation is a key this many frames beyond a curve's end.
#define FAR_FRAMES 1e5F
// A clip has a key for each frame, up to these numbers for one track and for the whole asset.
enum { MAX_CLIP_SPANS = 4096, MAX_CLIP_KEYS = 4000000 };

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
    uint32_t channels = 0;
    SB_EACH (const sb_xml, child, element->children) {
        sb_brick_action_curve curve = curve_of(b, child, &use);
        if (channels >> curve.channel & 1)
            sb_warn(b->diags, SB_DIAG_DUPLICATE, child->where, "the action has a curve for this channel already");
        else if (curve.keys.count)
            SB_PUSH(b->arena, &action.curves, curve);
        channels |= 1U << curve.channel;
        use.may |= curve.channel < SB_BRICK_TRANSFORM_COLOR ? SB_MAY_MOVE : SB_MAY_TINT;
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

// ---- Clips

enum { TRACKS = SB_BRICK_POSE_VARIABLES + 4 };

// Computes an object's pose and colour variables at a frame of an action. On entry, `values` has those of the frame
// before.
static void sample(const sb_bricks_builder *b, uint32_t index, const sb_brick_action *action, double frame,
                   double *values) {
    const sb_brick_object *object = &b->data.objects.at[index];
    sb_brick_transform transform = object->transform;
    SB_EACH (const sb_brick_action_curve, curve, action->curves)
        transform.numbers[curve->channel] = sb_brick_action_curve_at(curve, frame);
    sb_vec3 p = transform.position, s = transform.scale;
    sb_quat q = sb_brick_quat_of_angles(transform.angles);
    if (!object->nested) {
        sb_affine local = sb_affine_compose(p, q, s), world = sb_affine_mul(&b->copies.at[index].frame, &local);
        sb_affine_decompose(&world, &p, &q, &s);
    }
    double side = q.x * values[3] + q.y * values[4] + q.z * values[5] + q.w * values[6] < 0 ? -1 : 1;
    const double pose[] = {p.x, p.y, p.z, q.x * side, q.y * side, q.z * side, q.w * side, s.x, s.y, s.z};
    memcpy(values, pose, sizeof pose);
    memcpy(values + SB_BRICK_POSE_VARIABLES, transform.color, sizeof transform.color);
}

// A key that only extends a constant stretch replaces that stretch's last key.
static void add_key(sb_arena *arena, sb_curve *curve, double x, double y) {
    const sb_key *keys = curve->keys.at;
    uint32_t count = curve->keys.count;
    curve->keys.count -= count > 1 && keys[count - 1].y == y && keys[count - 2].y == y;
    SB_PUSH(arena, &curve->keys, (sb_key){.x = x, .y = y, .interpolation = SB_LINEAR});
}

static void add_tracks(sb_bricks_builder *b, sb_clip *clip, uint32_t action, uint32_t index, uint32_t spans) {
    const sb_brick_action_use *use = &b->actions.at[action];
    const sb_brick_object *object = &b->data.objects.at[index];
    sb_curve curves[TRACKS] = {0};
    double values[TRACKS] = {0};
    for (uint32_t n = 0; n <= spans; n++) {
        sample(b, index, &b->data.actions.at[action], use->first + (use->last - use->first) * n / spans, values);
        for (uint32_t i = 0; i < TRACKS; i++)
            add_key(b->builder.arena, &curves[i], clip->length_s * n / spans, values[i]);
    }
    for (uint32_t i = 0; i < TRACKS; i++) {
        uint32_t first = i < SB_BRICK_POSE_VARIABLES ? object->pose_signal : object->color_signal;
        if (first == SB_NONE || !(use->may & (i < SB_BRICK_POSE_VARIABLES ? SB_MAY_MOVE : SB_MAY_TINT)))
            continue;
        sb_track track = {.signal = first + i % SB_BRICK_POSE_VARIABLES,
                          .curve = SB_PUSH(b->builder.arena, &b->builder.asset.curves, curves[i])};
        SB_PUSH(b->builder.arena, &clip->tracks, track);
    }
}

static void note_player(sb_bricks_builder *b, uint32_t object, const sb_xml *element) {
    const char *name = sb_xml_get(element, "action");
    uint32_t action = name ? sb_map_get(&b->action_names, sb_str_of(name)) : SB_NONE;
    if (action == SB_NONE && name && sb_xml_is_nocase(element, "object"))
        sb_warn(b->diags, SB_DIAG_UNKNOWN_NAME, element->where, "there is no action '%.200s'", name);
    sb_indices *players = action == SB_NONE ? NULL : &b->actions.at[action].players;
    if (players && (!players->count || SB_LAST(*players) != object))
        SB_PUSH(b->arena, players, object);
}

void sb_build_clips(sb_bricks_builder *b) {
    for (uint32_t i = 0; i < b->copies.count && b->copies.at[i].root == SB_NONE; i++) {
        note_player(b, i, b->copies.at[i].prototype->element);
        SB_EACH (const sb_xml, actuator, b->copies.at[i].prototype->lists[SB_BRICK_ACTUATORS]->children)
            note_player(b, i, actuator);
    }
    uint64_t keys = 0;
    for (uint32_t i = 0; i < b->actions.count; i++) {
        const sb_brick_action_use *use = &b->actions.at[i];
        sb_clip clip = {.name = sb_copy(b->builder.arena, sb_xml_get_or(use->element, "name", "")),
                        .length_s = (use->last - use->first) / b->data.action_rate_hz};
        uint32_t spans = (uint32_t)sb_clamp(ceil(use->last - use->first), 0, MAX_CLIP_SPANS);
        uint64_t more = (uint64_t)use->players.count * spans * TRACKS;
        if (keys + more > MAX_CLIP_KEYS) {
            sb_warn(b->diags, SB_DIAG_LIMIT, use->element->where,
                    "the action '%.200s' is too long for a clip on so many objects; bricks still play it", clip.name);
            continue;
        }
        keys += more;
        for (uint32_t n = 0; spans && n < use->players.count; n++)
            add_tracks(b, &clip, i, use->players.at[n], spans);
        if (clip.tracks.count)
            SB_PUSH(b->builder.arena, &b->builder.asset.clips, clip);
    }
}
