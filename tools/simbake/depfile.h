// `simbake convert --depfile`: tells make, ninja or CMake what a conversion read.
#pragma once

#include "pipeline/job_result.h"

// The rules for the output `to`. `tracked` has what the conversion read through `tree`, and `diags` what it said.
sb_bytes depfile_rules(sb_tree *tree, const sb_job_result *tracked, const char *to, const sb_diags *diags);
