#include "base/digests.h"

sb_digest sb_digest_join(sb_digest a, sb_digest b) {
    const sb_digest both[] = {a, b};
    return sb_digest_of(both, sizeof both);
}

sb_digest sb_digest_add_text(sb_digest digest, const char *text) {
    return sb_digest_join(digest, text ? sb_digest_of(text, strlen(text)) : (sb_digest){0});
}

const char *sb_digest_text(sb_arena *arena, sb_digest digest) {
    return sb_sprintf(arena, "%016llx%016llx", (unsigned long long)digest.high, (unsigned long long)digest.low);
}
