// COLLADA animation: one scalar curve per channel, all on one timeline.
#include "formats/homeworld/collada.h"

#define CLIP_SLACK_S 0.001
enum { BEZIER_PIECES = 8 };

typedef struct channel {
    sb_hw_track track;
    sb_curve written; // the file's own keys, before Bezier spans were subdivided
} channel;

typedef SB_ARRAY(channel) channel_list;
typedef SB_ARRAY(const sb_xml *) element_list;

// ---- Curves

static double bezier_at(const double p[4], double u, double *rate) {
    double v = 1 - u;
    *rate = 3 * (v * v * (p[1] - p[0]) + 2 * u * v * (p[2] - p[1]) + u * u * (p[3] - p[2]));
    return v * v * v * p[0] + 3 * u * v * (v * p[1] + u * p[2]) + u * u * u * p[3];
}

static double slope_of(double rise, double run) {
    return run > 1e-9 ? rise / run : 0;
}

// With its handles at the thirds of its time a Bezier span is one cubic; any other is cut into several.
static void add_bezier(sb_arena *arena, sb_curve *curve, sb_key *to, const double out[2], const double in[2]) {
    sb_key *from = &SB_LAST(curve->keys);
    double span = to->x - from->x;
    const double x[4] = {from->x, sb_clamp(out[0], from->x, to->x), sb_clamp(in[0], from->x, to->x), to->x};
    const double y[4] = {from->y, out[1], in[1], to->y};
    from->slope_out = slope_of(y[1] - y[0], x[1] - x[0]);
    to->slope_in = slope_of(y[3] - y[2], x[3] - x[2]);
    bool at_thirds = fabs(x[1] - x[0] - span / 3) + fabs(x[3] - x[2] - span / 3) <= 1e-4 * span;
    for (int piece = 1; !at_thirds && piece < BEZIER_PIECES; piece++) {
        double u = (double)piece / BEZIER_PIECES, run, rise;
        sb_key key = {.x = sb_clamp(bezier_at(x, u, &run), SB_LAST(curve->keys).x, to->x),
                      .y = bezier_at(y, u, &rise),
                      .interpolation = SB_CUBIC};
        key.slope_in = key.slope_out = slope_of(rise, run);
        SB_PUSH(arena, &curve->keys, key);
    }
}

static sb_interpolation take_interpolation(const char **words) {
    sb_str word = {*words, strcspn(*words, " \t\r\n")};
    *words += word.size + strspn(*words + word.size, " \t\r\n");
    return sb_str_is_nocase(word, "STEP") ? SB_STEP : sb_str_is_nocase(word, "BEZIER") ? SB_CUBIC : SB_LINEAR;
}

static void read_keys(const sb_dae *dae, const sb_xml *sampler, double unit, channel *c) {
    sb_dae_source times = sb_dae_source_of(dae, sb_dae_input(sampler, "INPUT"), 1);
    sb_dae_source values = sb_dae_source_of(dae, sb_dae_input(sampler, "OUTPUT"), 1);
    sb_dae_source ins = sb_dae_source_of(dae, sb_dae_input(sampler, "IN_TANGENT"), 2);
    sb_dae_source outs = sb_dae_source_of(dae, sb_dae_input(sampler, "OUT_TANGENT"), 2);
    const sb_dae_item *kinds = sb_dae_find(dae, "source", sb_xml_get(sb_dae_input(sampler, "INTERPOLATION"), "source"));
    const sb_xml *names = sb_xml_child(kinds ? kinds->element : NULL, "Name_array");
    const char *words = names ? names->text : "";
    size_t count = SB_MIN(times.count, values.count);
    bool has_handles = count && ins.count >= count && outs.count >= count;
    // A handle never lies after the key that it leads to, unless it is in frames, as Blender's toolkit writes it.
    bool in_frames = has_handles && ins.at[(count - 1) * ins.stride] > times.at[(count - 1) * times.stride] + 1e-3;
    double handle_s = in_frames ? 1 / dae->frame_rate_hz : 1;

    sb_curve *curve = &c->track.curve;
    for (size_t i = 0; i < count; i++) {
        sb_key key = {.x = times.at[i * times.stride],
                      .y = values.at[i * values.stride] * unit,
                      .interpolation = take_interpolation(&words)};
        if (key.interpolation == SB_CUBIC && !has_handles)
            key.interpolation = SB_LINEAR;
        if (i && key.x < SB_LAST(curve->keys).x) {
            sb_warn(dae->diags, SB_DIAG_BAD_VALUE, sampler->where, "keys that go back in time are left out");
            break;
        }
        if (i && has_handles && SB_LAST(curve->keys).interpolation == SB_CUBIC) {
            const double *out = &outs.at[(i - 1) * outs.stride], *in = &ins.at[i * ins.stride];
            add_bezier(dae->arena, curve, &key, (double[]){out[0] * handle_s, out[1] * unit},
                       (double[]){in[0] * handle_s, in[1] * unit});
        }
        SB_PUSH(dae->arena, &curve->keys, key);
        SB_PUSH(dae->arena, &c->written.keys, key);
    }
    sb_hw_straighten(curve);
}

