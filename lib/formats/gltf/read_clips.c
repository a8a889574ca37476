// Finding what each channel of an animation is aimed at. Each clip gets an input `clip.NAME` that runs through it from
// 0 to 1. Where several clips have keys for one property, the last whose input is above 0 has it; if none is, the first
// does.
#include "formats/gltf/samplers.h"

#include "base/number.h"
#include "scene/roles.h"

#define MAX_CLIPS_A_PROPERTY 500U // each nests the property's formula one level deeper
#define LONGEST_FRAME_S 0.09      // of 12 a second
#define SAME_POSE 1e-4

static const struct {
    const char *path; // below the node or material
    uint32_t width;
} properties[] = {
    [GLTF_TRANSLATION] = {"translation", 3},
    [GLTF_ROTATION] = {"rotation", 4},
    [GLTF_SCALE] = {"scale", 3},
    [GLTF_VISIBLE] = {"extensions/KHR_node_visibility/visible", 1},
    [GLTF_WEIGHTS] = {"weights", 1},
    [GLTF_OFFSET] = {"pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/offset", 2},
    [GLTF_COLOR] = {"pbrMetallicRoughness/baseColorFactor", 4},
    [GLTF_EMISSIVE] = {"emissiveFactor", 3},
};

static const char *pointer_of(gltf_reader *r, const sb_datum *target) {
    const char *pointer = sb_datum_text(sb_gltf_at(target, "extensions/KHR_animation_pointer/pointer"));
    const char *path = sb_datum_text(sb_datum_get(target, "path"));
    uint32_t node = sb_gltf_index(sb_datum_get(target, "node"));
    return pointer ? pointer : path && node != SB_NONE ? sb_sprintf(r->arena, "/nodes/%u/%s", node, path) : "";
}

// Whether a node's keys only repeat what `extras` describes exactly: simbake's own clips on copies, links and switched
// nodes.
static bool is_derived(const gltf_reader *r, const gltf_node *node) {
    return (node->in_copy && !r->numbers_parts) || sb_datum_get(node->extras, "link") ||
           sb_datum_get(node->extras, "switched");
}

static void note_link_keys(gltf_reader *r, const sb_datum *target, const sb_datum *sampler) {
    uint32_t node = sb_gltf_index(sb_datum_get(target, "node"));
    const char *path = sb_datum_text(sb_datum_get(target, "path"));
    if (!path || node >= r->nodes.count || !sb_datum_get(r->nodes.at[node].extras, "link"))
        return;
    for (gltf_property property = GLTF_TRANSLATION; property <= GLTF_SCALE; property++)
        if (strcmp(path, properties[property].path) == 0)
            SB_PUSH(r->arena, &r->nodes.at[node].link_keys,
                    (gltf_link_keys){property, sb_datum_get(sampler, "output")});
}

// The list that a channel's keys belong in, or NULL if there is no use for them.
static gltf_tracks *find_target(gltf_reader *r, const char *pointer, uint32_t clip, gltf_property *property) {
    sb_str rest = sb_str_skip(sb_str_of(pointer), 1), list, number;
    int64_t index = -1;
    if (sb_str_cut(&rest, '/', &list) && sb_str_cut(&rest, '/', &number))
        sb_integer_scan(number, &index);
    bool node = sb_str_is_nocase(list, "nodes") && index >= 0 && index < r->nodes.count;
    bool material = sb_str_is_nocase(list, "materials") && index >= 0 && index < r->materials.count;
    if ((node && is_derived(r, &r->nodes.at[index])) || (material && r->materials.at[index].ours))
        return NULL;
    for (size_t i = 0; i < SB_COUNT(properties); i++) {
        *property = (gltf_property)i;
        if ((i < GLTF_OFFSET ? node : material) && sb_str_is_nocase(rest, properties[i].path))
            return node ? &r->nodes.at[index].tracks : &r->materials.at[index].tracks;
    }
    // An emissive map shifts with the base texture, or in its place if there is none.
    const sb_datum *json = material ? sb_datum_item(sb_datum_get(r->document, "materials"), (size_t)index) : NULL;
    const sb_datum *base = sb_gltf_at(json, sb_gltf_slots[SB_SLOT_BASE].path);
    bool shifts = material && sb_str_is_nocase(rest, "emissiveTexture/extensions/KHR_texture_transform/offset");
    *property = GLTF_OFFSET;
    if (shifts && !base)
        return &r->materials.at[index].tracks;
    if (!shifts || !sb_gltf_at(base, "extensions/KHR_texture_transform"))
        sb_lose(r->diags, SB_DIAG_DROPPED, r->where, r->clips.at[clip].name, "animated property",
                "clip '%s' animates '%.200s', which stays at rest", r->clips.at[clip].name, pointer);
    return NULL;
}

