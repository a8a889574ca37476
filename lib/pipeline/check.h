// The linter: what the readers report, and what shows only when the files are seen together.
#pragma once

#include "pipeline/scan.h"

// Adds every finding to `diags`. Names that the simulator finds in spite of their letter case share one note, unless
// `lists_forgiven`.
void sb_check(const sb_scan *scan, bool lists_forgiven, sb_diags *diags);
