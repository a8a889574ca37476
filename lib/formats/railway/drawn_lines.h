// Track for a scene that has none, along the lines that were drawn in it, such as a curve from Blender.
#pragma once

#include "formats/railway/railway.h"

// Makes the railway's network of the lines in the site's nodes that its `path` names, or else in the node that has the
// longest. It is paved unless the option `track-mesh` is off. Returns false after saying why.
bool sb_lay_drawn_lines(sb_railway *railway);
