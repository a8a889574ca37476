// Hashes (XXH3), and the seeded random numbers that keep every run repeatable.
#pragma once

#include "base/core.h"

uint64_t sb_hash(const void *data, size_t size);

// A 128-bit hash, which is wide enough to identify content.
typedef struct sb_digest {
    uint64_t low, high;
} sb_digest;
sb_digest sb_digest_of(const void *data, size_t size);

// SplitMix64. Any number is a good seed.
static inline uint64_t sb_random_next(uint64_t *state) {
    uint64_t z = *state += 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31);
}

// A uniform random number in [0, 1).
static inline double sb_random_unit(uint64_t *state) {
    return (double)(sb_random_next(state) >> 11) * 0x1p-53;
}
