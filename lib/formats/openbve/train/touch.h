// A panel's <Touch>: an area whose click gives the simulator's commands. Each becomes a change of the train's inputs.
#pragma once

#include "formats/openbve/common/cfg.h"

// Makes `area`, in the node's space, clickable. Commands that no input stands for are reported as dropped.
void sb_touch_add(sb_builder *builder, sb_diags *diags, const sb_cfg *touch, uint32_t node, sb_box area);
