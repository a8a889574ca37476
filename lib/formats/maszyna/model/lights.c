// A model's lights and self-illumination as drivers. The simulator's luminance is 1 - darkness.
//
// The whole part of a light's mode says what kind it is, and the fraction refines that:
//
//     0  off            0.q  blinks with a period of q s
//     1  on             1.q  lit for q of every second
//     2  blinks at 1 Hz 2.q  blinks at q Hz
//     3  lit at dusk    3.q  lit at a luminance of q or less
//     4  as 3, but off from one to five in the morning
//
// A negative mode blinks half a second later.
#include "formats/maszyna/model/model.h"

#include "base/number.h"
#include "builder/formula_build.h"
#include "builder/formula_text.h"

#define DUSK "0.325"
#define LEAST_FRACTION 0.01
#define AWAKE "(mod[time - 3600, 86400] >= 14400)"

// A light's variables, in the order they are computed. '#' stands for the light and '$' for its mode.
static const struct {
    const char *name, *formula;
} variables[] = {
    {"kind", "floor[abs[$]]"},
    {"fraction", "abs[$] - #.kind"},
    {"period", "if[#.kind > 2, 0, if[#.fraction < 0.01, #.kind == 2,"
               " if[#.kind == 0, #.fraction, if[#.kind == 1, 1, 1 / #.fraction]]]]"}, // 0 unless it blinks
    {"flash", "if[#.kind == 1, #.fraction, #.period / 2]"},
    {"timer", "if[#.period, mod[value + delta, #.period], value]"},
    {"lit", "if[#.period, mod[#.timer + ($ < 0) / 2, #.period] < #.flash, if[#.kind < 3, #.kind,"
            " (1 - darkness <= if[#.fraction, #.fraction, " DUSK "]) & if[#.kind == 4, " AWAKE ", #.kind == 3]]]"},
    // The rest are for fading, which takes less time than the shorter half of a blink. It starts settled.
    {"longest_fade", "0.95 * if[#.period, min[#.flash, #.period - #.flash], 0.5]"},
    {"level", "if[(#.kind > 2) | (updates == 0), #.lit, if[#.lit, min[1, value + delta / min[0.25, #.longest_fade]],"
              " max[0, value - delta / min[0.45, #.longest_fade]]]]"},
};
enum { FADING_VARIABLES = 2 };

static const sb_vec3 no_axis = {0, 0, 0};

void sb_mz_add_glow(sb_builder *builder, uint32_t node, sb_channel channel, double threshold) {
    if (threshold > 0 && threshold <= 1)
        sb_add_driver(builder, node, channel, no_axis,
                      sb_formula_of(builder, "1 - darkness < %s", sb_float_text((float)threshold).at));
    else if (threshold <= 0 && channel == SB_CHANNEL_VISIBLE)
        builder->asset.nodes.at[node].hidden = true;
}

const char *sb_mz_light_parameter(sb_arena *arena, uint32_t light) {
    return sb_sprintf(arena, "light%u.mode", light);
}

// Declares what gives a light its mode, and returns that as the text of a formula.
static const char *declare_mode(sb_builder *builder, sb_arena *scratch, uint32_t index, const sb_mz_light *light) {
    if (light->supply == SB_MZ_FIXED)
        return sb_sprintf(scratch, "(%s)", sb_number_text(light->mode).at);
    if (light->supply == SB_MZ_SOCKET) {
        const char *name = sb_mz_light_parameter(scratch, index);
        sb_declare(builder, (sb_signal){.name = name, .kind = SB_SIGNAL_PARAMETER});
        return name;
    }
    uint32_t family = sb_declare(builder, (sb_signal){.name = "light", .control = SB_CONTROL_STEPS, .max = 3});
    sb_member(builder, family, (int32_t)index);
    return sb_sprintf(scratch, "light[%u]", index);
}

// Returns the light's level, from 0 to 1.
static sb_formula add_variables(sb_builder *builder, uint32_t index, const sb_mz_light *light, bool fades) {
    sb_writer text = {.arena = sb_arena_child(builder->arena)};
    const char *mode = declare_mode(builder, text.arena, index, light);
    uint32_t last = SB_NONE;
    for (size_t i = 0; i < SB_COUNT(variables) - (fades ? 0 : FADING_VARIABLES); i++) {
        text.bytes.count = 0;
        for (const char *c = variables[i].formula; *c; c++) {
            if (*c == '#')
                sb_print(&text, "light%u", index);
            else
                sb_put_str(&text, *c == '$' ? sb_str_of(mode) : (sb_str){c, 1});
        }
        last = sb_add_computed(builder, sb_sprintf(text.arena, "light%u.%s", index, variables[i].name),
                               sb_formula_of(builder, "%s", sb_writer_text(&text)));
    }
    sb_arena_free(text.arena);
    return sb_formula_signal(builder->arena, last);
}

static void drive_half(sb_builder *builder, const uint32_t nodes[2], sb_channel channel, sb_formula formula) {
    for (int i = 0; i < 2; i++)
        if (nodes[i] != SB_NONE)
            sb_add_driver(builder, nodes[i], channel, no_axis, formula);
}

static void hide_half(sb_builder *builder, const uint32_t nodes[2]) {
    for (int i = 0; i < 2; i++)
        if (nodes[i] != SB_NONE)
            builder->asset.nodes.at[nodes[i]].hidden = true;
}

static void add_light(sb_builder *builder, const sb_mz_model *model, const sb_mz_use *use, uint32_t index) {
    const sb_mz_light *light = &use->lights[index];
    double kind, fraction = modf(fabs(light->mode), &kind);
    bool fixed = light->supply == SB_MZ_FIXED, by_dusk = fixed && kind > 2, fades = !by_dusk && !use->abrupt;
    if (fixed && (kind > 4 || (kind < 2 && fraction < LEAST_FRACTION))) {
        hide_half(builder, kind == 1 ? model->unlit[index] : model->lit[index]);
        return;
    }
    sb_formula level =
        by_dusk ? sb_formula_of(builder, "(1 - darkness <= %s)%s", fraction > 0 ? sb_number_text(fraction).at : DUSK,
                                kind == 4 ? " & " AWAKE : "")
                : add_variables(builder, index, light, fades);
    drive_half(builder, model->lit[index], SB_CHANNEL_VISIBLE, level);
    if (fades)
        drive_half(builder, model->lit[index], SB_CHANNEL_OPACITY, level);
    drive_half(builder, model->unlit[index], SB_CHANNEL_VISIBLE,
               sb_formula_binary(builder->arena, level, SB_OP_LESS, sb_formula_number(builder->arena, 1)));
}

void sb_mz_add_lights(sb_builder *builder, const sb_mz_model *model, const sb_mz_use *use) {
    for (uint32_t i = 0; i < SB_MZ_LIGHTS; i++)
        if (sb_mz_model_has_light(model, i))
            add_light(builder, model, use, i);
}
