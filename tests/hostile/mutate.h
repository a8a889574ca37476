// Changes that keep an input's shape, and so get further than changed bytes do: an extreme number in place of a sane
// one, a line repeated or lost, one field of an encoded scene or of a machine in it.
#pragma once

#include "base/outputs.h"

// The input with one such change, in `arena`.
sb_bytes mutate(sb_arena *arena, sb_output input, uint64_t *random);
