// An animation for each clip.
#include "formats/gltf/writer.h"

#include "base/hash.h"

// Blender blends quaternions by their components, which is uneven over a wide angle. A turn that is too fast for that
// to be seen needs only enough keys to go the right way round.
#define MAX_TURN_RAD (15 * SB_DEGREE) // between keys
#define MAX_FAST_TURN_RAD (90 * SB_DEGREE)
#define FAST_KEYS_HZ 1000 // Blender merges keys that are much closer
#define MANY_ACTIONS 100  // Blender makes one for each node of each clip

typedef struct animator {
    gltf_writer *w;
    sb_arena *arena;
    sb_map accessors; // by content: equal parts have equal keys
    const sb_sampled_clip *clip;
    sb_json samplers;
    sb_json channels;
    uint32_t sampler_count;
    uint32_t actions; // the channels of nodes, in all clips

    // The channel in hand.
    SB_ARRAY(float) times, values;
    uint32_t width;
} animator;

// ---- Channels

static void begin_channel(animator *a) {
    a->times.count = a->values.count = 0;
}

// Of keys whose times are one float, the last holds.
static void add_key(animator *a, double time_s, const double *value, uint32_t width) {
    if (a->times.count && (float)time_s <= SB_LAST(a->times))
        a->values.count -= width;
    else
        SB_PUSH(a->arena, &a->times, (float)time_s);
    for (uint32_t i = 0; i < width; i++)
        SB_PUSH(a->arena, &a->values, gltf_float(value[i]));
    a->width = width;
}

static uint32_t accessor_of(animator *a, const void *data, size_t size, gltf_accessor accessor) {
    struct {
        sb_digest digest;
        uint16_t width, bounded; // times need their bounds, which values with the same bytes lack
        uint32_t component;
    } key = {sb_digest_of(data, size), (uint16_t)accessor.width, accessor.min != NULL, accessor.component};
    uint32_t *index = sb_map_slot(&a->accessors, SB_KEY(key));
    if (*index == SB_NONE) {
        accessor.view = sb_gltf_view(a->w->document, data, size, GLTF_DATA, 0);
        *index = sb_gltf_accessor(a->w->document, accessor);
    }
    return *index;
}

static uint32_t float_output(animator *a) {
    gltf_accessor accessor = {.count = a->values.count / a->width, .width = a->width, .component = GLTF_F32};
    return accessor_of(a, a->values.at, a->values.count * sizeof(float), accessor);
}

// Leaves the channel's target open.
static void open_channel(animator *a, uint32_t output, bool stepped) {
    gltf_accessor times = {.count = a->times.count, .width = 1, .component = GLTF_F32};
    times.min = &(double){a->times.at[0]};
    times.max = &(double){SB_LAST(a->times)};
    sb_json_object(&a->samplers, NULL);
    sb_json_integer(&a->samplers, "input", accessor_of(a, a->times.at, a->times.count * sizeof(float), times));
    sb_json_integer(&a->samplers, "output", output);
    if (stepped)
        sb_json_string(&a->samplers, "interpolation", "STEP");
    sb_json_end_object(&a->samplers);

    sb_json_object(&a->channels, NULL);
    sb_json_integer(&a->channels, "sampler", a->sampler_count++);
    sb_json_object(&a->channels, "target");
}

static void end_at_node(animator *a, bool stepped, uint32_t node, const char *path) {
    open_channel(a, float_output(a), stepped);
    a->actions++;
    sb_json_integer(&a->channels, "node", node);
    sb_json_string(&a->channels, "path", path);
    sb_json_end_object(&a->channels);
    sb_json_end_object(&a->channels);
}

static void end_at_pointer(animator *a, uint32_t output, bool stepped, const char *pointer) {
    open_channel(a, output, stepped);
    sb_json_string(&a->channels, "path", "pointer");
    sb_gltf_extension(a->w->document, &a->channels, GLTF_POINTER);
    sb_json_string(&a->channels, "pointer", pointer);
    sb_gltf_end_extension(&a->channels);
    sb_json_end_object(&a->channels);
    sb_json_end_object(&a->channels);
}

