// What an instrument of a 2D panel shows: its `Subject`, such as `kmph`, `ats12` or `bcd1`.
#pragma once

#include "formats/openbve/common/cfg.h"

// The text of a formula for sb_train_formula(). A subject that is absent is `true`, and so, after a warning, is one
// that is unknown.
SB_NEVER_NULL const char *sb_subject_formula(sb_arena *arena, const sb_cfg *subject, sb_diags *diags);
