// Packs and reports: the outputs that are made from the results of many jobs.
#pragma once

#include "pipeline/cache.h"
#include "pipeline/plan.h"

typedef struct sb_gathering {
    sb_arena *arena; // dies when the output is written
    const sb_plan *plan;
    const sb_target *target;
    const sb_cache *cache;
    sb_files files; // what is read through it becomes a dependency
    sb_diags *diags;
    uint32_t threads;

    sb_map loaded; // a digest, to an index into `blobs`
    SB_ARRAY(sb_bytes) blobs;
    bool has_lost_products; // a job's products were lost: it is pending again, and the gathering must be repeated
} sb_gathering;

// A job's products from the cache, each read only once. Returns false, and makes the job pending, if any is lost.
bool sb_gather_products(sb_gathering *g, sb_job *job, sb_outputs *products);

// Cache keys: these cover all that the output depends on, except the files that the pack or report reads itself.
sb_digest sb_pack_key(const sb_plan *plan, const sb_target *target);
sb_digest sb_report_key(const sb_plan *plan);
sb_digest sb_gallery_key(const sb_plan *plan, const sb_target *target);

// These return false with the reason in `diags`, or because products are lost. A zip of conversions that would be
// empty has no bytes.
bool sb_pack_make(sb_gathering *g, sb_bytes *bytes);
bool sb_report_make(sb_gathering *g, sb_bytes *bytes);
bool sb_gallery_make(sb_gathering *g, sb_bytes *bytes);