static double time_at(const gltf_track *track, uint32_t key) {
    double time_s;
    sb_gltf_element(track->times, key, &time_s);
    return time_s;
}

static const char *read_sampler(gltf_reader *r, const sb_datum *sampler, gltf_track *track) {
    const char *name = sb_datum_text(sb_datum_get(sampler, "interpolation"));
    sb_str word = sb_str_of(name ? name : "LINEAR");
    track->interpolation = sb_str_is_nocase(word, "STEP")          ? SB_STEP
                           : sb_str_is_nocase(word, "CUBICSPLINE") ? SB_CUBIC
                                                                   : SB_LINEAR;
    track->times = sb_gltf_array(r, sb_datum_get(sampler, "input"));
    track->values = sb_gltf_array(r, sb_datum_get(sampler, "output"));
    if (!track->times || !track->values)
        return "has no keys that can be read";
    uint64_t rows = (uint64_t)track->times->count * (track->interpolation == SB_CUBIC ? 3 : 1);
    if (track->times->width != 1 || track->values->width != properties[track->property].width ||
        (track->property == GLTF_WEIGHTS ? track->values->count % rows : track->values->count != rows))
        return "has values that do not match its times or its target";
    if (!sb_gltf_afford_keys(r, track->times->count))
        return "is one too many";
    for (uint32_t key = 1; key < track->times->count; key++)
        if (time_at(track, key) < time_at(track, key - 1))
            return "has times that run backwards";
    return NULL;
}

// A quaternion's opposite is the same turn, and a texture looks the same a whole tile on.
static bool ends_as_it_begins(const gltf_track *track) {
    uint32_t rows_per_key = track->values->count / track->times->count;
    uint32_t rows = track->interpolation == SB_CUBIC ? rows_per_key / 3 : rows_per_key;
    uint32_t first = track->interpolation == SB_CUBIC ? rows : 0;
    double apart = 0, opposite = 0;
    for (uint32_t row = first; row < first + rows; row++) {
        double start[4] = {0}, end[4] = {0};
        sb_gltf_element(track->values, row, start);
        sb_gltf_element(track->values, track->values->count - rows_per_key + row, end);
        for (size_t i = 0; i < 4; i++) {
            apart += fabs(track->property == GLTF_OFFSET ? remainder(end[i] - start[i], 1) : end[i] - start[i]);
            opposite += fabs(end[i] + start[i]);
        }
    }
    return apart < SAME_POSE || (track->property == GLTF_ROTATION && opposite < SAME_POSE);
}