// ---- Showing and hiding

// Shows the node while the keys have the value `wanted`: by its scale, which every viewer heeds, and by the extension.
static void put_switch(animator *a, const sb_keys *keys, double wanted, uint32_t node, sb_vec3 scale) {
    sb_bytes flags = {0};
    begin_channel(a);
    for (uint32_t key = 0; key < keys->times.count; key++) {
        bool shown = keys->values.at[key] == wanted;
        if (key && key + 1 < keys->times.count && shown == SB_LAST(flags))
            continue;
        add_key(a, keys->times.at[key], shown ? (double[]){scale.x, scale.y, scale.z} : (double[3]){0}, 3);
        flags.count = a->times.count - 1;
        SB_PUSH(a->arena, &flags, shown);
    }
    end_at_node(a, true, node, "scale");
    if (!a->w->pointers)
        return;
    gltf_accessor accessor = {.count = flags.count, .width = 1, .component = GLTF_U8};
    end_at_pointer(a, accessor_of(a, flags.at, flags.count, accessor), true,
                   sb_sprintf(a->arena, "/nodes/%u/extensions/KHR_node_visibility/visible", node));
}

// A frame that is hidden at rest and never shown in this clip needs no channel.
static void put_frames(animator *a, const sb_keys *keys, const gltf_target *target) {
    bool used[SB_MAX_FRAMES] = {true};
    SB_EACH (const double, frame, keys->values)
        used[(size_t)*frame] = true;
    for (uint32_t frame = 0; frame < SB_MAX_FRAMES; frame++)
        if (used[frame])
            put_switch(a, keys, frame, target->node + frame, target->scale);
}

// ---- Motions

uint32_t sb_gltf_link_value(const sb_node_track *track, const double *value, double out[4]) {
    if (track->width == 4) {
        sb_quat q = sb_quat_unit((sb_quat){value[0], value[1], value[2], value[3]});
        memcpy(out, (double[]){q.x, q.y, q.z, q.w}, 4 * sizeof *out);
        return 4;
    }
    assert(track->driver); // only a facing has none, and that is a quaternion
    sb_channel channel = track->driver->channel;
    const double axis[] = {track->driver->axis.x, track->driver->axis.y, track->driver->axis.z};
    double along = channel == SB_CHANNEL_TURN ? sin(*value / 2) : *value;
    for (size_t i = 0; i < 3; i++)
        out[i] = channel == SB_CHANNEL_SCALE && axis[i] == 0 ? 1 : along * axis[i];
    out[3] = cos(*value / 2);
    return channel == SB_CHANNEL_TURN ? 4 : 3;
}

// A quaternion holds no count of turns, so a long sweep needs keys on the way. A jump is over too soon to need any.
static void subdivide_turn(animator *a, const sb_node_track *track, const sb_keys *keys, uint32_t key) {
    double from_s = keys->times.at[key - 1], span_s = keys->times.at[key] - from_s;
    double from = keys->values.at[key - 1], sweep = keys->values.at[key] - from, value[4];
    double wanted = sb_clamp(span_s * FAST_KEYS_HZ, fabs(sweep) / MAX_FAST_TURN_RAD, fabs(sweep) / MAX_TURN_RAD);
    uint32_t pieces = span_s > a->clip->step_s / 2 ? (uint32_t)ceil(wanted - 1e-6) : 1;
    for (uint32_t piece = 1; piece < pieces; piece++) {
        float time_s = (float)(from_s + span_s * piece / pieces);
        double angle = from + sweep * (time_s - from_s) / span_s;
        add_key(a, time_s, value, sb_gltf_link_value(track, &angle, value));
    }
}

