// What the steps that write a cab share.
#pragma once

#include "formats/maszyna/trainset/rigger.h"

#define SB_MZ_FULL_SERVICE 4.0 // the brake handle's position

typedef struct sb_mz_cab_builder {
    sb_mz_rigger rigger;
    sb_mz_workshop shop; // whose trials play only the cab
    sb_writer *mmd;
    uint32_t *holders;     // for each of the rigger's nodes
    const sb_pose **poses; // likewise: the trial that it is modelled as in; NULL once it has been hung
} sb_mz_cab_builder;

// Prints the control whose submodel is named after its key. `motion` is `rot`, `mov` or `dgt`.
void sb_mz_print_control(sb_mz_cab_builder *b, const char *key, const char *motion, double scale, double offset);

// Hangs the handles and gauges that change their picture, if no moving part has their key.
void sb_mz_add_drums(sb_mz_cab_builder *b);

// Whether the rigger's node of that index is still to be hung, and follows no control.
static inline bool sb_mz_is_loose(const sb_mz_cab_builder *b, uint32_t index) {
    return b->poses[index] && b->holders[index] == SB_MZ_ROOT;
}