// ---- Channels

static uint32_t channel_named(sb_str member) {
    static const char *const members[SB_HW_CHANNELS] = {"translate.X",   "translate.Y",   "translate.Z",
                                                        "rotateX.ANGLE", "rotateY.ANGLE", "rotateZ.ANGLE",
                                                        "scale.X",       "scale.Y",       "scale.Z"};
    for (uint32_t c = 0; c < SB_HW_CHANNELS; c++)
        if (sb_str_is_nocase(member, members[c]))
            return c;
    return SB_NONE;
}

// Exporters leave channels behind for nodes that are gone, and write them for nodes that are no joints.
static bool read_channel(const sb_dae *dae, const sb_xml *element, channel_list *channels) {
    const char *target = sb_xml_get_or(element, "target", ""), *slash = strrchr(target, '/');
    const char *id = slash ? sb_str_copy(dae->arena, sb_str_between(target, slash)) : target;
    const sb_dae_item *node = sb_dae_find(dae, "node", id);
    const sb_dae_item *sampler = sb_dae_find(dae, "sampler", sb_xml_get(element, "source"));
    if (!node || node->made == SB_NONE) {
        sb_warn_once(dae->diags, SB_DIAG_UNKNOWN_NAME, element->where,
                     "'%.200s' is animated, but is no joint of the ship; its curves are left out", id);
        return true;
    }
    channel c = {.track = {dae->ship->joints.at[node->made].name, channel_named(sb_str_of(slash ? slash + 1 : ""))}};
    if (c.track.channel == SB_NONE || !sampler) {
        sb_warn(dae->diags, SB_DIAG_UNSUPPORTED, element->where,
                "the channel '%.200s' is left out; export a curve for each axis, such as translate.X or rotateY.ANGLE",
                target);
        return true;
    }
    bool turns = c.track.channel >= SB_HW_ROTATE && c.track.channel < SB_HW_SCALE;
    read_keys(dae, sampler->element, turns ? SB_DEGREE : 1, &c);
    if (c.written.keys.count)
        SB_PUSH(dae->arena, channels, c);
    return sb_hw_afford_keys(dae->ship, c.track.curve.keys.count - c.written.keys.count, element->where);
}

static uint32_t written_keys(const sb_dae *dae, const sb_xml *element) {
    const sb_dae_item *sampler = sb_dae_find(dae, "sampler", sb_xml_get(element, "source"));
    return sampler ? sb_dae_source_of(dae, sb_dae_input(sampler->element, "INPUT"), 1).count : 0;
}

// Any number of channels may share the same keys, so all are counted towards the limit before any is copied.
static bool find_channels(const sb_dae *dae, const sb_xml *parent, element_list *found) {
    SB_EACH (const sb_xml, child, parent->children) {
        bool holds_more = sb_xml_is_nocase(child, "library_animations") || sb_xml_is_nocase(child, "animation");
        if (holds_more && !find_channels(dae, child, found))
            return false;
        if (!sb_xml_is_nocase(child, "channel"))
            continue;
        if (!sb_hw_afford_keys(dae->ship, written_keys(dae, child), child->where))
            return false;
        SB_PUSH(dae->arena, found, child);
    }
    return true;
}

bool sb_dae_read_channels(const sb_dae *dae, const sb_xml *root) {
    element_list elements = {0};
    channel_list channels = {0};
    if (!find_channels(dae, root, &elements))
        return false;
    for (uint32_t i = 0; i < elements.count; i++)
        if (!read_channel(dae, elements.at[i], &channels))
            return false;
    SB_EACH (sb_hw_clip, clip, dae->ship->clips) {
        if (!sb_hw_afford_keys(dae->ship, channels.count, clip->where))
            return false;
        SB_EACH (const channel, c, channels)
            if (sb_hw_keys_within(&c->written, clip->start_s - CLIP_SLACK_S, clip->end_s + CLIP_SLACK_S).keys.count > 1)
                SB_PUSH(dae->arena, &clip->tracks, c->track);
    }
    return true;
}
