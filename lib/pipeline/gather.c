#include "pipeline/gather.h"

bool sb_gather_products(sb_gathering *g, sb_job *job, sb_outputs *products) {
    bool whole = true;
    *products = (sb_outputs){0};
    SB_EACH (const sb_product, product, job->result.products) {
        uint32_t *index = sb_map_slot(&g->loaded, SB_KEY(product->digest));
        sb_bytes bytes;
        if (*index == SB_NONE && sb_cache_get(g->cache, g->arena, product->digest, &bytes))
            *index = SB_PUSH(g->arena, &g->blobs, bytes);
        if (*index == SB_NONE)
            whole = false;
        else
            SB_PUSH(g->arena, products, (sb_output){product->name, g->blobs.at[*index]});
    }
    if (!whole) {
        job->state = SB_JOB_PENDING;
        job->why = "the cache has lost its result";
        job->forced = g->has_lost_products = true;
    }
    return whole;
}