static void index_channel(gltf_reader *r, const sb_datum *animation, uint32_t clip, size_t index) {
    const sb_datum *channel = sb_datum_item(sb_datum_get(animation, "channels"), index);
    gltf_track track = {.clip = clip};
    gltf_tracks *tracks = find_target(r, pointer_of(r, sb_datum_get(channel, "target")), clip, &track.property);
    const sb_datum *sampler =
        sb_datum_item(sb_datum_get(animation, "samplers"), sb_gltf_index(sb_datum_get(channel, "sampler")));
    if (!tracks) {
        note_link_keys(r, sb_datum_get(channel, "target"), sampler);
        return;
    }
    const char *problem = read_sampler(r, sampler, &track);
    uint32_t rivals = 0;
    SB_EACH (const gltf_track, other, *tracks)
        rivals += other->property == track.property;
    if (!problem && rivals >= MAX_CLIPS_A_PROPERTY)
        problem = "is for a property that 500 clips animate already";
    if (problem) {
        if (!r->failed)
            sb_warn(r->diags, SB_DIAG_DAMAGED, r->where, "animations[%u].channels[%zu] %s, and is left out", clip,
                    index, problem);
        return;
    }
    SB_PUSH(r->arena, tracks, track);
    r->materials_move |= track.property >= GLTF_OFFSET;
    r->clips.at[clip].start_s = fmin(r->clips.at[clip].start_s, ends_as_it_begins(&track) ? time_at(&track, 0) : 0);
    r->clips.at[clip].length_s = fmax(r->clips.at[clip].length_s, time_at(&track, track.times->count - 1));
}

// Blender's timeline begins at frame 1, which it exports as a wait of one frame. In a loop that would be a pause. A
// longer wait is the author's, and a clip that does not loop keeps the times that a viewer gives it.
static void skip_first_frame(gltf_clip *clip) {
    if (clip->start_s < 0 || clip->start_s > LONGEST_FRAME_S || clip->start_s >= clip->length_s)
        clip->start_s = 0;
    clip->length_s = gltf_time_in_clip(clip, clip->length_s);
}

void sb_gltf_index_clips(gltf_reader *r) {
    const sb_datum *animations = sb_datum_get(r->document, "animations");
    for (uint32_t i = 0; i < r->materials.count; i++)
        r->materials.at[i].ours = sb_gltf_ours(r, sb_datum_item(sb_datum_get(r->document, "materials"), i));
    sb_map taken = {.arena = r->arena, .ignore_case = true};
    for (uint32_t clip = 0; clip < sb_datum_count(animations); clip++) {
        const sb_datum *animation = sb_datum_item(animations, clip);
        // Such a name would be taken for a member of a family, or for something inside a placement.
        char *name = sb_copy(r->arena, sb_gltf_name(r, animation, "animation", clip));
        for (char *c = name; (c = strpbrk(c, "[]/'"));)
            *c = '_';
        SB_PUSH(r->arena, &r->clips, (gltf_clip){.name = sb_unique_name(r->arena, &taken, name), .start_s = INFINITY});
        for (size_t i = 0; i < sb_datum_count(sb_datum_get(animation, "channels")) && !r->failed; i++)
            index_channel(r, animation, clip, i);
        skip_first_frame(&r->clips.at[clip]);
    }
}

uint32_t sb_gltf_declare_clip(gltf_reader *r, sb_builder *builder, uint32_t index) {
    const gltf_clip *source = &r->clips.at[index];
    const char *name = sb_role_name(r->arena, SB_ROLE_CLIP, source->name);
    uint32_t input = sb_find_signal(builder, sb_str_of(name));
    if (input != SB_NONE)
        return input;
    input = sb_declare(builder, (sb_signal){.name = name, .kind = SB_SIGNAL_INPUT, .max = 1});

    // The ramp starts just above 0, so that the clip controls its properties from the first moment.
    sb_curve ramp = {0};
    SB_PUSH(builder->arena, &ramp.keys, (sb_key){0, 1e-12, SB_LINEAR});
    SB_PUSH(builder->arena, &ramp.keys, (sb_key){source->length_s, 1, SB_LINEAR});
    sb_clip clip = {.name = sb_copy(builder->arena, source->name), .length_s = source->length_s};
    SB_PUSH(builder->arena, &clip.tracks, (sb_track){input, SB_PUSH(builder->arena, &builder->asset.curves, ramp)});
    SB_PUSH(builder->arena, &builder->asset.clips, clip);
    return input;
}
