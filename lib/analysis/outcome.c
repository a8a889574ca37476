#include "analysis/outcome.h"

#include "builder/formula_build.h"

static sb_formula with_number(sb_arena *arena, sb_formula formula, sb_opcode code, double number) {
    return sb_formula_binary(arena, formula, code, sb_formula_number(arena, number));
}

sb_formula sb_formula_outcome(sb_arena *arena, const sb_asset *asset, const sb_driver *driver, sb_formula formula) {
    switch (driver->channel) {
    case SB_CHANNEL_VISIBLE: return with_number(arena, formula, SB_OP_UNEQUAL, 0);
    case SB_CHANNEL_OPACITY:
    case SB_CHANNEL_EMISSION: return with_number(arena, formula, SB_OP_GREATER, 0);
    case SB_CHANNEL_STATE: {
        sb_formula state = with_number(arena, sb_formula_unary(arena, SB_OP_ROUND, formula), SB_OP_MAX, -1);
        return with_number(arena, state, SB_OP_MIN, asset->groups.at[driver->group].state_count);
    }
    default: return formula;
    }
}

double sb_channel_cycle(sb_channel channel) {
    return channel == SB_CHANNEL_TURN ? 2 * SB_PI : channel == SB_CHANNEL_TEXTURE_SHIFT ? 1 : 0;
}

// A group runs at the step after the one at which its timer has reached the interval.
double sb_driver_update_hz(const sb_asset *asset, const sb_driver *driver, double rate_hz) {
    double refresh_s = driver->group == SB_NONE ? 0 : asset->groups.at[driver->group].refresh_s;
    return rate_hz / (ceil(refresh_s * rate_hz) + 1);
}

// One sampling interval, and three time constants of the slower mode.
double sb_damper_settling_time(const sb_damper *damper) {
    double w = damper->frequency_rad_s, z = damper->ratio;
    return w > 0 ? (1 + 3 * (z > 1 ? z + sqrt(z * z - 1) : 1)) / w : 0;
}
