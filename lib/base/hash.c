#include "base/hash.h"

#include <xxhash.h>

uint64_t sb_hash(const void *data, size_t size) {
    return XXH3_64bits(data, size);
}

sb_digest sb_digest_of(const void *data, size_t size) {
    XXH128_hash_t hash = XXH3_128bits(data, size);
    return (sb_digest){hash.low64, hash.high64};
}
