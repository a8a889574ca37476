// Converts a clip to plain keyframes, whether the source's keys or the machines make its motion.
#pragma once

#include "builder/builder.h"

// `clip` is of `scene`'s main asset, and `builder` is editing a copy of that. A source's own clip comes back as it is.
// A cue is played until its machines come to rest; the result has a track, with a new curve within `tolerance`, for
// each of their variables that changed. Returns false with the reason in `diags`.
bool sb_clip_as_tracks(sb_builder *builder, const sb_scene *scene, const sb_clip *clip, double rate_hz,
                       double tolerance, sb_clip *tracks, sb_diags *diags);
