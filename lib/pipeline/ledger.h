// The ledger: what one checkout's last build saw, did and wrote. Outputs are entered in a journal beside it before they
// are written, so that even a build that was killed leaves none unaccounted for.
#pragma once

#include "base/ownership.h"
#include "pipeline/record.h"

typedef struct sb_ledger_job {
    sb_digest id;  // which job it is
    sb_digest key; // and what it was asked to do
    sb_bytes record;
} sb_ledger_job;

// A file that a build wrote, and so may remove.
typedef struct sb_owned {
    sb_digest step, job;
    const char *name; // from the step's folder
    sb_digest digest;
} sb_owned;
typedef SB_ARRAY(sb_owned) sb_holdings;

sb_ownership sb_ownership_of(sb_arena *arena, const sb_holdings *holdings);

typedef struct sb_ledger {
    sb_digest settled; // of the request that needs nothing done while the stamps hold; otherwise zeros
    uint32_t job_count, skipped, warnings;
    sb_stamps stamps;

    sb_reader rest; // until sb_ledger_read_rest()
    SB_ARRAY(sb_ledger_job) jobs;
    sb_holdings owned;
} sb_ledger;

// Reads as far as the stamps. A ledger that is missing or damaged is empty.
sb_ledger sb_ledger_read(sb_arena *arena, const char *path);
void sb_ledger_read_rest(sb_arena *arena, sb_ledger *ledger);
bool sb_ledger_write(sb_arena *arena, const char *path, const sb_ledger *ledger, sb_diags *diags);

bool sb_journal_add(sb_arena *arena, const char *path, const sb_holdings *owned, sb_diags *diags);
// Adds every whole entry to `owned`.
void sb_journal_read(sb_arena *arena, const char *path, sb_holdings *owned);
