// The postfix formulas of the `...FunctionRPN` keys.
#pragma once

#include "builder/builder.h"

// As sb_formula_parse() with OpenBVE's variables: a fault is a warning, and gives the empty formula.
sb_formula sb_postfix_parse(sb_builder *builder, sb_str text, sb_diags *diags, sb_location where);
