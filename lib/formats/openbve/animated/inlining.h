// A model's drivers as expressions over OpenBVE's variables: bindings and computed variables are written in place, and
// what OpenBVE lacks is replaced by the nearest thing that it has.
#pragma once

#include "formats/openbve/animated/expr.h"
#include "formats/openbve/common/output.h"

typedef struct sb_inliner {
    sb_bve_output *output;
    sb_expr_builder *exprs;
    const sb_model *model;
    const sb_instance *instance; // after its first step: it gives the values of the inputs that stay constant
    uint32_t *of_signal, *of_driver;
    uint32_t *writers; // by signal: the driver that computes it, or SB_NONE
    uint32_t *pickers; // by group: its state driver, or SB_NONE
    uint32_t depth;
    int32_t own_car; // the car that the file is for, whose inputs need no index; or -1
} sb_inliner;

sb_inliner sb_inliner_for(sb_bve_output *output, sb_expr_builder *exprs, const sb_instance *instance);

uint32_t sb_inline_driver(sb_inliner *inliner, const sb_placed_asset *placed, const sb_driver *driver);
