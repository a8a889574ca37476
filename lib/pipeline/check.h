// The linter: what the readers report, and what shows only when the files are seen together.
#pragma once

#include "pipeline/survey.h"

// Adds every finding to `diags`, sorted by file and line.
void sb_check(const sb_survey *survey, sb_diags *diags);
