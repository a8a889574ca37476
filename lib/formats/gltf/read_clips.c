// Keyframes become curves over seconds, and each clip gets an input `clip.NAME` that runs through it from 0 to 1.
// Where several clips have keys for one property, the last whose input is above 0 has it; if none is, the first does.
#include "formats/gltf/reader.h"

#include "base/number.h"
#include "builder/formula_build.h"

#define MAX_CLIPS_A_PROPERTY 500U     // each nests its formula once more
#define MAX_BLEND_RAD (4 * SB_DEGREE) // between quaternion keys, where blending components is slerp to 2e-6 rad
#define OFF_AXIS 1e-5                 // a float's rounding, with room for an exporter's arithmetic
#define UNCHANGED 1e-6

// ---- Finding the tracks

static const struct {
    const char *path; // below the node or material
    uint32_t width;
} properties[] = {
    [GLTF_TRANSLATION] = {"translation", 3},
    [GLTF_ROTATION] = {"rotation", 4},
    [GLTF_SCALE] = {"scale", 3},
    [GLTF_VISIBLE] = {"extensions/KHR_node_visibility/visible", 1},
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

// What our writer's clips do to its links, its switched nodes and its materials, `extras` says better.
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
    // Emission shines through the base texture, and so shifts with it.
    if (!material || !sb_str_starts_nocase(rest, "emissiveTexture/"))
        sb_lose(r->diags, SB_DIAG_DROPPED, r->where, r->clips.at[clip].name, "animated property",
                "clip '%s' animates '%.200s', which stays at rest", r->clips.at[clip].name, pointer);
    return NULL;
}

static double time_at(const gltf_track *track, uint32_t key) {
    double time_s;
    sb_gltf_element(track->times, key, &time_s);
    return time_s;
}

static bool afford_keys(gltf_reader *r, uint64_t keys) {
    r->keys += keys;
    if (!r->failed && r->keys > SB_LIMIT_KEYFRAMES)
        r->failed = !SB_REPORT_LIMIT(r->diags, r->where, SB_LIMIT_KEYFRAMES, "keyframes");
    return !r->failed;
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
    if (track->times->width != 1 || track->values->width != properties[track->property].width ||
        track->values->count != (uint64_t)track->times->count * (track->interpolation == SB_CUBIC ? 3 : 1))
        return "has values that do not match its times or its target";
    if (!afford_keys(r, track->times->count))
        return "is one too many";
    for (uint32_t key = 1; key < track->times->count; key++)
        if (time_at(track, key) < time_at(track, key - 1))
            return "has times that run backwards";
    return NULL;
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
    r->clips.at[clip].length_s = fmax(r->clips.at[clip].length_s, time_at(&track, track.times->count - 1));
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
        SB_PUSH(r->arena, &r->clips, (gltf_clip){sb_unique_name(r->arena, &taken, name)});
        for (size_t i = 0; i < sb_datum_count(sb_datum_get(animation, "channels")) && !r->failed; i++)
            index_channel(r, animation, clip, i);
    }
}

uint32_t sb_gltf_declare_clip(gltf_reader *r, sb_builder *builder, uint32_t index) {
    const gltf_clip *source = &r->clips.at[index];
    const char *name = sb_sprintf(r->arena, "clip.%s", source->name);
    uint32_t input = sb_find_signal(builder, sb_str_of(name));
    if (input != SB_NONE)
        return input;
    input = sb_declare(builder, (sb_signal){.name = name, .kind = SB_SIGNAL_INPUT, .max = 1});

    // It starts a hair above 0, so that it has its properties from the first moment.
    sb_curve ramp = {0};
    SB_PUSH(builder->arena, &ramp.keys, (sb_key){0, 1e-12, SB_LINEAR});
    SB_PUSH(builder->arena, &ramp.keys, (sb_key){source->length_s, 1, SB_LINEAR});
    sb_clip clip = {.name = sb_copy(builder->arena, source->name), .length_s = source->length_s};
    SB_PUSH(builder->arena, &clip.tracks, (sb_track){input, SB_PUSH(builder->arena, &builder->asset.curves, ramp)});
    SB_PUSH(builder->arena, &builder->asset.clips, clip);
    return input;
}

// ---- Keys, in the terms of the drivers that they are for

typedef struct frame {
    double time_s;
    double value[4], slope_in[4], slope_out[4];
} frame;

typedef struct strip {
    uint32_t clip;
    sb_interpolation interpolation;
    SB_ARRAY(frame) frames;
} strip;

// Every clip's keys for one property.
typedef SB_ARRAY(strip) strips;

