// Telling the caller how far a long piece of work has come.
#pragma once

#include "simbake/simbake.h"

// `to` may be NULL.
static inline void sb_progress_tell(const sb_progress *to, const char *stage, const char *item, uint32_t done,
                                    uint32_t total) {
    if (to)
        to->report(to->context, stage, item, done, total);
}
