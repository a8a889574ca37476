// A model's moving parts as drivers: those that follow the clock, and those that a scenery's events move.
#include "formats/maszyna/model/model.h"

#include "builder/formula_build.h"
#include "builder/formula_text.h"

static const sb_vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

// Each hand's angle, in degrees about the submodel's own Y. The simulator turns the two jumping hour hands at a half
// and a quarter of these rates, which shows the wrong time; these are the rates in its documentation.
static const char *const clock_angles[SB_MZ_ANIM_TRUE + 1] = {
    [SB_MZ_ANIM_SECONDS_JUMP] = "floor[mod[time, 60]] * 6",
    [SB_MZ_ANIM_MINUTES_JUMP] = "floor[mod[time, 3600] / 60] * 6",
    [SB_MZ_ANIM_HOURS_JUMP] = "floor[mod[time, 43200] / 3600] * 30",
    [SB_MZ_ANIM_HOURS24_JUMP] = "floor[mod[time, 86400] / 3600] * 15",
    [SB_MZ_ANIM_SECONDS] = "time * 6",
    [SB_MZ_ANIM_MINUTES] = "time / 10",
    [SB_MZ_ANIM_HOURS] = "time / 120",
    [SB_MZ_ANIM_HOURS24] = "time / 240",
    [SB_MZ_ANIM_WIND] = "sin[time * 0.5235987755982988] * 1.5", // a period of 12 s
    [SB_MZ_ANIM_SKY] = "52 - time / 240",                       // from the default latitude
};

const char *sb_mz_clock_angle(sb_mz_anim anim) {
    return clock_angles[anim];
}

// The digit on each drum of a `digiclk`, by the first character of its name.
static const char *const drum_digits[] = {
    "floor[mod[time, 10]]",
    "floor[mod[time, 60] / 10]",
    "floor[mod[time, 600] / 60]",
    "floor[mod[time, 3600] / 600]",
    "mod[floor[mod[time, 86400] / 3600], 10]",
    "floor[mod[time, 86400] / 36000]",
};

static void add_turn(sb_builder *builder, uint32_t node, sb_vec3 axis, sb_formula amount, double unit_rad) {
    sb_formula unit = sb_formula_number(builder->arena, unit_rad);
    sb_add_driver(builder, node, SB_CHANNEL_TURN, axis,
                  sb_formula_binary(builder->arena, amount, SB_OP_MULTIPLY, unit));
}

static void add_clock(sb_builder *builder, const sb_mz_submodel *list, uint32_t node) {
    const sb_mz_submodel *part = &list[node];
    size_t drum = (size_t)(part->name[0] - '0');
    bool has_own_axes = part->anim != SB_MZ_ANIM_FALSE || !sb_affine_is_identity(&part->matrix);
    if (part->parent != SB_NONE && list[part->parent].anim == SB_MZ_ANIM_DIGICLK && drum < SB_COUNT(drum_digits) &&
        has_own_axes)
        add_turn(builder, node, axes[1], sb_formula_of(builder, "%s", drum_digits[drum]), -36 * SB_DEGREE);
    else if (clock_angles[part->anim])
        add_turn(builder, node, axes[1], sb_formula_of(builder, "%s", clock_angles[part->anim]), SB_DEGREE);
}

const char *sb_mz_channel_name(uint32_t channel) {
    static const char *const names[SB_MZ_CHANNELS] = {"offsetX", "offsetY", "offsetZ", "angleX", "angleY", "angleZ"};
    return names[channel];
}

const char *sb_mz_channel_parameter(sb_arena *arena, uint32_t submodel, uint32_t channel) {
    return sb_sprintf(arena, "submodel%u.%s", submodel, sb_mz_channel_name(channel));
}

// The offset is outermost, and then the angles in the order X, Y, Z.
static void add_parameters(sb_builder *builder, sb_mz_moved moved) {
    for (uint32_t channel = 0; channel < SB_MZ_CHANNELS; channel++) {
        if (!(moved.channels >> channel & 1))
            continue;
        sb_signal parameter = {.name = sb_mz_channel_parameter(builder->arena, moved.submodel, channel),
                               .kind = SB_SIGNAL_PARAMETER};
        sb_formula amount = sb_formula_signal(builder->arena, sb_declare(builder, parameter));
        if (channel < SB_MZ_ANGLE)
            sb_add_driver(builder, moved.submodel, SB_CHANNEL_MOVE, axes[channel], amount);
        else
            add_turn(builder, moved.submodel, axes[channel - SB_MZ_ANGLE], amount, SB_DEGREE);
    }
}

void sb_mz_add_animations(sb_builder *builder, const sb_mz_model *model, const sb_mz_use *use) {
    SB_EACH (const sb_mz_moved, moved, use->moved)
        add_parameters(builder, *moved);
    for (uint32_t node = 0; node < model->nodes.count; node++)
        add_clock(builder, model->submodels.list.at, node);
}
