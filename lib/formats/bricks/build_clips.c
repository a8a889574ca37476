// Each action as a clip, for whoever plays the asset without its logic.
#include "formats/bricks/build.h"

// A clip has a key for each frame, up to these numbers for one track and for the whole asset.
enum { MAX_CLIP_SPANS = 4096, MAX_CLIP_KEYS = 4000000 };

enum { TRACKS = SB_BRICK_POSE_VARIABLES + 4 };

// One action on one object, and the clip that it goes into.
typedef struct sampler {
    sb_bricks_builder *b;
    sb_clip *clip;
    const sb_brick_action_use *use;
    const sb_brick_action *action;
    uint32_t spans;
} sampler;

static double frame_of(const sampler *s, uint32_t span) {
    return s->use->first + (s->use->last - s->use->first) * span / s->spans;
}

// Computes the pose and colour variables of an object, whose curves begin at `first`. On entry, `values` has those of
// the frame before. Returns the next part's first curve.
static uint32_t sample(const sampler *from, uint32_t index, uint32_t first, double frame, double *values) {
    const sb_bricks_builder *b = from->b;
    const sb_brick_object *object = &b->data.objects.at[index];
    sb_brick_transform transform = object->transform;
    sb_quat q = sb_brick_quat_of_angles(transform.angles);
    uint32_t next = sb_brick_action_apply(from->action, first, frame, &transform, &q);
    sb_vec3 p = transform.position, s = transform.scale;
    if (!object->nested) {
        sb_affine local = sb_affine_compose(p, q, s), world = sb_affine_mul(&b->copies.at[index].frame, &local);
        sb_affine_decompose(&world, &p, &q, &s);
    }
    double side = q.x * values[3] + q.y * values[4] + q.z * values[5] + q.w * values[6] < 0 ? -1 : 1;
    const double pose[] = {p.x, p.y, p.z, q.x * side, q.y * side, q.z * side, q.w * side, s.x, s.y, s.z};
    memcpy(values, pose, sizeof pose);
    memcpy(values + SB_BRICK_POSE_VARIABLES, transform.color, sizeof transform.color);
    return next;
}

// A key that only extends a constant stretch replaces that stretch's last key.
static void add_key(sb_arena *arena, sb_curve *curve, double x, double y) {
    const sb_key *keys = curve->keys.at;
    uint32_t count = curve->keys.count;
    curve->keys.count -= count > 1 && keys[count - 1].y == y && keys[count - 2].y == y;
    SB_PUSH(arena, &curve->keys, (sb_key){.x = x, .y = y, .interpolation = SB_LINEAR});
}

static void add_track(const sampler *s, uint32_t signal, sb_curve curve) {
    sb_builder *builder = &s->b->builder;
    sb_track track = {.signal = signal, .curve = SB_PUSH(builder->arena, &builder->asset.curves, curve)};
    SB_PUSH(builder->arena, &s->clip->tracks, track);
}

// Returns the next part's first curve.
static uint32_t add_part(const sampler *s, uint32_t index, uint32_t first) {
    const sb_brick_object *object = &s->b->data.objects.at[index];
    sb_curve curves[TRACKS] = {0};
    double values[TRACKS] = {0};
    uint32_t next = first, may = 0;
    for (uint32_t n = 0; n <= s->spans; n++) {
        next = sample(s, index, first, frame_of(s, n), values);
        for (uint32_t i = 0; i < TRACKS; i++)
            add_key(s->b->builder.arena, &curves[i], s->clip->length_s * n / s->spans, values[i]);
    }
    for (uint32_t i = first; i < next; i++)
        may |= sb_brick_effect_of_channel(s->action->curves.at[i].channel);
    for (uint32_t i = 0; i < TRACKS; i++) {
        uint32_t signal = i < SB_BRICK_POSE_VARIABLES ? object->pose_signal : object->color_signal;
        if (signal != SB_NONE && may & (i < SB_BRICK_POSE_VARIABLES ? SB_MAY_MOVE : SB_MAY_TINT))
            add_track(s, signal + i % SB_BRICK_POSE_VARIABLES, curves[i]);
    }
    return next;
}

static void add_player(const sampler *s, uint32_t index) {
    for (uint32_t first = 0; first < s->action->curves.count;)
        first = add_part(s, index + s->action->curves.at[first].part, first);
    SB_EACH (const sb_brick_action_curve, source, s->action->curves) {
        if (source->channel < SB_BRICK_CHANNEL_SHAPE)
            continue;
        sb_curve curve = {0};
        for (uint32_t n = 0; n <= s->spans; n++)
            add_key(s->b->builder.arena, &curve, s->clip->length_s * n / s->spans,
                    sb_brick_action_curve_at(source, frame_of(s, n)));
        add_track(s, s->b->data.objects.at[index].shape_signal + source->channel - SB_BRICK_CHANNEL_SHAPE, curve);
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

static const sb_brick_action *played_by(const sb_bricks_builder *b, uint32_t action, uint32_t object) {
    return &b->data.actions.at[sb_fitted_action(b, b->copies.at[object].prototype, action)];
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
        uint64_t more = 0;
        SB_EACH (const uint32_t, player, use->players)
            more += (uint64_t)spans * (TRACKS + 2 * played_by(b, i, *player)->curves.count);
        if (keys + more > MAX_CLIP_KEYS) {
            sb_warn(b->diags, SB_DIAG_LIMIT, use->element->where,
                    "the action '%.200s' is too long for a clip on so many objects; bricks still play it", clip.name);
            continue;
        }
        keys += more;
        for (uint32_t n = 0; spans && n < use->players.count; n++)
            add_player(&(sampler){b, &clip, use, played_by(b, i, use->players.at[n]), spans}, use->players.at[n]);
        if (clip.tracks.count)
            SB_PUSH(b->builder.arena, &b->builder.asset.clips, clip);
    }
}
