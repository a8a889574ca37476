// Roughly the time that one evaluation takes, counted in additions.
#pragma once

#include "scene/scene.h"

uint32_t sb_op_cost(const sb_asset *asset, const sb_op *op);
uint32_t sb_formula_cost(const sb_asset *asset, const sb_formula *formula);
uint32_t sb_curve_cost(const sb_curve *curve);
