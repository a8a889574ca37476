#include "private/damper.h"

static void solve(const sb_damper *damper, double t, sb_damper_memo *memo) {
    if (memo->clock_s == t)
        return;
    double w = damper->frequency_rad_s, zeta = damper->ratio, q = w * sqrt(fabs(1 - zeta * zeta));
    if (zeta <= 1) {
        double decay = exp(-zeta * w * t);
        *memo = (sb_damper_memo){.clock_s = t, .even = decay * cos(q * t), .odd = decay * (q > 0 ? sin(q * t) / q : t)};
    } else { // cosh and sinh alone would overflow
        double slow = exp((q - zeta * w) * t), fast = exp(-(q + zeta * w) * t);
        *memo = (sb_damper_memo){.clock_s = t, .even = (slow + fast) / 2, .odd = (slow - fast) / (2 * q)};
    }
}

double sb_damper_step(sb_damper_state *state, const sb_damper *damper, double input, double delta_s,
                      sb_damper_memo memos[2]) {
    double w = damper->frequency_rad_s, zeta = damper->ratio, interval_s = 1 / w;
    if (state->clock_s > interval_s) {
        solve(damper, state->clock_s, &memos[0]);
        state->slope = state->slope * memos[0].even - (w * w + zeta * w * state->slope) * memos[0].odd;
        if (input != state->output)
            state->slope = state->slope * (state->target - state->start) / (input - state->output);
        state->start = state->output;
        state->target = input;
        state->clock_s = fmod(state->clock_s, interval_s);
    }
    solve(damper, state->clock_s, &memos[1]);
    double left = memos[1].even + (state->slope + zeta * w) * memos[1].odd; // the share of the step still to go
    state->output = state->target * (1 - left) + state->start * left;
    state->clock_s += sb_clamp(delta_s, 0, 1);
    if (!isfinite(state->output))
        *state = sb_damper_settled(input);
    return state->output;
}