static void put_motion(animator *a, const sb_node_track *track, const sb_keys *keys, uint32_t node) {
    sb_channel channel = track->driver ? track->driver->channel : SB_CHANNEL_QUAT_X;
    begin_channel(a);
    for (uint32_t key = 0; key < keys->times.count; key++) {
        if (key && channel == SB_CHANNEL_TURN && !keys->stepped)
            subdivide_turn(a, track, keys, key);
        double value[4];
        add_key(a, keys->times.at[key], value, sb_gltf_link_value(track, sb_keys_value(keys, key), value));
    }
    end_at_node(a, keys->stepped, node,
                channel == SB_CHANNEL_MOVE    ? "translation"
                : channel == SB_CHANNEL_SCALE ? "scale"
                                              : "rotation");
}

// ---- Looks

// Animates one of a material's factors, unless it stays as it is at rest.
static void put_factor(animator *a, const sb_keys *keys, const gltf_material_instance *instance,
                       const gltf_factor_pointer *at) {
    static const struct {
        size_t offset;
        uint32_t width;
    } layouts[] = {[GLTF_COLOR_FACTOR] = {offsetof(gltf_factors, color), 4},
                   [GLTF_EMISSIVE_FACTOR] = {offsetof(gltf_factors, emissive), 3},
                   [GLTF_OFFSET_FACTOR] = {offsetof(gltf_factors, offset), 2}};
    size_t offset = layouts[at->factor].offset;
    uint32_t width = layouts[at->factor].width;
    gltf_factors rest = sb_gltf_factors(a->w, instance, instance->look.at);
    bool differs = false;
    begin_channel(a);
    for (uint32_t key = 0; key < keys->times.count; key++) {
        gltf_factors factors = sb_gltf_factors(a->w, instance, sb_keys_value(keys, key));
        double value[4];
        memcpy(value, (const char *)&factors + offset, width * sizeof *value);
        differs |= memcmp(value, (const char *)&rest + offset, width * sizeof *value) != 0;
        add_key(a, keys->times.at[key], value, width);
    }
    if (differs)
        end_at_pointer(a, float_output(a), keys->stepped, at->pointer);
}

static void put_look(animator *a, const sb_keys *keys, uint32_t instance) {
    gltf_factor_pointers pointers = sb_gltf_factor_pointers(a->w, a->arena, instance);
    SB_EACH (const gltf_factor_pointer, at, pointers)
        put_factor(a, keys, &a->w->materials.at[instance], at);
}

// ---- Clips

static bool is_weight_of(const animator *a, const sb_track_keys *keyed, uint32_t node) {
    const sb_node_track *track = &a->w->recording->tracks.at[keyed->track];
    return track->property == SB_PROPERTY_WEIGHT && track->node == node;
}

// The first of a node's weights in a clip writes them all.
static void put_weights(animator *a, const sb_track_keys *first, uint32_t target) {
    uint32_t node = a->w->recording->tracks.at[first->track].node, count = 1;
    uint32_t width = sb_gltf_target_count(sb_model_mesh(a->w->model, sb_model_node(a->w->model, node)->mesh));
    if (!width || (first > a->clip->tracks.at && is_weight_of(a, first - 1, node)))
        return;
    while (first + count <= &SB_LAST(a->clip->tracks) && is_weight_of(a, first + count, node))
        count++;
    sb_keys keys = sb_gltf_weight_keys(a->w, a->arena, first, count, width);
    begin_channel(a);
    for (uint32_t key = 0; key < keys.times.count; key++)
        add_key(a, keys.times.at[key], sb_keys_value(&keys, key), width);
    a->width = 1;
    end_at_node(a, false, target, "weights");
}

