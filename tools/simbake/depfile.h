// `simbake convert --depfile`: tells make, ninja or CMake what a conversion read.
#pragma once

#include "pipeline/record.h"

// The rules for the output `to`. `record` has what the conversion read through `tree`, and `diags` what it said.
sb_bytes depfile_rules(sb_tree *tree, const sb_record *record, const char *to, const sb_diags *diags);