static strips load_strips(gltf_reader *r, sb_arena *arena, const gltf_tracks *tracks, gltf_property property) {
    strips all = {0};
    SB_EACH (const gltf_track, track, *tracks) {
        if (track->property != property || !afford_keys(r, track->times->count))
            continue;
        strip s = {track->clip, track->interpolation};
        bool cubic = track->interpolation == SB_CUBIC;
        for (uint32_t key = 0; key < track->times->count; key++) {
            frame f = {.time_s = time_at(track, key)};
            sb_gltf_element(track->values, cubic ? 3 * key + 1 : key, f.value);
            if (cubic) {
                sb_gltf_element(track->values, 3 * key, f.slope_in);
                sb_gltf_element(track->values, 3 * key + 2, f.slope_out);
            }
            SB_PUSH(arena, &s.frames, f);
        }
        SB_PUSH(arena, &all, s);
    }
    return all;
}

// Whether one number of the keys ever leaves `rest`. Blender writes keys for all that an object has.
static bool varies(const strips *all, size_t i, double rest) {
    SB_EACH (const strip, s, *all)
        SB_EACH (const frame, f, s->frames)
            if (fabs(f->value[i] - rest) + fabs(f->slope_in[i]) + fabs(f->slope_out[i]) >
                UNCHANGED * fmax(1, fabs(rest)))
                return true;
    return false;
}

static void push_op(sb_builder *builder, sb_formula *formula, sb_opcode code, uint32_t index, double number) {
    SB_PUSH(builder->arena, formula, (sb_op){code, index, number});
}

// One number of the keys, less `base`.
static sb_formula formula_of(gltf_reader *r, sb_builder *builder, const strips *all, size_t i, double base) {
    sb_formula formula = {0};
    for (uint32_t n = all->count; n-- > 0;) {
        const strip *s = &all->at[n];
        uint32_t input = sb_gltf_declare_clip(r, builder, s->clip);
        sb_curve curve = {0};
        SB_RESERVE(builder->arena, &curve.keys, s->frames.count);
        SB_EACH (const frame, f, s->frames)
            SB_PUSH(builder->arena, &curve.keys,
                    (sb_key){f->time_s, f->value[i] - base, s->interpolation, f->slope_in[i], f->slope_out[i]});
        if (n) {
            push_op(builder, &formula, SB_OP_SIGNAL, input, 0);
            push_op(builder, &formula, SB_OP_NUMBER, 0, 0);
            push_op(builder, &formula, SB_OP_GREATER, 0, 0);
        }
        push_op(builder, &formula, SB_OP_SIGNAL, input, 0);
        push_op(builder, &formula, SB_OP_NUMBER, 0, r->clips.at[s->clip].length_s);
        push_op(builder, &formula, SB_OP_MULTIPLY, 0, 0);
        push_op(builder, &formula, SB_OP_CURVE, SB_PUSH(builder->arena, &builder->asset.curves, curve), 0);
    }
    for (uint32_t n = 1; n < all->count; n++)
        push_op(builder, &formula, SB_OP_IF, 0, 0);
    return formula;
}

static const sb_vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

// ---- Rotations

static sb_quat load_quat(const double *v) {
    return (sb_quat){v[0], v[1], v[2], v[3]};
}

static void store_quat(double *v, sb_quat q) {
    memcpy(v, (double[]){q.x, q.y, q.z, q.w}, 4 * sizeof *v);
}

