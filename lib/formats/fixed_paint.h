// Working team and stripe colours into textures, for the formats that cannot change them as they play.
#pragma once

#include "formats/export.h"

// Returns `scene` if it has no paint. Otherwise returns a copy that has the colours of the export's first moment in its
// base images, and no longer offers their inputs; or NULL, after saying why.
const sb_scene *sb_fix_paint(sb_exporter *exporter, const sb_scene *scene);
