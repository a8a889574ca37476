#include "scene/paint.h"

const char *const sb_paint_inputs[2][3] = {{"team.red", "team.green", "team.blue"},
                                           {"stripe.red", "stripe.green", "stripe.blue"}};

bool sb_is_paint_input(const char *name) {
    for (size_t i = 0; i < 6; i++)
        if (sb_str_is_nocase(sb_str_of(name), sb_paint_inputs[i / 3][i % 3]))
            return true;
    return false;
}