static double quat_dot(const double *a, const double *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

// Makes the keys relative to the rest pose; and those that are not a spline's, of unit length and each near the last.
static void relate_rotations(strips *all, sb_quat rest) {
    sb_quat back = {-rest.x, -rest.y, -rest.z, rest.w};
    SB_EACH (strip, s, *all) {
        const double *last = (const double[]){0, 0, 0, 1};
        for (frame *f = s->frames.at; f < s->frames.at + s->frames.count; last = f++->value) {
            store_quat(f->slope_in, sb_quat_mul(back, load_quat(f->slope_in)));
            store_quat(f->slope_out, sb_quat_mul(back, load_quat(f->slope_out)));
            store_quat(f->value, sb_quat_mul(back, load_quat(f->value)));
            if (s->interpolation == SB_CUBIC)
                continue;
            sb_quat q = sb_quat_unit(load_quat(f->value));
            store_quat(f->value, quat_dot(f->value, last) < 0 ? (sb_quat){-q.x, -q.y, -q.z, -q.w} : q);
        }
    }
}

static sb_vec3 vector_part(const frame *f) {
    return (sb_vec3){f->value[0], f->value[1], f->value[2]};
}

// Finds the one axis that a door or a wheel turns about. A turn is exact, and every writer can say it.
static bool find_hinge(const strips *all, sb_vec3 *axis) {
    sb_vec3 longest = {0};
    SB_EACH (const strip, s, *all)
        SB_EACH (const frame, f, s->frames)
            if (sb_length(vector_part(f)) > sb_length(longest) + OFF_AXIS)
                longest = vector_part(f);
    *axis = sb_unit_or(longest, axes[0]);
    for (size_t i = 0; i < 3; i++)
        if (sb_length(sb_cross(*axis, axes[i])) < OFF_AXIS)
            *axis = axes[i];
    SB_EACH (const strip, s, *all)
        SB_EACH (const frame, f, s->frames)
            if (s->interpolation == SB_CUBIC || sb_length(sb_cross(vector_part(f), *axis)) > OFF_AXIS)
                return false;
    return true;
}

static void to_angles(strips *all, sb_vec3 axis) {
    SB_EACH (strip, s, *all) {
        double last = 0;
        SB_EACH (frame, f, s->frames) {
            // Half the angle is what tells a key from its opposite, which matters when they are half a turn apart.
            double half = atan2(sb_dot(vector_part(f), axis), f->value[3]);
            last += 2 * remainder(half - last / 2, 2 * SB_PI);
            f->value[0] = last;
        }
    }
}

static void subdivide(gltf_reader *r, sb_arena *arena, strip *s) {
    strip fine = {s->clip, s->interpolation};
    SB_EACH (const frame, f, s->frames) {
        double angle = f == s->frames.at ? 0 : 2 * acos(sb_clamp(quat_dot(f[-1].value, f->value), 0, 1));
        uint32_t pieces = (uint32_t)ceil(angle / MAX_BLEND_RAD);
        for (uint32_t piece = 1; piece < pieces && afford_keys(r, 1); piece++) {
            double share = (double)piece / pieces;
            frame between = {.time_s = f[-1].time_s + (f->time_s - f[-1].time_s) * share};
            store_quat(between.value, sb_quat_slerp(load_quat(f[-1].value), load_quat(f->value), share));
            SB_PUSH(arena, &fine.frames, between);
        }
        SB_PUSH(arena, &fine.frames, *f);
    }
    *s = fine;
}

static void add_rotation(gltf_reader *r, sb_arena *arena, sb_builder *builder, strips *all, uint32_t target) {
    sb_vec3 axis;
    if (find_hinge(all, &axis)) {
        to_angles(all, axis);
        sb_add_driver(builder, target, SB_CHANNEL_TURN, axis, formula_of(r, builder, all, 0, 0));
        return;
    }
    SB_EACH (strip, s, *all)
        if (s->interpolation == SB_LINEAR)
            subdivide(r, arena, s);
    for (uint32_t i = 0; i < 4; i++)
        sb_add_driver(builder, target, (sb_channel)(SB_CHANNEL_QUAT_X + i), (sb_vec3){0},
                      formula_of(r, builder, all, i, 0));
}

// ---- Nodes

// The drivers come after the rest transform, so their axes are taken back through it.
static void add_translation(gltf_reader *r, sb_builder *builder, const strips *all, uint32_t target) {
    sb_affine rest = builder->asset.nodes.at[target].rest, back = SB_AFFINE_IDENTITY;
    sb_affine_invert(&rest, &back);
    const double origin[] = {rest.origin.x, rest.origin.y, rest.origin.z};
    for (size_t i = 0; i < 3; i++)
        if (varies(all, i, origin[i]))
            sb_add_driver(builder, target, SB_CHANNEL_MOVE, sb_affine_vector(&back, axes[i]),
                          formula_of(r, builder, all, i, origin[i]));
}

static void add_scale(gltf_reader *r, sb_builder *builder, const strips *all, const double rest[3], uint32_t target) {
    bool uniform = rest[0] == rest[1] && rest[1] == rest[2];
    SB_EACH (const strip, s, *all)
        SB_EACH (const frame, f, s->frames)
            uniform &= s->interpolation != SB_CUBIC && f->value[0] == f->value[1] && f->value[1] == f->value[2];
    for (size_t i = 0; i < (uniform ? 1 : 3); i++) {
        sb_vec3 axis = uniform ? (sb_vec3){1, 1, 1} : axes[i];
        if (varies(all, i, rest[i]))
            sb_add_driver(builder, target, SB_CHANNEL_SCALE, axis, formula_of(r, builder, all, i, 0));
        else if (rest[i] != 1)
            sb_add_driver(builder, target, SB_CHANNEL_SCALE, axis, sb_formula_number(builder->arena, rest[i]));
    }
}

static bool any_varies(const strips *all, const double rest[3]) {
    return varies(all, 0, rest[0]) || varies(all, 1, rest[1]) || varies(all, 2, rest[2]);
}

void sb_gltf_animate_node(gltf_reader *r, sb_builder *builder, const gltf_node *node, uint32_t target) {
    sb_arena *arena = sb_arena_child(r->arena);
    strips all[GLTF_OFFSET];
    for (size_t i = 0; i < GLTF_OFFSET; i++)
        all[i] = load_strips(r, arena, &node->tracks, (gltf_property)i);
    relate_rotations(&all[GLTF_ROTATION], node->rotation);

    const double place[] = {node->translation.x, node->translation.y, node->translation.z};
    const double scale[] = {node->scale.x, node->scale.y, node->scale.z};
    bool turns = any_varies(&all[GLTF_ROTATION], (const double[3]){0}), scales = any_varies(&all[GLTF_SCALE], scale);
    if (turns || scales || any_varies(&all[GLTF_TRANSLATION], place)) {
        // A scale can stay in the rest transform only if it can be undone, and a turn after it is still a turn.
        scales |= fabs(scale[0] * scale[1] * scale[2]) < 1e-30 ||
                  (turns && fabs(scale[0] - scale[1]) + fabs(scale[1] - scale[2]) > UNCHANGED * fabs(scale[0]));
        builder->asset.nodes.at[target].rest =
            sb_affine_compose(node->translation, node->rotation, scales ? (sb_vec3){1, 1, 1} : node->scale);
        add_translation(r, builder, &all[GLTF_TRANSLATION], target);
        if (turns)
            add_rotation(r, arena, builder, &all[GLTF_ROTATION], target);
        if (scales)
            add_scale(r, builder, &all[GLTF_SCALE], scale, target);
    }
    if (all[GLTF_VISIBLE].count) {
        builder->asset.nodes.at[target].hidden = false;
        sb_add_driver(builder, target, SB_CHANNEL_VISIBLE, (sb_vec3){0},
                      formula_of(r, builder, &all[GLTF_VISIBLE], 0, 0));
    }
    sb_arena_free(arena);
}

// ---- Materials

static double brightness(const double color[3]) {
    return fmax(color[0], fmax(color[1], color[2]));
}

bool sb_gltf_brightest(const gltf_tracks *tracks, double color[3]) {
    bool found = false;
    SB_EACH (const gltf_track, track, *tracks) {
        bool cubic = track->interpolation == SB_CUBIC;
        for (uint32_t key = 0; track->property == GLTF_EMISSIVE && key < track->times->count; key++) {
            double value[3];
            sb_gltf_element(track->values, cubic ? 3 * key + 1 : key, value);
            if (!found || brightness(value) > brightness(color))
                memcpy(color, value, sizeof value);
            found = true;
        }
    }
    return found;
}

// A spline's slopes would not survive the change of colour space, so straight lines stand in for it.
static void to_srgb(strips *all) {
    SB_EACH (strip, s, *all) {
        s->interpolation = SB_MIN(s->interpolation, SB_LINEAR);
        SB_EACH (frame, f, s->frames) {
            *f = (frame){f->time_s,
                         {sb_srgb_of_linear(f->value[0]), sb_srgb_of_linear(f->value[1]),
                          sb_srgb_of_linear(f->value[2]), f->value[3]}};
        }
    }
}

void sb_gltf_animate_material(gltf_reader *r, sb_builder *builder, uint32_t index, uint32_t target) {
    sb_arena *arena = sb_arena_child(r->arena);
    const gltf_material *material = sb_gltf_material(r, index);
    strips offsets = load_strips(r, arena, &material->tracks, GLTF_OFFSET);
    strips colors = load_strips(r, arena, &material->tracks, GLTF_COLOR);
    strips emissions = load_strips(r, arena, &material->tracks, GLTF_EMISSIVE);
    to_srgb(&colors);
    to_srgb(&emissions);

    for (size_t i = 0; i < 2; i++)
        if (varies(&offsets, i, 0))
            sb_add_driver(builder, target, SB_CHANNEL_TEXTURE_SHIFT, axes[i], formula_of(r, builder, &offsets, i, 0));
    for (size_t i = 0; i < 4; i++)
        if (varies(&colors, i, 1))
            sb_add_driver(builder, target, i < 3 ? SB_CHANNEL_COLOR : SB_CHANNEL_OPACITY,
                          i < 3 ? axes[i] : (sb_vec3){0}, formula_of(r, builder, &colors, i, 0));

    const float *emissive = material->material.emissive;
    double full = brightness((double[]){emissive[0], emissive[1], emissive[2]});
    SB_EACH (strip, s, emissions)
        SB_EACH (frame, f, s->frames)
            f->value[0] = full > 0 ? brightness(f->value) / full : 1;
    if (varies(&emissions, 0, 1))
        sb_add_driver(builder, target, SB_CHANNEL_EMISSION, (sb_vec3){0}, formula_of(r, builder, &emissions, 0, 0));
    sb_arena_free(arena);
}
