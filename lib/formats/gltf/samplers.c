#include "formats/gltf/samplers.h"

bool sb_gltf_afford_keys(gltf_reader *r, uint64_t keys) {
    r->keys += keys;
    if (!r->failed && r->keys > SB_LIMIT_KEYFRAMES)
        r->failed = !SB_REPORT_LIMIT(r->diags, r->where, SB_LIMIT_KEYFRAMES, "keyframes");
    return !r->failed;
}

gltf_samplers sb_gltf_load_samplers(gltf_reader *r, sb_arena *arena, const gltf_tracks *tracks,
                                    gltf_property property) {
    gltf_samplers all = {0};
    SB_EACH (const gltf_track, track, *tracks) {
        if (track->property != property || !sb_gltf_afford_keys(r, track->times->count))
            continue;
        gltf_sampler s = {.clip = track->clip, .interpolation = track->interpolation};
        bool cubic = track->interpolation == SB_CUBIC;
        for (uint32_t key = 0; key < track->times->count; key++) {
            gltf_key f = {0};
            sb_gltf_element(track->times, key, &f.time_s);
            f.time_s = gltf_time_in_clip(&r->clips.at[track->clip], f.time_s);
            sb_gltf_element(track->values, cubic ? 3 * key + 1 : key, f.value);
            if (cubic) {
                sb_gltf_element(track->values, 3 * key, f.slope_in);
                sb_gltf_element(track->values, 3 * key + 2, f.slope_out);
            }
            SB_PUSH(arena, &s.keys, f);
        }
        SB_PUSH(arena, &all, s);
    }
    return all;
}

bool sb_gltf_varies(const gltf_samplers *all, size_t i, double rest) {
    SB_EACH (const gltf_sampler, s, *all)
        SB_EACH (const gltf_key, f, s->keys)
            if (fabs(f->value[i] - rest) + fabs(f->slope_in[i]) + fabs(f->slope_out[i]) >
                GLTF_UNCHANGED * fmax(1, fabs(rest)))
                return true;
    return false;
}

static void push_op(sb_builder *builder, sb_formula *formula, sb_opcode code, uint32_t index, double number) {
    SB_PUSH(builder->arena, formula, (sb_op){.code = code, .index = index, .number = number});
}

static void apply_number(sb_builder *builder, sb_formula *formula, sb_opcode code, double number) {
    push_op(builder, formula, SB_OP_NUMBER, 0, number);
    push_op(builder, formula, code, 0, 0);
}

// Begins the branch of sampler `n`, as far as the time in its clip. Branches come from the last to the first.
static void open_branch(gltf_reader *r, sb_builder *builder, sb_formula *formula, const gltf_samplers *all,
                        uint32_t n) {
    uint32_t clip = all->at[n].clip, input = sb_gltf_declare_clip(r, builder, clip);
    if (n) {
        push_op(builder, formula, SB_OP_SIGNAL, input, 0);
        apply_number(builder, formula, SB_OP_GREATER, 0);
    }
    push_op(builder, formula, SB_OP_SIGNAL, input, 0);
    apply_number(builder, formula, SB_OP_MULTIPLY, r->clips.at[clip].length_s);
}

static void close_branches(sb_builder *builder, sb_formula *formula, const gltf_samplers *all) {
    for (uint32_t n = 1; n < all->count; n++)
        push_op(builder, formula, SB_OP_IF, 0, 0);
}

sb_formula sb_gltf_component_formula(gltf_reader *r, sb_builder *builder, const gltf_samplers *all, size_t i,
                                     double base) {
    sb_formula formula = {0};
    for (uint32_t n = all->count; n-- > 0;) {
        const gltf_sampler *s = &all->at[n];
        sb_curve curve = {0};
        SB_RESERVE(builder->arena, &curve.keys, s->keys.count);
        SB_EACH (const gltf_key, key, s->keys)
            SB_PUSH(builder->arena, &curve.keys,
                    (sb_key){.x = key->time_s,
                             .y = key->value[i] - base,
                             .interpolation = s->interpolation,
                             .slope_in = key->slope_in[i],
                             .slope_out = key->slope_out[i]});
        open_branch(r, builder, &formula, all, n);
        push_op(builder, &formula, SB_OP_CURVE, SB_PUSH(builder->arena, &builder->asset.curves, curve), 0);
    }
    close_branches(builder, &formula, all);
    return formula;
}

static void append_keys(sb_arena *arena, sb_keyframes *track, const gltf_sampler *s, double shift_s, size_t width,
                        bool with_slopes) {
    for (uint32_t k = 0; k < s->keys.count; k++) {
        const gltf_key *key = &s->keys.at[k];
        SB_PUSH(arena, &track->times, key->time_s + shift_s);
        SB_PUSH(arena, &track->interpolations, (uint8_t)(k + 1 == s->keys.count ? SB_STEP : s->interpolation));
        for (size_t i = 0; i < width; i++)
            SB_PUSH(arena, &track->values, gltf_float(key->value[i]));
        for (size_t i = 0; with_slopes && i < 2 * width; i++)
            SB_PUSH(arena, &track->slopes, gltf_float(i < width ? key->slope_in[i] : key->slope_out[i - width]));
    }
}

void sb_gltf_add_keyed_driver(gltf_reader *r, sb_builder *builder, const gltf_samplers *all, uint32_t node,
                              sb_channel channel) {
    bool cubic = false;
    SB_EACH (const gltf_sampler, s, *all)
        cubic |= s->interpolation == SB_CUBIC;
    sb_keyframes track = {0};
    sb_formula time = {0};
    double end_s = 0;
    for (uint32_t n = all->count; n-- > 0;) {
        const gltf_sampler *s = &all->at[n];
        double start_s = s->keys.at[0].time_s, shift_s = track.times.count ? ceil(end_s + 2 * fabs(start_s)) + 1 : 0;
        end_s = SB_LAST(s->keys).time_s + shift_s;
        append_keys(builder->arena, &track, s, shift_s, sb_channels[channel].key_width, cubic);
        open_branch(r, builder, &time, all, n);
        if (all->count == 1)
            break;
        apply_number(builder, &time, SB_OP_ADD, shift_s);
        apply_number(builder, &time, SB_OP_MAX, start_s + shift_s);
        apply_number(builder, &time, SB_OP_MIN, end_s);
    }
    close_branches(builder, &time, all);
    uint32_t driver = sb_add_driver(builder, node, channel, (sb_vec3){0}, time);
    builder->asset.drivers.at[driver].keyframes = track;
}
