// An input's range, cut wherever some function of it has a step or a corner, and the values that stand for the pieces.
#pragma once

#include "analysis/intervals.h"
#include "base/map.h"

typedef struct sb_partition {
    sb_arena *arena;
    double from, to; // both included
    bool whole;      // the input takes only whole numbers
    SB_ARRAY(double) cuts;
    SB_ARRAY(sb_function) motions, switches;
    double work;  // spent on cutting, counted in operations
    sb_map known; // the functions, by their operations
} sb_partition;

sb_partition sb_partition_new(sb_arena *arena, const sb_input *input);
// Cuts the range by a function, which is borrowed. `moves` says whether it moves a part, or only switches one.
void sb_partition_cut(sb_partition *partition, const sb_function *function, bool moves);
// Cuts the range into equal pieces, for a use of the input that cannot be analysed.
void sb_partition_cut_evenly(sb_partition *partition);

#define SB_MAX_INPUT_VALUES 1024U

typedef struct sb_input_value {
    double value;
    double from; // where its piece begins
    bool flat;   // no function that moves a part changes within that piece
} sb_input_value;

typedef SB_ARRAY(sb_input_value) sb_input_values;

// Values from every piece, piece by piece in rising order, with both ends of a slider's range. They are as round as the
// pieces allow. Where there would be more than SB_MAX_INPUT_VALUES, the highest pieces get none.
sb_input_values sb_partition_values(sb_partition *partition);
