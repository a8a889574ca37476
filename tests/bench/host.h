// What the probes that act as a host of the library share.
#pragma once

#include "simbake/world.h"

#include <stdio.h>
#include <stdlib.h>

// Ends the program if there is nothing, with the last message of `diags`, which may be NULL.
static inline void *must(void *made, const sb_diags *diags) {
    if (made)
        return made;
    char line[256] = "a call has failed";
    if (diags && sb_diags_count(diags))
        sb_diag_format(sb_diags_get(diags, sb_diags_count(diags) - 1), line, sizeof line);
    fprintf(stderr, "%s\n", line);
    exit(EXIT_FAILURE);
}

static inline bool read_range(void *file, uint64_t offset, size_t size, void *buffer) {
    return fseek(file, (long)offset, SEEK_SET) == 0 && fread(buffer, 1, size, file) == size;
}

static inline sb_package *open_package(const char *path, sb_diags *diags) {
    FILE *file = must(fopen(path, "rb"), NULL);
    long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
    sb_source source = {.size = (uint64_t)size, .read = read_range, .context = file};
    return must(sb_package_open_source(&source, path, diags), diags);
}
