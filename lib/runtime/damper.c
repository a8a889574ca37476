#include "runtime/damper.h"

// The share of the step that is still to go, and its derivative.
typedef struct response {
    double left, slope;
} response;

static response respond(const sb_damper *damper, double slope, double t) {
    double w = damper->frequency_rad_s, zeta = damper->ratio, q = w * sqrt(fabs(1 - zeta * zeta));
    double c, s; // the even and the odd solution, with their decay
    if (zeta <= 1) {
        double decay = exp(-zeta * w * t);
        c = decay * cos(q * t);
        s = decay * (q > 0 ? sin(q * t) / q : t);
    } else { // cosh and sinh alone would overflow
        double slow = exp((q - zeta * w) * t), fast = exp(-(q + zeta * w) * t);
        c = (slow + fast) / 2;
        s = (slow - fast) / (2 * q);
    }
    return (response){c + (slope + zeta * w) * s, slope * c - (w * w + zeta * w * slope) * s};
}

double sb_damper_step(sb_damper_state *state, const sb_damper *damper, double input, double delta_s) {
    double interval_s = 1 / damper->frequency_rad_s;
    if (state->clock_s > interval_s) {
        state->slope = respond(damper, state->slope, state->clock_s).slope;
        if (input != state->output)
            state->slope = state->slope * (state->target - state->start) / (input - state->output);
        state->start = state->output;
        state->target = input;
        state->clock_s = fmod(state->clock_s, interval_s);
    }
    double left = respond(damper, state->slope, state->clock_s).left;
    state->output = state->target * (1 - left) + state->start * left;
    state->clock_s += sb_clamp(delta_s, 0, 1);
    if (!isfinite(state->output))
        *state = sb_damper_settled(input);
    return state->output;
}
