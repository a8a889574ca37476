// Animated images, which OpenBVE plays in a loop. Each frame becomes an image of its own, and the faces that show it a
// state that the time picks.
#pragma once

#include "formats/import.h"

// Notes that one of the scene's images has more frames than its first. If they cannot be had, it warns at `where`.
void sb_animated_image_add(sb_importer *importer, uint32_t image, sb_location where);

// Makes the animated images play in the scene's assets from `first_asset` on.
void sb_animated_images_apply(sb_importer *importer, uint32_t first_asset);
