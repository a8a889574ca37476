// The names of a model's material variants, such as its liveries.
#pragma once

#include "simbake/base/diag.h"
#include "simbake/runtime.h"

// The next name in alphabetical order: the first after NULL, and NULL after the last.
const char *variant_after(const sb_model *model, const char *name);
// The model's own spelling of the name. Returns NULL with the reason in `diags`.
const char *variant_named(sb_arena *arena, const sb_model *model, const char *name, sb_diags *diags);
