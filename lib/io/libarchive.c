#include "io/libarchive.h"

#include "base/os/building.h"

static void free_archive(void *archive) {
    archive_free(archive);
}

struct archive *sb_libarchive_own(sb_arena *arena, struct archive *archive) {
    if (!archive)
        sb_out_of_memory(arena);
    sb_defer(arena, free_archive, archive);
    sb_os_speak_utf8(arena);
    return archive;
}

const char *sb_libarchive_reason(struct archive *archive) {
    const char *text = archive_error_string(archive);
    return text ? text : "it is damaged";
}
