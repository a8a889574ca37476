// The first half of sb_instance_deform(), for the toolkit.
#pragma once

#include "simbake/runtime.h"

// Fills in the vertices of the node's mesh as its morph targets shape them, before any skin.
void sb_instance_morph(sb_instance *instance, uint32_t node, sb_vertex *vertices);
