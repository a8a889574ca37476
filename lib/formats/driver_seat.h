// The driver's seat of a vehicle, whatever its format.
#pragma once

#include "builder/builder.h"

// Adds the view `driver`, which looks along +Z from `eye` in the space of the node `parent`.
void sb_add_driver_view(sb_builder *builder, uint32_t parent, sb_vec3 eye);

// Shows the node `cab` while the camera is in the seat, and the nodes `outside` while it is not. With no camera, all of
// them show. `seated` is a formula over `cameraXDistance` and its two kin. `cab` may be SB_NONE.
void sb_show_cab_or_outside(sb_builder *builder, const char *seated, uint32_t cab, const sb_indices *outside);
