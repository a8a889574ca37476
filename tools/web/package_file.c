// A package whose bytes the page supplies.
#include "simplay/package_file.h"

#include "runtime/package.h"
#include "web/web.h"

// clang-format off
EM_JS(bool, page_read, (double offset, size_t size, void *buffer), { return Module["read"](offset, size, buffer); })
// clang-format on

sb_package *read_package(sb_arena *arena, const char *path, sb_diags *diags) {
    size_t size = (size_t)web.package_bytes;
    void *bytes = sb_alloc_raw(arena, size, 1);
    return page_read(0, size, bytes) ? sb_package_in(arena, sb_bytes_of(bytes, size), path, diags) : NULL;
}
