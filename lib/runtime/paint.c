#include "scene/paint.h"

#include "base/geometry.h"
#include "simbake/runtime.h"

sb_paint sb_instance_paint(sb_instance *instance) {
    sb_paint paint;
    float *const colors[] = {paint.team, paint.stripe};
    for (size_t i = 0; i < 6; i++) {
        uint32_t slot = sb_instance_find(instance, sb_paint_inputs[i / 3][i % 3]);
        colors[i / 3][i % 3] = slot == SB_NONE ? 0.5F : (float)sb_clamp(sb_instance_get(instance, slot), 0, 1);
    }
    return paint;
}
