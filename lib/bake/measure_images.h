// What a renderer wants to know of an image before decoding it.
#pragma once

#include "scene/scene.h"

// Fills in each image's `width`, `height` and `alpha`. It decodes only those whose header leaves a doubt, and whose
// mode in `known` is SB_ALPHA_AUTO.
void sb_measure_images(sb_scene *scene, const sb_alpha_mode *known, uint32_t threads);
