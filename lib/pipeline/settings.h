// The settings that profiles, steps and overrides share, from an element to sb_options.
#pragma once

#include "io/xml.h"
#include "pipeline/pipeline.h"

// Applies the profile that the element names, and then its own settings. Faults go to `diags`.
void sb_settings_apply(sb_arena *arena, const sb_pipeline *pipeline, const sb_xml *element, sb_options *options,
                       sb_diags *diags);
// An attribute that is "on" or "off".
bool sb_settings_switch(const sb_xml *element, const char *name, bool fallback, sb_diags *diags);
