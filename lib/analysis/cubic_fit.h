// Finding the eased motion that an exporter has sampled into many linear keys.
#pragma once

#include "scene/formula.h"

// The furthest key after `from`, up to `last`, that one cubic span reaches within `tolerance` of each key between.
// `ends` becomes that span's two keys. Returns NULL if there is none, or straight spans would be as short to write.
const sb_key *sb_keys_fit_cubic(const sb_key *from, const sb_key *last, double tolerance, sb_key ends[2]);