static void put_track(animator *a, const sb_track_keys *keyed) {
    const sb_node_track *track = &a->w->recording->tracks.at[keyed->track];
    const gltf_target *target = &a->w->targets[keyed->track];
    if (track->property == SB_PROPERTY_LOOK) {
        for (uint32_t i = 0; a->w->pointers && i < target->materials.count; i++)
            put_look(a, &keyed->keys, target->materials.at[i]);
    } else if (target->node == SB_NONE) {
        return;
    } else if (track->property == SB_PROPERTY_WEIGHT) {
        put_weights(a, keyed, target->node);
    } else if (track->property == SB_PROPERTY_VISIBLE) {
        put_switch(a, &keyed->keys, 1, target->node, target->scale);
    } else if (track->property == SB_PROPERTY_FRAME) {
        put_frames(a, &keyed->keys, target);
    } else {
        put_motion(a, track, &keyed->keys, target->node);
    }
}

// An animation must have a channel, so a run with nothing to show holds the root where it is.
static void put_pause(animator *a) {
    begin_channel(a);
    add_key(a, 0, (double[3]){0}, 3);
    add_key(a, a->w->run_s, (double[3]){0}, 3);
    end_at_node(a, true, a->w->root, "translation");
}

static void put_clip(animator *a, const sb_sampled_clip *clip, const char *name, const char *extras) {
    sb_writer *samplers = SB_NEW(a->arena, sb_writer, 1), *channels = SB_NEW(a->arena, sb_writer, 1);
    samplers->arena = channels->arena = a->arena;
    a->clip = clip;
    a->samplers = (sb_json){.out = samplers, .depth = 1};
    a->channels = (sb_json){.out = channels, .depth = 1};
    a->sampler_count = 0;
    SB_EACH (const sb_track_keys, keyed, a->clip->tracks)
        put_track(a, keyed);
    if (!a->sampler_count && a->clip->kind == SB_CLIP_RUN)
        put_pause(a);
    if (!a->sampler_count)
        return;

    sb_json *json = sb_gltf_begin(a->w->document, GLTF_ANIMATIONS);
    sb_json_string(json, "name", name);
    sb_json_array(json, "channels");
    sb_json_raw(json, NULL, sb_str_of_bytes(channels->bytes));
    sb_json_end_array(json);
    sb_json_array(json, "samplers");
    sb_json_raw(json, NULL, sb_str_of_bytes(samplers->bytes));
    sb_json_end_array(json);
    sb_gltf_extras(json, extras);
    sb_json_end_object(json);
}

void sb_gltf_write_clips(gltf_writer *w) {
    sb_arena *arena = sb_arena_child(w->arena);
    animator a = {.w = w, .arena = arena, .width = 1, .accessors = {.arena = arena}};
    for (uint32_t clip = 0; clip < w->recording->clips.count; clip++)
        put_clip(&a, &w->recording->clips.at[clip], w->clip_names[clip], sb_gltf_clip_extras(w, clip));
    if (a.actions >= MANY_ACTIONS)
        sb_note(w->exporter->diags, SB_DIAG_USAGE, sb_in_file(w->exporter->path),
                "to export this from Blender in seconds, untick Animation > Always Sample Animations there: it plays "
                "the whole scene again for each of %u actions",
                a.actions);
    sb_arena_free(arena);
}

uint32_t sb_gltf_write_replay(gltf_writer *w, const bool *tracks) {
    const sb_sampled_clip *run = w->recording->clips.at;
    if (!w->recording->clips.count || run->kind != SB_CLIP_RUN)
        return SB_NONE;
    sb_arena *arena = sb_arena_child(w->arena);
    sb_sampled_clip replay = {.kind = SB_CLIP_SOURCE, .step_s = run->step_s};
    SB_EACH (const sb_track_keys, keyed, run->tracks)
        if (tracks[keyed->track])
            SB_PUSH(arena, &replay.tracks, *keyed);
    uint32_t index = w->document->lists[GLTF_ANIMATIONS].count;
    put_clip(&(animator){.w = w, .arena = arena, .width = 1, .accessors = {.arena = arena}}, &replay, "graph replay",
             NULL);
    sb_arena_free(arena);
    return index < w->document->lists[GLTF_ANIMATIONS].count ? index : SB_NONE;
}
