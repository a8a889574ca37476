// The formulas that the train reader writes itself, for instruments and sounds.
#pragma once

#include "base/number.h"
#include "builder/builder.h"

// As sb_formula_of(), but a name that OpenBVE knows is declared with its unit and range.
sb_formula sb_train_formula(sb_builder *builder, const char *format, ...) SB_PRINTF(2, 3);

// Text for the straight line through (from, first) and (to, last), at `x`. With no span it stays at `first`.
SB_NEVER_NULL const char *sb_train_scale(sb_arena *arena, const char *x, double from, double to, double first,
                                         double last);

// Declares the input `panelScreen`, with a range that takes in `number`.
void sb_train_declare_screen(sb_builder *builder, double number);
// A new node below `parent` that shows only while that input is `number`.
uint32_t sb_train_add_screen(sb_builder *builder, uint32_t parent, double number);
