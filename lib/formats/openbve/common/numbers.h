// Numbers as OpenBVE reads them. It parses the longest valid prefix without a message, so a decimal comma silently
// loses the fraction.
#pragma once

#include "base/diag.h"

// sb_number_parse_loose(), with a note if the text was more than a number, and a warning if digits were lost.
// Returns false, and reports nothing, if there is no number at all.
bool sb_bve_number(sb_diags *diags, sb_location where, sb_str text, double *value);

// Warns, and returns true, if `list` is `count` numbers of which some have decimal commas: `1,5, 0, 2`.
bool sb_bve_warn_of_split_numbers(sb_diags *diags, sb_location where, sb_str list, unsigned count);
