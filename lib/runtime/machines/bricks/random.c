// The generator of random bricks, which must give the numbers that the Blender Game Engine gave, and its distributions.
#include "runtime/machines/bricks/play.h"

enum { WORDS = 624, REACH = 397, MAX_TRIES = 1000 };

// The Mersenne Twister's seeding of 1998, which differs from that of later versions.
void sb_brick_random_seed(sb_brick_random *twister, uint32_t seed) {
    for (uint32_t i = 0; i < WORDS; i++, seed *= 69069)
        twister->words[i] = seed;
    twister->next = 0;
}

uint32_t sb_brick_random_next(sb_brick_random *twister) {
    uint32_t *words = twister->words, i = twister->next;
    twister->next = (i + 1) % WORDS;
    uint32_t y = (words[i] & 0x80000000U) | (words[twister->next] & 0x7FFFFFFFU);
    y = words[i] = words[(i + REACH) % WORDS] ^ (y >> 1) ^ (y & 1 ? 0x9908B0DFU : 0);
    y ^= y >> 11;
    y ^= (y << 7) & 0x9D2C5680U;
    y ^= (y << 15) & 0xEFC60000U;
    return y ^ (y >> 18);
}

bool sb_brick_random_bit(sb_brick_random *twister, sb_brick_random_bits *bits) {
    if (!bits->left)
        *bits = (sb_brick_random_bits){.word = sb_brick_random_next(twister), .left = 32};
    return !(bits->word >> (32 - bits->left--) & 1);
}

static double unit(sb_brick_random *twister) {
    return (float)sb_brick_random_next(twister) / 0x1p32F;
}

static double poisson(sb_brick_random *twister, double mean) {
    double threshold = exp(-mean), product = unit(twister);
    uint32_t count = 0;
    for (; product > threshold && count < MAX_TRIES; count++)
        product *= unit(twister);
    return count;
}

// Marsaglia's polar method.
static double normal(sb_brick_random *twister) {
    for (uint32_t i = 0; i < MAX_TRIES; i++) {
        double x = 2 * unit(twister) - 1, y = 2 * unit(twister) - 1, square = x * x + y * y;
        if (square > 0 && square < 1)
            return x * sqrt(-2 * log(square) / square);
    }
    return 0;
}

sb_brick_value sb_brick_random_draw(sb_brick_random *twister, const sb_brick_actuator *actuator,
                                    sb_brick_random_bits *bits) {
    double a = actuator->a, b = actuator->b;
    switch ((sb_brick_distribution)actuator->mode) {
    case SB_BRICK_DRAW_COIN: return sb_brick_value_of(SB_BRICK_VALUE_BOOL, sb_brick_random_bit(twister, bits));
    case SB_BRICK_DRAW_CHANCE: return sb_brick_value_of(SB_BRICK_VALUE_BOOL, unit(twister) < a);
    case SB_BRICK_DRAW_INTEGER: return sb_brick_value_of(SB_BRICK_VALUE_INT, floor(a + (b - a + 1) * unit(twister)));
    case SB_BRICK_DRAW_POISSON: return sb_brick_value_of(SB_BRICK_VALUE_INT, poisson(twister, a));
    case SB_BRICK_DRAW_UNIFORM: return sb_brick_value_of(SB_BRICK_VALUE_FLOAT, a + (b - a) * unit(twister));
    case SB_BRICK_DRAW_NORMAL: return sb_brick_value_of(SB_BRICK_VALUE_FLOAT, a + b * normal(twister));
    case SB_BRICK_DRAW_EXPONENTIAL: return sb_brick_value_of(SB_BRICK_VALUE_FLOAT, -a * log(1 - unit(twister)));
    default: return sb_brick_value_of(a == floor(a) ? SB_BRICK_VALUE_INT : SB_BRICK_VALUE_FLOAT, a);
    }
}
